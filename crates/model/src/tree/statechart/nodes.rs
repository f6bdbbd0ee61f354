//! Reads the expressions of a machine that runs trees, and adds the nodes that its root ticks beside those trees.

use std::collections::BTreeMap;

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{Effect, ROOT};
use foreknow_runtime::machine::step::Choice;
use foreknow_runtime::tree::inner::{Contract, Expr, ExprId, Kind, NodePlan, Timing};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::{Place, did_you_mean};

use super::memory::{DUE, Memory, initial_states};
use super::{Part, Shape};
use crate::Diagnostic;
use crate::machine::outline::OutlinedTransition;
use crate::rules::assigned_value;
use crate::rules::{self, Domain, Errors, Expression, Item, Table};
use crate::tree::compilation::Nodes;
use crate::tree::condition::{assignment, translate, translate_degree};
use crate::tree::names::{Input, Names};
use crate::tree::rules_file::RulesFile;

/// A child of the root, by its place among those.
pub(super) type Child = usize;

/// What the steps of the root are made from.
#[derive(Default)]
pub(super) struct Parts {
    /// The node of each child.
    pub(super) children: Vec<usize>,
    pub(super) commands: Vec<Child>,
    pub(super) states: Vec<StateParts>,
    pub(super) transitions: Vec<TransitionParts>,
    /// For each choice, the selector that makes it, unless it is of one plain transition.
    pub(super) selectors: Vec<Option<Child>>,
}

#[derive(Default)]
pub(super) struct StateParts {
    pub(super) entry: Option<Child>,
    pub(super) exit: Option<Child>,
    pub(super) tree: Option<Child>,
    /// The scripts of its `set`.
    pub(super) assignments: Vec<ExprId>,
}

pub(super) struct TransitionParts {
    pub(super) marker: Child,
    pub(super) guard: Expression,
    pub(super) timer: Option<Child>,
    /// What starts its timer, if that is a delay.
    pub(super) event: Option<Expression>,
    pub(super) assignments: Vec<ExprId>,
}

struct PartMaker<'a> {
    shape: &'a Shape<'a>,
    memory: &'a Memory,
    nodes: &'a mut Nodes,
    names: &'a mut Names,
    errors: &'a mut Errors,
    parts: Parts,
    /// How often each name has been given.
    uses: BTreeMap<String, usize>,
    /// By its script.
    assigned: BTreeMap<ExprId, Assignment>,
}

struct Assignment {
    key: Key,
    domain: Domain,
    value: Expression,
}

/// `trees` has each state that runs a tree, and the node that holds it.
pub(super) fn add(
    shape: &Shape<'_>,
    memory: &Memory,
    trees: &[(usize, usize)],
    rules: &RulesFile,
    nodes: &mut Nodes,
    names: &mut Names,
    errors: &mut Errors,
) -> Parts {
    let parts = Parts { children: trees.iter().map(|&(_, node)| node).collect(), ..Parts::default() };
    let mut maker =
        PartMaker { shape, memory, nodes, names, errors, parts, uses: BTreeMap::new(), assigned: BTreeMap::new() };
    let mut markers = BTreeMap::new();
    for (name, place) in shape.outline.commands() {
        let child = maker.command(name, place, rules);
        markers.insert(("did", name.to_owned()), maker.parts.children[child]);
        maker.parts.commands.push(child);
    }
    let mut written = Vec::new();
    for (number, state) in shape.outline.states.iter().enumerate() {
        let mut marker = |part: Part, function: &'static str| {
            let child = (number != ROOT).then(|| maker.marker(part, state.name, &state.place))?;
            markers.insert((function, state.name.to_owned()), maker.parts.children[child]);
            Some(child)
        };
        let entry = marker(Part::Entry, "entered");
        let exit = marker(Part::Exit, "exited");
        let tree = trees.iter().position(|&(runner, _)| runner == number);
        let assignments = maker.assignments(state.table);
        maker.parts.states.push(StateParts { entry, exit, tree, assignments });
        for (transition, timer_name) in state.transitions.iter().zip(state.timer_names()) {
            let parts = maker.transition(written.len(), transition, &timer_name);
            maker.parts.transitions.push(parts);
            written.push(transition.table);
        }
    }
    for choice in shape.program.choices() {
        let selector = maker.selector(choice, &written);
        maker.parts.selectors.push(selector);
    }
    let initial = initial_states(shape.program);
    maker.settle_start(&initial);
    for &state in &initial {
        let chart = shape.program.chart();
        let commands = chart.states[state].enter.iter().filter_map(|effect| match *effect {
            Effect::Command(command) => Some(maker.parts.commands[command]),
            Effect::Set { .. } => None,
        });
        for child in Vec::from_iter(commands.chain(maker.parts.states[state].entry)) {
            maker.names.marked_at_start.insert(maker.parts.children[child], memory.has_not_started(shape.program));
        }
    }
    // Only now, as only a rule can ask about these.
    maker.names.markers = markers;
    maker.parts
}

