//! What BehaviorTree.CPP would refuse in a file that Foreknow writes: as it loads the file, or at a node's first tick.
//!
//! The game is taken to register the nodes that the `TreeNodesModel` declares, with just those ports.

use foreknow_runtime::tree::inner::{EntryType, Hook, Kind, leading_integer, leading_real, port_bool};
use foreknow_runtime::tree::{Status, Tree, Value};
use foreknow_source::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use super::library::Library;
use super::ports::{braced, declared_type, is_hook, pointer, sharing_attribute, truth};
use super::spelling::PORTS;
use super::xml::{Attribute, Content, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use crate::tree::catalogue::{self, ADDED_PORTS, Builtin, Origin, RENAMED_PORTS};
use crate::tree::syntax::PortType;
use crate::tree::{PortUse, script};

/// Version 4 allows none of these in the ID of a node or a tree.
const FORBIDDEN: [char; 13] = [' ', '<', '>', '&', '"', '\'', '/', '\\', ':', '*', '?', '|', '.'];
/// Version 3's XML reader refuses elements that are nested this deep.
const TOO_DEEP_FOR_3: usize = 100;

struct Validator<'a> {
    version: u8,
    library: &'a Library<'a>,
    /// Those of the written file.
    models: FxHashMap<&'a str, &'a Element>,
    /// The nodes that the library lacks, and that have been warned of.
    lacking: FxHashSet<&'a str>,
    warnings: Errors,
}

fn is_forbidden(character: char) -> bool {
    FORBIDDEN.contains(&character) || character.is_ascii_control()
}

/// Whether version 4 takes an attribute of this name for a port. It passes over any other.
pub(super) fn is_port_name_in_4(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains(is_forbidden)
}

pub(super) fn refusal(version: u8, why: &str, at: &Place) -> Diagnostic {
    Diagnostic::warning("library-refuses", format!("BehaviorTree.CPP {version} would refuse this: {why}"))
        .at(at.clone())
}

/// The warnings for `document`, which was written from the first file of `library`.
pub(super) fn of(document: &Element, version: u8, library: &Library<'_>) -> Errors {
    let Some(root) = document.children().next() else { return Vec::new() };
    let models = root.tagged("TreeNodesModel").flat_map(Element::children).map(|model| (model.id(), model)).collect();
    let mut validator = Validator { version, library, models, lacking: FxHashSet::default(), warnings: Vec::new() };
    validator.markup(document, 0);
    if let Some(main) = root.attribute("main_tree_to_execute") {
        validator.require_tree(&main.value, &main.place);
    }
    for tree in root.tagged("BehaviorTree") {
        validator.tree(tree);
    }
    // Of the models, only version 4 reads any, and only those of subtrees.
    for list in root.tagged("TreeNodesModel").filter(|_| version == 4) {
        for model in list.tagged("SubTree") {
            validator.subtree_model(model);
        }
    }
    validator.warnings
}

/// A warning for each port whose type is not the one that its entry was made with.
pub(super) fn of_types(uses: &[PortUse], tree: &Tree, version: u8) -> Errors {
    let mut first_types = FxHashMap::default();
    let mut known_to_scope = FxHashSet::default();
    let mut warnings = Vec::new();
    for port in uses {
        let port_type = if port.is_literal && version == 3 { PortType::NONE } else { port.port_type };
        let first = *first_types.entry(port.key).or_insert(port_type);
        // A port of any type may read a text, but in version 3 not the first that reaches it from a subtree.
        let reaches_out = port.inner_scope.is_some_and(|scope| known_to_scope.insert((scope, port.key)));
        let reads_text = first == PortType::TEXT && !(version == 3 && reaches_out);
        if first != port_type && !reads_text && !first.name.is_empty() && !port_type.name.is_empty() {
            let name = &tree.program().plan.entries[port.key.index()].name;
            let why = format!("`{name}` is first used as `{}`, and here as `{}`", first.name, port_type.name);
            warnings.push(refusal(version, &why, &port.place));
        }
    }
    warnings
}

