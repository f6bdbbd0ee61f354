//! Proofs that a part of a tree does nothing: it is never ticked, or the tree acts alike without it.
//!
//! Two trees are ticked in step from every pair of memories that they can reach. The first tries every answer, and the
//! second must ask the game for the same things in the same order. It may leave out a condition.
//!
//! Nothing is abstracted: whatever cannot be listed ends the proof. No `ensures` is assumed, which only adds runs.

use foreknow_model::Model;
use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::inner::{Contract, Driver, Event, Expr, Program};
use foreknow_runtime::tree::{Fault, Key, Status, Value};
use rustc_hash::FxHashSet;

use super::abstraction::Precision;
use super::contracts;
use super::samples::{Source, Usage, usages};
use super::system::TreeSystem;
use crate::Options;
use crate::choices::ChoiceEnumerator;
use crate::explicit::ExplicitChecker;
use crate::meter::Meter;
use crate::options::Thresholds;

fn compiled(model: &Model) -> Option<&Compiled> {
    Compiled::for_exact_check(model).ok()
}

/// For each node, whether no run reaches it. `None` if `budget` runs of a tick do not settle that.
pub fn never_ticked(model: &Model, budget: u64) -> Option<Vec<bool>> {
    let compiled = compiled(model)?;
    let options = Options::new().budget(budget);
    let meter = Meter::start(&options);
    let checker = ExplicitChecker::new(
        model,
        TreeSystem::new(compiled, Vec::new(), Precision::Coarse, options.thresholds),
        &meter,
    )
    .ok()?;
    let nodes = 0..compiled.tree.node_count();
    checker.found.limit.is_none().then(|| nodes.map(|node| !checker.system.record.seen[node].visited).collect())
}

/// What the game sees of a tick.
#[derive(PartialEq)]
enum GameCall {
    /// A leaf, by a number that is the same for its twins, and whether it was running.
    Call(usize, bool),
    /// The same, of a leaf that only tests.
    Test(usize),
    Halt(usize),
    Pick(Vec<u64>),
}

/// One of the two trees.
struct Side<'a> {
    program: &'a Program,
    /// For each node, a number that is the same for leaves of the same ID, name and ports.
    leaves: Vec<usize>,
    conditions: &'a [bool],
    /// For each entry, the first tree's of that name.
    keys: Vec<Key>,
}

/// What the world chooses in one tick, for both trees.
struct World<'a> {
    first: &'a Program,
    usages: &'a [Usage],
    choices: ChoiceEnumerator,
    /// For each fact that has been read, which of its samples it has.
    facts: Vec<Option<usize>>,
    /// Each call of the first tree, with its answer and the values that it wrote.
    calls: Vec<(GameCall, usize, Vec<u32>)>,
    is_refuted: bool,
}

struct Stepper<'a, 's> {
    side: &'s Side<'a>,
    world: &'s mut World<'a>,
    words: &'s mut [u64],
    /// For the second tree, how many calls it has matched.
    matched: Option<usize>,
}

/// Whether it is proved, within `budget` runs of a tick, that no game can tell `model` from `reduced`.
///
/// `reduced` has the same rules file, and no node that `model` lacks.
pub fn acts_alike(model: &Model, reduced: &Model, budget: u64) -> bool {
    compiled(model).zip(compiled(reduced)).and_then(|(whole, reduced)| compare(whole, reduced, budget)).is_some()
}

fn side<'a>(compiled: &'a Compiled, first: &Compiled, signatures: &mut Vec<String>) -> Option<Side<'a>> {
    let program = compiled.tree.program();
    let plan = &compiled.tree.program().plan;
    let port = |expr: u32| match plan.exprs[expr as usize] {
        Expr::Entry(key) => format!("{{{}}}", plan.entries[key.index()].name),
        _ => format!("{:?}", program.literal(expr)),
    };
    let leaves = plan.nodes.iter().map(|node| {
        let ports = Vec::from_iter(node.ports.iter().map(|(name, expr)| (name, port(*expr))));
        let signature = format!("{:?}", (&node.id, &node.name, ports));
        signatures.iter().position(|known| *known == signature).unwrap_or_else(|| {
            signatures.push(signature);
            signatures.len() - 1
        })
    });
    let keys = plan.entries.iter().map(|entry| first.tree.key(&entry.name)).collect::<Option<_>>()?;
    Some(Side { program, leaves: leaves.collect(), conditions: &compiled.conditions, keys })
}

fn compare(whole: &Compiled, reduced: &Compiled, mut budget: u64) -> Option<()> {
    let first = whole.tree.program();
    let second = reduced.tree.program();
    // The few values that are tried for an opaque entry do not show whether both trees store the same in it.
    if first.plan.entries.iter().any(|entry| entry.domain.is_opaque()) {
        return None;
    }
    let mut signatures = Vec::new();
    let sides = [side(whole, whole, &mut signatures)?, side(reduced, whole, &mut signatures)?];
    let usages = usages(whole, &[], Thresholds::default().samples);
    let split = first.initial.len();
    let (choices, facts, calls) = Default::default();
    let mut world = World { first, usages: &usages, choices, facts, calls, is_refuted: false };
    let start = [&first.initial[..], &second.initial].concat();
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut pending = vec![start];
    while let Some(from) = pending.pop() {
        loop {
            budget = budget.checked_sub(1)?;
            let mut words = from.clone();
            let (one, other) = words.split_at_mut(split);
            world.calls.clear();
            world.facts.clear();
            world.facts.resize(usages.len(), None);
            let status = Stepper { side: &sides[0], world: &mut world, words: one, matched: None }.tick()?;
            (Stepper { side: &sides[1], world: &mut world, words: other, matched: Some(0) }.tick()? == status)
                .then_some(())?;
            let held = |key: Key| match sides[1].keys.iter().position(|&each| each == key) {
                Some(own) => second.load(other, Key::new(own)),
                None => first.load(&first.initial, key),
            };
            (0..usages.len()).map(Key::new).all(|key| first.load(one, key) == held(key)).then_some(())?;
            if !seen.contains(&words) {
                seen.insert(words.clone());
                pending.push(words);
            }
            if !world.choices.advance() {
                break;
            }
        }
    }
    Some(())
}

