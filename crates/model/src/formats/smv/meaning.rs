//! What an expression means: its type, its value, and when it is undefined.

use std::fmt;

use foreknow_ir::{ExprId, Sort};

use super::Smv;
use super::instances::InstanceId;
use super::sets::SetId;
use crate::syntax::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Of something with an error, or of a module instance.
    None,
    Boolean,
    /// An integer made of the literals 0 and 1 alone, which the old dialect used as a boolean.
    Bit,
    Integer,
    Symbol,
    /// An enumeration of both integers and symbols.
    Mixed,
    Word {
        signed: bool,
        width: u8,
    },
}

impl Type {
    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::Bit | Self::Integer)
    }

    /// The type that holds the values of both.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        use Type::{Bit, Boolean, Integer, Mixed, Symbol};
        match (self, other) {
            _ if self == other => Some(self),
            (Boolean, Bit) | (Bit, Boolean) => Some(Boolean),
            (Bit | Integer, Bit | Integer) => Some(Integer),
            (Bit | Integer | Symbol | Mixed, Bit | Integer | Symbol | Mixed) => Some(Mixed),
            _ => None,
        }
    }

    pub(super) fn sort(self) -> Sort {
        match self {
            Self::Boolean => Sort::Boolean,
            Self::Word { signed, width } => Sort::Word { signed, width },
            _ => Sort::Scalar,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("a module"),
            Self::Boolean => f.write_str("a boolean"),
            Self::Bit | Self::Integer => f.write_str("an integer"),
            Self::Symbol => f.write_str("a symbol"),
            Self::Mixed => f.write_str("an integer or a symbol"),
            Self::Word { signed: true, width } => write!(f, "a signed word[{width}]"),
            Self::Word { signed: false, width } => write!(f, "an unsigned word[{width}]"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Broken,
    Scalar(ExprId),
    Set(SetId),
    /// An index into `Smv::arrays`.
    Array(u32),
    Instance(InstanceId),
}

#[derive(Debug)]
pub(super) struct Array {
    pub(super) low: i64,
    pub(super) elements: Vec<Meaning>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Meaning {
    pub(super) shape: Shape,
    /// For a set or an array, the type of its members.
    pub(super) ty: Type,
    /// 0 where the value is defined, and elsewhere the number of the site at fault.
    pub(super) fault: ExprId,
    /// Whether it is a variable, or an array of them, that an assignment may name.
    pub(super) assignable: bool,
}

impl Meaning {
    pub(super) const BROKEN: Self = Self::new(Shape::Broken, Type::None);

    pub(super) const fn new(shape: Shape, ty: Type) -> Self {
        Self { shape, ty, fault: ExprId::FALSE, assignable: false }
    }

    pub(super) fn is_broken(self) -> bool {
        self.shape == Shape::Broken
    }

    pub(super) fn describe(self) -> String {
        match self.shape {
            Shape::Set(_) => "a set".into(),
            Shape::Array(_) => "an array".into(),
            _ => self.ty.to_string(),
        }
    }
}

/// A single value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub(super) expr: ExprId,
    pub(super) ty: Type,
    pub(super) fault: ExprId,
}

impl Scalar {
    pub(super) fn sure(expr: ExprId, ty: Type) -> Self {
        Self { expr, ty, fault: ExprId::FALSE }
    }
}

impl From<Scalar> for Meaning {
    fn from(scalar: Scalar) -> Self {
        Self { fault: scalar.fault, ..Self::new(Shape::Scalar(scalar.expr), scalar.ty) }
    }
}

impl Smv {
    pub(super) fn add_array(&mut self, low: i64, elements: Vec<Meaning>, ty: Type) -> Meaning {
        self.arrays.push(Array { low, elements });
        Meaning::new(Shape::Array(self.arrays.len() as u32 - 1), ty)
    }

    /// Reports that `term`, which means `found`, is not what was `wanted`.
    pub(super) fn mismatch<T>(&mut self, term: Term, found: Meaning, wanted: &str) -> Option<T> {
        self.report_mismatch(term, found, None, wanted)
    }

    /// As [`Self::mismatch`], where a value of type `ty` would have done.
    pub(super) fn not_of_type<T>(&mut self, term: Term, found: Meaning, ty: Type, wanted: &str) -> Option<T> {
        self.report_mismatch(term, found, Some(ty), wanted)
    }

    fn report_mismatch<T>(&mut self, term: Term, found: Meaning, ty: Option<Type>, wanted: &str) -> Option<T> {
        let takes_integer = matches!(ty, Some(Type::Bit | Type::Integer | Type::Mixed));
        let hint = match (found.shape, found.ty) {
            (Shape::Broken, _) => return None,
            (Shape::Set(_), _) => Some("`in` tests whether a value is in a set"),
            (Shape::Scalar(_), Type::Boolean | Type::Word { .. }) if takes_integer => {
                Some("`toint(..)` makes it an integer")
            }
            (Shape::Scalar(_), Type::Integer) if ty == Some(Type::Boolean) => Some("compare it with something"),
            _ => None,
        };
        let message = format!("{} is {}, but {wanted} is needed here", self.quote(term), found.describe());
        self.error("type-mismatch", self.tree.span(term), message, hint.map(String::from));
        None
    }

    pub(super) fn as_scalar(&mut self, term: Term, meaning: Meaning) -> Option<Scalar> {
        match meaning.shape {
            Shape::Scalar(expr) => Some(Scalar { expr, ty: meaning.ty, fault: meaning.fault }),
            _ => self.mismatch(term, meaning, "a single value"),
        }
    }

    pub(super) fn scalar(&mut self, term: Term, scope: InstanceId) -> Option<Scalar> {
        let meaning = self.meaning(term, scope);
        self.as_scalar(term, meaning)
    }

    pub(super) fn as_boolean(&mut self, term: Term, value: Scalar) -> Option<Scalar> {
        match value.ty {
            Type::Boolean => {}
            Type::Bit => self.old_dialect.push(term),
            _ => return self.not_of_type(term, value.into(), Type::Boolean, "a boolean"),
        }
        Some(Scalar { ty: Type::Boolean, ..value })
    }

    pub(super) fn boolean(&mut self, term: Term, scope: InstanceId) -> Option<Scalar> {
        let value = self.scalar(term, scope)?;
        self.as_boolean(term, value)
    }

    pub(super) fn integer(&mut self, term: Term, scope: InstanceId) -> Option<Scalar> {
        let value = self.scalar(term, scope)?;
        if value.ty.is_integer() {
            Some(value)
        } else {
            self.not_of_type(term, value.into(), Type::Integer, "an integer")
        }
    }

    pub(super) fn constant(&mut self, term: Term, scope: InstanceId) -> Option<i64> {
        let value = self.integer(term, scope)?;
        let constant = self.system.exprs.as_constant(value.expr);
        if constant.is_none() {
            let message = format!("{} must be a constant here", self.quote(term));
            self.error("not-constant", self.tree.span(term), message, "it depends on a variable".to_owned());
        }
        self.rule_out(value.fault);
        constant.filter(|_| self.system.exprs.bounds(value.fault).low == 0)
    }
}
