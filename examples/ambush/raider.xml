<?xml version="1.0" encoding="UTF-8"?>
<!-- A raider that waits its turn to attack. ambush.toml puts three of them around a traveller. -->
<root BTCPP_format="4" main_tree_to_execute="Raider">
  <BehaviorTree ID="Raider">
    <ReactiveFallback name="priorities">
      <ReactiveSequence name="fight">
        <ScriptCondition code="sees_prey"/>
        <Fallback name="engage">
          <Sequence name="strike">
            <TakeToken/>
            <Attack _post="tokens += 1" _onHalted="tokens += 1"/>
          </Sequence>
          <Whistle/>
        </Fallback>
      </ReactiveSequence>
      <Guard name="answer" if="whistled" aborts="lower">
        <RunToFight/>
      </Guard>
      <Lurk/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
