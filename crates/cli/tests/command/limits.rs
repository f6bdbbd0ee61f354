//! A limit ends in "unknown", and never in a wrong verdict.

use serde_json::json;

use crate::smv;

/// 10^12 states, all reachable.
pub(crate) const PLAIN: &str = "IVAR move : {left, right, up, down}; wind : boolean; VAR x : 0..999999; y : 0..999999;
    ASSIGN init(x) := 500; init(y) := 500;
    next(x) := case move = left & x > 0 : x - 1; move = right & x < 999999 : x + 1; TRUE : x; esac;
    next(y) := case move = down & y > 0 : y - 1; (move = up | wind) & y < 999999 : y + 1; TRUE : y; esac;\n";

#[test]
fn time_and_memory_limits_end_in_unknown() {
    for (flag, value, limit) in [("--timeout", "0.05", "time"), ("--memory", "8", "memory")] {
        let checked = smv(PLAIN, &["check", "--engine", "explicit", "--spec", "AG x < 900000", flag, value]);
        assert_eq!((checked.code, checked.verdicts()), (3, json!(["unknown"])));
        assert_eq!((checked.each("specs", "limit"), checked.codes()), (json!([limit]), json!(["limit-reached"])));
        let planned = smv(PLAIN, &["plan", "--goal", "EF x = 900000", flag, value]);
        assert_eq!((planned.code, &planned.json["limit"], &planned.json["plan"]), (3, &json!(limit), &json!(null)));
        assert_eq!(smv(PLAIN, &["bake", "--goal", "EF x = 0", "-o", "out", flag, value]).code, 3);
        assert_eq!(smv(PLAIN, &["convert", "-o", "out.json", flag, value]).code, 3);
    }
}

#[test]
fn an_invariant_stops_at_its_first_violation() {
    let answer = smv(&format!("{PLAIN}INVARSPEC x < 503"), &["check"]);
    assert_eq!((answer.code, answer.codes()), (1, json!([])));
    assert_eq!(answer.json["specs"][0]["trace"]["actions"].as_array().unwrap().len(), 3);
}

#[test]
fn a_violation_outranks_an_unknown() {
    let answer =
        smv(&format!("{PLAIN}SPEC AG EF x = 0 INVARSPEC x < 503"), &["check", "--engine", "explicit", "--memory", "8"]);
    assert_eq!((answer.code, answer.verdicts()), (1, json!(["unknown", false])));
}
