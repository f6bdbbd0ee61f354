//! Who reads and writes each entry of the blackboard, and the values to try where the game or a leaf sets one.
//!
//! A number that is only ever compared with fixed numbers is tried at each of those and once between each two. Every
//! test gives all the values between the same answer, so no run is lost. A number that is copied or computed with is
//! tried at each of its values, if they are few enough. Otherwise its samples are not exact: an abstraction takes it as
//! unknown, and only a concrete search for one run uses them.

use foreknow_model::rules::{Domain, Expression, Thresholds};
use foreknow_model::tree::{Compiled, Input};
use foreknow_runtime::tree::inner::{self, Binary, EPSILON, Expr, ExprId, Kind, Program, Unary};
use foreknow_runtime::tree::{Key, Value};

use super::opaque;
use super::undeclared::{self, Type};

/// The most values that are tried for a fact that only rules compute with.
const MOST_FOR_RULES: usize = 1 << 20;
/// The most numbers around which an inexact entry is sampled.
const MOST_LANDMARKS: usize = 12;

/// Where an entry's values come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The tree's own scripts, and its leaves.
    Tree,
    /// The game, before each tick.
    Fact,
    /// It is not declared and nothing in the tree creates it, so the game is taken to.
    Game,
}

#[derive(Clone, Debug)]
pub(super) struct Usage {
    pub(super) source: Source,
    /// Whether a built-in node, a contract or a rule reads it.
    pub(super) is_read: bool,
    pub(super) is_written_by_leaves: bool,
    /// Whether the tree does more with it than to compare it with fixed numbers.
    pub(super) is_computed: bool,
    /// Whether a node waits for it to be written.
    pub(super) is_watched: bool,
    /// What to try where the game or a leaf sets it. There is at least one, unless neither does.
    pub(super) samples: Vec<f64>,
    /// The runs of a fact's samples that only a score tells apart. Empty if there are none.
    pub(super) classes: Vec<std::ops::Range<usize>>,
    /// Whether each other value does just what one of the samples does.
    pub(super) is_exact: bool,
    /// The same, if only the rules look at it.
    pub(super) is_exact_for_rules: bool,
    /// For an undeclared entry, what the tree uses it as.
    pub(super) used_as: Type,
    /// For an opaque entry, the value of each sample.
    opaque_values: Vec<Value<'static>>,
}

impl Usage {
    /// Whether a state holds it. What the game sets anew before each tick is left out, as no later tick depends on it,
    /// unless a node can tell whether it was set.
    pub(super) fn is_stored(&self) -> bool {
        self.source == Source::Tree || self.is_watched
    }

    /// For an opaque entry, whether nothing asks what it holds.
    pub(super) fn is_only_copied(&self) -> bool {
        self.opaque_values.len() < 2
    }

    /// The value that one of the samples stands for.
    pub(super) fn value<'a>(&self, program: &'a Program, key: Key, sample: usize) -> Value<'a> {
        let sample = self.samples[sample];
        match &program.plan.entries[key.index()].domain {
            inner::Domain::Int(..) => Value::Int(sample as i64),
            inner::Domain::Real(..) => Value::Real(sample),
            inner::Domain::Any => self.used_as.value(program, sample),
            domain if domain.is_opaque() => self.opaque_values[sample as usize],
            domain => program.member(domain, sample as u32),
        }
    }
}

/// Calls `visit` for `root` and each expression under it.
pub(super) fn walk(program: &Program, root: ExprId, visit: &mut impl FnMut(Expr)) {
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        visit(program.plan.exprs[id as usize]);
        pending.extend(program.plan.exprs[id as usize].operands());
    }
}

