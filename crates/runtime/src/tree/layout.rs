//! Checks a tree's plan, and gives each node and entry its bits in an agent's memory.
//!
//! The memory starts with one bit for each node, set while it runs. Whatever passes here can be ticked with any
//! memory of the right length without a panic.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::blackboard::{LAST_TAG, ROOMY_WORDS};
use super::bytecode::Bytecode;
use super::kind::{Flag, Remembers, State, Timer};
use super::opaque::UNSET_VEC3;
use super::value::ROOM;
use super::{Action, Binary, Domain, EntryType, Expr, ExprId, Hook, Key, Kind, NodePlan, Status, TreePlan, Value};
use crate::{splitmix, time};

/// How deep nodes, and the operators of a script, may nest.
pub const DEEPEST: usize = 200;
/// The most nodes in a tree, and the most operators in a script.
pub const LARGEST: usize = 1 << 16;

/// Up to 32 bits of one word. One of no bits reads as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    word: u32,
    shift: u32,
    mask: u32,
}

impl Field {
    #[inline(always)]
    pub fn get(self, words: &[u64]) -> u32 {
        (words[self.word as usize] >> (self.shift & 63)) as u32 & self.mask
    }

    #[inline(always)]
    pub fn set(self, words: &mut [u64], value: u32) {
        let word = &mut words[self.word as usize];
        let shift = self.shift & 63;
        *word = *word & !(u64::from(self.mask) << shift) | u64::from(value & self.mask) << shift;
    }

    /// The bit that says whether a node runs.
    pub(super) fn running(node: usize) -> Self {
        Self { word: (node / 64) as u32, shift: (node % 64) as u32, mask: 1 }
    }

    #[inline(always)]
    pub(super) fn word(self) -> u32 {
        self.word
    }

    /// Its word, if it holds `value` and all else is 0.
    #[inline(always)]
    pub(super) fn in_place(self, value: u32) -> u64 {
        u64::from(value & self.mask) << self.shift
    }

    pub fn exists(self) -> bool {
        self.mask != 0
    }

    /// The largest value that it holds.
    pub fn most(self) -> u32 {
        self.mask
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Whether it has no hook, effect, promise or `done`.
    pub(super) plain: bool,
    /// For a fallback, whether a guard among its children aborts lower branches.
    pub(super) watchful: bool,
    /// For a guard: whether it aborts its own branch, whether it aborts lower ones, and whether a fallback has it do so.
    pub(super) aborts_self: bool,
    pub(super) aborts_lower: bool,
    pub(super) watched: bool,
    /// Whether it is the branch of some cooldown.
    pub(super) has_cooldowns: bool,
    /// For a table, whether it can tick a child twice in a tick. A machine does so only to give a command again.
    pub(super) loops: bool,
    /// Its descendants are the nodes after it and before this.
    pub end: u32,
    pub parent: u32,
    /// For a leaf: its place among the leaves, and the place of its ID among theirs.
    pub(super) leaf: u32,
    pub(super) action: u32,
    /// The current child, as a distance from the first; or a count, or a result.
    pub state: Field,
    pub flag: Field,
    /// Counts down at the start of each tick.
    pub timer: Field,
    /// How it ended, kept until it is reset, where its parent or its hooks need to know.
    pub done: Field,
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// The number of the value in its domain, or else the tag of `data`.
    pub code: Field,
    pub data: Range<usize>,
    /// The flags of the nodes that wait for it to be written.
    pub watchers: Vec<Field>,
    /// Its [`EntryType`], if it keeps one.
    pub entry_type: Field,
    /// Whether a port names it, so that it exists before it has a value.
    pub is_port: bool,
    pub(super) is_opaque: bool,
    pub(super) is_vec3: bool,
    pub(super) plain_type: PlainType,
    /// What the keys that the tree hands out for it carry. Never 0.
    pub(super) name_hash: u32,
}

/// The declared type of an entry that a write only has to store: no node waits for it, and nothing is converted.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum PlainType {
    None,
    Bool,
    Int { min: i64, max: i64 },
    Real { min: f64, max: f64 },
    Entity,
    Vec3,
}

