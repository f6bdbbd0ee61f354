//! The symbolic engine: sets of states as binary decision diagrams.
//!
//! Each spec is answered on its cone of influence, in a [`Session`] that specs with like cones share.

mod answers;
mod arithmetic;
mod bdd;
mod circuit;
mod completion;
mod cone;
mod constants;
mod ctl;
mod encoding;
mod events;
mod fixpoints;
mod order;
mod reach;
mod relation;
mod session;
mod substitution;
mod survey;
mod tableau;
mod task;
mod walk;

use std::cell::Cell;

use foreknow_ir::{Exprs, System, VarId};
use foreknow_model::{Diagnostic, Error, Model, Spec};

use crate::meter::Meter;
use crate::{Limit, Outcome, Progress, Report, Verdict, warnings};
use bdd::{BddResult, Manager, Stop};
use circuit::Circuit;
use cone::{Cone, Flat};
use encoding::Encoding;
use session::Session;
use task::Task;

/// The steps on diagrams that count as one unit of work. In a race that gives this engine about two thirds of the time.
const STEPS_A_UNIT: u64 = 4;

/// What SMV cannot say of the justice constraint of a leaf that is said to finish.
#[derive(Clone, Copy)]
pub(crate) struct Waiver {
    pub(crate) justice: usize,
    /// The constraint is waived where no path reaches this before the leaf stops. That leaves a fair path from every state.
    pub(crate) could_finish: Option<VarId>,
    /// The leaf runs and was not called. That meets the constraint only on a path on which the calls come to an end.
    pub(crate) waits: Option<VarId>,
}

/// A system, and how to check it.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// What the system was read or lowered from.
    pub(crate) model: &'a Model,
    pub(crate) system: &'a System,
    /// The variables, or bits of them, that come first in the diagrams.
    pub(crate) order: &'a [(VarId, Option<u32>)],
    pub(crate) waivers: &'a [Waiver],
    /// Whether the system's justice constraints apply.
    pub(crate) is_fair: bool,
    /// Whether a false spec gets a counterexample.
    pub(crate) traces: bool,
    /// Whether to look for dead ends and unfair initial states.
    pub(crate) surveys: bool,
}

/// What all sessions of one check share.
#[derive(Clone, Copy)]
struct Context<'a> {
    model: &'a Model,
    system: &'a System,
    request: Request<'a>,
    flat: &'a Flat,
    meter: &'a Meter<'a>,
}

/// The specs, by their positions, that are answered on one cone.
struct Group {
    cone: Cone,
    members: Vec<usize>,
}

/// What has been found so far. It outlasts a limit.
struct Findings {
    outcomes: Vec<Option<Outcome>>,
    report: Report,
    error: Option<Error>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(model: &'a Model, system: &'a System) -> Self {
        Self { model, system, order: &[], waivers: &[], is_fair: true, traces: true, surveys: false }
    }
}

pub(crate) fn check(request: Request<'_>, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let Request { model, system, .. } = request;
    let mut exprs = system.exprs.clone();
    let mut flat = Flat::new(system, &mut exprs);
    if !request.is_fair {
        flat.justice.clear();
    }
    for variable in request.waivers.iter().flat_map(|waiver| [waiver.could_finish, waiver.waits]).flatten() {
        flat.keep(&mut exprs, variable);
    }
    let mut tableau_variables = Vec::new();
    let tasks = Vec::from_iter(specs.iter().map(|spec| Task::new(spec, &mut exprs, &mut flat, &mut tableau_variables)));
    let groups = groups(&exprs, &flat, &tasks, meter.options.count_states);

    // A variable of a tableau is in no cone, and is always kept.
    let is_kept = |id: VarId| groups.iter().any(|group| group.cone.0.get(id.index()).is_none_or(|&kept| kept));
    let encoding = Encoding::new(&exprs, is_kept);
    let constraints = [&flat.transitions, &flat.invariants, &flat.initial].into_iter().flatten();
    let constraints = Vec::from_iter(constraints.filter(|it| it.target.is_none_or(is_kept)).map(|it| it.holds));
    let mut bits = Vec::from_iter(tableau_variables.iter().flat_map(|&id| encoding.bits(id)));
    bits.extend(order::from_structure(&exprs, &encoding, system.exprs.variables().len(), &constraints));
    order::put_first(&mut bits, request.order, &exprs, &encoding);

    let counted = Cell::new(0);
    let watcher = |steps: u64, bytes: usize| {
        meter.record(Progress { bytes: bytes as u64, symbolic_steps: steps, ..Progress::default() })?;
        let units = steps / STEPS_A_UNIT;
        Ok(meter.spend_now(units - counted.replace(units))?)
    };
    let bdds = Manager::new(bits, &watcher);
    let mut circuit = Circuit::new(&bdds, exprs, &encoding);
    let context = Context { model, system, request, flat: &flat, meter };
    let mut findings = Findings { outcomes: vec![None; specs.len()], report: Report::default(), error: None };
    let finished = bdds.with_stack(|| findings.answer_all(context, &mut circuit, &groups, specs, &tasks));

    let Findings { outcomes, mut report, error } = findings;
    if let Some(error) = error {
        return Err(error);
    }
    let limit = if let Err(Stop::Limit(limit)) = finished { limit } else { Limit::Time };
    if finished.is_err() {
        report.warnings.push(warnings::of_limit(limit, "in the symbolic search", model.place(), meter.options));
        report.is_cut_short = true;
    }
    let unknown = || Outcome::bare(Verdict::Unknown(limit));
    report.outcomes = outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(unknown)).collect();
    Ok(report)
}

