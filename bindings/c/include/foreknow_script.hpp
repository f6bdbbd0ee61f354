// Foreknow by names and texts, for visual scripting. It is all the logic of the Unreal plugin. Names are looked up at
// each call, so for many agents use foreknow.hpp itself.

#ifndef FOREKNOW_SCRIPT_HPP
#define FOREKNOW_SCRIPT_HPP

#include <cstdio>
#include <cstdlib>

#include "foreknow.hpp"

namespace foreknow::script {

// A command, or an alarm.
struct Order {
  enum Kind { Start = FK_START, Halt = FK_HALT, Do = FK_DO, Alarm } kind;
  // The action, or for an alarm the leaf's name.
  std::string name;
  uint32_t node;
};

// "true", "false" and numbers stand for themselves.
inline Value value_of(const std::string &text) {
  char *end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text == "true" || text == "false") return text == "true";
  return !text.empty() && *end == 0 ? Value(number) : Value(text.c_str());
}

inline std::string text_of(const Value &value) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.15g", value.real);
  if (value.kind == FK_BOOL) return value.integer ? "true" : "false";
  return value.kind == FK_INT ? std::to_string(value.integer) : value.kind == FK_REAL ? digits : value.text;
}

// One agent of a tree or of a machine. What is only for the other kind fails with FK_BAD_HANDLE.
class Npc {
 public:
  // The first call makes the agent. A later one with a tree is a hot reload, whose halts come with the next tick.
  Status adopt(Handle source, uint64_t seed) {
    Tree tree;
    Machine machine;
    if (source.kind().value == FK_MACHINE) {
      machine.reset(source.release());
      auto made = MachineAgents::create(machine);
      // It is the first NPC of the roster, if there is one.
      const auto added = made->add(seed, machine.count(FK_ROSTER).value ? machine.npc(0).value : std::vector<double>());
      if (!added) return {added.code};
      halt();
      agents_ = {};
      machine_agents_ = std::move(made.value);
      return {};
    }
    tree.reset(source.release());
    if (agents_.get()) return take(agents_.reload(tree));
    auto made = Agents::create(tree, 1, seed);
    if (made) machine_agents_ = {};
    agents_ = std::move(made.value);
    return {made.code};
  }

  Status set(const char *name, Value value) {
    const auto found = owner().find(machine_agents_.get() ? FK_FACTS : FK_KEYS, name);
    if (!found) return {found.code};
    if (!machine_agents_.get()) return agents_.set(0, found.value, value);
    if (value.kind != FK_TEXT) return machine_agents_.set(0, found.value, value.real);
    const auto member = detail::get<uint32_t>(fk_machine_member, machine_agents_.get(), name, value.text);
    return member ? machine_agents_.set(0, found.value, member.value) : Status{member.code};
  }
  // A machine that runs trees is baked as a tree, whose events and state are entries.
  Status send(const char *event) {
    if (!machine_agents_.get()) return set(event, true);
    return with(FK_EVENTS, event, [&](uint32_t found) { return machine_agents_.send(0, found); });
  }
  Status answer(const char *condition, bool holds) {
    return with(FK_ACTIONS, condition, [&](uint32_t found) { return agents_.answer(0, found, holds); });
  }
  Status finish(const char *action, bool succeeded) {
    return with(FK_ACTIONS, action, [&](uint32_t found) { return agents_.finish(0, found, succeeded); });
  }
  std::string port(uint32_t node, const char *name) const { return text_of(agents_.port(0, node, name).value); }
  std::string state() const {
    if (machine_agents_.get()) return machine_agents_.name(FK_STATES, machine_agents_.state(0).value).value;
    const auto key = agents_.find(FK_KEYS, "state");
    return key ? text_of(agents_.read(0, key.value).value) : "";
  }

  // A tick that comes so many seconds after the last.
  Status tick(double seconds) {
    const Status timed = machine_agents_.get() ? machine_agents_.set_dt(seconds) : agents_.set_dt(seconds);
    return timed ? tick() : timed;
  }
  Status tick() {
    if (machine_agents_.get()) return take(machine_agents_.step());
    const Status ticked = take(agents_.tick());
    for (const fk_alarm &alarm : agents_.alarms().value) {
      orders_.push_back({Order::Alarm, agents_.name(FK_NODES, alarm.node).value, alarm.node});
    }
    return ticked;
  }
  void halt() {
    if (agents_.get()) (void)take(agents_.halt(0));
  }
  // The orders since this was last called. They are a copy, so acting on them may call anything.
  std::vector<Order> orders() { return std::exchange(orders_, {}); }

