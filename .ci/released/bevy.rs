// The public interface of a release, as list_api.py wrote it. Never change it: make the code fit it.

#![allow(warnings)]

use foreknow_bevy::runtime as _;

use foreknow_bevy::BakedIntent as _;
fn _1(it: foreknow_bevy::BakedIntent) { let foreknow_bevy::BakedIntent { goal: f_goal, state: f_state, .. } = it; let _: foreknow_runtime::BakedGoal = f_goal; let _: usize = f_state; }
fn _2(table: std::sync::Arc<foreknow_runtime::Baked>, goal: foreknow_runtime::BakedGoal, state: usize) -> foreknow_bevy::BakedIntent { <foreknow_bevy::BakedIntent>::new(table, goal, state) }
fn _3<'this>(arg0: &'this foreknow_bevy::BakedIntent) -> std::option::Option<foreknow_runtime::BakedDecision> { <foreknow_bevy::BakedIntent>::decision(arg0) }
trait _4: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _4 for foreknow_bevy::BakedIntent {}
trait _5: bevy_ecs::component::Component where foreknow_bevy::BakedIntent: std::marker::Send + std::marker::Sync + 'static {} impl _5 for foreknow_bevy::BakedIntent where foreknow_bevy::BakedIntent: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::FrameBudget as _;
fn _6(it: foreknow_bevy::FrameBudget) { let foreknow_bevy::FrameBudget { units: f_units, .. } = it; let _: u64 = f_units; }
trait _7: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default {} impl _7 for foreknow_bevy::FrameBudget {}
trait _8: bevy_ecs::component::Component + bevy_ecs::resource::Resource where foreknow_bevy::FrameBudget: std::marker::Send + std::marker::Sync + 'static {} impl _8 for foreknow_bevy::FrameBudget where foreknow_bevy::FrameBudget: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::Intent as _;
fn _9<S>(it: foreknow_bevy::Intent<S>) where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static { let foreknow_bevy::Intent { goal: f_goal, state: f_state, .. } = it; let _: foreknow_runtime::Goal = f_goal; let _: S::State = f_state; }
fn _10<S>(goal: foreknow_runtime::Goal, state: S::State) -> foreknow_bevy::Intent<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> { <foreknow_bevy::Intent<S>>::new(goal, state) }
fn _11<'this, S>(arg0: &'this foreknow_bevy::Intent<S>) -> std::option::Option<foreknow_runtime::Decision<S::Action>> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> { <foreknow_bevy::Intent<S>>::decision(arg0) }
trait _12<S>: std::marker::Send + std::marker::Sync where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {} impl<S> _12<S> for foreknow_bevy::Intent<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {}
trait _13<S>: std::marker::Unpin where S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {} impl<S> _13<S> for foreknow_bevy::Intent<S> where S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {}
trait _14<S>: std::panic::UnwindSafe where S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {} impl<S> _14<S> for foreknow_bevy::Intent<S> where S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {}
trait _15<S>: std::panic::RefUnwindSafe where S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {} impl<S> _15<S> for foreknow_bevy::Intent<S> where S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static {}
trait _16<S>: bevy_ecs::component::Component where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static, foreknow_bevy::Intent<S>: std::marker::Send + std::marker::Sync + 'static {} impl<S> _16<S> for foreknow_bevy::Intent<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + 'static, foreknow_bevy::Intent<S>: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::Planner as _;
fn _17<S>(solver: foreknow_runtime::Solver<S>) -> foreknow_bevy::Planner<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync { <foreknow_bevy::Planner<S>>::new(solver) }
fn _18<'this, S>(arg0: &'this foreknow_bevy::Planner<S>) -> u64 where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync { <foreknow_bevy::Planner<S>>::spent(arg0) }
trait _19<S>: std::marker::Send + std::marker::Sync where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {} impl<S> _19<S> for foreknow_bevy::Planner<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {}
trait _20<S>: std::marker::Unpin where S: std::marker::Unpin, S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {} impl<S> _20<S> for foreknow_bevy::Planner<S> where S: std::marker::Unpin, S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {}
trait _21<S>: std::panic::UnwindSafe where S: std::panic::UnwindSafe, S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {} impl<S> _21<S> for foreknow_bevy::Planner<S> where S: std::panic::UnwindSafe, S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {}
trait _22<S>: std::panic::RefUnwindSafe where S: std::panic::RefUnwindSafe, S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {} impl<S> _22<S> for foreknow_bevy::Planner<S> where S: std::panic::RefUnwindSafe, S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {}
trait _23<S>: bevy_ecs::component::Component + bevy_ecs::resource::Resource where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static, foreknow_bevy::Planner<S>: std::marker::Send + std::marker::Sync + 'static {} impl<S> _23<S> for foreknow_bevy::Planner<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static, foreknow_bevy::Planner<S>: std::marker::Send + std::marker::Sync + 'static {}
trait _24<S>: std::ops::Deref<Target = foreknow_runtime::Solver<S>> + std::ops::DerefMut where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync {} impl<S> _24<S> for foreknow_bevy::Planner<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync {}

