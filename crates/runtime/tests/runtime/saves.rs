//! Stored saves and recordings, and what a load says of them.

use std::time::Duration;

use foreknow_runtime::machine::{self, Machine};
use foreknow_runtime::planning::{Domain, Planner};
use foreknow_runtime::tree::inner::read_recording;
use foreknow_runtime::tree::{Agents, Call, CommandAgents, Recorder, Status, Tree, Value};
use foreknow_runtime::{Budget, Capacity, LoadError, LoadOutcome};

const GUARD: &[u8] = include_bytes!("fixtures/guard.v1.fkb");
/// The same guard with `GoToNoise` renamed `Sneak`.
const EDITED: &[u8] = include_bytes!("fixtures/guard-edited.v1.fkb");
/// Two guards that are going to a noise. The second has reported that it cannot get there.
const GUARD_SAVE: &[u8] = include_bytes!("fixtures/guard-save.v1.fkb");
/// A tree that needs version 3 of the format, for a `vec3`, an `entity` and a text.
const SCOUT: &[u8] = include_bytes!("fixtures/scout.v3.fkb");

const DT: Duration = Duration::from_millis(100);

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

/// The warden has been in combat for 400 ms, and starts to shout after 2 s.
#[test]
fn a_stored_save_of_version_4_goes_on_in_its_states_with_their_timers() {
    let tree = Tree::from_bytes(include_bytes!("fixtures/warden.v4.fkb")).unwrap();
    let mut wardens = Agents::new(&tree, 0, 0);
    assert!(wardens.load(include_bytes!("fixtures/warden-save.v4.fkb"), &[]).unwrap().is_whole());
    let voice = tree.key("Voice.state").unwrap();
    let shouts = (1..99).find(|_| {
        wardens.set_dt_all(DT);
        wardens.tick(0, &mut |call: &mut Call<'_>| call.contract_status().unwrap_or(Status::Running)).unwrap();
        wardens.get(0, voice) == "Shouting".into()
    });
    assert_eq!(shouts, Some(16));

    let (_, frames) = read_recording(include_bytes!("fixtures/warden-recording.v4.fkb")).unwrap();
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.tick)), [1, 2, 3, 4, 5]);
    assert_eq!(tree.program().load(&frames[4].memory, voice), "Quiet".into());
}

/// The lookout heard the alarm 100 ms ago, and answers it after 250.
#[test]
fn a_stored_save_of_a_statechart_keeps_its_regions_and_its_delay() {
    let machine = Machine::from_bytes(include_bytes!("fixtures/lookout.v2.fkb")).unwrap();
    let mut lookout = machine.agent(&[], 0);
    let save = include_bytes!("fixtures/lookout-save.v2.fkb");
    assert!(lookout.load(save, &[], |_| panic!("no state is entered")).unwrap().is_whole());

    let (_, frames) =
        machine::read_recording(include_bytes!("fixtures/lookout-recording.v2.fkb"), &mut |_| true).unwrap();
    assert_eq!((frames.len(), frames[3].agent), (4, 3));
    let states = [(); 2].map(|()| {
        lookout.step_dt(DT, |_| {});
        Vec::from_iter(lookout.states().map(|state| machine.state_name(state)))
    });
    assert_eq!(states, [vec!["Right", "Sitting"], vec!["Alert"]]);
}

#[test]
fn a_stored_recording_of_a_plain_machine_opens_and_a_damaged_one_is_refused() {
    let sound = include_bytes!("fixtures/sentry-recording.v1.fkb");
    let (_, frames) = machine::read_recording(sound, &mut |_| true).unwrap();
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.tick)), [1, 2, 3]);
    for at in 0..sound.len() {
        let mut bytes = sound.to_vec();
        bytes[at] ^= 4;
        assert!(machine::read_recording(&bytes, &mut |_| true).is_err());
    }
}

#[test]
fn a_statechart_whose_slots_cannot_hold_its_timers_is_refused() {
    let machine = Machine::from_bytes(include_bytes!("fixtures/lookout.v2.fkb")).unwrap();
    let chart = machine.chart();
    let wait = chart.states.iter().find_map(|state| state.waits.first()).unwrap().slot;
    let history = chart.states.iter().find_map(|state| state.last_child).unwrap();
    for slot in [wait, history] {
        let mut damaged = chart.clone();
        damaged.slots[slot].max = 0.0;
        assert_eq!(Machine::from_bytes(&damaged.to_bytes()).err(), Some(LoadError::Damaged));
    }
}

/// The soldier has kicked the door in, and is at the next action of the plan.
#[test]
fn a_stored_save_of_version_5_goes_on_with_its_plan() {
    let tree = Tree::from_bytes(include_bytes!("fixtures/raid.v5.fkb")).unwrap();
    let mut soldiers = Agents::new(&tree, 0, 0);
    assert!(soldiers.load(include_bytes!("fixtures/raid-save.v5.fkb"), &[]).unwrap().is_whole());
    soldiers.set(0, tree.key("lights_on").unwrap(), true).unwrap();
    let mut done = Vec::new();
    let mut leaves = |call: &mut Call<'_>| {
        done.push(call.id().to_owned());
        call.contract_status().unwrap_or(Status::Success)
    };
    assert!((0..20).any(|_| soldiers.tick(0, &mut leaves).unwrap() == Status::Success));
    assert!(done.iter().all(|leaf| leaf != "kick_door") && done.iter().any(|leaf| leaf == "shoot"), "{done:?}");

    let (_, frames) = read_recording(include_bytes!("fixtures/raid-recording.v5.fkb")).unwrap();
    let hurt = tree.key("hurt").unwrap();
    assert_eq!(frames.len(), 12);
    assert_eq!(tree.program().load(&frames[11].memory, hurt), true.into());
}

#[test]
fn a_stored_smv_model_that_was_baked_as_code_plans() {
    let domain = Domain::from_bytes(include_bytes!("fixtures/guard-code.v1.fkb")).unwrap();
    let mut planner = Planner::new(&domain, Capacity::states(1000)).unwrap();
    let steps = planner.plan(domain.goal("fight").unwrap(), &domain.agent(), &mut Budget::new(100_000));
    assert_eq!(steps.value(steps.actions().len(), domain.key("mode").unwrap()), "fight".into());
}
