//! What a tick of a machine did, in its own names. It needs only the baked program, so it serves recordings too.

use foreknow_runtime::Operation;
use foreknow_runtime::machine::chart::{Chart, Code, Effect, ROOT};
use foreknow_runtime::machine::step::{Program, Stage};

use crate::rules::Expression;

/// The innermost states that are active.
pub fn active_states<'a>(program: &'a Program, memory: &[f64]) -> Vec<&'a str> {
    program.innermost(memory).map(|state| &*program.chart().states[state].name).collect()
}

/// Each transition among `stages` that leads somewhere, as in "Patrol -> Chase".
pub fn moves(program: &Program, stages: &[Stage]) -> Vec<String> {
    let chart = program.chart();
    let region = |&state: &usize| program.positions[state].region;
    let mut moves = Vec::new();
    for (at, _) in stages.iter().enumerate().filter(|(_, stage)| matches!(stage, Stage::Take(_))) {
        let exits = stages[..at]
            .iter()
            .rev()
            .map_while(|&stage| if let Stage::Exit(state) = stage { Some(state) } else { None });
        let entries = stages[at + 1..]
            .iter()
            .map_while(|&stage| if let Stage::Enter(state) = stage { Some(state) } else { None });
        // Of each, the innermost state in the outermost region that it touches.
        let from = Vec::from_iter(exits).into_iter().rev().min_by_key(region);
        let entries = Vec::from_iter(entries);
        let Some((from, to)) = from.zip(entries.iter().copied().rev().min_by_key(region)) else { continue };
        let inner = entries.iter().filter(|&&state| state != to && chart.states[state].initial.is_none());
        let inner = Vec::from_iter(inner.map(|&state| &*chart.states[state].name)).join(", ");
        let inner = if inner.is_empty() { inner } else { format!(" ({inner})") };
        moves.push(format!("{} -> {}{inner}", chart.states[from].name, chart.states[to].name));
    }
    moves
}

/// The commands that `stages` give, in order.
pub fn commands<'a>(program: &'a Program, stages: &[Stage]) -> Vec<&'a str> {
    let command = |effect: &Effect| match *effect {
        Effect::Command(command) => Some(&*program.chart().commands[command]),
        Effect::Set { .. } => None,
    };
    stages.iter().flat_map(|&stage| program.effects(stage)).filter_map(command).collect()
}

/// A transition as in "from `Patrol` to `Chase`".
pub fn transition_name(chart: &Chart, transition: usize) -> String {
    let transition = &chart.transitions[transition];
    let name = |state: usize| match state {
        ROOT => "any state".to_owned(),
        _ => format!("`{}`", chart.states[state].name),
    };
    match transition.target {
        Some(target) => format!("from {} to {}", name(transition.source), name(target)),
        None => format!("that stays in {}", name(transition.source)),
    }
}

/// The expression that starts at this place in the code.
pub(super) fn expression(chart: &Chart, mut at: usize) -> Expression {
    fn take(code: &[Code], at: &mut usize) -> Expression {
        *at += 1;
        match code[*at - 1] {
            Code::Constant(value) => Expression::Constant(value),
            Code::Slot(slot) => Expression::Input(slot),
            Code::Apply { operation, count, .. } => {
                Expression::Apply(operation, (0..count).map(|_| take(code, at)).collect())
            }
        }
    }
    take(&chart.code, &mut at)
}

/// The value of a slot. A baked file does not tell a bool from a whole number up to 1.
pub(super) fn value(chart: &Chart, slot: usize, value: f64) -> String {
    let slot = &chart.slots[slot];
    match slot.members.get(value as usize) {
        Some(member) => member.clone(),
        None if slot.is_whole && (slot.min, slot.max) == (0.0, 1.0) => (value != 0.0).to_string(),
        None => value.to_string(),
    }
}

/// An expression as it could have been written, with its definitions spelt out.
pub(super) fn spelt(chart: &Chart, expression: &Expression) -> String {
    use Operation::*;
    let (operation, operands) = match expression {
        Expression::Constant(number) => return number.to_string(),
        &Expression::Input(slot) => return chart.slots[slot as usize].name.clone(),
        Expression::Apply(operation, operands) => (*operation, operands),
    };
    let subject =
        operands.iter().find_map(|operand| if let &Expression::Input(slot) = operand { Some(slot) } else { None });
    let operand = |operand: &Expression| match (operand, subject) {
        (&Expression::Constant(number), Some(slot)) if matches!(operation, Equal | Unequal) => {
            value(chart, slot as usize, number)
        }
        (Expression::Apply(Not | Min | Max, _) | Expression::Constant(_) | Expression::Input(_), _) => {
            spelt(chart, operand)
        }
        _ => format!("({})", spelt(chart, operand)),
    };
    let parts = Vec::from_iter(operands.iter().map(operand));
    let starts_with_number = matches!(operands.first(), Some(Expression::Constant(_)));
    match (operation, &parts[..]) {
        (Not, [only]) => format!("!{only}"),
        (Less, [a, b]) if starts_with_number => format!("{b} > {a}"),
        (AtMost, [a, b]) if starts_with_number => format!("{b} >= {a}"),
        (Choose, [test, then, otherwise]) => format!("{test} ? {then} : {otherwise}"),
        (Min, _) => format!("min({})", parts.join(", ")),
        (Max, _) => format!("max({})", parts.join(", ")),
        (Rising | RisingSteps, _) => format!("rising({})", parts.join(", ")),
        (Falling | FallingSteps, _) => format!("falling({})", parts.join(", ")),
        _ => parts.join(match operation {
            And => " & ",
            Or => " | ",
            Equal => " = ",
            Unequal => " != ",
            Less => " < ",
            AtMost => " <= ",
            Add => " + ",
            Subtract => " - ",
            Multiply => " * ",
            Divide => " / ",
            _ => " mod ",
        }),
    }
}
