//! Compiles a [`System`]'s constraints into a backtracking program that lists successors.
//!
//! As in Lamport's TLC, `next(x) = e` binds `x` if it is still free and tests it otherwise, a disjunction is a
//! choice point, and a variable is tried at every value only when it is read before anything has bound it.

mod assembler;
mod constraints;
mod dispatch;
mod expressions;
mod layout;
mod machine;
mod schedule;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use foreknow_ir::{ExprId, Exprs, Slot, System, Values, VarId};
use foreknow_runtime::Atom;
pub(crate) use foreknow_runtime::successor_code::Run;
use foreknow_runtime::successor_code::{Address, Code, Field, Instruction};
use rustc_hash::FxHashMap;

use assembler::Assembler;
use expressions::ExprInfo;
pub(crate) use layout::Layout;
pub(crate) use machine::Machine;
use schedule::Profile;

/// That a boolean expression is `sense`: in a state, or on a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Condition {
    pub(crate) expr: ExprId,
    pub(crate) sense: bool,
    pub(crate) on_steps: bool,
}

impl Condition {
    pub(crate) fn atom(atom: Atom) -> Self {
        Self { expr: ExprId(atom.index() as u32), sense: true, on_steps: false }
    }
}

/// What to work out besides successors.
#[derive(Default)]
pub(crate) struct Observed {
    /// Conditions on a state, sorted.
    pub(crate) labels: Vec<Condition>,
    /// Conditions on a transition. The justice constraints come first.
    pub(crate) marks: Vec<Condition>,
    /// How many marks after those of justice tell edges apart: transitions that differ in one are not merged.
    pub(crate) distinct: usize,
    /// Whether to try every value of an input even where it makes no difference.
    pub(crate) every_input: bool,
    /// One input to try every value of.
    pub(crate) action: Option<VarId>,
}

/// The index of one label or mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    Label(usize),
    Mark(usize),
}

impl Observed {
    /// Where an observed condition is kept.
    pub(crate) fn watch(&self, condition: Condition) -> Watch {
        match self.labels.binary_search(&condition) {
            Ok(label) => Watch::Label(label),
            // From the end, as a justice constraint may be the same condition, and those are merged along an edge.
            Err(_) => Watch::Mark(self.marks.iter().rposition(|&mark| mark == condition).expect("it is observed")),
        }
    }
}

/// The code for one system, with an entry point for each thing that a [`Machine`] can be asked.
pub(crate) struct Program {
    pub(crate) code: Code,
    pub(crate) layout: Layout,
    /// The length of what is emitted for each successor: its packed state, then one bit for each mark.
    pub(crate) record_words: usize,
    pub(crate) label_words: usize,
    /// Emits each initial state.
    pub(crate) initial: Address,
    /// Works out the labels of the loaded state, then emits each successor at least once.
    pub(crate) step: Address,
    /// Works out the labels alone.
    pub(crate) labels: Address,
    /// Each emits if its fault can happen: at the start, and from the loaded state.
    pub(crate) initial_hazards: Vec<(Address, ExprId)>,
    pub(crate) step_hazards: Vec<(Address, ExprId)>,
}

struct Compiler<'a> {
    exprs: Exprs,
    layout: &'a Layout,
    out: Assembler,
    /// By expression.
    nodes: Vec<ExprInfo>,
    /// What is sure at this point of the code, newest last, so that leaving a branch can take it back.
    facts: Vec<Fact>,
    /// By slot: whether it is bound on every path to this point, and on some path.
    bound: Vec<bool>,
    touched: Vec<bool>,
    /// The slots in `touched`, newest last.
    touches: Vec<Slot>,
    /// Subroutines that are called but not yet compiled.
    uncompiled: Vec<ExprId>,
    in_subroutine: bool,
    /// Whether this point can be reached more than once for one state.
    after_choice: bool,
    profiles: FxHashMap<ExprId, Rc<Profile>>,
    supports: FxHashMap<ExprId, Rc<[Slot]>>,
    /// Work left for clever compilation. Without it constraints are still met, by trying and testing.
    effort: i64,
}

#[derive(Clone, Copy)]
enum Fact {
    Computed(ExprId),
    Bound(Slot),
}

impl Program {
    pub(crate) fn new(system: &System, observed: &Observed) -> Self {
        Self::with_effort(system, observed, None)
    }

