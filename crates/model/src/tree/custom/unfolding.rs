//! Makes the steps of one node from its table, by going through every value that its variables can come to have.
//!
//! What is known by then is worked out here: the variables, the child, and the ports that are literals. What is not, such as
//! an entry or the timer, becomes a test. A table that could go round for ever in one tick is refused.

use foreknow_runtime::Operation;
use foreknow_runtime::tree::inner::{Action, Domain as EntryDomain, Expr, ExprId, Kind, NodePlan, Timing};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::{deeper, is_likely_misspelling};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    CHILD, CHILDREN, Definition, Ending, Halt, Kept, LARGEST_VALUE, PortDefinition, Role, Row, TIMER_RUNS, WAS_RESET,
    WAS_RUNNING,
};
use crate::Diagnostic;
use crate::rules::{Content, Domain, Expression};
use crate::tree::arguments::{Ports, check_children};
use crate::tree::catalogue;
use crate::tree::compiler::{Compiler, Context};
use crate::tree::condition::translate;
use crate::tree::names::Input;
use crate::tree::steps::{Beginning, StepGraph, StepId};
use crate::tree::syntax::{Dialect, Node, NodeType, Port, PortType, Sharing};

/// The most combinations of an event and the variables that one node can meet.
const MOST_CASES: usize = 20_000;
const START: usize = 0;
const RESUME: usize = 1;

/// The value of each input that the node keeps itself. `timer_runs` is -1 while it has not been tested.
type Memory = Vec<i32>;

/// What a port or a fact is for one node.
#[derive(Clone)]
enum Binding {
    Memory,
    Fixed(f64),
    /// An entry, and its number among the inputs of the tree's own expressions.
    Entry(Key, u32),
}

/// The steps of a node, until the sizes of its children are known.
pub(in crate::tree) struct Unfolded {
    graph: StepGraph,
    beginnings: Vec<Beginning>,
}

struct Unfolder<'a, 'c> {
    compiler: &'a mut Compiler<'c>,
    definition: &'a Definition,
    node: &'a Node,
    /// By input.
    bindings: Vec<Binding>,
    graph: StepGraph,
    /// The memories with which a tick can start.
    beginnings: Vec<Memory>,
    beginning_numbers: FxHashMap<Memory, usize>,
    cases: FxHashMap<(usize, Memory), StepId>,
    /// The cases that lead to the one in hand.
    open: FxHashSet<(usize, Memory)>,
    exprs: FxHashMap<String, ExprId>,
}

type Unfolding = Result<StepId, Diagnostic>;

impl Unfolded {
    pub(in crate::tree) fn finish(self, plan: &mut NodePlan, distances: &[u32]) {
        plan.steps = self.graph.finish(&self.beginnings, distances);
    }
}

impl Compiler<'_> {
    /// Fills in a node that has a table, but for its steps. Returns those, and what a verdict assumes of the node.
    pub(in crate::tree) fn custom(
        &mut self,
        definition: &Definition,
        node: &Node,
        context: Context,
        plan: &mut NodePlan,
    ) -> Result<(Unfolded, String), Diagnostic> {
        check_children(node, plan.children as usize, &definition.children, None)?;
        let mut unfolder = Unfolder {
            compiler: self,
            definition,
            node,
            bindings: vec![Binding::Memory; definition.names.len()],
            graph: StepGraph::default(),
            beginnings: Vec::new(),
            beginning_numbers: FxHashMap::default(),
            cases: FxHashMap::default(),
            open: FxHashSet::default(),
            exprs: FxHashMap::default(),
        };
        let defaults = unfolder.bind(context)?;
        let (length, timing) = unfolder.timer(context)?;
        let beginnings = unfolder.unfold()?;
        plan.kind = Kind::Table;
        plan.timing = timing;
        plan.args = [&[length], &unfolder.graph.exprs[..]].concat();
        let mut assumed = if definition.is_from_nav2 { "as Nav2's does" } else { "as its table says" }.to_owned();
        if !defaults.is_empty() {
            assumed += &format!(", with {}", defaults.join(" and "));
        }
        Ok((Unfolded { graph: unfolder.graph, beginnings }, assumed))
    }
}

