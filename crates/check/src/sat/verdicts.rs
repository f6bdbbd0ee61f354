//! Decides a CTL formula in each initial state. Each of its outermost temporal parts is a [`Problem`] of its own.

use foreknow_runtime::Formula;
use rustc_hash::FxHashMap;

use super::aig::Lit;
use super::bmc::{Bmc, Query};
use super::circuit::{Cube, State};
use super::concretization::{Concretized, Concretizer, Goal};
use super::ic3::Reach;
use super::liveness::{Lasso, fair_lasso};
use super::monitor::{Monitor, is_plain};
use super::problem::{AbstractModel, MOST_CHOICES, Problem, RealState};
use super::recovery::{Recovered, Recovery};
use super::runtime::{Doubt, Finding, RealRun, Runtime};
use super::search;
use crate::Limit;
use crate::ctl::{Claim, Claims, Core};
use crate::meter::Meter;

/// What is known of a formula.
pub(crate) enum Decision<A> {
    /// With the run that shows it, or else with the start at which it is so.
    Holds(RealRun<A>),
    Fails(RealRun<A>),
    Open(Doubt),
}

impl<A> Decision<A> {
    fn negated(self) -> Self {
        match self {
            Self::Holds(run) => Self::Fails(run),
            Self::Fails(run) => Self::Holds(run),
            Self::Open(doubt) => Self::Open(doubt),
        }
    }
}

/// A claim about some path, and what has been proved on its circuit as that is now.
struct PathClaim<A> {
    problem: Problem,
    /// Outside the cubes of any of these, the monitor cannot come to accept.
    proofs: Vec<Vec<Cube>>,
    recovery: Option<Recovery>,
    /// By the abstract start and its timers. Most starts differ only in atoms that the monitor has no more use for.
    findings: FxHashMap<(State, Vec<u32>), Finding<A>>,
}

/// One of the ways in which a monitor can show its claim.
#[derive(Clone, Copy)]
enum Way {
    Acceptance,
    Tail,
    Cycle,
}

pub(crate) struct Checker<'a, R: Runtime> {
    model: &'a AbstractModel,
    runtime: &'a mut R,
    starts: &'a [Vec<u64>],
    meter: &'a Meter<'a>,
    claims: Claims,
    path_claims: FxHashMap<Claim, PathClaim<R::Answers>>,
}

fn is_decidable(claims: &Claims, claim: Claim) -> bool {
    match claims[claim] {
        _ if is_plain(claims, claim) => true,
        Core::And(p, q) => foreknow_source::deeper(|| is_decidable(claims, p) && is_decidable(claims, q)),
        _ => {
            let monitor = Monitor::new(claims, if claim.is_negated() { !claim } else { claim });
            monitor.is_some_and(|monitor| monitor.choices().len() <= MOST_CHOICES)
        }
    }
}

/// Whether the engine can decide `formula`. It can decide all that the plain forms of a rule stand for.
pub(crate) fn takes(formula: &Formula) -> bool {
    let mut claims = Claims::default();
    claims.add(formula).is_some_and(|all| is_decidable(&claims, all[formula.root().index()]))
}

impl<'a, R: Runtime> Checker<'a, R> {
    pub(crate) fn new(
        model: &'a AbstractModel,
        runtime: &'a mut R,
        starts: &'a [Vec<u64>],
        meter: &'a Meter<'a>,
    ) -> Self {
        Self { model, runtime, starts, meter, claims: Claims::default(), path_claims: FxHashMap::default() }
    }

    /// Whether a formula that the engine [`takes`] holds in all the starts.
    pub(crate) fn decide(&mut self, formula: &Formula) -> Result<Decision<R::Answers>, Limit> {
        let claim = self.claims.add(formula).ok_or(Limit::Unsupported)?[formula.root().index()];
        let mut decision = None;
        for start in self.starts {
            match self.at_start(claim, start)? {
                fails @ Decision::Fails(_) => return Ok(fails),
                open @ Decision::Open(_) => decision = Some(open),
                holds => _ = decision.get_or_insert(holds),
            }
        }
        decision.ok_or(Limit::Unsupported)
    }