impl PartMaker<'_> {
    fn push(&mut self, plan: NodePlan, place: &Place) {
        self.nodes.builder.plan.nodes.push(plan);
        self.nodes.places.push(place.clone());
        self.nodes.conditions.push(false);
    }

    fn child(&mut self, plan: NodePlan, place: &Place) -> Child {
        self.parts.children.push(self.nodes.builder.plan.nodes.len());
        self.push(plan, place);
        self.parts.children.len() - 1
    }

    /// A script names a node that draws, so each gets a name of its own.
    fn plan(&mut self, kind: Kind, part: Part, subject: &str) -> NodePlan {
        let name = part.name(subject);
        let name = match *self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => name,
            uses => format!("{name} ({uses})"),
        };
        NodePlan::new(kind, &name, &name)
    }

    fn marker(&mut self, part: Part, subject: &str, place: &Place) -> Child {
        let args = vec![self.nodes.builder.add(Expr::Bool(true))];
        let plan = self.plan(Kind::Test, part, subject);
        self.child(NodePlan { args, ..plan }, place)
    }

    fn command(&mut self, name: &str, place: &Place, rules: &RulesFile) -> Child {
        let is_leaf = |node: &NodePlan| node.kind == Kind::Leaf && (node.id == name || node.name == name);
        if self.nodes.builder.plan.nodes.iter().any(is_leaf) || rules.leaves.iter().any(|leaf| leaf.name == name) {
            let error =
                Diagnostic::error("repeated-name", format!("`{name}` is both a command and a leaf")).at(place.clone());
            self.errors.push(error.with_hint("a command is done at once, and has no contract; rename one".to_owned()));
        }
        let contract = Contract { results: Status::Success.bit(), ..Contract::default() };
        self.child(NodePlan { contract, ..NodePlan::new(Kind::Leaf, name, name) }, place)
    }

    fn state_name(&self, state: usize) -> &str {
        if state == ROOT { "any state" } else { self.shape.outline.states[state].name }
    }

    /// As in "Patrol -> Chase".
    fn transition_name(&self, number: usize) -> String {
        let transition = &self.shape.program.chart().transitions[number];
        match transition.target {
            Some(target) => format!("{} -> {}", self.state_name(transition.source), self.state_name(target)),
            None => format!("{} (stays)", self.state_name(transition.source)),
        }
    }

    fn transition(&mut self, number: usize, outlined: &OutlinedTransition<'_>, timer_name: &str) -> TransitionParts {
        let table = outlined.table;
        let source = self.shape.program.chart().transitions[number].source;
        let marker = self.marker(Part::Transition, &self.transition_name(number), &table.place);
        let mut sent = Memory::is_sent(self.names, table);
        let event = sent.take_if(|_| outlined.timer.is_some_and(|timer| timer.is_delay));
        let timer = outlined.timer.map(|timer| {
            let args = vec![self.nodes.builder.add(Expr::Int(timer.length.into()))];
            let timing = Timing { is_real_time: timer.is_real_time, deviation: timer.deviation, branch: None };
            let plan = self.plan(Kind::Wait, Part::Timer, &format!("of {}, {timer_name}", self.state_name(source)));
            self.child(NodePlan { args, timing, ..plan }, &table.place)
        });
        let waited = self.memory.timers.get(&number).map(|entry| entry.is(DUE).expression);
        let has_ended = table.get("result").and_then(|result| self.result(source, result));
        let when = table.get("when").and_then(|when| when.formula(self.errors));
        let holds = when.and_then(|when| rules::condition(&when, self.names, self.errors));
        let guard = Expression::apply(Operation::And, [waited, has_ended, sent, holds].into_iter().flatten().collect());
        TransitionParts { marker, guard, timer, event, assignments: self.assignments(table) }
    }

    fn result(&mut self, state: usize, item: &Item) -> Option<Expression> {
        let endings = item.choice(&[("success", &[1][..]), ("failure", &[2]), ("any", &[1, 2])], self.errors)?;
        let entry = self.memory.results.get(&state)?;
        Some(Expression::apply(Operation::Or, endings.iter().map(|&ending| entry.is(ending).expression).collect()))
    }

    fn variable(&mut self, item: &Item) -> Option<(Key, Domain)> {
        let is_variable = |key: &Key| !self.names.facts.contains(key) && !self.nodes.builder.read_only.contains(key);
        let variables = || self.names.entries.iter().filter(|(_, (key, _))| is_variable(key));
        let found = variables().find(|(name, _)| **name == item.key).map(|(_, variable)| variable.clone());
        if found.is_none() {
            let message = format!("`{}` is not a variable that holds a bool, a number or one of a list", item.key);
            let hint = did_you_mean(&item.key, variables().map(|(name, _)| &**name));
            self.errors.push(Diagnostic::error("undeclared-name", message).at(item.key_place.clone()).with_hint(hint));
        }
        found
    }

    fn assignment(&mut self, item: &Item) -> Option<ExprId> {
        let (key, domain) = self.variable(item)?;
        let value = assigned_value(item, &domain, self.names, self.errors)?;
        let script = assignment(key, &value, &domain, &mut self.nodes.builder, self.names);
        self.assigned.insert(script, Assignment { key, domain, value });
        Some(script)
    }

    fn assignments(&mut self, table: &Table) -> Vec<ExprId> {
        table.section("set", self.errors).iter().filter_map(|item| self.assignment(item)).collect()
    }

    /// The first tick enters the initial states. A rule about the start should see the variables as those will set them.
    ///
    /// So a value that is known now becomes the initial one, unless an assignment reads what the variable held before.
    fn settle_start(&mut self, initial: &[usize]) {
        let mut values = BTreeMap::new();
        let mut read_too_early = Vec::new();
        for script in initial.iter().flat_map(|&state| &self.parts.states[state].assignments) {
            let Assignment { key, domain, value } = &self.assigned[script];
            let value = value.substitute(&mut |input| {
                let read = self.names.inputs[input as usize].keys();
                read_too_early.extend(read.iter().map(|key| key.index()).filter(|index| !values.contains_key(index)));
                match read.first().and_then(|key| values.get(&key.index())) {
                    Some((_, known @ Expression::Constant(_))) => Expression::clone(known),
                    _ => Expression::Input(input),
                }
            });
            values.insert(key.index(), (domain, value));
        }
        for (index, (domain, value)) in values {
            if matches!(value, Expression::Constant(_)) && !read_too_early.contains(&index) {
                let members = if let Domain::List(members) = domain { Some(&members[..]) } else { None };
                let literal = translate(&value, members, &mut self.nodes.builder, self.names);
                self.nodes.builder.plan.entries[index].initial = Some(literal);
            } else {
                self.names.set_by_first_tick.push(Key::new(index));
            }
        }
    }

    /// The weight or the score of a transition, which is 0 unless that is ready.
    fn degree(&mut self, number: usize, item: &Item) -> Option<Expression> {
        let chart = self.shape.program.chart();
        let transition = &chart.transitions[number];
        let choose = |test, then, otherwise| Expression::apply(Operation::Choose, vec![test, then, otherwise]);
        let zero = || Expression::Constant(0.0);
        let mut degree = rules::weight(&item.formula(self.errors)?, self.names, self.errors)?;
        if transition.score.is_some() {
            let entry = |input: u32| match &self.names.inputs[input as usize] {
                Input::Entry(key, domain) => {
                    (self.nodes.builder.plan.entries[key.index()].name.clone(), domain.clone())
                }
                _ => (String::new(), Domain::Boolean),
            };
            let score = rules::score(&degree, &item.place, &|input| entry(input).0, &|input| entry(input).1);
            degree = score.map_err(|error| self.errors.push(error)).ok()?;
            let hysteresis = chart.states[transition.source].hysteresis;
            if let Some(target) = transition.target.filter(|_| hysteresis > 0.0) {
                let is_positive = Expression::apply(Operation::Less, vec![zero(), degree.clone()]);
                let bonus = choose(is_positive, Expression::Constant(hysteresis), zero());
                let bonus = choose(self.memory.is_active(self.shape, target).expression, bonus, zero());
                degree = Expression::apply(Operation::Add, vec![degree, bonus]);
            }
        }
        Some(choose(self.parts.transitions[number].guard.clone(), degree, zero()))
    }

    /// `written` has the table of each transition.
    fn selector(&mut self, choice: &Choice, written: &[&Table]) -> Option<Child> {
        let key = if choice.is_scored { "score" } else { "weight" };
        let items = choice.transitions.iter().map(|&number| written[number].get(key)).collect::<Option<Vec<_>>>()?;
        let degrees =
            Vec::from_iter(choice.transitions.iter().zip(&items).map(|(&number, item)| self.degree(number, item)));
        let degrees = degrees.into_iter().collect::<Option<Vec<_>>>()?;
        let builder = &mut self.nodes.builder;
        let mut args = Vec::from_iter(degrees.iter().map(|degree| translate_degree(degree, builder, self.names)));
        let mut kind = Kind::Random;
        if choice.is_scored {
            // The hysteresis is in the scores, as it goes by the active state and not by a running child.
            args.push(builder.add(Expr::Real(0.0)));
            kind = Kind::Utility;
        }
        self.nodes.degrees.insert(builder.plan.nodes.len(), degrees);
        let plan = self.plan(kind, Part::Choice, &format!("in {}", self.state_name(choice.source)));
        let selector = self.child(NodePlan { children: items.len() as u32, args, ..plan }, &items[0].place);
        for (&number, item) in choice.transitions.iter().zip(items) {
            let mut chosen = Expression::Constant(number as f64 + 1.0);
            if let Some(target) = self.shape.program.chart().transitions[number].target.filter(|_| choice.is_scored) {
                let stays = self.memory.is_active(self.shape, target).expression;
                chosen = Expression::apply(Operation::Choose, vec![stays, Expression::Constant(0.0), chosen]);
            }
            let value = translate(&chosen, None, &mut self.nodes.builder, self.names);
            let script =
                self.nodes.builder.add(Expr::Assign(self.memory.outcome_of(self.shape.program, choice).key, value));
            let plan = self.plan(Kind::Script, Part::Outcome, &self.transition_name(number));
            self.push(NodePlan { args: vec![script], ..plan }, &item.place);
        }
        Some(selector)
    }
}
