//! A state machine file: its states, its roster and its rules.
//!
//! Reading compiles it to the [`Program`] that a game runs. Everything else is made from that program, and not from
//! the text a second time.

mod attribute;
mod controls;
pub(crate) mod events;
mod explanation;
mod lowering;
mod names;
pub(crate) mod outline;
mod overview;
mod playback;
mod reader;
mod roster;
mod roster_edit;
mod states;
pub(crate) mod ways;
pub mod wording;

use std::sync::Arc;

use foreknow_runtime::machine::chart::{Chart, Effect};
use foreknow_runtime::machine::step::Program;
use foreknow_source::{Place, Source};

use crate::behaviour::{Behaviour, Converted, Summary};
use crate::rules::{Domain, Expression, Rulebook, Thresholds};
use crate::tree::statechart::Trees;
use crate::{Diagnostic, Error, Model, Spec};
pub use attribute::Attribute;
pub(crate) use explanation::explain;
pub use lowering::{Decoded, LoweredMachine};
use names::Names;
pub use names::Observation;
pub(crate) use outline::STATE_KEYS;
pub use playback::{MachinePlayback, PlayedStep};
pub(crate) use reader::{KEYS as MACHINE_KEYS, compile};
pub use roster_edit::RosterEdit;

/// A fact or an attribute may stand for this many values.
const MOST_SAMPLES: usize = 1 << 20;

/// A machine, as the verifier needs it. An [`Expression`]'s inputs are its slots, and then its observations.
#[derive(Debug)]
pub struct MachineFile {
    pub program: Program,
    pub book: Rulebook,
    pub states: Vec<WrittenState>,
    pub transitions: Vec<WrittenTransition>,
    /// Whether `other` is one NPC for a whole run, and not any at each tick.
    pub keeps_other: bool,
    /// Whether the attributes are those of the roster, and not all possible ones.
    pub uses_roster: bool,
    /// If its states run trees, it is compiled with them into one tree. `program` then has only its shape.
    pub trees: Option<Trees>,
    names: Names,
    source: Arc<Source>,
}

#[derive(Debug)]
pub struct WrittenState {
    pub place: Place,
    /// Whether it is meant never to be left.
    pub is_final: bool,
    /// What it does, as lines of a picture.
    lines: Vec<String>,
}

#[derive(Debug)]
pub struct WrittenTransition {
    pub place: Place,
    pub is_unconditional: bool,
    /// Whether it waits for no event and no timer.
    pub is_prompt: bool,
    label: String,
}

impl MachineFile {
    pub fn of(model: &Model) -> Option<&Self> {
        model.behaviour()?.downcast()
    }

    pub fn chart(&self) -> &Chart {
        self.program.chart()
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.names.attributes
    }

    pub fn observations(&self) -> &[Observation] {
        &self.names.observations
    }

    pub fn domain(&self, input: u32) -> Domain {
        self.names.domain(input)
    }

    /// The expression that starts at this place in the code.
    pub fn expression(&self, at: usize) -> Expression {
        wording::expression(self.chart(), at)
    }

    /// Every guard, weight and new value of a variable, what starts a delay, and `dt` if a timer counts that.
    pub fn expressions(&self) -> Vec<Expression> {
        let Chart { states, transitions, clock, .. } = self.chart();
        let effects = states.iter().flat_map(|state| state.enter.iter().chain(&state.exit));
        let values =
            effects.chain(transitions.iter().flat_map(|each| &each.effects)).filter_map(|effect| match effect {
                Effect::Set { value, .. } => Some(*value),
                Effect::Command(_) => None,
            });
        let tests = transitions.iter().flat_map(|each| [Some(each.guard), each.weight]).flatten();
        let waits = || states.iter().flat_map(|state| &state.waits);
        let code = tests.chain(values).chain(waits().filter_map(|wait| wait.event));
        let dt = clock.filter(|_| waits().any(|wait| wait.is_real_time));
        code.map(|at| self.expression(at)).chain(dt.map(|clock| Expression::Input(clock.dt as u32))).collect()
    }

    /// For each transition, its score if it has one.
    pub fn scores(&self) -> Vec<Option<Expression>> {
        self.chart().transitions.iter().map(|each| Some(self.expression(each.score?))).collect()
    }

    /// The numbers of the stopwatches that `conditions` read, rising.
    pub fn stopwatches_of(&self, conditions: &[Expression]) -> Vec<usize> {
        let mut numbers = std::collections::BTreeSet::new();
        for condition in conditions {
            condition.inputs(&mut |input| {
                let observed = (input as usize).checked_sub(self.chart().slots.len());
                if let Some(Observation::Stopwatch(number, _)) = observed.map(|at| self.observations()[at]) {
                    numbers.insert(number);
                }
            });
        }
        numbers.into_iter().collect()
    }

