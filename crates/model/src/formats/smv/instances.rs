//! The tree of module instances, and the names that each declares.
//!
//! Every name is entered before any is evaluated, so declarations may come in any order.

use std::sync::Arc;

use foreknow_ir::{ExprId, FIRST_SYMBOL, Sort, Values, Variable};
use foreknow_source::{Span, deeper, did_you_mean};
use rustc_hash::FxHashMap;

use super::Smv;
use super::meaning::{Meaning, Scalar, Shape, Type};
use crate::syntax::{Form, Item, Module, Name, Section, Term, TypeSyntax};

/// The most declarations that a model may have once its modules are expanded.
const MOST_ITEMS: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct InstanceId(u32);

impl InstanceId {
    pub(super) const MAIN: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub(super) struct Instance {
    /// Such as `a.b`; empty for `main`.
    pub(super) path: String,
    /// Indices into `Smv::definitions`.
    pub(super) members: FxHashMap<Name, usize>,
    /// The process that this instance is, or is part of.
    pub(super) process: InstanceId,
    /// For a process, its value of the selector.
    pub(super) selected: Option<ExprId>,
    /// Whether it exists only as the `a` of declarations such as `a.b` or `a[0]`.
    pub(super) implied: bool,
}

#[derive(Debug)]
pub(super) struct Definition {
    pub(super) span: Span,
    pub(super) parameter: bool,
    pub(super) mentions_step: bool,
    pub(super) state: DefinitionState,
}

#[derive(Clone, Debug)]
pub(super) enum DefinitionState {
    /// A `DEFINE` or an argument, and the scope that it is read in.
    Expression(Term, InstanceId),
    Variable {
        name: String,
        section: Section,
        declared: TypeSyntax,
        scope: InstanceId,
    },
    Evaluating,
    Done(Meaning),
}

/// The items of every instance, in the order of the text with each instance expanded where it is declared.
pub(super) type Items<'a> = Vec<(&'a Item, InstanceId)>;

struct Expansion<'a> {
    modules: FxHashMap<Name, &'a Module>,
    /// The modules being expanded.
    open: Vec<Name>,
    items: Items<'a>,
    /// The work done so far: items, and the length of the instances' names.
    size: usize,
}

