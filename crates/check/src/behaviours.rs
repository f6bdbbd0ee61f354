//! Hands each kind of [`Behaviour`] to the code that runs it. A new kind is one more arm in each function here.

use foreknow_model::ir::{Behaviour, Question};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::{Formula, Node, Quantifier};

use crate::meter::Meter;
use crate::{Options, Plan, Report};

pub(crate) fn check(
    model: &Model,
    behaviour: &dyn Behaviour,
    specs: &[Spec],
    options: &Options,
) -> Result<Report, Error> {
    specs.iter().try_for_each(|spec| admit(model, behaviour, spec))?;
    let _meter = Meter::start(options);
    Err(unsupported(model, behaviour, "be checked").into())
}

pub(crate) fn plan(
    model: &Model,
    behaviour: &dyn Behaviour,
    goal: &Spec,
    _formula: &Formula,
    options: &Options,
) -> Result<Plan, Error> {
    admit(model, behaviour, goal)?;
    let _meter = Meter::start(options);
    Err(unsupported(model, behaviour, "be planned in").into())
}

fn admit(model: &Model, behaviour: &dyn Behaviour, spec: &Spec) -> Result<(), Diagnostic> {
    let forces = |node: &Node| {
        use Quantifier::Force;
        matches!(
            node,
            Node::Next(Force, _) | Node::Eventually(Force, ..) | Node::Always(Force, ..) | Node::Until(Force, ..)
        )
    };
    match spec.question() {
        _ if !model.owns(spec) => Err(Diagnostic::error("usage", "this spec is of another model").at(spec.place())),
        Question::Ctl(formula, _) if formula.nodes().iter().any(forces) => {
            let message = format!("{} makes its own choices, so none is left for `<<npc>>`", behaviour.noun());
            let hint = "ask whether it must happen, with `AF`, or can, with `EF`".to_owned();
            Err(Diagnostic::error("usage", message).at(spec.place()).with_hint(hint))
        }
        _ => Ok(()),
    }
}

pub(crate) fn unsupported(model: &Model, behaviour: &dyn Behaviour, what: &str) -> Diagnostic {
    Diagnostic::error("unsupported", format!("{} cannot {what}", behaviour.noun())).at(model.place())
}
