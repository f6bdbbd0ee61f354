// Action files and SMV models as domains. FULL is defined for the full library.

#include "testing.h"

static fk_handle agents_of(const char *path, uint32_t states) {
  fk_handle domain = opened(path), agents;
  OK(fk_domain_agents_new(domain, 2, states, &agents));
  OK(fk_free(domain));
  return agents;
}

static void set(fk_handle agents, const char *key, int32_t kind, int64_t number) {
  OK(fk_domain_agents_set(agents, 0, found(agents, FK_KEYS, key), &(fk_value){.kind = kind, .integer = number}));
}

static fk_value get(fk_handle agents, uint32_t agent, const char *key) {
  fk_value value;
  OK(fk_domain_agents_get(agents, agent, found(agents, FK_KEYS, key), &value));
  return value;
}

static fk_choice chosen(fk_handle agents, uint32_t goal) {
  fk_choice choice;
  OK(fk_domain_agents_choose(agents, 0, goal, NULL, &choice));
  return choice;
}

static void play_the_soldier(const char *path) {
  fk_handle soldiers = agents_of(path, 10000);
  fk_steps steps;
  fk_choice choice;
  int waits = 0;
  do {
    uint64_t budget = 50;
    OK(fk_domain_agents_plan(soldiers, 0, FK_ANY, &budget, &steps));
    EXPECT(steps.verdict == FK_HOLDS || (steps.verdict == FK_OUT_OF_BUDGET && budget == 0 && steps.count == 0));
    EXPECT(++waits < 10000);
  } while (steps.verdict != FK_HOLDS);
  EXPECT(waits > 1 && steps.cost == 21 && steps.count == 11 && steps.loop_from == FK_ANY);
  EXPECT(steps.goal == found(soldiers, FK_GOALS, "Kill"));
  for (size_t step = 0; step < steps.count; step++) {
    choice = chosen(soldiers, FK_ANY);
    EXPECT(choice.verdict == FK_HOLDS && !choice.is_met && choice.action == steps.actions[step]);
    OK(fk_domain_agents_finish(soldiers, 0, choice.action));
  }
  choice = chosen(soldiers, FK_ANY);
  EXPECT(choice.is_met && choice.action == FK_ANY);
  EXPECT(get(soldiers, 0, "target_dead").integer && !get(soldiers, 1, "target_dead").integer);
  OK(fk_domain_agents_reset(soldiers, 0));
  EXPECT(!get(soldiers, 0, "target_dead").integer);
  OK(fk_free(soldiers));
}

static void the_soldier_gets_the_plan_of_cost_21_and_plays_it(void) {
  play_the_soldier("soldier.fkb");
#ifdef FULL
  play_the_soldier("soldier.toml");
#else
  fk_handle domain;
  REFUSED(fk_open("soldier.toml", &domain), FK_UNSUPPORTED, "foreknow bake");
#endif
}

static void an_action_has_an_id_and_arguments(void) {
  fk_handle domain = opened("courier.fkb");
  const uint32_t go = found(domain, FK_ACTIONS, "Go(yard)");
  fk_kind kind;
  uint32_t count;
  char text[16];
  EXPECT(fk_kind_of(domain, &kind) == FK_OK && kind == FK_DOMAIN);
  EXPECT(fk_domain_action_id(domain, go, text, sizeof text, NULL) == FK_OK && !strcmp(text, "Go"));
  EXPECT(fk_domain_parameter_count(domain, go, &count) == FK_OK && count == 1);
  EXPECT(fk_domain_parameter(domain, go, 0, text, sizeof text, NULL) == FK_OK && !strcmp(text, "to"));
  EXPECT(fk_domain_argument(domain, go, "to", text, sizeof text, NULL) == FK_OK && !strcmp(text, "yard"));
  REFUSED(fk_domain_argument(domain, go, "from", text, sizeof text, NULL), FK_NOT_FOUND, "among: to");
  REFUSED(fk_domain_parameter(domain, go, 1, text, sizeof text, NULL), FK_BAD_ARGUMENT, "no parameter 1");
  REFUSED(fk_domain_action_id(domain, FK_ANY, text, sizeof text, NULL), FK_BAD_ARGUMENT, "no action");
  REFUSED(fk_domain_action_id(domain, go, text, 2, NULL), FK_TOO_SMALL, "room for 3");
  OK(fk_free(domain));
}

