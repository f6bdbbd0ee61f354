//! From the terms of an action file to the expressions of a tree.

use foreknow_runtime::planning::inner::{Assignment, Term, Variable};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Expr, ExprId};

use crate::rules::{Domain, Expression};
use crate::tree::builder::Builder;
use crate::tree::condition::{assignment, translate};
use crate::tree::names::{Input, Names};

pub(super) struct Translator<'a> {
    variables: &'a [Variable],
    /// By key of the action file, its entry if the planner is told of that.
    entries: Vec<Option<Key>>,
    /// Only its inputs are used.
    names: Names,
}

fn domain_of(variable: &Variable) -> Domain {
    let (min, max) = variable.bounds();
    match &variable.members[..] {
        [] if variable.is_bool => Domain::Boolean,
        [] => Domain::Integer { min: min as i32, max: max as i32 },
        members => Domain::List(members.iter().map(|(name, _)| name.as_str().into()).collect()),
    }
}

impl<'a> Translator<'a> {
    pub(super) fn new(variables: &'a [Variable], known: impl Iterator<Item = (usize, Key)>) -> Self {
        let mut entries = vec![None; variables.len()];
        for (key, entry) in known {
            entries[key] = Some(entry);
        }
        Self { variables, entries, names: Names::default() }
    }

    /// `None` if it reads a key that has no entry.
    fn expression(&mut self, term: &Term) -> Option<Expression> {
        Some(match term {
            Term::Constant(value) => Expression::Constant(*value as f64),
            Term::Variable(key) => {
                let domain = domain_of(&self.variables[*key as usize]);
                self.names.input(Input::Entry(self.entries[*key as usize]?, domain.clone()), &domain).expression
            }
            Term::Apply(operation, operands) => {
                Expression::Apply(*operation, operands.iter().map(|each| self.expression(each)).collect::<Option<_>>()?)
            }
        })
    }

    pub(super) fn condition(&mut self, term: &Term, builder: &mut Builder) -> Option<ExprId> {
        let expression = self.expression(term)?;
        Some(translate(&expression, None, builder, &self.names))
    }

    pub(super) fn script(&mut self, change: &Assignment, builder: &mut Builder) -> Option<ExprId> {
        let key = change.variable as usize;
        let value = self.expression(&change.value)?;
        Some(assignment(self.entries[key]?, &value, &domain_of(&self.variables[key]), builder, &self.names))
    }
}

/// The script that gives an entry a number.
pub(super) fn store(builder: &mut Builder, entry: Key, number: u32) -> ExprId {
    let value = builder.add(Expr::Real(number.into()));
    builder.add(Expr::Assign(entry, value))
}

/// The test of an entry against a number.
pub(super) fn compare(builder: &mut Builder, entry: Key, operator: Binary, number: i64) -> ExprId {
    let held = builder.add(Expr::Entry(entry));
    let value = builder.add(Expr::Real(number as f64));
    builder.add(Expr::Binary(operator, held, value))
}
