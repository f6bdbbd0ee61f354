// The public interface of a release, as list_api.py wrote it. Never change it: make the code fit it.

#![allow(warnings)]

use foreknow_runtime::machine::Agent as _;
fn _1<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, fact: foreknow_runtime::machine::Fact, value: impl std::convert::Into<f64>) { <foreknow_runtime::machine::Agent>::set(arg0, fact, value) }
fn _2<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, event: foreknow_runtime::machine::Event) { <foreknow_runtime::machine::Agent>::send(arg0, event) }
fn _3<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, attributes: &[f64]) { <foreknow_runtime::machine::Agent>::meet(arg0, attributes) }
fn _4<'this>(arg0: &'this foreknow_runtime::machine::Agent) -> &'this [f64] { <foreknow_runtime::machine::Agent>::attributes(arg0) }
fn _5<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, attributes: &[f64]) { <foreknow_runtime::machine::Agent>::respawn(arg0, attributes) }
fn _6<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, act: impl std::ops::FnMut(foreknow_runtime::machine::Command)) { <foreknow_runtime::machine::Agent>::start(arg0, act) }
fn _7<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, act: impl std::ops::FnMut(foreknow_runtime::machine::Command)) { <foreknow_runtime::machine::Agent>::step(arg0, act) }
fn _8<'this>(arg0: &'this foreknow_runtime::machine::Agent) -> foreknow_runtime::machine::StateId { <foreknow_runtime::machine::Agent>::state(arg0) }
fn _9<'this>(arg0: &'this foreknow_runtime::machine::Agent, state: foreknow_runtime::machine::StateId) -> bool { <foreknow_runtime::machine::Agent>::is_in(arg0, state) }
fn _10<'this>(arg0: &'this foreknow_runtime::machine::Agent, variable: foreknow_runtime::machine::Variable) -> i32 { <foreknow_runtime::machine::Agent>::get(arg0, variable) }
fn _11<'this>(arg0: &'this foreknow_runtime::machine::Agent) -> std::vec::Vec<u8> { <foreknow_runtime::machine::Agent>::snapshot(arg0) }
fn _12<'this>(arg0: &'this mut foreknow_runtime::machine::Agent, snapshot: &[u8]) -> std::result::Result<(), foreknow_runtime::LoadError> { <foreknow_runtime::machine::Agent>::restore(arg0, snapshot) }
trait _13: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::clone::Clone {} impl _13 for foreknow_runtime::machine::Agent {}

use foreknow_runtime::machine::Machine as _;
fn _14(bytes: &[u8]) -> std::result::Result<foreknow_runtime::machine::Machine, foreknow_runtime::LoadError> { <foreknow_runtime::machine::Machine>::from_bytes(bytes) }
fn _15<'this>(arg0: &'this foreknow_runtime::machine::Machine, attributes: &[f64], seed: u64) -> foreknow_runtime::machine::Agent { <foreknow_runtime::machine::Machine>::agent(arg0, attributes, seed) }
fn _16<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::Fact> { <foreknow_runtime::machine::Machine>::fact(arg0, name) }
fn _17<'this>(arg0: &'this foreknow_runtime::machine::Machine) -> impl std::iter::Iterator<Item = &'this str> { <foreknow_runtime::machine::Machine>::facts(arg0) }
fn _18<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::Event> { <foreknow_runtime::machine::Machine>::event(arg0, name) }
fn _19<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::Variable> { <foreknow_runtime::machine::Machine>::variable(arg0, name) }
fn _20<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<usize> { <foreknow_runtime::machine::Machine>::attribute(arg0, name) }
fn _21<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> impl std::iter::Iterator<Item = &'this str> { <foreknow_runtime::machine::Machine>::members(arg0, name) }
fn _22<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::StateId> { <foreknow_runtime::machine::Machine>::state(arg0, name) }
fn _23<'this>(arg0: &'this foreknow_runtime::machine::Machine, state: foreknow_runtime::machine::StateId) -> &'this str { <foreknow_runtime::machine::Machine>::state_name(arg0, state) }
fn _24<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::Command> { <foreknow_runtime::machine::Machine>::command(arg0, name) }
fn _25<'this>(arg0: &'this foreknow_runtime::machine::Machine) -> impl std::iter::Iterator<Item = &'this str> { <foreknow_runtime::machine::Machine>::commands(arg0) }
fn _26<'this>(arg0: &'this foreknow_runtime::machine::Machine, command: foreknow_runtime::machine::Command) -> &'this str { <foreknow_runtime::machine::Machine>::command_name(arg0, command) }
fn _27<'this>(arg0: &'this foreknow_runtime::machine::Machine, name: &str) -> std::option::Option<foreknow_runtime::machine::Relation> { <foreknow_runtime::machine::Machine>::relation(arg0, name) }
fn _28<'this>(arg0: &'this foreknow_runtime::machine::Machine, relation: foreknow_runtime::machine::Relation, own: &[f64], other: &[f64]) -> bool { <foreknow_runtime::machine::Machine>::relates(arg0, relation, own, other) }
fn _29<'this>(arg0: &'this foreknow_runtime::machine::Machine) -> impl std::iter::Iterator<Item = (&'this str, &'this [f64])> { <foreknow_runtime::machine::Machine>::npcs(arg0) }
trait _30: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _30 for foreknow_runtime::machine::Machine {}

use foreknow_runtime::machine::Fact as _;
trait _31: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _31 for foreknow_runtime::machine::Fact {}

use foreknow_runtime::machine::Event as _;
trait _32: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _32 for foreknow_runtime::machine::Event {}

use foreknow_runtime::machine::Variable as _;
trait _33: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _33 for foreknow_runtime::machine::Variable {}

use foreknow_runtime::machine::StateId as _;
trait _34: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _34 for foreknow_runtime::machine::StateId {}

use foreknow_runtime::machine::Command as _;
fn _35(arg0: foreknow_runtime::machine::Command) -> usize { <foreknow_runtime::machine::Command>::index(arg0) }
trait _36: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _36 for foreknow_runtime::machine::Command {}

use foreknow_runtime::machine::Relation as _;
trait _37: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _37 for foreknow_runtime::machine::Relation {}

use foreknow_runtime::tree::Agents as _;
fn _38(tree: &foreknow_runtime::tree::Tree, count: usize, seed: u64) -> foreknow_runtime::tree::Agents { <foreknow_runtime::tree::Agents>::new(tree, count, seed) }
fn _39<'this>(arg0: &'this mut foreknow_runtime::tree::Agents) -> usize { <foreknow_runtime::tree::Agents>::add(arg0) }
fn _40<'this>(arg0: &'this foreknow_runtime::tree::Agents) -> usize { <foreknow_runtime::tree::Agents>::len(arg0) }
fn _41<'this>(arg0: &'this foreknow_runtime::tree::Agents) -> bool { <foreknow_runtime::tree::Agents>::is_empty(arg0) }
fn _42<'this>(arg0: &'this foreknow_runtime::tree::Agents) -> &'this foreknow_runtime::tree::Tree { <foreknow_runtime::tree::Agents>::tree(arg0) }
fn _43<'this, L>(arg0: &'this mut foreknow_runtime::tree::Agents, agent: usize, leaves: &mut L) -> std::result::Result<foreknow_runtime::tree::Status, foreknow_runtime::tree::TickError> where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Agents>::tick(arg0, agent, leaves) }
fn _44<'this, L>(arg0: &'this mut foreknow_runtime::tree::Agents, leaves: &mut L, each: impl std::ops::FnMut(usize, std::result::Result<foreknow_runtime::tree::Status, foreknow_runtime::tree::TickError>)) where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Agents>::tick_all(arg0, leaves, each) }
fn _45<'this, L>(arg0: &'this mut foreknow_runtime::tree::Agents, agent: usize, leaves: &mut L) -> std::result::Result<(), foreknow_runtime::tree::TickError> where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Agents>::halt(arg0, agent, leaves) }
fn _46<'this>(arg0: &'this mut foreknow_runtime::tree::Agents, agent: usize) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Agents>::reset(arg0, agent) }
fn _47<'this>(arg0: &'this foreknow_runtime::tree::Agents, agent: usize, node: usize) -> bool { <foreknow_runtime::tree::Agents>::is_running(arg0, agent, node) }
fn _48<'this>(arg0: &'this foreknow_runtime::tree::Agents, agent: usize, key: foreknow_runtime::tree::Key) -> foreknow_runtime::tree::Value<'this> { <foreknow_runtime::tree::Agents>::get(arg0, agent, key) }
fn _49<'this>(arg0: &'this foreknow_runtime::tree::Agents, agent: usize, node: usize, port: &str) -> foreknow_runtime::tree::Value<'this> { <foreknow_runtime::tree::Agents>::port(arg0, agent, node, port) }
fn _50<'this, 'v>(arg0: &'this mut foreknow_runtime::tree::Agents, agent: usize, key: foreknow_runtime::tree::Key, value: impl std::convert::Into<foreknow_runtime::tree::Value<'v>>) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Agents>::set(arg0, agent, key, value) }
fn _51<'this>(arg0: &'this foreknow_runtime::tree::Agents) -> std::vec::Vec<u8> { <foreknow_runtime::tree::Agents>::snapshot(arg0) }
fn _52<'this>(arg0: &'this mut foreknow_runtime::tree::Agents, snapshot: &[u8]) -> std::result::Result<(), foreknow_runtime::LoadError> { <foreknow_runtime::tree::Agents>::restore(arg0, snapshot) }
fn _53<'this, L>(arg0: &'this mut foreknow_runtime::tree::Agents, tree: &foreknow_runtime::tree::Tree, leaves: &mut L) where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Agents>::reload(arg0, tree, leaves) }
trait _54: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _54 for foreknow_runtime::tree::Agents {}

use foreknow_runtime::tree::Fault as _;
fn _55(it: foreknow_runtime::tree::Fault) { match it {
    foreknow_runtime::tree::Fault::Unset { 0: f_0 } => { let _: foreknow_runtime::tree::Key = f_0; }
    foreknow_runtime::tree::Fault::WrongType { 0: f_0 } => { let _: foreknow_runtime::tree::Key = f_0; }
    foreknow_runtime::tree::Fault::OutOfRange { 0: f_0 } => { let _: foreknow_runtime::tree::Key = f_0; }
    foreknow_runtime::tree::Fault::NoRoom {  } => { }
    foreknow_runtime::tree::Fault::BadOperand {  } => { }
    foreknow_runtime::tree::Fault::SkippedCondition {  } => { }
    foreknow_runtime::tree::Fault::NotFound {  } => { }
    _ => {}
} }
fn _56(arg0: foreknow_runtime::tree::Fault, tree: &foreknow_runtime::tree::Tree) -> impl std::fmt::Display { <foreknow_runtime::tree::Fault>::describe(arg0, tree) }
trait _57: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::fmt::Display + std::error::Error {} impl _57 for foreknow_runtime::tree::Fault {}

use foreknow_runtime::tree::TickError as _;
fn _58(it: foreknow_runtime::tree::TickError) { let foreknow_runtime::tree::TickError { node: f_node, fault: f_fault, .. } = it; let _: usize = f_node; let _: foreknow_runtime::tree::Fault = f_fault; }
trait _59: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _59 for foreknow_runtime::tree::TickError {}