static void a_fact_changes_the_goal_and_the_planner_says_why(void) {
  fk_handle couriers = agents_of("courier.fkb", 100);
  const uint32_t deliver = found(couriers, FK_GOALS, "Deliver");
  fk_steps steps;
  char why[512];
  EXPECT(chosen(couriers, FK_ANY).is_met && chosen(couriers, FK_ANY).goal == found(couriers, FK_GOALS, "Rest"));
  EXPECT(chosen(couriers, deliver).verdict == FK_FAILS);
  OK(fk_domain_agents_plan(couriers, 0, deliver, NULL, &steps));
  EXPECT(steps.verdict == FK_FAILS && steps.goal == FK_ANY && steps.count == 0);
  OK(fk_domain_agents_explain(couriers, 0, deliver, why, sizeof why, NULL));
  EXPECT(strstr(why, "Nothing brings about `gate_open`"));

  set(couriers, "gate_open", FK_BOOL, 1);
  OK(fk_domain_agents_set(couriers, 0, found(couriers, FK_KEYS, "at"), &(fk_value){.kind = FK_TEXT, .text = "yard"}));
  EXPECT(!strcmp(get(couriers, 0, "at").text, "yard"));
  EXPECT(chosen(couriers, FK_ANY).action == found(couriers, FK_ACTIONS, "Take"));
  OK(fk_domain_agents_explain(couriers, 0, FK_ANY, why, sizeof why, NULL));
  EXPECT(strstr(why, "`Take` brings about `has_parcel`"));
  OK(fk_free(couriers));
}

static void an_action_can_be_finished_while_a_later_search_waits_but_only_once(void) {
  fk_handle soldiers = agents_of("soldier.fkb", 10000);
  const uint32_t action = chosen(soldiers, FK_ANY).action;
  fk_choice choice;
  set(soldiers, "has_grenade", FK_BOOL, 1);
  OK(fk_domain_agents_choose(soldiers, 0, FK_ANY, &(uint64_t){0}, &choice));
  EXPECT(choice.verdict == FK_OUT_OF_BUDGET);
  REFUSED(fk_domain_agents_finish(soldiers, 0, found(soldiers, FK_ACTIONS, "shoot")), FK_BAD_ARGUMENT, "latest choice");
  OK(fk_domain_agents_finish(soldiers, 0, action));
  REFUSED(fk_domain_agents_finish(soldiers, 0, action), FK_BAD_ARGUMENT, "finished already");
  OK(fk_free(soldiers));
}

static void bad_input_is_refused(void) {
  fk_handle domain = opened("courier.fkb"), tree = opened("guard.fkb"), couriers = agents_of("courier.fkb", 100), made;
  fk_handle cramped = agents_of("soldier.fkb", 1);
  const uint32_t at = found(couriers, FK_KEYS, "at");
  fk_choice choice;
  fk_value value;
  uint32_t number;
  uint8_t bytes[200];
  FILE *file = fopen("soldier.fkb", "rb");
  EXPECT(file && fread(bytes, 1, sizeof bytes, file) == sizeof bytes && fclose(file) == 0);
  REFUSED(fk_load(bytes, sizeof bytes, &made), FK_BAD_INPUT, "cut short");
  REFUSED(fk_domain_agents_new(tree, 1, 100, &made), FK_BAD_HANDLE, "is of a tree");
  REFUSED(fk_agents_new(domain, 1, 0, &made), FK_BAD_HANDLE, "is of a domain");
  REFUSED(fk_domain_agents_new(domain, 1, 0, &made), FK_BAD_ARGUMENT, "`states` must be");
  REFUSED(fk_domain_agents_new(domain, 1, FK_ANY, &made), FK_BAD_ARGUMENT, "`states` must be");
  REFUSED(fk_domain_agents_new(domain, FK_ANY, 100, &made), FK_BAD_ARGUMENT, "1 GiB");
  REFUSED(fk_domain_agents_choose(domain, 0, FK_ANY, NULL, &choice), FK_BAD_HANDLE, "a domain's agents is needed");
  REFUSED(fk_domain_agents_choose(couriers, 2, FK_ANY, NULL, &choice), FK_BAD_ARGUMENT, "no agent 2");
  REFUSED(fk_domain_agents_choose(couriers, 0, 2, NULL, &choice), FK_BAD_ARGUMENT, "no goal 2");
  REFUSED(fk_domain_agents_choose(couriers, 0, FK_ANY, NULL, NULL), FK_BAD_ARGUMENT, "`choice` is null");
  REFUSED(fk_domain_agents_get(couriers, 0, 3, &value), FK_BAD_ARGUMENT, "no key 3");
  REFUSED(fk_domain_agents_set(couriers, 0, at, &(fk_value){.kind = FK_TEXT, .text = "moat"}), FK_BAD_ARGUMENT, "moat");
  REFUSED(fk_domain_agents_set(couriers, 0, at, &(fk_value){.kind = FK_UNSET}), FK_BAD_ARGUMENT, "`at`");
  REFUSED(fk_count(domain, FK_NODES, &number), FK_BAD_ARGUMENT, "no list");
  EXPECT(chosen(cramped, FK_ANY).verdict == FK_OUT_OF_ROOM);
  EXPECT(fk_domain_agents_add(couriers, &number) == FK_OK && number == 2);
  EXPECT(fk_domain_agents_count(couriers, &number) == FK_OK && number == 3);
  EXPECT(fk_free(domain) == FK_OK && fk_free(tree) == FK_OK && fk_free(couriers) == FK_OK && fk_free(cramped) == FK_OK);
}

