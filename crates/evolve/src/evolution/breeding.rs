//! From one generation to the next. Each child has an RNG of its own, so children are bred in parallel.
//!
//! A child must keep as many rules as its first parent, and trees rank by rules kept before fitness. So a population
//! that starts out breaking rules is steered towards keeping them, and one that keeps them all never stops.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::state::{Lineage, Member, Summary};
use crate::Rng;
use crate::experiment::{Population, Variation};
use crate::genome::Genome;
use crate::rng::Purpose;
use crate::selection::Selection;
use crate::verdict_cache::VerdictCache;

/// A child is a copy of its parent after this many draws that change nothing, or this many changes that are refused.
const MOST_DRAWS: usize = 50;
const MOST_REFUSALS: usize = 3;
/// The veterans are at most this many times the finalists, which is enough for eight restarts.
const MOST_VETERANS: usize = 4;

pub(super) struct Breeder<'a> {
    pub(super) population: &'a Population,
    pub(super) number: usize,
    pub(super) verdicts: &'a VerdictCache,
    pub(super) seed: u64,
}

impl Breeder<'_> {
    pub(super) fn member(&self, tree: &Genome) -> Option<Member> {
        self.verdicts.admit(self.population, tree, 0).map(|(kept, _)| Member { tree: tree.clone(), kept })
    }

    pub(super) fn first_generation(&self, generation: usize) -> Vec<Member> {
        let Population { starts, size, initial_variation: (rounds, variation), .. } = self.population;
        let starts = starts.iter().map(|tree| self.member(tree).unwrap_or(Member { tree: tree.clone(), kept: 0 }));
        let first = Vec::from_iter(starts).into_iter().cycle().take(*size).collect();
        (0..*rounds).fold(first, |members: Vec<_>, round| {
            self.breed(&members, Selection::RANDOM, variation, Purpose::FirstGeneration, generation * rounds + round)
        })
    }

    /// The generation after `ranked`, which is the best first.
    pub(super) fn successors(&self, ranked: &[Member], generation: usize) -> Vec<Member> {
        self.breed(ranked, self.population.selection, &self.population.variation, Purpose::Breeding, generation)
    }

    /// Gives the last place to another population's leader, if it keeps as many rules and lacks no locked subtree.
    pub(super) fn take_in(&self, members: &mut [Member], migrant: Option<&Member>) {
        let (Some(migrant), Some(last)) = (migrant, members.last_mut()) else { return };
        let locked = |tree: &Genome| {
            let sites = self.population.grammar.sites(tree).into_iter().filter(|site| site.is_locked);
            Vec::from_iter(sites.map(|site| tree.at(&site.path).clone()))
        };
        let fits = locked(&migrant.tree) == locked(&last.tree) && migrant.tree.nodes() <= self.population.max_nodes;
        if let Some(member) = self.member(&migrant.tree).filter(|member| fits && member.kept >= last.kept) {
            *last = member;
        }
    }

    fn breed(
        &self,
        ranked: &[Member],
        selection: Selection,
        variation: &Variation,
        purpose: Purpose,
        round: usize,
    ) -> Vec<Member> {
        let elites = selection.elites(ranked.len());
        let present = FxHashSet::from_iter(ranked.iter().map(|member| &member.tree));
        let child = |number: usize| {
            if number < elites {
                return ranked[number].clone();
            }
            let mut rng = Rng::for_purpose(self.seed, purpose, &[self.number, round, number]);
            let [parent, mate] = selection.parents(number, ranked.len(), &mut rng).map(|rank| &ranked[rank]);
            let is_new = |tree: &Genome| !variation.mutation.always || !present.contains(tree);
            self.child(parent, &mate.tree, variation, is_new, &mut rng).unwrap_or_else(|| parent.clone())
        };
        (0..ranked.len()).into_par_iter().with_max_len(1).map(child).collect()
    }

    pub(super) fn child(
        &self,
        parent: &Member,
        mate: &Genome,
        variation: &Variation,
        is_new: impl Fn(&Genome) -> bool,
        rng: &mut Rng,
    ) -> Option<Member> {
        let population = self.population;
        let draws = (0..MOST_DRAWS).map(|_| {
            let mut tree = parent.tree.clone();
            variation.crossover.apply(&mut tree, mate, &population.grammar, rng);
            variation.mutation.apply(&mut tree, population, rng);
            tree
        });
        let fits = |tree: &Genome| tree.nodes() <= population.max_nodes.max(parent.tree.nodes());
        draws
            .filter(|tree| fits(tree) && is_new(tree))
            .take(MOST_REFUSALS)
            .find_map(|tree| self.verdicts.admit(population, &tree, parent.kept).map(|(kept, _)| Member { tree, kept }))
    }
}

impl Lineage {
    /// The recent leaders and the best of the last generation, by turns. All keep every rule.
    pub(super) fn best_trees(&self, rules: usize) -> impl Iterator<Item = &Genome> {
        let last = self.members.iter().filter(|member| member.kept == rules).map(|member| &member.tree);
        let mut turns = Vec::from_iter(self.hall.iter().enumerate().chain(last.enumerate()));
        turns.sort_by_key(|&(rank, _)| rank);
        turns.into_iter().map(|(_, tree)| tree)
    }

    /// Sets the best trees aside for the final race, as the population starts afresh.
    pub(super) fn retire(&mut self, rules: usize, finalists: usize) {
        let best = Vec::from_iter(self.best_trees(rules).take(finalists.div_ceil(2)).cloned());
        self.veterans.splice(..0, best);
        self.veterans.truncate(MOST_VETERANS * finalists);
        self.hall.clear();
    }

    /// Takes in a generation that has been played.
    pub(super) fn record(&mut self, members: Vec<Member>, fitness: Vec<f64>, rules: usize, finalists: usize) {
        let count = members.len() as f64;
        let mut ranked = Vec::from_iter(members.into_iter().zip(fitness.iter().copied()));
        ranked.sort_by(|(a, a_fitness), (b, b_fitness)| b.kept.cmp(&a.kept).then(b_fitness.total_cmp(a_fitness)));
        let mut sorted = fitness;
        sorted.sort_by(f64::total_cmp);
        let (leader, best) = ranked[0].clone();
        let summary = Summary {
            best,
            mean: sorted.iter().sum::<f64>() / count,
            median: (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0,
            worst: sorted[0],
            best_size: leader.tree.size(),
            mean_size: ranked.iter().map(|(member, _)| member.tree.size()).sum::<usize>() as f64 / count,
            distinct: FxHashSet::from_iter(ranked.iter().map(|(member, _)| &member.tree)).len(),
            rules_kept: leader.kept,
            keeping_all_rules: ranked.iter().filter(|(member, _)| member.kept == rules).count(),
        };
        if leader.kept == rules {
            if self.peak.as_ref().is_none_or(|(highest, _)| summary.mean > *highest) {
                self.peak = Some((summary.mean, leader.tree.clone()));
            }
            self.hall.retain(|tree| *tree != leader.tree);
            self.hall.insert(0, leader.tree);
            self.hall.truncate(finalists);
        }
        self.history.push(summary);
        self.members = ranked.into_iter().map(|(member, _)| member).collect();
    }
}
