// Generated bindings, saves and profiles.

#include "scout.hpp"
#include "testing.h"
#include "turret.hpp"

using namespace foreknow;
namespace turret = turret_bindings;

template <class T> static T must(Result<T> result) {
  EXPECT(result);
  return std::move(result.value);
}

static Agents agents_of(const char *file, uint32_t count) { return must(Agents::create(must(Tree::open(file)), count, 7)); }

static MachineAgents one_agent_of(const char *file) {
  MachineAgents agents = must(MachineAgents::create(must(Machine::open(file))));
  must(agents.add(7));
  return agents;
}

static void each_type_goes_in_and_comes_out() {
  Agents scouts = agents_of("scout.xml", 2);
  const scout::Keys keys = must(scout::bind(scouts)).keys;
  EXPECT(keys.health.set(1, 70) && must(keys.health.get(1)) == 70 && must(keys.health.get(0)) == 0);
  EXPECT(keys.static_.set(1, true) && must(keys.static_.get(1)));
  EXPECT(keys.distance.set(1, 2.5f) && must(keys.distance.get(1)) == 2.5);
  EXPECT(keys.enemy.set(1, INT64_MAX) && must(keys.enemy.get(1)) == INT64_MAX);
  EXPECT(keys.enemy_pos.set(1, {1, 2, 0.1f}) && must(keys.enemy_pos.get(1)).z == 0.1f);
  EXPECT(keys.call_sign.set(1, "fox") && must(keys.call_sign.get(1)) == "fox");
  EXPECT(keys.note.set(1, 5) && must(keys.note.get(1)).integer == 5);
  for (uint32_t member = 0; member < 8; member++) {
    EXPECT(keys.mood.set(1, scout::MoodValue(member)) && must(keys.mood.get(1)) == scout::MoodValue(member));
  }
  EXPECT(must(keys.enemy_pos.is_set(1)) && keys.enemy_pos.unset(1) && !must(keys.enemy_pos.is_set(1)));
}

static void a_command_is_an_enum_and_its_ports_have_types() {
  Agents scouts = agents_of("scout.xml", 1);
  const auto [keys, leaves] = must(scout::bind(scouts));
  fk_command command = must(scouts.tick())[1];
  EXPECT(must(leaves.of(command.action)) == scout::Leaf::MoveTo);
  EXPECT(must(scout::ports::move_to::goal.get(scouts, command)).y == 2);

  EXPECT(keys.sees_enemy.set(0, true) && keys.enemy.set(0, 42));
  command = must(scouts.tick())[1];
  EXPECT(must(scout::ports::move_to::speed.get(scouts, command)) == 4.5);
  REFUSED(Port<int32_t>{"speed"}.get(scouts, command).code, FK_BAD_ARGUMENT, "holds `4.5`");
  EXPECT(!must(scout::ports::move_to::goal.is_set(scouts, command)));
  EXPECT(scouts.finish(0, leaves.number(scout::Leaf::MoveTo), true));
  command = must(scouts.tick())[0];
  EXPECT(must(scout::ports::attack::target.get(scouts, command)) == 42);
  EXPECT(must(scout::ports::attack::mood.get(scouts, command)) == scout::MoodValue::InARage);
}

static void a_number_out_of_range_is_named_or_clamped_by_trees_and_machines_alike() {
  Agents scouts = agents_of("scout.xml", 1);
  const auto health = must(scout::bind(scouts)).keys.health;
  REFUSED(health.set(0, 120).code, FK_BAD_ARGUMENT, "`health` must be a whole number from 0 to 100, not 120");
  EXPECT(health.set_clamped(0, UINT64_MAX) && must(health.get(0)) == 100);

  MachineAgents turrets = one_agent_of("turret.toml");
  const auto bound = must(turret::bind(turrets));
  const turret::Keys &keys = bound.keys;
  REFUSED(keys.armour.set(0, 120).code, FK_BAD_ARGUMENT, "`armour` must be a whole number from 0 to 100, not 120");
  EXPECT(keys.armour.set_clamped(0, 120) && keys.powered.set(0, true) && keys.light.set(0, turret::LightValue::Night));
  EXPECT(keys.hit.send(0));
  EXPECT(must(bound.commands.of(must(turrets.step())[0].action)) == turret::CommandId::OpenFire);
  EXPECT(must(bound.states.of(must(turrets.state(0)))) == turret::StateId::Firing);
  EXPECT(must(keys.shots.get(0)) == 3 && must(keys.mode.get(0)) == turret::ModeValue::Burst);
}

