//! Hot reload: moves agents to an edited tree, and keeps what still fits.
//!
//! A node is kept if its parent is, and that parent still has a child of the same kind, ID and name. Among equals,
//! the first stays the first.

use alloc::vec;
use alloc::vec::Vec;

use super::kind::{ChildRoles, State};
use super::leaves::{Live, Observation};
use super::tick::{is_running, set_running};
use super::{Agents, Driver, Key, Kind, Leaves, Program, Step, Tree, Value};

impl Agents {
    /// Moves every agent to `tree`.
    ///
    /// Entries are kept by name if their values still fit. A node keeps its place, count and timer if it still has
    /// the same name under the same ancestors. What was running and is not kept is halted, in the old tree.
    /// [`Key`]s and the numbers of nodes and actions belong to one tree, so look them up again.
    pub fn reload<L: Leaves + ?Sized>(&mut self, tree: &Tree, leaves: &mut L) {
        let mut moved = Self::new(tree, self.len(), self.seed);
        let old = self.tree.program();
        let new = tree.program();
        let counterparts = counterparts(old, new);
        let keys: Vec<_> = self.tree.keys().filter_map(|(key, name)| Some((key, tree.key(name)?))).collect();
        let memories =
            self.words.chunks_exact_mut(old.initial.len()).zip(moved.words.chunks_exact_mut(new.initial.len()));
        for (agent, (from, to)) in memories.enumerate() {
            let mut live = Live::new(old, from, agent, leaves);
            live.observe(Observation::Reloads);
            for (node, counterpart) in counterparts.iter().enumerate() {
                if counterpart.is_none_or(|counterpart| !new.bytecode.can_run(counterpart))
                    && is_running(live.words(), node)
                {
                    old.halt(&mut live, node);
                }
            }
            let migration = Migration { old, new, counterparts: &counterparts };
            // A node whose current child is gone starts again.
            for node in 0..old.nodes.len() {
                if migration.place(live.words(), node).is_none() {
                    old.reset(&mut live, node);
                    old.nodes[node].state.set(live.words(), 0);
                }
            }
            live.observe(Observation::Ends);
            migration.entries(from, to, &keys);
            migration.nodes(from, to);
        }
        *self = moved;
    }
}

/// For each old node, the new one that takes its place.
pub(super) fn counterparts(old: &Program, new: &Program) -> Vec<Option<usize>> {
    let alike = |from: usize, to: usize| {
        let from = &old.plan.nodes[from];
        let to = &new.plan.nodes[to];
        (from.kind, &from.id, &from.name) == (to.kind, &to.id, &to.name)
            && from.timing.is_real_time == to.timing.is_real_time
    };
    let mut counterparts = vec![None; old.nodes.len()];
    counterparts[0] = alike(0, 0).then_some(0);
    for node in 0..old.nodes.len() {
        let Some(counterpart) = counterparts[node] else { continue };
        let mut free: Vec<usize> = new.children(counterpart).collect();
        for (place, child) in old.children(node).enumerate() {
            let fits = |&to: &usize| match old.nodes[node].kind.traits().child_roles {
                ChildRoles::Alike => true,
                ChildRoles::ByPlace => new.children(counterpart).nth(place) == Some(to),
                ChildRoles::LastDiffers => {
                    (old.nodes[child].end == old.nodes[node].end) == (new.nodes[to].end == new.nodes[counterpart].end)
                }
            };
            counterparts[child] = free.iter().position(|to| alike(child, *to) && fits(to)).map(|at| free.remove(at));
        }
    }
    counterparts
}

struct Migration<'a> {
    old: &'a Program,
    new: &'a Program,
    counterparts: &'a [Option<usize>],
}

