// Foreknow for C: behaviour trees, state machines, budgeted planning and evolution.
// This file is generated. To make it anew: FOREKNOW_BLESS=1 cargo test -p foreknow-c header
//
// Results. Each function returns an fk_status and writes its results through pointers. Texts are UTF-8. One that takes
// `buffer`, `capacity` and `length` stores the length that it needs, with a text's zero byte, even when it returns
// FK_TOO_SMALL. So null and 0 ask for the length alone. `length` may be null.
//
// Threads. Any thread may make any call. Trees, machines and domains may be shared freely. Each other handle serves one
// call at a time, and a second gets FK_BUSY. To tick on several threads, give each its own agents.
//
// The runtime-only library lacks the fk_evolution functions.

#ifndef FOREKNOW_H
#define FOREKNOW_H

#include <stddef.h>
#include <stdint.h>

// Every agent, any node, or no action.
#define FK_ANY 4294967295

// Begin the action, and report with fk_agents_finish() when it ends.
#define FK_START 0

// Stop the action. No report is needed.
#define FK_HALT 1

// Do it now. No report is needed. All of a machine's commands are of this kind.
#define FK_DO 2

// The leaf returned what its contract rules out.
#define FK_BAD_RESULT 0

// What it `ensures` does not hold in the tick after it succeeded.
#define FK_NOT_ENSURED 1

// It is said to finish, and has outlasted the patience.
#define FK_UNFINISHED 2

// Pushes the atom whose number is `first`.
#define FK_ATOM 0

// Pushes true.
#define FK_TRUE 1

// !p
#define FK_NOT 2

// p & q
#define FK_AND 3

// p | q
#define FK_OR 4

// p -> q
#define FK_IMPLIES 5

// In the next step. Add FK_SOME, FK_ALL or FK_FORCE, as to the next three.
#define FK_NEXT 6

// At some step.
#define FK_EVENTUALLY 7

// At every step.
#define FK_ALWAYS 8

// p until q.
#define FK_UNTIL 9

// On some path.
#define FK_SOME 16

// On all paths.
#define FK_ALL 32

// On all paths, if the NPC chooses well.
#define FK_FORCE 64

// Add this to look only at the steps from `first` to `last`.
#define FK_BOUNDED 128

// The blackboard entries of a tree or of its agents. Those of agents keep their numbers through a reload. Or the facts
// and the variables of a domain.
#define FK_KEYS 0

// The leaves' IDs of a tree or of its agents, the commands of a machine, or the actions of a domain, a table or a model.
#define FK_ACTIONS 1

// A tree's nodes, in document order.
#define FK_NODES 2

// A machine's facts.
#define FK_FACTS 3

// A machine's events.
#define FK_EVENTS 4

// A machine's variables.
#define FK_VARIABLES 5

// A machine's states.
#define FK_STATES 6

// A machine's attributes.
#define FK_ATTRIBUTES 7

// A machine's relations.
#define FK_RELATIONS 8

// The NPCs of a machine's roster.
#define FK_ROSTER 9

// The goals of a domain or a table, or the formulas that are stored in a model. Each one's number is a goal.
#define FK_GOALS 10

// The properties of the states of a table or a model.
#define FK_PROPERTIES 11

// An entry of a blackboard, or a machine's variable, fact, event or attribute.
#define FK_LOAD_VALUE 0

// A node that was running, or that remembered something.
#define FK_LOAD_NODE 1

// A state of a machine.
#define FK_LOAD_STATE 2

// It goes on as it was.
#define FK_LOAD_KEPT 0

// It is new, its value no longer fits, or a halt has set it.
#define FK_LOAD_RESET 1

// It was running or active, and no longer is.
#define FK_LOAD_HALTED 2

// The save has this value, and there is no such name now.
#define FK_LOAD_DROPPED 3

// Any type, or none.
#define FK_TYPE_ANY 0

// True or false.
#define FK_TYPE_BOOL 1

// A whole number.
#define FK_TYPE_INT 2

// A real number.
#define FK_TYPE_FLOAT 3

// Three floats.
#define FK_TYPE_VEC3 4

// The game's handle of 64 bits.
#define FK_TYPE_ENTITY 5

// A text of a declared length.
#define FK_TYPE_TEXT 6

// One of some names.
#define FK_TYPE_LIST 7

// There is no value.
#define FK_UNSET 0

// `integer` is 0 or 1.
#define FK_BOOL 1

// `integer` is the value.
#define FK_INT 2

// `real` is the value.
#define FK_REAL 3

// `text` is the value.
#define FK_TEXT 4

// What `successors` returns for a state that the game cannot tell of now. A search that needs it answers unknown.
#define FK_UNLOADED 4294967295

