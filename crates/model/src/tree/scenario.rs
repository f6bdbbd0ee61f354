//! The file that `foreknow run` plays: what the leaves answer and what the game sets, tick by tick.

use std::collections::BTreeMap;
use std::path::Path;

use foreknow_runtime::tree::Status;
use foreknow_source::{FileSystem, Place, did_you_mean};
use serde_json::{Map, Value as Json, json};

use crate::{Diagnostic, Value};

const FORMAT: u64 = 1;
const MOST_TICKS: u64 = 1_000_000;
const KEYS: [&str; 11] =
    ["format", "ticks", "seed", "leaves", "facts", "events", "blackboard", "writes", "picks", "draws", "keep_going"];
const LETTERS: [char; 4] = ['S', 'F', 'R', 'K'];

type Assignments = BTreeMap<String, Value>;

/// Every list is used in order, and starts again when it runs out. Nodes go by their name, else their ID.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub ticks: usize,
    pub seed: u64,
    /// What each call of a leaf returns.
    pub leaves: BTreeMap<String, Vec<Status>>,
    /// What is set before each tick. `None` leaves it as it is.
    pub facts: BTreeMap<String, Vec<Option<Value>>>,
    /// What is sent to a machine before each tick.
    pub events: Vec<Vec<String>>,
    /// What is set before the first tick.
    pub blackboard: Assignments,
    /// What each call or halt of a leaf writes.
    pub writes: BTreeMap<String, Vec<Assignments>>,
    /// The child, from 0, that a random selector tries each time that it picks one, or how far a timer is above its shortest.
    pub picks: BTreeMap<String, Vec<usize>>,
    /// Whether each of a machine's first draws falls to the transition in hand, or ends the timer. The seed decides the rest.
    pub draws: Vec<bool>,
    /// Whether to play on after a tick with a fault, as a game may.
    pub keep_going: bool,
    text: Option<Place>,
}

