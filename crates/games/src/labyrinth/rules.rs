//! The numbers of the game, and who sees and hits whom. They are the same for every kind of player.

use crate::world::{Grid, Tile};

/// The labyrinth's width and height in tiles, with its outer hedge.
pub(super) const SIDE: i16 = 19;
pub(super) const RUNNERS_START: Tile = Tile::new(1, 1);
pub(super) const HUNTER_START: Tile = Tile::new(SIDE / 2, SIDE / 2);

pub(super) const TICKS_PER_SECOND: u32 = 5;
/// A runner who is still inside after so many ticks has not escaped.
pub(super) const TIME_LIMIT: u32 = 40 * TICKS_PER_SECOND;

/// How far a runner sees, over the hedges.
pub(super) const VIEW: i16 = 10;
/// How far the gun carries. It is less than [`VIEW`] by a step of each side, so no shot comes unforeseen.
pub(super) const RANGE: i16 = 8;
/// The ticks that the hunter stands still after a shot.
pub(super) const RELOAD: u32 = TICKS_PER_SECOND;
/// The hunter sees only along passages, but hears where the runners are once in so many ticks.
pub(super) const LISTEN_EVERY: u32 = 2 * TICKS_PER_SECOND;

/// Where the hunter may step. It does not stop, and turns back only at a dead end or when it has just `sensed` a
/// runner. One that could linger would play for time, by pinning a runner where neither can win.
pub(super) fn hunter_steps(grid: &Grid, here: Tile, came_from: Tile, sensed: bool) -> impl Iterator<Item = Tile> {
    let may_turn = sensed || grid.neighbours(here).count() == 1;
    grid.neighbours(here).filter(move |&next| may_turn || next != came_from)
}

pub(super) fn in_line_of_fire(grid: &Grid, hunter: Tile, runner: Tile) -> bool {
    // Passages are one tile wide, so no slanting line is clear.
    (hunter.x == runner.x || hunter.y == runner.y) && hunter.within(RANGE, runner) && grid.in_sight(hunter, runner)
}
