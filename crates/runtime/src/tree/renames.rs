//! Gives the tree in a save the names of the tree that it is loaded into.
//!
//! A pair of names does not say what it is about. So it applies to a node, an entry or a list only if the new tree has the
//! new name there, and what merely shares the old name keeps it.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::{Domain, Expr, ExprId, TreePlan};
use crate::load_report::renamed;

/// `saved` has not been validated yet, so an index in it may be out of range.
pub(super) fn rename(saved: &mut TreePlan, target: &TreePlan, renames: &[(&str, &str)]) {
    if renames.is_empty() {
        return;
    }
    let is_node = |name: &str| target.nodes.iter().any(|node| node.id == name || node.name == name);
    for node in &mut saved.nodes {
        node.id = renamed(renames, &node.id, is_node).into();
        node.name = renamed(renames, &node.name, is_node).into();
    }
    for entry in &mut saved.entries {
        entry.name = entry_name(&entry.name, target, renames);
    }
    rename_members(saved, target, renames);
}

fn entry_name(name: &str, target: &TreePlan, renames: &[(&str, &str)]) -> String {
    let is_entry = |name: &str| target.entries.iter().any(|entry| entry.name == name);
    let whole = renamed(renames, name, is_entry);
    if whole != name {
        return whole.into();
    }
    // A subtree's own entry has the subtree's name before its own, and each part may have changed.
    let mut path = String::new();
    for part in name.split('/') {
        let leads_to_entry = |part: &str| {
            let mut rests = target.entries.iter().filter_map(|entry| entry.name.strip_prefix(&*path));
            rests.any(|rest| rest.split('/').next() == Some(part))
        };
        let part = renamed(renames, part, leads_to_entry);
        path.extend([part, "/"]);
    }
    path.pop();
    path
}

fn members<'a>(plan: &'a TreePlan, entry_name: &str) -> Vec<&'a str> {
    match plan.entries.iter().find(|entry| entry.name == entry_name).map(|entry| &entry.domain) {
        Some(Domain::Symbols(members)) => members.iter().map(|&text| plan.texts[text as usize].as_str()).collect(),
        _ => Vec::new(),
    }
}

/// One list's member that has a new name.
struct Change {
    entry: usize,
    position: usize,
    text: usize,
    new_name: String,
}

fn rename_members(saved: &mut TreePlan, target: &TreePlan, renames: &[(&str, &str)]) {
    let mut changes = Vec::new();
    let mut is_kept_by_a_list = vec![false; saved.texts.len()];
    for (index, entry) in saved.entries.iter().enumerate() {
        let Domain::Symbols(old_members) = &entry.domain else { continue };
        let new_members = members(target, &entry.name);
        for (position, &text) in old_members.iter().enumerate() {
            let text = text as usize;
            let Some(old_name) = saved.texts.get(text) else { continue };
            let new_name = renamed(renames, old_name, |name| new_members.contains(&name));
            if new_name != old_name {
                changes.push(Change { entry: index, position, text, new_name: new_name.into() });
            } else {
                is_kept_by_a_list[text] |= new_members.contains(&new_name);
            }
        }
    }
    for change in changes {
        if is_kept_by_a_list[change.text] {
            give_own_text(saved, change);
        } else {
            // The scripts and the undeclared entries that spell it follow.
            saved.texts[change.text] = change.new_name;
        }
    }
}

/// Renames the member of one list, while another list still has the old name.
fn give_own_text(saved: &mut TreePlan, change: Change) {
    let new_text = saved.texts.len() as u32;
    saved.texts.push(change.new_name);
    let entry = &mut saved.entries[change.entry];
    if let Domain::Symbols(members) = &mut entry.domain {
        members[change.position] = new_text;
    }
    let initial = entry.initial.and_then(|initial| saved.exprs.get(initial as usize));
    if initial == Some(&Expr::Text(change.text as u32)) {
        entry.initial = Some(saved.exprs.len() as ExprId);
        saved.exprs.push(Expr::Text(new_text));
    }
}
