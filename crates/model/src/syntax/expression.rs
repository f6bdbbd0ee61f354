//! Expressions and temporal formulas, by Pratt's top-down operator precedence.

use foreknow_runtime::Quantifier;
use foreknow_source::deeper;

use super::parser::{Abandoned, Parsed, Parser};
use super::token::{Keyword, Token};
use super::{Form, List, Operator, Tense, Term, literal};

/// Each level takes room on the stack, here and in all that follows.
const DEEPEST: usize = 200_000;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Anything,
    Implies,
    Iff,
    Choice,
    Or,
    And,
    Until,
    Comparison,
    In,
    Union,
    Range,
    Shift,
    Sum,
    Product,
    Concat,
}

/// What stands between two operands.
#[derive(Clone, Copy)]
enum Infix {
    Binary(Operator),
    And,
    Or,
    Range,
    /// `?`
    Choice,
    /// `U`, `V`, `S` or `T`.
    Temporal,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Term> {
        self.tighter_than(Level::Anything)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    pub(super) fn tighter_than(&mut self, floor: Level) -> Parsed<Term> {
        if self.depth == DEEPEST {
            return Err(self.fail(format!("this is nested over {DEEPEST} deep"), None));
        }
        self.depth += 1;
        let term = deeper(|| {
            let start = self.span;
            let mut left = self.prefixed()?;
            while let Some((level, infix)) = self.infix()
                && level > floor
            {
                let form = self.infixed(left, level, infix)?;
                left = self.add(form, start);
            }
            Ok(left)
        });
        self.depth -= 1;
        term
    }

    /// Takes the operator in hand and what follows it. Only `->` and `?:` group to the right.
    fn infixed(&mut self, left: Term, level: Level, infix: Infix) -> Parsed<Form> {
        let token = self.token;
        let letter = self.text().as_bytes()[0];
        self.advance();
        Ok(match infix {
            Infix::Binary(Operator::Implies) => Form::Binary(Operator::Implies, left, self.expression()?),
            Infix::Binary(operator) => Form::Binary(operator, left, self.tighter_than(level)?),
            Infix::And => Form::And(self.chain(left, token, level)?),
            Infix::Or => Form::Or(self.chain(left, token, level)?),
            Infix::Range => Form::Range(left, self.tighter_than(level)?),
            Infix::Choice => {
                let then = self.expression()?;
                self.expect(Token::Colon, "`:`")?;
                Form::Choice { guard: left, then, otherwise: self.tighter_than(Level::Iff)? }
            }
            Infix::Temporal => {
                let right = self.tighter_than(level)?;
                Form::Ltl { letter, window: false, operands: self.tree.add_list(&[left, right]) }
            }
        })
    }

    /// The operands of a run of one operator, as a list, so that a long conjunction is not a deep tree.
    fn chain(&mut self, first: Term, operator: Token, level: Level) -> Parsed<List> {
        let mut operands = vec![first, self.tighter_than(level)?];
        while self.eat(operator) {
            operands.push(self.tighter_than(level)?);
        }
        Ok(self.tree.add_list(&operands))
    }

    fn infix(&self) -> Option<(Level, Infix)> {
        let (level, operator) = match self.token {
            Token::Question => return Some((Level::Choice, Infix::Choice)),
            Token::Or => return Some((Level::Or, Infix::Or)),
            Token::And => return Some((Level::And, Infix::And)),
            Token::Dots => return Some((Level::Range, Infix::Range)),
            Token::Temporal if !self.inside_until && matches!(self.text(), "U" | "V" | "S" | "T") => {
                return Some((Level::Until, Infix::Temporal));
            }
            Token::Implies => (Level::Implies, Operator::Implies),
            Token::Iff => (Level::Iff, Operator::Iff),
            Token::Keyword(Keyword::Xor) => (Level::Or, Operator::Xor),
            Token::Keyword(Keyword::Xnor) => (Level::Or, Operator::Xnor),
            Token::Equal => (Level::Comparison, Operator::Equal),
            Token::Unequal => (Level::Comparison, Operator::Unequal),
            Token::Less => (Level::Comparison, Operator::Less),
            Token::AtMost => (Level::Comparison, Operator::AtMost),
            Token::Greater => (Level::Comparison, Operator::Greater),
            Token::AtLeast => (Level::Comparison, Operator::AtLeast),
            Token::Keyword(Keyword::In) => (Level::In, Operator::In),
            Token::Keyword(Keyword::Union) => (Level::Union, Operator::Union),
            Token::ShiftLeft => (Level::Shift, Operator::ShiftLeft),
            Token::ShiftRight => (Level::Shift, Operator::ShiftRight),
            Token::Plus => (Level::Sum, Operator::Add),
            Token::Minus => (Level::Sum, Operator::Subtract),
            Token::Times => (Level::Product, Operator::Multiply),
            Token::Divide => (Level::Product, Operator::Divide),
            Token::Keyword(Keyword::Mod) => (Level::Product, Operator::Mod),
            Token::Concat => (Level::Concat, Operator::Concat),
            _ => return None,
        };
        Some((level, Infix::Binary(operator)))
    }

    fn prefixed(&mut self) -> Parsed<Term> {
        let start = self.span;
        let token = self.token;
        let form = match token {
            Token::Not | Token::Minus | Token::WordNot => {
                self.advance();
                let operand = self.tighter_than(if token == Token::WordNot { Level::Until } else { Level::Concat })?;
                match (token, self.tree.form(operand)) {
                    // As one literal, the least integer is in range.
                    (Token::Minus, Form::Integer(value)) => Form::Integer(-value),
                    (Token::Minus, _) => Form::Negate(operand),
                    _ => Form::Not(operand),
                }
            }
            Token::Temporal if !self.is_reserved_word_used_as_name() => self.temporal()?,
            Token::ShiftLeft if self.lexer.declared.is_some() => self.forcing()?,
            _ => {
                let primary = self.primary()?;
                return self.suffixes(primary);
            }
        };
        Ok(self.add(form, start))
    }

    /// A FindMe property may be called `A` or `count`. In a goal it is the property unless an operand follows.
    fn is_reserved_word_used_as_name(&self) -> bool {
        let Some(declared) = self.lexer.declared else { return false };
        let next = self.peek();
        // So may a node, as in `running(A)`.
        let is_argument = matches!(self.token, Token::Temporal | Token::Builtin(_))
            && self.sources.text(self.previous) == "("
            && next == Token::CloseParen;
        // What follows a single letter may be an operator of the formula around it, as in `E [A U B]`.
        let operand_follows = self.text().len() != 1
            && matches!(next, Token::Name | Token::Quoted | Token::Not | Token::WordNot | Token::Temporal);
        let bracket_follows = matches!(next, Token::OpenParen | Token::OpenBracket);
        (is_argument || declared(self.text())) && !operand_follows && !bracket_follows
    }

    fn temporal(&mut self) -> Parsed<Form> {
        let word = self.text();
        if matches!(word, "U" | "V" | "S" | "T" | "BU") {
            return Err(self.not_a_name("a name or a value"));
        }
        let quantifier = if word.starts_with('E') { Quantifier::Exists } else { Quantifier::All };
        self.advance();
        let mut terms = Vec::new();
        let tense = match word {
            "A" | "E" => return self.until(quantifier),
            "EX" | "AX" => Tense::Next,
            "EF" | "AF" | "EBF" | "ABF" => Tense::Eventually,
            "EG" | "AG" | "EBG" | "ABG" => Tense::Always,
            _ => {
                let window = matches!(word, "F" | "G" | "O" | "H") && self.eat(Token::OpenBracket);
                if window {
                    terms.push(self.expression()?);
                    self.expect(Token::Comma, "`,`")?;
                    terms.push(self.expression()?);
                    self.expect(Token::CloseBracket, "`]`")?;
                }
                terms.insert(0, self.tighter_than(Level::Until)?);
                return Ok(Form::Ltl { letter: word.as_bytes()[0], window, operands: self.tree.add_list(&terms) });
            }
        };
        if matches!(word, "EBF" | "ABF" | "EBG" | "ABG") {
            terms.extend(self.window()?);
        }
        terms.insert(0, self.tighter_than(Level::Until)?);
        Ok(Form::Ctl(quantifier, tense, self.tree.add_list(&terms)))
    }

    /// `<<npc>> X p`, `<<npc>> F p`, `<<npc>> G p` or `<<npc>> [p U q]`.
    fn forcing(&mut self) -> Parsed<Form> {
        self.advance();
        if !self.text().eq_ignore_ascii_case("npc") {
            return Err(self.unexpected("`npc`, as in `<<npc>> F safe`"));
        }
        self.advance();
        self.expect(Token::ShiftRight, "`>>`")?;
        let tense = match self.text() {
            "[" | "(" => return self.until(Quantifier::Force),
            "X" => Tense::Next,
            "F" => Tense::Eventually,
            "G" => Tense::Always,
            _ => return Err(self.unexpected("`X`, `F`, `G` or `[p U q]`")),
        };
        self.advance();
        let operand = self.tighter_than(Level::Until)?;
        Ok(Form::Ctl(Quantifier::Force, tense, self.tree.add_list(&[operand])))
    }

    fn until(&mut self, quantifier: Quantifier) -> Parsed<Form> {
        // The parentheses of textbooks are accepted in goals.
        let round = self.lexer.declared.is_some() && self.eat(Token::OpenParen);
        if !round && !self.eat(Token::OpenBracket) {
            let word = self.sources.text(self.previous);
            let message = format!("`{word}` is a reserved word, as in `{word} [p U q]`");
            self.report(self.previous, message, Some("a `[` must follow it".into()));
            return Err(Abandoned);
        }
        let outer = std::mem::replace(&mut self.inside_until, true);
        let mut terms = vec![self.expression()?];
        let word = self.text();
        if self.token != Token::Temporal || !matches!(word, "U" | "BU") {
            return Err(self.unexpected("`U` or `BU`"));
        }
        self.advance();
        if word == "BU" {
            terms.extend(self.window()?);
        }
        terms.insert(1, self.expression()?);
        self.inside_until = outer;
        if round {
            self.expect(Token::CloseParen, "`)`")?
        } else {
            self.expect(Token::CloseBracket, "`]`")?
        }
        Ok(Form::Ctl(quantifier, Tense::Until, self.tree.add_list(&terms)))
    }

    fn window(&mut self) -> Parsed<[Term; 2]> {
        let first = self.prefixed()?;
        self.expect(Token::Dots, "a range of steps such as `0..5`")?;
        Ok([first, self.prefixed()?])
    }

    /// A name with any `.field` and `[index]` after it.
    pub(super) fn path(&mut self) -> Parsed<Term> {
        if !matches!(self.token, Token::Name | Token::Quoted | Token::Keyword(Keyword::This)) {
            return Err(self.not_a_name("a name"));
        }
        let name = self.primary()?;
        self.suffixes(name)
    }

    fn suffixes(&mut self, mut term: Term) -> Parsed<Term> {
        let start = self.tree.span(term);
        loop {
            let form = if self.eat(Token::Dot) {
                let is_word = self.lexer.declared.is_some() && self.text().starts_with(char::is_alphabetic);
                if !is_word && !matches!(self.token, Token::Name | Token::Quoted) {
                    return Err(self.not_a_name("a name"));
                }
                let field = self.tree.names.intern(self.text());
                self.advance();
                Form::Field(term, field)
            } else if self.eat(Token::OpenBracket) {
                let index = self.expression()?;
                let low = if self.eat(Token::Colon) { Some(self.expression()?) } else { None };
                self.expect(Token::CloseBracket, "`]`")?;
                match low {
                    Some(low) => Form::Bits { word: term, high: index, low },
                    None => Form::Index(term, index),
                }
            } else {
                return Ok(term);
            };
            term = self.add(form, start);
        }
    }

    fn primary(&mut self) -> Parsed<Term> {
        let start = self.span;
        let token = self.token;
        let text = self.text();
        let form = match token {
            Token::Name if self.lexer.declared.is_some() && self.peek() == Token::OpenParen => {
                let function = self.tree.names.intern(text);
                self.advance();
                let arguments = self.separated(Token::CloseParen, "`,` or `)`")?;
                return Ok(self.add(Form::Apply(function, arguments), start));
            }
            Token::Name => Form::Name(self.tree.names.intern(text)),
            Token::Quoted => Form::Quoted(self.tree.names.intern(text)),
            Token::Number => literal::number(text).map_err(|message| self.fail(message, None))?,
            Token::Real => Form::Real(text.parse().unwrap_or(f64::INFINITY)),
            Token::Keyword(Keyword::True) => Form::Boolean(true),
            Token::Keyword(Keyword::False) => Form::Boolean(false),
            Token::Keyword(_) | Token::Builtin(_) | Token::Section(_) | Token::Temporal
                if self.is_reserved_word_used_as_name() =>
            {
                Form::Name(self.tree.names.intern(text))
            }
            Token::Keyword(Keyword::This) => Form::This,
            Token::OpenParen => {
                let inner = self.parenthesised()?;
                self.tree.widen(inner, start.to(self.previous));
                return Ok(inner);
            }
            _ => {
                let form = self.compound()?;
                return Ok(self.add(form, start));
            }
        };
        self.advance();
        Ok(self.add(form, start))
    }

    fn compound(&mut self) -> Parsed<Form> {
        match self.token {
            Token::OpenBrace => self.separated(Token::CloseBrace, "`,` or `}`").map(Form::Set),
            Token::OpenBracket => self.separated(Token::CloseBracket, "`,` or `]`").map(Form::Array),
            Token::Keyword(Keyword::Case) => self.case(),
            Token::Keyword(Keyword::Next) => {
                self.advance();
                self.parenthesised().map(Form::Next)
            }
            Token::Builtin(builtin) if self.peek() == Token::OpenParen => {
                self.advance();
                Ok(Form::Call(builtin, self.separated(Token::CloseParen, "`,` or `)`")?))
            }
            Token::Keyword(Keyword::Init) => Err(self.fail(
                "`init(..)` can stand only on the left of an assignment".into(),
                Some("in INIT and in an initial value, a variable's name means its initial value".into()),
            )),
            _ => Err(self.not_a_name("a name or a value")),
        }
    }

    fn parenthesised(&mut self) -> Parsed<Term> {
        self.expect(Token::OpenParen, "`(`")?;
        let outer = std::mem::replace(&mut self.inside_until, false);
        let inner = self.expression()?;
        self.inside_until = outer;
        self.expect(Token::CloseParen, "an operator or `)`")?;
        Ok(inner)
    }

    /// Skips the opening bracket, then reads one or more expressions with commas between.
    pub(super) fn separated(&mut self, close: Token, wanted: &str) -> Parsed<List> {
        self.advance();
        let mut terms = vec![self.expression()?];
        while self.eat(Token::Comma) {
            terms.push(self.expression()?);
        }
        self.expect(close, wanted)?;
        Ok(self.tree.add_list(&terms))
    }

    fn case(&mut self) -> Parsed<Form> {
        self.advance();
        self.open_cases += 1;
        let depth = self.open_cases;
        let mut terms = Vec::new();
        loop {
            let start = self.span;
            match self.branch() {
                Ok(branch) => terms.extend(branch),
                Err(abandoned) => {
                    if !self.skip_branch(depth) {
                        return Err(abandoned);
                    }
                    terms.extend([self.add(Form::Broken, start); 2]);
                }
            }
            if self.eat(Token::Keyword(Keyword::Esac)) {
                self.open_cases -= 1;
                return Ok(Form::Case { branches: self.tree.add_list(&terms), esac: self.previous.end });
            }
        }
    }

    fn branch(&mut self) -> Parsed<[Term; 2]> {
        if matches!(self.token, Token::End | Token::Section(_) | Token::Keyword(Keyword::Init)) {
            return Err(self.unexpected("a condition or `esac`"));
        }
        let guard = self.expression()?;
        if self.token == Token::Becomes {
            return Err(self.fail("expected `:`, found `:=`".into(), Some("is an `esac;` missing above?".into())));
        }
        self.expect(Token::Colon, "an operator or `:`")?;
        let value = self.expression()?;
        self.semicolon()?;
        Ok([guard, value])
    }

    /// Skips the rest of a broken branch of the `case` at `depth`. Says whether that `case` goes on.
    fn skip_branch(&mut self, depth: usize) -> bool {
        loop {
            match self.token {
                // No `case` holds any of these, so its `esac` is missing.
                Token::End | Token::Section(_) | Token::Becomes | Token::Keyword(Keyword::Init) => {
                    self.open_cases = 0;
                    return false;
                }
                Token::Semicolon if self.open_cases == depth => {
                    self.advance();
                    return true;
                }
                Token::Keyword(Keyword::Esac) if self.open_cases == depth => return true,
                Token::Keyword(Keyword::Esac) if self.open_cases == 0 => return false,
                Token::Keyword(Keyword::Esac) => self.open_cases -= 1,
                Token::Keyword(Keyword::Case) => self.open_cases += 1,
                _ => {}
            }
            self.advance();
        }
    }
}
