// What the code from `foreknow bindings` is built on: keys, ports and names that have types.
//
// A key belongs to the agents that it was bound to, so it can never reach another tree's entry. It does not own them: once
// they are freed, every call fails with FK_BAD_HANDLE.

#ifndef FOREKNOW_TYPED_HPP
#define FOREKNOW_TYPED_HPP

#include <cstdint>
#include <cstring>

#include "foreknow.hpp"

namespace foreknow {

class Binder;

// The name of a generated enum's value, as the designer's file has it.
template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0> const char *name_of(Enum value) {
  const Span<const char *> all = names_of(value);
  return size_t(value) < all.size() ? all[size_t(value)] : "";
}

namespace detail {

template <class Enum> Result<Enum> from_name(const char *name) {
  const Span<const char *> all = names_of(Enum{});
  for (size_t at = 0; at < all.size(); at++) {
    if (std::strcmp(all[at], name) == 0) return {FK_OK, Enum(at)};
  }
  return {FK_NOT_FOUND, {}};
}

// An enum's names as the library takes them. Any other type has none.
template <class T> std::string joined_names() {
  std::string joined;
  if constexpr (std::is_enum_v<T>) {
    for (const char *name : names_of(T{})) joined.append(name).push_back(31);
  }
  return joined;
}

template <class T> constexpr int32_t type_of() {
  if (std::is_same_v<T, bool>) return FK_TYPE_BOOL;
  if (std::is_same_v<T, int32_t>) return FK_TYPE_INT;
  if (std::is_same_v<T, double>) return FK_TYPE_FLOAT;
  if (std::is_same_v<T, fk_vec3>) return FK_TYPE_VEC3;
  if (std::is_same_v<T, int64_t>) return FK_TYPE_ENTITY;
  if (std::is_same_v<T, std::string>) return FK_TYPE_TEXT;
  return std::is_enum_v<T> ? FK_TYPE_LIST : FK_TYPE_ANY;
}

// Whether a key of T takes a Given. C++ itself would turn any number into a bool, and cut the fraction off a float.
template <class T, class Given> constexpr bool takes() {
  if (std::is_same_v<T, Value>) return std::is_convertible_v<Given, Value>;
  if (std::is_same_v<T, bool> || std::is_same_v<Given, bool>) return std::is_same_v<T, Given>;
  if (std::is_integral_v<T>) return std::is_integral_v<Given>;
  if (std::is_floating_point_v<T>) return std::is_arithmetic_v<Given>;
  return std::is_convertible_v<Given, T>;
}

// It may point into `given`.
template <class T, class Given> Value to_value(const Given &given) {
  static_assert(takes<T, Given>(), "the key holds another type");
  if constexpr (std::is_enum_v<T>) return name_of(given);
  else if constexpr (std::is_same_v<Given, std::string>) return given.c_str();
  else if constexpr (std::is_floating_point_v<T>) return double(given);
  // As an int64_t, a large unsigned number would be negative.
  else if constexpr (std::is_same_v<T, int32_t> && std::is_unsigned_v<Given>) return double(given);
  else return given;
}

template <class T> Result<T> from_value(const Result<Value> &got) {
  if (!got) return {got.code, {}};
  if constexpr (std::is_enum_v<T>) return from_name<T>(got->text);
  else if constexpr (std::is_same_v<T, std::string>) return {FK_OK, got->text};
  else if constexpr (std::is_floating_point_v<T>) return {FK_OK, got->real};
  else if constexpr (std::is_integral_v<T>) return {FK_OK, T(got->integer)};
  else return got;
}

// A name's number in a list of some agents.
class Bound {
 protected:
  friend class foreknow::Binder;
  fk_handle agents_ = 0;
  uint32_t number_ = FK_ANY;

