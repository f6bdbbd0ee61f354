//! A tree as a model: its states, and the ticks between them.
//!
//! A state is an agent's memory without its facts, then a bit for each atom, and one for each assumption that the last
//! tick did nothing to meet.

use foreknow_model::ir::{Compiled, Domain, Expression, Happening, Input};
use foreknow_runtime::Atom;
use foreknow_runtime::tree::inner::{Driver, Program, is_running, set_running};
use foreknow_runtime::tree::{Key, Value};

use super::audit::Record;
use super::blur::{Blur, Precision};
use super::samples::{Source, usages};
use super::telling::Tick;
use super::walker::{Guide, Marks, Memo, Note, Shape, Trail, Walker};
use super::{footprints, telling};
use crate::Limit;
use crate::enumerated::{Enumerable, Found, Moment, Odometer};
use crate::explore::Halt;
use crate::meter::Meter;

pub(super) struct Subject<'a> {
    pub(super) compiled: &'a Compiled,
    pub(super) record: Record,
    pub(super) atoms: Vec<Atom>,
    pub(super) shape: Shape,
    memo: Memo,
    blur: Blur,
    /// The bits of the entries that no state holds, as the game sets them.
    outside: Vec<u64>,
    /// The leaves that are said to finish.
    pub(super) finishing: Vec<usize>,
    script: Option<String>,
}

/// One run of a tick, as [`Subject::each_run`] shows it.
pub(super) struct Run<'r, 'a> {
    pub(super) state: &'r [u64],
    pub(super) notes: &'r [Note<'a>],
}

fn bit(words: &[u64], first_word: usize, number: usize) -> bool {
    is_running(&words[first_word..], number)
}

/// The numbers of the bits that are set.
fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(at, &word)| {
        let rests =
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1))).take_while(|&rest| rest != 0);
        rests.map(move |rest| 64 * at + rest.trailing_zeros() as usize)
    })
}

impl<'a> Subject<'a> {
    pub(super) fn new(compiled: &'a Compiled, atoms: Vec<Atom>, precision: Precision) -> Self {
        let (program, inputs) = (compiled.tree.program(), compiled.inputs());
        let conditions = Vec::from_iter(atoms.iter().map(|atom| &compiled.rulebook.atoms[atom.index()].0));
        let usages = usages(compiled, &conditions);
        let (blur, width) = (Blur::new(program, &usages, precision), program.initial.len() + usages.len().div_ceil(64));
        let finishing =
            Vec::from_iter((0..program.nodes.len()).filter(|&node| program.plan.nodes[node].contract.finishes));

        // A mark for each input, two for each leaf that finishes, and one for each blurred timer.
        let (mut marks, mut kept) = (vec![Marks::default(); program.nodes.len()], Vec::new());
        let mut track = |input: u32| match &inputs[input as usize] {
            Input::Entry(key, _) => kept.push(*key),
            Input::Node(happening, nodes) => {
                for &node in nodes {
                    let Marks { started, resumed, succeeded, failed, halted } = &mut marks[node];
                    let lists = match happening {
                        Happening::Ticked => vec![started, resumed],
                        Happening::Started => vec![started],
                        Happening::Succeeded => vec![succeeded],
                        Happening::Failed => vec![failed],
                        Happening::Halted => vec![halted],
                        Happening::Running => Vec::new(),
                    };
                    lists.into_iter().for_each(|list| list.push(64 * width + input as usize));
                }
            }
        };
        conditions.iter().for_each(|condition| condition.inputs(&mut track));
        for (number, &node) in finishing.iter().enumerate() {
            let first = 64 * width + inputs.len() + 2 * number;
            marks[node].resumed.push(first);
            marks[node].started.push(first + 1);
        }
        let marked = width..width + (inputs.len() + 2 * finishing.len() + blur.timers.len()).div_ceil(64);
        let mut outside = vec![0; width];
        let keys = (0..usages.len()).filter(|&key| !matches!(usages[key].source, Source::Tree));
        keys.for_each(|key| footprints::cover(program, Key::new(key), &mut outside));
        let shape = Shape { footprints: footprints::of(program, &usages, &kept, width), usages, marks, marked };
        Self {
            compiled,
            record: Record::new(program),
            atoms,
            shape,
            memo: Memo::default(),
            blur,
            outside,
            finishing,
            script: None,
        }
    }

    pub(super) fn is_blurred(&self) -> bool {
        self.memo.is_blurred
    }

    pub(super) fn can_sharpen(&self) -> bool {
        self.blur.can_sharpen
    }

