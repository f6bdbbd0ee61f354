//! The types and the range of values that each entry and expression can have, by interval analysis with widening
//! (Cousot and Cousot). It ignores the order of the tree's steps, and so errs on the side of more values.
//!
//! It says which uses of an unknown value can be a fault. The verifier tries a fault for each of those, and so loses no
//! run. For the others it need not, which keeps a rule provable although a counter beside it is abstracted.

use foreknow_runtime::tree::inner::{Binary, Domain, Expr, ExprId, Program, Unary, Use, covering};
use foreknow_runtime::tree::{Key, Value};

use super::samples::{Source, Usage};
use super::undeclared::Type;

/// Every whole double up to this fits an `i64`. Adding up to 512 to it rounds back to it, so a counter stays within it.
const MOST_WHOLE: f64 = (1_u64 << 62) as f64;
/// After so many passes, a bound that still moves is widened.
const EXACT_PASSES: usize = 4;

/// A set of types, as bits.
type Types = u8;
const BOOL: Types = 1;
const INT: Types = 2;
const REAL: Types = 4;
const TEXT: Types = 8;
const NUMBER: Types = BOOL | INT | REAL;

/// A set of numbers. With an infinite bound it may also have a NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Interval {
    min: f64,
    max: f64,
    has_fractions: bool,
}

impl Interval {
    const EMPTY: Self = Self::whole(f64::INFINITY, f64::NEG_INFINITY);
    const ALL: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, has_fractions: true };

    const fn whole(min: f64, max: f64) -> Self {
        Self { min, max, has_fractions: false }
    }

    fn only(number: f64) -> Self {
        if number.is_finite() {
            Self { min: number, max: number, has_fractions: number.fract() != 0.0 }
        } else {
            Self::ALL
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            has_fractions: self.has_fractions || other.has_fractions,
        }
    }

    /// Moves each bound that is beyond that of `before` out to one of two fixed bounds, so that the analysis ends.
    fn widen(self, before: Self) -> Self {
        let outer = |bound: f64| if bound <= MOST_WHOLE { MOST_WHOLE } else { f64::INFINITY };
        Self {
            min: if self.min < before.min { -outer(-self.min) } else { self.min },
            max: if self.max > before.max { outer(self.max) } else { self.max },
            ..self
        }
    }

    fn is_within(self, min: f64, max: f64) -> bool {
        let is_finite = self.min > f64::NEG_INFINITY && self.max < f64::INFINITY;
        is_finite && self.min >= min && self.max <= max
    }

    fn is_whole_within(self, min: f64, max: f64) -> bool {
        !self.has_fractions && self.is_within(min.max(-MOST_WHOLE), max.min(MOST_WHOLE))
    }

    fn is_whole(self) -> bool {
        self.is_whole_within(-MOST_WHOLE, MOST_WHOLE)
    }

    fn has_zero(self) -> bool {
        self.min <= 0.0 && self.max >= 0.0
    }

    /// The results of an operation that has its extremes at the bounds. Rounding keeps the order of numbers.
    fn apply(self, other: Self, has_fractions: bool, operation: impl Fn(f64, f64) -> f64) -> Self {
        if self == Self::EMPTY || other == Self::EMPTY {
            return Self::EMPTY;
        }
        if !self.join(other).is_within(f64::MIN, f64::MAX) {
            return Self::ALL;
        }
        let mut results = Self { has_fractions, ..Self::EMPTY };
        for left in [self.min, self.max] {
            for right in [other.min, other.max] {
                let result = operation(left, right);
                results = results.join(Self::whole(result, result));
            }
        }
        results
    }

    /// The whole numbers with no more bits than the largest of these.
    fn with_as_many_bits(self) -> Self {
        let above = self.apply(self, false, |number, _| 2.0 * number.abs() + 2.0);
        Self { min: -above.max, ..above }
    }
}

/// What an entry or an expression can be.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Values {
    types: Types,
    numbers: Interval,
}

impl Values {
    const NONE: Self = Self { types: 0, numbers: Interval::EMPTY };
    const ALL: Self = Self { types: NUMBER | TEXT, numbers: Interval::ALL };
    const TRUTHS: Self = Self { types: BOOL, numbers: Interval::whole(0.0, 1.0) };
    const TEXTS: Self = Self { types: TEXT, numbers: Interval::EMPTY };

    fn only(value: &Value<'_>) -> Self {
        let numbers = value.to_f64().filter(|_| value.as_str().is_none()).map_or(Interval::EMPTY, Interval::only);
        Self { types: type_of(value), numbers }
    }

    fn has(self, types: Types) -> bool {
        self.types & types != 0
    }

    fn join(self, other: Self) -> Self {
        Self { types: self.types | other.types, numbers: self.numbers.join(other.numbers) }
    }

    fn is_whole(self) -> bool {
        !self.has(TEXT) && self.numbers.is_whole()
    }
}

