//! The manual: its commands run, print what it says, and its links lead somewhere.
//!
//! The commands that are not `foreknow`'s, or that need Python, are run by the bindings' test scripts and by `.ci/run`.
//! That ends with `.ci/manual audit`, which fails if a page shows a command that nothing has run.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Desk;

/// Tells `.ci/manual audit` that a line of the manual was run.
fn log_as_run(line: &str) {
    if let Some(path) = std::env::var_os("MANUAL_LOG") {
        let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
        log.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let within = |folder: &str| root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let guides = within("bindings").map(|folder| folder.join("README.md"));
    let pages = within("docs").chain(guides).chain([root().join("README.md")]);
    pages.filter(|page| page.is_file() && page.extension().is_some_and(|extension| extension == "md")).collect()
}

fn blocks<'a>(page: &'a str, kind: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(kind)?.strip_prefix('\n'))
}

/// A folder with the examples in it, and what commands on other pages would have made.
fn checkout() -> Desk {
    let desk = Desk::with("empty", "");
    for file in foreknow_model::folder::files_in(&foreknow_source::FileSystem::disk(), &root().join("examples")) {
        let copy = desk.0.path().join(file.strip_prefix(root()).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).and_then(|()| std::fs::copy(&file, copy)).unwrap();
    }
    std::fs::create_dir_all(desk.path("MyGame/Content/AI")).unwrap();
    desk
}

#[test]
fn every_command_runs_and_prints_what_is_shown() {
    let mut count = 0;
    for path in pages() {
        let page = read(&path);
        let desk = checkout();
        let mut printed = String::new();
        for line in blocks(&page, "sh").flat_map(str::lines).map(|line| line.split(" # ").next().unwrap().trim()) {
            // The yard is a game in Python.
            if !line.starts_with("foreknow ") || line.contains("yard.toml") {
                continue;
            }
            for command in line.split(" && ") {
                assert!(command.starts_with("foreknow "), "{path:?} mixes programs in `{line}`");
                let (code, said) = desk.briefly(command);
                assert!(code == 0 || code == 1 && command.starts_with("foreknow check"), "{path:?}: {command}\n{said}");
                printed += &said;
                count += 1;
            }
            log_as_run(line);
        }
        // The tutorial's reader edits a file between its commands, which a test of its own follows.
        for line in
            blocks(&page, "text").flat_map(str::lines).filter(|_| !printed.is_empty() && !path.ends_with("tutorial.md"))
        {
            assert!(printed.contains(line.trim()), "{path:?} shows `{line}`, which is not in\n{printed}");
        }
    }
    assert!(count > 50, "{count}");
}

#[test]
fn every_rust_snippet_is_part_of_a_test() {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let (tests, manual) = (
        squeezed(&read("crates/cli/tests/snippets.rs")),
        pages().into_iter().filter(|page| page.starts_with(root().join("docs"))),
    );
    for page in manual.map(read) {
        for snippet in blocks(&page, "rust") {
            assert!(tests.contains(&squeezed(snippet)), "{snippet}");
        }
    }
}

#[test]
fn the_rules_file_that_the_tree_guide_shows_makes_its_node_known() {
    let desk = Desk::with("t.xml", crate::trees::xml("<PipelineSequence><A/><B/></PipelineSequence>"));
    std::fs::write(
        desk.path("t.rules.toml"),
        format!("format = 1\n{}", String::from_iter(blocks(&read("docs/trees.md"), "toml"))),
    )
    .unwrap();
    assert_eq!(desk.json(&["check", "t.xml", "--spec", "AG (started(B) -> succeeded(A))"]).code, 0);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for path in pages() {
        let page = read(&path);
        for link in
            page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' ']).to_lowercase().replace(['`', ',', ':', '\''], "").replace(' ', "-")
            };
            let has_heading = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{path:?} links to {link}");
        }
    }
}

/// Every key of every object, but for those under a key whose own keys are the user's names.
fn keys(value: &Value, found: &mut BTreeSet<String>) {
    for item in value.as_array().into_iter().flatten() {
        keys(item, found);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        let is_the_users = "states actions measures depths changed blackboard relations script policy best_effort"
            .split(' ')
            .any(|word| word == key);
        if (found.insert(key.clone()), !is_the_users).1 {
            keys(inner, found);
        }
    }
}

#[test]
fn every_json_key_is_in_the_manual() {
    let desk = checkout();
    let mut found = BTreeSet::new();
    let commands = "new guard; new yard; check examples --count-states; check examples/vault.json --satisfying; \
        check guard.xml --spec \"AG !halted(Attack)\" --script s.json; run guard.xml --script s.json --record r.fkb; why r.fkb; \
        plan examples/vault.json --goal \"<<npc>> F exit\"; plan examples/guard.smv --goal \"EF health = 1\" --budget 5; \
        bake guard.xml -o b.fkb; bake examples/vault.json -o b.fkb; bindings guard.xml -o g.rs; convert guard.xml -o g.svg; info guard.xml; \
        info examples/sentry.toml; info examples/ocean/fish.toml --relations; info examples/vault.json; info examples/guard.smv; \
        evolve examples/zombies/small-3.toml -o run; score examples/zombies/small-3.toml run/best.xml --trials 1; \
        study examples/zombies/study.toml -o study; play labyrinth; play ocean --seconds 1; play zombies --seconds 1; \
        plan examples/soldier/thief.toml; info examples/soldier/thief.toml; bake examples/soldier/thief.toml -o b.fkb; info b.fkb; \
        studio; completions bash";
    for command in commands.split("; ") {
        keys(&serde_json::from_str(&desk.briefly(&format!("foreknow {command} --json")).1).unwrap(), &mut found);
    }
    let page = read("docs/json.md");
    found.retain(|key| !page.contains(&format!("`{key}`")));
    assert!(found.is_empty(), "{found:?}");
}
