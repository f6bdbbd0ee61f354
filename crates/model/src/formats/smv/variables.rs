//! Declared types, and the variables that a declaration makes: one for each element of an array.

use foreknow_ir::{Bounds, FIRST_SYMBOL, Values, Variable};
use foreknow_source::{Span, deeper};

use super::Smv;
use super::instances::InstanceId;
use super::meaning::{Meaning, Scalar, Type};
use crate::syntax::{Form, List, Section, Term, TypeSyntax};

const MOST_VARIABLES: usize = 1_000_000;

impl Smv {
    /// Makes the variables of one declaration.
    pub(super) fn variables(
        &mut self,
        name: &str,
        section: Section,
        declared: &TypeSyntax,
        scope: InstanceId,
        span: Span,
    ) -> Option<Meaning> {
        let (dimensions, element) = match declared {
            TypeSyntax::Array(dimensions, element) => (&dimensions[..], &**element),
            _ => (&[][..], declared),
        };
        let dimensions: Vec<_> = dimensions.iter().map(|&(low, high)| self.range(low, high, scope)).collect();
        let (ty, domain) = self.domain(element, scope)?;
        let dimensions: Vec<Bounds> = dimensions.into_iter().collect::<Option<_>>()?;
        let count = dimensions.iter().fold(1_usize, |count, d| count.saturating_mul((d.high - d.low + 1) as usize));
        if count.saturating_mul(dimensions.len().max(1)) > 4 * MOST_VARIABLES
            || count + self.system.exprs.variables().len() > MOST_VARIABLES
        {
            self.error("too-large", span, format!("the model has more than {MOST_VARIABLES} variables"), None);
            return None;
        }
        Some(self.elements(name, &dimensions, section, ty, &domain))
    }

    fn elements(&mut self, name: &str, dimensions: &[Bounds], section: Section, ty: Type, domain: &Values) -> Meaning {
        let meaning = if let Some((first, rest)) = dimensions.split_first() {
            let element = |index| deeper(|| self.elements(&format!("{name}[{index}]"), rest, section, ty, domain));
            let elements = (first.low..=first.high).map(element).collect();
            self.add_array(first.low, elements, ty)
        } else {
            let input = section == Section::InputVar;
            let variable = Variable { name: name.into(), sort: ty.sort(), domain: domain.clone(), input };
            let id = self.system.exprs.add_variable(variable);
            if section == Section::FrozenVar {
                self.frozen.insert(id);
            }
            Scalar::sure(self.system.exprs.read(id.now()), ty).into()
        };
        Meaning { assignable: true, ..meaning }
    }

    pub(super) fn range(&mut self, low: Term, high: Term, scope: InstanceId) -> Option<Bounds> {
        let span = self.tree.span(low).to(self.tree.span(high));
        // Both ends are checked before either error ends the work.
        let low = self.constant(low, scope);
        let high = self.constant(high, scope);
        let (low, high) = (low?, high?);
        if low > high {
            self.error("empty-range", span, format!("the range `{low}..{high}` is empty"), None);
            return None;
        }
        Some(Bounds { low, high })
    }

    fn domain(&mut self, declared: &TypeSyntax, scope: InstanceId) -> Option<(Type, Values)> {
        let (ty, bounds) = match *declared {
            TypeSyntax::Boolean => (Type::Boolean, Bounds::BOOLEAN),
            TypeSyntax::Range(low, high) => (Type::Integer, self.range(low, high, scope)?),
            TypeSyntax::Word { signed, width } => {
                let width = self.width(width, scope)?;
                (Type::Word { signed, width }, Bounds::of_word(width, signed))
            }
            TypeSyntax::Enumeration(list) => return self.enumeration(list, scope),
            _ => return None,
        };
        Some((ty, Values::range(bounds.low, bounds.high)))
    }

    fn enumeration(&mut self, list: List, scope: InstanceId) -> Option<(Type, Values)> {
        let terms = self.tree.list(list).to_vec();
        let mut members = Vec::with_capacity(terms.len());
        for &term in &terms {
            let value = match self.tree.form(term) {
                Form::Name(name) | Form::Quoted(name) => {
                    self.symbol(name).and_then(|id| self.system.exprs.as_constant(id))
                }
                Form::Integer(_) => self.constant(term, scope),
                form => {
                    let hint = matches!(form, Form::Boolean(_)).then(|| "write the type as `boolean`".into());
                    let message = format!("an enumeration holds names and integers, not {}", self.quote(term));
                    self.error("type-mismatch", self.tree.span(term), message, hint);
                    None
                }
            };
            if let Some(value) = value {
                members.push((value, term));
            }
        }
        members.sort_by_key(|&(value, _)| value);
        for (&(earlier, _), &(value, term)) in members.iter().zip(members.iter().skip(1)) {
            if value == earlier {
                self.error(
                    "declared-twice",
                    self.tree.span(term),
                    format!("{} is listed twice", self.quote(term)),
                    None,
                );
            }
        }
        if members.len() < terms.len() {
            return None;
        }
        let domain = Values::from_ranges(members.iter().map(|&(value, _)| (value, value)).collect());
        let ty = match (domain.bounds().low >= FIRST_SYMBOL, domain.bounds().high >= FIRST_SYMBOL) {
            (true, _) => Type::Symbol,
            (false, true) => Type::Mixed,
            (false, false) => Type::Integer,
        };
        Some((ty, domain))
    }
}
