//! The nodes that choose among children.

use super::conversion::matches_case;
use super::tick::is_running;
use super::{Driver, Event, Expr, Fault, Kind, Program, Remark, Status, Use, Value};

/// What a guard's `state` says of its last test.
const SHUT: u32 = 0;
const OPEN: u32 = 1;
/// Its parent has tested it in this very tick, and is about to enter it.
const JUST_OPENED: u32 = 2;

impl Program {
    /// A reactive sequence or fallback. The new child is ticked before the old one is halted.
    #[inline(never)]
    pub(super) fn reactive<D: Driver, const SEQUENCE: bool>(&self, driver: &mut D, index: usize) -> Status {
        let onward = if SEQUENCE { Status::Success } else { Status::Failure };
        let (mut child, mut acted) = driver.begins(index, (index + 1, false));
        let end = self.nodes[index].end as usize;
        while child < end {
            driver.reached(index, (child, acted));
            let next = self.nodes[child].end as usize;
            match driver.child(self, child) {
                status if status == onward => acted = true,
                Status::Skipped => self.reset(driver, child),
                status => {
                    self.halt_running(driver, index, next, end);
                    return status;
                }
            }
            child = next;
        }
        if acted { onward } else { Status::Skipped }
    }

    /// The child that `state` points to. A memory from elsewhere may point anywhere.
    #[inline(always)]
    fn current<D: Driver>(&self, driver: &mut D, index: usize) -> usize {
        let node = &self.nodes[index];
        let child = index + 1 + node.state.get(driver.words()) as usize;
        if child < node.end as usize { child } else { index + 1 }
    }

    /// A sequence or fallback that resumes at its running child. `flag` says that some child was not skipped.
    #[inline(never)]
    pub(super) fn in_turn<D: Driver, const SEQUENCE: bool, const YIELDS: bool>(
        &self,
        driver: &mut D,
        index: usize,
        resumed: bool,
    ) -> Status {
        let onward = if SEQUENCE { Status::Success } else { Status::Failure };
        let node = &self.nodes[index];
        let first = index + 1;
        let end = node.end as usize;
        let child = self.current(driver, index);
        let acted = child > first && !(resumed && node.flag.exists() && node.flag.get(driver.words()) == 0);
        let (mut child, mut acted) = driver.begins(index, (child, acted));
        let status = loop {
            driver.reached(index, (child, acted));
            let next = self.nodes[child].end as usize;
            let fresh = YIELDS && node.kind != Kind::SequenceStar && !is_running(driver.words(), child);
            match driver.child(self, child) {
                status if status == onward => {
                    acted = true;
                    if fresh && next < end {
                        child = next;
                        self.wake_up(driver);
                        break Status::Running;
                    }
                }
                Status::Skipped => {}
                status => break status,
            }
            if next >= end {
                break if acted { onward } else { Status::Skipped };
            }
            child = next;
        };
        let running = status == Status::Running;
        let has_memory = YIELDS && matches!(node.kind, Kind::SequenceWithMemory | Kind::SequenceStar);
        let keeps_place = running || has_memory && status == Status::Failure;
        node.state.set(driver.words(), if keeps_place { (child - first) as u32 } else { 0 });
        node.flag.set(driver.words(), u32::from(running && acted));
        if !running {
            self.halt_running(driver, index, if keeps_place { child } else { first }, end);
        }
        status
    }

    /// A fallback, some of whose children are guards that abort lower branches.
    pub(super) fn watchful<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Status {
        let node = &self.nodes[index];
        let current = self.current(driver, index);
        let higher = self.children(index).take_while(|&child| child < current);
        let opened = higher.filter_map(|child| Some((child, self.guard_of(child)?))).find(|&(_, guard)| {
            let was_shut = self.nodes[guard].state.get(driver.words()) == SHUT;
            let open = self.guard_test(driver, guard);
            self.nodes[guard].state.set(driver.words(), if open { OPEN + u32::from(was_shut) } else { SHUT });
            open && was_shut
        });
        if let Some((child, guard)) = opened {
            driver.note(guard, Event::Noted(Remark::Interrupts));
            self.reset_children(driver, index);
            node.state.set(driver.words(), (child - index - 1) as u32);
        }
        let status = match node.kind {
            Kind::AsyncFallback => self.in_turn::<D, false, true>(driver, index, resumed),
            _ => self.in_turn::<D, false, false>(driver, index, resumed),
        };
        match opened.map(|(_, guard)| self.nodes[guard].state) {
            _ if status != Status::Running => self.forget_guards(driver, index),
            // A hook may have kept the guard from being entered.
            Some(state) if state.get(driver.words()) == JUST_OPENED => state.set(driver.words(), OPEN),
            _ => {}
        }
        status
    }

