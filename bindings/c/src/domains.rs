//! Domains, which are action files or SMV models that were baked as code, and the agents that plan in them.

use std::ffi::c_char;

use foreknow_runtime::planning::{Action, Agent, Choice, Domain, Planner};
use foreknow_runtime::{Budget, Capacity, Verdict};

use crate::agents::{FK_ANY, MOST_BYTES};
use crate::handles::{Object, create, fk_handle, with};
use crate::names::position;
use crate::pointers::{Buffer, In, InOut, Out, Text};
use crate::solvers::fk_verdict;
use crate::status::{Outcome, bad_argument, fk_status, guarded, numbered, within};
use crate::values::fk_value;

const MOST_STATES: u32 = 1 << 24;

/// What an agent of a domain is to do next.
#[repr(C)]
pub struct fk_choice {
    /// FK_HOLDS if there is a plan or none is needed, and FK_FAILS if no goal is both wanted and within reach.
    /// FK_OUT_OF_ROOM says that this one search needs room for more states, and FK_NOT_LOADED that it met a state in
    /// which an SMV model is undefined.
    pub verdict: fk_verdict,
    /// The goal that it serves, or FK_ANY with FK_FAILS.
    pub goal: u32,
    /// FK_ANY if the goal is met, or if the agent can only wait. While the verdict is unknown, it is only a guess.
    pub action: u32,
    /// 1 if the goal asks nothing more of the agent, and else 0.
    pub is_met: u32,
}

/// A whole plan in a domain. It is empty unless the verdict is FK_HOLDS, and lasts until these agents' next plan.
#[repr(C)]
pub struct fk_steps {
    /// As that of an fk_choice.
    pub verdict: fk_verdict,
    /// The goal that it serves, or FK_ANY with FK_FAILS.
    pub goal: u32,
    /// If it goes on for ever, the step that follows the last. Otherwise FK_ANY.
    pub loop_from: u32,
    /// The sum of the actions' costs.
    pub cost: u64,
    /// The action of each step. It is FK_ANY where the agent can only wait.
    pub actions: *const u32,
    /// How many steps there are.
    pub count: usize,
}

pub(crate) struct DomainAgents {
    pub(crate) planner: Planner,
    npcs: Vec<Npc>,
    /// Those of the latest plan.
    actions: Vec<u32>,
}

struct Npc {
    agent: Agent,
    /// The latest choice that was proven. A guess does not replace it, as the game may go on with it during a search.
    proven: Option<Choice>,
    guessed: Option<Choice>,
}

impl Npc {
    fn new(domain: &Domain) -> Self {
        Self { agent: domain.agent(), proven: None, guessed: None }
    }
}

impl DomainAgents {
    fn add(&mut self, count: u32) -> Outcome {
        let domain = self.planner.domain();
        let total = self.npcs.len().saturating_add(count as usize);
        let bytes_each = size_of::<Npc>() + 2 * size_of::<u64>() * domain.definition().words();
        if total.saturating_mul(bytes_each) > MOST_BYTES {
            return Err(bad_argument("the agents would take over 1 GiB"));
        }
        self.npcs.resize_with(total, || Npc::new(domain));
        Ok(())
    }

    fn agent(&self, agent: u32) -> Outcome<usize> {
        within(agent, self.npcs.len(), "agent")
    }

    fn key(&self, key: u32) -> Outcome<usize> {
        within(key, self.planner.domain().keys().len(), "key")
    }

    /// `None` for FK_ANY.
    fn goal(&self, goal: u32) -> Outcome<Option<usize>> {
        if goal == FK_ANY { Ok(None) } else { within(goal, self.planner.domain().goals().len(), "goal").map(Some) }
    }
}

fn number_or_any(number: Option<usize>) -> u32 {
    number.map_or(FK_ANY, |number| number as u32)
}

/// Works within the host's budget, and takes what was spent from it.
fn spending<T>(left: InOut<u64>, work: impl FnOnce(&mut Budget) -> T) -> T {
    let units = left.get().unwrap_or(u64::MAX);
    let mut budget = Budget::new(units);
    let answer = work(&mut budget);
    left.set(units.saturating_sub(budget.spent()));
    answer
}

fn domain(handle: fk_handle) -> Outcome<Domain> {
    with(handle, |object| match object {
        Object::Domain(domain) => Ok(domain.clone()),
        Object::DomainAgents(agents) => Ok(agents.planner.domain().clone()),
        #[cfg(feature = "tools")]
        Object::Smv(model) => model.domain(),
        _ => Err(object.is_not("a domain or an SMV model")),
    })
}

