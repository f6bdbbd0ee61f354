//! Baked tables and their files.

use foreknow_runtime::Value::{Absent, Bool, Int, Real, Text};
use foreknow_runtime::{BakeError, Baked, Capacity, Facts, Goal, LoadError, Paths, Reason, Solver};

use crate::model::{Model, Random, atom};
use crate::oracle::distances;
use crate::witnesses::{key_and_exit, worst_play};

/// Written by `bake_the_fixture` when the format was at version 1. It must load for good.
const VERSION_1: &[u8] = include_bytes!("fixtures/key-and-exit.v1.fkb");

/// Bakes all of a model, with each action named by its number, and reads it back from its bytes.
pub(crate) fn bake_and_load(solver: &mut Solver<Model>, goals: &[(&str, Goal)]) -> Baked {
    let states: Vec<usize> = (0..solver.system().size()).collect();
    let baking = solver.bake(&states, goals).unwrap();
    assert_eq!(baking.states(), states);
    let baked = baking.finish(baking.actions().iter().map(u8::to_string).collect(), None).unwrap();
    assert_eq!(Baked::from_bytes(&baked.to_bytes()).as_ref(), Ok(&baked));
    baked
}

fn bake_the_fixture() -> Baked {
    let (model, escape) = key_and_exit();
    let mut solver = model.solver();
    let goals = [("escape", solver.goal(&escape).unwrap()), ("stay", solver.goal(&atom(1).eg()).unwrap())];
    let rows = [
        [Text("hall"), Bool(false), Real(0.5)],
        [Text("outside"), Bool(true), Absent],
        [Text("cellar"), Bool(false), Int(-3)],
    ];
    let facts = Facts::new(&["room", "free", "height"], rows).unwrap();
    solver.bake(&[0], &goals).unwrap().finish(vec!["up".into(), "down".into()], Some(facts)).unwrap()
}

#[test]
fn a_file_of_version_1_leads_from_the_facts_to_the_exit() {
    let baked = Baked::from_bytes(VERSION_1).unwrap();
    let state = |room| baked.facts().unwrap().find(&[("room", Text(room))]).unwrap();
    let goals = ["escape", "stay"].map(|name| baked.goal(name).unwrap());
    let mut goal = goals[0];
    let actions = ["hall", "cellar", "hall", "outside"].map(|room| {
        let decision = baked.decide(goal, state(room)).filter(|decision| decision.holds()).unwrap();
        goal = decision.then();
        decision.action().map(|action| baked.actions()[action].as_str())
    });
    assert_eq!(actions, [Some("down"), Some("up"), Some("up"), None]);
    assert_eq!(["hall", "outside"].map(|room| baked.choose(&goals, state(room)).unwrap().0), [0, 1]);
    assert_eq!((baked.decide(goal, baked.state_count()), baked.goal("Escape")), (None, None));
}

#[test]
fn baking_gives_the_same_bytes_as_ever() {
    assert_eq!(bake_the_fixture().to_bytes(), VERSION_1);
}

#[test]
fn baked_actions_are_the_cheapest() {
    for seed in 0..1000 {
        let model = Model::random(&mut Random(seed), Paths::Looping);
        let mut solver = model.solver();
        let goals = [("may", atom(1).eu(atom(0))), ("must", atom(1).force_until(atom(0)))];
        let goals = goals.map(|(name, formula)| (name, solver.goal(&formula).unwrap()));
        let baked = bake_and_load(&mut solver, &goals);
        let action = |name, state| {
            let decision = baked.decide(baked.goal(name).unwrap(), state).unwrap();
            decision.action().map(|action| baked.actions()[action].parse().unwrap())
        };
        let [may, must] = [false, true].map(|forced| distances(&model, &atom(1), &atom(0), forced));
        for state in 0..model.size() {
            if let Some(least) = must[state] {
                assert_eq!(worst_play(&model, state, &|at| action("must", at)), least, "seed {seed}");
            }
            let outcomes = action("may", state).map_or(Vec::new(), |action| model.outcomes(state, Some(action)));
            let best = outcomes.iter().filter_map(|step| Some(may[step.to]? + u64::from(step.cost))).min();
            assert_eq!(best, may[state].filter(|&least| least > 0), "seed {seed}");
        }
    }
}

#[test]
fn any_flipped_bit_or_cut_is_refused() {
    for at in 0..VERSION_1.len() {
        for bit in 0..8 {
            let mut bytes = VERSION_1.to_vec();
            bytes[at] ^= 1 << bit;
            assert!(Baked::from_bytes(&bytes).is_err(), "bit {bit} of byte {at}");
        }
        let expected = if at == 0 { LoadError::NotBaked } else { LoadError::Truncated };
        assert_eq!(Baked::from_bytes(&VERSION_1[..at]), Err(expected));
    }
}

/// A file with one byte changed and the checksum made right again.
pub(crate) fn forged(file: &[u8], at: usize, byte: u8) -> Vec<u8> {
    let mut bytes = file[..file.len() - 4].to_vec();
    bytes[at] = byte;
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    bytes.extend(crc.to_le_bytes());
    bytes
}

#[test]
fn whatever_loads_under_a_good_checksum_is_safe_to_use() {
    for (at, byte) in (0..VERSION_1.len() - 4).flat_map(|at| [0, 1, 2, 5, 0x7f, 0xff].map(|byte| (at, byte))) {
        let bytes = forged(VERSION_1, at, byte);
        let Ok(baked) = Baked::from_bytes(&bytes) else { continue };
        assert_eq!(baked.to_bytes(), bytes);
        for state in 0..baked.state_count() {
            for (_, goal) in baked.goals() {
                let decision = baked.decide(goal, state).unwrap();
                assert!(decision.action().is_none_or(|action| action < baked.actions().len()));
                assert!(baked.decide(decision.then(), state).is_some());
            }
            let facts = baked.facts().unwrap();
            assert_eq!(facts.find(&facts.of(state).collect::<Vec<_>>()).unwrap_or(state), state);
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let without_returns: Vec<u8> = VERSION_1.iter().copied().filter(|&byte| byte != b'\r').collect();
    for (bytes, error) in [
        (b"MODULE main".to_vec(), LoadError::NotBaked),
        (without_returns, LoadError::SavedAsText),
        (String::from_utf8_lossy(VERSION_1).as_bytes().to_vec(), LoadError::SavedAsText),
        (forged(VERSION_1, 8, 2), LoadError::Version(2)),
        (forged(VERSION_1, 12, 2), LoadError::OtherKind),
        ([VERSION_1, b"\n"].concat(), LoadError::Damaged),
    ] {
        assert_eq!(Baked::from_bytes(&bytes), Err(error));
    }
}

#[test]
fn what_cannot_be_baked_is_an_error() {
    let (model, formula) = key_and_exit();
    let mut solver = model.solver();
    let goal = ("escape", solver.goal(&formula).unwrap());
    assert_eq!(solver.bake(&[], &[goal]).err(), Some(BakeError::NoStates));
    assert_eq!(solver.bake(&[0], &[goal, goal]).err(), Some(BakeError::RepeatedName("escape".into())));
    assert_eq!(solver.bake(&[0], &[goal]).unwrap().finish(Vec::new(), None), Err(BakeError::Mismatch));
    let mut small = Solver::new(model, Capacity::states(2)).unwrap();
    assert_eq!(small.bake(&[0], &[goal]).err(), Some(BakeError::Unsolved(Reason::ForeignGoal)));
    assert_eq!(small.bake(&[0], &[]).err(), Some(BakeError::Unsolved(Reason::Memory)));
}
