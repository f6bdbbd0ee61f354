//! A loaded domain: its definition, and all that is worked out from that once for every planner.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use super::Agent;
use super::definition::{Action, Definition};
use super::moves::Moves;
use super::view::{Cone, View};
use crate::baked::file::{Kind, Reader, Writer};
use crate::{Atom, Formula, FormulaBuilder, LoadError, Node, NodeId, Quantifier, splitmix};

/// The facts, variables, actions and goals of an action file or of an SMV model. Clones share it.
///
/// Keys, actions and goals are numbered from 0. Facts and variables are both keys.
#[derive(Clone, Debug)]
pub struct Domain(pub(super) Arc<Loaded>);

#[derive(Debug)]
pub(super) struct Loaded {
    pub(super) definition: Definition,
    pub(super) fingerprint: u64,
    pub(super) initial: Vec<u64>,
    pub(super) moves: Moves,
    /// An SMV model has none.
    pub(super) views: Vec<View>,
    /// That of each goal.
    pub(super) goal_views: Vec<u32>,
}

/// What one of the solver's atoms says of one of the definition's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Holds(u32),
    /// The relaxation reaches it.
    MayBeReached(u32),
    /// The goal's deadline has not come. This one is of no atom.
    HasStepsLeft,
}

impl Claim {
    pub(super) fn atom(self) -> Atom {
        match self {
            Self::Holds(atom) => Atom::new(2 * atom + 2),
            Self::MayBeReached(atom) => Atom::new(2 * atom + 3),
            Self::HasStepsLeft => Atom::new(0),
        }
    }

    #[inline]
    pub(super) fn of(atom: Atom) -> Self {
        let Some(own) = (atom.index() as u32 / 2).checked_sub(1) else { return Self::HasStepsLeft };
        if atom.index().is_multiple_of(2) { Self::Holds(own) } else { Self::MayBeReached(own) }
    }
}

/// The atoms that must hold where `node` does, as far as its conjunctions show.
fn required_atoms(formula: &Formula, node: NodeId) -> Vec<u32> {
    // Parts may be shared, and a few atoms give all the guidance that there is.
    const MOST_PARTS: usize = 64;
    let mut atoms = Vec::new();
    let mut pending = vec![node];
    for _ in 0..MOST_PARTS {
        match pending.pop().map(|part| formula.nodes()[part.index()]) {
            Some(Node::Atom(atom)) => atoms.push(atom.index() as u32),
            Some(Node::And(left, right)) => pending.extend([right, left]),
            _ => {}
        }
    }
    atoms
}

/// What a node heads for, if it is one that a plan serves.
fn target_of(node: Node) -> Option<NodeId> {
    match node {
        Node::Eventually(paths, _, target) | Node::Until(paths, _, _, target) if paths != Quantifier::All => {
            Some(target)
        }
        _ => None,
    }
}

/// The atoms that a plan for `formula` heads for, the outermost first.
pub(super) fn target_atoms(formula: &Formula) -> Vec<u32> {
    let targets = formula.nodes().iter().rev().filter_map(|&node| target_of(node));
    targets.flat_map(|target| required_atoms(formula, target)).collect()
}

/// The number of steps within which a goal must reach a condition, if that is all that it asks.
///
/// The solver would find any plan that is short enough. So those steps are counted in the states instead, and it is asked
/// for a cheapest way that does not run out of them.
pub(super) fn deadline_of(formula: &Formula) -> Option<u32> {
    let (&root, operands) = formula.nodes().split_last()?;
    let is_temporal =
        |node: &Node| matches!(node, Node::Next(..) | Node::Eventually(..) | Node::Always(..) | Node::Until(..));
    let (Node::Eventually(paths, Some(window), _) | Node::Until(paths, Some(window), ..)) = root else { return None };
    (paths != Quantifier::All && window.first() == 0 && !operands.iter().any(is_temporal)).then_some(window.last())
}

/// `formula` over the solver's atoms. With `prunes`, a search is kept to states from which its target may be reached.
/// That holds on every path to the target, so the meaning is the same.
pub(super) fn for_solver(formula: &Formula, prunes: bool) -> Formula {
    let mut builder = FormulaBuilder::new();
    let mut ids: Vec<NodeId> = Vec::new();
    for &node in formula.nodes() {
        let mut rewritten = match node {
            Node::Atom(atom) => Node::Atom(Claim::Holds(atom.index() as u32).atom()),
            _ => node.map_operands(|operand| ids[operand.index()]),
        };
        if let Node::Eventually(paths, _, target) | Node::Until(paths, _, _, target) = rewritten
            && deadline_of(formula).is_some()
        {
            let mut hold = builder.add(Node::Atom(Claim::HasStepsLeft.atom()));
            if let Node::Until(_, _, own, _) = rewritten {
                hold = builder.add(Node::And(hold, own));
            }
            rewritten = Node::Until(paths, None, hold, target);
        }
        for atom in target_of(node).filter(|_| prunes).map_or(Vec::new(), |target| required_atoms(formula, target)) {
            let may_be_reached = builder.add(Node::Atom(Claim::MayBeReached(atom).atom()));
            rewritten = match rewritten {
                Node::Eventually(paths, window, target) => Node::Until(paths, window, may_be_reached, target),
                Node::Until(paths, window, hold, target) => {
                    Node::Until(paths, window, builder.add(Node::And(hold, may_be_reached)), target)
                }
                other => other,
            };
        }
        ids.push(builder.add(rewritten));
    }
    builder.formula(ids[formula.root().index()])
}

