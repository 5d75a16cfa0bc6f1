#include "diff/samples.hpp"

#include <algorithm>

#include "diff/classify/partition.hpp"
#include "diff/noise/slow_times.hpp"
#include "diff/noise/times.hpp"

namespace wireprobe {
namespace {

std::string_view ending_words(Ending end) {
  switch (end) {
    case Ending::open: return "stays open";
    case Ending::fin: return "closes";
    case Ending::reset: return "resets";
    case Ending::refused: return "refuses";
    case Ending::closed: return "closed by the script";
    case Ending::truncated: break;
  }
  return "closes without close_notify";
}

/// With several samples, a time shows by varying, unless it is slow. With one, it must be near the clock.
bool may_hold_time(const Capture& capture, const Entry& entry) {
  if (noise::holds_slow_time(entry.bytes, *entry.clock)) return true;
  if (capture.samples.size() == 1) return noise::holds_time_near(entry.bytes, *entry.clock);
  return !entry.bytes.empty() && std::ranges::any_of(capture.samples, [&](const Transcript& other) {
    const Entry* again = find_entry(other, entry.step, entry.conn);
    return again == nullptr || again->bytes != entry.bytes;
  });
}

}  // namespace

std::vector<std::size_t> telling_samples(const Capture& capture) {
  auto samples = indexes_below(capture.samples.size());
  const auto is_reused = [&](std::size_t sample) { return capture.samples[sample].reused; };
  if (!std::ranges::all_of(samples, is_reused)) std::erase_if(samples, is_reused);
  return samples;
}

const Entry* find_entry(const Transcript& transcript, std::size_t step, std::string_view conn) {
  const auto in_step = std::ranges::equal_range(transcript.entries, step, {}, &Entry::step);
  const auto found = std::ranges::find(in_step, conn, &Entry::conn);
  return found == in_step.end() ? nullptr : &*found;
}

const Entry& empty_entry(Ending end) {
  static const auto entries = [] {
    std::array<Entry, names_of(Ending{}).size()> all;
    for (std::size_t index = 0; index < all.size(); ++index) all[index].end = static_cast<Ending>(index);
    return all;
  }();
  return entries[static_cast<std::size_t>(end)];
}

bool has_event(const Entry& entry) {
  const bool ends = entry.end != Ending::open && entry.end != Ending::closed;
  return ends || !entry.bytes.empty() || !entry.datagrams.empty() || entry.status || !entry.remarks.empty();
}

bool are_far_apart(Duration one, Duration other) {
  const auto [sooner, later] = std::minmax(one, other);
  return later - sooner > std::max<Duration>(std::chrono::seconds(1), sooner / 4);
}

bool same_behaviour(const Entry& left, const Entry& right) {
  return left.end == right.end && left.status == right.status && left.datagrams == right.datagrams &&
         left.alert == right.alert && left.remarks == right.remarks && left.bytes == right.bytes &&
         !are_far_apart(left.after.value_or(Duration{}), right.after.value_or(Duration{}));
}

Bytes ending_words(const Entry& entry) {
  if (entry.status && *entry.status < 0) return "is ended by signal " + std::to_string(-*entry.status);
  if (entry.status) return "exits with status " + std::to_string(*entry.status);
  return entry.alert.empty() ? Bytes(ending_words(entry.end)) : "alert: " + entry.alert;
}

void drop_needless_clocks(Recording& recording) {
  for (std::vector<Capture>& captures : recording.captures) {
    for (Capture& capture : captures) {
      for (Transcript& sample : capture.samples) {
        for (Entry& entry : sample.entries) {
          if (entry.clock && !may_hold_time(capture, entry)) entry.clock.reset();
        }
      }
    }
  }
}

}  // namespace wireprobe
