//! Verifies a machine by running the runtime's own step under every choice of facts, events, NPCs and draws.
//!
//! Nothing is abstracted. A fact is tried at one value of each set that no expression can tell apart, and only when it
//! is read; NPCs are merged likewise, in [`meetings`]; and a draw may fall to any transition whose weight is above 0.

mod audit;
mod meetings;
mod telling;
mod world;

use foreknow_model::behaviour::Behaviour;
use foreknow_model::machine::{Exported, MachineFile};
use foreknow_model::rules::Expression;
use foreknow_model::{Error, Model, Spec};
use foreknow_runtime::Atom;

use crate::enumerated::{ChoiceEnumerator, Enumerable, ExplicitChecker, Found, Moment, atoms_of};
use crate::explore::Halt;
use crate::meter::Meter;
use crate::symbolic::Watcher;
use crate::vacuity::Declared;
use crate::{Assumption, AssumptionKind, Limit, Report, Trace};
use audit::Firings;
use meetings::{Meeting, Npc};
use world::Trial;

/// A state is the memory slots and the number of a [`Meeting`], two to a word, and then a bit for each atom.
pub(crate) struct Subject<'a> {
    design: &'a MachineFile,
    atoms: Vec<Atom>,
    /// For each fact and event, the values to try.
    samples: Vec<Vec<f64>>,
    meetings: Vec<Meeting>,
    /// The limit that was reached while listing the meetings.
    halted: Option<Limit>,
    firings: Firings,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(design: &'a MachineFile, atoms: Vec<Atom>, meter: &Meter<'_>) -> Result<Self, Error> {
        let mut expressions: Vec<Expression> = design.expressions();
        expressions.extend(atoms.iter().map(|atom| design.book.atoms[atom.index()].0.clone()));
        let samples = design.samples(&expressions)?;
        let listed = meetings::list(design, &expressions, &samples, meter);
        let (halted, firings) = (listed.as_ref().err().copied(), Firings::new(design));
        Ok(Self { design, atoms, samples, meetings: listed.unwrap_or_default(), halted, firings })
    }

    fn memory_slots(&self) -> usize {
        self.design.chart().layout.memory().len()
    }

    fn field(state: &[u64], at: usize) -> i32 {
        (state[at / 2] >> (at % 2 * 32)) as i32
    }

    fn meeting_of(&self, state: &[u64]) -> usize {
        Self::field(state, self.memory_slots()) as usize
    }

    /// Writes the state in which `trial` ended. The atoms may ask for facts that the step did not.
    fn pack(&self, trial: &mut Trial<'_>, meeting: usize, state: &mut [u64]) {
        state.fill(0);
        let fields = trial.values[..self.memory_slots()].iter().map(|&value| value as i32).chain([meeting as i32]);
        fields.enumerate().for_each(|(at, field)| state[at / 2] |= u64::from(field as u32) << (at % 2 * 32));
        for (bit, atom) in self.atoms.iter().enumerate() {
            let holds = self.design.book.atoms[atom.index()].0.holds(&mut |input| trial.input(input));
            state[self.memory_words() + bit / 64] |= u64::from(holds) << (bit % 64);
        }
    }

    /// Makes every run of one tick from the state `from`, or of the start, until `visit` says `false`.
    fn each_run(
        &self,
        trial: &mut Trial<'_>,
        from: Option<&[u64]>,
        meeting: usize,
        mut visit: impl FnMut(&mut Trial<'_>, &[u64]) -> Result<bool, Limit>,
    ) -> Result<(), Limit> {
        let mut state = vec![0; self.words()];
        trial.odometer = ChoiceEnumerator::default();
        loop {
            match from {
                Some(from) => trial.step((0..self.memory_slots()).map(|at| Self::field(from, at).into())),
                None => trial.start(),
            }
            self.pack(trial, meeting, &mut state);
            if !visit(trial, &state)? || !trial.odometer.advance() {
                return Ok(());
            }
        }
    }

    fn trial(&self, meeting: usize) -> Trial<'_> {
        Trial::new(self.design, &self.samples, &self.meetings[meeting])
    }
}

