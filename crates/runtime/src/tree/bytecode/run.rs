//! Runs bytecode on an agent's memory.

use core::hint::black_box;
use core::num::NonZeroU64;

use super::{Address, Branch, CALLER, Jump, NO_CODE, Op, Operand, Patch, Sequel, TEMPORARIES};
use crate::tree::kind::State;
use crate::tree::leaves::Live;
use crate::tree::tick::{is_running, set_running};
use crate::tree::{Binary, Driver, EPSILON, ExprId, Fault, Key, Leaves, Program, Status, Value};

/// A script's comparison of two numbers. As there, a NaN is "less" and "greater" than anything.
#[inline]
pub(super) fn compare(operator: Binary, left: f64, right: f64) -> bool {
    let is_unordered = left.is_nan() || right.is_nan();
    match operator {
        Binary::Equal => (left - right).abs() <= EPSILON,
        Binary::Less => left < right || is_unordered,
        Binary::AtMost => left <= right || is_unordered,
        Binary::Greater => left > right || is_unordered,
        Binary::AtLeast => left >= right || is_unordered,
        _ => left == right,
    }
}

impl Operand {
    #[inline(always)]
    fn value(&self, words: &[u64], temporaries: &[f64; TEMPORARIES]) -> f64 {
        match *self {
            Self::Constant(number) => number,
            Self::Real(word) => f64::from_bits(words[word as usize]),
            Self::Code { field, min } => min + f64::from(field.get(words)),
            Self::Temporary(place) => temporaries[usize::from(place) % TEMPORARIES],
        }
    }
}

/// The status with which code ends at this address.
#[inline(always)]
fn returned_at(address: Address) -> Option<Status> {
    Status::ALL.get(address as usize).copied()
}

/// The nodes that have these running bits in a word, in document order.
#[inline(always)]
fn nodes_of(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = NonZeroU64::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(64 * word + lowest as usize)
    })
}

fn known(address: Address) -> Option<Address> {
    (address != NO_CODE).then_some(address)
}

