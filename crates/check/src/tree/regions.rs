//! Splits the values of a wide number into regions: each number that it is compared with or set to, and the gaps between.
//!
//! The SAT engine keeps only the region of such an entry. Any split loses no run, and a finer one adds fewer.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_model::rules::Expression;
use foreknow_model::tree::{Compiled, Input};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Domain, EPSILON, Expr, ExprId, Kind, Program};

use super::samples::{Source, Usage, evaluated, keys_of, number, walk};
use crate::options::Thresholds;

/// A fact that is only compared is tried at its samples, unless they are so many times more than a variable may have values.
const SAMPLES_A_VALUE: usize = 64;

/// The floats from one to another, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub(super) min: f64,
    pub(super) max: f64,
}

impl Interval {
    pub(super) fn point(number: f64) -> Self {
        Self { min: number, max: number }
    }

    pub(super) fn is_point(self) -> bool {
        self.min == self.max
    }

    pub(super) fn contains(self, number: f64) -> bool {
        (self.min..=self.max).contains(&number)
    }
}

/// What has been learnt from abstract runs that the game could not make.
#[derive(Clone, Default)]
pub(super) struct Refinements {
    /// The whole numbers that keep all their values.
    pub(super) exact: BTreeSet<Key>,
    pub(super) cuts: BTreeMap<Key, Vec<f64>>,
}

/// The numbers that each entry meets. Entries that meet each other share them.
struct Cuts<'a> {
    program: &'a Program,
    numbers: Vec<Vec<f64>>,
    /// For each entry, the first of those that share its numbers.
    leaders: Vec<usize>,
}

impl Cuts<'_> {
    fn join(&mut self, a: Key, b: Key) {
        let [a, b] = [a, b].map(|key| self.leaders[key.index()]);
        for leader in self.leaders.iter_mut().filter(|leader| **leader == a.max(b)) {
            *leader = a.min(b);
        }
    }

    /// Notes that an entry is given, or compared with, the value of an expression.
    fn meet(&mut self, key: Key, other: ExprId, allows_for_epsilon: bool) {
        match (self.program.plan.exprs[other as usize], number(self.program, other)) {
            (_, Some(cut)) => {
                let numbers = &mut self.numbers[key.index()];
                numbers.push(cut);
                if allows_for_epsilon && matches!(self.program.plan.entries[key.index()].domain, Domain::Real(..)) {
                    numbers.extend([cut - EPSILON, cut + EPSILON]);
                }
            }
            (Expr::Entry(other), _) => self.join(key, other),
            (Expr::Choice(_, then, otherwise), _) => {
                self.meet(key, then, allows_for_epsilon);
                self.meet(key, otherwise, allows_for_epsilon);
            }
            _ => {}
        }
    }

    fn add_script(&mut self, expr: Expr) {
        match expr {
            Expr::Binary(operator, left, right) | Expr::RightFirst(operator, left, right) if operator.compares() => {
                for (subject, other) in [(left, right), (right, left)] {
                    if let Expr::Entry(key) = self.program.plan.exprs[subject as usize] {
                        self.meet(key, other, matches!(operator, Binary::Equal | Binary::Unequal));
                    }
                }
            }
            _ => {
                if let Some((key, value)) = expr.assignment() {
                    self.meet(key, value, false);
                }
            }
        }
    }

    fn add_rule(&mut self, expression: &Expression, inputs: &[Input]) {
        let operands = expression.operands();
        for operand in operands {
            if let Expression::Input(input) = operand
                && let Input::Entry(key, _) = inputs[*input as usize]
            {
                let constant =
                    |other: &Expression| if let Expression::Constant(cut) = *other { Some(cut) } else { None };
                self.numbers[key.index()].extend(operands.iter().filter_map(constant));
            }
            self.add_rule(operand, inputs);
        }
    }

    fn of(&self, key: Key) -> Vec<f64> {
        let shared = (0..self.numbers.len()).filter(|&other| self.leaders[other] == self.leaders[key.index()]);
        shared.flat_map(|other| self.numbers[other].iter().copied()).collect()
    }
}

