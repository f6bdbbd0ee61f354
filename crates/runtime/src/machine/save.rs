//! Saved games, which load into an edited machine.
//!
//! A save holds names and values, and nothing of the machine: whether the agent has started, its RNG, the active states
//! with their timers, and then its variables, facts, events, own attributes and those of its `other`. Version 2
//! has three more lists: the child that each state with a history was last in, the waits, and the time left over.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use super::agent::Game;
use super::chart::{History, Layout, ROOT, Slot, State};
use super::regions::{Position, Stage};
use super::{Agent, Command, Machine, StateId};
use crate::baked::file::{Kind, Reader, Writer};
use crate::load_report::renamed;
use crate::{LoadError, LoadOutcome, LoadReport, LoadSubject};

struct Named {
    name: String,
    number: f64,
    /// What the number stands for, if it is a position in a list.
    member: String,
}

struct Save {
    has_started: bool,
    rng: u64,
    /// Each before the one that it is in, and the root last. The numbers are their timers.
    states: Vec<Named>,
    /// One list for each of [`sections`].
    values: Vec<Vec<Named>>,
    /// Each is a state, and the child that it was last in.
    histories: Vec<Named>,
    /// Each is a state, and one of its waits.
    waits: Vec<Named>,
    carried_time: Option<f64>,
}

/// The slots that are saved by name, each with what a report puts before those names.
fn sections(layout: Layout) -> [(Range<usize>, &'static str); 5] {
    [
        (layout.variables(), ""),
        (layout.facts(), ""),
        (layout.events(), ""),
        (layout.own(), "self."),
        (layout.other(), "other."),
    ]
}

fn write_named(writer: &mut Writer, named: &Named) {
    writer.text(&named.name);
    writer.long(named.number.to_bits());
    writer.text(&named.member);
}

impl Save {
    fn read(bytes: &[u8]) -> Result<Self, LoadError> {
        let named = |reader: &mut Reader<'_>| {
            let name = reader.text()?.to_owned();
            let number = f64::from_bits(reader.long()?);
            Ok(Named { name, number, member: reader.text()?.to_owned() })
        };
        let mut reader = Reader::open(bytes, Kind::MachineSave)?;
        let mut save = Self {
            has_started: reader.word()? != 0,
            rng: reader.long()?,
            states: reader.list(named)?,
            values: reader.list(|reader| reader.list(named))?,
            histories: Vec::new(),
            waits: Vec::new(),
            carried_time: None,
        };
        if reader.version() >= 2 {
            save.histories = reader.list(named)?;
            save.waits = reader.list(named)?;
            save.carried_time = reader.list(Reader::word)?.first().map(|&nanos| nanos.into());
        }
        reader.finish()?;
        Ok(save)
    }

    /// A pair applies only where `machine` has the new name, so what merely shares the old name keeps it.
    fn rename(&mut self, machine: &Machine, renames: &[(&str, &str)]) {
        let rename_state = |name: &str| renamed(renames, name, |name| machine.state(name).is_some()).to_owned();
        for state in self.states.iter_mut().chain(&mut self.histories).chain(&mut self.waits) {
            state.name = rename_state(&state.name);
        }
        for history in &mut self.histories {
            history.member = rename_state(&history.member);
        }
        let chart = machine.chart();
        for (values, (slots, _)) in self.values.iter_mut().zip(sections(chart.layout)) {
            let slot = |name: &str| chart.slots[slots.clone()].iter().find(|slot| slot.name == name);
            for value in values {
                let whole = renamed(renames, &value.name, |name| slot(name).is_some());
                // The ends of a range are named as in `depth.min`.
                value.name = match value.name.rsplit_once('.').filter(|_| whole == value.name) {
                    Some((stem, end)) => {
                        let stem = renamed(renames, stem, |stem| slot(&format!("{stem}.{end}")).is_some());
                        format!("{stem}.{end}")
                    }
                    None => whole.to_owned(),
                };
                let members = slot(&value.name).map_or(&[][..], |slot| &slot.members);
                let is_member = |name: &str| members.iter().any(|member| member == name);
                value.member = renamed(renames, &value.member, is_member).to_owned();
            }
        }
    }
}

/// What `slot` holds for a saved value, if that fits it.
fn fitted(slot: &Slot, saved: &Named) -> Option<f64> {
    if slot.members.is_empty() && saved.member.is_empty() {
        return Some(saved.number).filter(|&number| slot.fit(number) == number);
    }
    slot.members.iter().position(|member| *member == saved.member).map(|position| slot.fit(position as f64))
}