use foreknow_bevy::PlannerPlugin as _;
trait _25<S>: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::default::Default {} impl<S> _25<S> for foreknow_bevy::PlannerPlugin<S> {}
trait _26<S>: bevy_app::Plugin where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {} impl<S> _26<S> for foreknow_bevy::PlannerPlugin<S> where S: foreknow_runtime::System<State: std::marker::Send + std::marker::Sync, Action: std::marker::Send + std::marker::Sync> + std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::MachineCommand as _;
fn _27(it: foreknow_bevy::MachineCommand) { let foreknow_bevy::MachineCommand { entity: f_entity, command: f_command, .. } = it; let _: bevy_ecs::entity::Entity = f_entity; let _: foreknow_runtime::machine::Command = f_command; }
trait _28: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _28 for foreknow_bevy::MachineCommand {}
trait _29: bevy_ecs::message::Message where foreknow_bevy::MachineCommand: std::marker::Send + std::marker::Sync + 'static {} impl _29 for foreknow_bevy::MachineCommand where foreknow_bevy::MachineCommand: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::Mind as _;
fn _30(it: foreknow_bevy::Mind) { let foreknow_bevy::Mind { 0: f_0 } = it; let _: foreknow_runtime::machine::Agent = f_0; }
trait _31: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::ops::Deref<Target = foreknow_runtime::machine::Agent> + std::ops::DerefMut {} impl _31 for foreknow_bevy::Mind {}
trait _32: bevy_ecs::component::Component where foreknow_bevy::Mind: std::marker::Send + std::marker::Sync + 'static {} impl _32 for foreknow_bevy::Mind where foreknow_bevy::Mind: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::Alarm as _;
fn _33(it: foreknow_bevy::Alarm) { let foreknow_bevy::Alarm { entity: f_entity, node: f_node, kind: f_kind, .. } = it; let _: bevy_ecs::entity::Entity = f_entity; let _: usize = f_node; let _: foreknow_runtime::tree::BreachKind = f_kind; }
trait _34: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _34 for foreknow_bevy::Alarm {}
trait _35: bevy_ecs::message::Message where foreknow_bevy::Alarm: std::marker::Send + std::marker::Sync + 'static {} impl _35 for foreknow_bevy::Alarm where foreknow_bevy::Alarm: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::Brain as _;
fn _36<'this>(arg0: &'this foreknow_bevy::Brain) -> foreknow_bevy::TreeId { <foreknow_bevy::Brain>::tree(arg0) }
fn _37<'this>(arg0: &'this foreknow_bevy::Brain) -> usize { <foreknow_bevy::Brain>::agent(arg0) }
trait _38: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug {} impl _38 for foreknow_bevy::Brain {}
trait _39: bevy_ecs::component::Component where foreknow_bevy::Brain: std::marker::Send + std::marker::Sync + 'static {} impl _39 for foreknow_bevy::Brain where foreknow_bevy::Brain: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::LeafCommand as _;
fn _40(it: foreknow_bevy::LeafCommand) { let foreknow_bevy::LeafCommand { entity: f_entity, tree: f_tree, action: f_action, node: f_node, kind: f_kind, .. } = it; let _: bevy_ecs::entity::Entity = f_entity; let _: foreknow_bevy::TreeId = f_tree; let _: usize = f_action; let _: usize = f_node; let _: foreknow_runtime::tree::CommandKind = f_kind; }
trait _41: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _41 for foreknow_bevy::LeafCommand {}
trait _42: bevy_ecs::message::Message where foreknow_bevy::LeafCommand: std::marker::Send + std::marker::Sync + 'static {} impl _42 for foreknow_bevy::LeafCommand where foreknow_bevy::LeafCommand: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::TickFault as _;
fn _43(it: foreknow_bevy::TickFault) { let foreknow_bevy::TickFault { entity: f_entity, error: f_error, .. } = it; let _: bevy_ecs::entity::Entity = f_entity; let _: foreknow_runtime::tree::TickError = f_error; }
trait _44: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _44 for foreknow_bevy::TickFault {}
trait _45: bevy_ecs::message::Message where foreknow_bevy::TickFault: std::marker::Send + std::marker::Sync + 'static {} impl _45 for foreknow_bevy::TickFault where foreknow_bevy::TickFault: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::TreeId as _;
trait _46: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _46 for foreknow_bevy::TreeId {}
trait _47: std::ops::Index<foreknow_bevy::TreeId, Output = foreknow_runtime::tree::Troupe> + std::ops::IndexMut<foreknow_bevy::TreeId> {} impl _47 for foreknow_bevy::Trees {}

