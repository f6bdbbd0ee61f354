//! What the names in a tree's rules mean: entries, and what happened to nodes in the last tick.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foreknow_runtime::Operation;
use foreknow_runtime::time::DT_FACT;
use foreknow_runtime::tree::inner::{self, Binary, Blueprint, EntryType, Event, Expr, ExprId, Unary};
use foreknow_runtime::tree::{Key, Status, Value};
use foreknow_source::{Place, deeper, did_you_mean};

use super::cast::Cast;
use super::opaque;
use super::port_names::{Local, PortValue};
use crate::rules::{Domain, Errors, Expression, Kind, Pace, Reading, Scope, Typed, Typer, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeEvent {
    Ticked,
    Started,
    Succeeded,
    Failed,
    Halted,
    Running,
}

const EVENTS: [(&str, NodeEvent); 6] = [
    ("ticked", NodeEvent::Ticked),
    ("started", NodeEvent::Started),
    ("succeeded", NodeEvent::Succeeded),
    ("failed", NodeEvent::Failed),
    ("halted", NodeEvent::Halted),
    ("running", NodeEvent::Running),
];

/// What an input of a rule's [`Expression`](crate::rules::Expression) stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Entry(Key, Domain),
    /// It holds if it does for any of the nodes.
    Node(NodeEvent, Vec<usize>),
    /// Something about a built-in or declared node of this name, which the tree lacks. It never holds.
    Absent(String),
    /// Whether an opaque entry is equal to something.
    Same(Key, Operand),
    /// It happened to this node while a condition on entries held.
    Call(NodeEvent, usize, Expression),
    /// Of the stopwatch with this number.
    Stopwatch(usize, Reading),
}

/// What an opaque entry is compared with.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Entry(Key),
    Literal(Value<'static>),
}

impl Input {
    /// The entries that it reads.
    pub fn keys(&self) -> Vec<Key> {
        match *self {
            Self::Same(key, Operand::Entry(other)) => vec![key, other],
            Self::Same(key, Operand::Literal(_)) | Self::Entry(key, _) => vec![key],
            Self::Node(..) | Self::Absent(_) | Self::Call(..) | Self::Stopwatch(..) => Vec::new(),
        }
    }
}

/// A name for an expression.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) text: Place,
    pub(super) is_being_read: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub(super) inputs: Vec<Input>,
    pub(super) facts: Vec<Key>,
    pub(super) definitions: BTreeMap<String, Definition>,
    pub(super) pace: Pace,
    pub(super) cast: Cast,
    /// What a machine's states and events stand for. These come before any entry.
    pub(super) derived: BTreeMap<String, Typed>,
    /// The nodes that a machine ticks for `entered`, `exited` and `did`, by the function and its argument.
    pub(super) markers: BTreeMap<(&'static str, String), usize>,
    /// The markers of its initial states and their commands, each with the condition that it is at its start.
    pub(super) marked_at_start: BTreeMap<usize, Typed>,
    /// Its variables whose first values are worked out by its first tick.
    pub(super) set_by_first_tick: Vec<Key>,
    /// For each node, its ports.
    pub(super) ports: Vec<Vec<(String, PortValue)>>,
    /// The names that mean something else just now.
    pub(super) local: Local,
    /// Those that have been read, unless they have an error.
    read_definitions: BTreeMap<String, Option<Typed>>,
    pub(super) entries: BTreeMap<String, (Key, Domain)>,
    pub(super) opaque_entries: BTreeMap<String, (Key, inner::Domain)>,
    /// The entries whose type is not known.
    untyped: BTreeSet<String>,
    constants: BTreeMap<String, Typed>,
    /// Empty while contracts are read, which cannot speak of nodes.
    nodes: BTreeMap<String, Vec<usize>>,
    /// The IDs of the built-in and declared nodes, which a rule may name whether or not the tree has one.
    known_ids: BTreeSet<String>,
}

/// The functions that speak of a machine's states and commands.
const MARKERS: [&str; 3] = ["entered", "exited", "did"];

impl NodeEvent {
    fn named(function: &str) -> Option<Self> {
        EVENTS.into_iter().find(|&(name, _)| name == function).map(|(_, event)| event)
    }

    /// Whether this is what a rule means by it. `Running` is no event, but a state.
    pub fn covers(self, event: Event) -> bool {
        match event {
            Event::Started => matches!(self, Self::Ticked | Self::Started),
            Event::Resumed => self == Self::Ticked,
            Event::Returned(Status::Success) => self == Self::Succeeded,
            Event::Returned(Status::Failure) => self == Self::Failed,
            Event::Halted => self == Self::Halted,
            _ => false,
        }
    }

    /// The function that asks for it in a rule.
    pub fn name(self) -> &'static str {
        let (name, _) = EVENTS[self as usize];
        name
    }
}