impl Smv {
    pub(super) fn instantiate<'a>(&mut self, modules: &'a [Module]) -> Items<'a> {
        let mut expansion = Expansion { modules: FxHashMap::default(), open: Vec::new(), items: Vec::new(), size: 0 };
        let nameless = self.tree.names.intern("");
        for module in modules.iter().filter(|module| module.name != nameless) {
            let first = *expansion.modules.entry(module.name).or_insert(module);
            if !std::ptr::eq(first, module) {
                self.declared_twice(module.name, module.span, first.span);
            }
        }
        self.add_instance(String::new(), None, false);
        let name = self.tree.names.intern("main");
        let Some(&main) = expansion.modules.get(&name) else {
            if !self.maybe_declared.contains(&name) {
                let near = modules.iter().find(|m| did_you_mean(self.tree.names.text(m.name), ["main"]).is_some());
                let span = near.or(modules.first()).map_or(Span::default(), |module| module.span);
                let hint = if near.is_some() { "did you mean `main`?" } else { "a model starts from `MODULE main`" };
                self.error("no-main", span, "there is no module called `main`".into(), hint.to_owned());
            }
            return Vec::new();
        };
        self.main = main.span;
        if let Some(&(_, span)) = main.parameters.first() {
            self.error("arguments", span, "`main` cannot have parameters".into(), None);
            self.maybe_declared.extend(main.parameters.iter().map(|&(name, _)| name));
        }
        self.expand(main, main.span, InstanceId::MAIN, &mut expansion);
        self.add_processes();
        for &(item, scope) in &expansion.items {
            self.declare_elsewhere(item, scope);
        }
        self.refuse_names_of_constants();
        // Variables go first, so that they are numbered in the order of the text.
        for variables in [true, false] {
            for index in 0..self.definitions.len() {
                let definition = &self.definitions[index];
                if !definition.parameter && matches!(definition.state, DefinitionState::Variable { .. }) == variables {
                    self.definition(index, definition.span);
                }
            }
        }
        expansion.items
    }

    fn add_instance(&mut self, path: String, process: Option<InstanceId>, implied: bool) -> InstanceId {
        let id = InstanceId(self.instances.len() as u32);
        let process = process.unwrap_or(id);
        self.instances.push(Instance { path, members: FxHashMap::default(), process, selected: None, implied });
        id
    }

    fn expand<'a>(&mut self, module: &'a Module, at: Span, scope: InstanceId, expansion: &mut Expansion<'a>) {
        if expansion.open.contains(&module.name) {
            let message = format!("module `{}` contains itself", self.tree.names.text(module.name));
            self.note_members_maybe_declared(module);
            self.error("recursive-module", at, message, None);
            return;
        }
        expansion.size += 1 + module.items.len() + self.instances[scope.index()].path.len() / 16;
        // A few lines of modules within modules can expand to exponentially many.
        if expansion.size > MOST_ITEMS {
            let message = format!("the model has more than {MOST_ITEMS} declarations once its modules are expanded");
            self.error("too-large", self.main, message, None);
            return self.note_members_maybe_declared(module);
        }
        expansion.open.push(module.name);
        for item in &module.items {
            expansion.items.push((item, scope));
            match *item {
                Item::Variable { section, name, ref declared } => {
                    self.add_symbols(declared);
                    if let TypeSyntax::Instance { .. } = declared {
                        deeper(|| self.submodule(section, name, declared, scope, expansion));
                    } else if let Some(simple) = self.simple_name(name) {
                        let state = self.variable_state(scope, simple, section, declared, scope);
                        self.declare(scope, simple, self.tree.span(name), state, false);
                    }
                }
                Item::Define { name, body } => {
                    if let Some(simple) = self.simple_name(name) {
                        self.declare(
                            scope,
                            simple,
                            self.tree.span(name),
                            DefinitionState::Expression(body, scope),
                            false,
                        );
                    }
                }
                Item::Constant(term) => self.add_symbol(term),
                Item::Isa(name, span) => {
                    if let Some(included) = self.module(name, span, 0, expansion) {
                        deeper(|| self.expand(included, span, scope, expansion));
                    }
                }
                _ => {}
            }
        }
        expansion.open.pop();
    }

    fn note_members_maybe_declared(&mut self, module: &Module) {
        for item in &module.items {
            if let Item::Variable { name, .. } | Item::Define { name, .. } = item {
                self.maybe_declared.extend(self.simple_name(*name));
            }
        }
    }

    fn module<'a>(&mut self, name: Name, span: Span, given: usize, expansion: &Expansion<'a>) -> Option<&'a Module> {
        let text = self.tree.names.text(name);
        match expansion.modules.get(&name) {
            Some(module) if module.parameters.len() == given => return Some(module),
            Some(module) => {
                let wanted = module.parameters.len();
                let plural = if wanted == 1 { "" } else { "s" };
                let message = format!("module `{text}` takes {wanted} argument{plural}, but is given {given}");
                self.error("arguments", span, message, None);
            }
            None if self.maybe_declared.contains(&name) => {}
            None => {
                let known = expansion.modules.keys().map(|&name| self.tree.names.text(name));
                let hint = did_you_mean(text, known.chain(["boolean"]))
                    .or_else(|| matches!(text, "int" | "float").then(|| "give a range such as `0..100`".into()));
                self.error("undeclared-module", span, format!("there is no module or type called `{text}`"), hint);
            }
        }
        None
    }

    fn submodule<'a>(
        &mut self,
        section: Section,
        term: Term,
        declared: &TypeSyntax,
        scope: InstanceId,
        expansion: &mut Expansion<'a>,
    ) {
        let &TypeSyntax::Instance { module, span, arguments, process } = declared else { return };
        let Some((owner, name)) = self.home_of(term, scope) else { return };
        let arguments = self.tree.list(arguments).to_vec();
        let mut module = self.module(module, span, arguments.len(), expansion);
        if module.is_some() && section != Section::Var {
            self.error("misplaced-module", span, "a module can be declared only under `VAR`".into(), None);
            module = None;
        }
        let Some(module) = module else {
            return self.declare(owner, name, self.tree.span(term), DefinitionState::Done(Meaning::BROKEN), false);
        };
        let outer = (!process).then_some(self.instances[scope.index()].process);
        let instance = self.add_instance(self.full_name(owner, name), outer, false);
        let meaning = Meaning::new(Shape::Instance(instance), Type::None);
        self.declare(owner, name, self.tree.span(term), DefinitionState::Done(meaning), false);
        for (&(parameter, at), &argument) in module.parameters.iter().zip(&arguments) {
            self.declare(instance, parameter, at, DefinitionState::Expression(argument, scope), true);
        }
        self.expand(module, span, instance, expansion);
    }

    pub(super) fn simple_name(&self, term: Term) -> Option<Name> {
        if let Form::Name(name) | Form::Quoted(name) = self.tree.form(term) { Some(name) } else { None }
    }

    pub(super) fn full_name(&self, owner: InstanceId, name: Name) -> String {
        let path = &self.instances[owner.index()].path;
        let name = self.tree.names.text(name);
        if path.is_empty() || name.starts_with('[') { [path, name].concat() } else { [path, ".", name].concat() }
    }

    fn variable_state(
        &self,
        owner: InstanceId,
        name: Name,
        section: Section,
        ty: &TypeSyntax,
        scope: InstanceId,
    ) -> DefinitionState {
        DefinitionState::Variable { name: self.full_name(owner, name), section, declared: ty.clone(), scope }
    }

    fn declare(&mut self, owner: InstanceId, name: Name, span: Span, state: DefinitionState, parameter: bool) {
        if let Some(&first) = self.instances[owner.index()].members.get(&name) {
            return self.declared_twice(name, span, self.definitions[first].span);
        }
        self.instances[owner.index()].members.insert(name, self.definitions.len());
        let mentions_step = match state {
            DefinitionState::Variable { section, .. } => section == Section::InputVar,
            DefinitionState::Done(Meaning { shape: Shape::Scalar(expr), .. }) => self.system.exprs.reads_step(expr),
            _ => false,
        };
        self.definitions.push(Definition { span, parameter, mentions_step, state });
    }

    pub(super) fn declared_twice(&mut self, name: Name, span: Span, first: Span) {
        // Dotted names are entered last, but the error belongs on whichever comes later in the text.
        let (span, first) = if span.start < first.start { (first, span) } else { (span, first) };
        let message = format!("`{}` is declared twice", self.tree.names.text(name));
        self.error("declared-twice", span, message, format!("it is also on line {}", self.line(first)));
    }

    /// Declares a name such as `left.ack`, which may belong to another instance.
    fn declare_elsewhere(&mut self, item: &Item, scope: InstanceId) {
        let (Item::Variable { name: term, .. } | Item::Define { name: term, .. }) = *item else { return };
        let is_instance = matches!(item, Item::Variable { declared: TypeSyntax::Instance { .. }, .. });
        if is_instance || self.simple_name(term).is_some() {
            return;
        }
        let Some((owner, name)) = self.home_of(term, scope) else { return };
        let state = match *item {
            Item::Variable { section, ref declared, .. } => self.variable_state(owner, name, section, declared, scope),
            Item::Define { body, .. } => DefinitionState::Expression(body, scope),
            _ => return,
        };
        self.declare(owner, name, self.tree.span(term), state, false);
    }

    /// The instance that a declared name goes into, and its name there.
    fn home_of(&mut self, term: Term, scope: InstanceId) -> Option<(InstanceId, Name)> {
        let (prefix, name) = match self.tree.form(term) {
            Form::Name(name) | Form::Quoted(name) => return Some((scope, name)),
            Form::Field(prefix, name) => (prefix, name),
            Form::Index(prefix, index) => {
                let index = self.constant(index, scope)?;
                (prefix, self.tree.names.intern(&format!("[{index}]")))
            }
            _ => {
                self.error("syntax", self.tree.span(term), format!("{} cannot be declared", self.quote(term)), None);
                return None;
            }
        };
        if matches!(self.tree.form(prefix), Form::This) {
            return Some((scope, name));
        }
        let (owner, part) = deeper(|| self.home_of(prefix, scope))?;
        let span = self.tree.span(prefix);
        if !self.instances[owner.index()].members.contains_key(&part) {
            let process = Some(self.instances[owner.index()].process);
            let implied = self.add_instance(self.full_name(owner, part), process, true);
            let meaning = Meaning::new(Shape::Instance(implied), Type::None);
            self.declare(owner, part, span, DefinitionState::Done(meaning), false);
        }
        let meaning = self.definition(self.instances[owner.index()].members[&part], span);
        let Shape::Instance(home) = meaning.shape else { return self.mismatch(prefix, meaning, "a module") };
        Some((home, name))
    }

    fn add_symbols(&mut self, declared: &TypeSyntax) {
        match *declared {
            TypeSyntax::Array(_, ref element) => self.add_symbols(element),
            TypeSyntax::Enumeration(list) => {
                for index in 0..self.tree.list(list).len() {
                    let term = self.tree.list(list)[index];
                    if self.simple_name(term).is_some() {
                        self.add_symbol(term);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_symbol(&mut self, term: Term) {
        let Some(name) = self.simple_name(term) else {
            self.error("syntax", self.tree.span(term), format!("{} is not a plain name", self.quote(term)), None);
            return;
        };
        if self.symbols.len() <= name.index() {
            self.symbols.resize(name.index() + 1, None);
        }
        if self.symbols[name.index()].is_none() {
            self.symbols[name.index()] = Some(self.new_symbol(self.tree.names.text(name).into()));
        }
    }

    fn new_symbol(&mut self, text: Arc<str>) -> ExprId {
        self.system.symbols.push(text);
        self.system.exprs.constant(FIRST_SYMBOL + self.system.symbols.len() as i64 - 1)
    }

    pub(super) fn symbol(&self, name: Name) -> Option<ExprId> {
        self.symbols.get(name.index()).copied().flatten()
    }

    fn refuse_names_of_constants(&mut self) {
        let members = self.instances.iter().flat_map(|instance| &instance.members);
        let clashes =
            members.filter(|&(&name, &index)| self.symbol(name).is_some() && !self.definitions[index].parameter);
        for (name, index) in clashes.map(|(&name, &index)| (name, index)).collect::<Vec<_>>() {
            let message = format!("`{}` is also the name of a value of an enumeration", self.tree.names.text(name));
            self.error("declared-twice", self.definitions[index].span, message, "rename one of them".to_owned());
            self.definitions[index].state = DefinitionState::Done(Meaning::BROKEN);
        }
    }

    /// If there are processes, adds the input that picks one for each step, and each one's `running`.
    fn add_processes(&mut self) {
        let ids = (0..self.instances.len() as u32).map(InstanceId);
        let processes: Vec<InstanceId> = ids.filter(|id| self.instances[id.index()].process == *id).collect();
        // `main` is always one.
        if processes.len() == 1 {
            return;
        }
        let first = FIRST_SYMBOL + self.system.symbols.len() as i64;
        let domain = Values::range(first, first + processes.len() as i64 - 1);
        let variable = Variable { name: "_process_selector_".into(), sort: Sort::Scalar, domain, input: true };
        let selector = self.system.exprs.add_variable(variable);
        self.selector = Some(selector);
        let read = self.system.exprs.read(selector.now());
        let name = self.tree.names.intern("_process_selector_");
        self.declare(
            InstanceId::MAIN,
            name,
            self.main,
            DefinitionState::Done(Scalar::sure(read, Type::Symbol).into()),
            false,
        );
        let name = self.tree.names.intern("running");
        for process in processes {
            let path = self.instances[process.index()].path.as_str();
            let selected = self.new_symbol(if path.is_empty() { "main" } else { path }.into());
            self.instances[process.index()].selected = Some(selected);
            let running = Scalar::sure(self.system.exprs.equal(read, selected), Type::Boolean);
            if let Some(&own) = self.instances[process.index()].members.get(&name) {
                let message = "`running` is reserved in a model with processes".into();
                self.error("declared-twice", self.definitions[own].span, message, None);
            } else {
                self.declare(process, name, self.main, DefinitionState::Done(running.into()), true);
            }
        }
    }
}
