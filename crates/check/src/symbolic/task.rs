//! A spec in terms of the variables that are not derived.

use foreknow_ir::{ExprId, Exprs, Ltl, Premise, Question, VarId};
use foreknow_model::Spec;
use foreknow_runtime::{Atom, Formula};
use foreknow_source::Place;
use rustc_hash::FxHashMap;

use super::cone::Flat;
use super::tableau::Tableau;

pub(super) type Atoms = FxHashMap<Atom, ExprId>;

pub(super) enum Task<'a> {
    Ctl { formula: &'a Formula, premises: &'a [Premise], atoms: Atoms },
    Compute { most: bool, ends: &'a [Formula; 2], atoms: Atoms },
    Ltl { formula: &'a Ltl, tableau: Tableau, atoms: Atoms },
    Invariant { broken: ExprId, on_steps: bool, premise: Option<(ExprId, &'a Place, &'a str)> },
    Unanswerable,
}

impl<'a> Task<'a> {
    /// `pool` has the variables that tableaus share, and grows as they need more.
    pub(super) fn new(spec: &'a Spec, exprs: &mut Exprs, flat: &mut Flat, pool: &mut Vec<VarId>) -> Self {
        let mut inline = |holds: ExprId| flat.derived.apply(exprs, holds);
        let mut atoms =
            |all: Vec<Atom>| all.into_iter().map(|atom| (atom, inline(ExprId(atom.index() as u32)))).collect();
        match spec.question() {
            Question::Ctl(formula, premises) => Self::Ctl { formula, premises, atoms: atoms(spec.question().atoms()) },
            Question::Compute { most, ends } => {
                Self::Compute { most: *most, ends, atoms: atoms(spec.question().atoms()) }
            }
            Question::Ltl(formula) => {
                let atoms = atoms(spec.question().atoms());
                Self::Ltl { formula, tableau: Tableau::new(exprs, pool, formula, &atoms, &flat.compassion), atoms }
            }
            &Question::Invariant { holds, on_steps, ref premise } => {
                let holds = inline(holds);
                let premise = premise.as_ref().map(|(holds, place, text)| (inline(*holds), place, &**text));
                Self::Invariant { broken: exprs.not(holds), on_steps, premise }
            }
            Question::Unanswerable => Self::Unanswerable,
        }
    }

    /// All that it reads.
    pub(super) fn roots(&self) -> Vec<ExprId> {
        match self {
            Self::Ctl { atoms, .. } | Self::Compute { atoms, .. } | Self::Ltl { atoms, .. } => {
                atoms.values().copied().collect()
            }
            Self::Invariant { broken, premise, .. } => {
                premise.iter().map(|&(holds, ..)| holds).chain([*broken]).collect()
            }
            Self::Unanswerable => Vec::new(),
        }
    }
}
