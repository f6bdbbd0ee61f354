//! Baked machines and their snapshots.

use foreknow_runtime::LoadError;
use foreknow_runtime::machine::{Agent, Machine};

const SENTRY: &[u8] = include_bytes!("fixtures/sentry.v1.fkb");

/// A sentry that heard a noise two ticks ago.
fn searching(machine: &Machine) -> Agent {
    let mut sentry = machine.agent(&[], 7);
    sentry.set(machine.fact("health").unwrap(), 80);
    sentry.send(machine.event("noise").unwrap());
    for _ in 0..3 {
        sentry.step(|_| {});
    }
    sentry
}

#[test]
fn a_stored_snapshot_goes_on_with_its_timer() {
    let machine = Machine::from_bytes(SENTRY).unwrap();
    let mut sentry = machine.agent(&[], 0);
    sentry.restore(include_bytes!("fixtures/sentry-snapshot.v1.fkb")).unwrap();
    assert_eq!(sentry.snapshot(), searching(&machine).snapshot());
    let states = [0; 3].map(|_| {
        sentry.step(|_| {});
        machine.state_name(sentry.state())
    });
    assert_eq!(states, ["Search", "Search", "Patrol"]);
}

#[test]
fn a_damaged_machine_or_snapshot_is_refused() {
    let machine = Machine::from_bytes(SENTRY).unwrap();
    for at in 0..SENTRY.len() {
        let mut bytes = SENTRY.to_vec();
        bytes[at] ^= 4;
        assert!(Machine::from_bytes(&bytes).is_err() && Machine::from_bytes(&SENTRY[..at]).is_err());
    }
    assert_eq!(searching(&machine).restore(SENTRY), Err(LoadError::OtherKind));
}

#[test]
fn a_fact_out_of_range_counts_as_its_nearest_end() {
    let machine = Machine::from_bytes(SENTRY).unwrap();
    let with = |health: f64| {
        let mut sentry = searching(&machine);
        sentry.set(machine.fact("health").unwrap(), health);
        sentry.snapshot()
    };
    assert_eq!([with(1e9), with(-3.0), with(f64::NAN)], [with(100.0), with(0.0), with(0.0)]);
}
