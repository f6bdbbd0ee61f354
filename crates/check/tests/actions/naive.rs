//! CTL with forcing, by naive fixpoints over every state of a sketch.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use rand_pcg::Pcg32;

use crate::generator::{Choice, Condition, Sketch, State};

pub(crate) type Set = BTreeSet<State>;

#[derive(Clone, Copy)]
pub(crate) enum Paths {
    Some,
    All,
    Forced,
}

pub(crate) enum Formula {
    Holds(Condition),
    And(Box<Formula>, Box<Formula>),
    Next(Paths, Box<Formula>),
    Eventually(Paths, Box<Formula>),
    Within(Paths, usize, Box<Formula>),
    Until(Paths, Box<Formula>, Box<Formula>),
    Always(Paths, Box<Formula>),
}

impl Formula {
    pub(crate) fn random(rng: &mut Pcg32, sketch: &Sketch, depth: usize) -> Self {
        if depth == 0 {
            return Self::Holds(sketch.condition(rng, 1));
        }
        let paths = [Paths::Some, Paths::All, Paths::Forced][rng.random_range(0..3)];
        let inner = Box::new(Self::random(rng, sketch, depth - 1));
        let condition = Box::new(Self::random(rng, sketch, 0));
        match rng.random_range(0..7) {
            0 => Self::Next(paths, inner),
            // A bound on what can be forced has no form in CTL.
            1 if !matches!(paths, Paths::Forced) => Self::Within(paths, rng.random_range(1..4), inner),
            2 => Self::Until(paths, condition, inner),
            3 => Self::Always(paths, inner),
            4 => Self::Eventually(paths, Box::new(Self::And(condition, inner))),
            _ => Self::Eventually(paths, inner),
        }
    }

    pub(crate) fn random_goal(rng: &mut Pcg32, sketch: &Sketch, depth: usize) -> Self {
        if rng.random_ratio(1, 6) {
            return Self::Within(Paths::Forced, rng.random_range(1..4), Box::new(Self::random(rng, sketch, 0)));
        }
        Self::random(rng, sketch, depth)
    }

    /// The keys of its table as a goal. That cannot just ask that every run gets somewhere.
    pub(crate) fn as_goal(&self, sketch: &Sketch) -> String {
        match self {
            Self::Within(Paths::Forced, steps, inner) => {
                format!("eventually = \"{}\"\nwithin = {steps}", inner.text(sketch))
            }
            Self::Eventually(Paths::All, _) | Self::Within(Paths::All, ..) | Self::Until(Paths::All, ..) => {
                format!("ctl = \"{0} & {0}\"", self.text(sketch))
            }
            _ => format!("ctl = \"{}\"", self.text(sketch)),
        }
    }

    pub(crate) fn text(&self, sketch: &Sketch) -> String {
        let who = |paths: &Paths| ["E", "A", "<<npc>> "][*paths as usize];
        match self {
            Self::Holds(condition) => sketch.show(condition),
            Self::And(left, right) => format!("({} & {})", left.text(sketch), right.text(sketch)),
            Self::Next(paths, inner) => format!("({}X {})", who(paths), inner.text(sketch)),
            Self::Eventually(paths, inner) => format!("({}F {})", who(paths), inner.text(sketch)),
            Self::Within(paths, steps, inner) => format!("({}BF 0..{steps} {})", who(paths), inner.text(sketch)),
            Self::Until(paths, hold, goal) => {
                format!("({} [{} U {}])", who(paths), hold.text(sketch), goal.text(sketch))
            }
            Self::Always(paths, inner) => format!("({}G {})", who(paths), inner.text(sketch)),
        }
    }
}

pub(crate) struct Naive {
    pub(crate) choices: BTreeMap<State, Vec<Choice>>,
    pub(crate) starts: Set,
}

fn fixpoint(mut set: Set, step: impl Fn(&Set) -> Set) -> Set {
    loop {
        let next = step(&set);
        if next == set {
            return set;
        }
        set = next;
    }
}

impl Naive {
    pub(crate) fn new(sketch: &Sketch) -> Self {
        let states = sketch.states();
        let starts = states.iter().filter(|state| sketch.is_start(state)).cloned().collect();
        Self { choices: states.into_iter().map(|state| (state.clone(), sketch.choices(&state))).collect(), starts }
    }

    fn before(&self, paths: Paths, set: &Set) -> Set {
        let leads_there = |choices: &[Choice]| match paths {
            Paths::Some => choices.iter().any(|choice| !choice.results.is_disjoint(set)),
            Paths::All => choices.iter().all(|choice| choice.results.is_subset(set)),
            Paths::Forced => choices.iter().any(|choice| choice.results.is_subset(set)),
        };
        self.choices.iter().filter(|(_, choices)| leads_there(choices)).map(|(state, _)| state.clone()).collect()
    }

    pub(crate) fn label(&self, formula: &Formula) -> Set {
        match formula {
            Formula::Holds(condition) => self.choices.keys().filter(|state| condition.holds(state)).cloned().collect(),
            Formula::And(left, right) => &self.label(left) & &self.label(right),
            Formula::Next(paths, inner) => self.before(*paths, &self.label(inner)),
            Formula::Eventually(paths, inner) => fixpoint(self.label(inner), |won| won | &self.before(*paths, won)),
            Formula::Within(paths, steps, inner) => {
                (0..*steps).fold(self.label(inner), |won, _| &won | &self.before(*paths, &won))
            }
            Formula::Until(paths, hold, goal) => {
                let hold = self.label(hold);
                fixpoint(self.label(goal), |won| won | &(&hold & &self.before(*paths, won)))
            }
            Formula::Always(paths, inner) => fixpoint(self.label(inner), |kept| kept & &self.before(*paths, kept)),
        }
    }

    pub(crate) fn reachable(&self) -> Set {
        fixpoint(self.starts.clone(), |reached| {
            let choices = reached.iter().flat_map(|state| &self.choices[state]);
            choices.flat_map(|choice| &choice.results).chain(reached).cloned().collect()
        })
    }

    /// The least cost of a way to `goal` along which `hold` holds, of at most so many steps, by Dijkstra's algorithm.
    pub(crate) fn least_cost(
        &self,
        start: &State,
        hold: &Condition,
        goal: &Condition,
        steps: Option<u32>,
    ) -> Option<u64> {
        let mut pending = BTreeSet::from([(0, start, steps)]);
        let mut settled = BTreeSet::new();
        while let Some((cost, state, steps)) = pending.pop_first() {
            if goal.holds(state) {
                return Some(cost);
            } else if hold.holds(state) && steps != Some(0) && settled.insert((state, steps)) {
                for choice in &self.choices[state] {
                    pending.extend(
                        choice.results.iter().map(|next| (cost + choice.cost, next, steps.map(|steps| steps - 1))),
                    );
                }
            }
        }
        None
    }
}
