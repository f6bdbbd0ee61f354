//! From a file's bytes to its text. `encoding_rs` decodes, and `chardetng` guesses a code page that nothing states.

use std::borrow::Cow;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_KR, Encoding, GBK, ISO_8859_4, ISO_8859_13, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_874,
    WINDOWS_1252, WINDOWS_1257,
};
use quick_xml::events::Event;

/// An XML declaration lies within this many bytes of the start.
const LONGEST_DECLARATION: usize = 1024;

/// A file's bytes, and the encoding that they are read in.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub bytes: Vec<u8>,
    pub encoding: &'static Encoding,
}

impl TextFile {
    /// In the encoding that the bytes state, or else in the likeliest.
    pub fn new(bytes: Vec<u8>) -> Self {
        let encoding = stated(&bytes).unwrap_or_else(|| guess(&bytes));
        Self { bytes, encoding }
    }

    /// In an encoding that is known from elsewhere.
    pub fn with_encoding(bytes: Vec<u8>, encoding: &'static Encoding) -> Self {
        Self { bytes, encoding }
    }

    /// As they are saved.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What the bytes are read as.
    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    /// Whether neither a byte order mark nor an XML declaration gives its encoding.
    pub fn is_guessed(&self) -> bool {
        stated(&self.bytes).is_none()
    }

    /// Without a byte order mark, and with `\n` line ends. `None` if it is not text.
    pub fn text(&self) -> Option<String> {
        Some(plain(self.exact_text()?.into_owned()))
    }

    /// With its byte order mark and its own line ends.
    pub fn exact_text(&self) -> Option<Cow<'_, str>> {
        if self.encoding.is_ascii_compatible() && self.bytes.contains(&0) {
            return None;
        }
        let text = match self.encoding.decode_without_bom_handling_and_without_replacement(&self.bytes) {
            Some(text) => text,
            None if self.encoding == UTF_8 => utf8_characters(&self.bytes).map(|(character, _)| character).collect(),
            None => return None,
        };
        if text.contains('\0') { None } else { Some(text) }
    }
}

/// The encoding that a byte order mark or an XML declaration gives.
fn stated(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some(encoding);
    }
    // Version 0.1 opened and saved UTF-16 without a mark, which `chardetng` does not detect.
    match bytes {
        [1..=0x7f, 0, ..] => return Some(UTF_16LE),
        [0, 1..=0x7f, ..] => return Some(UTF_16BE),
        _ => {}
    }
    // Editors convert a file and leave its declaration, so one that the bytes contradict does not count. That it
    // could be read a byte at a time contradicts UTF-16, which `output_encoding` takes for UTF-8.
    let declared = for_label(&declared_label(bytes)?.name)?.output_encoding();
    let is_utf8 = !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    let fits = if is_utf8 { declared == UTF_8 } else { is_valid(bytes, declared) };
    fits.then_some(declared)
}

pub fn guess(bytes: &[u8]) -> &'static Encoding {
    // What has a zero is not text in any encoding, and may be large.
    if str::from_utf8(bytes).is_ok() || bytes.contains(&0) || is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and learns nothing from a line of ASCII.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // Version 0.1 read `Château` rightly, which `chardetng` takes for Latvian. Baltic text has `š` or `ž`.
    let is_baltic = [WINDOWS_1257, ISO_8859_4, ISO_8859_13].contains(&guess);
    if is_baltic && !guess.decode_without_bom_handling(bytes).0.contains(['š', 'Š', 'ž', 'Ž']) {
        return WINDOWS_1252;
    }
    guess
}

/// Version 0.1 opened UTF-8 with a few Latin-1 bytes in it. To `chardetng` one such byte rules out UTF-8.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let mut in_valid_lines = 0;
    let mut in_other_lines = 0;
    for line in bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
        let count = line.iter().filter(|byte| !byte.is_ascii()).count();
        if str::from_utf8(line).is_ok() {
            in_valid_lines += count;
        } else {
            in_other_lines += count;
        }
    }
    in_valid_lines > in_other_lines
}

/// Each character of UTF-8, and the number of its bytes. A stray byte is read as Windows-1252.
pub fn utf8_characters(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|character| (character, character.len_utf8()));
        let strays = Vec::from_iter(WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0.chars());
        valid.chain(strays.into_iter().map(|character| (character, 1)))
    })
}

pub fn is_valid(bytes: &[u8], encoding: &'static Encoding) -> bool {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some()
}

/// The `encoding` of an XML declaration.
pub struct Label {
    pub name: String,
    /// Where the name is written.
    pub range: Range<usize>,
}

