//! `foreknow bake`

use std::path::PathBuf;

use clap::Args;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::{Diagnostic, Model, Spec, SpecKind};
use foreknow_source::printable;

use crate::arguments::{Npc, Start};
use crate::check::parse_specs;
use crate::console::{Console, Failure, Status, counted};
use crate::limits::Limits;
use crate::output::save_result;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    start: Start,

    /// A goal to solve, with an optional name, as in "escape: EF exit"; may be repeated [default: the file's CTL specs]
    #[arg(long, value_name = "FORMULA")]
    goal: Vec<String>,

    #[command(flatten)]
    npc: Npc,

    /// Bake an SMV model as code that the game searches, and not as a table of every state
    #[arg(long)]
    code: bool,

    /// The file to write
    #[arg(short, long, visible_alias = "out", value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    limits: Limits,
}

/// A goal's name and formula. No formula starts with a word and a single colon, so the two cannot be confused.
fn split(goal: &str) -> (&str, &str) {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    match goal.split_once(':') {
        Some((name, formula)) if is_name(name.trim()) && !formula.starts_with(':') => (name.trim(), formula.trim()),
        _ => (goal.trim(), goal),
    }
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let mut model = arguments.start.model()?;
    if let Some(behaviour) = model.behaviour() {
        console.warn(model.warnings());
        return compile(arguments, behaviour, console);
    }
    let (names, formulas): (Vec<&str>, Vec<String>) =
        arguments.goal.iter().map(|goal| split(goal)).map(|(name, formula)| (name, formula.to_owned())).unzip();
    let given = parse_specs(&mut model, "--goal", &formulas);
    console.warn(model.warnings());
    let given = given?;
    let mut goals: Vec<_> = names.into_iter().zip(&given).collect();
    if goals.is_empty() {
        let stored = model.specs().iter().filter(|spec| spec.kind() == SpecKind::Ctl);
        goals.extend(stored.map(|spec| (spec.name().unwrap_or(spec.text()), spec)));
        let mut seen = std::collections::HashSet::new();
        goals.retain(|(name, spec)| seen.insert((*name, spec.text())));
    }
    if goals.is_empty() {
        let hint = "give one with `--goal`, such as \"escape: EF exit\"".to_owned();
        return Err(Diagnostic::error("usage", "the model has no goal to bake")
            .at(model.place())
            .with_hint(hint)
            .into());
    }
    if arguments.code {
        return bake_code(arguments, &model, &goals, console);
    }
    let baked = arguments.limits.run(|options| foreknow_check::bake(&model, &goals, &arguments.npc.add_to(options)))?;
    let bytes = baked.to_bytes();
    save_result(&arguments.output, &bytes)?;

    let output = arguments.output.to_string_lossy();
    let names = Vec::from_iter(baked.goals().map(|(name, _)| name));
    let data = serde_json::json!({
        "output": output, "bytes": bytes.len(), "states": baked.state_count(), "goals": names, "actions": baked.actions(),
    });
    console.result(data, |page| {
        let counts = [(baked.state_count(), "state"), (baked.actions().len(), "action"), (bytes.len(), "byte")];
        let counts = counts.map(|(count, noun)| counted(count, noun));
        writeln!(page.out, "wrote {}: {}", printable(&output), counts.join(", "))?;
        names.iter().try_for_each(|name| writeln!(page.out, "  goal `{}`", printable(name)))
    });
    Ok(Status::Done)
}

fn bake_code(
    arguments: &Arguments,
    model: &Model,
    goals: &[(&str, &Spec)],
    console: &mut Console,
) -> Result<Status, Failure> {
    let domain =
        arguments.limits.run(|options| foreknow_check::bake_code(model, goals, &arguments.npc.add_to(options)))?;
    let bytes = domain.to_bytes();
    save_result(&arguments.output, &bytes)?;

    let output = arguments.output.to_string_lossy();
    let names = Vec::from_iter(domain.goals());
    let actions = Vec::from_iter(domain.actions().iter().map(|action| action.name()));
    let data = serde_json::json!({ "output": output, "bytes": bytes.len(), "goals": names, "actions": actions });
    console.result(data, |page| {
        let counts = [(domain.keys().len(), "variable"), (actions.len(), "action"), (bytes.len(), "byte")];
        let counts = counts.map(|(count, noun)| counted(count, noun));
        writeln!(page.out, "wrote {}: {}", printable(&output), counts.join(", "))?;
        names.iter().try_for_each(|name| writeln!(page.out, "  goal `{}`", printable(name)))
    });
    Ok(Status::Done)
}

/// A machine, a tree or an action file is baked as it is, to be run.
fn compile(arguments: &Arguments, behaviour: &dyn Behaviour, console: &mut Console) -> Result<Status, Failure> {
    if !arguments.goal.is_empty() {
        let error = Diagnostic::error("usage", format!("{} is baked whole, and takes no goal", behaviour.noun()));
        return Err(error.with_hint("leave out `--goal`".to_owned()).into());
    }
    let bytes = behaviour.bake()?;
    let output = arguments.output.to_string_lossy();
    save_result(&arguments.output, &bytes)?;
    console.result(serde_json::json!({ "output": output, "bytes": bytes.len() }), |page| {
        writeln!(page.out, "wrote {}: {} in {}", printable(&output), behaviour.noun(), counted(bytes.len(), "byte"))
    });
    Ok(Status::Done)
}
