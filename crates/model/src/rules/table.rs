//! The syntax tree of a machine, a rules file or an experiment: keys and values that know their places.

use foreknow_source::{Place, Source, did_you_mean};

use crate::Diagnostic;

/// The version of our own formats.
const FORMAT: i64 = 1;

/// Where readers put their errors and warnings, so that one run reports them all.
pub type Errors = Vec<Diagnostic>;

#[derive(Clone, Debug)]
pub enum Content {
    Text(String),
    Integer(i64),
    Float(f64),
    Boolean(bool),
    List(Vec<Item>),
    Table(Table),
    /// A date, or a number that is out of range. Nothing takes one.
    Other(&'static str),
}

/// A value and its key. An element of a list has the list's key.
#[derive(Clone, Debug)]
pub struct Item {
    pub key: String,
    pub key_place: Place,
    pub place: Place,
    pub content: Content,
}

/// Items in the order of the file.
#[derive(Clone, Debug)]
pub struct Table {
    pub items: Vec<Item>,
    pub place: Place,
}

impl Table {
    /// Refuses a file of any `format` but ours.
    pub fn versioned(self) -> Result<Self, Diagnostic> {
        match self.get("format") {
            Some(Item { content: Content::Integer(FORMAT), .. }) => Ok(self),
            Some(Item { content: Content::Integer(format @ 2..), place, .. }) => {
                let message = format!("this file has format {format}, and this Foreknow reads format {FORMAT}");
                Err(Diagnostic::error("format", message).at(place.clone()).with_hint("update Foreknow".to_owned()))
            }
            Some(item) => Err(Diagnostic::error("format", "this is not a format that Foreknow knows")
                .at(item.place.clone())
                .with_hint(format!("write `format = {FORMAT}`"))),
            None => Err(Diagnostic::error("format", "the file does not say its format")
                .at(self.place.clone())
                .with_hint(format!("make `format = {FORMAT}` its first line"))),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key == key)
    }

    /// As [`Self::get`], with an error if it is missing. `owner` is a noun such as "a rule".
    pub fn require(&self, key: &str, owner: &str, errors: &mut Errors) -> Option<&Item> {
        let misspelt = || self.items.iter().any(|item| did_you_mean(&item.key, [key]).is_some());
        if self.get(key).is_none() && !misspelt() {
            errors.push(Diagnostic::error("missing-key", format!("{owner} needs `{key}`")).at(self.place.clone()));
        }
        self.get(key)
    }

    /// Refuses every key but `keys`, and says whether there was none. `owner` is a noun such as "a rule".
    pub fn allow(&self, keys: &[&str], owner: &str, errors: &mut Errors) -> bool {
        let before = errors.len();
        for item in self.items.iter().filter(|item| !keys.contains(&item.key.as_str())) {
            let hint = did_you_mean(&item.key, keys.iter().copied());
            let error = Diagnostic::error("unknown-key", format!("{owner} has no key `{}`", item.key));
            let error = error.at(item.key_place.clone());
            errors.push(match hint {
                Some(_) => error.with_hint(hint),
                None => error.with_note(format!("its keys are {}", keys.join(", "))),
            });
        }
        errors.len() == before
    }

    /// The items of the table under `key`, if there is one.
    pub fn section(&self, key: &str, errors: &mut Errors) -> &[Item] {
        self.get(key).and_then(|item| item.table(errors)).map_or(&[], |table| &table.items)
    }

    /// The elements of the list under `key`, if there is one.
    pub fn each(&self, key: &str) -> &[Item] {
        self.get(key).map_or(&[], Item::list)
    }
}

impl Item {
    /// Reports that this should have been `wanted`.
    pub fn refuse<T>(&self, wanted: &str, errors: &mut Errors) -> Option<T> {
        let found = match &self.content {
            Content::Text(_) => "text",
            Content::Integer(_) | Content::Float(_) | Content::Boolean(_) => self.place.text(),
            Content::List(_) => "a list",
            Content::Table(_) => "a table",
            Content::Other(noun) => noun,
        };
        let message = format!("`{}` must be {wanted}, not {found}", self.key);
        errors.push(Diagnostic::error("wrong-type", message).at(self.place.clone()));
        None
    }

    pub fn text(&self, errors: &mut Errors) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { self.refuse("text in quotes", errors) }
    }

    pub fn boolean(&self, errors: &mut Errors) -> Option<bool> {
        if let Content::Boolean(value) = self.content { Some(value) } else { self.refuse("true or false", errors) }
    }

