//! Follows the planner's own choices, under every outcome and every move of the player, to where a goal is lost.

use foreknow_model::Diagnostic;
use foreknow_model::actions::{ActionFile, Step, agent_with};
use foreknow_runtime::Verdict;
use foreknow_runtime::planning::Agent;
use rustc_hash::FxHashMap;

use super::naming;
use super::search::Search;
use crate::Limit;

/// The most states that are kept, and the most values in all of them.
const MOST_STATES: usize = 200_000;
const MOST_VALUES: usize = 1 << 24;
/// The most lines of a run that a warning shows.
const MOST_LINES: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    NotWanted,
    Met,
    HasPlan,
    OutOfReach,
}

struct Visit {
    values: Vec<i64>,
    /// It has those values, and knows how far it has got with its goal.
    agent: Agent,
    /// The visit before it, and the step from there.
    origin: Option<(usize, Step)>,
    /// Of each goal.
    standings: Vec<Standing>,
}

struct Explorer<'a> {
    file: &'a ActionFile,
    search: Search<'a>,
    /// In the order of a breadth-first search, so that each run that is shown is a shortest one.
    visits: Vec<Visit>,
    by_values: FxHashMap<Vec<i64>, Vec<usize>>,
    warnings: &'a mut Vec<Diagnostic>,
    /// The IDs of the goals that have been told of.
    lost: Vec<&'a str>,
    has_told_of_no_plan: bool,
}

/// Adds the warnings that it finds, also if it ends at a limit.
pub(super) fn add_warnings<'a>(
    file: &'a ActionFile,
    search: Search<'a>,
    warnings: &'a mut Vec<Diagnostic>,
) -> Result<(), Limit> {
    let mut explorer = Explorer {
        file,
        search,
        visits: Vec::new(),
        by_values: FxHashMap::default(),
        warnings,
        lost: Vec::new(),
        has_told_of_no_plan: false,
    };
    let goals = Vec::from_iter(0..file.goals.len());
    let mut next = 0;
    // Each start is followed to its end before the next is taken, as there may be too many to come to the last.
    for start in file.starts(&file.domain.keys_read_by(&goals)) {
        explorer.visit(agent_with(&file.domain, &start), start, None)?;
        while next < explorer.visits.len() {
            explorer.follow(next)?;
            next += 1;
        }
    }
    Ok(())
}

impl Explorer<'_> {
    /// The number of the visit, which is added if it is new.
    fn visit(&mut self, agent: Agent, values: Vec<i64>, origin: Option<(usize, Step)>) -> Result<usize, Limit> {
        let alike = self.by_values.entry(values.clone()).or_default();
        if let Some(&known) = alike.iter().find(|&&known| self.visits[known].agent == agent) {
            return Ok(known);
        }
        if self.visits.len() >= MOST_STATES || self.visits.len() * (values.len() + self.file.goals.len()) >= MOST_VALUES
        {
            return Err(Limit::Memory);
        }
        alike.push(self.visits.len());
        let mut standings = Vec::new();
        for (goal, definition) in self.file.definition().goals.iter().enumerate() {
            let when = definition.when.map(|when| &self.file.rules().atoms[when.index()]);
            let choice = self.search.pursue(goal, &agent)?;
            standings.push(match choice.verdict() {
                _ if when.is_some_and(|when| when.value(&|key| values[key as usize]) == 0) => Standing::NotWanted,
                Verdict::True if choice.is_met() => Standing::Met,
                Verdict::True => Standing::HasPlan,
                _ => Standing::OutOfReach,
            });
        }
        self.visits.push(Visit { values, agent, origin, standings });
        Ok(self.visits.len() - 1)
    }

    fn follow(&mut self, from: usize) -> Result<(), Limit> {
        let choice = self.search.choose(&self.visits[from].agent)?;
        let values = &self.visits[from].values;
        let mut steps = if choice.action().is_some() { self.file.steps(values) } else { self.file.idle_steps(values) };
        steps.retain(|step| step.action == choice.action());
        if choice.verdict() == Verdict::False {
            self.tell_of_no_plan(from);
        }
        for step in steps {
            let mut agent = agent_with(&self.file.domain, &step.next);
            agent.note_progress(&choice);
            let to = self.visit(agent, step.next.clone(), Some((from, step.clone())))?;
            for goal in 0..self.file.goals.len() {
                let standings = (self.visits[from].standings[goal], self.visits[to].standings[goal]);
                if standings == (Standing::HasPlan, Standing::OutOfReach) {
                    self.tell_of_loss(goal, from, &step, to);
                }
            }
        }
        Ok(())
    }

    fn tell_of_loss(&mut self, goal: usize, from: usize, step: &Step, to: usize) {
        let written = &self.file.goals[goal];
        if !self.lost.contains(&&*written.id) {
            self.lost.push(&written.id);
            let message =
                format!("`{}` can be lost, though the NPC follows its plans", self.file.definition().goals[goal].name);
            let warning = Diagnostic::warning("goal-lost", message).at(written.place.clone());
            let warning = self.with_run(warning, from, Some(step));
            let warning = self.with_cause(warning, goal, to);
            self.warnings.push(warning);
        }
    }

    fn tell_of_no_plan(&mut self, visit: usize) {
        let wanted = self.visits[visit].standings.iter().position(|&standing| standing == Standing::OutOfReach);
        if let Some(goal) = wanted.filter(|_| !self.has_told_of_no_plan) {
            self.has_told_of_no_plan = true;
            let message = "the NPC can be left with no plan for any goal that it wants";
            let warning = Diagnostic::warning("no-plan", message).at(self.file.goals[goal].place.clone());
            let warning = self.with_run(warning, visit, None);
            let warning = self.with_cause(warning, goal, visit);
            self.warnings.push(warning);
        }
    }

    /// Adds the run to a visit, and one more step.
    fn with_run(&self, mut warning: Diagnostic, mut visit: usize, last: Option<&Step>) -> Diagnostic {
        let mut steps = Vec::from_iter(last.cloned());
        while let Some((before, step)) = &self.visits[visit].origin {
            steps.push(step.clone());
            visit = *before;
        }
        steps.reverse();
        let text = naming::trace(self.file, &self.visits[visit].values, &steps, None).to_string();
        let mut lines = Vec::from_iter(text.lines());
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, ["..."]);
        }
        for line in lines {
            warning.add_note(line.to_owned());
        }
        warning
    }

    /// Adds why a goal is out of reach in a visit.
    fn with_cause(&mut self, warning: Diagnostic, goal: usize, visit: usize) -> Diagnostic {
        let explanation = self.search.explain(Some(goal), &self.visits[visit].agent).unwrap_or_default();
        explanation.lines().map(str::trim).fold(warning, Diagnostic::with_note)
    }
}
