//! The envelope of a baked file, and the numbers and strings inside it. Everything is little-endian.
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 8 | The signature. Like PNG's, it is changed by anything that treats the file as text |
//! | 4 | The version of the format |
//! | 4 | What the body is: see [`Kind`] |
//! | 8 | The length of the body |
//! | any | The body |
//! | 4 | The CRC-32 of all that comes before |

use alloc::vec::Vec;
use core::fmt;

const SIGNATURE: &[u8; 8] = b"\x89FKB\r\n\x1a\n";
const HEADER: usize = 24;

/// What a file's body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Kind {
    SolvedModel = 1,
    Machine = 2,
    MachineSnapshot = 3,
    MachineSave = 4,
    MachineRecording = 5,
    Domain = 6,
    Tree = 16,
    TreeSnapshot = 17,
    /// A recording that lists every event. It is only read.
    TreeEventRecording = 18,
    TroupeSnapshot = 19,
    TreeRecording = 20,
    TreeSave = 21,
}

impl Kind {
    /// What a whole baked file holds. It is inline so that a game's library, which never asks, has no code for it.
    ///
    /// # Errors
    /// If the envelope is not sound, or the kind is none that this runtime knows.
    #[inline]
    pub fn of(bytes: &[u8]) -> Result<Self, LoadError> {
        let kinds = [
            Self::SolvedModel,
            Self::Machine,
            Self::MachineSnapshot,
            Self::Tree,
            Self::TreeSnapshot,
            Self::TreeRecording,
            Self::TroupeSnapshot,
            Self::TreeEventRecording,
            Self::MachineSave,
            Self::MachineRecording,
            Self::TreeSave,
            Self::Domain,
        ];
        let stated = kinds.into_iter().find(|&kind| bytes.get(12) == Some(&(kind as u8)));
        // With no known kind, opening it as any one tells what is wrong.
        let kind = stated.unwrap_or(Self::SolvedModel);
        Reader::open(bytes, kind).map(|_| kind)
    }

    /// The latest version of such a file. A later version is written only for what an earlier one cannot hold.
    fn newest_version(self) -> u32 {
        match self {
            // These hold a tree, and have its version.
            Self::Tree | Self::TreeRecording | Self::TreeSave => 5,
            Self::TreeEventRecording | Self::Machine | Self::MachineSave => 2,
            _ => 1,
        }
    }
}

/// Why bytes were refused as a baked file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// It does not start as a baked file does.
    NotBaked,
    /// It was baked, but its line endings or encoding have been converted since.
    SavedAsText,
    /// Its format has this version, which this runtime does not read.
    Version(u32),
    /// It holds another kind of thing than the one asked for, such as a machine in place of a solved model.
    OtherKind,
    /// It ends too early.
    Truncated,
    /// Its checksum or its contents are wrong.
    Damaged,
    /// It is a snapshot of an agent of another machine, or of this one before it was changed.
    OtherMachine,
    /// It is a snapshot of agents that ran another tree.
    OtherTree,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotBaked => f.write_str("this is not a baked file; make one with `foreknow bake`"),
            Self::SavedAsText => {
                f.write_str("the baked file was converted as text; bake it again and store it as binary")
            }
            Self::Version(version) => {
                write!(f, "the baked file has format {version}, which this runtime does not read; bake it again")
            }
            Self::OtherKind => f.write_str("the baked file holds another kind of thing than the one asked for"),
            Self::OtherMachine => {
                f.write_str("the snapshot is of another machine, or of another version of this one; a save would load")
            }
            Self::OtherTree => {
                f.write_str("the snapshot is of another tree; restore it there, and then reload or save")
            }
            Self::Truncated => f.write_str("the baked file is cut short; copy or bake it again"),
            Self::Damaged => f.write_str("the baked file is damaged; copy or bake it again"),
        }
    }
}

impl core::error::Error for LoadError {}

pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub(crate) fn new(kind: Kind) -> Self {
        Self::of_version(kind, 1)
    }

    pub(crate) fn of_version(kind: Kind, version: u32) -> Self {
        let mut writer = Self(SIGNATURE.to_vec());
        writer.words(&[version, kind as u32]);
        writer.long(0);
        writer
    }

    pub(crate) fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    pub(crate) fn count(&mut self, count: usize) {
        self.word(count as u32);
    }

    pub(crate) fn words(&mut self, words: &[u32]) {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    pub(crate) fn long(&mut self, long: u64) {
        self.0.extend(long.to_le_bytes());
    }

    pub(crate) fn bytes(&mut self, bytes: impl Iterator<Item = u8>) {
        self.0.extend(bytes);
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.count(text.len());
        self.0.extend(text.as_bytes());
    }

    /// A count, and so many items.
    pub(crate) fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.count(items.len());
        for item in items {
            write(self, item);
        }
    }

    pub(crate) fn integers(&mut self, integers: &[i64]) {
        self.list(integers, |writer, &integer| writer.long(integer as u64));
    }

    pub(crate) fn ranges(&mut self, ranges: &[(i64, i64)]) {
        self.list(ranges, |writer, &(first, last)| {
            writer.long(first as u64);
            writer.long(last as u64);
        });
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        let length = (self.0.len() - HEADER) as u64;
        self.0[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        self.word(crc32(&self.0));
        self.0
    }
}

