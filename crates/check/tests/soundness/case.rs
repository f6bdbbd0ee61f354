//! A tree with its contracts and rules, held as values that the reference can evaluate without Foreknow's compiler.

use std::fmt::{self, Write};

use foreknow_runtime::tree::{Status, Value};

pub(crate) const DECLARATIONS: &str = "format = 1
[facts]
seen = 'bool'
level = { min = 0, max = 4 }
dt = { type = 'float', min = 0.1, max = 0.9 }
[variables]
ammo = { min = 0, max = 2, initial = 1 }
wide = { min = 0, max = 20, initial = 5 }
rounds = { min = -1, max = 6, initial = 4 }
heat = { type = 'float', min = 0, max = 6, initial = 0 }
";

/// The value of each entry, by its name.
type Blackboard<'a> = &'a dyn Fn(&str) -> f64;

/// A condition on the blackboard, as a rules file writes it and as a function.
#[derive(Clone, Copy)]
pub(crate) struct Condition {
    pub(crate) text: &'static str,
    pub(crate) holds: fn(Blackboard<'_>) -> bool,
}

/// A script of a contract, which sets one variable.
#[derive(Clone, Copy)]
pub(crate) struct Effect {
    pub(crate) text: &'static str,
    pub(crate) entry: &'static str,
    /// The new value from the old one, or `None` if it is out of range.
    pub(crate) apply: fn(f64) -> Option<f64>,
}

/// One table under `[leaves]`.
#[derive(Clone, Default)]
pub(crate) struct Contract {
    pub(crate) results: Option<&'static [Status]>,
    pub(crate) finishes: Option<bool>,
    pub(crate) succeeds_if: Option<Condition>,
    pub(crate) succeeds_only_if: Option<Condition>,
    pub(crate) fails_if: Option<Condition>,
    pub(crate) ensures: Option<Condition>,
    pub(crate) on_success: Option<Effect>,
    pub(crate) on_failure: Option<Effect>,
    pub(crate) writes: Option<&'static str>,
    pub(crate) once: bool,
}

pub(crate) struct Leaf {
    pub(crate) id: String,
    pub(crate) name: String,
    /// With what it has from its ID.
    pub(crate) contract: Contract,
}

#[derive(Clone)]
pub(crate) enum Atom {
    /// Something such as `ticked`, of the leaves with this name or ID.
    Leaf(&'static str, String),
    Entries(Condition),
}

/// CTL, with a bound in ticks where there is one.
#[derive(Clone)]
pub(crate) enum Formula {
    /// By its place in [`Case::atoms`].
    Atom(usize),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Next(Box<Formula>),
    Eventually(Option<usize>, Box<Formula>),
    Always(Option<usize>, Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
}

pub(crate) struct Rule {
    pub(crate) formula: Formula,
    /// The line of the rules file that says the same.
    pub(crate) line: String,
}

#[derive(Default)]
pub(crate) struct Case {
    pub(crate) xml: String,
    pub(crate) is_ticked_once: bool,
    /// The tables under `[leaves]`, by their headings.
    pub(crate) tables: Vec<(String, Contract)>,
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) atoms: Vec<Atom>,
    pub(crate) rules: Vec<Rule>,
}

impl Contract {
    /// This one's keys, and those of `base` that it lacks.
    pub(crate) fn over(&self, base: &Self) -> Self {
        Self {
            results: self.results.or(base.results),
            finishes: self.finishes.or(base.finishes),
            succeeds_if: self.succeeds_if.or(base.succeeds_if),
            succeeds_only_if: self.succeeds_only_if.or(base.succeeds_only_if),
            fails_if: self.fails_if.or(base.fails_if),
            ensures: self.ensures.or(base.ensures),
            on_success: self.on_success.or(base.on_success),
            on_failure: self.on_failure.or(base.on_failure),
            writes: self.writes.or(base.writes),
            once: self.once || base.once,
        }
    }

    pub(crate) fn results(&self) -> &'static [Status] {
        let is_condition = self.succeeds_if.is_some() && self.fails_if.is_none() && self.finishes.is_none();
        self.results.unwrap_or(&Status::ALL[..if is_condition { 2 } else { 3 }])
    }

    fn toml(&self) -> String {
        let mut lines = Vec::new();
        if let Some(results) = self.results {
            lines.push(format!("results = {:?}", Vec::from_iter(results.iter().map(|status| status.name()))));
        }
        if let Some(finishes) = self.finishes {
            lines.push(format!("finishes = {finishes}"));
        }
        if self.once {
            lines.push("once = true".into());
        }
        let texts = [
            ("succeeds_if", self.succeeds_if.map(|condition| condition.text)),
            ("succeeds_only_if", self.succeeds_only_if.map(|condition| condition.text)),
            ("fails_if", self.fails_if.map(|condition| condition.text)),
            ("ensures", self.ensures.map(|condition| condition.text)),
            ("on_success", self.on_success.map(|effect| effect.text)),
            ("on_failure", self.on_failure.map(|effect| effect.text)),
            ("writes", self.writes),
        ];
        lines.extend(texts.into_iter().filter_map(|(key, text)| Some(format!("{key} = '{}'", text?))));
        lines.join("\n")
    }
}

impl Formula {
    /// Whether it speaks only of all runs, so that one run can refute it.
    pub(crate) fn is_universal(&self) -> bool {
        self.speaks_only_of(false)
    }

    pub(crate) fn is_existential(&self) -> bool {
        self.speaks_only_of(true)
    }

    fn speaks_only_of(&self, some_run: bool) -> bool {
        match self {
            Self::Atom(_) => true,
            Self::Not(p) => p.speaks_only_of(!some_run),
            Self::And(p, q) => p.speaks_only_of(some_run) && q.speaks_only_of(some_run),
            Self::Until(p, q) => some_run && p.speaks_only_of(true) && q.speaks_only_of(true),
            Self::Next(p) | Self::Eventually(_, p) | Self::Always(_, p) => some_run && p.speaks_only_of(true),
        }
    }
}

impl Case {
    pub(crate) fn rules_file(&self) -> String {
        let mut file = DECLARATIONS.to_owned();
        if self.is_ticked_once {
            file.insert_str(0, "tick_mode = 'tickOnce'\n");
        }
        for (heading, contract) in &self.tables {
            writeln!(file, "[leaves.{heading}]\n{}", contract.toml()).unwrap();
        }
        for rule in &self.rules {
            writeln!(file, "[[rule]]\n{}", rule.line).unwrap();
        }
        file
    }

    /// Whether the tree, a contract or a rule names this entry.
    pub(crate) fn uses(&self, entry: &str) -> bool {
        let text = self.xml.clone() + &self.rules_file().replace(DECLARATIONS, "");
        text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == entry)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.xml, self.rules_file())
    }
}

/// An entry as a rule sees it: one that is not set equals nothing.
pub(crate) fn number(value: Value<'_>) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}
