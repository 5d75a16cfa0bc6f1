#include <algorithm>

#include "probe/promote/locate.hpp"
#include "probe/promote/steps.hpp"
#include "probe/report/view/finding_view.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

bool has_bytes(const Sample& sample) { return !sample.entry.bytes.empty(); }

/// A wait that is over just when the last byte of any of these replies has come.
std::optional<Wait> whole_reply(const Samples& samples) {
  const Sample& first = samples[0];
  Readings readings = item_readings(first, {}, nullptr);
  readings.push_back(Reading{}.then("lines"));
  readings.push_back(Reading{}.then("bytes_at", {static_cast<double>(first.entry.bytes.size()) - 1, 1.0}));
  for (const Reading& reading : has_bytes(first) ? readings : Readings{}) {
    const std::size_t count = reading(first).pieces.size();
    const auto is_just_over = [&](Sample sample) {
      if (reading(sample).pieces.size() != count || !has_bytes(sample)) return false;
      sample.entry.bytes.pop_back();
      if (!sample.entry.datagrams.empty()) sample.entry.datagrams.pop_back();
      return reading(sample).pieces.size() < count;
    };
    if (std::ranges::all_of(samples, is_just_over)) return Wait{.reading = reading, .count = count};
  }
  return std::nullopt;
}

/// A little longer than the latest timer of these samples took.
Duration time_for_timers(const Samples& samples) {
  Duration latest{};
  for (const Sample& sample : samples) latest = std::max(latest, sample.entry.after.value_or(Duration{}));
  return latest == Duration{}
             ? latest
             : std::chrono::ceil<std::chrono::seconds>(latest + std::max<Duration>(latest / 4, 1s));
}

}  // namespace

Samples all_samples(const Recording& recording, const Assertion& assertion, std::size_t step,
                    const std::string& conn) {
  std::vector<std::size_t> servers = assertion.passing;
  append(servers, assertion.failing);
  return samples_of(recording, servers, assertion.place.probe, step, conn);
}

WaitPlan plan_waits(const Recording& recording, const Assertion& assertion, std::size_t index) {
  const Probe& probe = recording.probes[assertion.place.probe];
  const Step& step = probe.steps[index];
  const bool is_last = index == assertion.claims.back().step;
  WaitPlan end;
  if (step.until) end.waits.push_back({step.conn, Reading{}.then("having", {Pattern{*step.until}})});
  for (const std::string& conn : connections_until(probe, index)) {
    const bool is_claimed = std::ranges::any_of(
        assertion.claims, [&](const Claim& claim) { return claim.step == index && claim.conn == conn; });
    if (is_last && !is_claimed) continue;
    const Samples all = all_samples(recording, assertion, index, conn);
    Samples passing = all;
    std::erase_if(passing, [&](const Sample& sample) {
      return std::ranges::count(assertion.passing, sample.server) == 0;
    });
    const auto ends_now = [&](const Sample& sample) {
      const Transcript& transcript =
          recording.captures[assertion.place.probe][sample.server].samples[sample.index];
      const bool was_open = index == 0 || (step.conn == conn && is_computed(step)) ||
                            Seen{transcript, index - 1, conn}.entry().end == Ending::open;
      return was_open && sample.entry.end != Ending::open && sample.entry.end != Ending::closed;
    };
    const bool is_timing = is_last && assertion.place.kind == Kind::timing;
    const Duration timers =
        is_timing ? std::max<Duration>(time_for_timers(passing), 3s) : time_for_timers(all);
    const bool has_until = step.until && step.conn == conn;
    end.exit = end.exit || (is_claimed && std::ranges::count(passing, "running", &Sample::state) == 0);
    if (std::ranges::all_of(is_claimed && (is_timing || assertion.place.kind <= Kind::timing) ? passing : all,
                            ends_now)) {
      end.waits.push_back({conn});
      if (timers > Duration{}) end.patience = timers;
      continue;
    }
    auto wait = has_until ? std::nullopt : whole_reply(all);
    const bool is_sure = wait || has_until || std::ranges::none_of(all, has_bytes);
    if (!wait && !has_until && std::ranges::all_of(passing, has_bytes))
      wait = Wait{.reading = Reading{}.then("bytes_at", {0.0, 1.0})};
    if (wait && step.action != Action::wait) end.waits.push_back({conn, wait->reading, wait->count});
    if (!has_until && (!wait || !is_sure || step.action == Action::wait))
      end.time = std::max(end.time, timers);
    // What a condition says about a whole reply, or about an ending, is true until something more comes.
    const bool needs_all = is_claimed && (assertion.place.kind <= Kind::timing || assertion.repetition ||
                                          assertion.claims.size() > 1 || assertion.place.kind == Kind::bytes);
    end.silence = end.silence || !is_sure || (needs_all && !has_until) || std::ranges::any_of(all, ends_now);
  }
  if (step.action == Action::wait) {
    // The last step need not outlast the timers that make the finding.
    const bool is_over_early = is_last && (end.patience || end.time > Duration{});
    end.time = is_over_early ? std::min(end.time, step.wait) : step.wait;
    if (!is_over_early) end.waits.clear();
    end.silence = false;
  } else if (end.waits.empty() && !end.exit && step.action != Action::starttls) {
    end.silence = true;
  }
  return end;
}

}  // namespace wireprobe
