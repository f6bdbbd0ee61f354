//! Extends a path of a cone of influence to the whole model, by following the assignments that the cone left out.

use foreknow_ir::{Expr, ExprId, Exprs, Op, Slot, System, VarId, wrap};
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use crate::Limit;
use crate::meter::Meter;
use crate::replay::Steps;

/// The most values in a trace. A variable outside the cone can take very many laps to come back to its start.
const MOST_VALUES: usize = 1 << 24;

/// The values of a state and of the inputs that leave it, by variable, where they are known.
pub(super) type Partial = Vec<Option<i64>>;

/// The constraint that gives a variable its value in a new state.
#[derive(Clone, Copy)]
struct Assignment {
    holds: ExprId,
    /// Whether it speaks of the new state as the present one.
    shifted: bool,
}

/// Works out one next state. An initial state is worked out as if it were a next one.
struct Simulator<'a> {
    exprs: &'a Exprs,
    /// By variable: its assignment in the first state, and in later ones.
    initial: Vec<Option<Assignment>>,
    next: Vec<Option<Assignment>>,
    /// Whether the first state has been worked out.
    later: bool,
    slots: Vec<i64>,
    /// By variable: whether its next value is in `slots`, or is being worked out.
    settled: Vec<bool>,
    /// The values found in this step, by expression and whether it was shifted.
    values: FxHashMap<(ExprId, bool), i64>,
}

impl<'a> Simulator<'a> {
    fn new(system: &'a System) -> Self {
        let count = system.exprs.variables().len();
        let mut initial = vec![None; count];
        let mut next = vec![None; count];
        for constraint in &system.initial {
            if let Some(target) = constraint.target {
                initial[target.index()] = Some(Assignment { holds: constraint.holds, shifted: true });
            }
        }
        for (&at, assigned) in &system.assigned_next {
            next[assigned.target.index()] = Some(Assignment { holds: system.transitions[at], shifted: false });
        }
        for (&at, assigned) in &system.assigned_always {
            let assignment = Some(Assignment { holds: system.invariants[at], shifted: true });
            initial[assigned.target.index()] = assignment;
            next[assigned.target.index()] = assignment;
        }
        Self {
            exprs: &system.exprs,
            initial,
            next,
            later: false,
            slots: vec![i64::MIN; 2 * count],
            settled: vec![false; count],
            values: FxHashMap::default(),
        }
    }

    fn read(&mut self, slot: Slot) -> i64 {
        let id = slot.variable();
        if slot.is_next() && !self.settled[id.index()] {
            self.settled[id.index()] = true;
            let domain = self.exprs.domain(slot);
            let present = self.slots[id.now().index()];
            let assignment = if self.later { self.next[id.index()] } else { self.initial[id.index()] };
            let chosen = assignment.and_then(|Assignment { holds, shifted }| self.choose(holds, shifted, id));
            self.slots[slot.index()] = chosen.unwrap_or(if self.later { present } else { domain.bounds().low });
        }
        self.slots[slot.index()]
    }

    /// A value for `target` that meets its assignment. It keeps its own if it may, so that loops close early.
    fn choose(&mut self, holds: ExprId, shifted: bool, target: VarId) -> Option<i64> {
        let exprs = self.exprs;
        let present = self.slots[target.now().index()];
        let is_target = |id: ExprId| exprs[id] == Expr::Read(if shifted { target.now() } else { target.next() });
        deeper(|| match &exprs[holds] {
            Expr::Case(parts) => {
                let taken = self.taken(parts, shifted);
                self.choose(taken, shifted, target)
            }
            Expr::Or(sides) => {
                let choices: Vec<i64> = sides.iter().filter_map(|&side| self.choose(side, shifted, target)).collect();
                choices.iter().find(|&&value| value == present).or(choices.first()).copied()
            }
            &Expr::Binary(Op::Equal, [a, b]) if is_target(a) || is_target(b) => {
                Some(self.value(if is_target(a) { b } else { a }, shifted))
            }
            Expr::Among(subject, values) if is_target(*subject) => {
                Some(if values.contains(present) { present } else { values.bounds().low })
            }
            &Expr::Not(operand) if is_target(operand) => Some(0),
            _ => is_target(holds).then_some(1),
        })
    }

