//! Lowers an action file to the IR. The inputs of a step are the NPC's action, its outcome and the player's move.

use foreknow_ir::{ExprId, Exprs, Lowered, Op, Sort, Values};
use foreknow_runtime::planning::inner::{Assignment, Rule, Term};
use foreknow_runtime::{Atom, Operation};

use super::ActionFile;

pub struct LoweredActions {
    /// Its first variables are the keys. A member of a list is its position.
    pub lowered: Lowered,
    /// The value of each key in a state.
    keys: Vec<ExprId>,
}

impl LoweredActions {
    pub fn term(&mut self, term: &Term) -> ExprId {
        lower_term(&mut self.lowered.system.exprs, term, &self.keys)
    }
}

/// One thing that a move can do.
struct Effect<'a> {
    /// That it is picked.
    picked: ExprId,
    set: &'a [Assignment],
}

pub fn lower(file: &ActionFile) -> LoweredActions {
    let mut lowered = Lowered::default();
    lowered.comment =
        "Written by Foreknow. A step is an action, one of its outcomes, and at most one move of the player.".to_owned();
    let mut states = Vec::new();
    for variable in &file.definition().variables {
        let (least, most) = variable.bounds();
        let state = lowered.add_state(
            &variable.name,
            if variable.is_bool { Sort::Boolean } else { Sort::Scalar },
            Values::range(least, most),
        );
        if !variable.members.is_empty() {
            let members = variable.members.iter().map(|(name, number)| format!("{number} is {name}"));
            lowered.notes.insert(state, Vec::from_iter(members).join(", "));
        }
        states.push(state);
    }
    let open = Vec::from_iter(file.open_facts());
    for (key, value) in file.start().into_iter().enumerate().filter(|(key, _)| !open.contains(key)) {
        let value = lowered.system.exprs.constant(value);
        lowered.assign_initial(states[key], value);
    }

    let keys = Vec::from_iter(states.iter().map(|state| lowered.system.exprs.read(state.now())));
    let rules = file.rules();
    let actions = Vec::from_iter(file.domain.actions().iter().map(|action| action.name()).zip(&rules.actions));
    let enabled =
        Vec::from_iter(rules.actions.iter().map(|rule| lower_term(&mut lowered.system.exprs, &rule.when, &keys)));
    let can_act = lowered.system.exprs.or(&enabled);
    let may_wait = if rules.player_moves.is_empty() { lowered.system.exprs.not(can_act) } else { ExprId::TRUE };
    let mut next = take_turn(&mut lowered, ["action", "outcome", "wait"], &actions, may_wait, &keys);
    if !rules.player_moves.is_empty() {
        let moves = Vec::from_iter(rules.player_moves.iter().map(|(name, rule)| (name.name(), rule)));
        next = take_turn(&mut lowered, ["player", "player_outcome", "nothing"], &moves, ExprId::TRUE, &next);
    }
    for (state, value) in states.into_iter().zip(next) {
        lowered.assign_next(state, value);
    }
    for (number, atom) in (0..).zip(file.atoms()) {
        let holds = lower_term(&mut lowered.system.exprs, &atom, &keys);
        lowered.atoms.insert(Atom::new(number), holds);
    }
    LoweredActions { lowered, keys }
}