    /// What the machine and these conditions of its rules evaluate, but for its scores.
    pub fn expressions_with(&self, mut conditions: Vec<Expression>) -> Vec<Expression> {
        for number in self.stopwatches_of(&conditions) {
            conditions.extend(self.book.stopwatches[number].conditions().cloned());
            conditions.extend(self.chart().clock.map(|clock| Expression::Input(clock.dt as u32)));
        }
        [self.expressions(), conditions].concat()
    }

    /// For each slot that the world chooses, the values that `expressions` can tell apart. The two ends of a range
    /// have the same ones, so that their order is kept.
    pub fn samples(&self, expressions: &[Expression]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let mut thresholds = Thresholds::default();
        let chart = self.chart();
        for expression in expressions.iter() {
            thresholds.add(expression, &|input| self.domain(input));
        }
        let end = if self.uses_roster { chart.layout.own().start } else { chart.slots.len() };
        let mut samples = vec![Vec::new(); chart.slots.len()];
        for slot in chart.layout.facts().start..end {
            let domain = self.domain(slot as u32);
            if thresholds.count(slot as u32, &domain) > MOST_SAMPLES {
                let name = &chart.slots[slot].name;
                let message = format!("`{name}` is computed with, and has over {MOST_SAMPLES} values to try");
                let hint = "narrow its range, or only compare it with fixed numbers".to_owned();
                return Err(Diagnostic::error("too-large", message).at(self.names.place(slot)).with_hint(hint));
            }
            samples[slot] = thresholds.samples(slot as u32, &domain);
            if chart.slots[slot].is_upper_end {
                let mut both = samples[slot - 1..=slot].concat();
                both.sort_by(f64::total_cmp);
                both.dedup();
                samples[slot - 1..=slot].fill(both);
            }
        }
        Ok(samples)
    }

    /// The machine and `specs` as SMV, with a warning for each thing that SMV cannot hold.
    fn to_smv(&self, specs: &[Spec]) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
        let lowered = LoweredMachine::new(self)?.lowered;
        let (text, mut warnings) =
            crate::formats::write_smv(&lowered, specs).map_err(|error| error.at(self.place()))?;
        if let Some((_, place)) = &self.book.start {
            let warning = Diagnostic::warning("not-converted", "the SMV model starts where the machine does");
            warnings.insert(0, warning.at(place.clone()));
        }
        Ok((text, warnings))
    }

    /// A transition as in "from `Patrol` to `Chase`".
    pub fn transition_name(&self, transition: usize) -> String {
        wording::transition_name(self.chart(), transition)
    }
}

impl Behaviour for MachineFile {
    fn noun(&self) -> &'static str {
        "a machine"
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(self.trees.as_ref().map_or(&self.book, |trees| &trees.compiled.rulebook))
    }

    fn rulebook_mut(&mut self) -> Option<&mut Rulebook> {
        Some(self.trees.as_mut().map_or(&mut self.book, |trees| &mut trees.compiled.rulebook))
    }

    fn place(&self) -> Place {
        self.states[0].place.clone()
    }

    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        match &mut self.trees {
            Some(trees) => trees.compiled.parse_spec(text, &self.source),
            None => self.book.parse_spec(text, &self.source, &mut self.names),
        }
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        match &mut self.trees {
            Some(trees) => trees.compiled.start_from(text),
            None => self.book.start_from(text, &mut self.names),
        }
    }

    fn summary(&self, relations: bool) -> Result<Summary, Error> {
        overview::summary(self, relations)
    }

    fn convert(&self, extension: &str, specs: &[Spec]) -> Result<(Converted, Vec<Diagnostic>), Error> {
        match extension {
            "smv" if self.trees.is_none() => {
                let (text, warnings) = self.to_smv(specs)?;
                Ok((Converted::Text(text), warnings))
            }
            "svg" | "dot" => Ok((Converted::Graph(overview::picture(self)), Vec::new())),
            _ => Err(Diagnostic::error("unsupported", format!("a machine cannot be written as .{extension}"))
                .in_file(&self.source.name)
                .with_hint("write .smv, .svg or .dot".to_owned())
                .into()),
        }
    }

    fn bake(&self) -> Result<Vec<u8>, Error> {
        match &self.trees {
            Some(trees) => Ok(trees.compiled.runnable()?.tree.to_bytes()),
            None => Ok(self.chart().to_bytes()),
        }
    }
}
