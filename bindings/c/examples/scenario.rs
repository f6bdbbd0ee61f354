//! Plays the scenario in Rust, straight and by way of a snapshot: `scenario guard.fkb warden.fkb`. It prints the
//! seconds that each straight one took, for `bench` to set beside C's.

#[path = "../../scenario/scenario.rs"]
mod scenario;

use std::error::Error;
use std::time::Instant;

use foreknow_runtime::tree::{CommandAgents, Tree};
use scenario::{FACTS, Hash, MODELS, TICKS, draw, dt};

fn play(tree: &Tree, agents: u32, moves: bool) -> Result<Hash, Box<dyn Error>> {
    let mut guards = CommandAgents::new(tree, agents as usize, 7);
    let mut hash = Hash::START;
    let keys = FACTS.map(|name| guards.key(name).unwrap_or(usize::MAX));
    let actions = guards.actions().len();
    for tick in 0..TICKS {
        for agent in 0..agents {
            let (facts, action, succeeded) = draw(agent, tick, actions);
            for (key, fact) in keys.into_iter().zip(facts) {
                guards.set(agent as usize, key, fact)?;
            }
            guards.finish(agent as usize, action, None, succeeded);
        }
        if moves && tick == TICKS / 2 {
            let snapshot = std::mem::replace(&mut guards, CommandAgents::new(tree, 0, 0)).snapshot();
            guards.restore(&snapshot)?;
        }
        guards.set_dt_all(dt(tick));
        guards.tick_all()?;
        hash.add(guards.commands().iter().flat_map(|each| [each.agent as u64, each.action as u64, each.kind as u64]));
    }
    hash.add(guards.snapshot().into_iter().map(u64::from));
    Ok(hash)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    for (model, (_, agents)) in MODELS.into_iter().enumerate() {
        let tree = Tree::from_bytes(&std::fs::read(paths.next().ok_or("usage: scenario guard.fkb warden.fkb")?)?)?;
        let start = Instant::now();
        let straight = play(&tree, agents, false)?;
        println!("{:016x} in {:.4} s", straight.0, start.elapsed().as_secs_f64());
        if !straight.is_that_of(model) || !play(&tree, agents, true)?.is_that_of(model) {
            return Err("the hash is not the known one".into());
        }
    }
    println!("4 passed");
    Ok(())
}
