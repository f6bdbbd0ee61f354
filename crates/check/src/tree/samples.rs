//! Who reads and writes each entry of the blackboard, and the few values that stand for all those of a fact.

use foreknow_model::ir::{Compiled, Domain, Expression, Input, Thresholds};
use foreknow_runtime::tree::inner::{self, Binary, EPSILON, Expr, ExprId, Kind, Program, Unary};
use foreknow_runtime::tree::{Key, Value};

/// A whole number that is computed with is tried at every value, if it has up to this many.
const MOST_SAMPLES: usize = 4096;
/// A leaf that may write a variable is taken to write each of its values, if it has up to this many.
const MOST_WRITTEN: u32 = 16;

/// Where an entry's values come from.
#[derive(Clone, Debug)]
pub(super) enum Source {
    /// The tree's own scripts, and its leaves.
    Tree,
    /// The game, before each tick. These are the values to try, and `is_exact` if none that matters is missing.
    Fact { samples: Vec<f64>, is_exact: bool },
    /// It is not declared and nothing in the tree creates it, so the game may put anything there.
    Game,
}

#[derive(Clone, Debug)]
pub(super) struct Usage {
    pub(super) source: Source,
    /// Whether a built-in node, a contract or a rule reads it.
    pub(super) is_read: bool,
    pub(super) is_written_by_leaves: bool,
}

/// Calls `visit` for `root` and each expression under it.
pub(super) fn walk(program: &Program, root: ExprId, visit: &mut impl FnMut(Expr)) {
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        visit(program.plan.exprs[id as usize]);
        pending.extend(program.plan.exprs[id as usize].operands());
    }
}

/// What the runtime evaluates for a node. The ports of a leaf are the game's to read.
pub(super) fn evaluated(program: &Program, node: usize) -> impl Iterator<Item = ExprId> {
    let plan = &program.plan.nodes[node];
    plan.exprs().filter(|&id| plan.ports.iter().all(|port| port.1 != id))
}

/// The value of a domain that a sample stands for.
pub(super) fn value_of(program: &Program, key: Key, sample: f64) -> Value<'_> {
    match &program.plan.entries[key.index()].domain {
        inner::Domain::Int(..) => Value::Int(sample as i64),
        inner::Domain::Real(..) => Value::Real(sample),
        domain => program.member(domain, sample as u32),
    }
}

/// The values that a leaf is taken to write, if they are few.
pub(super) fn written_count(program: &Program, key: Key) -> Option<u32> {
    program.plan.entries[key.index()].domain.count().filter(|&count| count <= MOST_WRITTEN)
}

fn domain_of(entry: &inner::Entry) -> Domain {
    match entry.domain {
        inner::Domain::Int(min, max) => Domain::Integer { min: min as i32, max: max as i32 },
        inner::Domain::Real(min, max) => Domain::Float { min, max },
        ref domain => Domain::List(vec!["".into(); domain.count().unwrap_or(1) as usize].into()),
    }
}

/// An expression of a rule, over the numbers of entries. All that happens to nodes is one input past those.
fn by_entry(expression: &Expression, inputs: &[Input], entries: u32) -> Expression {
    match expression {
        Expression::Input(input) => Expression::Input(if let Input::Entry(key, _) = inputs[*input as usize] {
            key.index() as u32
        } else {
            entries
        }),
        Expression::Apply(operation, operands) => {
            Expression::Apply(*operation, operands.iter().map(|each| by_entry(each, inputs, entries)).collect())
        }
        constant => constant.clone(),
    }
}

/// The usage of each entry, when `conditions` are asked of the tree.
pub(super) fn usages(compiled: &Compiled, conditions: &[&Expression]) -> Vec<Usage> {
    let (program, mut thresholds) = (compiled.tree.program(), Thresholds::default());
    let (entries, exprs) = (&program.plan.entries, &program.plan.exprs);
    let domain = |input: u32| entries.get(input as usize).map_or(Domain::Boolean, domain_of);
    let number = |id: ExprId| match exprs[id as usize] {
        Expr::Unary(Unary::Negate, operand) => program.literal(operand)?.to_f64().map(|number| -number),
        _ => program.literal(id)?.to_f64(),
    };
    // Each time that an entry is read, and each time that it is only compared with a number.
    let [mut reads, mut comparisons] = [0; 2].map(|_| vec![0_usize; entries.len()]);
    let (mut is_created, mut is_written) = (vec![false; entries.len()], vec![false; entries.len()]);
    let mut compare = |subject: ExprId, others: &[ExprId], is_near: bool| {
        let cuts = others.iter().map(|&other| number(other)).collect::<Option<Vec<f64>>>();
        if let (Expr::Entry(key), Some(cuts)) = (exprs[subject as usize], cuts) {
            let is_near = is_near && matches!(entries[key.index()].domain, inner::Domain::Real(..));
            let margins: &[f64] = if is_near { &[0.0, -EPSILON, EPSILON] } else { &[0.0] };
            cuts.iter()
                .for_each(|cut| margins.iter().for_each(|margin| thresholds.cut(key.index() as u32, cut + margin)));
            comparisons[key.index()] += 1;
        }
    };
    for (node, plan) in program.plan.nodes.iter().enumerate() {
        plan.contract.writes.iter().for_each(|key| is_written[key.index()] = true);
        program
            .named(node, 3)
            .filter(|_| plan.kind == Kind::Loop)
            .into_iter()
            .for_each(|key| is_created[key.index()] = true);
        if plan.kind == Kind::Switch {
            compare(plan.args[0], &plan.args[1..], true);
        }
        for root in evaluated(program, node) {
            walk(program, root, &mut |expr| match expr {
                Expr::Entry(key) | Expr::Assign(key, _) => reads[key.index()] += 1,
                Expr::Create(key, _) => is_created[key.index()] = true,
                Expr::Binary(operator, a, b) if operator.compares() => {
                    let is_near = matches!(operator, Binary::Equal | Binary::Unequal);
                    [(a, b), (b, a)].into_iter().for_each(|(subject, other)| compare(subject, &[other], is_near));
                }
                _ => {}
            });
        }
    }
    let mut is_asked = vec![false; entries.len() + 1];
    for condition in conditions.iter().map(|condition| by_entry(condition, compiled.inputs(), entries.len() as u32)) {
        condition.inputs(&mut |input| is_asked[input as usize] = true);
        thresholds.add(&condition, &domain);
    }
    let usage = |(at, entry): (usize, &inner::Entry)| {
        let (input, is_computed) = (at as u32, reads[at] > comparisons[at]);
        let source = match domain(input) {
            _ if !entry.fact
                && entry.domain == inner::Domain::Any
                && entry.initial.is_none()
                && !is_created[at]
                && !is_written[at] =>
            {
                Source::Game
            }
            _ if !entry.fact => Source::Tree,
            Domain::Integer { min, max } if is_computed && (min.abs_diff(max) as usize) < MOST_SAMPLES => {
                Source::Fact { samples: (min..=max).map(f64::from).collect(), is_exact: true }
            }
            domain if thresholds.count(input, &domain) > 1 << 20 => {
                Source::Fact { samples: Vec::new(), is_exact: false }
            }
            domain => Source::Fact {
                samples: thresholds.samples(input, &domain),
                is_exact: !is_computed || matches!(domain, Domain::List(_)),
            },
        };
        Usage { source, is_read: reads[at] > 0 || is_asked[at], is_written_by_leaves: is_written[at] }
    };
    entries.iter().enumerate().map(usage).collect()
}
