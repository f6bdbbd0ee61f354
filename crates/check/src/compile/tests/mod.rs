//! Compiled programs against the plain evaluator, which is given every input and every next state in turn.

mod generator;

use std::collections::BTreeSet;

use foreknow_ir::{Evaluator, Initial, Op, Sort, Variable};
use rand::seq::IndexedRandom;

use super::*;
use generator::{Generator, Scope};

/// A system of these variables and no constraints. The name of an input starts with `?`.
fn system_of(variables: &[(&str, &[(i64, i64)])]) -> System {
    let mut system = System::default();
    for &(name, ranges) in variables {
        let domain = Values::from_ranges(ranges.to_vec());
        system.exprs.add_variable(Variable {
            name: name.into(),
            sort: Sort::Scalar,
            domain,
            input: name.starts_with('?'),
        });
    }
    system
}

fn ids(exprs: &Exprs, input: bool) -> impl Iterator<Item = VarId> {
    exprs.variables().filter(move |(_, variable)| variable.input == input).map(|(id, _)| id)
}

/// `base`, with each combination of values in the `open` slots.
fn valuations(exprs: &Exprs, base: &[i64], open: impl Iterator<Item = Slot>) -> Vec<Vec<i64>> {
    let mut all = vec![base.to_vec()];
    for slot in open {
        let mut extended = Vec::new();
        for mut slots in all {
            for value in exprs.domain(slot).iter() {
                slots[slot.index()] = value;
                extended.push(slots.clone());
            }
        }
        all = extended;
    }
    all
}

fn pack(layout: &Layout, values: &[i64]) -> Vec<u64> {
    let mut words = vec![0; layout.words];
    for ((_, field), &value) in layout.fields.iter().zip(values) {
        let code = match &field.listed {
            Some(listed) => listed.iter().position(|&other| other == value).unwrap() as u64,
            None => value.abs_diff(field.base),
        };
        words[field.word as usize] |= code << field.shift;
    }
    words
}

fn bits(words: &[u64], count: usize) -> Vec<bool> {
    (0..count).map(|index| words[index / 64] >> (index % 64) & 1 == 1).collect()
}

/// One record, and the machine's slots when it was emitted.
struct Emitted {
    state: Vec<i64>,
    marks: Vec<u64>,
    slots: Vec<i64>,
}

fn run(program: &Program, machine: &mut Machine<'_>, entry: Address) -> Vec<Emitted> {
    let mut all = Vec::new();
    let mut record = Vec::new();
    machine.start(entry);
    while machine.run(&mut record, 0) == Run::Paused {
        if !record.is_empty() {
            let state = program.layout.unpack(&record).map(|(_, value)| value).collect();
            all.push(Emitted {
                state,
                marks: record[program.layout.words..].to_vec(),
                slots: machine.slots().to_vec(),
            });
            record.clear();
        }
    }
    all
}

/// The successors of a state as they are emitted, and the instructions that it took.
fn successors(system: &System, state: &[i64]) -> (Vec<Vec<i64>>, u64) {
    let program = Program::new(system, &Observed::default());
    let mut machine = Machine::new(&program);
    machine.load(&pack(&program.layout, state));
    let states = run(&program, &mut machine, program.step).into_iter().map(|emitted| emitted.state).collect();
    (states, machine.vm.executed)
}

fn instruction_names(program: &Program) -> BTreeSet<String> {
    let name = |instruction| format!("{instruction:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    program.code.instructions.iter().map(name).collect()
}

/// Compares one program with the evaluator.
struct Comparison<'a> {
    system: &'a System,
    observed: &'a Observed,
    program: &'a Program,
    machine: Machine<'a>,
    evaluator: Evaluator<'a>,
    seed: u64,
}

