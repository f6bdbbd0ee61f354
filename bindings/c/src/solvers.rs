//! Decisions and plans, from a baked table or from a solver.

use foreknow_runtime::{Baked, BakedGoal, Budget, Capacity, Formula, Goal, Plan, Reason, Solver, Verdict};

use crate::agents::FK_ANY;
use crate::formulas::{self, fk_term};
use crate::handles::{Object, create, fk_handle, with_listed};
use crate::pointers::{In, InOut, Out, Text};
use crate::status::{Outcome, bad_argument, fk_status, guarded, numbered, within};
use crate::worlds::{World, fk_parameter_system, fk_system};

/// Whether a goal holds.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum fk_verdict {
    /// Disproven.
    FK_FAILS = 0,
    /// Proven.
    FK_HOLDS = 1,
    /// Unknown: the budget ran out. Ask again and the search resumes.
    FK_OUT_OF_BUDGET = 2,
    /// Unknown: the solver is full. Clear it, or make a larger one.
    FK_OUT_OF_ROOM = 3,
    /// Unknown: the search met a state that was FK_UNLOADED.
    FK_NOT_LOADED = 4,
}

/// A verdict, and what to do next.
#[repr(C)]
pub struct fk_decision {
    /// Whether the goal holds.
    pub verdict: fk_verdict,
    /// FK_ANY if there is nothing to do. While the verdict is unknown, it is only the most promising so far.
    pub action: u32,
    /// The goal to ask about after the action. For a nested goal it is the part that is still to do.
    pub then: u32,
}

/// A path that shows a goal. It is empty unless the goal holds, and lasts until the solver's next plan.
#[repr(C)]
pub struct fk_path {
    /// Whether the goal holds.
    pub verdict: fk_verdict,
    /// If it goes on for ever, the place of the state that follows the last. Otherwise FK_ANY.
    pub loop_from: u32,
    /// The sum of the actions' costs.
    pub cost: u64,
    /// From the state that was asked about.
    pub states: *const u64,
    /// How many there are.
    pub state_count: usize,
    /// The action that is taken in each state, but for the last of a path that ends.
    pub actions: *const u32,
    /// How many there are.
    pub action_count: usize,
}

/// Goals by number. Those that were asked for come first, and the parts that are left to do are added as they are met.
pub(crate) struct Goals<G> {
    goals: Vec<G>,
    /// The first number of each goal, in the order of the goals. A map would add much code to the library.
    sorted: Vec<u32>,
}

impl<G: Copy + Ord> Goals<G> {
    fn new(goals: impl IntoIterator<Item = G>) -> Self {
        let mut all = Self { goals: Vec::new(), sorted: Vec::new() };
        for goal in goals {
            all.push(goal);
        }
        all
    }

    pub(crate) fn push(&mut self, goal: G) -> u32 {
        if let Err(position) = self.position(goal) {
            self.sorted.insert(position, self.goals.len() as u32);
        }
        self.goals.push(goal);
        self.goals.len() as u32 - 1
    }

    fn number(&mut self, goal: G) -> u32 {
        match self.position(goal) {
            Ok(position) => self.sorted[position],
            Err(_) => self.push(goal),
        }
    }

    fn position(&self, goal: G) -> Result<usize, usize> {
        self.sorted.binary_search_by_key(&goal, |&number| self.goals[number as usize])
    }

    pub(crate) fn get(&self, number: u32) -> Outcome<G> {
        numbered(&self.goals, number, "goal").copied()
    }
}

pub(crate) struct Table {
    pub(crate) baked: Baked,
    pub(crate) goals: Goals<BakedGoal>,
}

impl Table {
    pub(crate) fn new(baked: Baked) -> Self {
        Self { goals: Goals::new(baked.goals().map(|goal| goal.1)), baked }
    }
}

pub(crate) struct Planner {
    pub(crate) solver: Solver<World>,
    pub(crate) goals: Goals<Goal>,
    plan: Plan<u64, u32>,
}

/// The CTL formulas that are stored in a model.
#[cfg(feature = "tools")]
pub(crate) fn stored(system: &foreknow_check::ExplicitSystem) -> impl Iterator<Item = &str> {
    system.model().specs().iter().filter(|spec| spec.kind() == foreknow_model::SpecKind::Ctl).map(|spec| spec.text())
}

