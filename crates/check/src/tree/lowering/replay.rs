//! The way back from the states and steps of a lowered tree to those of the runtime.

use foreknow_ir::Evaluator;
use foreknow_runtime::tree::inner::set_running;

use super::{LoweredTree, SiteKind};
use crate::Limit;
use crate::meter::Meter;
use crate::trace_text::TickSummary;
use crate::tree::system::TreeSystem;
use crate::tree::walker::Guide;

impl LoweredTree {
    /// The state of `system` for these values of the IR's slots. `start` is any of its initial states.
    pub(in crate::tree) fn state(&self, system: &TreeSystem<'_>, start: &[u64], slots: &[i64]) -> Vec<u64> {
        // What has no variable never changes.
        let mut words = start.to_vec();
        for (&register, variable) in &self.variables {
            self.sizes.store(system.compiled.tree.program(), register, slots[variable.now().index()], &mut words);
        }
        for (number, variable) in self.bits.iter().enumerate() {
            set_running(&mut words[system.memory_words()..], number, slots[variable.now().index()] == 1);
        }
        words
    }

    /// The answers that the game and the RNG give in the step with these values.
    pub(super) fn guide(&self, system: &TreeSystem<'_>, evaluator: &mut Evaluator<'_>, slots: &[i64]) -> Guide {
        let mut guide = Guide::empty(system.compiled.tree.program());
        let values = evaluator.values(self.sites.iter().flat_map(|site| [site.when, site.answer]), slots);
        for (site, values) in self.sites.iter().zip(values.chunks_exact(2)) {
            if let [1, answer] = *values {
                let answers = if site.kind == SiteKind::Result { &mut guide.results } else { &mut guide.writes };
                answers[site.node].push_back(answer as usize);
            }
        }
        for (sample, setting) in guide.samples.iter_mut().zip(&self.settings) {
            *sample = setting.map_or(0, |setting| evaluator.value(setting, slots) as usize);
        }
        guide.restarts = self.restarts.iter().map(|&restarts| evaluator.value(restarts, slots) == 1).collect();
        guide
    }

    /// Runs the tree along the `steps` of a trace. `None` if it does not go that way.
    pub(in crate::tree) fn replay(
        &self,
        system: &mut TreeSystem<'_>,
        steps: &[Vec<i64>],
        meter: &Meter<'_>,
    ) -> Result<Option<(Vec<TickSummary>, String)>, Limit> {
        let start = system.initial_states(meter)?.swap_remove(0);
        let states = Vec::from_iter(steps.iter().map(|slots| self.state(system, &start, slots)));
        let mut evaluator = Evaluator::new(&self.lowered.system.exprs);
        let guides = Vec::from_iter(steps.iter().map(|slots| self.guide(system, &mut evaluator, slots)));
        system.replay_states(&Vec::from_iter(states.iter().map(Vec::as_slice)), &guides, meter)
    }
}
