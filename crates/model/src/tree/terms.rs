//! What a rules file says of the game: its facts, variables and constants, its leaves' contracts, and its own nodes.

use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_runtime::tree::inner::{self, Binary, Contract, Expr, ExprId, Unary};
use foreknow_runtime::tree::{Key, Status};

use super::board::{Board, ROOT};
use super::catalogue::{self, BUILTINS, Builtin};
use super::names::{Input, Names};
use super::script;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::rules::{Content, Domain, Errors, Expression, Item, Table, condition, declarations};
use crate::source::Place;
use crate::suggestion::did_you_mean;

const KEYS: [&str; 9] =
    ["format", "tree", "ticks_per_second", "facts", "variables", "constants", "leaves", "nodes", "rule"];
const CONTRACT: [&str; 10] = [
    "once",
    "results",
    "finishes",
    "succeeds_if",
    "succeeds_only_if",
    "fails_if",
    "ensures",
    "on_success",
    "on_failure",
    "writes",
];

#[derive(Default)]
pub(super) struct Terms {
    pub(super) main: Option<(String, Place)>,
    pub(super) rate: Option<f64>,
    pub(super) leaves: Vec<Leaf>,
    /// The game's own nodes with children: each ID, what it behaves like, and that node's ports.
    nodes: Vec<(String, &'static Builtin, Vec<Attribute>)>,
}

pub(super) struct Leaf {
    pub(super) name: String,
    pub(super) place: Place,
    pub(super) contract: Contract,
    /// Where `results` says that it may run.
    pub(super) runs: Option<Place>,
    pub(super) lists_writes: bool,
    pub(super) once: bool,
}

impl Terms {
    pub(super) fn read(file: &Table, board: &mut Board, names: &mut Names, errors: &mut Errors) -> Self {
        file.allow(&KEYS, "a rules file", errors);
        declare(file, board, names, errors);
        let rate = |item: &Item| Domain::Float { min: 0.001, max: 1e6 }.read(item, errors);
        Self {
            rate: file.get("ticks_per_second").and_then(rate),
            main: file.get("tree").and_then(|item| Some((item.text(errors)?.to_owned(), item.place.clone()))),
            nodes: file.section("nodes", errors).iter().filter_map(|item| stand_in(item, errors)).collect(),
            leaves: file.section("leaves", errors).iter().filter_map(|item| leaf(item, board, names, errors)).collect(),
        }
    }

    /// The contract under a leaf's name, or else under its ID.
    pub(super) fn of_leaf(&self, element: &Element) -> Option<&Leaf> {
        [element.label(), element.id()].into_iter().find_map(|name| self.leaves.iter().find(|leaf| leaf.name == name))
    }

