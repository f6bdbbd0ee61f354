//! What a solver searches: a model, or the game's own functions.

use std::ffi::c_void;

use foreknow_runtime::{Atom, Successors, System};

/// What `successors` returns for a state that the game cannot tell of now. A search that needs it answers unknown.
pub const FK_UNLOADED: u32 = 0xffff_ffff;
/// A state with more transitions than this counts as unloaded.
const MOST_TRANSITIONS: u32 = 1 << 20;

/// One outcome of an action. The NPC picks the action, and the world picks among its outcomes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fk_transition {
    /// The state that it leads to.
    pub next: u64,
    /// Any number but FK_ANY. Actions are tried from the lowest.
    pub action: u32,
    /// 0 counts as 1.
    pub cost: u32,
}

/// The game's own world. A state is any 64 bits. Answers are cached, so call fk_solver_clear() or
/// fk_solver_change() when they change. The functions are called on the thread that asks the solver, and must not throw
/// or jump out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_system {
    /// Passed to each function.
    pub user: *mut c_void,
    /// Writes up to `room` transitions and returns how many the state has. If that is more, it is called again.
    pub successors:
        Option<unsafe extern "C" fn(user: *mut c_void, state: u64, out: *mut fk_transition, room: u32) -> u32>,
    /// Whether an atom is true in a state: 0 if not.
    pub holds: Option<unsafe extern "C" fn(user: *mut c_void, state: u64, atom: u32) -> u32>,
    /// A lower bound on the cost from a state to one where the atom holds. It may be null.
    pub estimate: Option<unsafe extern "C" fn(user: *mut c_void, state: u64, atom: u32) -> u32>,
}

// SAFETY: `user` is only handed back to the host, on whichever thread the host chooses to ask the solver from.
unsafe impl Send for fk_system {}

/// What the game says of the atoms that take a goal's parameter. `user` is that of its fk_system.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fk_parameter_system {
    /// Whether such an atom is true in a state: 0 if not.
    pub holds_with: Option<unsafe extern "C" fn(user: *mut c_void, state: u64, atom: u32, parameter: u64) -> u32>,
    /// A lower bound on the cost from a state to one where it is. It may be null.
    pub estimate_with: Option<unsafe extern "C" fn(user: *mut c_void, state: u64, atom: u32, parameter: u64) -> u32>,
}

pub(crate) enum World {
    Game(fk_system, fk_parameter_system, Vec<fk_transition>),
    #[cfg(feature = "tools")]
    Model(Box<foreknow_check::ExplicitSystem>),
}

impl System for World {
    type State = u64;
    type Action = u32;

    fn successors(&mut self, &state: &u64, out: &mut Successors<'_, u64, u32>) {
        match self {
            Self::Game(game, _, room) => {
                let ask = |room: &mut Vec<fk_transition>| {
                    // SAFETY: the host gave this function and `user`, and the room is as large as it is told.
                    game.successors
                        .map_or(0, |list| unsafe { list(game.user, state, room.as_mut_ptr(), room.len() as u32) })
                };
                let mut count = ask(room);
                if count as usize > room.len() && count <= MOST_TRANSITIONS {
                    room.resize(count as usize, fk_transition::default());
                    count = ask(room);
                }
                match room.get(..count as usize).filter(|_| count != FK_UNLOADED) {
                    Some(steps) => steps.iter().for_each(|step| out.add_with_cost(step.action, step.next, step.cost)),
                    None => out.unloaded(),
                }
            }
            #[cfg(feature = "tools")]
            Self::Model(model) => {
                for &(action, next, cost) in model.transitions(state as usize) {
                    out.add_with_cost(action as u32, next as u64, cost);
                }
            }
        }
    }

    fn holds(&mut self, &state: &u64, atom: Atom) -> bool {
        match self {
            // SAFETY: the host gave this function and `user`.
            Self::Game(game, ..) => {
                game.holds.is_some_and(|holds| unsafe { holds(game.user, state, atom.index() as u32) } != 0)
            }
            #[cfg(feature = "tools")]
            Self::Model(model) => model.holds(&(state as usize), atom),
        }
    }

    fn estimate(&mut self, &state: &u64, atom: Atom) -> u32 {
        match self {
            // SAFETY: as above.
            Self::Game(fk_system { user, estimate: Some(estimate), .. }, ..) => unsafe {
                estimate(*user, state, atom.index() as u32)
            },
            _ => 0,
        }
    }

    fn holds_with(&mut self, &state: &u64, atom: Atom, parameter: u64) -> bool {
        match self {
            // SAFETY: as above.
            Self::Game(game, fk_parameter_system { holds_with: Some(holds), .. }, _) => unsafe {
                holds(game.user, state, atom.index() as u32, parameter) != 0
            },
            _ => self.holds(&state, atom),
        }
    }

    fn estimate_with(&mut self, &state: &u64, atom: Atom, parameter: u64) -> u32 {
        match self {
            // SAFETY: as above.
            Self::Game(game, fk_parameter_system { estimate_with: Some(estimate), .. }, _) => unsafe {
                estimate(game.user, state, atom.index() as u32, parameter)
            },
            _ => 0,
        }
    }
}
