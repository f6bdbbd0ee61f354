//! The text of an input, and places in it.
//!
//! Text is held as UTF-8 with `\n` line ends, whatever it was saved as.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::encoding::{TextFile, plain};
use crate::{Diagnostic, binary};

/// The largest input, in bytes. Decoding can make it larger, and a place in it must still fit 32 bits.
pub const LARGEST_INPUT: u64 = 1 << 30;

/// A named text: a file, or a formula from the command line.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// The code page that it was read in, if that is only a guess.
    pub guessed_code_page: Option<&'static str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: &str, text: String) -> Result<Arc<Self>, Diagnostic> {
        Self::of(name, text, None)
    }

    fn of(name: &str, text: String, guessed_code_page: Option<&'static str>) -> Result<Arc<Self>, Diagnostic> {
        if text.len() as u64 > 2 * LARGEST_INPUT {
            return Err(too_large(name));
        }
        let name = name.to_owned();
        Ok(Arc::new(Self { name, text: plain(text), guessed_code_page, line_starts: OnceLock::new() }))
    }

    pub fn decode(name: &str, file: TextFile) -> Result<Arc<Self>, Diagnostic> {
        let Some(text) = file.exact_text() else {
            let damaged = format!("`{name}` is not a text file, or its text is damaged");
            let error = binary::refusal("not-text", name, &file.bytes, "a text file");
            return Err(error.unwrap_or_else(|| Diagnostic::error("not-text", damaged).in_file(name)));
        };
        // Nearly every file is plain UTF-8. It becomes the text without a copy, as it may be large.
        if matches!(text, Cow::Borrowed(text) if !text.starts_with('\u{feff}')) {
            return Self::new(name, String::from_utf8(file.bytes).unwrap_or_default());
        }
        let is_guess = file.encoding != encoding_rs::UTF_8 && file.is_guessed();
        Self::of(name, text.into_owned(), is_guess.then(|| file.encoding.name()))
    }

    /// The line and column of a byte offset, both from 1. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line, self.text[starts[line - 1]..offset].chars().count() + 1)
    }

    /// The whole lines that `range` touches, without the last line end.
    pub fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        start..self.text[range.end..].find('\n').map_or(self.text.len(), |at| range.end + at)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}

pub(crate) fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error("too-large", format!("`{name}` is larger than the limit of 1 GiB")).in_file(name)
}

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end.max(self.start) }
    }
}

/// A range of one source, which it keeps alive.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Place {
    /// The bytes of `range`, as far as they are whole characters of the source.
    pub fn within(source: &Arc<Source>, range: Range<usize>) -> Self {
        let floor = |at: usize| (0..=at).rev().find(|&at| source.text.is_char_boundary(at)).unwrap_or(0);
        Self { source: source.clone(), range: floor(range.start)..floor(range.end.max(range.start)) }
    }

    /// All of a source.
    pub fn whole(source: Arc<Source>) -> Self {
        Self { range: 0..source.text.len(), source }
    }

    /// The name of its source.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The line and column of its start, both from 1.
    pub fn position(&self) -> (usize, usize) {
        self.source.position(self.range.start)
    }

    /// All the text of its source.
    pub fn file_text(&self) -> &str {
        &self.source.text
    }

    /// What is written here.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}

impl std::fmt::Debug for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{:?}", self.source.name, self.range)
    }
}

/// Several texts laid end to end, so that one small [`Span`] names a place in any of them.
#[derive(Debug, Default)]
pub struct Sources {
    texts: Vec<(u32, Arc<Source>)>,
}

impl Sources {
    /// Adds a text and returns the offset of its first byte.
    pub fn add(&mut self, source: Arc<Source>) -> Result<u32, Diagnostic> {
        let base = self.texts.last().map_or(0, |(base, last)| base + last.text.len() as u32 + 1);
        if u64::from(base) + source.text.len() as u64 >= u64::from(u32::MAX) {
            return Err(too_large(&source.name));
        }
        self.texts.push((base, source));
        Ok(base)
    }

    pub fn place(&self, span: Span) -> Place {
        let (source, range) = self.locate(span);
        Place { source: source.clone(), range }
    }

    pub fn text(&self, span: Span) -> &str {
        let (source, range) = self.locate(span);
        &source.text[range]
    }

    fn locate(&self, span: Span) -> (&Arc<Source>, Range<usize>) {
        let (base, source) = &self.texts[self.texts.partition_point(|(base, _)| *base <= span.start) - 1];
        (source, (span.start - base) as usize..(span.end - base) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        assert_eq!(Source::new("t", "a\néé x".into()).unwrap().position(7), (2, 4));
    }
}
