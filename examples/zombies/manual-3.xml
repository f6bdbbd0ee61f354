<?xml version="1.0" encoding="UTF-8"?>
<!-- After the third hand-written tree of the EvolvingBehavior study: chase, or patrol. -->
<root BTCPP_format="4" main_tree_to_execute="Zombie">
  <BehaviorTree ID="Zombie">
    <Fallback>
      <Guard name="chase" if="has_enemy">
        <MoveToEnemy/>
      </Guard>
      <Sequence name="patrol">
        <FindWaypoint/>
        <Guard aborts="none">
          <Condition ID="HasWaypoint"/>
          <Sequence>
            <FindPatrolLocation/>
            <MoveToPatrolLocation/>
          </Sequence>
        </Guard>
      </Sequence>
    </Fallback>
  </BehaviorTree>
</root>
