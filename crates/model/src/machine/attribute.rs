//! An attribute's declaration, and its values as people write them: `3`, `B3`, `D2~D4`, `Shark`, `yes`.

use std::sync::Arc;

use foreknow_source::did_you_mean;

use crate::rules::{Content, Declaration, Domain, Errors, Item};
use crate::{Diagnostic, Value};

/// A value's two ends, which are the same unless it is a range.
pub(super) type Ends = [f64; 2];

#[derive(Debug)]
pub struct Attribute {
    pub declaration: Declaration,
    /// Where its value, or its range's lower end, stands among an NPC's.
    pub offset: usize,
    pub is_range: bool,
    /// The letters of its grades.
    pub prefix: Option<Arc<str>>,
    pub(super) default: Option<Ends>,
    /// Its heading in a spreadsheet, if that is not its name.
    pub(super) column: Option<String>,
}

impl Attribute {
    pub(super) const KEYS: [&str; 4] = ["prefix", "range", "default", "column"];

    pub(super) fn new(declaration: Declaration, offset: usize, errors: &mut Errors) -> Self {
        let details = declaration.details.clone();
        let get = |key| details.as_ref()?.get(key);
        let is_range = get("range").and_then(|range| range.boolean(errors)).unwrap_or(false);
        let prefix = get("prefix").and_then(|prefix| prefix.text(errors)).map(Arc::from);
        let column = get("column").and_then(|column| column.text(errors)).map(str::to_owned);
        if let Some(range) = get("range").filter(|_| is_range && !matches!(declaration.domain, Domain::Integer { .. }))
        {
            errors.push(Diagnostic::error("bad-type", "only whole numbers can be a range").at(range.place.clone()));
        }
        let mut attribute = Self { declaration, offset, is_range, prefix, default: None, column };
        attribute.default = get("default").and_then(|default| attribute.read(default, errors));
        attribute
    }

    /// How many slots it takes.
    pub fn width(&self) -> usize {
        1 + usize::from(self.is_range)
    }

    /// Its value among an NPC's attributes, as a trace shows it.
    pub fn value(&self, attributes: &[f64]) -> Value {
        let domain = &self.declaration.domain;
        let [low, high] = [0, self.width() - 1].map(|end| domain.value(attributes[self.offset + end]));
        let prefix = self.prefix.as_deref().unwrap_or_default();
        match domain {
            Domain::Integer { .. } if low != high => Value::Symbol(format!("{prefix}{low}~{prefix}{high}").into()),
            Domain::Integer { .. } if !prefix.is_empty() => Value::Symbol(format!("{prefix}{low}").into()),
            _ => low,
        }
    }

    /// Reads a value from TOML.
    pub(super) fn read(&self, item: &Item, errors: &mut Errors) -> Option<Ends> {
        let ends = match &item.content {
            Content::Text(text) => self.parse(text),
            Content::List(ends) if self.is_range && ends.len() == 2 => {
                let low = self.read(&ends[0], errors)?;
                let high = self.read(&ends[1], errors)?;
                ordered([low[0], high[1]], item.place.text())
            }
            _ => return self.declaration.domain.read(item, errors).map(|value| [value; 2]),
        };
        ends.map_err(|message| errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()))).ok()
    }

    /// Reads a value from text. An error is its message.
    pub(super) fn parse(&self, text: &str) -> Result<Ends, String> {
        let text = text.trim();
        if let Some(value) = self.single(text) {
            return Ok([value; 2]);
        }
        let split = |mark: &'static str| {
            text.match_indices(mark).map(move |(at, mark)| (&text[..at], &text[at + mark.len()..]))
        };
        let mut halves = ["~", "～", "..", "–", "—", "-", " to "].into_iter().flat_map(split);
        let span = halves.find_map(|(low, high)| Some([self.single(low)?, self.single(high)?]));
        let listed: Option<Vec<f64>> = text.split([',', ';', '/']).map(|each| self.single(each)).collect();
        match (span, listed) {
            (Some(ends), _) if self.is_range => ordered(ends, text),
            (_, Some(mut values)) if self.is_range => {
                values.sort_by(f64::total_cmp);
                if values.windows(2).all(|pair| pair[1] - pair[0] <= 1.0) {
                    Ok([values[0], values[values.len() - 1]])
                } else {
                    Err(format!("`{text}` has a gap, and `{}` is one unbroken range", self.declaration.name))
                }
            }
            _ => Err(self.refusal(text)),
        }
    }

    fn refusal(&self, text: &str) -> String {
        let Declaration { name, domain, .. } = &self.declaration;
        let (wanted, hint) = match (domain, &self.prefix) {
            (Domain::Integer { min, max }, Some(prefix)) => {
                (format!("a grade from {prefix}{min} to {prefix}{max}"), None)
            }
            (Domain::List(names), _) => (domain.describe(), did_you_mean(text, names.iter().map(|name| &**name))),
            (Domain::Float { .. } | Domain::Integer { .. }, _) if is_ambiguous(text) => {
                (domain.describe(), Some("that comma could mark thousands or a fraction".to_owned()))
            }
            _ => (domain.describe(), None),
        };
        let range = if self.is_range { " or a range of them" } else { "" };
        let hint = hint.map(|hint| format!("; {hint}"));
        format!("`{name}` must be {wanted}{range}, not `{text}`{}", hint.unwrap_or_default())
    }

    fn single(&self, text: &str) -> Option<f64> {
        let text = text.trim();
        let domain = &self.declaration.domain;
        let lower = text.to_lowercase().replace('−', "-");
        let grade = self.prefix.as_ref().and_then(|prefix| lower.strip_prefix(&prefix.to_lowercase()));
        let grade = grade.and_then(|digits| digits.trim().parse::<i32>().ok()).map(f64::from);
        let value = match domain {
            Domain::Boolean => match &*lower {
                "true" | "yes" | "y" | "1" | "x" => 1.0,
                "false" | "no" | "n" | "0" => 0.0,
                _ => return None,
            },
            Domain::List(names) => {
                let exact = names.iter().position(|name| **name == *text);
                let mut alike = (0..names.len()).filter(|&at| names[at].to_lowercase() == lower);
                let only = alike.next().filter(|_| alike.next().is_none());
                exact.or(only).map(|at| at as f64).or(grade.map(|grade| grade - 1.0))?
            }
            // In a range, a comma parts two values.
            _ if is_ambiguous(text) || (self.is_range && text.contains(',')) => return None,
            _ => grade.or_else(|| lower.replace(',', ".").parse().ok())?,
        };
        let (min, max) = domain.bounds();
        let is_float = matches!(domain, Domain::Float { .. });
        ((min..=max).contains(&value) && value.is_finite() && (is_float || value.fract() == 0.0)).then_some(value + 0.0)
    }
}

/// Whether it is like `1,250`, which is over a thousand in English and under two in German.
fn is_ambiguous(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0'))
}

fn ordered(ends: Ends, text: &str) -> Result<Ends, String> {
    if ends[0] <= ends[1] { Ok(ends) } else { Err(format!("the range `{text}` runs backwards")) }
}
