//! From elements to a blueprint: expands subtrees, and tells the game's leaves from the built-in nodes.

use foreknow_runtime::tree::inner::{Contract, DEEPEST, Expr, ExprId, Hook, Kind, LARGEST, NodePlan};
use foreknow_runtime::tree::{Key, Status};

use super::board::{Board, ROOT, ScopeId};
use super::catalogue::{self, BUILTINS};
use super::project::{Definition, Library};
use super::script;
use super::terms::Terms;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use crate::source::Place;
use crate::stack::deeper;
use crate::suggestion::did_you_mean;

pub(super) struct Compiler<'a> {
    pub(super) library: &'a Library<'a>,
    pub(super) terms: &'a Terms,
    pub(super) board: Board,
    /// Of each node.
    pub(super) places: Vec<Place>,
    pub(super) errors: &'a mut Errors,
    /// The trees being expanded, outermost first.
    pub(super) open: Vec<&'a str>,
    /// Whether the length of a tick has been assumed, and that said.
    pub(super) assumed: bool,
}

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) scope: ScopeId,
    pub(super) version: u8,
    depth: usize,
}

/// The entry that a port names, if it is written `{entry}`.
pub(super) fn pointer(port: &Attribute) -> Option<&str> {
    let inner = port.value.trim().trim_start_matches('$').strip_prefix('{')?.strip_suffix('}')?;
    Some(if inner == "=" { &port.name } else { inner }).filter(|name| !name.is_empty())
}

/// Whether a version 3 `<SubTree>` takes a bare word as the name of an entry, and not as a value.
pub(super) fn maps_bare_names(node: &Element, version: u8) -> bool {
    version == 3 && node.tag != "SubTreePlus" && node.attribute("_autoremap").is_none()
}

pub(super) const SHARING: [&str; 3] = ["_autoremap", "__autoremap", "__shared_blackboard"];

pub(super) fn truth(port: &Attribute) -> Result<bool, Diagnostic> {
    match port.value.trim() {
        "true" | "True" | "TRUE" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "0" => Ok(false),
        _ => Err(wrong(port, "true or false")),
    }
}

pub(super) fn wrong(port: &Attribute, wanted: &str) -> Diagnostic {
    Diagnostic::error("wrong-value", format!("`{}` must be {wanted}, not `{}`", port.name, port.value))
        .at(port.place.clone())
}

impl<'a> Compiler<'a> {
    /// An error ends the work. Lesser ones go to `errors`.
    pub(super) fn main(&mut self, tree: Definition<'a>) -> Result<(), Diagnostic> {
        self.tree(tree, ROOT, 0)
    }

    fn tree(&mut self, tree: Definition<'a>, scope: ScopeId, depth: usize) -> Result<(), Diagnostic> {
        let [root] = Vec::from_iter(tree.element.children())[..] else {
            let message =
                format!("`{}` must hold exactly one node, and has {}", tree.id, tree.element.children().count());
            let hint = "put its nodes under one `<Sequence>` or `<Fallback>`".to_owned();
            let error = Diagnostic::error("wrong-children", message).with_child_count(tree.element.children().count());
            return Err(error.at(tree.element.place.clone()).with_hint(hint));
        };
        self.open.push(tree.id);
        self.node(root, Context { scope, version: tree.version, depth })?;
        self.open.pop();
        Ok(())
    }

