//! A plan as the body of a baked file: its texts, expressions, entries and nodes, each as a list.
//! Version 2 goes on with the type of each entry, the enums, and the kind of tick. Version 3 has opaque entries.
//! Version 4 goes on with the fact `dt`, the events, whether it is a machine, and each node's timing and steps.
//! Version 5 goes on with its action files and its pursuits.
//!
//! Only the bytes are checked here. [`Program::new`](super::Program::new) checks what they say.

use alloc::borrow::ToOwned;

use super::{
    Action, Binary, Contract, Domain, Entry, EntryType, Enum, Expr, ExprId, Key, Kind, NodePlan, Step, Timing,
    TreePlan, Unary,
};
use crate::baked::file::{Reader, Writer, require};
use crate::{LoadError, Operation};

/// The tag of an [`Expr::Apply`] is this plus its operation.
const APPLY: u32 = 64;

fn optional(writer: &mut Writer, expr: Option<ExprId>) {
    writer.word(expr.map_or(0, |expr| expr + 1));
}

fn read_optionals<const N: usize>(reader: &mut Reader<'_>) -> Result<[Option<ExprId>; N], LoadError> {
    let words = reader.words(N)?;
    Ok(core::array::from_fn(|at| words[at].checked_sub(1)))
}

impl TreePlan {
    /// The earliest version of the format that can hold it.
    pub fn version(&self) -> u32 {
        let is_literal = |&arg: &ExprId| matches!(self.exprs.get(arg as usize), Some(Expr::Int(_)));
        let needs_version_4 = |node: &NodePlan| {
            matches!(node.kind, Kind::Utility | Kind::Table)
                || node.kind == Kind::Random && !node.args.iter().all(is_literal)
                || node.timing != Timing::default()
        };
        if !self.planners.is_empty() {
            return 5;
        }
        if self.dt.is_some()
            || self.is_machine
            || !self.events.is_empty()
            || self.nodes.iter().any(needs_version_4)
            || self.exprs.iter().any(|expr| matches!(expr, Expr::Apply(..)))
        {
            return 4;
        }
        if self.entries.iter().any(|entry| entry.domain.is_opaque()) {
            return 3;
        }
        let is_new_expr = |expr: &Expr| match expr {
            Expr::Put(..) | Expr::Overwrite(..) | Expr::Chain(..) | Expr::RightFirst(..) | Expr::Unforeseen(_) => true,
            Expr::Binary(operator, ..) => operator.reads_ports(),
            _ => false,
        };
        let is_new_node = |node: &NodePlan| match node.kind {
            Kind::Repeat | Kind::Retry => node.args.len() > 1,
            Kind::Loop => node.args.len() > 4,
            kind => kind as u32 > Kind::Test as u32,
        };
        let is_new = self.tick_once
            || !self.enums.is_empty()
            || self.entries.iter().any(|entry| entry.first_type.is_some())
            || self.exprs.iter().any(is_new_expr)
            || self.nodes.iter().any(is_new_node);
        if is_new { 2 } else { 1 }
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        writer.list(&self.texts, |writer, text| writer.text(text));
        writer.list(&self.exprs, write_expr);
        writer.list(&self.entries, write_entry);
        writer.list(&self.nodes, write_node);
        if self.version() == 1 {
            return;
        }
        for entry in &self.entries {
            optional(writer, entry.first_type.map(|first_type| first_type as u32));
        }
        writer.list(&self.enums, |writer, each| {
            writer.text(&each.name);
            writer.long(each.number as u64);
        });
        writer.word(self.tick_once.into());
        if self.version() < 4 {
            return;
        }
        optional(writer, self.dt.map(|key| key.index));
        writer.list(&self.events, |writer, key| writer.word(key.index));
        writer.word(self.is_machine.into());
        for NodePlan { timing, steps, .. } in &self.nodes {
            writer.words(&[timing.is_real_time.into(), timing.deviation]);
            optional(writer, timing.branch);
            writer.list(steps, |writer, step| {
                writer.words(&[step.action as u32, step.operand]);
                writer.words(step.successors());
            });
        }
        if self.version() >= 5 {
            self.write_pursuits(writer);
        }
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        let mut plan = Self {
            texts: reader.list(|reader| Ok(reader.text()?.to_owned()))?,
            exprs: reader.list(read_expr)?,
            entries: reader.list(read_entry)?,
            nodes: reader.list(read_node)?,
            ..Self::default()
        };
        if reader.version() >= 2 {
            for entry in &mut plan.entries {
                if let [Some(number)] = read_optionals(reader)? {
                    entry.first_type = Some(EntryType::numbered(number).ok_or(LoadError::Damaged)?);
                }
            }
            plan.enums =
                reader.list(|reader| Ok(Enum { name: reader.text()?.to_owned(), number: reader.long()? as i64 }))?;
            plan.tick_once = reader.word()? != 0;
        }
        if reader.version() >= 4 {
            let [dt] = read_optionals(reader)?;
            plan.dt = dt.map(Key::numbered);
            plan.events = reader.list(|reader| reader.word().map(Key::numbered))?;
            plan.is_machine = reader.word()? != 0;
            for node in &mut plan.nodes {
                let is_real_time = reader.word()? != 0;
                let deviation = reader.word()?;
                let [branch] = read_optionals(reader)?;
                node.timing = Timing { is_real_time, deviation, branch };
                node.steps = reader.list(read_step)?;
            }
        }
        if reader.version() >= 5 {
            plan.read_pursuits(reader)?;
        }
        require(plan.version() == reader.version())?;
        Ok(plan)
    }
}

