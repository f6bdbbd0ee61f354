//! The page that any game's replay is shown in: a board, a panel, play and pause, and a time slider.
//!
//! A game brings its recording and a script that draws one frame of it. Both are written into the page, which
//! therefore needs no other file.

use serde_json::Value;

/// `recording` has a `title`, `ticksPerSecond` and at least one of `frames`. `script` passes the function that
/// draws a frame to `startReplay`.
pub(crate) fn page(recording: &Value, script: &str) -> String {
    let recording = script_data(recording);
    let style = include_str!("page.css");
    let player = include_str!("player.js");
    format!(include_str!("page.html"), style = style, recording = recording, player = player, script = script)
}

/// JSON in which no text can end its `script` element, and without the control characters that JSON lets stand.
fn script_data(value: &Value) -> String {
    let mut data = String::new();
    for character in value.to_string().chars() {
        if character == '<' || character.is_control() {
            data += &format!("\\u{:04x}", u32::from(character));
        } else {
            data.push(character);
        }
    }
    data
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_recording_stays_data() {
        let recording = serde_json::json!({ "title": "</script><!-- {style} \u{1b} \u{9b}" });
        let page = page(&recording, "");
        assert!(!page.contains(['\u{1b}', '\u{9b}']));
        let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once('<').unwrap().0;
        assert_eq!(serde_json::from_str::<Value>(data).unwrap(), recording);
    }
}
