//! All that surrounds a main tree: the trees that it calls, the models of its nodes, and its rules file.
//!
//! Any [`Sketch`] can be cast in a mould. That goes by way of XML text, so what is checked is what would be saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use foreknow_source::Source;

use super::project::{File, Project};
use super::translation::translate;
use super::{Search, Sketch, TreeFile, catalogue};
use crate::rules::{Content, Table};
use crate::{Diagnostic, Error, LoadOptions, Model};

#[derive(Clone, Debug)]
pub struct TreeContext {
    /// Of the main tree.
    id: Option<String>,
    subtrees: BTreeMap<String, Sketch>,
    models: Vec<Sketch>,
    /// The names and IDs that the rules mention, of nodes that a tree may or may not have.
    optional_nodes: BTreeSet<String>,
    /// The rules file, and the same without its `[[rule]]`s.
    rules: Option<[Arc<Table>; 2]>,
    /// Of the documents that it makes. `None` until it takes a file, whose version it is then to keep.
    version: Option<u8>,
    warnings: Vec<Diagnostic>,
}

impl TreeContext {
    pub fn new(rules: Option<Table>) -> Self {
        let id = rules.as_ref().and_then(|rules| match &rules.get("tree")?.content {
            Content::Text(id) => Some(id.clone()),
            _ => None,
        });
        let rules = rules.map(|rules| {
            let items = rules.items.iter().filter(|item| item.key != "rule").cloned().collect();
            let contracts = Table { items, place: rules.place.clone() };
            [rules, contracts].map(Arc::new)
        });
        Self {
            id,
            subtrees: BTreeMap::new(),
            models: Vec::new(),
            optional_nodes: BTreeSet::new(),
            rules,
            version: Some(4),
            warnings: Vec::new(),
        }
    }

    /// The same rules and models, for one tree with subtrees of its own, which stays in its own version.
    pub fn emptied(&self) -> Self {
        Self { subtrees: BTreeMap::new(), version: None, warnings: Vec::new(), ..self.clone() }
    }

    /// Where the files that it has taken do not keep their meaning in its version.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The name of the rules file.
    pub fn rules_file(&self) -> Option<&str> {
        self.rules.as_ref().map(|rules| rules[0].place.file())
    }

    /// The text of the rules file.
    pub fn rules(&self) -> Option<&str> {
        self.rules.as_ref().map(|rules| rules[0].place.file_text())
    }

    /// Takes in a file's subtrees and models, and returns its main tree, unless that is empty.
    pub fn take(&mut self, path: &Path) -> Result<Option<Sketch>, Diagnostic> {
        let project = Project::read(&Source::read(path)?, &Search::default(), &mut Vec::new())?;
        let (library, place) = (project.library(), project.place());
        let is_named = self.rules.as_ref().is_some_and(|rules| rules[0].get("tree").is_some());
        let named = self.id.as_deref().filter(|id| is_named && library.tree(id).is_some());
        let main = library.main(named.map(|id| (id, &place)))?;
        self.id.get_or_insert_with(|| main.id.to_owned());
        let version = *self.version.get_or_insert(main.version);
        let rules = self.rules.as_ref().map(|rules| rules[0].clone());
        for id in library.trees.iter().map(|tree| tree.id).filter(|&id| id != main.id) {
            let tree = library.find(id, &place)?;
            let sketch = Sketch::of(&translate(&library, rules.as_deref(), tree, version, &mut self.warnings));
            if *self.subtrees.entry(tree.id.to_owned()).or_insert_with(|| sketch.clone()) != sketch {
                let message = format!("another starting tree has a different subtree with the ID `{}`", tree.id);
                return Err(Diagnostic::error("duplicate-tree", message).at(tree.element.place.clone()));
            }
        }
        for model in project.files.iter().flat_map(File::models).chain(&project.palette) {
            self.declare(Sketch::of(model));
        }
        project.files.iter().flat_map(|file| file.nodes()).for_each(|node| self.learn(&Sketch::of(node)));
        let mut roots = Sketch::of(&translate(&library, rules.as_deref(), main, version, &mut self.warnings)).children;
        if roots.len() > 1 {
            let error = Diagnostic::error("wrong-children", format!("`{}` must hold at most one node", main.id));
            return Err(error.at(main.element.place.clone()));
        }
        Ok(roots.pop())
    }