fn type_of(value: &Value<'_>) -> Types {
    match value {
        Value::Bool(_) => BOOL,
        Value::Int(_) => INT,
        Value::Real(_) => REAL,
        Value::Text(_) => TEXT,
        _ => 0,
    }
}

pub(super) struct Ranges {
    /// By entry, what it can hold.
    held: Vec<Values>,
    /// By entry, what the tree's scripts and loops can try to store in it.
    stored: Vec<Values>,
    exprs: Vec<Values>,
}

impl Ranges {
    pub(super) fn new(program: &Program, usages: &[Usage]) -> Self {
        let held = (0..usages.len()).map(|index| before_any_script(program, index, &usages[index])).collect();
        let mut ranges = Self { held, stored: vec![Values::NONE; usages.len()], exprs: Vec::new() };
        for pass in 0.. {
            let before = ranges.held.clone();
            ranges.follow_each_write(program);
            if ranges.held == before {
                break;
            }
            if pass >= EXACT_PASSES {
                for (held, before) in ranges.held.iter_mut().zip(before) {
                    held.numbers = held.numbers.widen(before.numbers);
                }
            }
        }
        ranges
    }

    /// Whether an entry can hold a value of the same type as `sample`.
    pub(super) fn may_hold(&self, key: Key, sample: &Value<'_>) -> bool {
        self.held[key.index()].has(type_of(sample))
    }

    pub(super) fn may_fault(&self, program: &Program, used: Use) -> bool {
        match used {
            Use::Operand(expr) => match (program.plan.exprs[expr as usize], program.application(expr)) {
                (Expr::Unary(_, operand), _) => self.expr(operand).has(TEXT),
                (_, Some((operator, left, right))) => self.operator_may_fault(program, operator, left, right),
                _ => true,
            },
            Use::Condition(expr) => self.expr(expr).has(TEXT),
            Use::Count(expr) => !self.expr(expr).is_whole(),
            Use::Ticks(expr) => {
                self.expr(expr).has(TEXT) || !self.expr(expr).numbers.is_whole_within(0.0, u32::MAX.into())
            }
            Use::Store(key) => self.store_may_fault(program, key),
        }
    }

    fn operator_may_fault(&self, program: &Program, operator: Binary, left: ExprId, right: ExprId) -> bool {
        let both = self.expr(left).join(self.expr(right));
        // A text that is compared with a number is read as one.
        let is_unreadable = |text: ExprId, number: ExprId| {
            let spells_number = program.literal(text).is_some_and(|literal| literal.to_f64().is_some());
            self.expr(text).has(TEXT) && !spells_number && self.expr(number).has(NUMBER)
        };
        match operator {
            _ if operator.compares() => is_unreadable(left, right) || is_unreadable(right, left),
            Binary::And | Binary::Or | Binary::Covering => both.has(TEXT),
            // The sum of two texts may be too long.
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide => both.has(TEXT),
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => !both.is_whole(),
            Binary::Quotient | Binary::Remainder => !both.is_whole() || self.expr(right).numbers.has_zero(),
            _ => true,
        }
    }

    fn store_may_fault(&self, program: &Program, key: Key) -> bool {
        let held = self.held[key.index()];
        let stored = self.stored[key.index()];
        let fits = match program.plan.entries[key.index()].domain {
            Domain::Any if held.has(TEXT) => return held.join(stored).has(NUMBER),
            Domain::Any => !held.has(INT) || stored.numbers.is_whole(),
            Domain::Bool => stored.numbers.is_whole_within(0.0, 1.0),
            Domain::Int(min, max) => stored.numbers.is_whole_within(min as f64, max as f64),
            Domain::Real(min, max) => stored.numbers.is_within(min, max),
            Domain::Symbols(_) | Domain::Text(_) | Domain::Vec3 | Domain::Entity => false,
        };
        stored.has(TEXT) || !fits
    }

    fn expr(&self, expr: ExprId) -> Values {
        self.exprs[expr as usize]
    }

    fn follow_each_write(&mut self, program: &Program) {
        self.exprs.clear();
        // An expression comes after its operands.
        for (id, &expr) in (0..).zip(&program.plan.exprs) {
            if let Some((key, value)) = expr.assignment() {
                self.store(program, key, self.expr(value), matches!(expr, Expr::Assign(..)));
            }
            let values = program.literal(id).map_or_else(|| self.evaluate(expr), |literal| Values::only(&literal));
            self.exprs.push(values);
        }
        for (node, plan) in program.plan.nodes.iter().enumerate().filter(|(_, plan)| plan.kind.traits().stores_items) {
            if let Some(target) = plan.args.get(3).and_then(|&target| program.plan.exprs[target as usize].key()) {
                let items = match self.expr(plan.args[2]).types {
                    BOOL => Values::TRUTHS,
                    TEXT => Values::TEXTS,
                    types => Values { types, numbers: Interval::ALL },
                };
                self.store(program, target, items, false);
            }
            if let Some(copy) = program.list_copy(node) {
                self.store(program, copy, self.expr(plan.args[0]).join(Values::TEXTS), false);
            }
        }
    }

