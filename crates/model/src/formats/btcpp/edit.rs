//! Changes a tree file in place. Only the text of what changes is touched, so comments and layout stay.
//!
//! Nodes are numbered as the file's rows are: each `<BehaviorTree>`, and then all that is in it.

use std::ops::Range;

use foreknow_source::Source;

use super::XmlNode;
use super::xml::{self, Content, Element};
use crate::Diagnostic;

/// A change to one node.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Gives it a new child, at this place among its children.
    Insert(usize, XmlNode),
    Remove,
    /// Makes it a child of this node, at this place among its present children.
    Move(usize, usize),
    /// Puts a new node above it.
    Wrap(XmlNode),
    /// Leaves its children in its place.
    Unwrap,
    /// Gives it another ID.
    Retag(String),
    /// Sets an attribute, or with no value removes it.
    Set(String, Option<String>),
}

type Splice = (Range<usize>, String);

/// Marks, in a splice, the start of the node that is to be reported. No text that we read holds it.
const HERE: &str = "\0";
/// Stands, while the text is changed, for a line end that is content and not layout. No text that we read holds it.
const KEPT_LINE_END: &str = "\r";

/// The text of a file, and how it is indented.
struct Layout<'a> {
    text: &'a str,
    /// One level of indentation.
    step: &'a str,
}

fn numbered(document: &Element) -> Vec<&Element> {
    let trees = document.children().flat_map(|root| root.tagged("BehaviorTree"));
    trees.flat_map(|tree| std::iter::once(tree).chain(tree.descendants())).collect()
}

fn extent(node: &Element) -> Range<usize> {
    node.tags[0].start..node.tags[1].end
}

/// The text with [`KEPT_LINE_END`] for each line end in a value, a comment or a text, so that no indentation is added
/// there or read from there. Offsets stay as they are.
fn with_kept_line_ends(document: &Element) -> String {
    let mut text = document.place.file_text().to_owned();
    for element in std::iter::once(document).chain(document.descendants()) {
        let values = element.attributes.iter().map(|attribute| &attribute.place);
        let others = element.content.iter().filter_map(|content| match content {
            Content::Text(place) | Content::Markup(place) => Some(place),
            Content::Element(_) => None,
        });
        for place in values.chain(others).filter(|place| place.text().contains('\n')) {
            text.replace_range(place.range.clone(), &place.text().replace('\n', KEPT_LINE_END));
        }
    }
    text
}

/// Adds `indent` to each line of `text` but the first.
fn indented(text: &str, indent: &str) -> String {
    let line =
        |(at, line): (usize, &str)| if at == 0 || line.is_empty() { line.into() } else { format!("{indent}{line}") };
    Vec::from_iter(text.split('\n').enumerate().map(line)).join("\n")
}

fn is_comment(line: &str) -> bool {
    line.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->")).is_some_and(|(_, after)| after.is_empty())
}

/// The text after `change` on node `number`, and the number of the node that was made, moved or changed.
pub fn edit(name: &str, text: &str, number: usize, change: &Edit) -> Result<(String, Option<usize>), Diagnostic> {
    let source = Source::new(name, text.replace(HERE, ""))?;
    let document = xml::parse(&source)?;
    let nodes = numbered(&document);
    let mut changed = with_kept_line_ends(&document);
    let mut layout = Layout { text: &changed, step: "  " };
    let invalid = |message: &str| Diagnostic::error("usage", message).in_file(name);
    let find = |number: usize| nodes.get(number).copied().ok_or_else(|| invalid("the file has no such node"));
    let node = find(number)?;
    if let [tree, first, ..] = nodes[..] {
        let step = layout.indent(first).strip_prefix(layout.indent(tree));
        layout.step = step.filter(|step| !step.is_empty()).unwrap_or(layout.step);
    }
    let mut splices = match change {
        Edit::Insert(at, new) => vec![layout.insertion(node, *at, &format!("{HERE}{new}"))],
        Edit::Remove => {
            vec![(layout.lines_of(node.tags[0].start..layout.with_comments(node).end), String::new())]
        }
        Edit::Set(key, value) => vec![layout.setting(node, key, value.as_deref()), marked(node)],
        _ if node.tag == "BehaviorTree" => return Err(invalid("a whole tree stays where and what it is")),
        &Edit::Move(parent, at) => {
            let parent = find(parent)?;
            let block = layout.with_comments(node);
            if extent(node).contains(&parent.tags[0].start) {
                return Err(invalid("a node cannot be moved into itself"));
            }
            let cut =
                [block.start..node.tags[0].start, node.tags[0].start..block.end].map(|part| layout.lifted(part, node));
            vec![layout.insertion(parent, at, &cut.join(HERE)), (layout.lines_of(block), String::new())]
        }
        Edit::Wrap(new) => {
            let head = new.to_string();
            let inner = indented(&layout.lifted(extent(node), node), layout.step);
            let whole = format!("{HERE}{}>\n{}{inner}\n</{}>", head.trim_end_matches("/>"), layout.step, new.tag);
            vec![(extent(node), indented(&whole, layout.indent(node)))]
        }
        Edit::Unwrap => {
            let first = node.children().next().ok_or_else(|| invalid("it has no children to leave in its place"))?;
            let parts = [node.tags[0].end..first.tags[0].start, first.tags[0].start..node.tags[1].start];
            let inner = parts.map(|part| layout.lifted(part, first)).join(HERE);
            vec![(extent(node), indented(inner.trim(), layout.indent(node)))]
        }
        Edit::Retag(id) if node.is_categorised() => vec![layout.setting(node, "ID", Some(id)), marked(node)],
        Edit::Retag(id) => {
            XmlNode::parse(&format!("<{id}/>"))?;
            let closing = (!node.tags[1].is_empty()).then(|| (node.tags[1].clone(), format!("</{id}>")));
            [marked(node), (node.place.range.clone(), id.clone())].into_iter().chain(closing).collect()
        }
    };
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    // From the end, so that the earlier ranges stay valid.
    for (range, new) in splices.into_iter().rev() {
        changed.replace_range(range, &new);
    }
    let here = changed.find(HERE);
    let changed = changed.replace(HERE, "").replace(KEPT_LINE_END, "\n");
    let document = xml::parse(&Source::new(name, changed.clone())?).map_err(|error| invalid(&error.message()))?;
    Ok((changed, numbered(&document).iter().position(|node| Some(node.tags[0].start) == here)))
}

