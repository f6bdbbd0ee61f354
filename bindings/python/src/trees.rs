//! Trees, and agents that run them.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

use foreknow_draw::Outline;
use foreknow_model::tree::{Compiled, TreeFile};
use foreknow_model::{Diagnostic, Model};
use foreknow_runtime::tree::{self, CommandKind, TickError, Value};
use foreknow_source::did_you_mean;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyKeyError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::raised;

const MOST_AGENTS: usize = 10_000_000;
const LARGEST_RECORDING: usize = 1 << 30;

#[pyclass(frozen)]
pub(crate) struct Tree(tree::Tree);

#[pymethods]
impl Tree {
    #[new]
    fn new(baked: &[u8]) -> PyResult<Self> {
        tree::Tree::from_bytes(baked)
            .map(Self)
            .map_err(|error| raised(Diagnostic::error("damaged-file", error.to_string())))
    }

    /// A file as it is baked, and as it is written.
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, rules: Option<PathBuf>) -> PyResult<(Vec<u8>, String)> {
        let read = || {
            let model = crate::models::read(&path, rules.as_deref())?;
            crate::models::refuse_action_file(&model)?;
            Ok::<_, foreknow_model::Error>((Compiled::of(&model)?.tree.to_bytes(), model.text().to_owned()))
        };
        py.detach(read).map_err(raised)
    }

    /// The picture of a file's text, or else of the compiled nodes.
    fn svg(&self, xml: Option<&str>) -> String {
        let written = xml.and_then(|xml| Some(TreeFile::of(&Model::parse("", xml).ok()?).ok()?.rows()));
        Outline::of_rows(&written.unwrap_or_else(|| foreknow_model::tree::baked_rows(&self.0))).to_svg()
    }

    fn actions(&self) -> Vec<&str> {
        self.0.actions().collect()
    }

    fn node_count(&self) -> usize {
        self.0.node_count()
    }
}

#[pyclass]
pub(crate) struct Agents(tree::CommandAgents);

/// The agent, the action, the kind and the node.
type Command = (usize, String, &'static str, usize);

/// The name, the subject, the outcome and the agents.
type LoadItem = (String, String, String, Vec<usize>);

/// The name, the calls, the halts, and the nanoseconds with and without its children.
type NodeProfile = (String, u64, u64, u64, u64);

fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// Gives `work` the runtime's form of a Python value.
pub(crate) fn with_value(value: &Bound<'_, PyAny>, work: impl FnOnce(Value<'_>) -> PyResult<()>) -> PyResult<()> {
    let text = value.extract::<String>().ok();
    // A bool is an int in Python, and an int converts to a float, so the order matters.
    let value = if let Some(text) = &text {
        Value::from(text.as_str())
    } else if value.is_none() {
        Value::Unset
    } else if value.is_instance_of::<PyBool>() {
        Value::Bool(value.is_truthy()?)
    } else if let Ok(number) = value.extract() {
        Value::Int(number)
    } else if let Ok(number) = value.extract() {
        Value::Real(number)
    } else if let Ok(floats) = value.extract() {
        Value::Vec3(floats)
    } else {
        return Err(PyTypeError::new_err("a value must be a bool, a number, a str, three numbers or None"));
    };
    work(value)
}

pub(crate) fn to_python(py: Python<'_>, value: Value<'_>) -> PyResult<Py<PyAny>> {
    match value {
        Value::Bool(truth) => truth.into_py_any(py),
        Value::Int(number) => number.into_py_any(py),
        Value::Real(number) => number.into_py_any(py),
        Value::Vec3([x, y, z]) => (x, y, z).into_py_any(py),
        _ => value.as_str().into_py_any(py),
    }
}

fn unknown(noun: &str, name: &str, known: &[String]) -> PyErr {
    let hint = did_you_mean(name, known.iter().map(String::as_str)).map(|hint| format!("; {hint}"));
    PyKeyError::new_err(format!("the tree has no {noun} `{name}`{}", hint.unwrap_or_default()))
}

impl Agents {
    fn agent(&self, agent: usize) -> PyResult<usize> {
        if agent >= self.0.agents().len() {
            return Err(PyIndexError::new_err(format!("there is no agent {agent}")));
        }
        Ok(agent)
    }

    fn key(&self, name: &str) -> PyResult<usize> {
        self.0.key(name).ok_or_else(|| unknown("entry", name, self.0.keys()))
    }

    /// The commands, and the first fault.
    fn issued(&self, outcome: Result<(), TickError>) -> (Vec<Command>, Option<String>) {
        let commands = self.0.commands().iter().map(|each| {
            let kind = match each.kind {
                CommandKind::Start => "start",
                CommandKind::Halt => "halt",
                CommandKind::Do => "do",
            };
            (each.agent, self.0.actions()[each.action].clone(), kind, each.node)
        });
        let tree = self.0.agents().tree();
        let describe = |error: TickError| {
            format!("in `{}`, {}", tree.node_name(error.node).unwrap_or(""), error.fault.describe(tree))
        };
        (commands.collect(), outcome.err().map(describe))
    }
}

