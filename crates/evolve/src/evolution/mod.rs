//! One run, as a machine that asks for trials and is told their results: generations, then races, then scores.

mod breeding;
mod finals;
pub(crate) mod state;

use foreknow_model::{Diagnostic, Error};

use crate::genome::Genome;
use crate::rng::Purpose;
use crate::round::{Record, Round};
use crate::score::compiled;
use crate::verdict_cache::VerdictCache;
use crate::{Arena, Candidate, EvolutionResult, Experiment, Measures, Rng, Score, Trial};
use breeding::Breeder;
use finals::FinalSelection;
use state::{Contest, Finals, Member, State};

/// One run of an experiment, without its repeats or grid. [`ask`](Self::ask) for trials, play them anywhere, and
/// [`tell`](Self::tell) the results, until there are no more.
pub struct Evolution {
    experiment: Experiment,
    state: State,
    verdicts: Vec<VerdictCache>,
    pending: Option<Pending>,
}

/// The trials that have been asked for.
struct Pending {
    round: Round,
    /// The members of each population, if they are the trials of a generation.
    generation: Vec<Vec<Member>>,
}

/// What a run is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Playing generations.
    Breeding,
    /// Choosing among the best trees.
    Racing,
    /// Scoring the chosen trees on fresh seeds.
    Scoring,
    /// Nothing is left to play.
    Done,
}

/// How far a run has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// Which run of the repeats and the grid this is, from 1.
    pub run: usize,
    /// How many such runs there are.
    pub runs: usize,
    /// The generations played.
    pub generation: usize,
    /// The generations to be played in all.
    pub generations: usize,
    /// The fitness of the last generation's leader in the first population. It is 0 before the first.
    pub best: f64,
    /// The mean fitness there.
    pub mean: f64,
    /// The rules that the leader keeps.
    pub rules_kept: usize,
    /// The rules that it is held to.
    pub rules: usize,
}

impl std::fmt::Debug for Evolution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.progress().fmt(f)
    }
}

impl Evolution {
    /// A run that has not begun.
    ///
    /// # Errors
    /// If the experiment has no fitness.
    pub fn new(experiment: &Experiment) -> Result<Self, Error> {
        Self::of(experiment, State::new(experiment))
    }

    /// Goes on from a [`checkpoint`](Self::checkpoint), exactly as the run would have.
    ///
    /// # Errors
    /// If the checkpoint is damaged, or is of an experiment that differs in more than its number of generations.
    pub fn resume(experiment: &Experiment, checkpoint: &str) -> Result<Self, Error> {
        Self::of(experiment, State::read(checkpoint)?)
    }

    pub(crate) fn of(experiment: &Experiment, mut state: State) -> Result<Self, Error> {
        experiment.populations.iter().try_for_each(|population| population.fitness.require())?;
        state.fit(experiment)?;
        let verdicts = experiment.populations.iter().map(VerdictCache::new).collect();
        let mut evolution = Self { experiment: experiment.clone(), state, verdicts, pending: None };
        evolution.recount_rules();
        Ok(evolution)
    }

    /// Checks the trees of a checkpoint again, as the release that wrote it may have counted an unproved rule as kept.
    ///
    /// It changes nothing in a checkpoint of this release.
    fn recount_rules(&mut self) {
        let populations = self.experiment.populations.iter().zip(&self.verdicts);
        for (number, (population, verdicts)) in populations.enumerate().filter(|(_, (each, _))| each.rules > 0) {
            let kept = |tree: &Genome| verdicts.admit(population, tree, 0).map_or(0, |(kept, _)| kept);
            let keeps_all = |tree: &Genome| kept(tree) == population.rules;
            let lineage = &mut self.state.lineages[number];
            for member in &mut lineage.members {
                member.kept = kept(&member.tree);
            }
            lineage.members.sort_by_key(|member| std::cmp::Reverse(member.kept));
            lineage.hall.retain(keeps_all);
            lineage.veterans.retain(keeps_all);
            lineage.peak.take_if(|(_, tree)| !keeps_all(tree));
            self.state.finals.take_if(|finals| {
                let Contest { field, dropped, podium, .. } = &finals.contests[number];
                !field.iter().map(|(tree, _)| tree).chain(dropped).chain(podium).all(keeps_all)
            });
        }
    }

