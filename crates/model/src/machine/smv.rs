//! Writes a machine and its rules as SMV.
//!
//! An SMV state is the end of a tick. It holds the facts that the tick read and the transition that it fired, from
//! which the next state, timers and variables follow.

use std::collections::BTreeMap;
use std::fmt::Write;

use foreknow_ir::Question;
use foreknow_runtime::Operation::{And, Or};
use foreknow_runtime::machine::chart::{Effect, LEAF, ROOT};
use foreknow_runtime::machine::step::Stage;
use foreknow_source::printable;

use super::smv_terms::{Sort, Terms, constant, joined};
use super::{MachineFile, Observation};
use crate::findme::{Namer, smv_formula};
use crate::rules::Domain;
use crate::{Diagnostic, Error, Spec, Value};

/// A whole number with more values is cut down to those that the machine and its rules tell apart.
const WIDEST_RANGE: f64 = 1024.0;

struct Export<'a> {
    design: &'a MachineFile,
    namer: Namer,
    /// Over the state itself, and over a tick: the memory before it and the senses after it.
    now: Terms<'a>,
    tick: Terms<'a>,
    fired: String,
    /// The values of `fired`: one for each transition, and then one for none.
    firings: Vec<String>,
    variables: String,
    frozen: String,
    definitions: String,
    assignments: String,
    constraints: String,
}

/// What one way through a tick leads to.
struct Course {
    condition: String,
    leaf: usize,
    stages: Vec<Stage>,
    /// Each variable's value at its end.
    values: Vec<String>,
}

/// A machine as SMV, and the way back from that model's states.
pub struct Exported {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    names: Vec<String>,
    sorts: Vec<Sort>,
    /// Variables that hold one of a list of words: the transition that fired, then `self` and `other` in a roster.
    choices: Vec<(String, Vec<String>)>,
}

impl Exported {
    /// The value of a slot in a state of the SMV model, if it is one of its variables.
    pub fn slot<'v>(&self, slot: usize, state: impl Fn(&str) -> Option<&'v Value>) -> Option<f64> {
        match (state(&self.names[slot])?, &self.sorts[slot]) {
            (&Value::Bool(value), _) => Some(value.into()),
            (&Value::Int(value), _) => Some(value as f64),
            (Value::Symbol(word), Sort::List(words)) => {
                words.iter().position(|each| **each == **word).map(|at| at as f64)
            }
            (Value::Symbol(word), Sort::Float(samples)) => {
                samples.iter().find(|each| *each.1 == **word).map(|each| each.0)
            }
            _ => None,
        }
    }

    /// The transition that fired, or one past the last; and the positions in the roster of `self` and `other`.
    pub fn choices<'v>(&self, state: impl Fn(&str) -> Option<&'v Value>) -> [Option<usize>; 3] {
        [0, 1, 2].map(|which| {
            let (name, words) = self.choices.get(which)?;
            let word = state(name)?.to_string();
            words.iter().position(|each| *each == word)
        })
    }
}

