//! The built-in nodes: their IDs, children and ports, and how those become the runtime's arguments.

use std::ops::RangeInclusive;

use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, Kind, MOST_SCORED, Program};

use super::arguments::Ports;
use super::syntax::PortType;
use crate::Diagnostic;

/// Who knows a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Both,
    Version3,
    Version4,
    Foreknow,
}

#[derive(Debug)]
pub struct Builtin {
    pub(crate) id: &'static str,
    pub(crate) kind: Kind,
    pub(crate) children: RangeInclusive<usize>,
    pub(crate) ports: &'static [&'static str],
    pub(crate) origin: Origin,
    pub(super) arguments: Arguments,
}

/// Reads a node's ports as the arguments that its [`Kind`] lists.
type Arguments = fn(&mut Ports<'_, '_>) -> Result<Vec<ExprId>, Diagnostic>;

const NONE: Arguments = |_| Ok(Vec::new());
const COUNT: Arguments =
    |ports| Ok(vec![ports.whole(ports.builtin.ports[0], None, i32::MIN.into()..=i32::MAX.into())?]);
const TIME: Arguments = |ports| Ok(vec![ports.timer()?]);

const ANY: RangeInclusive<usize> = 1..=usize::MAX;
const SEVERAL: RangeInclusive<usize> = 2..=usize::MAX;
const RANDOM: RangeInclusive<usize> = 1..=Program::MOST_RANDOM;
const CASES: &[&str] = &["variable", "case_1", "case_2", "case_3", "case_4", "case_5", "case_6"];
const TIMER: &[&str] = &["msec", "ticks", "seconds", "deviation"];
const OWN_TIMER: &[&str] = &["ticks", "msec", "seconds", "deviation"];
const COOLDOWN: &[&str] = &["ticks", "msec", "seconds", "deviation", "after_failure", "after_halt", "reset_on_leave"];
const LOOP: &[&str] = &["queue", "if_empty", "value"];
const CHECK: &[&str] = &["value_A", "value_B", "return_on_mismatch"];

/// Names that early releases of version 3 had, each with the node that it stands for.
const FORMER_NAMES: [(&str, &str); 2] = [("RetryUntilSuccesful", "RetryUntilSuccessful"), ("FallbackStar", "Fallback")];

/// A port of `Parallel`, by its name in each version.
#[derive(Clone, Copy)]
pub(crate) struct RenamedPort {
    pub(crate) in_3: &'static str,
    pub(crate) in_4: &'static str,
}

pub(crate) const RENAMED_PORTS: [RenamedPort; 3] = [
    RenamedPort { in_3: "success_threshold", in_4: "success_count" },
    RenamedPort { in_3: "failure_threshold", in_4: "failure_count" },
    RenamedPort { in_3: "threshold", in_4: "success_count" },
];

const fn node(
    id: &'static str,
    kind: Kind,
    children: RangeInclusive<usize>,
    ports: &'static [&'static str],
    origin: Origin,
    arguments: Arguments,
) -> Builtin {
    Builtin { id, kind, children, ports, origin, arguments }
}

const fn switch(id: &'static str, cases: usize) -> Builtin {
    node(id, Kind::Switch, cases + 1..=cases + 1, CASES.split_at(cases + 1).0, Origin::Both, |ports| ports.cases())
}

