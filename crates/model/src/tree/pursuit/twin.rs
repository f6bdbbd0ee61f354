//! The tree that a check is given in place of one that plans.
//!
//! Each planning step becomes the tests of a [diagram](super::choices) of the planner's choices, which is exact. If those
//! cannot be listed, a hidden leaf picks any action that may be taken. That only adds runs.

use foreknow_runtime::Quantifier::{Exists, Force};
use foreknow_runtime::planning::inner::{Definition, Term};
use foreknow_runtime::tree::inner::{
    Action, Binary, Contract, Expr, FIRST_ACTION, GOAL_MET, Kind, NO_PLAN, NodePlan, Planned, Pursuit, Step, WAITING,
};
use foreknow_runtime::tree::{Key, Status, Tree};
use foreknow_runtime::{Node, Operation};

use super::choices::{self, Branch, Choices, Decision};
use super::translation::{Translator, compare, store};
use crate::Diagnostic;
use crate::tree::Compiled;
use crate::tree::builder::Builder;
use crate::tree::steps::{StepGraph, StepId};

/// Makes the steps that stand for one planning step.
struct Replacement<'a> {
    builder: &'a mut Builder,
    definition: &'a Definition,
    pursuit: &'a Pursuit,
    graph: StepGraph,
    /// It stands for the step after the planning step.
    exit: StepId,
}

impl<'a> Replacement<'a> {
    fn new(builder: &'a mut Builder, definition: &'a Definition, pursuit: &'a Pursuit) -> Self {
        let mut graph = StepGraph::default();
        let exit = graph.add(Action::Succeed, 0, &[]);
        Self { builder, definition, pursuit, graph, exit }
    }

    fn choose(&mut self, planned: Planned) -> StepId {
        let mut next = self.exit;
        if let Some(stages) = self.pursuit.stages {
            next = self.graph.run(store(self.builder, stages.next, planned.next_stage), next);
        }
        self.graph.run(store(self.builder, self.pursuit.choice, planned.choice), next)
    }

    /// Each way is for the numbers from its own on.
    fn by_number(&mut self, entry: Key, ways: &[(i64, StepId)]) -> StepId {
        if let [(_, only)] = ways {
            return *only;
        }
        let (low, high) = ways.split_at(ways.len() / 2);
        let if_low = self.by_number(entry, low);
        let if_high = self.by_number(entry, high);
        let (first_high, _) = high[0];
        self.graph.test(compare(self.builder, entry, Binary::Less, first_high), if_low, if_high)
    }

    fn split(&mut self, key: usize, ways: &[(i64, StepId)]) -> StepId {
        let variable = &self.definition.variables[key];
        let inputs = &self.pursuit.inputs;
        let (_, entry) = inputs[inputs.partition_point(|&(known, _)| (known as usize) < key)];
        let way_of = |number: i64| ways[ways.partition_point(|&(from, _)| from <= number) - 1].1;
        if variable.is_bool {
            return self.graph.test(self.builder.add(Expr::Entry(entry)), way_of(1), way_of(0));
        }
        let Some((&(_, last), others)) = variable.members.split_last() else { return self.by_number(entry, ways) };
        let mut next = way_of(last);
        for (name, number) in others.iter().filter(|&&(_, number)| way_of(number) != way_of(last)) {
            let held = self.builder.add(Expr::Entry(entry));
            let member = self.builder.text(name);
            next = self.graph.test(self.builder.add(Expr::Binary(Binary::Same, held, member)), way_of(*number), next);
        }
        next
    }

    fn add_exact(&mut self, choices: &Choices) {
        let mut steps: Vec<StepId> = Vec::new();
        for decision in &choices.decisions {
            steps.push(match decision {
                Decision::Choice(planned) => self.choose(*planned),
                Decision::Split { key, branches } => {
                    let way = |branch: &Branch| (branch.from, steps[branch.decision]);
                    self.split(*key, &Vec::from_iter(branches.iter().map(way)))
                }
            });
        }
        if let Some(stages) = self.pursuit.stages {
            let roots = choices.roots.iter().map(|(&stage, &root)| (stage.into(), steps[root]));
            self.by_number(stages.present, &Vec::from_iter(roots));
        }
    }

    /// What must hold for the planner to say that a goal is met, where that is plain.
    fn condition_of_met(&self) -> Option<Term> {
        let atoms = &self.definition.rules()?.atoms;
        let mut targets = Vec::new();
        for &goal in &self.pursuit.goals {
            match self.definition.goals[goal as usize].formula.nodes() {
                [Node::Atom(target), Node::Eventually(Exists | Force, None, _)] => {
                    targets.push(atoms[target.index()].clone())
                }
                nodes @ [Node::Atom(_), Node::Atom(_), Node::Until(Exists | Force, None, _, target)] => {
                    let Node::Atom(target) = nodes[target.index()] else { return None };
                    targets.push(atoms[target.index()].clone());
                }
                _ => return None,
            }
        }
        Some(Term::Apply(Operation::Or, targets))
    }