    fn at_start(&mut self, claim: Claim, start: &[u64]) -> Result<Decision<R::Answers>, Limit> {
        if claim.is_negated() {
            return Ok(self.at_start(!claim, start)?.negated());
        }
        let no_ticks = RealRun::of_no_ticks(start);
        Ok(match self.claims[claim] {
            _ if self.claims.as_constant(claim) == Some(true) => Decision::Holds(no_ticks),
            _ if self.claims.as_constant(claim) == Some(false) => Decision::Fails(no_ticks),
            Core::Atom(atom) if self.runtime.holds(start, atom) => Decision::Holds(no_ticks),
            Core::Atom(_) => Decision::Fails(no_ticks),
            Core::And(p, q) => {
                let (first, second) = if is_plain(&self.claims, q) { (q, p) } else { (p, q) };
                let first = foreknow_source::deeper(|| self.at_start(first, start))?;
                if let Decision::Fails(_) = first {
                    return Ok(first);
                }
                match (first, foreknow_source::deeper(|| self.at_start(second, start))?) {
                    (_, fails @ Decision::Fails(_)) => fails,
                    (open @ Decision::Open(_), _) => open,
                    (Decision::Holds(run), Decision::Holds(other)) if other.stretches.is_empty() => {
                        Decision::Holds(run)
                    }
                    (_, second) => second,
                }
            }
            _ => match self.find_path(claim, start)? {
                Finding::Run(run) => Decision::Holds(RealRun { start: no_ticks.start, ..run }),
                Finding::NoRun if self.model.has_all_runs => Decision::Fails(no_ticks),
                Finding::NoRun => Decision::Open(Doubt::default()),
                Finding::Open(doubt) => Decision::Open(doubt),
            },
        })
    }

    fn find_path(&mut self, claim: Claim, start: &[u64]) -> Result<Finding<R::Answers>, Limit> {
        let Self { model, runtime, starts, meter, claims, path_claims } = self;
        let path_claim = match path_claims.entry(claim) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(vacant) => {
                let monitor = Monitor::new(claims, claim).ok_or(Limit::Unsupported)?;
                let problem = Problem::new(model, monitor, &[], starts, *runtime, meter)?;
                vacant.insert(PathClaim { problem, proofs: Vec::new(), recovery: None, findings: FxHashMap::default() })
            }
        };
        let Some(real_starts) = path_claim.problem.monitor.starts(start, *runtime) else {
            return Ok(Finding::Run(RealRun::of_no_ticks(start)));
        };
        let mut finding = Finding::NoRun;
        for real in &real_starts {
            match path_claim.find_from(real, model.has_all_runs, *runtime, meter)? {
                run @ Finding::Run(_) => return Ok(run),
                open @ Finding::Open(_) => finding = open,
                Finding::NoRun => {}
            }
        }
        Ok(finding)
    }
}

impl<A: Clone> PathClaim<A> {
    fn find_from<R: Runtime<Answers = A>>(
        &mut self,
        start: &RealState,
        has_all_runs: bool,
        runtime: &mut R,
        meter: &Meter<'_>,
    ) -> Result<Finding<A>, Limit> {
        let state = self.problem.abstract_state(start, runtime).ok_or(Limit::Unsupported)?;
        let key = (self.problem.discrete(&state).to_vec(), self.problem.time_left(start, runtime));
        if let Some(known) = self.findings.get(&key) {
            return Ok(known.clone());
        }
        let signals = self.problem.signals;
        let ways = [(Way::Acceptance, signals.accepts), (Way::Tail, signals.is_at_tail), (Way::Cycle, signals.stays)];
        let mut finding = Finding::NoRun;
        for (way, _) in ways.into_iter().filter(|&(_, signal)| signal != Lit::FALSE) {
            // That the tail holds at the end of a run is a claim about all runs from there.
            let is_beyond_model = matches!(way, Way::Tail) && !has_all_runs;
            match if is_beyond_model {
                Finding::Open(Doubt::default())
            } else {
                self.refining(way, start, runtime, meter)?
            } {
                run @ Finding::Run(_) => {
                    finding = run;
                    break;
                }
                open @ Finding::Open(_) => finding = open,
                Finding::NoRun => {}
            }
        }
        self.findings.insert(key, finding.clone());
        Ok(finding)
    }