    fn taken(&mut self, parts: &[ExprId], shifted: bool) -> ExprId {
        let (mut branches, otherwise) = Exprs::branches(parts);
        branches.find(|&(guard, _)| self.value(guard, shifted) != 0).map_or(otherwise, |(_, value)| value)
    }

    /// Unlike the model's evaluator, it works out each next value when it is first read.
    fn value(&mut self, id: ExprId, shifted: bool) -> i64 {
        if let Some(&known) = self.values.get(&(id, shifted)) {
            return known;
        }
        let exprs = self.exprs;
        let value = deeper(|| match &exprs[id] {
            &Expr::Constant(value) => value,
            &Expr::Read(slot) => self.read(if shifted { slot.variable().next() } else { slot }),
            &Expr::Not(operand) => 1 - self.value(operand, shifted),
            Expr::And(operands) => i64::from(operands.iter().all(|&operand| self.value(operand, shifted) != 0)),
            Expr::Or(operands) => i64::from(operands.iter().any(|&operand| self.value(operand, shifted) != 0)),
            &Expr::Binary(op, [a, b]) => op.apply(self.value(a, shifted), self.value(b, shifted)),
            &Expr::Wrap { operand, width, signed } => wrap(self.value(operand, shifted), width, signed),
            Expr::Among(subject, values) => i64::from(values.contains(self.value(*subject, shifted))),
            Expr::Case(parts) => {
                let taken = self.taken(parts, shifted);
                self.value(taken, shifted)
            }
        });
        self.values.insert((id, shifted), value);
        value
    }

    /// Fills in the next state from what is `known` of it, and returns the step. That state is then the present one.
    fn advance(&mut self, known: &Partial) -> Vec<i64> {
        self.values.clear();
        for (id, variable) in self.exprs.variables() {
            self.settled[id.index()] = variable.input || known[id.index()].is_some();
            self.slots[id.next().index()] = known[id.index()].unwrap_or(variable.domain.bounds().low);
        }
        for (id, _) in self.exprs.variables() {
            self.read(id.next());
        }
        let step = self.slots.clone();
        for pair in self.slots.chunks_exact_mut(2) {
            pair[0] = pair[1];
        }
        self.later = true;
        step
    }
}

/// The steps of the whole model along `path`, and where they loop.
pub(super) fn complete(
    system: &System,
    path: &[Partial],
    loop_from: Option<usize>,
    meter: &Meter<'_>,
) -> Result<(Steps, Option<usize>), Limit> {
    let exprs = &system.exprs;
    let count = exprs.variables().len();
    let mut simulator = Simulator::new(system);
    simulator.advance(&path[0]);
    let mut steps = Steps::new();
    // The other variables may need many laps of the cone's loop to repeat. These are the states that laps began in.
    let mut laps = FxHashMap::default();
    let mut at = 0;
    let mut start = loop {
        if loop_from == Some(at)
            && let Some(start) = laps.insert(simulator.slots.clone(), steps.len())
        {
            break start;
        }
        let next = if at + 1 < path.len() { Some(at + 1) } else { loop_from };
        let Some(next) = next else {
            steps.push(simulator.slots);
            return Ok((steps, None));
        };
        steps.push(simulator.advance(&path[next]));
        at = next;
        if steps.len() * (count + 16) > MOST_VALUES {
            return Err(Limit::Size);
        }
        meter.allow(steps.len() * (count * 72 + 128))?;
    };
    // Steps that come before the loop and are also its last ones say nothing new.
    let same = |a: &[i64], b: &[i64]| a.iter().step_by(2).eq(b.iter().step_by(2));
    while start > 0 && same(&steps[start - 1], &steps[steps.len() - 1]) {
        steps.pop();
        start -= 1;
    }
    Ok((steps, Some(start)))
}
