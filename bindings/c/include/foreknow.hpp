// Foreknow for C++17: foreknow.h with owners for its handles. It needs neither exceptions nor RTTI.
//
// Each call returns a Status or a Result, which is false on a failure. last_error() then has the cause. foreknow.h
// documents each function, and the rules for threads.

#ifndef FOREKNOW_HPP
#define FOREKNOW_HPP

#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "foreknow.h"

namespace foreknow {

using Bytes = std::vector<uint8_t>;

inline const char *last_error() { return fk_last_error(); }

struct [[nodiscard]] Status {
  fk_status code = FK_OK;
  explicit operator bool() const { return code == FK_OK; }
};

// After a failure `value` is empty or zero, except that a tick with a fault still has its commands.
template <class T> struct [[nodiscard]] Result {
  fk_status code = FK_OK;
  T value{};
  explicit operator bool() const { return code == FK_OK; }
  T *operator->() { return &value; }
  const T *operator->() const { return &value; }
};

// A view of memory that the library or the caller owns.
template <class T> struct Span {
  const T *items = nullptr;
  size_t count = 0;
  Span() = default;
  Span(const T *first, size_t length) : items(first), count(length) {}
  Span(const std::vector<T> &all) : items(all.data()), count(all.size()) {}
  const T *begin() const { return items; }
  const T *end() const { return items + count; }
  size_t size() const { return count; }
  const T &operator[](size_t at) const { return items[at]; }
};

// A text is not copied.
struct Value : fk_value {
  Value() : fk_value{FK_UNSET, 0, 0, ""} {}
  Value(bool truth) : fk_value{FK_BOOL, truth, double(truth), ""} {}
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Value(T number) : fk_value{FK_INT, int64_t(number), double(number), ""} {}
  Value(double number) : fk_value{FK_REAL, 0, number, ""} {}
  Value(const char *words) : fk_value{FK_TEXT, 0, 0, words} {}
};

namespace detail {

// Calls a function whose last argument is the place for its result.
template <class T, class Function, class... Arguments> Result<T> get(Function function, Arguments... arguments) {
  Result<T> result;
  result.code = function(arguments..., &result.value);
  return result;
}

// Calls a function whose last arguments are a buffer, its capacity and the place for its length.
template <class List, class Function, class... Arguments> Result<List> list(Function function, Arguments... arguments) {
  Result<List> result;
  size_t length = 0;
  while ((result.code = function(arguments..., result.value.data(), result.value.size(), &length)) == FK_TOO_SMALL) {
    result.value.resize(length);
  }
  result.value.resize(result ? length - std::is_same_v<List, std::string> : 0);
  return result;
}

template <class Owner, class Function, class... Arguments> Result<Owner> make(Function function, Arguments... arguments) {
  const auto made = get<fk_handle>(function, arguments...);
  Result<Owner> result{made.code, {}};
  result->reset(made.value);
  return result;
}

template <class Function, class... Arguments> Result<bool> truth(Function function, Arguments... arguments) {
  const auto got = get<uint32_t>(function, arguments...);
  return {got.code, got.value != 0};
}

template <class Function, class... Arguments> Result<Span<fk_command>> commands(Function function, Arguments... arguments) {
  const auto got = get<fk_commands>(function, arguments...);
  return {got.code, {got->items, got->count}};
}

// Calls a function whose last arguments are the places for a vec3 and for whether it is set.
template <class Function, class... Arguments> Result<fk_vec3> vec3(Function function, Arguments... arguments) {
  Result<fk_vec3> result;
  result.code = function(arguments..., &result.value, nullptr);
  return result;
}

}  // namespace detail

// Owns one handle. An empty or moved-from one makes every call fail with FK_BAD_HANDLE.
class Handle {
 public:
  Handle() = default;
  Handle(Handle &&other) noexcept : handle_(other.release()) {}
  Handle &operator=(Handle &&other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Handle() { reset(0); }

  fk_handle get() const { return handle_; }
  fk_handle release() { return std::exchange(handle_, 0); }
  void reset(fk_handle handle) { (void)fk_free(std::exchange(handle_, handle)); }

  Result<fk_kind> kind() const { return detail::get<fk_kind>(fk_kind_of, handle_); }
  Result<uint32_t> count(int32_t list) const { return detail::get<uint32_t>(fk_count, handle_, list); }
  Result<std::string> name(int32_t list, uint32_t number) const { return detail::list<std::string>(fk_name, handle_, list, number); }
  // The number is FK_ANY on a failure.
  Result<uint32_t> find(int32_t list, const char *wanted) const {
    Result<uint32_t> found{FK_OK, FK_ANY};
    found.code = fk_find(handle_, list, wanted, &found.value);
    return found;
  }
  std::vector<std::string> names(int32_t list) const {
    std::vector<std::string> all(count(list).value);
    for (uint32_t number = 0; number < all.size(); number++) all[number] = name(list, number).value;
    return all;
  }

 protected:
  fk_handle handle_ = 0;
};

// What comes from a file. If it holds another kind of thing, the first use says so.
template <class Self> struct Loadable : Handle {
  static Result<Self> load(Span<uint8_t> bytes) { return detail::make<Self>(fk_load, bytes.items, bytes.count); }
  static Result<Self> open(const char *path) { return detail::make<Self>(fk_open, path); }
  static Result<Self> parse(const char *file, const char *text) { return detail::make<Self>(fk_parse, file, text); }
};

// What a load kept, reset, halted and dropped.
struct LoadReport {
  struct Item {
    std::string name;
    uint32_t subject;  // FK_LOAD_VALUE, FK_LOAD_NODE or FK_LOAD_STATE
    uint32_t outcome;  // FK_LOAD_KEPT, FK_LOAD_RESET, FK_LOAD_HALTED or FK_LOAD_DROPPED
    std::vector<uint32_t> agents;
  };
  std::vector<Item> items;
  // A line for each item that was not kept.
  std::string text;
  // Those of the states that a machine's agent has newly entered.
  std::vector<fk_command> commands;
};

namespace detail {

inline Result<LoadReport> load_report(fk_status code, const fk_load_report &report, const fk_commands &given) {
  Result<LoadReport> result{code, {}};
  if (!result) return result;
  for (const fk_load_item &item : Span<fk_load_item>(report.items, report.count)) {
    result->items.push_back({item.name, item.subject, item.outcome, {item.agents, item.agents + item.agent_count}});
  }
  result->text = report.text;
  result->commands.assign(given.items, given.items + given.count);
  return result;
}

}  // namespace detail

struct Tree : Loadable<Tree> {};

struct Agents : Handle {
  static Result<Agents> create(const Tree &tree, uint32_t agents, uint64_t seed) {
    return detail::make<Agents>(fk_agents_new, tree.get(), agents, seed);
  }
  Result<uint32_t> size() const { return detail::get<uint32_t>(fk_agents_count, handle_); }
  Result<uint32_t> add() { return detail::get<uint32_t>(fk_agents_add, handle_); }
  Status renew(uint32_t agent) { return {fk_agents_reset(handle_, agent)}; }
  Status set(uint32_t agent, uint32_t key, Value value) { return {fk_agents_set(handle_, agent, key, &value)}; }
  Status set_clamped(uint32_t agent, uint32_t key, Value value) { return {fk_agents_set_clamped(handle_, agent, key, &value)}; }
  Status set_vec3(uint32_t agent, uint32_t key, fk_vec3 value) { return set_all_vec3(key, {&value, 1}, agent); }
  Status set_all_vec3(uint32_t key, Span<fk_vec3> values, uint32_t first = 0) {
    return {fk_agents_set_vec3(handle_, first, key, values.items, uint32_t(values.count))};
  }
  Result<fk_vec3> read_vec3(uint32_t agent, uint32_t key) const { return detail::vec3(fk_agents_get_vec3, handle_, agent, key); }
  Result<fk_vec3> port_vec3(uint32_t agent, uint32_t node, const char *wanted) const {
    return detail::vec3(fk_agents_port_vec3, handle_, agent, node, wanted);
  }
  Status set_all(uint32_t key, Span<double> values) { return {fk_agents_set_all(handle_, key, values.items, uint32_t(values.count))}; }
  Result<Value> read(uint32_t agent, uint32_t key) const { return detail::get<Value>(fk_agents_get, handle_, agent, key); }
  Result<Value> port(uint32_t agent, uint32_t node, const char *wanted) const {
    return detail::get<Value>(fk_agents_port, handle_, agent, node, wanted);
  }
  Result<bool> is_running(uint32_t agent, uint32_t node) const { return detail::truth(fk_agents_is_running, handle_, agent, node); }
  Status answer(uint32_t agent, uint32_t action, bool holds) { return {fk_agents_answer(handle_, agent, action, holds)}; }
  Status finish(Span<fk_report> reports) { return {fk_agents_finish(handle_, reports.items, reports.count)}; }
  Status finish(uint32_t agent, uint32_t action, bool succeeded, uint32_t node = FK_ANY) {
    const fk_report report{agent, action, node, succeeded};
    return finish({&report, 1});
  }
  Status set_dt(double seconds, uint32_t agent = FK_ANY) { return {fk_agents_set_dt(handle_, agent, seconds)}; }
  Result<Span<fk_command>> tick(uint32_t agent = FK_ANY) { return detail::commands(fk_agents_tick, handle_, agent); }
  Result<Span<fk_command>> halt(uint32_t agent) { return detail::commands(fk_agents_halt, handle_, agent); }
  Result<Span<fk_command>> reload(const Tree &tree) { return detail::commands(fk_agents_reload, handle_, tree.get()); }
  Result<Bytes> snapshot() const { return detail::list<Bytes>(fk_agents_snapshot, handle_); }
  Status restore(Span<uint8_t> bytes) { return {fk_agents_restore(handle_, bytes.items, bytes.count)}; }
  Result<Bytes> save() const { return detail::list<Bytes>(fk_agents_save, handle_); }
  Result<LoadReport> load(Span<uint8_t> bytes, const std::vector<fk_rename> &renames = {}) {
    fk_load_report report{};
    const fk_status code = fk_agents_load(handle_, bytes.items, bytes.count, renames.data(), renames.size(), &report);
    return detail::load_report(code, report, {});
  }
  Status profile(bool is_on = true) { return {fk_agents_profile(handle_, is_on)}; }
  Result<std::vector<fk_node_profile>> node_profiles() const {
    return detail::list<std::vector<fk_node_profile>>(fk_agents_node_profiles, handle_);
  }
  Status record(size_t bytes) { return {fk_agents_record(handle_, bytes)}; }
  Status record_chosen(const std::vector<uint32_t> &chosen, size_t bytes) {
    return {fk_agents_record_chosen(handle_, chosen.data(), chosen.size(), bytes)};
  }
  Result<Bytes> recording() const { return detail::list<Bytes>(fk_agents_recording, handle_); }
  Status watch(uint32_t patience) { return {fk_agents_watch(handle_, patience)}; }
  Result<std::vector<fk_alarm>> alarms() const { return detail::list<std::vector<fk_alarm>>(fk_agents_alarms, handle_); }
};

struct Machine : Loadable<Machine> {
  Result<std::vector<double>> npc(uint32_t number) const { return detail::list<std::vector<double>>(fk_machine_npc, handle_, number); }
  Result<uint32_t> member(const char *owner, const char *wanted) const {
    return detail::get<uint32_t>(fk_machine_member, handle_, owner, wanted);
  }
};

// Agents that run one machine.
struct MachineAgents : Handle {
  static Result<MachineAgents> create(const Machine &machine) { return detail::make<MachineAgents>(fk_machine_agents_new, machine.get()); }
  Result<uint32_t> add(uint64_t seed, Span<double> attributes = {}) {
    return detail::get<uint32_t>(fk_machine_agents_add, handle_, attributes.items, attributes.count, seed);
  }
  Status respawn(uint32_t agent, Span<double> attributes = {}) { return {fk_machine_agents_respawn(handle_, agent, attributes.items, attributes.count)}; }
  Status meet(uint32_t agent, Span<double> attributes) { return {fk_machine_agents_meet(handle_, agent, attributes.items, attributes.count)}; }
  Result<bool> relates(uint32_t relation, uint32_t agent, uint32_t other) const {
    return detail::truth(fk_machine_agents_relates, handle_, relation, agent, other);
  }
  Status set(uint32_t agent, uint32_t fact, double value) { return {fk_machine_agents_set(handle_, agent, fact, value)}; }
  Status try_set(uint32_t agent, uint32_t fact, double value) { return {fk_machine_agents_try_set(handle_, agent, fact, value)}; }
  Status set_all(uint32_t fact, Span<double> values) { return {fk_machine_agents_set_all(handle_, fact, values.items, uint32_t(values.count))}; }
  Status send(uint32_t agent, uint32_t event) { return {fk_machine_agents_send(handle_, agent, event)}; }
  Status set_dt(double seconds, uint32_t agent = FK_ANY) { return {fk_machine_agents_set_dt(handle_, agent, seconds)}; }
  Result<Span<fk_command>> step(uint32_t agent = FK_ANY) { return detail::commands(fk_machine_agents_step, handle_, agent); }
  Result<uint32_t> state(uint32_t agent) const { return detail::get<uint32_t>(fk_machine_agents_state, handle_, agent); }
  Result<std::vector<uint32_t>> states(uint32_t agent) const {
    return detail::list<std::vector<uint32_t>>(fk_machine_agents_states, handle_, agent);
  }
  Status record(size_t bytes) { return {fk_machine_agents_record(handle_, bytes)}; }
  Status record_chosen(const std::vector<uint32_t> &chosen, size_t bytes) {
    return {fk_machine_agents_record_chosen(handle_, chosen.data(), chosen.size(), bytes)};
  }
  Result<Bytes> recording() const { return detail::list<Bytes>(fk_machine_agents_recording, handle_); }
  Result<bool> is_in(uint32_t agent, uint32_t outer) const { return detail::truth(fk_machine_agents_is_in, handle_, agent, outer); }
  Result<int32_t> read(uint32_t agent, uint32_t variable) const { return detail::get<int32_t>(fk_machine_agents_get, handle_, agent, variable); }
  Result<Bytes> snapshot(uint32_t agent) const { return detail::list<Bytes>(fk_machine_agents_snapshot, handle_, agent); }
  Status restore(uint32_t agent, Span<uint8_t> bytes) { return {fk_machine_agents_restore(handle_, agent, bytes.items, bytes.count)}; }
  Result<Bytes> save(uint32_t agent) const { return detail::list<Bytes>(fk_machine_agents_save, handle_, agent); }
  Result<LoadReport> load(uint32_t agent, Span<uint8_t> bytes, const std::vector<fk_rename> &renames = {}) {
    fk_commands given{};
    fk_load_report report{};
    const fk_status code =
        fk_machine_agents_load(handle_, agent, bytes.items, bytes.count, renames.data(), renames.size(), &given, &report);
    return detail::load_report(code, report, given);
  }
};

// Another name for MachineAgents.
using Crowd = MachineAgents;

// An action file, or an SMV model as code. No state is listed.
struct Domain : Handle {
  static Result<Domain> load(Span<uint8_t> bytes) { return of(Loadable<Handle>::load(bytes)); }
  static Result<Domain> open(const char *path) { return of(Loadable<Handle>::open(path)); }
  static Result<Domain> parse(const char *file, const char *text) { return of(Loadable<Handle>::parse(file, text)); }

