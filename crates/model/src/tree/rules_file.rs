//! What a rules file says of the game: its facts, variables and constants, its leaves' contracts, and its own nodes.

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{self, Expr};
use foreknow_source::{Place, did_you_mean};

use super::builder::{Builder, ROOT};
use super::catalogue::{self, BUILTINS, Builtin};
use super::contract::{self, ContractTable, LeafContract};
use super::names::{Definition, Names};
use super::opaque;
use super::syntax::{Dialect, Node, NodeType, Port};
use crate::Diagnostic;
use crate::rules::{Content, Declaration, Domain, Errors, Item, Scope, Table, check_name, declaration};

const KEYS: [&str; 11] = [
    "format",
    "tree",
    "ticks_per_second",
    "tick_mode",
    "facts",
    "variables",
    "constants",
    "definitions",
    "leaves",
    "nodes",
    "rule",
];

#[derive(Default)]
pub(super) struct RulesFile {
    pub(super) main: Option<(String, Place)>,
    pub(super) rate: Option<f64>,
    pub(super) tick_once: bool,
    pub(super) leaves: Vec<ContractTable>,
    stand_ins: Vec<StandIn>,
}

/// One of the game's own nodes, and the built-in node that it behaves like.
struct StandIn {
    id: String,
    builtin: &'static Builtin,
    /// The name of each of that node's ports that is given, and where its value is written.
    ports: Vec<(String, Place)>,
}

impl RulesFile {
    pub(super) fn read(file: &Table, builder: &mut Builder, names: &mut Names, errors: &mut Errors) -> Self {
        file.allow(&KEYS, "a rules file", errors);
        declare(file, builder, names, errors);
        let rate = |item: &Item| Domain::Float { min: 0.001, max: 1e6 }.read(item, errors);
        Self {
            rate: file.get("ticks_per_second").and_then(rate),
            tick_once: file.get("tick_mode").and_then(|item| is_tick_once(item, errors)).unwrap_or(false),
            main: file.get("tree").and_then(|item| Some((item.text(errors)?.to_owned(), item.place.clone()))),
            stand_ins: file.section("nodes", errors).iter().filter_map(|item| stand_in(item, errors)).collect(),
            leaves: contract::read_all(file, builder, names, errors),
        }
    }

    /// The contract of a leaf, from the tables under its ID and its name.
    pub(super) fn contract_of(&self, leaf: &Node) -> Option<LeafContract> {
        contract::of_leaf(&self.leaves, &leaf.id, leaf.label())
    }

    /// The built-in node that the game's node with this ID is said to behave like.
    pub(super) fn like(&self, id: &str) -> Option<&'static str> {
        self.stand_ins.iter().find(|stand_in| stand_in.id == id).map(|stand_in| stand_in.builtin.id)
    }

    /// The built-in node that one of the game's behaves like, and a node with the ports for it.
    pub(super) fn stand_in(&self, node: &Node, dialect: Dialect) -> Option<(&'static Builtin, Node)> {
        let StandIn { id, builtin, ports } = self.stand_ins.iter().find(|stand_in| stand_in.id == node.id)?;
        let mut like = Node::new(id, NodeType::Builtin(builtin), node.place.clone());
        // The rules file's ports come first, and so win over the node's own.
        like.ports.extend(ports.iter().map(|(name, value)| Port::parse(name, value.text(), value.clone(), dialect)));
        let is_kept = |port: &&Port| !port.is_default && builtin.ports.contains(&&*port.name);
        like.ports.extend(node.ports.iter().filter(is_kept).cloned());
        Some((builtin, like))
    }
}

fn is_tick_once(item: &Item, errors: &mut Errors) -> Option<bool> {
    match item.text(errors)? {
        "tickOnce" => Some(true),
        "tickExactlyOnce" => Some(false),
        _ => item.refuse("\"tickExactlyOnce\" or \"tickOnce\"", errors),
    }
}

