//! The manual's Rust, word for word. `command/manual.rs` sees that it stays so.

use foreknow_model::Model;
use foreknow_runtime::tree::{Agents, Call, Status, Tree};
use foreknow_runtime::{Atom, Baked, Budget, Capacity, Facts, Formula, Solver, Successors, System, Value};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const AT_DOOR: Atom = Atom::new(0);

struct Corridor {
    door: i64,
}

impl System for Corridor {
    type State = i64; // Clone + Eq + Hash
    type Action = i8; // Copy + Ord

    fn successors(&mut self, &place: &i64, out: &mut Successors<'_, i64, i8>) {
        out.add(-1, place - 1);
        out.add_with_cost(1, place + 1, 3);
        out.add_with_cost(1, place, 3); // The same action again: it may fail.
    }

    fn holds(&mut self, &place: &i64, _at_door: Atom) -> bool {
        place == self.door
    }
}

/// A corridor has no end, and so cannot be baked.
struct Ring;

impl System for Ring {
    type State = i64;
    type Action = i8;

    fn successors(&mut self, &place: &i64, out: &mut Successors<'_, i64, i8>) {
        out.add(1, (place + 1) % 5);
    }

    fn holds(&mut self, &place: &i64, _: Atom) -> bool {
        place == 3
    }
}

#[test]
fn an_npc_decides_in_each_frame() -> Outcome {
    let world = Corridor { door: -4 };
    let place = 0;
    let mut performed = Vec::new();
    let mut perform = |action| performed.push(action);
    // At load. These two allocate.
    let mut solver = Solver::new(world, Capacity::states(100_000))?;
    let mut goal = solver.goal(&Formula::atom(AT_DOOR).ef())?;

    // Each frame.
    let mut budget = Budget::new(20_000);
    let decision = solver.decide(goal, &place, &mut budget);
    if let Some(action) = decision.action() {
        perform(action);
        goal = decision.then();
    }

    assert_eq!((performed, solver.decide(goal, &-4, &mut budget).action()), (vec![-1], None));
    Ok(())
}

const AT_PLACE: Atom = Atom::new(0);

/// A street of ten houses, of which one may be closed to those who would go on from it.
struct Street {
    closed: Option<u64>,
}

impl System for Street {
    type State = u64;
    type Action = ();

    fn successors(&mut self, &house: &u64, out: &mut Successors<'_, u64, ()>) {
        if house < 9 && self.closed != Some(house) {
            out.add((), house + 1);
        }
    }

    fn holds(&mut self, _: &u64, _: Atom) -> bool {
        false
    }

    fn holds_with(&mut self, &house: &u64, _: Atom, place: u64) -> bool {
        house == place
    }
}

#[test]
fn a_goal_takes_a_place_and_the_world_changes() -> Outcome {
    let mut solver = Solver::new(Street { closed: None }, Capacity::states(10))?;
    let mut budget = Budget::new(1000);
    let place = 0;
    let gate = 4;
    let market = 7;
    // At load.
    let go = solver.goal_with_parameter(&Formula::atom(AT_PLACE).ef(), &[AT_PLACE])?;

    // In any frame.
    let decision = solver.decide(go.with(market), &place, &mut budget);

    solver.change(&[gate], &[], |world| world.closed = Some(gate));
    let afterwards = solver.check(go.with(market), &place, &mut budget);
    assert_eq!([decision.verdict(), afterwards], [true.into(), false.into()]);
    Ok(())
}

#[test]
fn a_small_model_is_baked() -> Outcome {
    let mut solver = Solver::new(Ring, Capacity::states(10))?;
    let start = 0;
    let place = 1;
    let goal = Formula::atom(AT_DOOR).ef();
    let goal = solver.goal(&goal)?;
    // In a build step.
    let baking = solver.bake(&[start], &[("escape", goal)])?;
    let names = baking.actions().iter().map(|action| action.to_string()).collect();
    let rows = baking.states().iter().map(|&place| [Value::Int(place)]);
    let bytes = baking.finish(names, Some(Facts::new(&["place"], rows)?))?.to_bytes();

    // At load.
    let baked = Baked::from_bytes(&bytes)?;
    let escape = baked.goal("escape").ok_or("no such goal")?;
    let facts = baked.facts().ok_or("no facts were baked")?;

    // Each frame.
    let state = facts.find(&[("place", Value::Int(place))])?;
    if let Some(action) = baked.decide(escape, state).and_then(|decision| decision.action()) {
        println!("{}", baked.actions()[action]);
    }

    assert_eq!(baked.decide(escape, state).and_then(|decision| decision.action()), Some(0));
    Ok(())
}

/// The only test here that uses the working folder.
#[test]
fn a_machine_and_a_tree_run_in_a_game() -> Outcome {
    let folder = tempfile::tempdir()?;
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::env::set_current_dir(&folder)?;
    std::fs::write("sentry.fkb", Model::read(examples.join("sentry.toml"))?.bake()?)?;
    std::fs::write("guard.fkb", Model::read(examples.join("guard.xml"))?.bake()?)?;

    for file in ["guard.xml", "guard.rules.toml"] {
        std::fs::copy(examples.join(file), file)?;
    }
    let guard = foreknow::Model::read("guard.xml")?;
    let report = foreknow::check(&guard, guard.specs(), &foreknow::Options::new())?;
    assert_eq!(report.status(), foreknow::RuleStatus::Passed);

    use foreknow_runtime::machine::Machine;

    let machine = Machine::from_bytes(&std::fs::read("sentry.fkb")?)?;
    let sees_player = machine.fact("sees_player").unwrap();
    let health = machine.fact("health").unwrap();
    let mut sentry = machine.agent(&[], 7); // attributes, and a seed

    // Each tick:
    sentry.set(sees_player, true);
    sentry.set(health, 80);
    sentry.step(|command| println!("{}", machine.command_name(command)));

    assert_eq!(machine.state_name(sentry.state()), "Chase");

    let seed = 7;
    let mut game = |call: &mut Call<'_>| call.contract_status().unwrap_or(Status::Running);
    let tree = Tree::from_bytes(&std::fs::read("guard.fkb")?)?;
    let mut guards = Agents::new(&tree, 1000, seed);
    guards.set(3, tree.key("sees_enemy").unwrap(), true)?;
    guards.tick_all(&mut game, |guard, status| println!("{guard}: {status:?}"));

    assert!(guards.is_running(3, 0));
    Ok(())
}

#[test]
fn an_action_file_in_a_game() -> Outcome {
    use foreknow_runtime::Verdict;
    use foreknow_runtime::planning::{Domain, Planner};

    let bytes = Model::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/soldier/soldier.toml"))?.bake()?;
    let domain = Domain::from_bytes(&bytes)?;
    let mut planner = Planner::new(&domain, Capacity::states(10_000))?;
    let mut soldier = domain.agent();

    // Whenever the soldier is free, or a fact has changed.
    soldier.set(domain.key("door_open").ok_or("no such key")?, true)?;
    let choice = planner.choose(&soldier, &mut Budget::new(20_000));
    if let (Verdict::True, Some(action)) = (choice.verdict(), choice.action()) {
        println!("{}", domain.actions()[action].name());
        // Once the game has carried it out.
        soldier.finish(&choice);
    }

    let steps = planner.plan(0, &domain.agent(), &mut Budget::new(20_000));
    assert_eq!((steps.cost(), steps.actions().len()), (21, 11));
    assert_ne!(soldier, domain.agent());
    Ok(())
}
