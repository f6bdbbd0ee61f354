//! Asks the solver one goal from every initial state, within the limits.

use foreknow_model::{Diagnostic, Model, Spec};
use foreknow_runtime as runtime;
use foreknow_runtime::{Budget, Formula, Goal, Guidance, Node, Paths, Quantifier, Reason, Solver};
use rustc_hash::{FxHashMap, FxHashSet};

use super::room::Room;
use super::{Shape, World};
use crate::ctl::Claims;
use crate::explicit::Halt;
use crate::meter::Meter;
use crate::{Limit, Plan, Policy, Progress, Reaction, Verdict, warnings};

/// The work between two looks at the clock.
const SLICE: u64 = 1 << 18;

/// The memory that a state is taken to need once it is named, for each of its values.
const VALUE_BYTES: usize = 64;

/// The search for the plan that is cheapest in all may take so many times the work of the first, and this much more.
const IMPROVEMENT_FACTOR: u64 = 16;
const IMPROVEMENT_WORK: u64 = 1 << 24;

/// One search for a plan.
#[derive(Clone, Copy)]
struct Attempt {
    guidance: Guidance,
    budget: u64,
}

struct Query<'a, W: World> {
    solver: Solver<W>,
    meter: &'a Meter<'a>,
    room: Room,
    budget: u64,
    spent: u64,
    is_full: bool,
}

/// `world` makes the model afresh, for each size of solver that is tried.
pub(crate) fn ask<W: World>(
    model: &Model,
    spec: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
    world: impl Fn() -> Result<W, Halt>,
) -> Result<Plan, Diagnostic> {
    let budget = meter.options.budget.unwrap_or(u64::MAX);
    let (mut plan, spent) =
        try_to_plan(model, spec, formula, meter, &world, Attempt { guidance: Guidance::Cheapest, budget })?;
    let has_steps = plan.trace.as_ref().is_some_and(|trace| !trace.actions().is_empty()) || plan.policy.is_some();
    if plan.verdict != Verdict::True || !has_steps || !Shape::of(formula).nested {
        return Ok(plan);
    }
    // Comparing all the places where a leg could end can take far more work, so the verdict does not wait for that.
    let allowed = spent.saturating_mul(IMPROVEMENT_FACTOR).saturating_add(IMPROVEMENT_WORK);
    let attempt = Attempt { guidance: Guidance::CheapestInAll, budget: allowed.min(budget.saturating_sub(spent)) };
    match try_to_plan(model, spec, formula, meter, &world, attempt) {
        Ok((cheapest, _)) if cheapest.verdict == Verdict::True => Ok(cheapest),
        _ => {
            let message =
                "each leg of this plan is the cheapest, but the search for the cheapest plan in all did not end";
            plan.warnings.push(Diagnostic::warning("leg-by-leg", message).at(spec.place()));
            Ok(plan)
        }
    }
}

/// Also returns the work that the last solver did.
fn try_to_plan<W: World>(
    model: &Model,
    spec: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
    world: &impl Fn() -> Result<W, Halt>,
    attempt: Attempt,
) -> Result<(Plan, u64), Diagnostic> {
    let unknown = |halt: Halt, expanded: u64| {
        let limit = halt.into_limit()?;
        let warning = warnings::of_limit(limit, "before the goal was settled", spec.place(), meter.options);
        Ok::<_, Diagnostic>(Plan { expanded, warnings: vec![warning], ..Plan::bare(Verdict::Unknown(limit)) })
    };
    let mut room = Room::first();
    let endless = Formula::constant(true).eg();
    loop {
        let (solver, goals) = match world().and_then(|world| room.solver(world, &[(spec, formula), (spec, &endless)])) {
            Ok(made) => made,
            Err(halt) => return Ok((unknown(halt, 0)?, 0)),
        };
        let solver = solver.with_guidance(attempt.guidance);
        let mut query = Query { solver, meter, room, budget: attempt.budget, spent: 0, is_full: false };
        let answer = query.answer(spec, formula, goals[0], goals[1]);
        let expanded = query.solver.expanded();
        let mut plan = match answer {
            Ok(plan) => Plan { expanded, ..plan },
            Err(mut halt) => {
                if query.is_full {
                    let Err(limit) = room.grow(query.solver.stored(), meter) else { continue };
                    halt = limit.into();
                }
                Plan { best_effort: query.guess(goals[0]), ..unknown(halt, expanded)? }
            }
        };
        plan.warnings.splice(..0, query.solver.system().warnings(model));
        return Ok((plan, query.spent));
    }
}

