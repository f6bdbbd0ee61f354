//! Reads a scene file: its shared names, its agents, what ties those together, and its rules.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foreknow_runtime::tree::inner::{Expr, ExprId, Kind, LARGEST, NodePlan};
use foreknow_runtime::tree::{Key, Tree};
use foreknow_source::{Place, did_you_mean};

use super::linker::Linker;
use super::overlay::{Overlay, SECTIONS};
use super::root::{self, Event, Turn};
use super::{NOUN, SceneFile};
use crate::machine::MachineFile;
use crate::options::Setting;
use crate::rules::assigned_value;
use crate::rules::{Content, Declaration, Domain, Errors, Expression, Item, Rulebook, Scope, Table, check_name};
use crate::tree::builder::Builder;
use crate::tree::cast::{Agent, Group};
use crate::tree::compilation::{conclude_with, has_errors};
use crate::tree::condition::assignment;
use crate::tree::names::{Input, Names};
use crate::tree::rules_file::{RulesFile, declare_plain};
use crate::tree::statechart::{HIDDEN, Part, file_and_tree};
use crate::tree::syntax::Document;
use crate::tree::{Compiled, TreeFile};
use crate::{Diagnostic, Error, LoadOptions, Model, Severity, Spec};

const KEYS: [&str; 11] = [
    "format",
    "ticks_per_second",
    "dt",
    "events",
    "facts",
    "variables",
    "constants",
    "definitions",
    "agents",
    "rule",
    "warning",
];
const AGENT_KEYS: [&str; 5] = ["file", "rules", "count", "bind", "sends"];
const MOST_COPIES: usize = 1000;
const ROOT_NAME: &str = "scene";

/// An agent's fact, its type, and the expression that the scene binds to it.
type Bound<'a> = (Key, Domain, &'a Item);
/// By an agent's entry, the scene's that it is. And its bound facts.
type Bindings<'a> = (BTreeMap<Key, Key>, Vec<Bound<'a>>);

struct SceneReader<'a> {
    file: &'a Table,
    options: &'a LoadOptions,
    errors: &'a mut Errors,
    linker: Linker,
    /// The entries that the scene declares.
    shared: BTreeMap<String, Key>,
    events: BTreeMap<String, Event>,
    rulebook: Rulebook,
    documents: Vec<Document>,
    /// For each agent, the node that holds it and the facts that an expression is bound to.
    holders: Vec<(usize, Vec<Bound<'a>>)>,
}

pub(crate) fn is_scene(file: &Table) -> bool {
    file.get("agents").is_some() && file.get("states").is_none()
}

/// The scene, its rules, and any warnings.
pub(crate) fn read(file: &Table, options: &LoadOptions) -> Result<(SceneFile, Vec<Spec>, Vec<Diagnostic>), Error> {
    if let Some(overlay) = &options.overlay {
        let error = Diagnostic::error("unsupported", "a scene cannot be an agent of a scene");
        return Err(error.at(overlay.agent.place.clone()).into());
    }
    let unused = [Setting::Rules, Setting::Roster, Setting::Attributes, Setting::MainTree, Setting::TickMode];
    options.refuse(file.place.file(), NOUN, &unused)?;
    let mut documents = Vec::new();
    let compilation = conclude_with(&file.place, Vec::new(), |errors| {
        let mut reader = SceneReader::new(file, options, errors);
        reader.read_agents();
        documents = std::mem::take(&mut reader.documents);
        Ok(reader.finish())
    })?;
    let scene = SceneFile { compiled: compilation.compiled, documents, place: file.place.clone() };
    Ok((scene, compilation.specs, compilation.warnings))
}

