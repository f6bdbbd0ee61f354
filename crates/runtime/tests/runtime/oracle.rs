//! The textbook check: every state, by fixpoints, with no thought for speed.

use foreknow_runtime::{Formula, Node, Quantifier};

use crate::model::{Model, Transition};

type Set = Vec<bool>;

fn and(p: &Set, q: &Set) -> Set {
    p.iter().zip(q).map(|(&p, &q)| p && q).collect()
}

fn or(p: &Set, q: &Set) -> Set {
    not(&and(&not(p), &not(q)))
}

fn not(p: &Set) -> Set {
    p.iter().map(|&p| !p).collect()
}

fn fixpoint<T: PartialEq>(mut current: T, step: impl Fn(&T) -> T) -> T {
    loop {
        let next = step(&current);
        if next == current {
            return next;
        }
        current = next;
    }
}

fn may_enter(model: &Model, into: &Set, by: impl Fn(usize, Transition) -> bool) -> Set {
    (0..model.size()).map(|state| model.moves(state).iter().any(|&step| into[step.to] && by(state, step))).collect()
}

/// `EG p` under justice, after Emerson and Lei.
fn fair_always(model: &Model, p: &Set) -> Set {
    fixpoint(p.clone(), |kept| {
        (0..model.constraints()).fold(and(p, &may_enter(model, kept, |_, _| true)), |all, constraint| {
            let meets =
                |state: usize, step: Transition| model.justice[state][step.action as usize] >> constraint & 1 == 1;
            let goal = and(p, &may_enter(model, kept, meets));
            and(&all, &fixpoint(goal.clone(), |near| or(&goal, &and(p, &may_enter(model, near, |_, _| true)))))
        })
    })
}

/// For each state, whether the formula holds there.
pub(crate) fn satisfying(model: &Model, formula: &Formula) -> Set {
    let everywhere = vec![true; model.size()];
    let fair = fair_always(model, &everywhere);
    let next = |paths, p: &Set| match paths {
        Quantifier::Exists => may_enter(model, &and(p, &fair), |_, _| true),
        Quantifier::All => not(&may_enter(model, &and(&not(p), &fair), |_, _| true)),
        _ => may_enter(model, p, |state, step| {
            model.moves(state).iter().all(|other| other.action != step.action || p[other.to])
        }),
    };
    let least = |paths, p: &Set, q: &Set| fixpoint(q.clone(), |won| or(q, &and(p, &next(paths, won))));
    let can_reach = |p: &Set, q: &Set| least(Quantifier::Exists, p, &and(q, &fair));
    let until = |paths, window: Option<foreknow_runtime::Window>, p: &Set, q: &Set| match (paths, window) {
        (_, Some(window)) => {
            let within = (window.first()..window.last()).fold(q.clone(), |won, _| or(q, &and(p, &next(paths, &won))));
            (0..window.first()).fold(within, |won, _| and(p, &next(paths, &won)))
        }
        (Quantifier::Exists, None) => can_reach(p, q),
        (Quantifier::All, None) => not(&or(&can_reach(&not(q), &not(&or(p, q))), &fair_always(model, &not(q)))),
        (_, None) => least(paths, p, q),
    };
    let mut sets: Vec<Set> = Vec::new();
    for &node in formula.nodes() {
        let of = |id: foreknow_runtime::NodeId| &sets[id.index()];
        sets.push(match node {
            Node::Constant(value) => vec![value; model.size()],
            Node::Atom(atom) => model.labels.iter().map(|labels| labels[atom.index()]).collect(),
            Node::Not(p) => not(of(p)),
            Node::And(p, q) => and(of(p), of(q)),
            Node::Or(p, q) => or(of(p), of(q)),
            Node::Implies(p, q) => or(&not(of(p)), of(q)),
            Node::Iff(p, q) => of(p).iter().zip(of(q)).map(|(p, q)| p == q).collect(),
            Node::Next(paths, p) => next(paths, of(p)),
            Node::Eventually(paths, window, p) => until(paths, window, &everywhere, of(p)),
            Node::Until(paths, window, p, q) => until(paths, window, of(p), of(q)),
            Node::Always(paths, Some(window), p) => {
                let within =
                    (window.first()..window.last()).fold(of(p).clone(), |kept, _| and(of(p), &next(paths, &kept)));
                (0..window.first()).fold(within, |kept, _| next(paths, &kept))
            }
            Node::Always(Quantifier::Exists, None, p) => fair_always(model, of(p)),
            Node::Always(Quantifier::All, None, p) => not(&can_reach(&everywhere, &not(of(p)))),
            Node::Always(paths, None, p) => fixpoint(of(p).clone(), |kept| and(of(p), &next(paths, kept))),
            other => unimplemented!("the oracle does not know {other:?}"),
        });
    }
    sets.pop().unwrap()
}

/// The least cost from each state to `target` through `hold`. If `forced`, the world picks the worst outcomes.
pub(crate) fn distances(model: &Model, hold: &Formula, target: &Formula, forced: bool) -> Vec<Option<u64>> {
    let hold = satisfying(model, hold);
    let target = satisfying(model, target);
    let distances = fixpoint(vec![u64::MAX; model.size()], |known| {
        let through = |step: &Transition| known[step.to].saturating_add(step.cost.into());
        let from = |state: usize| {
            let moves = model.moves(state);
            let worst = |step: &Transition| moves.iter().filter(|other| other.action == step.action).map(through).max();
            moves.iter().filter_map(|step| if forced { worst(step) } else { Some(through(step)) }).min()
        };
        let from = |state| if target[state] { Some(0) } else { from(state).filter(|_| hold[state]) };
        (0..model.size()).map(|state| from(state).unwrap_or(u64::MAX)).collect()
    });
    distances.into_iter().map(|distance| (distance != u64::MAX).then_some(distance)).collect()
}