impl Findings {
    fn answer_all(
        &mut self,
        context: Context<'_>,
        circuit: &mut Circuit<'_>,
        groups: &[Group],
        specs: &[Spec],
        tasks: &[Task<'_>],
    ) -> BddResult<()> {
        let mut needs_survey = context.request.surveys;
        for (number, group) in groups.iter().enumerate() {
            let warnings: &mut Vec<Diagnostic> = &mut self.report.warnings;
            let mut session = Session::new(context, circuit, &group.cone, warnings)?;
            // The first cone is the whole model if that is needed.
            let is_first = number == 0;
            if is_first {
                self.error = session.first_fault()?;
                if self.error.is_some() {
                    return Ok(());
                }
            }
            if is_first && context.meter.options.count_states {
                session.explore()?;
                self.report.reachable_states = session.count();
            }
            for &member in &group.members {
                self.outcomes[member] = session.answer(&specs[member], &tasks[member])?;
                if self.outcomes[member].is_none() {
                    self.error = Some(warnings::unreplayable(&specs[member]).into());
                    return Ok(());
                }
            }
            for &member in &group.members {
                if self.outcomes[member].as_ref().is_some_and(|outcome| outcome.verdict == Verdict::True) {
                    session.look_for_vacuity(&tasks[member])?;
                }
            }
            // Every cone has the same dead ends and fair paths, and the smallest comes last.
            if needs_survey && (number + 1 == groups.len() || session.is_explored()) {
                session.survey(!tasks.iter().all(|task| matches!(task, Task::Invariant { .. })))?;
                needs_survey = false;
            }
            if is_first {
                self.report.reachable_states = session.count();
            }
        }
        Ok(())
    }
}

/// Largest first. The first is the whole model if its states are to be counted or it may have a fault.
fn groups(exprs: &Exprs, flat: &Flat, tasks: &[Task<'_>], counts: bool) -> Vec<Group> {
    let size = |cone: &Cone| cone.variables().count();
    let mut cones = Vec::from_iter(tasks.iter().map(|task| flat.cone(exprs, &task.roots())).enumerate());
    cones.sort_by_cached_key(|(_, cone)| std::cmp::Reverse(size(cone)));
    let whole = (counts || !flat.faults.is_empty()).then(|| Group { cone: flat.whole(), members: Vec::new() });
    let mut groups = Vec::from_iter(whole);
    for (member, cone) in cones {
        let joined = |group: &Group| Cone(group.cone.0.iter().zip(&cone.0).map(|(a, b)| a | b).collect());
        let fits = |group: &&mut Group| size(&joined(group)) * 2 <= size(&cone) * 3;
        match groups.iter_mut().rev().find(fits) {
            Some(group) => {
                group.cone = joined(group);
                group.members.push(member);
            }
            None => groups.push(Group { cone, members: vec![member] }),
        }
    }
    // With no specs there are still dead ends to look for.
    if groups.is_empty() {
        groups.push(Group { cone: flat.cone(exprs, &[]), members: Vec::new() });
    }
    for group in groups.iter_mut() {
        group.members.sort_unstable();
    }
    groups
}