impl<'a> SceneReader<'a> {
    fn new(file: &'a Table, options: &'a LoadOptions, errors: &'a mut Errors) -> Self {
        file.allow(&KEYS, NOUN, errors);
        let mut builder = Builder::new();
        let mut names = Names::default();
        builder.plan.is_machine = true;
        RulesFile::declare_names(file, &mut builder, &mut names, errors);
        let mut events = BTreeMap::new();
        for item in file.each("events") {
            let Some(name) = item.text(errors).filter(|name| check_name(name, &item.place, errors)) else { continue };
            if names.declares(name) {
                errors.push(
                    Diagnostic::error("duplicate-name", format!("`{name}` is declared twice")).at(item.place.clone()),
                );
                continue;
            }
            let [received, sent] = [name.to_owned(), format!("{HIDDEN}sent {name}")].map(|name| {
                let flag = Declaration {
                    name: name.into(),
                    domain: Domain::Boolean,
                    place: item.place.clone(),
                    details: None,
                };
                let key = declare_plain(flag, &mut builder, &mut names, errors);
                builder.plan.entries[key.index()].initial = Some(builder.add(Expr::Bool(false)));
                key
            });
            events.insert(name.to_owned(), Event { received, sent });
        }
        let entries = builder.plan.entries.iter().enumerate();
        let shared = entries.map(|(index, entry)| (entry.name.clone(), Key::new(index))).collect();
        let mut linker = Linker::new(builder, names);
        linker.add_node(NodePlan::new(Kind::Table, ROOT_NAME, ROOT_NAME), &file.place);
        let rulebook = Rulebook::default();
        Self { file, options, errors, linker, shared, events, rulebook, documents: Vec::new(), holders: Vec::new() }
    }

    fn refuse<T>(&mut self, code: &'static str, message: String, at: &Place, hint: Option<String>) -> Option<T> {
        self.errors.push(Diagnostic::error(code, message).at(at.clone()).with_hint(hint));
        None
    }

    fn read_agents(&mut self) {
        let groups = self.file.section("agents", self.errors);
        if groups.is_empty() {
            let hint = "add a table such as `[agents.guard]`, with a `file`".to_owned();
            self.refuse::<()>("missing-key", "the scene has no agents".into(), &self.file.place, Some(hint));
        }
        // Each agent gets the scene's declarations, and would report their errors again.
        if !has_errors(self.errors) {
            groups.iter().for_each(|group| _ = self.read_group(group));
        }
    }

    /// Compiles the tree or the machine that an agent's table names.
    fn load(&mut self, table: &Table) -> Option<Compiled> {
        let item = table.require("file", "an agent", self.errors)?;
        let (name, tree) = file_and_tree(item.text(self.errors)?);
        let path = Path::new(item.place.file()).parent().unwrap_or("".as_ref()).join(name);
        let options = LoadOptions {
            rules: table.get("rules").and_then(|rules| rules.path(self.errors)),
            tree: tree.map(str::to_owned),
            overlay: Some(Arc::new(Overlay { scene: self.file.clone(), agent: table.clone() })),
            ..self.options.clone()
        };
        let loaded = Model::read_with(&path, &options).and_then(|model| {
            self.errors.extend(model.warnings().iter().map(|warning| warning.clone().with_severity(Severity::Warning)));
            let not_an_agent = || Diagnostic::error("wrong-value", "an agent is a behaviour tree or a machine");
            let (compiled, documents) = match model.into_behaviour().ok_or_else(not_an_agent)?.downcast::<TreeFile>() {
                Ok(tree) => (tree.compiled?, vec![tree.document]),
                Err(other) => {
                    let trees = other.downcast::<MachineFile>().ok().and_then(|machine| machine.trees);
                    trees.map(|trees| (trees.compiled, trees.documents)).ok_or_else(not_an_agent)?
                }
            };
            self.documents.extend(documents);
            Ok(compiled)
        });
        let in_scene = |error: &Diagnostic| {
            let mut error =
                if error.position().is_some() { error.clone() } else { error.clone().at(item.place.clone()) };
            if matches!(error.code(), "repeated-name" | "duplicate-name") {
                error.add_note("each agent gets the facts, variables, constants and events of its scene".to_owned());
            }
            error
        };
        loaded.map_err(|error| self.errors.extend(error.diagnostics().iter().map(in_scene))).ok()
    }