/// The type of a built-in node's port whose literal is parsed as the tree is loaded, or at the node's first tick.
fn parsed_as(port: &str) -> PortType {
    match port {
        "num_cycles" | "num_attempts" | "max_failures" => PortType::INT,
        "msec" | "delay_msec" => PortType::UNSIGNED,
        "then_skip" | "catch_on_halt" => PortType::BOOL,
        "else" | "if_empty" => PortType::STATUS,
        _ if RENAMED_PORTS.iter().any(|renamed| renamed.in_3 == port || renamed.in_4 == port) => PortType::INT,
        _ => PortType::TEXT,
    }
}

/// What a literal of this type must be, if the library cannot read this one.
fn wanted_instead(text: &str, port_type: PortType, version: u8) -> Option<&'static str> {
    let whole = leading_integer(text).unwrap_or_default();
    if port_type == PortType::STATUS {
        Status::ALL.iter().all(|status| status.name() != text).then_some("a status")
    } else if !can_read(text, port_type.entry_type, version) {
        Some(if port_type.entry_type == EntryType::Bool { "true or false" } else { "a number" })
    } else if port_type == PortType::INT && i32::try_from(whole).is_err() {
        Some("a number that fits an `int`")
    } else if port_type == PortType::UNSIGNED && version == 4 && u32::try_from(whole).is_err() {
        // Version 3 lets such a number wrap around.
        Some("a number that fits an `unsigned int`")
    } else {
        None
    }
}

/// The numbers of children that a node of this category may have, in words, if `children` is not among them.
fn children_wanted(category: &str, children: usize) -> Option<&'static str> {
    match category {
        "Action" | "Condition" if children != 0 => Some("no children"),
        "Decorator" if children != 1 => Some("exactly one child"),
        "Control" if children == 0 => Some("at least one child"),
        _ => None,
    }
}

/// Whether the tree `id` calls itself, by way of any others.
fn is_recursive(library: &Library<'_>, id: &str) -> bool {
    library.trees_below(id).iter().any(|tree| tree.id == id)
}

/// Whether the library can read a literal as this type. Only version 3 passes over spaces and a `+`.
fn can_read(text: &str, entry_type: EntryType, version: u8) -> bool {
    let starts_well = version == 3 || !text.starts_with(|c: char| c.is_whitespace() || c == '+');
    match entry_type {
        EntryType::Int => starts_well && leading_integer(text).is_some(),
        EntryType::Double | EntryType::Float => starts_well && leading_real(text).is_some(),
        EntryType::Bool => port_bool(&Value::from(text)).is_some(),
        _ => true,
    }
}

impl<'a> Validator<'a> {
    fn refuse(&mut self, why: &str, at: &Place) {
        self.warnings.push(refusal(self.version, why, at));
    }

    /// What the library's XML reader refuses. `depth` is that of `element`, and 0 for the document.
    fn markup(&mut self, element: &Element, depth: usize) {
        // The reader counts the document too, and only enters an element that has a closing tag.
        if self.version == 3 && depth + 1 == TOO_DEEP_FOR_3 && !element.content.is_empty() {
            return self.refuse(&format!("elements are nested {TOO_DEEP_FOR_3} deep"), &element.place);
        }
        let mut is_at_start = depth == 0;
        for content in &element.content {
            match content {
                Content::Markup(markup) if markup.text().starts_with("<?") => {
                    if !is_at_start {
                        self.refuse("a processing instruction must come before all else in the file", markup);
                    }
                    continue;
                }
                Content::Element(child) => self.markup(child, depth + 1),
                _ => {}
            }
            is_at_start = false;
        }
    }

    fn require_tree(&mut self, id: &str, at: &Place) {
        // A missing include may hold it, and has a warning of its own.
        let project = self.library.project;
        if self.library.tree(id).is_none() && project.missing.is_empty() && !project.clashes.contains_key(id) {
            self.refuse(&format!("there is no tree `{id}`, unless the game registers another file"), at);
        }
    }

