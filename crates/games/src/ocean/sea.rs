//! One tick of the ocean: every fish senses, then thinks with its machine, then acts.

use super::Census;
use super::bindings::{Bindings, Command};
use super::fish::{BAND, Fish};
use crate::world::{METRE, Point, Rng, SpatialGrid};

pub(super) const TICKS_PER_SECOND: u32 = 10;
pub(super) const HEIGHT: i32 = 5 * BAND;
/// How far a fish senses.
const REACH: i32 = 3 * METRE;
/// The ticks that a fish takes to grow by a grade.
const GROWTH_TICKS: u32 = 20 * TICKS_PER_SECOND;

pub(super) struct Sea<'a> {
    pub(super) bindings: &'a Bindings,
    pub(super) width: i32,
    pub(super) fish: Vec<Fish>,
    /// No fish is born while there are this many.
    room: usize,
    neighbours: SpatialGrid,
    rng: Rng,
    census: Census,
    /// By species.
    depths: Vec<Option<(u8, u8)>>,
    next_id: u32,
    /// Attributes on their way from one fish to another.
    attributes: Vec<f64>,
}

impl<'a> Sea<'a> {
    pub(super) fn new(bindings: &'a Bindings, count: usize, seed: u64) -> Self {
        let width = (count as i32 * (METRE / 2)).max(12 * METRE);
        let mut sea = Self {
            bindings,
            width,
            fish: Vec::new(),
            room: (count + count / 2).max(24),
            neighbours: SpatialGrid::new(Point { x: width, y: HEIGHT }, REACH),
            rng: Rng::new(seed, 0),
            census: Census::default(),
            depths: vec![None; bindings.machine.members("species").count()],
            next_id: 0,
            attributes: Vec::new(),
        };
        let roster = Vec::from_iter(bindings.machine.npcs());
        for (_, attributes) in roster.iter().cycle().take(count) {
            attributes[..].clone_into(&mut sea.attributes);
            sea.hatch(None);
        }
        // Neighbours in the sea are then neighbours in memory, and so are their agents once those are allocated again.
        sea.fish.sort_by_key(|fish| fish.place.x);
        let agents = Vec::from_iter(sea.fish.iter().map(|fish| fish.agent.clone()));
        for (fish, agent) in sea.fish.iter_mut().zip(agents) {
            fish.agent = agent;
        }
        sea
    }

    /// Adds a fish with the attributes in hand.
    fn hatch(&mut self, place: Option<Point>) {
        let rng = &mut self.rng;
        let agent = self.bindings.machine.agent(&self.attributes, rng.seed());
        let velocity = Point { x: if rng.chance(50) { 1 } else { -1 }, y: 0 };
        let ticks_to_growth = rng.below(GROWTH_TICKS as usize) as u32;
        let mut fish = Fish {
            id: self.next_id,
            agent,
            place: Point::default(),
            velocity,
            command: Command::Cruise,
            faces: None,
            ticks_to_growth,
            last_seen: Point::default(),
        };
        let (lowest, highest) = fish.heights(self.bindings);
        let mut anywhere = || Point {
            x: rng.below(self.width as usize) as i32,
            y: lowest + rng.below((highest - lowest) as usize) as i32,
        };
        fish.place = place.unwrap_or_else(&mut anywhere);
        self.next_id = self.next_id.wrapping_add(1);
        self.fish.push(fish);
    }

    pub(super) fn step(&mut self) {
        self.age();
        self.neighbours.sort(self.fish.iter().map(|fish| fish.place));
        let count = self.fish.len();
        for number in 0..count {
            self.sense(number);
        }
        for number in 0..count {
            self.think(number);
            let fish = &mut self.fish[number];
            fish.swim(self.bindings, self.width, &mut self.rng);
            let grade = (fish.place.y / BAND) as u8 + 1;
            let seen = &mut self.depths[fish.grade(self.bindings.species) as usize];
            *seen = Some(seen.map_or((grade, grade), |(low, high)| (low.min(grade), high.max(grade))));
        }
    }

    fn sense(&mut self, number: usize) {
        let bindings = self.bindings;
        let own = &self.fish[number];
        let rank = |other: usize| {
            let relates = |&relation: &_| {
                bindings.machine.relates(relation, own.agent.attributes(), self.fish[other].agent.attributes())
            };
            bindings.interests.iter().position(relates).unwrap_or(usize::MAX)
        };
        let in_view = self
            .neighbours
            .around(own.place)
            .filter(|&(other, _)| other != number && self.fish[other].command != Command::Hide);
        let faced = in_view.min_by_key(|&(other, squared)| (rank(other), squared));
        if let Some((other, _)) = faced {
            self.fish[other].agent.attributes().clone_into(&mut self.attributes);
            self.fish[number].agent.meet(&self.attributes);
            // One that is fleeing keeps its back to the threat, whoever else it passes.
            if self.fish[number].command != Command::Dash {
                self.fish[number].last_seen = self.fish[other].place;
            }
        }
        let fish = &mut self.fish[number];
        fish.faces = faced.map(|(other, _)| other);
        let metres = faced.map_or(f64::from(REACH), |(_, squared)| squared.isqrt() as f64) / f64::from(METRE);
        let facts: [(_, f64); 3] = [
            (bindings.near, faced.is_some().into()),
            (bindings.distance, metres),
            (bindings.cover, fish.has_cover().into()),
        ];
        for (fact, value) in facts {
            if let Some(fact) = fact {
                fish.agent.set(fact, value);
            }
        }
    }

    fn think(&mut self, number: usize) {
        let Fish { agent, command, place, .. } = &mut self.fish[number];
        let census = &mut self.census;
        let mut breeds = false;
        agent.step(|issued| {
            *command = self.bindings.commands[issued.index()];
            match command {
                Command::Dash => census.flights += 1,
                Command::Hide => census.hidings += 1,
                Command::ChangeColour => census.colour_changes += 1,
                Command::Court => census.courtships += 1,
                Command::Breed => breeds = true,
                Command::Cruise | Command::Approach => {}
            }
        });
        let place = *place;
        if breeds && self.fish.len() < self.room {
            self.fish[number].agent.attributes().clone_into(&mut self.attributes);
            // The machine clamps this to its least grade.
            self.attributes[self.bindings.growth] = f64::MIN;
            if let Some(sex) = self.bindings.sex {
                self.attributes[sex] = self.rng.below(2) as f64;
            }
            self.hatch(Some(place));
            self.census.births += 1;
        }
    }

    /// A fish grows only while it is calm, as that starts its machine afresh. One that can grow no more dies.
    fn age(&mut self) {
        let growth = self.bindings.growth;
        self.fish.retain_mut(|fish| {
            fish.ticks_to_growth = fish.ticks_to_growth.saturating_sub(1);
            if fish.ticks_to_growth > 0 || fish.command != Command::Cruise {
                return true;
            }
            fish.agent.attributes().clone_into(&mut self.attributes);
            self.attributes[growth] += 1.0;
            fish.agent.respawn(&self.attributes);
            fish.ticks_to_growth = GROWTH_TICKS;
            let grew = fish.agent.attributes()[growth] == self.attributes[growth];
            if grew {
                self.census.growths += 1;
            } else {
                self.census.deaths += 1;
            }
            grew
        });
    }

    pub(super) fn census(self) -> Census {
        let species = self.bindings.machine.members("species").zip(self.depths);
        let depths = species.filter_map(|(name, depths)| Some((name.to_owned(), depths?))).collect();
        Census { alive: self.fish.len() as u64, depths, ..self.census }
    }
}
