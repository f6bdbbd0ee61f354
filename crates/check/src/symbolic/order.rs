//! A first order for the bits, from the structure of the model.
//!
//! Wide variables that meet in an operation have their bits interleaved. Variables that one constraint reads are
//! drawn together by FORCE (Aloul, Markov and Sakallah), from the order of their declarations.

use foreknow_ir::{Expr, ExprId, Exprs, Op, Sort, VarId};

use super::encoding::Encoding;

/// A variable of this many bits is wide.
const WIDE: usize = 5;
const ROUNDS: usize = 20;
/// The most variables that an operation may read and still draw them together.
const MOST_IN_OPERATION: usize = 4;

/// Variables that should be near each other.
type Tie = Vec<u32>;

fn leader(leaders: &mut [u32], mut member: u32) -> u32 {
    while leaders[member as usize] != member {
        leaders[member as usize] = leaders[leaders[member as usize] as usize];
        member = leaders[member as usize];
    }
    member
}

/// For each variable, the first of those that it is interleaved with. Also the variables of each small comparison.
fn survey(exprs: &Exprs, encoding: &Encoding, roots: &[ExprId]) -> (Vec<u32>, Vec<Tie>) {
    let mut live = vec![false; exprs.node_count()];
    roots.iter().for_each(|root| live[root.index()] = true);
    for id in (0..exprs.node_count() as u32).rev().map(ExprId) {
        if live[id.index()] {
            exprs[id].operands().iter().for_each(|operand| live[operand.index()] = true);
        }
    }
    let mut leaders: Vec<u32> = (0..exprs.variables().len() as u32).collect();
    // By node: a wide variable whose bits flow into its value, and the variables that it reads if they are few.
    let mut flows: Vec<Option<u32>> = vec![None; exprs.node_count()];
    let mut reads: Vec<Option<([u32; MOST_IN_OPERATION], usize)>> = vec![None; exprs.node_count()];
    let mut ties = Vec::new();
    for id in (0..exprs.node_count() as u32).map(ExprId).filter(|id| live[id.index()]) {
        let operands = exprs[id].operands();
        if let Expr::Read(slot) = exprs[id] {
            flows[id.index()] = (encoding.bits(slot.variable()).len() >= WIDE).then_some(slot.variable().0);
            reads[id.index()] = Some(([slot.variable().0; MOST_IN_OPERATION], 1));
            continue;
        }
        reads[id.index()] = operands.iter().try_fold(([0; MOST_IN_OPERATION], 0), |(mut all, mut count), operand| {
            let (own, length) = reads[operand.index()]?;
            for &variable in &own[..length] {
                if !all[..count].contains(&variable) {
                    *all.get_mut(count)? = variable;
                    count += 1;
                }
            }
            Some((all, count))
        });
        let is_value = |at: usize| match exprs[id] {
            Expr::Case(_) => at % 2 == 1 || at + 1 == operands.len(),
            Expr::Binary(Op::ShiftLeft | Op::ShiftRight | Op::UnsignedShiftRight, _) => at == 0,
            Expr::Binary(..) | Expr::Wrap { .. } => true,
            _ => false,
        };
        let sources = (0..operands.len()).filter(|&at| is_value(at)).filter_map(|at| flows[operands[at].index()]);
        let flow = sources.reduce(|a, b| {
            let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
            leaders[a.max(b) as usize] = a.min(b);
            a
        });
        if matches!(exprs[id], Expr::Binary(Op::Equal | Op::Less | Op::UnsignedLess, _)) {
            ties.extend(reads[id.index()].map(|(all, count)| all[..count].to_vec()));
        } else {
            flows[id.index()] = flow;
        }
    }
    ((0..leaders.len() as u32).map(|member| leader(&mut leaders, member)).collect(), ties)
}

/// The variables of each root, in the order in which a walk from it meets them.
fn supports(exprs: &Exprs, roots: &[ExprId]) -> Vec<Tie> {
    let mut seen = vec![usize::MAX; exprs.node_count()];
    let support = |(number, &root): (usize, &ExprId)| {
        let (mut pending, mut variables) = (vec![root], Tie::new());
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id.index()], number) != number {
                pending.extend(exprs[id].operands().iter().rev());
                variables.extend(if let Expr::Read(slot) = exprs[id] { Some(slot.variable().0) } else { None });
            }
        }
        variables
    };
    roots.iter().enumerate().map(support).collect()
}

fn places(order: &[u32], count: usize) -> Vec<f64> {
    let mut places = vec![0.0; count];
    order.iter().zip(0..).for_each(|(&variable, place)| places[variable as usize] = f64::from(place));
    places
}

