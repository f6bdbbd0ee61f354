//! Compiles expressions: to a value in a register, or to a conditional jump.
//!
//! Each node has a register of its own, so a value found before a choice point is still there after
//! backtracking to it. A large node that is shared, or that no choice affects, is a memoised subroutine.

use std::collections::BTreeMap;
use std::rc::Rc;

use foreknow_ir::{Expr, ExprId, Exprs, Op, Slot};
use foreknow_runtime::successor_code::{Address, Instruction, Register};
use foreknow_source::deeper;
use rustc_hash::FxHashSet;

use super::dispatch::{Switch, gather, switch};
use super::{Compiler, Fact};

/// A node of fewer operators than this costs less to repeat than to call.
const SMALL: u8 = 6;

/// What the compiler knows of one expression.
#[derive(Clone, Copy, Default)]
pub(super) struct ExprInfo {
    /// The number of operators under it, as a tree, up to 255.
    size: u8,
    users: u8,
    times_inlined: u8,
    /// Whether its register holds its value at this point of the code.
    computed: bool,
    register: Option<Register>,
    /// Its label and the register that dates its result.
    subroutine: Option<(Address, Register)>,
}

impl ExprInfo {
    /// Counts the users of each node under `roots`.
    pub(super) fn count_users(exprs: &Exprs, roots: impl Iterator<Item = ExprId>) -> Vec<Self> {
        let mut nodes = Vec::new();
        Self::measure(&mut nodes, exprs);
        for root in roots {
            nodes[root.index()].users = nodes[root.index()].users.saturating_add(1);
        }
        // Operands come before their users, so one pass down finds all that is in use.
        for id in (0..nodes.len() as u32).rev().map(ExprId) {
            if nodes[id.index()].users == 0 {
                continue;
            }
            for operand in exprs[id].operands() {
                nodes[operand.index()].users = nodes[operand.index()].users.saturating_add(1);
            }
        }
        nodes
    }

    /// Adds the nodes made since the last call.
    fn measure(nodes: &mut Vec<Self>, exprs: &Exprs) {
        for id in (nodes.len() as u32..exprs.node_count() as u32).map(ExprId) {
            let operands = exprs[id].operands();
            let own = match exprs[id] {
                Expr::Not(_) => 0,
                _ => operands.len().div_ceil(2).min(255) as u8,
            };
            let size = operands.iter().fold(own, |size, operand| size.saturating_add(nodes[operand.index()].size));
            nodes.push(Self { size, ..Self::default() });
        }
    }
}

