//! Formulas as FindMe keeps them: a list of operators, each over the numbers of earlier ones.

use foreknow_ir::Question;
use foreknow_runtime::{Atom, Formula, Node, NodeId, Quantifier};
use rustc_hash::FxHashMap;

use crate::{Diagnostic, Spec};

/// Operators have FindMe's names. The first entry is number 1.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// A boolean property.
    Atom(String),
    Unary(String, usize),
    Binary(String, usize, usize),
}

/// Equal entries share a number.
#[derive(Default)]
pub(super) struct Numbered {
    pub(super) entries: Vec<Entry>,
    ids: FxHashMap<Entry, usize>,
}

fn letter(paths: Quantifier) -> Option<char> {
    match paths {
        Quantifier::Exists => Some('E'),
        Quantifier::All => Some('A'),
        _ => None,
    }
}

impl Numbered {
    /// Those of `specs` that the format can hold, and a warning for each other. `predicate` names an atom's property.
    pub(super) fn of(specs: &[Spec], predicate: &dyn Fn(Atom) -> String) -> (Self, Vec<Diagnostic>) {
        let mut numbered = Self::default();
        let mut warnings = Vec::new();
        for spec in specs {
            // A trial run keeps the parts of a formula that is left out from being numbered.
            let is_added = matches!(&spec.question, Question::Ctl(formula, _)
                if Self::default().formula(formula, predicate).is_some() && numbered.formula(formula, predicate).is_some());
            if !is_added {
                let message = "FindMe's format holds only CTL without bounds, so this spec is left out";
                warnings.push(Diagnostic::warning("not-converted", message).at(spec.place.clone()));
            }
        }
        (numbered, warnings)
    }

    fn add(&mut self, entry: Entry) -> usize {
        *self.ids.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            self.entries.len()
        })
    }

    fn unary(&mut self, operator: &str, p: usize) -> usize {
        self.add(Entry::Unary(operator.to_owned(), p))
    }

    fn binary(&mut self, operator: &str, p: usize, q: usize) -> usize {
        self.add(Entry::Binary(operator.to_owned(), p, q))
    }

    fn implies(&mut self, p: usize, q: usize) -> usize {
        let unmet = self.unary("NOT", p);
        self.binary("OR", unmet, q)
    }

    fn formula(&mut self, formula: &Formula, predicate: &dyn Fn(Atom) -> String) -> Option<()> {
        let mut ids: Vec<usize> = Vec::new();
        for &node in formula.nodes() {
            let of = |operand: NodeId| ids[operand.index()];
            let id = match node {
                Node::Atom(atom) => self.add(Entry::Atom(predicate(atom))),
                Node::Not(p) => self.unary("NOT", of(p)),
                Node::And(p, q) => self.binary("AND", of(p), of(q)),
                Node::Or(p, q) => self.binary("OR", of(p), of(q)),
                Node::Implies(p, q) => self.implies(of(p), of(q)),
                Node::Iff(p, q) => {
                    let forth = self.implies(of(p), of(q));
                    let back = self.implies(of(q), of(p));
                    self.binary("AND", forth, back)
                }
                Node::Next(paths, p) => self.unary(&format!("{}X", letter(paths)?), of(p)),
                Node::Eventually(paths, None, p) => self.unary(&format!("{}F", letter(paths)?), of(p)),
                Node::Always(paths, None, p) => self.unary(&format!("{}G", letter(paths)?), of(p)),
                Node::Until(paths, None, p, q) => self.binary(&format!("{}U", letter(paths)?), of(p), of(q)),
                _ => return None,
            };
            ids.push(id);
        }
        Some(())
    }
}
