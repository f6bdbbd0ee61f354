//! The one printer of SMV. NuSMV reads what it writes, and gives the verdicts that the system has.

mod expressions;
mod formulas;
mod names;

use std::fmt::Write;

use foreknow_runtime::Atom;
use foreknow_source::printable;

use crate::{Expr, ExprId, Exprs, FIRST_SYMBOL, Initial, Lowered, Op, Question, Sort, Values, VarId};
use expressions::{Printer, Root, Type};
use names::Names;

/// A spec to print with the model.
pub struct Spec {
    /// Its `NAME`.
    pub name: Option<String>,
    pub comment: Option<String>,
    /// About the lowered system.
    pub question: Question,
}

pub struct Printed {
    pub text: String,
    /// The positions of the specs that force, or that are too long when written out.
    pub left_out: Vec<usize>,
}

/// Why a system has no SMV form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unprintable {
    /// SMV's integers have 32 bits.
    Integer(i64),
    /// No lowering makes words, so there is no form for them or their operations.
    Word,
}

/// The parts of a module, before their expressions have texts.
#[derive(Default)]
struct Sections {
    /// The left side of each assignment, as `init` or `next`, its target, and its value.
    assignments: Vec<(&'static str, VarId, Root)>,
    constraints: Vec<(&'static str, Root)>,
}

/// `is_plain_name` says whether a name can be written as it is.
pub fn print(lowered: &Lowered, specs: &[Spec], is_plain_name: &dyn Fn(&str) -> bool) -> Result<Printed, Unprintable> {
    let mut names = Names::new(lowered, is_plain_name);
    let sections = Sections::of(lowered);
    let atoms = specs.iter().flat_map(|spec| spec.question.atoms()).map(atom_root);
    let mut roots = Vec::from_iter(sections.assignments.iter().map(|&(_, _, value)| value));
    roots.extend(sections.constraints.iter().map(|&(_, holds)| holds));
    let printer = Printer::new(lowered, &roots, &Vec::from_iter(atoms), &mut names)?;

    let mut text = String::new();
    for line in lowered.comment.lines() {
        let _ = writeln!(text, "-- {line}");
    }
    text += "MODULE main\n";
    text += &declarations(lowered, &names)?;
    if !printer.definitions.is_empty() {
        let _ = write!(text, "DEFINE\n{}", printer.definitions);
    }
    if !sections.assignments.is_empty() {
        text += "ASSIGN\n";
    }
    for &(side, target, value) in &sections.assignments {
        let _ = writeln!(text, "  {side}({}) := {};", names.variables[target.index()], printer.whole(value));
    }
    for &(keyword, holds) in &sections.constraints {
        let _ = writeln!(text, "{keyword} {}", printer.whole(holds));
    }

    let mut left_out = Vec::new();
    let atom = |atom| printer.operand(atom_root(atom)).to_owned();
    for (position, spec) in specs.iter().enumerate() {
        let (keyword, formula) = match &spec.question {
            Question::Ctl(formula, _) => ("CTLSPEC", formulas::ctl(formula, &atom)),
            Question::Ltl(formula) => ("LTLSPEC", formulas::ltl(formula, &atom)),
            Question::Invariant { .. } | Question::Compute { .. } | Question::Unanswerable => ("", None),
        };
        let Some(formula) = formula else {
            left_out.push(position);
            continue;
        };
        if let Some(comment) = &spec.comment {
            let _ = writeln!(text, "\n-- {}", printable(comment));
        }
        let name = spec.name.as_ref().map(|name| format!("NAME {} := ", names.fresh(name))).unwrap_or_default();
        let _ = writeln!(text, "{keyword} {name}{formula}");
    }
    Ok(Printed { text, left_out })
}

fn atom_root(atom: Atom) -> Root {
    Root { expr: ExprId(atom.index() as u32), ty: Type::Boolean }
}

impl Sections {
    fn of(lowered: &Lowered) -> Self {
        let system = &lowered.system;
        let condition = |expr| Root { expr, ty: Type::Boolean };
        let value_of = |target: VarId, expr| Root { expr, ty: Type::of(system.exprs.variable(target).sort) };
        let mut sections = Self::default();
        for initial in &system.initial {
            match initial_value(&system.exprs, initial) {
                Some((target, value)) => sections.assignments.push(("init", target, value_of(target, value))),
                None => sections.constraints.push(("INIT", condition(initial.holds))),
            }
        }
        for &holds in &system.invariants {
            sections.constraints.push(("INVAR", condition(holds)));
        }
        for (position, &holds) in system.transitions.iter().enumerate() {
            match system.assigned_next.get(&position).and_then(|it| Some((it.target, it.value?))) {
                Some((target, value)) => sections.assignments.push(("next", target, value_of(target, value))),
                None => sections.constraints.push(("TRANS", condition(holds))),
            }
        }
        for &holds in &system.justice {
            sections.constraints.push(("JUSTICE", condition(holds)));
        }
        sections.assignments.sort_by_key(|&(_, target, _)| target);
        sections
    }
}

/// The variable and the value of an initial constraint that is an assignment.
fn initial_value(exprs: &Exprs, initial: &Initial) -> Option<(VarId, ExprId)> {
    let target = initial.target?;
    let is_target = |id: ExprId| exprs[id] == Expr::Read(target.now());
    let value = match exprs[initial.holds] {
        Expr::Binary(Op::Equal, [left, right]) if is_target(left) => right,
        Expr::Among(subject, ref values) if is_target(subject) => exprs.find_constant(values.single()?)?,
        Expr::Not(operand) if is_target(operand) => ExprId::FALSE,
        _ if is_target(initial.holds) => ExprId::TRUE,
        _ => return None,
    };
    Some((target, value))
}

fn declarations(lowered: &Lowered, names: &Names<'_>) -> Result<String, Unprintable> {
    let mut text = String::new();
    let mut is_declared = vec![false; names.symbols.len()];
    for (keyword, input) in [("VAR", false), ("IVAR", true)] {
        let mut variables = lowered.system.exprs.variables().filter(|(_, variable)| variable.input == input).peekable();
        if variables.peek().is_some() {
            let _ = writeln!(text, "{keyword}");
        }
        for (id, variable) in variables {
            let ty = match (variable.sort, variable.domain.ranges()) {
                (Sort::Boolean, _) => "boolean".to_owned(),
                (Sort::Word { .. }, _) => return Err(Unprintable::Word),
                (Sort::Scalar, &[(low, high)]) if high < FIRST_SYMBOL => {
                    format!("{}..{}", names.constant(low)?, names.constant(high)?)
                }
                (Sort::Scalar, _) => names.set(&variable.domain)?,
            };
            for symbol in variable.domain.intersection(&Values::range(FIRST_SYMBOL, i64::MAX)).iter() {
                is_declared[(symbol - FIRST_SYMBOL) as usize] = true;
            }
            let note = lowered.notes.get(&id).map(|note| format!(" -- {}", printable(note))).unwrap_or_default();
            let _ = writeln!(text, "  {} : {ty};{note}", names.variables[id.index()]);
        }
    }
    let undeclared = names.symbols.iter().zip(is_declared).filter(|&(_, is_declared)| !is_declared);
    let undeclared = Vec::from_iter(undeclared.map(|(name, _)| name.as_str()));
    if !undeclared.is_empty() {
        let _ = writeln!(text, "CONSTANTS\n  {};", undeclared.join(", "));
    }
    Ok(text)
}