/// The regions from `min` to `max`, rising.
fn split(min: f64, max: f64, is_whole: bool, cuts: Vec<f64>) -> Vec<Interval> {
    let rounded = |cut: f64| if is_whole { [cut.floor(), cut.ceil()] } else { [cut; 2] };
    // Adding 0 turns -0 into 0, which every comparison takes it for.
    let cuts = cuts.into_iter().chain([0.0, min, max]).flat_map(rounded).map(|cut| cut + 0.0);
    let mut cuts = Vec::from_iter(cuts.filter(|cut| (min..=max).contains(cut)));
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    let mut regions = vec![Interval::point(min)];
    for pair in cuts.windows(2) {
        let gap = match is_whole {
            true => Interval { min: pair[0] + 1.0, max: pair[1] - 1.0 },
            false => Interval { min: pair[0].next_up(), max: pair[1].next_down() },
        };
        if gap.min <= gap.max {
            regions.push(gap);
        }
        regions.push(Interval::point(pair[1]));
    }
    regions
}

/// The entries whose very values a node needs: those of counts, thresholds, timers, the cases of a switch, and promises.
fn counted_keys(program: &Program) -> BTreeSet<Key> {
    let mut keys = BTreeSet::new();
    for (plan, node) in program.plan.nodes.iter().zip(&program.nodes) {
        keys.extend(plan.contract.ensures.into_iter().flat_map(|promise| keys_of(program, promise)));
        let is_loop = matches!(plan.kind, Kind::Repeat | Kind::Retry | Kind::RepeatAtOnce | Kind::RetryAtOnce);
        let is_parallel = matches!(plan.kind, Kind::Parallel | Kind::OrderedParallel | Kind::ParallelAll);
        if is_loop || is_parallel || plan.kind == Kind::Switch || node.timer.exists() && plan.kind != Kind::Table {
            keys.extend(plan.args.iter().flat_map(|&arg| keys_of(program, arg)));
        }
    }
    keys
}

/// By entry, its regions. They are empty for one that keeps its values.
pub(super) fn regions(
    compiled: &Compiled,
    usages: &[Usage],
    conditions: &[&Expression],
    thresholds: Thresholds,
    refinements: &Refinements,
) -> Vec<Vec<Interval>> {
    let program = compiled.tree.program();
    let count = usages.len();
    let mut cuts = Cuts { program, numbers: vec![Vec::new(); count], leaders: (0..count).collect() };
    for root in (0..program.nodes.len()).flat_map(|node| evaluated(program, node)) {
        walk(program, root, &mut |expr| cuts.add_script(expr));
    }
    for condition in conditions.iter().copied().chain(compiled.degrees.values().flatten()) {
        cuts.add_rule(condition, compiled.inputs());
    }
    let counted = counted_keys(program);
    let regions_of = |(index, usage): (usize, &Usage)| {
        let key = Key::new(index);
        let (min, max, values) = match program.plan.entries[index].domain {
            // Beyond this, not every whole number is a float.
            Domain::Int(min, max) if min.unsigned_abs().max(max.unsigned_abs()) < 1 << 52 => {
                (min as f64, max as f64, Some(max.abs_diff(min) as usize + 1))
            }
            Domain::Real(min, max) => (min, max, None),
            _ => return Vec::new(),
        };
        let most = if counted.contains(&key) { thresholds.samples } else { thresholds.values };
        let is_listed = match usage.source {
            Source::Fact if usage.is_computed => usage.is_exact && usage.samples.len() <= most,
            Source::Fact => usage.is_exact && usage.samples.len() <= most * SAMPLES_A_VALUE,
            _ => values.is_some_and(|values| values <= most),
        };
        let is_exact = refinements.exact.contains(&key) || compiled.control_entries.contains(&key);
        if is_listed || is_exact || usage.is_watched {
            return Vec::new();
        }
        let mut own = cuts.of(key);
        own.extend(program.load(&program.initial, key).to_f64());
        own.extend(refinements.cuts.get(&key).into_iter().flatten());
        split(min, max, values.is_some(), own)
    };
    usages.iter().enumerate().map(regions_of).collect()
}