  Result<Bytes> snapshot() const { return machine_agents_.get() ? machine_agents_.snapshot(0) : agents_.snapshot(); }
  Status restore(Span<uint8_t> bytes) { return machine_agents_.get() ? machine_agents_.restore(0, bytes) : agents_.restore(bytes); }
  Status record(size_t bytes) { return machine_agents_.get() ? machine_agents_.record(bytes) : agents_.record(bytes); }
  Result<Bytes> recording() const { return machine_agents_.get() ? machine_agents_.recording() : agents_.recording(); }
  // For watching and profiling.
  Agents &agents() { return agents_; }

 private:
  const Handle &owner() const { return machine_agents_.get() ? static_cast<const Handle &>(machine_agents_) : agents_; }
  template <class Work> Status with(int32_t list, const char *name, Work work) {
    const auto found = owner().find(list, name);
    return found ? work(found.value) : Status{found.code};
  }
  Status take(const Result<Span<fk_command>> &commands) {
    for (const fk_command &each : commands.value) {
      orders_.push_back({Order::Kind(each.kind), owner().name(FK_ACTIONS, each.action).value, each.node});
    }
    return {commands.code};
  }

  Agents agents_;
  MachineAgents machine_agents_;
  std::vector<Order> orders_;
};

using Properties = std::vector<std::pair<std::string, std::string>>;

// The actions that meet a goal. While the verdict is unknown, they are at most one: the most promising so far.
struct Route {
  fk_verdict verdict = FK_FAILS;
  std::vector<std::string> actions;
};

// A model or a baked table, with what FindMe offers a game.
class Model {
 public:
  Planner planner;

  void adopt(Planner loaded) {
    planner = std::move(loaded);
    goals_.clear();
    for (const std::string &name : planner.names(FK_GOALS)) goals_.push_back({name, uint32_t(goals_.size())});
  }

  // A stored goal's number, or that of a new one with this text.
  Result<uint32_t> goal(const std::string &text) {
    for (const auto &[known, number] : goals_) {
      if (known == text) return {FK_OK, number};
    }
    const auto added = planner.goal(text.c_str());
    if (added) goals_.push_back({text, added.value});
    return added;
  }

  Result<uint64_t> find_state(const Properties &given) const {
    std::vector<fk_property> properties;
    for (const auto &[name, text] : given) {
      // A property that holds texts may hold "1" or "true" as one.
      const bool is_text = planner.property(0, name.c_str())->kind == FK_TEXT;
      properties.push_back({name.c_str(), is_text ? Value(text.c_str()) : value_of(text)});
    }
    return planner.find_state(properties);
  }

  Properties properties(uint64_t state) const {
    Properties all;
    for (const std::string &name : planner.names(FK_PROPERTIES)) {
      const auto value = planner.property(state, name.c_str());
      if (value->kind != FK_UNSET) all.push_back({name, text_of(value.value)});
    }
    return all;
  }

  Result<std::vector<uint64_t>> satisfying(const std::string &text) {
    const auto found = goal(text);
    return found ? planner.satisfying(found.value) : Result<std::vector<uint64_t>>{found.code, {}};
  }

  // A table gives only the first action.
  Result<Route> route(const std::string &text, uint64_t state, uint64_t budget) {
    const auto found = goal(text);
    const auto first = found ? planner.decide(found.value, state, &budget) : Result<fk_decision>{found.code, {}};
    if (!first) return {first.code, {}};
    Route result{first->verdict, {}};
    const bool is_solver = planner.kind().value == FK_SOLVER;
    const auto path = is_solver ? planner.plan(found.value, state, &budget) : Result<fk_path>{};
    const Span<uint32_t> actions = path->verdict == FK_HOLDS ? Span<uint32_t>(path->actions, path->action_count)
                                                             : Span<uint32_t>(&first->action, first->action != FK_ANY);
    for (uint32_t action : actions) result.actions.push_back(planner.name(FK_ACTIONS, action).value);
    return {FK_OK, result};
  }

 private:
  std::vector<std::pair<std::string, uint32_t>> goals_;
};

// Another name for Model.
using Chart = Model;

}  // namespace foreknow::script

#endif
