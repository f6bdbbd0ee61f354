//! What a user should know besides the verdicts.

use foreknow_model::{Diagnostic, Model, Spec};
use foreknow_source::Place;
use num_bigint::BigUint;

use crate::bits::Bits;
use crate::space::Space;
use crate::{Limit, Options, State};

fn states(count: impl Into<BigUint>) -> String {
    let count = count.into();
    if count == BigUint::from(1_u8) { "1 state".into() } else { format!("{count} states") }
}

/// Warns of dead ends, of an empty initial set, and of a limit that was reached.
pub(crate) fn of_graph(model: &Model, space: &Space<'_>, options: &Options) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if let Some(first) = space.dead_ends().next() {
        let count = space.dead_ends().count();
        warnings.push(match space {
            Space::Explored(_) => of_smv_dead_ends(count, space.is_complete(), &space.state(first)).at(model.place()),
            Space::Listed(listed) => {
                let ids: Vec<String> =
                    space.dead_ends().take(20).map(|state| listed.kripke.ids[state as usize].to_string()).collect();
                let more = if count > ids.len() { ", ..." } else { "" };
                of_dead_ends(count, true)
                    .at(listed.kripke.places[first as usize].clone())
                    .with_note(format!("a dead end is taken to loop to itself: {}{more}", ids.join(", ")))
            }
        });
    }
    warnings.extend((space.is_complete() && space.graph().len() == 0).then(|| of_no_initial_state(model)));
    if let (Some(limit), Space::Explored(explored)) = (space.limit(), space) {
        warnings.push(of_limit(
            limit,
            &format!("after finding {}", states(explored.found.states.len())),
            model.place(),
            options,
        ));
    }
    warnings
}

pub(crate) fn of_no_initial_state(model: &Model) -> Diagnostic {
    Diagnostic::warning("no-initial-state", "no state meets the initial conditions, so every spec holds")
        .at(model.place())
}

fn of_dead_ends(count: impl Into<BigUint>, all: bool) -> Diagnostic {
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

pub(crate) fn of_no_start(goal: &Spec) -> Diagnostic {
    Diagnostic::warning("no-start", "there is no state for a plan to start from").at(goal.place())
}

pub(crate) fn of_partial_plan(goal: &Spec) -> Diagnostic {
    Diagnostic::warning("partial-plan", "parts of this goal may need different paths, and the plan follows one")
        .at(goal.place())
        .with_hint("to do one thing after another, nest them: `EF (a & EF b)`".to_owned())
}

/// Warns if CTL ignores initial states because no fair path leaves them.
pub(crate) fn of_fairness(model: &Model, space: &Space<'_>, initial: &Bits, fair: &Bits) -> Option<Diagnostic> {
    let ignored = initial.without(fair);
    let first = ignored.iter().next()?;
    let share = format!("{} of the {}", ignored.count(), initial.count());
    Some(of_unfair_starts(model, space.graph().justice > 0, (ignored != *initial).then(|| (share, space.state(first)))))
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
