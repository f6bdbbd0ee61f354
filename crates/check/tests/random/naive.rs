//! The slow twin: it tries every valuation, and iterates the textbook fixpoints (Emerson and Lei's for fairness).

use foreknow_check::Trace;
use foreknow_model::Value;

use crate::formula::{Ctl, Tense};
use crate::model::{Expr, Sketch, Step, apply};

/// A set of states, one bit each.
pub(crate) type Set = u64;

pub(crate) struct Naive<'a> {
    sketch: &'a Sketch,
    pub(crate) states: Vec<Vec<i64>>,
    pub(crate) inputs: Vec<Vec<i64>>,
    pub(crate) initial: Set,
    /// From, input and to.
    pub(crate) transitions: Vec<(usize, usize, usize)>,
    /// Each state's successors: by any transition, and then by one that meets each justice constraint.
    successors: Vec<Vec<Set>>,
    pub(crate) fair: Set,
}

fn valuations(sizes: &[i64]) -> Vec<Vec<i64>> {
    sizes.iter().fold(vec![vec![]], |all, &size| {
        all.iter().flat_map(|start| (0..size).map(move |value| [start, &[value][..]].concat())).collect()
    })
}

pub(crate) fn has(set: Set, state: usize) -> bool {
    set >> state & 1 == 1
}

pub(crate) fn fixpoint(mut set: Set, step: impl Fn(Set) -> Set) -> Set {
    while step(set) != set {
        set = step(set);
    }
    set
}

impl<'a> Naive<'a> {
    pub(crate) fn new(sketch: &'a Sketch) -> Self {
        let states = valuations(&sketch.sizes);
        let inputs = valuations(&sketch.inputs);
        let successors = vec![vec![0; states.len()]; 1 + sketch.justice.len()];
        let mut naive = Self { sketch, states, inputs, initial: 0, transitions: Vec::new(), successors, fair: 0 };
        let valid = sketch.invars.iter().fold(Set::MAX, |valid, holds| valid & naive.meeting(holds));
        let starts = |state: &[i64]| {
            sketch.inits.iter().all(|(index, value)| sketch.allows(value, state[*index], Step(state, &[], &[])))
        };
        naive.initial = valid & naive.select(|state| starts(&naive.states[state]));
        for (from, input, to) in
            naive.triples().filter(|&(from, _, to)| has(valid, from) && has(valid, to)).collect::<Vec<_>>()
        {
            let step = Step(&naive.states[from], &naive.inputs[input], &naive.states[to]);
            if sketch.nexts.iter().all(|(index, value)| sketch.allows(value, step.2[*index], step))
                && sketch.transitions.iter().all(|holds| sketch.value(holds, step) == 1)
            {
                naive.transitions.push((from, input, to));
                for (kind, holds) in [Expr::Truth].iter().chain(&sketch.justice).enumerate() {
                    naive.successors[kind][from] |= (sketch.value(holds, step) as Set) << to;
                }
            }
        }
        naive.fair = naive.always(Set::MAX);
        naive
    }

    fn triples(&self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let states = self.states.len();
        let inputs = self.inputs.len();
        (0..states * inputs * states).map(move |n| (n / states / inputs, n / states % inputs, n % states))
    }

    fn on(&self, expr: &Expr, (from, input, to): (usize, usize, usize)) -> bool {
        self.sketch.value(expr, Step(&self.states[from], &self.inputs[input], &self.states[to])) == 1
    }

    pub(crate) fn select(&self, test: impl Fn(usize) -> bool) -> Set {
        (0..self.states.len()).filter(|&state| test(state)).map(|state| 1 << state).sum()
    }

    pub(crate) fn meeting(&self, expr: &Expr) -> Set {
        self.select(|state| self.on(expr, (state, 0, 0)))
    }

    fn before(&self, kind: usize, set: Set) -> Set {
        self.select(|state| self.successors[kind][state] & set != 0)
    }

    fn ex(&self, set: Set) -> Set {
        self.before(0, set & self.fair)
    }

    fn ax(&self, set: Set) -> Set {
        !self.ex(!set)
    }

    fn until(&self, p: Set, q: Set) -> Set {
        fixpoint(0, |z| q | p & self.before(0, z))
    }

    fn always(&self, p: Set) -> Set {
        fixpoint(p, |z| (0..self.successors.len()).fold(p, |all, kind| all & self.until(p, p & self.before(kind, z))))
    }

    /// Right in the fair states.
    pub(crate) fn label(&self, formula: &Ctl) -> Set {
        match formula {
            Ctl::Atom(expr) => self.meeting(expr),
            Ctl::Not(operand) => !self.label(operand),
            Ctl::Join(operator, sides) => {
                let [p, q] = [0, 1].map(|side| self.label(&sides[side]));
                self.select(|state| apply(operator, has(p, state).into(), has(q, state).into()) == 1)
            }
            &Ctl::Temporal { all, tense, window, ref operands } => {
                let q = self.label(&operands[operands.len() - 1]);
                let p = if tense == Tense::Until { self.label(&operands[0]) } else { Set::MAX };
                match tense {
                    Tense::Next if all => self.ax(q),
                    Tense::Next => self.ex(q),
                    Tense::Always => !self.reaches(!all, window, p, !q),
                    _ => self.reaches(all, window, p, q),
                }
            }
        }
    }

    fn reaches(&self, all: bool, window: Option<(usize, usize)>, p: Set, q: Set) -> Set {
        let next = |set| if all { self.ax(set) } else { self.ex(set) };
        match window {
            Some((first, last)) => {
                (0..last).rev().fold(q, |later, step| (if step >= first { q } else { 0 }) | p & next(later))
            }
            None if all => !(self.until(!q, !p & !q & self.fair) | self.always(!q)),
            None => self.until(p, q & self.fair),
        }
    }

