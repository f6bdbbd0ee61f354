//! `growth`: the command's CPU time and peak memory on jobs of a usual size, and of ten times that.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::figures::Figures;
use crate::timing::quantile;
use crate::{Outcome, peer};

struct Job {
    /// Each file's name and text. The command is given the first.
    files: Vec<(&'static str, String)>,
    /// The words before that file.
    words: String,
}

impl Job {
    fn on(file: &'static str, text: String, words: &str) -> Self {
        Self { files: vec![(file, text)], words: words.into() }
    }
}

type Maker = fn(usize) -> Job;

/// Each job's name, its usual size, and what its output must hold.
const JOBS: [(&str, usize, &str, Maker); 8] = [
    ("check_smv_states", 100_000, "1 true", |size| Job::on("m.smv", ring(size), "check --engine explicit")),
    ("check_findme_states", 10_000, "1 true", |size| Job::on("m.json", listed(size), "check --spec AG(EF(home))")),
    ("check_machine_states", 100, "2 ok", |size| Job::on("m.toml", machine(size), "check")),
    ("check_tree_concerns", 11, "8 ok, 2 broken", |size| Job { files: tree(size), words: "check".into() }),
    ("plan_states", 100_000, "far", |size| Job::on("m.smv", ring(size), "plan --goal EF(end=far)")),
    ("run_ticks", 10_000, "tick 1", ticking),
    ("evolve_trees", 50, "scores", |size| evolving(&format!("population={size} --set generations=10"))),
    ("evolve_generations", 10, "scores", |size| evolving(&format!("generations={size}"))),
];

fn ring(size: usize) -> String {
    format!(
        "MODULE main\nVAR x : 0..{size}; end : {{near, far}};\nASSIGN init(x) := 0;\n\
         next(x) := {{(x + 1) mod ({size} + 1), (x * 2) mod ({size} + 1)}}; end := x = {size} ? far : near;\nSPEC AG EF x = 0"
    )
}

fn listed(size: usize) -> String {
    let states = (0..size).map(|id| format!(r#"{{"id": {id}, "properties": {{"home": {}}}}}"#, id == 0));
    let step = |from: usize| {
        [from + 1, from * 2].map(|to| format!(r#"{{"from": {from}, "to": {}, "action": "go"}}"#, to % size))
    };
    let [states, transitions] = [Vec::from_iter(states), (0..size).flat_map(step).collect()].map(|all| all.join(",\n"));
    format!(r#"{{"states": [{states}], "transitions": [{transitions}]}}"#)
}

fn machine(size: usize) -> String {
    let state = |at: usize| {
        let next = (at + 1) % size;
        let back = at / 2;
        format!(
            "[states.S{at}]\ntransitions = [{{ to = 'S{next}', when = 'go' }}, {{ to = 'S{back}', after = 3, priority = -1 }}]\n"
        )
    };
    let rules = "[[rule]]\nalways_possible = 'S0'\n[[rule]]\nwhenever = 'S1'\nthen = '!S1'";
    format!("format = 1\nfacts.go = 'bool'\n{}{rules}", String::from_iter((0..size).map(state)))
}

/// A reactive fallback over concerns of nine nodes each, and ten rules. Each concern has facts of its own.
fn tree(concerns: usize) -> Vec<(&'static str, String)> {
    let concern = |n| {
        format!(
            "<ReactiveSequence><Wanted{n}/><ReactiveFallback><ReactiveSequence><Near{n}/><Sequence><Prepare{n}/>\
             <Act{n}/></Sequence></ReactiveSequence><Approach{n}/></ReactiveFallback></ReactiveSequence>"
        )
    };
    let tree = format!(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Npc"><ReactiveFallback>{}</ReactiveFallback></BehaviorTree></root>"#,
        String::from_iter((0..concerns).map(concern))
    );
    let mut rules = String::from("format = 1\n[facts]\n");
    rules.extend((0..concerns).map(|n| format!("wanted{n} = 'bool'\ndistance{n} = 'float'\n")));
    rules.extend((0..concerns).map(|n| {
        format!(
            "[leaves.Wanted{n}]\nsucceeds_if = 'wanted{n}'\n[leaves.Near{n}]\nsucceeds_if = 'distance{n} < 2'\n\
             [leaves.Prepare{n}]\nfinishes = true\n[leaves.Approach{n}]\nresults = ['success', 'running']\n"
        )
    }));
    // The last rule of each five is broken, as a higher concern can keep the NPC busy.
    for n in [concerns / 2, concerns - 1] {
        let forms = [
            format!("never = 'running(Act{n}) & wanted0'"),
            format!("never = 'ticked(Act{n}) & distance{n} >= 2'"),
            format!("always_possible = 'succeeded(Act{n})'"),
            format!("whenever = 'running(Prepare{n})'\nthen = '!running(Prepare{n}) | started(Prepare{n})'"),
            format!("whenever = 'wanted{n}'\nthen = 'ticked(Near{n})'\nwithin = 3"),
        ];
        rules.extend(forms.map(|form| format!("[[rule]]\n{form}\n")));
    }
    vec![("npc.xml", tree), ("npc.rules.toml", rules)]
}

fn ticking(ticks: usize) -> Job {
    let script = format!(
        r#"{{"ticks": {ticks}, "facts": {{"wanted9": [true, true, false]}}, "leaves": {{"Prepare9": "RS", "Act9": "R"}}}}"#
    );
    let mut files = tree(11);
    files.push(("script.json", script));
    Job { files, words: "run --script FOLDER/script.json".into() }
}

fn evolving(change: &str) -> Job {
    let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/zombies/small-3.toml");
    let experiment = format!(
        "format = 1\nextends = {base:?}\nworlds = 1\nfinal = {{ pick = 'paper', score_trials = 1, prune = false }}"
    );
    Job::on("e.toml", experiment, &format!("evolve --jobs 1 --out FOLDER/run --set {change}"))
}

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let command = peer::foreknow()?;
    for (name, usual, wanted, make) in JOBS {
        let sizes = crate::or_briefly([usual, 10 * usual], [11; 2]);
        let mut runs = [Vec::new(), Vec::new()];
        for turn in 0..crate::or_briefly(6, 2) {
            let folder = tempfile::tempdir()?;
            let Job { files, words } = make(sizes[turn % 2]);
            let (first_file, _) = files[0];
            let model = folder.path().join(first_file);
            for (file, text) in files {
                std::fs::write(folder.path().join(file), text)?;
            }
            let words =
                Vec::from_iter(words.split(' ').map(|word| word.replace("FOLDER", &folder.path().to_string_lossy())));
            // The output goes to a file, as memory that this process took to hold it would count against later runs.
            let output = folder.path().join("output");
            let program = command.to_string_lossy();
            let shell = ["-c", r#"exec "$@" >"$0""#, &output.to_string_lossy(), &program];
            let words = Vec::from_iter(shell.into_iter().chain(words.iter().map(String::as_str)));
            let run = peer::run(Path::new("sh"), &words, &model)?;
            if !BufReader::new(File::open(&output)?).lines().map_while(Result::ok).any(|line| line.contains(wanted)) {
                return Err(format!("{name} did not print `{wanted}`").into());
            }
            runs[turn % 2].push([run.cpu_seconds * 1e3, run.peak_megabytes]);
        }
        for (size, runs) in sizes.iter().zip(&runs) {
            for (at, unit) in ["cpu_ms", "peak_mb"].into_iter().enumerate() {
                figures.add(
                    format!("{name}_{size}_{unit}"),
                    quantile(&Vec::from_iter(runs.iter().map(|run| run[at])), 0.5),
                );
            }
        }
    }
    Ok(())
}
