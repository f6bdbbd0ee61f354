//! What is left of a check in which a `PursueGoal` node may choose any action, as its choices could not be listed.
//!
//! That tree has more runs than the game's. So what holds of all its runs is proved, and no run of it shows anything.

use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Spec};

use super::refinement::shape_of;
use crate::{Limit, Outcome, Verdict};

/// The warnings that say that something never happens.
const SURE_WARNINGS: [&str; 3] = ["never-ticked", "unreachable-state", "dead-transition"];

fn causes(compiled: &Compiled) -> impl Iterator<Item = (usize, String)> {
    let cause =
        |node: usize, cause: &str| format!("`{}` is taken to choose any action, as {cause}", compiled.own_name(node));
    compiled.abstract_planners.iter().map(move |(&node, why)| (node, cause(node, why)))
}

/// `outcome`, if it is true of the game's tree too. Otherwise it is unknown.
pub(crate) fn carry_over(compiled: &Compiled, spec: &Spec, outcome: Outcome) -> Outcome {
    let shape = shape_of(spec);
    let carries_over = match outcome.verdict {
        _ if compiled.abstract_planners.is_empty() => return outcome,
        Verdict::True => shape.is_universal,
        // A start that `--from` picks may be one that the game never comes to.
        Verdict::False => shape.is_existential && compiled.rulebook.start.is_none(),
        _ => true,
    };
    if carries_over {
        return Outcome { trace: None, trace_text: None, script: None, ..outcome };
    }
    let reason = causes(compiled).map(|(_, cause)| cause + ".\n").collect::<String>()
        + "Ask this of the action file, or give the goal fewer facts and variables.\n";
    Outcome { reason: Some(reason), ..Outcome::bare(Verdict::Unknown(Limit::Abstraction)) }
}

/// Keeps the automatic warnings that are true of the game's tree, and adds those on its planners.
pub(crate) fn amend_audit(compiled: &Compiled, warnings: &mut Vec<Diagnostic>) {
    if !compiled.abstract_planners.is_empty() {
        warnings.retain(|warning| SURE_WARNINGS.contains(&warning.code()));
    }
    warnings.extend_from_slice(&compiled.planner_warnings);
    for (node, cause) in causes(compiled).filter(|&(node, _)| !compiled.is_in_copy(node)) {
        let hint = "what is proved stands; there may be mistakes that no warning tells of".to_owned();
        warnings.push(Diagnostic::warning("not-audited", cause).at(compiled.places[node].clone()).with_hint(hint));
    }
}
