//! Which way each arrow points on the page, and whether the layout is affordable.
//!
//! An arrow points up only if it closes a cycle, and then toward the state that a breadth-first
//! search from the initial states meets first. That keeps initial states on top and gives far fewer
//! rows than the depth-first rule of the layout crate.

use super::Diagram;
use crate::DrawError;

const MAX_STATES: usize = 500;
const MAX_ARROWS: usize = 1_000;
/// The layout adds two nodes for each row that an arrow spans, and its time grows with their square.
const MAX_SPAN: usize = 4_000;

/// An arrow between two different states. Links from `upper` to `lower` form no cycle.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) upper: usize,
    pub(super) lower: usize,
    pub(super) points_up: bool,
}

impl Link {
    /// The arrow's source and target.
    pub(super) fn ends(self) -> (usize, usize) {
        if self.points_up { (self.lower, self.upper) } else { (self.upper, self.lower) }
    }
}

pub(super) fn links(diagram: &Diagram) -> Result<Vec<Link>, DrawError> {
    let states = diagram.states.len();
    if states > MAX_STATES {
        return Err(DrawError::TooManyStates { count: states, limit: MAX_STATES });
    }
    let arrows: Vec<(usize, usize)> = diagram.arrows.keys().copied().filter(|(from, to)| from != to).collect();
    if arrows.len() > MAX_ARROWS {
        return Err(DrawError::TooManyArrows { count: arrows.len(), limit: MAX_ARROWS });
    }

    let mut met = vec![None; states];
    visit(diagram, (0..states).filter(|&state| diagram.states[state].initial), &mut met);
    let mut reach = vec![vec![None; states]; states];
    for (state, reached) in reach.iter_mut().enumerate() {
        visit(diagram, [state], &mut met);
        visit(diagram, [state], reached);
    }
    let link = |(from, to): (usize, usize)| {
        let points_up = met[to] < met[from] && reach[to][from].is_some();
        let (upper, lower) = if points_up { (to, from) } else { (from, to) };
        Link { upper, lower, points_up }
    };
    let links: Vec<Link> = arrows.into_iter().map(link).collect();

    match span(states, &links) {
        span if span > MAX_SPAN => Err(DrawError::TooTangled { span, limit: MAX_SPAN }),
        _ => Ok(links),
    }
}

/// Numbers the states that `roots` reach and that have no number yet, breadth first.
fn visit(diagram: &Diagram, roots: impl IntoIterator<Item = usize>, met: &mut [Option<usize>]) {
    let mut count = met.iter().flatten().count();
    let mut queue: std::collections::VecDeque<usize> = roots.into_iter().collect();
    while let Some(state) = queue.pop_front() {
        if met[state].is_none() {
            met[state] = Some(count);
            count += 1;
            queue.extend(diagram.arrows.range((state, 0)..(state + 1, 0)).map(|(&(_, to), _)| to));
        }
    }
}

/// The total length of the links when every state is as high, or else as low, as it can be. The layout
/// minimises that length, so this bounds it from above.
fn span(states: usize, links: &[Link]) -> usize {
    let total = |ends: fn(&Link) -> (usize, usize)| {
        let mut row = vec![0; states];
        let mut moved = true;
        while moved {
            moved = false;
            for (near, far) in links.iter().map(ends) {
                if row[far] <= row[near] {
                    row[far] = row[near] + 1;
                    moved = true;
                }
            }
        }
        links.iter().map(ends).map(|(near, far)| row[far] - row[near]).sum::<usize>()
    };
    total(|link| (link.upper, link.lower)).min(total(|link| (link.lower, link.upper)))
}
