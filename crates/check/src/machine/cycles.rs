//! Warnings on the ways in which a machine can go round for ever: states that swap in every tick, and an end that is lost.

use foreknow_ir::{ExprId, Lowered};
use foreknow_model::Diagnostic;
use foreknow_model::machine::{LoweredMachine, MachineFile};
use foreknow_runtime::Formula;

use super::sat::SatQueries;
use super::symbolic::replay;
use crate::Limit;
use crate::lowered::holds;
use crate::meter::Meter;

/// The pairs of transitions that lead to each other's source, and wait for nothing but their conditions.
fn reversals(file: &MachineFile) -> Vec<(usize, usize)> {
    let transitions = &file.chart().transitions;
    let is_prompt = |&number: &usize| file.transitions[number].is_prompt && transitions[number].weight.is_none();
    let prompt = Vec::from_iter((0..transitions.len()).filter(is_prompt));
    let leads_back = |there: usize, back: usize| {
        let [there, back] = [there, back].map(|number| &transitions[number]);
        there.source != back.source && there.target == Some(back.source) && back.target == Some(there.source)
    };
    let pairs = prompt.iter().flat_map(|&there| prompt.iter().map(move |&back| (there, back)));
    pairs.filter(|&(there, back)| there < back && leads_back(there, back)).collect()
}

/// That a step leaves as they are all the variables that the machine does not set: the facts, and whom it faces.
fn keeps_facts(file: &MachineFile, machine: &mut LoweredMachine) -> ExprId {
    let layout = file.chart().layout;
    let outside = (layout.facts().start..file.chart().slots.len()).map(|slot| machine.slot(slot));
    let outside = Vec::from_iter(outside);
    let Lowered { system, .. } = &mut machine.lowered;
    let unchanged = Vec::from_iter(outside.into_iter().map(|now| {
        let next = system.exprs.shift(now);
        system.exprs.equal(now, next)
    }));
    system.exprs.and(&unchanged)
}

struct Search<'a> {
    file: &'a MachineFile,
    machine: LoweredMachine,
    queries: SatQueries<'a>,
}

impl Search<'_> {
    /// `warning` with a run that shows `formula`, if there is one.
    fn with_run(&self, formula: Formula, warning: Diagnostic) -> Result<Option<Diagnostic>, Limit> {
        let Some(run) = self.queries.witness(&self.machine.lowered, formula)? else { return Ok(None) };
        let text = replay(self.file, &self.machine, &[], &run, self.queries.meter)?.and_then(|replayed| replayed.text);
        Ok(text.map(|text| text.lines().fold(warning, Diagnostic::with_note)))
    }

    fn endless_swap(&mut self, there: usize, back: usize) -> Result<Option<Diagnostic>, Limit> {
        let file = self.file;
        let keeps_facts = keeps_facts(file, &mut self.machine);
        let fires = [there, back].map(|transition| self.machine.fires[transition]);
        let fires = self.machine.lowered.system.exprs.or(&fires);
        let [first, second] =
            [there, back].map(|number| &file.chart().states[file.chart().transitions[number].source].name);
        let message = format!("`{first}` and `{second}` can swap in every tick, for ever, while no fact changes");
        let hint = "make the two conditions exclusive, or give one transition an `after`".to_owned();
        let warning =
            Diagnostic::warning("endless-swap", message).at(file.transitions[back].place.clone()).with_hint(hint);
        self.with_run(holds(fires).and(holds(keeps_facts)).eg().ef(), warning)
    }

    fn lost_end(&mut self, finals: &[usize]) -> Result<Option<Diagnostic>, Limit> {
        let within = Vec::from_iter(finals.iter().map(|&state| self.machine.within[state]));
        let has_ended = holds(self.machine.lowered.system.exprs.or(&within));
        if self.queries.witness(&self.machine.lowered, has_ended.clone().ef())?.is_none() {
            return Ok(None);
        }
        let names = Vec::from_iter(finals.iter().map(|&state| format!("`{}`", self.file.chart().states[state].name)));
        let message =
            format!("{} can go out of reach, so that the machine never ends", crate::assumption::listed(&names));
        let warning = Diagnostic::warning("lost-final-state", message).at(self.file.states[finals[0]].place.clone());
        let hint = "look at what the last tick of this run has changed".to_owned();
        self.with_run((!has_ended.clone()).eu((!has_ended).ag()), warning.with_hint(hint))
    }
}

/// `others` are the warnings so far. What a limit cuts short gives no warning.
pub(crate) fn warnings(file: &MachineFile, others: &[Diagnostic], meter: &Meter<'_>) -> Vec<Diagnostic> {
    let reversals = reversals(file);
    let mut finals = Vec::from_iter((0..file.states.len()).filter(|&state| file.states[state].is_final));
    // A trap has a warning of its own. And where NPCs differ, some may rightly never end.
    if file.chart().layout.attributes > 0 || others.iter().any(|warning| warning.code() == "trap-state") {
        finals.clear();
    }
    if reversals.is_empty() && finals.is_empty() {
        return Vec::new();
    }
    let Ok(machine) = LoweredMachine::new(file) else { return Vec::new() };
    let mut search = Search { file, machine, queries: SatQueries::new(meter) };
    let mut warnings = Vec::new();
    for (there, back) in reversals {
        let warning = search.endless_swap(there, back).ok().flatten();
        warnings.extend(warning.filter(|new| warnings.iter().all(|old: &Diagnostic| old.message() != new.message())));
    }
    if !finals.is_empty() {
        warnings.extend(search.lost_end(&finals).ok().flatten());
    }
    warnings
}
