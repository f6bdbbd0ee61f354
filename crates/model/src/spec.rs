//! A question about a model.

use std::sync::Arc;

use foreknow_ir::Question;
use foreknow_source::{Place, Source};

/// The logic that a [`Spec`] is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpecKind {
    /// `SPEC` or `CTLSPEC`, a goal, or a formula of a FindMe file.
    Ctl,
    /// `COMPUTE`.
    Compute,
    /// `LTLSPEC`.
    Ltl,
    /// `INVARSPEC`.
    Invariant,
}

/// A type-checked formula. It belongs to the [`Model`](crate::Model) that it came from.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) kind: SpecKind,
    pub(crate) name: Option<String>,
    pub(crate) text: String,
    pub(crate) place: Place,
    pub(crate) question: Question,
    pub(crate) model: Arc<Source>,
    pub(crate) wording: Option<Arc<Wording>>,
}

/// What a spec has if it was written as a `[[rule]]`.
#[derive(Debug)]
pub(crate) struct Wording {
    pub(crate) expected: bool,
    pub(crate) sentence: String,
    pub(crate) consequence: Option<String>,
}

impl Spec {
    /// The logic that it is written in.
    pub fn kind(&self) -> SpecKind {
        self.kind
    }

    /// Its `NAME` in an SMV file, its id in a FindMe file, or a rule's `name`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The formula without its comments. One from a module instance ends in `IN a.b`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The verdict that its author expects: true, unless it is a rule with `expect = false`.
    pub fn expected(&self) -> bool {
        self.wording.as_ref().is_none_or(|wording| wording.expected)
    }

    /// If it was written as a `[[rule]]`, that rule as a sentence.
    #[doc(hidden)]
    pub fn sentence(&self) -> Option<&str> {
        self.wording.as_ref().map(|wording| wording.sentence.as_str())
    }

    /// What is wrong at the end of a run that breaks this rule.
    #[doc(hidden)]
    pub fn consequence(&self) -> Option<&str> {
        self.wording.as_ref()?.consequence.as_deref()
    }

    #[doc(hidden)]
    pub fn place(&self) -> Place {
        self.place.clone()
    }

    #[doc(hidden)]
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The same spec, as it is asked of a lowered model.
    #[doc(hidden)]
    pub fn with_question(&self, question: Question) -> Self {
        Self { question, ..self.clone() }
    }
}
