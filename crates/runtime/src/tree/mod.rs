//! Behaviour trees: one immutable [`Tree`], and a few bytes for each of its [`Agents`].
//!
//! Nodes behave as BehaviorTree.CPP's do, and a tick allocates nothing. A tree comes from `foreknow bake`, or from
//! XML through `foreknow-model`.
//!
//! ```
//! use foreknow_runtime::tree::{Agents, Call, Status, Tree};
//!
//! # let bytes = include_bytes!("../../tests/runtime/fixtures/guard.v1.fkb");
//! let tree = Tree::from_bytes(bytes)?;
//! let sees_enemy = tree.key("sees_enemy").unwrap();
//! let mut guards = Agents::new(&tree, 1000, 7);
//! guards.set(3, sees_enemy, true)?;
//!
//! // Conditions answer from the facts. Here, every action just keeps running.
//! let mut leaves = |call: &mut Call<'_>| call.contract_status().unwrap_or(Status::Running);
//! guards.tick_all(&mut leaves, |_agent, status| assert_eq!(status, Ok(Status::Running)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[allow(missing_docs, reason = "its public items are for `inner`, which is hidden")]
mod blackboard;
#[allow(missing_docs, reason = "as above")]
mod kind;
#[allow(missing_docs, reason = "as above")]
mod layout;
#[allow(missing_docs, reason = "as above")]
mod loops;
#[allow(missing_docs, reason = "as above")]
mod opaque;
#[allow(missing_docs, reason = "as above")]
mod plan;
#[allow(missing_docs, reason = "as above")]
mod pursuit;
#[allow(missing_docs, reason = "as above")]
mod script;
#[allow(missing_docs, reason = "as above")]
mod table;
#[allow(missing_docs, reason = "as above")]
mod tick;
#[allow(missing_docs, reason = "as above")]
mod timers;
#[allow(missing_docs, reason = "as above")]
mod typed;
#[allow(missing_docs, reason = "as above")]
mod utility;

mod agents;
mod bytecode;
mod command_agents;
mod commands;
mod controls;
mod conversion;
mod declared;
mod decorators;
#[allow(missing_docs, unreachable_pub, reason = "a sealed trait")]
mod entry_value;
mod error;
mod file;
mod key;
mod leaves;
mod monitor;
mod profiler;
mod recording;
mod reload;
mod renames;
mod save;
#[allow(missing_docs, unreachable_pub, reason = "the sealed trait names its `Place`")]
mod typed_key;
mod typed_leaves;
mod value;

use alloc::sync::Arc;
use alloc::vec::Vec;

pub use agents::Agents;
pub use command_agents::{CommandAgents, CommandAgents as Troupe};
pub use commands::{Command, CommandKind};
pub use entry_value::EntryValue;
pub use error::{Fault, TickError};
pub use key::Key;
pub use leaves::{Call, Leaves};
pub use monitor::{
    ContractViolation, ContractViolation as Breach, Monitor, ViolationKind, ViolationKind as BreachKind,
};
pub use profiler::{NodeProfile, Profiler};
pub use recording::Recorder;
pub use typed_key::{Blackboard, TypedKey};
pub use typed_leaves::{LeafTable, Port};
pub use value::{Text, Value};

use crate::baked::file::{Kind as Contents, Reader, Writer};
use crate::{LoadError, splitmix};
use inner::*;

/// What the compiler and the verifier share with the runtime. It may change in any release.
#[doc(hidden)]
pub mod inner {
    pub use super::conversion::{
        exact_real, leading_integer, leading_real, matches_case, port_bool, port_text, ports_match,
    };
    pub use super::kind::{AfterSkip, Kind, OnHalt, Reads, State, Traits, Yields};
    pub use super::layout::{Cell, DEEPEST, Field, LARGEST, Node, Program};
    pub use super::leaves::Observation;
    pub use super::loops::{MOST_ROUNDS, MOST_WORK, Rounds};
    pub use super::plan::TreePlan as Blueprint;
    pub use super::plan::{Contract, Domain, Entry, Enum, Hook, NodePlan, Timing, TreePlan};
    pub use super::pursuit::{
        ColdPlanner, FIRST_ACTION, GOAL_MET, MOST_BUDGET, NO_PLAN, Planned, PlannerPlan, Pursuit, Stages, WAITING,
    };
    pub use super::recording::{Frame, is_recording, read_recording, read_recording_where};
    pub use super::script::{Binary, EPSILON, Expr, ExprId, Unary, covering};
    pub use super::table::{Action, MOST_STEPS, Step};
    pub use super::tick::{Driver, Event, Place, Remark, Use, is_running, set_running};
    pub use super::typed::EntryType;
    pub use super::utility::{FULL_WEIGHT, MOST_SCORED, Ranking};
}

