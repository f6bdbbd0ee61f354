//! What some specs need to be found out about an SMV model.

use foreknow_ir::{ExprId, Question, System, atoms_in};
use foreknow_model::Spec;

use crate::compile::{Condition, Observed};

#[derive(Default)]
pub(crate) struct Wanted {
    pub(crate) conditions: Vec<Condition>,
    /// Conditions that are needed at each step of a path, and not only where they first hold.
    along_paths: Vec<ExprId>,
    /// Once all of these have been seen, the search stops, unless the `whole` graph is wanted.
    pub(super) violations: Vec<Condition>,
    pub(super) whole: bool,
    every_input: bool,
}

impl Wanted {
    pub(crate) fn of(system: &System, specs: &[Spec], whole: bool) -> Self {
        let mut wanted = Self { whole, ..Self::default() };
        for spec in specs {
            match spec.question() {
                Question::Ctl(formula, _) => {
                    wanted.conditions.extend(atoms_in(formula).map(Condition::atom));
                    wanted.whole = true;
                }
                Question::Compute { ends, .. } => {
                    wanted.conditions.extend(ends.iter().flat_map(atoms_in).map(Condition::atom));
                    wanted.whole = true;
                }
                Question::Ltl(formula) => {
                    wanted.along_paths.extend(formula.atoms().into_iter().map(|atom| Condition::atom(atom).expr));
                    wanted.along_paths.extend(system.compassion.iter().flat_map(|&(asked, granted)| [asked, granted]));
                    wanted.whole = true;
                }
                &Question::Invariant { holds, on_steps, ref premise } => {
                    wanted.violations.push(Condition { expr: holds, sense: false, on_steps });
                    if let Some((premise, ..)) = premise {
                        wanted.conditions.push(Condition { expr: *premise, sense: true, on_steps });
                    }
                }
                Question::Unanswerable => {}
            }
        }
        wanted
    }

    /// The same, with a transition for each value of the inputs, even where that makes no difference.
    pub(crate) fn with_every_input(self) -> Self {
        Self { every_input: true, ..self }
    }

    /// The labels and marks that the compiled program must work out.
    pub(super) fn observed(&self, system: &System) -> Observed {
        let mut observed = Observed {
            marks: system.justice.iter().map(|&expr| Condition { expr, sense: true, on_steps: true }).collect(),
            every_input: self.every_input,
            ..Observed::default()
        };
        for &expr in &self.along_paths {
            let condition = Condition { expr, sense: true, on_steps: system.exprs.reads_step(expr) };
            if !condition.on_steps {
                observed.labels.push(condition);
            } else if !observed.marks[system.justice.len()..].contains(&condition) {
                observed.marks.push(condition);
                observed.distinct += 1;
            }
        }
        for &condition in self.conditions.iter().chain(&self.violations) {
            let list = if condition.on_steps { &mut observed.marks } else { &mut observed.labels };
            list.push(condition);
        }
        observed.labels.sort_unstable();
        observed.labels.dedup();
        observed
    }
}
