//! The stand-ins for players. Twice a second each picks a place to run to.

use super::map::Terrain;
use super::vector::Vector;
use super::zombie::Zombie;
use super::{TICK, ticks};
use crate::world::Rng;

const HEALTH: f32 = 100.0;
const SPEED: f32 = 400.0;
const SPRINT: f32 = 2.5;
/// Stamina is counted in the ticks that it takes to regain, and sprinting spends two of those in a tick.
const STAMINA: u32 = ticks(16.0);
const SIGHT: f32 = 900.0;
/// How far off it hears a zombie that makes a noise.
const HEARING: f32 = 2400.0;
const STRIDE: f32 = 600.0;
const RESPAWN: u32 = ticks(2.0);
const THINKS_EVERY: u32 = ticks(0.5);
pub(super) const WAYS: usize = 16;

pub(super) struct Human {
    pub(super) place: Vector,
    pub(super) health: f32,
    pub(super) is_sprinting: bool,
    heading: Vector,
    goal: Vector,
    stamina: u32,
    is_winded: bool,
    is_afraid: bool,
    dead_for: u32,
    rng: Rng,
}

impl Human {
    pub(super) fn new(terrain: &Terrain, mut rng: Rng) -> Self {
        let place = terrain.anywhere(&mut rng);
        let heading = Vector::at_angle(rng.below(360) as f32);
        Self {
            place,
            health: HEALTH,
            is_sprinting: false,
            heading,
            goal: place,
            stamina: STAMINA,
            is_winded: false,
            is_afraid: false,
            dead_for: 0,
            rng,
        }
    }

    pub(super) fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    /// `number` says in which ticks it thinks.
    pub(super) fn step(&mut self, now: u32, number: u32, terrain: &Terrain, zombies: &[Zombie], ways: &[Vector; WAYS]) {
        if !self.is_alive() {
            self.dead_for += 1;
            if self.dead_for == RESPAWN {
                *self = Self::new(terrain, self.rng.clone());
            }
            return;
        }
        if (now + number).is_multiple_of(THINKS_EVERY) {
            self.think(now, terrain, zombies, ways);
        }
        self.is_winded = self.stamina < if self.is_winded { STAMINA / 2 } else { 2 };
        self.is_sprinting = self.is_afraid && !self.is_winded;
        self.stamina = if self.is_sprinting { self.stamina - 2 } else { STAMINA.min(self.stamina + 1) };
        // In halves, so that no step is as long as a wall is thick.
        let half = SPEED * TICK / 2.0 * if self.is_sprinting { SPRINT } else { 1.0 };
        for _ in 0..2 {
            let Some(heading) = (self.goal - self.place).unit() else { break };
            let length = half.min((self.goal - self.place).length());
            (self.place, _) = terrain.step(self.place, heading * length, true);
            self.heading = heading;
        }
    }

    fn think(&mut self, now: u32, terrain: &Terrain, zombies: &[Zombie], ways: &[Vector; WAYS]) {
        // For each way, the square of the distance from its end to the nearest zombie that is sensed.
        let mut room = [SIGHT * SIGHT; WAYS];
        let mut nearest: Option<Vector> = None;
        let spots = ways.map(|way| self.place + way * STRIDE);
        for zombie in zombies {
            let offset = zombie.place - self.place;
            let is_heard = zombie.noisy_until > now && offset.is_within(HEARING);
            if is_heard || offset.is_within(SIGHT) && terrain.in_sight(self.place, zombie.place) {
                for (room, spot) in room.iter_mut().zip(spots) {
                    *room = room.min((zombie.place - spot).squared());
                }
                if nearest.is_none_or(|known| offset.squared() < (known - self.place).squared()) {
                    nearest = Some(zombie.place);
                }
            }
        }
        self.is_afraid = nearest.is_some();
        let mut scored = [(0.0, 0); WAYS];
        let mut count = 0;
        for (way, spot) in spots.into_iter().enumerate().filter(|&(_, spot)| terrain.is_open(spot)) {
            let is_hidden = nearest.is_some_and(|zombie| !terrain.in_sight(zombie, spot));
            let score = 2.0 * room[way].sqrt() / SIGHT
                + 0.5 * ways[way].dot(self.heading)
                + 2.0 * f32::from(terrain.in_sight(self.place, spot))
                + 0.5 * f32::from(is_hidden);
            scored[count] = (score, way);
            count += 1;
        }
        scored[..count].sort_unstable_by(|(a, a_way), (b, b_way)| b.total_cmp(a).then(a_way.cmp(b_way)));
        if count > 0 {
            // Any of the best quarter.
            let (_, way) = scored[self.rng.below(count.div_ceil(4))];
            self.goal = spots[way];
        }
    }
}
