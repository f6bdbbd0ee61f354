//! Saved games, which load into an edited machine.
//!
//! A save holds names and values, and nothing of the machine: whether the agent has started, its RNG, the active states
//! with their timers, and then its variables, facts, events, own attributes and those of its `other`.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use super::agent::Game;
use super::chart::{LEAF, Layout, ROOT, Slot};
use super::step::Stage;
use super::{Agent, Command, Machine};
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
    /// From the innermost to the root. The numbers are their timers.
    states: Vec<Named>,
    /// One list for each of [`sections`].
    values: Vec<Vec<Named>>,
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
        let save = Self {
            has_started: reader.word()? != 0,
            rng: reader.long()?,
            states: reader.list(named)?,
            values: reader.list(|reader| reader.list(named))?,
        };
        reader.finish()?;
        Ok(save)
    }

    /// A pair applies only where `machine` has the new name, so what merely shares the old name keeps it.
    fn rename(&mut self, machine: &Machine, renames: &[(&str, &str)]) {
        for state in &mut self.states {
            state.name = renamed(renames, &state.name, |name| machine.state(name).is_some()).to_owned();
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
            number: self.slots[self.machine.program.timer(state)],
            member: String::new(),
        };
        let value = |index: usize| Named {
            name: chart.slots[index].name.clone(),
            number: self.slots[index],
            member: chart.slots[index].members.get(self.slots[index] as usize).cloned().unwrap_or_default(),
        };
        let mut writer = Writer::new(Kind::MachineSave);
        writer.word(self.has_started.into());
        writer.long(self.rng);
        writer.list(&Vec::from_iter(chart.lineage(self.state().0).map(state)), write_named);
        writer.list(&sections(chart.layout), |writer, (slots, _)| {
            writer.list(&Vec::from_iter(slots.clone().map(value)), write_named);
        });
        writer.finish()
    }

    /// Becomes the agent of a [`save`](Self::save), which may be of an earlier version of the machine.
    ///
    /// A value is kept if it still has its name and fits its declaration. Of the active states, the innermost that is
    /// still there stays active. The states that this newly makes active are entered, and their commands go to `act`. The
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
        if save.has_started {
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

    fn load_states(&mut self, save: &Save, act: &mut dyn FnMut(Command), report: &mut LoadReport) {
        let Self { machine, slots, rng, .. } = self;
        let program = &machine.program;
        let chart = machine.chart();
        let (root, saved) = save.states.split_last().map_or((None, &[][..]), |(root, saved)| (Some(root), saved));
        let innermost = saved.iter().find_map(|named| machine.state(&named.name)).map_or(ROOT, |state| state.0);
        let leaf = program.descend(innermost, &mut |_| {});
        slots[LEAF] = leaf as f64;
        let active = Vec::from_iter(chart.lineage(program.leaves()[leaf]));
        for named in saved.iter().filter(|named| active.iter().all(|&state| chart.states[state].name != named.name)) {
            report.add(LoadSubject::State, &named.name, LoadOutcome::Halted, vec![0]);
        }
        for &state in active.iter().rev() {
            let name = &chart.states[state].name;
            let was_active = if state == ROOT { root } else { saved.iter().find(|named| named.name == *name) };
            let timer = program.timer(state);
            match was_active {
                Some(named) => {
                    slots[timer] = chart.slots[timer].fit(named.number.min(chart.states[state].longest.into()))
                }
                None => program.pass(Stage::Enter(state), &mut Game { slots, rng, act: &mut *act }),
            }
            if state != ROOT {
                let outcome = if was_active.is_some() { LoadOutcome::Kept } else { LoadOutcome::Reset };
                report.add(LoadSubject::State, name, outcome, vec![0]);
            }
        }
    }
}
