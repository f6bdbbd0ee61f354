use foreknow_model::Model;
use foreknow_runtime::Atom;

use super::*;
use crate::bits::Bits;
use crate::ctl::Path;
use crate::meter::Meter;
use crate::replay::Broken;
use crate::trace_text::Replayed;
use crate::{Action, Limit, Options, State, Trace, Verdict};

/// Counts up to `top` or waits. Its one atom holds from 3 up, or if it is endless, below 3.
struct Counter {
    top: u64,
    must_finish: bool,
}

impl TransitionSystem for Counter {
    fn format(&self) -> Format {
        Format::of_words(1, 1)
    }

    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        Ok(explorer.add(&[0])?)
    }

    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        explorer.add(state)?;
        Ok(explorer.add(&[self.top.min(state[0] + 1)])?)
    }

    fn atom(&self, found: &Exploration, _: Atom) -> Bits {
        found.select(|state| (state[0] >= 3) != (self.top == u64::MAX))
    }

    fn justice(&self) -> &[Justice] {
        if self.must_finish { &[Justice::Finishes] } else { &[] }
    }

    fn is_just(&self, state: &[u64], _: usize) -> bool {
        state[0] == self.top
    }

    fn replay(
        &mut self,
        found: &Exploration,
        path: &Path,
        broken: Broken<'_>,
        _: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit> {
        let states = vec![State { id: None, values: Vec::new() }; path.states.len()];
        let trace = Trace { states, actions: vec![Action::default(); path.moves().count()], loop_from: path.loop_from };
        Ok(Run::if_fair(self, found, path, broken).map(|_| trace.into()))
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
    let endless = || Counter { top: u64::MAX, must_finish: false };
    let options = Options::new().memory(1);
    assert_eq!(answer(endless(), "AG EF three", &options), (Verdict::Unknown(Limit::Memory), None));
    assert_eq!(answer(endless(), "AG three", &options), (Verdict::False, Some((4, None))));
}