// What every function returns. After any but FK_OK, fk_last_error() has the cause.
enum fk_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It was done.
  FK_OK = 0,
  // The handle is null, has been freed, or is of another kind.
  FK_BAD_HANDLE = 1,
  // A pointer is null, a text is not UTF-8, or a number or a value is out of range.
  FK_BAD_ARGUMENT = 2,
  // A file or a snapshot cannot be read or written, or a text has errors.
  FK_BAD_INPUT = 3,
  // There is nothing of that name, or no one state with those values.
  FK_NOT_FOUND = 4,
  // The buffer is too small. The length that it needs has been stored.
  FK_TOO_SMALL = 5,
  // Another thread is using the handle, or a callback tried to use it.
  FK_BUSY = 6,
  // A node had a fault. The tick still ran to its end, and its commands are there.
  FK_TICK_FAULT = 7,
  // The runtime-only library cannot do this.
  FK_UNSUPPORTED = 8,
  // A bug in Foreknow. The handles that it was using can only be freed.
  FK_INTERNAL = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum fk_status fk_status;
#else
typedef int32_t fk_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether a goal holds.
enum fk_verdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Disproven.
  FK_FAILS = 0,
  // Proven.
  FK_HOLDS = 1,
  // Unknown: the budget ran out. Ask again and the search resumes.
  FK_OUT_OF_BUDGET = 2,
  // Unknown: the solver is full. Clear it, or make a larger one.
  FK_OUT_OF_ROOM = 3,
  // Unknown: the search met a state that was FK_UNLOADED.
  FK_NOT_LOADED = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum fk_verdict fk_verdict;
#else
typedef int32_t fk_verdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a handle names.
enum fk_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A behaviour tree.
  FK_TREE = 0,
  // Agents that run a tree.
  FK_AGENTS = 1,
  // A state machine.
  FK_MACHINE = 2,
  // Agents that run a machine.
  FK_MACHINE_AGENTS = 3,
  // Goals that were solved by `foreknow bake`.
  FK_TABLE = 4,
  // A solver, over a model or over the game's own functions.
  FK_SOLVER = 5,
  // A run of an experiment.
  FK_EVOLUTION = 6,
  // An action file, or an SMV model that was baked as code.
  FK_DOMAIN = 7,
  // Agents that plan in a domain.
  FK_DOMAIN_AGENTS = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum fk_kind fk_kind;
#else
typedef int32_t fk_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Names one object until it is given to fk_free(). 0 is null.
typedef size_t fk_handle;

// A value of any type. In one that is returned, a number is in both `integer` and `real`, and `text` lasts until this
// thread asks for another value.
typedef struct fk_value {
  // FK_UNSET, FK_BOOL, FK_INT, FK_REAL or FK_TEXT.
  int32_t kind;
  // A truth or a whole number.
  int64_t integer;
  // A real number.
  double real;
  // A text, or the name of a symbol.
  const char *text;
} fk_value;

// The game's word that an action has ended.
typedef struct fk_report {
  // Who.
  uint32_t agent;
  // What.
  uint32_t action;
  // FK_ANY, unless leaves of one ID run side by side: then the node of its command.
  uint32_t node;
  // 0 if it failed.
  uint32_t succeeded;
} fk_report;

// Something for the game to do.
typedef struct fk_command {
  // Who.
  uint32_t agent;
  // What, as a number in FK_ACTIONS.
  uint32_t action;
  // The leaf, as a number in FK_NODES. It is FK_ANY for a machine, and for a halt that comes of a reload.
  uint32_t node;
  // FK_START, FK_HALT or FK_DO.
  uint32_t kind;
} fk_command;

// Commands in order. They last until the next tick, step, halt or reload of the same handle, or until it is freed.
typedef struct fk_commands {
  // The first.
  const struct fk_command *items;
  // How many there are.
  size_t count;
} fk_commands;

// A leaf that did what its contract rules out, so that a proof about the tree may not hold.
typedef struct fk_alarm {
  // Who.
  uint32_t agent;
  // The leaf, as a number in FK_NODES.
  uint32_t node;
  // FK_BAD_RESULT, FK_NOT_ENSURED or FK_UNFINISHED.
  uint32_t kind;
} fk_alarm;

// What an agent of a domain is to do next.
typedef struct fk_choice {
  // FK_HOLDS if there is a plan or none is needed, and FK_FAILS if no goal is both wanted and within reach.
  // FK_OUT_OF_ROOM says that this one search needs room for more states, and FK_NOT_LOADED that it met a state in
  // which an SMV model is undefined.
  fk_verdict verdict;
  // The goal that it serves, or FK_ANY with FK_FAILS.
  uint32_t goal;
  // FK_ANY if the goal is met, or if the agent can only wait. While the verdict is unknown, it is only a guess.
  uint32_t action;
  // 1 if the goal asks nothing more of the agent, and else 0.
  uint32_t is_met;
} fk_choice;

// A whole plan in a domain. It is empty unless the verdict is FK_HOLDS, and lasts until these agents' next plan.
typedef struct fk_steps {
  // As that of an fk_choice.
  fk_verdict verdict;
  // The goal that it serves, or FK_ANY with FK_FAILS.
  uint32_t goal;
  // If it goes on for ever, the step that follows the last. Otherwise FK_ANY.
  uint32_t loop_from;
  // The sum of the actions' costs.
  uint64_t cost;
  // The action of each step. It is FK_ANY where the agent can only wait.
  const uint32_t *actions;
  // How many steps there are.
  size_t count;
} fk_steps;

