//! What a user should know besides the verdicts.

use foreknow_model::{Diagnostic, Model, Spec};
use foreknow_source::Place;
use num_bigint::BigUint;

use crate::{Limit, Options, State};

/// A count of states, in words.
pub(crate) fn states(count: impl Into<BigUint>) -> String {
    let count = count.into();
    if count == BigUint::from(1_u8) { "1 state".into() } else { format!("{count} states") }
}

/// The error for a trace that an engine found and the model does not have.
pub(crate) fn unreplayable(spec: &Spec) -> Diagnostic {
    Diagnostic::error("internal", "the trace found for this formula is not a path of the model")
        .at(spec.place())
        .with_note("this is a bug in Foreknow, so it gives no verdict; please report it")
}

pub(crate) fn of_no_initial_state(model: &Model) -> Diagnostic {
    Diagnostic::warning("no-initial-state", "no state meets the initial conditions, so every spec holds")
        .at(model.place())
}

pub(crate) fn of_dead_ends(count: impl Into<BigUint>, all: bool) -> Diagnostic {
    let count = count.into();
    let least = if all { "" } else { "at least " };
    let have = if count == BigUint::from(1_u8) { "has" } else { "have" };
    Diagnostic::warning("dead-end", format!("{least}{} {have} no successor", states(count)))
}

/// `all` says whether every state was looked at.
pub(crate) fn of_smv_dead_ends(count: impl Into<BigUint>, all: bool, first: &State) -> Diagnostic {
    let state = first.to_string();
    let shown: String = state.chars().take(400).collect();
    of_dead_ends(count, all)
        .with_note(format!("the first found is {shown}{}", if shown.len() < state.len() { " ..." } else { "" }))
        .with_note("CTL and LTL see only paths that go on for ever, so they ignore any that must end at one")
}

pub(crate) fn of_limit(limit: Limit, when: &str, place: Place, options: &Options) -> Diagnostic {
    let limit = match limit {
        Limit::Time if options.timeout.is_none() => "a request to stop".into(),
        Limit::Time => format!("the time limit of {} s", options.timeout.unwrap_or_default().as_secs_f64()),
        Limit::Memory => format!("the memory limit of {} MB", options.megabytes),
        Limit::Budget => format!("the budget of {}", options.budget.unwrap_or_default()),
        Limit::Size | Limit::Unsupported | Limit::Abstraction => "the limit of 2^31 states or 2^32 transitions".into(),
    };
    Diagnostic::warning("limit-reached", format!("{limit} was reached {when}")).at(place)
}

/// The same as an error, for a job that has no partial result.
pub(crate) fn limit_error(limit: Limit, when: &str, model: &Model, options: &Options) -> Diagnostic {
    Diagnostic::error("limit-reached", of_limit(limit, when, model.place(), options).message()).at(model.place())
}

pub(crate) fn of_no_start(goal: &Spec) -> Diagnostic {
    Diagnostic::warning("no-start", "there is no state for a plan to start from").at(goal.place())
}

pub(crate) fn of_partial_plan(goal: &Spec) -> Diagnostic {
    Diagnostic::warning("partial-plan", "parts of this goal may need different paths, and the plan follows one")
        .at(goal.place())
        .with_hint("to do one thing after another, nest them: `EF (a & EF b)`".to_owned())
}

/// Warns that a goal can be met from only `meeting` of `all` initial states, of which `example` is one.
pub(crate) fn of_some_starts(goal: &Spec, meeting: usize, all: usize, example: Option<State>) -> Diagnostic {
    let warning = |message: &str| Diagnostic::warning("some-starts", message).at(goal.place());
    match example {
        Some(state) => warning(&format!("the goal can be met from only {meeting} of the {all} initial states"))
            .with_note(format!("one is {state}")),
        // The states of a machine or a tree also hold the atoms of the goal, so their count would mean nothing.
        None => warning("the goal can be met from only some of the initial states")
            .with_hint("pick among them with `--from`".to_owned()),
    }
}

pub(crate) fn of_lost_trace(limit: Limit, spec: &Spec, options: &Options) -> Diagnostic {
    of_limit(limit, "while building this trace", spec.place(), options)
}

/// Unless it is all of them, `some` says how many initial states are ignored, and gives one.
pub(crate) fn of_unfair_starts(model: &Model, has_justice: bool, some: Option<(String, State)>) -> Diagnostic {
    let path = if has_justice { "fair path" } else { "path that goes on for ever" };
    let warning = match some {
        None => Diagnostic::warning("no-fair-path", format!("the model has no {path}, so every CTL spec holds")),
        Some((share, one)) => {
            let message = format!("CTL ignores {share} initial states, as no {path} starts there");
            Diagnostic::warning("unfair-initial-state", message).with_note(format!("one is {one}"))
        }
    };
    warning.at(model.place())
}

pub(crate) fn of_premise(place: &Place, text: &str, initially: bool) -> Diagnostic {
    let when = if initially { "is false at the start" } else { "never holds" };
    let hint = if initially {
        "put `AG` around the implication to check it at every step"
    } else {
        "so what follows it is never checked"
    };
    Diagnostic::warning("vacuous", format!("the spec holds, but its premise `{text}` {when}"))
        .at(place.clone())
        .with_hint(hint.to_owned())
}

pub(crate) fn of_unsupported(spec: &Spec) -> Diagnostic {
    Diagnostic::warning("unsupported", "this formula has an operator that only `plan` answers, so it is unknown")
        .at(spec.place())
}
