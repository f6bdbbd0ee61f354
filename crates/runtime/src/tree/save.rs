//! Saved games, which load into an edited tree.
//!
//! A save holds the tree that its agents ran, and their memories. So every bit has a name, and a load is a
//! [reload](super::reload) from that tree: what is gone is halted as it would have been there, `_onHalted` and all.

use alloc::vec::Vec;

use super::reload::counterparts;
use super::renames::rename;
use super::tick::is_running;
use super::{Agents, Call, Key, Node, Status, Tree, TreePlan, Value};
use crate::baked::file::{Kind as Contents, Reader, Writer, require};
use crate::{LoadError, LoadOutcome, LoadReport, LoadSubject};

/// The results that the game has reported and no tick has taken: each with its agent and its node.
pub(super) type Results = Vec<[u32; 3]>;

impl Agents {
    /// The agents as a saved game, which [`load`](Self::load) takes after the tree has been edited.
    ///
    /// It holds the tree too. For rollback, a [`snapshot`](Self::snapshot) is smaller and far quicker.
    pub fn save(&self) -> Vec<u8> {
        self.save_with(&Vec::new())
    }

    pub(super) fn save_with(&self, results: &Results) -> Vec<u8> {
        let plan = &self.tree.program().plan;
        let mut writer = Writer::of_version(Contents::TreeSave, plan.version());
        plan.write(&mut writer);
        writer.list(results, |writer, result| writer.words(result));
        writer.long(self.seed);
        for &word in &self.words {
            writer.long(word);
        }
        writer.finish()
    }

    /// Replaces the agents with those of a [`save`](Self::save), which may be of an earlier version of the tree.
    ///
    /// What is kept is as for [`reload`](Self::reload). No leaf is called. `renames` has each old name before its new one,
    /// for entries, members of lists, and the names and IDs of nodes.
    ///
    /// ```
    /// # use foreknow_runtime::tree::{Agents, Tree};
    /// # let old = Tree::from_bytes(include_bytes!("../../tests/runtime/fixtures/guard.v1.fkb"))?;
    /// # let patched = Tree::from_bytes(include_bytes!("../../tests/runtime/fixtures/guard-edited.v1.fkb"))?;
    /// let save = Agents::new(&old, 20, 7).save();
    ///
    /// let mut guards = Agents::new(&patched, 0, 0);
    /// let report = guards.load(&save, &[("GoToNoise", "Sneak")])?;
    /// assert!(guards.len() == 20 && report.is_whole());
    /// # Ok::<(), foreknow_runtime::LoadError>(())
    /// ```
    ///
    /// # Errors
    /// If the bytes are not a whole save of a tree's agents. Nothing is changed then.
    pub fn load(&mut self, save: &[u8], renames: &[(&str, &str)]) -> Result<LoadReport, LoadError> {
        let (saved, _) = self.read_save(save, renames)?;
        let mut loaded = saved.clone();
        // As a trait object, so that a game has no more copies of the tick than it needs.
        loaded.reload::<dyn super::Leaves>(&self.tree, &mut |_: &mut Call<'_>| Status::Failure);
        *self = loaded;
        Ok(self.report_since(&saved))
    }

    /// The agents of a save in their own tree, with its names changed to those of this one.
    pub(super) fn read_save(&self, save: &[u8], renames: &[(&str, &str)]) -> Result<(Self, Results), LoadError> {
        let mut reader = Reader::open(save, Contents::TreeSave)?;
        let mut plan = TreePlan::read(&mut reader)?;
        rename(&mut plan, &self.tree.program().plan, renames);
        let tree = Tree::from_blueprint(plan).ok_or(LoadError::Damaged)?;
        let results = reader.list(|reader| Ok([reader.word()?, reader.word()?, reader.word()?]))?;
        let seed = reader.long()?;
        let body = reader.rest();
        require(body.len().is_multiple_of(tree.bytes_per_agent()))?;
        let words = body.as_chunks::<8>().0.iter().copied().map(u64::from_le_bytes).collect();
        Ok((Self::of_memories(tree, words, seed), results))
    }

    /// How these agents differ from the `saved` ones that they were reloaded from.
    pub(super) fn report_since(&self, saved: &Self) -> LoadReport {
        let mut report = LoadReport::default();
        let mut add = |subject, name: &str, outcome_for: &dyn Fn(usize) -> Option<LoadOutcome>| {
            // A machine names the entries that only it has a use for so. Its nodes say the same more plainly.
            if saved.tree.program().plan.is_machine && subject == LoadSubject::Value && name.starts_with('#') {
                return;
            }
            let outcomes = Vec::from_iter((0..self.len()).map(outcome_for));
            for outcome in [LoadOutcome::Kept, LoadOutcome::Reset, LoadOutcome::Halted, LoadOutcome::Dropped] {
                let agents = (0..self.len()).filter(|&agent| outcomes[agent] == Some(outcome));
                report.add(subject, name, outcome, agents.collect());
            }
        };
        for (key, name) in self.tree.keys() {
            let is_kept = |agent, old: Key| is_same(&saved.get(agent, old), &self.get(agent, key));
            let old = saved.tree.key(name);
            add(LoadSubject::Value, name, &|agent| {
                Some(if old.is_some_and(|old| is_kept(agent, old)) { LoadOutcome::Kept } else { LoadOutcome::Reset })
            });
        }
        for (_, name) in saved.tree.keys().filter(|(_, name)| self.tree.key(name).is_none()) {
            add(LoadSubject::Value, name, &|_| Some(LoadOutcome::Dropped));
        }
        let old = saved.tree.program();
        let new = self.tree.program();
        for (node, counterpart) in counterparts(old, new).into_iter().enumerate() {
            add(LoadSubject::Node, &old.plan.nodes[node].name, &|agent| {
                let before = saved.memory(agent)?;
                let after = self.memory(agent)?;
                if is_running(before, node) {
                    let runs = counterpart.is_some_and(|counterpart| is_running(after, counterpart));
                    return Some(if runs { LoadOutcome::Kept } else { LoadOutcome::Halted });
                }
                let is_kept = counterpart.is_some_and(|counterpart| remembers(&new.nodes[counterpart], after));
                remembers(&old.nodes[node], before).then_some(if is_kept {
                    LoadOutcome::Kept
                } else {
                    LoadOutcome::Reset
                })
            });
        }
        report
    }
}

fn remembers(node: &Node, memory: &[u64]) -> bool {
    node.state.get(memory) != 0 || node.timer.get(memory) != 0
}

/// A whole number that has become a float is the same number.
fn is_same(old: &Value<'_>, new: &Value<'_>) -> bool {
    old == new || old.to_f64().is_some_and(|number| Some(number) == new.to_f64())
}