// One world to play.
typedef struct fk_trial {
  // The seed of all that is random in it.
  uint64_t seed;
  // How many agents it has.
  uint32_t agents;
  // How many distinct trees they run.
  uint32_t trees;
} fk_trial;

// How far a run has come.
typedef struct fk_progress {
  // The generations played. After the last, the finalists still have trials.
  uint32_t generation;
  // The generations to be played in all.
  uint32_t generations;
  // The fitness of the last generation's leader.
  double best;
  // The mean fitness there.
  double mean;
} fk_progress;

// One outcome of an action. The NPC picks the action, and the world picks among its outcomes.
typedef struct fk_transition {
  // The state that it leads to.
  uint64_t next;
  // Any number but FK_ANY. Actions are tried from the lowest.
  uint32_t action;
  // 0 counts as 1.
  uint32_t cost;
} fk_transition;

// The game's own world. A state is any 64 bits. Answers are cached, so call fk_solver_clear() or
// fk_solver_change() when they change. The functions are called on the thread that asks the solver, and must not throw
// or jump out.
typedef struct fk_system {
  // Passed to each function.
  void *user;
  // Writes up to `room` transitions and returns how many the state has. If that is more, it is called again.
  uint32_t (*successors)(void *user, uint64_t state, struct fk_transition *out, uint32_t room);
  // Whether an atom is true in a state: 0 if not.
  uint32_t (*holds)(void *user, uint64_t state, uint32_t atom);
  // A lower bound on the cost from a state to one where the atom holds. It may be null.
  uint32_t (*estimate)(void *user, uint64_t state, uint32_t atom);
} fk_system;

// What the game says of the atoms that take a goal's parameter. `user` is that of its fk_system.
typedef struct fk_parameter_system {
  // Whether such an atom is true in a state: 0 if not.
  uint32_t (*holds_with)(void *user, uint64_t state, uint32_t atom, uint64_t parameter);
  // A lower bound on the cost from a state to one where it is. It may be null.
  uint32_t (*estimate_with)(void *user, uint64_t state, uint32_t atom, uint64_t parameter);
} fk_parameter_system;

// One operator of a goal, which is written in postfix. `EF 3` is {FK_ATOM, 3}, {FK_SOME + FK_EVENTUALLY}.
typedef struct fk_term {
  // Which.
  uint32_t op;
  // An atom's number, or the first step.
  uint32_t first;
  // The last step.
  uint32_t last;
} fk_term;

// A verdict, and what to do next.
typedef struct fk_decision {
  // Whether the goal holds.
  fk_verdict verdict;
  // FK_ANY if there is nothing to do. While the verdict is unknown, it is only the most promising so far.
  uint32_t action;
  // The goal to ask about after the action. For a nested goal it is the part that is still to do.
  uint32_t then;
} fk_decision;

// A path that shows a goal. It is empty unless the goal holds, and lasts until the solver's next plan.
typedef struct fk_path {
  // Whether the goal holds.
  fk_verdict verdict;
  // If it goes on for ever, the place of the state that follows the last. Otherwise FK_ANY.
  uint32_t loop_from;
  // The sum of the actions' costs.
  uint64_t cost;
  // From the state that was asked about.
  const uint64_t *states;
  // How many there are.
  size_t state_count;
  // The action that is taken in each state, but for the last of a path that ends.
  const uint32_t *actions;
  // How many there are.
  size_t action_count;
} fk_path;

// What one node has cost, over all agents.
typedef struct fk_node_profile {
  // How often it was ticked.
  uint64_t calls;
  // How often it was halted.
  uint64_t halts;
  // From being ticked to returning, its children included.
  uint64_t nanoseconds;
  // The same without its children.
  uint64_t own_nanoseconds;
} fk_node_profile;

// An entry, a node, a state or a member of a list that has another name than when it was saved.
typedef struct fk_rename {
  // In the save.
  const char *old_name;
  // Now.
  const char *new_name;
} fk_rename;

// What a load did with one named thing, for some of the agents.
typedef struct fk_load_item {
  // After any rename.
  const char *name;
  // FK_LOAD_VALUE, FK_LOAD_NODE or FK_LOAD_STATE.
  uint32_t subject;
  // FK_LOAD_KEPT, FK_LOAD_RESET, FK_LOAD_HALTED or FK_LOAD_DROPPED.
  uint32_t outcome;
  // Those that this happened to, rising.
  const uint32_t *agents;
  // How many they are.
  size_t agent_count;
} fk_load_item;

// All that a save held, and all that is new. What it points to lasts until this thread's next load.
typedef struct fk_load_report {
  // The first.
  const struct fk_load_item *items;
  // How many there are.
  size_t count;
  // A line for each that was not kept, for a log.
  const char *text;
} fk_load_report;

// One thing that is true of a state.
typedef struct fk_property {
  // One of FK_PROPERTIES.
  const char *name;
  // Its value.
  struct fk_value value;
} fk_property;

// A position or a direction.
typedef struct fk_vec3 {
  float x;
  float y;
  float z;
} fk_vec3;

