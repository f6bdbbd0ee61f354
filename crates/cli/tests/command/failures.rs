//! Files past every limit, under a cap on memory; a full disk, a closed pipe and Ctrl-C.

use std::process::{Command, Stdio};

use crate::{Desk, example};

/// The command, after these lines of the shell.
fn after(desk: &Desk, preparation: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{preparation}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_foreknow")])
        .args(arguments)
        .current_dir(&desk.0);
    command
}

fn said(mut command: Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn names(desk: &Desk, folder: &str) -> Vec<String> {
    desk.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn what_is_past_a_limit_is_refused_within_two_gibibytes() {
    let trees = |trees: String| format!(r#"<root BTCPP_format="4" main_tree_to_execute="T0">{trees}</root>"#);
    let doubling = |n: usize| {
        format!(
            r#"<BehaviorTree ID="T{n}"><Sequence><SubTree ID="T{0}"/><SubTree ID="T{0}"/></Sequence></BehaviorTree>"#,
            n + 1
        )
    };
    let modules = String::from_iter((0..40).map(|n| format!("MODULE m{n} VAR a : m{0}; b : m{0};\n", n + 1)));
    let nested = |open: &str, middle: &str, close: &str| open.repeat(100_000) + middle + &close.repeat(100_000);
    let mut cases = vec![
        ("m.smv", format!("MODULE main VAR m : m0;\n{modules}MODULE m40 VAR x : boolean;"), "more than"),
        (
            "m.smv",
            "MODULE main VAR a : array 0..99999 of array 0..99999 of boolean;".into(),
            "more than 1000000 variables",
        ),
        ("m.smv", "MODULE main VAR m : m; MODULE m VAR again : m;".into(), "`m`"),
        (
            "m.xml",
            trees(String::from_iter((0..40).map(doubling)) + r#"<BehaviorTree ID="T40"><A/></BehaviorTree>"#),
            "65536 nodes",
        ),
        ("m.xml", trees(r#"<BehaviorTree ID="T0"><SubTree ID="T0"/></BehaviorTree>"#.into()), "itself"),
        ("m.xml", trees(nested("<Inverter>", "<A/>", "</Inverter>")), "nested over 256"),
        ("m.xml", example("guard.xml").replace("format=\"4\"", "format=\"5\""), "format 5"),
        ("m.smv", format!("MODULE main VAR x : boolean; SPEC {}x", "(".repeat(5_000_000)), "nested over 200000"),
        ("m.json", format!(r#"{{"states": {}, "transitions": []}}"#, nested("[", "", "]")), "error"),
        ("m.toml", format!("format = 1\nstates = {}", nested("[", "", "]")), "error"),
        (
            "m.toml",
            format!("format = 1\n[states.A{}]", String::from_iter((0..33).map(|n| format!(".states.S{n}")))),
            "at most 32 deep",
        ),
        ("m.toml", example("sentry.toml").replace("format = 1", "format = 2"), "format 2"),
    ];
    for name in ["guard.smv", "vault.json", "sentry.toml", "guard.xml"] {
        let text = example(name);
        let cut = text[..text.len() / 2].trim_end_matches(|c: char| !c.is_alphabetic()).to_owned();
        cases.extend([
            (name, String::new(), "error"),
            (name, cut, "error"),
            (name, "\u{1}\u{2}\0\0\u{7f}".into(), "not a text file"),
        ]);
    }
    for (name, text, words) in cases {
        let (code, said) = said(after(&Desk::with(name, &text), "ulimit -v 2097152", &["check", name]));
        assert!(code == Some(2) && said.contains(words) && said.len() < 20_000, "{text:.80}: {code:?} {said:.600}");
    }
    let desk = Desk::with("huge.smv", "");
    std::fs::File::create(desk.path("huge.smv")).and_then(|file| file.set_len((1 << 30) + 1)).unwrap();
    assert!(said(after(&desk, "ulimit -v 2097152", &["check", "huge.smv"])).1.contains("limit of 1 GiB"));
}

#[test]
fn a_model_with_too_many_states_is_unknown_before_the_system_would_end_the_process() {
    let desk = Desk::with("m.smv", format!("MODULE main\n{}SPEC AG EF x = 0", crate::limits::PLAIN));
    let (code, said) =
        said(after(&desk, "ulimit -v 400000", &["check", "m.smv", "--engine", "explicit", "--jobs", "1"]));
    assert!(code == Some(3) && said.contains("130 MB"), "{code:?} {said}");
}

/// A cap on the size of files stands in for a full disk.
#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let desk = Desk::example("guard.xml");
    for words in ["convert guard.xml -o out.svg", "bake guard.xml -o out.fkb", "play labyrinth --replay out.html"] {
        let words = Vec::from_iter(words.split(' '));
        let full = "trap '' XFSZ; ulimit -f 1";
        let output = desk.path(words[3]);
        std::fs::write(&output, "old").unwrap();
        let (code, said) = said(after(&desk, full, &words));
        assert!(code == Some(2) && said.contains(&format!("cannot write `{}`", words[3])), "{said}");
        assert_eq!((std::fs::read_to_string(&output).unwrap(), names(&desk, "").len()), ("old".into(), 2));
        std::fs::remove_file(output).unwrap();
    }
    let (code, said) = said(after(&desk, "exec >/dev/full", &["check", "guard.xml"]));
    assert!(code == Some(2) && said.contains("cannot print"), "{code:?} {said}");
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_files() {
    let desk = Desk::example("guard.smv");
    for json in [&[][..], &["--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = after(&desk, ":", &[&["check", "guard.smv", "--junit", "report.xml"], json].concat());
        assert_eq!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(), Some(1));
        assert!(std::fs::read_to_string(desk.path("report.xml")).unwrap().ends_with("</testsuites>\n"));
    }
}

#[test]
fn ctrl_c_leaves_a_run_that_can_be_resumed() {
    let desk = Desk::with("empty", "");
    desk.text(&["new", "zombies"]);
    let words = "evolve small-3.toml -o run --set game.seconds=1 --set worlds=1 --set final.pick=paper --generations";
    let words = Vec::from_iter(words.split(' '));
    // A job in the background has been told to ignore Ctrl-C, and so have its children.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_foreknow")]).args(&words).arg("1000000");
    let mut run = command.current_dir(&desk.0).stdout(Stdio::null()).spawn().unwrap();
    let generation = || {
        let checkpoint = std::fs::read(desk.path("run/checkpoint.json")).ok()?;
        serde_json::from_slice::<serde_json::Value>(&checkpoint).unwrap()["generation"].as_u64()
    };
    while generation().unwrap_or(0) == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success());
    assert!(!run.wait().unwrap().success());
    let reached = generation().unwrap().to_string();
    assert_eq!(desk.text(&[&words[..], &[&reached, "--resume"]].concat()).0, 0);
    assert!(names(&desk, "run").iter().all(|name| !name.contains("unfinished")) && desk.path("run/best.xml").exists());
}
