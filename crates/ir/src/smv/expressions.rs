//! The texts of expressions. One that is long, or is used twice and not short, gets a `DEFINE` of its own.
//!
//! In the IR a boolean is a number, and in SMV it is not. So each expression is printed as the type that its user
//! needs, which may be both.

use std::fmt::Write;

use foreknow_source::printable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Unprintable;
use super::names::Names;
use crate::{Bounds, Expr, ExprId, Exprs, FIRST_SYMBOL, Lowered, Op, Sort, Values};

/// The longest text that is written in place, and the longest that is written in several places.
const LONGEST_INLINE: usize = 100;
const LONGEST_REPEATED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Boolean,
    Scalar,
}

/// An expression, as one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Root {
    pub(super) expr: ExprId,
    pub(super) ty: Type,
}

pub(super) struct Printer<'a> {
    exprs: &'a Exprs,
    /// Each can stand as an operand, so one with an operator is in brackets from end to end.
    texts: FxHashMap<Root, String>,
    /// The lines of the `DEFINE` section.
    pub(super) definitions: String,
}

impl Type {
    pub(super) fn of(sort: Sort) -> Self {
        if sort == Sort::Boolean { Self::Boolean } else { Self::Scalar }
    }
}

fn unbracketed(text: &str) -> &str {
    text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text)
}

impl<'a> Printer<'a> {
    /// Prints the expressions that stand alone in a section, the `atoms` of specs, and the model's definitions.
    pub(super) fn new(
        lowered: &'a Lowered,
        sections: &[Root],
        atoms: &[Root],
        names: &mut Names<'_>,
    ) -> Result<Self, Unprintable> {
        let mut printer =
            Self { exprs: &lowered.system.exprs, texts: FxHashMap::default(), definitions: String::new() };
        let mut named: FxHashMap<Root, Vec<usize>> = FxHashMap::default();
        for (position, definition) in lowered.definitions.iter().enumerate() {
            named.entry(Root { expr: definition.value, ty: Type::of(definition.sort) }).or_default().push(position);
        }
        let uses = printer.count_uses(sections.iter().chain(atoms).chain(named.keys()).copied());
        let sections = FxHashSet::from_iter(sections);

        let mut order = Vec::from_iter(uses.keys().copied());
        // Operands come first, and an expression's own type before its conversion to the other.
        order.sort_by_key(|&root| (root.expr, printer.is_converted(root), root.ty == Type::Scalar));
        let mut unnamed = 0;
        for root in order {
            let mut text = printer.compose(root, names)?;
            let is_compound = !printer.exprs[root.expr].operands().is_empty();
            for &position in named.get(&root).into_iter().flatten() {
                let name = &names.definitions[position];
                let original = &lowered.definitions[position].name;
                let note = if original == name { String::new() } else { format!(" -- {}", printable(original)) };
                let _ = writeln!(printer.definitions, "  {name} := {};{note}", unbracketed(&text));
                if is_compound {
                    text.clone_from(name);
                }
            }
            let longest = match uses[&root] {
                1 if sections.contains(&root) => usize::MAX,
                1 => LONGEST_INLINE,
                _ => LONGEST_REPEATED,
            };
            if is_compound && text.len() > longest {
                let name = names.fresh(&format!("t{unnamed}"));
                unnamed += 1;
                let _ = writeln!(printer.definitions, "  {name} := {};", unbracketed(&text));
                text = name;
            }
            printer.texts.insert(root, text);
        }
        Ok(printer)
    }

    pub(super) fn operand(&self, root: Root) -> &str {
        &self.texts[&root]
    }

    /// Its text where it needs no brackets.
    pub(super) fn whole(&self, root: Root) -> &str {
        unbracketed(self.operand(root))
    }

    /// How often each expression is written, for all that `roots` need.
    fn count_uses(&self, roots: impl Iterator<Item = Root>) -> FxHashMap<Root, usize> {
        let mut uses = FxHashMap::default();
        let mut pending = Vec::from_iter(roots);
        while let Some(root) = pending.pop() {
            let count = uses.entry(root).or_insert(0);
            *count += 1;
            if *count == 1 {
                pending.extend(self.operands(root));
            }
        }
        uses
    }

    /// The type that an expression has in SMV. A constant or a `case` can be written as either.
    fn own_type(&self, id: ExprId) -> Option<Type> {
        match self.exprs[id] {
            Expr::Constant(_) | Expr::Case(_) => None,
            Expr::Read(slot) => Some(Type::of(self.exprs.variable(slot.variable()).sort)),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Among(..) => Some(Type::Boolean),
            Expr::Binary(Op::Equal | Op::Less | Op::UnsignedLess, _) => Some(Type::Boolean),
            Expr::Binary(..) | Expr::Wrap { .. } => Some(Type::Scalar),
        }
    }

    fn is_converted(&self, root: Root) -> bool {
        self.own_type(root.expr).is_some_and(|own| own != root.ty)
    }

