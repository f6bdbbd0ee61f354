//! Finds the rules that cannot fail whatever the NPC does, because of the values that are declared.
//!
//! `never = "health > 100"` holds of every NPC whose `health` is declared up to 100. The runtime refuses a larger
//! value, so the rule tests the declaration and not the NPC.

use std::collections::BTreeSet;

use foreknow_ir::{Ltl, LtlNode, Question};
use foreknow_model::rules::{Domain, Expression, Rulebook, Thresholds};
use foreknow_model::{Diagnostic, Spec};
use foreknow_runtime::{Atom, Formula, Node, NodeId, Operation};

use crate::choices::ChoiceEnumerator;

/// A condition that takes more values to settle is taken to be able to go either way.
const MOST_TRIES: usize = 20_000;

/// What is known of an input of a rule without running the NPC.
pub(crate) enum Declared {
    /// A fact, a variable or an attribute of this name.
    Value(String, Domain),
    /// Something that the NPC does or is.
    Behaviour(Domain),
    /// Nothing is.
    Unknown,
}

/// The atoms that `specs` and the start condition use, sorted, each once.
pub(crate) fn atoms_of(specs: &[Spec], book: &Rulebook) -> Vec<Atom> {
    let mut atoms = Vec::from_iter(book.start.iter().map(|&(atom, _)| atom));
    atoms.extend(specs.iter().flat_map(|spec| spec.question().atoms()));
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

struct Folder<'a> {
    book: &'a Rulebook,
    declared: &'a dyn Fn(u32) -> Declared,
    /// The declarations that some constant condition rests on, in words.
    causes: BTreeSet<String>,
}

/// The warning on `spec`, if the declarations alone make it come out as its author expects.
pub(crate) fn warning(spec: &Spec, book: &Rulebook, declared: &dyn Fn(u32) -> Declared) -> Option<Diagnostic> {
    let mut folder = Folder { book, declared, causes: BTreeSet::new() };
    let has_range = |atom: &Atom| !folder.ranges(&book.atoms[atom.index()].0).is_empty();
    if !atoms_of(std::slice::from_ref(spec), book).iter().any(has_range) {
        return None;
    }
    let constant = match spec.question() {
        Question::Ctl(formula, _) => folder.ctl(formula),
        Question::Ltl(formula) => folder.ltl(formula),
        _ => None,
    };
    if constant != Some(spec.expected()) || folder.causes.is_empty() {
        return None;
    }
    let causes = Vec::from_iter(folder.causes).join(", and ");
    let warning = Diagnostic::warning("vacuous", format!("the rule cannot fail, whatever the NPC does: {causes}"));
    Some(warning.at(spec.place()).with_hint("to test it, declare a wider range than the rule allows".to_owned()))
}

