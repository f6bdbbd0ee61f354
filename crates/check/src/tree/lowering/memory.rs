//! An agent's memory as variables, and its value at each point of the tick as expressions over those.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_ir::{ExprId, Exprs, Sort, Values};
use foreknow_runtime::tree::inner::{Field, Kind, Program, is_running, set_running};
use foreknow_runtime::tree::{Key, Status, Value};

use super::Lowering;
use super::approximation::Approximation;
use crate::tree::regions::Interval;
use crate::tree::samples::Source;

/// The most values of an entry that has no declared range.
const MOST_CONTENTS: usize = 4096;

/// A part of the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tree) enum Register {
    /// The number of its value in its declared range, or else among its [`Content`]s.
    Entry(Key),
    WakeUp,
    Running(usize),
    State(usize),
    Flag(usize),
    Timer(usize),
    Done(usize),
    /// By its place among those of the system.
    Stopwatch(usize),
    /// The verifier's bit of this name. Like a mark, it is false as a tick begins, and no state holds it.
    Settled(Key),
    Mark(usize),
    /// Like marks too: a long count has been set back to 0, and a write has surely or perhaps moved a wide number.
    Restarted(usize),
    Moved {
        key: Key,
        way: Direction,
        is_sure: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tree) enum Direction {
    Up,
    Down,
}

/// How a number stands to the one that it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Change {
    pub(super) may_rise: bool,
    pub(super) may_fall: bool,
    pub(super) rises: bool,
    pub(super) falls: bool,
}

impl Change {
    pub(super) const NONE: Self = Self { may_rise: false, may_fall: false, rises: false, falls: false };
    pub(super) const ANY: Self = Self { may_rise: true, may_fall: true, ..Self::NONE };

    /// The registers that it sets.
    pub(super) fn marks(self, key: Key) -> impl Iterator<Item = Register> {
        let marks = [
            (self.may_rise, Direction::Up, false),
            (self.may_fall, Direction::Down, false),
            (self.rises, Direction::Up, true),
            (self.falls, Direction::Down, true),
        ];
        marks.into_iter().filter(|&(is_set, ..)| is_set).map(move |(_, way, is_sure)| Register::Moved {
            key,
            way,
            is_sure,
        })
    }
}

/// All the bits of an entry that has no declared range.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Content {
    code: u32,
    data: Vec<u64>,
    entry_type: u32,
}

/// The contents that an entry has been seen with, by number.
#[derive(Default)]
struct Contents {
    list: Vec<Content>,
    numbers: BTreeMap<Content, i64>,
}

/// What one pass of the lowering hands to the next.
pub(super) struct Sizes {
    /// By entry. Empty for one with a declared range.
    contents: Vec<Contents>,
    /// The greatest value of each register whose field is far wider than what it will hold.
    widest: BTreeMap<Register, i64>,
    /// The nodes that can return "skipped".
    pub(super) skipping: BTreeSet<usize>,
    /// Whether any of these has grown in this pass.
    pub(super) has_grown: bool,
    pub(super) takes_new_values: bool,
    pub(super) approximation: Option<Approximation>,
}

impl Register {
    fn is_boolean(self) -> bool {
        match self {
            Self::WakeUp | Self::Running(_) | Self::Flag(_) | Self::Settled(_) | Self::Mark(_) => true,
            Self::Restarted(_) | Self::Moved { .. } => true,
            Self::Entry(_) | Self::State(_) | Self::Timer(_) | Self::Done(_) | Self::Stopwatch(_) => false,
        }
    }

    /// Where the runtime keeps it, if that is one field.
    fn field(self, program: &Program) -> Option<Field> {
        match self {
            Self::WakeUp => Some(program.wake_up),
            Self::State(node) => Some(program.nodes[node].state),
            Self::Flag(node) => Some(program.nodes[node].flag),
            Self::Timer(node) => Some(program.nodes[node].timer),
            Self::Done(node) => Some(program.nodes[node].done),
            Self::Entry(_) | Self::Running(_) | Self::Stopwatch(_) | Self::Settled(_) | Self::Mark(_) => None,
            Self::Restarted(_) | Self::Moved { .. } => None,
        }
    }

    /// Whether its domain is found as the tick is lowered, and not taken from its field.
    fn is_widened(self, program: &Program) -> bool {
        self == Self::WakeUp || self.field(program).is_some_and(|field| field.most() >= u16::MAX.into())
    }
}

impl Content {
    fn of(program: &Program, key: Key, words: &[u64]) -> Self {
        let cell = &program.cells[key.index()];
        Self {
            code: cell.code.get(words),
            data: words[cell.data.clone()].to_vec(),
            entry_type: cell.entry_type.get(words),
        }
    }
}

impl Sizes {
    /// Each entry begins with the contents that it has in `starts`.
    pub(super) fn new(program: &Program, starts: &[Vec<u64>], approximation: Option<Approximation>) -> Self {
        let mut sizes = Self {
            contents: program.cells.iter().map(|_| Contents::default()).collect(),
            widest: BTreeMap::new(),
            skipping: BTreeSet::new(),
            has_grown: false,
            takes_new_values: true,
            approximation,
        };
        for start in starts {
            for key in (0..program.cells.len()).map(Key::new) {
                sizes.number_of(program, key, start);
            }
        }
        sizes
    }

