//! A thousand NPCs walk through the town, sharing one solver and one budget a frame, while its doors move.
//!
//! Every NPC asks in every frame. Each frame is timed once, as it was, with the changes that were made in it.

use std::time::Instant;

use foreknow_runtime::{Atom, Budget, Goal, Solver, Verdict};

use super::allocations;
use super::town::{Place, Random, Town, step};
use crate::Outcome;
use crate::figures::Figures;
use crate::timing::quantile;

const NPCS: usize = 1000;
const BUDGET: u64 = 20_000;
const FRAMES_IN_A_SECOND: usize = 60;
const DOORS_IN_A_SECOND: usize = 10;
/// Five cells a second, which is a run if a cell is a metre wide.
const FRAMES_FOR_A_STEP: usize = 12;
const LANDMARKS: [Place; 4] = [(4, 4), (124, 12), (60, 68), (20, 116)];

struct Npc {
    place: Place,
    goal: usize,
}

/// What one frame took, and how many of its queries had a proven answer.
struct Frame {
    micros: f64,
    work: u64,
    proven: usize,
}

struct Crowd {
    solver: Solver<Town>,
    goals: Vec<Goal>,
    npcs: Vec<Npc>,
    random: Random,
    frames_for_a_step: usize,
    /// Who asks first in the next frame: the one at whom the budget ran out.
    first: usize,
    frames: Vec<Frame>,
    allocations: u64,
}

impl Crowd {
    /// NPCs anywhere, heading for `places` in turn.
    fn new(places: Vec<Place>, frames_for_a_step: usize) -> Outcome<Self> {
        let mut random = Random(2);
        let (solver, goals) = Town::new(places, &mut random).solver()?;
        let npcs = (0..NPCS).map(|npc| Npc { place: random.place(), goal: npc % goals.len() }).collect();
        Ok(Self { solver, goals, npcs, random, frames_for_a_step, first: 0, frames: Vec::new(), allocations: 0 })
    }

    fn with_a_goal_each() -> Outcome<Self> {
        let random = &mut Random(3);
        Self::new((0..NPCS).map(|_| random.place()).collect(), FRAMES_FOR_A_STEP)
    }

    /// Plays a frame that starts with `change`.
    fn play(&mut self, change: impl FnOnce(&mut Self)) -> &Frame {
        let mut frame = Frame { micros: 0.0, work: 0, proven: 0 };
        self.allocations += allocations(|| {
            let start = Instant::now();
            change(self);
            let mut budget = Budget::new(BUDGET);
            for npc in (self.first..NPCS).chain(0..self.first) {
                if !budget.is_spent() {
                    self.first = npc;
                }
                frame.proven += usize::from(self.act(npc, &mut budget));
            }
            frame.work = budget.spent();
            frame.micros = start.elapsed().as_secs_f64() * 1e6;
        });
        self.frames.push(frame);
        &self.frames[self.frames.len() - 1]
    }

    /// Returns whether the NPC had a proven answer. Without one it waits.
    fn act(&mut self, number: usize, budget: &mut Budget) -> bool {
        let npc = &mut self.npcs[number];
        let decision = self.solver.decide(self.goals[npc.goal], &npc.place, budget);
        if decision.verdict() != Verdict::True {
            return false;
        }
        match decision.action() {
            Some(way) if (self.frames.len() + number).is_multiple_of(self.frames_for_a_step) => {
                npc.place = step(npc.place, way);
            }
            Some(_) => {}
            None if self.goals.len() == NPCS => {
                let place = self.random.place();
                self.solver.change(&[], &[Atom::new(number as u32)], |town| town.places[number] = place);
            }
            None => npc.goal = (npc.goal + 1) % self.goals.len(),
        }
        true
    }

