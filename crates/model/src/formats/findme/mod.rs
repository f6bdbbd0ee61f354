//! FindMe's JSON models: states with properties, transitions with actions, and stored formulas.

mod goals;
mod json;
mod lowering;
mod numbered;
mod reader;
pub(crate) mod recognition;
mod stored;
mod writer;

use foreknow_source::{Place, did_you_mean};

use std::sync::Arc;

use super::Input;
use crate::model::Body;
use crate::options::Setting;
use crate::{Error, Model, Value};

pub(super) fn read(input: &Input<'_>) -> Result<Model, Error> {
    let source = input.text()?;
    input.options.refuse(&source.name, "a FindMe model", &Setting::ALL)?;
    let (kripke, specs, warnings) = reader::read(&source)?;
    Ok(Model::new(source, Body::FindMe(Box::new(kripke)), specs, warnings))
}

/// A named value that states may have.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: Arc<str>,
    /// The states that have it, in order, with their values. All are booleans, all numbers or all strings.
    pub values: Vec<(u32, Value)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Transition {
    pub from: u32,
    pub to: u32,
    /// An index into [`Kripke::actions`].
    pub action: u32,
    pub cost: Option<f64>,
}

/// A model whose states are listed. They are numbered from 0 in the order of the file.
#[derive(Debug, Default)]
pub struct Kripke {
    /// The id of each state in the file.
    pub ids: Vec<i64>,
    /// Where each state's id is written. Empty for a model that was not read from a file.
    pub places: Vec<Place>,
    pub properties: Vec<Property>,
    pub transitions: Vec<Transition>,
    /// Each distinct action: a name, or one name for each character.
    pub actions: Vec<Vec<Arc<str>>>,
    pub initial: u32,
    /// For each atom, its text and whether it holds in each state.
    pub atoms: Vec<(String, Vec<bool>)>,
}

impl Kripke {
    fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| &*property.name == name)
    }

    fn near_property(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.properties.iter().map(|property| &*property.name))
    }

    /// A property's value in every state.
    fn column(&self, property: &Property) -> Vec<Option<Value>> {
        let mut column = vec![None; self.ids.len()];
        for (state, value) in &property.values {
            column[*state as usize] = Some(value.clone());
        }
        column
    }

    /// Each state's properties.
    pub fn rows(&self) -> Vec<Vec<(Arc<str>, Value)>> {
        let mut rows = vec![Vec::new(); self.ids.len()];
        for property in &self.properties {
            for (state, value) in &property.values {
                rows[*state as usize].push((property.name.clone(), value.clone()));
            }
        }
        rows
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Boolean,
    Number,
    Text,
}

impl Kind {
    fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::Boolean,
            Value::Symbol(_) => Self::Text,
            _ => Self::Number,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Text => "a string",
        }
    }
}

fn real(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(value) => Some(value as f64),
        Value::Real(value) => Some(value),
        _ => None,
    }
}

/// The order of two values of one kind.
fn compare(a: &Value, b: &Value) -> Option<std::cmp::Ordering> {
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Symbol(a), Value::Symbol(b)) => Some(a.cmp(b)),
        _ => real(a)?.partial_cmp(&real(b)?),
    }
}
