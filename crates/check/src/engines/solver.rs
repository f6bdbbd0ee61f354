//! The solver that games ship, as an engine. It is the only one that answers what the NPC can force.

use foreknow_model::{Error, Model, Spec, Structure};
use foreknow_runtime::BakedDecision;

use super::CheckEngine;
use crate::job::{Job, NoReport};
use crate::meter::Meter;
use crate::{Outcome, Report, Verdict, lazy};

pub(crate) struct Solver;

impl CheckEngine for Solver {
    fn name(&self) -> &'static str {
        "game's own"
    }

    /// No one path shows that every policy loses, so a false spec has no trace.
    fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport> {
        let mut report = Report::default();
        for spec in job.specs {
            let plan = lazy::Planner::new(job.model, spec, meter.options)?.plan(meter).map_err(Error::from)?;
            let mut outcome = Outcome::bare(plan.verdict);
            if meter.options.satisfying && !matches!(plan.verdict, Verdict::Unknown(_)) {
                outcome.satisfying = winning_ids(job.model, spec, meter)?;
            }
            report.outcomes.push(outcome);
            report.add_solver_warnings(plan.warnings);
        }
        Ok(report)
    }
}

/// The sorted ids of the states from which the NPC can force `spec`, if states have ids.
fn winning_ids(model: &Model, spec: &Spec, meter: &Meter<'_>) -> Result<Option<Vec<i64>>, Error> {
    let Structure::Kripke(kripke) = model.structure() else { return Ok(None) };
    let table = lazy::bake(model, &[("spec", spec)], meter)?;
    let wins = |state| table.goals().any(|(_, goal)| table.decide(goal, state).is_some_and(BakedDecision::holds));
    let mut ids = Vec::from_iter((0..kripke.ids.len()).filter(|&state| wins(state)).map(|state| kripke.ids[state]));
    ids.sort_unstable();
    Ok(Some(ids))
}
