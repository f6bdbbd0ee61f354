//! Tests a game's adapter, and says what is wrong with it.

use std::time::Instant;

use foreknow_model::{Diagnostic, Error};

use super::CommandArena;
use super::command::{GRACE, failure};
use crate::experiment::UnknownMeasure;
use crate::round::Round;
use crate::{Arena, Evolution, Experiment, Trial};

/// Tells `passed` each thing that is right, and returns what is wrong. After an error it looks no further.
pub fn test_adapter(
    experiment: &Experiment,
    game: &CommandArena,
    passed: &mut dyn FnMut(String),
) -> Result<Vec<Diagnostic>, Error> {
    let failed = |what: &'static str| move |cause| failure(what, cause).at(game.place.clone());
    let starts = experiment.starting_trees()?;
    let [first, second] =
        [2, 4].map(|seed| Round::teams(experiment, &[starts[..1].to_vec()], &starts, &[seed]).trials.remove(0));
    let mixed = Evolution::new(experiment)?.ask()?.to_vec();
    let clock = Instant::now();
    let mut copy = game.start().map_err(failed("the game does not start"))?;
    passed(format!("it starts, and is ready in {:.2} s", clock.elapsed().as_secs_f64()));
    experiment.check_measures(game)?;

    let mut play = |trial: &Trial, what| game.play_on(&mut copy, trial).map_err(failed(what));
    let clock = Instant::now();
    let measures = play(&first, "the game cannot play the starting tree")?;
    passed(format!(
        "it plays the starting tree for {} agents in {:.2} s",
        measures.len(),
        clock.elapsed().as_secs_f64()
    ));
    let other_seed = play(&second, "the game cannot play a second trial")?;
    let mut mutants = Vec::new();
    for trial in mixed.iter().take(3) {
        mutants.push(play(
            &Trial { seed: first.seed, ..trial.clone() },
            "the game cannot play trees of the first generation",
        )?);
    }
    passed("it plays trees of the first generation".into());
    let again = play(&first, "the game cannot play the first trial again")?;
    let afresh = game
        .start()
        .and_then(|mut copy| game.play_on(&mut copy, &first))
        .map_err(failed("a second copy fails beside the first"))?;
    passed("two copies run side by side".into());
    copy.close_input();

    let agents = mutants.iter().flatten().chain(&measures).chain(&other_seed);
    let declared = game.measures().unwrap_or_default();
    let reported = Vec::from_iter(
        agents.flat_map(|agent| agent.iter().map(|(name, _)| name)).chain(declared.iter().map(|name| &**name)),
    );
    let unknown_measures =
        experiment.populations.iter().flat_map(|population| population.fitness.unknown_measures(&reported));
    let mut problems = Vec::from_iter(unknown_measures.map(|UnknownMeasure { name, place, hint }| {
        Diagnostic::warning("unknown-measure", format!("the game reported no `{name}` in these trials"))
            .at(place)
            .with_hint(hint)
    }));
    let findings = [
        (
            afresh == measures,
            "a trial gives the same measures in another copy",
            "not-repeatable",
            "take all that is random from `seed`, and use a fixed time step",
        ),
        (
            afresh != measures || again == measures,
            "one trial leaves nothing behind for the next",
            "not-repeatable",
            "build the world anew for each trial",
        ),
        (
            other_seed != measures || mutants.iter().any(|each| *each != measures),
            "the measures depend on the trees or the seed",
            "no-effect",
            "see that each agent runs its tree",
        ),
        (
            copy.ends_by(Instant::now() + GRACE),
            "it ends when its input is closed",
            "does-not-end",
            "it is killed instead",
        ),
    ];
    for (holds, claim, code, hint) in findings {
        if holds {
            passed(claim.into())
        } else {
            problems.push(
                Diagnostic::warning(code, format!("it is not so that {claim}"))
                    .at(game.place.clone())
                    .with_hint(hint.to_owned()),
            )
        }
    }
    Ok(problems)
}
