//! Records an ocean for `replay.js`. Lengths are in 16ths of a metre.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fish::{Fish, STRETCH, WEED};
use super::sea::{HEIGHT, Sea, TICKS_PER_SECOND};
use super::wiring::Order;
use crate::world::METRE;

const UNIT: i32 = METRE / 16;
const WIDEST: i32 = 60 * METRE;
const MOST_SECONDS: u32 = 300;

pub(super) fn page(mut sea: Sea<'_>, seed: u64, seconds: u32) -> String {
    let (wiring, machine) = (sea.wiring, &sea.wiring.machine);
    let (mut frames, mut cast, mut states) = (Vec::new(), BTreeMap::new(), Vec::new());
    for _ in 0..seconds.min(MOST_SECONDS) * TICKS_PER_SECOND {
        sea.step();
        let shown = |fish: &Fish| {
            let sex = wiring.sex.and_then(|sex| machine.members("sex").nth(fish.grade(sex) as usize));
            let depths = wiring.depth.map(|end| fish.grade(end));
            cast.entry(fish.id)
                .or_insert_with(|| json!({ "species": fish.grade(wiring.species), "sex": sex, "depths": depths }));
            let name = machine.state_name(fish.agent.state());
            let state = states.iter().position(|&known| known == name).unwrap_or(states.len());
            states.extend((state == states.len()).then_some(name));
            let look = match fish.order {
                Order::Cruise => 0,
                Order::Dash => 1,
                Order::ChangeColour => 2,
                Order::Hide => 3,
                Order::Approach | Order::Court | Order::Breed => 4,
            };
            let (heading, faces) = (
                if fish.velocity.x < 0 { -1 } else { 1 },
                fish.faces.map_or(-1, |other| i64::from(sea.fish[other].id)),
            );
            json!([
                fish.id,
                fish.place.x / UNIT,
                fish.place.y / UNIT,
                heading,
                fish.grade(wiring.growth),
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
