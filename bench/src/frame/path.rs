//! One path from an empty cache, against the A* of the `pathfinding` crate.

use foreknow_runtime::{Budget, Plan, Verdict};
use pathfinding::directed::astar::astar;

use super::town::{Place, Random, Town, manhattan};
use crate::Outcome;
use crate::figures::Figures;
use crate::timing::race;

const TRIPS: usize = 200;

fn cost_by_peer(town: &Town, start: Place, end: Place) -> Option<u64> {
    let successors = |&place: &Place| town.moves(place).map(|(_, next)| (next, 1));
    let (_, cost) = astar(&start, successors, |&place| manhattan(place, end), |&place| place == end)?;
    Some(cost.into())
}

pub(super) fn run(figures: &mut Figures) -> Outcome {
    let random = &mut Random(1);
    let starts = Vec::from_iter((0..TRIPS).map(|_| random.place()));
    let ends = Vec::from_iter((0..TRIPS).map(|_| random.place()));
    let town = Town::new(ends, random);
    let (mut solver, goals) = town.clone().solver()?;
    let costs = Vec::from_iter((0..TRIPS).map(|trip| cost_by_peer(&town, starts[trip], town.places[trip])));

    let mut plan = Plan::default();
    let mut with_solver = |trip: usize| {
        solver.clear();
        let verdict = solver.plan(goals[trip], &starts[trip], &mut Budget::unlimited(), &mut plan);
        verdict == Verdict::True && Some(plan.cost()) == costs[trip]
    };
    let with_peer = |trip: usize| cost_by_peer(&town, starts[trip], town.places[trip]) == costs[trip];
    let [ours, peer] = race(21, [&mut || (0..TRIPS).all(&mut with_solver), &mut || (0..TRIPS).all(with_peer)])?;
    figures.add("cold_path_over_pathfinding", ours / peer);
    figures.add("cold_path_us", ours * 1e6 / TRIPS as f64);
    figures.add("pathfinding_us", peer * 1e6 / TRIPS as f64);
    Ok(())
}
