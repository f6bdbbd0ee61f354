//! Copies a compiled agent into a scene's blueprint, with its nodes, entries, texts and expressions numbered anew.

use std::collections::BTreeMap;

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{
    Action, Binary, Contract, Domain, Entry, Expr, ExprId, Kind, NodePlan, Pursuit, Stages,
};
use foreknow_source::Place;

use crate::Diagnostic;
use crate::rules::{Errors, Expression};
use crate::tree::builder::Builder;
use crate::tree::cast::Placement;
use crate::tree::contract::Clause;
use crate::tree::names::Names;
use crate::tree::statechart::{HIDDEN, Part};
use crate::tree::{Compiled, Input};

/// A scene's tree so far, with what a [`Compiled`] has beside that.
pub(super) struct Linker {
    pub(super) builder: Builder,
    pub(super) names: Names,
    pub(super) places: Vec<Place>,
    pub(super) conditions: Vec<bool>,
    pub(super) clauses: Vec<Vec<Clause>>,
    pub(super) checked_once: Vec<usize>,
    pub(super) condition_texts: BTreeMap<usize, String>,
    pub(super) stand_ins: BTreeMap<usize, String>,
    pub(super) captions: BTreeMap<usize, String>,
    pub(super) degrees: BTreeMap<usize, Vec<Expression>>,
    pub(super) own_entries: Vec<bool>,
    pub(super) unknown_nodes: BTreeMap<usize, Diagnostic>,
}

/// How an agent's numbers become the scene's.
struct Renumbering<'a> {
    keys: &'a [Key],
    texts: &'a [u32],
    first_expr: ExprId,
}

impl Renumbering<'_> {
    fn expr(&self, expr: Expr) -> Expr {
        let id = |operand: ExprId| self.first_expr + operand;
        let key = |key: Key| self.keys[key.index()];
        match expr {
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) => expr,
            Expr::Text(text) => Expr::Text(self.texts[text as usize]),
            Expr::Entry(entry) => Expr::Entry(key(entry)),
            Expr::Unset(entry) => Expr::Unset(key(entry)),
            Expr::Unforeseen(entry) => Expr::Unforeseen(key(entry)),
            Expr::IsSet(entry) => Expr::IsSet(key(entry)),
            Expr::Create(entry, value) => Expr::Create(key(entry), id(value)),
            Expr::Assign(entry, value) => Expr::Assign(key(entry), id(value)),
            Expr::Put(entry, value) => Expr::Put(key(entry), id(value)),
            Expr::Overwrite(entry, value) => Expr::Overwrite(key(entry), id(value)),
            Expr::Unary(operator, a) => Expr::Unary(operator, id(a)),
            Expr::Binary(operator, a, b) => Expr::Binary(operator, id(a), id(b)),
            Expr::Chain(operator, a, b) => Expr::Chain(operator, id(a), id(b)),
            Expr::RightFirst(operator, a, b) => Expr::RightFirst(operator, id(a), id(b)),
            Expr::Choice(test, a, b) => Expr::Choice(id(test), id(a), id(b)),
            Expr::Apply(operation, operands) => Expr::Apply(operation, operands.map(id)),
        }
    }

    fn pursuit(&self, pursuit: &Pursuit) -> Pursuit {
        let key = |key: Key| self.keys[key.index()];
        Pursuit {
            inputs: pursuit.inputs.iter().map(|&(own, entry)| (own, key(entry))).collect(),
            choice: key(pursuit.choice),
            stages: pursuit.stages.map(|stages| Stages { present: key(stages.present), next: key(stages.next) }),
            ..pursuit.clone()
        }
    }

    fn contract(&self, contract: &Contract) -> Contract {
        let id = |expr: Option<ExprId>| expr.map(|expr| self.first_expr + expr);
        let mut writes = Vec::from_iter(contract.writes.iter().map(|key| self.keys[key.index()]));
        writes.sort_unstable();
        writes.dedup();
        Contract {
            results: contract.results,
            finishes: contract.finishes,
            succeeds_if: id(contract.succeeds_if),
            succeeds_only_if: id(contract.succeeds_only_if),
            fails_if: id(contract.fails_if),
            ensures: id(contract.ensures),
            on_success: id(contract.on_success),
            on_failure: id(contract.on_failure),
            writes,
        }
    }
}

