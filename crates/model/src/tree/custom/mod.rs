//! The control nodes and decorators that a rules file defines by a table, and Nav2's, which are defined the same way.
//!
//! This module reads a table. [`unfolding`] makes the runtime's steps of it, for each node that has its ID.

mod unfolding;

use std::ops::RangeInclusive;

use foreknow_runtime::tree::Status;
use foreknow_source::{Place, Source, did_you_mean};

use super::timer::LENGTHS;
use crate::Diagnostic;
use crate::rules::{
    Content, Domain, Errors, Expression, Item, Kind, Scope, Table, Typed, Typer, check_name, declaration,
};
pub(super) use unfolding::Unfolded;

/// The first names of every table, as its inputs. Its variables, its ports and its facts follow.
const GIVEN: [&str; 5] = ["child", "children", "was_reset", "was_running", "timer_runs"];
const CHILD: usize = 0;
const CHILDREN: usize = 1;
const WAS_RESET: usize = 2;
const WAS_RUNNING: usize = 3;
const TIMER_RUNS: usize = 4;

/// What a node can be told, each with rows of its own. The last four are in the order of the statuses.
const EVENTS: [&str; 6] = ["start", "resume", "success", "failure", "running", "skipped"];
const OTHER_KEYS: [&str; 6] = ["children", "ports", "variables", "facts", "timer", "keep_on_halt"];
const ROW_KEYS: [&str; 8] = ["when", "set", "halt", "start_timer", "tick", "return", "keep", "stays_running"];
/// No variable goes beyond this, so that the product of two is a whole number of 32 bits.
const LARGEST_VALUE: i32 = 30_000;

pub(super) struct Definition {
    pub(super) id: String,
    pub(super) is_from_nav2: bool,
    children: RangeInclusive<usize>,
    /// By input.
    names: Vec<Name>,
    ports: Vec<PortDefinition>,
    /// The port that gives its timer's unit, and the value.
    timer: Option<Item>,
    kept_on_halt: Kept,
    /// By event.
    rows: [Vec<Row>; 6],
}

struct Name {
    text: String,
    domain: Domain,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Given,
    Variable,
    Port,
    Fact,
}

struct PortDefinition {
    input: usize,
    default: Option<f64>,
    version_3_default: Option<f64>,
}

/// What outlasts the end of a node, or its halt.
#[derive(Clone, Default)]
struct Kept {
    inputs: Vec<usize>,
    timer: bool,
    children: bool,
}

struct Row {
    when: Option<Expression>,
    /// Each input, and its new value.
    set: Vec<(usize, Expression)>,
    halt: Halt,
    starts_timer: bool,
    ending: Ending,
    place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Nothing,
    Child,
    Others,
    All,
}

enum Ending {
    Tick(Expression),
    Return { status: Status, kept: Kept, stays_running: bool },
}

impl Row {
    /// What a node does if no row applies: it ticks the child that it was at, and passes on what that returns.
    fn by_default(event: usize) -> Self {
        let ending = match event.checked_sub(2) {
            Some(status) => Ending::Return { status: Status::ALL[status], kept: Kept::default(), stays_running: false },
            None => Ending::Tick(Expression::Input(CHILD as u32)),
        };
        Self { when: None, set: Vec::new(), halt: Halt::Nothing, starts_timer: false, ending, place: None }
    }
}

impl Scope for Definition {
    fn declares(&self, word: &str) -> bool {
        self.input(word).is_some()
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        self.input(name).map(|input| Ok(Typed::input(input as u32, &self.names[input].domain)))
    }

    fn call(&mut self, _: &str, _: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        None
    }

    fn is_fact(&self, _: u32) -> bool {
        false
    }

    fn candidates(&self) -> Vec<String> {
        self.names.iter().map(|name| name.text.clone()).collect()
    }
}

/// The definition that Foreknow has for the Nav2 node with this ID.
pub(super) fn from_nav2(id: &str) -> Option<Definition> {
    let source = Source::new("nav2.toml", include_str!("nav2.toml").to_owned()).ok()?;
    let file = Table::read(&source).ok()?;
    let errors = &mut Vec::new();
    let item = file.section("nodes", errors).iter().find(|item| item.key == id)?;
    Definition::read(item, item.table(errors)?, errors)
        .map(|definition| Definition { is_from_nav2: true, ..definition })
}

