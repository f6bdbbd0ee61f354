//! The mistakes that a tree's shape leaves room for. Each is a claim about some run, and a warning only with such a run.

use std::collections::BTreeSet;

use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::inner::{Kind, Program};
use foreknow_runtime::{Atom, Formula};

use super::conditions::{Test, condition_of, is_free_condition, is_known_to_run, leaves_under, test_at};
use super::observation::Observation::{self, *};

/// What may happen to a node in a tick.
pub(super) type Happening = (usize, Observation);

/// What one tick must show.
#[derive(Clone, Default)]
pub(super) struct Pattern {
    /// At least one of each.
    required: Vec<Vec<Happening>>,
    absent: Vec<Happening>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mistake {
    /// The leaf, which has had its turn, starts again and halts a later child of this reactive node.
    Restarted {
        parent: usize,
    },
    /// The test has turned false, and a later child of this sequence goes on.
    StaleCondition {
        parent: usize,
    },
    /// The precondition has turned false, and its child goes on.
    StalePrecondition,
    /// The test has turned true, and a later child of this fallback goes on.
    StalePriority {
        parent: usize,
    },
    /// The precondition lets its child start without a test.
    Reopened,
    Fault,
    /// The leaf runs. It has been proved never to be resumed, or else never to finish.
    NeverResumed,
    NeverFinishes,
}

pub(super) struct Suspicion {
    pub(super) mistake: Mistake,
    pub(super) node: usize,
    /// What a tick shows, and what each from there on does, before the last.
    history: Option<[Pattern; 2]>,
    pub(super) last: Pattern,
}

impl Pattern {
    fn with(mut self, any: impl IntoIterator<Item = Happening>) -> Self {
        self.required.push(any.into_iter().collect());
        self
    }

    fn without(mut self, happenings: impl IntoIterator<Item = Happening>) -> Self {
        self.absent.extend(happenings);
        self
    }

    /// It, and that a test would give this answer.
    fn with_answer(self, test: Test, passes: bool) -> Self {
        let holds = [(test.node, ConditionHolds)];
        if passes == test.passes_if { self.with(holds) } else { self.without(holds) }
    }

    /// Whether it needs something that `is_impossible`.
    pub(super) fn is_ruled_out(&self, is_impossible: impl Fn(Happening) -> bool) -> bool {
        self.required.iter().any(|any| any.iter().all(|&happening| is_impossible(happening)))
    }

    fn formula(&self, atom: &impl Fn(Happening) -> Atom) -> Formula {
        let any = |happenings: &[Happening]| {
            happenings.iter().fold(Formula::constant(false), |any, &happening| any.or(Formula::atom(atom(happening))))
        };
        self.required.iter().fold(!any(&self.absent), |all, required| all.and(any(required)))
    }
}

impl Suspicion {
    pub(super) fn of_one_tick(mistake: Mistake, node: usize, observation: Observation) -> Self {
        Self { mistake, node, history: None, last: Pattern::default().with([(node, observation)]) }
    }

    /// That some run shows it.
    pub(super) fn formula(&self, atom: &impl Fn(Happening) -> Atom) -> Formula {
        let last = self.last.formula(atom);
        match &self.history {
            None => last.ef(),
            Some([first, meanwhile]) => first.formula(atom).and(meanwhile.formula(atom).eu(last).ex()).ef(),
        }
    }

