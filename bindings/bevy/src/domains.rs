//! Goal-oriented action planning as components. A resource has a planner for each domain, and a component is one NPC.
//!
//! NPCs that wait for a search queue in the order that they began to, and one that has had its turn goes to the back.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use bevy_ecs::prelude::*;
use foreknow_runtime::planning::{Agent, Choice, Domain, Planner};
use foreknow_runtime::{Budget, Capacity, Reason, SetupError, Verdict};

/// One of the [`Domains`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DomainId(usize);

/// The action files, and the SMV models that were baked as code. Indexing gives one's [`Planner`], for whole plans and
/// explanations.
#[derive(Resource, Debug)]
pub struct Domains {
    /// The work that all of them together may do in one frame, in about one transition a unit. It is 10,000 at first, and
    /// comes on top of the [`FrameBudget`](crate::FrameBudget).
    pub budget: u64,
    planners: Vec<Planner>,
    spent: u64,
    /// The last place in the queue that was given out.
    tickets: u64,
    queue: Vec<(u64, Entity)>,
}

impl Default for Domains {
    fn default() -> Self {
        Self { budget: 10_000, planners: Vec::new(), spent: 0, tickets: 0, queue: Vec::new() }
    }
}

impl Domains {
    /// Adds a domain, with one planner for all its NPCs.
    ///
    /// # Errors
    /// As for [`Planner::new`].
    pub fn add(&mut self, domain: &Domain, capacity: Capacity) -> Result<DomainId, SetupError> {
        self.planners.push(Planner::new(domain, capacity)?);
        Ok(DomainId(self.planners.len() - 1))
    }

    /// A new NPC, to be put on an entity.
    pub fn agent(&self, id: DomainId) -> DomainAgent {
        DomainAgent { goal: None, id, agent: self[id].domain().agent(), choice: None, ticket: None }
    }

    /// The work that they did in the last frame.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }
}

impl Index<DomainId> for Domains {
    type Output = Planner;

    fn index(&self, id: DomainId) -> &Planner {
        &self.planners[id.0]
    }
}

impl IndexMut<DomainId> for Domains {
    fn index_mut(&mut self, id: DomainId) -> &mut Planner {
        &mut self.planners[id.0]
    }
}

/// An entity that plans in a domain. [`Domains::agent`] makes one. It dereferences to its [`Agent`], for setting facts and
/// finishing actions.
#[derive(Component, Clone, Debug)]
pub struct DomainAgent {
    /// The one goal to pursue, from [`Domain::goal`]. With none, it pursues the most wanted that calls for an action.
    pub goal: Option<usize>,
    id: DomainId,
    agent: Agent,
    choice: Option<Choice>,
    /// Its place in the queue.
    ticket: Option<u64>,
}

impl DomainAgent {
    /// The domain that it plans in.
    pub fn domain_id(&self) -> DomainId {
        self.id
    }

    /// What was chosen in the last frame. While its verdict is unknown, its action is a guess or none.
    ///
    /// Keep it while the action runs, and give it to [`Agent::finish`] once that has succeeded.
    pub fn choice(&self) -> Option<Choice> {
        self.choice
    }

    /// Says whether it must go on waiting.
    fn ask(&mut self, planners: &mut [Planner], budget: &mut Budget) -> bool {
        // It may have come from another world's resource.
        self.choice = planners.get_mut(self.id.0).map(|planner| match self.goal {
            Some(goal) => planner.pursue(goal, &self.agent, budget),
            None => planner.choose(&self.agent, budget),
        });
        let waits = self.choice.is_some_and(|choice| choice.verdict() == Verdict::Unknown(Reason::Budget));
        if !waits {
            self.ticket = None;
        }
        waits
    }
}

impl Deref for DomainAgent {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.agent
    }
}

impl DerefMut for DomainAgent {
    fn deref_mut(&mut self) -> &mut Agent {
        &mut self.agent
    }
}

pub(crate) fn choose(mut domains: ResMut<Domains>, mut npcs: Query<(Entity, &mut DomainAgent)>) {
    let domains = &mut *domains;
    domains.queue.clear();
    // Answers from the cache are free, so no one waits for those.
    for (entity, mut npc) in &mut npcs {
        if npc.ask(&mut domains.planners, &mut Budget::new(0)) {
            let ticket = *npc.ticket.get_or_insert_with(|| domains.ticket());
            domains.queue.push((ticket, entity));
        }
    }
    domains.queue.sort_unstable();
    let mut budget = Budget::new(domains.budget);
    for place in 0..domains.queue.len() {
        if budget.is_spent() {
            break;
        }
        let (_, entity) = domains.queue[place];
        let Ok((_, mut npc)) = npcs.get_mut(entity) else { continue };
        if npc.ask(&mut domains.planners, &mut budget) {
            npc.ticket = Some(domains.ticket());
        }
    }
    domains.spent = budget.spent();
}
