//! The value of a formula on one lasso, from the definitions. It checks the counterexamples of both engines.

use foreknow_ir::{Ltl, LtlId, LtlNode};
use foreknow_runtime::Atom;

/// Whether `formula` holds on the path of `length` steps that then goes on from step `loop_from`.
pub(crate) fn holds_on_lasso(
    formula: &Ltl,
    length: usize,
    loop_from: usize,
    atom: &mut dyn FnMut(Atom, usize) -> bool,
) -> bool {
    let period = length - loop_from;
    // Each node's values, of which the last `period` repeat for ever. A past operator may start to repeat late.
    let mut words: Vec<Vec<bool>> = vec![Vec::new(); formula.node_count()];
    for id in formula.parts(formula.root) {
        let at = |id: LtlId, step: usize| {
            let word = &words[id.index()];
            let start = word.len() - period;
            word[if step < start { step } else { start + (step - start) % period }]
        };
        let span = formula[id].operands().map(|operand| words[operand.index()].len()).max().unwrap_or(length);
        // The expansion laws. `some` says that `q` must hold at some step, and not at all steps until `p`.
        let unfold = |p, q, some: bool, step, beyond: bool| {
            if some { at(q, step) || (at(p, step) && beyond) } else { at(q, step) && (at(p, step) || beyond) }
        };
        let mut word: Vec<bool> = match formula[id] {
            LtlNode::Constant(value) => vec![value; period],
            LtlNode::Atom(name, sense) => (0..length).map(|step| atom(name, step) == sense).collect(),
            LtlNode::And(p, q) => (0..span).map(|step| at(p, step) && at(q, step)).collect(),
            LtlNode::Or(p, q) => (0..span).map(|step| at(p, step) || at(q, step)).collect(),
            LtlNode::Next(p) => (0..span).map(|step| at(p, step + 1)).collect(),
            LtlNode::Before(p, at_first) => [at_first].into_iter().chain((0..span).map(|step| at(p, step))).collect(),
            node @ (LtlNode::Until(p, q) | LtlNode::Release(p, q)) => {
                let some = matches!(node, LtlNode::Until(..));
                let mut word = vec![!some; span + period + 1];
                // One more lap than is kept lets each step see the whole loop.
                for step in (0..span + period).rev() {
                    word[step] = unfold(p, q, some, step, word[step + 1]);
                }
                word[..span].to_vec()
            }
            node @ (LtlNode::Since(p, q) | LtlNode::Trigger(p, q)) => {
                let some = matches!(node, LtlNode::Since(..));
                let mut word = vec![!some; span + period + 1];
                for step in 0..span + period {
                    word[step + 1] = unfold(p, q, some, step, word[step]);
                }
                word[1..].to_vec()
            }
        };
        while word.len() > period && word[word.len() - 1] == word[word.len() - 1 - period] {
            word.pop();
        }
        words[id.index()] = word;
    }
    words[formula.root.index()][0]
}
