//! `evolve`: whole runs of the zombie experiment on one thread, with and without verification.

use std::time::Instant;

use foreknow_evolve::{Evolution, Experiment, on_threads};
use foreknow_games::arena_of;

use crate::Outcome;
use crate::figures::Figures;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/zombies");
    let paper = Experiment::read(folder.join("medium-6.toml"))?.with(folder.join("settings/paper.toml"))?;
    for (name, experiment) in [("paper", paper), ("verified_toml", Experiment::read(folder.join("verified.toml"))?)] {
        let mut seconds = [0.0; 2];
        for (seconds, verify) in seconds.iter_mut().zip([false, true]) {
            let brief = ["generations = 1", "worlds = 1", "game.seconds = 1", "final.polish = 0", "verify = false"];
            let experiment =
                experiment.set(&format!("verify = {verify}"))?.set_all(crate::or_briefly(&[], &brief[..]))?;
            let arena = arena_of(&experiment)?;
            let mut evolution = Evolution::new(&experiment)?;
            let start = Instant::now();
            on_threads(Some(1), || evolution.finish(&*arena))?.best().ok_or("no tree keeps the rules")?;
            *seconds = start.elapsed().as_secs_f64();
            if verify {
                figures.add(format!("{name}_trees_explored"), evolution.tally().explored as f64);
                figures.add(format!("{name}_trees_refuted_by_old_counterexamples"), evolution.tally().refuted as f64);
            }
        }
        figures.add(format!("{name}_s"), seconds[0]);
        figures.add(format!("{name}_with_rules_over_without"), seconds[1] / seconds[0]);
        if name == "paper" {
            // The paper's run is 1,000 generations of 90 seconds.
            figures.add("paper_times_real_time", 1000.0 * 90.0 / seconds[0]);
        }
    }
    Ok(())
}
