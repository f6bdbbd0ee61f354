//! Compiles a `PursueGoal` node to a table, whose children are the leaves of its actions.
//!
//! The table's state says which action runs. A tick first ticks that action, so that its success is not missed when the
//! facts already show it. It then plans, and starts the chosen action unless that is the one that runs.

use foreknow_runtime::planning::inner::{Assignment, Definition, GoalDefinition};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{
    Action, Binary, ColdPlanner, Domain, Entry, Expr, ExprId, FIRST_ACTION, Kind, LARGEST, MOST_BUDGET, NodePlan,
    PlannerPlan, Pursuit, Stages,
};
use foreknow_runtime::{self as runtime, splitmix};
use foreknow_source::did_you_mean;

use super::translation::{Translator, compare, store};
use super::{ACTION_FILE, ID, LinkedActions};
use crate::Diagnostic;
use crate::actions::is_same_name;
use crate::tree::builder::Builder;
use crate::tree::compiler::{Compiler, Context, too_large};
use crate::tree::statechart::{HIDDEN, Part};
use crate::tree::steps::{Beginning, StepGraph, StepId};
use crate::tree::syntax::{Node, NodeType, Port};

const PORTS: [&str; 3] = ["goal", "budget", "max_failures"];
/// The work of one search, unless the node gives another.
const USUAL_BUDGET: u32 = 100_000;
const MOST_FAILURES: u32 = 1000;

/// The states of the table. That in which an action runs is [`FIRST_RUNNING`] plus the place of its leaf.
const NEW: usize = 0;
const BETWEEN_ACTIONS: usize = 1;
const FIRST_RUNNING: usize = 2;

/// What the table needs to know of one action.
struct Child {
    /// The scripts of its `set`, for the tree's variables.
    effects: Vec<ExprId>,
    /// Whether those are all that it changes. Otherwise the next plan must wait for the game's facts.
    is_foreseen: bool,
}

/// The failures in a row so far, and how many end the node.
#[derive(Clone, Copy)]
struct Failures {
    entry: Key,
    most: u32,
}

struct TableBuilder<'a> {
    builder: &'a mut Builder,
    graph: StepGraph,
    children: &'a [Child],
    /// These two are 0 between ticks. `running` holds a choice too.
    choice: Key,
    running: Key,
    stages: Option<Stages>,
    /// Whether a goal counts steps. Its stage then moves on only as an action succeeds.
    counts_steps: bool,
    failures: Option<Failures>,
}

