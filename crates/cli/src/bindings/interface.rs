//! The names that a game shares with a tree or a machine, and their types, apart from any language.

use std::collections::BTreeMap;

use foreknow_model::actions::ActionFile;
use foreknow_model::machine::MachineFile;
use foreknow_model::rules::Domain;
use foreknow_model::tree::syntax::Node;
use foreknow_model::tree::{Compiled, documents};
use foreknow_model::{Diagnostic, Error, Model};
use foreknow_runtime::ValueType;
use foreknow_runtime::tree::Value;
use foreknow_runtime::tree::inner::{self, EntryType, Expr, ExprId, Kind, Program};

use super::identifiers::{Case, Style};

#[derive(Default)]
pub(super) struct Interface {
    pub(super) is_machine: bool,
    pub(super) keys: Vec<Key>,
    /// The members of each key that is a list.
    pub(super) lists: Vec<List>,
    /// The name of the enum of each of those.
    pub(super) list_types: Vec<String>,
    pub(super) tables: Vec<Table>,
    /// Of each leaf's ID that has any.
    pub(super) ports: BTreeMap<String, BTreeMap<String, Type>>,
}

pub(super) struct Key {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) value_type: Type,
    /// A sentence, with none of the user's text.
    pub(super) description: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Any entry of a tree. The rest are a machine's.
    Entry,
    Fact,
    Variable,
    Event,
}

impl Role {
    /// The type of such a key, which is spelt alike in every language. `held` is the type of its values.
    pub(super) fn key_type(self, held: &str) -> String {
        match self {
            Self::Entry => format!("TypedKey<{held}>"),
            Self::Fact => format!("TypedFact<{held}>"),
            Self::Variable => format!("TypedVariable<{held}>"),
            Self::Event => "TypedEvent".into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Any,
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    /// A place in [`Interface::lists`].
    List(usize),
}

pub(super) struct List {
    /// The name of its key.
    owner: String,
    pub(super) members: Vec<String>,
}

/// Names that become an enum.
pub(super) struct Table {
    pub(super) kind: TableKind,
    pub(super) names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TableKind {
    Leaf,
    Command,
    State,
    Attribute,
    Relation,
}

impl TableKind {
    pub(super) fn singular(self) -> &'static str {
        // In C#, the plain words would be ambiguous with types of `Foreknow` and `System`.
        ["Leaf", "CommandId", "StateId", "AttributeId", "RelationId"][self as usize]
    }

    pub(super) fn plural(self) -> &'static str {
        ["Leaves", "Commands", "States", "Attributes", "Relations"][self as usize]
    }

    /// The list that holds these names in the C library.
    pub(super) fn native_list(self) -> &'static str {
        if matches!(self, Self::Leaf | Self::Command) { "Actions" } else { self.plural() }
    }
}

impl Interface {
    pub(super) fn of(model: &Model) -> Result<Self, Error> {
        let mut interface = if let Some(machine) = MachineFile::of(model).filter(|machine| machine.trees.is_none()) {
            Self::of_machine(machine)
        } else if model.behaviour().is_some() && ActionFile::of(model).is_none() {
            Self::of_tree(model, Compiled::of(model)?)
        } else {
            let error = Diagnostic::error("usage", "only a behaviour tree or a machine has bindings");
            return Err(error.at(model.place()).into());
        };
        let style = Style { case: Case::Pascal, reserved: "" };
        let stems = style.identifiers(interface.lists.iter().map(|list| &*list.owner));
        let stems = stems.map_err(|error| error.in_file(&model.place().source.name))?;
        // The ending keeps them apart from the types that every file has.
        interface.list_types = stems.into_iter().map(|stem| stem + "Value").collect();
        Ok(interface)
    }

    /// The name of each enum, and the names that it stands for.
    pub(super) fn enums(&self) -> impl Iterator<Item = (&str, &[String])> {
        let lists = self.list_types.iter().zip(&self.lists).map(|(name, list)| (name.as_str(), &list.members[..]));
        lists.chain(self.tables.iter().map(|table| (table.kind.singular(), &table.names[..])))
    }

