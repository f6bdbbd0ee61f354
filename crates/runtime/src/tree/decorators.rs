//! The nodes with one child, and the built-in leaves.

use super::tick::is_running;
use super::{Driver, Event, Fault, Kind, Program, Remark, Status, Value};

impl Program {
    /// Every kind but the four commonest. A node with a fault is halted, and fails.
    #[inline(never)]
    pub(super) fn other<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Status {
        self.try_other(driver, index, resumed).unwrap_or_else(|fault| {
            driver.fault(index, fault);
            self.reset_children(driver, index);
            let node = &self.nodes[index];
            [node.state, node.flag, node.timer].iter().for_each(|field| field.set(driver.words(), 0));
            Status::Failure
        })
    }

    #[inline(always)]
    fn try_other<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        use Status::{Failure, Running, Success};
        let (node, child) = (&self.nodes[index], index + 1);
        let arg = |place: usize| self.plan.nodes[index].args[place];
        Ok(match node.kind {
            Kind::Leaf => driver.leaf(index, resumed),
            Kind::Sequence => self.in_turn::<D, true, false>(driver, index, resumed),
            Kind::ReactiveSequence => self.reactive::<D, true>(driver, index),
            Kind::ReactiveFallback => self.reactive::<D, false>(driver, index),
            Kind::AsyncSequence | Kind::SequenceWithMemory => self.in_turn::<D, true, true>(driver, index, resumed),
            Kind::Fallback | Kind::AsyncFallback => self.watchful(driver, index, resumed),
            Kind::Parallel => self.parallel(driver, index)?,
            Kind::ParallelAll => self.parallel_all(driver, index)?,
            Kind::IfThenElse => self.if_then_else(driver, index)?,
            Kind::WhileDoElse => self.while_do_else(driver, index)?,
            Kind::TryCatch => self.try_catch(driver, index),
            Kind::Switch => self.switch(driver, index),
            Kind::Random => self.random(driver, index)?,
            Kind::Service => self.service(driver, index)?,
            Kind::Guard => self.guard(driver, index, resumed),
            Kind::SubTree
            | Kind::Inverter
            | Kind::ForceSuccess
            | Kind::ForceFailure
            | Kind::KeepRunningUntilFailure => match (node.kind, driver.child(self, child)) {
                (Kind::Inverter | Kind::ForceFailure, Success) => Failure,
                (Kind::Inverter | Kind::ForceSuccess, Failure) => Success,
                (Kind::KeepRunningUntilFailure, Success | Status::Skipped) => Running,
                (_, status) => status,
            },
            Kind::Repeat => self.repeat(driver, index, Success)?,
            Kind::Retry => self.repeat(driver, index, Failure)?,
            Kind::RunOnce => match Status::of_ending(node.state.get(driver.words())) {
                Some(_) if self.truth(driver, arg(0))? => Status::Skipped,
                Some(status) => status,
                None => {
                    let status = driver.child(self, child);
                    node.state.set(driver.words(), status.ending());
                    status
                }
            },
            Kind::Precondition | Kind::Check => {
                let open = node.flag.get(driver.words()) == 1;
                if open && !resumed {
                    driver.note(index, Event::Noted(Remark::Reopened));
                }
                if !open && !self.truth(driver, arg(0))? {
                    driver.note(index, Event::Noted(Remark::Closed));
                    self.reset(driver, child);
                    return self.status_arg(driver, index);
                }
                let status = driver.child(self, child);
                node.flag.set(driver.words(), u32::from(!status.is_finished()));
                status
            }
            Kind::Loop => self.for_each(driver, index, resumed)?,
            Kind::Updated => self.updated(driver, index)?,
            Kind::Timeout => self.timeout(driver, index, resumed)?,
            Kind::Delay | Kind::Wait => {
                if !resumed {
                    self.wind(driver, index, 0)?;
                }
                match node.timer.get(driver.words()) {
                    0 if node.kind == Kind::Wait => Success,
                    0 => driver.child(self, child),
                    _ => Running,
                }
            }
            Kind::Cooldown if node.timer.get(driver.words()) > 0 => {
                driver.note(index, Event::Noted(Remark::Cooling));
                Failure
            }
            Kind::Cooldown => match driver.child(self, child) {
                Success => self.cool(driver, index).map(|()| Success)?,
                Failure if self.fixed(index, 1) == Some(1) => self.cool(driver, index).map(|()| Failure)?,
                Status::Skipped => {
                    self.reset(driver, child);
                    Status::Skipped
                }
                status => status,
            },
            Kind::Script => self.evaluate(driver, arg(0)).map(|_| Success)?,
            Kind::Test => Status::of(self.truth(driver, arg(0))?),
        })
    }

    pub(super) fn amount<D: Driver>(&self, driver: &mut D, index: usize, arg: usize) -> Result<i64, Fault> {
        match self.evaluate(driver, self.plan.nodes[index].args[arg])? {
            Value::Unknown => Ok(self.any_amount(driver, index)),
            value => value.to_i64().ok_or(Fault::BadOperand),
        }
    }

    /// What a timer is wound to when the verifier does not know its length.
    pub const UNKNOWN_TICKS: u32 = 1 << 31;

    /// One of the amounts that between them do all that an unknown one could.
    fn any_amount<D: Driver>(&self, driver: &mut D, index: usize) -> i64 {
        let children = i64::from(self.plan.nodes[index].children);
        match self.nodes[index].kind {
            Kind::Parallel | Kind::ParallelAll => {
                (-children - 1..children).find(|_| driver.guess()).unwrap_or(children)
            }
            _ if driver.guess() => 0,
            Kind::Repeat | Kind::Retry => -1,
            _ => Self::UNKNOWN_TICKS.into(),
        }
    }

    /// The status that is a node's second argument.
    fn status_arg<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let value = self.evaluate(driver, self.plan.nodes[index].args[1])?;
        if value == Value::Unknown {
            return Ok(Status::ALL.into_iter().find(|_| driver.guess()).unwrap_or(Status::Failure));
        }
        Status::ALL.into_iter().find(|status| value.as_str() == Some(status.name())).ok_or(Fault::BadOperand)
    }

    /// Sets a node's timer to its first argument, and `extra` more if that is not 0.
    pub(super) fn wind<D: Driver>(&self, driver: &mut D, index: usize, extra: u32) -> Result<(), Fault> {
        let ticks = u32::try_from(self.amount(driver, index, 0)?).map_err(|_| Fault::BadOperand)?;
        self.nodes[index].timer.set(driver.words(), if ticks == 0 { 0 } else { ticks.saturating_add(extra) });
        Ok(())
    }

    /// Makes a cooldown fail for the rest of this tick and for its count of whole ticks.
    pub(super) fn cool<D: Driver>(&self, driver: &mut D, index: usize) -> Result<(), Fault> {
        self.wind(driver, index, 1).inspect_err(|&fault| driver.fault(index, fault))
    }

    /// `flag` says that there is a limit: one of 0 is none.
    fn timeout<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        if !resumed {
            self.wind(driver, index, 0)?;
            let limited = node.timer.get(driver.words()) > 0;
            node.flag.set(driver.words(), limited.into());
        }
        let words = driver.words();
        let status = if node.flag.get(words) == 1 && node.timer.get(words) == 0 && is_running(words, index + 1) {
            driver.note(index, Event::Noted(Remark::TimedOut));
            self.reset(driver, index + 1);
            Status::Failure
        } else {
            driver.child(self, index + 1)
        };
        if status.is_finished() {
            [node.flag, node.timer].iter().for_each(|field| field.set(driver.words(), 0));
        }
        Ok(status)
    }

    /// Repeats a child while it returns `again`. A round that began in this tick is this tick's last.
    fn repeat<D: Driver>(&self, driver: &mut D, index: usize, again: Status) -> Result<Status, Fault> {
        let (rounds, child) = (self.nodes[index].state, index + 1);
        let (mut count, mut yields) = (i64::from(rounds.get(driver.words())), false);
        let status = loop {
            let limit = self.amount(driver, index, 0)?;
            if limit != -1 && count >= limit {
                break again;
            }
            rounds.set(driver.words(), count as u32);
            if yields {
                return Ok(Status::Running);
            }
            yields = !is_running(driver.words(), child);
            match driver.child(self, child) {
                Status::Running => return Ok(Status::Running),
                Status::Skipped => {
                    self.reset(driver, child);
                    return Ok(Status::Skipped);
                }
                status if status == again => count += i64::from(limit != -1),
                status => break status,
            }
        };
        rounds.set(driver.words(), 0);
        self.reset(driver, child);
        Ok(status)
    }

    /// One item of a list in each round. `state` counts the items taken, and `flag` says that the child runs.
    fn for_each<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        let (node, args) = (&self.nodes[index], &self.plan.nodes[index].args);
        if node.flag.get(driver.words()) == 0 {
            let taken = if resumed { node.state.get(driver.words()) } else { 0 };
            let list = match self.evaluate(driver, args[0]) {
                Err(Fault::Unset(_)) => "".into(),
                list => list?,
            };
            let item = match &list {
                Value::Unknown => driver.guess().then_some(Value::Unknown),
                list => {
                    let mut items = list.as_str().ok_or(Fault::BadOperand)?.split_terminator(';');
                    items.nth(taken as usize).filter(|_| taken < node.state.most()).map(Value::from)
                }
            };
            let Some(item) = item else {
                let status = self.status_arg(driver, index)?;
                node.state.set(driver.words(), if status.is_finished() { 0 } else { taken });
                return Ok(status);
            };
            let item = match self.literal(args[2]).filter(|_| item != Value::Unknown) {
                Some(Value::Bool(_)) => item.to_bool().map(Value::Bool),
                Some(Value::Int(_)) => item.to_i64().map(Value::Int),
                Some(Value::Real(_)) => item.to_f64().map(Value::Real),
                _ => Some(item),
            };
            let item = item.ok_or(Fault::BadOperand)?;
            self.named(index, 3).into_iter().try_for_each(|key| self.write(driver, key, &item))?;
            node.state.set(driver.words(), taken + u32::from(item != Value::Unknown));
        }
        let status = driver.child(self, index + 1);
        node.flag.set(driver.words(), u32::from(status == Status::Running));
        if status == Status::Failure {
            node.state.set(driver.words(), 0);
        }
        Ok(if status == Status::Failure { status } else { Status::Running })
    }

    /// `flag` is set by each write to the entry, and `state` says that the child runs.
    fn updated<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        if node.state.get(driver.words()) == 0 {
            let flagged = node.flag.get(driver.words()) == 1;
            node.flag.set(driver.words(), 0);
            if !driver.updated(index, self.named(index, 0).ok_or(Fault::BadOperand)?, flagged) {
                return self.status_arg(driver, index);
            }
        }
        let status = self.children(index).next().map_or(Status::Success, |child| driver.child(self, child));
        node.state.set(driver.words(), u32::from(status == Status::Running));
        Ok(status)
    }
}
