//! Expressions as a hash-consed graph: equal expressions have equal ids, and operands come first.
//!
//! Each node knows bounds on its value. The constructors fold whatever those bounds decide.

use std::hash::BuildHasher;

use foreknow_source::deeper;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Bounds, Op, Values, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

/// A variable's value now, or in the next state. An input has only the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub u32);

impl VarId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn now(self) -> Slot {
        Slot(self.0 * 2)
    }

    pub fn next(self) -> Slot {
        Slot(self.0 * 2 + 1)
    }
}

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn variable(self) -> VarId {
        VarId(self.0 / 2)
    }

    pub fn is_next(self) -> bool {
        self.0 % 2 == 1
    }
}

impl ExprId {
    /// Also the number 0.
    pub const FALSE: Self = Self(0);
    /// Also the number 1.
    pub const TRUE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(i64),
    Read(Slot),
    Not(ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    Binary(Op, [ExprId; 2]),
    Wrap {
        operand: ExprId,
        width: u8,
        signed: bool,
    },
    Among(ExprId, Values),
    /// Guards and values in turn, then the value for when no guard holds. The first true guard wins.
    Case(Box<[ExprId]>),
}

impl Expr {
    pub fn operands(&self) -> &[ExprId] {
        match self {
            Self::Constant(_) | Self::Read(_) => &[],
            Self::Not(operand) | Self::Wrap { operand, .. } | Self::Among(operand, _) => std::slice::from_ref(operand),
            Self::And(operands) | Self::Or(operands) | Self::Case(operands) => operands,
            Self::Binary(_, operands) => operands,
        }
    }
}

const STATE: u8 = 1;
const INPUT: u8 = 2;
const NEXT: u8 = 4;

#[derive(Clone, Debug)]
struct Node {
    expr: Expr,
    bounds: Bounds,
    reads: u8,
}

/// The variables of a model and every expression over them.
#[derive(Clone, Debug)]
pub struct Exprs {
    variables: Vec<Variable>,
    nodes: Vec<Node>,
    table: HashTable<ExprId>,
    shifted: FxHashMap<ExprId, ExprId>,
}

impl Default for Exprs {
    fn default() -> Self {
        let mut exprs =
            Self { variables: Vec::new(), nodes: Vec::new(), table: HashTable::new(), shifted: FxHashMap::default() };
        exprs.constant(0);
        exprs.constant(1);
        exprs
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.index()].expr
    }
}

impl Exprs {
    pub fn add_variable(&mut self, variable: Variable) -> VarId {
        self.variables.push(variable);
        VarId(self.variables.len() as u32 - 1)
    }

    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn variables(&self) -> impl ExactSizeIterator<Item = (VarId, &Variable)> + Clone {
        self.variables.iter().enumerate().map(|(index, variable)| (VarId(index as u32), variable))
    }

    pub fn slot_count(&self) -> usize {
        self.variables.len() * 2
    }

    pub fn domain(&self, slot: Slot) -> &Values {
        &self.variable(slot.variable()).domain
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn bounds(&self, id: ExprId) -> Bounds {
        self.nodes[id.index()].bounds
    }

    pub fn as_constant(&self, id: ExprId) -> Option<i64> {
        if let Expr::Constant(value) = self[id] { Some(value) } else { None }
    }

    /// The expression for a constant, if there is one already.
    pub fn find_constant(&self, value: i64) -> Option<ExprId> {
        let expr = Expr::Constant(value);
        self.table.find(FxBuildHasher.hash_one(&expr), |&id| self[id] == expr).copied()
    }

    pub fn reads_state(&self, id: ExprId) -> bool {
        self.nodes[id.index()].reads & STATE != 0
    }

    pub fn reads_next(&self, id: ExprId) -> bool {
        self.nodes[id.index()].reads & NEXT != 0
    }

    /// Whether it speaks of a transition, and not of a state alone.
    pub fn reads_step(&self, id: ExprId) -> bool {
        self.nodes[id.index()].reads & (INPUT | NEXT) != 0
    }

    /// The slots that `root` reads, in order.
    pub fn support(&self, root: ExprId) -> Vec<Slot> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        let mut slots = Vec::new();
        while let Some(id) = pending.pop() {
            if let Expr::Read(slot) = self[id] {
                slots.push(slot);
            }
            pending.extend(self[id].operands().iter().filter(|&&operand| seen.insert(operand)));
        }
        slots.sort_unstable();
        slots
    }

    fn intern(&mut self, expr: Expr, bounds: Bounds) -> ExprId {
        let reads = match (&expr, bounds.single()) {
            (Expr::Read(slot), _) if slot.is_next() => NEXT,
            (Expr::Read(slot), _) if self.variable(slot.variable()).input => INPUT,
            (Expr::Read(_), _) => STATE,
            (Expr::Constant(_), _) => 0,
            (_, Some(value)) => return self.constant(value),
            _ => expr.operands().iter().fold(0, |reads, operand| reads | self.nodes[operand.index()].reads),
        };
        let hash = FxBuildHasher.hash_one(&expr);
        let nodes = &mut self.nodes;
        if let Some(&id) = self.table.find(hash, |id| nodes[id.index()].expr == expr) {
            return id;
        }
        let id = ExprId(nodes.len() as u32);
        nodes.push(Node { expr, bounds, reads });
        self.table.insert_unique(hash, id, |id| FxBuildHasher.hash_one(&nodes[id.index()].expr));
        id
    }

