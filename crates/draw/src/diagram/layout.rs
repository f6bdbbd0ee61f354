//! Where each box, label and arrow goes.
//!
//! The `dagre` crate (Sugiyama's method, with Brandes and Köpf's coordinates) sorts boxes and labels
//! into horizontal bands and places them from left to right. Arrows run straight down through a band
//! and bend only in the gaps between bands, so none crosses a box or another arrow's label.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::rows::{self, Link};
use super::{Diagram, label};
use crate::DrawError;

pub(super) const TITLE_SIZE: f64 = 14.0;
pub(super) const TEXT_SIZE: f64 = 11.0;
pub(super) const LINE_HEIGHT: f64 = 1.3;
/// How far a self-loop reaches to the right of its box, and the initial mark to the left.
pub(super) const REACH: f64 = 28.0;
/// The widest character cell among common monospaced fonts, as a share of the font size.
const CELL_WIDTH: f64 = 0.61;
const MAX_LINES: usize = 24;
const MARGIN: f64 = 16.0;
const PORT_SPACING: f64 = 12.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

/// Lines of text in a rectangle.
#[derive(Default)]
pub(super) struct Panel {
    pub(super) title: Vec<String>,
    pub(super) body: Vec<String>,
    /// All the lines, if some had to be left out.
    pub(super) tooltip: Vec<String>,
    pub(super) centre: Point,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Panel {
    fn new(mut title: Vec<String>, mut body: Vec<String>, padding: Point) -> Self {
        let mut tooltip = Vec::new();
        if title.len() + body.len() > MAX_LINES {
            tooltip = [title.as_slice(), body.as_slice()].concat();
            title.truncate(MAX_LINES - 1);
            body.truncate(MAX_LINES - 1 - title.len());
            body.push(format!("… {} more lines", tooltip.len() + 1 - MAX_LINES));
        }
        let widest = (label::columns(&title) as f64 * TITLE_SIZE).max(label::columns(&body) as f64 * TEXT_SIZE);
        let mut panel = Self { title, body, tooltip, ..Self::default() };
        // Even sizes keep borders on whole pixels.
        panel.width = 2.0 * (widest * CELL_WIDTH / 2.0 + padding.x).ceil();
        panel.height = 2.0 * (panel.text_height() / 2.0 + padding.y).ceil();
        panel
    }

    fn of_arrow(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self::new(Vec::new(), label::lines(text), Point { x: 4.0, y: 1.0 }))
    }

    pub(super) fn text_height(&self) -> f64 {
        (self.title.len() as f64 * TITLE_SIZE + self.body.len() as f64 * TEXT_SIZE) * LINE_HEIGHT
    }

    pub(super) fn left(&self) -> f64 {
        self.centre.x - self.width / 2.0
    }

    pub(super) fn right(&self) -> f64 {
        self.centre.x + self.width / 2.0
    }

    pub(super) fn top(&self) -> f64 {
        self.centre.y - self.height / 2.0
    }

    pub(super) fn bottom(&self) -> f64 {
        self.centre.y + self.height / 2.0
    }
}

pub(super) struct StateBox {
    pub(super) panel: Panel,
    pub(super) initial: bool,
    pub(super) has_loop: bool,
    pub(super) loop_label: Option<Panel>,
}

impl StateBox {
    /// How far the box's marks reach beyond its left and right sides.
    fn overhang(&self) -> (f64, f64) {
        let reach = |marked| if marked { REACH } else { 0.0 };
        (reach(self.initial), reach(self.has_loop) + self.loop_label.as_ref().map_or(0.0, |label| label.width))
    }

    fn height(&self) -> f64 {
        self.panel.height.max(self.loop_label.as_ref().map_or(0.0, |label| label.height))
    }
}

pub(super) struct Route {
    /// From source to target. The arrow is vertical at each of them.
    pub(super) points: Vec<Point>,
    pub(super) label: Option<Panel>,
    pub(super) points_up: bool,
    /// Its source and its target.
    pub(super) ends: (usize, usize),
}

pub(super) struct Layout {
    pub(super) states: Vec<StateBox>,
    pub(super) routes: Vec<Route>,
}

/// A place across the page, in one of the bands.
#[derive(Clone, Copy)]
struct Slot {
    x: f64,
    band: usize,
}

