//! The parser's cursor over tokens, its errors, and its recovery from them (panic mode).

use foreknow_source::{Sources, Span, conclude};

use super::token::{Keyword, Lexer, Token, strict_spelling};
use super::{Form, Module, Name, Section, Term, Tree};
use crate::{Diagnostic, Error};

/// Says that an error was reported and the construct in hand is abandoned.
pub(super) struct Abandoned;

pub(super) type Parsed<T> = Result<T, Abandoned>;

/// What should have stood in place of a wrong token. It chooses the error's hint.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Token(Token),
    Name,
    Other,
}

pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) token: Token,
    pub(super) span: Span,
    /// The span of the token before.
    pub(super) previous: Span,
    pub(super) tree: &'a mut Tree,
    pub(super) sources: &'a Sources,
    /// How many `case`s are open, so that recovery does not stop at a `;` inside one.
    pub(super) open_cases: usize,
    pub(super) depth: usize,
    /// Whether `U` ends the operand, as it does inside `E [ .. U .. ]`.
    pub(super) inside_until: bool,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The names in text that was skipped after an error.
    skipped: Vec<Name>,
    /// Where the text starts among all the sources.
    base: u32,
}

/// Parses the file at `base`. Also returns the names that may have been declared in text skipped after errors.
pub(crate) fn parse_modules(
    text: &str,
    base: u32,
    sources: &Sources,
    tree: &mut Tree,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Vec<Module>, Vec<Name>) {
    let mut parser = Parser::new(Lexer::new(text, None), base, sources, tree, diagnostics);
    (parser.modules(), parser.skipped)
}

/// Parses a goal, and the word such as `INVARSPEC` that may lead it. `declared` says which names the model has.
pub(crate) fn parse_formula(
    text: &str,
    base: u32,
    sources: &Sources,
    tree: &mut Tree,
    declared: &dyn Fn(&str) -> bool,
) -> Result<(Option<Section>, Term), Error> {
    let mut diagnostics = Vec::new();
    let mut parser = Parser::new(Lexer::new(text, Some(declared)), base, sources, tree, &mut diagnostics);
    let section = [Section::CtlSpec, Section::LtlSpec, Section::InvarSpec]
        .into_iter()
        .find(|&section| !declared(parser.text()) && parser.eat(Token::Section(section)));
    let term = parser.whole_formula().unwrap_or_else(|_| parser.add(Form::Broken, parser.span));
    conclude(diagnostics)?;
    Ok((section, term))
}

impl<'a> Parser<'a> {
    fn new(
        lexer: Lexer<'a>,
        base: u32,
        sources: &'a Sources,
        tree: &'a mut Tree,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let span = Span { start: base, end: base };
        let mut parser = Self {
            lexer,
            token: Token::End,
            span,
            previous: span,
            tree,
            sources,
            open_cases: 0,
            depth: 0,
            inside_until: false,
            diagnostics,
            skipped: Vec::new(),
            base,
        };
        parser.advance();
        parser
    }

    fn whole_formula(&mut self) -> Parsed<Term> {
        let term = self.expression()?;
        self.eat(Token::Semicolon);
        self.expect(Token::End, "an operator or the end of the formula")?;
        Ok(term)
    }

    pub(super) fn advance(&mut self) {
        self.previous = self.span;
        self.token = self.lexer.next();
        let range = self.lexer.range();
        self.span = match self.token {
            // An error at the end points just after the last token, and not at the comments or blanks after it.
            Token::End => Span { start: self.previous.end, end: self.previous.end },
            _ => Span { start: self.base + range.start as u32, end: self.base + range.end as u32 },
        };
        if matches!(self.token, Token::Loose | Token::BlockComment) {
            self.report_bad_token();
        }
    }

    /// Reports an operator that only goals have and goes on as if it were SMV's, or reports an endless comment.
    #[cold]
    fn report_bad_token(&mut self) {
        if self.token == Token::Loose {
            let (token, spelling) = strict_spelling(self.text());
            self.report(self.span, format!("SMV has no `{}`", self.text()), Some(format!("write `{spelling}`")));
            self.token = token;
        } else {
            self.report(self.span, "this comment never ends".into(), Some("close it with `--/`".into()));
            self.lexer = Lexer::new("", None);
            self.token = Token::End;
        }
    }

