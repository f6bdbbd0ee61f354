//! A tree as the SAT engine sees it: the circuit of its abstract lowering, and the runtime's own tick beside that.

use std::collections::BTreeMap;
use std::rc::Rc;

use foreknow_ir::{ExprId, VarId};
use foreknow_runtime::Atom;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{is_running, set_running};

use super::lowering::{Cutoff, LoweredTree, Register, Setting, SiteKind};
use super::observation::Observation;
use super::system::TreeSystem;
use super::trace_text::{self, Tick};
use super::walker::{Guide, Note};
use crate::Limit;
use crate::explicit::TransitionSystem;
use crate::meter::Meter;
use crate::sat::{
    self, AbstractModel, Blaster, Circuit, Guess, Lit, Owner, RealRun, Timer, Unit, Valuation, unsigned_width,
};
use crate::trace_text::text_of;

/// A place in the tick where the game or the RNG gives an answer.
struct Site {
    node: usize,
    kind: SiteKind,
    when: Lit,
    answer: Vec<Lit>,
}

#[derive(Clone)]
pub(super) struct Answers {
    guide: Rc<Guide>,
    milliseconds: Option<u32>,
    /// Nodes, each with how far its timer is to be above its shortest.
    deviations: Vec<(usize, usize)>,
}

/// A memory is a state of `system`, and then a bit for each of the observations.
pub(super) struct TreeRuntime<'a> {
    pub(super) system: TreeSystem<'a>,
    tree: LoweredTree,
    /// If there are any, they are the atoms, in order.
    observed: Vec<(usize, Observation)>,
    /// Each register that a state holds, with its greatest value. Their bits are the latches, in order.
    registers: Vec<(Register, i64)>,
    sites: Vec<Site>,
    /// By entry, the number of the setting that the game gives it.
    settings: Vec<Vec<Lit>>,
    restarts: Vec<Lit>,
}

pub(super) struct TreeCircuit<'a> {
    pub(super) model: AbstractModel,
    pub(super) runtime: TreeRuntime<'a>,
    /// The steps that the lowering does not follow to their end.
    pub(super) is_cut_off: Lit,
    /// Each under a name that is the same in every circuit of the tree.
    pub(super) likely_invariants: Vec<((usize, usize), Guess)>,
}

