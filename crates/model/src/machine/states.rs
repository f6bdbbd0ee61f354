//! Compiles the states and transitions of a machine's [`Outline`].

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{Chart, Code, Effect, State, Transition, Wait};
use foreknow_runtime::tree::inner::MOST_SCORED;
use foreknow_source::{Place, did_you_mean};

use super::controls::Controls;
use super::names::{EVENT, Meaning, Names, STATE, VARIABLE};
use super::outline::{Outline, OutlinedState, OutlinedTransition, TRANSITION_KEYS};
use super::{WrittenState, WrittenTransition};
use crate::Diagnostic;
use crate::rules::{self, Content, Errors, Expression, Item, Kind, Table, Typer};

const LARGEST_HYSTERESIS: f64 = 1e9;

/// Appends `expression` to `code`, and returns where it starts.
pub(super) fn compile(expression: &Expression, code: &mut Vec<Code>) -> usize {
    let start = code.len();
    match *expression {
        Expression::Constant(value) => code.push(Code::Constant(value)),
        Expression::Input(slot) => code.push(Code::Slot(slot)),
        Expression::Apply(operation, ref operands) => {
            code.push(Code::Constant(0.0));
            for operand in operands.iter() {
                let _ = compile(operand, code);
            }
            code[start] = Code::Apply { operation, count: operands.len() as u32, end: code.len() as u32 };
        }
    }
    start
}

struct StateCompiler<'a> {
    outline: &'a Outline<'a>,
    names: &'a mut Names,
    chart: &'a mut Chart,
    errors: &'a mut Errors,
    /// Whether the expressions are left out. Those of a machine that runs trees are read with the trees' names.
    is_shape_only: bool,
}

/// Where a transition's own timer is to go.
struct WaitSlot {
    slot: usize,
    name: String,
}

/// Adds the states and transitions to `chart`.
pub(super) fn read(
    outline: &Outline<'_>,
    is_shape_only: bool,
    controls: &Controls,
    names: &mut Names,
    chart: &mut Chart,
    errors: &mut Errors,
) -> (Vec<WrittenState>, Vec<WrittenTransition>) {
    let mut compiler = StateCompiler { outline, names, chart, errors, is_shape_only };
    let mut states = Vec::new();
    let mut transitions = Vec::new();
    for (number, (outlined, slots)) in outline.states.iter().zip(&controls.states).enumerate() {
        let table = outlined.table;
        let is_region = outlined.region > 0 && outline.regions[outlined.region].root == number;
        let hysteresis = table.get("hysteresis").and_then(|item| item.number(0.0, LARGEST_HYSTERESIS, compiler.errors));
        let state = State {
            name: outlined.name.to_owned(),
            parent: outlined.parent,
            initial: compiler.initial(outlined),
            longest: outlined.longest(),
            enter: [compiler.assignments(table), compiler.commands(table, "enter")].concat(),
            exit: compiler.commands(table, "exit"),
            timer: slots.timer,
            is_parallel: outlined.is_parallel,
            region: is_region.then(|| controls.regions[outlined.region]),
            history: outlined.history,
            last_child: slots.last_child,
            waits: Vec::new(),
            hysteresis: hysteresis.unwrap_or(0.0),
        };
        compiler.chart.states.push(state);
        if let Some(limit) = table.get("budget").or(table.get("max_failures")).filter(|_| table.get("pursue").is_none())
        {
            let message = format!("`{}` goes with `pursue`, and this state has none", limit.key);
            compiler.errors.push(Diagnostic::error("missing-key", message).at(limit.key_place.clone()));
        }
        let is_final = table.get("final").and_then(|item| item.boolean(compiler.errors)).unwrap_or(false);
        states.push(WrittenState {
            place: outlined.place.clone(),
            is_final,
            lines: words(table, &["history", "set", "enter", "tree", "pursue", "exit"]),
        });
        let mut wait_slots = slots.waits.iter();
        for (transition, name) in outlined.transitions.iter().zip(outlined.timer_names()) {
            let slot = transition.timer.filter(|timer| !timer.is_plain()).and_then(|_| wait_slots.next());
            let compiled = compiler.transition(number, transition, slot.map(|&slot| WaitSlot { slot, name }));
            compiler.chart.transitions.push(compiled);
            let table = transition.table;
            let label = words(table, &TRANSITION_KEYS[1..]).join("\n");
            let is_unconditional = ["on", "when", "after", "result"].into_iter().all(|key| table.get(key).is_none());
            let is_prompt = ["on", "after", "delay", "result"].into_iter().all(|key| table.get(key).is_none());
            transitions.push(WrittenTransition { place: table.place.clone(), is_unconditional, is_prompt, label });
        }
        let mut scored = outlined.transitions.iter().filter_map(|transition| transition.table.get("score"));
        if let Some(score) = scored.nth(MOST_SCORED) {
            let message = format!("at most {MOST_SCORED} transitions of one state can have a score");
            compiler.errors.push(Diagnostic::error("too-large", message).at(score.key_place.clone()));
        }
    }
    (states, transitions)
}

