//! The nodes that no run reaches, and the automatic warnings as far as the explicit engine can give them.
//!
//! The [SAT engine](super::sat_audit) gives more, each with its run. This is for the trees that it cannot take, and for
//! the contracts that cannot be kept.

use std::collections::BTreeMap;

use foreknow_model::tree::{Compiled, Part};
use foreknow_model::{Diagnostic, Error, Model};
use foreknow_runtime::tree::inner::{Event, Program};
use foreknow_runtime::tree::{Fault, Status};

use super::abstraction::Precision;
use super::refinement::{budgets, closer_looks};
use super::system::TreeSystem;
use super::trace_text::name_of;
use super::unkeepable::Reports;
use crate::explicit::ExplicitChecker;
use crate::meter::Meter;
use crate::vacuity::atoms_of;
use crate::{Limit, Options, Report};

/// The most runs of a tick that are spent on telling whether what an abstraction shows is real.
const CONFIRMING_BUDGET: u64 = 400_000;

/// What a node may do, in some run.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub(super) visited: bool,
    pub(super) started: bool,
    pub(super) finished: bool,
}

/// What the runs so far have shown.
pub(super) struct Record {
    pub(super) seen: Vec<Seen>,
    /// The first of each node.
    pub(super) faults: BTreeMap<usize, Fault>,
}

impl Record {
    pub(super) fn new(program: &Program) -> Self {
        Self { seen: vec![Seen::default(); program.nodes.len()], faults: BTreeMap::new() }
    }

    pub(super) fn note(&mut self, node: usize, event: Event) {
        let seen = &mut self.seen[node];
        seen.visited = true;
        match event {
            Event::Started => seen.started = true,
            Event::Returned(Status::Success | Status::Failure) => seen.finished = true,
            _ => {}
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
    let mut faults = BTreeMap::new();
    let mut may_find_faults = gather_faults(&coarse, &mut faults);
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
            may_find_faults &= gather_faults(&closer, &mut faults);
            if closer.found.limit == Some(Limit::Budget) {
                left.push(precision);
            }
        }
    }
    let mut warnings = contracts.warnings;
    let mut dead = dead_nodes(compiled, &coarse.system.record.seen);
    // What a node never does must hold of the runs too in which a leaf leaves its output unset.
    if coarse.system.has_trusted_outputs() && !dead.is_empty() {
        let whole = ExplicitChecker::new(model, plain(Precision::Coarse), meter)?;
        dead = if whole.found.is_complete { dead_nodes(compiled, &whole.system.record.seen) } else { Vec::new() };
    }
    warnings.append(&mut dead);
    for (node, fault) in faults {
        add_once(&mut warnings, of_fault(compiled, node, Some(fault)));
    }
    Ok(Report { audit: Some(warnings), ..coarse.report(Vec::new()) })
}

/// Takes in the faults that a look shows to be real. Says whether a closer look might show more.
fn gather_faults(checker: &ExplicitChecker<'_, TreeSystem<'_>>, real: &mut BTreeMap<usize, Fault>) -> bool {
    let seen = &checker.system.record.faults;
    if !checker.found.fidelity.adds_runs {
        real.extend(seen);
    }
    checker.found.fidelity.drops_runs || seen.keys().any(|node| !real.contains_key(node))
}

pub(super) fn of_fault(compiled: &Compiled, node: usize, fault: Option<Fault>) -> Diagnostic {
    let cause = fault.map(|fault| format!(": {}", fault.describe(&compiled.tree))).unwrap_or_default();
    Diagnostic::warning("tick-fault", format!("a tick can go wrong here{cause}")).at(compiled.places[node].clone())
}

/// A subtree that is used twice is told of once.
fn add_once(warnings: &mut Vec<Diagnostic>, new: Diagnostic) {
    if warnings.iter().all(|old| (old.code(), old.file(), old.position()) != (new.code(), new.file(), new.position())) {
        warnings.push(new);
    }
}

