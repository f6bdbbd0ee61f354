//! The guard of `stealth-guard.xml` on the runtime.

use foreknow_runtime::tree::{Agents, Call, Key, Leaves, Status, Tree, TypedKey, Value};

use super::game::{Action, Game, Senses, Vec3};
use crate::Outcome;

/// Declares the keys of the facts, and sets each from the field of its name.
macro_rules! facts {
    ($($name:ident: $held:ty),*) => {
        struct Facts { $($name: TypedKey<$held>),* }

        impl Facts {
            fn of(tree: &Tree) -> Option<Self> {
                Some(Self { $($name: tree.typed_key(stringify!($name)).ok()?),* })
            }

            #[inline(always)]
            fn set(&self, agents: &mut Agents, agent: usize, senses: &Senses) -> Outcome {
                let mut blackboard = agents.blackboard(agent)?;
                $(blackboard.set(&self.$name, senses.$name)?;)*
                Ok(())
            }
        }
    };
}

facts!(
    dt: f32, health: i32, distance: f32, sees_player: bool, sees_body: bool, heard_noise: bool, was_hit: bool,
    is_stunned: bool, grenade_near: bool, alarm_on: bool, has_radio: bool, ally_in_line: bool, player_id: i64,
    player_pos: Vec3, grenade_pos: Vec3, noise_pos: Vec3, alarm_pos: Vec3
);

pub(super) struct Guards {
    pub(super) agents: Agents,
    facts: Facts,
}

pub(super) struct Actions {
    pub(super) game: Game,
    /// By the tree's number for each.
    actions: Vec<Action>,
    ammo: Key,
}

impl Actions {
    pub(super) fn new(tree: &Tree) -> Outcome<Self> {
        let actions = tree.actions().map(Action::named).collect::<Option<_>>().ok_or("an action is not known")?;
        Ok(Self { game: Game::default(), actions, ammo: tree.key("ammo").ok_or("there is no ammo")? })
    }
}

impl Leaves for Actions {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        let action = self.actions[call.action()];
        match action {
            Action::Shoot if call.get(self.ammo) == Value::Int(0) => return Status::Failure,
            Action::MoveTo => self.game.head_for(call.input("goal").to_vec3()),
            _ => {}
        }
        let status = self.game.call(call.agent(), action, false);
        let finds =
            matches!(action, Action::FindCover | Action::FindFlank | Action::PickSearchPoint | Action::NextWaypoint);
        if finds && status == Status::Success && call.output("spot", self.game.spot(call.agent(), action)).is_err() {
            return Status::Failure;
        }
        status
    }

    #[inline]
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.game.call(call.agent(), self.actions[call.action()], true)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.game.halt(call.agent(), self.actions[call.action()]);
    }
}

impl Guards {
    pub(super) fn new(tree: &Tree, count: usize) -> Outcome<Self> {
        Ok(Self { agents: Agents::new(tree, count, 0), facts: Facts::of(tree).ok_or("a fact is missing")? })
    }

    /// Sets all the facts of each guard, and ticks it. Says whether there was no fault.
    #[inline(never)]
    pub(super) fn tick(&mut self, senses: &[Senses], leaves: &mut impl Leaves) -> bool {
        senses.iter().enumerate().all(|(agent, senses)| {
            self.facts.set(&mut self.agents, agent, senses).is_ok() && self.agents.tick(agent, leaves).is_ok()
        })
    }
}