    pub fn constant(&mut self, value: i64) -> ExprId {
        self.intern(Expr::Constant(value), Bounds::exactly(value))
    }

    pub fn read(&mut self, slot: Slot) -> ExprId {
        self.intern(Expr::Read(slot), self.domain(slot).bounds())
    }

    pub fn not(&mut self, operand: ExprId) -> ExprId {
        let Bounds { low, high } = self.bounds(operand);
        match self[operand] {
            Expr::Not(inner) => inner,
            _ => self.intern(Expr::Not(operand), Bounds { low: 1 - high, high: 1 - low }),
        }
    }

    pub fn and(&mut self, operands: &[ExprId]) -> ExprId {
        self.junction(operands, true)
    }

    pub fn or(&mut self, operands: &[ExprId]) -> ExprId {
        self.junction(operands, false)
    }

    pub fn implies(&mut self, premise: ExprId, conclusion: ExprId) -> ExprId {
        let unmet = self.not(premise);
        self.or(&[unmet, conclusion])
    }

    fn junction(&mut self, operands: &[ExprId], and: bool) -> ExprId {
        let (neutral, decisive) = if and { (ExprId::TRUE, ExprId::FALSE) } else { (ExprId::FALSE, ExprId::TRUE) };
        let mut flat: Vec<ExprId> = Vec::with_capacity(operands.len());
        for &operand in operands {
            match (&self[operand], and) {
                // Flattening long lists would make a chain of definitions quadratic.
                (Expr::And(inner), true) | (Expr::Or(inner), false) if inner.len() <= 32 => flat.extend(inner),
                _ if operand == decisive => return decisive,
                _ if operand == neutral => {}
                _ => flat.push(operand),
            }
        }
        let mut sorted = flat.clone();
        sorted.sort_unstable();
        sorted.dedup();
        if flat.iter().any(|&id| matches!(self[id], Expr::Not(inner) if sorted.binary_search(&inner).is_ok())) {
            return decisive;
        }
        if sorted.len() < flat.len() {
            let mut seen = FxHashSet::default();
            flat.retain(|&id| seen.insert(id));
        }
        match flat[..] {
            [] => neutral,
            [only] => only,
            _ => self.intern(if and { Expr::And(flat.into()) } else { Expr::Or(flat.into()) }, Bounds::BOOLEAN),
        }
    }

    pub fn equal(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.binary(Op::Equal, a, b)
    }

    /// `a` and not `b`.
    pub fn without(&mut self, a: ExprId, b: ExprId) -> ExprId {
        if a == b {
            return ExprId::FALSE;
        }
        let not_b = self.not(b);
        self.and(&[a, not_b])
    }

    /// That `subject` has this value.
    pub fn is(&mut self, subject: ExprId, value: i64) -> ExprId {
        self.among(subject, &Values::range(value, value))
    }

    pub fn less(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.binary(Op::Less, a, b)
    }

    pub fn at_most(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let is_greater = self.less(b, a);
        self.not(is_greater)
    }

    pub fn min(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let is_b_less = self.less(b, a);
        self.case(&[(is_b_less, b)], a)
    }

    pub fn max(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let is_a_less = self.less(a, b);
        self.case(&[(is_a_less, b)], a)
    }

    pub fn plus(&mut self, a: ExprId, number: i64) -> ExprId {
        let magnitude = self.constant(number.abs());
        self.binary(if number < 0 { Op::Subtract } else { Op::Add }, a, magnitude)
    }

    pub fn binary(&mut self, op: Op, a: ExprId, b: ExprId) -> ExprId {
        match (op, self.as_constant(a), self.as_constant(b)) {
            (Op::Equal, ..) if a == b => ExprId::TRUE,
            (Op::Less, ..) if a == b => ExprId::FALSE,
            (Op::Equal, _, Some(value)) => self.among(a, &Values::range(value, value)),
            (Op::Less, _, Some(value)) if value > i64::MIN => self.among(a, &Values::range(i64::MIN, value - 1)),
            (Op::Less, Some(value), _) if value < i64::MAX => self.among(b, &Values::range(value + 1, i64::MAX)),
            (Op::Equal | Op::Add | Op::Multiply, Some(_), None) => self.binary(op, b, a),
            (Op::Add | Op::Subtract | Op::ShiftLeft | Op::ShiftRight, _, Some(0)) => a,
            _ => self.intern(Expr::Binary(op, [a, b]), op.bounds(self.bounds(a), self.bounds(b))),
        }
    }

    pub fn wrap(&mut self, operand: ExprId, width: u8, signed: bool) -> ExprId {
        let bounds = self.bounds(operand);
        if Bounds::of_word(width, signed).covers(bounds) {
            return operand;
        }
        self.intern(Expr::Wrap { operand, width, signed }, bounds.wrapped(width, signed))
    }