impl Agent {
    /// The agent as a saved game, which [`load`](Self::load) takes after the machine has been edited.
    ///
    /// For rollback, a [`snapshot`](Self::snapshot) is smaller and quicker.
    pub fn save(&self) -> Vec<u8> {
        let chart = self.machine.chart();
        let state = |state: usize| Named {
            name: chart.states[state].name.clone(),
            number: self.slots[chart.states[state].timer],
            member: String::new(),
        };
        let value = |index: usize| Named {
            name: chart.slots[index].name.clone(),
            number: self.slots[index],
            member: chart.slots[index].members.get(self.slots[index] as usize).cloned().unwrap_or_default(),
        };
        let mut writer = Writer::of_version(Kind::MachineSave, chart.version());
        writer.word(self.has_started.into());
        writer.long(self.rng);
        writer.list(&Vec::from_iter(self.active_states().rev().map(state)), write_named);
        writer.list(&sections(chart.layout), |writer, (slots, _)| {
            writer.list(&Vec::from_iter(slots.clone().map(value)), write_named);
        });
        if chart.version() >= 2 {
            self.save_statechart(&mut writer);
        }
        writer.finish()
    }

    /// Each after the one that it is in.
    fn active_states(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.machine.chart().states.len()).filter(|&state| self.is_in(StateId(state)))
    }

    fn save_statechart(&self, writer: &mut Writer) {
        let program = self.machine.program();
        let states = &program.chart().states;
        let history = |(state, position): (&State, &Position)| {
            let child = *position.children.get(self.slots[state.last_child?] as usize)?;
            Some(Named { name: state.name.clone(), number: 0.0, member: states[child].name.clone() })
        };
        writer.list(&Vec::from_iter(states.iter().zip(&program.positions).filter_map(history)), write_named);
        let mut waits = Vec::new();
        for state in self.active_states().map(|state| &states[state]) {
            for wait in &state.waits {
                waits.push(Named {
                    name: state.name.clone(),
                    number: self.slots[wait.slot],
                    member: wait.name.clone(),
                });
            }
        }
        writer.list(&waits, write_named);
        let carried = program.chart().clock.map(|clock| self.slots[clock.carried] as u32);
        writer.list(carried.as_slice(), |writer, &nanos| writer.word(nanos));
    }

    /// Becomes the agent of a [`save`](Self::save), which may be of an earlier version of the machine.
    ///
    /// A value is kept if it still has its name and fits its declaration. In each region, the innermost active state
    /// that is still there stays active. The states that this newly makes active are entered, and their commands go to `act`. The
    /// exit actions of a state that is gone are not known, and so not run.
    ///
    /// `renames` has each old name before its new one, for states, values and members of lists.
    ///
    /// # Errors
    /// If the bytes are not a whole save of a machine's agent. Nothing is changed then.
    pub fn load(
        &mut self,
        save: &[u8],
        renames: &[(&str, &str)],
        mut act: impl FnMut(Command),
    ) -> Result<LoadReport, LoadError> {
        let mut save = Save::read(save)?;
        save.rename(&self.machine, renames);
        let mut report = LoadReport::default();
        // An attribute that the save lacks is best taken from the NPC that the game has made.
        let attributes = Vec::from(self.attributes());
        *self = Self { rng: save.rng, has_started: save.has_started, ..self.machine.agent(&attributes, 0) };
        self.load_values(&save, &mut report);
        if let Some((clock, nanos)) = self.machine.chart().clock.zip(save.carried_time) {
            self.slots[clock.carried] = self.machine.chart().slots[clock.carried].fit(nanos);
        }
        if save.has_started {
            self.load_histories(&save);
            self.load_states(&save, &mut act, &mut report);
        }
        Ok(report)
    }

    /// Moves to an edited machine, as [`load`](Self::load) does. Facts, events and states belong to one machine, so look
    /// them up again.
    pub fn reload(&mut self, machine: &Machine, act: impl FnMut(Command)) -> LoadReport {
        let save = self.save();
        *self = machine.agent(&[], 0);
        self.load(&save, &[], act).unwrap_or_default()
    }

    fn load_values(&mut self, save: &Save, report: &mut LoadReport) {
        let chart = self.machine.chart();
        for (section, (slots, prefix)) in sections(chart.layout).into_iter().enumerate() {
            let saved = save.values.get(section).map_or(&[][..], Vec::as_slice);
            let mut add =
                |name: &str, outcome| report.add(LoadSubject::Value, &format!("{prefix}{name}"), outcome, vec![0]);
            for index in slots.clone() {
                let slot = &chart.slots[index];
                let value = saved.iter().find(|named| named.name == slot.name).and_then(|named| fitted(slot, named));
                let least = if slot.is_upper_end { self.slots[index - 1] } else { slot.min };
                self.slots[index] = slot.fit(value.unwrap_or(self.slots[index]).max(least));
                add(&slot.name, if value == Some(self.slots[index]) { LoadOutcome::Kept } else { LoadOutcome::Reset });
            }
            for named in
                saved.iter().filter(|named| chart.slots[slots.clone()].iter().all(|slot| slot.name != named.name))
            {
                add(&named.name, LoadOutcome::Dropped);
            }
        }
    }

    fn load_histories(&mut self, save: &Save) {
        let program = self.machine.program();
        let states = &program.chart().states;
        for (state, position) in states.iter().zip(&program.positions) {
            let saved = save.histories.iter().find(|saved| saved.name == state.name);
            let place =
                saved.and_then(|saved| position.children.iter().position(|&child| states[child].name == saved.member));
            if let Some(slot) = state.last_child {
                self.slots[slot] = place.map_or(program.chart().slots[slot].start, |place| place as f64);
            }
        }
    }

    /// Makes `number` active, and inside it the first of the `wanted` states that can be.
    fn activate(&mut self, number: usize, wanted: &[usize], is_deep: bool) {
        let machine = self.machine.clone();
        let chart = machine.chart();
        let state = &chart.states[number];
        let position = &machine.program.positions[number];
        let is_deep = is_deep || state.history == History::Deep;
        let Some(initial) = state.initial.filter(|_| !state.is_parallel) else {
            self.slots[machine.program.regions[position.region].slot] = position.leaves.start as f64;
            for &region in &position.children {
                self.activate(region, wanted, is_deep);
            }
            return;
        };
        let holder = |&inner: &usize| position.children.iter().position(|&child| chart.is_within(inner, child));
        let remembered = state.last_child.filter(|_| is_deep || state.history != History::None);
        let place = wanted.iter().find_map(holder).or(remembered.map(|slot| self.slots[slot] as usize));
        let child = place.and_then(|place| position.children.get(place).copied()).unwrap_or(initial);
        if let Some(slot) = state.last_child {
            self.slots[slot] = position.children.partition_point(|&earlier| earlier < child) as f64;
        }
        self.activate(child, wanted, is_deep);
    }

    fn load_states(&mut self, save: &Save, mut act: &mut dyn FnMut(Command), report: &mut LoadReport) {
        let machine = self.machine.clone();
        let chart = machine.chart();
        let (root, saved) = save.states.split_last().map_or((None, &[][..]), |(root, saved)| (Some(root), saved));
        for region in &machine.program.regions[1..] {
            self.slots[region.slot] = region.leaves.len() as f64;
        }
        let wanted = Vec::from_iter(saved.iter().filter_map(|named| Some(machine.state(&named.name)?.0)));
        self.activate(ROOT, &wanted, false);
        let active = Vec::from_iter(self.active_states());
        for named in saved.iter().filter(|named| active.iter().all(|&state| chart.states[state].name != named.name)) {
            report.add(LoadSubject::State, &named.name, LoadOutcome::Halted, vec![0]);
        }
        for number in active {
            let state = &chart.states[number];
            let was_active = if number == ROOT { root } else { saved.iter().find(|named| named.name == state.name) };
            match was_active {
                Some(named) => self.load_timers(state, named.number, save),
                None => {
                    let game = &mut Game { slots: &mut self.slots, rng: &mut self.rng, observer: &mut act };
                    machine.program.pass(Stage::Enter(number), game);
                }
            }
            if number != ROOT {
                let outcome = if was_active.is_some() { LoadOutcome::Kept } else { LoadOutcome::Reset };
                report.add(LoadSubject::State, &state.name, outcome, vec![0]);
            }
        }
    }

    /// Each is cut to its new length.
    fn load_timers(&mut self, state: &State, ticks: f64, save: &Save) {
        let declared = &self.machine.chart().slots;
        self.slots[state.timer] = declared[state.timer].fit(ticks.min(state.longest.into()));
        for wait in &state.waits {
            let saved = save.waits.iter().find(|saved| saved.name == state.name && saved.member == wait.name);
            self.slots[wait.slot] = declared[wait.slot].fit(saved.map_or(0.0, |saved| saved.number).min(wait.due()));
        }
    }
}
