//! A tree as SMV. Its states are those of the [`Subject`], field for field, and its inputs are the facts of a tick and
//! the result of each call of a leaf.
//!
//! No node may be skipped, and all that is read must be declared and finite.

mod cases;
mod nodes;
mod terms;

use std::fmt::Write;

use foreknow_ir::Question;
use foreknow_model::findme::smv_formula;
use foreknow_model::tree::{Input, NodeEvent};
use foreknow_model::{Diagnostic, Spec, Value};
use foreknow_runtime::Atom;
use foreknow_runtime::tree::inner::{Driver, Field, Kind, Program, is_running, set_running};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::printable;

use super::marks::Marks;
use super::samples::{Source, Usage};
use super::subject::{Subject, number_of};
use super::walker::Guide;
use crate::enumerated::{Enumerable, Moment};
use crate::meter::Meter;
use crate::symbolic::Waiver;
use crate::{Action, Limit, State, Trace};
use terms::{Term, Terms, truth};

/// The node that keeps a tree from being written, and why.
struct Unfit(usize, &'static str);

/// A tree as SMV.
pub(super) struct Smv {
    pub(super) text: String,
    /// For the justice constraints whose leaves may get stuck, or be kept waiting.
    pub(super) waivers: Vec<Waiver<String>>,
}

type Made<T> = Result<T, Unfit>;

/// A part of a node's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Running,
    State,
    Flag,
    Timer,
    Done,
}

const PARTS: [Part; 5] = [Part::Running, Part::State, Part::Flag, Part::Timer, Part::Done];

struct Exporter<'a> {
    program: &'a Program,
    usages: &'a [Usage],
    marks: &'a [Marks],
    terms: Terms,
    /// For each leaf, the most times that a tick can call it.
    calls: Vec<usize>,
    /// Whether a leaf that is said to finish can be left running without a call.
    keeps_waiting: bool,
}

fn part_name(node: usize, part: Part) -> String {
    format!("n{node}_{part:?}").to_lowercase()
}

fn entry_name(key: Key) -> String {
    format!("entry{}", key.index())
}

fn result_name(node: usize, call: usize) -> String {
    format!("n{node}_result{call}")
}

/// The result for which an input stands: itself if that is `allowed`, and else the first that is.
pub(super) fn given_status(allowed: u8, input: usize) -> Status {
    let is_allowed = |status: &Status| allowed & status.bit() != 0;
    Status::ALL
        .get(input)
        .copied()
        .filter(is_allowed)
        .or(Status::ALL.into_iter().find(is_allowed))
        .unwrap_or(Status::Failure)
}

/// Where a part is kept, unless it is the running bit.
fn field(program: &Program, node: usize, part: Part) -> Option<Field> {
    let node = &program.nodes[node];
    [None, Some(node.state), Some(node.flag), Some(node.timer), Some(node.done)][part as usize]
}

/// The greatest value of a part, which is 0 if the node does not have it.
fn most(program: &Program, node: usize, part: Part) -> u32 {
    let plan = &program.plan.nodes[node];
    let never_runs = matches!(plan.kind, Kind::Test | Kind::Script)
        || (plan.kind == Kind::Leaf && plan.contract.results & Status::Running.bit() == 0);
    field(program, node, part).map_or(u32::from(!never_runs), |field| field.most().min(i32::MAX as u32 - 2))
}

