//! What a rules file says of the game: its facts, variables and constants, its leaves' contracts, and its own nodes.

use foreknow_runtime::tree::inner::{self, Expr};
use foreknow_source::{Place, did_you_mean};

use super::board::{Board, ROOT};
use super::catalogue::{self, BUILTINS, Builtin};
use super::contract::{self, Leaf, Written};
use super::names::Names;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::rules::{Content, Domain, Errors, Item, Table, declarations};

const KEYS: [&str; 10] =
    ["format", "tree", "ticks_per_second", "tick_mode", "facts", "variables", "constants", "leaves", "nodes", "rule"];

#[derive(Default)]
pub(super) struct Terms {
    pub(super) main: Option<(String, Place)>,
    pub(super) rate: Option<f64>,
    pub(super) tick_once: bool,
    pub(super) leaves: Vec<Written>,
    /// The game's own nodes with children: each ID, what it behaves like, and that node's ports.
    nodes: Vec<(String, &'static Builtin, Vec<Attribute>)>,
}

impl Terms {
    pub(super) fn read(file: &Table, board: &mut Board, names: &mut Names, errors: &mut Errors) -> Self {
        file.allow(&KEYS, "a rules file", errors);
        declare(file, board, names, errors);
        let rate = |item: &Item| Domain::Float { min: 0.001, max: 1e6 }.read(item, errors);
        Self {
            rate: file.get("ticks_per_second").and_then(rate),
            tick_once: file.get("tick_mode").and_then(|item| is_tick_once(item, errors)).unwrap_or(false),
            main: file.get("tree").and_then(|item| Some((item.text(errors)?.to_owned(), item.place.clone()))),
            nodes: file.section("nodes", errors).iter().filter_map(|item| stand_in(item, errors)).collect(),
            leaves: contract::read_all(file, board, names, errors),
        }
    }

    /// The contract of a leaf, from the tables under its ID and its name.
    pub(super) fn of_leaf(&self, element: &Element) -> Option<Leaf> {
        contract::of_leaf(&self.leaves, element.id(), element.label())
    }

    /// The built-in node that the game's node with this ID is said to behave like.
    pub(super) fn like(&self, id: &str) -> Option<&'static str> {
        self.nodes.iter().find(|node| node.0 == id).map(|node| node.1.id)
    }

    /// The built-in node that one of the game's behaves like, and an element with the ports for it.
    pub(super) fn stand_in(&self, element: &Element) -> Option<(&'static Builtin, Element)> {
        let (id, builtin, ports) = self.nodes.iter().find(|node| node.0 == element.id())?;
        let is_kept = |port: &&Attribute| builtin.ports.contains(&&*port.name);
        let attributes = ports.iter().chain(element.attributes.iter().filter(is_kept)).cloned().collect();
        Some((builtin, Element { attributes, ..Element::new(id, &element.place) }))
    }
}

fn is_tick_once(item: &Item, errors: &mut Errors) -> Option<bool> {
    match item.text(errors)? {
        "tickOnce" => Some(true),
        "tickExactlyOnce" => Some(false),
        _ => item.refuse("\"tickExactlyOnce\" or \"tickOnce\"", errors),
    }
}

fn declare(file: &Table, board: &mut Board, names: &mut Names, errors: &mut Errors) {
    let twice = |name: &str, at: &Place| {
        Diagnostic::error("duplicate-name", format!("`{name}` is declared twice")).at(at.clone())
    };
    for (section, extra) in [("facts", &[][..]), ("variables", &["initial"])] {
        for declared in declarations(file, section, extra, errors) {
            if names.entry(&declared.name).is_some() {
                errors.push(twice(&declared.name, &declared.place));
            }
            let initial =
                declared.details.as_ref().and_then(|details| declared.domain.read(details.get("initial")?, errors));
            let initial = initial.map(|value| match &declared.domain {
                Domain::List(members) => board.text(&members[value as usize]),
                _ => board.add(Expr::Real(value)),
            });
            let domain = match declared.domain {
                Domain::Boolean => inner::Domain::Bool,
                Domain::Integer { min, max } => inner::Domain::Int(min.into(), max.into()),
                Domain::Float { min, max } => inner::Domain::Real(min, max),
                Domain::List(ref members) => {
                    inner::Domain::Symbols(members.iter().map(|name| board.spell(name)).collect())
                }
            };
            let key = board.create(ROOT, &declared.name, initial, &declared.place);
            let entry = &mut board.plan.entries[key.index()];
            (entry.domain, entry.fact) = (domain, section == "facts");
            names.facts.extend((section == "facts").then_some(key));
            names.declare(&declared.name, key, declared.domain);
        }
    }
    for item in file.section("constants", errors) {
        let value = match &item.content {
            Content::Boolean(truth) => Some(Expr::Bool(*truth)),
            Content::Integer(number) => Some(Expr::Int(*number)),
            Content::Float(number) => Some(Expr::Real(*number)),
            Content::Text(text) => Some(Expr::Text(board.spell(text))),
            _ => item.refuse("a number, a text, true or false", errors),
        };
        errors.extend(names.entry(&item.key).map(|_| twice(&item.key, &item.key_place)));
        if let Some(value) = value {
            board.define(&item.key, value);
            names.define(&item.key, value);
        }
    }
}

fn stand_in(item: &Item, errors: &mut Errors) -> Option<(String, &'static Builtin, Vec<Attribute>)> {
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
    let port = |port: &Item| {
        let place = port.formula(errors)?;
        Some(Attribute { name: port.key.clone(), value: place.text().to_owned(), place })
    };
    Some((item.key.clone(), builtin, table.items.iter().filter(|port| port.key != "like").filter_map(port).collect()))
}