impl PlainType {
    fn of(domain: &Domain) -> Self {
        match *domain {
            Domain::Bool => Self::Bool,
            Domain::Int(min, max) if domain.count().is_some() => Self::Int { min, max },
            Domain::Real(min, max) => Self::Real { min, max },
            Domain::Entity => Self::Entity,
            Domain::Vec3 => Self::Vec3,
            Domain::Any | Domain::Int(..) | Domain::Symbols(_) | Domain::Text(_) => Self::None,
        }
    }
}

/// A plan that can be ticked.
#[derive(Debug)]
pub struct Program {
    pub plan: TreePlan,
    pub nodes: Vec<Node>,
    pub cells: Vec<Cell>,
    /// A new agent's memory, but for its RNG.
    pub initial: Vec<u64>,
    /// The word that holds the state of the RNG, if any node needs one.
    pub rng_word: Option<usize>,
    /// Set when a node asks for another pass, in a tree that is ticked as by `tickOnce`.
    pub wake_up: Field,
    /// Whether a tick is one pass from the root and nothing else.
    pub(super) is_plain: bool,
    /// Those that count ticks.
    pub(super) timers: Vec<Timers>,
    /// The nodes whose timers count milliseconds.
    pub(super) real_timers: Vec<u32>,
    /// The cooldowns that end when their branch is left.
    pub(super) branch_cooldowns: Vec<u32>,
    /// The part of a millisecond that the ticks so far have left over.
    pub(super) carried_time: Field,
    /// For each node, how often its parent can tick it in one go, if that is a table. Otherwise 1.
    pub most_ticks: Vec<u32>,
    /// The timers of ticks that wake the tree up when they run out.
    pub waking_timers: Vec<Field>,
    /// For each node, the rounds that it may make in one tick. Empty if nothing loops within a tick.
    pub most_rounds: Vec<u32>,
    /// The most passes through the tree in one tick.
    pub most_passes: u32,
    /// Whether any script has a `..`.
    pub(super) joins_texts: bool,
    /// The leaves with an `ensures`.
    pub promisers: Vec<u32>,
    /// The first leaf with each ID.
    pub(super) actions: Vec<u32>,
    pub(super) sorted_texts: Vec<u32>,
    pub(super) bytecode: Bytecode,
}

/// The timers in one word of the memory.
#[derive(Debug)]
pub(super) struct Timers {
    pub(super) word: usize,
    /// All their bits.
    pub(super) mask: u64,
    pub(super) fields: Vec<Field>,
}

struct Space {
    /// The next free bit of each word that may take more fields.
    gaps: Vec<usize>,
    /// Whether a field may go in an earlier word than the last. Snapshots fix the layout of trees before version 3.
    fills_gaps: bool,
    words: usize,
}

impl Space {
    fn field(&mut self, most: u32) -> Field {
        let width = (u32::BITS - most.leading_zeros()) as usize;
        if width == 0 {
            return Field::default();
        }
        let fits = |&next: &usize| !next.is_multiple_of(64) && next % 64 + width <= 64;
        let gap = self.gaps.iter().position(fits).unwrap_or_else(|| {
            // Only the latest few are kept, so that a large tree takes no longer for each field.
            if self.gaps.len() == if self.fills_gaps { 8 } else { 1 } {
                self.gaps.remove(0);
            }
            self.gaps.push(64 * self.words);
            self.words += 1;
            self.gaps.len() - 1
        });
        let start = self.gaps[gap];
        self.gaps[gap] += width;
        Field { word: (start / 64) as u32, shift: (start % 64) as u32, mask: u32::MAX >> (32 - width) }
    }

    fn whole(&mut self, words: usize) -> Range<usize> {
        self.words += words;
        self.words - words..self.words
    }
}

impl NodePlan {
    /// Every expression that it holds.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let contract = self.contract.exprs().into_iter().flatten();
        let ports = self.ports.iter().map(|port| port.1);
        self.args.iter().chain(self.hooks.iter().flatten()).copied().chain(ports).chain(contract)
    }
}

