//! What a tree uses each undeclared entry as. The game and the leaves are assumed to store values of that type.

use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, Hook, Program, Reads};
use foreknow_runtime::tree::{Key, Value};

use super::samples::{evaluated, walk};

/// A text that stands for all that the tree does not spell out.
const OTHER_TEXT: &str = "(another text)";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Type {
    /// Nothing shows what it is.
    #[default]
    Unused,
    Truth,
    Number,
    Text,
    /// It is used both as a number and as a text.
    Mixed,
}

impl Type {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unused, known) | (known, Self::Unused) => known,
            (Self::Truth, Self::Number) | (Self::Number, Self::Truth) => Self::Number,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    /// What is assumed of the entry's values. It always rules out that a leaf removes the value.
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Truth => "true, false or a number",
            Self::Number => "a number",
            Self::Text => "a text",
            Self::Unused | Self::Mixed => "a number or a text",
        }
    }

    /// The values to try for `key`, given the `numbers` that would be tried for a float. A text goes by its index.
    pub(super) fn samples(self, program: &Program, key: Key, numbers: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Truth => vec![0.0, 1.0],
            Self::Text => {
                let mut texts = Vec::new();
                for node in 0..program.nodes.len() {
                    let mut is_named = false;
                    let mut own = Vec::new();
                    for root in evaluated(program, node) {
                        walk(program, root, &mut |expr| match expr {
                            Expr::Text(text) => own.push(f64::from(text)),
                            _ => is_named |= expr.key() == Some(key),
                        });
                    }
                    if is_named {
                        texts.append(&mut own);
                    }
                }
                texts.push(program.plan.texts.len() as f64);
                texts.sort_by(f64::total_cmp);
                texts.dedup();
                texts
            }
            Self::Number | Self::Unused | Self::Mixed => numbers,
        }
    }

    /// The value of one of its samples. They are all of one type, as an entry keeps the type of its first value.
    pub(super) fn value(self, program: &Program, sample: f64) -> Value<'_> {
        match self {
            Self::Truth => Value::Bool(sample != 0.0),
            Self::Text => program.plan.texts.get(sample as usize).map_or(OTHER_TEXT, String::as_str).into(),
            Self::Number | Self::Unused | Self::Mixed => Value::Real(sample),
        }
    }
}

fn of_literal(program: &Program, id: ExprId) -> Type {
    match program.literal(id) {
        None => Type::Unused,
        Some(Value::Bool(_)) => Type::Truth,
        // A port spells every value as a text.
        Some(value) if value.to_f64().is_some() => Type::Number,
        Some(_) => Type::Text,
    }
}

/// One for each entry.
pub(super) fn types(program: &Program) -> Vec<Type> {
    let mut types = vec![Type::Unused; program.plan.entries.len()];
    let mut note = |key: Key, used_as: Type| types[key.index()] = types[key.index()].join(used_as);
    let mut uses: Vec<(ExprId, Type)> = Vec::new();
    for (node, plan) in program.plan.nodes.iter().enumerate() {
        uses.extend(plan.hooks[..=Hook::While as usize].iter().flatten().map(|&test| (test, Type::Truth)));
        match plan.kind.traits().reads {
            Reads::Anything => {}
            Reads::Truth(arg) => uses.extend(plan.args.get(usize::from(arg)).map(|&test| (test, Type::Truth))),
            Reads::Cases => uses.extend(plan.args[1..].iter().map(|&case| (plan.args[0], of_literal(program, case)))),
            Reads::List => uses.push((plan.args[0], Type::Text)),
            Reads::Numbers => uses.extend(plan.args.iter().map(|&amount| (amount, Type::Number))),
        }
        for root in evaluated(program, node) {
            walk(program, root, &mut |expr| match expr {
                Expr::Create(key, value)
                | Expr::Assign(key, value)
                | Expr::Put(key, value)
                | Expr::Overwrite(key, value) => {
                    // `=` can give a truth another number, after which the game's own would be stored as numbers.
                    let stored = of_literal(program, value);
                    note(key, if stored == Type::Truth { Type::Number } else { stored });
                }
                _ => operand_uses(program, expr, &mut uses),
            });
        }
    }
    for (id, used_as) in uses {
        if let Expr::Entry(key) = program.plan.exprs[id as usize] {
            note(key, used_as);
        }
    }
    types
}

fn operand_uses(program: &Program, expr: Expr, uses: &mut Vec<(ExprId, Type)>) {
    use foreknow_runtime::tree::inner::Unary;
    match expr {
        Expr::Unary(Unary::Not, test) | Expr::Choice(test, ..) => uses.push((test, Type::Truth)),
        Expr::Unary(_, operand) => uses.push((operand, Type::Number)),
        Expr::Binary(Binary::And | Binary::Or, left, right) => uses.extend([(left, Type::Truth), (right, Type::Truth)]),
        Expr::Binary(Binary::Then | Binary::Join, ..) => {}
        Expr::Binary(Binary::SameText, left, right) => uses.extend([(left, Type::Text), (right, Type::Text)]),
        Expr::Binary(Binary::SameBool, left, right) => uses.extend([(left, Type::Truth), (right, Type::Truth)]),
        Expr::Binary(operator, left, right)
        | Expr::Chain(operator, left, right)
        | Expr::RightFirst(operator, left, right)
            if operator.compares() || matches!(operator, Binary::Add | Binary::SameCase) =>
        {
            uses.extend([(left, of_literal(program, right)), (right, of_literal(program, left))]);
        }
        Expr::Binary(_, left, right) | Expr::RightFirst(_, left, right) => {
            uses.extend([(left, Type::Number), (right, Type::Number)])
        }
        _ => {}
    }
}
