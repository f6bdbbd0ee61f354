//! A control node that the user has defined by a table, and a state machine that runs trees.
//!
//! Either is compiled to [`Step`]s, which hold all that the node remembers in which step comes next. A tick starts at a
//! [`Begin`](Action::Begin) and only goes forwards from there, so it ends.

use alloc::vec;
use alloc::vec::Vec;

use super::plan::numbered;
use super::{Driver, Fault, Kind, MOST_WORK, Program, Rounds, Status};

/// The most steps of one node.
pub const MOST_STEPS: usize = 1 << 18;
/// The most steps that are gone through to learn how often the children of a tree's tables can be ticked.
const MOST_SEARCHED: usize = 1 << 26;

numbered! {
    /// What a step does, and what its `next` steps are for.
    Action {
        /// Where a tick starts: idle, and active. After a halt the next starts at the `Begin` that the operand names.
        Begin,
        /// Tests an argument: true, and false.
        Test,
        /// Whether the timer is under way: it is, and it is not.
        TestTimer,
        /// How a child has ended since it was reset: it has not, with success, and with failure.
        TestEnding,
        /// Runs an argument as a script.
        Run,
        StartTimer,
        StopTimer,
        /// Makes a child idle.
        Reset,
        /// Ticks a child: one for each status.
        Tick,
        /// This and the next four end the tick. The next starts at the `Begin` that the operand names.
        Succeed,
        Fail,
        KeepRunning,
        Skip,
        /// Returns "skipped", and yet counts as running.
        SkipAsRunning,
        /// Chooses an action for the [pursuit](super::Pursuit) that the operand names. The tick goes on.
        Plan,
    }
}

/// One step of a table. A child is named by its distance from the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub action: Action,
    pub operand: u32,
    pub next: [u32; 4],
}

impl Action {
    /// The status that it returns, if it ends the tick.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Succeed => Some(Status::Success),
            Self::Fail => Some(Status::Failure),
            Self::KeepRunning => Some(Status::Running),
            Self::Skip | Self::SkipAsRunning => Some(Status::Skipped),
            _ => None,
        }
    }

    pub fn names_child(self) -> bool {
        matches!(self, Self::TestEnding | Self::Reset | Self::Tick)
    }

    /// How many steps can come next.
    pub fn ways(self) -> usize {
        match self {
            Self::Run | Self::StartTimer | Self::StopTimer | Self::Reset | Self::Plan => 1,
            Self::Begin | Self::Test | Self::TestTimer => 2,
            Self::TestEnding => 3,
            Self::Tick => 4,
            Self::Succeed | Self::Fail | Self::KeepRunning | Self::Skip | Self::SkipAsRunning => 0,
        }
    }
}

impl Step {
    pub fn successors(&self) -> &[u32] {
        &self.next[..self.action.ways()]
    }
}

impl Program {
    /// Whether a node is the root of a machine that runs trees, of a scene, or of a machine in a scene.
    pub fn is_machine_root(&self, node: usize) -> bool {
        self.plan.is_machine && (node == 0 || self.plan.nodes[node].name.starts_with("#machine "))
    }

    /// Whether each step of a node points at what it should.
    pub(super) fn has_sound_steps(&self, index: usize) -> bool {
        let plan = &self.plan.nodes[index];
        let steps = &plan.steps;
        let is_begin = |step: u32| steps.get(step as usize).is_some_and(|step| step.action == Action::Begin);
        let is_sound = |(place, step): (usize, &Step)| {
            let child = index.saturating_add(step.operand as usize);
            let has_sound_operand = match step.action {
                Action::Test | Action::Run => (step.operand as usize) < plan.args.len(),
                Action::TestTimer | Action::StartTimer | Action::StopTimer => true,
                Action::Plan => (step.operand as usize) < self.plan.pursuits.len(),
                action if action.names_child() => {
                    child > index && self.nodes.get(child).is_some_and(|child| child.parent as usize == index)
                }
                _ => is_begin(step.operand),
            };
            has_sound_operand
                && step.successors().iter().all(|&next| (place + 1..steps.len()).contains(&(next as usize)))
        };
        if plan.kind != Kind::Table {
            return steps.is_empty();
        }
        steps.len() <= MOST_STEPS && is_begin(0) && steps.iter().enumerate().all(is_sound)
    }

