//! What is checked of every machine unasked: unreachable states, traps, and transitions that never fire or compete.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_model::Diagnostic;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::chart::LEAF;

use super::MachineSystem;
use super::traps::{self, Trap};
use super::world::MachineWorld;
use crate::Limit;
use crate::explicit::{Exploration, Explorer};

/// What all the runs of a machine come to. Either engine can work it out.
pub(super) struct Coverage {
    /// For each state of the chart.
    pub(super) is_visited: Vec<bool>,
    pub(super) firings: Firings,
    pub(super) traps: Vec<Trap>,
    /// Whether it matters which NPC runs the machine.
    pub(super) has_several_npcs: bool,
}

/// What the transitions do.
#[derive(Clone, Default)]
pub(super) struct Firings {
    pub(super) fired: Vec<bool>,
    /// For each transition, one that fired while it was ready.
    pub(super) beaten_by: Vec<Option<usize>>,
    /// Pairs of a loser and a winner that only the order of the file sets apart.
    pub(super) ties: BTreeSet<(usize, usize)>,
}

/// Whether only the order of the file sets two transitions apart, and it matters which fires.
pub(super) fn is_tie(file: &MachineFile, loser: usize, winner: usize) -> bool {
    let [a, b] = [winner, loser].map(|number| &file.chart().transitions[number]);
    // One with no condition at all is plainly meant as the last resort.
    (a.source, a.priority) == (b.source, b.priority)
        && (a.target, &a.effects) != (b.target, &b.effects)
        && !file.transitions[loser].is_unconditional
        && a.score.or(b.score).is_none()
}

impl Firings {
    pub(super) fn new(file: &MachineFile) -> Self {
        let count = file.transitions.len();
        Self { fired: vec![false; count], beaten_by: vec![None; count], ties: BTreeSet::new() }
    }

    /// Takes in the step that `world` has just made.
    pub(super) fn note(
        &mut self,
        file: &MachineFile,
        world: &mut MachineWorld<'_>,
        explorer: &mut Explorer<'_>,
    ) -> Result<(), Limit> {
        for winner in Vec::from_iter(world.fired()) {
            self.fired[winner] = true;
            let agenda = file.program.agenda(world.guarded[LEAF] as usize);
            for choice in agenda.skip_while(|choice| !choice.transitions.contains(&winner)).skip(1) {
                if file.program.is_active(choice.source, &mut |slot| world.guarded[slot]) {
                    for &loser in choice.transitions.iter().filter(|&&loser| file.program.conflict(loser, winner)) {
                        self.note_loser(file, loser, winner, world, explorer)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn note_loser(
        &mut self,
        file: &MachineFile,
        loser: usize,
        winner: usize,
        world: &mut MachineWorld<'_>,
        explorer: &mut Explorer<'_>,
    ) -> Result<(), Limit> {
        let is_new_tie = is_tie(file, loser, winner) && !self.ties.contains(&(loser, winner));
        let is_unexplained = !self.fired[loser] && self.beaten_by[loser].is_none();
        if (is_new_tie || is_unexplained) && world.might_be_ready(loser, || explorer.work(1))? {
            self.beaten_by[loser] = Some(winner);
            if is_new_tie {
                self.ties.insert((loser, winner));
            }
        }
        Ok(())
    }
}

impl Coverage {
    /// Of a machine that was explored whole.
    pub(super) fn of_graph(system: &MachineSystem<'_>, found: &Exploration) -> Self {
        let file = system.file;
        let mut visits = vec![0; file.chart().states.len()];
        let mut traps = Vec::new();
        for (number, region) in file.program.regions.iter().enumerate() {
            let leaf =
                |node: u32| region.leaves.get(MachineSystem::field(found.states.state(node), region.slot) as usize);
            let leaves = Vec::from_iter(found.graph.states().map(|node| leaf(node).copied()));
            for &leaf in leaves.iter().flatten() {
                for state in
                    file.chart().lineage(leaf).take_while(|&state| file.program.positions[state].region == number)
                {
                    visits[state] += 1;
                }
            }
            traps.extend(traps::find(system, found, region, &leaves, &visits));
        }
        traps.sort_by_key(|trap| trap.state);
        Self {
            is_visited: visits.iter().map(|&count| count > 0).collect(),
            firings: system.firings.clone(),
            traps,
            has_several_npcs: system.pairings.len() > 1,
        }
    }

    pub(super) fn warnings(&self, file: &MachineFile) -> Vec<Diagnostic> {
        let mut warnings = self.unreachable_states(file);
        warnings.extend(self.traps.iter().map(|trap| trap.warning(file, self.has_several_npcs)));
        warnings.extend(self.dead_transitions(file));
        warnings.extend(self.competing_transitions(file));
        warnings
    }

    /// Says that another roster might not have the problem.
    fn of_roster(&self, file: &MachineFile, warning: Diagnostic) -> Diagnostic {
        if file.uses_roster && self.has_several_npcs {
            return warning.with_note("that is so for this roster; `--all-attributes` tries every NPC that could be");
        }
        warning
    }

    /// Only the outermost are named.
    fn unreachable_states(&self, file: &MachineFile) -> Vec<Diagnostic> {
        let chart = file.chart();
        let mut warnings = Vec::new();
        for (number, state) in chart.states.iter().enumerate().skip(1) {
            if self.is_visited[number] || !self.is_visited[state.parent] {
                continue;
            }
            let warning = Diagnostic::warning("unreachable-state", format!("`{}` can never be reached", state.name))
                .at(file.states[number].place.clone());
            let mut targets = chart.transitions.iter().filter_map(|transition| transition.target);
            warnings.push(if targets.any(|target| chart.is_within(target, number)) {
                self.of_roster(file, warning.with_note("no transition that leads to it can fire"))
            } else {
                warning.with_note("no transition leads to it")
            });
        }
        warnings
    }

    fn dead_transitions(&self, file: &MachineFile) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (number, transition) in file.chart().transitions.iter().enumerate() {
            if self.firings.fired[number] || !self.is_visited[transition.source] {
                continue;
            }
            let note = match self.firings.beaten_by[number] {
                _ if transition.score.is_some() => {
                    "it never has the highest score while the NPC is elsewhere, or another fires first".into()
                }
                Some(winner) => {
                    format!("when it is ready, another fires first, such as the one {}", file.transition_name(winner))
                }
                None => "it is not ready in any state that can come about".into(),
            };
            let message = format!("the transition {} can never fire", file.transition_name(number));
            let warning = Diagnostic::warning("dead-transition", message).at(file.transitions[number].place.clone());
            warnings.push(self.of_roster(file, warning.with_note(note)));
        }
        warnings
    }

    /// A loser that never fires has a warning of its own. Each other is named once, with its first winner.
    fn competing_transitions(&self, file: &MachineFile) -> Vec<Diagnostic> {
        let mut first_winners = BTreeMap::new();
        for &(loser, winner) in self.firings.ties.iter().filter(|&&(loser, _)| self.firings.fired[loser]) {
            first_winners.entry(loser).or_insert(winner);
        }
        let warning = |(loser, winner): (usize, usize)| {
            let [first, second] = [winner, loser].map(|number| file.transition_name(number));
            Diagnostic::warning(
                "competing-transitions",
                format!("the transitions {first} and {second} can be ready at once"),
            )
            .at(file.transitions[loser].place.clone())
            .with_note("the first in the file then wins")
            .with_hint("give one a `priority`, give both a `weight`, or make their conditions exclusive".to_owned())
        };
        first_winners.into_iter().map(warning).collect()
    }
}
