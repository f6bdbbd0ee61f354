//! Checks a rule of a tree with the SAT engine, on an abstraction whose numbers are split further until it can tell.

use std::collections::BTreeSet;

use foreknow_ir::{Premise, Question};
use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Error, Spec};
use foreknow_runtime::Formula;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::Domain;

use super::abstraction::Precision;
use super::circuit::{Answers, TreeCircuit, TreeRuntime};
use super::lowering::{self, Approximation, Cutoff, Depth, Register, Unlowered};
use super::observation::Observation;
use super::refinement::system_for;
use super::regions::{Refinements, regions};
use super::samples::Source;
use super::symbolic::about_node;
use super::system::TreeSystem;
use crate::explicit::TransitionSystem;
use crate::job::NoReport;
use crate::lowered::Unanswered;
use crate::meter::Meter;
use crate::sat::{self, Checker, Decision, Doubt, RealRun, Runtime};
use crate::trace_text::Replayed;
use crate::{Limit, Outcome, Report, Verdict, ctl, warnings};

const FIRST_DEPTH: Depth = Depth { ticks: 3, rounds: 2 };
const LAST_DEPTH: Depth = Depth { ticks: 48, rounds: 16 };
/// The most times that the numbers are split further for one rule, and the most new cuts of one number each time.
const MOST_REFINEMENTS: usize = 6;
const MOST_NEW_CUTS: usize = 96;

/// How closely the numbers of a tree are followed.
#[derive(Clone)]
pub(super) struct Granularity {
    depth: Depth,
    refinements: Refinements,
    keeps_counts: bool,
}

impl Default for Granularity {
    fn default() -> Self {
        Self { depth: FIRST_DEPTH, refinements: Refinements::default(), keeps_counts: false }
    }
}

/// The circuit of a tree, with its invariants proved, and the memories that it starts with.
pub(super) struct PreparedTree<'a> {
    pub(super) circuit: TreeCircuit<'a>,
    pub(super) starts: Vec<Vec<u64>>,
    /// Whether the rule's atoms can have other values at the start than they do in these.
    lacks_starts: bool,
}

impl<'a> PreparedTree<'a> {
    /// `make_system` gives the concrete tree. With anything `observed`, the atoms are those observations.
    pub(super) fn new(
        make_system: impl Fn() -> TreeSystem<'a>,
        observed: &[(usize, Observation)],
        granularity: &mut Granularity,
        meter: &Meter<'_>,
    ) -> Result<Self, Unanswered> {
        loop {
            let mut system = make_system();
            let states = system.initial_states(meter)?;
            let lacks_starts = system.fidelity().drops_runs && !has_all_atoms_at_start(&system, &states, meter)?;
            let approximation = Some(granularity.approximation(&system, meter));
            let tree =
                lowering::lower_from(&system, &states, granularity.depth, !observed.is_empty(), approximation, meter);
            let tree = tree.map_err(|failure| match failure {
                Unlowered::Limit(limit) => Unanswered::Limit(limit),
                Unlowered::TooLarge(node, why) => {
                    Unanswered::NoReport(NoReport::Declined(about_node(system.compiled, node, why)))
                }
            })?;
            let has_long_loop = tree.cutoffs.keys().any(|cutoff| matches!(cutoff, Cutoff::Round(_)));
            let mut circuit = TreeCircuit::new(system, tree, observed.to_vec());
            let starts = Vec::from_iter(states.iter().map(|state| circuit.runtime.start(state)));
            let first_states = starts.iter().map(|start| circuit.runtime.latches(start).ok_or(Limit::Unsupported));
            let first_states = Vec::from_iter(first_states.collect::<Result<BTreeSet<_>, _>>()?);
            let model = &mut circuit.model;
            model.prove_invariants(&first_states, meter)?;
            model.has_all_runs = !model.may_reach(&first_states, circuit.is_cut_off, meter)?;
            if !model.has_all_runs && has_long_loop && granularity.depth.rounds < LAST_DEPTH.rounds {
                granularity.depth.rounds *= 2;
                continue;
            }
            model.circuit.is_allowed = model.circuit.aig.and(model.circuit.is_allowed, !circuit.is_cut_off);
            return Ok(Self { circuit, starts, lacks_starts });
        }
    }