    /// Makes every run of one tick from the state `from`, or of the start.
    /// If `wanted` is given, only the first run that ends in it is visited, with its notes.
    fn each_run(
        &mut self,
        from: Option<&[u64]>,
        wanted: Option<&[u64]>,
        guide: Option<Guide>,
        pace: &mut dyn FnMut(u64, usize) -> Result<(), Limit>,
        mut visit: impl FnMut(Run<'_, 'a>) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let (memory, mut state) = (self.memory_words(), vec![0; self.words()]);
        let Self { compiled, record, atoms, shape, memo, blur, finishing, outside, .. } = self;
        let (program, inputs, first_mark) = (compiled.tree.program(), compiled.inputs(), 64 * shape.marked.start);
        let (words, odometer) = (vec![0; shape.marked.end], Odometer::default());
        let mut walker = Walker {
            program,
            shape,
            memo,
            record,
            pace,
            words,
            odometer,
            is_void: false,
            limit: None,
            notes: guide.as_ref().map(|_| Vec::new()),
            trail: if guide.is_some() { Trail::default() } else { Trail::of(program, 0) },
            guide,
        };
        let timer_mark = |timer: usize| first_mark + inputs.len() + 2 * finishing.len() + timer;
        let mut start = vec![0; shape.marked.end];
        start[..memory].copy_from_slice(from.map_or(&program.initial, |from| &from[..memory]));
        for key in (0..shape.usages.len()).filter(|&key| matches!(shape.usages[key].source, Source::Game)) {
            let _ = program.store(&mut start, Key::new(key), &Value::Unknown);
        }
        loop {
            walker.words.copy_from_slice(&start);
            if from.is_some() {
                if blur.sharpen(&mut walker.words, &mut walker.odometer, |words, timer| {
                    set_running(words, timer_mark(timer), true)
                }) {
                    walker.blur();
                }
                program.step(&mut walker);
            }
            if !std::mem::take(&mut walker.is_void) && walker.limit.is_none() {
                state.fill(0);
                for (number, atom) in atoms.iter().enumerate() {
                    let holds = holds(&compiled.rulebook.atoms[atom.index()].0, inputs, &mut walker);
                    set_running(&mut state[memory..], number, holds);
                }
                walker.words.iter_mut().zip(&*outside).for_each(|(word, outside)| *word &= !outside);
                if blur.apply(program, &mut walker.words, |words, timer| set_running(words, timer_mark(timer), false)) {
                    walker.memo.is_blurred = true;
                }
                // Few marks are set in any one tick, however many there are.
                let (marks, timers) = (&walker.words[shape.marked.clone()], 2 * finishing.len());
                for mark in ones(marks).filter_map(|mark| mark.checked_sub(inputs.len())) {
                    let lingers = || {
                        mark % 2 == 0
                            && is_running(&walker.words, finishing[mark / 2])
                            && !is_running(marks, inputs.len() + mark + 1)
                    };
                    let assumption = mark
                        .checked_sub(timers)
                        .map(|timer| finishing.len() + timer)
                        .or_else(|| lingers().then_some(mark / 2));
                    assumption
                        .into_iter()
                        .for_each(|number| set_running(&mut state[memory..], atoms.len() + number, true));
                }
                state[..memory].copy_from_slice(&walker.words[..memory]);
                match (wanted, &walker.notes) {
                    (None, _) => visit(Run { state: &state, notes: &[] })?,
                    (Some(wanted), Some(notes)) => {
                        return if state == wanted { visit(Run { state: &state, notes }) } else { Ok(()) };
                    }
                    (Some(wanted), None) if state == wanted => {
                        walker.odometer = Odometer::set_to(&Vec::from_iter(walker.odometer.choices()));
                        (walker.notes, walker.trail) = (Some(Vec::new()), Trail::default());
                        continue;
                    }
                    _ => {}
                }
            }
            if !walker.work() || walker.notes.is_some() || !walker.odometer.advance() {
                return walker.limit.map_or(Ok(()), Err);
            }
        }
    }
}

/// The value of an entry, as a rule holds it.
pub(super) fn number_of(value: &Value<'_>, domain: &Domain) -> f64 {
    let number = match domain {
        Domain::List(members) => {
            members.iter().position(|member| Some(&**member) == value.as_str()).map(|at| at as f64)
        }
        _ => value.to_f64(),
    };
    // An entry that is not set equals nothing.
    number.unwrap_or(if *domain == Domain::Boolean { 0.0 } else { f64::NAN })
}