pub(crate) const BUILTINS: &[Builtin] = {
    use Kind::*;
    use Origin::*;
    &[
        node("Sequence", Sequence, ANY, &[], Both, NONE),
        node("Fallback", Fallback, ANY, &[], Both, NONE),
        node("ReactiveSequence", ReactiveSequence, ANY, &[], Both, NONE),
        node("ReactiveFallback", ReactiveFallback, ANY, &[], Both, NONE),
        node("SequenceWithMemory", SequenceWithMemory, ANY, &[], Version4, NONE),
        node("SequenceStar", SequenceStar, ANY, &[], Version3, NONE),
        node("AsyncSequence", AsyncSequence, ANY, &[], Version4, NONE),
        node("AsyncFallback", AsyncFallback, ANY, &[], Version4, NONE),
        node("Parallel", Parallel, ANY, &["success_count", "failure_count"], Both, |ports| ports.thresholds()),
        node("ParallelAll", ParallelAll, ANY, &["max_failures"], Version4, |ports| {
            Ok(vec![ports.threshold("max_failures", 1)?])
        }),
        node("IfThenElse", IfThenElse, 2..=3, &[], Both, NONE),
        node("WhileDoElse", WhileDoElse, 2..=3, &[], Both, NONE),
        node("TryCatch", TryCatch, SEVERAL, &["catch_on_halt"], Version4, |ports| {
            Ok(vec![ports.flag("catch_on_halt", false)?])
        }),
        switch("Switch2", 2),
        switch("Switch3", 3),
        switch("Switch4", 4),
        switch("Switch5", 5),
        switch("Switch6", 6),
        node("Inverter", Inverter, 1..=1, &[], Both, NONE),
        node("ForceSuccess", ForceSuccess, 1..=1, &[], Both, NONE),
        node("ForceFailure", ForceFailure, 1..=1, &[], Both, NONE),
        node("KeepRunningUntilFailure", KeepRunningUntilFailure, 1..=1, &[], Both, NONE),
        node("Repeat", Repeat, 1..=1, &["num_cycles"], Both, COUNT),
        node("RetryUntilSuccessful", Retry, 1..=1, &["num_attempts"], Both, COUNT),
        node("RunOnce", RunOnce, 1..=1, &["then_skip"], Version4, |ports| Ok(vec![ports.flag("then_skip", true)?])),
        node("Precondition", Precondition, 1..=1, &["if", "else"], Version4, |ports| {
            Ok(vec![ports.script("if", PortType::TEXT)?, ports.status("else", Status::Failure)?])
        }),
        node("Timeout", Timeout, 1..=1, TIMER, Both, TIME),
        node("Delay", Delay, 1..=1, &["delay_msec", "ticks", "seconds", "deviation"], Both, TIME),
        node("LoopInt", Loop, 1..=1, LOOP, Version4, |ports| ports.loop_over(PortType::INT)),
        node("LoopBool", Loop, 1..=1, LOOP, Version4, |ports| ports.loop_over(PortType::BOOL)),
        node("LoopDouble", Loop, 1..=1, LOOP, Version4, |ports| ports.loop_over(PortType::DOUBLE)),
        node("LoopString", Loop, 1..=1, LOOP, Version4, |ports| ports.loop_over(PortType::TEXT)),
        node("SkipUnlessUpdated", Updated, 1..=1, &["entry"], Version4, |ports| ports.watched_entry(Status::Skipped)),
        node("WaitValueUpdate", Updated, 1..=1, &["entry"], Version4, |ports| ports.watched_entry(Status::Running)),
        node("WasEntryUpdated", Updated, 0..=0, &["entry"], Version4, |ports| ports.watched_entry(Status::Failure)),
        node("AlwaysSuccess", Test, 0..=0, &[], Both, |ports| Ok(vec![ports.add(Expr::Bool(true))])),
        node("AlwaysFailure", Test, 0..=0, &[], Both, |ports| Ok(vec![ports.add(Expr::Bool(false))])),
        node("ScriptCondition", Test, 0..=0, &["code"], Version4, |ports| {
            Ok(vec![ports.script("code", PortType::NONE)?])
        }),
        node("Script", Script, 0..=0, &["code"], Version4, |ports| Ok(vec![ports.script("code", PortType::TEXT)?])),
        node("SetBlackboard", Script, 0..=0, &["output_key", "value"], Both, |ports| Ok(vec![ports.set()?])),
        node("UnsetBlackboard", Script, 0..=0, &["key"], Version4, |ports| Ok(vec![ports.unset()?])),
        node("Sleep", Wait, 0..=0, TIMER, Version4, TIME),
        node("BlackboardCheckInt", Check, 1..=1, CHECK, Version3, |ports| ports.check(Binary::SameInt)),
        node("BlackboardCheckDouble", Check, 1..=1, CHECK, Version3, |ports| ports.check(Binary::SameReal)),
        node("BlackboardCheckBool", Check, 1..=1, CHECK, Version3, |ports| ports.check(Binary::SameBool)),
        node("BlackboardCheckString", Check, 1..=1, CHECK, Version3, |ports| ports.check(Binary::SameText)),
        node("Wait", Wait, 0..=0, OWN_TIMER, Foreknow, TIME),
        node("Cooldown", Cooldown, 1..=1, COOLDOWN, Foreknow, |ports| ports.cooldown()),
        node("RandomSelector", Random, RANDOM, &[], Foreknow, |ports| ports.weights()),
        node("WeightedSelector", Random, RANDOM, &["weights"], Foreknow, |ports| ports.weights()),
        node("UtilitySelector", Utility, 1..=MOST_SCORED, &["scores", "hysteresis"], Foreknow, |ports| ports.scores()),
        node("Service", Service, SEVERAL, OWN_TIMER, Foreknow, TIME),
        node("Guard", Guard, 1..=2, &["if", "aborts"], Foreknow, |ports| ports.guard()),
    ]
};

/// The ports that Foreknow gives to BehaviorTree.CPP's timers too.
pub(crate) const ADDED_PORTS: [&str; 3] = ["ticks", "seconds", "deviation"];

/// The kinds that the compiler chooses by itself, and that no ID stands for.
const UNNAMED: [Kind; 6] =
    [Kind::Leaf, Kind::Table, Kind::SubTree, Kind::OrderedParallel, Kind::RepeatAtOnce, Kind::RetryAtOnce];

// A kind that is added to the runtime and forgotten here fails the build.
const _: () = {
    let mut is_listed = [false; Kind::ALL.len()];
    let mut row = 0;
    while row < BUILTINS.len() + UNNAMED.len() {
        let kind = if row < BUILTINS.len() { BUILTINS[row].kind } else { UNNAMED[row - BUILTINS.len()] };
        is_listed[kind as usize] = true;
        row += 1;
    }
    let mut kind = 0;
    while kind < is_listed.len() {
        assert!(is_listed[kind], "a kind of node has no row in `BUILTINS`");
        kind += 1;
    }
};

pub(crate) fn by_id(id: &str) -> Option<&'static Builtin> {
    let id = FORMER_NAMES.iter().find(|(former, _)| *former == id).map_or(id, |(_, present)| present);
    BUILTINS.iter().find(|builtin| builtin.id == id)
}