impl super::Contract {
    pub(super) fn exprs(&self) -> [Option<ExprId>; 6] {
        [self.succeeds_if, self.succeeds_only_if, self.fails_if, self.ensures, self.on_success, self.on_failure]
    }
}

impl TreePlan {
    /// For each entry, whether a node has it as a port. BehaviorTree.CPP makes those as it loads the tree.
    pub fn port_entries(&self) -> Vec<bool> {
        let mut is_port = vec![false; self.entries.len()];
        for node in &self.nodes {
            // An entry that is all of a script is not a port.
            let scripts = node.kind.traits().scripts.into();
            for &port in node.args.iter().skip(scripts).chain(node.ports.iter().map(|port| &port.1)) {
                if let Expr::Entry(key) = self.exprs[port as usize] {
                    is_port[key.index()] = true;
                }
            }
        }
        is_port
    }

    fn references_are_sound(&self) -> bool {
        let known = |key: Key| key.index() < self.entries.len();
        let is_text = |text: u32| (text as usize) < self.texts.len();
        // The depth and the size of each expression.
        let mut measures: Vec<(usize, usize)> = Vec::with_capacity(self.exprs.len());
        for &expr in &self.exprs {
            let measure = expr.operands().try_fold((1, 1), |(depth, size), operand| {
                measures.get(operand as usize).map(|below| (depth.max(below.0 + 1), size + below.1))
            });
            match measure {
                _ if !expr.key().is_none_or(known) || matches!(expr, Expr::Text(text) if !is_text(text)) => {
                    return false;
                }
                Some((depth, size)) if depth <= DEEPEST && size <= LARGEST => measures.push((depth, size)),
                _ => return false,
            }
        }
        let held = |expr: ExprId| (expr as usize) < self.exprs.len();
        let fact = |key: &Key| self.entries.get(key.index()).filter(|entry| entry.fact).map(|entry| &entry.domain);
        let has_sound_dt = match self.dt {
            Some(key) => matches!(fact(&key), Some(Domain::Int(1.., ..=0xFFFF_FFFF))),
            None => self.nodes.iter().all(|node| !node.timing.is_real_time),
        };
        if !has_sound_dt || self.events.iter().any(|event| fact(event) != Some(&Domain::Bool)) {
            return false;
        }
        self.entries.iter().all(|entry| {
            entry.initial.is_none_or(held)
                && (entry.first_type.is_none() || entry.domain == Domain::Any)
                && match &entry.domain {
                    Domain::Int(min, max) => min <= max,
                    Domain::Real(min, max) => min <= max,
                    Domain::Symbols(symbols) => !symbols.is_empty() && symbols.iter().copied().all(is_text),
                    Domain::Text(length) => *length as usize <= ROOM,
                    _ => true,
                }
        }) && self.nodes.iter().all(|node| {
            node.kind.fits(node.children as usize, node.args.len())
                && node.exprs().all(held)
                && node.contract.writes.iter().copied().all(known)
        })
    }

    /// The nodes with their ends and parents, if they form one tree.
    fn shape(&self) -> Option<Vec<Node>> {
        let mut nodes: Vec<Node> = Vec::with_capacity(self.nodes.len());
        // The nodes whose subtrees have not ended, each with the number of its children that are still to come.
        let mut open: Vec<(u32, u32)> = Vec::new();
        for (index, plan) in (0..).zip(&self.nodes) {
            let mut parent = 0;
            if index > 0 {
                let (above, children_left) = open.last_mut()?;
                *children_left -= 1;
                parent = *above;
            }
            let is_set = |arg: usize| {
                let flag = plan.args.get(arg).and_then(|&flag| self.exprs.get(flag as usize));
                plan.kind == Kind::Guard && matches!(flag, Some(Expr::Bool(true)))
            };
            nodes.push(Node {
                kind: plan.kind,
                plain: true,
                watchful: false,
                aborts_self: is_set(0),
                aborts_lower: is_set(1),
                watched: false,
                has_cooldowns: false,
                loops: false,
                end: 0,
                parent,
                leaf: 0,
                action: 0,
                state: Field::default(),
                flag: Field::default(),
                timer: Field::default(),
                done: Field::default(),
            });
            open.push((index, plan.children));
            if open.len() > DEEPEST {
                return None;
            }
            while let Some((closed, _)) = open.pop_if(|(_, left)| *left == 0) {
                nodes[closed as usize].end = index + 1;
            }
        }
        (open.is_empty() && (1..=LARGEST).contains(&nodes.len())).then_some(nodes)
    }
}