fn declare(file: &Table, builder: &mut Builder, names: &mut Names, errors: &mut Errors) {
    let twice = |name: &str, at: &Place| {
        Diagnostic::error("duplicate-name", format!("`{name}` is declared twice")).at(at.clone())
    };
    for (section, extra) in [("facts", &[][..]), ("variables", &["initial"])] {
        for item in file.section(section, errors) {
            if names.entry(&item.key).is_some() {
                errors.push(twice(&item.key, &item.key_place));
            }
            let key = match opaque::type_name(item) {
                Some(type_name) => opaque::declare(item, type_name, extra, builder, names, errors),
                None => declaration(item, extra, errors).map(|plain| declare_plain(plain, builder, names, errors)),
            };
            if let Some(key) = key.filter(|_| section == "facts") {
                builder.plan.entries[key.index()].fact = true;
                names.facts.push(key);
            }
        }
    }
    for item in file.section("constants", errors) {
        let value = match &item.content {
            Content::Boolean(truth) => Some(Expr::Bool(*truth)),
            Content::Integer(number) => Some(Expr::Int(*number)),
            Content::Float(number) => Some(Expr::Real(*number)),
            Content::Text(text) => Some(Expr::Text(builder.intern(text))),
            _ => item.refuse("a number, a text, true or false", errors),
        };
        if names.entry(&item.key).is_some() {
            errors.push(twice(&item.key, &item.key_place));
        }
        if let Some(value) = value {
            builder.define(&item.key, value);
            names.define(&item.key, value);
        }
    }
    for item in file.section("definitions", errors) {
        if names.declares(&item.key) {
            errors.push(twice(&item.key, &item.key_place));
        }
        if let Some(text) = item.formula(errors).filter(|_| check_name(&item.key, &item.key_place, errors)) {
            names.definitions.insert(item.key.clone(), Definition { text, is_being_read: false });
        }
    }
}

/// Makes the entry of a bool, a number or a list.
fn declare_plain(declared: Declaration, builder: &mut Builder, names: &mut Names, errors: &mut Errors) -> Key {
    let initial = declared.details.as_ref().and_then(|details| declared.domain.read(details.get("initial")?, errors));
    let initial = initial.map(|value| match &declared.domain {
        Domain::List(members) => builder.text(&members[value as usize]),
        _ => builder.add(Expr::Real(value)),
    });
    let domain = match declared.domain {
        Domain::Boolean => inner::Domain::Bool,
        Domain::Integer { min, max } => inner::Domain::Int(min.into(), max.into()),
        Domain::Float { min, max } => inner::Domain::Real(min, max),
        Domain::List(ref members) => inner::Domain::Symbols(members.iter().map(|name| builder.intern(name)).collect()),
    };
    let key = builder.create(ROOT, &declared.name, initial, &declared.place);
    builder.plan.entries[key.index()].domain = domain;
    names.declare(&declared.name, key, declared.domain);
    key
}

fn stand_in(item: &Item, errors: &mut Errors) -> Option<StandIn> {
    let table = item.table(errors)?;
    let like =
        table.require("like", "a node", errors).or_else(|| table.allow(&["like"], "a node", errors).then_some(item))?;
    let id = like.text(errors)?;
    let Some(builtin) = catalogue::by_id(id) else {
        let error = Diagnostic::error("unknown-node", format!("`{id}` is not a built-in node")).at(like.place.clone());
        errors.push(error.with_hint(did_you_mean(id, BUILTINS.iter().map(|builtin| builtin.id))));
        return None;
    };
    table.allow(&[&["like"], builtin.ports].concat(), &format!("a node like `{id}`"), errors);
    let ports = table.items.iter().filter(|port| port.key != "like");
    let ports = ports.filter_map(|port| Some((port.key.clone(), port.formula(errors)?))).collect();
    Some(StandIn { id: item.key.clone(), builtin, ports })
}
