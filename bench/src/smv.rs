//! `smv FOLDER`: whole-process CPU time and peak memory on each SMV model in or below a folder, beside NuSMV.
//!
//! NuSMV counts with the fastest of its flags that give our verdicts. Foreknow gets no flags.

use std::path::Path;

use crate::figures::Figures;
use crate::peer::Run;
use crate::timing::quantile;
use crate::{Outcome, peer};

const NUSMV_FLAGS: [&[&str]; 4] = [&["-coi", "-dynamic"], &["-dynamic"], &["-df"], &[]];
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=51;
/// Rounds stop once one model has taken this much CPU time.
const SECONDS_A_MODEL: f64 = 1.0;
/// A run of NuSMV is given up after this long, unless other flags were faster.
const PATIENCE: f64 = 60.0;
/// A model that takes NuSMV this long is a hard one.
const HARD: f64 = 0.1;

fn median(runs: &[Run], figure: fn(&Run) -> f64) -> f64 {
    quantile(&Vec::from_iter(runs.iter().map(figure)), 0.5)
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// NuSMV's fastest flags among those that give `tally`.
fn best_flags(nusmv: &Path, model: &Path, tally: [usize; 2]) -> Outcome<&'static [&'static str]> {
    let mut best = (PATIENCE, None);
    for flags in NUSMV_FLAGS {
        let Some(run) = peer::run_within(nusmv, flags, model, 1.2 * best.0 + 0.1)? else { continue };
        match run.tally() == tally {
            true if run.cpu_seconds < best.0 => best = (run.cpu_seconds, Some(flags)),
            false if flags.is_empty() => return Err(format!("the verdicts on {} differ", model.display()).into()),
            _ => {}
        }
    }
    Ok(best.1.ok_or_else(|| format!("NuSMV did not confirm the verdicts on {}", model.display()))?)
}

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = crate::operand().ok_or("give a folder of SMV models: `smv FOLDER`")?;
    let (models, ours, nusmv) = (peer::models(Path::new(&folder))?, peer::foreknow()?, peer::nusmv());
    let (mut all, mut hard, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    for model in models {
        let name = model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let first = peer::run(&ours, &["check"], &model)?;
        if first.code == Some(3) {
            return Err(format!("foreknow did not settle {name}").into());
        }
        if first.code == Some(2) || nusmv.as_ref().map_or(Ok(false), |nusmv| peer::rejects(nusmv, &model))? {
            eprintln!("note: {name} is not accepted by both, and is left out");
            continue;
        }
        let flags = nusmv.as_ref().map(|nusmv| best_flags(nusmv, &model, first.tally())).transpose()?;
        let (mut own, mut theirs) = (Vec::new(), Vec::new());
        let spent = |own: &[Run], theirs: &[Run]| own.iter().chain(theirs).map(|run| run.cpu_seconds).sum::<f64>();
        while own.len() < *ROUNDS.start() || (own.len() < *ROUNDS.end() && spent(&own, &theirs) < SECONDS_A_MODEL) {
            own.push(peer::run(&ours, &["check"], &model)?);
            theirs.extend(nusmv.as_ref().zip(flags).map(|(nusmv, flags)| peer::run(nusmv, flags, &model)).transpose()?);
        }
        let seconds = median(&own, |run| run.cpu_seconds);
        figures.add(format!("{name}_cpu_ms"), seconds * 1e3);
        if !theirs.is_empty() {
            let best = median(&theirs, |run| run.cpu_seconds);
            figures.add(format!("{name}_nusmv_cpu_ms"), best * 1e3);
            figures.add(format!("{name}_speedup"), best / seconds);
            all.push(best / seconds);
            hard.extend((best >= HARD).then_some(best / seconds));
            memory.push(median(&own, |run| run.peak_megabytes) / median(&theirs, |run| run.peak_megabytes));
        }
    }
    for (group, ratios) in [("all", all), ("hard", hard)].into_iter().filter(|group| !group.1.is_empty()) {
        figures.add(format!("{group}_models"), ratios.len() as f64);
        figures.add(format!("{group}_mean_speedup"), geometric_mean(&ratios));
        figures.add(format!("{group}_least_speedup"), ratios.into_iter().fold(f64::INFINITY, f64::min));
    }
    if !memory.is_empty() {
        figures.add("mean_memory_ratio", geometric_mean(&memory));
    }
    Ok(())
}
