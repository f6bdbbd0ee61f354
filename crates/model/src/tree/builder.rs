//! The entries, texts and expressions of a blueprint as it is built. Subtrees' names are resolved here.

use std::collections::BTreeMap;

use foreknow_runtime::time::DT_FACT;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{
    Binary, Blueprint, Domain, Entry, EntryType, Enum, Expr, ExprId, Kind, NodePlan, PlannerPlan,
};
use foreknow_source::{Place, is_likely_misspelling};
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Dialect, PortType, Sharing};
use super::values::loop_target;
use crate::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(usize);

pub(super) const ROOT: ScopeId = ScopeId(0);

impl Sharing {
    fn covers(self, name: &str) -> bool {
        self == Self::Everything || self == Self::Public && !name.starts_with('_')
    }
}

/// What is known of an entry while the tree is compiled.
pub(super) struct EntryNote {
    /// The blackboard that holds it.
    pub(super) scope: ScopeId,
    /// The type of the port or the literal that makes it as the library loads the tree.
    made_as: Option<PortType>,
    /// Whether any port that names it is known to take a number or a `bool`.
    pub(super) has_number_port: bool,
    /// Whether a script has it on the left of a plain `=`.
    pub(super) is_assigned: bool,
}

/// A port that names an entry, or a subtree's literal that makes one.
#[derive(Clone, Debug)]
pub(crate) struct PortUse {
    pub(crate) key: Key,
    /// A literal's is the one that version 4 gives it.
    pub(crate) port_type: PortType,
    pub(crate) is_literal: bool,
    /// The port's blackboard, unless the entry is that blackboard's own.
    pub(crate) inner_scope: Option<ScopeId>,
    pub(crate) place: Place,
}

impl EntryNote {
    pub(super) fn first_type(&self) -> EntryType {
        self.made_as.map_or(EntryType::Missing, |port| port.entry_type)
    }
}

/// The blackboard of one use of a tree.
#[derive(Default)]
struct Scope {
    parent: usize,
    /// Put before the names of its own entries.
    prefix: String,
    sharing: Sharing,
    keys: FxHashMap<String, Key>,
    /// The names of constants that a port of this subtree gives another meaning.
    shadowed: Vec<String>,
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) plan: Blueprint,
    /// Where each entry is declared, or first named.
    pub(super) places: Vec<Place>,
    pub(super) notes: Vec<EntryNote>,
    /// The whole constants of the rules file, where scripts name them. Sorted.
    pub(super) enum_literals: Vec<ExprId>,
    /// The writes that are there only in case the game names their entry. They do not make that the tree's own.
    pub(super) possible_writes: FxHashSet<ExprId>,
    /// In the order in which the library meets them.
    pub(super) port_uses: Vec<PortUse>,
    /// The entries on ports whose type is the game's own, each with the name of that type.
    pub(super) game_types: Vec<(Key, String)>,
    /// The entries in which a machine keeps its states. Its trees may only read them.
    pub(super) read_only: Vec<Key>,
    scopes: Vec<Scope>,
    prefixes: FxHashMap<String, usize>,
    texts: FxHashMap<String, u32>,
    constants: FxHashMap<String, Expr>,
}

impl Builder {
    pub(super) fn new() -> Self {
        Self { scopes: vec![Scope::default()], ..Self::default() }
    }

    /// One that adds only expressions and texts to a finished blueprint.
    pub(super) fn continuing(plan: Blueprint) -> Self {
        Self { texts: plan.texts.iter().cloned().zip(0..).collect(), plan, ..Self::new() }
    }

    /// The number of a planner, which is added if it is new.
    pub(super) fn planner(&mut self, planner: PlannerPlan) -> u32 {
        let planners = &mut self.plan.planners;
        planners.iter().position(|known| *known == planner).unwrap_or_else(|| {
            planners.push(planner);
            planners.len() - 1
        }) as u32
    }

    pub(super) fn add(&mut self, expr: Expr) -> ExprId {
        self.plan.exprs.push(expr);
        self.plan.exprs.len() as ExprId - 1
    }

    /// The number of a text, which is added if it is new.
    pub(super) fn intern(&mut self, text: &str) -> u32 {
        *self.texts.entry(text.to_owned()).or_insert_with(|| {
            self.plan.texts.push(text.to_owned());
            self.plan.texts.len() as u32 - 1
        })
    }

