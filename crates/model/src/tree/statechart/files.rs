//! The tree files that a machine names, and the one table of declarations that their rules files and its own make up.

use std::path::{Path, PathBuf};

use foreknow_source::Place;

use crate::formats::toml::rules_beside;
use crate::formats::{Format, Input, Reader};
use crate::machine::outline::Outline;
use crate::rules::{Content, Errors, Item, Pace, Table};
use crate::tree::pursuit::{self, ACTION_FILE};
use crate::tree::syntax::{Definition, Document, Node, NodeType, Port};
use crate::{Diagnostic, LoadOptions};

const SECTIONS: [&str; 6] = ["facts", "variables", "constants", "definitions", "leaves", "nodes"];

pub(super) struct Files {
    pub(super) documents: Vec<Document>,
    pub(super) trees: Vec<StateTree>,
    /// It is read as a tree's rules file is.
    pub(super) declarations: Table,
}

/// The tree that a state runs.
pub(super) struct StateTree {
    pub(super) state: usize,
    pub(super) document: usize,
    pub(super) id: String,
    /// Where the machine names it.
    pub(super) place: Place,
}

struct Opened {
    identity: PathBuf,
    /// The tree that its rules file names.
    main: Option<String>,
}

/// The parts of a text such as `guard.xml#Combat`.
pub(in crate::tree) fn file_and_tree(text: &str) -> (String, Option<&str>) {
    let parts = text.rsplit_once('#').filter(|(name, _)| Path::new(name).extension().is_some());
    let (name, id) = parts.map_or((text, None), |(name, id)| (name, Some(id)));
    (name.replace('\\', "/"), id)
}

impl Files {
    pub(super) fn read(outline: &Outline<'_>, options: &LoadOptions, errors: &mut Errors) -> Result<Self, Diagnostic> {
        let machine = outline.states[0].table;
        let is_shared = |item: &&Item| {
            SECTIONS.contains(&&*item.key) || matches!(&*item.key, "dt" | "ticks_per_second" | ACTION_FILE)
        };
        let items = machine.items.iter().filter(is_shared).cloned().collect();
        let declarations = Table { items, place: machine.place.clone() };
        let mut files = Self { documents: Vec::new(), trees: Vec::new(), declarations };
        let mut opened: Vec<Opened> = Vec::new();
        let folder = Path::new(machine.place.file()).parent().unwrap_or("".as_ref());
        for (state, outlined) in outline.states.iter().enumerate() {
            let Some(item) = outlined.table.get("tree") else { continue };
            let Some(text) = item.text(errors) else { continue };
            let (name, id) = file_and_tree(text);
            let path = folder.join(&name);
            let identity = options.files.identity(&path);
            let document = opened.iter().position(|file| file.identity == identity).unwrap_or(opened.len());
            if document == opened.len() {
                let main = files.open(&path, &item.place, options, errors)?;
                opened.push(Opened { identity, main });
            }
            let id = match id.or(opened[document].main.as_deref()) {
                Some(id) => id.to_owned(),
                None => files.documents[document].main.clone().map_err(|error| {
                    error.at(item.place.clone()).with_hint(format!("name the tree too, as in \"{name}#ID\""))
                })?,
            };
            files.trees.push(StateTree { state, document, id, place: item.place.clone() });
        }
        for (state, outlined) in outline.states.iter().enumerate().skip(1) {
            if let Some(item) = outlined.table.get("pursue") {
                files.add_pursuit(state, outlined.table, item, errors);
            }
        }
        if let Some(overlay) = &options.overlay {
            overlay.add_declarations(&mut files.declarations, errors);
        }
        Ok(files)
    }

    /// Gives a state with `pursue` a tree of one `PursueGoal` node.
    fn add_pursuit(&mut self, state: usize, table: &Table, item: &Item, errors: &mut Errors) {
        let refuse = |code, message: String| Diagnostic::error(code, message).at(item.key_place.clone());
        if table.get("tree").is_some() {
            let error = refuse("wrong-value", "`pursue` does not go with `tree`".into());
            return errors.push(error.with_hint(format!("put a `<{}/>` in the tree", pursuit::ID)));
        } else if self.declarations.get(ACTION_FILE).is_none() {
            let error = refuse("missing-key", format!("`pursue` needs the machine to have an `{ACTION_FILE}`"));
            return errors.push(error.with_hint(format!("write `{ACTION_FILE} = \"...\"` at its top")));
        }
        let mut node = Node::new(pursuit::ID, NodeType::Leaf, item.place.clone());
        if !matches!(item.content, Content::Boolean(true)) {
            let goals = Vec::from_iter(item.list().iter().filter_map(|goal| goal.text(errors))).join(";");
            if goals.trim().is_empty() {
                item.refuse::<()>("the name of a goal, a list of those, or true for them all", errors);
            }
            node.ports.push(Port::literal("goal", &goals, item.place.clone()));
        }
        for limit in ["budget", "max_failures"].into_iter().filter_map(|key| table.get(key)) {
            let count = limit.integer(1, errors).unwrap_or(1);
            node.ports.push(Port::literal(&limit.key, &count.to_string(), limit.place.clone()));
        }
        let id = "goal".to_owned();
        let tree = Definition::new(&id, node, item.place.clone());
        self.trees.push(StateTree { state, document: self.documents.len(), id, place: item.place.clone() });
        self.documents.push(Document::new(vec![tree], item.place.clone()));
    }

