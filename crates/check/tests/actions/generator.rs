//! Random action files, as text and as steps that share no code with Foreknow.

use std::collections::BTreeSet;
use std::fmt::Write;

use rand::Rng;
use rand_pcg::Pcg32;

const MEMBERS: [&str; 3] = ["red", "green", "blue"];
/// The least value of a whole number. It has four.
const LEAST: i64 = -1;

pub(crate) type State = Vec<i64>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type {
    Bool,
    Number,
    List,
}

pub(crate) struct Key {
    pub(crate) of_type: Type,
    pub(crate) is_fact: bool,
    pub(crate) initial: Option<i64>,
}

#[derive(Clone)]
pub(crate) enum Condition {
    Is(usize, i64),
    Below(usize, i64),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
}

enum Change {
    Set(usize, i64),
    Add(usize, i64),
    Copy { to: usize, from: usize },
}

struct Move {
    when: Condition,
    set: Vec<Change>,
    cost: u64,
    /// A number that is added to the cost, less its least value.
    surcharge: Option<usize>,
    outcomes: Vec<(Condition, Vec<Change>)>,
}

pub(crate) struct Sketch {
    pub(crate) keys: Vec<Key>,
    actions: Vec<Move>,
    player: Vec<Move>,
}

/// One thing that the NPC can do in a state, and each state that can follow.
pub(crate) struct Choice {
    pub(crate) name: String,
    pub(crate) cost: u64,
    pub(crate) results: BTreeSet<State>,
}

impl Type {
    pub(crate) fn values(self) -> std::ops::RangeInclusive<i64> {
        match self {
            Self::Bool => 0..=1,
            Self::Number => LEAST..=LEAST + 3,
            Self::List => 0..=2,
        }
    }

    pub(crate) fn text(self, value: i64) -> String {
        match self {
            Self::Bool => (value == 1).to_string(),
            Self::Number => value.to_string(),
            Self::List => MEMBERS[value as usize].to_owned(),
        }
    }

    fn literal(self, value: i64) -> String {
        if self == Self::List { format!("\"{}\"", self.text(value)) } else { self.text(value) }
    }
}

impl Condition {
    pub(crate) fn holds(&self, state: &[i64]) -> bool {
        match self {
            Self::Is(key, value) => state[*key] == *value,
            Self::Below(key, value) => state[*key] < *value,
            Self::Not(inner) => !inner.holds(state),
            Self::And(left, right) => left.holds(state) && right.holds(state),
            Self::Or(left, right) => left.holds(state) || right.holds(state),
        }
    }
}

fn apply(changes: &[Change], mut state: State) -> State {
    for change in changes {
        match *change {
            Change::Set(key, value) => state[key] = value,
            Change::Add(key, amount) => state[key] = (state[key] + amount).clamp(LEAST, LEAST + 3),
            Change::Copy { to, from } => state[to] = state[from],
        }
    }
    state
}

impl Move {
    fn results(&self, state: &[i64]) -> Vec<State> {
        let after = apply(&self.set, state.to_vec());
        let outcomes = self.outcomes.iter().filter(|(when, _)| when.holds(state));
        let results = Vec::from_iter(outcomes.map(|(_, set)| apply(set, after.clone())));
        if results.is_empty() { vec![after] } else { results }
    }
}

impl Sketch {
    /// Outcomes and the player change only facts, and no variable is copied from one. So a tree can use the file too.
    pub(crate) fn random(rng: &mut Pcg32) -> Self {
        let mut sketch = Self { keys: Vec::new(), actions: Vec::new(), player: Vec::new() };
        let facts = rng.random_range(1..3);
        for key in 0..rng.random_range(3..6) {
            let of_type = [Type::Bool, Type::Bool, Type::Number, Type::List][rng.random_range(0..4)];
            let is_fact = key < facts;
            let initial = (!is_fact || rng.random()).then(|| rng.random_range(of_type.values()));
            sketch.keys.push(Key { of_type, is_fact, initial });
        }
        for _ in 0..rng.random_range(3..9) {
            let action = sketch.random_move(rng, sketch.keys.len(), facts);
            sketch.actions.push(action);
        }
        for _ in 0..rng.random_range(0..4) / 2 {
            let player_move = sketch.random_move(rng, facts, facts);
            sketch.player.push(player_move);
        }
        sketch
    }

    pub(crate) fn condition(&self, rng: &mut Pcg32, depth: usize) -> Condition {
        let key = rng.random_range(0..self.keys.len());
        let value = rng.random_range(self.keys[key].of_type.values());
        let kind = if depth == 0 { rng.random_range(0..2) } else { rng.random_range(0..6) };
        let mut inner = || Box::new(self.condition(rng, depth - 1));
        match kind {
            1 if self.keys[key].of_type == Type::Number => Condition::Below(key, value.max(LEAST + 1)),
            0 | 1 => Condition::Is(key, value),
            2 => Condition::Not(inner()),
            3 => Condition::Or(inner(), inner()),
            _ => Condition::And(inner(), inner()),
        }
    }

