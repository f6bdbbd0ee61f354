//! A finite system of the IR as a circuit that abstracts nothing, and so is its own runtime.
//!
//! The system may have more initial states than can be listed. So the circuit has one state before them all, and its
//! first step picks one. What is asked of the initial states is asked of that state with a `next`.

use std::collections::BTreeMap;

use foreknow_ir::{ExprId, Slot, System, VarId};
use foreknow_runtime::Atom;

use super::aig::{Lit, Valuation};
use super::blast::{Blaster, unsigned_width};
use super::circuit::{Circuit, Owner, State};
use super::problem::AbstractModel;
use super::runtime::{RealRun, Runtime};

/// A memory has a word for each latch, and then one for each of the atoms and the justice constraints.
pub(crate) struct ExactRuntime {
    circuit: Circuit,
    /// Those atoms and constraints.
    outputs: Vec<Lit>,
    atom_count: usize,
    /// For each variable, its least value and the bits that hold the rest: latches, or else inputs.
    variables: Vec<(i64, Vec<Lit>)>,
}

/// The circuit of `system`, in which atom `i` is `conditions[i]`. `None` if it has arithmetic that has no gates here.
///
/// A condition on a step holds after that step. Each state must have a successor.
pub(crate) fn exact_model(system: &System, conditions: &[ExprId]) -> Option<(AbstractModel, ExactRuntime)> {
    let exprs = &system.exprs;
    if !Blaster::takes(exprs) || !system.compassion.is_empty() {
        return None;
    }
    let mut circuit = Circuit::default();
    let has_begun = circuit.add_latch();
    circuit.assign(has_begun, Lit::TRUE);
    let next_values =
        system.assigned_next.iter().filter_map(|(&at, assigned)| Some((assigned.target, (at, assigned.value?))));
    let next_values = BTreeMap::from_iter(next_values);
    let mut first_values = BTreeMap::new();
    for initial in &system.initial {
        let (subject, values) = exprs.as_membership(initial.holds);
        if let (&foreknow_ir::Expr::Read(slot), Some(value)) = (&exprs[subject], values.single()) {
            first_values.insert(slot.variable(), value);
        }
    }

    let mut in_step = Blaster::new(exprs);
    let mut variables = Vec::new();
    // What the game picks for each variable: its first value, and its next one unless that is assigned.
    let mut picks = Vec::new();
    for (id, variable) in exprs.variables() {
        let bounds = variable.domain.bounds();
        let width = unsigned_width(bounds.high.checked_sub(bounds.low)?);
        let pick = match first_values.get(&id).filter(|_| next_values.contains_key(&id)) {
            Some(value) => Vec::from_iter((0..width).map(|at| Lit::constant((value - bounds.low) >> at & 1 == 1))),
            None => Vec::from_iter((0..width).map(|_| circuit.add_input(Owner::Game))),
        };
        let bits = if variable.input { pick.clone() } else { (0..width).map(|_| circuit.add_latch()).collect() };
        in_step.bind(&mut circuit.aig, id.now(), &bits);
        match next_values.get(&id) {
            Some(&(_, value)) => in_step.define(id.next(), value),
            None => in_step.bind(&mut circuit.aig, id.next(), &pick),
        }
        variables.push((bounds.low, bits));
        picks.push(pick);
    }

    let mut after_step = Blaster::new(exprs);
    let mut constraints = Vec::new();
    for ((id, variable), mut next) in exprs.variables().zip(picks) {
        let aig = &mut circuit.aig;
        if next_values.contains_key(&id) {
            let assigned = in_step.code(aig, id.next());
            next = assigned.into_iter().zip(next).map(|(later, first)| aig.ite(has_begun, later, first)).collect();
        }
        after_step.bind(aig, id.now(), &next);
        let is_valid = after_step.is_in_domain(aig, id.now());
        // An assignment gives a value of the domain, and saying so would keep its variable from being sliced away.
        if !next_values.contains_key(&id) || !first_values.contains_key(&id) {
            constraints.push(is_valid);
        }
        for (&latch, next) in variables[id.index()].1.iter().zip(next).filter(|_| !variable.input) {
            circuit.assign(latch, next);
        }
    }
    let aig = &mut circuit.aig;
    let is_assignment = |at: usize| next_values.values().any(|&(assignment, _)| assignment == at);
    for (_, &holds) in system.transitions.iter().enumerate().filter(|&(at, _)| !is_assignment(at)) {
        let holds = in_step.truth(aig, holds);
        constraints.push(aig.or(!has_begun, holds));
    }
    for initial in &system.initial {
        let is_built_in = |id: VarId| next_values.contains_key(&id) && first_values.contains_key(&id);
        if !initial.target.is_some_and(is_built_in) {
            let holds = after_step.truth(aig, initial.holds);
            constraints.push(aig.or(has_begun, holds));
        }
    }
    constraints.extend(system.invariants.iter().map(|&holds| after_step.truth(aig, holds)));
    let mut outputs = Vec::new();
    for &condition in conditions.iter().chain(&system.justice) {
        let holds =
            if exprs.reads_step(condition) { in_step.truth(aig, condition) } else { after_step.truth(aig, condition) };
        outputs.push(if exprs.reads_step(condition) { aig.and(has_begun, holds) } else { holds });
    }
    circuit.is_allowed = aig.all(constraints);
    circuit.justice = outputs[conditions.len()..].to_vec();
    let valid_states = exprs.variables().filter(|(_, variable)| !variable.input);
    let guesses = Vec::from_iter(valid_states.map(|(id, _)| in_step.is_in_domain(&mut circuit.aig, id.now()).into()));

    let atoms = (0..).map(Atom::new).zip(outputs[..conditions.len()].iter().copied()).collect();
    let runtime = ExactRuntime { circuit: circuit.clone(), outputs, atom_count: conditions.len(), variables };
    Some((AbstractModel { circuit, atoms, guesses, has_all_runs: true }, runtime))
}

