// The C++ wrapper, and the layer by names that the Unreal plugin stands on.

#include "foreknow_script.hpp"
#include "testing.h"

using namespace foreknow;
using Texts = std::vector<std::string>;

template <class T> static T must(Result<T> result) {
  EXPECT(result);
  return std::move(result.value);
}

static void play_both_ways(int model, const char *file, uint32_t agents) {
  const Tree tree = must(Tree::open(file));
  for (bool moves : {false, true}) {
    Agents guards = must(Agents::create(tree, agents, 7));
    const uint32_t actions = must(guards.count(FK_ACTIONS));
    const char *names[] = {"sees_enemy", "heard_noise", "health", "distance"};
    std::vector<std::vector<double>> columns(4, std::vector<double>(agents));
    std::vector<fk_report> reports(agents);
    uint64_t hash = HASH_START;
    for (uint32_t tick = 0; tick < 1000; tick++) {
      for (uint32_t agent = 0; agent < agents; agent++) {
        double facts[4];
        const uint32_t r = draw(agent, tick, facts);
        for (int fact = 0; fact < 4; fact++) columns[fact][agent] = facts[fact];
        reports[agent] = {agent, (r + tick) % actions, FK_ANY, (r >> 20) % 4 != 0};
      }
      for (int fact = 0; fact < 4; fact++) EXPECT(guards.set_all(must(guards.find(FK_KEYS, names[fact])), columns[fact]));
      EXPECT(guards.finish(reports));
      if (moves && tick == 500) {
        const Bytes saved = must(guards.snapshot());
        guards = must(Agents::create(tree, 0, 0));
        EXPECT(guards.restore(saved));
      }
      EXPECT(guards.set_dt(seconds_of(tick)));
      for (const fk_command &each : must(guards.tick())) hash = mix(mix(mix(hash, each.agent), each.action), each.kind);
    }
    for (uint8_t byte : must(guards.snapshot())) hash = mix(hash, byte);
    EXPECT(hash == known_hash(model));
  }
}

static void the_scenario_ends_in_the_known_hash_also_by_way_of_a_snapshot() {
  play_both_ways(0, "guard.xml", 1000);
  play_both_ways(1, "warden.fkb", 100);
}

static void a_statechart_counts_seconds_in_each_region_and_is_recorded() {
  MachineAgents drones = must(MachineAgents::create(must(Machine::open("drone.fkb"))));
  must(drones.add(1));
  must(drones.add(2));
  EXPECT(drones.record_chosen({1}, 4096));
  EXPECT(drones.set_dt(-1).code == FK_BAD_ARGUMENT);
  for (size_t commands : {0, 1, 0}) {
    EXPECT(drones.set_dt(0.25, 1) && drones.set_dt(0.1, 0));
    EXPECT(must(drones.step()).count == commands);
  }
  Texts states;
  for (uint32_t state : must(drones.states(1))) states.push_back(must(drones.name(FK_STATES, state)));
  EXPECT((states == Texts{"Spinning", "On"}));
  EXPECT(must(drones.recording()).size() > 100);
}

static void by_names_a_machine_that_runs_trees_takes_events_and_tells_its_state() {
  script::Npc warden;
  EXPECT(warden.adopt(must(Tree::open("warden.fkb")), 7) && warden.send("heard_noise"));
  for (int tick = 0; tick < 3; tick++) EXPECT(warden.tick(0.1) && warden.state() == "Rounds");
  for (int tick = 0; tick < 3; tick++) EXPECT(warden.tick(0.1));
  EXPECT(warden.state() == "Search");
}

static void an_owner_frees_once_and_a_moved_one_is_empty() {
  fk_handle raw;
  {
    Tree first = must(Tree::open("guard.fkb"));
    raw = first.get();
    const Tree second = std::move(first);
    EXPECT(second.get() == raw && Agents::create(first, 1, 0).code == FK_BAD_HANDLE);
  }
  EXPECT(fk_free(raw) == FK_BAD_HANDLE);
}

struct Corridor {
  int expanded = 0;
  uint32_t successors(uint64_t place, fk_transition *out, uint32_t) {
    out[0] = {place - 1, 0, 1}, out[1] = {place + 1, 1, 1}, expanded++;
    return 2;
  }
  bool holds(uint64_t place, uint32_t door) { return place == door; }
};

struct SignedCorridor : Corridor {
  uint32_t estimate(uint64_t place, uint32_t door) { return uint32_t(place < door ? door - place : place - door); }
};

template <class World> static int expansions() {
  World world;
  Planner planner = must(Planner::over(world, 1000, 2000));
  const Formula reach = (Formula::atom(140) & !Formula::atom(7)).eventually(FK_SOME);
  EXPECT(must(planner.decide(must(planner.goal(reach)), 100)).action == 1);
  const int expanded = world.expanded;
  EXPECT(must(planner.decide(must(planner.goal(reach.within(0, 39))), 100)).verdict == FK_FAILS);
  return expanded;
}