impl Names {
    pub(super) fn declare(&mut self, name: &str, key: Key, domain: Domain) {
        self.entries.insert(name.to_owned(), (key, domain));
    }

    pub(super) fn declare_opaque(&mut self, name: &str, key: Key, domain: inner::Domain) {
        self.opaque_entries.insert(name.to_owned(), (key, domain));
    }

    /// Reads each definition, used or not, and says whether all are sound.
    pub(super) fn check_definitions(&mut self, errors: &mut Errors) -> bool {
        let before = errors.len();
        for name in Vec::from_iter(self.definitions.keys().cloned()) {
            self.read_definition(&name, errors);
        }
        errors.len() == before
    }

    fn read_definition(&mut self, name: &str, errors: &mut Errors) -> Option<Typed> {
        if let Some(typed) = self.read_definitions.get(name) {
            return typed.clone();
        }
        let definition = self.definitions.get_mut(name)?;
        definition.is_being_read = true;
        let text = definition.text.clone();
        // It means the same wherever it is used.
        let local = std::mem::take(&mut self.local);
        let entered = std::mem::take(&mut self.cast.entered);
        let mut typer = Typer::new(self, errors);
        let typed = deeper(|| typer.parse(&text).and_then(|term| typer.value(term)));
        self.cast.entered = entered;
        self.local = local;
        self.definitions.get_mut(name)?.is_being_read = false;
        self.read_definitions.insert(name.to_owned(), typed.clone());
        typed
    }

    fn definition(&mut self, name: &str) -> Result<Typed, String> {
        if self.definitions[name].is_being_read {
            return Err(format!("`{name}` is defined by way of itself"));
        }
        let mut errors = Vec::new();
        // It means the same wherever it is used, whatever ports there are.
        let local = std::mem::take(&mut self.local);
        let definition = self.read_definition(name, &mut errors);
        self.local = local;
        definition.ok_or_else(|| match errors.first() {
            Some(cause) => format!("in the definition of `{name}`, {}", cause.message()),
            None => format!("`{name}` has an error of its own"),
        })
    }

    pub(super) fn define(&mut self, name: &str, value: Expr) {
        let typed = match value {
            Expr::Bool(truth) => Typed::constant(truth.into(), Kind::Boolean),
            Expr::Int(number) => Typed::constant(number as f64, Kind::Integer),
            Expr::Real(number) => Typed::constant(number, Kind::Float),
            _ => return,
        };
        self.constants.insert(name.to_owned(), typed);
    }

    pub(super) fn entry(&self, name: &str) -> Option<Key> {
        let opaque = self.opaque_entries.get(name).map(|&(key, _)| key);
        opaque.or(self.entries.get(name).map(|&(key, _)| key))
    }

