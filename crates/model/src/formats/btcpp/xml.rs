//! XML as elements that know their places and keep their comments.
//!
//! What is read and not changed is written back as it was spelt. Only the layout between tags is made anew.
//!
//! It is as lenient as the reader in BehaviorTree.CPP: an attribute may hold a bare `&` or `<`.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use foreknow_source::{Place, Source};
use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use crate::Diagnostic;

const DEEPEST: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Element {
    pub(super) tag: String,
    pub(super) attributes: Vec<Attribute>,
    pub(super) content: Vec<Content>,
    /// Of the tag.
    pub(super) place: Place,
    /// Where its opening tag and its closing tag are written. Without the latter, that is empty.
    pub(super) tags: [Range<usize>; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub(super) name: String,
    pub(super) value: String,
    /// Of the value, as it is written.
    pub(super) place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Element(Element),
    /// A comment, a DOCTYPE or a processing instruction, with its brackets.
    Markup(Place),
    /// Without the blanks around it, and with its references and CDATA sections as they are written.
    Text(Place),
}

impl Attribute {
    /// Its value as the file has it, with the quotes, unless it has been changed since.
    fn spelling(&self) -> Option<&str> {
        let Range { start, end } = self.place.range;
        let quoted = self.place.file_text().get(start.checked_sub(1)?..end + 1)?;
        // One that was added has the place of its element's tag.
        (quoted.starts_with(['"', '\'']) && unescape(self.place.text()) == self.value).then_some(quoted)
    }
}

impl Element {
    pub(super) fn new(tag: &str, place: &Place) -> Self {
        Self { tag: tag.into(), attributes: Vec::new(), content: Vec::new(), place: place.clone(), tags: [0..0, 0..0] }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// An attribute that is not blank. Groot writes a blank one for each port that is left alone.
    pub(super) fn given(&self, name: &str) -> Option<&Attribute> {
        self.attribute(name).filter(|attribute| !attribute.value.trim().is_empty())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.given(name).map(|attribute| attribute.value.as_str())
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        match self.attributes.iter_mut().find(|attribute| attribute.name == name) {
            Some(attribute) => attribute.value = value.into(),
            None => {
                self.attributes.push(Attribute { name: name.into(), value: value.into(), place: self.place.clone() })
            }
        }
    }

    pub(super) fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.content.iter().filter_map(|content| if let Content::Element(child) = content { Some(child) } else { None })
    }

    pub(super) fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.content.iter_mut().filter_map(|each| if let Content::Element(child) = each { Some(child) } else { None })
    }

    /// The texts directly inside it.
    pub(super) fn texts(&self) -> impl Iterator<Item = &Place> {
        self.content.iter().filter_map(|content| if let Content::Text(text) = content { Some(text) } else { None })
    }

    /// Everything inside it, in document order.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = Vec::from_iter(self.children().rev());
        std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.children().rev())))
    }

    /// A whole file, from what [`parse`] returned.
    pub(super) fn to_document(&self) -> String {
        let mut text = declaration(self.place.file_text());
        for content in &self.content {
            write(content, 0, &mut text);
        }
        text
    }
}

/// The XML declaration for a copy of a file in UTF-8. It keeps what the file's own says besides the encoding.
fn declaration(file_text: &str) -> String {
    let mut version = "1.0".to_owned();
    let mut standalone = String::new();
    if let Ok(Event::Decl(old)) = Reader::from_str(file_text.trim_start()).read_event() {
        if let Ok(given) = old.version() {
            version = given.into_owned();
        }
        if let Some(Ok(given)) = old.standalone() {
            standalone = format!(" standalone=\"{given}\"");
        }
    }
    format!("<?xml version=\"{version}\" encoding=\"UTF-8\"{standalone}?>\n")
}

fn write(content: &Content, depth: usize, out: &mut String) {
    out.push_str(&"  ".repeat(depth));
    match content {
        Content::Text(written) | Content::Markup(written) => out.push_str(written.text()),
        Content::Element(Element { tag, attributes, content, .. }) => {
            let _ = write!(out, "<{tag}");
            for attribute in attributes {
                let _ = write!(out, " {}=", attribute.name);
                if let Some(spelling) = attribute.spelling() {
                    out.push_str(spelling);
                } else {
                    out.push('"');
                    escape(&attribute.value, out);
                    out.push('"');
                }
            }
            match &content[..] {
                [] => return out.push_str("/>\n"),
                [Content::Text(text)] => {
                    out.push('>');
                    out.push_str(text.text());
                }
                _ => {
                    out.push_str(">\n");
                    for content in content {
                        write(content, depth + 1, out);
                    }
                    out.push_str(&"  ".repeat(depth));
                }
            }
            let _ = write!(out, "</{tag}>");
        }
    }
    out.push('\n');
}

/// Writes the value of an attribute, for double quotes.
pub(super) fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            _ if c.is_control() => _ = write!(out, "&#{};", u32::from(c)),
            _ => out.push(c),
        }
    }
}

