//! Reads the NPC's actions and the player's moves.

use std::collections::BTreeMap;

use foreknow_runtime::planning::Action;
use foreknow_runtime::planning::inner::{Assignment, Outcome, Rule, Term};
use foreknow_source::did_you_mean;

use super::names::Names;
use super::parameters::{self, Arguments};
use super::{WrittenMove, terms};
use crate::Diagnostic;
use crate::rules::{Content, Errors, Expression, Item, Kind, Table, Typer, assigned_value, check_name, condition};

pub(crate) const ACTION_KEYS: [&str; 5] = ["parameters", "when", "set", "cost", "outcomes"];
const PLAYER_KEYS: [&str; 4] = ["parameters", "when", "set", "outcomes"];

/// The most of each, with one for every choice of its parameters.
const MOST_MOVES: usize = 4096;
const MOST_OUTCOMES: usize = 64;
/// The most operators in a value, once the assignments before it have been put in.
const LARGEST_VALUE: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Npc,
    Player,
}

pub(super) struct Move {
    pub(super) name: Action,
    pub(super) rule: Rule,
    pub(super) written: WrittenMove,
}

/// Reads one move for one choice of its parameters.
pub(super) struct Reader<'a> {
    pub(super) names: &'a mut Names,
    pub(super) arguments: &'a Arguments,
    pub(super) errors: &'a mut Errors,
}

/// By key, its value in terms of the state before the move.
type Changes = BTreeMap<usize, Expression>;

pub(super) fn read_all(file: &Table, owner: Owner, names: &mut Names, errors: &mut Errors) -> Vec<Move> {
    let (section, noun, keys) = match owner {
        Owner::Npc => ("actions", "an action", &ACTION_KEYS[..]),
        Owner::Player => ("player", "a move of the player", &PLAYER_KEYS[..]),
    };
    let mut moves = Vec::new();
    for item in file.section(section, errors) {
        let Some(table) = item.table(errors) else { continue };
        if !(table.allow(keys, noun, errors) & check_name(&item.key, &item.key_place, errors)) {
            continue;
        }
        let choices = parameters::choices(table, MOST_MOVES, names, errors).unwrap_or_default();
        for (number, arguments) in choices.iter().enumerate() {
            arguments.bind(names);
            let mut reader = Reader { names, arguments, errors };
            // An error would be told again for each further choice.
            let Some(when) = reader.when(table) else { break };
            // A choice that `when` rules out is no move. One is kept if all are, so that a check can tell of it.
            let has_one = moves.last().is_some_and(|last: &Move| last.name.id() == item.key);
            if when == Term::Constant(0) && (has_one || number + 1 < choices.len()) {
                continue;
            }
            let Some(read) = reader.rest_of_move(item, table, when) else { break };
            moves.push(read);
        }
        names.arguments.clear();
        if moves.len() > MOST_MOVES {
            let message = format!("with each choice of their parameters, `[{section}]` has over {MOST_MOVES} of these");
            errors.push(Diagnostic::error("too-large", message).at(item.key_place.clone()));
            break;
        }
    }
    moves
}

