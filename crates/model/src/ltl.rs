//! From the syntax of an LTL formula to an [`Ltl`]. Bounded operators are written out, step by step.

use foreknow_ir::{Ltl, LtlId, LtlNode, Question};
use foreknow_source::deeper;

use crate::Diagnostic;
use crate::formula::{Vocabulary, window};
use crate::syntax::{Form, Operator, Term};

/// The latest step that a bounded operator may name.
const LAST_STEP: u32 = 10_000;

struct LtlReader<'a> {
    vocabulary: &'a mut dyn Vocabulary,
    formula: Ltl,
}

/// Reads an LTL formula. If it has errors they are reported, and the result is of no use.
pub(crate) fn read(vocabulary: &mut dyn Vocabulary, term: Term) -> Question {
    let mut reader = LtlReader { vocabulary, formula: Ltl::default() };
    let Some(root) = reader.node(term) else { return Question::Unanswerable };
    reader.formula.root = root;
    if reader.vocabulary.wants_premises() {
        reader.find_premises(term);
    }
    Question::Ltl(reader.formula)
}

impl LtlReader<'_> {
    fn refuse(&mut self, term: Term, code: &'static str, message: String, hint: &str) -> Option<LtlId> {
        let (tree, sources) = self.vocabulary.syntax();
        let error = Diagnostic::error(code, message).at(sources.place(tree.span(term))).with_hint(hint.to_owned());
        self.vocabulary.report(error);
        None
    }

    /// Looks only where the formula gains by a part being true.
    fn find_premises(&mut self, root: Term) {
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            let (tree, sources) = self.vocabulary.syntax();
            match tree.form(term) {
                Form::And(list) | Form::Or(list) | Form::Ltl { operands: list, .. } => pending.extend(tree.terms(list)),
                Form::Binary(Operator::Implies, p, q) => {
                    pending.push(q);
                    let place = sources.place(tree.span(p));
                    let is_plain = !tree.is_temporal(p);
                    let atom = is_plain.then(|| self.vocabulary.atom(p, true)).flatten();
                    self.formula.premises.extend(atom.map(|atom| (atom, place.clone(), place.text().to_owned())));
                }
                _ => {}
            }
        }
    }

    /// Reads every operand, even after one with an error.
    fn operands(&mut self, terms: &[Term]) -> Option<Vec<LtlId>> {
        let nodes: Vec<_> = terms.iter().map(|&term| deeper(|| self.node(term))).collect();
        nodes.into_iter().collect()
    }

    fn node(&mut self, term: Term) -> Option<LtlId> {
        let (tree, _) = self.vocabulary.syntax();
        let form = tree.form(term);
        let node = match form {
            _ if !tree.is_temporal(term) => LtlNode::Atom(self.vocabulary.atom(term, false)?, true),
            Form::Not(p) => return Some(!self.operands(&[p])?[0]),
            Form::And(list) | Form::Or(list) => {
                let join = if matches!(form, Form::And(_)) { LtlNode::And } else { LtlNode::Or };
                let operands = self.operands(&tree.terms(list))?;
                return operands.into_iter().reduce(|p, q| self.formula.add(join(p, q)));
            }
            Form::Binary(operator, p, q) => {
                let sides = self.operands(&[p, q])?;
                let p = sides[0];
                let q = if operator == Operator::Xor { !sides[1] } else { sides[1] };
                match operator {
                    Operator::Implies => LtlNode::Or(!p, q),
                    _ => LtlNode::Or(self.formula.add(LtlNode::And(p, q)), self.formula.add(LtlNode::And(!p, !q))),
                }
            }
            Form::Ltl { letter, window: true, operands } => return self.bounded(letter, &tree.terms(operands)),
            Form::Ltl { letter, operands, .. } => {
                let operands = self.operands(&tree.terms(operands))?;
                let p = operands[0];
                let q = operands[operands.len() - 1];
                match letter {
                    b'X' => LtlNode::Next(p),
                    b'F' => LtlNode::Until(LtlId::TRUE, p),
                    b'G' => LtlNode::Release(LtlId::FALSE, p),
                    b'U' => LtlNode::Until(p, q),
                    b'V' => LtlNode::Release(p, q),
                    b'Y' | b'Z' => LtlNode::Before(p, letter == b'Z'),
                    b'O' => LtlNode::Since(LtlId::TRUE, p),
                    b'H' => LtlNode::Trigger(LtlId::FALSE, p),
                    b'S' => LtlNode::Since(p, q),
                    _ => LtlNode::Trigger(p, q),
                }
            }
            _ => {
                let message = "an LTL formula cannot hold an operator of CTL".into();
                return self.refuse(term, "misplaced-temporal", message, "write the spec as a CTLSPEC");
            }
        };
        Some(self.formula.add(node))
    }

    /// `terms` are the operand and the two ends of the window.
    fn bounded(&mut self, letter: u8, terms: &[Term]) -> Option<LtlId> {
        let operand = self.operands(&terms[..1]);
        let window = window(self.vocabulary, terms[1], terms[2])?;
        if window.last() > LAST_STEP {
            let message = format!("a bounded operator of LTL can look at most {LAST_STEP} steps away");
            return self.refuse(terms[2], "too-large", message, "count the steps in a variable, or use `ABF` or `ABG`");
        }
        let p = operand?[0];
        let step =
            |p| if matches!(letter, b'F' | b'G') { LtlNode::Next(p) } else { LtlNode::Before(p, letter == b'H') };
        let join = if matches!(letter, b'F' | b'O') { LtlNode::Or } else { LtlNode::And };
        let open = (window.first()..window.last()).fold(p, |rest, _| {
            let further = self.formula.add(step(rest));
            self.formula.add(join(p, further))
        });
        Some((0..window.first()).fold(open, |rest, _| self.formula.add(step(rest))))
    }
}
