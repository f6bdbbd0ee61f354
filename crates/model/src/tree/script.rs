//! Reads BehaviorTree.CPP's scripting language, by precedence climbing, straight into a blueprint's expressions.

use std::ops::Range;

use foreknow_runtime::time::DT_FACT;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Domain, Expr, ExprId, Unary};
use foreknow_source::Place;
use logos::Logos;

use super::builder::{Builder, ROOT, ScopeId};
use crate::Diagnostic;

const DEEPEST: usize = 100;
const COMPARISON: u8 = 4;
const PREFIX: u8 = 9;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"[\p{L}_@][\p{L}\p{N}_]*")]
    Name,
    #[regex(r"[0-9]+|0[xX][0-9a-fA-F]+")]
    Whole,
    #[regex(r"[0-9]+(\.[0-9]+([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Real,
    #[regex(r#"'[^']*'|"[^"]*""#)]
    Text,
    #[regex(r":=|[-+*/=!<>]=|&&|\|\||\.\.|[-+*/=!<>&|^~?:;()]")]
    Sign,
}

type Parsed = Result<ExprId, Diagnostic>;

struct ScriptParser<'a> {
    text: &'a str,
    place: &'a Place,
    /// The last first.
    tokens: Vec<(Option<Token>, Range<usize>)>,
    builder: &'a mut Builder,
    scope: ScopeId,
    depth: usize,
}

/// Reads `text`, which is written at `place`, perhaps with escapes.
pub(super) fn parse(text: &str, place: &Place, builder: &mut Builder, scope: ScopeId) -> Parsed {
    let mut tokens = Vec::from_iter(Token::lexer(text).spanned().map(|(token, range)| (token.ok(), range)));
    tokens.reverse();
    let mut parser = ScriptParser { text, place, tokens, builder, scope, depth: 0 };
    let mut statements = vec![parser.expression(0)?];
    loop {
        while parser.take(";") {}
        if parser.tokens.is_empty() {
            return Ok(parser.in_order(&statements));
        }
        if matches!(parser.peek(), "and" | "or" | "not") {
            return Err(parser.unexpected("an operator").with_hint("write `&&`, `||` or `!`".to_owned()));
        }
        statements.push(parser.expression(0)?);
    }
}

/// The error in a script, whatever tree it is in.
pub(crate) fn check(text: &str, place: &Place) -> Result<(), Diagnostic> {
    parse(text, place, &mut Builder::new(), ROOT).map(drop)
}

/// What this reader takes in a script and BehaviorTree.CPP's does not, if there is anything.
pub(crate) fn extension(text: &str) -> Option<&'static str> {
    Token::lexer(text).spanned().find_map(|(token, range)| match (token, &text[range]) {
        (Ok(Token::Text), quoted) if quoted.starts_with('"') => Some("a text in double quotes"),
        (Ok(Token::Name), name) if !name.is_ascii() => Some("a name that is not ASCII"),
        _ => None,
    })
}

/// The comparisons of `a < b < c`, as far as they are read.
struct Chain {
    /// The first of them.
    start: ExprId,
    /// Each later operator, with the operand after it.
    links: Vec<(Binary, ExprId)>,
    last_operand: ExprId,
    /// Whether that operand writes an entry, and whether one between two comparisons does.
    last_writes: bool,
    middle_writes: bool,
    /// Whether the last operand may be evaluated even after a comparison has failed.
    last_is_harmless: bool,
}

fn infix(sign: &str) -> Option<(Binary, u8)> {
    Some(match sign {
        "||" => (Binary::Or, 2),
        "&&" => (Binary::And, 3),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::Unequal, COMPARISON),
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::AtMost, COMPARISON),
        ">" => (Binary::Greater, COMPARISON),
        ">=" => (Binary::AtLeast, COMPARISON),
        "|" => (Binary::BitOr, 5),
        "^" => (Binary::BitXor, 5),
        "&" => (Binary::BitAnd, 6),
        "+" => (Binary::Add, 7),
        "-" => (Binary::Subtract, 7),
        ".." => (Binary::Join, 7),
        "*" => (Binary::Multiply, 8),
        "/" => (Binary::Divide, 8),
        _ => return None,
    })
}

