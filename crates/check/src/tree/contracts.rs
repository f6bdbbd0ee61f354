//! What the contracts of leaves allow, and what happens where one cannot be kept.
//!
//! A contract removes the runs in which a leaf breaks it although it could have kept it. Where no leaf could keep it,
//! the game still goes on. So the run goes on in the verifier too, with as little of the contract waived as will do,
//! and the leaf is reported.

use foreknow_runtime::tree::inner::{Contract, Driver, Event, ExprId, Program};
use foreknow_runtime::tree::{Fault, Key, Status};

use super::samples::{Source, Usage, keys_of};
use crate::choices::ChoiceEnumerator;

pub(super) const FINISHED: u8 = Status::Success.bit() | Status::Failure.bit();
/// The most values of the facts that one question tries.
const MOST_TRIES: usize = 100_000;

/// The results that a leaf can give in one call.
pub(super) struct Allowed {
    /// A bit for each status. There is at least one.
    pub(super) results: u8,
    /// Whether none of them keeps the contract.
    pub(super) is_unkeepable: bool,
}

/// The answer to a question about values that may be abstracted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Yes,
    No,
    Maybe,
}

/// What the `ensures` that fall due allow of a tick's facts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promises {
    /// Only runs that break just the promises of one of these sets of leaves. It is the empty set if that can be had.
    Break(Vec<Vec<usize>>),
    /// It is not known whether all can be kept.
    Undecided,
}

pub(super) fn allowed<D: Driver>(program: &Program, driver: &mut D, node: usize) -> Allowed {
    let Contract { succeeds_if, fails_if, .. } = program.plan.nodes[node].contract;
    let results = program.allowed(driver, node);
    // The runtime lets `succeeds_if` win, but a leaf that is also bound to fail may as well keep that half.
    let must_fail_too = results == Status::Success.bit()
        && succeeds_if.is_some()
        && fails_if.is_some_and(|condition| program.test(driver, node, condition));
    let is_unkeepable = results == 0 || must_fail_too;
    Allowed { results: if is_unkeepable { FINISHED } else { results }, is_unkeepable }
}

/// The result for which the answer of a guide stands: itself if that is `allowed`, and else the first that is.
pub(super) fn given_status(allowed: u8, answer: usize) -> Status {
    let is_allowed = |status: &Status| allowed & status.bit() != 0;
    let named = Status::ALL.get(answer).copied().filter(is_allowed);
    named.or(Status::ALL.into_iter().find(is_allowed)).unwrap_or(Status::Failure)
}

/// Whether a call or an `ensures` of this leaf might find no way to keep its contract.
pub(super) fn may_be_unkeepable(contract: &Contract) -> bool {
    let has_no_way_out = contract.results & !FINISHED == 0 && !can_always_finish(contract);
    contract.ensures.is_some() || contract.succeeds_if.and(contract.fails_if).is_some() || has_no_way_out
}

/// Whether a contract allows some result but "running" whatever the blackboard holds.
pub(super) fn can_always_finish(contract: &Contract) -> bool {
    let allows = |status: Status| contract.results & status.bit() != 0;
    let success_is_bound = contract.succeeds_if.or(contract.succeeds_only_if).is_some();
    allows(Status::Skipped)
        || allows(Status::Failure) && contract.fails_if.is_none()
        || allows(Status::Success) && !success_is_bound
}

/// The entries that decide which results a contract allows.
pub(super) fn deciding_keys(program: &Program, contract: &Contract) -> Vec<Key> {
    let conditions = [contract.succeeds_if, contract.succeeds_only_if, contract.fails_if];
    conditions.into_iter().flatten().flat_map(|condition| keys_of(program, condition)).collect()
}

/// Whether a leaf is said to finish, and its contract might come to leave it no way to.
pub(super) fn may_get_stuck(program: &Program, usages: &[Usage], node: usize) -> bool {
    let contract = &program.plan.nodes[node].contract;
    if !contract.finishes || can_always_finish(contract) {
        return false;
    }
    let promises = || program.plan.nodes.iter().filter_map(|node| node.contract.ensures);
    let is_free = |key: &Key| {
        usages[key.index()].source == Source::Fact && promises().all(|promise| !keys_of(program, promise).contains(key))
    };
    // Facts that let it finish once let it finish in any tick.
    !deciding_keys(program, contract).iter().all(is_free)
        || Probe::new(program, usages).can_finish(&program.initial, node) != Answer::Yes
}

/// Asks what some facts would allow of a memory. It tries their samples afresh, whatever the tick in hand has read.
pub(super) struct Probe<'a> {
    program: &'a Program,
    usages: &'a [Usage],
    words: Vec<u64>,
    choices: ChoiceEnumerator,
    /// The facts that the try in hand has given a value.
    chosen: Vec<Key>,
    /// Whether the try in hand has met an unknown value, so that it shows nothing.
    is_guessed: bool,
    /// Whether some values have not been tried.
    is_partial: bool,
    /// How many tries it has made in all.
    pub(super) tries: u64,
}

impl<'a> Probe<'a> {
    pub(super) fn new(program: &'a Program, usages: &'a [Usage]) -> Self {
        Self {
            program,
            usages,
            words: Vec::new(),
            choices: ChoiceEnumerator::default(),
            chosen: Vec::new(),
            is_guessed: false,
            is_partial: false,
            tries: 0,
        }
    }