    /// Tries one way, with more bounds on the timers for as long as a lack of those is what stands in the way.
    fn refining<R: Runtime<Answers = A>>(
        &mut self,
        way: Way,
        start: &RealState,
        runtime: &mut R,
        meter: &Meter<'_>,
    ) -> Result<Finding<A>, Limit> {
        loop {
            let state = self.problem.abstract_state(start, runtime).ok_or(Limit::Unsupported)?;
            let attempt = match way {
                Way::Acceptance => self.accept(start, &state, runtime, meter)?,
                Way::Tail => self.reach_tail(start, &state, runtime, meter)?,
                Way::Cycle => self.stay(start, &state, runtime, meter)?,
            };
            match attempt {
                None => return Ok(Finding::NoRun),
                Some(Concretized::Real(run)) => return Ok(Finding::Run(run)),
                Some(Concretized::Failed(doubt)) => return Ok(Finding::Open(doubt)),
                Some(Concretized::Mistimed(bounds, doubt)) => {
                    if !self.problem.refine(bounds) {
                        return Ok(Finding::Open(doubt));
                    }
                    self.proofs.clear();
                    self.recovery = None;
                }
            }
        }
    }

    fn accept<R: Runtime<Answers = A>>(
        &mut self,
        start: &RealState,
        state: &State,
        runtime: &mut R,
        meter: &Meter<'_>,
    ) -> Result<Option<Concretized<A>>, Limit> {
        let circuit = &mut self.problem.circuit;
        if self.proofs.iter().any(|cubes| !cubes.iter().any(|cube| circuit.contains(cube, state))) {
            return Ok(None);
        }
        let query = Query::new(state, circuit.constraint(), self.problem.signals.accepts);
        match search::reach(circuit, &mut Bmc::tidy(), query, meter)? {
            Reach::Path(path) => {
                Concretizer::new(&mut self.problem, runtime, start, meter).reach(Goal::Acceptance, path).map(Some)
            }
            Reach::Never(cubes) => {
                self.proofs.push(cubes);
                Ok(None)
            }
        }
    }

    fn reach_tail<R: Runtime<Answers = A>>(
        &mut self,
        start: &RealState,
        state: &State,
        runtime: &mut R,
        meter: &Meter<'_>,
    ) -> Result<Option<Concretized<A>>, Limit> {
        let problem = &mut self.problem;
        let recovery = self.recovery.get_or_insert_with(|| Recovery::new(&problem.circuit, problem.signals));
        let recovered = recovery.check(&mut problem.circuit, state, meter)?;
        let mut concretizer = Concretizer::new(problem, runtime, start, meter);
        Ok(match recovered {
            Recovered::Always => None,
            Recovered::Lost { is_lost, path } => Some(concretizer.reach(Goal::State(is_lost), path)?),
            Recovered::Thwarted(path) => {
                let bounds = concretizer.find_conflict(&path)?.unwrap_or_default();
                Some(Concretized::Mistimed(bounds, Doubt::default()))
            }
        })
    }

    fn stay<R: Runtime<Answers = A>>(
        &mut self,
        start: &RealState,
        state: &State,
        runtime: &mut R,
        meter: &Meter<'_>,
    ) -> Result<Option<Concretized<A>>, Limit> {
        let stays = self.problem.signals.stays;
        let circuit = &mut self.problem.circuit;
        let any_step = circuit.constraint();
        let Some(mut lasso) = fair_lasso(circuit, state, any_step, stays, meter)? else { return Ok(None) };
        // The memory can only repeat if no number drifts, so a cycle without such steps is the better one to play.
        let is_playable = circuit.playable_constraint();
        let drifts = circuit.aig.any(circuit.drift.clone());
        let drifts_in_cycle = circuit.aig.and(drifts, stays);
        let is_steady = circuit.aig.and(is_playable, !drifts_in_cycle);
        for constraint in [is_steady, is_playable] {
            if lasso.stem.iter().chain(&lasso.cycle).all(|step| circuit.evaluate(step).holds(constraint)) {
                break;
            }
            if let Some(better) = fair_lasso(circuit, state, constraint, stays, meter)? {
                lasso = better;
                break;
            }
        }
        let Lasso { stem, cycle } = lasso;
        Concretizer::new(&mut self.problem, runtime, start, meter).lasso(stem, cycle).map(Some)
    }
}
