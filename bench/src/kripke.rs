//! `kripke FOLDER`: whole-process CPU time on each SMV model of a folder, beside NuSMV with its best flags.

use std::path::Path;

use crate::figures::Figures;
use crate::timing::quantile;
use crate::{Outcome, peer};

const NUSMV_FLAGS: [&[&str]; 4] = [&[], &["-dynamic"], &["-coi", "-dynamic"], &["-df"]];
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=101;
/// Rounds stop once one model has taken this much CPU time.
const SECONDS_A_MODEL: f64 = 10.0;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = crate::operand().ok_or("give a folder of SMV models: `kripke FOLDER`")?;
    let (models, ours, nusmv) = (peer::models(Path::new(&folder))?, peer::foreknow()?, peer::nusmv());
    let mut ratios = Vec::new();
    for model in models {
        let name = model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (mut own, mut theirs) = (Vec::new(), NUSMV_FLAGS.map(|_| Vec::new()));
        let spent = |own: &[f64], theirs: &[Vec<f64>]| theirs.iter().flatten().chain(own).sum::<f64>();
        while own.len() < *ROUNDS.start() || (own.len() < *ROUNDS.end() && spent(&own, &theirs) < SECONDS_A_MODEL) {
            let run = peer::run(&ours, &["check"], &model)?;
            if run.tally() == [0, 0] {
                return Err(format!("foreknow gave no verdict on {name}").into());
            }
            own.push(run.cpu_seconds);
            for (flags, times) in NUSMV_FLAGS.iter().zip(&mut theirs) {
                let Some(nusmv) = &nusmv else { break };
                let other = peer::run(nusmv, flags, &model)?;
                // Some flags change NuSMV's answers, and then they do not count.
                match other.tally() == run.tally() {
                    true => times.push(other.cpu_seconds),
                    false if flags.is_empty() => return Err(format!("the verdicts on {name} differ").into()),
                    false => {}
                }
            }
        }
        let own = quantile(&own, 0.5);
        figures.add(format!("{name}_cpu_ms"), own * 1e3);
        if let Some(best) =
            theirs.iter().filter(|times| !times.is_empty()).map(|times| quantile(times, 0.5)).reduce(f64::min)
        {
            figures.add(format!("{name}_nusmv_cpu_ms"), best * 1e3);
            figures.add(format!("{name}_speedup"), best / own);
            ratios.push(best / own);
        }
    }
    ratios.into_iter().reduce(f64::min).into_iter().for_each(|least| figures.add("least_speedup", least));
    Ok(())
}