fn read_step(reader: &mut Reader<'_>) -> Result<Step, LoadError> {
    let action = Action::numbered(reader.word()?).ok_or(LoadError::Damaged)?;
    let mut step = Step { action, operand: reader.word()?, next: [0; 4] };
    for next in &mut step.next[..action.ways()] {
        *next = reader.word()?;
    }
    Ok(step)
}

fn write_expr(writer: &mut Writer, expr: &Expr) {
    let long = |tag, long: u64| [tag, long as u32, (long >> 32) as u32, 0];
    writer.words(&match *expr {
        Expr::Bool(truth) => long(0, truth.into()),
        Expr::Int(number) => long(1, number as u64),
        Expr::Real(number) => long(2, number.to_bits()),
        Expr::Text(text) => [3, text, 0, 0],
        Expr::Entry(key) => [4, key.index, 0, 0],
        Expr::Unary(operator, operand) => [5, operator as u32, operand, 0],
        Expr::Binary(operator, left, right) => [6, operator as u32, left, right],
        Expr::Choice(test, then, otherwise) => [7, test, then, otherwise],
        Expr::Create(key, value) => [8, key.index, value, 0],
        Expr::Assign(key, value) => [9, key.index, value, 0],
        Expr::Unset(key) => [10, key.index, 0, 0],
        Expr::Put(key, value) => [11, key.index, value, 0],
        Expr::Overwrite(key, value) => [12, key.index, value, 0],
        Expr::Chain(operator, earlier, right) => [13, operator as u32, earlier, right],
        Expr::RightFirst(operator, left, right) => [14, operator as u32, left, right],
        Expr::Unforeseen(key) => [15, key.index, 0, 0],
        Expr::IsSet(key) => [16, key.index, 0, 0],
        Expr::Apply(operation, [a, b, c]) => [APPLY + operation as u32, a, b, c],
    });
}

fn read_expr(reader: &mut Reader<'_>) -> Result<Expr, LoadError> {
    let tag = reader.word()?;
    let a = reader.word()?;
    let b = reader.word()?;
    let c = reader.word()?;
    let long = u64::from(a) | u64::from(b) << 32;
    let operator = || Binary::numbered(a).ok_or(LoadError::Damaged);
    Ok(match tag {
        0 => Expr::Bool(a != 0),
        1 => Expr::Int(long as i64),
        2 => Expr::Real(f64::from_bits(long)),
        3 => Expr::Text(a),
        4 => Expr::Entry(Key::numbered(a)),
        5 => Expr::Unary(Unary::numbered(a).ok_or(LoadError::Damaged)?, b),
        6 => Expr::Binary(operator()?, b, c),
        7 => Expr::Choice(a, b, c),
        8 => Expr::Create(Key::numbered(a), b),
        9 => Expr::Assign(Key::numbered(a), b),
        10 => Expr::Unset(Key::numbered(a)),
        11 => Expr::Put(Key::numbered(a), b),
        12 => Expr::Overwrite(Key::numbered(a), b),
        13 => Expr::Chain(operator()?, b, c),
        14 => Expr::RightFirst(operator()?, b, c),
        15 => Expr::Unforeseen(Key::numbered(a)),
        16 => Expr::IsSet(Key::numbered(a)),
        APPLY.. => Expr::Apply(Operation::of_code(tag - APPLY).ok_or(LoadError::Damaged)?, [a, b, c]),
        _ => return Err(LoadError::Damaged),
    })
}

