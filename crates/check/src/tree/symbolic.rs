//! Checks a tree with the symbolic engine, and asks that engine what the automatic warnings need to know.

use foreknow_ir::ExprId;
use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;
use foreknow_runtime::tree::Key;

use super::abstraction::Precision;
use super::audit::{self, Seen};
use super::lowering::{self, Cutoff, Depth, LoweredTree, Unlowered};
use super::observation::Observation;
use super::refinement::{shape_of, system_for};
use super::samples::Source;
use super::system::TreeSystem;
use super::unkeepable::Reports;
use crate::explicit::TransitionSystem;
use crate::job::{Job, NoReport};
use crate::lowered::{LoweredChecker, LoweredRun, Queries, Unanswered, holds};
use crate::meter::Meter;
use crate::trace_text::Replayed;
use crate::{Limit, Outcome, Report, Verdict, warnings};

/// Most trees need no more than this. Where a cutoff is reachable, the tree is lowered again, up to the second.
const FIRST_DEPTH: Depth = Depth { ticks: 4, rounds: 2 };
const LAST_DEPTH: Depth = Depth { ticks: 64, rounds: 16 };

struct SymbolicTree<'a> {
    system: TreeSystem<'a>,
    tree: LoweredTree,
    checker: &'a LoweredChecker<'a>,
    /// If the lowering has only some runs of the tree, why that is so.
    omission: Option<Diagnostic>,
}

pub(crate) fn check_symbolically(job: Job<'_>, compiled: &Compiled, meter: &Meter<'_>) -> Result<Report, NoReport> {
    let checker = &LoweredChecker { model: job.model, meter };
    let system = system_for(compiled, job.specs, Precision::Concrete, meter.options.thresholds);
    let verdicts = match job.specs {
        [] => Ok(Report::default()),
        specs => SymbolicTree::new(system, checker, job.accepts_samples, false)
            .and_then(|mut tree| Ok(tree.verdicts(specs)?)),
    };
    checker.report(job, verdicts, || audit(compiled, checker))
}

/// The tree and `specs` as SMV, with a warning for each rule that is left out.
pub(crate) fn to_smv(
    model: &Model,
    compiled: &Compiled,
    meter: &Meter<'_>,
) -> Result<(String, Vec<Diagnostic>), Error> {
    let checker = &LoweredChecker { model, meter };
    let system = system_for(compiled, model.specs(), Precision::Concrete, meter.options.thresholds);
    match SymbolicTree::new(system, checker, false, false) {
        Ok(symbolic) => Ok(foreknow_model::formats::write_smv(&symbolic.tree.lowered, model.specs())
            .map_err(|error| error.at(model.place()))?),
        Err(Unanswered::Limit(limit)) => {
            Err(warnings::limit_error(limit, "before the tree was written", model, meter.options).into())
        }
        Err(Unanswered::NoReport(NoReport::Declined(reason))) => {
            Err(reason.with_note("so the tree cannot be written as SMV").into())
        }
        Err(Unanswered::NoReport(NoReport::Failed(error))) => Err(error),
    }
}

pub(super) fn about_node(compiled: &Compiled, node: usize, what: &str) -> Diagnostic {
    let name = &compiled.tree.program().plan.nodes[node].name;
    Diagnostic::error("unsupported", format!("`{name}` {what}")).at(compiled.places[node].clone())
}

fn about_entry(compiled: &Compiled, key: Key) -> Diagnostic {
    let name = &compiled.tree.program().plan.entries[key.index()].name;
    Diagnostic::error("unsupported", format!("`{name}` has more values than can be listed"))
        .at(compiled.entry_places[key.index()].clone())
        .with_hint("declare it with a list or a small range".to_owned())
}

fn about_cutoff(compiled: &Compiled, cutoff: Cutoff) -> Diagnostic {
    match cutoff {
        Cutoff::Value(key) => about_entry(compiled, key),
        Cutoff::Round(node) => about_node(compiled, node, "can be gone through too often in one tick"),
        Cutoff::Contract(leaf) => {
            let contract = &compiled.tree.program().plan.nodes[leaf].contract;
            let what = if contract.ensures.is_some() && contract.on_success.is_some() && !contract.writes.is_empty() {
                "keeps its `ensures` by what it writes and by an `on_success`, and these depend on facts"
            } else {
                "has a contract on facts with too many values"
            };
            about_node(compiled, leaf, what)
        }
    }
}

fn declined(reason: Diagnostic) -> Unanswered {
    Unanswered::NoReport(NoReport::Declined(reason))
}