  Result<std::string> action_id(uint32_t action) const { return detail::list<std::string>(fk_domain_action_id, handle_, action); }
  Result<uint32_t> parameter_count(uint32_t action) const { return detail::get<uint32_t>(fk_domain_parameter_count, handle_, action); }
  Result<std::string> parameter(uint32_t action, uint32_t number) const {
    return detail::list<std::string>(fk_domain_parameter, handle_, action, number);
  }
  Result<std::string> argument(uint32_t action, const char *wanted) const {
    return detail::list<std::string>(fk_domain_argument, handle_, action, wanted);
  }

 private:
  static Result<Domain> of(const Result<Handle> &source) {
    return source ? detail::make<Domain>(fk_domain_of, source->get()) : Result<Domain>{source.code, {}};
  }
};

// Agents that plan in one domain. `budget` is as for fk_decide().
struct DomainAgents : Handle {
  static Result<DomainAgents> create(const Domain &domain, uint32_t agents, uint32_t states) {
    return detail::make<DomainAgents>(fk_domain_agents_new, domain.get(), agents, states);
  }
  Result<uint32_t> size() const { return detail::get<uint32_t>(fk_domain_agents_count, handle_); }
  Result<uint32_t> add() { return detail::get<uint32_t>(fk_domain_agents_add, handle_); }
  Status renew(uint32_t agent) { return {fk_domain_agents_reset(handle_, agent)}; }
  Status set(uint32_t agent, uint32_t key, Value value) { return {fk_domain_agents_set(handle_, agent, key, &value)}; }
  Result<Value> read(uint32_t agent, uint32_t key) const { return detail::get<Value>(fk_domain_agents_get, handle_, agent, key); }
  Result<fk_choice> choose(uint32_t agent, uint32_t goal = FK_ANY, uint64_t *budget = nullptr) {
    return detail::get<fk_choice>(fk_domain_agents_choose, handle_, agent, goal, budget);
  }
  Status finish(uint32_t agent, uint32_t action) { return {fk_domain_agents_finish(handle_, agent, action)}; }
  Status restart_goal(uint32_t agent) { return {fk_domain_agents_restart_goal(handle_, agent)}; }
  Result<fk_steps> plan(uint32_t agent, uint32_t goal = FK_ANY, uint64_t *budget = nullptr) {
    return detail::get<fk_steps>(fk_domain_agents_plan, handle_, agent, goal, budget);
  }
  Result<std::string> explain(uint32_t agent, uint32_t goal = FK_ANY) {
    return detail::list<std::string>(fk_domain_agents_explain, handle_, agent, goal);
  }
};

// A goal over the game's own numbered atoms, as in Formula::atom(0).eventually(FK_FORCE).
struct Formula {
  std::vector<fk_term> terms;