    pub(super) fn text(&mut self, text: &str) -> ExprId {
        let text = self.intern(text);
        self.add(Expr::Text(text))
    }

    pub(super) fn define(&mut self, name: &str, value: Expr) {
        self.constants.insert(name.to_owned(), value);
    }

    pub(super) fn constant(&self, name: &str) -> Option<Expr> {
        self.constants.get(name).copied()
    }

    /// The constant that the name of an entry stands for in `scope`, unless a subtree's port has taken that name.
    pub(super) fn constant_in(&self, scope: ScopeId, name: &str) -> Option<Expr> {
        let (scope, name) = name.strip_prefix('@').map_or((scope, name), |name| (ROOT, name));
        let constant = self.constant(name)?;
        let mut scope = &self.scopes[scope.0];
        while !scope.shadowed.iter().any(|shadowed| shadowed == name) {
            if !scope.sharing.covers(name) {
                return Some(constant);
            }
            scope = &self.scopes[scope.parent];
        }
        None
    }

    pub(super) fn shadow(&mut self, scope: ScopeId, name: &str) {
        self.scopes[scope.0].shadowed.push(name.to_owned());
    }

    /// The whole constants, which stand for the enums that a game registers.
    pub(super) fn enums(&self) -> Vec<Enum> {
        let whole = |(name, value): (&String, &Expr)| match *value {
            Expr::Int(number) => Some(Enum { name: name.clone(), number }),
            _ => None,
        };
        let mut enums = Vec::from_iter(self.constants.iter().filter_map(whole));
        enums.sort_by(|a, b| a.name.cmp(&b.name));
        enums
    }

