//! Which of several scores can come first, and then second, without trying every value of the facts that they read.
//!
//! A fact on a curve has some two hundred samples, so a few such facts have more combinations than can be tried. Instead
//! each order is searched for by branch and bound, with interval arithmetic (Moore). A box of samples is dropped only if
//! its bounds rule the order out, and an order is accepted only with a sample that has it. So the answer is exact.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use foreknow_model::rules::Expression;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Score<'a> {
    pub(crate) expression: &'a Expression,
    /// It is added if the score is above 0.
    pub(crate) hysteresis: f64,
}

/// What is known of some scores. Of equal ones, the earlier comes first.
#[derive(Clone)]
pub(crate) struct Order<'a> {
    pub(crate) scores: Vec<Score<'a>>,
    /// The places of the highest, from the top. `None` says that no other is above 0.
    pub(crate) best: Vec<Option<usize>>,
}

/// An input of the scores.
#[derive(Clone)]
pub(crate) struct Variable<'a> {
    pub(crate) input: u32,
    pub(crate) values: Values<'a>,
}

#[derive(Clone)]
pub(crate) enum Values<'a> {
    /// The search chooses among these samples, which rise.
    Free(&'a [f64], Range<usize>),
    /// It is anywhere between these. If they differ, an order is taken to be possible unless the bounds rule it out.
    Between(f64, f64),
}

/// One way in which the last order can go on.
#[derive(Clone, Debug)]
pub(crate) struct Continuation {
    pub(crate) next: Option<usize>,
    /// For each variable that is free, a sample with which all the orders hold.
    pub(crate) samples: Vec<usize>,
}

/// Remembers its answers.
#[derive(Default)]
pub(crate) struct Ranker {
    known: FxHashMap<Vec<u64>, Arc<[Continuation]>>,
    pub(crate) bytes: usize,
}

/// Is told of a unit of work and the bytes in use, and says whether to go on.
pub(crate) type Pace<'a> = &'a mut dyn FnMut(usize) -> bool;

impl Ranker {
    /// Each score that can come next in the last of `orders`, while all of them hold. It is empty if `pace` ends the search.
    ///
    /// The expressions must stay where they are as long as this does, since it knows them by their addresses.
    pub(crate) fn continuations(
        &mut self,
        orders: &mut [Order<'_>],
        variables: &[Variable<'_>],
        pace: Pace<'_>,
    ) -> Arc<[Continuation]> {
        let key = key_of(orders, variables);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let last = orders.len() - 1;
        let untried = (0..orders[last].scores.len()).map(Some).filter(|place| !orders[last].best.contains(place));
        let mut found = Vec::new();
        for next in Vec::from_iter(untried.chain([None])) {
            orders[last].best.push(next);
            let witness = search(orders, variables, pace);
            orders[last].best.pop();
            match witness {
                Ok(witness) => found.extend(witness.map(|samples| Continuation { next, samples })),
                Err(Stopped) => return Arc::default(),
            }
        }
        self.bytes += 80 + 8 * key.len() + found.len() * (40 + 8 * variables.len());
        self.known.entry(key).or_insert(found.into()).clone()
    }
}

fn key_of(orders: &[Order<'_>], variables: &[Variable<'_>]) -> Vec<u64> {
    let mut key = vec![orders.len() as u64];
    for Order { scores, best } in orders {
        key.extend([scores.len() as u64, best.len() as u64]);
        for score in scores {
            key.extend([std::ptr::from_ref(score.expression).addr() as u64, score.hysteresis.to_bits()]);
        }
        key.extend(best.iter().map(|place| place.map_or(u64::MAX, |place| place as u64)));
    }
    for variable in variables {
        key.extend(match &variable.values {
            Values::Free(_, range) => [2 * u64::from(variable.input), range.start as u64, range.end as u64],
            Values::Between(least, most) => [2 * u64::from(variable.input) + 1, least.to_bits(), most.to_bits()],
        });
    }
    key
}

struct Stopped;

/// For each variable, the samples that are left of it.
type SampleBox = Vec<Range<usize>>;

/// Breadth first, so that a wide region in which the orders hold is found before a narrow doubtful one is gone into.
fn search(orders: &[Order<'_>], variables: &[Variable<'_>], pace: Pace<'_>) -> Result<Option<Vec<usize>>, Stopped> {
    let whole =
        |variable: &Variable<'_>| if let Values::Free(_, range) = &variable.values { range.clone() } else { 0..1 };
    let mut pending = VecDeque::from([SampleBox::from_iter(variables.iter().map(whole))]);
    while let Some(mut ranges) = pending.pop_front() {
        if !pace(pending.len() * (40 + 16 * variables.len())) {
            return Err(Stopped);
        }
        let Some(doubtful) = doubtful_scores(orders, variables, &ranges) else { continue };
        let centre =
            SampleBox::from_iter(ranges.iter().map(|range| range.start.midpoint(range.end - 1)).map(|at| at..at + 1));
        if doubtful_scores(orders, variables, &centre).is_some() {
            return Ok(Some(centre.iter().map(|range| range.start).collect()));
        }
        // Only what a doubtful score reads is worth splitting.
        let mut widest = None;
        for expression in doubtful {
            expression.inputs(&mut |input| {
                let place = variables.iter().position(|variable| variable.input == input);
                widest = widest.max(place.map(|place| (ranges[place].len(), place)));
            });
        }
        let Some((2.., place)) = widest else { continue };
        let mut upper = ranges.clone();
        upper[place].start = centre[place].end;
        ranges[place].end = centre[place].end;
        pending.extend([ranges, upper]);
    }
    Ok(None)
}

/// The scores on which it still depends whether the orders hold in this box. `None` if they hold nowhere in it.
fn doubtful_scores<'a>(
    orders: &[Order<'a>],
    variables: &[Variable<'_>],
    ranges: &SampleBox,
) -> Option<Vec<&'a Expression>> {
    let input = |input: u32| {
        let place = variables.iter().position(|variable| variable.input == input).unwrap_or(0);
        match variables[place].values {
            Values::Free(samples, _) => (samples[ranges[place].start], samples[ranges[place].end - 1]),
            Values::Between(least, most) => (least, most),
        }
    };
    let mut doubtful = Vec::new();
    for Order { scores, best } in orders {
        let bounds_of = |score: &Score<'_>| {
            let (least, most) = score.expression.narrow_bounds(&input);
            [least, most].map(|end| if end > 0.0 { end + score.hysteresis } else { 0.0 })
        };
        let bounds = Vec::from_iter(scores.iter().map(bounds_of));
        for (rank, &winner) in best.iter().enumerate() {
            let [least, most] = winner.map_or([0.0; 2], |place| bounds[place]);
            for other in (0..scores.len()).filter(|&other| !best[..rank].contains(&Some(other))) {
                // The winner is measured against 0 where the others are measured against it.
                let [other_least, other_most] = if winner == Some(other) { [0.0; 2] } else { bounds[other] };
                let wins_ties = winner.is_none_or(|winner| winner < other);
                let beats = |own: f64, rival: f64| own > rival || wins_ties && own == rival;
                // Bounds cannot show that two scores which are written alike are equal.
                let is_twin = winner.is_some_and(|winner| winner != other && scores[winner] == scores[other]);
                if !beats(most, other_least) || is_twin && !wins_ties {
                    return None;
                }
                if !beats(least, other_most) && !is_twin {
                    doubtful.extend(winner.into_iter().chain([other]).map(|place| scores[place].expression));
                }
            }
        }
    }
    Some(doubtful)
}

/// The class that a sample is in, or else that sample alone.
pub(crate) fn class_of(classes: &[Range<usize>], sample: usize) -> Range<usize> {
    let found = classes.get(classes.partition_point(|class| class.end <= sample));
    found.cloned().unwrap_or(sample..sample + 1)
}

#[cfg(test)]
mod tests {
    use foreknow_runtime::Operation::{Add, Choose, FallingSteps, Less, Max, Min, Multiply, RisingSteps};
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    fn random_score(rng: &mut Pcg64, depth: u32) -> Expression {
        let input = Expression::Input(rng.random_range(0..3));
        let constant = |value: u32| Expression::Constant(f64::from(value) / 2.0);
        match rng.random_range(0..if depth == 0 { 3 } else { 8 }) {
            0 => constant(rng.random_range(0..3)),
            kind @ (1 | 2) => {
                let low = rng.random_range(0..8);
                let ends = [constant(low), constant(low + rng.random_range(0..8))];
                Expression::Apply([RisingSteps, FallingSteps][kind - 1], [&[input][..], &ends].concat())
            }
            3 => {
                let test = Expression::Apply(Less, vec![input, constant(rng.random_range(0..12))]);
                Expression::Apply(Choose, vec![test, random_score(rng, depth - 1), random_score(rng, depth - 1)])
            }
            kind => {
                let operands = vec![random_score(rng, depth - 1), random_score(rng, depth - 1)];
                Expression::Apply([Add, Multiply, Min, Max][kind - 4], operands)
            }
        }
    }

