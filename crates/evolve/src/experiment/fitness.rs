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
    pub(crate) weights: Vec<Weight>,
    rule: Option<Arithmetic>,
    own: Option<OwnRule>,
    place: Place,
}

#[derive(Clone)]
pub(crate) struct Weight {
    pub(crate) measure: String,
    pub(crate) factor: f64,
    place: Place,
}

/// A measure that a fitness names and the game lacks.
pub(crate) struct UnknownMeasure<'a> {
    pub(crate) name: &'a str,
    pub(crate) place: Place,
    pub(crate) hint: Option<String>,
}

impl Fitness {
    pub(super) fn read(file: &Table, own: Option<OwnRule>, errors: &mut Errors) -> Self {
        let section = Section::of(file, "fitness", &["weights", "rule"], errors);
        let weights = section.get("weights");
        let rule = section.get("rule");
        let items = weights.and_then(|item| item.table(errors)).map_or(&[][..], |table| &table.items).iter();
        let weights = Vec::from_iter(items.filter_map(|item| {
            let factor = item.number(f64::NEG_INFINITY, f64::INFINITY, errors)?;
            Some(Weight { measure: item.key.clone(), factor, place: item.key_place.clone() })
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
        let weighted = self.weights.iter().map(|weight| weight.factor * measures.get(&weight.measure)).sum();
        let fitness = match (&self.own, &self.rule) {
            (Some(own), _) => own(measures),
            (_, Some(rule)) => rule.value(&|name| if name == WEIGHTED { weighted } else { measures.get(name) }),
            _ => weighted,
        };
        // Squares and sums of larger ones would overflow.
        let is_valid = |number: f64| number.abs() < 1e100;
        if is_valid(fitness) && measures.iter().all(|(_, value)| is_valid(value)) {
            return Ok(fitness);
        }
        let all = Vec::from_iter(measures.iter().map(|(name, value)| format!("{name} = {value}")));
        let error = Diagnostic::error("bad-fitness", "an agent's fitness, or a measure of it, is not a finite number");
        Err(error.at(self.place.clone()).with_note(format!("its measures are {}", all.join(", "))))
    }

    /// Each measure that it names and that is not among `known`.
    pub(crate) fn unknown_measures(&self, known: &[&str]) -> Vec<UnknownMeasure<'_>> {
        let known = [known, &[SIZE, SMALL]].concat();
        let in_weights = self.weights.iter().map(|weight| (&*weight.measure, &weight.place));
        let in_rule = self.rule.iter().flat_map(|rule| &rule.names).map(|(name, place)| (&**name, place));
        let mut unknown = Vec::new();
        for (name, place) in in_weights.chain(in_rule.filter(|&(name, _)| name != WEIGHTED)) {
            if !known.contains(&name) {
                let hint = did_you_mean(name, known.iter().copied());
                unknown.push(UnknownMeasure { name, place: place.clone(), hint });
            }
        }
        unknown
    }
}