impl Unfolder<'_, '_> {
    fn children(&self) -> usize {
        self.node.children.len()
    }

    /// Finds what each port and fact is. Returns the defaults that it took.
    fn bind(&mut self, context: Context) -> Result<Vec<String>, Diagnostic> {
        let (definition, node) = (self.definition, self.node);
        self.bindings[CHILDREN] = Binding::Fixed(self.children() as f64);
        let mut defaults = Vec::new();
        for port in &definition.ports {
            let name = &definition.names[port.input];
            self.bindings[port.input] = match node.given(&name.text) {
                Some(given) => self.port(given, &name.domain, context)?,
                None => {
                    let default = self.default(port, context.dialect)?;
                    defaults.push(format!("{} = {}", name.text, name.domain.value(default).to_string().to_lowercase()));
                    Binding::Fixed(default)
                }
            };
        }
        // The node may have more ports than its table speaks of.
        let names = || definition.ports.iter().map(|port| &definition.names[port.input].text);
        for port in node.ports.iter().filter(|port| names().all(|name| *name != port.name)) {
            if let Some(meant) = names().find(|name| is_likely_misspelling(&port.name, name)) {
                let message = format!("`{}` has no port `{}`; did you mean `{meant}`?", node.id, port.name);
                self.compiler.warn("unknown-port", message, &port.place, None);
            }
        }
        let mut own_scope = None;
        for (input, fact) in definition.names.iter().enumerate().filter(|(_, name)| name.role == Role::Fact) {
            let Compiler { builder, names, .. } = &mut *self.compiler;
            let scope = *own_scope.get_or_insert_with(|| builder.open(context.scope, node.label(), Sharing::Nothing));
            let key = builder.create(scope, &fact.text, None, &node.place);
            let entry = &mut builder.plan.entries[key.index()];
            entry.domain = EntryDomain::Bool;
            entry.fact = true;
            names.declare(&entry.name, key, Domain::Boolean);
            names.facts.push(key);
            self.bindings[input] = self.entry(key, &Domain::Boolean);
        }
        Ok(defaults)
    }

    fn default(&self, port: &PortDefinition, dialect: Dialect) -> Result<f64, Diagnostic> {
        let default = port.version_3_default.filter(|_| dialect == Dialect::Btcpp3).or(port.default);
        default.ok_or_else(|| {
            let message = format!("`{}` needs `{}`", self.node.id, self.definition.names[port.input].text);
            Diagnostic::error("missing-port", message).at(self.node.place.clone())
        })
    }

    fn entry(&mut self, key: Key, domain: &Domain) -> Binding {
        match self.compiler.names.input(Input::Entry(key, domain.clone()), domain).expression {
            Expression::Input(input) => Binding::Entry(key, input),
            _ => Binding::Memory,
        }
    }

    fn port(&mut self, port: &Port, domain: &Domain, context: Context) -> Result<Binding, Diagnostic> {
        let port_type = match domain {
            Domain::Boolean => PortType::BOOL,
            Domain::Integer { .. } => PortType::INT,
            Domain::Float { .. } => PortType::DOUBLE,
            Domain::List(_) => PortType::TEXT,
        };
        let value = self.compiler.value(port, context, Some(port_type))?;
        let plan = &self.compiler.builder.plan;
        let text = match plan.exprs[value as usize] {
            Expr::Entry(key) => return Ok(self.entry(key, domain)),
            Expr::Text(text) => plan.texts[text as usize].trim().to_owned(),
            Expr::Bool(truth) => truth.to_string(),
            Expr::Int(number) => number.to_string(),
            Expr::Real(number) => number.to_string(),
            _ => String::new(),
        };
        let number = match domain {
            Domain::Boolean => Port::literal(&port.name, &text, port.place.clone()).truth().ok().map(f64::from),
            Domain::Integer { .. } => text.parse().ok().filter(|number: &f64| number.fract() == 0.0),
            Domain::Float { .. } => text.parse().ok().filter(|number: &f64| number.is_finite()),
            Domain::List(members) => members.iter().position(|member| **member == text).map(|place| place as f64),
        };
        let (least, most) = domain.bounds();
        let number = number.filter(|number| (least..=most).contains(number));
        number.map(Binding::Fixed).ok_or_else(|| port.must_be(&domain.describe()))
    }

