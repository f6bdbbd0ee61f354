//! Sizes a solver. Its memory is allocated once, so one that fills up is replaced by a larger one.

use foreknow_model::{Diagnostic, Spec};
use foreknow_runtime::{Capacity, Formula, Goal, Paths, SetupError, Solver};

use super::{Shape, World};
use crate::Limit;
use crate::explicit::Halt;
use crate::meter::Meter;

/// The code of an error for a goal that is well formed, but that the solver does not take.
pub(crate) const BEYOND_SOLVER: &str = "too-large";

/// Each solver is this much larger than the last, so the work that is done again is a small part of the whole.
const GROWTH: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Room {
    states: u64,
    transitions: u64,
    state_bytes: u64,
    transition_bytes: u64,
}

impl Room {
    pub(super) fn first() -> Self {
        Self { states: 1 << 9, transitions: 1 << 12, state_bytes: 0, transition_bytes: 0 }
    }

    /// A solver of this size, and its handle for each goal.
    pub(super) fn solver<W: World>(
        &mut self,
        world: W,
        goals: &[(&Spec, &Formula)],
    ) -> Result<(Solver<W>, Vec<Goal>), Halt> {
        // Upper estimates, of the graph, and of a table and a search for each temporal operator.
        let laps = if let Paths::Infinite { justice } = world.paths() { 2 + u64::from(justice) } else { 1 };
        let shapes = goals.iter().map(|goal| Shape::of(goal.1));
        let tables: u64 = shapes.clone().map(|shape| shape.tables as u64).sum();
        self.state_bytes = 64 + world.state_bytes() as u64 + 64 * (tables + laps);
        self.transition_bytes =
            16 + size_of::<Option<W::Action>>() as u64 + 16 * shapes.filter(|s| s.forces).count() as u64;

        let capacity = Capacity::states(self.states as usize).transitions(self.transitions as usize);
        let refuse = |error: SetupError, goal: Option<&Spec>| match error {
            SetupError::OutOfMemory => Halt::Limit(Limit::Memory),
            _ => {
                let error = Diagnostic::error(BEYOND_SOLVER, error.to_string());
                Halt::Fault(goal.into_iter().fold(error, |error, goal| error.at(goal.place())))
            }
        };
        let mut solver = Solver::new(world, capacity).map_err(|error| refuse(error, None))?;
        let handles = goals.iter().map(|&(spec, formula)| solver.goal(formula).map_err(|e| refuse(e, Some(spec))));
        let handles = handles.collect::<Result<_, _>>()?;
        Ok((solver, handles))
    }

    /// The memory that the solver has set aside.
    pub(super) fn bytes(&self) -> u64 {
        self.states * self.state_bytes + self.transitions * self.transition_bytes
    }

    /// Makes more room, after a solver has filled up with `stored` states.
    pub(super) fn grow(&mut self, stored: usize, meter: &Meter<'_>) -> Result<(), Limit> {
        let before = *self;
        if stored as u64 >= self.states {
            self.states *= GROWTH;
        } else {
            self.states = self.states.max(stored as u64 * GROWTH);
        }
        self.transitions *= GROWTH;
        let allowed = meter.options.megabytes.saturating_mul(1 << 20) / 16 * 15;
        if self.bytes() > allowed {
            let share = allowed as f64 / self.bytes() as f64;
            (self.states, self.transitions) =
                ((self.states as f64 * share) as u64, (self.transitions as f64 * share) as u64);
        }
        if self.states > 1 << 29 || self.transitions >= u64::from(u32::MAX) {
            Err(Limit::Size)
        } else if self.transitions < before.transitions + before.transitions / 4 {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }
}