    /// The built-in node that one of the game's behaves like, and an element with the ports for it.
    pub(super) fn stand_in(&self, element: &Element) -> Option<(&'static Builtin, Element)> {
        let (id, builtin, ports) = self.nodes.iter().find(|node| node.0 == element.id())?;
        let is_kept = |port: &&Attribute| builtin.ports.contains(&&*port.name);
        let attributes = ports.iter().chain(element.attributes.iter().filter(is_kept)).cloned().collect();
        Some((builtin, Element { attributes, ..Element::new(id, &element.place) }))
    }
}

fn declare(file: &Table, board: &mut Board, names: &mut Names, errors: &mut Errors) {
    let twice = |name: &str, at: &Place| {
        Diagnostic::error("duplicate-name", format!("`{name}` is declared twice")).at(at.clone())
    };
    for (section, extra) in [("facts", &[][..]), ("variables", &["initial"])] {
        for declared in declarations(file, section, extra, errors) {
            if names.entry(&declared.name).is_some() {
                errors.push(twice(&declared.name, &declared.place));
            }
            let initial =
                declared.details.as_ref().and_then(|details| declared.domain.read(details.get("initial")?, errors));
            let initial = initial.map(|value| match &declared.domain {
                Domain::List(members) => board.text(&members[value as usize]),
                _ => board.add(Expr::Real(value)),
            });
            let domain = match declared.domain {
                Domain::Boolean => inner::Domain::Bool,
                Domain::Integer { min, max } => inner::Domain::Int(min.into(), max.into()),
                Domain::Float { min, max } => inner::Domain::Real(min, max),
                Domain::List(ref members) => {
                    inner::Domain::Symbols(members.iter().map(|name| board.spell(name)).collect())
                }
            };
            let key = board.create(ROOT, &declared.name, initial, &declared.place);
            let entry = &mut board.plan.entries[key.index()];
            (entry.domain, entry.fact) = (domain, section == "facts");
            names.facts.extend((section == "facts").then_some(key));
            names.declare(&declared.name, key, declared.domain);
        }
    }
    for item in file.section("constants", errors) {
        let value = match &item.content {
            Content::Boolean(truth) => Some(Expr::Bool(*truth)),
            Content::Integer(number) => Some(Expr::Int(*number)),
            Content::Float(number) => Some(Expr::Real(*number)),
            Content::Text(text) => Some(Expr::Text(board.spell(text))),
            _ => item.refuse("a number, a text, true or false", errors),
        };
        errors.extend(names.entry(&item.key).map(|_| twice(&item.key, &item.key_place)));
        if let Some(value) = value {
            board.define(&item.key, value);
            names.define(&item.key, value);
        }
    }
}

fn stand_in(item: &Item, errors: &mut Errors) -> Option<(String, &'static Builtin, Vec<Attribute>)> {
    let table = item.table(errors)?;
    let like =
        table.require("like", "a node", errors).or_else(|| table.allow(&["like"], "a node", errors).then_some(item))?;
    let id = like.text(errors)?;
    let Some(builtin) = catalogue::by_id(id) else {
        let error = Diagnostic::error("unknown-node", format!("`{id}` is not a built-in node")).at(like.place.clone());
        errors.push(error.with_hint(did_you_mean(id, BUILTINS.iter().map(|builtin| builtin.id))));
        return None;
    };
    table.allow(&[&["like"], builtin.ports].concat(), &format!("a node like `{id}`"), errors);
    let port = |port: &Item| {
        let place = port.formula(errors)?;
        Some(Attribute { name: port.key.clone(), value: place.text().to_owned(), place })
    };
    Some((item.key.clone(), builtin, table.items.iter().filter(|port| port.key != "like").filter_map(port).collect()))
}

fn leaf(item: &Item, board: &mut Board, names: &mut Names, errors: &mut Errors) -> Option<Leaf> {
    let table = item.table(errors)?;
    table.allow(&CONTRACT, "a leaf's contract", errors);
    let [succeeds_if, succeeds_only_if, fails_if, ensures] = ["succeeds_if", "succeeds_only_if", "fails_if", "ensures"]
        .map(|key| {
            let expression = condition(&table.get(key)?.formula(errors)?, names, errors)?;
            Some(translate(&expression, None, board, names))
        });
    let [on_success, on_failure] = ["on_success", "on_failure"].map(|key| {
        let place = table.get(key)?.formula(errors)?;
        script::parse(place.text(), &place, board, ROOT).map_err(|error| errors.push(error)).ok()
    });
    let written = |item: &Item| -> Option<Key> {
        let key = board.key(ROOT, item.text(errors)?, &item.place);
        key.and_then(|key| board.writable(key, &item.place).map(|()| key)).map_err(|error| errors.push(error)).ok()
    };
    let writes = table.each("writes").iter().filter_map(written).collect();
    let finishes = table.get("finishes").and_then(|item| item.boolean(errors)).unwrap_or(false);
    let (finishing, running) = (Status::Success.bit() | Status::Failure.bit(), Status::Running.bit());
    let results = match table.get("results") {
        Some(results) => results.list().iter().filter_map(|item| status(item, errors)).fold(0, |all, bit| all | bit),
        None if succeeds_if.is_some() && fails_if.is_none() && table.get("finishes").is_none() => finishing,
        None => finishing | running,
    };
    let lacks = |status: Status| results & status.bit() == 0;
    let fault = match () {
        () if results == 0 => Some("it allows no result"),
        () if finishes && results == running => Some("it is said to finish, and can only run"),
        () if succeeds_if.is_some() && lacks(Status::Success) => Some("it has `succeeds_if`, and cannot succeed"),
        () if fails_if.is_some() && lacks(Status::Failure) => Some("it has `fails_if`, and cannot fail"),
        () if succeeds_if.and(succeeds_only_if).is_some() => Some("`succeeds_if` already says when it succeeds"),
        () => None,
    };
    errors.extend(fault.map(|fault| {
        let message = format!("the contract of `{}` cannot be kept: {fault}", item.key);
        Diagnostic::error("bad-contract", message).at(item.key_place.clone())
    }));
    Some(Leaf {
        name: item.key.clone(),
        place: item.key_place.clone(),
        contract: Contract {
            results,
            finishes,
            succeeds_if,
            succeeds_only_if,
            fails_if,
            ensures,
            on_success,
            on_failure,
            writes,
        },
        runs: table.get("results").filter(|_| !lacks(Status::Running)).map(|results| results.place.clone()),
        once: table.get("once").and_then(|item| item.boolean(errors)).unwrap_or(false),
        lists_writes: table.get("writes").is_some(),
    })
}

fn status(item: &Item, errors: &mut Errors) -> Option<u8> {
    let text = item.text(errors)?;
    let status = Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(text));
    errors.extend(status.is_none().then(|| {
        let message = format!("a result is \"success\", \"failure\", \"running\" or \"skipped\", not \"{text}\"");
        Diagnostic::error("wrong-value", message).at(item.place.clone())
    }));
    status.map(Status::bit)
}

