//! Assignments and constraints, which become the system's initial, invariant and transition constraints.

use std::collections::BTreeMap;

use foreknow_ir::{Assigned, Expr, ExprId, Initial, Slot, VarId};
use foreknow_source::{Span, deeper};
use rustc_hash::FxHashMap;

use super::Smv;
use super::instances::{InstanceId, Items};
use super::meaning::{Meaning, Shape, Type};
use crate::Diagnostic;
use crate::syntax::{AssignmentKind, Item, Section, Term};

/// An assignment as written. One to an array stands for one to each element.
#[derive(Clone, Copy)]
struct Written {
    kind: AssignmentKind,
    target: Term,
    value: Term,
    process: InstanceId,
}

struct Assignment {
    written: Written,
    value: Shape,
    holds: ExprId,
}

type Assignments = BTreeMap<VarId, Vec<Assignment>>;

/// How far the search for cycles has come with an expression.
enum Visit {
    /// It is being followed, and was met with this many assignments on the path.
    Open {
        depth: usize,
    },
    Finished,
}

impl Smv {
    pub(super) fn constrain(&mut self, items: &Items<'_>) {
        let mut assignments = Assignments::new();
        for &(item, scope) in items {
            match *item {
                Item::Assignment { kind, target, value } => {
                    let written = Written { kind, target, value, process: self.instances[scope.index()].process };
                    let target = self.meaning(target, scope);
                    let value = self.meaning(value, scope);
                    self.assign(written, target, value, &mut assignments);
                }
                Item::Constraint(section, term) => {
                    self.constraint(section, term, scope);
                }
                Item::Compassion(p, q) => {
                    if let (Some(asked), Some(granted)) = (self.fairness(p, scope), self.fairness(q, scope)) {
                        self.system.compassion.push((asked, granted));
                    }
                }
                _ => {}
            }
        }
        self.refuse_cycles(&assignments);
        self.report_initial_faults();
        self.system.total = self.is_total(items, &assignments);
        for id in (0..self.system.exprs.slot_count() as u32 / 2).map(VarId) {
            let steps = assignments.get(&id).into_iter().flatten().filter(|a| a.written.kind == AssignmentKind::Next);
            let branches: Vec<_> = steps.map(|step| (self.running(step.written.process), step.holds)).collect();
            if !branches.is_empty() || self.frozen.contains(&id) {
                // While other processes run, a variable that one assigns keeps its value.
                let exprs = &mut self.system.exprs;
                let next = exprs.read(id.next());
                let now = exprs.read(id.now());
                let kept = exprs.equal(next, now);
                self.system.assigned_next.insert(self.system.transitions.len(), Assigned { target: id, value: None });
                self.system.transitions.push(exprs.case(&branches, kept));
            }
        }
    }

    /// Assignments without a cycle can be met one after another. A cycle through `x := e` is not refused, so no
    /// next value may read such a variable.
    fn is_total(&self, items: &Items<'_>, assignments: &Assignments) -> bool {
        let exprs = &self.system.exprs;
        let is_derived = |slot: Slot| {
            slot.is_next()
                && assignments.get(&slot.variable()).is_some_and(|all| all[0].written.kind == AssignmentKind::Always)
        };
        let mut values = assignments.values().flatten().flat_map(|assignment| self.parts(assignment.value));
        !items.iter().any(|(item, _)| matches!(item, Item::Constraint(Section::Invar | Section::Trans, _)))
            && !values.any(|value| exprs.reads_next(value) && exprs.support(value).into_iter().any(is_derived))
    }

    /// That `process` is the one that takes the step.
    fn running(&mut self, process: InstanceId) -> ExprId {
        let Some((selector, selected)) = self.selector.zip(self.instances[process.index()].selected) else {
            return ExprId::TRUE;
        };
        let selector = self.system.exprs.read(selector.now());
        self.system.exprs.equal(selector, selected)
    }

    /// A boolean that speaks of one state. If it has an error, that is reported and the result is of no use.
    pub(super) fn state_condition(&mut self, term: Term, scope: InstanceId, within: &str) -> ExprId {
        let Some(value) = self.boolean(term, scope) else { return ExprId::TRUE };
        self.refuse_step(&[value.expr], self.tree.span(term), within, false);
        self.rule_out(value.fault);
        value.expr
    }

    fn fairness(&mut self, term: Term, scope: InstanceId) -> Option<ExprId> {
        let value = self.boolean(term, scope)?;
        self.refuse_step(&[value.expr], self.tree.span(term), "a fairness constraint", true)?;
        self.rule_out(value.fault);
        Some(value.expr)
    }

