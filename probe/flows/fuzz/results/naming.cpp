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
constexpr std::size_t shortest_run = 4;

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
  gist = gist.substr(0, gist.find(Bytes(shortest_run, 'a')));  // The padding of a long value.
  const std::string_view bytes = request.whole().bytes();
  if (gist.empty()) gist = has_control_bytes(bytes) ? "bytes" : bytes.substr(0, longest_part / 2);
  return slug(gist.substr(0, longest_part));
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

/// As much of the change as the requests still show.
std::string describe_change(const Change& change, const Bytes& requests) {
  const auto& [what, apply, text, repeat] = change;
  const Bytes place = what.place.substr(what.place.rfind('.') + 1, longest_part);
  if (text.empty()) return place.empty() ? "" : fmt::format("{} {}", place, what.name);
  // The place of a word may have changed; that of a binary field has a name of its own.
  const Bytes where = requests.find(place) != Bytes::npos || has_control_bytes(requests) ? place : "";
  const std::size_t times = repeats_of(text, requests);
  if (repeat == 1) return fmt::format("{} {}", where, times == 0 ? "" : what.name);
  const char* unit = text == " " ? "spaces" : text.size() == 1 ? "letters" : "times";
  return times < shortest_run ? "" : fmt::format("{} {} {}", where, times, unit);
}

/// What is odd about the requests, or else what the servers differ in.
std::string describe_point(const Witness& witness, const Bytes& requests) {
  const FuzzCase& input = witness.trial.input;
  for (const Change& change : input.changes) {
    // Of several changes, shrinking may have undone one that left no text to look for.
    if (input.changes.size() > 1 && (change.text.size() < 2 || requests.find(change.text) == Bytes::npos))
      continue;
    if (std::string text = slug(describe_change(change, requests)); !text.empty()) return text;
  }
  if (!input.word.empty() && requests.find(input.word) != Bytes::npos) return slug(input.word);
  return slug(name_of(witness.difference.kind));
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
  std::string point = describe_point(witness, requests);
  // "zadd" and "zadd-2-missing" make "zadd-2-missing".
  const std::string last = name.substr(name.rfind('-') + 1);
  if (name.ends_with(point)) return name;
  if (point.starts_with(last + "-")) point.erase(0, last.size());
  return slug(name + " " + point);
}

}  // namespace wireprobe
