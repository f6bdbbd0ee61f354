//! A domain as the [`System`] that the solver searches.

use alloc::vec;
use alloc::vec::Vec;

use super::definition::{Dynamics, Program};
use super::domain::{Claim, Domain, Loaded};
use super::landmark_cut::{LandmarkCut, OUT_OF_REACH};
use super::state_table::StateTable;
use super::view::StepBuffers;
use crate::successor_code::{Address, Run, Vm};
use crate::{Atom, Paths, SetupError, Successors, System, splitmix};

/// How many estimates are remembered. A search asks for each twice in a row, and a best-effort action asks again.
const ESTIMATES: usize = 512;
/// A state of an SMV model counts as unloaded if it takes more work than this to find one more of its successors.
const MOST_WORK_PER_SUCCESSOR: u64 = 1 << 20;
/// The justice constraints that a transition meets are above these bits of its action.
const ACTION_BITS: u32 = u16::BITS;

/// A state as one goal sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ViewedState {
    pub(super) view: u32,
    /// Of the goal's [deadline](super::domain::deadline_of). It is 0 for a goal that has none.
    pub(super) steps_left: u32,
    /// From the [`StateTable`].
    pub(super) key: u64,
}

#[derive(Clone, Copy, Default)]
struct Estimate {
    /// It counts only in the generation that it was made in.
    generation: u64,
    state: ViewedState,
    atom: u32,
    cost: u32,
}

/// Why the solver was told that a state is unloaded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trouble {
    TableIsFull,
    /// The model does not say what follows the state.
    Undefined,
}

pub(super) struct World {
    pub(super) domain: Domain,
    pub(super) table: StateTable,
    pub(super) trouble: Option<Trouble>,
    pub(super) heuristic: LandmarkCut,
    estimates: Vec<Estimate>,
    generation: u64,
    /// The state in hand.
    state: Vec<u64>,
    buffers: StepBuffers,
    smv: Option<SmvRunner>,
}

struct SmvRunner {
    vm: Vm,
    record: Vec<u64>,
    /// The key of the state whose labels the machine holds.
    labelled: Option<u64>,
}

/// The number of the action in one of the solver's.
pub(super) fn action_number(action: u32) -> u32 {
    action & !(u32::MAX << ACTION_BITS)
}

impl World {
    pub(super) fn new(domain: &Domain, states: usize) -> Result<Self, SetupError> {
        let Loaded { definition, views, .. } = &*domain.0;
        let words = definition.words();
        let smv = match &definition.dynamics {
            Dynamics::Rules(_) => None,
            Dynamics::Program(program) => {
                let mut vm = Vm::new(&program.code, program.record_words(words), program.label_words());
                vm.reserve(&program.code);
                Some(SmvRunner { vm, record: Vec::with_capacity(program.record_words(words)), labelled: None })
            }
        };
        Ok(Self {
            domain: domain.clone(),
            table: StateTable::new(words, states)?,
            trouble: None,
            heuristic: LandmarkCut::new(views.iter().map(|view| &view.relaxation)),
            estimates: vec![Estimate::default(); ESTIMATES],
            generation: 1,
            state: vec![0; words],
            buffers: StepBuffers::new(words),
            smv,
        })
    }

    /// Forgets all that earlier searches have left, so that the next takes the same work whatever came before.
    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.trouble = None;
        self.generation += 1;
        self.heuristic.take_work();
        if let Some(smv) = &mut self.smv {
            smv.labelled = None;
            smv.vm.take_work();
        }
    }

    /// `None` if there is no room for it.
    pub(super) fn locate(&mut self, view: u32, steps_left: u32, state: &[u64]) -> Option<ViewedState> {
        self.state.copy_from_slice(state);
        if let Some(view) = self.domain.0.views.get(view as usize) {
            view.project(&mut self.state);
        }
        Some(ViewedState { view, steps_left, key: self.table.key(&self.state)? })
    }

    fn cost_to(&mut self, state: ViewedState, atom: u32) -> u32 {
        let Loaded { definition, views, .. } = &*self.domain.0;
        let Some(relaxation) = views.get(state.view as usize).map(|view| &view.relaxation) else { return 0 };
        let Some(target) = relaxation.target(atom) else { return 0 };
        let state = ViewedState { steps_left: 0, ..state };
        let known = &mut self.estimates[splitmix::of_words(atom.into(), &[state.key]) as usize % ESTIMATES];
        if (known.generation, known.state, known.atom) != (self.generation, state, atom) {
            let cost = self.heuristic.estimate(relaxation, definition, self.table.state(&state.key), target);
            *known = Estimate { generation: self.generation, state, atom, cost };
        }
        known.cost
    }
}

