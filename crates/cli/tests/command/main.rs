//! The command on SMV and FindMe files, run as a user would.

mod actions;
mod baking;
mod bindings;
mod btcpp;
mod checking;
mod code_pages;
mod converting;
mod engines;
mod evolving;
#[cfg(target_os = "linux")]
mod failures;
mod findme;
mod folders;
mod godot;
mod help;
mod ignoring;
mod limits;
mod machines;
mod manual;
mod mistakes;
mod ocean;
mod outputs;
#[cfg(unix)]
mod outside;
mod own_nodes;
mod planning;
mod real_time;
mod sarif;
mod saved;
mod scenes;
mod semantics;
mod tree_files;
mod trees;
mod unreal;
mod warnings;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use assert_cmd::Command;
use serde_json::Value;

/// A folder of the user's files, in which the command runs.
struct Desk(tempfile::TempDir);

struct Answer {
    code: i32,
    json: Value,
}

fn example(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)).unwrap()
}

/// `foreknow COMMAND m.smv FLAGS... --json`, where the file holds `MODULE main` and then `body`.
fn smv(body: &str, arguments: &[&str]) -> Answer {
    Desk::with("m.smv", format!("MODULE main\n{body}")).json(&[&[arguments[0], "m.smv"], &arguments[1..]].concat())
}

impl Desk {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::write(desk.path(name), content).unwrap();
        desk
    }

    /// The tree `t.xml`, and its rules.
    fn tree(body: &str, rules: &str) -> Self {
        let desk = Self::with("t.xml", trees::xml(body));
        desk.put("t.rules.toml", format!("format = 1\n{rules}"));
        desk
    }

    /// Runs `t.xml` by a script.
    fn play(&self, script: &Value) -> Answer {
        self.put("s.json", script.to_string());
        self.json(&["run", "t.xml", "--script", "s.json"])
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn example(name: &str) -> Self {
        Self::with(name, example(name))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The exit code, standard output and standard error.
    fn text(&self, arguments: &[&str]) -> (i32, String, String) {
        let output =
            Command::new(env!("CARGO_BIN_EXE_foreknow")).current_dir(&self.0).args(arguments).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap_or_else(|| panic!("killed: {errors}")), out, errors)
    }

    /// Runs a command line that the help or the manual shows. One that plays for long is given less to do.
    fn briefly(&self, line: &str) -> (i32, String) {
        let parts = line.split('"').enumerate();
        let words =
            parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let mut words = Vec::from_iter(words.skip(1).map(|word| if word == "1000" { "2" } else { word }));
        if words[0] == "studio" {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_foreknow"));
            let mut server = command.current_dir(&self.0).args(words).stdout(Stdio::piped()).spawn().unwrap();
            let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
            server.kill().and_then(|()| server.wait()).unwrap();
            return address.map_or((2, String::new()), |line| (0, line.unwrap()));
        }
        if matches!(words[0], "evolve" | "study") {
            let changes = "verify=false game.seconds=1 agents=2 population=2 generations=1 worlds=1 final.pick=paper \
                           final.prune=false final.score_trials=1";
            words.extend(changes.split(' ').flat_map(|change| ["--set", change]));
        }
        if words[0] == "study" {
            std::fs::write(self.path(words[1]), include_str!("fixtures/study.v1.toml")).unwrap();
        }
        let (code, out, errors) = self.text(&words);
        (code, out + &errors)
    }

    fn json(&self, arguments: &[&str]) -> Answer {
        let (code, out, errors) = self.text(&[arguments, &["--json"]].concat());
        assert_eq!(errors, "");
        Answer { code, json: serde_json::from_str(&out).unwrap() }
    }
}

impl Answer {
    /// One key of each item of a list.
    fn each(&self, list: &str, key: &str) -> Value {
        let items = self.json[list].as_array().unwrap_or_else(|| panic!("no {list} in {}", self.json));
        items.iter().map(|item| item[key].clone()).collect()
    }

    fn verdicts(&self) -> Value {
        self.each("specs", "verdict")
    }

    fn codes(&self) -> Value {
        self.each("diagnostics", "code")
    }

    /// Whether the command was refused with a message or a note that holds `words`.
    #[track_caller]
    fn assert_refused(&self, words: &str) {
        let said = format!("{} {}", self.each("diagnostics", "message"), self.each("diagnostics", "notes"));
        assert!(self.code == 2 && said.contains(words), "expected `{words}`, got exit {} and {}", self.code, self.json);
    }
}
