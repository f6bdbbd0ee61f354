//! The plugin in a headless `App`.

#[path = "../../scenario/scenario.rs"]
mod scenario;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use foreknow_bevy::check::{ExplicitSystem, Options, bake};
use foreknow_bevy::evolve::{Evolution, Experiment, Measures};
use foreknow_bevy::model::Model;
use foreknow_bevy::runtime::machine::Machine;
use foreknow_bevy::runtime::tree::{CommandKind, Tree, ViolationKind};
use foreknow_bevy::runtime::{self, Atom, Capacity, Formula, Solver, Successors, Verdict};
use foreknow_bevy::*;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn compiled(name: &str) -> Vec<u8> {
    Model::read(path(name)).unwrap().bake().unwrap()
}

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins(ForeknowPlugin::default());
    app
}

fn trees(app: &mut App) -> Mut<'_, Trees> {
    app.world_mut().resource_mut()
}

fn spawn(app: &mut App, tree: TreeId) -> Entity {
    let brain = trees(app).brain(tree);
    app.world_mut().spawn(brain).id()
}

fn guards(count: u32) -> (App, TreeId, Vec<Entity>) {
    agents("examples/guard.xml", count)
}

fn agents(model: &str, count: u32) -> (App, TreeId, Vec<Entity>) {
    let mut app = new_app();
    let tree = trees(&mut app).add(&Tree::from_bytes(&compiled(model)).unwrap(), 7);
    let entities = (0..count).map(|_| spawn(&mut app, tree)).collect();
    (app, tree, entities)
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn frame(app: &mut App) -> Vec<String> {
    app.update();
    let describe =
        |each: LeafCommand, trees: &Trees| format!("{:?} {}", each.kind, trees[each.tree].actions()[each.action]);
    drain(app).into_iter().map(|each| describe(each, app.world().resource())).collect()
}

#[test]
fn the_scenario_ends_in_the_known_hash_also_by_way_of_a_snapshot() {
    use scenario::*;
    for (model, moves) in [(0, false), (0, true), (1, false), (1, true)] {
        let (file, count) = MODELS[model];
        let (mut app, tree, _) = agents(file, count);
        let mut hash = Hash::START;
        for tick in 0..TICKS {
            let sense = move |mut trees: ResMut<Trees>, brains: Query<&Brain>| {
                let keys = FACTS.map(|name| trees[tree].key(name).unwrap());
                let actions = trees[tree].actions().len();
                for brain in &brains {
                    let (facts, action, succeeded) = draw(brain.agent() as u32, tick, actions);
                    for (key, fact) in keys.into_iter().zip(facts) {
                        trees.set(brain, key, fact).unwrap();
                    }
                    trees.finish(brain, action, succeeded);
                }
            };
            bevy_ecs::system::RunSystemOnce::run_system_once(app.world_mut(), sense).unwrap();
            if moves && tick == TICKS / 2 {
                let snapshot = trees(&mut app)[tree].snapshot();
                app = agents(file, count).0;
                trees(&mut app)[tree].restore(&snapshot).unwrap();
            }
            app.insert_resource(TickLength(dt(tick)));
            app.update();
            for each in drain::<LeafCommand>(&mut app) {
                hash.add([
                    app.world().get::<Brain>(each.entity).unwrap().agent() as u64,
                    each.action as u64,
                    each.kind as u64,
                ]);
            }
        }
        hash.add(trees(&mut app)[tree].snapshot().into_iter().map(u64::from));
        assert!(hash.is_that_of(model));
    }
}

#[test]
fn a_machine_takes_the_length_of_the_tick_and_is_recorded() {
    let machine = Machine::from_bytes(&compiled("bindings/scenario/drone.toml")).unwrap();
    let mut app = new_app();
    app.insert_resource(TickLength(std::time::Duration::from_millis(250)));
    let recorder = MachineRecorder(runtime::machine::Recorder::new(&machine, 4096));
    let drone = app.world_mut().spawn((MachineAgent(machine.agent(&[], 1)), recorder)).id();
    for commands in [0, 1, 0] {
        app.update();
        assert_eq!(drain::<MachineCommand>(&mut app).len(), commands);
    }
    let recording = app.world().get::<MachineRecorder>(drone).unwrap().0.to_bytes();
    assert_eq!(runtime::machine::read_recording(&recording, &mut |_| true).unwrap().1.len(), 3);
}

#[test]
fn a_despawn_or_a_reload_halts_and_a_seat_is_reused_as_new() {
    let (mut app, tree, entities) = guards(1);
    assert_eq!(frame(&mut app), ["Start DrinkPotion"]);
    app.world_mut().despawn(entities[0]);
    assert_eq!((frame(&mut app), frame(&mut app)), (vec!["Halt DrinkPotion".into()], Vec::new()));
    let heir = spawn(&mut app, tree);
    assert_eq!(
        (app.world().get::<Brain>(heir).unwrap().agent(), frame(&mut app)),
        (0, vec!["Start DrinkPotion".into()])
    );
    trees(&mut app).reload(tree, &Tree::from_bytes(&compiled("bindings/scenario/miner.xml")).unwrap());
    let lamp = trees(&mut app)[tree].action("HasLamp").unwrap();
    trees(&mut app)[tree].answer(0, lamp, true).unwrap();
    assert_eq!(frame(&mut app), ["Halt DrinkPotion", "Start Nap"]);
}

#[test]
fn a_broken_contract_raises_an_alarm_and_ticks_are_recorded() {
    let (mut app, tree, entities) = guards(1);
    trees(&mut app)[tree].watch(2);
    trees(&mut app)[tree].record(1 << 16);
    let alarms = Vec::from_iter((0..5).flat_map(|_| (app.update(), drain::<Alarm>(&mut app)).1));
    assert_eq!((alarms[0].entity, alarms[0].kind), (entities[0], ViolationKind::Unfinished));
    assert_eq!(runtime::tree::inner::read_recording(&trees(&mut app)[tree].recording().unwrap()).unwrap().1.len(), 5);
}

#[test]
fn a_mind_sends_its_commands() {
    let mut app = new_app();
    let machine = Machine::from_bytes(&compiled("examples/sentry.toml")).unwrap();
    let mut mind = MachineAgent(machine.agent(&[], 1));
    mind.set(machine.fact("health").unwrap(), 100);
    mind.set(machine.fact("sees_player").unwrap(), true);
    app.world_mut().spawn(mind);
    app.update();
    let names = drain::<MachineCommand>(&mut app).into_iter().map(|each| machine.command_name(each.command));
    assert_eq!(Vec::from_iter(names), ["walk_route", "run_at_player"]);
}

#[test]
fn a_baked_table_and_a_model_give_the_same_decision() {
    let mut app = new_app();
    let mut model = Model::read(path("examples/vault.json")).unwrap();
    let spec = model.parse_spec("goal", "<<npc>> F exit").unwrap();
    let table = Arc::new(bake(&model, &[("escape", &spec)], &Options::new()).unwrap());
    let mut system = ExplicitSystem::new(model).unwrap();
    let formula = system.formula("<<npc>> F exit").unwrap();
    let mut solver = Solver::new(system, Capacity::states(10)).unwrap();
    let intents = (
        Intent::<ExplicitSystem>::new(solver.goal(&formula).unwrap(), 0),
        BakedIntent::new(table.clone(), table.goal("escape").unwrap(), 0),
    );
    let thief = app
        .add_plugins(PlannerPlugin::<ExplicitSystem>::default())
        .insert_resource(Planner::new(solver))
        .world_mut()
        .spawn(intents)
        .id();
    app.update();
    let baked = app.world().get::<BakedIntent>(thief).unwrap().decision().unwrap().action().unwrap();
    let live = app.world().get::<Intent<ExplicitSystem>>(thief).unwrap().decision().unwrap().action().unwrap();
    assert_eq!(
        [&table.actions()[baked], &app.world().resource::<Planner<ExplicitSystem>>().system().actions()[live]],
        ["sneak to the kitchen"; 2]
    );
}

/// Separate corridors. A state is a corridor and the steps to its door.
struct Corridors;

impl runtime::System for Corridors {
    type State = (u32, u32);
    type Action = ();

    fn successors(&mut self, &(corridor, left): &(u32, u32), out: &mut Successors<'_, (u32, u32), ()>) {
        out.add((), (corridor, left.saturating_sub(1)));
    }

    fn holds(&mut self, state: &(u32, u32), _: Atom) -> bool {
        state.1 == 0
    }
}

#[test]
fn the_budget_is_kept_and_a_hard_goal_neither_starves_the_others_nor_is_starved() {
    let mut app = App::new();
    let mut solver = Solver::new(Corridors, Capacity::states(50_000)).unwrap();
    let goal = solver.goal(&Formula::atom(Atom::new(0)).ef()).unwrap();
    app.add_plugins(PlannerPlugin::<Corridors>::default()).insert_resource(Planner::new(solver));
    app.world_mut().resource_mut::<FrameBudget>().units = 500;
    let walkers =
        Vec::from_iter((0..21).map(|at| {
            app.world_mut().spawn(Intent::<Corridors>::new(goal, (at, if at == 0 { 20_000 } else { 20 }))).id()
        }));
    let mut answered = [None; 21];
    for frame in 0..1000 {
        app.update();
        assert!(app.world().resource::<Planner<Corridors>>().spent() <= 505);
        for (walker, answered) in walkers.iter().zip(&mut answered) {
            let verdict = app.world().get::<Intent<Corridors>>(*walker).unwrap().decision().unwrap().verdict();
            *answered = answered.or((verdict == Verdict::True).then_some(frame));
        }
    }
    assert!(
        answered[0] > Some(40) && answered[1..].iter().all(|frame| frame.is_some_and(|frame| frame < 8)),
        "{answered:?}"
    );
}

#[test]
fn evolution_runs_its_trials_in_an_app() {
    let mut evolution = Evolution::new(&Experiment::read(path("bindings/scenario/miner.toml")).unwrap()).unwrap();
    while let trials @ [_, ..] = evolution.ask().unwrap() {
        let play = |trial: &evolve::Trial| {
            let mut app = new_app();
            let ids = Vec::from_iter(trial.trees().iter().map(|tree| trees(&mut app).add(tree.tree(), trial.seed())));
            let miners = Vec::from_iter(trial.agents().iter().map(|&tree| spawn(&mut app, ids[tree])));
            app.update();
            let commands = drain::<LeafCommand>(&mut app);
            let digs = |each: &&LeafCommand| {
                each.kind == CommandKind::Start
                    && app.world().resource::<Trees>()[each.tree].action("Dig") == Some(each.action)
            };
            let gold = |miner| commands.iter().filter(digs).filter(|each| each.entity == miner).count() as f64;
            miners.into_iter().map(|miner| Measures::from_iter([("Gold", gold(miner))])).collect()
        };
        let results = trials.iter().map(play).collect();
        evolution.tell(results).unwrap();
    }
    assert_eq!(Vec::from_iter(evolution.result().unwrap().best().unwrap().tree().actions()), ["Dig"]);
}
