//! The dialect of SMV before NuSMV 2.5, in which `0` and `1` stood for booleans.

use foreknow_source::Span;

use super::Smv;
use super::meaning::Type;
use crate::Diagnostic;
use crate::syntax::{Form, Operator, Term};

impl Smv {
    /// Notes each of `terms` whose 0 or 1 has become a boolean in a value of type `joined`.
    pub(super) fn note_bits(&mut self, joined: Type, terms: impl IntoIterator<Item = (Term, Type)>) {
        if joined == Type::Boolean {
            self.old_dialect.extend(terms.into_iter().filter(|(_, ty)| *ty == Type::Bit).map(|(term, _)| term));
        }
    }

    /// Warns once of all the uses noted, and returns today's spelling of each, in the order of the text.
    pub(super) fn warn_of_old_dialect(&mut self) -> Vec<(Span, String)> {
        let mut pending = std::mem::take(&mut self.old_dialect);
        let mut rewrites = Vec::new();
        while let Some(term) = pending.pop() {
            let span = self.tree.span(term);
            match self.tree.form(term) {
                Form::Set(list) => pending.extend(self.tree.list(list)),
                Form::Case { branches, .. } => pending.extend(self.tree.list(branches).iter().skip(1).step_by(2)),
                Form::Binary(Operator::Union, a, b) | Form::Choice { then: a, otherwise: b, .. } => {
                    pending.extend([a, b])
                }
                Form::Integer(0) => rewrites.push((span, "FALSE".to_owned())),
                Form::Integer(_) => rewrites.push((span, "TRUE".to_owned())),
                Form::Range(..) if self.sources.text(span) == "0..1" => {
                    rewrites.push((span, "{FALSE, TRUE}".to_owned()))
                }
                _ => rewrites.push((span, format!("bool({})", self.sources.text(span)))),
            }
        }
        rewrites.sort_by_key(|(span, _)| span.start);
        // A module's text is noted once for each instance, and one rewrite may lie within another.
        rewrites.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        if let Some(((first, spelling), rest)) = rewrites.split_first() {
            let mut warning = Diagnostic::warning("old-dialect", "`0` and `1` as booleans are an old dialect of SMV")
                .at(self.sources.place(*first))
                .with_hint(format!("write `{spelling}`"));
            if !rest.is_empty() {
                warning.add_note(self.further_uses(&rest.iter().map(|(span, _)| *span).collect::<Vec<_>>()));
            }
            self.diagnostics.push(warning);
        }
        rewrites
    }

    /// The text of the file in today's dialect, with its layout and comments.
    pub(crate) fn modern_text(&self) -> String {
        let source = self.main().source;
        let mut text = String::with_capacity(source.text.len());
        let mut done = 0;
        for (span, spelling) in &self.rewrites {
            text.push_str(&source.text[done..span.start as usize]);
            text.push_str(spelling);
            done = span.end as usize;
        }
        text + &source.text[done..]
    }
}
