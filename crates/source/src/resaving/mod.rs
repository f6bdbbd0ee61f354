//! The bytes of a file after an edit of its text.
//!
//! What the edit did not touch is copied, never decoded and encoded again. So mixed line ends, a character that a
//! code page spells in two ways, and text in a code page that was wrongly guessed all stay as they were.

use std::ops::Range;
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::Diagnostic;
use crate::encoding::{TextFile, declared_label, for_label, plain, utf8_characters};

/// Only the comparison of two large and unrelated texts takes this long. What is left of them counts as edited.
const LONGEST_COMPARISON: Duration = Duration::from_secs(2);

impl TextFile {
    /// This file, which is called `name`, with `text` in place of its own.
    ///
    /// # Errors
    /// With the code `cannot-encode`, if its encoding cannot hold the text or would contradict its XML declaration.
    pub fn edited(&self, name: &str, text: &str) -> Result<Self, Diagnostic> {
        self.try_edit(&plain(text.to_owned())).map_err(|reason| {
            Diagnostic::error("cannot-encode", format!("`{name}` cannot be saved: {reason}")).in_file(name)
        })
    }

    /// As [`Self::edited`], but all in UTF-8, which an XML declaration is made to say too. Line ends stay.
    ///
    /// # Errors
    /// If `text` is not text.
    pub fn edited_as_utf8(&self, name: &str, text: &str) -> Result<Self, Diagnostic> {
        let mut old = self.exact_text().unwrap_or_default().into_owned();
        // Without the mark, Excel would read it in the system's code page.
        if name.to_ascii_lowercase().ends_with(".csv") && !old.starts_with('\u{feff}') {
            old.insert(0, '\u{feff}');
        }
        let mut text = text.to_owned();
        if let Some(label) = declared_label(text.as_bytes()) {
            text.replace_range(label.range, "UTF-8");
        }
        Self::with_encoding(old.into_bytes(), UTF_8).edited(name, &text)
    }

    /// As [`Self::edited`], for a text that was generated anew and whose XML declaration is not the user's.
    /// The file keeps the declaration that it had, or stays without one.
    ///
    /// # Errors
    /// As [`Self::edited`].
    pub fn rewritten(&self, name: &str, text: &str) -> Result<Self, Diagnostic> {
        let old = self.text().unwrap_or_default();
        let (declaration, _) = split_declaration(&old);
        let (_, body) = split_declaration(text);
        self.edited(name, &format!("{declaration}{body}"))
    }

    fn try_edit(&self, text: &str) -> Result<Self, String> {
        let old = self.text().ok_or("it is not a text file")?;
        let label = declared_label(text.as_bytes()).map(|label| label.name);
        let declared = label.as_deref().and_then(for_label);
        // ASCII is the same in every code page, so such a file can take up the one that it is declared to be in.
        let encoding = match declared {
            Some(declared) if self.bytes.is_ascii() && self.encoding.is_ascii_compatible() => {
                declared.output_encoding()
            }
            _ => self.encoding,
        };
        let edited = Self::with_encoding(self.splice(&old, text, encoding)?, encoding);
        let reopened = Self::new(edited.bytes.clone());
        if edited.text().as_deref() != Some(text) || reopened.text().is_none() {
            return Err(format!("in {} it would not be read back as it was written", encoding.name()));
        }

        let known = FxHashSet::from_iter(old.chars());
        let greatest_new = text.chars().filter(|character| !character.is_ascii() && !known.contains(character)).max();
        if let Some(label) = &label {
            let is_new = declared_label(old.as_bytes()).is_none_or(|old| old.name != *label);
            // A declaration is how a user corrects a wrong guess. The same bytes are then meant to be read otherwise.
            let corrects_guess = self.is_guessed() && !reopened.is_guessed() && is_new && greatest_new.is_none();
            let agrees = declares(label, if corrects_guess { reopened.encoding } else { encoding });
            // A declaration that was false before is not the edit's doing, unless the edit adds to what belies it.
            if !agrees && (is_new || greatest_new.is_some()) {
                return Err(format!("it is in {}, but its XML declaration says `{label}`", encoding.name()));
            }
            if let Some(character) = greatest_new.filter(|&character| character > greatest_character(label)) {
                return Err(lacking(character, label));
            }
        }
        if greatest_new.is_some() && reopened.text().as_deref() != Some(text) {
            let was_read_rightly = Self::new(self.bytes.clone()).text() == Some(old);
            if was_read_rightly {
                return Err(format!(
                    "it is in {}, and would be taken for {}",
                    encoding.name(),
                    reopened.encoding.name()
                ));
            }
        }
        Ok(edited)
    }