    /// Changes to some of the first `keys`, each at most once.
    fn changes(&self, rng: &mut Pcg32, keys: usize) -> Vec<Change> {
        let mut changed = vec![rng.random_range(0..keys), rng.random_range(0..keys)];
        changed.dedup();
        let change = |key: usize| {
            let of_type = self.keys[key].of_type;
            let from = rng.random_range(0..self.keys.len());
            match rng.random_range(0..3) {
                0 if self.keys[from].of_type == of_type && (self.keys[key].is_fact || !self.keys[from].is_fact) => {
                    Change::Copy { to: key, from }
                }
                1 if of_type == Type::Number => Change::Add(key, [-1, 1, 2][rng.random_range(0..3)]),
                _ => Change::Set(key, rng.random_range(of_type.values())),
            }
        };
        changed.into_iter().map(change).collect()
    }

    fn random_move(&self, rng: &mut Pcg32, keys: usize, facts: usize) -> Move {
        let outcomes = rng.random_range(0..8_usize).saturating_sub(5);
        let key = rng.random_range(0..self.keys.len());
        Move {
            when: self.condition(rng, 1),
            set: self.changes(rng, keys),
            cost: rng.random_range(1..6),
            surcharge: (self.keys[key].of_type == Type::Number).then_some(key),
            outcomes: (0..outcomes).map(|_| (self.condition(rng, 0), self.changes(rng, facts))).collect(),
        }
    }

    pub(crate) fn states(&self) -> Vec<State> {
        let longer = |states: Vec<State>, key: &Key| {
            let with_each_value =
                |state: &State| Vec::from_iter(key.of_type.values().map(|value| [&state[..], &[value]].concat()));
            states.iter().flat_map(with_each_value).collect()
        };
        self.keys.iter().fold(vec![Vec::new()], longer)
    }

    pub(crate) fn is_start(&self, state: &[i64]) -> bool {
        self.keys.iter().zip(state).all(|(key, &value)| key.initial.is_none_or(|initial| initial == value))
    }

    pub(crate) fn choices(&self, state: &[i64]) -> Vec<Choice> {
        let with_player = |quiet: Vec<State>| {
            let mut results = BTreeSet::from_iter(quiet.iter().cloned());
            for state in &quiet {
                results.extend(
                    self.player.iter().filter(|each| each.when.holds(state)).flat_map(|each| each.results(state)),
                );
            }
            results
        };
        let mut choices = Vec::new();
        for (number, action) in self.actions.iter().enumerate().filter(|(_, action)| action.when.holds(state)) {
            let cost = action.cost + action.surcharge.map_or(0, |key| (state[key] - LEAST) as u64);
            choices.push(Choice { name: format!("A{number}"), cost, results: with_player(action.results(state)) });
        }
        if choices.is_empty() || !self.player.is_empty() {
            choices.push(Choice { name: "(wait)".into(), cost: 1, results: with_player(vec![state.to_vec()]) });
        }
        choices
    }

    pub(crate) fn action_count(&self) -> usize {
        self.actions.len()
    }

    pub(crate) fn show(&self, condition: &Condition) -> String {
        match condition {
            Condition::Is(key, value) => format!("(k{key} = {})", self.keys[*key].of_type.text(*value)),
            Condition::Below(key, value) => format!("(k{key} < {value})"),
            Condition::Not(inner) => format!("(!{})", self.show(inner)),
            Condition::And(left, right) => format!("({} & {})", self.show(left), self.show(right)),
            Condition::Or(left, right) => format!("({} | {})", self.show(left), self.show(right)),
        }
    }

    fn show_changes(&self, changes: &[Change]) -> String {
        let shown = changes.iter().map(|change| match *change {
            Change::Set(key, value) => format!("k{key} = {}", self.keys[key].of_type.literal(value)),
            Change::Add(key, amount) => format!("k{key} = \"k{key} + ({amount})\""),
            Change::Copy { to, from } => format!("k{to} = \"k{from}\""),
        });
        format!("{{ {} }}", Vec::from_iter(shown).join(", "))
    }

    pub(crate) fn text(&self) -> String {
        let mut text = "format = 1\n".to_owned();
        for (number, key) in self.keys.iter().enumerate() {
            let of_type = match key.of_type {
                Type::Bool => "type = \"bool\"".to_owned(),
                Type::Number => format!("min = {LEAST}, max = {}", LEAST + 3),
                Type::List => format!("values = {MEMBERS:?}"),
            };
            let initial = key.initial.map(|value| format!(", initial = {}", key.of_type.literal(value)));
            let section = if key.is_fact { "facts" } else { "variables" };
            writeln!(text, "{section}.k{number} = {{ {of_type}{} }}", initial.unwrap_or_default()).unwrap();
        }
        for (heading, moves) in [("actions.A", &self.actions), ("player.P", &self.player)] {
            for (number, each) in moves.iter().enumerate() {
                writeln!(text, "[{heading}{number}]\nwhen = \"{}\"", self.show(&each.when)).unwrap();
                writeln!(text, "set = {}", self.show_changes(&each.set)).unwrap();
                if heading.starts_with("actions") {
                    let surcharge = each.surcharge.map(|key| format!(" + k{key} - ({LEAST})"));
                    writeln!(text, "cost = \"{}{}\"", each.cost, surcharge.unwrap_or_default()).unwrap();
                }
                let outcome = |(when, set): &(Condition, Vec<Change>)| {
                    format!("{{ when = \"{}\", set = {} }}", self.show(when), self.show_changes(set))
                };
                writeln!(text, "outcomes = [{}]", Vec::from_iter(each.outcomes.iter().map(outcome)).join(", "))
                    .unwrap();
            }
        }
        text
    }
}
