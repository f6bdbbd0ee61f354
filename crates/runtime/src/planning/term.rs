//! The expressions of an action file. Every value is a whole number: a truth is 0 or 1, and a member its position.

use alloc::vec::Vec;
use core::fmt;

use super::definition::Variable;
use crate::Operation;

pub const DEEPEST_TERM: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Constant(i64),
    Variable(u32),
    Apply(Operation, Vec<Term>),
}

impl Term {
    pub fn value(&self, read: &dyn Fn(u32) -> i64) -> i64 {
        match self {
            Self::Constant(value) => *value,
            Self::Variable(variable) => read(*variable),
            Self::Apply(operation, operands) => {
                let mut rest = operands.iter();
                let next = |is_wanted: bool| match rest.next() {
                    Some(operand) if is_wanted => operand.value(read) as f64,
                    _ => 0.0,
                };
                operation.apply(operands.len(), next) as i64
            }
        }
    }

    /// Its value in a packed state.
    pub(super) fn value_in(&self, variables: &[Variable], state: &[u64]) -> i64 {
        self.value(&|variable| variables[variable as usize].field.read(state))
    }

    /// Adds the variables that it reads to `found`, each once.
    pub fn add_variables(&self, found: &mut Vec<u32>) {
        match self {
            Self::Variable(variable) if !found.contains(variable) => found.push(*variable),
            Self::Apply(_, operands) => {
                for operand in operands {
                    operand.add_variables(found);
                }
            }
            _ => {}
        }
    }

    pub fn variables(&self) -> Vec<u32> {
        let mut found = Vec::new();
        self.add_variables(&mut found);
        found
    }

    /// The conditions that must all hold for this one to hold. None is a conjunction, or the negation of a disjunction.
    pub fn conjuncts(&self) -> Vec<Self> {
        let mut found = Vec::new();
        self.add_conjuncts(true, &mut found);
        found
    }

    fn add_conjuncts(&self, sense: bool, found: &mut Vec<Self>) {
        match (self, sense) {
            (Self::Constant(value), _) if (*value != 0) == sense => {}
            (Self::Apply(Operation::Not, operands), _) => operands[0].add_conjuncts(!sense, found),
            (Self::Apply(Operation::And, operands), true) | (Self::Apply(Operation::Or, operands), false) => {
                for operand in operands {
                    operand.add_conjuncts(sense, found);
                }
            }
            (_, true) => found.push(self.clone()),
            (_, false) => found.push(self.negation()),
        }
    }

    fn negation(&self) -> Self {
        let swapped = |operands: &[Self]| operands.iter().rev().cloned().collect();
        match self {
            Self::Apply(Operation::Not, operands) => operands[0].clone(),
            Self::Apply(Operation::And, operands) => {
                Self::Apply(Operation::Or, operands.iter().map(Self::negation).collect())
            }
            Self::Apply(Operation::Equal, operands) => Self::Apply(Operation::Unequal, operands.clone()),
            Self::Apply(Operation::Unequal, operands) => Self::Apply(Operation::Equal, operands.clone()),
            Self::Apply(Operation::Less, operands) => Self::Apply(Operation::AtMost, swapped(operands)),
            Self::Apply(Operation::AtMost, operands) => Self::Apply(Operation::Less, swapped(operands)),
            _ => Self::Apply(Operation::Not, alloc::vec![self.clone()]),
        }
    }

    /// As a designer would write it.
    pub fn text<'a>(&'a self, variables: &'a [Variable]) -> impl fmt::Display + 'a {
        Written { term: self, variables, beside: None, outer: Binding::Choice }
    }
}

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Operand,
}

#[derive(Clone, Copy)]
struct Written<'a> {
    term: &'a Term,
    variables: &'a [Variable],
    /// The variable that it is compared with, whose members name its constants.
    beside: Option<&'a Variable>,
    /// An operator that binds less than this needs brackets.
    outer: Binding,
}

impl<'a> Written<'a> {
    fn part(self, term: &'a Term, outer: Binding) -> Self {
        Self { term, outer, ..self }
    }

    fn infix(self, f: &mut fmt::Formatter<'_>, operation: Operation, operands: &'a [Term]) -> fmt::Result {
        // `0 < ammo` is how `ammo > 0` is stored.
        let is_turned = matches!(operands, [Term::Constant(_), _]);
        let (sign, binding, inner) = match operation {
            Operation::Or => ("|", Binding::Or, Binding::And),
            Operation::And => ("&", Binding::And, Binding::Comparison),
            Operation::Equal => ("=", Binding::Comparison, Binding::Sum),
            Operation::Unequal => ("!=", Binding::Comparison, Binding::Sum),
            Operation::Less => (if is_turned { ">" } else { "<" }, Binding::Comparison, Binding::Sum),
            Operation::AtMost => (if is_turned { ">=" } else { "<=" }, Binding::Comparison, Binding::Sum),
            Operation::Add => ("+", Binding::Sum, Binding::Product),
            Operation::Subtract => ("-", Binding::Sum, Binding::Product),
            Operation::Multiply => ("*", Binding::Product, Binding::Operand),
            Operation::Divide => ("/", Binding::Product, Binding::Operand),
            _ => ("mod", Binding::Product, Binding::Operand),
        };
        let mut ordered = Vec::from_iter(operands);
        if is_turned && binding == Binding::Comparison {
            ordered.reverse();
        }
        let beside = match ordered.first() {
            Some(Term::Variable(variable)) if binding == Binding::Comparison => self.variables.get(*variable as usize),
            _ => None,
        };
        let (open, close) = if binding < self.outer { ("(", ")") } else { ("", "") };
        f.write_str(open)?;
        for (place, operand) in ordered.into_iter().enumerate() {
            if place > 0 {
                write!(f, " {sign} ")?;
            }
            write!(f, "{}", Self { beside, ..self }.part(operand, inner))?;
        }
        f.write_str(close)
    }
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loose = |term| self.part(term, Binding::Or);
        match self.term {
            Term::Constant(number) => match self.beside {
                Some(variable) => write!(f, "{}", variable.value(*number)),
                None => write!(f, "{number}"),
            },
            Term::Variable(variable) => f.write_str(&self.variables[*variable as usize].name),
            Term::Apply(operation, operands) => match (operation, &operands[..]) {
                (Operation::Not, [operand]) => write!(f, "!{}", self.part(operand, Binding::Operand)),
                (Operation::Min, [a, b]) => write!(f, "min({}, {})", loose(a), loose(b)),
                (Operation::Max, [a, b]) => write!(f, "max({}, {})", loose(a), loose(b)),
                (Operation::Choose, [test, then, otherwise]) => {
                    write!(f, "({} ? {} : {})", loose(test), loose(then), loose(otherwise))
                }
                _ => self.infix(f, *operation, operands),
            },
        }
    }
}
