//! `check`, `plan` and `run`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use foreknow_check::json::{Envelope, checked, planned, played, played_machine};
use foreknow_check::{Options, RuleStatus};
use foreknow_draw::Diagram;
use foreknow_model::actions::ActionFile;
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::{Compiled, Scenario};
use foreknow_model::{Diagnostic, Error, LoadOptions, Model};
use foreknow_source::FileSystem;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::waiting::wait;

/// A model, and how to take it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request {
    path: PathBuf,
    rules: Option<PathBuf>,
    start: Option<String>,
    action: Option<String>,
    timeout: Option<f64>,
}

pub(crate) fn read(path: &Path, rules: Option<&Path>) -> Result<Model, Error> {
    match rules {
        Some(rules) => Model::read_with(path, &LoadOptions::new().rules(rules)),
        None => Model::read(path),
    }
}

/// For what only a tree or a machine can do.
pub(crate) fn refuse_action_file(model: &Model) -> Result<(), Diagnostic> {
    if ActionFile::of(model).is_none() {
        return Ok(());
    }
    let error = Diagnostic::error("usage", "an action file is planned in, and not run as a tree or a machine");
    Err(error.at(model.place()).with_hint("use `Domain.read` or `plan`, or a tree with `PursueGoal`".to_owned()))
}

fn within(options: Options, budget: Option<u64>) -> Options {
    match budget {
        Some(budget) => options.budget(budget),
        None => options,
    }
}

impl Request {
    /// What `work` returns, with its diagnostics and the model's.
    fn answer(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Model, Options) -> Result<(Value, Vec<Diagnostic>), Error> + Send,
    ) -> PyResult<String> {
        let timeout = self
            .timeout
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(|_| PyValueError::new_err("`timeout` must be a number of seconds"))?;
        let stop = Arc::new(AtomicBool::new(false));
        let mut options = Options::new().stop_on(stop.clone());
        if let Some(timeout) = timeout {
            options = options.timeout(timeout);
        }
        if let Some(action) = &self.action {
            options = options.action(action);
        }
        wait(
            py,
            || stop.store(true, Ordering::Relaxed),
            |caller| {
                let mut model = read(&self.path, self.rules.as_deref())?;
                if let Some(state) = &self.start {
                    model.start_from("start", state)?;
                }
                let (data, warnings) = work(&mut model, options)?;
                // The wait goes on for as long as this is kept.
                drop(caller);
                Ok(json!(Envelope::new(data, &[model.warnings(), &warnings].concat())).to_string())
            },
        )
    }
}

#[pyfunction]
pub(crate) fn check(py: Python<'_>, request: Request, formulas: Vec<String>, budget: Option<u64>) -> PyResult<String> {
    request.answer(py, |model, options| {
        let given = formulas.iter().map(|formula| model.parse_spec("specs", formula)).collect::<Result<Vec<_>, _>>()?;
        let specs = if given.is_empty() { model.specs() } else { &given };
        let report = foreknow_check::check(model, specs, &within(options, budget))?;
        let specs = Vec::from_iter(specs.iter().zip(report.outcomes()).map(|(spec, outcome)| checked(spec, outcome)));
        let passed = Vec::from_iter(report.outcomes().iter().map(|outcome| outcome.status() == RuleStatus::Passed));
        Ok((json!({ "specs": specs, "passed": passed }), report.warnings().to_vec()))
    })
}

#[pyfunction]
pub(crate) fn plan(py: Python<'_>, request: Request, goal: Option<&str>, budget: Option<u64>) -> PyResult<String> {
    request.answer(py, |model, options| {
        let options = within(options, budget);
        let plan = match goal {
            Some(goal) => {
                let goal = model.parse_spec("goal", goal)?;
                foreknow_check::plan(model, &goal, &options)?
            }
            None if ActionFile::of(model).is_some() => foreknow_check::choose(model, &options)?.1,
            None => {
                let error = Diagnostic::error("usage", "only an action file has goals of its own").at(model.place());
                return Err(error.with_hint("give a `goal`, such as \"EF exit\"".to_owned()).into());
            }
        };
        Ok((json!(planned(&plan)), plan.warnings().to_vec()))
    })
}

/// `text` stands in for the file `script`, if it is given.
#[pyfunction]
pub(crate) fn run(py: Python<'_>, request: Request, script: PathBuf, text: Option<String>) -> PyResult<String> {
    request.answer(py, |model, _| {
        refuse_action_file(model)?;
        let files = match text {
            Some(text) => FileSystem::in_memory().with_text(&script, text),
            None => FileSystem::disk(),
        };
        let scenario = Scenario::read(&files, &script)?;
        if let Some(machine) = MachineFile::of(model).filter(|machine| machine.trees.is_none()) {
            return Ok((json!(played_machine(&machine.play(&scenario, false)?)), Vec::new()));
        }
        let compiled = Compiled::of(model)?;
        let (ticks, _, diagnostics) = compiled.play(&scenario, false)?;
        Ok((json!({ "ticks": Vec::from_iter(ticks.iter().map(|tick| played(compiled, tick))) }), diagnostics))
    })
}

/// A chain of boxes as SVG. `arrows[k]` leaves `boxes[k]`, and the last may lead back.
#[pyfunction]
pub(crate) fn draw_steps(boxes: Vec<String>, arrows: Vec<String>, loop_from: Option<usize>) -> PyResult<String> {
    let mut diagram = Diagram::new();
    let ids = Vec::from_iter(boxes.iter().enumerate().map(|(step, label)| diagram.add_state(label, step == 0)));
    let targets = ids.iter().skip(1).chain(loop_from.and_then(|step| ids.get(step)));
    for (step, (&from, &to)) in ids.iter().zip(targets).enumerate() {
        diagram.add_transition(from, to, arrows.get(step).map_or("", String::as_str));
    }
    diagram.to_svg().map_err(|error| PyValueError::new_err(error.to_string()))
}
