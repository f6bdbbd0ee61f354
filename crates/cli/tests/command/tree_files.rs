//! Behaviour trees as files: both versions, includes, and what is refused.

use serde_json::json;

use crate::Desk;
use crate::trees::xml;

fn read(desk: &Desk, name: &str) -> String {
    std::fs::read_to_string(desk.path(name)).unwrap()
}

#[test]
fn a_written_file_keeps_its_comments_and_gains_a_model_of_its_nodes() {
    let old = r#"<root main_tree_to_execute="M"><BehaviorTree ID="M"><SequenceStar>
        <!-- first things first --><Action ID="Go" to="{goal}"/></SequenceStar></BehaviorTree></root>"#;
    let desk = Desk::with("old.xml", old);
    assert_eq!(desk.json(&["convert", "old.xml", "-o", "new.xml", "--xml-version", "4"]).code, 0);
    let new = read(&desk, "new.xml");
    for part in ["<!-- first things first -->", "<TreeNodesModel>", "<SequenceWithMemory>", r#"BTCPP_format="4""#] {
        assert!(new.contains(part), "{part} in {new}");
    }
    desk.json(&["convert", "new.xml", "-o", "again.xml"]);
    assert_eq!(read(&desk, "again.xml"), new);
}

#[test]
fn an_included_subtree_has_its_ports_remapped() {
    let main = r#"<root BTCPP_format="4" main_tree_to_execute="M"><include path="part.xml"/><BehaviorTree ID="M">
        <Sequence><Script code="n := 1"/><SubTree ID="Main" x="{n}"/><ScriptCondition code="n == 2"/></Sequence>
        </BehaviorTree></root>"#;
    let desk = Desk::with("m.xml", main);
    assert_eq!(desk.json(&["info", "m.xml"]).code, 0);
    desk.json(&["check", "m.xml"]).assert_refused("part.xml");
    std::fs::write(desk.path("part.xml"), xml(r#"<Script code="x += 1"/>"#)).unwrap();
    assert_eq!(desk.json(&["check", "m.xml", "--spec", "AX AG succeeded(Sequence)"]).verdicts(), json!([true]));
}

#[test]
fn an_unknown_control_node_is_drawn_and_can_run_once_the_rules_say_what_it_is_like() {
    let desk = Desk::with("t.xml", xml(r#"<Pipeline name="a &lt;b&gt;"><A/><B/></Pipeline>"#));
    for out in ["t.svg", "t.txt", "t.dot", "u.xml"] {
        assert_eq!(desk.json(&["convert", "t.xml", "-o", out]).code, 0);
        assert!(read(&desk, out).contains("Pipeline"));
    }
    assert!(!read(&desk, "t.svg").contains("<b>"));
    let (code, _, errors) = desk.text(&["bake", "t.xml", "-o", "t.fkb"]);
    assert!(code == 2 && errors.contains("[nodes.Pipeline]"), "{errors}");
    std::fs::write(desk.path("t.rules.toml"), "format = 1\n[nodes.Pipeline]\nlike = 'Sequence'").unwrap();
    assert_eq!(desk.json(&["check", "t.xml", "--spec", "AG (started(B) -> succeeded(A))"]).verdicts(), json!([true]));
}

#[test]
fn a_bad_tree_is_refused_with_its_cause() {
    let deep = "<Inverter>".repeat(5000) + "<A/>" + &"</Inverter>".repeat(5000);
    for (body, words) in [
        ("<Inverter><A/><B/></Inverter>", "takes 1 child"),
        (r#"<Repeat num_cycle="2"><A/></Repeat>"#, "no port `num_cycle`"),
        (r#"<SubTree ID="Main"/>"#, "itself"),
        (&deep, "deep"),
    ] {
        Desk::with("t.xml", xml(body)).json(&["check", "t.xml"]).assert_refused(words);
    }
    let whole = xml(r#"<Sequence><Script code="a := 1"/></Sequence>"#);
    for cut in (0..whole.len()).step_by(7) {
        assert_eq!(Desk::with("t.xml", &whole[..cut]).json(&["check", "t.xml"]).code, 2, "{cut}");
    }
}

#[test]
fn stray_text_is_warned_of_and_is_refused_if_it_may_be_part_of_a_tag() {
    let check = |text: &str| Desk::with("t.xml", text).json(&["check", "t.xml"]);
    for body in ["<Sequence><A/> Attack/> </Sequence>", "<Say>text='hello'</Say>", "<A/>B/>"] {
        check(&xml(body)).assert_refused("outside any tag");
    }
    let sound = xml("<Sequence><A/></Sequence>");
    for text in [
        xml("<Sequence><A/>></Sequence>"),
        xml("<Say>hello &amp; goodbye</Say>"),
        xml("<Say>&#65;</Say>"),
        sound.replace("</root>", "stray</root>"),
        format!("{sound}stray"),
    ] {
        let answer = check(&text);
        assert_eq!((answer.code, answer.codes()), (0, json!(["stray-text"])), "{text}");
    }
    let (_, _, errors) =
        Desk::with("t.xml", "<root><BehaviorTree>\n<A>\n  é</A></BehaviorTree></root>").text(&["check", "t.xml"]);
    assert!(errors.contains("t.xml:3:3"), "{errors}");

    let with_models =
        |models: &str| sound.replace("</root>", &format!("<TreeNodesModel>{models}</TreeNodesModel></root>"));
    let described = with_models("<Action ID='A'><input_port name='to'>x = where</input_port></Action>");
    assert_eq!(check(&described).codes(), json!([]));
    assert_eq!(check(&with_models("<BehaviorTree ID='T'><B/></BehaviorTree>")).codes(), json!(["unknown-element"]));
}

#[test]
fn a_written_file_keeps_all_that_it_does_not_convert_as_it_was_spelt() {
    let old = r#"<?xml version="1.1" encoding="UTF-8" standalone="no"?>
<?xml-stylesheet href="tree.xsl"?>
<!DOCTYPE root [
  <!ENTITY speed "3">
]>
<!-- ---- a -- b --->
<root BTCPP_format="3" main_tree_to_execute="M">
  <BehaviorTree ID="M">
    <Sequence name='&#x41; &apos;b&apos; > "c"'>
      <?editor folded?>
      <Go speed="&speed;" when="a && b" say="one
	two&#10;three" blank=""/>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Go">
      <input_port name="speed">&#233; &speed; <![CDATA[a < b]]> "c" > d</input_port>
    </Action>
  </TreeNodesModel>
</root>
<!-- end -->
"#;
    let desk = Desk::with("t.xml", old);
    desk.json(&["convert", "t.xml", "-o", "same.xml"]);
    assert_eq!(read(&desk, "same.xml"), old);
    desk.json(&["convert", "t.xml", "-o", "new.xml", "--xml-version", "4"]);
    assert_eq!(read(&desk, "new.xml"), old.replace("format=\"3\"", "format=\"4\""));
    desk.put("t.xml", format!("\n{old}"));
    desk.json(&["convert", "t.xml", "-o", "t.xml"]);
    assert_eq!(read(&desk, "t.xml"), format!("\n{old}"));
}

#[test]
fn a_converted_subtree_node_keeps_what_is_inside_it() {
    let call = "<SubTree ID='T'><remap internal='a' external='b'><!-- why --></remap>note<Lost/></SubTree>";
    let desk = Desk::with("t.xml", format!("<root BTCPP_format='3'><BehaviorTree ID='M'>{call}</BehaviorTree></root>"));
    desk.json(&["convert", "t.xml", "-o", "new.xml", "--xml-version", "4"]);
    let new = read(&desk, "new.xml");
    for part in ["a=\"{b}\"", "<!-- why -->", "note", "<Lost/>"] {
        assert!(new.contains(part), "{part} in {new}");
    }
}