    fn subtree_model(&mut self, model: &Element) {
        if model.attribute("ID").is_none() {
            self.refuse("the model of a subtree needs an `ID`", &model.place);
        }
        for port in model.children().filter(|port| PORTS.contains(&&*port.tag)) {
            let Some(name) = port.given("name") else {
                self.refuse("a port of a subtree's model needs a `name`", &port.place);
                continue;
            };
            let is_reserved = matches!(&*name.value, "name" | "ID" | "_autoremap") || is_hook(&name.value);
            if is_reserved || name.value.starts_with(|c: char| c.is_ascii_digit()) || name.value.contains(is_forbidden)
            {
                self.refuse(&format!("a port cannot be named `{}`", name.value), &name.place);
            }
        }
    }

    fn tree(&mut self, tree: &'a Element) {
        let id = tree.tree_id();
        self.name(id, &tree.place);
        if tree.children().count() != 1 {
            self.refuse(&format!("`{id}` must hold exactly one node"), &tree.place);
        }
        if self.version == 4 && self.is_node(id) {
            self.refuse(&format!("`{id}` is the ID of both a tree and a node"), &tree.place);
        }
        if is_recursive(self.library, id) {
            self.refuse(&format!("`{id}` calls itself"), &tree.place);
        }
        // A subtree is refused once for all the `<remap>`s in it.
        let remaps = tree.descendants().filter(|node| !node.is_subtree()).flat_map(|node| node.tagged("remap"));
        for remap in remaps {
            self.refuse("`<remap>` is not a node", &remap.place);
        }
        let mut names = FxHashSet::default();
        for node in tree.descendants().filter(|node| node.tag != "remap") {
            self.hooks(node);
            self.instance_name(node);
            if node.is_categorised() && node.given("ID").is_none() {
                self.refuse(&format!("`<{}>` needs an `ID`", node.tag), &node.place);
            } else if node.is_subtree() {
                self.subtree(node, &mut names);
            } else {
                self.node(node);
            }
        }
    }

    /// Whether the library or the game registers a node with this ID.
    fn is_node(&self, id: &str) -> bool {
        catalogue::by_id(id).is_some_and(|builtin| self.has(builtin))
            || self.models.get(id).is_some_and(|model| !model.is_subtree())
    }

    fn instance_name(&mut self, node: &Element) {
        let is_refused = |c: char| c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r');
        if let Some(name) = node.attribute("name").filter(|name| self.version == 4 && name.value.contains(is_refused)) {
            self.refuse("a node's name cannot have a control character in it", &name.place);
        }
    }

    fn name(&mut self, id: &str, at: &Place) {
        if self.version == 3 {
            return;
        }
        if let Some(forbidden) = id.chars().find(|&c| is_forbidden(c)) {
            self.refuse(&format!("an ID cannot have `{forbidden}` in it"), at);
        } else if matches!(id, "root" | "Root") {
            self.refuse(&format!("the ID `{id}` is reserved"), at);
        }
    }

    fn has(&self, builtin: &Builtin) -> bool {
        builtin.origin == Origin::Both
            || builtin.origin == if self.version == 3 { Origin::Version3 } else { Origin::Version4 }
    }

    /// The library lacks something that Foreknow has.
    fn lack(&mut self, what: &str, at: &Place) {
        let message = format!("BehaviorTree.CPP {} has no `{what}`", self.version);
        let hint = "it is kept, and Foreknow still runs it".to_owned();
        self.warnings.push(Diagnostic::warning("not-converted", message).at(at.clone()).with_hint(hint));
    }

    fn hooks(&mut self, node: &Element) {
        for hook in Hook::ALL.into_iter().filter_map(|hook| node.attribute(hook.attribute())) {
            if self.version == 3 {
                self.lack(&hook.name, &hook.place);
            } else {
                self.script(hook);
            }
        }
    }

