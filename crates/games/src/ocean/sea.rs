//! One tick of the ocean: every fish senses, then thinks with its machine, then acts.

use super::Census;
use super::fish::{BAND, Fish};
use super::wiring::{Order, Wiring};
use crate::world::{Crowd, METRE, Point, Rng};

pub(super) const TICKS_PER_SECOND: u32 = 10;
pub(super) const HEIGHT: i32 = 5 * BAND;
/// How far a fish senses.
const REACH: i32 = 3 * METRE;
/// The ticks that a fish takes to grow by a grade.
const SEASON: u32 = 20 * TICKS_PER_SECOND;

pub(super) struct Sea<'a> {
    pub(super) wiring: &'a Wiring,
    pub(super) width: i32,
    pub(super) fish: Vec<Fish>,
    /// No fish is born while there are this many.
    room: usize,
    crowd: Crowd,
    dice: Rng,
    census: Census,
    /// By species.
    depths: Vec<Option<(u8, u8)>>,
    next_id: u32,
    /// Attributes on their way from one fish to another.
    attributes: Vec<f64>,
}

impl<'a> Sea<'a> {
    pub(super) fn new(wiring: &'a Wiring, count: usize, seed: u64) -> Self {
        let width = (count as i32 * (METRE / 2)).max(12 * METRE);
        let mut sea = Self {
            wiring,
            width,
            fish: Vec::new(),
            room: (count + count / 2).max(24),
            crowd: Crowd::new(Point { x: width, y: HEIGHT }, REACH),
            dice: Rng::new(seed, 0),
            census: Census::default(),
            depths: vec![None; wiring.machine.members("species").count()],
            next_id: 0,
            attributes: Vec::new(),
        };
        let roster = Vec::from_iter(wiring.machine.npcs());
        for (_, attributes) in roster.iter().cycle().take(count) {
            attributes[..].clone_into(&mut sea.attributes);
            sea.hatch(None);
        }
        // Neighbours in the sea are then neighbours in memory.
        sea.fish.sort_by_key(|fish| fish.place.x);
        let agents = Vec::from_iter(sea.fish.iter().map(|fish| fish.agent.clone()));
        sea.fish.iter_mut().zip(agents).for_each(|(fish, agent)| fish.agent = agent);
        sea
    }

    /// Adds a fish with the attributes in hand.
    fn hatch(&mut self, place: Option<Point>) {
        let dice = &mut self.dice;
        let agent = self.wiring.machine.agent(&self.attributes, dice.seed());
        let (velocity, youth) =
            (Point { x: if dice.chance(50) { 1 } else { -1 }, y: 0 }, dice.below(SEASON as usize) as u32);
        let (id, mark) = (self.next_id, Point::default());
        let mut fish = Fish { id, agent, place: mark, velocity, order: Order::Cruise, faces: None, youth, mark };
        let (lowest, highest) = fish.heights(self.wiring);
        let mut anywhere = || Point {
            x: dice.below(self.width as usize) as i32,
            y: lowest + dice.below((highest - lowest) as usize) as i32,
        };
        fish.place = place.unwrap_or_else(&mut anywhere);
        self.next_id = self.next_id.wrapping_add(1);
        self.fish.push(fish);
    }

    pub(super) fn step(&mut self) {
        self.age();
        self.crowd.sort(self.fish.iter().map(|fish| fish.place));
        let count = self.fish.len();
        (0..count).for_each(|number| self.sense(number));
        for number in 0..count {
            self.think(number);
            let fish = &mut self.fish[number];
            fish.swim(self.wiring, self.width, &mut self.dice);
            let (grade, seen) =
                ((fish.place.y / BAND) as u8 + 1, &mut self.depths[fish.grade(self.wiring.species) as usize]);
            *seen = Some(seen.map_or((grade, grade), |(low, high)| (low.min(grade), high.max(grade))));
        }
    }

    fn sense(&mut self, number: usize) {
        let (wiring, own) = (self.wiring, &self.fish[number]);
        let rank = |other: usize| {
            let relates = |&relation: &_| {
                wiring.machine.relates(relation, own.agent.attributes(), self.fish[other].agent.attributes())
            };
            wiring.interests.iter().position(relates).unwrap_or(usize::MAX)
        };
        let in_view =
            self.crowd.around(own.place).filter(|&(other, _)| other != number && self.fish[other].order != Order::Hide);
        let faced = in_view.min_by_key(|&(other, squared)| (rank(other), squared));
        if let Some((other, _)) = faced {
            self.fish[other].agent.attributes().clone_into(&mut self.attributes);
            self.fish[number].agent.meet(&self.attributes);
            // One that is fleeing keeps its back to the threat, whoever else it passes.
            if self.fish[number].order != Order::Dash {
                self.fish[number].mark = self.fish[other].place;
            }
        }
        let fish = &mut self.fish[number];
        fish.faces = faced.map(|faced| faced.0);
        let metres = faced.map_or(f64::from(REACH), |faced| faced.1.isqrt() as f64) / f64::from(METRE);
        let facts: [(_, f64); 3] =
            [(wiring.near, faced.is_some().into()), (wiring.distance, metres), (wiring.cover, fish.has_cover().into())];
        for (fact, value) in facts {
            fact.into_iter().for_each(|fact| fish.agent.set(fact, value));
        }
    }

    fn think(&mut self, number: usize) {
        let (Fish { agent, order, place, .. }, census, mut breeds) = (&mut self.fish[number], &mut self.census, false);
        agent.step(|command| {
            *order = self.wiring.orders[command.index()];
            match order {
                Order::Dash => census.flights += 1,
                Order::Hide => census.hidings += 1,
                Order::ChangeColour => census.colour_changes += 1,
                Order::Court => census.courtships += 1,
                Order::Breed => breeds = true,
                Order::Cruise | Order::Approach => {}
            }
        });
        let place = *place;
        if breeds && self.fish.len() < self.room {
            self.fish[number].agent.attributes().clone_into(&mut self.attributes);
            self.attributes[self.wiring.growth] = f64::MIN;
            self.wiring.sex.into_iter().for_each(|sex| self.attributes[sex] = self.dice.below(2) as f64);
            self.hatch(Some(place));
            self.census.births += 1;
        }
    }

    /// A fish grows only while it is calm, as that starts its machine afresh. One that can grow no more dies.
    fn age(&mut self) {
        let growth = self.wiring.growth;
        self.fish.retain_mut(|fish| {
            fish.youth = fish.youth.saturating_sub(1);
            if fish.youth > 0 || fish.order != Order::Cruise {
                return true;
            }
            fish.agent.attributes().clone_into(&mut self.attributes);
            self.attributes[growth] += 1.0;
            fish.agent.respawn(&self.attributes);
            fish.youth = SEASON;
            let grew = fish.agent.attributes()[growth] == self.attributes[growth];
            *if grew { &mut self.census.growths } else { &mut self.census.deaths } += 1;
            grew
        });
    }

    pub(super) fn census(self) -> Census {
        let species = self.wiring.machine.members("species").zip(self.depths);
        let depths = species.filter_map(|(name, depths)| Some((name.to_owned(), depths?))).collect();
        Census { alive: self.fish.len() as u64, depths, ..self.census }
    }
}