  static Formula atom(uint32_t number) { return {{{FK_ATOM, number, 0}}}; }
  Formula operator!() const { return with({}, FK_NOT); }
  Formula operator&(const Formula &other) const { return with(other, FK_AND); }
  Formula operator|(const Formula &other) const { return with(other, FK_OR); }
  Formula implies(const Formula &other) const { return with(other, FK_IMPLIES); }
  // `paths` is FK_SOME, FK_ALL or FK_FORCE.
  Formula next(uint32_t paths) const { return with({}, paths + FK_NEXT); }
  Formula eventually(uint32_t paths) const { return with({}, paths + FK_EVENTUALLY); }
  Formula always(uint32_t paths) const { return with({}, paths + FK_ALWAYS); }
  Formula until(uint32_t paths, const Formula &goal) const { return with(goal, paths + FK_UNTIL); }
  // Bounds the outermost operator to these steps.
  Formula within(uint32_t first, uint32_t last) const {
    Formula bounded = *this;
    if (!terms.empty()) bounded.terms.back() = {terms.back().op | FK_BOUNDED, first, last};
    return bounded;
  }

 private:
  Formula with(const Formula &other, uint32_t op) const {
    Formula joined = *this;
    joined.terms.insert(joined.terms.end(), other.terms.begin(), other.terms.end());
    joined.terms.push_back({op, 0, 0});
    return joined;
  }
};

// A baked table, a model, or the game's own world. `budget` is as for fk_decide().
struct Planner : Loadable<Planner> {
  // `world` must outlive the planner, and have these functions, as fk_system describes them:
  //   uint32_t successors(uint64_t state, fk_transition *out, uint32_t room);
  //   bool holds(uint64_t state, uint32_t atom);
  // It may also have uint32_t estimate(uint64_t state, uint32_t atom).
  template <class World> static Result<Planner> over(World &world, uint32_t states, uint32_t transitions) {
    const fk_system system = system_of(world);
    return detail::make<Planner>(fk_solver_new, &system, states, transitions);
  }
  // For goals with a parameter, `world` must have this too, and may have an estimate_with() like it:
  //   bool holds_with(uint64_t state, uint32_t atom, uint64_t parameter);
  template <class World> static Result<Planner> with_parameters(World &world, uint32_t states, uint32_t transitions) {
    const fk_system system = system_of(world);
    const fk_parameter_system parameters{
        [](void *user, uint64_t state, uint32_t atom, uint64_t parameter) -> uint32_t {
          return static_cast<World *>(user)->holds_with(state, atom, parameter);
        },
        [](void *user, uint64_t state, uint32_t atom, uint64_t parameter) {
          return estimate_with(static_cast<World *>(user), state, atom, parameter, 0);
        },
    };
    return detail::make<Planner>(fk_solver_new_with_parameters, &system, &parameters, states, transitions);
  }
  Result<uint32_t> goal(const Formula &formula) {
    return detail::get<uint32_t>(fk_solver_goal, handle_, formula.terms.data(), formula.terms.size());
  }
  Result<uint32_t> goal(const char *text) { return detail::get<uint32_t>(fk_solver_parse_goal, handle_, text); }
  Result<fk_decision> decide(uint32_t wanted, uint64_t state, uint64_t *budget = nullptr) {
    return detail::get<fk_decision>(fk_decide, handle_, wanted, state, budget);
  }
  Result<fk_path> plan(uint32_t wanted, uint64_t state, uint64_t *budget = nullptr) {
    return detail::get<fk_path>(fk_plan, handle_, wanted, state, budget);
  }
  Result<uint32_t> goal_with_parameter(const Formula &formula, const std::vector<uint32_t> &atoms) {
    return detail::get<uint32_t>(fk_solver_goal_with_parameter, handle_, formula.terms.data(), formula.terms.size(), atoms.data(), atoms.size());
  }
  Result<fk_decision> decide_with(uint32_t wanted, uint64_t parameter, uint64_t state, uint64_t *budget = nullptr) {
    return detail::get<fk_decision>(fk_decide_with, handle_, wanted, parameter, state, budget);
  }
  Result<fk_path> plan_with(uint32_t wanted, uint64_t parameter, uint64_t state, uint64_t *budget = nullptr) {
    return detail::get<fk_path>(fk_plan_with, handle_, wanted, parameter, state, budget);
  }
  // As fk_solver_change(): call it after the world has changed in these states and atoms.
  Status change(Span<uint64_t> states, Span<uint32_t> atoms = {}) {
    return {fk_solver_change(handle_, states.items, states.count, atoms.items, atoms.count)};
  }
  Status change(std::initializer_list<uint64_t> states, std::initializer_list<uint32_t> atoms = {}) {
    return change(Span<uint64_t>(states.begin(), states.size()), Span<uint32_t>(atoms.begin(), atoms.size()));
  }
  Status clear() { return {fk_solver_clear(handle_)}; }
  Status cancel() { return {fk_solver_cancel(handle_)}; }

