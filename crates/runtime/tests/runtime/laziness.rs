//! Answers about systems far too large to enumerate, and how many states they take.

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Guidance, Paths, Solver, Successors, System, Verdict};

use crate::model::atom;

/// Three dials of 10,000 positions, so 10^12 states. Atom `i` says that dial `i` is on its mark.
#[derive(Clone, Copy)]
struct Dials {
    marks: [u16; 3],
    estimates: bool,
    paths: Paths,
}

const NEAR: Dials = Dials { marks: [1, 1, 1], estimates: false, paths: Paths::Looping };

impl System for Dials {
    type State = [u16; 3];
    type Action = (usize, u16);

    fn successors(&mut self, state: &[u16; 3], out: &mut Successors<'_, [u16; 3], (usize, u16)>) {
        for (dial, turn) in (0..3).flat_map(|dial| [(dial, 1), (dial, 9999)]) {
            let mut next = *state;
            next[dial] = (next[dial] + turn) % 10_000;
            out.add((dial, turn), next);
        }
    }

    fn holds(&mut self, state: &[u16; 3], atom: Atom) -> bool {
        state[atom.index()] == self.marks[atom.index()]
    }

    fn estimate(&mut self, state: &[u16; 3], atom: Atom) -> u32 {
        let gap = state[atom.index()].abs_diff(self.marks[atom.index()]);
        if self.estimates { gap.min(10_000 - gap).into() } else { 0 }
    }

    fn paths(&self) -> Paths {
        self.paths
    }

    fn justice(&mut self, _: &[u16; 3], (dial, _): (usize, u16), _: &[u16; 3]) -> u64 {
        1 << dial
    }
}

fn expansions<S: System>(system: S, from: S::State, guidance: Guidance, formula: &Formula, holds: bool) -> u64 {
    let mut solver = Solver::new(system, Capacity::states(5000)).unwrap().with_guidance(guidance);
    let goal = solver.goal(formula).unwrap();
    assert_eq!(solver.decide(goal, &from, &mut Budget::unlimited()).verdict(), Verdict::from(holds));
    solver.expanded()
}

fn all_set() -> Formula {
    atom(0).and(atom(1)).and(atom(2))
}

#[test]
fn a_goal_three_steps_away_takes_a_few_dozen_expansions() {
    for (formula, holds) in [
        (all_set().ef(), true),
        (all_set().force_eventually(), true),
        ((!all_set()).ag(), false),
        (all_set().af(), false),
        ((!all_set()).eg(), true),
        ((!all_set()).force_always(), true),
        (atom(0).and(all_set().ef()).ef(), true),
        (all_set().ex().ex().ex(), true),
    ] {
        for paths in [Paths::Looping, Paths::Infinite { justice: 0 }] {
            let count = expansions(Dials { paths, ..NEAR }, [0; 3], Guidance::Cheapest, &formula, holds);
            assert!(count <= 30, "{count} expansions for {formula:?}");
        }
    }
}

#[test]
fn a_fair_lasso_is_found_close_by() {
    let dials = Dials { paths: Paths::Infinite { justice: 3 }, ..NEAR };
    let count = expansions(dials, [0; 3], Guidance::Cheapest, &all_set().ef(), true);
    assert!(count <= 120, "{count} expansions");
}

#[test]
fn an_exact_estimate_expands_only_the_plan() {
    let dials = Dials { marks: [500, 0, 0], estimates: true, ..NEAR };
    for formula in [atom(0).ef(), all_set().ef(), atom(0).force_eventually()] {
        assert_eq!(expansions(dials, [0; 3], Guidance::Cheapest, &formula, true), 500);
    }
}

#[test]
fn counting_unmet_sub_formulas_heads_straight_for_them() {
    assert_eq!(expansions(NEAR, [0; 3], Guidance::UnmetSubformulas, &all_set().ef(), true), 3);
}

#[test]
fn a_fact_that_settles_the_goal_saves_the_search() {
    assert_eq!(expansions(NEAR, [0; 3], Guidance::Cheapest, &all_set().ef().and(atom(0)), false), 0);
}

/// A tree without end in which the world picks the branch. Atom 0 never holds, and atom 1 fails in one early node.
struct Ambush;

impl System for Ambush {
    type State = u64;
    type Action = ();

    fn successors(&mut self, &node: &u64, out: &mut Successors<'_, u64, ()>) {
        out.add((), 2 * node);
        out.add((), 2 * node + 1);
    }

    fn holds(&mut self, &node: &u64, atom: Atom) -> bool {
        atom.index() == 1 && node != 11
    }
}

#[test]
fn a_certain_loss_ends_the_search_of_an_endless_game() {
    for formula in [atom(1).force_until(atom(0)), atom(1).force_always()] {
        assert_eq!(expansions(Ambush, 1, Guidance::Cheapest, &formula, false), 5);
    }
}
