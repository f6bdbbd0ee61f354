//! Puts back the comments that a change to TOML took away with something else.
//!
//! `toml_edit` holds a comment with the next key or table, however far above that it stands, and an inline table has no
//! room for any.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use toml_parser::lexer::TokenKind;

/// Each comment, and the number of its line from 0.
fn comments(text: &str) -> Vec<(usize, &str)> {
    let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
    let spans = toml_parser::Source::new(text)
        .lex()
        .filter(|token| token.kind() == TokenKind::Comment)
        .map(|token| token.span());
    spans.map(|span| (ends.partition_point(|&end| end < span.start()), &text[span.start()..span.end()])).collect()
}

/// `new`, with each comment of `old` that it lacks on a line of its own where that stood. If the change `deletes`, then
/// those beside what went, and directly above it, go too. The file's first comments always stay.
pub(super) fn restore(old: &str, new: String, deletes: bool) -> String {
    let before = Vec::from_iter(old.split_inclusive('\n'));
    let after = Vec::from_iter(new.split_inclusive('\n'));
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    let stands_apart = |line: usize| {
        before[..=line].iter().all(|line| is_comment(line) || line.trim().is_empty())
            || before[line..].iter().find(|line| !is_comment(line)).is_none_or(|line| line.trim().is_empty())
    };
    let was = comments(old);
    let is = comments(&new);
    let count = |all: &[(usize, &str)], text: &str| all.iter().filter(|&&(_, comment)| comment == text).count();
    let mut text = String::new();
    let mut restored = Vec::new();
    for (tag, gone, come) in
        capture_diff_slices(Algorithm::Patience, &before, &after).iter().map(|step| step.as_tag_tuple())
    {
        for &(line, comment) in was.iter().filter(|(line, _)| tag != DiffTag::Equal && gone.contains(line)) {
            if count(&is, comment) + count(&restored, comment) < count(&was, comment)
                && (!deletes || stands_apart(line))
            {
                let gap = before.get(line + 1).filter(|next| next.trim().is_empty() && gone.contains(&(line + 1)));
                let indent = &before[line][..before[line].len() - before[line].trim_start().len()];
                text.extend([
                    if text.is_empty() || text.ends_with('\n') { "" } else { "\n" },
                    indent,
                    comment,
                    "\n",
                    gap.unwrap_or(&""),
                ]);
                restored.push((line, comment));
            }
        }
        text.extend(after[come].iter().copied());
    }
    text
}
