//! The automatic warnings on an action file: moves that can never be made, and goals that can never be reached.

use foreknow_ir::ExprId;
use foreknow_model::actions::{ActionFile, LoweredActions, WrittenMove, agent_with};
use foreknow_model::behaviour::Behaviour;
use foreknow_model::{Diagnostic, Error, Model};
use foreknow_runtime::planning::Action;
use foreknow_runtime::planning::inner::{GoalDefinition, Rule};
use foreknow_runtime::{Atom, Formula, FormulaBuilder, Node, Quantifier};

use super::closed_loop;
use super::search::Search;
use crate::lowered::{LoweredChecker, Queries, Unanswered, holds};
use crate::meter::Meter;
use crate::{Limit, lazy};

/// The work on each kind of warning, unless the caller gives a budget. It is some seconds.
const BUDGET: u64 = 20_000_000;

pub(super) fn warnings(
    model: &Model,
    file: &ActionFile,
    mut lowered: LoweredActions,
    meter: &Meter<'_>,
) -> Result<Vec<Diagnostic>, Error> {
    let budget = Some(meter.options.budget.unwrap_or(BUDGET));
    let own_meter = Meter::since(meter.options, meter.started, None);
    own_meter.limit_work(budget);
    let checker = LoweredChecker { model, meter: &own_meter };
    let not_audited = |what: &str| {
        Diagnostic::warning("not-audited", format!("there are too many states to look in all for {what}"))
            .at(file.goals.first().map_or_else(|| file.place(), |goal| goal.place.clone()))
            .with_hint(
                "the verdicts stand; give facts an `initial` or values with `--from`, or raise `--budget`".to_owned(),
            )
    };
    let mut warnings = Vec::new();
    let mut unreachable = Vec::new();
    let found = add_dead_moves(file, &mut lowered, &checker, &mut warnings)
        .and_then(|()| unreachable_goals(file, &lowered, &checker).map(|goals| unreachable = goals));
    match found {
        Ok(()) => {}
        Err(Unanswered::NoReport(crate::job::NoReport::Failed(error))) => return Err(error),
        Err(_) => warnings.push(not_audited("dead actions and goals")),
    }
    for goal in (0..file.goals.len()).filter(|&goal| lazy::forces(&file.goal_spec(goal))) {
        // With luck it can be reached, or it would be among those already.
        if !unreachable.contains(&goal) {
            match can_be_forced(file, goal, meter, budget)? {
                Ok(true) => {}
                Ok(false) => unreachable.push(goal),
                Err(_) => warnings.push(not_audited("goals that cannot be forced")),
            }
        }
    }
    unreachable.sort_unstable();
    for &goal in &unreachable {
        warnings.push(of_unreachable_goal(file, goal, meter)?);
    }
    if closed_loop::add_warnings(file, Search::new(&file.domain, meter, budget), &mut warnings).is_err() {
        warnings.push(not_audited("goals that can be lost"));
    }
    Ok(warnings)
}

