//! Modules and what they hold. After an error the parser goes on with the next declaration.

use foreknow_source::{Span, did_you_mean};

use super::expression::Level;
use super::parser::{Abandoned, Parsed, Parser};
use super::token::{Keyword, Token};
use super::{AssignmentKind, Builtin, Form, Item, List, Module, Name, Section, SpecSyntax, Term, TypeSyntax};

impl Parser<'_> {
    pub(super) fn modules(&mut self) -> Vec<Module> {
        let mut modules: Vec<Module> = Vec::new();
        while self.token != Token::End {
            let header = if self.eat(Token::Section(Section::Module)) {
                self.header()
            } else if self.token == Token::Name && self.text().eq_ignore_ascii_case("module") {
                self.unknown_section();
                self.advance();
                self.header()
            } else {
                Err(self.unexpected("`MODULE`"))
            };
            // The body under a broken header is still parsed, as a module with no name. It may have been `main`.
            let mut module = header.unwrap_or_else(|_| {
                self.recover(false);
                self.note_maybe_declared("main");
                Module { name: self.tree.names.intern(""), span: self.span, parameters: Vec::new(), items: Vec::new() }
            });
            while !matches!(self.token, Token::End | Token::Section(Section::Module)) {
                self.section(&mut module.items);
            }
            modules.push(module);
        }
        modules
    }

    fn header(&mut self) -> Parsed<Module> {
        let (name, span) = self.name()?;
        let mut parameters = Vec::new();
        let has_parameters = self.eat(Token::OpenParen) && !self.eat(Token::CloseParen);
        if has_parameters && self.parameters(&mut parameters).is_err() {
            self.note_maybe_declared(self.sources.text(span));
            return Err(Abandoned);
        }
        Ok(Module { name, span, parameters, items: Vec::new() })
    }

    fn parameters(&mut self, parameters: &mut Vec<(Name, Span)>) -> Parsed<()> {
        parameters.push(self.name()?);
        while self.eat(Token::Comma) {
            parameters.push(self.name()?);
        }
        self.expect(Token::CloseParen, "`,` or `)`")
    }

    fn name(&mut self) -> Parsed<(Name, Span)> {
        if !matches!(self.token, Token::Name | Token::Quoted) {
            return Err(self.not_a_name("a name"));
        }
        let name = self.tree.names.intern(self.text());
        self.advance();
        Ok((name, self.previous))
    }

    fn section_hint(&self) -> Option<String> {
        did_you_mean(self.text(), Section::SPELLINGS.iter().map(|(spelling, _)| *spelling))
    }

    fn unknown_section(&mut self) {
        match self.section_hint() {
            Some(hint) => self.fail(format!("`{}` is not a section of a module", self.text()), Some(hint)),
            None => self.unexpected("a section such as `VAR`, `ASSIGN` or `SPEC`"),
        };
    }

    fn section(&mut self, items: &mut Vec<Item>) {
        let Token::Section(section) = self.token else {
            self.unknown_section();
            return self.recover(false);
        };
        self.advance();
        let listed = |parser: &mut Self, items: &mut Vec<Item>| match section {
            Section::Define => parser.define(items),
            Section::Assign => parser.assignment(items),
            _ => parser.variable(section, items),
        };
        match section {
            Section::Var | Section::InputVar | Section::FrozenVar | Section::Define | Section::Assign => {
                while !matches!(self.token, Token::End | Token::Section(_)) && !self.is_misspelt_section() {
                    if listed(self, items).and_then(|()| self.semicolon()).is_err() {
                        self.recover(true);
                    }
                }
            }
            _ => match self.single(section, items) {
                Ok(()) => {
                    self.eat(Token::Semicolon);
                }
                Err(_) => self.recover(false),
            },
        }
    }

    /// Whether the name in hand is close to that of a section, and does not start a declaration.
    fn is_misspelt_section(&self) -> bool {
        self.token == Token::Name
            && !matches!(self.peek(), Token::Colon | Token::Becomes | Token::Dot | Token::OpenBracket | Token::Equal)
            && self.section_hint().is_some()
    }

    /// A section that holds one item, or a list with commas.
    fn single(&mut self, section: Section, items: &mut Vec<Item>) -> Parsed<()> {
        let item = match section {
            Section::Constants => {
                if self.token == Token::Semicolon {
                    return Ok(());
                }
                loop {
                    items.push(Item::Constant(self.path()?));
                    if !self.eat(Token::Comma) {
                        return Ok(());
                    }
                }
            }
            Section::Isa => {
                let (name, span) = self.name()?;
                Item::Isa(name, span)
            }
            Section::Compassion => {
                let (p, q) = self.pair(Token::OpenParen, "`(`", Token::CloseParen, "`)`")?;
                Item::Compassion(p, q)
            }
            Section::CtlSpec | Section::LtlSpec | Section::InvarSpec | Section::Compute => {
                Item::Spec(self.spec(section)?)
            }
            Section::Unsupported => {
                let word = self.sources.text(self.previous);
                let hint = (word == "PSLSPEC").then(|| "write it as a CTLSPEC or an LTLSPEC".into());
                self.report(self.previous, format!("`{word}` is not supported"), hint);
                return Err(Abandoned);
            }
            _ => Item::Constraint(section, self.expression()?),
        };
        items.push(item);
        Ok(())
    }

    fn pair(&mut self, open: Token, opening: &str, close: Token, closing: &str) -> Parsed<(Term, Term)> {
        self.expect(open, opening)?;
        let first = self.expression()?;
        self.expect(Token::Comma, "`,`")?;
        let second = self.expression()?;
        self.expect(close, closing)?;
        Ok((first, second))
    }

    fn spec(&mut self, section: Section) -> Parsed<SpecSyntax> {
        let mut name = None;
        if self.eat(Token::Keyword(Keyword::Name)) {
            name = Some(self.path()?);
            self.expect(Token::Becomes, "`:=`")?;
        }
        let start = self.span;
        let most = self.token == Token::Keyword(Keyword::Max);
        let (body, second) = if section == Section::Compute {
            if !self.eat(Token::Keyword(Keyword::Min)) {
                self.expect(Token::Keyword(Keyword::Max), "`MIN` or `MAX`")?;
            }
            let (from, to) = self.pair(Token::OpenBracket, "`[`", Token::CloseBracket, "`]`")?;
            (from, Some(to))
        } else {
            (self.expression()?, None)
        };
        let span = start.to(self.previous);
        let context = if self.eat(Token::Keyword(Keyword::InInstance)) { Some(self.path()?) } else { None };
        Ok(SpecSyntax { section, name, body, second, most, context, span })
    }

    /// A definition that breaks after its name still declares the name.
    fn define(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let name = self.path()?;
        let parsed = self.expect(Token::Becomes, "`:=`").and_then(|()| self.expression());
        let body = match parsed {
            Ok(body) => body,
            Err(Abandoned) => self.add(Form::Broken, self.span),
        };
        items.push(Item::Define { name, body });
        parsed.map(drop)
    }

    fn assignment(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let kind = match self.token {
            Token::Keyword(Keyword::Init) => AssignmentKind::Init,
            Token::Keyword(Keyword::Next) => AssignmentKind::Next,
            Token::Name if self.peek() == Token::OpenParen => {
                let hint = did_you_mean(self.text(), ["init", "next"]);
                return Err(self.fail(format!("expected `init` or `next`, found `{}`", self.text()), hint));
            }
            _ => AssignmentKind::Always,
        };
        if kind != AssignmentKind::Always {
            self.advance();
            self.expect(Token::OpenParen, "`(`")?;
        }
        let target = self.path()?;
        if kind != AssignmentKind::Always {
            self.expect(Token::CloseParen, "`)`")?;
        }
        self.expect(Token::Becomes, "`:=`")?;
        items.push(Item::Assignment { kind, target, value: self.expression()? });
        Ok(())
    }

    fn variable(&mut self, section: Section, items: &mut Vec<Item>) -> Parsed<()> {
        let name = self.path()?;
        let start = self.span;
        let (declared, outcome) = match self.expect(Token::Colon, "`:`").and_then(|()| self.declared_type()) {
            Ok(declared) => (declared, Ok(())),
            Err(abandoned) => {
                // A broken enumeration may have declared any of the words read so far.
                let read = self.sources.text(start.to(self.previous));
                for word in read.split(|c: char| c.is_whitespace() || ":{,".contains(c)) {
                    self.note_maybe_declared(word);
                }
                (TypeSyntax::Broken, Err(abandoned))
            }
        };
        items.push(Item::Variable { section, name, declared });
        outcome
    }

    fn declared_type(&mut self) -> Parsed<TypeSyntax> {
        let mut dimensions = Vec::new();
        while self.eat(Token::Keyword(Keyword::Array)) {
            dimensions.push(self.bounds()?);
            self.expect(Token::Keyword(Keyword::Of), "`of`")?;
        }
        let element = self.element_type()?;
        if dimensions.is_empty() {
            return Ok(element);
        }
        if let TypeSyntax::Instance { span, .. } = element {
            let hint = did_you_mean(self.sources.text(span), ["boolean"]);
            self.report(span, "an array cannot hold modules".into(), hint.or(Some("declare each by name".into())));
            return Ok(TypeSyntax::Broken);
        }
        Ok(TypeSyntax::Array(dimensions, Box::new(element)))
    }

    fn bounds(&mut self) -> Parsed<(Term, Term)> {
        let low = self.tighter_than(Level::Range)?;
        self.expect(Token::Dots, "`..`")?;
        Ok((low, self.tighter_than(Level::Range)?))
    }

    fn element_type(&mut self) -> Parsed<TypeSyntax> {
        let signed = self.token == Token::Builtin(Builtin::Signed);
        if (signed || self.token == Token::Builtin(Builtin::Unsigned)) && self.peek() == Token::Keyword(Keyword::Word) {
            self.advance();
        }
        if self.eat(Token::Keyword(Keyword::Word)) {
            self.expect(Token::OpenBracket, "`[`")?;
            let width = self.expression()?;
            self.expect(Token::CloseBracket, "`]`")?;
            return Ok(TypeSyntax::Word { signed, width });
        }
        if self.eat(Token::Keyword(Keyword::Boolean)) {
            return Ok(TypeSyntax::Boolean);
        }
        let process = self.eat(Token::Keyword(Keyword::Process));
        match self.token {
            _ if process => self.instance(true),
            Token::OpenBrace => self.separated(Token::CloseBrace, "`,` or `}`").map(TypeSyntax::Enumeration),
            Token::Keyword(Keyword::Integer | Keyword::Real) => Err(self.fail(
                format!("`{}` has no end, and every type must be finite", self.text()),
                Some("give a range such as `0..100`".into()),
            )),
            Token::Builtin(Builtin::Bool) if self.peek() != Token::OpenParen => {
                Err(self.fail("`bool` is not a type".into(), Some("did you mean `boolean`?".into())))
            }
            Token::Name | Token::Quoted if !self.range_follows() => self.instance(false),
            _ => self.bounds().map(|(low, high)| TypeSyntax::Range(low, high)),
        }
    }

    /// Whether the name in hand starts a range such as `n - 1 .. 9`, and so does not name a module.
    fn range_follows(&self) -> bool {
        use Token::{Divide, Dot, Dots, Minus, OpenBracket, Plus, ShiftLeft, ShiftRight, Times};
        let next = self.peek();
        matches!(next, Dots | Dot | OpenBracket | Plus | Minus | Times | Divide | ShiftLeft | ShiftRight)
            || next == Token::Keyword(Keyword::Mod)
    }

    fn instance(&mut self, process: bool) -> Parsed<TypeSyntax> {
        let (module, span) = self.name()?;
        let mut arguments = List::default();
        if self.token == Token::OpenParen && self.peek() == Token::CloseParen {
            self.advance();
            self.advance();
        } else if self.token == Token::OpenParen {
            arguments = self.separated(Token::CloseParen, "`,` or `)`")?;
        }
        Ok(TypeSyntax::Instance { module, span, arguments, process })
    }
}
