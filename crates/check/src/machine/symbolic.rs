//! Checks a machine with the symbolic engine, and asks that engine what the automatic warnings need to know.

use foreknow_model::Spec;
use foreknow_model::machine::{Decoded, LoweredMachine, MachineFile};
use foreknow_runtime::Formula;
use foreknow_runtime::machine::regions::Silently;

use super::audit::{Coverage, Firings, is_tie};
use super::inputs::Inputs;
use super::npc::Npc;
use super::pairings::Pairing;
use super::trace_text::{self, ScriptWriter};
use super::traps::Trap;
use super::world::MachineWorld;
use crate::job::{Job, NoReport};
use crate::lowered::{LoweredChecker, LoweredRun, Queries, Unanswered, holds};
use crate::meter::Meter;
use crate::trace_text::Replayed;
use crate::vacuity::atoms_of;
use crate::{Limit, Report};

pub(super) struct SymbolicMachine<'a> {
    pub(super) file: &'a MachineFile,
    pub(super) machine: LoweredMachine,
    pub(super) queries: &'a dyn Queries,
}

pub(crate) fn check_symbolically(job: Job<'_>, file: &MachineFile, meter: &Meter<'_>) -> Result<Report, NoReport> {
    let machine = LoweredMachine::new(file).map_err(NoReport::Declined)?;
    let checker = &LoweredChecker { model: job.model, meter };
    let mut symbolic = SymbolicMachine { file, machine, queries: checker };
    let verdicts = checker.verdicts(&symbolic.machine.lowered, &[], job.specs, |run| {
        replay(file, &symbolic.machine, job.specs, run, meter)
    });
    checker.report(job, verdicts.map_err(Unanswered::from), || Ok(symbolic.coverage()?.warnings(file)))
}

fn pairing_in(file: &MachineFile, state: &Decoded) -> Pairing {
    let layout = file.chart().layout;
    let npc = |number: Option<usize>, slots: std::ops::Range<usize>| Npc {
        number: number.unwrap_or(0),
        attributes: state.slots[slots].into(),
    };
    Pairing { own: npc(state.own, layout.own()), others: vec![npc(state.other, layout.other())] }
}

/// Runs the machine along a trace of its lowering. `None` if it does not go that way.
pub(super) fn replay(
    file: &MachineFile,
    machine: &LoweredMachine,
    specs: &[Spec],
    run: &LoweredRun,
    meter: &Meter<'_>,
) -> Result<Option<Replayed>, Limit> {
    let layout = file.chart().layout;
    let atoms = atoms_of(specs, &file.book);
    let mut ticks = Vec::new();
    let mut script = ScriptWriter::new(file);
    let mut memory: Option<Vec<f64>> = None;
    for step in &run.steps {
        let Some(state) = machine.decode(step) else { return Ok(None) };
        let pairing = pairing_in(file, &state);
        let samples = Vec::from_iter(state.slots[..layout.own().start].iter().map(|&value| vec![value]));
        let wanted = state.slots[layout.memory()].to_vec();
        let inputs = Inputs::given(file, samples, (0..state.stopwatches.len()).collect(), meter);
        let mut world = MachineWorld::new(file, &inputs, &pairing);
        // The facts are given, so only the draws are left to try.
        loop {
            match &memory {
                Some(memory) => world.step(memory.iter().copied()),
                None => world.start(),
            }
            meter.spend(1)?;
            if world.values == wanted
                && world.stopwatches == state.stopwatches
                && world.fired().eq(state.fired.iter().copied())
            {
                break;
            }
            if !world.choices.advance() {
                return Ok(None);
            }
        }
        // A fact that a rule reads belongs in the trace.
        for atom in &atoms {
            file.book.atoms[atom.index()].0.holds(&mut |input| world.input(input));
        }
        ticks.push(trace_text::summary(file, &world));
        script.add(&world);
        memory = Some(wanted.into_iter().chain(state.stopwatches.into_iter().map(f64::from)).collect());
    }
    Ok(script.finish().map(|script| Replayed::of_ticks(ticks, run.loop_from, Some(script))))
}

