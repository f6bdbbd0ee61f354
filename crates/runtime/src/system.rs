//! What a game or a loaded model tells the solver about its world.

use core::hash::Hash;

use crate::{Atom, Successors};

/// A world as states and the actions between them. The solver asks only about the states that it needs.
///
/// Answers are cached, so each method must answer the same for the same arguments until
/// [`Solver::clear`](crate::Solver::clear), [`Solver::system_mut`](crate::Solver::system_mut) or
/// [`Solver::change`](crate::Solver::change) is called.
/// They take `&mut self` so that a system can keep buffers, or number its states as it meets them.
pub trait System {
    /// One state of the world. The solver stores clones, so a state that owns heap memory makes queries allocate.
    type State: Clone + Eq + Hash;

    /// What the NPC can choose. Actions are tried in their order.
    type Action: Copy + Ord;

    /// Adds every transition out of `state`, in any order.
    ///
    /// Transitions with equal actions are that action's outcomes: the NPC picks the action and the world picks
    /// among them.
    fn successors(&mut self, state: &Self::State, out: &mut Successors<'_, Self::State, Self::Action>);

    /// Whether `atom` is true in `state`.
    fn holds(&mut self, state: &Self::State, atom: Atom) -> bool;

    /// A lower bound on the cost of getting from `state` to a state where `atom` holds.
    ///
    /// It only orders the search. One that is too high can make a plan more costly, but never changes a verdict.
    fn estimate(&mut self, state: &Self::State, atom: Atom) -> u32 {
        let _ = (state, atom);
        0
    }

    /// [`holds`](Self::holds), for an atom that takes its goal's parameter.
    /// See [`Solver::goal_with_parameter`](crate::Solver::goal_with_parameter).
    fn holds_with(&mut self, state: &Self::State, atom: Atom, parameter: u64) -> bool {
        let _ = parameter;
        self.holds(state, atom)
    }

    /// [`estimate`](Self::estimate), for an atom that takes its goal's parameter.
    fn estimate_with(&mut self, state: &Self::State, atom: Atom, parameter: u64) -> u32 {
        let _ = (state, atom, parameter);
        0
    }

    /// Which paths count. It is read once, when the solver is made.
    fn paths(&self) -> Paths {
        Paths::Looping
    }

    /// The justice constraints that a transition meets: bit `i` for constraint `i`. See [`Paths::Infinite`].
    fn justice(&mut self, from: &Self::State, action: Self::Action, to: &Self::State) -> u64 {
        let _ = (from, action, to);
        0
    }
}

/// Which paths the temporal operators speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Paths {
    /// Every path, and a state without successors loops to itself. Also right for a system with no dead ends.
    Looping,
    /// As in SMV: only paths that go on for ever and meet each justice constraint again and again.
    ///
    /// In a forcing goal, the NPC loses if it has to move from a dead end.
    Infinite {
        /// How many justice constraints there are, at most 64. Forcing goals need 0.
        justice: u32,
    },
}
