//! A tree as bytecode, which is how a game ticks it.
//!
//! The [interpreter](super::tick) defines what a tick does. The bytecode does the same to the same memory, in fewer steps:
//!
//! - The common control nodes are flattened. A *region* is a largest subtree of those, and within one a node that returns
//!   jumps straight to the next that is ticked. All that the nodes in between would do to the memory is one [`Patch`].
//! - A script on declared entries is typed code, with one `f64` register and no [`Value`](super::Value).
//! - Any other node or expression is handed to the interpreter, which comes back here for its children. So is the rest of
//!   a region once a node is skipped.
//!
//! Nothing here reports events, so a tick that is watched or recorded node by node goes to the interpreter alone.

mod halts;
mod nodes;
mod run;
mod scripts;

use alloc::vec;
use alloc::vec::Vec;

use self::halts::Halt;
use super::{Binary, ExprId, Field, Key, Program, Status};

/// The place of an [`Op`].
type Address = u32;

/// Stands for a node or an expression that has no code.
const NO_CODE: Address = Address::MAX;
/// In an op that can have a fault, stands for the node whose hook or effect is being run.
const CALLER: u32 = u32::MAX;
/// How many numbers a script can put aside.
const TEMPORARIES: usize = 4;
/// Past so many ops, what is left is interpreted. Scripts can share their parts, so a small file could ask for far more.
const MOST_OPS: usize = 1 << 18;

#[derive(Debug, Default)]
pub(super) struct Bytecode {
    ops: Vec<Op>,
    patches: Vec<Patch>,
    /// The tables of [`Op::Resume`], end to end.
    children: Vec<Address>,
    /// By node, whether it is flattened into a region.
    is_flattened: Vec<bool>,
    /// By node, whether it can ever count as running. The code leaves out the memory of one that cannot.
    can_run: Vec<bool>,
    /// By node, the quick way to halt it.
    halts: Vec<Option<Halt>>,
    /// By node, the code of the region whose root it is.
    regions: Vec<Address>,
    /// By expression, its code as a condition of an interpreted node.
    conditions: Vec<Address>,
    /// By expression, its code as a hook or an effect.
    scripts: Vec<Address>,
}

/// A change to one word of the memory.
#[derive(Clone, Copy, Debug, Default)]
struct Patch {
    word: u32,
    /// First the nodes with these bits are halted if they run, in document order.
    halts: u64,
    /// Then these bits are replaced by `bits`.
    mask: u64,
    bits: u64,
}

#[derive(Clone, Copy, Debug)]
struct Jump {
    to: Address,
    patch: Patch,
}

impl Jump {
    fn to(to: Address) -> Self {
        Self { to, patch: Patch::default() }
    }
}

/// Where an op goes on. Neither patch sets a bit, so it is skipped if it would change nothing.
#[derive(Clone, Copy, Debug)]
struct Branch {
    yes: Jump,
    no: Jump,
}

impl Branch {
    fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }
}

/// A number that takes no work.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Constant(f64),
    /// The word of a float entry.
    Real(u32),
    /// A bool or a whole number, as its distance from `min`.
    Code {
        field: Field,
        min: f64,
    },
    Temporary(u8),
}