/// A strip across the page that holds a row of boxes or of labels.
#[derive(Clone, Copy)]
struct Band {
    top: f64,
    bottom: f64,
}

/// The slot of each state, and of each link in every band that it passes.
struct Slots {
    states: Vec<Slot>,
    links: Vec<Vec<Slot>>,
}

impl Layout {
    pub(super) fn new(diagram: &Diagram) -> Result<Self, DrawError> {
        let links = rows::links(diagram)?;
        let mut layout = Self::measure(diagram, &links);
        if !layout.states.is_empty() {
            let slots = layout.order(&links);
            layout.place(&links, &slots);
        }
        Ok(layout)
    }

    /// The top left and bottom right corners of the picture.
    pub(super) fn bounds(&self) -> (Point, Point) {
        let mut left = f64::MAX;
        let mut right = 0.0_f64;
        let mut bottom = 0.0_f64;
        let mut cover = |from: f64, to: f64, down_to: f64| {
            left = left.min(from);
            right = right.max(to);
            bottom = bottom.max(down_to);
        };
        for state in &self.states {
            let panel = &state.panel;
            let (before, after) = state.overhang();
            cover(panel.left() - before, panel.right() + after, panel.centre.y + state.height() / 2.0);
        }
        for route in &self.routes {
            for point in &route.points {
                cover(point.x, point.x, point.y);
            }
            if let Some(label) = &route.label {
                cover(label.left(), label.right(), label.bottom());
            }
        }
        (Point { x: left.min(right) - MARGIN, y: -MARGIN }, Point { x: right + MARGIN, y: bottom + MARGIN })
    }

    fn measure(diagram: &Diagram, links: &[Link]) -> Self {
        let states = diagram.states.iter().enumerate().map(|(index, state)| {
            let (title, body) = label::title_and_body(&state.label);
            let mut panel = Panel::new(title, body, Point { x: 14.0, y: 8.0 });
            let above = links.iter().filter(|link| link.lower == index).count();
            let below = links.iter().filter(|link| link.upper == index).count();
            panel.width = panel.width.max(48.0).max(PORT_SPACING * (above.max(below) + 1) as f64);
            let own = diagram.arrows.get(&(index, index));
            let loop_label = own.and_then(|arrow| Panel::of_arrow(&arrow.label));
            StateBox { panel, initial: state.initial, has_loop: own.is_some(), loop_label }
        });
        let routes = links.iter().map(|link| Route {
            points: Vec::new(),
            label: Panel::of_arrow(&diagram.arrows[&link.ends()].label),
            points_up: link.points_up,
            ends: link.ends(),
        });
        Self { states: states.collect(), routes: routes.collect() }
    }

    fn order(&self, links: &[Link]) -> Slots {
        let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
        for (index, state) in self.states.iter().enumerate() {
            let (before, after) = state.overhang();
            let width = state.panel.width + 2.0 * before.max(after);
            graph.set_node(index.to_string(), Some(NodeLabel { width, height: 1.0, ..NodeLabel::default() }));
        }
        let name = |link: &Link| Some(if link.points_up { "up" } else { "down" });
        for (link, route) in links.iter().zip(&self.routes) {
            let width = route.label.as_ref().map_or(1.0, |label| label.width);
            let edge = EdgeLabel { width, height: 1.0, labelpos: LabelPos::Center, ..EdgeLabel::default() };
            graph.set_edge(link.upper.to_string(), link.lower.to_string(), Some(edge), name(link));
        }
        dagre::layout(&mut graph, Some(LayoutOptions { nodesep: 28.0, edgesep: 12.0, ..LayoutOptions::default() }));

        let centre = |index: usize| {
            let node = graph.node(&index.to_string());
            node.and_then(|node| Some(Point { x: node.x?, y: node.y? })).unwrap_or_default()
        };
        let bends = |link: &Link| {
            let edge = graph.edge(&link.upper.to_string(), &link.lower.to_string(), name(link));
            // The first and last points lie on the boxes.
            let inner = edge.and_then(|edge| edge.points.get(1..edge.points.len().saturating_sub(1)));
            inner.unwrap_or_default().iter().map(|point| Point { x: point.x, y: point.y }).collect()
        };
        let centres: Vec<Point> = (0..self.states.len()).map(centre).collect();
        let bends: Vec<Vec<Point>> = links.iter().map(bends).collect();

        let mut levels: Vec<f64> = centres.iter().chain(bends.iter().flatten()).map(|point| point.y).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let slot = |point: &Point| Slot { x: point.x.round(), band: levels.partition_point(|&y| y < point.y) };
        Slots {
            states: centres.iter().map(slot).collect(),
            links: bends.iter().map(|points| points.iter().map(slot).collect()).collect(),
        }
    }