    /// A whole number of 32 bits, from `least` up.
    pub fn integer(&self, least: i32, errors: &mut Errors) -> Option<i32> {
        match self.content {
            Content::Integer(value) if (least.into()..=i32::MAX.into()).contains(&value) => Some(value as i32),
            _ => self.refuse(&format!("a whole number from {least} to {}", i32::MAX), errors),
        }
    }

    /// Any number from `least` to `most`.
    pub fn number(&self, least: f64, most: f64, errors: &mut Errors) -> Option<f64> {
        let number = match self.content {
            Content::Integer(value) => value as f64,
            Content::Float(value) => value,
            _ => f64::NAN,
        };
        if (least..=most).contains(&number) {
            Some(number)
        } else if least.is_infinite() {
            self.refuse("a number", errors)
        } else {
            self.refuse(&format!("a number from {least} to {most}"), errors)
        }
    }

    /// A whole number from `least` to `most`.
    pub fn count(&self, least: usize, most: usize, errors: &mut Errors) -> Option<usize> {
        match self.content {
            Content::Integer(value) if (least as i64..=most as i64).contains(&value) => Some(value as usize),
            _ => self.refuse(&format!("a whole number from {least} to {most}"), errors),
        }
    }

    /// What the word that it holds stands for.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)], errors: &mut Errors) -> Option<T> {
        let word = self.text(errors)?;
        if let Some(&(_, meaning)) = choices.iter().find(|(known, _)| *known == word) {
            return Some(meaning);
        }
        let words = Vec::from_iter(choices.iter().map(|&(known, _)| known));
        let message = format!("`{}` must be one of {}, not \"{word}\"", self.key, words.join(", "));
        errors.push(
            Diagnostic::error("wrong-value", message).at(self.place.clone()).with_hint(did_you_mean(word, words)),
        );
        None
    }

    /// The file that it names, from the folder of the file that it is written in.
    pub fn path(&self, errors: &mut Errors) -> Option<std::path::PathBuf> {
        let folder = std::path::Path::new(self.place.file()).parent().unwrap_or("".as_ref());
        Some(folder.join(self.text(errors)?))
    }

    pub fn table(&self, errors: &mut Errors) -> Option<&Table> {
        if let Content::Table(table) = &self.content { Some(table) } else { self.refuse("a table", errors) }
    }

    /// The elements of a list. Anything else is a list of one.
    pub fn list(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    /// The text of an expression, as a place. A bare number or boolean is an expression too.
    pub fn formula(&self, errors: &mut Errors) -> Option<Place> {
        let text = match &self.content {
            Content::Text(text) => text.clone(),
            Content::Integer(value) => value.to_string(),
            Content::Float(value) => format!("{value}{}", if value.fract() == 0.0 { ".0" } else { "" }),
            Content::Boolean(value) => value.to_string(),
            _ => return self.refuse("an expression in quotes", errors),
        };
        unescaped(&self.place, &text).map_err(|error| errors.push(error)).ok()
    }

    /// Whether it has the same value as another, however each is laid out.
    pub(crate) fn means_the_same(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::Text(own), Content::Text(other)) => own.split_whitespace().eq(other.split_whitespace()),
            (Content::Integer(own), Content::Integer(other)) => own == other,
            (Content::Float(own), Content::Float(other)) => own == other,
            (Content::Boolean(own), Content::Boolean(other)) => own == other,
            (Content::List(own), Content::List(other)) => {
                own.len() == other.len() && own.iter().zip(other).all(|(own, other)| own.means_the_same(other))
            }
            (Content::Table(own), Content::Table(other)) => {
                let has_twin = |item: &Self| other.get(&item.key).is_some_and(|twin| item.means_the_same(twin));
                own.items.len() == other.items.len() && own.items.iter().all(has_twin)
            }
            _ => false,
        }
    }
}

/// A place whose text is `text`, which is written at `place`, perhaps with escapes.
pub(crate) fn unescaped(place: &Place, text: &str) -> Result<Place, Diagnostic> {
    let Place { source, range } = place;
    if let Some(at) = place.text().find(text) {
        return Ok(Place::within(source, range.start + at..range.start + at + text.len()));
    }
    // A copy without the escapes stands at the same line and column.
    let (line, column) = source.position(range.start);
    let padding = "\n".repeat(line - 1) + &" ".repeat(column);
    let copy = Source::new(&source.name, format!("{padding}{text}"))?;
    Ok(Place::within(&copy, padding.len()..copy.text.len()))
}
