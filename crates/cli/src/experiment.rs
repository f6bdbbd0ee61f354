//! What the commands that take an experiment share.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use foreknow_evolve::outside::Cluster;
use foreknow_evolve::{Arena, Experiment, Score};
use foreknow_model::Error;
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Args)]
pub(crate) struct Layers {
    /// The experiment file
    #[arg(value_name = "EXPERIMENT")]
    file: PathBuf,

    /// Lay the keys of this file over the experiment's
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// Play the trials on the Dask cluster at this address; it needs the Python package foreknow[dask]
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,

    #[command(flatten)]
    pub(crate) changes: Changes,
}

#[derive(Args)]
pub(crate) struct Changes {
    /// Change one key of the experiment, as in selection.size=2
    #[arg(long, value_name = "KEY=VALUE")]
    pub(crate) set: Vec<String>,

    /// Use this many threads; the results are the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Changes {
    pub(crate) fn jobs(&self) -> Option<usize> {
        self.jobs.map(usize::from)
    }
}

impl Layers {
    pub(crate) fn arena(&self, experiment: &Experiment) -> Result<Box<dyn Arena + Send>, Error> {
        let local = foreknow_games::arena_of(experiment)?;
        match &self.scheduler {
            Some(address) => Ok(Box::new(Cluster::connect(address, experiment, local)?)),
            None => Ok(local),
        }
    }

    pub(crate) fn experiment(&self) -> Result<Experiment, Error> {
        let mut experiment = Experiment::read(&self.file)?;
        for file in &self.with {
            experiment = experiment.with(file)?;
        }
        experiment.set_all(&self.changes.set)
    }
}

/// A bar on standard error, if that is a terminal. It is wiped when it is dropped.
pub(crate) fn progress_bar(length: usize) -> ProgressBar {
    let bar = if std::io::stderr().is_terminal() { ProgressBar::new(length as u64) } else { ProgressBar::hidden() };
    match ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed} {wide_msg}") {
        Ok(style) => bar.with_style(style),
        Err(_) => bar,
    }
}

/// Rows as lines, with the first column to the left and the others to the right.
pub(crate) fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let cell = foreknow_source::printable(cell);
            let width = width(column);
            line += &if column == 0 { format!("{cell:width$}") } else { format!("  {cell:>width$}") };
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

pub(crate) fn measures_text(score: &Score) -> String {
    aligned(&Vec::from_iter(score.measures().map(|(name, mean)| vec![name.to_owned(), format!("{mean:.2}")])))
}