impl TableBuilder<'_> {
    fn store(&mut self, entry: Key, number: u32, next: StepId) -> StepId {
        let script = store(self.builder, entry, number);
        self.graph.run(script, next)
    }

    /// Goes on with one of `ways`, by the number in an entry. The first is for `first`.
    fn dispatch(&mut self, entry: Key, first: usize, ways: &[StepId]) -> StepId {
        if ways.iter().all(|&way| way == ways[0]) {
            return ways[0];
        }
        let (low, high) = ways.split_at(ways.len() / 2);
        let if_low = self.dispatch(entry, first, low);
        let if_high = self.dispatch(entry, first + low.len(), high);
        let is_low = compare(self.builder, entry, Binary::Less, (first + low.len()) as i64);
        self.graph.test(is_low, if_low, if_high)
    }

    /// Ends the tick. The next starts in `state`.
    fn end(&mut self, action: Action, state: usize) -> StepId {
        let end = self.graph.add(action, state, &[]);
        let cleared = self.store(self.running, 0, end);
        self.store(self.choice, 0, cleared)
    }

    fn advance_stage(&mut self, next: StepId) -> StepId {
        let Some(stages) = self.stages else { return next };
        let value = self.builder.add(Expr::Entry(stages.next));
        let script = self.builder.add(Expr::Assign(stages.present, value));
        self.graph.run(script, next)
    }

    fn after_success(&mut self, child: usize, next: StepId) -> StepId {
        let mut next = self.advance_stage(next);
        if let Some(failures) = self.failures {
            next = self.store(failures.entry, 0, next);
        }
        for &effect in self.children[child].effects.iter().rev() {
            next = self.graph.run(effect, next);
        }
        next
    }

    /// The next plan is made in the next tick, when the facts may show why the action has failed.
    fn after_failure(&mut self, waits: StepId, fails: StepId) -> StepId {
        let Some(Failures { entry, most }) = self.failures else { return waits };
        let count = self.builder.add(Expr::Entry(entry));
        let one = self.builder.add(Expr::Real(1.0));
        let one_more = self.builder.add(Expr::Binary(Binary::Add, count, one));
        let counts = self.builder.add(Expr::Assign(entry, one_more));
        let tries_again = self.graph.run(counts, waits);
        let may_try_again = compare(self.builder, entry, Binary::Less, i64::from(most) - 1);
        self.graph.test(may_try_again, tries_again, fails)
    }

    /// A leaf that is skipped counts as one that fails.
    fn tick(&mut self, child: usize, [success, failure, running]: [StepId; 3]) -> StepId {
        // A table keeps how each child has ended until it resets that, which would only multiply the states.
        let success = self.graph.add(Action::Reset, child, &[success]);
        let failure = self.graph.add(Action::Reset, child, &[failure]);
        self.graph.add(Action::Tick, child, &[success, failure, running, failure])
    }

    /// The step that each state starts at. `number` is that of the pursuit.
    fn beginnings(&mut self, number: usize) -> Vec<StepId> {
        let children = 0..self.children.len();
        let succeeds = self.end(Action::Succeed, NEW);
        let fails = self.end(Action::Fail, NEW);
        let waits = self.end(Action::KeepRunning, BETWEEN_ACTIONS);
        let has_failed = self.after_failure(waits, fails);
        let runs = Vec::from_iter(children.clone().map(|child| self.end(Action::KeepRunning, FIRST_RUNNING + child)));

        // By choice: no plan, the goal is met, waiting for the player, and then each action.
        let mut starts = vec![fails, succeeds, self.advance_stage(waits)];
        for child in children.clone() {
            let has_succeeded = self.after_success(child, waits);
            starts.push(self.tick(child, [has_succeeded, has_failed, runs[child]]));
        }
        let starts = self.dispatch(self.choice, 0, &starts);

        let chosen = self.builder.add(Expr::Entry(self.choice));
        let running = self.builder.add(Expr::Entry(self.running));
        let is_same_action = self.builder.add(Expr::Binary(Binary::Same, chosen, running));
        let mut by_running = vec![starts; FIRST_ACTION as usize];
        for child in children.clone() {
            let halts = self.graph.add(Action::Reset, child, &[starts]);
            by_running.push(self.graph.test(is_same_action, runs[child], halts));
        }
        let mut has_planned = self.dispatch(self.running, 0, &by_running);
        if !self.counts_steps {
            // A part that has been reached stays so, also if the facts change before the next action has ended.
            has_planned = self.advance_stage(has_planned);
        }
        let plans = self.graph.add(Action::Plan, number, &[has_planned]);

        let mut anew = plans;
        let counters = self.stages.iter().flat_map(|stages| [stages.present, stages.next]);
        for entry in Vec::from_iter(counters.chain(self.failures.map(|failures| failures.entry))) {
            anew = self.store(entry, 0, anew);
        }
        let mut beginnings = vec![anew, plans];
        for child in children {
            let has_succeeded = self.after_success(child, if self.children[child].is_foreseen { plans } else { waits });
            let still_runs = self.store(self.running, FIRST_ACTION + child as u32, plans);
            beginnings.push(self.tick(child, [has_succeeded, has_failed, still_runs]));
        }
        beginnings
    }
}

/// Whether what is left to do of a goal can be other than the goal itself, as it can of a nested or a bounded one.
fn has_stages(goal: &GoalDefinition) -> bool {
    use runtime::Node::{Always, Eventually, Next, Until};
    let Some((root, operands)) = goal.formula.nodes().split_last() else { return false };
    let is_nested = operands.iter().any(|node| matches!(node, Next(..) | Eventually(..) | Always(..) | Until(..)));
    is_nested || !matches!(root, Eventually(_, None, _) | Always(_, None, _) | Until(_, None, ..))
}

fn counts_steps(goal: &GoalDefinition) -> bool {
    use runtime::Node::{Always, Eventually, Next, Until};
    let counts = |node: &runtime::Node| {
        matches!(node, Next(..) | Eventually(_, Some(_), _) | Always(_, Some(_), _) | Until(_, Some(_), ..))
    };
    goal.formula.nodes().iter().any(counts)
}

/// The goals that the node's port names, in its order. Without the port they are all of the file's.
fn goals_of(node: &Node, linked: &LinkedActions) -> Result<Vec<usize>, Diagnostic> {
    let file = &linked.file;
    if file.goals.is_empty() {
        return Err(Diagnostic::error("missing-key", "the action file has no goal to pursue").at(node.place.clone()));
    }
    let Some(port) = node.given("goal") else { return Ok((0..file.goals.len()).collect()) };
    if port.entry.is_some() {
        let hint = "give each goal a `when`, and name them all".to_owned();
        return Err(port.must_be("the name of a goal, and not an entry").with_hint(hint));
    }
    let mut goals = Vec::new();
    for name in port.text.split(';').map(str::trim) {
        let is_named =
            |&goal: &usize| file.goals[goal].id == name || is_same_name(&file.definition().goals[goal].name, name);
        let before = goals.len();
        goals.extend((0..file.goals.len()).filter(is_named));
        if goals.len() == before {
            let known = file.domain.goals().chain(file.goals.iter().map(|goal| &*goal.id));
            let error = Diagnostic::error("undeclared-name", format!("the action file has no goal `{name}`"));
            return Err(error.at(port.place.clone()).with_hint(did_you_mean(name, known)));
        }
    }
    Ok(goals)
}