// Another name for FK_MACHINE_AGENTS.
#define FK_CROWD FK_MACHINE_AGENTS

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes `count` idle agents of a tree, numbered from 0. The seed decides their random choices.
fk_status fk_agents_new(fk_handle tree, uint32_t count, uint64_t seed, fk_handle *out);

// How many agents there are.
fk_status fk_agents_count(fk_handle agents, uint32_t *count);

// Adds an idle agent.
fk_status fk_agents_add(fk_handle agents, uint32_t *agent);

// Makes an agent as new, for reuse, without any command.
fk_status fk_agents_reset(fk_handle agents, uint32_t agent);

// Sets a fact, or any other entry of an agent's blackboard.
fk_status fk_agents_set(fk_handle agents, uint32_t agent, uint32_t key, const struct fk_value *value);

// The same, but a number outside the entry's range counts as the nearest end.
fk_status fk_agents_set_clamped(fk_handle agents, uint32_t agent, uint32_t key, const struct fk_value *value);

// Sets one entry for agents 0 to `count` - 1. A truth is 0 or 1. It stops at the first value that does not fit.
fk_status fk_agents_set_all(fk_handle agents, uint32_t key, const double *values, uint32_t count);

// Reads an entry of an agent's blackboard.
fk_status fk_agents_get(fk_handle agents, uint32_t agent, uint32_t key, struct fk_value *value);

// Reads a port of a leaf: its entry's value if it is written {key}, and else its text.
fk_status fk_agents_port(fk_handle agents, uint32_t agent, uint32_t node, const char *port, struct fk_value *value);

// Whether a node is running for an agent: 0 or 1.
fk_status fk_agents_is_running(fk_handle agents, uint32_t agent, uint32_t node, uint32_t *is_running);

// Says what a condition that has no contract answers from now on. At first it is false.
fk_status fk_agents_answer(fk_handle agents, uint32_t agent, uint32_t action, uint32_t holds);

// Reports that actions have ended, which their leaves return in the next tick. One that is not running is ignored.
fk_status fk_agents_finish(fk_handle agents, const struct fk_report *reports, size_t count);

// Ticks one agent, or all of them with FK_ANY. An agent's halts of older actions come before its starts.
fk_status fk_agents_tick(fk_handle agents, uint32_t agent, struct fk_commands *commands);

// Says how many seconds the next tick of one agent is, or of all with FK_ANY. Call it once before each tick. It matters
// only if the rules file has `dt`.
fk_status fk_agents_set_dt(fk_handle agents, uint32_t agent, double seconds);

// Halts whatever an agent is doing.
fk_status fk_agents_halt(fk_handle agents, uint32_t agent, struct fk_commands *commands);

// Moves the agents to an edited tree. What still fits keeps its state, and the rest is halted. The numbers of keys and
// actions stay good, and those of nodes do not.
fk_status fk_agents_reload(fk_handle agents, fk_handle tree, struct fk_commands *commands);

// All that the agents remember, as bytes that are the same on every platform.
fk_status fk_agents_snapshot(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length);

// Goes back to a snapshot of agents of the same tree, without any command. On an error nothing changes.
fk_status fk_agents_restore(fk_handle agents, const uint8_t *bytes, size_t length);

// Keeps the latest ticks in so many bytes of memory. 0 stops it.
fk_status fk_agents_record(fk_handle agents, size_t bytes);

// The same for the `chosen` agents alone.
fk_status fk_agents_record_chosen(fk_handle agents, const uint32_t *chosen, size_t count, size_t bytes);

// The latest ticks, as a file for `foreknow why` and the studio.
fk_status fk_agents_recording(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length);

// Raises alarms from now on when the game breaks a contract. An action that is said to finish may run for `patience` ticks.
fk_status fk_agents_watch(fk_handle agents,
                          uint32_t patience);

// The alarms of the last tick.
fk_status fk_agents_alarms(fk_handle agents, struct fk_alarm *buffer, size_t capacity, size_t *length);

// Says that the world has changed in these states and atoms only, and keeps what does not depend on them. Call it
// after the change and before the next query. It calls the system's functions, and does not allocate.
//
// `states` must have each state whose transitions differ now, or in which an atom differs. An atom that may differ in
// any state goes in `atoms` instead, and so does one whose estimates were too high for the new world.
fk_status fk_solver_change(fk_handle solver, const uint64_t *states, size_t state_count, const uint32_t *atoms, size_t atom_count);

// Makes a new handle to the domain of an SMV model, of a domain's agents, or of a domain. No state is listed.
//
// The goals of an SMV model are its CTL specs, by their names or else their texts. Its actions are the values of its
// inputs. Look their numbers up in the domain or its agents, as the model's own lists are those of its solver.
fk_status fk_domain_of(fk_handle handle, fk_handle *out);

// An action's name without its arguments: "Go" for the "Go(yard)" of FK_ACTIONS.
fk_status fk_domain_action_id(fk_handle domain,
                              uint32_t action,
                              char *buffer,
                              size_t capacity,
                              size_t *length);