impl SmvRunner {
    fn load(&mut self, loaded: &Loaded, program: &Program, state: &[u64]) -> Result<(), Trouble> {
        self.labelled = None;
        let variables = program.slots.iter().zip(&loaded.definition.variables);
        self.vm.load(variables.map(|(&slot, variable)| (slot as usize, variable.field.read(state))));
        for &hazard in &program.hazards {
            if self.emits(program, Some(hazard))? {
                return Err(Trouble::Undefined);
            }
        }
        Ok(())
    }

    /// Runs from `entry`, or else from where it stopped, until it emits a record or ends.
    fn emits(&mut self, program: &Program, entry: Option<Address>) -> Result<bool, Trouble> {
        if let Some(entry) = entry {
            self.vm.start(entry);
        }
        self.record.clear();
        let before = self.vm.executed;
        while self.vm.run(&program.code, &mut self.record, 0) == Run::Paused && self.record.is_empty() {
            if self.vm.executed - before > MOST_WORK_PER_SUCCESSOR * Vm::INSTRUCTIONS_PER_UNIT {
                return Err(Trouble::Undefined);
            }
        }
        Ok(!self.record.is_empty())
    }

    /// The solver's action for the transition that was just emitted.
    fn action(&self, program: &Program, state_words: usize) -> u32 {
        let mut action = 0;
        for input in &program.inputs {
            let value = self.vm.slots()[input.slot as usize];
            action = action * input.values.len() + input.values.binary_search(&value).unwrap_or(0);
        }
        let justice = self.record.get(state_words).map_or(0, |&marks| marks as u32 & !(u32::MAX << program.justice));
        action as u32 | justice << ACTION_BITS
    }
}

impl System for World {
    type State = ViewedState;
    type Action = u32;

    fn successors(&mut self, from: &ViewedState, out: &mut Successors<'_, ViewedState, u32>) {
        let Self { domain, table, trouble, state, buffers, .. } = self;
        let loaded = &*domain.0;
        state.copy_from_slice(table.state(&from.key));
        let mut add = |action: u32, cost: u32, next: &[u64]| {
            let key = table.key(next).ok_or(Trouble::TableIsFull)?;
            out.add_with_cost(
                action,
                ViewedState { key, steps_left: from.steps_left.saturating_sub(1), ..*from },
                cost,
            );
            Ok(!out.is_closed())
        };
        let mut work = self.heuristic.take_work();
        let mut listed = Ok(());
        if let (Some(smv), Dynamics::Program(program)) = (&mut self.smv, &loaded.definition.dynamics) {
            listed = smv.load(loaded, program, state).and_then(|()| {
                let mut entry = Some(program.step);
                while smv.emits(program, entry.take())?
                    && add(smv.action(program, state.len()), 1, &smv.record[..state.len()])?
                {}
                Ok(())
            });
            work = u32::try_from(smv.vm.take_work()).unwrap_or(u32::MAX);
        } else if let Some(view) = loaded.views.get(from.view as usize) {
            view.each_transition(&loaded.definition, &loaded.moves, state, buffers, &mut |step| {
                listed = listed.and(add(step.action, step.cost, step.next).map(drop));
            });
        }
        out.charge(work);
        if let Err(cause) = listed {
            *trouble = Some(cause);
            out.unloaded();
        }
    }

    fn holds(&mut self, state: &ViewedState, atom: Atom) -> bool {
        let atom = match Claim::of(atom) {
            Claim::Holds(atom) => atom as usize,
            Claim::MayBeReached(atom) => return self.cost_to(*state, atom) != OUT_OF_REACH,
            Claim::HasStepsLeft => return state.steps_left > 0,
        };
        let loaded = &*self.domain.0;
        let words = self.table.state(&state.key);
        let (Some(smv), Dynamics::Program(program)) = (&mut self.smv, &loaded.definition.dynamics) else {
            return loaded.moves.atoms[atom].holds(&loaded.definition.variables, words);
        };
        if smv.labelled != Some(state.key) {
            if let Err(cause) = smv.load(loaded, program, words).and_then(|()| smv.emits(program, Some(program.labels)))
            {
                self.trouble = Some(cause);
            }
            smv.labelled = Some(state.key);
        }
        smv.vm.labels()[atom / 64] >> (atom % 64) & 1 == 1
    }

    fn estimate(&mut self, state: &ViewedState, atom: Atom) -> u32 {
        match Claim::of(atom) {
            Claim::Holds(atom) => self.cost_to(*state, atom),
            Claim::MayBeReached(_) | Claim::HasStepsLeft => 0,
        }
    }

    fn paths(&self) -> Paths {
        match &self.domain.0.definition.dynamics {
            Dynamics::Program(program) if program.justice > 0 || !program.is_total => {
                Paths::Infinite { justice: program.justice }
            }
            _ => Paths::Looping,
        }
    }

    fn justice(&mut self, _: &ViewedState, action: u32, _: &ViewedState) -> u64 {
        (action >> ACTION_BITS).into()
    }
}
