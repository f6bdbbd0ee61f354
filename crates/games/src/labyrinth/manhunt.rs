//! A match in which a person is the hunter. Unlike a scripted one, that hunter may wait, and turn back anywhere.

use serde_json::{Value, json};

use super::game::{Fate, Game};
use super::rules::TIME_LIMIT;
use super::{Hunter, PlayError, Runners, replay};
use crate::world::{Distances, Tile};

pub struct Manhunt(Game);

impl Manhunt {
    pub fn new(seed: u64, runners: Runners) -> Result<Self, PlayError> {
        Game::new(seed, runners, Hunter::default()).map(Self)
    }

    /// Plays a tick, in which the hunter takes a step toward a tile. It waits if that is none, or is not a floor.
    pub fn step(&mut self, toward: Option<[i16; 2]>) {
        let Self(game) = self;
        let grid = &game.maze.grid;
        let here = game.hunter;
        let target = toward.map(|[x, y]| Tile::new(x, y)).filter(|&target| grid.floors().any(|floor| floor == target));
        let next = target.and_then(|target| Distances::new(grid, [target]).step(grid, here));
        if !game.is_over() {
            game.step_with(Some(next.unwrap_or(here)));
        }
    }

    /// How things stand, as a recording of one frame.
    pub fn scene(&self) -> Value {
        let Self(game) = self;
        let mut scene = replay::scenery(game);
        let mut frame = replay::frame(game);
        for (number, runner) in game.runners.iter().enumerate().filter(|(_, runner)| runner.fate == Fate::Inside) {
            replay::add_intent(&mut frame["runners"][number], runner);
        }
        frame["hunter"]["guesses"] = json!([]);
        scene["frames"] = json!([frame]);
        scene["ticksLeft"] = (TIME_LIMIT - game.tick).into();
        scene["isOver"] = game.is_over().into();
        scene
    }
}
