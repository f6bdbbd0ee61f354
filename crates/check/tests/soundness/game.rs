//! One tick of a real agent, in a game that keeps the contracts as far as they can be kept.
//!
//! It is written from the manual, and shares nothing with the verifier but the runtime.

use std::collections::BTreeSet;

use foreknow_runtime::tree::inner::{Event, Kind, Observation, is_running};
use foreknow_runtime::tree::{Agents, Call, Key, Leaves, Status, Tree, Value};

use crate::case::{Atom, Case, Condition, Contract, number};

/// The entries that the game sets between ticks.
pub(crate) const FACTS: [&str; 4] = ["seen", "level", "dt", "alarm"];

pub(crate) type Facts = Vec<(&'static str, Value<'static>)>;

/// Makes the game's choices.
pub(crate) trait Player {
    /// What to do with a fact before a tick. `None` leaves it as it is.
    fn fact(&mut self, name: &str, may_leave: bool) -> Option<Value<'static>>;

    /// `None` if it has no answer among those.
    fn result(&mut self, leaf: &str, allowed: &[Status]) -> Option<Status>;

    /// What a leaf writes to `entry`, if it has one. It is asked at each call and each halt.
    fn write(&mut self, leaf: &str, entry: Option<&str>) -> Option<Value<'static>>;

    /// The child that a random selector tries next.
    fn pick(&mut self, node: &str, untried: &[usize]) -> usize;
}

/// The values that the reference tries for an entry, and whether those are all that can matter.
pub(crate) fn values(entry: &str) -> (Vec<Value<'static>>, bool) {
    let whole = |range: std::ops::RangeInclusive<i64>| (range.map(Value::Int).collect(), true);
    match entry {
        "seen" | "alarm" => (vec![false.into(), true.into()], true),
        "level" => whole(0..=4),
        "ammo" => whole(0..=2),
        "wide" => whole(0..=20),
        "rounds" => whole(-1..=6),
        "dt" => (vec![0.25.into(), 0.75.into()], false),
        "heat" => (vec![0.0.into(), 1.5.into(), 5.75.into()], false),
        _ => (vec![0.into(), 3.into(), 7.into()], false),
    }
}

/// The agent after a tick, and what the rules and the contracts can see of that tick.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub(crate) snapshot: Vec<u8>,
    pub(crate) atoms: Vec<bool>,
    /// The leaves whose `ensures` falls due in the next tick.
    due: BTreeSet<usize>,
    /// For each leaf.
    pub(crate) progress: Vec<Progress>,
    pub(crate) could_finish: Vec<bool>,
}

/// What the last tick did about a leaf's `finishes`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Progress {
    /// It owes nothing: it has no such contract, is idle, has been started anew or was skipped.
    Met,
    /// It was called, and has only gone on.
    Lingers,
    /// It runs, and was not called.
    Waits,
}

pub(crate) struct Game<'a> {
    pub(crate) case: &'a Case,
    tree: Tree,
    agents: Agents,
    facts: Vec<&'static str>,
    /// Every way to set the facts that a contract can read.
    all_facts: Vec<Facts>,
    /// What happened to the nodes in the last tick.
    events: Vec<(usize, Event)>,
}

/// Answers the calls of one tick.
struct Caller<'a> {
    case: &'a Case,
    tree: &'a Tree,
    all_facts: &'a [Facts],
    player: &'a mut dyn Player,
    events: Vec<(usize, Event)>,
    /// The agent's memory at the last event.
    words: Vec<u64>,
    could_finish: Vec<bool>,
    succeeded: BTreeSet<usize>,
    /// The leaves that wrote a value with which their own `ensures` cannot hold, when they could have written another,
    /// and whose value has not been overwritten.
    at_fault: BTreeSet<usize>,
    /// Such a leaf, until it has returned.
    returning: Option<usize>,
    /// The last node that had a fault, until it has returned.
    faulted: Option<usize>,
    is_refused: bool,
}

