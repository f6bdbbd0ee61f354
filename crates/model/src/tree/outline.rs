//! Trees as rows of labels, to be drawn or printed.

use foreknow_runtime::tree::inner::Kind;
use foreknow_runtime::tree::{Status, Tree};
use foreknow_source::printable;

use super::catalogue;
use super::library::Library;
use super::xml::Element;

/// What a node is, as far as a picture shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Tree,
    Control,
    Decorator,
    Condition,
    Action,
}

/// One node. Its parent is the last row before it with a smaller depth.
#[derive(Clone, Debug)]
pub struct Row {
    pub depth: usize,
    pub role: Role,
    /// Its ID, and its name if it has one.
    pub title: String,
    /// Its ports and scripts.
    pub details: Vec<String>,
}

/// Every tree of a project, each under a row of its own.
pub(super) fn rows(library: &Library<'_>, is_condition: &dyn Fn(&Element) -> bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for tree in &library.trees {
        rows.push(Row { depth: 0, role: Role::Tree, title: tree.id.to_owned(), details: Vec::new() });
        let mut pending = Vec::from_iter(tree.element.children().rev().map(|child| (child, 1)));
        while let Some((node, depth)) = pending.pop() {
            let builtin = library.builtin(node, tree.version);
            let role = match builtin.map_or(node.children().count(), |builtin| *builtin.children.end()) {
                _ if library.is_reference(node, tree.version) => Role::Tree,
                0 if builtin.is_some_and(|builtin| builtin.kind == Kind::Test) || is_condition(node) => Role::Condition,
                0 => Role::Action,
                1 => Role::Decorator,
                _ => Role::Control,
            };
            let mut title = format!("{}{}", if role == Role::Tree { "SubTree " } else { "" }, node.id());
            title.extend(node.get("name").filter(|&name| name != node.id()).map(|name| format!(" \"{name}\"")));
            let shown = node.attributes.iter().filter(|port| !matches!(&*port.name, "ID" | "name" | "_description"));
            let details = shown
                .filter(|port| !port.value.trim().is_empty())
                .map(|port| format!("{}: {}", port.name, Vec::from_iter(port.value.split_whitespace()).join(" ")));
            rows.push(Row { depth, role, title, details: details.collect() });
            pending.extend(node.children().rev().map(|child| (child, depth + 1)));
        }
    }
    rows
}

/// A compiled tree, with its subtrees expanded. It no longer has the text of its scripts.
pub fn baked_rows(tree: &Tree) -> Vec<Row> {
    let (program, mut rows) = (tree.program(), Vec::<Row>::new());
    for (node, plan) in program.plan.nodes.iter().enumerate() {
        let role = match (plan.kind, plan.children) {
            (Kind::SubTree, _) => Role::Tree,
            (Kind::Test, _) => Role::Condition,
            (Kind::Leaf, _)
                if plan.contract.results == Status::Success.bit() | Status::Failure.bit()
                    && plan.contract.on_success.is_none() =>
            {
                Role::Condition
            }
            (_, 0) => Role::Action,
            _ if catalogue::by_id(&plan.id).is_none_or(|builtin| *builtin.children.end() > 1) => Role::Control,
            _ => Role::Decorator,
        };
        let title = if plan.name == plan.id { plan.id.clone() } else { format!("{} \"{}\"", plan.id, plan.name) };
        let depth = rows.get(program.nodes[node].parent as usize).map_or(0, |parent| parent.depth + 1);
        rows.push(Row { depth, role, title, details: Vec::new() });
    }
    rows
}

pub fn text(rows: &[Row]) -> String {
    // From the bottom up, it is known whether a later sibling follows at each depth.
    let (mut follows, mut lines) = (Vec::new(), Vec::new());
    for row in rows.iter().rev() {
        follows.resize(row.depth + 1, false);
        let mut line: String = (1..=row.depth)
            .map(|depth| match (depth == row.depth, follows[depth]) {
                (true, true) => "├─ ",
                (true, false) => "└─ ",
                (false, true) => "│  ",
                (false, false) => "   ",
            })
            .collect();
        line += &row.title;
        line.extend((row.role == Role::Condition).then_some("?"));
        line.extend((!row.details.is_empty()).then(|| format!("  [{}]", row.details.join(", "))));
        lines.push(printable(&line) + "\n");
        lines.extend((row.depth == 0).then(|| "\n".to_owned()));
        follows[row.depth] = true;
    }
    lines.into_iter().rev().skip(1).collect()
}
