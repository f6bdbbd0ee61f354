//! Decides a formula on a graph, and gives a verdict only if that is the game's as well.
//!
//! | The graph | Proves | Refutes |
//! | --- | --- | --- |
//! | has the game's runs | Anything | Anything |
//! | adds runs | What holds of all its runs, or by its must-steps | What none of its runs does, or by a real run |
//! | drops runs | What some run of it shows | By some run of it |
//! | does both | Nothing | By a real run |

use foreknow_ir::{Ltl, Premise, Question};
use foreknow_model::{Diagnostic, Spec};
use foreknow_runtime::{Atom, Formula};

use super::{Enumeration, Fidelity, example};
use crate::bits::Bits;
use crate::ctl::{Claim, Labeller, Path, ThreeValued};
use crate::graph::Compassion;
use crate::ltl::{Holds, Runs};
use crate::meter::Meter;
use crate::{Limit, Verdict, warnings};

pub(crate) struct Answer {
    pub(crate) verdict: Verdict,
    /// The run to show with it.
    pub(crate) path: Option<Result<Path, Limit>>,
    /// Whether the verdict stands only if `path` turns out to be a run of the game.
    pub(crate) needs_real_path: bool,
}

impl Answer {
    pub(super) fn bare(verdict: Verdict) -> Self {
        Self { verdict, path: None, needs_real_path: false }
    }

    fn with_path(verdict: Verdict, path: Result<Path, Limit>) -> Self {
        Self { verdict, path: Some(path), needs_real_path: false }
    }
}

/// The graph, ready for formulas.
pub(super) struct Labelled<'a> {
    labeller: Labeller<'a>,
    found: &'a Enumeration,
    fidelity: Fidelity,
    atoms: &'a dyn Fn(Atom) -> Bits,
    meter: &'a Meter<'a>,
    /// The states from each of which a formula must hold.
    initial: Bits,
    pub(super) warnings: Vec<Diagnostic>,
}

impl<'a> Labelled<'a> {
    /// `start` picks the states to start from, if not the initial ones.
    pub(super) fn new(
        found: &'a Enumeration,
        start: Option<Atom>,
        atoms: &'a dyn Fn(Atom) -> Bits,
        meter: &'a Meter<'a>,
    ) -> Self {
        let mut fidelity = found.fidelity;
        // Those are picked among all reachable states, so they are only as exact as the whole graph.
        fidelity.has_inexact_start |= start.is_some() && (fidelity.adds_runs || fidelity.drops_runs);
        let initial = match start {
            Some(atom) => atoms(atom),
            None => found.graph.states().map(|state| (state as usize) < found.initial).collect(),
        };
        let labeller = Labeller::on_every_state(&found.graph, atoms, meter);
        Self { labeller, found, fidelity, atoms, meter, initial, warnings: Vec::new() }
    }

    fn undecided(&self) -> Answer {
        Answer::bare(self.found.undecided())
    }

    pub(super) fn ask(&mut self, spec: &Spec) -> Result<Answer, Limit> {
        match spec.question() {
            Question::Ctl(formula, premises) => self.ctl(formula, premises, spec.expected()),
            Question::Ltl(formula) => self.ltl(formula),
            _ => Err(Limit::Unsupported),
        }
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
        let failing = self.initial.without(&*self.labeller.set(claim)?);
        if !failing.is_empty() {
            return self.refute(claim, &failing);
        }
        if !self.is_proved(claim)? {
            return Ok(self.undecided());
        }
        for premise in premises {
            let claim = claims[premise.node.index()];
            let met = self.labeller.set(claim)?;
            let is_unmet = met.is_empty() || (premise.initially && met.and(&self.initial).is_empty());
            // The premise may hold only in a run that the graph lacks.
            if is_unmet && !self.fidelity.drops_runs && self.carries_over(!claim, &self.initial.clone())? {
                self.warnings.push(warnings::of_premise(&premise.place, &premise.text, !met.is_empty()));
            }
        }
        if expected {
            return Ok(Answer::bare(Verdict::True));
        }
        let example = example::of(formula);
        let claim = self.claims_of(&example)?[example.root().index()];
        let starts = self.initial.and(&*self.labeller.set(claim)?);
        let path = (!starts.is_empty()).then(|| self.labeller.witness(&starts, claim));
        let path = path.filter(|path| !path.as_ref().is_ok_and(|path| path.states.len() == 1));
        Ok(Answer { path, ..Answer::bare(Verdict::True) })
    }

    fn ltl(&mut self, formula: &Ltl) -> Result<Answer, Limit> {
        let graph = &self.found.graph;
        let pair = |Compassion { asked, granted }: &Compassion| {
            (Holds::InStates(asked.clone()), Holds::InStates(granted.clone()))
        };
        let compassion = Vec::from_iter(graph.compassion.iter().map(pair));
        let runs = Runs { graph, initial: &self.initial, compassion: &compassion };
        let lasso = runs.counterexample(formula, &|atom| Holds::InStates((self.atoms)(atom)), self.meter)?;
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
        if starts != self.initial {
            let refutation = self.refute(claim, &self.initial.without(&starts))?;
            if refutation.needs_real_path || refutation.verdict != Verdict::False {
                return Ok(self.undecided());
            }
            if !starts.is_empty() {
                let warning =
                    Diagnostic::warning("some-starts", "the goal can be met from only some of the initial states");
                self.warnings.push(warning.at(goal.place()).with_hint("pick among them with `--from`".to_owned()));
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
