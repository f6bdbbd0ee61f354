//! The steps of a machine that runs trees. A tick has these phases, which are built here from the last to the first:
//!
//! 1. In the first tick, and after a load into an edited machine, the states are made consistent.
//! 2. The timers of the active states are looked at.
//! 3. A transition is chosen for each region, as [`Program::step`](foreknow_runtime::machine::step::Program::step) does.
//! 4. Those fire.
//! 5. The trees of the states that are now active are ticked, from the outermost.

use foreknow_runtime::machine::chart::{Effect, LEAF, ROOT};
use foreknow_runtime::machine::regions::Region;
use foreknow_runtime::machine::step::{Choice, Stage};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Action, Expr, ExprId};
use rustc_hash::FxHashMap;

use super::Shape;
use super::memory::{DUE, Entry, Memory, STARTED};
use super::nodes::{Child, Parts};
use crate::machine::ways::{Move, Way};
use crate::rules::{Expression, Kind};
use crate::tree::builder::Builder;
use crate::tree::condition::translate;
use crate::tree::names::Names;
use crate::tree::steps::{Beginning, StepGraph, StepId};

/// Each method takes the step that is to come next, and returns the first of its own.
struct RootBuilder<'a> {
    shape: &'a Shape<'a>,
    memory: &'a Memory,
    parts: &'a Parts,
    builder: &'a mut Builder,
    names: &'a Names,
    graph: StepGraph,
    /// Each is made once, so that steps which do the same are one.
    tests: FxHashMap<(Key, usize), ExprId>,
    assignments: FxHashMap<(Key, usize), ExprId>,
    guards: FxHashMap<usize, ExprId>,
}

/// Gives the root its children, its arguments and its steps.
pub(super) fn fill(shape: &Shape<'_>, memory: &Memory, parts: &Parts, builder: &mut Builder, names: &Names) {
    let mut root = RootBuilder {
        shape,
        memory,
        parts,
        builder,
        names,
        graph: StepGraph::default(),
        tests: FxHashMap::default(),
        assignments: FxHashMap::default(),
        guards: FxHashMap::default(),
    };
    let end = root.graph.add(Action::KeepRunning, 0, &[]);
    let trees = root.for_active_states(end, RootBuilder::tick_tree);
    let firing = root.fire(trees);
    let choosing = root.choose(firing);
    let timers = root.for_active_states(choosing, RootBuilder::tick_timers);
    let first = root.make_consistent(timers);

    let distances = Vec::from_iter(parts.children.iter().map(|&node| node as u32));
    let plan = &mut root.builder.plan.nodes[0];
    plan.steps = root.graph.finish(&[Beginning { idle: first, active: first, after_halt: 0 }], &distances);
    plan.children = distances.len() as u32;
    plan.args.extend(&root.graph.exprs);
}

