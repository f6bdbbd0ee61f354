//! Files as people save them give the same answer, and a misspelt key is never passed over.

use crate::{Desk, example};

type Saver = fn(&str) -> Vec<u8>;

const WAYS: [Saver; 5] = [
    |text| format!("\u{feff}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| text.chars().map(|c| c as u8).collect(),
];

/// A file, a comment for its end, and a command that reads it.
const FILES: [(&str, &str, &[&str]); 7] = [
    ("guard.smv", "-- café\n", &["check", "é 물/guard.smv"]),
    ("vault.json", "", &["check", "é 물/vault.json"]),
    ("sentry.toml", "# café\n", &["check", "é 물/sentry.toml"]),
    ("guard.xml", "<!-- café -->\n", &["check", "é 물/guard.xml"]),
    ("guard.rules.toml", "# café\n", &["check", "é 물/guard.xml"]),
    ("ocean/seven-fish.csv", "", &["info", "é 물/fish.toml", "--relations"]),
    (
        "zombies/zombies.toml",
        "# café\n",
        &["score", "é 물/zombies.toml", "é 물/start.xml", "--trials", "1", "--set", "agents=2"],
    ),
];

fn folder() -> Desk {
    let desk = Desk::with("empty", "");
    for template in ["zombies", "ocean"].iter() {
        assert_eq!(desk.text(&["new", template, "é 물"]).0, 0);
    }
    for file in FILES.iter() {
        put(&desk, file.0, example(file.0));
    }
    desk
}

fn put(desk: &Desk, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::write(desk.path("é 물").join(name.rsplit('/').next().unwrap()), bytes).unwrap();
}

#[test]
fn every_format_is_read_alike_in_every_encoding() {
    let desk = folder();
    for (name, comment, command) in FILES {
        let plain = desk.text(command);
        assert!(plain.0 < 2 && !plain.1.is_empty(), "{plain:?}");
        for save in WAYS {
            put(&desk, name, save(&(example(name) + comment)));
            assert_eq!(desk.text(command), plain, "{name}");
        }
    }
}

#[test]
fn names_may_be_in_any_script() {
    let desk = folder();
    for (names, old, new) in [
        (&FILES[..1], "patrol", "순찰"),
        (&FILES[1..2], "\"exit\"", "\"выход\""),
        (&FILES[2..3], "Patrol", "गश्त"),
        (&FILES[3..5], "Attack", "攻撃"),
    ] {
        let plain = desk.json(names[0].2).verdicts();
        names.iter().for_each(|file| {
            put(&desk, file.0, example(file.0).replace("states.Patrol", "states.'Patrol'").replace(old, new))
        });
        assert_eq!(desk.json(names[0].2).verdicts(), plain, "{new}");
    }
}

#[test]
fn a_misspelt_key_is_an_error_with_a_suggestion() {
    let desk = folder();
    for (file, right, wrong) in [
        (1, "properties", "propertys"),
        (2, "priority", "prority"),
        (3, "BTCPP_format", "BTCPP_fromat"),
        (3, "main_tree_to_execute", "main_tree_to_exectue"),
        (3, "ticks", "tiks"),
        (3, "name", "nmae"),
        (3, "Condition", "Conditon"),
        (3, "input_port", "inputport"),
        (4, "finishes", "finshes"),
        (5, "Growth", "Grwoth"),
        (6, "max_nodes", "maxnodes"),
    ] {
        let (name, _, command) = FILES[file];
        put(&desk, name, example(name).replacen(right, wrong, 1));
        let said = desk.text(command);
        assert!(
            said.0 == 2 && said.2.to_lowercase().contains(&format!("did you mean `{right}`").to_lowercase()),
            "{wrong}: {said:?}"
        );
        put(&desk, name, example(name));
    }
    put(&desk, "guard.xml", example("guard.xml").replace("<Flee/>", r#"<Flee game="tag"/>"#));
    assert_eq!(desk.text(FILES[3].2).0, 0);
    put(&desk, "fish.toml", example("ocean/fish.toml").replace("prefix = \"C\"", "prefix = \"C\", default = 1"));
    put(&desk, FILES[5].0, example(FILES[5].0).replace("Growth", "Grwoth"));
    desk.json(FILES[5].2).assert_refused("did you mean `growth`?");
}
