//! A transition relation as a union of moves, each a conjunction of clusters that are never joined into one.
//! A variable is quantified as soon as no later cluster reads it (Burch, Clarke and Long).

use std::cell::RefCell;
use std::rc::Rc;

use foreknow_ir::{ExprId, VarId};

use super::bdd::{Bdd, BddResult, Image, Manager, Stage, Var};
use super::circuit::Circuit;
use super::events::Event;
use super::substitution::Substitution;

/// In nodes.
const LARGEST_CLUSTER: usize = 4000;
/// Choosing the order of clusters is quadratic, so it is done for at most this many.
const MOST_SCHEDULED: usize = 400;

/// One event, as diagrams. They read no next-state variable but those of `written`.
pub(super) struct Move {
    /// An input that has one value here.
    pub(super) fixed: Option<(VarId, i64)>,
    /// As [`Event::known`]. It is shared with the moves that are made from this one.
    known: Rc<RefCell<Substitution>>,
    /// The present-state variables that it may change.
    pub(super) written: Vec<Var>,
    pub(super) forward: Image,
    pub(super) backward: Image,
}

pub(super) struct Relation<'m> {
    pub(super) bdds: &'m Manager<'m>,
    /// The variables of the present state.
    pub(super) state: Vec<Var>,
    inputs: Vec<Var>,
    pub(super) moves: Vec<Move>,
}

/// Something that holds of a state, or of a transition by each move.
pub(super) enum Test {
    State(Bdd),
    Step(Vec<Bdd>),
}

/// One conjunct of a move, and the variables that it reads.
struct Cluster {
    part: Bdd,
    support: Vec<Var>,
}

/// Joins neighbouring parts while the result stays small.
fn cluster(bdds: &Manager<'_>, mut parts: Vec<Bdd>) -> BddResult<Vec<Bdd>> {
    parts.retain(|part| !part.is_true());
    // Parts are neighbours if the lowest variables that they write are.
    parts.sort_by_cached_key(|part| {
        let support = bdds.support(part);
        let written = support.iter().rfind(|&&var| var % 2 == 1).or(support.last());
        std::cmp::Reverse(written.map(|&var| bdds.level(var)))
    });
    let mut clusters: Vec<Bdd> = Vec::new();
    // Measuring a cluster takes a walk over it, so that waits until enough steps have gone into it.
    let mut size = 0;
    for part in parts {
        let own = bdds.size(&part);
        let before = bdds.steps();
        if let Some(last) = clusters.last_mut().filter(|_| own <= LARGEST_CLUSTER && size <= LARGEST_CLUSTER)
            && let Some(joined) = bdds.within(8 * LARGEST_CLUSTER as u64, || bdds.and(last, &part))?
        {
            let bound = size + own + (bdds.steps() - before) as usize;
            let joined_size = if bound <= LARGEST_CLUSTER { bound } else { bdds.size(&joined) };
            if joined_size <= LARGEST_CLUSTER {
                *last = joined;
                size = joined_size;
                continue;
            }
        }
        size = own;
        clusters.push(part);
    }
    Ok(clusters)
}

