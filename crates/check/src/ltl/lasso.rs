//! Finds a fair cycle in a product, and the way to it.
//!
//! Compassion is met as Emerson and Lei do: a component that has the first condition of a pair but not the second
//! loses the edges with the first, and is split again.

use rustc_hash::FxHashSet;

use super::{Holds, Product, Runs};
use crate::Limit;
use crate::bits::Bits;
use crate::ctl::{Path, cycles};
use crate::graph::{Graph, Rows};
use crate::meter::Meter;

/// An edge of the product, and the pair that it leaves.
#[derive(Clone, Copy)]
struct Step {
    from: u32,
    edge: usize,
}

impl Product {
    fn steps(&self, pair: u32) -> impl Iterator<Item = Step> + use<> {
        self.graph.forward.edges(pair).map(move |edge| Step { from: pair, edge })
    }

    fn target(&self, step: Step) -> u32 {
        self.graph.forward.targets[step.edge]
    }

    fn has(&self, step: Step, condition: &Holds) -> bool {
        condition.at(self.states[step.from as usize], self.edges[step.edge])
    }

    /// The graph of the `allowed` edges.
    fn only(&self, allowed: &Bits) -> Graph {
        let mut graph = Graph::new(Rows { starts: vec![0], targets: Vec::new() }, self.graph.justice);
        for pair in self.graph.states() {
            for step in self.steps(pair).filter(|step| allowed.contains(step.edge as u32)) {
                graph.forward.targets.push(self.target(step));
                graph.marks.extend(self.graph.marks_of(step.edge));
            }
            graph.forward.starts.push(graph.forward.targets.len() as u32);
        }
        graph
    }

    /// The fewest `usable` steps from one of `starts` that end with a `wanted` one. None if there is no such way.
    fn route(&self, starts: Vec<u32>, usable: &dyn Fn(Step) -> bool, wanted: &dyn Fn(Step) -> bool) -> Vec<Step> {
        let mut seen = Bits::empty(self.graph.len());
        // Each pair, and how it was found: from which entry of the queue, by which step.
        let mut queue: Vec<(u32, Option<(usize, Step)>)> = starts.into_iter().map(|pair| (pair, None)).collect();
        queue.retain(|&(pair, _)| seen.insert(pair));
        let mut next = 0;
        while let Some(&(pair, _)) = queue.get(next) {
            for step in self.steps(pair).filter(|&step| usable(step)) {
                if wanted(step) {
                    let back = std::iter::successors(Some((next, step)), |&(entry, _)| {
                        let (_, found_by) = queue[entry];
                        found_by
                    });
                    let mut steps: Vec<Step> = back.map(|(_, step)| step).collect();
                    steps.reverse();
                    return steps;
                }
                if seen.insert(self.target(step)) {
                    queue.push((self.target(step), Some((next, step))));
                }
            }
            next += 1;
        }
        Vec::new()
    }
}

/// The pairs that are on a fair cycle, and how to stay on one.
struct FairPart {
    pairs: Bits,
    /// For each pair, a number that only its component has.
    component: Vec<u32>,
    /// The edges that compassion leaves.
    allowed: Bits,
}

fn fair_part(runs: &Runs<'_>, product: &Product, meter: &Meter<'_>) -> Result<FairPart, Limit> {
    let mut allowed = Bits::full(product.edges.len());
    let (mut pairs, mut component) = cycles(&product.graph, &Bits::full(product.graph.len()));
    loop {
        meter.allow(0)?;
        let before = allowed.clone();
        let component_of = |step: Step| component[step.from as usize];
        let is_inner = |&step: &Step| {
            before.contains(step.edge as u32) && component[product.target(step) as usize] == component_of(step)
        };
        let steps = || pairs.iter().flat_map(|pair| product.steps(pair)).filter(is_inner);
        for (asked, granted) in runs.compassion {
            let granting: FxHashSet<u32> =
                steps().filter(|&step| product.has(step, granted)).map(component_of).collect();
            for step in steps().filter(|&step| product.has(step, asked) && !granting.contains(&component_of(step))) {
                allowed.remove(step.edge as u32);
            }
        }
        if allowed == before {
            return Ok(FairPart { pairs, component, allowed });
        }
        (pairs, component) = cycles(&product.only(&allowed), &pairs);
    }
}

/// A fair lasso of the product as a path of the model, if there is one.
pub(super) fn find(runs: &Runs<'_>, product: &Product, meter: &Meter<'_>) -> Result<Option<Path>, Limit> {
    let FairPart { pairs, component, allowed } = fair_part(runs, product, meter)?;
    // Pairs are numbered breadth first, so the first has the shortest stem.
    let Some(entry) = pairs.iter().next() else { return Ok(None) };
    let mut steps = if (entry as usize) < product.initial {
        Vec::new()
    } else {
        product.route((0..product.initial as u32).collect(), &|_| true, &|step| product.target(step) == entry)
    };
    let mut loop_from = steps.len();
    let mut duties: Vec<(usize, usize)> = Vec::new();
    let inside = |step: Step| {
        allowed.contains(step.edge as u32) && component[product.target(step) as usize] == component[entry as usize]
    };
    let extend = |steps: &mut Vec<Step>, wanted: &dyn Fn(Step) -> bool| {
        let from = steps.last().map_or(entry, |&step| product.target(step));
        steps.extend(product.route(vec![from], &inside, wanted));
        meter.allow(0)
    };
    for mark in 0..product.graph.justice {
        // An edge may stand for several transitions, so a step can be relied on for only one of the model's marks.
        let of_model = mark < runs.graph.justice;
        let meets = |step: Step| product.graph.meets(step.edge, mark);
        let free = |&at: &usize| meets(steps[at]) && !(of_model && duties.iter().any(|&(taken, _)| taken == at));
        let served = (loop_from..steps.len()).find(free);
        if served.is_none() {
            extend(&mut steps, &meets)?;
        }
        if of_model {
            duties.push((served.unwrap_or(steps.len() - 1), mark));
        }
    }
    for (_, granted) in runs.compassion {
        if !steps[loop_from..].iter().any(|&step| product.has(step, granted)) {
            extend(&mut steps, &|step| product.has(step, granted))?;
        }
    }
    if steps[loop_from..].last().is_none_or(|&step| product.target(step) != entry) {
        extend(&mut steps, &|step| product.target(step) == entry)?;
    }
    let mut path = Path {
        states: steps.iter().map(|step| product.states[step.from as usize]).collect(),
        edges: steps.iter().map(|step| product.edges[step.edge]).collect(),
        duties,
        ..Path::default()
    };
    // The automaton may go round the model's loop before it enters its own. Those steps say nothing new.
    while loop_from > 0 && path.edges[loop_from - 1] == path.edges[path.edges.len() - 1] {
        loop_from -= 1;
        path.states.pop();
        path.edges.pop();
        for (step, _) in &mut path.duties {
            if *step == path.edges.len() {
                *step = loop_from;
            }
        }
    }
    Ok(Some(Path { loop_from: Some(loop_from), ..path }))
}
