//! From elements to a blueprint: expands subtrees, and tells the game's leaves from the built-in nodes.

use foreknow_runtime::tree::inner::{Contract, DEEPEST, Expr, ExprId, Hook, Kind, LARGEST, NodePlan, exact_real};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::{Place, deeper, did_you_mean};

use super::board::{Board, ROOT, ScopeId, Sharing};
use super::catalogue::BUILTINS;
use super::indirect::IndirectPort;
use super::library::{Definition, Library};
use super::ports::{
    PortType, SHARING, bare_output, braced, is_hook, maps_bare_names, pointer, sharing_attribute, truth,
};
use super::refinement::Undecided;
use super::script;
use super::terms::Terms;
use super::xml::{Attribute, Element};
use crate::rules::Errors;
use crate::{Diagnostic, Severity};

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
    pub(super) indirect_ports: Vec<IndirectPort>,
    pub(super) undecided: Undecided,
}

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) scope: ScopeId,
    pub(super) version: u8,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(library: &'a Library<'a>, terms: &'a Terms, board: Board, errors: &'a mut Errors) -> Self {
        Self {
            library,
            terms,
            board,
            errors,
            places: Vec::new(),
            open: Vec::new(),
            assumed: false,
            indirect_ports: Vec::new(),
            undecided: Undecided::default(),
        }
    }

    /// An error ends the work. Lesser ones go to `errors`.
    pub(super) fn main(&mut self, tree: Definition<'a>) -> Result<(), Diagnostic> {
        self.tree(tree, ROOT, 0)?;
        // A node with an error lacks its arguments.
        if self.errors.iter().all(|error| error.severity() != Severity::Error) {
            self.refine()?;
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, code: &'static str, message: String, at: &Place, hint: Option<String>) {
        self.errors.push(Diagnostic::warning(code, message).at(at.clone()).with_hint(hint));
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
        let filled = match (self.terms.stand_in(element), self.library.builtin(element, context.version)) {
            (Some((builtin, like)), _) => self.builtin(builtin, &like, context, &mut plan),
            (_, Some(builtin)) => self.builtin(builtin, element, context, &mut plan),
            _ if plan.children == 0 && !matches!(&*element.tag, "Control" | "Decorator") => {
                self.leaf(element, context, &mut plan)
            }
            _ => Err(unknown(element)),
        };
        self.kept(filled);
        self.board.plan.nodes.push(plan);
        let below = Context { depth: context.depth + 1, ..context };
        deeper(|| element.children().try_for_each(|child| self.node(child, below)))
    }

    fn hooks(&mut self, element: &Element, scope: ScopeId) -> [Option<ExprId>; 8] {
        Hook::ALL.map(Hook::attribute).map(|name| {
            let hook = element.given(name)?;
            let parsed = script::parse(&hook.value, &hook.place, &mut self.board, scope);
            self.kept(parsed)
        })
    }

    /// The entry or the text that a port gives. `made_as` is the type with which the port makes its entry, if it does.
    pub(super) fn value(
        &mut self,
        port: &Attribute,
        context: Context,
        made_as: Option<PortType>,
    ) -> Result<ExprId, Diagnostic> {
        let Some(name) = pointer(port, context.version) else {
            self.warn_of_near_pointer(port, context.version);
            return Ok(self.board.text(&port.value));
        };
        if let Some(constant) = self.board.constant_in(context.scope, name) {
            return Ok(self.board.add(constant));
        }
        let key = self.board.key(context.scope, name, &port.place)?;
        if let Some(port_type) = made_as {
            self.board.declare_port(key, port_type.in_version(context.version), context.scope, &port.place);
        }
        Ok(self.board.add(Expr::Entry(key)))
    }

    /// Warns of a literal that the other version would take for the name of an entry.
    fn warn_of_near_pointer(&mut self, port: &Attribute, version: u8) {
        if let Some(name) = braced(port, if version == 3 { 4 } else { 3 }) {
            let message = format!("in version {version} `{}` is a text, and not an entry", port.value);
            self.warn("other-version", message, &port.place, Some(format!("write `{{{name}}}`")));
        }
    }

    /// The attributes of a node, and the defaults that its model gives for the other ports.
    fn ports(&self, element: &Element) -> Vec<Attribute> {
        element.attributes.iter().cloned().chain(self.library.defaults(element)).collect()
    }

    fn leaf(&mut self, element: &Element, context: Context, plan: &mut NodePlan) -> Result<(), Diagnostic> {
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
        let lists_writes = terms.is_some_and(|terms| terms.lists_writes);
        let mut written: Vec<Key> = Vec::new();
        for port in self.ports(element).into_iter().filter(|port| element.is_port(&port.name)) {
            let declared = model.and_then(|model| model.declared_port(&port.name));
            let direction = declared.map(|declared| &*declared.tag);
            // A default makes no entry.
            let made_as = element.attribute(&port.name).map(|_| declared.map_or(PortType::NONE, PortType::declared));
            let mut value = self.value(&port, context, made_as)?;
            let bare_name = bare_output(&port, declared).filter(|_| context.version == 3);
            if let Some(name) = pointer(&port, context.version).or(bare_name) {
                let key = self.board.key(context.scope, name, &port.place);
                let writable = key.clone().and_then(|key| self.board.writable(key, &port.place).map(|()| key));
                // `writes` names entries of the main tree, and in a subtree the same name can stand for another entry.
                let has_that_name = |listed: &Key| self.board.plan.entries[listed.index()].name == name;
                let is_listed = plan.contract.writes.iter().any(has_that_name);
                if direction == Some("output_port") {
                    written.push(writable?);
                    if bare_name.is_some() {
                        value = self.board.add(Expr::Entry(key?));
                    }
                } else if is_listed || !lists_writes && direction != Some("input_port") {
                    // A fact or a constant is taken to be only read.
                    written.extend(writable);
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
        let heeded = sharing_attribute(element, context.version);
        for other in SHARING.into_iter().filter(|&name| name != heeded).filter_map(|name| element.given(name)) {
            let message =
                format!("in version {} `{}` does nothing on a `<{}>`", context.version, other.name, element.tag);
            if truth(other).unwrap_or(true) {
                self.warn("other-version", message, &other.place, Some(format!("write `{heeded}`")));
            }
        }
        let shares = element.given(heeded).map_or(Ok(false), truth)?;
        let sharing = match (shares, context.version) {
            (false, _) => Sharing::Nothing,
            (true, 4) => Sharing::Public,
            (true, _) if maps_bare_names(element, 3) => return Ok(context.scope),
            (true, _) => Sharing::Everything,
        };
        let scope = self.board.open(context.scope, element.label(), sharing);
        let mut ports = if shares || context.version == 3 { element.attributes.clone() } else { self.ports(element) };
        // Version 3 also maps the entries whose names start with `_`.
        let is_reserved = |name: &str| SHARING.contains(&name) || name == "_description" || is_hook(name);
        let is_private = |name: &str| context.version == 3 && name.starts_with('_') && !is_reserved(name);
        ports.retain(|port| element.is_port(&port.name) || is_private(&port.name));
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
            self.map_port(port, maps_bare_names(element, context.version), context, scope)?;
        }
        Ok(scope)
    }

    /// Lets a subtree's port take the place of a constant with its name, if there is one.
    fn shadow_constant(&mut self, port: &Attribute, inner: ScopeId) {
        let Some(constant) = self.board.constant(&port.name) else { return };
        self.board.shadow(inner, &port.name);
        if matches!(constant, Expr::Int(_)) {
            let name = &port.name;
            let message = format!("in this subtree `{{{name}}}` is this port, but a script's `{name}` is the constant");
            self.warn("duplicate-name", message, &port.place, Some("rename one of the two".to_owned()));
        }
    }

    /// Binds a name in the blackboard `inner` to an entry of its parent, or makes an entry there for a literal.
    fn map_port(&mut self, port: &Attribute, is_bare: bool, outer: Context, inner: ScopeId) -> Result<(), Diagnostic> {
        let in_braces = braced(port, outer.version);
        let outer_name = in_braces.or(is_bare.then_some(port.value.trim()));
        let constant = outer_name.and_then(|name| self.board.constant_in(outer.scope, name));
        // A port that hands a constant down under its own name changes nothing.
        if constant.is_none() || outer_name != Some(&port.name) {
            self.shadow_constant(port, inner);
        }
        let entry = if is_bare { Some(&*port.value) } else { in_braces };
        if let Some(name) = entry.filter(|_| constant.is_none()) {
            if let Some(meant) = in_braces.filter(|_| is_bare) {
                let message =
                    format!("a version 3 `<SubTree>` takes `{name}`, braces and all, as the name of an entry");
                self.warn(
                    "other-version",
                    message,
                    &port.place,
                    Some(format!("write `{meant}`, or use `<SubTreePlus>`")),
                );
            }
            let key = self.board.key(outer.scope, name, &port.place)?;
            self.board.bind(inner, &port.name, key);
            return Ok(());
        }
        if constant.is_none() {
            self.warn_of_near_pointer(port, outer.version);
        }
        let number = exact_real(&port.value).map(|real| port.value.parse().map_or(Expr::Real(real), Expr::Int));
        let literal = constant.or(number).unwrap_or_else(|| Expr::Text(self.board.spell(&port.value)));
        let initial = self.board.add(literal);
        let key = self.board.create(inner, &port.name, Some(initial), &port.place);
        let port_type = match literal {
            Expr::Int(_) => PortType::INT,
            Expr::Real(_) => PortType::DOUBLE,
            _ => PortType::NONE,
        };
        self.board.declare_literal(key, port_type, outer.version, &port.place);
        if outer.version == 3 && constant.is_none() && number.is_some() {
            self.undecided.spelt_numbers.push((key, port.value.clone()));
        }
        Ok(())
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