/// The distance from the first variable of each tie to its last, in all.
fn span(order: &[u32], ties: &[Tie], count: usize) -> f64 {
    let places = places(order, count);
    let ends = |tie: &Tie| {
        let places = tie.iter().map(|&variable| places[variable as usize]);
        places.clone().fold(0.0, f64::max) - places.fold(f64::MAX, f64::min)
    };
    ties.iter().map(ends).sum()
}

/// Moves each variable to the mean of its ties' centres, again and again. Returns the best order met, and its span.
fn force(mut order: Vec<u32>, ties: &[Tie], count: usize) -> (f64, Vec<u32>) {
    let mut best = (span(&order, ties, count), order.clone());
    for _ in 0..ROUNDS {
        let places = places(&order, count);
        let mut pulls: Vec<(f64, f64)> = places.iter().map(|place| (place * 1e-6, 1e-6)).collect();
        for tie in ties {
            let weight = 1.0 / tie.len() as f64;
            let centre = weight * tie.iter().map(|&variable| places[variable as usize]).sum::<f64>();
            for &variable in tie {
                let pull = &mut pulls[variable as usize];
                *pull = (pull.0 + weight * centre, pull.1 + weight);
            }
        }
        let (before, goal) =
            (order.clone(), |variable: &u32| pulls[*variable as usize].0 / pulls[*variable as usize].1);
        order.sort_by(|a, b| goal(a).total_cmp(&goal(b)));
        if order == before {
            break;
        }
        let span = span(&order, ties, count);
        best = if span < best.0 { (span, order.clone()) } else { best };
    }
    best
}

/// The bits of the first `count` variables from the top down, for a model with these constraints.
pub(super) fn from_structure(exprs: &Exprs, encoding: &Encoding, count: usize, constraints: &[ExprId]) -> Vec<u32> {
    let (leaders, mut ties) = survey(exprs, encoding, constraints);
    ties.extend(supports(exprs, constraints));
    let is_selector = |variable: u32| &*exprs.variable(VarId(variable)).name == "_process_selector_";
    for tie in &mut ties {
        tie.retain(|&variable| !is_selector(variable));
        tie.iter_mut().for_each(|variable| *variable = leaders[*variable as usize]);
        tie.sort_unstable();
        tie.dedup();
    }
    ties.retain(|tie| tie.len() > 1);
    ties.sort_unstable();
    ties.dedup();
    let has_bits = |&variable: &u32| !encoding.bits(VarId(variable)).is_empty();
    let declared: Vec<u32> = (0..count as u32).filter(|&it| leaders[it as usize] == it).filter(has_bits).collect();
    let (span_as_declared, (span, forced)) = (span(&declared, &ties, count), force(declared.clone(), &ties, count));
    let mut order = if span < 0.8 * span_as_declared { forced } else { declared };
    // What most constraints read steers the others, and is best known first.
    let mut readers = vec![0; count];
    ties.iter().flatten().for_each(|&variable| readers[variable as usize] += 1);
    order.sort_by_key(|&variable| readers[variable as usize] * 2 <= ties.len().max(8));
    let mut members = vec![Vec::new(); count];
    (0..count as u32)
        .for_each(|variable| members[leaders[variable as usize] as usize].push(encoding.bits(VarId(variable))));
    let mut bits = Vec::new();
    for group in order.iter().map(|&leader| &members[leader as usize]) {
        for weight in (0..group.iter().map(|bits| bits.len()).max().unwrap_or(0)).rev() {
            bits.extend(group.iter().filter_map(|bits| bits.clone().nth(weight)));
        }
    }
    bits
}

/// Moves the bits that the user has `listed` to the top, in that order.
pub(super) fn put_first(bits: &mut [u32], listed: &[(VarId, Option<u32>)], exprs: &Exprs, encoding: &Encoding) {
    let named = listed.iter().flat_map(|&(id, bit)| {
        let all = encoding.bits(id);
        // NuSMV numbers the bits of a word from the least significant, and those of any other value from the most.
        let is_word = matches!(exprs.variable(id).sort, Sort::Word { .. });
        all.clone()
            .rev()
            .filter(move |&own| bit.is_none_or(|bit| bit == if is_word { own - all.start } else { all.end - 1 - own }))
    });
    let mut ranks = vec![usize::MAX; bits.len()];
    named.enumerate().for_each(|(rank, bit)| ranks[bit as usize] = ranks[bit as usize].min(rank));
    bits.sort_by_key(|&bit| ranks[bit as usize]);
}
