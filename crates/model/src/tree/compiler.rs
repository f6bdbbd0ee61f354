//! From the syntax tree to a blueprint: expands subtrees, and resolves each port.

use std::collections::BTreeMap;

use foreknow_runtime::tree::inner::{
    Contract, DEEPEST, Domain, Expr, ExprId, Hook, Kind, LARGEST, NodePlan, exact_real,
};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::{Place, deeper};
use rustc_hash::FxHashMap;

use super::builder::{Builder, ROOT, ScopeId};
use super::catalogue::{self, Builtin};
use super::custom::{self, Unfolded};
use super::framework::OpenKeys;
use super::indirect::IndirectPort;
use super::names::Names;
use super::refinement::PlainForms;
use super::rules_file::RulesFile;
use super::syntax::{
    Blackboard, Call, Definition, Dialect, Direction, Document, Mapping, Node, NodeType, Port, PortType,
};
use super::{script, unknown};
use crate::rules::{Errors, Expression, Pace};
use crate::{Diagnostic, Severity};

pub(super) struct Compiler<'a> {
    document: &'a Document,
    /// The tree that each ID stands for.
    trees: FxHashMap<&'a str, &'a Definition>,
    pub(super) rules: &'a RulesFile,
    pub(super) builder: Builder,
    pub(super) names: &'a mut Names,
    /// How many of the first entries the rules file declares. The contracts may have named more.
    pub(super) declared_entries: usize,
    /// By node, its scores, or its weights if those are expressions.
    pub(super) degrees: BTreeMap<usize, Vec<Expression>>,
    /// By node, how one of the game's own controls is taken to behave, as in "like `Sequence`".
    pub(super) stand_ins: BTreeMap<usize, String>,
    /// By node, why a control that nothing defines cannot be run.
    pub(super) unknown_nodes: BTreeMap<usize, Diagnostic>,
    /// By node, what a trace calls each of a framework's built-in tasks.
    pub(super) captions: BTreeMap<usize, String>,
    pub(super) open_keys: OpenKeys,
    /// The nodes that the one in hand is under, outermost first.
    pub(super) ancestors: Vec<usize>,
    /// What each node of the blueprint was compiled from.
    pub(super) origins: Vec<&'a Node>,
    pub(super) errors: &'a mut Errors,
    /// The trees being expanded, outermost first.
    open: Vec<&'a str>,
    /// Whether the length of a tick has been assumed, and that said.
    pub(super) has_assumed_rate: bool,
    pub(super) indirect_ports: Vec<IndirectPort>,
    pub(super) plain_forms: PlainForms,
}

