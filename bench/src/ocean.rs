//! `ocean`: the cost of the ocean on one thread at 1,000 and 10,000 fish, and of the machine's step alone.

use std::hint::black_box;
use std::time::Instant;

use foreknow_games::ocean::Ocean;
use foreknow_model::{LoadOptions, Model};
use foreknow_runtime::machine::Machine;

use crate::Outcome;
use crate::figures::Figures;
use crate::timing::quantile;

const SECONDS: u32 = 30;
const ROUNDS: usize = 5;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/ocean");
    let model = Model::read_with(folder.join("fish.toml"), &LoadOptions::new().roster(folder.join("stock.csv")))?;
    let machine = Machine::from_bytes(&model.bake()?)?;
    let ocean = Ocean::new(&machine)?.seconds(crate::or_briefly(SECONDS, 1));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..crate::or_briefly(ROUNDS, 1) {
        for (fish, times) in [1_000, 10_000].into_iter().zip(&mut times) {
            let start = Instant::now();
            black_box(ocean.clone().fish(fish).play()?);
            times.push(start.elapsed().as_secs_f64());
        }
    }
    let [small, large] = times.map(|times| quantile(&times, 0.5));
    figures.add("times_real_time_1000", f64::from(SECONDS) / small);
    figures.add("times_real_time_10000", f64::from(SECONDS) / large);
    figures.add("growth_to_10000", large / small);

    let near = machine.fact("near").ok_or("the fish has no `near`")?;
    let roster = Vec::from_iter(machine.npcs().map(|(_, npc)| npc));
    let mut agents = Vec::from_iter((0..10_000).map(|seed| machine.agent(roster[seed % roster.len()], seed as u64)));
    let ticks = 500;
    let start = Instant::now();
    let counted = allocation_counter::measure(|| {
        for tick in 0..ticks {
            for (number, agent) in agents.iter_mut().enumerate() {
                agent.meet(roster[(number + tick / 20) % roster.len()]);
                agent.set(near, (number + tick / 20) % 3 > 0);
                agent.step(|command| _ = black_box(command));
            }
        }
    });
    figures.add("meet_and_step_ns", start.elapsed().as_secs_f64() * 1e9 / (ticks * agents.len()) as f64);
    figures.add("allocations_in_steps", counted.count_total as f64);
    Ok(())
}