fn refuse<T>(code: &'static str, message: String, place: &Place, errors: &mut Errors) -> Option<T> {
    errors.push(Diagnostic::error(code, message).at(place.clone()));
    None
}

impl Definition {
    /// Whether a table under `[nodes]` is meant as a definition.
    pub(super) fn is_meant(table: &Table) -> bool {
        table.get("like").is_none() && EVENTS.iter().chain(&OTHER_KEYS).any(|key| table.get(key).is_some())
    }

    pub(super) fn read(item: &Item, table: &Table, errors: &mut Errors) -> Option<Self> {
        let earlier_errors = errors.len();
        table.allow(&[EVENTS, OTHER_KEYS].concat(), "a node's table", errors);
        let mut definition = Self {
            id: item.key.clone(),
            is_from_nav2: false,
            children: table.get("children").and_then(|item| children(item, errors)).unwrap_or(1..=usize::MAX),
            names: Vec::new(),
            ports: Vec::new(),
            timer: None,
            kept_on_halt: Kept::default(),
            rows: Default::default(),
        };
        definition.declare_names(table, errors);
        definition.timer = table.get("timer").and_then(|timer| definition.read_timer(timer, errors));
        definition.kept_on_halt = definition.kept(table.each("keep_on_halt"), false, errors);
        for (event, key) in EVENTS.into_iter().enumerate() {
            definition.rows[event] = table.each(key).iter().filter_map(|row| definition.row(row, errors)).collect();
            definition.rows[event].push(Row::by_default(event));
        }
        (errors.len() == earlier_errors).then_some(definition)
    }

