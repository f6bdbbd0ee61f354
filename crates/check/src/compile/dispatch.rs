//! Turns long lists of guards into a choice on one value, which a jump table can make.
//!
//! A guard is keyed on a subject if one of its conjuncts tests that subject against constants. Only the
//! guards whose key holds the subject's value can be true, and they need not test it again.

use foreknow_ir::{Expr, ExprId, Exprs, Values};
use rustc_hash::FxHashMap;

/// With fewer keyed guards than these, testing them in turn is as quick.
const FEWEST_BRANCHES: usize = 4;
const FEWEST_OPERANDS: usize = 8;

/// The value of the arm whose values hold `subject`'s, or else `otherwise`. The arms are disjoint.
pub(super) struct Switch {
    pub(super) subject: ExprId,
    pub(super) arms: Vec<(Values, ExprId)>,
    pub(super) otherwise: ExprId,
}

/// `!id`, with the negation moved inside a conjunction, a disjunction or a `case`.
pub(super) fn negation(exprs: &mut Exprs, id: ExprId) -> ExprId {
    let mut operands = exprs[id].operands().to_vec();
    match exprs[id] {
        Expr::And(_) | Expr::Or(_) => {
            for operand in &mut operands {
                *operand = exprs.not(*operand);
            }
            if matches!(exprs[id], Expr::And(_)) { exprs.or(&operands) } else { exprs.and(&operands) }
        }
        Expr::Case(_) => {
            // A value ends each pair, and the last value is a chunk of its own.
            for value in operands.chunks_mut(2).filter_map(<[ExprId]>::last_mut) {
                *value = exprs.not(*value);
            }
            exprs.rebuild(id, &operands)
        }
        _ => exprs.not(id),
    }
}

/// `id`, with an outermost negation moved inside.
pub(super) fn positive(exprs: &mut Exprs, id: ExprId) -> ExprId {
    if let Expr::Not(inner) = exprs[id] { negation(exprs, inner) } else { id }
}

struct Keyed {
    subject: ExprId,
    /// The rest of each guard once its key is taken out, or `None` if it has no key.
    rests: Vec<Option<ExprId>>,
    classes: Vec<Class>,
}

/// Values of the subject that all leave the same keyed guards possible. Classes are disjoint.
struct Class {
    values: Values,
    guards: Vec<u32>,
}

/// Values from `low` to `high` that the key of one guard allows.
struct KeyRange {
    low: i64,
    high: i64,
    guard: u32,
}

fn conjuncts<'a>(exprs: &'a Exprs, guard: &'a ExprId) -> &'a [ExprId] {
    if let Expr::And(operands) = &exprs[*guard] { operands } else { std::slice::from_ref(guard) }
}

fn subject_of(exprs: &Exprs, test: ExprId) -> ExprId {
    match exprs[test] {
        Expr::Among(subject, _) => subject,
        _ => exprs.as_membership(test).0,
    }
}

/// Keys the guards on the `usable` subject that the most of them test, if that is at least `fewest`.
fn key(exprs: &mut Exprs, guards: &[ExprId], fewest: usize, usable: &dyn Fn(&Exprs, ExprId) -> bool) -> Option<Keyed> {
    if guards.len() < fewest {
        return None;
    }
    let mut votes: FxHashMap<ExprId, usize> = FxHashMap::default();
    for &test in guards.iter().flat_map(|guard| conjuncts(exprs, guard)) {
        *votes.entry(subject_of(exprs, test)).or_default() += 1;
    }
    let candidates = votes.into_iter().filter(|&(subject, votes)| votes >= fewest && usable(exprs, subject));
    let (subject, _) = candidates.max_by_key(|&(subject, votes)| (votes, exprs.possible(subject).count(), subject))?;

    let mut ranges = Vec::with_capacity(guards.len());
    let mut rests = Vec::with_capacity(guards.len());
    for (index, guard) in guards.iter().enumerate() {
        let tests = conjuncts(exprs, guard);
        let Some(at) = tests.iter().position(|&test| subject_of(exprs, test) == subject) else {
            rests.push(None);
            continue;
        };
        let mut rest = tests.to_vec();
        let (_, allowed) = exprs.as_membership(rest.remove(at));
        let values = allowed.intersection(&exprs.possible(subject));
        ranges.extend(values.ranges().iter().map(|&(low, high)| KeyRange { low, high, guard: index as u32 }));
        rests.push(Some(exprs.and(&rest)));
    }
    Some(Keyed { subject, rests, classes: classes(&ranges)? })
}

