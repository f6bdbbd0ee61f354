//! Names that SMV accepts, each different from all the others.

use rustc_hash::FxHashSet;

use super::Unprintable;
use crate::{FIRST_SYMBOL, Lowered, Values};

pub(super) struct Names<'a> {
    is_plain_name: &'a dyn Fn(&str) -> bool,
    taken: FxHashSet<String>,
    pub(super) definitions: Vec<String>,
    pub(super) variables: Vec<String>,
    pub(super) symbols: Vec<String>,
}

impl<'a> Names<'a> {
    /// The model's own names come first, so they are the ones that keep their spelling in a clash.
    pub(super) fn new(lowered: &Lowered, is_plain_name: &'a dyn Fn(&str) -> bool) -> Self {
        let mut names = Self {
            is_plain_name,
            taken: FxHashSet::default(),
            definitions: Vec::new(),
            variables: Vec::new(),
            symbols: Vec::new(),
        };
        names.definitions = lowered.definitions.iter().map(|definition| names.fresh(&definition.name)).collect();
        names.variables = lowered.system.exprs.variables().map(|(_, variable)| names.fresh(&variable.name)).collect();
        names.symbols = lowered.system.symbols.iter().map(|symbol| names.fresh(symbol)).collect();
        names
    }

    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !(self.is_plain_name)(&stem) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        let mut suffix = 1;
        while !self.taken.insert(name.clone()) {
            suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }

    /// An integer or a symbol.
    pub(super) fn constant(&self, value: i64) -> Result<String, Unprintable> {
        if value >= FIRST_SYMBOL {
            return self.symbols.get((value - FIRST_SYMBOL) as usize).cloned().ok_or(Unprintable::Integer(value));
        }
        match i32::try_from(value) {
            // NuSMV reads the digits before the sign, and they do not fit.
            Ok(i32::MIN) => Ok(format!("({} - 1)", i32::MIN + 1)),
            Ok(value) => Ok(value.to_string()),
            Err(_) => Err(Unprintable::Integer(value)),
        }
    }

    pub(super) fn set(&self, values: &Values) -> Result<String, Unprintable> {
        let members = values.iter().map(|value| self.constant(value)).collect::<Result<Vec<_>, _>>()?;
        Ok(format!("{{{}}}", members.join(", ")))
    }
}