    /// What the text of `root` is made of, in order.
    fn operands(&self, root: Root) -> Vec<Root> {
        if let Some(ty) = self.own_type(root.expr).filter(|&own| own != root.ty) {
            return vec![Root { ty, ..root }];
        }
        let expr = &self.exprs[root.expr];
        let all_as = |ty| expr.operands().iter().map(|&expr| Root { expr, ty }).collect();
        match expr {
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => all_as(Type::Boolean),
            Expr::Binary(Op::Equal, sides) => {
                let has_boolean = sides.iter().any(|&side| self.own_type(side) == Some(Type::Boolean));
                let are_bits = sides.iter().all(|&side| Bounds::BOOLEAN.covers(self.exprs.bounds(side)));
                all_as(if has_boolean && are_bits { Type::Boolean } else { Type::Scalar })
            }
            Expr::Case(parts) => {
                let is_guard = |position: usize| position.is_multiple_of(2) && position + 1 < parts.len();
                let ty = |position| if is_guard(position) { Type::Boolean } else { root.ty };
                parts.iter().enumerate().map(|(position, &expr)| Root { expr, ty: ty(position) }).collect()
            }
            Expr::Constant(_) | Expr::Read(_) | Expr::Binary(..) | Expr::Wrap { .. } | Expr::Among(..) => {
                all_as(Type::Scalar)
            }
        }
    }

    /// The text of `root`, whose operands have theirs.
    fn compose(&self, root: Root, names: &Names<'_>) -> Result<String, Unprintable> {
        let parts = Vec::from_iter(self.operands(root).into_iter().map(|operand| self.operand(operand)));
        Ok(match (&self.exprs[root.expr], root.ty) {
            (_, Type::Boolean) if self.is_converted(root) => format!("({} = 1)", parts[0]),
            (_, Type::Scalar) if self.is_converted(root) => format!("toint({})", unbracketed(parts[0])),
            (Expr::Constant(0), Type::Boolean) => "FALSE".to_owned(),
            (Expr::Constant(_), Type::Boolean) => "TRUE".to_owned(),
            (&Expr::Constant(value), Type::Scalar) => names.constant(value)?,
            (Expr::Read(slot), _) if slot.is_next() => format!("next({})", names.variables[slot.variable().index()]),
            (Expr::Read(slot), _) => names.variables[slot.variable().index()].clone(),
            (Expr::Not(_), _) => format!("!{}", parts[0]),
            (Expr::And(_), _) => format!("({})", parts.join(" & ")),
            (Expr::Or(_), _) => format!("({})", parts.join(" | ")),
            (&Expr::Binary(op, _), _) => format!("({} {} {})", parts[0], operator(op)?, parts[1]),
            (Expr::Wrap { .. }, _) => return Err(Unprintable::Word),
            (Expr::Among(subject, values), _) => membership(parts[0], self.exprs.bounds(*subject), values, names)?,
            (Expr::Case(_), _) => case(&parts),
        })
    }
}

fn operator(op: Op) -> Result<&'static str, Unprintable> {
    match op {
        Op::Add => Ok("+"),
        Op::Subtract => Ok("-"),
        Op::Multiply => Ok("*"),
        Op::Divide => Ok("/"),
        Op::Remainder => Ok("mod"),
        Op::Equal => Ok("="),
        Op::Less => Ok("<"),
        Op::UnsignedDivide | Op::UnsignedRemainder | Op::UnsignedLess => Err(Unprintable::Word),
        Op::BitAnd | Op::BitOr | Op::BitXor => Err(Unprintable::Word),
        Op::ShiftLeft | Op::ShiftRight | Op::UnsignedShiftRight => Err(Unprintable::Word),
    }
}

fn membership(subject: &str, bounds: Bounds, values: &Values, names: &Names<'_>) -> Result<String, Unprintable> {
    if let Some(value) = values.single() {
        return Ok(format!("({subject} = {})", names.constant(value)?));
    }
    let are_scattered = values.ranges().iter().all(|(low, high)| low == high);
    if are_scattered || values.bounds().high >= FIRST_SYMBOL {
        return Ok(format!("({subject} in {})", names.set(values)?));
    }
    let mut tests = Vec::new();
    for &(low, high) in values.ranges() {
        tests.push(if low <= bounds.low {
            format!("{subject} <= {}", names.constant(high)?)
        } else if high >= bounds.high {
            format!("{subject} >= {}", names.constant(low)?)
        } else {
            format!("{subject} >= {} & {subject} <= {}", names.constant(low)?, names.constant(high)?)
        });
    }
    Ok(format!("({})", tests.join(" | ")))
}

/// `parts` are guards and values in turn, and then the last value.
fn case(parts: &[&str]) -> String {
    if let [guard, then, otherwise] = parts {
        return format!("({guard} ? {then} : {otherwise})");
    }
    let is_long = parts.iter().map(|part| part.len() + 3).sum::<usize>() > LONGEST_INLINE;
    let (before_branch, before_end) = if is_long { ("\n    ", "\n  ") } else { (" ", " ") };
    let mut text = "case".to_owned();
    for branch in parts.chunks_exact(2) {
        let _ = write!(text, "{before_branch}{} : {};", unbracketed(branch[0]), unbracketed(branch[1]));
    }
    let _ = write!(text, "{before_branch}TRUE : {};{before_end}esac", unbracketed(parts[parts.len() - 1]));
    text
}
