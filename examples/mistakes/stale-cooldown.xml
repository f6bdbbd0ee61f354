<!-- A cooldown that a switch of branches leaves unset. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Npc">
    <ReactiveFallback>
      <ReactiveSequence>
        <UnderFire/>
        <Dodge/>
      </ReactiveSequence>
      <Cooldown ticks="5">
        <Fireball/>
      </Cooldown>
    </ReactiveFallback>
  </BehaviorTree>
</root>
