//! Lowers a machine and its rules to the IR.
//!
//! A state is the end of a tick. It holds the facts that the tick read and the transitions that it fired, from which the
//! next leaves, timers and variables follow. The ways and the order of trial are asked of the runtime's own program.

mod choices;
mod memory;
mod terms;

use std::ops::Range;

use foreknow_ir::{Definition, Evaluator, ExprId, Exprs, Lowered, Sort, Values, VarId};
use foreknow_runtime::Atom;
use foreknow_runtime::machine::chart::ROOT;

use super::{MachineFile, Observation};
use crate::Diagnostic;
use crate::rules::{Domain, Expression, Reading};
use terms::{Encoding, FloatSample, Terms};

/// A whole number with more values is cut down to those that the machine and its rules tell apart.
const WIDEST_RANGE: usize = 1024;

/// A machine in the IR, and the way back from that system's states.
pub struct LoweredMachine {
    pub lowered: Lowered,
    /// For each state of the chart, that the machine is in it.
    pub within: Vec<ExprId>,
    /// For each transition, that a step fires it.
    pub fires: Vec<ExprId>,
    /// For each transition, that it could fire in a step if no other came first.
    pub ready: Vec<ExprId>,
    /// The value of each slot.
    slots: Vec<ExprId>,
    encodings: Vec<Encoding>,
    stopwatches: Vec<VarId>,
    /// For each region, which of its transitions fired.
    fired: Vec<Fired>,
    /// Who `self` and `other` are, if they come from a roster.
    npcs: Option<[Choice; 2]>,
}

/// A variable that holds one of a list.
struct Choice {
    variable: VarId,
    symbols: Vec<i64>,
}

/// The transitions whose choices have one region as their home. The last value of `choice` is for none.
struct Fired {
    choice: Choice,
    transitions: Vec<usize>,
}

/// A state of the lowered system, in the machine's own terms.
pub struct Decoded {
    pub slots: Vec<f64>,
    /// The transitions that led here, in order.
    pub fired: Vec<usize>,
    /// What each stopwatch of the rules holds.
    pub stopwatches: Vec<u32>,
    /// The positions in the roster of `self` and `other`.
    pub own: Option<usize>,
    pub other: Option<usize>,
}

struct Lowering<'a> {
    file: &'a MachineFile,
    lowered: Lowered,
    /// For each input, the variable that holds it, unless it is a constant or follows from the roster.
    variables: Vec<Option<VarId>>,
    /// The inputs in a state.
    now: Terms<'a>,
}

impl Choice {
    fn new(lowered: &mut Lowered, name: &str, symbols: Vec<i64>) -> Self {
        Self { variable: lowered.add_state(name, Sort::Scalar, set_of(symbols.iter().copied())), symbols }
    }

    fn position(&self, values: &[i64]) -> Option<usize> {
        self.symbols.iter().position(|&symbol| symbol == values[self.variable.now().index()])
    }
}

fn set_of(values: impl Iterator<Item = i64>) -> Values {
    Values::from_ranges(values.map(|value| (value, value)).collect())
}

fn sort_of(encoding: &Encoding) -> Sort {
    if *encoding == Encoding::Boolean { Sort::Boolean } else { Sort::Scalar }
}

impl LoweredMachine {
    /// Every atom of the rule book is lowered, so any spec of the machine can be asked.
    pub fn new(file: &MachineFile) -> Result<Self, Diagnostic> {
        let mut expressions =
            file.expressions_with(file.book.atoms.iter().map(|(condition, _)| condition.clone()).collect());
        expressions.extend(file.scores().into_iter().flatten());
        let samples = file.samples(&expressions)?;

        let mut lowered = Lowered::default();
        lowered.comment = "Written by Foreknow. A state is the end of a tick, with the facts that it read.".to_owned();
        let input_count = file.chart().slots.len() + file.observations().len();
        let encodings = Vec::from_iter((0..input_count).map(|input| encoding(file, input, &samples, &mut lowered)));
        let may_be_negative = |part: &Expression| part.bounds(&|input| file.domain(input).bounds()).0 < 0.0;
        let inputs = vec![ExprId::FALSE; input_count];
        let now = Terms { inputs, encodings: &encodings, may_be_negative: &may_be_negative };
        let mut lowering = Lowering { file, lowered, variables: vec![None; input_count], now };

        lowering.declare_slots(&samples);
        lowering.declare_observations();
        let npcs = lowering.declare_roster();
        let fired = lowering.declare_fired();
        let within = Vec::from_iter((0..file.chart().states.len()).map(|state| lowering.is_in(state)));
        let timed = lowering.pass_time(&within);
        let choices::Chosen { fires, ready } = lowering.choose_transitions(&timed, &fired, &within)?;
        lowering.assign_memory(timed, &fired, &fires);
        let stopwatches = lowering.add_stopwatches();

        let Lowering { mut lowered, now, .. } = lowering;
        for (number, (condition, _)) in (0..).zip(&file.book.atoms) {
            let holds = now.condition(&mut lowered.system.exprs, condition);
            lowered.atoms.insert(Atom::new(number), holds);
        }
        let slots = now.inputs[..file.chart().slots.len()].to_vec();
        Ok(Self { lowered, within, fires, ready, slots, encodings, stopwatches, fired, npcs })
    }

