//! Whole matches, watched from inside: the rules are kept, nobody peeks, and the solver's promises come true.

use std::collections::BTreeMap;

use foreknow_runtime::Verdict;

use super::game::{Fate, Game};
use super::knowledge::Knowledge;
use super::maze::{Maze, is_dead_end};
use super::rules::{HUNTER_START, LISTEN_EVERY, RUNNERS_START, TIME_LIMIT, VIEW, in_line_of_fire};
use super::runner::controller;
use super::{Hunter, Runners};
use crate::world::{Grid, Rng, Tile};

fn games(runners: Runners, seeds: u64) -> impl Iterator<Item = Game> {
    Hunter::ALL.iter().flat_map(move |&hunter| (0..seeds).map(move |seed| Game::new(seed, runners, hunter).unwrap()))
}

#[test]
fn every_player_keeps_the_rules() {
    for mut game in Runners::ALL.iter().flat_map(|&runners| games(runners, 8)) {
        let grid = game.maze.grid.clone();
        let mut came_from = HUNTER_START;
        while !game.is_over() {
            let before = game.runners.each_ref().map(|runner| (runner.tile, runner.fate));
            let hunter = game.hunter;
            let was_loaded = game.reloading == 0;
            let heard = game.tick % LISTEN_EVERY == 0;
            game.step();
            let mut sensed = heard;
            let mut shots = 0;
            for ((tile, fate), runner) in before.into_iter().zip(&game.runners) {
                if fate != Fate::Inside {
                    assert_eq!((runner.tile, runner.fate), (tile, fate));
                    continue;
                }
                assert!(grid.moves(tile).any(|next| next == runner.tile));
                assert_eq!(runner.fate == Fate::Escaped, game.maze.gates.contains(&runner.tile));
                let is_exposed = was_loaded && in_line_of_fire(&grid, game.hunter, runner.tile);
                assert!(runner.fate != Fate::Shot || is_exposed);
                assert!(runner.fate != Fate::Inside || !is_exposed || game.reloading > 0);
                shots += usize::from(runner.fate == Fate::Shot);
                sensed |= grid.in_sight(hunter, runner.tile);
            }
            assert!(shots <= 1 && game.tick <= TIME_LIMIT);
            if game.hunter == hunter {
                assert!(!was_loaded || shots == 1, "the hunter lingers");
            } else {
                assert!(was_loaded && grid.neighbours(hunter).any(|next| next == game.hunter));
                assert!(game.hunter != came_from || sensed || is_dead_end(&grid, hunter));
                came_from = hunter;
            }
        }
    }
}

#[test]
fn nothing_out_of_view_reaches_a_runner() {
    for seed in 0..20 {
        let maze = Maze::new(&mut Rng::new(seed, 0));
        let mut other = maze.clone();
        for tile in maze.grid.tiles().filter(|&tile| !RUNNERS_START.within(VIEW, tile)) {
            other.grid[tile] = !maze.grid[tile];
        }
        let [one, other] = [(&maze, HUNTER_START), (&other, Tile::new(17, 1))].map(|(maze, hunter)| {
            let mut knowledge = Knowledge::new(maze.gates);
            knowledge.look(maze, RUNNERS_START, hunter);
            knowledge
        });
        assert_eq!((one.hunter(u32::MAX), &one), (None, &other));
    }
}

type Memo = BTreeMap<(Tile, Tile, u32), bool>;

/// Minimax: whether a runner who has just stepped can last out `ticks` replies of the hunter.
fn survives(knowledge: &Knowledge, runner: Tile, hunter: Tile, ticks: u32, memo: &mut Memo) -> bool {
    let map = &knowledge.map;
    if ticks == 0 || knowledge.exits().any(|gate| gate == runner) {
        return true;
    }
    if let Some(&known) = memo.get(&(runner, hunter, ticks)) {
        return known;
    }
    let result = map.moves(hunter).all(|reply| {
        !in_line_of_fire(map, reply, runner)
            && map.moves(runner).any(|next| survives(knowledge, next, reply, ticks - 1, memo))
    });
    memo.insert((runner, hunter, ticks), result);
    result
}

#[test]
fn verdicts_on_survival_agree_with_minimax_and_an_escape_called_certain_happens() {
    let mut tally = [0; 3];
    for mut game in games(Runners::Foreknow, 6) {
        let mut is_certain = [false; 2];
        while !game.is_over() {
            let hunter = game.hunter;
            let fates = game.runners.each_ref().map(|runner| runner.fate);
            game.step();
            for (number, runner) in game.runners.iter().enumerate().filter(|&(at, _)| fates[at] == Fate::Inside) {
                is_certain[number] |= runner.intent.goal == "Escape for certain";
                for query in &runner.intent.queries {
                    let Some((step, window)) = query.after.zip(query.formula.strip_prefix("<<npc>> G 0..")) else {
                        continue;
                    };
                    let ticks = window.trim_end_matches(" alive").parse().unwrap();
                    let expected = survives(&runner.knowledge, step, hunter, ticks, &mut Memo::new());
                    assert!(query.verdict != Verdict::from(!expected), "{query:?} at tick {}", game.tick);
                    tally[usize::from(expected)] += usize::from(query.verdict == Verdict::from(expected));
                }
            }
        }
        for (runner, _) in game.runners.iter().zip(is_certain).filter(|&(_, is_certain)| is_certain) {
            assert_eq!(runner.fate, Fate::Escaped);
            tally[2] += 1;
        }
    }
    assert!(tally.iter().all(|&count| count >= 10), "too few refusals, proofs or certain escapes: {tally:?}");
}

/// The first step of each kind of runner from `here`, where the only gate is open at the top left.
fn first_steps(rows: &[&str], here: Tile, hunter: Tile) -> [Tile; 3] {
    let gate = Tile::new(1, 0);
    let mut maze = Maze { grid: Knowledge::new([gate; 4]).map.layer(false), gates: [gate; 4] };
    for tile in Grid::from_rows(rows).floors() {
        maze.grid[tile] = true;
    }
    [Runners::Foreknow, Runners::Scripted, Runners::ShortestPath].map(|kind| {
        let mut knowledge = Knowledge::new(maze.gates);
        let mut controller = controller(kind, 0, Rng::new(0, 0), &knowledge).unwrap();
        knowledge.look(&maze, here, hunter);
        controller.decide(&knowledge).path[0]
    })
}

#[test]
fn careful_runners_keep_out_of_a_line_of_fire_on_the_shortest_way() {
    let rows = ["#.#######", "#.......#", "#.###.#.#", "#.###.#.#", "#.###.#.#", "#.......#"];
    let [foreknow, scripted, heedless] = first_steps(&rows, Tile::new(5, 2), Tile::new(7, 2));
    assert_eq!(heedless, Tile::new(5, 1));
    assert!(foreknow != heedless && scripted != heedless);
}
