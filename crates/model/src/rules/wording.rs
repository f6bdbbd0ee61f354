//! A rule in words, and what it means for one to be broken.

use super::Table;

fn text(rule: &Table, key: &str) -> Option<String> {
    let place = rule.get(key)?.formula(&mut Vec::new())?;
    let text = place.text().split_whitespace().collect::<Vec<_>>().join(" ");
    Some(match (key, &*text) {
        ("within", "0") => "the same tick".into(),
        ("within", "1") => "1 tick".into(),
        ("within", _) if text.ends_with('s') => text,
        ("within", _) => format!("{text} ticks"),
        _ => text,
    })
}

/// A rule as a sentence, in the words of its keys. `form` is the main one.
pub(super) fn sentence(rule: &Table, form: &str) -> String {
    let words = ["given", "whenever", "allow", form, "within", "until", "since"].map(|key| {
        let text = text(rule, key)?;
        Some(match key {
            "given" | "whenever" => format!("{key} {text},"),
            "ctl" | "ltl" => text,
            "possible" | "always_possible" => format!("{} to reach {text}", key.replace('_', " ")),
            _ => format!("{} {text}", key.replace('_', " ")),
        })
    });
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The last line of the trace of a broken rule.
pub(super) fn consequence(rule: &Table, form: &str) -> Option<String> {
    let main = text(rule, form)?;
    let cause = text(rule, "whenever").map(|cause| format!(" after `{cause}`")).unwrap_or_default();
    let until = text(rule, "until").map(|until| format!(", before `{until}`")).unwrap_or_default();
    Some(match (form, text(rule, "within")) {
        ("never", _) => format!("Now `{main}` holds{cause}{until}."),
        ("always", _) => format!("Now `{main}` does not hold{cause}{until}."),
        ("possible" | "always_possible", None) => format!("From here nothing leads to `{main}`."),
        ("possible" | "always_possible", Some(ticks)) => format!("From here nothing leads to `{main}` within {ticks}."),
        ("eventually" | "then", None) => format!("So `{main}` never comes{cause}."),
        ("then", Some(ticks)) if ticks == "the same tick" => format!("So `{main}` did not come in that tick."),
        ("eventually" | "then", Some(ticks)) => format!("So `{main}` did not come within {ticks}{cause}."),
        ("next", _) => format!("So `{main}` did not come in the tick{cause}."),
        ("only_after", _) => {
            let since = text(rule, "since").map(|since| format!(" since the last `{since}` or the start"));
            format!("Now `{}` holds, with no `{main}`{}.", text(rule, "allow")?, since.unwrap_or(" before it".into()))
        }
        _ => return None,
    })
}
