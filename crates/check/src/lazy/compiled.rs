//! An SMV model as a world for the solver: its compiled program is run on each state that is asked about.

use foreknow_ir::VarId;
use foreknow_model::{Diagnostic, Model, Spec};
use foreknow_runtime::{Atom, Paths, Successors, System};
use foreknow_source::did_you_mean;
use rustc_hash::FxHashMap;

use super::World;
use crate::compile::{Condition, Machine, Observed, Program, Run, Watch};
use crate::explicit::{Halt, StateTable};
use crate::meter::Meter;
use crate::smv::{Wanted, hazards};
use crate::{Action, Options, State, Trace, replay, warnings};

/// The most words of successors that are listed at a time.
const ROOM: usize = 1 << 12;

/// All that is fixed about a world, however often it is made.
pub(super) struct Blueprint<'a> {
    system: &'a foreknow_ir::System,
    pub(super) program: Program,
    pub(super) observed: Observed,
    /// The inputs that name a move. With none, a move is named by what it changes.
    pub(super) naming: Vec<VarId>,
    /// Whether every move is named. Otherwise only those from the start are, for a best-effort action.
    names_all: bool,
}

/// A transition as the solver sees it. Those that are equal are the outcomes of one action.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    /// The value of the one input that names it, or else the number of its name.
    key: i64,
    /// The justice constraints that it meets.
    justice: u64,
}

pub(super) struct Compiled<'a> {
    blueprint: &'a Blueprint<'a>,
    meter: &'a Meter<'a>,
    machine: Machine<'a>,
    states: StateTable,
    starts: Vec<u32>,
    /// The state whose labels the machine holds.
    labelled: Option<u32>,
    records: Vec<u64>,
    numbers: Vec<u32>,
    names: Vec<Action>,
    keys: FxHashMap<String, i64>,
    dead_ends: Vec<u32>,
    /// Transitions since the clock was last looked at.
    unmetered: usize,
    trouble: Option<Halt>,
}

impl<'a> Blueprint<'a> {
    /// `forcing` is a goal in which the NPC plays against the world. To be `baked`, every move needs a name.
    pub(super) fn new(
        system: &'a foreknow_ir::System,
        wanted: &Wanted,
        forcing: Option<&Spec>,
        baked: bool,
        options: &Options,
    ) -> Result<Self, Diagnostic> {
        let action = action_of(system, forcing, options)?;
        let mut labels = wanted.conditions.clone();
        labels.sort_unstable();
        labels.dedup();
        let marks = system.justice.iter().map(|&expr| Condition { expr, sense: true, on_steps: true }).collect();
        let observed = Observed { labels, marks, every_input: baked && action.is_none(), action, distinct: 0 };
        let inputs =
            system.exprs.variables().filter(|&(id, variable)| variable.input && action.is_none_or(|a| a == id));
        let naming = inputs.map(|(id, _)| id).collect();
        let names_all = baked || action.is_some();
        Ok(Self { system, program: Program::new(system, &observed), observed, naming, names_all })
    }

    pub(super) fn has_many_starts(&self) -> bool {
        let mut machine = Machine::new(&self.program);
        let mut records = Vec::new();
        machine.start(self.program.initial);
        machine.run(&mut records, 2 * self.program.record_words) == Run::Paused
    }

    fn named(&self, id: VarId, value: i64) -> crate::trace::Named {
        let variable = self.system.exprs.variable(id);
        (variable.name.clone(), self.system.value(variable.sort, value))
    }

    fn inputs(&self, ids: impl Iterator<Item = VarId>, slots: &[i64]) -> Action {
        Action::of_inputs(ids.map(|id| self.named(id, slots[id.now().index()])).collect())
    }

    fn justice(&self, record: &[u64]) -> u64 {
        let count = self.system.justice.len().min(64) as u32;
        record.get(self.program.layout.words).map_or(0, |marks| marks & u64::MAX.unbounded_shr(64 - count))
    }
}

