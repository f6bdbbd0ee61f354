//! What is checked of every tree unasked: dead nodes, starved actions, stale conditions and faults.

use std::collections::BTreeMap;

use foreknow_model::tree::{Compiled, Part};
use foreknow_model::{Diagnostic, Error, Model};
use foreknow_runtime::tree::inner::{Event, Kind, Program, Remark, is_running};
use foreknow_runtime::tree::{Fault, Status};

use super::abstraction::{Abstracted, Precision};
use super::lowering::Observation;
use super::refinement::{budgets, closer_looks};
use super::system::TreeSystem;
use super::unkeepable::Reports;
use crate::explicit::{ExplicitChecker, Fidelity};
use crate::meter::Meter;
use crate::vacuity::atoms_of;
use crate::{Limit, Options, Report};

/// The most runs of a tick that are spent on telling whether what an abstraction shows is real.
const CONFIRMING_BUDGET: u64 = 400_000;

/// What a node has been seen to do, in any run.
#[derive(Clone, Copy, Default)]
struct Seen {
    visited: bool,
    started: bool,
    resumed: bool,
    ran: bool,
    finished: bool,
    reopened: bool,
}

pub(super) struct Record {
    seen: Vec<Seen>,
    /// An action, and a later one that it has cut off by starting again.
    starvers: BTreeMap<usize, usize>,
    pub(super) faults: BTreeMap<usize, Fault>,
}

fn running_leaf(program: &Program, node: usize, words: &[u64]) -> Option<usize> {
    (node..program.nodes[node].end as usize)
        .find(|&node| is_running(words, node) && program.plan.nodes[node].children == 0)
}

impl Record {
    pub(super) fn new(program: &Program) -> Self {
        Self { seen: vec![Seen::default(); program.nodes.len()], starvers: BTreeMap::new(), faults: BTreeMap::new() }
    }

    pub(super) fn was_visited(&self, node: usize) -> bool {
        self.seen[node].visited
    }

    pub(super) fn note(&mut self, node: usize, event: Event) {
        let seen = &mut self.seen[node];
        seen.visited = true;
        match event {
            Event::Started => seen.started = true,
            Event::Resumed => seen.resumed = true,
            Event::Returned(Status::Running) => seen.ran = true,
            Event::Returned(Status::Success | Status::Failure) => seen.finished = true,
            Event::Noted(Remark::Reopened) => seen.reopened = true,
            _ => {}
        }
    }

    /// Takes in what the symbolic engine has found to happen.
    pub(super) fn observe(&mut self, node: usize, observation: Observation) {
        let seen = &mut self.seen[node];
        match observation {
            Observation::Visited => seen.visited = true,
            Observation::Started => seen.started = true,
            Observation::Resumed => seen.resumed = true,
            Observation::Ran => seen.ran = true,
            Observation::Finished => seen.finished = true,
            Observation::Reopened => seen.reopened = true,
            Observation::Fault(fault) => _ = self.faults.entry(node).or_insert(fault),
            Observation::Starves(later) => _ = self.starvers.entry(node).or_insert(later),
        }
    }

    /// The leaf that runs under a reactive sequence, before that is ticked.
    pub(super) fn later_runner(&self, program: &Program, node: usize, words: &[u64]) -> Option<usize> {
        (program.nodes[node].kind == Kind::ReactiveSequence).then(|| running_leaf(program, node, words))?
    }

    /// Notes whether a leaf in an earlier child has taken the place of the one that was `waiting`.
    pub(super) fn returned(&mut self, program: &Program, node: usize, waiting: Option<usize>, words: &[u64]) {
        if let Some((waiting, now)) = waiting.and_then(|waiting| Some((waiting, running_leaf(program, node, words)?)))
            && program.children(node).any(|child| (now + 1..=waiting).contains(&child))
        {
            self.starvers.entry(now).or_insert(waiting);
        }
    }
}