    /// A set that holds every value that `id` can have.
    pub fn possible(&self, id: ExprId) -> std::borrow::Cow<'_, Values> {
        match self[id] {
            Expr::Read(slot) => std::borrow::Cow::Borrowed(self.domain(slot)),
            _ => std::borrow::Cow::Owned(Values::range(self.bounds(id).low, self.bounds(id).high)),
        }
    }

    pub fn among(&mut self, subject: ExprId, values: &Values) -> ExprId {
        let possible = self.possible(subject);
        let values = values.intersection(&possible);
        match values.single() {
            _ if values.is_empty() => ExprId::FALSE,
            _ if values == *possible => ExprId::TRUE,
            Some(0) if self.bounds(subject) == Bounds::BOOLEAN => self.not(subject),
            Some(_) if self.bounds(subject) == Bounds::BOOLEAN => subject,
            _ => self.intern(Expr::Among(subject, values), Bounds::BOOLEAN),
        }
    }

    /// The value of the first branch whose guard holds, or else `otherwise`.
    pub fn case(&mut self, branches: &[(ExprId, ExprId)], mut otherwise: ExprId) -> ExprId {
        let mut parts = Vec::with_capacity(branches.len() * 2 + 1);
        for &(guard, value) in branches.iter().filter(|(guard, _)| *guard != ExprId::FALSE) {
            if guard == ExprId::TRUE {
                otherwise = value;
                break;
            }
            parts.extend([guard, value]);
        }
        while parts.last() == Some(&otherwise) {
            parts.truncate(parts.len() - 2);
        }
        match (&parts[..], otherwise) {
            ([], _) => return otherwise,
            (&[guard, ExprId::TRUE], ExprId::FALSE) => return guard,
            (&[guard, ExprId::FALSE], ExprId::TRUE) => return self.not(guard),
            _ => {}
        }
        let values = parts.iter().skip(1).step_by(2);
        let bounds = values.fold(self.bounds(otherwise), |bounds, &value| bounds.hull(self.bounds(value)));
        match &self[otherwise] {
            Expr::Case(rest) if rest.len() <= 33 => parts.extend(rest),
            _ => parts.push(otherwise),
        }
        self.intern(Expr::Case(parts.into()), bounds)
    }

    /// The branches of a `Case` and its last value.
    pub fn branches(parts: &[ExprId]) -> (impl ExactSizeIterator<Item = (ExprId, ExprId)> + Clone, ExprId) {
        (parts.chunks_exact(2).map(|pair| (pair[0], pair[1])), parts[parts.len() - 1])
    }

    /// If `test` only asks whether one expression is in a constant set: that expression and the set.
    pub fn as_membership(&self, test: ExprId) -> (ExprId, Values) {
        let simple = |id: ExprId| match self[id] {
            Expr::Among(subject, ref values) => (subject, values.clone()),
            Expr::Not(inner) => match &self[inner] {
                Expr::Among(subject, values) => (*subject, values.complement().intersection(&self.possible(*subject))),
                _ => (inner, Values::range(0, 0)),
            },
            _ => (id, Values::range(1, 1)),
        };
        let (Expr::And(operands) | Expr::Or(operands)) = &self[test] else { return simple(test) };
        let and = matches!(self[test], Expr::And(_));
        let subject = simple(operands[0]).0;
        let mut ranges = Vec::new();
        for &operand in operands {
            let (other, values) = simple(operand);
            if other != subject {
                return simple(test);
            }
            ranges.extend(if and { values.complement() } else { values }.ranges());
        }
        let values = Values::from_ranges(ranges);
        (subject, if and { values.complement() } else { values })
    }

    /// The expression with `operands` in place of its own.
    pub fn rebuild(&mut self, id: ExprId, operands: &[ExprId]) -> ExprId {
        match self[id] {
            _ if self[id].operands() == operands => id,
            Expr::Constant(_) | Expr::Read(_) => id,
            Expr::Not(_) => self.not(operands[0]),
            Expr::And(_) => self.and(operands),
            Expr::Or(_) => self.or(operands),
            Expr::Binary(op, _) => self.binary(op, operands[0], operands[1]),
            Expr::Wrap { width, signed, .. } => self.wrap(operands[0], width, signed),
            Expr::Among(_, ref values) => self.among(operands[0], &values.clone()),
            Expr::Case(_) => {
                let (branches, otherwise) = Self::branches(operands);
                self.case(&branches.collect::<Vec<_>>(), otherwise)
            }
        }
    }

    /// The same expression, read in the next state.
    pub fn shift(&mut self, id: ExprId) -> ExprId {
        if !self.reads_state(id) {
            return id;
        }
        if let Expr::Read(slot) = self[id] {
            return self.read(slot.variable().next());
        }
        if let Some(&shifted) = self.shifted.get(&id) {
            return shifted;
        }
        let mut operands = self[id].operands().to_vec();
        deeper(|| operands.iter_mut().for_each(|operand| *operand = self.shift(*operand)));
        let shifted = self.rebuild(id, &operands);
        self.shifted.insert(id, shifted);
        shifted
    }
}
