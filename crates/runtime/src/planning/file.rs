//! A definition as the body of a baked file: its variables, actions and goals, each as a list, and then its dynamics.
//!
//! Whatever passes [`Definition::check`] can be searched without a panic.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::vec::Vec;

use super::definition::{
    Action, ActionRules, Assignment, Definition, Dynamics, GoalDefinition, Input, MOST_ACTIONS, MOST_JUSTICE, Outcome,
    Program, Rule, Variable,
};
use super::term::{DEEPEST_TERM, Term};
use crate::baked::file::{Reader, Writer, require};
use crate::successor_code::{Code, Field, contains};
use crate::{Atom, Formula, FormulaBuilder, LoadError, Node, NodeId, Operation, Quantifier, Window};

/// The tag of any other term is the code of its operation.
const CONSTANT: u32 = 64;
const VARIABLE: u32 = 65;

const QUANTIFIERS: [Quantifier; 3] = [Quantifier::Exists, Quantifier::All, Quantifier::Force];

impl Definition {
    pub(super) fn write(&self, writer: &mut Writer) {
        writer.list(&self.variables, write_variable);
        writer.list(&self.actions, write_action);
        writer.list(&self.goals, |writer, goal| {
            writer.text(&goal.name);
            writer.count(goal.when.map_or(0, |atom| atom.index() + 1));
            writer.list(goal.formula.nodes(), write_node);
        });
        match &self.dynamics {
            Dynamics::Rules(rules) => {
                writer.word(0);
                writer.list(&rules.actions, write_rule);
                writer.list(&rules.player_moves, |writer, (name, rule)| {
                    write_action(writer, name);
                    write_rule(writer, rule);
                });
                writer.list(&rules.atoms, write_term);
            }
            Dynamics::Program(program) => {
                writer.word(1);
                write_program(writer, program);
            }
        }
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        let variables = reader.list(read_variable)?;
        let actions = reader.list(read_action)?;
        let goals = reader.list(|reader| {
            let name = reader.text()?.to_owned();
            let when = reader.word()?.checked_sub(1).map(Atom::new);
            Ok(GoalDefinition { name, when, formula: read_formula(reader)? })
        })?;
        let dynamics = match reader.word()? {
            0 => Dynamics::Rules(ActionRules {
                actions: reader.list(read_rule)?,
                player_moves: reader.list(|reader| Ok((read_action(reader)?, read_rule(reader)?)))?,
                atoms: reader.list(read_term)?,
            }),
            1 => Dynamics::Program(read_program(reader)?),
            _ => return Err(LoadError::Damaged),
        };
        Ok(Self { variables, actions, goals, dynamics })
    }

    /// Checks that each number points at what it should.
    pub(super) fn check(&self) -> Result<(), LoadError> {
        require(self.actions.len() <= MOST_ACTIONS)?;
        for Variable { field, ranges, initial, .. } in &self.variables {
            require((field.word as usize) < self.variables.len() && field.shift < 64 && contains(ranges, *initial))?;
        }
        let atoms = match &self.dynamics {
            Dynamics::Rules(rules) => {
                self.check_rules(rules)?;
                rules.atoms.len()
            }
            Dynamics::Program(program) => {
                self.check_program(program)?;
                program.label_count as usize
            }
        };
        for goal in &self.goals {
            let is_unknown_atom = |node: &Node| matches!(node, Node::Atom(atom) if atom.index() >= atoms);
            require(!goal.formula.nodes().iter().any(is_unknown_atom))?;
            require(goal.when.is_none_or(|atom| atom.index() < atoms))?;
        }
        Ok(())
    }

    fn check_rules(&self, rules: &ActionRules) -> Result<(), LoadError> {
        let is_sound = |term: &Term| self.is_sound(term, DEEPEST_TERM);
        let is_sound_assignment =
            |each: &Assignment| (each.variable as usize) < self.variables.len() && is_sound(&each.value);
        require(rules.actions.len() == self.actions.len() && rules.atoms.iter().all(is_sound))?;
        for rule in rules.actions.iter().chain(rules.player_moves.iter().map(|(_, rule)| rule)) {
            require(is_sound(&rule.when) && is_sound(&rule.cost) && rule.least_cost > 0)?;
            require(rule.outcomes.iter().all(|outcome| is_sound(&outcome.when)))?;
            require(rule.effects().flatten().all(is_sound_assignment))?;
        }
        Ok(())
    }

