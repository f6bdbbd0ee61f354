//! Scores and weights. This follows the runtime's `utility.rs`.

use foreknow_ir::ExprId;
use foreknow_model::rules::{Expression, ValueTable};
use foreknow_runtime::Operation::{Add, Choose, Less, Max, Min, Multiply};
use foreknow_runtime::tree::Status::{Failure, Running, Skipped};

use foreknow_runtime::tree::inner::Driver;

use super::memory::Register::State;
use super::visit::Statuses;
use super::{Lowering, Unlowered};

impl Lowering<'_> {
    /// Whether an expression is only a sum, a product or an extreme of parts that are never below 0.
    fn degree_parts<'e>(&self, degree: &'e Expression) -> Option<&'e [Expression]> {
        let inputs = self.system.compiled.inputs();
        let bounds = |input: u32| match &inputs[input as usize] {
            foreknow_model::tree::Input::Entry(_, domain) => domain.bounds(),
            _ => (0.0, 1.0),
        };
        let is_joined = matches!(degree, Expression::Apply(Add | Multiply | Min | Max, _));
        Some(degree.operands()).filter(|parts| is_joined && parts.iter().all(|part| part.bounds(&bounds).0 >= 0.0))
    }

    /// Where the test of a choice within a score or a weight holds.
    fn chooses(&mut self, node: usize, when: ExprId, test: &Expression) -> ExprId {
        match (test, test.operands()) {
            (Expression::Apply(Less, _), [Expression::Constant(0.0), degree]) => self.is_positive(node, when, degree),
            _ => self.holds(test, when),
        }
    }

    /// Where a weight is above 0. Its parts are looked at one by one, as together they may have too many values.
    pub(super) fn is_positive(&mut self, node: usize, when: ExprId, weight: &Expression) -> ExprId {
        if let (Expression::Apply(Choose, _), [test, then, otherwise]) = (weight, weight.operands()) {
            let holds = self.chooses(node, when, test);
            let fails = self.without(when, holds);
            let ways = [self.is_positive(node, holds, then), self.is_positive(node, fails, otherwise)];
            return self.exprs().or(&ways);
        }
        if let Some(parts) = self.degree_parts(weight) {
            let signs = Vec::from_iter(parts.iter().map(|part| self.is_positive(node, when, part)));
            let is_any_enough = matches!(weight, Expression::Apply(Add | Max, _));
            return if is_any_enough { self.exprs().or(&signs) } else { self.exprs().and(&signs) };
        }
        let inputs = self.system.compiled.inputs();
        let table = self.cases(node, when, |probe| {
            let is_positive = weight.value(&mut |input| probe.value_of(&inputs[input as usize])) > 0.0;
            if std::mem::take(&mut probe.has_read_unknown) { probe.guess() } else { is_positive }
        });
        self.select(&table, |&is_positive| is_positive)
    }

    /// Each value of a score. `None` if they are too many. `is_unknown` gains where it reads an abstracted value.
    fn values(&mut self, node: usize, score: &Expression, is_unknown: &mut ExprId) -> Option<ValueTable> {
        if let (Expression::Apply(Choose, _), [test, then, otherwise]) = (score, score.operands()) {
            let holds = self.chooses(node, ExprId::TRUE, test);
            let then = self.values(node, then, is_unknown)?;
            let otherwise = self.values(node, otherwise, is_unknown)?;
            return Some(ValueTable::choose(self.exprs(), holds, &then, &otherwise));
        }
        if let (Expression::Apply(operation, _), Some(parts)) = (score, self.degree_parts(score)) {
            let parts = parts.iter().map(|part| self.values(node, part, is_unknown)).collect::<Option<Vec<_>>>()?;
            return ValueTable::apply(self.exprs(), *operation, &parts);
        }
        let inputs = self.system.compiled.inputs();
        let table = self.cases(node, ExprId::TRUE, |probe| {
            let value = score.value(&mut |input| probe.value_of(&inputs[input as usize]));
            (!std::mem::take(&mut probe.has_read_unknown)).then_some(value)
        });
        let reads_unknown = self.select(&table, Option::is_none);
        *is_unknown = self.or(*is_unknown, reads_unknown);
        let mut values = Vec::from_iter(table.results().map(|value| value.unwrap_or_default()));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let place_of = |value: f64| values.partition_point(|&lower| lower < value) as i64;
        let place = self.number(&table, |value| place_of(value.unwrap_or_default()));
        let rows = (0..).zip(values).map(|(number, value)| (value, self.exprs().is(place, number))).collect();
        Some(ValueTable::new(self.exprs(), rows))
    }

    /// For each child, a number that compares with the others as its score does, and is 0 unless that is above 0.
    ///
    /// Where a score cannot be worked out, an approximation lets the children come in any order.
    fn ranks(&mut self, node: usize, was_current: &[ExprId]) -> Option<Vec<ExprId>> {
        let mut is_unknown = ExprId::FALSE;
        let mut scores = Vec::new();
        for (score, &is_current) in self.system.compiled.degrees[&node].iter().zip(was_current) {
            let Some(values) = self.values(node, score, &mut is_unknown) else {
                self.approximation()?;
                return Some(was_current.iter().map(|_| self.guess(was_current.len() as i64)).collect());
            };
            let hysteresis = self.program.hysteresis(node);
            scores.push(values.with_hysteresis(self.exprs(), is_current, hysteresis));
        }
        let mut ranks = ValueTable::ranks(self.exprs(), &scores);
        for rank in ranks.iter_mut().filter(|_| is_unknown != ExprId::FALSE) {
            let any = self.guess(scores.len() as i64);
            *rank = self.exprs().case(&[(is_unknown, any)], *rank);
        }
        Some(ranks)
    }

    /// Each try ends the tick or rules out a child, so there are as many as children.
    pub(super) fn utility(&mut self, node: usize, when: ExprId) -> Statuses {
        let children = Vec::from_iter(self.program.children(node));
        let was_current =
            Vec::from_iter(children.iter().map(|&child| self.is(when, State(node), (child - node) as i64)));
        let Some(ranks) = self.ranks(node, &was_current) else {
            self.failure.get_or_insert(Unlowered::TooLarge(node, "has a score with too many values"));
            return Statuses::NONE;
        };

        let mut statuses = Statuses::NONE;
        let mut looking = when;
        let mut is_tried = vec![ExprId::FALSE; children.len()];
        let mut is_chosen = is_tried.clone();
        self.put(State(node), when, 0);
        for _ in 0..children.len() {
            let picked =
                Vec::from_iter((0..children.len()).map(|place| self.is_next(looking, &ranks, &is_tried, place)));
            let is_any_picked = self.exprs().or(&picked);
            let exhausted = self.without(looking, is_any_picked);
            self.add(&mut statuses, Failure, exhausted);
            looking = ExprId::FALSE;
            for (place, (&child, picked)) in children.iter().zip(picked).enumerate() {
                let mut own = self.visit(child, picked);
                let rejected = self.or(own.take(Failure), own.take(Skipped));
                self.reset(child, rejected);
                self.put(State(node), own[Running], (child - node) as i64);
                let accepted = self.without(picked, rejected);
                is_chosen[place] = self.or(is_chosen[place], accepted);
                is_tried[place] = self.or(is_tried[place], rejected);
                looking = self.or(looking, rejected);
                self.merge(&mut statuses, own);
            }
        }
        self.add(&mut statuses, Failure, looking);
        for ((child, was_current), is_chosen) in children.into_iter().zip(was_current).zip(is_chosen) {
            let left = self.without(was_current, is_chosen);
            self.reset(child, left);
        }
        statuses
    }

    /// Where the child at `place` is the best of those that have not been tried.
    fn is_next(&mut self, when: ExprId, ranks: &[ExprId], is_tried: &[ExprId], place: usize) -> ExprId {
        let mut conditions = vec![self.without(when, is_tried[place])];
        for (other, &has_been_tried) in is_tried.iter().enumerate() {
            let beats = ValueTable::beats(self.exprs(), ranks, place, other);
            conditions.push(self.or(beats, has_been_tried));
        }
        self.exprs().and(&conditions)
    }
}