use foreknow_runtime::tree::Call as _;
fn _60<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> usize { <foreknow_runtime::tree::Call<'a>>::agent(arg0) }
fn _61<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> usize { <foreknow_runtime::tree::Call<'a>>::node(arg0) }
fn _62<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> usize { <foreknow_runtime::tree::Call<'a>>::leaf(arg0) }
fn _63<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> usize { <foreknow_runtime::tree::Call<'a>>::action(arg0) }
fn _64<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> &'a str { <foreknow_runtime::tree::Call<'a>>::id(arg0) }
fn _65<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>) -> &'a str { <foreknow_runtime::tree::Call<'a>>::name(arg0) }
fn _66<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>, port: &str) -> foreknow_runtime::tree::Value<'a> { <foreknow_runtime::tree::Call<'a>>::input(arg0, port) }
fn _67<'this, 'a, 'v>(arg0: &'this mut foreknow_runtime::tree::Call<'a>, port: &str, value: impl std::convert::Into<foreknow_runtime::tree::Value<'v>>) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Call<'a>>::output(arg0, port, value) }
fn _68<'this, 'a>(arg0: &'this foreknow_runtime::tree::Call<'a>, key: foreknow_runtime::tree::Key) -> foreknow_runtime::tree::Value<'a> { <foreknow_runtime::tree::Call<'a>>::get(arg0, key) }
fn _69<'this, 'a, 'v>(arg0: &'this mut foreknow_runtime::tree::Call<'a>, key: foreknow_runtime::tree::Key, value: impl std::convert::Into<foreknow_runtime::tree::Value<'v>>) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Call<'a>>::set(arg0, key, value) }
fn _70<'this, 'a>(arg0: &'this mut foreknow_runtime::tree::Call<'a>) -> std::option::Option<foreknow_runtime::tree::Status> { <foreknow_runtime::tree::Call<'a>>::dictated(arg0) }
trait _71<'a>: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::fmt::Debug {} impl<'a> _71<'a> for foreknow_runtime::tree::Call<'a> {}

use foreknow_runtime::tree::Leaves as _;
struct _72; impl foreknow_runtime::tree::Leaves for _72 {
    fn tick(self: &mut Self, call: &mut foreknow_runtime::tree::Call<'_>) -> foreknow_runtime::tree::Status { loop {} }
}
struct _73; impl foreknow_runtime::tree::Leaves for _73 {
    fn start(self: &mut Self, call: &mut foreknow_runtime::tree::Call<'_>) -> foreknow_runtime::tree::Status { loop {} }
    fn tick(self: &mut Self, call: &mut foreknow_runtime::tree::Call<'_>) -> foreknow_runtime::tree::Status { loop {} }
    fn halt(self: &mut Self, call: &mut foreknow_runtime::tree::Call<'_>) { loop {} }
}
fn _74(_: &dyn foreknow_runtime::tree::Leaves) {}

use foreknow_runtime::tree::Breach as _;
fn _75(it: foreknow_runtime::tree::Breach) { let foreknow_runtime::tree::Breach { agent: f_agent, node: f_node, kind: f_kind, .. } = it; let _: usize = f_agent; let _: usize = f_node; let _: foreknow_runtime::tree::BreachKind = f_kind; }
trait _76: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _76 for foreknow_runtime::tree::Breach {}

use foreknow_runtime::tree::BreachKind as _;
fn _77(it: foreknow_runtime::tree::BreachKind) { match it {
    foreknow_runtime::tree::BreachKind::Returned { 0: f_0 } => { let _: foreknow_runtime::tree::Status = f_0; }
    foreknow_runtime::tree::BreachKind::Wrote { 0: f_0 } => { let _: foreknow_runtime::tree::Key = f_0; }
    foreknow_runtime::tree::BreachKind::Ensures {  } => { }
    foreknow_runtime::tree::BreachKind::Unfinished {  } => { }
    _ => {}
} }
trait _78: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display {} impl _78 for foreknow_runtime::tree::BreachKind {}

use foreknow_runtime::tree::Monitor as _;
fn _79(agents: &foreknow_runtime::tree::Agents, patience: u32) -> foreknow_runtime::tree::Monitor { <foreknow_runtime::tree::Monitor>::new(agents, patience) }
fn _80<'a, L>(arg0: &'a mut foreknow_runtime::tree::Monitor, leaves: &'a mut L, alarm: impl std::ops::FnMut(foreknow_runtime::tree::Breach) + 'a) -> impl foreknow_runtime::tree::Leaves + 'a where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Monitor>::watch(arg0, leaves, alarm) }
trait _81: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _81 for foreknow_runtime::tree::Monitor {}

use foreknow_runtime::tree::Recorder as _;
fn _82(agents: &foreknow_runtime::tree::Agents, bytes: usize) -> foreknow_runtime::tree::Recorder { <foreknow_runtime::tree::Recorder>::new(agents, bytes) }
fn _83<'a, L>(arg0: &'a mut foreknow_runtime::tree::Recorder, leaves: &'a mut L) -> impl foreknow_runtime::tree::Leaves + 'a where L: foreknow_runtime::tree::Leaves + ?std::marker::Sized { <foreknow_runtime::tree::Recorder>::record(arg0, leaves) }
fn _84<'this>(arg0: &'this foreknow_runtime::tree::Recorder) -> std::vec::Vec<u8> { <foreknow_runtime::tree::Recorder>::to_bytes(arg0) }
trait _85: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _85 for foreknow_runtime::tree::Recorder {}

use foreknow_runtime::tree::Command as _;
fn _86(it: foreknow_runtime::tree::Command) { let foreknow_runtime::tree::Command { agent: f_agent, action: f_action, node: f_node, kind: f_kind, .. } = it; let _: usize = f_agent; let _: usize = f_action; let _: usize = f_node; let _: foreknow_runtime::tree::CommandKind = f_kind; }
trait _87: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _87 for foreknow_runtime::tree::Command {}

use foreknow_runtime::tree::CommandKind as _;
fn _88(it: foreknow_runtime::tree::CommandKind) { match it {
    foreknow_runtime::tree::CommandKind::Start {  } => { }
    foreknow_runtime::tree::CommandKind::Halt {  } => { }
    foreknow_runtime::tree::CommandKind::Do {  } => { }
} }
trait _89: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _89 for foreknow_runtime::tree::CommandKind {}

use foreknow_runtime::tree::Troupe as _;
fn _90(tree: &foreknow_runtime::tree::Tree, count: usize, seed: u64) -> foreknow_runtime::tree::Troupe { <foreknow_runtime::tree::Troupe>::new(tree, count, seed) }
fn _91<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> &'this foreknow_runtime::tree::Agents { <foreknow_runtime::tree::Troupe>::agents(arg0) }
fn _92<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> &'this [std::string::String] { <foreknow_runtime::tree::Troupe>::actions(arg0) }
fn _93<'this>(arg0: &'this foreknow_runtime::tree::Troupe, id: &str) -> std::option::Option<usize> { <foreknow_runtime::tree::Troupe>::action(arg0, id) }
fn _94<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> &'this [std::string::String] { <foreknow_runtime::tree::Troupe>::keys(arg0) }
fn _95<'this>(arg0: &'this foreknow_runtime::tree::Troupe, name: &str) -> std::option::Option<usize> { <foreknow_runtime::tree::Troupe>::key(arg0, name) }
fn _96<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe) -> usize { <foreknow_runtime::tree::Troupe>::add(arg0) }
fn _97<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Troupe>::reset(arg0, agent) }
fn _98<'this, 'v>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize, key: usize, value: impl std::convert::Into<foreknow_runtime::tree::Value<'v>>) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Troupe>::set(arg0, agent, key, value) }
fn _99<'this>(arg0: &'this foreknow_runtime::tree::Troupe, agent: usize, key: usize) -> foreknow_runtime::tree::Value<'this> { <foreknow_runtime::tree::Troupe>::get(arg0, agent, key) }
fn _100<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize, action: usize, node: std::option::Option<usize>, succeeded: bool) -> bool { <foreknow_runtime::tree::Troupe>::finish(arg0, agent, action, node, succeeded) }
fn _101<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize, action: usize, holds: bool) -> std::result::Result<(), foreknow_runtime::tree::Fault> { <foreknow_runtime::tree::Troupe>::answer(arg0, agent, action, holds) }
fn _102<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe) -> std::result::Result<(), foreknow_runtime::tree::TickError> { <foreknow_runtime::tree::Troupe>::tick_all(arg0) }
fn _103<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize) -> std::result::Result<(), foreknow_runtime::tree::TickError> { <foreknow_runtime::tree::Troupe>::tick(arg0, agent) }
fn _104<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, agent: usize) -> std::result::Result<(), foreknow_runtime::tree::TickError> { <foreknow_runtime::tree::Troupe>::halt(arg0, agent) }
fn _105<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> &'this [foreknow_runtime::tree::Command] { <foreknow_runtime::tree::Troupe>::commands(arg0) }
fn _106<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, tree: &foreknow_runtime::tree::Tree) { <foreknow_runtime::tree::Troupe>::reload(arg0, tree) }
fn _107<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, patience: u32) { <foreknow_runtime::tree::Troupe>::watch(arg0, patience) }
fn _108<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> &'this [foreknow_runtime::tree::Breach] { <foreknow_runtime::tree::Troupe>::alarms(arg0) }
fn _109<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, bytes: usize) { <foreknow_runtime::tree::Troupe>::record(arg0, bytes) }
fn _110<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> std::option::Option<std::vec::Vec<u8>> { <foreknow_runtime::tree::Troupe>::recording(arg0) }
fn _111<'this>(arg0: &'this foreknow_runtime::tree::Troupe) -> std::vec::Vec<u8> { <foreknow_runtime::tree::Troupe>::snapshot(arg0) }
fn _112<'this>(arg0: &'this mut foreknow_runtime::tree::Troupe, snapshot: &[u8]) -> std::result::Result<(), foreknow_runtime::LoadError> { <foreknow_runtime::tree::Troupe>::restore(arg0, snapshot) }
trait _113: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _113 for foreknow_runtime::tree::Troupe {}

use foreknow_runtime::tree::Text as _;
trait _114<'a>: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy {} impl<'a> _114<'a> for foreknow_runtime::tree::Text<'a> {}
trait _115: std::ops::Deref<Target = str> + std::cmp::PartialEq + std::fmt::Debug {} impl _115 for foreknow_runtime::tree::Text<'_> {}

use foreknow_runtime::tree::Value as _;
fn _116<'a>(it: foreknow_runtime::tree::Value<'a>) { match it {
    foreknow_runtime::tree::Value::Unset {  } => { }
    foreknow_runtime::tree::Value::Bool { 0: f_0 } => { let _: bool = f_0; }
    foreknow_runtime::tree::Value::Int { 0: f_0 } => { let _: i64 = f_0; }
    foreknow_runtime::tree::Value::Real { 0: f_0 } => { let _: f64 = f_0; }
    foreknow_runtime::tree::Value::Text { 0: f_0 } => { let _: foreknow_runtime::tree::Text<'a> = f_0; }
    _ => {}
} }
fn _117<'this>(arg0: &'this foreknow_runtime::tree::Value<'_>) -> std::option::Option<f64> { <foreknow_runtime::tree::Value<'_>>::to_f64(arg0) }
fn _118<'this>(arg0: &'this foreknow_runtime::tree::Value<'_>) -> std::option::Option<i64> { <foreknow_runtime::tree::Value<'_>>::to_i64(arg0) }
fn _119<'this>(arg0: &'this foreknow_runtime::tree::Value<'_>) -> std::option::Option<bool> { <foreknow_runtime::tree::Value<'_>>::to_bool(arg0) }
fn _120<'this>(arg0: &'this foreknow_runtime::tree::Value<'_>) -> std::option::Option<&'this str> { <foreknow_runtime::tree::Value<'_>>::as_str(arg0) }
trait _121<'a>: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::convert::From<&'a str> {} impl<'a> _121<'a> for foreknow_runtime::tree::Value<'a> {}
trait _122: std::fmt::Display + std::convert::From<bool> + std::convert::From<i64> + std::convert::From<i32> + std::convert::From<f64> + std::convert::From<f32> {} impl _122 for foreknow_runtime::tree::Value<'_> {}

use foreknow_runtime::tree::Status as _;
fn _123(it: foreknow_runtime::tree::Status) { match it {
    foreknow_runtime::tree::Status::Success {  } => { }
    foreknow_runtime::tree::Status::Failure {  } => { }
    foreknow_runtime::tree::Status::Running {  } => { }
    foreknow_runtime::tree::Status::Skipped {  } => { }
} }
fn _124(holds: bool) -> foreknow_runtime::tree::Status { <foreknow_runtime::tree::Status>::of(holds) }
fn _125(arg0: foreknow_runtime::tree::Status) -> &'static str { <foreknow_runtime::tree::Status>::name(arg0) }
fn _126(arg0: foreknow_runtime::tree::Status) -> bool { <foreknow_runtime::tree::Status>::is_finished(arg0) }
trait _127: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _127 for foreknow_runtime::tree::Status {}

use foreknow_runtime::tree::Key as _;
fn _128(arg0: foreknow_runtime::tree::Key) -> usize { <foreknow_runtime::tree::Key>::index(arg0) }
trait _129: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::hash::Hash {} impl _129 for foreknow_runtime::tree::Key {}

use foreknow_runtime::tree::Tree as _;
fn _130(bytes: &[u8]) -> std::result::Result<foreknow_runtime::tree::Tree, foreknow_runtime::LoadError> { <foreknow_runtime::tree::Tree>::from_bytes(bytes) }
fn _131<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> std::vec::Vec<u8> { <foreknow_runtime::tree::Tree>::to_bytes(arg0) }
fn _132<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> u64 { <foreknow_runtime::tree::Tree>::fingerprint(arg0) }
fn _133<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> usize { <foreknow_runtime::tree::Tree>::bytes_per_agent(arg0) }
fn _134<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> usize { <foreknow_runtime::tree::Tree>::node_count(arg0) }
fn _135<'this>(arg0: &'this foreknow_runtime::tree::Tree, node: usize) -> std::option::Option<&'this str> { <foreknow_runtime::tree::Tree>::node_name(arg0, node) }
fn _136<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> impl std::iter::ExactSizeIterator<Item = &'this str> { <foreknow_runtime::tree::Tree>::actions(arg0) }
fn _137<'this>(arg0: &'this foreknow_runtime::tree::Tree, name: &str) -> std::option::Option<foreknow_runtime::tree::Key> { <foreknow_runtime::tree::Tree>::key(arg0, name) }
fn _138<'this>(arg0: &'this foreknow_runtime::tree::Tree) -> impl std::iter::ExactSizeIterator<Item = (foreknow_runtime::tree::Key, &'this str)> { <foreknow_runtime::tree::Tree>::keys(arg0) }
trait _139: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _139 for foreknow_runtime::tree::Tree {}

use foreknow_runtime::Baked as _;
fn _140(bytes: &[u8]) -> std::result::Result<foreknow_runtime::Baked, foreknow_runtime::LoadError> { <foreknow_runtime::Baked>::from_bytes(bytes) }
fn _141<'this>(arg0: &'this foreknow_runtime::Baked) -> std::vec::Vec<u8> { <foreknow_runtime::Baked>::to_bytes(arg0) }
fn _142<'this>(arg0: &'this foreknow_runtime::Baked, goal: foreknow_runtime::BakedGoal, state: usize) -> std::option::Option<foreknow_runtime::BakedDecision> { <foreknow_runtime::Baked>::decide(arg0, goal, state) }
fn _143<'this>(arg0: &'this foreknow_runtime::Baked, goals: &[foreknow_runtime::BakedGoal], state: usize) -> std::option::Option<(usize, foreknow_runtime::BakedDecision)> { <foreknow_runtime::Baked>::choose(arg0, goals, state) }
fn _144<'this>(arg0: &'this foreknow_runtime::Baked, name: &str) -> std::option::Option<foreknow_runtime::BakedGoal> { <foreknow_runtime::Baked>::goal(arg0, name) }
fn _145<'this>(arg0: &'this foreknow_runtime::Baked) -> impl std::iter::Iterator<Item = (&'this str, foreknow_runtime::BakedGoal)> { <foreknow_runtime::Baked>::goals(arg0) }
fn _146<'this>(arg0: &'this foreknow_runtime::Baked) -> &'this [std::string::String] { <foreknow_runtime::Baked>::actions(arg0) }
fn _147<'this>(arg0: &'this foreknow_runtime::Baked) -> usize { <foreknow_runtime::Baked>::state_count(arg0) }
fn _148<'this>(arg0: &'this foreknow_runtime::Baked) -> std::option::Option<&'this foreknow_runtime::Facts> { <foreknow_runtime::Baked>::facts(arg0) }
trait _149: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _149 for foreknow_runtime::Baked {}

