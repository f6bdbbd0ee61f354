//! The plainly right twin of the verifier: every state of a real agent, and CTL by its textbook fixpoints.

use std::collections::HashMap;

use foreknow_runtime::tree::{Status, Value};

use crate::case::Formula;
use crate::game::{Game, Player, Progress, State, values};

const MOST_STATES: usize = 1500;
const MOST_TICKS: usize = 40_000;

pub(crate) type Set = Vec<bool>;

/// Some runs of the game, or all of them.
pub(crate) struct Graph {
    pub(crate) states: Vec<State>,
    /// The first this many are the starts.
    pub(crate) starts: usize,
    successors: Vec<Vec<usize>>,
    /// For each leaf, the states that meet its `finishes`.
    justice: Vec<Set>,
    pub(crate) is_whole: bool,
}

/// Makes every sequence of choices in turn.
#[derive(Default)]
struct Exhaustive {
    /// Each choice of the run in hand, and how many there were.
    choices: Vec<(usize, usize)>,
    asked: usize,
}

impl Exhaustive {
    fn choose(&mut self, count: usize) -> usize {
        if self.asked == self.choices.len() {
            self.choices.push((0, count));
        }
        self.asked += 1;
        self.choices[self.asked - 1].0
    }

    fn value(&mut self, entry: &str, may_leave: bool) -> Option<Value<'static>> {
        let (values, _) = values(entry);
        values.get(self.choose(values.len() + usize::from(may_leave))).copied()
    }

    fn advance(&mut self) -> bool {
        self.asked = 0;
        while let Some((taken, count)) = self.choices.pop() {
            if taken + 1 < count {
                self.choices.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}

impl Player for Exhaustive {
    fn fact(&mut self, name: &str, may_leave: bool) -> Option<Value<'static>> {
        self.value(name, may_leave)
    }

    fn result(&mut self, _: &str, allowed: &[Status]) -> Option<Status> {
        Some(allowed[self.choose(allowed.len())])
    }

    fn write(&mut self, _: &str, entry: Option<&str>) -> Option<Value<'static>> {
        self.value(entry?, true)
    }

    fn pick(&mut self, _: &str, untried: &[usize]) -> usize {
        untried[self.choose(untried.len())]
    }
}

impl Graph {
    pub(crate) fn of_game(game: &mut Game<'_>) -> Self {
        let mut states = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |state: State, states: &mut Vec<State>| {
            *numbers.entry(state.clone()).or_insert_with(|| {
                states.push(state);
                states.len() - 1
            })
        };
        let mut player = Exhaustive::default();
        loop {
            number(game.start(&mut player), &mut states);
            if !player.advance() {
                break;
            }
        }
        let starts = states.len();
        let mut successors = Vec::new();
        let mut ticks = 0;
        while successors.len() < states.len().min(MOST_STATES) && ticks < MOST_TICKS {
            let from = states[successors.len()].clone();
            let mut next = Vec::new();
            while ticks < MOST_TICKS {
                next.extend(game.tick(&from, &mut player).map(|state| number(state, &mut states)));
                // A tick in which a loop goes round many times counts as several.
                ticks += 1 + player.asked / 16;
                if !player.advance() {
                    break;
                }
            }
            next.sort_unstable();
            next.dedup();
            successors.push(next);
        }
        let is_whole = successors.len() == states.len() && ticks < MOST_TICKS && game.can_be_listed();
        successors.resize(states.len(), Vec::new());
        let mut graph = Self::new(states, starts, successors, is_whole);
        if is_whole {
            graph.waive_what_cannot_finish();
        }
        graph
    }

    /// One run. If it has a loop, its last state is followed by the one after `loop_from`.
    pub(crate) fn of_run(states: Vec<State>, loop_from: Option<usize>) -> Self {
        let mut successors = Vec::from_iter((1..states.len()).map(|next| vec![next]));
        successors.push(Vec::from_iter(loop_from.map(|start| start + 1)));
        Self::new(states, 1, successors, false)
    }

    fn new(states: Vec<State>, starts: usize, successors: Vec<Vec<usize>>, is_whole: bool) -> Self {
        let just = |leaf: usize| states.iter().map(|state| state.progress[leaf] == Progress::Met).collect();
        let justice = (0..states[0].progress.len()).map(just).collect();
        Self { states, starts, successors, justice, is_whole }
    }