    fn read_group(&mut self, item: &'a Item) -> Option<()> {
        let table = item.table(self.errors)?;
        table.allow(&[&AGENT_KEYS[..], &SECTIONS].concat(), "an agent", self.errors).then_some(())?;
        check_name(&item.key, &item.key_place, self.errors).then_some(())?;
        let count = match table.get("count") {
            Some(count) => Some(count.count(1, MOST_COPIES, self.errors)?),
            None => None,
        };
        let compiled = self.load(table)?;
        if self.linker.places.len() + count.unwrap_or(1) * (compiled.tree.node_count() + 1) > LARGEST {
            return self.refuse("too-large", format!("the scene has over {LARGEST} nodes"), &item.key_place, None);
        }
        let (shared, bound) = self.read_bindings(table, &compiled)?;
        let senders = self.read_senders(table, &compiled);
        let names = match count {
            Some(count) => Vec::from_iter((1..=count).map(|number| format!("{}{number}", item.key))),
            None => vec![item.key.clone()],
        };
        let cast = &self.linker.names.cast;
        let is_taken = |name: &&String| cast.declares(name) || self.shared.contains_key(*name);
        if let Some(name) = names.iter().chain([&item.key]).find(is_taken) {
            return self.refuse("duplicate-name", format!("`{name}` is declared twice"), &item.key_place, None);
        }
        let mut agents = Vec::new();
        for name in names {
            let holder = NodePlan::new(Kind::SubTree, &item.key, &Part::Tree.name(&name));
            let holder = self.linker.add_node(NodePlan { children: 1, ..holder }, &item.key_place);
            let errors = &mut Vec::new();
            let placement = self.linker.add_agent(&name, &compiled, &shared, errors);
            // Each copy has the same errors.
            if agents.is_empty() {
                self.errors.append(errors);
            }
            for &(node, sent) in &senders {
                self.linker.set_on_success(placement.first_node + node, sent);
            }
            let bound =
                bound.iter().map(|&(key, ref domain, item)| (placement.keys[key.index()], domain.clone(), item));
            self.holders.push((holder, bound.collect()));
            agents.push(Agent { name, placement });
        }
        self.rulebook.warnings.inherit(&compiled.rulebook.warnings);
        self.linker.names.add_group(Group { name: item.key.clone(), names: compiled.names }, agents);
        Some(())
    }