fn with_action(handle: fk_handle, action: u32, work: impl FnOnce(&Action) -> Outcome) -> fk_status {
    guarded(|| work(numbered(domain(handle)?.actions(), action, "action")?))
}

fn with_agents(handle: fk_handle, work: impl FnOnce(&mut DomainAgents) -> Outcome) -> fk_status {
    guarded(|| {
        with(handle, |object| match object {
            Object::DomainAgents(agents) => work(agents),
            _ => Err(object.is_not("a set of a domain's agents")),
        })
    })
}

/// Makes a new handle to the domain of an SMV model, of a domain's agents, or of a domain. No state is listed.
///
/// The goals of an SMV model are its CTL specs, by their names or else their texts. Its actions are the values of its
/// inputs. Look their numbers up in the domain or its agents, as the model's own lists are those of its solver.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_of(handle: fk_handle, out: Out<fk_handle>) -> fk_status {
    create(out, || domain(handle).map(Object::Domain))
}

/// An action's name without its arguments: "Go" for the "Go(yard)" of FK_ACTIONS.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_action_id(
    domain: fk_handle,
    action: u32,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_action(domain, action, |action| buffer.write(capacity, length, action.id()))
}

/// How many parameters an action has.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_parameter_count(domain: fk_handle, action: u32, count: Out<u32>) -> fk_status {
    with_action(domain, action, |action| count.put("count", action.arguments().len() as u32))
}

/// The name of one of an action's parameters, which are numbered in the order of the file.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_parameter(
    domain: fk_handle,
    action: u32,
    number: u32,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_action(domain, action, |action| {
        let parameters = parameters(action);
        buffer.write(capacity, length, numbered(&parameters, number, "parameter")?)
    })
}

fn parameters(action: &Action) -> Vec<&str> {
    action.arguments().map(|(parameter, _)| parameter).collect()
}

/// The value that an action has for a parameter, as a text: "yard" for "Go(yard)".
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_argument(
    domain: fk_handle,
    action: u32,
    parameter: Text,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_action(domain, action, |action| {
        let parameter = parameter.get("parameter")?;
        position(&parameters(action), parameter)?;
        buffer.write(capacity, length, action.argument(parameter).unwrap_or_default())
    })
}

/// Makes `count` agents of a domain or of an SMV model. They share one planner, which has room for so many `states`.
///
/// A search for a goal of a dozen steps stores a few hundred. A full planner forgets what it has found, and goes on.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_new(domain: fk_handle, count: u32, states: u32, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let domain = self::domain(domain)?;
        if !(1..=MOST_STATES).contains(&states) {
            return Err(bad_argument(format!("`states` must be from 1 to {MOST_STATES}")));
        }
        let planner = Planner::new(&domain, Capacity::states(states as usize)).map_err(bad_argument)?;
        let mut agents = DomainAgents { planner, npcs: Vec::new(), actions: Vec::with_capacity(64) };
        agents.add(count)?;
        Ok(Object::DomainAgents(agents.into()))
    })
}

/// How many agents there are.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_count(agents: fk_handle, count: Out<u32>) -> fk_status {
    with_agents(agents, |agents| count.put("count", agents.npcs.len() as u32))
}

/// Adds an agent, whose keys have their initial values.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_add(agents: fk_handle, agent: Out<u32>) -> fk_status {
    with_agents(agents, |agents| {
        let store = agent.ready("agent")?;
        agents.add(1)?;
        store(agents.npcs.len() as u32 - 1);
        Ok(())
    })
}

/// Makes an agent as new.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_reset(agents: fk_handle, agent: u32) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        agents.npcs[agent] = Npc::new(agents.planner.domain());
        Ok(())
    })
}

/// Sets a fact or a variable of FK_KEYS: to a truth, a whole number, or the name of a member of its list.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_set(agents: fk_handle, agent: u32, key: u32, value: In<fk_value>) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        let key = agents.key(key)?;
        let value = value.one("value")?.entry()?;
        agents.npcs[agent].agent.set(key, value).map_err(bad_argument)
    })
}

/// Reads a fact or a variable.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_get(agents: fk_handle, agent: u32, key: u32, value: Out<fk_value>) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        let key = agents.key(key)?;
        value.put("value", fk_value::of_entry(&agents.npcs[agent].agent.get(key)))
    })
}

