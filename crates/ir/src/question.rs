//! What a spec asks, in any logic.

use foreknow_runtime::{Atom, Formula, FormulaBuilder, Node, NodeId};
use foreknow_source::Place;

use crate::{ExprId, Ltl};

/// The left side of a `->` that would make its spec true by never holding.
#[derive(Clone, Debug)]
pub struct Premise {
    pub node: NodeId,
    pub place: Place,
    pub text: String,
    /// Whether it is outside every temporal operator, so that only initial states can meet it.
    pub initially: bool,
}

/// What a spec asks. An atom's number is an [`ExprId`] in a [`System`](crate::System), and a row of a Kripke structure's atoms otherwise.
#[derive(Clone, Debug)]
pub enum Question {
    Ctl(Formula, Vec<Premise>),
    /// One that is `on_steps` is asked of each transition, and so not of a dead end.
    Invariant {
        holds: ExprId,
        on_steps: bool,
        premise: Option<(ExprId, Place, String)>,
    },
    /// Its atoms may speak of the transition that leaves a state.
    Ltl(Ltl),
    /// The fewest steps, or the `most`, from a state that meets one CTL formula to one that meets the other.
    Compute {
        most: bool,
        ends: [Formula; 2],
    },
    /// It has errors.
    Unanswerable,
}

/// The atoms of a CTL formula, once for each node that is one.
pub fn atoms_in(formula: &Formula) -> impl Iterator<Item = Atom> {
    formula.nodes().iter().filter_map(|node| if let Node::Atom(atom) = node { Some(*atom) } else { None })
}

impl Question {
    /// The atoms of a temporal formula, with those of its premises. One may come more than once.
    pub fn atoms(&self) -> Vec<Atom> {
        match self {
            Self::Ctl(formula, _) => atoms_in(formula).collect(),
            Self::Compute { ends, .. } => ends.iter().flat_map(atoms_in).collect(),
            Self::Ltl(formula) => {
                formula.atoms().into_iter().chain(formula.premises.iter().map(|&(atom, ..)| atom)).collect()
            }
            Self::Invariant { .. } | Self::Unanswerable => Vec::new(),
        }
    }

    /// The same question about other atoms.
    pub fn map_atoms(&self, map: &dyn Fn(Atom) -> Atom) -> Self {
        match self {
            Self::Ctl(formula, premises) => Self::Ctl(map_formula(formula, map), premises.clone()),
            Self::Compute { most, ends } => {
                Self::Compute { most: *most, ends: ends.each_ref().map(|end| map_formula(end, map)) }
            }
            Self::Ltl(formula) => Self::Ltl(formula.map_atoms(map)),
            Self::Invariant { .. } | Self::Unanswerable => self.clone(),
        }
    }
}

/// Every node keeps its id, so the premises of the formula still name the right ones.
fn map_formula(formula: &Formula, map: &dyn Fn(Atom) -> Atom) -> Formula {
    let mut builder = FormulaBuilder::new();
    for &node in formula.nodes() {
        builder.add(if let Node::Atom(atom) = node { Node::Atom(map(atom)) } else { node });
    }
    builder.formula(formula.root())
}
