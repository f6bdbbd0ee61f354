//! `smv FOLDER`: whole-process CPU time and peak memory on each SMV model in or below a folder, beside NuSMV.
//!
//! NuSMV counts with the fastest of its flags that give our verdicts. Foreknow gets no flags.

use std::path::Path;

use crate::figures::Figures;
use crate::peer::Run;
use crate::timing::quantile;
use crate::{Outcome, peer, verdicts};

const NUSMV_FLAGS: [&[&str]; 4] = [&["-coi", "-dynamic"], &["-dynamic"], &["-df"], &[]];
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=51;
/// Rounds stop once one model has taken this much CPU time.
const SECONDS_A_MODEL: f64 = 1.0;
/// A run of NuSMV is given up after this long, unless other flags were faster.
const TIMEOUT: f64 = 60.0;
/// A model that takes NuSMV this long is a hard one.
const HARD: f64 = 0.1;

fn median(runs: &[Run], figure: fn(&Run) -> f64) -> f64 {
    quantile(&Vec::from_iter(runs.iter().map(figure)), 0.5)
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// NuSMV's fastest flags among those that give the verdict of `foreknow` on every spec.
fn best_flags(nusmv: &Path, foreknow: &Path, model: &Path) -> Outcome<&'static [&'static str]> {
    let ours = verdicts::of_foreknow(&peer::run(foreknow, &["check", "--json"], model)?.output)?;
    let listing = peer::run(nusmv, &["-lp"], model)?.output;
    let mut best_flags = None;
    let mut best_seconds = TIMEOUT;
    for flags in NUSMV_FLAGS {
        let Some(run) = peer::run_within(nusmv, flags, model, 1.2 * best_seconds + 0.1)? else { continue };
        let theirs = verdicts::of_nusmv(&listing, &run.output);
        let agrees = theirs.as_ref() == Some(&ours);
        // A flag such as `-coi` can change NuSMV's verdicts, and is then just not used.
        if !agrees && flags.is_empty() {
            return Err(format!("the verdicts on {} differ: {ours:?}, and NuSMV's {theirs:?}", model.display()).into());
        }
        if agrees && run.cpu_seconds < best_seconds {
            best_flags = Some(flags);
            best_seconds = run.cpu_seconds;
        }
    }
    Ok(best_flags.ok_or_else(|| format!("NuSMV did not confirm the verdicts on {}", model.display()))?)
}

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = crate::operand().ok_or("give a folder of SMV models: `smv FOLDER`")?;
    let models = peer::models(Path::new(&folder))?;
    let ours = peer::foreknow()?;
    let nusmv = peer::nusmv();
    // For each model: the ratio of the times, the same if it is a hard one, and the ratio of the peaks of memory.
    let mut all = Vec::new();
    let mut hard = Vec::new();
    let mut memory = Vec::new();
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
        let flags = nusmv.as_ref().map(|nusmv| best_flags(nusmv, &ours, &model)).transpose()?;
        let mut own = Vec::new();
        let mut theirs = Vec::new();
        let spent = |own: &[Run], theirs: &[Run]| own.iter().chain(theirs).map(|run| run.cpu_seconds).sum::<f64>();
        while own.len() < *ROUNDS.start() || (own.len() < *ROUNDS.end() && spent(&own, &theirs) < SECONDS_A_MODEL) {
            own.push(peer::run(&ours, &["check"], &model)?);
            if let (Some(nusmv), Some(flags)) = (&nusmv, flags) {
                theirs.push(peer::run(nusmv, flags, &model)?);
            }
        }
        let seconds = median(&own, |run| run.cpu_seconds);
        figures.add(format!("{name}_cpu_ms"), seconds * 1e3);
        if !theirs.is_empty() {
            let best = median(&theirs, |run| run.cpu_seconds);
            figures.add(format!("{name}_nusmv_cpu_ms"), best * 1e3);
            figures.add(format!("{name}_speedup"), best / seconds);
            all.push(best / seconds);
            if best >= HARD {
                hard.push(best / seconds);
            }
            memory.push(median(&own, |run| run.peak_megabytes) / median(&theirs, |run| run.peak_megabytes));
        }
    }
    for (group, ratios) in [("all", all), ("hard", hard)].into_iter().filter(|(_, ratios)| !ratios.is_empty()) {
        figures.add(format!("{group}_models"), ratios.len() as f64);
        figures.add(format!("{group}_mean_speedup"), geometric_mean(&ratios));
        figures.add(format!("{group}_least_speedup"), ratios.into_iter().fold(f64::INFINITY, f64::min));
    }
    if !memory.is_empty() {
        figures.add("mean_memory_ratio", geometric_mean(&memory));
    }
    Ok(())
}
