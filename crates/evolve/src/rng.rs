//! Seeded random numbers, from O'Neill's PCG.
//!
//! Only the generator's raw output is used, since that alone is the same in every version of the library.

use foreknow_runtime::splitmix::mix;
use rand_core::RngCore;
use rand_pcg::Pcg32;

#[derive(Clone, Debug)]
pub struct Rng(Pcg32);

/// The number of each is its stream, so a new one goes at the end.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    FirstGeneration,
    Breeding,
    Assignment,
    Generation,
    Polishing,
    Race,
    Report,
    Score,
}

impl Rng {
    /// Each user of a seed takes a `stream` of its own, so that its draws do not shift anyone else's.
    pub fn new(seed: u64, stream: u64) -> Self {
        // PCG's output from consecutive seeds is correlated, so they are mixed first.
        Self(Pcg32::new(mix(seed ^ mix(stream)), stream))
    }

    /// An RNG for one purpose among many, so that no checkpoint needs to hold it and any thread may make it.
    pub(crate) fn for_purpose(seed: u64, purpose: Purpose, numbers: &[usize]) -> Self {
        Self::new(numbers.iter().fold(seed, |seed, &number| mix(mix(seed) ^ number as u64)), purpose as u64)
    }

    /// The seed of a world. It has 31 bits, as any engine takes those. Evolution plays only even ones, and scores come
    /// only from odd ones.
    pub(crate) fn world(seed: u64, purpose: Purpose, numbers: &[usize]) -> u64 {
        let is_fresh = matches!(purpose, Purpose::Report | Purpose::Score);
        Self::for_purpose(seed, purpose, numbers).seed() >> 34 << 1 | u64::from(is_fresh)
    }

    /// From 0 up to 1, which is left out.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    /// From the standard normal distribution, by the method of Box and Muller.
    pub(crate) fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.fraction())).sqrt() * libm::cos(std::f64::consts::TAU * self.fraction())
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A number from 0 up to `bound`, which is left out. The bias is under `bound` in 2³².
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// A seed for something that has an RNG of its own.
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let mut rest = items.clone();
        rest.nth(self.below(items.count()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_draws_of_consecutive_seeds_are_spread_evenly() {
        let mut counts = [0; 4];
        for seed in 0..4000 {
            counts[Rng::new(seed, 1).below(4)] += 1;
        }
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }

    #[test]
    fn nothing_is_picked_from_nothing() {
        assert_eq!(Rng::new(0, 0).pick(0..0), None);
    }
}
