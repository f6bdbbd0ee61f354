//! The page that any game's replay is shown in: a board, a panel, play and pause, and a time slider.
//!
//! A game brings its recording and a script that draws one frame of it. Both are written into the page, which
//! therefore needs no other file.

use serde_json::Value;

/// `recording` has a `title`, `ticksPerSecond` and at least one of `frames`. `script` passes the function that
/// draws a frame to `startReplay`.
pub(crate) fn page(recording: &Value, script: &str) -> String {
    // No text in the recording can then end its `script` element.
    let recording = recording.to_string().replace('<', "\\u003c");
    let (style, player) = (include_str!("page.css"), include_str!("player.js"));
    format!(include_str!("page.html"), style = style, recording = recording, player = player, script = script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_recording_stays_data() {
        let recording = serde_json::json!({ "title": "</script><!-- {style}" });
        let page = page(&recording, "");
        let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once('<').unwrap().0;
        assert_eq!(serde_json::from_str::<Value>(data).unwrap(), recording);
    }
}
