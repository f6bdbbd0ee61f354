<root BTCPP_format="4">
  <BehaviorTree ID="Raid">
    <ReactiveFallback>
      <ReactiveSequence name="Hide">
        <IsUnderFire/>
        <Duck/>
      </ReactiveSequence>
      <PursueGoal goal="Kill"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
