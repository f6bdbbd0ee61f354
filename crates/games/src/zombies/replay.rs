//! Records a trial for `replay.js`. Lengths are in tenths of a metre.

use serde_json::{Value, json};

use super::simulation::Simulation;
use super::vector::Vector;
use super::{TICKS_PER_SECOND, Zombies};

/// A replay ends early once it holds this many places of bodies.
const MOST_PLACES: usize = 200_000;

pub(super) fn page(mut simulation: Simulation, game: &Zombies, seed: u64) -> String {
    let place = |place: Vector| [place.x, place.y].map(|side| (side / 10.0).round() as i64);
    let mut frames = Vec::new();
    let mut leaf_names: Vec<String> = Vec::new();
    let longest = MOST_PLACES / (simulation.zombies.len() + simulation.humans.len()).max(1);
    for _ in 0..(game.seconds * TICKS_PER_SECOND as usize).min(longest).max(1) {
        simulation.step();
        let humans = simulation.humans.iter().flat_map(|human| {
            let [x, y] = place(human.place);
            [x, y, human.health.ceil() as i64, human.is_sprinting.into()]
        });
        let zombies = simulation.zombies.iter().zip(&simulation.brains).flat_map(|(zombie, brain)| {
            let tree = brain.agent.tree();
            let running = (0..tree.node_count()).rfind(|&node| brain.agent.is_running(0, node));
            let name = running.and_then(|node| tree.node_name(node)).unwrap_or("(nothing)");
            let leaf = leaf_names.iter().position(|known| known == name).unwrap_or(leaf_names.len());
            if leaf == leaf_names.len() {
                leaf_names.push(name.to_owned());
            }
            let [x, y] = place(zombie.place);
            let heading = libm::atan2f(zombie.heading.y, zombie.heading.x);
            let mood = if zombie.stats.is_chasing() { 2 } else { zombie.enemy.is_some().into() };
            [x, y, (heading * 5.0).round() as i64, 3 * leaf as i64 + mood]
        });
        frames.push(Value::from(vec![humans.collect::<Value>(), zombies.collect()]));
    }
    let terrain = simulation.terrain;
    let zombies = simulation.zombies.len();
    let recording = json!({
        "title": format!("{zombies} zombies and {} humans on the {} map, seed {seed}", game.humans, game.map.name()),
        "ticksPerSecond": TICKS_PER_SECOND,
        "size": [terrain.size.x, terrain.size.y],
        "blocks": terrain.blocks,
        "waypoints": Vec::from_iter(terrain.waypoints.iter().copied().map(place)),
        "deeds": leaf_names,
        "frames": frames,
    });
    crate::replay::page(&recording, include_str!("replay.js"))
}