impl Program {
    pub fn new(plan: TreePlan) -> Option<Self> {
        let nodes = plan.shape().filter(|_| plan.references_are_sound() && plan.has_sound_pursuits())?;
        let mut sorted_texts: Vec<u32> = (0..plan.texts.len() as u32).collect();
        sorted_texts.sort_by_key(|&text| &plan.texts[text as usize]);
        let mut space =
            Space { gaps: vec![nodes.len()], fills_gaps: plan.version() >= 3, words: nodes.len().div_ceil(64) };
        let mut program = Self {
            joins_texts: plan.exprs.iter().any(|expr| matches!(expr, Expr::Binary(Binary::Join, ..))),
            plan,
            nodes,
            sorted_texts,
            cells: Vec::new(),
            initial: Vec::new(),
            rng_word: None,
            wake_up: Field::default(),
            is_plain: false,
            timers: Vec::new(),
            real_timers: Vec::new(),
            branch_cooldowns: Vec::new(),
            carried_time: Field::default(),
            most_ticks: Vec::new(),
            waking_timers: Vec::new(),
            most_rounds: Vec::new(),
            most_passes: 1,
            promisers: Vec::new(),
            actions: Vec::new(),
            bytecode: Bytecode::default(),
        };
        if !(0..program.nodes.len()).all(|node| program.has_sound_steps(node) && program.has_sound_branch(node)) {
            return None;
        }
        program.most_ticks = program.count_ticks()?;
        program.place_nodes(&mut space);
        program.place_entries(&mut space)?;
        program.allot_rounds();
        program.is_plain = program.timers.is_empty()
            && program.real_timers.is_empty()
            && program.branch_cooldowns.is_empty()
            && program.promisers.is_empty()
            && program.plan.events.is_empty()
            && !program.plan.tick_once;
        program.bytecode = Bytecode::of(&program);
        Some(program)
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let end = self.nodes[node].end as usize;
        let within = move |child: usize| Some(child).filter(|&child| child < end);
        core::iter::successors(within(node + 1), move |&child| within(self.nodes[child].end as usize))
    }

    /// An argument that is a whole number, if the tree spells it out.
    pub fn fixed(&self, node: usize, arg: usize) -> Option<i64> {
        self.literal(*self.plan.nodes[node].args.get(arg)?)?.to_i64()
    }

    /// The entry that an argument names, if that is all that it does.
    pub fn named(&self, node: usize, arg: usize) -> Option<Key> {
        match self.plan.exprs[*self.plan.nodes[node].args.get(arg)? as usize] {
            Expr::Entry(key) => Some(key),
            _ => None,
        }
    }

    /// The guard that can abort the siblings after `child`: the child itself, or the root of its subtree.
    #[inline]
    pub fn guard_of(&self, child: usize) -> Option<usize> {
        let inner = (child..self.nodes.len()).find(|&node| self.nodes[node].kind != Kind::SubTree)?;
        self.nodes[inner].aborts_lower.then_some(inner)
    }

    /// Whether a fallback above this guard tests it while lower branches run.
    pub fn is_watched(&self, guard: usize) -> bool {
        let mut above = self.nodes[guard].parent as usize;
        while above > 0 && self.nodes[above].kind == Kind::SubTree {
            above = self.nodes[above].parent as usize;
        }
        self.nodes[above].watchful && self.guard_of(guard).is_some()
    }

