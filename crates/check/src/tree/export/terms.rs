//! SMV expressions as text, in which each distinct part is named once, and the memory as it changes through a tick.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A name or a constant.
pub(super) type Term = Rc<str>;

#[derive(Default)]
pub(super) struct Terms {
    pub(super) definitions: String,
    known: FxHashMap<String, Term>,
    /// The value so far of each variable or mark that the tick has touched.
    values: BTreeMap<String, Term>,
}

pub(super) fn truth(holds: bool) -> Term {
    if holds { "TRUE" } else { "FALSE" }.into()
}

pub(super) fn number(value: impl Into<i64>) -> Term {
    value.into().to_string().into()
}

pub(super) fn is_false(term: &Term) -> bool {
    &**term == "FALSE"
}

impl Terms {
    pub(super) fn define(&mut self, text: String) -> Term {
        let count = self.known.len();
        let name = self.known.entry(text).or_insert_with_key(|text| {
            let _ = writeln!(self.definitions, "  t{count} := {text};");
            format!("t{count}").into()
        });
        name.clone()
    }

    fn join(&mut self, parts: &[&Term], is_or: bool) -> Term {
        let kept = Vec::from_iter(parts.iter().map(|part| &***part).filter(|part| *part != &*truth(!is_or)));
        match kept[..] {
            _ if kept.contains(&&*truth(is_or)) => truth(is_or),
            [] => truth(!is_or),
            [only] => only.into(),
            _ => self.define(kept.join(if is_or { " | " } else { " & " })),
        }
    }

    pub(super) fn and(&mut self, a: &Term, b: &Term) -> Term {
        self.join(&[a, b], false)
    }

    pub(super) fn or(&mut self, a: &Term, b: &Term) -> Term {
        self.join(&[a, b], true)
    }

    pub(super) fn any(&mut self, parts: &[Term]) -> Term {
        self.join(&Vec::from_iter(parts), true)
    }

    /// `a` and not `b`.
    pub(super) fn without(&mut self, a: &Term, b: &Term) -> Term {
        let not = match &**b {
            "TRUE" | "FALSE" => truth(is_false(b)),
            _ => self.define(format!("!{b}")),
        };
        self.and(a, &not)
    }

    /// `when`, and that `term` compares so with `value`.
    pub(super) fn and_is(&mut self, when: &Term, term: &Term, sign: &str, value: impl Into<i64>) -> Term {
        let test = self.define(format!("{term} {sign} {}", value.into()));
        self.and(when, &test)
    }

    /// One more than `count` where `when` holds.
    pub(super) fn count_up(&mut self, count: &Term, when: &Term) -> Term {
        if is_false(when) { count.clone() } else { self.define(format!("{count} + toint({when})")) }
    }

    /// The value of `name`, which was `first` as the tick began.
    pub(super) fn get(&self, name: &str, first: &str) -> Term {
        self.values.get(name).cloned().unwrap_or_else(|| first.into())
    }

    pub(super) fn set(&mut self, name: &str, first: &str, when: &Term, value: &Term) {
        let old = self.get(name, first);
        let new = match &**when {
            "TRUE" => value.clone(),
            _ if is_false(when) || old == *value => old,
            _ => self.define(format!("{when} ? {value} : {old}")),
        };
        self.values.insert(name.to_owned(), new);
    }
}