// How many parameters an action has.
fk_status fk_domain_parameter_count(fk_handle domain, uint32_t action, uint32_t *count);

// The name of one of an action's parameters, which are numbered in the order of the file.
fk_status fk_domain_parameter(fk_handle domain,
                              uint32_t action,
                              uint32_t number,
                              char *buffer,
                              size_t capacity,
                              size_t *length);

// The value that an action has for a parameter, as a text: "yard" for "Go(yard)".
fk_status fk_domain_argument(fk_handle domain,
                             uint32_t action,
                             const char *parameter,
                             char *buffer,
                             size_t capacity,
                             size_t *length);

// Makes `count` agents of a domain or of an SMV model. They share one planner, which has room for so many `states`.
//
// A search for a goal of a dozen steps stores a few hundred. A full planner forgets what it has found, and goes on.
fk_status fk_domain_agents_new(fk_handle domain, uint32_t count, uint32_t states, fk_handle *out);

// How many agents there are.
fk_status fk_domain_agents_count(fk_handle agents, uint32_t *count);

// Adds an agent, whose keys have their initial values.
fk_status fk_domain_agents_add(fk_handle agents, uint32_t *agent);

// Makes an agent as new.
fk_status fk_domain_agents_reset(fk_handle agents, uint32_t agent);

// Sets a fact or a variable of FK_KEYS: to a truth, a whole number, or the name of a member of its list.
fk_status fk_domain_agents_set(fk_handle agents, uint32_t agent, uint32_t key, const struct fk_value *value);

// Reads a fact or a variable.
fk_status fk_domain_agents_get(fk_handle agents, uint32_t agent, uint32_t key, struct fk_value *value);

// An agent's next action for one of FK_GOALS, or with FK_ANY for the most wanted goal that calls for one.
// `budget` is as for fk_decide(). It does not allocate.
fk_status fk_domain_agents_choose(fk_handle agents,
                                  uint32_t agent,
                                  uint32_t goal,
                                  uint64_t *budget,
                                  struct fk_choice *choice);

// Says that an action has succeeded, or with FK_ANY that the agent has waited. It must be that of the agent's latest
// choice with FK_HOLDS, or its latest guess. This makes the changes in the action's `set`, and moves on to what is left
// of the goal. Call it before setting the facts that have followed.
//
// After a failure, call nothing: set the facts, and choose again. Of an SMV model the game sets every variable.
fk_status fk_domain_agents_finish(fk_handle agents, uint32_t agent, uint32_t action);

// Forgets how far an agent has got, so that a goal of several parts starts from its first.
fk_status fk_domain_agents_restart_goal(fk_handle agents, uint32_t agent);

// As fk_domain_agents_choose(), but gives the whole plan, and makes no choice to finish. Where actions have several
// outcomes, that is one way for it to go.
fk_status fk_domain_agents_plan(fk_handle agents, uint32_t agent, uint32_t goal, uint64_t *budget, struct fk_steps *steps);

// What fk_domain_agents_choose() gives and why, in a few lines for a designer. Of a goal that is out of reach, it says
// which conditions cannot be met. It has no budget and it allocates, so it is not for every frame.
fk_status fk_domain_agents_explain(fk_handle agents,
                                   uint32_t agent,
                                   uint32_t goal,
                                   char *buffer,
                                   size_t capacity,
                                   size_t *length);

// Starts a run of an experiment file. `changes` is TOML to lay over it, such as "seed = 3", or null. With a
// `checkpoint` the run goes on from there.
fk_status fk_evolution_new(const char *path, const char *changes, const char *checkpoint, fk_handle *out);

// Breeds and checks the next trees, and says how many trials there are to play. 0 means that the run is done.
// Asking again gives the same trials, and drops the measures that have been reported.
fk_status fk_evolution_ask(fk_handle evolution, uint32_t *trials);

// Describes a trial.
fk_status fk_evolution_trial(fk_handle evolution, uint32_t trial, struct fk_trial *out);

// Which of a trial's trees an agent runs.
fk_status fk_evolution_agent(fk_handle evolution, uint32_t trial, uint32_t agent, uint32_t *tree);

// A new handle to one of a trial's trees.
fk_status fk_evolution_tree(fk_handle evolution, uint32_t trial, uint32_t tree, fk_handle *out);

// The name of the population that one of a trial's trees is of.
fk_status fk_evolution_population(fk_handle evolution,
                                  uint32_t trial,
                                  uint32_t tree,
                                  char *buffer,
                                  size_t capacity,
                                  size_t *length);

// Adds to a measure of an agent. Each starts at 0.
fk_status fk_evolution_report(fk_handle evolution, uint32_t trial, uint32_t agent, const char *measure, double amount);

// Says that all the trials have been played and reported. `progress` may be null.
fk_status fk_evolution_tell(fk_handle evolution, struct fk_progress *progress);

// All that the run has been told, as a text to go on from.
fk_status fk_evolution_checkpoint(fk_handle evolution, char *buffer, size_t capacity, size_t *length);

