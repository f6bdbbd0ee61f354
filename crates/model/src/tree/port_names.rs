//! The names that stand for ports: a leaf's in a rule such as `ticked(Shoot, target = player)`, and a subtree's in a score.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_runtime::tree::inner::{Blueprint, Domain as EntryDomain, Expr};

use super::names::{Input, Names, NodeEvent};
use super::values::loop_target;
use crate::rules::{Domain, Kind, Typed, Word, sum};

#[derive(Clone, Debug)]
pub(super) enum PortValue {
    Literal(String),
    /// By its name in the main tree.
    Entry(String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Local {
    /// `None` for a port that this node lacks, though another of its name has it.
    values: BTreeMap<String, Option<PortValue>>,
    /// For each port, what all the nodes of that name have on it.
    alternatives: BTreeMap<String, Vec<PortValue>>,
    has_named_missing_port: bool,
    is_subtree: bool,
}

impl Local {
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        self.values.keys().cloned()
    }

    /// The entry or the literal that a word stands for. `None` for a port that is missing.
    pub(super) fn resolve<'a>(&'a self, word: Word<'a>) -> Option<Word<'a>> {
        match self.values.get(word.text).filter(|_| !word.is_quoted) {
            Some(Some(PortValue::Entry(text))) => Some(Word { text, is_quoted: false }),
            Some(Some(PortValue::Literal(text))) => Some(Word { text, is_quoted: true }),
            Some(None) => None,
            None => Some(word),
        }
    }
}

fn truth(text: &str) -> Option<bool> {
    ["false", "true"].iter().position(|word| text.trim().eq_ignore_ascii_case(word)).map(|place| place == 1)
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl Names {
    pub(super) fn learn_ports(&mut self, plan: &Blueprint) {
        let mut is_written = vec![false; plan.entries.len()];
        let by_scripts = plan.exprs.iter().filter(|expr| !matches!(expr, Expr::Entry(_))).filter_map(|expr| expr.key());
        let by_nodes =
            plan.nodes.iter().flat_map(|node| node.contract.writes.iter().copied().chain(loop_target(plan, node)));
        for key in by_scripts.chain(by_nodes) {
            is_written[key.index()] = true;
        }
        let value = |mut expr: Expr| {
            if let Expr::Entry(key) = expr {
                let entry = &plan.entries[key.index()];
                // A subtree's literal is an entry that nothing changes.
                match entry.initial.filter(|_| entry.domain == EntryDomain::Any && !is_written[key.index()]) {
                    Some(initial) => expr = plan.exprs[initial as usize],
                    None => return PortValue::Entry(entry.name.clone()),
                }
            }
            PortValue::Literal(match expr {
                Expr::Bool(truth) => truth.to_string(),
                Expr::Int(number) => number.to_string(),
                Expr::Real(number) => number.to_string(),
                Expr::Text(text) => plan.texts[text as usize].clone(),
                _ => String::new(),
            })
        };
        for node in &plan.nodes {
            let ports = node.ports.iter().map(|(name, expr)| (name.clone(), value(plan.exprs[*expr as usize])));
            self.ports.push(ports.collect());
        }
    }

    /// `entries` has the name in the main tree for each of a subtree's own names.
    pub(super) fn enter_subtree(&mut self, entries: BTreeMap<String, Option<String>>) {
        self.local.values = entries.into_iter().map(|(name, entry)| (name, entry.map(PortValue::Entry))).collect();
        self.local.is_subtree = true;
    }

    pub(super) fn leave_subtree(&mut self) {
        self.local = Local::default();
    }

    pub(super) fn enter_node(&mut self, node: usize, namesakes: &[usize]) {
        let mut local = Local::default();
        for (port, value) in namesakes.iter().flat_map(|&namesake| &self.ports[namesake]) {
            local.values.insert(port.clone(), None);
            local.alternatives.entry(port.clone()).or_default().push(value.clone());
        }
        local.values.extend(self.ports[node].iter().map(|(port, value)| (port.clone(), Some(value.clone()))));
        self.local = local;
    }

    /// That `event` happens to `node` while `condition` holds.
    pub(super) fn leave_node(
        &mut self,
        event: NodeEvent,
        node: usize,
        condition: Option<Typed>,
    ) -> Option<Result<Typed, String>> {
        if std::mem::take(&mut self.local).has_named_missing_port {
            return None;
        }
        let Some(condition) = condition else { return Some(Err(String::new())) };
        let mut is_of_entries = true;
        condition.expression.inputs(&mut |input| {
            is_of_entries &= matches!(self.inputs[input as usize], Input::Entry(..) | Input::Same(..));
        });
        Some(match event {
            _ if !is_of_entries => Err("this can speak of ports and entries, and not of other nodes".into()),
            NodeEvent::Running => {
                let runs = self.input(Input::Node(event, vec![node]), &Domain::Boolean);
                Ok(Typed::apply(Operation::And, vec![runs, condition], Kind::Boolean))
            }
            _ => Ok(self.input(Input::Call(event, node, condition.expression), &Domain::Boolean)),
        })
    }

    /// What a name stands for, if it is a port just now.
    pub(super) fn local_name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        let members = self.members_of(name);
        let position = |text: &str| members.iter().position(|member| **member == *text).unwrap_or(0) as f64;
        Some(match self.local.values.get(name)?.clone() {
            None if self.local.is_subtree => Err(format!(
                "this subtree has a blackboard of its own, so it does not see `{name}`; give it that as a port"
            )),
            None => {
                self.local.has_named_missing_port = true;
                Err(format!("this node has no port `{name}`"))
            }
            Some(PortValue::Literal(text)) => Ok(match (truth(&text), number(&text)) {
                _ if !members.is_empty() => Typed::constant(position(&text), Kind::List(members.clone())),
                (Some(truth), _) => Typed::constant(truth.into(), Kind::Boolean),
                (_, number) => {
                    let number = number.unwrap_or_default();
                    let is_whole = number.fract() == 0.0 && number.abs() <= i32::MAX.into();
                    Typed::constant(number, if is_whole { Kind::Integer } else { Kind::Float })
                }
            }),
            Some(PortValue::Entry(entry)) => match self.global_name(&entry) {
                // The port has one list, whichever entry is on it.
                Some(Ok(held @ Typed { kind: Kind::List(_), .. })) if !members.is_empty() => Ok(relist(held, &members)),
                Some(result) => result,
                None => Err(format!("`{name}` is `{entry}`, which is not declared")),
            },
        })
    }

    /// The texts that the nodes have on a port. There are none if all its literals are numbers or truths.
    fn members_of(&self, port: &str) -> Arc<[Arc<str>]> {
        let mut members: Vec<Arc<str>> = Vec::new();
        let mut has_texts = false;
        for value in self.local.alternatives.get(port).into_iter().flatten() {
            match value {
                PortValue::Literal(text) => {
                    has_texts |= truth(text).is_none() && number(text).is_none();
                    members.push(text.as_str().into());
                }
                PortValue::Entry(entry) => {
                    if let Some((_, Domain::List(listed))) = self.entries.get(entry) {
                        has_texts = true;
                        members.extend(listed.iter().cloned());
                    }
                }
            }
        }
        members.sort();
        members.dedup();
        if !has_texts {
            return Arc::default();
        }
        // With the list of a declared entry, the port can be compared with that entry.
        // One that is on the port comes first.
        let on_port = self.local.alternatives.get(port).into_iter().flatten().filter_map(|value| match value {
            PortValue::Entry(entry) => self.entries.get(entry),
            PortValue::Literal(_) => None,
        });
        let declared = on_port.chain(self.entries.values()).find_map(|(_, domain)| match domain {
            Domain::List(listed) if members.iter().all(|member| listed.contains(member)) => Some(listed.clone()),
            _ => None,
        });
        declared.unwrap_or_else(|| members.into())
    }
}

/// A member of a list, as one of a longer list. An entry that is not set is none of them.
fn relist(held: Typed, members: &Arc<[Arc<str>]>) -> Typed {
    let Kind::List(own) = held.kind.clone() else { return held };
    let kind = Kind::List(members.clone());
    // All the terms of the sum but one are 0.
    let term = |(place, member): (usize, &Arc<str>)| {
        let is_held = vec![held.clone(), Typed::constant(place as f64, Kind::Integer)];
        let position = members.iter().position(|known| known == member).unwrap_or(0);
        let [then, otherwise] = [position + 1, 0].map(|number| Typed::constant(number as f64, Kind::Integer));
        let test = Typed::apply(Operation::Equal, is_held, Kind::Boolean);
        Typed::apply(Operation::Choose, vec![test, then, otherwise], Kind::Integer)
    };
    let terms = vec![sum(own.iter().enumerate().map(term).collect()), Typed::constant(1.0, Kind::Integer)];
    Typed::apply(Operation::Subtract, terms, kind)
}
