//! Goals as components, answered from a baked table or by a solver within the frame's budget.
//!
//! Agents that wait for a search queue in the order that they began to, and one that has had its turn goes to the back.
//! The solver keeps its search meanwhile, so a hard goal neither starves the others nor is starved by them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use foreknow_runtime::{Baked, BakedDecision, BakedGoal, Budget, Decision, Goal, Reason, Solver, System, Verdict};

use crate::{ForeknowPlugin, Think, Timing};

/// The work that all searches together may do in one frame, in about one transition a unit. Planners get equal parts.
#[derive(Resource, Clone, Debug)]
pub struct FrameBudget {
    /// 10,000 at first.
    pub units: u64,
    planners: u64,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self { units: 10_000, planners: 0 }
    }
}

/// An entity's goal in a baked table. The game keeps `state` up to date.
#[derive(Component, Clone, Debug)]
pub struct BakedIntent {
    table: Arc<Baked>,
    /// What it wants. After an action, make this the decision's `then`.
    pub goal: BakedGoal,
    /// Where it is.
    pub state: usize,
    decision: Option<BakedDecision>,
}

impl BakedIntent {
    /// One that has no decision until the next frame.
    pub fn new(table: Arc<Baked>, goal: BakedGoal, state: usize) -> Self {
        Self { table, goal, state, decision: None }
    }

    /// What was decided in the last frame, unless the table has no such state.
    pub fn decision(&self) -> Option<BakedDecision> {
        self.decision
    }
}

pub(crate) fn look_up(mut intents: Query<&mut BakedIntent, Changed<BakedIntent>>) {
    for mut intent in &mut intents {
        intent.decision = intent.table.decide(intent.goal, intent.state);
    }
}

/// The solver that answers each [`Intent`] in the world `S`. It dereferences to it, for goals, plans and changes.
#[derive(Resource)]
pub struct Planner<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync + 'static> {
    solver: Solver<S>,
    /// The last place in the queue that was given out.
    tickets: u64,
    spent: u64,
    queue: Vec<(u64, Entity)>,
}

impl<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync> Planner<S> {
    /// Insert it as a resource, beside its [`PlannerPlugin`].
    pub fn new(solver: Solver<S>) -> Self {
        Self { solver, tickets: 0, spent: 0, queue: Vec::new() }
    }

    /// The work that it did in the last frame.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }
}

impl<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync> Deref for Planner<S> {
    type Target = Solver<S>;

    fn deref(&self) -> &Solver<S> {
        &self.solver
    }
}

impl<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync> DerefMut for Planner<S> {
    fn deref_mut(&mut self) -> &mut Solver<S> {
        &mut self.solver
    }
}

/// An entity's goal in the world `S`. The game keeps `state` up to date.
#[derive(Component)]
pub struct Intent<S: System<State: Send + Sync, Action: Send + Sync> + 'static> {
    /// What it wants. After an action, make this the decision's `then`.
    pub goal: Goal,
    /// Where it is.
    pub state: S::State,
    decision: Option<Decision<S::Action>>,
    /// Its place in the queue.
    ticket: Option<u64>,
}

impl<S: System<State: Send + Sync, Action: Send + Sync>> Intent<S> {
    /// One that has no decision until the next frame.
    pub fn new(goal: Goal, state: S::State) -> Self {
        Self { goal, state, decision: None, ticket: None }
    }

    /// What was decided in the last frame. While its verdict is unknown, its action is a best effort or none.
    pub fn decision(&self) -> Option<Decision<S::Action>> {
        self.decision
    }

    /// Says whether it must go on waiting.
    fn ask(&mut self, solver: &mut Solver<S>, budget: &mut Budget) -> bool {
        let verdict = self.decision.insert(solver.decide(self.goal, &self.state, budget)).verdict();
        let waits = verdict == Verdict::Unknown(Reason::Budget);
        if !waits {
            self.ticket = None;
        }
        waits
    }
}

/// Answers each [`Intent`] in the world `S`, once there is a [`Planner`] for it. Add it after any [`ForeknowPlugin`].
pub struct PlannerPlugin<S>(PhantomData<fn() -> S>);

impl<S> Default for PlannerPlugin<S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync + 'static> Plugin for PlannerPlugin<S> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<ForeknowPlugin>() {
            app.add_plugins(ForeknowPlugin::default());
        }
        app.world_mut().resource_mut::<FrameBudget>().planners += 1;
        let schedule = app.world().resource::<Timing>().0;
        app.add_systems(schedule, decide::<S>.run_if(resource_exists::<Planner<S>>).in_set(Think));
    }
}

fn decide<S: System<State: Send + Sync, Action: Send + Sync> + Send + Sync + 'static>(
    frame: Res<FrameBudget>,
    mut planner: ResMut<Planner<S>>,
    mut intents: Query<(Entity, &mut Intent<S>)>,
) {
    let planner = &mut *planner;
    let share = frame.units / frame.planners.max(1);
    planner.queue.clear();
    // Answers from the cache are free, so no one waits for those.
    for (entity, mut intent) in &mut intents {
        if intent.ask(&mut planner.solver, &mut Budget::new(0)) {
            let ticket = *intent.ticket.get_or_insert_with(|| planner.ticket());
            planner.queue.push((ticket, entity));
        }
    }
    planner.queue.sort_unstable();
    let mut budget = Budget::new(share);
    for place in 0..planner.queue.len() {
        let (_, entity) = planner.queue[place];
        let Some((_, mut intent)) = intents.get_mut(entity).ok().filter(|_| !budget.is_spent()) else { break };
        if intent.ask(&mut planner.solver, &mut budget) {
            intent.ticket = Some(planner.ticket());
        }
    }
    planner.spent = budget.spent();
}
