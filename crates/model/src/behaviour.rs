//! A file that a game runs as it is, such as a state machine. It is verified by running it in every possible world.

use std::any::Any;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use foreknow_source::Place;

use crate::rules::{Rulebook, Table};
use crate::tree::Search;
use crate::{Diagnostic, Error, Spec};

/// What the commands ask of a machine or a tree.
pub trait Behaviour: Any + Debug + Send + Sync {
    /// What to call it, as in "a machine".
    fn noun(&self) -> &'static str;

    /// What the atoms of its specs mean, or why it cannot be checked.
    fn rulebook(&self) -> Result<&Rulebook, Error>;

    /// Where to point when speaking of it all.
    fn place(&self) -> Place;

    /// Reads the formula that is written at `text`.
    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error>;

    /// Makes it start from every reachable situation that meets the condition written at `text`.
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

/// The files that go with a model, where they are not the ones that it names or finds itself.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub(crate) rules: Option<PathBuf>,
    /// A tree's rules, already read. With `Some(None)` it has none, whatever lies beside it.
    pub(crate) read_rules: Option<Option<Arc<Table>>>,
    pub(crate) roster: Option<PathBuf>,
    pub(crate) roster_text: Option<String>,
    pub(crate) all_attributes: bool,
    pub(crate) tree: Option<String>,
    pub(crate) tick_once: Option<bool>,
    pub(crate) search: Search,
}

impl LoadOptions {
    /// None but the model's own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the rules from this file.
    pub fn rules(self, file: impl Into<PathBuf>) -> Self {
        Self { rules: Some(file.into()), ..self }
    }

    /// Takes a machine's NPCs from this TOML or CSV file.
    pub fn roster(self, file: impl Into<PathBuf>) -> Self {
        Self { roster: Some(file.into()), roster_text: None, ..self }
    }

    /// Takes a machine's NPCs from `text`, as if it were the file `name`.
    pub fn roster_text(self, name: &str, text: impl Into<String>) -> Self {
        Self { roster: Some(name.into()), roster_text: Some(text.into()), ..self }
    }

    /// Checks a machine for all possible values of its attributes, and not only for those of its roster.
    pub fn all_attributes(self, all_attributes: bool) -> Self {
        Self { all_attributes, ..self }
    }

    /// Runs the tree with this ID, of those in a tree file.
    pub fn tree(self, id: impl Into<String>) -> Self {
        Self { tree: Some(id.into()), ..self }
    }

    /// Looks in this file or folder too for the subtrees that a tree file calls and does not define.
    pub fn subtrees(mut self, path: impl Into<PathBuf>) -> Self {
        self.search.subtrees.push(path.into());
        self
    }

    /// Takes the nodes that a tree file does not declare from the `TreeNodesModel` of this file.
    pub fn palette(mut self, file: impl Into<PathBuf>) -> Self {
        self.search.palettes.push(file.into());
        self
    }

    /// Makes a tree's tick BehaviorTree.CPP's `tickOnce`, or else its `tickExactlyOnce`, whatever its rules say.
    pub fn tick_once(self, tick_once: bool) -> Self {
        Self { tick_once: Some(tick_once), ..self }
    }

    /// For one check of all these files and folders, whose trees may call each other. Each is read for that only once.
    #[doc(hidden)]
    pub fn together(mut self, paths: &[PathBuf]) -> Self {
        self.search.together = Some((paths.to_vec(), Arc::default()));
        self
    }

    /// Refuses those that a kind of model has no use for.
    pub(crate) fn refuse(
        &self,
        source: &Arc<foreknow_source::Source>,
        noun: &str,
        takes_rules: bool,
    ) -> Result<(), Diagnostic> {
        // A check of several files may have trees among them.
        let is_alone = self.search.together.is_none();
        let unused = [
            (self.rules.is_some() && !takes_rules, "a rules file"),
            (self.roster.is_some(), "a roster"),
            (self.all_attributes, "attributes"),
            (self.tree.is_some(), "a main tree"),
            (is_alone && !self.search.subtrees.is_empty(), "subtrees"),
            (is_alone && !self.search.palettes.is_empty(), "a palette"),
            (is_alone && self.tick_once.is_some(), "a tick mode"),
        ];
        unused.into_iter().find(|unused| unused.0).map_or(Ok(()), |(_, what)| {
            let message = format!("`{}` is {noun}, which has no use for {what}", source.name);
            Err(Diagnostic::error("usage", message).in_file(&source.name))
        })
    }
}
