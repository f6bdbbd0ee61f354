//! Users' text as short, printable lines.
//!
//! No line that leaves this module holds a character that XML forbids. Pictures use a monospaced
//! font, so a line's width is known without reading font files.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const FONTS: &str = "'DejaVu Sans Mono',Menlo,Consolas,monospace";
const MAX_COLUMNS: usize = 40;

/// The lines of `text`, each wrapped to at most [`MAX_COLUMNS`].
pub(crate) fn lines(text: &str) -> Vec<String> {
    text.lines().flat_map(wrap).collect()
}

/// A state's label as the lines of its title and the lines below the title.
pub(crate) fn title_and_body(text: &str) -> (Vec<String>, Vec<String>) {
    let mut rest = text.lines();
    (wrap(rest.next().unwrap_or_default()), rest.flat_map(wrap).collect())
}

/// The width of the widest line, in character cells.
pub(crate) fn columns(lines: &[String]) -> usize {
    lines.iter().map(|line| line.width()).max().unwrap_or(0)
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut width = 0;
    for character in text.chars().map(printable) {
        let cells = character.width().unwrap_or(0);
        // The limit on bytes ends a run of characters that have no width.
        if width + cells > MAX_COLUMNS || line.len() > 16 * MAX_COLUMNS {
            let after_separator = line.rfind(' ').or_else(|| line.rfind([',', '.', '_'])).map(|at| at + 1);
            let rest = line.split_off(after_separator.filter(|&at| at > line.len() / 3).unwrap_or(line.len()));
            lines.push(line.trim_end().to_owned());
            width = rest.width();
            line = rest;
        }
        line.push(character);
        width += cells;
    }
    lines.push(line);
    lines
}

fn printable(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '\u{2421}',
        '\u{80}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// `text` as character data of XML or HTML. They cannot hold control characters, so those are shown as pictures.
pub fn escape_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' | '\r' => escaped.push(character),
            _ => escaped.push(printable(character)),
        }
    }
    escaped
}

/// `text` as a string of Graphviz's.
pub(crate) fn quoted(text: &str) -> String {
    // Graphviz expands entities such as `&lt;` even in plain labels.
    let escape = |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    let lines: Vec<String> = lines(text).iter().map(escape).collect();
    // It also refuses a string of over 16 KB, but joins strings with `+`.
    let pieces: Vec<String> = lines.chunks(8).map(|piece| piece.join(r"\n")).collect();
    format!("\"{}\"", pieces.join(r#"\n" + ""#))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_breaks_between_words() {
        assert_eq!(
            lines("sees_enemy & health >= 20 & !reloading & distance < 12"),
            ["sees_enemy & health >= 20 & !reloading", "& distance < 12"]
        );
    }

    #[test]
    fn wide_characters_count_twice_and_none_is_lost() {
        let text = "巡".repeat(50);
        let wrapped = lines(&text);
        assert_eq!((wrapped.len(), columns(&wrapped)), (3, MAX_COLUMNS));
        assert_eq!(wrapped.concat(), text);
    }
}
