//! The shape of a machine: its states, regions and timers. It gives the names, so it is read before any expression.

use std::ops::Range;

use foreknow_runtime::machine::chart::{DEEPEST_STATE, History, MOST_REGIONS, ROOT};
use foreknow_runtime::tree::inner::covering;
use foreknow_source::{Place, did_you_mean};

use crate::Diagnostic;
use crate::rules::{Content, Errors, Item, LONGEST, Length, Pace, Table, check_name};

pub(crate) const STATE_KEYS: [&str; 14] = [
    "initial",
    "final",
    "enter",
    "exit",
    "set",
    "transitions",
    "states",
    "parallel",
    "history",
    "hysteresis",
    "tree",
    "pursue",
    "budget",
    "max_failures",
];
pub(super) const TRANSITION_KEYS: [&str; 12] =
    ["to", "on", "when", "result", "after", "delay", "deviation", "priority", "weight", "score", "do", "set"];

/// The states, each before those inside it. The first is the whole file.
pub(crate) struct Outline<'a> {
    pub(crate) states: Vec<OutlinedState<'a>>,
    /// Each after the one that it is in.
    pub(super) regions: Vec<OutlinedRegion>,
    pub(super) pace: Pace,
}

pub(super) struct OutlinedRegion {
    pub(super) root: usize,
    pub(super) leaves: Vec<usize>,
}

pub(crate) struct OutlinedState<'a> {
    pub(crate) name: &'a str,
    pub(crate) place: Place,
    pub(crate) table: &'a Table,
    pub(crate) transitions: Vec<OutlinedTransition<'a>>,
    pub(super) parent: usize,
    pub(super) depth: usize,
    pub(super) children: Vec<usize>,
    pub(super) is_parallel: bool,
    pub(super) history: History,
    pub(super) region: usize,
    /// The positions of the leaves of that region that it is or holds.
    pub(super) leaves: Range<usize>,
}

pub(crate) struct OutlinedTransition<'a> {
    pub(crate) table: &'a Table,
    pub(crate) timer: Option<Timer>,
}

/// A transition's `after` or `delay`.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub(crate) length: u32,
    pub(crate) deviation: u32,
    /// Whether these are milliseconds, and not ticks.
    pub(crate) is_real_time: bool,
    /// Whether it starts with the transition's event, and not as its state is entered.
    pub(crate) is_delay: bool,
}

impl Timer {
    /// Whether the count of ticks that each state keeps will do for it.
    pub(super) fn is_plain(self) -> bool {
        self.deviation == 0 && !self.is_real_time && !self.is_delay
    }

    fn read(transition: &Table, pace: Pace, errors: &mut Errors) -> Option<Self> {
        let mut refuse = |item: &Item, message: &str, hint: &str| {
            let error = Diagnostic::error("wrong-value", message).at(item.key_place.clone());
            errors.push(error.with_hint(hint.to_owned()));
            None
        };
        let deviation = transition.get("deviation");
        let item = match (transition.get("after"), transition.get("delay"), transition.get("on")) {
            (Some(_), Some(delay), _) => return refuse(delay, "`delay` does not go with `after`", "keep one of them"),
            (_, Some(delay), None) => {
                return refuse(delay, "`delay` needs `on`", "for a time since the state was entered, write `after`");
            }
            (None, None, _) => return refuse(deviation?, "`deviation` needs `after` or `delay`", "add one of them"),
            (after, delay, _) => after.or(delay)?,
        };
        let written = Length::read(item, 1, pace, errors)?;
        let unit = pace.timer_unit().unwrap_or(1.0);
        let length = match written {
            Length::Ticks(ticks) => ticks.into(),
            Length::Milliseconds(time) => covering(time, unit).max(1),
        };
        let spread = match (deviation, written) {
            (None, _) => 0,
            (Some(deviation), _) => match (Length::read(deviation, 0, pace, errors)?, written) {
                (Length::Ticks(spread), Length::Ticks(ticks)) if spread <= ticks => spread.into(),
                (Length::Milliseconds(spread), Length::Milliseconds(time)) if spread <= time => {
                    (spread / unit).round() as i64
                }
                _ => {
                    let message = format!("`deviation` must be of the same kind as `{}`, and no longer", item.key);
                    errors.push(Diagnostic::error("wrong-value", message).at(deviation.place.clone()));
                    return None;
                }
            },
        };
        let is_time = matches!(written, Length::Milliseconds(_));
        let is_real_time = is_time && matches!(pace, Pace::Measured { .. });
        let timer =
            Self { length: length as u32, deviation: spread as u32, is_real_time, is_delay: item.key == "delay" };
        if length + spread > LONGEST.into() && (is_time || !timer.is_plain()) {
            errors.push(
                Diagnostic::error("too-large", format!("this `{}` is too long", item.key)).at(item.place.clone()),
            );
            return None;
        }
        Some(timer)
    }
}

