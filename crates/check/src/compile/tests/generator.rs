//! Random systems in the IR, with the shapes that the compiler treats in ways of their own.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

/// What an expression may read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    State,
    Step,
}

pub(super) struct Generator {
    rng: Pcg64,
    system: System,
    /// Conditions that were made before. Using one again makes it a subroutine.
    made: Vec<ExprId>,
}

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        let system = system_of(&[
            ("a", &[(0, 1)]),
            ("b", &[(0, 1)]),
            ("n", &[(-2, 9)]),
            ("sparse", &[(0, 0), (3, 3), (1000, 1000), (5000, 5000)]),
            ("?i", &[(0, 1)]),
            ("?j", &[(1, 2), (5, 5)]),
        ]);
        Self { rng: Pcg64::seed_from_u64(seed), system, made: Vec::new() }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.rng).unwrap()
    }

    fn slot(&mut self, scope: Scope) -> Slot {
        let id = VarId(self.pick(&[0, 1, 2, 2, 2, 3]));
        match self.rng.random_range(0..5) {
            0 if scope == Scope::Step => VarId(self.pick(&[4, 5])).now(),
            1 | 2 if scope == Scope::Step => id.next(),
            _ => id.now(),
        }
    }

    fn read(&mut self, scope: Scope) -> ExprId {
        let slot = self.slot(scope);
        self.system.exprs.read(slot)
    }

    /// That `subject` has one of some values that it can have.
    fn membership(&mut self, subject: ExprId) -> ExprId {
        let possible = Vec::from_iter(self.system.exprs.possible(subject).iter().take(20));
        let mut ranges = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            let low = self.pick(&possible);
            ranges.push((low, low.saturating_add(self.pick(&[0, 0, 0, 2]))));
        }
        self.system.exprs.among(subject, &Values::from_ranges(ranges))
    }

    fn number(&mut self, scope: Scope, depth: u32) -> ExprId {
        match self.rng.random_range(0..if depth == 0 { 3 } else { 8 }) {
            0 => self.system.exprs.constant(self.rng.random_range(-1..4)),
            1 | 2 => self.read(scope),
            3 => {
                let operand = self.number(scope, depth - 1);
                self.system.exprs.wrap(operand, self.rng.random_range(1..4), self.rng.random())
            }
            4 => self.case(scope, depth - 1, &|this| this.number(scope, depth - 1)),
            _ => {
                let op =
                    self.pick(&[Op::Add, Op::Add, Op::Subtract, Op::Subtract, Op::Multiply, Op::Remainder, Op::BitXor]);
                let [a, b] = [(); 2].map(|()| self.number(scope, depth - 1));
                self.system.exprs.binary(op, a, b)
            }
        }
    }

    /// A guard that mostly tests `subject`, so that a list of them can become a jump table.
    fn guard(&mut self, subject: ExprId, scope: Scope, depth: u32) -> ExprId {
        let key = self.membership(subject);
        match self.rng.random_range(0..8) {
            0 => self.condition(scope, depth),
            1 | 2 => {
                let rest = self.condition(scope, 0);
                self.system.exprs.and(&[rest, key])
            }
            _ => key,
        }
    }

    fn case(&mut self, scope: Scope, depth: u32, value: &dyn Fn(&mut Self) -> ExprId) -> ExprId {
        let subject = self.read(scope);
        let count = self.pick(&[1, 2, 6]);
        let branches = Vec::from_iter((0..count).map(|_| (self.guard(subject, scope, depth), value(self))));
        let otherwise = value(self);
        self.system.exprs.case(&branches, otherwise)
    }

    /// A long list of guarded commands, or of implications.
    fn guarded(&mut self, scope: Scope, body: &dyn Fn(&mut Self) -> ExprId) -> ExprId {
        let subject = self.read(scope);
        let pairs = Vec::from_iter((0..10).map(|_| [self.guard(subject, scope, 0), body(self)]));
        let exprs = &mut self.system.exprs;
        if self.rng.random() {
            let commands = Vec::from_iter(pairs.iter().map(|pair| exprs.and(pair)));
            exprs.or(&commands)
        } else {
            let implications = Vec::from_iter(pairs.iter().map(|&[guard, body]| exprs.implies(guard, body)));
            exprs.and(&implications)
        }
    }

    fn condition(&mut self, scope: Scope, depth: u32) -> ExprId {
        let operands = |this: &mut Self| [(); 2].map(|()| this.condition(scope, depth - 1));
        let condition = match self.rng.random_range(0..if depth == 0 { 4 } else { 12 }) {
            0 | 1 => {
                let subject = self.number(scope, depth);
                self.membership(subject)
            }
            2 | 3 => {
                let op = self.pick(&[Op::Equal, Op::Less]);
                let [a, b] = [depth, 0].map(|depth| self.number(scope, depth));
                self.system.exprs.binary(op, a, b)
            }
            4 => {
                let operands = operands(self);
                self.system.exprs.and(&operands)
            }
            5 | 6 => {
                let operands = operands(self);
                self.system.exprs.or(&operands)
            }
            7 => {
                let [a, b] = operands(self);
                self.system.exprs.equal(a, b)
            }
            8 => self.case(scope, depth - 1, &|this| this.condition(scope, depth - 1)),
            9 => self.guarded(scope, &|this| this.condition(scope, 0)),
            _ => {
                let mut usable = self.made.clone();
                usable.retain(|&id| scope == Scope::Step || !self.system.exprs.reads_step(id));
                usable.choose(&mut self.rng).copied().unwrap_or(ExprId::TRUE)
            }
        };
        if depth > 0 {
            self.made.push(condition);
        }
        if self.rng.random_bool(0.3) { self.system.exprs.not(condition) } else { condition }
    }

    /// A constraint that mostly gives next values, as a model's do.
    fn constraint(&mut self, depth: u32) -> ExprId {
        let target = VarId(self.pick(&[0, 1, 2, 2, 3]));
        let next = self.system.exprs.read(target.next());
        let scope = self.pick(&[Scope::State, Scope::State, Scope::Step]);
        match self.rng.random_range(0..if depth == 0 { 4 } else { 11 }) {
            0 => self.membership(next),
            1 => {
                let value = self.number(scope, 1);
                self.system.exprs.equal(next, value)
            }
            2 => {
                let op = self.pick(&[Op::Add, Op::Subtract]);
                let mut sides = [next, self.number(scope, 0)];
                sides.rotate_left(self.rng.random_range(0..2));
                let sum = self.system.exprs.binary(op, sides[0], sides[1]);
                let value = self.number(scope, 0);
                self.system.exprs.equal(sum, value)
            }
            3 => {
                let mut sides = [next, self.number(scope, 1)];
                sides.rotate_left(self.rng.random_range(0..2));
                let less = self.system.exprs.binary(Op::Less, sides[0], sides[1]);
                if self.rng.random() { self.system.exprs.not(less) } else { less }
            }
            4 => {
                let operands = [(); 2].map(|()| self.constraint(depth - 1));
                self.system.exprs.and(&operands)
            }
            5 | 6 => {
                let operands = [(); 3].map(|()| self.constraint(depth - 1));
                self.system.exprs.or(&operands)
            }
            7 => self.case(scope, 0, &|this| this.constraint(depth - 1)),
            8 => self.guarded(scope, &|this| this.constraint(0)),
            _ => self.condition(Scope::Step, depth),
        }
    }

    /// 0, or the number of a site.
    fn fault(&mut self, scope: Scope) -> ExprId {
        let [first, second, third] = [(); 3].map(|()| self.condition(scope, 1));
        let exprs = &mut self.system.exprs;
        let branches =
            [(exprs.and(&[first, second]), exprs.constant(1)), (exprs.and(&[first, third]), exprs.constant(2))];
        exprs.case(&branches, ExprId::FALSE)
    }

    pub(super) fn observable(&mut self, scope: Scope) -> Condition {
        Condition { expr: self.condition(scope, 2), sense: self.rng.random(), on_steps: scope == Scope::Step }
    }

    pub(super) fn observed(&mut self) -> Observed {
        let labels = (0..3).map(|_| self.observable(Scope::State)).collect();
        let marks = (0..self.pick(&[0, 0, 2])).map(|_| self.observable(Scope::Step)).collect();
        Observed { labels, marks, every_input: self.rng.random(), ..Observed::default() }
    }

    pub(super) fn finish(mut self) -> (System, Pcg64) {
        for _ in 0..self.pick(&[1, 2, 3]) {
            let constraint = self.constraint(2);
            self.system.transitions.push(constraint);
        }
        if self.rng.random_bool(0.3) {
            let invariant = self.condition(Scope::State, 1);
            self.system.invariants.push(invariant);
        }
        let initial = Initial { holds: self.condition(Scope::State, 2), target: None, fault: self.fault(Scope::State) };
        self.system.initial.push(initial);
        let hazard = self.fault(Scope::Step);
        self.system.hazards.push(hazard);
        (self.system, self.rng)
    }
}
