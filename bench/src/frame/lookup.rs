//! A baked decision against reading an action from an array, for a table that fits the nearest cache and a large one.

use std::hint::black_box;

use foreknow_runtime::Baked;

use super::grid::{Grid, MILLION, NEARBY};
use super::{allocations, search};
use crate::Outcome;
use crate::figures::Figures;
use crate::timing::race;

/// Few enough that most rounds finish without the process being preempted.
const LOOKUPS: u64 = 250_000;

/// Sums the actions of scattered states.
fn sum(states: usize, action: impl Fn(usize) -> usize) -> usize {
    let scatter = |index: u64| (((index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * states as u64) >> 32) as usize;
    (0..LOOKUPS).map(scatter).map(action).sum()
}

/// Returns how many times the lookups allocated.
pub(super) fn run(figures: &mut Figures) -> Outcome<u64> {
    let mut worst = 0.0;
    let mut allocated = 0;
    for sides in [[10, 5, 5], MILLION] {
        let (mut solver, goal) = search::solver(Grid::<false> { sides, target: NEARBY })?;
        let baking = solver.bake(&[0], &[("reach", goal)])?;
        let bytes = baking.finish(baking.actions().iter().map(u8::to_string).collect(), None)?.to_bytes();
        let baked = Baked::from_bytes(&bytes)?;
        let goal = baked.goal("reach").ok_or("the goal was not baked")?;
        let states = baked.state_count();

        // Both tables are hidden from the optimiser at each lookup, as they would be between the NPCs of a game.
        let decide = |state| black_box(&baked).decide(goal, state).and_then(|found| found.action()).unwrap_or(0);
        let array: Vec<u32> = (0..states).map(|state| decide(state) as u32).collect();
        let read = |state: usize| black_box(&array)[state] as usize;

        let expected = sum(states, read);
        allocated += allocations(|| _ = black_box(sum(states, decide)));
        let [baked, array] =
            race(201, [&mut || sum(states, decide) == expected, &mut || sum(states, read) == expected])?;
        figures.add(format!("baked_lookup_{states}_states_ns"), baked * 1e9 / LOOKUPS as f64);
        figures.add(format!("array_lookup_{states}_states_ns"), array * 1e9 / LOOKUPS as f64);
        worst = f64::max(worst, baked / array);
    }
    figures.add("baked_over_array_lookup", worst);
    Ok(allocated)
}