// Of a run that is done: writes best.xml, generations.csv and report.html in `folder`, unless that is null, and makes a
// handle to the best tree. FK_NOT_FOUND means that no tree keeps every rule.
fk_status fk_evolution_result(fk_handle evolution, const char *folder, fk_handle *best);

// Loads what `foreknow bake` wrote: a tree, a machine, a domain or a table. The bytes are not kept.
fk_status fk_load(const uint8_t *bytes, size_t length, fk_handle *out);

// Loads a baked file. The full library also reads trees with their rules files, machines, and action files, which are
// domains. Of a FindMe or SMV model it makes a solver.
//
// An SMV model is compiled to code for fk_domain_of() and fk_domain_agents_new(), which list no states. The first call
// that takes it as a solver lists them all, or gives FK_BAD_INPUT if that cannot be done: one of the fk_state and
// fk_solver functions, fk_decide(), fk_plan(), or a use of its FK_ACTIONS, FK_GOALS or FK_PROPERTIES. Only a model that
// cannot be compiled is listed at once.
fk_status fk_open(const char *path, fk_handle *out);

// As fk_open(), of `text` as if it were the file `name`. It needs the full library.
fk_status fk_parse(const char *name, const char *text, fk_handle *out);

// Frees an object of any kind. Null is ignored. What was made from it stays good, so any order will do.
fk_status fk_free(fk_handle handle);

// Says what a handle names.
fk_status fk_kind_of(fk_handle handle, fk_kind *kind);

// The attributes of an NPC of FK_ROSTER, in the order of FK_ATTRIBUTES.
fk_status fk_machine_npc(fk_handle machine, uint32_t npc, double *buffer, size_t capacity, size_t *length);

// The number that stands for one member of a fact, variable or attribute that was declared as a list.
fk_status fk_machine_member(fk_handle machine, const char *name, const char *member, uint32_t *number);

// Makes an empty set of agents of a machine.
fk_status fk_machine_agents_new(fk_handle machine, fk_handle *out);

// Adds an agent with these attributes, whose random choices all follow from `seed`.
fk_status fk_machine_agents_add(fk_handle agents, const double *attributes, size_t count, uint64_t seed, uint32_t *agent);

// Gives an agent other attributes. Its next step starts it afresh, so this is also how one is reused.
fk_status fk_machine_agents_respawn(fk_handle agents, uint32_t agent, const double *attributes, size_t count);

// Makes the NPC with these attributes an agent's `other`.
fk_status fk_machine_agents_meet(fk_handle agents, uint32_t agent, const double *attributes, size_t count);

// Whether one agent stands in a relation to another: 0 or 1.
fk_status fk_machine_agents_relates(fk_handle agents, uint32_t relation, uint32_t agent, uint32_t other, uint32_t *holds);

// Sets a fact of one agent. A number outside its range counts as the nearest end.
fk_status fk_machine_agents_set(fk_handle agents, uint32_t agent, uint32_t fact, double value);

// The same, but it refuses a number that the fact cannot hold, as a tree's agents do.
fk_status fk_machine_agents_try_set(fk_handle agents, uint32_t agent, uint32_t fact, double value);

// Sets one fact for agents 0 to `count` - 1.
fk_status fk_machine_agents_set_all(fk_handle agents, uint32_t fact, const double *values, uint32_t count);

// Sends an event, which holds for the agent's next step only.
fk_status fk_machine_agents_send(fk_handle agents, uint32_t agent, uint32_t event);

// Says how many seconds the next step of one agent is, or of all with FK_ANY. Call it once before each step. It matters
// only if the machine has `dt`.
fk_status fk_machine_agents_set_dt(fk_handle agents, uint32_t agent, double seconds);

// Steps one agent, or all of them with FK_ANY.
fk_status fk_machine_agents_step(fk_handle agents, uint32_t agent, struct fk_commands *commands);

// Keeps the latest steps in so many bytes of memory. 0 stops it.
fk_status fk_machine_agents_record(fk_handle agents, size_t bytes);

// The same for the `chosen` agents alone.
fk_status fk_machine_agents_record_chosen(fk_handle agents, const uint32_t *chosen, size_t count, size_t bytes);

// The latest steps, as a file for `foreknow why`.
fk_status fk_machine_agents_recording(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length);

// The innermost state that an agent is in, as a number in FK_STATES. With parallel regions, it is that of the first.
fk_status fk_machine_agents_state(fk_handle agents, uint32_t agent, uint32_t *state);

// The innermost state of each region that is active.
fk_status fk_machine_agents_states(fk_handle agents,
                                   uint32_t agent,
                                   uint32_t *buffer,
                                   size_t capacity,
                                   size_t *length);

// Whether an agent is in a state, or in one inside it: 0 or 1.
fk_status fk_machine_agents_is_in(fk_handle agents, uint32_t agent, uint32_t state, uint32_t *is_in);

// Reads a variable of an agent.
fk_status fk_machine_agents_get(fk_handle agents, uint32_t agent, uint32_t variable, int32_t *value);

// All that one agent remembers, as bytes that are the same on every platform.
fk_status fk_machine_agents_snapshot(fk_handle agents,
                                     uint32_t agent,
                                     uint8_t *buffer,
                                     size_t capacity,
                                     size_t *length);

