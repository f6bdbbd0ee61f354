//! State graphs with labels.
//!
//! A diagram holds one arrow for each ordered pair of states. Its output depends only on the calls
//! that built it.

mod dot;
mod layout;
mod rows;
mod svg;

use std::collections::{BTreeMap, BTreeSet};

use foreknow_model::behaviour::Listing;

use crate::{DrawError, label};

/// A state of the [`Diagram`] that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

/// A graph of states and transitions, to be drawn.
///
/// Labels are plain text: nothing in them is read as markup. Long lines are wrapped, and control
/// characters are shown as symbols.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    states: Vec<State>,
    arrows: BTreeMap<(usize, usize), Arrow>,
}

#[derive(Clone, Debug)]
struct State {
    label: String,
    initial: bool,
}

/// The transitions from one state to another.
#[derive(Clone, Debug, Default)]
struct Arrow {
    /// Their distinct labels, one below the other in the order given.
    label: String,
    merged: BTreeSet<String>,
}

impl Diagram {
    /// A diagram with no states.
    pub fn new() -> Self {
        Self::default()
    }

    #[doc(hidden)]
    pub fn of_listing(listing: &Listing) -> Self {
        let mut diagram = Self::new();
        for (lines, initial) in &listing.states {
            diagram.add_state(&lines.join("\n"), *initial);
        }
        for (from, to, label) in &listing.transitions {
            diagram.add_transition(StateId(*from), StateId(*to), label);
        }
        diagram
    }

    /// Adds a state. The first line of `label` is its title, and any others are set smaller below it.
    pub fn add_state(&mut self, label: &str, initial: bool) -> StateId {
        self.states.push(State { label: label.to_owned(), initial });
        StateId(self.states.len() - 1)
    }

    /// Adds a transition. Those with the same ends share one arrow, which lists their distinct labels.
    ///
    /// Both ids must come from this diagram; a transition with an end that it lacks is left out.
    pub fn add_transition(&mut self, from: StateId, to: StateId, label: &str) {
        if from.0.max(to.0) >= self.states.len() {
            return;
        }
        let arrow = self.arrows.entry((from.0, to.0)).or_default();
        let label = label.trim_end_matches(['\r', '\n']);
        if !label.is_empty() && arrow.merged.insert(label.to_owned()) {
            if !arrow.label.is_empty() {
                arrow.label.push('\n');
            }
            arrow.label.push_str(label);
        }
    }

    /// The graph in Graphviz's DOT language, at any size.
    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    /// The graph as an SVG picture that flows from top to bottom.
    ///
    /// A label shows at most 24 lines; the whole of a longer one is its tooltip.
    ///
    /// # Errors
    /// If the layout would take more than a few seconds: over 500 states, over 1,000 arrows, or arrows
    /// that together span over 4,000 rows of states.
    pub fn to_svg(&self) -> Result<String, DrawError> {
        Ok(svg::Svg(&layout::Layout::new(self)?).to_string())
    }
}