    /// The scene's entry for each of an agent's that has one, and the agent's facts that an expression is bound to.
    fn read_bindings(&mut self, table: &'a Table, compiled: &Compiled) -> Option<Bindings<'a>> {
        let plan = &compiled.tree.program().plan;
        let namesakes = self.shared.iter().filter_map(|(name, &key)| Some((compiled.names.entry(name)?, key)));
        let mut shared = BTreeMap::from_iter(namesakes);
        let mut bound = Vec::new();
        for item in table.section("bind", self.errors) {
            let is_declared = |key: &Key| !compiled.control_entries.contains(key);
            let Some(own) = compiled.names.entry(&item.key).filter(is_declared) else {
                let hint = did_you_mean(&item.key, plan.entries.iter().map(|entry| &*entry.name));
                let message = format!("the agent has no fact or variable `{}`", item.key);
                return self.refuse("undeclared-name", message, &item.key_place, hint);
            };
            let named = if let Content::Text(text) = &item.content { self.shared.get(text.trim()) } else { None };
            match (named, compiled.names.entries.get(&item.key)) {
                (Some(&key), _) => _ = shared.insert(own, key),
                (None, Some((_, domain))) if plan.entries[own.index()].fact && Some(own) != plan.dt => {
                    shared.remove(&own);
                    bound.push((own, domain.clone(), item));
                }
                _ => {
                    let message = format!("`{}` can only be bound to one of the scene's own names", item.key);
                    let hint = "an expression can be bound to a fact that holds a bool, a number or one of a list";
                    return self.refuse("wrong-value", message, &item.place, Some(hint.to_owned()));
                }
            }
        }
        let mut set_by_scene = Vec::from_iter(bound.iter().map(|&(key, ..)| key));
        for (&own, &key) in &shared {
            let is_fact = self.linker.builder.plan.entries[key.index()].fact;
            let is_event = self.events.values().any(|event| event.received == key);
            let entry = &plan.entries[own.index()];
            if !entry.fact && (is_fact || is_event) || compiled.control_entries.contains(&own) {
                let message = format!("`{}` is the agent's own to set, and the scene's is not", entry.name);
                let hint = "declare both as facts or both as variables, or rename one".to_owned();
                return self.refuse("fact-written", message, &compiled.entry_places[own.index()], Some(hint));
            }
            set_by_scene.extend((entry.fact && !is_fact).then_some(own));
        }
        self.refuse_promises(compiled, &set_by_scene)?;
        Some((shared, bound))
    }

    /// An `ensures` limits what the game gives a fact. Where the scene gives it instead, that would rule out real runs.
    fn refuse_promises(&mut self, compiled: &Compiled, set_by_scene: &[Key]) -> Option<()> {
        let plan = &compiled.tree.program().plan;
        for (node, leaf) in plan.nodes.iter().enumerate() {
            let mut pending = Vec::from_iter(leaf.contract.ensures);
            while let Some(expr) = pending.pop().map(|id| plan.exprs[id as usize]) {
                pending.extend(expr.operands());
                if let Some(key) = expr.key().filter(|key| set_by_scene.contains(key)) {
                    let fact = &plan.entries[key.index()].name;
                    let message = format!("`{}` cannot ensure anything of `{fact}`, which the scene sets", leaf.name);
                    let hint = "give it another contract, under the agent's `leaves` in the scene".to_owned();
                    let clause = compiled.clauses[node].iter().find(|clause| clause.key == "ensures")?;
                    return self.refuse("bad-contract", message, &clause.place, Some(hint));
                }
            }
        }
        Some(())
    }

    /// The leaves and the commands that send an event, each with the entry that notes that.
    fn read_senders(&mut self, table: &Table, compiled: &Compiled) -> Vec<(usize, Key)> {
        let nodes = compiled.tree.program().plan.nodes.iter().enumerate();
        let leaves = nodes.filter(|(_, node)| node.kind == Kind::Leaf);
        let mut senders = Vec::new();
        for item in table.section("sends", self.errors) {
            let named = leaves.clone().filter(|(_, leaf)| leaf.name == item.key || leaf.id == item.key);
            if named.clone().next().is_none() {
                let hint = did_you_mean(&item.key, leaves.clone().map(|(_, leaf)| &*leaf.name));
                let message = format!("the agent has no leaf or command `{}`", item.key);
                self.refuse::<()>("undeclared-name", message, &item.key_place, hint);
            }
            for written in item.list() {
                let Some(name) = written.text(self.errors) else { continue };
                match self.events.get(name) {
                    Some(event) => senders.extend(named.clone().map(|(node, _)| (node, event.sent))),
                    None => {
                        let hint = did_you_mean(name, self.events.keys().map(String::as_str));
                        let message = format!("`{name}` is not one of the scene's `events`");
                        self.refuse::<()>("undeclared-name", message, &written.place, hint);
                    }
                }
            }
        }
        senders
    }

    /// The value of a bound fact, and the entries that it reads. Names mean what they do for the agent in hand.
    fn binding(&mut self, domain: &Domain, item: &Item) -> Option<(Expression, Vec<Key>)> {
        let names = &mut self.linker.names;
        let value = assigned_value(item, domain, names, self.errors)?;
        let mut inputs = Vec::new();
        value.inputs(&mut |input| inputs.push(&names.inputs[input as usize]));
        if inputs.iter().any(|input| !matches!(input, Input::Entry(..) | Input::Same(..))) {
            let message = "a binding speaks of facts, variables and states, and not of nodes".to_owned();
            return self.refuse("misplaced-name", message, &item.place, None);
        }
        let read = inputs.into_iter().flat_map(Input::keys).collect();
        Some((value, read))
    }

    /// The scripts that give one agent's bound facts their values, each after those that it reads.
    fn bindings(&mut self, bound: &[Bound<'_>]) -> Option<Vec<ExprId>> {
        let mut pending = Vec::new();
        for each @ (_, domain, item) in bound {
            pending.push((each, self.binding(domain, item)?));
        }
        let mut scripts = Vec::new();
        while let Some(&((_, _, first), _)) = pending.first() {
            let waits = |read: &[Key]| pending.iter().any(|((key, ..), _)| read.contains(key));
            let Some(next) = pending.iter().position(|(_, (_, read))| !waits(read)) else {
                let message = format!("`{}` is bound by way of a fact that is bound to itself", first.key);
                let hint = "a plain name is the agent's own here; if the scene's is meant, give that another name";
                return self.refuse("misplaced-name", message, &first.place, Some(hint.to_owned()));
            };
            let (&(key, ref domain, _), (value, _)) = pending.remove(next);
            let Linker { builder, names, own_entries, .. } = &mut self.linker;
            builder.plan.entries[key.index()].fact = false;
            own_entries[key.index()] = true;
            names.set_by_first_tick.push(key);
            scripts.push(assignment(key, &value, domain, builder, names));
        }
        Some(scripts)
    }

    fn read_warning_policy(&mut self) {
        self.rulebook.warnings.add(self.file, self.errors);
        for (subject, place) in self.rulebook.warnings.subjects() {
            if let Some((_, own)) = subject.split_once('.').filter(|(agent, _)| self.linker.names.cast.declares(agent))
            {
                let error = Diagnostic::error("wrong-value", "the agents of one file share each warning on it");
                self.errors.push(error.at(place.clone()).with_hint(format!("write `of = \"{own}\"`")));
            }
        }
    }

    /// A rule with `each` is read once for each agent of that kind.
    fn read_rules(&mut self) -> Vec<Spec> {
        let mut specs = Vec::new();
        for item in self.file.each("rule") {
            let Some(mut rule) = item.table(self.errors).cloned() else { continue };
            let each = rule.items.iter().position(|key| key.key == "each").map(|at| rule.items.remove(at));
            let names = &mut self.linker.names;
            let Some(each) = each else {
                specs.extend(self.rulebook.read_rule(&rule, &self.file.place.source, names, self.errors));
                continue;
            };
            let Some(group) = each.text(self.errors) else { continue };
            let agents = names.agents_of(group).unwrap_or_else(|(message, hint)| {
                self.errors.push(Diagnostic::error("undeclared-name", message).at(each.place.clone()).with_hint(hint));
                0..0
            });
            for agent in agents {
                names.enter_agent(agent);
                let spec = self.rulebook.read_rule(&rule, &self.file.place.source, names, self.errors);
                names.leave_agent();
                let Some(mut spec) = spec else { break };
                let about = spec.name().or(spec.sentence()).unwrap_or(spec.text());
                spec.name = Some(format!("{}: {about}", names.cast.name(agent)));
                specs.push(spec);
            }
        }
        specs
    }

    fn finish(mut self) -> Option<(Compiled, Vec<Spec>)> {
        if has_errors(self.errors) || !self.linker.names.check_definitions(self.errors) {
            return None;
        }
        let mut turns = Vec::new();
        for (agent, (node, bound)) in std::mem::take(&mut self.holders).into_iter().enumerate() {
            self.linker.names.enter_agent(agent);
            turns.push(Turn { node, bindings: self.bindings(&bound)? });
            self.linker.names.leave_agent();
        }
        let events = Vec::from_iter(std::mem::take(&mut self.events).into_values());
        root::fill(&mut self.linker.builder, &turns, &events);
        self.read_warning_policy();
        let specs = self.read_rules();

        let Linker { mut builder, names, .. } = self.linker;
        // The scene clears those that it sets itself.
        builder.plan.events.retain(|key| builder.plan.entries[key.index()].fact);
        let compiled = Compiled {
            tree: Tree::from_blueprint(builder.plan)?,
            id: ROOT_NAME.to_owned(),
            places: self.linker.places,
            entry_places: builder.places,
            rulebook: self.rulebook,
            checked_once: self.linker.checked_once,
            conditions: self.linker.conditions,
            condition_texts: self.linker.condition_texts,
            clauses: self.linker.clauses,
            stand_ins: self.linker.stand_ins,
            unknown_nodes: self.linker.unknown_nodes,
            captions: self.linker.captions,
            degrees: self.linker.degrees,
            own_entries: self.linker.own_entries,
            control_entries: builder.read_only,
            abstract_planners: BTreeMap::new(),
            planner_warnings: Vec::new(),
            port_uses: Vec::new(),
            names,
            twin: OnceLock::new(),
        };
        Some((compiled, specs))
    }
}