    /// Whether `test` passes for some facts, starting from `memory` each time.
    fn exists(&mut self, memory: &[u64], mut test: impl FnMut(&mut Self) -> bool) -> Answer {
        self.choices = ChoiceEnumerator::default();
        self.is_partial = false;
        for _ in 0..MOST_TRIES {
            memory.clone_into(&mut self.words);
            self.tries += 1;
            self.chosen.clear();
            self.is_guessed = false;
            let passes = test(self);
            if passes && !self.is_guessed {
                return Answer::Yes;
            }
            self.is_partial |= self.is_guessed;
            if !self.choices.advance() {
                return if self.is_partial { Answer::Maybe } else { Answer::No };
            }
        }
        Answer::Maybe
    }

    /// Whether some facts would let a leaf stop running, if it were called with this memory.
    pub(super) fn can_finish(&mut self, memory: &[u64], node: usize) -> Answer {
        let program = self.program;
        self.exists(memory, |probe| allowed(program, probe, node).results != Status::Running.bit())
    }

    /// Whether the game could keep the `ensures` of a leaf in a tick that starts with this memory.
    pub(super) fn can_keep(&mut self, memory: &[u64], node: usize, promise: ExprId) -> Answer {
        let program = self.program;
        self.exists(memory, |probe| program.test(probe, node, promise))
    }

    /// Whether a leaf that succeeds has broken its `ensures` by what it wrote, and other values would not have.
    ///
    /// `memory` has its writes, and its `on_success` has yet to run.
    pub(super) fn wrote_against_promise(&mut self, memory: &[u64], node: usize) -> Answer {
        let program = self.program;
        let usages = self.usages;
        let Contract { ensures: Some(promise), on_success, ref writes, .. } = program.plan.nodes[node].contract else {
            return Answer::No;
        };
        let promised = keys_of(program, promise);
        let on_success = on_success.filter(|&script| keys_of(program, script).iter().any(|key| promised.contains(key)));
        let script_keys = on_success.map_or(Vec::new(), |script| keys_of(program, script));
        if !promised.iter().chain(&script_keys).any(|key| writes.contains(key)) {
            return Answer::No;
        }
        // That script sees this tick's facts, which a probe does not know.
        if script_keys.iter().any(|key| usages[key.index()].source != Source::Tree) {
            return Answer::Maybe;
        }
        let keeps = |probe: &mut Self| {
            if let Some(script) = on_success {
                // A fault stops the script here as it does in the tick.
                let _ = program.evaluate(probe, script);
            }
            program.test(probe, node, promise)
        };
        let writes_and_keeps = |probe: &mut Self| {
            for &key in writes.iter().filter(|key| usages[key.index()].is_read) {
                probe.choose(key);
            }
            keeps(probe)
        };
        let is_kept = self.exists(memory, keeps);
        if is_kept == Answer::Yes {
            return Answer::No;
        }
        match (is_kept, self.exists(memory, writes_and_keeps)) {
            (_, Answer::No) => Answer::No,
            (Answer::No, Answer::Yes) => Answer::Yes,
            _ => Answer::Maybe,
        }
    }

    /// What the promises of the leaves `due` allow of a tick that starts with this memory.
    pub(super) fn promises(&mut self, memory: &[u64], due: &[(usize, ExprId)]) -> Promises {
        let program = self.program;
        let mut least: Vec<Vec<usize>> = Vec::new();
        let keeps_all = self.exists(memory, |probe| {
            let broken = due.iter().filter(|&&(node, promise)| !program.test(probe, node, promise));
            let broken = Vec::from_iter(broken.map(|&(node, _)| node));
            let is_kept = broken.is_empty();
            if !least.iter().any(|fewer| is_subset(fewer, &broken)) {
                least.retain(|more| !is_subset(&broken, more));
                least.push(broken);
            }
            is_kept
        });
        match keeps_all {
            Answer::Yes => Promises::Break(vec![Vec::new()]),
            Answer::No => Promises::Break(least),
            Answer::Maybe => Promises::Undecided,
        }
    }

    fn choose(&mut self, key: Key) {
        let usage = &self.usages[key.index()];
        let value = usage.value(self.program, key, self.choices.choose(usage.samples.len()));
        self.is_partial |= !usage.is_exact;
        // A value of the wrong type for an undeclared entry is not stored in the game either.
        let _ = self.program.store(&mut self.words, key, &value);
    }
}

pub(super) fn is_subset(part: &[usize], whole: &[usize]) -> bool {
    part.iter().all(|member| whole.contains(member))
}

impl Driver for Probe<'_> {
    fn words(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn leaf(&mut self, _: usize, _: bool) -> Status {
        unreachable!("a probe evaluates expressions, and ticks no node")
    }

    fn halt_leaf(&mut self, _: usize) {}

    fn pick(&mut self, _: usize, _: impl Iterator<Item = u64> + Clone) -> usize {
        unreachable!("a probe evaluates expressions, and ticks no node")
    }

    fn fault(&mut self, _: usize, _: Fault) {}

    fn promised(&mut self, _: usize, _: bool) {}

    fn note(&mut self, _: usize, _: Event) {}

    fn reading(&mut self, key: Key) {
        if self.usages[key.index()].source == Source::Fact && !self.chosen.contains(&key) {
            self.chosen.push(key);
            self.choose(key);
        }
    }

    fn guess(&mut self) -> bool {
        self.is_guessed = true;
        false
    }
}