impl Migration<'_> {
    /// A node's `state` in the new tree, unless it names a child that is gone.
    fn place(&self, from: &[u64], node: usize) -> Option<u32> {
        let state = self.old.nodes[node].state.get(from);
        let kind = self.old.nodes[node].kind;
        let Some(counterpart) = self.counterparts[node] else { return Some(0) };
        let first = match kind.traits().state {
            State::CurrentChild => 1,
            State::ChosenChild => 0,
            State::Step => return self.keeps_table(node, counterpart).then_some(state),
            State::UpTo(_) | State::Rounds => return Some(state.min(self.new.nodes[counterpart].state.most())),
        };
        if state == 0 && (first == 0 || !is_running(from, node)) {
            return Some(0);
        }
        let child = (*self.counterparts.get(node + first + state as usize)?)?;
        let is_below = (counterpart + first..self.new.nodes[counterpart].end as usize).contains(&child);
        (is_below && self.new.bytecode.can_resume(counterpart, child)).then(|| (child - counterpart - first) as u32)
    }

    /// A step means the same only in the same table, over the same children. A machine keeps its state in entries.
    fn keeps_table(&self, node: usize, counterpart: usize) -> bool {
        let old_steps = &self.old.plan.nodes[node].steps;
        let new_steps = &self.new.plan.nodes[counterpart].steps;
        let is_alike = |(old, new): (&Step, &Step)| {
            let has_same_operand = if old.action.names_child() {
                self.counterparts[node + old.operand as usize] == Some(counterpart + new.operand as usize)
            } else {
                old.operand == new.operand
            };
            old.action == new.action && old.next == new.next && has_same_operand
        };
        node == 0 && self.old.plan.is_machine && self.new.plan.is_machine
            || old_steps.len() == new_steps.len() && old_steps.iter().zip(new_steps).all(is_alike)
    }

    fn entries(&self, from: &[u64], to: &mut [u64], keys: &[(Key, Key)]) {
        for &(old, new) in keys {
            let value = self.old.load(from, old);
            let entry = &self.old.plan.entries[old.index()];
            // What still has its starting value, such as a subtree's constant, takes the new one.
            let untouched = !entry.fact && entry.initial.is_some() && value == self.old.load(&self.old.initial, old);
            let keeps_type =
                entry.first_type.is_some() && entry.first_type == self.new.plan.entries[new.index()].first_type;
            if keeps_type && !untouched && self.new.store_as_is(to, new, &value).is_ok() {
                let entry_type = self.old.cells[old.index()].entry_type.get(from);
                self.new.cells[new.index()].entry_type.set(to, entry_type);
            } else if (value != Value::Unset || entry.domain.is_opaque()) && !untouched {
                // A value that no longer fits leaves the entry as new.
                let _ = self.new.store(to, new, &value);
            }
        }
        self.new.wake_up.set(to, self.old.wake_up.get(from));
        if self.old.carried_time.exists() {
            self.new.carried_time.set(to, self.old.carried_time.get(from));
        }
        if let Some((old, new)) = self.old.rng_word.zip(self.new.rng_word) {
            to[new] = from[old];
        }
    }

    fn nodes(&self, from: &[u64], to: &mut [u64]) {
        for (node, counterpart) in
            self.counterparts.iter().enumerate().filter_map(|(node, counterpart)| Some((node, (*counterpart)?)))
        {
            let old = &self.old.nodes[node];
            let new = &self.new.nodes[counterpart];
            set_running(to, counterpart, is_running(from, node));
            new.state.set(to, self.place(from, node).unwrap_or(0));
            let had_no_skips = !old.flag.exists() && old.state.get(from) > 0 && is_running(from, node);
            // A cooldown that has only now been given a branch is not taken to have left it.
            let is_new_branch = new.kind == Kind::Cooldown && !old.flag.exists();
            new.flag.set(to, old.flag.get(from) | u32::from(had_no_skips || is_new_branch));
            new.done.set(to, old.done.get(from));
            new.timer.set(to, old.timer.get(from).min(self.new.longest_timer(counterpart)));
        }
    }
}