/// What a node returns when it is ticked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It has done its job, or its condition holds.
    Success,
    /// It cannot do its job, or its condition does not hold.
    Failure,
    /// It needs more ticks.
    Running,
    /// A precondition passed it over.
    Skipped,
}

impl Status {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Success, Self::Failure, Self::Running, Self::Skipped];

    /// Success if `holds`, else failure.
    #[inline]
    pub fn of(holds: bool) -> Self {
        if holds { Self::Success } else { Self::Failure }
    }

    /// Its name in capitals, as in a tree file.
    pub fn name(self) -> &'static str {
        ["SUCCESS", "FAILURE", "RUNNING", "SKIPPED"][self as usize]
    }

    /// Whether it is success or failure.
    #[inline]
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }

    #[doc(hidden)]
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Success and failure as a memory holds them. 0 is neither.
    fn ending(self) -> u32 {
        if self.is_finished() { self as u32 + 1 } else { 0 }
    }

    fn of_ending(ending: u32) -> Option<Self> {
        (ending > 0).then(|| Self::of(ending == 1))
    }
}

/// A compiled tree. Clones share it.
#[derive(Clone, Debug)]
pub struct Tree {
    program: Arc<Program>,
    fingerprint: u64,
}

impl Tree {
    /// Loads what `foreknow bake` or [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are not a whole and sound baked tree.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut reader = Reader::open(bytes, Contents::Tree)?;
        let tree = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(tree)
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        Self::from_blueprint(TreePlan::read(reader)?).ok_or(LoadError::Damaged)
    }

    #[doc(hidden)]
    pub fn from_blueprint(plan: TreePlan) -> Option<Self> {
        let mut tree = Self { program: Arc::new(Program::new(plan)?), fingerprint: 0 };
        tree.fingerprint = splitmix::of_bytes(&tree.to_bytes());
        Some(tree)
    }

    /// The tree as a baked file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::of_version(Contents::Tree, self.program.plan.version());
        self.program.plan.write(&mut writer);
        writer.finish()
    }

    #[doc(hidden)]
    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// A hash of the baked file, the same on every platform.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The memory of one agent, blackboard included.
    pub fn bytes_per_agent(&self) -> usize {
        8 * self.program.initial.len()
    }

    /// The number of nodes, with subtrees expanded. They are numbered from 0 in document order.
    pub fn node_count(&self) -> usize {
        self.program.nodes.len()
    }

    /// A node's `name`, else its ID.
    pub fn node_name(&self, node: usize) -> Option<&str> {
        self.program.plan.nodes.get(node).map(|node| node.name.as_str())
    }

    /// The distinct IDs of the game's leaves. [`Call::action`] is a place in this list.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.program.actions.iter().map(|&node| self.program.plan.nodes[node as usize].id.as_str())
    }

    /// The entry with this name. A subtree's own entry is named `subtree/entry`.
    pub fn key(&self, name: &str) -> Option<Key> {
        self.keys().find(|&(_, known)| known == name).map(|(key, _)| key)
    }

    /// Every entry, with its name.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = (Key, &str)> {
        let entries = self.program.plan.entries.iter().zip(&self.program.cells).enumerate();
        entries.map(|(index, (entry, cell))| (Key { name_hash: cell.name_hash, ..Key::new(index) }, &*entry.name))
    }

    fn key_name(&self, key: Key) -> Option<&str> {
        self.program.plan.entries.get(key.index()).map(|entry| entry.name.as_str())
    }
}
