//! Which version of BehaviorTree.CPP a file is for, if it does not say, and which nodes the versions read differently.

use foreknow_runtime::tree::Value;
use foreknow_runtime::tree::inner::{Hook, Kind, leading_integer};
use rustc_hash::FxHashSet;

use super::library::Library;
use super::ports::{SHARING, bare_output, braced, maps_bare_names, pointer, shares_entries};
use super::project::File;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use crate::tree::catalogue::{Origin, RENAMED_PORTS};
use crate::tree::{loops_agree, parallels_agree};

/// What a file's nodes show of one version.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Evidence {
    #[default]
    None,
    /// Something is written as that version's users write it, though the other would load it.
    Hint,
    /// The other version would refuse the file.
    Proof,
}

/// The evidence in one node, for version 3 and for version 4. `declared` has the IDs of the game's own nodes.
fn evidence(node: &Element, declared: &FxHashSet<String>) -> [Evidence; 2] {
    let has = |name: &str| node.attribute(name).is_some();
    let has_hook = Hook::ALL.map(Hook::attribute).into_iter().any(has);
    let values = || node.attributes.iter().map(|port| &*port.value);
    // A game that uses version 3 may have its own leaf with the name of one that version 4 added.
    let is_games = || node.id() == "Sleep" || declared.contains(node.id());
    let builtin = node.builtin();
    let is_parallel = builtin.is_some_and(|builtin| builtin.kind == Kind::Parallel);
    let proves_3 = node.tag == "SubTreePlus"
        || builtin.is_some_and(|builtin| builtin.kind == Kind::Check)
        || is_parallel && RENAMED_PORTS.iter().any(|port| has(port.in_3));
    let proves_4 = builtin.is_some_and(|builtin| builtin.origin == Origin::Version4 && !is_games())
        || is_parallel && RENAMED_PORTS.iter().any(|port| has(port.in_4))
        || has_hook && !node.is_subtree();
    let hints_3 = node.id() == "SequenceStar" || has(SHARING[2]) || values().any(|value| value.starts_with("${"));
    let hints_4 = node.tag == "SubTree"
        && (has_hook || has(SHARING[0]) || values().any(|value| value.starts_with('{')))
        || values().any(|value| value == "{=}" || value.starts_with("{@"));
    [(proves_3, hints_3), (proves_4, hints_4)].map(|shown| match shown {
        (true, _) => Evidence::Proof,
        (_, true) => Evidence::Hint,
        _ => Evidence::None,
    })
}

/// Gives a version to each file that names none. One library reads them all, so they follow the others if they can.
pub(super) fn settle(files: &mut [File], palette: &[Element]) {
    // An editor for version 4 may list the built-in nodes too, so its models show nothing.
    let models = files.iter().filter(|file| file.version == 3).flat_map(File::models).chain(palette);
    let declared = FxHashSet::from_iter(models.map(|model| model.id().to_owned()));
    for file in files.iter_mut().filter(|file| !file.names_version) {
        let mut most = [Evidence::None; 2];
        for node in file.nodes() {
            for (most, shown) in most.iter_mut().zip(evidence(node, &declared)) {
                if shown > *most {
                    *most = shown;
                }
            }
        }
        let [for_3, for_4] = most;
        file.version = if for_4 > for_3 { 4 } else { 3 };
        file.is_version_guessed = (for_3 == Evidence::Proof) == (for_4 == Evidence::Proof);
    }
    let Some(known) = files.iter().find(|file| !file.is_version_guessed).map(|file| file.version) else { return };
    for file in files.iter_mut().filter(|file| file.is_version_guessed) {
        file.version = known;
        file.is_version_guessed = false;
    }
}

/// Warns, once for each file whose version is a guess, of the first node for which that matters.
pub(super) fn warn_of_guesses(library: &Library<'_>, warnings: &mut Errors) {
    for file in library.project.files.iter().filter(|file| file.is_version_guessed) {
        if let Some((node, why)) = first_difference(library, file) {
            let message = format!(
                "the file has no `BTCPP_format` and is read as version {}, which matters to `{}`: {why}",
                file.version,
                node.label()
            );
            let hint = "put `BTCPP_format=\"3\"` or `BTCPP_format=\"4\"` on `<root>`".to_owned();
            warnings.push(Diagnostic::warning("assumed-version", message).at(node.place.clone()).with_hint(hint));
        }
    }
}

/// Warns of each file that has another version than the first, if that matters. A game reads both with one library.
pub(super) fn warn_of_mixing(library: &Library<'_>, warnings: &mut Errors) {
    let first = &library.project.files[0];
    for file in library.project.files.iter().filter(|file| file.version != first.version) {
        if let Some((node, why)) = first_difference(library, file) {
            let message = format!(
                "this file is read as version {} and `{}` as version {}, which matters to `{}`: {why}",
                file.version,
                first.root().place.file(),
                first.version,
                node.label()
            );
            let hint = "BehaviorTree.CPP gives all files its own meaning, so name that version in each".to_owned();
            warnings.push(Diagnostic::warning("mixed-versions", message).at(node.place.clone()).with_hint(hint));
        }
    }
}

/// The first node of a file that the other version would treat differently, and how.
fn first_difference<'a>(library: &Library<'_>, file: &'a File) -> Option<(&'a Element, &'static str)> {
    file.nodes().find_map(|node| {
        let why = difference(library, node, file.version).or_else(|| spelling_difference(library, node))?;
        Some((node, why))
    })
}