impl Comparison<'_> {
    fn truths(&mut self, conditions: &[Condition], slots: &[i64]) -> Vec<bool> {
        conditions.iter().map(|it| (self.evaluator.value(it.expr, slots) != 0) == it.sense).collect()
    }

    fn read(&self, slots: &[i64], slot: fn(VarId) -> Slot, input: bool) -> Vec<i64> {
        ids(&self.system.exprs, input).map(|id| slots[slot(id).index()]).collect()
    }

    fn check_initial_states(&mut self, states: &[Vec<i64>]) {
        let Self { system, program, seed, .. } = *self;
        let constraints = system.initial.iter().map(|initial| initial.holds).chain(system.invariants.iter().copied());
        let initial = Vec::from_iter(states.iter().filter(|slots| self.evaluator.all_hold(constraints.clone(), slots)));
        let expected = BTreeSet::from_iter(initial.iter().map(|slots| self.read(slots, VarId::now, false)));
        let emitted = run(program, &mut self.machine, program.initial);
        assert_eq!(BTreeSet::from_iter(emitted.into_iter().map(|it| it.state)), expected, "seed {seed}");
        for &(entry, fault) in &program.initial_hazards {
            let happens = initial.iter().any(|slots| self.evaluator.value(fault, slots) > 0);
            assert_eq!(!run(program, &mut self.machine, entry).is_empty(), happens, "seed {seed}");
        }
    }

    /// Returns how many distinct transitions leave the state.
    fn check_state(&mut self, state: &[i64]) -> usize {
        let Self { system, observed, program, seed, .. } = *self;
        let exprs = &system.exprs;
        let steps =
            valuations(exprs, state, ids(exprs, true).map(VarId::now).chain(ids(exprs, false).map(VarId::next)));
        // Inputs are told apart only if that was asked for.
        let inputs = |this: &Self, slots: &[i64]| observed.every_input.then(|| this.read(slots, VarId::now, true));
        let mut expected = BTreeSet::new();
        for slots in &steps {
            if self.is_transition(slots) {
                expected.insert((
                    self.read(slots, VarId::next, false),
                    self.truths(&observed.marks, slots),
                    inputs(self, slots),
                ));
            }
        }

        self.machine.load(&pack(&program.layout, &self.read(state, VarId::now, false)));
        for entry in [program.labels, program.step] {
            let mut found = BTreeSet::new();
            for Emitted { state, marks, slots } in run(program, &mut self.machine, entry) {
                assert!(self.is_transition(&slots), "seed {seed}: the slots are not those of a transition");
                found.insert((state, bits(&marks, observed.marks.len()), inputs(self, &slots)));
            }
            assert_eq!(found, if entry == program.step { expected.clone() } else { BTreeSet::new() }, "seed {seed}");
            let labels = bits(self.machine.labels(), observed.labels.len());
            assert_eq!(labels, self.truths(&observed.labels, state), "seed {seed}");
        }
        for &(entry, fault) in &program.step_hazards {
            let found = run(program, &mut self.machine, entry);
            let happens = steps.iter().any(|slots| self.evaluator.value(fault, slots) > 0);
            assert_eq!(!found.is_empty(), happens, "seed {seed}");
            assert!(found.iter().all(|it| self.evaluator.value(fault, &it.slots) > 0), "seed {seed}");
        }
        expected.len()
    }

    fn is_transition(&mut self, slots: &[i64]) -> bool {
        if !self.evaluator.all_hold(self.system.transitions.iter().copied(), slots) {
            return false;
        }
        let next = Vec::from_iter((0..slots.len()).map(|slot| slots[slot | 1]));
        self.evaluator.all_hold(self.system.invariants.iter().copied(), &next)
    }
}

/// Returns the kinds of instruction that were used, and how many states had some successors but not all.
fn compare_random_systems(
    seeds: std::ops::Range<u64>,
    effort: impl Fn(u64) -> Option<i64>,
) -> (BTreeSet<String>, usize) {
    let mut instructions = BTreeSet::new();
    let mut selective = 0;
    for seed in seeds {
        let mut generator = Generator::new(seed);
        let observed = generator.observed();
        let (system, mut rng) = generator.finish();
        let program = Program::with_effort(&system, &observed, effort(seed));
        instructions.extend(instruction_names(&program));
        let exprs = &system.exprs;
        let states = valuations(exprs, &vec![0; exprs.slot_count()], ids(exprs, false).map(VarId::now));
        // One machine runs them all, so that a result that is wrongly kept from an earlier state shows.
        let machine = Machine::new(&program);
        let evaluator = Evaluator::new(exprs);
        let mut comparison =
            Comparison { system: &system, observed: &observed, program: &program, machine, evaluator, seed };
        comparison.check_initial_states(&states);
        for _ in 0..4 {
            let transitions = comparison.check_state(states.choose(&mut rng).unwrap());
            selective += usize::from((1..states.len()).contains(&transitions));
        }
    }
    (instructions, selective)
}

