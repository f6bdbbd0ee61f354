<?xml version="1.0" encoding="UTF-8"?>
<!-- After the second hand-written tree of the EvolvingBehavior study: chase, or wander. -->
<root BTCPP_format="4" main_tree_to_execute="Zombie">
  <BehaviorTree ID="Zombie">
    <Fallback>
      <Guard name="chase" if="has_enemy">
        <MoveToEnemy/>
      </Guard>
      <Sequence name="wander">
        <FindRandomLocation/>
        <MoveToPatrolLocation/>
        <Wait ticks="5"/>
      </Sequence>
    </Fallback>
  </BehaviorTree>
</root>
