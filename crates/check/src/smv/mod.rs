//! An SMV model as a transition system: its compiled program, and the way back from packed states to its names.

pub(crate) mod hazards;
mod wanted;

use std::sync::Arc;

use foreknow_ir::{ExprId, System};
use foreknow_model::{Diagnostic, Model};
use foreknow_runtime::Atom;

use crate::bits::Bits;
use crate::compile::{Condition, Machine, Observed, Program, Run, Watch};
use crate::ctl::Path;
use crate::explicit::{BATCH_ROOM, Exploration, Explorer, Format, Halt, Semantics, TransitionSystem};
use crate::ltl::Holds;
use crate::meter::Meter;
use crate::replay::{self, Broken, Steps};
use crate::trace_text::Replayed;
use crate::{Action, Limit, State, Trace, warnings};
pub(crate) use wanted::Wanted;

pub(crate) struct SmvSystem<'a> {
    pub(crate) system: &'a System,
    pub(crate) program: Arc<Program>,
    pub(crate) observed: Observed,
    enough: Option<Vec<Watch>>,
}

impl<'a> SmvSystem<'a> {
    pub(crate) fn new(system: &'a System, wanted: &Wanted) -> Self {
        let observed = wanted.observed(system);
        let violations = Vec::from_iter(wanted.violations.iter().map(|&condition| observed.watch(condition)));
        let enough = (!wanted.whole && !violations.is_empty()).then_some(violations);
        Self { system, program: Arc::new(Program::new(system, &observed)), observed, enough }
    }

    pub(crate) fn state(&self, packed: &[u64]) -> State {
        let named = self.program.layout.unpack(packed).map(|(id, value)| {
            let variable = self.system.exprs.variable(id);
            (variable.name.clone(), self.system.value(variable.sort, value))
        });
        State { id: None, values: named.collect() }
    }

    pub(crate) fn action(&self, slots: &[i64]) -> Action {
        let inputs = self.system.exprs.variables().filter(|(_, variable)| variable.input);
        let named = inputs
            .map(|(id, variable)| (variable.name.clone(), self.system.value(variable.sort, slots[id.now().index()])));
        Action::of_inputs(named.collect())
    }

    /// Lists what the machine emits, a little at a time.
    fn emit_all(machine: &mut Machine<'_>, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let mut records = Vec::new();
        loop {
            explorer.stop_if_enough()?;
            records.clear();
            let run = machine.run(&mut records, BATCH_ROOM);
            explorer.add_records(&records, machine.take_work())?;
            if run == Run::Finished {
                return Ok(());
            }
        }
    }

    /// The values of all slots at each move of `path`. They are found by listing the successors again, as the graph
    /// keeps no inputs. `None` if some move is no transition.
    fn steps_along(&self, found: &Exploration, path: &Path) -> Option<Steps> {
        let mut machine = Machine::new(&self.program);
        let mut record = Vec::new();
        let mut steps = Steps::new();
        for (step, (from, to)) in path.moves().enumerate() {
            let duty = path.duties.iter().find(|&&(at, _)| at == step).map(|&(_, mark)| mark);
            machine.load(found.states.state(from));
            machine.start(self.program.step);
            loop {
                record.clear();
                if machine.run(&mut record, 0) == Run::Finished {
                    return None;
                }
                let Some((target, marks)) = record.split_at_checked(self.program.layout.words) else { continue };
                let has = |mark: usize| marks[mark / 64] >> (mark % 64) & 1 == 1;
                let is_same_edge = |&edge: &u32| {
                    let mut labels = found.edge_labels.iter().zip(self.system.justice.len()..);
                    labels.all(|(label, mark)| label.contains(edge) == has(mark))
                };
                if target == found.states.state(to)
                    && duty.is_none_or(has)
                    && path.edges.get(step).is_none_or(is_same_edge)
                {
                    steps.push(machine.slots().to_vec());
                    break;
                }
            }
        }
        if let (None, Some(&last)) = (path.loop_from, path.states.last()) {
            machine.load(found.states.state(last));
            steps.push(machine.slots().to_vec());
        }
        Some(steps)
    }
}

