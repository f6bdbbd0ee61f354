//! The values at which the verifier tries a machine's facts.

use std::cell::RefCell;
use std::ops::Range;

use foreknow_model::Diagnostic;
use foreknow_model::machine::MachineFile;
use foreknow_model::rules::{Expression, Thresholds};

use crate::meter::Meter;
use crate::ranking::Ranker;

pub(super) struct Inputs<'a> {
    /// For each fact and event, the values to try.
    pub(super) samples: Vec<Vec<f64>>,
    /// For each of those, the runs of samples that only a score tells apart. Empty if there are none.
    pub(super) classes: Vec<Vec<Range<usize>>>,
    /// For each transition.
    pub(super) scores: Vec<Option<Expression>>,
    /// The numbers of those that the rules in hand read.
    pub(super) stopwatches: Vec<usize>,
    pub(super) ranker: RefCell<Ranker>,
    pub(super) meter: &'a Meter<'a>,
}

impl<'a> Inputs<'a> {
    /// Those for the machine and these conditions of its rules, and all the expressions that are evaluated then.
    pub(super) fn of(
        file: &MachineFile,
        conditions: Vec<Expression>,
        meter: &'a Meter<'a>,
    ) -> Result<(Self, Vec<Expression>), Diagnostic> {
        let mut inputs = Self::given(file, Vec::new(), file.stopwatches_of(&conditions), meter);
        let mut expressions = file.expressions_with(conditions);
        let mut thresholds = Thresholds::default();
        for expression in &expressions {
            thresholds.add(expression, &|input| file.domain(input));
        }
        expressions.extend(inputs.scores.iter().flatten().cloned());
        inputs.samples = file.samples(&expressions)?;
        let facts = file.chart().layout.facts();
        for score in inputs.scores.iter().flatten() {
            score.inputs(&mut |input| {
                if facts.contains(&(input as usize)) {
                    inputs.classes[input as usize] =
                        thresholds.classes(input, &file.domain(input), &inputs.samples[input as usize]);
                }
            });
        }
        Ok((inputs, expressions))
    }

    pub(super) fn given(
        file: &MachineFile,
        samples: Vec<Vec<f64>>,
        stopwatches: Vec<usize>,
        meter: &'a Meter<'a>,
    ) -> Self {
        let classes = vec![Vec::new(); file.chart().slots.len()];
        Self { samples, classes, scores: file.scores(), stopwatches, ranker: RefCell::default(), meter }
    }
}
