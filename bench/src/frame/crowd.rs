//! A thousand NPCs walk between landmarks, sharing one solver and one budget a frame, while the walls change.

use std::time::Instant;

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Goal, Solver, Successors, System, Verdict};

use super::allocations;
use crate::Outcome;
use crate::figures::Figures;
use crate::timing::quantile;

const SIDE: u8 = 128;
const NPCS: usize = 1000;
const FRAMES: usize = 1800;
const FRAMES_BETWEEN_CHANGES: usize = 600;
const BUDGET: u64 = 20_000;
const REPLAYS: usize = 5;
const LANDMARKS: [Place; 4] = [(4, 4), (124, 12), (60, 68), (20, 116)];

type Place = (u8, u8);

/// Rooms of 7 by 7 cells. Each wall between two rooms has a door, in a place that depends on `layout`.
struct Town {
    layout: u8,
}

impl Town {
    fn is_free(&self, (x, y): Place) -> bool {
        let door = (x / 8 * 3 + y / 8 * 5 + self.layout) % 7;
        x < SIDE && y < SIDE && (x % 8 != 7 || y % 8 == door) && (y % 8 != 7 || x % 8 == door)
    }
}

fn step((x, y): Place, (right, down): (i8, i8)) -> Place {
    (x.wrapping_add_signed(right), y.wrapping_add_signed(down))
}

impl System for Town {
    type State = Place;
    type Action = (i8, i8);

    fn successors(&mut self, &place: &Place, out: &mut Successors<'_, Place, (i8, i8)>) {
        for way in [(-1, 0), (0, -1), (0, 1), (1, 0)] {
            if self.is_free(step(place, way)) {
                out.add(way, step(place, way));
            }
        }
    }

    fn holds(&mut self, &place: &Place, atom: Atom) -> bool {
        place == LANDMARKS[atom.index()]
    }

    fn estimate(&mut self, &(x, y): &Place, atom: Atom) -> u32 {
        let (to_x, to_y) = LANDMARKS[atom.index()];
        u32::from(x.abs_diff(to_x)) + u32::from(y.abs_diff(to_y))
    }
}

struct Crowd {
    solver: Solver<Town>,
    goals: Vec<Goal>,
    /// Where each NPC is, and the landmark that it is heading for.
    npcs: Vec<(Place, usize)>,
    /// Who asks first in the next frame: the one at whom the budget ran out.
    first: usize,
    proven: usize,
    arrivals: usize,
}

impl Crowd {
    fn new() -> Outcome<Self> {
        let mut solver = Solver::new(Town { layout: 0 }, Capacity::states(usize::from(SIDE).pow(2)))?;
        let goals = (0..LANDMARKS.len() as u32).map(|landmark| solver.goal(&Formula::atom(Atom::new(landmark)).ef()));
        let goals = goals.collect::<Result<_, _>>()?;
        let indoors = |index: usize| (index % 16 * 8 + index % 7) as u8;
        let npcs = (0..NPCS).map(|npc| ((indoors(npc), indoors(npc / 16 * 5)), npc / 3 % LANDMARKS.len())).collect();
        Ok(Self { solver, goals, npcs, first: 0, proven: 0, arrivals: 0 })
    }

    fn frame(&mut self, number: usize) {
        self.move_doors(number);
        let mut budget = Budget::new(BUDGET);
        for npc in (self.first..NPCS).chain(0..self.first) {
            if !budget.is_spent() {
                self.first = npc;
            }
            let (place, landmark) = &mut self.npcs[npc];
            let decision = self.solver.decide(self.goals[*landmark], place, &mut budget);
            if decision.verdict() == Verdict::True {
                self.proven += 1;
                match decision.action() {
                    Some(way) => *place = step(*place, way),
                    None => {
                        *landmark = (*landmark + 1) % LANDMARKS.len();
                        self.arrivals += 1;
                    }
                }
            }
        }
    }

    fn move_doors(&mut self, frame: usize) {
        let layout = (frame / FRAMES_BETWEEN_CHANGES) as u8;
        if layout != self.solver.system().layout {
            self.solver.system_mut().layout = layout;
        }
    }
}

/// Returns how many times the frames allocated.
pub(super) fn run(figures: &mut Figures) -> Outcome<u64> {
    // Every replay does the same work, so a frame's least time over them is its cost without the machine's noise.
    let mut least = vec![f64::INFINITY; FRAMES];
    let mut worst_seen = 0.0;
    let mut allocated = 0;
    let mut tallies = Vec::new();
    for _ in 0..REPLAYS {
        let mut crowd = Crowd::new()?;
        allocated += allocations(|| {
            for (number, least) in least.iter_mut().enumerate() {
                let start = Instant::now();
                crowd.frame(number);
                let micros = start.elapsed().as_secs_f64() * 1e6;
                *least = least.min(micros);
                worst_seen = f64::max(worst_seen, micros);
            }
        });
        tallies.push((crowd.proven, crowd.arrivals));
    }
    tallies.dedup();
    let [(proven, arrivals)] = tallies[..] else { return Err("the replays of the crowd differ".into()) };
    figures.add("crowd_median_frame_us", quantile(&least, 0.5));
    figures.add("crowd_worst_frame_us", quantile(&least, 1.0));
    figures.add("crowd_worst_frame_with_noise_us", worst_seen);
    figures.add("crowd_proven_share", proven as f64 / (NPCS * FRAMES) as f64);
    figures.add("crowd_arrivals", arrivals as f64);
    Ok(allocated)
}