/// The input that the NPC chooses.
fn action_of(
    system: &foreknow_ir::System,
    forcing: Option<&Spec>,
    options: &Options,
) -> Result<Option<VarId>, Diagnostic> {
    let inputs = || system.exprs.variables().filter(|(_, variable)| variable.input);
    let choices = || match Vec::from_iter(inputs().take(8).map(|(_, variable)| format!("`{}`", variable.name))) {
        names if names.is_empty() => "the model has no input; declare the NPC's action under IVAR".to_owned(),
        names => format!("the model's inputs include {}", names.join(", ")),
    };
    if let Some(goal) = forcing.filter(|_| !system.justice.is_empty() || !system.compassion.is_empty()) {
        let hint = "remove the model's fairness constraints, or ask with `E` or `A`".to_owned();
        return Err(Diagnostic::error("usage", "a forcing goal cannot be solved under fairness")
            .at(goal.place())
            .with_hint(hint));
    }
    let Some(name) = &options.action else {
        let message = "a forcing goal needs `--action`, to say which input the NPC chooses";
        return forcing
            .map_or(Ok(None), |goal| Err(Diagnostic::error("usage", message).at(goal.place()).with_hint(choices())));
    };
    inputs().find(|(_, variable)| *variable.name == **name).map(|(id, _)| Some(id)).ok_or_else(|| {
        let hint = did_you_mean(name, inputs().map(|(_, variable)| &*variable.name)).unwrap_or_else(choices);
        Diagnostic::error("usage", format!("the action `{name}` is not an input of the model")).with_hint(hint)
    })
}

impl<'a> Compiled<'a> {
    pub(super) fn new(blueprint: &'a Blueprint<'a>, meter: &'a Meter<'a>) -> Result<Self, Halt> {
        let program = &blueprint.program;
        let mut machine = Machine::new(program);
        let mut states = StateTable::new(program.layout.words, program.layout.bits);
        hazards::look_for(blueprint.system, &program.initial_hazards, true, &mut machine, meter)?;
        let mut records = Vec::new();
        let mut numbers = Vec::new();
        let mut run = Run::Paused;
        machine.start(program.initial);
        while run == Run::Paused {
            run = machine.run(&mut records, ROOM);
            states.number(&records, program.record_words, &mut numbers);
            records.clear();
            numbers.clear();
            // Each start will also need a place in the solver.
            meter.allow(states.state_bytes() + states.index_bytes(0) + states.len() * 256)?;
        }
        Ok(Self {
            blueprint,
            meter,
            machine,
            starts: (0..states.len() as u32).collect(),
            states,
            labelled: None,
            records,
            numbers,
            names: Vec::new(),
            keys: FxHashMap::default(),
            dead_ends: Vec::new(),
            unmetered: 0,
            trouble: None,
        })
    }

    fn load(&mut self, state: u32) -> Result<(), Halt> {
        let Blueprint { system, program, .. } = self.blueprint;
        self.labelled = None;
        self.machine.load(self.states.state(state));
        hazards::look_for(system, &program.step_hazards, false, &mut self.machine, self.meter)
    }

    fn expand(&mut self, state: u32, out: &mut Successors<'_, u32, Move>) -> Result<(), Halt> {
        let blueprint = self.blueprint;
        let stride = blueprint.program.record_words;
        // A named move is read from the machine's slots, which hold one transition at a time.
        let is_named = blueprint.names_all || self.starts == [state];
        let room = if is_named { 0 } else { ROOM };
        self.load(state)?;
        self.machine.start(blueprint.program.step);
        let mut run = Run::Paused;
        let mut any = false;
        while run == Run::Paused && !out.is_closed() {
            self.records.clear();
            self.numbers.clear();
            run = self.machine.run(&mut self.records, room);
            self.states.number(&self.records, stride, &mut self.numbers);
            for index in 0..self.numbers.len() {
                let to = self.numbers[index];
                out.add(
                    Move {
                        key: if is_named { self.key(state, to) } else { 0 },
                        justice: blueprint.justice(&self.records[index * stride..][..stride]),
                    },
                    to,
                );
            }
            any |= !self.numbers.is_empty();
            self.unmetered += if self.numbers.is_empty() && run == Run::Paused { ROOM } else { self.numbers.len() };
            if self.unmetered >= ROOM {
                self.unmetered = 0;
                self.meter.allow(0)?;
            }
        }
        if !any {
            self.dead_ends.push(state);
        }
        Ok(())
    }

