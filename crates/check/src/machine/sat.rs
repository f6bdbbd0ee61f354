//! Checks a machine with the SAT engine, on the same lowering as the symbolic engine has.

use std::cell::RefCell;

use foreknow_ir::{ExprId, Lowered, Question};
use foreknow_model::machine::{LoweredMachine, MachineFile};
use foreknow_model::{Diagnostic, Error, Spec};
use foreknow_runtime::{Atom, Formula};
use rustc_hash::FxHashMap;

use super::symbolic::{SymbolicMachine, replay};
use crate::job::NoReport;
use crate::lowered::{LoweredRun, Queries, Unanswered};
use crate::meter::Meter;
use crate::sat::{self, AbstractModel, Checker, Decision, ExactRuntime, RealRun, Runtime};
use crate::{Limit, Outcome, Report, Verdict, ctl, warnings};

/// Each query gets a circuit of its own, whose atoms are the conditions that it names.
pub(super) struct SatQueries<'a> {
    pub(super) meter: &'a Meter<'a>,
    /// The warnings ask whether a run exists, and then for that run.
    known: RefCell<FxHashMap<Formula, (bool, Option<LoweredRun>)>>,
}

impl<'a> SatQueries<'a> {
    pub(super) fn new(meter: &'a Meter<'a>) -> Self {
        Self { meter, known: RefCell::default() }
    }

    fn circuit(&self, lowered: &Lowered, conditions: &[ExprId]) -> Result<(AbstractModel, ExactRuntime), Limit> {
        let (mut model, runtime) = sat::exact_model(&lowered.system, conditions).ok_or(Limit::Unsupported)?;
        model.prove_invariants(&Vec::from_iter(runtime.latches(&runtime.start())), self.meter)?;
        Ok((model, runtime))
    }

    /// Whether a formula holds before the initial states, and the run that shows it. Its atoms are expressions.
    fn decide(&self, lowered: &Lowered, formula: Formula) -> Result<(bool, Option<LoweredRun>), Limit> {
        if let Some(known) = self.known.borrow().get(&formula) {
            return Ok(known.clone());
        }
        let answer = self.decide_anew(lowered, formula.clone())?;
        self.known.borrow_mut().insert(formula, answer.clone());
        Ok(answer)
    }

    fn decide_anew(&self, lowered: &Lowered, formula: Formula) -> Result<(bool, Option<LoweredRun>), Limit> {
        let question = Question::Ctl(formula, Vec::new());
        let mut atoms = question.atoms();
        atoms.sort_unstable();
        atoms.dedup();
        let conditions = Vec::from_iter(atoms.iter().map(|atom| ExprId(atom.index() as u32)));
        let renumbered = question.map_atoms(&|atom| Atom::new(atoms.partition_point(|&other| other < atom) as u32));
        let (Question::Ctl(formula, _), (model, mut runtime)) = (renumbered, self.circuit(lowered, &conditions)?)
        else {
            return Err(Limit::Unsupported);
        };
        if !sat::takes(&formula) {
            return Err(Limit::Unsupported);
        }
        let starts = [runtime.start()];
        let (holds, run) = match Checker::new(&model, &mut runtime, &starts, self.meter).decide(&formula)? {
            Decision::Holds(run) => (true, run),
            Decision::Fails(run) => (false, run),
            Decision::Open(_) => return Err(Limit::Abstraction),
        };
        Ok((holds, lowered_run(&mut runtime, &run)))
    }

    /// A run from some initial state that shows `formula`, if it holds in one.
    pub(super) fn witness(&self, lowered: &Lowered, formula: Formula) -> Result<Option<LoweredRun>, Limit> {
        let (holds, run) = self.decide(lowered, formula.ex())?;
        Ok(run.filter(|_| holds))
    }
}

