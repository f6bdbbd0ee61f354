//! The values to try for a `vec3`, an `entity` or a declared text, by data independence (Wolper).
//!
//! A tree and its rules only copy such values, compare them for equality, and ask whether they are set. So renaming them
//! changes nothing, and what counts is which entries are equal. The entries that can meet form a class. One of `n` entries
//! holds at most `n` values at a time, so `n` values beside the literals let the game make any of them equal or unequal,
//! and no run is lost.

use foreknow_model::tree::{Input, Operand};
use foreknow_runtime::tree::inner::{Binary, Domain, Expr, ExprId, Program};
use foreknow_runtime::tree::{Key, Value};

use super::samples::{evaluated, walk};

/// What is done with the entries of one class.
#[derive(Clone, Default)]
struct Class {
    /// Whether anything asks if one has a value, or is equal to a literal.
    is_tested: bool,
    /// Whether two of them are compared.
    is_compared: bool,
    literals: Vec<Value<'static>>,
}

struct Classes<'a> {
    program: &'a Program,
    /// For each entry, the first of its class.
    leaders: Vec<usize>,
    /// By entry, what is done with that entry alone.
    uses: Vec<Class>,
}

/// For each entry, the values that stand for all that the game or a leaf can give it. Empty unless it is opaque.
///
/// `inputs` are those of the rules in hand.
pub(super) fn samples(program: &Program, inputs: &[&Input]) -> Vec<Vec<Value<'static>>> {
    let entries = &program.plan.entries;
    if !entries.iter().any(|entry| entry.domain.is_opaque()) {
        return vec![Vec::new(); entries.len()];
    }
    let mut classes =
        Classes { program, leaders: (0..entries.len()).collect(), uses: vec![Class::default(); entries.len()] };
    for root in (0..program.nodes.len()).flat_map(|node| evaluated(program, node)) {
        walk(program, root, &mut |expr| classes.note(expr));
    }
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.domain.is_opaque()) {
        if let Some(initial) = entry.initial {
            classes.meet(Key::new(index), initial);
        }
    }
    for input in inputs {
        if let Input::Same(key, operand) = input {
            classes.uses[key.index()].is_tested = true;
            match *operand {
                Operand::Entry(other) => {
                    classes.uses[key.index()].is_compared = true;
                    classes.join(*key, other);
                }
                Operand::Literal(literal) => classes.add_literal(*key, &literal),
            }
        }
    }
    (0..entries.len()).map(|index| classes.values(index)).collect()
}

impl Classes<'_> {
    fn domain(&self, index: usize) -> &Domain {
        &self.program.plan.entries[index].domain
    }

    fn note(&mut self, expr: Expr) {
        let exprs = &self.program.plan.exprs;
        match expr {
            Expr::IsSet(key) => self.uses[key.index()].is_tested = true,
            Expr::Binary(Binary::Identical | Binary::NotIdentical, left, right) => {
                for (subject, other) in [(left, right), (right, left)] {
                    if let Expr::Entry(key) = exprs[subject as usize] {
                        self.uses[key.index()].is_tested = true;
                        self.uses[key.index()].is_compared |= matches!(exprs[other as usize], Expr::Entry(_));
                        self.meet(key, other);
                    }
                }
            }
            _ => {
                if let Some((key, value)) = expr.assignment().filter(|(key, _)| self.domain(key.index()).is_opaque()) {
                    // That node fails if there is no value to copy.
                    self.uses[key.index()].is_tested |= matches!(expr, Expr::Put(..));
                    self.meet(key, value);
                }
            }
        }
    }

    /// Notes that an entry is given, or compared with, the value of an expression.
    fn meet(&mut self, key: Key, value: ExprId) {
        match (self.program.plan.exprs[value as usize], self.program.literal(value)) {
            (_, Some(literal)) => self.add_literal(key, &literal),
            (Expr::Entry(other), _) => self.join(key, other),
            (Expr::Choice(_, then, otherwise), _) => {
                self.meet(key, then);
                self.meet(key, otherwise);
            }
            _ => unreachable!("the compiler lets an opaque entry meet nothing else"),
        }
    }

    fn add_literal(&mut self, key: Key, literal: &Value<'_>) {
        // What is left out here is "unset", which is always tried.
        let held = self.domain(key.index()).opaque_value(key, literal).ok().filter(|held| *held != Value::Unset);
        self.uses[key.index()].literals.extend(held.and_then(|held| held.detached()));
    }

    fn join(&mut self, a: Key, b: Key) {
        let [a, b] = [a, b].map(|key| self.leaders[key.index()]);
        for leader in self.leaders.iter_mut().filter(|leader| **leader == a.max(b)) {
            *leader = a.min(b);
        }
    }

    fn values(&self, index: usize) -> Vec<Value<'static>> {
        let domain = self.domain(index);
        if !domain.is_opaque() {
            return Vec::new();
        }
        // A script's `null` leaves an entry as it is, so "unset" is spelt out.
        let mut values = vec![Value::from(if matches!(domain, Domain::Text(_)) { "" } else { "none" })];
        let members = (0..self.uses.len()).filter(|&other| self.leaders[other] == self.leaders[index]);
        let members = Vec::from_iter(members.map(|member| &self.uses[member]));
        if !members.iter().any(|member| member.is_tested) {
            return values;
        }
        let literals = Vec::from_iter(members.iter().flat_map(|member| member.literals.iter().copied()));
        for literal in &literals {
            if !values.contains(literal) {
                values.push(*literal);
            }
        }
        let wanted = if members.iter().any(|member| member.is_compared) { members.len() } else { 1 };
        let others = (1..).map(|number| numbered(domain, number)).filter(|value| !literals.contains(value));
        values.extend(others.take(wanted));
        values
    }
}

/// A different value for each number from 1. Four letters are enough for all the entries that a tree can have.
fn numbered(domain: &Domain, number: u32) -> Value<'static> {
    match domain {
        Domain::Vec3 => Value::Vec3([number as f32, 0.0, 0.0]),
        Domain::Entity => Value::Int(number.into()),
        _ => {
            let rests = std::iter::successors(Some(number - 1), |&rest| (rest / 26).checked_sub(1));
            let letters = String::from_iter(rests.map(|rest| char::from(b'a' + (rest % 26) as u8)));
            Value::from(letters.as_str()).detached().expect("seven letters fit")
        }
    }
}

/// The value of an [`Input::Same`] in a memory that holds its entries.
pub(super) fn is_same(program: &Program, words: &[u64], key: Key, operand: &Operand) -> bool {
    program.load(words, key)
        == match *operand {
            Operand::Entry(other) => program.load(words, other),
            Operand::Literal(literal) => literal,
        }
}
