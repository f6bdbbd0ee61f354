//! Plans in an action file, from the one start that its `initial`s and `--from` give.

use foreknow_model::actions::{ActionFile, agent_with};
use foreknow_model::{Error, Spec};
use foreknow_runtime::planning::inner::{self, GoalDefinition};
use foreknow_runtime::{Formula, Goal};

use super::naming;
use super::search::Search;
use crate::assumption::listed;
use crate::meter::Meter;
use crate::{Assumption, AssumptionKind, Limit, Plan, Policy, Reaction, Verdict, lazy, warnings};

pub(crate) fn plan(file: &ActionFile, goal: &Spec, formula: &Formula, meter: &Meter<'_>) -> Result<Plan, Error> {
    let name = goal.name().unwrap_or(goal.text()).to_owned();
    let domain = file.domain_with(vec![GoalDefinition { name, when: None, formula: formula.clone() }])?;
    let start = file.start();
    let agent = agent_with(&domain, &start);
    let mut search = Search::new(&domain, meter, meter.options.budget);
    let mut plan = match search.path(0, &agent) {
        Ok(None) => Plan::bare(Verdict::False),
        Ok(Some(_)) if lazy::is_universal(formula) => Plan::bare(Verdict::True),
        Ok(Some(path)) => {
            let trace = naming::of_path(file, &start, &path).ok_or_else(|| warnings::unreplayable(goal))?;
            let mut plan = Plan { trace: Some(trace), cost: Some(path.cost), ..Plan::bare(Verdict::True) };
            if lazy::branches(formula) {
                plan.warnings.push(warnings::of_partial_plan(goal));
            }
            plan
        }
        Err(limit) => {
            let best_effort = search.guess(0, &agent).map(|action| naming::action(file, Some(action)));
            Plan { best_effort, ..unknown(limit, goal, meter) }
        }
    };
    if plan.verdict == Verdict::True && lazy::forces(goal) {
        match search.policy(0, &agent) {
            Ok(reactions) => plan.policy = Some(policy(file, reactions, lazy::Shape::of(formula).nested)),
            Err(limit) => plan.warnings.push(warnings::of_lost_trace(limit, goal, meter.options)),
        }
    }
    plan.expanded = search.expanded();
    if plan.trace.is_some() || plan.verdict == Verdict::False {
        plan.explanation = search.explain(Some(0), &agent);
    }
    plan.assumptions.extend(assumed_start(file, &domain.keys_read_by(&[0])));
    Ok(plan)
}

/// The goal that the NPC pursues at the start, or else the first, and its plan.
pub(crate) fn choose(file: &ActionFile, meter: &Meter<'_>) -> Result<(Spec, Plan), Error> {
    let agent = agent_with(&file.domain, &file.start());
    let mut search = Search::new(&file.domain, meter, meter.options.budget);
    let chosen = search.choose(&agent).map(|choice| choice.goal());
    let goal = file.goal_spec(chosen.ok().flatten().unwrap_or(0));
    let mut plan = match chosen {
        Ok(Some(_)) => plan(file, &goal, lazy::formula_of(&goal)?, meter)?,
        Ok(None) => Plan { expanded: search.expanded(), ..Plan::bare(Verdict::False) },
        Err(limit) => return Ok((goal.clone(), Plan { expanded: search.expanded(), ..unknown(limit, &goal, meter) })),
    };
    plan.explanation = search.explain(None, &agent);
    let goals = Vec::from_iter(0..file.goals.len());
    plan.assumptions = assumed_start(file, &file.domain.keys_read_by(&goals)).into_iter().collect();
    Ok((goal, plan))
}

fn unknown(limit: Limit, goal: &Spec, meter: &Meter<'_>) -> Plan {
    let warning = warnings::of_limit(limit, "before the goal was settled", goal.place(), meter.options);
    Plan { warnings: vec![warning], ..Plan::bare(Verdict::Unknown(limit)) }
}

fn policy(file: &ActionFile, lines: Vec<inner::Reaction>, has_stages: bool) -> Policy {
    // A stage is a part of the goal, with the steps that are left of its deadline.
    let mut parts: Vec<(Goal, u32)> = Vec::new();
    let mut stage = |part: (Goal, u32)| {
        if has_stages && !parts.contains(&part) {
            parts.push(part);
        }
        parts.iter().position(|&known| known == part).unwrap_or(0)
    };
    let reactions = lines.into_iter().map(|line| Reaction {
        state: naming::state(file, line.state),
        stage: stage((line.part, line.steps_left)),
        action: naming::action(file, line.action),
        then: stage((line.then, line.steps_left.saturating_sub(1))),
    });
    Policy { reactions: reactions.collect(), has_stages, has_ids: false }
}

/// The values that a plan gives those of `keys` that the file leaves open.
fn assumed_start(file: &ActionFile, keys: &[usize]) -> Option<Assumption> {
    let open = Vec::from_iter(file.open_facts().filter(|key| keys.contains(key)));
    let place = &file.keys[*open.first()?].declaration.place;
    let values = file.start().into_iter().enumerate().map(|(key, value)| open.contains(&key).then_some(value));
    let message =
        format!("it starts with {}; `--from` gives other values", listed(&naming::state(file, values).changes(None)));
    Some(Assumption::new(AssumptionKind::Start, "facts", message, place))
}
