//! The specs of an SMV model, in the order in which NuSMV lists them.

use foreknow_ir::Question;
use foreknow_runtime::Atom;
use foreknow_source::Sources;
use rustc_hash::FxHashMap;

use super::Smv;
use super::instances::{InstanceId, Items};
use super::meaning::Shape;
use crate::formula::{self, Vocabulary};
use crate::syntax::{Form, Item, Operator, Section, SpecSyntax, Term, Tree, without_comments};
use crate::{Diagnostic, Spec, SpecKind, ltl};

/// The names of one instance, for a spec of one kind.
struct Scoped<'a> {
    smv: &'a mut Smv,
    scope: InstanceId,
    kind: SpecKind,
}

impl Vocabulary for Scoped<'_> {
    fn syntax(&self) -> (&Tree, &Sources) {
        (&self.smv.tree, &self.smv.sources)
    }

    fn atom(&mut self, term: Term, checked: bool) -> Option<Atom> {
        let value = self.smv.boolean(term, self.scope)?;
        if self.kind != SpecKind::Ltl {
            self.smv.refuse_step(&[value.expr], self.smv.tree.span(term), "a CTL formula", false)?;
        }
        if !checked {
            self.smv.rule_out(value.fault);
        }
        if self.kind != SpecKind::Ctl {
            return Some(Atom::new(value.expr.0));
        }
        self.smv.system.atoms.entry(value.expr).or_insert_with(|| {
            let text = without_comments(self.smv.sources.text(self.smv.tree.span(term)));
            if self.scope == InstanceId::MAIN {
                text
            } else {
                format!("{text} IN {}", self.smv.instances[self.scope.index()].path)
            }
        });
        Some(Atom::new(value.expr.0))
    }

    fn step_count(&mut self, term: Term) -> Option<i64> {
        self.smv.constant(term, self.scope)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.smv.diagnostics.push(diagnostic);
    }
}

impl Smv {
    pub(super) fn specs(&mut self, items: &Items<'_>) -> Vec<Spec> {
        let mut specs = Vec::new();
        let mut names = FxHashMap::default();
        for &(item, scope) in items {
            let Item::Spec(syntax) = *item else { continue };
            let Some(context) = syntax.context.map_or(Some(scope), |term| self.context(term, scope)) else { continue };
            let mut spec = self.spec(syntax, context);
            if let Some(term) = syntax.name {
                let span = self.tree.span(term);
                let name = self.tree.names.intern(&without_comments(self.sources.text(span)));
                if let Some(first) = names.insert((scope, name), span) {
                    self.declared_twice(name, span, first);
                }
                spec.name = Some(self.full_name(scope, name));
            }
            specs.push(spec);
        }
        specs.sort_by_key(|spec| spec.kind as u8);
        specs
    }

    fn context(&mut self, term: Term, scope: InstanceId) -> Option<InstanceId> {
        let meaning = self.meaning(term, scope);
        if let Shape::Instance(instance) = meaning.shape {
            Some(instance)
        } else {
            self.mismatch(term, meaning, "a module")
        }
    }

    /// A spec from outside the file. With no word before it, it is CTL.
    pub(super) fn free_standing_spec(&mut self, section: Option<Section>, body: Term) -> Spec {
        let section = section.unwrap_or(Section::CtlSpec);
        let span = self.tree.span(body);
        let syntax = SpecSyntax { section, name: None, body, second: None, most: false, context: None, span };
        Spec { text: self.sources.text(span).to_owned(), ..self.spec(syntax, InstanceId::MAIN) }
    }

    fn spec(&mut self, syntax: SpecSyntax, scope: InstanceId) -> Spec {
        let (kind, question) = match syntax.section {
            Section::InvarSpec => (SpecKind::Invariant, self.invariant(syntax.body, scope)),
            Section::LtlSpec => {
                (SpecKind::Ltl, Some(ltl::read(&mut Scoped { smv: self, scope, kind: SpecKind::Ltl }, syntax.body)))
            }
            Section::Compute => (SpecKind::Compute, self.compute(syntax, scope)),
            _ => {
                (SpecKind::Ctl, Some(formula::ctl(&mut Scoped { smv: self, scope, kind: SpecKind::Ctl }, syntax.body)))
            }
        };
        let mut text = without_comments(self.sources.text(syntax.span));
        if scope != InstanceId::MAIN {
            text = format!("{text} IN {}", self.instances[scope.index()].path);
        }
        let question = question.unwrap_or(Question::Unanswerable);
        Spec {
            kind,
            name: None,
            text,
            place: self.sources.place(syntax.span),
            question,
            model: self.main().source,
            wording: None,
        }
    }

    fn compute(&mut self, syntax: SpecSyntax, scope: InstanceId) -> Option<Question> {
        let mut read = |term| formula::ctl(&mut Scoped { smv: self, scope, kind: SpecKind::Compute }, term);
        match (read(syntax.body), read(syntax.second?)) {
            (Question::Ctl(from, _), Question::Ctl(to, _)) => {
                Some(Question::Compute { most: syntax.most, ends: [from, to] })
            }
            _ => None,
        }
    }

    fn invariant(&mut self, term: Term, scope: InstanceId) -> Option<Question> {
        self.mentions_step = false;
        let value = self.boolean(term, scope)?;
        self.rule_out(value.fault);
        let premise = match self.tree.form(term) {
            Form::Binary(Operator::Implies, premise, _) => {
                let span = self.tree.span(premise);
                Some((
                    self.boolean(premise, scope)?.expr,
                    self.sources.place(span),
                    without_comments(self.sources.text(span)),
                ))
            }
            _ => None,
        };
        Some(Question::Invariant { holds: value.expr, on_steps: self.mentions_step, premise })
    }
}
