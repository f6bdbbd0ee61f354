//! What each name in a machine's expressions stands for. All of them share one namespace.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{Chart, LEAF, Layout, Slot};
use foreknow_source::{Place, deeper, did_you_mean};

use super::{Attribute, events};
use crate::Diagnostic;
use crate::rules::{Domain, Errors, Expression, Kind, Pace, Reading, Scope, Typed, Typer};

/// What only a rule can ask about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observation {
    Entered(usize),
    Exited(usize),
    Did(usize),
    /// The position of `self` in the roster.
    Own,
    Other,
    /// Of the stopwatch with this number.
    Stopwatch(usize, Reading),
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Slot(usize),
    State {
        number: usize,
        /// That of its region, which holds one of `leaves` while it is active.
        slot: usize,
        leaves: std::ops::Range<usize>,
    },
    Attribute(usize),
    /// A definition or a relation that has not been read yet.
    Unread(Place),
    BeingRead,
    Defined(Typed),
    Faulty,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    pub(super) layout: Layout,
    pub(super) slots: Vec<SlotType>,
    pub(super) attributes: Vec<Attribute>,
    pub(super) commands: Vec<String>,
    pub(super) pace: Pace,
    /// For each event, those that count in its place if they are sent with it.
    pub(super) rivals: Vec<Vec<usize>>,
    /// The roster's names, if it is in use.
    pub(super) npcs: Option<Arc<[Arc<str>]>>,
    pub(super) observations: Vec<Observation>,
    /// Those of definitions, which are read when first named.
    pub(super) errors: Errors,
    meanings: BTreeMap<String, Declared>,
}

#[derive(Debug)]
pub(super) struct SlotType {
    pub(super) domain: Domain,
    /// Where it was declared.
    pub(super) place: Place,
}

#[derive(Debug)]
struct Declared {
    meaning: Meaning,
    /// As in "a fact".
    noun: &'static str,
}

impl Names {
    /// Adds a slot to `chart`, and returns its number. By default it starts at the value nearest to zero.
    pub(super) fn add_slot(
        &mut self,
        chart: &mut Chart,
        name: String,
        domain: &Domain,
        place: &Place,
        start: Option<f64>,
    ) -> usize {
        let (min, max) = domain.bounds();
        let members = match domain {
            Domain::List(list) => list.iter().map(|name| name.to_string()).collect(),
            _ => Vec::new(),
        };
        let start = start.unwrap_or(0.0_f64.max(min).min(max));
        let is_whole = !matches!(domain, Domain::Float { .. });
        chart.slots.push(Slot { name, min, max, start, is_whole, is_upper_end: false, members });
        self.slots.push(SlotType { domain: domain.clone(), place: place.clone() });
        self.slots.len() - 1
    }

    /// That the event in this slot counts as sent.
    pub(super) fn event(&self, slot: usize) -> Typed {
        let first = self.layout.events().start;
        let rivals = self.rivals[slot - first].iter().map(|rival| self.input(first + rival));
        events::counts(self.input(slot), rivals.collect())
    }

    /// `noun` is as in "a fact".
    pub(super) fn declare(&mut self, name: &str, place: &Place, noun: &'static str, meaning: Meaning) {
        let taken = match self.meanings.get(name) {
            _ if name == "state" => "the active state",
            Some(earlier) => earlier.noun,
            None => return drop(self.meanings.insert(name.to_owned(), Declared { meaning, noun })),
        };
        let error = Diagnostic::error("repeated-name", format!("`{name}` is already the name of {taken}"));
        self.errors.push(error.at(place.clone()).with_hint("each name in a machine means one thing".to_owned()));
    }

