//! The lazy solver on loaded models: plans, policies and baked tables against the naive fixpoints.

use foreknow_check::{Limit, Options, State, Verdict, bake, bake_code, plan};
use foreknow_model::Value;
use foreknow_runtime::planning::{Domain, Planner};
use foreknow_runtime::{self as runtime, Baked, Budget, Capacity};
use rand::Rng;

use crate::formula::Ctl;
use crate::naive::{Naive, Set, fixpoint, has};
use crate::{for_each_model, verdict};

/// With a budget, even a small model is searched lazily.
fn lazily() -> Options {
    Options::new().budget(u64::MAX)
}

fn number(naive: &Naive, state: &State) -> usize {
    let values = || state.values().map(|(_, value)| value.clone());
    naive.states.iter().position(|other| other.iter().map(|&value| Value::Int(value)).eq(values())).unwrap()
}

/// Where the world can take the NPC once it has set the first input to `action`.
fn outcomes(naive: &Naive, from: usize, action: i64) -> Set {
    let steps = naive.transitions.iter().filter(|step| step.0 == from && naive.inputs[step.1][0] == action);
    steps.fold(0, |all, step| all | 1 << step.2)
}

fn enters(outcomes: Set, set: Set) -> bool {
    outcomes != 0 && outcomes & !set == 0
}

/// Where `X q`, `[p U q]` and `G p` can be forced, given how the NPC may force one step.
fn winning(kind: usize, p: Set, q: Set, force: impl Fn(Set) -> Set) -> Set {
    [force(q), fixpoint(0, |won| q | p & force(won)), fixpoint(p, |kept| p & force(kept))][kind]
}

#[test]
fn lazy_plans_agree_with_naive_fixpoints_and_a_small_budget_never_gives_a_wrong_verdict() {
    let mut plans = 0;
    let mut lassos = 0;
    let mut cut_short = 0;
    for_each_model(6000..7000, |rng, sketch, naive, model, text| {
        for depth in 1..4 {
            let goal = Ctl::random(rng, sketch, depth);
            let spec = model.parse_spec("goal", &goal.to_string()).unwrap();
            let expected = verdict(naive.holds(&goal) && naive.has_fair_start());
            let found = plan(model, &spec, &lazily()).unwrap_or_else(|error| panic!("{text}SPEC {goal}\n{error}"));
            assert_eq!(found.verdict(), expected, "{text}SPEC {goal}");
            if let Some(trace) = found.trace() {
                assert!(naive.shows(trace, &goal), "{text}SPEC {goal}\n{trace}");
                plans += usize::from(!trace.actions().is_empty());
                lassos += usize::from(trace.loop_from().is_some());
            }
            let rushed = plan(model, &spec, &Options::new().budget(rng.random_range(0..40))).unwrap().verdict();
            assert!([expected, Verdict::Unknown(Limit::Budget)].contains(&rushed), "{text}SPEC {goal}");
            cut_short += usize::from(rushed != expected);
        }
    });
    assert!(plans > 100 && lassos > 15 && cut_short > 300, "too tame: {plans}, {lassos}, {cut_short}");
}

#[test]
fn a_forcing_goal_holds_exactly_where_its_policy_wins() {
    let mut wins = 0;
    let mut losses = 0;
    for_each_model(8000..11000, |rng, sketch, naive, model, text| {
        if sketch.inputs.is_empty() || !sketch.justice.is_empty() {
            return;
        }
        let p = sketch.invariant(rng, false);
        let q = sketch.condition(rng);
        let goals = [format!("<<npc>> X {q}"), format!("<<npc>> [{p} U {q}]"), format!("<<npc>> G {p}")];
        let p = naive.meeting(&p);
        let q = naive.meeting(&q);
        for (kind, goal) in goals.iter().enumerate() {
            let freely =
                |set| naive.select(|from| (0..sketch.inputs[0]).any(|a| enters(outcomes(naive, from, a), set)));
            let holds = naive.initial != 0 && naive.initial & !winning(kind, p, q, freely) == 0;
            let spec = model.parse_spec("goal", goal).unwrap();
            let found = plan(model, &spec, &Options::new().action("i0")).unwrap();
            assert_eq!((found.verdict(), found.policy().is_some()), (verdict(holds), holds), "{text}{goal}");
            let Some(policy) = found.policy() else {
                losses += 1;
                continue;
            };
            let mut moves = vec![0; naive.states.len()];
            for reaction in policy.reactions() {
                let from = number(naive, reaction.state());
                let Some(("i0", &Value::Int(action))) = reaction.action().inputs().next() else { panic!("{policy}") };
                moves[from] = outcomes(naive, from, action);
            }
            let won = winning(kind, p, q, |set| naive.select(|from| enters(moves[from], set)));
            assert_eq!(naive.initial & !won, 0, "{text}{goal}\n{policy}");
            wins += usize::from(policy.reactions().len() > 1);
        }
    });
    assert!(wins > 200 && losses > 200, "too tame: {wins} wins, {losses} losses");
}

