//! Random trees for either version of BehaviorTree.CPP, aimed at the blackboard, ports, enums, switches and loops.
//!
//! Each entry has a usual sort of value, so that most trees run without an exception, and now and then gets another.
//! The recorded answers belong to exactly these trees, so any change here needs them to be recorded again.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value as Json, json};

pub(crate) const ENUMS: [(&str, i64); 3] = [("CALM", 1), ("ANGRY", 2), ("LOST", -1)];
const TICKS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Int,
    Real,
    Truth,
    Text,
    Enum,
    /// A text of items with `;` between.
    List,
    /// The name of another entry.
    Name,
    Status,
}

use Sort::*;

const SCALARS: [Sort; 6] = [Int, Int, Real, Truth, Text, Enum];
const ENTRIES: [(&str, Sort); 12] = [
    ("n", Int),
    ("m", Int),
    ("_p", Int),
    ("r", Real),
    ("b", Truth),
    ("s", Text),
    ("t", Text),
    ("variable", Text),
    ("e", Enum),
    ("q", List),
    ("k", Name),
    ("z", Status),
];
/// What the game sets before each tick.
const SENSED: [(&str, Sort); 4] = [("gi", Int), ("gr", Real), ("gb", Truth), ("gs", Text)];

const MODELS: &str = r#"<Action ID="UseInt"><inout_port name="port" type="int"/></Action>
<Action ID="UseReal"><inout_port name="port" type="double"/></Action>
<Action ID="UseFloat"><input_port name="port" type="float"/></Action>
<Action ID="UseTruth"><inout_port name="port" type="bool"/></Action>
<Action ID="UseText"><inout_port name="port" type="std::string"/></Action>
<Action ID="UseDefault"><input_port name="port" type="int" default="{n}"/></Action>"#;

/// A tree, and a script for `foreknow run`.
pub(crate) struct Case {
    pub(crate) xml: String,
    pub(crate) script: Json,
    pub(crate) tick_once: bool,
}

pub(crate) struct Generator {
    rng: Pcg64,
    version: u8,
    /// How many subtree calls are above the node in hand.
    depth: usize,
    calls: usize,
    /// The entries that the tree in hand names.
    used: BTreeSet<&'static str>,
    trees: String,
    subtree_models: String,
    leaves: BTreeMap<String, String>,
    writes: BTreeMap<String, Json>,
}

impl Generator {
    pub(crate) fn case(seed: u64, version: u8) -> Case {
        let mut generator = Self {
            rng: Pcg64::seed_from_u64(seed),
            version,
            depth: 0,
            calls: 0,
            used: BTreeSet::new(),
            trees: String::new(),
            subtree_models: String::new(),
            leaves: BTreeMap::new(),
            writes: BTreeMap::new(),
        };
        let size = 3 + generator.below(12);
        let body = generator.node(size);
        let main = generator.with_start(&body, &generator.used.clone());
        let mut facts = BTreeMap::new();
        for (name, sort) in SENSED {
            if generator.used.contains(name) {
                facts.insert(name, Vec::from_iter((0..3).map(|_| generator.game_value(sort))));
            }
        }
        let Self { trees, subtree_models, leaves, writes, .. } = &generator;
        let xml = format!(
            "<root BTCPP_format=\"{version}\" main_tree_to_execute=\"Main\"><BehaviorTree ID=\"Main\">{main}</BehaviorTree>\
             {trees}<TreeNodesModel>{MODELS}{subtree_models}</TreeNodesModel></root>"
        );
        let script = json!({ "ticks": TICKS, "leaves": leaves, "facts": facts, "writes": writes });
        Case { xml, script, tick_once: version == 4 && generator.one_in(3) }
    }

    /// Straight from the RNG's own numbers, which no release of `rand` changes.
    fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Mostly `sort` itself.
    fn roughly(&mut self, sort: Sort) -> Sort {
        if self.one_in(12) { self.pick(&SCALARS) } else { sort }
    }