/// `None` if it does not get to an initial state.
fn lowered_run(runtime: &mut ExactRuntime, run: &RealRun<Vec<bool>>) -> Option<LoweredRun> {
    let steps = runtime.slots_along(run).filter(|steps| !steps.is_empty())?;
    Some(LoweredRun { steps, loop_from: run.loop_from.map(|ticks| ticks as usize - 1) })
}

impl Queries for SatQueries<'_> {
    fn reachable(&self, lowered: &mut Lowered, conditions: &[ExprId]) -> Result<Vec<bool>, Unanswered> {
        let (mut model, mut runtime) = self.circuit(lowered, conditions)?;
        let atoms = Vec::from_iter((0..conditions.len() as u32).map(Atom::new));
        let start = runtime.start();
        let mut impossible = atoms.clone();
        sat::drop_simulated(&mut model, &runtime.latches(&start).unwrap_or_default(), &mut impossible, self.meter)?;
        sat::drop_reachable(&model, &mut runtime, &start, &mut impossible, self.meter)?;
        Ok(atoms.iter().map(|atom| impossible.binary_search(atom).is_err()).collect())
    }

    fn possible(&self, lowered: &Lowered, formulas: Vec<Formula>) -> Result<Vec<bool>, Unanswered> {
        formulas.into_iter().map(|formula| Ok(self.decide(lowered, formula.ex())?.0)).collect()
    }

    fn runs_to(&self, lowered: &Lowered, goals: Vec<Formula>) -> Result<Vec<Option<LoweredRun>>, Unanswered> {
        goals.into_iter().map(|goal| Ok(self.witness(lowered, goal.ef())?)).collect()
    }
}

fn lower(file: &MachineFile) -> Result<LoweredMachine, Unanswered> {
    LoweredMachine::new(file).map_err(|reason| Unanswered::NoReport(NoReport::Declined(reason)))
}

/// A report with the one outcome of `spec`.
pub(crate) fn check_by_sat(file: &MachineFile, spec: &Spec, meter: &Meter<'_>) -> Result<Report, Unanswered> {
    let machine = lower(file)?;
    let lowered = &machine.lowered;
    let Question::Ctl(formula, premises) = lowered.question(spec.question()) else {
        return Err(Limit::Unsupported.into());
    };
    let queries = SatQueries::new(meter);
    let (holds, mut run) = queries.decide(lowered, formula.clone().ax())?;
    let mut report = Report::default();
    if holds {
        for premise in &premises {
            let is_met = ctl::part(&formula, premise.node);
            let ways = [(is_met.clone().ef(), false)].into_iter().chain(premise.initially.then_some((is_met, true)));
            let mut unmet = ways.filter(|(way, _)| matches!(queries.decide(lowered, way.clone().ex()), Ok((false, _))));
            report.warnings.extend(
                unmet.next().map(|(_, initially)| warnings::of_premise(&premise.place, &premise.text, initially)),
            );
        }
        let example = (!spec.expected()).then(|| queries.witness(lowered, ctl::example(&formula)).ok()?);
        run = example.flatten().filter(|run| run.steps.len() > 1);
    }
    let mut outcome = Outcome::bare(if holds { Verdict::True } else { Verdict::False });
    if let Some(run) = run {
        let unlimited = Meter::since(meter.options, meter.started, None);
        match replay(file, &machine, std::slice::from_ref(spec), &run, &unlimited) {
            Ok(replayed) => outcome.attach(replayed.ok_or_else(|| Error::from(warnings::unreplayable(spec)))?),
            Err(limit) => report.warnings.push(warnings::of_lost_trace(limit, spec, meter.options)),
        }
    }
    report.outcomes.push(outcome);
    Ok(report)
}

/// The warnings that the other engines give too.
pub(crate) fn audit_by_sat(file: &MachineFile, meter: &Meter<'_>) -> Result<Vec<Diagnostic>, Unanswered> {
    let mut symbolic = SymbolicMachine { file, machine: lower(file)?, queries: &SatQueries::new(meter) };
    Ok(symbolic.coverage()?.warnings(file))
}
