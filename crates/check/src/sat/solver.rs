//! The SAT solver, over copies of a circuit's gates. A gate becomes clauses (Tseitin) when it is first asked about.

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};
use foreknow_source::deeper;

use super::aig::{Aig, Gate, Lit};
use super::circuit::{Circuit, Step};
use crate::Limit;
use crate::meter::Meter;

pub(super) type SatLit = batsat::Lit;

/// So that a unit of work takes about as long as one of the other engines'.
const PROPAGATIONS_A_UNIT: u64 = 2;
const GATES_A_UNIT: u64 = 64;
/// The conflicts after which a call first looks at the limits.
const FIRST_CONFLICTS: u32 = 400;
const BYTES_A_VARIABLE: usize = 160;
const BYTES_A_CLAUSE: usize = 64;

/// One copy of the gates, by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame(usize);

struct Encoding {
    /// By gate.
    literals: Vec<Option<SatLit>>,
    /// The frame whose step leads to this one. Without one, its latches are free.
    previous: Option<Frame>,
}

/// Stops a call after so many conflicts.
struct Pause {
    conflicts_left: u32,
}

impl Callbacks for Pause {
    fn on_new_clause(&mut self, _: &[SatLit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

pub(super) struct Solver {
    sat: batsat::Solver<Pause>,
    truth: SatLit,
    frames: Vec<Encoding>,
    clause: Vec<SatLit>,
    /// Work that has not yet been counted on a meter.
    uncounted: u64,
    /// Whether it may branch on the gates that are encoded from now on. The latches and the inputs settle those, so easy
    /// calls are faster without, but a hard proof may need it.
    pub(super) branches_on_gates: bool,
}

/// The work of evaluating every gate once.
pub(super) fn evaluation_work(circuit: &Circuit) -> u64 {
    1 + circuit.aig.gates().len() as u64 / GATES_A_UNIT
}

/// The test and the two branches, if `!(!a & !b)` is a choice whose halves nothing else reads.
fn as_choice(aig: &Aig, a: Lit, b: Lit) -> Option<[Lit; 3]> {
    let half = |lit: Lit| match aig.gates()[lit.gate()] {
        Gate::And(x, y) if lit.is_negated() && aig.has_one_reader(lit) => Some([[x, y], [y, x]]),
        _ => None,
    };
    let (first, second) = (half(a)?, half(b)?);
    first.into_iter().find_map(|[test, then]| {
        let [_, otherwise] = second.into_iter().find(|&[other, _]| other == !test)?;
        Some([test, then, otherwise])
    })
}

impl Solver {
    pub(super) fn new() -> Self {
        let mut sat = batsat::Solver::new(SolverOpts::default(), Pause { conflicts_left: 0 });
        let truth = SatLit::new(sat.new_var_default(), true);
        sat.add_clause_reuse(&mut vec![truth]);
        Self { sat, truth, frames: Vec::new(), clause: Vec::new(), uncounted: 0, branches_on_gates: true }
    }

    /// A solver for one step from any state that meets the invariants.
    pub(super) fn for_step(circuit: &Circuit) -> (Self, Frame) {
        let mut solver = Self::new();
        let frame = solver.add_frame(None);
        for &invariant in &circuit.invariants {
            solver.assert(circuit, frame, invariant);
        }
        (solver, frame)
    }

    pub(super) fn add_frame(&mut self, previous: Option<Frame>) -> Frame {
        self.frames.push(Encoding { literals: vec![Some(!self.truth)], previous });
        Frame(self.frames.len() - 1)
    }

    pub(super) fn fresh(&mut self) -> SatLit {
        self.uncounted += 2;
        SatLit::new(self.sat.new_var_default(), true)
    }

    fn fresh_gate(&mut self) -> SatLit {
        self.uncounted += 2;
        SatLit::new(self.sat.new_var(lbool::UNDEF, self.branches_on_gates), true)
    }

    pub(super) fn add_clause(&mut self, literals: impl IntoIterator<Item = SatLit>) {
        self.uncounted += 1;
        self.clause.clear();
        self.clause.extend(literals);
        self.sat.add_clause_reuse(&mut self.clause);
    }

    pub(super) fn assert(&mut self, circuit: &Circuit, frame: Frame, lit: Lit) {
        let holds = self.encode(circuit, frame, lit);
        self.add_clause([holds]);
    }

    /// Makes a literal of a latch or an input stand for `value` in a frame that has not yet used it.
    pub(super) fn bind(&mut self, frame: Frame, lit: Lit, value: SatLit) {
        let literals = &mut self.frames[frame.0].literals;
        literals.resize(literals.len().max(lit.gate() + 1), None);
        literals[lit.gate()] = Some(if lit.is_negated() { !value } else { value });
    }

    /// As [`Self::bind`], with the value true. The gates that this decides get no clauses.
    pub(super) fn fix(&mut self, frame: Frame, lit: Lit) {
        self.bind(frame, lit, self.truth);
    }

    fn known(&self, frame: Frame, lit: Lit) -> Option<SatLit> {
        let known = (*self.frames[frame.0].literals.get(lit.gate())?)?;
        Some(if lit.is_negated() { !known } else { known })
    }

    pub(super) fn encode_all(&mut self, circuit: &Circuit, frame: Frame, lits: &[Lit]) -> Vec<SatLit> {
        lits.iter().map(|&lit| self.encode(circuit, frame, lit)).collect()
    }

    pub(super) fn encode(&mut self, circuit: &Circuit, frame: Frame, lit: Lit) -> SatLit {
        if let Some(known) = self.known(frame, lit) {
            return known;
        }
        let encoded = deeper(|| match (circuit.aig.gates()[lit.gate()], self.frames[frame.0].previous) {
            (Gate::Latch(number), Some(previous)) => {
                self.encode(circuit, previous, circuit.latches[number as usize].next)
            }
            (Gate::And(a, b), _) => match as_choice(&circuit.aig, a, b) {
                Some(choice) => !self.encode_choice(circuit, frame, choice),
                None => self.encode_conjunction(circuit, frame, a, b),
            },
            _ => self.fresh(),
        });
        self.bind(frame, lit.is(!lit.is_negated()), encoded);
        if lit.is_negated() { !encoded } else { encoded }
    }

    fn encode_choice(&mut self, circuit: &Circuit, frame: Frame, [test, then, otherwise]: [Lit; 3]) -> SatLit {
        let test = self.encode(circuit, frame, test);
        if test.var() == self.truth.var() {
            return self.encode(circuit, frame, if test == self.truth { then } else { otherwise });
        }
        let then = self.encode(circuit, frame, then);
        let otherwise = self.encode(circuit, frame, otherwise);
        if then == otherwise {
            return then;
        }
        let result = self.fresh_gate();
        for (side, value) in [(test, then), (!test, otherwise)] {
            self.add_clause([!side, !value, result]);
            self.add_clause([!side, value, !result]);
        }
        // These two follow from the others. They let equal branches propagate without the test.
        self.add_clause([!then, !otherwise, result]);
        self.add_clause([then, otherwise, !result]);
        result
    }

    /// A conjunction that only this one reads gets no variable of its own.
    fn encode_conjunction(&mut self, circuit: &Circuit, frame: Frame, a: Lit, b: Lit) -> SatLit {
        let aig = &circuit.aig;
        let mut pending = vec![b, a];
        let mut operands = Vec::new();
        while let Some(lit) = pending.pop() {
            if let Gate::And(x, y) = aig.gates()[lit.gate()]
                && !lit.is_negated()
                && aig.has_one_reader(lit)
                && self.known(frame, lit).is_none()
                && as_choice(aig, x, y).is_none()
            {
                pending.extend([y, x]);
                continue;
            }
            let operand = self.encode(circuit, frame, lit);
            if operand == !self.truth {
                return operand;
            }
            if operand != self.truth {
                operands.push(operand);
            }
        }
        if operands.len() < 2 {
            return operands.pop().unwrap_or(self.truth);
        }
        let result = self.fresh_gate();
        for &operand in &operands {
            self.add_clause([!result, operand]);
        }
        self.add_clause(operands.into_iter().map(|operand| !operand).chain([result]));
        result
    }

    /// Whether the clauses can be met together with `assumptions`.
    pub(super) fn solve(&mut self, assumptions: &[SatLit], meter: &Meter<'_>) -> Result<bool, Limit> {
        Ok(self.solve_within(assumptions, u64::MAX, meter)? == Some(true))
    }

    /// The same, unless that takes much more than `most_work`.
    pub(super) fn solve_within(
        &mut self,
        assumptions: &[SatLit],
        most_work: u64,
        meter: &Meter<'_>,
    ) -> Result<Option<bool>, Limit> {
        let work_before = meter.work_done();
        let clauses = self.sat.num_clauses() as usize;
        meter.allow_memory(BYTES_A_VARIABLE * self.sat.num_vars() as usize + BYTES_A_CLAUSE * clauses)?;
        let mut conflicts = FIRST_CONFLICTS;
        loop {
            self.sat.cb_mut().conflicts_left = conflicts;
            let before = self.sat.num_propagations();
            let answer = self.sat.solve_limited(assumptions);
            let propagations = self.sat.num_propagations() - before;
            meter.spend(8 + std::mem::take(&mut self.uncounted) + propagations / PROPAGATIONS_A_UNIT)?;
            if answer != lbool::UNDEF {
                return Ok(Some(answer == lbool::TRUE));
            }
            if meter.work_done() - work_before > most_work {
                return Ok(None);
            }
            // Each call starts the solver's restarts and its limit on learnt clauses anew, so the calls grow longer.
            conflicts = conflicts.saturating_add(conflicts / 4);
        }
    }

    /// As [`Self::solve`], with as many of `preferred` too as are easily had. The earlier ones are given up last.
    pub(super) fn solve_preferring(
        &mut self,
        assumptions: &[SatLit],
        mut preferred: Vec<SatLit>,
        meter: &Meter<'_>,
    ) -> Result<bool, Limit> {
        while !self.solve(&[assumptions, &preferred].concat(), meter)? {
            let Some(last) = preferred.iter().rposition(|&lit| self.is_in_core(lit)) else { return Ok(false) };
            preferred.remove(last);
        }
        Ok(true)
    }

    /// Whether an assumption is among those that the last call could not meet together.
    pub(super) fn is_in_core(&self, assumption: SatLit) -> bool {
        self.sat.unsat_core_contains_lit(!assumption)
    }

    /// In the solution of the last call.
    pub(super) fn is_true(&self, lit: SatLit) -> bool {
        self.sat.value_lit(lit) == lbool::TRUE
    }

    /// The literals among `lits` that a frame has used. The others cannot matter to any call so far.
    pub(super) fn used(&self, frame: Frame, lits: impl IntoIterator<Item = Lit>) -> Vec<SatLit> {
        lits.into_iter().filter_map(|lit| self.known(frame, lit)).collect()
    }

    /// A frame's step in the solution of the last call. What it has not used is false.
    pub(super) fn step(&self, circuit: &Circuit, frame: Frame) -> Step {
        let value = |lit: Lit| self.known(frame, lit).is_some_and(|known| self.is_true(known));
        Step {
            state: circuit.latches.iter().map(|latch| value(latch.now)).collect(),
            inputs: circuit.inputs.iter().map(|input| value(input.lit)).collect(),
        }
    }
}
