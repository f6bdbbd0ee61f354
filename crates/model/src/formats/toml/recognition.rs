//! Tells our TOML formats from each other and from other programs' files, by their keys.

use std::path::{Path, PathBuf};

use foreknow_source::FileSystem;
use foreknow_source::encoding::TextFile;
use toml::de::{DeTable, DeValue};

use crate::actions::ACTION_KEYS;
use crate::formats::FileKind;
use crate::formats::kind::resembles;
use crate::machine::{MACHINE_KEYS, STATE_KEYS};
use crate::rules::is_form;

/// Of a file with a syntax error, this many lines are tried one by one.
const MOST_LINES: usize = 10_000;
/// The keys that a machine shares with a rules file or a roster.
const SHARED_KEYS: [&str; 8] = ["format", "facts", "variables", "rule", "warning", "npcs", "dt", "ticks_per_second"];
const RULES_KEYS: [&str; 8] = ["action_file", "rule", "warning", "leaves", "nodes", "facts", "variables", "constants"];
const EXPERIMENT_KEYS: [&str; 5] = ["extends", "library", "fitness", "game", "populations"];
/// The commonest keys of rosters, of studies, and of the settings that are laid over an experiment.
const COMPANION_KEYS: [&str; 14] = [
    "npcs",
    "experiments",
    "seed",
    "generations",
    "population",
    "agents",
    "worlds",
    "repeats",
    "verify",
    "mutation",
    "crossover",
    "selection",
    "grid",
    "final",
];

/// As much of a file as can be parsed.
struct PartialTable<'a> {
    root: DeTable<'a>,
    is_broken: bool,
}

impl<'a> PartialTable<'a> {
    fn parse(text: &'a str) -> Self {
        let (root, errors) = DeTable::parse_recoverable(text);
        let mut parsed = Self { root: root.into_inner(), is_broken: !errors.is_empty() };
        if parsed.is_broken {
            parsed.add_keys_line_by_line(text);
        }
        parsed
    }

    /// One error can cost the parser all that follows it, but each line still parses by itself.
    fn add_keys_line_by_line(&mut self, text: &'a str) {
        let mut is_at_top = true;
        for line in text.lines().map(str::trim).take(MOST_LINES) {
            let is_heading = line.starts_with('[');
            is_at_top &= !is_heading;
            if !is_heading && !is_at_top {
                continue;
            }
            let (keys, errors) = DeTable::parse_recoverable(line);
            if is_heading || errors.is_empty() {
                for (key, value) in keys.into_inner() {
                    self.root.entry(key).or_insert(value);
                }
            }
        }
    }

    fn get(&self, key: &str) -> Option<&DeValue<'a>> {
        self.root.get(key).map(|value| value.get_ref())
    }

    /// Whether it states a version as our files do. Other programs have a `format` that is text or a table.
    fn has_format(&self) -> bool {
        entries(&self.root).any(|(key, value)| match value {
            DeValue::Integer(_) => resembles(key, &["format"]),
            DeValue::Float(number) => key == "format" && number.as_str() == "1.0",
            DeValue::String(text) => key == "format" && text == "1",
            _ => false,
        })
    }

    fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// Whether at least half of its keys are like some of `known`. `format` does not count.
    fn is_mostly(&self, known: &[&str]) -> bool {
        let keys = Vec::from_iter(entries(&self.root).map(|(key, _)| key).filter(|key| !resembles(key, &["format"])));
        !keys.is_empty() && 2 * keys.iter().filter(|key| resembles(key, known)).count() >= keys.len()
    }

    /// The tables under a key that is like `states`.
    fn states(&self) -> Vec<&DeTable<'a>> {
        let sections = entries(&self.root).filter(|(key, _)| resembles(key, &["states"]));
        let mut states = Vec::new();
        for (_, section) in sections {
            states.extend(tables_in(section));
            // The state's name has been left out, or has run into the word before it.
            if let Some(table) = section.as_table()
                && entries(table).all(|(key, _)| STATE_KEYS.contains(&key))
            {
                states.push(table);
            }
        }
        states
    }

    /// Whether a table under a key like `rule` has the form of one of our rules. Linters have a `[[rule]]` too.
    fn has_rule(&self) -> bool {
        let sections = entries(&self.root).filter(|(key, _)| resembles(key, &["rule"]));
        let mut rules = Vec::new();
        for (_, section) in sections {
            rules.extend(tables_in(section));
            rules.extend(section.as_table());
        }
        rules.into_iter().flat_map(entries).any(|(key, value)| is_form(key) && value.as_str().is_some())
    }

    /// An experiment has `agents` too, but as a number.
    fn is_scene(&self) -> bool {
        let has_agents = self.get("agents").is_some_and(|agents| agents.as_table().is_some());
        self.has_format() && has_agents && !self.has_any(&["states"]) && !self.has_any(&EXPERIMENT_KEYS)
    }

    /// Other programs have actions too, so without `format` what is in them must be ours.
    fn is_action_file(&self) -> bool {
        let sections =
            entries(&self.root).filter(|(key, value)| resembles(key, &["actions"]) && value.as_table().is_some());
        let actions = Vec::from_iter(sections.map(|(_, section)| tables_in(section)));
        let is_ours = |action: &&DeTable<'a>| {
            action.contains_key("set") && entries(action).all(|(key, _)| ACTION_KEYS.contains(&key))
        };
        let has_ours = self.has_format() && !actions.is_empty() || actions.iter().flatten().any(is_ours);
        has_ours && !self.has_any(&["states", "leaves"]) && !self.has_any(&EXPERIMENT_KEYS)
    }

    fn is_machine(&self) -> bool {
        let states = self.states();
        if self.has_format() {
            let is_machines_own = |key: &str| !SHARED_KEYS.contains(&key) && resembles(key, &MACHINE_KEYS);
            // `stats` is like `states`, but holds no tables.
            let has_own_key = entries(&self.root).any(|(key, _)| is_machines_own(key) && !resembles(key, &["states"]));
            let has_states = self.has_any(&["states", "state"]) || !states.is_empty();
            let is_other_format = self.has_any(&EXPERIMENT_KEYS) || self.has_any(&["leaves", "nodes", "constants"]);
            // A roster has nothing else.
            let is_more_than_roster = self.has_any(&["npcs"]) && self.root.len() > 2;
            return has_states
                || is_more_than_roster
                || (has_own_key && !is_other_format && self.is_mostly(&MACHINE_KEYS));
        }
        // Other programs have states too, so without `format` what is in them must be ours.
        let mut state_keys = states.iter().flat_map(|state| entries(state)).map(|(key, _)| key).peekable();
        let are_ours = state_keys.peek().is_none() || state_keys.any(|key| resembles(key, &STATE_KEYS));
        // In a file with an error, the line with `format` may be the faulty one.
        let is_likely = self.is_broken || self.is_mostly(&MACHINE_KEYS);
        !states.is_empty() && are_ours && is_likely
    }
}

