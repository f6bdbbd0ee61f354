<root BTCPP_format="4">
  <BehaviorTree ID="Miner">
    <ReactiveSequence>
      <Condition ID="HasLamp"/>
      <Nap minutes="5"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