use foreknow_runtime::BakedDecision as _;
fn _150(arg0: foreknow_runtime::BakedDecision) -> bool { <foreknow_runtime::BakedDecision>::holds(arg0) }
fn _151(arg0: foreknow_runtime::BakedDecision) -> std::option::Option<usize> { <foreknow_runtime::BakedDecision>::action(arg0) }
fn _152(arg0: foreknow_runtime::BakedDecision) -> foreknow_runtime::BakedGoal { <foreknow_runtime::BakedDecision>::then(arg0) }
trait _153: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _153 for foreknow_runtime::BakedDecision {}

use foreknow_runtime::BakedGoal as _;
trait _154: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::hash::Hash {} impl _154 for foreknow_runtime::BakedGoal {}

use foreknow_runtime::LoadError as _;
fn _155(it: foreknow_runtime::LoadError) { match it {
    foreknow_runtime::LoadError::NotBaked {  } => { }
    foreknow_runtime::LoadError::SavedAsText {  } => { }
    foreknow_runtime::LoadError::Version { 0: f_0 } => { let _: u32 = f_0; }
    foreknow_runtime::LoadError::OtherKind {  } => { }
    foreknow_runtime::LoadError::Truncated {  } => { }
    foreknow_runtime::LoadError::Damaged {  } => { }
    foreknow_runtime::LoadError::OtherMachine {  } => { }
    foreknow_runtime::LoadError::OtherTree {  } => { }
    _ => {}
} }
trait _156: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _156 for foreknow_runtime::LoadError {}

use foreknow_runtime::Budget as _;
const fn _157(units: u64) -> foreknow_runtime::Budget { <foreknow_runtime::Budget>::new(units) }
const fn _158() -> foreknow_runtime::Budget { <foreknow_runtime::Budget>::unlimited() }
const fn _159<'this>(arg0: &'this foreknow_runtime::Budget) -> u64 { <foreknow_runtime::Budget>::spent(arg0) }
const fn _160<'this>(arg0: &'this foreknow_runtime::Budget) -> bool { <foreknow_runtime::Budget>::is_spent(arg0) }
trait _161: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _161 for foreknow_runtime::Budget {}

use foreknow_runtime::Capacity as _;
const fn _162(states: usize) -> foreknow_runtime::Capacity { <foreknow_runtime::Capacity>::states(states) }
const fn _163(arg0: foreknow_runtime::Capacity, transitions: usize) -> foreknow_runtime::Capacity { <foreknow_runtime::Capacity>::transitions(arg0, transitions) }
trait _164: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _164 for foreknow_runtime::Capacity {}

use foreknow_runtime::Decision as _;
fn _165<'this, Action>(arg0: &'this foreknow_runtime::Decision<Action>) -> foreknow_runtime::Verdict where Action: std::marker::Copy { <foreknow_runtime::Decision<Action>>::verdict(arg0) }
fn _166<'this, Action>(arg0: &'this foreknow_runtime::Decision<Action>) -> std::option::Option<Action> where Action: std::marker::Copy { <foreknow_runtime::Decision<Action>>::action(arg0) }
fn _167<'this, Action>(arg0: &'this foreknow_runtime::Decision<Action>) -> bool where Action: std::marker::Copy { <foreknow_runtime::Decision<Action>>::is_best_effort(arg0) }
fn _168<'this, Action>(arg0: &'this foreknow_runtime::Decision<Action>) -> foreknow_runtime::Goal where Action: std::marker::Copy { <foreknow_runtime::Decision<Action>>::then(arg0) }
trait _169<Action>: std::marker::Send where Action: std::marker::Send {} impl<Action> _169<Action> for foreknow_runtime::Decision<Action> where Action: std::marker::Send {}
trait _170<Action>: std::marker::Sync where Action: std::marker::Sync {} impl<Action> _170<Action> for foreknow_runtime::Decision<Action> where Action: std::marker::Sync {}
trait _171<Action>: std::marker::Unpin where Action: std::marker::Unpin {} impl<Action> _171<Action> for foreknow_runtime::Decision<Action> where Action: std::marker::Unpin {}
trait _172<Action>: std::panic::UnwindSafe where Action: std::panic::UnwindSafe {} impl<Action> _172<Action> for foreknow_runtime::Decision<Action> where Action: std::panic::UnwindSafe {}
trait _173<Action>: std::panic::RefUnwindSafe where Action: std::panic::RefUnwindSafe {} impl<Action> _173<Action> for foreknow_runtime::Decision<Action> where Action: std::panic::RefUnwindSafe {}
trait _174<Action>: std::clone::Clone where Action: std::clone::Clone {} impl<Action> _174<Action> for foreknow_runtime::Decision<Action> where Action: std::clone::Clone {}
trait _175<Action>: std::marker::Copy where Action: std::marker::Copy {} impl<Action> _175<Action> for foreknow_runtime::Decision<Action> where Action: std::marker::Copy {}
trait _176<Action>: std::fmt::Debug where Action: std::fmt::Debug {} impl<Action> _176<Action> for foreknow_runtime::Decision<Action> where Action: std::fmt::Debug {}
trait _177<Action>: std::cmp::PartialEq where Action: std::cmp::PartialEq {} impl<Action> _177<Action> for foreknow_runtime::Decision<Action> where Action: std::cmp::PartialEq {}
trait _178<Action>: std::cmp::Eq where Action: std::cmp::Eq {} impl<Action> _178<Action> for foreknow_runtime::Decision<Action> where Action: std::cmp::Eq {}

use foreknow_runtime::Reason as _;
fn _179(it: foreknow_runtime::Reason) { match it {
    foreknow_runtime::Reason::Budget {  } => { }
    foreknow_runtime::Reason::Memory {  } => { }
    foreknow_runtime::Reason::Unloaded {  } => { }
    foreknow_runtime::Reason::ForeignGoal {  } => { }
    _ => {}
} }
trait _180: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::fmt::Display {} impl _180 for foreknow_runtime::Reason {}
trait _181: std::convert::From<foreknow_runtime::Reason> {} impl _181 for foreknow_runtime::BakeError {}

use foreknow_runtime::SetupError as _;
fn _182(it: foreknow_runtime::SetupError) { match it {
    foreknow_runtime::SetupError::OutOfMemory {  } => { }
    foreknow_runtime::SetupError::TooMuchJustice {  } => { }
    foreknow_runtime::SetupError::ForcingUnderFairness {  } => { }
    foreknow_runtime::SetupError::WindowTooLong {  } => { }
    _ => {}
} }
trait _183: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _183 for foreknow_runtime::SetupError {}

use foreknow_runtime::Verdict as _;
fn _184(it: foreknow_runtime::Verdict) { match it {
    foreknow_runtime::Verdict::True {  } => { }
    foreknow_runtime::Verdict::False {  } => { }
    foreknow_runtime::Verdict::Unknown { 0: f_0 } => { let _: foreknow_runtime::Reason = f_0; }
} }
trait _185: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::convert::From<bool> {} impl _185 for foreknow_runtime::Verdict {}

use foreknow_runtime::Facts as _;
fn _186<'a, Row>(names: &[&str], rows: impl std::iter::IntoIterator<Item = Row>) -> std::result::Result<foreknow_runtime::Facts, foreknow_runtime::FactsError> where Row: std::iter::IntoIterator<Item = foreknow_runtime::Value<'a>> { <foreknow_runtime::Facts>::new(names, rows) }
fn _187<'this>(arg0: &'this foreknow_runtime::Facts, facts: &[(&str, foreknow_runtime::Value<'_>)]) -> std::result::Result<usize, foreknow_runtime::FactsError> { <foreknow_runtime::Facts>::find(arg0, facts) }
fn _188<'this>(arg0: &'this foreknow_runtime::Facts) -> impl std::iter::Iterator<Item = &'this str> { <foreknow_runtime::Facts>::names(arg0) }
fn _189<'this>(arg0: &'this foreknow_runtime::Facts, state: usize) -> impl std::iter::Iterator<Item = (&'this str, foreknow_runtime::Value<'this>)> { <foreknow_runtime::Facts>::of(arg0, state) }
trait _190: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _190 for foreknow_runtime::Facts {}

use foreknow_runtime::FactsError as _;
fn _191(it: foreknow_runtime::FactsError) { match it {
    foreknow_runtime::FactsError::RepeatedProperty { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_runtime::FactsError::WrongLength { 0: f_0 } => { let _: usize = f_0; }
    foreknow_runtime::FactsError::UnknownProperty { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_runtime::FactsError::NoMatch {  } => { }
    foreknow_runtime::FactsError::Several { count: f_count, first: f_first, second: f_second } => { let _: usize = f_count; let _: usize = f_first; let _: usize = f_second; }
    _ => {}
} }
trait _192: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _192 for foreknow_runtime::FactsError {}

use foreknow_runtime::Value as _;
fn _193<'a>(it: foreknow_runtime::Value<'a>) { match it {
    foreknow_runtime::Value::Absent {  } => { }
    foreknow_runtime::Value::Bool { 0: f_0 } => { let _: bool = f_0; }
    foreknow_runtime::Value::Int { 0: f_0 } => { let _: i64 = f_0; }
    foreknow_runtime::Value::Real { 0: f_0 } => { let _: f64 = f_0; }
    foreknow_runtime::Value::Text { 0: f_0 } => { let _: &'a str = f_0; }
    _ => {}
} }
trait _194<'a>: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq {} impl<'a> _194<'a> for foreknow_runtime::Value<'a> {}

use foreknow_runtime::Atom as _;
const fn _195(index: u32) -> foreknow_runtime::Atom { <foreknow_runtime::Atom>::new(index) }
const fn _196(arg0: foreknow_runtime::Atom) -> usize { <foreknow_runtime::Atom>::index(arg0) }
trait _197: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::hash::Hash {} impl _197 for foreknow_runtime::Atom {}

use foreknow_runtime::Formula as _;
fn _198(value: bool) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::constant(value) }
fn _199(atom: foreknow_runtime::Atom) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::atom(atom) }
fn _200(arg0: foreknow_runtime::Formula, other: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::and(arg0, other) }
fn _201(arg0: foreknow_runtime::Formula, other: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::or(arg0, other) }
fn _202(arg0: foreknow_runtime::Formula, other: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::implies(arg0, other) }
fn _203(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::ex(arg0) }
fn _204(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::ax(arg0) }
fn _205(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::ef(arg0) }
fn _206(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::af(arg0) }
fn _207(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::eg(arg0) }
fn _208(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::ag(arg0) }
fn _209(arg0: foreknow_runtime::Formula, goal: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::eu(arg0, goal) }
fn _210(arg0: foreknow_runtime::Formula, goal: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::au(arg0, goal) }
fn _211(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::force_next(arg0) }
fn _212(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::force_eventually(arg0) }
fn _213(arg0: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::force_always(arg0) }
fn _214(arg0: foreknow_runtime::Formula, goal: foreknow_runtime::Formula) -> foreknow_runtime::Formula { <foreknow_runtime::Formula>::force_until(arg0, goal) }
fn _215<'this>(arg0: &'this foreknow_runtime::Formula) -> &'this [foreknow_runtime::Node] { <foreknow_runtime::Formula>::nodes(arg0) }
fn _216<'this>(arg0: &'this foreknow_runtime::Formula) -> foreknow_runtime::NodeId { <foreknow_runtime::Formula>::root(arg0) }
trait _217: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::ops::Not<Output = foreknow_runtime::Formula> {} impl _217 for foreknow_runtime::Formula {}

use foreknow_runtime::FormulaBuilder as _;
fn _218() -> foreknow_runtime::FormulaBuilder { <foreknow_runtime::FormulaBuilder>::new() }
fn _219<'this>(arg0: &'this mut foreknow_runtime::FormulaBuilder, node: foreknow_runtime::Node) -> foreknow_runtime::NodeId { <foreknow_runtime::FormulaBuilder>::add(arg0, node) }
fn _220<'this>(arg0: &'this foreknow_runtime::FormulaBuilder, root: foreknow_runtime::NodeId) -> foreknow_runtime::Formula { <foreknow_runtime::FormulaBuilder>::formula(arg0, root) }
trait _221: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default {} impl _221 for foreknow_runtime::FormulaBuilder {}