static void a_world_of_ones_own_is_searched_and_its_estimate_is_used() {
  EXPECT(expansions<SignedCorridor>() + 30 < expansions<Corridor>());
}

// Cell 120 can be left upwards only while the gate is open.
struct GatedCorridor : Corridor {
  bool is_open = true;
  uint32_t successors(uint64_t place, fk_transition *out, uint32_t room) {
    return Corridor::successors(place, out, room) - (place == 120 && !is_open);
  }
  bool holds_with(uint64_t place, uint32_t, uint64_t door) { return place == door; }
  uint32_t estimate_with(uint64_t place, uint32_t, uint64_t door) { return uint32_t(place < door ? door - place : place - door); }
};

static void a_goal_takes_a_place_and_a_change_keeps_the_other_plans() {
  GatedCorridor world;
  Planner planner = must(Planner::with_parameters(world, 1000, 2000));
  const uint32_t go = must(planner.goal_with_parameter(Formula::atom(0).eventually(FK_SOME), {0}));
  EXPECT(must(planner.plan_with(go, 140, 100)).cost == 40 && world.expanded == 40);
  EXPECT(must(planner.decide_with(go, 90, 100)).action == 0);
  world.is_open = false;
  uint64_t none = 0;
  EXPECT(planner.change({120}) && must(planner.decide_with(go, 90, 100, &none)).verdict == FK_HOLDS);
  EXPECT(must(planner.decide_with(go, 140, 100, &none)).verdict == FK_OUT_OF_BUDGET);
  EXPECT(planner.change({}, {0}) && must(planner.decide_with(go, 90, 100, &none)).verdict == FK_OUT_OF_BUDGET);
}

static void fish_of_a_roster_stand_in_relations() {
  const Machine machine = must(Machine::open("fish.fkb"));
  MachineAgents fish = must(MachineAgents::create(machine));
  const uint32_t count = must(machine.count(FK_ROSTER));
  int related = 0;
  for (uint32_t npc = 0; npc < count; npc++) EXPECT(must(fish.add(npc, must(machine.npc(npc)))) == npc);
  for (uint32_t pair = 0; pair < count * count; pair++) related += must(fish.relates(0, pair / count, pair % count));
  EXPECT(related > 0 && related < int(count * count) && fish.meet(0, must(machine.npc(1))) && fish.step());
  EXPECT(machine.find(FK_ATTRIBUTES, "species") && machine.member("species", "Shark"));
}

static Texts orders(script::Npc &npc) {
  Texts texts;
  EXPECT(npc.tick());
  for (const script::Order &order : npc.orders()) texts.push_back("+-!?"[order.kind] + order.name);
  return texts;
}

static void an_npc_goes_by_names_through_a_tree_a_reload_and_a_machine() {
  script::Npc npc;
  EXPECT(npc.adopt(must(Tree::open("guard.fkb")), 1) && npc.agents().watch(1) && !npc.set("helth", 1));
  EXPECT(orders(npc) == Texts{"+DrinkPotion"});
  const Bytes saved = must(npc.snapshot());
  EXPECT(orders(npc) == Texts{"?DrinkPotion"} || orders(npc) == Texts{"?DrinkPotion"});
  EXPECT(npc.restore(saved) && npc.finish("DrinkPotion", true) && npc.set("health", 90));
  EXPECT(orders(npc) == Texts{"+WalkToWaypoint"});
  EXPECT(npc.adopt(must(Tree::open("miner.fkb")), 1) && npc.answer("HasLamp", true));
  EXPECT(orders(npc) == (Texts{"-WalkToWaypoint", "+Nap"}) && npc.port(2, "minutes") == "5");
  EXPECT(npc.adopt(must(Machine::open("sentry.fkb")), 1) && npc.send("noise") && npc.set("health", 90));
  EXPECT(orders(npc) == (Texts{"-Nap", "!walk_route", "!look_around"}) && npc.state() == "Search");
}

static void a_model_offers_what_findme_does() {
  script::Model vault, table, guard;
  vault.adopt(must(Planner::open("vault.json")));
  const uint64_t hall = must(vault.find_state({{"room", "hall"}, {"key", "false"}, {"noise", "0"}}));
  EXPECT(must(vault.planner.state_count()) == 7 && vault.planner.names(FK_GOALS).size() == 2);
  EXPECT(vault.properties(hall).size() == 6 && must(vault.planner.successors(hall)).size() == 3);
  EXPECT(must(vault.planner.reachable(2)) == (std::vector<uint64_t>{2, 5}));
  EXPECT(must(vault.route("EF exit", hall, 0)).verdict == FK_OUT_OF_BUDGET);
  EXPECT(must(vault.route("EF exit", hall, 1000)).actions == (Texts{"rob the sergeant", "unlock the gate"}));
  EXPECT(must(vault.route("<<npc>> F exit", hall, 1000)).actions.size() == 4);
  EXPECT(must(vault.satisfying("AG caught")) == std::vector<uint64_t>{6});
  EXPECT(!vault.route("EF exot", hall, 1) && strstr(last_error(), "did you mean `exit`?"));
  table.adopt(must(Planner::open("vault.fkb")));
  EXPECT(must(table.route("<<npc>> F exit", hall, 0)).actions == Texts{"sneak to the kitchen"});
  guard.adopt(must(Planner::open("guard.smv")));
  EXPECT(must(guard.planner.state_count()) == 21 && must(guard.route("EF mode = fight", 0, 1000)).actions.size() == 2);
}

