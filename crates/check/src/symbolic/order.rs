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

/// The representative of a member's set, in a union-find forest with path halving.
fn leader(leaders: &mut [u32], mut member: u32) -> u32 {
    while leaders[member as usize] != member {
        leaders[member as usize] = leaders[leaders[member as usize] as usize];
        member = leaders[member as usize];
    }
    member
}

/// The variables that an expression reads, if they are few.
#[derive(Clone, Copy, Default)]
struct FewVariables {
    all: [u32; MOST_IN_OPERATION],
    count: usize,
}

impl FewVariables {
    fn as_slice(&self) -> &[u32] {
        &self.all[..self.count]
    }

    /// `None` if that is too many.
    fn union(mut self, other: Self) -> Option<Self> {
        for &variable in other.as_slice() {
            if !self.as_slice().contains(&variable) {
                *self.all.get_mut(self.count)? = variable;
                self.count += 1;
            }
        }
        Some(self)
    }
}

/// By expression, whether it is under one of `roots`.
fn live_expressions(exprs: &Exprs, roots: &[ExprId]) -> Vec<bool> {
    let mut live = vec![false; exprs.node_count()];
    for root in roots {
        live[root.index()] = true;
    }
    for id in (0..exprs.node_count() as u32).rev().map(ExprId) {
        if live[id.index()] {
            for operand in exprs[id].operands() {
                live[operand.index()] = true;
            }
        }
    }
    live
}

/// For each variable, the first of those that it is interleaved with. Also the variables of each small comparison.
fn interleavings_and_comparisons(exprs: &Exprs, encoding: &Encoding, roots: &[ExprId]) -> (Vec<u32>, Vec<Tie>) {
    let live = live_expressions(exprs, roots);
    let mut leaders: Vec<u32> = (0..exprs.variables().len() as u32).collect();
    // By expression: a wide variable whose bits flow into its value.
    let mut flows: Vec<Option<u32>> = vec![None; exprs.node_count()];
    let mut reads: Vec<Option<FewVariables>> = vec![None; exprs.node_count()];
    let mut ties = Vec::new();
    for id in (0..exprs.node_count() as u32).map(ExprId).filter(|id| live[id.index()]) {
        let operands = exprs[id].operands();
        if let Expr::Read(slot) = exprs[id] {
            let variable = slot.variable();
            flows[id.index()] = (encoding.bits(variable).len() >= WIDE).then_some(variable.0);
            reads[id.index()] = Some(FewVariables { all: [variable.0; MOST_IN_OPERATION], count: 1 });
            continue;
        }
        reads[id.index()] =
            operands.iter().try_fold(FewVariables::default(), |all, operand| all.union(reads[operand.index()]?));
        // The bits of a guard or of a shift's amount do not line up with those of the result.
        let is_value = |at: usize| match exprs[id] {
            Expr::Case(_) => at % 2 == 1 || at + 1 == operands.len(),
            Expr::Binary(Op::ShiftLeft | Op::ShiftRight | Op::UnsignedShiftRight, _) => at == 0,
            Expr::Binary(..) | Expr::Wrap { .. } => true,
            _ => false,
        };
        let sources = (0..operands.len()).filter(|&at| is_value(at)).filter_map(|at| flows[operands[at].index()]);
        let flow = sources.reduce(|a, b| {
            let a = leader(&mut leaders, a);
            let b = leader(&mut leaders, b);
            leaders[a.max(b) as usize] = a.min(b);
            a
        });
        if !matches!(exprs[id], Expr::Binary(Op::Equal | Op::Less | Op::UnsignedLess, _)) {
            flows[id.index()] = flow;
        } else if let Some(compared) = reads[id.index()] {
            ties.push(compared.as_slice().to_vec());
        }
    }
    let leaders = (0..leaders.len() as u32).map(|member| leader(&mut leaders, member)).collect();
    (leaders, ties)
}

/// The variables of each root, in the order in which a walk from it meets them.
fn supports(exprs: &Exprs, roots: &[ExprId]) -> Vec<Tie> {
    let mut seen = vec![usize::MAX; exprs.node_count()];
    let support = |(number, &root): (usize, &ExprId)| {
        let mut pending = vec![root];
        let mut variables = Tie::new();
        while let Some(id) = pending.pop() {
            if seen[id.index()] != number {
                seen[id.index()] = number;
                pending.extend(exprs[id].operands().iter().rev());
                if let Expr::Read(slot) = exprs[id] {
                    variables.push(slot.variable().0);
                }
            }
        }
        variables
    };
    roots.iter().enumerate().map(support).collect()
}

