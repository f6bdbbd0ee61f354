//! How the verifier runs a utility selector: it asks the [`ranking`](crate::ranking) which child can come next.
//!
//! A fact that a score reads is first settled only as far as other expressions can tell, which is its *class*. The selector
//! then moves it within that class, to a sample with which its children come in the order that is being tried.
//!
//! Only one selector can do so in a tick. If a second reads the fact, it is *shared* and stays where it is. The orders that
//! this leaves out are then guessed, or else missing from a concrete graph.

use foreknow_model::tree::Input;
use foreknow_runtime::tree::inner::{Driver, Ranking};
use foreknow_runtime::tree::{Key, Value};

use super::abstraction::Abstracted;
use super::footprints::{ranked_bit, shared_bit};
use super::opaque;
use super::system::number_of;
use super::walker::{Note, Walker};
use crate::ranking::{Continuation, Order, Score, Values, Variable, class_of};

/// A selector that is in the middle of a tick.
pub(super) struct Selection<'a, 'w> {
    order: Order<'a>,
    variables: Vec<Variable<'w>>,
    /// For each variable, its entry if that has a class.
    keys: Vec<Option<Key>>,
}

impl<'a, 'w> Walker<'a, 'w> {
    pub(super) fn next_by_score(&mut self, node: usize, ranking: &Ranking) -> Option<usize> {
        let begun = self.selections.remove(&node).filter(|_| ranking.tried != 0);
        let mut selection = begun.unwrap_or_else(|| self.begin_selection(node, ranking));
        let next = self.pick_next(node, &mut selection);
        selection.order.best.push(next);
        self.selections.insert(node, selection);
        next
    }

    /// Reads what the scores do. A child may change that later in the tick, and they stay as they are.
    fn begin_selection(&mut self, node: usize, ranking: &Ranking) -> Selection<'a, 'w> {
        let mut selection = Selection {
            order: Order { scores: Vec::new(), best: Vec::new() },
            variables: Vec::new(),
            keys: Vec::new(),
        };
        for (place, expression) in self.compiled.degrees[&node].iter().enumerate() {
            let hysteresis = if ranking.current == Some(place) { self.program.hysteresis(node) } else { 0.0 };
            selection.order.scores.push(Score { expression, hysteresis });
            expression.inputs(&mut |input| {
                if selection.variables.iter().all(|known| known.input != input) {
                    let (values, key) = self.read_scored(&self.compiled.inputs()[input as usize]);
                    selection.variables.push(Variable { input, values });
                    selection.keys.push(key);
                }
            });
        }
        selection
    }

    fn read_scored(&mut self, input: &Input) -> (Values<'w>, Option<Key>) {
        let program = self.program;
        for key in input.keys() {
            self.reading(key);
        }
        let number = match input {
            Input::Entry(key, domain) => match program.load(&self.words, *key) {
                Value::Unknown | Value::Unset => {
                    let (least, most) = domain.bounds();
                    return (Values::Between(least, most), None);
                }
                value => number_of(&value, domain),
            },
            Input::Same(key, operand) => opaque::is_same(program, &self.words, *key, operand).into(),
            Input::Node(..) | Input::Absent(_) | Input::Call(..) | Input::Stopwatch(..) => 0.0,
        };
        let usages = &self.shape.usages;
        let Some(key) = input.keys().into_iter().find(|key| !usages[key.index()].classes.is_empty()) else {
            return (Values::Between(number, number), None);
        };
        let is_ranked = self.is_marked(ranked_bit(program, key));
        self.mark(if is_ranked { shared_bit(program, key) } else { ranked_bit(program, key) });
        let usage = &usages[key.index()];
        let class = class_of(&usage.classes, usage.samples.partition_point(|&sample| sample < number));
        (Values::Free(&usage.samples, class), Some(key))
    }

    fn continuations(&mut self, order: &mut Order<'a>, variables: &[Variable<'_>]) -> std::sync::Arc<[Continuation]> {
        let mut ranker = std::mem::take(&mut self.memo.ranker);
        let held = ranker.bytes;
        let found =
            ranker.continuations(std::slice::from_mut(order), variables, &mut |bytes| self.spend(1, held + bytes));
        self.memo.ranker = ranker;
        found
    }

    fn pick_next(&mut self, node: usize, selection: &mut Selection<'a, 'w>) -> Option<usize> {
        let program = self.program;
        let mut movable = selection.variables.clone();
        for (variable, key) in movable.iter_mut().zip(&selection.keys) {
            if let (Some(key), Input::Entry(_, domain)) = (*key, &self.compiled.inputs()[variable.input as usize])
                && self.is_marked(shared_bit(program, key))
            {
                let number = number_of(&program.load(&self.words, key), domain);
                variable.values = Values::Between(number, number);
            }
        }
        let possible = self.continuations(&mut selection.order, &selection.variables);
        let is_unknown =
            |variable: &Variable<'_>| matches!(variable.values, Values::Between(least, most) if least < most);
        let real = match movable.iter().any(is_unknown) {
            true if possible.len() == 1 => return possible[0].next,
            true => Default::default(),
            false => self.continuations(&mut selection.order, &movable),
        };
        let mut guessed = Vec::from_iter(possible.iter().filter(|each| real.iter().all(|real| real.next != each.next)));
        if !guessed.is_empty() && !movable.iter().any(is_unknown) {
            self.memo.abstracted.insert(Abstracted::Scores(node));
        }
        if self.shape.is_concrete && !guessed.is_empty() {
            self.memo.fidelity.drops_runs = true;
            guessed.clear();
        }

        let choice = self.choices.choose(real.len() + guessed.len());
        let Some(chosen) = real.get(choice) else {
            self.mark_as_guessed();
            return guessed.get(choice - real.len())?.next;
        };
        for ((variable, key), &sample) in movable.iter().zip(&selection.keys).zip(&chosen.samples) {
            if let (Values::Free(..), Some(key)) = (&variable.values, *key) {
                let value = self.shape.usages[key.index()].value(program, key, sample);
                if program.store(&mut self.words, key, &value).is_ok() {
                    self.add_note(Note::Fact(key, value));
                }
            }
        }
        chosen.next
    }
}
