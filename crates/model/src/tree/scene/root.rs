//! The root of a scene's tree. A tick delivers the events of the last one, and then ticks each agent in turn.

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Action, Expr, ExprId};

use crate::tree::builder::Builder;
use crate::tree::steps::{Beginning, StepGraph};

/// One agent's part of a tick.
pub(super) struct Turn {
    /// The node that holds it.
    pub(super) node: usize,
    /// The scripts that work out its bound facts.
    pub(super) bindings: Vec<ExprId>,
}

/// The entries of an event.
pub(super) struct Event {
    /// The one that the agents read.
    pub(super) received: Key,
    /// Whether an agent has sent it in this tick.
    pub(super) sent: Key,
}

/// Gives the root its children, its arguments and its steps.
pub(super) fn fill(builder: &mut Builder, turns: &[Turn], events: &[Event]) {
    let mut graph = StepGraph::default();
    let mut next = graph.add(Action::KeepRunning, 0, &[]);
    for (child, turn) in turns.iter().enumerate().rev() {
        // A tree that has ended starts again in the next tick.
        let ended = graph.add(Action::Reset, child, &[next]);
        next = graph.add(Action::Tick, child, &[ended, ended, next, ended]);
        next = turn.bindings.iter().rev().fold(next, |next, &script| graph.run(script, next));
    }
    for event in events {
        let untrue = builder.add(Expr::Bool(false));
        next = graph.run(builder.add(Expr::Assign(event.sent, untrue)), next);
        let was_sent = builder.add(Expr::Entry(event.sent));
        next = graph.run(builder.add(Expr::Assign(event.received, was_sent)), next);
    }
    let no_timer = builder.add(Expr::Int(0));
    let distances = Vec::from_iter(turns.iter().map(|turn| turn.node as u32));
    let root = &mut builder.plan.nodes[0];
    root.steps = graph.finish(&[Beginning { idle: next, active: next, after_halt: 0 }], &distances);
    root.children = turns.len() as u32;
    root.args = [&[no_timer], &graph.exprs[..]].concat();
}
