//! No false rule passes, and no true rule is said to be broken.
//!
//! Each verdict on a random tree is held against a reference that lists a real agent's states, against long random
//! runs, and, if it is false, against its own counterexample. The abstractions' thresholds are also lowered, so that
//! trees which the reference can list whole are abstracted in every way. Set `SEEDS` to try more trees.

mod aimed;
mod case;
mod game;
mod generator;
mod monitor;
#[path = "../peer/mod.rs"]
#[allow(dead_code, reason = "only its seeds are used here")]
mod peer;
mod players;
mod reference;

use case::{Case, Rule};
use foreknow_check::{Engine, Options, Outcome, Report, RuleFilter, Verdict, check};
use foreknow_model::Model;
use foreknow_runtime::tree::Tree;
use game::Game;
use players::{Random, Scripted};
use reference::Graph;

const RANDOM_RUNS: u64 = 4;
const RANDOM_TICKS: usize = 120;
/// How many ticks of a random run the verifier is asked to deny.
const DENIED_TICKS: usize = 24;
const AS_SHIPPED: &str = "as shipped";

fn model(xml: &str, rules: &str) -> Model {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.xml"), xml).unwrap();
    std::fs::write(folder.path().join("t.rules.toml"), rules).unwrap();
    Model::read(folder.path().join("t.xml")).unwrap()
}

/// The ways in which each tree is checked.
fn settings() -> Vec<(&'static str, Options)> {
    let explicit = || Options::new().engine(Engine::Explicit).budget(30_000).automatic_warnings(false);
    let sat = || explicit().engine(Engine::Sat).budget(20_000_000);
    vec![
        (AS_SHIPPED, Options::new()),
        ("with the lowest thresholds", explicit().abstract_beyond(2, 1, 2)),
        ("with low thresholds", explicit().abstract_beyond(3, 3, 8)),
        ("with hardly any budget", explicit().budget(60)),
        ("symbolically", explicit().engine(Engine::Symbolic)),
        ("by SAT", sat()),
        ("by SAT with the lowest thresholds", sat().abstract_beyond(2, 1, 2)),
        ("by SAT with hardly any budget", sat().budget(20_000)),
    ]
}

/// Those engines refuse a tree that cannot be lowered.
fn needs_lowering(setting: &str) -> bool {
    setting == "symbolically" || setting.starts_with("by SAT")
}

/// What is known of one tree without the verifier.
struct Truth<'a> {
    game: Game<'a>,
    listed: Graph,
    runs: Vec<Run>,
}

struct Run {
    graph: Graph,
    /// A rule that says that no run begins as this one does. It passes only if an abstraction has lost the run.
    denial: String,
}

#[derive(Debug, Default)]
struct Counts {
    true_: usize,
    false_: usize,
    unknown: usize,
    /// The rules, and those that are left open with no option given.
    rules: usize,
    unknown_as_shipped: usize,
    /// Verdicts that were held against a whole graph.
    exact: usize,
    replayed: usize,
}

impl<'a> Truth<'a> {
    fn of(case: &'a Case, model: &Model, seed: u64) -> Self {
        let tree = Tree::from_bytes(&model.bake().unwrap_or_else(|error| panic!("{case}{error}"))).unwrap();
        let mut game = Game::new(case, tree);
        let listed = Graph::of_game(&mut game);
        let runs = (0..RANDOM_RUNS).map(|run| random_run(&mut game, Random::new(seed * RANDOM_RUNS + run))).collect();
        Self { game, listed, runs }
    }

    /// The verdict, if the listed states or some random run settles it.
    fn verdict(&self, rule: &Rule) -> Option<bool> {
        let holds = self.listed.holds_at_every_start(&rule.formula);
        let is_broken_by_a_run = || self.runs.iter().any(|run| !run.graph.holds_at_every_start(&rule.formula));
        match (rule.formula.is_universal(), rule.formula.is_existential()) {
            _ if self.listed.is_whole => Some(holds),
            (true, _) if !holds || is_broken_by_a_run() => Some(false),
            (_, true) if holds => Some(true),
            _ => None,
        }
    }

