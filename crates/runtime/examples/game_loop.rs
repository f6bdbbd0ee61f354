//! A thief fetches a key and leaves, however the floor makes it slip: `cargo run --example game_loop`.

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Reason, SetupError, Solver, Successors, System, Verdict};

const MAP: [&[u8]; 5] = [b"#########", b"#..~^..k#", b"#.#.#.#.#", b"#e......#", b"#########"];
const ALIVE: Atom = Atom::new(0);
const ESCAPED: Atom = Atom::new(1);

/// Column, row, and whether it has the key.
type Thief = (usize, usize, bool);

fn step((x, y, key): Thief, way: char) -> Thief {
    let nx = x + usize::from(way == 'E') - usize::from(way == 'W');
    let ny = y + usize::from(way == 'S') - usize::from(way == 'N');
    if MAP[ny][nx] == b'#' { (x, y, key) } else { (nx, ny, key || MAP[ny][nx] == b'k') }
}

struct Cellar;

impl System for Cellar {
    type State = Thief;
    type Action = char;

    fn successors(&mut self, &thief: &Thief, out: &mut Successors<'_, Thief, char>) {
        for way in ['E', 'N', 'S', 'W'] {
            let next = step(thief, way);
            out.add(way, next);
            if MAP[next.1][next.0] == b'~' {
                out.add(way, step(next, way)); // A second outcome of the same action: it may slide on.
            }
        }
    }

    fn holds(&mut self, &(x, y, key): &Thief, atom: Atom) -> bool {
        if atom == ALIVE { MAP[y][x] != b'^' } else { key && MAP[y][x] == b'e' }
    }
}

fn main() -> Result<(), SetupError> {
    let mut solver = Solver::new(Cellar, Capacity::states(1000))?;
    let escape = solver.goal(&Formula::atom(ALIVE).force_until(Formula::atom(ESCAPED)))?;
    let mut thief = (2, 1, false);
    for frame in 0.. {
        let decision = solver.decide(escape, &thief, &mut Budget::new(200));
        println!("frame {frame}: at {thief:?}, {:?}, go {:?}", decision.verdict(), decision.action());
        match (decision.verdict(), decision.action()) {
            (Verdict::True, Some(way)) => thief = step(thief, way),
            (Verdict::Unknown(Reason::Budget), _) => {} // Wait, or take the best-effort action.
            _ => break,
        }
    }
    Ok(())
}