    /// The value of one of the machine's slots.
    pub fn slot(&self, slot: usize) -> ExprId {
        self.slots[slot]
    }

    /// `values` has one for each slot of the IR. `None` if they are no state of the system.
    pub fn decode(&self, values: &[i64]) -> Option<Decoded> {
        let codes = Evaluator::new(&self.lowered.system.exprs).values(self.slots.iter().copied(), values);
        let slots = codes.into_iter().zip(&self.encodings).map(|(code, encoding)| encoding.decode(code));
        Some(Decoded {
            slots: slots.collect::<Option<_>>()?,
            fired: self
                .fired
                .iter()
                .filter_map(|each| each.transitions.get(each.choice.position(values)?).copied())
                .collect(),
            stopwatches: self.stopwatches.iter().map(|variable| values[variable.now().index()] as u32).collect(),
            own: self.npcs.as_ref().and_then(|[own, _]| own.position(values)),
            other: self.npcs.as_ref().and_then(|[_, other]| other.position(values)),
        })
    }
}

fn encoding(file: &MachineFile, input: usize, samples: &[Vec<f64>], lowered: &mut Lowered) -> Encoding {
    match file.domain(input as u32) {
        Domain::Boolean => Encoding::Boolean,
        Domain::Integer { .. } => Encoding::Integer,
        Domain::List(members) => Encoding::List(members.iter().map(|member| lowered.symbol(member)).collect()),
        Domain::Float { .. } => {
            let mut numbers = samples[input].clone();
            // An attribute has no samples if its values are those of the roster.
            if numbers.is_empty() {
                let chart = file.chart();
                let offset = (input - chart.layout.own().start) % chart.layout.attributes;
                numbers.extend(chart.npcs.iter().map(|(_, attributes)| attributes[offset]));
                numbers.sort_by(f64::total_cmp);
                numbers.dedup();
            }
            let sample = |number: f64| FloatSample {
                number,
                symbol: lowered.symbol(&format!("at_{number:?}").replace('-', "minus_")),
            };
            Encoding::Float(numbers.into_iter().map(sample).collect())
        }
    }
}

impl<'a> Lowering<'a> {
    fn exprs(&mut self) -> &mut Exprs {
        &mut self.lowered.system.exprs
    }

    fn declare(&mut self, input: usize, name: &str, domain: Values) -> VarId {
        let variable = self.lowered.add_state(name, sort_of(&self.now.encodings[input]), domain);
        self.variables[input] = Some(variable);
        self.now.inputs[input] = self.exprs().read(variable.now());
        variable
    }

    fn define(&mut self, input: usize, name: &str, value: ExprId) {
        self.now.inputs[input] = value;
        let sort = sort_of(&self.now.encodings[input]);
        self.lowered.definitions.push(Definition { name: name.to_owned(), sort, value });
    }

    fn constant(&mut self, input: usize, value: f64) -> ExprId {
        let code = self.now.encodings[input].encode(value);
        self.exprs().constant(code)
    }

    fn declare_slots(&mut self, samples: &[Vec<f64>]) {
        let chart = self.file.chart();
        let layout = chart.layout;
        for (number, slot) in chart.slots.iter().enumerate() {
            let is_idle_timer = layout.timers().contains(&number) && slot.max == 0.0;
            // What `dt` leaves over is no part of a step.
            let is_carried_time = chart.clock.is_some_and(|clock| clock.carried == number);
            if is_idle_timer || is_carried_time || (self.file.uses_roster && number >= layout.own().start) {
                continue;
            }
            let is_cut_down =
                slot.max - slot.min > WIDEST_RANGE as f64 && (1..WIDEST_RANGE).contains(&samples[number].len());
            let domain = match &self.now.encodings[number] {
                Encoding::Boolean => Values::range(0, 1),
                Encoding::List(symbols) => set_of(symbols.iter().copied()),
                Encoding::Float(samples) => set_of(samples.iter().map(|sample| sample.symbol)),
                Encoding::Integer if is_cut_down => set_of(samples[number].iter().map(|&value| value as i64)),
                Encoding::Integer => Values::range(slot.min as i64, slot.max as i64),
            };
            let variable = self.declare(number, &slot.name, domain);
            if layout.own().contains(&number) || (self.file.keeps_other && layout.other().contains(&number)) {
                self.lowered.freeze(variable);
            }
            if slot.is_upper_end {
                let is_ordered =
                    self.lowered.system.exprs.at_most(self.now.inputs[number - 1], self.now.inputs[number]);
                self.lowered.system.invariants.push(is_ordered);
            }
            if layout.events().contains(&number) {
                self.lowered.assign_initial(variable, ExprId::FALSE);
            }
        }
    }

