//! The few NPCs, and the few that each can face, which stand for all of a roster or of the possible attributes.
//!
//! A machine and its rules see two NPCs only through some parts of their expressions, the probes. Two pairs that give
//! every probe the same value cannot be told apart, and neither can two NPCs that can be in the same kinds of pair.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_model::machine::{MachineFile, Observation};
use foreknow_model::rules::Expression;
use foreknow_runtime::Operation::{And, Not, Or};
use rustc_hash::{FxHashMap, FxHashSet};

use super::npc::{Npc, read_of};
use super::roster_index::RosterIndex;
use crate::Limit;
use crate::meter::Meter;

/// An NPC, and those that it may face at any tick.
#[derive(Clone, Debug)]
pub(super) struct Pairing {
    pub(super) own: Npc,
    pub(super) others: Vec<Npc>,
}

/// Keeps one pairing of each kind.
struct PairingFilter<'a> {
    file: &'a MachineFile,
    probes: Vec<&'a Expression>,
    kinds: FxHashMap<Vec<u64>, u32>,
    seen: FxHashSet<Vec<u32>>,
    kept: Vec<Pairing>,
    bytes: usize,
}

pub(super) fn list(
    file: &MachineFile,
    expressions: &[Expression],
    samples: &[Vec<f64>],
    meter: &Meter<'_>,
) -> Result<Vec<Pairing>, Limit> {
    let mut probes = Vec::new();
    for expression in expressions.iter() {
        gather_probes(file, expression, &mut probes);
    }
    let mut filter = PairingFilter::new(file, probes.clone());
    if file.uses_roster {
        let npcs = distinct_npcs(file);
        let mut index = RosterIndex::new(file, &probes, &npcs).filter(|_| npcs.len() > 1);
        for (position, own) in npcs.iter().enumerate() {
            match &mut index {
                Some(index) => filter.add(own, index.others_for(position, meter)?.into_iter(), meter)?,
                None => {
                    filter.add(own, npcs.iter().filter(|other| other.number != own.number || npcs.len() == 1), meter)?
                }
            }
        }
    } else {
        for pairing in possible(file, &probes, samples, meter)? {
            filter.add(&pairing.own, pairing.others.iter(), meter)?;
        }
    }
    Ok(filter.kept)
}

/// Gathers the largest parts that read the two NPCs and nothing else.
fn gather_probes<'a>(file: &MachineFile, expression: &'a Expression, probes: &mut Vec<&'a Expression>) {
    let chart = file.chart();
    let mut reads_npcs = false;
    let mut reads_more = false;
    expression.inputs(&mut |input| {
        let is_of_npcs = match (input as usize).checked_sub(chart.slots.len()) {
            Some(at) => matches!(file.observations()[at], Observation::Own | Observation::Other),
            None => input as usize >= chart.layout.own().start,
        };
        reads_npcs |= is_of_npcs;
        reads_more |= !is_of_npcs;
    });
    if reads_npcs && reads_more {
        for operand in expression.operands() {
            gather_probes(file, operand, probes);
        }
    } else if reads_npcs && !probes.contains(&expression) {
        probes.push(expression);
    }
}

/// The roster. Unless a rule names NPCs, two of those with the same attributes are enough: each can face the other.
fn distinct_npcs(file: &MachineFile) -> Vec<Npc> {
    let names_count = file.observations().iter().any(|seen| matches!(seen, Observation::Own | Observation::Other));
    let mut counts = FxHashMap::default();
    let mut npcs = Vec::new();
    for (number, (_, attributes)) in file.chart().npcs.iter().enumerate() {
        let count = counts.entry(Vec::from_iter(attributes.iter().map(|value| value.to_bits()))).or_insert(0_usize);
        *count += 1;
        if names_count || *count <= 2 {
            npcs.push(Npc { number, attributes: attributes[..].into() });
        }
    }
    npcs
}

