//! Runs each benchmark that the manual names, briefly and in this build. `FOREKNOW` may name the command to measure.

use std::io::Write;
use std::path::Path;
use std::process::Command;

#[test]
fn every_benchmark_of_the_manual_runs_and_its_contenders_agree() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut count = 0;
    for line in include_str!("../../docs/performance.md").lines() {
        let command = line.trim_start_matches("NUSMV=path/to/NuSMV ");
        let Some(words) = command.strip_prefix("cargo run --release -p foreknow-bench -- ") else { continue };
        let mut bench = Command::new(env!("CARGO_BIN_EXE_foreknow-bench"));
        bench.args(words.replace("FOLDER", "examples").split(' ')).args(["--brief", "--json"]).current_dir(&root);
        let output = bench.output().unwrap();
        assert!(output.status.success() && output.stdout.starts_with(b"{\""), "{words}: {output:?}");
        count += 1;
        // For `.ci/manual audit`.
        if let Some(path) = std::env::var_os("MANUAL_LOG") {
            let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
            log.write_all(format!("{line}\n").as_bytes()).unwrap();
        }
    }
    assert_eq!(count, 8);
}