impl ExactRuntime {
    /// The memory before the initial states.
    pub(crate) fn start(&self) -> Vec<u64> {
        vec![0; self.circuit.latches.len() + self.outputs.len()]
    }

    fn evaluate(&self, memory: &[u64], inputs: &[bool]) -> Valuation {
        self.circuit.aig.evaluate(&self.latches(memory).unwrap_or_default(), inputs)
    }

    /// For each state of a run from an initial one on, the value of each slot. Those of the next state are left 0.
    pub(crate) fn slots_along(&mut self, run: &RealRun<Vec<bool>>) -> Option<Vec<Vec<i64>>> {
        let mut inputs = run.stretches.iter().flat_map(|stretch| (0..stretch.ticks).map(|_| &stretch.answers[..]));
        let mut memory = run.start.clone();
        let mut leaving = inputs.next();
        let mut steps = Vec::new();
        while let Some(answers) = leaving {
            memory = self.tick(&memory, &answers.to_vec())?;
            leaving = inputs.next();
            let values = self.evaluate(&memory, leaving.unwrap_or_default());
            let mut slots = vec![0; 2 * self.variables.len()];
            for (id, (least, bits)) in (0..).map(VarId).zip(&self.variables) {
                slots[Slot::index(id.now())] = least + values.number(bits) as i64;
            }
            steps.push(slots);
        }
        Some(steps)
    }
}

impl Runtime for ExactRuntime {
    /// By input.
    type Answers = Vec<bool>;

    fn answers(&self, step: &Valuation) -> Vec<bool> {
        self.circuit.inputs.iter().map(|input| step.holds(input.lit)).collect()
    }

    fn set_tick_length(&self, _: &mut Vec<bool>, _: u32) {}

    fn set_timer_length(&self, _: &mut Vec<bool>, _: usize, _: u32) {}

    fn tick(&mut self, memory: &[u64], answers: &Vec<bool>) -> Option<Vec<u64>> {
        let values = self.evaluate(memory, answers);
        let bits = self.circuit.latches.iter().map(|latch| latch.next).chain(self.outputs.iter().copied());
        values.holds(self.circuit.is_allowed).then(|| bits.map(|bit| values.holds(bit).into()).collect())
    }

    fn holds(&self, memory: &[u64], atom: Atom) -> bool {
        memory[self.circuit.latches.len() + atom.index()] == 1
    }

    fn latches(&self, memory: &[u64]) -> Option<State> {
        Some(memory[..self.circuit.latches.len()].iter().map(|&word| word == 1).collect())
    }

    fn time_left(&self, _: &[u64], _: usize) -> u32 {
        0
    }

    fn set_time_left(&self, _: &mut [u64], _: usize, _: u32) {}

    fn is_fair(&self, cycle: &[Vec<u64>]) -> bool {
        let mut justice = (self.atom_count..self.outputs.len()).map(|output| self.circuit.latches.len() + output);
        justice.all(|word| cycle.iter().any(|memory| memory[word] == 1))
    }
}
