//! Checks a path against the model's own constraints, with none of the code that found it.

use foreknow_ir::{Evaluator, ExprId, Ltl, System};

use crate::compile::Condition;
use crate::ltl::holds_on_lasso;

/// For each step, a value for every slot: the state, the inputs, and the next state if there is one.
pub(crate) type Steps = Vec<Vec<i64>>;

/// What a path is meant to show, besides that it is one.
#[derive(Clone, Copy)]
pub(crate) enum Broken<'a> {
    Nothing,
    /// The condition is met at its end: on the last transition if it speaks of one, and otherwise in the last state.
    Invariant(Condition),
    /// It is a lasso that meets the compassion constraints too, and the formula is false on it.
    Ltl(&'a Ltl),
}

/// Whether `steps` is a path of `system` that shows what is `broken`, and a fair one if it loops.
pub(crate) fn is_path(system: &System, steps: &Steps, loop_from: Option<usize>, broken: Broken<'_>) -> bool {
    is_path_under(system, &system.justice, steps, loop_from, broken)
}

/// As [`is_path`], where a loop need only meet these justice constraints.
pub(crate) fn is_path_under(
    system: &System,
    justice: &[ExprId],
    steps: &Steps,
    loop_from: Option<usize>,
    broken: Broken<'_>,
) -> bool {
    let exprs = &system.exprs;
    let mut evaluator = Evaluator::new(exprs);
    let Some(first) = steps.first() else { return false };
    if !evaluator.all_hold(system.initial.iter().map(|initial| initial.holds), first) {
        return false;
    }
    for (index, slots) in steps.iter().enumerate() {
        let typed = exprs.variables().all(|(id, variable)| variable.domain.contains(slots[id.now().index()]));
        if !typed || !evaluator.all_hold(system.invariants.iter().copied(), slots) {
            return false;
        }
        let Some(next) = steps.get(index + 1).or(loop_from.map(|start| &steps[start])) else { break };
        let joined = exprs
            .variables()
            .all(|(id, variable)| variable.input || slots[id.next().index()] == next[id.now().index()]);
        if !joined || !evaluator.all_hold(system.transitions.iter().copied(), slots) {
            return false;
        }
    }
    let mut holds = |expr: ExprId, slots: &[i64]| evaluator.value(expr, slots) != 0;
    let mut recurs = |expr| loop_from.is_none_or(|start| steps[start..].iter().any(|slots| holds(expr, slots)));
    justice.iter().all(|&constraint| recurs(constraint))
        && match (broken, loop_from) {
            (Broken::Nothing, _) => true,
            (Broken::Invariant(Condition { expr, sense, on_steps }), _) => {
                steps.iter().rev().nth(usize::from(on_steps)).is_some_and(|slots| holds(expr, slots) == sense)
            }
            (Broken::Ltl(_), None) => false,
            (Broken::Ltl(formula), Some(start)) => {
                system.compassion.iter().all(|&(asked, granted)| !recurs(asked) || recurs(granted))
                    && !holds_on_lasso(formula, steps.len(), start, &mut |atom, step| {
                        holds(ExprId(atom.index() as u32), &steps[step])
                    })
            }
        }
}

#[cfg(test)]
mod tests {
    use foreknow_model::{Model, Structure};

    use super::*;

    #[test]
    fn a_path_that_breaks_any_constraint_is_refused() {
        let text = "MODULE main VAR x : 0..3; INIT x = 0 INVAR x != 3 TRANS next(x) in {x, x + 1} FAIRNESS x = 2";
        let model = Model::parse("m.smv", text).unwrap();
        let Structure::System(system) = model.structure() else { panic!("an SMV model is a system") };
        let replays = |steps: &[[i64; 2]], loop_from| {
            is_path(system, &steps.iter().map(|s| s.to_vec()).collect(), loop_from, Broken::Nothing)
        };
        assert!(replays(&[[0, 1], [1, 2], [2, 2]], Some(2)));
        assert!(!replays(&[[1, 2], [2, 2]], None), "not initial");
        assert!(!replays(&[[0, 2], [2, 2]], None), "no such transition");
        assert!(!replays(&[[0, 1], [2, 2]], None), "the steps do not join");
        assert!(!replays(&[[0, 1], [1, 2], [2, 3], [3, 3]], None), "breaks the invariant");
        assert!(!replays(&[[0, 1], [1, 2], [2, 2]], Some(1)), "the loop does not close");
        assert!(!replays(&[[0, 1], [1, 1]], Some(1)), "unfair");
    }
}
