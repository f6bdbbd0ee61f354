//! Ports that take a script, or the name of an entry, from the blackboard.
//!
//! The runtime has no parser and no names. So each text that the port may be given is compiled ahead, and the node
//! chooses among those as it runs.

use std::collections::BTreeMap;

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Expr, ExprId};

use super::builder::ScopeId;
use super::compiler::Compiler;
use super::refinement::Setting;
use super::script;
use super::syntax::{Dialect, Port};
use super::values::{ANY_TEXT, Analysis, FRACTION, GAME, MOST_TEXTS, Values};
use crate::Diagnostic;

/// Up to so many whole numbers are tried as texts too.
const MOST_NUMBERS: f64 = 16.0;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Script,
    /// The target of a `SetBlackboard` of this dialect, with its value.
    Set {
        value: ExprId,
        dialect: Dialect,
    },
    Unset,
}

/// A node whose first argument is still to be made.
pub(super) struct IndirectPort {
    pub(super) node: usize,
    pub(super) port: Port,
    pub(super) scope: ScopeId,
    /// The entry that holds the script or the name.
    pub(super) holder: Key,
    pub(super) purpose: Purpose,
    /// What the node does for each text.
    pub(super) branches: BTreeMap<String, ExprId>,
}

/// The texts that a port reads from an entry with these values, and whether there may be others.
fn texts_of(values: &Values) -> (Vec<String>, bool) {
    let mut texts = Vec::from_iter(values.texts.iter().map(|text| text.to_string()));
    let mut is_open = values.has(ANY_TEXT | GAME);
    if values.least == values.most {
        texts.extend([values.least.to_string(), format!("{:.6}", values.least)]);
    } else if values.least < values.most && values.most - values.least < MOST_NUMBERS && !values.has(FRACTION) {
        for number in values.least as i64..=values.most as i64 {
            texts.extend([number.to_string(), format!("{number}.000000")]);
        }
    } else {
        is_open |= values.least < values.most;
    }
    (texts, is_open)
}

impl Compiler<'_> {
    pub(super) fn resolve_indirect_ports(&mut self) -> Result<(), Diagnostic> {
        let mut ports = std::mem::take(&mut self.indirect_ports);
        if ports.is_empty() {
            return Ok(());
        }
        // A branch may write the entry that another port reads, so this goes on until none is added.
        loop {
            let analysis = Analysis::of(&self.builder);
            // A branch may make an entry, but never one that a port reads.
            let known = Vec::from_iter(ports.iter().map(|port| texts_of(analysis.entry(port.holder))));
            let mut has_grown = false;
            for (port, (texts, is_open)) in ports.iter_mut().zip(&known) {
                has_grown |= self.add_branches(port, texts, *is_open)?;
            }
            if !has_grown {
                return ports.iter().zip(known).try_for_each(|(port, (_, is_open))| self.join_branches(port, is_open));
            }
        }
    }

    /// Says whether any was new.
    fn add_branches(&mut self, port: &mut IndirectPort, texts: &[String], is_open: bool) -> Result<bool, Diagnostic> {
        let before = port.branches.len();
        let any_name = is_open && !matches!(port.purpose, Purpose::Script);
        let names = if any_name { self.builder.writable_names(port.scope) } else { Vec::new() };
        for (place, text) in texts.iter().chain(&names).enumerate() {
            if port.branches.contains_key(text) {
                continue;
            }
            if port.branches.len() == MOST_TEXTS {
                let message = format!("`{}` may be given over {MOST_TEXTS} different texts", port.port.name);
                return Err(self.undeclared_texts("too-large", message, port));
            }
            let branch = self.branch(port, text)?;
            if place >= texts.len() {
                self.builder.possible_writes.insert(branch);
            }
            port.branches.insert(text.clone(), branch);
        }
        Ok(port.branches.len() > before)
    }

    fn branch(&mut self, port: &IndirectPort, text: &str) -> Result<ExprId, Diagnostic> {
        let at = &port.port.place;
        match port.purpose {
            Purpose::Script => script::parse(text, at, &mut self.builder, port.scope)
                .map_err(|error| error.with_note(format!("`{}` may hold the script `{text}`", self.holder(port)))),
            Purpose::Set { value, dialect } => {
                let key = self.builder.key(port.scope, text, at)?;
                self.builder.writable(key, at)?;
                let expr = self.builder.add(Expr::Create(key, value));
                self.plain_forms.settings.push(Setting { expr, dialect });
                Ok(expr)
            }
            Purpose::Unset => {
                let removal = self.builder.removal(port.scope, text, at)?;
                Ok(self.builder.add(removal.map_or(Expr::Bool(true), Expr::Unset)))
            }
        }
    }

    fn holder(&self, port: &IndirectPort) -> &str {
        &self.builder.plan.entries[port.holder.index()].name
    }

    fn undeclared_texts(&self, code: &'static str, message: String, port: &IndirectPort) -> Diagnostic {
        let hint = format!("declare `{}` in the rules file, as the list of its texts", self.holder(port));
        Diagnostic::error(code, message).at(port.port.place.clone()).with_hint(hint)
    }

    fn join_branches(&mut self, port: &IndirectPort, is_open: bool) -> Result<(), Diagnostic> {
        let holder = self.holder(port).to_owned();
        if is_open {
            let (message, hint) = match port.purpose {
                Purpose::Script if port.branches.is_empty() => {
                    let message = format!("the script is read from `{holder}`, and the tree does not spell it out");
                    return Err(self.undeclared_texts("unsupported", message, port));
                }
                Purpose::Script => (
                    format!("`{holder}` may hold a script that the tree does not spell out, and that is a fault"),
                    format!("declare `{holder}` in the rules file, as the list of its texts"),
                ),
                _ => (
                    format!("this means the entry whose name `{holder}` holds, and not `{holder}` itself"),
                    format!("leave out the braces, or declare `{holder}` in the rules file as a list of names"),
                ),
            };
            self.errors.push(Diagnostic::warning("indirect-port", message).at(port.port.place.clone()).with_hint(hint));
        }
        let read = self.builder.add(Expr::Entry(port.holder));
        // There is nothing to remove under a name that the tree does not know.
        let is_removal = matches!(port.purpose, Purpose::Unset);
        let mut choice = self.builder.add(if is_removal { Expr::Bool(true) } else { Expr::Unforeseen(port.holder) });
        for (text, &branch) in &port.branches {
            let text = self.builder.text(text);
            let is_held = self.builder.add(Expr::Binary(Binary::SameText, read, text));
            choice = self.builder.add(Expr::Choice(is_held, branch, choice));
        }
        // The tests pass over an entry without a value, and reading it first makes that a fault.
        self.builder.plan.nodes[port.node].args[0] = self.builder.add(Expr::Binary(Binary::Then, read, choice));
        Ok(())
    }
}