    /// `effort` replaces the usual bound on the work of compiling.
    fn with_effort(system: &System, observed: &Observed, effort: Option<i64>) -> Self {
        let layout = Layout::new(&system.exprs);
        let record_words = layout.words + observed.marks.len().div_ceil(64);
        let label_words = observed.labels.len().div_ceil(64);
        let mut exprs = system.exprs.clone();

        // The initial state is built as if it were the next one.
        let invariants: Vec<ExprId> = system.invariants.iter().map(|&holds| exprs.shift(holds)).collect();
        let initial: Vec<ExprId> = system.initial.iter().map(|initial| exprs.shift(initial.holds)).collect();
        let start = [&initial[..], &invariants].concat();
        let step = [&system.transitions[..], &invariants].concat();

        let mut lower = |conditions: &[Condition]| -> Vec<ExprId> {
            conditions.iter().map(|&Condition { expr, sense, .. }| if sense { expr } else { exprs.not(expr) }).collect()
        };
        let labelled = lower(&observed.labels);
        let marked = lower(&observed.marks);

        let mut compiler = Compiler::new(exprs, &layout, [&step, &initial, &labelled, &marked]);
        compiler.effort = effort.unwrap_or(compiler.effort);
        let initial = compiler.entry(|compiler| {
            compiler.conjunction(&start);
            compiler.emit();
        });
        let labels = compiler.entry(|compiler| {
            compiler.observe(&labelled, record_words);
            compiler.out.push(Instruction::Fail);
        });
        let step = compiler.entry(|compiler| {
            compiler.observe(&labelled, record_words);
            compiler.conjunction(&step);
            compiler.observe(&marked, layout.words);
            let inputs = system.exprs.variables().filter(|(_, variable)| variable.input && observed.every_input);
            for id in inputs.map(|(id, _)| id).chain(observed.action) {
                compiler.need(id.now());
            }
            compiler.emit();
        });
        let mut hazard = |fault: ExprId, start: Option<&[ExprId]>| {
            let happens = compiler.exprs.among(fault, &Values::range(1, i64::MAX));
            let conjuncts = match start {
                Some(start) => [&[compiler.exprs.shift(happens)], start].concat(),
                None => vec![happens],
            };
            let address = compiler.entry(|compiler| {
                compiler.conjunction(&conjuncts);
                compiler.out.push(Instruction::Emit);
            });
            (address, fault)
        };
        let faults = system.initial.iter().map(|initial| initial.fault).filter(|&fault| fault != ExprId::FALSE);
        let initial_hazards = faults.map(|fault| hazard(fault, Some(&start))).collect();
        let step_hazards = system.hazards.iter().map(|&fault| hazard(fault, None)).collect();
        compiler.subroutines();
        let code = compiler.out.finish();
        Self { code, layout, record_words, label_words, initial, step, labels, initial_hazards, step_hazards }
    }
}

impl<'a> Compiler<'a> {
    fn new(exprs: Exprs, layout: &'a Layout, roots: [&[ExprId]; 4]) -> Self {
        let slots = exprs.slot_count();
        Self {
            out: Assembler::new(&exprs),
            nodes: ExprInfo::count_users(&exprs, roots.into_iter().flatten().copied()),
            effort: 20_000_000 + 50 * exprs.node_count() as i64,
            exprs,
            layout,
            facts: Vec::new(),
            bound: vec![false; slots],
            touched: vec![false; slots],
            touches: Vec::new(),
            uncompiled: Vec::new(),
            in_subroutine: false,
            after_choice: false,
            profiles: FxHashMap::default(),
            supports: FxHashMap::default(),
        }
    }

    /// Compiles an entry point, which starts with nothing known.
    fn entry(&mut self, body: impl FnOnce(&mut Self)) -> Address {
        let address = self.out.here();
        body(self);
        self.forget(0);
        for slot in self.touches.drain(..) {
            self.touched[slot.index()] = false;
        }
        self.after_choice = false;
        address
    }

    /// Emits the state that has been built, with every value of each variable that is still free.
    fn emit(&mut self) {
        for (id, _) in &self.layout.fields {
            self.need(id.next());
        }
        self.out.push(Instruction::Emit);
    }

    /// Stores one bit for each condition, from word `first` of the output on.
    fn observe(&mut self, conditions: &[ExprId], first: usize) {
        for (index, &condition) in conditions.iter().enumerate() {
            let value = self.value(condition);
            let copy = self.out.register();
            self.out.store(copy, value, &Field::bit(first * 64 + index));
        }
    }
}
