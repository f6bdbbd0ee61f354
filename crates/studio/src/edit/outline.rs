//! TOML as nested slices of its text, so that every byte has one owner. The text must be valid.

use toml_edit::{Key, Value};
use toml_parser::lexer::{Token, TokenKind};

/// A header with its statements, a key with its value, or an item of a list. Its text is its fields in order.
#[derive(Default)]
pub(super) struct Entry<'a> {
    /// The blanks, comments and comma before it.
    pub(super) gap: &'a str,
    /// The brackets that open a header.
    pub(super) open: &'a str,
    pub(super) key: Vec<KeyPart<'a>>,
    /// The `=` after a key, or the brackets that close a header, with the blanks around them.
    pub(super) close: &'a str,
    pub(super) body: Body<'a>,
    /// The rest of a statement's line. That of a header comes before its body.
    pub(super) line_end: &'a str,
    /// From the start of its key to the end of its value.
    pub(super) text: &'a str,
}

pub(super) struct KeyPart<'a> {
    /// The dot before it, with its blanks.
    pub(super) dot: &'a str,
    pub(super) text: &'a str,
    pub(super) name: String,
}

#[derive(Default)]
pub(super) struct Body<'a> {
    pub(super) shape: Shape,
    pub(super) entries: Vec<Entry<'a>>,
    /// What stands between the last entry and the closing bracket, or the end of the file.
    pub(super) tail: &'a str,
    pub(super) text: &'a str,
    /// The same for all spellings of a value, and for all orders of a table's keys.
    pub(super) meaning: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Shape {
    #[default]
    Scalar,
    List,
    InlineTable,
    /// The statements under one header, or before the first.
    Section,
    Document,
}

impl Entry<'_> {
    pub(super) fn names(&self) -> Vec<&str> {
        self.key.iter().map(|part| &*part.name).collect()
    }
}

impl<'a> Body<'a> {
    fn new(shape: Shape, entries: Vec<Entry<'a>>, tail: &'a str, text: &'a str) -> Self {
        let mut meanings =
            Vec::from_iter(entries.iter().map(|entry| format!("{:?}={}", entry.names(), entry.body.meaning)));
        if shape != Shape::List {
            meanings.sort_unstable();
        }
        let meaning = format!("{shape:?}({})", meanings.join(","));
        Self { shape, entries, tail, text, meaning }
    }
}

/// The same for all spellings of a text, a number, a truth value or a date.
pub(super) fn scalar_meaning(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{:?}", text.value()),
        Value::Integer(number) => number.value().to_string(),
        Value::Float(number) => format!("{:?}", number.value()),
        other => other.clone().decorated("", "").to_string(),
    }
}

pub(super) fn parse(text: &str) -> Body<'_> {
    let mut parser = Parser { text, tokens: toml_parser::Source::new(text).lex().collect(), next: 0 };
    parser.document()
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
}

fn is_blank(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment)
}

impl<'a> Parser<'a> {
    fn peek(&self) -> TokenKind {
        self.tokens.get(self.next).map_or(TokenKind::Eof, Token::kind)
    }

    fn offset(&self, token: usize) -> usize {
        self.tokens.get(token).map_or(self.text.len(), |token| token.span().start())
    }

    /// The text from a token up to the next one that is unread.
    fn since(&self, token: usize) -> &'a str {
        &self.text[self.offset(token)..self.offset(self.next)]
    }

    fn take_while(&mut self, is_wanted: impl Fn(TokenKind) -> bool) -> &'a str {
        let start = self.next;
        while self.peek() != TokenKind::Eof && is_wanted(self.peek()) {
            self.next += 1;
        }
        self.since(start)
    }

    fn document(&mut self) -> Body<'a> {
        let mut sections = vec![Entry { body: self.section(), ..Entry::default() }];
        loop {
            let gap = self.take_while(is_blank);
            if self.peek() == TokenKind::Eof {
                return Body::new(Shape::Document, sections, gap, self.text);
            }
            let start = self.next;
            let open = self.take_while(|kind| matches!(kind, TokenKind::LeftSquareBracket | TokenKind::Whitespace));
            let key = self.key();
            let closing = self.next;
            self.take_while(|kind| kind == TokenKind::Whitespace);
            self.take_while(|kind| kind == TokenKind::RightSquareBracket);
            let close = self.since(closing);
            let line_end = self.line_end();
            let body = self.section();
            sections.push(Entry { gap, open, key, close, body, line_end, text: self.since(start) });
        }
    }

    fn section(&mut self) -> Body<'a> {
        let start = self.next;
        let mut statements = Vec::new();
        loop {
            let before_gap = self.next;
            let gap = self.take_while(is_blank);
            if matches!(self.peek(), TokenKind::Eof | TokenKind::LeftSquareBracket) {
                // The comments above a header are that header's.
                self.next = before_gap;
                return Body::new(Shape::Section, statements, "", self.since(start));
            }
            let statement = self.entry(gap, true);
            statements.push(Entry { line_end: self.line_end(), ..statement });
        }
    }

    fn line_end(&mut self) -> &'a str {
        let start = self.next;
        self.take_while(|kind| kind != TokenKind::Newline);
        self.next += 1;
        self.since(start)
    }

    fn entry(&mut self, gap: &'a str, has_key: bool) -> Entry<'a> {
        let start = self.next;
        let key = if has_key { self.key() } else { Vec::new() };
        let close = self.take_while(|kind| matches!(kind, TokenKind::Equals | TokenKind::Whitespace));
        let body = match self.peek() {
            TokenKind::LeftSquareBracket => self.container(Shape::List),
            TokenKind::LeftCurlyBracket => self.container(Shape::InlineTable),
            _ => self.scalar(),
        };
        Entry { gap, key, close, body, text: self.since(start), ..Entry::default() }
    }

    fn key(&mut self) -> Vec<KeyPart<'a>> {
        let mut parts = Vec::new();
        let mut dot = "";
        loop {
            self.next += 1;
            let text = self.since(self.next - 1);
            let name = text.parse::<Key>().map_or_else(|_| text.to_owned(), |key| key.get().to_owned());
            parts.push(KeyPart { dot, text, name });
            let end = self.next;
            dot = self.take_while(|kind| matches!(kind, TokenKind::Dot | TokenKind::Whitespace));
            if !dot.contains('.') {
                self.next = end;
                return parts;
            }
        }
    }

    fn container(&mut self, shape: Shape) -> Body<'a> {
        let start = self.next;
        self.next += 1;
        let mut entries = Vec::new();
        loop {
            let gap = self.take_while(|kind| is_blank(kind) || kind == TokenKind::Comma);
            if matches!(self.peek(), TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket | TokenKind::Eof) {
                self.next += 1;
                return Body::new(shape, entries, gap, self.since(start));
            }
            entries.push(self.entry(gap, shape == Shape::InlineTable));
        }
    }

    fn scalar(&mut self) -> Body<'a> {
        use TokenKind::{Comma, Comment, Newline, RightCurlyBracket, RightSquareBracket, Whitespace};
        // A fraction is several tokens, and a date with a time may even have a blank in it.
        let start = self.next;
        self.take_while(|kind| !matches!(kind, Comma | Comment | Newline | RightCurlyBracket | RightSquareBracket));
        if self.tokens[self.next - 1].kind() == Whitespace {
            self.next -= 1;
        }
        let text = self.since(start);
        let meaning = text.parse().map_or_else(|_| text.to_owned(), |value| scalar_meaning(&value));
        Body { text, meaning, ..Body::default() }
    }
}
