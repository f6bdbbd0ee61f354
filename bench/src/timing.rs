//! Times contenders by turns, so that a noisy machine treats them alike.

use std::time::Instant;

use crate::Outcome;

/// The median seconds of each contender over `rounds`, after a round to warm up. Each says if its answer was right.
pub(crate) fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut() -> bool; N]) -> Outcome<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=crate::or_briefly(rounds, 0) {
        for (index, (contender, times)) in contenders.iter_mut().zip(&mut times).enumerate() {
            let start = Instant::now();
            // Counting would slow a contender that allocates.
            let mut is_right = false;
            allocation_counter::opt_out(|| is_right = contender());
            times.push(start.elapsed().as_secs_f64());
            if !is_right {
                return Err(format!("contender {index} gave a wrong answer").into());
            }
        }
    }
    Ok(times.map(|times| quantile(&times[crate::or_briefly(1, 0)..], 0.5)))
}

pub(crate) fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}
