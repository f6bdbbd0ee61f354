//! The one `tick`: entering a node, its hooks, and halting.
//!
//! All that a tick learns from outside comes through a [`Driver`]. The game's calls its leaves, and the verifier's
//! tries every answer. A node reads and writes only its own subtree's bits and the entries named there.

use super::kind::{AfterSkip, OnHalt};
use super::plan::numbered;
use super::{Contract, ExprId, Fault, Hook, Key, Kind, Node, Program, Ranking, Rounds, Status, Value};

/// Something that happened to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// It was ticked while it was not running.
    Started,
    /// It was ticked while it was running.
    Resumed,
    Returned(Status),
    Halted,
    /// This precondition answered for it.
    Blocked(Hook),
    Noted(Remark),
    /// Its parent gave it this score, as the bits of an `f32`.
    Scored(u32),
}

numbered! {
    /// Why a built-in node did what it did.
    Remark {
        /// Its condition is false.
        Closed,
        /// A `Precondition` is still open from before a halt.
        Reopened,
        /// A guard's condition turned true.
        Interrupts,
        TimedOut,
        Cooling,
    }
}

impl Remark {
    /// What is said of the node.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Closed => "its condition is false",
            Self::Reopened => "is still open from before a halt",
            Self::Interrupts => "its condition turns true",
            Self::TimedOut => "runs out of time",
            Self::Cooling => "is cooling down",
        }
    }
}

/// A child, and whether any before it did more than be skipped.
pub type Place = (usize, bool);

/// A use of an unknown value, which may be a fault for some of the values that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    /// As an operand of this expression.
    Operand(ExprId),
    /// The value of this expression, as a condition.
    Condition(ExprId),
    /// The same, as a whole number.
    Count(ExprId),
    /// The same, as the length of a timer.
    Ticks(ExprId),
    /// It is stored in this entry.
    Store(Key),
}

pub trait Driver: Sized {
    /// Whether an entry can hold an unknown value. A game's tick is compiled without the code for that.
    const HAS_UNKNOWNS: bool = true;

    fn words(&mut self) -> &mut [u64];

    fn leaf(&mut self, node: usize, resumed: bool) -> Status;

    fn halt_leaf(&mut self, node: usize);

    /// One of the children of `node`, by its place. Those with no weight are not to be picked.
    fn pick(&mut self, node: usize, weights: impl Iterator<Item = u64> + Clone) -> usize;

    /// The child that a utility selector is to try next. The verifier has a quicker way than to try all the facts.
    #[inline]
    fn next_best(&mut self, program: &Program, node: usize, ranking: &mut Ranking) -> Result<Option<usize>, Fault> {
        program.next_best(self, node, ranking)
    }

    /// What the timer of `node` starts at, from `least` to `most`.
    #[inline]
    fn timer_length(&mut self, node: usize, least: u32, most: u32) -> u32 {
        if least == most {
            return least;
        }
        least + self.pick(node, core::iter::repeat_n(1, (most - least) as usize + 1)) as u32
    }

    /// The milliseconds that this tick takes from the timer of `node`.
    #[inline]
    fn elapsed(&mut self, program: &Program, _node: usize) -> u32 {
        program.dt(self)
    }

    /// Makes the events false again after a tick. To the verifier they are facts, which it settles anew in any case.
    #[inline]
    fn clear_events(&mut self, _: &Program) {}

    /// Takes a planning step. The verifier is given a tree in which tests stand for those.
    fn plan(&mut self, _: &Program, _pursuit: usize) -> Result<(), Fault> {
        Err(Fault::NotFound)
    }

    fn fault(&mut self, node: usize, fault: Fault);

    /// Whether the `ensures` of a leaf that succeeded in the last tick holds now.
    fn promised(&mut self, node: usize, kept: bool);

    fn note(&mut self, node: usize, event: Event);

    /// Ticks a node for its parent.
    #[inline(always)]
    fn child(&mut self, program: &Program, node: usize) -> Status {
        program.visit(self, node)
    }

    /// The truth of a condition, if the driver has a quicker way to it than evaluating it.
    #[inline(always)]
    fn quick_truth(&mut self, _: &Program, _condition: ExprId) -> Option<bool> {
        None
    }