 public:
  // For the calls that take a number, such as set_all().
  uint32_t number() const { return number_; }
};

}  // namespace detail

// An entry of a tree's blackboard.
template <class T> class TypedKey : public detail::Bound {
 public:
  // A value out of range is an error that names the entry.
  template <class Given = T> Status set(uint32_t agent, const Given &given) const {
    if constexpr (std::is_same_v<T, fk_vec3>) {
      static_assert(std::is_same_v<Given, fk_vec3>, "the key holds another type");
      return {fk_agents_set_vec3(agents_, agent, number_, &given, 1)};
    } else {
      const Value value = detail::to_value<T>(given);
      return {fk_agents_set(agents_, agent, number_, &value)};
    }
  }
  // A number out of range counts as the nearest end.
  template <class Given = T> Status set_clamped(uint32_t agent, const Given &given) const {
    const Value value = detail::to_value<T>(given);
    return {fk_agents_set_clamped(agents_, agent, number_, &value)};
  }
  Status unset(uint32_t agent) const {
    const Value none;
    return {fk_agents_set(agents_, agent, number_, &none)};
  }
  // Without a value it is zero or empty.
  Result<T> get(uint32_t agent) const {
    if constexpr (std::is_same_v<T, fk_vec3>) {
      return detail::vec3(fk_agents_get_vec3, agents_, agent, number_);
    } else {
      return detail::from_value<T>(detail::get<Value>(fk_agents_get, agents_, agent, number_));
    }
  }
  Result<bool> is_set(uint32_t agent) const {
    const auto got = detail::get<Value>(fk_agents_get, agents_, agent, number_);
    return {got.code, got->kind != FK_UNSET};
  }
};

// A leaf's port. It is read for the leaf of a command.
template <class T> struct Port {
  const char *name;

  // A value of another type is an error. Without a value it is zero or empty, or for an enum FK_NOT_FOUND.
  Result<T> get(const Agents &agents, const fk_command &command) const {
    if constexpr (std::is_same_v<T, fk_vec3>) {
      return agents.port_vec3(command.agent, command.node, name);
    } else {
      const int32_t type = detail::type_of<T>();
      return detail::from_value<T>(detail::get<Value>(fk_agents_port_typed, agents.get(), command.agent, command.node, name, type));
    }
  }
  Result<bool> is_set(const Agents &agents, const fk_command &command) const {
    const auto got = agents.port(command.agent, command.node, name);
    return {got.code, got->kind != FK_UNSET};
  }
};

// A fact of a machine.
template <class T> class TypedFact : public detail::Bound {
 public:
  // A value out of range is an error that names the fact.
  template <class Given = T> Status set(uint32_t agent, const Given &given) const {
    static_assert(detail::takes<T, Given>(), "the key holds another type");
    return {fk_machine_agents_try_set(agents_, agent, number_, double(given))};
  }
  // A number out of range counts as the nearest end.
  template <class Given = T> Status set_clamped(uint32_t agent, const Given &given) const {
    static_assert(detail::takes<T, Given>(), "the key holds another type");
    return {fk_machine_agents_set(agents_, agent, number_, double(given))};
  }
};

// A variable of a machine.
template <class T> class TypedVariable : public detail::Bound {
 public:
  Result<T> get(uint32_t agent) const {
    const auto got = detail::get<int32_t>(fk_machine_agents_get, agents_, agent, number_);
    return {got.code, T(got.value)};
  }
};

// An event of a machine.
class TypedEvent : public detail::Bound {
 public:
  Status send(uint32_t agent) const { return {fk_machine_agents_send(agents_, agent, number_)}; }
};

// Goes between a generated enum and the numbers in a list, such as a command's action or a machine's state.
template <class Enum> class NameTable {
 public:
  // FK_NOT_FOUND if the name is newer than the bindings.
  Result<Enum> of(uint32_t number) const { return number < values_.size() ? values_[number] : Result<Enum>{FK_NOT_FOUND, {}}; }
  // FK_ANY if the file no longer has it.
  uint32_t number(Enum value) const { return size_t(value) < numbers_.size() ? numbers_[size_t(value)] : FK_ANY; }

 private:
  friend class Binder;
  std::vector<Result<Enum>> values_;
  std::vector<uint32_t> numbers_;
};

// Looks names up, and stops at the first that is missing or has another type, so that last_error() is about that one.
class Binder {
 public:
  explicit Binder(const Handle &agents) : agents_(agents) {}

  template <class T> void bind(TypedKey<T> &key, const char *name) { find<T>(key, FK_KEYS, name); }
  template <class T> void bind(TypedFact<T> &fact, const char *name) { find<T>(fact, FK_FACTS, name); }
  template <class T> void bind(TypedVariable<T> &variable, const char *name) { find<T>(variable, FK_VARIABLES, name); }
  void bind(TypedEvent &event, const char *name) {
    event.agents_ = agents_.get();
    if (code_ == FK_OK) code_ = fk_find(agents_.get(), FK_EVENTS, name, &event.number_);
  }
  template <class Enum> void bind(NameTable<Enum> &table, int32_t list) {
    if (code_ == FK_OK && list == FK_ACTIONS) code_ = fk_require_actions(agents_.get(), detail::joined_names<Enum>().c_str());
    if (code_ != FK_OK) return;
    table.numbers_.assign(names_of(Enum{}).size(), FK_ANY);
    for (const std::string &name : agents_.names(list)) {
      const Result<Enum> value = detail::from_name<Enum>(name.c_str());
      if (value) table.numbers_[size_t(value.value)] = uint32_t(table.values_.size());
      table.values_.push_back(value);
    }
  }

  template <class Bindings> Result<Bindings> result(Bindings bound) const {
    return {code_, code_ == FK_OK ? std::move(bound) : Bindings{}};
  }

 private:
  template <class T> void find(detail::Bound &key, int32_t list, const char *name) {
    if (code_ != FK_OK) return;
    key.agents_ = agents_.get();
    code_ = fk_find_typed(key.agents_, list, name, detail::type_of<T>(), detail::joined_names<T>().c_str(), &key.number_);
  }

  const Handle &agents_;
  fk_status code_ = FK_OK;
};

}  // namespace foreknow

#endif
