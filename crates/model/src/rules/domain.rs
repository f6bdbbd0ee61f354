//! Typed names: `seen = "bool"`, `distance = "float"`, `health = { min = 0, max = 100 }`, `mood = ["calm", "angry"]`.

use std::sync::Arc;

use foreknow_source::{Place, did_you_mean};

use super::table::{Content, Errors, Item, Table};
use crate::{Diagnostic, Value};

/// The values that a name can have. Each is held as an `f64`, a member of a list as its position.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Domain {
    Boolean,
    Integer {
        min: i32,
        max: i32,
    },
    /// Its ends are infinite unless they were given.
    Float {
        min: f64,
        max: f64,
    },
    List(Arc<[Arc<str>]>),
}

/// One name of a table such as `[facts]`.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Declaration {
    pub name: Arc<str>,
    pub domain: Domain,
    pub place: Place,
    /// The table that declared it, if it was one, in which the caller may look up keys of its own.
    pub(crate) details: Option<Table>,
}

impl Domain {
    /// The least and the greatest value.
    pub fn bounds(&self) -> (f64, f64) {
        match *self {
            Self::Boolean => (0.0, 1.0),
            Self::Integer { min, max } => (min.into(), max.into()),
            Self::Float { min, max } => (min, max),
            Self::List(ref names) => (0.0, names.len() as f64 - 1.0),
        }
    }

    /// A value as a trace shows it.
    pub fn value(&self, number: f64) -> Value {
        match self {
            Self::Boolean => Value::Bool(number != 0.0),
            Self::Integer { .. } => Value::Int(number as i64),
            Self::Float { .. } => Value::Real(number),
            Self::List(names) => Value::Symbol(names[number as usize].clone()),
        }
    }

    /// What it holds, in words.
    pub fn describe(&self) -> String {
        match self {
            Self::Boolean => "true or false".into(),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Float { min, max } => match (min.is_finite(), max.is_finite()) {
                (true, true) => format!("a number from {min} to {max}"),
                (true, false) => format!("a number from {min} up"),
                (false, true) => format!("a number up to {max}"),
                (false, false) => "any number".into(),
            },
            Self::List(names) => format!("one of {}", names.join(", ")),
        }
    }

    /// Reads one of its values from TOML.
    pub(crate) fn read(&self, item: &Item, errors: &mut Errors) -> Option<f64> {
        let number = match (self, &item.content) {
            (Self::Boolean, &Content::Boolean(value)) => Some(f64::from(value)),
            (Self::Integer { .. } | Self::Float { .. }, &Content::Integer(value)) => Some(value as f64),
            (Self::Float { .. }, &Content::Float(value)) => Some(value),
            (Self::List(names), Content::Text(text)) => {
                names.iter().position(|name| **name == **text).map(|at| at as f64)
            }
            _ => None,
        };
        let (min, max) = self.bounds();
        number.filter(|number| (min..=max).contains(number)).or_else(|| {
            let message = format!("`{}` must be {}, not {}", item.key, self.describe(), item.place.text());
            errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()));
            None
        })
    }
}

/// Reports a name that an expression could not spell, and says whether it is sound.
pub(crate) fn check_name(name: &str, place: &Place, errors: &mut Errors) -> bool {
    const TAKEN: [&str; 12] =
        ["and", "or", "not", "true", "false", "self", "other", "in", "mod", "xor", "xnor", "union"];
    let spelt =
        name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(crate::syntax::is_in_word);
    let hint = if TAKEN.contains(&name) || matches!(name, "TRUE" | "FALSE" | "U" | "V" | "BU") {
        "expressions need that word; choose another"
    } else if !spelt {
        "use letters, digits and `_`, and start with a letter"
    } else {
        return true;
    };
    let error = Diagnostic::error("bad-name", format!("`{name}` cannot be a name"));
    errors.push(error.at(place.clone()).with_hint(hint.to_owned()));
    false
}

/// Reads the table under `key`. A name declared by a table of its own may have the `extra` keys too.
pub(crate) fn declarations(file: &Table, key: &str, extra: &[&str], errors: &mut Errors) -> Vec<Declaration> {
    file.section(key, errors).iter().filter_map(|item| declaration(item, extra, errors)).collect()
}