impl Exporter<'_> {
    fn read(&self, node: usize, part: Part) -> Term {
        let name = part_name(node, part);
        if most(self.program, node, part) == 0 { "0".into() } else { self.terms.get(&name, &name) }
    }

    fn write(&mut self, node: usize, part: Part, when: &Term, value: &Term) {
        let name = part_name(node, part);
        if most(self.program, node, part) > 0 {
            self.terms.set(&name, &name, when, value);
        }
    }

    fn mark(&mut self, bits: &[usize], when: &Term) {
        bits.iter().for_each(|bit| self.terms.set(&format!("mark{bit}"), "FALSE", when, &truth(true)));
    }

    fn marked(&self, bit: usize) -> Term {
        self.terms.get(&format!("mark{bit}"), "FALSE")
    }

    fn any_running(&mut self, nodes: &[usize]) -> Term {
        let each = Vec::from_iter(
            nodes.iter().map(|&node| self.terms.and_is(&truth(true), &self.read(node, Part::Running), "=", 1)),
        );
        self.terms.any(&each)
    }

    /// Ticks the tree. Returns the next value of each atom, and of each flag.
    fn tick(&mut self, subject: &Subject<'_>) -> Made<Vec<Term>> {
        let (program, compiled, first_mark) = (self.program, subject.compiled, subject.shape.marks.first);
        for node in (0..program.nodes.len()).filter(|&node| program.nodes[node].timer.exists()) {
            let lower = self.terms.define(format!("max({} - 1, 0)", self.read(node, Part::Timer)));
            self.write(node, Part::Timer, &truth(true), &lower);
        }
        self.visit(0, &truth(true))?;
        let happened = |(number, input): (usize, &Input)| match input {
            Input::Node(NodeEvent::Running, nodes) => self.any_running(nodes),
            _ => self.marked(first_mark + number),
        };
        let (happened, mut flags) = (Vec::from_iter(compiled.inputs().iter().enumerate().map(happened)), Vec::new());
        for atom in &subject.atoms {
            let [_, holds] = self.cases(0, &truth(true), |probe| {
                let mut input = |input: u32| match &compiled.inputs()[input as usize] {
                    Input::Node(..) => probe.suppose(&happened[input as usize]).into(),
                    Input::Absent(_) => 0.0,
                    Input::Entry(key, domain) => {
                        probe.reading(*key);
                        number_of(&program.load(&probe.words, *key), domain)
                    }
                };
                compiled.rulebook.atoms[atom.index()].0.holds(&mut input).into()
            })?;
            flags.push(holds);
        }
        let finishing = &subject.shape.marks.finishing;
        let mut waits = Vec::new();
        for leaf in finishing {
            let running = self.any_running(&[leaf.node]);
            let goes_on = self.terms.without(&running, &self.marked(leaf.interrupted));
            flags.push(self.terms.and(&goes_on, &self.marked(leaf.resumed)));
            if self.keeps_waiting {
                waits.push(self.terms.without(&goes_on, &self.marked(leaf.resumed)));
            }
        }
        flags
            .extend(finishing.iter().filter_map(|leaf| self.marks[leaf.node].could_finish).map(|bit| self.marked(bit)));
        flags.append(&mut waits);
        Ok(flags)
    }
}

/// The SMV text of a tree, which must be a concrete subject, with `specs`.
pub(super) fn write(subject: &mut Subject<'_>, specs: &[Spec], meter: &Meter<'_>) -> Result<Smv, Diagnostic> {
    let (compiled, program) = (subject.compiled, subject.compiled.tree.program());
    let refusal = |Unfit(node, why)| {
        let message = format!("the tree cannot be written as SMV: `{}` {why}", program.plan.nodes[node].name);
        Diagnostic::error("unsupported", message).at(compiled.places[node].clone())
    };
    // Writes set such a node's flag even if it is never ticked, so it is refused wherever it stands.
    if let Some(node) = program.nodes.iter().position(|node| node.kind == Kind::Updated) {
        return Err(refusal(Unfit(node, "is of a kind that has no SMV form")));
    }
    let starts = subject.starts(meter).map_err(|_| refusal(Unfit(0, "has too many ways to start")))?;
    if subject.fidelity().drops_runs {
        return Err(refusal(Unfit(0, "has too many ways to start")));
    }
    let (usages, marks) = (&subject.shape.usages, &subject.shape.marks.by_node);
    let mut exporter = Exporter {
        program,
        usages,
        marks,
        terms: Terms::default(),
        calls: vec![0; program.nodes.len()],
        keeps_waiting: false,
    };
    let flags = exporter.tick(subject).map_err(refusal)?;
    let mut text = "-- Written by Foreknow. A step is a whole tick. A result is 0, 1 or 2 for success, failure or running.\nMODULE main\n".to_owned();
    let variable = |text: &mut String, name: &str, most: u32, first: u32| {
        let next = exporter.terms.get(name, name);
        let _ = writeln!(
            text,
            "VAR {name} : 0..{most};\nASSIGN init({name}) := {first}; next({name}) := min({next}, {most});"
        );
    };
    for (key, (entry, usage)) in (0..).map(Key::new).zip(program.plan.entries.iter().zip(usages)) {
        let _ = writeln!(text, "-- {}", printable(&entry.name));
        match (&usage.source, entry.domain.count()) {
            (Source::Fact, _) => _ = writeln!(text, "IVAR {} : 0..{};", entry_name(key), usage.samples.len() - 1),
            (_, Some(1)) => _ = writeln!(text, "DEFINE {} := 0;", entry_name(key)),
            (_, Some(count)) => {
                variable(&mut text, &entry_name(key), count - 1, program.cells[key.index()].code.get(&program.initial))
            }
            _ => {}
        }
    }
    for (node, plan) in program.plan.nodes.iter().enumerate() {
        let _ = writeln!(text, "-- {}", printable(&plan.name));
        (0..exporter.calls[node]).for_each(|call| _ = writeln!(text, "IVAR {} : 0..2;", result_name(node, call)));
        let parts = PARTS.into_iter().map(|part| (part_name(node, part), most(program, node, part)));
        parts.filter(|part| part.1 > 0).for_each(|(name, most)| variable(&mut text, &name, most, 0));
    }
    for (number, flag) in flags.iter().enumerate() {
        let is_justice = (subject.atoms.len()..subject.atoms.len() + subject.justice().len()).contains(&number);
        let is_wait = subject.shape.marks.finishing.iter().any(|leaf| subject.atoms.len() + leaf.waits == number);
        let meaning = match subject.atoms.get(number) {
            Some(atom) => &compiled.rulebook.atoms[atom.index()].1,
            None if is_justice => "a leaf that is said to finish has only gone on",
            None if is_wait => {
                "such a leaf runs, and was not called; between calls, that meets its JUSTICE in SMV and not in Foreknow"
            }
            None => "such a leaf could have finished; where it never can, Foreknow waives its JUSTICE and SMV does not",
        };
        let _ = writeln!(text, "-- {}", printable(meaning));
        let _ = writeln!(text, "VAR flag{number} : boolean;\nASSIGN next(flag{number}) := {flag};");
        if is_justice {
            let _ = writeln!(text, "JUSTICE !flag{number}");
        }
    }
    let start = |state: &Vec<u64>| {
        let literal = |number| {
            format!(" & {}flag{number}", if is_running(&state[subject.memory_words()..], number) { "" } else { "!" })
        };
        format!("TRUE{}", String::from_iter((0..flags.len()).map(literal)))
    };
    let _ = writeln!(
        text,
        "INIT {}\nDEFINE\n{}",
        Vec::from_iter(starts.iter().map(start)).join("\n  | "),
        exporter.terms.definitions
    );
    let atom = |atom: Atom| format!("flag{}", subject.atoms.partition_point(|known| *known < atom));
    for spec in specs {
        let formula = match spec.question() {
            Question::Ctl(formula, _) => smv_formula(formula, &atom).map(|text| format!("CTLSPEC {text}")),
            Question::Ltl(formula) => formula.to_smv(&atom).map(|text| format!("LTLSPEC {text}")),
            _ => None,
        };
        let formula = formula
            .ok_or_else(|| Diagnostic::error("unsupported", "this rule cannot be written as SMV").at(spec.place()))?;
        let _ = writeln!(text, "-- {}\n{formula}", printable(spec.name().unwrap_or(spec.text())));
    }
    let flag = |number: usize| format!("flag{}", subject.atoms.len() + number);
    let mut waivers = Vec::new();
    for (justice, leaf) in subject.shape.marks.finishing.iter().enumerate() {
        let waits = exporter.keeps_waiting.then(|| flag(leaf.waits));
        if leaf.could_finish.is_some() || waits.is_some() {
            waivers.push(Waiver { justice, could_finish: leaf.could_finish.map(flag), waits });
        }
    }
    Ok(Smv { text, waivers })
}

