//! Files in Windows code pages mean what they would in UTF-8, and keep their bytes when they are saved over.

use encoding_rs::{EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use serde_json::json;

use crate::Desk;

/// A code page, a sentence in it, and names that are each too short for a right guess, or are valid UTF-8 by chance.
const LANGUAGES: [(&Encoding, &str, &[&str]); 6] = [
    (EUC_KR, "경비병은 적을 보면 끝까지 쫓아간다", &["공격", "대기", "똠방"]),
    (SHIFT_JIS, "見張りは敵を見つけたら追いかける", &["敵", "表示", "なにぬね"]),
    (GBK, "守卫看到敌人就会一直追赶下去", &["攻击", "状态", "联通"]),
    (WINDOWS_1251, "Стражник преследует врага до конца", &["Да", "ищет"]),
    (WINDOWS_1250, "Strażnik ściga wroga, gdy go zobaczył", &["Wróg", "Strzał"]),
    (WINDOWS_1252, "Le garde n’a pas été très discret, à côté de la fenêtre", &["Œuf", "Château"]),
];

fn encoded(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn tree(name: &str) -> String {
    format!("<root BTCPP_format=\"4\"><BehaviorTree ID=\"M\"><Act name=\"{name}\"/></BehaviorTree></root>\n")
}

fn rules(sentence: &str, name: &str) -> String {
    format!("format = 1\n[[rule]]\nname = \"{sentence}\"\nnever = 'ticked(\"{name}\")'\n")
}

fn machine(name: &str) -> String {
    format!("format = 1\nroster = 'r.csv'\n[attributes]\nhome = ['{name}', 'other']\n[states.A]\n")
}

#[test]
fn every_format_means_in_a_code_page_what_it_does_in_utf8() {
    for (encoding, sentence, names) in LANGUAGES {
        let name = names[0];
        let files = [
            ("t.xml", format!("<!-- {sentence} -->{}", tree(name))),
            ("t.rules.toml", rules(sentence, name)),
            ("script.json", format!(r#"{{"ticks": 1, "leaves": {{"{name}": "F", "{sentence}": "S"}}}}"#)),
            ("m.toml", format!("# {sentence}\n{}", machine(name))),
            ("r.csv", format!("name,home\r\n\"{sentence}\",{name}\r\n")),
            ("r.toml", format!("format = 1\n[npcs.'{sentence}']\nhome = '{name}'\n")),
            ("m.smv", format!("MODULE main -- {sentence}\nVAR s : {{{name}, b}};\nSPEC s != {name}\n")),
            (
                "m.json",
                format!(r#"{{"states": [{{"id": 1, "properties": {{"{sentence}": true}}}}], "transitions": []}}"#),
            ),
        ];
        let commands = [
            "check t.xml",
            "run t.xml --script script.json",
            "info m.toml",
            "info m.toml --roster r.toml",
            "check m.smv",
            "info m.json",
        ];
        let [plain, in_code_page] = [UTF_8, encoding].map(|encoding| {
            let desk = Desk::with("empty", "");
            for (file, text) in &files {
                desk.put(file, encoded(encoding, text));
            }
            // A warning also says which code page was taken, so only the results are compared.
            commands.map(|command| desk.text(&Vec::from_iter(command.split(' ')))).map(|(code, out, _)| (code, out))
        });
        assert!(plain.iter().all(|(code, out)| *code < 2 && !out.is_ascii()), "{plain:?}");
        assert_eq!(in_code_page, plain, "{}", encoding.name());
    }
}

#[test]
fn a_name_that_is_too_short_to_guess_from_never_lets_a_rule_pass() {
    for (encoding, sentence, names) in LANGUAGES {
        for name in names {
            let desk = Desk::with("t.xml", encoded(encoding, &tree(name)));
            desk.put("t.rules.toml", encoded(encoding, &rules(sentence, name)));
            let answer = desk.json(&["check", "t.xml"]);
            if answer.code != 1 {
                answer.assert_refused("was taken to be in");
            }
            let declaration = format!("<?xml version='1.0' encoding='{}'?><!-- {sentence} -->", encoding.name());
            desk.put("t.xml", encoded(encoding, &(declaration + &tree(name))));
            assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([false]), "{name}");
        }
    }
}

#[test]
fn a_roster_from_a_spreadsheet_goes_with_a_machine_in_utf8() {
    for (encoding, sentence, names) in LANGUAGES {
        let desk = Desk::with("m.toml", machine(names[0]));
        desk.put("r.csv", encoded(encoding, &format!("name,home\r\n\"{sentence}\",{}\r\n", names[0])));
        assert_eq!(desk.json(&["info", "m.toml"]).json["npcs"], json!([sentence]));
    }
}

#[test]
fn a_tree_and_its_rules_may_be_in_different_code_pages() {
    let (_, korean, _) = LANGUAGES[0];
    let desk = Desk::with("t.xml", encoded(WINDOWS_1252, &format!("<!-- déjà vu -->{}", tree("Shoot"))));
    desk.put("t.rules.toml", encoded(EUC_KR, &rules(korean, "Shoot")));
    assert_eq!(desk.json(&["check", "t.xml"]).each("specs", "name"), json!([korean]));
}

#[test]
fn an_experiment_and_its_trees_and_rules_are_read_in_their_code_page() {
    let (encoding, sentence, names) = LANGUAGES[0];
    let name = names[0];
    let desk = Desk::with("empty", "");
    desk.text(&["new", "zombies"]);
    let named = format!(
        "<root BTCPP_format=\"4\"><BehaviorTree ID=\"M\"><Sequence name=\"{name}\"><MakeNoise/></Sequence></BehaviorTree></root>"
    );
    let experiment =
        format!("format = 1\nextends = 'small-3.toml'\nstart = 't.xml'\nrules = 'r.toml'\nlocked = ['{name}']\n");
    desk.put("t.xml", encoded(encoding, &format!("<!-- {sentence} -->{named}")));
    desk.put("r.toml", encoded(encoding, &rules(sentence, name)));
    desk.put("e.toml", encoded(encoding, &format!("# {sentence}\n{experiment}")));
    let answer = desk.json(&["score", "e.toml", "t.xml", "--trials", "1", "--set", "agents=2", "--set", "verify=true"]);
    assert_eq!((answer.code, answer.codes()), (0, json!([])), "{}", answer.json);
}

#[test]
fn an_error_that_a_wrong_guess_may_have_caused_names_the_guess() {
    let desk = Desk::with("m.smv", encoded(SHIFT_JIS, "MODULE main VAR 待機 : boolean;"));
    desk.json(&["check", "m.smv"]).assert_refused("was taken to be in windows-1252");
}

#[test]
fn a_conversion_in_place_changes_only_what_it_converts() {
    let (_, korean, _) = LANGUAGES[0];
    for declaration in ["", "<?xml version='1.0' encoding='EUC-KR'?>\r\n"] {
        let file = |version: &str| {
            let body = "  <BehaviorTree ID=\"M\">\r\n    <AlwaysSuccess/>\n  </BehaviorTree>\r\n  <TreeNodesModel/>\n</root>\r\n";
            encoded(EUC_KR, &format!("{declaration}<!-- {korean} -->\r\n<root{version}>\r\n{body}"))
        };
        let desk = Desk::with("t.xml", file(""));
        assert_eq!(desk.json(&["convert", "t.xml", "-o", "./t.xml", "--xml-version", "4"]).code, 0);
        assert_eq!(desk.bytes("t.xml"), file(" BTCPP_format=\"4\""));
        desk.json(&["convert", "t.xml", "-o", "new.xml"]);
        let new = String::from_utf8(desk.bytes("new.xml")).unwrap();
        assert!(new.starts_with(&format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {korean} -->")), "{new}");
    }
    let smv = |value: &str| {
        encoded(EUC_KR, &format!("MODULE main -- {korean}\r\nVAR x : boolean;\nASSIGN init(x) := {value};\r\n"))
    };
    let desk = Desk::with("m.smv", smv("1"));
    desk.json(&["convert", "m.smv", "-o", "m.smv"]);
    assert_eq!(desk.bytes("m.smv"), smv("TRUE"));
}

#[test]
fn a_conversion_in_place_that_the_code_page_cannot_hold_is_refused() {
    let named = format!("<?xml version=\"1.0\" encoding=\"windows-1252\"?>{}", tree("&#47932;"));
    let desk = Desk::with("t.xml", &named);
    assert_eq!(desk.json(&["convert", "t.xml", "-o", "t.xml"]).code, 0);
    assert!(String::from_utf8(desk.bytes("t.xml")).unwrap().contains("name=\"&#47932;\""));

    // An ID is written a second time, in the node's new model.
    let file = named.replace("<Act name=", "<Action ID=");
    desk.put("t.xml", &file);
    desk.json(&["convert", "t.xml", "-o", "t.xml"]).assert_refused("has no `물`");
    assert_eq!(desk.bytes("t.xml"), file.as_bytes());
}
