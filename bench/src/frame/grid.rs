//! A box of cells with six moves. Every contender uses this one successor function.

use foreknow_runtime::{Atom, Capacity, Formula, Successors, System};

/// One byte for each coordinate.
pub(super) type Cell = u32;

pub(super) const MILLION: [u32; 3] = [100; 3];
/// Three steps from the origin.
pub(super) const NEARBY: Cell = 0x0102;
pub(super) const NOWHERE: Cell = Cell::MAX;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub(super) sides: [u32; 3],
    pub(super) target: Cell,
}

impl Grid {
    pub(super) fn size(self) -> usize {
        self.sides.iter().product::<u32>() as usize
    }

    pub(super) fn capacity(self) -> Capacity {
        Capacity::states(self.size()).transitions(6 * self.size())
    }

    pub(super) fn reach_target() -> Formula {
        Formula::atom(Atom::new(0)).ef()
    }

    #[inline(always)]
    pub(super) fn moves(self, cell: Cell, mut visit: impl FnMut(u8, Cell)) {
        for axis in 0..3 {
            let (place, stride) = (cell >> (8 * axis) & 0xff, 1 << (8 * axis));
            if place > 0 {
                visit(2 * axis, cell - stride);
            }
            if place + 1 < self.sides[usize::from(axis)] {
                visit(2 * axis + 1, cell + stride);
            }
        }
    }
}

impl System for Grid {
    type State = Cell;
    type Action = u8;

    fn successors(&mut self, &cell: &Cell, out: &mut Successors<'_, Cell, u8>) {
        self.moves(cell, |action, next| out.add(action, next));
    }

    fn holds(&mut self, &cell: &Cell, _: Atom) -> bool {
        cell == self.target
    }
}

impl stateright::Model for Grid {
    type State = Cell;
    /// The next cell itself, so that Stateright computes each move only once.
    type Action = Cell;

    fn init_states(&self) -> Vec<Cell> {
        vec![0]
    }

    fn actions(&self, &cell: &Cell, actions: &mut Vec<Cell>) {
        self.moves(cell, |_, next| actions.push(next));
    }

    fn next_state(&self, _: &Cell, next: Cell) -> Option<Cell> {
        Some(next)
    }

    fn properties(&self) -> Vec<stateright::Property<Self>> {
        vec![stateright::Property::sometimes("target", |grid: &Self, &cell| cell == grid.target)]
    }
}