impl OutlinedState<'_> {
    /// Its longest `after` that is counted in the state's own timer.
    pub(super) fn longest(&self) -> u32 {
        let timers = self.transitions.iter().filter_map(|transition| transition.timer);
        timers.filter(|timer| timer.is_plain()).map(|timer| timer.length).max().unwrap_or(0)
    }

    /// For each transition, what a save knows its timer by. An edit elsewhere in the state leaves that as it is.
    pub(crate) fn timer_names(&self) -> Vec<String> {
        let mut seen = rustc_hash::FxHashMap::default();
        let name = |transition: &OutlinedTransition<'_>| {
            let Some(timer) = transition.timer else { return String::new() };
            let key = if timer.is_delay { "delay" } else { "after" };
            let unit = if timer.is_real_time { "ms" } else { "ticks" };
            let target = transition.table.get("to").and_then(|to| to.text(&mut Vec::new())).unwrap_or(self.name);
            let name = format!("{key} to {target}, in {unit}");
            match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => format!("{name}, {count}"),
            }
        };
        self.transitions.iter().map(name).collect()
    }
}

impl<'a> Outline<'a> {
    pub(super) fn read(file: &'a Table, errors: &mut Errors) -> Self {
        let regions = vec![OutlinedRegion { root: ROOT, leaves: Vec::new() }];
        let mut outline = Self { states: Vec::new(), regions, pace: Pace::read(file, errors) };
        let place = file.get("initial").map_or(&file.place, |initial| &initial.key_place);
        outline.add("", place, file, ROOT, errors);
        if let Some(states) = file.get("states").filter(|_| outline.states.len() == 1 && errors.is_empty()) {
            errors
                .push(Diagnostic::error("missing-key", "a machine needs at least one state").at(states.place.clone()));
        }
        if let Some(region) = outline.regions.get(MOST_REGIONS) {
            let message = format!("a machine can have at most {} regions", MOST_REGIONS - 1);
            errors.push(Diagnostic::error("too-large", message).at(outline.states[region.root].place.clone()));
        }
        outline
    }