/// Reads a body. No count is believed until its items have been read, so memory use follows the file's size.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    version: u32,
}

impl<'a> Reader<'a> {
    /// Checks the envelope.
    pub(crate) fn open(bytes: &'a [u8], wanted: Kind) -> Result<Self, LoadError> {
        let Some(rest) = bytes.strip_prefix(SIGNATURE) else {
            let letters: Vec<u8> =
                bytes.iter().take(16).copied().filter(|&byte| byte != 0 && byte.is_ascii()).collect();
            return Err(if !bytes.is_empty() && SIGNATURE.starts_with(bytes) {
                LoadError::Truncated
            } else if matches!(letters[..], [b'F', b'K', b'B', b'\r' | b'\n', ..]) {
                LoadError::SavedAsText
            } else {
                LoadError::NotBaked
            });
        };
        if bytes.len() < HEADER + 4 {
            return Err(LoadError::Truncated);
        }
        let mut reader = Self { rest, version: 0 };
        let version = reader.word()?;
        let kind = reader.word()?;
        let length = reader.long()?;
        // A file of another kind is refused as that, in any version that there is.
        let newest = if kind == wanted as u32 { wanted } else { Kind::Tree }.newest_version();
        if !(1..=newest).contains(&version) {
            return Err(LoadError::Version(version));
        }
        if length > reader.rest.len() as u64 - 4 {
            return Err(LoadError::Truncated);
        }
        let body = reader.bytes(length as usize)?;
        require(reader.word()? == crc32(&bytes[..HEADER + body.len()]))?;
        reader.finish()?;
        if kind == wanted as u32 { Ok(Self { rest: body, version }) } else { Err(LoadError::OtherKind) }
    }

    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], LoadError> {
        self.rest.split_off(..count).ok_or(LoadError::Damaged)
    }

    pub(crate) fn word(&mut self) -> Result<u32, LoadError> {
        let (word, rest) = self.rest.split_first_chunk().ok_or(LoadError::Damaged)?;
        self.rest = rest;
        Ok(u32::from_le_bytes(*word))
    }

    pub(crate) fn words(&mut self, count: usize) -> Result<Vec<u32>, LoadError> {
        let (words, _) = self.bytes(count.saturating_mul(4))?.as_chunks();
        Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    pub(crate) fn long(&mut self) -> Result<u64, LoadError> {
        Ok(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, LoadError> {
        let length = self.word()?;
        core::str::from_utf8(self.bytes(length as usize)?).map_err(|_| LoadError::Damaged)
    }

    /// A count, and so many items.
    pub(crate) fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, LoadError>) -> Result<Vec<T>, LoadError> {
        (0..self.word()?).map(|_| item(self)).collect()
    }

    pub(crate) fn integers(&mut self) -> Result<Vec<i64>, LoadError> {
        self.list(|reader| Ok(reader.long()? as i64))
    }

    pub(crate) fn ranges(&mut self) -> Result<Vec<(i64, i64)>, LoadError> {
        self.list(|reader| Ok((reader.long()? as i64, reader.long()? as i64)))
    }

    pub(crate) fn rest(self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn finish(self) -> Result<(), LoadError> {
        require(self.rest.is_empty())
    }
}

pub(crate) fn require(is_sound: bool) -> Result<(), LoadError> {
    if is_sound { Ok(()) } else { Err(LoadError::Damaged) }
}

/// The CRC of zlib and PNG.
fn crc32(bytes: &[u8]) -> u32 {
    const TABLE: [u32; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            let mut crc = byte as u32;
            let mut bit = 0;
            while bit < 8 {
                crc = (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
                bit += 1;
            }
            table[byte] = crc;
            byte += 1;
        }
        table
    };
    !bytes.iter().fold(!0, |crc, &byte| TABLE[usize::from(crc as u8 ^ byte)] ^ (crc >> 8))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_checksum_has_the_standard_check_value() {
        assert_eq!(super::crc32(b"123456789"), 0xcbf4_3926);
    }
}