/// Runs the tree along a trace of its SMV form. `None` if it does not go that way.
pub(super) fn replay(
    subject: &mut Subject<'_>,
    trace: &Trace,
    meter: &Meter<'_>,
) -> Result<Option<Vec<Moment>>, Limit> {
    let (program, memory) = (subject.compiled.tree.program(), subject.memory_words());
    let whole = |values: &mut dyn Iterator<Item = (&str, &Value)>| -> rustc_hash::FxHashMap<String, u32> {
        let number = |value: &Value| {
            if let Value::Int(number) = *value { number as u32 } else { u32::from(*value == Value::Bool(true)) }
        };
        values.map(|(name, value)| (name.to_owned(), number(value))).collect()
    };
    let mut blank = subject.starts(meter)?.swap_remove(0);
    blank[memory..].fill(0);
    let state = |state: &State| {
        let (values, mut words) = (whole(&mut state.values()), blank.clone());
        for (node, part) in (0..program.nodes.len()).flat_map(|node| PARTS.map(|part| (node, part))) {
            let value = values.get(&part_name(node, part)).copied().unwrap_or(0);
            match field(program, node, part) {
                Some(field) => field.set(&mut words, value),
                None => set_running(&mut words, node, value == 1),
            }
        }
        for (key, cell) in (0..).map(Key::new).zip(&program.cells) {
            values.get(&entry_name(key)).into_iter().for_each(|&code| cell.code.set(&mut words, code));
        }
        let flags = (0..).map_while(|number| Some((number, *values.get(&format!("flag{number}"))?)));
        flags.for_each(|(number, value)| set_running(&mut words[memory..], number, value == 1));
        words
    };
    let guide = |action: &Action| {
        let values = whole(&mut action.inputs());
        let results = |node| {
            Vec::from_iter((0..).map_while(|call| values.get(&result_name(node, call)).map(|&input| input as usize)))
        };
        let samples = (0..program.cells.len())
            .map(|key| values.get(&entry_name(Key::new(key))).map_or(0, |&sample| sample as usize));
        Guide {
            results: (0..program.nodes.len()).map(|node| results(node).into()).collect(),
            samples: samples.collect(),
        }
    };
    let states = Vec::from_iter(crate::exported::unrolled(trace).map(state));
    subject.retell(
        &Vec::from_iter(states.iter().map(Vec::as_slice)),
        &Vec::from_iter(trace.actions().iter().map(guide)),
        meter,
    )
}