    fn declare_observations(&mut self) {
        let chart = self.file.chart();
        for (input, &observation) in (chart.slots.len()..).zip(self.file.observations()) {
            let name = match observation {
                Observation::Entered(state) => format!("entered_{}", chart.states[state].name),
                Observation::Exited(state) => format!("exited_{}", chart.states[state].name),
                Observation::Did(command) => format!("did_{}", chart.commands[command]),
                Observation::Stopwatch(number, Reading::IsRunning) => format!("stopwatch_{number}_runs"),
                Observation::Stopwatch(number, Reading::RanOut) => format!("stopwatch_{number}_ran_out"),
                Observation::Stopwatch(number, Reading::Started) => format!("stopwatch_{number}_started"),
                Observation::Own | Observation::Other => continue,
            };
            self.declare(input, &name, Values::range(0, 1));
        }
    }

    /// With a roster, a state says who the two NPCs are, and their attributes follow from that.
    fn declare_roster(&mut self) -> Option<[Choice; 2]> {
        let chart = self.file.chart();
        if !self.file.uses_roster || chart.npcs.is_empty() {
            return None;
        }
        let symbols = Vec::from_iter(chart.npcs.iter().map(|(name, _)| self.lowered.symbol(name)));
        let pair = ["npc", "other"].map(|name| Choice::new(&mut self.lowered, name, symbols.clone()));
        self.lowered.freeze(pair[0].variable);
        if self.file.keeps_other {
            self.lowered.freeze(pair[1].variable);
        }
        let [own, other] = pair.each_ref().map(|choice| self.exprs().read(choice.variable.now()));
        if symbols.len() > 1 {
            let are_same = self.exprs().equal(own, other);
            let differ = self.exprs().not(are_same);
            self.lowered.system.invariants.push(differ);
        }
        for (who, slots) in [(own, chart.layout.own()), (other, chart.layout.other())] {
            for (offset, slot) in slots.enumerate() {
                let values = Vec::from_iter(chart.npcs.iter().map(|(_, own)| self.constant(slot, own[offset])));
                let unlike_first = symbols.iter().zip(&values).filter(|&(_, &value)| value != values[0]);
                let branches = Vec::from_iter(unlike_first.map(|(&npc, &value)| (self.exprs().is(who, npc), value)));
                let value = self.exprs().case(&branches, values[0]);
                self.define(slot, &chart.slots[slot].name, value);
            }
        }
        for (input, observation) in (chart.slots.len()..).zip(self.file.observations()) {
            match observation {
                Observation::Own => self.define(input, "self_is", own),
                Observation::Other => self.define(input, "other_is", other),
                _ => {}
            }
        }
        Some(pair)
    }

    fn declare_fired(&mut self) -> Vec<Fired> {
        let program = &self.file.program;
        let chart = self.file.chart();
        let mut all = Vec::new();
        for (home, region) in program.regions.iter().enumerate() {
            let transitions = Vec::from_iter((0..chart.transitions.len()).filter(|&each| program.home(each) == home));
            let mut symbols = Vec::new();
            for transition in transitions.iter().map(|&transition| &chart.transitions[transition]) {
                let source = if transition.source == ROOT { "any" } else { &chart.states[transition.source].name };
                symbols.push(self.lowered.fresh_symbol(&match transition.target {
                    Some(target) => format!("{source}_to_{}", chart.states[target].name),
                    None => format!("{source}_stays"),
                }));
            }
            let nothing = self.lowered.fresh_symbol("nothing");
            symbols.push(nothing);
            let name = if home == 0 { "fired".into() } else { format!("fired_in_{}", chart.states[region.root].name) };
            let choice = Choice::new(&mut self.lowered, &name, symbols);
            let nothing = self.exprs().constant(nothing);
            self.lowered.assign_initial(choice.variable, nothing);
            all.push(Fired { choice, transitions });
        }
        all
    }

    fn is_in(&mut self, state: usize) -> ExprId {
        let (slot, leaves) = self.file.program.activity(state);
        self.holds_one_of(self.now.inputs[slot], slot, leaves)
    }

    /// That `term`, which is a value of `slot`, is among these.
    fn holds_one_of(&mut self, term: ExprId, slot: usize, values: Range<usize>) -> ExprId {
        let codes = set_of(values.map(|value| self.now.encodings[slot].encode(value as f64)));
        self.exprs().among(term, &codes)
    }

    /// The inputs in a tick: the memory of the state before it, and what the world gives in the state after it.
    fn in_tick(&mut self) -> Terms<'a> {
        let layout = self.file.chart().layout;
        let mut terms = self.now.clone();
        let changing_other = layout.other().filter(|_| !self.file.keeps_other);
        for slot in (layout.facts().start..layout.own().start).chain(changing_other) {
            terms.inputs[slot] = self.exprs().shift(terms.inputs[slot]);
        }
        terms
    }
}