    fn constraint(&mut self, section: Section, term: Term, scope: InstanceId) -> Option<()> {
        if section == Section::Justice {
            let holds = self.fairness(term, scope)?;
            self.system.justice.push(holds);
            return Some(());
        }
        let value = self.boolean(term, scope)?;
        let span = self.tree.span(term);
        match section {
            Section::Init => {
                self.refuse_step(&[value.expr], span, "INIT", false)?;
                // Each conjunct is a constraint of its own, so that another start can replace only some.
                let parts = match &self.system.exprs[value.expr] {
                    Expr::And(parts) if value.fault == ExprId::FALSE => parts.to_vec(),
                    _ => vec![value.expr],
                };
                for holds in parts {
                    self.add_initial(holds, None, value.fault);
                }
            }
            Section::Invar => {
                self.refuse_step(&[value.expr], span, "INVAR", false)?;
                self.add_invariant(value.expr, value.fault);
            }
            _ => {
                self.rule_out(value.fault);
                self.system.transitions.push(value.expr);
            }
        }
        Some(())
    }

    fn add_initial(&mut self, holds: ExprId, target: Option<VarId>, fault: ExprId) {
        let undefined = self.is_faulty(fault);
        self.system.initial.push(Initial { holds: self.system.exprs.or(&[holds, undefined]), target, fault });
    }

    /// A state in which the invariant is undefined is let in, so that its hazard is met there.
    fn add_invariant(&mut self, holds: ExprId, fault: ExprId) {
        let undefined = if self.rule_out(fault) { self.is_faulty(fault) } else { ExprId::FALSE };
        let admitted = self.system.exprs.or(&[holds, undefined]);
        self.system.invariants.push(admitted);
    }

    fn assign(&mut self, written: Written, target: Meaning, value: Meaning, all: &mut Assignments) -> Option<()> {
        let span = self.tree.span(written.target);
        if target.is_broken() {
            return None;
        }
        if !target.assignable {
            let indexed = self.sources.text(span).contains('[');
            let hint = if indexed { "it must be a variable, with constant indices" } else { "it is not a variable" };
            self.error(
                "bad-assignment",
                span,
                format!("{} cannot be assigned", self.quote(written.target)),
                hint.to_owned(),
            );
            return None;
        }
        match (target.shape, value.shape) {
            (Shape::Array(to), Shape::Array(from)) => {
                let to = &self.arrays[to as usize];
                let from = &self.arrays[from as usize];
                if (to.low, to.elements.len()) != (from.low, from.elements.len()) {
                    return self.mismatch(written.value, value, "an array of the same bounds as its target");
                }
                let pairs: Vec<_> = to.elements.iter().copied().zip(from.elements.iter().copied()).collect();
                for (to, from) in pairs {
                    let from = Meaning { fault: self.first_fault([value.fault, from.fault]), ty: value.ty, ..from };
                    deeper(|| self.assign(written, to, from, all))?;
                }
                Some(())
            }
            (Shape::Scalar(read), Shape::Scalar(_) | Shape::Set(_) | Shape::Broken) => {
                let Expr::Read(slot) = self.system.exprs[read] else { return None };
                let id = slot.variable();
                self.may_assign(written, id, all.get(&id).map_or(&[], Vec::as_slice))?;
                let holds = self.assignment_constraint(written, id, target.ty, value).unwrap_or(ExprId::TRUE);
                all.entry(id).or_default().push(Assignment { written, value: value.shape, holds });
                Some(())
            }
            _ => self.mismatch(written.value, value, &target.describe()),
        }
    }

    fn may_assign(&mut self, written: Written, id: VarId, earlier: &[Assignment]) -> Option<()> {
        let variable = self.system.exprs.variable(id);
        let clash = earlier.iter().map(|earlier| earlier.written).find(|other| match (other.kind, written.kind) {
            (AssignmentKind::Next, AssignmentKind::Next) => other.process == written.process,
            (AssignmentKind::Init, AssignmentKind::Next) | (AssignmentKind::Next, AssignmentKind::Init) => false,
            _ => true,
        });
        let name = &variable.name;
        let (message, hint) = if variable.input {
            (format!("the input `{name}` cannot be assigned"), "constrain it in TRANS, or declare it under VAR".into())
        } else if self.frozen.contains(&id) && written.kind != AssignmentKind::Init {
            (format!("`{name}` is frozen"), format!("only `init({name})` can be assigned"))
        } else if let Some(other) = clash {
            let hint = if other.target == written.target {
                "each instance of this module assigns it".into()
            } else {
                format!("it is also assigned on line {}", self.line(self.tree.span(other.target)))
            };
            (format!("`{name}` is assigned twice"), hint)
        } else {
            return Some(());
        };
        self.error("bad-assignment", self.tree.span(written.target), message, hint);
        None
    }