/// Orders the clusters so that `quantified` variables go early, and others come late (Ranjan and others).
fn schedule(bdds: &Manager<'_>, clusters: &[Cluster], quantified: &[Var], unprimed: Vec<Var>) -> Vec<Stage> {
    let mut left = Vec::from_iter(clusters);
    // By variable: how many of the clusters left read it, whether it is quantified, and whether a stage has read it.
    let mut readers = vec![0_u32; bdds.var_count()];
    let mut is_quantified = vec![false; bdds.var_count()];
    let mut is_read = vec![false; bdds.var_count()];
    for &var in clusters.iter().flat_map(|cluster| &cluster.support) {
        readers[var as usize] += 1;
    }
    for &var in quantified {
        is_quantified[var as usize] = true;
    }
    let mut ready: Vec<Var> = quantified.iter().copied().filter(|&var| readers[var as usize] == 0).collect();
    let mut stages = Vec::new();
    while !left.is_empty() {
        let worth = |&var: &Var| {
            // The set that goes in reads next-state variables if the image is backward, and the others if not.
            let may_be_in_set = (var % 2 == 1) == unprimed.is_empty();
            if is_quantified[var as usize] {
                1024 / i64::from(readers[var as usize])
            } else if is_read[var as usize] || may_be_in_set {
                0
            } else {
                -256
            }
        };
        let gain = |&at: &usize| (left[at].support.iter().map(worth).sum::<i64>(), std::cmp::Reverse(at));
        let cluster = left.remove((0..left.len().min(MOST_SCHEDULED)).max_by_key(gain).unwrap_or(0));
        for &var in &cluster.support {
            readers[var as usize] -= 1;
            is_read[var as usize] = true;
            if is_quantified[var as usize] && readers[var as usize] == 0 {
                ready.push(var);
            }
        }
        // Only the last stage renames, as the others still need both copies of a variable.
        let unprimed = if left.is_empty() { unprimed.clone() } else { Vec::new() };
        stages
            .push(Stage { part: cluster.part.clone(), quantified: bdds.var_set(std::mem::take(&mut ready), unprimed) });
    }
    stages
}

impl Move {
    pub(super) fn parts(&self) -> impl Iterator<Item = &Bdd> {
        self.forward.stages.iter().map(|stage| &stage.part)
    }
}

impl<'m> Relation<'m> {
    pub(super) fn new(circuit: &mut Circuit<'m>, variables: &[VarId], events: Vec<Event>) -> BddResult<Self> {
        let (inputs, state): (Vec<VarId>, Vec<VarId>) =
            variables.iter().partition(|&&id| circuit.exprs.variable(id).input);
        let encoding = circuit.encoding;
        let vars = |ids: &[VarId]| ids.iter().flat_map(|id| encoding.vars(id.now())).collect();
        let mut relation = Self { bdds: circuit.bdds, state: vars(&state), inputs: vars(&inputs), moves: Vec::new() };
        for event in events {
            let written: Vec<VarId> = state.iter().copied().filter(|&id| !event.keeps(id)).collect();
            let open = inputs.iter().map(|id| id.now()).filter(|&slot| !event.known.replaces(slot));
            let mut parts = circuit.typed(written.iter().map(|id| id.next()).chain(open))?;
            parts.extend(circuit.truths(&event.conjuncts)?);
            let step =
                relation.plan(event.fixed, Rc::new(event.known.into()), vars(&written), cluster(circuit.bdds, parts)?);
            relation.moves.push(step);
        }
        Ok(relation)
    }

    /// A move of these clusters, with a schedule for each direction.
    fn plan(
        &self,
        fixed: Option<(VarId, i64)>,
        known: Rc<RefCell<Substitution>>,
        written: Vec<Var>,
        mut parts: Vec<Bdd>,
    ) -> Move {
        let bdds = self.bdds;
        if parts.is_empty() {
            // It still takes a stage to quantify.
            parts.push(bdds.constant(true));
        }
        let clusters = Vec::from_iter(parts.into_iter().map(|part| Cluster { support: bdds.support(&part), part }));
        let next: Vec<Var> = written.iter().map(|var| var + 1).collect();
        let read =
            clusters.iter().flat_map(|cluster| &cluster.support).filter(|var| self.inputs.binary_search(var).is_err());
        let touched: Vec<Var> = read.chain(&written).copied().collect();
        let stages = |gone: &[Var], unprimed| schedule(bdds, &clusters, &[gone, &self.inputs].concat(), unprimed);
        let primed = Some(bdds.var_set(written.clone(), Vec::new()));
        let backward = Image { primed, stages: stages(&next, Vec::new()), touched: touched.clone() };
        let forward = Image { primed: None, stages: stages(&written, next), touched };
        Move { fixed, known, written, forward, backward }
    }