impl Scenario {
    pub fn read(files: &FileSystem, path: &Path) -> Result<Self, Diagnostic> {
        let source = files.read_text(path)?;
        let file: Json = serde_json::from_str(&source.text).map_err(|error| {
            let line: usize =
                source.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = line + error.column();
            let message = error.to_string();
            let cause = message.rsplit_once(" at line").map_or(&*message, |(cause, _)| cause);
            Diagnostic::error("syntax", cause).at(Place::within(&source, at.saturating_sub(1)..at))
        })?;
        let mut scenario = Self { text: Some(Place::whole(source)), ..Self::default() };
        let file =
            file.as_object().ok_or_else(|| scenario.wrong("the script", "an object with `ticks` and `leaves`"))?;
        if file.get("format").is_some_and(|format| *format != FORMAT) {
            return Err(scenario.wrong("format", "1, which is all that this Foreknow reads"));
        }
        if let Some(key) = file.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let error = Diagnostic::error("unknown-key", format!("a script has no key `{key}`"));
            return Err(scenario.point(error, key).with_hint(did_you_mean(key, KEYS)));
        }
        let ticks = file.get("ticks").and_then(Json::as_u64).filter(|&ticks| ticks <= MOST_TICKS);
        scenario.ticks = ticks.ok_or_else(|| scenario.wrong("ticks", "a whole number up to 1000000"))? as usize;
        scenario.seed =
            file.get("seed").map_or(Some(0), Json::as_u64).ok_or_else(|| scenario.wrong("seed", "a whole number"))?;
        scenario.leaves = scenario.section(file, "leaves", "letters: S, F, R, or K for skipped", |letters| {
            let status =
                |letter: char| Some(Status::ALL[LETTERS.iter().position(|&each| each == letter.to_ascii_uppercase())?]);
            letters.as_str().filter(|letters| !letters.is_empty())?.chars().map(status).collect()
        })?;
        scenario.facts = scenario.section(file, "facts", "a value, or a list with one for each tick", |values| {
            each(values, |one| if one.is_null() { Some(None) } else { value(one).map(Some) })
        })?;
        scenario.blackboard = scenario.section(file, "blackboard", "a number, a text, true or false", value)?;
        scenario.writes = scenario.section(file, "writes", "a list of objects of entries and values", |calls| {
            each(calls, |call| call.as_object()?.iter().map(|(name, one)| Some((name.clone(), value(one)?))).collect())
        })?;
        scenario.picks = scenario.section(file, "picks", "a list of children's places, from 0", |places| {
            each(places, |place| place.as_u64()?.try_into().ok())
        })?;
        if let Some(ticks) = file.get("events").filter(|ticks| **ticks != json!([])) {
            let names = |sent: &Json| match sent {
                Json::Null => Some(Vec::new()),
                Json::Array(names) => names.iter().map(|name| Some(name.as_str()?.to_owned())).collect(),
                _ => Some(vec![sent.as_str()?.to_owned()]),
            };
            let wanted = "a list with a name, a list of names or null for each tick";
            scenario.events = each(ticks, names).ok_or_else(|| scenario.wrong("events", wanted))?;
        }
        if let Some(draws) = file.get("draws").filter(|draws| **draws != json!([])) {
            scenario.draws =
                each(draws, Json::as_bool).ok_or_else(|| scenario.wrong("draws", "a list of true and false"))?;
        }
        let keep_going = file.get("keep_going").map_or(Some(false), Json::as_bool);
        scenario.keep_going = keep_going.ok_or_else(|| scenario.wrong("keep_going", "true or false"))?;
        Ok(scenario)
    }

    fn section<T>(
        &self,
        file: &Map<String, Json>,
        key: &str,
        wanted: &str,
        read: impl Fn(&Json) -> Option<T>,
    ) -> Result<BTreeMap<String, T>, Diagnostic> {
        let Some(section) = file.get(key) else { return Ok(BTreeMap::new()) };
        let items = section.as_object().ok_or_else(|| self.wrong(key, "an object"))?.iter();
        items.map(|(name, item)| Ok((name.clone(), read(item).ok_or_else(|| self.wrong(name, wanted))?))).collect()
    }

    /// The facts that are set before a tick, which is counted from 0.
    pub(crate) fn facts_at(&self, tick: usize) -> impl Iterator<Item = (&String, &Value)> {
        self.facts.iter().filter_map(move |(name, values)| Some((name, values[tick % values.len()].as_ref()?)))
    }

    pub fn events_at(&self, tick: usize) -> &[String] {
        tick.checked_rem(self.events.len()).map_or(&[], |tick| &self.events[tick])
    }

    /// An error for each event that is not one of `known`.
    pub(crate) fn unknown_events(&self, known: &[&str]) -> Vec<Diagnostic> {
        let sent = std::collections::BTreeSet::from_iter(self.events.iter().flatten());
        let error = |name: &String| {
            let error = Diagnostic::error("undeclared-name", format!("there is no event `{name}`"));
            self.point(error, name).with_hint(did_you_mean(name, known.iter().copied()))
        };
        sent.into_iter().filter(|name| !known.contains(&name.as_str())).map(error).collect()
    }

    /// An error for `key`, which only another kind of model has a use for.
    pub(crate) fn misplaced(&self, key: &str, noun: &str) -> Diagnostic {
        self.point(Diagnostic::error("unknown-key", format!("{noun} has no use for `{key}`")), key)
    }

    fn wrong(&self, key: &str, wanted: &str) -> Diagnostic {
        self.point(Diagnostic::error("wrong-value", format!("`{key}` must be {wanted}")), key)
    }

    /// Puts a diagnostic where `key` is first written in the file.
    pub fn point(&self, diagnostic: Diagnostic, key: &str) -> Diagnostic {
        let Some(text) = &self.text else { return diagnostic };
        let quoted = json!(key).to_string();
        let range = text.text().find(&quoted).map_or(0..0, |at| at..at + quoted.len());
        diagnostic.at(Place::within(&text.source, range))
    }

    pub fn to_json(&self) -> Json {
        fn object<T>(map: &BTreeMap<String, T>, write: impl Fn(&T) -> Json) -> Json {
            map.iter().map(|(name, item)| (name.clone(), write(item))).collect()
        }
        let write = |value: &Value| match *value {
            Value::Bool(truth) => json!(truth),
            Value::Int(number) => json!(number),
            Value::Real(number) => json!(number),
            _ => json!(value.to_string()),
        };
        let letters =
            |results: &Vec<Status>| json!(String::from_iter(results.iter().map(|&status| LETTERS[status as usize])));
        let mut file = json!({
            "format": FORMAT,
            "ticks": self.ticks,
            "seed": self.seed,
            "leaves": object(&self.leaves, letters),
            "facts": object(&self.facts, |values| values.iter().map(|one| one.as_ref().map(write)).collect()),
            "blackboard": object(&self.blackboard, write),
            "writes": object(&self.writes, |calls| calls.iter().map(|call| object(call, write)).collect()),
            "picks": object(&self.picks, |places| json!(places)),
            "events": self.events,
            "draws": self.draws,
        });
        if let Json::Object(file) = &mut file {
            file.retain(|key, item| *item != json!({}) && *item != json!([]) && (key != "seed" || self.seed != 0));
            if self.keep_going {
                file.insert("keep_going".into(), true.into());
            }
        }
        file
    }
}

/// The items of a list that is not empty. Anything else is a list of one.
fn each<T>(list: &Json, read: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    let items = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
    items.iter().map(read).collect::<Option<Vec<T>>>().filter(|items| !items.is_empty())
}

fn value(json: &Json) -> Option<Value> {
    match json {
        Json::Bool(truth) => Some(Value::Bool(*truth)),
        Json::Number(number) => number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Real)),
        Json::String(text) => Some(Value::Symbol(text.as_str().into())),
        _ => None,
    }
}