/// The results that a contract allows. Where it allows none, or demands two, the leaf may succeed or fail.
fn allowed(contract: &Contract, entry: &dyn Fn(&str) -> f64) -> Vec<Status> {
    let holds = |condition: Option<Condition>| condition.map(|condition| (condition.holds)(entry));
    let keeps = |&status: &Status| {
        let is_success = status == Status::Success;
        holds(contract.succeeds_if).is_none_or(|must| must == is_success)
            && holds(contract.fails_if).is_none_or(|must| must == (status == Status::Failure))
            && (!is_success || holds(contract.succeeds_only_if) != Some(false))
    };
    let results = Vec::from_iter(contract.results().iter().copied().filter(keeps));
    if results.is_empty() { vec![Status::Success, Status::Failure] } else { results }
}

/// The blackboard `entry`, with `facts` in place of its own.
fn with<'a>(facts: &'a Facts, entry: &'a dyn Fn(&str) -> f64) -> impl Fn(&str) -> f64 + 'a {
    move |name| facts.iter().find(|fact| fact.0 == name).map_or_else(|| entry(name), |fact| number(fact.1))
}

fn can_hold(condition: Condition, all_facts: &[Facts], entry: &dyn Fn(&str) -> f64) -> bool {
    all_facts.iter().any(|facts| (condition.holds)(&with(facts, entry)))
}

impl<'a> Caller<'a> {
    fn leaf(&self, call: &Call<'_>) -> usize {
        self.case.leaves.iter().position(|leaf| leaf.name == call.name()).unwrap()
    }

    fn write(&mut self, call: &mut Call<'_>) {
        let entry = self.case.leaves[self.leaf(call)].contract.writes;
        if let Some((entry, value)) = entry.zip(self.player.write(call.name(), entry)) {
            // An undeclared entry refuses a value of another type, and stays as it is.
            if call.set(self.tree.key(entry).unwrap(), value).is_ok() {
                self.overwrite(entry);
            }
        }
    }

    fn overwrite(&mut self, entry: &str) {
        self.at_fault.retain(|&leaf| self.case.leaves[leaf].contract.writes != Some(entry));
    }

    /// The entry that the runtime has written just before this event.
    fn written_before(&self, node: usize, event: Event) -> Option<&'a str> {
        let program = self.tree.program();
        let plan = &program.plan.nodes[node];
        let name = |key: Key| &*program.plan.entries[key.index()].name;
        let parent = program.nodes[node].parent as usize;
        let is_first_of_round = matches!(self.events.last(), Some(&(last, Event::Started | Event::Resumed)) if last == parent)
            && !is_running(&self.words, node);
        let contract = self.case.leaves.iter().find(|leaf| leaf.name == plan.name).map(|leaf| &leaf.contract);
        match event {
            _ if program.nodes[parent].kind == Kind::Loop && node > 0 && is_first_of_round => {
                program.named(parent, 3).map(name)
            }
            _ if self.faulted == Some(node) => None,
            Event::Returned(Status::Success) if plan.kind == Kind::Script => {
                program.plan.exprs[plan.args[0] as usize].key().map(name)
            }
            Event::Returned(Status::Success) => Some(contract?.on_success?.entry),
            Event::Returned(Status::Failure) => Some(contract?.on_failure?.entry),
            _ => None,
        }
    }

    fn call(&mut self, call: &mut Call<'_>, is_resumed: bool) -> Status {
        let leaf = self.leaf(call);
        let contract = &self.case.leaves[leaf].contract;
        let before = |name: &str| number(call.get(self.tree.key(name).unwrap()));
        let can_finish = |facts| allowed(contract, &with(facts, &before)) != [Status::Running];
        self.could_finish[leaf] |= is_resumed && self.all_facts.iter().any(can_finish);
        let status = self.player.result(call.name(), &allowed(contract, &before));
        self.is_refused |= status.is_none();
        self.write(call);
        if let (Some(Status::Success), Some(promise)) = (status, contract.ensures) {
            self.succeeded.insert(leaf);
            if let Some(written) = contract.writes
                && self.wrote_against(promise, contract, written, call)
            {
                self.returning = Some(leaf);
            }
        }
        status.unwrap_or(Status::Failure)
    }

    fn wrote_against(&self, promise: Condition, contract: &Contract, written: &str, call: &Call<'_>) -> bool {
        let now = |name: &str| number(call.get(self.tree.key(name).unwrap()));
        let is_kept_with = |value: f64| {
            let after_write = |name: &str| if name == written { value } else { now(name) };
            let after_effect = |name: &str| match contract.on_success.filter(|effect| effect.entry == name) {
                Some(effect) => (effect.apply)(after_write(name)).unwrap_or(after_write(name)),
                None => after_write(name),
            };
            can_hold(promise, self.all_facts, &after_effect)
        };
        !is_kept_with(now(written)) && values(written).0.into_iter().any(|value| is_kept_with(number(value)))
    }
}

