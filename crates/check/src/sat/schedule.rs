//! When the steps of an abstract path must come for its timers to run out as it says, if the game may wait between them.
//!
//! That is a system of difference constraints. Either it has a solution (Bellman and Ford), or it has a negative cycle.
//! The sums along such a cycle are bounds that rule the path out, and any other with the same fault.

use super::aig::Valuation;
use super::circuit::{Circuit, Unit};
use super::differences::Bound;

/// A moment.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    /// The end of a step, or of the wait before one.
    Time,
    /// When this timer runs out.
    Deadline(usize),
}

/// That `to` comes at most `most` after `from`.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    most: i64,
    /// The step that it stems from, counted from 1. What holds at the start has 0.
    step: usize,
}

/// The times of one step, in one unit.
#[derive(Clone, Default)]
pub(super) struct Timing {
    /// Before it.
    pub(super) wait: u64,
    pub(super) length: u32,
    /// Each timer that it starts, with its length.
    pub(super) started: Vec<(usize, u32)>,
}

/// The points of one step.
struct StepPoints {
    before: usize,
    waited: usize,
    end: usize,
    /// Each timer that it starts, with its deadline.
    started: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Network {
    points: Vec<Point>,
    edges: Vec<Edge>,
}

impl Network {
    fn add_point(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    fn at_least(&mut self, earlier: usize, later: usize, least: u32, step: usize) {
        self.edges.push(Edge { from: later, to: earlier, most: -i64::from(least), step });
    }

    fn at_most(&mut self, earlier: usize, later: usize, most: u32, step: usize) {
        self.edges.push(Edge { from: earlier, to: later, most: most.into(), step });
    }

    /// The earliest time of each point, or else the edges of a negative cycle in their order.
    fn solve(&self) -> Result<Vec<i64>, Vec<Edge>> {
        let mut times = vec![0; self.points.len()];
        // By point, the edge that last delayed it.
        let mut causes: Vec<Option<Edge>> = vec![None; self.points.len()];
        let mut delayed = 0;
        for _ in 0..=self.points.len() {
            let mut is_settled = true;
            for edge in &self.edges {
                if times[edge.from] < times[edge.to] - edge.most {
                    times[edge.from] = times[edge.to] - edge.most;
                    causes[edge.from] = Some(*edge);
                    delayed = edge.from;
                    is_settled = false;
                }
            }
            if is_settled {
                return Ok(times);
            }
        }
        // A point that is still being delayed has causes that lead into the cycle, within as many edges as there are points.
        let mut chain = std::iter::successors(causes[delayed], |edge| causes[edge.to]).skip(self.points.len());
        let mut cycle = Vec::from_iter(chain.next());
        let first = cycle.first().map(|edge| edge.from);
        cycle.extend(chain.take_while(|edge| Some(edge.from) != first));
        Err(cycle)
    }

    /// For each state of the path, what the edges of `cycle` before it say of the timers that run in it.
    fn bounds(&self, mut cycle: Vec<Edge>) -> Vec<Bound> {
        // Weaker bounds hold on more paths, so the earliest edge is loosened by all that the cycle has to spare.
        let spare = -1 - cycle.iter().map(|edge| edge.most).sum::<i64>();
        if let Some(earliest) = cycle.iter_mut().min_by_key(|edge| edge.step) {
            earliest.most += spare;
        }
        // With the latest edge at its end, no run of earlier edges wraps around.
        let Some(latest) = (0..cycle.len()).max_by_key(|&at| cycle[at].step) else { return Vec::new() };
        let last_step = cycle[latest].step;
        cycle.rotate_left(latest + 1);
        let timer = |point: usize| if let Point::Deadline(timer) = self.points[point] { Some(timer) } else { None };
        let mut bounds = Vec::new();
        for cut in 0..last_step {
            for run in cycle.split(|edge| edge.step > cut).filter(|run| !run.is_empty()) {
                let most = run.iter().map(|edge| edge.most).sum();
                bounds.push(Bound { minuend: timer(run[run.len() - 1].to), subtrahend: timer(run[0].from), most });
            }
        }
        bounds
    }
}

/// The timing of each of `steps` for the timers of one unit, or else bounds that show that there is none.
///
/// A step takes from `least` to `most`. `left` has what is left of each timer at the start, and `may_wait` whether time may pass before each step.
pub(super) fn solve(
    circuit: &Circuit,
    unit: Unit,
    (least, most): (u32, u32),
    steps: &[&Valuation],
    left: &[u32],
    may_wait: &[bool],
) -> Result<Vec<Timing>, Vec<Bound>> {
    let mut network = Network::default();
    let timers = || circuit.timers.iter().enumerate().filter(|(_, timer)| timer.unit == unit);
    let mut now = network.add_point(Point::Time);
    let mut deadlines = vec![None; circuit.timers.len()];
    for (number, _) in timers().filter(|&(number, _)| left[number] > 0) {
        let deadline = network.add_point(Point::Deadline(number));
        network.at_least(now, deadline, left[number], 0);
        network.at_most(now, deadline, left[number], 0);
        deadlines[number] = Some(deadline);
    }
    let mut step_points = Vec::new();
    for ((step, values), &may_wait) in (1..).zip(steps).zip(may_wait) {
        let waited = network.add_point(Point::Time);
        let end = network.add_point(Point::Time);
        network.at_least(now, waited, 0, step);
        if !may_wait {
            network.at_most(now, waited, 0, step);
        }
        network.at_least(waited, end, least, step);
        network.at_most(waited, end, most, step);
        let mut started = Vec::new();
        for (number, timer) in timers() {
            match deadlines[number] {
                Some(deadline) if values.holds(timer.expires) => {
                    network.at_least(waited, deadline, 1, step);
                    network.at_least(deadline, end, 0, step);
                }
                Some(deadline) => network.at_least(end, deadline, 1, step),
                None => {}
            }
            if values.holds(timer.starts) {
                let deadline = network.add_point(Point::Deadline(number));
                network.at_least(end, deadline, timer.shortest, step);
                network.at_most(end, deadline, timer.longest, step);
                started.push((number, deadline));
                deadlines[number] = Some(deadline);
            } else if !values.holds(timer.goes_on) {
                deadlines[number] = None;
            }
        }
        step_points.push(StepPoints { before: now, waited, end, started });
        now = end;
    }
    let times = network.solve().map_err(|cycle| network.bounds(cycle))?;
    let timing = |StepPoints { before, waited, end, started }: StepPoints| Timing {
        wait: (times[waited] - times[before]) as u64,
        length: (times[end] - times[waited]) as u32,
        started: started.into_iter().map(|(timer, deadline)| (timer, (times[deadline] - times[end]) as u32)).collect(),
    };
    Ok(step_points.into_iter().map(timing).collect())
}
