//! Records a match for `replay.js`. A frame holds the places at the start of a tick, and what each runner then decided.

use foreknow_runtime::Verdict;
use serde_json::{Value, json};

use super::game::{Fate, Game, Runner};
use super::rules::{SIDE, TICKS_PER_SECOND, in_line_of_fire};
use super::runner::Query;
use super::{Hunter, PlayError, Runners};
use crate::world::Tile;

/// The script that draws a frame of a recording.
pub const BOARD: &str = include_str!("board.js");

pub(super) fn page(seed: u64, runners: Runners, hunter: Hunter) -> Result<String, PlayError> {
    let mut game = Game::new(seed, runners, hunter)?;
    let mut seen_at = [0, 1].map(|_| game.maze.grid.layer(None));
    let mut frames = Vec::new();
    while !game.is_over() {
        let mut frame = frame(&game);
        let tick = game.tick;
        let fates = game.runners.each_ref().map(|runner| runner.fate);
        game.step();
        for (number, runner) in game.runners.iter().enumerate().filter(|&(number, _)| fates[number] == Fate::Inside) {
            add_intent(&mut frame["runners"][number], runner);
            for tile in game.maze.grid.tiles().filter(|&tile| runner.knowledge.seen[tile]) {
                seen_at[number][tile].get_or_insert(tick);
            }
        }
        frames.push(frame);
    }
    frames.push(frame(&game));

    let mut recording = scenery(&game);
    recording["title"] = format!("Labyrinth, seed {seed}: {runners} runners against the {hunter}").into();
    recording["seenAt"] = json!(seen_at.map(|ticks| rows(|tile| ticks[tile]).collect::<Value>()));
    recording["frames"] = frames.into();
    Ok(crate::replay::page(&recording, &[BOARD, include_str!("replay.js")].concat()))
}

pub(super) fn scenery(game: &Game) -> Value {
    let grid = &game.maze.grid;
    json!({
        "ticksPerSecond": TICKS_PER_SECOND,
        "maze": rows(|tile| if grid[tile] { '.' } else { '#' }).map(String::from_iter).collect::<Value>(),
        "gates": game.maze.gates.map(|gate| json!({ "tile": place(gate), "open": grid[gate] })),
    })
}

pub(super) fn add_intent(shown: &mut Value, runner: &Runner) {
    shown["goal"] = runner.intent.goal.into();
    shown["plan"] = runner.intent.path.iter().copied().map(place).collect();
    shown["queries"] = runner.intent.queries.iter().map(query).collect();
    shown["seesHunter"] = runner.knowledge.hunter(0).is_some().into();
}

pub(super) fn frame(game: &Game) -> Value {
    let grid = &game.maze.grid;
    let under_fire = grid.floors().filter(|&tile| game.reloading == 0 && in_line_of_fire(grid, game.hunter, tile));
    let runners = game.runners.each_ref().map(|runner| {
        let fate = match runner.fate {
            Fate::Inside => "inside",
            Fate::Escaped => "escaped",
            Fate::Shot => "shot",
        };
        json!({ "tile": place(runner.tile), "fate": fate, "plan": [], "queries": [] })
    });
    json!({
        "hunter": {
            "tile": place(game.hunter),
            "reloading": game.reloading > 0,
            "fire": under_fire.map(place).collect::<Value>(),
            "guesses": game.guesses().map(|guess| guess.map(place)),
        },
        "runners": runners,
    })
}

fn query(query: &Query) -> Value {
    let verdict = match query.verdict {
        Verdict::True => "true",
        Verdict::False => "false",
        Verdict::Unknown(_) => "unknown",
    };
    json!({ "formula": query.formula, "after": query.after.map(place), "verdict": verdict })
}

fn place(tile: Tile) -> Value {
    json!([tile.x, tile.y])
}

fn rows<T>(value: impl Fn(Tile) -> T) -> impl Iterator<Item = Vec<T>> {
    (0..SIDE).map(move |y| (0..SIDE).map(|x| value(Tile::new(x, y))).collect())
}
