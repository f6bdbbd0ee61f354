//! Foreknow's own TOML files: machines, scenes, action files, rules, rosters and experiments.
//!
//! All are parsed to a [`Table`], and nothing that reads one knows of TOML.

mod parser;
mod recognition;

use std::path::{Path, PathBuf};

use foreknow_source::FileSystem;

use super::findme::{self, recognition::starts_as_json};
use super::kind::{STATEMENT, after_comments, kind_by_text, resembles};
use super::{FileKind, Input, Sniffer};
use crate::model::Body;
use crate::options::Setting;
use crate::rules::Table;
use crate::syntax::starts_with_module;
use crate::tree::scene;
use crate::{Error, Model, actions, machine};
use recognition::starts_with_format;
pub(crate) use recognition::{has_top_key, rules_named_by};

pub(super) const SNIFFER: Sniffer = Sniffer {
    // SMV is ruled out first, as it may be large and is slow to fail as TOML.
    claims: |text| !starts_with_module(text) && has_top_key(text, &["states", "state", "actions"]),
    kind_by_start: |head| if starts_with_format(head) { recognition::kind(head, false) } else { FileKind::Other },
    needs_more: |head| {
        let rest = after_comments(head);
        rest.len() < STATEMENT || starts_with_format(rest)
    },
};

pub(super) fn recognise(files: &FileSystem, path: &Path) -> FileKind {
    let is_named_as_rules = is_named_as_rules(path);
    let assumed = if is_named_as_rules { FileKind::Rules } else { FileKind::Machine };
    kind_by_text(files, path, assumed, |text| {
        if starts_as_json(text) && findme::recognition::kind(text).is_model() {
            FileKind::FindMe
        } else {
            recognition::kind(text, is_named_as_rules)
        }
    })
}

/// Reads a machine, a scene or an action file.
pub(super) fn read(input: &Input<'_>) -> Result<Model, Error> {
    let source = input.text()?;
    // No TOML starts so.
    if starts_as_json(&source.text) {
        return findme::read(&Input { text: Some(source), ..*input });
    }
    let file = Table::read(&source)?;
    if scene::is_scene(&file) {
        let (scene, specs, warnings) = scene::read(&file, input.options)?;
        return Ok(Model::new(source, Body::Behaviour(Box::new(scene)), specs, warnings));
    }
    if actions::is_action_file(&file) {
        let (actions, specs, warnings) = actions::read(&file, input.options)?;
        return Ok(Model::new(source, Body::Behaviour(Box::new(actions)), specs, warnings));
    }
    input.options.refuse(&source.name, "a machine", &[Setting::MainTree])?;
    let (machine, specs, warnings) = machine::compile(&file, input.options)?;
    Ok(Model::new(source, Body::Behaviour(Box::new(machine)), specs, warnings))
}

/// Where a tree's own rules are looked for.
pub(crate) fn rules_beside(tree: &Path) -> PathBuf {
    tree.with_extension("rules.toml")
}

fn is_named_as_rules(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(".rules.toml")
}

/// Whether a part of its name between dots is `rules` or a typo for it, as in `guard.rule.toml` or `guard.rules.txt`.
pub(crate) fn is_named_like_rules(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // These are words of their own, and a game may well have files of them.
    let is_other_word = |part: &str| ["roles", "runes"].iter().any(|word| part.eq_ignore_ascii_case(word));
    let is_rules = |part: &str| resembles(part, &["rules"]) || part.eq_ignore_ascii_case("rule");
    name.trim_start_matches('.').split('.').skip(1).any(|part| is_rules(part) && !is_other_word(part))
}