impl Stepper<'_, '_> {
    fn tick(mut self) -> Option<Status> {
        let program = self.side.program;
        let status = program.step(&mut self);
        let facts = program.plan.entries.iter().zip(&program.cells).filter(|(entry, _)| entry.fact);
        for (_, cell) in facts {
            for field in cell.watchers.iter().chain([&cell.code]) {
                field.set(self.words, 0);
            }
            self.words[cell.data.clone()].fill(0);
        }
        let rest = &self.world.calls[self.matched.unwrap_or(self.world.calls.len())..];
        (!self.world.is_refuted && rest.iter().all(|call| matches!(call.0, GameCall::Test(_)))).then_some(status)
    }

    /// Does a call, whose answer must be one of `answers`, and stores what it writes to `keys`.
    fn act(&mut self, call: GameCall, answers: &[usize], keys: &[Key]) -> usize {
        let Self { side, world, words, matched } = self;
        let is_read = |key: &&Key| world.usages[side.keys[key.index()].index()].is_read;
        let keys = Vec::from_iter(keys.iter().filter(is_read).copied());
        let at = match matched {
            Some(matched) => {
                let rest = &world.calls[*matched..];
                let next = rest.iter().position(|each| each.0 == call || !matches!(each.0, GameCall::Test(_)));
                let found = next.filter(|&next| rest[next].0 == call && answers.contains(&rest[next].1));
                found.map(|next| *matched + next).inspect(|at| *matched = at + 1)
            }
            None => {
                let counts = keys.iter().map(|&key| written_count(side.program, key)).collect::<Option<Vec<_>>>();
                counts.zip(answers.get(world.choices.choose(answers.len()))).map(|(counts, &answer)| {
                    let values = counts.iter().map(|&count| world.choices.choose(count as usize) as u32).collect();
                    world.calls.push((call, answer, values));
                    world.calls.len() - 1
                })
            }
        };
        let Some((_, answer, values)) = at.map(|at| &world.calls[at]) else {
            world.is_refuted = true;
            return answers.first().copied().unwrap_or(Status::Failure as usize);
        };
        for (&key, &value) in keys.iter().zip(values) {
            let _ = side.program.store(
                words,
                key,
                &side.program.member(&side.program.plan.entries[key.index()].domain, value),
            );
        }
        *answer
    }
}

/// The number of values that a leaf can write to an entry, if they are few enough to try.
fn written_count(program: &Program, key: Key) -> Option<u32> {
    program.plan.entries[key.index()].domain.count().filter(|&count| count as usize <= Thresholds::default().values)
}

/// Whether a condition writes and promises nothing.
fn only_tests(contract: &Contract) -> bool {
    contract.results == Status::Success.bit() | Status::Failure.bit()
        && contract.writes.is_empty()
        && contract.ensures.is_none()
}

impl Driver for Stepper<'_, '_> {
    fn words(&mut self) -> &mut [u64] {
        self.words
    }

    fn leaf(&mut self, node: usize, resumed: bool) -> Status {
        let program = self.side.program;
        let leaf = self.side.leaves[node];
        let allowed = contracts::allowed(program, self, node).results;
        let contract = &program.plan.nodes[node].contract;
        let answers = Vec::from_iter((0..4).filter(|status| allowed >> status & 1 == 1));
        let is_test = self.side.conditions[node] && only_tests(contract);
        Status::ALL[self.act(
            if is_test { GameCall::Test(leaf) } else { GameCall::Call(leaf, resumed) },
            &answers,
            &contract.writes,
        )]
    }

    fn halt_leaf(&mut self, node: usize) {
        self.act(GameCall::Halt(self.side.leaves[node]), &[0], &self.side.program.plan.nodes[node].contract.writes);
    }

    fn pick(&mut self, _node: usize, weights: impl Iterator<Item = u64> + Clone) -> usize {
        let places = Vec::from_iter(weights.clone().enumerate().filter(|weight| weight.1 > 0).map(|weight| weight.0));
        self.act(GameCall::Pick(weights.collect()), &places, &[])
    }

    fn fault(&mut self, _node: usize, _: Fault) {
        self.world.is_refuted = true;
    }

    fn promised(&mut self, _node: usize, _kept: bool) {}

    fn note(&mut self, _node: usize, _: Event) {}

    fn reading(&mut self, key: Key) {
        let world = &mut *self.world;
        let common = self.side.keys[key.index()];
        let usage = &world.usages[common.index()];
        match usage.source {
            Source::Tree => {}
            Source::Fact if usage.is_exact => {
                let fact = &mut world.facts[common.index()];
                let sample = *fact.get_or_insert_with(|| world.choices.choose(usage.samples.len()));
                let value: Value<'_> = usage.value(world.first, common, sample);
                let _ = self.side.program.store(self.words, key, &value);
            }
            _ => world.is_refuted = true,
        }
    }

    fn updated(&mut self, _node: usize, _: Key, _flagged: bool) -> bool {
        self.guess()
    }

    fn guess(&mut self) -> bool {
        self.world.is_refuted = true;
        false
    }
}
