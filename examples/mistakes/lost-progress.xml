<!-- Progress that is lost on an interruption. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Npc">
    <ReactiveFallback>
      <ReactiveSequence>
        <Alarmed/>
        <Hide/>
      </ReactiveSequence>
      <Sequence>
        <Pay/>
        <TakeGoods/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
