//! A soldier raids a base, with a tree that ducks under fire and otherwise pursues a goal.
//!
//! The game only carries out actions and sets facts. It shuts the door in the soldier's face once, fires at the soldier
//! now and then, and lets the first shot miss. The soldier finds the way round each of those.

use std::error::Error;

use foreknow::Model;
use foreknow::runtime::tree::{Agents, Call, Leaves, Status, Tree};

const TREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/soldier/raid.xml");
const LAST_FRAME: u32 = 500;

#[derive(Default)]
struct Base {
    frame: u32,
    is_door_open: bool,
    has_door_been_shut: bool,
    are_lights_on: bool,
    shots: u32,
    /// The frames that the soldier's action still takes.
    frames_left: u32,
    log: Vec<String>,
}

impl Base {
    fn note(&mut self, what: &str) {
        self.log.push(format!("{:>3}  {what}", self.frame));
    }

    fn is_firing(&self) -> bool {
        self.frame % 25 >= 22
    }

    fn finish(&mut self, action: &str) -> Status {
        match action {
            "unlock" | "kick_door" => self.is_door_open = true,
            "lights" => self.are_lights_on = true,
            "shoot" => self.shots += 1,
            _ => {}
        }
        if action == "shoot" && self.shots == 1 {
            self.note("the shot misses");
            return Status::Failure;
        }
        Status::Success
    }
}

impl Leaves for Base {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        if call.id() == "IsUnderFire" {
            return self.tick(call);
        }
        self.note(&format!("starts {}", call.name()));
        self.frames_left = if call.id() == "go_armoury" { 8 } else { 3 };
        Status::Running
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        if let Some(status) = call.contract_status() {
            return status;
        }
        if call.id() == "go_armoury" && !self.has_door_been_shut {
            self.has_door_been_shut = true;
            self.is_door_open = false;
            self.note("a guard shuts the door");
        }
        self.frames_left -= 1;
        if self.frames_left == 0 { self.finish(call.id()) } else { Status::Running }
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.note(&format!("stops {}", call.name()));
    }
}

/// What happened, a line each.
fn play() -> Result<Vec<String>, Box<dyn Error>> {
    // A game that ships would load the file that `foreknow bake` writes.
    let tree = Tree::from_bytes(&Model::read(TREE)?.bake()?)?;
    let key = |name: &str| tree.key(name).ok_or("no such fact");
    let mut soldiers = Agents::new(&tree, 1, 0);
    let mut base = Base::default();
    while base.frame < LAST_FRAME {
        soldiers.set(0, key("under_fire")?, base.is_firing())?;
        soldiers.set(0, key("door_open")?, base.is_door_open)?;
        soldiers.set(0, key("lights_on")?, base.are_lights_on)?;
        if soldiers.tick(0, &mut base)? == Status::Success {
            base.note("the target is dead");
            return Ok(base.log);
        }
        base.frame += 1;
    }
    Err("the raid has failed".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_soldier_finds_the_way_round_each_setback() {
    let log = play().unwrap();
    let count = |what: &str| log.iter().filter(|line| line.ends_with(what)).count();
    assert!(count("stops go_armoury") > 0 && count("starts Duck") > 0 && count("starts shoot") > 1, "{log:#?}");
    // The soldier is hurt by the first kick, and must take the key after that.
    assert!(count("starts unlock") > 0, "{log:#?}");
}