impl Compiler<'_> {
    fn node(&mut self, id: ExprId) -> &mut ExprInfo {
        if id.index() >= self.nodes.len() {
            ExprInfo::measure(&mut self.nodes, &self.exprs);
        }
        &mut self.nodes[id.index()]
    }

    fn register_of(&mut self, id: ExprId) -> Register {
        let register = self.node(id).register.unwrap_or_else(|| self.out.register());
        *self.node(id).register.insert(register)
    }

    /// Takes back all but the first `kept` facts.
    pub(super) fn forget(&mut self, kept: usize) {
        for fact in self.facts.drain(kept..) {
            match fact {
                Fact::Computed(id) => self.nodes[id.index()].computed = false,
                Fact::Bound(slot) => self.bound[slot.index()] = false,
            }
        }
    }

    /// Whether `id` is a subroutine: it is large, and would otherwise be compiled or run more than once.
    fn is_called(&mut self, id: ExprId) -> bool {
        let repeated = self.after_choice && !self.in_subroutine && !self.exprs.reads_step(id);
        let negation = matches!(self.exprs[id], Expr::Not(_));
        let node = self.node(id);
        node.size >= SMALL
            && !negation
            && (node.users > 1 || node.times_inlined > 1 || node.subroutine.is_some() || repeated)
    }

    /// The register that holds the value of `id` after the code that this adds.
    pub(super) fn value(&mut self, id: ExprId) -> Register {
        match self.exprs[id] {
            Expr::Constant(value) => return self.out.constant(value),
            Expr::Read(slot) => {
                self.need(slot);
                return slot.0;
            }
            _ => {}
        }
        let register = self.register_of(id);
        if !self.node(id).computed {
            if self.is_called(id) {
                self.call(id)
            } else {
                deeper(|| self.compute(id, register))
            }
            self.node(id).computed = true;
            self.facts.push(Fact::Computed(id));
        }
        register
    }

    /// A subroutine makes no choices, so all that it may read is bound first.
    fn call(&mut self, id: ExprId) {
        if !self.in_subroutine {
            for &slot in self.support(id).iter() {
                self.need(slot);
            }
        }
        let (target, stamp) = self.node(id).subroutine.unwrap_or_else(|| {
            self.uncompiled.push(id);
            (self.out.label(), self.out.register())
        });
        self.node(id).subroutine = Some((target, stamp));
        self.out.push(Instruction::Call { stamp, whole_state: !self.exprs.reads_step(id), target });
    }

    /// Compiles the subroutines that have been called, and those that they call.
    pub(super) fn subroutines(&mut self) {
        self.in_subroutine = true;
        while let Some(id) = self.uncompiled.pop() {
            let register = self.register_of(id);
            let Some((label, _)) = self.node(id).subroutine else { continue };
            self.out.place(label);
            self.compute(id, register);
            self.out.push(Instruction::Return);
            self.forget(0);
        }
    }

    fn note_inlined(&mut self, id: ExprId) {
        self.node(id).times_inlined = self.node(id).times_inlined.saturating_add(1);
    }

    fn compute(&mut self, id: ExprId, to: Register) {
        self.note_inlined(id);
        let instruction = match self.exprs[id].clone() {
            Expr::Binary(op, [a, b]) => match (op, self.value(a), self.value(b)) {
                (Op::Add, a, b) => Instruction::Add { to, a, b },
                (op, a, b) => Instruction::Apply { op, to, a, b },
            },
            Expr::Wrap { operand, width, signed } => Instruction::Wrap { to, from: self.value(operand), width, signed },
            Expr::Not(operand) => Instruction::Within { to, from: self.value(operand), low: 0, span: 0 },
            Expr::Among(subject, values) if values.ranges().len() == 1 => {
                let (low, high) = values.ranges()[0];
                Instruction::Within { to, from: self.value(subject), low, span: high.abs_diff(low) }
            }
            Expr::Case(parts) => {
                return self.case(&parts, &mut |compiler, value| {
                    compiler.value_into(value, to);
                    true
                });
            }
            _ => {
                // A condition becomes 1 or 0 by jumps.
                let unmet = self.out.label();
                let end = self.out.label();
                self.prepare(id);
                let kept = self.facts.len();
                self.test(id, false, unmet);
                self.value_into(ExprId::TRUE, to);
                self.out.push(Instruction::Jump(end));
                self.out.place(unmet);
                self.value_into(ExprId::FALSE, to);
                self.out.place(end);
                return self.forget(kept);
            }
        };
        self.out.push(instruction);
    }

    fn value_into(&mut self, id: ExprId, to: Register) {
        if self.exprs[id].operands().is_empty() || self.node(id).computed || self.is_called(id) {
            let from = self.value(id);
            self.out.push(Instruction::Move { to, from });
        } else {
            deeper(|| self.compute(id, to));
        }
    }

    /// Works out what a test of `id` starts with, so that it is known on both sides of the test's jumps.
    pub(super) fn prepare(&mut self, mut id: ExprId) {
        for _ in 0..8 {
            match self.exprs[id] {
                Expr::Not(first) => id = first,
                Expr::And(ref operands) | Expr::Or(ref operands) => id = operands[0],
                Expr::Among(subject, _) if matches!(self.exprs[subject], Expr::Read(_)) => id = subject,
                Expr::Read(slot) => return self.need(slot),
                _ => return,
            }
        }
    }

    /// Jumps to `target` if `id` is `sense`. The facts afterwards are those of the path that does not jump.
    pub(super) fn branch(&mut self, id: ExprId, sense: bool, target: Address) {
        if self.node(id).computed || self.is_called(id) {
            self.branch_on_value(id, sense, target);
        } else {
            self.note_inlined(id);
            deeper(|| self.test(id, sense, target));
        }
    }

    fn branch_on_value(&mut self, id: ExprId, sense: bool, target: Address) {
        let a = self.value(id);
        self.out.push(Instruction::IfWithin { sense: !sense, a, low: 0, span: 0, target });
    }

    fn test(&mut self, id: ExprId, sense: bool, target: Address) {
        match self.exprs[id].clone() {
            Expr::Constant(value) if (value != 0) == sense => self.out.push(Instruction::Jump(target)),
            Expr::Constant(_) => {}
            Expr::Not(operand) => self.branch(operand, !sense, target),
            Expr::And(operands) => self.junction(&operands, false, sense, target),
            Expr::Or(operands) => self.junction(&operands, true, sense, target),
            Expr::Among(subject, values) => {
                let a = self.value(subject);
                self.out.if_among(sense, a, &values, target);
            }
            Expr::Binary(op @ (Op::Equal | Op::Less), [a, b]) => {
                let a = self.value(a);
                let b = self.value(b);
                self.out.push(match op {
                    Op::Equal => Instruction::IfEqual { sense, a, b, target },
                    _ => Instruction::IfLess { sense, a, b, target },
                });
            }
            Expr::Case(parts) => self.case(&parts, &mut |compiler, value| {
                compiler.branch(value, sense, target);
                true
            }),
            _ => self.branch_on_value(id, sense, target),
        }
    }

    /// Jumps on a conjunction or, with `or`, a disjunction, and skips the operands after one that decides it.
    fn junction(&mut self, operands: &[ExprId], or: bool, sense: bool, target: Address) {
        let gathered = gather(&mut self.exprs, operands, or, &|_, _| true);
        let operands = gathered.as_deref().unwrap_or(operands);
        if sense == or {
            for &operand in operands {
                self.branch(operand, sense, target);
            }
            return;
        }
        let Some((&last, earlier)) = operands.split_last() else { return };
        let decided = self.out.label();
        let kept = self.facts.len();
        for &operand in earlier {
            self.branch(operand, or, decided);
        }
        self.branch(last, sense, target);
        self.out.place(decided);
        self.forget(kept);
    }

    /// Compiles a `case`, with `arm` for each of its values. `arm` says whether its code can be got through.
    pub(super) fn case(&mut self, parts: &[ExprId], arm: &mut dyn FnMut(&mut Self, ExprId) -> bool) {
        if let Some(Switch { subject, arms, otherwise }) = switch(&mut self.exprs, parts) {
            let subject = self.value(subject);
            // Arms with the same value share their code.
            let mut labels = BTreeMap::new();
            for value in arms.iter().map(|&(_, value)| value).chain([otherwise]) {
                labels.entry(value).or_insert_with(|| self.out.label());
            }
            self.out.switch(subject, arms.iter().map(|(values, value)| (values, labels[value])), labels[&otherwise]);
            let mut join = self.open_join();
            for (value, label) in labels {
                self.out.place(label);
                self.arm(&mut join, |compiler| arm(compiler, value));
            }
            return self.close_join(join);
        }
        let (branches, otherwise) = Exprs::branches(parts);
        let mut join = self.open_join();
        for (guard, value) in branches {
            self.prepare(guard);
            let next = self.out.label();
            let kept = self.facts.len();
            self.branch(guard, false, next);
            self.arm(&mut join, |compiler| arm(compiler, value));
            self.out.place(next);
            self.forget(kept);
        }
        self.arm(&mut join, |compiler| arm(compiler, otherwise));
        self.close_join(join);
    }

    /// The inputs and next values that `id` reads.
    pub(super) fn support(&mut self, id: ExprId) -> Rc<[Slot]> {
        let root = if self.exprs.reads_step(id) { id } else { ExprId::TRUE };
        if let Some(known) = self.supports.get(&root) {
            return known.clone();
        }
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        let mut slots = Vec::new();
        while let Some(id) = pending.pop() {
            self.effort -= 4;
            if let Expr::Read(slot) = self.exprs[id] {
                slots.push(slot);
            }
            for &operand in self.exprs[id].operands() {
                if self.exprs.reads_step(operand) && seen.insert(operand) {
                    pending.push(operand);
                }
            }
        }
        slots.sort_unstable();
        self.supports.entry(root).or_insert(slots.into()).clone()
    }
}