    /// The bytes of `new`: this file's own wherever `new` has what `old` had, and the rest in `encoding`.
    fn splice(&self, old: &str, new: &str, encoding: &'static Encoding) -> Result<Vec<u8>, String> {
        // Plain UTF-8 has one spelling for each text, so nothing need be compared.
        if encoding == UTF_8 && self.bytes == old.as_bytes() {
            return Ok(new.into());
        }
        let saved = Characters::of(self);
        let spellings = saved.spellings(self);
        let new = Vec::from_iter(new.chars());
        let carriage_return = encode('\r', encoding).unwrap_or_default();
        let line_feed = encode('\n', encoding).unwrap_or_default();

        let mut bytes = self.bytes[..saved.starts[0]].to_vec();
        let mut last_spelling: &[u8] = &[];
        for (&character, origin) in new.iter().zip(origins(&saved.characters, &new)) {
            let spelling = origin.map(|at| &self.bytes[saved.range(at)]).or(spellings.get(&character).copied());
            // A lone CR and an LF that now follows it would be read as one line end.
            if last_spelling == carriage_return && spelling == Some(&line_feed) {
                bytes.extend(&carriage_return);
            }
            match spelling {
                Some(spelling) => bytes.extend(spelling),
                None => bytes.extend(encode(character, encoding).ok_or_else(|| lacking(character, encoding.name()))?),
            }
            last_spelling = spelling.unwrap_or_default();
        }
        Ok(bytes)
    }
}

/// A file's text, with the place of each character's bytes. A line end of any kind is one `\n`.
struct Characters {
    characters: Vec<char>,
    /// Where each starts, and where the last ends. The first lies after any byte order mark.
    starts: Vec<usize>,
}

impl Characters {
    fn of(file: &TextFile) -> Self {
        let mut read = Self { characters: Vec::new(), starts: vec![0] };
        let mut previous = None;
        for (character, end) in character_ends(file) {
            match (previous, character) {
                (_, '\u{feff}') if read.characters.is_empty() => _ = read.starts.pop(),
                (Some('\r'), '\n') => _ = read.starts.pop(),
                (_, '\r') => read.characters.push('\n'),
                _ => read.characters.push(character),
            }
            read.starts.push(end);
            previous = Some(character);
        }
        read
    }

    fn range(&self, at: usize) -> Range<usize> {
        self.starts[at]..self.starts[at + 1]
    }

    /// How the file most often spells a line end and, in a code page, each character. Text that is moved or copied
    /// then has the bytes that it had, which is how a game compares names.
    fn spellings<'a>(&self, file: &'a TextFile) -> FxHashMap<char, &'a [u8]> {
        let mut counts: FxHashMap<(char, &[u8]), usize> = FxHashMap::default();
        for (at, &character) in self.characters.iter().enumerate() {
            if character == '\n' || (file.encoding != UTF_8 && !character.is_ascii()) {
                *counts.entry((character, &file.bytes[self.range(at)])).or_default() += 1;
            }
        }
        let mut counts = Vec::from_iter(counts);
        // The most frequent comes last, and so replaces the others.
        counts.sort_unstable_by_key(|&(spelling, count)| (count, spelling));
        counts.into_iter().map(|(spelling, _)| spelling).collect()
    }
}

/// Each character, and the offset just after its bytes.
fn character_ends(file: &TextFile) -> Vec<(char, usize)> {
    let mut ends = Vec::new();
    if file.encoding == UTF_8 {
        let mut end = 0;
        for (character, length) in utf8_characters(&file.bytes) {
            end += length;
            ends.push((character, end));
        }
        return ends;
    }
    // A decoder that is fed one byte at a time gives each character at its last byte.
    let mut decoder = file.encoding.new_decoder_without_bom_handling();
    let mut decoded = String::with_capacity(16);
    for (at, &byte) in file.bytes.iter().enumerate() {
        let _ = decoder.decode_to_string(&[byte], &mut decoded, false);
        ends.extend(decoded.drain(..).map(|character| (character, at + 1)));
    }
    ends
}

