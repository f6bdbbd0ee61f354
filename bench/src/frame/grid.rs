//! A box of cells with six moves. Every contender uses this one successor function.

use foreknow_runtime::{Atom, Capacity, Formula, Successors, System};

/// One byte for each coordinate.
pub(super) type Cell = u32;

pub(super) const MILLION: [u32; 3] = [100; 3];
/// Three steps from the origin.
pub(super) const NEARBY: Cell = 0x0102;
pub(super) const NOWHERE: Cell = Cell::MAX;

/// If `SCATTERED`, cells are renumbered so that neighbours have nothing in common. The origin stays 0.
#[derive(Clone, Copy)]
pub(super) struct Grid<const SCATTERED: bool = false> {
    pub(super) sides: [u32; 3],
    pub(super) target: Cell,
}

pub(super) fn reach_target() -> Formula {
    Formula::atom(Atom::new(0)).ef()
}

impl<const SCATTERED: bool> Grid<SCATTERED> {
    pub(super) fn size(self) -> usize {
        self.sides.iter().product::<u32>() as usize
    }

    pub(super) fn capacity(self) -> Capacity {
        Capacity::states(self.size()).transitions(6 * self.size())
    }

    #[inline(always)]
    pub(super) fn moves(self, cell: Cell, mut visit: impl FnMut(u8, Cell)) {
        // The two factors are each other's inverses, and `fold` is its own.
        let fold = |word: u32| word ^ word >> 16;
        let cell = if SCATTERED { fold(cell).wrapping_mul(0xa5cb_9243) } else { cell };
        let mut visit =
            |action, next: Cell| visit(action, if SCATTERED { fold(next.wrapping_mul(0x85eb_ca6b)) } else { next });
        for axis in 0..3 {
            let place = cell >> (8 * axis) & 0xff;
            let stride = 1 << (8 * axis);
            if place > 0 {
                visit(2 * axis, cell - stride);
            }
            if place + 1 < self.sides[usize::from(axis)] {
                visit(2 * axis + 1, cell + stride);
            }
        }
    }
}

impl<const SCATTERED: bool> System for Grid<SCATTERED> {
    type State = Cell;
    type Action = u8;

    fn successors(&mut self, &cell: &Cell, out: &mut Successors<'_, Cell, u8>) {
        self.moves(cell, |action, next| out.add(action, next));
    }

    fn holds(&mut self, &cell: &Cell, _: Atom) -> bool {
        cell == self.target
    }
}

macro_rules! stateright_model {
    ($stateright:ident) => {
        impl $stateright::Model for Grid {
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

            fn properties(&self) -> Vec<$stateright::Property<Self>> {
                vec![$stateright::Property::sometimes("target", |grid: &Self, &cell| cell == grid.target)]
            }
        }
    };
}

stateright_model!(stateright);
stateright_model!(stateright_previous);
