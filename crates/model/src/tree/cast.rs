//! What names mean in a scene: `guard2.ammo` is that agent's, and within `any`, `all` or `count` so is a plain `ammo`.

use std::ops::Range;

use foreknow_runtime::tree::Key;
use foreknow_source::did_you_mean;

use super::names::{Input, Names, NodeEvent, Operand};
use crate::rules::{Domain, Expression, Scope, Typed, Word};

/// Why a name cannot be used, and a hint.
type Refusal = (String, Option<String>);

/// Where one agent's parts are in the scene's tree.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    /// By the agent's own key.
    pub(super) keys: Vec<Key>,
    pub(super) first_node: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Agent {
    pub(super) name: String,
    pub(super) placement: Placement,
}

/// The agents that one table of a scene makes.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) name: String,
    /// What names mean in their own file.
    pub(super) names: Names,
}

/// The agents of a scene. Anything else has none.
#[derive(Clone, Debug, Default)]
pub(super) struct Cast {
    groups: Vec<(Group, Range<usize>)>,
    /// Each with the number of its group.
    agents: Vec<(Agent, usize)>,
    /// Those that the quantifiers around the expression in hand stand for, outermost first.
    pub(super) entered: Vec<usize>,
}

impl Cast {
    pub(super) fn is_empty(&self) -> bool {
        self.agents.is_empty()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.agents.iter().map(|(agent, _)| &*agent.name)
    }

    pub(super) fn name(&self, agent: usize) -> &str {
        &self.agents[agent].0.name
    }

    /// Whether it is the name of an agent, or of a group.
    pub(super) fn declares(&self, word: &str) -> bool {
        self.names().any(|name| name == word) || self.groups.iter().any(|(group, _)| group.name == word)
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.declares(word) || self.groups.iter().any(|(group, _)| group.names.declares(word))
    }

    pub(super) fn has_machine(&self) -> bool {
        self.groups.iter().any(|(group, _)| !group.names.markers.is_empty())
    }

    pub(super) fn is_first_of_group(&self, agent: usize) -> bool {
        self.groups.iter().any(|(_, agents)| agents.start == agent)
    }

    /// The agent that a node is part of.
    pub(super) fn owner_of(&self, node: usize) -> Option<usize> {
        // The node that holds an agent comes just before the agent's own.
        self.agents.partition_point(|(agent, _)| agent.placement.first_node - 1 <= node).checked_sub(1)
    }

    fn own_names(&mut self, agent: usize) -> &mut Names {
        &mut self.groups[self.agents[agent].1].0.names
    }

    /// The agent that a name starts with, and the rest of it.
    fn split<'n>(&self, name: &'n str) -> Option<(usize, &'n str)> {
        let (first, rest) = name.split_once('.')?;
        Some((self.names().position(|known| known == first)?, rest))
    }

    /// The agents that a name may be of, each with its own name for that: the one that it starts with, or else those entered.
    fn owners<'n>(&self, name: &'n str) -> Vec<(usize, &'n str)> {
        let entered = || self.entered.iter().rev().map(|&agent| (agent, name)).collect();
        self.split(name).map_or_else(entered, |owner| vec![owner])
    }

    fn no_owner(&self, name: &str) -> Refusal {
        let (group, rest) = name.split_once('.').unwrap_or((&self.groups[0].0.name, name));
        let first =
            self.groups.iter().find(|(known, _)| known.name == group).map(|(_, agents)| self.name(agents.start));
        let hint = match first {
            Some(agent) => Some(format!("write `{agent}.{rest}`, or put it inside `any({group}, ...)`")),
            None => did_you_mean(group, self.names()),
        };
        (format!("`{name}` does not say which agent it is of"), hint)
    }

    /// The names to offer for a misspelt one.
    pub(super) fn candidates(&self) -> Vec<String> {
        let mut candidates = Vec::new();
        for (number, (agent, group)) in self.agents.iter().enumerate() {
            let own = self.groups[*group].0.names.candidates();
            candidates.extend(own.iter().map(|name| format!("{}.{name}", agent.name)));
            if self.entered.contains(&number) {
                candidates.extend(own);
            }
        }
        candidates
    }
}

impl Names {
    pub(super) fn add_group(&mut self, group: Group, agents: Vec<Agent>) {
        let first = self.cast.agents.len();
        for Agent { placement, .. } in &agents {
            let in_scene = |key: &Key| placement.keys[key.index()];
            self.facts.extend(group.names.facts.iter().map(in_scene));
            self.set_by_first_tick.extend(group.names.set_by_first_tick.iter().map(in_scene));
        }
        let number = self.cast.groups.len();
        self.cast.groups.push((group, first..first + agents.len()));
        self.cast.agents.extend(agents.into_iter().map(|agent| (agent, number)));
    }

