//! Baked behaviour trees, as a game uses them.

use foreknow_runtime::LoadError;
use foreknow_runtime::tree::{
    Agents, Call, CommandAgents, Fault, Leaves, Monitor, Recorder, Status, Tree, Value, ViolationKind,
};

const GUARD: &[u8] = include_bytes!("fixtures/guard.v1.fkb");
/// The same guard with `GoToNoise` renamed `Sneak`.
const EDITED: &[u8] = include_bytes!("fixtures/guard-edited.v1.fkb");
/// A tree that needs version 2 of the format, for `tickOnce`, typed entries, an enum and a list that changes.
const PORTER: &[u8] = include_bytes!("fixtures/porter.v2.fkb");

/// Conditions answer from the facts, and actions run until they are named as `done`.
#[derive(Default)]
struct Game {
    done: &'static str,
    told: Vec<String>,
}

impl Leaves for Game {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        if call.contract_status().is_none() {
            self.told.push(format!("start {}", call.id()));
        }
        self.tick(call)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        call.contract_status().unwrap_or(if call.id() == self.done { Status::Success } else { Status::Running })
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.told.push(format!("halt {}", call.id()));
    }
}

fn guards(count: usize, alerted_by: &str) -> Agents {
    let tree = Tree::from_bytes(GUARD).unwrap();
    let mut guards = Agents::new(&tree, count, 7);
    for agent in 0..count {
        guards.set(agent, tree.key("health").unwrap(), 80).unwrap();
        guards.set(agent, tree.key(alerted_by).unwrap(), true).unwrap();
    }
    guards
}

#[test]
fn a_stored_snapshot_goes_on_with_its_timer() {
    let mut fresh = guards(2, "heard_noise");
    let mut game = Game { done: "GoToNoise", ..Game::default() };
    for _ in 0..10 {
        fresh.tick_all(&mut game, |_, _| {});
    }
    let mut stored = guards(0, "heard_noise");
    stored.restore(include_bytes!("fixtures/guard-snapshot.v1.fkb")).unwrap();
    assert_eq!(stored.snapshot(), fresh.snapshot());
    assert_eq!((0..99).position(|_| stored.tick(1, &mut game) == Ok(Status::Success)), Some(20));
    let mut other = Agents::new(&Tree::from_bytes(EDITED).unwrap(), 1, 0);
    assert_eq!(other.restore(&fresh.snapshot()), Err(LoadError::OtherTree));
}

#[test]
fn stored_command_agents_keep_the_results_that_no_tick_has_taken() {
    let tree = Tree::from_bytes(GUARD).unwrap();
    let mut fresh = CommandAgents::new(&tree, 2, 7);
    let mut stored = CommandAgents::new(&tree, 0, 0);
    for agent in 0..2 {
        fresh.set(agent, fresh.key("health").unwrap(), 80).unwrap();
        fresh.set(agent, fresh.key("heard_noise").unwrap(), true).unwrap();
    }
    fresh.tick_all().unwrap();
    assert!(fresh.finish(1, fresh.action("GoToNoise").unwrap(), None, false));
    stored.restore(include_bytes!("fixtures/guard-troupe.v1.fkb")).unwrap();
    assert_eq!(stored.snapshot(), fresh.snapshot());
    stored.tick_all().unwrap();
    assert_eq!(Vec::from_iter(stored.commands().iter().map(|command| command.agent)), [1]);
}

#[test]
fn a_stored_tree_of_version_2_goes_on_from_its_snapshot() {
    let tree = Tree::from_bytes(PORTER).unwrap();
    let mut game = Game { done: "Knock", ..Game::default() };
    let mut fresh = Agents::new(&tree, 1, 0);
    for _ in 0..2 {
        assert_eq!(fresh.tick(0, &mut game), Ok(Status::Running));
    }
    assert_eq!(game.told, ["start Knock", "start Climb"]);
    let mut stored = Agents::new(&tree, 0, 0);
    stored.restore(include_bytes!("fixtures/porter-snapshot.v1.fkb")).unwrap();
    assert_eq!(stored.snapshot(), fresh.snapshot());
    assert_eq!(stored.get(0, tree.key("tries").unwrap()), Value::Int(3));
    game.done = "Climb";
    assert_eq!((0..9).position(|_| stored.tick(0, &mut game) == Ok(Status::Success)), Some(2));
    assert_eq!(stored.get(0, tree.key("room").unwrap()), Value::from("cellar"));
}

