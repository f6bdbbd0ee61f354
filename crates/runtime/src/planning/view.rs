//! The part of an action file that bears on a goal: its cone of influence.
//!
//! A search sees states with all other variables cleared. So agents that differ only in those share their plans, and
//! actions that have nothing to do with the goal do not multiply the states.

use alloc::vec;
use alloc::vec::Vec;

use super::definition::{ActionRules, Definition, Rule};
use super::moves::{Effect, Moves};
use super::relaxation::Relaxation;
use crate::{Formula, Node, Quantifier};

/// What a search is told for a step in which the NPC does nothing.
pub(super) const WAIT: u32 = u16::MAX as u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cone {
    /// By variable.
    pub(super) is_relevant: Vec<bool>,
    pub(super) actions: Vec<u32>,
    pub(super) player_moves: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct View {
    pub(super) cone: Cone,
    /// The bits of the relevant variables.
    pub(super) mask: Vec<u64>,
    pub(super) relaxation: Relaxation,
}

/// Whether the truth of `formula` stays the same if steps that change nothing are added or taken away.
fn ignores_idle_steps(formula: &Formula) -> bool {
    formula.nodes().iter().all(|node| match *node {
        Node::Next(..) => false,
        Node::Eventually(paths, window, _) | Node::Until(paths, window, ..) => {
            paths != Quantifier::All && window.is_none()
        }
        Node::Always(paths, window, _) => paths == Quantifier::All && window.is_none(),
        _ => true,
    })
}

impl Cone {
    pub(super) fn of(formula: &Formula, rules: &ActionRules, variable_count: usize) -> Self {
        let mut cone = Self { is_relevant: vec![false; variable_count], ..Self::default() };
        for node in formula.nodes() {
            if let Node::Atom(atom) = node {
                cone.mark(&rules.atoms[atom.index()].variables());
            }
        }
        // Any action lets time pass and gives the player a turn, so where that matters each is relevant.
        let counts_steps = !ignores_idle_steps(formula);
        loop {
            let before = cone.clone();
            cone.player_moves = cone.add_rules(&mut rules.player_moves.iter().map(|(_, rule)| rule), false);
            cone.actions = cone.add_rules(&mut rules.actions.iter(), counts_steps || !cone.player_moves.is_empty());
            if cone == before {
                return cone;
            }
        }
    }

    fn mark(&mut self, variables: &[u32]) {
        for &variable in variables {
            self.is_relevant[variable as usize] = true;
        }
    }

    /// Marks what the relevant ones of `rules` read, and returns their numbers.
    fn add_rules(&mut self, rules: &mut dyn Iterator<Item = &Rule>, are_all_relevant: bool) -> Vec<u32> {
        let mut relevant = Vec::new();
        for (number, rule) in (0..).zip(rules) {
            let mut read = Vec::new();
            let mut writes_relevant = false;
            for assignment in rule.effects().flatten().filter(|each| self.is_relevant[each.variable as usize]) {
                writes_relevant = true;
                assignment.value.add_variables(&mut read);
            }
            if writes_relevant {
                for outcome in &rule.outcomes {
                    outcome.when.add_variables(&mut read);
                }
            }
            if writes_relevant || are_all_relevant {
                rule.when.add_variables(&mut read);
                rule.cost.add_variables(&mut read);
                self.mark(&read);
                relevant.push(number);
            }
        }
        relevant
    }
}

/// One step from a state.
#[derive(Clone, Copy)]
pub(super) struct Transition<'a> {
    /// It may be [`WAIT`].
    pub(super) action: u32,
    pub(super) cost: u32,
    pub(super) next: &'a [u64],
}

/// Room for the states on the way through one step.
pub(super) struct StepBuffers {
    after_action: Vec<u64>,
    after_player: Vec<u64>,
}

impl StepBuffers {
    pub(super) fn new(words: usize) -> Self {
        Self { after_action: vec![0; words], after_player: vec![0; words] }
    }
}

impl View {
    /// `targets` are the atoms that searches in it will head for.
    pub(super) fn new(cone: Cone, targets: &[u32], definition: &Definition, rules: &ActionRules) -> Self {
        let mut mask = vec![0; definition.words()];
        for (variable, _) in definition.variables.iter().zip(&cone.is_relevant).filter(|&(_, &is_relevant)| is_relevant)
        {
            mask[variable.field.word as usize] |= variable.field.bits();
        }
        Self { relaxation: Relaxation::new(&cone, targets, rules, &definition.variables), cone, mask }
    }

    /// Clears the variables that are not relevant.
    #[inline]
    pub(super) fn project(&self, state: &mut [u64]) {
        for (word, mask) in state.iter_mut().zip(&self.mask) {
            *word &= mask;
        }
    }

    /// Calls `visit` with each step from a projected state, in the order of the actions.
    pub(super) fn each_transition(
        &self,
        definition: &Definition,
        moves: &Moves,
        state: &[u64],
        buffers: &mut StepBuffers,
        visit: &mut dyn FnMut(Transition<'_>),
    ) {
        let Some(rules) = definition.rules() else { return };
        let variables = &definition.variables[..];
        let StepBuffers { after_action, after_player } = buffers;
        let mut take = |action: u32, cost: u32, effect: &Effect| {
            effect.apply(variables, state, after_action);
            self.project(after_action);
            let after_action = &after_action[..];
            visit(Transition { action, cost, next: after_action });
            for &number in &self.cone.player_moves {
                let player_move = &moves.player_moves[number as usize];
                if !player_move.when.holds(variables, after_action) {
                    continue;
                }
                player_move.each_effect(variables, after_action, |effect| {
                    effect.apply(variables, after_action, after_player);
                    self.project(after_player);
                    if after_player != after_action {
                        visit(Transition { action, cost, next: after_player });
                    }
                });
            }
        };
        let mut can_act = false;
        for &number in &self.cone.actions {
            let action = &moves.actions[number as usize];
            if action.when.holds(variables, state) {
                can_act = true;
                let cost = rules.actions[number as usize].cost_in(variables, state);
                action.each_effect(variables, state, |effect| take(number, cost, effect));
            }
        }
        if !can_act || !rules.player_moves.is_empty() {
            take(WAIT, 1, &Effect::default());
        }
    }
}
