//! Checks a rule of a tree with the SAT engine, on an abstraction whose numbers are split further until it can tell.

use foreknow_ir::{Premise, Question};
use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Error, Spec};
use foreknow_runtime::Formula;

use super::abstraction::Precision;
use super::circuit::Answers;
use super::granularity::Granularity;
use super::prepared::{PreparedTree, SharedInvariants};
use super::refinement::system_for;
use crate::lowered::Unanswered;
use crate::meter::Meter;
use crate::sat::{self, Decision, Doubt, RealRun};
use crate::trace_text::Replayed;
use crate::{Limit, Outcome, Report, Verdict, ctl, warnings};

/// The most times that the numbers are split further for one rule.
const MOST_REFINEMENTS: usize = 6;

impl PreparedTree<'_> {
    fn decide(&mut self, formula: &Formula, meter: &Meter<'_>) -> Result<Decision<Answers>, Limit> {
        Ok(match self.with_invariants(meter, |tree, meter| tree.checker(meter).decide(formula))? {
            Decision::Holds(_) if self.lacks_starts => Decision::Open(Doubt::default()),
            decision => decision,
        })
    }

    /// A run as a trace. `None` if the runtime does not make it again.
    fn replay(&mut self, run: &RealRun<Answers>, meter: &Meter<'_>) -> Result<Option<Replayed>, Limit> {
        let runtime = &mut self.circuit.runtime;
        let Some(ticks) = runtime.ticks_of(run, meter)? else { return Ok(None) };
        let loop_from = run.loop_from.map(|ticks| ticks as usize);
        if loop_from.is_some_and(|start| ticks[start].0 != ticks[ticks.len() - 1].0) {
            return Ok(None);
        }
        Ok(runtime.system.summarise(ticks).map(|(ticks, script)| Replayed::of_ticks(ticks, loop_from, Some(script))))
    }

    /// The warning on a premise of a true rule that is proved never to be met.
    fn vacuity(
        &mut self,
        formula: &Formula,
        premise: &Premise,
        meter: &Meter<'_>,
    ) -> Result<Option<Diagnostic>, Limit> {
        let is_unmet = !ctl::part(formula, premise.node);
        let claims = [(is_unmet.clone().ag(), false)].into_iter().chain(premise.initially.then_some((is_unmet, true)));
        for (claim, initially) in claims.filter(|(claim, _)| sat::takes(claim)) {
            if let Decision::Holds(_) = self.decide(&claim, meter)? {
                return Ok(Some(warnings::of_premise(&premise.place, &premise.text, initially)));
            }
        }
        Ok(None)
    }
}

/// A report with the one outcome of `spec`, whose formula the engine must [take](sat::takes).
pub(crate) fn check_by_sat(
    compiled: &Compiled,
    spec: &Spec,
    shared: &SharedInvariants,
    meter: &Meter<'_>,
) -> Result<Report, Unanswered> {
    let Question::Ctl(formula, premises) = spec.question() else { return Err(Limit::Unsupported.into()) };
    let thresholds = meter.options.thresholds;
    let make_system = || system_for(compiled, std::slice::from_ref(spec), Precision::Concrete, thresholds);
    let mut granularity = Granularity::default();
    for _ in 0..=MOST_REFINEMENTS {
        let mut tree = PreparedTree::new(make_system, &[], &mut granularity, shared, meter)?;
        let mut report = Report::default();
        let (verdict, run) = match tree.decide(formula, meter)? {
            Decision::Open(doubt) if granularity.refine(&tree.circuit.runtime, &doubt, thresholds.samples) => continue,
            Decision::Open(_) => break,
            Decision::Fails(run) => (Verdict::False, Some(run)),
            Decision::Holds(_) => {
                // A limit that is reached from here on costs a warning or an example, and not the verdict.
                let vacuous = premises.iter().filter_map(|premise| tree.vacuity(formula, premise, meter).ok()?);
                report.warnings.extend(vacuous);
                let example = Some(ctl::example(formula)).filter(|example| !spec.expected() && sat::takes(example));
                match example.map(|example| tree.decide(&example, meter)) {
                    Some(Ok(Decision::Holds(run))) if run.ticks() > 0 => (Verdict::True, Some(run)),
                    _ => (Verdict::True, None),
                }
            }
        };
        let mut outcome = Outcome::bare(verdict);
        // The trace is as long as the run is, so no budget stops it.
        let unlimited = Meter::since(meter.options, meter.started, None);
        match run.map(|run| tree.replay(&run, &unlimited)) {
            None => {}
            Some(Ok(Some(replayed))) => outcome.attach(replayed),
            Some(Ok(None)) => return Err(Error::from(warnings::unreplayable(spec)).into()),
            Some(Err(limit)) => report.warnings.push(warnings::of_lost_trace(limit, spec, meter.options)),
        }
        report.outcomes.push(outcome);
        return Ok(report);
    }
    Err(Limit::Abstraction.into())
}
