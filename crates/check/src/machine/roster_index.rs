//! For one NPC of a roster, a few others that stand for all that it can face, found without trying each pair.
//!
//! A test reads few attributes, so many NPCs have the same set of others that pass it. Those sets are kept as bits, and a
//! probe's are combined from them a word at a time.

use std::collections::BTreeMap;
use std::rc::Rc;

use foreknow_model::machine::MachineFile;
use foreknow_model::rules::Expression;
use foreknow_runtime::Operation::{And, AtMost, Equal, Less, Not, Or, Unequal};
use rustc_hash::FxHashMap;

use super::npc::{Npc, Side, read_of};
use crate::Limit;
use crate::meter::Meter;

/// With more classes than this, trying each pair is as fast.
const MOST_CLASSES: usize = 64;
/// The sets that are kept take at most so many words. Past that they are worked out again.
const MOST_KEPT_WORDS: usize = 1 << 23;
const WORDS_A_UNIT: usize = 64;

/// A bit for each NPC.
type Set = Rc<[u64]>;

/// A comparison, with what it reads.
struct Test<'a> {
    expression: &'a Expression,
    own_inputs: Vec<u32>,
    /// Those NPCs that it cannot tell apart as `other`.
    classes: Vec<Vec<usize>>,
    /// By the values of `own_inputs`.
    passing: FxHashMap<Vec<u64>, Set>,
}

pub(super) struct RosterIndex<'a> {
    file: &'a MachineFile,
    npcs: &'a [Npc],
    conditions: Vec<&'a Expression>,
    /// The NPCs that the probes which are numbers cannot tell apart as `other`.
    classes: Vec<Set>,
    tests: Vec<Test<'a>>,
    kept_words: usize,
}

fn inputs_of(file: &MachineFile, expressions: &[&Expression], side: Side) -> Vec<u32> {
    let mut inputs = Vec::new();
    for expression in expressions {
        expression.inputs(&mut |input| inputs.extend((Side::of(file, input) == side).then_some(input)));
    }
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}

fn values_of(file: &MachineFile, inputs: &[u32], npc: &Npc) -> Vec<u64> {
    inputs.iter().map(|&input| read_of(file, npc, npc, input).to_bits()).collect()
}

fn classes_of(file: &MachineFile, expressions: &[&Expression], npcs: &[Npc]) -> Vec<Vec<usize>> {
    let inputs = inputs_of(file, expressions, Side::Other);
    let mut classes = BTreeMap::<_, Vec<usize>>::new();
    for (position, npc) in npcs.iter().enumerate() {
        classes.entry(values_of(file, &inputs, npc)).or_default().push(position);
    }
    classes.into_values().collect()
}

fn set_of<'p>(positions: impl Iterator<Item = &'p usize>, count: usize) -> Set {
    let mut words = vec![0; count.div_ceil(64)];
    positions.for_each(|position| words[position / 64] |= 1 << (position % 64));
    words.into()
}

fn combined(a: &[u64], b: &[u64], operation: impl Fn(u64, u64) -> u64) -> Set {
    a.iter().zip(b).map(|(&a, &b)| operation(a, b)).collect()
}

impl<'a> RosterIndex<'a> {
    /// `None` if it would save nothing.
    pub(super) fn new(file: &'a MachineFile, probes: &[&'a Expression], npcs: &'a [Npc]) -> Option<Self> {
        let is_condition = |probe: &&Expression| {
            matches!(probe, Expression::Apply(And | Or | Not | Equal | Unequal | Less | AtMost, _))
        };
        let (conditions, numbers): (Vec<_>, Vec<_>) = probes.iter().copied().partition(is_condition);
        let classes = Some(classes_of(file, &numbers, npcs)).filter(|classes| classes.len() <= MOST_CLASSES)?;
        let classes = classes.iter().map(|class| set_of(class.iter(), npcs.len())).collect();
        Some(Self { file, npcs, conditions, classes, tests: Vec::new(), kept_words: 0 })
    }

    /// The others that pass a test when `own` faces them.
    fn passing(&mut self, expression: &'a Expression, own: &Npc, meter: &Meter<'_>) -> Result<Set, Limit> {
        let Self { file, npcs, .. } = *self;
        let known = self.tests.iter().position(|test| std::ptr::eq(test.expression, expression));
        let number = known.unwrap_or_else(|| {
            let own_inputs = inputs_of(file, &[expression], Side::Own);
            let classes = classes_of(file, &[expression], npcs);
            self.tests.push(Test { expression, own_inputs, classes, passing: FxHashMap::default() });
            self.tests.len() - 1
        });
        let test = &mut self.tests[number];
        let values = values_of(file, &test.own_inputs, own);
        if let Some(set) = test.passing.get(&values) {
            return Ok(set.clone());
        }
        meter.spend((test.classes.len() / 4 + npcs.len() / WORDS_A_UNIT) as u64)?;
        let passes = |class: &&Vec<usize>| expression.holds(&mut |input| read_of(file, own, &npcs[class[0]], input));
        let set = set_of(test.classes.iter().filter(passes).flatten(), npcs.len());
        if self.kept_words < MOST_KEPT_WORDS {
            self.kept_words += set.len();
            test.passing.insert(values, set.clone());
        }
        Ok(set)
    }

    /// The bits past the last NPC mean nothing.
    fn meeting(&mut self, condition: &'a Expression, own: &Npc, meter: &Meter<'_>) -> Result<Set, Limit> {
        match condition {
            Expression::Apply(Not, operands) => {
                Ok(self.meeting(&operands[0], own, meter)?.iter().map(|word| !word).collect())
            }
            Expression::Apply(operation @ (And | Or), operands) if !operands.is_empty() => {
                let mut set = self.meeting(&operands[0], own, meter)?;
                for operand in &operands[1..] {
                    let next = self.meeting(operand, own, meter)?;
                    set = if *operation == And {
                        combined(&set, &next, |a, b| a & b)
                    } else {
                        combined(&set, &next, |a, b| a | b)
                    };
                }
                Ok(set)
            }
            test => self.passing(test, own, meter),
        }
    }

    /// The first NPC of each kind that the one at `position` can face, in the order of the roster.
    pub(super) fn others_for(&mut self, position: usize, meter: &Meter<'_>) -> Result<Vec<&'a Npc>, Limit> {
        let npcs = self.npcs;
        let itself = set_of([position].iter(), npcs.len());
        let mut classes = Vec::from_iter(self.classes.iter().map(|class| combined(class, &itself, |a, b| a & !b)));
        for condition in self.conditions.clone() {
            let meets = self.meeting(condition, &npcs[position], meter)?;
            meter.spend((1 + classes.len() * meets.len() / WORDS_A_UNIT) as u64)?;
            let halves = |class: &Set| [combined(class, &meets, |a, b| a & b), combined(class, &meets, |a, b| a & !b)];
            classes = classes.iter().flat_map(halves).filter(|half| half.iter().any(|&word| word != 0)).collect();
        }
        let first = |class: &Set| {
            let at = class.iter().position(|&word| word != 0)?;
            Some(64 * at + class[at].trailing_zeros() as usize)
        };
        let mut firsts = Vec::from_iter(classes.iter().filter_map(first));
        firsts.sort_unstable();
        Ok(firsts.into_iter().map(|other| &npcs[other]).collect())
    }
}