/// Whether a condition holds at the end of the run in hand. It may settle facts that the tick did not read.
fn holds(condition: &Expression, inputs: &[Input], walker: &mut Walker<'_, '_>) -> bool {
    let program: &Program = walker.program;
    let mut is_unknown = false;
    let holds = condition.holds(&mut |input| match &inputs[input as usize] {
        Input::Node(Happening::Running, nodes) => nodes.iter().any(|&node| is_running(&walker.words, node)).into(),
        Input::Node(..) => bit(&walker.words, walker.shape.marked.start, input as usize).into(),
        Input::Entry(key, domain) => {
            walker.reading(*key);
            let value = program.load(&walker.words, *key);
            is_unknown |= value == Value::Unknown;
            number_of(&value, domain)
        }
    });
    if is_unknown { walker.guess() } else { holds }
}

impl Enumerable for Subject<'_> {
    fn words(&self) -> usize {
        self.memory_words() + (self.atoms.len() + self.justice()).div_ceil(64)
    }

    fn memory_words(&self) -> usize {
        self.compiled.tree.program().initial.len()
    }

    fn initial(&mut self, found: &mut Found<'_>) -> Result<(), Halt> {
        self.list(None, found)
    }

    fn successors(&mut self, state: &[u64], found: &mut Found<'_>) -> Result<(), Halt> {
        self.list(Some(state), found)
    }

    fn holds(&self, state: &[u64], atom: Atom) -> bool {
        self.atoms.binary_search(&atom).is_ok_and(|number| bit(state, self.memory_words(), number))
    }

    fn justice(&self) -> usize {
        self.finishing.len() + self.blur.timers.len()
    }

    fn is_just(&self, state: &[u64], assumption: usize) -> bool {
        !bit(state, self.memory_words(), self.atoms.len() + assumption)
    }

    fn replay(&mut self, states: &[&[u64]], meter: &Meter<'_>) -> Result<Option<Vec<Moment>>, Limit> {
        self.retell(states, &[], meter)
    }

    fn take_script(&mut self) -> Option<String> {
        self.script.take()
    }
}

impl<'a> Subject<'a> {
    /// The initial states, of which there is at least one.
    pub(super) fn starts(&mut self, meter: &Meter<'_>) -> Result<Vec<Vec<u64>>, Limit> {
        let mut starts = std::collections::BTreeSet::new();
        self.each_run(None, None, None, &mut |units, _| meter.spend(units), |run| {
            starts.insert(run.state.to_vec());
            meter.allow_memory(starts.len() * (256 + 8 * run.state.len()))
        })?;
        Ok(starts.into_iter().collect())
    }

    /// As [`Enumerable::replay`], with the answers for each tick if they are known.
    pub(super) fn retell(
        &mut self,
        states: &[&[u64]],
        guides: &[Guide],
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<Moment>>, Limit> {
        let Some(ticks) = self.ticks_along(states, guides, meter)? else { return Ok(None) };
        let Ok(script) = telling::script(self.compiled, &ticks) else { return Ok(None) };
        self.script = script;
        Ok(Some(ticks.iter().map(|(state, notes)| telling::moment(self.compiled, state, notes)).collect()))
    }

    /// What happens in each tick of a run through `states`, unless there is no such run.
    pub(super) fn ticks_along(
        &mut self,
        states: &[&[u64]],
        guides: &[Guide],
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<Tick<'a>>>, Limit> {
        let mut ticks = Vec::new();
        for (tick, &wanted) in states.iter().enumerate() {
            let from = tick.checked_sub(1).map(|before| states[before]);
            self.each_run(
                from,
                Some(wanted),
                tick.checked_sub(1).and_then(|before| guides.get(before)).cloned(),
                &mut |units, _| meter.spend(units),
                |run| {
                    ticks.push((run.state.to_vec(), run.notes.to_vec()));
                    meter.allow_memory(ticks.len() * (1024 + 128 * run.notes.len()))
                },
            )?;
            if ticks.len() == tick {
                return Ok(None);
            }
        }
        Ok(Some(ticks))
    }

    /// The state that one tick under these answers leads to, unless they break a contract.
    pub(super) fn guided(&mut self, from: &[u64], guide: Guide) -> Option<Vec<u64>> {
        let mut next = None;
        let _ = self.each_run(Some(from), None, Some(guide), &mut |_, _| Ok(()), |run| {
            next = Some(run.state.to_vec());
            Ok(())
        });
        next
    }

    fn list(&mut self, from: Option<&[u64]>, found: &mut Found<'_>) -> Result<(), Halt> {
        let found = std::cell::RefCell::new(found);
        let mut pace = |units, bytes| {
            found.borrow_mut().hold(bytes);
            found.borrow_mut().work(units)
        };
        Ok(self.each_run(from, None, None, &mut pace, |run| found.borrow_mut().add(run.state))?)
    }
}
