//! The names by which the game and a machine know each other. They are looked up once.

use foreknow_runtime::machine::{Fact, Machine, Relation};

/// What a machine can tell a fish to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Cruise,
    Dash,
    ChangeColour,
    Hide,
    Approach,
    Court,
    Breed,
}

const COMMANDS: [(&str, Command); 7] = [
    ("cruise", Command::Cruise),
    ("dash", Command::Dash),
    ("change_colour", Command::ChangeColour),
    ("hide", Command::Hide),
    ("approach", Command::Approach),
    ("court", Command::Court),
    ("breed", Command::Breed),
];
const FACTS: [&str; 3] = ["near", "distance", "cover"];
const GRADES: [&str; 5] = ["depth.min", "depth.max", "speed.min", "speed.max", "rest"];

#[derive(Clone, Debug)]
pub(super) struct Bindings {
    pub(super) machine: Machine,
    /// By the index of the command.
    pub(super) commands: Vec<Command>,
    pub(super) near: Option<Fact>,
    pub(super) distance: Option<Fact>,
    pub(super) cover: Option<Fact>,
    /// A fish faces one that it flees before one that it may breed with, and that before any other.
    pub(super) interests: Vec<Relation>,
    pub(super) species: usize,
    pub(super) growth: usize,
    pub(super) sex: Option<usize>,
    pub(super) depth: [usize; 2],
    pub(super) speed: [usize; 2],
    pub(super) rest: usize,
}

impl Bindings {
    pub(super) fn new(machine: &Machine) -> Result<Self, String> {
        let attribute = |name: &str| machine.attribute(name).ok_or_else(|| format!("it has no attribute `{name}`"));
        let command = |name: &str| match COMMANDS.iter().find(|&&(known, _)| known == name) {
            Some(&(_, command)) => Ok(command),
            None => {
                Err(format!("the game knows no command `{name}`, only {}", COMMANDS.map(|(known, _)| known).join(", ")))
            }
        };
        if let Some(name) = machine.facts().find(|name| !FACTS.contains(name)) {
            return Err(format!("the game sets no fact `{name}`, only {}", FACTS.join(", ")));
        }
        let species = attribute("species")?;
        let growth = attribute("growth")?;
        machine.members("species").next().ok_or("its `species` is not a list of names")?;
        machine.npcs().next().ok_or("it has no roster to stock the ocean from")?;
        for name in GRADES {
            let at = attribute(name)?;
            if let Some((npc, _)) = machine.npcs().find(|(_, values)| !(1.0..=5.0).contains(&values[at])) {
                return Err(format!("the `{name}` of `{npc}` is not a grade from 1 to 5"));
            }
        }
        Ok(Self {
            machine: machine.clone(),
            commands: machine.commands().map(command).collect::<Result<_, _>>()?,
            near: machine.fact("near"),
            distance: machine.fact("distance"),
            cover: machine.fact("cover"),
            interests: ["flees", "may_propagate"].into_iter().filter_map(|name| machine.relation(name)).collect(),
            species,
            growth,
            sex: machine.attribute("sex"),
            depth: [attribute("depth.min")?, attribute("depth.max")?],
            speed: [attribute("speed.min")?, attribute("speed.max")?],
            rest: attribute("rest")?,
        })
    }
}