    fn key(&mut self, from: u32, to: u32) -> i64 {
        let action = match self.blueprint.naming[..] {
            [] => {
                let changes = self.state(to).changes(Some(&self.state(from))).join(", ");
                Action {
                    names: vec![if changes.is_empty() { "no change" } else { &changes }.into()],
                    inputs: Vec::new(),
                    ..Action::default()
                }
            }
            [input] => return self.machine.slots()[input.now().index()],
            ref inputs => self.blueprint.inputs(inputs.iter().copied(), self.machine.slots()),
        };
        *self.keys.entry(action.to_string()).or_insert_with(|| {
            self.names.push(action);
            self.names.len() as i64 - 1
        })
    }
}

impl System for Compiled<'_> {
    type State = u32;
    type Action = Move;

    fn successors(&mut self, &state: &u32, out: &mut Successors<'_, u32, Move>) {
        if self.trouble.is_none() {
            self.trouble = self.expand(state, out).err();
        }
        if self.trouble.is_some() {
            out.unloaded();
        }
    }

    fn holds(&mut self, &state: &u32, atom: Atom) -> bool {
        if self.labelled != Some(state) && self.trouble.is_none() {
            self.trouble = self.load(state).err();
            self.machine.start(self.blueprint.program.labels);
            self.machine.run(&mut Vec::new(), 0);
            self.labelled = Some(state);
        }
        let (Watch::Label(index) | Watch::Mark(index)) = self.blueprint.observed.watch(Condition::atom(atom));
        self.machine.labels()[index / 64] >> (index % 64) & 1 == 1
    }

    fn paths(&self) -> Paths {
        match self.blueprint.system.justice.len() as u32 {
            0 if self.blueprint.system.total => Paths::Looping,
            justice => Paths::Infinite { justice },
        }
    }

    fn justice(&mut self, _: &u32, action: Move, _: &u32) -> u64 {
        action.justice
    }
}

impl World for Compiled<'_> {
    fn starts(&self) -> &[u32] {
        &self.starts
    }

    fn state(&self, number: u32) -> State {
        let values = self.blueprint.program.layout.unpack(self.states.state(number));
        State { id: None, values: values.map(|(id, value)| self.blueprint.named(id, value)).collect() }
    }

    fn action(&self, action: Move) -> Action {
        match self.blueprint.naming[..] {
            [input] => Action::of_inputs(vec![self.blueprint.named(input, action.key)]),
            _ => self.names.get(action.key as usize).cloned().unwrap_or_default(),
        }
    }

    fn trace(&self, states: &[u32], moves: &[Move], loop_from: Option<usize>) -> Option<Trace> {
        let Blueprint { system, program, observed, .. } = self.blueprint;
        let mut machine = Machine::new(program);
        let mut record = Vec::new();
        let mut steps = Vec::new();
        let targets = states.iter().skip(1).chain(loop_from.map(|start| &states[start]));
        for (step, (&from, &to)) in states.iter().zip(targets).enumerate() {
            let wanted = moves.get(step)?;
            machine.load(self.states.state(from));
            machine.start(program.step);
            loop {
                record.clear();
                if machine.run(&mut record, 0) == Run::Finished {
                    return None;
                }
                if record.get(..program.layout.words) == Some(self.states.state(to))
                    && self.blueprint.justice(&record) == wanted.justice
                    && observed.action.is_none_or(|input| machine.slots()[input.now().index()] == wanted.key)
                {
                    break steps.push(machine.slots().to_vec());
                }
            }
        }
        let inputs = || system.exprs.variables().filter(|(_, variable)| variable.input).map(|(id, _)| id);
        let actions = steps.iter().map(|slots| self.blueprint.inputs(inputs(), slots)).collect();
        if loop_from.is_none() {
            machine.load(self.states.state(*states.last()?));
            steps.push(machine.slots().to_vec());
        }
        replay::is_path(system, &steps, loop_from, replay::Broken::Nothing).then(|| Trace {
            states: states.iter().map(|&state| self.state(state)).collect(),
            actions,
            loop_from,
        })
    }

    fn state_bytes(&self) -> usize {
        8 * self.blueprint.program.layout.words + 32
    }

    fn trouble(&self) -> Option<Halt> {
        self.trouble.clone()
    }

    fn warnings(&self, model: &Model) -> Vec<Diagnostic> {
        let warn =
            |&first| warnings::of_smv_dead_ends(self.dead_ends.len(), false, &self.state(first)).at(model.place());
        self.dead_ends.first().map(warn).into_iter().collect()
    }
}