    /// They are empty unless the entry's register holds the number of one of them.
    pub(super) fn regions(&self, key: Key) -> &[Interval] {
        self.approximation.as_ref().map_or(&[], |approximation| &approximation.regions[key.index()])
    }

    /// How many values an entry's register has.
    pub(super) fn count(&self, program: &Program, key: Key) -> i64 {
        if let regions @ [_, ..] = self.regions(key) {
            return regions.len() as i64;
        }
        let declared = program.plan.entries[key.index()].domain.count();
        declared.map_or(self.contents[key.index()].list.len() as i64, i64::from)
    }

    /// The value of an entry's register in this memory, if it has one for that.
    fn known_number(&self, program: &Program, key: Key, words: &[u64]) -> Option<i64> {
        if let regions @ [_, ..] = self.regions(key) {
            let value = program.load(words, key).to_f64()?;
            return regions.iter().position(|region| region.contains(value)).map(|region| region as i64);
        }
        if program.plan.entries[key.index()].domain.count().is_some() {
            return Some(program.cells[key.index()].code.get(words).into());
        }
        self.contents[key.index()].numbers.get(&Content::of(program, key, words)).copied()
    }

    /// The same memory, but for an entry that has any value.
    fn with_unknown(program: &Program, key: Key, words: &[u64]) -> Vec<u64> {
        let mut words = words.to_vec();
        program.store(&mut words, key, &Value::Unknown).expect("any entry can be unknown");
        words
    }

    /// The value of an entry's register in this memory. `None` if that is a new one, and there is no room for it.
    pub(super) fn number_of(&mut self, program: &Program, key: Key, words: &[u64]) -> Option<i64> {
        if let Some(known) = self.known_number(program, key, words) {
            return Some(known);
        }
        if !self.takes_new_values || self.contents[key.index()].list.len() >= MOST_CONTENTS {
            self.approximation.as_ref()?;
            // "Any value" takes in neither "no value" nor the few values that are tried for an opaque entry.
            let is_opaque = program.plan.entries[key.index()].domain.is_opaque();
            if !is_opaque && !matches!(program.load(words, key), Value::Unset | Value::Unknown) {
                return self.number_of(program, key, &Self::with_unknown(program, key, words));
            }
        }
        self.has_grown = true;
        let content = Content::of(program, key, words);
        let Contents { list, numbers } = &mut self.contents[key.index()];
        numbers.insert(content.clone(), list.len() as i64);
        list.push(content);
        Some(list.len() as i64 - 1)
    }

    /// The value of a register that stands for a state of the runtime, if it has one.
    pub(super) fn value_in(&self, program: &Program, register: Register, words: &[u64]) -> Option<i64> {
        let value = match register {
            Register::Entry(key) => {
                let as_unknown = || self.known_number(program, key, &Self::with_unknown(program, key, words));
                let has_value = || program.load(words, key) != Value::Unset;
                return self.known_number(program, key, words).or_else(|| has_value().then(as_unknown)?);
            }
            Register::Running(node) => is_running(words, node).into(),
            Register::Stopwatch(place) => words[program.initial.len() + place] as i64,
            _ => register.field(program).unwrap_or_default().get(words).into(),
        };
        Some(self.approximation.as_ref().map_or(value, |approximation| approximation.abstracted(register, value)))
    }