pub(super) fn write(design: &MachineFile, specs: &[Spec]) -> Result<Exported, Error> {
    let (chart, mut namer) = (design.chart(), Namer::default());
    let mut expressions = design.expressions();
    expressions.extend(design.book.atoms.iter().map(|atom| atom.0.clone()));
    let samples = design.samples(&expressions)?;
    let slots = chart.slots.iter().map(|slot| slot.name.clone());
    let observations = design.observations().iter().map(|&observation| match observation {
        Observation::Entered(state) => format!("entered_{}", chart.states[state].name),
        Observation::Exited(state) => format!("exited_{}", chart.states[state].name),
        Observation::Did(command) => format!("did_{}", chart.commands[command]),
        Observation::Own => "self_is".into(),
        Observation::Other => "other_is".into(),
    });
    let names = Vec::from_iter(slots.chain(observations).map(|name| namer.name(&name)));
    let mut symbols = BTreeMap::new();
    let mut symbol = |word: &str| symbols.entry(word.to_owned()).or_insert_with(|| namer.name(word)).clone();
    let sort = |input: usize| match design.domain(input as u32) {
        Domain::Boolean => Sort::Boolean,
        Domain::Integer { .. } => Sort::Integer,
        Domain::List(members) => Sort::List(members.iter().map(|member| symbol(member)).collect()),
        Domain::Float { .. } => {
            let mut values = samples[input].clone();
            if values.is_empty() {
                let offset = (input - chart.layout.own().start) % chart.layout.attributes;
                values.extend(chart.npcs.iter().map(|npc| npc.1[offset]));
                values.sort_by(f64::total_cmp);
                values.dedup();
            }
            Sort::Float(
                values
                    .into_iter()
                    .map(|value| (value, symbol(&format!("at_{value:?}").replace('-', "minus_"))))
                    .collect(),
            )
        }
    };
    let sorts = Vec::from_iter((0..names.len()).map(sort));
    let npcs = Vec::from_iter(chart.npcs.iter().filter(|_| design.uses_roster).map(|npc| symbol(&npc.0)));

    let bounds = Vec::from_iter((0..names.len() as u32).map(|input| design.domain(input).bounds()));
    let now = Terms { names, sorts: &sorts, bounds: &bounds };
    let mut tick = now.clone();
    let changing = chart.layout.other().filter(|_| !design.keeps_other);
    for slot in (chart.layout.facts().start..chart.layout.own().start).chain(changing) {
        tick.names[slot] = format!("next({})", now.names[slot]);
    }
    let firing = |transition: &foreknow_runtime::machine::chart::Transition| {
        let source = if transition.source == ROOT { "any" } else { &chart.states[transition.source].name };
        transition
            .target
            .map_or(format!("{source}_stays"), |target| format!("{source}_to_{}", chart.states[target].name))
    };
    let firings =
        chart.transitions.iter().map(firing).chain(["nothing".into()]).map(|name| namer.name(&name)).collect();
    let [variables, frozen, definitions, assignments, constraints] = Default::default();
    let fired = namer.name("fired");
    let mut export =
        Export { design, namer, now, tick, fired, firings, variables, frozen, definitions, assignments, constraints };
    export.declare(&samples);
    let mut choices = vec![(export.fired.clone(), export.firings.clone())];
    choices.extend(export.roster(&npcs).into_iter().flatten().map(|name| (name, npcs.clone())));
    export.choice();
    export.consequences();
    let names = export.now.names.clone();
    let (text, warnings) = export.finish(specs);
    Ok(Exported { text, warnings, names, sorts, choices })
}

fn case(branches: impl IntoIterator<Item = (String, String)>, otherwise: &str) -> String {
    let lines: String = branches.into_iter().map(|(guard, value)| format!("    {guard} : {value};\n")).collect();
    if lines.is_empty() { otherwise.into() } else { format!("case\n{lines}    TRUE : {otherwise};\n  esac") }
}

