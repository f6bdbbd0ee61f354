//! `npcs`: how long `foreknow check` takes, with no flags, on NPCs of the size that games ship.

use std::path::Path;

use crate::figures::Figures;
use crate::timing::quantile;
use crate::{Outcome, peer};

const GUARD: &str = include_str!("../fixtures/stealth-guard.xml");
const GUARD_RULES: &str = include_str!("../fixtures/stealth-guard.rules.toml");
const FOUR_GUARDS: &str = include_str!("../fixtures/four-guards.toml");
const FISH: &str = include_str!("../../examples/ocean/fish.toml");

struct Job {
    name: String,
    /// Each file's name and text. The first is checked.
    files: Vec<(&'static str, String)>,
    /// What its last line must start with.
    summary: &'static str,
}

fn tree(name: String, body: &str, rules: String, summary: &'static str) -> Job {
    let xml = format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Npc">{body}</BehaviorTree></root>"#);
    Job { name, files: vec![("npc.xml", xml), ("npc.rules.toml", format!("format = 1\n{rules}"))], summary }
}

fn four_guards(name: &str, guard: String, summary: &'static str) -> Job {
    let files =
        vec![("scene.toml", FOUR_GUARDS.into()), ("guard.xml", guard), ("guard.rules.toml", GUARD_RULES.into())];
    Job { name: name.into(), files, summary }
}

/// Four abilities with cooldowns, and a deadline that a wait always beats.
fn timers(length: usize) -> Job {
    let ability = |n: usize| format!("<Cooldown ticks='{}'><Cast{n}/></Cooldown>", length + 7 * n);
    let race = format!("<Timeout name='Clock' ticks='{length}'><Wait ticks='{}'/></Timeout>", length / 2);
    let body = format!("<ReactiveFallback>{}{race}</ReactiveFallback>", String::from_iter((0..4).map(ability)));
    let rules = "rule = [{ never = 'failed(Clock)' }, { always_possible = 'succeeded(Cast3)' }, \
                 { whenever = 'succeeded(Cast0)', next = '!ticked(Cast0)' }]";
    tree(format!("timers_of_{length}_ticks"), &body, rules.into(), "3 ok")
}

/// Branches of ten nodes under one `ReactiveFallback`. They share 30 facts, and one in five has a timer.
fn large_tree(branches: usize) -> Job {
    let branch = |n: usize| {
        let [first, second, third] = [n, 7 * n + 3, 11 * n + n / 30 + 5].map(|fact| fact % 30);
        let act = match n % 10 {
            0 => format!("<Cooldown ticks='{}'><Act{n}/></Cooldown>", 100 + n),
            5 => format!("<Timeout ticks='{}'><Act{n}/></Timeout>", 100 + n),
            _ => format!("<ForceSuccess><Act{n}/></ForceSuccess>"),
        };
        format!(
            "<ReactiveSequence><ScriptCondition code='f{first} &amp;&amp; !f{second}'/><Sequence><Prepare{n}/>\
             <ReactiveFallback><ScriptCondition code='f{third}'/><Approach{n}/></ReactiveFallback>{act}<Recover{n}/>\
             </Sequence></ReactiveSequence>"
        )
    };
    let body = format!("<ReactiveFallback>{}<Idle/></ReactiveFallback>", String::from_iter((0..branches).map(branch)));
    let facts = String::from_iter((0..30).map(|n| format!("facts.f{n} = 'bool'\n")));
    let rules = "rule = [{ never = 'running(Act5) & !f5' }, { never = 'running(Act1) & running(Act9)' }, \
                 { always_possible = 'running(Idle)' }, { possible = 'succeeded(Act8)' }, \
                 { whenever = 'running(Act5)', then = '!running(Act5) | started(Act5)' }, { never = 'halted(Act0)' }]";
    tree(format!("tree_of_{}_nodes", 10 * branches + 2), &body, facts + rules, "5 ok, 1 broken")
}

/// The ocean's machine, for so many fish whose attributes are spread by a hash.
fn roster(size: usize) -> Job {
    let mut csv = String::from("Name,Species,Food chain,Growth,Depth,Sex,Resting speed,Speed\n");
    for fish in 0..size as u64 {
        let hash = (fish + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let grade = |place: u32, most: u64| 1 + (hash >> (8 * place + 8)) % 251 % most;
        let [shallowest, deepest] = [grade(3, 5).min(grade(4, 5)), grade(3, 5).max(grade(4, 5))];
        let [species, food, growth, sex] = [grade(0, 6), grade(1, 10), grade(2, 20), grade(5, 2)];
        csv += &format!("fish{fish},A{species},B{food},C{growth},D{shallowest}~D{deepest},E{sex},G2,G1~G3\n");
    }
    Job {
        name: format!("roster_of_{size}"),
        files: vec![("fish.toml", FISH.into()), ("seven-fish.csv", csv)],
        summary: "7 ok",
    }
}

fn jobs() -> Vec<Job> {
    let mut jobs = vec![timers(600), timers(6_000), roster(1_000)];
    if crate::has_flag("--brief") {
        return jobs;
    }
    let files = vec![("guard.xml", GUARD.into()), ("guard.rules.toml", GUARD_RULES.into())];
    let leaky = GUARD.replacen(r#" _onHalted="has_token := false""#, "", 1);
    jobs.extend([
        roster(10_000),
        Job { name: "guard".into(), files, summary: "10 ok, 3 broken" },
        large_tree(100),
        four_guards("four_guards", GUARD.into(), "2 ok"),
        four_guards("four_guards_with_a_leak", leaky, "1 ok, 1 broken"),
    ]);
    jobs
}

fn measure(command: &Path, job: &Job) -> Outcome<[f64; 2]> {
    let folder = tempfile::tempdir()?;
    for (file, text) in &job.files {
        std::fs::write(folder.path().join(file), text)?;
    }
    let run = peer::run(command, &["check"], &folder.path().join(job.files[0].0))?;
    let summary =
        run.output.lines().rfind(|line| line.starts_with(|first: char| first.is_ascii_digit()) && line.contains(" ok"));
    if !summary.is_some_and(|line| line.starts_with(job.summary) && !line.contains("unknown")) {
        return Err(format!("{} gave {summary:?}, and not `{}`", job.name, job.summary).into());
    }
    Ok([run.wall_seconds, run.peak_megabytes])
}

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let command = peer::foreknow()?;
    let jobs = jobs();
    let mut runs = vec![Vec::new(); jobs.len()];
    // The jobs take turns, so that a slow spell of the machine spoils no ratio.
    for _ in 0..crate::or_briefly(3, 1) {
        for (job, runs) in jobs.iter().zip(&mut runs) {
            runs.push(measure(&command, job)?);
        }
    }
    for (job, runs) in jobs.iter().zip(&runs) {
        for (at, unit) in ["seconds", "peak_mb"].into_iter().enumerate() {
            figures.add(format!("{}_{unit}", job.name), quantile(&Vec::from_iter(runs.iter().map(|run| run[at])), 0.5));
        }
    }
    Ok(())
}