    pub(super) fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.meanings.get(name).map(|declared| &declared.meaning)
    }

    /// The names that were declared as `noun`.
    pub(super) fn all(&self, noun: &str) -> impl Iterator<Item = &str> {
        self.meanings.iter().filter(move |(_, declared)| declared.noun == noun).map(|(name, _)| name.as_str())
    }

    pub(super) fn place(&self, slot: usize) -> Place {
        self.slots[slot].place.clone()
    }

    pub(super) fn domain(&self, input: u32) -> Domain {
        match self.slots.get(input as usize) {
            Some(slot) => slot.domain.clone(),
            None => match (self.observations[input as usize - self.slots.len()], &self.npcs) {
                (Observation::Own | Observation::Other, Some(npcs)) => Domain::List(npcs.clone()),
                _ => Domain::Boolean,
            },
        }
    }

    fn input(&self, input: usize) -> Typed {
        Typed::input(input as u32, &self.domain(input as u32))
    }

    fn observe(&mut self, observation: Observation) -> Typed {
        let known = self.observations.iter().position(|&other| other == observation);
        let at = known.unwrap_or(self.observations.len());
        if known.is_none() {
            self.observations.push(observation);
        }
        self.input(self.slots.len() + at)
    }

    fn definition(&mut self, name: &str, text: &Place) -> Option<Typed> {
        let set = |names: &mut Self, meaning| names.meanings.get_mut(name).map(|declared| declared.meaning = meaning);
        set(self, Meaning::BeingRead);
        let mut errors = Vec::new();
        let mut typer = Typer::new(self, &mut errors);
        let typed = deeper(|| typer.parse(text).and_then(|term| typer.value(term)));
        self.errors.append(&mut errors);
        set(self, typed.clone().map_or(Meaning::Faulty, Meaning::Defined));
        typed
    }

    /// `name` or `name.end`, of this NPC.
    fn own(&mut self, path: &str) -> Option<Result<Typed, String>> {
        let (name, end) = path.split_once('.').map_or((path, None), |(name, end)| (name, Some(end)));
        let faulty = || format!("`{name}` has an error of its own");
        Some(match (self.meaning(name)?.clone(), end) {
            (Meaning::Attribute(number), _) => {
                let attribute = &self.attributes[number];
                let offset = match (attribute.is_range, end) {
                    (false, None) | (true, Some("min")) => attribute.offset,
                    (true, Some("max")) => attribute.offset + 1,
                    (true, None) => {
                        let uses = format!("use `{name}.min`, `{name}.max`, `in` or `overlaps`");
                        return Some(Err(format!("`{name}` is a range; {uses}")));
                    }
                    _ => return None,
                };
                let mut typed = self.input(self.layout.own().start + offset);
                typed.prefix.clone_from(&attribute.prefix);
                Ok(typed)
            }
            (_, Some(_)) => return None,
            (Meaning::Slot(slot), _) if self.layout.events().contains(&slot) => Ok(self.event(slot)),
            (Meaning::Slot(slot), _) => Ok(self.input(slot)),
            (Meaning::State { slot, leaves, .. }, _) => {
                let is = |leaf: usize| {
                    let sides = vec![self.input(slot), Typed::constant(leaf as f64, Kind::Integer)];
                    Typed::apply(Operation::Equal, sides, Kind::Boolean)
                };
                Ok(match leaves.len() {
                    1 => is(leaves.start),
                    _ => Typed::apply(Operation::Or, leaves.map(is).collect(), Kind::Boolean),
                })
            }
            (Meaning::Unread(text), _) => self.definition(name, &text).ok_or_else(faulty),
            (Meaning::BeingRead, _) => Err(format!("`{name}` is defined by way of itself")),
            (Meaning::Defined(typed), _) => Ok(typed),
            (Meaning::Faulty, _) => Err(faulty()),
        })
    }

    /// Whether `expression` reads attributes and nothing else.
    pub(super) fn is_of_attributes(&self, expression: &Expression) -> bool {
        let mut only = true;
        expression.inputs(&mut |input| only &= (self.layout.own().start..self.slots.len()).contains(&(input as usize)));
        only
    }

    /// Lets `self` and `other` change places.
    fn mirror(&self, expression: &mut Expression) {
        let count = self.layout.attributes as u32;
        match expression {
            Expression::Constant(_) => {}
            Expression::Input(slot) if self.layout.own().contains(&(*slot as usize)) => *slot += count,
            Expression::Input(slot) => *slot -= count,
            Expression::Apply(_, operands) => {
                for operand in operands {
                    self.mirror(operand);
                }
            }
        }
    }
}

impl Scope for Names {
    fn declares(&self, word: &str) -> bool {
        let lists =
            self.slots.iter().filter_map(|slot| if let Domain::List(list) = &slot.domain { Some(list) } else { None });
        self.meanings.contains_key(word)
            || self.commands.iter().any(|command| command == word)
            || lists.chain(&self.npcs).any(|list| list.iter().any(|member| **member == *word))
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        match (name, name.split_once('.')) {
            ("state", _) => Some(Ok(self.input(LEAF))),
            ("self" | "other", _) if self.npcs.is_none() => {
                Some(Err(format!("`{name}` stands for a name in the roster, and no roster is in use")))
            }
            ("self", _) => Some(Ok(self.observe(Observation::Own))),
            ("other", _) => Some(Ok(self.observe(Observation::Other))),
            (_, Some(("self", rest))) => self.own(rest),
            (_, Some(("other", rest))) => Some(self.own(rest)?.and_then(|mut typed| {
                if !self.is_of_attributes(&typed.expression) {
                    return Err(format!("`{rest}` is not an attribute or a relation, so it is not known of `other`"));
                }
                self.mirror(&mut typed.expression);
                Ok(typed)
            })),
            _ => self.own(name),
        }
    }

    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        let observation = match (function, self.meaning(argument)) {
            ("entered", Some(&Meaning::State { number, .. })) => Observation::Entered(number),
            ("exited", Some(&Meaning::State { number, .. })) => Observation::Exited(number),
            ("entered" | "exited", _) => {
                return Some(Err((format!("there is no state `{argument}`"), did_you_mean(argument, self.all(STATE)))));
            }
            ("did", _) => match self.commands.iter().position(|command| command == argument) {
                Some(command) => Observation::Did(command),
                None => {
                    let hint = did_you_mean(argument, self.commands.iter().map(String::as_str));
                    return Some(Err((format!("no state or transition gives the command `{argument}`"), hint)));
                }
            },
            _ => return None,
        };
        Some(Ok(self.observe(observation)))
    }

    fn pace(&self) -> Pace {
        self.pace
    }

    fn stopwatch(&mut self, number: usize, reading: Reading) -> Typed {
        self.observe(Observation::Stopwatch(number, reading))
    }

    fn is_fact(&self, input: u32) -> bool {
        self.layout.facts().contains(&(input as usize))
    }

    fn candidates(&self) -> Vec<String> {
        let owned = self.all(ATTRIBUTE).flat_map(|name| [format!("self.{name}"), format!("other.{name}")]);
        let own_words = ["state", "entered", "exited", "did"].map(str::to_owned);
        self.meanings.keys().cloned().chain(owned).chain(own_words).collect()
    }
}

pub(super) const STATE: &str = "a state";
pub(super) const EVENT: &str = "an event";
pub(super) const VARIABLE: &str = "a variable";
pub(super) const ATTRIBUTE: &str = "an attribute";