    /// Its timer's length is read as that of a `Wait` would be.
    fn timer(&mut self, context: Context) -> Result<(ExprId, Timing), Diagnostic> {
        let (Some(length), Some(builtin)) = (&self.definition.timer, catalogue::by_id("Wait")) else {
            return Ok((self.compiler.builder.add(Expr::Int(0)), Timing::default()));
        };
        let given = if let Content::Text(name) = &length.content { self.node.given(name) } else { None };
        let place = given.map_or(&self.node.place, |port| &port.place).clone();
        let number = match &length.content {
            Content::Text(name) => match self.bindings[self.definition.input(name).unwrap_or(CHILD)] {
                Binding::Fixed(number) => Some(number),
                _ => None,
            },
            _ => length.number(f64::NEG_INFINITY, f64::INFINITY, &mut Vec::new()),
        };
        let port = match (&*length.key, number, given) {
            ("hz", Some(rate), _) => Port::literal("seconds", &(1.0 / rate).to_string(), place),
            (unit, Some(number), _) => Port::literal(unit, &number.to_string(), place),
            (unit, None, Some(given)) if unit != "hz" => Port { name: unit.to_owned(), ..given.clone() },
            _ => return Err(Diagnostic::error("wrong-value", "a rate must be a fixed number").at(place)),
        };
        let mut node = Node::new(&self.node.id, NodeType::Builtin(builtin), self.node.place.clone());
        node.ports.push(port);
        let mut ports = Ports::new(self.compiler, builtin, &node, 0, context);
        Ok((ports.timer()?, ports.timing))
    }

    fn unfold(&mut self) -> Result<Vec<Beginning>, Diagnostic> {
        self.beginning(vec![0; self.bindings.len()]);
        let mut beginnings = Vec::new();
        while let Some(mut memory) = self.beginnings.get(beginnings.len()).cloned() {
            let event = if memory[WAS_RUNNING] == 1 { RESUME } else { START };
            let after_halt = self.beginning(cleared(&memory, &self.definition.kept_on_halt));
            memory[TIMER_RUNS] = -1;
            let active = self.case(event, memory.clone())?;
            memory[WAS_RESET] = i32::from(event == START);
            beginnings.push(Beginning { idle: self.case(event, memory)?, active, after_halt });
        }
        Ok(beginnings)
    }

    fn beginning(&mut self, memory: Memory) -> usize {
        *self.beginning_numbers.entry(memory).or_insert_with_key(|memory| {
            self.beginnings.push(memory.clone());
            self.beginnings.len() - 1
        })
    }

    fn refusal(&self, code: &'static str, what: &str, hint: &str) -> Diagnostic {
        let error = Diagnostic::error(code, format!("by its table, this `{}` {what}", self.node.id));
        error.at(self.node.place.clone()).with_hint(hint.to_owned())
    }

    /// What the node does on an event.
    fn case(&mut self, event: usize, memory: Memory) -> Unfolding {
        let case = (event, memory);
        if let Some(&known) = self.cases.get(&case) {
            return Ok(known);
        } else if self.cases.len() + self.open.len() >= MOST_CASES {
            let hint = "if a port limits a count, give it a smaller number, or declare its entry with a small range";
            return Err(self.refusal("too-large", "can come to too many different states", hint));
        } else if !self.open.insert(case.clone()) {
            let hint = "count the rounds in a variable, or return \"running\" between them";
            return Err(self.refusal("endless-table", "can tick its children for ever within one tick", hint));
        }
        let step = deeper(|| self.rows(&self.definition.rows[event], case.1.clone()))?;
        self.open.remove(&case);
        self.cases.insert(case, step);
        Ok(step)
    }

