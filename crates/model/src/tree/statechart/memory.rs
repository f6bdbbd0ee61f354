//! The entries in which a machine that runs trees keeps its states, and what its names mean.
//!
//! A save knows an entry by its name, and a member of a list by its text. So these are named for what they stand for, and
//! go on meaning that after an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{LEAF, ROOT};
use foreknow_runtime::machine::regions::Silently;
use foreknow_runtime::machine::step::{Choice, Program};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::Expr;
use foreknow_source::Place;

use super::{HIDDEN, Shape};
use crate::Diagnostic;
use crate::machine::events;
use crate::rules::{Declaration, Domain, Errors, Expression, Kind, Scope, Typed};
use crate::tree::builder::Builder;
use crate::tree::names::{Input, Names};
use crate::tree::rules_file::declare_plain;

/// What a region's entry holds while that is not active, and before the first tick.
const NONE: &str = "(none)";

/// The values of a timer's entry. Only a delay has use for `STARTED`.
pub(super) const STARTED: usize = 1;
pub(super) const DUE: usize = 2;

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: Key,
    /// How an expression reads it.
    pub(super) value: Typed,
}

#[derive(Default)]
pub(super) struct Memory {
    /// By the slot that it stands for, that of each region and each history.
    pub(super) slots: BTreeMap<usize, Entry>,
    /// By transition.
    pub(super) timers: BTreeMap<usize, Entry>,
    /// By state: how its tree ended in the last tick, as 0, or 1 for success, or 2 for failure.
    pub(super) results: BTreeMap<usize, Entry>,
    /// By region, and only within a tick: 1 more than the transition that is to fire, and whether a choice has taken it.
    pub(super) chosen: Vec<Entry>,
    pub(super) taken: Vec<Entry>,
    /// As `chosen`, for a choice whose regions are known only once it is made. It is there only if one needs it.
    drawn: Option<Entry>,
    /// Whether all this is known to be consistent. Its name changes with the machine's shape, so that a load resets it.
    pub(super) is_consistent: Option<Entry>,
    events: Vec<Key>,
}

struct Declarer<'a> {
    builder: &'a mut Builder,
    names: &'a mut Names,
    errors: &'a mut Errors,
}

impl Entry {
    pub(super) fn is(&self, value: usize) -> Typed {
        Typed::apply(
            Operation::Equal,
            vec![self.value.clone(), Typed::constant(value as f64, Kind::Integer)],
            Kind::Boolean,
        )
    }
}

impl Declarer<'_> {
    fn refuse_taken(&mut self, name: &str, place: &Place) {
        if self.names.declares(name) {
            let error = Diagnostic::error("repeated-name", format!("`{name}` is declared twice")).at(place.clone());
            self.errors.push(error.with_hint("each name in a machine and its trees means one thing".to_owned()));
        }
    }

    fn entry(&mut self, name: &str, domain: Domain, place: &Place) -> Entry {
        self.refuse_taken(name, place);
        let declared = Declaration { name: name.into(), domain: domain.clone(), place: place.clone(), details: None };
        let key = declare_plain(declared, self.builder, self.names, self.errors);
        Entry { key, value: self.names.input(Input::Entry(key, domain.clone()), &domain) }
    }

    /// One that starts at 0, and that the trees cannot write.
    fn own(&mut self, name: &str, domain: Domain, place: &Place) -> Entry {
        let entry = self.entry(name, domain, place);
        self.builder.read_only.push(entry.key);
        entry
    }

    fn count(&mut self, name: &str, most: usize, place: &Place) -> Entry {
        self.own(&format!("{HIDDEN}{name}"), Domain::Integer { min: 0, max: most as i32 }, place)
    }

    fn list(&mut self, name: &str, members: Vec<Arc<str>>, first: usize, place: &Place) -> Entry {
        let initial = self.builder.text(&members[first]);
        let entry = self.own(name, Domain::List(members.into()), place);
        self.builder.plan.entries[entry.key.index()].initial = Some(initial);
        entry
    }

    /// A tree's rules file may have declared it as a fact, so that the tree can be checked alone.
    fn event(&mut self, name: &str, place: &Place) -> Entry {
        match self.names.entries.get(name) {
            Some(&(key, Domain::Boolean)) if self.names.facts.contains(&key) => {
                Entry { key, value: self.names.input(Input::Entry(key, Domain::Boolean), &Domain::Boolean) }
            }
            _ => {
                let entry = self.entry(name, Domain::Boolean, place);
                self.builder.plan.entries[entry.key.index()].fact = true;
                self.names.facts.push(entry.key);
                entry
            }
        }
    }
}

