//! What is known of the time that the running timers have left, as a difference-bound matrix (Dill).
//!
//! A zone bounds each timer, and the difference of each two. So its size does not depend on their lengths, and it still
//! knows that a timeout of 2 s runs out before a wait of 3 s under it. Clock 0 is the constant 0.

use rustc_hash::FxHashMap;

/// No bound. The real ones fit in 32 bits.
const UNBOUNDED: i64 = i32::MAX as i64;

/// It is never empty, and each bound is as tight as the others allow.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Zone {
    size: usize,
    /// At `a * size + b`, the most that clock `a` can be above clock `b`.
    bounds: Vec<i64>,
}

fn sum(a: i64, b: i64) -> i64 {
    if a == UNBOUNDED || b == UNBOUNDED { UNBOUNDED } else { (a + b).clamp(-UNBOUNDED, UNBOUNDED) }
}

impl Zone {
    /// The words that a state needs for so many timers.
    pub(super) fn words(clocks: usize) -> usize {
        (clocks + 1).pow(2).div_ceil(2)
    }

    /// Words that are all 0 say that no timer runs.
    pub(super) fn unpack(clocks: usize, words: &[u64]) -> Self {
        let size = clocks + 1;
        Self { size, bounds: (0..size * size).map(|at| ((words[at / 2] >> (at % 2 * 32)) as i32).into()).collect() }
    }

    pub(super) fn pack(&self, words: &mut [u64]) {
        words.fill(0);
        for (at, &bound) in self.bounds.iter().enumerate() {
            words[at / 2] |= u64::from(bound as u32) << (at % 2 * 32);
        }
    }

    fn bound(&self, a: usize, b: usize) -> i64 {
        self.bounds[a * self.size + b]
    }

    /// Lets a tick of up to `most` milliseconds pass. Taking its least length to be 0 keeps the zones few.
    pub(super) fn pass(&mut self, most: u32) {
        for bound in &mut self.bounds[1..self.size] {
            *bound = sum(*bound, most.into());
        }
    }

    /// Whether a clock can have time left, and whether it can have none.
    pub(super) fn outcomes(&self, clock: usize) -> (bool, bool) {
        (self.bound(clock, 0) >= 1, self.bound(0, clock) >= 0)
    }

    /// Keeps the part in which a clock has time left, or has none. There must be such a part.
    pub(super) fn suppose(&mut self, clock: usize, has_time_left: bool) {
        let (a, b, bound) = if has_time_left { (0, clock, -1) } else { (clock, 0, 0) };
        for from in 0..self.size {
            for to in 0..self.size {
                let through = sum(sum(self.bound(from, a), bound), self.bound(b, to));
                let known = &mut self.bounds[from * self.size + to];
                *known = through.min(*known);
            }
        }
    }

    /// Gives a clock any value from `least` to `most`.
    pub(super) fn set(&mut self, clock: usize, least: u32, most: u32) {
        let most = i64::from(most).min(UNBOUNDED);
        let least = i64::from(least).min(UNBOUNDED - 1);
        for other in (0..self.size).filter(|&other| other != clock) {
            self.bounds[clock * self.size + other] = sum(most, self.bound(0, other));
            self.bounds[other * self.size + clock] = sum(self.bound(other, 0), -least);
        }
    }

    /// Takes in every zone that more ticks lead to, as long as none of the `running` clocks runs out.
    pub(super) fn widen(&mut self, running: &[usize]) {
        self.bounds[1..self.size].fill(UNBOUNDED);
        for &clock in running {
            self.suppose(clock, true);
        }
    }
}

/// The packed zones that have been met with each memory.
#[derive(Default)]
pub(super) struct KnownZones(FxHashMap<Vec<u64>, Vec<Vec<u64>>>);

impl KnownZones {
    /// Replaces a packed zone by the first known one that includes it. That loses no run, and saves a state.
    ///
    /// The lists only grow at their ends, so a zone is replaced by the same one whenever it comes.
    pub(super) fn subsume(&mut self, memory: Vec<u64>, zone: &mut [u64]) {
        let covers =
            |(&outer, &inner): (&u64, &u64)| [0, 32].iter().all(|at| (outer >> at) as i32 >= (inner >> at) as i32);
        let known = self.0.entry(memory).or_default();
        match known.iter().find(|known| known.iter().zip(&*zone).all(covers)) {
            Some(including) => zone.copy_from_slice(including),
            None => known.push(zone.to_vec()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started(lengths: &[u32]) -> Zone {
        let mut zone = Zone::unpack(lengths.len(), &vec![0; Zone::words(lengths.len())]);
        for (clock, &length) in (1..).zip(lengths) {
            zone.set(clock, length, length);
        }
        zone
    }

    #[test]
    fn the_shorter_of_two_timers_runs_out_first_however_long_they_wait() {
        let mut zone = started(&[2000, 3000]);
        zone.pass(100);
        assert_eq!(zone.outcomes(1), (true, false));
        zone.widen(&[1, 2]);
        zone.pass(100);
        assert_eq!([zone.outcomes(1), zone.outcomes(2)], [(true, true), (true, false)]);
        zone.suppose(1, false);
        assert_eq!((-zone.bound(0, 2), zone.bound(2, 0)), (901, 1000));
    }

    #[test]
    fn timers_that_are_less_than_a_tick_apart_can_run_out_together() {
        for (second, together) in [(2099, true), (2100, false)] {
            let mut zone = started(&[2000, second]);
            zone.widen(&[1, 2]);
            zone.pass(100);
            zone.suppose(1, false);
            assert_eq!(zone.outcomes(2), (true, together));
            let mut words = vec![0; Zone::words(2)];
            zone.pack(&mut words);
            assert_eq!(Zone::unpack(2, &words), zone);
        }
    }
}
