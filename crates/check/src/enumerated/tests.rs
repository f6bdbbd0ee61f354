use foreknow_model::{Model, Value};

use super::*;
use crate::{Action, Options, State, Verdict};

/// Counts up to `top` or waits. Its one atom holds from 3 up, or if it is endless, below 3.
struct Counter {
    top: u64,
    must_finish: bool,
}

impl Enumerable for Counter {
    fn words(&self) -> usize {
        1
    }

    fn initial(&mut self, found: &mut Found<'_>) -> Result<(), Halt> {
        Ok(found.add(&[0])?)
    }

    fn successors(&mut self, state: &[u64], found: &mut Found<'_>) -> Result<(), Halt> {
        Ok([state[0], self.top.min(state[0] + 1)].into_iter().try_for_each(|next| found.add(&[next]))?)
    }

    fn holds(&self, state: &[u64], _: Atom) -> bool {
        (state[0] >= 3) != (self.top == u64::MAX)
    }

    fn justice(&self) -> &[Justice] {
        if self.must_finish { &[Justice::Finishes] } else { &[] }
    }

    fn is_just(&self, state: &[u64], _: usize) -> bool {
        state[0] == self.top
    }

    fn replay(&mut self, states: &[&[u64]], _: &Meter<'_>) -> Result<Option<Vec<Moment>>, Limit> {
        let moment = |state: &&[u64]| Moment {
            state: State { id: None, values: vec![("n".into(), Value::Int(state[0] as i64))] },
            action: Action::default(),
            scene: String::new(),
            senses: Vec::new(),
            deeds: Vec::new(),
        };
        Ok(Some(states.iter().map(moment).collect()))
    }
}

fn answer(counter: Counter, formula: &str, options: &Options) -> (Verdict, Option<(usize, Option<usize>)>) {
    let model = Model::parse("m.smv", format!("MODULE main VAR three : boolean; SPEC {formula}")).unwrap();
    let meter = Meter::start(options);
    let outcome = ExplicitChecker::new(&model, counter, &meter).unwrap().outcomes(model.specs()).unwrap().remove(0);
    (outcome.verdict, outcome.trace.map(|trace| (trace.states.len(), trace.loop_from)))
}

#[test]
fn an_assumption_rules_out_the_run_that_waits_for_ever() {
    let counter = |must_finish| Counter { top: 5, must_finish };
    assert_eq!(answer(counter(false), "AF three", &Options::new()), (Verdict::False, Some((1, Some(0)))));
    assert_eq!(answer(counter(true), "AF three", &Options::new()), (Verdict::True, None));
}

#[test]
fn a_model_too_large_to_explore_can_still_break_an_invariant() {
    let (endless, options) = (|| Counter { top: u64::MAX, must_finish: false }, Options::new().memory(1));
    assert_eq!(answer(endless(), "AG EF three", &options), (Verdict::Unknown(Limit::Memory), None));
    assert_eq!(answer(endless(), "AG three", &options), (Verdict::False, Some((4, None))));
}
