//! What a verdict takes for granted of the game.

use foreknow_source::Place;

/// Something that the game must do, or must not do, for a verdict to be true of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    kind: AssumptionKind,
    name: String,
    message: String,
    file: String,
    line: usize,
}

/// What an [`Assumption`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AssumptionKind {
    /// A leaf keeps its contract.
    Contract,
    /// A leaf does not run for ever.
    Finishes,
    /// One of the game's own nodes behaves like a built-in one.
    StandIn,
    /// The game does not set this entry. Only the tree's scripts and leaves do.
    TreeWrites,
    /// The game has set this undeclared entry whenever the tree reads it.
    GameSets,
    /// This undeclared entry is given only values of the type that the tree uses it as.
    Type,
    /// Which NPCs a machine runs for and faces.
    Npcs,
    /// The facts and variables of an action file change only as it says.
    Changes,
    /// The values that a plan starts from.
    Start,
}

impl AssumptionKind {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contract => "contract",
            Self::Finishes => "finishes",
            Self::StandIn => "stand-in",
            Self::TreeWrites => "tree-writes",
            Self::GameSets => "game-sets",
            Self::Type => "type",
            Self::Npcs => "npcs",
            Self::Changes => "changes",
            Self::Start => "start",
        }
    }
}

impl Assumption {
    pub(crate) fn new(kind: AssumptionKind, name: &str, message: String, place: &Place) -> Self {
        let (line, _) = place.position();
        Self { kind, name: name.to_owned(), message, file: place.file().to_owned(), line }
    }

    /// What it is about.
    pub fn kind(&self) -> AssumptionKind {
        self.kind
    }

    /// The node or the entry that it is about.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The assumption as a sentence.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file that it comes from.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its line in that file, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Several in one clause for each kind, such as "only the tree writes ammo and target".
    #[doc(hidden)]
    pub fn summary<'a>(assumptions: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let mut sorted = Vec::from_iter(assumptions);
        sorted.sort_by_key(|assumption| assumption.kind);
        sorted.chunk_by(|a, b| a.kind == b.kind).map(clause).collect()
    }
}

/// `alike` are of one kind.
fn clause(alike: &[&Assumption]) -> String {
    let mut seen = std::collections::BTreeSet::new();
    let names = Vec::from_iter(alike.iter().map(|each| each.name()).filter(|name| seen.insert(*name)));
    let list = listed(&names);
    let is_one = names.len() == 1;
    match alike[0].kind {
        AssumptionKind::Contract if is_one => format!("{list} keeps its contract"),
        AssumptionKind::Contract => format!("{list} keep their contracts"),
        AssumptionKind::Finishes if is_one => format!("{list} finishes"),
        AssumptionKind::Finishes => format!("{list} finish"),
        AssumptionKind::TreeWrites => format!("only the tree writes {list}"),
        AssumptionKind::GameSets => format!("the game has set {list}"),
        AssumptionKind::StandIn
        | AssumptionKind::Type
        | AssumptionKind::Npcs
        | AssumptionKind::Changes
        | AssumptionKind::Start => {
            let mut told = std::collections::BTreeSet::new();
            let distinct = alike.iter().filter(|each| told.insert(&each.message));
            Vec::from_iter(distinct.map(|each| each.message.replace('`', ""))).join("; ")
        }
    }
}

/// "a, b and c". A long list is cut short.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 8;
    let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
    match names[..] {
        [] => String::new(),
        [only] => only.to_owned(),
        _ if names.len() > MOST => format!("{} and {} more", names[..MOST - 1].join(", "), names.len() + 1 - MOST),
        [ref others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
