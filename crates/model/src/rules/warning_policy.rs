//! The `[[warning]]`s of a file: those that are allowed, each with a reason, and those that count as errors.

use foreknow_source::{Place, did_you_mean};

use super::{Errors, Item, Table};
use crate::{Diagnostic, Severity};

/// The warnings on an NPC's design, and on what its files may have meant. Those on a limit or a verdict always stand.
const CODES: &[&str] = &[
    "absent-node",
    "assumed-rate",
    "assumed-version",
    "competing-transitions",
    "contract-clash",
    "dead-action",
    "dead-transition",
    "default-key",
    "duplicate-name",
    "duplicate-tree",
    "empty-tree",
    "endless-swap",
    "flicker",
    "gave-up",
    "goal-lost",
    "ignored-child",
    "indirect-port",
    "lost-final-state",
    "missed-interrupt",
    "missing-asset",
    "missing-child",
    "missing-include",
    "missing-key",
    "missing-port",
    "mixed-versions",
    "near-name",
    "never-finishes",
    "never-succeeds",
    "never-ticked",
    "no-plan",
    "not-removed",
    "open-precondition",
    "other-version",
    "own-leaf",
    "restarted-action",
    "restarted-count",
    "root-decorator",
    "shadowed-key",
    "slow-timer",
    "stale-condition",
    "stale-precondition",
    "stale-priority",
    "stray-node",
    "stray-text",
    "stuck-selector",
    "tick-fault",
    "trap-state",
    "unkeepable-contract",
    "unknown-element",
    "unknown-node",
    "unknown-port",
    "unmatched-case",
    "unquoted-key",
    "unreachable-goal",
    "unreachable-state",
    "unset-key",
    "unused-contract",
    "vacuous",
];
/// It stands for every code, in a `deny`.
const ALL: &str = "all";

#[derive(Clone, Debug)]
struct Setting {
    code: String,
    /// The node, the state or the entry that the warning must name.
    subject: Option<String>,
    is_allowed: bool,
    place: Place,
}

/// What a file says of its warnings.
#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    settings: Vec<Setting>,
    /// Those of a scene's agents, whose own checks may have warnings that the scene's does not.
    inherited: Vec<Setting>,
    /// The positions of the settings that have silenced a warning.
    used: Vec<usize>,
}

impl Setting {
    fn read(item: &Item, errors: &mut Errors) -> Option<Self> {
        let table = item.table(errors)?;
        table.allow(&["code", "of", "allow", "deny"], "a `[[warning]]`", errors).then_some(())?;
        let code_item = table.require("code", "a `[[warning]]`", errors)?;
        let code = code_item.text(errors)?;
        let subject = table.get("of").and_then(|of| of.text(errors)).map(str::to_owned);
        let is_allowed = match (table.get("allow"), table.get("deny")) {
            (Some(reason), None) => match reason.text(&mut Vec::new()).filter(|reason| !reason.trim().is_empty()) {
                Some(_) => true,
                None => return reason.refuse("the reason, in quotes", errors),
            },
            (None, Some(deny)) if deny.boolean(errors)? => false,
            _ => {
                let message = "a `[[warning]]` has either `allow = \"the reason\"` or `deny = true`";
                errors.push(Diagnostic::error("missing-key", message).at(table.place.clone()));
                return None;
            }
        };
        if code == ALL && is_allowed {
            let error =
                Diagnostic::error("wrong-value", "warnings are allowed one code at a time, each with its reason");
            errors.push(error.at(code_item.place.clone()));
            return None;
        }
        if !CODES.contains(&code) && code != ALL {
            let message = format!("`{code}` is not the code of a warning that can be allowed or denied");
            let error = Diagnostic::error("wrong-value", message).at(code_item.place.clone());
            errors.push(error.with_hint(did_you_mean(code, CODES.iter().copied())));
            return None;
        }
        Some(Self { code: code.to_owned(), subject, is_allowed, place: code_item.place.clone() })
    }

    fn covers(&self, warning: &Diagnostic) -> bool {
        let has_code = self.code == warning.code() || self.code == ALL && CODES.contains(&warning.code());
        // A message has its names in backticks, and starts with the one that it is about.
        let message = warning.message();
        let named = message.split('`').nth(1).unwrap_or_default();
        // In a scene, the agent's name comes before that.
        let is_about = |subject: &str| named == subject || named.split_once('.').is_some_and(|(_, own)| own == subject);
        has_code && self.subject.as_deref().is_none_or(is_about)
    }
}

impl WarningPolicy {
    pub(crate) fn add(&mut self, file: &Table, errors: &mut Errors) {
        self.settings.extend(file.each("warning").iter().filter_map(|item| Setting::read(item, errors)));
    }

    /// Takes in what the file of one of a scene's agents says.
    pub(crate) fn inherit(&mut self, agent: &Self) {
        self.inherited.extend(agent.settings.iter().chain(&agent.inherited).cloned());
    }

    /// The name that each of the file's own settings is for, with where that setting is.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = (&str, &Place)> {
        self.settings.iter().filter_map(|setting| Some((setting.subject.as_deref()?, &setting.place)))
    }

    /// The same of those that deny.
    pub fn denied_subjects(&self) -> impl Iterator<Item = (&str, &Place)> {
        let denying = self.settings.iter().filter(|setting| !setting.is_allowed);
        denying.filter_map(|setting| Some((setting.subject.as_deref()?, &setting.place)))
    }

    /// Drops the warnings that are allowed, and makes errors of those that are denied.
    pub fn apply(&mut self, warnings: &mut Vec<Diagnostic>) {
        warnings.retain_mut(|warning| {
            let covering = self.settings.iter().chain(&self.inherited).enumerate();
            let (allowing, denying): (Vec<_>, Vec<_>) =
                covering.filter(|(_, setting)| setting.covers(warning)).partition(|(_, setting)| setting.is_allowed);
            if let Some((_, Setting { place, .. })) = denying.first().filter(|_| warning.severity() != Severity::Error)
            {
                let note = format!("it is denied in `{}`, on line {}", place.file(), place.position().0);
                *warning = warning.clone().with_severity(Severity::Error).with_note(note);
            }
            self.used.extend(allowing.iter().map(|&(position, _)| position));
            allowing.is_empty()
        });
    }

    /// A warning for each `allow` that has silenced nothing, as that would hide the next real one.
    pub fn unused(&self) -> Vec<Diagnostic> {
        let unused =
            self.settings.iter().enumerate().filter(|(at, setting)| setting.is_allowed && !self.used.contains(at));
        let warning = |(_, setting): (usize, &Setting)| {
            let subject = setting.subject.as_ref().map(|subject| format!(" on `{subject}`")).unwrap_or_default();
            let message = format!("there is no warning `{}`{subject} to allow", setting.code);
            Diagnostic::warning("unused-allow", message).at(setting.place.clone()).with_hint("remove it".to_owned())
        };
        unused.map(warning).collect()
    }
}
