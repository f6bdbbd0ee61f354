//! Reads BehaviorTree.CPP's scripting language, by precedence climbing, straight into a blueprint's expressions.

use std::ops::Range;

use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, Unary};
use logos::Logos;

use super::board::{Board, ScopeId};
use crate::Diagnostic;
use crate::source::Place;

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

struct Parser<'a> {
    text: &'a str,
    place: &'a Place,
    /// The last first.
    tokens: Vec<(Option<Token>, Range<usize>)>,
    board: &'a mut Board,
    scope: ScopeId,
    depth: usize,
}

/// Reads `text`, which is written at `place`, perhaps with escapes.
pub(super) fn parse(text: &str, place: &Place, board: &mut Board, scope: ScopeId) -> Parsed {
    let mut tokens = Vec::from_iter(Token::lexer(text).spanned().map(|(token, range)| (token.ok(), range)));
    tokens.reverse();
    let mut parser = Parser { text, place, tokens, board, scope, depth: 0 };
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

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.last().and_then(|token| self.text.get(token.1.clone())).unwrap_or_default()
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
        let (first, second) = (self.in_order(first), self.in_order(second));
        self.board.add(Expr::Binary(Binary::Then, first, second))
    }

    fn expression(&mut self, least: u8) -> Parsed {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Diagnostic::error("too-large", format!("this is nested over {DEEPEST} deep")).at(self.here()));
        }
        let (start, mut left) = (self.here(), self.operand()?);
        // The right side of the comparison just read: `a < b < c` is `a < b && b < c`.
        let mut compared = None;
        while let Some((operator, level)) = infix(self.peek()).filter(|&(_, level)| level >= least) {
            self.tokens.pop();
            let right = self.expression(level + 1)?;
            left = match compared.filter(|_| level == COMPARISON) {
                Some(middle) => {
                    let further = self.board.add(Expr::Binary(operator, middle, right));
                    self.board.add(Expr::Binary(Binary::And, left, further))
                }
                None => self.board.add(Expr::Binary(operator, left, right)),
            };
            compared = (level == COMPARISON).then_some(right);
        }
        if least <= 1 && self.take("?") {
            let then = self.expression(0)?;
            self.expect(":")?;
            let otherwise = self.expression(1)?;
            left = self.board.add(Expr::Choice(left, then, otherwise));
        } else if least == 0 && matches!(self.peek(), ":=" | "=" | "+=" | "-=" | "*=" | "/=") {
            left = self.assignment(left, start)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn assignment(&mut self, target: ExprId, at: Place) -> Parsed {
        let sign = self.peek();
        let Expr::Entry(key) = self.board.plan.exprs[target as usize] else {
            let error = Diagnostic::error("syntax", format!("only an entry can be on the left of `{sign}`"));
            return Err(error.at(at).with_hint((sign == "=").then(|| "to compare, write `==`".to_owned())));
        };
        self.board.writable(key, &at)?;
        self.tokens.pop();
        let mut value = self.expression(0)?;
        if let Some((operator, _)) = infix(&sign[..1]) {
            value = self.board.add(Expr::Binary(operator, target, value));
        }
        Ok(self.board.add(if sign == ":=" { Expr::Create(key, value) } else { Expr::Assign(key, value) }))
    }

    fn operand(&mut self) -> Parsed {
        let (text, at) = (self.peek(), self.here());
        let too_large = || Diagnostic::error("too-large", format!("`{text}` is too large a number")).at(at.clone());
        let expr = match (self.tokens.last().and_then(|token| token.0), text) {
            (Some(Token::Name), "true" | "false") => Expr::Bool(text == "true"),
            (Some(Token::Name), _) => match self.board.constant(text) {
                Some(constant) => constant,
                None => Expr::Entry(self.board.key(self.scope, text, &at)?),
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
            (Some(Token::Text), _) => Expr::Text(self.board.spell(&text[1..text.len() - 1])),
            (_, "(") => {
                self.tokens.pop();
                let inner = self.expression(0)?;
                return self.expect(")").map(|()| inner);
            }
            (_, "-" | "!" | "~") => {
                self.tokens.pop();
                let operand = self.expression(PREFIX)?;
                let expr = match (text, self.board.plan.exprs[operand as usize]) {
                    ("-", Expr::Int(number)) => Expr::Real(-(number as f64)),
                    ("-", Expr::Real(number)) => Expr::Real(-number),
                    ("-", _) => Expr::Unary(Unary::Negate, operand),
                    ("!", _) => Expr::Unary(Unary::Not, operand),
                    _ => Expr::Unary(Unary::Complement, operand),
                };
                return Ok(self.board.add(expr));
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.tokens.pop();
        Ok(self.board.add(expr))
    }
}