    /// Likewise runs a hook or an effect, and says whether it ran to its end.
    #[inline(always)]
    fn quick_script(&mut self, _: &Program, _node: usize, _script: ExprId) -> Option<bool> {
        None
    }

    /// A sequence or a fallback is about to tick a child, with only `place` left of what it has done so far.
    #[inline(always)]
    fn reached(&mut self, _parent: usize, _place: Place) {}

    /// Where it begins. The verifier may put the memory back to how it was when a later place was [`reached`](Self::reached).
    #[inline(always)]
    fn begins(&mut self, _parent: usize, place: Place) -> Place {
        place
    }

    #[inline(always)]
    fn reading(&mut self, _: Key) {}

    #[inline(always)]
    fn written(&mut self, _: Key) {}

    /// Whether an entry has been written since `node` last looked, given what its flag says.
    #[inline(always)]
    fn updated(&mut self, _node: usize, _: Key, flagged: bool) -> bool {
        flagged
    }

    /// The truth of something about an unknown value.
    fn guess(&mut self) -> bool {
        false
    }

    /// Whether this use of an unknown value is a fault.
    fn faults(&mut self, _: Use) -> bool {
        self.guess()
    }

    /// Whether an entry can hold a value of the same type as `sample`.
    fn may_hold(&self, _: Key, _sample: &Value<'_>) -> bool {
        true
    }

    /// Runs a loop within one tick. The verifier merges the runs that begin a round with the same memory, so `round`
    /// must keep all that it remembers there.
    fn rounds(&mut self, rounds: Rounds, round: impl Fn(&mut Self) -> Option<Status>) -> Option<Status> {
        rounds.run(self, round)
    }

    /// Whether a loop with a [ceiling](Program::count_ceiling) is to stop counting here, and guess its end.
    fn loses_count(&mut self, _node: usize, _count: u32) -> bool {
        false
    }
}

/// Any one of `options`, for the verifier, and the last for a game.
pub(super) fn guess_among<D: Driver, T: Copy, const N: usize>(driver: &mut D, options: [T; N]) -> T {
    options[(0..N - 1).find(|_| driver.guess()).unwrap_or(N - 1)]
}

/// Whether `value` is unknown, and this use of it is taken to be a fault.
#[inline(always)]
pub(super) fn faults<D: Driver>(driver: &mut D, value: &Value<'_>, used: Use) -> bool {
    D::HAS_UNKNOWNS && matches!(value, Value::Unknown) && driver.faults(used)
}

#[inline(always)]
pub fn is_running(words: &[u64], node: usize) -> bool {
    words[node / 64] >> (node % 64) & 1 == 1
}

#[inline(always)]
pub fn set_running(words: &mut [u64], node: usize, running: bool) {
    let word = &mut words[node / 64];
    *word = *word & !(1 << (node % 64)) | u64::from(running) << (node % 64);
}

impl Program {
    /// One whole tick.
    #[inline]
    pub fn step<D: Driver>(&self, driver: &mut D) -> Status {
        if self.is_plain {
            return driver.child(self, 0);
        }
        self.begin(driver);
        let status = if self.plan.tick_once { self.passes(driver) } else { driver.child(self, 0) };
        driver.clear_events(self);
        status
    }

    /// What comes before the root: time passes, and promises fall due.
    #[inline]
    pub fn begin<D: Driver>(&self, driver: &mut D) {
        self.pass_time(driver);
        for node in self.promisers.iter().map(|&node| node as usize) {
            let due = self.nodes[node].flag;
            if let (1, Some(promise)) = (due.get(driver.words()), self.plan.nodes[node].contract.ensures) {
                due.set(driver.words(), 0);
                let kept = self.test(driver, node, promise);
                driver.promised(node, kept);
            }
        }
    }

