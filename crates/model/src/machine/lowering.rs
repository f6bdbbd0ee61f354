//! Lowers a machine and its rules to the IR.
//!
//! A state is the end of a tick. It holds the facts that the tick read and the transition that it fired, from which the
//! next leaf, timers and variables follow. The routes and the order of trial are asked of the runtime's own program.

use std::ops::Range;

use foreknow_ir::{Definition, Evaluator, ExprId, Exprs, Lowered, Sort, Values, VarId};
use foreknow_runtime::Atom;
use foreknow_runtime::machine::chart::{Effect, LEAF, ROOT};
use foreknow_runtime::machine::step::Stage;

use super::lowered_terms::{Encoding, FloatSample, Terms};
use super::{MachineFile, Observation};
use crate::Diagnostic;
use crate::rules::{Domain, Expression};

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
    fired: Choice,
    /// Who `self` and `other` are, if they come from a roster.
    npcs: Option<[Choice; 2]>,
}

/// A variable that holds one of a list.
struct Choice {
    variable: VarId,
    symbols: Vec<i64>,
}

/// A state of the lowered system, in the machine's own terms.
pub struct Decoded {
    pub slots: Vec<f64>,
    /// The transition that led here.
    pub fired: Option<usize>,
    /// The positions in the roster of `self` and `other`.
    pub own: Option<usize>,
    pub other: Option<usize>,
}

/// One way through a tick.
struct Route {
    condition: ExprId,
    leaf: usize,
    stages: Vec<Stage>,
    /// The value of each input at its end.
    inputs: Vec<ExprId>,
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
        let mut expressions = file.expressions();
        expressions.extend(file.book.atoms.iter().map(|(condition, _)| condition.clone()));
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
        let within = Vec::from_iter((0..file.chart().states.len()).map(|state| lowering.is_in(leaves_of(file, state))));
        let next_fired = lowering.exprs().read(fired.variable.next());
        let mut fires = Vec::from_iter(fired.symbols.iter().map(|&symbol| lowering.exprs().is(next_fired, symbol)));
        let ready = lowering.choose_transition(&fires, &within);
        fires.pop();
        lowering.assign_memory(&fires, &within);

