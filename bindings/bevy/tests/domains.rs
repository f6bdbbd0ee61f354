//! Action files in a headless `App`.

use std::path::Path;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use foreknow_bevy::model::Model;
use foreknow_bevy::runtime::planning::{Choice, Domain};
use foreknow_bevy::runtime::tree::{CommandKind, Tree, Value};
use foreknow_bevy::runtime::{Budget, Capacity, LoadError, Reason, Verdict};
use foreknow_bevy::{Brain, DomainAgent, DomainId, Domains, ForeknowPlugin, LeafCommand, Trees};

fn baked(name: &str) -> Vec<u8> {
    Model::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/soldier").join(name))
        .unwrap()
        .bake()
        .unwrap()
}

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins(ForeknowPlugin::default());
    app
}

fn domains(app: &mut App) -> Mut<'_, Domains> {
    app.world_mut().resource_mut()
}

fn soldiers(count: usize) -> (App, DomainId, Vec<Entity>) {
    let mut app = new_app();
    let domain = Domain::from_bytes(&baked("soldier.toml")).unwrap();
    let id = domains(&mut app).add(&domain, Capacity::states(50_000)).unwrap();
    let soldier = domains(&mut app).agent(id);
    let entities = (0..count).map(|_| app.world_mut().spawn(soldier.clone()).id()).collect();
    (app, id, entities)
}

fn npc(app: &mut App, entity: Entity) -> Mut<'_, DomainAgent> {
    app.world_mut().get_mut(entity).unwrap()
}

fn choice(app: &mut App, entity: Entity) -> Choice {
    npc(app, entity).choice().unwrap()
}

#[test]
fn the_soldier_gets_the_plan_of_cost_21_and_plays_it_under_a_budget() {
    let (mut app, id, entities) = soldiers(1);
    let soldier = entities[0];
    domains(&mut app).budget = 50;
    let mut steps = 0;
    let mut waits = 0;
    for _ in 0..10_000 {
        app.update();
        let choice = choice(&mut app, soldier);
        if choice.is_met() {
            break;
        } else if choice.verdict() == Verdict::True {
            npc(&mut app, soldier).finish(&choice);
            steps += 1;
        } else {
            waits += 1;
        }
    }
    assert_eq!(steps, 11);
    assert!(waits > 0);
    let soldier = npc(&mut app, soldier);
    assert_eq!(soldier.get(soldier.domain().key("target_dead").unwrap()), Value::Bool(true));

    let mut domains = domains(&mut app);
    let recruit = domains.agent(id);
    let plan = domains[recruit.domain_id()].plan(0, &recruit, &mut Budget::unlimited());
    assert_eq!((plan.cost(), plan.actions().len()), (21, 11));
}

#[test]
fn soldiers_with_different_facts_take_turns_and_then_cost_nothing() {
    const BUDGET: u64 = 1_000;
    let (mut app, id, entities) = soldiers(32);
    domains(&mut app).budget = BUDGET;
    for (number, &entity) in entities.iter().enumerate() {
        let mut soldier = npc(&mut app, entity);
        for (bit, name) in ["armed", "door_open", "has_key", "lights_on", "hurt"].into_iter().enumerate() {
            let key = soldier.domain().key(name).unwrap();
            soldier.set(key, number >> bit & 1 == 1).unwrap();
        }
    }
    let mut frames = 0;
    loop {
        app.update();
        // The step that is in hand when the budget runs out is finished.
        assert!(domains(&mut app).spent() < 2 * BUDGET);
        if entities.iter().all(|&entity| choice(&mut app, entity).verdict() == Verdict::True) {
            break;
        }
        frames += 1;
        assert!(frames < 1_000);
    }
    assert!(frames > 1);
    app.update();
    assert_eq!(domains(&mut app).spent(), 0);
    for entity in entities {
        let soldier = npc(&mut app, entity).clone();
        let plan_starts_with = domains(&mut app)[id].plan(0, &soldier, &mut Budget::unlimited()).actions().next();
        assert_eq!(plan_starts_with, Some(soldier.choice().unwrap().action()));
    }
}

#[test]
fn bad_input_is_an_error_or_an_unknown_verdict() {
    assert_eq!(Domain::from_bytes(&baked("raid.xml")).unwrap_err(), LoadError::OtherKind);
    assert_eq!(Tree::from_bytes(&baked("soldier.toml")).unwrap_err(), LoadError::OtherKind);

    let (mut app, _, entities) = soldiers(1);
    let mut soldier = npc(&mut app, entities[0]);
    assert!(soldier.set(0, 7).unwrap_err().to_string().contains("armed"));
    assert!(soldier.set(99, true).is_err());
    soldier.goal = Some(99);
    let stranger = soldier.clone();
    app.update();
    assert_eq!(choice(&mut app, entities[0]).verdict(), Verdict::Unknown(Reason::ForeignGoal));

    let mut other = new_app();
    let stranger = other.world_mut().spawn(stranger).id();
    other.update();
    assert_eq!(npc(&mut other, stranger).choice(), None);
}

#[test]
fn a_tree_that_pursues_a_goal_starts_each_action_as_a_leaf() {
    let mut app = new_app();
    let mut trees = app.world_mut().resource_mut::<Trees>();
    let tree = trees.add(&Tree::from_bytes(&baked("raid.xml")).unwrap(), 7);
    let brain = trees.brain(tree);
    let soldier = app.world_mut().spawn(brain).id();
    let mut started = Vec::new();
    for _ in 0..100 {
        app.update();
        let commands = Vec::from_iter(app.world_mut().resource_mut::<Messages<LeafCommand>>().drain());
        app.world_mut().resource_scope(|world, mut trees: Mut<'_, Trees>| {
            let brain = world.get::<Brain>(soldier).unwrap();
            for command in commands.iter().filter(|command| command.kind == CommandKind::Start) {
                let name = trees[tree].actions()[command.action].clone();
                assert!(trees.finish(brain, command.action, true));
                // These two are facts of this tree, so the game sets them.
                let fact = match name.as_str() {
                    "unlock" | "kick_door" => trees[tree].key("door_open"),
                    "lights" => trees[tree].key("lights_on"),
                    _ => None,
                };
                if let Some(fact) = fact {
                    trees.set(brain, fact, true).unwrap();
                }
                started.push(name);
            }
        });
    }
    assert_eq!(started.len(), 11, "{started:?}");
    assert_eq!(started[10], "shoot");
}
