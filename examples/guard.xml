<?xml version="1.0" encoding="UTF-8"?>
<!-- A castle guard. Its rules are in guard.rules.toml, and `foreknow check guard.xml` proves them. -->
<root BTCPP_format="4" main_tree_to_execute="Guard">
  <BehaviorTree ID="Guard">
    <ReactiveFallback name="priorities">
      <ReactiveSequence name="survive">
        <LowHealth/>
        <Fallback name="recover">
          <Sequence name="heal">
            <HasPotion/>
            <DrinkPotion/>
          </Sequence>
          <Flee/>
        </Fallback>
      </ReactiveSequence>
      <ReactiveSequence name="fight">
        <SeeEnemy/>
        <WhileDoElse name="engage">
          <InRange/>
          <Attack/>
          <Chase/>
        </WhileDoElse>
      </ReactiveSequence>
      <ReactiveSequence name="investigate">
        <HeardNoise/>
        <Sequence name="search">
          <GoToNoise/>
          <Wait name="Listen" ticks="30"/>
        </Sequence>
      </ReactiveSequence>
      <SequenceWithMemory name="patrol">
        <WalkToWaypoint/>
        <StandWatch/>
      </SequenceWithMemory>
    </ReactiveFallback>
  </BehaviorTree>
  <TreeNodesModel>
    <Condition ID="LowHealth"/>
    <Condition ID="HasPotion"/>
    <Condition ID="SeeEnemy"/>
    <Condition ID="InRange"/>
    <Condition ID="HeardNoise"/>
    <Action ID="DrinkPotion"/>
    <Action ID="Flee"/>
    <Action ID="Attack"/>
    <Action ID="Chase"/>
    <Action ID="GoToNoise"/>
    <Action ID="WalkToWaypoint"/>
    <Action ID="StandWatch"/>
    <Action ID="Wait">
      <input_port name="ticks"/>
    </Action>
  </TreeNodesModel>
</root>