/// How the other version would treat a node of this one, however it was spelt there. `None` if it would do the same.
pub(super) fn difference(library: &Library<'_>, node: &Element, version: u8) -> Option<&'static str> {
    if library.is_reference(node, version) {
        return subtree_difference(library, node, version);
    }
    if node.attributes.iter().any(|port| port.value.contains("{@")) {
        return Some("only version 4 takes `@` to mean the main tree's blackboard");
    }
    let declared = |name: &str| library.models.get(node.id())?.declared_port(name);
    let is_leaf = library.builtin(node, version).is_none();
    if is_leaf && node.attributes.iter().any(|port| bare_output(port, declared(&port.name)).is_some()) {
        return Some("only version 3 writes to an entry that an output port names without braces");
    }
    let builtin = node.builtin()?;
    if is_leaf {
        return Some("version 4 has a built-in node of this name");
    }
    let number = |names: &[&str], default: i64| match names.iter().find_map(|name| node.given(name)) {
        Some(port) => leading_integer(&port.value),
        None => Some(default),
    };
    let children = node.children().count() as i64;
    let (differs, why) = match builtin.kind {
        Kind::Repeat | Kind::Retry => (
            !number(builtin.ports, 0).is_some_and(loops_agree),
            "version 3 begins the next round in the same tick, and version 4 returns RUNNING first",
        ),
        Kind::SequenceStar | Kind::SequenceWithMemory => (
            children > 1,
            "version 3 starts again after a halt, and version 4 keeps its place and returns RUNNING between children",
        ),
        Kind::Parallel => {
            let successes = number(&["success_count", "success_threshold", "threshold"], -1);
            let failures = number(&["failure_count", "failure_threshold"], 1);
            let agree = successes
                .zip(failures)
                .is_some_and(|(successes, failures)| parallels_agree(children, successes, failures));
            (!agree, "with these thresholds the versions can tick other children, or end differently")
        }
        Kind::Switch => {
            let mut cases = builtin.ports[1..].iter().filter_map(|name| node.attribute(name));
            let is_number = |text: &str| Value::from(text).to_f64().is_some() && leading_integer(text).is_some();
            (
                cases.any(|case| pointer(case, version).is_some() || is_number(&case.value)),
                "version 3 compares a case as a text, and version 4 also as a number",
            )
        }
        _ => (
            builtin.id == "SetBlackboard"
                && node.attribute("value").is_some_and(|port| braced(port, version).is_some()),
            "version 3 copies an entry as it is, and version 4 converts a text and fails if there is no value",
        ),
    };
    differs.then_some(why)
}

fn subtree_difference(library: &Library<'_>, node: &Element, version: u8) -> Option<&'static str> {
    let shares = shares_entries(node, version);
    if shares_private_entry(library, node, version) {
        return Some(
            "version 4 keeps the entries whose names start with `_` to the subtree, and version 3 shares them",
        );
    }
    if !shares && !library.defaults(node).is_empty() {
        return Some("only version 4 gives a subtree's ports the defaults of its model");
    }
    // Both versions spell a plain whole number alike when a port reads it as a text.
    let is_respelt =
        |text: &str| text.parse::<f64>().is_ok() && text.parse().ok().is_none_or(|n: i64| n.to_string() != text);
    let mut literals =
        node.attributes.iter().filter(|port| node.is_port(&port.name) && !maps_bare_names(node, version));
    literals.any(|port| is_respelt(&port.value)).then_some("version 4 stores a number as one, and version 3 as a text")
}

/// Whether a subtree sees its parent's entries, and it or a tree that it calls names one that starts with `_`.
fn shares_private_entry(library: &Library<'_>, node: &Element, version: u8) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(node, version)];
    while let Some((call, version)) = pending.pop() {
        let shared = library.tree(call.id()).filter(|tree| shares_entries(call, version) && seen.insert(tree.id));
        let Some(tree) = shared else { continue };
        for inner in tree.element.descendants() {
            let is_reference = library.is_reference(inner, tree.version);
            let is_bare = is_reference && maps_bare_names(inner, tree.version);
            let is_private = |port: &Attribute| {
                let is_name = is_bare && inner.is_port(&port.name) || port.name == "output_key";
                let entry = braced(port, 3).or(braced(port, 4)).or(is_name.then_some(&port.value));
                entry.is_some_and(|name| name.starts_with('_'))
            };
            if inner.attributes.iter().any(is_private) {
                return true;
            }
            if is_reference {
                pending.push((inner, tree.version));
            }
        }
    }
    false
}

/// How the two versions read the same spelling of a node differently. A conversion rewrites all of these.
fn spelling_difference(library: &Library<'_>, node: &Element) -> Option<&'static str> {
    let has_ports = || node.attributes.iter().any(|port| node.is_port(&port.name) || port.name.starts_with("__"));
    let has_hook = || Hook::ALL.into_iter().any(|hook| node.attribute(hook.attribute()).is_some());
    if node.tag == "SubTree" && has_ports() {
        Some("version 3 takes the value of a port as the name of an entry, and version 4 only if it is in braces")
    } else if node.tag == "SubTree" && (has_hook() || node.attribute(SHARING[0]).is_some()) {
        Some("only version 4 heeds `_autoremap`, and conditions such as `_skipIf`")
    } else if node.attributes.iter().any(|port| pointer(port, 3) != pointer(port, 4)) {
        Some("only version 3 takes `${entry}` for an entry, and only version 4 allows spaces around the braces")
    } else if node.is_subtree() && library.is_defined_twice(node.id()) {
        Some("of two trees with one ID, version 3 takes the first and version 4 the last")
    } else {
        None
    }
}