    /// `needs_entry` says that the write is a fault unless the entry exists.
    fn store(&mut self, program: &Program, key: Key, values: Values, needs_entry: bool) {
        let index = key.index();
        self.stored[index] = self.stored[index].join(values);
        let entry = &program.plan.entries[index];
        if entry.domain != Domain::Any {
            return;
        }
        let is_typed = entry.first_type.is_some();
        let mut held = self.held[index].join(values);
        if held.has(TEXT) && (held.has(NUMBER) || is_typed) {
            // A text may be parsed as any number.
            held = Values::ALL;
        } else if is_typed && held.has(NUMBER) {
            held.types = NUMBER;
        } else if needs_entry && !program.cells[index].is_port {
            // The entry has a value, whose type the new one takes.
            held.types = self.held[index].types;
        }
        // Any other number may follow a truth.
        if held.has(BOOL) && !held.numbers.is_whole_within(0.0, 1.0) {
            held.types |= REAL;
        }
        self.held[index] = held;
    }

    fn evaluate(&self, expr: Expr) -> Values {
        let real = |numbers| Values { types: REAL, numbers };
        match expr {
            Expr::Entry(key) | Expr::Create(key, _) | Expr::Assign(key, _) => self.held[key.index()],
            Expr::Unary(Unary::Negate, operand) => {
                let numbers = self.expr(operand).numbers;
                real(Interval { min: -numbers.max, max: -numbers.min, ..numbers })
            }
            Expr::Unary(Unary::Complement, operand) => real(self.expr(operand).numbers.with_as_many_bits()),
            Expr::Binary(operator, left, right) | Expr::RightFirst(operator, left, right) => {
                combine(operator, self.expr(left), self.expr(right))
            }
            Expr::Choice(_, then, otherwise) => self.expr(then).join(self.expr(otherwise)),
            Expr::Unforeseen(_) => Values::NONE,
            Expr::Apply(..) => Values { types: REAL, numbers: Interval::ALL },
            _ => Values::TRUTHS,
        }
    }
}

/// What an entry is declared to hold, or else what it starts with and what the game and the leaves can give it.
fn before_any_script(program: &Program, index: usize, usage: &Usage) -> Values {
    let entry = &program.plan.entries[index];
    match entry.domain {
        Domain::Bool => Values::TRUTHS,
        Domain::Int(min, max) => Values { types: INT, numbers: Interval::whole(min as f64, max as f64) },
        Domain::Real(min, max) => Values { types: REAL, numbers: Interval { min, max, has_fractions: true } },
        Domain::Symbols(_) => Values::TEXTS,
        // These are never unknown, and meet no value of another type.
        Domain::Text(_) | Domain::Vec3 | Domain::Entity => Values::NONE,
        Domain::Any => {
            // Each verdict lists the assumption that these are of the type that the tree uses them as.
            let from_outside = match usage.used_as {
                _ if usage.source == Source::Tree && !usage.is_written_by_leaves => Values::NONE,
                Type::Truth | Type::Number => Values { types: NUMBER, numbers: Interval::ALL },
                Type::Text => Values::TEXTS,
                Type::Unused | Type::Mixed => Values::ALL,
            };
            let values = from_outside.join(Values::only(&program.load(&program.initial, Key::new(index))));
            let may_parse = values.has(NUMBER) || entry.first_type.is_some_and(|first_type| first_type.parses());
            if values.has(TEXT) && may_parse { Values::ALL } else { values }
        }
    }
}

fn combine(operator: Binary, left: Values, right: Values) -> Values {
    let both = left.numbers.join(right.numbers);
    let apply =
        |has_fractions, operation: fn(f64, f64) -> f64| left.numbers.apply(right.numbers, has_fractions, operation);
    let real = |numbers| Values { types: REAL, numbers };
    let integer = |numbers| Values { types: INT, numbers };
    match operator {
        Binary::Then => right,
        Binary::Join => Values::TEXTS,
        Binary::Add => {
            let sum = real(apply(both.has_fractions, |a, b| a + b));
            if left.has(TEXT) && right.has(TEXT) { sum.join(Values::TEXTS) } else { sum }
        }
        Binary::Subtract => real(apply(both.has_fractions, |a, b| a - b)),
        Binary::Multiply => real(apply(both.has_fractions, |a, b| a * b)),
        Binary::Divide if right.numbers.has_zero() => real(Interval::ALL),
        Binary::Divide => real(apply(true, |a, b| a / b)),
        Binary::BitAnd | Binary::BitOr | Binary::BitXor => real(both.with_as_many_bits()),
        Binary::Quotient | Binary::Remainder => integer(both.with_as_many_bits()),
        Binary::Covering if left.has(TEXT) || right.numbers.has_zero() => integer(Interval::ALL),
        Binary::Covering => integer(apply(false, |time, tick| covering(time, tick) as f64)),
        _ => Values::TRUTHS,
    }
}