/// A move with parameters is told of only if it can be made with none of their values.
fn add_dead_moves(
    file: &ActionFile,
    lowered: &mut LoweredActions,
    checker: &LoweredChecker<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Unanswered> {
    let rules = file.rules();
    let actions = file.domain.actions().iter().zip(&rules.actions).zip(&file.actions);
    let player_moves = rules.player_moves.iter().map(|(name, rule)| (name, rule)).zip(&file.player_moves);
    let moves: [Vec<((&Action, &Rule), &WrittenMove)>; 2] = [actions.collect(), player_moves.collect()];
    for (moves, is_players) in moves.iter().zip([false, true]) {
        let groups = Vec::from_iter(moves.chunk_by(|((one, _), _), ((other, _), _)| one.id() == other.id()));
        let mut conditions: Vec<ExprId> = Vec::new();
        for group in &groups {
            // The player can move in any state that can be reached, as the NPC may wait there.
            let each = Vec::from_iter(group.iter().map(|((_, rule), _)| lowered.term(&rule.when)));
            conditions.push(lowered.lowered.system.exprs.or(&each));
        }
        for (group, is_reachable) in groups.iter().zip(checker.reachable(&mut lowered.lowered, &conditions)?) {
            let ((name, rule), written) = group[0];
            if is_reachable {
                continue;
            }
            let whose = if is_players { "the player's " } else { "" };
            let mut warning = Diagnostic::warning("dead-action", format!("{whose}`{}` can never run", name.id()));
            let conjuncts = if group.len() == 1 { rule.when.conjuncts() } else { Vec::new() };
            let parts = Vec::from_iter(conjuncts.iter().map(|conjunct| lowered.term(conjunct)));
            let are_met = checker.reachable(&mut lowered.lowered, &parts)?;
            warning.add_note(match conjuncts.iter().zip(are_met).find(|&(_, is_met)| !is_met) {
                Some((conjunct, _)) => {
                    format!("nothing brings about `{}`", conjunct.text(&file.definition().variables))
                }
                None => "the parts of its `when` never hold together".to_owned(),
            });
            warnings.push(warning.at(written.place.clone()));
        }
    }
    Ok(())
}

/// A formula that holds wherever `goal` does, over the lowering's atoms: with luck in place of what the NPC can force.
fn with_luck(goal: &Formula, lowered: &LoweredActions) -> Option<Formula> {
    let mut builder = FormulaBuilder::new();
    let mut forces: Vec<bool> = Vec::new();
    for &node in goal.nodes() {
        let has_forcing_operand = node.operands().any(|operand| forces[operand.index()]);
        let weaker = match node {
            Node::Not(_) | Node::Implies(..) | Node::Iff(..) if has_forcing_operand => return None,
            Node::Next(Quantifier::Force, p) => Node::Next(Quantifier::Exists, p),
            Node::Eventually(Quantifier::Force, window, p) => Node::Eventually(Quantifier::Exists, window, p),
            Node::Always(Quantifier::Force, window, p) => Node::Always(Quantifier::Exists, window, p),
            Node::Until(Quantifier::Force, window, p, q) => Node::Until(Quantifier::Exists, window, p, q),
            _ => node,
        };
        forces.push(has_forcing_operand || weaker != node);
        let over_lowered = if let Node::Atom(atom) = node { Node::Atom(lowered_atom(atom, lowered)) } else { weaker };
        builder.add(over_lowered);
    }
    // One node is added for each, so each keeps its id.
    Some(builder.formula(goal.root()))
}

fn lowered_atom(atom: Atom, lowered: &LoweredActions) -> Atom {
    Atom::new(lowered.lowered.atoms[&atom].0)
}

/// The goals that no run comes to want while they are within reach.
fn unreachable_goals(
    file: &ActionFile,
    lowered: &LoweredActions,
    checker: &LoweredChecker<'_>,
) -> Result<Vec<usize>, Unanswered> {
    let mut goals = Vec::new();
    let mut formulas = Vec::new();
    for (number, goal) in file.definition().goals.iter().enumerate() {
        let Some(formula) = with_luck(&goal.formula, lowered) else { continue };
        let is_wanted = goal.when.map_or(Formula::constant(true), |when| holds(lowered.lowered.atoms[&when]));
        goals.push(number);
        formulas.push(is_wanted.and(formula).ef());
    }
    let are_possible = checker.possible(&lowered.lowered, formulas)?;
    Ok(goals.into_iter().zip(are_possible).filter(|&(_, is_possible)| !is_possible).map(|(goal, _)| goal).collect())
}

/// That a goal holds and has yet to be reached. Luck alone can bring a run to where it has been.
fn has_plan(goal: &Formula) -> Formula {
    let (Node::Eventually(_, _, target) | Node::Until(_, _, _, target)) = goal.nodes()[goal.root().index()] else {
        return goal.clone();
    };
    let mut builder = FormulaBuilder::new();
    for &node in goal.nodes() {
        builder.add(node);
    }
    goal.clone().and(!builder.formula(target))
}

/// Whether a goal is wanted and can be forced at some start, or where some run comes to.
fn can_be_forced(
    file: &ActionFile,
    goal: usize,
    meter: &Meter<'_>,
    budget: Option<u64>,
) -> Result<Result<bool, Limit>, Error> {
    let GoalDefinition { when, formula, .. } = &file.definition().goals[goal];
    let is_wanted = when.map_or(Formula::constant(true), Formula::atom);
    let at_start = is_wanted.clone().and(formula.clone());
    let domain = file.domain_for(&[at_start.or(is_wanted.and(has_plan(formula)).ef())])?;
    let mut search = Search::new(&domain, meter, budget);
    let mut answers =
        file.starts(&domain.keys_read_by(&[0])).map(|start| search.holds(0, &agent_with(&domain, &start)));
    Ok(answers.find(|&answer| answer != Ok(false)).unwrap_or(Ok(false)))
}

fn of_unreachable_goal(file: &ActionFile, goal: usize, meter: &Meter<'_>) -> Result<Diagnostic, Error> {
    let definition = &file.definition().goals[goal];
    let domain = file.domain_with(vec![GoalDefinition { when: None, ..definition.clone() }])?;
    let agent = agent_with(&domain, &file.start());
    let mut search = Search::new(&domain, meter, Some(BUDGET));
    let is_out_of_reach = search.holds(0, &agent) == Ok(false);
    let message = match definition.when {
        Some(_) if !is_out_of_reach => format!("`{}` is never both wanted and within reach", definition.name),
        _ if lazy::forces(&file.goal_spec(goal)) => format!("`{}` can never be forced", definition.name),
        _ => format!("`{}` can never be reached", definition.name),
    };
    let mut warning = Diagnostic::warning("unreachable-goal", message).at(file.goals[goal].place.clone());
    if let Some(explanation) = search.explain(Some(0), &agent).filter(|_| is_out_of_reach) {
        // The first line says what the message does.
        for line in explanation.lines().skip(1) {
            warning.add_note(line.trim().to_owned());
        }
    }
    Ok(warning)
}
