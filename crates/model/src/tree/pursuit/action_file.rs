//! The action file that a tree plans in. Its facts, variables and definitions become the tree's.

use foreknow_runtime::planning::inner::Assignment;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Expr, ExprId};
use foreknow_source::Place;

use super::ACTION_FILE;
use crate::actions::{self, ActionFile, WrittenKey};
use crate::rules::{Errors, Scope, Table};
use crate::tree::builder::Builder;
use crate::tree::names::{Definition, Names};
use crate::tree::rules_file::declare_plain;
use crate::{Diagnostic, LoadOptions};

pub(in crate::tree) struct LinkedActions {
    pub(super) file: ActionFile,
    /// The entry of each of the file's keys.
    pub(super) entries: Vec<Key>,
}

impl LinkedActions {
    /// Reads the file that `rules` names, if any, and declares those of its names that the tree does not.
    pub(in crate::tree) fn read(
        rules: &Table,
        options: &LoadOptions,
        builder: &mut Builder,
        names: &mut Names,
        errors: &mut Errors,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(item) = rules.get(ACTION_FILE) else { return Ok(None) };
        let unreadable = || Diagnostic::error("wrong-value", "the action file cannot be used").at(item.place.clone());
        let path = item.path(errors).ok_or_else(unreadable)?;
        let with_place =
            |error: Diagnostic| if error.position().is_some() { error } else { error.at(item.place.clone()) };
        let table = Table::open(&options.files, &path).map_err(with_place)?;
        // Its rules and its warnings are for a check of that file.
        let (file, ..) = actions::read(&table, &LoadOptions::new().file_system(&options.files)).map_err(|error| {
            errors.extend_from_slice(error.diagnostics());
            unreadable()
        })?;

        let mut entries = Vec::new();
        for (number, key) in file.keys.iter().enumerate() {
            let entry = match names.entries.get(&*key.declaration.name) {
                Some((entry, domain)) if *domain == key.declaration.domain => *entry,
                _ if names.declares(&key.declaration.name) => return Err(other_type(key, builder, names)),
                _ => declare(key, builder, names, errors),
            };
            if key.has_initial && builder.plan.entries[entry.index()].initial.is_none() {
                builder.plan.entries[entry.index()].initial = Some(initial_value(&file, number, builder));
            }
            if !builder.plan.entries[entry.index()].fact {
                errors.extend(refuse_unforeseen_change(&file, number));
            }
            entries.push(entry);
        }
        for definition in table.section("definitions", errors) {
            let Some(text) = definition.formula(errors) else { continue };
            let is_alike = |known: &Definition| known.text.text().split_whitespace().eq(text.text().split_whitespace());
            if !names.declares(&definition.key) {
                names.definitions.insert(definition.key.clone(), Definition { text, is_being_read: false });
            } else if !names.definitions.get(&definition.key).is_some_and(is_alike) {
                let message = format!("`{}` means something else in the tree that plans in this file", definition.key);
                let error = Diagnostic::error("duplicate-name", message).at(definition.key_place.clone());
                errors.push(error.with_hint("rename one of the two".to_owned()));
            }
        }
        Ok(Some(Self { file, entries }))
    }
}

fn declare(key: &WrittenKey, builder: &mut Builder, names: &mut Names, errors: &mut Errors) -> Key {
    let entry = declare_plain(key.declaration.clone(), builder, names, errors);
    if key.is_fact {
        builder.plan.entries[entry.index()].fact = true;
        names.facts.push(entry);
    }
    entry
}

fn initial_value(file: &ActionFile, key: usize, builder: &mut Builder) -> ExprId {
    let variable = &file.definition().variables[key];
    match variable.members.get(variable.initial as usize) {
        Some((member, _)) => builder.text(member),
        None => builder.add(Expr::Real(variable.initial as f64)),
    }
}

fn other_type(key: &WrittenKey, builder: &Builder, names: &Names) -> Diagnostic {
    let declaration = &key.declaration;
    let place = names.entry(&declaration.name).map_or(&declaration.place, |entry| &builder.places[entry.index()]);
    let message = format!("`{}` does not have the same type in the tree and in its action file", declaration.name);
    Diagnostic::error("type-mismatch", message)
        .at(place.clone())
        .with_note(format!("in `{}` it is {}", declaration.place.file(), declaration.domain.describe()))
        .with_hint("declare it alike in both, or in the action file alone".to_owned())
}

/// Only the game knows which outcome an action has had and what the player has done, and it can set only facts.
fn refuse_unforeseen_change(file: &ActionFile, key: usize) -> Option<Diagnostic> {
    let is_of_key = |assignment: &&Assignment| assignment.variable as usize == key;
    let rules = file.rules();
    let by_outcome = rules.actions.iter().zip(&file.actions).find(|(rule, _)| {
        let foreseen = rule.set.iter().find(is_of_key);
        rule.outcomes.iter().any(|outcome| outcome.set.iter().find(is_of_key) != foreseen)
    });
    let by_player = rules.player_moves.iter().zip(&file.player_moves);
    let mut by_player = by_player.filter(|((_, rule), _)| rule.effects().flatten().any(|each| is_of_key(&each)));
    let (cause, place): (&str, &Place) = match (by_outcome, by_player.next()) {
        (Some((_, written)), _) => ("an outcome of this action", &written.place),
        (None, Some((_, written))) => ("this move of the player", &written.place),
        (None, None) => return None,
    };
    let message =
        format!("{cause} changes the variable `{}`, which a tree would not learn of", file.keys[key].declaration.name);
    let hint = "declare it under `[facts]`, here or beside `action_file`, and let the game set it".to_owned();
    Some(Diagnostic::error("unsupported", message).at(place.clone()).with_hint(hint))
}