    /// Gives a register this value in the runtime's memory.
    pub(super) fn store(&self, program: &Program, register: Register, value: i64, words: &mut [u64]) {
        match register {
            Register::Running(node) => set_running(words, node, value == 1),
            Register::Stopwatch(place) => words[program.initial.len() + place] = value as u64,
            Register::Entry(key) => {
                let cell = &program.cells[key.index()];
                match self.contents[key.index()].list.get(value as usize) {
                    Some(content) => {
                        cell.code.set(words, content.code);
                        words[cell.data.clone()].copy_from_slice(&content.data);
                        cell.entry_type.set(words, content.entry_type);
                    }
                    None => cell.code.set(words, value as u32),
                }
            }
            _ => register.field(program).unwrap_or_default().set(words, value as u32),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn exprs(&mut self) -> &mut Exprs {
        &mut self.tree.lowered.system.exprs
    }

    pub(super) fn and(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.exprs().and(&[a, b])
    }

    pub(super) fn or(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.exprs().or(&[a, b])
    }

    pub(super) fn without(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.exprs().without(a, b)
    }

    /// The greatest value that a state can hold in a register.
    pub(super) fn most(&self, register: Register) -> i64 {
        match register {
            Register::Entry(key) => {
                // What the game sets anew before each tick is not kept, except for the type that an entry has taken.
                let is_kept =
                    self.usages[key.index()].is_stored() || self.program.cells[key.index()].entry_type.exists();
                if is_kept { self.tree.sizes.count(self.program, key) - 1 } else { 0 }
            }
            Register::Running(node) => {
                let plan = &self.program.plan.nodes[node];
                let is_instant_leaf = plan.kind == Kind::Leaf && plan.contract.results & Status::Running.bit() == 0;
                i64::from(!is_instant_leaf && plan.kind != Kind::Test && plan.kind != Kind::Script)
            }
            Register::Stopwatch(_) if self.approximation().is_some() => 1,
            Register::Stopwatch(place) => self.system.stopwatches.all[place].1.full().into(),
            Register::Timer(node) if self.has_long_timer(node) => 1,
            _ if register.is_widened(self.program) => self.tree.sizes.widest.get(&register).copied().unwrap_or(0),
            _ => register.field(self.program).map_or(0, |field| field.most().into()),
        }
    }

    /// Makes room for values up to `most`. Whatever can write more than 65,534 to a register must call this.
    pub(super) fn widen(&mut self, register: Register, most: i64) {
        if register.is_widened(self.program) && most > self.most(register) {
            self.tree.sizes.widest.insert(register, most);
            self.tree.sizes.has_grown = true;
        }
    }

    /// Gives a variable to each register that has more than one value.
    pub(super) fn declare_memory(&mut self) {
        let plan = &self.program.plan;
        for (index, entry) in plan.entries.iter().enumerate() {
            self.declare(Register::Entry(Key::new(index)), &format!("entry{index}_{}", entry.name));
        }
        self.declare(Register::WakeUp, "wake_up");
        for place in 0..self.system.stopwatches.all.len() {
            self.declare(Register::Stopwatch(place), &format!("stopwatch{place}"));
        }
        for (node, plan) in plan.nodes.iter().enumerate() {
            for (register, part) in [
                (Register::Running(node), "running"),
                (Register::State(node), "state"),
                (Register::Flag(node), "flag"),
                (Register::Timer(node), "timer"),
                (Register::Done(node), "done"),
            ] {
                self.declare(register, &format!("n{node}_{}_{part}", plan.name));
            }
        }
    }

    fn declare(&mut self, register: Register, name: &str) {
        let most = self.most(register);
        if most > 0 {
            let sort = if register.is_boolean() { Sort::Boolean } else { Sort::Scalar };
            let variable = self.tree.lowered.add_state(name, sort, Values::range(0, most));
            self.tree.variables.insert(register, variable);
        }
    }

    /// The value of a register at this point of the tick.
    pub(super) fn get(&mut self, register: Register) -> ExprId {
        match (self.values.get(&register), self.tree.variables.get(&register)) {
            (Some(&value), _) => value,
            (None, Some(&variable)) => self.exprs().read(variable.now()),
            (None, None) => ExprId::FALSE,
        }
    }

    /// `when`, and that a register has this value.
    pub(super) fn is(&mut self, when: ExprId, register: Register, value: i64) -> ExprId {
        let held = self.get(register);
        let is_so = self.exprs().is(held, value);
        self.and(when, is_so)
    }

    pub(super) fn while_running(&mut self, node: usize, when: ExprId) -> ExprId {
        self.is(when, Register::Running(node), 1)
    }

    /// As in the runtime, a field that a node does not have stays 0.
    pub(super) fn set(&mut self, register: Register, when: ExprId, value: ExprId) {
        let is_missing = match register {
            Register::Running(_) => self.most(register) == 0,
            _ => register.field(self.program).is_some_and(|field| !field.exists()),
        };
        if let Register::State(node) = register
            && value == ExprId::FALSE
            && self.long_count(node).is_some()
        {
            self.put(Register::Restarted(node), when, 1);
        }
        let old = self.get(register);
        if is_missing || when == ExprId::FALSE || value == old {
            return;
        }
        let new = match value {
            ExprId::TRUE if register.is_boolean() => self.or(old, when),
            ExprId::FALSE if register.is_boolean() => self.without(old, when),
            _ => self.exprs().case(&[(when, value)], old),
        };
        self.values.insert(register, new);
    }

    pub(super) fn put(&mut self, register: Register, when: ExprId, value: i64) {
        let value = self.exprs().constant(value);
        self.set(register, when, value);
    }

    pub(super) fn mark(&mut self, marks: &[usize], when: ExprId) {
        for &mark in marks {
            self.put(Register::Mark(mark), when, 1);
        }
    }

    /// What the next state holds in a register.
    pub(super) fn next_value(&mut self, register: Register) -> ExprId {
        let value = self.get(register);
        if let Register::Entry(_) = register {
            return value;
        }
        // A count can pass its limit only in a state that is never reached, but an assignment must hold there too.
        let most = self.most(register);
        let most = self.exprs().constant(most);
        self.exprs().min(value, most)
    }

    /// Empties the undeclared entries that the game sets anew. Each keeps the type that it has taken.
    pub(super) fn forget_game_entries(&mut self) {
        for (index, usage) in self.usages.iter().enumerate() {
            let cell = &self.program.cells[index];
            if usage.source == Source::Game && !usage.is_stored() && cell.entry_type.exists() {
                self.cases(0, ExprId::TRUE, |probe| {
                    probe.load(Key::new(index));
                    cell.code.set(&mut probe.words, 0);
                    probe.words[cell.data.clone()].fill(0);
                });
            }
        }
    }
}
