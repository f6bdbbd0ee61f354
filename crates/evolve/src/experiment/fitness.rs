//! From an agent's measures to one number.

use std::sync::Arc;

use foreknow_model::Diagnostic;
use foreknow_model::rules::{Arithmetic, Errors, Table};
use foreknow_source::{Place, did_you_mean};

use super::section::Section;
use crate::Measures;

/// The measures that evolution adds to the game's.
const SIZE: &str = "ChromosomeSize";
const SMALL: &str = "ChromosomeSizeUnderSix";
/// What a rule calls the weighted sum.
const WEIGHTED: &str = "weighted";

pub(super) type OwnRule = Arc<dyn Fn(&Measures) -> f64 + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Fitness {
    pub(crate) weights: Vec<(String, f64, Place)>,
    rule: Option<Arithmetic>,
    own: Option<OwnRule>,
    place: Place,
}

impl Fitness {
    pub(super) fn read(file: &Table, own: Option<OwnRule>, errors: &mut Errors) -> Self {
        let section = Section::of(file, "fitness", &["weights", "rule"], errors);
        let (weights, rule) = (section.get("weights"), section.get("rule"));
        let items = weights.and_then(|item| item.table(errors)).map_or(&[][..], |table| &table.items).iter();
        let weights = Vec::from_iter(items.filter_map(|item| {
            Some((item.key.clone(), item.number(f64::NEG_INFINITY, f64::INFINITY, errors)?, item.key_place.clone()))
        }));
        let place = rule.map_or(&file.place, |rule| &rule.place).clone();
        Self { weights, rule: rule.and_then(|rule| Arithmetic::read(rule, errors)), own, place }
    }

    pub(super) fn by(&self, own: OwnRule) -> Self {
        Self { own: Some(own), ..self.clone() }
    }

    pub(crate) fn require(&self) -> Result<(), Diagnostic> {
        if self.weights.is_empty() && self.rule.is_none() && self.own.is_none() {
            let error = Diagnostic::error("missing-key", "the experiment does not say what is good");
            return Err(error.at(self.place.clone()).with_hint("add `[fitness.weights]`".to_owned()));
        }
        Ok(())
    }

    pub(crate) fn is_weighted_sum(&self) -> bool {
        self.rule.is_none() && self.own.is_none()
    }

    /// Adds the measures of the tree's size, and gives the fitness.
    pub(crate) fn of(&self, measures: &mut Measures, size: usize) -> Result<f64, Diagnostic> {
        measures.set(SIZE, size as f64);
        measures.set(SMALL, (size < 6).into());
        let weighted = self.weights.iter().map(|(name, weight, _)| weight * measures.get(name)).sum();
        let fitness = match (&self.own, &self.rule) {
            (Some(own), _) => own(measures),
            (_, Some(rule)) => rule.value(&|name| if name == WEIGHTED { weighted } else { measures.get(name) }),
            _ => weighted,
        };
        // Squares and sums of larger ones would overflow.
        let is_sound = |number: f64| number.abs() < 1e100;
        if is_sound(fitness) && measures.iter().all(|measure| is_sound(measure.1)) {
            return Ok(fitness);
        }
        let all = Vec::from_iter(measures.iter().map(|(name, value)| format!("{name} = {value}")));
        let error = Diagnostic::error("bad-fitness", "an agent's fitness, or a measure of it, is not a finite number");
        Err(error.at(self.place.clone()).with_note(format!("its measures are {}", all.join(", "))))
    }

    /// Each measure that it names and that is not among `known`, with its place and a likely mend.
    pub(crate) fn strangers(&self, known: &[&str]) -> Vec<(&str, Place, Option<String>)> {
        let known = [known, &[SIZE, SMALL]].concat();
        let in_rule = self.rule.iter().flat_map(|rule| &rule.names).filter(|name| name.0 != WEIGHTED);
        let named = self.weights.iter().map(|each| (&*each.0, &each.2)).chain(in_rule.map(|each| (&*each.0, &each.1)));
        let strangers = named.filter(|name| !known.contains(&name.0));
        strangers.map(|(name, place)| (name, place.clone(), did_you_mean(name, known.iter().copied()))).collect()
    }
}
