//! Reads a machine's states and transitions: first their outline, which gives the names, and then their expressions.

use std::ops::Range;

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{Chart, Code, DEEPEST_STATE, Effect, ROOT, State, Transition};
use foreknow_source::{Place, did_you_mean};

use super::names::{EVENT, Meaning, Names, STATE, VARIABLE};
use super::{WrittenState, WrittenTransition};
use crate::Diagnostic;
use crate::rules::{Content, Errors, Expression, Item, Kind, Table, Typer, check_name};

pub(crate) const STATE_KEYS: [&str; 7] = ["initial", "final", "enter", "exit", "set", "transitions", "states"];
const TRANSITION_KEYS: [&str; 8] = ["to", "on", "when", "after", "priority", "weight", "do", "set"];

/// The states, each before those inside it. The first is the whole file.
pub(super) struct Outline<'a> {
    pub(super) states: Vec<OutlinedState<'a>>,
}

pub(super) struct OutlinedState<'a> {
    pub(super) name: &'a str,
    pub(super) place: Place,
    /// The positions of the leaves that it is or holds.
    pub(super) leaves: Range<usize>,
    table: &'a Table,
    parent: usize,
    depth: usize,
    children: Vec<usize>,
    /// Each with its `after`.
    transitions: Vec<(&'a Table, Option<i32>)>,
}

impl OutlinedState<'_> {
    pub(super) fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    fn longest(&self) -> i32 {
        self.transitions.iter().filter_map(|&(_, after)| after).max().unwrap_or(0)
    }
}

impl<'a> Outline<'a> {
    pub(super) fn read(file: &'a Table, errors: &mut Errors) -> Self {
        let mut outline = Self { states: Vec::new() };
        let place = file.get("initial").map_or(&file.place, |initial| &initial.key_place);
        outline.add("", place, file, ROOT, 0, errors);
        if let Some(states) = file.get("states").filter(|_| outline.states.len() == 1 && errors.is_empty()) {
            errors
                .push(Diagnostic::error("missing-key", "a machine needs at least one state").at(states.place.clone()));
        }
        outline
    }

    fn add(
        &mut self,
        name: &'a str,
        place: &Place,
        table: &'a Table,
        parent: usize,
        first: usize,
        errors: &mut Errors,
    ) {
        let number = self.states.len();
        let depth = self.states.get(parent).map_or(0, |parent| parent.depth + 1);
        let transition = |item: &'a Item| {
            let table = item.table(errors)?;
            table.allow(&TRANSITION_KEYS, "a transition", errors);
            Some((table, table.get("after").and_then(|after| after.integer(1, errors))))
        };
        let transitions = table.each("transitions").iter().filter_map(transition).collect();
        let place = place.clone();
        let leaves = first..first;
        self.states.push(OutlinedState {
            name,
            place,
            leaves,
            table,
            parent,
            depth,
            children: Vec::new(),
            transitions,
        });
        for item in table.section("states", errors) {
            let Some(inner) = item.table(errors) else { continue };
            check_name(&item.key, &item.key_place, errors);
            allow_in_state(item, inner, errors);
            if depth == DEEPEST_STATE {
                let message = format!("states can be nested at most {DEEPEST_STATE} deep");
                errors.push(Diagnostic::error("too-large", message).at(item.key_place.clone()));
                continue;
            }
            let child = self.states.len();
            self.add(&item.key, &item.key_place, inner, number, self.states[number].leaves.end, errors);
            self.states[number].leaves.end = self.states[child].leaves.end;
            self.states[number].children.push(child);
        }
        self.states[number].leaves.end += usize::from(self.states[number].is_leaf());
    }

    /// The longest `after` of the states at each depth.
    pub(super) fn longest_by_depth(&self) -> Vec<i32> {
        let mut longest = vec![0; self.states.iter().map(|state| state.depth + 1).max().unwrap_or(0)];
        for state in &self.states {
            longest[state.depth] = longest[state.depth].max(state.longest());
        }
        longest
    }

    /// Each command once, in the order of the states.
    pub(super) fn commands(&self) -> Vec<String> {
        let mut commands = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for state in &self.states {
            let given = state.transitions.iter().flat_map(|(table, _)| table.each("do"));
            for item in state.table.each("enter").iter().chain(state.table.each("exit")).chain(given) {
                commands.extend(item.text(&mut Vec::new()).filter(|&name| seen.insert(name)).map(str::to_owned));
            }
        }
        commands
    }
}