    fn declare(&mut self, model: Sketch) {
        if self.models.iter().all(|known| known.id() != model.id()) {
            self.models.push(model);
        }
    }

    /// Notes whether a node is written as a `<Condition>`, which then holds for every tree.
    pub fn learn(&mut self, node: &Sketch) {
        if node.tag == "Condition" {
            let attributes = vec![("ID".to_owned(), node.id().to_owned())];
            self.declare(Sketch { attributes, ..Sketch::new("Condition", Vec::new()) });
        }
    }

    /// Lets the rules name each node of `tree`, and of the subtrees taken in, even in a tree that lacks it.
    pub fn let_rules_name(&mut self, tree: &Sketch) {
        let Some([rules, _]) = &self.rules else { return };
        let tables = rules.each("rule").iter().filter_map(|rule| rule.table(&mut Vec::new()));
        let conditions = Vec::from_iter(tables.flat_map(|rule| &rule.items).filter(|item| item.key != "name"));
        let is_mentioned = |word: &str| {
            conditions.iter().any(|item| matches!(&item.content, Content::Text(text) if text.contains(word)))
        };
        let contracts = rules.section("leaves", &mut Vec::new());
        let is_known = |word: &str| catalogue::by_id(word).is_some() || contracts.iter().any(|leaf| leaf.key == word);
        for node in self.subtrees.values().chain([tree]).flat_map(Sketch::nodes) {
            let words = [Some(node.id()), node.get("name")].into_iter().flatten();
            self.optional_nodes.extend(words.filter(|word| is_mentioned(word) && !is_known(word)).map(str::to_owned));
        }
    }

    /// A whole file with `root` as its main tree.
    pub fn document(&self, root: &Sketch) -> String {
        let id = self.id.clone().unwrap_or("Evolved".into());
        let main =
            Sketch { attributes: vec![("ID".into(), id.clone())], ..Sketch::new("BehaviorTree", vec![root.clone()]) };
        let (mut parts, mut next) = (vec![main], 0);
        while let Some(part) = parts.get(next) {
            // In version 3 a tree's ID may be used as a tag.
            let may_call = |node: &&Sketch| node.tag == "SubTree" || self.version == Some(3);
            let called = part.nodes().filter(may_call).filter_map(|node| self.subtrees.get(node.id()));
            for tree in Vec::from_iter(called) {
                if !parts.contains(tree) {
                    parts.push(tree.clone());
                }
            }
            next += 1;
        }
        // The file declares what the rules name and it lacks, so that it can be checked wherever it is taken.
        let mut models = self.models.clone();
        for word in &self.optional_nodes {
            let answers_to_it = |node: &Sketch| node.id() == word || node.get("name") == Some(word);
            let mut nodes = parts.iter().flat_map(|tree| &tree.children).flat_map(Sketch::nodes);
            if !nodes.any(answers_to_it) && models.iter().all(|model| model.id() != word) {
                models.push(Sketch {
                    attributes: vec![("ID".into(), word.clone())],
                    ..Sketch::new("Action", Vec::new())
                });
            }
        }
        parts.push(Sketch::new("TreeNodesModel", models));
        let version = self.version.unwrap_or(4).to_string();
        let attributes = vec![("BTCPP_format".into(), version), ("main_tree_to_execute".into(), id)];
        let mut text = String::new();
        Sketch { attributes, ..Sketch::new("root", parts) }.write(Some(0), &mut text);
        text
    }

    /// A [`document`](Self::document) as a model, with the contracts of its leaves, and with its rules if asked.
    pub fn cast(&self, name: &str, document: &str, with_rules: bool) -> Result<Model, Error> {
        let rules = self.rules.as_ref().map(|rules| rules[usize::from(!with_rules)].clone());
        let model = Model::parse_with(name, document, &LoadOptions { read_rules: Some(rules), ..LoadOptions::new() })?;
        TreeFile::of(&model)?.compiled()?;
        Ok(model)
    }
}