    pub(super) fn forget_guards<D: Driver>(&self, driver: &mut D, index: usize) {
        for guard in self.children(index).filter_map(|child| self.guard_of(child)) {
            self.nodes[guard].state.set(driver.words(), SHUT);
        }
    }

    /// A condition that is a node must answer at once: if it runs it is halted, and counts as false.
    fn guard_test<D: Driver>(&self, driver: &mut D, guard: usize) -> bool {
        if let Some(&condition) = self.plan.nodes[guard].args.get(2) {
            return self.test(driver, guard, condition);
        }
        let status = driver.child(self, guard + 1);
        self.reset(driver, guard + 1);
        status == Status::Success
    }

    pub(super) fn guard<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Status {
        let state = self.nodes[index].state;
        let branch = self.children(index).last().unwrap_or(index + 1);
        let trusted = state.get(driver.words()) == JUST_OPENED || resumed && !self.nodes[index].aborts_self;
        let open = trusted || self.guard_test(driver, index);
        state.set(driver.words(), if open && self.nodes[index].watched { OPEN } else { SHUT });
        if !open {
            driver.note(index, Event::Noted(Remark::Closed));
        }
        let status = if open { driver.child(self, branch) } else { Status::Failure };
        self.ended(driver, index, status)
    }

    /// Passes `status` on, and unless that is "running" clears the children and the current one.
    fn ended<D: Driver>(&self, driver: &mut D, index: usize, status: Status) -> Status {
        if status != Status::Running {
            self.reset_children(driver, index);
            if self.nodes[index].kind != Kind::Guard {
                self.nodes[index].state.set(driver.words(), 0);
            }
        }
        status
    }

    /// A threshold of a parallel node. A negative one counts back from all the children, and the flag says so.
    pub fn threshold<D: Driver>(&self, driver: &mut D, index: usize, arg: usize) -> Result<(usize, bool), Fault> {
        let plan = &self.plan.nodes[index];
        let children = i64::from(plan.children);
        // Each threshold beyond these does what the nearest of them does.
        let given = match self.amount(driver, plan.args[arg], Use::Count)? {
            Some(given) => given,
            None => (-children - 1..=children).find(|_| driver.guess()).unwrap_or(children + 1),
        };
        let count = if given < 0 { (children + given + 1).max(0) } else { given };
        if count > children { Err(Fault::BadOperand) } else { Ok((count as usize, given < 0)) }
    }

    /// How many children have ended with each status so far.
    fn tally<D: Driver>(&self, driver: &mut D, index: usize) -> [usize; 4] {
        let mut tally = [0; 4];
        for child in self.children(index) {
            if let Some(status) = Status::of_ending(self.nodes[child].done.get(driver.words())) {
                tally[status as usize] += 1;
            }
        }
        tally
    }

