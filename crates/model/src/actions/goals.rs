//! Reads the goals, and puts their formulas where a rule asks `has_plan`.

use std::sync::Arc;

use foreknow_ir::Question;
use foreknow_runtime::planning::Action;
use foreknow_runtime::planning::inner::{Definition, GoalDefinition};
use foreknow_runtime::{Atom, Formula, FormulaBuilder, Node, NodeId, Operation, Quantifier, Window};
use foreknow_source::Source;

use super::moves::{Reader, not_whole};
use super::names::{KnownGoal, Names, taken};
use super::{WrittenGoal, parameters, terms};
use crate::rules::{Errors, Expression, Item, Rulebook, Table, check_name};
use crate::{Diagnostic, Spec};

/// Each form's key, and the other keys that go with it besides those of [`ANY_FORM`].
const FORMS: [(&str, &[&str]); 6] = [
    ("possible", &["while", "within"]),
    ("eventually", &["while", "within"]),
    ("always", &["within"]),
    ("never", &["within"]),
    ("always_possible", &[]),
    ("ctl", &[]),
];
const ANY_FORM: [&str; 2] = ["when", "parameters"];
const QUALIFIERS: [&str; 2] = ["while", "within"];

/// With one for every choice of a goal's parameters.
const MOST_GOALS: usize = 1024;
/// That of the solver.
const LONGEST_WINDOW: usize = 1000;

pub(super) struct Goal {
    pub(super) definition: GoalDefinition,
    pub(super) written: WrittenGoal,
}

struct GoalReader<'a> {
    reader: Reader<'a>,
    book: &'a mut Rulebook,
    source: &'a Arc<Source>,
    builder: FormulaBuilder,
}

/// A part of a formula, and how it is written.
struct Part {
    node: NodeId,
    text: String,
}

/// Whether `text` is the name of a goal, with any spaces around its arguments.
pub(crate) fn is_same_name(name: &str, text: &str) -> bool {
    let is_shown = |c: &char| !c.is_whitespace();
    name.chars().filter(is_shown).eq(text.chars().filter(is_shown))
        && text.trim_start().starts_with(name.split('(').next().unwrap_or(name))
}

pub(super) fn read_all(file: &Table, book: &mut Rulebook, names: &mut Names, errors: &mut Errors) -> Vec<Goal> {
    let mut goals = Vec::new();
    let mut known = Vec::new();
    for item in file.section("goals", errors) {
        let Some((table, form)) = item.table(errors).and_then(|table| Some((table, form_of(table, errors)?))) else {
            continue;
        };
        if check_name(&item.key, &item.key_place, errors) && names.is_taken(&item.key) {
            errors.push(taken(&item.key, &item.key_place));
        }
        for arguments in parameters::choices(table, MOST_GOALS, names, errors).unwrap_or_default() {
            arguments.bind(names);
            let reader = Reader { names, arguments: &arguments, errors };
            let mut reader = GoalReader { reader, book, source: &file.place.source, builder: FormulaBuilder::new() };
            let when = reader.reader.condition(table);
            // An error would be told again for each further choice.
            let (Some(when), Some(whole)) = (when, reader.formula(table, form)) else { break };
            let definition = GoalDefinition {
                name: Action::new(item.key.clone(), arguments.texts()).name().to_owned(),
                formula: reader.builder.formula(whole.node),
                when: when.as_ref().map(|when| add_atom(book, when)),
            };
            let values = Vec::from_iter(
                arguments.texts().into_iter().map(|(parameter, value)| format!("{parameter} = {value}")),
            );
            let text =
                if values.is_empty() { whole.text } else { format!("{}, with {}", whole.text, values.join(" and ")) };
            let written = WrittenGoal { id: item.key.clone(), place: item.key_place.clone(), text };
            goals.push(Goal { definition, written });
            known.push(KnownGoal { id: item.key.clone(), when });
        }
        names.arguments.clear();
        if goals.len() > MOST_GOALS {
            let message = format!("with each choice of their parameters, there are over {MOST_GOALS} goals");
            errors.push(Diagnostic::error("too-large", message).at(item.key_place.clone()));
            break;
        }
    }
    names.goals = Some(known);
    goals
}

