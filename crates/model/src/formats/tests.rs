use super::*;

const TREE: &str = include_str!("../../../../examples/guard.xml");
const RULES: &str = include_str!("../../../../examples/guard.rules.toml");
const MACHINE: &str = include_str!("../../../../examples/sentry.toml");
const FINDME: &str = include_str!("../../../../examples/vault.json");

fn kind(name: &str, text: &str) -> FileKind {
    kind_of_bytes(name.as_ref(), text.into())
}

fn kind_of_bytes(path: &Path, bytes: Vec<u8>) -> FileKind {
    kind_of(&FileSystem::in_memory().with_bytes(path, bytes), path).unwrap()
}

#[test]
fn a_model_with_any_one_character_missing_is_still_a_model() {
    let small = [
        ("a.xml", "<root>\n<BehaviorTree ID=\"M\"><A/></BehaviorTree>\n</root>", FileKind::Tree),
        ("a.toml", "format = 1\n[states.A]\n", FileKind::Machine),
        ("a.json", r#"{"states": [{"id": 1}], "transitions": [{"from": 1, "to": 1}]}"#, FileKind::FindMe),
    ];
    let examples =
        [("a.xml", TREE, FileKind::Tree), ("a.toml", MACHINE, FileKind::Machine), ("a.json", FINDME, FileKind::FindMe)];
    for (name, text, wanted) in small.into_iter().chain(examples) {
        for (at, character) in text.char_indices() {
            let faulty = [&text[..at], &text[at + character.len_utf8()..]].concat();
            assert_eq!(kind(name, &faulty), wanted, "{faulty}");
        }
    }
}

#[test]
fn a_model_that_is_cut_short_anywhere_is_never_taken_for_something_else() {
    for (name, text) in [("a.xml", TREE), ("a.toml", MACHINE), ("a.json", FINDME)] {
        for (at, _) in text.char_indices() {
            let kind = kind(name, &text[..at]);
            assert!(kind.is_model() || matches!(kind, FileKind::Unclear(_)), "{kind:?}: {}", &text[..at]);
        }
    }
}

#[test]
fn a_misspelt_or_broken_model_is_a_model() {
    for (name, text) in [
        ("a.XML", "<Root><Behaviourtree ID='M'><A/></Behaviourtree></Root>"),
        ("a.xml", "<root><!-- open <BehaviorTree ID='M'><A/></BehaviorTree></root>"),
        ("a.xml", "<root><include path='b.xml'/></root>"),
        ("a.xml", "<root BTCPP_format='4'/>"),
        ("a.xml", "<root><BehaviorTree"),
        ("a.xml", "<BehaviorTree ID='M'><A/></BehaviorTree>"),
        ("a.xml", "<trees><BehaviorTree ID='M'><A/></BehaviorTree></trees>"),
        ("a.TOML", "format = 1\n[sates.A]"),
        ("a.toml", "format = 1\n[States.A]"),
        ("a.toml", "format = 1\ninitial = 'A'\n[modes.A]"),
        ("a.toml", "format = 2\nstates.A = {}"),
        ("a.toml", "fromat = 1\n[[state]]\nname = 'A'"),
        ("a.toml", "format = 1\ninitial = '''A\n[states.A]"),
        ("a.toml", "[states.A]\nenter = 'wave'"),
        ("a.toml", "<<<<<<< ours\nformat = 1\n=======\n>>>>>>> theirs\n[states.A]"),
        ("a.toml", "format = 1\n[modes.A]\n[npcs.a]"),
        ("a.toml", FINDME),
        ("a.JSON", r#"{"sates": [{"id": 1}], "transitions": []}"#),
        ("a.json", r#"{"states": [{"id": 1}], "transtions": []}"#),
        ("a.json", r#"{"Stats": [{"id": 1}], "transtions": [{"from": 1, "to": 1}]}"#),
        ("a.json", r#"{"states": [{"id": 1, "properties": {}}], "edges": []}"#),
        ("a.json", r#"{"nodes": [{"id": 1, "properties": {}}], "transitions": [{"from": 1, "to": 1}]}"#),
        ("a.json", r#"{"states": [], "transitions": []}"#),
        ("a.json", "{states: [{id: 1}], 'transitions': [],} // a comment"),
        ("a.json", "{“states”: [{“id”: 1}], “transitions”: []}"),
    ] {
        assert!(kind(name, text).is_model(), "{:?}: {text}", kind(name, text));
    }
}

#[test]
fn a_model_in_utf16_or_with_damaged_text_is_a_model() {
    for (name, text) in [("a.xml", TREE), ("a.toml", MACHINE), ("a.json", FINDME)] {
        let marked = format!("\u{feff}{text}");
        let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        let utf32 = Vec::from_iter(marked.chars().flat_map(|character| u32::from(character).to_le_bytes()));
        for bytes in [utf16[..utf16.len() - 1].to_vec(), utf16, utf32, format!("{text}\0\0").into()] {
            assert!(kind_of_bytes(name.as_ref(), bytes).is_model(), "{name}");
        }
    }
}

#[test]
fn other_programs_files_are_not_models() {
    for (name, text) in [
        ("a.xml", "<Project><!-- <BehaviorTree ID='M'> --><BehaviorTreeComponent/></Project>"),
        ("a.xml", "<root><data name='title'><value>&lt;BehaviorTree&gt;</value></data></root>"),
        ("a.xml", "<manifest><unclosed></manifest>"),
        (
            "a.xml",
            "<testsuites><testcase><failure><![CDATA[<BehaviorTree ID='M'/>]]></failure></testcase></testsuites>",
        ),
        ("a.toml", "[package]\nname = 'game'\n[dependencies]"),
        ("a.toml", "line-length = 120\n[format]\nquote-style = 'double'"),
        ("a.toml", "format = 'png'\n[state]\nvolume = 3"),
        ("a.toml", "[stats.orc]\nhealth = 3"),
        ("lint.rules.toml", "deny = ['tabs']"),
        ("a.json", r#"{"stats": [{"id": 1, "name": "health"}], "translations": [{"fr": "vie"}]}"#),
        ("a.json", r#"{"states": [{"id": 1, "name": "Ohio"}]}"#),
        ("a.json", r#"{"states": [{"name": "Idle", "clip": 3}], "transitions": [{"source": 0}]}"#),
        ("a.json", r#"{"note": "\"states\": [], \"transitions\": []"}"#),
        ("a.json", "{ // comments\n \"compilerOptions\": {\"strict\": true,},}"),
        ("a.json", r#"{"ticks": 3, "leaves": {"Chase": "RRS"}}"#),
        ("a.json", "[1, 2]"),
        ("a.json", include_str!("../../../../examples/machine.schema.json")),
    ] {
        assert_eq!(kind(name, text), FileKind::Other, "{text}");
    }
}

#[test]
fn what_may_have_been_a_model_is_unclear() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    for (name, text) in [
        ("a.xml", pointer),
        ("a.toml", pointer),
        ("a.json", pointer),
        ("a.xml", "\0\0\0\0"),
        ("a.xml", "<prefab><brain><BehaviorTree ID='M'/></brain></prefab>"),
        ("a.toml", "format = 1\n[modes.A]"),
        ("a.toml", "format = 1\nname = 'orc'\n[stats]\nhealth = 3"),
        ("a.toml", "[states.idle]\nsprite = 'idle.png'"),
        ("a.json", r#"{"states": ["idle"], "transitions": [{"from": "idle", "to": "idle"}]}"#),
        ("a.json", &format!("[{FINDME}]")),
    ] {
        assert!(matches!(kind(name, text), FileKind::Unclear(_)), "{:?}: {text}", kind(name, text));
    }
}

#[test]
fn our_other_files_are_told_apart() {
    for (name, text, wanted) in [
        ("a.rules.toml", RULES, FileKind::Rules),
        ("a.toml", RULES, FileKind::Rules),
        ("a.rules.toml", "format = 1\n[[rule]", FileKind::Rules),
        ("a.toml", "format = 1\n[npcs.a]\nsize = 1", FileKind::Companion),
        ("a.toml", include_str!("../../../../examples/zombies/zombies.toml"), FileKind::Experiment),
        ("a.toml", include_str!("../../../../examples/zombies/study.toml"), FileKind::Companion),
        ("a.toml", include_str!("../../../../examples/zombies/settings/paper.toml"), FileKind::Companion),
    ] {
        assert_eq!(kind(name, text), wanted, "{text}");
    }
}