    /// Everything that it has been told, as JSON.
    pub fn checkpoint(&self) -> String {
        self.state.write()
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        let State { generation, generations, .. } = &self.state;
        let last = self.state.lineages[0].history.last();
        let stage = match &self.state.finals {
            None if generation < generations => Stage::Breeding,
            Some(Finals { is_scored: true, .. }) => Stage::Done,
            Some(Finals { is_raced: true, .. }) => Stage::Scoring,
            _ => Stage::Racing,
        };
        let (best, mean, rules_kept) = last.map_or((0.0, 0.0, 0), |last| (last.best, last.mean, last.rules_kept));
        let rules = self.experiment.populations[0].rules;
        Progress {
            stage,
            run: 1,
            runs: 1,
            generation: *generation,
            generations: *generations,
            best,
            mean,
            rules_kept,
            rules,
        }
    }

    /// How the model checker came by its answers in this process.
    #[doc(hidden)]
    pub fn tally(&self) -> foreknow_check::Tally {
        self.verdicts[0].filter.tally()
    }

    /// The trials to play next, in any order. They stay the same until they are told. There are none once it is done.
    ///
    /// # Errors
    /// If a checkpoint held a tree that does not compile.
    pub fn ask(&mut self) -> Result<&[Trial], Error> {
        while self.pending.is_none() {
            self.pending = match self.progress().stage {
                Stage::Breeding => Some(self.generation()?),
                Stage::Racing => self.leg()?.map(|round| Pending { round, generation: Vec::new() }),
                Stage::Scoring => Some(Pending { round: self.scoring()?, generation: Vec::new() }),
                Stage::Done => break,
            };
        }
        Ok(self.pending.as_ref().map_or(&[], |pending| &pending.round.trials))
    }

    /// Takes the measures of each agent of each trial that was asked for, in order.
    ///
    /// # Errors
    /// If they are too few or too many, or a fitness is not finite. The trials can then be told again.
    pub fn tell(&mut self, results: Vec<Vec<Measures>>) -> Result<(), Error> {
        let unasked = || Diagnostic::error("usage", "no trials have been asked for");
        let records = self.pending.as_ref().ok_or_else(unasked)?.round.tally(&self.experiment, results)?;
        let generation = self.pending.take().ok_or_else(unasked)?.generation;
        let stage = self.progress().stage;
        for (name, _) in records.iter().flatten().flat_map(|record| record.measures.iter()) {
            if self.state.measures.iter().all(|known| known != name) {
                self.state.measures.push(name.to_owned());
            }
        }
        let Some(finals) = &mut self.state.finals else {
            let lineages = self.state.lineages.iter_mut().zip(self.experiment.populations.iter());
            for (((lineage, population), members), records) in lineages.zip(generation).zip(records) {
                let fitness = records.iter().map(Record::mean).collect();
                if self.experiment.starts_afresh(self.state.generation) {
                    lineage.retire(population.rules, self.experiment.finals.finalists);
                }
                lineage.record(members, fitness, population.rules, self.experiment.finals.finalists);
            }
            self.state.generation += 1;
            return Ok(());
        };
        for (contest, records) in finals.contests.iter_mut().zip(records) {
            match stage {
                Stage::Scoring => contest.scores = records.iter().map(Score::of).collect(),
                _ => FinalSelection::after_leg(contest, records.iter().map(|record| record.fitness.iter().sum())),
            }
        }
        finals.leg += 1;
        finals.is_scored = stage == Stage::Scoring;
        Ok(())
    }

    /// Plays one round of trials in `arena`. Says whether there was one.
    ///
    /// # Errors
    /// As [`ask`](Self::ask) and [`tell`](Self::tell), or if the game fails.
    pub fn step(&mut self, arena: &dyn Arena) -> Result<bool, Error> {
        self.experiment.check_measures(arena)?;
        let trials = self.ask()?;
        if trials.is_empty() {
            return Ok(false);
        }
        let results = crate::arena::play(arena, trials)?;
        self.tell(results)?;
        Ok(true)
    }

