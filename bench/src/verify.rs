//! `verify`: ten rules on reactive behaviour trees of 100 and 397 nodes.

use foreknow_check::{Options, Verdict, check};
use foreknow_model::Model;

use crate::Outcome;
use crate::figures::Figures;
use crate::timing::race;

/// A reactive fallback over `branches` concerns of nine nodes each, and its rules. Each concern has facts of its own.
fn files(branches: usize) -> (String, String) {
    let concern = |n| {
        format!(
            "<ReactiveSequence><Wanted{n}/><ReactiveFallback><ReactiveSequence><Near{n}/><Sequence><Prepare{n}/>\
             <Act{n}/></Sequence></ReactiveSequence><Approach{n}/></ReactiveFallback></ReactiveSequence>"
        )
    };
    let tree = format!(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Npc"><ReactiveFallback>{}</ReactiveFallback></BehaviorTree></root>"#,
        String::from_iter((0..branches).map(concern))
    );
    let mut rules = String::from("format = 1\n[facts]\n");
    rules.extend((0..branches).map(|n| format!("wanted{n} = 'bool'\ndistance{n} = 'float'\n")));
    rules.extend((0..branches).map(|n| {
        format!(
            "[leaves.Wanted{n}]\nsucceeds_if = 'wanted{n}'\n[leaves.Near{n}]\nsucceeds_if = 'distance{n} < 2'\n\
             [leaves.Prepare{n}]\nfinishes = true\n[leaves.Approach{n}]\nresults = ['success', 'running']\n"
        )
    }));
    for n in [branches / 2, branches - 1] {
        let forms = [
            format!("never = 'running(Act{n}) & wanted0'"),
            format!("never = 'ticked(Act{n}) & distance{n} >= 2'"),
            format!("always_possible = 'succeeded(Act{n})'"),
            format!("whenever = 'running(Prepare{n})'\nthen = '!running(Prepare{n}) | started(Prepare{n})'"),
            format!("whenever = 'wanted{n}'\nthen = 'ticked(Near{n})'\nwithin = 3"),
        ];
        rules.extend(forms.map(|form| format!("[[rule]]\n{form}\n")));
    }
    (tree, rules)
}

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let folder = tempfile::tempdir()?;
    for branches in [11, 44] {
        let (path, (tree, rules)) = (folder.path().join("npc.xml"), files(branches));
        std::fs::write(&path, tree)?;
        std::fs::write(folder.path().join("npc.rules.toml"), rules)?;
        // The last rule of each five is broken, as a higher concern can keep the NPC busy.
        let expected = [Verdict::True, Verdict::True, Verdict::True, Verdict::True, Verdict::False].repeat(2);
        let mut is_right = || {
            let report = Model::read(&path).and_then(|model| check(&model, model.specs(), &Options::new()));
            report.is_ok_and(|report| report.outcomes().iter().map(|outcome| outcome.verdict()).eq(expected.clone()))
        };
        let [seconds] = race(3, [&mut is_right])?;
        figures.add(format!("ten_rules_{}_nodes_ms", 9 * branches + 1), seconds * 1e3);
    }
    Ok(())
}
