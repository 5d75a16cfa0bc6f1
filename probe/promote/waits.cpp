#include "probe/promote/waits.hpp"

#include <algorithm>

namespace wireprobe {
namespace {

using Test = Condition::Test;
using For = Wait::For;

bool has_ended(const Specimen& each) { return each.entry().end != Ending::open; }
bool has_bytes(const Specimen& each) { return !each.bytes().empty(); }

/// The longest end, up to a line's worth, that all replies share and that none has earlier.
std::optional<Wait> common_end(std::span<const Specimen> all) {
  std::string_view end = all.front().bytes();
  end.remove_prefix(end.size() - std::min<std::size_t>(end.size(), 12));
  for (const Specimen& each : all) {
    while (!each.bytes().ends_with(end)) end.remove_prefix(1);
  }
  const auto only_at_end = [&](const Specimen& each) {
    return each.bytes().find(end) == each.bytes().size() - end.size();
  };
  if (end.empty() || !std::ranges::all_of(all, only_at_end)) return std::nullopt;
  return Wait{.what = For::text, .text = Bytes{end}};
}

/// A wait that is over just when the last byte of any of these replies has come.
std::optional<Wait> common_frame(std::span<const Specimen> all) {
  constexpr std::size_t longest_searched = 1 << 18;
  const std::string_view bytes = all.front().bytes();
  if (!std::ranges::all_of(all, has_bytes)) return std::nullopt;
  if (bytes.size() <= longest_searched) {
    // The number of header lines is just what another HTTP server would change.
    if (bytes.starts_with("HTTP/")) return common_end(all);
    const auto lines = std::ranges::count(bytes, '\n');
    const auto same_lines = [&](const Specimen& each) {
      return each.bytes().ends_with('\n') && std::ranges::count(each.bytes(), '\n') == lines;
    };
    if (!is_opaque(bytes) && std::ranges::all_of(all, same_lines))
      return Wait{.what = For::lines, .number = static_cast<std::size_t>(lines)};
  }
  if (std::ranges::all_of(all, [&](const Specimen& each) { return each.bytes().size() == bytes.size(); })) {
    return Wait{.what = For::size, .number = bytes.size()};
  }
  return bytes.size() <= longest_searched && !is_opaque(bytes) ? common_end(all) : std::nullopt;
}

/// Failing a frame, what the test is about to assert is the thing to wait for.
Wait wait_for_claim(const Claim* claim) {
  for (const Condition& condition :
       claim != nullptr ? std::span{claim->conditions} : std::span<const Condition>{}) {
    if (!needs_reply(condition) || condition.from_script) continue;
    if (condition.test == Test::contains) return {.what = For::text, .text = condition.text};
    if (condition.test == Test::matches) return {.what = For::match, .text = condition.text};
    if (condition.test == Test::size) return {.number = condition.number};
    if (condition.wanted && condition.test != Test::count)
      return {.number = condition.number + condition.text.size()};
  }
  return {.number = 1};
}

const Claim* find_claim(const Assertion& assertion, std::size_t step, const std::string& conn) {
  const auto claims = std::ranges::equal_range(assertion.claims, step, {}, &Claim::step);
  const auto found = std::ranges::find(claims, conn, &Claim::conn);
  return found == claims.end() ? nullptr : &*found;
}

/// These are true until something happens, so the test must give it time to happen.
bool asserts_absence(const Condition& condition) {
  return condition.test == Test::timed_out || (condition.test == Test::running && condition.wanted);
}

}  // namespace

StepWait plan_step_end(const Recording& recording, const Assertion& assertion, std::size_t index) {
  const Probe& probe = recording.probes[assertion.place.probe];
  const Step& step = probe.steps[index];
  const bool is_last = index == assertion.claims.back().step;
  StepWait end;
  if (step.until) end.waits.push_back({step.conn, For::match, *step.until});
  for (const std::string& conn : connections_until(probe, index)) {
    const Claim* claim = find_claim(assertion, index, conn);
    if (is_last && claim == nullptr) continue;
    const Evidence evidence{recording, assertion.sides, assertion.place.probe, index, conn};
    std::vector<Specimen> all = evidence.passing;
    all.insert(all.end(), evidence.failing.begin(), evidence.failing.end());
    const auto ends_now = [&](const Specimen& each) {
      const bool ended_before =
          index > 0 && Seen{*each.transcript, index - 1, conn}.entry().end != Ending::open;
      return has_ended(each) && !ended_before && each.entry().end != Ending::closed;
    };
    const auto add = [&](Wait wait) {
      wait.conn = conn;
      end.waits.push_back(std::move(wait));
    };
    if (claim != nullptr) {
      end.exit = end.exit || std::ranges::none_of(evidence.passing, &Specimen::running);
      end.silence = end.silence || std::ranges::any_of(claim->conditions, asserts_absence);
    }
    if (std::ranges::all_of(claim != nullptr ? evidence.passing : all, ends_now)) {
      add({.what = For::end});
      continue;
    }
    const auto frame = common_frame(all);
    if (frame) {
      add(*frame);
    } else if (std::ranges::all_of(evidence.passing, has_bytes) && !(step.until && step.conn == conn)) {
      add(wait_for_claim(claim));
    }
    end.silence = end.silence || claim != nullptr || std::ranges::any_of(all, ends_now) ||
                  (!frame && std::ranges::any_of(all, has_bytes));
  }
  if (step.action != Action::wait && end.waits.empty() && !end.exit) end.silence = true;
  return end;
}

}  // namespace wireprobe
