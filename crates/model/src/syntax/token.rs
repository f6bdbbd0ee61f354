//! Tokens, for SMV files and for the looser syntax of goals.
//!
//! In a file a name may hold `$`, `#` and `-`, so `a-1` is one name. In a goal it is `a - 1`, unless
//! the model declares the longer name.

use logos::Logos;

use super::{Builtin, Section};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0b\x0c\x1a]+")]
pub(super) enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r#""[^"\n]*""#)]
    Quoted,
    #[regex(r"[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r"[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?")]
    Real,
    #[token("--")]
    LineComment,
    #[token("/--")]
    BlockComment,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(":=")]
    Becomes,
    #[token("::")]
    Concat,
    #[token(".")]
    Dot,
    #[token("..")]
    Dots,
    #[token("?")]
    Question,
    #[token("!")]
    Not,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("->")]
    Implies,
    #[token("<->")]
    Iff,
    #[token("=")]
    Equal,
    #[token("!=")]
    Unequal,
    #[token("<")]
    Less,
    #[token("<=")]
    AtMost,
    #[token(">")]
    Greater,
    #[token(">=")]
    AtLeast,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Times,
    #[token("/")]
    Divide,
    #[token("<<")]
    ShiftLeft,
    #[token(">>")]
    ShiftRight,
    /// An operator of goals that SMV files do not have.
    #[regex("&&|\\|\\||==|¬|∧|∨|→|↔|≠|≤|≥")]
    Loose,
    /// `not`, which unlike `!` applies to a whole comparison.
    WordNot,
    Section(Section),
    Keyword(Keyword),
    Builtin(Builtin),
    /// A temporal operator; its text says which.
    Temporal,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    True,
    False,
    Case,
    Esac,
    Init,
    Next,
    Mod,
    Union,
    In,
    Xor,
    Xnor,
    This,
    Process,
    Array,
    Of,
    Boolean,
    Integer,
    Real,
    Word,
    Name,
    InInstance,
    Min,
    Max,
}

fn reserved(word: &str) -> Option<Token> {
    let keyword = match word {
        "TRUE" => Keyword::True,
        "FALSE" => Keyword::False,
        "case" => Keyword::Case,
        "esac" => Keyword::Esac,
        "init" => Keyword::Init,
        "next" => Keyword::Next,
        "mod" => Keyword::Mod,
        "union" => Keyword::Union,
        "in" => Keyword::In,
        "xor" => Keyword::Xor,
        "xnor" => Keyword::Xnor,
        "self" => Keyword::This,
        "process" => Keyword::Process,
        "array" => Keyword::Array,
        "of" => Keyword::Of,
        "boolean" => Keyword::Boolean,
        "integer" | "Integer" => Keyword::Integer,
        "real" | "Real" => Keyword::Real,
        "word" | "Word" => Keyword::Word,
        "NAME" => Keyword::Name,
        "IN" => Keyword::InInstance,
        "MIN" => Keyword::Min,
        "MAX" => Keyword::Max,
        "A" | "E" | "F" | "G" | "X" | "U" | "V" | "S" | "T" | "O" | "H" | "Y" | "Z" | "BU" | "EX" | "AX" | "EF"
        | "AF" | "EG" | "AG" | "EBF" | "ABF" | "EBG" | "ABG" => return Some(Token::Temporal),
        _ => return Section::named(word).map(Token::Section).or_else(|| Builtin::named(word).map(Token::Builtin)),
    };
    Some(Token::Keyword(keyword))
}

/// What an operator of goals is called in an SMV file.
pub(super) fn strict_spelling(loose: &str) -> (Token, &'static str) {
    match loose {
        "&&" | "∧" => (Token::And, "&"),
        "||" | "∨" => (Token::Or, "|"),
        "==" => (Token::Equal, "="),
        "¬" => (Token::Not, "!"),
        "→" => (Token::Implies, "->"),
        "↔" => (Token::Iff, "<->"),
        "≠" => (Token::Unequal, "!="),
        "≤" => (Token::AtMost, "<="),
        _ => (Token::AtLeast, ">="),
    }
}

/// A letter or a digit of any script, `_`, or one of the accents and vowel signs that scripts join to their letters.
pub(crate) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric()
        || c == '_'
        || matches!(c, '\u{300}'..='\u{36f}' | '\u{590}'..='\u{167f}' | '\u{1780}'..='\u{17ff}')
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'-')
}