    fn input(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known.text == name)
    }

    fn declare(&mut self, text: &str, domain: Domain, role: Role, place: &Place, errors: &mut Errors) {
        if self.input(text).is_some() || text == "timer" {
            refuse::<()>("repeated-name", format!("`{text}` already means something in this table"), place, errors);
        }
        self.names.push(Name { text: text.to_owned(), domain, role });
    }

    fn declare_names(&mut self, table: &Table, errors: &mut Errors) {
        for (input, name) in GIVEN.into_iter().enumerate() {
            let least = i32::from(input == CHILDREN);
            let domain =
                if input <= CHILDREN { Domain::Integer { min: least, max: LARGEST_VALUE } } else { Domain::Boolean };
            self.declare(name, domain, Role::Given, &table.place, errors);
        }
        let whole = Domain::Integer { min: -LARGEST_VALUE, max: LARGEST_VALUE };
        for (key, domain, role) in [("variables", whole, Role::Variable), ("facts", Domain::Boolean, Role::Fact)] {
            for item in table.each(key) {
                if let Some(name) = item.text(errors).filter(|name| check_name(name, &item.place, errors)) {
                    self.declare(name, domain.clone(), role, &item.place, errors);
                }
            }
        }
        for item in table.section("ports", errors) {
            let Some(port) = declaration(item, &["default", "version_3_default"], errors) else { continue };
            let mut default = |key: &str| port.domain.read(port.details.as_ref()?.get(key)?, errors);
            let (default, version_3_default) = (default("default"), default("version_3_default"));
            self.ports.push(PortDefinition { input: self.names.len(), default, version_3_default });
            self.declare(&port.name, port.domain, Role::Port, &port.place, errors);
        }
    }

    fn read_timer(&self, timer: &Item, errors: &mut Errors) -> Option<Item> {
        let table = timer.table(errors)?;
        let [length] = &table.items[..] else {
            return refuse("wrong-value", "`timer` has one key, as in `{ seconds = 2 }`".into(), &timer.place, errors);
        };
        if !table.allow(&[LENGTHS[0], LENGTHS[1], LENGTHS[3], "hz"], "a timer", errors) {
            return None;
        }
        let is_port = |name: &str| self.input(name).is_some_and(|input| self.names[input].role == Role::Port);
        match &length.content {
            Content::Integer(_) | Content::Float(_) => Some(length.clone()),
            Content::Text(name) if is_port(name) => Some(length.clone()),
            _ => length.refuse("a number, or the name of one of the node's `ports`", errors),
        }
    }

    /// The input that `name` is, if it has one of these roles or is `child`.
    fn settable(&self, name: &str, place: &Place, roles: &[Role], errors: &mut Errors) -> Option<usize> {
        let fits = |&input: &usize| roles.contains(&self.names[input].role);
        self.input(name).filter(fits).or_else(|| {
            let known = (0..self.names.len()).filter(fits).map(|input| self.names[input].text.as_str());
            let error = Diagnostic::error("undeclared-name", format!("`{name}` is not one of the node's `variables`"));
            errors.push(error.at(place.clone()).with_hint(did_you_mean(name, known)));
            None
        })
    }

    fn kept(&self, items: &[Item], is_on_return: bool, errors: &mut Errors) -> Kept {
        let mut kept = Kept::default();
        for item in items {
            match item.text(errors) {
                Some("timer") if is_on_return => kept.timer = true,
                Some("children") if is_on_return => kept.children = true,
                Some("child") => kept.inputs.push(CHILD),
                Some(name) => kept.inputs.extend(self.settable(name, &item.place, &[Role::Variable], errors)),
                None => {}
            }
        }
        kept
    }

    fn expression(&mut self, item: &Item, kind: &Kind, errors: &mut Errors) -> Option<Expression> {
        let place = item.formula(errors)?;
        let mut typer = Typer::new(self, errors);
        let term = typer.parse(&place)?;
        Some(typer.of_kind(term, kind)?.expression)
    }

    fn row(&mut self, item: &Item, errors: &mut Errors) -> Option<Row> {
        let row = item.table(errors)?;
        if !row.allow(&ROW_KEYS, "a row", errors) {
            return None;
        }
        let flag = |key: &str, errors: &mut Errors| row.get(key).and_then(|item| item.boolean(errors)).unwrap_or(false);
        let mut set = Vec::new();
        for item in row.section("set", errors) {
            let input = self.settable(&item.key, &item.key_place, &[Role::Variable, Role::Port], errors)?;
            set.push((input, self.expression(item, &Kind::of(&self.names[input].domain), errors)?));
        }
        let starts_timer = flag("start_timer", errors);
        if starts_timer && self.timer.is_none() {
            return refuse(
                "missing-key",
                "this row starts a timer, and the node has no `timer`".into(),
                &row.place,
                errors,
            );
        }
        let ending = match (row.get("tick"), row.get("return")) {
            (Some(child), None) => Ending::Tick(self.expression(child, &Kind::Integer, errors)?),
            (None, Some(status)) => {
                let statuses = Vec::from_iter(EVENTS[2..].iter().copied().zip(Status::ALL));
                let status = status.choice(&statuses, errors)?;
                let kept = self.kept(row.each("keep"), true, errors);
                Ending::Return { status, kept, stays_running: flag("stays_running", errors) }
            }
            _ => return refuse("missing-key", "a row has either `tick` or `return`".into(), &row.place, errors),
        };
        let status = if let Ending::Return { status, .. } = ending { Some(status) } else { None };
        let needless = match status {
            Some(Status::Skipped) => None,
            Some(Status::Success | Status::Failure) => row.get("stays_running"),
            Some(Status::Running) | None => row.get("stays_running").or(row.get("keep")),
        };
        if let Some(item) = needless {
            return refuse("unknown-key", format!("`{}` has no effect in this row", item.key), &item.key_place, errors);
        }
        let halts = [("child", Halt::Child), ("others", Halt::Others), ("all", Halt::All)];
        Some(Row {
            when: row.get("when").and_then(|when| self.expression(when, &Kind::Boolean, errors)),
            halt: row.get("halt").and_then(|halt| halt.choice(&halts, errors)).unwrap_or(Halt::Nothing),
            place: Some(row.place.clone()),
            set,
            starts_timer,
            ending,
        })
    }
}

/// A number, or `{ min, max }`.
fn children(item: &Item, errors: &mut Errors) -> Option<RangeInclusive<usize>> {
    let most = LARGEST_VALUE as usize;
    let Content::Table(range) = &item.content else { return item.count(1, most, errors).map(|count| count..=count) };
    range.allow(&["min", "max"], "`children`", errors);
    let least = range.get("min").map_or(Some(1), |least| least.count(1, most, errors))?;
    Some(least..=range.get("max").map_or(Some(usize::MAX), |item| item.count(least, most, errors))?)
}