    /// Whether a node that names a branch is a cooldown within it.
    fn has_sound_branch(&self, node: usize) -> bool {
        self.plan.nodes[node].timing.branch.map(|branch| branch as usize).is_none_or(|branch| {
            self.nodes[node].kind == Kind::Cooldown && branch <= node && node < self.nodes[branch].end as usize
        })
    }

    fn place_nodes(&mut self, space: &mut Space) {
        for (index, plan) in (0..).zip(&self.plan.nodes) {
            if let Some(branch) = plan.timing.branch {
                self.nodes[branch as usize].has_cooldowns = true;
                self.branch_cooldowns.push(index);
            }
        }
        // Whether any node at or under each can be skipped by itself, rather than for its children.
        let mut may_skip = vec![false; self.nodes.len()];
        for (index, plan) in self.plan.nodes.iter().enumerate().rev() {
            may_skip[index] = plan.hooks[Hook::SkipIf as usize..=Hook::While as usize].iter().any(Option::is_some)
                || plan.kind.traits().skips_itself
                || plan.contract.results & Status::Skipped.bit() != 0
                || self.children(index).any(|child| may_skip[child]);
        }
        let mut ids = alloc::collections::BTreeMap::new();
        let mut leaves = 0;
        for (index, plan) in self.plan.nodes.iter().enumerate() {
            let mut node = self.nodes[index];
            let last = self.children(index).last().map_or(0, |last| (last - index - 1) as u32);
            let amount = self.fixed(index, 0).map_or(u32::MAX, |amount| amount.clamp(0, u32::MAX.into()) as u32);
            let traits = plan.kind.traits();
            node.state = space.field(match traits.state {
                State::UpTo(most) => most.into(),
                State::CurrentChild => last,
                State::ChosenChild => last + 1,
                State::Step => plan.steps.len() as u32,
                State::Rounds if plan.args.len() == 1 => amount.saturating_sub(1),
                // The game can give an entry a count above any that the compiler foresaw.
                State::Rounds if self.fixed(index, 0).is_none() => u32::MAX,
                // One value above every count says that the count is not known.
                State::Rounds => self.count_ceiling(index).unwrap_or(0) + 1,
            });
            let has_flag = match traits.flag {
                Flag::Never => false,
                Flag::Always => true,
                Flag::IfEveryChildMaySkip => self.children(index).all(|child| may_skip[child]),
                Flag::IfItEnsures => plan.contract.ensures.is_some(),
                Flag::IfItHasBranch => plan.timing.branch.is_some(),
                Flag::IfItSkipsAsRunning => plan.steps.iter().any(|step| step.action == Action::SkipAsRunning),
            };
            node.flag = space.field(has_flag.into());
            node.timer = space.field(match traits.timer {
                Timer::None => 0,
                // The verifier needs a 2, to say of an abstracted timer that it does not run out.
                _ if plan.timing.is_real_time && amount > 0 => self.longest_timer(index).max(2),
                Timer::Quiet | Timer::Waking => self.longest_timer(index),
                Timer::OneLonger => self.longest_timer(index).max(1),
            });
            let has_precondition = plan.hooks[..=Hook::While as usize].iter().any(Option::is_some);
            let remembered = match self.nodes[node.parent as usize].kind.traits().remembers {
                Remembers::None => false,
                Remembers::All => index > 0,
                // Each of these does something else when it has not been reset.
                Remembers::FirstWithPrecondition => {
                    (has_precondition || plan.kind == Kind::Table) && index == node.parent as usize + 1
                }
            };
            node.done = space.field(if remembered { 2 } else { 0 });
            let effects = [plan.contract.ensures, plan.contract.on_success, plan.contract.on_failure];
            node.loops = !self.is_machine_root(index) && self.children(index).any(|child| self.most_ticks[child] > 1);
            node.plain = !remembered && !node.has_cooldowns && plan.hooks.iter().chain(&effects).all(Option::is_none);
            node.watchful = traits.watches_guards && self.children(index).any(|child| self.guard_of(child).is_some());
            node.watched = node.aborts_lower && self.is_watched(index);
            if node.timer.exists() && plan.timing.is_real_time {
                self.real_timers.push(index as u32);
            } else if node.timer.exists() {
                let word = node.timer.word as usize;
                let same_word = self.timers.pop_if(|timers| timers.word == word);
                let mut timers = same_word.unwrap_or(Timers { word, mask: 0, fields: Vec::new() });
                timers.mask |= node.timer.in_place(u32::MAX);
                timers.fields.push(node.timer);
                self.timers.push(timers);
            }
            if self.plan.tick_once && plan.kind.wakes_up() && node.timer.exists() && !plan.timing.is_real_time {
                self.waking_timers.push(node.timer);
            }
            if plan.kind == Kind::Leaf {
                node.action = *ids.entry(&plan.id).or_insert_with(|| {
                    self.actions.push(index as u32);
                    self.actions.len() as u32 - 1
                });
                node.leaf = leaves;
                leaves += 1;
                if plan.contract.ensures.is_some() {
                    self.promisers.push(index as u32);
                }
            }
            self.nodes[index] = node;
        }
        self.wake_up = space.field(self.plan.tick_once.into());
        self.carried_time = space.field(self.plan.dt.map_or(0, |_| time::MOST_CARRIED));
        let is_random = self.plan.nodes.iter().any(|node| node.kind == Kind::Random || node.timing.deviation > 0);
        self.rng_word = is_random.then(|| space.whole(1).start);
    }

