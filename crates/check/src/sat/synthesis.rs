//! Finds inputs of the game that do well in each of several cases, by counterexample-guided synthesis.

use super::aig::Lit;
use super::circuit::{Circuit, Owner, Step};
use super::solver::{SatLit, Solver, evaluation_work};
use crate::Limit;
use crate::meter::Meter;

pub(super) struct Synthesizer {
    solver: Solver,
    /// Each input of the game, and its variable in every case.
    inputs: Vec<(Lit, SatLit)>,
    /// What turns on the cases that must be met, and those that are only welcome.
    pub(super) required: Vec<SatLit>,
    pub(super) welcome: Vec<SatLit>,
}

impl Synthesizer {
    pub(super) fn new(circuit: &Circuit) -> Self {
        let mut solver = Solver::new();
        let inputs = circuit.inputs.iter().filter(|input| input.owner == Owner::Game);
        let inputs = inputs.map(|input| (input.lit, solver.fresh())).collect();
        Self { solver, inputs, required: Vec::new(), welcome: Vec::new() }
    }

    /// What says that the step is `good`, from the state of `case` and with the abstraction's inputs of it.
    pub(super) fn case(
        &mut self,
        circuit: &Circuit,
        case: &Step,
        good: Lit,
        meter: &Meter<'_>,
    ) -> Result<SatLit, Limit> {
        meter.spend(8 * evaluation_work(circuit))?;
        let frame = self.solver.add_frame(None);
        for lit in circuit.cube_of(&case.state).into_iter().chain(circuit.literals_of(&case.inputs, Owner::Abstraction))
        {
            self.solver.fix(frame, lit);
        }
        for &(input, variable) in &self.inputs {
            self.solver.bind(frame, input, variable);
        }
        Ok(self.solver.encode(circuit, frame, good))
    }

    /// Changes `inputs` as little as it easily can, so that they meet all the cases. Says whether it could.
    pub(super) fn improve(&mut self, inputs: &mut [Lit], meter: &Meter<'_>) -> Result<bool, Limit> {
        let held = self.inputs.iter().zip(&*inputs);
        let preferred =
            held.map(|(&(_, variable), held)| if held.is_negated() { !variable } else { variable }).collect();
        if !self.solver.solve_preferring(&[&self.required[..], &self.welcome].concat(), preferred, meter)? {
            return Ok(false);
        }
        for (held, &(input, variable)) in inputs.iter_mut().zip(&self.inputs) {
            *held = input.is(self.solver.is_true(variable));
        }
        Ok(true)
    }
}
