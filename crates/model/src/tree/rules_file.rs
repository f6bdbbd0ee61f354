//! What a rules file says of the game: its facts, variables and constants, its leaves' contracts, and its own nodes.

use foreknow_runtime::time::DT_FACT;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{self, Expr};
use foreknow_source::{Place, did_you_mean};

use super::builder::{Builder, ROOT};
use super::catalogue::{self, BUILTINS, Builtin};
use super::contract::{self, ContractTable, LeafContract};
use super::framework::Renames;
use super::names::{Definition, Names};
use super::pursuit::{ACTION_FILE, LinkedActions};
use super::syntax::{Dialect, Node, NodeType, Port};
use super::timer::LENGTHS;
use super::{custom, opaque};
use crate::Diagnostic;
use crate::rules::{Content, Declaration, Domain, Errors, Item, Pace, Scope, Table, check_name, declaration};

pub(super) const KEYS: [&str; 15] = [
    "format",
    "tree",
    ACTION_FILE,
    "ticks_per_second",
    "dt",
    "tick_mode",
    "facts",
    "variables",
    "constants",
    "definitions",
    "leaves",
    "nodes",
    "names",
    "rule",
    "warning",
];

#[derive(Default)]
pub(super) struct RulesFile {
    pub(super) renames: Renames,
    pub(super) actions: Option<LinkedActions>,
    pub(super) pace: Pace,
    pub(super) tick_once: bool,
    pub(super) leaves: Vec<ContractTable>,
    stand_ins: Vec<StandIn>,
    definitions: Vec<custom::Definition>,
}

/// One of the game's own nodes, and the built-in node that it behaves like.
struct StandIn {
    id: String,
    builtin: &'static Builtin,
    /// The name of each of that node's ports that is given, and where its value is written.
    ports: Vec<(String, Place)>,
}

impl RulesFile {
    /// Declares what a rules file declares.
    pub(super) fn declare(file: &Table, builder: &mut Builder, names: &mut Names, errors: &mut Errors) {
        file.allow(&KEYS, "a rules file", errors);
        Self::declare_names(file, builder, names, errors);
    }

    /// The same for a file that may have other keys.
    pub(super) fn declare_names(file: &Table, builder: &mut Builder, names: &mut Names, errors: &mut Errors) {
        names.pace = Pace::read(file, errors);
        declare(file, builder, names, errors);
        if let (Pace::Measured { least, most }, Some(dt)) = (names.pace, file.get("dt")) {
            declare_dt(least, most, dt, builder, names, errors);
        }
    }

    /// Reads the rest of it.
    pub(super) fn read(file: &Table, builder: &mut Builder, names: &mut Names, errors: &mut Errors) -> Self {
        let mut rules = Self {
            pace: names.pace,
            tick_once: file.get("tick_mode").and_then(|item| is_tick_once(item, errors)).unwrap_or(false),
            ..Self::default()
        };
        for item in file.section("nodes", errors) {
            match item.table(errors) {
                Some(table) if custom::Definition::is_meant(table) => {
                    rules.definitions.extend(custom::Definition::read(item, table, errors));
                }
                Some(table) => rules.stand_ins.extend(stand_in(item, table, errors)),
                None => {}
            }
        }
        rules.leaves = contract::read_all(file, builder, names, errors);
        rules
    }

    /// The table of the game's node with this ID.
    pub(super) fn definition(&self, id: &str) -> Option<&custom::Definition> {
        self.definitions.iter().find(|definition| definition.id == id)
    }

    /// The contract of a leaf, from the tables under its ID and its name.
    pub(super) fn contract_of(&self, leaf: &Node) -> Option<LeafContract> {
        contract::of_leaf(&self.leaves, &leaf.id, leaf.label())
    }

    /// The built-in node that one of the game's behaves like, and a node with the ports for it.
    pub(super) fn stand_in(&self, node: &Node, dialect: Dialect) -> Option<(&'static Builtin, Node)> {
        let StandIn { id, builtin, ports } = self.stand_ins.iter().find(|stand_in| stand_in.id == node.id)?;
        let mut like = Node::new(id, NodeType::Builtin(builtin), node.place.clone());
        // The rules file's ports come first, and so win over the node's own.
        like.ports.extend(ports.iter().map(|(name, value)| Port::parse(name, value.text(), value.clone(), dialect)));
        let first = builtin.ports.first().copied().unwrap_or_default();
        let has_length = like.ports.iter().chain(&node.ports).any(|port| ["ticks", first].contains(&&*port.name));
        // The game's node may have ports of these names for ends of its own.
        let is_foreign = |name: &str| match name {
            "deviation" | "reset_on_leave" => true,
            _ => has_length && LENGTHS[1..].contains(&name) && name != first,
        };
        let is_kept =
            |port: &&Port| !port.is_default && builtin.ports.contains(&&*port.name) && !is_foreign(&port.name);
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
pub(super) fn declare_plain(
    declared: Declaration,
    builder: &mut Builder,
    names: &mut Names,
    errors: &mut Errors,
) -> Key {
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

fn declare_dt(least: u32, most: u32, dt: &Item, builder: &mut Builder, names: &mut Names, errors: &mut Errors) {
    if let Some(name) = ["dt", DT_FACT].into_iter().find(|name| names.declares(name)) {
        let error = Diagnostic::error("duplicate-name", format!("`{name}` is declared twice")).at(dt.key_place.clone());
        errors.push(error.with_hint("this key declares it, so take it out of the table below".to_owned()));
    }
    let domain = Domain::Integer { min: least as i32, max: most as i32 };
    let declared = Declaration { name: DT_FACT.into(), domain, place: dt.key_place.clone(), details: None };
    let key = declare_plain(declared, builder, names, errors);
    builder.plan.entries[key.index()].fact = true;
    builder.plan.dt = Some(key);
    names.facts.push(key);
}

fn stand_in(item: &Item, table: &Table, errors: &mut Errors) -> Option<StandIn> {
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