/// Pairings that stand for all values of the attributes. Those that no one test reads together are filtered apart, and
/// then combined, which makes a sum of what would be a product.
fn possible(
    file: &MachineFile,
    probes: &[&Expression],
    samples: &[Vec<f64>],
    meter: &Meter<'_>,
) -> Result<Vec<Pairing>, Limit> {
    let slots = &file.chart().slots;
    let layout = file.chart().layout;
    let own = layout.own();
    let mut tests = Vec::new();
    let mut pending = probes.to_vec();
    while let Some(part) = pending.pop() {
        match part {
            Expression::Apply(Not | And | Or, operands) => pending.extend(operands),
            _ => tests.push(part),
        }
    }
    // Each attribute's group, by its lowest member. The two ends of a range are in one.
    let mut groups = Vec::from_iter((0..own.len()).map(|at| at - usize::from(slots[own.start + at].is_upper_end)));
    let groups_of = |test: &Expression, groups: &[usize]| {
        let mut found = BTreeSet::new();
        test.inputs(&mut |input| _ = found.insert(groups[(input as usize - own.start) % own.len()]));
        found
    };
    for test in &tests {
        let joined = groups_of(test, &groups);
        for group in groups.iter_mut().filter(|group| joined.contains(group)) {
            *group = *joined.first().unwrap_or(group);
        }
    }
    let plain = Npc { number: 0, attributes: own.clone().map(|slot| slots[slot].min.max(samples[slot][0])).collect() };
    let mut pairings = vec![Pairing { own: plain.clone(), others: vec![plain.clone()] }];
    for group in BTreeSet::from_iter(tests.iter().flat_map(|test| groups_of(test, &groups))) {
        let members = Vec::from_iter((0..own.len()).filter(|&at| groups[at] == group));
        let valuations = |first: usize| {
            members.iter().try_fold(vec![plain.clone()], |npcs, &at| {
                meter.allow(npcs.len().saturating_mul(samples[first + at].len()).saturating_mul(48 + own.len() * 8))?;
                let is_upper_end = slots[first + at].is_upper_end;
                let with = |npc: &Npc| {
                    let values =
                        samples[first + at].iter().filter(|&&value| !is_upper_end || npc.attributes[at - 1] <= value);
                    Vec::from_iter(values.map(|&value| npc.with(&[at], |_| value)))
                };
                Ok::<_, Limit>(Vec::from_iter(npcs.iter().flat_map(with)))
            })
        };
        let reading = tests.iter().copied().filter(|test| groups_of(test, &groups).contains(&group));
        let mut filter = PairingFilter::new(file, reading.collect());
        let others = valuations(own.end)?;
        valuations(own.start)?.iter().try_for_each(|npc| filter.add(npc, others.iter(), meter))?;
        let size = |pairings: &[Pairing]| pairings.iter().map(|pairing| pairing.others.len() + 1).sum::<usize>();
        meter.allow(size(&pairings).saturating_mul(size(&filter.kept)).saturating_mul(48 + own.len() * 8))?;
        let join = |base: &Npc, part: &Npc| base.with(&members, |at| part.attributes[at]);
        let combine = |base: &Pairing, part: &Pairing| Pairing {
            own: join(&base.own, &part.own),
            others: base.others.iter().flat_map(|base| part.others.iter().map(|part| join(base, part))).collect(),
        };
        pairings = pairings.iter().flat_map(|base| filter.kept.iter().map(|part| combine(base, part))).collect();
    }
    Ok(pairings)
}

impl Npc {
    fn with(&self, positions: &[usize], value: impl Fn(usize) -> f64) -> Self {
        let mut attributes = self.attributes.to_vec();
        for &at in positions.iter() {
            attributes[at] = value(at);
        }
        Self { number: self.number, attributes: attributes.into() }
    }
}

impl<'a> PairingFilter<'a> {
    fn new(file: &'a MachineFile, probes: Vec<&'a Expression>) -> Self {
        Self { file, probes, kinds: FxHashMap::default(), seen: FxHashSet::default(), kept: Vec::new(), bytes: 0 }
    }

    fn add<'n>(&mut self, own: &Npc, others: impl Iterator<Item = &'n Npc>, meter: &Meter<'_>) -> Result<(), Limit> {
        let file = self.file;
        let mut values = Vec::new();
        let mut found = BTreeMap::new();
        for other in others {
            let mut input = |input: u32| read_of(file, own, other, input);
            values.clear();
            values.extend(self.probes.iter().map(|probe| probe.value(&mut input).to_bits()));
            let fresh = self.kinds.len() as u32;
            let kind =
                self.kinds.get(&values).copied().unwrap_or_else(|| *self.kinds.entry(values.clone()).or_insert(fresh));
            found.entry(kind).or_insert(other);
            meter.spend(1)?;
        }
        let found = Vec::from_iter(found);
        for together in found.chunks(if file.keeps_other { 1 } else { found.len().max(1) }) {
            if self.seen.insert(together.iter().map(|each| each.0).collect()) {
                self.kept
                    .push(Pairing { own: own.clone(), others: together.iter().map(|each| each.1.clone()).collect() });
                self.bytes += 96 + together.len() * 32;
            }
        }
        meter.allow_memory(self.bytes + self.kinds.len() * (48 + self.probes.len() * 8))
    }
}
