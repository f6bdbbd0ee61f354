//! The selectors that choose by numbers: the highest score, or a draw by weight.

use super::conversion::real_number;
use super::{Driver, Event, Expr, ExprId, Fault, Program, Status, Value};

/// The most children of a utility selector.
pub const MOST_SCORED: usize = 32;
/// The largest weight of a draw is scaled to this.
pub const FULL_WEIGHT: f64 = 1e9;

/// How far one tick of a utility selector has come through its children.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The place of the child that was running, which has the hysteresis on its side.
    pub current: Option<usize>,
    /// A bit for the place of each child that has been tried.
    pub tried: u32,
    scores: [f64; MOST_SCORED],
}

impl Program {
    /// A fallback that starts afresh in each tick, and tries its children from the highest score down. `state` is the
    /// running child's distance from it, or 0.
    pub(super) fn utility<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        let previous = index + node.state.get(driver.words()) as usize;
        let current = self.children(index).position(|child| child == previous);
        let mut ranking = Ranking { current, tried: 0, scores: [0.0; MOST_SCORED] };
        let mut status = Status::Failure;
        let mut chosen = index;
        while let Some(place) = driver.next_best(self, index, &mut ranking)? {
            ranking.tried |= 1 << place;
            let child = self.children(index).nth(place).ok_or(Fault::BadOperand)?;
            match self.child_out_of_line(driver, child) {
                Status::Failure | Status::Skipped => self.reset(driver, child),
                ending => {
                    status = ending;
                    chosen = child;
                    break;
                }
            }
        }
        // As in a reactive fallback, the old child goes on undisturbed if a better one fails at once.
        if current.is_some() && previous != chosen {
            self.reset(driver, previous);
        }
        node.state.set(driver.words(), if status == Status::Running { (chosen - index) as u32 } else { 0 });
        Ok(status)
    }

    /// The hysteresis of a utility selector.
    pub fn hysteresis(&self, index: usize) -> f64 {
        let last = self.plan.nodes[index].args.last();
        last.and_then(|&last| self.literal(last)?.to_f64()).unwrap_or(0.0)
    }

    /// The place of the untried child with the highest score above 0, and of equals the first. The scores are worked out
    /// once, before any child is tried.
    pub fn next_best<D: Driver>(
        &self,
        driver: &mut D,
        index: usize,
        ranking: &mut Ranking,
    ) -> Result<Option<usize>, Fault> {
        let plan = &self.plan.nodes[index];
        let scores = &mut ranking.scores[..plan.children as usize];
        if ranking.tried == 0 {
            for (place, (child, score)) in self.children(index).zip(scores.iter_mut()).enumerate() {
                *score = self.degree(driver, plan.args[place])?;
                driver.note(child, Event::Scored((*score as f32).to_bits()));
                if *score > 0.0 && ranking.current == Some(place) {
                    *score += self.hysteresis(index);
                }
            }
        }
        let mut best = None;
        let mut highest = 0.0;
        for (place, &score) in scores.iter().enumerate() {
            if score > highest && ranking.tried >> place & 1 == 0 {
                best = Some(place);
                highest = score;
            }
        }
        Ok(best)
    }

    /// A score or a weight. Of one that the verifier does not know, it is asked only whether that is above 0.
    pub fn degree<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<f64, Fault> {
        match self.evaluate(driver, expr)? {
            Value::Unknown => Ok(driver.guess().into()),
            value => real_number(&value).ok_or(Fault::BadOperand),
        }
    }

    /// Whether the weights of a random selector are expressions.
    pub fn computes_weights(&self, index: usize) -> bool {
        self.plan.nodes[index].args.iter().any(|&weight| !matches!(self.plan.exprs[weight as usize], Expr::Int(_)))
    }

    /// Draws one of the children that have not been tried, by weights that are expressions. `None` if none has a weight.
    #[inline(never)]
    pub(super) fn draw_by_expressions<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Option<usize>, Fault> {
        // On the stack, as a tick may not allocate.
        let mut weights = [0.0; Self::MOST_RANDOM];
        let plan = &self.plan.nodes[index];
        for ((child, &expr), weight) in self.children(index).zip(&plan.args).zip(&mut weights) {
            if self.nodes[child].done.get(driver.words()) == 0 {
                *weight = self.degree(driver, expr)?;
            }
        }
        let weights = &weights[..plan.args.len().min(Self::MOST_RANDOM)];
        let largest = weights.iter().copied().fold(0.0, f64::max);
        // No weight that is above zero is rounded to zero.
        let scaled = |&weight: &f64| ((weight / largest * FULL_WEIGHT) as u64).max(u64::from(weight > 0.0));
        Ok((largest > 0.0).then(|| driver.pick(index, weights.iter().map(scaled))))
    }
}
