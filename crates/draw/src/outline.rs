//! Trees with labels. One grows to the right, and its leaves are read from the top down, so it stays legible at any size.

use std::fmt::Write;

use foreknow_model::tree::{Role, Row};

use crate::label::{self, FONTS, escape_xml, quoted};

const CHARACTER: f64 = 7.3;
const LINE: f64 = 15.0;
const PADDING: f64 = 7.0;
const ACROSS: f64 = 28.0;
const BETWEEN: f64 = 8.0;

/// How a node of an [`Outline`] looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A whole tree, or a use of one.
    Tree,
    /// A node that chooses among its children.
    Control,
    /// A node with one child.
    Decorator,
    /// A leaf that tests.
    Condition,
    /// A leaf that acts.
    Action,
}

/// How a node differs from another tree's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Mark {
    Added,
    Removed,
    Changed,
}

/// One or more trees, to be drawn. Labels are plain text, as in a [`Diagram`](crate::Diagram).
#[derive(Clone, Debug, Default)]
pub struct Outline {
    nodes: Vec<OutlineNode>,
    /// The last node and its ancestors.
    open: Vec<usize>,
}

#[derive(Clone, Debug)]
struct OutlineNode {
    parent: Option<usize>,
    shape: Shape,
    label: String,
    mark: Option<Mark>,
}

impl Shape {
    /// The fill, and the radius of the corners.
    fn style(self) -> (&'static str, u8) {
        match self {
            Self::Tree => ("#dbeafe", 2),
            Self::Control => ("#f1f5f9", 2),
            Self::Decorator => ("#ede9fe", 2),
            Self::Condition => ("#fef9c3", 14),
            Self::Action => ("#dcfce7", 5),
        }
    }
}

impl Mark {
    fn word(self) -> &'static str {
        match self {
            Self::Added => "new",
            Self::Removed => "removed",
            Self::Changed => "changed",
        }
    }

    fn colour(self) -> &'static str {
        match self {
            Self::Added => "#15803d",
            Self::Removed => "#b91c1c",
            Self::Changed => "#b45309",
        }
    }
}

/// The top right corner of a node, from which the lines to its children start.
#[derive(Clone, Copy)]
struct Corner {
    right: f64,
    top: f64,
}

impl Outline {
    /// An outline with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node under the last one that is less deep. Depth 0 starts a tree. The first line of `label` is its title.
    pub fn add_node(&mut self, depth: usize, shape: Shape, label: &str) {
        self.open.truncate(depth);
        self.nodes.push(OutlineNode { parent: self.open.last().copied(), shape, label: label.to_owned(), mark: None });
        self.open.push(self.nodes.len() - 1);
    }

    #[doc(hidden)]
    pub fn of_rows(rows: &[Row]) -> Self {
        let mut outline = Self::new();
        for row in rows {
            let shape = match row.role {
                Role::Tree => Shape::Tree,
                Role::Control => Shape::Control,
                Role::Decorator => Shape::Decorator,
                Role::Condition => Shape::Condition,
                Role::Action => Shape::Action,
            };
            outline.add_node(row.depth, shape, &[std::slice::from_ref(&row.title), &row.details].concat().join("\n"));
        }
        outline
    }

    /// Gives each node in turn a coloured edge, and a word that says the same.
    #[doc(hidden)]
    pub fn marked(mut self, marks: &[Option<Mark>]) -> Self {
        for (node, &mark) in self.nodes.iter_mut().zip(marks) {
            node.mark = mark;
            if let Some(mark) = mark {
                node.label += &format!("\n({})", mark.word());
            }
        }
        self
    }

    /// The trees in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let mut dot =
            "digraph tree {\n  ordering=out;\n  node [shape=box, style=filled, fontname=\"Helvetica\"];\n".to_owned();
        for (number, node) in self.nodes.iter().enumerate() {
            let (fill, _) = node.shape.style();
            let _ = writeln!(dot, "  n{number} [label={}, fillcolor=\"{fill}\"];", quoted(&node.label));
            if let Some(parent) = node.parent {
                let _ = writeln!(dot, "  n{parent} -> n{number};");
            }
        }
        dot + "}\n"
    }

    /// The trees as an SVG picture.
    pub fn to_svg(&self) -> String {
        let mut corners: Vec<Corner> = Vec::new();
        let mut body = String::new();
        // How far the nodes so far reach.
        let mut right = 0.0_f64;
        let mut bottom = 0.0_f64;
        for (number, node) in self.nodes.iter().enumerate() {
            let (title, details) = label::title_and_body(&node.label);
            let width = label::columns(&title).max(label::columns(&details)) as f64 * CHARACTER + 3.0 * PADDING;
            let height = (title.len() + details.len()) as f64 * LINE + 2.0 * PADDING;
            let (x, y) = match node.parent {
                // A first child is level with its parent.
                Some(parent) if parent + 1 == number => (corners[parent].right + ACROSS, corners[parent].top),
                Some(parent) => (corners[parent].right + ACROSS, bottom + BETWEEN),
                None => (2.0 * BETWEEN, bottom + 2.0 * BETWEEN),
            };
            if let Some(Corner { right: side, top }) = node.parent.map(|parent| corners[parent]) {
                let from = top + PADDING + LINE / 2.0;
                let to = y + PADDING + LINE / 2.0;
                let _ = write!(
                    body,
                    r##"<path d="M{side:.1} {from}h{}V{to}H{x:.1}" fill="none" stroke="#64748b"/>"##,
                    ACROSS / 2.0
                );
            }
            let (fill, radius) = node.shape.style();
            let class = format!("node {:?}", node.shape).to_lowercase();
            let edge = match node.mark {
                Some(mark) => format!(r#"stroke="{}" stroke-width="2.5""#, mark.colour()),
                None => r##"stroke="#64748b""##.into(),
            };
            let _ = write!(
                body,
                r##"<g class="{class}"><rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" rx="{radius}" fill="{fill}" {edge}/>"##
            );
            for (row, line) in title.iter().chain(&details).enumerate() {
                let left = x + 1.5 * PADDING;
                let base = y + PADDING + (row + 1) as f64 * LINE - 3.5;
                let style = if row < title.len() { r#"font-weight="bold""# } else { r##"fill="#475569""## };
                let _ = write!(body, r#"<text x="{left:.1}" y="{base}" {style}>{}</text>"#, escape_xml(line));
            }
            body.push_str("</g>\n");
            corners.push(Corner { right: x + width, top: y });
            right = right.max(x + width);
            bottom = bottom.max(y + height);
        }
        let [width, height] = [right, bottom].map(|side| (side + 2.0 * BETWEEN).ceil());
        let size = format!(r#"width="{width}" height="{height}""#);
        let font = format!(r##"font-family="{FONTS}" font-size="12" fill="#0f172a""##);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"0 0 {width} {height}\" {font}>\n<rect {size} fill=\"white\"/>\n{body}</svg>\n"
        )
    }
}
