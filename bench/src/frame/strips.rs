//! One goal of an action file as plain conditions and effects, which is the form that other planners take.

use foreknow_runtime::planning::Domain;
use foreknow_runtime::planning::inner::{Assignment, Term, Variable};
use foreknow_runtime::{Node, Operation};
use pathfinding::directed::dijkstra::dijkstra;

use crate::Outcome;

/// A key, and a number to compare it with.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    Is(usize, i64),
    AtLeast(usize, i64),
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Set(usize, i64),
    Subtract(usize, i64),
}

pub(super) struct Action {
    pub(super) name: String,
    pub(super) conditions: Vec<Condition>,
    pub(super) effects: Vec<Effect>,
    pub(super) cost: u64,
}

/// It has only the keys and the actions that bear on the goal, as if a careful user had picked them by hand.
pub(super) struct Problem {
    /// All of the domain's.
    pub(super) variables: Vec<Variable>,
    pub(super) keys: Vec<usize>,
    pub(super) actions: Vec<Action>,
    pub(super) goal: Vec<Condition>,
}

pub(super) struct Solution {
    pub(super) steps: usize,
    pub(super) cost: u64,
}

impl Problem {
    pub(super) fn new(domain: &Domain, goal: usize) -> Outcome<Self> {
        let definition = domain.definition();
        let rules = definition.rules().ok_or("the domain is not an action file")?;
        let keys = domain.keys_read_by(&[goal]);
        let mut actions = Vec::new();
        for number in domain.actions_serving(&[goal]) {
            let rule = &rules.actions[number];
            let relevant = rule.set.iter().filter(|assignment| keys.contains(&(assignment.variable as usize)));
            actions.push(Action {
                name: definition.actions[number].name().into(),
                conditions: conditions(&rule.when)?,
                effects: relevant.map(effect).collect::<Outcome<_>>()?,
                cost: rule.least_cost.into(),
            });
        }
        let [Node::Atom(target), Node::Eventually(..)] = definition.goals[goal].formula.nodes() else {
            return Err("the goal is not a plain one".into());
        };
        let goal = conditions(&rules.atoms[target.index()])?;
        Ok(Self { variables: definition.variables.clone(), keys, actions, goal })
    }

    /// The cheapest plan, by Dijkstra's algorithm. `None` unless it is found within so many expansions.
    pub(super) fn solve(&self, start: &[i64], most_expanded: usize) -> Option<Solution> {
        let mut expanded = 0;
        let successors = |state: &Vec<i64>| {
            expanded += 1;
            let actions = if expanded <= most_expanded { &self.actions[..] } else { &[] };
            let possible = actions.iter().filter(|action| all_hold(&action.conditions, state));
            Vec::from_iter(possible.map(|action| (action.after(state), action.cost)))
        };
        let (states, cost) = dijkstra(&start.to_vec(), successors, |state| all_hold(&self.goal, state))?;
        (expanded <= most_expanded).then_some(Solution { steps: states.len() - 1, cost })
    }
}

impl Action {
    fn after(&self, before: &[i64]) -> Vec<i64> {
        let mut state = before.to_vec();
        for &effect in &self.effects {
            match effect {
                Effect::Set(key, value) => state[key] = value,
                Effect::Subtract(key, amount) => state[key] -= amount,
            }
        }
        state
    }
}

fn all_hold(conditions: &[Condition], state: &[i64]) -> bool {
    conditions.iter().all(|&condition| match condition {
        Condition::Is(key, value) => state[key] == value,
        Condition::AtLeast(key, value) => state[key] >= value,
    })
}

fn conditions(term: &Term) -> Outcome<Vec<Condition>> {
    let condition = |conjunct: &Term| match conjunct {
        Term::Variable(key) => Some(Condition::Is(*key as usize, 1)),
        Term::Apply(operation, operands) => match (operation, &operands[..]) {
            (Operation::Not, &[Term::Variable(key)]) => Some(Condition::Is(key as usize, 0)),
            (Operation::Equal, &[Term::Variable(key), Term::Constant(value)]) => {
                Some(Condition::Is(key as usize, value))
            }
            (Operation::AtMost, &[Term::Constant(value), Term::Variable(key)]) => {
                Some(Condition::AtLeast(key as usize, value))
            }
            _ => None,
        },
        Term::Constant(_) => None,
    };
    let conditions: Option<_> = term.conjuncts().iter().map(condition).collect();
    Ok(conditions.ok_or_else(|| format!("{term:?} is not a plain condition"))?)
}

fn effect(assignment: &Assignment) -> Outcome<Effect> {
    let key = assignment.variable as usize;
    let value = match &assignment.value {
        // The compiler keeps a difference within its range. In these files the action's condition does so too.
        Term::Apply(Operation::Max, operands) => &operands[0],
        value => value,
    };
    match value {
        Term::Constant(value) => return Ok(Effect::Set(key, *value)),
        Term::Apply(Operation::Subtract, operands) if operands[0] == Term::Variable(assignment.variable) => {
            if let Term::Constant(amount) = operands[1] {
                return Ok(Effect::Subtract(key, amount));
            }
        }
        _ => {}
    }
    Err(format!("{value:?} is not a plain effect").into())
}