/// The views of an action file, and which each goal has. Goals with the same cone share one.
fn views_of(definition: &Definition) -> (Vec<View>, Vec<u32>) {
    let Some(rules) = definition.rules() else { return (Vec::new(), vec![0; definition.goals.len()]) };
    let mut numbers: BTreeMap<Cone, u32> = BTreeMap::new();
    let mut cones: Vec<(Cone, Vec<u32>)> = Vec::new();
    let mut goal_views = Vec::new();
    for goal in &definition.goals {
        let cone = Cone::of(&goal.formula, rules, definition.variables.len());
        let number = *numbers.entry(cone).or_insert_with_key(|cone| {
            cones.push((cone.clone(), Vec::new()));
            cones.len() as u32 - 1
        });
        let (_, targets) = &mut cones[number as usize];
        for atom in target_atoms(&goal.formula) {
            if let Err(place) = targets.binary_search(&atom) {
                targets.insert(place, atom);
            }
        }
        goal_views.push(number);
    }
    (cones.into_iter().map(|(cone, targets)| View::new(cone, &targets, definition, rules)).collect(), goal_views)
}

fn to_bytes(definition: &Definition) -> Vec<u8> {
    let mut writer = Writer::new(Kind::Domain);
    definition.write(&mut writer);
    writer.finish()
}

impl Domain {
    /// Loads what `foreknow bake` or [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are not a whole and sound baked domain.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut reader = Reader::open(bytes, Kind::Domain)?;
        let domain = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(domain)
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        Self::new(Definition::read(reader)?)
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        self.0.definition.write(writer);
    }

    #[doc(hidden)]
    pub fn new(definition: Definition) -> Result<Self, LoadError> {
        definition.check()?;
        let mut initial = vec![0; definition.words()];
        for variable in &definition.variables {
            variable.field.write(&mut initial, variable.initial);
        }
        let moves = definition.rules().map(|rules| Moves::new(rules, &definition.variables)).unwrap_or_default();
        let (views, goal_views) = views_of(&definition);
        let fingerprint = splitmix::of_bytes(&to_bytes(&definition));
        Ok(Self(Arc::new(Loaded { definition, fingerprint, initial, moves, views, goal_views })))
    }

    /// The domain as a baked file.
    pub fn to_bytes(&self) -> Vec<u8> {
        to_bytes(&self.0.definition)
    }

    #[doc(hidden)]
    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    /// The keys that the choice for one of `goals` can depend on, in order.
    #[doc(hidden)]
    pub fn keys_read_by(&self, goals: &[usize]) -> Vec<usize> {
        let Loaded { definition, views, goal_views, .. } = &*self.0;
        let Some(rules) = definition.rules() else { return (0..definition.variables.len()).collect() };
        let mut in_conditions = Vec::new();
        for atom in goals.iter().filter_map(|&goal| definition.goals[goal].when) {
            rules.atoms[atom.index()].add_variables(&mut in_conditions);
        }
        let is_in_cone = |key: usize| goals.iter().any(|&goal| views[goal_views[goal] as usize].cone.is_relevant[key]);
        (0..definition.variables.len())
            .filter(|&key| in_conditions.contains(&(key as u32)) || is_in_cone(key))
            .collect()
    }

    /// The actions that can be chosen for one of `goals`, in order.
    #[doc(hidden)]
    pub fn actions_serving(&self, goals: &[usize]) -> Vec<usize> {
        let Loaded { definition, views, goal_views, .. } = &*self.0;
        let serves = |action: usize, goal: usize| {
            views.get(goal_views[goal] as usize).is_none_or(|view| view.cone.actions.contains(&(action as u32)))
        };
        (0..definition.actions.len()).filter(|&action| goals.iter().any(|&goal| serves(action, goal))).collect()
    }

    /// A new agent. Each key has its `initial` value, or else false, its first member, or the number nearest to zero.
    pub fn agent(&self) -> Agent {
        // `Agent::finish` needs room for a second state.
        let mut state = Vec::with_capacity(2 * self.0.initial.len());
        state.extend(&self.0.initial);
        Agent { domain: self.clone(), state, progress: None }
    }

    /// The names of the facts and the variables.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.definition.variables.iter().map(|variable| &*variable.name)
    }

    /// The number of the fact or variable with this name.
    pub fn key(&self, name: &str) -> Option<usize> {
        self.keys().position(|known| known == name)
    }

    /// The actions. [`Choice::action`](super::Choice::action) is a place in this list.
    pub fn actions(&self) -> &[Action] {
        &self.0.definition.actions
    }

    /// The number of the action with this [name](Action::name).
    pub fn action(&self, name: &str) -> Option<usize> {
        self.actions().iter().position(|known| known.name() == name)
    }

    /// The names of the goals, the most wanted first. One with parameters comes once for each choice of their values, as
    /// in `Visit(yard)`.
    pub fn goals(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.definition.goals.iter().map(|goal| &*goal.name)
    }

    /// The number of the goal with this name.
    pub fn goal(&self, name: &str) -> Option<usize> {
        self.goals().position(|known| known == name)
    }
}

impl PartialEq for Domain {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}
