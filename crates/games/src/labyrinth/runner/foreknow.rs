//! The runner whose every step is an answer of the runtime's solver.
//!
//! If it can force its way out, it does. Otherwise it takes the cheapest route whose first step it can survive,
//! whatever the hunter does, for as many ticks as possible. It has no rule for fleeing or for dead ends.

use foreknow_runtime::{
    Budget, Capacity, Formula, FormulaBuilder, Goal, Node, Plan, Quantifier, SetupError, Solver, System, Verdict,
    Window,
};

use super::duel::{ALIVE, Duel, ESCAPED, Position};
use super::route::{ARRIVED, Route, RouteState, UNSAFE};
use super::{Controller, Intent, Navigator, Query};
use crate::labyrinth::knowledge::Knowledge;
use crate::labyrinth::threat::Threat;
use crate::world::{Distances, Tile};

/// For how many ticks it tries to be sure of staying alive, from the most to the least that it settles for.
const HORIZONS: [(u32, &str); 3] =
    [(6, "<<npc>> G 0..6 alive"), (3, "<<npc>> G 0..3 alive"), (1, "<<npc>> G 0..1 alive")];
/// It asks whether it can force its way out once an open gate is within so many steps.
const DASH_STEPS: u16 = 12;
/// The ticks for which it minds the place where it last saw the hunter.
const MEMORY: u32 = 10;
const PATIENCE: u32 = 20;

/// The work that one query may take. A query that needs more counts as not proven.
const BUDGET: u64 = 20_000;
const DUEL_STATES: usize = 4096;
/// A position has up to five steps with five replies each.
const DUEL_CAPACITY: Capacity = Capacity::states(DUEL_STATES).transitions(25 * DUEL_STATES);
const ROUTE_CAPACITY: Capacity = Capacity::states(512);

pub(super) struct Foreknow {
    navigator: Navigator,
    dash: Solver<Duel>,
    escape: Goal,
    duel: Solver<Duel>,
    /// One for each of [`HORIZONS`].
    survive: Vec<Goal>,
    route: Solver<Route>,
    arrive: Goal,
    /// Those of the present tick.
    queries: Vec<Query>,
}

impl Foreknow {
    pub(super) fn new(navigator: Navigator, knowledge: &Knowledge) -> Result<Self, SetupError> {
        let mut dash = Solver::new(Duel::dash(knowledge), DUEL_CAPACITY)?;
        let escape = dash.goal(&Formula::atom(ALIVE).force_until(Formula::atom(ESCAPED)))?;

        let mut duel = Solver::new(Duel::free(knowledge), DUEL_CAPACITY)?;
        let survive = HORIZONS.iter().map(|&(ticks, _)| duel.goal(&survival(ticks))).collect::<Result<_, _>>()?;

        // Each tick gives the solver a real route.
        let map = knowledge.map.clone();
        let at_least = Distances::new(&map, []);
        let nowhere = Route { map, targets: Vec::new(), at_least, threat: None, unsafe_steps: Vec::new() };
        let mut route = Solver::new(nowhere, ROUTE_CAPACITY)?;
        let arrive = route.goal(&(!Formula::atom(UNSAFE)).eu(Formula::atom(ARRIVED)))?;
        Ok(Self { navigator, dash, escape, duel, survive, route, arrive, queries: Vec::new() })
    }

    /// Tells the solvers what has changed, and names the goal. The duels keep their answers for as long as the map
    /// stays the same.
    fn update(&mut self, knowledge: &Knowledge) -> &'static str {
        if knowledge.learned {
            *self.dash.system_mut() = Duel::dash(knowledge);
            *self.duel.system_mut() = Duel::free(knowledge);
        }
        let destination = self.navigator.destination(knowledge, PATIENCE);
        *self.route.system_mut() = Route {
            map: knowledge.map.clone(),
            targets: destination.targets.to_vec(),
            at_least: destination.distances.clone(),
            threat: knowledge.hunter(MEMORY).map(|hunter| Threat::new(&knowledge.map, hunter)),
            unsafe_steps: Vec::new(),
        };
        destination.goal
    }

    /// A run to an open gate that the hunter cannot stop.
    fn certain_escape(&mut self, runner: Tile, hunter: Tile) -> Option<Vec<Tile>> {
        if self.dash.system().steps_left(runner) > DASH_STEPS {
            return None;
        }
        let start = Position::RunnerToMove { runner, hunter };
        let mut plan = Plan::default();
        let verdict = make_room(&mut self.dash).plan(self.escape, &start, &mut Budget::new(BUDGET), &mut plan);
        self.note("<<npc>> [alive U escaped]", None, verdict)
            .then(|| plan.actions().iter().map(|step| step.to).collect())
    }

    /// The cheapest route whose first step can be survived for the longest of the horizons.
    fn safest_route(&mut self, runner: Tile, hunter: Tile) -> Option<Vec<Tile>> {
        for (horizon, (_, formula)) in HORIZONS.into_iter().enumerate() {
            while let Some(path) = self.cheapest_route(runner) {
                let step = *path.first()?;
                let goal = self.survive[horizon];
                let after = Position::HunterToMove { runner: step, hunter };
                let verdict = make_room(&mut self.duel).check(goal, &after, &mut Budget::new(BUDGET));
                if self.note(formula, Some(step), verdict) {
                    return Some(path);
                }
                self.route.system_mut().unsafe_steps.push(step);
            }
            self.route.system_mut().unsafe_steps.clear();
        }
        None
    }

    fn cheapest_route(&mut self, runner: Tile) -> Option<Vec<Tile>> {
        let mut plan = Plan::default();
        let verdict = self.route.plan(self.arrive, &RouteState::Start(runner), &mut Budget::new(BUDGET), &mut plan);
        self.note("E [!unsafe U arrived]", None, verdict).then(|| plan.actions().iter().flatten().copied().collect())
    }

    /// Keeps a query for the replay, and says whether it was proven.
    fn note(&mut self, formula: &'static str, after: Option<Tile>, verdict: Verdict) -> bool {
        self.queries.push(Query { formula, after, verdict });
        verdict == Verdict::True
    }
}

impl Controller for Foreknow {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let goal = self.update(knowledge);
        let here = knowledge.here;
        let (goal, path) = match knowledge.hunter(0) {
            None => (goal, self.cheapest_route(here)),
            Some(hunter) => {
                if let Some(path) = self.certain_escape(here, hunter) {
                    ("Escape for certain", Some(path))
                } else if let Some(path) = self.safest_route(here, hunter) {
                    (goal, Some(path))
                } else {
                    ("Hope that the hunter errs", self.cheapest_route(here))
                }
            }
        };
        Intent { goal, path: path.unwrap_or_default(), queries: std::mem::take(&mut self.queries) }
    }
}

/// `<<npc>> G 0..ticks alive`
fn survival(ticks: u32) -> Formula {
    let mut builder = FormulaBuilder::new();
    let alive = builder.add(Node::Atom(ALIVE));
    let always = builder.add(Node::Always(Quantifier::Force, Window::new(0, ticks), alive));
    builder.formula(always)
}

/// Readies a duel for a new query. A search that ran out of budget is about a position that is past.
fn make_room<S: System>(solver: &mut Solver<S>) -> &mut Solver<S> {
    solver.cancel();
    if solver.stored() > DUEL_STATES / 2 {
        solver.clear();
    }
    solver
}
