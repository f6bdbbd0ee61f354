//! Says why an action was chosen, or why a goal is out of reach.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::definition::ActionRules;
use super::domain::{Loaded, target_atoms};
use super::relaxation::{Operator, Source};
use super::term::Term;
use super::view::{StepBuffers, View, WAIT};
use super::world::action_number;
use super::{Agent, Planner};
use crate::{Budget, Node, Quantifier, Verdict};

/// The most states that are listed to learn which conditions can hold.
const MOST_STATES: usize = 20_000;
/// The most actions in one list, and the most lines on conditions that cannot be met.
const MOST_LISTED: usize = 6;
const MOST_LINES: usize = 12;

/// One goal of an action file.
struct Subject<'a> {
    loaded: &'a Loaded,
    rules: &'a ActionRules,
    view: &'a View,
    goal: usize,
    /// The agent's, projected.
    state: Vec<u64>,
}

impl Planner {
    /// What [`choose`](Self::choose) gives and why, in a few lines for a designer: why each more wanted goal is passed
    /// over, and what the action is for. It allocates, and beside the budget it may list up to 20,000 states for a goal.
    pub fn explain(&mut self, agent: &Agent, budget: &mut Budget) -> String {
        let mut text = String::new();
        for goal in 0..self.domain().definition().goals.len() {
            text += &self.explain_goal(goal, agent, budget);
            let choice = self.pursue(goal, agent, budget);
            if choice.verdict() != Verdict::False && !choice.is_met() {
                break;
            }
        }
        text
    }

    /// The same for [`pursue`](Self::pursue). Of a goal that is out of reach, it says which conditions cannot be met.
    pub fn explain_goal(&mut self, goal: usize, agent: &Agent, budget: &mut Budget) -> String {
        let domain = self.domain().clone();
        let Some(name) = domain.goals().nth(goal).filter(|_| agent.domain == domain) else {
            return "The goal or the agent is of another domain.\n".into();
        };
        let subject = Subject::of(&domain.0, goal, agent);
        let is_forced = matches!(
            domain.definition().goals[goal].formula.nodes().last(),
            Some(Node::Eventually(Quantifier::Force, ..) | Node::Until(Quantifier::Force, ..))
        );
        let steps = self.plan(goal, agent, budget);
        let mut lines = Vec::new();
        let first = steps.actions().next();
        match (steps.verdict(), first) {
            (Verdict::Unknown(reason), _) => lines.push(format!("`{name}` is not settled, as {reason}.")),
            (Verdict::True, None) => lines.push(format!("`{name}` is met.")),
            (Verdict::True, Some(first)) => {
                let first = first.map_or("to wait".into(), |action| format!("`{}`", domain.actions()[action].name()));
                lines.push(match (steps.loop_from(), steps.actions().len()) {
                    (None, _) if is_forced => {
                        format!("`{name}` can be forced. One way costs {}, and starts with {first}.", steps.cost())
                    }
                    (None, 1) => format!("`{name}` takes one step, at a cost of {}: {first}.", steps.cost()),
                    (None, count) => {
                        format!("`{name}` takes {count} steps, at a cost of {}. The first is {first}.", steps.cost())
                    }
                    (Some(_), _) => format!("`{name}` can be kept for ever. The first step is {first}."),
                });
                if let Some(subject) = &subject {
                    self.add_purpose(subject, &mut lines);
                    self.add_losing_actions(subject, agent, budget, &mut lines);
                }
            }
            (Verdict::False, _) => match subject {
                Some(subject) if !self.is_wanted(goal, agent) => {
                    let when = domain.definition().goals[goal].when.map(|atom| &subject.rules.atoms[atom.index()]);
                    let unmet = when.map(|when| subject.unmet(when, &agent.state)).unwrap_or_default();
                    lines.push(format!("`{name}` is not wanted, as {unmet} does not hold."));
                }
                _ => {
                    lines.push(format!("`{name}` is out of reach."));
                    if let Some(subject) = &subject {
                        self.add_obstacles(subject, &mut lines);
                    }
                }
            },
        }
        lines.join("\n  ") + "\n"
    }

    /// Follows the causal links from the first step of the latest plan to the goal.
    fn add_purpose(&self, subject: &Subject<'_>, lines: &mut Vec<String>) {
        let table = &self.solver.system().table;
        let states = Vec::from_iter(self.plan.states().iter().map(|state| table.state(&state.key)));
        let actions = Vec::from_iter(self.plan.actions().iter().map(|&action| action_number(action)));
        let mut step = 0;
        while step + 1 < states.len() && lines.len() <= MOST_LINES {
            let Some(link) = subject.link_from(step, &states, &actions) else { return };
            let verb = if link.is_complete { "brings about" } else { "works towards" };
            let user = link.user.map_or("the goal".into(), |user| subject.action_name(actions[user]));
            lines.push(format!(
                "{} {verb} {}, which {user} needs.",
                subject.action_name(actions[step]),
                subject.quoted(&link.condition)
            ));
            let Some(user) = link.user else { return };
            step = user;
        }
    }

