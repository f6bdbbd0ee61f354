//! The crate's modules import each other one way, so each can be read with only those below it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The code of a module and all below it, without comments and unit tests.
fn code(path: &Path) -> String {
    if path.file_stem().unwrap() == "tests" {
        return String::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// For each top-level module, the others that it names, also through what `lib.rs` re-exports.
fn imports() -> Imports {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for entry in source.read_dir().unwrap() {
        let path = entry.unwrap().path();
        modules.insert(path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path));
    }
    let root = modules.remove("lib").unwrap();
    let mut owners = BTreeMap::from_iter(modules.keys().map(|module| (&**module, &**module)));
    let mut owner = "";
    for word in words(root.split_once("pub use").unwrap().1) {
        if modules.contains_key(word) {
            owner = word;
        }
        owners.entry(word).or_insert(owner);
    }

    let mut imports = Imports::new();
    for (module, code) in &modules {
        let named = imports.entry(module.clone()).or_default();
        for path in code.split("crate::").skip(1) {
            let first_names = match path.strip_prefix('{') {
                Some(list) => Vec::from_iter(words(list.split('}').next().unwrap())),
                None => Vec::from_iter(words(path).take(1)),
            };
            named.extend(first_names.iter().map(|name| owners[name].to_owned()));
        }
        named.remove(module);
    }
    imports
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left["strategy"].contains("engines") && left["meter"].contains("options"));
    // A module that imports none of those that are left is on no circle.
    while let Some(lowest) = left.keys().find(|&module| left[module].iter().all(|name| !left.contains_key(name))) {
        left.remove(&lowest.clone());
    }
    assert!(left.is_empty(), "these are on a circle, or above one: {left:#?}");
}
