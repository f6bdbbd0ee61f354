//! A path through a model, as its user would name the states and actions.

use std::fmt;
use std::sync::Arc;

use foreknow_model::Value;
use foreknow_runtime::tree::Fault;
use foreknow_runtime::tree::inner::Event;
use foreknow_source::printable;

pub(crate) type Named = (Arc<str>, Value);

/// One state of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub(crate) id: Option<i64>,
    pub(crate) values: Vec<Named>,
}

/// What is chosen on one transition.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    pub(crate) names: Vec<Arc<str>>,
    pub(crate) inputs: Vec<Named>,
    pub(crate) events: TickEvents,
}

/// What happened in a tick of a machine or a tree.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum TickEvents {
    #[default]
    None,
    /// The transition that fired, if any, and all that the tick did in words.
    Machine(Option<usize>, Vec<String>),
    /// What happened to which node.
    Tree(Vec<(usize, Result<Event, Fault>)>),
}

/// A counterexample or a plan. It has been replayed against the model.
///
/// Its `Display` form shows the first state whole, and then only what changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub(crate) states: Vec<State>,
    pub(crate) actions: Vec<Action>,
    pub(crate) loop_from: Option<usize>,
}

impl State {
    /// Its id, in a FindMe model.
    pub fn id(&self) -> Option<i64> {
        self.id
    }

    /// Each variable of an SMV model, or each property that a FindMe state has, with its value.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values.iter().map(|(name, value)| (&**name, value))
    }

    /// The value of one variable or property.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values().find(|&(known, _)| known == name).map(|(_, value)| value)
    }

    /// What differs from `earlier`, as `name = value`.
    pub(crate) fn changes(&self, earlier: Option<&Self>) -> Vec<String> {
        let Some(earlier) = earlier else { return self.values.iter().map(assignment).collect() };
        if self.id.is_none() {
            return self
                .values
                .iter()
                .zip(&earlier.values)
                .filter(|(now, then)| now != then)
                .map(|(now, _)| assignment(now))
                .collect();
        }
        let gone = earlier
            .values()
            .filter(|(name, _)| self.value(name).is_none())
            .map(|(name, _)| format!("no {}", printable(name)));
        self.values
            .iter()
            .filter(|(name, value)| earlier.value(name) != Some(value))
            .map(assignment)
            .chain(gone)
            .collect()
    }
}

impl Action {
    pub(crate) fn of_inputs(inputs: Vec<Named>) -> Self {
        Self { inputs, ..Self::default() }
    }

    pub(crate) fn named(names: &[Arc<str>]) -> Self {
        Self { names: names.to_vec(), ..Self::default() }
    }

    #[doc(hidden)]
    pub fn events(&self) -> &TickEvents {
        &self.events
    }

    /// The name of a FindMe action, or its names if it has one for each character. The loop of a dead end has none.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Each input of an SMV model, with its value. `_process_selector_` says which process runs.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.inputs.iter().map(|(name, value)| (&**name, value))
    }
}

impl Trace {
    /// The states in order. There is at least one.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The action that leaves each state. The last state has one only in a lasso.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// In a lasso, the index of the state that follows the last.
    pub fn loop_from(&self) -> Option<usize> {
        self.loop_from
    }
}

fn assignment((name, value): &Named) -> String {
    printable(&format!("{name} = {value}"))
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "state {id}"),
            None => f.write_str(&self.changes(None).join(", ")),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.inputs.iter().map(|input @ (name, value)| match &**name {
            "_process_selector_" => printable(&format!("{value} runs")),
            _ => assignment(input),
        });
        f.write_str(&self.names().map(printable).chain(inputs).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LINE: usize = 100;
        let width = (self.states.len() - 1).to_string().len();
        let via = |step: usize| Some(self.actions.get(step)?.to_string()).filter(|action| !action.is_empty());
        for (step, state) in self.states.iter().enumerate() {
            if self.loop_from == Some(step) {
                writeln!(f, "{:width$}  -- the loop starts here", "")?;
            }
            let mut line = format!("{step:>width$}  ");
            let before = step.checked_sub(1);
            line.extend(before.and_then(via).map(|action| format!("[{action}]  ")));
            let mut changes = state.changes(before.map(|before| &self.states[before]));
            match state.id {
                Some(id) => line += &format!("state {id}{}", if changes.is_empty() { "" } else { ": " }),
                None if changes.is_empty() => {
                    changes.push(if step == 0 { "(no variables)" } else { "(no change)" }.into())
                }
                None => {}
            }
            for (index, change) in changes.iter().enumerate() {
                if index > 0 && line.len() + change.len() + 2 > LINE {
                    writeln!(f, "{line},")?;
                    line = " ".repeat(width + 4);
                } else if index > 0 {
                    line += ", ";
                }
                line += change;
            }
            writeln!(f, "{line}")?;
        }
        if let Some(start) = self.loop_from {
            let action = via(self.states.len() - 1).map(|action| format!("[{action}]  ")).unwrap_or_default();
            writeln!(f, "{:width$}  {action}-- back to step {start}, for ever", "")?;
        }
        Ok(())
    }
}