/// Reads one name of such a table.
pub(crate) fn declaration(item: &Item, extra: &[&str], errors: &mut Errors) -> Option<Declaration> {
    check_name(&item.key, &item.key_place, errors);
    let details = if let Content::Table(table) = &item.content { Some(table.clone()) } else { None };
    let domain = domain(item, extra, errors)?;
    Some(Declaration { name: item.key.as_str().into(), domain, place: item.key_place.clone(), details })
}

fn domain(item: &Item, extra: &[&str], errors: &mut Errors) -> Option<Domain> {
    let table = match &item.content {
        Content::Text(_) => return named(item, None, None, errors),
        Content::List(_) => return list(item, errors),
        Content::Table(table) => table,
        _ => return item.refuse("a type: \"bool\", \"float\", { min = 0, max = 9 } or a list of names", errors),
    };
    if !table.allow(&[&["type", "min", "max", "values"], extra].concat(), &format!("`{}`", item.key), errors) {
        return None;
    }
    let min = table.get("min");
    let max = table.get("max");
    if let Some(values) = table.get("values") {
        return match min.or(max).or(table.get("type")) {
            Some(other) => fail(&other.key_place, format!("`{}` does not go with `values`", other.key), None, errors),
            None => list(values, errors),
        };
    }
    match table.get("type") {
        Some(name) => named(name, min, max, errors),
        None => {
            let fractional = min.into_iter().chain(max).any(|end| matches!(end.content, Content::Float(_)));
            numbers(item, fractional, min, max, errors)
        }
    }
}

fn fail<T>(place: &Place, message: String, hint: Option<String>, errors: &mut Errors) -> Option<T> {
    errors.push(Diagnostic::error("bad-type", message).at(place.clone()).with_hint(hint));
    None
}

fn named(item: &Item, min: Option<&Item>, max: Option<&Item>, errors: &mut Errors) -> Option<Domain> {
    match item.text(errors)? {
        "bool" | "boolean" => match min.or(max) {
            Some(end) => fail(&end.key_place, format!("a bool has no `{}`", end.key), None, errors),
            None => Some(Domain::Boolean),
        },
        "float" => numbers(item, true, min, max, errors),
        "int" | "integer" => numbers(item, false, min, max, errors),
        name @ ("vec3" | "entity" | "text") => {
            let hint = "give a machine what it decides by, such as a distance or a bool".to_owned();
            fail(&item.place, format!("only a tree can hold a `{name}`"), Some(hint), errors)
        }
        name => {
            let usual = "write \"bool\", \"float\", { min = 0, max = 9 } or a list of names";
            let hint = did_you_mean(name, ["bool", "float", "vec3", "entity", "text"]).unwrap_or(usual.into());
            fail(&item.place, format!("`{name}` is not a type"), Some(hint), errors)
        }
    }
}

fn numbers(item: &Item, float: bool, min: Option<&Item>, max: Option<&Item>, errors: &mut Errors) -> Option<Domain> {
    let domain = match (min, max) {
        _ if float => {
            let any = Domain::Float { min: f64::NEG_INFINITY, max: f64::INFINITY };
            let mut end = |end: Option<&Item>, open| end.map_or(Some(open), |end| any.read(end, errors));
            Domain::Float { min: end(min, f64::NEG_INFINITY)?, max: end(max, f64::INFINITY)? }
        }
        (Some(min), Some(max)) => {
            Domain::Integer { min: min.integer(-i32::MAX, errors)?, max: max.integer(-i32::MAX, errors)? }
        }
        _ => {
            let hint = "write, say, { min = 0, max = 100 }".to_owned();
            return fail(&item.place, "a whole number needs both its ends".into(), Some(hint), errors);
        }
    };
    let (least, most) = domain.bounds();
    if least > most { fail(&item.place, "`min` is above `max`".into(), None, errors) } else { Some(domain) }
}

fn list(item: &Item, errors: &mut Errors) -> Option<Domain> {
    let mut names = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for element in item.list() {
        let name = element.text(errors)?;
        if !seen.insert(name) {
            return fail(&element.place, format!("`{name}` is listed twice"), None, errors);
        }
        names.push(Arc::from(name));
    }
    if names.is_empty() {
        return fail(&item.place, "a list of values needs at least one".into(), None, errors);
    }
    Some(Domain::List(names.into()))
}