impl Export<'_> {
    fn declare(&mut self, samples: &[Vec<f64>]) {
        let (design, chart) = (self.design, self.design.chart());
        let (layout, set) = (chart.layout, |members: Vec<String>| format!("{{{}}}", members.join(", ")));
        for (number, slot) in chart.slots.iter().enumerate() {
            let is_timer = (layout.timer(0)..layout.variables().start).contains(&number);
            if (is_timer && slot.max == 0.0) || (design.uses_roster && number >= layout.own().start) {
                continue;
            }
            let values = match &self.now.sorts[number] {
                Sort::Boolean => "boolean".into(),
                Sort::List(members) => set(members.clone()),
                Sort::Float(samples) => set(samples.iter().map(|sample| sample.1.clone()).collect()),
                Sort::Integer if slot.max - slot.min > WIDEST_RANGE && (1..1024).contains(&samples[number].len()) => {
                    set(samples[number].iter().map(|&value| constant(value, &Sort::Integer)).collect())
                }
                Sort::Integer => format!("{}..{}", slot.min, slot.max),
            };
            let is_frozen = layout.own().contains(&number) || (design.keeps_other && layout.other().contains(&number));
            let (name, section) =
                (&self.now.names[number], if is_frozen { &mut self.frozen } else { &mut self.variables });
            let _ = writeln!(section, "  {name} : {values};");
            if slot.is_upper_end {
                let _ = writeln!(self.constraints, "INVAR {} <= {name}", self.now.names[number - 1]);
            }
            if layout.events().contains(&number) {
                let _ = writeln!(self.assignments, "  init({name}) := FALSE;");
            }
        }
        let _ = writeln!(self.variables, "  {} : {};", self.fired, set(self.firings.clone()));
        if !chart.transitions.is_empty() {
            let _ = writeln!(self.assignments, "  init({}) := {};", self.fired, self.firings[chart.transitions.len()]);
        }
    }

    /// Returns the variables that say who `self` and `other` are.
    fn roster(&mut self, npcs: &[String]) -> Option<[String; 2]> {
        let (design, chart) = (self.design, self.design.chart());
        if npcs.is_empty() {
            return None;
        }
        let pair = [self.namer.name("npc"), self.namer.name("other")];
        let _ = writeln!(self.frozen, "  {} : {{{}}};", pair[0], npcs.join(", "));
        let section = if design.keeps_other { &mut self.frozen } else { &mut self.variables };
        let _ = writeln!(section, "  {} : {{{}}};", pair[1], npcs.join(", "));
        if npcs.len() > 1 {
            let _ = writeln!(self.constraints, "INVAR {} != {}", pair[0], pair[1]);
        }
        let mut members = std::collections::BTreeSet::new();
        for (who, slots) in pair.iter().zip([chart.layout.own(), chart.layout.other()]) {
            for (offset, slot) in slots.enumerate() {
                let sort = &self.now.sorts[slot];
                match sort {
                    Sort::List(names) => members.extend(names),
                    Sort::Float(samples) => members.extend(samples.iter().map(|sample| &sample.1)),
                    _ => {}
                }
                let value = |npc: usize| constant(chart.npcs[npc].1[offset], sort);
                let branches = (1..npcs.len()).filter(|&npc| value(npc) != value(0));
                let body = case(branches.map(|npc| (format!("{who} = {}", npcs[npc]), value(npc))), &value(0));
                let _ = writeln!(self.definitions, "  {} := {body};", self.now.names[slot]);
            }
        }
        if !members.is_empty() {
            let _ =
                writeln!(self.constraints, "CONSTANTS {};", Vec::from_iter(members.into_iter().cloned()).join(", "));
        }
        for (observation, name) in design.observations().iter().zip(&self.now.names[chart.slots.len()..]) {
            if let Some(who) = [Observation::Own, Observation::Other].iter().position(|each| each == observation) {
                let _ = writeln!(self.definitions, "  {name} := {};", pair[who]);
            }
        }
        Some(pair)
    }

    fn is_in(&self, leaves: impl Iterator<Item = usize>) -> String {
        let names = Vec::from_iter(leaves.map(|leaf| constant(leaf as f64, &self.now.sorts[LEAF])));
        match &names[..] {
            _ if names.len() == self.design.program.leaves().len() => "TRUE".into(),
            [name] => format!("{} = {name}", self.now.names[LEAF]),
            _ => format!("{} in {{{}}}", self.now.names[LEAF], names.join(", ")),
        }
    }

    /// The positions of the leaves that `state` is or holds.
    fn leaves(&self, state: usize) -> impl Iterator<Item = usize> + use<> {
        let leaves = self.design.program.leaves();
        let first = leaves.partition_point(|&leaf| leaf < state);
        first..first + leaves[first..].iter().take_while(|&&leaf| self.design.chart().is_within(leaf, state)).count()
    }

    fn fires(&self, transition: usize) -> String {
        format!("next({}) = {}", self.fired, self.firings[transition])
    }

    /// Which transition fires.
    fn choice(&mut self) {
        let (design, chart) = (self.design, self.design.chart());
        let mut terms = self.tick.clone();
        (0..chart.layout.timers).map(|depth| chart.layout.timer(depth)).for_each(|timer| {
            terms.names[timer] = format!("({} + 1)", terms.names[timer]);
        });
        let ready = |number: usize| {
            let transition = &chart.transitions[number];
            let weight = transition.weight.map(|weight| terms.positive(&design.expression(weight)));
            joined(And, [terms.condition(&design.expression(transition.guard))].into_iter().chain(weight))
        };
        let branch = |choice: &Vec<usize>| {
            let active = self.is_in(self.leaves(chart.transitions[choice[0]].source));
            let outcome = match choice[..] {
                [only] => self.fires(only),
                _ => joined(Or, choice.iter().map(|&each| joined(And, [ready(each), self.fires(each)]))),
            };
            (joined(And, [active, joined(Or, choice.iter().map(|&each| ready(each)))]), outcome)
        };
        let body = case(design.program.choices().iter().map(branch), &self.fires(chart.transitions.len()));
        let _ = writeln!(self.constraints, "TRANS\n  {body}");
    }

    /// Each variable's value after `stages`, which start from `terms`.
    fn values(&mut self, mut terms: Terms<'_>, stages: &[Stage], label: &str) -> Vec<String> {
        let (design, chart) = (self.design, self.design.chart());
        for effect in stages.iter().flat_map(|&stage| design.program.effects(stage)) {
            let Effect::Set { slot, value } = *effect else { continue };
            let (value, sort, declared) = (design.expression(value), &terms.sorts[slot], &chart.slots[slot]);
            let (least, most) = value.bounds(&|input| design.domain(input).bounds());
            let mut text = terms.term(&value, sort);
            if *sort == Sort::Integer && (least < declared.min || most > declared.max) {
                text = format!("max({}, min({}, {text}))", declared.min, declared.max);
            }
            if !value.operands().is_empty() {
                let name = self.namer.name(&format!("{}_{label}", declared.name));
                let _ = writeln!(self.definitions, "  {name} := {text};");
                text = name;
            }
            terms.names[slot] = text;
        }
        terms.names[chart.layout.variables()].to_vec()
    }

    /// What the start and each transition do to the memory and to what the rules observe.
    fn consequences(&mut self) {
        let (design, chart, program) = (self.design, self.design.chart(), &self.design.program);
        let (mut first, mut stages) = (self.now.clone(), Vec::new());
        chart
            .layout
            .memory()
            .for_each(|slot| first.names[slot] = constant(chart.slots[slot].start, &first.sorts[slot]));
        let leaf = program.descend(ROOT, &mut |stage| stages.push(stage));
        let start = Course { condition: String::new(), leaf, values: self.values(first, &stages, "at_start"), stages };
        let mut courses = Vec::new();
        for (number, transition) in chart.transitions.iter().enumerate() {
            let leaves = Vec::from_iter(self.leaves(transition.source));
            for &from in &leaves {
                let mut stages = Vec::new();
                let leaf = program.route(from, number, &mut |stage| stages.push(stage));
                let origin = (leaves.len() > 1).then(|| self.is_in([from].into_iter()));
                let condition = joined(And, origin.into_iter().chain([self.fires(number)]));
                let values = self.values(self.tick.clone(), &stages, &format!("after_{}", self.firings[number]));
                courses.push(Course { condition, leaf, stages, values });
            }
        }
        let mut text = String::new();
        // NuSMV takes a variable of one value for a constant, which cannot be assigned.
        let single = chart.layout.memory().filter(|&slot| chart.slots[slot].min == chart.slots[slot].max);
        let single = Vec::from_iter(single.map(|slot| &*self.now.names[slot]));
        let mut assign =
            |name: &str, value: &dyn Fn(&Course) -> Option<String>, others: Vec<(String, String)>, rest: &str| {
                let branches = courses.iter().filter_map(|course| Some((course.condition.clone(), value(course)?)));
                let (first, next) = (value(&start).unwrap_or(rest.into()), case(branches.chain(others), rest));
                if !single.contains(&name) {
                    let _ = writeln!(text, "  init({name}) := {first};\n  next({name}) := {next};");
                }
            };
        let names = &self.now.names;
        assign(
            &names[LEAF],
            &|course| Some(constant(course.leaf as f64, &self.now.sorts[LEAF])),
            Vec::new(),
            &names[LEAF],
        );
        for timer in (0..chart.layout.timers)
            .map(|depth| chart.layout.timer(depth))
            .filter(|&timer| chart.slots[timer].max > 0.0)
        {
            let resets = |stage: &Stage| matches!(*stage, Stage::Exit(state) if program.timer(state) == timer);
            let timed = (0..chart.states.len())
                .filter(|&state| program.timer(state) == timer && chart.states[state].longest > 0);
            let counts = timed.map(|state| {
                (self.is_in(self.leaves(state)), format!("min({} + 1, {})", names[timer], chart.states[state].longest))
            });
            assign(
                &names[timer],
                &|course| course.stages.iter().any(resets).then(|| "0".into()),
                counts.collect(),
                "0",
            );
        }
        for (at, name) in names[chart.layout.variables()].iter().enumerate() {
            assign(name, &|course| Some(course.values[at].clone()).filter(|value| value != name), Vec::new(), name);
        }
        for (&observation, name) in design.observations().iter().zip(&names[chart.slots.len()..]) {
            let shows = |&stage: &Stage| match observation {
                Observation::Entered(state) => stage == Stage::Enter(state),
                Observation::Exited(state) => stage == Stage::Exit(state),
                Observation::Did(command) => program.effects(stage).contains(&Effect::Command(command)),
                Observation::Own | Observation::Other => false,
            };
            if !matches!(observation, Observation::Own | Observation::Other) {
                let _ = writeln!(self.variables, "  {name} : boolean;");
                assign(name, &|course| course.stages.iter().any(shows).then(|| "TRUE".into()), Vec::new(), "FALSE");
            }
        }
        self.assignments += &text;
    }

    fn finish(self, specs: &[Spec]) -> (String, Vec<Diagnostic>) {
        let mut text = "-- Written by `foreknow convert`. A state is the end of a tick, with the facts that it read.\nMODULE main\n".to_owned();
        let sections = [
            ("FROZENVAR", self.frozen),
            ("VAR", self.variables),
            ("DEFINE", self.definitions),
            ("ASSIGN", self.assignments),
        ];
        for (heading, body) in sections.into_iter().filter(|section| !section.1.is_empty()) {
            let _ = write!(text, "{heading}\n{body}");
        }
        text += &self.constraints;
        let mut warnings = Vec::from_iter(self.design.book.start.iter().map(|(_, place)| {
            Diagnostic::warning("not-converted", "the SMV model starts where the machine does").at(place.clone())
        }));
        for spec in specs {
            let atom = |atom: foreknow_runtime::Atom| self.now.condition(&self.design.book.atoms[atom.index()].0);
            let formula = match spec.question() {
                Question::Ctl(formula, _) => smv_formula(formula, &atom).map(|text| format!("CTLSPEC {text}")),
                Question::Ltl(formula) => formula.to_smv(&atom).map(|text| format!("LTLSPEC {text}")),
                _ => None,
            };
            let (title, expectation) =
                (spec.name().unwrap_or(spec.text()), if spec.expected() { "" } else { " (expected to be false)" });
            match formula {
                Some(formula) => _ = writeln!(text, "\n-- {}{expectation}\n{formula}", printable(title)),
                None => warnings.push(
                    Diagnostic::warning("not-converted", "this rule forces or is too long, and is left out")
                        .at(spec.place()),
                ),
            }
        }
        (text, warnings)
    }
}
