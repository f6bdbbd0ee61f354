//! The memories of the agents that run one tree, side by side.

use alloc::vec::Vec;
use core::time::Duration;

use super::leaves::{Live, Observation};
use super::pursuit::Planners;
use super::tick::is_running;
use super::{Blackboard, Fault, Key, Leaves, Program, Status, TickError, Tree, Value};
use crate::baked::file::{Kind as Contents, Reader, Writer, require};
use crate::{LoadError, ValueError, splitmix};

/// Any number of agents that run one [`Tree`], numbered from 0.
///
/// Only adding agents, snapshots and reloading allocate. To tick on several threads, give each its own `Agents`.
#[derive(Debug)]
pub struct Agents {
    pub(super) tree: Tree,
    pub(super) words: Vec<u64>,
    pub(super) seed: u64,
    planners: Planners,
}

impl Clone for Agents {
    /// The planners hold nothing that a tick depends on, so the copy has new ones.
    fn clone(&self) -> Self {
        Self::of_memories(self.tree.clone(), self.words.clone(), self.seed)
    }
}

impl Agents {
    /// `count` idle agents. The seed and an agent's number decide its random choices.
    pub fn new(tree: &Tree, count: usize, seed: u64) -> Self {
        let words = Vec::with_capacity(count.saturating_mul(tree.program().initial.len()));
        let mut agents = Self::of_memories(tree.clone(), words, seed);
        for _ in 0..count {
            agents.add();
        }
        agents
    }

    pub(super) fn of_memories(tree: Tree, words: Vec<u64>, seed: u64) -> Self {
        let program = tree.program();
        let planners = Planners::new(&program.plan, words.len() / program.initial.len());
        Self { tree, words, seed, planners }
    }