fn count_on_port(node: &Node, name: &str, most: u32) -> Result<Option<u32>, Diagnostic> {
    let count = |port: &Port| {
        let count = port.text.trim().parse().ok().filter(|count| (1..=most).contains(count));
        count.ok_or_else(|| port.must_be(&format!("a whole number from 1 to {most}")))
    };
    node.given(name).map(count).transpose()
}

impl<'a> Compiler<'a> {
    /// The action file, if `node` pursues a goal in it. Without one the ID is free for one of the game's own leaves.
    pub(in crate::tree) fn pursued_by(&mut self, node: &Node, declared_ids: &[String]) -> Option<&'a LinkedActions> {
        if node.id != ID || !matches!(node.node_type, NodeType::Leaf) || !node.children.is_empty() {
            return None;
        }
        let rules = self.rules;
        if rules.actions.is_none() && !declared_ids.contains(&node.id) && rules.contract_of(node).is_none() {
            let message =
                format!("this `{ID}` is taken to be one of the game's leaves, as there is no `{ACTION_FILE}`");
            let hint = format!("to plan, write `{ACTION_FILE} = \"...\"` at the top of the rules file");
            self.warn("own-leaf", message, &node.place, Some(hint));
        }
        rules.actions.as_ref()
    }

    /// Adds the node, whose `plan` has its names and its hooks, and its children.
    pub(in crate::tree) fn pursuit(
        &mut self,
        node: &'a Node,
        linked: &LinkedActions,
        plan: NodePlan,
        context: Context,
    ) -> Result<(), Diagnostic> {
        if let Some(port) = node.ports.iter().find(|port| !PORTS.contains(&&*port.name)) {
            let error = Diagnostic::error("unknown-port", format!("`{ID}` has no port `{}`", port.name));
            return Err(error.at(port.place.clone()).with_hint(did_you_mean(&port.name, PORTS)));
        }
        let domain = &linked.file.domain;
        let goals = goals_of(node, linked)?;
        let budget = count_on_port(node, "budget", MOST_BUDGET)?.unwrap_or(USUAL_BUDGET);
        let most_failures = count_on_port(node, "max_failures", MOST_FAILURES)?;
        let actions = domain.actions_serving(&goals);
        if self.origins.len() + actions.len() >= LARGEST {
            return Err(too_large(node));
        }

        let index = self.builder.plan.nodes.len();
        self.builder.plan.nodes.push(NodePlan { kind: Kind::Table, children: actions.len() as u32 + 1, ..plan });
        let mut children = Vec::new();
        for &action in &actions {
            children.push(self.add_action(node, linked, action, context)?);
        }
        self.add_planner_part(node);

        let planner = PlannerPlan { domain: domain.clone(), budget };
        let name = match self.builder.count_use(&format!("{HIDDEN}{}", node.label())) {
            1 => node.label().to_owned(),
            uses => format!("{} ({uses})", node.label()),
        };
        let last_choice = FIRST_ACTION - 1 + actions.len() as u32;
        let choice = self.hidden_count(&format!("choice of {name}"), last_choice, node);
        let running = self.hidden_count(&format!("action of {name}"), last_choice, node);
        let stages = self.stages(&name, &planner, &goals, node)?;
        let failures = most_failures
            .map(|most| Failures { entry: self.hidden_count(&format!("failures of {name}"), most - 1, node), most });

        let pursuit = Pursuit {
            planner: self.builder.planner(planner),
            inputs: domain.keys_read_by(&goals).into_iter().map(|key| (key as u32, linked.entries[key])).collect(),
            goals: goals.iter().map(|&goal| goal as u32).collect(),
            actions: actions.iter().map(|&action| action as u32).collect(),
            choice,
            stages,
        };
        let number = self.builder.plan.pursuits.len();
        self.builder.plan.pursuits.push(pursuit);

        let counts_steps = goals.iter().any(|&goal| counts_steps(&domain.definition().goals[goal]));
        let builder = &mut self.builder;
        let graph = StepGraph::default();
        let mut table =
            TableBuilder { builder, graph, children: &children, choice, running, stages, counts_steps, failures };
        let beginning = |first: StepId| Beginning { idle: first, active: first, after_halt: NEW };
        let beginnings = Vec::from_iter(table.beginnings(number).into_iter().map(beginning));
        let graph = table.graph;
        let no_timer = self.builder.add(Expr::Int(0));
        let plan = &mut self.builder.plan.nodes[index];
        plan.args = [&[no_timer], &graph.exprs[..]].concat();
        plan.steps = graph.finish(&beginnings, &Vec::from_iter(1..=actions.len() as u32));
        Ok(())
    }

    /// Adds the leaf of an action. Its arguments are its ports.
    fn add_action(
        &mut self,
        node: &'a Node,
        linked: &LinkedActions,
        number: usize,
        context: Context,
    ) -> Result<Child, Diagnostic> {
        let file = &linked.file;
        let action = &file.domain.actions()[number];
        let mut leaf = Node::new(action.id(), NodeType::Leaf, node.place.clone());
        leaf.name = Some(action.name().to_owned());
        leaf.ports = action.arguments().map(|(name, value)| Port::literal(name, value, node.place.clone())).collect();
        let mut plan = NodePlan::new(Kind::Leaf, action.id(), action.name());
        self.leaf(&leaf, context, &mut plan)?;
        self.builder.plan.nodes.push(plan);
        self.origins.push(node);

        let Definition { variables, .. } = file.definition();
        let mut translator = Translator::new(variables, linked.entries.iter().copied().enumerate());
        let mut child = Child { effects: Vec::new(), is_foreseen: file.rules().actions[number].outcomes.is_empty() };
        for change in &file.actions[number].set {
            let entry = linked.entries[change.variable as usize];
            if self.builder.plan.entries[entry.index()].fact || self.builder.read_only.contains(&entry) {
                child.is_foreseen = false;
            } else {
                self.refuse_changing_fact(linked, number, change)?;
                child.effects.extend(translator.script(change, &mut self.builder));
            }
        }
        Ok(child)
    }

    /// When an action succeeds, the game may or may not have set the facts that it changes. So none can be read then.
    fn refuse_changing_fact(
        &self,
        linked: &LinkedActions,
        action: usize,
        change: &Assignment,
    ) -> Result<(), Diagnostic> {
        let read = change.value.variables();
        let mut changed = linked.file.rules().actions[action].effects().flatten().map(|each| each.variable);
        let is_fact = |key: u32| self.builder.plan.entries[linked.entries[key as usize].index()].fact;
        let Some(fact) = changed.find(|&key| read.contains(&key) && is_fact(key)) else { return Ok(()) };
        let [variable, fact] = [change.variable, fact].map(|key| &linked.file.keys[key as usize].declaration.name);
        let message = format!("this action works out `{variable}` from the fact `{fact}`, which it changes too");
        Err(Diagnostic::error("unsupported", message)
            .at(linked.file.actions[action].place.clone())
            .with_note("a tree cannot know whether the game has set that by the time the action succeeds")
            .with_hint(format!("make `{variable}` a fact too, or `{fact}` a variable")))
    }

    /// Adds the last child. A game never ticks it, and a check may make it a leaf that stands for the planner.
    fn add_planner_part(&mut self, node: &'a Node) {
        let name = Part::Planner.name(node.label());
        let args = vec![self.builder.add(Expr::Bool(true))];
        self.builder.plan.nodes.push(NodePlan { args, ..NodePlan::new(Kind::Test, &name, &name) });
        self.origins.push(node);
    }

    fn stages(
        &mut self,
        name: &str,
        planner: &PlannerPlan,
        goals: &[usize],
        node: &Node,
    ) -> Result<Option<Stages>, Diagnostic> {
        if !goals.iter().any(|&goal| has_stages(&planner.domain.definition().goals[goal])) {
            return Ok(None);
        }
        let refuse = |message: String| Diagnostic::error("too-large", message).at(node.place.clone());
        let smallest = PlannerPlan { budget: 0, ..planner.clone() };
        let count = ColdPlanner::new(&smallest).map_err(|error| refuse(error.to_string()))?.stage_count();
        let last = i32::try_from(count - 1).map_err(|_| refuse("the goals have too many parts".into()))? as u32;
        // A stage means something else after an edit of the file, and under another name a load resets it.
        let fingerprint = splitmix::of_bytes(&planner.domain.to_bytes());
        let [present, next] = ["stage", "next stage"]
            .map(|what| self.hidden_count(&format!("{what} of {name} {fingerprint:016x}"), last, node));
        Ok(Some(Stages { present, next }))
    }

    /// An entry that only the node writes.
    fn hidden_count(&mut self, name: &str, most: u32, node: &Node) -> Key {
        let entry = Entry {
            name: format!("{HIDDEN}{name}"),
            domain: Domain::Int(0, most.into()),
            fact: false,
            roomy: false,
            initial: Some(self.builder.add(Expr::Real(0.0))),
            first_type: None,
        };
        let key = self.builder.add_entry(entry, &node.place);
        self.builder.read_only.push(key);
        key
    }
}
