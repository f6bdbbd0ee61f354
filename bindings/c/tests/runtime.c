// What both libraries do, and how they meet misuse. FULL is defined for the full one.

#include <pthread.h>

#include "testing.h"

static fk_handle guards(uint32_t count) {
  fk_handle tree = opened("guard.fkb"), agents;
  OK(fk_agents_new(tree, count, 7, &agents));
  OK(fk_free(tree));
  return agents;
}

static void set(fk_handle agents, const char *key, int64_t number) {
  OK(fk_agents_set(agents, 0, found(agents, FK_KEYS, key), &(fk_value){.kind = FK_INT, .integer = number}));
}

// Commands as text, such as "-Old +New ".
static const char *spelt(fk_handle handle, fk_commands commands) {
  static char text[512];
  text[0] = 0;
  for (size_t at = 0; at < commands.count; at++) {
    char name[64];
    OK(fk_name(handle, FK_ACTIONS, commands.items[at].action, name, sizeof name, NULL));
    sprintf(text + strlen(text), "%c%s ", "+-!"[commands.items[at].kind], name);
  }
  return text;
}

static int ticks(fk_handle agents, const char *expected) {
  fk_commands commands;
  OK(fk_agents_tick(agents, FK_ANY, &commands));
  return strcmp(spelt(agents, commands), expected) == 0;
}

static void a_guard_halts_before_it_starts_and_a_report_has_its_effect(void) {
  fk_handle agents = guards(1);
  fk_value potions;
  set(agents, "health", 100);
  EXPECT(ticks(agents, "+WalkToWaypoint ") && ticks(agents, ""));
  set(agents, "health", 5);
  EXPECT(ticks(agents, "-WalkToWaypoint +DrinkPotion "));
  OK(fk_agents_finish(agents, &(fk_report){0, found(agents, FK_ACTIONS, "DrinkPotion"), FK_ANY, 1}, 1));
  EXPECT(ticks(agents, ""));
  OK(fk_agents_get(agents, 0, found(agents, FK_KEYS, "potions"), &potions));
  EXPECT(potions.kind == FK_INT && potions.integer == 1);
  OK(fk_free(agents));
}

static void a_reload_halts_what_is_gone_and_keeps_the_numbers(void) {
  fk_handle agents = guards(1), miner = opened("miner.fkb");
  uint32_t health = found(agents, FK_KEYS, "health");
  fk_commands commands;
  fk_value minutes;
  EXPECT(ticks(agents, "+DrinkPotion "));
  OK(fk_agents_reload(agents, miner, &commands));
  EXPECT(strcmp(spelt(agents, commands), "-DrinkPotion ") == 0 && found(agents, FK_KEYS, "health") == health);
  EXPECT(ticks(agents, ""));
  OK(fk_agents_answer(agents, 0, found(agents, FK_ACTIONS, "HasLamp"), 1));
  REFUSED(fk_agents_answer(agents, 0, found(agents, FK_ACTIONS, "Nap"), 1), FK_BAD_ARGUMENT, "not a condition");
  EXPECT(ticks(agents, "+Nap "));
  OK(fk_agents_port(agents, 0, found(agents, FK_NODES, "Nap"), "minutes", &minutes));
  EXPECT(minutes.integer == 5 && strcmp(minutes.text, "5") == 0);
  OK(fk_free(agents));
  OK(fk_free(miner));
}