    /// Adds an idle agent, and returns its number.
    pub fn add(&mut self) -> usize {
        let agent = self.len();
        let program = self.tree.program();
        self.words.extend(&program.initial);
        self.planners.make_room(agent + 1);
        if let Some(word) = program.rng_word {
            self.words[agent * program.initial.len() + word] = splitmix::mix(splitmix::mix(self.seed) ^ agent as u64);
        }
        agent
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.words.len() / self.tree.program().initial.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The tree that they run.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub(super) fn memory(&self, agent: usize) -> Option<&[u64]> {
        let width = self.tree.program().initial.len();
        self.words.get(agent.checked_mul(width)?..)?.get(..width)
    }

    #[inline]
    fn parts(&mut self, agent: usize) -> Result<(&Program, &mut [u64]), Fault> {
        let program = self.tree.program();
        Ok((program, memory_of(program, &mut self.words, agent)?))
    }

    /// Ticks one agent: a single pass from the root, unless the tree was compiled for `tickOnce`. After the root ends,
    /// the next tick starts it again.
    ///
    /// # Errors
    /// The tick's first fault.
    #[inline]
    pub fn tick<L: Leaves + ?Sized>(&mut self, agent: usize, leaves: &mut L) -> Result<Status, TickError> {
        let words =
            memory_of(self.tree.program(), &mut self.words, agent).map_err(|fault| TickError { node: 0, fault })?;
        tick(&self.tree, words, agent, leaves, &mut self.planners)
    }

    /// Ticks every agent in order, and tells `each` the agent's number and what [`tick`](Self::tick) would return.
    pub fn tick_all<L: Leaves + ?Sized>(
        &mut self,
        leaves: &mut L,
        mut each: impl FnMut(usize, Result<Status, TickError>),
    ) {
        let program = self.tree.program();
        for (agent, words) in self.words.chunks_exact_mut(program.initial.len()).enumerate() {
            each(agent, tick(&self.tree, words, agent, leaves, &mut self.planners));
        }
    }

    /// Says how long an agent's next tick is, to a tree whose rules file has `dt`. Any other tree counts ticks.
    ///
    /// Call it once before each tick: time passes in whole milliseconds, and the rest is carried over. A length outside the
    /// declared range counts as the nearest end.
    ///
    /// # Errors
    /// If there is no such agent.
    #[inline]
    pub fn set_dt(&mut self, agent: usize, dt: Duration) -> Result<(), Fault> {
        let (program, words) = self.parts(agent)?;
        program.set_dt(words, dt);
        Ok(())
    }

    /// As [`set_dt`](Self::set_dt), for every agent.
    pub fn set_dt_all(&mut self, dt: Duration) {
        let program = self.tree.program();
        if program.plan.dt.is_some() {
            for words in self.words.chunks_exact_mut(program.initial.len()) {
                program.set_dt(words, dt);
            }
        }
    }

    /// [`set_dt`](Self::set_dt), and then [`tick`](Self::tick).
    ///
    /// # Errors
    /// The tick's first fault.
    #[inline]
    pub fn tick_dt<L: Leaves + ?Sized>(
        &mut self,
        agent: usize,
        dt: Duration,
        leaves: &mut L,
    ) -> Result<Status, TickError> {
        self.set_dt(agent, dt).map_err(|fault| TickError { node: 0, fault })?;
        self.tick(agent, leaves)
    }

    /// Halts whatever an agent is doing. Its blackboard and its cooldowns are kept.
    ///
    /// # Errors
    /// The first fault in an `_onHalted` script.
    pub fn halt<L: Leaves + ?Sized>(&mut self, agent: usize, leaves: &mut L) -> Result<(), TickError> {
        let fingerprint = self.tree.fingerprint;
        let (program, words) = self.parts(agent).map_err(|fault| TickError { node: 0, fault })?;
        let mut live = Live::new(program, words, agent, leaves);
        live.observe(Observation::Begins { tick: false, fingerprint });
        program.reset(&mut live, 0);
        live.observe(Observation::Ends);
        live.error.map_or(Ok(()), Err)
    }

    /// Makes an agent as new, for reuse, without telling its leaves. Its random choices go on from where they were.
    ///
    /// # Errors
    /// If there is no such agent.
    pub fn reset(&mut self, agent: usize) -> Result<(), Fault> {
        let (program, words) = self.parts(agent)?;
        let rng = program.rng_word.map(|word| (word, words[word]));
        words.copy_from_slice(&program.initial);
        if let Some((word, state)) = rng {
            words[word] = state;
        }
        Ok(())
    }

    /// Whether a node, by its place in document order, is running for an agent.
    pub fn is_running(&self, agent: usize, node: usize) -> bool {
        node < self.tree.node_count() && self.memory(agent).is_some_and(|words| is_running(words, node))
    }

    /// Reads an entry of an agent's blackboard. It is unset if [`try_get`](Self::try_get) would fail.
    pub fn get(&self, agent: usize, key: Key) -> Value<'_> {
        self.try_get(agent, key).unwrap_or(Value::Unset)
    }