/// The entries that an expression names, each once.
pub(super) fn keys_of(program: &Program, root: ExprId) -> Vec<Key> {
    let mut keys = Vec::new();
    walk(program, root, &mut |expr| keys.extend(expr.key()));
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The entries that a script may assign.
pub(super) fn assigned_by(program: &Program, root: ExprId) -> Vec<Key> {
    let mut keys = Vec::new();
    walk(program, root, &mut |expr| keys.extend(expr.assignment().map(|(key, _)| key)));
    keys
}

/// What the runtime evaluates for a node. The ports of a leaf are the game's to read.
pub(super) fn evaluated(program: &Program, node: usize) -> impl Iterator<Item = ExprId> {
    let plan = &program.plan.nodes[node];
    plan.exprs().filter(|&id| plan.ports.iter().all(|port| port.1 != id))
}

/// The number that an expression spells out, if it does.
pub(super) fn number(program: &Program, id: ExprId) -> Option<f64> {
    match program.plan.exprs[id as usize] {
        Expr::Unary(Unary::Negate, operand) => program.literal(operand)?.to_f64().map(|number| -number),
        _ => program.literal(id)?.to_f64(),
    }
}

/// Whether an entry has no declared list or range of values.
fn is_open(entry: &inner::Entry) -> bool {
    entry.domain == inner::Domain::Any
}

fn domain_of(entry: &inner::Entry) -> Domain {
    match entry.domain {
        inner::Domain::Int(min, max) => Domain::Integer { min: min as i32, max: max as i32 },
        inner::Domain::Real(min, max) => Domain::Float { min, max },
        inner::Domain::Any => Domain::Float { min: f64::NEG_INFINITY, max: f64::INFINITY },
        ref domain => Domain::List(vec!["".into(); domain.count().unwrap_or(1) as usize].into()),
    }
}

/// An expression of a rule, over the numbers of entries. All else is one boolean input past those.
fn by_entry(expression: &Expression, inputs: &[Input], entries: u32) -> Expression {
    match expression {
        Expression::Input(input) => match inputs[*input as usize] {
            Input::Entry(key, _) => Expression::Input(key.index() as u32),
            Input::Node(..) | Input::Absent(_) | Input::Same(..) | Input::Call(..) | Input::Stopwatch(..) => {
                Expression::Input(entries)
            }
        },
        Expression::Apply(operation, operands) => {
            Expression::Apply(*operation, operands.iter().map(|each| by_entry(each, inputs, entries)).collect())
        }
        constant => constant.clone(),
    }
}

/// What the tree does with one entry.
#[derive(Clone, Default)]
struct Uses {
    /// How often its value is read, and how many of those times only to compare it with fixed numbers.
    reads: usize,
    comparisons: usize,
    /// Whether `=` asks if it has a value.
    is_assigned: bool,
    is_created: bool,
    is_written_by_leaves: bool,
    /// Whether a score or a weight reads it, which does not count among `reads`.
    is_in_degree: bool,
}

/// Gathers the uses of every entry, and the numbers that each is compared with.
struct Survey<'a> {
    program: &'a Program,
    uses: Vec<Uses>,
    thresholds: Thresholds,
}

impl Survey<'_> {
    /// `has_degrees` says that its first arguments are scores or weights, which are surveyed as a rule's conditions are.
    fn node(&mut self, node: usize, has_degrees: bool) {
        let program = self.program;
        let plan = &program.plan.nodes[node];
        for key in &plan.contract.writes {
            self.uses[key.index()].is_written_by_leaves = true;
        }
        if let Some(key) = program.named(node, 3).filter(|_| plan.kind.traits().stores_items) {
            self.uses[key.index()].is_created = true;
        }
        if let Some(copy) = program.list_copy(node) {
            self.uses[copy.index()].is_created = true;
        }
        if plan.kind == Kind::Switch {
            self.compare(plan.args[0], &plan.args[1..], true);
        }
        // The entry that such a node waits for is named, and not read.
        let watched = (plan.kind == Kind::Updated).then(|| plan.args[0]);
        let degrees = if has_degrees { plan.children as usize } else { 0 };
        for key in plan.args[..degrees].iter().flat_map(|&degree| keys_of(program, degree)) {
            self.uses[key.index()].is_in_degree = true;
        }
        for root in evaluated(program, node).skip(degrees).filter(|&root| Some(root) != watched) {
            walk(program, root, &mut |expr| self.expr(expr));
        }
    }

    fn expr(&mut self, expr: Expr) {
        match expr {
            Expr::Entry(key) | Expr::IsSet(key) => self.uses[key.index()].reads += 1,
            Expr::Assign(key, _) => self.uses[key.index()].is_assigned = true,
            Expr::Create(key, _) | Expr::Put(key, _) | Expr::Overwrite(key, _) => {
                self.uses[key.index()].is_created = true
            }
            Expr::Binary(operator, left, right) if operator.compares() => self.comparison(operator, left, right),
            // In `1 < x < 3` the value of `x` is used a second time.
            Expr::Chain(operator, earlier, right) => {
                let Some((_, _, middle)) = self.program.application(earlier) else { return };
                if let Expr::Entry(key) = self.program.plan.exprs[middle as usize] {
                    self.uses[key.index()].reads += 1;
                }
                self.comparison(operator, middle, right);
            }
            _ => {}
        }
    }

    fn comparison(&mut self, operator: Binary, left: ExprId, right: ExprId) {
        let allows_for_epsilon = matches!(operator, Binary::Equal | Binary::Unequal);
        self.compare(left, &[right], allows_for_epsilon);
        self.compare(right, &[left], allows_for_epsilon);
    }

    /// Notes that `subject` is compared with each of `others`, if it is an entry and they are all fixed numbers.
    fn compare(&mut self, subject: ExprId, others: &[ExprId], allows_for_epsilon: bool) {
        let program = self.program;
        let Expr::Entry(key) = program.plan.exprs[subject as usize] else { return };
        let Some(cuts) = others.iter().map(|&other| number(program, other)).collect::<Option<Vec<f64>>>() else {
            return;
        };
        self.uses[key.index()].comparisons += 1;
        let is_real = matches!(program.plan.entries[key.index()].domain, inner::Domain::Real(..));
        for cut in cuts {
            self.thresholds.cut(key.index() as u32, cut);
            // A whole number is near a whole number only if it is that one.
            if allows_for_epsilon && (is_real || cut.fract() != 0.0) {
                self.thresholds.cut(key.index() as u32, cut - EPSILON);
                self.thresholds.cut(key.index() as u32, cut + EPSILON);
            }
        }
    }
}