    fn is_sound(&self, term: &Term, depth: usize) -> bool {
        match term {
            Term::Constant(_) => true,
            Term::Variable(variable) => (*variable as usize) < self.variables.len(),
            Term::Apply(operation, operands) => {
                depth > 0
                    && operation.takes(operands.len() as u32)
                    && operands.iter().all(|each| self.is_sound(each, depth - 1))
            }
        }
    }

    fn check_program(&self, program: &Program) -> Result<(), LoadError> {
        let code = &program.code;
        // Each label has an instruction that stores it.
        require(program.justice <= MOST_JUSTICE && program.label_count as usize <= code.instructions.len())?;
        code.check(program.record_words(self.words()) + program.label_words())?;
        let mut entries = program.hazards.iter().chain([&program.step, &program.labels]);
        require(entries.all(|&entry| (entry as usize) < code.instructions.len()))?;
        let mut slots = program.slots.iter().chain(program.inputs.iter().map(|input| &input.slot));
        require(program.slots.len() == self.variables.len() && slots.all(|&slot| (slot as usize) < code.slots))?;
        let actions = program.inputs.iter().try_fold(1_usize, |count, input| count.checked_mul(input.values.len()));
        require(actions == Some(self.actions.len()) && !self.actions.is_empty())
    }
}

fn write_variable(writer: &mut Writer, variable: &Variable) {
    let field = &variable.field;
    writer.text(&variable.name);
    writer.words(&[field.word, field.shift.into(), variable.is_bool.into()]);
    writer.long(field.mask);
    writer.long(field.base as u64);
    writer.integers(field.listed.as_deref().unwrap_or_default());
    writer.ranges(&variable.ranges);
    writer.list(&variable.members, |writer, (name, number)| {
        writer.text(name);
        writer.long(*number as u64);
    });
    writer.long(variable.initial as u64);
}

fn read_variable(reader: &mut Reader<'_>) -> Result<Variable, LoadError> {
    let name = reader.text()?.to_owned();
    let word = reader.word()?;
    let shift = reader.word()?.try_into().map_err(|_| LoadError::Damaged)?;
    let is_bool = reader.word()? != 0;
    let mask = reader.long()?;
    let base = reader.long()? as i64;
    let listed = Some(reader.integers()?).filter(|values| !values.is_empty()).map(Box::from);
    Ok(Variable {
        name,
        field: Field { word, shift, mask, base, listed },
        is_bool,
        ranges: reader.ranges()?,
        members: reader.list(|reader| Ok((reader.text()?.to_owned(), reader.long()? as i64)))?,
        initial: reader.long()? as i64,
    })
}

fn write_action(writer: &mut Writer, action: &Action) {
    writer.text(&action.id);
    writer.list(&action.arguments, |writer, (parameter, value)| {
        writer.text(parameter);
        writer.text(value);
    });
}

fn read_action(reader: &mut Reader<'_>) -> Result<Action, LoadError> {
    let id = reader.text()?.to_owned();
    Ok(Action::new(id, reader.list(|reader| Ok((reader.text()?.to_owned(), reader.text()?.to_owned())))?))
}

/// A tag, a quantifier, two operands, and a window that runs backwards if there is none.
fn write_node(writer: &mut Writer, node: &Node) {
    let (tag, paths, window) = match *node {
        Node::Constant(truth) => return writer.words(&[0, 0, truth.into(), 0, 1, 0]),
        Node::Atom(atom) => return writer.words(&[1, 0, atom.index() as u32, 0, 1, 0]),
        Node::Not(_) => (2, None, None),
        Node::And(..) => (3, None, None),
        Node::Or(..) => (4, None, None),
        Node::Implies(..) => (5, None, None),
        Node::Iff(..) => (6, None, None),
        Node::Next(paths, _) => (7, Some(paths), None),
        Node::Eventually(paths, window, _) => (8, Some(paths), window),
        Node::Always(paths, window, _) => (9, Some(paths), window),
        Node::Until(paths, window, ..) => (10, Some(paths), window),
    };
    writer.word(tag);
    writer.count(QUANTIFIERS.iter().position(|&known| Some(known) == paths).unwrap_or(0));
    for operand in node.operands().map(NodeId::index).chain([0]).take(2) {
        writer.count(operand);
    }
    writer.words(&window.map_or([1, 0], |window| [window.first(), window.last()]));
}