    fn place(&mut self, links: &[Link], slots: &Slots) {
        let bands = self.bands(links, slots);
        let centre = |slot: Slot| Point { x: slot.x, y: (bands[slot.band].top + bands[slot.band].bottom) / 2.0 };
        for (state, &slot) in self.states.iter_mut().zip(&slots.states) {
            state.panel.centre = centre(slot);
            if let Some(label) = &mut state.loop_label {
                label.centre = Point { x: state.panel.right() + REACH + label.width / 2.0, ..centre(slot) };
            }
        }
        let exits = self.ports(links.iter().zip(&slots.links).map(|(link, way)| (link.upper, way.first())));
        let entries = self.ports(links.iter().zip(&slots.links).map(|(link, way)| (link.lower, way.last())));
        for (index, (link, route)) in links.iter().zip(&mut self.routes).enumerate() {
            let way = &slots.links[index];
            let mut run = |x, top, bottom| route.points.extend([Point { x, y: top }, Point { x, y: bottom }]);
            run(exits[index], self.states[link.upper].panel.bottom(), bands[slots.states[link.upper].band].bottom);
            for slot in way {
                run(slot.x, bands[slot.band].top, bands[slot.band].bottom);
            }
            run(entries[index], bands[slots.states[link.lower].band].top, self.states[link.lower].panel.top());
            if link.points_up {
                route.points.reverse();
            }
            if let (Some(label), Some(&slot)) = (&mut route.label, way.get(way.len() / 2)) {
                label.centre = centre(slot);
            }
        }
    }

    /// The top and bottom of each band. A gap grows with the distance that arrows cross in it, which
    /// keeps them from running together.
    fn bands(&self, links: &[Link], slots: &Slots) -> Vec<Band> {
        /// Room for a straight arrowhead above and below a row of boxes.
        const HEADROOM: f64 = 8.0;
        let count = slots.states.iter().map(|slot| slot.band + 1).max().unwrap_or(0);
        let mut heights = vec![0.0_f64; count];
        let mut gaps = vec![12.0_f64; count];
        for (state, slot) in self.states.iter().zip(&slots.states) {
            heights[slot.band] = heights[slot.band].max(state.height() + 2.0 * HEADROOM);
        }
        for ((link, route), way) in links.iter().zip(&self.routes).zip(&slots.links) {
            if let (Some(label), Some(slot)) = (&route.label, way.get(way.len() / 2)) {
                heights[slot.band] = heights[slot.band].max(label.height + 4.0);
            }
            let whole = [&[slots.states[link.upper]], way.as_slice(), &[slots.states[link.lower]]].concat();
            for step in whole.windows(2) {
                let wanted = (3.2 * (step[0].x - step[1].x).abs().sqrt()).min(200.0).round();
                gaps[step[0].band] = gaps[step[0].band].max(wanted);
            }
        }
        let mut top = -HEADROOM;
        let band = |(height, gap): (f64, f64)| {
            let band = Band { top, bottom: top + height };
            top += height + gap;
            band
        };
        heights.into_iter().zip(gaps).map(band).collect()
    }

    /// Spreads the links along one side of each box, in the order of the slots that they head for.
    fn ports<'a>(&self, ends: impl Iterator<Item = (usize, Option<&'a Slot>)>) -> Vec<f64> {
        let mut sides: BTreeMap<usize, Vec<(f64, usize)>> = BTreeMap::new();
        let mut ports = Vec::new();
        for (link, (state, toward)) in ends.enumerate() {
            sides.entry(state).or_default().push((toward.map_or(0.0, |slot| slot.x), link));
            ports.push(0.0);
        }
        for (state, mut side) in sides {
            side.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            let panel = &self.states[state].panel;
            let mut previous = panel.left();
            for (place, &(toward, link)) in side.iter().enumerate() {
                let last_free = panel.right() - PORT_SPACING * (side.len() - place) as f64;
                previous = toward.max(previous + PORT_SPACING).min(last_free);
                ports[link] = previous;
            }
        }
        ports
    }
}