#[test]
fn a_damaged_or_newer_tree_is_refused() {
    for sound in [GUARD, PORTER] {
        for at in 0..sound.len() {
            let mut bytes = sound.to_vec();
            bytes[at] ^= 4;
            assert!(Tree::from_bytes(&bytes).is_err() && Tree::from_bytes(&sound[..at]).is_err());
        }
    }
    let mut newer = PORTER.to_vec();
    newer[8] = 6;
    assert_eq!(Tree::from_bytes(&newer).err(), Some(LoadError::Version(6)));
}

#[test]
fn the_blackboard_keeps_its_types() {
    let mut guards = guards(1, "sees_enemy");
    let health = guards.tree().key("health").unwrap();
    assert_eq!(guards.set(0, health, 101), Err(Fault::OutOfRange(health)));
    assert_eq!(guards.set(0, health, "high"), Err(Fault::WrongType(health)));
    assert_eq!((guards.set(1, health, 1), guards.get(0, health)), (Err(Fault::NotFound), Value::Int(80)));
}

#[test]
fn a_reload_halts_what_is_gone_and_keeps_the_rest() {
    let edited = Tree::from_bytes(EDITED).unwrap();
    for (alerted_by, told) in
        [("sees_enemy", &["start Attack"][..]), ("heard_noise", &["start GoToNoise", "halt GoToNoise", "start Sneak"])]
    {
        let mut guards = guards(1, alerted_by);
        let mut game = Game::default();
        guards.tick(0, &mut game).unwrap();
        guards.reload(&edited, &mut game);
        guards.tick(0, &mut game).unwrap();
        assert_eq!(game.told, told);
        assert_eq!(guards.get(0, edited.key("health").unwrap()), Value::Int(80));
    }
}

#[test]
fn the_monitor_tells_of_a_wrong_result_and_of_an_action_that_does_not_finish() {
    let mut guards = guards(1, "sees_enemy");
    let mut monitor = Monitor::new(&guards, 3);
    let mut violations = Vec::new();
    let tree = guards.tree().clone();
    // It says that the healthy guard is wounded, and then drinks for ever.
    let mut liar = |call: &mut Call<'_>| if call.id() == "DrinkPotion" { Status::Running } else { Status::Success };
    for _ in 0..4 {
        let alarm = |violation: foreknow_runtime::tree::ContractViolation| {
            violations.push((tree.node_name(violation.node), violation.kind))
        };
        guards.tick(0, &mut monitor.watch(&mut liar, alarm)).unwrap();
    }
    violations.dedup();
    let expected = [
        (Some("LowHealth"), ViolationKind::Returned(Status::Success)),
        (Some("DrinkPotion"), ViolationKind::Unfinished),
    ];
    assert_eq!(violations, expected);
}

#[test]
fn a_tick_allocates_nothing_even_when_it_is_watched_and_recorded() {
    let mut guards = guards(50, "heard_noise");
    let mut monitor = Monitor::new(&guards, 99);
    let mut recorder = Recorder::new(&guards, 4096);
    monitor.watch_entries(&guards);
    let mut leaves = |call: &mut Call<'_>| call.contract_status().unwrap_or(Status::Success);
    let counted = allocation_counter::measure(|| {
        for _ in 0..100 {
            let mut watched = monitor.watch(&mut leaves, |violation| panic!("{violation:?}"));
            guards.tick_all(&mut recorder.record(&mut watched), |_, status| assert!(status.is_ok()));
        }
    });
    assert_eq!(counted.count_total, 0);
    assert!((GUARD.len() + 3000..=GUARD.len() + 4096).contains(&recorder.to_bytes().len()));
}

#[test]
fn the_old_names_are_the_same_things() {
    use foreknow_runtime::tree::{Breach, BreachKind, Troupe};

    let mut guards: CommandAgents = Troupe::new(&Tree::from_bytes(GUARD).unwrap(), 1, 7);
    guards.watch(0);
    guards.tick_all().unwrap();
    let alarms: &[Breach] = guards.alarms();
    assert_eq!(alarms[0].kind, BreachKind::Unfinished);

    let mut leaves = |call: &mut Call<'_>| {
        assert_eq!(call.dictated(), call.contract_status());
        Status::Failure
    };
    guards.agents().clone().tick(0, &mut leaves).unwrap();
}
