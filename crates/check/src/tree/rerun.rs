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
use super::system::{TreeSystem, number_of};
use super::trace_text::Tick;
use super::walker::{Guide, Note};
use crate::Limit;
use crate::bits::Bits;
use crate::ctl::Path;
use crate::explicit::{Exploration, Explorer, Fidelity, Format, Halt, Justice, TransitionSystem};
use crate::meter::Meter;
use crate::replay::Broken;
use crate::trace_text::Replayed;

/// A leaf that is called more often in one tick ends the rerun.
const MOST_CALLS: usize = 4;

/// What the world did in one tick, by name.
#[derive(Clone, Debug, Default)]
struct WorldTick {
    facts: BTreeMap<String, f64>,
    results: BTreeMap<String, usize>,
}

/// What the world did in a counterexample. It never ends: after its last step it goes on from `loop_from`.
#[derive(Clone, Debug)]
pub(super) struct WorldScript {
    steps: Vec<WorldTick>,
    loop_from: usize,
}

impl WorldScript {
    /// `ticks` begins with the start, and the last `looping` of them repeat.
    pub(super) fn of(compiled: &Compiled, ticks: &[Tick<'_>], looping: Option<usize>) -> Self {
        let plan = &compiled.tree.program().plan;
        let mut steps = Vec::new();
        let mut step = WorldTick::default();
        for (_, notes) in &ticks[1..] {
            step.results.clear();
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
                        step.facts.insert(entry.name.clone(), number_of(&value, &domain));
                    }
                    Note::Call(node, Some(status)) => {
                        _ = step.results.insert(plan.nodes[node].name.clone(), status as usize)
                    }
                    _ => {}
                }
            }
            steps.push(step.clone());
        }
        // From then on every leaf succeeds, which meets any assumption.
        if looping.is_none() {
            steps.push(WorldTick { results: BTreeMap::new(), ..step });
        }
        Self { loop_from: steps.len() - looping.unwrap_or(1), steps }
    }
}

/// A tree that is held to a script. A state is the tree's, and then the number of the next step.
pub(super) struct Rerun<'r, 'a> {
    system: &'r mut TreeSystem<'a>,
    guides: Vec<Guide>,
    loop_from: usize,
    start: Vec<u64>,
}

impl<'r, 'a> Rerun<'r, 'a> {
    pub(super) fn new(system: &'r mut TreeSystem<'a>, script: &WorldScript, start: &[u64]) -> Self {
        let plan = &system.compiled.tree.program().plan;
        let guide = |step: &WorldTick| {
            let results = plan.nodes.iter().map(|node| match node.kind {
                inner::Kind::Leaf => [step.results.get(&node.name).copied().unwrap_or(0); MOST_CALLS].into(),
                _ => VecDeque::new(),
            });
            let samples = plan.entries.iter().zip(&system.shape.usages).map(|(entry, usage)| {
                let (Source::Fact, Some(given)) = (usage.source, step.facts.get(&entry.name)) else { return 0 };
                usage.samples.iter().rposition(|sample| sample <= given).unwrap_or(0)
            });
            Guide {
                results: results.collect(),
                samples: samples.collect(),
                ..Guide::empty(system.compiled.tree.program())
            }
        };
        let guides = script.steps.iter().map(guide).collect();
        Self { system, guides, loop_from: script.loop_from, start: [start, &[0]].concat() }
    }
}

impl TransitionSystem for Rerun<'_, '_> {
    fn format(&self) -> Format {
        Format::of_words(self.start.len(), self.start.len())
    }

    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        Ok(explorer.add(&self.start)?)
    }

    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let own = &state[..state.len() - 1];
        let step = state[state.len() - 1] as usize;
        let mut next = self.system.guided(own, self.guides[step].clone()).ok_or(Limit::Unsupported)?;
        next.push(if step + 1 < self.guides.len() { step + 1 } else { self.loop_from } as u64);
        Ok(explorer.add(&next)?)
    }

    fn atom(&self, found: &Exploration, atom: Atom) -> Bits {
        self.system.atom(found, atom)
    }

    /// It is one run of the concrete tree.
    fn fidelity(&self) -> Fidelity {
        Fidelity { drops_runs: true, has_inexact_start: true, ..self.system.fidelity() }
    }

    fn justice(&self) -> &[Justice] {
        self.system.justice()
    }

    fn is_just(&self, state: &[u64], assumption: usize) -> bool {
        self.system.is_just(state, assumption)
    }

    fn is_waiting(&self, state: &[u64], assumption: usize) -> bool {
        self.system.is_waiting(state, assumption)
    }

    fn replay(&mut self, _: &Exploration, _: &Path, _: Broken<'_>, _: &Meter<'_>) -> Result<Option<Replayed>, Limit> {
        Err(Limit::Unsupported)
    }
}
