//! Choosing the tree to deliver. One generation's winner is mostly the luckiest, so the finalists race.
//!
//! A race is successive halving (Karnin, Koren and Somekh): all play the same worlds, the worse half drops out, and the
//! rest play twice as many. The champion then races its own neighbours, and stays in until the last leg.

use rayon::prelude::*;

use super::breeding::Breeder;
use super::state::{Contest, Lineage, Member};
use crate::Rng;
use crate::assay::rulings;
use crate::dice::Purpose;
use crate::experiment::{Finals, Variation};
use crate::genome::Genome;
use crate::pruning::{prune, reductions};

pub(super) struct Steward<'a> {
    pub(super) breeder: Breeder<'a>,
    pub(super) settings: Finals,
}

fn distinct(trees: impl IntoIterator<Item = Genome>) -> impl Iterator<Item = Genome> {
    let mut seen = rustc_hash::FxHashSet::default();
    trees.into_iter().filter(move |tree| seen.insert(tree.clone()))
}

impl Steward<'_> {
    fn is_lawful(&self, tree: &Genome) -> bool {
        self.breeder.assay.admit(self.breeder.population, tree, self.breeder.population.rules).is_some()
    }

    fn tidied(&self, trees: Vec<Genome>) -> Vec<Genome> {
        let Breeder { population, assay, .. } = self.breeder;
        let tidy = |tree| if self.settings.prune { prune(population, assay, tree) } else { tree };
        distinct(trees.into_par_iter().with_max_len(1).map(tidy).collect::<Vec<_>>()).collect()
    }

    /// The hopefuls, those from before any restart, and the starting trees.
    pub(super) fn first_race(&self, lineage: &Lineage) -> Contest {
        let (population, Finals { as_paper, finalists, keep, .. }) = (self.breeder.population, self.settings);
        let starts = population.starts.iter().filter(|tree| self.is_lawful(tree));
        let (hopefuls, others) = (lineage.hopefuls(population.rules), lineage.veterans.iter().chain(starts));
        let mut contest = Contest::default();
        if as_paper {
            let ranked = lineage.peak.iter().map(|peak| &peak.1).chain(hopefuls).chain(others).cloned();
            contest.dropped = self.tidied(distinct(ranked).take(keep).collect());
        } else {
            let field = self.tidied(distinct(hopefuls.cloned()).take(finalists).chain(others.cloned()).collect());
            contest.field = field.into_iter().map(|tree| (tree, 0.0)).collect();
        }
        contest
    }

    /// The champion against the trees with one part fewer, and against mutants.
    pub(super) fn next_race(&self, contest: &mut Contest, race: usize) {
        let (Breeder { population, number, seed, .. }, Some(champion)) = (&self.breeder, contest.podium.first()) else {
            return;
        };
        let dice = |draw: usize| Rng::for_purpose(*seed, Purpose::Polishing, &[*number, race, draw]);
        let mut smaller = reductions(population, champion);
        dice(0).shuffle(&mut smaller);
        smaller.truncate(self.settings.finalists / 3);
        smaller.retain(|tree| self.is_lawful(tree));
        let (parent, variation): (_, &Variation) =
            (Member { tree: champion.clone(), kept: population.rules }, &population.variation);
        let mutant = |draw: usize| {
            let mate = &contest.podium[draw % contest.podium.len()];
            self.breeder.child(&parent, mate, variation, |tree| tree != champion, &mut dice(draw))
        };
        let mutants: Vec<_> = (1 + smaller.len()..self.settings.finalists).into_par_iter().filter_map(mutant).collect();
        let rivals = self.tidied(smaller.into_iter().chain(mutants.into_iter().map(|member| member.tree)).collect());
        contest.field = distinct([champion.clone()].into_iter().chain(rivals)).map(|tree| (tree, 0.0)).collect();
    }

    /// Adds a leg's fitness, and drops the worse half.
    pub(super) fn after_leg(contest: &mut Contest, fitness: impl Iterator<Item = f64>) {
        contest.field.iter_mut().zip(fitness).for_each(|(runner, fitness)| runner.1 += fitness);
        contest.field.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.nodes().cmp(&b.0.nodes())));
        let half = contest.field.len().div_ceil(2);
        let holder = contest.field.iter().position(|runner| Some(&runner.0) == contest.podium.first());
        if let Some(holder) = holder.filter(|&holder| holder >= half && half > 1) {
            contest.field.swap(holder, half - 1);
        }
        contest.dropped.splice(..0, contest.field.drain(half..).map(|runner| runner.0));
    }

    /// Puts the winner on the podium, and after the first race those behind it too.
    pub(super) fn after_race(&self, contest: &mut Contest) {
        let population = self.breeder.population;
        let ranked = contest.field.drain(..).map(|runner| runner.0).chain(contest.dropped.drain(..));
        let passes = |tree: &Genome| {
            population.rules == 0
                || contest.podium.contains(tree)
                || rulings(population, tree).iter().all(|ruling| ruling.is_kept())
        };
        let placed =
            Vec::from_iter(ranked.filter(passes).take(if contest.podium.is_empty() { self.settings.keep } else { 1 }));
        contest.podium =
            distinct(placed.into_iter().chain(contest.podium.drain(..))).take(self.settings.keep).collect();
    }
}