type Members<'a> = Option<&'a [Arc<str>]>;

/// The list that an expression's values are members of. A rule holds a member as its place, and the runtime as text.
fn members<'a>(expression: &Expression, names: &'a Names) -> Members<'a> {
    match expression {
        &Expression::Input(input) => match &names.inputs[input as usize] {
            Input::Entry(_, Domain::List(members)) => Some(members),
            _ => None,
        },
        Expression::Apply(Operation::Choose, operands) => operands[1..].iter().find_map(|each| members(each, names)),
        _ => None,
    }
}

/// A contract's condition, as the runtime evaluates it.
fn translate(expression: &Expression, list: Members<'_>, board: &mut Board, names: &Names) -> ExprId {
    let (operation, operands) = match expression {
        &Expression::Constant(value) => match list {
            Some(members) => return board.text(&members[value as usize]),
            None => return board.add(Expr::Real(value)),
        },
        &Expression::Input(input) => match names.inputs[input as usize] {
            Input::Entry(key, _) => return board.add(Expr::Entry(key)),
            Input::Node(..) => unreachable!("no node is known yet when contracts are read"),
        },
        Expression::Apply(operation, operands) => (*operation, operands),
    };
    let list = match operation {
        Operation::Equal | Operation::Unequal => operands.iter().find_map(|operand| members(operand, names)),
        Operation::Choose => list,
        _ => None,
    };
    let operand = |(place, operand)| {
        translate(operand, list.filter(|_| operation != Operation::Choose || place > 0), board, names)
    };
    let operands = Vec::from_iter(operands.iter().enumerate().map(operand));
    let mut binary = |operator| {
        operands[1..].iter().fold(operands[0], |left, &right| board.add(Expr::Binary(operator, left, right)))
    };
    let expr = match operation {
        Operation::Not => Expr::Unary(Unary::Not, operands[0]),
        Operation::Unequal => Expr::Unary(Unary::Not, binary(Binary::Same)),
        Operation::Choose => Expr::Choice(operands[0], operands[1], operands[2]),
        Operation::Min => Expr::Choice(binary(Binary::Less), operands[0], operands[1]),
        Operation::Max => Expr::Choice(binary(Binary::Less), operands[1], operands[0]),
        // With `||` a condition would read facts that cannot matter, and the verifier would try all their values.
        Operation::And | Operation::Or => {
            let settled = board.add(Expr::Bool(operation == Operation::Or));
            return lazily(&operands, operation == Operation::Or, settled, board);
        }
        Operation::Equal => return binary(Binary::Same),
        Operation::Less => return binary(Binary::Less),
        Operation::AtMost => return binary(Binary::AtMost),
        Operation::Add => return binary(Binary::Add),
        Operation::Subtract => return binary(Binary::Subtract),
        Operation::Multiply => return binary(Binary::Multiply),
        Operation::Divide => return binary(Binary::Quotient),
        Operation::Mod => return binary(Binary::Remainder),
        _ => unreachable!("a degree cannot be part of a condition"),
    };
    board.add(expr)
}

fn lazily(operands: &[ExprId], is_or: bool, settled: ExprId, board: &mut Board) -> ExprId {
    if let [only] = *operands {
        return only;
    }
    let (first, rest) = operands.split_at(operands.len() / 2);
    let (first, rest) = (lazily(first, is_or, settled, board), lazily(rest, is_or, settled, board));
    board.add(if is_or { Expr::Choice(first, settled, rest) } else { Expr::Choice(first, rest, settled) })
}
