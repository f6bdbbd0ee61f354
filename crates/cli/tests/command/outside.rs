//! A game that is a program of its own, well and badly behaved.

use std::time::Duration;

use crate::*;

/// A noisy engine that pays for a tree that digs. `MISHAP` runs before each answer, with `$n` counting all trials.
const GAME: &str = r#"
echo $$ >> pids; sleep 600 & echo $! >> pids
echo "Engine {v1} starting"; echo 'LOG: {"foreknow": 1, "measures": ["Gold"]} ok'
while read -r line; do
  printf '%s\n' "$line"; echo "a warning" >&2
  echo >> trials; n=$(wc -l < trials); id=${line#*\"id\":}; id=${id%%,*}
  case $line in *'<Dig/>'*) gold=1 ;; *) gold=0 ;; esac
  MISHAP
  echo "{\"foreknow\": 1, \"id\": $id, \"agents\": [{\"Gold\": $gold}]}"
done"#;
const EXPERIMENT: &str = "format = 1
population = 4
agents = 1
generations = 4
worlds = 1
library.tasks = ['Dig', 'Nap']
fitness.weights = { Gold = 10, ChromosomeSize = -1 }
final = { finalists = 2, trials = 1, polish = 0, score_trials = 1 }
game = { command = ['sh', 'game.sh'], timeout = 3 }";

fn desk(failure: &str) -> Desk {
    let desk = Desk::with("mine.toml", EXPERIMENT);
    install(&desk, failure);
    desk
}

fn install(desk: &Desk, failure: &str) {
    std::fs::write(desk.path("game.sh"), GAME.replace("MISHAP", failure)).unwrap();
}

fn results(desk: &Desk) -> [Vec<u8>; 2] {
    ["run/best.xml", "run/generations.csv"].map(|name| std::fs::read(desk.path(name)).unwrap())
}

/// Waits for every process that the game noted to end, and says whether they all did.
fn all_end(desk: &Desk) -> bool {
    let pids = std::fs::read_to_string(desk.path("pids")).unwrap();
    let is_alive = |pid: &str| {
        let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    };
    (0..200).inspect(|_| std::thread::sleep(Duration::from_millis(25))).any(|_| !pids.lines().any(is_alive))
}

const EVOLVE: [&str; 5] = ["evolve", "mine.toml", "--out", "run", "--resume"];

#[test]
fn a_crash_a_hang_and_nonsense_are_tried_again_and_change_nothing() {
    let (calm, wild) = (
        desk(":"),
        desk(r#"case $n in 2) exit 3 ;; 6) sleep 600 ;; 10) gold='"lots"' ;; 14) gold=NaN ;; 18) id=0 ;; esac"#),
    );
    assert_eq!(calm.json(&[&EVOLVE[..], &["--jobs", "3"]].concat()).code, 0);
    assert_eq!(wild.json(&[&EVOLVE[..], &["--jobs", "1"]].concat()).code, 0);
    assert_eq!(results(&calm), results(&wild));
    assert!(all_end(&calm) && all_end(&wild));
}

#[test]
fn repeated_failure_stops_the_run_with_the_last_output_and_loses_no_generation() {
    let calm = desk(":");
    let failing = desk("[ $n -gt 9 ] && echo 'out of video memory' >&2 && exit 7");
    let answer = failing.json(&[&EVOLVE[..], &["--jobs", "1"]].concat());
    for words in ["3 times in a row", "exit status: 7", "out of video memory"] {
        answer.assert_refused(words);
    }
    assert!(std::fs::read_to_string(failing.path("run/checkpoint.json")).unwrap().contains("\"generation\":2"));
    install(&failing, ":");
    assert_eq!((failing.json(&EVOLVE).code, calm.json(&EVOLVE).code), (0, 0));
    assert_eq!(results(&calm), results(&failing));
}

#[test]
fn no_child_outlives_a_run_that_is_killed() {
    let desk = desk("sleep 600");
    let mut run =
        std::process::Command::new(env!("CARGO_BIN_EXE_foreknow")).current_dir(&desk.0).args(EVOLVE).spawn().unwrap();
    assert!((0..400).inspect(|_| std::thread::sleep(Duration::from_millis(25))).any(|_| desk.path("trials").exists()));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(all_end(&desk));
}

#[test]
fn the_adapter_command_says_what_is_wrong() {
    assert_eq!(desk("gold=$((gold + ${#line}))").json(&["adapter", "mine.toml"]).code, 0);
    let cases = [
        ("gold=$$", "in another copy"),
        ("gold=$id", "leaves nothing behind"),
        ("gold=1", "depend on the trees or the seed"),
        ("gold='1}, {'", "has 2 items"),
        (r#"echo '{"foreknow": 2}'"#, "speaks protocol 2"),
        (r#"echo '{"foreknow": 1, "error": "no such leaf"}'"#, "no such leaf"),
    ];
    for (failure, cause) in cases {
        let answer = desk(failure).json(&["adapter", "mine.toml"]);
        assert!(
            answer.code == 1 && answer.each("diagnostics", "message").to_string().contains(cause),
            "{failure}: {}",
            answer.json
        );
    }
    let desk = desk(":");
    desk.json(&[&EVOLVE[..], &["--set", "game.command='sh game.sh'"]].concat()).assert_refused("no shell is used");
    desk.json(&[&EVOLVE[..], &["--set", "game.command=['./nothing']"]].concat()).assert_refused("cannot be started");
}
