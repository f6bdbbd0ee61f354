//! One question of reachability. Bounded model checking finds short paths soonest, and IC3 finds long ones and proofs.

use super::bmc::{Attempt, Bmc, Query};
use super::circuit::Circuit;
use super::ic3::{Ic3, Reach};
use crate::Limit;
use crate::meter::Meter;

/// Most bugs are within so many steps, which are tried before any proof.
const FIRST_LENGTHS: usize = 3;
/// Beyond so many steps IC3 mostly finds a path first, so the work of bounded model checking counts so many times.
const USUAL_LENGTH: usize = 4;
const LONG_PATH_WEIGHT: u64 = 6;
/// The work that goes into a shorter path than IC3's, beyond what IC3 took.
const SHORTENING_WORK: u64 = 400_000;

/// The two take turns. `query` says nothing of its first step.
pub(super) fn reach(circuit: &Circuit, bmc: &mut Bmc, query: Query<'_>, meter: &Meter<'_>) -> Result<Reach, Limit> {
    let mut ic3 = Ic3::new(circuit, query.start.clone(), query.constraint);
    let mut bmc_work = 0;
    let mut ic3_work = 0;
    let mut long_path: Option<Vec<_>> = None;
    let mut length = 1;
    loop {
        let before = meter.work_done();
        let weight = if length > USUAL_LENGTH { LONG_PATH_WEIGHT } else { 1 };
        let is_bmc_turn = match long_path {
            Some(path) if !bmc.is_tidy() || length > path.len() || bmc_work > ic3_work + SHORTENING_WORK => {
                return Ok(Reach::Path(path));
            }
            Some(_) => true,
            None => length <= FIRST_LENGTHS && bmc_work < SHORTENING_WORK || weight * bmc_work < ic3_work,
        };
        if is_bmc_turn {
            match bmc.path(circuit, query, length, ic3_work + SHORTENING_WORK, meter)? {
                Attempt::Path(path) => return Ok(Reach::Path(path)),
                Attempt::NoPath => length += 1,
                Attempt::Unfinished => {}
            }
            bmc_work += meter.work_done() - before;
            continue;
        }
        match ic3.advance(circuit, query.target, meter)? {
            Some(Reach::Path(path)) => long_path = Some(path),
            Some(never) => return Ok(never),
            None => {}
        }
        ic3_work += meter.work_done() - before;
    }
}
