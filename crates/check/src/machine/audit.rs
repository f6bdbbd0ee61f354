//! What is checked of every machine unasked: unreachable states, traps, and transitions that never fire or compete.

use std::collections::BTreeMap;

use foreknow_model::Diagnostic;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::chart::{LEAF, ROOT};

use super::Subject;
use super::telling::npc_name;
use super::world::Trial;
use crate::Limit;
use crate::enumerated::{Enumeration, Found, assignment};

/// What the transitions did while the machine was explored.
#[derive(Default)]
pub(super) struct Firings {
    fired: Vec<bool>,
    /// For each transition, one that fired while it was ready.
    beaten_by: Vec<Option<usize>>,
    /// Pairs of a loser and a winner that only the order of the file sets apart.
    ties: std::collections::BTreeSet<(usize, usize)>,
}

impl Firings {
    pub(super) fn new(design: &MachineFile) -> Self {
        let count = design.transitions.len();
        Self { fired: vec![false; count], beaten_by: vec![None; count], ..Self::default() }
    }

    pub(super) fn note(
        &mut self,
        design: &MachineFile,
        trial: &mut Trial<'_>,
        found: &mut Found<'_>,
    ) -> Result<(), Limit> {
        let Some(winner) = trial.fired else { return Ok(()) };
        self.fired[winner] = true;
        let (transitions, agenda) = (&design.chart().transitions, design.program.agenda(trial.guarded[LEAF] as usize));
        for &loser in agenda.skip_while(|choice| !choice.contains(&winner)).skip(1).flatten() {
            let (a, b) = (&transitions[winner], &transitions[loser]);
            // One with no condition at all is plainly meant as the last resort.
            let is_tie = (a.source, a.priority) == (b.source, b.priority)
                && (a.target, &a.effects) != (b.target, &b.effects)
                && !design.transitions[loser].is_unconditional;
            let is_news = (is_tie && !self.ties.contains(&(loser, winner)))
                || (!self.fired[loser] && self.beaten_by[loser].is_none());
            if is_news && trial.might_be_ready(loser, || found.work(1))? {
                self.beaten_by[loser] = Some(winner);
                self.ties.extend(is_tie.then_some((loser, winner)));
            }
        }
        Ok(())
    }
}

/// The warnings on a machine that was explored whole.
pub(super) fn audit(subject: &Subject<'_>, found: &Enumeration) -> Vec<Diagnostic> {
    let (design, chart) = (subject.design, subject.design.chart());
    let leaf = |node: u32| design.program.leaves()[Subject::field(found.states.state(node), LEAF) as usize];
    let leaves = Vec::from_iter(found.graph.states().map(leaf));
    let mut visits = vec![0; chart.states.len()];
    leaves.iter().flat_map(|&leaf| chart.lineage(leaf)).for_each(|state| visits[state] += 1);

    let of_roster = |warning: Diagnostic| match design.uses_roster && subject.meetings.len() > 1 {
        true => warning.with_note("that is so for this roster; `--all-attributes` tries every NPC that could be"),
        false => warning,
    };
    let mut warnings = Vec::new();
    for state in (1..chart.states.len()).filter(|&state| visits[state] == 0 && visits[chart.states[state].parent] > 0) {
        let is_target =
            chart.transitions.iter().any(|each| each.target.is_some_and(|target| chart.is_within(target, state)));
        let note = if is_target { "no transition that leads to it can fire" } else { "no transition leads to it" };
        let warning =
            Diagnostic::warning("unreachable-state", format!("`{}` can never be reached", chart.states[state].name));
        let warning = warning.at(design.states[state].place.clone()).with_note(note);
        warnings.push(if is_target { of_roster(warning) } else { warning });
    }
    warnings.extend(traps(subject, found, &leaves, &visits));
    let (firings, place) = (&subject.firings, |transition: usize| design.transitions[transition].place.clone());
    for (number, _) in
        chart.transitions.iter().enumerate().filter(|(number, each)| visits[each.source] > 0 && !firings.fired[*number])
    {
        let note = match firings.beaten_by[number] {
            Some(winner) => {
                format!("when it is ready, another fires first, such as the one {}", design.transition_name(winner))
            }
            None => "in no situation that can come about is it ready".into(),
        };
        let message = format!("the transition {} can never fire", design.transition_name(number));
        warnings.push(of_roster(Diagnostic::warning("dead-transition", message).at(place(number)).with_note(note)));
    }
    let ties = firings.ties.iter().rev().filter(|tie| firings.fired[tie.0]);
    for (loser, winner) in BTreeMap::from_iter(ties.copied()) {
        let (first, second) = (design.transition_name(winner), design.transition_name(loser));
        let warning = Diagnostic::warning(
            "competing-transitions",
            format!("the transitions {first} and {second} can be ready at once"),
        );
        let hint = "give one a `priority`, give both a `weight`, or make their conditions exclusive".to_owned();
        warnings.push(warning.at(place(loser)).with_note("the first in the file then wins").with_hint(hint));
    }
    warnings
}

