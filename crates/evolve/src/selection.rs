//! Choosing parents. It goes by rank alone, so it works as well when no fitness is above zero.

use foreknow_model::rules::{Errors, Table};

use crate::Rng;
use crate::experiment::Section;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Tournament,
    Top,
    /// The baseline: every tree has one child, whatever its fitness.
    Random,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection {
    method: Method,
    size: usize,
    elitism: f64,
}

impl Selection {
    pub(crate) const RANDOM: Self = Self { method: Method::Random, size: 1, elitism: 0.0 };

    pub(crate) fn read(file: &Table, errors: &mut Errors) -> Self {
        let mut section = Section::of(file, "selection", &["method", "size", "elitism"], errors);
        let methods = [("tournament", Method::Tournament), ("top", Method::Top), ("random", Method::Random)];
        Self {
            method: section.choice("method", &methods),
            size: section.count("size", 4, 1, 100_000),
            elitism: section.share("elitism").unwrap_or(0.12),
        }
    }

    /// How many of the best go on unchanged.
    pub(crate) fn elites(self, population: usize) -> usize {
        if self.method == Method::Random { 0 } else { (self.elitism * population as f64).round() as usize }
    }

    /// The ranks of the two parents of a child, where 0 is the best.
    pub(crate) fn parents(self, child: usize, population: usize, rng: &mut Rng) -> [usize; 2] {
        match self.method {
            Method::Tournament => [0; 2].map(|_| (0..self.size).map(|_| rng.below(population)).min().unwrap_or(0)),
            Method::Top => [0; 2].map(|_| rng.below(self.size.min(population))),
            Method::Random => [child, rng.below(population)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn firsts(method: Method) -> Vec<usize> {
        let selection = Selection { method, size: 4, elitism: 0.12 };
        (0..4000).map(|seed| selection.parents(seed % 50, 50, &mut Rng::new(seed as u64, 0))[0]).collect()
    }

    #[test]
    fn a_tournament_of_four_is_won_from_the_better_half_fifteen_times_in_sixteen() {
        assert!((3690..3810).contains(&firsts(Method::Tournament).iter().filter(|&&rank| rank < 25).count()));
    }

    #[test]
    fn top_takes_only_the_best_and_random_takes_each_once() {
        assert_eq!(firsts(Method::Top).into_iter().max(), Some(3));
        assert_eq!(firsts(Method::Random)[..50], Vec::from_iter(0..50));
    }
}
