//! Compiles an action file: its declarations here, and then its [moves], its [goals] and its rules.

use foreknow_runtime::planning::inner::{ActionRules, DEEPEST_TERM, Definition, Dynamics, Variable};
use foreknow_runtime::successor_code::Field;
use foreknow_runtime::{Capacity, planning};
use foreknow_source::{Place, conclude, nearest};

use super::moves::{self, Owner};
use super::names::Names;
use super::{ActionFile, NOUN, WrittenKey, goals, terms};
use crate::options::Setting;
use crate::rules::{Content, Domain, Errors, Rulebook, Scope, Table, check_name, declarations};
use crate::{Diagnostic, Error, LoadOptions, Spec};

const KEYS: [&str; 9] =
    ["format", "facts", "variables", "definitions", "actions", "player", "goals", "rule", "warning"];
const MOST_KEYS: usize = 4096;

/// A slip in the word counts too, so that it is reported in an action file's terms.
pub(crate) fn is_action_file(file: &Table) -> bool {
    let is_actions = |key: &str| key == "actions" || nearest(key, ["actions"]).is_some();
    let has_actions = file
        .items
        .iter()
        .any(|item| is_actions(&item.key) && matches!(item.content, Content::Table(_) | Content::List(_)));
    has_actions && file.get("states").is_none() && file.get("state").is_none()
}

/// The action file, its rules, and any warnings.
pub(crate) fn read(file: &Table, options: &LoadOptions) -> Result<(ActionFile, Vec<Spec>, Vec<Diagnostic>), Error> {
    let source = &file.place.source;
    options.refuse(
        &source.name,
        NOUN,
        &Vec::from_iter(Setting::ALL.into_iter().filter(|each| !matches!(each, Setting::Rules))),
    )?;
    let mut errors = Vec::new();
    file.allow(&KEYS, NOUN, &mut errors);
    let mut names = Names::default();
    let (keys, variables) = declare(file, &mut names, &mut errors);
    // A name whose declaration has an error would be reported again at each use.
    errors.append(&mut names.errors);
    let mut errors = conclude(errors)?;

    let actions = moves::read_all(file, Owner::Npc, &mut names, &mut errors);
    let player_moves = moves::read_all(file, Owner::Player, &mut names, &mut errors);
    let mut book = Rulebook::default();
    let goals = goals::read_all(file, &mut book, &mut names, &mut errors);
    for item in file.section("definitions", &mut errors) {
        names.name(&item.key);
    }
    errors.append(&mut names.errors);
    let mut errors = conclude(errors)?;

    let rules = ActionRules {
        actions: actions.iter().map(|action| action.rule.clone()).collect(),
        player_moves: player_moves.iter().map(|each| (each.name.clone(), each.rule.clone())).collect(),
        atoms: terms::of_atoms(&book, keys.len()),
    };
    let definition = Definition {
        variables,
        actions: actions.iter().map(|action| action.name.clone()).collect(),
        goals: goals.iter().map(|goal| goal.definition.clone()).collect(),
        dynamics: Dynamics::Rules(rules),
    };
    let place = file.get("actions").map_or(&file.place, |item| &item.key_place).clone();
    let domain = domain_of(definition, &place)?;

    let other_rules = options.rules.as_ref().map(|path| Table::open(&options.files, path)).transpose()?;
    if let Some(other) = &other_rules {
        other.allow(&["format", "rule", "warning"], "an action file's rules file", &mut errors);
    }
    let mut specs = Vec::new();
    for spec in book.read(other_rules.as_ref().unwrap_or(file), source, &mut names, &mut errors) {
        specs.extend(goals::expand_plans(spec, &mut book, domain.definition()).map_err(|error| errors.push(error)));
    }
    let file = ActionFile {
        domain,
        given: vec![None; keys.len()],
        keys,
        actions: actions.into_iter().map(|action| action.written).collect(),
        player_moves: player_moves.into_iter().map(|each| each.written).collect(),
        goals: goals.into_iter().map(|goal| goal.written).collect(),
        book,
        names,
        source: source.clone(),
        place,
    };
    Ok((file, specs, conclude(errors)?))
}

/// The domain, if the runtime takes it and a planner can be made for it.
pub(super) fn domain_of(definition: Definition, place: &Place) -> Result<planning::Domain, Diagnostic> {
    let refuse = |message: String| Diagnostic::error("too-large", message).at(place.clone());
    let domain = planning::Domain::new(definition).map_err(|_| {
        refuse(format!("a value is over {DEEPEST_TERM} operators deep, with the values that are set before it"))
    })?;
    planning::Planner::new(&domain, Capacity::states(1)).map_err(|error| refuse(error.to_string()))?;
    Ok(domain)
}

fn declare(file: &Table, names: &mut Names, errors: &mut Errors) -> (Vec<WrittenKey>, Vec<Variable>) {
    let mut keys = Vec::new();
    let mut variables = Vec::new();
    let mut bits = 0;
    for section in ["facts", "variables"] {
        for declaration in declarations(file, section, &["initial"], errors) {
            let (name, domain, place) = (&declaration.name, &declaration.domain, &declaration.place);
            if matches!(domain, Domain::Float { .. }) {
                let hint = "let the game round it, as to metres, or give what is decided by it as a bool".to_owned();
                errors.push(moves::not_whole().at(place.clone()).with_hint(hint));
                continue;
            } else if keys.len() == MOST_KEYS {
                errors.push(
                    Diagnostic::error("too-large", format!("there are over {MOST_KEYS} facts and variables"))
                        .at(place.clone()),
                );
                return (keys, variables);
            }
            names.add_key(name, domain, place);
            let initial = declaration.details.as_ref().and_then(|details| domain.read(details.get("initial")?, errors));
            let (least, most) = domain.bounds();
            let members = if let Domain::List(members) = domain { &members[..] } else { &[] };
            variables.push(Variable {
                name: name.to_string(),
                field: Field::after(&mut bits, (most - least) as u64, least as i64),
                is_bool: *domain == Domain::Boolean,
                ranges: vec![(least as i64, most as i64)],
                members: members.iter().map(|member| member.to_string()).zip(0..).collect(),
                initial: initial.unwrap_or(0.0_f64.clamp(least, most)) as i64,
            });
            keys.push(WrittenKey { declaration, is_fact: section == "facts", has_initial: initial.is_some() });
        }
    }
    for item in file.section("definitions", errors) {
        if let Some(text) = item.formula(errors).filter(|_| check_name(&item.key, &item.key_place, errors)) {
            names.add_definition(&item.key, text, &item.key_place);
        }
    }
    (keys, variables)
}
