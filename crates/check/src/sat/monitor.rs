//! A claim about some path, as an automaton that follows that path. It reads the atoms of each state, the first included.
//!
//! It is in at most one position, and the game's inputs make its choices. So the claim holds if some path brings it to
//! accept, to stay for ever in an `EG`, or to the part that speaks of all paths where that is true. The last is the
//! *tail*, as `!EF p` is in `EF !EF p`. The automaton then goes on with what the tail denies, which must leave no choice.

use foreknow_runtime::Atom;
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use super::aig::Lit;
use super::circuit::{Circuit, Owner, State, Step, Timer, Unit};
use crate::ctl::{Claim, Claims, Core};

/// What is still to be shown, from the next state on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Whole,
    /// Of a claim with a window: before that opens, and within it.
    Delay,
    Window,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    claim: Claim,
    phase: Phase,
    is_in_tail: bool,
}

/// What the automaton tells of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Signals {
    pub(super) accepts: Lit,
    /// It stays in an `EG`.
    pub(super) stays: Lit,
    /// What the tail denies has come true, later than in the state at which the tail was asked.
    pub(super) refutes_tail: Lit,
    /// A latch: the tail is asked of this state, and the state alone does not refute it.
    pub(super) is_at_tail: Lit,
}

pub(super) struct Monitor {
    /// Its first latch is the position that it starts in.
    pub(super) circuit: Circuit,
    /// The input of each.
    atoms: Vec<(Atom, Lit)>,
    pub(super) signals: Signals,
    /// Invariants to try.
    guesses: Vec<Lit>,
}

struct Builder<'a> {
    claims: &'a Claims,
    monitor: Monitor,
    /// Each with its latch, in the order in which they were met.
    positions: Vec<(Position, Lit)>,
    /// By position, the steps that enter it and those that stay in it.
    entered: FxHashMap<Position, Lit>,
    kept: FxHashMap<Position, Lit>,
    choices: FxHashMap<Claim, Lit>,
    /// Where the part of the claim that is being built comes true.
    done: Lit,
    reaches_tail: Lit,
}

/// Whether it has no temporal operator.
pub(super) fn is_plain(claims: &Claims, claim: Claim) -> bool {
    claims.as_constant(claim).is_some() || claims.is_monotone(claim) && claims.is_monotone(!claim)
}

