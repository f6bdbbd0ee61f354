//! Finds a model's state from the values of its properties, which is how a game maps its world to the model.
//!
//! Each property keeps its distinct values in order, and each state a code into them. The states are also listed in
//! the order of their codes, so leading properties are matched by binary search and only the rest by a scan.

use alloc::borrow::ToOwned;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use crate::LoadError;
use crate::baked::file::{Reader, Writer, require};

/// The value of a property. Numbers match if they are exactly equal, whether whole or real.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// The state does not have the property.
    Absent,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A real number.
    Real(f64),
    /// A string, or the name of a symbol.
    Text(&'a str),
}

/// A value in the one form that all its equals share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key<Text> {
    Absent,
    Bool(bool),
    Int(i64),
    Real(u64),
    Text(Text),
}

impl<'a> Key<&'a str> {
    fn of(value: Value<'a>) -> Self {
        match value {
            Value::Absent => Self::Absent,
            Value::Bool(truth) => Self::Bool(truth),
            Value::Int(number) => Self::Int(number),
            Value::Real(real) if real as i64 as f64 == real && real < i64::MAX as f64 => Self::Int(real as i64),
            Value::Real(real) => Self::Real(real.to_bits()),
            Value::Text(text) => Self::Text(text),
        }
    }
}

impl<Text> Key<Text> {
    fn map<'a, Other>(&'a self, convert: impl FnOnce(&'a Text) -> Other) -> Key<Other> {
        match *self {
            Self::Absent => Key::Absent,
            Self::Bool(truth) => Key::Bool(truth),
            Self::Int(number) => Key::Int(number),
            Self::Real(bits) => Key::Real(bits),
            Self::Text(ref text) => Key::Text(convert(text)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Property {
    name: String,
    values: Vec<Key<String>>,
    codes: Vec<u32>,
}

impl Property {
    fn code(&self, value: Value<'_>) -> Option<u32> {
        let key = Key::of(value);
        self.values.binary_search_by(|other| other.map(String::as_str).cmp(&key)).ok().map(|code| code as u32)
    }
}

/// The properties of every state of a model. States are numbered from 0.
///
/// ```
/// use foreknow_runtime::{Facts, FactsError, Value::{Bool, Text}};
///
/// let rows = [[Text("hall"), Bool(false)], [Text("hall"), Bool(true)], [Text("yard"), Bool(true)]];
/// let facts = Facts::new(&["room", "armed"], rows)?;
/// assert_eq!(facts.find(&[("room", Text("hall")), ("armed", Bool(true))]), Ok(1));
/// assert_eq!(facts.find(&[("armed", Bool(true))]), Err(FactsError::Several { count: 2, first: 1, second: 2 }));
/// # Ok::<(), FactsError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facts {
    properties: Vec<Property>,
    sorted: Vec<u32>,
}

/// Why facts could not be listed, or do not tell the state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FactsError {
    /// Two properties have this name.
    RepeatedProperty(String),
    /// This state does not have one value for each property.
    WrongLength(usize),
    /// The model has no property of this name.
    UnknownProperty(String),
    /// No state has all the values.
    NoMatch,
    /// More than one state has all the values.
    Several {
        /// How many do.
        count: usize,
        /// The lowest of them.
        first: usize,
        /// The next lowest.
        second: usize,
    },
}

impl fmt::Display for FactsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RepeatedProperty(name) => write!(f, "two properties are named `{name}`"),
            Self::WrongLength(state) => write!(f, "state {state} does not have one value for each property"),
            Self::UnknownProperty(name) => write!(f, "the model has no property `{name}`"),
            Self::NoMatch => f.write_str("no state of the model has these facts"),
            Self::Several { count, first, second } => {
                write!(
                    f,
                    "{count} states have these facts, such as {first} and {second}; give one that tells them apart"
                )
            }
        }
    }
}

impl core::error::Error for FactsError {}

impl Facts {
    /// A table with one row for each state, and in each row one value for each of `names`.
    pub fn new<'a, Row>(names: &[&str], rows: impl IntoIterator<Item = Row>) -> Result<Self, FactsError>
    where
        Row: IntoIterator<Item = Value<'a>>,
    {
        let mut distinct = BTreeSet::new();
        if let Some(&name) = names.iter().find(|&&name| !distinct.insert(name)) {
            return Err(FactsError::RepeatedProperty(name.to_owned()));
        }
        // Codes are first given in order of appearance.
        let mut columns = vec![(BTreeMap::new(), Vec::new()); names.len()];
        let mut sorted = Vec::new();
        for (state, row) in rows.into_iter().enumerate() {
            let mut row = row.into_iter();
            for (values, codes) in &mut columns {
                let fresh = values.len() as u32;
                codes.push(*values.entry(Key::of(row.next().ok_or(FactsError::WrongLength(state))?)).or_insert(fresh));
            }
            if row.next().is_some() {
                return Err(FactsError::WrongLength(state));
            }
            sorted.push(state as u32);
        }
        let properties = names.iter().zip(columns).map(|(&name, (values, codes))| {
            let mut ranks = vec![0; values.len()];
            for (rank, &code) in values.values().enumerate() {
                ranks[code as usize] = rank as u32;
            }
            let values = values.keys().map(|key| key.map(|&text| text.to_owned())).collect();
            Property {
                name: name.to_owned(),
                values,
                codes: codes.into_iter().map(|code| ranks[code as usize]).collect(),
            }
        });
        let properties: Vec<Property> = properties.collect();
        sorted.sort_unstable_by(|&left, &right| sort_key(&properties, left).cmp(sort_key(&properties, right)));
        Ok(Self { properties, sorted })
    }