    fn script(&mut self, port: &Attribute) {
        if port.value.trim().is_empty() {
            self.refuse(&format!("the script in `{}` is blank", port.name), &port.place);
        } else if let Some(what) = script::extension(&port.value) {
            self.refuse(&format!("its scripts cannot have {what}"), &port.place);
        } else if let Err(error) = script::check(&port.value, &port.place)
            // Any other error is a limit of Foreknow's own.
            && error.code() == "syntax"
        {
            self.refuse(&error.message(), &port.place);
        }
    }

    fn subtree(&mut self, node: &'a Element, names: &mut FxHashSet<&'a str>) {
        if node.children().next().is_some() {
            self.refuse("a `<SubTree>` has no children, and its ports are attributes", &node.place);
        }
        self.require_tree(node.id(), &node.place);
        let sharing = node.attribute(sharing_attribute(node, self.version));
        // The library parses this as it is, so it cannot name an entry.
        if let Some(sharing) = sharing.filter(|sharing| !can_read(&sharing.value, EntryType::Bool, self.version)) {
            self.refuse(&format!("`{}` must be true or false, not `{}`", sharing.name, sharing.value), &sharing.place);
        }
        if self.version == 3 {
            return;
        }
        self.name(node.id(), &node.place);
        if self.is_node(node.id()) {
            self.refuse(&format!("`{}` is a node, and cannot be called as a subtree", node.id()), &node.place);
        }
        if node.tag == "SubTreePlus" {
            self.lack("SubTreePlus", &node.place);
        }
        if let Some(name) = node.attribute("name").filter(|name| !names.insert(&name.value)) {
            self.refuse(&format!("two subtrees of one tree are named `{}`", name.value), &name.place);
        }
        if sharing.is_some_and(|sharing| truth(sharing).unwrap_or(false)) {
            return;
        }
        let model = self.library.models.get(node.id()).filter(|model| model.is_subtree());
        for port in model.into_iter().flat_map(|model| model.children()).filter(|port| port.given("default").is_none())
        {
            if let Some(name) = port.get("name").filter(|name| node.attribute(name).is_none()) {
                self.refuse(
                    &format!("the port `{name}` of `{}` has no default, and is not given", node.id()),
                    &node.place,
                );
            }
        }
    }

    fn node(&mut self, node: &'a Element) {
        if !node.is_categorised() {
            self.name(&node.tag, &node.place);
            if let (Some(id), 4) = (node.attribute("ID"), self.version) {
                self.refuse(&format!("`<{}>` cannot have an `ID`", node.tag), &id.place);
            }
        }
        // Version 3 goes by the tag, whatever the node is registered as.
        if let Some(wanted) = children_wanted(&node.tag, node.children().count()).filter(|_| self.version == 3) {
            return self.refuse(&format!("`<{}>` must have {wanted}", node.tag), &node.place);
        }
        match self.library.builtin(node, self.version) {
            Some(builtin) if self.has(builtin) && builtin.id == node.id() => self.builtin(node, builtin),
            Some(_) if self.lacking.insert(node.id()) => self.lack(node.id(), &node.place),
            Some(_) => {}
            None if self.library.is_reference(node, self.version) => {
                self.refuse(&format!("a tree is called as `<SubTree ID=\"{}\"/>`", node.tag), &node.place);
            }
            None => self.declared(node),
        }
    }