static void a_broken_contract_raises_an_alarm_and_is_recorded(void) {
  fk_handle agents = guards(1);
  fk_alarm alarm;
  size_t count = 0, length;
  static uint8_t bytes[1 << 16];
  OK(fk_agents_watch(agents, 2));
  OK(fk_agents_record(agents, 4096));
  for (int tick = 0; tick < 9 && !count; tick++) {
    EXPECT(ticks(agents, tick ? "" : "+DrinkPotion "));
    OK(fk_agents_alarms(agents, &alarm, 1, &count));
  }
  EXPECT(count == 1 && alarm.kind == FK_UNFINISHED && alarm.node == found(agents, FK_NODES, "DrinkPotion"));
  OK(fk_agents_recording(agents, bytes, sizeof bytes, &length));
  FILE *file = fopen("recording.fkb", "wb");
  EXPECT(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
  OK(fk_free(agents));
}

static void a_machine_steps_and_rolls_back(void) {
  fk_handle machine = opened("sentry.fkb"), sentries;
  uint32_t agent, state;
  uint8_t saved[256];
  size_t length;
  fk_commands commands;
  OK(fk_machine_agents_new(machine, &sentries));
  OK(fk_machine_agents_add(sentries, NULL, 0, 1, &agent));
  OK(fk_machine_agents_set(sentries, agent, found(machine, FK_FACTS, "health"), 100));
  OK(fk_machine_agents_snapshot(sentries, agent, saved, sizeof saved, &length));
  OK(fk_machine_agents_send(sentries, agent, found(machine, FK_EVENTS, "noise")));
  OK(fk_machine_agents_step(sentries, FK_ANY, &commands));
  EXPECT(strcmp(spelt(sentries, commands), "!walk_route !look_around ") == 0);
  OK(fk_machine_agents_state(sentries, agent, &state));
  EXPECT(state == found(machine, FK_STATES, "Search"));
  OK(fk_machine_agents_restore(sentries, agent, saved, length));
  OK(fk_machine_agents_is_in(sentries, agent, found(machine, FK_STATES, "Patrol"), &state));
  EXPECT(state == 1);
  REFUSED(fk_machine_agents_add(sentries, (double[]){1}, 1, 1, &agent), FK_BAD_ARGUMENT, "0 attributes");
  OK(fk_free(machine));
  OK(fk_free(sentries));
}

static void the_old_names_act_on_the_same_agents_as_the_new(void) {
  fk_handle machine = opened("sentry.fkb"), sentries;
  uint32_t agent, state;
  fk_kind kind;
  fk_commands commands;
  OK(fk_crowd_new(machine, &sentries));
  OK(fk_kind_of(sentries, &kind));
  EXPECT(kind == FK_CROWD && kind == FK_MACHINE_AGENTS);
  OK(fk_machine_agents_add(sentries, NULL, 0, 1, &agent));
  OK(fk_crowd_set_all(sentries, found(machine, FK_FACTS, "health"), (double[]){100}, 1));
  OK(fk_crowd_send(sentries, agent, found(machine, FK_EVENTS, "noise")));
  OK(fk_crowd_step(sentries, FK_ANY, &commands));
  OK(fk_machine_agents_state(sentries, agent, &state));
  EXPECT(state == found(machine, FK_STATES, "Search"));
  EXPECT(fk_free(machine) == FK_OK && fk_free(sentries) == FK_OK);
}

static void a_table_is_asked_by_the_facts_of_a_state(void) {
  fk_handle table = opened("vault.fkb");
  uint64_t hall, states[8];
  size_t count;
  fk_decision decision;
  OK(fk_state_find(table, &(fk_property){"room", {.kind = FK_TEXT, .text = "hall"}}, 1, &hall));
  OK(fk_decide(table, 0, hall, NULL, &decision));
  EXPECT(decision.verdict == FK_HOLDS && decision.action == found(table, FK_ACTIONS, "sneak to the kitchen"));
  OK(fk_states_satisfying(table, 0, states, 8, &count));
  EXPECT(count == 6);
  REFUSED(fk_state_find(table, &(fk_property){"key", {.kind = FK_BOOL}}, 1, &hall), FK_NOT_FOUND, "4 states");
  REFUSED(fk_decide(table, 0, 7, NULL, &decision), FK_BAD_ARGUMENT, "no state 7");
  OK(fk_free(table));
}

// A corridor up to 1000, where action n goes n + 1 steps. `user` is the solver, which must refuse to be used meanwhile.
static uint32_t stride(void *user, uint64_t state, fk_transition *out, uint32_t room) {
  REFUSED(fk_solver_clear(*(fk_handle *)user), FK_BUSY, "in use");
  for (uint32_t action = 0; action < 100 && action < room; action++) out[action] = (fk_transition){state + action + 1, action, 1};
  return state > 2000 ? FK_UNLOADED : state >= 1000 ? 0 : 100;
}

static uint32_t is_at(void *user, uint64_t state, uint32_t place) { return (void)user, state == place; }

static void a_search_over_the_games_own_world_is_spread_over_frames(void) {
  fk_handle solver;
  uint32_t goal, frames = 0;
  fk_path path;
  OK(fk_solver_new(&(fk_system){&solver, stride, is_at, NULL}, 2000, 200000, &solver));
  OK(fk_solver_goal(solver, (fk_term[]){{FK_ATOM, 950, 0}, {FK_SOME + FK_EVENTUALLY, 0, 0}}, 2, &goal));
  do {
    uint64_t budget = 1000;
    OK(fk_plan(solver, goal, 0, &budget, &path));
    EXPECT(++frames < 1000 && (path.verdict == FK_HOLDS || budget == 0));
  } while (path.verdict == FK_OUT_OF_BUDGET);
  EXPECT(frames > 10 && path.action_count == 10 && path.states[10] == 950 && path.cost == 10);
  OK(fk_plan(solver, goal, 5000, NULL, &path));
  EXPECT(path.verdict == FK_NOT_LOADED);
  REFUSED(fk_solver_goal(solver, (fk_term[]){{FK_ATOM, 0, 0}, {FK_AND, 0, 0}}, 2, &goal), FK_BAD_ARGUMENT, "term 1");
  REFUSED(fk_solver_goal(solver, (fk_term[]){{FK_ATOM, 0, 0}, {FK_EVENTUALLY, 0, 0}}, 2, &goal), FK_BAD_ARGUMENT, "term 1");
  OK(fk_free(solver));
}

// A ring of 100 cells, of which `*user` cannot be entered. Action 0 goes down and 1 goes up.
static uint32_t round_the_ring(void *user, uint64_t state, fk_transition *out, uint32_t room) {
  uint32_t count = 0;
  for (uint32_t action = 0; action < 2 && action < room; action++) {
    const uint64_t next = (state + (action ? 1 : 99)) % 100;
    if (next != *(uint64_t *)user) out[count++] = (fk_transition){next, action, 1};
  }
  return count;
}

static uint32_t is_at_place(void *user, uint64_t state, uint32_t atom, uint64_t place) {
  return (void)user, (void)atom, state == place;
}

static void one_goal_serves_any_place_and_a_change_keeps_the_plans_that_it_does_not_affect(void) {
  uint64_t wall = 50, none = 0;
  const fk_system ring = {&wall, round_the_ring, is_at, NULL};
  const fk_term reach[] = {{FK_ATOM, 7, 0}, {FK_SOME + FK_EVENTUALLY, 0, 0}};
  fk_handle solver, plain;
  uint32_t go;
  fk_decision decision;
  fk_path path;
  OK(fk_solver_new_with_parameters(&ring, &(fk_parameter_system){is_at_place, NULL}, 100, 400, &solver));
  OK(fk_solver_goal_with_parameter(solver, reach, 2, (uint32_t[]){7}, 1, &go));
  OK(fk_decide_with(solver, go, 10, 0, NULL, &decision));
  EXPECT(decision.verdict == FK_HOLDS && decision.action == 1 && decision.then == go);
  OK(fk_decide_with(solver, go, 70, 73, NULL, &decision));
  EXPECT(decision.verdict == FK_HOLDS && decision.action == 0 && decision.then == go);

  wall = 5;
  OK(fk_solver_change(solver, (uint64_t[]){4, 6, 49, 51}, 4, NULL, 0));
  OK(fk_decide_with(solver, go, 70, 73, &none, &decision));
  EXPECT(decision.verdict == FK_HOLDS);
  OK(fk_plan_with(solver, go, 10, 0, NULL, &path));
  EXPECT(path.verdict == FK_HOLDS && path.cost == 90);
  OK(fk_solver_change(solver, NULL, 0, (uint32_t[]){7}, 1));
  OK(fk_decide_with(solver, go, 70, 73, &none, &decision));
  EXPECT(decision.verdict == FK_OUT_OF_BUDGET);

  REFUSED(fk_solver_change(solver, NULL, 1, NULL, 0), FK_BAD_ARGUMENT, "states");
  REFUSED(fk_solver_new_with_parameters(&ring, &(fk_parameter_system){NULL, NULL}, 9, 9, &plain), FK_BAD_ARGUMENT, "holds_with");
  OK(fk_solver_new(&ring, 100, 400, &plain));
  REFUSED(fk_solver_goal_with_parameter(plain, reach, 2, (uint32_t[]){7}, 1, &go), FK_BAD_ARGUMENT, "holds_with");
  EXPECT(fk_free(plain) == FK_OK && fk_free(solver) == FK_OK);
}

static void null_stale_and_wrong_handles_are_refused(void) {
  fk_handle agents = guards(1), tree = opened("guard.fkb"), made = 1;
  fk_commands commands;
  REFUSED(fk_agents_tick(0, FK_ANY, &commands), FK_BAD_HANDLE, "null");
  REFUSED(fk_agents_tick(tree, FK_ANY, &commands), FK_BAD_HANDLE, "of a tree");
  REFUSED(fk_agents_reload(agents, agents, &commands), FK_BAD_HANDLE, "a tree is needed");
  REFUSED(fk_machine_agents_new(tree, &made), FK_BAD_HANDLE, "a machine is needed");
  EXPECT(made == 0);
  OK(fk_free(agents));
  made = guards(1);
  REFUSED(fk_agents_tick(agents, FK_ANY, &commands), FK_BAD_HANDLE, "freed");
  REFUSED(fk_free(agents), FK_BAD_HANDLE, "freed");
  REFUSED(fk_free((fk_handle)-1), FK_BAD_HANDLE, "never made");
  EXPECT(fk_free(0) == FK_OK && fk_free(made) == FK_OK && fk_free(tree) == FK_OK);
}

static void bad_arguments_and_bad_bytes_are_refused(void) {
  fk_handle agents = guards(2), tree = opened("guard.fkb"), made;
  uint32_t number, health = found(agents, FK_KEYS, "health");
  uint8_t saved[256];
  size_t length;
  fk_commands commands;
  REFUSED(fk_agents_tick(agents, FK_ANY, NULL), FK_BAD_ARGUMENT, "`commands` is null");
  REFUSED(fk_agents_tick(agents, 2, &commands), FK_BAD_ARGUMENT, "no agent 2");
  REFUSED(fk_agents_new(tree, FK_ANY, 0, &made), FK_BAD_ARGUMENT, "1 GiB");
  REFUSED(fk_agents_set(agents, 0, 99, &(fk_value){0}), FK_BAD_ARGUMENT, "no key 99");
  REFUSED(fk_agents_set(agents, 0, health, &(fk_value){.kind = 9}), FK_BAD_ARGUMENT, "not a kind");
  REFUSED(fk_agents_set(agents, 0, health, &(fk_value){.kind = FK_TEXT}), FK_BAD_ARGUMENT, "null");
  REFUSED(fk_agents_set_all(agents, health, (double[]){1, 101}, 2), FK_BAD_ARGUMENT, "agent 1, `health`");
  REFUSED(fk_agents_set_all(agents, health, (double[]){1, 1, 1}, 3), FK_BAD_ARGUMENT, "no agent 2");
  REFUSED(fk_agents_finish(agents, NULL, 1), FK_BAD_ARGUMENT, "null");
  REFUSED(fk_find(agents, FK_KEYS, "\xff", &number), FK_BAD_ARGUMENT, "UTF-8");
  REFUSED(fk_find(agents, FK_KEYS, "helth", &number), FK_NOT_FOUND, "health");
  REFUSED(fk_find(agents, 77, "health", &number), FK_BAD_ARGUMENT, "no list 77");
  REFUSED(fk_agents_snapshot(agents, saved, 3, &length), FK_TOO_SMALL, "room");
  OK(fk_agents_snapshot(agents, saved, length, NULL));
  for (size_t cut = 0; cut < length; cut++) EXPECT(fk_agents_restore(agents, saved, cut) == FK_BAD_INPUT);
  REFUSED(fk_load(saved, length, &made), FK_BAD_INPUT, "another kind");
  REFUSED(fk_open("nowhere.fkb", &made), FK_BAD_INPUT, "nowhere.fkb");
  REFUSED(fk_open(".", &made), FK_BAD_INPUT, "not a file");
  EXPECT(fk_free(agents) == FK_OK && fk_free(tree) == FK_OK);
}

static void *churn(void *tree) {
  for (int round = 0; round < 200; round++) {
    fk_handle agents;
    fk_commands commands;
    OK(fk_agents_new(*(fk_handle *)tree, 10, 0, &agents));
    OK(fk_agents_tick(agents, FK_ANY, &commands));
    EXPECT(commands.count == 10 && fk_free(agents) == FK_OK);
  }
  return NULL;
}

static void threads_share_a_tree(void) {
  fk_handle tree = opened("guard.fkb");
  pthread_t threads[4];
  for (int at = 0; at < 4; at++) EXPECT(pthread_create(&threads[at], NULL, churn, &tree) == 0);
  for (int at = 0; at < 4; at++) EXPECT(pthread_join(threads[at], NULL) == 0);
  OK(fk_free(tree));
}

static void source_files_need_the_full_library(void) {
  fk_handle tree, agents;
#ifdef FULL
  fk_commands commands;
  OK(fk_parse("odd.xml", "<root BTCPP_format='4'><BehaviorTree ID='T'><Fallback><ScriptCondition code='unset'/><Dig/></Fallback></BehaviorTree></root>", &tree));
  OK(fk_agents_new(tree, 1, 0, &agents));
  REFUSED(fk_agents_tick(agents, 0, &commands), FK_TICK_FAULT, "`unset` has no value");
  EXPECT(commands.count == 1 && fk_free(tree) == FK_OK && fk_free(agents) == FK_OK);
  REFUSED(fk_parse("odd.xml", "<root>\n<", &tree), FK_BAD_INPUT, "odd.xml:2");
#else
  REFUSED(fk_open("guard.xml", &tree), FK_UNSUPPORTED, "foreknow bake");
  REFUSED(fk_agents_new(tree, 1, 0, &agents), FK_BAD_HANDLE, "null");
#endif
}

int main(void) {
  RUN(a_guard_halts_before_it_starts_and_a_report_has_its_effect);
  RUN(a_reload_halts_what_is_gone_and_keeps_the_numbers);
  RUN(a_broken_contract_raises_an_alarm_and_is_recorded);
  RUN(a_machine_steps_and_rolls_back);
  RUN(the_old_names_act_on_the_same_agents_as_the_new);
  RUN(a_table_is_asked_by_the_facts_of_a_state);
  RUN(a_search_over_the_games_own_world_is_spread_over_frames);
  RUN(one_goal_serves_any_place_and_a_change_keeps_the_plans_that_it_does_not_affect);
  RUN(null_stale_and_wrong_handles_are_refused);
  RUN(bad_arguments_and_bad_bytes_are_refused);
  RUN(threads_share_a_tree);
  RUN(source_files_need_the_full_library);
  return conclude();
}
