//! A file that a game runs as it is, such as a state machine. It is verified by running it in every possible world.

use std::any::Any;
use std::fmt::Debug;

use foreknow_source::Place;

use crate::rules::Rulebook;
use crate::{Diagnostic, Error, Spec};

/// What the commands ask of a machine or a tree.
pub trait Behaviour: Any + Debug + Send + Sync {
    /// What to call it, as in "a machine".
    fn noun(&self) -> &'static str;

    /// What the atoms of its specs mean, or why it cannot be checked.
    fn rulebook(&self) -> Result<&Rulebook, Error>;

    /// The same, if it can be checked.
    fn rulebook_mut(&mut self) -> Option<&mut Rulebook>;

    /// Where to point when speaking of it all.
    fn place(&self) -> Place;

    /// Reads the formula that is written at `text`.
    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error>;

    /// Makes it start from every reachable state that meets the condition written at `text`.
    fn start_from(&mut self, text: &Place) -> Result<(), Error>;

    /// What `info` says of it.
    fn summary(&self, relations: bool) -> Result<Summary, Error>;

    /// It in the format of this file extension, with a warning for each thing that the format cannot hold.
    fn convert(&self, extension: &str, specs: &[Spec]) -> Result<(Converted, Vec<Diagnostic>), Error>;

    /// The file that the runtime loads.
    fn bake(&self) -> Result<Vec<u8>, Error>;
}

impl dyn Behaviour {
    /// It as its own type, if that is `T`.
    pub fn downcast<T: Behaviour>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// What `info` prints.
#[derive(Debug, Default)]
pub struct Summary {
    /// For programs.
    pub data: serde_json::Map<String, serde_json::Value>,
    /// For people: whole lines, without control characters.
    pub text: String,
}

/// The result of a conversion.
#[derive(Debug)]
pub enum Converted {
    /// The whole file.
    Text(String),
    /// A graph that is still to be drawn.
    Graph(Listing),
    /// A tree that is still to be drawn.
    Outline(Vec<crate::tree::Row>),
}

/// States and transitions, with their labels as text.
#[derive(Debug, Default)]
pub struct Listing {
    /// Each state's lines, and whether it is initial.
    pub states: Vec<(Vec<String>, bool)>,
    /// From, to, and a label.
    pub transitions: Vec<(usize, usize, String)>,
}
