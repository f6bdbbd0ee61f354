use std::path::{Path, PathBuf};

use foreknow_evolve::{Arena, Evolution, Experiment, Trial};
use foreknow_runtime::tree::Monitor;

use super::zombie::{Walk, Zombie};
use super::*;
use crate::world::{Distances, Rng};

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/zombies").join(name)
}

fn experiment() -> Experiment {
    Experiment::read(example("small-6.toml")).unwrap()
}

#[test]
fn the_maps_have_the_papers_sizes_and_waypoints() {
    let shapes = Map::ALL.map(Map::terrain).map(|each| (each.size.x - 2, each.size.y - 2, each.waypoints.len()));
    assert_eq!(shapes, [(27, 28, 22), (54, 56, 88), (134, 117, 37)]);
    assert!(Map::ALL.map(Map::terrain).iter().all(|each| each.waypoints.iter().all(|&spot| each.is_open(spot))));
}

#[test]
fn a_walk_by_path_arrives_in_no_more_than_the_steps_of_a_grid_path() {
    for (terrain, seed) in
        Map::ALL.map(Map::terrain).into_iter().flat_map(|each| (0..300).map(move |seed| (each, seed)))
    {
        let mut zombie = Zombie::new(terrain, Rng::new(seed, 0));
        let offset = vector::Vector::at_angle(seed as f32) * 49.0;
        let goal = terrain.anywhere(&mut zombie.rng) + offset;
        let metres = u32::from(Distances::new(&terrain.grid, [goal.tile()]).at(zombie.place.tile()));
        zombie.enemy = (seed % 2 == 0).then_some(0);
        let mut has_arrived = || {
            zombie.walk = Some(Walk::ByPath(goal));
            zombie.stride(terrain);
            assert!(terrain.is_open(zombie.place));
            tasks::has_arrived(goal - zombie.place)
        };
        assert!((0..(metres + 3) * 100 / if seed % 2 == 0 { 40 } else { 15 }).any(|_| has_arrived()), "seed {seed}");
    }
}

#[test]
fn the_leaves_keep_their_contracts_under_random_trees() {
    let experiment = experiment().set_all(&["first_population.rounds = 6", "population = 300", "worlds = 1"]).unwrap();
    let mut evolution = Evolution::new(&experiment).unwrap();
    let mut calls = std::collections::BTreeSet::new();
    for trial in evolution.ask().unwrap() {
        let mut simulation = Zombies::new().map(Map::Small).simulation(trial).unwrap();
        let mut monitors = Vec::from_iter(simulation.brains.iter().map(|brain| Monitor::new(&brain.agent, 50)));
        calls.extend(trial.trees().iter().flat_map(|tree| tree.tree().actions().map(str::to_owned)));
        for _ in 0..300 {
            let mut monitors = monitors.iter_mut();
            simulation.step_with(|agent, leaves| {
                let tree = agent.tree().clone();
                let alarm = |violation: foreknow_runtime::tree::ContractViolation| {
                    panic!("{:?} {}", tree.node_name(violation.node), violation.kind)
                };
                agent.tick(0, &mut monitors.next().unwrap().watch(leaves, alarm)).unwrap();
            });
        }
    }
    assert_eq!(calls.len(), 21, "all but FindRandomLocation are in the library or the starting tree");
}

#[test]
fn a_seed_gives_the_same_measures_everywhere() {
    let trial = Trial::of_one(7, experiment().candidate(example("manual-1.xml")).unwrap(), 20);
    let measures = Zombies::new().map(Map::Small).play(&trial).unwrap();
    let bits = measures.iter().flat_map(|each| each.iter()).map(|measure| measure.1.to_bits());
    assert_eq!(bits.fold(0_u64, |hash, bits| hash.rotate_left(7) ^ bits), 9_926_768_415_589_386_165);
}

#[test]
fn a_hunted_human_sprints_for_eight_seconds_and_again_at_half_stamina() {
    let terrain = Map::Large.terrain();
    let mut human = human::Human::new(terrain, Rng::new(1, 0));
    let mut zombie = [Zombie::new(terrain, Rng::new(2, 0))];
    let ways = std::array::from_fn(|way| vector::Vector::at_angle(22.5 * way as f32));
    let sprints = Vec::from_iter((0..230).map(|now| {
        zombie[0].place = human.place;
        human.step(now, 0, terrain, &zombie, &ways);
        human.is_sprinting
    }));
    assert_eq!(Vec::from_iter(sprints.chunk_by(|a, b| a == b).map(<[bool]>::len)), [80, 80, 40, 30]);
}