fn entries<'t, 'a>(table: &'t DeTable<'a>) -> impl Iterator<Item = (&'t str, &'t DeValue<'a>)> {
    table.iter().map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

/// The tables directly inside a table or a list.
fn tables_in<'t, 'a>(value: &'t DeValue<'a>) -> Vec<&'t DeTable<'a>> {
    match value {
        DeValue::Table(table) => entries(table).filter_map(|(_, value)| value.as_table()).collect(),
        DeValue::Array(list) => list.iter().filter_map(|value| value.get_ref().as_table()).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn kind(text: &str, is_named_as_rules: bool) -> FileKind {
    let parsed = PartialTable::parse(text);
    let has_format = parsed.has_format();
    let is_broken = parsed.is_broken;
    let has_rules_keys = parsed.has_any(&RULES_KEYS) && parsed.is_mostly(&RULES_KEYS);
    let has_rule_without_states = parsed.has_rule() && !parsed.has_any(&["states"]);
    if parsed.is_scene() {
        FileKind::Scene
    } else if parsed.is_action_file() && !is_named_as_rules {
        FileKind::Actions
    } else if parsed.is_machine() && (!is_named_as_rules || parsed.has_any(&["states"])) {
        FileKind::Machine
    } else if is_named_as_rules && (has_format || is_broken || parsed.is_mostly(&RULES_KEYS)) {
        FileKind::Rules
    } else if has_format && parsed.has_any(&EXPERIMENT_KEYS) {
        FileKind::Experiment
    } else if has_format && parsed.has_any(&COMPANION_KEYS) && !parsed.has_any(&["rule"]) {
        FileKind::Companion
    } else if has_format && is_broken && !parsed.has_any(&["leaves", "nodes", "constants"]) {
        // It is ours, and the error may hide its states.
        FileKind::Machine
    } else if has_format && has_rules_keys || has_rule_without_states {
        FileKind::Rules
    } else if has_format {
        FileKind::Unclear("it has a `format` as a machine does, but no `[states]`")
    } else if is_broken {
        FileKind::Unclear("it is not valid TOML")
    } else if parsed.root.is_empty() {
        FileKind::Unclear("it is empty")
    } else if parsed.has_any(&["states"]) {
        FileKind::Unclear("it has `states` as a machine does, but no `format`")
    } else {
        FileKind::Other
    }
}

/// Whether the first part of a file is that of one of ours. Prose that quotes one is not.
pub(super) fn starts_with_format(head: &str) -> bool {
    // Nearly all text fails to be TOML at its first statement, which is far cheaper to learn than all its errors.
    let mut lines = head.lines().map(str::trim);
    let first_statement = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    PartialTable::parse(first_statement).has_format()
}

/// Whether the text is TOML, however faulty, with one of these keys at its top.
pub(crate) fn has_top_key(text: &str, keys: &[&str]) -> bool {
    PartialTable::parse(text).has_any(keys)
}

/// The rules files that an experiment, or settings for one, name.
pub(crate) fn rules_named_by(files: &FileSystem, experiment: &Path) -> Vec<PathBuf> {
    let text = files.read_bytes(experiment).ok().and_then(|bytes| TextFile::new(bytes).text()).unwrap_or_default();
    let parsed = PartialTable::parse(&text);
    let mut tables = vec![&parsed.root];
    tables.extend(parsed.get("populations").map(tables_in).unwrap_or_default());
    tables.extend(parsed.get("grid").and_then(DeValue::as_table));
    let mut names = Vec::new();
    for value in tables.into_iter().filter_map(|table| table.get("rules")) {
        match value.get_ref() {
            DeValue::Array(list) => names.extend(list.iter().filter_map(|name| name.get_ref().as_str())),
            value => names.extend(value.as_str()),
        }
    }
    names.into_iter().map(|name| experiment.with_file_name(name)).collect()
}
