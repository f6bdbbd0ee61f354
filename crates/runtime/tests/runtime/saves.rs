//! Stored saves and recordings, and what a load says of them.

use foreknow_runtime::machine::Machine;
use foreknow_runtime::tree::inner::read_recording;
use foreknow_runtime::tree::{Agents, Call, CommandAgents, Recorder, Status, Tree, Value};
use foreknow_runtime::{LoadError, LoadOutcome};

const GUARD: &[u8] = include_bytes!("fixtures/guard.v1.fkb");
/// The same guard with `GoToNoise` renamed `Sneak`.
const EDITED: &[u8] = include_bytes!("fixtures/guard-edited.v1.fkb");
/// Two guards that are going to a noise. The second has reported that it cannot get there.
const GUARD_SAVE: &[u8] = include_bytes!("fixtures/guard-save.v1.fkb");
/// A tree that needs version 3 of the format, for a `vec3`, an `entity` and a text.
const SCOUT: &[u8] = include_bytes!("fixtures/scout.v3.fkb");

fn keep_running(_: &mut Call<'_>) -> Status {
    Status::Running
}

#[test]
fn a_stored_save_of_version_3_goes_on_with_its_timer_and_its_values() {
    let tree = Tree::from_bytes(SCOUT).unwrap();
    let mut scouts = Agents::new(&tree, 0, 0);
    assert!(scouts.load(include_bytes!("fixtures/scout-save.v3.fkb"), &[]).unwrap().is_whole());
    assert_eq!(scouts.snapshot(), include_bytes!("fixtures/scout-snapshot.v1.fkb"));
    let values = ["goal", "target", "call"].map(|name| scouts.get(1, tree.key(name).unwrap()));
    assert_eq!(values, [Value::Vec3([1.5, 0.0, -2.0]), Value::Int(-9), "hey".into()]);
    assert_eq!((0..99).position(|_| scouts.tick(1, &mut keep_running) == Ok(Status::Failure)), Some(15));
}

#[test]
fn a_load_halts_a_leaf_that_is_gone_unless_it_is_told_the_new_name() {
    let mut guards = CommandAgents::new(&Tree::from_bytes(EDITED).unwrap(), 0, 0);
    let report = guards.load(GUARD_SAVE, &[]).unwrap();
    assert!(report.names(LoadOutcome::Halted).any(|name| name == "GoToNoise"), "{report}");
    assert!(report.to_string().contains("halted the node `GoToNoise` of 2 agents"), "{report}");
    assert_eq!(guards.get(1, guards.key("health").unwrap()), Value::Int(80));

    assert!(guards.load(GUARD_SAVE, &[("GoToNoise", "Sneak")]).unwrap().is_whole());
    guards.tick_all().unwrap();
    assert_eq!(Vec::from_iter(guards.commands().iter().map(|command| command.agent)), [1]);
}

#[test]
fn a_load_says_which_values_are_new_and_which_are_gone() {
    let guard = Tree::from_bytes(GUARD).unwrap();
    let scout = Tree::from_bytes(SCOUT).unwrap();
    let report = Agents::new(&scout, 0, 0).load(GUARD_SAVE, &[]).unwrap();
    assert!(report.names(LoadOutcome::Reset).eq(scout.keys().map(|(_, name)| name)), "{report}");
    assert!(report.names(LoadOutcome::Dropped).eq(guard.keys().map(|(_, name)| name)), "{report}");
}

#[test]
fn a_stored_save_of_a_machine_is_the_agent_of_its_snapshot() {
    let machine = Machine::from_bytes(include_bytes!("fixtures/sentry.v1.fkb")).unwrap();
    let save = include_bytes!("fixtures/sentry-save.v1.fkb");
    let mut sentry = machine.agent(&[], 0);
    assert!(sentry.load(save, &[], |_| panic!("no state is entered")).unwrap().is_whole());
    assert_eq!(sentry.snapshot(), include_bytes!("fixtures/sentry-snapshot.v1.fkb"));

    assert_eq!(sentry.load(GUARD_SAVE, &[], |_| {}), Err(LoadError::OtherKind));
}

#[test]
fn a_damaged_save_is_refused_and_changes_nothing() {
    let mut guards = Agents::new(&Tree::from_bytes(GUARD).unwrap(), 3, 0);
    for at in 0..GUARD_SAVE.len() {
        let mut bytes = GUARD_SAVE.to_vec();
        bytes[at] ^= 4;
        assert!(guards.load(&bytes, &[]).is_err() && guards.load(&GUARD_SAVE[..at], &[]).is_err());
    }
    assert_eq!(guards.len(), 3);
}

#[test]
fn a_stored_recording_gives_each_tick_again() {
    let (tree, frames) = read_recording(include_bytes!("fixtures/scout-recording.v3.fkb")).unwrap();
    let last = frames.last().unwrap();
    assert_eq!((frames.len(), last.agent, last.tick, last.events.len()), (10, 1, 5, 10));
    assert_eq!(tree.program().load(&last.memory, tree.key("target").unwrap()), Value::Int(-9));
}

#[test]
fn only_the_chosen_agents_are_recorded() {
    let mut guards = Agents::new(&Tree::from_bytes(GUARD).unwrap(), 50, 0);
    let mut recorder = Recorder::of_agents(&guards, [41, 7], 4096);
    for _ in 0..2 {
        guards.tick_all(&mut recorder.record(&mut keep_running), |_, _| {});
    }
    let (_, frames) = read_recording(&recorder.to_bytes()).unwrap();
    assert_eq!(
        Vec::from_iter(frames.iter().map(|frame| (frame.agent, frame.tick))),
        [(7, 1), (41, 1), (7, 2), (41, 2)]
    );
}

#[test]
fn stored_files_of_the_earlier_versions_of_a_tree_still_open() {
    let mut porter = Agents::new(&Tree::from_bytes(include_bytes!("fixtures/porter.v2.fkb")).unwrap(), 0, 0);
    assert!(porter.load(include_bytes!("fixtures/porter-save.v2.fkb"), &[]).unwrap().is_whole());
    assert_eq!(porter.snapshot(), include_bytes!("fixtures/porter-snapshot.v1.fkb"));
    let recordings: [&[u8]; 2] =
        [include_bytes!("fixtures/guard-recording.v1.fkb"), include_bytes!("fixtures/porter-recording.v2.fkb")];
    for recording in recordings {
        let (_, frames) = read_recording(recording).unwrap();
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.tick)), [1, 2, 3]);
    }
}
