//! A fish's body: how it carries out the last order of its machine. Height is measured from the sea floor.

use foreknow_runtime::machine::Agent;

use super::wiring::{Order, Wiring};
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
    pub(super) order: Order,
    /// The fish that it faces, by its position in the sea's list as this tick began.
    pub(super) faces: Option<usize>,
    /// Ticks until it is due to grow.
    pub(super) youth: u32,
    /// Where it last saw the one that it faced.
    pub(super) mark: Point,
}

impl Fish {
    pub(super) fn grade(&self, attribute: usize) -> i32 {
        self.agent.attributes()[attribute] as i32
    }

    /// The least and the greatest height that it lives at.
    pub(super) fn heights(&self, wiring: &Wiring) -> (i32, i32) {
        ((self.grade(wiring.depth[0]) - 1) * BAND + BAND / 16, self.grade(wiring.depth[1]) * BAND - BAND / 16)
    }

    pub(super) fn has_cover(&self) -> bool {
        self.place.y < BAND / 2 || (self.place.y < WEED.y && (self.place.x + STRETCH / 2) % STRETCH < WEED.x)
    }

    pub(super) fn swim(&mut self, wiring: &Wiring, width: i32, dice: &mut Rng) {
        let [slowest, fastest] = wiring.speed.map(|end| self.grade(end) * PACE);
        let (lowest, highest) = self.heights(wiring);
        let (heading, pace) = match self.order {
            Order::Dash => (self.mark.to(self.place), fastest),
            Order::Approach | Order::Court | Order::Breed => (self.place.to(self.mark), slowest),
            Order::Hide if self.place.y < BAND / 2 && self.place.y > lowest => {
                (Point { x: self.velocity.x.signum(), y: -8 }, fastest)
            }
            Order::Hide | Order::ChangeColour => return,
            Order::Cruise => {
                let ahead = if (self.velocity.x < 0) == (dice.below(300) == 0) { 64 } else { -64 };
                let slope = (self.velocity.y * 64 / self.velocity.x.abs().max(1)).clamp(-24, 24);
                (Point { x: ahead, y: slope + dice.below(13) as i32 - 6 }, self.grade(wiring.rest) * PACE)
            }
        };
        self.velocity = heading.scaled_to(pace);
        let wanted = Point { x: self.place.x + self.velocity.x, y: self.place.y + self.velocity.y };
        self.place = Point { x: wanted.x.clamp(0, width), y: wanted.y.clamp(lowest, highest) };
        self.velocity.x *= if self.place.x == wanted.x { 1 } else { -1 };
        self.velocity.y *= if self.place.y == wanted.y { 1 } else { -1 };
    }
}