// Takes an agent back to a snapshot of any agent of the same machine. On an error nothing changes.
fk_status fk_machine_agents_restore(fk_handle agents, uint32_t agent, const uint8_t *bytes, size_t length);

// The length of a list such as FK_ACTIONS.
fk_status fk_count(fk_handle handle, int32_t list, uint32_t *count);

// The number of a name in a list.
fk_status fk_find(fk_handle handle, int32_t list, const char *name, uint32_t *number);

// The name that has a number in a list.
fk_status fk_name(fk_handle handle,
                  int32_t list,
                  uint32_t number,
                  char *buffer,
                  size_t capacity,
                  size_t *length);

// Another name for fk_machine_agents_new().
fk_status fk_crowd_new(fk_handle machine, fk_handle *out);

// Another name for fk_machine_agents_add().
fk_status fk_crowd_add(fk_handle crowd, const double *attributes, size_t count, uint64_t seed, uint32_t *agent);

// Another name for fk_machine_agents_respawn().
fk_status fk_crowd_respawn(fk_handle crowd, uint32_t agent, const double *attributes, size_t count);

// Another name for fk_machine_agents_meet().
fk_status fk_crowd_meet(fk_handle crowd, uint32_t agent, const double *attributes, size_t count);

// Another name for fk_machine_agents_relates().
fk_status fk_crowd_relates(fk_handle crowd, uint32_t relation, uint32_t agent, uint32_t other, uint32_t *holds);

// Another name for fk_machine_agents_set().
fk_status fk_crowd_set(fk_handle crowd, uint32_t agent, uint32_t fact, double value);

// Another name for fk_machine_agents_set_all().
fk_status fk_crowd_set_all(fk_handle crowd, uint32_t fact, const double *values, uint32_t count);

// Another name for fk_machine_agents_send().
fk_status fk_crowd_send(fk_handle crowd, uint32_t agent, uint32_t event);

// Another name for fk_machine_agents_step().
fk_status fk_crowd_step(fk_handle crowd, uint32_t agent, struct fk_commands *commands);

// Another name for fk_machine_agents_state().
fk_status fk_crowd_state(fk_handle crowd, uint32_t agent, uint32_t *state);

// Another name for fk_machine_agents_is_in().
fk_status fk_crowd_is_in(fk_handle crowd, uint32_t agent, uint32_t state, uint32_t *is_in);

// Another name for fk_machine_agents_get().
fk_status fk_crowd_get(fk_handle crowd, uint32_t agent, uint32_t variable, int32_t *value);

// Another name for fk_machine_agents_snapshot().
fk_status fk_crowd_snapshot(fk_handle crowd, uint32_t agent, uint8_t *buffer, size_t capacity, size_t *length);

// Another name for fk_machine_agents_restore().
fk_status fk_crowd_restore(fk_handle crowd, uint32_t agent, const uint8_t *bytes, size_t length);

// Another name for fk_evolution_result().
fk_status fk_evolution_harvest(fk_handle evolution, const char *folder, fk_handle *best);

// As fk_solver_new(), for a game that has atoms which take a parameter. Both structs are copied.
fk_status fk_solver_new_with_parameters(const struct fk_system *system,
                                        const struct fk_parameter_system *parameters,
                                        uint32_t states,
                                        uint32_t transitions,
                                        fk_handle *out);

// As fk_solver_goal(), but `atoms` take the parameter that fk_decide_with() or fk_plan_with() is given. So one goal
// serves any number of places.
fk_status fk_solver_goal_with_parameter(fk_handle solver,
                                        const struct fk_term *terms,
                                        size_t count,
                                        const uint32_t *atoms,
                                        size_t atom_count,
                                        uint32_t *goal);

// As fk_decide() of a solver, with the goal's parameter. Ask about the decision's `then` with the same one.
fk_status fk_decide_with(fk_handle solver,
                         uint32_t goal,
                         uint64_t parameter,
                         uint64_t state,
                         uint64_t *budget,
                         struct fk_decision *decision);

// As fk_plan(), with the goal's parameter.
fk_status fk_plan_with(fk_handle solver,
                       uint32_t goal,
                       uint64_t parameter,
                       uint64_t state,
                       uint64_t *budget,
                       struct fk_path *path);

// Counts each node's calls and time from zero, or with 0 stops that. It slows the ticks. A reload or a load starts it
// afresh.
fk_status fk_agents_profile(fk_handle agents, uint32_t is_on);

// What has been counted, for each of FK_NODES.
fk_status fk_agents_node_profiles(fk_handle agents, struct fk_node_profile *buffer, size_t capacity, size_t *length);

// The agents as a saved game. Unlike a snapshot, it loads after the tree has been edited.
fk_status fk_agents_save(fk_handle agents, uint8_t *buffer, size_t capacity, size_t *length);

// Replaces the agents with those of a save, without any command. `report` may be null. On an error nothing changes.
fk_status fk_agents_load(fk_handle agents,
                         const uint8_t *bytes,
                         size_t length,
                         const struct fk_rename *renames,
                         size_t rename_count,
                         struct fk_load_report *report);

