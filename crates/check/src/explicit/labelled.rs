//! Decides a formula on a graph, and gives a verdict only if that is the game's as well.
//!
//! | The graph | Proves | Refutes |
//! | --- | --- | --- |
//! | has the game's runs | Anything | Anything |
//! | adds runs | What holds of all its runs, or by its must-steps | What none of its runs does, or by a real run |
//! | drops runs | What some run of it shows | By some run of it |
//! | does both | Nothing | By a real run |

use std::rc::Rc;

use foreknow_ir::{Ltl, Premise, Question};
use foreknow_model::{Diagnostic, Model, Spec};
use foreknow_runtime::{Atom, Formula};

use super::{Exploration, Fidelity, Semantics, TransitionSystem};
use crate::bits::Bits;
use crate::ctl::{Claim, Labeller, Path, ThreeValued};
use crate::graph::Compassion;
use crate::ltl::{Holds, Runs};
use crate::meter::Meter;
use crate::{Limit, Verdict, warnings};

pub(super) struct Answer {
    pub(super) verdict: Verdict,
    /// The run to show with it.
    pub(super) path: Option<Result<Path, Limit>>,
    /// Whether the verdict stands only if `path` turns out to be a run of the game.
    pub(super) needs_real_path: bool,
    /// The states in which the formula holds, if the caller asked for them.
    pub(super) satisfying: Option<Rc<Bits>>,
}

impl Answer {
    pub(super) fn bare(verdict: Verdict) -> Self {
        Self { verdict, path: None, needs_real_path: false, satisfying: None }
    }

    pub(super) fn with_path(verdict: Verdict, path: Result<Path, Limit>) -> Self {
        Self { path: Some(path), ..Self::bare(verdict) }
    }
}

