//! The entries, texts and expressions of a blueprint as it is built. Subtrees' names are resolved here.

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Blueprint, Domain, Entry, Expr, ExprId, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::source::Place;

#[derive(Clone, Copy)]
pub(super) struct ScopeId(usize);

pub(super) const ROOT: ScopeId = ScopeId(0);

/// The blackboard of one use of a tree.
#[derive(Default)]
struct Scope {
    parent: usize,
    /// Put before the names of its own entries.
    prefix: String,
    /// Whether it shares with its parent every entry whose name does not start with `_`.
    shares: bool,
    keys: FxHashMap<String, Key>,
}

pub(super) struct Board {
    pub(super) plan: Blueprint,
    /// Where each entry is declared, or first named.
    pub(super) places: Vec<Place>,
    scopes: Vec<Scope>,
    prefixes: FxHashMap<String, usize>,
    texts: FxHashMap<String, u32>,
    constants: FxHashMap<String, Expr>,
}

impl Board {
    pub(super) fn new() -> Self {
        let (plan, places, prefixes, texts, constants) = Default::default();
        Self { plan, places, scopes: vec![Scope::default()], prefixes, texts, constants }
    }

    pub(super) fn add(&mut self, expr: Expr) -> ExprId {
        self.plan.exprs.push(expr);
        self.plan.exprs.len() as ExprId - 1
    }

    pub(super) fn spell(&mut self, text: &str) -> u32 {
        *self.texts.entry(text.to_owned()).or_insert_with(|| {
            self.plan.texts.push(text.to_owned());
            self.plan.texts.len() as u32 - 1
        })
    }

    pub(super) fn text(&mut self, text: &str) -> ExprId {
        let text = self.spell(text);
        self.add(Expr::Text(text))
    }

    pub(super) fn define(&mut self, name: &str, value: Expr) {
        self.constants.insert(name.to_owned(), value);
    }

    pub(super) fn constant(&self, name: &str) -> Option<Expr> {
        self.constants.get(name).copied()
    }

    /// A new blackboard under `parent`, for a subtree with this label.
    pub(super) fn open(&mut self, parent: ScopeId, label: &str, shares: bool) -> ScopeId {
        let path = format!("{}{label}", self.scopes[parent.0].prefix);
        let prefix = match *self.prefixes.entry(path.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => format!("{path}/"),
            uses => format!("{path}#{uses}/"),
        };
        self.scopes.push(Scope { parent: parent.0, prefix, shares, keys: FxHashMap::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &str, key: Key) {
        self.scopes[scope.0].keys.insert(name.to_owned(), key);
    }

    pub(super) fn create(&mut self, scope: ScopeId, name: &str, initial: Option<ExprId>, at: &Place) -> Key {
        let (key, path) = (Key::new(self.plan.entries.len()), format!("{}{name}", self.scopes[scope.0].prefix));
        self.plan.entries.push(Entry { name: path, domain: Domain::Any, fact: false, roomy: false, initial });
        self.places.push(at.clone());
        self.bind(scope, name, key);
        key
    }

    /// The entry that `name` means in `scope`. It is made if need be.
    pub(super) fn key(&mut self, scope: ScopeId, name: &str, at: &Place) -> Result<Key, Diagnostic> {
        let (mut scope, name) = name.strip_prefix('@').map_or((scope.0, name), |name| (ROOT.0, name));
        loop {
            match (self.scopes[scope].keys.get(name), &self.scopes[scope]) {
                (Some(&key), _) => return Ok(key),
                (None, Scope { shares: true, parent, .. }) if !name.starts_with('_') => scope = *parent,
                _ => break,
            }
        }
        if self.scopes[ROOT.0].keys.get(name).is_some_and(|key| self.plan.entries[key.index()].fact) {
            let message = format!("this subtree has a blackboard of its own, so it does not see the fact `{name}`");
            let hint = format!("write `@{name}`, or give its `<SubTree>` `_autoremap=\"true\"`");
            return Err(Diagnostic::error("unmapped-fact", message).at(at.clone()).with_hint(hint));
        }
        Ok(self.create(ScopeId(scope), name, None, at))
    }

    pub(super) fn writable(&self, key: Key, at: &Place) -> Result<(), Diagnostic> {
        let Entry { name, fact: true, .. } = &self.plan.entries[key.index()] else { return Ok(()) };
        let error = Diagnostic::error("fact-written", format!("`{name}` is a fact, which only the game sets"));
        Err(error.at(at.clone()).with_hint("if the tree sets it, declare it under `[variables]`".to_owned()))
    }

    /// Gives room for any text to each undeclared entry, unless the tree alone sets it, and to nothing of the kind.
    pub(super) fn make_room(&mut self) {
        let Blueprint { nodes, entries, exprs, .. } = &mut self.plan;
        let mut open: FxHashSet<Key> = nodes.iter().flat_map(|node| node.contract.writes.iter().copied()).collect();
        let items = nodes.iter().filter(|node| node.kind == Kind::Loop).filter_map(|node| node.args.get(3));
        open.extend(items.filter_map(|&item| exprs[item as usize].key()));
        let created = |expr: &Expr| if let Expr::Create(key, _) = expr { Some(*key) } else { None };
        let created: FxHashSet<Key> = exprs.iter().filter_map(created).collect();
        for (key, entry) in (0..).map(Key::new).zip(entries.iter_mut()) {
            let is_own = (created.contains(&key) || entry.initial.is_some()) && !open.contains(&key);
            entry.roomy = entry.domain == Domain::Any && !is_own;
        }
        spread_room(exprs, entries);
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
        let (mut sorts, mut changed) = (Vec::with_capacity(exprs.len()), false);
        for &expr in exprs {
            let of = |operand: ExprId| -> Sort { sorts[operand as usize] };
            let sort = match expr {
                Expr::Text(_) => Sort::Spelt,
                Expr::Entry(key) => holds[key.index()],
                Expr::Binary(Binary::Join, ..) => Sort::Built,
                Expr::Binary(Binary::Add, a, b) if of(a).min(of(b)) > Sort::Number => Sort::Built,
                Expr::Binary(Binary::Then, _, last) => of(last),
                Expr::Choice(_, a, b) => of(a).max(of(b)),
                Expr::Create(key, value) | Expr::Assign(key, value) => {
                    if entries[key.index()].domain == Domain::Any && of(value) > holds[key.index()] {
                        (holds[key.index()], changed) = (of(value), true);
                    }
                    of(value)
                }
                _ => Sort::Number,
            };
            sorts.push(sort);
        }
        if !changed {
            return entries.iter_mut().zip(holds).for_each(|(entry, sort)| entry.roomy = sort == Sort::Built);
        }
    }
}