#[test]
fn random_systems_have_the_states_labels_marks_and_hazards_that_brute_force_finds() {
    let (instructions, selective) = compare_random_systems(0..400, |_| None);
    let all = "Add Apply Call Count Emit Fail Fork IfAmong IfBound IfEqual IfLess IfMasked IfWithin Jump Move Pick Rank \
               Recount Repick Return Search Store Switch Within Wrap";
    assert_eq!(Vec::from_iter(instructions).join(" "), all);
    assert!(selective > 400, "too tame: {selective}");
}

#[test]
fn a_compiler_that_runs_out_of_effort_is_still_right() {
    let (_, selective) = compare_random_systems(1000..1100, |seed| Some(seed as i64 % 10 * 60));
    assert!(selective > 100, "too tame: {selective}");
}

#[test]
fn random_expressions_have_the_values_that_the_evaluator_gives() {
    for seed in 0..100 {
        let mut generator = Generator::new(seed);
        // More labels than one word holds, with many parts in common.
        let labels = Vec::from_iter((0..70).map(|_| generator.observable(Scope::State)));
        let (system, mut rng) = generator.finish();
        let program = Program::new(&system, &Observed { labels: labels.clone(), ..Observed::default() });
        let mut machine = Machine::new(&program);
        let mut evaluator = Evaluator::new(&system.exprs);
        for _ in 0..20 {
            let mut slots = vec![0; system.exprs.slot_count()];
            let mut state = Vec::new();
            for id in ids(&system.exprs, false) {
                slots[id.now().index()] =
                    *Vec::from_iter(system.exprs.domain(id.now()).iter()).choose(&mut rng).unwrap();
                state.push(slots[id.now().index()]);
            }
            machine.load(&pack(&program.layout, &state));
            run(&program, &mut machine, program.labels);
            let expected = Vec::from_iter(labels.iter().map(|it| (evaluator.value(it.expr, &slots) != 0) == it.sense));
            assert_eq!(bits(machine.labels(), labels.len()), expected, "seed {seed}");
        }
    }
}

const X: VarId = VarId(0);
const BILLION: i64 = 1_000_000_000;

#[test]
fn an_equation_is_solved_and_not_tried_at_every_value() {
    let mut system = system_of(&[("x", &[(0, BILLION)])]);
    let exprs = &mut system.exprs;
    let [now, next] = [X.now(), X.next()].map(|slot| exprs.read(slot));
    let [two, hundred] = [2, 100].map(|value| exprs.constant(value));
    let sum = exprs.binary(Op::Add, next, two);
    let difference = exprs.binary(Op::Subtract, hundred, sum);
    system.transitions.push(exprs.equal(difference, now));
    let (states, work) = successors(&system, &[30]);
    assert_eq!(states, [[68]]);
    assert!(work < 20, "{work}");
    assert!(successors(&system, &[99]).0.is_empty(), "-1 is out of range");
}

#[test]
fn inequalities_narrow_the_values_that_are_tried() {
    let mut system = system_of(&[("x", &[(0, BILLION)])]);
    let exprs = &mut system.exprs;
    let [now, next] = [X.now(), X.next()].map(|slot| exprs.read(slot));
    let three = exprs.constant(3);
    let beyond = exprs.binary(Op::Add, now, three);
    system.transitions = vec![exprs.binary(Op::Less, now, next), exprs.binary(Op::Less, next, beyond)];
    let (states, work) = successors(&system, &[500]);
    assert_eq!(states, [[501], [502]]);
    assert!(work < 60, "{work}");
    assert_eq!(successors(&system, &[BILLION - 1]).0, [[BILLION]]);
}

#[test]
fn a_conjunct_waits_for_the_one_that_binds_what_it_reads() {
    let mut system = system_of(&[("x", &[(0, BILLION)]), ("y", &[(0, BILLION)])]);
    let exprs = &mut system.exprs;
    let [x, next_x, next_y] = [X.now(), X.next(), VarId(1).next()].map(|slot| exprs.read(slot));
    let square = exprs.binary(Op::Multiply, next_y, next_y);
    let double = exprs.binary(Op::Add, x, x);
    system.transitions = vec![exprs.equal(next_x, square), exprs.equal(next_y, double)];
    let (states, work) = successors(&system, &[3, 0]);
    assert_eq!(states, [[36, 6]]);
    assert!(work < 20, "{work}");
}