impl<'a> TreeCircuit<'a> {
    /// `tree` is an abstract lowering of `system`. `observed` must be sorted.
    pub(super) fn new(system: TreeSystem<'a>, mut tree: LoweredTree, observed: Vec<(usize, Observation)>) -> Self {
        let is_cut_off = tree.is_cut_off();
        let lowered = &tree.lowered.system;
        let mut circuit = Circuit::default();
        let mut blaster = Blaster::new(&lowered.exprs);
        let most = |variable: VarId| lowered.exprs.variable(variable).domain.bounds().high;
        let mut latches = BTreeMap::new();
        for &variable in tree.variables.values() {
            let bits = Vec::from_iter((0..unsigned_width(most(variable))).map(|_| circuit.add_latch()));
            blaster.bind(&mut circuit.aig, variable.now(), &bits);
            latches.insert(variable, bits);
        }
        let program = system.compiled.tree.program();
        for (&register, variable) in &tree.variables {
            let parent = match register {
                Register::Running(node) | Register::Done(node) if node > 0 => program.nodes[node].parent as usize,
                Register::State(node) | Register::Flag(node) | Register::Timer(node) => node,
                _ => continue,
            };
            for runs in tree.variables.get(&Register::Running(parent)).map(|runs| latches[runs][0]).iter() {
                latches[variable].iter().for_each(|&latch| circuit.set_parent(latch, *runs));
            }
        }
        let mut inputs = BTreeMap::new();
        for (variable, _) in lowered.exprs.variables().filter(|(_, variable)| variable.input) {
            let owner =
                if tree.parts.guesses.binary_search(&variable).is_ok() { Owner::Abstraction } else { Owner::Game };
            let bits = Vec::from_iter((0..unsigned_width(most(variable))).map(|_| circuit.add_input(owner)));
            blaster.bind_clamped(&mut circuit.aig, variable.now(), &bits);
            inputs.insert(variable, bits);
        }
        let next_values =
            lowered.assigned_next.values().filter_map(|assigned| Some((assigned.target, assigned.value?)));
        let next_values = BTreeMap::from_iter(next_values);
        let mut guesses = Vec::new();
        for (variable, bits) in &latches {
            for (&latch, next) in bits.iter().zip(blaster.bits(&mut circuit.aig, next_values[variable], bits.len())) {
                circuit.assign(latch, next);
            }
            guesses.push(blaster.is_in_domain(&mut circuit.aig, variable.now()).into());
        }

        let mut aig = std::mem::take(&mut circuit.aig);
        let mut truths =
            |conditions: &[ExprId]| Vec::from_iter(conditions.iter().map(|&it| blaster.truth(&mut aig, it)));
        let constraints =
            lowered.transitions.iter().enumerate().filter(|(at, _)| !lowered.assigned_next.contains_key(at));
        let constraints = truths(&Vec::from_iter(constraints.map(|(_, &holds)| holds)));
        let bits = truths(&Vec::from_iter(tree.bits.iter().map(|bit| next_values[bit])));
        let names_samples = truths(&tree.parts.names_sample);
        let restarts = truths(&tree.restarts);
        guesses.extend(truths(&tree.parts.likely_counts).into_iter().map(Guess::from));
        let likely = tree.parts.likely_invariants.iter();
        let likely_invariants = likely
            .map(|likely| (likely.id, Guess { holds: truths(&[likely.holds])[0], family: likely.family }))
            .collect();
        circuit.progress = truths(&tree.parts.progress);
        circuit.drift = truths(&tree.parts.drift);
        for timer in &tree.parts.timers {
            let [starts, goes_on] = [timer.starts, timer.goes_on].map(|condition| truths(&[condition])[0]);
            circuit.timers.push(Timer {
                unit: if timer.is_real_time { Unit::Milliseconds } else { Unit::Ticks },
                shortest: timer.shortest.min(timer.longest),
                longest: timer.longest,
                runs: latches[&tree.variables[&timer.register]][0],
                expires: inputs[&timer.expires][0],
                starts,
                goes_on,
            });
        }
        // A leaf that may get stuck is let run for ever, which loses no run.
        let finishing = system.shape.marks.finishing.iter().filter(|leaf| leaf.could_finish.is_none());
        circuit.justice = finishing.map(|leaf| !bits[system.atoms.len() + leaf.only_resumed]).collect();

        let mut atoms = BTreeMap::from_iter(system.atoms.iter().copied().zip(bits));
        atoms.extend((0..observed.len() as u32).map(|number| (Atom::new(number), Lit::FALSE)));
        for &(node, observation, when) in &tree.observations {
            if let Ok(number) = observed.binary_search(&(node, observation)) {
                let when = blaster.truth(&mut aig, when);
                atoms.entry(Atom::new(number as u32)).and_modify(|earlier| *earlier = aig.or(*earlier, when));
            }
        }
        let mut sites = Vec::new();
        for site in &tree.sites {
            let when = blaster.truth(&mut aig, site.when);
            sites.push(Site {
                node: site.node,
                kind: site.kind,
                when,
                answer: blaster.unsigned(&mut aig, site.answer),
            });
        }
        let settings = tree.settings.iter().map(|input| blaster.unsigned(&mut aig, input.unwrap_or(ExprId::FALSE)));
        let settings = Vec::from_iter(settings);
        let is_cut_off = blaster.truth(&mut aig, is_cut_off);
        circuit.is_allowed = aig.all(constraints);
        circuit.is_playable = aig.all(names_samples);
        circuit.aig = aig;
        if let foreknow_model::rules::Pace::Measured { least, most } = system.compiled.pace() {
            circuit.step_lengths = (least, most);
        }
        let registers = tree.variables.iter().map(|(&register, &variable)| (register, most(variable))).collect();
        let runtime = TreeRuntime { system, tree, observed, registers, sites, settings, restarts };
        Self {
            model: AbstractModel { circuit, atoms, guesses, has_all_runs: true },
            runtime,
            is_cut_off,
            likely_invariants,
        }
    }
}

