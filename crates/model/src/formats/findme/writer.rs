//! Writes a listed model as FindMe JSON or as SMV. What the target cannot hold is named in a warning.

use std::fmt::Write;

use foreknow_ir::Question;
use foreknow_runtime::{Atom, Formula, Node, NodeId, Quantifier, Window};
use foreknow_source::printable;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::{Kripke, Property};
use crate::syntax::is_plain_name;
use crate::{Diagnostic, Spec, Value};

/// Shared operands are written out in SMV, which can double the text at every level.
const LONGEST_FORMULA: usize = 1 << 20;

fn lost(message: String) -> Diagnostic {
    Diagnostic::warning("not-converted", message)
}

fn letter(paths: Quantifier) -> Option<char> {
    match paths {
        Quantifier::Exists => Some('E'),
        Quantifier::All => Some('A'),
        _ => None,
    }
}

fn json_value(value: &Value) -> serde_json::Value {
    match *value {
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Real(value) => value.into(),
        _ => value.to_string().into(),
    }
}

/// FindMe's numbered formula nodes. Equal nodes share a number.
#[derive(Default)]
struct Numbered {
    lines: Vec<String>,
    ids: FxHashMap<String, usize>,
}

impl Numbered {
    fn add(&mut self, fields: String) -> usize {
        *self.ids.entry(fields).or_insert_with_key(|fields| {
            self.lines.push(format!("{{\"id\": {}, {fields}}}", self.lines.len() + 1));
            self.lines.len()
        })
    }

