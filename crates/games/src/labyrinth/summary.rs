//! What came of a series of matches.

use super::game::{Fate, Game};

/// The fates of all the runners in a series of matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// In how many matches 0, 1 and 2 runners escaped.
    by_escapes: [u64; 3],
    shot: u64,
    ticks: u64,
}

impl Summary {
    pub(super) const EMPTY: Self = Self { by_escapes: [0; 3], shot: 0, ticks: 0 };

    pub(super) fn of(game: &Game) -> Self {
        let count = |fate| game.runners.iter().filter(|runner| runner.fate == fate).count();
        let mut by_escapes = [0; 3];
        by_escapes[count(Fate::Escaped)] = 1;
        Self { by_escapes, shot: count(Fate::Shot) as u64, ticks: game.tick.into() }
    }

    /// Whole numbers add up to the same in any order, which is why the number of threads cannot matter.
    pub(super) fn merge(self, other: Self) -> Self {
        let by_escapes = [0, 1, 2].map(|escapes| self.by_escapes[escapes] + other.by_escapes[escapes]);
        Self { by_escapes, shot: self.shot + other.shot, ticks: self.ticks + other.ticks }
    }

    /// The matches played. Each has two runners.
    pub fn matches(&self) -> u64 {
        self.by_escapes.iter().sum()
    }

    /// The runners who reached an open gate.
    pub fn escaped(&self) -> u64 {
        self.by_escapes[1] + 2 * self.by_escapes[2]
    }

    /// The runners who were shot.
    pub fn shot(&self) -> u64 {
        self.shot
    }

    /// The runners who were alive but still inside when time ran out.
    pub fn timed_out(&self) -> u64 {
        2 * self.matches() - self.escaped() - self.shot
    }

    /// The length of all the matches together, in ticks.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Escaped runners over all runners, from 0 to 1.
    pub fn escape_rate(&self) -> f64 {
        self.escaped() as f64 / (2 * self.matches()) as f64
    }

    /// The low and high ends of a 95% confidence interval for the escape rate.
    ///
    /// It is Wilson's score interval. Two runners share a maze and a hunter, so a match counts as between one and
    /// two trials, by how alike their fates were (Kish's effective sample size).
    pub fn ci95(&self) -> (f64, f64) {
        const Z: f64 = 1.959_964;
        let matches = self.matches() as f64;
        let rate = self.escape_rate();
        let mean_square = (self.by_escapes[1] as f64 / 4.0 + self.by_escapes[2] as f64) / matches;
        // The variances of one runner's escape, and of the share of a match's runners that escape.
        let of_runner = rate * (1.0 - rate);
        let of_match = mean_square - rate * rate;
        let trials = matches * if of_match > 0.0 { (of_runner / of_match).clamp(1.0, 2.0) } else { 1.0 };
        let pull = Z * Z / trials;
        let centre = rate + pull / 2.0;
        let spread = (pull * (of_runner + pull / 4.0)).sqrt();
        let low = ((centre - spread) / (1.0 + pull)).clamp(0.0, rate);
        let high = ((centre + spread) / (1.0 + pull)).clamp(rate, 1.0);
        (low, high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;

    fn interval(by_escapes: [u64; 3]) -> (f64, f64) {
        let (low, high) = Summary { by_escapes, ..Summary::EMPTY }.ci95();
        ((low * 1e3).round() / 1e3, (high * 1e3).round() / 1e3)
    }

    #[test]
    fn runners_who_always_share_a_fate_count_once_and_independent_ones_twice() {
        assert_eq!(interval([50, 0, 50]), (0.404, 0.596));
        assert_eq!(interval([25, 50, 25]), (0.431, 0.569));
    }

    #[test]
    fn one_match_proves_little() {
        assert_eq!(interval([0, 0, 1]), (0.207, 1.0));
        assert_eq!(interval([1, 0, 0]), (0.0, 0.793));
        assert_eq!(interval([0, 1, 0]), (0.055, 0.945));
    }

    #[test]
    fn the_interval_holds_the_true_rate_about_19_times_in_20() {
        let mut rng = Rng::new(1, 0);
        let mut series = || {
            let mut by_escapes = [0; 3];
            for _ in 0..200 {
                let first = rng.chance(80);
                let second = if rng.chance(60) { first } else { rng.chance(80) };
                by_escapes[usize::from(first) + usize::from(second)] += 1;
            }
            interval(by_escapes)
        };
        let hits = (0..2000).map(|_| series()).filter(|&(low, high)| (low..=high).contains(&0.8)).count();
        assert!((1870..1930).contains(&hits), "{hits}");
    }
}