    pub(crate) fn holds(&self, formula: &Ctl) -> bool {
        self.initial & self.fair & !self.label(formula) == 0
    }

    pub(crate) fn has_fair_start(&self) -> bool {
        self.initial & self.fair != 0
    }

    /// The fewest steps to each state, leaving only states that are `open`.
    pub(crate) fn distances(&self, open: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        self.relax((0..self.states.len()).map(|state| has(self.initial, state).then_some(0)).collect(), open)
    }

    fn relax(&self, mut steps: Vec<Option<usize>>, open: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        for &(from, _, to) in self.transitions.iter().cycle().take(self.transitions.len() * self.states.len()) {
            let through = steps[from].filter(|_| open(from)).map(|steps| steps + 1);
            steps[to] = steps[to].into_iter().chain(through).min();
        }
        steps
    }

    pub(crate) fn fewest_steps(&self, through: &Ctl, key: &Ctl, exit: &Ctl) -> Option<usize> {
        let [through, key, exit] = [through, key, exit].map(|formula| self.label(formula) & self.fair);
        let only = |set: Set, steps: Vec<Option<usize>>| {
            (0..steps.len()).map(|at| steps[at].filter(|_| has(set, at))).collect::<Vec<_>>()
        };
        only(exit, self.relax(only(key, self.distances(|state| has(through, state))), |_| true))
            .into_iter()
            .flatten()
            .min()
    }

    pub(crate) fn nearest_state_against(&self, holds: &Expr) -> Option<usize> {
        let steps = self.distances(|_| true);
        let meeting = self.meeting(holds);
        (0..steps.len()).filter(|&state| !has(meeting, state)).filter_map(|state| steps[state]).min()
    }

    pub(crate) fn nearest_step_against(&self, holds: &Expr) -> Option<usize> {
        let steps = self.distances(|_| true);
        self.transitions.iter().filter(|&&triple| !self.on(holds, triple)).filter_map(|triple| steps[triple.0]).min()
    }

    /// The states of a trace, which must be a path of the model, and a fair one if it loops.
    pub(crate) fn replay(&self, trace: &Trace) -> Vec<usize> {
        let find = |all: &[Vec<i64>], values: &mut dyn Iterator<Item = (&str, &Value)>| {
            let values: Vec<Value> = values.map(|(_, value)| value.clone()).collect();
            all.iter().position(|other| other.iter().map(|&value| Value::Int(value)).eq(values.clone())).unwrap()
        };
        let states: Vec<usize> = trace.states().iter().map(|state| find(&self.states, &mut state.values())).collect();
        let targets = states.iter().skip(1).chain(trace.loop_from().map(|start| &states[start]));
        assert_eq!(targets.clone().count(), trace.actions().len());
        let inputs = trace.actions().iter().map(|action| find(&self.inputs, &mut action.inputs()));
        let steps: Vec<_> =
            states.iter().zip(inputs).zip(targets).map(|((&from, input), &to)| (from, input, to)).collect();
        assert!(
            has(self.initial, states[0]) && steps.iter().all(|step| self.transitions.contains(step)),
            "{}{trace}",
            self.sketch
        );
        if let Some(start) = trace.loop_from() {
            let met = |holds| steps[start..].iter().any(|&step| self.on(holds, step));
            assert!(self.sketch.justice.iter().all(met), "unfair:\n{}{trace}", self.sketch);
        }
        states
    }

    /// Whether a trace is a witness of `formula`.
    pub(crate) fn shows(&self, trace: &Trace, formula: &Ctl) -> bool {
        let mut path = self.replay(trace);
        let length = path.len();
        if let Some(start) = trace.loop_from() {
            path.extend(path.clone()[start..].iter().cycle().take(20));
        }
        let run = Run { path: &path, length, loops: trace.loop_from().is_some() };
        path.iter().all(|&state| has(self.fair, state)) && self.shown(&run, 0, formula, true)
    }

    /// Whether `formula` is `sense` at step `at`, and the rest of the run is a path that this calls for, if any is.
    fn shown(&self, run: &Run, at: usize, formula: &Ctl, sense: bool) -> bool {
        let is = |formula: &Ctl, step: usize, sense: bool| has(self.label(formula), run.path[step]) == sense;
        is(formula, at, sense)
            && match formula {
                Ctl::Atom(_) => true,
                Ctl::Not(operand) => self.shown(run, at, operand, !sense),
                // One path can show only one side.
                Ctl::Join(_, sides) => sides.iter().any(|side| self.shown(run, at, side, is(side, at, true))),
                Ctl::Temporal { all, .. } if *all == sense => true,
                &Ctl::Temporal { tense, window, ref operands, .. } => {
                    let (first, last) =
                        if tense == Tense::Next { (1, 1) } else { window.unwrap_or((0, usize::MAX / 2)) };
                    let steps = || (at + first..=at + last).take_while(|&step| step < run.path.len());
                    let q = &operands[operands.len() - 1];
                    let unbroken = |step: usize| {
                        tense != Tense::Until || (at..step).all(|earlier| is(&operands[0], earlier, true))
                    };
                    if tense == Tense::Next || (tense == Tense::Always) != sense {
                        return steps().any(|step| unbroken(step) && self.shown(run, step, q, sense));
                    }
                    let whole = run.loops || at + last < run.length || !unbroken(run.length);
                    whole && steps().all(|step| !unbroken(step) || is(q, step, sense))
                }
            }
    }
}

struct Run<'a> {
    /// The trace's states, with any loop unrolled.
    path: &'a [usize],
    length: usize,
    loops: bool,
}