impl Leaves for Caller<'_> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, false)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, true)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.write(call);
    }

    fn observes_nodes(&self) -> bool {
        true
    }

    fn observe(&mut self, _: usize, words: &[u64], observation: Observation) {
        words.clone_into(&mut self.words);
        match observation {
            Observation::Event(node, event) => {
                if let Some(entry) = self.written_before(node, event) {
                    self.overwrite(entry);
                }
                if matches!(event, Event::Returned(_)) {
                    self.at_fault.extend(self.returning.take());
                    self.faulted = None;
                }
                self.events.push((node, event));
            }
            Observation::Fault(node, _) => self.faulted = Some(node),
            _ => {}
        }
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        // A child that has failed or was skipped in this round is not tried again.
        let program = self.tree.program();
        let last = self.events.last().copied();
        let is_untried = |&(_, child): &(usize, usize)| {
            program.nodes[child].done.get(&self.words) == 0 && last != Some((child, Event::Returned(Status::Skipped)))
        };
        let untried = Vec::from_iter(program.children(node).enumerate().filter(is_untried).map(|(place, _)| place));
        Some(self.player.pick(self.tree.node_name(node).unwrap(), &untried))
    }
}

impl<'a> Game<'a> {
    pub(crate) fn new(case: &'a Case, tree: Tree) -> Self {
        let facts = Vec::from_iter(FACTS.into_iter().filter(|fact| case.uses(fact)));
        let mut all_facts = vec![Vec::new()];
        for &fact in facts.iter().filter(|&&fact| fact != "alarm") {
            let extended = |earlier: &Facts, value| [&earlier[..], &[(fact, value)]].concat();
            let (values, _) = values(fact);
            all_facts = all_facts
                .iter()
                .flat_map(|earlier| values.iter().map(move |&value| extended(earlier, value)))
                .collect();
        }
        Self { case, agents: Agents::new(&tree, 1, 0), tree, facts, all_facts, events: Vec::new() }
    }

    /// Whether [`values`] has all that can matter of everything that the game and the leaves set.
    pub(crate) fn can_be_listed(&self) -> bool {
        let written = self.case.leaves.iter().filter_map(|leaf| leaf.contract.writes);
        self.facts.iter().copied().chain(written).all(|entry| values(entry).1)
    }

    fn key(&self, name: &str) -> Key {
        self.tree.key(name).unwrap()
    }

    fn is_watched(&self, fact: &str) -> bool {
        self.case.xml.contains(&format!("entry=\"{fact}\""))
    }

    fn set_facts(&mut self, player: &mut dyn Player) {
        for &fact in &self.facts {
            if let Some(value) = player.fact(fact, self.is_watched(fact)) {
                self.agents.set(0, self.tree.key(fact).unwrap(), value).unwrap();
            }
        }
    }

    pub(crate) fn start(&mut self, player: &mut dyn Player) -> State {
        self.agents = Agents::new(&self.tree, 1, 0);
        self.set_facts(player);
        self.events.clear();
        self.state(BTreeSet::new(), vec![false; self.case.leaves.len()])
    }