impl TransitionSystem for SmvSystem<'_> {
    fn format(&self) -> Format {
        let layout = &self.program.layout;
        Format {
            words: layout.words,
            bits: layout.bits,
            memory_words: layout.words,
            has_budget: false,
            labels: self.observed.labels.len(),
            marks: self.observed.marks.len(),
            justice_marks: self.system.justice.len(),
            distinct_marks: self.observed.distinct,
            enough: self.enough.clone(),
        }
    }

    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let mut machine = Machine::new(&self.program);
        hazards::look_for(self.system, &self.program.initial_hazards, true, &mut machine, explorer.meter)?;
        machine.start(self.program.initial);
        Self::emit_all(&mut machine, explorer)
    }

    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let mut machine = Machine::new(&self.program);
        machine.load(state);
        hazards::look_for(self.system, &self.program.step_hazards, false, &mut machine, explorer.meter)?;
        machine.start(self.program.labels);
        machine.run(&mut Vec::new(), 0);
        explorer.add_labels(machine.labels());
        machine.start(self.program.step);
        Self::emit_all(&mut machine, explorer)
    }

    fn atom(&self, found: &Exploration, atom: Atom) -> Bits {
        let (Watch::Label(index) | Watch::Mark(index)) = self.observed.watch(Condition::atom(atom));
        found.labels[index].clone()
    }

    fn replay(
        &mut self,
        found: &Exploration,
        path: &Path,
        broken: Broken<'_>,
        meter: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit> {
        let bytes = path.states.len() * (self.system.exprs.slot_count() * 28 + 128);
        if bytes > 1 << 20 {
            meter.allow_memory(bytes)?;
        }
        let Some(steps) = self.steps_along(found, path) else { return Ok(None) };
        if !replay::is_path(self.system, &steps, path.loop_from, broken) {
            return Ok(None);
        }
        let actions = steps[..path.moves().count()].iter().map(|slots| self.action(slots)).collect();
        let states = path.states.iter().map(|&state| self.state(found.states.state(state))).collect();
        Ok(Some(Trace { states, actions, loop_from: path.loop_from }.into()))
    }

    fn semantics(&self) -> Semantics {
        Semantics::InfinitePaths
    }

    fn program(&self) -> Option<Arc<Program>> {
        Some(self.program.clone())
    }

    fn along_paths(&self, found: &Exploration, atom: Atom) -> Holds {
        let mut distinct = self.observed.marks[self.system.justice.len()..].iter().zip(&found.edge_labels);
        match distinct.find(|(mark, _)| mark.expr.index() == atom.index()) {
            Some((_, edges)) => Holds::OnEdges(edges.clone()),
            None => Holds::InStates(self.atom(found, atom)),
        }
    }

    fn compassion(&self, found: &Exploration) -> Vec<(Holds, Holds)> {
        let side = |expr: ExprId| self.along_paths(found, Atom::new(expr.0));
        self.system.compassion.iter().map(|&(asked, granted)| (side(asked), side(granted))).collect()
    }

    fn watch(&self, condition: Condition) -> Option<Watch> {
        Some(self.observed.watch(condition))
    }

    fn describe(&self, found: &Exploration, state: u32) -> Option<State> {
        Some(self.state(found.states.state(state)))
    }

    fn warnings(&self, model: &Model, found: &Exploration) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if let Some(first) = found.dead_ends().next() {
            let first = self.state(found.states.state(first));
            let warning = warnings::of_smv_dead_ends(found.dead_ends().count(), found.is_complete, &first);
            warnings.push(warning.at(model.place()));
        }
        if found.is_complete && found.states.len() == 0 {
            warnings.push(warnings::of_no_initial_state(model));
        }
        warnings
    }
}
