//! Finds the game that an experiment names.

use foreknow_evolve::{Arena, Experiment};
use foreknow_model::ir::conclude;
use foreknow_model::{Diagnostic, Error};

use crate::zombies::{MOST_HUMANS, MOST_SECONDS, Map, Zombies};

/// The arena that an experiment's `[game]` describes.
///
/// # Errors
/// If it has no `[game]`, or that has an error.
pub fn arena_of(experiment: &Experiment) -> Result<Box<dyn Arena + Send>, Error> {
    let missing = || {
        let error = Diagnostic::error("missing-key", "the experiment does not say which game to play");
        error.at(experiment.place()).with_hint("add `[game]` and `name = \"zombies\"`".to_owned())
    };
    let (errors, mut game) = (&mut Vec::new(), Zombies::new());
    if let Some(table) = experiment.game().ok_or_else(missing)?.table(errors) {
        table.allow(&["name", "map", "humans", "seconds"], "`[game]`", errors);
        table.require("name", "`[game]`", errors).and_then(|name| name.choice(&[("zombies", ())], errors));
        let maps = Map::ALL.map(|map| (map.name(), map));
        game = table.get("map").and_then(|map| map.choice(&maps, errors)).into_iter().fold(game, Zombies::map);
        let mut count = |key, most| table.get(key).and_then(|item| item.count(1, most, errors)).into_iter();
        game = count("humans", MOST_HUMANS).fold(game, Zombies::humans);
        game = count("seconds", MOST_SECONDS).fold(game, Zombies::seconds);
    }
    conclude(std::mem::take(errors))?;
    Ok(Box::new(game))
}
