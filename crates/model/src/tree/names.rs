//! What the names in a tree's rules mean: entries, and what happened to nodes in the last tick.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{self, Binary, Blueprint, EntryType, Expr, ExprId, Unary};
use foreknow_source::did_you_mean;

use crate::rules::{Domain, Kind, Scope, Typed};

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
}

#[derive(Debug, Default)]
pub(super) struct Names {
    pub(super) inputs: Vec<Input>,
    pub(super) facts: Vec<Key>,
    entries: BTreeMap<String, (Key, Domain)>,
    /// The entries whose type is not known.
    untyped: BTreeSet<String>,
    constants: BTreeMap<String, Typed>,
    /// Empty while contracts are read, which cannot speak of nodes.
    nodes: BTreeMap<String, Vec<usize>>,
    /// The IDs of the built-in and declared nodes, which a rule may name whether or not the tree has one.
    known_ids: BTreeSet<String>,
}

impl NodeEvent {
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
        self.entries.get(name).map(|&(key, _)| key)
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

    fn input(&mut self, input: Input, domain: &Domain) -> Typed {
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
            Expr::Chain(..) => truths = true,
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
        self.entries.contains_key(word) || self.constants.contains_key(word)
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        if let Some((key, domain)) = self.entries.get(name).cloned() {
            return Some(Ok(self.input(Input::Entry(key, domain.clone()), &domain)));
        }
        Some(match self.constants.get(name) {
            Some(constant) => Ok(constant.clone()),
            None if self.untyped.contains(name) => {
                Err(format!("the type of `{name}` is not known; declare it under `[facts]` or `[variables]`"))
            }
            None if self.nodes.contains_key(name) => {
                Err(format!("`{name}` is a node; write `running({name})`, `ticked({name})` or the like"))
            }
            None => return None,
        })
    }

    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        let (_, event) = EVENTS.into_iter().find(|&(name, _)| name == function)?;
        Some(match self.nodes.get(argument) {
            Some(nodes) => Ok(self.input(Input::Node(event, nodes.clone()), &Domain::Boolean)),
            None if self.nodes.is_empty() => {
                Err(("a contract speaks of facts and variables, not of nodes".into(), None))
            }
            None if self.known_ids.contains(argument) => {
                Ok(self.input(Input::Absent(argument.to_owned()), &Domain::Boolean))
            }
            None => {
                let hint = did_you_mean(argument, self.nodes.keys().map(String::as_str));
                Err((format!("the tree has no node `{argument}`"), hint))
            }
        })
    }

    fn is_fact(&self, input: u32) -> bool {
        matches!(&self.inputs[input as usize], Input::Entry(key, _) if self.facts.contains(key))
    }

    fn candidates(&self) -> Vec<String> {
        let names = self.entries.keys().chain(self.constants.keys()).cloned();
        names.chain(EVENTS.map(|(name, _)| name.to_owned())).collect()
    }
}