    /// Reads an entry of an agent's blackboard.
    ///
    /// # Errors
    /// If there is no such agent, or the key is not one of this tree's.
    pub fn try_get(&self, agent: usize, key: Key) -> Result<Value<'_>, Fault> {
        let program = self.tree.program();
        program.cell(key).ok_or(Fault::NotFound)?;
        Ok(program.load(self.memory(agent).ok_or(Fault::NotFound)?, key))
    }

    /// The value of a leaf's port for an agent, as [`Call::input`](super::Call::input) gives it.
    pub fn port(&self, agent: usize, node: usize, port: &str) -> Value<'_> {
        let program = self.tree.program();
        let found = program.plan.nodes.get(node).and_then(|node| node.ports.iter().find(|(name, _)| name == port));
        found.map_or(Value::Unset, |&(_, expr)| match program.plan.exprs[expr as usize] {
            super::Expr::Entry(key) => self.get(agent, key),
            _ => program.literal(expr).unwrap_or(Value::Unset),
        })
    }

    /// Writes an entry of an agent's blackboard. This is how facts go in.
    ///
    /// # Errors
    /// If the value is not of the entry's type or in its range, or the key is not one of this tree's. The entry is then
    /// left as it was.
    #[inline(always)]
    pub fn set<'v>(&mut self, agent: usize, key: Key, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        let (program, words) = self.parts(agent)?;
        program.set(words, key, &value.into())
    }

    /// As [`set`](Self::set), with an error that names the entry and says what it can hold. Making that error allocates.
    #[inline(always)]
    pub fn try_set<'v>(&mut self, agent: usize, key: Key, value: impl Into<Value<'v>>) -> Result<(), ValueError> {
        let (program, words) = self.parts(agent).map_err(|_| ValueError::not_found("there is no such agent"))?;
        program.try_set(words, key, &value.into())
    }

    /// As [`try_set`](Self::try_set), but a number out of range counts as the nearest end, and NaN as the value nearest
    /// to zero. A whole number loses its fraction.
    pub fn set_clamped<'v>(&mut self, agent: usize, key: Key, value: impl Into<Value<'v>>) -> Result<(), ValueError> {
        let value = self.tree.program().clamped(key, value.into());
        self.try_set(agent, key, value)
    }

    /// An agent's blackboard, whose [`TypedKey`](super::TypedKey)s are the quickest way to set many facts.
    ///
    /// # Errors
    /// If there is no such agent.
    #[inline]
    pub fn blackboard(&mut self, agent: usize) -> Result<Blackboard<'_>, Fault> {
        let fingerprint = self.tree.fingerprint;
        let (program, words) = self.parts(agent)?;
        Ok(Blackboard { program, fingerprint, words })
    }

    /// Everything that the agents remember, as bytes that are the same on every platform.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut writer = Writer::new(Contents::TreeSnapshot);
        self.write(&mut writer);
        writer.finish()
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        writer.long(self.tree.fingerprint());
        writer.long(self.seed);
        writer.long(self.len() as u64);
        for &word in &self.words {
            writer.long(word);
        }
    }

    /// Goes back to a [`snapshot`](Self::snapshot), without telling any leaf. Ticks then go on exactly as they did.
    ///
    /// # Errors
    /// If the bytes are not a whole snapshot of agents of this very tree. Nothing is changed then.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        self.read(Reader::open(snapshot, Contents::TreeSnapshot)?)
    }

    pub(super) fn read(&mut self, mut reader: Reader<'_>) -> Result<(), LoadError> {
        if reader.long()? != self.tree.fingerprint() {
            return Err(LoadError::OtherTree);
        }
        let seed = reader.long()?;
        let count = reader.long()?;
        let (words, rest) = reader.rest().as_chunks::<8>();
        require(
            rest.is_empty() && count.checked_mul(self.tree.program().initial.len() as u64) == Some(words.len() as u64),
        )?;
        self.seed = seed;
        self.words.clear();
        self.words.extend(words.iter().copied().map(u64::from_le_bytes));
        self.planners.make_room(self.len());
        Ok(())
    }
}

#[inline]
fn memory_of<'a>(program: &Program, words: &'a mut [u64], agent: usize) -> Result<&'a mut [u64], Fault> {
    let rest = agent.checked_mul(program.initial.len()).and_then(|start| words.get_mut(start..));
    rest.and_then(|rest| rest.get_mut(..program.initial.len())).ok_or(Fault::NotFound)
}

#[inline(always)]
fn tick<L: Leaves + ?Sized>(
    tree: &Tree,
    words: &mut [u64],
    agent: usize,
    leaves: &mut L,
    planners: &mut Planners,
) -> Result<Status, TickError> {
    let program = tree.program();
    let mut live = Live::new(program, words, agent, leaves);
    live.planners = Some(planners);
    live.observe(Observation::Begins { tick: true, fingerprint: tree.fingerprint });
    let status = program.step(&mut live);
    live.observe(Observation::Ends);
    live.error.map_or(Ok(status), Err)
}