/// An agent's next action for one of FK_GOALS, or with FK_ANY for the most wanted goal that calls for one.
/// `budget` is as for fk_decide(). It does not allocate.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_choose(
    agents: fk_handle,
    agent: u32,
    goal: u32,
    budget: InOut<u64>,
    choice: Out<fk_choice>,
) -> fk_status {
    with_agents(agents, |agents| {
        let store = choice.ready("choice")?;
        let agent = agents.agent(agent)?;
        let goal = agents.goal(goal)?;
        let npc = &mut agents.npcs[agent];
        let choice = spending(budget, |budget| match goal {
            Some(goal) => agents.planner.pursue(goal, &npc.agent, budget),
            None => agents.planner.choose(&npc.agent, budget),
        });
        match choice.verdict() {
            Verdict::True => npc.proven = Some(choice),
            Verdict::Unknown(_) if choice.action().is_some() => npc.guessed = Some(choice),
            _ => {}
        }
        store(fk_choice {
            verdict: choice.verdict().into(),
            goal: number_or_any(choice.goal()),
            action: number_or_any(choice.action()),
            is_met: choice.is_met().into(),
        });
        Ok(())
    })
}

/// Says that an action has succeeded, or with FK_ANY that the agent has waited. It must be that of the agent's latest
/// choice with FK_HOLDS, or its latest guess. This makes the changes in the action's `set`, and moves on to what is left
/// of the goal. Call it before setting the facts that have followed.
///
/// After a failure, call nothing: set the facts, and choose again. Of an SMV model the game sets every variable.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_finish(agents: fk_handle, agent: u32, action: u32) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        let npc = &mut agents.npcs[agent];
        let mut open = [npc.proven, npc.guessed].into_iter().flatten();
        let choice = open
            .find(|choice| number_or_any(choice.action()) == action)
            .ok_or_else(|| bad_argument("that is not the agent's latest choice, or it has been finished already"))?;
        npc.agent.finish(&choice);
        npc.proven = None;
        npc.guessed = None;
        Ok(())
    })
}

/// Forgets how far an agent has got, so that a goal of several parts starts from its first.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_restart_goal(agents: fk_handle, agent: u32) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        let npc = &mut agents.npcs[agent];
        npc.agent.restart_goal();
        // Finishing one of these would bring the progress back.
        npc.proven = None;
        npc.guessed = None;
        Ok(())
    })
}

/// As fk_domain_agents_choose(), but gives the whole plan, and makes no choice to finish. Where actions have several
/// outcomes, that is one way for it to go.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_plan(
    agents: fk_handle,
    agent: u32,
    goal: u32,
    budget: InOut<u64>,
    steps: Out<fk_steps>,
) -> fk_status {
    with_agents(agents, |agents| {
        let store = steps.ready("steps")?;
        let agent = agents.agent(agent)?;
        let goal = agents.goal(goal)?;
        store(spending(budget, |budget| agents.plan(agent, goal, budget)));
        Ok(())
    })
}

impl DomainAgents {
    fn plan(&mut self, agent: usize, goal: Option<usize>, budget: &mut Budget) -> fk_steps {
        let agent = &self.npcs[agent].agent;
        let (goal, mut verdict) = match goal {
            Some(goal) => (Some(goal), Verdict::True),
            None => {
                let choice = self.planner.choose(agent, budget);
                (choice.goal(), choice.verdict())
            }
        };
        let mut loop_from = None;
        let mut cost = 0;
        self.actions.clear();
        if let (Some(goal), Verdict::True) = (goal, verdict) {
            let steps = self.planner.plan(goal, agent, budget);
            verdict = steps.verdict();
            loop_from = steps.loop_from();
            cost = steps.cost();
            self.actions.extend(steps.actions().map(number_or_any));
        }
        fk_steps {
            verdict: verdict.into(),
            goal: number_or_any(goal.filter(|_| verdict != Verdict::False)),
            loop_from: number_or_any(loop_from),
            cost,
            actions: self.actions.as_ptr(),
            count: self.actions.len(),
        }
    }
}

/// What fk_domain_agents_choose() gives and why, in a few lines for a designer. Of a goal that is out of reach, it says
/// which conditions cannot be met. It has no budget and it allocates, so it is not for every frame.
#[unsafe(no_mangle)]
pub extern "C" fn fk_domain_agents_explain(
    agents: fk_handle,
    agent: u32,
    goal: u32,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let goal = agents.goal(goal)?;
        let agent = &agents.npcs[agents.agent(agent)?].agent;
        let budget = &mut Budget::unlimited();
        let text = match goal {
            Some(goal) => agents.planner.explain_goal(goal, agent, budget),
            None => agents.planner.explain(agent, budget),
        };
        buffer.write(capacity, length, &text)
    })
}
