//! The JSON form of diagnostics, verdicts, traces and policies.

use foreknow_check::{Action, Policy, Reaction, State, Trace, Verdict};
use foreknow_model::{Diagnostic, Severity, Value};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// A library's value, as JSON.
pub(crate) struct Json<T>(pub(crate) T);

/// Every object that the command prints: a result, and the diagnostics.
#[derive(Serialize)]
pub(crate) struct Envelope<'a, T> {
    #[serde(flatten)]
    data: T,
    diagnostics: Vec<Json<&'a Diagnostic>>,
}

impl<'a, T> Envelope<'a, T> {
    pub(crate) fn new(data: T, diagnostics: &'a [Diagnostic]) -> Self {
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
            Value::Boolean(value) => serializer.serialize_bool(value),
            Value::Integer(value) => serializer.serialize_i64(value),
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
