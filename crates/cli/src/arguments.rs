//! The command line.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use foreknow_check::Options;
use foreknow_model::{Diagnostic, Error, LoadOptions, Model};

use crate::console::Console;
use crate::{
    adapter, bake, bindings, check, completions, convert, evolve, examples, info, init, new, plan, play, run, score,
    studio, study, why,
};

const AFTER_HELP: &str = "Examples:
  foreknow new guard
  foreknow check guard.xml

Exit codes: 0 all is well; 1 a spec is false, or there is no plan; 2 bad input; 3 unknown, at a limit";

/// Checks game NPC models and plans their moves, by CTL model checking
#[derive(Parser)]
#[command(name = "foreknow", version, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

// Laying out every command's flags would take a quarter as long again as checking a small model.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Write files to start from
    #[command(after_help = examples::NEW)]
    New(new::Arguments),
    /// Draft a rules file for a behaviour tree
    #[command(after_help = examples::INIT)]
    Init(init::Arguments),
    /// Check a model's rules or specs, and show how each broken one fails
    #[command(after_help = examples::CHECK)]
    Check(check::Arguments),
    /// See, edit, step and evolve the NPCs of a folder, in the browser
    #[command(after_help = examples::STUDIO)]
    Studio(studio::Arguments),
    /// Find the actions that meet a goal
    #[command(after_help = examples::PLAN)]
    Plan(plan::Arguments),
    /// Compile a machine or a tree, or solve goals in every state, into a file that a game loads
    #[command(after_help = examples::BAKE)]
    Bake(bake::Arguments),
    /// Write a tree's or a machine's names as typed Rust, C++ or C#, so that a rename is a compile error in the game
    #[command(after_help = examples::BINDINGS)]
    Bindings(bindings::Arguments),
    /// Write a model in another format, or draw it
    #[command(after_help = examples::CONVERT)]
    Convert(convert::Arguments),
    /// Tick a behaviour tree or a machine, with a script in place of the game
    #[command(after_help = examples::RUN)]
    Run(run::Arguments),
    /// Explain the ticks of a recording
    #[command(after_help = examples::WHY)]
    Why(why::Arguments),
    /// Say what a file holds
    #[command(after_help = examples::INFO)]
    Info(info::Arguments),
    /// Evolve a behaviour tree that scores well in a game and keeps your rules
    #[command(after_help = examples::EVOLVE)]
    Evolve(evolve::Arguments),
    /// Rate a behaviour tree on seeds that evolution never plays
    #[command(after_help = examples::SCORE)]
    Score(score::Arguments),
    /// Test the command that makes your own game an arena, and say what is wrong with it
    #[command(after_help = examples::ADAPTER)]
    Adapter(adapter::Arguments),
    /// Compare settings and hand-written trees over several experiments
    #[command(after_help = examples::STUDY)]
    Study(study::Arguments),
    /// Play a demo game, and write its replay
    #[command(after_help = examples::PLAY)]
    Play(play::Arguments),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Arguments),
}

// A doc comment on any of these groups would replace the first line of its commands' help.

// A model, and where to start in it.
#[derive(Args)]
pub(crate) struct Start {
    /// A model of any kind
    file: PathBuf,

    #[command(flatten)]
    model_flags: ModelFlags,
}

impl Start {
    pub(crate) fn model(&self) -> Result<Model, Error> {
        self.model_flags.model(&self.file, &self.model_flags.load_flags.load_options())
    }
}

// How to take a model.
#[derive(Args)]
pub(crate) struct ModelFlags {
    /// Start here: a FindMe state's id, or a condition such as "hp = 3 & mode = flee". In an action file, only values
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    from: Option<String>,

    #[command(flatten)]
    pub(crate) load_flags: LoadFlags,
}

impl ModelFlags {
    pub(crate) fn rules_file(&self) -> Option<&Path> {
        self.load_flags.rules.as_deref()
    }

    pub(crate) fn model(&self, file: &Path, load_options: &LoadOptions) -> Result<Model, Error> {
        let mut model = Model::read_with(file, load_options)?;
        if let Some(state) = &self.from {
            model.start_from("--from", state)?;
        }
        Ok(model)
    }
}

// The files that go with a model.
#[derive(Args)]
pub(crate) struct LoadFlags {
    /// Take the rules from this file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// Take the tree with this ID as the main one
    #[arg(long, value_name = "ID")]
    tree: Option<String>,

    /// Look for a tree's subtrees in this file or folder, as well as in its own folder; may be repeated
    #[arg(long, value_name = "PATH")]
    subtrees: Vec<PathBuf>,

    /// Take the nodes that a tree does not declare from this file's TreeNodesModel; may be repeated
    #[arg(long, value_name = "FILE")]
    palette: Vec<PathBuf>,

    /// Make a tree's tick this call of BehaviorTree.CPP [default: the rules file's, or tickExactlyOnce]
    #[arg(long, value_enum, value_name = "CALL")]
    tick_mode: Option<TickMode>,

    /// Take a machine's NPCs from this TOML or CSV file
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// Take every possible value of a machine's attributes, and not only those of its roster
    #[arg(long, conflicts_with = "roster")]
    all_attributes: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "camelCase")]
enum TickMode {
    TickExactlyOnce,
    TickOnce,
}

impl LoadFlags {
    pub(crate) fn has_any(&self) -> bool {
        let for_tree = !self.subtrees.is_empty() || !self.palette.is_empty() || self.tick_mode.is_some();
        for_tree || self.rules.is_some() || self.tree.is_some() || self.roster.is_some() || self.all_attributes
    }

    pub(crate) fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::new().all_attributes(self.all_attributes);
        if let Some(file) = &self.rules {
            options = options.rules(file);
        }
        if let Some(id) = &self.tree {
            options = options.tree(id);
        }
        for path in &self.subtrees {
            options = options.subtrees(path);
        }
        for file in &self.palette {
            options = options.palette(file);
        }
        if let Some(mode) = self.tick_mode {
            options = options.tick_once(mode == TickMode::TickOnce);
        }
        if let Some(file) = &self.roster {
            options = options.roster(file);
        }
        options
    }
}

// Which choices are the NPC's.
#[derive(Args)]
pub(crate) struct Npc {
    /// The input of an SMV model that the NPC chooses; in a "<<npc>>" goal the world chooses all else
    #[arg(long, value_name = "IVAR")]
    action: Option<String>,
}

impl Npc {
    pub(crate) fn add_to(&self, options: Options) -> Options {
        match &self.action {
            Some(input) => options.action(input),
            None => options,
        }
    }
}

/// Prints help, or a usage error in the form that was asked for.
pub(crate) fn refuse(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || !std::env::args_os().any(|argument| argument == "--json") {
        error.exit();
    }
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
    Console::new(true).finish(Err(Diagnostic::error("usage", message).into()))
}
