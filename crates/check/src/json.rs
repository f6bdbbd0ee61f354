//! The JSON form of diagnostics, verdicts, traces and policies.

use foreknow_model::machine::{MachinePlayback, PlayedStep};
use foreknow_model::tree::{Compiled, Played};
use foreknow_model::{Diagnostic, Severity, Spec, SpecKind, Value};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::json;
use serde_json::value::RawValue;

use crate::{Action, Assumption, Limit, Outcome, Plan, Policy, Reaction, State, Trace, Verdict};

/// A library's value, as JSON.
pub struct Json<T>(pub T);

/// Every object that the command prints: a result, and the diagnostics.
#[derive(Serialize)]
pub struct Envelope<'a, T> {
    #[serde(flatten)]
    data: T,
    diagnostics: Vec<Json<&'a Diagnostic>>,
}

impl<'a, T> Envelope<'a, T> {
    pub fn new(data: T, diagnostics: &'a [Diagnostic]) -> Self {
        Self { data, diagnostics: diagnostics.iter().map(Json).collect() }
    }
}

impl Serialize for Json<&Diagnostic> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (line, column) = self.0.position().unzip();
        let mut object = serializer.serialize_struct("Diagnostic", 7)?;
        object.serialize_field("severity", if self.0.severity() == Severity::Error { "error" } else { "warning" })?;
        object.serialize_field("code", self.0.code())?;
        object.serialize_field("message", &self.0.message())?;
        object.serialize_field("file", &self.0.file())?;
        object.serialize_field("line", &line)?;
        object.serialize_field("column", &column)?;
        object.serialize_field("notes", self.0.notes())?;
        object.end()
    }
}

impl Serialize for Json<&Assumption> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Assumption", 5)?;
        object.serialize_field("kind", self.0.kind().name())?;
        object.serialize_field("name", self.0.name())?;
        object.serialize_field("message", self.0.message())?;
        object.serialize_field("file", self.0.file())?;
        object.serialize_field("line", &self.0.line())?;
        object.end()
    }
}

impl Serialize for Json<Verdict> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Verdict::True | Verdict::False => serializer.serialize_bool(self.0 == Verdict::True),
            Verdict::Steps(steps) => serializer.serialize_u64(steps),
            Verdict::Infinite => serializer.serialize_str("infinity"),
            Verdict::Undefined => serializer.serialize_str("undefined"),
            _ => serializer.serialize_str("unknown"),
        }
    }
}

impl Serialize for Json<&Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self.0 {
            Value::Bool(value) => serializer.serialize_bool(value),
            Value::Int(value) => serializer.serialize_i64(value),
            Value::Real(value) => serializer.serialize_f64(value),
            // Many readers of JSON would round a wide word, so words are strings.
            _ => serializer.collect_str(self.0),
        }
    }
}

impl Serialize for Json<&State> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.id() {
            Some(id) => serializer.serialize_i64(id),
            None => serializer.collect_map(self.0.values().map(|(name, value)| (name, Json(value)))),
        }
    }
}

impl Serialize for Json<&Action> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.names().collect::<Vec<_>>()[..] {
            [name] => serializer.serialize_str(name),
            [] if self.0.inputs().next().is_none() => serializer.serialize_none(),
            [] => serializer.collect_map(self.0.inputs().map(|(name, value)| (name, Json(value)))),
            ref names => names.serialize(serializer),
        }
    }
}

impl Serialize for Json<&Trace> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Trace", 3)?;
        object.serialize_field("states", &self.0.states().iter().map(Json).collect::<Vec<_>>())?;
        object.serialize_field("actions", &self.0.actions().iter().map(Json).collect::<Vec<_>>())?;
        object.serialize_field("loop_from", &self.0.loop_from())?;
        object.end()
    }
}

impl Serialize for Json<&Reaction> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Reaction", 4)?;
        object.serialize_field("state", &Json(self.0.state()))?;
        object.serialize_field("stage", &self.0.stage())?;
        object.serialize_field("action", &Json(self.0.action()))?;
        object.serialize_field("then", &self.0.then())?;
        object.end()
    }
}

impl Serialize for Json<&Policy> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reactions = self.0.reactions().iter();
        if self.0.is_by_id() {
            serializer.collect_map(reactions.filter_map(|line| Some((line.state().id()?, Json(line.action())))))
        } else {
            serializer.collect_seq(reactions.map(Json))
        }
    }
}

