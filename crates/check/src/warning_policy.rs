//! Applies a model's `[[warning]]`s to a report.

use std::collections::BTreeSet;

use foreknow_model::rules::WarningPolicy;
use foreknow_model::tree::Part;
use foreknow_model::{Diagnostic, Error, Model, Severity, Spec};
use foreknow_source::did_you_mean;

use crate::engines::ModelKind;
use crate::{Options, Report};

/// A `deny` whose `of` is a slip would let the warning that it is meant for pass.
fn misspelt_subjects(kind: ModelKind<'_>, policy: &WarningPolicy) -> Vec<Diagnostic> {
    let names = match kind {
        ModelKind::Tree(compiled) => {
            let nodes = compiled.tree.program().plan.nodes.iter().enumerate();
            // A machine's own nodes have the names of its states in their IDs.
            let ids = nodes.clone().map(|(_, node)| Part::of(&node.id).map_or(&*node.id, |(_, subject)| subject));
            let entries = compiled.tree.keys().map(|(_, name)| name);
            Vec::from_iter(nodes.map(|(node, _)| compiled.own_name(node)).chain(ids).chain(entries))
        }
        ModelKind::Machine(file) => file.chart().states.iter().map(|state| &*state.name).collect(),
        ModelKind::Actions(file) => crate::actions::subjects(file),
        ModelKind::Smv(_) | ModelKind::FindMe(_) => Vec::new(),
    };
    let warning = |(subject, place): (&str, &foreknow_source::Place)| {
        let hint = did_you_mean(subject, names.iter().copied()).filter(|_| !names.contains(&subject))?;
        Some(
            Diagnostic::warning("near-name", format!("nothing is named `{subject}`")).at(place.clone()).with_hint(hint),
        )
    };
    policy.denied_subjects().filter_map(warning).collect()
}

/// Drops the warnings that the model's files allow, and fails the report if they deny one.
pub(crate) fn apply(
    model: &Model,
    kind: ModelKind<'_>,
    specs: &[Spec],
    options: &Options,
    report: &mut Report,
) -> Result<(), Error> {
    let Some(behaviour) = model.behaviour() else { return Ok(()) };
    if let ModelKind::Tree(compiled) = kind {
        let mut told = BTreeSet::new();
        let unknown = compiled.unknown_nodes.values().filter(|error| told.insert(error.message()));
        let note = "until then a check lets it do anything, and gives only the warnings that hold whatever it does";
        report
            .warnings
            .splice(..0, unknown.map(|error| error.clone().with_severity(Severity::Warning).with_note(note)));
    }
    let mut policy = behaviour.rulebook()?.warnings.clone();
    let is_whole = options.audits && !report.is_cut_short && std::ptr::eq(specs, model.specs());
    let is_whole = is_whole && report.warnings.iter().all(|warning| warning.code() != "not-audited");
    policy.apply(&mut report.warnings);
    report.warnings.extend(misspelt_subjects(kind, &policy));
    if is_whole {
        report.warnings.extend(policy.unused());
    }
    let mut all = model.warnings().iter().chain(&report.warnings);
    report.has_denied_warning = all.any(|warning| warning.severity() == Severity::Error);
    Ok(())
}