impl Reader<'_> {
    fn rest_of_move(&mut self, item: &Item, table: &Table, when: Term) -> Option<Move> {
        let before = self.errors.len();
        let cost = self.cost(table);
        let mut changes = Changes::new();
        let set = self.set(table, &mut changes);
        let mut outcomes = Vec::new();
        for outcome in table.each("outcomes") {
            if outcomes.len() == MOST_OUTCOMES {
                let error = Diagnostic::error("too-large", format!("a move has at most {MOST_OUTCOMES} outcomes"));
                self.errors.push(error.at(outcome.place.clone()));
                break;
            }
            outcomes.extend(self.outcome(outcome, changes.clone()));
        }
        let (cost, least_cost) = cost?;
        let rule = Rule { when, cost, least_cost, set: self.assignments(&changes, item)?, outcomes };
        let written = WrittenMove { place: item.key_place.clone(), set };
        (self.errors.len() == before).then(|| Move {
            name: Action::new(item.key.clone(), self.arguments.texts()),
            rule,
            written,
        })
    }

    /// The condition under `when`, if there is one.
    pub(super) fn condition(&mut self, table: &Table) -> Option<Option<Expression>> {
        let Some(item) = table.get("when") else { return Some(None) };
        let place = self.arguments.spelt_out(item).formula(self.errors)?;
        let expression = condition(&place, self.names, self.errors)?;
        self.term(&expression, item).map(|_| Some(expression))
    }

    fn when(&mut self, table: &Table) -> Option<Term> {
        terms::of(&self.condition(table)?.unwrap_or(Expression::Constant(1.0)), self.names.domains.len())
    }

    fn term(&mut self, expression: &Expression, item: &Item) -> Option<Term> {
        terms::of(expression, self.names.domains.len()).or_else(|| {
            self.errors.push(not_whole().at(item.place.clone()));
            None
        })
    }

    /// The cost, and the least that it can be.
    fn cost(&mut self, table: &Table) -> Option<(Term, u32)> {
        let Some(item) = table.get("cost") else { return Some((Term::Constant(1), 1)) };
        let item = match item.content {
            Content::Float(cost) if cost.fract() == 0.0 => {
                &Item { content: Content::Integer(cost as i64), ..item.clone() }
            }
            Content::Float(_) => {
                self.errors
                    .push(not_whole().at(item.place.clone()).with_hint("multiply every cost by 10 or 100".to_owned()));
                return None;
            }
            _ => item,
        };
        let place = self.arguments.spelt_out(item).formula(self.errors)?;
        let mut typer = Typer::new(self.names, self.errors);
        let term = typer.parse(&place)?;
        let typed = typer.of_kind(term, &Kind::Integer)?;
        if matches!(item.content, Content::Integer(..1)) {
            return item.refuse("at least 1, or a plan could go round in circles for free", self.errors);
        }
        Some(match self.term(&typed.expression, item)? {
            Term::Constant(cost) => (Term::Constant(cost.max(1)), cost.max(1) as u32),
            cost => (cost, typed.bounds.0.max(1.0) as u32),
        })
    }

    /// Adds the `set` of `table` to `changes`, and returns it as it is written.
    fn set(&mut self, table: &Table, changes: &mut Changes) -> Vec<Assignment> {
        let mut written = Vec::new();
        for item in table.section("set", self.errors) {
            let item = self.arguments.spelt_out(item);
            let Some(key) = self.names.key(&item.key) else {
                let error = Diagnostic::error("undeclared-name", format!("`{}` is not a fact or a variable", item.key));
                self.errors
                    .push(error.at(item.key_place.clone()).with_hint(did_you_mean(&item.key, self.names.key_names())));
                continue;
            };
            let domain = self.names.domains[key].clone();
            let Some(value) = assigned_value(&item, &domain, self.names, self.errors) else { continue };
            // The size is known before the earlier values are put in, which could take a great deal of memory.
            let mut size = terms::size(&value);
            value.inputs(&mut |input| size += changes.get(&(input as usize)).map_or(0, terms::size).min(LARGEST_VALUE));
            if size > LARGEST_VALUE {
                let message = format!("this is over {LARGEST_VALUE} long, with the values that are set before it");
                self.errors.push(Diagnostic::error("too-large", message).at(item.place.clone()));
                break;
            }
            let earlier = &mut |input: u32| changes.get(&(input as usize)).cloned().unwrap_or(Expression::Input(input));
            let from_before = value.substitute(earlier);
            changes.insert(key, from_before);
            written.extend(
                terms::of(&value, self.names.domains.len()).map(|value| Assignment { variable: key as u32, value }),
            );
        }
        written
    }

    fn assignments(&mut self, changes: &Changes, item: &Item) -> Option<Vec<Assignment>> {
        changes
            .iter()
            .map(|(&key, value)| Some(Assignment { variable: key as u32, value: self.term(value, item)? }))
            .collect()
    }

    /// `changes` are those of the move's own `set`.
    fn outcome(&mut self, item: &Item, mut changes: Changes) -> Option<Outcome> {
        let table = item.table(self.errors)?;
        table.allow(&["when", "set"], "an outcome", self.errors).then_some(())?;
        let when = self.when(table);
        self.set(table, &mut changes);
        Some(Outcome { when: when?, set: self.assignments(&changes, item)? })
    }
}

pub(super) fn not_whole() -> Diagnostic {
    Diagnostic::error("type-mismatch", "an action file has only whole numbers")
}