    fn add(&mut self, name: &'a str, place: &Place, table: &'a Table, parent: usize, errors: &mut Errors) {
        let number = self.states.len();
        let above = self.states.get(parent);
        let depth = above.map_or(0, |above| above.depth + 1);
        let mut region = above.map_or(0, |above| above.region);
        if above.is_some_and(|above| above.is_parallel) {
            region = self.regions.len();
            self.regions.push(OutlinedRegion { root: number, leaves: Vec::new() });
        }
        let pace = self.pace;
        let transition = |item: &'a Item| {
            let table = item.table(errors)?;
            table.allow(&TRANSITION_KEYS, "a transition", errors);
            Some(OutlinedTransition { table, timer: Timer::read(table, pace, errors) })
        };
        let transitions = table.each("transitions").iter().filter_map(transition).collect();
        let is_parallel = table.get("parallel").and_then(|item| item.boolean(errors)).unwrap_or(false);
        let first_leaf = self.regions[region].leaves.len();
        self.states.push(OutlinedState {
            name,
            place: place.clone(),
            table,
            transitions,
            parent,
            depth,
            children: Vec::new(),
            is_parallel,
            history: table.get("history").and_then(|item| history(item, errors)).unwrap_or_default(),
            region,
            leaves: 0..0,
        });
        for item in table.section("states", errors) {
            let Some(inner) = item.table(errors) else { continue };
            check_name(&item.key, &item.key_place, errors);
            allow_in_state(item, inner, errors);
            if depth == DEEPEST_STATE {
                let message = format!("states can be nested at most {DEEPEST_STATE} deep");
                errors.push(Diagnostic::error("too-large", message).at(item.key_place.clone()));
                continue;
            }
            let child = self.states.len();
            self.states[number].children.push(child);
            self.add(&item.key, &item.key_place, inner, number, errors);
        }
        if is_parallel || self.states[number].children.is_empty() {
            self.regions[region].leaves.push(number);
        }
        self.states[number].leaves = first_leaf..self.regions[region].leaves.len();
        refuse_idle_keys(&self.states[number], errors);
    }

    /// `state` and those that it is inside, from the innermost.
    pub(super) fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| (state != ROOT).then(|| self.states[state].parent))
    }

    /// The parallel state whose regions a transition between these two would cross, if there is one.
    pub(super) fn crossed(&self, source: usize, target: usize) -> Option<usize> {
        let shared = self.lineage(source).find(|&outer| self.lineage(target).any(|state| state == outer))?;
        (self.states[shared].is_parallel && shared != source && shared != target).then_some(shared)
    }

    /// Whether some history needs to know which child a state was last in.
    pub(super) fn is_remembered(&self, number: usize) -> bool {
        let state = &self.states[number];
        let is_under_deep = self.lineage(number).any(|outer| self.states[outer].history == History::Deep);
        !state.is_parallel && state.children.len() > 1 && (state.history != History::None || is_under_deep)
    }

    pub(crate) fn runs_trees(&self) -> bool {
        self.states[1..].iter().any(OutlinedState::runs_tree)
    }

    /// Each command once, where it is first written, in the order of the states.
    pub(crate) fn commands(&self) -> Vec<(&'a str, &'a Place)> {
        let mut commands = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for state in &self.states {
            let given = state.transitions.iter().flat_map(|transition| transition.table.each("do"));
            for item in state.table.each("enter").iter().chain(state.table.each("exit")).chain(given) {
                let name = item.text(&mut Vec::new()).filter(|&name| seen.insert(name));
                commands.extend(name.map(|name| (name, &item.place)));
            }
        }
        commands
    }
}

fn history(item: &Item, errors: &mut Errors) -> Option<History> {
    match item.content {
        Content::Boolean(true) => Some(History::Shallow),
        Content::Boolean(false) => None,
        _ => item.choice(&[("shallow", History::Shallow), ("deep", History::Deep)], errors),
    }
}

/// Refuses the keys that could have no effect in this state.
fn refuse_idle_keys(state: &OutlinedState<'_>, errors: &mut Errors) {
    let mut refuse = |key: &str, why: &str, hint: &str| {
        let Some(item) = state.table.get(key) else { return };
        let error = Diagnostic::error("wrong-value", format!("`{key}` means nothing here, as {why}"));
        errors.push(error.at(item.key_place.clone()).with_hint(hint.to_owned()));
    };
    if state.children.is_empty() {
        for (key, is_set) in [("parallel", state.is_parallel), ("history", state.history != History::None)] {
            if is_set {
                refuse(key, "no states are inside", "write it in the state that holds them");
            }
        }
    } else if state.is_parallel {
        refuse("initial", "all the regions are entered", "give each region an `initial` of its own");
        if state.history == History::Shallow {
            refuse(
                "history",
                "all the regions are entered",
                "write `history = \"deep\"`, or give each region a history",
            );
        }
    }
    if state.transitions.iter().all(|transition| transition.table.get("score").is_none()) {
        refuse("hysteresis", "no transition of its own has a `score`", "write it beside those `transitions`");
    }
}

fn allow_in_state(state: &Item, table: &Table, errors: &mut Errors) {
    let is_nested = |item: &&Item| {
        matches!(item.content, Content::Table(_))
            && !STATE_KEYS.contains(&&*item.key)
            && did_you_mean(&item.key, STATE_KEYS).is_none()
    };
    match table.items.iter().find(is_nested) {
        Some(item) => errors.push(
            Diagnostic::error("unknown-key", format!("a state has no key `{}`", item.key))
                .at(item.key_place.clone())
                .with_hint(format!("to nest a state, write `[states.{}.states.{}]`", state.key, item.key)),
        ),
        None => _ = table.allow(&STATE_KEYS, "a state", errors),
    }
}

impl OutlinedState<'_> {
    /// Whether it has a tree, or a goal that it pursues.
    pub(crate) fn runs_tree(&self) -> bool {
        self.table.get("tree").or(self.table.get("pursue")).is_some()
    }
}