/// The usage of each entry, when `conditions` are asked of the tree.
///
/// A whole number that the tree computes with is exact if it has at most `most_samples` values.
pub(super) fn usages(compiled: &Compiled, conditions: &[&Expression], most_samples: usize) -> Vec<Usage> {
    let program = compiled.tree.program();
    let entries = &program.plan.entries;
    let mut survey = Survey { program, uses: vec![Uses::default(); entries.len()], thresholds: Thresholds::default() };
    for node in 0..program.nodes.len() {
        survey.node(node, compiled.degrees.contains_key(&node));
    }
    let Survey { mut uses, mut thresholds, .. } = survey;
    let conditions = &compiled.with_inner_conditions(conditions.to_vec());

    // An undeclared entry may be any float, so what is compared with it cannot be cut either.
    let domain = |input: u32| entries.get(input as usize).map_or(Domain::Boolean, domain_of);
    let mut is_asked = vec![false; entries.len()];
    let mut inputs = Vec::new();
    for condition in conditions {
        condition.inputs(&mut |input| inputs.push(&compiled.inputs()[input as usize]));
    }
    for key in inputs.iter().flat_map(|input| input.keys()) {
        is_asked[key.index()] = true;
    }
    // Each millisecond counts to a timer.
    let counts_time = program.plan.nodes.iter().any(|node| node.timing.is_real_time)
        || inputs.iter().any(|input| matches!(input, Input::Stopwatch(..)));
    let counted_dt = program.plan.dt.filter(|_| counts_time);
    if let Some(dt) = counted_dt {
        uses[dt.index()].reads += 1;
    }
    let opaque_values = opaque::samples(program, &inputs);
    let conditions = conditions.iter().map(|condition| by_entry(condition, compiled.inputs(), entries.len() as u32));
    let conditions = Vec::from_iter(conditions);
    for condition in &conditions {
        thresholds.add(condition, &domain);
    }

    let mut add_degrees = |kind: Kind| {
        let of_kind = compiled.degrees.iter().filter(|&(&node, _)| program.nodes[node].kind == kind);
        for degree in of_kind.flat_map(|(_, degrees)| degrees) {
            thresholds.add(&by_entry(degree, compiled.inputs(), entries.len() as u32), &domain);
        }
        thresholds.clone()
    };
    let without_scores = add_degrees(Kind::Random);
    let thresholds = add_degrees(Kind::Utility);

    let types = undeclared::types(program);
    let usage = |(index, (entry, uses)): (usize, (&inner::Entry, &Uses))| {
        let key = Key::new(index);
        let is_undeclared = is_open(entry);
        // An entry that the tree writes only if the game names it is still the game's to set.
        let is_created = uses.is_created && compiled.own_entries[index];
        let is_made_by_tree = entry.initial.is_some() || is_created || uses.is_written_by_leaves;
        let source = match entry.fact {
            true => Source::Fact,
            false if is_undeclared && !is_made_by_tree => Source::Game,
            false => Source::Tree,
        };
        let is_watched = !program.cells[index].watchers.is_empty();
        // What a script stores in an undeclared entry, and whether it can, depends on what was stored there before.
        let keeps_type = entry.first_type.is_some() || is_undeclared && uses.is_created;
        let mut usage = Usage {
            source,
            is_read: uses.reads > 0
                || uses.is_in_degree
                || keeps_type
                || uses.is_assigned
                || is_watched
                || is_asked[index],
            is_written_by_leaves: uses.is_written_by_leaves,
            is_computed: uses.reads > uses.comparisons,
            is_watched,
            samples: Vec::new(),
            classes: Vec::new(),
            is_exact: true,
            is_exact_for_rules: true,
            used_as: types[index],
            opaque_values: opaque_values[index].clone(),
        };
        if source == Source::Tree && !(uses.is_written_by_leaves && usage.is_read) {
            return usage;
        }
        if entry.domain.is_opaque() {
            usage.samples = (0..usage.opaque_values.len()).map(|sample| sample as f64).collect();
            return usage;
        }
        let input = index as u32;
        let domain = domain_of(entry);
        let is_computed = usage.is_computed;
        usage.is_exact_for_rules = !is_undeclared && thresholds.count(input, &domain) <= MOST_FOR_RULES;
        match domain {
            Domain::Integer { min, max }
                if is_computed && ((min.abs_diff(max) as usize) < most_samples || counted_dt == Some(key)) =>
            {
                usage.samples = (min..=max).map(f64::from).collect();
            }
            Domain::List(_) => usage.samples = thresholds.samples(input, &domain),
            _ if usage.is_exact_for_rules && !is_computed => usage.samples = thresholds.samples(input, &domain),
            _ => {
                usage.is_exact = false;
                let mut around = Thresholds::default();
                for landmark in landmarks(program, &conditions, key) {
                    around.cut(input, landmark);
                }
                usage.samples = around.samples(input, &domain);
                if let Domain::Integer { max, .. } = domain {
                    usage.samples.push(max.into());
                }
                if usage.is_exact_for_rules {
                    usage.samples.extend(thresholds.samples(input, &domain));
                }
                usage.samples.sort_by(f64::total_cmp);
                usage.samples.dedup();
                if is_undeclared {
                    usage.samples = usage.used_as.samples(program, key, std::mem::take(&mut usage.samples));
                }
            }
        }
        // The survey notes no use of a bool or a list but the reading itself.
        let is_number = matches!(domain, Domain::Integer { .. } | Domain::Float { .. });
        let has_known_cuts = if is_number { !is_computed } else { uses.reads == 0 };
        if uses.is_in_degree && source == Source::Fact && usage.is_exact && has_known_cuts && !is_watched {
            usage.classes = without_scores.classes(input, &domain, &usage.samples);
        }
        usage
    };
    entries.iter().zip(&uses).enumerate().map(usage).collect()
}

