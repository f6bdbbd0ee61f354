<?xml version="1.0" encoding="UTF-8"?>
<!-- The starting tree: a patrol that never moves, and no chase. -->
<root BTCPP_format="4" main_tree_to_execute="Zombie">
  <BehaviorTree ID="Zombie">
    <Fallback>
      <Sequence name="patrol">
        <FindWaypoint/>
        <Guard aborts="none">
          <Condition ID="HasWaypoint"/>
          <FindPatrolLocation/>
        </Guard>
        <Wait ticks="5"/>
      </Sequence>
      <Wait ticks="10"/>
    </Fallback>
  </BehaviorTree>
</root>