fn allow_in_state(state: &Item, table: &Table, errors: &mut Errors) {
    let is_nested = |item: &&Item| {
        matches!(item.content, Content::Table(_))
            && !STATE_KEYS.contains(&&*item.key)
            && did_you_mean(&item.key, STATE_KEYS).is_none()
    };
    match table.items.iter().find(is_nested) {
        Some(item) => errors.push(
            Diagnostic::error("unknown-key", format!("a state has no key `{}`", item.key))
                .at(item.key_place.clone())
                .with_hint(format!("to nest a state, write `[states.{}.states.{}]`", state.key, item.key)),
        ),
        None => _ = table.allow(&STATE_KEYS, "a state", errors),
    }
}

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
    names: &'a mut Names,
    chart: &'a mut Chart,
    errors: &'a mut Errors,
}

/// Adds the states and transitions to `chart`.
pub(super) fn read(
    outline: &Outline<'_>,
    names: &mut Names,
    chart: &mut Chart,
    errors: &mut Errors,
) -> (Vec<WrittenState>, Vec<WrittenTransition>) {
    let mut compiler = StateCompiler { names, chart, errors };
    let mut states = Vec::new();
    let mut transitions = Vec::new();
    for (number, outlined) in outline.states.iter().enumerate() {
        let table = outlined.table;
        let state = State {
            name: outlined.name.to_owned(),
            parent: outlined.parent,
            initial: compiler.initial(outlined),
            longest: outlined.longest() as u32,
            enter: [compiler.assignments(table), compiler.commands(table, "enter")].concat(),
            exit: compiler.commands(table, "exit"),
        };
        compiler.chart.states.push(state);
        let is_final = table.get("final").and_then(|item| item.boolean(compiler.errors)).unwrap_or(false);
        states.push(WrittenState {
            place: outlined.place.clone(),
            is_final,
            lines: words(table, &["set", "enter", "exit"]),
        });
        for &(table, after) in &outlined.transitions {
            let transition = compiler.transition(number, outlined.depth, table, after);
            compiler.chart.transitions.push(transition);
            let label = words(table, &TRANSITION_KEYS[1..]).join("\n");
            let is_unconditional = ["on", "when", "after"].into_iter().all(|key| table.get(key).is_none());
            transitions.push(WrittenTransition { place: table.place.clone(), is_unconditional, label });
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
            Some(&Meaning::State(number, _)) => Some((STATE, number)),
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
        }
        Some(expression)
    }

    fn assignments(&mut self, table: &Table) -> Vec<Effect> {
        let items = table.section("set", self.errors);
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

    fn transition(&mut self, source: usize, depth: usize, table: &Table, after: Option<i32>) -> Transition {
        let join = |operation, mut parts: Vec<Expression>| match parts.len() {
            1 => parts.remove(0),
            _ => Expression::apply(operation, parts),
        };
        let timer = Expression::Input(self.chart.layout.timer(depth) as u32);
        let waited =
            after.map(|ticks| Expression::apply(Operation::AtMost, vec![Expression::Constant(ticks.into()), timer]));
        let sent = table.get("on").map(|on| {
            let events = on.list().iter().filter_map(|event| self.named(event, EVENT));
            join(Operation::Or, events.map(|slot| Expression::Input(slot as u32)).collect())
        });
        let holds = table.get("when").and_then(|when| self.expression(when, &Kind::Boolean));
        let guard = join(Operation::And, [waited, sent, holds].into_iter().flatten().collect());
        let weight = table.get("weight").and_then(|weight| self.expression(weight, &Kind::Degree));
        if ["to", "do", "set", "weight"].into_iter().all(|key| table.get(key).is_none()) {
            let hint = "add `to`; one that stays where it is needs `do`, `set` or `weight`".to_owned();
            let error = Diagnostic::error("missing-key", "this transition leads nowhere and does nothing");
            self.errors.push(error.at(table.place.clone()).with_hint(hint));
        }
        Transition {
            source,
            target: table.get("to").and_then(|to| self.named(to, STATE)),
            priority: table.get("priority").and_then(|priority| priority.integer(-i32::MAX, self.errors)).unwrap_or(0),
            guard: compile(&guard, &mut self.chart.code),
            weight: weight.map(|weight| compile(&weight, &mut self.chart.code)),
            effects: [self.assignments(table), self.commands(table, "do")].concat(),
        }
    }
}