    fn place_entries(&mut self, space: &mut Space) -> Option<()> {
        for (entry, is_port) in self.plan.entries.iter().zip(self.plan.port_entries()) {
            let (data, last_code) = match (&entry.domain, entry.domain.count()) {
                (_, Some(count)) => (0..0, count),
                (Domain::Vec3, _) => (space.whole(1), 0),
                (&Domain::Text(length), _) => (space.whole(length as usize / 8 + 1), LAST_TAG),
                _ => (space.whole(if entry.roomy { ROOMY_WORDS } else { 1 }), LAST_TAG),
            };
            self.cells.push(Cell {
                code: space.field(last_code),
                data,
                watchers: Vec::new(),
                entry_type: space.field(entry.first_type.map_or(0, |_| EntryType::Unknown as u32)),
                is_port,
                is_opaque: entry.domain.is_opaque(),
                is_vec3: entry.domain == Domain::Vec3,
                plain_type: PlainType::of(&entry.domain),
                name_hash: entry.name.bytes().fold(0, |hash, byte| splitmix::mix(hash ^ u64::from(byte))) as u32 | 1,
            });
        }
        // The third floats come last, so that each two share a word.
        for cell in self.cells.iter_mut().filter(|cell| cell.is_vec3) {
            cell.code = space.field(u32::MAX);
        }
        for index in (0..self.nodes.len()).filter(|&index| self.nodes[index].kind == Kind::Updated) {
            let key = self.named(index, 0)?;
            self.cells[key.index()].watchers.push(self.nodes[index].flag);
            self.cells[key.index()].plain_type = PlainType::None;
        }
        let mut initial = vec![0; space.words];
        self.carried_time.set(&mut initial, time::FIRST_CARRIED);
        for (index, entry) in self.plan.entries.iter().enumerate() {
            let value = match (entry.initial, &entry.domain) {
                (Some(literal), _) => self.literal(literal)?,
                (None, &Domain::Int(min, max)) => Value::Int(0.clamp(min, max)),
                (None, &Domain::Real(min, max)) => Value::Real(0.0_f64.clamp(min, max)),
                (None, Domain::Vec3) => {
                    self.cells[index].code.set(&mut initial, UNSET_VEC3);
                    continue;
                }
                _ => continue,
            };
            self.store(&mut initial, Key::new(index), &value).ok()?;
        }
        for (entry, cell) in self.plan.entries.iter().zip(&self.cells) {
            if let Some(first_type) = entry.first_type {
                cell.entry_type.set(&mut initial, first_type as u32);
            }
        }
        self.initial = initial;
        Some(())
    }
}