/// Warns of each innermost state that some run can never leave again.
fn traps(subject: &Subject<'_>, found: &Enumeration, leaves: &[usize], visits: &[usize]) -> Vec<Diagnostic> {
    let (design, chart, graph) = (subject.design, subject.design.chart(), &found.graph);
    let depth = |state: usize| chart.lineage(state).count() - 1;
    let meeting = |node: u32| subject.meeting_of(found.states.state(node));
    // For each state: the first situation that is caught in it, and whether any other can leave.
    let (mut caught, mut can_leave) = (BTreeMap::new(), vec![false; chart.states.len()]);
    let mut is_explained = vec![false; graph.len()];
    for level in (1..chart.layout.timers).rev() {
        let holders = Vec::from_iter(
            (0..chart.states.len()).map(|state| chart.lineage(state).nth(depth(state).saturating_sub(level))),
        );
        let holder = |node: u32| holders[leaves[node as usize]].unwrap_or(ROOT);
        let mut free = Vec::from_iter(
            graph.states().map(|node| graph.forward.of(node).iter().any(|&to| holder(to) != holder(node))),
        );
        spread_back(found, &mut free);
        let mut moves = vec![false; subject.meetings.len()];
        (0..found.initial as u32).for_each(|node| moves[meeting(node)] |= free[node as usize]);
        graph.states().for_each(|node| can_leave[holder(node)] |= free[node as usize]);
        let mut explained = is_explained.clone();
        for node in graph
            .states()
            .filter(|&node| !free[node as usize] && !is_explained[node as usize] && depth(holder(node)) == level)
        {
            let state = holder(node);
            // That some NPCs never have cause to leave their first state is a matter of the roster.
            let is_at_home = visits[state] == graph.len() || (can_leave[state] && !moves[meeting(node)]);
            if !is_at_home && !design.states[state].is_final {
                caught.entry(state).or_insert(node);
            }
            explained[node as usize] = true;
        }
        is_explained = explained;
        spread_back(found, &mut is_explained);
    }
    let is_stuck =
        design.program.leaves().len() > 1 && visits[leaves[0]] == graph.len() && !design.states[leaves[0]].is_final;
    caught.extend(is_stuck.then_some((leaves[0], 0)));
    let warning = |(state, node): (usize, u32)| {
        let (name, memory) = (&chart.states[state].name, found.states.state(node));
        let message =
            format!("`{name}` {} a trap: nothing leads out of it", if can_leave[state] { "can be" } else { "is" });
        let mut way =
            Vec::from_iter(found.path_to(node).into_iter().map(|node| &*chart.states[leaves[node as usize]].name));
        way.dedup();
        if way.len() > 12 {
            way.splice(4..way.len() - 7, ["..."]);
        }
        let mut warning = Diagnostic::warning("trap-state", message).at(design.states[state].place.clone());
        if can_leave[state] {
            let value = |slot: usize| design.domain(slot as u32).value(Subject::field(memory, slot).into());
            let npc = (subject.meetings.len() > 1).then(|| npc_name(design, &subject.meetings[meeting(node)].own));
            let values = chart.layout.variables().map(|slot| assignment(&chart.slots[slot].name, &value(slot)));
            let case = Vec::from_iter(npc.into_iter().chain(values)).join(", ");
            warning = if case.is_empty() { warning } else { warning.with_note(format!("that is so for {case}")) };
        }
        let hint = "add a transition out of it, or mark it `final = true`".to_owned();
        warning.with_note(format!("it is reached by {}", way.join(", "))).with_hint(hint)
    };
    caught.into_iter().map(warning).collect()
}

/// Marks every situation from which a marked one can be reached.
fn spread_back(found: &Enumeration, marked: &mut [bool]) {
    let mut pending = Vec::from_iter(found.graph.states().filter(|&node| marked[node as usize]));
    while let Some(node) = pending.pop() {
        let earlier = found.graph.backward().of(node).iter().copied();
        pending.extend(earlier.filter(|&from| !std::mem::replace(&mut marked[from as usize], true)));
    }
}