    /// An expression over an agent's `inputs`, as one over the scene's.
    pub(super) fn adopt(&mut self, expression: &Expression, inputs: &[Input], placement: &Placement) -> Expression {
        let key = |own: Key| placement.keys[own.index()];
        expression.substitute(&mut |input| {
            let input = match inputs[input as usize].clone() {
                Input::Entry(own, domain) => Input::Entry(key(own), domain),
                Input::Same(own, Operand::Entry(other)) => Input::Same(key(own), Operand::Entry(key(other))),
                Input::Same(own, literal) => Input::Same(key(own), literal),
                Input::Node(event, nodes) => {
                    Input::Node(event, nodes.iter().map(|node| placement.first_node + node).collect())
                }
                Input::Call(event, node, condition) => {
                    Input::Call(event, placement.first_node + node, self.adopt(&condition, inputs, placement))
                }
                input @ (Input::Absent(_) | Input::Stopwatch(..)) => input,
            };
            self.input(input, &Domain::Boolean).expression
        })
    }

    /// What `typed`, which is in an agent's own terms, stands for in the scene.
    fn adopted(&mut self, agent: usize, mut typed: Typed) -> Typed {
        let inputs = std::mem::take(&mut self.cast.own_names(agent).inputs);
        let placement = self.cast.agents[agent].0.placement.clone();
        typed.expression = self.adopt(&typed.expression, &inputs, &placement);
        self.cast.own_names(agent).inputs = inputs;
        typed
    }

    pub(super) fn agents_of(&self, name: &str) -> Result<Range<usize>, Refusal> {
        let groups = || self.cast.groups.iter();
        groups().find(|(group, _)| group.name == name).map(|(_, agents)| agents.clone()).ok_or_else(|| {
            let hint = did_you_mean(name, groups().map(|(group, _)| &*group.name));
            (format!("`{name}` is not one of the `[agents]` of a scene"), hint)
        })
    }

    pub(super) fn name_of_agent(&mut self, name: &str) -> Option<Result<Typed, String>> {
        self.cast.owners(name).into_iter().find_map(|(agent, own)| {
            let found = self.cast.own_names(agent).name(own)?;
            Some(found.map(|typed| self.adopted(agent, typed)))
        })
    }

    pub(super) fn call_on_agent(&mut self, function: &str, argument: &str) -> Option<Result<Typed, Refusal>> {
        let mut refusal = None;
        for (agent, own) in self.cast.owners(argument) {
            match self.cast.own_names(agent).call(function, own) {
                Some(Ok(typed)) => return Some(Ok(self.adopted(agent, typed))),
                Some(Err(error)) => _ = refusal.get_or_insert(error),
                None => {}
            }
        }
        let exists = self.cast.groups.iter_mut().any(|(group, _)| group.names.call(function, "").is_some());
        refusal.or_else(|| exists.then(|| self.cast.no_owner(argument))).map(Err)
    }

    /// The nodes of an agent that answer to a name.
    pub(super) fn sites_of_agent(&mut self, name: &str) -> Result<Vec<usize>, Refusal> {
        let Some(&(agent, own)) = self.cast.owners(name).first() else { return Err(self.cast.no_owner(name)) };
        let first_node = self.cast.agents[agent].0.placement.first_node;
        Ok(self.cast.own_names(agent).nodes_named(own)?.into_iter().map(|node| first_node + node).collect())
    }

    pub(super) fn enter_site_of_agent(&mut self, site: usize, sites: &[usize]) {
        let agent = self.cast.owner_of(site).unwrap_or_default();
        let first_node = self.cast.agents[agent].0.placement.first_node;
        let own_sites = Vec::from_iter(sites.iter().map(|site| site - first_node));
        self.cast.own_names(agent).enter_node(site - first_node, &own_sites);
        self.cast.entered.push(agent);
    }

    pub(super) fn leave_site_of_agent(
        &mut self,
        event: NodeEvent,
        site: usize,
        condition: Option<Typed>,
    ) -> Option<Result<Typed, String>> {
        let agent = self.cast.entered.pop()?;
        self.local = std::mem::take(&mut self.cast.own_names(agent).local);
        self.leave_node(event, site, condition)
    }

    /// The scene's name for the opaque entry that a word stands for, if it does.
    fn opaque_name(&mut self, word: Word<'_>) -> Option<String> {
        for (agent, text) in self.cast.owners(word.text) {
            let own = self.cast.own_names(agent);
            let resolved = own.local.resolve(Word { text, ..word }).filter(|word| !word.is_quoted);
            if let Some((key, domain)) = resolved.and_then(|word| own.opaque_entries.get(word.text)).cloned() {
                let key = self.cast.agents[agent].0.placement.keys[key.index()];
                let name = format!("{}.{text}", self.cast.name(agent));
                self.declare_opaque(&name, key, domain);
                return Some(name);
            }
        }
        None
    }

    /// What `name = other` stands for, if that is an opaque entry of an agent or of the scene.
    pub(super) fn equality_in_scene(&mut self, name: &str, other: Option<Word<'_>>) -> Option<Result<Typed, String>> {
        let in_scene = self.opaque_name(Word { text: name, is_quoted: false });
        let other_in_scene = other.and_then(|word| self.opaque_name(word));
        let other = other.map(|word| Word { text: other_in_scene.as_deref().unwrap_or(word.text), ..word });
        self.opaque_equality(in_scene.as_deref().unwrap_or(name), other)
    }
}