    pub(super) fn parallel<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let (needed, counts_skips) = self.threshold(driver, index, 0)?;
        let (fatal, _) = self.threshold(driver, index, 1)?;
        let children = self.plan.nodes[index].children as usize;
        let mut tally = self.tally(driver, index);
        for child in self.children(index) {
            if self.nodes[child].done.get(driver.words()) == 0 {
                tally[driver.child(self, child) as usize] += 1;
            }
            let [successes, failures, _, skips] = tally;
            if successes + if counts_skips { skips } else { 0 } >= needed {
                return Ok(self.ended(driver, index, Status::Success));
            }
            if children - failures < needed || failures == fatal {
                return Ok(self.ended(driver, index, Status::Failure));
            }
        }
        Ok(if tally[Status::Skipped as usize] == children { Status::Skipped } else { Status::Running })
    }

    /// Counts the children in order, so one that runs is ticked before a later one that ended earlier is counted.
    /// A threshold is met only at the child that makes the count equal to it, so one of 0 never is.
    pub(super) fn ordered_parallel<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let (needed, _) = self.threshold(driver, index, 0)?;
        let (fatal, _) = self.threshold(driver, index, 1)?;
        let spare = self.plan.nodes[index].children as usize - needed;
        let mut tally = [0; 4];
        for child in self.children(index) {
            let ending = Status::of_ending(self.nodes[child].done.get(driver.words()));
            let status = ending.unwrap_or_else(|| self.child_out_of_line(driver, child));
            tally[status as usize] += 1;
            let count = tally[status as usize];
            let is_decided = match status {
                Status::Success => count == needed,
                Status::Failure => count > spare || count == fatal,
                Status::Running | Status::Skipped => false,
            };
            if is_decided {
                return Ok(self.ended(driver, index, status));
            }
        }
        Ok(Status::Running)
    }

    pub(super) fn parallel_all<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let (fatal, _) = self.threshold(driver, index, 0)?;
        let mut tally = self.tally(driver, index);
        for child in self.children(index) {
            if self.nodes[child].done.get(driver.words()) == 0 {
                tally[self.child_out_of_line(driver, child) as usize] += 1;
            }
        }
        Ok(match tally {
            [0, 0, 0, _] => Status::Skipped,
            [_, failures, 0, _] => self.ended(driver, index, Status::of(failures < fatal)),
            _ => Status::Running,
        })
    }

    pub(super) fn if_then_else<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let mut branch = self.current(driver, index);
        if branch == index + 1 {
            let place = match driver.child(self, branch) {
                Status::Running => return Ok(Status::Running),
                Status::Skipped => return Err(Fault::SkippedCondition),
                Status::Success => 1,
                Status::Failure => 2,
            };
            let Some(chosen) = self.children(index).nth(place) else { return Ok(Status::Failure) };
            branch = chosen;
            self.nodes[index].state.set(driver.words(), (branch - index - 1) as u32);
        }
        let status = driver.child(self, branch);
        Ok(self.ended(driver, index, status))
    }

    pub(super) fn while_do_else<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let body = self.children(index).nth(1);
        let otherwise = self.children(index).nth(2);
        let (taken, left) = match self.child_out_of_line(driver, index + 1) {
            Status::Running => return Ok(Status::Running),
            Status::Skipped => return Err(Fault::SkippedCondition),
            Status::Success => (body, otherwise),
            Status::Failure => (otherwise, body),
        };
        if let Some(left) = left {
            self.reset(driver, left);
        }
        let status = taken.map_or(Status::Failure, |taken| self.child_out_of_line(driver, taken));
        Ok(self.ended(driver, index, status))
    }

    /// The place among its children of the one that a switch takes.
    #[inline]
    pub fn switch_case<D: Driver>(&self, driver: &mut D, index: usize) -> usize {
        let args = &self.plan.nodes[index].args;
        let variable = self.evaluate(driver, args[0]).unwrap_or(Value::Unset);
        let taken = args[1..].iter().position(|&case| match (&variable, self.evaluate(driver, case)) {
            (Value::Unset, _) | (_, Err(_)) => false,
            (Value::Unknown, _) | (_, Ok(Value::Unknown)) => driver.guess(),
            (variable, Ok(case)) => matches_case(variable, &case),
        });
        taken.unwrap_or(args.len() - 1)
    }

    /// `state` is the running child's distance from the switch, or 0.
    pub(super) fn switch<D: Driver>(&self, driver: &mut D, index: usize) -> Status {
        let node = &self.nodes[index];
        let chosen = self.children(index).nth(self.switch_case(driver, index)).unwrap_or(index + 1);
        let previous = index + node.state.get(driver.words()) as usize;
        if previous != chosen && (index + 1..node.end as usize).contains(&previous) {
            self.reset(driver, previous);
        }
        let status = driver.child(self, chosen);
        node.state.set(driver.words(), if status == Status::Running { (chosen - index) as u32 } else { 0 });
        if status.is_finished() {
            self.reset_children(driver, index);
        }
        status
    }

    pub(super) fn try_catch<D: Driver>(&self, driver: &mut D, index: usize) -> Status {
        let node = &self.nodes[index];
        let mut child = self.current(driver, index);
        let status = loop {
            node.state.set(driver.words(), (child - index - 1) as u32);
            let next = self.nodes[child].end as usize;
            match self.child_out_of_line(driver, child) {
                Status::Running => return Status::Running,
                _ if next >= node.end as usize => break Status::Failure,
                Status::Failure => {
                    self.reset_children(driver, index);
                    child = self.children(index).last().unwrap_or(next);
                    continue;
                }
                Status::Success => node.flag.set(driver.words(), 1),
                Status::Skipped => {}
            }
            if self.nodes[next].end == node.end {
                break if node.flag.get(driver.words()) == 1 { Status::Success } else { Status::Skipped };
            }
            child = next;
        };
        node.flag.set(driver.words(), 0);
        self.ended(driver, index, status)
    }

    pub(super) fn catch_on_halt<D: Driver>(&self, driver: &mut D, index: usize) {
        let catch = self.children(index).last().unwrap_or(index + 1);
        if self.current(driver, index) != catch && self.flag_arg(driver, index).unwrap_or(false) {
            self.reset_children(driver, index);
            self.child_out_of_line(driver, catch);
        }
    }

    /// Tries the children in a random order until one succeeds. `state` is as for a switch.
    pub(super) fn random<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        let mut child = index + node.state.get(driver.words()) as usize;
        loop {
            if !(index + 1..node.end as usize).contains(&child) {
                let is_computed = self.computes_weights(index);
                let drawn =
                    if is_computed { self.draw_by_expressions(driver, index)? } else { self.draw(driver, index) };
                let Some(place) = drawn else { return Ok(self.ended(driver, index, Status::Failure)) };
                child = self.children(index).nth(place).ok_or(Fault::BadOperand)?;
            }
            node.state.set(driver.words(), (child - index) as u32);
            match self.child_out_of_line(driver, child) {
                Status::Failure | Status::Skipped => {
                    self.reset(driver, child);
                    self.nodes[child].done.set(driver.words(), Status::Failure.ending());
                    child = index;
                }
                status => return Ok(self.ended(driver, index, status)),
            }
        }
    }

    /// Draws one of the children that have not been tried, by fixed weights. `None` if none has a weight.
    fn draw<D: Driver>(&self, driver: &mut D, index: usize) -> Option<usize> {
        // A bit for each child that has not been tried, on the stack as a tick may not allocate.
        let mut untried = [0_u64; 4];
        for (place, (child, _)) in self.children(index).zip(0..Self::MOST_RANDOM).enumerate() {
            untried[place / 64] |= u64::from(self.nodes[child].done.get(driver.words()) == 0) << (place % 64);
        }
        let weight = |(place, &weight): (usize, &u32)| match self.plan.exprs[weight as usize] {
            Expr::Int(weight) if place < Self::MOST_RANDOM && is_running(&untried, place) => {
                weight.clamp(0, u32::MAX.into()) as u64
            }
            _ => 0,
        };
        let weights = self.plan.nodes[index].args.iter().enumerate().map(weight);
        weights.clone().any(|weight| weight > 0).then(|| driver.pick(index, weights))
    }

    /// The most children of a random selector.
    pub const MOST_RANDOM: usize = 256;

    /// Ticks the services that are due or still running, and then the branch.
    pub(super) fn service<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        let due = node.timer.get(driver.words()) == 0;
        if due {
            self.start_timer(driver, index)?;
        }
        let mut status = Status::Failure;
        for child in self.children(index) {
            if due || self.nodes[child].end == node.end || is_running(driver.words(), child) {
                status = self.child_out_of_line(driver, child);
            }
        }
        if status != Status::Running {
            node.timer.set(driver.words(), 0);
        }
        Ok(self.ended(driver, index, status))
    }
}