#[test]
fn a_baked_file_has_the_naive_verdict_in_every_reachable_state() {
    let mut actions = 0;
    for_each_model(12000..12600, |rng, sketch, naive, model, text| {
        let goal = Ctl::random(rng, sketch, 2);
        let spec = model.parse_spec("goal", &goal.to_string()).unwrap();
        let Ok(baked) = bake(model, &[("goal", &spec)], &Options::new()) else { return assert_eq!(naive.initial, 0) };
        let baked = Baked::from_bytes(&baked.to_bytes()).unwrap();
        let steps = naive.distances(|_| true);
        assert_eq!(baked.state_count(), steps.iter().flatten().count(), "{text}");
        let names: Vec<String> = (0..sketch.sizes.len()).map(|index| format!("v{index}")).collect();
        for state in (0..steps.len()).filter(|&state| steps[state].is_some() && has(naive.fair, state)) {
            let values = naive.states[state].iter().map(|&value| foreknow_runtime::Value::Int(value));
            let facts: Vec<_> = names.iter().map(String::as_str).zip(values).collect();
            let found = baked.facts().unwrap().find(&facts).unwrap();
            let decision = baked.decide(baked.goal("goal").unwrap(), found).unwrap();
            assert_eq!(decision.holds(), has(naive.label(&goal), state), "{text}SPEC {goal} in {facts:?}");
            actions += usize::from(decision.action().is_some());
        }
    });
    assert!(actions > 200, "too tame: {actions} actions");
}

/// From 0, the key at 1 is nearer than the key at 5, but the exit at 6 is far from it.
const TWO_KEYS: &str = "MODULE main VAR at : 0..9; ASSIGN init(at) := 0; next(at) := case
    at = 0 : {1, 4}; at = 1 : 7; at = 7 : 8; at = 8 : 9; at = 9 : 6; at = 4 : 5; TRUE : 6; esac;";

#[test]
fn a_nested_plan_is_the_shortest_in_all_or_says_that_it_may_not_be() {
    let mut model = foreknow_model::Model::parse("keys.smv", TWO_KEYS).unwrap();
    let spec = model.parse_spec("goal", "EF ((at = 1 | at = 5) & EF at = 6)").unwrap();
    let outcome = |budget| {
        let found = plan(&model, &spec, &Options::new().budget(budget)).unwrap();
        let is_warned = found.warnings().iter().any(|warning| warning.code() == "leg-by-leg");
        Some((found.trace()?.actions().len(), is_warned))
    };
    let mut outcomes = Vec::from_iter((0..500).filter_map(outcome));
    outcomes.dedup();
    assert_eq!(outcomes, [(5, true), (3, false)]);
}

#[test]
fn baked_code_has_the_naive_verdict_in_every_reachable_state_under_any_slicing_of_the_budget() {
    let mut actions = 0;
    for_each_model(13000..13600, |rng, sketch, naive, model, text| {
        let goal = Ctl::random(rng, sketch, 2);
        let spec = model.parse_spec("goal", &goal.to_string()).unwrap();
        let Ok(baked) = bake_code(model, &[("goal", &spec)], &Options::new()) else {
            return assert_eq!(naive.initial, 0);
        };
        let domain = Domain::from_bytes(&baked.to_bytes()).unwrap();
        let mut planner = Planner::new(&domain, Capacity::states(256).transitions(60_000)).unwrap();
        let mut agent = domain.agent();
        let steps = naive.distances(|_| true);
        for state in (0..steps.len()).filter(|&state| steps[state].is_some() && has(naive.fair, state)) {
            for (index, &value) in naive.states[state].iter().enumerate() {
                agent.set(domain.key(&format!("v{index}")).unwrap(), value).unwrap();
            }
            let slices = std::iter::repeat_with(|| planner.choose(&agent, &mut Budget::new(rng.random_range(1..300))));
            let choice = slices.take(100_000).find(|choice| !matches!(choice.verdict(), runtime::Verdict::Unknown(_)));
            let choice = choice.unwrap_or_else(|| panic!("{text}SPEC {goal}"));
            assert_eq!(
                choice.verdict() == runtime::Verdict::True,
                has(naive.label(&goal), state),
                "{text}SPEC {goal} in {state}"
            );
            actions += usize::from(choice.action().is_some());
        }
    });
    assert!(actions > 200, "too tame: {actions} actions");
}
