//! A model without its derived variables, and the part of it that a spec depends on: its cone of influence.
//!
//! A variable is left out only if plain assignments give it a value whatever the others do. So every path of a cone
//! extends to one of the model, with the same dead ends and the same fairness.

use foreknow_ir::{Expr, ExprId, Exprs, System, Values, VarId};

use super::substitution::Substitution;

#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub(super) holds: ExprId,
    /// The variable that it assigns, if it can always be met by choosing that one's value.
    pub(super) target: Option<VarId>,
}

/// A fault that reading the model could not rule out.
#[derive(Clone, Copy)]
pub(super) struct Hazard {
    /// The system's own expression, which names the site.
    pub(super) fault: ExprId,
    pub(super) happens: ExprId,
    /// Whether it counts only in an initial state.
    pub(super) initially: bool,
}

/// A system in which each derived variable has been replaced by its value.
pub(super) struct Flat {
    /// Replaces each variable that is assigned one value in every state, or that never changes.
    pub(super) derived: Substitution,
    pub(super) constants: Vec<(VarId, ExprId)>,
    pub(super) initial: Vec<Constraint>,
    pub(super) invariants: Vec<Constraint>,
    pub(super) transitions: Vec<Constraint>,
    pub(super) justice: Vec<ExprId>,
    pub(super) compassion: Vec<(ExprId, ExprId)>,
    pub(super) faults: Vec<Hazard>,
    /// Variables that every cone needs, each with its value.
    pub(super) kept: Vec<(VarId, ExprId)>,
    /// By variable, the constraints that assign it.
    assignments: Vec<Vec<ExprId>>,
}

/// By variable of the model, whether it is kept.
#[derive(Clone, PartialEq)]
pub(super) struct Cone(pub(super) Vec<bool>);

impl Flat {
    /// `exprs` is a copy of the system's.
    pub(super) fn new(system: &System, exprs: &mut Exprs) -> Self {
        let mut derived = Substitution::default();
        let mut always = vec![false; exprs.variables().len()];
        for assigned in system.assigned_always.values() {
            always[assigned.target.index()] = true;
            if let Some(value) = assigned.value {
                let later = exprs.shift(value);
                derived.set(exprs, assigned.target.now(), value);
                derived.set(exprs, assigned.target.next(), later);
            }
        }
        let constants = super::constants::find(system, exprs);
        // The first value of a constant is no longer free to meet its assignment, which may so rule out a state.
        let mut is_constant = vec![false; always.len()];
        for &(id, value) in &constants {
            is_constant[id.index()] = true;
            derived.set(exprs, id.now(), value);
            derived.set(exprs, id.next(), value);
        }
        // A cycle through `x := e` is not refused when the model is read, and may leave a state with no successor.
        let may_cycle = |holds: ExprId| {
            let reads_derived =
                || system.exprs.support(holds).iter().any(|s| s.is_next() && always[s.variable().index()]);
            !system.total && !system.assigned_always.is_empty() && reads_derived()
        };
        let mut inline = |holds| derived.apply(exprs, holds);
        let mut constraint = |holds, target| Constraint { holds: inline(holds), target };
        let initial: Vec<_> = system
            .initial
            .iter()
            .map(|initial| constraint(initial.holds, initial.target.filter(|&id| !is_constant[id.index()])))
            .collect();
        let mut invariants = Vec::new();
        for (at, &holds) in system.invariants.iter().enumerate() {
            let assigned = system.assigned_always.get(&at);
            // An assignment of a single value has been inlined, and leaves nothing to meet.
            if assigned.is_none_or(|assigned| assigned.value.is_none()) {
                invariants.push(constraint(holds, assigned.map(|assigned| assigned.target)));
            }
        }
        let target = |at, holds| system.assigned_next.get(&at).filter(|_| !may_cycle(holds)).map(|it| it.target);
        let transitions: Vec<_> =
            system.transitions.iter().enumerate().map(|(at, &holds)| constraint(holds, target(at, holds))).collect();
        let justice = system.justice.iter().map(|&holds| inline(holds)).collect();
        let compassion = system.compassion.iter().map(|&(asked, granted)| (inline(asked), inline(granted))).collect();
        let at_start = system.initial.iter().filter(|it| it.fault != ExprId::FALSE).map(|it| (it.fault, true));
        let mut faults = Vec::new();
        for (fault, initially) in at_start.chain(system.hazards.iter().map(|&fault| (fault, false))) {
            let happens = exprs.among(fault, &Values::range(1, i64::MAX));
            faults.push(Hazard { fault, happens: derived.apply(exprs, happens), initially });
        }
        let mut assignments = vec![Vec::new(); always.len()];
        for constraint in initial.iter().chain(&invariants).chain(&transitions) {
            if let Some(target) = constraint.target {
                assignments[target.index()].push(constraint.holds);
            }
        }
        Self {
            derived,
            constants,
            initial,
            invariants,
            transitions,
            justice,
            compassion,
            faults,
            kept: Vec::new(),
            assignments,
        }
    }

    /// Puts a variable in every cone.
    pub(super) fn keep(&mut self, exprs: &mut Exprs, variable: VarId) {
        let read = exprs.read(variable.now());
        self.kept.push((variable, self.derived.apply(exprs, read)));
    }

    /// The value of a variable that was [kept](Self::keep).
    pub(super) fn kept_value(&self, variable: Option<VarId>) -> Option<ExprId> {
        self.kept.iter().find(|&&(id, _)| Some(id) == variable).map(|&(_, value)| value)
    }

    /// Whether every state is sure to have a successor.
    pub(super) fn is_total(&self) -> bool {
        self.invariants.iter().chain(&self.transitions).all(|constraint| constraint.target.is_some())
    }

    pub(super) fn whole(&self) -> Cone {
        Cone((0..self.assignments.len() as u32).map(|id| !self.derived.replaces(VarId(id).now())).collect())
    }

    /// All that `roots` depend on, and all that can rule out a state or a path.
    pub(super) fn cone(&self, exprs: &Exprs, roots: &[ExprId]) -> Cone {
        let constraints = self.initial.iter().chain(&self.invariants).chain(&self.transitions);
        let mut pending: Vec<ExprId> = constraints.filter(|it| it.target.is_none()).map(|it| it.holds).collect();
        pending.extend(roots.iter().chain(&self.justice));
        pending.extend(self.kept.iter().map(|&(_, value)| value));
        pending.extend(self.compassion.iter().flat_map(|&(asked, granted)| [asked, granted]));
        let mut seen = vec![false; exprs.node_count()];
        let mut kept = vec![false; self.assignments.len()];
        while let Some(id) = pending.pop() {
            if !seen[id.index()] {
                seen[id.index()] = true;
                pending.extend(exprs[id].operands());
                if let Expr::Read(slot) = exprs[id] {
                    kept[slot.variable().index()] = true;
                    pending.extend(&self.assignments[slot.variable().index()]);
                }
            }
        }
        Cone(kept)
    }
}

impl Cone {
    pub(super) fn variables(&self) -> impl Iterator<Item = VarId> + Clone {
        (0..self.0.len() as u32).map(VarId).filter(|id| self.0[id.index()])
    }

    /// Those of `constraints` that it keeps.
    pub(super) fn select(&self, constraints: &[Constraint]) -> Vec<ExprId> {
        let kept = constraints.iter().filter(|it| it.target.is_none_or(|target| self.0[target.index()]));
        kept.map(|constraint| constraint.holds).collect()
    }
}
