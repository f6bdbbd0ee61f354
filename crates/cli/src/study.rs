//! `foreknow study`

use std::path::PathBuf;

use clap::Args;
use foreknow_evolve::{Finding, Score, Study, on_threads};
use foreknow_games::arena_of;
use foreknow_source::{FileSystem, printable};
use serde_json::{Value, json};

use crate::console::{Console, Failure, Status};
use crate::experiment::{Changes, aligned, progress_bar};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The study file
    #[arg(value_name = "STUDY")]
    file: PathBuf,

    /// The folder for the results; it must be new or empty, unless a study is resumed
    #[arg(long, short, visible_alias = "output", value_name = "DIR")]
    out: PathBuf,

    /// Go on with the study in the folder
    #[arg(long)]
    resume: bool,

    #[command(flatten)]
    changes: Changes,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let study = Study::read(&FileSystem::disk(), &arguments.file, &arguments.changes.set)?;
    let bar = progress_bar(study.tasks());
    let findings = on_threads(arguments.changes.jobs(), || {
        study.play(&arguments.out, arguments.resume, arena_of, &|done| bar.set_position(done as u64))
    });
    bar.finish_and_clear();
    let findings = findings?;
    let folder = arguments.out.to_string_lossy();
    let row = |Finding { experiment, arm, seed, score, nodes, rules_broken, .. }: &Finding| {
        let mean = score.as_ref().map(Score::mean);
        let ci95 = score.as_ref().and_then(Score::ci95);
        json!({
            "experiment": experiment, "arm": arm, "seed": seed, "mean": mean, "ci95": ci95, "nodes": nodes,
            "rules_broken": seed.map(|_| rules_broken),
        })
    };
    console.result(json!({ "out": folder, "results": Value::from_iter(findings.iter().map(row)) }), |page| {
        writeln!(
            page.out,
            "{}\nwrote study.html and study.csv in {}",
            aligned(&study.table(&findings)),
            printable(&folder)
        )
    });
    Ok(Status::Done)
}
