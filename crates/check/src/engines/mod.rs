//! The engines, behind one trait. None knows of another, and [`strategy`](crate::strategy) alone chooses among them.

mod explicit;
mod sat;
mod solver;
mod symbolic;

use foreknow_model::actions::ActionFile;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::findme::Kripke;
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Error, Model, Structure};

use crate::job::{Job, NoReport};
use crate::meter::Meter;
use crate::{Options, Report};
pub(crate) use explicit::Explicit;
pub(crate) use sat::Sat;
pub(crate) use solver::Solver;
pub(crate) use symbolic::Symbolic;

pub(crate) trait CheckEngine: Sync {
    /// What messages call it.
    fn name(&self) -> &'static str;

    /// Why it cannot take the job, if that is plain without any work.
    fn refusal(&self, _job: Job<'_>, _options: &Options) -> Option<Diagnostic> {
        None
    }

    /// An outcome for each spec. It must count its work on `meter`, which is how engines take turns, and it must end
    /// soon after the meter gives an error. What is open by then is unknown.
    fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport>;
}

/// Each kind of model, in the form that engines read.
#[derive(Clone, Copy)]
pub(crate) enum ModelKind<'a> {
    Smv(&'a foreknow_ir::System),
    FindMe(&'a Kripke),
    /// The engines are given its lowering, which is a model of the first kind.
    Actions(&'a ActionFile),
    Machine(&'a MachineFile),
    Tree(&'a Compiled),
}

impl<'a> ModelKind<'a> {
    pub(crate) fn of(model: &'a Model) -> Result<Self, Error> {
        Ok(match model.structure() {
            Structure::System(system) => Self::Smv(system),
            Structure::Kripke(kripke) => Self::FindMe(kripke),
            Structure::Behaviour(_) => match MachineFile::of(model).filter(|file| file.trees.is_none()) {
                Some(file) => Self::Machine(file),
                None => match ActionFile::of(model) {
                    Some(file) => Self::Actions(file),
                    None => Self::Tree(Compiled::for_check(model)?),
                },
            },
        })
    }
}

pub(crate) fn unsupported(model: &Model, behaviour: &dyn Behaviour, what: &str) -> Diagnostic {
    Diagnostic::error("unsupported", format!("{} cannot {what}", behaviour.noun())).at(model.place())
}

fn not_lowered(model: &Model, file: &ActionFile) -> Error {
    unsupported(model, file, "be given to an engine as it is").into()
}