fn domain_in_scene(domain: &Domain, texts: &[u32]) -> Domain {
    match domain {
        Domain::Symbols(members) => Domain::Symbols(members.iter().map(|&text| texts[text as usize]).collect()),
        other => other.clone(),
    }
}

/// As in `guard1.Shoot`. What is hidden stays so.
fn qualified(agent: &str, name: &str) -> String {
    match (Part::of(name), name.strip_prefix(HIDDEN)) {
        // These have a word before the name of their state.
        (Some((part @ (Part::Timer | Part::Choice), subject)), _) => {
            part.name(&subject.replacen(' ', &format!(" {agent}."), 1))
        }
        (Some((part, subject)), _) => part.name(&format!("{agent}.{subject}")),
        (None, Some(rest)) => format!("{HIDDEN}{agent}.{rest}"),
        (None, None) => format!("{agent}.{name}"),
    }
}

impl Linker {
    /// `builder` and `names` have the scene's own declarations.
    pub(super) fn new(builder: Builder, names: Names) -> Self {
        Self {
            own_entries: builder.own_entries(),
            builder,
            names,
            places: Vec::new(),
            conditions: Vec::new(),
            clauses: Vec::new(),
            checked_once: Vec::new(),
            condition_texts: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            captions: BTreeMap::new(),
            degrees: BTreeMap::new(),
            unknown_nodes: BTreeMap::new(),
        }
    }

    /// Adds one of the scene's own nodes.
    pub(super) fn add_node(&mut self, plan: NodePlan, place: &Place) -> usize {
        self.builder.plan.nodes.push(plan);
        self.places.push(place.clone());
        self.conditions.push(false);
        self.clauses.push(Vec::new());
        self.places.len() - 1
    }

    /// Adds the agent `name` under the latest node. `shared` has the scene's entry for each of its entries that has one.
    pub(super) fn add_agent(
        &mut self,
        name: &str,
        compiled: &Compiled,
        shared: &BTreeMap<Key, Key>,
        errors: &mut Errors,
    ) -> Placement {
        let plan = &compiled.tree.program().plan;
        let texts = Vec::from_iter(plan.texts.iter().map(|text| self.builder.intern(text)));
        let first_expr = self.builder.plan.exprs.len() as ExprId;
        let mut keys = Vec::new();
        for (index, entry) in plan.entries.iter().enumerate() {
            let place = &compiled.entry_places[index];
            let domain = domain_in_scene(&entry.domain, &texts);
            let key = shared.get(&Key::new(index)).copied().unwrap_or_else(|| {
                let initial = entry.initial.map(|initial| first_expr + initial);
                let own =
                    Entry { name: qualified(name, &entry.name), domain: domain.clone(), initial, ..entry.clone() };
                self.own_entries.push(false);
                self.builder.add_entry(own, place)
            });
            self.own_entries[key.index()] |= compiled.own_entries[index];
            let in_scene = &self.builder.plan.entries[key.index()];
            if in_scene.domain != domain {
                let message = format!("`{}` has another type here than the scene's `{}`", entry.name, in_scene.name);
                let error = Diagnostic::error("type-mismatch", message).at(place.clone());
                errors.push(error.with_hint("give the two the same type and range".to_owned()));
            }
            keys.push(key);
        }
        let renumbering = Renumbering { keys: &keys, texts: &texts, first_expr };
        self.builder.plan.exprs.extend(plan.exprs.iter().map(|&expr| renumbering.expr(expr)));

        let first_pursuit = self.builder.plan.pursuits.len() as u32;
        for pursuit in &plan.pursuits {
            let planner = self.builder.planner(plan.planners[pursuit.planner as usize].clone());
            self.builder.plan.pursuits.push(Pursuit { planner, ..renumbering.pursuit(pursuit) });
        }

        let first_node = self.builder.plan.nodes.len();
        for (index, node) in plan.nodes.iter().enumerate() {
            let mut node = node.clone();
            let is_machine = index == 0 && plan.is_machine;
            node.name = if is_machine { Part::Machine.name(name) } else { qualified(name, &node.name) };
            let ports = node.ports.iter_mut().map(|(_, value)| value);
            for expr in node.args.iter_mut().chain(node.hooks.iter_mut().flatten()).chain(ports) {
                *expr += first_expr;
            }
            for step in node.steps.iter_mut().filter(|step| step.action == Action::Plan) {
                step.operand += first_pursuit;
            }
            node.contract = renumbering.contract(&node.contract);
            node.timing.branch = node.timing.branch.map(|branch| branch + first_node as u32);
            self.builder.plan.nodes.push(node);
        }
        let captions = compiled.captions.iter().map(|(node, caption)| (first_node + node, qualified(name, caption)));
        self.captions.extend(captions);
        let placement = Placement { keys, first_node };
        self.add_notes(compiled, &placement, errors);
        placement
    }

