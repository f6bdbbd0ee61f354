//! Puts expressions in the place of slots, and folds what that decides.

use foreknow_ir::{Expr, ExprId, Exprs, Slot};
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub(super) struct Substitution {
    /// A replacement may read slots that are replaced in turn, but not in a cycle.
    with: FxHashMap<Slot, ExprId>,
    replaces_state: bool,
    done: FxHashMap<ExprId, ExprId>,
}

impl Substitution {
    pub(super) fn set(&mut self, exprs: &Exprs, slot: Slot, value: ExprId) {
        self.replaces_state |= !slot.is_next() && !exprs.variable(slot.variable()).input;
        self.with.insert(slot, value);
        self.done.clear();
    }

    pub(super) fn replaces(&self, slot: Slot) -> bool {
        self.with.contains_key(&slot)
    }

    pub(super) fn apply(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if self.with.is_empty() || !(exprs.reads_step(id) || (self.replaces_state && exprs.reads_state(id))) {
            return id;
        }
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let done = deeper(|| match &exprs[id] {
            Expr::Read(slot) => self.with.get(slot).copied().map_or(id, |value| self.apply(exprs, value)),
            expr => {
                let is_case = matches!(expr, Expr::Case(_));
                let mut operands = expr.operands().to_vec();
                let decisive = match expr {
                    Expr::And(_) => Some(ExprId::FALSE),
                    Expr::Or(_) => Some(ExprId::TRUE),
                    _ => None,
                };
                // Operands that cannot matter are left as they are, and rebuilding drops them.
                for at in 0..operands.len() {
                    let guard = (is_case && at % 2 == 1).then(|| operands[at - 1]);
                    if guard != Some(ExprId::FALSE) {
                        operands[at] = self.apply(exprs, operands[at]);
                    }
                    if guard == Some(ExprId::TRUE) || decisive == Some(operands[at]) {
                        break;
                    }
                }
                exprs.rebuild(id, &operands)
            }
        });
        self.done.insert(id, done);
        done
    }
}
