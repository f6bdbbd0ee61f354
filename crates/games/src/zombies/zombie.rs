//! All of a zombie that is not its tree: its senses, its blackboard, its legs and its bite.

use super::human::Human;
use super::map::Terrain;
use super::measures::Stats;
use super::vector::Vector;
use super::{TICK, ticks};
use crate::world::{Rng, Tile};

const SPEED: f32 = 150.0;
const FRENZY: f32 = 3.0;
const SIGHT: f32 = 1000.0;
/// The cosine of 45°.
const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// How far a full noise carries: through walls, and in line of sight.
const HEARING_THROUGH_WALLS: f32 = 800.0;
const HEARING_IN_SIGHT: f32 = 2400.0;
/// How loud a human is, as a share of a full noise.
const FOOTSTEPS: f32 = 0.25;
const SENSES_EVERY: u32 = ticks(0.5);
const MEMORY: u32 = ticks(2.0);
const REACH: f32 = 100.0;
const DAMAGE: f32 = 24.0;

/// A key of the blackboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Enemy,
    Waypoint,
    LastKnown,
    PatrolLocation,
}

/// Where the tree wants to go in this tick.
#[derive(Clone, Copy)]
pub(super) enum Walk {
    ByPath(Vector),
    Straight(Vector),
}

pub(super) struct Zombie {
    pub(super) place: Vector,
    pub(super) heading: Vector,
    pub(super) enemy: Option<usize>,
    pub(super) last_known: Option<Vector>,
    pub(super) waypoint: Option<usize>,
    pub(super) patrol_location: Option<Vector>,
    /// The last known place goes after this tick, since a fact does not change within one.
    pub(super) is_forgetting: bool,
    pub(super) walk: Option<Walk>,
    /// Whether its last straight walk ran into a wall.
    pub(super) is_stuck: bool,
    pub(super) noisy_until: u32,
    pub(super) stats: Stats,
    pub(super) rng: Rng,
    sensed_at: u32,
    /// The tile that it is bound for, and the one that it walks straight to on the way.
    route: Option<(Tile, Tile)>,
}

impl Zombie {
    pub(super) fn new(terrain: &Terrain, mut rng: Rng) -> Self {
        Self {
            place: terrain.anywhere(&mut rng),
            heading: Vector::at_angle(rng.below(360) as f32),
            enemy: None,
            last_known: None,
            waypoint: None,
            patrol_location: None,
            is_forgetting: false,
            walk: None,
            is_stuck: false,
            noisy_until: 0,
            stats: Stats::default(),
            rng,
            sensed_at: 0,
            route: None,
        }
    }

    pub(super) fn locate(&self, target: Target, terrain: &Terrain, humans: &[Human]) -> Option<Vector> {
        match target {
            Target::Enemy => self.enemy.map(|enemy| humans[enemy].place),
            Target::Waypoint => self.waypoint.map(|waypoint| terrain.waypoints[waypoint]),
            Target::LastKnown => self.last_known,
            Target::PatrolLocation => self.patrol_location,
        }
    }

    /// Its senses work twice a second, and `number` says in which ticks.
    pub(super) fn sense(&mut self, number: usize, now: u32, terrain: &Terrain, humans: &[Human]) {
        if std::mem::take(&mut self.is_forgetting) {
            self.last_known = None;
        }
        if (now + number as u32).is_multiple_of(SENSES_EVERY) {
            let senses = |human: &Human| {
                let offset = human.place - self.place;
                let is_seen =
                    || offset.is_within(HEARING_IN_SIGHT * FOOTSTEPS) || offset.is_in_cone(self.heading, FIELD_OF_VIEW);
                offset.is_within(SIGHT)
                    && human.is_alive()
                    && (offset.is_within(HEARING_THROUGH_WALLS * FOOTSTEPS)
                        || is_seen() && terrain.in_sight(self.place, human.place))
            };
            let away = |human: &Human| (human.place - self.place).squared();
            let sensed = humans.iter().enumerate().filter(|(_, human)| senses(human));
            if let Some((enemy, human)) = sensed.min_by(|(_, a), (_, b)| away(a).total_cmp(&away(b))) {
                self.enemy = Some(enemy);
                self.last_known = Some(human.place);
                self.sensed_at = now;
            }
        }
        if self.enemy.is_some_and(|enemy| now - self.sensed_at >= MEMORY || !humans[enemy].is_alive()) {
            self.enemy = None;
            self.stats.lose_sight(self.last_known);
        }
    }

    /// Walks as the tree said, and returns the step that it took.
    pub(super) fn stride(&mut self, terrain: &Terrain) -> Vector {
        let (aim, by_path) = match self.walk.take() {
            None => return Vector::default(),
            Some(Walk::Straight(goal)) => (goal, false),
            Some(Walk::ByPath(goal)) => (self.aim(goal, terrain), true),
        };
        let Some(heading) = (aim - self.place).unit() else { return Vector::default() };
        let most = SPEED * TICK * if self.enemy.is_some() { FRENZY } else { 1.0 };
        let length = most.min((aim - self.place).length());
        let (end, is_blocked) = terrain.step(self.place, heading * length, by_path);
        let step = end - self.place;
        self.route = self.route.filter(|_| by_path && !is_blocked);
        self.is_stuck = !by_path && is_blocked && step.is_within(length / 4.0);
        self.place = end;
        self.heading = heading;
        step
    }

    fn aim(&mut self, goal: Vector, terrain: &Terrain) -> Vector {
        let here = self.place.tile();
        let there = goal.tile();
        // The route is good until the goal moves to another tile, or the corner is reached.
        let next = match self.route {
            Some((to, next)) if to == there && (next != here || next == there) => next,
            _ => terrain.routes.aim(&terrain.grid, here, there),
        };
        self.route = Some((there, next));
        if next == there { goal } else { Vector::centre_of(next) }
    }

    /// Harms the first human in reach, and returns the damage.
    pub(super) fn bite(&self, humans: &mut [Human]) -> f32 {
        let victim = humans.iter_mut().find(|human| (human.place - self.place).is_within(REACH) && human.is_alive());
        let Some(victim) = victim else { return 0.0 };
        let damage = victim.health.min(DAMAGE * TICK);
        victim.health -= damage;
        damage
    }
}
