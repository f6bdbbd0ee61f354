//! Runs a baked behaviour tree for a thousand guards.
//!
//! ```sh
//! foreknow bake examples/guard.xml -o guard.fkb
//! cargo run -p foreknow-runtime --example guards -- guard.fkb recording.fkb
//! foreknow why recording.fkb --agent 3
//! ```

use foreknow_runtime::tree::{Agents, Call, Leaves, Monitor, Recorder, Status, Tree};

/// Stands in for a game, in which every action takes five ticks.
struct Castle {
    ticks_left: Vec<u32>,
}

impl Leaves for Castle {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        call.contract_status().unwrap_or_else(|| {
            self.ticks_left[call.agent()] = 5;
            Status::Running
        })
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.ticks_left[call.agent()] -= 1;
        if self.ticks_left[call.agent()] == 0 { Status::Success } else { Status::Running }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, baked, recording] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: guards BAKED_TREE RECORDING".into());
    };
    let tree = Tree::from_bytes(&std::fs::read(baked)?)?;
    let key = |name: &str| tree.key(name).ok_or_else(|| format!("the tree has no `{name}`"));
    let health = key("health")?;
    let sees_enemy = key("sees_enemy")?;
    let mut guards = Agents::new(&tree, 1000, 7);
    let mut castle = Castle { ticks_left: vec![0; guards.len()] };
    let mut monitor = Monitor::new(&guards, 600);
    let mut recorder = Recorder::new(&guards, 8 << 20);
    for tick in 0..30 {
        for guard in 0..guards.len() {
            guards.set(guard, health, 100 - 3 * tick)?;
            guards.set(guard, sees_enemy, tick >= 10 && guard % 2 == 1)?;
        }
        let mut watched =
            monitor.watch(&mut castle, |violation| eprintln!("guard {}: {}", violation.agent, violation.kind));
        guards.tick_all(&mut recorder.record(&mut watched), |guard, status| {
            if let Err(error) = status {
                eprintln!("guard {guard}: {error}");
            }
        });
    }
    Ok(std::fs::write(recording, recorder.to_bytes())?)
}