use foreknow_bevy::Trees as _;
fn _48<'this>(arg0: &'this mut foreknow_bevy::Trees, tree: &foreknow_runtime::tree::Tree, seed: u64) -> foreknow_bevy::TreeId { <foreknow_bevy::Trees>::add(arg0, tree, seed) }
fn _49<'this>(arg0: &'this mut foreknow_bevy::Trees, tree: foreknow_bevy::TreeId) -> foreknow_bevy::Brain { <foreknow_bevy::Trees>::brain(arg0, tree) }
fn _50<'this, 'v>(arg0: &'this mut foreknow_bevy::Trees, brain: &foreknow_bevy::Brain, key: usize, value: impl std::convert::Into<foreknow_runtime::tree::Value<'v>>) -> bevy_ecs::error::Result<(), foreknow_runtime::tree::Fault> { <foreknow_bevy::Trees>::set(arg0, brain, key, value) }
fn _51<'this>(arg0: &'this mut foreknow_bevy::Trees, brain: &foreknow_bevy::Brain, action: usize, succeeded: bool) -> bool { <foreknow_bevy::Trees>::finish(arg0, brain, action, succeeded) }
fn _52<'this>(arg0: &'this mut foreknow_bevy::Trees, id: foreknow_bevy::TreeId, tree: &foreknow_runtime::tree::Tree) { <foreknow_bevy::Trees>::reload(arg0, id, tree) }
trait _53: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::default::Default + std::ops::Index<foreknow_bevy::TreeId, Output = foreknow_runtime::tree::Troupe> + std::ops::IndexMut<foreknow_bevy::TreeId> {} impl _53 for foreknow_bevy::Trees {}
trait _54: bevy_ecs::component::Component + bevy_ecs::resource::Resource where foreknow_bevy::Trees: std::marker::Send + std::marker::Sync + 'static {} impl _54 for foreknow_bevy::Trees where foreknow_bevy::Trees: std::marker::Send + std::marker::Sync + 'static {}

use foreknow_bevy::check as _;

use foreknow_bevy::evolve as _;

use foreknow_bevy::model as _;

use foreknow_bevy::Think as _;
fn _55(it: foreknow_bevy::Think) { let foreknow_bevy::Think {  } = it; }
trait _56: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _56 for foreknow_bevy::Think {}
trait _57: bevy_ecs::schedule::SystemSet where foreknow_bevy::Think: 'static + std::marker::Send + std::marker::Sync + std::clone::Clone + std::cmp::Eq + std::fmt::Debug + std::hash::Hash {} impl _57 for foreknow_bevy::Think where foreknow_bevy::Think: 'static + std::marker::Send + std::marker::Sync + std::clone::Clone + std::cmp::Eq + std::fmt::Debug + std::hash::Hash {}

use foreknow_bevy::ForeknowPlugin as _;
fn _58(schedule: impl bevy_ecs::schedule::ScheduleLabel) -> foreknow_bevy::ForeknowPlugin { <foreknow_bevy::ForeknowPlugin>::in_schedule(schedule) }
trait _59: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug + std::default::Default + bevy_app::Plugin {} impl _59 for foreknow_bevy::ForeknowPlugin {}
