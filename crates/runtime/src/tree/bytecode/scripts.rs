//! Compiles scripts on declared entries to typed code.
//!
//! An expression is *typed* if it is a number or a truth, and can have neither a fault nor an effect. Its parts may then
//! be evaluated in any order, or not at all.

use super::{Address, Branch, CALLER, Compiler, Jump, NO_CODE, Op, Operand, Patch, Sequel, TEMPORARIES};
use crate::tree::kind::Reads;
use crate::tree::{Action, Binary, Domain, EPSILON, Expr, ExprId, Field, Hook, Key, Status, Unary};

/// Every whole number up to this is a double.
const MOST_EXACT: u64 = 1 << 53;

/// The first number below `end` that passes `test`, or else `end`. All those after one that passes must pass.
fn first_that(end: u32, test: &dyn Fn(u32) -> bool) -> u32 {
    let mut range = 0..end;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if test(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}

/// The operator that gives the same with its operands swapped.
fn mirrored(operator: Binary) -> Binary {
    match operator {
        Binary::Less => Binary::Greater,
        Binary::AtMost => Binary::AtLeast,
        Binary::Greater => Binary::Less,
        Binary::AtLeast => Binary::AtMost,
        symmetric => symmetric,
    }
}

impl Compiler<'_> {
    fn expr(&self, expr: ExprId) -> Expr {
        self.program.plan.exprs[expr as usize]
    }

    fn domain(&self, key: Key) -> &Domain {
        &self.program.plan.entries[key.index()].domain
    }

    pub(super) fn type_expressions(&mut self) {
        // How many temporaries each expression needs.
        let mut needs = alloc::vec::Vec::<usize>::new();
        for (id, &expr) in (0..).zip(&self.program.plan.exprs) {
            let has_typed_operands = expr.operands().all(|operand| self.is_typed[operand as usize]);
            let is_typed = match expr {
                _ if self.operand(id).is_some() => true,
                Expr::IsSet(key) => self.domain(key).is_opaque(),
                Expr::Unary(Unary::Not | Unary::Negate, _) | Expr::Choice(..) => has_typed_operands,
                Expr::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, ..)
                | Expr::Binary(Binary::And | Binary::Or, ..) => has_typed_operands,
                Expr::Binary(Binary::Identical | Binary::NotIdentical, left, right) => {
                    self.opaque_pair(left, right).or(self.opaque_pair(right, left)).is_some()
                }
                Expr::Binary(operator, left, right) if operator.compares() => {
                    has_typed_operands || self.symbol_test(operator, left, right).is_some()
                }
                _ => false,
            };
            let mut need = expr.operands().map(|operand| needs[operand as usize]).max().unwrap_or(0);
            if let Expr::Binary(operator, left, right) = expr
                && !matches!(operator, Binary::And | Binary::Or)
                && self.operand(right).is_none()
            {
                need = need.max(needs[left as usize] + 1);
            }
            needs.push(need);
            self.is_typed.push(is_typed && need <= TEMPORARIES);
        }
    }

    /// Gives code to the conditions, hooks and effects of the nodes that the interpreter ticks, and to leaves' contracts.
    pub(super) fn compile_interpreted_scripts(&mut self) {
        let [succeeds, fails] = [Status::Success, Status::Failure].map(Self::returning);
        for (index, node) in self.program.plan.nodes.iter().enumerate() {
            let (preconditions, hooks) = node.hooks.split_at(Hook::While as usize + 1);
            let [succeeds_if, succeeds_only_if, fails_if, ensures, on_success, on_failure] = node.contract.exprs();
            let argument = match node.kind.traits().reads {
                Reads::Truth(place) if !self.code.is_flattened[index] => node.args.get(usize::from(place)).copied(),
                _ => None,
            };
            let conditions = [succeeds_if, succeeds_only_if, fails_if, ensures, argument];
            let of_steps = |action: Action| {
                node.steps
                    .iter()
                    .filter(move |step| step.action == action)
                    .map(|step| &node.args[step.operand as usize])
            };
            for &condition in preconditions.iter().chain(&conditions).flatten().chain(of_steps(Action::Test)) {
                let at = condition as usize;
                if self.is_typed[at] && self.code.conditions[at] == NO_CODE && !self.is_full() {
                    let branch = Branch { yes: Jump::to(succeeds), no: Jump::to(fails) };
                    self.code.conditions[at] = self.condition(condition, branch, 0);
                }
            }
            for &script in hooks.iter().chain(&[on_success, on_failure]).flatten().chain(of_steps(Action::Run)) {
                if self.code.scripts[script as usize] == NO_CODE {
                    let sequel = Sequel { next: succeeds, node: CALLER, on_fault: fails };
                    self.code.scripts[script as usize] = self.script(script, sequel);
                }
            }
        }
    }

    /// A literal or an entry that is a number.
    fn operand(&self, expr: ExprId) -> Option<Operand> {
        match self.expr(expr) {
            Expr::Bool(truth) => Some(Operand::Constant(truth.into())),
            Expr::Int(number) if number.unsigned_abs() <= MOST_EXACT => Some(Operand::Constant(number as f64)),
            Expr::Real(number) if number.is_finite() => Some(Operand::Constant(number)),
            Expr::Unary(Unary::Negate, inner) => match self.operand(inner)? {
                Operand::Constant(number) => Some(Operand::Constant(-number)),
                _ => None,
            },
            Expr::Entry(key) => {
                let cell = &self.program.cells[key.index()];
                match self.domain(key) {
                    Domain::Real(..) => Some(Operand::Real(cell.data.start as u32)),
                    _ => self.whole_range(key).map(|(min, _)| Operand::Code { field: cell.code, min }),
                }
            }
            _ => None,
        }
    }

    /// The ends of a bool, or of a whole number that is stored by its code.
    fn whole_range(&self, key: Key) -> Option<(f64, f64)> {
        match *self.domain(key) {
            Domain::Bool => Some((0.0, 1.0)),
            ref domain @ Domain::Int(min, max) if domain.count().is_some() => {
                (min.unsigned_abs().max(max.unsigned_abs()) <= MOST_EXACT).then_some((min as f64, max as f64))
            }
            _ => None,
        }
    }

    /// The entry and the code of a member of its list, if the one is tested for being the other.
    fn symbol_test(&self, operator: Binary, left: ExprId, right: ExprId) -> Option<(Key, u32)> {
        let ((Expr::Entry(key), Expr::Text(_), member) | (Expr::Text(_), Expr::Entry(key), member)) =
            (self.expr(left), self.expr(right), if matches!(self.expr(left), Expr::Text(_)) { left } else { right })
        else {
            return None;
        };
        let code = self.symbol_code(key, member)?;
        matches!(operator, Binary::Equal | Binary::Unequal | Binary::Same).then_some((key, code))
    }

    fn symbol_code(&self, key: Key, member: ExprId) -> Option<u32> {
        let (Domain::Symbols(_), Expr::Text(_)) = (self.domain(key), self.expr(member)) else { return None };
        self.program.code_of(key, &self.program.literal(member)?).ok()
    }

    /// An opaque entry, and another of its type or else "unset".
    fn opaque_pair(&self, left: ExprId, right: ExprId) -> Option<(Key, Option<Key>)> {
        match (self.expr(left), self.expr(right)) {
            (Expr::Entry(key), _) if !self.domain(key).is_opaque() => None,
            (Expr::Entry(key), Expr::Bool(false)) => Some((key, None)),
            (Expr::Entry(key), Expr::Entry(other)) if self.domain(key) == self.domain(other) => {
                Some((key, Some(other)))
            }
            _ => None,
        }
    }

    /// The condition of a `ScriptCondition`.
    pub(super) fn condition_of(&mut self, node: usize, condition: ExprId, branch: Branch) -> Address {
        if self.is_typed[condition as usize] && !self.is_full() {
            return self.condition(condition, branch, 0);
        }
        self.emit(Op::Test { node: node as u32, condition, branch })
    }

    /// A typed expression as a condition. The temporaries from `free` on are not in use.
    fn condition(&mut self, expr: ExprId, branch: Branch, free: u8) -> Address {
        match self.expr(expr) {
            Expr::Unary(Unary::Not, operand) => self.condition(operand, branch.negated(), free),
            Expr::Binary(Binary::And, left, right) => {
                let yes = Jump::to(self.condition(right, branch, free));
                self.condition(left, Branch { yes, ..branch }, free)
            }
            Expr::Binary(Binary::Or, left, right) => {
                let no = Jump::to(self.condition(right, branch, free));
                self.condition(left, Branch { no, ..branch }, free)
            }
            Expr::Choice(test, then, otherwise) => {
                let [yes, no] = [then, otherwise].map(|side| Jump::to(self.condition(side, branch, free)));
                self.condition(test, Branch { yes, no }, free)
            }
            Expr::IsSet(key) => self.is_unset(key, branch.negated()),
            Expr::Binary(operator @ (Binary::Identical | Binary::NotIdentical), left, right) => {
                let branch = if operator == Binary::Identical { branch } else { branch.negated() };
                match self.opaque_pair(left, right).or(self.opaque_pair(right, left)) {
                    Some((left, Some(right))) => self.emit(Op::TestIdentical { left, right, branch }),
                    Some((key, None)) => self.is_unset(key, branch),
                    None => unreachable!("it is typed"),
                }
            }
            Expr::Binary(Binary::Unequal, left, right) => {
                self.comparison(Binary::Equal, left, right, branch.negated(), free)
            }
            Expr::Binary(operator, left, right) if operator.compares() => {
                self.comparison(operator, left, right, branch, free)
            }
            _ => self.compare_with(Binary::Same, expr, 0.0, branch.negated(), free),
        }
    }

    fn is_unset(&mut self, key: Key, branch: Branch) -> Address {
        let cell = &self.program.cells[key.index()];
        self.test_code(cell.code, cell.unset_code(), cell.unset_code(), branch)
    }

    /// Whether a field is from `low` to `high`.
    fn test_code(&mut self, field: Field, low: u32, high: u32, branch: Branch) -> Address {
        let span = field.in_place(high - low);
        self.emit(Op::TestBits {
            word: field.word(),
            mask: field.in_place(u32::MAX),
            low: field.in_place(low),
            span,
            branch,
        })
    }

    /// `operator` is not `Unequal`.
    fn comparison(&mut self, operator: Binary, left: ExprId, right: ExprId, branch: Branch, free: u8) -> Address {
        if let Some((key, code)) = self.symbol_test(operator, left, right) {
            return self.test_code(self.program.cells[key.index()].code, code, code, branch);
        }
        match (self.operand(left), self.operand(right)) {
            (_, Some(Operand::Constant(bound))) => self.compare_with(operator, left, bound, branch, free),
            (Some(Operand::Constant(bound)), _) => self.compare_with(mirrored(operator), right, bound, branch, free),
            _ => self.with_operands(left, right, free, &|right| Op::Compare { operator, right, branch }),
        }
    }

    /// Compares a number with a constant. An entry is tested where it is stored.
    fn compare_with(&mut self, operator: Binary, subject: ExprId, bound: f64, branch: Branch, free: u8) -> Address {
        match self.operand(subject) {
            Some(Operand::Constant(number)) => {
                self.jumping(if super::run::compare(operator, number, bound) { branch.yes } else { branch.no })
            }
            Some(Operand::Code { field, min }) => {
                let slack = if operator == Binary::Equal { EPSILON } else { 0.0 };
                // The last code of a field is never a value, so it can stand for "past the end".
                let codes = field.most();
                let reaches = first_that(codes, &|code| min + f64::from(code) - bound >= -slack);
                let passes = first_that(codes, &|code| min + f64::from(code) - bound > slack);
                let passing = match operator {
                    Binary::Less => 0..reaches,
                    Binary::AtMost => 0..passes,
                    Binary::Greater => passes..codes,
                    Binary::AtLeast => reaches..codes,
                    _ => reaches..passes,
                };
                if passing.is_empty() {
                    return self.jumping(branch.no);
                }
                self.test_code(field, passing.start, passing.end - 1, branch)
            }
            Some(Operand::Real(word)) if !matches!(operator, Binary::Equal | Binary::Same) => {
                let (highest, branch) = match operator {
                    Binary::Less => (bound.next_down(), branch),
                    Binary::AtMost => (bound, branch),
                    Binary::Greater => (bound, branch.negated()),
                    _ => (bound.next_down(), branch.negated()),
                };
                // A declared float is never NaN. In the order of their bits come 0 to infinity, and then -0 to -infinity.
                let (low, high) = if highest < 0.0 { (highest, f64::NEG_INFINITY) } else { (-0.0, highest + 0.0) };
                let span = high.to_bits().wrapping_sub(low.to_bits());
                self.emit(Op::TestBits { word, mask: u64::MAX, low: low.to_bits(), span, branch })
            }
            _ => {
                let compare = self.emit(Op::Compare { operator, right: Operand::Constant(bound), branch });
                self.number(subject, compare, free)
            }
        }
    }

    /// Code that has `left` in the register, and then does the op that `op` makes of `right`.
    fn with_operands(&mut self, left: ExprId, right: ExprId, free: u8, op: &dyn Fn(Operand) -> Op) -> Address {
        if let Some(right) = self.operand(right) {
            let last = self.emit(op(right));
            return self.number(left, last, free);
        }
        let last = self.emit(op(Operand::Temporary(free)));
        let left = self.number(left, last, free + 1);
        let keep = self.emit(Op::Keep(free, left));
        self.number(right, keep, free)
    }

    /// Code that puts a typed expression in the register.
    fn number(&mut self, expr: ExprId, next: Address, free: u8) -> Address {
        if let Some(operand) = self.operand(expr) {
            return self.emit(Op::Load(operand, next));
        }
        match self.expr(expr) {
            Expr::Unary(Unary::Negate, operand) => {
                let negate = self.emit(Op::Multiply(Operand::Constant(-1.0), next));
                self.number(operand, negate, free)
            }
            Expr::Binary(
                operator @ (Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide),
                left,
                right,
            ) => {
                // As in `x += a * b`, which then needs no temporary.
                let is_swapped =
                    operator != Binary::Divide && self.operand(left).is_some() && self.operand(right).is_none();
                let op = match operator {
                    Binary::Add => Op::Add,
                    Binary::Multiply => Op::Multiply,
                    Binary::Subtract if is_swapped => Op::SubtractFrom,
                    Binary::Subtract => Op::Subtract,
                    _ => Op::Divide,
                };
                let (first, second) = if is_swapped { (right, left) } else { (left, right) };
                self.with_operands(first, second, free, &|operand| op(operand, next))
            }
            Expr::Choice(test, then, otherwise) => {
                let [yes, no] = [then, otherwise].map(|side| Jump::to(self.number(side, next, free)));
                self.condition(test, Branch { yes, no }, free)
            }
            _ => {
                let [yes, no] = [1.0, 0.0].map(|truth| Jump::to(self.emit(Op::Load(Operand::Constant(truth), next))));
                self.condition(expr, Branch { yes, no }, free)
            }
        }
    }

    /// A script whose value is not needed.
    pub(super) fn script(&mut self, statement: ExprId, sequel: Sequel) -> Address {
        let typed = match self.expr(statement) {
            _ if self.is_full() => None,
            _ if self.is_typed[statement as usize] => Some(sequel.next),
            Expr::Binary(Binary::Then, first, rest) => {
                let next = self.script(rest, sequel);
                Some(self.script(first, Sequel { next, ..sequel }))
            }
            // A declared entry always exists, so `=` is `:=`.
            Expr::Create(key, value) | Expr::Assign(key, value) => self.assignment(key, value, sequel),
            _ => None,
        };
        typed.unwrap_or_else(|| self.emit(Op::Evaluate { statement, sequel }))
    }

    /// `None` unless the entry is declared, no node waits for it, and the value is plainly of its type.
    fn assignment(&mut self, key: Key, value: ExprId, sequel: Sequel) -> Option<Address> {
        let cell = &self.program.cells[key.index()];
        let word = cell.data.start as u32;
        if !cell.watchers.is_empty() {
            return None;
        }
        if let Some(patch) = self.constant_assignment(key, value) {
            return Some(self.patching(&[patch], sequel.next));
        }
        let store = match (self.domain(key), self.expr(value)) {
            (_, Expr::Choice(test, then, otherwise)) if self.is_typed[test as usize] => {
                let yes = Jump::to(self.assignment(key, then, sequel)?);
                let no = Jump::to(self.assignment(key, otherwise, sequel)?);
                return Some(self.condition(test, Branch { yes, no }, 0));
            }
            (domain @ (Domain::Vec3 | Domain::Entity), Expr::Entry(from)) if self.domain(from) == domain => {
                let from = &self.program.cells[from.index()];
                let from_word = from.data.start as u32;
                let copy =
                    Op::Copy { from_word, from_code: from.code, to_word: word, to_code: cell.code, next: sequel.next };
                return Some(self.emit(copy));
            }
            // As in the last branch of a clamp. The entry has a value that it can hold.
            (Domain::Real(..), Expr::Entry(from)) if from == key => return Some(sequel.next),
            _ if !self.is_typed[value as usize] => return None,
            (&Domain::Real(min, max), Expr::Binary(operator @ (Binary::Add | Binary::Subtract), left, right))
                if self.expr(left) == Expr::Entry(key) && self.multiple(right).is_some() =>
            {
                let (source, factor) = self.multiple(right)?;
                let sign = if operator == Binary::Add { 1.0 } else { -1.0 };
                let accumulate =
                    |factor: f64| Op::Accumulate { key, word, source, factor: sign * factor, min, max, sequel };
                return Some(match factor {
                    Some(factor) => self.for_each_constant(factor, &accumulate),
                    None => self.emit(accumulate(1.0)),
                });
            }
            (&Domain::Real(min, max), _) => Op::StoreReal { key, word, min, max, sequel },
            _ => {
                let (min, max) = self.whole_range(key)?;
                Op::StoreCode { key, field: cell.code, min, max, sequel }
            }
        };
        let store = self.emit(store);
        Some(self.number(value, store, 0))
    }

    /// The word of a float entry, and the factor if it has one, if an expression is a constant multiple of that entry.
    fn multiple(&self, expr: ExprId) -> Option<(u32, Option<ExprId>)> {
        let (entry, factor) = match self.expr(expr) {
            Expr::Binary(Binary::Multiply, left, right) if self.is_constant(right) => (left, Some(right)),
            Expr::Binary(Binary::Multiply, left, right) if self.is_constant(left) => (right, Some(left)),
            _ => (expr, None),
        };
        if let Some(Operand::Real(word)) = self.operand(entry) { Some((word, factor)) } else { None }
    }

    /// Whether a typed expression is a constant, or a choice among constants.
    fn is_constant(&self, expr: ExprId) -> bool {
        match self.expr(expr) {
            Expr::Choice(_, then, otherwise) => self.is_constant(then) && self.is_constant(otherwise),
            _ => matches!(self.operand(expr), Some(Operand::Constant(_))),
        }
    }

    /// Code that makes such a choice, and does the op that `op` makes of the constant.
    fn for_each_constant(&mut self, expr: ExprId, op: &dyn Fn(f64) -> Op) -> Address {
        match (self.expr(expr), self.operand(expr)) {
            (_, Some(Operand::Constant(number))) => self.emit(op(number)),
            (Expr::Choice(test, then, otherwise), _) => {
                let [yes, no] = [then, otherwise].map(|side| Jump::to(self.for_each_constant(side, op)));
                self.condition(test, Branch { yes, no }, 0)
            }
            _ => unreachable!("it is constant"),
        }
    }

    /// The patch that stores a literal, if that fits the entry.
    fn constant_assignment(&self, key: Key, value: ExprId) -> Option<Patch> {
        let cell = &self.program.cells[key.index()];
        let code = match (self.domain(key), self.operand(value)) {
            (&Domain::Real(min, max), Some(Operand::Constant(number))) if (min..=max).contains(&number) => {
                return Some(Patch { word: cell.data.start as u32, halts: 0, mask: u64::MAX, bits: number.to_bits() });
            }
            (_, Some(Operand::Constant(number))) if self.whole_range(key).is_some() => {
                self.program.code_of(key, &number.into()).ok()?
            }
            _ => self.symbol_code(key, value)?,
        };
        Some(Patch {
            word: cell.code.word(),
            halts: 0,
            mask: cell.code.in_place(u32::MAX),
            bits: cell.code.in_place(code),
        })
    }
}
