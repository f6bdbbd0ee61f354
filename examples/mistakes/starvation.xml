<!-- Two slow actions that starve each other. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Npc">
    <ReactiveSequence>
      <Wait name="Aim" ticks="2"/>
      <Wait name="Fire" ticks="2"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