fn write_entry(writer: &mut Writer, entry: &Entry) {
    writer.text(&entry.name);
    writer.word(u32::from(entry.fact) | u32::from(entry.roomy) << 1);
    optional(writer, entry.initial);
    let (tag, ends) = match entry.domain {
        Domain::Any => (0, None),
        Domain::Bool => (1, None),
        Domain::Int(min, max) => (2, Some([min as u64, max as u64])),
        Domain::Real(min, max) => (3, Some([min.to_bits(), max.to_bits()])),
        Domain::Symbols(_) => (4, None),
        Domain::Text(_) => (5, None),
        Domain::Vec3 => (6, None),
        Domain::Entity => (7, None),
    };
    writer.word(tag);
    if let Some([min, max]) = ends {
        writer.long(min);
        writer.long(max);
    }
    if let Domain::Text(length) = entry.domain {
        writer.word(length);
    }
    if let Domain::Symbols(symbols) = &entry.domain {
        writer.list(symbols, |writer, &symbol| writer.word(symbol));
    }
}

fn read_entry(reader: &mut Reader<'_>) -> Result<Entry, LoadError> {
    let name = reader.text()?.to_owned();
    let flags = reader.word()?;
    let [initial] = read_optionals(reader)?;
    let domain = match reader.word()? {
        0 => Domain::Any,
        1 => Domain::Bool,
        2 => Domain::Int(reader.long()? as i64, reader.long()? as i64),
        3 => Domain::Real(f64::from_bits(reader.long()?), f64::from_bits(reader.long()?)),
        4 => Domain::Symbols(reader.list(Reader::word)?),
        5 => Domain::Text(reader.word()?),
        6 => Domain::Vec3,
        7 => Domain::Entity,
        _ => return Err(LoadError::Damaged),
    };
    Ok(Entry { name, domain, fact: flags & 1 != 0, roomy: flags & 2 != 0, initial, first_type: None })
}

fn write_node(writer: &mut Writer, node: &NodePlan) {
    writer.words(&[node.kind as u32, node.children]);
    writer.text(&node.id);
    writer.text(&node.name);
    writer.list(&node.args, |writer, &arg| writer.word(arg));
    for hook in node.hooks {
        optional(writer, hook);
    }
    if node.kind == Kind::Leaf {
        writer.list(&node.ports, |writer, (name, value)| {
            writer.text(name);
            writer.word(*value);
        });
        writer.word(u32::from(node.contract.results) | u32::from(node.contract.finishes) << 8);
        for expr in node.contract.exprs() {
            optional(writer, expr);
        }
        writer.list(&node.contract.writes, |writer, key| writer.word(key.index));
    }
}

fn read_node(reader: &mut Reader<'_>) -> Result<NodePlan, LoadError> {
    let mut node = NodePlan {
        kind: Kind::numbered(reader.word()?).ok_or(LoadError::Damaged)?,
        children: reader.word()?,
        id: reader.text()?.to_owned(),
        name: reader.text()?.to_owned(),
        args: reader.list(Reader::word)?,
        hooks: read_optionals(reader)?,
        ports: alloc::vec::Vec::new(),
        contract: Contract::default(),
        timing: Timing::default(),
        steps: alloc::vec::Vec::new(),
    };
    if node.kind == Kind::Leaf {
        node.ports = reader.list(|reader| Ok((reader.text()?.to_owned(), reader.word()?)))?;
        let flags = reader.word()?;
        let [succeeds_if, succeeds_only_if, fails_if, ensures, on_success, on_failure] = read_optionals(reader)?;
        let results = flags as u8;
        let finishes = flags >> 8 != 0;
        let writes = reader.list(|reader| reader.word().map(Key::numbered))?;
        node.contract = Contract {
            results,
            finishes,
            succeeds_if,
            succeeds_only_if,
            fails_if,
            ensures,
            on_success,
            on_failure,
            writes,
        };
    }
    Ok(node)
}
