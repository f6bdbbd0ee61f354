//! Runs each benchmark that the manual names, briefly. `FOREKNOW` may name the command to measure.

use std::path::Path;
use std::process::Command;

#[test]
fn every_benchmark_of_the_manual_runs_and_its_contenders_agree() {
    let (bench, root) =
        (Path::new(env!("CARGO_BIN_EXE_foreknow-bench")), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let commands =
        include_str!("../../docs/performance.md").lines().filter_map(|line| line.split_once("-p foreknow-bench -- "));
    let commands = Vec::from_iter(commands.map(|parts| parts.1.replace("FOLDER", "examples")));
    assert_eq!(commands.len(), 7);
    for words in commands {
        let mut command = Command::new(bench);
        command.args(words.split(' ')).args(["--brief", "--json"]).current_dir(&root);
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stdout.starts_with(b"{\""), "{words}: {output:?}");
    }
}
