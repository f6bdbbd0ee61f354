//! The way of a transition with all its branches, written down for the compilers.

use std::ops::Range;

use foreknow_runtime::machine::regions::{Router, Stage};
use foreknow_runtime::machine::step::Program;

pub(crate) enum Move {
    /// The slot holds the value of one of these, and that one is followed.
    Branch {
        slot: usize,
        arms: Vec<Arm>,
    },
    Set {
        slot: usize,
        value: usize,
    },
    Pass(Stage),
}

pub(crate) struct Arm {
    pub(crate) value: usize,
    pub(crate) way: Way,
}

#[derive(Default)]
pub(crate) struct Way(pub(crate) Vec<Move>);

impl Way {
    pub(crate) fn of_transition(program: &Program, transition: usize) -> Self {
        let mut way = Self::default();
        program.route(transition, &mut way);
        way
    }

    /// Into the initial states.
    pub(crate) fn of_start(program: &Program) -> Self {
        let mut way = Self::default();
        program.route_in(&mut way);
        way
    }
}

impl Router for Way {
    fn branch(&mut self, slot: usize, values: Range<usize>, mut then: impl FnMut(&mut Self, usize)) {
        let arm = |value: usize| {
            let mut way = Self::default();
            then(&mut way, value);
            Arm { value, way }
        };
        self.0.push(Move::Branch { slot, arms: values.map(arm).collect() });
    }

    fn set(&mut self, slot: usize, value: usize) {
        self.0.push(Move::Set { slot, value });
    }

    fn pass(&mut self, stage: Stage) {
        self.0.push(Move::Pass(stage));
    }
}