/// Adds the inputs for one of `moves`, or for none where `may_pass`, and returns the value of each key after that.
fn take_turn(
    lowered: &mut Lowered,
    [move_name, outcome_name, pass_name]: [&str; 3],
    moves: &[(&str, &Rule)],
    may_pass: ExprId,
    before: &[ExprId],
) -> Vec<ExprId> {
    let symbols =
        Vec::from_iter(moves.iter().map(|&(name, _)| name).chain([pass_name]).map(|name| lowered.fresh_symbol(name)));
    let chosen = lowered.add_input(
        move_name,
        Sort::Scalar,
        Values::from_ranges(symbols.iter().map(|&symbol| (symbol, symbol)).collect()),
    );
    // Outcomes count from 1. Outcome 0 is the move's own `set`, for when none of them applies.
    let most_outcomes = moves.iter().map(|(_, rule)| rule.outcomes.len()).max().unwrap_or(0);
    let outcome = (most_outcomes > 0)
        .then(|| lowered.add_input(outcome_name, Sort::Scalar, Values::range(0, most_outcomes as i64)));

    let exprs = &mut lowered.system.exprs;
    let chosen = exprs.read(chosen.now());
    let outcome = outcome.map_or(ExprId::FALSE, |outcome| exprs.read(outcome.now()));
    let is_plain = exprs.is(outcome, 0);
    let passes = exprs.is(chosen, symbols[moves.len()]);
    let mut ways = vec![exprs.and(&[passes, is_plain, may_pass])];
    let mut effects = Vec::new();
    for (&(_, rule), &symbol) in moves.iter().zip(&symbols) {
        let is_chosen = exprs.is(chosen, symbol);
        let when = lower_term(exprs, &rule.when, before);
        let applies = Vec::from_iter(rule.outcomes.iter().map(|each| lower_term(exprs, &each.when, before)));
        let some_applies = exprs.or(&applies);
        let none_applies = exprs.not(some_applies);
        let own = rule.outcomes.iter().map(|each| &each.set).zip(applies);
        for (number, (set, applies)) in (0..).zip([(&rule.set, none_applies)].into_iter().chain(own)) {
            let is_outcome = exprs.is(outcome, number);
            let picked = exprs.and(&[is_chosen, is_outcome]);
            ways.push(exprs.and(&[picked, when, applies]));
            effects.push(Effect { picked: if rule.outcomes.is_empty() { is_chosen } else { picked }, set });
        }
    }
    let mut branches = vec![Vec::new(); before.len()];
    for Effect { picked, set } in effects {
        for assignment in set {
            branches[assignment.variable as usize].push((picked, lower_term(exprs, &assignment.value, before)));
        }
    }
    let after = branches.iter().zip(before).map(|(branches, &unchanged)| exprs.case(branches, unchanged)).collect();
    let is_allowed = exprs.or(&ways);
    lowered.constrain_steps(is_allowed);
    after
}

fn lower_term(exprs: &mut Exprs, term: &Term, keys: &[ExprId]) -> ExprId {
    let (operation, operands) = match term {
        Term::Constant(value) => return exprs.constant(*value),
        Term::Variable(key) => return keys[*key as usize],
        Term::Apply(operation, operands) => (operation, operands),
    };
    let of = Vec::from_iter(operands.iter().map(|operand| lower_term(exprs, operand, keys)));
    match operation {
        Operation::Not => exprs.not(of[0]),
        Operation::And => exprs.and(&of),
        Operation::Or => exprs.or(&of),
        Operation::Equal => exprs.equal(of[0], of[1]),
        Operation::Unequal => {
            let are_equal = exprs.equal(of[0], of[1]);
            exprs.not(are_equal)
        }
        Operation::Less => exprs.less(of[0], of[1]),
        Operation::AtMost => exprs.at_most(of[0], of[1]),
        Operation::Add => exprs.binary(Op::Add, of[0], of[1]),
        Operation::Subtract => exprs.binary(Op::Subtract, of[0], of[1]),
        Operation::Multiply => exprs.binary(Op::Multiply, of[0], of[1]),
        Operation::Divide => exprs.binary(Op::Divide, of[0], of[1]),
        Operation::Mod => exprs.binary(Op::Remainder, of[0], of[1]),
        Operation::Min => exprs.min(of[0], of[1]),
        Operation::Max => exprs.max(of[0], of[1]),
        Operation::Choose => exprs.case(&[(of[0], of[1])], of[2]),
        Operation::Rising | Operation::Falling | Operation::RisingSteps | Operation::FallingSteps => {
            unreachable!("an action file has no curves")
        }
    }
}