/// A report with the warnings, and with no verdict yet.
pub(super) fn report(model: &Model, compiled: &Compiled, meter: &Meter<'_>) -> Result<Report, Error> {
    let plain =
        |precision| TreeSystem::new(compiled, atoms_of(&[], &compiled.rulebook), precision, meter.options.thresholds);
    let system = |precision| plain(precision).for_warnings();
    let mut coarse = ExplicitChecker::new(model, system(Precision::Coarse), meter)?;
    let mut contracts = Reports::default();
    let mut may_find_contracts = contracts.gather(&mut coarse);
    if coarse.found.limit.is_some() {
        coarse.warnings.append(&mut contracts.warnings);
        return Ok(coarse.report(Vec::new()));
    }
    let mut faults = Faults::default();
    let mut may_find_faults = faults.gather(&coarse);
    let mut left = closer_looks(&coarse.system, meter.options.thresholds);
    left.retain(|precision| !matches!(precision, Precision::Zones | Precision::Fine | Precision::ExtremeTicks));
    for budget in budgets(CONFIRMING_BUDGET) {
        let options = Options { budget: Some(budget), ..meter.options.clone() };
        for precision in std::mem::take(&mut left) {
            if !may_find_faults && !may_find_contracts {
                break;
            }
            let meter = Meter::since(&options, meter.started, None);
            let mut closer = ExplicitChecker::new(model, system(precision), &meter)?;
            may_find_contracts &= contracts.gather(&mut closer);
            may_find_faults &= faults.gather(&closer);
            if closer.found.limit == Some(Limit::Budget) {
                left.push(precision);
            }
        }
    }
    let mut found = warnings(compiled, &coarse.system.record, &faults);
    if coarse.system.has_trusted_outputs() && found.iter().any(says_never) {
        let whole = ExplicitChecker::new(model, plain(Precision::Coarse), meter)?;
        confirm_nevers(&mut found, compiled, whole.found.is_complete.then_some(&whole.system.record));
    }
    contracts.warnings.append(&mut found);
    Ok(Report { audit: Some(contracts.warnings), ..coarse.report(Vec::new()) })
}

pub(super) fn says_never(warning: &Diagnostic) -> bool {
    matches!(warning.code(), "never-ticked" | "never-finishes" | "unreachable-state" | "dead-transition")
}

/// What a node never does must hold of the runs too in which a leaf leaves its output unset. `whole` has those.
pub(super) fn confirm_nevers(found: &mut Vec<Diagnostic>, compiled: &Compiled, whole: Option<&Record>) {
    let suspected = Vec::from_iter(found.extract_if(.., |warning| says_never(warning)));
    let Some(whole) = whole else { return };
    for warning in warnings(compiled, whole, &Faults::default()).into_iter().filter(says_never) {
        // "Never finishes" also says that the node starts, which may be so only in a run that breaks a contract.
        let is_same = |other: &Diagnostic| other.code() == warning.code() && other.position() == warning.position();
        if warning.code() != "never-finishes" || suspected.iter().any(is_same) {
            found.push(warning);
        }
    }
}

/// The first fault of each node.
#[derive(Default)]
pub(super) struct Faults {
    real: BTreeMap<usize, Fault>,
    /// Those that happen with exact values, if long timers and counts can end at any time.
    ///
    /// A fault that is only guessed of an unknown value is not among them, as nearly any step on one may be.
    likely: BTreeMap<usize, Fault>,
}

impl Faults {
    /// Those of a record that is exact.
    pub(super) fn real(record: &Record) -> Self {
        Self { real: record.faults.clone(), likely: BTreeMap::new() }
    }

    /// Takes in what a look shows. Says whether a closer look might show more.
    fn gather(&mut self, checker: &ExplicitChecker<'_, TreeSystem<'_>>) -> bool {
        let Fidelity { adds_runs, drops_runs, .. } = checker.found.fidelity;
        let seen = &checker.system.record.faults;
        let is_of_time = |abstracted: &Abstracted| matches!(abstracted, Abstracted::Timer(_) | Abstracted::Count(_));
        if !adds_runs {
            self.real.extend(seen);
        } else if checker.system.abstracted().iter().all(is_of_time) {
            self.likely.extend(seen);
        }
        self.likely.retain(|node, _| !self.real.contains_key(node) && (drops_runs || seen.contains_key(node)));
        drops_runs || seen.keys().any(|node| !self.real.contains_key(node))
    }
}

