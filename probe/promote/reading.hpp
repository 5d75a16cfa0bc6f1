#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "probe/promote/evidence.hpp"
#include "probe/promote/runtime/found.hpp"

namespace wireprobe {

using runtime::Found;

/// In RE2's syntax.
struct Pattern {
  std::string text;
};
/// Text in which the test fills in each `${NAME}`.
struct Filled {
  Bytes text;
};
/// Members of the test's server: what each name stands for, and when the step began.
struct ServerValues {};
struct StepBegan {};
/// The condition's second reading.
struct OtherReading {};
using Argument = std::variant<Bytes, Pattern, Filled, double, ServerValues, StepBegan, OtherReading>;

/// A method of `Found`, as each runtime has it.
struct Method {
  std::string_view name;
  std::vector<Argument> arguments;
};

/// A way to find something in what a test sees, such as `reply().http_body().json_key("total")`. It can be
/// written in any language, and tried on captures.
struct Reading {
  enum class Origin { reply, datagrams, ending, delay, state, pace };
  Origin origin = Origin::reply;
  std::vector<Method> calls;

  Reading then(std::string_view method, std::vector<Argument> arguments = {}) const;
  Found operator()(const Sample& sample) const;
};
constexpr auto names_of(Reading::Origin /*tag*/) {
  return names("reply", "datagrams", "ending", "delay", "state", "pace");
}
using Readings = std::vector<Reading>;

/// One assertion of a test.
struct Condition {
  Reading reading;
  Method predicate;
  std::string words;  ///< They complete "expected ...".
  bool wanted = true;
  std::optional<Reading> other;
  /// For a part of `expect` or `save`, which may hold saved names: the engine's word in Entry::unmet is
  /// taken.
  std::string unmet;

  bool holds(const Sample& sample) const;
};
using Conditions = std::vector<Condition>;

/// That the reading gives just these pieces.
Condition equality(const Reading& reading, const std::vector<Bytes>& pieces, std::string_view subject);

/// Short and visible, in quotes.
std::string cite(std::string_view bytes);

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace wireprobe
