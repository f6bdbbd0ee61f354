//! A table of an experiment file whose keys all have defaults.

use foreknow_model::rules::{Errors, Item, Table};

pub(crate) struct Section<'a, 'e> {
    table: Option<&'a Table>,
    pub(crate) errors: &'e mut Errors,
}

impl<'a, 'e> Section<'a, 'e> {
    pub(crate) fn whole(table: &'a Table, errors: &'e mut Errors) -> Self {
        Self { table: Some(table), errors }
    }

    /// The table under `name`, which may have these `keys` and no others.
    pub(crate) fn of(file: &'a Table, name: &str, keys: &[&str], errors: &'e mut Errors) -> Self {
        let table = file.get(name).and_then(|item| item.table(errors));
        if let Some(table) = table {
            table.allow(keys, &format!("`[{name}]`"), errors);
        }
        Self { table, errors }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&'a Item> {
        self.table?.get(key)
    }

    pub(crate) fn count(&mut self, key: &str, default: usize, least: usize, most: usize) -> usize {
        self.get(key).and_then(|item| item.count(least, most, self.errors)).unwrap_or(default)
    }

    /// A number from 0 to 1.
    pub(crate) fn share(&mut self, key: &str) -> Option<f64> {
        self.get(key)?.number(0.0, 1.0, self.errors)
    }

    pub(crate) fn flag(&mut self, key: &str, default: bool) -> bool {
        self.get(key).and_then(|item| item.boolean(self.errors)).unwrap_or(default)
    }

    /// The first choice is the default.
    pub(crate) fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> T {
        self.get(key).and_then(|item| item.choice(choices, self.errors)).unwrap_or(choices[0].1)
    }
}