    fn kept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    fn node(&mut self, element: &'a Element, context: Context) -> Result<(), Diagnostic> {
        if context.depth >= DEEPEST || self.places.len() >= LARGEST {
            let message =
                format!("with its subtrees the tree is over {DEEPEST} nodes deep or has over {LARGEST} nodes");
            return Err(Diagnostic::error("too-large", message).at(element.place.clone()));
        }
        let mut plan = NodePlan {
            kind: Kind::Leaf,
            id: element.id().to_owned(),
            name: element.label().to_owned(),
            children: element.children().count() as u32,
            args: Vec::new(),
            hooks: self.hooks(element, context.scope),
            ports: Vec::new(),
            contract: Contract::default(),
        };
        if element.is_categorised() && element.given("ID").is_none() {
            let error = Diagnostic::error("missing-port", format!("`<{}>` needs an `ID`", element.tag));
            self.errors.push(error.at(element.place.clone()));
        }
        self.places.push(element.place.clone());
        if self.library.is_reference(element, context.version) {
            self.board.plan.nodes.push(NodePlan { kind: Kind::SubTree, children: 1, ..plan });
            return self.subtree(element, context);
        }
        let filled = match (self.terms.stand_in(element), catalogue::of(element)) {
            (Some((builtin, like)), _) => self.builtin(builtin, &like, context, &mut plan),
            (_, Some(builtin)) => self.builtin(builtin, element, context, &mut plan),
            _ if plan.children == 0 && !matches!(&*element.tag, "Control" | "Decorator") => {
                self.leaf(element, context.scope, &mut plan)
            }
            _ => Err(unknown(element)),
        };
        self.kept(filled);
        self.board.plan.nodes.push(plan);
        let below = Context { depth: context.depth + 1, ..context };
        deeper(|| element.children().try_for_each(|child| self.node(child, below)))
    }

    fn hooks(&mut self, element: &Element, scope: ScopeId) -> [Option<ExprId>; 8] {
        let names = Hook::ALL.map(Hook::attribute);
        for other in element.attributes.iter().filter(|attribute| !names.contains(&&*attribute.name)) {
            let known = names.into_iter().chain(SHARING);
            let is_own = !other.name.starts_with('_') || SHARING.contains(&&*other.name);
            if let Some(hint) = did_you_mean(&other.name, known).filter(|_| !is_own) {
                let error = Diagnostic::error("unknown-port", format!("`{}` means nothing", other.name));
                self.errors.push(error.at(other.place.clone()).with_hint(hint));
            }
        }
        names.map(|name| {
            let hook = element.given(name)?;
            let parsed = script::parse(&hook.value, &hook.place, &mut self.board, scope);
            self.kept(parsed)
        })
    }

    /// The entry or the text that a port gives.
    pub(super) fn value(&mut self, port: &Attribute, scope: ScopeId) -> Result<ExprId, Diagnostic> {
        let Some(name) = pointer(port) else { return Ok(self.board.text(&port.value)) };
        let expr = match self.board.constant(name) {
            Some(constant) => constant,
            None => Expr::Entry(self.board.key(scope, name, &port.place)?),
        };
        Ok(self.board.add(expr))
    }

    /// The ports of a node, and the defaults that its model gives for the others.
    fn ports(&self, element: &Element) -> Vec<Attribute> {
        let declared = self.library.models.get(element.id()).into_iter().flat_map(|model| model.children());
        let defaults = declared.filter_map(|port| {
            let name = port.get("name").filter(|name| element.attribute(name).is_none())?;
            Some(Attribute { name: name.to_owned(), ..port.given("default")?.clone() })
        });
        element.attributes.iter().cloned().chain(defaults).filter(|port| element.is_port(&port.name)).collect()
    }

    fn leaf(&mut self, element: &Element, scope: ScopeId, plan: &mut NodePlan) -> Result<(), Diagnostic> {
        let (model, terms) = (self.library.models.get(element.id()), self.terms.of_leaf(element));
        let terms = terms.as_ref();
        let finishing = Status::Success.bit() | Status::Failure.bit();
        let unbound = Contract { results: finishing | Status::Running.bit(), ..Contract::default() };
        plan.contract = terms.map_or(unbound, |terms| terms.contract.clone());
        if self.library.conditions.contains(element.id()) {
            match terms.and_then(|terms| terms.runs.clone()) {
                None => plan.contract.results &= !Status::Running.bit(),
                Some(at) => {
                    let message = format!("`{}` is a `Condition` in the tree file, so it never runs", element.id());
                    return Err(Diagnostic::error("bad-contract", message).at(at));
                }
            }
        }
        let mut written: Vec<Key> = Vec::new();
        for port in self.ports(element) {
            let value = self.value(&port, scope)?;
            let declared = model.and_then(|model| model.children().find(|each| each.get("name") == Some(&port.name)));
            if let Expr::Entry(key) = self.board.plan.exprs[value as usize] {
                match declared.map(|declared| &*declared.tag) {
                    Some("input_port") => {}
                    Some("output_port") => written.push(self.board.writable(key, &port.place).map(|()| key)?),
                    _ if terms.is_some_and(|terms| terms.lists_writes) => {}
                    _ => written.extend(self.board.writable(key, &port.place).map(|()| key)),
                }
            }
            plan.ports.push((port.name, value));
        }
        plan.contract.writes.append(&mut written);
        plan.contract.writes.sort_unstable();
        plan.contract.writes.dedup();
        Ok(())
    }