    fn assignment_constraint(&mut self, written: Written, id: VarId, ty: Type, value: Meaning) -> Option<ExprId> {
        let span = self.tree.span(written.value);
        if ty.join(value.ty) != Some(ty) {
            let name = &self.system.exprs.variable(id).name;
            let message = format!("`{name}` is {ty}, but is assigned {}", value.ty);
            if !value.is_broken() {
                self.error("type-mismatch", span, message, None);
            }
            return None;
        }
        self.note_bits(ty, [(written.value, value.ty)]);
        match written.kind {
            AssignmentKind::Next => {}
            AssignmentKind::Init => self.refuse_step(&self.parts(value.shape), span, "an initial value", false)?,
            AssignmentKind::Always => {
                self.refuse_step(&self.parts(value.shape), span, "an assignment without `next`", false)?
            }
        }
        let out_of_range = self.out_of_range(id, value, span);
        let fault = self.first_fault([value.fault, out_of_range]);
        let target = self.system.exprs.read(if written.kind == AssignmentKind::Next { id.next() } else { id.now() });
        let holds = self.membership(target, value.shape);
        match written.kind {
            AssignmentKind::Next => {
                let running = self.running(written.process);
                let fault = self.system.exprs.case(&[(running, fault)], ExprId::FALSE);
                self.rule_out(fault);
            }
            AssignmentKind::Init => {
                // A value out of range is refused whatever the other variables start as.
                let undecided = self.report_faults(out_of_range, ExprId::TRUE);
                self.add_initial(holds, Some(id), if undecided { fault } else { value.fault });
            }
            AssignmentKind::Always => {
                let value = match value.shape {
                    Shape::Scalar(value) if !self.rule_out(fault) => Some(value),
                    _ => None,
                };
                self.system.assigned_always.insert(self.system.invariants.len(), Assigned { target: id, value });
                self.add_invariant(holds, fault);
            }
        }
        Some(holds)
    }

    fn out_of_range(&mut self, id: VarId, value: Meaning, span: Span) -> ExprId {
        let variable = self.system.exprs.variable(id).clone();
        let is_outside = self.has_member_outside(value.shape, &variable.domain);
        if is_outside == ExprId::FALSE {
            return ExprId::FALSE;
        }
        let culprit = self.member_outside(value.shape, &variable.domain);
        // Where the value is undefined already, that is the error to report.
        let undefined = self.is_faulty(value.fault);
        let is_outside = self.system.exprs.case(&[(undefined, ExprId::FALSE)], is_outside);
        self.fault_if(is_outside, span, Some((culprit, "value", variable.sort)), |smv| {
            let show = |value| smv.system.value(variable.sort, value).to_string();
            let ty = match *variable.domain.ranges() {
                [(low, high)] if high < foreknow_ir::FIRST_SYMBOL => format!("{low}..{high}"),
                _ => {
                    let listed: Vec<String> = variable.domain.iter().take(8).map(show).collect();
                    format!("{{{}{}}}", listed.join(", "), if variable.domain.count() > 8 { ", ..." } else { "" })
                }
            };
            Diagnostic::error(
                "out-of-range",
                format!("`{}` can be assigned a value outside its type, {ty}", variable.name),
            )
        })
    }

    /// Reports variables whose values depend on themselves: at the start, or in a step of one process.
    fn refuse_cycles(&mut self, assignments: &Assignments) {
        let mut groups: BTreeMap<Option<usize>, BTreeMap<Slot, &Assignment>> = BTreeMap::new();
        for (id, assignment) in assignments.iter().flat_map(|(id, list)| list.iter().map(move |one| (id, one))) {
            match assignment.written.kind {
                AssignmentKind::Next => {
                    groups.entry(Some(assignment.written.process.index())).or_default().insert(id.next(), assignment)
                }
                _ => groups.entry(None).or_default().insert(id.now(), assignment),
            };
        }
        for (process, group) in &groups {
            let mut visits = FxHashMap::default();
            for slot in group.keys() {
                let read = self.system.exprs.read(*slot);
                self.find_cycle(read, process.is_some(), group, &mut visits, &mut Vec::new());
            }
        }
    }

    /// Depth-first search through operands and assignments. `path` holds the assignments being followed.
    fn find_cycle(
        &mut self,
        id: ExprId,
        next: bool,
        group: &BTreeMap<Slot, &Assignment>,
        visits: &mut FxHashMap<ExprId, Visit>,
        path: &mut Vec<Slot>,
    ) {
        let exprs = &self.system.exprs;
        if !(if next { exprs.reads_next(id) } else { exprs.reads_state(id) }) {
            return;
        }
        let depth = path.len();
        match visits.get(&id) {
            Some(Visit::Finished) => return,
            Some(&Visit::Open { depth: start }) => {
                let names: Vec<_> = path[start..]
                    .iter()
                    .take(8)
                    .map(|slot| format!("`{}`", exprs.variable(slot.variable()).name))
                    .collect();
                let hint = (names.len() > 1)
                    .then(|| format!("it depends on {}, which depends on it", names[1..].join(", which depends on ")));
                let message = format!("the {}value of {} depends on itself", if next { "next " } else { "" }, names[0]);
                self.error("circular", self.tree.span(group[&path[start]].written.target), message, hint);
                return;
            }
            None => visits.insert(id, Visit::Open { depth }),
        };
        let operands = match exprs[id] {
            Expr::Read(slot) if group.contains_key(&slot) => {
                path.push(slot);
                self.parts(group[&slot].value)
            }
            ref expr => expr.operands().to_vec(),
        };
        for operand in operands {
            deeper(|| self.find_cycle(operand, next, group, visits, path));
        }
        path.truncate(depth);
        visits.insert(id, Visit::Finished);
    }
}
