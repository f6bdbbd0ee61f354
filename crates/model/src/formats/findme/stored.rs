//! The formulas that a FindMe file stores. Each numbered node becomes a spec.

use foreknow_ir::Question;
use foreknow_runtime::{Atom, FormulaBuilder, Node, NodeId, Quantifier};
use rustc_hash::FxHashMap;

use super::json::{Document, Json, Object};
use super::{Kind, Kripke, compare};
use crate::syntax::is_plain_name;
use crate::{Diagnostic, Spec, SpecKind, Value};

const KEYS: [&str; 9] = [
    "id",
    "type",
    "predicate",
    "operator",
    "subformula_id",
    "left_id",
    "right_id",
    "comparison_type",
    "comparison_value",
];
const TYPES: [&str; 7] = ["Atomic", "AtomicBool", "AtomicInt", "AtomicDouble", "AtomicString", "Unary", "Binary"];

/// An operand whose text is longer than this is shown as `#id`.
const LONGEST_OPERAND: usize = 300;
/// Each spec holds all the nodes under it. This is the most that all of them may hold together.
const MOST_NODES: usize = 5_000_000;

struct Stored {
    node: NodeId,
    text: String,
    /// Whether the text needs brackets to be an operand.
    loose: bool,
}

struct FormulaReader<'a, 'b> {
    document: &'b mut Document<'a>,
    kripke: &'b mut Kripke,
    builder: FormulaBuilder,
    /// `None` for a formula that was left out.
    earlier: FxHashMap<i64, Option<Stored>>,
}

pub(super) fn read<'a>(document: &mut Document<'a>, kripke: &mut Kripke, formulas: &[Json<'a>]) -> Vec<Spec> {
    let mut reader = FormulaReader { document, kripke, builder: FormulaBuilder::new(), earlier: FxHashMap::default() };
    let mut specs = Vec::new();
    let mut nodes = 0;
    for &formula in formulas {
        let Some(object) = reader.document.object(formula, &KEYS) else { continue };
        let Some(written) = reader.document.required(&object, "id") else { continue };
        let Some(id) = reader.document.integer(written) else { continue };
        let stored = reader.node(&object, id);
        if let Some(stored) = &stored {
            let formula = reader.builder.formula(stored.node);
            nodes += formula.nodes().len();
            if nodes > MOST_NODES {
                let message = format!("the formulas have more than {MOST_NODES} operators when written out");
                return reader.document.error("too-large", written, message, None).unwrap_or_default();
            }
            specs.push(Spec {
                wording: None,
                kind: SpecKind::Ctl,
                name: Some(id.to_string()),
                text: stored.text.clone(),
                place: reader.document.place(written),
                question: Question::Ctl(formula, Vec::new()),
                model: reader.document.source.clone(),
            });
        }
        if reader.earlier.insert(id, stored).is_some() {
            reader.document.error::<()>("declared-twice", written, format!("two formulas have the id {id}"), None);
        }
    }
    specs
}