    /// The first of `rows` that applies. The last always does.
    fn rows(&mut self, rows: &[Row], memory: Memory) -> Unfolding {
        let row = &rows[0];
        let mut expressions = row.when.iter().chain(row.set.iter().map(|(_, value)| value));
        if memory[TIMER_RUNS] < 0 && expressions.any(reads_timer) {
            let runs = self.rows(rows, with(&memory, TIMER_RUNS, 1))?;
            let has_run_out = self.rows(rows, with(&memory, TIMER_RUNS, 0))?;
            return Ok(self.graph.add(Action::TestTimer, 0, &[runs, has_run_out]));
        }
        let Some(when) = &row.when else { return self.assign(row, 0, memory) };
        let when = self.partly_known(when, &memory);
        match self.bounds(&when) {
            (0.0, 0.0) => self.rows(&rows[1..], memory),
            (1.0, 1.0) => self.assign(row, 0, memory),
            _ => {
                let applies = self.assign(row, 0, memory.clone())?;
                let otherwise = self.rows(&rows[1..], memory)?;
                let condition = self.expr(&when);
                Ok(self.graph.test(condition, applies, otherwise))
            }
        }
    }

    /// An expression of the table as one of the tree, with all that is known worked out.
    fn partly_known(&self, expression: &Expression, memory: &Memory) -> Expression {
        expression.substitute(&mut |input| match self.bindings[input as usize] {
            Binding::Memory => Expression::Constant(memory[input as usize].into()),
            Binding::Fixed(number) => Expression::Constant(number),
            Binding::Entry(_, input) => Expression::Input(input),
        })
    }

    /// Only the rules file bounds an entry: the game can give it more than the port takes.
    fn bounds(&self, expression: &Expression) -> (f64, f64) {
        expression.narrow_bounds(&|input| {
            let key = self.compiler.names.inputs[input as usize].keys()[0];
            match self.compiler.builder.plan.entries[key.index()].domain {
                EntryDomain::Bool => (0.0, 1.0),
                EntryDomain::Int(least, most) => (least as f64, most as f64),
                _ => (-f64::from(i32::MAX), i32::MAX.into()),
            }
        })
    }

    fn expr(&mut self, expression: &Expression) -> ExprId {
        let Compiler { builder, names, .. } = &mut *self.compiler;
        *self.exprs.entry(format!("{expression:?}")).or_insert_with(|| translate(expression, None, builder, names))
    }

    /// Goes on with each of `values` that a whole number can have, and fails for any other.
    fn each_value(
        &mut self,
        number: &Expression,
        values: std::ops::RangeInclusive<i32>,
        memory: &Memory,
        mut then: impl FnMut(&mut Self, i32) -> Unfolding,
    ) -> Unfolding {
        let (least, most) = self.bounds(number);
        if least == most && values.contains(&(least as i32)) {
            return then(self, least as i32);
        }
        let mut rest = self.end(Status::Failure, &Kept::default(), false, memory);
        for value in values.rev().filter(|&value| (least..=most).contains(&value.into())) {
            let sides = vec![number.clone(), Expression::Constant(value.into())];
            let is_so = self.expr(&Expression::Apply(Operation::Equal, sides));
            let step = then(self, value)?;
            rest = self.graph.test(is_so, step, rest);
        }
        Ok(rest)
    }

    /// Does a row from this one of its assignments on.
    fn assign(&mut self, row: &Row, place: usize, memory: Memory) -> Unfolding {
        let Some((input, value)) = row.set.get(place) else { return self.act(row, memory) };
        let value = self.partly_known(value, &memory);
        let name = &self.definition.names[*input];
        match self.bindings[*input] {
            Binding::Memory => self.each_value(&value, -LARGEST_VALUE..=LARGEST_VALUE, &memory, |this, value| {
                this.assign(row, place + 1, with(&memory, *input, value))
            }),
            Binding::Entry(key, _) => {
                let Compiler { builder, names, .. } = &mut *self.compiler;
                builder.writable(key, &self.node.place)?;
                let members = if let Domain::List(members) = &name.domain { Some(&members[..]) } else { None };
                let script = *self.exprs.entry(format!("{input} := {value:?}")).or_insert_with(|| {
                    let value = translate(&value, members, builder, names);
                    builder.add(Expr::Create(key, value))
                });
                let next = self.assign(row, place + 1, memory)?;
                Ok(self.graph.run(script, next))
            }
            Binding::Fixed(_) => {
                let hint = format!("give it an entry, as in `{0}=\"{{{0}}}\"`", name.text);
                Err(self.refusal("wrong-value", &format!("writes its port `{}`", name.text), &hint))
            }
        }
    }