    /// Plays all that is left in `arena`.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn finish(&mut self, arena: &dyn Arena) -> Result<EvolutionResult, Error> {
        while self.step(arena)? {}
        EvolutionResult::of(&self.experiment, &self.state, Some(arena))
    }

    /// What it found.
    ///
    /// # Errors
    /// If it is not done.
    pub fn result(&self) -> Result<EvolutionResult, Error> {
        EvolutionResult::of(&self.experiment, &self.state, None)
    }

    /// The earlier name of [`result`](Self::result).
    ///
    /// # Errors
    /// If it is not done.
    pub fn harvest(&self) -> Result<EvolutionResult, Error> {
        self.result()
    }

    fn breeder(&self, number: usize) -> Breeder<'_> {
        Breeder {
            population: &self.experiment.populations[number],
            number,
            verdicts: &self.verdicts[number],
            seed: self.state.seed,
        }
    }

    fn final_selection(&self, number: usize) -> FinalSelection<'_> {
        FinalSelection { breeder: self.breeder(number), settings: self.experiment.finals }
    }

    fn candidates<'a>(&self, number: usize, trees: impl Iterator<Item = &'a Genome>) -> Result<Vec<Candidate>, Error> {
        let Breeder { population, verdicts, .. } = self.breeder(number);
        let candidate = |tree| {
            verdicts
                .admit(population, tree, 0)
                .map_or_else(|| compiled(population, tree), |(_, candidate)| Ok(candidate))
        };
        trees.map(candidate).collect()
    }

    fn seeds(&self, purpose: Purpose, round: usize, count: usize) -> Vec<u64> {
        // Runs are scored on the same worlds, so that they can be compared.
        let seed = if matches!(purpose, Purpose::Report) { 0 } else { self.state.seed };
        (0..count).map(|world| Rng::world(seed, purpose, &[round, world])).collect()
    }

    fn teams(&self, contestants: &[Vec<Candidate>], seeds: &[u64]) -> Result<Round, Error> {
        let champion = |number: usize| {
            let leader = self.state.lineages[number].members.first().map(|member| &member.tree);
            let holder = self.state.finals.as_ref().and_then(|finals| finals.contests[number].podium.first());
            let tree = holder.or(leader).unwrap_or(&self.experiment.populations[number].starts[0]);
            Ok(self.candidates(number, [tree].into_iter())?.remove(0))
        };
        let champions = (0..contestants.len()).map(champion).collect::<Result<Vec<_>, Error>>()?;
        Ok(Round::teams(&self.experiment, contestants, &champions, seeds))
    }

    fn generation(&self) -> Result<Pending, Error> {
        let State { generation, lineages, .. } = &self.state;
        let every = self.experiment.migrate_every;
        let mut members = Vec::new();
        let mut contestants = Vec::new();
        for (number, lineage) in lineages.iter().enumerate() {
            let breeder = self.breeder(number);
            let is_fresh = self.experiment.starts_afresh(*generation);
            let mut next = if is_fresh {
                breeder.first_generation(*generation)
            } else {
                breeder.successors(&lineage.members, *generation)
            };
            if !is_fresh && lineages.len() > 1 && generation.checked_rem(every) == Some(0) {
                breeder.take_in(&mut next, lineages[(number + lineages.len() - 1) % lineages.len()].members.first());
            }
            contestants.push(self.candidates(number, next.iter().map(|member| &member.tree))?);
            members.push(next);
        }
        let seeds = self.seeds(Purpose::Generation, *generation, self.experiment.worlds);
        let round = if self.experiment.in_teams {
            self.teams(&contestants, &seeds)?
        } else {
            Round::shared(&self.experiment, &contestants, &seeds)
        };
        Ok(Pending { round, generation: members })
    }

    /// The next leg of the race. With `None` a race has begun or ended instead.
    fn leg(&mut self) -> Result<Option<Round>, Error> {
        let Some(mut finals) = self.state.finals.clone() else {
            let lineages = self.state.lineages.iter().enumerate();
            let contests = lineages.map(|(number, lineage)| self.final_selection(number).first_race(lineage)).collect();
            self.state.finals = Some(Finals { contests, ..Finals::default() });
            return Ok(None);
        };
        let settings = self.experiment.finals;
        if finals.contests.iter().any(|contest| contest.field.len() > 1) {
            let field = |(number, contest): (usize, &Contest)| {
                self.candidates(number, contest.field.iter().map(|(tree, _)| tree).filter(|_| contest.field.len() > 1))
            };
            let contestants = finals.contests.iter().enumerate().map(field).collect::<Result<Vec<_>, _>>()?;
            let seeds = self.seeds(Purpose::Race, 16 * finals.race + finals.leg, settings.trials << finals.leg);
            return self.teams(&contestants, &seeds).map(Some);
        }
        finals.is_raced = settings.as_paper || finals.race >= settings.polish;
        finals.race += 1;
        finals.leg = 0;
        for (number, contest) in finals.contests.iter_mut().enumerate() {
            self.final_selection(number).after_race(contest);
            if !finals.is_raced {
                self.final_selection(number).next_race(contest, finals.race);
            }
        }
        self.state.finals = Some(finals);
        Ok(None)
    }

    fn scoring(&self) -> Result<Round, Error> {
        let shown = |number: usize| {
            let start = &self.experiment.populations[number].starts[0];
            self.candidates(number, self.state.shown(number).into_iter().chain([start]))
        };
        let contestants = (0..self.verdicts.len()).map(shown).collect::<Result<Vec<_>, _>>()?;
        self.teams(&contestants, &self.seeds(Purpose::Report, 0, self.experiment.finals.score_trials))
    }
}