use foreknow_runtime::Node as _;
fn _222(it: foreknow_runtime::Node) { match it {
    foreknow_runtime::Node::Constant { 0: f_0 } => { let _: bool = f_0; }
    foreknow_runtime::Node::Atom { 0: f_0 } => { let _: foreknow_runtime::Atom = f_0; }
    foreknow_runtime::Node::Not { 0: f_0 } => { let _: foreknow_runtime::NodeId = f_0; }
    foreknow_runtime::Node::And { 0: f_0, 1: f_1 } => { let _: foreknow_runtime::NodeId = f_0; let _: foreknow_runtime::NodeId = f_1; }
    foreknow_runtime::Node::Or { 0: f_0, 1: f_1 } => { let _: foreknow_runtime::NodeId = f_0; let _: foreknow_runtime::NodeId = f_1; }
    foreknow_runtime::Node::Implies { 0: f_0, 1: f_1 } => { let _: foreknow_runtime::NodeId = f_0; let _: foreknow_runtime::NodeId = f_1; }
    foreknow_runtime::Node::Iff { 0: f_0, 1: f_1 } => { let _: foreknow_runtime::NodeId = f_0; let _: foreknow_runtime::NodeId = f_1; }
    foreknow_runtime::Node::Next { 0: f_0, 1: f_1 } => { let _: foreknow_runtime::Quantifier = f_0; let _: foreknow_runtime::NodeId = f_1; }
    foreknow_runtime::Node::Eventually { 0: f_0, 1: f_1, 2: f_2 } => { let _: foreknow_runtime::Quantifier = f_0; let _: std::option::Option<foreknow_runtime::Window> = f_1; let _: foreknow_runtime::NodeId = f_2; }
    foreknow_runtime::Node::Always { 0: f_0, 1: f_1, 2: f_2 } => { let _: foreknow_runtime::Quantifier = f_0; let _: std::option::Option<foreknow_runtime::Window> = f_1; let _: foreknow_runtime::NodeId = f_2; }
    foreknow_runtime::Node::Until { 0: f_0, 1: f_1, 2: f_2, 3: f_3 } => { let _: foreknow_runtime::Quantifier = f_0; let _: std::option::Option<foreknow_runtime::Window> = f_1; let _: foreknow_runtime::NodeId = f_2; let _: foreknow_runtime::NodeId = f_3; }
    _ => {}
} }
fn _223(arg0: foreknow_runtime::Node) -> impl std::iter::Iterator<Item = foreknow_runtime::NodeId> { <foreknow_runtime::Node>::operands(arg0) }
trait _224: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _224 for foreknow_runtime::Node {}

use foreknow_runtime::NodeId as _;
const fn _225(arg0: foreknow_runtime::NodeId) -> usize { <foreknow_runtime::NodeId>::index(arg0) }
trait _226: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::hash::Hash {} impl _226 for foreknow_runtime::NodeId {}

use foreknow_runtime::Quantifier as _;
fn _227(it: foreknow_runtime::Quantifier) { match it {
    foreknow_runtime::Quantifier::Exists {  } => { }
    foreknow_runtime::Quantifier::All {  } => { }
    foreknow_runtime::Quantifier::Force {  } => { }
    _ => {}
} }
trait _228: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _228 for foreknow_runtime::Quantifier {}

use foreknow_runtime::Window as _;
const fn _229(first: u32, last: u32) -> std::option::Option<foreknow_runtime::Window> { <foreknow_runtime::Window>::new(first, last) }
const fn _230(arg0: foreknow_runtime::Window) -> u32 { <foreknow_runtime::Window>::first(arg0) }
const fn _231(arg0: foreknow_runtime::Window) -> u32 { <foreknow_runtime::Window>::last(arg0) }
trait _232: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _232 for foreknow_runtime::Window {}

use foreknow_runtime::Goal as _;
trait _233: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::hash::Hash {} impl _233 for foreknow_runtime::Goal {}

use foreknow_runtime::Successors as _;
fn _234<'this, State, Action>(arg0: &'this mut foreknow_runtime::Successors<'_, State, Action>, action: Action, next: State) where State: std::cmp::Eq + std::hash::Hash, Action: std::marker::Copy + std::cmp::Ord { <foreknow_runtime::Successors<'_, State, Action>>::add(arg0, action, next) }
fn _235<'this, State, Action>(arg0: &'this mut foreknow_runtime::Successors<'_, State, Action>, action: Action, next: State, cost: u32) where State: std::cmp::Eq + std::hash::Hash, Action: std::marker::Copy + std::cmp::Ord { <foreknow_runtime::Successors<'_, State, Action>>::add_with_cost(arg0, action, next, cost) }
fn _236<'this, State, Action>(arg0: &'this mut foreknow_runtime::Successors<'_, State, Action>) where State: std::cmp::Eq + std::hash::Hash, Action: std::marker::Copy + std::cmp::Ord { <foreknow_runtime::Successors<'_, State, Action>>::unloaded(arg0) }
fn _237<'this, State, Action>(arg0: &'this foreknow_runtime::Successors<'_, State, Action>) -> bool where State: std::cmp::Eq + std::hash::Hash, Action: std::marker::Copy + std::cmp::Ord { <foreknow_runtime::Successors<'_, State, Action>>::is_closed(arg0) }
trait _238<'a, State, Action>: std::marker::Send where Action: std::marker::Send, State: std::marker::Send {} impl<'a, State, Action> _238<'a, State, Action> for foreknow_runtime::Successors<'a, State, Action> where Action: std::marker::Send, State: std::marker::Send {}
trait _239<'a, State, Action>: std::marker::Sync where Action: std::marker::Sync, State: std::marker::Sync {} impl<'a, State, Action> _239<'a, State, Action> for foreknow_runtime::Successors<'a, State, Action> where Action: std::marker::Sync, State: std::marker::Sync {}
trait _240<'a, State, Action>: std::marker::Unpin where Action: std::marker::Unpin {} impl<'a, State, Action> _240<'a, State, Action> for foreknow_runtime::Successors<'a, State, Action> where Action: std::marker::Unpin {}
trait _241<'a, State, Action>: std::panic::RefUnwindSafe where Action: std::panic::RefUnwindSafe, State: std::panic::RefUnwindSafe {} impl<'a, State, Action> _241<'a, State, Action> for foreknow_runtime::Successors<'a, State, Action> where Action: std::panic::RefUnwindSafe, State: std::panic::RefUnwindSafe {}

use foreknow_runtime::BakeError as _;
fn _242(it: foreknow_runtime::BakeError) { match it {
    foreknow_runtime::BakeError::Unsolved { 0: f_0 } => { let _: foreknow_runtime::Reason = f_0; }
    foreknow_runtime::BakeError::NoStates {  } => { }
    foreknow_runtime::BakeError::RepeatedName { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_runtime::BakeError::TooLarge {  } => { }
    foreknow_runtime::BakeError::Mismatch {  } => { }
    _ => {}
} }
trait _243: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::convert::From<foreknow_runtime::Reason> + std::fmt::Display + std::error::Error {} impl _243 for foreknow_runtime::BakeError {}

use foreknow_runtime::Baking as _;
fn _244<'this, State, Action>(arg0: &'this foreknow_runtime::Baking<State, Action>) -> &'this [State] { <foreknow_runtime::Baking<State, Action>>::states(arg0) }
fn _245<'this, State, Action>(arg0: &'this foreknow_runtime::Baking<State, Action>) -> &'this [Action] { <foreknow_runtime::Baking<State, Action>>::actions(arg0) }
fn _246<'this, State, Action>(arg0: &'this foreknow_runtime::Baking<State, Action>, action_names: std::vec::Vec<std::string::String>, facts: std::option::Option<foreknow_runtime::Facts>) -> std::result::Result<foreknow_runtime::Baked, foreknow_runtime::BakeError> { <foreknow_runtime::Baking<State, Action>>::finish(arg0, action_names, facts) }
trait _247<State, Action>: std::marker::Send where State: std::marker::Send, Action: std::marker::Send {} impl<State, Action> _247<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::marker::Send, Action: std::marker::Send {}
trait _248<State, Action>: std::marker::Sync where State: std::marker::Sync, Action: std::marker::Sync {} impl<State, Action> _248<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::marker::Sync, Action: std::marker::Sync {}
trait _249<State, Action>: std::marker::Unpin where State: std::marker::Unpin, Action: std::marker::Unpin {} impl<State, Action> _249<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::marker::Unpin, Action: std::marker::Unpin {}
trait _250<State, Action>: std::panic::UnwindSafe where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {} impl<State, Action> _250<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {}
trait _251<State, Action>: std::panic::RefUnwindSafe where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {} impl<State, Action> _251<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {}
trait _252<State, Action>: std::clone::Clone where State: std::clone::Clone, Action: std::clone::Clone {} impl<State, Action> _252<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::clone::Clone, Action: std::clone::Clone {}
trait _253<State, Action>: std::fmt::Debug where State: std::fmt::Debug, Action: std::fmt::Debug {} impl<State, Action> _253<State, Action> for foreknow_runtime::Baking<State, Action> where State: std::fmt::Debug, Action: std::fmt::Debug {}

use foreknow_runtime::Guidance as _;
fn _254(it: foreknow_runtime::Guidance) { match it {
    foreknow_runtime::Guidance::Cheapest {  } => { }
    foreknow_runtime::Guidance::UnmetSubformulas {  } => { }
    _ => {}
} }
trait _255: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq {} impl _255 for foreknow_runtime::Guidance {}

use foreknow_runtime::Plan as _;
fn _256<State, Action>(steps: usize) -> foreknow_runtime::Plan<State, Action> { <foreknow_runtime::Plan<State, Action>>::with_capacity(steps) }
fn _257<'this, State, Action>(arg0: &'this foreknow_runtime::Plan<State, Action>) -> &'this [State] { <foreknow_runtime::Plan<State, Action>>::states(arg0) }
fn _258<'this, State, Action>(arg0: &'this foreknow_runtime::Plan<State, Action>) -> &'this [Action] { <foreknow_runtime::Plan<State, Action>>::actions(arg0) }
fn _259<'this, State, Action>(arg0: &'this foreknow_runtime::Plan<State, Action>) -> std::option::Option<usize> { <foreknow_runtime::Plan<State, Action>>::loop_from(arg0) }
fn _260<'this, State, Action>(arg0: &'this foreknow_runtime::Plan<State, Action>) -> u64 { <foreknow_runtime::Plan<State, Action>>::cost(arg0) }
trait _261<State, Action>: std::marker::Send where State: std::marker::Send, Action: std::marker::Send {} impl<State, Action> _261<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::marker::Send, Action: std::marker::Send {}
trait _262<State, Action>: std::marker::Sync where State: std::marker::Sync, Action: std::marker::Sync {} impl<State, Action> _262<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::marker::Sync, Action: std::marker::Sync {}
trait _263<State, Action>: std::marker::Unpin where State: std::marker::Unpin, Action: std::marker::Unpin {} impl<State, Action> _263<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::marker::Unpin, Action: std::marker::Unpin {}
trait _264<State, Action>: std::panic::UnwindSafe where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {} impl<State, Action> _264<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {}
trait _265<State, Action>: std::panic::RefUnwindSafe where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {} impl<State, Action> _265<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {}
trait _266<State, Action>: std::clone::Clone where State: std::clone::Clone, Action: std::clone::Clone {} impl<State, Action> _266<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::clone::Clone, Action: std::clone::Clone {}
trait _267<State, Action>: std::fmt::Debug where State: std::fmt::Debug, Action: std::fmt::Debug {} impl<State, Action> _267<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::fmt::Debug, Action: std::fmt::Debug {}
trait _268<State, Action>: std::cmp::PartialEq where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {} impl<State, Action> _268<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {}
trait _269<State, Action>: std::cmp::Eq where State: std::cmp::Eq, Action: std::cmp::Eq {} impl<State, Action> _269<State, Action> for foreknow_runtime::Plan<State, Action> where State: std::cmp::Eq, Action: std::cmp::Eq {}
trait _270<State, Action>: std::default::Default {} impl<State, Action> _270<State, Action> for foreknow_runtime::Plan<State, Action> {}

use foreknow_runtime::Policy as _;
fn _271<'this, State, Action>(arg0: &'this foreknow_runtime::Policy<State, Action>) -> &'this [foreknow_runtime::Rule<State, Action>] { <foreknow_runtime::Policy<State, Action>>::rules(arg0) }
trait _272<State, Action>: std::marker::Send where State: std::marker::Send, Action: std::marker::Send {} impl<State, Action> _272<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::marker::Send, Action: std::marker::Send {}
trait _273<State, Action>: std::marker::Sync where State: std::marker::Sync, Action: std::marker::Sync {} impl<State, Action> _273<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::marker::Sync, Action: std::marker::Sync {}
trait _274<State, Action>: std::marker::Unpin where State: std::marker::Unpin, Action: std::marker::Unpin {} impl<State, Action> _274<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::marker::Unpin, Action: std::marker::Unpin {}
trait _275<State, Action>: std::panic::UnwindSafe where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {} impl<State, Action> _275<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {}
trait _276<State, Action>: std::panic::RefUnwindSafe where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {} impl<State, Action> _276<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {}
trait _277<State, Action>: std::clone::Clone where State: std::clone::Clone, Action: std::clone::Clone {} impl<State, Action> _277<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::clone::Clone, Action: std::clone::Clone {}
trait _278<State, Action>: std::fmt::Debug where State: std::fmt::Debug, Action: std::fmt::Debug {} impl<State, Action> _278<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::fmt::Debug, Action: std::fmt::Debug {}
trait _279<State, Action>: std::cmp::PartialEq where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {} impl<State, Action> _279<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {}
trait _280<State, Action>: std::cmp::Eq where State: std::cmp::Eq, Action: std::cmp::Eq {} impl<State, Action> _280<State, Action> for foreknow_runtime::Policy<State, Action> where State: std::cmp::Eq, Action: std::cmp::Eq {}
trait _281<State, Action>: std::default::Default {} impl<State, Action> _281<State, Action> for foreknow_runtime::Policy<State, Action> {}