impl SymbolicMachine<'_> {
    pub(super) fn coverage(&mut self) -> Result<Coverage, Unanswered> {
        let chart = self.file.chart();
        let conditions = [&self.machine.within[..], &self.machine.fires].concat();
        let mut is_visited = self.queries.reachable(&mut self.machine.lowered, &conditions)?;
        let fired = is_visited.split_off(chart.states.len());
        let has_several_npcs = if self.file.uses_roster { chart.npcs.len() > 1 } else { chart.layout.attributes > 0 };
        let firings = self.firings(fired)?;
        let mut traps = Vec::new();
        for region in 0..self.file.program.regions.len() {
            traps.extend(self.traps(region, &is_visited)?);
        }
        traps.sort_by_key(|trap| trap.state);
        Ok(Coverage { is_visited, firings, traps, has_several_npcs })
    }

    fn firings(&mut self, fired: Vec<bool>) -> Result<Firings, Unanswered> {
        let file = self.file;
        let choices = file.program.choices();
        // Each loser and winner that a warning could speak of, the winners in the order of trial.
        let mut pairs = Vec::new();
        for (position, winners) in choices.iter().enumerate() {
            for &winner in winners.transitions.iter().filter(|&&winner| fired[winner]) {
                let later = choices[position + 1..].iter().flat_map(|later| later.transitions.iter().copied());
                let losers = later.filter(|&loser| file.program.conflict(loser, winner));
                pairs.extend(
                    losers.filter(|&loser| !fired[loser] || is_tie(file, loser, winner)).map(|loser| (loser, winner)),
                );
            }
        }
        let LoweredMachine { lowered, ready, fires, .. } = &mut self.machine;
        let beats = |&(loser, winner): &(usize, usize)| lowered.system.exprs.and(&[fires[winner], ready[loser]]);
        let conditions = Vec::from_iter(pairs.iter().map(beats));
        let mut firings = Firings { fired, ..Firings::new(file) };
        for ((loser, winner), happens) in pairs.into_iter().zip(self.queries.reachable(lowered, &conditions)?) {
            if happens {
                firings.beaten_by[loser].get_or_insert(winner);
                if is_tie(file, loser, winner) {
                    firings.ties.insert((loser, winner));
                }
            }
        }
        Ok(firings)
    }

    /// What [`traps::find`](super::traps::find) finds in a graph, as CTL.
    fn traps(&self, number: usize, is_visited: &[bool]) -> Result<Vec<Trap>, Unanswered> {
        let file = self.file;
        let chart = file.chart();
        let lowered = &self.machine.lowered;
        let inside = |state: usize| holds(self.machine.within[state]);
        let depth = |state: usize| chart.lineage(state).count() - 1;
        let region = &file.program.regions[number];
        let is_own = |state: usize| file.program.positions[state].region == number && state != region.root;
        let visited = Vec::from_iter((0..chart.states.len()).filter(|&state| is_own(state) && is_visited[state]));
        let visited_leaves = Vec::from_iter(region.leaves.iter().copied().filter(|&leaf| is_visited[leaf]));
        let mut start = Vec::from_iter(chart.slots.iter().map(|slot| slot.start));
        file.program.route_in(&mut Silently(&mut start));

        let can_keep =
            self.queries.possible(lowered, visited.iter().map(|&state| inside(state).ag().ef()).collect())?;
        let keeping = Vec::from_iter(visited.iter().zip(can_keep).filter(|&(_, can)| can).map(|(&state, _)| state));
        let mut traps = Vec::new();
        for &state in keeping.iter().filter(|&&state| !file.states[state].is_final) {
            // A run that can still end in a state further in is told of there.
            let deeper = keeping.iter().filter(|&&other| depth(other) > depth(state));
            let explained = deeper.map(|&other| inside(other).ag()).reduce(Formula::or);
            let caught = explained.into_iter().fold(inside(state).ag(), |caught, deeper| caught.and(!deeper.ef()));
            let leaves = inside(state).and((!inside(state)).ef());
            // That some NPCs never have cause to leave their first state is a matter of the roster.
            let is_first = file.program.is_active(state, &mut |slot| start[slot]);
            let mut conditions = vec![caught.clone().ef()];
            // With one NPC, a visit to any other state shows that it can leave its first.
            let is_outside = |&leaf: &usize| chart.lineage(leaf).all(|above| above != state);
            let has_left = chart.layout.attributes == 0 && visited_leaves.iter().any(is_outside);
            conditions.extend((is_first && !has_left).then(|| leaves.clone()));
            // They must hold of the same NPC. With only one, they are asked apart, which each engine can answer.
            if chart.layout.attributes > 0 {
                conditions = Vec::from_iter(conditions.into_iter().reduce(Formula::and));
            }
            let is_caught = !self.queries.possible(lowered, conditions)?.contains(&false);
            let can_leave = is_first && is_caught || self.queries.possible(lowered, vec![leaves.ef()])? == [true];
            let is_only_leaf = is_first && !can_leave && visited_leaves == [state] && region.leaves.len() > 1;
            if !is_caught && !is_only_leaf {
                continue;
            }
            let Some(run) = self.queries.runs_to(lowered, vec![caught])?.remove(0) else { continue };
            let states = Vec::from_iter(run.steps.iter().filter_map(|step| self.machine.decode(step)));
            let way = states
                .iter()
                .filter_map(|state| region.leaves.get(state.slots[region.slot] as usize).copied())
                .collect();
            if let Some(last) = states.last() {
                let memory = last.slots[chart.layout.memory()].to_vec();
                traps.push(Trap { state, can_leave, way, npc: pairing_in(file, last).own, memory });
            }
        }
        Ok(traps)
    }
}
