//! Evolution from inside the game: ask for trials, play them, report measures, and tell. The runtime-only library
//! lacks these functions.

use std::ffi::c_char;

use foreknow_evolve::{Candidate, Evolution, Experiment, Measures, Trial};

use crate::handles::{Object, create, fk_handle, with};
use crate::pointers::{Buffer, Out, Text};
use crate::status::{Failure, Outcome, bad_argument, bad_input, fk_status, guarded, numbered, within};

/// One world to play.
#[repr(C)]
pub struct fk_trial {
    /// The seed of all that is random in it.
    pub seed: u64,
    /// How many agents it has.
    pub agents: u32,
    /// How many distinct trees they run.
    pub trees: u32,
}

/// How far a run has come.
#[repr(C)]
pub struct fk_progress {
    /// The generations played. After the last, the finalists still have trials.
    pub generation: u32,
    /// The generations to be played in all.
    pub generations: u32,
    /// The fitness of the last generation's leader.
    pub best: f64,
    /// The mean fitness there.
    pub mean: f64,
}

pub(crate) struct Session {
    evolution: Evolution,
    trials: Vec<Trial>,
    results: Vec<Vec<Measures>>,
}

fn session<T>(handle: fk_handle, work: impl FnOnce(&mut Session) -> Outcome<T>) -> Outcome<T> {
    with(handle, |object| {
        if let Object::Evolution(session) = object { work(session) } else { Err(object.is_not("an evolution")) }
    })
}

impl Session {
    fn candidate(&self, trial: u32, tree: u32) -> Outcome<&Candidate> {
        numbered(numbered(&self.trials, trial, "trial")?.trees(), tree, "tree")
    }
}

/// Starts a run of an experiment file. `changes` is TOML to lay over it, such as "seed = 3", or null. With a
/// `checkpoint` the run goes on from there.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_new(path: Text, changes: Text, checkpoint: Text, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let changes = changes.optional("changes")?.unwrap_or_default();
        let experiment = Experiment::read(path.get("path")?).and_then(|read| read.set(changes)).map_err(bad_input)?;
        let evolution = match checkpoint.optional("checkpoint")? {
            Some(saved) => Evolution::resume(&experiment, saved),
            None => Evolution::new(&experiment),
        };
        Ok(Object::Evolution(
            Session { evolution: evolution.map_err(bad_input)?, trials: Vec::new(), results: Vec::new() }.into(),
        ))
    })
}

/// Breeds and checks the next trees, and says how many trials there are to play. 0 means that the run is done.
/// Asking again gives the same trials, and drops the measures that have been reported.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_ask(evolution: fk_handle, trials: Out<u32>) -> fk_status {
    let ask = |session: &mut Session| {
        session.trials = session.evolution.ask().map_err(bad_input)?.to_vec();
        session.results = session.trials.iter().map(|trial| vec![Measures::new(); trial.agents().len()]).collect();
        trials.put("trials", session.trials.len() as u32)
    };
    guarded(|| session(evolution, ask))
}

/// Describes a trial.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_trial(evolution: fk_handle, trial: u32, out: Out<fk_trial>) -> fk_status {
    let describe = |trial: &Trial| fk_trial {
        seed: trial.seed(),
        agents: trial.agents().len() as u32,
        trees: trial.trees().len() as u32,
    };
    guarded(|| out.put("out", session(evolution, |session| numbered(&session.trials, trial, "trial").map(describe))?))
}

/// Which of a trial's trees an agent runs.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_agent(evolution: fk_handle, trial: u32, agent: u32, tree: Out<u32>) -> fk_status {
    guarded(|| {
        session(evolution, |session| {
            tree.put("tree", *numbered(numbered(&session.trials, trial, "trial")?.agents(), agent, "agent")? as u32)
        })
    })
}

/// A new handle to one of a trial's trees.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_tree(evolution: fk_handle, trial: u32, tree: u32, out: Out<fk_handle>) -> fk_status {
    create(out, || session(evolution, |session| Ok(Object::Tree(session.candidate(trial, tree)?.tree().clone()))))
}

/// The name of the population that one of a trial's trees is of.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_population(
    evolution: fk_handle,
    trial: u32,
    tree: u32,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    guarded(|| {
        session(evolution, |session| buffer.write(capacity, length, session.candidate(trial, tree)?.population()))
    })
}

/// Adds to a measure of an agent. Each starts at 0.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_report(
    evolution: fk_handle,
    trial: u32,
    agent: u32,
    measure: Text,
    amount: f64,
) -> fk_status {
    let report = |session: &mut Session| {
        let trial = within(trial, session.results.len(), "trial")?;
        let agent = within(agent, session.results[trial].len(), "agent")?;
        let name = measure.get("measure")?;
        if !amount.is_finite() {
            return Err(bad_argument("the amount is not finite"));
        }
        session.results[trial][agent].add(name.to_owned(), amount);
        Ok(())
    };
    guarded(|| session(evolution, report))
}

/// Says that all the trials have been played and reported. `progress` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_tell(evolution: fk_handle, progress: Out<fk_progress>) -> fk_status {
    let tell = |session: &mut Session| {
        session.evolution.tell(session.results.clone()).map_err(bad_input)?;
        session.trials.clear();
        session.results.clear();
        let now = session.evolution.progress();
        progress.offer(fk_progress {
            generation: now.generation as u32,
            generations: now.generations as u32,
            best: now.best,
            mean: now.mean,
        });
        Ok(())
    };
    guarded(|| session(evolution, tell))
}

/// All that the run has been told, as a text to go on from.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_checkpoint(
    evolution: fk_handle,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    guarded(|| session(evolution, |session| buffer.write(capacity, length, &session.evolution.checkpoint())))
}

/// Of a run that is done: writes best.xml, generations.csv and report.html in `folder`, unless that is null, and makes a
/// handle to the best tree. FK_NOT_FOUND means that no tree keeps every rule.
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_result(evolution: fk_handle, folder: Text, best: Out<fk_handle>) -> fk_status {
    create(best, || {
        let result = session(evolution, |session| session.evolution.result().map_err(bad_input))?;
        if let Some(folder) = folder.optional("folder")? {
            result.save(folder).map_err(bad_input)?;
        }
        let not_found = || Failure(fk_status::FK_NOT_FOUND, "no tree was found that keeps every rule".into());
        Ok(Object::Tree(result.best().ok_or_else(not_found)?.tree().clone()))
    })
}