#[cfg(feature = "tools")]
impl Planner {
    pub(crate) fn of_model(model: foreknow_model::Model) -> Outcome<Self> {
        let system = foreknow_check::ExplicitSystem::new(model).map_err(crate::status::bad_input)?;
        let formulas = Vec::from_iter(system.model().specs().iter().filter_map(|spec| match spec.question() {
            foreknow_ir::Question::Ctl(formula, _) => Some(formula.clone()),
            _ => None,
        }));
        let transitions = (0..system.state_count()).map(|state| system.transitions(state).len().max(1)).sum();
        let capacity = Capacity::states(system.state_count()).transitions(transitions);
        let mut planner = Self::new(World::Model(system.into()), capacity)?;
        for formula in &formulas {
            planner.add(formula)?;
        }
        Ok(planner)
    }

    pub(crate) fn model(&self) -> Option<&foreknow_check::ExplicitSystem> {
        if let World::Model(system) = self.solver.system() { Some(system) } else { None }
    }

    fn parse(&mut self, goal: &str) -> Outcome<Formula> {
        match self.solver.system_mut() {
            World::Model(system) => system.formula(goal).map_err(crate::status::bad_input),
            World::Game(..) => Err(bad_argument("the game's own world has no names, so write its goals as terms")),
        }
    }
}

impl Planner {
    fn new(world: World, capacity: Capacity) -> Outcome<Self> {
        Ok(Self {
            solver: Solver::new(world, capacity).map_err(bad_argument)?,
            goals: Goals::new([]),
            plan: Plan::with_capacity(64),
        })
    }

    pub(crate) fn of_game(
        game: fk_system,
        parameters: fk_parameter_system,
        states: u32,
        transitions: u32,
    ) -> Outcome<Object> {
        if game.successors.is_none() || game.holds.is_none() {
            return Err(bad_argument("the system needs `successors` and `holds`"));
        }
        let capacity = Capacity::states(states as usize).transitions(transitions as usize);
        let world = World::Game(game, parameters, vec![Default::default(); 64]);
        Self::new(world, capacity).map(|planner| Object::Solver(planner.into()))
    }

    #[cfg(not(feature = "tools"))]
    fn parse(&mut self, _: &str) -> Outcome<Formula> {
        Err(crate::status::unsupported("read a goal's text; write it as terms"))
    }

    fn add(&mut self, formula: &Formula) -> Outcome<u32> {
        self.solver.goal(formula).map(|goal| self.goals.push(goal)).map_err(bad_argument)
    }

    /// Asks within the host's budget, and takes what was spent from it.
    #[cfg_attr(not(feature = "tools"), allow(unused_variables))]
    fn ask<T>(
        &mut self,
        goal: u32,
        state: u64,
        left: InOut<u64>,
        ask: impl FnOnce(&mut Self, Goal, &mut Budget) -> T,
    ) -> Outcome<T> {
        #[cfg(feature = "tools")]
        if let Some(system) = self.model() {
            within(state, system.state_count(), "state")?;
        }
        let goal = self.goals.get(goal)?;
        let units = left.get().unwrap_or(u64::MAX);
        let mut budget = Budget::new(units);
        let answer = ask(self, goal, &mut budget);
        left.set(units.saturating_sub(budget.spent()));
        Ok(answer)
    }

    pub(crate) fn decide(&mut self, goal: u32, parameter: u64, state: u64, budget: InOut<u64>) -> Outcome<fk_decision> {
        let found = self.ask(goal, state, budget, |planner, goal, budget| {
            planner.solver.decide(goal.with(parameter), &state, budget)
        })?;
        Ok(fk_decision {
            verdict: found.verdict().into(),
            action: found.action().unwrap_or(FK_ANY),
            // The host keeps the parameter, so that the numbers do not grow with the places asked about.
            then: self.goals.number(found.then().with(0)),
        })
    }

    pub(crate) fn plan(&mut self, goal: u32, parameter: u64, state: u64, budget: InOut<u64>) -> Outcome<fk_path> {
        let verdict = self.ask(goal, state, budget, |Self { solver, plan, .. }, goal, budget| {
            solver.plan(goal.with(parameter), &state, budget, plan)
        })?;
        let states = self.plan.states();
        let actions = self.plan.actions();
        Ok(fk_path {
            verdict: verdict.into(),
            loop_from: self.plan.loop_from().map_or(FK_ANY, |place| place as u32),
            cost: self.plan.cost(),
            states: states.as_ptr(),
            state_count: states.len(),
            actions: actions.as_ptr(),
            action_count: actions.len(),
        })
    }
}

