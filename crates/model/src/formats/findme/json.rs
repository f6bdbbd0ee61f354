//! JSON values that remember where they are written, so that every error has a place.

use std::borrow::Cow;
use std::sync::Arc;

use foreknow_source::{Place, Source, did_you_mean};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{Diagnostic, Value};

/// A value not yet parsed. It borrows the source's text, which gives its place.
pub(super) type Json<'a> = &'a RawValue;

/// The keys and values of an object, in order, repeats included.
struct Pairs<'a>(Vec<(Json<'a>, Json<'a>)>);

impl<'de> Deserialize<'de> for Pairs<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Pairs<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

pub(super) struct Member<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) key: Json<'a>,
    pub(super) value: Json<'a>,
}

/// An object whose keys have been checked.
pub(super) struct Object<'a> {
    pub(super) whole: Json<'a>,
    members: Vec<Member<'a>>,
    /// Whether a misspelt key was reported, which explains any missing one.
    misspelt: bool,
}

impl<'a> Object<'a> {
    pub(super) fn get(&self, key: &str) -> Option<Json<'a>> {
        self.members.iter().find(|member| member.name == key).map(|member| member.value)
    }
}

/// Reads the values of one file, and gathers its diagnostics. Each method reports why it gives `None`.
pub(super) struct Document<'a> {
    pub(super) source: &'a Arc<Source>,
    pub(super) diagnostics: Vec<Diagnostic>,
    ignored: Vec<Cow<'a, str>>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(source: &'a Arc<Source>) -> Result<(Self, Json<'a>), Diagnostic> {
        let text = &source.text;
        let root = serde_json::from_str(text).map_err(|error| {
            let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let near = (line + error.column().saturating_sub(1)).min(text.trim_end().len());
            let start = (0..=near).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            let cause = cause.replace("EOF while parsing", "the file ends in the middle of");
            let place = Place { source: source.clone(), range: start..start };
            Diagnostic::error("syntax", format!("this is not valid JSON: {cause}")).at(place)
        })?;
        Ok((Self { source, diagnostics: Vec::new(), ignored: Vec::new() }, root))
    }

    pub(super) fn place(&self, value: Json<'_>) -> Place {
        let start = value.get().as_ptr().addr() - self.source.text.as_ptr().addr();
        Place { source: self.source.clone(), range: start..start + value.get().len() }
    }

    pub(super) fn error<T>(
        &mut self,
        code: &'static str,
        at: Json<'_>,
        message: String,
        hint: Option<String>,
    ) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(code, message).at(self.place(at)).with_hint(hint));
        None
    }

    fn typed<T: Deserialize<'a>>(&mut self, value: Json<'a>, wanted: &str) -> Option<T> {
        serde_json::from_str(value.get())
            .ok()
            .or_else(|| self.error("type-mismatch", value, format!("expected {wanted}"), None))
    }

    pub(super) fn array(&mut self, value: Json<'a>) -> Option<Vec<Json<'a>>> {
        self.typed(value, "an array")
    }

    pub(super) fn integer(&mut self, value: Json<'a>) -> Option<i64> {
        // Some exporters write every number with a point.
        let whole = value.get().trim_end_matches('0').strip_suffix('.').and_then(|digits| digits.parse().ok());
        whole.or_else(|| self.typed(value, "an integer"))
    }

    pub(super) fn number(&mut self, value: Json<'a>) -> Option<f64> {
        self.typed(value, "a number")
    }

    pub(super) fn string(&mut self, value: Json<'a>) -> Option<Cow<'a, str>> {
        serde_json::from_str(value.get())
            .map(Cow::Borrowed)
            .ok()
            .or_else(|| self.typed(value, "a string").map(Cow::Owned))
    }

    pub(super) fn scalar(&mut self, value: Json<'a>) -> Option<Value> {
        match value.get().as_bytes()[0] {
            b't' => Some(Value::Bool(true)),
            b'f' => Some(Value::Bool(false)),
            b'"' => self.string(value).map(|text| Value::Symbol(text.into())),
            _ => (value.get().parse().map(Value::Int).ok())
                .or_else(|| self.typed(value, "a boolean, a number or a string").map(Value::Real)),
        }
    }

    /// The members of an object with any keys.
    pub(super) fn members(&mut self, value: Json<'a>) -> Option<Vec<Member<'a>>> {
        let Pairs(pairs) = self.typed(value, "an object")?;
        Some(
            pairs.into_iter().filter_map(|(key, value)| Some(Member { name: self.string(key)?, key, value })).collect(),
        )
    }

    /// An object with some of the `known` keys. A key that is near one is an error; any other is ignored, with a warning.
    pub(super) fn object(&mut self, whole: Json<'a>, known: &[&str]) -> Option<Object<'a>> {
        let mut object = Object { whole, members: Vec::new(), misspelt: false };
        for member in self.members(whole)? {
            let name = &member.name;
            if object.get(name).is_some() {
                self.error::<()>("declared-twice", member.key, format!("the key `{name}` appears twice"), None);
            } else if known.contains(&&**name) {
                object.members.push(member);
            } else if let Some(hint) = did_you_mean(name, known.iter().copied()) {
                object.misspelt = true;
                self.error::<()>(
                    "unknown-key",
                    member.key,
                    format!("`{name}` is not a key of FindMe's format"),
                    Some(hint),
                );
            } else if self.ignored.len() < 100 && !self.ignored.contains(name) {
                let warning = Diagnostic::warning("unknown-key", format!("the key `{name}` is ignored"));
                self.diagnostics.push(warning.at(self.place(member.key)));
                self.ignored.push(member.name);
            }
        }
        Some(object)
    }

    pub(super) fn required(&mut self, object: &Object<'a>, key: &str) -> Option<Json<'a>> {
        match object.get(key) {
            None if !object.misspelt => {
                self.error("missing-key", object.whole, format!("this object has no `{key}`"), None)
            }
            found => found,
        }
    }

    /// Which of `choices` the string at `key` is.
    pub(super) fn choice(&mut self, object: &Object<'a>, key: &str, choices: &[&'static str]) -> Option<&'static str> {
        let value = self.required(object, key)?;
        let text = self.string(value)?;
        choices.iter().copied().find(|choice| *choice == text).or_else(|| {
            let hint =
                did_you_mean(&text, choices.iter().copied()).or(Some(format!("use one of {}", choices.join(", "))));
            self.error("unknown-operator", value, format!("`{text}` is not a known `{key}`"), hint)
        })
    }
}