    /// `None` if the player broke a contract that could have been kept.
    pub(crate) fn tick(&mut self, from: &State, player: &mut dyn Player) -> Option<State> {
        self.agents.restore(&from.snapshot).unwrap();
        self.set_facts(player);
        if !self.keeps_promises(&from.due) {
            return None;
        }
        let mut caller = Caller {
            case: self.case,
            tree: &self.tree,
            all_facts: &self.all_facts,
            player,
            events: Vec::new(),
            words: Vec::new(),
            could_finish: vec![false; self.case.leaves.len()],
            succeeded: BTreeSet::new(),
            at_fault: BTreeSet::new(),
            returning: None,
            faulted: None,
            is_refused: false,
        };
        // A fault does not end the game.
        let _ = self.agents.tick(0, &mut caller);
        let Caller { events, could_finish, succeeded, at_fault, is_refused, .. } = caller;
        self.events = events;
        let entry = |name: &str| number(self.agents.get(0, self.key(name)));
        let is_kept =
            |&leaf: &usize| can_hold(self.case.leaves[leaf].contract.ensures.unwrap(), &self.all_facts, &entry);
        (!is_refused && at_fault.iter().all(is_kept)).then(|| self.state(succeeded, could_finish))
    }

    /// Whether no other facts would break only some of the promises that these do.
    fn keeps_promises(&self, due: &BTreeSet<usize>) -> bool {
        let entry = |name: &str| number(self.agents.get(0, self.key(name)));
        let broken = |facts: &Facts| -> BTreeSet<usize> {
            let is_kept = |leaf: usize| (self.case.leaves[leaf].contract.ensures.unwrap().holds)(&with(facts, &entry));
            due.iter().copied().filter(|&leaf| !is_kept(leaf)).collect()
        };
        let own = broken(&Vec::new());
        self.all_facts.iter().map(broken).all(|other| other == own || !other.is_subset(&own))
    }

    /// Whether something such as `ticked` happened in the last tick to a node with this name or ID.
    fn happened(&self, happening: &str, word: &str) -> bool {
        let nodes = self.tree.program().plan.nodes.iter().enumerate();
        let mut named = nodes.filter(|(_, node)| node.name == word || node.id == word);
        named.any(|(node, _)| {
            let has = |event| self.events.contains(&(node, event));
            match happening {
                "running" => self.agents.is_running(0, node),
                "ticked" => has(Event::Started) || has(Event::Resumed),
                "started" => has(Event::Started),
                "succeeded" => has(Event::Returned(Status::Success)),
                "failed" => has(Event::Returned(Status::Failure)),
                _ => has(Event::Halted),
            }
        })
    }

    /// A condition that says what each node did in the last tick.
    pub(crate) fn last_tick(&self) -> String {
        let names = BTreeSet::from_iter(self.tree.program().plan.nodes.iter().map(|node| &node.name));
        let mut parts = Vec::new();
        for name in names {
            for happening in ["running", "succeeded", "failed"] {
                parts.push(format!("{}{happening}({name})", if self.happened(happening, name) { "" } else { "!" }));
            }
        }
        parts.join(" & ")
    }

    fn state(&mut self, due: BTreeSet<usize>, could_finish: Vec<bool>) -> State {
        let holds = |atom: &Atom| match atom {
            Atom::Leaf(happening, word) => self.happened(happening, word),
            Atom::Entries(condition) => (condition.holds)(&|name| number(self.agents.get(0, self.key(name)))),
        };
        let atoms = self.case.atoms.iter().map(holds).collect();
        let progress = self.case.leaves.iter().map(|leaf| {
            let node = self.tree.program().plan.nodes.iter().position(|node| node.name == leaf.name).unwrap();
            let has = |event| self.events.contains(&(node, event));
            let is_interrupted = has(Event::Started) || has(Event::Returned(Status::Skipped));
            match leaf.contract.finishes == Some(true) && self.agents.is_running(0, node) && !is_interrupted {
                true if has(Event::Resumed) => Progress::Lingers,
                true => Progress::Waits,
                false => Progress::Met,
            }
        });
        let progress = progress.collect();
        // The game sets these anew, and states that differ only in them need not be told apart.
        for &fact in self.facts.iter().filter(|fact| !self.is_watched(fact)).collect::<Vec<_>>() {
            self.agents.set(0, self.tree.key(fact).unwrap(), values(fact).0[0]).unwrap();
        }
        State { snapshot: self.agents.snapshot(), atoms, due, progress, could_finish }
    }
}
