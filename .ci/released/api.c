// The public interface of a release, as list_api.py wrote it. Never change it: make the code fit it.

#include <stddef.h>

#include "foreknow.h"

#define SAME(old, new) _Static_assert((old) == (new), #new)
#define FIELD(name, field) \
  SAME(offsetof(struct old_##name, field), offsetof(name, field)); \
  SAME(1, __builtin_types_compatible_p(__typeof__(((struct old_##name *)0)->field), __typeof__(((name *)0)->field)))

SAME(4294967295u, FK_ANY);
SAME(0u, FK_START);
SAME(1u, FK_HALT);
SAME(2u, FK_DO);
SAME(0u, FK_BAD_RESULT);
SAME(1u, FK_NOT_ENSURED);
SAME(2u, FK_UNFINISHED);
SAME(0u, FK_ATOM);
SAME(1u, FK_TRUE);
SAME(2u, FK_NOT);
SAME(3u, FK_AND);
SAME(4u, FK_OR);
SAME(5u, FK_IMPLIES);
SAME(6u, FK_NEXT);
SAME(7u, FK_EVENTUALLY);
SAME(8u, FK_ALWAYS);
SAME(9u, FK_UNTIL);
SAME(16u, FK_SOME);
SAME(32u, FK_ALL);
SAME(64u, FK_FORCE);
SAME(128u, FK_BOUNDED);
SAME(0u, FK_KEYS);
SAME(1u, FK_ACTIONS);
SAME(2u, FK_NODES);
SAME(3u, FK_FACTS);
SAME(4u, FK_EVENTS);
SAME(5u, FK_VARIABLES);
SAME(6u, FK_STATES);
SAME(7u, FK_ATTRIBUTES);
SAME(8u, FK_RELATIONS);
SAME(9u, FK_ROSTER);
SAME(10u, FK_GOALS);
SAME(11u, FK_PROPERTIES);
SAME(0u, FK_UNSET);
SAME(1u, FK_BOOL);
SAME(2u, FK_INT);
SAME(3u, FK_REAL);
SAME(4u, FK_TEXT);
SAME(4294967295u, FK_UNLOADED);
SAME(0u, FK_OK);
SAME(1u, FK_BAD_HANDLE);
SAME(2u, FK_BAD_ARGUMENT);
SAME(3u, FK_BAD_INPUT);
SAME(4u, FK_NOT_FOUND);
SAME(5u, FK_TOO_SMALL);
SAME(6u, FK_BUSY);
SAME(7u, FK_TICK_FAULT);
SAME(8u, FK_UNSUPPORTED);
SAME(9u, FK_INTERNAL);
SAME(0u, FK_TREE);
SAME(1u, FK_AGENTS);
SAME(2u, FK_MACHINE);
SAME(3u, FK_CROWD);
SAME(4u, FK_TABLE);
SAME(5u, FK_SOLVER);
SAME(6u, FK_EVOLUTION);
SAME(0u, FK_FAILS);
SAME(1u, FK_HOLDS);
SAME(2u, FK_OUT_OF_BUDGET);
SAME(3u, FK_OUT_OF_ROOM);
SAME(4u, FK_NOT_LOADED);
SAME(1, __builtin_types_compatible_p(int32_t, fk_status));
SAME(1, __builtin_types_compatible_p(int32_t, fk_kind));
SAME(1, __builtin_types_compatible_p(int32_t, fk_verdict));
SAME(1, __builtin_types_compatible_p(size_t, fk_handle));

struct old_fk_value {
  int32_t kind;
  int64_t integer;
  double real;
  const char *text;
};
SAME(sizeof(struct old_fk_value), sizeof(fk_value));
FIELD(fk_value, kind);
FIELD(fk_value, integer);
FIELD(fk_value, real);
FIELD(fk_value, text);

struct old_fk_report {
  uint32_t agent;
  uint32_t action;
  uint32_t node;
  uint32_t succeeded;
};
SAME(sizeof(struct old_fk_report), sizeof(fk_report));
FIELD(fk_report, agent);
FIELD(fk_report, action);
FIELD(fk_report, node);
FIELD(fk_report, succeeded);

struct old_fk_command {
  uint32_t agent;
  uint32_t action;
  uint32_t node;
  uint32_t kind;
};
SAME(sizeof(struct old_fk_command), sizeof(fk_command));
FIELD(fk_command, agent);
FIELD(fk_command, action);
FIELD(fk_command, node);
FIELD(fk_command, kind);

struct old_fk_commands {
  const struct fk_command *items;
  size_t count;
};
SAME(sizeof(struct old_fk_commands), sizeof(fk_commands));
FIELD(fk_commands, items);
FIELD(fk_commands, count);

struct old_fk_alarm {
  uint32_t agent;
  uint32_t node;
  uint32_t kind;
};
SAME(sizeof(struct old_fk_alarm), sizeof(fk_alarm));
FIELD(fk_alarm, agent);
FIELD(fk_alarm, node);
FIELD(fk_alarm, kind);

struct old_fk_trial {
  uint64_t seed;
  uint32_t agents;
  uint32_t trees;
};
SAME(sizeof(struct old_fk_trial), sizeof(fk_trial));
FIELD(fk_trial, seed);
FIELD(fk_trial, agents);
FIELD(fk_trial, trees);

struct old_fk_progress {
  uint32_t generation;
  uint32_t generations;
  double best;
  double mean;
};
SAME(sizeof(struct old_fk_progress), sizeof(fk_progress));
FIELD(fk_progress, generation);
FIELD(fk_progress, generations);
FIELD(fk_progress, best);
FIELD(fk_progress, mean);

struct old_fk_transition {
  uint64_t next;
  uint32_t action;
  uint32_t cost;
};
SAME(sizeof(struct old_fk_transition), sizeof(fk_transition));
FIELD(fk_transition, next);
FIELD(fk_transition, action);
FIELD(fk_transition, cost);

struct old_fk_system {
  void *user;
  uint32_t (*successors)(void *user, uint64_t state, struct fk_transition *out, uint32_t room);
  uint32_t (*holds)(void *user, uint64_t state, uint32_t atom);
  uint32_t (*estimate)(void *user, uint64_t state, uint32_t atom);
};
SAME(sizeof(struct old_fk_system), sizeof(fk_system));
FIELD(fk_system, user);
FIELD(fk_system, successors);
FIELD(fk_system, holds);
FIELD(fk_system, estimate);

struct old_fk_term {
  uint32_t op;
  uint32_t first;
  uint32_t last;
};
SAME(sizeof(struct old_fk_term), sizeof(fk_term));
FIELD(fk_term, op);
FIELD(fk_term, first);
FIELD(fk_term, last);

struct old_fk_decision {
  fk_verdict verdict;
  uint32_t action;
  uint32_t then;
};
SAME(sizeof(struct old_fk_decision), sizeof(fk_decision));
FIELD(fk_decision, verdict);
FIELD(fk_decision, action);
FIELD(fk_decision, then);

struct old_fk_path {
  fk_verdict verdict;
  uint32_t loop_from;
  uint64_t cost;
  const uint64_t *states;
  size_t state_count;
  const uint32_t *actions;
  size_t action_count;
};
SAME(sizeof(struct old_fk_path), sizeof(fk_path));
FIELD(fk_path, verdict);
FIELD(fk_path, loop_from);
FIELD(fk_path, cost);
FIELD(fk_path, states);
FIELD(fk_path, state_count);
FIELD(fk_path, actions);
FIELD(fk_path, action_count);

struct old_fk_property {
  const char *name;
  struct fk_value value;
};
SAME(sizeof(struct old_fk_property), sizeof(fk_property));
FIELD(fk_property, name);
FIELD(fk_property, value);

fk_status (*old_fk_agents_new)(fk_handle tree, uint32_t count, uint64_t seed, fk_handle *out) = fk_agents_new;
fk_status (*old_fk_agents_count)(fk_handle agents, uint32_t *count) = fk_agents_count;
fk_status (*old_fk_agents_add)(fk_handle agents, uint32_t *agent) = fk_agents_add;
fk_status (*old_fk_agents_reset)(fk_handle agents, uint32_t agent) = fk_agents_reset;
fk_status (*old_fk_agents_set)(fk_handle agents, uint32_t agent, uint32_t key, const struct fk_value *value) = fk_agents_set;
fk_status (*old_fk_agents_set_all)(fk_handle agents, uint32_t key, const double *values, uint32_t count) = fk_agents_set_all;
fk_status (*old_fk_agents_get)(fk_handle agents, uint32_t agent, uint32_t key, struct fk_value *value) = fk_agents_get;
fk_status (*old_fk_agents_port)(fk_handle agents, uint32_t agent, uint32_t node, const char *port, struct fk_value *value) = fk_agents_port;
fk_status (*old_fk_agents_is_running)(fk_handle agents, uint32_t agent, uint32_t node, uint32_t *is_running) = fk_agents_is_running;
fk_status (*old_fk_agents_answer)(fk_handle agents, uint32_t agent, uint32_t action, uint32_t holds) = fk_agents_answer;
fk_status (*old_fk_agents_finish)(fk_handle agents, const struct fk_report *reports, size_t count) = fk_agents_finish;
fk_status (*old_fk_agents_tick)(fk_handle agents, uint32_t agent, struct fk_commands *commands) = fk_agents_tick;
fk_status (*old_fk_agents_halt)(fk_handle agents, uint32_t agent, struct fk_commands *commands) = fk_agents_halt;
fk_status (*old_fk_agents_reload)(fk_handle agents, fk_handle tree, struct fk_commands *commands) = fk_agents_reload;
fk_status (*old_fk_agents_snapshot)(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length) = fk_agents_snapshot;
fk_status (*old_fk_agents_restore)(fk_handle agents, const uint8_t *bytes, size_t length) = fk_agents_restore;
fk_status (*old_fk_agents_record)(fk_handle agents, size_t bytes) = fk_agents_record;
fk_status (*old_fk_agents_recording)(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length) = fk_agents_recording;
fk_status (*old_fk_agents_watch)(fk_handle agents, uint32_t patience) = fk_agents_watch;
fk_status (*old_fk_agents_alarms)(fk_handle agents, struct fk_alarm *buffer, size_t capacity, size_t *length) = fk_agents_alarms;
fk_status (*old_fk_evolution_new)(const char *path, const char *changes, const char *checkpoint, fk_handle *out) = fk_evolution_new;
fk_status (*old_fk_evolution_ask)(fk_handle evolution, uint32_t *trials) = fk_evolution_ask;
fk_status (*old_fk_evolution_trial)(fk_handle evolution, uint32_t trial, struct fk_trial *out) = fk_evolution_trial;
fk_status (*old_fk_evolution_agent)(fk_handle evolution, uint32_t trial, uint32_t agent, uint32_t *tree) = fk_evolution_agent;
fk_status (*old_fk_evolution_tree)(fk_handle evolution, uint32_t trial, uint32_t tree, fk_handle *out) = fk_evolution_tree;
fk_status (*old_fk_evolution_population)(fk_handle evolution, uint32_t trial, uint32_t tree, char *buffer, size_t capacity, size_t *length) = fk_evolution_population;
fk_status (*old_fk_evolution_report)(fk_handle evolution, uint32_t trial, uint32_t agent, const char *measure, double amount) = fk_evolution_report;
fk_status (*old_fk_evolution_tell)(fk_handle evolution, struct fk_progress *progress) = fk_evolution_tell;
fk_status (*old_fk_evolution_checkpoint)(fk_handle evolution, char *buffer, size_t capacity, size_t *length) = fk_evolution_checkpoint;
fk_status (*old_fk_evolution_harvest)(fk_handle evolution, const char *folder, fk_handle *best) = fk_evolution_harvest;
fk_status (*old_fk_load)(const uint8_t *bytes, size_t length, fk_handle *out) = fk_load;
fk_status (*old_fk_open)(const char *path, fk_handle *out) = fk_open;
fk_status (*old_fk_parse)(const char *name, const char *text, fk_handle *out) = fk_parse;
fk_status (*old_fk_free)(fk_handle handle) = fk_free;
fk_status (*old_fk_kind_of)(fk_handle handle, fk_kind *kind) = fk_kind_of;
fk_status (*old_fk_machine_npc)(fk_handle machine, uint32_t npc, double *buffer, size_t capacity, size_t *length) = fk_machine_npc;
fk_status (*old_fk_machine_member)(fk_handle machine, const char *name, const char *member, uint32_t *number) = fk_machine_member;
fk_status (*old_fk_crowd_new)(fk_handle machine, fk_handle *out) = fk_crowd_new;
fk_status (*old_fk_crowd_add)(fk_handle crowd, const double *attributes, size_t count, uint64_t seed, uint32_t *agent) = fk_crowd_add;
fk_status (*old_fk_crowd_respawn)(fk_handle crowd, uint32_t agent, const double *attributes, size_t count) = fk_crowd_respawn;
fk_status (*old_fk_crowd_meet)(fk_handle crowd, uint32_t agent, const double *attributes, size_t count) = fk_crowd_meet;
fk_status (*old_fk_crowd_relates)(fk_handle crowd, uint32_t relation, uint32_t agent, uint32_t other, uint32_t *holds) = fk_crowd_relates;
fk_status (*old_fk_crowd_set)(fk_handle crowd, uint32_t agent, uint32_t fact, double value) = fk_crowd_set;
fk_status (*old_fk_crowd_set_all)(fk_handle crowd, uint32_t fact, const double *values, uint32_t count) = fk_crowd_set_all;
fk_status (*old_fk_crowd_send)(fk_handle crowd, uint32_t agent, uint32_t event) = fk_crowd_send;
fk_status (*old_fk_crowd_step)(fk_handle crowd, uint32_t agent, struct fk_commands *commands) = fk_crowd_step;
fk_status (*old_fk_crowd_state)(fk_handle crowd, uint32_t agent, uint32_t *state) = fk_crowd_state;
fk_status (*old_fk_crowd_is_in)(fk_handle crowd, uint32_t agent, uint32_t state, uint32_t *is_in) = fk_crowd_is_in;
fk_status (*old_fk_crowd_get)(fk_handle crowd, uint32_t agent, uint32_t variable, int32_t *value) = fk_crowd_get;
fk_status (*old_fk_crowd_snapshot)(fk_handle crowd, uint32_t agent, uint8_t *buffer, size_t capacity, size_t *length) = fk_crowd_snapshot;
fk_status (*old_fk_crowd_restore)(fk_handle crowd, uint32_t agent, const uint8_t *bytes, size_t length) = fk_crowd_restore;
fk_status (*old_fk_count)(fk_handle handle, int32_t list, uint32_t *count) = fk_count;
fk_status (*old_fk_find)(fk_handle handle, int32_t list, const char *name, uint32_t *number) = fk_find;
fk_status (*old_fk_name)(fk_handle handle, int32_t list, uint32_t number, char *buffer, size_t capacity, size_t *length) = fk_name;
fk_status (*old_fk_solver_new)(const struct fk_system *system, uint32_t states, uint32_t transitions, fk_handle *out) = fk_solver_new;
fk_status (*old_fk_solver_goal)(fk_handle solver, const struct fk_term *terms, size_t count, uint32_t *goal) = fk_solver_goal;
fk_status (*old_fk_solver_parse_goal)(fk_handle solver, const char *text, uint32_t *goal) = fk_solver_parse_goal;
fk_status (*old_fk_solver_clear)(fk_handle solver) = fk_solver_clear;
fk_status (*old_fk_solver_cancel)(fk_handle solver) = fk_solver_cancel;
fk_status (*old_fk_decide)(fk_handle handle, uint32_t goal, uint64_t state, uint64_t *budget, struct fk_decision *decision) = fk_decide;
fk_status (*old_fk_plan)(fk_handle solver, uint32_t goal, uint64_t state, uint64_t *budget, struct fk_path *path) = fk_plan;
fk_status (*old_fk_state_count)(fk_handle handle, uint64_t *count) = fk_state_count;
fk_status (*old_fk_state_find)(fk_handle handle, const struct fk_property *properties, size_t count, uint64_t *state) = fk_state_find;
fk_status (*old_fk_state_get)(fk_handle handle, uint64_t state, const char *name, struct fk_value *value) = fk_state_get;
fk_status (*old_fk_states_satisfying)(fk_handle handle, uint32_t goal, uint64_t *buffer, size_t capacity, size_t *length) = fk_states_satisfying;
fk_status (*old_fk_state_successors)(fk_handle model, uint64_t state, struct fk_transition *buffer, size_t capacity, size_t *length) = fk_state_successors;
fk_status (*old_fk_states_reachable)(fk_handle model, uint64_t state, uint64_t *buffer, size_t capacity, size_t *length) = fk_states_reachable;
const char *(*old_fk_last_error)(void) = fk_last_error;
const char *(*old_fk_version)(void) = fk_version;

int main(void) { return 0; }