/// What a node still lacks until its children have been added.
pub(super) enum Unfinished {
    Nothing,
    Table(Unfolded),
    /// Nothing says what it does with them.
    Unknown,
}

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) scope: ScopeId,
    pub(super) dialect: Dialect,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        document: &'a Document,
        rules: &'a RulesFile,
        builder: Builder,
        names: &'a mut Names,
        errors: &'a mut Errors,
    ) -> Self {
        Self {
            document,
            trees: callable_trees(document),
            rules,
            declared_entries: builder.plan.entries.iter().take_while(|entry| entry.domain != Domain::Any).count(),
            builder,
            names,
            degrees: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            unknown_nodes: BTreeMap::new(),
            captions: BTreeMap::new(),
            open_keys: OpenKeys::default(),
            ancestors: Vec::new(),
            errors,
            origins: Vec::new(),
            open: Vec::new(),
            has_assumed_rate: false,
            indirect_ports: Vec::new(),
            plain_forms: PlainForms::default(),
        }
    }

    /// Compiles the tree whose ID is written `at`. An error that is returned ends the work. Lesser ones go to `errors`.
    pub(super) fn main(&mut self, id: &str, at: &Place) -> Result<(), Diagnostic> {
        self.tree(self.find(id, at)?, ROOT, 0)?;
        self.finish()
    }

    /// Adds a tree of any document under the latest node, on the main tree's blackboard.
    pub(super) fn add_tree(&mut self, document: &'a Document, id: &str, at: &Place) -> Result<(), Diagnostic> {
        self.document = document;
        self.trees = callable_trees(document);
        self.ancestors = vec![self.builder.plan.nodes.len() - 1];
        self.tree(self.find(id, at)?, ROOT, 2)
    }

    /// What is left to do once all the trees are there.
    pub(super) fn finish(&mut self) -> Result<(), Diagnostic> {
        // A node with an error lacks its arguments.
        if self.errors.iter().all(|error| error.severity() != Severity::Error) {
            self.errors.extend(self.builder.infer_opaque_types());
            self.refine()?;
            self.check_opaque_uses();
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, code: &'static str, message: String, at: &Place, hint: Option<String>) {
        self.errors.push(Diagnostic::warning(code, message).at(at.clone()).with_hint(hint));
    }

    /// Notes the error, if there is one, so that the rest of the tree is still compiled.
    fn report<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub(super) fn find(&self, id: &str, at: &Place) -> Result<&'a Definition, Diagnostic> {
        self.trees.get(id).copied().ok_or_else(|| self.document.missing_tree(id).at(at.clone()))
    }

    fn tree(&mut self, tree: &'a Definition, scope: ScopeId, depth: usize) -> Result<(), Diagnostic> {
        let root = tree.root()?;
        let context = Context { scope, dialect: tree.dialect, depth };
        match tree.framework {
            Some(framework) if depth == 0 => return self.framework_tree(framework, tree, root, context),
            Some(framework) => {
                let message =
                    format!("`{}` is one of {}'s trees, so it must be the main one", tree.id, framework.name());
                let hint = "check it alone, or as an agent of a scene".to_owned();
                return Err(Diagnostic::error("unsupported", message).at(tree.place.clone()).with_hint(hint));
            }
            None => {}
        }
        self.open.push(&tree.id);
        self.node(root, context)?;
        self.open.pop();
        Ok(())
    }

    fn node(&mut self, node: &'a Node, context: Context) -> Result<(), Diagnostic> {
        if context.depth >= DEEPEST || self.origins.len() >= LARGEST {
            return Err(too_large(node));
        }
        let index = self.builder.plan.nodes.len();
        let mut plan = NodePlan::new(Kind::Leaf, &node.id, node.label());
        plan.children = node.children.len() as u32;
        plan.hooks = self.hooks(node, context.scope);
        self.errors.extend_from_slice(&node.diagnostics);
        self.origins.push(node);
        if let NodeType::Subtree(call) = &node.node_type {
            self.builder.plan.nodes.push(NodePlan { kind: Kind::SubTree, children: 1, ..plan });
            self.ancestors.push(index);
            self.subtree(node, call, context)?;
            self.ancestors.pop();
            return Ok(());
        }
        if let Some(actions) = self.pursued_by(node, &self.document.declared_ids) {
            return self.pursuit(node, actions, plan, context);
        }
        let unfinished = self.fill_or_report(node, context, &mut plan);
        self.builder.plan.nodes.push(plan);
        self.ancestors.push(index);
        let mut distances = Vec::new();
        for child in &node.children {
            distances.push((self.builder.plan.nodes.len() - index) as u32);
            deeper(|| self.node(child, Context { depth: context.depth + 1, ..context }))?;
        }
        self.ancestors.pop();
        self.finish_node(unfinished, node, index, distances);
        Ok(())
    }

    /// Gives the node that is to be added next its kind and its arguments.
    pub(super) fn fill_or_report(&mut self, node: &Node, context: Context, plan: &mut NodePlan) -> Unfinished {
        let filled = self.fill(node, context, plan);
        self.report(filled).unwrap_or(Unfinished::Nothing)
    }

    /// Finishes the node at `index`, whose children have been added at these `distances`.
    pub(super) fn finish_node(&mut self, unfinished: Unfinished, node: &'a Node, index: usize, distances: Vec<u32>) {
        match unfinished {
            Unfinished::Nothing => {}
            Unfinished::Table(unfolded) => unfolded.finish(&mut self.builder.plan.nodes[index], &distances),
            Unfinished::Unknown => {
                self.unknown_nodes.insert(index, unknown::error(node));
                self.finish_unknown(node, index, distances);
            }
        }
    }

    /// What the rules file says of its ID comes first.
    fn fill(&mut self, node: &Node, context: Context, plan: &mut NodePlan) -> Result<Unfinished, Diagnostic> {
        let index = self.builder.plan.nodes.len();
        let rules = self.rules;
        if let Some((builtin, stand_in)) = rules.stand_in(node, context.dialect) {
            self.stand_ins.insert(index, format!("like `{}`", builtin.id));
            self.builtin(builtin, &stand_in, context, plan)?;
            return Ok(Unfinished::Nothing);
        }
        let from_nav2;
        let definition = match (rules.definition(&node.id), &node.node_type) {
            (Some(definition), _) => definition,
            (None, NodeType::Builtin(builtin)) => {
                self.builtin(builtin, node, context, plan)?;
                return Ok(Unfinished::Nothing);
            }
            (None, NodeType::Leaf) if node.children.is_empty() => {
                match self.waits_in_real_time(node) {
                    Some(builtin) => self.builtin(builtin, node, context, plan)?,
                    None => self.leaf(node, context, plan)?,
                }
                return Ok(Unfinished::Nothing);
            }
            (None, _) => {
                // An engine's node is not one of Nav2's, whatever its name.
                let is_of_engine = self.document.trees.iter().any(|tree| tree.framework.is_some());
                from_nav2 = custom::from_nav2(&node.id).filter(|_| !is_of_engine);
                match &from_nav2 {
                    Some(definition) => definition,
                    None if node.children.is_empty() => return Err(unknown::error(node)),
                    None => return Ok(Unfinished::Unknown),
                }
            }
        };
        let (unfolded, assumed) = self.custom(definition, node, context, plan)?;
        self.stand_ins.insert(index, assumed);
        Ok(Unfinished::Table(unfolded))
    }

    /// A `Wait` or a `Sleep` in seconds is one of the game's leaves, unless the rules file has `dt` and no contract for it.
    fn waits_in_real_time(&mut self, node: &Node) -> Option<&'static Builtin> {
        let builtin = catalogue::by_id(&node.id).filter(|builtin| builtin.kind == Kind::Wait)?;
        let port = node.given("seconds").or(node.given("msec")).filter(|_| self.rules.contract_of(node).is_none())?;
        if matches!(self.rules.pace, Pace::Measured { .. }) {
            return Some(builtin);
        }
        if !self.document.declared_ids.contains(&node.id) {
            let message = format!("this `{}` is taken to be one of the game's leaves, as there is no `dt`", node.id);
            let hint = "for the built-in one write `<Sleep msec=\"...\"/>`, or give the rules file `dt`".to_owned();
            self.warn("own-leaf", message, &port.place, Some(hint));
        }
        None
    }

    fn hooks(&mut self, node: &Node, scope: ScopeId) -> [Option<ExprId>; 8] {
        Hook::ALL.map(|hook| {
            let script = node.hooks.iter().find(|script| script.hook == hook)?;
            let parsed = script::parse(&script.text, &script.place, &mut self.builder, scope);
            self.report(parsed)
        })
    }

    /// The entry or the text that a port gives. `made_as` is the type with which the port makes its entry, if it does.
    pub(super) fn value(
        &mut self,
        port: &Port,
        context: Context,
        made_as: Option<PortType>,
    ) -> Result<ExprId, Diagnostic> {
        self.errors.extend(port.warning.clone());
        let Some(name) = &port.entry else { return Ok(self.builder.text(&port.text)) };
        if let Some(constant) = self.builder.constant_in(context.scope, name) {
            return Ok(self.builder.add(constant));
        }
        let key = self.builder.key(context.scope, name, &port.place)?;
        if let Some(port_type) = made_as {
            self.builder.declare_port(key, port_type.in_dialect(context.dialect), context.scope, &port.place);
        }
        Ok(self.builder.add(Expr::Entry(key)))
    }

    pub(super) fn leaf(&mut self, node: &Node, context: Context, plan: &mut NodePlan) -> Result<(), Diagnostic> {
        let written = self.rules.contract_of(node);
        let any_result = Status::Success.bit() | Status::Failure.bit() | Status::Running.bit();
        plan.contract = match &written {
            Some(written) => written.contract.clone(),
            None => Contract { results: any_result, ..Contract::default() },
        };
        if node.is_condition {
            if let Some(at) = written.as_ref().and_then(|written| written.runs.clone()) {
                let message = format!("`{}` is a `Condition` in the tree file, so it never runs", node.id);
                return Err(Diagnostic::error("bad-contract", message).at(at));
            }
            plan.contract.results &= !Status::Running.bit();
        }
        let lists_writes = written.is_some_and(|written| written.lists_writes);
        let mut writes: Vec<Key> = Vec::new();
        for port in &node.ports {
            // A default makes no entry.
            let made_as = if port.is_default { None } else { Some(port.declared_type) };
            let mut value = self.value(port, context, made_as)?;
            let bare_name = bare_output(port, context.dialect);
            if let Some(name) = port.entry.as_deref().or(bare_name) {
                let key = self.builder.key(context.scope, name, &port.place);
                let writable = key.and_then(|key| self.builder.writable(key, &port.place).map(|()| key));
                // `writes` names entries of the main tree, and in a subtree the same name can stand for another entry.
                let has_that_name = |listed: &Key| self.builder.plan.entries[listed.index()].name == name;
                let is_listed = plan.contract.writes.iter().any(has_that_name);
                if port.direction == Direction::Output {
                    let key = writable?;
                    writes.push(key);
                    if bare_name.is_some() {
                        value = self.builder.add(Expr::Entry(key));
                    }
                } else if is_listed || !lists_writes && port.direction != Direction::Input {
                    // A fact or a constant is taken to be only read.
                    writes.extend(writable);
                }
            }
            if let (Expr::Entry(key), Some(game_type)) = (self.builder.plan.exprs[value as usize], &port.game_type) {
                self.builder.game_types.push((key, game_type.clone()));
            }
            plan.ports.push((port.name.clone(), value));
        }
        plan.contract.writes.append(&mut writes);
        plan.contract.writes.sort_unstable();
        plan.contract.writes.dedup();
        Ok(())
    }

    fn subtree(&mut self, node: &'a Node, call: &Call, context: Context) -> Result<(), Diagnostic> {
        if self.open.contains(&&*node.id) {
            let message = format!("`{}` holds itself, by way of {}", node.id, self.open.join(", "));
            return Err(Diagnostic::error("recursive-tree", message).at(call.place.clone()));
        }
        let tree = self.report(self.find(&node.id, &call.place));
        let scope = self.open_blackboard(node, call, context);
        match (tree, self.report(scope)) {
            (Some(tree), Some(scope)) => self.tree(tree, scope, context.depth + 1),
            _ => Ok(()),
        }
    }

    fn open_blackboard(&mut self, node: &Node, call: &Call, context: Context) -> Result<ScopeId, Diagnostic> {
        match call.blackboard.as_ref().map_err(Clone::clone)? {
            Blackboard::Callers => Ok(context.scope),
            Blackboard::Own { sharing, mappings } => {
                let scope = self.builder.open(context.scope, node.label(), *sharing);
                for mapping in mappings {
                    self.map_port(mapping, context, scope)?;
                }
                Ok(scope)
            }
        }
    }

    /// Lets a subtree's port take the place of a constant with its name, if there is one.
    fn shadow_constant(&mut self, port: &Port, inner: ScopeId) {
        let Some(constant) = self.builder.constant(&port.name) else { return };
        self.builder.shadow(inner, &port.name);
        if matches!(constant, Expr::Int(_)) {
            let name = &port.name;
            let message = format!("in this subtree `{{{name}}}` is this port, but a script's `{name}` is the constant");
            self.warn("duplicate-name", message, &port.place, Some("rename one of the two".to_owned()));
        }
    }

    /// Binds a name in the blackboard `inner` to an entry of its parent, or makes an entry there for a literal.
    fn map_port(&mut self, mapping: &Mapping, outer: Context, inner: ScopeId) -> Result<(), Diagnostic> {
        let port = &mapping.port;
        let constant = mapping.constant.as_ref().and_then(|name| self.builder.constant_in(outer.scope, name));
        // A port that hands a constant down under its own name changes nothing.
        if constant.is_none() || mapping.constant.as_ref() != Some(&port.name) {
            self.shadow_constant(port, inner);
        }
        if constant.is_none() {
            self.errors.extend(port.warning.clone());
            if let Some(name) = &port.entry {
                let key = self.builder.key(outer.scope, name, &port.place)?;
                self.builder.bind(inner, &port.name, key);
                return Ok(());
            }
        }
        let number = exact_real(&port.text).map(|real| port.text.parse().map_or(Expr::Real(real), Expr::Int));
        let literal = constant.or(number).unwrap_or_else(|| Expr::Text(self.builder.intern(&port.text)));
        let initial = self.builder.add(literal);
        let key = self.builder.create(inner, &port.name, Some(initial), &port.place);
        let port_type = match literal {
            Expr::Int(_) => PortType::INT,
            Expr::Real(_) => PortType::DOUBLE,
            _ => PortType::NONE,
        };
        self.builder.declare_literal(key, port_type, outer.dialect, &port.place);
        if outer.dialect == Dialect::Btcpp3 && constant.is_none() && number.is_some() {
            self.plain_forms.spelt_numbers.push((key, port.text.clone()));
        }
        Ok(())
    }
}

pub(super) fn too_large(node: &Node) -> Diagnostic {
    let message = format!("with its subtrees the tree is over {DEEPEST} nodes deep or has over {LARGEST} nodes");
    Diagnostic::error("too-large", message).at(node.place.clone())
}

fn callable_trees(document: &Document) -> FxHashMap<&str, &Definition> {
    document.trees.iter().filter(|tree| tree.is_callable).map(|tree| (&*tree.id, tree)).collect()
}

/// In version 3, a literal on a port that a leaf may write is the name of the entry that it writes.
fn bare_output(port: &Port, dialect: Dialect) -> Option<&str> {
    let is_output = matches!(port.direction, Direction::Output | Direction::InOut);
    let is_bare = port.entry.is_none() && !port.text.trim().is_empty();
    (dialect == Dialect::Btcpp3 && is_output && is_bare).then_some(&port.text)
}
