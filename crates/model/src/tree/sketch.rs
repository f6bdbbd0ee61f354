//! A tree's nodes as plain values, without places or comments, for a program to take apart and put together.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use foreknow_source::Source;

use super::catalogue::{self, Origin};
use super::xml::{self, Element};
use crate::Diagnostic;

/// One XML element of a tree. Its `Display` form is XML on one line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sketch {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Sketch>,
}

impl Sketch {
    pub fn new(tag: &str, children: Vec<Self>) -> Self {
        Self { tag: tag.to_owned(), attributes: Vec::new(), children }
    }

    /// Reads one element. An error has no place.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let refusal = |message: String| Diagnostic::error("syntax", message);
        let document = xml::parse(&Source::new("", text.to_owned())?).map_err(|error| refusal(error.message()))?;
        match &document.content[..] {
            [xml::Content::Element(element)] => Ok(Self::of(element)),
            _ => Err(refusal("this must be one XML element, such as `<Chase/>`".into())),
        }
    }

    pub(super) fn of(element: &Element) -> Self {
        let attributes = element.attributes.iter().map(|each| (each.name.clone(), each.value.clone())).collect();
        Self { tag: element.tag.clone(), attributes, children: element.children().map(Self::of).collect() }
    }

    /// An attribute that is not blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|each| each.0 == name).map(|each| &*each.1).filter(|value| !value.trim().is_empty())
    }

    pub fn set(&mut self, name: &str, value: String) {
        match self.attributes.iter_mut().find(|each| each.0 == name) {
            Some(attribute) => attribute.1 = value,
            None => self.attributes.push((name.to_owned(), value)),
        }
    }

    pub fn id(&self) -> &str {
        self.get("ID").filter(|_| super::project::is_category(&self.tag)).unwrap_or(&self.tag)
    }

    /// How many children it takes, if it is a built-in node.
    pub fn arity(&self) -> Option<RangeInclusive<usize>> {
        let is_own_leaf = |origin| origin == Origin::Foreknow && self.children.is_empty();
        let builtin = catalogue::by_id(self.id()).filter(|builtin| !is_own_leaf(builtin.origin))?;
        Some(builtin.children.clone())
    }

    /// It and all that is under it, in document order.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.children.iter().rev())))
    }

    /// On lines of their own from this `depth`, or else on one line.
    pub(super) fn write(&self, depth: Option<usize>, out: &mut String) {
        let (indent, end) = (2 * depth.unwrap_or(0), if depth.is_some() { "\n" } else { "" });
        let _ = write!(out, "{:indent$}<{}", "", self.tag);
        for (name, value) in &self.attributes {
            out.extend([" ", name, "=\""]);
            xml::escape(value, out);
            out.push('"');
        }
        if self.children.is_empty() {
            return out.extend(["/>", end]);
        }
        out.extend([">", end]);
        self.children.iter().for_each(|child| child.write(depth.map(|depth| depth + 1), out));
        let _ = write!(out, "{:indent$}</{}>{end}", "", self.tag);
    }
}

impl fmt::Display for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(None, &mut text);
        f.write_str(&text)
    }
}