    /// Plays a counterexample on the runtime. It must keep the contracts, and break the rule.
    fn replay(&mut self, rule: &Rule, outcome: &Outcome, report: &Report) -> Result<(), &'static str> {
        let (trace, script) = outcome.trace().zip(outcome.script()).ok_or("there is no counterexample")?;
        let mut player = Scripted::new(script);
        let ticks = player.script["ticks"].as_u64().unwrap() as usize;
        let mut states = vec![self.game.start(&mut player)];
        for tick in 0..ticks {
            player.tick = Some(tick);
            states.push(self.game.tick(&states[tick], &mut player).ok_or("the counterexample breaks a contract")?);
        }
        if !rule.formula.is_universal() {
            return Ok(());
        }
        // A trace lists the tick that closes its loop only if that ends in another state than the loop began in.
        let loop_from = trace.loop_from().map(|start| start + ticks - trace.states().len());
        let mut run = Graph::of_run(states, loop_from);
        if self.listed.is_whole {
            run.waive_as(&self.listed);
        } else {
            run.waive(|leaf| {
                let said = format!("`{}` is said to finish", self.game.case.leaves[leaf].name);
                report.warnings().iter().any(|warning| warning.message().contains(&said))
            });
        }
        if run.holds_at_every_start(&rule.formula) { Err("the counterexample keeps the rule") } else { Ok(()) }
    }
}

fn random_run(game: &mut Game<'_>, mut player: Random) -> Run {
    let mut states = vec![game.start(&mut player)];
    let mut ticks = Vec::new();
    while states.len() <= RANDOM_TICKS
        && let Some(next) = (0..50).find_map(|_| game.tick(&states[states.len() - 1], &mut player))
    {
        states.push(next);
        if ticks.len() < DENIED_TICKS {
            ticks.push(game.last_tick());
        }
    }
    let beginning = ticks.iter().rev().fold("true".to_owned(), |rest, tick| format!("EX (({tick}) & {rest})"));
    Run { graph: Graph::of_run(states, None), denial: format!("!{beginning}") }
}

fn examine(seed: u64, counts: &mut Counts) {
    let case = generator::case(seed);
    let mut model = model(&case.xml, &case.rules_file());
    let mut truth = Truth::of(&case, &model, seed);
    let verdicts = Vec::from_iter(case.rules.iter().map(|rule| truth.verdict(rule)));
    counts.rules += case.rules.len();
    for (setting, options) in settings() {
        let report = match check(&model, model.specs(), &options) {
            Err(error) if error.diagnostics()[0].code() == "unsupported" && needs_lowering(setting) => continue,
            checked => checked.unwrap_or_else(|error| panic!("seed {seed}, {setting}\n{case}{error}")),
        };
        for ((rule, outcome), &right) in case.rules.iter().zip(report.outcomes()).zip(&verdicts) {
            let told =
                || format!("seed {seed}, {setting}: {}\n{}\n{case}", rule.line, outcome.trace_text().unwrap_or(""));
            let given = match outcome.verdict() {
                Verdict::Unknown(_) => {
                    counts.unknown += 1;
                    counts.unknown_as_shipped += usize::from(setting == AS_SHIPPED);
                    continue;
                }
                verdict => verdict == Verdict::True,
            };
            assert!(right.is_none_or(|right| right == given), "wrongly {given}, {}", told());
            counts.exact += usize::from(truth.listed.is_whole);
            if given {
                counts.true_ += 1;
                continue;
            }
            counts.false_ += 1;
            // The symbolic engine may run out of budget between its verdict and its trace.
            let is_cut_short = report.warnings().iter().any(|warning| warning.code() == "limit-reached");
            if outcome.script().is_some() || rule.formula.is_universal() && !is_cut_short {
                truth.replay(rule, outcome, &report).unwrap_or_else(|cause| panic!("{cause}, {}", told()));
                counts.replayed += 1;
            }
        }
    }
    let denials = Vec::from_iter(truth.runs.iter().map(|run| model.parse_spec("denial", &run.denial).unwrap()));
    for (setting, options) in &settings()[..3] {
        let report = check(&model, &denials, &options.clone().engine(Engine::Explicit).budget(3_000));
        let report = report.unwrap_or_else(|error| panic!("seed {seed}, {setting}\n{case}{error}"));
        for (denial, outcome) in denials.iter().zip(report.outcomes()) {
            assert_ne!(
                outcome.verdict(),
                Verdict::True,
                "a run is lost, seed {seed}, {setting}\n{}\n{case}",
                denial.text()
            );
        }
    }
    let kept = RuleFilter::new(30_000).kept(&model, 0).unwrap();
    for ((rule, is_kept), right) in case.rules.iter().zip(kept).zip(verdicts) {
        assert!(!is_kept || right != Some(false), "evolution keeps a false rule, seed {seed}: {}\n{case}", rule.line);
    }
}

#[test]
fn every_verdict_is_true_of_the_game() {
    let mut counts = Counts::default();
    for seed in peer::seeds(600) {
        examine(seed, &mut counts);
    }
    println!("{counts:?}");
    let settled = counts.true_ + counts.false_;
    assert!(counts.true_ > settled / 5 && counts.replayed > settled / 5, "{counts:?}");
    assert!(counts.exact > settled / 2 && counts.unknown < settled / 3, "{counts:?}");
    assert!(counts.unknown_as_shipped * 100 < counts.rules, "{counts:?}");
}
