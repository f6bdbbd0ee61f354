//! From SMV syntax to a typed [`System`]: instances are expanded, names resolved and types checked.
//!
//! A part with an error becomes [`Meaning::BROKEN`], which every operator accepts in silence, so that each
//! mistake is reported once and the rest of the file is still checked.

mod assignments;
mod dialect;
mod faults;
pub(crate) mod file;
mod instances;
mod meaning;
mod names;
mod operators;
mod selection;
mod sets;
mod specs;
#[cfg(test)]
mod tests;
mod variables;
mod words;
pub(crate) mod write;

use std::sync::Arc;

use foreknow_ir::{ExprId, Initial, Search, System, VarId};
use foreknow_source::{Place, Source, Sources, Span, conclude};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{Name, Term, Tree, parse_formula, parse_modules};
use crate::{Diagnostic, Error, Spec};
use instances::{Definition, Instance, InstanceId};
use meaning::{Array, Meaning};
use sets::Set;

/// An SMV model, with the names that later goals may use.
#[derive(Debug, Default)]
pub(crate) struct Smv {
    pub(crate) system: System,
    sources: Sources,
    tree: Tree,
    /// The name in `MODULE main`.
    main: Span,
    instances: Vec<Instance>,
    definitions: Vec<Definition>,
    /// The value of each symbolic constant, by the index of its name.
    symbols: Vec<Option<ExprId>>,
    sets: Vec<Set>,
    arrays: Vec<Array>,
    frozen: FxHashSet<VarId>,
    /// The input that says which process runs, if there are processes.
    selector: Option<VarId>,
    /// Whether the text read since this was cleared names an input or `next`, even one that was folded away.
    mentions_step: bool,
    search: Search,
    /// Faults already looked for, and whether each is undecided.
    settled: FxHashMap<ExprId, bool>,
    /// Names that text with a syntax error may have declared.
    maybe_declared: FxHashSet<Name>,
    /// For each undeclared name: its diagnostic, and every use.
    undeclared: FxHashMap<Name, (usize, Vec<Span>)>,
    /// Where `0` or `1` stands for a boolean.
    old_dialect: Vec<Term>,
    /// What to write in those places of the file.
    rewrites: Vec<(Span, String)>,
    diagnostics: Vec<Diagnostic>,
}

impl Smv {
    /// The model, its specs and its warnings.
    pub(crate) fn read(source: &Arc<Source>) -> Result<(Self, Vec<Spec>, Vec<Diagnostic>), Error> {
        let mut smv = Self::default();
        let base = smv.sources.add(source.clone())?;
        let (modules, maybe_declared) =
            parse_modules(&source.text, base, &smv.sources, &mut smv.tree, &mut smv.diagnostics);
        smv.maybe_declared.extend(maybe_declared);
        let items = smv.instantiate(&modules);
        smv.constrain(&items);
        let specs = smv.specs(&items);
        smv.rewrites = smv.warn_of_old_dialect();
        let warnings = smv.conclude()?;
        Ok((smv, specs, warnings))
    }

    pub(crate) fn main(&self) -> Place {
        self.sources.place(self.main)
    }

    /// Reads a goal or a spec in the scope of `main`.
    pub(crate) fn parse_spec(&mut self, source: Arc<Source>) -> Result<(Spec, Vec<Diagnostic>), Error> {
        let (section, term) = self.parse(source)?;
        let spec = self.free_standing_spec(section, term);
        let warnings = self.conclude()?;
        Ok((spec, warnings))
    }

    /// Makes `condition` the initial condition of the variables that it names. The others keep their own.
    pub(crate) fn start_from(&mut self, condition: Arc<Source>) -> Result<Vec<Diagnostic>, Error> {
        let (_, term) = self.parse(condition)?;
        let holds = self.state_condition(term, InstanceId::MAIN, "a starting state");
        let warnings = self.conclude()?;
        let exprs = &self.system.exprs;
        let named = exprs.support(holds);
        self.system.initial.retain(|initial| match initial.target {
            Some(target) => !named.contains(&target.now()),
            None => !exprs.support(initial.holds).iter().any(|slot| named.contains(slot)),
        });
        self.system.initial.push(Initial { holds, target: None, fault: ExprId::FALSE });
        Ok(warnings)
    }

    fn parse(&mut self, source: Arc<Source>) -> Result<(Option<crate::syntax::Section>, Term), Error> {
        let base = self.sources.add(source.clone())?;
        let members = self.instances.iter().flat_map(|instance| instance.members.keys());
        let members = members.map(|&name| self.tree.names.text(name).to_owned());
        let declared: FxHashSet<String> = members.chain(self.system.symbols.iter().map(|s| s.to_string())).collect();
        parse_formula(&source.text, base, &self.sources, &mut self.tree, &|name| declared.contains(name))
    }

    fn conclude(&mut self) -> Result<Vec<Diagnostic>, Error> {
        self.note_repeated_uses();
        self.warn_of_old_dialect();
        self.settled.clear();
        conclude(std::mem::take(&mut self.diagnostics))
    }

    fn error(&mut self, code: &'static str, span: Span, message: String, hint: impl Into<Option<String>>) -> Meaning {
        self.diagnostics.push(Diagnostic::error(code, message).at(self.sources.place(span)).with_hint(hint));
        Meaning::BROKEN
    }

    /// The text of a term in backticks, shortened if it is long.
    fn quote(&self, term: Term) -> String {
        let text = self.sources.text(self.tree.span(term));
        let shown: String = text.chars().take_while(|&c| c != '\n').take(50).collect();
        format!("`{}{}`", shown.trim_end(), if shown.len() < text.len() { " ..." } else { "" })
    }
}
