#include "probe/flows/fuzz/results/naming.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_steps = 4;
constexpr std::size_t longest_part = 24;

std::string slug(std::string_view text) {
  std::string name;
  for (const char byte : to_lower(text)) {
    if (is_alphanumeric(byte)) {
      name += byte;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  for (std::size_t at = 0; (at = name.find(salt)) != std::string::npos;) name.erase(at, salt.size());
  if (name.ends_with('-')) name.pop_back();
  return name;
}

std::string describe_step(const Probe& probe, std::size_t step) {
  if (!is_mutable(probe, step)) return std::string(name_of(probe.steps[step].action));
  const Dissection request = dissect_step(probe, step);
  const std::vector<Region> names = names_in(request);
  std::string_view gist = request.messages.empty() ? "" : std::string_view(request.messages[0].summary);
  if (gist.empty() && !names.empty()) gist = names[0].source->raw(names[0].span);
  return slug(gist.empty() ? request.whole().bytes().substr(0, 12) : gist.substr(0, longest_part));
}

/// How many times in a row, at most.
std::size_t repeats_of(std::string_view text, std::string_view bytes) {
  std::size_t most = 0;
  for (std::size_t at = 0; (at = bytes.find(text, at)) != Bytes::npos;) {
    std::size_t count = 0;
    for (; bytes.substr(at).starts_with(text); at += text.size()) ++count;
    most = std::max(most, count);
  }
  return most;
}

std::string describe_change(const FuzzCase& input, const Bytes& requests) {
  const auto if_there = [&](const Bytes& text) {
    return requests.find(text) == Bytes::npos ? "" : text.substr(0, longest_part);
  };
  if (input.changes.size() != 1) return if_there(input.word);
  const auto& [what, apply, text, repeat] = input.changes[0];
  if (text.empty())
    return what.place.empty() ? "" : fmt::format("{} {}", what.place.substr(0, longest_part), what.name);
  const std::size_t times = repeats_of(text, requests);
  if (repeat == 1) return fmt::format("{} {}", if_there(what.place), times == 0 ? "" : what.name);
  const char* unit = text == " " ? "spaces" : text.size() == 1 ? "letters" : "times";
  return times < 2 ? "" : fmt::format("{} {} {}", if_there(what.place), times, unit);
}

}  // namespace

std::string name_for(const Witness& witness) {
  const FuzzCase& input = witness.trial.input;
  const Probe& probe = input.probe;
  if (witness.difference.kind == Kind::split) return slug(witness.difference.where.subject);
  if (input.swap) return slug("lookalike of " + input.swap->real.substr(0, longest_part));
  std::string name;
  for (std::size_t step = std::max(probe.setup_steps + most_steps, probe.steps.size()) - most_steps;
       step < probe.steps.size(); ++step) {
    name += describe_step(probe, step) + " ";
  }
  Bytes requests;
  for (const std::size_t step : mutable_steps(probe)) requests += request_of(probe, step);
  name = slug(name);
  std::string change = slug(describe_change(input, requests));
  // "zadd" and "zadd-2-missing" make "zadd-2-missing".
  const std::string last = name.substr(name.rfind('-') + 1);
  if (change == last || change.starts_with(last + "-")) change.erase(0, last.size());
  name = slug(name + " " + change);
  return name.empty() ? slug(count_of(requests.size(), "byte")) : name;
}

}  // namespace wireprobe