    fn subtree(&mut self, element: &'a Element, context: Context) -> Result<(), Diagnostic> {
        let (id, at) = (element.id(), element.given("ID").map_or(&element.place, |id| &id.place));
        if self.open.contains(&id) {
            let message = format!("`{id}` holds itself, by way of {}", self.open.join(", "));
            return Err(Diagnostic::error("recursive-tree", message).at(at.clone()));
        }
        let found = self.library.find(id, at);
        let (tree, scope) = (self.kept(found), self.remap(element, context));
        match (tree, self.kept(scope)) {
            (Some(tree), Some(scope)) => self.tree(tree, scope, context.depth + 1),
            _ => Ok(()),
        }
    }

    /// The blackboard of a subtree.
    fn remap(&mut self, element: &Element, context: Context) -> Result<ScopeId, Diagnostic> {
        let sharing = SHARING.into_iter().find_map(|name| element.given(name));
        let shares = sharing.map_or(Ok(false), truth)?;
        if shares && element.given("__shared_blackboard").is_some() {
            return Ok(context.scope);
        }
        let scope = self.board.open(context.scope, element.label(), shares);
        let mut ports = self.ports(element);
        ports.retain(|port| !shares || element.attribute(&port.name).is_some());
        for child in element.children() {
            match (&*child.tag, child.get("internal"), child.given("external")) {
                ("remap", Some(name), Some(external)) => {
                    ports.push(Attribute { name: name.into(), ..external.clone() })
                }
                _ => {
                    let error = Diagnostic::error("wrong-children", "a `<SubTree>` has no children of its own");
                    return Err(error.at(child.place.clone()));
                }
            }
        }
        for port in &ports {
            let bare = Some(port.value.trim()).filter(|_| maps_bare_names(element, context.version));
            let literal = match (pointer(port).or(bare), port.value.parse::<i64>(), port.value.parse::<f64>()) {
                (Some(name), ..) => match self.board.constant(name) {
                    Some(constant) => constant,
                    None => {
                        let key = self.board.key(context.scope, name, &port.place)?;
                        self.board.bind(scope, &port.name, key);
                        continue;
                    }
                },
                (_, Ok(number), _) => Expr::Int(number),
                (_, _, Ok(number)) if number.is_finite() => Expr::Real(number),
                _ => Expr::Text(self.board.spell(&port.value)),
            };
            let initial = self.board.add(literal);
            self.board.create(scope, &port.name, Some(initial), &port.place);
        }
        Ok(scope)
    }
}

fn unknown(element: &Element) -> Diagnostic {
    let id = element.id();
    let error =
        Diagnostic::error("unknown-node", format!("`{id}` has children, and is not a node that Foreknow knows"));
    let like = if id.contains("Selector") || id.contains("Fallback") { "Fallback" } else { "Sequence" };
    let supply = format!("say what it behaves like in the rules file: `[nodes.{id}]` and `like = \"{like}\"`");
    match did_you_mean(id, BUILTINS.iter().map(|builtin| builtin.id)) {
        Some(guess) => error.with_hint(format!("{guess} If not, {supply}")),
        None => error.with_hint(supply),
    }
    .at(element.place.clone())
}