static void the_soldier_gets_the_plan_of_cost_21_and_plays_it() {
  const Domain domain = must(Domain::open("soldier.toml"));
  DomainAgents soldiers = must(DomainAgents::create(domain, 1, 10000));
  uint64_t budget = 0;
  EXPECT(must(soldiers.choose(0, FK_ANY, &budget)).verdict == FK_OUT_OF_BUDGET);
  const fk_steps steps = must(soldiers.plan(0));
  EXPECT(steps.cost == 21 && steps.count == 11 && must(soldiers.explain(0)).find("at a cost of 21") != std::string::npos);
  while (!must(soldiers.choose(0)).is_met) EXPECT(soldiers.finish(0, must(soldiers.choose(0)).action));
  EXPECT(must(soldiers.read(0, must(domain.find(FK_KEYS, "target_dead")))).integer == 1);
  EXPECT(soldiers.restart_goal(0) && soldiers.renew(0) && must(soldiers.add()) == 1 && must(soldiers.size()) == 2);
  EXPECT(soldiers.set(0, must(domain.find(FK_KEYS, "door_open")), true) && must(soldiers.plan(0)).cost == 19);
}

static void a_domain_comes_from_an_action_file_or_an_smv_model() {
  const Domain domain = must(Domain::open("courier.fkb"));
  const uint32_t go = must(domain.find(FK_ACTIONS, "Go(yard)"));
  EXPECT(must(domain.action_id(go)) == "Go" && must(domain.parameter_count(go)) == 1);
  EXPECT(must(domain.parameter(go, 0)) == "to" && must(domain.argument(go, "to")) == "yard");
  EXPECT(must(Domain::open("counters.smv")).names(FK_GOALS) == Texts{"open"});
  EXPECT(Domain::open("guard.fkb").code == FK_BAD_HANDLE && strstr(last_error(), "is of a tree"));
  EXPECT(Domain::open("nowhere.toml").code == FK_BAD_INPUT && strstr(last_error(), "nowhere.toml"));
}

static void evolution_is_asked_and_told_also_across_a_checkpoint() {
  Evolution evolution = must(Evolution::start("miner.toml", "seed = 2"));
  while (const uint32_t trials = must(evolution.ask())) {
    for (uint32_t trial = 0; trial < trials; trial++) {
      for (uint32_t agent = 0; agent < must(evolution.trial(trial)).agents; agent++) {
        script::Npc miner;
        EXPECT(miner.adopt(must(evolution.tree(trial, must(evolution.tree_of(trial, agent)))), 0));
        EXPECT(evolution.report(trial, agent, "Gold", orders(miner) == Texts{"+Dig"}));
      }
    }
    EXPECT(must(evolution.population(0, 0)) == "main" && must(evolution.tell()).generations == 4);
    evolution = must(Evolution::start("miner.toml", "seed = 2", must(evolution.checkpoint()).c_str()));
  }
  EXPECT(must(evolution.result("evolved")).names(FK_NODES) == Texts{"Dig"} && Tree::open("evolved/best.xml"));
  EXPECT(must(evolution.harvest()).names(FK_NODES) == Texts{"Dig"});  // The old name.
  EXPECT(!Evolution::start("miner.toml", "sead = 2") && strstr(last_error(), "did you mean `seed`?"));
}

static_assert(std::is_same_v<Crowd, MachineAgents> && std::is_same_v<script::Chart, script::Model>, "the old names");

int main() {
  RUN(the_scenario_ends_in_the_known_hash_also_by_way_of_a_snapshot);
  RUN(a_statechart_counts_seconds_in_each_region_and_is_recorded);
  RUN(by_names_a_machine_that_runs_trees_takes_events_and_tells_its_state);
  RUN(an_owner_frees_once_and_a_moved_one_is_empty);
  RUN(a_world_of_ones_own_is_searched_and_its_estimate_is_used);
  RUN(a_goal_takes_a_place_and_a_change_keeps_the_other_plans);
  RUN(fish_of_a_roster_stand_in_relations);
  RUN(an_npc_goes_by_names_through_a_tree_a_reload_and_a_machine);
  RUN(a_model_offers_what_findme_does);
  RUN(the_soldier_gets_the_plan_of_cost_21_and_plays_it);
  RUN(a_domain_comes_from_an_action_file_or_an_smv_model);
  RUN(evolution_is_asked_and_told_also_across_a_checkpoint);
  return conclude();
}
