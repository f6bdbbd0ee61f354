//! The delete relaxation of an action file: a condition that has once held goes on holding.
//!
//! Each condition in the file that is not a conjunction is a proposition. A rule adds every proposition that it can turn
//! from false to true, in any state and by any outcome. So each plan is a relaxed plan of no lower cost.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::definition::{ActionRules, Assignment, Rule, Variable};
use super::moves::Condition;
use super::term::Term;
use super::view::Cone;
use crate::Operation;

/// The proposition that always holds.
pub(super) const ALWAYS: u32 = 0;
/// Whether an assignment can make a condition true is tried for each value of a variable with no more than this.
const MOST_TRIED: u64 = 1024;

#[derive(Debug)]
pub(super) struct Proposition {
    pub(super) term: Term,
    /// `None` for one that only [`Source::Logic`] adds.
    pub(super) condition: Option<Condition>,
    pub(super) needed_by: Vec<u32>,
    pub(super) added_by: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Action(u32),
    Player(u32),
    /// It adds a disjunction or a target, once a way for that to hold has been reached.
    Logic,
}

#[derive(Debug)]
pub(super) struct Operator {
    pub(super) source: Source,
    /// Never empty.
    pub(super) needs: Vec<u32>,
    pub(super) adds: Vec<u32>,
    pub(super) least_cost: u32,
    /// Whether its cost reads only what nothing changes, so that it is the same all along a plan.
    pub(super) has_steady_cost: bool,
}

#[derive(Debug, Default)]
pub(super) struct Relaxation {
    pub(super) propositions: Vec<Proposition>,
    pub(super) operators: Vec<Operator>,
    /// Each atom that is a target, in order, with its proposition.
    targets: Vec<(u32, u32)>,
}

struct Builder<'a> {
    relaxation: Relaxation,
    variables: &'a [Variable],
    numbers: BTreeMap<Term, u32>,
}

impl Relaxation {
    /// `targets` are atoms, in order.
    pub(super) fn new(cone: &Cone, targets: &[u32], rules: &ActionRules, variables: &[Variable]) -> Self {
        let mut builder = Builder { relaxation: Self::default(), variables, numbers: BTreeMap::new() };
        builder.proposition(&Term::Constant(1));
        for &atom in targets {
            let proposition =
                builder.any_of(&rules.atoms[atom as usize], core::slice::from_ref(&rules.atoms[atom as usize]));
            builder.relaxation.targets.push((atom, proposition));
        }
        let actions = cone.actions.iter().map(|&number| (Source::Action(number), &rules.actions[number as usize]));
        let player_moves =
            cone.player_moves.iter().map(|&number| (Source::Player(number), &rules.player_moves[number as usize].1));
        let relevant = Vec::from_iter(actions.chain(player_moves));
        // All propositions must be known before what adds them can be.
        let needs = Vec::from_iter(relevant.iter().map(|(_, rule)| builder.all_of(&rule.when)));

        let mut is_written = vec![false; variables.len()];
        for assignment in relevant.iter().flat_map(|(_, rule)| rule.effects().flatten()) {
            is_written[assignment.variable as usize] = true;
        }
        let readers = builder.readers();
        for ((source, rule), needs) in relevant.into_iter().zip(needs) {
            let is_action = matches!(source, Source::Action(_));
            let is_steady = || rule.cost.variables().iter().all(|&variable| !is_written[variable as usize]);
            builder.add_operator(Operator {
                source,
                needs,
                adds: builder.added_by(rule, &readers),
                least_cost: if is_action { rule.least_cost } else { 0 },
                has_steady_cost: is_action && !matches!(rule.cost, Term::Constant(_)) && is_steady(),
            });
        }
        builder.relaxation
    }

    /// The proposition of an atom that is a target.
    pub(super) fn target(&self, atom: u32) -> Option<u32> {
        self.targets.binary_search_by_key(&atom, |&(known, _)| known).ok().map(|place| self.targets[place].1)
    }
}

impl Builder<'_> {
    fn push(&mut self, term: &Term, condition: Option<Condition>) -> u32 {
        let proposition = Proposition { term: term.clone(), condition, needed_by: Vec::new(), added_by: Vec::new() };
        self.relaxation.propositions.push(proposition);
        self.relaxation.propositions.len() as u32 - 1
    }

    /// That of a condition which is not a conjunction.
    fn proposition(&mut self, term: &Term) -> u32 {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let number = match term {
            Term::Apply(Operation::Or, ways) => self.any_of(term, ways),
            _ => self.push(term, Some(Condition::new(term, self.variables))),
        };
        self.numbers.insert(term.clone(), number);
        number
    }

    /// A new proposition for `term`, which holds if one of `ways` does.
    fn any_of(&mut self, term: &Term, ways: &[Term]) -> u32 {
        let number = self.push(term, None);
        for way in ways {
            let needs = self.all_of(way);
            self.add_operator(Operator {
                source: Source::Logic,
                needs,
                adds: vec![number],
                least_cost: 0,
                has_steady_cost: false,
            });
        }
        number
    }

    fn all_of(&mut self, term: &Term) -> Vec<u32> {
        let mut needs = Vec::new();
        for conjunct in term.conjuncts() {
            let proposition = self.proposition(&conjunct);
            if !needs.contains(&proposition) {
                needs.push(proposition);
            }
        }
        if needs.is_empty() { vec![ALWAYS] } else { needs }
    }

    fn add_operator(&mut self, operator: Operator) {
        let Relaxation { propositions, operators, .. } = &mut self.relaxation;
        if operator.adds.is_empty() {
            return;
        }
        for &needed in &operator.needs {
            propositions[needed as usize].needed_by.push(operators.len() as u32);
        }
        for &added in &operator.adds {
            propositions[added as usize].added_by.push(operators.len() as u32);
        }
        operators.push(operator);
    }

    /// For each variable, the propositions that a change to it can make true.
    fn readers(&self) -> Vec<Vec<u32>> {
        let mut readers = vec![Vec::new(); self.variables.len()];
        for (number, proposition) in
            (0..).zip(&self.relaxation.propositions).filter(|(_, each)| each.condition.is_some())
        {
            for variable in proposition.term.variables() {
                readers[variable as usize].push(number);
            }
        }
        readers
    }

    fn added_by(&self, rule: &Rule, readers: &[Vec<u32>]) -> Vec<u32> {
        let mut adds = Vec::new();
        for assignment in rule.effects().flatten() {
            for &reader in &readers[assignment.variable as usize] {
                let condition = &self.relaxation.propositions[reader as usize].term;
                if !adds.contains(&reader) && self.can_make_true(assignment, condition) {
                    adds.push(reader);
                }
            }
        }
        adds
    }

    /// Whether `assignment` can turn a condition on its variable from false to true. In doubt, it can.
    fn can_make_true(&self, assignment: &Assignment, condition: &Term) -> bool {
        let reads_no_other = |term: &Term| term.variables().iter().all(|&variable| variable == assignment.variable);
        let holds_at = |value: i64| condition.value(&|_| value) != 0;
        let (least, most) = self.variables[assignment.variable as usize].bounds();
        match &assignment.value {
            _ if !reads_no_other(condition) => true,
            Term::Constant(value) => holds_at(*value),
            value if reads_no_other(value) && most.abs_diff(least) <= MOST_TRIED => {
                (least..=most).any(|before| !holds_at(before) && holds_at(value.value(&|_| before)))
            }
            _ => true,
        }
    }
}
