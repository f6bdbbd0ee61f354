//! What an engine is asked, and why it may give no report.

use foreknow_model::{Diagnostic, Error, Model, Spec};

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) model: &'a Model,
    pub(crate) specs: &'a [Spec],
    /// Whether to work out the automatic warnings on a machine or a tree.
    pub(crate) wants_audit: bool,
    /// Whether an engine that can follow only some runs of the model should do so. Otherwise it declines.
    pub(crate) accepts_samples: bool,
}

pub(crate) enum NoReport {
    /// The engine cannot take this job, though another may. This says why.
    Declined(Diagnostic),
    /// The model has an error, or Foreknow has a bug. No engine would do better.
    Failed(Error),
}

impl From<Error> for NoReport {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<NoReport> for Error {
    fn from(cause: NoReport) -> Self {
        match cause {
            NoReport::Declined(reason) => reason.into(),
            NoReport::Failed(error) => error,
        }
    }
}