static void a_file_that_the_bindings_do_not_fit_is_refused() {
  REFUSED(scout::bind(agents_of("patched-scout.xml", 1)).code, FK_NOT_FOUND, "there is no entry `health`");
  REFUSED(turret::bind(one_agent_of("patched-turret.toml")).code, FK_NOT_FOUND, "no code for the command `shoot`");
  const Agents scouts = agents_of("scout.xml", 1);
  uint32_t number;
  REFUSED(fk_find_typed(scouts.get(), FK_KEYS, "health", FK_TYPE_BOOL, nullptr, &number), FK_NOT_FOUND, "takes it for a bool");
  const scout::Keys orphans = must(scout::bind(agents_of("scout.xml", 1))).keys;
  EXPECT(orphans.health.set(0, 1).code == FK_BAD_HANDLE);
}

static void a_save_loads_after_a_patch() {
  Agents scouts = agents_of("scout.xml", 2);
  EXPECT(must(scout::bind(scouts)).keys.health.set(1, 70) && scouts.tick(1));
  Agents patched = agents_of("patched-scout.xml", 0);
  const LoadReport report = must(patched.load(must(scouts.save()), {{"health", "hp"}}));
  EXPECT(must(patched.read(1, must(patched.find(FK_KEYS, "hp")))).integer == 70);
  size_t halted = 0;
  for (const LoadReport::Item &item : report.items) {
    if (item.name == "MoveTo") halted += item.outcome == FK_LOAD_HALTED && item.agents == std::vector<uint32_t>{1};
  }
  EXPECT(halted == 1 && strstr(report.text.c_str(), "halted the node `MoveTo` of 1 agent"));
  EXPECT(patched.load(must(scouts.snapshot())).code == FK_BAD_INPUT);

  MachineAgents turrets = one_agent_of("turret.toml");
  MachineAgents sentries = one_agent_of("sentry.fkb");
  EXPECT(turrets.step() && sentries.add(8));
  const LoadReport moved = must(sentries.load(1, must(turrets.save(0))));
  EXPECT(moved.commands.size() == 1 && moved.commands[0].agent == 1 && moved.items[0].agents[0] == 1);
  EXPECT(must(sentries.load(1, must(turrets.save(0)), {{"Idle", "Flee"}})).commands.empty());
  EXPECT(must(sentries.name(FK_STATES, must(sentries.state(1)))) == "Flee");
}

static void chosen_agents_are_recorded_and_nodes_are_profiled() {
  Agents scouts = agents_of("scout.xml", 100);
  EXPECT(!scouts.node_profiles() && scouts.profile() && scouts.watch(9) && scouts.record(1 << 20) && scouts.tick());
  const size_t of_all = must(scouts.recording()).size();
  EXPECT(scouts.record_chosen({7}, 1 << 20) && scouts.tick() && must(scouts.recording()).size() < of_all);
  const fk_node_profile root = must(scouts.node_profiles())[0];
  EXPECT(root.calls == 200 && root.own_nanoseconds <= root.nanoseconds);
  EXPECT(!scouts.record_chosen({100}, 1 << 20));
}

#ifdef WRONG_TYPE
static Status wrong_type(const scout::Keys &keys) { return keys.sees_enemy.set(0, 0.5); }
#endif

int main() {
  RUN(each_type_goes_in_and_comes_out);
  RUN(a_command_is_an_enum_and_its_ports_have_types);
  RUN(a_number_out_of_range_is_named_or_clamped_by_trees_and_machines_alike);
  RUN(a_file_that_the_bindings_do_not_fit_is_refused);
  RUN(a_save_loads_after_a_patch);
  RUN(chosen_agents_are_recorded_and_nodes_are_profiled);
  return conclude();
}