impl Builder<'_> {
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.monitor.circuit.aig.and(a, b)
    }

    fn or(&mut self, a: Lit, b: Lit) -> Lit {
        self.monitor.circuit.aig.or(a, b)
    }

    /// `None` unless the claim is plain.
    fn truth(&mut self, claim: Claim) -> Option<Lit> {
        if let Some(value) = self.claims.as_constant(claim) {
            return Some(Lit::constant(value));
        }
        let holds = match self.claims[claim] {
            Core::True => Lit::TRUE,
            Core::Atom(atom) => match self.monitor.atoms.iter().find(|&&(known, _)| known == atom) {
                Some(&(_, input)) => input,
                None => {
                    let input = self.monitor.circuit.add_input(Owner::Abstraction);
                    self.monitor.atoms.push((atom, input));
                    input
                }
            },
            Core::And(p, q) => {
                let p = deeper(|| self.truth(p))?;
                let q = deeper(|| self.truth(q))?;
                self.and(p, q)
            }
            _ => return None,
        };
        Some(holds.is(!claim.is_negated()))
    }

    fn go_to(&mut self, position: Position, when: Lit) {
        if self.positions.iter().all(|&(known, _)| known != position) {
            self.positions.push((position, self.monitor.circuit.add_latch()));
        }
        let earlier = self.entered.get(&position).copied().unwrap_or(Lit::FALSE);
        let all = self.or(earlier, when);
        self.entered.insert(position, all);
    }

    /// Follows `alternative` where that is chosen. Returns where it is not.
    fn branch(&mut self, at: Position, alternative: Claim, when: Lit) -> Option<Lit> {
        // One that the state decides is taken whenever it holds.
        let is_taken = if is_plain(self.claims, alternative) {
            self.truth(alternative)?
        } else if at.is_in_tail {
            return None;
        } else {
            *self.choices.entry(at.claim).or_insert_with(|| self.monitor.circuit.add_input(Owner::Game))
        };
        let taken = self.and(when, is_taken);
        self.enter(alternative, at.is_in_tail, taken)?;
        Some(self.and(when, !is_taken))
    }

    /// Begins to show `claim` of the state that the step leads to.
    fn enter(&mut self, claim: Claim, is_in_tail: bool, when: Lit) -> Option<()> {
        let at = Position { claim, phase: Phase::Whole, is_in_tail };
        if is_plain(self.claims, claim) {
            let holds = self.truth(claim)?;
            let is_done = self.and(when, holds);
            self.done = self.or(self.done, is_done);
            return Some(());
        }
        deeper(|| match self.claims[claim] {
            Core::And(p, q) => {
                let (first, second) = if is_plain(self.claims, q) { (q, p) } else { (p, q) };
                if claim.is_negated() {
                    let rest = self.branch(at, !first, when)?;
                    return self.enter(!second, is_in_tail, rest);
                }
                let holds = self.truth(first)?;
                let rest = self.and(when, holds);
                self.enter(second, is_in_tail, rest)
            }
            _ if claim.is_negated() && is_in_tail => None,
            _ if claim.is_negated() => {
                let outer = std::mem::take(&mut self.done);
                self.enter(!claim, true, when)?;
                let is_refuted = std::mem::replace(&mut self.done, outer);
                let is_open = self.and(when, !is_refuted);
                self.reaches_tail = self.or(self.reaches_tail, is_open);
                Some(())
            }
            Core::Next(p) => {
                self.go_to(Position { claim: p, ..at }, when);
                Some(())
            }
            Core::Until(Some(window), ..) | Core::Release(Some(window), ..) if window.first() > 0 => {
                let waits = self.wait(claim, when)?;
                self.go_to(Position { phase: Phase::Delay, ..at }, waits);
                Some(())
            }
            Core::Until(Some(_), ..) | Core::Release(Some(_), ..) => self.open_window(at, when),
            Core::Release(None, ..) if is_in_tail => None,
            _ => {
                let goes_on = self.look(at, when, Lit::FALSE)?;
                self.go_to(at, goes_on);
                Some(())
            }
        })
    }

    /// A state before the window opens. Returns where the claim goes on.
    fn wait(&mut self, claim: Claim, when: Lit) -> Option<Lit> {
        let (Core::Until(_, p, _) | Core::Release(_, p, _)) = self.claims[claim] else { return None };
        let p = self.truth(p)?;
        if matches!(self.claims[claim], Core::Until(..)) {
            return Some(self.and(when, p));
        }
        let is_released = self.and(when, p);
        self.done = self.or(self.done, is_released);
        Some(self.and(when, !p))
    }

    fn open_window(&mut self, at: Position, when: Lit) -> Option<()> {
        let at = Position { phase: Phase::Window, ..at };
        let is_last = self.length(at) == 0;
        let goes_on = self.look(at, when, Lit::constant(is_last))?;
        if !is_last {
            self.go_to(at, goes_on);
        }
        Some(())
    }

    /// A state that an until or a release looks at. Returns where it goes on to the next.
    fn look(&mut self, at: Position, when: Lit, is_last: Lit) -> Option<Lit> {
        let (Core::Until(_, p, q) | Core::Release(_, p, q)) = self.claims[at.claim] else { return None };
        let p = self.truth(p)?;
        if matches!(self.claims[at.claim], Core::Until(..)) {
            let rest = self.branch(at, q, when)?;
            return Some(self.monitor.circuit.aig.all([rest, p, !is_last]));
        }
        let q = self.truth(q)?;
        let is_kept = self.and(when, q);
        let ends = self.or(p, is_last);
        let is_done = self.and(is_kept, ends);
        self.done = self.or(self.done, is_done);
        Some(self.and(is_kept, !ends))
    }

    /// The steps of a phase that has a timer.
    fn length(&self, position: Position) -> u32 {
        match (self.claims[position.claim], position.phase) {
            (Core::Until(Some(window), ..) | Core::Release(Some(window), ..), Phase::Delay) => window.first(),
            (Core::Until(Some(window), ..) | Core::Release(Some(window), ..), _) => window.last() - window.first(),
            _ => 0,
        }
    }

    /// Makes the steps from a position. Returns the input that ends its phase, if that has a timer.
    fn leave(&mut self, position: Position, latch: Lit) -> Option<Option<Lit>> {
        if position.phase == Phase::Whole {
            self.enter(position.claim, position.is_in_tail, latch)?;
            return Some(None);
        }
        let expires = self.monitor.circuit.add_input(Owner::Abstraction);
        let goes_on = if position.phase == Phase::Window {
            self.look(position, latch, expires)?
        } else {
            let opens = self.and(latch, expires);
            self.open_window(position, opens)?;
            let is_early = self.and(latch, !expires);
            self.wait(position.claim, is_early)?
        };
        self.kept.insert(position, goes_on);
        Some(Some(expires))
    }

    fn finish(mut self, expiries: &[Option<Lit>]) -> Monitor {
        let is_at_tail = self.monitor.circuit.add_latch();
        self.monitor.circuit.assign(is_at_tail, self.reaches_tail);
        for (&(position, latch), &expires) in self.positions.clone().iter().zip(expiries) {
            let starts = self.entered[&position];
            let goes_on = self.kept.get(&position).copied().unwrap_or(Lit::FALSE);
            let next = self.or(starts, goes_on);
            self.monitor.circuit.assign(latch, next);
            if let Some(expires) = expires {
                let length = self.length(position);
                let unit = Unit::Ticks;
                let timer = Timer { unit, shortest: length, longest: length, runs: latch, expires, starts, goes_on };
                self.monitor.circuit.timers.push(timer);
            }
            let is_endless = matches!(self.claims[position.claim], Core::Release(None, ..));
            if is_endless && !position.claim.is_negated() {
                let stays = self.and(latch, next);
                self.monitor.signals.stays = self.or(self.monitor.signals.stays, stays);
            }
        }
        let Monitor { circuit: Circuit { aig, .. }, guesses, signals, .. } = &mut self.monitor;
        let latches = |is_in_tail: bool| {
            self.positions
                .iter()
                .filter(move |(position, _)| position.is_in_tail == is_in_tail)
                .map(|&(_, latch)| latch)
        };
        let is_before_tail = aig.any(latches(false));
        let is_in_tail = aig.any(latches(true));
        guesses.push(aig.at_most_one(latches(false).chain(latches(true))));
        guesses.push(!aig.and(is_at_tail, is_before_tail));
        guesses.push(aig.or(!is_at_tail, is_in_tail));
        guesses.push(!self.positions[0].1);
        if self.reaches_tail != Lit::FALSE {
            signals.is_at_tail = is_at_tail;
        }
        self.monitor
    }
}