use foreknow_runtime::Rule as _;
fn _282<State, Action>(it: foreknow_runtime::Rule<State, Action>) { let foreknow_runtime::Rule { state: f_state, goal: f_goal, action: f_action, then: f_then, .. } = it; let _: State = f_state; let _: foreknow_runtime::Goal = f_goal; let _: Action = f_action; let _: foreknow_runtime::Goal = f_then; }
trait _283<State, Action>: std::marker::Send where State: std::marker::Send, Action: std::marker::Send {} impl<State, Action> _283<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::marker::Send, Action: std::marker::Send {}
trait _284<State, Action>: std::marker::Sync where State: std::marker::Sync, Action: std::marker::Sync {} impl<State, Action> _284<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::marker::Sync, Action: std::marker::Sync {}
trait _285<State, Action>: std::marker::Unpin where State: std::marker::Unpin, Action: std::marker::Unpin {} impl<State, Action> _285<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::marker::Unpin, Action: std::marker::Unpin {}
trait _286<State, Action>: std::panic::UnwindSafe where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {} impl<State, Action> _286<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::panic::UnwindSafe, Action: std::panic::UnwindSafe {}
trait _287<State, Action>: std::panic::RefUnwindSafe where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {} impl<State, Action> _287<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::panic::RefUnwindSafe, Action: std::panic::RefUnwindSafe {}
trait _288<State, Action>: std::clone::Clone where State: std::clone::Clone, Action: std::clone::Clone {} impl<State, Action> _288<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::clone::Clone, Action: std::clone::Clone {}
trait _289<State, Action>: std::fmt::Debug where State: std::fmt::Debug, Action: std::fmt::Debug {} impl<State, Action> _289<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::fmt::Debug, Action: std::fmt::Debug {}
trait _290<State, Action>: std::cmp::PartialEq where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {} impl<State, Action> _290<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::cmp::PartialEq, Action: std::cmp::PartialEq {}
trait _291<State, Action>: std::cmp::Eq where State: std::cmp::Eq, Action: std::cmp::Eq {} impl<State, Action> _291<State, Action> for foreknow_runtime::Rule<State, Action> where State: std::cmp::Eq, Action: std::cmp::Eq {}

use foreknow_runtime::Solver as _;
fn _292<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, roots: &[S::State], goals: &[(&str, foreknow_runtime::Goal)]) -> std::result::Result<foreknow_runtime::Baking<S::State, S::Action>, foreknow_runtime::BakeError> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::bake(arg0, roots, goals) }
fn _293<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, goal: foreknow_runtime::Goal, state: &S::State, budget: &mut foreknow_runtime::Budget, plan: &mut foreknow_runtime::Plan<S::State, S::Action>) -> foreknow_runtime::Verdict where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::plan(arg0, goal, state, budget, plan) }
fn _294<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, goal: foreknow_runtime::Goal, state: &S::State, budget: &mut foreknow_runtime::Budget, policy: &mut foreknow_runtime::Policy<S::State, S::Action>) -> foreknow_runtime::Verdict where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::policy(arg0, goal, state, budget, policy) }
fn _295<S>(system: S, capacity: foreknow_runtime::Capacity) -> std::result::Result<foreknow_runtime::Solver<S>, foreknow_runtime::SetupError> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::new(system, capacity) }
fn _296<S>(arg0: foreknow_runtime::Solver<S>, guidance: foreknow_runtime::Guidance) -> foreknow_runtime::Solver<S> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::with_guidance(arg0, guidance) }
fn _297<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, formula: &foreknow_runtime::Formula) -> std::result::Result<foreknow_runtime::Goal, foreknow_runtime::SetupError> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::goal(arg0, formula) }
fn _298<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, goal: foreknow_runtime::Goal, state: &S::State, budget: &mut foreknow_runtime::Budget) -> foreknow_runtime::Decision<S::Action> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::decide(arg0, goal, state, budget) }
fn _299<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, goal: foreknow_runtime::Goal, state: &S::State, budget: &mut foreknow_runtime::Budget) -> foreknow_runtime::Verdict where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::check(arg0, goal, state, budget) }
fn _300<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>, goals: &[foreknow_runtime::Goal], state: &S::State, budget: &mut foreknow_runtime::Budget) -> std::option::Option<(usize, foreknow_runtime::Decision<S::Action>)> where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::choose(arg0, goals, state, budget) }
fn _301<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>) where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::clear(arg0) }
fn _302<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>) where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::cancel(arg0) }
fn _303<'this, S>(arg0: &'this foreknow_runtime::Solver<S>) -> &'this S where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::system(arg0) }
fn _304<'this, S>(arg0: &'this mut foreknow_runtime::Solver<S>) -> &'this mut S where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::system_mut(arg0) }
fn _305<'this, S>(arg0: &'this foreknow_runtime::Solver<S>) -> u64 where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::expanded(arg0) }
fn _306<'this, S>(arg0: &'this foreknow_runtime::Solver<S>) -> usize where S: foreknow_runtime::System { <foreknow_runtime::Solver<S>>::stored(arg0) }
trait _307<S>: std::marker::Send where S: std::marker::Send, S::State: std::marker::Send, S::Action: std::marker::Send, S: foreknow_runtime::System {} impl<S> _307<S> for foreknow_runtime::Solver<S> where S: std::marker::Send, S::State: std::marker::Send, S::Action: std::marker::Send, S: foreknow_runtime::System {}
trait _308<S>: std::marker::Sync where S: std::marker::Sync, S::State: std::marker::Sync, S::Action: std::marker::Sync, S: foreknow_runtime::System {} impl<S> _308<S> for foreknow_runtime::Solver<S> where S: std::marker::Sync, S::State: std::marker::Sync, S::Action: std::marker::Sync, S: foreknow_runtime::System {}
trait _309<S>: std::marker::Unpin where S: std::marker::Unpin, S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System {} impl<S> _309<S> for foreknow_runtime::Solver<S> where S: std::marker::Unpin, S::State: std::marker::Unpin, S::Action: std::marker::Unpin, S: foreknow_runtime::System {}
trait _310<S>: std::panic::UnwindSafe where S: std::panic::UnwindSafe, S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System {} impl<S> _310<S> for foreknow_runtime::Solver<S> where S: std::panic::UnwindSafe, S::State: std::panic::UnwindSafe, S::Action: std::panic::UnwindSafe, S: foreknow_runtime::System {}
trait _311<S>: std::panic::RefUnwindSafe where S: std::panic::RefUnwindSafe, S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System {} impl<S> _311<S> for foreknow_runtime::Solver<S> where S: std::panic::RefUnwindSafe, S::State: std::panic::RefUnwindSafe, S::Action: std::panic::RefUnwindSafe, S: foreknow_runtime::System {}

use foreknow_runtime::Paths as _;
fn _312(it: foreknow_runtime::Paths) { match it {
    foreknow_runtime::Paths::Looping {  } => { }
    foreknow_runtime::Paths::Infinite { justice: f_justice } => { let _: u32 = f_justice; }
    _ => {}
} }
trait _313: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash {} impl _313 for foreknow_runtime::Paths {}

use foreknow_runtime::System as _;
struct _314; impl foreknow_runtime::System for _314 {
    type State = u8;
    type Action = u8;
    fn successors(self: &mut Self, state: &Self::State, out: &mut foreknow_runtime::Successors<'_, Self::State, Self::Action>) { loop {} }
    fn holds(self: &mut Self, state: &Self::State, atom: foreknow_runtime::Atom) -> bool { loop {} }
}
struct _315; impl foreknow_runtime::System for _315 {
    type State = u8;
    type Action = u8;
    fn successors(self: &mut Self, state: &Self::State, out: &mut foreknow_runtime::Successors<'_, Self::State, Self::Action>) { loop {} }
    fn holds(self: &mut Self, state: &Self::State, atom: foreknow_runtime::Atom) -> bool { loop {} }
    fn estimate(self: &mut Self, state: &Self::State, atom: foreknow_runtime::Atom) -> u32 { loop {} }
    fn paths(self: &Self) -> foreknow_runtime::Paths { loop {} }
    fn justice(self: &mut Self, from: &Self::State, action: Self::Action, to: &Self::State) -> u64 { loop {} }
}

use foreknow_model::Companions as _;
fn _316() -> foreknow_model::Companions { <foreknow_model::Companions>::new() }
fn _317(arg0: foreknow_model::Companions, file: impl std::convert::Into<std::path::PathBuf>) -> foreknow_model::Companions { <foreknow_model::Companions>::rules(arg0, file) }
fn _318(arg0: foreknow_model::Companions, file: impl std::convert::Into<std::path::PathBuf>) -> foreknow_model::Companions { <foreknow_model::Companions>::roster(arg0, file) }
fn _319(arg0: foreknow_model::Companions, name: &str, text: impl std::convert::Into<std::string::String>) -> foreknow_model::Companions { <foreknow_model::Companions>::roster_text(arg0, name, text) }
fn _320(arg0: foreknow_model::Companions, all_attributes: bool) -> foreknow_model::Companions { <foreknow_model::Companions>::all_attributes(arg0, all_attributes) }
fn _321(arg0: foreknow_model::Companions, id: impl std::convert::Into<std::string::String>) -> foreknow_model::Companions { <foreknow_model::Companions>::tree(arg0, id) }
trait _322: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default {} impl _322 for foreknow_model::Companions {}

use foreknow_model::Diagnostic as _;
fn _323(code: &'static str, message: impl std::convert::Into<std::string::String>) -> foreknow_model::Diagnostic { <foreknow_model::Diagnostic>::error(code, message) }
fn _324(code: &'static str, message: impl std::convert::Into<std::string::String>) -> foreknow_model::Diagnostic { <foreknow_model::Diagnostic>::warning(code, message) }
fn _325<'this>(arg0: &'this foreknow_model::Diagnostic) -> foreknow_model::Severity { <foreknow_model::Diagnostic>::severity(arg0) }
fn _326<'this>(arg0: &'this foreknow_model::Diagnostic) -> &'this str { <foreknow_model::Diagnostic>::code(arg0) }
fn _327<'this>(arg0: &'this foreknow_model::Diagnostic) -> std::string::String { <foreknow_model::Diagnostic>::message(arg0) }
fn _328<'this>(arg0: &'this foreknow_model::Diagnostic) -> &'this [std::string::String] { <foreknow_model::Diagnostic>::notes(arg0) }
fn _329<'this>(arg0: &'this foreknow_model::Diagnostic) -> std::option::Option<&'this str> { <foreknow_model::Diagnostic>::file(arg0) }
fn _330<'this>(arg0: &'this foreknow_model::Diagnostic) -> std::option::Option<(usize, usize)> { <foreknow_model::Diagnostic>::position(arg0) }
fn _331<'this>(arg0: &'this foreknow_model::Diagnostic) -> std::string::String { <foreknow_model::Diagnostic>::to_coloured_string(arg0) }
trait _332: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::fmt::Display + std::error::Error {} impl _332 for foreknow_model::Diagnostic {}
trait _333: std::convert::From<foreknow_model::Diagnostic> {} impl _333 for foreknow_model::Error {}

use foreknow_model::Error as _;
fn _334<'this>(arg0: &'this foreknow_model::Error) -> &'this [foreknow_model::Diagnostic] { <foreknow_model::Error>::diagnostics(arg0) }
trait _335: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::convert::From<foreknow_model::Diagnostic> + std::fmt::Display + std::error::Error {} impl _335 for foreknow_model::Error {}

use foreknow_model::Severity as _;
fn _336(it: foreknow_model::Severity) { match it {
    foreknow_model::Severity::Error {  } => { }
    foreknow_model::Severity::Warning {  } => { }
    _ => {}
} }
trait _337: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _337 for foreknow_model::Severity {}

use foreknow_model::Model as _;
fn _338(path: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<foreknow_model::Model, foreknow_model::Error> { <foreknow_model::Model>::read(path) }
fn _339(path: impl std::convert::AsRef<std::path::Path>, companions: &foreknow_model::Companions) -> std::result::Result<foreknow_model::Model, foreknow_model::Error> { <foreknow_model::Model>::read_with(path, companions) }
fn _340(name: &str, text: impl std::convert::Into<std::string::String>) -> std::result::Result<foreknow_model::Model, foreknow_model::Error> { <foreknow_model::Model>::parse(name, text) }
fn _341(name: &str, text: impl std::convert::Into<std::string::String>, companions: &foreknow_model::Companions) -> std::result::Result<foreknow_model::Model, foreknow_model::Error> { <foreknow_model::Model>::parse_with(name, text, companions) }
fn _342<'this>(arg0: &'this foreknow_model::Model) -> &'this [foreknow_model::Spec] { <foreknow_model::Model>::specs(arg0) }
fn _343<'this>(arg0: &'this foreknow_model::Model) -> &'this [foreknow_model::Diagnostic] { <foreknow_model::Model>::warnings(arg0) }
fn _344<'this>(arg0: &'this mut foreknow_model::Model, origin: &str, formula: &str) -> std::result::Result<foreknow_model::Spec, foreknow_model::Error> { <foreknow_model::Model>::parse_spec(arg0, origin, formula) }
fn _345<'this>(arg0: &'this mut foreknow_model::Model, origin: &str, state: &str) -> std::result::Result<(), foreknow_model::Error> { <foreknow_model::Model>::start_from(arg0, origin, state) }
fn _346<'this>(arg0: &'this foreknow_model::Model) -> std::result::Result<std::vec::Vec<u8>, foreknow_model::Error> { <foreknow_model::Model>::bake(arg0) }
trait _347: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug {} impl _347 for foreknow_model::Model {}

