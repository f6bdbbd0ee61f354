//! Tells a FindMe model from other JSON, by its keys. It works on tokens, so that it sees past a syntax error.

use std::path::Path;

use foreknow_source::FileSystem;
use logos::Logos;

use crate::formats::kind::{kind_by_text, resembles};
use crate::formats::{FileKind, Sniffer};

pub(crate) const SNIFFER: Sniffer = Sniffer {
    claims: starts_as_json,
    kind_by_start: |head| if starts_as_json(head) { kind(head) } else { FileKind::Other },
    needs_more: |head| head.trim_start().is_empty(),
};

pub(crate) fn starts_as_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub(crate) fn recognise(files: &FileSystem, path: &Path) -> FileKind {
    kind_by_text(files, path, FileKind::FindMe, kind)
}

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\n]+")]
enum Token {
    #[token("{")]
    #[token("[")]
    Open,
    #[token("}")]
    #[token("]")]
    Close,
    #[token(":")]
    Colon,
    /// A string, or a word without quotes.
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    #[regex(r"[A-Za-z_]+")]
    Word,
}

/// What the value of a key such as `states` shows.
#[derive(Default)]
struct List<'a> {
    key: &'a str,
    /// How many brackets are open round the key.
    depth: usize,
    has_entries: bool,
    /// Which keys its entries have.
    has_id: bool,
    has_properties: bool,
    has_from: bool,
    has_to: bool,
    has_other_key: bool,
}

impl List<'_> {
    fn add_entry_key(&mut self, key: &str) {
        // This key is too short for any typo in it to count as a misspelling elsewhere.
        if ["id", "i", "d", "di"].iter().any(|id| key.eq_ignore_ascii_case(id)) {
            self.has_id = true;
        } else if resembles(key, &["properties"]) {
            self.has_properties = true;
        } else if key == "from" {
            self.has_from = true;
        } else if key == "to" {
            self.has_to = true;
        } else {
            self.has_other_key = true;
        }
    }

    fn has_states(&self) -> bool {
        self.has_id && self.has_properties
    }

    fn has_transitions(&self) -> bool {
        self.has_from && self.has_to
    }
}

pub(crate) fn kind(text: &str) -> FileKind {
    let is_broken = serde_json::from_str::<serde::de::IgnoredAny>(text).is_err();
    // One quote too few turns every string after it inside out, so a broken file is read without any.
    let unquoted;
    let scan = if is_broken {
        unquoted = text.replace(['"', '\'', '“', '”'], "");
        Scan::of(&unquoted)
    } else {
        Scan::of(text)
    };
    let everywhere = Vec::from_iter(&scan.lists);
    let at_top = Vec::from_iter(scan.lists.iter().filter(|list| list.depth == 1));
    match (judge(&at_top), judge(&everywhere)) {
        (FileKind::FindMe, _) => FileKind::FindMe,
        // In a file with a bracket too many or too few, depth says nothing.
        (_, FileKind::FindMe | FileKind::Unclear(_)) if is_broken => FileKind::FindMe,
        (_, FileKind::FindMe) if everywhere.iter().any(|list| list.has_states()) => {
            FileKind::Unclear("its states and transitions are inside another value")
        }
        // It has been cut short before any state.
        _ if scan.keys == 1 && at_top.iter().any(|list| list.key == "states") && is_broken => FileKind::FindMe,
        _ if scan.keys <= 1 && is_broken => FileKind::Unclear("it is not valid JSON"),
        (kind, _) => kind,
    }
}

fn judge(lists: &[&List<'_>]) -> FileKind {
    let find = |key: &str| {
        let exact = lists.iter().find(|list| list.key.eq_ignore_ascii_case(key));
        exact.or_else(|| lists.iter().find(|list| resembles(list.key, &[key])))
    };
    let is_exact = |list: &List<'_>| ["states", "transitions"].iter().any(|key| list.key.eq_ignore_ascii_case(key));
    // Games have many a `stats` and `translations`, so two misspelt keys count only with the right entries.
    let is_model = match (find("states"), find("transitions")) {
        (Some(states), Some(transitions))
            if is_exact(states) || is_exact(transitions) || transitions.has_transitions() =>
        {
            states.has_id || states.has_properties || !states.has_entries
        }
        (Some(states), _) => is_exact(states) && states.has_id && (states.has_properties || !states.has_other_key),
        (None, Some(transitions)) => transitions.has_transitions() && lists.iter().any(|list| list.has_states()),
        (None, None) => false,
    };
    if is_model {
        FileKind::FindMe
    } else if find("transitions").is_some_and(|list| list.has_transitions()) {
        FileKind::Unclear("it has `transitions` as a FindMe model does, but no `states` with an `id`")
    } else if lists.iter().any(|list| list.has_states()) && lists.iter().any(|list| list.has_transitions()) {
        FileKind::Unclear("it has entries as a FindMe model does, but not under `states` and `transitions`")
    } else {
        FileKind::Other
    }
}

#[derive(Default)]
struct Scan<'a> {
    /// The values of the outermost keys, and of those at any depth that are like `states` or `transitions`.
    lists: Vec<List<'a>>,
    keys: usize,
}

impl<'a> Scan<'a> {
    fn of(text: &'a str) -> Self {
        let mut scan = Self::default();
        let mut lexer = Token::lexer(text);
        let mut depth = 0_usize;
        // Those whose closing bracket is still to come, the innermost last.
        let mut open: Vec<usize> = Vec::new();
        let mut last_word = None;
        while let Some(token) = lexer.next() {
            let word = last_word.take();
            if token != Ok(Token::Close)
                && let Some(&list) = open.last()
            {
                scan.lists[list].has_entries = true;
            }
            match token {
                Ok(Token::Word) => last_word = Some(lexer.slice().trim_matches('"')),
                Ok(Token::Colon) => {
                    let Some(key) = word else { continue };
                    scan.keys += 1;
                    if let Some(&list) = open.last()
                        && scan.lists[list].depth + 2 == depth
                    {
                        scan.lists[list].add_entry_key(key);
                    }
                    // Its value is taken in here, so that a plain value counts as an entry and a bracket does not.
                    let value = lexer.clone().next();
                    let is_of_interest = depth <= 1 || key == "states" || key == "transitions";
                    if value == Some(Ok(Token::Open)) && is_of_interest {
                        lexer.next();
                        open.push(scan.lists.len());
                        scan.lists.push(List { key, depth, ..List::default() });
                        depth += 1;
                    }
                }
                Ok(Token::Open) => depth += 1,
                Ok(Token::Close) => {
                    depth = depth.saturating_sub(1);
                    if open.last().is_some_and(|&list| scan.lists[list].depth >= depth) {
                        open.pop();
                    }
                }
                Err(()) => {}
            }
        }
        scan
    }
}