    /// Plays until all NPCs have an answer in one frame, and returns those frames.
    fn settle(&mut self) -> Outcome<Vec<Frame>> {
        while self.play(|_| {}).proven < NPCS {
            if self.frames.len() == 100 * FRAMES_IN_A_SECOND {
                return Err("the crowd does not get its answers".into());
            }
        }
        Ok(std::mem::take(&mut self.frames))
    }

    /// Plays while doors move, so many at once, and returns those frames.
    fn play_with_doors(&mut self, seconds: usize, at_once: usize) -> Vec<Frame> {
        for number in 0..seconds * FRAMES_IN_A_SECOND {
            let is_due = number.is_multiple_of(at_once * FRAMES_IN_A_SECOND / DOORS_IN_A_SECOND);
            self.play(|crowd| {
                for _ in 0..if is_due { at_once } else { 0 } {
                    let door = crowd.solver.system().random_door_move(&mut crowd.random);
                    crowd.solver.change(door.neighbours().as_flattened(), &[], |town| town.move_door(door));
                }
            });
        }
        std::mem::take(&mut self.frames)
    }
}

fn report(name: &str, frames: &[Frame], figures: &mut Figures) {
    let micros = Vec::from_iter(frames.iter().map(|frame| frame.micros));
    let proven: usize = frames.iter().map(|frame| frame.proven).sum();
    let work: u64 = frames.iter().map(|frame| frame.work).sum();
    figures.add(format!("{name}_median_frame_us"), quantile(&micros, 0.5));
    figures.add(format!("{name}_p99_frame_us"), quantile(&micros, 0.99));
    figures.add(format!("{name}_worst_frame_us"), quantile(&micros, 1.0));
    figures.add(format!("{name}_proven_share"), proven as f64 / (NPCS * frames.len()) as f64);
    figures.add(format!("{name}_budget_share"), work as f64 / (BUDGET as f64 * frames.len() as f64));
}

/// All share four goals and step in every frame. Every ten seconds all doors move, which drops the cache.
pub(super) fn shared_goals(figures: &mut Figures) -> Outcome<u64> {
    let mut crowd = Crowd::new(LANDMARKS.to_vec(), 1)?;
    for number in 1..=30 * FRAMES_IN_A_SECOND {
        crowd.play(|crowd| {
            if number.is_multiple_of(10 * FRAMES_IN_A_SECOND) {
                crowd.solver.system_mut().move_all_doors(&mut crowd.random);
            }
        });
    }
    report("crowd", &crowd.frames, figures);

    let mut one_goal = Crowd::new(LANDMARKS[..1].to_vec(), FRAMES_FOR_A_STEP)?;
    figures.add("one_goal_frames_to_answer_all", one_goal.settle()?.len() as f64);
    Ok(crowd.allocations + one_goal.allocations)
}

/// Each has a goal of its own, anywhere in the town, and gets another when it arrives.
pub(super) fn own_goals(figures: &mut Figures) -> Outcome<u64> {
    let setup = allocation_counter::measure(|| drop(Crowd::with_a_goal_each()));
    figures.add("own_goals_megabytes", setup.bytes_max as f64 / 1e6);
    let start = Instant::now();
    let mut crowd = Crowd::with_a_goal_each()?;
    figures.add("own_goals_setup_ms", start.elapsed().as_secs_f64() * 1e3);

    let frames = crowd.settle()?;
    let searching = Vec::from_iter(frames.iter().map(|frame| frame.micros));
    figures.add("own_goals_frames_to_answer_all", frames.len() as f64);
    figures.add("searching_median_frame_us", quantile(&searching, 0.5));
    figures.add("searching_worst_frame_us", quantile(&searching, 1.0));
    figures.add("searching_p99_over_median", quantile(&searching, 0.99) / quantile(&searching, 0.5));

    let seconds = crate::or_briefly(60, 1);
    report("doors", &crowd.play_with_doors(seconds, 1), figures);
    report("doors_at_once", &crowd.play_with_doors(seconds, DOORS_IN_A_SECOND), figures);
    Ok(crowd.allocations)
}