impl<'a> FormulaReader<'a, '_> {
    fn node(&mut self, object: &Object<'a>, id: i64) -> Option<Stored> {
        let paths = |operator: &str| if operator.starts_with('E') { Quantifier::Exists } else { Quantifier::All };
        let (node, text, loose) = match self.document.choice(object, "type", &TYPES)? {
            "Unary" => {
                let operator = self.document.choice(object, "operator", &["NOT", "EX", "AX", "EF", "AF", "EG", "AG"]);
                let (p, text) = self.operand(object, "subformula_id", id)?;
                let operator = operator?;
                let node = match &operator[1..] {
                    "X" => Node::Next(paths(operator), p),
                    "F" => Node::Eventually(paths(operator), None, p),
                    "G" => Node::Always(paths(operator), None, p),
                    _ => Node::Not(p),
                };
                (node, if operator == "NOT" { format!("!{text}") } else { format!("{operator} {text}") }, false)
            }
            "Binary" => {
                let operator = self.document.choice(object, "operator", &["AND", "OR", "EU", "AU"]);
                let left = self.operand(object, "left_id", id);
                let right = self.operand(object, "right_id", id);
                let (p, left) = left?;
                let (q, right) = right?;
                match operator? {
                    "AND" => (Node::And(p, q), format!("{left} & {right}"), true),
                    "OR" => (Node::Or(p, q), format!("{left} | {right}"), true),
                    until => {
                        (Node::Until(paths(until), None, p, q), format!("{} [{left} U {right}]", &until[..1]), false)
                    }
                }
            }
            kind => {
                let (text, holds) = self.atom(object, kind, id)?;
                self.kripke.atoms.push((text.clone(), holds));
                (
                    Node::Atom(Atom::new(self.kripke.atoms.len() as u32 - 1)),
                    text,
                    !matches!(kind, "Atomic" | "AtomicBool"),
                )
            }
        };
        Some(Stored { node: self.builder.add(node), text, loose })
    }

    fn operand(&mut self, object: &Object<'a>, key: &str, user: i64) -> Option<(NodeId, String)> {
        let written = self.document.required(object, key)?;
        let id = self.document.integer(written)?;
        match self.earlier.get(&id) {
            Some(Some(stored)) if stored.text.len() > LONGEST_OPERAND => Some((stored.node, format!("#{id}"))),
            Some(Some(stored)) if stored.loose => Some((stored.node, format!("({})", stored.text))),
            Some(Some(stored)) => Some((stored.node, stored.text.clone())),
            Some(None) => self.leave_out(written, format!("formula {user} is left out, as formula {id} is"), None),
            None => {
                self.document.error("unknown-formula", written, format!("no earlier formula has the id {id}"), None)
            }
        }
    }

    fn leave_out<T>(&mut self, at: Json<'_>, message: String, hint: Option<String>) -> Option<T> {
        let warning = Diagnostic::warning("formula-left-out", message).at(self.document.place(at)).with_hint(hint);
        self.document.diagnostics.push(warning);
        None
    }

    fn atom(&mut self, object: &Object<'a>, kind: &str, id: i64) -> Option<(String, Vec<bool>)> {
        let written = self.document.required(object, "predicate")?;
        let name = self.document.string(written)?;
        let (wanted, comparison) = match kind {
            "Atomic" | "AtomicBool" => (Kind::Boolean, "="),
            "AtomicString" if object.get("comparison_type").is_none() => (Kind::Text, "="),
            "AtomicString" => (Kind::Text, self.document.choice(object, "comparison_type", &["="])?),
            _ => (Kind::Number, self.document.choice(object, "comparison_type", &["=", ">=", "<="])?),
        };
        let mut text = if is_plain_name(&name) { name.to_string() } else { format!("\"{name}\"") };
        let mut other = Value::Bool(true);
        if wanted != Kind::Boolean {
            let written = self.document.required(object, "comparison_value")?;
            other = self.document.scalar(written)?;
            if Kind::of(&other) != wanted {
                return self.document.error("type-mismatch", written, format!("expected {}", wanted.noun()), None);
            }
            text = format!("{text} {comparison} {}", written.get());
        }
        let Some(property) = self.kripke.property(&name) else {
            let message = format!("formula {id} is left out, as no state has a property `{name}`");
            return self.leave_out(written, message, self.kripke.near_property(&name));
        };
        let found = Kind::of(&property.values.first()?.1);
        if found != wanted {
            let message = format!("`{name}` is {}, but an `{kind}` needs {}", found.noun(), wanted.noun());
            return self.document.error("type-mismatch", written, message, None);
        }
        let holds = |value: Option<Value>| {
            let order = value.and_then(|value| compare(&value, &other));
            order.is_some_and(|order| order.is_eq() || comparison.starts_with(if order.is_lt() { '<' } else { '>' }))
        };
        Some((text, self.kripke.column(property).into_iter().map(holds).collect()))
    }
}
