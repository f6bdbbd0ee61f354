//! Choosing the tree to deliver. One generation's winner is mostly the luckiest, so the finalists race.
//!
//! A race is successive halving (Karnin, Koren and Somekh): all play the same worlds, the worse half drops out, and the
//! rest play twice as many. The champion then races its own neighbours, and stays in until the last leg.

use rayon::prelude::*;

use super::breeding::Breeder;
use super::state::{Contest, Lineage, Member};
use crate::Rng;
use crate::experiment::Finals;
use crate::genome::Genome;
use crate::pruning::{prune, reductions};
use crate::rng::Purpose;
use crate::verdict_cache::rule_results;

pub(super) struct FinalSelection<'a> {
    pub(super) breeder: Breeder<'a>,
    pub(super) settings: Finals,
}

fn distinct(trees: impl IntoIterator<Item = Genome>) -> impl Iterator<Item = Genome> {
    let mut seen = rustc_hash::FxHashSet::default();
    trees.into_iter().filter(move |tree| seen.insert(tree.clone()))
}

impl FinalSelection<'_> {
    fn keeps_all_rules(&self, tree: &Genome) -> bool {
        self.breeder.verdicts.admit(self.breeder.population, tree, self.breeder.population.rules).is_some()
    }

    fn pruned(&self, trees: Vec<Genome>) -> Vec<Genome> {
        let Breeder { population, verdicts, .. } = self.breeder;
        let tidy = |tree| if self.settings.prune { prune(population, verdicts, tree) } else { tree };
        distinct(trees.into_par_iter().with_max_len(1).map(tidy).collect::<Vec<_>>()).collect()
    }

    /// The best trees, those from before any restart, and the starting trees.
    pub(super) fn first_race(&self, lineage: &Lineage) -> Contest {
        let population = self.breeder.population;
        let Finals { as_paper, finalists, keep, .. } = self.settings;
        let starts = population.starts.iter().filter(|tree| self.keeps_all_rules(tree));
        let best_trees = lineage.best_trees(population.rules);
        let others = lineage.veterans.iter().chain(starts);
        let mut contest = Contest::default();
        if as_paper {
            let ranked = lineage.peak.iter().map(|(_, tree)| tree).chain(best_trees).chain(others).cloned();
            contest.dropped = self.pruned(distinct(ranked).take(keep).collect());
        } else {
            let field = self.pruned(distinct(best_trees.cloned()).take(finalists).chain(others.cloned()).collect());
            contest.field = field.into_iter().map(|tree| (tree, 0.0)).collect();
        }
        contest
    }

    /// The champion against the trees with one part fewer, and against mutants.
    pub(super) fn next_race(&self, contest: &mut Contest, race: usize) {
        let Breeder { population, number, seed, .. } = &self.breeder;
        let Some(champion) = contest.podium.first() else { return };
        let rng = |draw: usize| Rng::for_purpose(*seed, Purpose::Polishing, &[*number, race, draw]);
        let mut smaller = reductions(population, champion);
        rng(0).shuffle(&mut smaller);
        smaller.truncate(self.settings.finalists / 3);
        smaller.retain(|tree| self.keeps_all_rules(tree));
        let parent = Member { tree: champion.clone(), kept: population.rules };
        let variation = &population.variation;
        let mutant = |draw: usize| {
            let mate = &contest.podium[draw % contest.podium.len()];
            self.breeder.child(&parent, mate, variation, |tree| tree != champion, &mut rng(draw))
        };
        let mutants: Vec<_> = (1 + smaller.len()..self.settings.finalists).into_par_iter().filter_map(mutant).collect();
        let rivals = self.pruned(smaller.into_iter().chain(mutants.into_iter().map(|member| member.tree)).collect());
        contest.field = distinct([champion.clone()].into_iter().chain(rivals)).map(|tree| (tree, 0.0)).collect();
    }

    /// Adds a leg's fitness, and drops the worse half.
    pub(super) fn after_leg(contest: &mut Contest, fitness: impl Iterator<Item = f64>) {
        for ((_, sum), fitness) in contest.field.iter_mut().zip(fitness) {
            *sum += fitness;
        }
        contest.field.sort_by(|(a, a_sum), (b, b_sum)| b_sum.total_cmp(a_sum).then(a.nodes().cmp(&b.nodes())));
        let half = contest.field.len().div_ceil(2);
        let holder = contest.field.iter().position(|(tree, _)| Some(tree) == contest.podium.first());
        if let Some(holder) = holder.filter(|&holder| holder >= half && half > 1) {
            contest.field.swap(holder, half - 1);
        }
        contest.dropped.splice(..0, contest.field.drain(half..).map(|(tree, _)| tree));
    }

    /// Puts the winner on the podium, and after the first race those behind it too.
    pub(super) fn after_race(&self, contest: &mut Contest) {
        let population = self.breeder.population;
        let ranked = contest.field.drain(..).map(|(tree, _)| tree).chain(contest.dropped.drain(..));
        let passes = |tree: &Genome| {
            population.rules == 0
                || contest.podium.contains(tree)
                || rule_results(population, tree).iter().all(|rule_result| rule_result.is_kept())
        };
        let placed =
            Vec::from_iter(ranked.filter(passes).take(if contest.podium.is_empty() { self.settings.keep } else { 1 }));
        contest.podium =
            distinct(placed.into_iter().chain(contest.podium.drain(..))).take(self.settings.keep).collect();
    }
}