    /// A machine and its trees plan in one action file, which any of them may name.
    fn merge_action_file(&mut self, added: &Item, options: &LoadOptions, errors: &mut Errors) {
        let Some(known) = self.declarations.get(ACTION_FILE) else {
            return self.declarations.items.push(added.clone());
        };
        let [known_file, added_file] =
            [known, added].map(|item| item.path(errors).map(|path| options.files.identity(&path)));
        if known_file != added_file {
            let message = format!("`{}` names another action file", known.place.file());
            let hint = "a machine and its trees share one, which may have any number of goals".to_owned();
            errors.push(Diagnostic::error("wrong-value", message).at(added.place.clone()).with_hint(hint));
        }
    }

    /// Reads a tree file and its rules file. Returns the ID of the tree that this names.
    fn open(
        &mut self,
        path: &Path,
        at: &Place,
        options: &LoadOptions,
        errors: &mut Errors,
    ) -> Result<Option<String>, Diagnostic> {
        if Format::of(path).is_some_and(|format| !format.is_text) {
            let error = Diagnostic::error("unsupported", format!("a state cannot run {}", at.text())).at(at.clone());
            return Err(error.with_hint("check it alone, or as an agent of a scene".to_owned()));
        }
        let text = options.files.read_text(path).map_err(|error| error.at(at.clone()))?;
        let Reader::Tree(read) = Reader::by_extension(path).unwrap_or_else(|| Reader::by_text(&text.text)) else {
            return Err(
                Diagnostic::error("wrong-value", format!("{} is not a behaviour tree", at.text())).at(at.clone())
            );
        };
        let mut document = read(&Input { path, options, text: Some(text) })?;
        errors.append(&mut document.warnings);
        errors.extend_from_slice(&document.diagnostics);
        self.documents.push(document);

        let rules = rules_beside(path);
        if !options.files.exists(&rules) {
            // A watcher is to see it come.
            options.files.record(&rules);
            return Ok(None);
        }
        let rules = Table::open(&options.files, &rules)?;
        rules.allow(&crate::tree::rules_file::KEYS, "a rules file", errors);
        self.refuse_other_ticks(&rules, errors);
        for section in rules.items.iter().filter(|item| SECTIONS.contains(&&*item.key)) {
            self.merge(section, errors);
        }
        if let Some(item) = rules.get(ACTION_FILE) {
            self.merge_action_file(item, options, errors);
        }
        Ok(rules.get("tree").and_then(|tree| tree.text(errors)).map(str::to_owned))
    }

    /// A tree must mean in the machine what it means alone.
    fn refuse_other_ticks(&self, rules: &Table, errors: &mut Errors) {
        if let Some(item) = rules.get("dt").or(rules.get("ticks_per_second"))
            && Pace::read(rules, errors) != Pace::read(&self.declarations, &mut Vec::new())
        {
            let message = format!("the machine that runs this tree does not have the same `{}`", item.key);
            let error = Diagnostic::error("wrong-value", message).at(item.key_place.clone());
            errors.push(error.with_hint(format!("write it in `{}` too", self.declarations.place.file())));
        }
        if let Some(mode) = rules.get("tick_mode").filter(|mode| mode.text(&mut Vec::new()) != Some("tickExactlyOnce"))
        {
            let message = "a machine ticks each of its trees exactly once";
            errors.push(Diagnostic::error("unsupported", message).at(mode.place.clone()));
        }
    }

    /// A name may be declared in several files, if each says the same of it.
    fn merge(&mut self, section: &Item, errors: &mut Errors) {
        let Some(added) = section.table(errors) else { return };
        let Some(known) = self.declarations.items.iter_mut().find(|known| known.key == section.key) else {
            return self.declarations.items.push(section.clone());
        };
        let Content::Table(known) = &mut known.content else { return };
        for item in &added.items {
            match known.get(&item.key) {
                None => known.items.push(item.clone()),
                Some(earlier) if earlier.means_the_same(item) => {}
                Some(earlier) => {
                    let (line, _) = earlier.key_place.position();
                    let message = format!(
                        "`{}` is declared otherwise in `{}`, on line {line}",
                        item.key,
                        earlier.key_place.file()
                    );
                    let error = Diagnostic::error("duplicate-name", message).at(item.key_place.clone());
                    errors.push(
                        error.with_hint("a machine and its trees share their names, so make the two alike".to_owned()),
                    );
                }
            }
        }
    }
}