    /// For each node, how often one tick of a table above it can tick it. `None` if tables within tables can do so over
    /// [`MOST_WORK`] times.
    pub(super) fn count_ticks(&self) -> Option<Vec<u32>> {
        let mut most_ticks = vec![1; self.nodes.len()];
        let mut in_all = vec![1_u32; self.nodes.len()];
        let mut searched = 0;
        for node in 1..self.nodes.len() {
            let parent = self.nodes[node].parent as usize;
            let steps = &self.plan.nodes[parent].steps;
            searched += steps.len();
            if searched > MOST_SEARCHED {
                return None;
            }
            // The most ticks of this child from each step on.
            let mut ahead = vec![0; steps.len()];
            for (place, step) in steps.iter().enumerate().rev() {
                let is_tick = step.action == Action::Tick && step.operand as usize == node - parent;
                let later = step.successors().iter().map(|&next| ahead[next as usize]).max().unwrap_or(0);
                ahead[place] = later + u32::from(is_tick);
                most_ticks[node] = most_ticks[node].max(ahead[place]);
            }
            in_all[node] = in_all[parent].checked_mul(most_ticks[node]).filter(|&ticks| ticks <= MOST_WORK)?;
        }
        Some(most_ticks)
    }

    pub(super) fn table<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Status {
        let node = &self.nodes[index];
        let is_idle = !resumed && node.done.get(driver.words()) == 0;
        let round = |driver: &mut D| {
            self.table_round(driver, index, is_idle).unwrap_or_else(|fault| Some(self.abort(driver, index, fault)))
        };
        let rounds = Rounds { node: Some(index), limit: Some(is_idle.into()), most: None };
        // The verifier merges the runs of a loop, which pays only if the same children are ticked again and again.
        let ended = if node.loops { driver.rounds(rounds, round) } else { rounds.run(driver, round) };
        ended.unwrap_or(Status::Failure)
    }

    /// Takes steps until a child has been ticked or the node returns. `state` says where it begins and where it stops.
    fn table_round<D: Driver>(&self, driver: &mut D, index: usize, is_idle: bool) -> Result<Option<Status>, Fault> {
        let node = &self.nodes[index];
        let plan = &self.plan.nodes[index];
        let mut step = self.current_step(driver, index);
        loop {
            let operand = step.operand as usize;
            let mut way = 0;
            match step.action {
                Action::Begin => way = usize::from(!is_idle),
                Action::Test => way = usize::from(!self.truth(driver, plan.args[operand])?),
                Action::TestTimer => way = usize::from(node.timer.get(driver.words()) == 0),
                Action::TestEnding => way = self.nodes[index + operand].done.get(driver.words()).min(2) as usize,
                Action::Run => _ = self.perform(driver, index, Some(plan.args[operand])),
                Action::StartTimer => self.start_timer(driver, index)?,
                Action::StopTimer => node.timer.set(driver.words(), 0),
                Action::Reset => self.reset(driver, index + operand),
                Action::Plan => driver.plan(self, operand)?,
                Action::Tick => {
                    let status = self.child_out_of_line(driver, index + operand);
                    node.state.set(driver.words(), step.next[status as usize]);
                    return Ok(None);
                }
                Action::Succeed | Action::Fail | Action::KeepRunning | Action::Skip | Action::SkipAsRunning => {
                    node.state.set(driver.words(), step.operand);
                    node.flag.set(driver.words(), u32::from(step.action == Action::SkipAsRunning));
                    return Ok(step.action.status());
                }
            }
            step = &plan.steps[step.next[way] as usize];
        }
    }

    /// The step that `state` points to. A memory from elsewhere may point anywhere.
    fn current_step<D: Driver>(&self, driver: &mut D, index: usize) -> &Step {
        let steps = &self.plan.nodes[index].steps;
        steps.get(self.nodes[index].state.get(driver.words()) as usize).unwrap_or(&steps[0])
    }

    pub(super) fn halt_table<D: Driver>(&self, driver: &mut D, index: usize) {
        let node = &self.nodes[index];
        let step = self.current_step(driver, index);
        node.state.set(driver.words(), if step.action == Action::Begin { step.operand } else { 0 });
        node.flag.set(driver.words(), 0);
        node.timer.set(driver.words(), 0);
    }
}