    fn add_list(&mut self, owner: &str, members: Vec<String>) -> Type {
        self.lists.push(List { owner: owner.to_owned(), members });
        Type::List(self.lists.len() - 1)
    }

    fn add_table<'a>(&mut self, kind: TableKind, names: impl Iterator<Item = &'a str>) {
        let mut names = Vec::from_iter(names.map(str::to_owned));
        // Sorted, so that moving things about in the file does not change the game's code. But an NPC's attributes are
        // passed in the file's order.
        if kind != TableKind::Attribute {
            names.sort();
        }
        // With no leaves or commands there is still something to check: that the loaded file has none either.
        if !names.is_empty() || matches!(kind, TableKind::Leaf | TableKind::Command) {
            self.tables.push(Table { kind, names });
        }
    }

    fn of_machine(machine: &MachineFile) -> Self {
        let mut interface = Self { is_machine: true, ..Self::default() };
        let chart = machine.chart();
        let sections = [
            (Role::Fact, chart.layout.facts(), "A fact"),
            (Role::Variable, chart.layout.variables(), "A variable"),
            (Role::Event, chart.layout.events(), "An event"),
        ];
        for (role, slots, noun) in sections {
            for slot in slots {
                let name = chart.slots[slot].name.clone();
                let domain = machine.domain(slot as u32);
                let value_type = match &domain {
                    Domain::Boolean => Type::Bool,
                    Domain::Integer { .. } => Type::Int,
                    Domain::Float { .. } => Type::Float,
                    Domain::List(_) => interface.add_list(&name, chart.slots[slot].members.clone()),
                };
                interface.keys.push(Key { name, role, value_type, description: description(noun, Some(domain)) });
            }
        }
        let attributes = chart.slots[chart.layout.own()].iter().map(|slot| &*slot.name);
        interface.add_table(TableKind::Command, chart.commands.iter().map(String::as_str));
        interface.add_table(TableKind::State, chart.states[1..].iter().map(|state| &*state.name));
        interface.add_table(TableKind::Attribute, attributes);
        interface.add_table(TableKind::Relation, chart.relations.iter().map(|(name, _)| &**name));
        interface
    }

    fn of_tree(model: &Model, compiled: &Compiled) -> Self {
        let mut interface = Self::default();
        let program = compiled.tree.program();
        let mut entry_types = Vec::new();
        // The entries that a subtree or a loop keeps for itself have its name before their own.
        let subtrees =
            Vec::from_iter(program.plan.nodes.iter().filter(|node| node.kind != Kind::Leaf).map(|node| &node.name));
        let is_in_subtree = |entry_name: &str| {
            let mut rests = subtrees.iter().filter_map(|subtree| entry_name.strip_prefix(*subtree));
            rests.any(|rest| rest.starts_with(['/', '#']))
        };
        for entry in &program.plan.entries {
            if Compiled::is_hidden(&entry.name) {
                entry_types.push(Type::Any);
                continue;
            }
            let mut range = None;
            let value_type = match entry.domain {
                inner::Domain::Any => Type::Any,
                // A subtree's literal.
                inner::Domain::Symbols(_) if is_in_subtree(&entry.name) => Type::Any,
                inner::Domain::Bool => Type::Bool,
                inner::Domain::Int(min, max) => {
                    range = Some(Domain::Integer { min: min as i32, max: max as i32 });
                    Type::Int
                }
                inner::Domain::Real(min, max) => {
                    range = Some(Domain::Float { min, max });
                    Type::Float
                }
                inner::Domain::Symbols(ref symbols) => {
                    let members = symbols.iter().map(|&symbol| program.plan.texts[symbol as usize].clone());
                    interface.add_list(&entry.name, members.collect())
                }
                inner::Domain::Text(_) => Type::Text,
                inner::Domain::Vec3 => Type::Vec3,
                inner::Domain::Entity => Type::Entity,
            };
            entry_types.push(value_type);
            // Those are reached through ports.
            if !is_in_subtree(&entry.name) {
                let noun = match value_type {
                    Type::Any => "An undeclared entry",
                    _ if entry.fact => "A fact",
                    _ => "A variable",
                };
                let description = description(noun, range);
                interface.keys.push(Key { name: entry.name.clone(), role: Role::Entry, value_type, description });
            }
        }
        interface.add_table(TableKind::Leaf, compiled.tree.actions());
        interface.add_ports(model, program, &entry_types);
        interface
    }

    fn add_ports(&mut self, model: &Model, program: &Program, entry_types: &[Type]) {
        let mut uses: BTreeMap<(&str, &str), Vec<ExprId>> = BTreeMap::new();
        for node in program.plan.nodes.iter().filter(|node| node.kind == Kind::Leaf) {
            for (port, value) in &node.ports {
                uses.entry((&node.id, port)).or_default().push(*value);
            }
        }
        let modelled = modelled_port_types(model);
        for ((leaf, port), values) in uses {
            let of_entry = |&value: &ExprId| match program.plan.exprs[value as usize] {
                Expr::Entry(key) => Some(entry_types[key.index()]),
                _ => None,
            };
            let of_entries = Vec::from_iter(values.iter().filter_map(of_entry));
            let literals = Vec::from_iter(values.iter().filter_map(|&value| program.literal(value)));
            let modelled = modelled.get(&(leaf, port)).copied();
            let entry_fits = |held: Type, wanted: Type| match (held, wanted) {
                // An undeclared entry holds what the node's model says, if that says anything.
                (Type::Any, _) | (Type::Int, Type::Float) => modelled == Some(wanted),
                _ => held == wanted,
            };
            // The first type that every use fits is taken. A model's float comes first, as a designer may give it a
            // fraction at any time. Otherwise an entry's type says more than the model's.
            let modelled_float = modelled.filter(|&known| known == Type::Float);
            let declared = of_entries.iter().copied().filter(|&held| held != Type::Any);
            let mut candidates = modelled_float.into_iter().chain(declared).chain(modelled);
            let port_type = candidates.find(|&candidate| {
                of_entries.iter().all(|&held| entry_fits(held, candidate))
                    && literals.iter().all(|literal| self.takes(candidate, literal))
            });
            self.ports.entry(leaf.to_owned()).or_default().insert(port.to_owned(), port_type.unwrap_or(Type::Any));
        }
    }

    fn takes(&self, port_type: Type, literal: &Value<'_>) -> bool {
        let members: Vec<&str>;
        let wanted = match port_type {
            Type::Any => ValueType::Any,
            Type::Bool => ValueType::Bool,
            Type::Int => ValueType::Int,
            Type::Float => ValueType::Float,
            Type::Vec3 => ValueType::Vec3,
            Type::Entity => ValueType::Entity,
            Type::Text => ValueType::Text,
            Type::List(list) => {
                members = self.lists[list].members.iter().map(String::as_str).collect();
                ValueType::List(&members)
            }
        };
        wanted.takes(literal)
    }
}

/// The types that the nodes' models give, by the node's ID and the port's name.
fn modelled_port_types(model: &Model) -> BTreeMap<(&str, &str), Type> {
    let mut types = BTreeMap::new();
    let mut pending: Vec<&Node> =
        documents(model).flat_map(|document| &document.trees).flat_map(|tree| &tree.roots).collect();
    while let Some(node) = pending.pop() {
        pending.extend(&node.children);
        for port in &node.ports {
            let port_type = match port.declared_type.entry_type {
                EntryType::Bool => Type::Bool,
                // A wider whole number would not fit the game's 32 bits.
                EntryType::Int if port.declared_type.name == "int" => Type::Int,
                EntryType::Double | EntryType::Float => Type::Float,
                EntryType::Text => Type::Text,
                _ => continue,
            };
            types.insert((&*node.id, &*port.name), port_type);
        }
    }
    types
}

/// What a key is, with its range if it holds numbers.
fn description(noun: &str, domain: Option<Domain>) -> String {
    match domain {
        Some(numbers @ (Domain::Integer { .. } | Domain::Float { .. })) => format!("{noun}: {}.", numbers.describe()),
        _ => format!("{noun}."),
    }
}
