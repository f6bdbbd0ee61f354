//! Trials and measures as JSON. A message is an object with the key `foreknow`, and any other line is a log.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foreknow_runtime::tree::Tree;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arena::{CompiledCandidate, Xml};
use crate::{Candidate, Measures, Trial};

pub const VERSION: u64 = 1;
/// How many opening braces of a line are tried as the start of its message.
const MOST_STARTS: usize = 8;

/// The message in a line. An engine may put its own words before and after it.
pub fn message(line: &str) -> Option<Value> {
    let starts = line[..line.find("\"foreknow\"")?].match_indices('{').take(MOST_STARTS);
    let mut objects = starts
        .filter_map(|(start, _)| Value::deserialize(&mut serde_json::Deserializer::from_str(&line[start..])).ok());
    objects.find(|object| object.get("foreknow").is_some())
}

pub fn write_trial(trial: &Trial) -> Value {
    let tree = |tree: &Candidate| {
        let baked = BASE64_STANDARD.encode(tree.tree().to_bytes());
        json!({ "population": tree.population(), "size": tree.size(), "xml": tree.xml(), "baked": baked })
    };
    json!({ "seed": trial.seed, "agents": trial.agents, "trees": Vec::from_iter(trial.trees.iter().map(tree)) })
}

pub fn read_trial(trial: &Value) -> Option<Trial> {
    let tree = |tree: &Value| {
        let population = tree["population"].as_str()?.to_owned();
        let xml = tree["xml"].as_str()?.to_owned();
        let size = tree["size"].as_u64()? as usize;
        let baked = BASE64_STANDARD.decode(tree["baked"].as_str()?).ok()?;
        Some(Candidate(Arc::new(CompiledCandidate {
            population,
            xml: Xml::Known(xml),
            tree: Tree::from_bytes(&baked).ok()?,
            size,
        })))
    };
    let trees = trial["trees"].as_array()?.iter().map(tree).collect::<Option<Vec<_>>>()?;
    let agents = Vec::<usize>::deserialize(&trial["agents"])
        .ok()
        .filter(|agents| agents.iter().all(|&tree| tree < trees.len()))?;
    Some(Trial { seed: trial["seed"].as_u64()?, trees, agents })
}

pub fn write_measures(agents: &[Measures]) -> Value {
    agents.iter().map(|agent| agent.iter().collect::<Value>()).collect()
}

/// A list with an object of numbers for each of so many agents. True is 1.
pub fn read_measures(agents: &Value, count: usize) -> Result<Vec<Measures>, String> {
    let agents = agents.as_array().ok_or("`agents` is not a list")?;
    if agents.len() != count {
        return Err(format!("`agents` has {} items, and the trial has {count} agents", agents.len()));
    }
    let measure = |(name, value): (&String, &Value)| {
        let number = value.as_f64().or(value.as_bool().map(f64::from));
        number
            .map(|number| (name.clone(), number))
            .ok_or_else(|| format!("the measure `{name}` is {value}, and not a number"))
    };
    let agent =
        |agent: &Value| agent.as_object().ok_or("an item of `agents` is not an object")?.iter().map(measure).collect();
    agents.iter().map(agent).collect()
}

/// What [`write_measures`] gave for each of `trials`.
pub fn read_results(results: &Value, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, String> {
    let results = results.as_array().filter(|results| results.len() == trials.len());
    let results = results.ok_or_else(|| format!("a list of {} trials' measures is needed", trials.len()))?;
    results.iter().zip(trials).map(|(agents, trial)| read_measures(agents, trial.agents.len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_found_among_an_engines_own_words() {
        let found = message("[{main}] LogTemp: {\"agents\": [{\"a\": 1}], \"foreknow\": 1}\u{1b}[0m").unwrap();
        assert_eq!(found, json!({ "agents": [{ "a": 1 }], "foreknow": 1 }));
        assert_eq!([message("{\"level\": \"foreknow\"}"), message("\"foreknow\" {")], [None, None]);
    }
}
