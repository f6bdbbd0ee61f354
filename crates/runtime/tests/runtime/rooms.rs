//! A square floor whose cells can be blocked, for the tests that count work.

use std::collections::BTreeSet;

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Goal, Solver, Successors, System, Verdict};

pub(crate) type Cell = (u8, u8);

/// An atom's number, or its parameter, is the cell where it holds.
pub(crate) struct Floor {
    pub(crate) side: u8,
    pub(crate) blocked: BTreeSet<Cell>,
    pub(crate) estimates: bool,
}

pub(crate) fn number((x, y): Cell) -> u32 {
    u32::from(x) << 8 | u32::from(y)
}

pub(crate) fn reach(cell: Cell) -> Formula {
    Formula::atom(Atom::new(number(cell))).ef()
}

pub(crate) fn neighbours((x, y): Cell) -> [Cell; 4] {
    [(x.wrapping_sub(1), y), (x, y.wrapping_sub(1)), (x, y + 1), (x + 1, y)]
}

impl Floor {
    /// Rooms of 7 by 7 cells, with one door in each wall.
    pub(crate) fn rooms(side: u8) -> Self {
        let cells = (0..side).flat_map(|x| (0..side).map(move |y| (x, y)));
        let is_wall = |&(x, y): &Cell| {
            let door = (x / 8 * 3 + y / 8 * 5) % 7;
            (x % 8 == 7 && y % 8 != door) || (y % 8 == 7 && x % 8 != door)
        };
        Self { side, blocked: cells.filter(is_wall).collect(), estimates: true }
    }

    pub(crate) fn solver(self) -> Solver<Self> {
        let capacity = Capacity::states(usize::from(self.side).pow(2));
        Solver::new(self, capacity).unwrap()
    }
}

/// The work that it takes to prove `goal` from `cell`.
pub(crate) fn work(solver: &mut Solver<Floor>, goal: Goal, cell: Cell) -> u64 {
    let mut budget = Budget::unlimited();
    assert_eq!(solver.decide(goal, &cell, &mut budget).verdict(), Verdict::True);
    budget.spent()
}

impl System for Floor {
    type State = Cell;
    type Action = Cell;

    fn successors(&mut self, &cell: &Cell, out: &mut Successors<'_, Cell, Cell>) {
        for next in neighbours(cell) {
            if next.0 < self.side && next.1 < self.side && !self.blocked.contains(&next) {
                out.add(next, next);
            }
        }
    }

    fn holds(&mut self, cell: &Cell, atom: Atom) -> bool {
        self.holds_with(cell, atom, atom.index() as u64)
    }

    fn estimate(&mut self, cell: &Cell, atom: Atom) -> u32 {
        self.estimate_with(cell, atom, atom.index() as u64)
    }

    fn holds_with(&mut self, &cell: &Cell, _: Atom, place: u64) -> bool {
        u64::from(number(cell)) == place
    }

    fn estimate_with(&mut self, &(x, y): &Cell, _: Atom, place: u64) -> u32 {
        let distance = u32::from(x.abs_diff((place >> 8) as u8)) + u32::from(y.abs_diff(place as u8));
        if self.estimates { distance } else { 0 }
    }
}