/// The numbers that are written nearest to an entry: beside it in a statement or a rule, then beside the entries there.
///
/// They are only a guess at the values that matter, for a search that proves nothing by finding no run.
fn landmarks(program: &Program, conditions: &[Expression], key: Key) -> Vec<f64> {
    let mut statements = Vec::new();
    let mut pending = Vec::from_iter((0..program.nodes.len()).flat_map(|node| evaluated(program, node)));
    while let Some(root) = pending.pop() {
        if let Expr::Binary(Binary::Then, first, second) = program.plan.exprs[root as usize] {
            pending.extend([first, second]);
            continue;
        }
        let mut statement = Statement::default();
        walk(program, root, &mut |expr| match expr {
            Expr::Int(number) => statement.numbers.push(number as f64),
            Expr::Real(number) => statement.numbers.push(number),
            _ => statement.entries.extend(expr.key().map(Key::index)),
        });
        statements.push(statement);
    }
    for condition in conditions {
        let mut statement = Statement::default();
        statement.add(condition);
        statements.push(statement);
    }
    let mut found = Vec::new();
    let mut related = vec![key.index()];
    let mut next = 0;
    while let Some(&entry) = related.get(next) {
        for statement in statements.extract_if(.., |statement| statement.entries.contains(&entry)) {
            related.extend(statement.entries);
            for number in statement.numbers {
                if found.len() < MOST_LANDMARKS && !found.contains(&number) {
                    found.push(number);
                }
            }
        }
        next += 1;
    }
    // A count, a timer or a truth turns at these.
    found.extend([0.0, 1.0]);
    found
}

/// The entries and the numbers that are written together.
#[derive(Default)]
struct Statement {
    entries: Vec<usize>,
    numbers: Vec<f64>,
}

impl Statement {
    fn add(&mut self, expression: &Expression) {
        match *expression {
            Expression::Constant(number) => self.numbers.push(number),
            Expression::Input(entry) => self.entries.push(entry as usize),
            Expression::Apply(_, ref operands) => operands.iter().for_each(|operand| self.add(operand)),
        }
    }
}
