<?xml version="1.0" encoding="UTF-8"?>
<!-- After the first hand-written tree of the EvolvingBehavior study: chase, search, patrol. -->
<root BTCPP_format="4" main_tree_to_execute="Zombie">
  <BehaviorTree ID="Zombie">
    <Fallback>
      <Guard name="chase" if="has_enemy">
        <MoveToEnemy/>
      </Guard>
      <Guard name="search" if="has_last_known">
        <Sequence>
          <Repeat num_cycles="4">
            <Sequence>
              <FindNearLastKnown/>
              <MoveToPatrolLocation/>
              <Wait ticks="10"/>
            </Sequence>
          </Repeat>
          <ForgetLastKnown/>
        </Sequence>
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
        <Wait ticks="5"/>
      </Sequence>
      <Wait ticks="10"/>
    </Fallback>
  </BehaviorTree>
</root>