fn marked(node: &Element) -> Splice {
    (node.tags[0].start..node.tags[0].start, HERE.into())
}

impl<'a> Layout<'a> {
    /// What stands before an offset on its line.
    fn before(&self, at: usize) -> &'a str {
        self.text[..at].rsplit('\n').next().unwrap_or_default()
    }

    fn after(&self, at: usize) -> &'a str {
        self.text[at..].split('\n').next().unwrap_or_default()
    }

    fn indent(&self, node: &Element) -> &'a str {
        let line = self.before(node.tags[0].start);
        &line[..line.len() - line.trim_start().len()]
    }

    /// A part of the text, without the indentation of `node`.
    fn lifted(&self, part: Range<usize>, node: &Element) -> String {
        self.text[part].replace(&format!("\n{}", self.indent(node)), "\n")
    }

    /// `range`, with its whole lines if it has them to itself.
    fn lines_of(&self, range: Range<usize>) -> Range<usize> {
        let before = self.before(range.start);
        let after = self.after(range.end);
        if before.trim().is_empty() && after.trim().is_empty() && range.end + after.len() < self.text.len() {
            range.start - before.len()..range.end + after.len() + 1
        } else {
            range
        }
    }

    /// A node, with the comments on the lines above it and the one at the end of its line.
    fn with_comments(&self, node: &Element) -> Range<usize> {
        let Range { mut start, mut end } = extent(node);
        if self.before(start).trim().is_empty() && is_comment(self.after(end)) {
            end += self.after(end).trim_end().len();
        }
        while let Some(above) =
            (start - self.before(start).len()).checked_sub(1).filter(|_| self.before(start).trim().is_empty())
        {
            if !is_comment(self.before(above)) {
                break;
            }
            start = above - self.before(above).trim_start().len();
        }
        start..end
    }

    fn insertion(&self, parent: &Element, at: usize, new: &str) -> Splice {
        let outer = self.indent(parent);
        let [opening, closing] = &parent.tags;
        let line = |indent: &str| format!("{indent}{}\n", indented(new, indent));
        let inner = parent.children().last().map_or(format!("{outer}{}", self.step), |last| self.indent(last).into());
        let (spot, indent) = match parent.children().nth(at) {
            Some(next) => (self.with_comments(next).start, self.indent(next)),
            None if closing.is_empty() => {
                let end = self.text[..opening.end - 2].trim_end().len();
                return (end..opening.end, format!(">\n{}{outer}</{}>", line(&inner), parent.tag));
            }
            None => (closing.start, &*inner),
        };
        match self.before(spot) {
            before if before.trim().is_empty() => (spot - before.len()..spot - before.len(), line(indent)),
            _ => (spot..spot, new.to_owned()),
        }
    }

    fn setting(&self, node: &Element, key: &str, value: Option<&str>) -> Splice {
        let mut escaped = String::new();
        xml::escape(value.unwrap_or_default(), &mut escaped);
        let ends = node.attributes.iter().map(|each| each.place.range.end + 1);
        let is_unchanged = node.attribute(key).map(|old| &*old.value) == value;
        match (node.attribute(key).map(|old| old.place.range.clone()), value) {
            (Some(old), _) if is_unchanged => (old.clone(), self.text[old].to_owned()),
            (Some(old), Some(_)) if self.text[..old.start].ends_with('\'') => (old, escaped.replace('\'', "&apos;")),
            (Some(old), Some(_)) => (old, escaped),
            (Some(old), None) => {
                (ends.filter(|&end| end < old.start).max().unwrap_or(node.place.range.end)..old.end + 1, String::new())
            }
            (None, _) => {
                let end = ends.max().unwrap_or(node.place.range.end);
                (end..end, value.map(|_| format!(" {key}=\"{escaped}\"")).unwrap_or_default())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TREE: &str = "<root>\n\t<BehaviorTree>\n\t\t<Sequence name='s'  x=\"a && b\">\n\t\t\t<!-- first -->\n\t\t\t<A/> <!-- é -->\n\n\t\t\t<B />\n\t\t</Sequence>\n\t</BehaviorTree>\n</root>\n";

    fn assert_makes(node: usize, change: Edit, (old, new): (&str, &str), chosen: Option<usize>) {
        assert_eq!(edit("t", TREE, node, &change).unwrap(), (TREE.replace(old, new), chosen), "{change:?}");
    }

    #[test]
    fn only_what_changes_is_touched() {
        let new = XmlNode::new("C", Vec::new());
        let first = "\t\t\t<!-- first -->\n\t\t\t<A/> <!-- é -->\n";
        assert_makes(1, Edit::Insert(0, new.clone()), ("\t\t\t<!-- f", "\t\t\t<C/>\n\t\t\t<!-- f"), Some(2));
        assert_makes(3, Edit::Insert(0, new.clone()), ("<B />", "<B>\n\t\t\t\t<C/>\n\t\t\t</B>"), Some(4));
        assert_makes(3, Edit::Wrap(new), ("<B />", "<C>\n\t\t\t\t<B />\n\t\t\t</C>"), Some(3));
        assert_makes(3, Edit::Remove, ("\t\t\t<B />\n", ""), None);
        assert_makes(
            2,
            Edit::Move(1, 2),
            (&format!("{first}\n\t\t\t<B />\n"), &format!("\n\t\t\t<B />\n{first}")),
            Some(3),
        );
        assert_makes(1, Edit::Retag("Fallback".into()), ("Sequence", "Fallback"), Some(1));
        assert_makes(1, Edit::Set("name".into(), Some("'<".into())), ("'s'", "'&apos;&lt;'"), Some(1));
        assert_makes(1, Edit::Set("x".into(), None), ("  x=\"a && b\"", ""), Some(1));
        assert_makes(3, Edit::Set("k".into(), Some("1".into())), ("<B />", "<B k=\"1\" />"), Some(3));
    }

    #[test]
    fn no_edit_indents_a_value_a_comment_or_a_text() {
        let kept = ["'a := 1;\n      b := &#50;;\n\nc := 3'", "<!-- one\n      two -->", "<![CDATA[x\n      y]]>"];
        let [code, comment, data] = kept;
        let body = format!("<S>\n      {comment}\n      <Script code={code}/><A/>\n      <B>{data}</B>\n    </S>");
        let text = format!("<root>\n<BehaviorTree>\n  <F>\n    {body}\n    <C/>\n  </F>\n</BehaviorTree>\n</root>\n");
        let new = XmlNode::new("New", Vec::new());
        let mut changes = vec![Edit::Wrap(new.clone()), Edit::Insert(0, new)];
        changes.extend((0..7).flat_map(|parent| [Edit::Move(parent, 0), Edit::Move(parent, 9)]));
        changes.push(Edit::Unwrap);
        changes.push(Edit::Set("code".into(), Some("a := 1;\n      b := 2;\n\nc := 3".into())));
        for node in 1..7 {
            for change in &changes {
                let Ok((changed, _)) = edit("t", &text, node, change) else { continue };
                assert!(kept.iter().all(|part| changed.contains(part)), "{node} {change:?}: {changed}");
            }
        }
        // The line that `A` shares starts inside a value, and gives it no indentation.
        let wrapped = edit("t", &text, 4, &changes[0]).unwrap().0;
        assert_eq!(wrapped, text.replace("<A/>", "<New>\n        <A/>\n      </New>"));
    }

    #[test]
    fn every_move_keeps_every_node_and_comment_in_any_layout() {
        let roomy = TREE.replace("<B />", "<D>\n<E><F/><G/></E>\n<!-- c -->\n  <H\n/>\n</D><I></I>");
        for text in [roomy.clone(), roomy.replace('\n', "")] {
            let shape = |text: &str| {
                let document = xml::parse(&Source::new("t", text.into()).unwrap()).unwrap();
                Vec::from_iter(numbered(&document).into_iter().map(XmlNode::of))
            };
            let old = shape(&text);
            for (node, parent, at) in
                (0..old.len().pow(2) * 3).map(|n| (n % old.len(), n / old.len() % old.len(), n / old.len().pow(2)))
            {
                let is_refused = node == 0 || (node..node + old[node].nodes().count()).contains(&parent);
                let Ok((changed, moved)) = edit("t", &text, node, &Edit::Move(parent, at)) else {
                    assert!(is_refused, "{node} {parent} {at}");
                    continue;
                };
                let new = shape(&changed);
                assert_eq!((new.len(), &new[moved.unwrap()]), (old.len(), &old[node]));
                assert!(new.iter().any(|each| each.tag == old[parent].tag && each.children.contains(&old[node])));
                assert_eq!(changed.matches("<!--").count(), 3);
            }
        }
    }
}
