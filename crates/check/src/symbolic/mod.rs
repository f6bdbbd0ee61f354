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

use foreknow_ir::{Exprs, System, VarId};
use foreknow_model::{Diagnostic, Error, Model, Spec};

use crate::meter::Meter;
use crate::{Limit, Outcome, Progress, Report, Verdict, warnings};
use bdd::{BddResult, Manager};
pub(crate) use bdd::{Stop, Watcher};
use circuit::Circuit;
use cone::{Cone, Flat};
use encoding::Encoding;
use session::Session;
use task::Task;

/// What SMV cannot say of the justice constraint of a leaf that is said to finish. `V` stands for a variable.
#[derive(Clone, Copy)]
pub(crate) struct Waiver<V = VarId> {
    pub(crate) justice: usize,
    /// The constraint is waived where no path reaches this before the leaf stops. That leaves a fair path from every state.
    pub(crate) could_finish: Option<V>,
    /// The leaf runs and was not called. That meets the constraint only on a path on which the calls come to an end.
    pub(crate) waits: Option<V>,
}

/// What all sessions of one check share.
#[derive(Clone, Copy)]
struct Context<'a> {
    model: &'a Model,
    system: &'a System,
    flat: &'a Flat,
    waivers: &'a [Waiver],
    meter: &'a Meter<'a>,
}

/// The specs, by their positions, that are answered on one cone.
struct Group {
    cone: Cone,
    members: Vec<usize>,
}

/// Checks `specs`. `pacer` is told of the work as it goes, and may hold it up or end it.
pub(crate) fn check(
    model: &Model,
    system: &System,
    specs: &[Spec],
    listed_order: &[(VarId, Option<u32>)],
    waivers: &[Waiver],
    meter: &Meter<'_>,
    pacer: Watcher<'_>,
) -> Result<Report, Error> {
    let mut exprs = system.exprs.clone();
    let (mut flat, mut pool) = (Flat::new(system, &mut exprs), Vec::new());
    for variable in waivers.iter().flat_map(|waiver| [waiver.could_finish, waiver.waits]).flatten() {
        flat.keep(&mut exprs, variable);
    }
    let tasks = Vec::from_iter(specs.iter().map(|spec| Task::new(spec, &mut exprs, &mut flat, &mut pool)));
    let (context, counts) = (Context { model, system, flat: &flat, waivers, meter }, meter.options.count_states);
    let groups = groups(&exprs, &flat, &tasks, counts);

    let kept = |id: VarId| groups.iter().any(|group| group.cone.0.get(id.index()).is_none_or(|&kept| kept));
    let encoding = Encoding::new(&exprs, kept);
    let constraints = [&flat.transitions, &flat.invariants, &flat.initial].into_iter().flatten();
    let constraints = Vec::from_iter(constraints.filter(|it| it.target.is_none_or(kept)).map(|it| it.holds));
    let mut bits = Vec::from_iter(pool.iter().flat_map(|&id| encoding.bits(id)));
    bits.extend(order::from_structure(&exprs, &encoding, system.exprs.variables().len(), &constraints));
    order::put_first(&mut bits, listed_order, &exprs, &encoding);
    let watcher = |steps: u64, bytes: usize| {
        pacer(steps, bytes)?;
        Ok(meter.record(Progress { bytes: bytes as u64, symbolic_steps: steps, ..Progress::default() })?)
    };
    let bdds = Manager::new(bits, &watcher);
    let mut circuit = Circuit::new(&bdds, exprs, &encoding);

    let (mut outcomes, mut report) = (vec![None; specs.len()], Report::default());
    let mut fault = None;
    let finished: BddResult<()> = bdds.with_stack(|| {
        let mut surveyed = false;
        for (number, group) in groups.iter().enumerate() {
            let mut session = Session::new(context, &mut circuit, &group.cone, &mut report.warnings)?;
            if number == 0 {
                fault = session.first_fault()?;
            }
            if fault.is_some() {
                break;
            }
            if number == 0 && counts {
                session.explore()?;
                report.reachable_states = session.count();
            }
            for &member in &group.members {
                let answer = session.answer(&specs[member], &tasks[member])?;
                outcomes[member] = answer.or_else(|| {
                    fault = Some(crate::checker::refuted(&specs[member]));
                    None
                });
            }
            for &member in group
                .members
                .iter()
                .filter(|&&member| outcomes[member].as_ref().is_some_and(|it| it.verdict == Verdict::True))
            {
                session.look_for_vacuity(&tasks[member])?;
            }
            // Every cone has the same dead ends and fair paths, and the smallest comes last.
            if !surveyed && (number + 1 == groups.len() || session.is_explored()) {
                session.survey(!tasks.iter().all(|task| matches!(task, Task::Invariant { .. })))?;
                surveyed = true;
            }
            if number == 0 {
                report.reachable_states = session.count();
            }
        }
        Ok(())
    });
    fault.map_or(Ok(()), Err)?;
    let limit = if let Err(Stop::Limit(limit)) = finished { limit } else { Limit::Time };
    let warning =
        || -> Diagnostic { warnings::of_limit(limit, "in the symbolic search", model.place(), meter.options) };
    report.warnings.extend(finished.is_err().then(warning));
    report.outcomes =
        outcomes.into_iter().map(|outcome| outcome.unwrap_or(Outcome::bare(Verdict::Unknown(limit)))).collect();
    Ok(report)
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
    groups.extend(groups.is_empty().then(|| Group { cone: flat.cone(exprs, &[]), members: Vec::new() }));
    groups.iter_mut().for_each(|group| group.members.sort_unstable());
    groups
}