/// The warnings on a tree that was explored whole.
pub(super) fn warnings(compiled: &Compiled, record: &Record, faults: &Faults) -> Vec<Diagnostic> {
    let Record { seen, starvers, .. } = record;
    let program = compiled.tree.program();
    let mut warnings = Vec::new();
    let plans = &program.plan.nodes;
    let name = |node: usize| &program.plan.nodes[node].name;
    let mut warn = |code, node: usize, message: String, hint: &str| {
        let warning = Diagnostic::warning(code, message).at(compiled.places[node].clone());
        // A subtree that is used twice is told of once.
        if warnings.iter().all(|old: &Diagnostic| {
            (old.code(), old.file(), old.position()) != (code, warning.file(), warning.position())
        }) {
            warnings.push(warning.with_hint((!hint.is_empty()).then(|| hint.to_owned())));
        }
    };
    let resumed_leaf = |node: usize| {
        (node..program.nodes[node].end as usize).find(|&node| seen[node].resumed && plans[node].children == 0)
    };
    for (node, plan) in plans.iter().enumerate() {
        let own = seen[node];
        let parent = program.nodes[node].parent as usize;
        let may_finish = plan.contract.results & (Status::Success.bit() | Status::Failure.bit()) != 0;
        let part = Part::of(&plan.name).filter(|_| program.plan.is_machine);
        if part.is_some() || program.plan.is_machine && node > 0 && parent == 0 {
            // Of a machine's own nodes and its commands, only these say something that no other does.
            match part.filter(|_| !own.started) {
                Some((Part::Entry, state)) => {
                    warn("unreachable-state", node, format!("`{state}` can never be reached"), "")
                }
                Some((Part::Transition, ends)) if is_entered(program, seen, ends) => {
                    warn("dead-transition", node, format!("the transition `{ends}` can never fire"), "");
                }
                _ => {}
            }
        } else if !own.started && !own.finished && seen[parent].started {
            let hint = if own.visited {
                "its own precondition always skips it"
            } else {
                "no run of its parent gets as far as this"
            };
            warn("never-ticked", node, format!("`{}` can never be ticked", name(node)), hint);
        } else if plan.children == 0 && own.ran && !own.resumed {
            let message = format!(
                "`{}` is always halted before its second tick, so it can never finish a longer job",
                name(node)
            );
            warn("never-finishes", node, message, "look at what ends or interrupts its branch");
        } else if own.ran && !own.finished && (may_finish || plan.kind == Kind::Wait) {
            warn(
                "never-finishes",
                node,
                format!("`{}` can start, and can never finish", name(node)),
                "look at its contract, and at what interrupts it",
            );
        }
        if let Some(&starved) = starvers.get(&node) {
            let message = format!(
                "`{}` is started again in every tick that `{}` runs, and can halt it for ever",
                name(node),
                name(starved)
            );
            let hint = "put actions in a plain `Sequence`; if this one always answers at once, make it a `Condition` or give it `results`";
            warn("restarted-action", node, message, hint);
        }
        if plan.kind.traits().is_sequence {
            let mut tests = program.children(node).take_while(|&child| is_condition(program, child));
            let action = program.children(node).find(|&child| !is_condition(program, child)).and_then(resumed_leaf);
            let leaf = |test: usize| program.nodes[test].end as usize - 1;
            if let Some((test, action)) =
                tests.find(|&test| !compiled.checked_once.contains(&leaf(test))).map(leaf).zip(action)
            {
                let message = format!("`{}` is not checked again while `{}` runs", name(test), name(action));
                warn(
                    "stale-condition",
                    test,
                    message,
                    "use a `ReactiveSequence` or a `Guard`; if once is enough, say `once = true` in its contract",
                );
            }
        }
        if own.reopened {
            let message =
                format!("`{}` stays open after a halt, so its child can start again without the test", name(node));
            warn("open-precondition", node, message, "use a `Guard`, or `_while`");
        }
        if let Some(fault) = faults.real.get(&node) {
            warn("tick-fault", node, format!("a tick can go wrong here: {}", fault.describe(&compiled.tree)), "");
        }
        if let Some(fault) = faults.likely.get(&node) {
            let message =
                format!("a tick can go wrong here, unless long timers rule it out: {}", fault.describe(&compiled.tree));
            warn("tick-fault", node, message, "");
        }
    }
    warnings
}

/// Whether a machine can be in the source of the transition with these `ends`, as in "Patrol -> Chase".
fn is_entered(program: &Program, seen: &[Seen], ends: &str) -> bool {
    let source = ends.split(' ').next().unwrap_or_default();
    let entry = program.plan.nodes.iter().position(|node| Part::of(&node.name) == Some((Part::Entry, source)));
    entry.is_none_or(|entry| seen[entry].started)
}

/// Whether a node only tests something that can turn false.
fn is_condition(program: &Program, node: usize) -> bool {
    let plan = &program.plan.nodes[node];
    match plan.kind {
        Kind::Inverter => is_condition(program, node + 1),
        Kind::Test => program.literal(plan.args[0]).is_none(),
        Kind::Leaf => {
            plan.contract.results == Status::Success.bit() | Status::Failure.bit() && plan.contract.on_success.is_none()
        }
        _ => false,
    }
}