    fn add_any_choice(&mut self) {
        let pursuit = self.pursuit;
        let rules = self.definition.rules().map_or(&[][..], |rules| &rules.actions);
        let inputs = pursuit.inputs.iter().map(|&(key, entry)| (key as usize, entry));
        let mut translator = Translator::new(&self.definition.variables, inputs);
        let mut conditions = vec![(GOAL_MET, self.condition_of_met()), (WAITING, None)];
        for (choice, &action) in (FIRST_ACTION..).zip(&pursuit.actions) {
            conditions.push((choice, Some(rules[action as usize].when.clone())));
        }
        let no_plan = self.choose(Planned { choice: NO_PLAN, next_stage: 0 });
        let mut options = vec![no_plan];
        for (choice, condition) in conditions {
            let chosen = self.choose(Planned { choice, next_stage: 0 });
            options.push(match condition.and_then(|condition| translator.condition(&condition, self.builder)) {
                Some(condition) => self.graph.test(condition, chosen, no_plan),
                None => chosen,
            });
        }
        self.any_of(&options);
    }

    /// The hidden leaf, which is the only child that these steps name, picks one half and then a half of that.
    fn any_of(&mut self, options: &[StepId]) -> StepId {
        if let [only] = options {
            return *only;
        }
        let (first, second) = options.split_at(options.len() / 2);
        let [first, second] = [first, second].map(|half| {
            let next = self.any_of(half);
            self.graph.add(Action::Reset, 0, &[next])
        });
        self.graph.add(Action::Tick, 0, &[first, second, second, second])
    }
}

/// Puts the steps of `graph` in the place of the table's step at `place`. The last of them stands for the step after.
fn splice(table: &mut NodePlan, place: usize, graph: &StepGraph) {
    let mut added = graph.finish(&[], &[table.children]);
    added.pop();
    let count = added.len() as u32;
    let moved = |step: u32| if step as usize > place { step + count - 1 } else { step };
    let exit = moved(table.steps[place].next[0]);
    let renumber = |step: &mut Step, number: &dyn Fn(u32) -> u32| {
        for next in &mut step.next[..step.action.ways()] {
            *next = number(*next);
        }
    };
    for step in &mut table.steps {
        renumber(step, &moved);
    }
    for step in &mut added {
        renumber(step, &|next| if next == count { exit } else { place as u32 + next });
        if let Action::Test | Action::Run = step.action {
            // The graph counts its arguments from 1.
            step.operand += table.args.len() as u32 - 1;
        }
    }
    table.args.extend(&graph.exprs);
    table.steps.splice(place..=place, added);
}

impl Compiled {
    /// The same nodes and entries, with no planning step.
    pub(in crate::tree) fn without_planning(&self) -> Result<Self, Diagnostic> {
        let plan = &self.tree.program().plan;
        let mut twin = self.clone();
        let mut builder = Builder::continuing(plan.clone());
        for (node, table) in plan.nodes.iter().enumerate() {
            let Some(place) = table.steps.iter().position(|step| step.action == Action::Plan) else { continue };
            let pursuit = &plan.pursuits[table.steps[place].operand as usize];
            let planner = &plan.planners[pursuit.planner as usize];
            let mut replacement = Replacement::new(&mut builder, planner.domain.definition(), pursuit);
            match choices::of(planner, pursuit) {
                Ok(choices) => {
                    replacement.add_exact(&choices);
                    twin.planner_warnings
                        .extend(choices.given_up.as_ref().map(|values| self.gave_up(node, planner.budget, values)));
                }
                Err(cause) => {
                    replacement.add_any_choice();
                    let hidden = &mut replacement.builder.plan.nodes[node + table.children as usize];
                    let contract =
                        Contract { results: Status::Success.bit() | Status::Failure.bit(), ..Contract::default() };
                    *hidden = NodePlan { contract, ..NodePlan::new(Kind::Leaf, &hidden.id, &hidden.name) };
                    twin.abstract_planners.insert(node, cause);
                    if choices::gives_up_at_start(planner, pursuit) {
                        twin.planner_warnings.push(self.gave_up(
                            node,
                            planner.budget,
                            "the values that the action file starts from",
                        ));
                    }
                }
            }
            let graph = replacement.graph;
            splice(&mut builder.plan.nodes[node], place, &graph);
        }
        builder.plan.planners.clear();
        builder.plan.pursuits.clear();
        let too_large =
            || Diagnostic::error("too-large", "with the choices of its planners, the tree is too large to check");
        twin.tree = Tree::from_blueprint(builder.plan).ok_or_else(|| too_large().at(self.places[0].clone()))?;
        Ok(twin)
    }

    fn gave_up(&self, node: usize, budget: u32, values: &str) -> Diagnostic {
        let message =
            format!("`{}` gives up a search after its budget of {budget}, and then fails", self.own_name(node));
        Diagnostic::warning("gave-up", message)
            .at(self.places[node].clone())
            .with_note(format!("it would with {values}"))
            .with_hint("give it a larger `budget`, or split the goal into nearer ones".to_owned())
    }
}