    pub(super) fn text(&self) -> &'a str {
        self.lexer.text()
    }

    pub(super) fn peek(&self) -> Token {
        self.lexer.clone().next()
    }

    pub(super) fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.refuse_token(Expected::Token(token), wanted)) }
    }

    /// Takes a `;`. One that is missing at the end of a line is reported, and parsing goes on.
    pub(super) fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Token::Semicolon) {
            return Ok(());
        }
        let gap = Span { start: self.previous.end, end: self.span.start };
        let ends_line = self.sources.text(gap).contains('\n') && self.token != Token::Invalid;
        if ends_line || matches!(self.token, Token::End | Token::Keyword(Keyword::Esac)) {
            self.report(self.previous, "a `;` is missing".into(), Some("put it after this".into()));
            return Ok(());
        }
        Err(self.unexpected("an operator or `;`"))
    }

    /// A term from `start` to the last token taken.
    pub(super) fn add(&mut self, form: Form, start: Span) -> Term {
        self.tree.add(form, start.to(self.previous))
    }

    pub(super) fn report(&mut self, span: Span, message: String, hint: Option<String>) {
        self.diagnostics.push(Diagnostic::error("syntax", message).at(self.sources.place(span)).with_hint(hint));
    }

    pub(super) fn fail(&mut self, message: String, hint: Option<String>) -> Abandoned {
        self.report(self.span, message, hint);
        Abandoned
    }

    #[cold]
    pub(super) fn unexpected(&mut self, wanted: &str) -> Abandoned {
        self.refuse_token(Expected::Other, wanted)
    }

    /// As [`Self::unexpected`], where a name would have done.
    #[cold]
    pub(super) fn not_a_name(&mut self, wanted: &str) -> Abandoned {
        self.refuse_token(Expected::Name, wanted)
    }

    #[cold]
    fn refuse_token(&mut self, expected: Expected, wanted: &str) -> Abandoned {
        let text = self.text();
        let reserved = matches!(self.token, Token::Keyword(_) | Token::Builtin(_) | Token::Temporal);
        let before = self.sources.text(self.previous);
        let hint = match self.token {
            Token::Greater if before.len() > 1 && before.ends_with('-') => {
                Some(format!("`{before}` is one name in SMV, so put a space before `->`"))
            }
            Token::Equal if expected == Expected::Token(Token::Becomes) => Some("did you mean `:=`?".into()),
            Token::Becomes if expected != Expected::Token(Token::Colon) => {
                Some("`=` compares; `:=` is for ASSIGN and DEFINE".into())
            }
            Token::Invalid if text.starts_with(['#', '`']) => Some(
                "no preprocessor is run, so run `cpp -P` or `m4` on the file first; a comment starts with `--`".into(),
            ),
            Token::Invalid if text == "--" => Some("put a space between two minus signs".into()),
            _ if reserved && expected == Expected::Name => Some(format!("`{text}` is a reserved word")),
            _ => None,
        };
        let found = match (self.token, text.chars().next()) {
            (Token::End, _) => "the end of the text".into(),
            (Token::Invalid, Some(c)) if !c.is_ascii_graphic() => format!("the character U+{:04X}", u32::from(c)),
            _ => format!("`{}`", text.chars().take(60).collect::<String>()),
        };
        self.fail(format!("expected {wanted}, found {found}"), hint)
    }

    /// Skips to the next section, or if `to_semicolon` to just after the next `;` outside a `case`.
    pub(super) fn recover(&mut self, to_semicolon: bool) {
        self.inside_until = false;
        loop {
            match self.token {
                Token::End | Token::Section(_) => break,
                Token::Semicolon if to_semicolon && self.open_cases == 0 => break self.advance(),
                Token::Keyword(Keyword::Case) => self.open_cases += 1,
                Token::Keyword(Keyword::Esac) => self.open_cases = self.open_cases.saturating_sub(1),
                Token::Name => self.note_maybe_declared(self.text()),
                _ => {}
            }
            self.advance();
        }
        self.open_cases = 0;
    }

    /// Notes that broken text may have declared `name`, so that its uses are not reported too.
    pub(super) fn note_maybe_declared(&mut self, name: &str) {
        self.skipped.push(self.tree.names.intern(name));
    }
}