    fn waive_what_cannot_finish(&mut self) {
        let all = vec![true; self.states.len()];
        for leaf in 0..self.justice.len() {
            let lingering = not(&self.justice[leaf]);
            let could_finish = self.states.iter().map(|state| state.could_finish[leaf]).collect();
            let never_able = and(&lingering, &not(&self.until(&lingering, &could_finish, None)));
            let waived = or(&self.justice[leaf], &never_able);
            self.justice[leaf] = or(&waived, &not(&self.until(&all, &waived, None)));
        }
    }

    /// Waives the `finishes` of a run's leaves in the states where `whole` does.
    pub(crate) fn waive_as(&mut self, whole: &Self) {
        for (at, state) in self.states.iter().enumerate() {
            let number = whole.states.iter().position(|known| known == state).expect("a run is in the whole graph");
            for (own, theirs) in self.justice.iter_mut().zip(&whole.justice) {
                own[at] = theirs[number];
            }
        }
    }

    /// Waives the `finishes` of each leaf that is `reported` to have no way to.
    pub(crate) fn waive(&mut self, reported: impl Fn(usize) -> bool) {
        for (leaf, just) in self.justice.iter_mut().enumerate() {
            if reported(leaf) {
                just.fill(true);
            }
        }
    }

    fn before(&self, set: &Set) -> Set {
        self.successors.iter().map(|next| next.iter().any(|&next| set[next])).collect()
    }

    fn until(&self, through: &Set, goal: &Set, bound: Option<usize>) -> Set {
        fixpoint(goal.clone(), bound, |later| or(goal, &and(through, &self.before(later))))
    }

    /// The states that start an endless run `within` a set, on which each leaf from `first` on either meets its
    /// `finishes` again and again or comes to wait for ever. `met` has the sets to visit for the leaves before it.
    fn fair_loops(&self, within: &Set, first: usize, met: &[&Set]) -> Set {
        let Some(just) = self.justice.get(first) else {
            // As by Emerson and Lei.
            return fixpoint(within.clone(), None, |later| {
                let meets = |just: &Set| self.before(&self.until(within, &and(later, just), None));
                met.iter().fold(and(within, &self.before(later)), |set, just| and(&set, &meets(just)))
            });
        };
        let finishing = self.fair_loops(within, first + 1, &[met, &[just]].concat());
        let waits = Set::from_iter(self.states.iter().map(|state| state.progress[first] == Progress::Waits));
        if waits.contains(&true) {
            or(&finishing, &self.fair_loops(&and(within, &waits), first + 1, met))
        } else {
            finishing
        }
    }

    /// A finite run always counts. An endless one does if it is fair.
    pub(crate) fn holds(&self, formula: &Formula) -> Set {
        let all = vec![true; self.states.len()];
        match formula {
            Formula::Atom(atom) => self.states.iter().map(|state| state.atoms[*atom]).collect(),
            Formula::Not(p) => not(&self.holds(p)),
            Formula::And(p, q) => and(&self.holds(p), &self.holds(q)),
            Formula::Next(p) => self.before(&self.holds(p)),
            Formula::Eventually(bound, p) => self.until(&all, &self.holds(p), *bound),
            Formula::Until(p, q) => self.until(&self.holds(p), &self.holds(q), None),
            Formula::Always(None, p) => {
                let within = self.holds(p);
                self.until(&within, &self.fair_loops(&within, 0, &[]), None)
            }
            Formula::Always(bound, p) => {
                let within = self.holds(p);
                fixpoint(within.clone(), *bound, |later| and(&within, &self.before(later)))
            }
        }
    }

    pub(crate) fn holds_at_every_start(&self, formula: &Formula) -> bool {
        self.holds(formula)[..self.starts].iter().all(|&holds| holds)
    }
}

fn fixpoint(mut set: Set, bound: Option<usize>, step: impl Fn(&Set) -> Set) -> Set {
    for _ in 0..bound.unwrap_or(usize::MAX) {
        let next = step(&set);
        if next == set {
            break;
        }
        set = next;
    }
    set
}

fn not(p: &Set) -> Set {
    p.iter().map(|p| !p).collect()
}

fn and(p: &Set, q: &Set) -> Set {
    p.iter().zip(q).map(|(p, q)| p & q).collect()
}

fn or(p: &Set, q: &Set) -> Set {
    p.iter().zip(q).map(|(p, q)| p | q).collect()
}