/// Whether `name` can be written as it is in an SMV file that NuSMV reads.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(continues_name)
        && reserved(name).is_none()
}

/// Says whether the model declares a name. Having one selects the syntax of goals.
pub(super) type Declared<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    inner: logos::Lexer<'a, Token>,
    pub(super) declared: Option<Declared<'a>>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, declared: Option<Declared<'a>>) -> Self {
        Self { inner: Token::lexer(text), declared }
    }

    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.inner.span()
    }

    pub(super) fn text(&self) -> &'a str {
        self.inner.slice()
    }

    pub(super) fn next(&mut self) -> Token {
        loop {
            let Some(token) = self.inner.next() else { return Token::End };
            let rest = self.inner.remainder();
            match (token, self.declared) {
                // In a goal `hp--1` is arithmetic, and reading the rest as a comment would change the question.
                (Ok(Token::LineComment), Some(_)) if !rest.starts_with(' ') => return Token::Invalid,
                (Ok(Token::LineComment), _) => self.inner.bump(rest.find('\n').unwrap_or(rest.len())),
                (Ok(Token::BlockComment), _) => match rest.find("--/") {
                    Some(end) => self.inner.bump(end + 3),
                    None => return Token::BlockComment,
                },
                (Ok(Token::Name), None) => return self.file_word(),
                (Ok(Token::Name), Some(declared)) => return self.goal_word(declared),
                (Ok(Token::Loose), Some(_)) => {
                    let (token, _) = strict_spelling(self.text());
                    return token;
                }
                (Ok(token), _) => return token,
                // The patterns know only ASCII, so a name in another script starts as an error.
                (Err(()), declared) if self.text().chars().all(char::is_alphabetic) => {
                    return if let Some(declared) = declared { self.goal_word(declared) } else { self.file_word() };
                }
                (Err(()), _) => return Token::Invalid,
            }
        }
    }

    /// Takes the rest of a name or a reserved word of a file.
    fn file_word(&mut self) -> Token {
        let rest = self.inner.remainder();
        self.inner.bump(rest.find(|c| !is_in_word(c) && !matches!(c, '$' | '#' | '-')).unwrap_or(rest.len()));
        reserved(self.text()).unwrap_or(Token::Name)
    }

    /// Takes the rest of a word of a goal. It runs on through a `-` only as far as that makes a declared name.
    fn goal_word(&mut self, declared: Declared<'_>) -> Token {
        let rest = self.inner.remainder();
        let within = |c: char| is_in_word(c) || matches!(c, '$' | '#');
        let shortest = rest.find(|c| !within(c)).unwrap_or(rest.len());
        let longest = rest.find(|c| !within(c) && c != '-').unwrap_or(rest.len());
        let source = self.inner.source();
        let range = self.range();
        let cuts = rest[..longest].match_indices('-').map(|(at, _)| at).chain([longest]).take(64);
        let length = cuts.filter(|cut| declared(&source[range.start..range.end + cut])).last();
        self.inner.bump(length.unwrap_or(shortest));
        let word = self.text();
        if let Some(token) = reserved(word) {
            return token;
        }
        match word.to_ascii_lowercase().as_str() {
            // The model's own names go before the words that only goals have.
            _ if length.is_some() => Token::Name,
            "and" => Token::And,
            "or" => Token::Or,
            "not" => Token::WordNot,
            "true" => Token::Keyword(Keyword::True),
            "false" => Token::Keyword(Keyword::False),
            _ => Token::Name,
        }
    }
}

/// Whether the first word after any comments is `MODULE`, as in every SMV file.
pub(crate) fn starts_with_module(text: &str) -> bool {
    let mut lexer = Lexer::new(text, None);
    lexer.next();
    lexer.text() == "MODULE"
}

/// SMV text on one line, with one space wherever it had blanks or comments.
pub(crate) fn without_comments(text: &str) -> String {
    let mut lexer = Lexer::new(text, None);
    let mut line = String::with_capacity(text.len());
    let mut end = 0;
    while lexer.next() != Token::End {
        if lexer.range().start > end && end > 0 {
            line.push(' ');
        }
        line.push_str(lexer.text());
        end = lexer.range().end;
    }
    line
}
