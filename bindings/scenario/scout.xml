<!-- For the tests of generated bindings: it has every type, and names that are awkward in some language. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Scout">
    <ReactiveFallback>
      <Guard if="sees_enemy">
        <Sequence>
          <Script code="mood := 'in a rage'; target := enemy"/>
          <MoveTo goal="{enemy_pos}" speed="4.5"/>
          <Attack target="{target}" mood="{mood}"/>
        </Sequence>
      </Guard>
      <Sequence>
        <Action ID="do" do="{note}" class="{call_sign}"/>
        <MoveTo goal="1;2;3" speed="1"/>
        <FindSpot spot="{spot}"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="MoveTo"><input_port name="goal" type="Vec3"/><input_port name="speed" type="double"/></Action>
    <Action ID="FindSpot"><output_port name="spot" type="Vec3"/></Action>
  </TreeNodesModel>
</root>