/// Groups values by which guards' ranges hold them. `None` if the ranges overlap too much to be worth it.
fn classes(ranges: &[KeyRange]) -> Option<Vec<Class>> {
    /// The values between two neighbouring cuts. A range holds all of them or none.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Piece {
        guards: Vec<u32>,
        low: i64,
        high: i64,
    }

    // A cut after the greatest value needs more than 64 bits.
    let mut cuts: Vec<i128> =
        ranges.iter().flat_map(|range| [i128::from(range.low), i128::from(range.high) + 1]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |cut: &[i128]| Piece { guards: Vec::new(), low: cut[0] as i64, high: (cut[1] - 1) as i64 };
    let mut pieces: Vec<Piece> = cuts.windows(2).map(piece).collect();
    let mut allowed = 4 * ranges.len() + 32;
    for range in ranges {
        let first = pieces.partition_point(|piece| piece.low < range.low);
        for piece in pieces[first..].iter_mut().take_while(|piece| piece.low <= range.high) {
            allowed = allowed.checked_sub(1)?;
            piece.guards.push(range.guard);
        }
    }
    pieces.retain(|piece| !piece.guards.is_empty());
    pieces.sort_unstable();
    let class = |same: &mut [Piece]| Class {
        values: Values::from_ranges(same.iter().map(|piece| (piece.low, piece.high)).collect()),
        guards: std::mem::take(&mut same[0].guards),
    };
    Some(pieces.chunk_by_mut(|a, b| a.guards == b.guards).map(class).collect())
}

/// A `case` as a switch, if enough of its guards are keyed on one subject.
pub(super) fn switch(exprs: &mut Exprs, parts: &[ExprId]) -> Option<Switch> {
    let (branches, last) = Exprs::branches(parts);
    let (guards, values): (Vec<ExprId>, Vec<ExprId>) = branches.unzip();
    let Keyed { subject, rests, classes } = key(exprs, &guards, FEWEST_BRANCHES, &|_, _| true)?;
    let unkeyed: Vec<u32> = (0..guards.len() as u32).filter(|&index| rests[index as usize].is_none()).collect();
    // Each arm repeats the guards that have no key.
    if unkeyed.len() * 2 > guards.len() || unkeyed.len() * classes.len() > 8 * guards.len() {
        return None;
    }
    // What is left of the `case` where only these keyed guards can hold, in the order in which it was written.
    let mut residue = |mut indices: Vec<u32>| {
        indices.extend(&unkeyed);
        indices.sort_unstable();
        let branch = |index: u32| (rests[index as usize].unwrap_or(guards[index as usize]), values[index as usize]);
        exprs.case(&indices.into_iter().map(branch).collect::<Vec<_>>(), last)
    };
    let otherwise = residue(Vec::new());
    let arms = classes.into_iter().map(|class| (class.values, residue(class.guards))).collect();
    Some(Switch { subject, arms, otherwise })
}

/// The operands of a disjunction, or else of a conjunction, with the keyed ones gathered into one `case`.
///
/// A disjunct is its own guard. A conjunct's guard is its negation, as `g` is that of `g -> p`.
pub(super) fn gather(
    exprs: &mut Exprs,
    operands: &[ExprId],
    or: bool,
    usable: &dyn Fn(&Exprs, ExprId) -> bool,
) -> Option<Vec<ExprId>> {
    if operands.len() < FEWEST_OPERANDS {
        return None;
    }
    let guard = |&operand: &ExprId| {
        if or {
            return positive(exprs, operand);
        }
        let Expr::Or(parts) = exprs[operand].clone() else { return ExprId::TRUE };
        let parts: Vec<ExprId> = parts.iter().map(|&part| exprs.not(part)).collect();
        exprs.and(&parts)
    };
    let guards: Vec<ExprId> = operands.iter().map(guard).collect();
    let usable = |exprs: &Exprs, subject| exprs.as_constant(subject).is_none() && usable(exprs, subject);
    let Keyed { subject, rests, classes } = key(exprs, &guards, FEWEST_OPERANDS, &usable)?;
    let branch = |Class { values, guards }| {
        let rests = guards.iter().filter_map(|&index| rests[index as usize]);
        let parts: Vec<ExprId> = rests.map(|rest| if or { rest } else { negation(exprs, rest) }).collect();
        (exprs.among(subject, &values), if or { exprs.or(&parts) } else { exprs.and(&parts) })
    };
    let branches: Vec<_> = classes.into_iter().map(branch).collect();
    let gathered = exprs.case(&branches, if or { ExprId::FALSE } else { ExprId::TRUE });
    let others = operands.iter().zip(&rests).filter(|(_, rest)| rest.is_none()).map(|(&operand, _)| operand);
    Some(std::iter::once(gathered).chain(others).collect())
}