    /// Lets rules name nodes with these IDs even if the tree has none.
    pub(super) fn allow_absent<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        self.known_ids.extend(ids.map(str::to_owned));
    }

    /// Takes in the tree's nodes and undeclared entries, and the leaves that have a contract.
    pub(super) fn learn<'a>(&mut self, plan: &Blueprint, contracts: impl Iterator<Item = &'a str>) {
        for name in contracts {
            self.nodes.entry(name.to_owned()).or_default();
        }
        // A node answers to both, so giving it a name does not take it out of the rules about its ID.
        for (index, node) in plan.nodes.iter().enumerate() {
            self.nodes.entry(node.id.clone()).or_default().push(index);
            if node.name != node.id {
                self.nodes.entry(node.name.clone()).or_default().push(index);
            }
        }
        for (index, entry) in plan.entries.iter().enumerate().filter(|(_, entry)| entry.domain.is_opaque()) {
            self.declare_opaque(&entry.name, Key::new(index), entry.domain.clone());
            if entry.fact {
                self.facts.push(Key::new(index));
            }
        }
        self.learn_ports(plan);
        let mut assigned = vec![Vec::new(); plan.entries.len()];
        for expr in &plan.exprs {
            if let Some((key, value)) = expr.assignment() {
                assigned[key.index()].push(value);
            }
        }
        for key in plan.nodes.iter().flat_map(|node| &node.contract.writes) {
            assigned[key.index()].clear();
        }
        for (index, entry) in plan.entries.iter().enumerate().filter(|(_, entry)| entry.domain == inner::Domain::Any) {
            // The texts that are stored in an entry with the type of a number are parsed.
            let domain = match (inferred(plan, &assigned[index]), entry.first_type) {
                (Some(Domain::List(_)), Some(EntryType::Bool)) => Some(Domain::Boolean),
                (Some(Domain::List(_)), Some(first_type)) if first_type.parses() => Some(ANY_NUMBER),
                (domain, _) => domain,
            };
            match domain {
                Some(domain) => self.declare(&entry.name, Key::new(index), domain),
                None => _ = self.untyped.insert(entry.name.clone()),
            }
        }
    }

    /// What a name means in the rules file.
    pub(super) fn global_name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        if let Some(derived) = self.derived.get(name) {
            return Some(Ok(derived.clone()));
        }
        if let Some((key, domain)) = self.entries.get(name).cloned() {
            return Some(Ok(self.input(Input::Entry(key, domain.clone()), &domain)));
        }
        Some(match self.constants.get(name) {
            Some(constant) => Ok(constant.clone()),
            None if self.definitions.contains_key(name) => self.definition(name),
            None if self.opaque_entries.contains_key(name) => {
                let noun = opaque::noun(&self.opaque_entries[name].1);
                Err(format!("`{name}` is {noun}; compare it with `=` or `!=`, as in `{name} != none`"))
            }
            None if self.untyped.contains(name) => {
                Err(format!("the type of `{name}` is not known; declare it under `[facts]` or `[variables]`"))
            }
            None if self.nodes.contains_key(name) => {
                Err(format!("`{name}` is a node; write `running({name})`, `ticked({name})` or the like"))
            }
            None if name == "dt" && self.entries.contains_key(DT_FACT) => {
                Err(format!("only a script can read `dt`; here write `{DT_FACT}`, which is in milliseconds"))
            }
            None => return None,
        })
    }

    /// The nodes that answer to a name. There are none if it is one that the tree may lack.
    pub(super) fn nodes_named(&self, name: &str) -> Result<Vec<usize>, (String, Option<String>)> {
        match self.nodes.get(name) {
            Some(nodes) => Ok(nodes.clone()),
            None if self.nodes.is_empty() => {
                Err(("a contract, a score or a weight speaks of facts and variables, not of nodes".into(), None))
            }
            None if self.known_ids.contains(name) => Ok(Vec::new()),
            None => {
                let hint = did_you_mean(name, self.nodes.keys().map(String::as_str));
                Err((format!("the tree has no node `{name}`"), hint))
            }
        }
    }

    fn marker(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        let known = || self.markers.iter().filter(|((own, _), _)| *own == function);
        if !MARKERS.contains(&function) || self.markers.is_empty() {
            return None;
        }
        let Some((_, &node)) = known().find(|((_, name), _)| name == argument) else {
            let noun = if function == "did" { "command" } else { "state" };
            let hint = did_you_mean(argument, known().map(|((_, name), _)| name.as_str()));
            return Some(Err((format!("the machine has no {noun} `{argument}`"), hint)));
        };
        let is_ticked = self.input(Input::Node(NodeEvent::Ticked, vec![node]), &Domain::Boolean);
        Some(Ok(match self.marked_at_start.get(&node) {
            Some(is_start) => Typed::apply(Operation::Or, vec![is_ticked, is_start.clone()], Kind::Boolean),
            None => is_ticked,
        }))
    }

    /// What `name = other` stands for, if `name` is an opaque entry.
    pub(super) fn opaque_equality(&mut self, name: &str, other: Option<Word<'_>>) -> Option<Result<Typed, String>> {
        let name = self.local.resolve(Word { text: name, is_quoted: false }).filter(|word| !word.is_quoted)?.text;
        let (key, domain) = self.opaque_entries.get(name).cloned()?;
        let other = other.and_then(|word| self.local.resolve(word));
        let noun = opaque::noun(&domain);
        let operand = match (other, other.and_then(|word| self.opaque_entries.get(word.text))) {
            (Some(Word { text, is_quoted: true }), _) if !text.contains('/') || self.entry(text).is_none() => {
                opaque::literal(&domain, &text.into()).map(Operand::Literal)
            }
            (_, Some((other, other_domain))) if domain == *other_domain => Ok(Operand::Entry(*other)),
            (Some(Word { text: "none", .. }), None) => Ok(Operand::Literal(Value::Unset)),
            _ => Err(format!(
                "`{name}` is {noun}, so it can be compared with another, with `none` or with a \"literal\""
            )),
        };
        Some(operand.map(|operand| self.input(Input::Same(key, operand), &Domain::Boolean)))
    }

    pub(super) fn input(&mut self, input: Input, domain: &Domain) -> Typed {
        let number = self.inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        });
        Typed::input(number as u32, domain)
    }
}

const ANY_NUMBER: Domain = Domain::Float { min: f64::NEG_INFINITY, max: f64::INFINITY };

