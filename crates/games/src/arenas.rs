//! Finds the game that an experiment names.

use foreknow_evolve::outside::CommandArena;
use foreknow_evolve::{Arena, Experiment};
use foreknow_model::Error;
use foreknow_model::rules::Item;
use foreknow_source::conclude;

use crate::zombies::{MOST_HUMANS, MOST_SECONDS, Map, Zombies};

/// The arena that an experiment's `[game]` describes.
///
/// # Errors
/// If it has no `[game]`, or that has an error.
pub fn arena_of(experiment: &Experiment) -> Result<Box<dyn Arena + Send>, Error> {
    arena_of_game(experiment.game()?)
}

/// The program that a `[game]` names, if it names one.
pub fn outside_game(game: &Item) -> Result<Option<CommandArena>, Error> {
    let mut errors = Vec::new();
    let table = game.table(&mut errors).filter(|table| table.get("command").is_some());
    let arena = table.and_then(|table| CommandArena::read(table, &mut errors));
    conclude(errors)?;
    Ok(arena)
}

/// As [`arena_of`], of a `[game]` alone.
pub fn arena_of_game(item: &Item) -> Result<Box<dyn Arena + Send>, Error> {
    if let Some(arena) = outside_game(item)? {
        return Ok(Box::new(arena));
    }
    let errors = &mut Vec::new();
    let mut game = Zombies::new();
    if let Some(table) = item.table(errors) {
        table.allow(&["name", "command", "map", "humans", "seconds"], "`[game]`", errors);
        if let Some(name) = table.require("name", "`[game]`", errors) {
            name.choice(&[("zombies", ())], errors);
        }
        let maps = Map::ALL.map(|map| (map.name(), map));
        if let Some(map) = table.get("map").and_then(|map| map.choice(&maps, errors)) {
            game = game.map(map);
        }
        let mut count = |key, most| table.get(key).and_then(|item| item.count(1, most, errors));
        if let Some(humans) = count("humans", MOST_HUMANS) {
            game = game.humans(humans);
        }
        if let Some(seconds) = count("seconds", MOST_SECONDS) {
            game = game.seconds(seconds);
        }
    }
    conclude(std::mem::take(errors))?;
    Ok(Box::new(game))
}