#[derive(Serialize)]
pub struct CheckedSpec<'a> {
    kind: &'static str,
    name: Option<&'a str>,
    formula: &'a str,
    verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expect: Option<bool>,
    assumptions: Vec<Json<&'a Assumption>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "story")]
    trace_text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    trace: Option<Json<&'a Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    satisfying: Option<&'a [i64]>,
}

pub fn checked<'a>(spec: &'a Spec, outcome: &'a Outcome) -> CheckedSpec<'a> {
    CheckedSpec {
        kind: match spec.kind() {
            SpecKind::Invariant => "invar",
            SpecKind::Ltl => "ltl",
            SpecKind::Compute => "compute",
            _ => "ctl",
        },
        name: spec.name(),
        formula: spec.text(),
        verdict: Json(outcome.verdict()),
        expect: spec.sentence().map(|_| spec.expected()),
        assumptions: outcome.assumptions().iter().map(Json).collect(),
        reason: outcome.reason(),
        trace_text: outcome.trace_text(),
        script: outcome.script().and_then(|script| serde_json::from_str(script).ok()),
        limit: limit_of(outcome.verdict()),
        trace: outcome.trace().map(Json),
        satisfying: outcome.satisfying(),
    }
}

/// The name of the limit behind an unknown verdict.
fn limit_of(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Unknown(Limit::Time) => Some("time"),
        Verdict::Unknown(Limit::Memory) => Some("memory"),
        Verdict::Unknown(Limit::Size) => Some("size"),
        Verdict::Unknown(Limit::Budget) => Some("budget"),
        Verdict::Unknown(Limit::Abstraction) => Some("abstraction"),
        Verdict::Unknown(_) => Some("unsupported"),
        _ => None,
    }
}

#[derive(Serialize)]
pub struct Planned<'a> {
    verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    plan: Option<Json<&'a Trace>>,
    policy: Option<Json<&'a Policy>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_effort: Option<Json<&'a Action>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
    expanded: u64,
    assumptions: Vec<Json<&'a Assumption>>,
}

pub fn planned(plan: &Plan) -> Planned<'_> {
    let verdict = plan.verdict();
    Planned {
        verdict: Json(verdict),
        limit: limit_of(verdict),
        plan: plan.trace().map(Json),
        policy: plan.policy().map(Json),
        best_effort: plan.best_effort().map(Json),
        cost: plan.cost(),
        why: plan.explanation(),
        expanded: plan.expanded(),
        assumptions: plan.assumptions().iter().map(Json).collect(),
    }
}

/// One tick of `foreknow run`.
pub fn played(compiled: &Compiled, tick: &Played) -> serde_json::Value {
    let names = |ticked: bool| {
        let calls = tick.calls.iter().filter(|call| call.1.is_some() == ticked && !compiled.is_helper(call.0));
        Vec::from_iter(calls.map(|call| compiled.tree.node_name(call.0)))
    };
    let changes = tick.changes.iter().map(|(name, value)| (name.clone(), json!(value.as_ref().map(Json))));
    let status = tick.status.map_or("FAULT", |status| status.name());
    let changes = serde_json::Map::from_iter(changes);
    json!({ "ticked": names(true), "halted": names(false), "status": status, "changed": changes })
}

/// The start and the ticks of a machine. They are made one at a time, since there may be a million.
pub fn played_machine<'a>(playback: &'a MachinePlayback<'a>) -> impl Serialize + 'a {
    struct Ticks<'a>(&'a [PlayedStep<'a>]);

    #[derive(Serialize)]
    struct Playback<'a> {
        start: serde_json::Value,
        ticks: Ticks<'a>,
    }

    fn step(step: &PlayedStep<'_>) -> serde_json::Value {
        let changes = step.changes.iter().map(|(name, value)| ((*name).to_owned(), json!(Json(value))));
        json!({ "states": step.states, "commands": step.commands, "changed": serde_json::Map::from_iter(changes) })
    }

    impl Serialize for Ticks<'_> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.0.iter().map(step))
        }
    }

    Playback { start: step(&playback.steps[0]), ticks: Ticks(&playback.steps[1..]) }
}
