//! The speed of search: a million states against three peers, and the whole model against a lazy query.

use std::hint::black_box;

use foreknow_runtime::{Budget, Goal, SetupError, Solver, Verdict};
use rustc_hash::{FxBuildHasher, FxHashSet};
use stateright::Checker as _;
use stateright_previous::Checker as _;

use super::allocations;
use super::grid::{Cell, Grid, MILLION, NEARBY, NOWHERE, reach_target};
use crate::Outcome;
use crate::figures::Figures;
use crate::timing::race;

pub(super) fn solver<const SCATTERED: bool>(
    grid: Grid<SCATTERED>,
) -> Result<(Solver<Grid<SCATTERED>>, Goal), SetupError> {
    let mut solver = Solver::new(grid, grid.capacity())?;
    let goal = solver.goal(&reach_target())?;
    Ok((solver, goal))
}

/// Whether the solver finds no way to the target, having met every cell.
fn refutes<const SCATTERED: bool>(solver: &mut Solver<Grid<SCATTERED>>, goal: Goal) -> bool {
    solver.clear();
    let decision = solver.decide(goal, &0, &mut Budget::unlimited());
    decision.verdict() == Verdict::False && solver.stored() == solver.system().size()
}

/// The same by breadth-first search, with no path, cost or budget. `is_new` marks a cell as seen.
fn plainly_refutes<const SCATTERED: bool>(
    grid: Grid<SCATTERED>,
    queue: &mut Vec<Cell>,
    mut is_new: impl FnMut(Cell) -> bool,
) -> bool {
    queue.clear();
    if is_new(0) {
        queue.push(0);
    }
    let mut head = 0;
    while let Some(&cell) = queue.get(head) {
        if cell == grid.target {
            return false;
        }
        head += 1;
        grid.moves(cell, |_, next| {
            if is_new(next) {
                queue.push(next);
            }
        });
    }
    queue.len() == grid.size()
}

/// Returns how many times the search allocated.
pub(super) fn exhaust(figures: &mut Figures) -> Outcome<u64> {
    let grid: Grid = black_box(Grid { sides: MILLION, target: NOWHERE });
    let (mut ready, goal) = solver(grid)?;
    let allocated = allocations(|| _ = refutes(&mut ready, goal));
    let mut seen = FxHashSet::with_capacity_and_hasher(grid.size(), FxBuildHasher);
    let mut flags = vec![false; 100 << 16];
    let [mut hashed_queue, mut flagged_queue] = [(); 2].map(|()| Vec::with_capacity(grid.size()));

    let [search, plain, indexed] = race(
        15,
        [
            &mut || refutes(&mut ready, goal),
            &mut || {
                seen.clear();
                plainly_refutes(grid, &mut hashed_queue, |cell| seen.insert(cell))
            },
            &mut || {
                flags.fill(false);
                plainly_refutes(grid, &mut flagged_queue, |cell| !std::mem::replace(&mut flags[cell as usize], true))
            },
        ],
    )?;
    drop(ready);
    let scattered = black_box(Grid::<true> { sides: MILLION, target: NOWHERE });
    let (mut ready, scattered_goal) = solver(scattered)?;
    let [scattered_search, scattered_plain] = race(
        7,
        [&mut || refutes(&mut ready, scattered_goal), &mut || {
            seen.clear();
            plainly_refutes(scattered, &mut hashed_queue, |cell| seen.insert(cell))
        }],
    )?;
    drop(ready);
    // Stateright cannot be set up ahead, so here the solver's setup is timed too.
    let mut from_scratch = || solver(grid).is_ok_and(|(mut solver, goal)| refutes(&mut solver, goal));
    let mut with_previous = || {
        let checker = stateright_previous::Model::checker(grid).threads(1).spawn_bfs().join();
        checker.discovery("target").is_none() && checker.unique_state_count() == grid.size()
    };
    let mut with_latest = || {
        let checker = stateright::Model::checker(grid).threads(1).spawn_bfs().join();
        checker.discovery("target").is_none() && checker.unique_state_count() == grid.size()
    };
    let [with_setup, previous] = race(15, [&mut from_scratch, &mut with_previous])?;
    let [beside_latest, latest] = race(3, [&mut from_scratch, &mut with_latest])?;
    figures.add("search_over_plain_bfs", search / plain);
    figures.add("search_over_plain_bfs_scattered", scattered_search / scattered_plain);
    figures.add("search_over_indexed_bfs", search / indexed);
    figures.add("speedup_over_stateright", f64::min(previous / with_setup, latest / beside_latest));
    figures.add("search_ms", search * 1e3);
    figures.add("plain_bfs_ms", plain * 1e3);
    figures.add("indexed_bfs_ms", indexed * 1e3);
    figures.add("search_with_setup_ms", with_setup * 1e3);
    figures.add("stateright_0_31_ms", latest * 1e3);
    figures.add("stateright_0_30_ms", previous * 1e3);
    let setup = allocation_counter::measure(|| drop(solver(grid)));
    figures.add("solver_bytes_per_state", setup.bytes_max as f64 / grid.size() as f64);
    Ok(allocated)
}

/// FindMe's comparison: solving every state, against a query from an empty cache for a target three steps away.
pub(super) fn whole_against_lazy(figures: &mut Figures) -> Outcome {
    for sides in [[5, 2, 1], [5, 5, 4], [10, 5, 5], MILLION] {
        let grid: Grid = black_box(Grid { sides, target: NEARBY });
        let size = grid.size();
        let (mut whole, goal) = solver(grid)?;
        let (mut lazy, lazy_goal) = solver(grid)?;
        let bakes = (100_000 / size).max(1);
        let queries = 10_000;
        let mut bake = || whole.bake(&[0], &[("reach", goal)]).is_ok_and(|baking| baking.states().len() == size);
        let mut query = || {
            lazy.clear();
            lazy.decide(lazy_goal, black_box(&0), &mut Budget::unlimited()).verdict() == Verdict::True
        };
        let [baking, querying] = race(5, [&mut || (0..bakes).all(|_| bake()), &mut || (0..queries).all(|_| query())])?;
        let before = lazy.expanded();
        lazy.clear();
        lazy.decide(lazy_goal, &0, &mut Budget::unlimited());
        figures.add(format!("whole_{size}_states_us"), baking * 1e6 / bakes as f64);
        figures.add(format!("lazy_{size}_states_us"), querying * 1e6 / f64::from(queries));
        figures.add(format!("lazy_{size}_states_expanded"), (lazy.expanded() - before) as f64);
    }
    Ok(())
}
