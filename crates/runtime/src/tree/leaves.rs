//! The game's side of a tick: its leaves, and what each is told when it is called.

use super::pursuit::Planners;
use super::{Driver, Event, Expr, ExprId, Fault, Key, Place, Program, Status, TickError, Value};
use crate::splitmix;

/// The game's actions and conditions. A closure that takes a `&mut Call` is one, with nothing to do on a halt.
pub trait Leaves {
    /// Called when a leaf that is not running is ticked.
    #[inline(always)]
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.tick(call)
    }

    /// Called when a running leaf is ticked again.
    fn tick(&mut self, call: &mut Call<'_>) -> Status;

    /// Called when a running leaf is interrupted.
    #[inline(always)]
    fn halt(&mut self, call: &mut Call<'_>) {
        let _ = call;
    }

    /// A closure takes both alike, and so saves a branch that is hard to predict.
    #[doc(hidden)]
    #[inline(always)]
    fn start_or_tick(&mut self, call: &mut Call<'_>, resumed: bool) -> Status {
        if resumed { self.tick(call) } else { self.start(call) }
    }

    /// Whether [`observe`](Self::observe) is to hear of every node. The tick is then interpreted.
    #[doc(hidden)]
    #[inline(always)]
    fn observes_nodes(&self) -> bool {
        false
    }

    #[doc(hidden)]
    #[inline(always)]
    fn observe(&mut self, _agent: usize, _words: &[u64], _: Observation) {}

    /// In place of the RNG: the child that a random selector is to try next, or how far a timer is above its shortest.
    #[doc(hidden)]
    fn pick(&mut self, _node: usize) -> Option<usize> {
        None
    }
}

impl<F: FnMut(&mut Call<'_>) -> Status> Leaves for F {
    #[inline(always)]
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self(call)
    }

    #[inline(always)]
    fn start_or_tick(&mut self, call: &mut Call<'_>, _: bool) -> Status {
        self(call)
    }
}

/// What a recorder or a monitor is told.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Observation {
    /// A tick starts, or a halt from outside.
    Begins {
        tick: bool,
        /// Of the tree.
        fingerprint: u64,
    },
    /// An agent is about to move to another tree, and what is not kept is halted.
    Reloads,
    Event(usize, Event),
    Fault(usize, Fault),
    BrokenPromise(usize),
    Ends,
}

/// One call of a leaf: who, which, and the agent's blackboard.
#[derive(Debug)]
pub struct Call<'a> {
    pub(super) program: &'a Program,
    pub(super) words: &'a mut [u64],
    pub(super) agent: usize,
    pub(super) node: usize,
    leaf: u32,
    action: u32,
    /// An entry that it wrote against its contract.
    pub(super) stray: Option<Key>,
    pub(super) has_written: bool,
}

impl<'a> Call<'a> {
    /// The agent being ticked.
    #[inline]
    pub fn agent(&self) -> usize {
        self.agent
    }

    /// The leaf's place among all nodes, in document order.
    #[inline]
    pub fn node(&self) -> usize {
        self.node
    }

    /// The leaf's place among the game's leaves, in document order.
    #[inline]
    pub fn leaf(&self) -> usize {
        self.leaf as usize
    }

    /// The place of the leaf's ID in [`Tree::actions`](super::Tree::actions): the number to dispatch on.
    #[inline]
    pub fn action(&self) -> usize {
        self.action as usize
    }

    /// The leaf's ID, such as `MoveTo`.
    pub fn id(&self) -> &'a str {
        &self.program.plan.nodes[self.node].id
    }

    /// The leaf's `name`, else its ID.
    pub fn name(&self) -> &'a str {
        &self.program.plan.nodes[self.node].name
    }

    fn port(&self, name: &str) -> Option<u32> {
        self.program.plan.nodes[self.node].ports.iter().find(|(port, _)| port == name).map(|&(_, expr)| expr)
    }

    fn port_key(&self, name: &str) -> Option<Key> {
        match self.program.plan.exprs[self.port(name)? as usize] {
            Expr::Entry(key) => Some(key),
            _ => None,
        }
    }

    /// The value of a port: its entry's if it is written `{key}`, else its text.
    pub fn input(&self, port: &str) -> Value<'a> {
        match self.port_key(port) {
            Some(key) => self.get(key),
            None => self.port(port).and_then(|expr| self.program.literal(expr)).unwrap_or(Value::Unset),
        }
    }

    /// Writes the entry that a port names.
    ///
    /// # Errors
    /// If the port names no entry, or the value does not fit it.
    pub fn output<'v>(&mut self, port: &str, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        self.set(self.port_key(port).ok_or(Fault::NotFound)?, value)
    }

    /// Reads any entry.
    #[inline]
    pub fn get(&self, key: Key) -> Value<'a> {
        if self.program.cell(key).is_some() { self.program.load(self.words, key) } else { Value::Unset }
    }

    /// Writes any entry. A proof covers only those of the leaf's ports and of its contract's `writes`.
    ///
    /// # Errors
    /// If the value does not fit the entry.
    #[inline]
    pub fn set<'v>(&mut self, key: Key, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        self.program.set(self.words, key, &value.into())?;
        self.has_written = true;
        if !self.program.plan.nodes[self.node].contract.writes.contains(&key) {
            self.stray = Some(key);
        }
        Ok(())
    }

    /// The status that the leaf's contract requires now, if it allows only one.
    ///
    /// A condition with `succeeds_if` needs no code but this.
    pub fn contract_status(&mut self) -> Option<Status> {
        let allowed = self.allowed();
        Status::ALL.into_iter().find(|status| status.bit() == allowed)
    }

    /// Another name for [`Self::contract_status`].
    pub fn dictated(&mut self) -> Option<Status> {
        self.contract_status()
    }

    /// A bit for each status that the contract allows now.
    #[doc(hidden)]
    pub fn allowed(&mut self) -> u8 {
        // No leaf is called. As a trait object this needs no copy of the evaluator beside that of a watched tick.
        let unused: &mut dyn Leaves = &mut |_: &mut Call<'_>| Status::Failure;
        self.program.allowed(&mut Live::new(self.program, self.words, self.agent, unused), self.node)
    }
}