    /// Lists the actions that the agent could take in its place, but after which the goal may be out of reach.
    fn add_losing_actions(
        &mut self,
        subject: &Subject<'_>,
        agent: &Agent,
        budget: &mut Budget,
        lines: &mut Vec<String>,
    ) {
        let formula = &subject.loaded.definition.goals[subject.goal].formula;
        let (Node::Always(paths, None, _) | Node::Eventually(paths, None, _) | Node::Until(paths, None, ..)) =
            formula.nodes()[formula.root().index()]
        else {
            return;
        };
        if paths != Quantifier::Force || agent.progress.is_some() {
            return;
        }
        let mut losing = Vec::new();
        for (action, next) in subject.transitions(&subject.state) {
            let mut after = agent.clone();
            for ((word, next), mask) in after.state.iter_mut().zip(next).zip(&subject.view.mask) {
                *word = *word & !mask | next;
            }
            let name = subject.action_name(action);
            if self.is_wanted(subject.goal, &after)
                && self.check(subject.goal, &after, budget) == Verdict::False
                && !losing.contains(&name)
            {
                losing.push(name);
            }
        }
        if !losing.is_empty() {
            lines.push(format!("To start with {} instead could lose it.", listed(losing, "or")));
        }
    }

    fn add_obstacles(&mut self, subject: &Subject<'_>, lines: &mut Vec<String>) {
        let Subject { loaded, rules, view, state, .. } = subject;
        let formula = &loaded.definition.goals[subject.goal].formula;
        let root = formula.nodes()[formula.root().index()];
        let hold = match root {
            Node::Until(_, _, hold, _) | Node::Always(_, _, hold) => match formula.nodes()[hold.index()] {
                Node::Atom(atom) => Some(&rules.atoms[atom.index()]),
                _ => None,
            },
            _ => None,
        };
        if let Some(hold) = hold.filter(|hold| !subject.holds(hold, state)) {
            return lines.push(format!("{} does not hold now.", subject.unmet(hold, state)));
        }
        let targets = Vec::from_iter(target_atoms(formula).into_iter().filter_map(|atom| view.relaxation.target(atom)));
        let heuristic = &mut self.solver.system_scratch().heuristic;
        heuristic.explore(&view.relaxation, &loaded.definition, state);
        let is_reached =
            Vec::from_iter((0..view.relaxation.propositions.len() as u32).map(|each| heuristic.is_reached(each)));
        if subject.add_unreached(&targets, &is_reached, lines) {
            return;
        }
        // The relaxation forgets what actions undo, so now the states themselves must tell.
        if !targets.is_empty() {
            let Some(is_reached) = subject.propositions_reached(None) else { return };
            if subject.add_unreached(&targets, &is_reached, lines) {
                return;
            }
        }
        if let (Some(hold), Some(&target)) = (hold, targets.first())
            && subject.propositions_reached(Some(hold)).is_some_and(|is_reached| !is_reached[target as usize])
        {
            return lines.push(format!("Every way to it breaks {} first.", subject.quoted(hold)));
        }
        lines.push(match (root, hold) {
            (Node::Always(Quantifier::Force, ..), Some(hold)) => {
                format!("Whatever is done, a run can come to break {}.", subject.quoted(hold))
            }
            (Node::Eventually(_, Some(_), _) | Node::Until(_, Some(_), ..), _) => {
                "No plan is sure to be short enough.".into()
            }
            (Node::Eventually(Quantifier::Force, ..) | Node::Until(Quantifier::Force, ..), _) if targets.len() == 1 => {
                "It can be reached with luck, but an outcome or a move of the player can prevent that.".into()
            }
            _ => return,
        });
    }
}

/// A condition that one step of a plan serves.
struct Link {
    condition: Term,
    /// The later step that needs it, or else the goal does.
    user: Option<usize>,
    /// Whether it holds after the step, and not only after more.
    is_complete: bool,
}

impl<'a> Subject<'a> {
    fn of(loaded: &'a Loaded, goal: usize, agent: &Agent) -> Option<Self> {
        let view = loaded.views.get(loaded.goal_views[goal] as usize)?;
        let mut state = agent.state.clone();
        view.project(&mut state);
        Some(Self { loaded, rules: loaded.definition.rules()?, view, goal, state })
    }

    fn holds(&self, condition: &Term, state: &[u64]) -> bool {
        condition.value_in(&self.loaded.definition.variables, state) != 0
    }

    fn quoted(&self, term: &Term) -> String {
        format!("`{}`", term.text(&self.loaded.definition.variables))
    }

    /// The first part of a condition that is false.
    fn unmet(&self, condition: &Term, state: &[u64]) -> String {
        let conjuncts = condition.conjuncts();
        self.quoted(conjuncts.iter().find(|conjunct| !self.holds(conjunct, state)).unwrap_or(condition))
    }

    fn action_name(&self, action: u32) -> String {
        self.loaded
            .definition
            .actions
            .get(action as usize)
            .map_or("waiting".into(), |action| format!("`{}`", action.name()))
    }

