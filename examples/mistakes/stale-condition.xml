<!-- A condition that is not checked again. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Npc">
    <Sequence>
      <SeeEnemy/>
      <Shoot/>
    </Sequence>
  </BehaviorTree>
</root>
