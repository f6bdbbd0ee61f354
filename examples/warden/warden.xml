<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <BehaviorTree ID="Rounds">
    <Sequence>
      <Walk to="gate"/>
      <Wait seconds="1.5" deviation="0.5"/>
      <Walk to="tower"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Search">
    <Timeout msec="4000">
      <RoundRobin wrap_around="true">
        <LookAround/>
        <Walk to="noise"/>
      </RoundRobin>
    </Timeout>
  </BehaviorTree>

  <BehaviorTree ID="Fight">
    <UtilitySelector hysteresis="0.1"
                     scores="falling(distance, 1, 3);
                             0.5 * rising(distance, 1, 3);
                             potions > 0 ? 1.5 * falling(health, 10, 40) : 0">
      <Cooldown seconds="0.8">
        <Strike/>
      </Cooldown>
      <Approach/>
      <Drink/>
    </UtilitySelector>
  </BehaviorTree>
</root>