/// The key that gives a goal its form, if its keys go together.
fn form_of<'a>(goal: &'a Table, errors: &mut Errors) -> Option<&'a Item> {
    goal.allow(&[&FORMS.map(|(form, _)| form)[..], &QUALIFIERS, &ANY_FORM].concat(), "a goal", errors).then_some(())?;
    let mut forms = goal
        .items
        .iter()
        .filter_map(|item| FORMS.iter().find(|(form, _)| *form == item.key).map(|(_, partners)| (item, partners)));
    let (place, message, hint) = match (forms.next(), forms.next()) {
        (None, _) => (
            &goal.place,
            "this goal does not say what is wanted".into(),
            "add `possible`, `eventually`, `always`, `never` or `ctl`",
        ),
        (Some((first, _)), Some((second, _))) => (
            &second.key_place,
            format!("this goal has both `{}` and `{}`", first.key, second.key),
            "to keep something true on the way, use `while`",
        ),
        (Some((form, partners)), None) => {
            let is_stray = |item: &&Item| QUALIFIERS.contains(&&*item.key) && !partners.contains(&&*item.key);
            let Some(stray) = goal.items.iter().find(is_stray) else { return Some(form) };
            (&stray.key_place, format!("`{}` does not go with `{}`", stray.key, form.key), "leave it out")
        }
    };
    errors.push(Diagnostic::error("bad-goal", message).at(place.clone()).with_hint(hint.to_owned()));
    None
}

fn add_atom(book: &mut Rulebook, condition: &Expression) -> Atom {
    let number = book.atoms.iter().position(|(known, _)| known == condition).unwrap_or_else(|| {
        book.atoms.push((condition.clone(), String::new()));
        book.atoms.len() - 1
    });
    Atom::new(number as u32)
}

/// Adds `formula` to `builder`, with what `atom` gives for each of its atoms.
fn copy(
    formula: &Formula,
    builder: &mut FormulaBuilder,
    atom: &mut dyn FnMut(Atom, &mut FormulaBuilder) -> Option<NodeId>,
) -> Option<NodeId> {
    let mut ids: Vec<NodeId> = Vec::new();
    for &node in formula.nodes() {
        ids.push(match node {
            Node::Atom(own) => atom(own, builder)?,
            _ => builder.add(node.map_operands(|operand| ids[operand.index()])),
        });
    }
    ids.pop()
}

fn copy_as_it_is(formula: &Formula, builder: &mut FormulaBuilder) -> Option<NodeId> {
    copy(formula, builder, &mut |atom, builder| Some(builder.add(Node::Atom(atom))))
}

impl GoalReader<'_> {
    fn part(&mut self, item: &Item) -> Option<Part> {
        let Reader { names, arguments, errors } = &mut self.reader;
        let place = arguments.spelt_out(item).formula(errors)?;
        let spec = self
            .book
            .parse_spec(&place, self.source, *names)
            .map_err(|error| errors.extend_from_slice(error.diagnostics()))
            .ok()?;
        let Question::Ctl(formula, _) = &spec.question else {
            return item.refuse("a condition, or a formula in CTL", errors);
        };
        if let Err(error) = admit(&spec, self.book, names.domains.len()) {
            errors.push(error);
            return None;
        }
        // The planner would call it met as soon as it was sure, and the NPC would then never bring it about.
        let root = formula.nodes()[formula.root().index()];
        if item.key == "ctl" && matches!(root, Node::Eventually(Quantifier::All, ..) | Node::Until(Quantifier::All, ..))
        {
            let error = Diagnostic::error("bad-goal", "a goal that speaks of all runs gives the NPC nothing to do");
            errors.push(error.at(spec.place()).with_hint("write `<<npc>>` in place of `A`".to_owned()));
            return None;
        }
        let is_name = spec.text.trim_start_matches('!').chars().all(crate::syntax::is_in_word);
        let text = if is_name || item.key == "ctl" { spec.text } else { format!("({})", spec.text) };
        Some(Part { node: copy_as_it_is(formula, &mut self.builder)?, text })
    }

    /// The NPC makes a goal's plain forms come true. Only `possible` lets it count on luck, and on the player.
    fn formula(&mut self, goal: &Table, form: &Item) -> Option<Part> {
        use Quantifier::{Exists, Force};
        let main = self.part(form);
        let hold = goal.get("while").map(|item| self.part(item));
        let steps = goal.get("within").map(|item| item.count(0, LONGEST_WINDOW, self.reader.errors));
        let Part { node: p, text } = main?;
        let window = match steps {
            Some(steps) => Window::new(0, steps? as u32),
            None => None,
        };
        // Only `E` has a bounded form that can be written.
        let bound = window.filter(|_| form.key == "possible");
        let operator = |letter: char| bound.map_or(letter.into(), |window| format!("B{letter} 0..{}", window.last()));
        let (node, text) = match (&*form.key, hold) {
            ("possible" | "eventually", hold) => {
                let (paths, who) = if form.key == "possible" { (Exists, "E") } else { (Force, "<<npc>> ") };
                match hold {
                    None => (Node::Eventually(paths, window, p), format!("{who}{} {text}", operator('F'))),
                    Some(hold) => {
                        let hold = hold?;
                        (
                            Node::Until(paths, window, hold.node, p),
                            format!("{} [{} {} {text}]", who.trim_end(), hold.text, operator('U')),
                        )
                    }
                }
            }
            ("always", _) => (Node::Always(Force, window, p), format!("<<npc>> {} {text}", operator('G'))),
            ("never", _) => (
                Node::Always(Force, window, self.builder.add(Node::Not(p))),
                format!("<<npc>> {} !{text}", operator('G')),
            ),
            ("always_possible", _) => (
                Node::Always(Force, None, self.builder.add(Node::Eventually(Exists, None, p))),
                format!("<<npc>> G EF {text}"),
            ),
            _ => return Some(Part { node: p, text }),
        };
        let deadline = window.filter(|_| bound.is_none()).map(|window| format!(", within {} steps", window.last()));
        Some(Part { node: self.builder.add(node), text: text + &deadline.unwrap_or_default() })
    }
}