/// `x` steps through 200 values that are `gap` apart, by a `case` or by a disjunction.
fn long_cycle(gap: i64, as_case: bool) -> System {
    let mut system = system_of(&[("x", &[(0, 200 * gap)])]);
    let exprs = &mut system.exprs;
    let [now, next] = [X.now(), X.next()].map(|slot| exprs.read(slot));
    let mut branches = Vec::new();
    let mut sides = Vec::new();
    for step in 0..200 {
        let [from, to] = [step, (step + 1) % 200].map(|step| exprs.constant(step * gap));
        let guard = exprs.equal(now, from);
        let effect = exprs.equal(next, to);
        branches.push((guard, effect));
        sides.push(exprs.and(&[guard, effect]));
    }
    system.transitions.push(if as_case { exprs.case(&branches, ExprId::FALSE) } else { exprs.or(&sides) });
    system
}

#[test]
fn a_long_case_or_disjunction_jumps_straight_to_its_arm() {
    for (gap, instruction) in [(1, "Switch"), (1000, "Search")] {
        for as_case in [true, false] {
            let system = long_cycle(gap, as_case);
            assert!(instruction_names(&Program::new(&system, &Observed::default())).contains(instruction));
            for step in [0, 77, 199] {
                let (states, work) = successors(&system, &[step * gap]);
                assert_eq!(states, [[(step + 1) % 200 * gap]]);
                assert!(work < 10, "{work}");
            }
            assert!(successors(&system, &[200 * gap]).0.is_empty(), "no arm has this value");
        }
    }
}

#[test]
fn a_hazard_is_found_even_where_no_transition_is_taken() {
    let mut system = system_of(&[("x", &[(0, 9)]), ("?i", &[(0, 3)])]);
    let exprs = &mut system.exprs;
    let [x, input] = [X.now(), VarId(1).now()].map(|slot| exprs.read(slot));
    system.hazards.push(exprs.equal(x, input));
    system.transitions.push(ExprId::FALSE);
    let program = Program::new(&system, &Observed::default());
    let mut machine = Machine::new(&program);
    let (entry, _) = program.step_hazards[0];
    for x in 0..10 {
        machine.load(&pack(&program.layout, &[x]));
        let inputs =
            Vec::from_iter(run(&program, &mut machine, entry).iter().map(|it| it.slots[VarId(1).now().index()]));
        assert_eq!(inputs, if x <= 3 { vec![x] } else { vec![] });
    }
}

#[test]
fn a_long_search_with_no_result_pauses_and_goes_on() {
    let mut system = system_of(&[("x", &[(0, 100_000)])]);
    let exprs = &mut system.exprs;
    let next = exprs.read(X.next());
    let square = exprs.binary(Op::Multiply, next, next);
    system.transitions.push(exprs.among(square, &Values::range(99_999 * 99_999, i64::MAX)));
    let program = Program::new(&system, &Observed::default());
    let mut machine = Machine::new(&program);
    let mut records = Vec::new();
    machine.start(program.step);
    assert_eq!(machine.run(&mut records, usize::MAX), Run::Paused);
    assert!(records.is_empty());
    while machine.run(&mut records, usize::MAX) == Run::Paused {}
    assert_eq!(records, [99_999, 100_000]);
}

#[test]
fn a_state_is_packed_in_few_bits_and_no_field_spans_two_words() {
    let mut system = system_of(&[
        ("sparse", &[(-5, -5), (7, 7), (BILLION, BILLION)]),
        ("wide", &[(0, (1 << 60) - 1)]),
        ("?input", &[(0, 255)]),
        ("negative", &[(-8, -1)]),
        ("whole", &[(i64::MIN, i64::MAX)]),
        ("constant", &[(4, 4)]),
    ]);
    for id in Vec::from_iter(ids(&system.exprs, false)) {
        let [now, next] = [id.now(), id.next()].map(|slot| system.exprs.read(slot));
        system.transitions.push(system.exprs.equal(next, now));
    }
    let layout = Layout::new(&system.exprs);
    let places =
        Vec::from_iter(layout.fields.iter().map(|(_, field)| (field.word, field.shift, field.mask.count_ones())));
    assert_eq!(places, [(0, 0, 2), (0, 2, 60), (1, 0, 3), (2, 0, 64), (0, 0, 0)]);
    assert_eq!(layout.words, 3);
    for state in [[-5, 0, -8, i64::MIN, 4], [BILLION, (1 << 60) - 1, -1, i64::MAX, 4], [7, 12345, -3, -1, 4]] {
        assert_eq!(successors(&system, &state).0, [state]);
    }
}