    pub(super) fn checker<'c>(&'c mut self, meter: &'c Meter<'c>) -> Checker<'c, TreeRuntime<'a>> {
        Checker::new(&self.circuit.model, &mut self.circuit.runtime, &self.starts, meter)
    }

    fn decide(&mut self, formula: &Formula, meter: &Meter<'_>) -> Result<Decision<Answers>, Limit> {
        Ok(match self.checker(meter).decide(formula)? {
            Decision::Holds(_) if self.lacks_starts => Decision::Open(Doubt::default()),
            decision => decision,
        })
    }

    /// A run as a trace. `None` if the runtime does not make it again.
    pub(super) fn replay(&mut self, run: &RealRun<Answers>, meter: &Meter<'_>) -> Result<Option<Replayed>, Limit> {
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

/// Whether `starts`, for which some values were only sampled, are as many as those in which such values are unknown.
fn has_all_atoms_at_start(system: &TreeSystem<'_>, starts: &[Vec<u64>], meter: &Meter<'_>) -> Result<bool, Limit> {
    let mut coarse =
        TreeSystem::new(system.compiled, system.atoms.clone(), Precision::Coarse, meter.options.thresholds);
    let keeps_input = system.shape.usages.iter().any(|usage| usage.is_watched && !usage.is_exact);
    Ok(!keeps_input && coarse.initial_states(meter)?.len() == starts.len())
}

impl Granularity {
    fn approximation(&self, system: &TreeSystem<'_>, meter: &Meter<'_>) -> Approximation {
        let compiled = system.compiled;
        let thresholds = meter.options.thresholds;
        let conditions = system.atoms.iter().map(|atom| &compiled.rulebook.atoms[atom.index()].0);
        let conditions = compiled.with_inner_conditions(conditions.collect());
        let usages = &system.shape.usages;
        let regions = regions(compiled, usages, &conditions, thresholds, &self.refinements);
        Approximation::new(compiled.tree.program(), usages, regions, thresholds.ticks, self.keeps_counts)
    }

    /// Follows more closely the numbers that the runtime has not agreed on, or else all. Says whether there were any.
    fn refine(&mut self, runtime: &TreeRuntime<'_>, doubt: &Doubt, most_values: usize) -> bool {
        let program = runtime.system.compiled.tree.program();
        let usages = &runtime.system.shape.usages;
        let doubted = doubt.latches.iter().filter_map(|&latch| runtime.register_of(latch));
        let doubted =
            BTreeSet::from_iter(doubted.filter_map(|it| if let Register::Entry(key) = it { Some(key) } else { None }));
        let mut is_finer = false;
        for keys in [doubted, (0..usages.len()).map(Key::new).collect()] {
            for key in keys {
                let usage = &usages[key.index()];
                let domain = &program.plan.entries[key.index()].domain;
                if !runtime.has_regions(key) {
                    continue;
                }
                if domain.count().is_some_and(|count| count as usize <= most_values) {
                    is_finer |= self.refinements.exact.insert(key);
                } else if usage.source == Source::Tree {
                    let seen = doubt.memories.iter().filter_map(|memory| program.load(memory, key).to_f64());
                    is_finer |= self.add_cuts(key, seen);
                }
            }
            if is_finer {
                return true;
            }
        }
        let is_undeclared = |(entry, usage): (&foreknow_runtime::tree::inner::Entry, &super::samples::Usage)| {
            entry.domain == Domain::Any && usage.source == Source::Tree && usage.is_computed
        };
        if self.depth.ticks < LAST_DEPTH.ticks && program.plan.entries.iter().zip(usages).any(is_undeclared) {
            self.depth.ticks *= 4;
            return true;
        }
        runtime.has_long_count() && !std::mem::replace(&mut self.keeps_counts, true)
    }

    /// Cuts a number at the values that a real run has given it. Says whether any was new.
    fn add_cuts(&mut self, key: Key, seen: impl Iterator<Item = f64>) -> bool {
        let cuts = self.refinements.cuts.entry(key).or_default();
        let count = cuts.len();
        for value in seen {
            if !cuts.contains(&value) && cuts.len() < count + MOST_NEW_CUTS {
                cuts.push(value);
            }
        }
        cuts.len() > count
    }
}

/// A report with the one outcome of `spec`, whose formula the engine must [take](sat::takes).
pub(crate) fn check_by_sat(compiled: &Compiled, spec: &Spec, meter: &Meter<'_>) -> Result<Report, Unanswered> {
    let Question::Ctl(formula, premises) = spec.question() else { return Err(Limit::Unsupported.into()) };
    let thresholds = meter.options.thresholds;
    let make_system = || system_for(compiled, std::slice::from_ref(spec), Precision::Concrete, thresholds);
    let mut granularity = Granularity::default();
    for _ in 0..=MOST_REFINEMENTS {
        let mut tree = PreparedTree::new(make_system, &[], &mut granularity, meter)?;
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