    /// Takes over what an agent has beside its nodes and its entries.
    fn add_notes(&mut self, compiled: &Compiled, placement: &Placement, errors: &mut Errors) {
        let Placement { keys, first_node } = placement;
        let plan = &compiled.tree.program().plan;
        self.places.extend_from_slice(&compiled.places);
        self.conditions.extend(&compiled.conditions);
        self.clauses.extend_from_slice(&compiled.clauses);
        self.checked_once.extend(compiled.checked_once.iter().map(|node| first_node + node));
        let moved = |(node, text): (&usize, &String)| (first_node + node, text.clone());
        self.condition_texts.extend(compiled.condition_texts.iter().map(moved));
        self.stand_ins.extend(compiled.stand_ins.iter().map(moved));
        self.unknown_nodes
            .extend(compiled.unknown_nodes.iter().map(|(node, error)| (first_node + node, error.clone())));
        for (node, degrees) in &compiled.degrees {
            let inputs: &[Input] = compiled.inputs();
            let degrees = degrees.iter().map(|degree| self.names.adopt(degree, inputs, placement));
            self.degrees.insert(first_node + node, degrees.collect());
        }
        self.builder.read_only.extend(compiled.control_entries.iter().map(|key| keys[key.index()]));
        for key in plan.events.iter().map(|key| keys[key.index()]) {
            if !self.builder.plan.events.contains(&key) {
                self.builder.plan.events.push(key);
            }
        }
        for added in &plan.enums {
            match self.builder.plan.enums.iter().find(|known| known.name == added.name) {
                None => self.builder.plan.enums.push(added.clone()),
                Some(known) if known == added => {}
                Some(_) => {
                    let message =
                        format!("two agents have a constant `{}` that a text can name, and it differs", added.name);
                    errors.push(Diagnostic::error("duplicate-name", message).at(compiled.places[0].clone()));
                }
            }
        }
        self.builder.plan.enums.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// Makes a leaf or a command set `flag` whenever it succeeds.
    pub(super) fn set_on_success(&mut self, node: usize, flag: Key) {
        debug_assert_eq!(self.builder.plan.nodes[node].kind, Kind::Leaf);
        let truth = self.builder.add(Expr::Bool(true));
        let mut effect = self.builder.add(Expr::Assign(flag, truth));
        if let Some(own) = self.builder.plan.nodes[node].contract.on_success {
            effect = self.builder.add(Expr::Binary(Binary::Then, own, effect));
        }
        self.builder.plan.nodes[node].contract.on_success = Some(effect);
    }
}
