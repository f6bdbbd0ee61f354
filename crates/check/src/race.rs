//! Lets any number of engines take turns at one job.
//!
//! Turns are measured in work and never overlap, so the winner is the same on every run. The *lead* runs on the
//! caller's thread, and each *challenger* on one of its own, which is started at its first turn. The caller's
//! [`Referee`] says how long the turns are and what ends the race.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

use crate::engines::CheckEngine;
use crate::job::{Job, NoReport};
use crate::meter::{Meter, OtherEngines, Work};
use crate::{Limit, Report};

const STACK_BYTES: usize = 8 << 20;

pub(crate) type Answer = Result<Report, NoReport>;

pub(crate) trait Referee {
    /// The work that each challenger may have done in all, by the time that the lead has done this much.
    fn allowance(&self, lead: Work) -> u64;

    /// Whether a challenger's answer makes the others' needless. With no `lead`, that engine has ended.
    fn is_decisive(&self, answer: &Answer, lead: Option<Work>) -> bool;

    /// Whether the lead's answer makes the challengers' needless.
    fn is_final(&self, answer: &Answer) -> bool;
}

pub(crate) struct Results {
    pub(crate) lead: Answer,
    /// Whether the lead was stopped for a challenger's answer.
    pub(crate) is_overtaken: bool,
    /// Those of the challengers that came to an end, in their order.
    pub(crate) challengers: Vec<Answer>,
}

/// What a challenger may do until it next waits.
#[derive(Clone, Copy)]
struct Turn {
    /// Its work in all.
    work: u64,
    /// What the other engines hold.
    others_bytes: u64,
}

enum Message {
    /// The turn is over, and the challenger holds this many bytes.
    Paused(u64),
    Finished(Box<Answer>),
}

/// A challenger's end of the line to the lead.
struct Waiting {
    turn: Cell<Turn>,
    turns: Receiver<Turn>,
    messages: Sender<Message>,
    megabytes: u64,
}

struct Challenger<'env> {
    engine: &'env dyn CheckEngine,
    /// `None` inside if its thread could not be started.
    line: OnceCell<Option<(Sender<Turn>, Receiver<Message>)>>,
    bytes: Cell<u64>,
    answer: RefCell<Option<Answer>>,
}

struct Race<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    job: Job<'env>,
    meter: &'env Meter<'env>,
    referee: &'env dyn Referee,
    challengers: Vec<Challenger<'env>>,
    granted: Cell<u64>,
    is_overtaken: Cell<bool>,
}

impl OtherEngines for Waiting {
    /// Waits until there is work and room for this engine. The line is closed once the race is over.
    fn catch_up(&self, work: Work, bytes: u64) -> Result<(), Limit> {
        loop {
            let turn = self.turn.get();
            let is_crowded = turn.others_bytes > 0 && (turn.others_bytes + bytes) >> 20 >= self.megabytes;
            if work.done < turn.work && !is_crowded {
                return Ok(());
            }
            self.messages.send(Message::Paused(bytes)).map_err(|_| Limit::Time)?;
            self.turn.set(self.turns.recv().map_err(|_| Limit::Time)?);
        }
    }

    fn has_given_up(&self) -> bool {
        false
    }
}

impl Challenger<'_> {
    fn is_running(&self) -> bool {
        self.answer.borrow().is_none() && !matches!(self.line.get(), Some(None))
    }
}

