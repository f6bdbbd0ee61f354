//! Reading and writing entries. Equal values are stored as equal bits, so memories can be compared whole.

use super::layout::{Cell, PlainType};
use super::tick::faults;
use super::value::ROOM;
use super::{Domain, Driver, Fault, Key, Program, Text, Use, Value};

// The tags of an entry that is not stored by number. A `LITERAL` is one of the tree's texts, and a `SHORT` any other.
pub(super) const UNSET: u32 = 0;
const BOOL: u32 = 1;
pub(super) const INT: u32 = 2;
const REAL: u32 = 3;
const LITERAL: u32 = 4;
const SHORT: u32 = 5;
const UNKNOWN: u32 = 6;
pub(super) const LAST_TAG: u32 = UNKNOWN;

/// The words of an entry that has room for a text.
pub(super) const ROOMY_WORDS: usize = (ROOM + 1) / 8;

impl Domain {
    /// How many values there are, if few enough to be stored by number. The next number stands for any value.
    pub fn count(&self) -> Option<u32> {
        match *self {
            Self::Bool => Some(2),
            Self::Int(min, max) => u32::try_from(max.abs_diff(min)).ok().filter(|&span| span < 1 << 31).map(|n| n + 1),
            Self::Symbols(ref symbols) => Some(symbols.len() as u32),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Game,
    Tree,
}

impl Cell {
    /// Stores a text that the tree does not spell out, in the entry's own words.
    #[inline(never)]
    fn store_short_text(&self, words: &mut [u64], text: &Text<'_>) -> Result<(), Fault> {
        let has_room = (self.is_opaque || self.data.len() > 1) && text.len() < 8 * self.data.len();
        let mut bytes = Text::joined(format_args!("{}", &**text)).filter(|_| has_room).ok_or(Fault::NoRoom)?;
        // The length is the last byte that the entry has.
        bytes.swap(ROOM, 8 * self.data.len() - 1);
        self.code.set(words, SHORT);
        for (word, chunk) in words[self.data.clone()].iter_mut().zip(bytes.as_chunks().0) {
            *word = u64::from_le_bytes(*chunk);
        }
        self.notify_watchers(words, &Value::Text(*text));
        Ok(())
    }

    #[inline]
    fn notify_watchers(&self, words: &mut [u64], value: &Value<'_>) {
        for watcher in &self.watchers {
            watcher.set(words, u32::from(!matches!(value, Value::Unset)));
        }
    }
}

impl Program {
    #[inline]
    pub(super) fn read<D: Driver>(&self, driver: &mut D, key: Key) -> Value<'_> {
        driver.reading(key);
        self.load(driver.words(), key)
    }

    #[inline(always)]
    pub(super) fn write<D: Driver>(&self, driver: &mut D, key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let is_undeclared = || self.plan.entries[key.index()].domain == Domain::Any;
        if faults(driver, value, Use::Store(key)) {
            return Err(if is_undeclared() { Fault::WrongType(key) } else { Fault::OutOfRange(key) });
        }
        if self.is_typed(key) {
            self.write_typed(driver, key, value)?;
        } else if D::HAS_UNKNOWNS && is_undeclared() && !matches!(value, Value::Unknown | Value::Unset) {
            // The entry keeps the type of what it holds, and that may have to be guessed.
            let held = self.held(driver, key);
            self.store_as_is(driver.words(), key, &self.like(&held, key, value)?)?;
        } else {
            self.store_converted(driver.words(), key, value, Writer::Tree)?;
        }
        driver.written(key);
        Ok(())
    }

    /// The value with this number in a domain that has a count.
    pub fn member(&self, domain: &Domain, code: u32) -> Value<'_> {
        match *domain {
            Domain::Bool if code < 2 => Value::Bool(code == 1),
            Domain::Int(min, max) if u64::from(code) <= max.abs_diff(min) => Value::Int(min + i64::from(code)),
            Domain::Symbols(ref symbols) if (code as usize) < symbols.len() => {
                self.plan.texts[symbols[code as usize] as usize].as_str().into()
            }
            _ => Value::Unknown,
        }
    }

