//! The formulas that a FindMe file stores. Each numbered node becomes a spec.

use std::sync::Arc;

use foreknow_ir::Question;
use foreknow_runtime::{Atom, FormulaBuilder, Node, NodeId, Quantifier};
use foreknow_source::{Place, Source};
use rustc_hash::FxHashMap;

use super::json::{Document, Json, Object};
use super::numbered::{Entry, Numbered};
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

fn quantifier(operator: &str) -> Quantifier {
    if operator.starts_with('E') { Quantifier::Exists } else { Quantifier::All }
}

fn property_text(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { format!("\"{name}\"") }
}

impl Stored {
    fn atom(builder: &mut FormulaBuilder, kripke: &mut Kripke, text: String, holds: Vec<bool>) -> Self {
        let node = builder.add(Node::Atom(Atom::new(kripke.atoms.len() as u32)));
        kripke.atoms.push((text.clone(), holds));
        Self { node, text, loose: false }
    }

    fn unary(builder: &mut FormulaBuilder, operator: &str, operand: Self) -> Self {
        let node = match &operator[1..] {
            "X" => Node::Next(quantifier(operator), operand.node),
            "F" => Node::Eventually(quantifier(operator), None, operand.node),
            "G" => Node::Always(quantifier(operator), None, operand.node),
            _ => Node::Not(operand.node),
        };
        let text =
            if operator == "NOT" { format!("!{}", operand.text) } else { format!("{operator} {}", operand.text) };
        Self { node: builder.add(node), text, loose: false }
    }

    fn binary(builder: &mut FormulaBuilder, operator: &str, left: Self, right: Self) -> Self {
        let (node, text) = match operator {
            "AND" => (Node::And(left.node, right.node), format!("{} & {}", left.text, right.text)),
            "OR" => (Node::Or(left.node, right.node), format!("{} | {}", left.text, right.text)),
            until => {
                let text = format!("{} [{} U {}]", &until[..1], left.text, right.text);
                (Node::Until(quantifier(until), None, left.node, right.node), text)
            }
        };
        Self { node: builder.add(node), text, loose: matches!(operator, "AND" | "OR") }
    }

    /// The formula with this `id`, with the text that it has inside another.
    fn as_operand(&self, id: i64) -> Self {
        let text = match &self.text {
            text if text.len() > LONGEST_OPERAND => format!("#{id}"),
            text if self.loose => format!("({text})"),
            text => text.clone(),
        };
        Self { node: self.node, text, loose: false }
    }
}

impl Kripke {
    /// Stores `specs` of another model as a FindMe file would, with a spec for each operator.
    ///
    /// `predicate` names the boolean property that an atom is. The new specs belong to `source`, and are at `place`.
    pub(crate) fn store(
        &mut self,
        specs: &[Spec],
        predicate: &dyn Fn(Atom) -> String,
        source: &Arc<Source>,
        place: &Place,
    ) -> Vec<Spec> {
        let mut builder = FormulaBuilder::new();
        let mut all: Vec<Stored> = Vec::new();
        for entry in Numbered::of(specs, predicate).0.entries {
            let operand = |id: usize| all[id - 1].as_operand(id as i64);
            all.push(match entry {
                Entry::Atom(name) => {
                    let column = self.property(&name).map(|property| self.column(property)).unwrap_or_default();
                    let holds = column.into_iter().map(|value| value == Some(Value::Bool(true))).collect();
                    Stored::atom(&mut builder, self, property_text(&name), holds)
                }
                Entry::Unary(operator, p) => Stored::unary(&mut builder, &operator, operand(p)),
                Entry::Binary(operator, p, q) => Stored::binary(&mut builder, &operator, operand(p), operand(q)),
            });
        }
        let spec = |(stored, id): (Stored, usize)| Spec {
            wording: None,
            kind: SpecKind::Ctl,
            name: Some(id.to_string()),
            text: stored.text,
            place: place.clone(),
            question: Question::Ctl(builder.formula(stored.node), Vec::new()),
            model: source.clone(),
        };
        all.into_iter().zip(1..).map(spec).collect()
    }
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
        Some(match self.document.choice(object, "type", &TYPES)? {
            "Unary" => {
                let operator = self.document.choice(object, "operator", &["NOT", "EX", "AX", "EF", "AF", "EG", "AG"]);
                let operand = self.operand(object, "subformula_id", id)?;
                Stored::unary(&mut self.builder, operator?, operand)
            }
            "Binary" => {
                let operator = self.document.choice(object, "operator", &["AND", "OR", "EU", "AU"]);
                // Both are read before either is given up on, so that each error is reported.
                let left = self.operand(object, "left_id", id);
                let right = self.operand(object, "right_id", id);
                Stored::binary(&mut self.builder, operator?, left?, right?)
            }
            kind => {
                let (text, holds) = self.atom(object, kind, id)?;
                let loose = !matches!(kind, "Atomic" | "AtomicBool");
                Stored { loose, ..Stored::atom(&mut self.builder, self.kripke, text, holds) }
            }
        })
    }

    fn operand(&mut self, object: &Object<'a>, key: &str, user: i64) -> Option<Stored> {
        let written = self.document.required(object, key)?;
        let id = self.document.integer(written)?;
        match self.earlier.get(&id) {
            Some(Some(stored)) => Some(stored.as_operand(id)),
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
        let mut text = property_text(&name);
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
