//! Tries one tree's counterexample on another: the same facts, and the same answers from leaves of the same name.
//!
//! That gives a single run of the new tree, with exact timers. If it is fair and breaks a rule that speaks of all runs,
//! so does the tree. Otherwise nothing is learnt.

use std::collections::{BTreeMap, VecDeque};

use foreknow_model::rules::Domain;
use foreknow_model::tree::Compiled;
use foreknow_runtime::Atom;
use foreknow_runtime::tree::inner;

use super::samples::Source;
use super::subject::{Subject, number_of};
use super::telling::Tick;
use super::walker::{Guide, Note};
use crate::Limit;
use crate::enumerated::{Enumerable, Fidelity, Found, Justice, Moment};
use crate::explore::Halt;
use crate::meter::Meter;

/// A leaf that is called more often in one tick ends the retrial.
const MOST_CALLS: usize = 4;

/// What the world did in one tick, by name.
#[derive(Clone, Debug, Default)]
struct Turn {
    facts: BTreeMap<String, f64>,
    results: BTreeMap<String, usize>,
}

/// What the world did in a counterexample. It never ends: after its last turn it goes on from `loop_from`.
#[derive(Clone, Debug)]
pub(super) struct Course {
    turns: Vec<Turn>,
    loop_from: usize,
}

impl Course {
    /// `ticks` begins with the start, and the last `looping` of them repeat.
    pub(super) fn of(compiled: &Compiled, ticks: &[Tick<'_>], looping: Option<usize>) -> Self {
        let plan = &compiled.tree.program().plan;
        let (mut turns, mut turn) = (Vec::new(), Turn::default());
        for (_, notes) in &ticks[1..] {
            turn.results.clear();
            for note in notes {
                match *note {
                    Note::Fact(key, value) => {
                        let entry = &plan.entries[key.index()];
                        let domain = match &entry.domain {
                            inner::Domain::Symbols(texts) => {
                                Domain::List(texts.iter().map(|&text| (*plan.texts[text as usize]).into()).collect())
                            }
                            _ => Domain::Float { min: f64::NEG_INFINITY, max: f64::INFINITY },
                        };
                        turn.facts.insert(entry.name.clone(), number_of(&value, &domain));
                    }
                    Note::Call(node, Some(status)) => {
                        _ = turn.results.insert(plan.nodes[node].name.clone(), status as usize)
                    }
                    _ => {}
                }
            }
            turns.push(turn.clone());
        }
        // From then on every leaf succeeds, which meets any assumption.
        turns.extend(looping.is_none().then(|| Turn { results: BTreeMap::new(), ..turn }));
        Self { loop_from: turns.len() - looping.unwrap_or(1), turns }
    }
}

/// A tree that is held to a course. A state is the tree's, and then the number of the next turn.
pub(super) struct Retrial<'r, 'a> {
    subject: &'r mut Subject<'a>,
    guides: Vec<Guide>,
    loop_from: usize,
    start: Vec<u64>,
}

impl<'r, 'a> Retrial<'r, 'a> {
    pub(super) fn new(subject: &'r mut Subject<'a>, course: &Course, start: &[u64]) -> Self {
        let plan = &subject.compiled.tree.program().plan;
        let guide = |turn: &Turn| {
            let results = plan.nodes.iter().map(|node| match node.kind {
                inner::Kind::Leaf => [turn.results.get(&node.name).copied().unwrap_or(0); MOST_CALLS].into(),
                _ => VecDeque::new(),
            });
            let samples = plan.entries.iter().zip(&subject.shape.usages).map(|(entry, usage)| {
                let (Source::Fact, Some(given)) = (usage.source, turn.facts.get(&entry.name)) else { return 0 };
                usage.samples.iter().rposition(|sample| sample <= given).unwrap_or(0)
            });
            Guide { results: results.collect(), samples: samples.collect() }
        };
        let guides = course.turns.iter().map(guide).collect();
        Self { subject, guides, loop_from: course.loop_from, start: [start, &[0]].concat() }
    }
}

impl Enumerable for Retrial<'_, '_> {
    fn words(&self) -> usize {
        self.start.len()
    }

    fn initial(&mut self, found: &mut Found<'_>) -> Result<(), Halt> {
        Ok(found.add(&self.start)?)
    }

    fn successors(&mut self, state: &[u64], found: &mut Found<'_>) -> Result<(), Halt> {
        let (own, turn) = (&state[..state.len() - 1], state[state.len() - 1] as usize);
        let mut next = self.subject.guided(own, self.guides[turn].clone()).ok_or(Limit::Unsupported)?;
        next.push(if turn + 1 < self.guides.len() { turn + 1 } else { self.loop_from } as u64);
        Ok(found.add(&next)?)
    }

    fn holds(&self, state: &[u64], atom: Atom) -> bool {
        self.subject.holds(state, atom)
    }

    /// It is one run of the concrete tree.
    fn fidelity(&self) -> Fidelity {
        Fidelity { drops_runs: true, has_inexact_start: true, ..self.subject.fidelity() }
    }

    fn justice(&self) -> &[Justice] {
        self.subject.justice()
    }

    fn is_just(&self, state: &[u64], assumption: usize) -> bool {
        self.subject.is_just(state, assumption)
    }

    fn is_waiting(&self, state: &[u64], assumption: usize) -> bool {
        self.subject.is_waiting(state, assumption)
    }

    fn replay(&mut self, _: &[&[u64]], _: &Meter<'_>) -> Result<Option<Vec<Moment>>, Limit> {
        Err(Limit::Unsupported)
    }
}