    /// This relation, with more variables that every move writes and more constraints.
    pub(super) fn extended(
        &self,
        circuit: &mut Circuit<'m>,
        variables: &[VarId],
        constraints: &[ExprId],
    ) -> BddResult<Self> {
        let added: Vec<Var> = variables.iter().flat_map(|id| circuit.encoding.vars(id.now())).collect();
        let mut moves = Vec::new();
        for old in &self.moves {
            let parts = constraints.iter().map(|&holds| Self::on(circuit, old, holds)).collect::<BddResult<_>>()?;
            let mut parts = cluster(self.bdds, parts)?;
            parts.extend(old.parts().cloned());
            moves.push(self.plan(old.fixed, old.known.clone(), [&old.written[..], &added].concat(), parts));
        }
        Ok(Self { bdds: self.bdds, state: [&self.state[..], &added].concat(), inputs: self.inputs.clone(), moves })
    }

    /// A relation that is the same from the states in `care`, and smaller.
    pub(super) fn simplified(&self, care: &Bdd) -> BddResult<Self> {
        let mut moves = Vec::new();
        for old in &self.moves {
            let parts = old.parts().map(|part| self.bdds.simplify(part, care)).collect::<BddResult<_>>()?;
            moves.push(self.plan(old.fixed, old.known.clone(), old.written.clone(), cluster(self.bdds, parts)?));
        }
        Ok(Self { bdds: self.bdds, state: self.state.clone(), inputs: self.inputs.clone(), moves })
    }

    /// Where `holds` is true of a transition by this move.
    fn on(circuit: &mut Circuit<'_>, step: &Move, holds: ExprId) -> BddResult {
        let holds = step.known.borrow_mut().apply(&mut circuit.exprs, holds);
        circuit.truth(holds)
    }

    /// The test is good for any relation that is made from this one, too.
    pub(super) fn test(&self, circuit: &mut Circuit<'_>, holds: ExprId, on_steps: bool) -> BddResult<Test> {
        if on_steps || circuit.exprs.reads_step(holds) {
            let conditions = self.moves.iter().map(|step| Self::on(circuit, step, holds));
            Ok(Test::Step(conditions.collect::<BddResult<_>>()?))
        } else {
            Ok(Test::State(circuit.truth(holds)?))
        }
    }

    /// Whether saturation is the way to close a set under it.
    pub(super) fn is_asynchronous(&self) -> bool {
        self.moves.len() > 1
    }

    /// Where any move leads from `set`. There is one of the `conditions` for each move.
    fn union(&self, set: &Bdd, image: fn(&Move) -> &Image, conditions: Option<&[Bdd]>) -> BddResult {
        if conditions.is_none() && self.is_asynchronous() {
            return self.bdds.image_of_any(set, &Vec::from_iter(self.moves.iter().map(image)));
        }
        let mut union = self.bdds.constant(false);
        let always = self.bdds.constant(true);
        for (at, step) in self.moves.iter().enumerate() {
            let condition = conditions.map_or(&always, |conditions| &conditions[at]);
            if !condition.is_false() {
                union = self.bdds.or(&union, &self.bdds.image(set, image(step), condition)?)?;
            }
        }
        Ok(union)
    }

    /// The successors of `set`, by transitions that pass `test`.
    pub(super) fn after(&self, set: &Bdd, test: Option<&Test>) -> BddResult {
        match test {
            Some(Test::State(holds)) => self.after(&self.bdds.and(set, holds)?, None),
            Some(Test::Step(conditions)) => self.union(set, |step| &step.forward, Some(conditions)),
            None => self.union(set, |step| &step.forward, None),
        }
    }

    /// The states of `within` that have a transition into `set` that passes `test`.
    pub(super) fn before(&self, set: &Bdd, test: Option<&Test>, within: &Bdd) -> BddResult {
        let before = match test {
            Some(Test::State(holds)) => return self.before(set, None, &self.bdds.and(within, holds)?),
            Some(Test::Step(conditions)) => self.union(set, |step| &step.backward, Some(conditions))?,
            None => self.union(set, |step| &step.backward, None)?,
        };
        self.bdds.and(&before, within)
    }

    /// Whether a state of `set`, or a transition from one, passes `test`.
    pub(super) fn passes(&self, set: &Bdd, test: &Test) -> BddResult<bool> {
        match test {
            Test::State(holds) => self.bdds.intersects(set, holds),
            Test::Step(_) => Ok(!self.after(set, Some(test))?.is_false()),
        }
    }
}