/// Drives a tick with the game's leaves and the agent's RNG.
pub(super) struct Live<'a, L: ?Sized> {
    program: &'a Program,
    pub(super) words: &'a mut [u64],
    agent: usize,
    leaves: &'a mut L,
    /// Only a tick needs them.
    pub(super) planners: Option<&'a mut Planners>,
    pub(super) error: Option<TickError>,
    /// A node that the bytecode has ticked, and its status, which its parent is now to be given.
    pub(super) returned: Option<(usize, Status)>,
}

impl<'a, L: Leaves + ?Sized> Live<'a, L> {
    #[inline(always)]
    pub(super) fn new(program: &'a Program, words: &'a mut [u64], agent: usize, leaves: &'a mut L) -> Self {
        Self { program, words, agent, leaves, planners: None, error: None, returned: None }
    }

    #[inline(always)]
    pub(super) fn observe(&mut self, observation: Observation) {
        self.leaves.observe(self.agent, self.words, observation);
    }

    #[inline(always)]
    fn call(&mut self, node: usize, leaf: u32, action: u32) -> (&mut L, Call<'_>) {
        let Self { program, agent, .. } = *self;
        (self.leaves, Call { program, words: self.words, agent, node, leaf, action, stray: None, has_written: false })
    }

    #[inline(always)]
    pub(super) fn call_leaf(&mut self, node: usize, leaf: u32, action: u32, resumed: bool) -> Status {
        let (leaves, mut call) = self.call(node, leaf, action);
        leaves.start_or_tick(&mut call, resumed)
    }

    /// A random number below `total`.
    fn draw_below(&mut self, total: u64) -> u64 {
        let Some(word) = self.program.rng_word else { return 0 };
        let random = splitmix::next(&mut self.words[word]);
        // The high half of the product scales the number, without a division.
        ((u128::from(random) * u128::from(total)) >> 64) as u64
    }
}

impl<L: Leaves + ?Sized> Driver for Live<'_, L> {
    const HAS_UNKNOWNS: bool = false;

    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        self.words
    }

    #[inline(always)]
    fn leaf(&mut self, node: usize, resumed: bool) -> Status {
        let numbers = &self.program.nodes[node];
        self.call_leaf(node, numbers.leaf, numbers.action, resumed)
    }

    #[inline(always)]
    fn child(&mut self, program: &Program, node: usize) -> Status {
        if !self.leaves.observes_nodes() {
            if let Some((_, status)) = self.returned {
                self.returned = None;
                return status;
            }
            if let Some(status) = self.run_region(program, node) {
                return status;
            }
        }
        program.visit(self, node)
    }

    #[inline(always)]
    fn begins(&mut self, parent: usize, place: Place) -> Place {
        // No child before that one was skipped.
        self.returned.map_or(place, |(child, _)| (child, child > parent + 1))
    }

    #[inline(always)]
    fn quick_truth(&mut self, program: &Program, condition: ExprId) -> Option<bool> {
        if self.leaves.observes_nodes() { None } else { self.run_condition(program, condition) }
    }

    #[inline(always)]
    fn quick_script(&mut self, program: &Program, node: usize, script: ExprId) -> Option<bool> {
        if self.leaves.observes_nodes() { None } else { self.run_script(program, node, script) }
    }

    #[inline(always)]
    fn halt_leaf(&mut self, node: usize) {
        let numbers = &self.program.nodes[node];
        let (leaves, mut call) = self.call(node, numbers.leaf, numbers.action);
        leaves.halt(&mut call);
    }

    fn pick(&mut self, node: usize, weights: impl Iterator<Item = u64> + Clone) -> usize {
        if let Some(place) = self.leaves.pick(node).filter(|&place| weights.clone().nth(place) > Some(0)) {
            return place;
        }
        let mut left = self.draw_below(weights.clone().sum());
        for (place, weight) in weights.enumerate() {
            if left < weight {
                return place;
            }
            left -= weight;
        }
        0
    }

    #[inline]
    fn timer_length(&mut self, node: usize, least: u32, most: u32) -> u32 {
        if least == most {
            return least;
        }
        let spread = most - least;
        let given = self.leaves.pick(node).filter(|&offset| offset <= spread as usize);
        least + given.map_or_else(|| self.draw_below(u64::from(spread) + 1) as u32, |offset| offset as u32)
    }

    #[inline]
    fn clear_events(&mut self, program: &Program) {
        for event in &program.plan.events {
            program.cells[event.index()].code.set(self.words, 0);
        }
    }

    fn plan(&mut self, program: &Program, pursuit: usize) -> Result<(), Fault> {
        self.planners.as_mut().ok_or(Fault::NotFound)?.plan(program, pursuit, self.agent, self.words);
        Ok(())
    }

    #[cold]
    fn fault(&mut self, node: usize, fault: Fault) {
        self.error.get_or_insert(TickError { node, fault });
        self.observe(Observation::Fault(node, fault));
    }

    fn promised(&mut self, node: usize, kept: bool) {
        if !kept {
            self.observe(Observation::BrokenPromise(node));
        }
    }

    #[inline(always)]
    fn note(&mut self, node: usize, event: Event) {
        self.observe(Observation::Event(node, event));
    }
}
