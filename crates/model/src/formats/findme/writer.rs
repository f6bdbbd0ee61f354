//! Writes a listed model as FindMe JSON. What the format cannot hold is named in a warning.

use foreknow_runtime::Atom;
use serde_json::json;

use super::Kripke;
use super::numbered::{Entry, Numbered};
use crate::{Diagnostic, Spec, Value};

fn json_value(value: &Value) -> serde_json::Value {
    match *value {
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Real(value) => value.into(),
        _ => value.to_string().into(),
    }
}

impl Entry {
    fn to_json(&self, id: usize) -> String {
        let fields = match self {
            Self::Atom(predicate) => format!(r#""type": "AtomicBool", "predicate": {}"#, json!(predicate)),
            Self::Unary(operator, p) => format!(r#""type": "Unary", "operator": "{operator}", "subformula_id": {p}"#),
            Self::Binary(operator, p, q) => {
                format!(r#""type": "Binary", "operator": "{operator}", "left_id": {p}, "right_id": {q}"#)
            }
        };
        format!("{{\"id\": {id}, {fields}}}")
    }
}

impl Kripke {
    /// The model in FindMe's typed dialect. `predicate` names the boolean property that an atom of `specs` is.
    pub fn to_json(&self, specs: &[Spec], predicate: &dyn Fn(Atom) -> String) -> (String, Vec<Diagnostic>) {
        let states = self.rows().into_iter().zip(&self.ids).map(|(row, id)| {
            let members: Vec<_> =
                row.iter().map(|(name, value)| format!("{}: {}", json!(**name), json_value(value))).collect();
            format!("{{\"id\": {id}, \"properties\": {{{}}}}}", members.join(", "))
        });
        let transitions = self.transitions.iter().map(|transition| {
            let (from, to) = (self.ids[transition.from as usize], self.ids[transition.to as usize]);
            let names: Vec<&str> = self.actions[transition.action as usize].iter().map(|name| &**name).collect();
            format!("{{\"from\": {from}, \"to\": {to}, \"actions\": {}}}", json!(names))
        });
        let (numbered, warnings) = Numbered::of(specs, predicate);
        let formulas = numbered.entries.iter().zip(1..).map(|(entry, id)| entry.to_json(id));
        let array = |key: &str, lines: Vec<String>| {
            if lines.is_empty() {
                format!("  \"{key}\": []")
            } else {
                format!("  \"{key}\": [\n    {}\n  ]", lines.join(",\n    "))
            }
        };
        let parts = [
            array("states", states.collect()),
            array("transitions", transitions.collect()),
            array("formulas", formulas.collect()),
        ];
        (format!("{{\n{}\n}}\n", parts.join(",\n")), warnings)
    }
}
