//! The monitor reports a game that breaks what a verdict assumes of the blackboard.

use foreknow_runtime::tree::{Agents, Call, ContractViolation, Fault, Monitor, Status, Tree, ViolationKind};

use crate::model;

#[test]
fn the_monitor_tells_of_a_variable_that_the_game_sets_and_of_an_entry_that_it_does_not() {
    let xml = "<root BTCPP_format='4'><BehaviorTree ID='Main'>
        <Sequence><Script code='ammo -= 1; shots := 1'/><ScriptCondition code='seen &amp;&amp; torch'/></Sequence>
        </BehaviorTree></root>";
    let rules = "format = 1\nfacts.seen = 'bool'\nvariables.ammo = { min = 0, max = 9, initial = 9 }";
    let tree = Tree::from_bytes(&model(xml, rules).bake().unwrap()).unwrap();
    let [seen, torch, ammo, shots] = ["seen", "torch", "ammo", "shots"].map(|name| tree.key(name).unwrap());
    let mut agents = Agents::new(&tree, 2, 0);
    let mut monitor = Monitor::new(&agents, 9);
    let breaches = |monitor: &mut Monitor, agents: &mut Agents| {
        let mut found = Vec::new();
        let mut leaves = |_: &mut Call<'_>| Status::Success;
        let alarm = |violation: ContractViolation| found.push((violation.agent, violation.kind));
        agents.tick_all(&mut monitor.watch(&mut leaves, alarm), |_, _| {});
        found
    };
    assert_eq!(breaches(&mut monitor, &mut agents), []);

    monitor.watch_entries(&agents);
    agents.set(0, torch, true).unwrap();
    agents.set(0, seen, true).unwrap();
    assert_eq!(breaches(&mut monitor, &mut agents), [(1, ViolationKind::Faulted(Fault::Unset(torch)))]);

    agents.set(1, torch, false).unwrap();
    assert_eq!(breaches(&mut monitor, &mut agents), []);

    agents.set(0, shots, 4).unwrap();
    agents.set(1, ammo, 9).unwrap();
    assert_eq!(
        breaches(&mut monitor, &mut agents),
        [(0, ViolationKind::SetByGame(shots)), (1, ViolationKind::SetByGame(ammo))]
    );
    assert_eq!(breaches(&mut monitor, &mut agents), []);
}