/// The graph, ready for formulas.
pub(super) struct Labelled<'a> {
    labeller: Labeller<'a>,
    system: &'a dyn TransitionSystem,
    found: &'a Exploration,
    fidelity: Fidelity,
    atoms: &'a dyn Fn(Atom) -> Bits,
    meter: &'a Meter<'a>,
    /// The states from each of which a formula must hold.
    initial: Bits,
    /// Unless all states are.
    reachable: Option<Bits>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl<'a> Labelled<'a> {
    /// `starts` are the states to start from, if not the initial ones.
    pub(super) fn new(
        model: &Model,
        system: &'a dyn TransitionSystem,
        found: &'a Exploration,
        starts: Option<Bits>,
        atoms: &'a dyn Fn(Atom) -> Bits,
        meter: &'a Meter<'a>,
    ) -> Self {
        let graph = &found.graph;
        let starts = starts.unwrap_or_else(|| graph.states().map(|state| (state as usize) < found.initial).collect());
        let labeller = match system.semantics() {
            Semantics::InfinitePaths => Labeller::new(graph, atoms, meter),
            Semantics::AllRuns => Labeller::on_every_state(graph, atoms, meter),
        };
        let initial = starts.and(&labeller.fair);

        let mut warnings = Vec::new();
        let ignored = starts.without(&initial);
        if let Some(first) = ignored.iter().next() {
            let share = format!("{} of the {}", ignored.count(), starts.count());
            let some = system.describe(found, first).filter(|_| ignored != starts).map(|state| (share, state));
            warnings.push(warnings::of_unfair_starts(model, graph.justice > 0, some));
        }
        let reachable = system.reachable(found);
        Self { labeller, system, found, fidelity: found.fidelity, atoms, meter, initial, reachable, warnings }
    }

    fn undecided(&self) -> Answer {
        Answer::bare(self.found.undecided())
    }

    pub(super) fn ask(&mut self, spec: &Spec) -> Result<Answer, Limit> {
        match spec.question() {
            Question::Ctl(formula, premises) => self.ctl(formula, premises, spec.expected()),
            Question::Ltl(formula) => self.ltl(formula),
            Question::Compute { most, ends } => self.compute(*most, ends),
            Question::Invariant { .. } | Question::Unanswerable => Err(Limit::Unsupported),
        }
    }

    /// Only an SMV model has such a spec, so the graph is exact.
    fn compute(&mut self, most: bool, [from, to]: &[Formula; 2]) -> Result<Answer, Limit> {
        let from = self.claims_of(from)?[from.root().index()];
        let to = self.claims_of(to)?[to.root().index()];
        let from = self.labeller.set(from)?;
        let to = self.labeller.set(to)?;
        let verdict = if most { self.labeller.most_steps(&from, &to) } else { self.labeller.fewest_steps(&from, &to) };
        Ok(Answer::bare(verdict))
    }

    fn claims_of(&mut self, formula: &Formula) -> Result<Vec<Claim>, Limit> {
        self.labeller.claims.add(formula).ok_or(Limit::Unsupported)
    }

    /// Whether the game meets `claim` in all the real states of `states`, given that the graph does in those.
    fn carries_over(&mut self, claim: Claim, states: &Bits) -> Result<bool, Limit> {
        let Fidelity { adds_runs, drops_runs, .. } = self.fidelity;
        let claims = &self.labeller.claims;
        if drops_runs && !claims.is_monotone(claim) {
            return Ok(false);
        }
        if !adds_runs || claims.is_monotone(!claim) {
            return Ok(true);
        }
        let Some(must) = &self.found.must else { return Ok(false) };
        let proved = ThreeValued::new(&self.found.graph, must, claims, self.atoms, self.meter).surely(claim)?;
        Ok(states.without(&proved).is_empty())
    }

    /// Whether `claim`, which the graph meets from every start, is proved of the game.
    fn is_proved(&mut self, claim: Claim) -> Result<bool, Limit> {
        let may_lack_starts = self.fidelity.drops_runs && self.fidelity.has_inexact_start;
        Ok(!may_lack_starts && self.carries_over(claim, &self.initial.clone())?)
    }

    /// The answer on a `claim` that the graph fails from the starts `failing`.
    fn refute(&mut self, claim: Claim, failing: &Bits) -> Result<Answer, Limit> {
        let Fidelity { adds_runs, drops_runs, has_inexact_start } = self.fidelity;
        let claims = &self.labeller.claims;
        let needs_path = claims.is_existential(!claim);
        // A part of a graph says nothing of all paths, so there the path must show everything.
        let one_path_shows_it = claims.is_linear(!claim) && (!drops_runs || claims.is_monotone(!claim));
        let is_refuted = match adds_runs {
            false => self.carries_over(!claim, failing)?,
            true => !needs_path && !has_inexact_start && self.carries_over(!claim, failing)?,
        };
        if !is_refuted && !one_path_shows_it {
            return Ok(self.undecided());
        }
        let path = self.labeller.witness(failing, !claim);
        Ok(Answer { needs_real_path: !is_refuted, ..Answer::with_path(Verdict::False, path) })
    }

    fn ctl(&mut self, formula: &Formula, premises: &[Premise], expected: bool) -> Result<Answer, Limit> {
        self.labeller.trim();
        let claims = self.claims_of(formula)?;
        let claim = claims[formula.root().index()];
        let can_be_settled = [claim, !claim].into_iter().any(|side| self.labeller.claims.is_monotone(side));
        if self.fidelity.drops_runs && !can_be_settled {
            return Ok(self.undecided());
        }
        let holds = self.labeller.set(claim)?;
        let failing = self.initial.without(&holds);
        let satisfying = self.meter.options.satisfying.then_some(holds);
        if !failing.is_empty() {
            return Ok(Answer { satisfying, ..self.refute(claim, &failing)? });
        }
        if !self.is_proved(claim)? {
            return Ok(self.undecided());
        }
        for premise in premises {
            self.look_for_vacuity(premise, claims[premise.node.index()])?;
        }
        let path = if expected { None } else { self.example(formula)? };
        Ok(Answer { path, satisfying, ..Answer::bare(Verdict::True) })
    }

    /// Warns if a premise, which is `claim`, is never met.
    fn look_for_vacuity(&mut self, premise: &Premise, claim: Claim) -> Result<(), Limit> {
        // With no start every spec holds, which has a warning of its own. And a run that the graph lacks may meet it.
        if self.initial.is_empty() || self.fidelity.drops_runs {
            return Ok(());
        }
        let met = self.labeller.set(claim)?;
        let is_never_met = self.reachable.as_ref().map_or(met.is_empty(), |states| met.and(states).is_empty());
        let is_unmet = is_never_met || (premise.initially && met.and(&self.initial).is_empty());
        if is_unmet && self.carries_over(!claim, &self.initial.clone())? {
            self.warnings.push(warnings::of_premise(&premise.place, &premise.text, !is_never_met));
        }
        Ok(())
    }

    /// A run that shows a true formula at work, if there is one of at least a step.
    fn example(&mut self, formula: &Formula) -> Result<Option<Result<Path, Limit>>, Limit> {
        let example = crate::ctl::example(formula);
        let claim = self.claims_of(&example)?[example.root().index()];
        let starts = self.initial.and(&*self.labeller.set(claim)?);
        let path = (!starts.is_empty()).then(|| self.labeller.witness(&starts, claim));
        Ok(path.filter(|path| !path.as_ref().is_ok_and(|path| path.states.len() == 1)))
    }

    fn ltl(&mut self, formula: &Ltl) -> Result<Answer, Limit> {
        let graph = &self.found.graph;
        let mut compassion = self.system.compassion(self.found);
        for Compassion { asked, granted } in &graph.compassion {
            compassion.push((Holds::InStates(asked.clone()), Holds::InStates(granted.clone())));
        }
        let runs = Runs { graph, initial: &self.initial, compassion: &compassion };
        let lasso = runs.counterexample(formula, &|atom| self.system.along_paths(self.found, atom), self.meter)?;
        if let Some(lasso) = lasso {
            let needs_real_path = self.fidelity.adds_runs;
            return Ok(Answer { needs_real_path, ..Answer::with_path(Verdict::False, Ok(lasso)) });
        }
        if self.fidelity.drops_runs {
            return Ok(self.undecided());
        }
        for (atom, place, text) in &formula.premises {
            if (self.atoms)(*atom).is_empty() {
                self.warnings.push(warnings::of_premise(place, text, false));
            }
        }
        Ok(Answer::bare(Verdict::True))
    }

    /// Whether `goal` can be met from every start, and a run that meets it.
    pub(super) fn plan(&mut self, goal: &Spec, formula: &Formula) -> Result<Answer, Limit> {
        let claim = self.claims_of(formula)?[formula.root().index()];
        let starts = self.initial.and(&*self.labeller.set(claim)?);
        if self.initial.is_empty() && !self.fidelity.drops_runs {
            self.warnings.push(warnings::of_no_start(goal));
            return Ok(Answer::bare(Verdict::False));
        }
        if starts != self.initial {
            if self.fidelity != Fidelity::default() {
                let refutation = self.refute(claim, &self.initial.without(&starts))?;
                if refutation.needs_real_path || refutation.verdict != Verdict::False {
                    return Ok(self.undecided());
                }
            }
            if let Some(first) = starts.iter().next() {
                let example = self.system.describe(self.found, first);
                self.warnings.push(warnings::of_some_starts(goal, starts.count(), self.initial.count(), example));
            }
            return Ok(Answer::bare(Verdict::False));
        }
        if !self.is_proved(claim)? {
            return Ok(self.undecided());
        }
        if self.labeller.claims.is_universal(claim) && !self.labeller.claims.is_existential(claim) {
            return Ok(Answer::bare(Verdict::True));
        }
        let path = self.labeller.witness(&starts, claim);
        if path.as_ref().is_ok_and(|path| path.partial) {
            self.warnings.push(warnings::of_partial_plan(goal));
        }
        // A plan is its steps, so one that only the abstraction can take is of no use.
        Ok(Answer { needs_real_path: self.fidelity.adds_runs, ..Answer::with_path(Verdict::True, path) })
    }
}