/// The type of an entry that scripts assign these values to, if that is plain.
fn inferred(plan: &Blueprint, values: &[ExprId]) -> Option<Domain> {
    let mut texts = BTreeSet::new();
    let mut truths = false;
    let mut numbers = false;
    let mut pending = values.to_vec();
    while let Some(value) = pending.pop() {
        match plan.exprs[value as usize] {
            Expr::Text(text) => _ = texts.insert(plan.texts[text as usize].as_str()),
            Expr::Bool(_) | Expr::Unary(Unary::Not, _) | Expr::Binary(Binary::And | Binary::Or, ..) => truths = true,
            Expr::Binary(operator, ..) if operator.compares() => truths = true,
            Expr::Chain(..) | Expr::IsSet(_) | Expr::Binary(Binary::Identical | Binary::NotIdentical, ..) => {
                truths = true
            }
            Expr::Choice(_, a, b) => pending.extend([a, b]),
            Expr::Int(_) | Expr::Real(_) => numbers = true,
            Expr::Binary(Binary::Join, ..) => return None,
            // What is copied or computed has the type of the entry's first value.
            _ => {}
        }
    }
    let is_plain = |&value: &ExprId| matches!(plan.exprs[value as usize], Expr::Text(_));
    match (texts.is_empty(), truths, numbers) {
        (false, ..) if values.iter().all(is_plain) => Some(Domain::List(texts.into_iter().map(Into::into).collect())),
        (true, _, true) => Some(ANY_NUMBER),
        (true, true, _) => Some(Domain::Boolean),
        _ => None,
    }
}

impl Scope for Names {
    fn declares(&self, word: &str) -> bool {
        self.entry(word).is_some()
            || self.constants.contains_key(word)
            || self.definitions.contains_key(word)
            || self.derived.contains_key(word)
            || self.markers.keys().any(|(_, name)| name == word)
            || self.ports.iter().flatten().any(|(port, _)| port == word)
            || self.cast.has_word(word)
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        self.name_of_agent(name).or_else(|| self.local_name(name)).or_else(|| self.global_name(name))
    }

    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        if !self.cast.is_empty() {
            return self.call_on_agent(function, argument);
        }
        let Some(event) = NodeEvent::named(function) else { return self.marker(function, argument) };
        Some(self.nodes_named(argument).map(|nodes| {
            let is_absent = !self.nodes.contains_key(argument);
            let input = if is_absent { Input::Absent(argument.to_owned()) } else { Input::Node(event, nodes) };
            self.input(input, &Domain::Boolean)
        }))
    }

    fn sites(&mut self, function: &str, node: &str) -> Option<Result<Vec<usize>, (String, Option<String>)>> {
        NodeEvent::named(function)?;
        Some(if self.cast.is_empty() { self.nodes_named(node) } else { self.sites_of_agent(node) })
    }

    fn enter_site(&mut self, site: usize, sites: &[usize]) {
        if self.cast.is_empty() { self.enter_node(site, sites) } else { self.enter_site_of_agent(site, sites) }
    }

    fn leave_site(&mut self, function: &str, site: usize, condition: Option<Typed>) -> Option<Result<Typed, String>> {
        let event = NodeEvent::named(function)?;
        if self.cast.is_empty() {
            self.leave_node(event, site, condition)
        } else {
            self.leave_site_of_agent(event, site, condition)
        }
    }

    fn agents(&self, group: &str) -> Option<Result<Range<usize>, (String, Option<String>)>> {
        (!self.cast.is_empty()).then(|| self.agents_of(group))
    }

    fn enter_agent(&mut self, agent: usize) {
        self.cast.entered.push(agent);
    }

    fn leave_agent(&mut self) {
        self.cast.entered.pop();
    }

    fn pace(&self) -> Pace {
        self.pace
    }

    fn stopwatch(&mut self, number: usize, reading: Reading) -> Typed {
        self.input(Input::Stopwatch(number, reading), &Domain::Boolean)
    }

    fn equality(&mut self, name: &str, other: Option<Word<'_>>) -> Option<Result<Typed, String>> {
        self.equality_in_scene(name, other)
    }

    fn compares_floats(&self) -> bool {
        true
    }

    fn is_fact(&self, input: u32) -> bool {
        let input = &self.inputs[input as usize];
        // A machine that runs trees is started by its first tick. Until then it is in states whose nodes have done nothing.
        let has_machine = !self.markers.is_empty() || self.cast.has_machine();
        let awaits_start = has_machine && matches!(input, Input::Node(..) | Input::Call(..));
        awaits_start || input.keys().iter().any(|key| self.facts.contains(key) || self.set_by_first_tick.contains(key))
    }

    fn candidates(&self) -> Vec<String> {
        let entries = self.entries.keys().chain(self.opaque_entries.keys());
        let names = entries.chain(self.constants.keys()).chain(self.definitions.keys()).cloned();
        let names = names.chain(self.derived.keys().cloned()).chain(self.local.names()).chain(self.cast.candidates());
        names.chain(EVENTS.map(|(name, _)| name.to_owned())).collect()
    }
}