impl Enumerable for Subject<'_> {
    fn words(&self) -> usize {
        self.memory_words() + self.atoms.len().div_ceil(64)
    }

    fn memory_words(&self) -> usize {
        (self.memory_slots() + 1).div_ceil(2)
    }

    fn initial(&mut self, found: &mut Found<'_>) -> Result<(), Halt> {
        self.halted.map_or(Ok(()), Err)?;
        for meeting in 0..self.meetings.len() {
            self.each_run(&mut self.trial(meeting), None, meeting, |_, state| found.add(state).map(|()| true))?;
        }
        Ok(())
    }

    fn successors(&mut self, state: &[u64], found: &mut Found<'_>) -> Result<(), Halt> {
        let (meeting, mut firings) = (self.meeting_of(state), std::mem::take(&mut self.firings));
        let listed = self.each_run(&mut self.trial(meeting), Some(state), meeting, |trial, next| {
            firings.note(self.design, trial, found)?;
            found.add(next).map(|()| true)
        });
        self.firings = firings;
        Ok(listed?)
    }

    fn holds(&self, state: &[u64], atom: Atom) -> bool {
        self.atoms.binary_search(&atom).is_ok_and(|bit| state[self.memory_words() + bit / 64] >> (bit % 64) & 1 == 1)
    }

    fn replay(&mut self, states: &[&[u64]], meter: &Meter<'_>) -> Result<Option<Vec<Moment>>, Limit> {
        let (meeting, mut moments) = (self.meeting_of(states[0]), Vec::new());
        let mut trial = self.trial(meeting);
        for (tick, &wanted) in states.iter().enumerate() {
            let from = tick.checked_sub(1).map(|before| states[before]);
            self.each_run(&mut trial, from, meeting, |trial, state| {
                moments.extend((state == wanted).then(|| telling::moment(self.design, trial)));
                meter.spend(1).map(|()| state != wanted)
            })?;
            if moments.len() == tick {
                return Ok(None);
            }
            meter.allow_memory(moments.len() * (512 + trial.values.len() * 64))?;
            trial.prefer_these();
        }
        Ok(Some(moments))
    }
}

pub(crate) fn check(model: &Model, design: &MachineFile, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let mut inquiry = ExplicitChecker::new(model, Subject::new(design, atoms_of(specs, &design.book), meter)?, meter)?;
    if inquiry.found.limit.is_none() {
        inquiry.warnings.extend(audit::audit(&inquiry.subject, &inquiry.found));
    }
    let outcomes = inquiry.outcomes(specs)?;
    Ok(inquiry.report(outcomes))
}

/// A machine has no contracts, and the runtime keeps each fact in its range. What is left is who it runs for.
pub(crate) fn assumptions(design: &MachineFile) -> Vec<Assumption> {
    let place = design.place();
    let assumption = |name, message: &str| Assumption::new(AssumptionKind::Npcs, name, message.to_owned(), &place);
    let mut assumptions = Vec::new();
    if design.uses_roster {
        assumptions.push(assumption("self", "each NPC is one of the roster's, and faces another of them"));
    }
    if design.keeps_other {
        assumptions.push(assumption("other", "an NPC faces the same `other` for the whole run"));
    }
    assumptions
}

/// What the file declares of an input of a rule.
pub(crate) fn declared(design: &MachineFile, input: u32) -> Declared {
    let chart = design.chart();
    let slot = input as usize;
    let is_declared = chart.layout.variables().contains(&slot) || slot >= chart.layout.facts().start;
    match chart.slots.get(slot).filter(|_| is_declared) {
        Some(slot) => Declared::Value(slot.name.clone(), design.domain(input)),
        None => Declared::Behaviour(design.domain(input)),
    }
}

pub(crate) fn check_symbolically(
    model: &Model,
    design: &MachineFile,
    specs: &[Spec],
    meter: &Meter<'_>,
    pacer: Watcher<'_>,
) -> Result<Report, Error> {
    let (smv, atoms) = (design.to_smv(specs)?, atoms_of(specs, &design.book));
    crate::exported::check(model, &smv.text, &[], specs, meter, pacer, |trace, meter| {
        Ok(replay_exported(design, &smv, &atoms, trace, meter)?.map(|moments| (moments, None)))
    })
}

/// Runs a machine along a trace of its SMV form. `None` if it does not go that way.
fn replay_exported(
    design: &MachineFile,
    smv: &Exported,
    atoms: &[Atom],
    trace: &Trace,
    meter: &Meter<'_>,
) -> Result<Option<Vec<Moment>>, Limit> {
    let (chart, mut moments, mut memory) = (design.chart(), Vec::new(), None::<Vec<f64>>);
    for state in crate::exported::unrolled(trace) {
        let value = |slot: usize| smv.slot(slot, |name| state.value(name)).unwrap_or(chart.slots[slot].start);
        let [fired, own, other] = smv.choices(|name| state.value(name));
        let npc = |number: Option<usize>, slots: std::ops::Range<usize>| Npc {
            number: number.unwrap_or(0),
            attributes: number.map_or_else(|| slots.map(value).collect(), |number| chart.npcs[number].1[..].into()),
        };
        let meeting = Meeting { own: npc(own, chart.layout.own()), others: vec![npc(other, chart.layout.other())] };
        let samples = Vec::from_iter((0..chart.layout.own().start).map(|slot| vec![value(slot)]));
        let (mut trial, wanted) =
            (Trial::new(design, &samples, &meeting), Vec::from_iter(chart.layout.memory().map(value)));
        loop {
            match &memory {
                Some(memory) => trial.step(memory.iter().copied()),
                None => trial.start(),
            }
            meter.spend(1)?;
            if trial.values == wanted && trial.fired == fired.filter(|&fired| fired < chart.transitions.len()) {
                break;
            } else if !trial.odometer.advance() {
                return Ok(None);
            }
        }
        // A fact that a rule reads belongs in the story.
        atoms.iter().for_each(|atom| _ = design.book.atoms[atom.index()].0.holds(&mut |input| trial.input(input)));
        moments.push(telling::moment(design, &trial));
        memory = Some(wanted);
    }
    Ok(Some(moments))
}
