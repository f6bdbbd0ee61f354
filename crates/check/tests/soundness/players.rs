//! Games that make one run: at random, or as the script of a counterexample says.

use std::collections::HashMap;

use foreknow_runtime::tree::{Status, Value};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use serde_json::Value as Json;

use crate::game::{Player, values};

/// It has habits, as a run that does everything half the time gets nowhere far.
pub(crate) struct Random {
    rng: Pcg64,
    /// How often it does what it usually does.
    steadiness: f64,
    usual: HashMap<String, usize>,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng: Pcg64 = rand::SeedableRng::seed_from_u64(seed);
        Self { steadiness: *[0.0, 0.7, 0.95].choose(&mut rng).unwrap(), rng, usual: HashMap::new() }
    }

    fn choose(&mut self, question: &str, count: usize) -> usize {
        let fresh = self.rng.random_range(0..count);
        let usual = *self.usual.entry(question.to_owned()).or_insert(fresh);
        if self.rng.random_bool(self.steadiness) { usual % count } else { fresh }
    }

    fn value(&mut self, entry: &str, may_leave: bool) -> Option<Value<'static>> {
        if may_leave && self.choose(&format!("leave {entry}"), 2) == 0 {
            return None;
        }
        Some(match entry {
            "dt" => self.rng.random_range(0.1..=0.9).into(),
            "heat" => self.rng.random_range(0.0..=6.0).into(),
            "count" => (f64::from(self.rng.random_range(-8..40)) / 2.0).into(),
            _ => values(entry).0[self.choose(entry, values(entry).0.len())],
        })
    }
}

impl Player for Random {
    fn fact(&mut self, name: &str, may_leave: bool) -> Option<Value<'static>> {
        self.value(name, may_leave)
    }

    fn result(&mut self, leaf: &str, allowed: &[Status]) -> Option<Status> {
        Some(allowed[self.choose(leaf, allowed.len())])
    }

    fn write(&mut self, _: &str, entry: Option<&str>) -> Option<Value<'static>> {
        self.value(entry?, true)
    }

    fn pick(&mut self, node: &str, untried: &[usize]) -> usize {
        untried[self.choose(node, untried.len())]
    }
}

pub(crate) struct Scripted {
    pub(crate) script: Json,
    /// The tick in hand, from 0. There is none at the start.
    pub(crate) tick: Option<usize>,
    /// How much of each list has been used.
    used: HashMap<(&'static str, String), usize>,
}

fn value(json: &Json) -> Option<Value<'static>> {
    let whole = json.as_i64().map(Value::Int);
    json.as_bool().map(Value::Bool).or(whole).or(json.as_f64().map(Value::Real))
}

impl Scripted {
    pub(crate) fn new(script: &str) -> Self {
        Self { script: serde_json::from_str(script).unwrap(), tick: None, used: HashMap::new() }
    }

    fn next(&mut self, section: &'static str, name: &str) -> usize {
        let used = self.used.entry((section, name.to_owned())).or_default();
        *used += 1;
        *used - 1
    }
}

impl Player for Scripted {
    fn fact(&mut self, name: &str, _: bool) -> Option<Value<'static>> {
        value(match self.tick {
            None => &self.script["blackboard"][name],
            Some(tick) => &self.script["facts"][name][tick],
        })
    }

    fn result(&mut self, leaf: &str, allowed: &[Status]) -> Option<Status> {
        let call = self.next("leaves", leaf);
        let letter = self.script["leaves"][leaf].as_str()?.chars().nth(call)?;
        Some(Status::ALL["SFRK".find(letter)?]).filter(|status| allowed.contains(status))
    }

    fn write(&mut self, leaf: &str, entry: Option<&str>) -> Option<Value<'static>> {
        let call = self.next("writes", leaf);
        value(&self.script["writes"][leaf][call][entry?])
    }

    fn pick(&mut self, node: &str, _: &[usize]) -> usize {
        let pick = self.next("picks", node);
        self.script["picks"][node][pick].as_u64().unwrap() as usize
    }
}
