//! The symbolic engine, for each kind of model. A machine or a tree is lowered to the IR first.

use foreknow_model::{Diagnostic, Structure};

use super::{CheckEngine, ModelKind};
use crate::job::{Job, NoReport};
use crate::meter::Meter;
use crate::symbolic::{self, Request};
use crate::{Options, Report, machine, tree};

pub(crate) struct Symbolic;

fn findme_refusal() -> Diagnostic {
    Diagnostic::error("usage", "the symbolic engine takes no FindMe model")
        .with_hint("a FindMe model lists its states, so nothing is gained by it".to_owned())
}

impl CheckEngine for Symbolic {
    fn name(&self) -> &'static str {
        "symbolic"
    }

    fn refusal(&self, job: Job<'_>, options: &Options) -> Option<Diagnostic> {
        match job.model.structure() {
            Structure::System(_) => None,
            Structure::Kripke(_) => Some(findme_refusal()),
            // A lowered model has other states than those that the runtime tells apart.
            Structure::Behaviour(behaviour) => {
                let has_start = behaviour.rulebook().is_ok_and(|book| book.start.is_some());
                let message = format!(
                    "on {} the symbolic engine checks rules, without `--from` or `--count-states`",
                    behaviour.noun()
                );
                (has_start || options.count_states).then(|| Diagnostic::error("usage", message).at(job.model.place()))
            }
        }
    }

    fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport> {
        match ModelKind::of(job.model)? {
            ModelKind::Smv(system) => {
                // The pipeline has warned of the names in the order that the model lacks.
                let order = meter.options.order.as_ref().map(|order| order.resolve(&system.exprs, &mut Vec::new()));
                let request =
                    Request { order: &order.unwrap_or_default(), surveys: true, ..Request::new(job.model, system) };
                Ok(symbolic::check(request, job.specs, meter)?)
            }
            ModelKind::Actions(file) => Err(super::not_lowered(job.model, file).into()),
            ModelKind::FindMe(_) => Err(NoReport::Declined(findme_refusal())),
            ModelKind::Machine(file) => {
                meter.limit_work(meter.options.budget);
                machine::check_symbolically(job, file, meter)
            }
            ModelKind::Tree(compiled) => {
                meter.limit_work(meter.options.budget);
                tree::check_symbolically(job, compiled, meter)
            }
        }
    }
}
