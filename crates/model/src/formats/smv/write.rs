//! Writes a lowered model and its specs as SMV, and says what is left out.

use foreknow_ir::smv::{self, Unprintable};
use foreknow_ir::{Lowered, Question};

use crate::syntax::is_plain_name;
use crate::{Diagnostic, Spec};

/// A machine or a tree with its rules, each under a comment that names it.
pub fn with_rules(lowered: &Lowered, specs: &[Spec]) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    labelled(lowered, specs, &|spec, question| {
        let expectation = if spec.expected() { "" } else { " (expected to be false)" };
        smv::Spec {
            name: None,
            comment: Some(format!("{}{expectation}", spec.name().unwrap_or(spec.text()))),
            question,
        }
    })
}

/// `label` gives each spec its name and comment.
pub(crate) fn labelled(
    lowered: &Lowered,
    specs: &[Spec],
    label: &dyn Fn(&Spec, Question) -> smv::Spec,
) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    let labelled = Vec::from_iter(specs.iter().map(|spec| label(spec, lowered.question(spec.question()))));
    let printed = smv::print(lowered, &labelled, &is_plain_name).map_err(|cause| {
        let cause = match cause {
            Unprintable::Integer(number) => format!("its integers have 32 bits, and this needs {number}"),
            Unprintable::Word => "words are not written".to_owned(),
        };
        Diagnostic::error("unsupported", format!("this cannot be written as SMV: {cause}"))
    })?;
    let warning = |position: usize| {
        Diagnostic::warning("not-converted", "this formula forces, or is too long when written out, and is left out")
            .at(specs[position].place())
    };
    Ok((printed.text, printed.left_out.into_iter().map(warning).collect()))
}