fn read_formula(reader: &mut Reader<'_>) -> Result<Formula, LoadError> {
    let mut builder = FormulaBuilder::new();
    let mut ids: Vec<NodeId> = Vec::new();
    for _ in 0..reader.word()? {
        let tag = reader.word()?;
        let paths = *QUANTIFIERS.get(reader.word()? as usize).ok_or(LoadError::Damaged)?;
        let first = reader.word()?;
        let second = reader.word()?;
        let window = Window::new(reader.word()?, reader.word()?);
        let [p, q] = [first, second].map(|operand| ids.get(operand as usize).copied().ok_or(LoadError::Damaged));
        ids.push(builder.add(match tag {
            0 => Node::Constant(first != 0),
            1 => Node::Atom(Atom::new(first)),
            2 => Node::Not(p?),
            3 => Node::And(p?, q?),
            4 => Node::Or(p?, q?),
            5 => Node::Implies(p?, q?),
            6 => Node::Iff(p?, q?),
            7 => Node::Next(paths, p?),
            8 => Node::Eventually(paths, window, p?),
            9 => Node::Always(paths, window, p?),
            10 => Node::Until(paths, window, p?, q?),
            _ => return Err(LoadError::Damaged),
        }));
    }
    Ok(builder.formula(*ids.last().ok_or(LoadError::Damaged)?))
}

fn write_term(writer: &mut Writer, term: &Term) {
    match term {
        Term::Constant(number) => {
            writer.word(CONSTANT);
            writer.long(*number as u64);
        }
        Term::Variable(variable) => writer.words(&[VARIABLE, *variable]),
        Term::Apply(operation, operands) => {
            writer.word(*operation as u32);
            writer.list(operands, write_term);
        }
    }
}

fn read_term(reader: &mut Reader<'_>) -> Result<Term, LoadError> {
    read_term_within(reader, DEEPEST_TERM)
}

fn read_term_within(reader: &mut Reader<'_>, depth: usize) -> Result<Term, LoadError> {
    Ok(match reader.word()? {
        CONSTANT => Term::Constant(reader.long()? as i64),
        VARIABLE => Term::Variable(reader.word()?),
        code => {
            let operation = Operation::of_code(code).filter(|_| depth > 0).ok_or(LoadError::Damaged)?;
            Term::Apply(operation, reader.list(|reader| read_term_within(reader, depth - 1))?)
        }
    })
}

fn write_assignments(writer: &mut Writer, assignments: &[Assignment]) {
    writer.list(assignments, |writer, assignment| {
        writer.word(assignment.variable);
        write_term(writer, &assignment.value);
    });
}

fn read_assignments(reader: &mut Reader<'_>) -> Result<Vec<Assignment>, LoadError> {
    reader.list(|reader| Ok(Assignment { variable: reader.word()?, value: read_term(reader)? }))
}

fn write_rule(writer: &mut Writer, rule: &Rule) {
    write_term(writer, &rule.when);
    write_term(writer, &rule.cost);
    writer.word(rule.least_cost);
    write_assignments(writer, &rule.set);
    writer.list(&rule.outcomes, |writer, outcome| {
        write_term(writer, &outcome.when);
        write_assignments(writer, &outcome.set);
    });
}

fn read_rule(reader: &mut Reader<'_>) -> Result<Rule, LoadError> {
    Ok(Rule {
        when: read_term(reader)?,
        cost: read_term(reader)?,
        least_cost: reader.word()?,
        set: read_assignments(reader)?,
        outcomes: reader.list(|reader| Ok(Outcome { when: read_term(reader)?, set: read_assignments(reader)? }))?,
    })
}

fn write_program(writer: &mut Writer, program: &Program) {
    program.code.write(writer);
    writer.list(&program.slots, |writer, &slot| writer.word(slot));
    writer.list(&program.inputs, |writer, input| {
        writer.word(input.slot);
        writer.integers(&input.values);
    });
    writer.words(&[program.label_count, program.justice, program.is_total.into(), program.step, program.labels]);
    writer.list(&program.hazards, |writer, &entry| writer.word(entry));
}

fn read_program(reader: &mut Reader<'_>) -> Result<Program, LoadError> {
    Ok(Program {
        code: Code::read(reader)?,
        slots: reader.list(Reader::word)?,
        inputs: reader.list(|reader| Ok(Input { slot: reader.word()?, values: reader.integers()? }))?,
        label_count: reader.word()?,
        justice: reader.word()?,
        is_total: reader.word()? != 0,
        step: reader.word()?,
        labels: reader.word()?,
        hazards: reader.list(Reader::word)?,
    })
}
