//! The paper's measures of one zombie. They go by what it is seen to do, and not by what its tree intends.

use foreknow_evolve::Measures;

use super::human::Human;
use super::vector::Vector;
use super::{TICKS_PER_SECOND, ticks};

pub(super) const MEASURES: [&str; 8] = [
    "Alive",
    "HasNeverMoved",
    "MovementDistance",
    "DamageDone",
    "NearLastKnownEnemyLocation",
    "TotalChaseTime",
    "TimeStandingStill",
    "OverChaseLimit",
];
const MOST_DISTANCE: f32 = 5000.0;
const SEARCH_RADIUS: f32 = 200.0;
const SEARCH_TIME: u32 = ticks(8.0);
/// A chase starts after this long within 20°, and ends after this long outside 30°.
const STARTS: Pursuit = Pursuit { distance: 600.0, cosine: 0.939_692_6, ticks: ticks(0.7) };
const ENDS: Pursuit = Pursuit { distance: 800.0, cosine: 0.866_025_4, ticks: ticks(1.0) };
/// This many chases of one human within [`CHASE_WINDOW`] cost nothing.
const FREE_CHASES: usize = 2;
const CHASE_WINDOW: u32 = ticks(30.0);

/// How near and how straight a zombie must walk to be after a human, and for how long.
#[derive(Clone, Copy)]
struct Pursuit {
    distance: f32,
    cosine: f32,
    ticks: u32,
}

#[derive(Clone, Copy, Default)]
enum Chase {
    #[default]
    None,
    /// Of a human, for this many ticks.
    Nearing(usize, u32),
    /// Of a human, and off course for this many ticks.
    On(usize, u32),
}

#[derive(Default)]
pub(super) struct Stats {
    pub(super) damage: f32,
    distance: f32,
    still: u32,
    searching: u32,
    chasing: u32,
    over_limit: u32,
    /// Where it lost its enemy, and for how many more ticks a search there counts.
    search: Option<(Vector, u32)>,
    chase: Chase,
    /// The human and the start of each recent chase.
    chases: Vec<(usize, u32)>,
}

impl Stats {
    pub(super) fn lose_sight(&mut self, place: Option<Vector>) {
        self.search = place.map(|place| (place, SEARCH_TIME));
    }

    pub(super) fn is_chasing(&self) -> bool {
        matches!(self.chase, Chase::On(..))
    }

    /// Takes in a tick in which the zombie came to `place` by `step`.
    pub(super) fn watch(&mut self, now: u32, place: Vector, step: Vector, has_enemy: bool, humans: &[Human]) {
        let length = step.length();
        let is_moving = length > 1.0;
        self.distance += length;
        self.still += u32::from(!is_moving);
        self.search = self.search.filter(|&(_, left)| !has_enemy && left > 0);
        if let Some((lost_at, left)) = &mut self.search
            && (*lost_at - place).is_within(SEARCH_RADIUS)
        {
            *left -= 1;
            self.searching += 1;
        }
        let is_after = |human: &Human, Pursuit { distance, cosine, .. }| {
            let offset = human.place - (place - step);
            offset.is_within(distance)
                && is_moving
                && human.is_alive()
                && offset.dot(step) >= cosine * offset.length() * length
        };
        self.chase = match self.chase {
            Chase::On(human, _) if is_after(&humans[human], ENDS) => Chase::On(human, 0),
            Chase::On(human, off) if off + 1 < ENDS.ticks => Chase::On(human, off + 1),
            Chase::Nearing(human, time) if is_after(&humans[human], STARTS) => {
                if time + 1 < STARTS.ticks {
                    Chase::Nearing(human, time + 1)
                } else {
                    self.begin(human, now)
                }
            }
            _ if !is_moving => Chase::None,
            _ => humans
                .iter()
                .position(|human| is_after(human, STARTS))
                .map_or(Chase::None, |human| Chase::Nearing(human, 1)),
        };
        self.chasing += u32::from(self.is_chasing());
    }

    fn begin(&mut self, human: usize, now: u32) -> Chase {
        self.chases.retain(|&(_, start)| now - start < CHASE_WINDOW);
        self.over_limit += u32::from(self.chases.iter().filter(|&&(chased, _)| chased == human).count() >= FREE_CHASES);
        self.chases.push((human, now));
        Chase::On(human, 0)
    }

    /// The humans do not fight back, so every zombie ends alive.
    pub(super) fn measures(&self) -> Measures {
        let seconds = |ticks: u32| f64::from(ticks) / f64::from(TICKS_PER_SECOND);
        let values = [
            1.0,
            f64::from(self.distance == 0.0),
            self.distance.min(MOST_DISTANCE).into(),
            self.damage.into(),
            seconds(self.searching),
            seconds(self.chasing),
            seconds(self.still),
            self.over_limit.into(),
        ];
        MEASURES.into_iter().zip(values).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;
    use crate::zombies::Map;

    /// A way to walk for some ticks at an angle to a human who is `away` to the east.
    fn watcher() -> impl FnMut(u32, f32, f32) -> Measures {
        let mut stats = Stats::default();
        let mut now = 0;
        let mut human = [Human::new(Map::Small.terrain(), Rng::new(0, 0))];
        move |ticks, degrees, away| {
            human[0].place = Vector { x: away, y: 0.0 };
            for _ in 0..ticks {
                now += 1;
                let step = Vector::at_angle(degrees) * 15.0;
                stats.watch(now, step, step, true, &human);
            }
            stats.measures()
        }
    }

    #[test]
    fn a_chase_starts_and_ends_at_the_papers_angles_distances_and_times() {
        let mut walk = watcher();
        let mut chased = |ticks, degrees, away| walk(ticks, degrees, away).get("TotalChaseTime");
        assert_eq!([chased(20, 21.0, 500.0), chased(20, 0.0, 610.0), chased(6, 19.0, 590.0)], [0.0; 3]);
        assert_eq!([chased(1, 19.0, 590.0), chased(10, 29.0, 790.0), chased(30, 31.0, 500.0)], [0.1, 1.1, 2.0]);
    }

    #[test]
    fn the_third_chase_within_thirty_seconds_is_over_the_limit_and_distance_is_capped() {
        let mut walk = watcher();
        let over = [20, 20, 300, 20].map(|pause| {
            walk(7, 0.0, 100.0);
            walk(pause, 90.0, 100.0).get("OverChaseLimit")
        });
        assert_eq!(over, [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(walk(1, 0.0, 0.0).get("MovementDistance"), 5000.0);
    }

    #[test]
    fn a_search_counts_for_eight_seconds_near_the_place() {
        let mut stats = Stats::default();
        let still = Vector::default();
        stats.lose_sight(Some(still));
        for (ticks, x) in [(50, 201.0), (100, 199.0)] {
            for now in 0..ticks {
                stats.watch(now, Vector { x, y: 0.0 }, still, false, &[]);
            }
        }
        let measures = stats.measures();
        assert_eq!(
            ["NearLastKnownEnemyLocation", "TimeStandingStill", "HasNeverMoved"].map(|name| measures.get(name)),
            [8.0, 15.0, 1.0]
        );
    }
}
