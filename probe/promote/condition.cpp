#include "probe/promote/condition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using Test = Condition::Test;

bool test_is_true(const Condition& condition, const Specimen& observation) {
  const std::string_view bytes = observation.bytes();
  const Entry& entry = observation.entry();
  if (!condition.unmet_key.empty()) {
    return (std::ranges::count(entry.unmet, condition.unmet_key) == 0) == condition.wanted_if_met;
  }
  switch (condition.test) {
    case Test::equals: return bytes == condition.text;
    case Test::contains: return bytes.find(condition.text) != std::string_view::npos;
    case Test::matches: return Regex{condition.text}.search(bytes).has_value();
    case Test::count: return find_all(condition.text, bytes).size() == condition.number;
    case Test::slice:
      return bytes.substr(std::min(condition.number, bytes.size())).starts_with(condition.text);
    case Test::size: return bytes.size() == condition.number;
    case Test::datagrams: return entry.datagrams == condition.sizes;
    case Test::ending: return name_of(entry.end) == condition.text;
    case Test::running: return observation.running;
    case Test::status: return observation.status == static_cast<int>(condition.number);
    case Test::timed_out: return observation.timed_out;
  }
  return false;
}

std::string brief(std::string_view bytes) { return shorten(escape(bytes.substr(0, 200)), 60); }

std::string ending_expectation(Ending ending, bool wanted) {
  if (ending == Ending::open) return wanted ? "the connection to stay open" : "the connection to end";
  constexpr auto verbs =
      names("", "close", "reset", "refuse", "let the client close", "drop, with no close_notify,");
  return fmt::format("the server {}to {} the connection", wanted ? "" : "not ",
                     verbs[static_cast<std::size_t>(ending)]);
}

}  // namespace

Condition negated(Condition condition) {
  condition.wanted = !condition.wanted;
  return condition;
}

bool holds(const Condition& condition, const Specimen& observation) {
  return test_is_true(condition, observation) == condition.wanted;
}

bool holds_for_all(const Condition& condition, std::span<const Specimen> observations) {
  return std::ranges::all_of(observations, [&](const Specimen& each) { return holds(condition, each); });
}

bool needs_reply(const Condition& condition) {
  if (condition.test == Test::equals) return condition.wanted != condition.text.empty();
  if (condition.test == Test::count || condition.test == Test::size) return condition.number > 0;
  return condition.wanted && condition.test < Test::datagrams;
}

std::string condition_words(const Condition& condition) {
  const bool wanted = condition.wanted;
  const std::string& words = condition.words;
  const std::string_view with = wanted ? "a reply with" : "a reply without";
  switch (condition.test) {
    case Test::equals:
      if (condition.text.empty()) return wanted ? "no reply" : "a reply";
      return (wanted ? "exactly " : "anything but ") + brief(condition.text);
    case Test::contains: return fmt::format("{} {}", with, brief(condition.text));
    case Test::matches:
      return fmt::format("{} {}", with,
                         words.empty() ? "a match for " + shorten(one_line(condition.text), 60) : words);
    case Test::count: return fmt::format("{} {} exactly {}", with, words, count_of(condition.number, "time"));
    case Test::slice: return fmt::format("{} at offset {}", brief(condition.text), condition.number);
    case Test::size: return "a reply of " + count_of(condition.number, "byte");
    case Test::datagrams: return count_of(condition.sizes.size(), "datagram") + " of these sizes";
    case Test::ending: return ending_expectation(*from_name<Ending>(condition.text), wanted);
    case Test::running: return wanted ? "the server to keep running" : "the server to end";
    case Test::status: return fmt::format("the exit status {}", condition.number);
    case Test::timed_out: return wanted ? "the step to run into its timeout" : "the step to finish in time";
  }
  return "";
}

std::vector<Span> find_all(std::string_view pattern, std::string_view bytes) {
  const Regex regex{pattern};
  std::vector<Span> spans;
  for (std::size_t from = 0; from <= bytes.size();) {
    const auto found = regex.search(bytes, from);
    if (!found) break;
    spans.push_back(found->whole);
    from = std::max(found->whole.end, found->whole.begin + 1);
  }
  return spans;
}

}  // namespace wireprobe
