//! From a designer's names, which can be any text, to identifiers that Rust, C++ and C# all take.

use std::collections::BTreeMap;

use foreknow_model::Diagnostic;
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy)]
pub(super) enum Case {
    Snake,
    UpperSnake,
    Pascal,
}

/// How one sort of identifier is written in one language.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub(super) case: Case,
    /// The words that it cannot be, with spaces between them. Such a one gets a `_` at its end.
    pub(super) reserved: &'a str,
}

impl Style<'_> {
    pub(super) fn reserves(self, identifier: &str) -> bool {
        self.reserved.split_whitespace().any(|word| word == identifier)
    }

    pub(super) fn identifier(self, name: &str) -> String {
        let cased = match self.case {
            Case::Snake => name.to_snake_case(),
            Case::UpperSnake => name.to_shouty_snake_case(),
            Case::Pascal => name.to_upper_camel_case(),
        };
        self.spelt_out(if cased.is_empty() { name } else { &cased })
    }

    /// An identifier for each of the distinct `names`. Those that would get the same one each add their own spelling.
    ///
    /// None of them keeps the usual one, and they are not numbered. Either would let an identifier in the game's code
    /// pass to another name with no compile error.
    pub(super) fn identifiers<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Result<Vec<String>, Diagnostic> {
        let names = Vec::from_iter(names);
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for name in &names {
            *uses.entry(self.identifier(name)).or_default() += 1;
        }
        let mut taken: BTreeMap<String, &str> = BTreeMap::new();
        let mut identifiers = Vec::new();
        for name in names {
            let usual = self.identifier(name);
            let identifier = if uses[&usual] == 1 { usual } else { self.spelt_out(&format!("{usual}_{name}")) };
            if let Some(other) = taken.insert(identifier.clone(), name) {
                let message = format!("`{other}` and `{name}` would both be `{identifier}` in the game's code");
                return Err(Diagnostic::error("duplicate-name", message).with_hint("rename one of the two".to_owned()));
            }
            identifiers.push(identifier);
        }
        Ok(identifiers)
    }

    /// The text as it is, with its number in place of each character that an identifier cannot hold.
    fn spelt_out(self, text: &str) -> String {
        let mut identifier = String::new();
        for c in text.chars() {
            if is_in_identifier(c) {
                identifier.push(c);
            } else {
                identifier.push_str(&format!("u{:04X}", u32::from(c)));
            }
        }
        if !identifier.starts_with(|c| is_xid_start(c) || c == '_') {
            identifier.insert(0, '_');
        }
        // `_` alone is no identifier in Rust.
        while identifier == "_" || self.reserves(&identifier) {
            identifier.push('_');
        }
        identifier
    }
}

/// C# takes no character that is more than one unit of UTF-16, and none of the signs that Unicode adds to the letters.
fn is_in_identifier(c: char) -> bool {
    is_xid_continue(c) && (c.is_alphanumeric() || c == '_') && c.len_utf16() == 1
}

/// The parts of a flag's value such as `a::b` or `A.B`.
pub(super) fn path<'a>(flag: &str, text: &'a str) -> Result<Vec<&'a str>, Diagnostic> {
    let parts = Vec::from_iter(text.split("::").flat_map(|part| part.split('.')));
    let is_identifier =
        |part: &&str| part.starts_with(|c| is_xid_start(c) || c == '_') && part.chars().all(is_in_identifier);
    if parts.iter().all(is_identifier) {
        return Ok(parts);
    }
    Err(Diagnostic::error("usage", format!("`{flag}` must be names with `::` or `.` between them, not `{text}`")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SNAKE: Style<'_> = Style { case: Case::Snake, reserved: "type" };

    #[test]
    fn any_text_becomes_an_identifier() {
        let names = ["SeesPlayer", "type", "2nd try", "+", "", "体力", "m²"];
        let expected = ["sees_player", "type_", "_2nd_try", "u002B", "__", "体力", "mu00B2"];
        assert_eq!(SNAKE.identifiers(names).unwrap(), expected);
    }

    #[test]
    fn names_that_differ_only_in_case_or_signs_stay_apart() {
        assert_eq!(SNAKE.identifiers(["HP", "hp", "-1", "1"]).unwrap(), ["hp_HP", "hp_hp", "_1_u002D1", "_1_1"]);
        let error = SNAKE.identifiers(["HP", "hp", "hp_hp"]).unwrap_err();
        assert!(error.message().contains("would both be `hp_hp`"));
    }
}
