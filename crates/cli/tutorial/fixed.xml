<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <ReactiveSequence>
      <SeeEnemy/>
      <Shoot/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