pub fn declared_label(bytes: &[u8]) -> Option<Label> {
    let end = bytes.iter().take(LONGEST_DECLARATION).position(|&byte| byte == b'>')?;
    let head = str::from_utf8(&bytes[..=end]).ok()?;
    let Event::Decl(declaration) = quick_xml::Reader::from_str(head.trim_start()).read_event().ok()? else {
        return None;
    };
    // The name is a part of `bytes`, so its address gives its place.
    let Cow::Borrowed(name) = declaration.encoding()?.ok()? else { return None };
    let start = name.as_ptr().addr().checked_sub(bytes.as_ptr().addr())?;
    Some(Label { name: name.to_owned(), range: start..start + name.len() })
}

/// The Encoding Standard's names, and those that Windows, Java and Python write for the same code pages.
pub fn for_label(label: &str) -> Option<&'static Encoding> {
    match &*label.to_ascii_lowercase() {
        "cp874" => Some(WINDOWS_874),
        "cp932" => Some(SHIFT_JIS),
        "cp936" | "ms936" => Some(GBK),
        "cp949" | "ms949" | "euc_kr" => Some(EUC_KR),
        "cp950" | "ms950" => Some(BIG5),
        "latin-1" => Some(WINDOWS_1252),
        _ => Encoding::for_label_no_replacement(label.as_bytes()),
    }
}

/// Without a byte order mark, and with `\n` line ends.
pub fn plain(mut text: String) -> String {
    // A tool that adds a mark does not always look for one first.
    let marks = text.len() - text.trim_start_matches('\u{feff}').len();
    text.drain(..marks);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{ISO_8859_2, KOI8_R, WINDOWS_1250, WINDOWS_1251, WINDOWS_1254};

    use super::*;

    fn text(bytes: impl Into<Vec<u8>>) -> Option<String> {
        TextFile::new(bytes.into()).text()
    }

    #[test]
    fn windows_code_pages_are_read_rightly() {
        for (encoding, comment) in [
            (EUC_KR, "경비병은 적을 보면 쫓아간다. 똠방각하"),
            (SHIFT_JIS, "敵を見つけたら追いかける。ソ連の表"),
            (GBK, "守卫看到敌人就会追赶"),
            (BIG5, "守衛看到敵人就會追趕"),
            (WINDOWS_1251, "Стражник преследует врага"),
            (WINDOWS_1252, "Šime’s café – 5 €"),
            (WINDOWS_1250, "Strażnik ściga wroga, gdy go zobaczył"),
            (WINDOWS_1254, "Nöbetçi düşmanı görünce saldırır"),
            (WINDOWS_1257, "Sargybinis vejasi priešą, kai jį pamato miške"),
        ] {
            let written = format!("# {comment}\nformat = 1\n");
            assert_eq!(text(encoding.encode(&written).0), Some(written));
        }
    }

    #[test]
    fn a_declaration_decides_where_a_guess_could_not() {
        for (label, encoding, name) in [
            ("KOI8-R", KOI8_R, "я"),
            ("iso-8859-2", ISO_8859_2, "ě"),
            ("CP949", EUC_KR, "적"),
            ("cp932", SHIFT_JIS, "敵"),
        ] {
            let written = format!("<?xml version='1.0' encoding='{label}'?><a name='{name}'/>");
            assert_eq!(text(encoding.encode(&written).0), Some(written));
        }
    }

    #[test]
    fn a_declaration_that_the_bytes_contradict_does_not_count() {
        for (label, encoding) in
            [("UTF-8", WINDOWS_1252), ("UTF-16", UTF_8), ("ISO-8859-1", UTF_8), ("no such", WINDOWS_1252)]
        {
            let written = format!("<?xml version=\"1.0\" encoding=\"{label}\"?><a name=\"café\"/>");
            assert_eq!(text(encoding.encode(&written).0), Some(written));
        }
    }

    #[test]
    fn what_version_0_1_opened_still_opens() {
        let files: [&[u8]; 7] = [
            b"a\xc3\xa9\n",
            b"\xef\xbb\xbfa\xc3\xa9\r\n",
            b"\xef\xbb\xbfa\xe9\r",
            b"\xff\xfea\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0a\0\xe9\0\n",
            b"a\0\xe9\0\n\0",
            b"\0a\0\xe9\0\n",
        ];
        for bytes in files {
            assert_eq!(text(bytes).as_deref(), Some("aé\n"), "{bytes:?}");
        }
        for word in ["Château", "Maître", "Così", "Naïve", "Größe", "Añadir", "Ação", "Søg"] {
            assert_eq!(text(WINDOWS_1252.encode(word).0).as_deref(), Some(word));
        }
        let mixed = ["순찰\n".as_bytes(), b"-- caf\xe9"].concat();
        assert_eq!(text(mixed).as_deref(), Some("순찰\n-- café"));
    }

    #[test]
    fn cut_utf16_and_binary_are_not_text() {
        assert_eq!(text(*b"\xff\xfea\0b"), None);
        assert_eq!(text(*b"abc\0"), None);
    }
}
