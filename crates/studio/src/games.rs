//! The three games: replays to watch, and the labyrinth to play in.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foreknow_evolve::{Arena, Trial};
use foreknow_games::labyrinth::{Labyrinth, Manhunt};
use foreknow_games::ocean::Ocean;
use foreknow_games::samples;
use foreknow_games::zombies::{Map, Zombies};
use foreknow_model::Diagnostic;
use foreknow_runtime::machine::Machine;
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::json;

use crate::api::{Reply, locked, usage_error};
use crate::files::{Name, load};

/// How many replays, and how many matches, are held.
const KEPT: usize = 8;

#[derive(Deserialize)]
#[serde(tag = "game", rename_all = "camelCase")]
pub(crate) enum Game {
    Labyrinth { seed: u64, runners: String, hunter: String },
    Ocean { seed: u64, machine: Option<Name>, fish: u16 },
    Zombies { seed: u64, tree: Option<Name>, map: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Hunt {
    Begin { seed: u64, runners: String },
    Step { number: u64, toward: Option<[i16; 2]> },
}

/// The latest few things, by number.
struct Recent<T>(Mutex<BTreeMap<u64, T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recent<T> {
    fn put(&self, thing: T) -> u64 {
        let mut things = locked(&self.0);
        let number = things.last_key_value().map_or(0, |(last, _)| last + 1);
        things.retain(|&old, _| old + KEPT as u64 > number);
        things.insert(number, thing);
        number
    }
}

#[derive(Default)]
pub(crate) struct Games {
    replays: Recent<String>,
    hunts: Recent<Manhunt>,
}

fn unplayable(error: impl std::fmt::Display) -> Diagnostic {
    usage_error(error.to_string())
}

impl Games {
    pub(crate) fn replay(&self, number: u64) -> Option<String> {
        locked(&self.replays.0).get(&number).cloned()
    }

    /// Keeps a page, and gives its address.
    pub(crate) fn show(&self, page: Option<String>) -> Reply {
        Ok(format!("replay/{}", self.replays.put(page.ok_or_else(|| usage_error("this game makes no replays"))?))
            .into())
    }

    pub(crate) fn watch(&self, disk: &FileSystem, game: &Game) -> Reply {
        self.show(match game {
            Game::Labyrinth { seed, runners, hunter } => {
                let game = Labyrinth::new().seed(*seed).runners(runners.parse().map_err(unplayable)?);
                Some(game.hunter(hunter.parse().map_err(unplayable)?).replay().map_err(unplayable)?)
            }
            Game::Ocean { seed, machine, fish } => {
                let model = machine.as_ref().map_or_else(|| samples::ocean(None), |name| load(disk, name))?;
                let ocean =
                    Ocean::new(&Machine::from_bytes(&model.bake()?).map_err(unplayable)?).map_err(unplayable)?;
                Some(ocean.seed(*seed).fish((*fish).min(1000).into()).replay().map_err(unplayable)?)
            }
            Game::Zombies { seed, tree, map } => {
                let map = Map::ALL
                    .into_iter()
                    .find(|each| each.name() == map)
                    .ok_or_else(|| usage_error("there is no such map"))?;
                let (experiment, usual) = samples::zombies(disk, map.zombies())?;
                let tree = tree.as_ref().map_or(Ok(usual), |name| experiment.candidate(name.path()))?;
                let game = Zombies::new().map(map);
                let trial = Trial::of_one(*seed, tree, map.zombies());
                game.play(&trial).map_err(unplayable)?;
                game.replay(&trial)
            }
        })
    }

    pub(crate) fn hunt(&self, hunt: &Hunt) -> Reply {
        let (number, toward) = match hunt {
            Hunt::Begin { seed, runners } => (
                self.hunts.put(runners.parse().and_then(|runners| Manhunt::new(*seed, runners)).map_err(unplayable)?),
                None,
            ),
            Hunt::Step { number, toward } => (*number, Some(*toward)),
        };
        let mut hunts = locked(&self.hunts.0);
        let game = hunts.get_mut(&number).ok_or_else(|| usage_error("that match is over"))?;
        if let Some(toward) = toward {
            game.step(toward);
        }
        Ok(json!({ "number": number, "scene": game.scene() }))
    }
}