use foreknow_model::VariableOrder as _;
fn _348(path: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<foreknow_model::VariableOrder, foreknow_model::Error> { <foreknow_model::VariableOrder>::read(path) }
trait _349: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _349 for foreknow_model::VariableOrder {}

use foreknow_model::Spec as _;
fn _350<'this>(arg0: &'this foreknow_model::Spec) -> foreknow_model::SpecKind { <foreknow_model::Spec>::kind(arg0) }
fn _351<'this>(arg0: &'this foreknow_model::Spec) -> std::option::Option<&'this str> { <foreknow_model::Spec>::name(arg0) }
fn _352<'this>(arg0: &'this foreknow_model::Spec) -> &'this str { <foreknow_model::Spec>::text(arg0) }
fn _353<'this>(arg0: &'this foreknow_model::Spec) -> bool { <foreknow_model::Spec>::expected(arg0) }
trait _354: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _354 for foreknow_model::Spec {}

use foreknow_model::SpecKind as _;
fn _355(it: foreknow_model::SpecKind) { match it {
    foreknow_model::SpecKind::Ctl {  } => { }
    foreknow_model::SpecKind::Compute {  } => { }
    foreknow_model::SpecKind::Ltl {  } => { }
    foreknow_model::SpecKind::Invariant {  } => { }
    _ => {}
} }
trait _356: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _356 for foreknow_model::SpecKind {}

use foreknow_model::Value as _;
fn _357(it: foreknow_model::Value) { match it {
    foreknow_model::Value::Bool { 0: f_0 } => { let _: bool = f_0; }
    foreknow_model::Value::Int { 0: f_0 } => { let _: i64 = f_0; }
    foreknow_model::Value::Real { 0: f_0 } => { let _: f64 = f_0; }
    foreknow_model::Value::Symbol { 0: f_0 } => { let _: std::sync::Arc<str> = f_0; }
    foreknow_model::Value::Word { signed: f_signed, width: f_width, bits: f_bits } => { let _: bool = f_signed; let _: u8 = f_width; let _: u64 = f_bits; }
    _ => {}
} }
trait _358: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::fmt::Display {} impl _358 for foreknow_model::Value {}

use foreknow_check::Atlas as _;
fn _359(model: foreknow_model::Model) -> std::result::Result<foreknow_check::Atlas, foreknow_model::Error> { <foreknow_check::Atlas>::new(model) }
fn _360<'this>(arg0: &'this mut foreknow_check::Atlas, goal: &str) -> std::result::Result<foreknow_runtime::Formula, foreknow_model::Error> { <foreknow_check::Atlas>::formula(arg0, goal) }
fn _361<'this>(arg0: &'this foreknow_check::Atlas) -> &'this foreknow_model::Model { <foreknow_check::Atlas>::model(arg0) }
fn _362<'this>(arg0: &'this foreknow_check::Atlas) -> &'this foreknow_runtime::Facts { <foreknow_check::Atlas>::facts(arg0) }
fn _363<'this>(arg0: &'this foreknow_check::Atlas) -> &'this [std::string::String] { <foreknow_check::Atlas>::actions(arg0) }
fn _364<'this>(arg0: &'this foreknow_check::Atlas) -> usize { <foreknow_check::Atlas>::state_count(arg0) }
fn _365<'this>(arg0: &'this foreknow_check::Atlas, state: usize) -> &'this [(usize, usize, u32)] { <foreknow_check::Atlas>::transitions(arg0, state) }
fn _366<'this>(arg0: &'this foreknow_check::Atlas, state: usize) -> std::vec::Vec<usize> { <foreknow_check::Atlas>::reachable(arg0, state) }
trait _367: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug + foreknow_runtime::System<State = usize, Action = usize> {} impl _367 for foreknow_check::Atlas {}

use foreknow_check::check as _;
fn _368(model: &foreknow_model::Model, specs: &[foreknow_model::Spec], options: &foreknow_check::Options) -> std::result::Result<foreknow_check::Report, foreknow_model::Error> { foreknow_check::check(model, specs, options) }

use foreknow_check::bake as _;
fn _369(model: &foreknow_model::Model, goals: &[(&str, &foreknow_model::Spec)], options: &foreknow_check::Options) -> std::result::Result<foreknow_runtime::Baked, foreknow_model::Error> { foreknow_check::bake(model, goals, options) }

use foreknow_check::plan as _;
fn _370(model: &foreknow_model::Model, goal: &foreknow_model::Spec, options: &foreknow_check::Options) -> std::result::Result<foreknow_check::Plan, foreknow_model::Error> { foreknow_check::plan(model, goal, options) }

use foreknow_check::Engine as _;
fn _371(it: foreknow_check::Engine) { match it {
    foreknow_check::Engine::Auto {  } => { }
    foreknow_check::Engine::Explicit {  } => { }
    foreknow_check::Engine::Symbolic {  } => { }
    _ => {}
} }
trait _372: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq {} impl _372 for foreknow_check::Engine {}

use foreknow_check::Limit as _;
fn _373(it: foreknow_check::Limit) { match it {
    foreknow_check::Limit::Time {  } => { }
    foreknow_check::Limit::Memory {  } => { }
    foreknow_check::Limit::Size {  } => { }
    foreknow_check::Limit::Unsupported {  } => { }
    foreknow_check::Limit::Budget {  } => { }
    _ => {}
} }
trait _374: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _374 for foreknow_check::Limit {}

use foreknow_check::Options as _;
fn _375() -> foreknow_check::Options { <foreknow_check::Options>::new() }
fn _376(arg0: foreknow_check::Options, timeout: std::time::Duration) -> foreknow_check::Options { <foreknow_check::Options>::timeout(arg0, timeout) }
fn _377(arg0: foreknow_check::Options, megabytes: u64) -> foreknow_check::Options { <foreknow_check::Options>::memory(arg0, megabytes) }
fn _378(arg0: foreknow_check::Options, jobs: usize) -> foreknow_check::Options { <foreknow_check::Options>::jobs(arg0, jobs) }
fn _379(arg0: foreknow_check::Options, engine: foreknow_check::Engine) -> foreknow_check::Options { <foreknow_check::Options>::engine(arg0, engine) }
fn _380(arg0: foreknow_check::Options, order: foreknow_model::VariableOrder) -> foreknow_check::Options { <foreknow_check::Options>::order(arg0, order) }
fn _381(arg0: foreknow_check::Options, count_states: bool) -> foreknow_check::Options { <foreknow_check::Options>::count_states(arg0, count_states) }
fn _382(arg0: foreknow_check::Options, satisfying: bool) -> foreknow_check::Options { <foreknow_check::Options>::satisfying(arg0, satisfying) }
fn _383(arg0: foreknow_check::Options, input: impl std::convert::Into<std::string::String>) -> foreknow_check::Options { <foreknow_check::Options>::action(arg0, input) }
fn _384(arg0: foreknow_check::Options, units: u64) -> foreknow_check::Options { <foreknow_check::Options>::budget(arg0, units) }
fn _385(arg0: foreknow_check::Options, flag: std::sync::Arc<std::sync::atomic::AtomicBool>) -> foreknow_check::Options { <foreknow_check::Options>::stop_on(arg0, flag) }
fn _386(arg0: foreknow_check::Options, report: impl std::ops::Fn(foreknow_check::Progress) + std::marker::Send + std::marker::Sync + 'static) -> foreknow_check::Options { <foreknow_check::Options>::on_progress(arg0, report) }
trait _387: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::clone::Clone + std::default::Default + std::fmt::Debug {} impl _387 for foreknow_check::Options {}

use foreknow_check::Progress as _;
fn _388(it: foreknow_check::Progress) { let foreknow_check::Progress { states: f_states, transitions: f_transitions, bytes: f_bytes, exploring: f_exploring, symbolic_steps: f_symbolic_steps, .. } = it; let _: u64 = f_states; let _: u64 = f_transitions; let _: u64 = f_bytes; let _: bool = f_exploring; let _: u64 = f_symbolic_steps; }
trait _389: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default {} impl _389 for foreknow_check::Progress {}

use foreknow_check::Policy as _;
fn _390<'this>(arg0: &'this foreknow_check::Policy) -> &'this [foreknow_check::Reaction] { <foreknow_check::Policy>::reactions(arg0) }
fn _391<'this>(arg0: &'this foreknow_check::Policy) -> bool { <foreknow_check::Policy>::has_stages(arg0) }
trait _392: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::fmt::Display {} impl _392 for foreknow_check::Policy {}

use foreknow_check::Reaction as _;
fn _393<'this>(arg0: &'this foreknow_check::Reaction) -> &'this foreknow_check::State { <foreknow_check::Reaction>::state(arg0) }
fn _394<'this>(arg0: &'this foreknow_check::Reaction) -> usize { <foreknow_check::Reaction>::stage(arg0) }
fn _395<'this>(arg0: &'this foreknow_check::Reaction) -> &'this foreknow_check::Action { <foreknow_check::Reaction>::action(arg0) }
fn _396<'this>(arg0: &'this foreknow_check::Reaction) -> usize { <foreknow_check::Reaction>::then(arg0) }
trait _397: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq {} impl _397 for foreknow_check::Reaction {}

use foreknow_check::Count as _;
fn _398<'this>(arg0: &'this foreknow_check::Count) -> std::option::Option<u128> { <foreknow_check::Count>::to_u128(arg0) }
trait _399: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::cmp::PartialOrd + std::cmp::Ord + std::convert::From<u128> + std::fmt::Display {} impl _399 for foreknow_check::Count {}

use foreknow_check::Outcome as _;
fn _400<'this>(arg0: &'this foreknow_check::Outcome) -> foreknow_check::Verdict { <foreknow_check::Outcome>::verdict(arg0) }
fn _401<'this>(arg0: &'this foreknow_check::Outcome) -> std::option::Option<&'this foreknow_check::Trace> { <foreknow_check::Outcome>::trace(arg0) }
fn _402<'this>(arg0: &'this foreknow_check::Outcome) -> std::option::Option<&'this str> { <foreknow_check::Outcome>::story(arg0) }
fn _403<'this>(arg0: &'this foreknow_check::Outcome) -> std::option::Option<&'this str> { <foreknow_check::Outcome>::script(arg0) }
fn _404<'this>(arg0: &'this foreknow_check::Outcome) -> bool { <foreknow_check::Outcome>::is_model_only(arg0) }
fn _405<'this>(arg0: &'this foreknow_check::Outcome) -> std::option::Option<&'this [i64]> { <foreknow_check::Outcome>::satisfying(arg0) }
trait _406: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _406 for foreknow_check::Outcome {}

use foreknow_check::Plan as _;
fn _407<'this>(arg0: &'this foreknow_check::Plan) -> foreknow_check::Verdict { <foreknow_check::Plan>::verdict(arg0) }
fn _408<'this>(arg0: &'this foreknow_check::Plan) -> std::option::Option<&'this foreknow_check::Trace> { <foreknow_check::Plan>::trace(arg0) }
fn _409<'this>(arg0: &'this foreknow_check::Plan) -> std::option::Option<&'this str> { <foreknow_check::Plan>::story(arg0) }
fn _410<'this>(arg0: &'this foreknow_check::Plan) -> std::option::Option<&'this foreknow_check::Policy> { <foreknow_check::Plan>::policy(arg0) }
fn _411<'this>(arg0: &'this foreknow_check::Plan) -> std::option::Option<&'this foreknow_check::Action> { <foreknow_check::Plan>::best_effort(arg0) }
fn _412<'this>(arg0: &'this foreknow_check::Plan) -> u64 { <foreknow_check::Plan>::expanded(arg0) }
fn _413<'this>(arg0: &'this foreknow_check::Plan) -> &'this [foreknow_model::Diagnostic] { <foreknow_check::Plan>::warnings(arg0) }
trait _414: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _414 for foreknow_check::Plan {}

use foreknow_check::Report as _;
fn _415<'this>(arg0: &'this foreknow_check::Report) -> &'this [foreknow_check::Outcome] { <foreknow_check::Report>::outcomes(arg0) }
fn _416<'this>(arg0: &'this foreknow_check::Report) -> std::option::Option<foreknow_check::Count> { <foreknow_check::Report>::reachable_states(arg0) }
fn _417<'this>(arg0: &'this foreknow_check::Report) -> &'this [foreknow_model::Diagnostic] { <foreknow_check::Report>::warnings(arg0) }
trait _418: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default {} impl _418 for foreknow_check::Report {}

