//! What SMV leaves undefined: a `case` with no true branch, division by zero, a value or an index out of range.
//!
//! As in NuSMV, a fault is an error if any values of the declared types bring it about, reachable or not.
//! A guard hides the faults of the branches that it does not take, and a false operand of `&` hides the other's.

use foreknow_ir::{Evaluator, ExprId, Finding, Site, Sort, Values};
use foreknow_source::Span;

use super::Smv;
use super::meaning::Scalar;
use crate::{Diagnostic, Severity};

impl Smv {
    /// A fault that happens where `condition` holds.
    pub(super) fn fault_if(
        &mut self,
        condition: ExprId,
        span: Span,
        culprit: Option<(ExprId, &'static str, Sort)>,
        error: impl FnOnce(&Self) -> Diagnostic,
    ) -> ExprId {
        if matches!(self.search.find(&self.system.exprs, condition), Finding::Never) {
            return ExprId::FALSE;
        }
        let error = error(self).at(self.sources.place(span));
        self.system.sites.push(Site { error, culprit });
        let number = self.system.exprs.constant(self.system.sites.len() as i64);
        self.system.exprs.case(&[(condition, number)], ExprId::FALSE)
    }

    pub(super) fn is_faulty(&mut self, fault: ExprId) -> ExprId {
        if fault == ExprId::FALSE { fault } else { self.system.exprs.among(fault, &Values::range(1, i64::MAX)) }
    }

    /// The first of `faults` that happens.
    pub(super) fn first_fault(&mut self, faults: impl IntoIterator<Item = ExprId>) -> ExprId {
        let mut faults: Vec<ExprId> = faults.into_iter().filter(|&fault| fault != ExprId::FALSE).collect();
        faults.dedup();
        let Some(last) = faults.pop() else { return ExprId::FALSE };
        let branches: Vec<_> = faults.into_iter().map(|fault| (self.is_faulty(fault), fault)).collect();
        self.system.exprs.case(&branches, last)
    }

    /// The fault of a conjunction, or of a disjunction if `decisive`, in Kleene's three-valued logic.
    pub(super) fn junction_fault(&mut self, operands: &[Scalar], decisive: bool) -> ExprId {
        let fault = self.first_fault(operands.iter().map(|operand| operand.fault));
        if fault == ExprId::FALSE {
            return fault;
        }
        let mut deciding = Vec::with_capacity(operands.len());
        for operand in operands {
            let faulty = self.is_faulty(operand.fault);
            let exprs = &mut self.system.exprs;
            let parts = [exprs.not(faulty), if decisive { operand.expr } else { exprs.not(operand.expr) }];
            deciding.push(exprs.and(&parts));
        }
        let decided = self.system.exprs.or(&deciding);
        self.system.exprs.case(&[(decided, ExprId::FALSE)], fault)
    }

    /// Reports each site of `fault` that can happen. If that cannot be decided, leaves a hazard and says so.
    pub(super) fn rule_out(&mut self, fault: ExprId) -> bool {
        if let Some(&undecided) = self.settled.get(&fault) {
            return undecided;
        }
        let undecided = self.report_faults(fault, ExprId::TRUE);
        if undecided {
            self.system.hazards.push(fault);
        }
        self.settled.insert(fault, undecided);
        undecided
    }

    /// Reports each site of `fault` that can happen where `given` holds. Says if that could not be decided.
    pub(super) fn report_faults(&mut self, fault: ExprId, given: ExprId) -> bool {
        let mut unreported = Values::range(1, i64::MAX);
        // Each site found is taken out of the next search. The bound keeps one long `case` from giving endless errors.
        while fault != ExprId::FALSE && unreported.ranges().len() <= 8 {
            let happens = self.system.exprs.among(fault, &unreported);
            let happens = self.system.exprs.and(&[happens, given]);
            match self.search.find(&self.system.exprs, happens) {
                Finding::Never => break,
                Finding::Undecided => return true,
                Finding::Example(values, mut shown) => {
                    let read = self.system.exprs.support(fault);
                    shown.retain(|slot| read.binary_search(slot).is_ok());
                    self.diagnostics.push(self.system.fault_error(fault, &values, &shown));
                    let site = Evaluator::new(&self.system.exprs).value(fault, &values);
                    unreported = unreported.intersection(&Values::range(site, site).complement());
                }
            }
        }
        false
    }

    /// Reports the faults of initial values, which count only where the other initial constraints hold.
    pub(super) fn report_initial_faults(&mut self) {
        let faults: Vec<ExprId> = self.system.initial.iter().map(|initial| initial.fault).collect();
        // A constraint with an error is missing, and might have ruled a fault out.
        let whole = self.diagnostics.iter().all(|diagnostic| diagnostic.severity() != Severity::Error);
        if whole && faults.iter().any(|&fault| fault != ExprId::FALSE) {
            let constraints = self.system.initial.iter().map(|initial| initial.holds);
            let given = self.system.exprs.and(&constraints.chain(self.system.invariants.clone()).collect::<Vec<_>>());
            for fault in faults {
                self.report_faults(fault, given);
            }
        }
    }
}