impl Monitor {
    /// `None` if one path and one tail cannot show the claim.
    pub(super) fn new(claims: &Claims, claim: Claim) -> Option<Self> {
        let monitor =
            Self { circuit: Circuit::default(), atoms: Vec::new(), signals: Signals::default(), guesses: Vec::new() };
        let mut builder = Builder {
            claims,
            monitor,
            positions: Vec::new(),
            entered: FxHashMap::default(),
            kept: FxHashMap::default(),
            choices: FxHashMap::default(),
            done: Lit::FALSE,
            reaches_tail: Lit::FALSE,
        };
        builder.go_to(Position { claim, phase: Phase::Whole, is_in_tail: false }, Lit::FALSE);
        let mut expiries = Vec::new();
        while let Some(&(position, latch)) = builder.positions.get(expiries.len()) {
            expiries.push(builder.leave(position, latch)?);
            let Monitor { circuit, signals, .. } = &mut builder.monitor;
            let signal = if position.is_in_tail { &mut signals.refutes_tail } else { &mut signals.accepts };
            *signal = circuit.aig.or(*signal, std::mem::take(&mut builder.done));
        }
        Some(builder.finish(&expiries))
    }

    /// Its state before it has read any.
    pub(super) fn first_state(&self) -> State {
        (0..self.circuit.latches.len()).map(|latch| latch == 0).collect()
    }

    /// The numbers of the inputs that make its choices.
    pub(super) fn choices(&self) -> Vec<usize> {
        (0..self.circuit.inputs.len()).filter(|&input| self.circuit.inputs[input].owner == Owner::Game).collect()
    }

    /// Gives the inputs of the atoms their values.
    pub(super) fn read(&self, step: &mut Step, holds: impl Fn(Atom) -> bool) {
        for &(atom, input) in &self.atoms {
            step.inputs[self.circuit.number_of(input)] = holds(atom);
        }
    }

    /// Adds its latches, inputs and timers to those of `circuit`, in their order. `atom` says where each holds after a
    /// step. Returns its signals and its guesses there.
    pub(super) fn add_to(&self, circuit: &mut Circuit, atom: impl Fn(Atom) -> Lit) -> (Signals, Vec<Lit>) {
        let latches = Vec::from_iter(self.circuit.latches.iter().map(|_| circuit.add_latch()));
        let mut inputs = Vec::from_iter(self.circuit.inputs.iter().map(|input| circuit.add_input(input.owner)));
        for &(read, input) in &self.atoms {
            inputs[self.circuit.number_of(input)] = atom(read);
        }
        let copy = circuit.aig.instantiate(&self.circuit.aig, &latches, &inputs);
        for latch in &self.circuit.latches {
            circuit.assign(copy(latch.now), copy(latch.next));
        }
        for timer in &self.circuit.timers {
            let [runs, expires, starts, goes_on] = [timer.runs, timer.expires, timer.starts, timer.goes_on].map(&copy);
            circuit.timers.push(Timer { runs, expires, starts, goes_on, ..*timer });
        }
        let signals = Signals {
            accepts: copy(self.signals.accepts),
            stays: copy(self.signals.stays),
            refutes_tail: copy(self.signals.refutes_tail),
            is_at_tail: copy(self.signals.is_at_tail),
        };
        (signals, self.guesses.iter().map(|&guess| copy(guess)).collect())
    }
}
