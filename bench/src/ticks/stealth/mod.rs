//! 1,000 guards of a stealth game for a minute, on a tree of 148 nodes with 17 facts, beside the same guard by hand.

mod by_hand;
mod by_tree;
mod game;

use std::path::Path;
use std::time::{Duration, Instant};

use foreknow_model::Model;
use foreknow_runtime::tree::inner::read_recording_where;
use foreknow_runtime::tree::{Recorder, Tree};

use crate::figures::Figures;
use crate::{Outcome, or_briefly};
use by_hand::Guard;
use by_tree::{Actions, Guards};
use game::{Game, Senses};

const AGENTS: usize = 1000;
const FRAMES: u32 = 1800;
const RECORDING_BYTES: usize = 50_000_000;

#[inline(never)]
fn tick_by_hand(guards: &mut [Guard], senses: &[Senses], game: &mut Game) {
    for (agent, (guard, senses)) in guards.iter_mut().zip(senses).enumerate() {
        guard.tick(agent, senses, game);
    }
}

fn advance(senses: &mut [Senses], frame: u32) {
    for (agent, senses) in senses.iter_mut().enumerate() {
        senses.advance(agent, frame);
    }
}

fn median_ns(mut frames: Vec<Duration>) -> f64 {
    frames.sort_unstable();
    frames[frames.len() / 2].as_secs_f64() * 1e9 / AGENTS as f64
}

pub(super) fn run(figures: &mut Figures) -> Outcome {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stealth-guard.xml");
    let tree = Tree::from_bytes(&Model::read(path)?.bake()?)?;
    let mut senses = Vec::from_iter((0..AGENTS).map(Senses::new));
    let mut guards = Guards::new(&tree, AGENTS)?;
    let mut actions = Actions::new(&tree)?;
    let mut guards_by_hand = Vec::from_iter((0..AGENTS).map(Guard::new));
    let mut game = Game::default();
    let mut our_frames = Vec::new();
    let mut frames_by_hand = Vec::new();
    let mut allocations = 0;
    // The two take turns in every frame, and the game's own work is left out.
    for frame in 0..or_briefly(FRAMES, 300) {
        advance(&mut senses, frame);
        actions.game.frame = frame;
        game.frame = frame;
        let mut is_sound = false;
        let mut elapsed = Duration::ZERO;
        let counted = allocation_counter::measure(|| {
            let start = Instant::now();
            is_sound = guards.tick(&senses, &mut actions);
            elapsed = start.elapsed();
        });
        allocations += counted.count_total;
        our_frames.push(elapsed);
        let start = Instant::now();
        tick_by_hand(&mut guards_by_hand, &senses, &mut game);
        frames_by_hand.push(start.elapsed());
        if !is_sound || actions.game != game {
            return Err(format!("in frame {frame} the tree gave {:?}, and the code {game:?}", actions.game).into());
        }
    }
    let ours = median_ns(our_frames);
    let by_hand = median_ns(frames_by_hand);
    figures.add("stealth_leaf_calls", game.calls as f64);
    figures.add("stealth_halts", game.halts as f64);
    figures.add("stealth_tick_ns", ours);
    figures.add("stealth_by_hand_tick_ns", by_hand);
    figures.add("stealth_times_by_hand", ours / by_hand);
    figures.add("stealth_bytes_per_agent", tree.bytes_per_agent() as f64);
    figures.add("stealth_allocations_in_ticks", allocations as f64);
    record(&tree, figures)
}

/// Plays the same minute again with every guard recorded.
fn record(tree: &Tree, figures: &mut Figures) -> Outcome {
    let mut senses = Vec::from_iter((0..AGENTS).map(Senses::new));
    let mut guards = Guards::new(tree, AGENTS)?;
    let mut actions = Actions::new(tree)?;
    let mut recorder = Recorder::new(&guards.agents, RECORDING_BYTES);
    let mut frames = Vec::new();
    for frame in 0..or_briefly(FRAMES, 30) {
        advance(&mut senses, frame);
        actions.game.frame = frame;
        let start = Instant::now();
        guards.tick(&senses, &mut recorder.record(&mut actions));
        frames.push(start.elapsed());
    }
    let recording = recorder.to_bytes();
    let (_, ticks) = read_recording_where(&recording, &mut |agent, _| agent == 0)?;
    if ticks.len() != frames.len() {
        return Err(format!("the recording has only {} ticks of the first guard", ticks.len()).into());
    }
    figures.add("stealth_recorded_tick_ns", median_ns(frames));
    figures.add("stealth_recording_mb", recording.len() as f64 / 1e6);
    Ok(())
}
