//! The `PursueGoal` node, which plans in an action file and runs each action as a leaf.
//!
//! It becomes a [table](node) with a leaf for each action, and one step that asks the planner. No engine knows that step,
//! so a check is given a [twin] of the tree, in which tests of the entries stand for it.

mod action_file;
mod choices;
mod node;
mod translation;
mod twin;

pub(super) use action_file::LinkedActions;

/// The ID of the node.
pub(super) const ID: &str = "PursueGoal";
/// The key with which a rules file or a machine names the action file.
pub(crate) const ACTION_FILE: &str = "action_file";