impl From<Verdict> for fk_verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::True => Self::FK_HOLDS,
            Verdict::False => Self::FK_FAILS,
            Verdict::Unknown(Reason::Budget) => Self::FK_OUT_OF_BUDGET,
            Verdict::Unknown(Reason::Memory) => Self::FK_OUT_OF_ROOM,
            Verdict::Unknown(_) => Self::FK_NOT_LOADED,
        }
    }
}

pub(crate) fn planner(handle: fk_handle, work: impl FnOnce(&mut Planner) -> Outcome) -> fk_status {
    guarded(|| {
        with_listed(handle, |object| match object {
            Object::Solver(planner) => work(planner),
            _ => Err(object.is_not("a solver")),
        })
    })
}

/// Makes a solver over the game's own functions, with room for so many states and transitions. `system` is copied.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_new(
    system: In<fk_system>,
    states: u32,
    transitions: u32,
    out: Out<fk_handle>,
) -> fk_status {
    create(out, || Planner::of_game(*system.one("system")?, fk_parameter_system::default(), states, transitions))
}

/// Adds a goal. This allocates, so do it before the game starts.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_goal(solver: fk_handle, terms: In<fk_term>, count: usize, goal: Out<u32>) -> fk_status {
    planner(solver, |planner| {
        #[cfg(feature = "tools")]
        if planner.model().is_some() {
            return Err(bad_argument("a model's atoms have no numbers, so write its goals as text"));
        }
        goal.put("goal", planner.add(&formulas::read(terms.slice("terms", count)?)?)?)
    })
}

/// Adds a goal such as "<<npc>> F exit" to the solver of a model, and clears its cache. It needs the full library.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_parse_goal(solver: fk_handle, text: Text, goal: Out<u32>) -> fk_status {
    planner(solver, |planner| {
        let formula = planner.parse(text.get("text")?)?;
        goal.put("goal", planner.add(&formula)?)
    })
}

/// Says that the world has changed: drops the cache and any unfinished search, and keeps the goals.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_clear(solver: fk_handle) -> fk_status {
    planner(solver, |planner| {
        planner.solver.clear();
        Ok(())
    })
}

/// Drops the unfinished searches, and keeps the cache.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_cancel(solver: fk_handle) -> fk_status {
    planner(solver, |planner| {
        planner.solver.cancel();
        Ok(())
    })
}

/// Asks a table or a solver whether a goal holds in a state, and what to do there.
///
/// `budget` holds the work that is allowed, in about one transition a unit, and is left with what remains. So one budget
/// can be passed to all the queries of a frame. Null allows any amount. A table needs none.
#[unsafe(no_mangle)]
pub extern "C" fn fk_decide(
    handle: fk_handle,
    goal: u32,
    state: u64,
    budget: InOut<u64>,
    decision: Out<fk_decision>,
) -> fk_status {
    let decide = |object: &mut Object| match object {
        Object::Table(table) => {
            let found = table.baked.decide(table.goals.get(goal)?, within(state, table.baked.state_count(), "state")?);
            let found = found.ok_or_else(|| bad_argument("the table has no such goal"))?;
            let action = found.action().map_or(FK_ANY, |action| action as u32);
            Ok(fk_decision {
                verdict: Verdict::from(found.holds()).into(),
                action,
                then: table.goals.number(found.then()),
            })
        }
        Object::Solver(planner) => planner.decide(goal, 0, state, budget),
        _ => Err(object.is_not("a table or a solver")),
    };
    guarded(|| decision.put("decision", with_listed(handle, decide)?))
}

/// As fk_decide() of a solver, but gives the whole path, which is the cheapest.
#[unsafe(no_mangle)]
pub extern "C" fn fk_plan(
    solver: fk_handle,
    goal: u32,
    state: u64,
    budget: InOut<u64>,
    path: Out<fk_path>,
) -> fk_status {
    planner(solver, |planner| path.put("path", planner.plan(goal, 0, state, budget)?))
}
