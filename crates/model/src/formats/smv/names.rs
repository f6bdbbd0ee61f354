//! What a name stands for, and what to say when it stands for nothing.

use foreknow_source::{Span, did_you_mean};

use super::Smv;
use super::instances::{DefinitionState, InstanceId};
use super::meaning::{Meaning, Scalar, Shape, Type};
use crate::syntax::{Name, Term};

/// Looking for near names costs a pass over all of them, so only this many mistakes get one.
const MOST_SUGGESTIONS: usize = 100;

impl Smv {
    pub(super) fn name(&mut self, name: Name, span: Span, scope: InstanceId) -> Meaning {
        let member = self.instances[scope.index()].members.get(&name).copied();
        match (member, self.symbol(name)) {
            (Some(index), Some(_)) if self.definitions[index].parameter => {
                let text = self.tree.names.text(name);
                let what = if text == "running" { "a process's own flag" } else { "a parameter" };
                let message = format!("`{text}` is both {what} and a value of an enumeration");
                self.error("ambiguous-name", span, message, "rename one of them".to_owned())
            }
            (Some(index), _) => self.definition(index, span),
            (None, Some(symbol)) => Scalar::sure(symbol, Type::Symbol).into(),
            (None, None) => self.undeclared(name, span, scope, None),
        }
    }

    /// `"a b"` is a name with its quotes, or failing that the name within them.
    pub(super) fn quoted_name(&mut self, name: Name, span: Span, scope: InstanceId) -> Meaning {
        let known =
            |name: &Name| self.instances[scope.index()].members.contains_key(name) || self.symbol(*name).is_some();
        let bare = self.tree.names.find(self.tree.names.text(name).trim_matches('"'));
        self.name(Some(name).filter(known).or(bare.filter(known)).unwrap_or(name), span, scope)
    }

    pub(super) fn field(&mut self, owner: Term, name: Name, span: Span, scope: InstanceId) -> Option<Meaning> {
        let meaning = self.meaning(owner, scope);
        let Shape::Instance(instance) = meaning.shape else { return self.mismatch(owner, meaning, "a module") };
        Some(self.member(instance, owner, name, span))
    }

    pub(super) fn member(&mut self, instance: InstanceId, owner: Term, name: Name, span: Span) -> Meaning {
        match self.instances[instance.index()].members.get(&name) {
            Some(&index) => self.definition(index, span),
            None => self.undeclared(name, span, instance, Some(owner)),
        }
    }

    /// The meaning of a definition that is used at `used`. It is worked out once.
    pub(super) fn definition(&mut self, index: usize, used: Span) -> Meaning {
        self.mentions_step |= self.definitions[index].mentions_step;
        if let DefinitionState::Done(meaning) = self.definitions[index].state {
            return meaning;
        }
        let span = self.definitions[index].span;
        let parameter = self.definitions[index].parameter;
        let meaning = match std::mem::replace(&mut self.definitions[index].state, DefinitionState::Evaluating) {
            DefinitionState::Expression(term, scope) => {
                let outer = std::mem::take(&mut self.mentions_step);
                let meaning = self.meaning(term, scope);
                self.definitions[index].mentions_step = self.mentions_step;
                self.mentions_step |= outer;
                // An argument is passed by reference, while a `DEFINE` of a variable is only its value.
                Meaning { assignable: meaning.assignable && parameter, ..meaning }
            }
            DefinitionState::Variable { name, section, declared, scope } => {
                self.variables(&name, section, &declared, scope, span).unwrap_or(Meaning::BROKEN)
            }
            DefinitionState::Evaluating | DefinitionState::Done(_) => {
                let message = format!("`{}` is defined in terms of itself", self.sources.text(span));
                return self.error("circular", used, message, format!("it is declared on line {}", self.line(span)));
            }
        };
        self.definitions[index].state = DefinitionState::Done(meaning);
        meaning
    }

    #[cold]
    fn undeclared(&mut self, name: Name, span: Span, scope: InstanceId, owner: Option<Term>) -> Meaning {
        if self.maybe_declared.contains(&name) {
            return Meaning::BROKEN;
        }
        if let Some((_, uses)) = self.undeclared.get_mut(&name) {
            uses.push(span);
            return Meaning::BROKEN;
        }
        self.undeclared.insert(name, (self.diagnostics.len(), vec![span]));
        let text = self.tree.names.text(name);
        let message = match owner {
            Some(owner) => format!("{} has no `{text}`", self.quote(owner)),
            None => format!("`{text}` is not declared"),
        };
        let hint = (self.undeclared.len() <= MOST_SUGGESTIONS).then(|| self.suggestion(name, scope, owner.is_none()));
        self.error("undeclared-name", span, message, hint.flatten())
    }

    /// A hint for an undeclared name. One that is `unqualified` may also have been meant as a constant.
    fn suggestion(&self, name: Name, scope: InstanceId, unqualified: bool) -> Option<String> {
        let text = self.tree.names.text(name);
        let members = self.instances[scope.index()].members.keys().map(|&member| self.tree.names.text(member));
        let symbols = self.system.symbols.iter().map(|symbol| &**symbol).chain(["TRUE", "FALSE"]);
        let known: Vec<&str> = members.chain(symbols.filter(|_| unqualified)).collect();
        if let Some((left, right)) = text.split_once('-').filter(|(left, _)| known.contains(left)) {
            if right.is_empty() {
                return Some("`-` can be part of a name in SMV, so put a space before it, as in `a -> b`".into());
            }
            return Some(format!("`-` can be part of a name in SMV, so write `{left} - {right}`"));
        }
        did_you_mean(text, known).or_else(|| {
            let home = self.instances.iter().find(|instance| instance.members.contains_key(&name))?;
            Some(match (home.path.as_str(), scope == InstanceId::MAIN) {
                _ if text == "running" => "only a process has `running`".into(),
                ("", _) => "a module sees a name of `main` only if it is passed as an argument".into(),
                (path, true) => format!("did you mean `{path}.{text}`?"),
                (path, false) => format!("`{path}` has one, which could be passed as an argument"),
            })
        })
    }

    /// Moves each undeclared name's error to its first use, and lists the others under it.
    pub(super) fn note_repeated_uses(&mut self) {
        for (index, mut uses) in std::mem::take(&mut self.undeclared).into_values() {
            uses.sort_by_key(|span| span.start);
            uses.dedup();
            if uses.len() > 1 {
                let error = self.diagnostics[index].clone().at(self.sources.place(uses[0]));
                self.diagnostics[index] = error.with_note(self.further_uses(&uses[1..]));
            }
        }
    }

    pub(super) fn further_uses(&self, uses: &[Span]) -> String {
        let mut lines: Vec<usize> = uses.iter().take(200).map(|&span| self.line(span)).collect();
        lines.dedup();
        let listed: Vec<String> = lines.iter().take(12).map(usize::to_string).collect();
        format!(
            "{} more {}, on {} {}{}",
            uses.len(),
            if uses.len() == 1 { "use" } else { "uses" },
            if lines.len() == 1 { "line" } else { "lines" },
            listed.join(", "),
            if listed.len() < lines.len() { " and others" } else { "" }
        )
    }

    pub(super) fn line(&self, span: Span) -> usize {
        let place = self.sources.place(span);
        let (line, _) = place.position();
        line
    }
}
