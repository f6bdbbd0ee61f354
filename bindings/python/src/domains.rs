//! Domains, their agents, and planners.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foreknow_check::Options;
use foreknow_model::actions::ActionFile;
use foreknow_model::{Diagnostic, Error, Model, SpecKind, Structure};
use foreknow_runtime::{Budget, Capacity, Reason, Verdict, planning};
use foreknow_source::did_you_mean;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;

use crate::raised;
use crate::trees::{to_python, with_value};

const MOST_STATES: usize = 1 << 24;
/// The work that a search does before it first looks for Ctrl-C.
const FIRST_SLICE: u64 = 1 << 20;

#[pyclass(frozen)]
pub(crate) struct Domain(planning::Domain);

/// The name, the ID, and each parameter with its value.
type Action<'a> = (&'a str, &'a str, Vec<(&'a str, &'a str)>);

fn domain_of(model: &Model) -> Result<planning::Domain, Error> {
    if let Some(file) = ActionFile::of(model) {
        return Ok(file.domain.clone());
    }
    if !matches!(model.structure(), Structure::System(_)) {
        let message = "a domain is an action file or an SMV model, and this is neither";
        return Err(Diagnostic::error("usage", message).at(model.place()).into());
    }
    let stored = model.specs().iter().filter(|spec| spec.kind() == SpecKind::Ctl);
    let mut goals = Vec::from_iter(stored.map(|spec| (spec.name().unwrap_or(spec.text()), spec)));
    let mut seen = BTreeSet::new();
    goals.retain(|&(name, _)| seen.insert(name));
    foreknow_check::bake_code(model, &goals, &Options::new())
}

fn number_of<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> PyResult<usize> {
    let known = Vec::from_iter(known);
    known.iter().position(|&each| each == name).ok_or_else(|| {
        let hint = did_you_mean(name, known.iter().copied()).map(|hint| format!("; {hint}"));
        PyKeyError::new_err(format!("the domain has no {noun} `{name}`{}", hint.unwrap_or_default()))
    })
}

#[pymethods]
impl Domain {
    #[new]
    fn new(baked: &[u8]) -> PyResult<Self> {
        let loaded = planning::Domain::from_bytes(baked);
        loaded.map(Self).map_err(|error| raised(Diagnostic::error("damaged-file", error.to_string())))
    }

    /// A file as it is baked.
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Vec<u8>> {
        py.detach(|| domain_of(&Model::read(path)?)).map(|domain| domain.to_bytes()).map_err(raised)
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().collect()
    }

    fn actions(&self) -> Vec<Action<'_>> {
        self.0.actions().iter().map(|action| (action.name(), action.id(), action.arguments().collect())).collect()
    }

    fn goals(&self) -> Vec<&str> {
        self.0.goals().collect()
    }
}

#[pyclass]
pub(crate) struct Agent(planning::Agent);

impl Agent {
    fn key(&self, name: &str) -> PyResult<usize> {
        number_of("fact or variable", name, self.0.domain().keys())
    }
}

#[pymethods]
impl Agent {
    #[new]
    fn new(domain: &Domain) -> Self {
        Self(domain.0.agent())
    }

    fn set(&mut self, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let key = self.key(key)?;
        with_value(value, |value| self.0.set(key, value).map_err(|error| PyValueError::new_err(error.to_string())))
    }

    fn get(&self, py: Python<'_>, key: &str) -> PyResult<Py<PyAny>> {
        to_python(py, self.0.get(self.key(key)?))
    }

    fn finish(&mut self, choice: &Choice) -> PyResult<()> {
        if choice.domain != *self.0.domain() {
            return Err(PyValueError::new_err("the choice is of another domain"));
        }
        self.0.finish(&choice.choice);
        Ok(())
    }

    fn restart_goal(&mut self) {
        self.0.restart_goal();
    }
}

#[pyclass(frozen)]
pub(crate) struct Choice {
    domain: planning::Domain,
    choice: planning::Choice,
}

/// Whether it holds, or else why that is unknown.
type Answer = (Option<bool>, Option<String>);

/// The answer, the goal, the actions, the cost, and where the loop starts.
type Steps = (Answer, Option<usize>, Vec<Option<usize>>, u64, Option<usize>);