impl<W: World> Query<'_, W> {
    /// Repeats `question` with fresh slices of the budget until it has an answer.
    fn settle(
        &mut self,
        mut question: impl FnMut(&mut Solver<W>, &mut Budget) -> runtime::Verdict,
    ) -> Result<bool, Halt> {
        loop {
            let left = self.budget.saturating_sub(self.spent);
            let mut budget = Budget::new(left.min(SLICE));
            let verdict = question(&mut self.solver, &mut budget);
            self.spent += budget.spent();
            self.solver.system().trouble().map_or(Ok(()), Err)?;
            match verdict {
                runtime::Verdict::Unknown(Reason::Budget) if left > budget.spent() => self.report()?,
                runtime::Verdict::Unknown(Reason::Budget) => return Err(Limit::Budget.into()),
                runtime::Verdict::Unknown(_) => {
                    self.is_full = true;
                    return Err(Limit::Memory.into());
                }
                _ => return Ok(verdict == runtime::Verdict::True),
            }
        }
    }

    fn report(&self) -> Result<(), Limit> {
        let states = self.solver.stored() as u64;
        self.meter.record(Progress {
            states,
            transitions: self.spent,
            bytes: self.room.bytes(),
            exploring: true,
            ..Progress::default()
        })
    }

    fn answer(&mut self, spec: &Spec, formula: &Formula, goal: Goal, endless: Goal) -> Result<Plan, Halt> {
        let shape = Shape::of(formula);
        let all = self.solver.system().starts().to_vec();
        let mut starts = Vec::new();
        for &start in &all {
            // CTL ignores an initial state with no fair path, while the NPC loses there.
            let counts = shape.forces || self.solver.system().paths() == Paths::Looping;
            if counts || self.settle(|solver, budget| solver.check(endless, &start, budget))? {
                starts.push(start);
            }
        }
        let mut plan = Plan::bare(Verdict::False);
        let failing = match starts[..] {
            [] => return Ok(Plan { warnings: vec![warnings::of_no_start(spec)], ..plan }),
            _ if shape.forces => self.policy(goal, &starts, shape, &mut plan)?,
            _ => self.path(spec, formula, goal, &starts, &mut plan)?,
        };
        match failing {
            None => plan.verdict = Verdict::True,
            Some(start) if all.len() > 1 => {
                let message = format!("the goal cannot be met from all of the {} initial states", all.len());
                let note = format!("it fails from {}", self.solver.system().state(start));
                plan.warnings.push(Diagnostic::warning("some-starts", message).at(spec.place()).with_note(note));
            }
            Some(_) => {}
        }
        Ok(plan)
    }

    /// Puts the cheapest path from any of `starts` in `plan`, or returns a start from which there is none.
    fn path(
        &mut self,
        spec: &Spec,
        formula: &Formula,
        goal: Goal,
        starts: &[u32],
        plan: &mut Plan,
    ) -> Result<Option<u32>, Halt> {
        let mut best = None::<runtime::Plan<_, _>>;
        let mut path = runtime::Plan::default();
        for &start in starts {
            if !self.settle(|solver, budget| solver.plan(goal, &start, budget, &mut path))? {
                return Ok(Some(start));
            }
            if best.as_ref().is_none_or(|best| path.cost() < best.cost()) {
                best = Some(std::mem::take(&mut path));
            }
            self.report()?;
        }
        if let Some(best) = best.filter(|_| !is_universal(formula)) {
            self.allow_naming(best.states().len())?;
            let trace = self.solver.system().trace(best.states(), best.actions(), best.loop_from());
            plan.trace = Some(trace.ok_or_else(|| warnings::unreplayable(spec))?);
            if branches(formula) {
                plan.warnings.push(warnings::of_partial_plan(spec));
            }
        }
        Ok(None)
    }

    /// Puts the policy for all of `starts` in `plan`, or returns a start from which the NPC loses.
    fn policy(&mut self, goal: Goal, starts: &[u32], shape: Shape, plan: &mut Plan) -> Result<Option<u32>, Halt> {
        let mut rules = Vec::new();
        let mut covered = FxHashSet::default();
        let mut policy = runtime::Policy::default();
        for &start in starts {
            if covered.contains(&(start, goal)) {
                continue;
            }
            if !self.settle(|solver, budget| solver.policy(goal, &start, budget, &mut policy))? {
                return Ok(Some(start));
            }
            rules.extend(policy.rules().iter().filter(|rule| covered.insert((rule.state, rule.goal))).cloned());
            self.report()?;
        }
        self.allow_naming(rules.len())?;
        let mut stages = FxHashMap::from_iter([(goal, 0)]);
        let mut stage = |goal: Goal| {
            let next = stages.len();
            if shape.nested { *stages.entry(goal).or_insert(next) } else { 0 }
        };
        let world = self.solver.system();
        let reactions = rules.iter().map(|rule| Reaction {
            state: world.state(rule.state),
            stage: stage(rule.goal),
            action: world.action(rule.action),
            then: stage(rule.then),
        });
        let has_ids = world.state(starts[0]).id.is_some();
        plan.policy = Some(Policy { reactions: reactions.collect(), has_stages: shape.nested, has_ids });
        Ok(None)
    }

    /// The solver's tables are mostly untouched, so only the names are counted.
    fn allow_naming(&self, states: usize) -> Result<(), Limit> {
        let world = self.solver.system();
        let values = world.starts().first().map_or(0, |&start| world.state(start).values.len());
        let bytes = (states * (values + 2) * VALUE_BYTES) as u64;
        if bytes >> 20 >= self.meter.options.megabytes { Err(Limit::Memory) } else { Ok(()) }
    }

    fn guess(&mut self, goal: Goal) -> Option<crate::Action> {
        let &[start] = self.solver.system().starts() else { return None };
        let action = self.solver.decide(goal, &start, &mut Budget::new(0)).action()?;
        Some(self.solver.system().action(action))
    }
}

/// Whether `formula` speaks only of all paths, so that no one of them is its plan.
pub(crate) fn is_universal(formula: &Formula) -> bool {
    let mut claims = Claims::default();
    let claim = claims.add(formula).map(|claims| claims[formula.root().index()]);
    claim.is_some_and(|claim| claims.is_universal(claim) && !claims.is_existential(claim))
}

/// Whether `formula` asks for two paths at once, as `EF a & EG b` does.
pub(crate) fn branches(formula: &Formula) -> bool {
    let mut acts: Vec<bool> = Vec::new();
    formula.nodes().iter().any(|&node| {
        let operands: Vec<bool> = node.operands().map(|operand| acts[operand.index()]).collect();
        let (own, branches) = match node {
            Node::And(..) => (false, operands == [true, true]),
            Node::Always(Quantifier::Exists, ..) | Node::Until(Quantifier::Exists, ..) => (true, operands[0]),
            Node::Next(Quantifier::Exists, _) | Node::Eventually(Quantifier::Exists, ..) => (true, false),
            _ => (false, false),
        };
        acts.push(own || (matches!(node, Node::And(..) | Node::Or(..)) && operands.contains(&true)));
        branches
    })
}