/// The depth at which these cutoffs may no longer be reachable, if there is one to try.
fn deeper(depth: Depth, reached: &[Cutoff]) -> Option<Depth> {
    let mut deeper = depth;
    for cutoff in reached {
        match cutoff {
            Cutoff::Value(_) => deeper.ticks = 4 * depth.ticks,
            Cutoff::Round(_) => deeper.rounds = 2 * depth.rounds,
            Cutoff::Contract(_) => return None,
        }
    }
    (deeper.ticks <= LAST_DEPTH.ticks && deeper.rounds <= LAST_DEPTH.rounds).then_some(deeper)
}

impl<'a> SymbolicTree<'a> {
    /// Lowers a concrete `system`, as deep as it takes. Unless it `accepts_samples`, the result is exact.
    fn new(
        mut system: TreeSystem<'a>,
        checker: &'a LoweredChecker<'a>,
        accepts_samples: bool,
        records: bool,
    ) -> Result<Self, Unanswered> {
        let compiled = system.compiled;
        let is_sampled = |usage: &super::samples::Usage| {
            usage.is_read && !usage.is_exact && (usage.source != Source::Tree || usage.is_written_by_leaves)
        };
        let first_sampled = system.shape.usages.iter().position(is_sampled).map(Key::new);
        if !accepts_samples && let Some(key) = first_sampled {
            return Err(declined(about_entry(compiled, key)));
        }
        let mut depth = FIRST_DEPTH;
        let mut shallower = None;
        let (mut tree, omission) = loop {
            let mut tree = match (lowering::lower(&mut system, depth, records, checker.meter), shallower) {
                (Ok(tree), _) => tree,
                (Err(Unlowered::Limit(limit)), _) => return Err(limit.into()),
                (Err(Unlowered::TooLarge(..)), Some(shallower)) => break shallower,
                (Err(Unlowered::TooLarge(node, why)), None) => return Err(declined(about_node(compiled, node, why))),
            };
            // A rule may read at the start what no tick comes to read.
            let sampled_at_start = first_sampled.filter(|_| system.fidelity().drops_runs);
            if let Some(key) = tree.sampled.or(sampled_at_start) {
                break (tree, Some(about_entry(compiled, key)));
            }
            let conditions = Vec::from_iter(tree.cutoffs.values().copied());
            let is_reached = checker.reachable(&mut tree.lowered, &conditions)?;
            let reached =
                Vec::from_iter(tree.cutoffs.keys().zip(is_reached).filter(|&(_, is)| is).map(|(&cutoff, _)| cutoff));
            let Some(&first) = reached.first() else { break (tree, None) };
            let inexact = (tree, Some(about_cutoff(compiled, first)));
            match deeper(depth, &reached) {
                Some(deeper) => depth = deeper,
                None => break inexact,
            }
            shallower = Some(inexact);
        };
        match omission {
            Some(omission) if !accepts_samples => return Err(declined(omission)),
            Some(_) => tree.keep_to_real_runs(),
            None => {}
        }
        Ok(Self { system, tree, checker, omission })
    }