    /// A new blackboard under `parent`, for a subtree with this label.
    pub(super) fn open(&mut self, parent: ScopeId, label: &str, sharing: Sharing) -> ScopeId {
        let path = format!("{}{label}", self.scopes[parent.0].prefix);
        let prefix = match self.count_use(&path) {
            1 => format!("{path}/"),
            uses => format!("{path}#{uses}/"),
        };
        self.scopes.push(Scope { parent: parent.0, prefix, sharing, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    /// How often a name has now been given out, so that each use can be told from the others.
    pub(super) fn count_use(&mut self, name: &str) -> usize {
        *self.prefixes.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1)
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &str, key: Key) {
        self.scopes[scope.0].keys.insert(name.to_owned(), key);
    }

    pub(super) fn create(&mut self, scope: ScopeId, name: &str, initial: Option<ExprId>, at: &Place) -> Key {
        let path = format!("{}{name}", self.scopes[scope.0].prefix);
        let entry = Entry { name: path, domain: Domain::Any, fact: false, roomy: false, initial, first_type: None };
        let key = self.add_entry(entry, at);
        self.notes[key.index()].scope = scope;
        self.bind(scope, name, key);
        key
    }

    /// Adds one that no blackboard has a name for.
    pub(super) fn add_entry(&mut self, entry: Entry, at: &Place) -> Key {
        self.plan.entries.push(entry);
        self.notes.push(EntryNote { scope: ROOT, made_as: None, has_number_port: false, is_assigned: false });
        self.places.push(at.clone());
        Key::new(self.places.len() - 1)
    }

    /// The entry that `name` means in `scope`. It is made if need be.
    pub(super) fn key(&mut self, scope: ScopeId, name: &str, at: &Place) -> Result<Key, Diagnostic> {
        if let Some(dt) = self.plan.dt {
            // Every tree sees the time, whatever its blackboard shares.
            match name.trim_start_matches('@') {
                DT_FACT => return Ok(dt),
                "dt" => {
                    let error = Diagnostic::error("misplaced-name", "only a script can read `dt`").at(at.clone());
                    return Err(error.with_hint(format!("`{DT_FACT}` holds it in milliseconds")));
                }
                _ => {}
            }
        }
        // Whatever reads that name would get the constant, and never see the entry.
        if self.constant_in(scope, name).is_some() {
            let message = format!("`{name}` is a constant, and only an entry will do here");
            let hint = "rename one of the two, or declare it under `[variables]`".to_owned();
            return Err(Diagnostic::error("duplicate-name", message).at(at.clone()).with_hint(hint));
        }
        let (scope, name) = name.strip_prefix('@').map_or((scope, name), |name| (ROOT, name));
        let scope = match self.find(scope, name) {
            Ok(key) => return Ok(key),
            Err(scope) => scope,
        };
        if self.scopes[ROOT.0].keys.get(name).is_some_and(|key| self.plan.entries[key.index()].fact) {
            let message = format!("this subtree has a blackboard of its own, so it does not see the fact `{name}`");
            let hint = format!("write `@{name}`, or give its `<SubTree>` `_autoremap=\"true\"`");
            return Err(Diagnostic::error("unmapped-fact", message).at(at.clone()).with_hint(hint));
        }
        Ok(self.create(scope, name, None, at))
    }

    pub(super) fn writable(&self, key: Key, at: &Place) -> Result<(), Diagnostic> {
        if self.read_only.contains(&key) {
            let message =
                format!("`{}` is the machine's, and a tree can only read it", self.plan.entries[key.index()].name);
            return Err(Diagnostic::error("fact-written", message).at(at.clone()));
        }
        let Entry { name, fact: true, .. } = &self.plan.entries[key.index()] else { return Ok(()) };
        let error = Diagnostic::error("fact-written", format!("`{name}` is a fact, which only the game sets"));
        Err(error.at(at.clone()).with_hint("if the tree sets it, declare it under `[variables]`".to_owned()))
    }

    /// The names that do not mean in `scope` what they do in the main tree. Each has the main tree's name for its entry,
    /// or `None` if the scope does not see one.
    pub(super) fn local_names(&self, scope: ScopeId) -> BTreeMap<String, Option<String>> {
        let outwards =
            std::iter::successors(Some(scope.0), |&scope| (scope != ROOT.0).then(|| self.scopes[scope].parent));
        let mut names = BTreeMap::new();
        for name in outwards.flat_map(|scope| self.scopes[scope].keys.keys()).filter(|&name| name != DT_FACT) {
            let entry = self.find(scope, name).ok().map(|key| &self.plan.entries[key.index()].name);
            if entry != Some(name) {
                names.insert(name.clone(), entry.cloned());
            }
        }
        names
    }

    /// The entry that a name means in a scope, or else the scope in which it would be made.
    pub(super) fn find(&self, mut scope: ScopeId, name: &str) -> Result<Key, ScopeId> {
        loop {
            match (self.scopes[scope.0].keys.get(name), &self.scopes[scope.0]) {
                (Some(&key), _) => return Ok(key),
                (None, Scope { sharing, parent, .. }) if sharing.covers(name) => scope = ScopeId(*parent),
                _ => return Err(scope),
            }
        }
    }

    /// Notes that a port names an entry. The first to do so gives it its type.
    pub(super) fn declare_port(&mut self, key: Key, port_type: PortType, scope: ScopeId, at: &Place) {
        let note = &mut self.notes[key.index()];
        note.has_number_port |= port_type.entry_type.parses();
        note.made_as.get_or_insert(port_type);
        let inner_scope = (scope != note.scope).then_some(scope);
        self.port_uses.push(PortUse { key, port_type, is_literal: false, inner_scope, place: at.clone() });
    }

    /// Notes that a subtree's literal makes an entry. Only in version 4 does that give it a type.
    pub(super) fn declare_literal(&mut self, key: Key, port_type: PortType, dialect: Dialect, at: &Place) {
        self.notes[key.index()].made_as = Some(if dialect == Dialect::Btcpp3 { PortType::OPAQUE } else { port_type });
        self.port_uses.push(PortUse { key, port_type, is_literal: true, inner_scope: None, place: at.clone() });
    }

    /// The entry that `UnsetBlackboard` removes under this name. It never reaches into another tree's blackboard.
    pub(super) fn removal(&mut self, scope: ScopeId, name: &str, at: &Place) -> Result<Option<Key>, Diagnostic> {
        let key = self.key(scope, name, at)?;
        if self.notes[key.index()].scope != scope || name.starts_with('@') {
            return Ok(None);
        }
        self.writable(key, at).map(|()| Some(key))
    }

    /// Whether a subtree's own entry hides one that its parent would share under the same name.
    pub(super) fn hides_outer_entry(&self, scope: ScopeId, name: &str) -> bool {
        self.scopes[scope.0].sharing.covers(name)
    }

    /// The names, sorted, under which a node of `scope` can write the entries that there are so far.
    pub(super) fn writable_names(&self, scope: ScopeId) -> Vec<String> {
        let mut visible: BTreeMap<&str, Key> = BTreeMap::new();
        let mut passed: Vec<Sharing> = Vec::new();
        let is_constant = |name: &str| self.constant_in(scope, name).is_some();
        let mut scope = &self.scopes[scope.0];
        loop {
            for (name, &key) in scope.keys.iter().filter(|(name, _)| passed.iter().all(|sharing| sharing.covers(name)))
            {
                visible.entry(name).or_insert(key);
            }
            if scope.sharing == Sharing::Nothing {
                break;
            }
            passed.push(scope.sharing);
            scope = &self.scopes[scope.parent];
        }
        visible
            .into_iter()
            .filter(|(name, key)| !self.plan.entries[key.index()].fact && !is_constant(name))
            .filter(|(_, key)| !self.read_only.contains(key))
            .filter(|(_, key)| !self.plan.entries[key.index()].domain.is_opaque())
            .map(|(name, _)| name.into())
            .collect()
    }

    /// Warns of each undeclared entry whose name is near one under which its blackboard has a declared entry or a
    /// constant. The first `declared` entries are the rules file's, and `is_own` is from [`Self::own_entries`].
    pub(super) fn misspelt_entries(&self, declared: usize, is_own: &[bool]) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        // A subtree's literal makes an entry with an initial value, and that names it on purpose.
        let undeclared = self.plan.entries.iter().enumerate().skip(declared);
        for (index, entry) in undeclared.filter(|(_, entry)| entry.initial.is_none()) {
            let scope_id = self.notes[index].scope;
            let scope = &self.scopes[scope_id.0];
            let name = &entry.name[scope.prefix.len()..];
            let entries = scope.keys.iter().filter(|(_, key)| key.index() < declared).map(|(known, _)| known);
            // What the tree writes cannot be meant as a constant.
            let constants =
                self.constants.keys().filter(|known| !is_own[index] && self.constant_in(scope_id, known).is_some());
            if let Some(meant) = entries.chain(constants).filter(|known| is_likely_misspelling(name, known)).min() {
                let message =
                    format!("`{name}` is not declared, so it is an entry of its own; did you mean `{meant}`?");
                let hint = "if it is meant, declare it or give it a more distinct name".to_owned();
                let warning = Diagnostic::warning("near-name", message).at(self.places[index].clone());
                warnings.push(warning.with_hint(hint));
            }
        }
        warnings
    }

    /// An entry for a loop to keep its list in, which no port or script can name.
    pub(super) fn list_copy(&mut self, scope: ScopeId, label: &str, at: &Place) -> Key {
        let own = self.open(scope, label, Sharing::Nothing);
        self.create(own, "queue", None, at)
    }

    /// Whether any node under this one may write an entry.
    pub(super) fn is_written_below(&self, node: usize, key: Key) -> bool {
        let writes = |node: &NodePlan| {
            let mut pending = Vec::from_iter(node.exprs());
            let mut seen = FxHashSet::default();
            while let Some(id) = pending.pop() {
                let expr = self.plan.exprs[id as usize];
                if expr.key() == Some(key) && !matches!(expr, Expr::Entry(_)) {
                    return true;
                }
                pending.extend(expr.operands().filter(|&operand| seen.insert(operand)));
            }
            node.contract.writes.contains(&key) || loop_target(&self.plan, node) == Some(key)
        };
        // The nodes that are still to come before its subtree is complete.
        let mut open = self.plan.nodes[node].children;
        for below in &self.plan.nodes[node + 1..] {
            if open == 0 {
                break;
            } else if writes(below) {
                return true;
            }
            open = open - 1 + below.children;
        }
        false
    }

    /// For each entry, whether the tree gives it a value of its own accord. The others are the game's to set.
    pub(super) fn own_entries(&self) -> Vec<bool> {
        let mut is_own = Vec::from_iter(self.plan.entries.iter().map(|entry| entry.initial.is_some()));
        for (id, expr) in (0..).zip(&self.plan.exprs) {
            if let Expr::Create(key, _) | Expr::Put(key, _) | Expr::Overwrite(key, _) = expr {
                is_own[key.index()] |= !self.possible_writes.contains(&id);
            }
        }
        // A loop writes its items, and the copy of its list.
        for node in self.plan.nodes.iter().filter(|node| node.kind.traits().stores_items) {
            for key in node.args.iter().skip(3).filter_map(|&arg| self.plan.exprs[arg as usize].key()) {
                is_own[key.index()] = true;
            }
        }
        is_own
    }

    /// A subtree's literal that nothing changes needs no word of an agent's memory, so it becomes a list of that one text.
    ///
    /// Snapshots fix the memory of the trees that a release could compile, which are those with no opaque entry.
    pub(super) fn fix_literals(&mut self) {
        if !self.plan.entries.iter().any(|entry| entry.domain.is_opaque()) {
            return;
        }
        // Only what no script and no built-in node looks at, as those have rules of their own for an undeclared entry.
        let on_ports =
            FxHashSet::from_iter(self.plan.nodes.iter().flat_map(|node| &node.ports).map(|&(_, value)| value));
        let elsewhere =
            (0..).zip(&self.plan.exprs).filter(|(id, _)| !on_ports.contains(id)).filter_map(|(_, expr)| expr.key());
        let written = self.plan.nodes.iter().flat_map(|node| node.contract.writes.iter().copied());
        let is_used = FxHashSet::from_iter(elsewhere.chain(written).map(Key::index));
        for (index, entry) in self.plan.entries.iter_mut().enumerate() {
            if let Some(Expr::Text(text)) = entry.initial.map(|initial| self.plan.exprs[initial as usize])
                && entry.domain == Domain::Any
                && entry.first_type.is_none()
                && !is_used.contains(&index)
            {
                entry.domain = Domain::Symbols(vec![text]);
            }
        }
    }

    /// Gives room for any text to each undeclared entry, unless the tree alone sets it, and to nothing of the kind.
    pub(super) fn make_room(&mut self) {
        let mut is_own = self.own_entries();
        let mut copies = Vec::new();
        for node in &self.plan.nodes {
            for key in node.contract.writes.iter().copied().chain(loop_target(&self.plan, node)) {
                is_own[key.index()] = false;
            }
            if let (Kind::Loop, &[queue, _, _, _, copy]) = (node.kind, &node.args[..]) {
                copies.extend(self.plan.exprs[queue as usize].key().zip(self.plan.exprs[copy as usize].key()));
            }
        }
        let Blueprint { entries, exprs, .. } = &mut self.plan;
        for (entry, is_own) in entries.iter_mut().zip(is_own) {
            entry.roomy = entry.domain == Domain::Any && !is_own;
        }
        spread_room(exprs, entries);
        for (queue, copy) in copies {
            entries[copy.index()].roomy = entries[queue.index()].roomy;
        }
    }
}

/// Gives room to each entry that may be assigned a text that the tree does not spell out.
fn spread_room(exprs: &[Expr], entries: &mut [Entry]) {
    /// What an expression may be, from the least demanding up.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Sort {
        Number,
        Spelt,
        Built,
    }
    let held = |entry: &Entry| match (&entry.domain, entry.initial.map(|initial| exprs[initial as usize])) {
        _ if entry.roomy => Sort::Built,
        (Domain::Symbols(_), _) | (_, Some(Expr::Text(_))) => Sort::Spelt,
        _ => Sort::Number,
    };
    let mut holds = Vec::from_iter(entries.iter().map(held));
    loop {
        let mut sorts = Vec::with_capacity(exprs.len());
        let mut changed = false;
        for &expr in exprs {
            let of = |operand: ExprId| -> Sort { sorts[operand as usize] };
            let sort = match expr {
                Expr::Text(_) => Sort::Spelt,
                Expr::Entry(key) => holds[key.index()],
                Expr::Binary(Binary::Join, ..) => Sort::Built,
                Expr::Binary(Binary::Add, a, b) | Expr::RightFirst(Binary::Add, a, b)
                    if of(a).min(of(b)) > Sort::Number =>
                {
                    Sort::Built
                }
                Expr::Binary(Binary::Then, _, last) => of(last),
                Expr::Choice(_, a, b) => of(a).max(of(b)),
                Expr::Create(key, value)
                | Expr::Assign(key, value)
                | Expr::Put(key, value)
                | Expr::Overwrite(key, value) => {
                    if entries[key.index()].domain == Domain::Any && of(value) > holds[key.index()] {
                        holds[key.index()] = of(value);
                        changed = true;
                    }
                    of(value)
                }
                _ => Sort::Number,
            };
            sorts.push(sort);
        }
        if !changed {
            break;
        }
    }
    for (entry, sort) in entries.iter_mut().zip(holds) {
        entry.roomy = sort == Sort::Built;
    }
}