    /// Ticks one node.
    #[inline(always)]
    pub fn visit<D: Driver>(&self, driver: &mut D, index: usize) -> Status {
        let node = &self.nodes[index];
        if !node.plain {
            return self.visit_with_hooks(driver, index);
        }
        let resumed = is_running(driver.words(), index);
        driver.note(index, if resumed { Event::Resumed } else { Event::Started });
        let status = match node.kind {
            Kind::Leaf => driver.leaf(index, resumed),
            _ => self.act(driver, index, node, resumed),
        };
        set_running(driver.words(), index, status == Status::Running);
        if status == Status::Skipped {
            self.after_skip(driver, index, resumed);
        }
        driver.note(index, Event::Returned(status));
        status
    }

    /// Ticks a child of a rare node. Those share this one copy of [`visit`](Self::visit), which keeps a game small.
    #[inline(never)]
    pub(super) fn child_out_of_line<D: Driver>(&self, driver: &mut D, node: usize) -> Status {
        driver.child(self, node)
    }

    /// In BehaviorTree.CPP most nodes mark themselves as running on entry, and stay so if they return "skipped".
    #[cold]
    pub(super) fn after_skip<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) {
        let node = &self.nodes[index];
        let marked = match node.kind.traits().after_skip {
            AfterSkip::Running => true,
            AfterSkip::AsBefore => false,
            AfterSkip::RunningUntilDone => node.state.get(driver.words()) == 0,
            AfterSkip::AsFlagged if node.flag.get(driver.words()) == 1 => {
                node.flag.set(driver.words(), 0);
                true
            }
            AfterSkip::AsFlagged => return node.done.set(driver.words(), 0),
            AfterSkip::Idle => return,
        };
        set_running(driver.words(), index, marked || resumed);
        if marked {
            node.done.set(driver.words(), 0);
        }
    }

    #[inline(never)]
    fn visit_with_hooks<D: Driver>(&self, driver: &mut D, index: usize) -> Status {
        let node = &self.nodes[index];
        let plan = &self.plan.nodes[index];
        let resumed = is_running(driver.words(), index);
        let status = self.preconditions(driver, index, resumed).unwrap_or_else(|| {
            driver.note(index, if resumed { Event::Resumed } else { Event::Started });
            if node.has_cooldowns {
                for cooldown in self.cooldowns_of(index) {
                    self.nodes[cooldown].flag.set(driver.words(), 1);
                }
            }
            let status = self.act(driver, index, node, resumed);
            set_running(driver.words(), index, status == Status::Running);
            match status {
                Status::Success if node.kind == Kind::Leaf => {
                    node.flag.set(driver.words(), 1);
                    self.perform(driver, index, plan.contract.on_success);
                }
                Status::Failure => _ = self.perform(driver, index, plan.contract.on_failure),
                Status::Skipped => self.after_skip(driver, index, resumed),
                _ => {}
            }
            status
        });
        if status.is_finished() {
            let hook = if status == Status::Success { Hook::OnSuccess } else { Hook::OnFailure };
            self.perform(driver, index, plan.hooks[hook as usize]);
            self.perform(driver, index, plan.hooks[Hook::Post as usize]);
        }
        if status != Status::Skipped {
            node.done.set(driver.words(), status.ending());
        }
        driver.note(index, Event::Returned(status));
        status
    }

    fn preconditions<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Option<Status> {
        let hooks = &self.plan.nodes[index].hooks;
        let answers = [Status::Failure, Status::Success, Status::Skipped, Status::Skipped];
        let idle = !resumed && self.nodes[index].done.get(driver.words()) == 0;
        let (hook, answer) = Hook::ALL.into_iter().zip(answers).find(|&(hook, _)| {
            let lasting = hook == Hook::While;
            (idle || resumed && lasting)
                && hooks[hook as usize].is_some_and(|test| self.test(driver, index, test) != lasting)
        })?;
        driver.note(index, Event::Blocked(hook));
        if resumed {
            self.halt(driver, index);
        }
        Some(answer)
    }

    #[inline(always)]
    fn act<D: Driver>(&self, driver: &mut D, index: usize, node: &Node, resumed: bool) -> Status {
        match node.kind {
            Kind::ReactiveSequence => self.reactive::<D, true>(driver, index),
            Kind::ReactiveFallback => self.reactive::<D, false>(driver, index),
            Kind::Sequence => self.in_turn::<D, true, false>(driver, index, resumed),
            Kind::Fallback if !node.watchful => self.in_turn::<D, false, false>(driver, index, resumed),
            _ => self.other(driver, index, resumed),
        }
    }

    /// The statuses that a leaf's contract allows now, as bits.
    pub fn allowed<D: Driver>(&self, driver: &mut D, node: usize) -> u8 {
        let Contract { mut results, succeeds_if, succeeds_only_if, fails_if, .. } = self.plan.nodes[node].contract;
        for (condition, status) in [(succeeds_if, Status::Success), (fails_if, Status::Failure)] {
            match condition.map(|condition| self.test(driver, node, condition)) {
                Some(true) => return status.bit(),
                Some(false) => results &= !status.bit(),
                None => {}
            }
        }
        if succeeds_only_if.is_some_and(|condition| !self.test(driver, node, condition)) {
            results &= !Status::Success.bit();
        }
        results
    }

    /// Halts the running children of `parent` from `start` up to `end`.
    #[inline(always)]
    pub(super) fn halt_running<D: Driver>(&self, driver: &mut D, parent: usize, start: usize, end: usize) {
        if start < end {
            // Most ticks halt nothing. One shift shows that no bit is set in the range, if that ends within this word.
            let ahead = driver.words()[start / 64] >> (start % 64);
            if (ahead.trailing_zeros() as usize).min(64 - start % 64) < end - start {
                self.halt_each(driver, parent, start, end);
            }
        }
    }

    #[inline(never)]
    fn halt_each<D: Driver>(&self, driver: &mut D, parent: usize, mut next: usize, end: usize) {
        while next < end {
            let ahead = driver.words()[next / 64] >> (next % 64);
            if ahead == 0 {
                next = (next / 64 + 1) * 64;
                continue;
            }
            next += ahead.trailing_zeros() as usize;
            if next < end {
                if self.nodes[next].parent as usize == parent {
                    self.halt(driver, next);
                }
                next = self.nodes[next].end as usize;
            }
        }
    }

    /// Makes a node idle.
    pub(super) fn reset<D: Driver>(&self, driver: &mut D, node: usize) {
        if is_running(driver.words(), node) {
            self.halt(driver, node);
        }
        self.nodes[node].done.set(driver.words(), 0);
    }

    pub(super) fn reset_children<D: Driver>(&self, driver: &mut D, node: usize) {
        for child in self.children(node) {
            self.reset(driver, child);
        }
    }

    /// Halts a running node.
    pub(super) fn halt<D: Driver>(&self, driver: &mut D, index: usize) {
        let node = &self.nodes[index];
        match node.kind {
            Kind::Leaf => driver.halt_leaf(index),
            Kind::ReactiveSequence | Kind::ReactiveFallback | Kind::Sequence => {
                node.state.set(driver.words(), 0);
                node.flag.set(driver.words(), 0);
                self.halt_each(driver, index, index + 1, node.end as usize);
            }
            _ => self.halt_other(driver, index),
        }
        set_running(driver.words(), index, false);
        driver.note(index, Event::Halted);
        if !node.plain {
            self.perform(driver, index, self.plan.nodes[index].hooks[Hook::OnHalted as usize]);
        }
    }

    #[inline(never)]
    fn halt_other<D: Driver>(&self, driver: &mut D, index: usize) {
        let node = &self.nodes[index];
        if node.kind == Kind::TryCatch {
            self.catch_on_halt(driver, index);
        }
        self.reset_children(driver, index);
        if node.kind == Kind::Loop {
            self.drop_list_copy(driver, index);
        }
        if node.kind == Kind::Cooldown && self.fixed(index, 2) == Some(1) {
            _ = self.start_cooldown(driver, index);
        }
        match node.kind.traits().on_halt {
            OnHalt::ClearsAll => {
                for field in [node.state, node.flag, node.timer] {
                    field.set(driver.words(), 0);
                }
            }
            OnHalt::ClearsFlag => node.flag.set(driver.words(), 0),
            OnHalt::ClearsState => node.state.set(driver.words(), 0),
            OnHalt::ClearsNothing => {}
            OnHalt::FollowsTable => self.halt_table(driver, index),
        }
        if node.watchful {
            self.forget_guards(driver, index);
        }
    }
}