impl<'a> TreeRuntime<'a> {
    /// The memory of an initial state of the system.
    pub(super) fn start(&self, state: &[u64]) -> Vec<u64> {
        [state, &vec![0; self.observed.len().div_ceil(64)]].concat()
    }

    /// The register that a latch is a bit of.
    pub(super) fn register_of(&self, latch: usize) -> Option<Register> {
        let bits =
            self.registers.iter().flat_map(|&(register, most)| std::iter::repeat_n(register, unsigned_width(most)));
        bits.into_iter().nth(latch)
    }

    pub(super) fn has_regions(&self, key: Key) -> bool {
        self.tree.approximation().is_some_and(|approximation| !approximation.regions[key.index()].is_empty())
    }

    pub(super) fn cutoffs(&self) -> impl Iterator<Item = Cutoff> {
        self.tree.cutoffs.keys().copied()
    }

    pub(super) fn has_long_count(&self) -> bool {
        self.tree.approximation().is_some_and(|approximation| approximation.has_long_count())
    }

    pub(super) fn has_trusted_outputs(&self) -> bool {
        self.tree.has_trusted_outputs
    }

    /// The sample that a setting of an entry names. One past the last stands for none.
    fn sample(&self, key: usize, setting: usize) -> usize {
        match self.tree.approximation().and_then(|approximation| approximation.settings[key].get(setting)) {
            Some(&Setting::Sample(sample)) => sample,
            Some(Setting::Within(_) | Setting::AnyValue) => 0,
            None => self.system.shape.usages[key].samples.len(),
        }
    }

    fn guide(&self, answers: &Answers) -> Guide {
        let mut guide = Guide::clone(&answers.guide);
        if let Some((milliseconds, dt)) = answers.milliseconds.zip(self.system.compiled.tree.program().plan.dt) {
            let samples = &self.system.shape.usages[dt.index()].samples;
            guide.samples[dt.index()] = samples.partition_point(|&sample| sample < milliseconds.into());
        }
        for &(node, deviation) in &answers.deviations {
            guide.defaults[node] = deviation;
        }
        guide
    }

    /// The start of a run and each of its ticks, which the runtime makes once more. `None` if it does not.
    pub(super) fn ticks_of(
        &mut self,
        run: &RealRun<Answers>,
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<Tick<'a>>>, Limit> {
        let start = &run.start[..self.system.words()];
        let Some(mut ticks) = self.system.ticks_along(&[start], &[], true, meter)? else { return Ok(None) };
        for stretch in &run.stretches {
            let guide = self.guide(&stretch.answers);
            for _ in 0..stretch.ticks {
                let Some(tick) = self.system.guided_tick(&ticks[ticks.len() - 1].0, guide.clone()) else {
                    return Ok(None);
                };
                meter.allow(ticks.len() * (1024 + 128 * tick.1.len()))?;
                ticks.push(tick);
            }
        }
        Ok(Some(ticks))
    }

    /// The text of a run, and the notes of its last tick. Of ticks that only wait, the first stands for all.
    pub(super) fn outline(
        &mut self,
        run: &RealRun<Answers>,
        meter: &Meter<'_>,
    ) -> Result<Option<(String, Vec<Note<'a>>)>, Limit> {
        let words = self.system.words();
        let Some(mut ticks) = self.system.ticks_along(&[&run.start[..words]], &[], true, meter)? else {
            return Ok(None);
        };
        let mut before = &run.start;
        for stretch in &run.stretches {
            let Some(tick) = self.system.guided_tick(&before[..words], self.guide(&stretch.answers)) else {
                return Ok(None);
            };
            ticks.push(tick);
            before = &stretch.end;
        }
        let mut summaries = trace_text::summaries(self.system.compiled, &[], &self.system.shape, &ticks);
        for (summary, stretch) in summaries[1..].iter_mut().zip(&run.stretches) {
            summary.ticks = stretch.ticks as usize;
        }
        Ok(ticks.pop().map(|(_, notes)| (text_of(&summaries, None), notes)))
    }
}

