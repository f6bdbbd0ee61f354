//! Tells a BehaviorTree.CPP file from other XML, by its elements.

use std::path::Path;

use foreknow_source::FileSystem;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::formats::kind::{kind_by_text, resembles};
use crate::formats::toml::rules_beside;
use crate::formats::{FileKind, Sniffer, has_extension};

/// Parsing starts again after at most this many errors, as each attempt may read to the end.
const MOST_ERRORS: usize = 16;
const SECTIONS: [&str; 2] = ["BehaviorTree", "TreeNodesModel"];
const ROOT_ATTRIBUTES: [&str; 2] = ["BTCPP_format", "main_tree_to_execute"];

#[derive(Default)]
struct Scan {
    /// The tag of the first element.
    root: Option<String>,
    depth: usize,
    is_broken: bool,
    /// Whether something that only a tree file has is where a tree file has it.
    is_tree: bool,
    /// Whether there is a `<BehaviorTree>` anywhere.
    has_tree_element: bool,
}

pub(crate) const SNIFFER: Sniffer = Sniffer {
    claims: starts_as_xml,
    kind_by_start: |head| if starts_as_xml(head) { kind(head) } else { FileKind::Other },
    needs_more: |head| starts_as_xml(head) && may_become_tree(head.trim_start()),
};

fn starts_as_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

pub(crate) fn recognise(files: &FileSystem, path: &Path) -> FileKind {
    // Whatever a file holds, it counts if someone has written rules for it.
    if has_extension(path, "btproj") || files.exists(&rules_beside(path)) {
        FileKind::Tree
    } else {
        kind_by_text(files, path, FileKind::Tree, kind)
    }
}

fn kind(text: &str) -> FileKind {
    let mut scan = Scan::default();
    let mut rest = text;
    for _ in 0..MOST_ERRORS {
        let Err(error_offset) = scan.read(rest) else { break };
        scan.is_broken = true;
        // An unclosed quote or comment hides all that follows it, so go on just after its start.
        let mut after = rest.get(error_offset..).unwrap_or_default().chars();
        after.next();
        rest = after.as_str();
        // The parser gives no element for a tag that never ends, but its name is there.
        let name = rest.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
        scan.has_tree_element |= SECTIONS.contains(&name);
    }
    let is_broken = scan.is_broken || scan.depth > 0;
    if scan.is_tree || (scan.has_tree_element && (is_broken || scan.is_rooted_as_tree())) {
        FileKind::Tree
    } else if scan.has_tree_element {
        FileKind::Unclear("its `<BehaviorTree>` is inside another program's XML")
    } else if scan.root.is_none() {
        FileKind::Unclear("it has no XML element")
    } else if is_broken && scan.is_rooted_as_tree() {
        FileKind::Unclear("it is not well-formed XML")
    } else {
        FileKind::Other
    }
}

/// Whether the start of a file ends before its first element, or that is a `<root>`.
fn may_become_tree(head: &str) -> bool {
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return resembles(tag.name().0, &["root"]),
            Ok(Event::Text(text)) if !text.trim().is_empty() => return false,
            // A comment that is cut short is an error.
            Ok(Event::Eof) | Err(_) => return true,
            Ok(_) => {}
        }
    }
}

impl Scan {
    /// Reads until it is sure, or to the end. An error is its offset.
    fn read(&mut self, text: &str) -> Result<(), usize> {
        let mut reader = Reader::from_str(text);
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        while !self.is_tree {
            match reader.read_event().map_err(|_| reader.error_position() as usize)? {
                Event::Start(tag) => {
                    self.element(&tag);
                    self.depth += 1;
                }
                Event::Empty(tag) => self.element(&tag),
                Event::End(tag) => {
                    self.has_tree_element |= tag.trim() == "BehaviorTree";
                    self.is_broken |= self.depth == 0;
                    self.depth = self.depth.saturating_sub(1);
                }
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(())
    }

    fn element(&mut self, tag: &BytesStart<'_>) {
        let name = tag.name().0;
        let has = |keys: &[&str]| tag.attributes().flatten().any(|attribute| resembles(attribute.key.0, keys));
        self.has_tree_element |= name == "BehaviorTree";
        if self.root.is_none() {
            self.root = Some(name.to_owned());
        }
        self.is_tree |= match self.depth {
            0 => SECTIONS.contains(&name) || has(&ROOT_ATTRIBUTES),
            1 if self.is_rooted_as_tree() => is_section(name) || (name == "include" && has(&["path"])),
            1 => name == "BehaviorTree" && has(&["ID"]),
            _ => false,
        };
    }

    fn is_rooted_as_tree(&self) -> bool {
        self.root.as_deref().is_some_and(|root| resembles(root, &["root"]))
    }
}

/// Whether it is one of [`SECTIONS`] or a typo for one. A longer word, as in `<BehaviorTreePanel>`, is neither.
fn is_section(tag: &str) -> bool {
    SECTIONS.iter().any(|section| tag.len().abs_diff(section.len()) <= 2 && resembles(tag, &[section]))
}