    pub(super) fn add_happenings(&self, happenings: &mut BTreeSet<Happening>) {
        for pattern in self.history.iter().flatten().chain([&self.last]) {
            happenings.extend(pattern.required.iter().flatten().chain(&pattern.absent));
        }
    }
}

fn each(nodes: &[usize], observation: Observation) -> Vec<Happening> {
    nodes.iter().map(|&node| (node, observation)).collect()
}

fn ticked(node: usize) -> [Happening; 2] {
    [(node, Started), (node, Resumed)]
}

/// That one of `branches` is resumed, and is still running after the tick.
fn goes_on(branches: &[usize]) -> Pattern {
    Pattern::default().with(each(branches, Resumed)).with(each(branches, Ran))
}

/// The node that a tick of `node` comes to first, past subtrees and sequences.
fn first_in_branch(program: &Program, mut node: usize) -> usize {
    while program.plan.nodes[node].children > 0
        && (program.nodes[node].kind == Kind::SubTree
            || program.nodes[node].kind.traits().is_sequence
            || program.nodes[node].kind == Kind::ReactiveSequence)
    {
        node += 1;
    }
    node
}

fn restarts(compiled: &Compiled, parent: usize, child: usize, later: &[usize]) -> Vec<Suspicion> {
    let program = compiled.tree.program();
    // A branch behind a test is meant to take over from the lower ones when that test passes.
    let leaves = match program.nodes[parent].kind {
        Kind::ReactiveSequence => Vec::from_iter(leaves_under(program, child)),
        _ => vec![first_in_branch(program, child)],
    };
    let suspicion = |leaf: usize| {
        let gives_way = Pattern::default().with([(leaf, Succeeded), (leaf, Failed)]).with(each(later, Ran));
        let takes_over = Pattern::default().with([(leaf, Started)]).with([(leaf, Ran)]).with(each(later, Halted));
        let never = Pattern::default().with([]);
        Suspicion {
            mistake: Mistake::Restarted { parent },
            node: leaf,
            history: Some([gives_way, never]),
            last: takes_over,
        }
    };
    leaves
        .into_iter()
        .filter(|&leaf| is_known_to_run(compiled, leaf) && !compiled.is_helper(leaf))
        .map(suspicion)
        .collect()
}

/// A test has answered so that `later` went on, would now answer otherwise, and is not asked.
fn stale(mistake: Mistake, test: Test, passed: bool, later: &[usize]) -> Suspicion {
    let answered = if passed == test.passes_if { Succeeded } else { Failed };
    let first = Pattern::default().with([(test.node, answered)]).with(each(later, Ran)).with_answer(test, passed);
    let meanwhile = goes_on(later).without(ticked(test.node));
    let last = meanwhile.clone().with_answer(test, !passed);
    Suspicion { mistake, node: test.node, history: Some([first, meanwhile]), last }
}

/// A condition that may answer anything has failed, so that `later` went on, and is not asked again.
fn unasked(mistake: Mistake, condition: usize, later: &[usize]) -> Suspicion {
    let first = Pattern::default().with([(condition, Failed)]).with(each(later, Ran));
    let meanwhile = goes_on(later).without(ticked(condition));
    Suspicion { mistake, node: condition, history: Some([first, meanwhile.clone()]), last: meanwhile }
}

/// Whether a tree leaves the entries of a node's condition alone from `start` to `end`.
fn is_left_alone(program: &Program, node: usize, start: usize, end: usize) -> bool {
    let keys =
        condition_of(program, node).map(|condition| super::samples::keys_of(program, condition)).unwrap_or_default();
    // A branch that sets what it has tested, as one that takes a token does, means to go on after that.
    program.plan.nodes[start..end].iter().all(|plan| {
        let assigned = plan.exprs().flat_map(|script| super::samples::assigned_by(program, script));
        let promised = plan.contract.ensures.into_iter().flat_map(|promise| super::samples::keys_of(program, promise));
        assigned.chain(promised).chain(plan.contract.writes.iter().copied()).all(|key| !keys.contains(&key))
    })
}

fn of_node(compiled: &Compiled, node: usize, found: &mut Vec<Suspicion>) {
    let program = compiled.tree.program();
    let kind = program.nodes[node].kind;
    let end = program.nodes[node].end as usize;
    let children = Vec::from_iter(program.children(node));
    for (place, &child) in children.iter().enumerate().take(children.len().saturating_sub(1)) {
        let later = &children[place + 1..];
        let test_of =
            |node: usize| test_at(compiled, node).filter(|test| is_left_alone(program, test.node, later[0], end));
        match kind {
            Kind::ReactiveSequence | Kind::ReactiveFallback => found.extend(restarts(compiled, node, child, later)),
            Kind::Fallback | Kind::AsyncFallback if first_in_branch(program, child) != child => {
                let first = first_in_branch(program, child);
                let mistake = Mistake::StalePriority { parent: node };
                match test_of(first) {
                    Some(test) => found.push(stale(mistake, test, false, later)),
                    // Further down, a fallback mostly lists ways to one end, and a lower one is meant to finish.
                    None if node == 0 && is_free_condition(compiled, first) => {
                        found.push(unasked(mistake, first, later))
                    }
                    None => {}
                }
            }
            _ if kind.traits().is_sequence => {
                let test = test_of(child);
                found.extend(test.map(|test| stale(Mistake::StaleCondition { parent: node }, test, true, later)));
            }
            _ => {}
        }
    }
    if kind != Kind::Precondition {
        return;
    }
    let mut reopened = Suspicion::of_one_tick(Mistake::Reopened, node, Reopened);
    if condition_of(program, node).is_some() && is_left_alone(program, node, node + 1, end) {
        let last = goes_on(&children).without([(node, ConditionHolds)]);
        found.push(Suspicion { mistake: Mistake::StalePrecondition, node, history: None, last });
        reopened.last.absent.push((node, ConditionHolds));
        found.push(reopened);
    } else if leaves_under(program, node).any(|leaf| is_known_to_run(compiled, leaf)) {
        found.push(reopened);
    }
}

/// In the order of the tree.
pub(super) fn of(compiled: &Compiled) -> Vec<Suspicion> {
    let mut found = Vec::new();
    // A run through a node that may do anything need not be one that the game can make.
    for node in (0..compiled.tree.node_count())
        .filter(|_| compiled.unknown_nodes.is_empty() && compiled.abstract_planners.is_empty())
    {
        // Like agents have one design, and share each warning on it. A fault may come of their order, though.
        if !compiled.is_in_copy(node) {
            of_node(compiled, node, &mut found);
        }
        found.push(Suspicion::of_one_tick(Mistake::Fault, node, Faulted));
    }
    found
}
