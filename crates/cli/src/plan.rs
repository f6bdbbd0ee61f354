//! `foreknow plan`

use std::io;

use clap::Args;
use foreknow_check::json::planned;
use foreknow_check::{Plan, Verdict};
use foreknow_model::Spec;
use foreknow_source::printable;

use crate::arguments::{Npc, Start};
use crate::console::{Console, Failure, Page, Status, counted};
use crate::limits::Limits;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    start: Start,

    /// A CTL formula, such as "EF (key & EF exit)", or a forcing goal, such as "<<npc>> F exit". For an action file, also the name of a goal [default there: the one that its NPC would pursue]
    #[arg(long, value_name = "FORMULA")]
    goal: Option<String>,

    #[command(flatten)]
    npc: Npc,

    /// Answer "unknown" after this much work; a unit is about one transition
    #[arg(long, value_name = "N")]
    budget: Option<u64>,

    #[command(flatten)]
    limits: Limits,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let mut model = arguments.start.model()?;
    let goal = arguments.goal.as_ref().map(|goal| model.parse_spec("--goal", goal)).transpose();
    console.warn(model.warnings());
    let goal = goal?;
    let (goal, plan) = arguments.limits.run(|options| {
        let mut options = arguments.npc.add_to(options);
        if let Some(budget) = arguments.budget {
            options = options.budget(budget);
        }
        match goal {
            Some(goal) => foreknow_check::plan(&model, &goal, &options).map(|plan| (goal, plan)),
            None => foreknow_check::choose(&model, &options),
        }
    })?;
    console.warn(plan.warnings());
    let verdict = plan.verdict();
    console.result(planned(&plan), |page| print(page, &goal, &plan));
    Ok(verdict.into())
}

fn print(page: &mut Page<'_>, goal: &Spec, plan: &Plan) -> io::Result<()> {
    page.verdict(plan.verdict(), 0)?;
    writeln!(page.out, "  {}", printable(goal.text()))?;
    let summary = match (plan.trace(), plan.verdict()) {
        (Some(trace), _) => {
            page.indented(&plan.trace_text().map_or_else(|| trace.to_string(), str::to_owned), "true  ".len())?;
            // A policy that says more than the steps do has other ways to go.
            if let Some(policy) = plan.policy().filter(|policy| policy.reactions().len() > trace.actions().len()) {
                writeln!(page.out, "\nThat is one way for it to go. The policy is:")?;
                page.indented(&policy.to_string(), "true  ".len())?;
            }
            let cost = plan.cost().map(|cost| format!(" at a cost of {cost}")).unwrap_or_default();
            let steps = counted(trace.actions().len(), "step") + &cost;
            match trace.loop_from() {
                None if trace.actions().is_empty() => "the goal is met already".into(),
                None => steps,
                Some(_) => format!("{steps}, with a loop"),
            }
        }
        (None, Verdict::True) => match plan.policy() {
            Some(policy) if policy.reactions().is_empty() => "there is nothing for the NPC to do".into(),
            Some(policy) => {
                page.indented(&policy.to_string(), "true  ".len())?;
                format!("a policy of {}", counted(policy.reactions().len(), "line"))
            }
            None if plan.warnings().iter().any(|warning| warning.code() == "limit-reached") => {
                "there is a plan, but a limit was reached before it was listed".into()
            }
            None => "no plan is needed, as it holds whatever is done".into(),
        },
        (None, _) => match plan.best_effort() {
            Some(action) => format!("no plan yet; the best guess, unproven, is [{action}]"),
            None => "no plan".into(),
        },
    };
    if let Some(explanation) = plan.explanation() {
        writeln!(page.out)?;
        explanation.lines().try_for_each(|line| writeln!(page.out, "{}", printable(line)))?;
    }
    if !plan.assumptions().is_empty() {
        writeln!(page.out)?;
        crate::rules::print_assumptions(page, plan.assumptions())?;
    }
    writeln!(page.out, "\n{summary}; {} expanded", counted(plan.expanded(), "state"))
}
