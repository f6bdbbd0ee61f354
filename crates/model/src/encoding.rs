//! The ways in which editors save text, so that it can be read from any and written back in the same.

/// How a file's text was saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    units: Units,
    has_mark: bool,
    has_returns: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Units {
    #[default]
    Utf8,
    Latin1,
    Utf16 {
        is_little: bool,
    },
}

/// Reads UTF-16 or UTF-8, as text with `\n` line ends. Bytes that are not UTF-8 are taken as Latin-1, which old comments
/// often are. `None` if it is not text.
pub fn decode(bytes: Vec<u8>) -> Option<(String, Encoding)> {
    let utf16 = |is_little| {
        let ((pairs, rest), unit) =
            (bytes.as_chunks::<2>(), if is_little { u16::from_le_bytes } else { u16::from_be_bytes });
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        Some((text.ok().filter(|_| rest.is_empty())?, Units::Utf16 { is_little }))
    };
    let (text, units) = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(true)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(false)?,
        _ => String::from_utf8(bytes).map(|text| (text, Units::Utf8)).unwrap_or_else(|error| {
            let chunks = || error.as_bytes().utf8_chunks();
            let text =
                chunks().flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&b| char::from(b))));
            (text.collect(), if chunks().all(|chunk| chunk.valid().is_ascii()) { Units::Latin1 } else { Units::Utf8 })
        }),
    };
    let encoding = Encoding { units, has_mark: text.starts_with('\u{feff}'), has_returns: text.contains("\r\n") };
    (!text.contains('\0')).then(|| (plain(text), encoding))
}

/// Without a byte order mark, and with `\n` line ends.
pub(crate) fn plain(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

impl Encoding {
    /// `text` in this encoding, or in UTF-8 if that alone would be read back as it is.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let (mark, end) = (if self.has_mark { "\u{feff}" } else { "" }, if self.has_returns { "\r\n" } else { "\n" });
        let whole = format!("{mark}{}", text.replace('\n', end));
        let bytes = match self.units {
            Units::Utf8 => return whole.into_bytes(),
            Units::Latin1 => whole.chars().map(|c| c as u8).collect(),
            Units::Utf16 { is_little: true } => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Units::Utf16 { is_little: false } => Vec::from_iter(whole.encode_utf16().flat_map(u16::to_be_bytes)),
        };
        if decode(bytes.clone()).is_some_and(|read| read.0 == text) { bytes } else { whole.into_bytes() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cut_utf16_is_refused_and_a_lone_return_ends_a_line() {
        assert_eq!(decode(vec![0xff, 0xfe, b'a', 0, b'b']), None);
        assert_eq!(decode(b"-- \xe9\rx".to_vec()).unwrap().0, "-- é\nx");
    }

    #[test]
    fn a_file_is_written_back_as_it_was_saved() {
        let files: [&[u8]; 5] = [
            b"a\xc3\xa9\n",
            b"\xef\xbb\xbfa\xc3\xa9\r\n",
            b"a\xe9\r\n",
            b"\xff\xfea\0\xe9\0\r\0\n\0",
            b"\0a\0\xe9\0\n",
        ];
        for bytes in files {
            let (text, encoding) = decode(bytes.to_vec()).unwrap();
            assert_eq!((&*text, &*encoding.encode(&text)), ("aé\n", bytes));
            assert_eq!(decode(encoding.encode("물고기 Ã©\n")).unwrap().0, "물고기 Ã©\n");
        }
    }
}