    fn writable(&mut self, sort: Sort) -> &'static str {
        let names = Vec::from_iter(ENTRIES.iter().filter(|entry| entry.1 == sort).map(|entry| entry.0));
        let name = self.pick(&names);
        self.used.insert(name);
        name
    }

    fn readable(&mut self, sort: Sort) -> &'static str {
        match SENSED.iter().find(|entry| entry.1 == sort) {
            Some(&(name, _)) if self.one_in(4) => {
                self.used.insert(name);
                name
            }
            _ => self.writable(sort),
        }
    }

    /// A value as a port spells it.
    fn spelt(&mut self, sort: Sort) -> &'static str {
        match sort {
            Int if self.one_in(8) => self.pick(&["-1", "02", "2.5", "3x", "+1", "1.0"]),
            Int => self.pick(&["0", "1", "2", "3"]),
            Real => self.pick(&["0.5", "2.5", "1", "2.0", "0.1", "0.333333", "1e1", "2.500000"]),
            Truth => self.pick(&["true", "false", "1", "0", "True"]),
            Text if self.one_in(3) => self.pick(&["1", "2", "2.5", "true", "ANGRY", "CALM", "", " a"]),
            Text => self.pick(&["a", "b", "c"]),
            Enum => self.pick(&["CALM", "ANGRY", "LOST", "2"]),
            List => self.pick(&["1;0", "0;1;1", "1", "", "1;0;", "3;2;1", "2.5;1"]),
            Name => {
                let sort = self.pick(&[Text, Text, Int]);
                self.writable(sort)
            }
            Status => self.pick(&["SUCCESS", "FAILURE", "RUNNING", "SKIPPED"][..usize::from(self.version)]),
        }
    }

    fn game_value(&mut self, sort: Sort) -> Json {
        match sort {
            Int | Enum => json!(self.pick(&[0, 1, 2, 3, 1, 2, -1])),
            Real => json!(self.pick(&[0.5, 1.0, 2.5, 1.0 / 3.0, 2.0000004])),
            Truth => json!(self.one_in(2)),
            _ => json!(self.spelt(sort)),
        }
    }

    fn pointer(&mut self, name: &str) -> String {
        match self.below(16) {
            0 if self.version == 3 => format!("${{{name}}}"),
            0 if !name.starts_with('g') => format!("{{@{name}}}"),
            _ => format!("{{{name}}}"),
        }
    }

    /// The value of a port: an entry or a literal.
    fn port(&mut self, sort: Sort) -> String {
        if self.one_in(2) {
            return self.spelt(sort).to_owned();
        }
        let sort = self.roughly(sort);
        let name = self.readable(sort);
        self.pointer(name)
    }

    fn literal(&mut self, sort: Sort) -> String {
        match sort {
            Int => self.pick(&["0", "1", "2", "3", "1", "2", "0x2"]).into(),
            Real => self.pick(&["0.5", "2.5", "1.0", "-1.0", "1 / 3"]).into(),
            Truth => self.pick(&["true", "false"]).into(),
            Enum => self.pick(&["CALM", "ANGRY", "LOST"]).into(),
            Status => self.pick(&["1", "2", "3", "4"]).into(),
            _ => format!("'{}'", self.spelt(sort)),
        }
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        if depth == 0 || self.one_in(3) {
            return if self.one_in(2) { self.literal(sort) } else { self.readable(sort).into() };
        }
        let number = self.pick(&[Int, Int, Real, Enum]);
        let any = self.pick(&SCALARS);
        let (form, sorts) = match (sort, self.below(10)) {
            (_, 0) => ("(# ? # : #)", vec![Truth, sort, sort]),
            (Int, 1) => (self.pick(&["(n += #)", "(m := #)"]), vec![Int]),
            (Int, 2) => (self.pick(&["(# &amp; #)", "(# | #)", "(# ^ ~#)"]), vec![Int; 3]),
            (Int, _) => (self.pick(&["# + #", "# - #", "# * #"]), vec![Int; 2]),
            (Real, _) => (self.pick(&["# + #", "# / 2 - #", "-# * #"]), vec![Real, number]),
            (Truth, 1 | 2) => (self.pick(&["(# && #)", "(# || !(#))"]), vec![Truth; 2]),
            (Truth, 3 | 4) => {
                (self.pick(&["# < # < #", "# <= # <= # != #", "# == # > #"]), vec![number, Int, Int, Int])
            }
            (Truth, 5) => (self.pick(&["# == #", "# >= #"]), vec![Text, self.pick(&[Text, Text, Text, Enum])]),
            (Truth, 6) => ("# == '#'", vec![number]),
            (Truth, _) => (self.pick(&["# == #", "# != #", "# < #", "# >= #"]), vec![number; 2]),
            (Text, 1..5) => ("'' .. (#)", vec![any]),
            (Text, 5) => ("'a' + #", vec![Text]),
            _ => ("#", vec![sort]),
        };
        // These two are written to from within an expression.
        self.used.extend(["n", "m"].into_iter().filter(|name| form.contains(name)));
        let mut parts = form.split('#');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (place, after) in parts.enumerate() {
            match sorts.get(place) {
                Some(&sort) => text += &self.expression(sort, depth - 1),
                None => text += self.spelt(number),
            }
            text += after;
        }
        text
    }

    fn statement(&mut self) -> String {
        let sort = self.pick(&[Int, Int, Int, Real, Truth, Text, Text, Enum, List, Name]);
        let name = self.writable(sort);
        let sign = match sort {
            Int | Real if self.one_in(2) => self.pick(&["+=", "-=", "*="]),
            _ => self.pick(&[":=", "="]),
        };
        let value = match self.roughly(sort) {
            Int | Real | Truth | Enum if sign.len() == 1 && self.one_in(4) => format!("'{}'", self.spelt(sort)),
            sort => self.expression(sort, 2),
        };
        format!("{}{name} {sign} {value}", if self.one_in(30) { "@" } else { "" })
    }

    /// `body`, after most of the `names` have been given a value.
    fn with_start(&mut self, body: &str, names: &BTreeSet<&'static str>) -> String {
        let mut start = String::new();
        for (name, sort) in ENTRIES.into_iter().filter(|entry| names.contains(entry.0)) {
            if self.one_in(if self.version == 3 { 5 } else { 25 }) {
                continue;
            } else if self.version == 3 || matches!(sort, Text | List) && self.one_in(6) {
                start += &format!("<SetBlackboard output_key=\"{name}\" value=\"{}\"/>", self.spelt(sort));
            } else {
                start += &format!("<Script code=\"{name} := {}\"/>", self.literal(sort));
            }
        }
        match self.below(3) {
            _ if start.is_empty() => body.to_owned(),
            0 => format!("<Sequence>{start}{body}</Sequence>"),
            _ if self.version == 4 => {
                format!("<Sequence><RunOnce><Sequence>{start}</Sequence></RunOnce>{body}</Sequence>")
            }
            _ => format!(
                "<Sequence>{start}<KeepRunningUntilFailure><ForceSuccess>{body}</ForceSuccess></KeepRunningUntilFailure></Sequence>"
            ),
        }
    }

    fn hooks(&mut self) -> String {
        match self.below(24) {
            _ if self.version == 3 => String::new(),
            0 | 1 => {
                let hook = self.pick(&["_skipIf", "_while", "_failureIf", "_successIf"]);
                format!(" {hook}=\"{}\"", self.expression(Truth, 1))
            }
            2..5 => {
                format!(" {}=\"{}\"", self.pick(&["_onSuccess", "_onFailure", "_post", "_onHalted"]), self.statement())
            }
            5 => " _cost=\"1\"".into(),
            _ => String::new(),
        }
    }

    /// One of the game's leaves. It may have a port, and write it.
    fn action(&mut self) -> String {
        let name = format!("L{}", self.leaves.len());
        let letters = (0..2 + self.below(3)).map(|_| self.pick(&['S', 'S', 'F', 'R'])).collect();
        self.leaves.insert(name.clone(), letters);
        let typed = [("UseInt", Int), ("UseReal", Real), ("UseTruth", Truth), ("UseText", Text)];
        let (id, sort) = match self.below(12) {
            0..3 => self.pick(&typed),
            3 => ("UseAny", self.pick(&SCALARS)),
            4 => ("UseFloat", Real),
            5 => return format!("UseDefault name=\"{name}\""),
            _ => return name,
        };
        let entry = self.writable(sort);
        if self.depth == 0 && typed.contains(&(id, sort)) && self.one_in(2) {
            let values = Vec::from_iter((0..2).map(|_| json!({ entry: self.game_value(sort) })));
            self.writes.insert(name.clone(), values.into());
        }
        format!("{id} name=\"{name}\" port=\"{{{entry}}}\"")
    }

    fn set_blackboard(&mut self) -> String {
        let sort = self.pick(&[Int, Int, Real, Truth, Text, Text, Name]);
        let key = if self.one_in(6) { format!("{{{}}}", self.writable(Name)) } else { self.writable(sort).into() };
        let sort = if sort == Int && self.one_in(4) { Real } else { sort };
        format!("SetBlackboard output_key=\"{key}\" value=\"{}\"", self.port(sort))
    }

    fn leaf(&mut self) -> String {
        let tag = match self.below(if self.version == 3 { 12 } else { 24 }) {
            0..8 => self.action(),
            8..12 => self.set_blackboard(),
            12..18 => format!("Script code=\"{}\"", self.statement()),
            18..21 => format!("ScriptCondition code=\"{}\"", self.expression(Truth, 2)),
            21 => format!("WasEntryUpdated entry=\"{}\"", self.watched()),
            22 if self.one_in(4) => format!("UnsetBlackboard key=\"{{{}}}\"", self.writable(Name)),
            22 => format!("UnsetBlackboard key=\"{}\"", self.spelt(Name)),
            _ => self.pick(&["AlwaysSuccess", "AlwaysFailure", "Sleep msec=\"0\""]).into(),
        };
        format!("<{tag}{}/>", self.hooks())
    }

    fn watched(&mut self) -> String {
        let name = self.spelt(Name);
        // In braces it gives the entry a type that no script can store a text in.
        if self.one_in(5) { self.pointer(name) } else { name.into() }
    }

    /// A switch's ports are texts, so the library would not let the game store a number in their entries.
    fn switched(&mut self, sort: Sort) -> String {
        format!("{{{}}}", if sort == Text { self.readable(sort) } else { self.writable(sort) })
    }

    fn switch(&mut self) -> (String, usize) {
        let sort = self.pick(&SCALARS);
        let cases = 2 + self.below(2);
        let variable = match self.below(12) {
            0 => {
                self.used.insert("variable");
                self.pick(&["=", "{=}"][..usize::from(self.version) - 2]).into()
            }
            1 => self.spelt(sort).into(),
            _ => self.switched(sort),
        };
        let mut tag = format!("Switch{cases} variable=\"{variable}\"");
        for case in 1..=cases {
            let value = match self.below(16) {
                0 => continue,
                1 | 2 => self.switched(sort),
                _ => {
                    let sort = self.roughly(sort);
                    self.spelt(sort).into()
                }
            };
            tag += &format!(" case_{case}=\"{value}\"");
        }
        (tag, cases + 1)
    }

    fn threshold(&mut self, children: usize) -> String {
        if self.one_in(6) {
            format!("{{{}}}", self.readable(Int))
        } else {
            (self.below(children + 3) as i64 - 2).to_string()
        }
    }

    /// The opening tag of a node with children, without its brackets, and how many it has.
    fn parent(&mut self) -> (String, usize) {
        let several = 2 + self.below(2);
        let is_old = self.version == 3;
        match self.below(if is_old { 20 } else { 28 }) {
            0..4 => (self.pick(&["Sequence", "Sequence", "Fallback"]).into(), several),
            4 | 5 => (self.pick(&["ReactiveSequence", "ReactiveFallback"]).into(), several),
            6 | 7 if is_old => ("SequenceStar".into(), several),
            6 | 7 => (self.pick(&["SequenceWithMemory", "AsyncSequence", "AsyncFallback"]).into(), several),
            8..11 => self.switch(),
            11 | 12 => {
                let word = if is_old { "threshold" } else { "count" };
                let successes = self.threshold(several + 1);
                let failures = self.threshold(several + 1);
                (format!("Parallel success_{word}=\"{successes}\" failure_{word}=\"{failures}\""), several + 1)
            }
            13..16 => {
                let tag = self.pick(&["Repeat num_cycles", "RetryUntilSuccessful num_attempts"]);
                let count = self.port(Int).replace('+', "");
                (format!("{tag}=\"{count}\""), 1)
            }
            16 if self.one_in(2) => {
                (self.pick(&["IfThenElse", "WhileDoElse"]).into(), if is_old { 3 } else { several })
            }
            16 => {
                let plain =
                    ["Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure", "Timeout msec=\"0\""];
                (self.pick(&plain).into(), 1)
            }
            _ if is_old => {
                let (id, sort) = self.pick(&[("Int", Int), ("Double", Real), ("Bool", Truth), ("String", Text)]);
                let left = self.port(sort);
                let right = self.port(sort);
                let status = self.port(Status);
                (
                    format!(
                        "BlackboardCheck{id} value_A=\"{left}\" value_B=\"{right}\" return_on_mismatch=\"{status}\""
                    ),
                    1,
                )
            }
            17..22 => {
                let (id, sort) = self.pick(&[("Int", Int), ("Double", Real), ("Bool", Truth), ("String", Text)]);
                let mut tag = format!("Loop{id} queue=\"{}\"", self.port(List));
                let sort = self.roughly(sort);
                tag += &format!(" value=\"{{{}}}\"", self.writable(sort));
                if self.one_in(3) {
                    tag += &format!(" if_empty=\"{}\"", self.port(Status));
                }
                (tag, 1)
            }
            22 | 23 => {
                let test = self.expression(Truth, 2);
                (format!("Precondition if=\"{test}\" else=\"{}\"", self.port(Status)), 1)
            }
            24 => (format!("{} entry=\"{}\"", self.pick(&["SkipUnlessUpdated", "WaitValueUpdate"]), self.watched()), 1),
            25 => (format!("RunOnce then_skip=\"{}\"", self.port(Truth)), 1),
            26 => (format!("TryCatch catch_on_halt=\"{}\"", self.port(Truth)), several),
            _ => (format!("ParallelAll max_failures=\"{}\"", self.threshold(several)), several),
        }
    }

    fn node(&mut self, size: usize) -> String {
        if self.depth < 2 && self.one_in(if size > 1 { 6 } else { 25 }) {
            return self.subtree(size);
        } else if size <= 1 {
            return self.leaf();
        }
        let (tag, count) = self.parent();
        let hooks = self.hooks();
        let children = String::from_iter((0..count).map(|child| self.node((size - 1 + child) / count)));
        format!("<{tag}{hooks}>{children}</{}>", tag.split(' ').next().unwrap_or_default())
    }

    /// Defines a tree, and calls it with each of its entries shared, mapped, given a literal or left to itself.
    fn subtree(&mut self, size: usize) -> String {
        self.calls += 1;
        let id = format!("Sub{}", self.calls);
        let outer = std::mem::take(&mut self.used);
        self.depth += 1;
        let mut body = self.node(size);
        let mut ports = String::new();
        if self.version == 4 && self.one_in(4) {
            let (tag, code) = match self.below(3) {
                0 => ("Script code", self.statement()),
                1 => ("ScriptCondition code", self.expression(Truth, 2)),
                _ => ("Precondition if", self.expression(Truth, 2)),
            };
            ports += &format!(" what=\"{code}\"");
            body = match tag {
                "Precondition if" => format!("<{tag}=\"{{what}}\">{body}</Precondition>"),
                _ => format!("<Sequence><{tag}=\"{{what}}\"/>{body}</Sequence>"),
            };
        }
        self.depth -= 1;
        let inner = std::mem::replace(&mut self.used, outer);
        let shares = self.one_in(2);
        let is_bare = self.version == 3 && self.one_in(2);
        let mut own = BTreeSet::new();
        let mut defaults = String::new();
        for (name, sort) in ENTRIES.into_iter().chain(SENSED).filter(|entry| inner.contains(entry.0)) {
            let is_sensed = name.starts_with('g');
            match self.below(8) {
                _ if self.version == 4 && name.starts_with('_') => _ = own.insert(name),
                0..6 if shares => _ = self.used.insert(name),
                0 if !is_sensed => _ = own.insert(name),
                1 if self.version == 4 => {
                    defaults += &format!("<input_port name=\"{name}\" default=\"{}\"/>", self.spelt(sort))
                }
                2 | 6 if !is_bare => ports += &format!(" {name}=\"{}\"", self.spelt(sort)),
                3 if self.version == 4 => {
                    self.used.insert(name);
                    ports += &format!(" {name}=\"{{=}}\"");
                }
                _ => {
                    let outer = if is_sensed { self.readable(sort) } else { self.writable(sort) };
                    ports += &if is_bare { format!(" {name}=\"{outer}\"") } else { format!(" {name}=\"{{{outer}}}\"") };
                }
            }
        }
        body = self.with_start(&body, &own);
        self.trees += &format!("<BehaviorTree ID=\"{id}\">{body}</BehaviorTree>");
        self.subtree_models += &format!("<SubTree ID=\"{id}\">{defaults}</SubTree>");
        let (tag, sharing) = match (self.version, is_bare) {
            (4, _) => ("SubTree", "_autoremap"),
            (_, true) => ("SubTree", "__shared_blackboard"),
            _ => ("SubTreePlus", "__autoremap"),
        };
        format!("<{tag} ID=\"{id}\" name=\"{id}\"{ports} {sharing}=\"{shares}\"{}/>", self.hooks())
    }
}
