//! From the syntax of a CTL formula to a [`Formula`]. The model says what the atoms mean.

use foreknow_ir::{Premise, Question};
use foreknow_runtime::{Atom, FormulaBuilder, Node, NodeId, Window};
use foreknow_source::{Sources, deeper};

use crate::Diagnostic;
use crate::syntax::{Form, Operator, Tense, Term, Tree, without_comments};

/// What a model provides to read a formula.
pub(crate) trait Vocabulary {
    fn syntax(&self) -> (&Tree, &Sources);

    /// Checks a part that has no temporal operator. Its own parts are then asked for with `checked` true.
    fn atom(&mut self, term: Term, checked: bool) -> Option<Atom>;

    fn step_count(&mut self, term: Term) -> Option<i64>;

    fn report(&mut self, diagnostic: Diagnostic);

    /// Whether to find the premises of an LTL formula, at the cost of an atom for each.
    fn wants_premises(&self) -> bool {
        false
    }
}

/// Where a part of a formula stands.
#[derive(Clone, Copy)]
struct Position {
    /// Whether the spec gains by this part being true. `None` under `<->` and `xor`.
    positive: Option<bool>,
    initially: bool,
    checked: bool,
}

struct CtlReader<'a> {
    vocabulary: &'a mut dyn Vocabulary,
    builder: FormulaBuilder,
    premises: Vec<Premise>,
}

/// Reads a CTL formula. If it has errors they are reported, and the result is of no use.
pub(crate) fn ctl(vocabulary: &mut dyn Vocabulary, term: Term) -> Question {
    let mut reader = CtlReader { vocabulary, builder: FormulaBuilder::new(), premises: Vec::new() };
    match reader.node(term, Position { positive: Some(true), initially: true, checked: false }) {
        // Every node is under the root, so the premises' ids still hold.
        Some(root) => Question::Ctl(reader.builder.formula(root), reader.premises),
        None => Question::Unanswerable,
    }
}

/// Reads the two ends of a bounded operator.
pub(crate) fn window(vocabulary: &mut dyn Vocabulary, first: Term, last: Term) -> Option<Window> {
    let from = vocabulary.step_count(first);
    let to = vocabulary.step_count(last);
    let from = from?;
    let to = to?;
    let window = u32::try_from(from).ok().zip(u32::try_from(to).ok()).and_then(|(from, to)| Window::new(from, to));
    if window.is_none() {
        let (tree, sources) = vocabulary.syntax();
        let error = Diagnostic::error("empty-range", format!("{from} to {to} is not a range of steps"))
            .at(sources.place(tree.span(first).to(tree.span(last))))
            .with_hint("steps count up from 0".to_owned());
        vocabulary.report(error);
    }
    window
}

impl CtlReader<'_> {
    fn node(&mut self, term: Term, mut at: Position) -> Option<NodeId> {
        let (tree, _) = self.vocabulary.syntax();
        let form = tree.form(term);
        if !tree.is_temporal(term) {
            // An implication stays one, so that a premise that never holds can be told of.
            let split = at.positive == Some(true) && matches!(form, Form::Binary(Operator::Implies, ..));
            if !(split && at.checked) {
                let atom = self.vocabulary.atom(term, at.checked)?;
                if !split {
                    return Some(self.builder.add(Node::Atom(atom)));
                }
            }
            at.checked = true;
        }
        deeper(|| self.operator(term, form, at))
    }

    /// Reads every operand, even after one with an error.
    fn operands(&mut self, terms: &[Term], at: Position) -> Option<Vec<NodeId>> {
        let nodes: Vec<_> = terms.iter().map(|&term| self.node(term, at)).collect();
        nodes.into_iter().collect()
    }

    fn operator(&mut self, term: Term, form: Form, at: Position) -> Option<NodeId> {
        let opposite = Position { positive: at.positive.map(|positive| !positive), ..at };
        let node = match form {
            Form::Not(p) => Node::Not(self.node(p, opposite)?),
            Form::And(list) | Form::Or(list) => {
                let join = if matches!(form, Form::And(_)) { Node::And } else { Node::Or };
                let operands = self.operands(&self.vocabulary.syntax().0.terms(list), at)?;
                return operands.into_iter().reduce(|p, q| self.builder.add(join(p, q)));
            }
            Form::Binary(Operator::Implies, premise, conclusion) => {
                let p = self.node(premise, opposite);
                let q = self.node(conclusion, at);
                if at.positive == Some(true) {
                    let (tree, sources) = self.vocabulary.syntax();
                    let span = tree.span(premise);
                    let text = without_comments(sources.text(span));
                    self.premises.push(Premise { node: p?, place: sources.place(span), text, initially: at.initially });
                }
                Node::Implies(p?, q?)
            }
            Form::Binary(operator, p, q) => {
                let sides = self.operands(&[p, q], Position { positive: None, ..at })?;
                let same = Node::Iff(sides[0], sides[1]);
                if operator == Operator::Xor { Node::Not(self.builder.add(same)) } else { same }
            }
            Form::Ctl(paths, tense, list) => {
                let terms = self.vocabulary.syntax().0.terms(list);
                let (operands, ends) = terms.split_at(if tense == Tense::Until { 2 } else { 1 });
                let operands = self.operands(operands, Position { initially: false, ..at });
                let window = if let [first, last] = *ends { Some(window(self.vocabulary, first, last)?) } else { None };
                let operands = operands?;
                match tense {
                    Tense::Next => Node::Next(paths, operands[0]),
                    Tense::Eventually => Node::Eventually(paths, window, operands[0]),
                    Tense::Always => Node::Always(paths, window, operands[0]),
                    Tense::Until => Node::Until(paths, window, operands[0], operands[1]),
                }
            }
            _ => {
                let (tree, sources) = self.vocabulary.syntax();
                let error = Diagnostic::error("misplaced-temporal", "a CTL formula cannot hold an operator of LTL")
                    .at(sources.place(tree.span(term)))
                    .with_hint("say which paths are meant, as in `AG p`, `EF p` or `A [p U q]`".to_owned());
                self.vocabulary.report(error);
                return None;
            }
        };
        Some(self.builder.add(node))
    }
}