    fn act(&mut self, row: &Row, mut memory: Memory) -> Unfolding {
        if row.starts_timer {
            memory[TIMER_RUNS] = -1;
        }
        let mut step = self.conclude(row, memory.clone())?;
        if row.starts_timer {
            step = self.graph.add(Action::StartTimer, 0, &[step]);
        }
        let current = memory[CHILD] as usize;
        Ok(self.reset(step, |child| match row.halt {
            Halt::Nothing => false,
            Halt::Child => child == current,
            Halt::Others => child != current,
            Halt::All => true,
        }))
    }

    /// Does a row's `tick` or `return`.
    fn conclude(&mut self, row: &Row, memory: Memory) -> Unfolding {
        Ok(match &row.ending {
            Ending::Return { status, kept, stays_running } => self.end(*status, kept, *stays_running, &memory),
            Ending::Tick(child) if memory[TIMER_RUNS] < 0 && reads_timer(child) => {
                let runs = self.conclude(row, with(&memory, TIMER_RUNS, 1))?;
                let has_run_out = self.conclude(row, with(&memory, TIMER_RUNS, 0))?;
                self.graph.add(Action::TestTimer, 0, &[runs, has_run_out])
            }
            Ending::Tick(child) => {
                let child = self.partly_known(child, &memory);
                let last = self.children() as i32 - 1;
                if let Expression::Constant(place) = child
                    && !(0.0..=last.into()).contains(&place)
                {
                    let what = format!("comes to tick child {place}, and its children are 0 to {last}");
                    let line = row.place.as_ref().map_or(0, |place| place.position().0);
                    return Err(self.refusal("wrong-value", &what, &format!("give the row on line {line} a `when`")));
                }
                self.each_value(&child, 0..=last, &memory, |this, child| this.tick(child, &memory))?
            }
        })
    }

    fn reset(&mut self, next: StepId, is_reset: impl Fn(usize) -> bool) -> StepId {
        let children = (0..self.children()).rev().filter(|&child| is_reset(child));
        children.fold(next, |next, child| self.graph.add(Action::Reset, child, &[next]))
    }

    fn tick(&mut self, child: i32, memory: &Memory) -> Unfolding {
        // As in BehaviorTree.CPP, a decorator resets its child whenever that ends.
        let is_decorator = self.definition.children == (1..=1);
        let mut ways = Vec::new();
        for status in Status::ALL {
            let step = self.case(RESUME + 1 + status as usize, with(memory, CHILD, child))?;
            ways.push(self.reset(step, |_| is_decorator && status.is_finished()));
        }
        Ok(self.graph.add(Action::Tick, child as usize, &ways))
    }

    fn end(&mut self, status: Status, kept: &Kept, stays_running: bool, memory: &Memory) -> StepId {
        let action = match status {
            Status::Success => Action::Succeed,
            Status::Failure => Action::Fail,
            Status::Running => Action::KeepRunning,
            Status::Skipped if stays_running => Action::SkipAsRunning,
            Status::Skipped => Action::Skip,
        };
        let runs = status == Status::Running;
        let mut next = if runs { memory.clone() } else { cleared(memory, kept) };
        next[WAS_RUNNING] = i32::from(runs || stays_running);
        next[WAS_RESET] = 0;
        next[TIMER_RUNS] = 0;
        let beginning = self.beginning(next);
        let mut step = self.graph.add(action, beginning, &[]);
        if !runs && !kept.timer && self.definition.timer.is_some() {
            step = self.graph.add(Action::StopTimer, 0, &[step]);
        }
        self.reset(step, |_| !runs && !kept.children)
    }
}

fn reads_timer(expression: &Expression) -> bool {
    let mut is_read = false;
    expression.inputs(&mut |input| is_read |= input as usize == TIMER_RUNS);
    is_read
}

fn with(memory: &Memory, input: usize, value: i32) -> Memory {
    let mut changed = memory.clone();
    changed[input] = value;
    changed
}

fn cleared(memory: &Memory, kept: &Kept) -> Memory {
    (0..memory.len()).map(|input| if kept.inputs.contains(&input) { memory[input] } else { 0 }).collect()
}
