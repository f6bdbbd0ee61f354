//! An SMV model that has been opened. It is a domain at once, and a solver over numbered states only when it must be.

use std::collections::BTreeSet;

use foreknow_check::Options;
use foreknow_model::{Model, SpecKind};
use foreknow_runtime::planning::Domain;

use crate::handles::Object;
use crate::solvers::Planner;
use crate::status::{Failure, Outcome, bad_input};

pub(crate) struct SmvModel {
    /// Or why it cannot be baked as code.
    domain: Result<Domain, String>,
    /// Listing its states uses it up.
    unlisted: Option<Model>,
    /// Or why it cannot be listed. It means nothing until `unlisted` has been taken.
    solver: Outcome<Object>,
}

impl SmvModel {
    pub(crate) fn new(model: Model) -> Outcome<Self> {
        let stored = model.specs().iter().filter(|spec| spec.kind() == SpecKind::Ctl);
        let mut goals = Vec::from_iter(stored.map(|spec| (spec.name().unwrap_or(spec.text()), spec)));
        let mut seen = BTreeSet::new();
        goals.retain(|&(name, _)| seen.insert(name));
        let domain = foreknow_check::bake_code(&model, &goals, &Options::new()).map_err(|error| error.to_string());
        let mut opened = Self { domain, unlisted: Some(model), solver: Err(bad_input("the model is not listed")) };
        // Without code it can only serve as a solver, so a model that is good for neither is refused at once.
        if opened.domain.is_err() {
            opened.solver()?;
        }
        Ok(opened)
    }

    pub(crate) fn domain(&self) -> Outcome<Domain> {
        self.domain.clone().map_err(bad_input)
    }

    pub(crate) fn keys(&self) -> Option<Vec<&str>> {
        self.domain.as_ref().ok().map(|domain| domain.keys().collect())
    }

    /// The first call lists the states.
    pub(crate) fn solver(&mut self) -> Outcome<&mut Object> {
        if let Some(model) = self.unlisted.take() {
            self.solver = Planner::of_model(model).map(|planner| Object::Solver(planner.into()));
        }
        self.solver.as_mut().map_err(|Failure(status, message)| Failure(*status, message.clone()))
    }
}
