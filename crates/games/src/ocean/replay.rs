//! Records an ocean for `replay.js`. Lengths are in 16ths of a metre.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::bindings::Command;
use super::fish::{Fish, STRETCH, WEED};
use super::sea::{HEIGHT, Sea, TICKS_PER_SECOND};
use crate::world::METRE;

const UNIT: i32 = METRE / 16;
const WIDEST: i32 = 60 * METRE;
const MOST_SECONDS: u32 = 300;

pub(super) fn page(mut sea: Sea<'_>, seed: u64, seconds: u32) -> String {
    let bindings = sea.bindings;
    let machine = &bindings.machine;
    let mut frames = Vec::new();
    // What never changes of each fish, and the names of the states that have been seen.
    let mut cast = BTreeMap::new();
    let mut states = Vec::new();
    for _ in 0..seconds.min(MOST_SECONDS) * TICKS_PER_SECOND {
        sea.step();
        let shown = |fish: &Fish| {
            let sex = bindings.sex.and_then(|sex| machine.members("sex").nth(fish.grade(sex) as usize));
            let depths = bindings.depth.map(|end| fish.grade(end));
            cast.entry(fish.id)
                .or_insert_with(|| json!({ "species": fish.grade(bindings.species), "sex": sex, "depths": depths }));
            let name = machine.state_name(fish.agent.state());
            let state = states.iter().position(|&known| known == name).unwrap_or(states.len());
            if state == states.len() {
                states.push(name);
            }
            let look = match fish.command {
                Command::Cruise => 0,
                Command::Dash => 1,
                Command::ChangeColour => 2,
                Command::Hide => 3,
                Command::Approach | Command::Court | Command::Breed => 4,
            };
            let heading = if fish.velocity.x < 0 { -1 } else { 1 };
            let faces = fish.faces.map_or(-1, |other| i64::from(sea.fish[other].id));
            json!([
                fish.id,
                fish.place.x / UNIT,
                fish.place.y / UNIT,
                heading,
                fish.grade(bindings.growth),
                state,
                look,
                faces
            ])
        };
        frames.push(sea.fish.iter().filter(|fish| fish.place.x <= WIDEST).map(shown).collect::<Value>());
    }
    let recording = json!({
        "title": format!("Ocean, seed {seed}"),
        "ticksPerSecond": TICKS_PER_SECOND,
        "size": [sea.width.min(WIDEST) / UNIT, HEIGHT / UNIT],
        "weed": { "every": STRETCH / UNIT, "width": WEED.x / UNIT, "height": WEED.y / UNIT },
        "species": Vec::from_iter(machine.members("species")),
        "states": states,
        "cast": cast,
        "frames": frames,
    });
    crate::replay::page(&recording, include_str!("replay.js"))
}
