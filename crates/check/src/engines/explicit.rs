//! The explicit engine, for each kind of model.

use foreknow_model::{Error, Model, Spec};
use foreknow_runtime::Formula;

use super::{CheckEngine, ModelKind};
use crate::explicit::{ExplicitChecker, TransitionSystem};
use crate::findme::FindMeSystem;
use crate::job::{Job, NoReport};
use crate::meter::Meter;
use crate::smv::{SmvSystem, Wanted};
use crate::{Plan, Report, machine, tree};

pub(crate) struct Explicit;

fn check_system(job: Job<'_>, system: impl TransitionSystem, meter: &Meter<'_>) -> Result<Report, Error> {
    let mut checker = ExplicitChecker::new(job.model, system, meter)?;
    let outcomes = checker.outcomes(job.specs)?;
    Ok(checker.report(outcomes))
}

impl CheckEngine for Explicit {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport> {
        Ok(match ModelKind::of(job.model)? {
            ModelKind::Smv(system) => {
                let wanted = Wanted::of(system, job.specs, meter.options.count_states);
                check_system(job, SmvSystem::new(system, &wanted), meter)
            }
            ModelKind::FindMe(kripke) => check_system(job, FindMeSystem::new(kripke), meter),
            ModelKind::Actions(file) => Err(super::not_lowered(job.model, file)),
            ModelKind::Machine(file) => machine::check(job, file, meter),
            ModelKind::Tree(compiled) => tree::check(job, compiled, meter),
        }?)
    }
}

impl Explicit {
    /// Plans on the whole graph, so a nested goal gets the path that is shortest in all.
    pub(crate) fn plan(model: &Model, goal: &Spec, formula: &Formula, meter: &Meter<'_>) -> Result<Plan, Error> {
        let goals = std::slice::from_ref(goal);
        match ModelKind::of(model)? {
            ModelKind::Smv(system) => {
                let system = SmvSystem::new(system, &Wanted::of(system, goals, true));
                ExplicitChecker::new(model, system, meter)?.plan(goal, formula)
            }
            ModelKind::FindMe(kripke) => {
                ExplicitChecker::new(model, FindMeSystem::new(kripke), meter)?.plan(goal, formula)
            }
            ModelKind::Machine(file) => {
                let system = machine::MachineSystem::new(file, goals, meter)?;
                ExplicitChecker::new(model, system, meter)?.plan(goal, formula)
            }
            ModelKind::Actions(file) => Err(super::not_lowered(model, file)),
            ModelKind::Tree(compiled) => tree::plan(model, compiled, goal, formula, meter),
        }
    }
}