fn answer(verdict: Verdict) -> Answer {
    match verdict {
        Verdict::Unknown(reason) => (None, Some(reason.to_string())),
        _ => (Some(verdict == Verdict::True), None),
    }
}

#[pymethods]
impl Choice {
    /// The answer, the goal, the action, and whether the goal is met.
    fn parts(&self) -> (Answer, Option<usize>, Option<usize>, bool) {
        (answer(self.choice.verdict()), self.choice.goal(), self.choice.action(), self.choice.is_met())
    }
}

/// Asks without the GIL, in slices of the budget, and looks for Ctrl-C between them. It takes what is spent from `left`.
fn search<T: Send>(
    py: Python<'_>,
    left: &mut u64,
    mut ask: impl FnMut(&mut Budget) -> (Verdict, T) + Send,
) -> PyResult<T> {
    let mut slice = FIRST_SLICE;
    loop {
        let mut budget = Budget::new(slice.min(*left));
        let (verdict, found) = py.detach(|| ask(&mut budget));
        *left = left.saturating_sub(budget.spent());
        if verdict != Verdict::Unknown(Reason::Budget) || *left == 0 {
            return Ok(found);
        }
        py.check_signals()?;
        // A full planner forgets its earlier goals, so some slice must be long enough for all of them at once.
        slice = slice.saturating_add(slice / 4);
    }
}

#[pyclass]
pub(crate) struct Planner(planning::Planner);

impl Planner {
    /// The number of the goal, if one is named and the agent is of this domain.
    fn goal_for(&self, agent: &Agent, goal: Option<&str>) -> PyResult<Option<usize>> {
        if agent.0.domain() != self.0.domain() {
            return Err(PyValueError::new_err("the agent is of another domain"));
        }
        goal.map(|goal| number_of("goal", goal, self.0.domain().goals())).transpose()
    }

    fn next(
        &mut self,
        py: Python<'_>,
        agent: &Agent,
        goal: Option<usize>,
        left: &mut u64,
    ) -> PyResult<planning::Choice> {
        search(py, left, |budget| {
            let choice = match goal {
                Some(goal) => self.0.pursue(goal, &agent.0, budget),
                None => self.0.choose(&agent.0, budget),
            };
            (choice.verdict(), choice)
        })
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(domain: &Domain, states: usize) -> PyResult<Self> {
        if !(1..=MOST_STATES).contains(&states) {
            return Err(PyValueError::new_err(format!("`states` must be from 1 to {MOST_STATES}")));
        }
        let planner = planning::Planner::new(&domain.0, Capacity::states(states));
        planner.map(Self).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn choose(&mut self, py: Python<'_>, agent: &Agent, goal: Option<&str>, budget: Option<u64>) -> PyResult<Choice> {
        let goal = self.goal_for(agent, goal)?;
        let choice = self.next(py, agent, goal, &mut budget.unwrap_or(u64::MAX))?;
        Ok(Choice { domain: self.0.domain().clone(), choice })
    }

    fn plan(&mut self, py: Python<'_>, agent: &Agent, goal: Option<&str>, budget: Option<u64>) -> PyResult<Steps> {
        let goal = self.goal_for(agent, goal)?;
        let mut left = budget.unwrap_or(u64::MAX);
        let choice = self.next(py, agent, goal, &mut left)?;
        let (Verdict::True, Some(goal)) = (choice.verdict(), choice.goal()) else {
            return Ok((answer(choice.verdict()), choice.goal(), Vec::new(), 0, None));
        };
        search(py, &mut left, |budget| {
            let steps = self.0.plan(goal, &agent.0, budget);
            let verdict = steps.verdict();
            (verdict, (answer(verdict), Some(goal), steps.actions().collect(), steps.cost(), steps.loop_from()))
        })
    }

    fn explain(&mut self, py: Python<'_>, agent: &Agent, goal: Option<&str>) -> PyResult<String> {
        let goal = self.goal_for(agent, goal)?;
        // This does the long part, where Ctrl-C can stop it.
        let mut left = u64::MAX;
        self.next(py, agent, goal, &mut left)?;
        Ok(py.detach(|| match goal {
            Some(goal) => self.0.explain_goal(goal, &agent.0, &mut Budget::unlimited()),
            None => self.0.explain(&agent.0, &mut Budget::unlimited()),
        }))
    }
}