        let Lowering { mut lowered, now, .. } = lowering;
        for (number, (condition, _)) in (0..).zip(&file.book.atoms) {
            let holds = now.condition(&mut lowered.system.exprs, condition);
            lowered.atoms.insert(Atom::new(number), holds);
        }
        let slots = now.inputs[..file.chart().slots.len()].to_vec();
        Ok(Self { lowered, within, fires, ready, slots, encodings, fired, npcs })
    }

    /// `values` has one for each slot of the IR. `None` if they are no state of the system.
    pub fn decode(&self, values: &[i64]) -> Option<Decoded> {
        let codes = Evaluator::new(&self.lowered.system.exprs).values(self.slots.iter().copied(), values);
        let slots = codes.into_iter().zip(&self.encodings).map(|(code, encoding)| encoding.decode(code));
        Some(Decoded {
            slots: slots.collect::<Option<_>>()?,
            fired: self.fired.position(values).filter(|&fired| fired < self.fires.len()),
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

/// The positions of the leaves that `state` is or holds.
fn leaves_of(file: &MachineFile, state: usize) -> Range<usize> {
    let leaves = file.program.leaves();
    let first = leaves.partition_point(|&leaf| leaf < state);
    first..first + leaves[first..].iter().take_while(|&&leaf| file.chart().is_within(leaf, state)).count()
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
            let is_idle_timer = (layout.timer(0)..layout.variables().start).contains(&number) && slot.max == 0.0;
            if is_idle_timer || (self.file.uses_roster && number >= layout.own().start) {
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
                Observation::Entered(_) | Observation::Exited(_) | Observation::Did(_) => {}
            }
        }
        Some(pair)
    }

    /// The variable that says which transition fired. Its last value is for none.
    fn declare_fired(&mut self) -> Choice {
        let chart = self.file.chart();
        let mut symbols = Vec::new();
        for transition in &chart.transitions {
            let source = if transition.source == ROOT { "any" } else { &chart.states[transition.source].name };
            symbols.push(self.lowered.fresh_symbol(&match transition.target {
                Some(target) => format!("{source}_to_{}", chart.states[target].name),
                None => format!("{source}_stays"),
            }));
        }
        let nothing = self.lowered.fresh_symbol("nothing");
        symbols.push(nothing);
        let fired = Choice::new(&mut self.lowered, "fired", symbols);
        let nothing = self.exprs().constant(nothing);
        self.lowered.assign_initial(fired.variable, nothing);
        fired
    }

    /// That the machine is in one of the leaves at these positions.
    fn is_in(&mut self, leaves: Range<usize>) -> ExprId {
        let symbols = set_of(leaves.map(|leaf| self.now.encodings[LEAF].encode(leaf as f64)));
        self.lowered.system.exprs.among(self.now.inputs[LEAF], &symbols)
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

    /// Constrains which transition fires, and returns where each is ready. The last of `fires` is that none does.
    fn choose_transition(&mut self, fires: &[ExprId], within: &[ExprId]) -> Vec<ExprId> {
        let file = self.file;
        let chart = file.chart();
        let mut terms = self.in_tick();
        let exprs = self.exprs();
        // The timers advance before any guard is tested.
        for timer in (0..chart.layout.timers).map(|depth| chart.layout.timer(depth)) {
            terms.inputs[timer] = exprs.plus(terms.inputs[timer], 1);
        }
        let mut ready = Vec::new();
        for transition in &chart.transitions {
            let mut conditions =
                vec![within[transition.source], terms.condition(exprs, &file.expression(transition.guard))];
            if let Some(weight) = transition.weight {
                conditions.push(terms.is_positive(exprs, &file.expression(weight)));
            }
            ready.push(exprs.and(&conditions));
        }
        let mut branches = Vec::new();
        for choice in file.program.choices() {
            let is_any_ready = exprs.or(&Vec::from_iter(choice.iter().map(|&each| ready[each])));
            let outcome = match choice[..] {
                [only] => fires[only],
                _ => {
                    let draws = Vec::from_iter(choice.iter().map(|&each| exprs.and(&[ready[each], fires[each]])));
                    exprs.or(&draws)
                }
            };
            branches.push((is_any_ready, outcome));
        }
        let holds = exprs.case(&branches, fires[chart.transitions.len()]);
        self.lowered.constrain_steps(holds);
        ready
    }

    /// The inputs after the effects of `stages`, which start from `terms`.
    fn after(&mut self, mut terms: Terms<'_>, stages: &[Stage]) -> Vec<ExprId> {
        let file = self.file;
        let exprs = self.exprs();
        for effect in stages.iter().flat_map(|&stage| file.program.effects(stage)) {
            let Effect::Set { slot, value } = *effect else { continue };
            let mut value = terms.term(exprs, &file.expression(value), &terms.encodings[slot]);
            if terms.encodings[slot] == Encoding::Integer {
                // The runtime cuts a value to the declared range.
                let declared = &file.chart().slots[slot];
                let most = exprs.constant(declared.max as i64);
                let least = exprs.constant(declared.min as i64);
                value = exprs.min(value, most);
                value = exprs.max(value, least);
            }
            terms.inputs[slot] = value;
        }
        terms.inputs
    }

    fn start(&mut self) -> Route {
        let file = self.file;
        let mut terms = self.now.clone();
        for slot in file.chart().layout.memory() {
            terms.inputs[slot] = self.constant(slot, file.chart().slots[slot].start);
        }
        let mut stages = Vec::new();
        let leaf = file.program.descend(ROOT, &mut |stage| stages.push(stage));
        Route { condition: ExprId::TRUE, leaf, inputs: self.after(terms, &stages), stages }
    }

    /// One for each transition and each leaf that it can leave.
    fn routes(&mut self, fires: &[ExprId]) -> Vec<Route> {
        let file = self.file;
        let terms = self.in_tick();
        let mut routes = Vec::new();
        for (number, transition) in file.chart().transitions.iter().enumerate() {
            let leaves = leaves_of(file, transition.source);
            for from in leaves.clone() {
                let mut stages = Vec::new();
                let leaf = file.program.route(from, number, &mut |stage| stages.push(stage));
                let origin = if leaves.len() > 1 { self.is_in(from..from + 1) } else { ExprId::TRUE };
                let condition = self.exprs().and(&[origin, fires[number]]);
                routes.push(Route { condition, leaf, inputs: self.after(terms.clone(), &stages), stages });
            }
        }
        routes
    }

    /// What the start and each transition do to the memory and to what the rules observe.
    fn assign_memory(&mut self, fires: &[ExprId], within: &[ExprId]) {
        let file = self.file;
        let chart = file.chart();
        let program = &file.program;
        let start = self.start();
        let routes = self.routes(fires);
        // `value` gives what a route makes of the input, if anything. Otherwise it becomes `rest`.
        let assign = |this: &mut Self, input: usize, value: &dyn Fn(&Route) -> Option<ExprId>, first, rest| {
            let Some(variable) = this.variables[input] else { return };
            let branches = Vec::from_iter(routes.iter().filter_map(|route| Some((route.condition, value(route)?))));
            let next = this.exprs().case(&branches, rest);
            this.lowered.assign_initial(variable, value(&start).unwrap_or(first));
            this.lowered.assign_next(variable, next);
        };

        let leaves = Vec::from_iter((0..program.leaves().len()).map(|leaf| self.constant(LEAF, leaf as f64)));
        assign(self, LEAF, &|route| Some(leaves[route.leaf]), leaves[0], self.now.inputs[LEAF]);

        let zero = self.exprs().constant(0);
        for timer in (0..chart.layout.timers).map(|depth| chart.layout.timer(depth)) {
            let advanced = self.lowered.system.exprs.plus(self.now.inputs[timer], 1);
            let mut counts = Vec::new();
            for (number, state) in chart.states.iter().enumerate() {
                if state.longest > 0 && program.timer(number) == timer {
                    let longest = self.exprs().constant(state.longest.into());
                    counts.push((within[number], self.exprs().min(advanced, longest)));
                }
            }
            let counted = self.exprs().case(&counts, zero);
            let resets = |stage: &Stage| matches!(*stage, Stage::Exit(state) if program.timer(state) == timer);
            assign(self, timer, &|route| route.stages.iter().any(resets).then_some(zero), zero, counted);
        }

        for slot in chart.layout.variables() {
            let old = self.now.inputs[slot];
            assign(self, slot, &|route| Some(route.inputs[slot]).filter(|&new| new != old), old, old);
        }

        for (input, &observation) in (chart.slots.len()..).zip(file.observations()) {
            let shows = |&stage: &Stage| match observation {
                Observation::Entered(state) => stage == Stage::Enter(state),
                Observation::Exited(state) => stage == Stage::Exit(state),
                Observation::Did(command) => program.effects(stage).contains(&Effect::Command(command)),
                Observation::Own | Observation::Other => false,
            };
            let seen = |route: &Route| route.stages.iter().any(shows).then_some(ExprId::TRUE);
            assign(self, input, &seen, ExprId::FALSE, ExprId::FALSE);
        }
    }
}
