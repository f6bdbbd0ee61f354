//! A laid-out diagram as SVG.
//!
//! Styles are attributes and arrowheads are paths, with no ids or style sheet, so that several
//! pictures can share one page. Users' text appears only as escaped character data.

use std::fmt;

use super::layout::{LINE_HEIGHT, Layout, Panel, Point, REACH, Route, StateBox, TEXT_SIZE, TITLE_SIZE};
use crate::label::{FONTS, escape_xml};

const INK: &str = "#0f172a";
const LINE: &str = "#64748b";
/// Arrows that lead back up the page, so that a cycle can be followed without finding the heads.
const RETURN_LINE: &str = "#b45309";
const INITIAL: &str = "#1d4ed8";
const HEAD_LENGTH: f64 = 8.0;

pub(super) struct Svg<'a>(pub(super) &'a Layout);

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Point { x, y }, far) = self.0.bounds();
        let size = format!(r#"width="{}" height="{}""#, far.x - x, far.y - y);
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{x} {y} {} {}""#, far.x - x, far.y - y)?;
        writeln!(f, r#" font-family="{FONTS}" font-size="{TEXT_SIZE}" text-anchor="middle" fill="{INK}">"#)?;
        writeln!(f, r#"<rect x="{x}" y="{y}" {size} fill="white"/>"#)?;
        for route in &self.0.routes {
            arrow(f, route)?;
        }
        for (number, state_box) in self.0.states.iter().enumerate() {
            state(f, number, state_box)?;
        }
        writeln!(f, "</svg>")
    }
}

fn arrow(f: &mut fmt::Formatter<'_>, route: &Route) -> fmt::Result {
    let (Some(start), Some((&tip, bends))) = (route.points.first(), route.points.split_last()) else { return Ok(()) };
    let (source, target) = route.ends;
    let (colour, down) = if route.points_up { (RETURN_LINE, -1.0) } else { (LINE, 1.0) };
    write!(f, r#"<g class="transition" data-ends="{source} {target}"><path d="M{} {}"#, start.x, start.y)?;
    for step in bends.windows(2) {
        let (from, to) = (step[0], step[1]);
        let middle = (from.y + to.y) / 2.0;
        if from.x != to.x {
            write!(f, "C{} {middle} {} {middle} {} {}", from.x, to.x, to.x, to.y)?;
        } else if from.y != to.y {
            write!(f, "V{}", to.y)?;
        }
    }
    write!(f, r#"V{}" fill="none" stroke="{colour}" stroke-width="1.2"/>"#, tip.y - down * HEAD_LENGTH / 2.0)?;
    head(f, tip, Point { x: 0.0, y: down }, colour)?;
    if let Some(label) = &route.label {
        panel(f, label, r#"rx="3" fill="white""#)?;
    }
    writeln!(f, "</g>")
}

fn state(f: &mut fmt::Formatter<'_>, number: usize, state: &StateBox) -> fmt::Result {
    let y = state.panel.centre.y;
    write!(f, r#"<g class="state">"#)?;
    if state.initial {
        panel(f, &state.panel, &format!(r##"rx="8" fill="#dbeafe" stroke="{INITIAL}" stroke-width="2""##))?;
        let dot = state.panel.left() - REACH + 4.0;
        let side = state.panel.left();
        write!(f, r#"<circle cx="{dot}" cy="{y}" r="4" fill="{INITIAL}"/>"#)?;
        write!(f, r#"<path d="M{dot} {y}H{}" stroke="{INITIAL}" stroke-width="1.6"/>"#, side - HEAD_LENGTH)?;
        head(f, Point { x: side, y }, Point { x: 1.0, y: 0.0 }, INITIAL)?;
    } else {
        panel(f, &state.panel, &format!(r##"rx="8" fill="#f1f5f9" stroke="{LINE}" stroke-width="1.2""##))?;
    }
    write!(f, "</g>")?;
    if state.has_loop {
        let side = state.panel.right();
        write!(
            f,
            r#"<g class="transition" data-ends="{number} {number}"><path d="M{side} {}h16a9 9 0 0 1 0 18h-10""#,
            y - 9.0
        )?;
        write!(f, r#" fill="none" stroke="{LINE}" stroke-width="1.2"/>"#)?;
        head(f, Point { x: side, y: y + 9.0 }, Point { x: -1.0, y: 0.0 }, LINE)?;
        if let Some(label) = &state.loop_label {
            panel(f, label, r#"fill="white""#)?;
        }
        write!(f, "</g>")?;
    }
    writeln!(f)
}

fn head(f: &mut fmt::Formatter<'_>, tip: Point, heading: Point, colour: &str) -> fmt::Result {
    let (x, y) = (tip.x - heading.x * HEAD_LENGTH, tip.y - heading.y * HEAD_LENGTH);
    let (dx, dy) = (heading.y * 4.0, heading.x * 4.0);
    write!(f, r#"<path d="M{} {}L{} {}L{} {}z" fill="{colour}"/>"#, tip.x, tip.y, x + dx, y + dy, x - dx, y - dy)
}

fn panel(f: &mut fmt::Formatter<'_>, panel: &Panel, style: &str) -> fmt::Result {
    if !panel.tooltip.is_empty() {
        write!(f, "<title>{}</title>", escape_xml(&panel.tooltip.join("\n")))?;
    }
    let Panel { width, height, centre, .. } = *panel;
    write!(f, r#"<rect x="{}" y="{}" width="{width}" height="{height}" {style}/>"#, panel.left(), panel.top())?;
    let bold = format!(r#" font-size="{TITLE_SIZE}" font-weight="bold""#);
    let mut top = centre.y - panel.text_height() / 2.0;
    for (lines, size, style) in [(&panel.title, TITLE_SIZE, bold.as_str()), (&panel.body, TEXT_SIZE, "")] {
        for line in lines {
            write!(f, r#"<text x="{}" y="{:.1}"{style}>{}</text>"#, centre.x, top + size, escape_xml(line))?;
            top += size * LINE_HEIGHT;
        }
    }
    Ok(())
}