/// Refuses a spec that the runtime could not be asked.
fn admit(spec: &Spec, book: &Rulebook, keys: usize) -> Result<(), Diagnostic> {
    if spec.question.atoms().iter().any(|atom| terms::of(&book.atoms[atom.index()].0, keys).is_none()) {
        return Err(not_whole().at(spec.place()));
    }
    Ok(())
}

/// `spec` with the formula of a goal wherever it asks whether that has a plan.
pub(super) fn expand_plans(mut spec: Spec, book: &mut Rulebook, definition: &Definition) -> Result<Spec, Diagnostic> {
    let keys = definition.variables.len();
    if spec.question.atoms().iter().any(|atom| asks_for_plan(&book.atoms[atom.index()].0, keys)) {
        let mut builder = FormulaBuilder::new();
        let root = match &spec.question {
            Question::Ctl(formula, _) => copy(formula, &mut builder, &mut |atom, builder| {
                let condition = book.atoms[atom.index()].0.clone();
                expand(&condition, book, definition, builder)
            }),
            _ => None,
        };
        let misplaced = || {
            Diagnostic::error(
                "misplaced-name",
                "`has_plan` can stand only under `!`, `&`, `|`, `->` and the operators of CTL",
            )
        };
        spec.question = Question::Ctl(builder.formula(root.ok_or_else(|| misplaced().at(spec.place()))?), Vec::new());
    }
    admit(&spec, book, keys).map(|()| spec)
}

fn asks_for_plan(condition: &Expression, keys: usize) -> bool {
    let mut asks = false;
    condition.inputs(&mut |input| asks |= input as usize >= keys);
    asks
}

fn expand(
    condition: &Expression,
    book: &mut Rulebook,
    definition: &Definition,
    builder: &mut FormulaBuilder,
) -> Option<NodeId> {
    let keys = definition.variables.len();
    let (operation, operands) = match condition {
        _ if !asks_for_plan(condition, keys) => return Some(builder.add(Node::Atom(add_atom(book, condition)))),
        Expression::Input(input) => return copy_as_it_is(&definition.goals[*input as usize - keys].formula, builder),
        Expression::Apply(operation, operands) => (operation, operands),
        Expression::Constant(_) => return None,
    };
    let parts =
        operands.iter().map(|operand| expand(operand, book, definition, builder)).collect::<Option<Vec<_>>>()?;
    match operation {
        Operation::Not => Some(builder.add(Node::Not(parts[0]))),
        Operation::And => parts.into_iter().reduce(|p, q| builder.add(Node::And(p, q))),
        Operation::Or => parts.into_iter().reduce(|p, q| builder.add(Node::Or(p, q))),
        _ => None,
    }
}