use foreknow_check::Verdict as _;
fn _419(it: foreknow_check::Verdict) { match it {
    foreknow_check::Verdict::True {  } => { }
    foreknow_check::Verdict::False {  } => { }
    foreknow_check::Verdict::Unknown { 0: f_0 } => { let _: foreknow_check::Limit = f_0; }
    foreknow_check::Verdict::Steps { 0: f_0 } => { let _: u64 = f_0; }
    foreknow_check::Verdict::Infinite {  } => { }
    foreknow_check::Verdict::Undefined {  } => { }
    _ => {}
} }
trait _420: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _420 for foreknow_check::Verdict {}

use foreknow_check::Action as _;
fn _421<'this>(arg0: &'this foreknow_check::Action) -> impl std::iter::Iterator<Item = &'this str> { <foreknow_check::Action>::names(arg0) }
fn _422<'this>(arg0: &'this foreknow_check::Action) -> impl std::iter::Iterator<Item = (&'this str, &'this foreknow_model::Value)> { <foreknow_check::Action>::inputs(arg0) }
trait _423: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::fmt::Display {} impl _423 for foreknow_check::Action {}

use foreknow_check::State as _;
fn _424<'this>(arg0: &'this foreknow_check::State) -> std::option::Option<i64> { <foreknow_check::State>::id(arg0) }
fn _425<'this>(arg0: &'this foreknow_check::State) -> impl std::iter::Iterator<Item = (&'this str, &'this foreknow_model::Value)> { <foreknow_check::State>::values(arg0) }
fn _426<'this>(arg0: &'this foreknow_check::State, name: &str) -> std::option::Option<&'this foreknow_model::Value> { <foreknow_check::State>::value(arg0, name) }
trait _427: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::fmt::Display {} impl _427 for foreknow_check::State {}

use foreknow_check::Trace as _;
fn _428<'this>(arg0: &'this foreknow_check::Trace) -> &'this [foreknow_check::State] { <foreknow_check::Trace>::states(arg0) }
fn _429<'this>(arg0: &'this foreknow_check::Trace) -> &'this [foreknow_check::Action] { <foreknow_check::Trace>::actions(arg0) }
fn _430<'this>(arg0: &'this foreknow_check::Trace) -> std::option::Option<usize> { <foreknow_check::Trace>::loop_from(arg0) }
trait _431: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::fmt::Display {} impl _431 for foreknow_check::Trace {}

use foreknow_evolve::Arena as _;
struct _432; impl foreknow_evolve::Arena for _432 {
    fn play(self: &Self, trial: &foreknow_evolve::Trial) -> std::result::Result<std::vec::Vec<foreknow_evolve::Measures>, foreknow_evolve::ArenaError> { loop {} }
}
struct _433; impl foreknow_evolve::Arena for _433 {
    fn play(self: &Self, trial: &foreknow_evolve::Trial) -> std::result::Result<std::vec::Vec<foreknow_evolve::Measures>, foreknow_evolve::ArenaError> { loop {} }
    fn play_all(self: &Self, trials: &[foreknow_evolve::Trial]) -> std::result::Result<std::vec::Vec<std::vec::Vec<foreknow_evolve::Measures>>, foreknow_evolve::ArenaError> { loop {} }
    fn measures(self: &Self) -> std::option::Option<std::vec::Vec<std::string::String>> { loop {} }
    fn replay(self: &Self, trial: &foreknow_evolve::Trial) -> std::option::Option<std::string::String> { loop {} }
}
fn _434(_: &dyn foreknow_evolve::Arena) {}

use foreknow_evolve::ArenaError as _;
fn _435(it: foreknow_evolve::ArenaError) -> std::boxed::Box<(dyn std::error::Error + std::marker::Send + std::marker::Sync)> { it }

use foreknow_evolve::Candidate as _;
fn _436<'this>(arg0: &'this foreknow_evolve::Candidate) -> &'this foreknow_runtime::tree::Tree { <foreknow_evolve::Candidate>::tree(arg0) }
fn _437<'this>(arg0: &'this foreknow_evolve::Candidate) -> &'this str { <foreknow_evolve::Candidate>::xml(arg0) }
fn _438<'this>(arg0: &'this foreknow_evolve::Candidate) -> &'this str { <foreknow_evolve::Candidate>::population(arg0) }
fn _439<'this>(arg0: &'this foreknow_evolve::Candidate) -> usize { <foreknow_evolve::Candidate>::size(arg0) }
trait _440: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _440 for foreknow_evolve::Candidate {}

use foreknow_evolve::Measures as _;
fn _441() -> foreknow_evolve::Measures { <foreknow_evolve::Measures>::new() }
fn _442<'this>(arg0: &'this mut foreknow_evolve::Measures, name: impl std::convert::Into<std::borrow::Cow<'static, str>>, value: f64) { <foreknow_evolve::Measures>::set(arg0, name, value) }
fn _443<'this>(arg0: &'this mut foreknow_evolve::Measures, name: impl std::convert::Into<std::borrow::Cow<'static, str>>, amount: f64) { <foreknow_evolve::Measures>::add(arg0, name, amount) }
fn _444<'this>(arg0: &'this foreknow_evolve::Measures, name: &str) -> f64 { <foreknow_evolve::Measures>::get(arg0, name) }
fn _445<'this>(arg0: &'this foreknow_evolve::Measures) -> impl std::iter::Iterator<Item = (&'this str, f64)> { <foreknow_evolve::Measures>::iter(arg0) }
trait _446: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + std::cmp::PartialEq {} impl _446 for foreknow_evolve::Measures {}
trait _447<N>: std::iter::FromIterator<(N, f64)> where N: std::convert::Into<std::borrow::Cow<'static, str>> {} impl<N> _447<N> for foreknow_evolve::Measures where N: std::convert::Into<std::borrow::Cow<'static, str>> {}

use foreknow_evolve::Trial as _;
fn _448(seed: u64, tree: foreknow_evolve::Candidate, agents: usize) -> foreknow_evolve::Trial { <foreknow_evolve::Trial>::of_one(seed, tree, agents) }
fn _449<'this>(arg0: &'this foreknow_evolve::Trial) -> u64 { <foreknow_evolve::Trial>::seed(arg0) }
fn _450<'this>(arg0: &'this foreknow_evolve::Trial) -> &'this [foreknow_evolve::Candidate] { <foreknow_evolve::Trial>::trees(arg0) }
fn _451<'this>(arg0: &'this foreknow_evolve::Trial) -> &'this [usize] { <foreknow_evolve::Trial>::agents(arg0) }
trait _452: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _452 for foreknow_evolve::Trial {}

use foreknow_evolve::Evolution as _;
fn _453(experiment: &foreknow_evolve::Experiment) -> std::result::Result<foreknow_evolve::Evolution, foreknow_model::Error> { <foreknow_evolve::Evolution>::new(experiment) }
fn _454(experiment: &foreknow_evolve::Experiment, checkpoint: &str) -> std::result::Result<foreknow_evolve::Evolution, foreknow_model::Error> { <foreknow_evolve::Evolution>::resume(experiment, checkpoint) }
fn _455<'this>(arg0: &'this foreknow_evolve::Evolution) -> std::string::String { <foreknow_evolve::Evolution>::checkpoint(arg0) }
fn _456<'this>(arg0: &'this foreknow_evolve::Evolution) -> foreknow_evolve::Progress { <foreknow_evolve::Evolution>::progress(arg0) }
fn _457<'this>(arg0: &'this mut foreknow_evolve::Evolution) -> std::result::Result<&'this [foreknow_evolve::Trial], foreknow_model::Error> { <foreknow_evolve::Evolution>::ask(arg0) }
fn _458<'this>(arg0: &'this mut foreknow_evolve::Evolution, results: std::vec::Vec<std::vec::Vec<foreknow_evolve::Measures>>) -> std::result::Result<(), foreknow_model::Error> { <foreknow_evolve::Evolution>::tell(arg0, results) }
fn _459<'this>(arg0: &'this mut foreknow_evolve::Evolution, arena: &(dyn foreknow_evolve::Arena)) -> std::result::Result<bool, foreknow_model::Error> { <foreknow_evolve::Evolution>::step(arg0, arena) }
fn _460<'this>(arg0: &'this mut foreknow_evolve::Evolution, arena: &(dyn foreknow_evolve::Arena)) -> std::result::Result<foreknow_evolve::Harvest, foreknow_model::Error> { <foreknow_evolve::Evolution>::finish(arg0, arena) }
fn _461<'this>(arg0: &'this foreknow_evolve::Evolution) -> std::result::Result<foreknow_evolve::Harvest, foreknow_model::Error> { <foreknow_evolve::Evolution>::harvest(arg0) }
trait _462: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug {} impl _462 for foreknow_evolve::Evolution {}

use foreknow_evolve::Progress as _;
fn _463(it: foreknow_evolve::Progress) { let foreknow_evolve::Progress { stage: f_stage, run: f_run, runs: f_runs, generation: f_generation, generations: f_generations, best: f_best, mean: f_mean, rules_kept: f_rules_kept, rules: f_rules, .. } = it; let _: foreknow_evolve::Stage = f_stage; let _: usize = f_run; let _: usize = f_runs; let _: usize = f_generation; let _: usize = f_generations; let _: f64 = f_best; let _: f64 = f_mean; let _: usize = f_rules_kept; let _: usize = f_rules; }
trait _464: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _464 for foreknow_evolve::Progress {}

use foreknow_evolve::Stage as _;
fn _465(it: foreknow_evolve::Stage) { match it {
    foreknow_evolve::Stage::Breeding {  } => { }
    foreknow_evolve::Stage::Racing {  } => { }
    foreknow_evolve::Stage::Scoring {  } => { }
    foreknow_evolve::Stage::Done {  } => { }
    _ => {}
} }
trait _466: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _466 for foreknow_evolve::Stage {}

use foreknow_evolve::Experiment as _;
fn _467(path: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<foreknow_evolve::Experiment, foreknow_model::Error> { <foreknow_evolve::Experiment>::read(path) }
fn _468(name: &str, text: &str) -> std::result::Result<foreknow_evolve::Experiment, foreknow_model::Error> { <foreknow_evolve::Experiment>::parse(name, text) }
fn _469<'this>(arg0: &'this foreknow_evolve::Experiment, path: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<foreknow_evolve::Experiment, foreknow_model::Error> { <foreknow_evolve::Experiment>::with(arg0, path) }
fn _470<'this>(arg0: &'this foreknow_evolve::Experiment, assignment: &str) -> std::result::Result<foreknow_evolve::Experiment, foreknow_model::Error> { <foreknow_evolve::Experiment>::set(arg0, assignment) }
fn _471(arg0: foreknow_evolve::Experiment, rule: impl std::ops::Fn(&foreknow_evolve::Measures) -> f64 + std::marker::Send + std::marker::Sync + 'static) -> foreknow_evolve::Experiment { <foreknow_evolve::Experiment>::fitness(arg0, rule) }
fn _472<'this>(arg0: &'this foreknow_evolve::Experiment, path: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<foreknow_evolve::Candidate, foreknow_model::Error> { <foreknow_evolve::Experiment>::candidate(arg0, path) }
trait _473: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::clone::Clone + std::fmt::Debug {} impl _473 for foreknow_evolve::Experiment {}

use foreknow_evolve::Harvest as _;
fn _474<'this>(arg0: &'this foreknow_evolve::Harvest) -> std::option::Option<&'this foreknow_evolve::Winner> { <foreknow_evolve::Harvest>::best(arg0) }
fn _475<'this>(arg0: &'this foreknow_evolve::Harvest) -> impl std::iter::Iterator<Item = &'this foreknow_evolve::Winner> { <foreknow_evolve::Harvest>::winners(arg0) }
fn _476<'this>(arg0: &'this foreknow_evolve::Harvest) -> impl std::iter::Iterator<Item = &'this foreknow_evolve::Winner> { <foreknow_evolve::Harvest>::closest(arg0) }
fn _477<'this>(arg0: &'this foreknow_evolve::Harvest) -> &'this foreknow_evolve::Winner { <foreknow_evolve::Harvest>::start(arg0) }
fn _478<'this>(arg0: &'this foreknow_evolve::Harvest) -> &'this [foreknow_model::Diagnostic] { <foreknow_evolve::Harvest>::warnings(arg0) }
fn _479<'this>(arg0: &'this foreknow_evolve::Harvest, folder: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<(), foreknow_model::Error> { <foreknow_evolve::Harvest>::save(arg0, folder) }
trait _480: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::clone::Clone + std::fmt::Debug {} impl _480 for foreknow_evolve::Harvest {}

use foreknow_evolve::Ruling as _;
fn _481<'this>(arg0: &'this foreknow_evolve::Ruling) -> &'this str { <foreknow_evolve::Ruling>::name(arg0) }
fn _482<'this>(arg0: &'this foreknow_evolve::Ruling) -> &'this str { <foreknow_evolve::Ruling>::verdict(arg0) }
fn _483<'this>(arg0: &'this foreknow_evolve::Ruling) -> bool { <foreknow_evolve::Ruling>::is_kept(arg0) }
fn _484<'this>(arg0: &'this foreknow_evolve::Ruling) -> bool { <foreknow_evolve::Ruling>::is_model_only(arg0) }
trait _485: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _485 for foreknow_evolve::Ruling {}

