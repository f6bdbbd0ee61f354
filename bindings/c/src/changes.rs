//! Telling a solver which part of the world has changed.

use foreknow_runtime::Atom;

use crate::handles::fk_handle;
use crate::pointers::In;
use crate::solvers::planner;
use crate::status::fk_status;

/// Says that the world has changed in these states and atoms only, and keeps what does not depend on them. Call it
/// after the change and before the next query. It calls the system's functions, and does not allocate.
///
/// `states` must have each state whose transitions differ now, or in which an atom differs. An atom that may differ in
/// any state goes in `atoms` instead, and so does one whose estimates were too high for the new world.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_change(
    solver: fk_handle,
    states: In<u64>,
    state_count: usize,
    atoms: In<u32>,
    atom_count: usize,
) -> fk_status {
    planner(solver, |planner| {
        let states = states.slice("states", state_count)?;
        // One at a time, as a list of atoms would have to be allocated. They go first, so that nothing is repaired
        // which they then drop.
        for &atom in atoms.slice("atoms", atom_count)? {
            planner.solver.change(&[], &[Atom::new(atom)], |_| ());
        }
        planner.solver.change(states, &[], |_| ());
        Ok(())
    })
}