/// Replaces references. An `&` that starts none stands for itself.
fn unescape(raw: &str) -> String {
    let mut pieces = raw.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = |(name, rest)| Some((quick_xml::escape::unescape(&format!("&{name};")).ok()?.into_owned(), rest));
        let (meant, rest) = piece.split_once(';').and_then(known).unwrap_or(("&".into(), piece));
        text.extend([meant.as_str(), rest]);
    }
    text
}

fn syntax(message: impl Into<String>, at: Place) -> Diagnostic {
    let curly = at.source.text[at.source.lines_around(&at.range)].contains(['“', '”', '‘', '’']);
    Diagnostic::error("syntax", message).at(at).with_hint(curly.then(|| "write straight quotes".to_owned()))
}

/// The whole file, as the content of an element without a tag.
pub(super) fn parse(source: &Arc<Source>) -> Result<Element, Diagnostic> {
    let mut reader = Reader::from_str(&source.text);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    let mut current = Element::new("", &Place::within(source, 0..0));
    let mut outer = Vec::new();
    // A text comes in several events, and ends at the next markup.
    let mut text_start = 0;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            let at = reader.error_position() as usize;
            syntax(error.to_string().trim_start_matches("syntax error: "), Place::within(source, at..at + 1))
        })?;
        let here = start..reader.buffer_position() as usize;
        if !matches!(event, Event::Text(_) | Event::GeneralRef(_) | Event::CData(_)) {
            if let Some(text) = trimmed(source, text_start..here.start) {
                current.content.push(Content::Text(text));
            }
            text_start = here.end;
        }
        match event {
            Event::Start(_) if outer.len() == DEEPEST => {
                let error = Diagnostic::error("too-large", format!("elements are nested over {DEEPEST} deep"));
                return Err(error.at(Place::within(source, here)));
            }
            Event::Start(tag) => outer.push(std::mem::replace(&mut current, element(source, &tag, here)?)),
            Event::Empty(tag) => current.content.push(Content::Element(element(source, &tag, here)?)),
            Event::End(tag) => match outer.pop() {
                Some(parent) if tag.trim() == current.tag => {
                    current.tags[1] = here;
                    let closed = std::mem::replace(&mut current, parent);
                    current.content.push(Content::Element(closed));
                }
                Some(_) => {
                    let line = source.position(current.place.range.start).0;
                    let error = syntax(
                        format!("`<{}>` of line {line} is not closed", current.tag),
                        Place::within(source, here),
                    );
                    return Err(error.with_hint(format!("write `</{}>` before this, or end it in `/>`", current.tag)));
                }
                None => return Err(syntax("this closes nothing", Place::within(source, here))),
            },
            Event::Comment(_) | Event::DocType(_) | Event::PI(_) => {
                current.content.push(Content::Markup(Place::within(source, here)));
            }
            Event::Eof if outer.is_empty() => return Ok(current),
            Event::Eof => return Err(syntax(format!("the file ends inside `<{}>`", current.tag), current.place)),
            _ => {}
        }
    }
}

/// A range without the blanks at its ends, unless it is all blank.
fn trimmed(source: &Arc<Source>, range: Range<usize>) -> Option<Place> {
    let whole = Place::within(source, range);
    let start = whole.range.end - whole.text().trim_start().len();
    let length = whole.text().trim().len();
    (length > 0).then(|| Place::within(source, start..start + length))
}

fn element(source: &Arc<Source>, tag: &BytesStart<'_>, here: Range<usize>) -> Result<Element, Diagnostic> {
    let start = here.start + 1;
    let part = |text: &str| {
        let at = start + text.as_ptr().addr().saturating_sub(tag.as_ptr().addr());
        Place::within(source, at..at + text.len())
    };
    let checked = |name: &str| {
        let sound = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| crate::syntax::is_in_word(c) || "-.:".contains(c));
        if sound { Ok(part(name)) } else { Err(syntax(format!("`{name}` cannot be a name in XML"), part(name))) }
    };
    let mut element = Element::new(tag.name().0, &checked(tag.name().0)?);
    element.tags = [here.clone(), here.end..here.end];
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| {
            let (at, message) = match error {
                AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
                AttrError::UnquotedValue(at) | AttrError::ExpectedValue(at) | AttrError::ExpectedQuote(at, _) => {
                    (at, "the value of an attribute must be in quotes")
                }
                AttrError::ExpectedEq(at) | AttrError::ExpectedName(at) => {
                    (at, "an attribute is written `name=\"value\"`")
                }
            };
            syntax(message, Place::within(source, start + at..start + at + 1))
        })?;
        checked(attribute.key.0)?;
        let name = attribute.key.0.to_owned();
        let value = unescape(&attribute.value);
        element.attributes.push(Attribute { name, value, place: part(&attribute.value) });
    }
    Ok(element)
}