// One agent as a saved game. Unlike a snapshot, it loads after the machine has been edited.
fk_status fk_machine_agents_save(fk_handle agents, uint32_t agent, uint8_t *buffer, size_t capacity, size_t *length);

// Makes an agent that of a save. `commands` gets those of the states that this newly enters, as from a step. `report` may
// be null. On an error nothing changes.
fk_status fk_machine_agents_load(fk_handle agents,
                                 uint32_t agent,
                                 const uint8_t *bytes,
                                 size_t length,
                                 const struct fk_rename *renames,
                                 size_t rename_count,
                                 struct fk_commands *commands,
                                 struct fk_load_report *report);

// Makes a solver over the game's own functions, with room for so many states and transitions. `system` is copied.
fk_status fk_solver_new(const struct fk_system *system, uint32_t states, uint32_t transitions, fk_handle *out);

// Adds a goal. This allocates, so do it before the game starts.
fk_status fk_solver_goal(fk_handle solver, const struct fk_term *terms, size_t count, uint32_t *goal);

// Adds a goal such as "<<npc>> F exit" to the solver of a model, and clears its cache. It needs the full library.
fk_status fk_solver_parse_goal(fk_handle solver, const char *text, uint32_t *goal);

// Says that the world has changed: drops the cache and any unfinished search, and keeps the goals.
fk_status fk_solver_clear(fk_handle solver);

// Drops the unfinished searches, and keeps the cache.
fk_status fk_solver_cancel(fk_handle solver);

// Asks a table or a solver whether a goal holds in a state, and what to do there.
//
// `budget` holds the work that is allowed, in about one transition a unit, and is left with what remains. So one budget
// can be passed to all the queries of a frame. Null allows any amount. A table needs none.
fk_status fk_decide(fk_handle handle, uint32_t goal, uint64_t state, uint64_t *budget, struct fk_decision *decision);

// As fk_decide() of a solver, but gives the whole path, which is the cheapest.
fk_status fk_plan(fk_handle solver, uint32_t goal, uint64_t state, uint64_t *budget, struct fk_path *path);

// How many states there are.
fk_status fk_state_count(fk_handle handle, uint64_t *count);

// The one state that has all these values. This is how a game maps its world to the model.
fk_status fk_state_find(fk_handle handle, const struct fk_property *properties, size_t count, uint64_t *state);

// One property of a state. A FindMe state's own id is the property "id".
fk_status fk_state_get(fk_handle handle, uint64_t state, const char *name, struct fk_value *value);

// Every state in which a goal holds.
fk_status fk_states_satisfying(fk_handle handle, uint32_t goal, uint64_t *buffer, size_t capacity, size_t *length);

// The transitions out of a state of a model. It needs the full library.
fk_status fk_state_successors(fk_handle model,
                              uint64_t state,
                              struct fk_transition *buffer,
                              size_t capacity,
                              size_t *length);

// The states that can be reached from a state of a model, itself first and then the nearest. It needs the full library.
fk_status fk_states_reachable(fk_handle model, uint64_t state, uint64_t *buffer, size_t capacity, size_t *length);

// The cause of this thread's last failure, in UTF-8. It is never null, and lasts until the thread's next failure.
const char *fk_last_error(void);

// The library's version, such as "0.1.0".
const char *fk_version(void);

// As fk_find() in the FK_KEYS, FK_FACTS or FK_VARIABLES of agents, but the name must be declared with this type.
// For FK_TYPE_LIST, `members` has the names in their order, each followed by the byte 31. Otherwise it may be null.
fk_status fk_find_typed(fk_handle agents, int32_t list, const char *name, int32_t value_type, const char *members, uint32_t *number);

// Gives FK_NOT_FOUND if these agents can ask for a leaf or a command that is not among the `known`. That has the names
// that the game has code for, each followed by the byte 31.
fk_status fk_require_actions(fk_handle agents, const char *known);

// As fk_agents_port(), but a value that is not of this type is FK_BAD_ARGUMENT. For FK_TYPE_LIST any text will do.
fk_status fk_agents_port_typed(fk_handle agents,
                               uint32_t agent,
                               uint32_t node,
                               const char *port,
                               int32_t value_type,
                               struct fk_value *value);

// Sets a vec3 for `count` agents from `first` on. It stops at the first value that does not fit.
fk_status fk_agents_set_vec3(fk_handle agents, uint32_t first, uint32_t key, const struct fk_vec3 *values, uint32_t count);

// Reads a vec3. One that has no value comes as zeros, with 0 in `is_set`, which may be null.
fk_status fk_agents_get_vec3(fk_handle agents, uint32_t agent, uint32_t key, struct fk_vec3 *value, uint32_t *is_set);

// The same for a port of a leaf, which may also spell its value as x;y;z.
fk_status fk_agents_port_vec3(fk_handle agents,
                              uint32_t agent,
                              uint32_t node,
                              const char *port,
                              struct fk_vec3 *value,
                              uint32_t *is_set);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FOREKNOW_H */