impl sat::Runtime for TreeRuntime<'_> {
    type Answers = Answers;

    fn answers(&self, step: &Valuation) -> Answers {
        let program = self.system.compiled.tree.program();
        let mut guide = Guide::empty(program);
        guide.defaults = vec![0; program.nodes.len()];
        // A node that the step does not come to gives the answer of its first site, and so that site comes last here.
        for site in self.sites.iter().rev() {
            let answer = step.number(&site.answer);
            match site.kind {
                SiteKind::Result if step.holds(site.when) => guide.results[site.node].push_front(answer),
                SiteKind::Write(key) if step.holds(site.when) => {
                    let sample = answer.checked_sub(1).map(|setting| self.sample(key.index(), setting));
                    guide.writes[site.node].push_front(sample.map_or(0, |sample| sample + 1));
                }
                _ => {}
            }
            if site.kind == SiteKind::Result {
                guide.defaults[site.node] = answer;
            }
        }
        guide.samples =
            self.settings.iter().enumerate().map(|(key, bits)| self.sample(key, step.number(bits))).collect();
        guide.restarts = self.restarts.iter().map(|&restarts| step.holds(restarts)).collect();
        Answers { guide: Rc::new(guide), milliseconds: None, deviations: Vec::new() }
    }

    fn set_tick_length(&self, answers: &mut Answers, milliseconds: u32) {
        answers.milliseconds = Some(milliseconds);
    }

    fn set_timer_length(&self, answers: &mut Answers, timer: usize, length: u32) {
        let timer = &self.tree.parts.timers[timer];
        if let Register::Timer(node) = timer.register {
            answers.deviations.push((node, length.saturating_sub(timer.shortest) as usize));
        }
    }

    fn tick(&mut self, memory: &[u64], answers: &Answers) -> Option<Vec<u64>> {
        let guide = self.guide(answers);
        self.system.record.faults.clear();
        let (state, notes) = self.system.guided_tick(&memory[..self.system.words()], guide)?;
        let mut memory = self.start(&state);
        let faults = self.system.record.faults.keys().map(|&node| (node, Observation::Faulted));
        for happened in notes.iter().flat_map(Observation::of_note).chain(faults) {
            if let Ok(number) = self.observed.binary_search(&happened) {
                set_running(&mut memory[state.len()..], number, true);
            }
        }
        Some(memory)
    }

    fn holds(&self, memory: &[u64], atom: Atom) -> bool {
        match self.system.atoms.binary_search(&atom) {
            Ok(number) => is_running(&memory[self.system.memory_words()..], number),
            Err(_) => is_running(&memory[self.system.words()..], atom.index()),
        }
    }

    fn latches(&self, memory: &[u64]) -> Option<sat::State> {
        let mut state = Vec::new();
        for &(register, most) in &self.registers {
            let value = self.tree.value_in(self.system.compiled.tree.program(), register, memory);
            let value = value.filter(|&value| value <= most)?;
            state.extend((0..unsigned_width(most)).map(|at| value >> at & 1 == 1));
        }
        Some(state)
    }

    fn time_left(&self, memory: &[u64], timer: usize) -> u32 {
        let program = self.system.compiled.tree.program();
        match self.tree.parts.timers[timer].register {
            Register::Timer(node) => program.nodes[node].timer.get(memory),
            Register::Stopwatch(place) => memory[program.initial.len() + place] as u32,
            _ => unreachable!("no other register is a timer"),
        }
    }

    fn set_time_left(&self, memory: &mut [u64], timer: usize, left: u32) {
        let program = self.system.compiled.tree.program();
        match self.tree.parts.timers[timer].register {
            Register::Timer(node) => program.nodes[node].timer.set(memory, left),
            Register::Stopwatch(place) => memory[program.initial.len() + place] = left.into(),
            _ => unreachable!("no other register is a timer"),
        }
    }

    fn is_fair(&self, cycle: &[Vec<u64>]) -> bool {
        (0..self.system.justice().len()).all(|constraint| {
            cycle.iter().any(|memory| self.system.is_just(memory, constraint))
                || cycle.iter().all(|memory| self.system.is_waiting(memory, constraint))
        })
    }
}