impl Folder<'_> {
    /// The ranges and lists that a condition reads, in words.
    fn ranges(&self, condition: &Expression) -> Vec<String> {
        let mut ranges = Vec::new();
        condition.inputs(&mut |input| {
            if let Declared::Value(name, domain) = (self.declared)(input)
                && domain != Domain::Boolean
            {
                ranges.push(format!("`{name}` is declared as {}", domain.describe()));
            }
        });
        ranges
    }

    /// The value of a condition, if it has only one.
    fn condition(&mut self, condition: &Expression) -> Option<bool> {
        self.by_parts(condition).or_else(|| self.by_trying(condition))
    }

    /// Settles a condition on inputs with too many values to try, from its parts and their bounds.
    fn by_parts(&mut self, condition: &Expression) -> Option<bool> {
        let Expression::Apply(operation, operands) = condition else { return None };
        let causes = self.causes.clone();
        let value = match operation {
            Operation::Not => self.condition(&operands[0]).map(|value| !value),
            Operation::And => operands.iter().map(|part| self.condition(part)).fold(Some(true), both),
            Operation::Or => operands.iter().map(|part| self.condition(part)).fold(Some(false), either),
            _ => self.by_bounds(*operation, operands).inspect(|_| self.causes.extend(self.ranges(condition))),
        };
        // A part that settled nothing is no cause.
        if value.is_none() {
            self.causes = causes;
        }
        value
    }

    fn by_bounds(&self, operation: Operation, operands: &[Expression]) -> Option<bool> {
        let [left, right] = operands else { return None };
        let (left_least, left_most) = self.bounds(left)?;
        let (right_least, right_most) = self.bounds(right)?;
        let are_apart = left_most < right_least || right_most < left_least;
        match operation {
            Operation::Less if left_most < right_least => Some(true),
            Operation::Less if left_least >= right_most => Some(false),
            Operation::AtMost if left_most <= right_least => Some(true),
            Operation::AtMost if left_least > right_most => Some(false),
            Operation::Equal if are_apart => Some(false),
            Operation::Unequal if are_apart => Some(true),
            _ => None,
        }
    }

    /// `None` if it reads something undeclared, which may be unset and then compares with nothing.
    fn bounds(&self, number: &Expression) -> Option<(f64, f64)> {
        let of_input = |input: u32| match (self.declared)(input) {
            Declared::Value(_, domain) | Declared::Behaviour(domain) => Some(domain.bounds()),
            Declared::Unknown => None,
        };
        let mut is_declared = true;
        number.inputs(&mut |input| is_declared &= of_input(input).is_some());
        is_declared.then(|| number.bounds(&|input| of_input(input).unwrap_or_default()))
    }

    fn by_trying(&mut self, condition: &Expression) -> Option<bool> {
        let domain = |input: u32| match (self.declared)(input) {
            Declared::Value(_, domain) | Declared::Behaviour(domain) => domain,
            Declared::Unknown => Domain::Boolean,
        };
        let mut thresholds = Thresholds::default();
        thresholds.add(condition, &domain);
        // An input that cannot be tried has no samples.
        let mut samples = std::collections::BTreeMap::new();
        condition.inputs(&mut |input| {
            let is_known = !matches!((self.declared)(input), Declared::Unknown);
            if is_known && thresholds.count(input, &domain(input)) <= MOST_TRIES {
                samples.entry(input).or_insert_with(|| thresholds.samples(input, &domain(input)));
            }
        });
        let mut choices = ChoiceEnumerator::default();
        let mut only = None;
        for _ in 0..MOST_TRIES {
            let mut given = std::collections::BTreeMap::new();
            let mut is_open = false;
            let holds = condition.holds(&mut |input| match samples.get(&input) {
                Some(values) => *given.entry(input).or_insert_with(|| values[choices.choose(values.len())]),
                None => {
                    is_open = true;
                    0.0
                }
            });
            if is_open || *only.get_or_insert(holds) != holds {
                return None;
            }
            if !choices.advance() {
                self.causes.extend(self.ranges(condition));
                return only;
            }
        }
        None
    }

    fn ctl(&mut self, formula: &Formula) -> Option<bool> {
        // For each node: its value if that is constant, and its condition if it speaks of one tick.
        let mut constants: Vec<Option<bool>> = Vec::new();
        let mut conditions: Vec<Option<Expression>> = Vec::new();
        for &node in formula.nodes() {
            let condition = match node {
                Node::Atom(atom) => Some(self.book.atoms[atom.index()].0.clone()),
                Node::Implies(p, q) => {
                    conditions[p.index()].clone().zip(conditions[q.index()].clone()).map(|(p, q)| {
                        Expression::Apply(Operation::Or, vec![Expression::Apply(Operation::Not, vec![p]), q])
                    })
                }
                _ => None,
            };
            let of = |operand: NodeId| constants[operand.index()];
            let not = |operand: NodeId| of(operand).map(|value| !value);
            let folded = match node {
                Node::Constant(value) => Some(value),
                Node::Not(p) => not(p),
                Node::And(p, q) => both(of(p), of(q)),
                Node::Or(p, q) => either(of(p), of(q)),
                Node::Implies(p, q) => either(not(p), of(q)),
                Node::Iff(p, q) => of(p).zip(of(q)).map(|(p, q)| p == q),
                // Every state has a successor, so what holds everywhere holds at any later tick.
                Node::Next(_, p) | Node::Eventually(_, _, p) | Node::Always(_, _, p) => of(p),
                Node::Until(_, window, p, q) if window.is_some_and(|window| window.first() > 0) => both(of(p), of(q)),
                Node::Until(_, _, _, q) => of(q),
                _ => None,
            };
            constants.push(folded.or_else(|| self.condition(condition.as_ref()?)));
            conditions.push(condition);
        }
        constants[formula.root().index()]
    }

    fn ltl(&mut self, formula: &Ltl) -> Option<bool> {
        let mut constants: Vec<Option<bool>> = vec![None; formula.node_count()];
        for id in formula.parts(formula.root) {
            constants[id.index()] = match formula[id] {
                LtlNode::Constant(value) => Some(value),
                LtlNode::Atom(atom, sense) => {
                    self.condition(&self.book.atoms[atom.index()].0).map(|value| value == sense)
                }
                LtlNode::And(p, q) => both(constants[p.index()], constants[q.index()]),
                LtlNode::Or(p, q) => either(constants[p.index()], constants[q.index()]),
                LtlNode::Before(p, at_first) => constants[p.index()].filter(|&value| value == at_first),
                LtlNode::Next(q)
                | LtlNode::Until(_, q)
                | LtlNode::Release(_, q)
                | LtlNode::Since(_, q)
                | LtlNode::Trigger(_, q) => constants[q.index()],
            };
        }
        constants[formula.root.index()]
    }
}

fn both(p: Option<bool>, q: Option<bool>) -> Option<bool> {
    if p == Some(false) || q == Some(false) { Some(false) } else { p.and(q) }
}

fn either(p: Option<bool>, q: Option<bool>) -> Option<bool> {
    if p == Some(true) || q == Some(true) { Some(true) } else { p.and(q) }
}