impl<'a> ScriptParser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.last().and_then(|(_, range)| self.text.get(range.clone())).unwrap_or_default()
    }

    fn take(&mut self, sign: &str) -> bool {
        self.peek() == sign && self.tokens.pop().is_some()
    }

    fn here(&self) -> Place {
        match self.tokens.last() {
            Some((_, range)) if self.place.text() == self.text => {
                let start = self.place.range.start;
                Place::within(&self.place.source, start + range.start..start + range.end)
            }
            _ => self.place.clone(),
        }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = if self.tokens.is_empty() { "it ends".into() } else { format!("it has `{}`", self.peek()) };
        let hint = (self.peek() == "{").then(|| "in a script, an entry is named without braces".to_owned());
        Diagnostic::error("syntax", format!("this script needs {wanted} where {found}")).at(self.here()).with_hint(hint)
    }

    fn expect(&mut self, sign: &str) -> Result<(), Diagnostic> {
        if self.take(sign) { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    /// Balanced, so that a long script is not a deep one.
    fn in_order(&mut self, statements: &[ExprId]) -> ExprId {
        if let [only] = *statements {
            return only;
        }
        let (first, second) = statements.split_at(statements.len() / 2);
        let first = self.in_order(first);
        let second = self.in_order(second);
        self.builder.add(Expr::Binary(Binary::Then, first, second))
    }

    fn expression(&mut self, least: u8) -> Parsed {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Diagnostic::error("too-large", format!("this is nested over {DEEPEST} deep")).at(self.here()));
        }
        let start = self.here();
        let mut left = self.operand()?;
        let mut chain = None;
        while let Some((operator, level)) = infix(self.peek()).filter(|&(_, level)| level >= least) {
            self.tokens.pop();
            let first_part = self.builder.plan.exprs.len();
            let right = self.expression(level + 1)?;
            if let Some(chain) = chain.as_mut().filter(|_| level == COMPARISON) {
                left = self.extend_chain(chain, left, operator, right, first_part);
                continue;
            }
            let last_writes = level == COMPARISON && self.writes_since(first_part).next().is_some();
            left = self.binary(operator, left, right);
            let begun = Chain {
                start: left,
                links: Vec::new(),
                last_operand: right,
                last_writes,
                middle_writes: false,
                last_is_harmless: true,
            };
            chain = (level == COMPARISON).then_some(begun);
        }
        if least <= 1 && self.take("?") {
            let then = self.expression(0)?;
            self.expect(":")?;
            let otherwise = self.expression(1)?;
            left = self.builder.add(Expr::Choice(left, then, otherwise));
        } else if least == 0 && matches!(self.peek(), ":=" | "=" | "+=" | "-=" | "*=" | "/=") {
            left = self.assignment(left, start)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// The entries that are assigned in the expressions from `first_part` on.
    fn writes_since(&self, first_part: usize) -> impl Iterator<Item = Key> {
        self.builder.plan.exprs[first_part..].iter().filter_map(|expr| expr.assignment()).map(|(key, _)| key)
    }

    fn binary(&mut self, operator: Binary, left: ExprId, right: ExprId) -> ExprId {
        let [left, right] = [left, right].map(|side| if operator == Binary::Join { self.joinable(side) } else { side });
        self.builder.add(Expr::Binary(operator, left, right))
    }

    /// The game's `bool` is spelt `1` when it is joined to a text, unlike a script's `true`, which is a double.
    fn joinable(&mut self, operand: ExprId) -> ExprId {
        let Expr::Entry(key) = self.builder.plan.exprs[operand as usize] else { return operand };
        let entry = &self.builder.plan.entries[key.index()];
        if !entry.fact || entry.domain != Domain::Bool {
            return operand;
        }
        let [one, zero] = [1, 0].map(|number| self.builder.add(Expr::Int(number)));
        self.builder.add(Expr::Choice(operand, one, zero))
    }

    /// Whether the expressions from `first_part` on are arithmetic on numbers that are sure to be there.
    fn is_harmless_since(&self, first_part: usize) -> bool {
        self.builder.plan.exprs[first_part..].iter().all(|expr| match *expr {
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) | Expr::Unary(..) => true,
            Expr::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, ..) => true,
            Expr::Entry(key) => {
                matches!(
                    self.builder.plan.entries[key.index()].domain,
                    Domain::Bool | Domain::Int(..) | Domain::Real(..)
                )
            }
            _ => false,
        })
    }

    /// Adds a comparison with `right`, whose parts begin at `first_part`, to those that make up `so_far`.
    ///
    /// The library evaluates each operand once, and stops at the first comparison that is false. This is the plainest
    /// form that cannot be told from that.
    fn extend_chain(
        &mut self,
        chain: &mut Chain,
        so_far: ExprId,
        operator: Binary,
        right: ExprId,
        first_part: usize,
    ) -> ExprId {
        let middle_is_harmless = chain.last_is_harmless;
        chain.last_is_harmless = self.is_harmless_since(first_part);
        let middle = std::mem::replace(&mut chain.last_operand, right);
        chain.middle_writes |= chain.last_writes;
        chain.last_writes = self.writes_since(first_part).next().is_some();
        chain.links.push((operator, right));
        if chain.middle_writes {
            for (operator, right) in chain.links.drain(..) {
                chain.start = self.builder.add(Expr::Chain(operator, chain.start, right));
            }
            return chain.start;
        }
        let further = self.builder.add(Expr::Binary(operator, middle, right));
        if middle_is_harmless && chain.last_is_harmless {
            return self.builder.add(Expr::Binary(Binary::And, so_far, further));
        }
        let otherwise = self.builder.add(Expr::Bool(false));
        self.builder.add(Expr::Choice(so_far, further, otherwise))
    }

    fn assignment(&mut self, target: ExprId, at: Place) -> Parsed {
        let sign = self.peek();
        let Expr::Entry(key) = self.builder.plan.exprs[target as usize] else {
            let error = Diagnostic::error("syntax", format!("only an entry can be on the left of `{sign}`"));
            return Err(error.at(at).with_hint((sign == "=").then(|| "to compare, write `==`".to_owned())));
        };
        self.builder.writable(key, &at)?;
        self.tokens.pop();
        let first_part = self.builder.plan.exprs.len();
        let mut value = self.expression(0)?;
        if let Some((operator, _)) = infix(&sign[..1]) {
            // `+=` reads the entry after its right side has been evaluated.
            let changes_entry = self.writes_since(first_part).any(|written| written == key);
            let combined = if changes_entry { Expr::RightFirst } else { Expr::Binary };
            value = self.builder.add(combined(operator, target, value));
        }
        self.builder.notes[key.index()].is_assigned |= sign == "=";
        Ok(self.builder.add(if sign == ":=" { Expr::Create(key, value) } else { Expr::Assign(key, value) }))
    }

    fn operand(&mut self) -> Parsed {
        let text = self.peek();
        let at = self.here();
        let too_large = || Diagnostic::error("too-large", format!("`{text}` is too large a number")).at(at.clone());
        let expr = match (self.tokens.last().and_then(|&(token, _)| token), text) {
            (Some(Token::Name), "true" | "false") => Expr::Bool(text == "true"),
            (Some(Token::Name), "dt" | "@dt") if self.builder.plan.dt.is_some() => {
                let milliseconds = self.builder.key(self.scope, DT_FACT, &at)?;
                let milliseconds = self.builder.add(Expr::Entry(milliseconds));
                Expr::Binary(Binary::Divide, milliseconds, self.builder.add(Expr::Real(1000.0)))
            }
            (Some(Token::Name), _) => match self.builder.constant(text) {
                Some(constant @ Expr::Int(_)) => {
                    self.builder.enum_literals.push(self.builder.plan.exprs.len() as ExprId);
                    constant
                }
                // An enum comes before any entry, as in the library. Other constants stand for entries.
                _ => match self.builder.constant_in(self.scope, text) {
                    Some(constant) => constant,
                    None => Expr::Entry(self.builder.key(self.scope, text, &at)?),
                },
            },
            (Some(Token::Whole), _) => Expr::Int(
                match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
                    Some(digits) => i64::from_str_radix(digits, 16),
                    None => text.parse(),
                }
                .map_err(|_| too_large())?,
            ),
            (Some(Token::Real), _) => {
                Expr::Real(text.parse().ok().filter(|x| f64::is_finite(*x)).ok_or_else(too_large)?)
            }
            (Some(Token::Text), _) => Expr::Text(self.builder.intern(&text[1..text.len() - 1])),
            (_, "(") => {
                self.tokens.pop();
                let inner = self.expression(0)?;
                return self.expect(")").map(|()| inner);
            }
            (_, "-" | "!" | "~") => {
                self.tokens.pop();
                let operand = self.expression(PREFIX)?;
                let expr = match (text, self.builder.plan.exprs[operand as usize]) {
                    ("-", Expr::Int(number)) => Expr::Real(-(number as f64)),
                    ("-", Expr::Real(number)) => Expr::Real(-number),
                    ("-", _) => Expr::Unary(Unary::Negate, operand),
                    ("!", _) => Expr::Unary(Unary::Not, operand),
                    _ => Expr::Unary(Unary::Complement, operand),
                };
                return Ok(self.builder.add(expr));
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.tokens.pop();
        Ok(self.builder.add(expr))
    }
}
