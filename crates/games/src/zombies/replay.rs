//! Records a trial for `replay.js`. Lengths are in tenths of a metre.

use serde_json::{Value, json};

use super::night::Night;
use super::vector::Vector;
use super::{TICKS_PER_SECOND, Zombies};

/// A replay ends early once it holds this many places of bodies.
const MOST_PLACES: usize = 200_000;

pub(super) fn page(mut night: Night, game: &Zombies, seed: u64) -> String {
    let place = |place: Vector| [place.x, place.y].map(|side| (side / 10.0).round() as i64);
    let (mut frames, mut deeds) = (Vec::new(), Vec::<String>::new());
    let longest = MOST_PLACES / (night.zombies.len() + night.humans.len()).max(1);
    for _ in 0..(game.seconds * TICKS_PER_SECOND as usize).min(longest).max(1) {
        night.step();
        let humans = night.humans.iter().flat_map(|human| {
            let [x, y] = place(human.place);
            [x, y, human.health.ceil() as i64, human.is_sprinting.into()]
        });
        let zombies = night.zombies.iter().zip(&night.minds).flat_map(|(zombie, mind)| {
            let tree = mind.agent.tree();
            let running = (0..tree.node_count()).rfind(|&node| mind.agent.is_running(0, node));
            let name = running.and_then(|node| tree.node_name(node)).unwrap_or("(nothing)");
            let deed = deeds.iter().position(|known| known == name).unwrap_or(deeds.len());
            deeds.extend((deed == deeds.len()).then(|| name.to_owned()));
            let ([x, y], heading) = (place(zombie.place), libm::atan2f(zombie.heading.y, zombie.heading.x));
            let mood = if zombie.tally.is_chasing() { 2 } else { zombie.enemy.is_some().into() };
            [x, y, (heading * 5.0).round() as i64, 3 * deed as i64 + mood]
        });
        frames.push(Value::from(vec![humans.collect::<Value>(), zombies.collect()]));
    }
    let (terrain, zombies) = (night.terrain, night.zombies.len());
    let recording = json!({
        "title": format!("{zombies} zombies and {} humans on the {} map, seed {seed}", game.humans, game.map.name()),
        "ticksPerSecond": TICKS_PER_SECOND,
        "size": [terrain.size.x, terrain.size.y],
        "blocks": terrain.blocks,
        "waypoints": Vec::from_iter(terrain.waypoints.iter().copied().map(place)),
        "deeds": deeds,
        "frames": frames,
    });
    crate::replay::page(&recording, include_str!("replay.js"))
}