    fn replay(
        system: &mut TreeSystem<'_>,
        tree: &LoweredTree,
        run: &LoweredRun,
        meter: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit> {
        let replayed = tree.replay(system, &run.steps, meter)?;
        Ok(replayed.map(|(ticks, script)| Replayed::of_ticks(ticks, run.loop_from, Some(script))))
    }

    fn verdicts(&mut self, specs: &[Spec]) -> Result<Report, Error> {
        let Self { system, tree, checker, omission } = self;
        let has_all_starts = !system.fidelity().drops_runs;
        let replay = |run: &LoweredRun| Self::replay(system, tree, run, checker.meter);
        let mut report = checker.verdicts(&tree.lowered, &tree.waivers, specs, replay)?;
        let Some(omission) = omission else { return Ok(report) };

        // The engine sees only the starts that have a fair path, and with runs missing that may not be all of them.
        let lowered = &tree.lowered.system;
        let sees_every_start =
            has_all_starts && lowered.justice.is_empty() && lowered.transitions.len() == lowered.assigned_next.len();
        for (spec, outcome) in specs.iter().zip(&mut report.outcomes) {
            let carries_over = match outcome.verdict {
                Verdict::False => shape_of(spec).is_universal,
                Verdict::True => shape_of(spec).is_existential && sees_every_start,
                _ => true,
            };
            if !carries_over {
                *outcome = Outcome::bare(Verdict::Unknown(Limit::Abstraction));
                outcome.reason = Some(format!(
                    "It is neither proved nor refuted, as the symbolic engine has only some of the runs: {}.\n\
                     Without `--engine`, an abstraction that has them all is tried too.\n",
                    foreknow_source::printable(&omission.message())
                ));
            }
        }
        // A premise may be met in a run that is missing.
        report.warnings.retain(|warning| warning.code() != "vacuous");
        Ok(report)
    }

    /// What each node does in some run.
    fn seen(&mut self) -> Result<Vec<Seen>, Unanswered> {
        // For each node: that it is visited, that it starts, and that it finishes.
        let mut conditions = vec![ExprId::FALSE; 3 * self.system.compiled.tree.node_count()];
        for &(node, observation, when) in &self.tree.observations {
            let at = match observation {
                Observation::Visited => 3 * node,
                Observation::Started => 3 * node + 1,
                Observation::Succeeded | Observation::Failed => 3 * node + 2,
                _ => continue,
            };
            conditions[at] = self.tree.lowered.system.exprs.or(&[conditions[at], when]);
        }
        let happen = self.checker.reachable(&mut self.tree.lowered, &conditions)?;
        Ok(happen
            .as_chunks()
            .0
            .iter()
            .map(|&[visited, started, finished]| Seen { visited, started, finished })
            .collect())
    }

    /// That the tick which led to a state set this flag.
    fn flag(&mut self, flag: usize) -> Formula {
        let variable = self.tree.bits[self.system.atoms.len() + flag];
        holds(self.tree.lowered.system.exprs.read(variable.now()))
    }

    /// The warnings on contracts that cannot be kept.
    fn unkeepable_contracts(&mut self) -> Result<Vec<Diagnostic>, Unanswered> {
        let meter = self.checker.meter;
        let marks = &self.system.shape.marks;
        let unkeepable = marks.unkeepable.clone();
        let stuck_flags =
            |leaf: &super::marks::Finishing| Some((leaf.node, [leaf.only_resumed, leaf.waits, leaf.could_finish?]));
        let may_get_stuck = Vec::from_iter(marks.finishing.iter().filter_map(stuck_flags));

        let mut goals = Vec::from_iter(unkeepable.iter().map(|&(_, flag)| self.flag(flag)));
        for (_, flags) in &may_get_stuck {
            // These are the sets of `explicit::fairness`.
            let [only_resumed, waits, could_finish] = flags.map(|flag| self.flag(flag));
            let goes_on = only_resumed.or(waits.clone());
            let never_able = goes_on.clone().and(!goes_on.clone().eu(could_finish));
            let never_stops = !(!goes_on).or(never_able.clone()).ef();
            goals.push(never_able.or(never_stops).eg().and(!waits));
        }
        let mut runs = self.checker.runs_to(&self.tree.lowered, goals)?.into_iter();

        let mut reports = Reports::default();
        let start = self.system.initial_states(meter)?.swap_remove(0);
        for (&(leaf, _), run) in unkeepable.iter().zip(&mut runs) {
            let Some(run) = run.filter(|_| !reports.has_broken(leaf)) else { continue };
            let Some(text) = self.text_of(&run)? else { continue };
            let before = self.tree.state(&self.system, &start, &run.steps[run.steps.len() - 2]);
            reports.add_broken(&self.system, leaf, &before, &text);
        }
        for (&(leaf, _), run) in may_get_stuck.iter().zip(runs) {
            if let Some(run) = run
                && let Some(text) = self.text_of(&run)?
            {
                reports.add_stuck(self.system.compiled, leaf, &text);
            }
        }
        Ok(reports.warnings)
    }

    fn text_of(&mut self, run: &LoweredRun) -> Result<Option<String>, Limit> {
        Ok(Self::replay(&mut self.system, &self.tree, run, self.checker.meter)?.and_then(|replayed| replayed.text))
    }
}

fn audit(compiled: &Compiled, checker: &LoweredChecker<'_>) -> Result<Vec<Diagnostic>, Unanswered> {
    let plain = || system_for(compiled, &[], Precision::Concrete, checker.meter.options.thresholds);
    let mut symbolic = SymbolicTree::new(plain().for_warnings(), checker, false, true)?;
    let mut dead = audit::dead_nodes(compiled, &symbolic.seen()?);
    let mut warnings = symbolic.unkeepable_contracts()?;
    if symbolic.tree.has_trusted_outputs && !dead.is_empty() {
        dead = audit::dead_nodes(compiled, &SymbolicTree::new(plain(), checker, false, true)?.seen()?);
    }
    warnings.append(&mut dead);
    Ok(warnings)
}
