//! The steps of an action file, plainly and on whole states. It shares no search code with the runtime, so each plan and
//! each counterexample is replayed by it.

use foreknow_runtime::planning::inner::{Assignment, Rule, Term};

use super::ActionFile;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// `None` if the NPC waits.
    pub action: Option<usize>,
    pub cost: u64,
    pub player_move: Option<usize>,
    /// The value of each key after it.
    pub next: Vec<i64>,
}

fn value(term: &Term, values: &[i64]) -> i64 {
    term.value(&|key| values[key as usize])
}

/// Each state that a move can lead to. There is none if its condition is false.
fn results(rule: &Rule, values: &[i64]) -> Vec<Vec<i64>> {
    if value(&rule.when, values) == 0 {
        return Vec::new();
    }
    let after = |set: &[Assignment]| {
        let mut next = values.to_vec();
        for assignment in set {
            next[assignment.variable as usize] = value(&assignment.value, values);
        }
        next
    };
    let outcomes = rule.outcomes.iter().filter(|outcome| value(&outcome.when, values) != 0);
    let results = Vec::from_iter(outcomes.map(|outcome| after(&outcome.set)));
    if results.is_empty() { vec![after(&rule.set)] } else { results }
}

impl ActionFile {
    /// Every step from a state. Those in which the player does nothing come first.
    pub fn steps(&self, values: &[i64]) -> Vec<Step> {
        let rules = self.rules();
        let mut steps = Vec::new();
        for (action, rule) in rules.actions.iter().enumerate() {
            for next in results(rule, values) {
                let cost = value(&rule.cost, values).max(1) as u64;
                steps.push(Step { action: Some(action), cost, player_move: None, next });
            }
        }
        // An NPC whose goals are met does nothing, and the player does not wait for it.
        if steps.is_empty() || !rules.player_moves.is_empty() {
            steps.push(Step { action: None, cost: 1, player_move: None, next: values.to_vec() });
        }
        self.with_player_moves(steps)
    }

    /// The same for an NPC that does nothing, as it does while no goal calls for an action.
    pub fn idle_steps(&self, values: &[i64]) -> Vec<Step> {
        self.with_player_moves(vec![Step { action: None, cost: 1, player_move: None, next: values.to_vec() }])
    }

    fn with_player_moves(&self, mut steps: Vec<Step>) -> Vec<Step> {
        for quiet in 0..steps.len() {
            for (number, (_, rule)) in self.rules().player_moves.iter().enumerate() {
                for next in results(rule, &steps[quiet].next) {
                    steps.push(Step { player_move: Some(number), next, ..steps[quiet] });
                }
            }
        }
        steps
    }
}