    /// The attributes that the library takes for ports. Version 3 does so with nearly all.
    fn ports(&self, node: &'a Element) -> Vec<&'a Attribute> {
        let is_port = |port: &&Attribute| match &*port.name {
            "ID" | "name" | "_description" => false,
            name => !name.starts_with('_') || self.version == 3 && !is_hook(name),
        };
        node.attributes.iter().filter(is_port).collect()
    }

    fn literal(&mut self, port: &Attribute, port_type: PortType) {
        // Version 4 tries to parse whatever is not plainly in braces, even `=`.
        let is_entry = match self.version {
            3 => pointer(port, 3).is_some(),
            _ => braced(port, 4).is_some() && port.value.trim() == port.value,
        };
        if let Some(wanted) = wanted_instead(&port.value, port_type, self.version).filter(|_| !is_entry) {
            self.refuse(&format!("`{}` must be {wanted}, not `{}`", port.name, port.value), &port.place);
        }
    }

    fn declared(&mut self, node: &'a Element) {
        let Some(&model) = self.models.get(node.id()) else { return };
        // Version 3 counts the children of a registered node only if that is a decorator.
        let is_counted = self.version == 4 || model.tag == "Decorator";
        if let Some(wanted) = children_wanted(&model.tag, node.children().count()).filter(|_| is_counted) {
            let why = format!("`{}` is declared as `<{}>`, and must have {wanted}", node.id(), model.tag);
            self.refuse(&why, &node.place);
        }
        for port in self.ports(node) {
            match model.declared_port(&port.name) {
                None => self.refuse(&format!("`{}` has no port `{}`", node.id(), port.name), &port.place),
                // Version 3 leaves it to the node to find that it cannot read a port.
                Some(declared) if self.version == 4 => self.literal(port, declared_type(declared)),
                Some(_) => {}
            }
        }
    }

    fn builtin(&mut self, node: &'a Element, builtin: &Builtin) {
        let children = node.children().count();
        if !builtin.children.contains(&children)
            || self.version == 3 && builtin.kind == Kind::WhileDoElse && children != 3
        {
            self.refuse(&format!("`{}` cannot have {children} children", builtin.id), &node.place);
        }
        let names = match (builtin.kind, self.version) {
            (Kind::Parallel, 3) => &["success_threshold", "failure_threshold"],
            _ => builtin.ports,
        };
        for port in self.ports(node) {
            if ADDED_PORTS.contains(&&*port.name) && names.contains(&&*port.name) {
                self.refuse(&format!("`{}` takes `{}`, and not `{}`", builtin.id, names[0], port.name), &port.place);
            } else if !names.contains(&&*port.name) {
                self.refuse(&format!("`{}` has no port `{}`", builtin.id, port.name), &port.place);
            } else {
                self.builtin_port(builtin, port);
            }
        }
        let needed: &[&str] = match builtin.kind {
            Kind::Parallel if self.version == 4 => &[],
            Kind::ParallelAll | Kind::TryCatch | Kind::RunOnce | Kind::Switch | Kind::Check => &[],
            Kind::Script => names,
            _ => &names[..names.len().min(1)],
        };
        for name in
            needed.iter().filter(|name| [name, "ticks", "seconds"].iter().all(|port| node.attribute(port).is_none()))
        {
            self.refuse(&format!("`{}` needs `{name}`", builtin.id), &node.place);
        }
        let is_async = |child: &&Element| child.tag == "AsyncSequence";
        if builtin.kind == Kind::ReactiveSequence && self.version == 4 && node.children().filter(is_async).count() > 1 {
            self.refuse("a `ReactiveSequence` can have only one `AsyncSequence` as a child", &node.place);
        }
    }

    fn builtin_port(&mut self, builtin: &Builtin, port: &Attribute) {
        let is_literal = braced(port, self.version).is_none();
        let item_type = match builtin.id {
            "LoopInt" => Some(PortType::INT),
            "LoopDouble" => Some(PortType::DOUBLE),
            "LoopBool" => Some(PortType::BOOL),
            _ => None,
        };
        match (&*port.name, item_type) {
            ("code" | "if", _) if is_literal => self.script(port),
            ("value", Some(item_type)) => self.literal(port, item_type),
            ("queue", Some(item_type)) if is_literal => {
                let is_unreadable = |item: &&str| wanted_instead(item, item_type, 4).is_some();
                if let Some(item) = port.value.split_terminator(';').find(is_unreadable) {
                    self.refuse(&format!("`{}` cannot read the item `{item}`", builtin.id), &port.place);
                }
            }
            (name, _) => self.literal(port, parsed_as(name)),
        }
    }
}
