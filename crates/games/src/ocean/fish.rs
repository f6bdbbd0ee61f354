//! A fish's body: how it carries out the last command of its machine. Height is measured from the sea floor.

use foreknow_runtime::machine::Agent;

use super::bindings::{Bindings, Command};
use crate::world::{METRE, Point, Rng};

/// The height of one depth grade.
pub(super) const BAND: i32 = 4 * METRE;
/// How far a fish moves in a tick, for each grade of speed.
const PACE: i32 = METRE / 20;
/// Weed grows in a bed this wide, up to the third depth grade, once in each stretch of the floor.
pub(super) const WEED: Point = Point { x: 4 * METRE, y: 3 * BAND };
pub(super) const STRETCH: i32 = 20 * METRE;

pub(super) struct Fish {
    pub(super) id: u32,
    pub(super) agent: Agent,
    pub(super) place: Point,
    pub(super) velocity: Point,
    pub(super) command: Command,
    /// The fish that it faces, by its position in the sea's list as this tick began.
    pub(super) faces: Option<usize>,
    /// Ticks until it is due to grow.
    pub(super) ticks_to_growth: u32,
    /// Where it last saw the one that it faced.
    pub(super) last_seen: Point,
}

impl Fish {
    pub(super) fn grade(&self, attribute: usize) -> i32 {
        self.agent.attributes()[attribute] as i32
    }

    /// The least and the greatest height that it lives at.
    pub(super) fn heights(&self, bindings: &Bindings) -> (i32, i32) {
        ((self.grade(bindings.depth[0]) - 1) * BAND + BAND / 16, self.grade(bindings.depth[1]) * BAND - BAND / 16)
    }

    pub(super) fn has_cover(&self) -> bool {
        self.place.y < BAND / 2 || (self.place.y < WEED.y && (self.place.x + STRETCH / 2) % STRETCH < WEED.x)
    }

    pub(super) fn swim(&mut self, bindings: &Bindings, width: i32, rng: &mut Rng) {
        let [slowest, fastest] = bindings.speed.map(|end| self.grade(end) * PACE);
        let (lowest, highest) = self.heights(bindings);
        let (heading, pace) = match self.command {
            Command::Dash => (self.last_seen.to(self.place), fastest),
            Command::Approach | Command::Court | Command::Breed => (self.place.to(self.last_seen), slowest),
            Command::Hide if self.place.y < BAND / 2 && self.place.y > lowest => {
                (Point { x: self.velocity.x.signum(), y: -8 }, fastest)
            }
            Command::Hide | Command::ChangeColour => return,
            Command::Cruise => {
                // It keeps its direction, but for a turn about once in 300 ticks.
                let ahead = if (self.velocity.x < 0) == (rng.below(300) == 0) { 64 } else { -64 };
                let slope = (self.velocity.y * 64 / self.velocity.x.abs().max(1)).clamp(-24, 24);
                (Point { x: ahead, y: slope + rng.below(13) as i32 - 6 }, self.grade(bindings.rest) * PACE)
            }
        };
        self.velocity = heading.scaled_to(pace);
        let wanted = Point { x: self.place.x + self.velocity.x, y: self.place.y + self.velocity.y };
        self.place = Point { x: wanted.x.clamp(0, width), y: wanted.y.clamp(lowest, highest) };
        // It bounces off the ends of the sea and of its own depths.
        if self.place.x != wanted.x {
            self.velocity.x = -self.velocity.x;
        }
        if self.place.y != wanted.y {
            self.velocity.y = -self.velocity.y;
        }
    }
}