impl<L: Leaves + ?Sized> Live<'_, L> {
    /// Ticks a node by its code, if it is the root of a region.
    #[inline(always)]
    pub(in crate::tree) fn run_region(&mut self, program: &Program, node: usize) -> Option<Status> {
        Some(self.run(program, known(program.bytecode.regions[node])?, node))
    }

    #[inline(always)]
    pub(in crate::tree) fn run_condition(&mut self, program: &Program, condition: ExprId) -> Option<bool> {
        Some(self.run(program, known(program.bytecode.conditions[condition as usize])?, 0) == Status::Success)
    }

    /// Runs a hook or an effect of `node`, and says whether it ran to its end.
    #[inline(always)]
    pub(in crate::tree) fn run_script(&mut self, program: &Program, node: usize, script: ExprId) -> Option<bool> {
        Some(self.run(program, known(program.bytecode.scripts[script as usize])?, node) == Status::Success)
    }

    /// Runs code to its end. The common ops are told apart by one test after another, the commonest first.
    ///
    /// A `match` would be one indirect jump, which processors predict far worse, and not at all in some virtual machines.
    /// `black_box` keeps the optimiser from making that of these tests.
    #[inline(never)]
    fn run(&mut self, program: &Program, mut at: Address, caller: usize) -> Status {
        let code = &program.bytecode;
        loop {
            let op = &code.ops[at as usize];
            at = if let Op::TestBits { word, mask, low, span, branch } = op {
                let passes = (self.words[*word as usize] & mask).wrapping_sub(*low) <= *span;
                self.follow(program, branch, passes)
            } else if let Op::Leaf { node, leaf, action, jumps: [succeeded, failed, running] } = op {
                let node = usize::from(*node);
                let resumed = is_running(self.words, node);
                // Each status has its own branch, so that the processor can go on before the leaf has answered.
                let status = self.call_leaf(node, (*leaf).into(), (*action).into(), resumed);
                if status == Status::Failure {
                    self.take(program, failed)
                } else if status == Status::Running {
                    self.take(program, running)
                } else if black_box(status) == Status::Success {
                    self.take(program, succeeded)
                } else {
                    return self.skip_leaf(program, node, resumed);
                }
            } else if let &Op::Patches { first, end, next } = op {
                for patch in &code.patches[first as usize..end as usize] {
                    self.apply(program, patch);
                }
                next
            } else if let &Op::Resume { state, first, table, length } = black_box(op) {
                match state.get(self.words) {
                    place if place != 0 && place < length => code.children[(table + place) as usize],
                    _ => first,
                }
            } else if let Op::Accumulate { key, word, source, factor, min, max, sequel } = black_box(op) {
                let [old, source] = [word, source].map(|&word| f64::from_bits(self.words[word as usize]));
                let new = old + source * factor;
                if (*min..=*max).contains(&new) {
                    self.words[*word as usize] = new.to_bits();
                    sequel.next
                } else {
                    self.interpret_store(program, *key, new, sequel, caller)
                }
            } else if let Op::Visit { node, jumps } = black_box(op) {
                match jumps.get(self.interpret(program, *node as usize) as usize) {
                    Some(jump) => self.take(program, jump),
                    None => return self.interpret_rest(program, *node as usize),
                }
            } else {
                self.run_statement(program, at, caller)
            };
            if let Some(status) = returned_at(at) {
                return status;
            }
        }
    }

    /// Runs the other ops, for as long as the register may be needed. Returns where to go on.
    #[inline(never)]
    fn run_statement(&mut self, program: &Program, mut at: Address, caller: usize) -> Address {
        let mut register = 0.0;
        let mut temporaries = [0.0; TEMPORARIES];
        loop {
            at = match &program.bytecode.ops[at as usize] {
                Op::Return | Op::Leaf { .. } | Op::Visit { .. } | Op::Resume { .. } | Op::Accumulate { .. } => {
                    return at;
                }
                Op::Patches { .. } => return at,
                Op::TestBits { word, mask, low, span, branch } => {
                    let passes = (self.words[*word as usize] & mask).wrapping_sub(*low) <= *span;
                    self.follow(program, branch, passes)
                }
                Op::TestIdentical { left, right, branch } => {
                    // Equal values are stored as equal bits.
                    let [left, right] = [left, right].map(|key| &program.cells[key.index()]);
                    let is_same = left.code.get(self.words) == right.code.get(self.words)
                        && self.words[left.data.clone()] == self.words[right.data.clone()];
                    self.follow(program, branch, is_same)
                }
                Op::Compare { operator, right, branch } => {
                    let passes = compare(*operator, register, right.value(self.words, &temporaries));
                    self.follow(program, branch, passes)
                }
                Op::Test { node, condition, branch } => {
                    let passes = self.interpret_test(program, *node as usize, *condition);
                    return self.follow(program, branch, passes);
                }
                Op::Load(operand, next) => {
                    register = operand.value(self.words, &temporaries);
                    *next
                }
                Op::Add(operand, next) => {
                    register += operand.value(self.words, &temporaries);
                    *next
                }
                Op::Multiply(operand, next) => {
                    register *= operand.value(self.words, &temporaries);
                    *next
                }
                Op::Subtract(operand, next) => {
                    register -= operand.value(self.words, &temporaries);
                    *next
                }
                Op::SubtractFrom(operand, next) => {
                    register = operand.value(self.words, &temporaries) - register;
                    *next
                }
                Op::Divide(operand, next) => {
                    register /= operand.value(self.words, &temporaries);
                    *next
                }
                &Op::Keep(place, next) => {
                    temporaries[usize::from(place) % TEMPORARIES] = register;
                    next
                }
                Op::StoreReal { word, min, max, sequel, .. } if (*min..=*max).contains(&register) => {
                    self.words[*word as usize] = register.to_bits();
                    return sequel.next;
                }
                Op::StoreCode { field, min, max, sequel, .. }
                    if (*min..=*max).contains(&register) && register as i64 as f64 == register =>
                {
                    field.set(self.words, (register - min) as u32);
                    return sequel.next;
                }
                Op::StoreReal { key, sequel, .. } | Op::StoreCode { key, sequel, .. } => {
                    return self.interpret_store(program, *key, register, sequel, caller);
                }
                Op::Copy { from_word, from_code, to_word, to_code, next } => {
                    self.words[*to_word as usize] = self.words[*from_word as usize];
                    to_code.set(self.words, from_code.get(self.words));
                    return *next;
                }
                Op::Evaluate { statement, sequel } => {
                    return self.interpret_statement(program, *statement, sequel, caller);
                }
            };
        }
    }

    #[inline(always)]
    fn apply(&mut self, program: &Program, patch: &Patch) {
        let word = &mut self.words[patch.word as usize];
        if *word & patch.halts != 0 {
            return self.apply_with_halts(program, patch);
        }
        *word = *word & !patch.mask | patch.bits;
    }

    #[inline(never)]
    fn apply_with_halts(&mut self, program: &Program, patch: &Patch) {
        // None of these nodes is under another, so halting one leaves the rest as they are.
        let word = patch.word as usize;
        for node in nodes_of(word, self.words[word] & patch.halts) {
            let Some(halt) = &program.bytecode.halts[node] else {
                program.halt(self, node);
                continue;
            };
            for leaf in nodes_of(word, self.words[word] & halt.leaves) {
                self.halt_leaf(leaf);
            }
            self.words[word] &= !halt.running;
            self.words[halt.places_word as usize] &= !halt.places;
        }
        self.words[word] = self.words[word] & !patch.mask | patch.bits;
    }

    #[inline(always)]
    fn take(&mut self, program: &Program, jump: &Jump) -> Address {
        self.apply(program, &jump.patch);
        jump.to
    }

    #[inline(always)]
    fn follow(&mut self, program: &Program, branch: &Branch, passes: bool) -> Address {
        if passes { self.clear(program, &branch.yes) } else { self.clear(program, &branch.no) }
    }

    /// Takes a jump that sets no bit. Most leave an idle branch, and have nothing to do.
    #[inline(always)]
    fn clear(&mut self, program: &Program, jump: &Jump) -> Address {
        if self.words[jump.patch.word as usize] & (jump.patch.mask | jump.patch.halts) != 0 {
            self.apply_out_of_line(program, &jump.patch);
        }
        jump.to
    }

    #[inline(never)]
    fn apply_out_of_line(&mut self, program: &Program, patch: &Patch) {
        self.apply(program, patch);
    }

    #[inline(never)]
    fn interpret(&mut self, program: &Program, node: usize) -> Status {
        program.visit(self, node)
    }

    #[inline(never)]
    fn interpret_test(&mut self, program: &Program, node: usize, condition: ExprId) -> bool {
        program.test(self, node, condition)
    }

    #[inline(never)]
    fn interpret_statement(&mut self, program: &Program, statement: ExprId, sequel: &Sequel, caller: usize) -> Address {
        let outcome = program.evaluate(self, statement).map(drop);
        self.after_statement(outcome, sequel, caller)
    }

    /// The number does not fit, and the interpreter knows which fault that is.
    #[cold]
    fn interpret_store(&mut self, program: &Program, key: Key, number: f64, sequel: &Sequel, caller: usize) -> Address {
        let outcome = program.store(self.words, key, &Value::Real(number));
        self.after_statement(outcome, sequel, caller)
    }

    fn after_statement(&mut self, outcome: Result<(), Fault>, sequel: &Sequel, caller: usize) -> Address {
        let Err(fault) = outcome else { return sequel.next };
        self.fault(if sequel.node == CALLER { caller } else { sequel.node as usize }, fault);
        sequel.on_fault
    }

    #[cold]
    fn skip_leaf(&mut self, program: &Program, leaf: usize, resumed: bool) -> Status {
        set_running(self.words, leaf, false);
        program.after_skip(self, leaf, resumed);
        self.interpret_rest(program, leaf)
    }

    /// Has the interpreter finish a region in which `node` has been skipped, as the first in this tick.
    ///
    /// A flattened node changes the memory only as it returns. So each ancestor can be ticked afresh, if it begins at the
    /// child that has returned and is given that child's status.
    #[cold]
    fn interpret_rest(&mut self, program: &Program, mut node: usize) -> Status {
        let mut status = Status::Skipped;
        loop {
            let parent = program.nodes[node].parent as usize;
            if node == 0 || !program.bytecode.is_flattened[parent] {
                return status;
            }
            if program.nodes[parent].kind.traits().state == State::CurrentChild {
                program.nodes[parent].state.set(self.words, (node - parent - 1) as u32);
            }
            self.returned = Some((node, status));
            status = self.interpret(program, parent);
            node = parent;
        }
    }
}
