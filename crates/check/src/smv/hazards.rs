//! Looks for the faults that reading the model could not rule out, such as a division by zero.

use foreknow_ir::{ExprId, System};

use crate::compile::{Machine, Run};
use crate::explicit::Halt;
use crate::meter::Meter;

/// Runs each of `hazards`: those of the `initial` states, or else those of the loaded state.
pub(crate) fn look_for(
    system: &System,
    hazards: &[(u32, ExprId)],
    initial: bool,
    machine: &mut Machine<'_>,
    meter: &Meter<'_>,
) -> Result<(), Halt> {
    for &(entry, fault) in hazards {
        let mut found = Vec::new();
        machine.start(entry);
        while machine.run(&mut found, 0) == Run::Paused && found.is_empty() {
            meter.spend(machine.take_work())?;
        }
        if !found.is_empty() {
            let mut slots = machine.slots().to_vec();
            if initial {
                // An initial state is built as if it were the next one.
                for pair in slots.chunks_exact_mut(2) {
                    pair[0] = pair[1];
                }
            }
            return Err(Halt::Fault(system.fault_error(fault, &slots, &system.exprs.support(fault))));
        }
    }
    Ok(())
}