/// For each character of `new`, where it stood in `old` if the edit kept it.
fn origins(old: &[char], new: &[char]) -> Vec<Option<usize>> {
    let deadline = Some(Instant::now() + LONGEST_COMPARISON);
    let mut origins = vec![None; new.len()];
    // Lines are matched first, so that each keeps its own line end. Characters are matched within those that changed.
    let old_lines = Lines::of(old);
    let new_lines = Lines::of(new);
    let mut kept = equal_runs(&old_lines.lines, &new_lines.lines, deadline);
    kept.push(Run { old: old_lines.lines.len(), new: new_lines.lines.len(), length: 0 });
    let mut old_start = 0;
    let mut new_start = 0;
    for lines in kept {
        let old_changed = &old[old_start..old_lines.starts[lines.old]];
        let new_changed = &new[new_start..new_lines.starts[lines.new]];
        for run in equal_runs(old_changed, new_changed, deadline) {
            for step in 0..run.length {
                origins[new_start + run.new + step] = Some(old_start + run.old + step);
            }
        }
        old_start = old_lines.starts[lines.old + lines.length];
        new_start = new_lines.starts[lines.new + lines.length];
        for (at, origin) in (new_lines.starts[lines.new]..new_start).zip(old_lines.starts[lines.old]..) {
            origins[at] = Some(origin);
        }
    }
    origins
}

struct Lines<'a> {
    lines: Vec<&'a [char]>,
    /// Where each starts, and where the last ends.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a [char]) -> Self {
        let lines = Vec::from_iter(text.split_inclusive(|&character| character == '\n'));
        let mut starts = vec![0];
        for line in &lines {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { lines, starts }
    }
}

/// Items that two lists have in common, and where they start in each.
struct Run {
    old: usize,
    new: usize,
    length: usize,
}

fn equal_runs<T: Ord + std::hash::Hash>(old: &[T], new: &[T], deadline: Option<Instant>) -> Vec<Run> {
    let mut runs = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline) {
        if let DiffOp::Equal { old_index, new_index, len } = step {
            runs.push(Run { old: old_index, new: new_index, length: len });
        }
    }
    runs
}

/// `None` if the encoding lacks it.
fn encode(character: char, encoding: &'static Encoding) -> Option<Vec<u8>> {
    let text = character.to_string();
    // `encoding_rs` only decodes UTF-16.
    if encoding == UTF_16LE {
        return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    if encoding == UTF_16BE {
        return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    // Reading it back also catches what is written as another character, as `¥` is in Shift_JIS.
    let (bytes, ..) = encoding.encode(&text);
    let (read_back, _) = encoding.decode_without_bom_handling(&bytes);
    (read_back == text).then(|| bytes.to_vec())
}

fn lacking(character: char, encoding: &str) -> String {
    format!("it is in {encoding}, which has no `{character}` (U+{:04X})", u32::from(character))
}

fn declares(label: &str, encoding: &'static Encoding) -> bool {
    // This name stands for either order of bytes.
    let is_utf16 = label.eq_ignore_ascii_case("UTF-16") && encoding == UTF_16BE;
    is_utf16 || for_label(label) == Some(encoding)
}

/// The Encoding Standard reads these two as Windows-1252, but other XML parsers hold a file to what it declares.
fn greatest_character(label: &str) -> char {
    match &*label.to_ascii_lowercase() {
        "us-ascii" | "ascii" => '\u{7f}',
        "iso-8859-1" | "latin1" | "latin-1" => '\u{ff}',
        _ => char::MAX,
    }
}

/// An XML declaration with its line end, which may be empty, and the rest.
fn split_declaration(text: &str) -> (&str, &str) {
    // BehaviorTree.CPP allows blanks before it.
    let blanks = text.len() - text.trim_start().len();
    let mut reader = quick_xml::Reader::from_str(&text[blanks..]);
    let Ok(quick_xml::events::Event::Decl(_)) = reader.read_event() else { return ("", text) };
    let end = blanks + reader.buffer_position() as usize;
    text.split_at(end + usize::from(text[end..].starts_with('\n')))
}

#[cfg(test)]
mod tests;