/// What comes after a statement that can have a fault.
#[derive(Clone, Copy, Debug)]
struct Sequel {
    next: Address,
    /// The node that has the fault, or [`CALLER`].
    node: u32,
    on_fault: Address,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
enum Op {
    /// Only the first addresses have one, and each stands for the status of its number.
    Return,
    /// Applies a run of `patches`.
    Patches {
        first: u32,
        end: u32,
        next: Address,
    },
    /// Calls one of the game's leaves. The jumps are for success, failure and running.
    ///
    /// It has the leaf's numbers at hand, as the game's answer waits for those.
    Leaf {
        node: u16,
        leaf: u16,
        action: u16,
        jumps: [Jump; 3],
    },
    /// Has the interpreter tick a node.
    Visit {
        node: u32,
        jumps: [Jump; 3],
    },
    /// Goes to the child that `state` points to. `table` is where its addresses start in `children`.
    Resume {
        state: Field,
        first: Address,
        table: u32,
        length: u32,
    },
    /// Whether some bits of a word are between `low` and `low + span`, which may wrap around.
    TestBits {
        word: u32,
        mask: u64,
        low: u64,
        span: u64,
        branch: Branch,
    },
    /// Whether two opaque entries are equal.
    TestIdentical {
        left: Key,
        right: Key,
        branch: Branch,
    },
    /// Compares the register with `right`.
    Compare {
        operator: Binary,
        right: Operand,
        branch: Branch,
    },
    /// Has the interpreter test a condition of a node.
    Test {
        node: u32,
        condition: ExprId,
        branch: Branch,
    },
    Load(Operand, Address),
    Add(Operand, Address),
    Multiply(Operand, Address),
    Subtract(Operand, Address),
    SubtractFrom(Operand, Address),
    Divide(Operand, Address),
    /// Puts the register aside as this temporary.
    Keep(u8, Address),
    StoreReal {
        key: Key,
        word: u32,
        min: f64,
        max: f64,
        sequel: Sequel,
    },
    StoreCode {
        key: Key,
        field: Field,
        min: f64,
        max: f64,
        sequel: Sequel,
    },
    /// Adds a multiple of one float entry to another, as in `heat += dt * 0.5`.
    Accumulate {
        key: Key,
        word: u32,
        source: u32,
        factor: f64,
        min: f64,
        max: f64,
        sequel: Sequel,
    },
    /// Copies a `vec3` or an `entity`.
    Copy {
        from_word: u32,
        from_code: Field,
        to_word: u32,
        to_code: Field,
        next: Address,
    },
    /// Has the interpreter run a statement.
    Evaluate {
        statement: ExprId,
        sequel: Sequel,
    },
}

/// Code is made from its end to its start, so that each op knows where it goes on.
struct Compiler<'a> {
    program: &'a Program,
    code: Bytecode,
    /// By flattened node and child of one, where it is entered.
    entries: Vec<Address>,
    /// By expression, whether it is a number or a truth that has no fault and no effect.
    is_typed: Vec<bool>,
}

impl Compiler<'_> {
    fn emit(&mut self, op: Op) -> Address {
        self.code.ops.push(op);
        self.code.ops.len() as Address - 1
    }

    fn is_full(&self) -> bool {
        self.code.ops.len() > MOST_OPS
    }

    fn returning(status: Status) -> Address {
        status as Address
    }

    /// The address of code that applies `patches` and goes on at `next`.
    fn patching(&mut self, patches: &[Patch], next: Address) -> Address {
        if patches.is_empty() {
            return next;
        }
        let first = self.code.patches.len() as u32;
        self.code.patches.extend(patches);
        self.emit(Op::Patches { first, end: self.code.patches.len() as u32, next })
    }

    /// The address of code that does what `jump` does.
    fn jumping(&mut self, jump: Jump) -> Address {
        if jump.patch.mask | jump.patch.halts == 0 { jump.to } else { self.patching(&[jump.patch], jump.to) }
    }
}

impl Bytecode {
    pub(super) fn can_run(&self, node: usize) -> bool {
        self.can_run[node]
    }

    /// Whether `parent` can be left to go on at `child` in the next tick.
    pub(super) fn can_resume(&self, parent: usize, child: usize) -> bool {
        !self.is_flattened[parent] || self.can_run[child]
    }

    pub(super) fn of(program: &Program) -> Self {
        let nodes = program.nodes.len();
        let exprs = program.plan.exprs.len();
        let code = Self {
            ops: vec![Op::Return; Status::ALL.len()],
            is_flattened: vec![false; nodes],
            can_run: vec![true; nodes],
            regions: vec![NO_CODE; nodes],
            conditions: vec![NO_CODE; exprs],
            scripts: vec![NO_CODE; exprs],
            ..Self::default()
        };
        let mut compiler = Compiler { program, code, entries: vec![NO_CODE; nodes], is_typed: Vec::new() };
        compiler.type_expressions();
        compiler.compile_regions();
        compiler.compile_interpreted_scripts();
        Self { halts: compiler.halts(), ..compiler.code }
    }
}
