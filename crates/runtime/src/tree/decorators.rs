//! The nodes with one child, and the built-in leaves.

use super::conversion::{port_bool, port_status, whole_number};
use super::tick::is_running;
use super::{Driver, Event, ExprId, Fault, Kind, Program, Remark, Status, Use, Value};

impl Program {
    /// Every kind but the four commonest. A node with a fault is halted, and fails.
    #[inline(never)]
    pub(super) fn other<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Status {
        self.try_other(driver, index, resumed).unwrap_or_else(|fault| self.abort(driver, index, fault))
    }

    #[cold]
    pub(super) fn abort<D: Driver>(&self, driver: &mut D, index: usize, fault: Fault) -> Status {
        driver.fault(index, fault);
        self.reset_children(driver, index);
        let node = &self.nodes[index];
        for field in [node.state, node.flag, node.timer] {
            field.set(driver.words(), 0);
        }
        Status::Failure
    }

    #[inline(always)]
    fn try_other<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        use Status::{Failure, Running, Success};
        let node = &self.nodes[index];
        let child = index + 1;
        let arg = |place: usize| self.plan.nodes[index].args[place];
        Ok(match node.kind {
            Kind::Leaf => driver.leaf(index, resumed),
            Kind::Sequence => self.in_turn::<D, true, false>(driver, index, resumed),
            Kind::ReactiveSequence => self.reactive::<D, true>(driver, index),
            Kind::ReactiveFallback => self.reactive::<D, false>(driver, index),
            Kind::AsyncSequence | Kind::SequenceWithMemory | Kind::SequenceStar => {
                self.in_turn::<D, true, true>(driver, index, resumed)
            }
            Kind::Fallback | Kind::AsyncFallback => self.watchful(driver, index, resumed),
            Kind::Parallel => self.parallel(driver, index)?,
            Kind::OrderedParallel => self.ordered_parallel(driver, index)?,
            Kind::ParallelAll => self.parallel_all(driver, index)?,
            Kind::IfThenElse => self.if_then_else(driver, index)?,
            Kind::WhileDoElse => self.while_do_else(driver, index)?,
            Kind::TryCatch => self.try_catch(driver, index),
            Kind::Switch => self.switch(driver, index),
            Kind::Random => self.random(driver, index)?,
            Kind::Utility => self.utility(driver, index)?,
            Kind::Table => self.table(driver, index, resumed),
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
            Kind::Repeat | Kind::Retry => {
                let again = Status::of(node.kind == Kind::Repeat);
                match self.plan.nodes[index].args.len() {
                    1 => self.repeat(driver, index, again)?,
                    _ => self.repeat_counted(driver, index, again)?,
                }
            }
            Kind::RepeatAtOnce => self.repeat_at_once(driver, index, Success)?,
            Kind::RetryAtOnce => self.repeat_at_once(driver, index, Failure)?,
            Kind::RunOnce => match Status::of_ending(node.state.get(driver.words())) {
                Some(_) if self.flag_arg(driver, index).unwrap_or(true) => Status::Skipped,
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
                    let otherwise = self.status_arg(driver, index);
                    // A version 3 check passes over a status that it cannot read.
                    return if node.kind == Kind::Check { otherwise.or(Ok(Failure)) } else { otherwise };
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
                    self.start_timer(driver, index)?;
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
                Success => self.start_cooldown(driver, index).map(|()| Success)?,
                Failure if self.fixed(index, 1) == Some(1) => self.start_cooldown(driver, index).map(|()| Failure)?,
                Status::Skipped => {
                    self.reset(driver, child);
                    Status::Skipped
                }
                status => status,
            },
            Kind::Script => Status::of(!matches!(self.evaluate(driver, arg(0))?, Value::Unset)),
            Kind::Test => Status::of(self.truth(driver, arg(0))?),
        })
    }

    /// A count or a length that a node is given, unless it is unknown. `used` says which of the two it is.
    pub fn amount<D: Driver>(
        &self,
        driver: &mut D,
        expr: ExprId,
        used: fn(ExprId) -> Use,
    ) -> Result<Option<i64>, Fault> {
        match self.evaluate(driver, expr)? {
            Value::Unknown if D::HAS_UNKNOWNS && !driver.faults(used(expr)) => Ok(None),
            value => whole_number(&value).map(Some).ok_or(Fault::BadOperand),
        }
    }

    /// The flag that is a node's first argument, if it can be read.
    pub fn flag_arg<D: Driver>(&self, driver: &mut D, index: usize) -> Option<bool> {
        match self.evaluate(driver, self.plan.nodes[index].args[0]).ok()? {
            Value::Unknown => Some(driver.guess()),
            value => port_bool(&value),
        }
    }

    /// The status that is a node's second argument.
    pub fn status_arg<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let value = self.evaluate(driver, self.plan.nodes[index].args[1])?;
        if value == Value::Unknown {
            return Status::ALL.into_iter().find(|_| driver.guess()).ok_or(Fault::BadOperand);
        }
        port_status(&value).ok_or(Fault::BadOperand)
    }

    /// Makes a cooldown fail for the rest of this tick, and for its length after that.
    pub(super) fn start_cooldown<D: Driver>(&self, driver: &mut D, index: usize) -> Result<(), Fault> {
        self.start_timer(driver, index).inspect_err(|&fault| driver.fault(index, fault))
    }

    /// `flag` says that there is a limit: one of 0 is none.
    fn timeout<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        if !resumed {
            self.start_timer(driver, index)?;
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
            node.flag.set(driver.words(), 0);
            node.timer.set(driver.words(), 0);
        }
        Ok(status)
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
        let status = self.children(index).next().map_or(Status::Success, |child| self.child_out_of_line(driver, child));
        node.state.set(driver.words(), u32::from(status == Status::Running));
        Ok(status)
    }
}