    fn sorted(scores: &[Score<'_>], values: [f64; 3]) -> Vec<Option<usize>> {
        let value = |score: &Score<'_>| score.expression.value(&mut |input| values[input as usize]);
        let mut places = Vec::from_iter((0..scores.len()).filter(|&place| value(&scores[place]) > 0.0));
        let total = |place: usize| value(&scores[place]) + scores[place].hysteresis;
        places.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
        places.into_iter().map(Some).chain([None]).collect()
    }

    #[test]
    fn the_search_finds_just_the_orders_that_some_samples_have() {
        let samples = Vec::from_iter((0..7).map(f64::from));
        let variables = [0, 1, 2].map(|input| Variable { input, values: Values::Free(&samples, 0..7) });
        for seed in 0..300 {
            let mut rng = Pcg64::seed_from_u64(seed);
            let mut expressions = Vec::from_iter((0..3).map(|_| random_score(&mut rng, 2)));
            expressions.push(expressions[seed as usize % 3].clone());
            let hysteresis = |place: usize| if place == seed as usize % 6 { 0.25 } else { 0.0 };
            let scores = expressions
                .iter()
                .enumerate()
                .map(|(place, expression)| Score { expression, hysteresis: hysteresis(place) });
            let scores = Vec::from_iter(scores);
            let all = (0..343).map(|number| sorted(&scores, [1, 7, 49].map(|unit| samples[number / unit % 7])));
            let expected = std::collections::BTreeSet::from_iter(all);

            let mut ranker = Ranker::default();
            let mut found = std::collections::BTreeSet::new();
            let mut pending = vec![Vec::new()];
            while let Some(best) = pending.pop() {
                let orders = &mut [Order { scores: scores.clone(), best: best.clone() }];
                for Continuation { next, samples: at } in ranker.continuations(orders, &variables, &mut |_| true).iter()
                {
                    let longer = [&best[..], &[*next]].concat();
                    assert!(
                        sorted(&scores, [0, 1, 2].map(|input| samples[at[input]])).starts_with(&longer),
                        "seed {seed}"
                    );
                    if next.is_some() { pending.push(longer) } else { _ = found.insert(longer) }
                }
            }
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
