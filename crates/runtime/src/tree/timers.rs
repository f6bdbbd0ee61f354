//! Starting the timers, and letting time pass for them. A timer holds what is left of it, in ticks or in milliseconds.

use core::time::Duration;

use super::kind::Timer;
use super::tick::guess_among;
use super::{Driver, Fault, Program, Use, Value};
use crate::time::whole_milliseconds;

impl Program {
    /// What a timer is set to when the verifier does not know its length.
    pub const UNKNOWN_TICKS: u32 = 1 << 31;

    /// The least and the most that a node's timer is set to for this length. A length of 0 starts no timer.
    pub fn timer_range(&self, index: usize, length: u32) -> (u32, u32) {
        let plan = &self.plan.nodes[index];
        let extra = u32::from(plan.kind.traits().timer == Timer::OneLonger && !plan.timing.is_real_time);
        if length == 0 {
            return (0, 0);
        }
        let least = length.saturating_sub(plan.timing.deviation).max(1);
        let most = length.saturating_add(plan.timing.deviation);
        (least.saturating_add(extra), most.saturating_add(extra))
    }

    /// The most that a node's timer can hold.
    pub fn longest_timer(&self, index: usize) -> u32 {
        let length = self.fixed(index, 0).map_or(u32::MAX, |length| length.clamp(0, u32::MAX.into()) as u32);
        self.timer_range(index, length).1
    }

    /// Sets a node's timer to its first argument.
    pub(super) fn start_timer<D: Driver>(&self, driver: &mut D, index: usize) -> Result<(), Fault> {
        let length = match self.amount(driver, self.plan.nodes[index].args[0], Use::Ticks)? {
            Some(length) => u32::try_from(length).map_err(|_| Fault::BadOperand)?,
            // Within a tick it only matters whether a timer is 0, and after it the verifier forgets the rest.
            None => guess_among(driver, [0, Self::UNKNOWN_TICKS]),
        };
        let (least, most) = self.timer_range(index, length);
        let left = if length == 0 { 0 } else { driver.timer_length(index, least, most) };
        self.nodes[index].timer.set(driver.words(), left);
        Ok(())
    }

    /// The length of this tick, in milliseconds.
    pub fn dt<D: Driver>(&self, driver: &mut D) -> u32 {
        let milliseconds = self.plan.dt.and_then(|key| self.read(driver, key).to_i64());
        milliseconds.unwrap_or(0) as u32
    }

    /// Gives the next tick of an agent this length, or the nearest that the tree is declared to take.
    pub(super) fn set_dt(&self, words: &mut [u64], dt: Duration) {
        let Some(key) = self.plan.dt else { return };
        let mut carried = self.carried_time.get(words);
        let milliseconds = whole_milliseconds(dt, &mut carried);
        self.carried_time.set(words, carried);
        // What has been clamped fits.
        let _ = self.store(words, key, &self.clamped(key, Value::Int(milliseconds.into())));
    }

    /// Counts each timer down, as a tick begins.
    #[inline]
    pub(super) fn pass_time<D: Driver>(&self, driver: &mut D) {
        if self.waking_timers.iter().any(|timer| timer.get(driver.words()) == 1) {
            self.wake_up(driver);
        }
        let words = driver.words();
        for timers in &self.timers {
            if words[timers.word] & timers.mask != 0 {
                let left = words[timers.word];
                let under_way = timers.fields.iter().filter(|timer| left & timer.in_place(u32::MAX) != 0);
                words[timers.word] -= under_way.map(|timer| timer.in_place(1)).sum::<u64>();
            }
        }
        if !self.real_timers.is_empty() || !self.branch_cooldowns.is_empty() {
            self.pass_real_time(driver);
            self.end_left_cooldowns(driver.words());
        }
    }

    #[inline(never)]
    fn pass_real_time<D: Driver>(&self, driver: &mut D) {
        for index in self.real_timers.iter().map(|&node| node as usize) {
            let node = &self.nodes[index];
            let before = node.timer.get(driver.words());
            if before == 0 {
                continue;
            }
            let left = before.saturating_sub(driver.elapsed(self, index));
            node.timer.set(driver.words(), left);
            if left == 0 && node.kind.wakes_up() {
                self.wake_up(driver);
            }
        }
    }

    /// The `flag` of such a cooldown says that the last tick went through its branch.
    fn end_left_cooldowns(&self, words: &mut [u64]) {
        for node in self.branch_cooldowns.iter().map(|&node| &self.nodes[node as usize]) {
            if node.flag.get(words) == 0 {
                node.timer.set(words, 0);
            }
            node.flag.set(words, 0);
        }
    }

    /// The cooldowns that end when a tick passes without `branch`.
    pub fn cooldowns_of(&self, branch: usize) -> impl Iterator<Item = usize> {
        let cooldowns = self.branch_cooldowns.iter().map(|&node| node as usize);
        cooldowns.filter(move |&node| self.plan.nodes[node].timing.branch == Some(branch as u32))
    }
}
