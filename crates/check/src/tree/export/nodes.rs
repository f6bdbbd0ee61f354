//! The tick of each kind of node, as terms. It follows the runtime's step for step, with a condition for each branch.

use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::{Driver, ExprId, Hook, Kind};

use super::terms::{Term, is_false, number, truth};
use super::{Exporter, Made, Part, Unfit, result_name};
use crate::tree::contracts::{self, Answer};
use crate::tree::samples::Source;

/// Where a node succeeds, fails and runs.
type Results = [Term; 3];

const SUCCESS: usize = Status::Success as usize;
const FAILURE: usize = Status::Failure as usize;
const RUNNING: usize = Status::Running as usize;
/// The most bytes of definitions.
const LONGEST: usize = 32 << 20;
/// The most rounds of a loop within one tick that are written out one by one.
const MOST_UNROLLED: i64 = 16;

fn nothing() -> Results {
    [false; 3].map(truth)
}

impl Exporter<'_> {
    fn add(&mut self, results: &mut Results, status: usize, when: &Term) {
        results[status] = self.terms.or(&results[status], when);
    }

    fn merge(&mut self, results: &mut Results, more: &Results) {
        (0..3).for_each(|status| self.add(results, status, &more[status]));
    }

    fn put(&mut self, node: usize, part: Part, when: &Term, value: u32) {
        self.write(node, part, when, &number(value));
    }

    fn is(&mut self, when: &Term, node: usize, part: Part, value: u32) -> Term {
        self.terms.and_is(when, &self.read(node, part), "=", value)
    }

    fn while_running(&mut self, node: usize, when: &Term) -> Term {
        self.is(when, node, Part::Running, 1)
    }

    fn finished(&mut self, results: &Results) -> Term {
        self.terms.or(&results[SUCCESS], &results[FAILURE])
    }

    fn amount(&self, node: usize, arg: usize) -> Made<i64> {
        self.program.fixed(node, arg).ok_or(Unfit(node, "takes a number from the blackboard"))
    }

    /// Where a condition is true, is false, and has a fault.
    fn test(&mut self, node: usize, when: &Term, expr: ExprId) -> Made<[Term; 3]> {
        let program = self.program;
        self.cases(node, when, |probe| program.truth(probe, expr).map_or(2, |holds| usize::from(!holds)))
    }

    /// Where a script runs to its end, and where it has a fault.
    fn perform(&mut self, node: usize, when: &Term, expr: Option<ExprId>) -> Made<[Term; 2]> {
        let program = self.program;
        self.cases(node, when, |probe| usize::from(expr.is_some_and(|expr| program.evaluate(probe, expr).is_err())))
    }

    pub(super) fn visit(&mut self, node: usize, when: &Term) -> Made<Results> {
        let plan = &self.program.plan.nodes[node];
        let is_simple = |hook: Hook| matches!(hook, Hook::OnSuccess | Hook::OnFailure | Hook::Post);
        if Hook::ALL.into_iter().any(|hook| plan.hooks[hook as usize].is_some() && !is_simple(hook)) {
            return Err(Unfit(node, "has a precondition or `_onHalted`"));
        } else if self.program.plan.tick_once {
            return Err(Unfit(node, "may be ticked several times by `tickOnce`"));
        } else if self.terms.definitions.len() > LONGEST {
            return Err(Unfit(node, "is under too many loops"));
        } else if is_false(when) {
            return Ok(nothing());
        }
        let resumed = self.while_running(node, when);
        let started = self.terms.without(when, &resumed);
        let results = foreknow_source::deeper(|| self.act(node, when, &started))?;
        let marks = &self.marks[node];
        for (bits, when) in [
            (&marks.started, &started),
            (&marks.resumed, &resumed),
            (&marks.succeeded, &results[SUCCESS]),
            (&marks.failed, &results[FAILURE]),
        ] {
            self.mark(bits, when);
        }
        for (status, when) in results.iter().enumerate() {
            self.put(node, Part::Running, when, u32::from(status == RUNNING));
            self.put(node, Part::Done, when, [1, 2, 0][status]);
        }
        let scripts = [
            (SUCCESS, plan.contract.on_success, Hook::OnSuccess),
            (FAILURE, plan.contract.on_failure, Hook::OnFailure),
        ];
        for (status, effect, hook) in scripts {
            for script in [effect, plan.hooks[hook as usize], plan.hooks[Hook::Post as usize]].into_iter().flatten() {
                self.perform(node, &results[status], Some(script))?;
            }
        }
        Ok(results)
    }

    fn act(&mut self, node: usize, when: &Term, started: &Term) -> Made<Results> {
        let (program, child) = (self.program, node + 1);
        let plan = &program.plan.nodes[node];
        Ok(match plan.kind {
            Kind::Leaf => self.leaf(node, when)?,
            Kind::Test => {
                let [holds, fails, faults] = self.test(node, when, plan.args[0])?;
                [holds, self.terms.or(&fails, &faults), truth(false)]
            }
            Kind::Script => {
                let [ends, faults] = self.perform(node, when, Some(plan.args[0]))?;
                [ends, faults, truth(false)]
            }
            Kind::Sequence | Kind::AsyncSequence | Kind::SequenceWithMemory | Kind::SequenceStar => {
                self.in_turn(node, when, started, SUCCESS)?
            }
            Kind::Fallback | Kind::AsyncFallback => self.watchful(node, when, started)?,
            Kind::ReactiveSequence | Kind::ReactiveFallback => {
                self.reactive(node, when, usize::from(plan.kind == Kind::ReactiveFallback))?
            }
            Kind::Parallel | Kind::ParallelAll => self.parallel(node, when)?,
            Kind::OrderedParallel => self.ordered_parallel(node, when)?,
            Kind::RepeatAtOnce => self.repeat_at_once(node, when, SUCCESS)?,
            Kind::RetryAtOnce => self.repeat_at_once(node, when, FAILURE)?,
            Kind::IfThenElse | Kind::WhileDoElse => self.branch(node, when)?,
            Kind::Repeat | Kind::Retry => self.repeat(node, when, usize::from(plan.kind == Kind::Retry))?,
            Kind::Guard => self.guard(node, when, started)?,
            Kind::Precondition | Kind::Check => self.precondition(node, when)?,
            Kind::Wait | Kind::Delay | Kind::Timeout | Kind::Cooldown => self.timed(node, when, started)?,
            Kind::SubTree
            | Kind::Inverter
            | Kind::ForceSuccess
            | Kind::ForceFailure
            | Kind::KeepRunningUntilFailure => {
                let becomes = match plan.kind {
                    Kind::Inverter => [FAILURE, SUCCESS, RUNNING],
                    Kind::ForceSuccess => [SUCCESS, SUCCESS, RUNNING],
                    Kind::ForceFailure => [FAILURE, FAILURE, RUNNING],
                    Kind::KeepRunningUntilFailure => [RUNNING, FAILURE, RUNNING],
                    _ => [SUCCESS, FAILURE, RUNNING],
                };
                let mut results = nothing();
                self.visit(child, when)?
                    .iter()
                    .zip(becomes)
                    .for_each(|(when, status)| self.add(&mut results, status, when));
                results
            }
            Kind::TryCatch
            | Kind::Switch
            | Kind::Random
            | Kind::Service
            | Kind::RunOnce
            | Kind::Loop
            | Kind::Updated => {
                return Err(Unfit(node, "is of a kind that has no SMV form"));
            }
        })
    }

    /// Each call of a leaf in a tick has an input of its own, and only results that its contract allows can be given.
    fn leaf(&mut self, node: usize, when: &Term) -> Made<Results> {
        let (program, contract) = (self.program, &self.program.plan.nodes[node].contract);
        if contract.ensures.is_some()
            || contract.results & Status::Skipped.bit() != 0
            || contract.writes.iter().any(|key| self.usages[key.index()].is_read)
        {
            return Err(Unfit(node, "has `ensures`, can be skipped, or writes an entry that is read"));
        }
        let (counter, earlier) = (format!("calls{node}"), self.calls[node]);
        let count = self.terms.get(&counter, "0");
        let given = (0..earlier).rev().fold(result_name(node, earlier).into(), |later: Term, call| {
            self.terms.define(format!("{count} = {call} ? {} : {later}", result_name(node, call)))
        });
        self.calls[node] += 1;
        let count = self.terms.count_up(&count, when);
        self.terms.set(&counter, "0", &truth(true), &count);
        let allowances: [Term; 8] =
            self.cases(node, when, |probe| contracts::allowed(program, probe, node).results.into())?;
        self.mark_way_to_finish(node, when)?;
        let mut results = nothing();
        for (allowed, case) in allowances.iter().enumerate().filter(|case| !is_false(case.1)) {
            for input in 0..3 {
                let status = super::given_status(allowed as u8, input) as usize;
                let when = self.terms.and_is(case, &given, "=", input as u32);
                self.add(&mut results, status, &when);
            }
        }
        Ok(results)
    }

    /// Marks where a leaf that may get stuck is resumed, and some facts would let it finish.
    fn mark_way_to_finish(&mut self, node: usize, when: &Term) -> Made<()> {
        let Some(mark) = self.marks[node].could_finish else { return Ok(()) };
        let (program, usages) = (self.program, self.usages);
        let mut variables = contracts::deciding_keys(program, &program.plan.nodes[node].contract);
        variables.retain(|key| usages[key.index()].source == Source::Tree);
        let resumed = self.while_running(node, when);
        let [could, _, undecided] = self.cases(node, &resumed, |probe| {
            for &variable in &variables {
                probe.reading(variable);
            }
            match contracts::Probe::new(program, usages).can_finish(&probe.words, node) {
                Answer::Yes => 0,
                Answer::No => 1,
                Answer::Maybe => 2,
            }
        })?;
        if !is_false(&undecided) {
            return Err(Unfit(node, "has a contract on facts with too many values"));
        }
        self.mark(&[mark], &could);
        Ok(())
    }

    fn in_turn(&mut self, node: usize, when: &Term, started: &Term, onward: usize) -> Made<Results> {
        let (program, kind, state) = (self.program, self.program.nodes[node].kind, self.read(node, Part::State));
        let (mut results, mut going_on) = (nothing(), truth(false));
        let flagged = if program.nodes[node].flag.exists() { self.is(when, node, Part::Flag, 1) } else { when.clone() };
        let (is_under_way, trusted) = (self.terms.and_is(when, &state, ">", 0), self.terms.or(started, &flagged));
        let mut acted = self.terms.and(&is_under_way, &trusted);
        self.put(node, Part::State, when, 0);
        for child in program.children(node) {
            let (place, next) = ((child - node - 1) as u32, program.nodes[child].end);
            let entered = self.terms.and_is(when, &state, "=", place);
            let active = self.terms.or(&entered, &going_on);
            let never_yields = matches!(kind, Kind::Sequence | Kind::Fallback | Kind::SequenceStar);
            let was_running = if never_yields { truth(true) } else { self.while_running(child, &active) };
            let mut own = self.visit(child, &active)?;
            acted = self.terms.or(&acted, &own[onward]);
            self.put(node, Part::State, &own[RUNNING], place);
            if matches!(kind, Kind::SequenceWithMemory | Kind::SequenceStar) {
                self.put(node, Part::State, &own[FAILURE], place);
            }
            if next < program.nodes[node].end {
                let ended = std::mem::replace(&mut own[onward], truth(false));
                let yields = self.terms.without(&ended, &was_running);
                going_on = self.terms.and(&ended, &was_running);
                self.put(node, Part::State, &yields, next - node as u32 - 1);
                self.add(&mut own, RUNNING, &yields);
            }
            self.merge(&mut results, &own);
        }
        let keeps = self.terms.and(&results[RUNNING], &acted);
        self.put(node, Part::Flag, when, 0);
        self.put(node, Part::Flag, &keeps, 1);
        Ok(results)
    }

    fn guards(&self, node: usize) -> Vec<(usize, usize)> {
        let is_fallback = matches!(self.program.nodes[node].kind, Kind::Fallback | Kind::AsyncFallback);
        self.program
            .children(node)
            .filter(|_| is_fallback)
            .filter_map(|child| Some((child, self.program.guard_of(child)?)))
            .collect()
    }

    fn watchful(&mut self, node: usize, when: &Term, started: &Term) -> Made<Results> {
        let (mut searching, mut opened, state) = (when.clone(), Vec::new(), self.read(node, Part::State));
        for (child, guard) in self.guards(node) {
            let tested = self.terms.and_is(&searching, &state, ">", (child - node - 1) as u32);
            let was_shut = self.is(&tested, guard, Part::State, 0);
            let open = self.guard_test(guard, &tested)?;
            let opens = self.terms.and(&open, &was_shut);
            [(&tested, 0), (&open, 1), (&opens, 2)]
                .into_iter()
                .for_each(|(when, value)| self.put(guard, Part::State, when, value));
            searching = self.terms.without(&searching, &opens);
            opened.push((child, guard, opens));
        }
        let any = self.terms.any(&Vec::from_iter(opened.iter().map(|each| each.2.clone())));
        self.reset_children(node, &any);
        opened.iter().for_each(|(child, _, opens)| self.put(node, Part::State, opens, (child - node - 1) as u32));
        let results = self.in_turn(node, when, started, FAILURE)?;
        let ended = self.finished(&results);
        for (_, guard, opens) in opened {
            let unentered = self.is(&opens, guard, Part::State, 2);
            self.put(guard, Part::State, &unentered, 1);
            self.put(guard, Part::State, &ended, 0);
        }
        Ok(results)
    }

    fn guard_test(&mut self, guard: usize, when: &Term) -> Made<Term> {
        if let Some(&condition) = self.program.plan.nodes[guard].args.get(2) {
            return Ok(self.test(guard, when, condition)?[0].clone());
        }
        let results = self.visit(guard + 1, when)?;
        self.reset(guard + 1, when);
        Ok(results[SUCCESS].clone())
    }

    fn guard(&mut self, node: usize, when: &Term, started: &Term) -> Made<Results> {
        let (program, mut trusted) = (self.program, self.is(when, node, Part::State, 2));
        if program.fixed(node, 0) != Some(1) {
            let resumed = self.terms.without(when, started);
            trusted = self.terms.or(&trusted, &resumed);
        }
        let tested = self.terms.without(when, &trusted);
        let passed = self.guard_test(node, &tested)?;
        let open = self.terms.or(&trusted, &passed);
        self.put(node, Part::State, when, 0);
        self.put(node, Part::State, &open, program.is_watched(node).into());
        let (mut results, shut) =
            (self.visit(program.children(node).last().unwrap_or(node + 1), &open)?, self.terms.without(when, &open));
        self.add(&mut results, FAILURE, &shut);
        let ended = self.finished(&results);
        self.reset_children(node, &ended);
        Ok(results)
    }

    fn precondition(&mut self, node: usize, when: &Term) -> Made<Results> {
        let args = &self.program.plan.nodes[node].args;
        let otherwise = self
            .program
            .literal(args[1])
            .and_then(|text| Status::ALL[..3].iter().position(|status| Some(status.name()) == text.as_str()));
        let otherwise = otherwise.ok_or(Unfit(node, "can be skipped"))?;
        let open = self.is(when, node, Part::Flag, 1);
        let tested = self.terms.without(when, &open);
        let [holds, fails, faults] = self.test(node, &tested, args[0])?;
        let (shut, entered) = (self.terms.or(&fails, &faults), self.terms.or(&open, &holds));
        self.reset(node + 1, &shut);
        let mut results = self.visit(node + 1, &entered)?;
        self.put(node, Part::Flag, &entered, 0);
        self.put(node, Part::Flag, &results[RUNNING], 1);
        self.add(&mut results, otherwise, &fails);
        self.add(&mut results, FAILURE, &faults);
        Ok(results)
    }

    fn reactive(&mut self, node: usize, when: &Term, onward: usize) -> Made<Results> {
        let (mut results, mut active) = (nothing(), when.clone());
        for child in self.program.children(node) {
            let passed_over = self.terms.without(when, &active);
            self.reset(child, &passed_over);
            let mut own = self.visit(child, &active)?;
            active = std::mem::replace(&mut own[onward], truth(false));
            self.merge(&mut results, &own);
        }
        self.add(&mut results, onward, &active);
        Ok(results)
    }

    fn threshold(&self, node: usize, arg: usize) -> Made<i64> {
        let children = i64::from(self.program.plan.nodes[node].children);
        match self.amount(node, arg)? {
            given if given < 0 => Ok((children + given + 1).max(0)),
            given if given > children => Err(Unfit(node, "has a threshold above the number of its children")),
            given => Ok(given),
        }
    }

    fn ordered_parallel(&mut self, node: usize, when: &Term) -> Made<Results> {
        let needed = self.threshold(node, 0)?;
        let fatal = self.threshold(node, 1)?;
        let spare = i64::from(self.program.plan.nodes[node].children) - needed;
        let mut tally = [0; 2].map(number);
        let mut results = nothing();
        let mut undecided = when.clone();
        for child in self.program.children(node) {
            let earlier = [SUCCESS, FAILURE].map(|status| self.is(&undecided, child, Part::Done, status as u32 + 1));
            let active = self.is(&undecided, child, Part::Done, 0);
            let own = self.visit(child, &active)?;
            let ended = [SUCCESS, FAILURE].map(|status| self.terms.or(&earlier[status], &own[status]));
            tally = [SUCCESS, FAILURE].map(|status| self.terms.count_up(&tally[status], &ended[status]));
            let won = self.terms.and_is(&ended[SUCCESS], &tally[SUCCESS], "=", needed);
            let is_fatal = self.terms.define(format!("{0} > {spare} | {0} = {fatal}", tally[FAILURE]));
            let lost = self.terms.and(&ended[FAILURE], &is_fatal);
            let decided = self.terms.or(&won, &lost);
            undecided = self.terms.without(&undecided, &decided);
            self.merge(&mut results, &[won, lost, truth(false)]);
        }
        results[RUNNING] = undecided;
        let ended = self.finished(&results);
        self.reset_children(node, &ended);
        Ok(results)
    }

    fn parallel(&mut self, node: usize, when: &Term) -> Made<Results> {
        let (program, children) = (self.program, i64::from(self.program.plan.nodes[node].children));
        let waits_for_all = program.nodes[node].kind == Kind::ParallelAll;
        let needed = self.threshold(node, 0)?;
        let fatal = self.threshold(node, usize::from(!waits_for_all))?;
        let (mut tally, mut results, mut undecided) = ([0; 2].map(number), nothing(), when.clone());
        for (child, status) in program.children(node).flat_map(|child| [(child, SUCCESS), (child, FAILURE)]) {
            let ended_so = self.is(&truth(true), child, Part::Done, status as u32 + 1);
            tally[status] = self.terms.count_up(&tally[status], &ended_so);
        }
        for child in program.children(node) {
            let active = self.is(&undecided, child, Part::Done, 0);
            let own = self.visit(child, &active)?;
            tally = [SUCCESS, FAILURE].map(|status| self.terms.count_up(&tally[status], &own[status]));
            if waits_for_all {
                self.add(&mut results, RUNNING, &own[RUNNING]);
                continue;
            }
            let lost = self.terms.define(format!("{0} > {1} | {0} = {fatal}", tally[FAILURE], children - needed));
            let won = self.terms.and_is(&undecided, &tally[SUCCESS], ">=", needed);
            undecided = self.terms.without(&undecided, &won);
            let lost = self.terms.and(&undecided, &lost);
            undecided = self.terms.without(&undecided, &lost);
            self.merge(&mut results, &[won, lost, truth(false)]);
        }
        if waits_for_all {
            let ended = self.terms.without(when, &results[RUNNING]);
            results[SUCCESS] = self.terms.and_is(&ended, &tally[FAILURE], "<", fatal);
            results[FAILURE] = self.terms.without(&ended, &results[SUCCESS]);
        } else {
            results[RUNNING] = undecided;
        }
        let ended = self.finished(&results);
        self.reset_children(node, &ended);
        Ok(results)
    }

    fn branch(&mut self, node: usize, when: &Term) -> Made<Results> {
        let (program, state) = (self.program, self.read(node, Part::State));
        let (tested, branches) =
            (self.terms.and_is(when, &state, "=", 0), Vec::from_iter(program.children(node).skip(1)));
        let answer = self.visit(node + 1, &tested)?;
        let mut results = [
            truth(false),
            if branches.len() == 1 { answer[FAILURE].clone() } else { truth(false) },
            answer[RUNNING].clone(),
        ];
        if program.nodes[node].kind == Kind::WhileDoElse {
            branches.iter().zip([FAILURE, SUCCESS]).for_each(|(&branch, leaving)| self.reset(branch, &answer[leaving]));
            let in_branches = program.nodes[node + 1].end as usize..program.nodes[node].end as usize;
            if !is_false(&answer[RUNNING]) && program.plan.nodes[in_branches].iter().any(|plan| plan.contract.finishes)
            {
                self.keeps_waiting = true;
            }
        }
        for (&branch, chosen) in branches.iter().zip(&answer) {
            let place = (branch - node - 1) as u32;
            let kept = self.terms.and_is(when, &state, "=", place);
            let active = self.terms.or(chosen, &kept);
            self.put(node, Part::State, &active, place);
            let own = self.visit(branch, &active)?;
            self.merge(&mut results, &own);
        }
        let ended = self.finished(&results);
        self.reset_children(node, &ended);
        self.put(node, Part::State, &ended, 0);
        Ok(results)
    }

    fn repeat(&mut self, node: usize, when: &Term, again: usize) -> Made<Results> {
        let (limit, mut results) = (self.amount(node, 0)?, nothing());
        if limit == 0 || limit < -1 {
            self.add(&mut results, again, when);
            return Ok(results);
        }
        let (mut count, mut active) = (self.read(node, Part::State), when.clone());
        // Only a round that began in an earlier tick is followed by another at once.
        for is_first in [true, false] {
            let was_running = if is_first { self.while_running(node + 1, &active) } else { truth(false) };
            let mut own = self.visit(node + 1, &active)?;
            let mut goes_on = std::mem::replace(&mut own[again], truth(false));
            if limit > 0 {
                count = self.terms.count_up(&count, &goes_on);
                own[again] = self.terms.and_is(&goes_on, &count, ">=", limit);
                goes_on = self.terms.without(&goes_on, &own[again]);
                self.write(node, Part::State, &goes_on, &count);
            }
            let yields = self.terms.without(&goes_on, &was_running);
            self.add(&mut own, RUNNING, &yields);
            self.merge(&mut results, &own);
            active = self.terms.and(&goes_on, &was_running);
        }
        let ended = self.finished(&results);
        self.put(node, Part::State, &ended, 0);
        Ok(results)
    }

    fn repeat_at_once(&mut self, node: usize, when: &Term, again: usize) -> Made<Results> {
        let limit = self.amount(node, 0)?;
        if !(1..=MOST_UNROLLED).contains(&limit) || limit > self.program.most_rounds[node].into() {
            return Err(Unfit(node, "can make too many rounds in one tick"));
        }
        let mut results = nothing();
        let mut count = self.read(node, Part::State);
        let mut active = when.clone();
        for _ in 0..limit {
            let mut own = self.visit(node + 1, &active)?;
            let goes_on = std::mem::replace(&mut own[again], truth(false));
            count = self.terms.count_up(&count, &goes_on);
            own[again] = self.terms.and_is(&goes_on, &count, ">=", limit);
            active = self.terms.without(&goes_on, &own[again]);
            self.merge(&mut results, &own);
        }
        self.write(node, Part::State, &results[RUNNING], &count);
        let ended = self.finished(&results);
        self.put(node, Part::State, &ended, 0);
        Ok(results)
    }

    fn timed(&mut self, node: usize, when: &Term, started: &Term) -> Made<Results> {
        let (kind, ticks) = (self.program.nodes[node].kind, self.amount(node, 0)? as u32);
        if kind != Kind::Cooldown {
            self.put(node, Part::Timer, started, ticks);
            self.put(node, Part::Flag, started, (ticks > 0).into());
        }
        let is_up = self.is(when, node, Part::Timer, 0);
        let (entered, otherwise) = match kind {
            Kind::Wait => return Ok([is_up.clone(), truth(false), self.terms.without(when, &is_up)]),
            Kind::Delay => (is_up, RUNNING),
            Kind::Cooldown => (is_up, FAILURE),
            _ => {
                let limited = self.is(&is_up, node, Part::Flag, 1);
                let expired = self.while_running(node + 1, &limited);
                self.reset(node + 1, &expired);
                (self.terms.without(when, &expired), FAILURE)
            }
        };
        let (mut results, passed_over) = (self.visit(node + 1, &entered)?, self.terms.without(when, &entered));
        if kind == Kind::Cooldown {
            let cools =
                if self.program.fixed(node, 1) == Some(1) { self.finished(&results) } else { results[SUCCESS].clone() };
            self.cool(node, &cools);
        }
        self.add(&mut results, otherwise, &passed_over);
        if kind == Kind::Timeout {
            let ended = self.finished(&results);
            [Part::Flag, Part::Timer].into_iter().for_each(|part| self.put(node, part, &ended, 0));
        }
        Ok(results)
    }

    fn cool(&mut self, node: usize, when: &Term) {
        let ticks = self.program.fixed(node, 0).unwrap_or(0) as u32;
        self.put(node, Part::Timer, when, ticks + u32::from(ticks > 0));
    }

    fn reset_children(&mut self, node: usize, when: &Term) {
        self.program.children(node).for_each(|child| self.reset(child, when));
    }

    /// Makes a node idle, by halting it if it runs.
    fn reset(&mut self, node: usize, when: &Term) {
        let can_run = !matches!(self.program.nodes[node].kind, Kind::Test | Kind::Script);
        if !is_false(when) && can_run {
            let halted = self.while_running(node, when);
            foreknow_source::deeper(|| self.reset_children(node, &halted));
            match self.program.nodes[node].kind {
                Kind::Cooldown if self.program.fixed(node, 2) == Some(1) => self.cool(node, &halted),
                Kind::Cooldown | Kind::Precondition | Kind::Guard => {}
                Kind::SequenceWithMemory => self.put(node, Part::Flag, &halted, 0),
                _ => {
                    [Part::State, Part::Flag, Part::Timer].into_iter().for_each(|part| self.put(node, part, &halted, 0))
                }
            }
            self.guards(node).into_iter().for_each(|(_, guard)| self.put(guard, Part::State, &halted, 0));
            self.put(node, Part::Running, &halted, 0);
            self.mark(&self.marks[node].halted, &halted);
        }
        self.put(node, Part::Done, when, 0);
    }
}