#[pymethods]
impl Agents {
    #[new]
    fn new(tree: &Tree, count: usize, seed: u64) -> PyResult<Self> {
        if count > MOST_AGENTS {
            return Err(PyValueError::new_err(format!("there can be at most {MOST_AGENTS} agents")));
        }
        Ok(Self(tree::CommandAgents::new(&tree.0, count, seed)))
    }

    fn count(&self) -> usize {
        self.0.agents().len()
    }

    fn keys(&self) -> Vec<String> {
        self.0.keys().to_vec()
    }

    fn set(&mut self, agent: usize, key: &str, value: &Bound<'_, PyAny>, clamp: bool) -> PyResult<()> {
        with_value(value, |value| {
            let agent = self.agent(agent)?;
            let key = self.key(key)?;
            if clamp {
                return self.0.set_clamped(agent, key, value).map_err(|error| PyValueError::new_err(error.to_string()));
            }
            let stored = self.0.set(agent, key, value);
            stored.map_err(|fault| PyValueError::new_err(fault.describe(self.0.agents().tree()).to_string()))
        })
    }

    fn get(&self, py: Python<'_>, agent: usize, key: &str) -> PyResult<Py<PyAny>> {
        to_python(py, self.0.get(self.agent(agent)?, self.key(key)?))
    }

    fn port(&self, py: Python<'_>, agent: usize, node: usize, port: &str) -> PyResult<Py<PyAny>> {
        to_python(py, self.0.agents().port(self.agent(agent)?, node, port))
    }

    fn finish(&mut self, agent: usize, action: &str, succeeded: bool, node: Option<usize>) -> PyResult<bool> {
        let agent = self.agent(agent)?;
        Ok(self.0.action(action).is_some_and(|action| self.0.finish(agent, action, node, succeeded)))
    }

    fn answer(&mut self, agent: usize, condition: &str, holds: bool) -> PyResult<bool> {
        let agent = self.agent(agent)?;
        Ok(self.0.action(condition).is_some_and(|action| self.0.answer(agent, action, holds).is_ok()))
    }

    fn set_dt(&mut self, seconds: f64) -> PyResult<()> {
        let dt = std::time::Duration::try_from_secs_f64(seconds);
        self.0.set_dt_all(
            dt.map_err(|_| PyValueError::new_err(format!("dt must be a number of seconds from 0 up, not {seconds}")))?,
        );
        Ok(())
    }

    fn tick(&mut self) -> (Vec<Command>, Option<String>) {
        let outcome = self.0.tick_all();
        self.issued(outcome)
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    fn load(&mut self, save: &[u8], renames: Vec<(String, String)>) -> PyResult<Vec<LoadItem>> {
        let renames = Vec::from_iter(renames.iter().map(|(old, new)| (old.as_str(), new.as_str())));
        let loaded = self.0.load(save, &renames);
        let report = loaded.map_err(|error| raised(Diagnostic::error("damaged-file", error.to_string())))?;
        let items = report.items().iter().map(|item| {
            let subject = format!("{:?}", item.subject).to_lowercase();
            let outcome = format!("{:?}", item.outcome).to_lowercase();
            (item.name.clone(), subject, outcome, item.agents.clone())
        });
        Ok(items.collect())
    }

    fn record(&mut self, size: usize, chosen: Option<Vec<usize>>) -> PyResult<()> {
        if size > LARGEST_RECORDING {
            return Err(PyValueError::new_err("a recording can take at most 1 GiB"));
        }
        match chosen {
            Some(chosen) => {
                for &agent in &chosen {
                    self.agent(agent)?;
                }
                self.0.record_agents(&chosen, size);
            }
            None => self.0.record(size),
        }
        Ok(())
    }

    fn recording(&self) -> PyResult<Vec<u8>> {
        self.0.recording().ok_or_else(|| PyValueError::new_err("nothing is being recorded"))
    }

    fn profile(&mut self, is_on: bool) {
        self.0.profile(if is_on { Some(nanoseconds) } else { None });
    }

    fn node_profiles(&self) -> PyResult<Vec<NodeProfile>> {
        let profiler = self.0.profiler().ok_or_else(|| PyValueError::new_err("nothing is being profiled"))?;
        let tree = self.0.agents().tree();
        let profiles = profiler.nodes().iter().enumerate().map(|(node, profile)| {
            let name = tree.node_name(node).unwrap_or_default().to_owned();
            (name, profile.calls, profile.halts, profile.time, profile.own_time)
        });
        Ok(profiles.collect())
    }

    fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    fn restore(&mut self, snapshot: &[u8]) -> PyResult<()> {
        self.0.restore(snapshot).map_err(|error| raised(Diagnostic::error("damaged-file", error.to_string())))
    }
}