/// A number that differs between machines whose states, trees or timers do (Fowler, Noll and Vo's hash).
fn shape_hash(shape: &Shape<'_>) -> u64 {
    let mut text = String::new();
    for (outlined, state) in shape.outline.states.iter().zip(&shape.program.chart().states) {
        let timers = outlined.timer_names().concat();
        let has_tree = outlined.runs_tree();
        text += &format!("{} {} {} {has_tree} {timers}\n", state.name, state.parent, state.is_parallel);
    }
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The states that a new machine enters, in that order.
pub(super) fn initial_states(program: &Program) -> Vec<usize> {
    let mut start = Vec::from_iter(program.chart().slots.iter().map(|slot| slot.start));
    program.route_in(&mut Silently(&mut start));
    (1..program.chart().states.len()).filter(|&state| program.is_active(state, &mut |slot| start[slot])).collect()
}

impl Memory {
    pub(super) fn declare(shape: &Shape<'_>, builder: &mut Builder, names: &mut Names, errors: &mut Errors) -> Self {
        let program = shape.program;
        let chart = program.chart();
        let states = &shape.outline.states;
        let mut declarer = Declarer { builder, names, errors };
        let mut memory = Self::default();
        memory.declare_events(shape, &mut declarer);
        for region in &program.regions {
            let slot = &chart.slots[region.slot];
            let root = &states[region.root];
            let members = slot.members[..region.leaves.len()].iter().map(|name| Arc::from(&**name));
            let members = members.chain([NONE.into()]).collect();
            memory.slots.insert(region.slot, declarer.list(&slot.name, members, region.leaves.len(), &root.place));
            memory.chosen.push(declarer.count(
                &format!("chosen in {}", root.name),
                chart.transitions.len(),
                &root.place,
            ));
            if program.regions.len() > 1 {
                memory.taken.push(declarer.count(&format!("taken {}", root.name), 1, &root.place));
            }
        }
        if program.choices().iter().any(|choice| program.is_mixed(choice)) {
            memory.drawn = Some(declarer.count("drawn", chart.transitions.len(), &states[ROOT].place));
        }
        let mut transitions = 0..;
        for (number, outlined) in states.iter().enumerate() {
            let place = &outlined.place;
            if let Some(slot) = chart.states[number].last_child {
                let children = program.positions[number].children.iter().map(|&child| states[child].name.into());
                let name = format!("{HIDDEN}{}", chart.slots[slot].name);
                memory
                    .slots
                    .insert(slot, declarer.list(&name, children.collect(), chart.slots[slot].start as usize, place));
            }
            for (name, transition) in outlined.timer_names().into_iter().zip(&mut transitions) {
                if !name.is_empty() {
                    memory.timers.insert(transition, declarer.count(&format!("{}: {name}", outlined.name), DUE, place));
                }
            }
            if outlined.transitions.iter().any(|transition| transition.table.get("result").is_some()) {
                memory.results.insert(number, declarer.count(&format!("result of {}", outlined.name), 2, place));
            }
        }
        memory.is_consistent =
            Some(declarer.count(&format!("shape {:016x}", shape_hash(shape)), 1, &states[ROOT].place));
        memory.define_states(shape, &mut declarer);
        memory
    }

    fn declare_events(&mut self, shape: &Shape<'_>, declarer: &mut Declarer<'_>) {
        let chart = shape.program.chart();
        let written = shape.outline.states[ROOT].table.each("events");
        let slots = &chart.slots[chart.layout.events()];
        let entries =
            Vec::from_iter(slots.iter().zip(written).map(|(slot, item)| declarer.event(&slot.name, &item.place)));
        for ((slot, entry), rivals) in slots.iter().zip(&entries).zip(shape.rivals) {
            let rivals = rivals.iter().map(|&rival| entries[rival].value.clone()).collect();
            declarer.names.derived.insert(slot.name.clone(), events::counts(entry.value.clone(), rivals));
            self.events.push(entry.key);
        }
        declarer.builder.plan.events.clone_from(&self.events);
    }

    /// Before the first tick no state has been entered. A rule then sees those that are about to be, as in any machine.
    fn define_states(&self, shape: &Shape<'_>, declarer: &mut Declarer<'_>) {
        let program = shape.program;
        let initial = initial_states(program);
        for (number, state) in shape.outline.states.iter().enumerate().skip(1) {
            declarer.refuse_taken(state.name, &state.place);
            let mut holds = self.is_active(shape, number);
            if initial.contains(&number) {
                holds = Typed::apply(Operation::Or, vec![holds, self.has_not_started(program)], Kind::Boolean);
            }
            declarer.names.derived.insert(state.name.to_owned(), holds);
        }
    }

    pub(super) fn has_not_started(&self, program: &Program) -> Typed {
        self.slots[&LEAF].is(program.leaves().len())
    }

    /// Where the selector of a choice leaves its outcome.
    pub(super) fn outcome_of(&self, program: &Program, choice: &Choice) -> &Entry {
        let drawn = self.drawn.as_ref().filter(|_| program.is_mixed(choice));
        drawn.unwrap_or(&self.chosen[program.home(choice.transitions[0])])
    }

    pub(super) fn is_active(&self, shape: &Shape<'_>, state: usize) -> Typed {
        let (slot, leaves) = shape.program.activity(state);
        Typed::apply(Operation::Or, leaves.map(|leaf| self.slots[&slot].is(leaf)).collect(), Kind::Boolean)
    }

    /// That one of these events counts as sent.
    pub(super) fn is_sent(names: &Names, transition: &crate::rules::Table) -> Option<Expression> {
        let events = transition.get("on")?.list().iter();
        let events =
            events.filter_map(|event| Some(names.derived.get(event.text(&mut Vec::new())?)?.expression.clone()));
        Some(Expression::apply(Operation::Or, events.collect()))
    }

    /// A tree reads an event as it was sent, and would not know that another counts in its place.
    pub(super) fn refuse_raw_events(&self, shape: &Shape<'_>, of_trees: &[Expr], errors: &mut Errors) {
        let written = shape.outline.states[ROOT].table.each("events");
        for ((&key, rivals), item) in self.events.iter().zip(shape.rivals).zip(written) {
            if !rivals.is_empty() && of_trees.contains(&Expr::Entry(key)) {
                let message = format!("a tree reads {}, which another event can exclude", item.place.text());
                let hint = "take it out of `exclusive`, or let a transition set a variable for the tree".to_owned();
                errors.push(Diagnostic::error("unsupported", message).at(item.place.clone()).with_hint(hint));
            }
        }
    }
}