/// Each of `keys` that `table` has, with its value as written.
fn words(table: &Table, keys: &[&str]) -> Vec<String> {
    fn written(item: &Item) -> String {
        match &item.content {
            Content::Text(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Content::List(items) => Vec::from_iter(items.iter().map(written)).join(", "),
            Content::Table(table) => {
                Vec::from_iter(table.items.iter().map(|item| format!("{} = {}", item.key, written(item)))).join(", ")
            }
            _ => item.place.text().to_owned(),
        }
    }
    keys.iter().filter_map(|key| Some(format!("{key} {}", written(table.get(key)?)))).collect()
}

impl StateCompiler<'_> {
    /// The state or the slot that `name` was declared for, if it was declared as `noun`.
    fn find(&mut self, name: &str, place: &Place, noun: &str) -> Option<usize> {
        let kind = match self.names.meaning(name) {
            Some(&Meaning::State { number, .. }) => Some((STATE, number)),
            Some(&Meaning::Slot(slot)) if self.chart.layout.events().contains(&slot) => Some((EVENT, slot)),
            Some(&Meaning::Slot(slot)) if self.chart.layout.variables().contains(&slot) => Some((VARIABLE, slot)),
            _ => None,
        };
        kind.filter(|&(found, _)| found == noun).map(|(_, number)| number).or_else(|| {
            let declare = match noun {
                STATE => name
                    .rsplit_once('.')
                    .map_or(format!("add `[states.{name}]`"), |(_, last)| format!("write `{last}`")),
                EVENT => "list it in `events`".into(),
                _ => "declare it under `[variables]`".into(),
            };
            let hint = did_you_mean(name, self.names.all(noun)).unwrap_or(declare);
            let error = Diagnostic::error("undeclared-name", format!("`{name}` is not {noun}"));
            self.errors.push(error.at(place.clone()).with_hint(hint));
            None
        })
    }

    fn named(&mut self, item: &Item, noun: &str) -> Option<usize> {
        let name = item.text(self.errors)?;
        self.find(name, &item.place, noun)
    }

    /// The child that is named, or else the first.
    fn initial(&mut self, outlined: &OutlinedState<'_>) -> Option<usize> {
        let Some(item) = outlined.table.get("initial") else { return outlined.children.first().copied() };
        let message = match self.named(item, STATE)? {
            child if outlined.children.contains(&child) => return Some(child),
            _ if outlined.depth == 0 => {
                "`initial` must name an outermost state, which can have an `initial` of its own".into()
            }
            _ => format!("`initial` must name a state that is directly inside `{}`", outlined.name),
        };
        self.errors.push(Diagnostic::error("bad-initial", message).at(item.place.clone()));
        None
    }

    fn commands(&mut self, table: &Table, key: &str) -> Vec<Effect> {
        let command = |item: &Item| {
            let name = item.text(self.errors)?;
            self.names.commands.iter().position(|command| command == name).map(Effect::Command)
        };
        table.each(key).iter().filter_map(command).collect()
    }

    /// Reads an expression that the game will evaluate.
    fn expression(&mut self, item: &Item, kind: &Kind) -> Option<Expression> {
        let place = item.formula(self.errors)?;
        if self.is_shape_only {
            return Some(Expression::Constant(1.0));
        }
        let mut typer = Typer::new(self.names, self.errors);
        let term = typer.parse(&place)?;
        let typed = match kind {
            Kind::Degree => typer.value(term).and_then(|typed| typer.as_degree(term, typed)),
            _ => typer.of_kind(term, kind),
        };
        let expression = typed?.expression;
        let mut is_for_rules = false;
        expression.inputs(&mut |input| is_for_rules |= input as usize >= self.chart.slots.len());
        if is_for_rules {
            let message = "only a rule can use `entered`, `exited`, `did`, or the name of an NPC";
            let hint = "remember it in a variable, or give the NPC an attribute".to_owned();
            self.errors.push(Diagnostic::error("misplaced-name", message).at(place).with_hint(hint));
            return None;
        }
        Some(expression)
    }

    fn score(&mut self, item: &Item) -> Option<Expression> {
        let weight = self.expression(item, &Kind::Degree)?;
        let name_of = |slot: u32| self.chart.slots[slot as usize].name.clone();
        let score = rules::score(&weight, &item.place, &name_of, &|slot| self.names.domain(slot));
        score.map_err(|error| self.errors.push(error)).ok()
    }

    fn assignments(&mut self, table: &Table) -> Vec<Effect> {
        let items = table.section("set", self.errors);
        if self.is_shape_only {
            return Vec::new();
        }
        let assignment = |item: &Item| {
            let slot = self.find(&item.key, &item.key_place, VARIABLE)?;
            let domain = self.names.domain(slot as u32);
            let value = self.expression(item, &Kind::of(&domain))?;
            if matches!(value, Expression::Constant(value) if self.chart.slots[slot].fit(value) != value) {
                let message = format!("`{}` must be {}, not {}", item.key, domain.describe(), item.place.text());
                self.errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()));
            }
            Some(Effect::Set { slot, value: compile(&value, &mut self.chart.code) })
        };
        items.iter().filter_map(assignment).collect()
    }

    fn target(&mut self, source: usize, item: &Item) -> Option<usize> {
        let target = self.named(item, STATE)?;
        if self.outline.crossed(source, target).is_some() {
            let [from, to] = [source, target].map(|state| self.outline.states[state].name);
            let message = format!("`{from}` and `{to}` are in different regions, so no transition leads between them");
            let hint = format!("give the other region a transition of its own, as with `when = \"{from}\"`");
            self.errors.push(Diagnostic::error("crosses-regions", message).at(item.place.clone()).with_hint(hint));
        }
        Some(target)
    }

    fn refuse_odd_keys(&mut self, source: usize, table: &Table) {
        if ["to", "do", "set", "weight", "score"].into_iter().all(|key| table.get(key).is_none()) {
            let hint = "add `to`; one that stays where it is needs `do`, `set`, `weight` or `score`".to_owned();
            let error = Diagnostic::error("missing-key", "this transition leads nowhere and does nothing");
            self.errors.push(error.at(table.place.clone()).with_hint(hint));
        }
        if let Some(score) = table.get("weight").and(table.get("score")) {
            let error =
                Diagnostic::error("wrong-value", "`score` does not go with `weight`").at(score.key_place.clone());
            self.errors.push(error.with_hint("the highest score wins, and weights are drawn among".to_owned()));
        }
        if let Some(result) = table.get("result").filter(|_| !self.outline.states[source].runs_tree()) {
            let error =
                Diagnostic::error("missing-key", "`result` is that of a state's `tree`, and this state has none");
            self.errors.push(error.at(result.key_place.clone()));
        }
    }

    fn transition(&mut self, source: usize, outlined: &OutlinedTransition<'_>, slot: Option<WaitSlot>) -> Transition {
        let table = outlined.table;
        let join = |operation, mut parts: Vec<Expression>| match parts.len() {
            1 => parts.remove(0),
            _ => Expression::apply(operation, parts),
        };
        let has_reached = |due: f64, slot: usize| {
            Expression::apply(Operation::AtMost, vec![Expression::Constant(due), Expression::Input(slot as u32)])
        };
        let mut sent = table.get("on").map(|on| {
            let events = Vec::from_iter(on.list().iter().filter_map(|event| self.named(event, EVENT)));
            join(Operation::Or, events.into_iter().map(|slot| self.names.event(slot).expression).collect())
        });
        let mut delay = None;
        let waited = match (outlined.timer, slot) {
            (None, _) => None,
            (Some(timer), None) => Some(has_reached(timer.length.into(), self.chart.states[source].timer)),
            (Some(timer), Some(WaitSlot { slot, name })) => {
                delay = timer.is_delay.then_some(slot);
                let event = sent.take_if(|_| timer.is_delay).map(|event| compile(&event, &mut self.chart.code));
                let least = timer.length.saturating_sub(timer.deviation).max(1);
                let most = timer.length + timer.deviation;
                let wait = Wait { name, slot, event, least, most, is_real_time: timer.is_real_time };
                let waited = has_reached(wait.due(), slot);
                self.chart.states[source].waits.push(wait);
                Some(waited)
            }
        };
        let holds = table.get("when").and_then(|when| self.expression(when, &Kind::Boolean));
        let guard = join(Operation::And, [waited, sent, holds].into_iter().flatten().collect());
        let weight = table.get("weight").and_then(|weight| self.expression(weight, &Kind::Degree));
        let score = table.get("score").and_then(|score| self.score(score));
        self.refuse_odd_keys(source, table);
        Transition {
            source,
            target: table.get("to").and_then(|to| self.target(source, to)),
            priority: table.get("priority").and_then(|priority| priority.integer(-i32::MAX, self.errors)).unwrap_or(0),
            guard: compile(&guard, &mut self.chart.code),
            weight: weight.map(|weight| compile(&weight, &mut self.chart.code)),
            effects: [self.assignments(table), self.commands(table, "do")].concat(),
            score: score.map(|score| compile(&score, &mut self.chart.code)),
            delay,
        }
    }
}