    fn unary(&mut self, operator: &str, p: usize) -> usize {
        self.add(format!(r#""type": "Unary", "operator": "{operator}", "subformula_id": {p}"#))
    }

    fn binary(&mut self, operator: &str, p: usize, q: usize) -> usize {
        self.add(format!(r#""type": "Binary", "operator": "{operator}", "left_id": {p}, "right_id": {q}"#))
    }

    fn implies(&mut self, p: usize, q: usize) -> usize {
        let unmet = self.unary("NOT", p);
        self.binary("OR", unmet, q)
    }

    fn formula(&mut self, formula: &Formula, predicate: &dyn Fn(Atom) -> String) -> Option<()> {
        let mut ids: Vec<usize> = Vec::new();
        for &node in formula.nodes() {
            let of = |operand: NodeId| ids[operand.index()];
            let id = match node {
                Node::Atom(atom) => {
                    self.add(format!(r#""type": "AtomicBool", "predicate": {}"#, json!(predicate(atom))))
                }
                Node::Not(p) => self.unary("NOT", of(p)),
                Node::And(p, q) => self.binary("AND", of(p), of(q)),
                Node::Or(p, q) => self.binary("OR", of(p), of(q)),
                Node::Implies(p, q) => self.implies(of(p), of(q)),
                Node::Iff(p, q) => {
                    let (forth, back) = (self.implies(of(p), of(q)), self.implies(of(q), of(p)));
                    self.binary("AND", forth, back)
                }
                Node::Next(paths, p) => self.unary(&format!("{}X", letter(paths)?), of(p)),
                Node::Eventually(paths, None, p) => self.unary(&format!("{}F", letter(paths)?), of(p)),
                Node::Always(paths, None, p) => self.unary(&format!("{}G", letter(paths)?), of(p)),
                Node::Until(paths, None, p, q) => self.binary(&format!("{}U", letter(paths)?), of(p), of(q)),
                _ => return None,
            };
            ids.push(id);
        }
        Some(())
    }
}

/// Hands out SMV names that are valid and distinct.
#[derive(Default)]
pub(crate) struct Namer(FxHashSet<String>);

impl Namer {
    pub(crate) fn name(&mut self, wanted: &str) -> String {
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !is_plain_name(&stem) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        for suffix in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{suffix}");
        }
        name
    }
}

impl Kripke {
    /// The model in FindMe's typed dialect. `predicate` names the boolean property that an atom of `specs` is.
    pub fn to_json(&self, specs: &[Spec], predicate: &dyn Fn(Atom) -> String) -> (String, Vec<Diagnostic>) {
        let states = self.rows().into_iter().zip(&self.ids).map(|(row, id)| {
            let members: Vec<_> =
                row.iter().map(|(name, value)| format!("{}: {}", json!(**name), json_value(value))).collect();
            format!("{{\"id\": {id}, \"properties\": {{{}}}}}", members.join(", "))
        });
        let transitions = self.transitions.iter().map(|transition| {
            let (from, to) = (self.ids[transition.from as usize], self.ids[transition.to as usize]);
            let names: Vec<&str> = self.actions[transition.action as usize].iter().map(|name| &**name).collect();
            format!("{{\"from\": {from}, \"to\": {to}, \"actions\": {}}}", json!(names))
        });
        let (mut numbered, mut warnings) = (Numbered::default(), Vec::new());
        for spec in specs {
            let written = match &spec.question {
                Question::Ctl(formula, _) => {
                    Numbered::default().formula(formula, predicate).and_then(|()| numbered.formula(formula, predicate))
                }
                _ => None,
            };
            if written.is_none() {
                warnings.push(
                    lost("FindMe's format holds only CTL without bounds, so this spec is left out".into())
                        .at(spec.place.clone()),
                );
            }
        }
        let array = |key: &str, lines: Vec<String>| match lines.is_empty() {
            true => format!("  \"{key}\": []"),
            false => format!("  \"{key}\": [\n    {}\n  ]", lines.join(",\n    ")),
        };
        let parts = [
            array("states", states.collect()),
            array("transitions", transitions.collect()),
            array("formulas", numbered.lines),
        ];
        (format!("{{\n{}\n}}\n", parts.join(",\n")), warnings)
    }

    /// The model as one SMV variable, with the action as an input. A dead end loops to itself.
    pub(crate) fn to_smv(&self, specs: &[Spec]) -> (String, Vec<Diagnostic>) {
        let (mut namer, mut warnings) = (Namer::default(), Vec::new());
        let names: Vec<String> = self.properties.iter().map(|property| namer.name(&property.name)).collect();
        let (state, input) = (namer.name("state"), namer.name("action"));
        let states: Vec<String> = self.ids.iter().map(|id| namer.name(&format!("s{id}"))).collect();
        let mut actions: Vec<String> = self.actions.iter().map(|names| namer.name(&names.join("_"))).collect();
        let mut moves = vec![Vec::new(); states.len()];
        for transition in &self.transitions {
            let (action, to) = (&actions[transition.action as usize], &states[transition.to as usize]);
            moves[transition.from as usize].push(format!("{input} = {action} & next({state}) = {to}"));
        }
        let stay = namer.name("stay");
        actions.extend(moves.iter().any(Vec::is_empty).then(|| stay.clone()));
        let among = |holds: &mut dyn Iterator<Item = usize>| match holds.map(|at| &*states[at]).collect::<Vec<_>>() {
            members if members.is_empty() => "FALSE".to_owned(),
            members => format!("{state} in {{{}}}", members.join(", ")),
        };

        let mut text = format!("MODULE main\nVAR\n  {state} : {{{}}};\n", states.join(", "));
        let _ = writeln!(text, "IVAR\n  {input} : {{{}}};\nDEFINE", actions.join(", "));
        let mut constants = std::collections::BTreeMap::new();
        for (Property { name: original, values }, name) in self.properties.iter().zip(&names) {
            let mut literal = |value: &Value| match value {
                Value::Int(value) => i32::try_from(*value).ok().map(|value| value.to_string()),
                Value::Symbol(symbol) => {
                    Some(constants.entry(symbol.clone()).or_insert_with(|| namer.name(symbol)).clone())
                }
                _ => None,
            };
            let body = if matches!(values.first(), Some((_, Value::Bool(_)))) {
                Some(among(
                    &mut values.iter().filter(|(_, value)| *value == Value::Bool(true)).map(|(at, _)| *at as usize),
                ))
            } else {
                let branch = |(at, value): &(u32, Value)| {
                    Some(format!("    {state} = {} : {};\n", states[*at as usize], literal(value)?))
                };
                let branches = values.iter().map(branch).collect::<Option<String>>();
                branches.filter(|_| values.len() == states.len()).map(|branches| format!("case\n{branches}  esac"))
            };
            match body {
                Some(body) if **original == **name => drop(writeln!(text, "  {name} := {body};")),
                Some(body) => drop(writeln!(text, "  {name} := {body}; -- {}", printable(original))),
                None => warnings.push(lost(format!(
                    "`{original}` is left out, as it is not a 32-bit integer or a string in every state"
                ))),
            }
        }
        if !constants.is_empty() {
            let _ = writeln!(text, "CONSTANTS\n  {};", constants.into_values().collect::<Vec<_>>().join(", "));
        }
        let _ = writeln!(text, "INIT\n  {state} = {}\nTRANS\n  case", states[self.initial as usize]);
        for (from, moves) in states.iter().zip(&moves) {
            let moves = if moves.is_empty() {
                format!("{input} = {stay} & next({state}) = {from}")
            } else {
                moves.join("\n      | ")
            };
            let _ = writeln!(text, "    {state} = {from} : {moves};");
        }
        text.push_str("  esac\n");
        if self.transitions.iter().any(|transition| transition.cost.is_some()) {
            warnings.push(lost("SMV has no costs, so those of the transitions are left out".into()));
        }

        let atom = |atom: Atom| {
            let (written, holds) = &self.atoms[atom.index()];
            match self.properties.iter().position(|property| *property.name == **written) {
                Some(at) if matches!(self.properties[at].values.first(), Some((_, Value::Bool(_)))) => {
                    names[at].clone()
                }
                _ => format!("({})", among(&mut (0..holds.len()).filter(|&at| holds[at]))),
            }
        };
        for spec in specs {
            let name = spec.name.as_ref().map(|name| format!("NAME {} := ", namer.name(&format!("formula_{name}"))));
            match if let Question::Ctl(formula, _) = &spec.question { smv_formula(formula, &atom) } else { None } {
                Some(formula) => drop(writeln!(text, "CTLSPEC {}{formula}", name.unwrap_or_default())),
                None => warnings.push(
                    lost("this formula is too long when written out, and is left out".into()).at(spec.place.clone()),
                ),
            }
        }
        (text, warnings)
    }
}

/// A formula in SMV's syntax, unless it is too long or forces.
pub fn smv_formula(formula: &Formula, atom: &dyn Fn(Atom) -> String) -> Option<String> {
    let mut texts: Vec<String> = Vec::new();
    let mut written = 0;
    let span = |window: Window| format!("{}..{}", window.first(), window.last());
    for &node in formula.nodes() {
        let of = |operand: NodeId| &texts[operand.index()];
        let text = match node {
            Node::Atom(id) => atom(id),
            Node::Not(p) => format!("!{}", of(p)),
            Node::And(p, q) => format!("({} & {})", of(p), of(q)),
            Node::Or(p, q) => format!("({} | {})", of(p), of(q)),
            Node::Implies(p, q) => format!("({} -> {})", of(p), of(q)),
            Node::Iff(p, q) => format!("({} <-> {})", of(p), of(q)),
            Node::Next(paths, p) => format!("({}X {})", letter(paths)?, of(p)),
            Node::Eventually(paths, Some(window), p) => format!("({}BF {} {})", letter(paths)?, span(window), of(p)),
            Node::Always(paths, Some(window), p) => format!("({}BG {} {})", letter(paths)?, span(window), of(p)),
            Node::Until(paths, Some(window), p, q) => {
                format!("{} [{} BU {} {}]", letter(paths)?, of(p), span(window), of(q))
            }
            Node::Eventually(paths, None, p) => format!("({}F {})", letter(paths)?, of(p)),
            Node::Always(paths, None, p) => format!("({}G {})", letter(paths)?, of(p)),
            Node::Until(paths, None, p, q) => format!("{} [{} U {}]", letter(paths)?, of(p), of(q)),
            _ => return None,
        };
        written += text.len();
        if written > 64 * LONGEST_FORMULA || (text.len() > LONGEST_FORMULA && !matches!(node, Node::Atom(_))) {
            return None;
        }
        texts.push(text);
    }
    texts.pop()
}