  Result<uint64_t> state_count() const { return detail::get<uint64_t>(fk_state_count, handle_); }
  Result<uint64_t> find_state(Span<fk_property> properties) const {
    return detail::get<uint64_t>(fk_state_find, handle_, properties.items, properties.count);
  }
  Result<uint64_t> find_state(std::initializer_list<fk_property> properties) const {
    return find_state(Span<fk_property>(properties.begin(), properties.size()));
  }
  Result<Value> property(uint64_t state, const char *wanted) const { return detail::get<Value>(fk_state_get, handle_, state, wanted); }
  Result<std::vector<uint64_t>> satisfying(uint32_t wanted) { return detail::list<std::vector<uint64_t>>(fk_states_satisfying, handle_, wanted); }
  Result<std::vector<uint64_t>> reachable(uint64_t state) const { return detail::list<std::vector<uint64_t>>(fk_states_reachable, handle_, state); }
  Result<std::vector<fk_transition>> successors(uint64_t state) const {
    return detail::list<std::vector<fk_transition>>(fk_state_successors, handle_, state);
  }

 private:
  template <class World> static fk_system system_of(World &world) {
    return {
        &world,
        [](void *user, uint64_t state, fk_transition *out, uint32_t room) -> uint32_t {
          return static_cast<World *>(user)->successors(state, out, room);
        },
        [](void *user, uint64_t state, uint32_t atom) -> uint32_t { return static_cast<World *>(user)->holds(state, atom); },
        [](void *user, uint64_t state, uint32_t atom) { return estimate(static_cast<World *>(user), state, atom, 0); },
    };
  }
  template <class World>
  static auto estimate(World *world, uint64_t state, uint32_t atom, int) -> decltype(uint32_t(world->estimate(state, atom))) {
    return world->estimate(state, atom);
  }
  static uint32_t estimate(void *, uint64_t, uint32_t, long) { return 0; }
  template <class World>
  static auto estimate_with(World *world, uint64_t state, uint32_t atom, uint64_t parameter, int)
      -> decltype(uint32_t(world->estimate_with(state, atom, parameter))) {
    return world->estimate_with(state, atom, parameter);
  }
  static uint32_t estimate_with(void *, uint64_t, uint32_t, uint64_t, long) { return 0; }
};

// It needs the full library.
struct Evolution : Handle {
  static Result<Evolution> start(const char *path, const char *changes = nullptr, const char *saved = nullptr) {
    return detail::make<Evolution>(fk_evolution_new, path, changes, saved);
  }
  Result<uint32_t> ask() { return detail::get<uint32_t>(fk_evolution_ask, handle_); }
  Result<fk_trial> trial(uint32_t number) const { return detail::get<fk_trial>(fk_evolution_trial, handle_, number); }
  Result<uint32_t> tree_of(uint32_t number, uint32_t agent) const { return detail::get<uint32_t>(fk_evolution_agent, handle_, number, agent); }
  Result<Tree> tree(uint32_t number, uint32_t which) const { return detail::make<Tree>(fk_evolution_tree, handle_, number, which); }
  Result<std::string> population(uint32_t number, uint32_t which) const {
    return detail::list<std::string>(fk_evolution_population, handle_, number, which);
  }
  Status report(uint32_t number, uint32_t agent, const char *measure, double amount) {
    return {fk_evolution_report(handle_, number, agent, measure, amount)};
  }
  Result<fk_progress> tell() { return detail::get<fk_progress>(fk_evolution_tell, handle_); }
  Result<std::string> checkpoint() const { return detail::list<std::string>(fk_evolution_checkpoint, handle_); }
  Result<Tree> result(const char *folder = nullptr) const { return detail::make<Tree>(fk_evolution_result, handle_, folder); }
  // Another name for result().
  Result<Tree> harvest(const char *folder = nullptr) const { return result(folder); }
};

}  // namespace foreknow

#endif