    #[inline]
    pub fn load(&self, words: &[u64], key: Key) -> Value<'_> {
        let cell @ Cell { code, data, .. } = &self.cells[key.index()];
        if cell.is_vec3 {
            return cell.load_vec3(words);
        }
        let code = code.get(words);
        if data.is_empty() {
            return self.member(&self.plan.entries[key.index()].domain, code);
        }
        let word = words[data.start];
        match code {
            BOOL => Value::Bool(word != 0),
            INT => Value::Int(word as i64),
            REAL => Value::Real(f64::from_bits(word)),
            LITERAL => self.plan.texts.get(word as usize).map_or(Value::Unset, |text| text.as_str().into()),
            SHORT => {
                let mut bytes = [0; ROOM + 1];
                let chunks = bytes.as_chunks_mut::<8>().0;
                for (chunk, word) in chunks.iter_mut().zip(&words[data.clone()]) {
                    *chunk = word.to_le_bytes();
                }
                bytes.swap(ROOM, 8 * data.len() - 1);
                Value::Text(Text::short(bytes))
            }
            UNKNOWN => Value::Unknown,
            _ => Value::Unset,
        }
    }

    /// A write by the game. On a fault the entry is left as it was.
    #[inline]
    pub fn store(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        self.store_converted(words, key, value, Writer::Game)
    }

    /// As [`store`](Self::store), for a live agent. A fact of its declared type takes a few instructions.
    #[inline(always)]
    pub(super) fn set(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let cell = self.cell(key).ok_or(Fault::NotFound)?;
        match (*value, &cell.plain_type) {
            (Value::Bool(truth), PlainType::Bool) => cell.code.set(words, truth.into()),
            (Value::Int(number), &PlainType::Int { min, max }) if (min..=max).contains(&number) => {
                cell.code.set(words, number.wrapping_sub(min) as u32);
            }
            // Its tag never changes.
            (Value::Real(number), &PlainType::Real { min, max }) if (min..=max).contains(&number) => {
                words[cell.data.start] = number.to_bits();
            }
            (Value::Int(handle), PlainType::Entity) => cell.store_entity(words, handle),
            (Value::Vec3(floats @ [x, y, z]), PlainType::Vec3) if !(x + y + z).is_nan() => {
                cell.store_vec3(words, floats);
            }
            // It is copied, or the caller would have to keep all of it in memory on the quick paths too.
            (other, _) => return self.store(words, key, &{ other }),
        }
        Ok(())
    }

    /// The entry of a key that the game gives, unless another tree returned it for another entry.
    #[inline(always)]
    pub(super) fn cell(&self, key: Key) -> Option<&Cell> {
        self.cells.get(key.index()).filter(|cell| key.name_hash == cell.name_hash || key.name_hash == 0)
    }

    /// Stores a value as the entry's type.
    fn store_converted(&self, words: &mut [u64], key: Key, value: &Value<'_>, writer: Writer) -> Result<(), Fault> {
        let cell = &self.cells[key.index()];
        if cell.data.is_empty() {
            cell.code.set(words, self.code_of(key, value)?);
            cell.notify_watchers(words, value);
            return Ok(());
        }
        if cell.is_opaque {
            let is_unset = writer == Writer::Tree && *value == Value::Bool(false);
            return self.store_opaque(words, key, if is_unset { &Value::Unset } else { value });
        }
        if cell.entry_type.exists() {
            return self.store_typed(words, key, value);
        }
        match self.converted(cell.code.get(words), key, value) {
            Ok(converted) => self.store_inline(words, key, &converted),
            Err(_) if writer == Writer::Game && self.holds_numeric_text(words, key) => {
                self.store_as_is(words, key, value)
            }
            Err(fault) => Err(fault),
        }
    }

    /// Whether an undeclared entry holds a text that may stand for a number, as what a `SetBlackboard` spells does when
    /// the type of the game's port is not known.
    #[cold]
    fn holds_numeric_text(&self, words: &[u64], key: Key) -> bool {
        let held = self.load(words, key);
        self.plan.entries[key.index()].domain == Domain::Any && held.as_str().is_some() && held.to_f64().is_some()
    }

    /// Stores a value in an entry that is not stored by number.
    #[inline(never)]
    pub(super) fn store_as_is(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        self.store_inline(words, key, value)
    }

    #[inline(always)]
    fn store_inline(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let cell = &self.cells[key.index()];
        let (tag, word) = match *value {
            Value::Unset => (UNSET, 0),
            Value::Bool(truth) => (BOOL, truth.into()),
            Value::Int(number) => (INT, number as u64),
            // Platforms differ in the bits of a NaN.
            Value::Real(number) => (REAL, if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() }),
            Value::Unknown => (UNKNOWN, 0),
            Value::Vec3(_) => return Err(Fault::WrongType(key)),
            Value::Text(ref text) => match self.literal_index(text) {
                Some(index) => (LITERAL, index.into()),
                None => return cell.store_short_text(words, text),
            },
        };
        cell.code.set(words, tag);
        if let [first, rest @ ..] = &mut words[cell.data.clone()] {
            *first = word;
            // Most entries have one word, and `fill` is a call even when there is nothing to fill.
            if !rest.is_empty() {
                rest.fill(0);
            }
        }
        cell.notify_watchers(words, value);
        Ok(())
    }

    /// The index of a text among the tree's own.
    fn literal_index(&self, text: &str) -> Option<u32> {
        let found = self.sorted_texts.binary_search_by(|&index| self.plan.texts[index as usize].as_str().cmp(text));
        found.ok().map(|at| self.sorted_texts[at])
    }

    pub(super) fn code_of(&self, key: Key, value: &Value<'_>) -> Result<u32, Fault> {
        let domain = &self.plan.entries[key.index()].domain;
        let within = |min: i64, max: i64| match value.to_i64().ok_or(Fault::WrongType(key))? {
            number if (min..=max).contains(&number) => Ok(number.abs_diff(min) as u32),
            _ => Err(Fault::OutOfRange(key)),
        };
        match *domain {
            _ if matches!(value, Value::Unknown) => Ok(domain.count().unwrap_or_default()),
            Domain::Int(min, max) => within(min, max),
            Domain::Symbols(ref symbols) => {
                let text = value.as_str().ok_or(Fault::WrongType(key))?;
                let code = symbols.iter().position(|&symbol| self.plan.texts[symbol as usize] == text);
                code.map(|code| code as u32).ok_or(Fault::OutOfRange(key))
            }
            _ => within(0, 1),
        }
    }

    /// `value` as the sort of number or text that an undeclared entry holds.
    pub(super) fn like<'a>(&self, held: &Value<'_>, key: Key, value: &Value<'a>) -> Result<Value<'a>, Fault> {
        let tag = match held {
            Value::Unset => UNSET,
            Value::Bool(_) => BOOL,
            Value::Int(_) => INT,
            Value::Real(_) => REAL,
            Value::Text(_) => LITERAL,
            Value::Vec3(_) | Value::Unknown => UNKNOWN,
        };
        self.converted(tag, key, value)
    }

    /// `value` as the declared type, or else as the type of what the entry holds.
    #[inline(always)]
    fn converted<'a>(&self, held: u32, key: Key, value: &Value<'a>) -> Result<Value<'a>, Fault> {
        let ranged = |value, fits| if fits { Ok(value) } else { Err(Fault::OutOfRange(key)) };
        let whole = || value.to_i64().ok_or(Fault::WrongType(key));
        let real = || value.to_f64().ok_or(Fault::WrongType(key));
        match (&self.plan.entries[key.index()].domain, held) {
            _ if matches!(value, Value::Unknown) => Ok(Value::Unknown),
            (&Domain::Int(min, max), _) => whole().and_then(|n| ranged(Value::Int(n), (min..=max).contains(&n))),
            (&Domain::Real(min, max), _) => real().and_then(|x| ranged(Value::Real(x), (min..=max).contains(&x))),
            (Domain::Any, _) if matches!(value, Value::Unset) => Ok(Value::Unset),
            (Domain::Any, UNSET | UNKNOWN) => Ok(*value),
            (Domain::Any, INT) => whole().map(Value::Int),
            (Domain::Any, REAL) => real().map(Value::Real),
            // A script's `true` is a number, so any other number may follow it.
            (Domain::Any, BOOL) => {
                real().map(|x| if x == 0.0 || x == 1.0 { Value::Bool(x == 1.0) } else { Value::Real(x) })
            }
            _ => value.as_str().map(|_| *value).ok_or(Fault::WrongType(key)),
        }
    }
}
