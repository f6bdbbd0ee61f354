//! LTL as more variables and constraints for the model, whose fair paths are then the formula's counterexamples
//! (Clarke, Grumberg and Hamaguchi; past operators as in Kesten, Pnueli and Raviv).
//!
//! A variable for the future says that its formula is owed, and promises nothing where it is false.

use foreknow_ir::{ExprId, Exprs, Ltl, LtlId, LtlNode, Sort, Values, VarId, Variable};
use foreknow_runtime::Atom;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Tableau {
    pub(super) variables: Vec<VarId>,
    pub(super) initial: Vec<ExprId>,
    pub(super) transitions: Vec<ExprId>,
    pub(super) justice: Vec<ExprId>,
    /// The model's own constraints, with a variable in the place of each side that speaks of a transition.
    pub(super) compassion: Vec<(ExprId, ExprId)>,
}

/// A variable of the tableau.
#[derive(Clone, Copy)]
struct Bit {
    now: ExprId,
    next: ExprId,
}

struct Builder<'a> {
    exprs: &'a mut Exprs,
    /// The variables that all formulas share, as only one is checked at a time.
    pool: &'a mut Vec<VarId>,
    tableau: Tableau,
}

impl Builder<'_> {
    fn variable(&mut self) -> Bit {
        if self.pool.len() == self.tableau.variables.len() {
            let variable = Variable { name: "".into(), sort: Sort::Boolean, domain: Values::range(0, 1), input: false };
            self.pool.push(self.exprs.add_variable(variable));
        }
        let id = self.pool[self.tableau.variables.len()];
        self.tableau.variables.push(id);
        Bit { now: self.exprs.read(id.now()), next: self.exprs.read(id.next()) }
    }

    /// A condition on states that holds infinitely often just where `holds` does.
    fn on_states(&mut self, holds: ExprId) -> ExprId {
        if !self.exprs.reads_step(holds) {
            return holds;
        }
        let Bit { now, next } = self.variable();
        self.tableau.transitions.push(self.exprs.equal(next, holds));
        now
    }
}

impl Tableau {
    /// The tableau for the negation of `formula`.
    pub(super) fn new(
        exprs: &mut Exprs,
        pool: &mut Vec<VarId>,
        formula: &Ltl,
        atoms: &FxHashMap<Atom, ExprId>,
        compassion: &[(ExprId, ExprId)],
    ) -> Self {
        let mut builder = Builder { exprs, pool, tableau: Self::default() };
        let root = !formula.root;
        let parts = formula.parts(root);
        // The variable that says that a formula is owed, and the one that a past operator remembers with.
        let mut owed = FxHashMap::default();
        let mut held = FxHashMap::default();
        owed.insert(root, builder.variable());
        for &id in parts.iter().rev() {
            match formula[id] {
                LtlNode::Next(later) => {
                    owed.entry(later).or_insert_with(|| builder.variable());
                }
                LtlNode::Until(..) | LtlNode::Release(..) => {
                    owed.entry(id).or_insert_with(|| builder.variable());
                }
                _ if formula.memory(id).is_some() => {
                    held.insert(id, builder.variable());
                }
                _ => {}
            }
        }
        let compassion =
            compassion.iter().map(|&(asked, granted)| (builder.on_states(asked), builder.on_states(granted))).collect();
        let Builder { exprs, mut tableau, .. } = builder;
        // What each part asks of this step, given what is owed after it and what is remembered.
        let mut asks: FxHashMap<LtlId, ExprId> = FxHashMap::default();
        for &id in &parts {
            // The expansion laws: `q | (p & beyond)` if `q` must hold at some step, and otherwise `q & (p | beyond)`.
            let mut unfold = |p, q, some: bool, beyond: ExprId| {
                let rest = if some { exprs.and(&[asks[p], beyond]) } else { exprs.or(&[asks[p], beyond]) };
                if some { exprs.or(&[asks[q], rest]) } else { exprs.and(&[asks[q], rest]) }
            };
            let asked = match &formula[id] {
                LtlNode::Until(p, q) => unfold(p, q, true, owed[&id].next),
                LtlNode::Release(p, q) => unfold(p, q, false, owed[&id].next),
                LtlNode::Since(p, q) => unfold(p, q, true, held[&id].now),
                LtlNode::Trigger(p, q) => unfold(p, q, false, held[&id].now),
                LtlNode::Constant(value) => exprs.constant(i64::from(*value)),
                LtlNode::Atom(atom, true) => atoms[atom],
                LtlNode::Atom(atom, false) => exprs.not(atoms[atom]),
                LtlNode::And(p, q) => exprs.and(&[asks[p], asks[q]]),
                LtlNode::Or(p, q) => exprs.or(&[asks[p], asks[q]]),
                LtlNode::Next(p) => owed[p].next,
                LtlNode::Before(..) => held[&id].now,
            };
            asks.insert(id, asked);
            if let Some(&Bit { now, .. }) = owed.get(&id) {
                tableau.transitions.push(exprs.implies(now, asked));
            }
            // An eventuality cannot be put off for ever.
            if let LtlNode::Until(_, q) = formula[id] {
                tableau.justice.push(exprs.implies(owed[&id].now, asks[&q]));
            }
            if let Some((kept, at_first)) = formula.memory(id) {
                let Bit { now, next } = held[&id];
                tableau.initial.push(if at_first { now } else { exprs.not(now) });
                tableau.transitions.push(exprs.implies(next, asks[&kept]));
            }
        }
        tableau.initial.push(owed[&root].now);
        Self { compassion, ..tableau }
    }
}
