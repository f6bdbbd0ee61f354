//! The built-in nodes: their IDs, children and ports.

use std::ops::RangeInclusive;

use foreknow_runtime::tree::inner::{Kind, Program};

use super::xml::Element;

/// Who knows a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Both,
    Version3,
    Version4,
    Foreknow,
}

#[derive(Clone)]
pub(super) struct Builtin {
    pub(super) id: &'static str,
    pub(super) kind: Kind,
    pub(super) children: RangeInclusive<usize>,
    pub(super) ports: &'static [&'static str],
    pub(super) origin: Origin,
}

const ANY: RangeInclusive<usize> = 1..=usize::MAX;
const SEVERAL: RangeInclusive<usize> = 2..=usize::MAX;
const RANDOM: RangeInclusive<usize> = 1..=Program::MOST_RANDOM;
const CASES: &[&str] = &["variable", "case_1", "case_2", "case_3", "case_4", "case_5", "case_6"];
const LOOP: &[&str] = &["queue", "if_empty", "value"];
const CHECK: &[&str] = &["value_A", "value_B", "return_on_mismatch"];

/// Names that early releases of version 3 had, each with the node that it stands for.
const FORMER_NAMES: [(&str, &str); 2] = [("RetryUntilSuccesful", "RetryUntilSuccessful"), ("FallbackStar", "Fallback")];
/// The ports of `Parallel`: version 3's name, and then version 4's.
pub(super) const RENAMED_PORTS: [(&str, &str); 3] =
    [("success_threshold", "success_count"), ("failure_threshold", "failure_count"), ("threshold", "success_count")];

const fn node(
    id: &'static str,
    kind: Kind,
    children: RangeInclusive<usize>,
    ports: &'static [&'static str],
    origin: Origin,
) -> Builtin {
    Builtin { id, kind, children, ports, origin }
}

const fn switch(id: &'static str, cases: usize) -> Builtin {
    node(id, Kind::Switch, cases + 1..=cases + 1, CASES.split_at(cases + 1).0, Origin::Both)
}

pub(super) const BUILTINS: &[Builtin] = {
    use Kind::*;
    use Origin::*;
    &[
        node("Sequence", Sequence, ANY, &[], Both),
        node("Fallback", Fallback, ANY, &[], Both),
        node("ReactiveSequence", ReactiveSequence, ANY, &[], Both),
        node("ReactiveFallback", ReactiveFallback, ANY, &[], Both),
        node("SequenceWithMemory", SequenceWithMemory, ANY, &[], Version4),
        node("SequenceStar", SequenceStar, ANY, &[], Version3),
        node("AsyncSequence", AsyncSequence, ANY, &[], Version4),
        node("AsyncFallback", AsyncFallback, ANY, &[], Version4),
        node("Parallel", Parallel, ANY, &["success_count", "failure_count"], Both),
        node("ParallelAll", ParallelAll, ANY, &["max_failures"], Version4),
        node("IfThenElse", IfThenElse, 2..=3, &[], Both),
        node("WhileDoElse", WhileDoElse, 2..=3, &[], Both),
        node("TryCatch", TryCatch, SEVERAL, &["catch_on_halt"], Version4),
        switch("Switch2", 2),
        switch("Switch3", 3),
        switch("Switch4", 4),
        switch("Switch5", 5),
        switch("Switch6", 6),
        node("Inverter", Inverter, 1..=1, &[], Both),
        node("ForceSuccess", ForceSuccess, 1..=1, &[], Both),
        node("ForceFailure", ForceFailure, 1..=1, &[], Both),
        node("KeepRunningUntilFailure", KeepRunningUntilFailure, 1..=1, &[], Both),
        node("Repeat", Repeat, 1..=1, &["num_cycles"], Both),
        node("RetryUntilSuccessful", Retry, 1..=1, &["num_attempts"], Both),
        node("RunOnce", RunOnce, 1..=1, &["then_skip"], Version4),
        node("Precondition", Precondition, 1..=1, &["if", "else"], Version4),
        node("Timeout", Timeout, 1..=1, &["msec", "ticks"], Both),
        node("Delay", Delay, 1..=1, &["delay_msec", "ticks"], Both),
        node("LoopInt", Loop, 1..=1, LOOP, Version4),
        node("LoopBool", Loop, 1..=1, LOOP, Version4),
        node("LoopDouble", Loop, 1..=1, LOOP, Version4),
        node("LoopString", Loop, 1..=1, LOOP, Version4),
        node("SkipUnlessUpdated", Updated, 1..=1, &["entry"], Version4),
        node("WaitValueUpdate", Updated, 1..=1, &["entry"], Version4),
        node("WasEntryUpdated", Updated, 0..=0, &["entry"], Version4),
        node("AlwaysSuccess", Test, 0..=0, &[], Both),
        node("AlwaysFailure", Test, 0..=0, &[], Both),
        node("ScriptCondition", Test, 0..=0, &["code"], Version4),
        node("Script", Script, 0..=0, &["code"], Version4),
        node("SetBlackboard", Script, 0..=0, &["output_key", "value"], Both),
        node("UnsetBlackboard", Script, 0..=0, &["key"], Version4),
        node("Sleep", Wait, 0..=0, &["msec", "ticks"], Version4),
        node("BlackboardCheckInt", Check, 1..=1, CHECK, Version3),
        node("BlackboardCheckDouble", Check, 1..=1, CHECK, Version3),
        node("BlackboardCheckBool", Check, 1..=1, CHECK, Version3),
        node("BlackboardCheckString", Check, 1..=1, CHECK, Version3),
        node("Wait", Wait, 0..=0, &["ticks"], Foreknow),
        node("Cooldown", Cooldown, 1..=1, &["ticks", "after_failure", "after_halt"], Foreknow),
        node("RandomSelector", Random, RANDOM, &[], Foreknow),
        node("WeightedSelector", Random, RANDOM, &["weights"], Foreknow),
        node("Service", Service, SEVERAL, &["ticks"], Foreknow),
        node("Guard", Guard, 1..=2, &["if", "aborts"], Foreknow),
    ]
};

pub(super) fn by_id(id: &str) -> Option<&'static Builtin> {
    let id = FORMER_NAMES.iter().find(|names| names.0 == id).map_or(id, |names| names.1);
    BUILTINS.iter().find(|builtin| builtin.id == id)
}

/// The built-in node that an element is. A game's own leaf may have the name of one that BehaviorTree.CPP lacks.
pub(super) fn of(element: &Element) -> Option<&'static Builtin> {
    let is_leaf = element.children().next().is_none();
    by_id(element.id()).filter(|builtin| match builtin.kind {
        _ if element.is_subtree() => false,
        Kind::Wait => builtin.ports.iter().any(|port| element.attribute(port).is_some()),
        _ => builtin.origin != Origin::Foreknow || !is_leaf || element.attribute("ticks").is_some(),
    })
}