/// Whether it is one of the nodes that a machine has for its states, transitions and commands.
pub(super) fn is_part_of_machine(program: &Program, node: usize) -> bool {
    let is_command = node > 0 && program.is_machine_root(program.nodes[node].parent as usize);
    is_command || Part::of(&program.plan.nodes[node].name).is_some()
}

/// The warnings on the outermost nodes that never start. `seen` has all that the nodes may do.
pub(super) fn dead_nodes(compiled: &Compiled, seen: &[Seen]) -> Vec<Diagnostic> {
    let program = compiled.tree.program();
    let mut warnings = Vec::new();
    for (node, plan) in program.plan.nodes.iter().enumerate().filter(|&(node, _)| !seen[node].started) {
        let warning = match Part::of(&plan.name).filter(|_| program.plan.is_machine) {
            Some((Part::Entry, state)) => {
                Diagnostic::warning("unreachable-state", format!("`{state}` can never be reached"))
            }
            Some((Part::Transition, ends)) if is_entered(program, seen, ends) => {
                Diagnostic::warning("dead-transition", format!("the transition `{ends}` can never fire"))
            }
            // Of a machine's own nodes and its commands, only those two say something that no other does.
            _ if is_part_of_machine(program, node) => continue,
            // A planner need not have a use for every action. A check of the action file tells of those that cannot run.
            _ if compiled.is_planned(node) => continue,
            // A decorator or a service is shown on its node, so only that is told of.
            _ if compiled.is_attached(node) || seen[node].finished => continue,
            _ if written_parent(compiled, node).is_some_and(|parent| !seen[parent].started) => continue,
            _ => {
                let parent = program.nodes[node].parent as usize;
                let hint = match seen[node].visited {
                    true => "its own precondition always skips it",
                    false if compiled.is_helper(parent) && seen[parent].started => "its decorators never let it start",
                    false => "no run of its parent gets as far as this",
                };
                let later = match dead_links_after(compiled, seen, node) {
                    None => continue,
                    Some(0) => String::new(),
                    Some(count) => format!(", nor can the {count} after it"),
                };
                let message = format!("`{}` can never be ticked{later}", name_of(compiled, node));
                Diagnostic::warning("never-ticked", message).with_hint(hint.to_owned())
            }
        };
        add_once(&mut warnings, warning.at(compiled.places[node].clone()));
    }
    warnings
}

/// In a framework's tree, how many siblings right after a node that never starts do not either. They share its warning.
///
/// `None` if it is itself such a sibling.
fn dead_links_after(compiled: &Compiled, seen: &[Seen], node: usize) -> Option<usize> {
    let program = compiled.tree.program();
    let link = program.nodes[node].parent as usize;
    if !compiled.is_helper(link) || seen[link].started {
        return Some(0);
    }
    let links = Vec::from_iter(
        program.children(program.nodes[link].parent as usize).filter(|&child| program.plan.nodes[child].children > 0),
    );
    let place = links.iter().position(|&other| other == link).unwrap_or(0);
    let follows_dead_link = place > 0 && !seen[links[place - 1]].started;
    (!follows_dead_link).then(|| links[place..].iter().skip(1).take_while(|&&later| !seen[later].started).count())
}

/// The nearest node above one that is not a framework's helper. A root stands for its own.
fn written_parent(compiled: &Compiled, node: usize) -> Option<usize> {
    let parent = |&node: &usize| (node > 0).then(|| compiled.tree.program().nodes[node].parent as usize);
    std::iter::successors(parent(&node).or(Some(0)), parent).find(|&above| !compiled.is_helper(above))
}

/// Whether a machine can be in the source of the transition with these `ends`, as in "Patrol -> Chase".
fn is_entered(program: &Program, seen: &[Seen], ends: &str) -> bool {
    let source = ends.split(' ').next().unwrap_or_default();
    let entry = program.plan.nodes.iter().position(|node| Part::of(&node.name) == Some((Part::Entry, source)));
    entry.is_none_or(|entry| seen[entry].started)
}