    /// Each action that can be taken in a state, with each state that can follow.
    fn transitions(&self, state: &[u64]) -> Vec<(u32, Vec<u64>)> {
        let mut found = Vec::new();
        let buffers = &mut StepBuffers::new(state.len());
        self.view.each_transition(&self.loaded.definition, &self.loaded.moves, state, buffers, &mut |step| {
            found.push((step.action, step.next.to_vec()));
        });
        found
    }

    /// What `step` is for. A condition that it makes true comes before one that it only bears on.
    fn link_from(&self, step: usize, states: &[&[u64]], actions: &[u32]) -> Option<Link> {
        let variables = &self.loaded.definition.variables;
        let later = (step + 1..actions.len()).filter(|&later| actions[later] != WAIT);
        let mut needs =
            Vec::from_iter(later.map(|later| (Some(later), &self.rules.actions[actions[later] as usize].when)));
        let targets = target_atoms(&self.loaded.definition.goals[self.goal].formula);
        needs.extend(targets.into_iter().map(|atom| (None, &self.rules.atoms[atom as usize])));
        let is_changed = |&variable: &u32| {
            let field = &variables[variable as usize].field;
            field.read(states[step]) != field.read(states[step + 1])
        };
        let mut partial = None;
        for (user, need) in needs {
            for condition in need.conjuncts().into_iter().filter(|condition| !self.holds(condition, states[step])) {
                let until_used = &states[step + 1..=user.unwrap_or(step + 1)];
                if until_used.iter().all(|state| self.holds(&condition, state)) {
                    return Some(Link { condition, user, is_complete: true });
                }
                if partial.is_none() && condition.variables().iter().any(is_changed) {
                    partial = Some(Link { condition, user, is_complete: false });
                }
            }
        }
        partial
    }

    /// For each proposition, whether it holds in some state that can be reached, by way of those in which `hold` does.
    /// `None` if there are too many states.
    fn propositions_reached(&self, hold: Option<&Term>) -> Option<Vec<bool>> {
        let propositions = &self.view.relaxation.propositions;
        let mut is_reached = vec![false; propositions.len()];
        let mut seen = BTreeSet::from([self.state.clone()]);
        let mut pending = vec![self.state.clone()];
        while let Some(state) = pending.pop() {
            for (is_reached, proposition) in is_reached.iter_mut().zip(propositions) {
                *is_reached = *is_reached || self.holds(&proposition.term, &state);
            }
            if hold.is_none_or(|hold| self.holds(hold, &state)) {
                pending.extend(
                    self.transitions(&state).into_iter().map(|(_, next)| next).filter(|next| seen.insert(next.clone())),
                );
            }
            if seen.len() > MOST_STATES {
                return None;
            }
        }
        Some(is_reached)
    }

    /// Goes back from a target that is not reached to the conditions that are to blame. Says whether there is one.
    fn add_unreached(&self, targets: &[u32], is_reached: &[bool], lines: &mut Vec<String>) -> bool {
        let relaxation = &self.view.relaxation;
        let mut blamed = Vec::from_iter(targets.iter().copied().find(|&target| !is_reached[target as usize]));
        let mut next = 0;
        while let Some(&number) = blamed.get(next).filter(|_| lines.len() <= MOST_LINES) {
            next += 1;
            let proposition = &relaxation.propositions[number as usize];
            let mut causes = Vec::new();
            for operator in proposition.added_by.iter().map(|&operator| &relaxation.operators[operator as usize]) {
                let missing = operator.needs.iter().copied().find(|&needed| !is_reached[needed as usize]);
                blamed.extend(missing.filter(|missing| !blamed.contains(missing)));
                causes.extend(self.cause(operator, missing));
            }
            let condition = self.quoted(&proposition.term);
            if proposition.added_by.is_empty() {
                lines.push(format!("Nothing brings about {condition}."));
            } else if !causes.is_empty() {
                lines.push(format!("{condition} cannot be brought about: {}.", listed(causes, "and")));
            }
        }
        !blamed.is_empty()
    }

    /// Why an operator does not add its propositions. `missing` is one of its preconditions that is never met.
    fn cause(&self, operator: &Operator, missing: Option<u32>) -> Option<String> {
        let quoted = |needed: &u32| self.quoted(&self.view.relaxation.propositions[*needed as usize].term);
        let name = match operator.source {
            Source::Action(action) => self.action_name(action),
            Source::Player(number) => format!("the player's `{}`", self.rules.player_moves[number as usize].0.name()),
            // The line on what is missing says it all.
            Source::Logic if missing.is_some() => return None,
            Source::Logic => {
                return Some(format!(
                    "{} never hold together",
                    listed(operator.needs.iter().map(quoted).collect(), "and")
                ));
            }
        };
        Some(match (missing, &operator.needs[..]) {
            (Some(missing), _) => format!("{name} needs {}", quoted(&missing)),
            (None, [_]) => format!("{name} does not get that far"),
            (None, needs) => {
                let needs = listed(needs.iter().map(quoted).collect(), "and");
                format!("{name} needs {needs} at once, which never happens or is not enough")
            }
        })
    }
}

/// As in "a, b and c". A long list is cut short.
fn listed(mut items: Vec<String>, conjunction: &str) -> String {
    if items.len() > MOST_LISTED {
        let more = items.drain(MOST_LISTED - 1..).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}
