//! A diagram in Graphviz's DOT language.
//!
//! Nodes are named by number, so users' text appears only in labels, where it is escaped.

use std::fmt;

use super::Diagram;
use crate::label::quoted;

pub(super) struct Dot<'a>(pub(super) &'a Diagram);

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph states {{")?;
        writeln!(f, r##"  node [shape=box, style="rounded,filled", fillcolor="#f1f5f9", fontname="Helvetica"];"##)?;
        writeln!(f, r#"  edge [fontname="Helvetica", fontsize=11];"#)?;
        for (index, state) in self.0.states.iter().enumerate() {
            writeln!(f, "  s{index} [label={}];", quoted(&state.label))?;
            if state.initial {
                writeln!(f, "  start{index} [shape=point, width=0.12, fillcolor=black];")?;
                writeln!(f, "  start{index} -> s{index};")?;
            }
        }
        for ((from, to), arrow) in &self.0.arrows {
            if arrow.label.is_empty() {
                writeln!(f, "  s{from} -> s{to};")?;
            } else {
                writeln!(f, "  s{from} -> s{to} [label={}];", quoted(&arrow.label))?;
            }
        }
        writeln!(f, "}}")
    }
}
