//! What is known for sure of a tree's nodes: which only test something, and which can run. No warning guesses at either.

use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::{Domain, ExprId, Kind, Program};

use super::samples::{assigned_by, keys_of};

/// What a node tests. Unless it is a `Precondition`, whose child depends on it, that must speak only of declared entries.
pub(super) fn condition_of(program: &Program, node: usize) -> Option<ExprId> {
    let plan = &program.plan.nodes[node];
    let only_tests = plan.contract.results == Status::Success.bit() | Status::Failure.bit()
        && plan.contract.on_success.is_none()
        && plan.contract.writes.is_empty();
    let condition = match plan.kind {
        Kind::Test | Kind::Precondition => plan.args[0],
        Kind::Leaf if only_tests => plan.contract.succeeds_if?,
        _ => return None,
    };
    let keys = keys_of(program, condition);
    let is_declared = keys.iter().all(|key| program.plan.entries[key.index()].domain != Domain::Any);
    let is_known = is_declared || plan.kind == Kind::Precondition;
    (is_known && !keys.is_empty() && assigned_by(program, condition).is_empty()).then_some(condition)
}

/// A node that has a [condition](condition_of), perhaps under inverters.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) node: usize,
    /// The value of the condition with which the topmost of those succeeds.
    pub(super) passes_if: bool,
}

/// The test that `node` is, unless it is meant to be made only once.
pub(super) fn test_at(compiled: &Compiled, node: usize) -> Option<Test> {
    let program = compiled.tree.program();
    match program.plan.nodes[node].kind {
        Kind::Inverter => test_at(compiled, node + 1).map(|test| Test { passes_if: !test.passes_if, ..test }),
        Kind::Precondition => None,
        _ if compiled.checked_once.contains(&node) => None,
        _ => condition_of(program, node).map(|_| Test { node, passes_if: true }),
    }
}

/// Whether the tree file calls a leaf a `Condition`, and nothing says what it tests.
pub(super) fn is_free_condition(compiled: &Compiled, node: usize) -> bool {
    compiled.tree.program().nodes[node].kind == Kind::Leaf
        && compiled.conditions[node]
        && compiled.clauses[node].is_empty()
}

/// Whether a node without children is known to take more than one tick at times.
pub(super) fn is_known_to_run(compiled: &Compiled, node: usize) -> bool {
    let plan = &compiled.tree.program().plan.nodes[node];
    let is_declared = compiled.clauses[node].iter().any(|clause| matches!(&*clause.key, "results" | "finishes"));
    plan.kind == Kind::Wait
        || plan.kind == Kind::Leaf && is_declared && plan.contract.results & Status::Running.bit() != 0
}

/// The nodes without children at or under `node`.
pub(super) fn leaves_under(program: &Program, node: usize) -> impl Iterator<Item = usize> + Clone {
    (node..program.nodes[node].end as usize).filter(|&node| program.plan.nodes[node].children == 0)
}