impl<'env> Race<'_, 'env> {
    fn start(&self, engine: &'env dyn CheckEngine) -> Option<(Sender<Turn>, Receiver<Message>)> {
        let (give_turn, turns) = channel();
        let (messages, incoming) = channel();
        let job = self.job;
        let Meter { options, started, .. } = *self.meter;
        let work = move || {
            let Ok(first) = turns.recv() else { return };
            let waiting = Waiting { turn: Cell::new(first), turns, messages, megabytes: options.megabytes };
            let answer = engine.check(job, &Meter::since(options, started, Some(&waiting)));
            // No one listens if the race is over.
            let _ = waiting.messages.send(Message::Finished(Box::new(answer)));
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, work).ok()?;
        Some((give_turn, incoming))
    }

    fn take_turn(&self, challenger: &Challenger<'env>, work: u64, lead_bytes: u64) {
        let others_bytes = lead_bytes + self.bytes() - challenger.bytes.get();
        let Some((turns, messages)) = challenger.line.get_or_init(|| self.start(challenger.engine)) else { return };
        let messages = turns.send(Turn { work, others_bytes }).ok().and_then(|()| messages.recv().ok());
        match messages.expect("an engine has panicked") {
            Message::Paused(bytes) => challenger.bytes.set(bytes),
            Message::Finished(answer) => {
                challenger.bytes.set(0);
                challenger.answer.replace(Some(*answer));
            }
        }
    }

    /// What the challengers hold.
    fn bytes(&self) -> u64 {
        self.challengers.iter().map(|challenger| challenger.bytes.get()).sum()
    }

    fn running(&self) -> impl Iterator<Item = &Challenger<'env>> {
        self.challengers.iter().filter(|challenger| challenger.is_running())
    }

    fn is_decided(&self, lead: Option<Work>) -> bool {
        let is_decisive = |answer: &Answer| self.referee.is_decisive(answer, lead);
        self.challengers.iter().any(|challenger| challenger.answer.borrow().as_ref().is_some_and(is_decisive))
    }

    /// Lets the challengers go on once the lead has ended, with turns that double.
    fn finish(&self) {
        let mut work = self.granted.get().max(1 << 12);
        while !self.is_decided(None) {
            let running = Vec::from_iter(self.running());
            match running[..] {
                [] => return,
                [last] => self.take_turn(last, u64::MAX, 0),
                // They could wait for each other's memory for ever, so the first gives way once the turns are endless.
                [first, ..] if work == u64::MAX => {
                    first.bytes.set(0);
                    first.answer.replace(Some(Ok(Report::unknown(self.job.specs.len(), Limit::Memory))));
                }
                _ => {
                    work = work.saturating_mul(2);
                    for challenger in running {
                        self.take_turn(challenger, work, 0);
                    }
                }
            }
        }
    }
}

impl OtherEngines for Race<'_, '_> {
    fn catch_up(&self, work: Work, bytes: u64) -> Result<(), Limit> {
        let allowance = self.referee.allowance(work);
        // A turn costs two switches of thread, so each is at least an eighth of all before it.
        if allowance > self.granted.get() + self.granted.get() / 8 {
            self.granted.set(allowance);
            for challenger in self.running() {
                self.take_turn(challenger, allowance, bytes);
            }
        }
        if self.is_decided(Some(work)) {
            self.is_overtaken.set(true);
            return Err(Limit::Time);
        }
        let is_crowded = self.bytes() > 0 && (bytes + self.bytes()) >> 20 >= self.meter.options.megabytes;
        if is_crowded { Err(Limit::Memory) } else { Ok(()) }
    }

    fn has_given_up(&self) -> bool {
        self.running().next().is_none()
    }
}

pub(crate) fn race<'env>(
    lead: &dyn CheckEngine,
    challengers: &[&'env dyn CheckEngine],
    job: Job<'env>,
    meter: &'env Meter<'env>,
    referee: &'env dyn Referee,
) -> Results {
    std::thread::scope(|scope| {
        let challenger =
            |&engine| Challenger { engine, line: OnceCell::new(), bytes: Cell::new(0), answer: RefCell::new(None) };
        let challengers = challengers.iter().map(challenger).collect();
        let race =
            Race { scope, job, meter, referee, challengers, granted: Cell::new(0), is_overtaken: Cell::new(false) };
        let lead = lead.check(job, &Meter::since(meter.options, meter.started, Some(&race)));
        if !referee.is_final(&lead) {
            race.finish();
        }
        // Dropping a challenger's line ends its thread.
        let challengers =
            race.challengers.into_iter().filter_map(|challenger| challenger.answer.into_inner()).collect();
        Results { lead, is_overtaken: race.is_overtaken.get(), challengers }
    })
}