static void plan_among_the_counters(const char *path) {
  fk_handle locks = agents_of(path, 10000);
  fk_steps steps;
  OK(fk_domain_agents_plan(locks, 0, found(locks, FK_GOALS, "open"), NULL, &steps));
  EXPECT(steps.verdict == FK_HOLDS && steps.count == 3);
  set(locks, "a.value", FK_INT, 2);
  set(locks, "c.value", FK_INT, 1023);
  set(locks, "f.value", FK_INT, 1);
  EXPECT(chosen(locks, FK_ANY).action == found(locks, FK_ACTIONS, "three"));
  OK(fk_free(locks));
}

static void a_model_of_2_to_the_60_states_is_opened_and_planned_in(void) {
  plan_among_the_counters("counters.fkb");
#ifdef FULL
  plan_among_the_counters("counters.smv");
  fk_handle model = opened("counters.smv"), made;
  fk_kind kind;
  EXPECT(fk_kind_of(model, &kind) == FK_OK && kind == FK_SOLVER && found(model, FK_KEYS, "b.value") == 1);
  REFUSED(fk_agents_new(model, 1, 0, &made), FK_BAD_HANDLE, "is of a solver");
  OK(fk_free(model));
#endif
}

#ifdef FULL
static void a_model_is_listed_by_its_first_use_as_a_solver_and_stays_a_domain(void) {
  fk_handle model = opened("guard.smv"), domain;
  fk_decision decision;
  uint64_t count;
  OK(fk_decide(model, 0, 0, NULL, &decision));
  EXPECT(fk_state_count(model, &count) == FK_OK && count == 21);
  OK(fk_domain_of(model, &domain));
  EXPECT(found(domain, FK_GOALS, "can_be_lured") == 1);
  EXPECT(fk_free(model) == FK_OK && fk_free(domain) == FK_OK);
}

static void a_model_that_cannot_be_listed_says_so_each_time(void) {
  fk_handle model, domain;
  uint64_t count;
  OK(fk_parse("fair.smv", "MODULE main VAR x : boolean; FAIRNESS x CTLSPEC EF x", &model));
  for (int time = 0; time < 2; time++) REFUSED(fk_state_count(model, &count), FK_BAD_INPUT, "bake its goals");
  OK(fk_domain_of(model, &domain));
  EXPECT(fk_free(model) == FK_OK && fk_free(domain) == FK_OK);
  REFUSED(fk_parse("none.smv", "MODULE main VAR x : boolean; INIT x & !x", &model), FK_BAD_INPUT, "initial");

  model = opened("vault.json");
  REFUSED(fk_domain_of(model, &domain), FK_BAD_HANDLE, "a domain or an SMV model is needed");
  OK(fk_free(model));
}
#endif

static void a_tree_that_pursues_a_goal_starts_each_action_as_a_leaf(void) {
  fk_handle tree = opened("raid.fkb"), soldiers;
  char name[64] = "";
  int started = 0;
  OK(fk_agents_new(tree, 1, 7, &soldiers));
  for (int tick = 0; tick < 100; tick++) {
    fk_commands commands;
    OK(fk_agents_tick(soldiers, FK_ANY, &commands));
    if (commands.count == 0) continue;
    const fk_command command = commands.items[0];
    EXPECT(commands.count == 1 && command.kind == FK_START);
    OK(fk_name(soldiers, FK_ACTIONS, command.action, name, sizeof name, NULL));
    OK(fk_agents_finish(soldiers, &(fk_report){0, command.action, FK_ANY, 1}, 1));
    // These two are facts of this tree, so the game sets them.
    const char *fact = !strcmp(name, "kick_door") ? "door_open" : !strcmp(name, "lights") ? "lights_on" : NULL;
    if (fact) OK(fk_agents_set(soldiers, 0, found(soldiers, FK_KEYS, fact), &(fk_value){.kind = FK_BOOL, .integer = 1}));
    started++;
  }
  EXPECT(started == 11 && !strcmp(name, "shoot"));
  EXPECT(fk_free(tree) == FK_OK && fk_free(soldiers) == FK_OK);
}

int main(void) {
  RUN(the_soldier_gets_the_plan_of_cost_21_and_plays_it);
  RUN(an_action_has_an_id_and_arguments);
  RUN(a_fact_changes_the_goal_and_the_planner_says_why);
  RUN(an_action_can_be_finished_while_a_later_search_waits_but_only_once);
  RUN(bad_input_is_refused);
  RUN(a_model_of_2_to_the_60_states_is_opened_and_planned_in);
#ifdef FULL
  RUN(a_model_is_listed_by_its_first_use_as_a_solver_and_stays_a_domain);
  RUN(a_model_that_cannot_be_listed_says_so_each_time);
#endif
  RUN(a_tree_that_pursues_a_goal_starts_each_action_as_a_leaf);
  return conclude();
}
