//! The SAT engine, for trees and machines. It takes each rule by itself.

use foreknow_ir::Question;
use foreknow_model::{Diagnostic, Spec, Structure};

use super::{CheckEngine, ModelKind};
use crate::job::{Job, NoReport};
use crate::lowered::Unanswered;
use crate::meter::Meter;
use crate::{Limit, Options, Outcome, Report, Verdict, machine, sat, tree, warnings};

/// One for each check, as it keeps what the rules of a tree have in common.
#[derive(Default)]
pub(crate) struct Sat {
    pub(crate) shared: tree::SharedInvariants,
}

impl Sat {
    pub(crate) fn takes(spec: &Spec) -> bool {
        matches!(spec.question(), Question::Ctl(formula, _) if sat::takes(formula))
    }

    fn check_rule(&self, job: Job<'_>, spec: &Spec, meter: &Meter<'_>) -> Result<Report, Unanswered> {
        if !Self::takes(spec) {
            return Err(Limit::Unsupported.into());
        }
        match ModelKind::of(job.model)? {
            ModelKind::Tree(compiled) => tree::check_by_sat(compiled, spec, &self.shared, meter),
            ModelKind::Machine(file) => machine::check_by_sat(file, spec, meter),
            ModelKind::Smv(_) | ModelKind::FindMe(_) | ModelKind::Actions(_) => Err(Limit::Unsupported.into()),
        }
    }
}

fn unknown(limit: Limit, spec: &Spec, options: &Options) -> Report {
    let mut report = Report::unknown(1, limit);
    let reason = match limit {
        Limit::Unsupported => "The SAT engine takes no LTL, and no formula that needs several runs to show it.",
        Limit::Abstraction => {
            "It is neither proved nor refuted, as the runtime does not follow a run of the abstraction."
        }
        _ => {
            report.warnings.push(warnings::of_limit(limit, "while checking this rule", spec.place(), options));
            return report;
        }
    };
    let reason = Some(format!("{reason}\nWithout `--engine`, the others are tried too.\n"));
    Report { outcomes: vec![Outcome { reason, ..Outcome::bare(Verdict::Unknown(limit)) }], ..Report::default() }
}

impl CheckEngine for Sat {
    fn name(&self) -> &'static str {
        "SAT"
    }

    fn refusal(&self, job: Job<'_>, options: &Options) -> Option<Diagnostic> {
        let message = match job.model.structure() {
            Structure::Behaviour(behaviour) => {
                let has_start = behaviour.rulebook().is_ok_and(|book| book.start.is_some());
                (has_start || options.count_states)
                    .then_some("the SAT engine takes neither `--from` nor `--count-states`")?
            }
            Structure::System(_) | Structure::Kripke(_) => "the SAT engine takes only trees and machines",
        };
        Some(Diagnostic::error("usage", message).at(job.model.place()))
    }

    /// Each rule gets the whole budget. The automatic warnings are asked for apart from the rules.
    fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport> {
        let mut report = Report::default();
        for spec in job.specs {
            let own = Meter::since(meter.options, meter.started, None);
            own.limit_work(meter.options.budget);
            let mut answer = match self.check_rule(job, spec, &own) {
                Ok(answer) => answer,
                Err(Unanswered::Limit(limit)) => unknown(limit, spec, meter.options),
                Err(Unanswered::NoReport(cause)) => return Err(cause),
            };
            report.is_cut_short |= answer.is_cut_short;
            report.outcomes.append(&mut answer.outcomes);
            report.add_warnings(answer.warnings);
        }
        Ok(report)
    }
}