impl RootBuilder<'_> {
    fn test(&mut self, condition: &Expression, yes: StepId, no: StepId) -> StepId {
        let condition = translate(condition, None, self.builder, self.names);
        self.graph.test(condition, yes, no)
    }

    fn test_is(&mut self, entry: &Entry, value: usize, yes: StepId, no: StepId) -> StepId {
        if yes == no {
            return yes;
        }
        let make = || translate(&entry.is(value).expression, None, self.builder, self.names);
        let condition = *self.tests.entry((entry.key, value)).or_insert_with(make);
        self.graph.test(condition, yes, no)
    }

    /// Goes on by the value of an entry, which is that of one of the `arms`.
    fn switch(&mut self, entry: &Entry, arms: &[(usize, StepId)]) -> Option<StepId> {
        let (&(_, last), others) = arms.split_last()?;
        let differing = others.iter().rev().filter(|&&(_, step)| step != last);
        Some(differing.fold(last, |otherwise, &(value, step)| self.test_is(entry, value, step, otherwise)))
    }

    fn set(&mut self, entry: &Entry, value: usize, next: StepId) -> StepId {
        let make = || {
            let literal = match &entry.value.kind {
                Kind::List(members) => self.builder.text(&members[value]),
                _ => self.builder.add(Expr::Int(value as i64)),
            };
            self.builder.add(Expr::Assign(entry.key, literal))
        };
        let script = *self.assignments.entry((entry.key, value)).or_insert_with(make);
        self.graph.run(script, next)
    }

    fn reset(&mut self, child: Child, next: StepId) -> StepId {
        self.graph.add(Action::Reset, child, &[next])
    }

    /// Ticks a child that is to leave nothing in the memory, whatever it returns.
    fn call(&mut self, child: Child, next: StepId) -> StepId {
        let reset = self.reset(child, next);
        self.graph.add(Action::Tick, child, &[reset; 4])
    }

    fn transitions_of(&self, state: usize) -> Vec<usize> {
        let transitions = &self.shape.program.chart().transitions;
        (transitions.partition_point(|each| each.source < state)
            ..transitions.partition_point(|each| each.source <= state))
            .collect()
    }

    /// Does `each` for every active state, region by region and from the outermost.
    fn for_active_states(&mut self, mut next: StepId, each: fn(&mut Self, usize, StepId) -> StepId) -> StepId {
        let program = self.shape.program;
        for (number, region) in program.regions.iter().enumerate().rev() {
            let mut arms = Vec::new();
            for (position, &leaf) in region.leaves.iter().enumerate() {
                let own = program.chart().lineage(leaf).take_while(|&state| program.positions[state].region == number);
                arms.push((position, own.fold(next, |next, state| each(self, state, next))));
            }
            arms.push((region.leaves.len(), next));
            next = self.switch(&self.memory.slots[&region.slot], &arms).unwrap_or(next);
        }
        next
    }

    /// A tree that has ended starts again in the next tick, unless a transition has taken its result by then.
    fn tick_tree(&mut self, state: usize, next: StepId) -> StepId {
        let Some(tree) = self.parts.states[state].tree else { return next };
        let ended = self.reset(tree, next);
        let ways = match self.memory.results.get(&state) {
            Some(result) => {
                [(1, ended), (2, ended), (0, next), (0, ended)].map(|(value, next)| self.set(result, value, next))
            }
            None => [ended, ended, next, ended],
        };
        self.graph.add(Action::Tick, tree, &ways)
    }

    fn tick_timers(&mut self, state: usize, mut next: StepId) -> StepId {
        for transition in self.transitions_of(state).into_iter().rev() {
            let parts = &self.parts.transitions[transition];
            let Some((wait, entry)) = parts.timer.zip(self.memory.timers.get(&transition)) else { continue };
            let due = self.set(entry, DUE, next);
            let due = self.reset(wait, due);
            let mut waits = self.graph.add(Action::Tick, wait, &[due, next, next, next]);
            if let Some(event) = &parts.event {
                let starts = self.set(entry, STARTED, waits);
                let may_start = self.test(event, starts, next);
                waits = self.test_is(entry, 0, may_start, waits);
            }
            next = self.test_is(entry, DUE, next, waits);
        }
        next
    }

    /// Halts a state's tree, and forgets its result and its timers.
    fn clear(&mut self, state: usize, mut next: StepId) -> StepId {
        for transition in self.transitions_of(state) {
            if let Some((wait, entry)) =
                self.parts.transitions[transition].timer.zip(self.memory.timers.get(&transition))
            {
                next = self.set(entry, 0, next);
                next = self.reset(wait, next);
            }
        }
        if let Some(result) = self.memory.results.get(&state) {
            next = self.set(result, 0, next);
        }
        self.parts.states[state].tree.map_or(next, |tree| self.reset(tree, next))
    }

    fn pass(&mut self, stage: Stage, mut next: StepId) -> StepId {
        let parts = self.parts;
        for effect in self.shape.program.effects(stage).iter().rev() {
            if let Effect::Command(command) = *effect {
                next = self.call(parts.commands[command], next);
            }
        }
        let (marker, assignments) = match stage {
            Stage::Exit(state) => (parts.states[state].exit, &[][..]),
            Stage::Take(number) => (Some(parts.transitions[number].marker), &parts.transitions[number].assignments[..]),
            Stage::Enter(state) => (parts.states[state].entry, &parts.states[state].assignments[..]),
        };
        next = assignments.iter().rev().fold(next, |next, &script| self.graph.run(script, next));
        next = marker.map_or(next, |marker| self.call(marker, next));
        match stage {
            Stage::Exit(state) => self.clear(state, next),
            // A delay is used up.
            Stage::Take(number) if parts.transitions[number].event.is_some() => {
                self.set(&self.memory.timers[&number], 0, next)
            }
            Stage::Take(_) => next,
            Stage::Enter(state) => {
                let afters = self.transitions_of(state).into_iter().map(|number| &parts.transitions[number]);
                let waits =
                    afters.filter(|transition| transition.event.is_none()).filter_map(|transition| transition.timer);
                waits.rev().fold(next, |next, wait| self.graph.add(Action::Tick, wait, &[next; 4]))
            }
        }
    }

    fn follow(&mut self, way: &Way, mut next: StepId) -> StepId {
        let slots = &self.memory.slots;
        for step in way.0.iter().rev() {
            next = match *step {
                Move::Pass(stage) => self.pass(stage, next),
                // The timers have no slots here.
                Move::Set { slot, value } => slots.get(&slot).map_or(next, |entry| self.set(entry, value, next)),
                Move::Branch { slot, ref arms } => {
                    let arms = Vec::from_iter(arms.iter().map(|arm| (arm.value, self.follow(&arm.way, next))));
                    self.switch(&slots[&slot], &arms).unwrap_or(next)
                }
            };
        }
        next
    }

    fn fire(&mut self, mut next: StepId) -> StepId {
        let program = self.shape.program;
        let memory = self.memory;
        for (home, chosen) in memory.chosen.iter().enumerate().rev() {
            let done = self.set(chosen, 0, next);
            let mut arms = Vec::new();
            let transitions = program.choices().iter().flat_map(|choice| choice.transitions.iter().copied());
            for transition in transitions.filter(|&transition| program.home(transition) == home) {
                arms.push((transition + 1, self.follow(&Way::of_transition(program, transition), done)));
            }
            let fires = self.switch(chosen, &arms).unwrap_or(next);
            next = self.test_is(chosen, 0, next, fires);
        }
        memory.taken.iter().fold(next, |next, taken| self.set(taken, 0, next))
    }

    fn choose(&mut self, firing: StepId) -> StepId {
        let program = self.shape.program;
        let mut arms = Vec::new();
        for leaf in 0..program.leaves().len() {
            let agenda = program.agenda_numbers(leaf).iter().rev();
            arms.push((leaf, agenda.fold(firing, |next, &choice| self.try_choice(choice as usize, next, firing))));
        }
        self.switch(&self.memory.slots[&LEAF], &arms).unwrap_or(firing)
    }

    fn take_regions(&mut self, regions: u64, next: StepId) -> StepId {
        let flags = self.memory.taken.iter().enumerate().filter(|&(region, _)| regions >> region & 1 == 1);
        flags.fold(next, |next, (_, taken)| self.set(taken, 1, next))
    }

    /// Goes on by whether none of these regions has been taken.
    fn if_free(&mut self, regions: u64, then: StepId, otherwise: StepId) -> StepId {
        let flags = self.memory.taken.iter().enumerate().filter(|&(region, _)| regions >> region & 1 == 1);
        flags.fold(then, |then, (_, taken)| self.test_is(taken, 0, then, otherwise))
    }

    fn try_choice(&mut self, number: usize, next: StepId, firing: StepId) -> StepId {
        let program = self.shape.program;
        let memory = self.memory;
        let choice: &Choice = &program.choices()[number];
        let outcome = memory.outcome_of(program, choice);
        let mut first = match self.parts.selectors[number] {
            Some(selector) if program.is_mixed(choice) => {
                let mut arms = Vec::new();
                for &transition in &choice.transitions {
                    let made = self.take_regions(program.acts_in[transition], next);
                    let notes = self.set(&memory.chosen[program.home(transition)], transition + 1, made);
                    let tries = self.if_free(program.acts_in[transition], notes, next);
                    arms.push((transition + 1, self.set(outcome, 0, tries)));
                }
                arms.push((0, next));
                let has_chosen = self.switch(outcome, &arms).unwrap_or(next);
                self.call(selector, has_chosen)
            }
            selector => {
                // With one region there is nothing more to choose.
                let made =
                    if memory.taken.is_empty() { firing } else { self.take_regions(choice.common_regions, next) };
                if let Some(selector) = selector {
                    let has_chosen = self.test_is(outcome, 0, next, made);
                    self.call(selector, has_chosen)
                } else {
                    let transition = choice.transitions[0];
                    let make = || translate(&self.parts.transitions[transition].guard, None, self.builder, self.names);
                    let guard = *self.guards.entry(transition).or_insert_with(make);
                    let notes = self.set(outcome, transition + 1, made);
                    self.graph.test(guard, notes, next)
                }
            }
        };
        first = self.if_free(choice.common_regions, first, next);
        if program.positions[choice.source].region == 0 {
            return first;
        }
        let (slot, leaves) = program.activity(choice.source);
        leaves.fold(next, |otherwise, leaf| self.test_is(&memory.slots[&slot], leaf, first, otherwise))
    }

    /// A region must hold a leaf just while its parallel state is active, and what is not active must be idle.
    fn make_consistent(&mut self, rest: StepId) -> StepId {
        let program = self.shape.program;
        let Some(is_consistent) = &self.memory.is_consistent else { return rest };
        let mut next = self.set(is_consistent, 1, rest);
        for region in program.regions.iter().rev() {
            next = self.enter_if_due(region, next);
        }
        // These come first, so that a state which is about to be entered is cleared too.
        for state in (1..program.chart().states.len()).rev() {
            let cleared = self.clear(state, next);
            if cleared != next {
                next = self.test(&self.memory.is_active(self.shape, state).expression, next, cleared);
            }
        }
        for region in program.regions[1..].iter().rev() {
            let parallel = self.memory.is_active(self.shape, program.chart().states[region.root].parent);
            let emptied = self.set(&self.memory.slots[&region.slot], region.leaves.len(), next);
            next = self.test(&parallel.expression, next, emptied);
        }
        self.test_is(is_consistent, 1, rest, next)
    }

    fn enter_if_due(&mut self, region: &Region, next: StepId) -> StepId {
        let program = self.shape.program;
        let mut way = Way::default();
        if region.root == ROOT {
            program.route_in(&mut way);
        } else {
            program.enter(region.root, region.root, false, &mut way);
        }
        let mut enters = self.follow(&way, next);
        if region.root != ROOT {
            let parallel = self.memory.is_active(self.shape, program.chart().states[region.root].parent);
            enters = self.test(&parallel.expression, enters, next);
        }
        self.test_is(&self.memory.slots[&region.slot], region.leaves.len(), enters, next)
    }
}
