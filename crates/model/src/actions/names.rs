//! What each name in an action file's expressions stands for.
//!
//! An expression's inputs are the keys, and then one for each goal, which says that the goal has a plan.

use std::collections::BTreeMap;

use foreknow_runtime::Operation;
use foreknow_source::{Place, deeper, did_you_mean};

use crate::Diagnostic;
use crate::rules::{Domain, Errors, Expression, Kind, Scope, Typed, Typer};

const HAS_PLAN: &str = "has_plan";

#[derive(Clone, Debug)]
enum Meaning {
    Key(usize),
    /// A definition that has not been read yet.
    Unread(Place),
    BeingRead,
    Defined(Typed),
    Faulty,
}

/// A goal, for one choice of its parameters.
#[derive(Debug)]
pub(super) struct KnownGoal {
    pub(super) id: String,
    pub(super) when: Option<Expression>,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    /// That of each key.
    pub(super) domains: Vec<Domain>,
    /// The parameters of the action or the goal in hand, with their values.
    pub(super) arguments: Vec<(String, Typed)>,
    /// `None` until all are read. Only a rule can speak of them.
    pub(super) goals: Option<Vec<KnownGoal>>,
    /// Those of definitions, which are read when first named.
    pub(super) errors: Errors,
    meanings: BTreeMap<String, Meaning>,
}

impl Names {
    pub(super) fn add_key(&mut self, name: &str, domain: &Domain, place: &Place) {
        self.declare(name, Meaning::Key(self.domains.len()), place);
        self.domains.push(domain.clone());
    }

    pub(super) fn add_definition(&mut self, name: &str, text: Place, place: &Place) {
        self.declare(name, Meaning::Unread(text), place);
    }

    fn declare(&mut self, name: &str, meaning: Meaning, place: &Place) {
        if self.is_taken(name) {
            self.errors.push(taken(name, place));
        } else {
            self.meanings.insert(name.to_owned(), meaning);
        }
    }

    pub(super) fn is_taken(&self, name: &str) -> bool {
        name == HAS_PLAN || self.meanings.contains_key(name)
    }

    pub(super) fn key(&self, name: &str) -> Option<usize> {
        if let Meaning::Key(key) = self.meanings.get(name)? { Some(*key) } else { None }
    }

    pub(super) fn key_names(&self) -> impl Iterator<Item = &str> {
        self.meanings.iter().filter(|(_, meaning)| matches!(meaning, Meaning::Key(_))).map(|(name, _)| &**name)
    }

    fn definition(&mut self, name: &str, text: &Place) -> Option<Typed> {
        self.meanings.insert(name.to_owned(), Meaning::BeingRead);
        // It means the same wherever it is named.
        let arguments = std::mem::take(&mut self.arguments);
        let mut errors = Vec::new();
        let mut typer = Typer::new(self, &mut errors);
        let typed = deeper(|| typer.parse(text).and_then(|term| typer.value(term)));
        self.arguments = arguments;
        self.errors.append(&mut errors);
        self.meanings.insert(name.to_owned(), typed.clone().map_or(Meaning::Faulty, Meaning::Defined));
        typed
    }

    /// That some goal has a plan: one with this ID, or else one that is wanted.
    fn has_plan(&self, id: Option<&str>) -> Result<Typed, String> {
        let goals = self.goals.as_ref().ok_or(format!("only a rule can ask `{HAS_PLAN}`"))?;
        let mut ways = Vec::new();
        for (number, goal) in goals.iter().enumerate().filter(|(_, goal)| id.is_none_or(|id| goal.id == id)) {
            let has_plan = Typed::input((self.domains.len() + number) as u32, &Domain::Boolean);
            ways.push(match &goal.when {
                Some(when) if id.is_none() => {
                    let mut is_wanted = has_plan.clone();
                    is_wanted.expression = when.clone();
                    Typed::apply(Operation::And, vec![is_wanted, has_plan], Kind::Boolean)
                }
                _ => has_plan,
            });
        }
        match id {
            Some(id) if ways.is_empty() => Err(format!("there is no goal `{id}`")),
            _ => Ok(Typed::apply(Operation::Or, ways, Kind::Boolean)),
        }
    }

    fn goal_ids(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().flatten().map(|goal| &*goal.id)
    }
}

pub(super) fn taken(name: &str, place: &Place) -> Diagnostic {
    let error = Diagnostic::error("repeated-name", format!("`{name}` is already the name of something else"));
    error.at(place.clone()).with_hint("each name in an expression means one thing".to_owned())
}

impl Scope for Names {
    fn declares(&self, word: &str) -> bool {
        let has_member = |kind: &Kind| matches!(kind, Kind::List(list) if list.iter().any(|member| **member == *word));
        self.meanings.contains_key(word)
            || self.arguments.iter().any(|(parameter, value)| parameter == word || has_member(&value.kind))
            || self.domains.iter().any(|domain| has_member(&Kind::of(domain)))
            || self.goal_ids().any(|id| id == word)
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        if let Some((_, value)) = self.arguments.iter().find(|(parameter, _)| parameter == name) {
            return Some(Ok(value.clone()));
        } else if name == HAS_PLAN {
            return Some(self.has_plan(None));
        }
        let faulty = || format!("`{name}` has an error of its own");
        Some(match self.meanings.get(name)?.clone() {
            Meaning::Key(key) => Ok(Typed::input(key as u32, &self.domains[key])),
            Meaning::Unread(text) => self.definition(name, &text).ok_or_else(faulty),
            Meaning::BeingRead => Err(format!("`{name}` is defined by way of itself")),
            Meaning::Defined(typed) => Ok(typed),
            Meaning::Faulty => Err(faulty()),
        })
    }

    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        let with_hint =
            |message: String| (message, did_you_mean(argument, self.goal_ids()).filter(|_| self.goals.is_some()));
        (function == HAS_PLAN).then(|| self.has_plan(Some(argument)).map_err(with_hint))
    }

    /// Nothing is set anew for each step.
    fn is_fact(&self, _: u32) -> bool {
        false
    }

    fn candidates(&self) -> Vec<String> {
        let parameters = self.arguments.iter().map(|(parameter, _)| &**parameter);
        self.meanings
            .keys()
            .map(|name| &**name)
            .chain(parameters)
            .chain(self.goal_ids())
            .chain([HAS_PLAN])
            .map(str::to_owned)
            .collect()
    }
}
