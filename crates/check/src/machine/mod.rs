//! Verifies a state machine: explicitly by running the runtime's own step, or on its lowering by the other engines.

mod audit;
mod cycles;
mod inputs;
mod npc;
mod pairings;
mod roster_index;
mod sat;
mod symbolic;
mod system;
mod trace_text;
mod traps;
mod world;

use foreknow_model::Error;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::machine::MachineFile;

use crate::explicit::ExplicitChecker;
use crate::job::Job;
use crate::meter::Meter;
use crate::vacuity::Declared;
use crate::{Assumption, AssumptionKind, Report};
pub(crate) use cycles::warnings as warnings_on_cycles;
pub(crate) use sat::{audit_by_sat, check_by_sat};
pub(crate) use symbolic::check_symbolically;
pub(crate) use system::MachineSystem;

pub(crate) fn check(job: Job<'_>, file: &MachineFile, meter: &Meter<'_>) -> Result<Report, Error> {
    let mut checker = ExplicitChecker::new(job.model, MachineSystem::new(file, job.specs, meter)?, meter)?;
    let audit =
        checker.found.is_complete.then(|| audit::Coverage::of_graph(&checker.system, &checker.found).warnings(file));
    let outcomes = checker.outcomes(job.specs)?;
    Ok(Report { audit, ..checker.report(outcomes) })
}

/// A machine has no contracts, and the runtime keeps each fact in its range. What is left is who it runs for.
pub(crate) fn assumptions(file: &MachineFile) -> Vec<Assumption> {
    let place = file.place();
    let assumption = |name, message: &str| Assumption::new(AssumptionKind::Npcs, name, message.to_owned(), &place);
    let mut assumptions = Vec::new();
    if file.uses_roster {
        assumptions.push(assumption("self", "each NPC is one of the roster's, and faces another of them"));
    }
    if file.keeps_other {
        assumptions.push(assumption("other", "an NPC faces the same `other` for the whole run"));
    }
    assumptions
}

/// What the file declares of an input of a rule.
pub(crate) fn declared(file: &MachineFile, input: u32) -> Declared {
    let chart = file.chart();
    let slot = input as usize;
    let is_declared = chart.layout.variables().contains(&slot) || slot >= chart.layout.facts().start;
    match chart.slots.get(slot).filter(|_| is_declared) {
        Some(slot) => Declared::Value(slot.name.clone(), file.domain(input)),
        None => Declared::Behaviour(file.domain(input)),
    }
}
