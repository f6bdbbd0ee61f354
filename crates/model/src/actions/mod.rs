//! An action file: facts and variables, the NPC's actions, the player's moves, goals and rules.
//!
//! Reading compiles it to the [`Domain`] that a game plans in. Everything else is made from that domain's definition, and
//! not from the text a second time.

mod goals;
mod lowering;
mod moves;
mod names;
mod parameters;
mod reader;
mod steps;
mod terms;

use std::sync::Arc;

use foreknow_ir::Question;
use foreknow_runtime::planning::inner::{ActionRules, Assignment, Definition, Dynamics, GoalDefinition, Term};
use foreknow_runtime::planning::{Action, Agent, Domain};
use foreknow_runtime::{Formula, Operation};
use foreknow_source::{Place, Source, conclude};

use crate::behaviour::{Behaviour, Converted, Summary};
use crate::rules::{Declaration, Rulebook, condition};
use crate::{Diagnostic, Error, Model, Spec, SpecKind};
pub(crate) use goals::is_same_name;
pub use lowering::{LoweredActions, lower};
pub(crate) use moves::ACTION_KEYS;
use names::Names;
pub(crate) use reader::{is_action_file, read};
pub use steps::Step;

const NOUN: &str = "an action file";

#[derive(Debug)]
pub struct ActionFile {
    pub domain: Domain,
    /// The facts, and then the variables.
    pub keys: Vec<WrittenKey>,
    /// One for each of the domain's actions, and for each of its moves of the player.
    pub actions: Vec<WrittenMove>,
    pub player_moves: Vec<WrittenMove>,
    pub goals: Vec<WrittenGoal>,
    pub book: Rulebook,
    /// By key, the value that `--from` gives it.
    given: Vec<Option<i64>>,
    names: Names,
    source: Arc<Source>,
    place: Place,
}

#[derive(Debug)]
pub struct WrittenKey {
    pub declaration: Declaration,
    pub is_fact: bool,
    pub(crate) has_initial: bool,
}

#[derive(Debug)]
pub struct WrittenMove {
    pub place: Place,
    /// Its `set` in the order of the file, without what its outcomes add.
    pub(crate) set: Vec<Assignment>,
}

#[derive(Debug)]
pub struct WrittenGoal {
    /// Its name without any arguments.
    pub id: String,
    pub place: Place,
    /// In CTL.
    pub text: String,
}

impl ActionFile {
    pub fn of(model: &Model) -> Option<&Self> {
        model.behaviour()?.downcast()
    }

    pub fn definition(&self) -> &Definition {
        self.domain.definition()
    }

    pub fn rules(&self) -> &ActionRules {
        self.definition().rules().expect("it was compiled from rules")
    }

    /// The keys that may have any value at the start: the facts that are given none.
    pub fn open_facts(&self) -> impl Iterator<Item = usize> {
        (0..self.keys.len())
            .filter(|&key| self.keys[key].is_fact && !self.keys[key].has_initial && self.given[key].is_none())
    }

    /// The value of each key at the start. An open fact has the one that a new agent has.
    pub fn start(&self) -> Vec<i64> {
        self.definition()
            .variables
            .iter()
            .zip(&self.given)
            .map(|(variable, given)| given.unwrap_or(variable.initial))
            .collect()
    }

    /// Each start, for every value of the open facts among `keys`. The first is [`Self::start`].
    pub fn starts(&self, keys: &[usize]) -> impl Iterator<Item = Vec<i64>> + use<'_> {
        let open = Vec::from_iter(self.open_facts().filter(|key| keys.contains(key)));
        let first = self.start();
        std::iter::successors(Some(first.clone()), move |before| {
            // Each fact counts round from its first value, and carries to the next when it is back there.
            let mut values = before.clone();
            for &key in &open {
                let (least, most) = self.definition().variables[key].bounds();
                values[key] = if values[key] == most { least } else { values[key] + 1 };
                if values[key] != first[key] {
                    return Some(values);
                }
            }
            None
        })
    }

    /// The same actions with these goals in place of the file's. They may use any atom of the rule book.
    pub fn domain_for(&self, formulas: &[Formula]) -> Result<Domain, Diagnostic> {
        let goal = |formula: &Formula| GoalDefinition { name: "the goal".into(), when: None, formula: formula.clone() };
        self.domain_with(formulas.iter().map(goal).collect())
    }

    /// As [`Self::domain_for`], with goals that have names.
    pub fn domain_with(&self, goals: Vec<GoalDefinition>) -> Result<Domain, Diagnostic> {
        let rules = ActionRules { atoms: self.atoms(), ..self.rules().clone() };
        let Definition { variables, actions, .. } = self.definition();
        let definition = Definition {
            variables: variables.clone(),
            actions: actions.clone(),
            goals,
            dynamics: Dynamics::Rules(rules),
        };
        reader::domain_of(definition, &self.place)
    }

    /// Those of the rule book.
    pub fn atoms(&self) -> Vec<Term> {
        terms::of_atoms(&self.book, self.keys.len())
    }

    /// One of the file's goals as a spec, without its `when`.
    pub fn goal_spec(&self, goal: usize) -> Spec {
        let GoalDefinition { name, formula, .. } = &self.definition().goals[goal];
        Spec {
            kind: SpecKind::Ctl,
            name: Some(name.clone()),
            text: self.goals[goal].text.clone(),
            place: self.goals[goal].place.clone(),
            question: Question::Ctl(formula.clone(), Vec::new()),
            model: self.source.clone(),
            wording: None,
        }
    }
}

