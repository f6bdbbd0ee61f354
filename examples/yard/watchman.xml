<?xml version="1.0" encoding="UTF-8"?>
<!-- A poor watchman: he idles, and never gives chase. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Watchman">
    <Fallback>
      <Sequence>
        <Wait ticks="30"/>
        <Patrol/>
      </Sequence>
    </Fallback>
  </BehaviorTree>
</root>