fn places(order: &[u32], count: usize) -> Vec<f64> {
    let mut places = vec![0.0; count];
    for (&variable, place) in order.iter().zip(0..) {
        places[variable as usize] = f64::from(place);
    }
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

/// Moves each variable to the mean of its ties' centres, again and again. Returns the best order met.
fn force(mut order: Vec<u32>, ties: &[Tie], count: usize) -> Vec<u32> {
    /// How much a variable's own place counts, so that one with no tie stays there.
    const INERTIA: f64 = 1e-6;
    let mut best = order.clone();
    let mut best_span = span(&order, ties, count);
    for _ in 0..ROUNDS {
        let places = places(&order, count);
        let mut sums: Vec<f64> = places.iter().map(|place| place * INERTIA).collect();
        let mut weights = vec![INERTIA; count];
        for tie in ties {
            let weight = 1.0 / tie.len() as f64;
            let centre = weight * tie.iter().map(|&variable| places[variable as usize]).sum::<f64>();
            for &variable in tie {
                sums[variable as usize] += weight * centre;
                weights[variable as usize] += weight;
            }
        }
        let before = order.clone();
        let goal = |variable: u32| sums[variable as usize] / weights[variable as usize];
        order.sort_by(|&a, &b| goal(a).total_cmp(&goal(b)));
        if order == before {
            break;
        }
        let span = span(&order, ties, count);
        if span < best_span {
            best_span = span;
            best.clone_from(&order);
        }
    }
    best
}

/// The bits of the first `count` variables from the top down, for a model with these constraints.
pub(super) fn from_structure(exprs: &Exprs, encoding: &Encoding, count: usize, constraints: &[ExprId]) -> Vec<u32> {
    let (leaders, mut ties) = interleavings_and_comparisons(exprs, encoding, constraints);
    ties.extend(supports(exprs, constraints));
    let is_selector = |variable: u32| &*exprs.variable(VarId(variable)).name == "_process_selector_";
    for tie in &mut ties {
        tie.retain(|&variable| !is_selector(variable));
        for variable in tie.iter_mut() {
            *variable = leaders[*variable as usize];
        }
        tie.sort_unstable();
        tie.dedup();
    }
    ties.retain(|tie| tie.len() > 1);
    ties.sort_unstable();
    ties.dedup();
    let has_bits = |&variable: &u32| !encoding.bits(VarId(variable)).is_empty();
    let declared: Vec<u32> = (0..count as u32).filter(|&it| leaders[it as usize] == it).filter(has_bits).collect();
    // An author's own order is often good, so it takes a clear gain to replace it.
    let forced = force(declared.clone(), &ties, count);
    let is_better = span(&forced, &ties, count) < 0.8 * span(&declared, &ties, count);
    let mut order = if is_better { forced } else { declared };
    // What most constraints read steers the others, and is best known first.
    let mut readers = vec![0; count];
    for &variable in ties.iter().flatten() {
        readers[variable as usize] += 1;
    }
    order.sort_by_key(|&variable| readers[variable as usize] * 2 <= ties.len().max(8));
    let mut members = vec![Vec::new(); count];
    for variable in 0..count {
        members[leaders[variable] as usize].push(encoding.bits(VarId(variable as u32)));
    }
    // Within a group the bits of equal weight go together, the most significant first.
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
    let mut ranks = vec![usize::MAX; bits.len()];
    let mut rank = 0;
    for &(id, wanted) in listed {
        let all = encoding.bits(id);
        // NuSMV numbers the bits of a word from the least significant, and those of any other value from the most.
        let is_word = matches!(exprs.variable(id).sort, Sort::Word { .. });
        for bit in all.clone().rev() {
            let number = if is_word { bit - all.start } else { all.end - 1 - bit };
            if wanted.is_none_or(|wanted| wanted == number) {
                ranks[bit as usize] = ranks[bit as usize].min(rank);
                rank += 1;
            }
        }
    }
    bits.sort_by_key(|&bit| ranks[bit as usize]);
}