/// An agent of `domain` whose keys have these values.
pub fn agent_with(domain: &Domain, values: &[i64]) -> Agent {
    let mut agent = domain.agent();
    for (key, &value) in values.iter().enumerate() {
        agent.set_number(key, value);
    }
    agent
}

/// What `info` says of any domain.
pub(crate) fn describe(domain: &Domain, summary: &mut Summary) {
    summary.list("keys", domain.keys());
    summary.list("actions", domain.actions().iter().map(Action::name));
    summary.list("goals", domain.goals());
}

/// The key and the value, if all that a condition says is that the one has the other.
fn as_value(condition: &Term) -> Option<(usize, i64)> {
    let Term::Apply(operation, operands) = condition else {
        return if let Term::Variable(key) = condition { Some((*key as usize, 1)) } else { None };
    };
    match (operation, &operands[..]) {
        (Operation::Not, [Term::Variable(key)]) => Some((*key as usize, 0)),
        (
            Operation::Equal,
            [Term::Variable(key), Term::Constant(value)] | [Term::Constant(value), Term::Variable(key)],
        ) => Some((*key as usize, *value)),
        _ => None,
    }
}

impl Behaviour for ActionFile {
    fn noun(&self) -> &'static str {
        NOUN
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(&self.book)
    }

    fn rulebook_mut(&mut self) -> Option<&mut Rulebook> {
        Some(&mut self.book)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }

    /// The name of one of the file's goals stands for that goal.
    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        if let Some(goal) = self.definition().goals.iter().position(|goal| is_same_name(&goal.name, text.text())) {
            return Ok(self.goal_spec(goal));
        }
        if let Some(goal) = self.goals.iter().position(|goal| goal.id == text.text().trim()) {
            let error =
                Diagnostic::error("usage", format!("`{}` has parameters", self.goals[goal].id)).at(text.clone());
            return Err(error
                .with_hint(format!("give their values, as in `{}`", self.definition().goals[goal].name))
                .into());
        }
        let spec = self.book.parse_spec(text, &self.source, &mut self.names)?;
        Ok(goals::expand_plans(spec, &mut self.book, self.domain.definition())?)
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        let mut errors = Vec::new();
        let read = condition(text, &mut self.names, &mut errors);
        conclude(errors)?;
        let refuse =
            |message: &str, hint: &str| Diagnostic::error("usage", message).at(text.clone()).with_hint(hint.to_owned());
        let not_values = || {
            refuse(
                "an action file starts from values, and not from any condition",
                "write, say, `armed & !hurt & ammo = 3`",
            )
        };
        let term = read.and_then(|read| terms::of(&read, self.keys.len())).ok_or_else(not_values)?;
        let mut given = vec![None; self.keys.len()];
        for conjunct in term.conjuncts() {
            let (key, value) = as_value(&conjunct).ok_or_else(not_values)?;
            let declaration = &self.keys[key].declaration;
            let (least, most) = self.definition().variables[key].bounds();
            if !(least..=most).contains(&value) {
                return Err(refuse(
                    &format!("`{}` cannot be {value}", declaration.name),
                    &format!("it is {}", declaration.domain.describe()),
                )
                .into());
            }
            if given[key].replace(value).is_some_and(|earlier| earlier != value) {
                return Err(refuse(&format!("`{}` is given two values", declaration.name), "keep one of them").into());
            }
        }
        self.given = given;
        Ok(())
    }

    fn summary(&self, relations: bool) -> Result<Summary, Error> {
        if relations {
            return Err(Diagnostic::error("usage", "only a machine has relations").at(self.place()).into());
        }
        let mut summary = Summary::default();
        summary.add("kind", "actions");
        for (heading, is_fact) in [("facts", true), ("variables", false)] {
            summary
                .list(heading, self.keys.iter().filter(|key| key.is_fact == is_fact).map(|key| &*key.declaration.name));
        }
        summary.list("actions", self.domain.actions().iter().map(Action::name));
        summary.list("player_moves", self.rules().player_moves.iter().map(|(name, _)| name.name()));
        summary.list("goals", self.domain.goals());
        Ok(summary)
    }

    fn convert(&self, extension: &str, specs: &[Spec]) -> Result<(Converted, Vec<Diagnostic>), Error> {
        if extension != "smv" {
            let error = Diagnostic::error("unsupported", format!("{NOUN} cannot be written as .{extension}"));
            return Err(error.in_file(&self.source.name).with_hint("write .smv".to_owned()).into());
        }
        let (text, mut warnings) =
            crate::formats::write_smv(&lower(self).lowered, specs).map_err(|error| error.at(self.place()))?;
        if self.rules().actions.iter().any(|rule| rule.cost != Term::Constant(1)) {
            warnings.push(
                Diagnostic::warning("not-converted", "SMV has no costs, so each action counts as one step")
                    .at(self.place()),
            );
        }
        Ok((Converted::Text(text), warnings))
    }

    fn bake(&self) -> Result<Vec<u8>, Error> {
        if self.goals.is_empty() {
            let error = Diagnostic::error("usage", "the action file has no goal to plan for").at(self.place());
            return Err(error.with_hint("add one, such as `[goals.Win]` with `possible = \"...\"`".to_owned()).into());
        }
        Ok(self.domain.to_bytes())
    }
}
