//! An action file's rules in the form that a search runs. Most conditions and effects become masks on a packed state.

use alloc::vec::Vec;

use super::definition::{ActionRules, Assignment, Rule, Variable};
use super::term::Term;
use crate::Operation;
use crate::successor_code::contains;

/// Some bits of one word, and their values.
#[derive(Clone, Copy, Debug, Default)]
struct Masked {
    word: usize,
    mask: u64,
    bits: u64,
}

impl Masked {
    fn of(variable: &Variable, value: i64) -> Self {
        let field = &variable.field;
        Self { word: field.word as usize, mask: field.bits(), bits: field.in_place(value) }
    }

    /// Adds it to one for the same word, unless that has some of its bits already.
    fn add_to(self, list: &mut Vec<Self>) {
        match list.iter_mut().find(|known| known.word == self.word && known.mask & self.mask == 0) {
            Some(known) => {
                known.mask |= self.mask;
                known.bits |= self.bits;
            }
            None => list.push(self),
        }
    }

    #[inline]
    fn holds(self, state: &[u64]) -> bool {
        state[self.word] & self.mask == self.bits
    }
}

#[derive(Debug, Default)]
pub(super) struct Condition {
    /// It is apart from the others, as it is nearly always all that must be read.
    first: Masked,
    masks: Vec<Masked>,
    rest: Vec<Term>,
}

impl Condition {
    pub(super) fn new(term: &Term, variables: &[Variable]) -> Self {
        let mut condition = Self::default();
        for conjunct in term.conjuncts() {
            match as_equality(&conjunct, variables) {
                Some((variable, value)) => Masked::of(variable, value).add_to(&mut condition.masks),
                None => condition.rest.push(conjunct),
            }
        }
        condition.first = condition.masks.pop().unwrap_or_default();
        condition
    }

    #[inline]
    pub(super) fn holds(&self, variables: &[Variable], state: &[u64]) -> bool {
        self.first.holds(state)
            && self.masks.iter().all(|masked| masked.holds(state))
            && self.rest.iter().all(|term| term.value_in(variables, state) != 0)
    }
}

/// The variable and the value, if all that a condition says is that the one has the other.
fn as_equality<'a>(term: &Term, variables: &'a [Variable]) -> Option<(&'a Variable, i64)> {
    let (variable, value) = match term {
        Term::Variable(variable) if variables[*variable as usize].is_bool => (variable, 1),
        Term::Apply(operation, operands) => match (operation, &operands[..]) {
            (Operation::Not, [Term::Variable(variable)]) => (variable, 0),
            (Operation::Equal, [Term::Variable(variable), Term::Constant(value)])
            | (Operation::Equal, [Term::Constant(value), Term::Variable(variable)]) => (variable, *value),
            _ => return None,
        },
        _ => return None,
    };
    let variable = &variables[*variable as usize];
    contains(&variable.ranges, value).then_some((variable, value))
}

#[derive(Debug, Default)]
pub(super) struct Effect {
    masks: Vec<Masked>,
    computed: Vec<Assignment>,
}

impl Effect {
    fn new(assignments: &[Assignment], variables: &[Variable]) -> Self {
        let mut effect = Self::default();
        for assignment in assignments {
            match assignment.value {
                Term::Constant(value) => {
                    Masked::of(&variables[assignment.variable as usize], value).add_to(&mut effect.masks)
                }
                _ => effect.computed.push(assignment.clone()),
            }
        }
        effect
    }

    /// Makes `after` the state that follows `before`.
    #[inline]
    pub(super) fn apply(&self, variables: &[Variable], before: &[u64], after: &mut [u64]) {
        match (before, &mut *after) {
            // A copy of a known length needs no call.
            ([from], [to]) => *to = *from,
            _ => after.copy_from_slice(before),
        }
        for masked in &self.masks {
            after[masked.word] = after[masked.word] & !masked.mask | masked.bits;
        }
        for Assignment { variable, value } in &self.computed {
            variables[*variable as usize].field.write(after, value.value_in(variables, before));
        }
    }
}

/// An action of the NPC, or a move of the player.
#[derive(Debug)]
pub(super) struct Move {
    pub(super) when: Condition,
    pub(super) set: Effect,
    outcomes: Vec<(Condition, Effect)>,
}

impl Move {
    fn new(rule: &Rule, variables: &[Variable]) -> Self {
        let outcomes =
            rule.outcomes.iter().map(|each| (Condition::new(&each.when, variables), Effect::new(&each.set, variables)));
        Self {
            when: Condition::new(&rule.when, variables),
            set: Effect::new(&rule.set, variables),
            outcomes: outcomes.collect(),
        }
    }

    /// Calls `visit` with each effect that it can have in `state`.
    #[inline]
    pub(super) fn each_effect(&self, variables: &[Variable], state: &[u64], mut visit: impl FnMut(&Effect)) {
        let mut has_outcome = false;
        for (when, effect) in &self.outcomes {
            if when.holds(variables, state) {
                has_outcome = true;
                visit(effect);
            }
        }
        if !has_outcome {
            visit(&self.set);
        }
    }
}

/// [`ActionRules`], list for list.
#[derive(Debug, Default)]
pub(super) struct Moves {
    pub(super) actions: Vec<Move>,
    pub(super) player_moves: Vec<Move>,
    pub(super) atoms: Vec<Condition>,
}

impl Moves {
    pub(super) fn new(rules: &ActionRules, variables: &[Variable]) -> Self {
        Self {
            actions: rules.actions.iter().map(|rule| Move::new(rule, variables)).collect(),
            player_moves: rules.player_moves.iter().map(|(_, rule)| Move::new(rule, variables)).collect(),
            atoms: rules.atoms.iter().map(|atom| Condition::new(atom, variables)).collect(),
        }
    }
}

impl Rule {
    #[inline]
    pub(super) fn cost_in(&self, variables: &[Variable], state: &[u64]) -> u32 {
        match self.cost {
            Term::Constant(_) => self.least_cost,
            _ => self.cost.value_in(variables, state).clamp(self.least_cost.into(), u32::MAX.into()) as u32,
        }
    }
}