use foreknow_evolve::Winner as _;
fn _486<'this>(arg0: &'this foreknow_evolve::Winner) -> &'this str { <foreknow_evolve::Winner>::xml(arg0) }
fn _487<'this>(arg0: &'this foreknow_evolve::Winner) -> &'this foreknow_runtime::tree::Tree { <foreknow_evolve::Winner>::tree(arg0) }
fn _488<'this>(arg0: &'this foreknow_evolve::Winner) -> &'this str { <foreknow_evolve::Winner>::population(arg0) }
fn _489<'this>(arg0: &'this foreknow_evolve::Winner) -> usize { <foreknow_evolve::Winner>::nodes(arg0) }
fn _490<'this>(arg0: &'this foreknow_evolve::Winner) -> &'this foreknow_evolve::Score { <foreknow_evolve::Winner>::score(arg0) }
fn _491<'this>(arg0: &'this foreknow_evolve::Winner) -> &'this [foreknow_evolve::Ruling] { <foreknow_evolve::Winner>::rulings(arg0) }
trait _492: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _492 for foreknow_evolve::Winner {}

use foreknow_evolve::Run as _;
fn _493<'a>(experiment: &foreknow_evolve::Experiment, folder: impl std::convert::Into<std::path::PathBuf>) -> foreknow_evolve::Run<'a> { <foreknow_evolve::Run<'a>>::new(experiment, folder) }
fn _494<'a>(arg0: foreknow_evolve::Run<'a>, jobs: usize) -> foreknow_evolve::Run<'a> { <foreknow_evolve::Run<'a>>::jobs(arg0, jobs) }
fn _495<'a>(arg0: foreknow_evolve::Run<'a>, resume: bool) -> foreknow_evolve::Run<'a> { <foreknow_evolve::Run<'a>>::resume(arg0, resume) }
fn _496<'a>(arg0: foreknow_evolve::Run<'a>, watcher: impl std::ops::Fn(&foreknow_evolve::Progress) -> std::ops::ControlFlow<()> + std::marker::Send + std::marker::Sync + 'a) -> foreknow_evolve::Run<'a> { <foreknow_evolve::Run<'a>>::on_progress(arg0, watcher) }
fn _497<'this, 'a>(arg0: &'this foreknow_evolve::Run<'a>, arena: &(dyn foreknow_evolve::Arena)) -> std::result::Result<std::option::Option<foreknow_evolve::Harvest>, foreknow_model::Error> { <foreknow_evolve::Run<'a>>::play(arg0, arena) }
trait _498<'a>: std::marker::Send + std::marker::Sync + std::marker::Unpin {} impl<'a> _498<'a> for foreknow_evolve::Run<'a> {}
trait _499: std::fmt::Debug {} impl _499 for foreknow_evolve::Run<'_> {}

use foreknow_evolve::Score as _;
fn _500<'this>(arg0: &'this foreknow_evolve::Score) -> f64 { <foreknow_evolve::Score>::mean(arg0) }
fn _501<'this>(arg0: &'this foreknow_evolve::Score) -> std::option::Option<f64> { <foreknow_evolve::Score>::ci95(arg0) }
fn _502<'this>(arg0: &'this foreknow_evolve::Score) -> &'this [f64] { <foreknow_evolve::Score>::trials(arg0) }
fn _503<'this>(arg0: &'this foreknow_evolve::Score) -> impl std::iter::Iterator<Item = (&'this str, f64)> { <foreknow_evolve::Score>::measures(arg0) }
trait _504: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::ser::Serialize + std::fmt::Display {} impl _504 for foreknow_evolve::Score {}
trait _505<'de>: serde::de::Deserialize<'de> {} impl<'de> _505<'de> for foreknow_evolve::Score {}

use foreknow_evolve::score as _;
fn _506(experiment: &foreknow_evolve::Experiment, tree: impl std::convert::AsRef<std::path::Path>, arena: &(dyn foreknow_evolve::Arena), seed: u64, trials: usize) -> std::result::Result<foreknow_evolve::Score, foreknow_model::Error> { foreknow_evolve::score(experiment, tree, arena, seed, trials) }

use foreknow_games::labyrinth::PlayError as _;
fn _507(it: foreknow_games::labyrinth::PlayError) { match it {
    foreknow_games::labyrinth::PlayError::UnknownRunners { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_games::labyrinth::PlayError::UnknownHunter { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_games::labyrinth::PlayError::Matches { 0: f_0 } => { let _: u64 = f_0; }
    foreknow_games::labyrinth::PlayError::Solver { 0: f_0 } => { let _: foreknow_runtime::SetupError = f_0; }
    _ => {}
} }
trait _508: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _508 for foreknow_games::labyrinth::PlayError {}

use foreknow_games::labyrinth::Hunter as _;
fn _509(it: foreknow_games::labyrinth::Hunter) { match it {
    foreknow_games::labyrinth::Hunter::Warden {  } => { }
    foreknow_games::labyrinth::Hunter::Stalker {  } => { }
    foreknow_games::labyrinth::Hunter::Chaser {  } => { }
    _ => {}
} }
const _: &[foreknow_games::labyrinth::Hunter] = <foreknow_games::labyrinth::Hunter>::ALL;
const fn _510(arg0: foreknow_games::labyrinth::Hunter) -> &'static str { <foreknow_games::labyrinth::Hunter>::name(arg0) }
trait _511: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::str::FromStr<Err = foreknow_games::labyrinth::PlayError> + std::fmt::Display {} impl _511 for foreknow_games::labyrinth::Hunter {}

use foreknow_games::labyrinth::Runners as _;
fn _512(it: foreknow_games::labyrinth::Runners) { match it {
    foreknow_games::labyrinth::Runners::Foreknow {  } => { }
    foreknow_games::labyrinth::Runners::Scripted {  } => { }
    foreknow_games::labyrinth::Runners::ShortestPath {  } => { }
    foreknow_games::labyrinth::Runners::Random {  } => { }
    _ => {}
} }
const _: &[foreknow_games::labyrinth::Runners] = <foreknow_games::labyrinth::Runners>::ALL;
const fn _513(arg0: foreknow_games::labyrinth::Runners) -> &'static str { <foreknow_games::labyrinth::Runners>::name(arg0) }
trait _514: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::str::FromStr<Err = foreknow_games::labyrinth::PlayError> + std::fmt::Display {} impl _514 for foreknow_games::labyrinth::Runners {}

use foreknow_games::labyrinth::Summary as _;
fn _515<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> u64 { <foreknow_games::labyrinth::Summary>::matches(arg0) }
fn _516<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> u64 { <foreknow_games::labyrinth::Summary>::escaped(arg0) }
fn _517<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> u64 { <foreknow_games::labyrinth::Summary>::shot(arg0) }
fn _518<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> u64 { <foreknow_games::labyrinth::Summary>::timed_out(arg0) }
fn _519<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> u64 { <foreknow_games::labyrinth::Summary>::ticks(arg0) }
fn _520<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> f64 { <foreknow_games::labyrinth::Summary>::escape_rate(arg0) }
fn _521<'this>(arg0: &'this foreknow_games::labyrinth::Summary) -> (f64, f64) { <foreknow_games::labyrinth::Summary>::ci95(arg0) }
trait _522: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _522 for foreknow_games::labyrinth::Summary {}

use foreknow_games::labyrinth::Labyrinth as _;
fn _523() -> foreknow_games::labyrinth::Labyrinth { <foreknow_games::labyrinth::Labyrinth>::new() }
fn _524(arg0: foreknow_games::labyrinth::Labyrinth, seed: u64) -> foreknow_games::labyrinth::Labyrinth { <foreknow_games::labyrinth::Labyrinth>::seed(arg0, seed) }
fn _525(arg0: foreknow_games::labyrinth::Labyrinth, matches: u64) -> foreknow_games::labyrinth::Labyrinth { <foreknow_games::labyrinth::Labyrinth>::matches(arg0, matches) }
fn _526(arg0: foreknow_games::labyrinth::Labyrinth, runners: foreknow_games::labyrinth::Runners) -> foreknow_games::labyrinth::Labyrinth { <foreknow_games::labyrinth::Labyrinth>::runners(arg0, runners) }
fn _527(arg0: foreknow_games::labyrinth::Labyrinth, hunter: foreknow_games::labyrinth::Hunter) -> foreknow_games::labyrinth::Labyrinth { <foreknow_games::labyrinth::Labyrinth>::hunter(arg0, hunter) }
fn _528<'this>(arg0: &'this foreknow_games::labyrinth::Labyrinth) -> std::result::Result<foreknow_games::labyrinth::Summary, foreknow_games::labyrinth::PlayError> { <foreknow_games::labyrinth::Labyrinth>::play(arg0) }
fn _529<'this>(arg0: &'this foreknow_games::labyrinth::Labyrinth) -> std::result::Result<std::string::String, foreknow_games::labyrinth::PlayError> { <foreknow_games::labyrinth::Labyrinth>::replay(arg0) }
trait _530: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default {} impl _530 for foreknow_games::labyrinth::Labyrinth {}

use foreknow_games::ocean::Ocean as _;
fn _531(machine: &foreknow_runtime::machine::Machine) -> std::result::Result<foreknow_games::ocean::Ocean, foreknow_games::ocean::OceanError> { <foreknow_games::ocean::Ocean>::new(machine) }
fn _532(arg0: foreknow_games::ocean::Ocean, seed: u64) -> foreknow_games::ocean::Ocean { <foreknow_games::ocean::Ocean>::seed(arg0, seed) }
fn _533(arg0: foreknow_games::ocean::Ocean, fish: usize) -> foreknow_games::ocean::Ocean { <foreknow_games::ocean::Ocean>::fish(arg0, fish) }
fn _534(arg0: foreknow_games::ocean::Ocean, seconds: u32) -> foreknow_games::ocean::Ocean { <foreknow_games::ocean::Ocean>::seconds(arg0, seconds) }
fn _535<'this>(arg0: &'this foreknow_games::ocean::Ocean) -> std::result::Result<foreknow_games::ocean::Census, foreknow_games::ocean::OceanError> { <foreknow_games::ocean::Ocean>::play(arg0) }
fn _536<'this>(arg0: &'this foreknow_games::ocean::Ocean) -> std::result::Result<std::string::String, foreknow_games::ocean::OceanError> { <foreknow_games::ocean::Ocean>::replay(arg0) }
trait _537: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug {} impl _537 for foreknow_games::ocean::Ocean {}

use foreknow_games::ocean::Census as _;
fn _538(it: foreknow_games::ocean::Census) { let foreknow_games::ocean::Census { alive: f_alive, flights: f_flights, hidings: f_hidings, colour_changes: f_colour_changes, courtships: f_courtships, births: f_births, growths: f_growths, deaths: f_deaths, depths: f_depths, .. } = it; let _: u64 = f_alive; let _: u64 = f_flights; let _: u64 = f_hidings; let _: u64 = f_colour_changes; let _: u64 = f_courtships; let _: u64 = f_births; let _: u64 = f_growths; let _: u64 = f_deaths; let _: std::collections::BTreeMap<std::string::String, (u8, u8)> = f_depths; }
trait _539: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq {} impl _539 for foreknow_games::ocean::Census {}

use foreknow_games::ocean::OceanError as _;
fn _540(it: foreknow_games::ocean::OceanError) { match it {
    foreknow_games::ocean::OceanError::Machine { 0: f_0 } => { let _: std::string::String = f_0; }
    foreknow_games::ocean::OceanError::Fish { 0: f_0 } => { let _: usize = f_0; }
    foreknow_games::ocean::OceanError::Seconds { 0: f_0 } => { let _: u32 = f_0; }
    _ => {}
} }
trait _541: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::fmt::Display + std::error::Error {} impl _541 for foreknow_games::ocean::OceanError {}

use foreknow_games::zombies::Map as _;
fn _542(it: foreknow_games::zombies::Map) { match it {
    foreknow_games::zombies::Map::Small {  } => { }
    foreknow_games::zombies::Map::Medium {  } => { }
    foreknow_games::zombies::Map::Large {  } => { }
    _ => {}
} }
const _: [foreknow_games::zombies::Map; 3] = <foreknow_games::zombies::Map>::ALL;
fn _543(arg0: foreknow_games::zombies::Map) -> &'static str { <foreknow_games::zombies::Map>::name(arg0) }
fn _544(arg0: foreknow_games::zombies::Map) -> usize { <foreknow_games::zombies::Map>::zombies(arg0) }
trait _545: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq {} impl _545 for foreknow_games::zombies::Map {}

use foreknow_games::zombies::Zombies as _;
fn _546() -> foreknow_games::zombies::Zombies { <foreknow_games::zombies::Zombies>::new() }
fn _547(arg0: foreknow_games::zombies::Zombies, map: foreknow_games::zombies::Map) -> foreknow_games::zombies::Zombies { <foreknow_games::zombies::Zombies>::map(arg0, map) }
fn _548(arg0: foreknow_games::zombies::Zombies, humans: usize) -> foreknow_games::zombies::Zombies { <foreknow_games::zombies::Zombies>::humans(arg0, humans) }
fn _549(arg0: foreknow_games::zombies::Zombies, seconds: usize) -> foreknow_games::zombies::Zombies { <foreknow_games::zombies::Zombies>::seconds(arg0, seconds) }
trait _550: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + foreknow_evolve::Arena {} impl _550 for foreknow_games::zombies::Zombies {}

use foreknow_games::arena_of as _;
fn _551(experiment: &foreknow_evolve::Experiment) -> std::result::Result<std::boxed::Box<(dyn foreknow_evolve::Arena + std::marker::Send)>, foreknow_model::Error> { foreknow_games::arena_of(experiment) }