    /// The one state that has all these values, given in any order.
    ///
    /// With every property given it takes logarithmic time. It allocates only to report an unknown property.
    pub fn find(&self, facts: &[(&str, Value<'_>)]) -> Result<usize, FactsError> {
        for &(name, _) in facts {
            self.property(name)?;
        }
        let mut candidates = &self.sorted[..];
        for property in &self.properties {
            let Some(&(_, value)) = facts.iter().find(|&&(name, _)| name == property.name) else { break };
            let code = property.code(value).ok_or(FactsError::NoMatch)?;
            candidates = &candidates[candidates.partition_point(|&state| property.codes[state as usize] < code)..];
            candidates = &candidates[..candidates.partition_point(|&state| property.codes[state as usize] == code)];
        }
        let mut count = 0;
        let mut first = usize::MAX;
        let mut second = usize::MAX;
        // In batches, so that a name and a value are not looked up again for every state.
        for batch in candidates.chunks(256) {
            let mut fits = [true; 256];
            for &(name, value) in facts {
                let property = self.property(name)?;
                let code = property.code(value).ok_or(FactsError::NoMatch)?;
                for (fits, &state) in fits.iter_mut().zip(batch) {
                    *fits &= property.codes[state as usize] == code;
                }
            }
            for state in batch.iter().zip(fits).filter(|&(_, fits)| fits).map(|(&state, _)| state as usize) {
                count += 1;
                second = second.min(first.max(state));
                first = first.min(state);
            }
        }
        match count {
            0 => Err(FactsError::NoMatch),
            1 => Ok(first),
            _ => Err(FactsError::Several { count, first, second }),
        }
    }

    /// The names of the properties.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|property| property.name.as_str())
    }

    /// The names and values of a state's properties. There are none if there is no such state.
    pub fn of(&self, state: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.properties.iter().filter_map(move |property| {
            let value = match property.values[*property.codes.get(state)? as usize] {
                Key::Absent => Value::Absent,
                Key::Bool(truth) => Value::Bool(truth),
                Key::Int(number) => Value::Int(number),
                Key::Real(bits) => Value::Real(f64::from_bits(bits)),
                Key::Text(ref text) => Value::Text(text),
            };
            Some((property.name.as_str(), value))
        })
    }

    fn property(&self, name: &str) -> Result<&Property, FactsError> {
        let found = self.properties.iter().find(|property| property.name == name);
        found.ok_or_else(|| FactsError::UnknownProperty(name.to_owned()))
    }

    pub(crate) fn state_count(&self) -> usize {
        self.sorted.len()
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.count(self.properties.len());
        for property in &self.properties {
            writer.text(&property.name);
            writer.count(property.values.len());
            for value in &property.values {
                match *value {
                    Key::Absent => writer.word(0),
                    Key::Bool(truth) => writer.word(1 + u32::from(truth)),
                    Key::Int(number) => {
                        writer.word(3);
                        writer.long(number as u64);
                    }
                    Key::Real(bits) => {
                        writer.word(4);
                        writer.long(bits);
                    }
                    Key::Text(ref text) => {
                        writer.word(5);
                        writer.text(text);
                    }
                }
            }
            writer.words(&property.codes);
        }
        writer.words(&self.sorted);
    }

    pub(crate) fn read(reader: &mut Reader<'_>, states: usize) -> Result<Self, LoadError> {
        let properties = reader.list(|reader| {
            let name = reader.text()?.to_owned();
            let values = reader.list(|reader| match reader.word()? {
                0 => Ok(Key::Absent),
                tag @ (1 | 2) => Ok(Key::Bool(tag == 2)),
                3 => Ok(Key::Int(reader.long()? as i64)),
                4 => Ok(Key::Real(reader.long()?)),
                5 => Ok(Key::Text(reader.text()?.to_owned())),
                _ => Err(LoadError::Damaged),
            })?;
            let codes = reader.words(states)?;
            require(values.is_sorted_by(|left, right| left < right))?;
            require(codes.iter().all(|&code| (code as usize) < values.len()))?;
            Ok(Property { name, values, codes })
        })?;
        let sorted = reader.words(states)?;
        require(sorted.iter().all(|&state| (state as usize) < states))?;
        require(sorted.is_sorted_by(|&left, &right| sort_key(&properties, left).lt(sort_key(&properties, right))))?;
        Ok(Self { properties, sorted })
    }
}

fn sort_key(properties: &[Property], state: u32) -> impl Iterator<Item = u32> {
    properties.iter().map(move |property| property.codes[state as usize]).chain([state])
}
