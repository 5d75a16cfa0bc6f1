#include "diff/classify/delays.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "diff/samples.hpp"

namespace wireprobe::classify {
namespace {

/// One sample's entries on one connection in which something came, read from the first on.
struct Progress {
  std::vector<const Entry*> events;
  std::size_t next = 0;
  // Since the last step in which all samples were level.
  std::size_t bytes = 0;
  std::size_t lines = 0;
  const Entry* ending = nullptr;

  void read_through(std::size_t step) {
    for (; next < events.size() && events[next]->step <= step; ++next) {
      bytes += events[next]->bytes.size();
      lines += std::ranges::count(events[next]->bytes, '\n');
      if (events[next]->end != Ending::open) ending = events[next];
    }
  }

  /// Noise can make a reply shorter, so where there are lines, those are counted.
  bool lacks_bytes_of(const Progress& other) const {
    return other.lines > 0 ? lines < other.lines : bytes < other.bytes;
  }
};

class DelayFinder {
 public:
  DelayFinder(const Probe& probe, std::string_view conn, const std::vector<const Transcript*>& transcripts)
      : probe_(probe), conn_(conn), samples_(transcripts.size()) {
    for (std::size_t index = 0; index < transcripts.size(); ++index) {
      for (const Entry& entry : transcripts[index]->entries) {
        if (entry.conn != conn || !has_event(entry)) continue;
        samples_[index].events.push_back(&entry);
        steps_.insert(entry.step);
      }
    }
  }

  /// The first and the last step of each run to join.
  std::vector<std::pair<std::size_t, std::size_t>> runs() {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (auto step = steps_.begin(); step != steps_.end();) {
      for (Progress& sample : samples_) sample = {std::move(sample.events), sample.next};
      std::size_t last = *step;
      for (std::optional until = last; until; until = catches_up_in(last)) {
        last = *until;
        for (Progress& sample : samples_) sample.read_through(last);
      }
      if (last > *step) found.emplace_back(*step, last);
      step = steps_.upper_bound(last);
    }
    return found;
  }

 private:
  /// The step of the next event of the samples that are behind, if a timer causes it in all of them.
  std::optional<std::size_t> catches_up_in(std::size_t step) const {
    std::optional<std::size_t> last;
    for (const Progress& sample : samples_) {
      const bool lacks_bytes =
          std::ranges::any_of(samples_, [&](const Progress& other) { return sample.lacks_bytes_of(other); });
      const bool lacks_ending =
          sample.ending == nullptr && std::ranges::any_of(samples_, [](const Progress& other) {
            return other.ending != nullptr && other.ending->after;
          });
      if (!lacks_bytes && !lacks_ending) continue;
      if (sample.next == sample.events.size() || !sample.events[sample.next]->after) return std::nullopt;
      const Entry& next = *sample.events[sample.next];
      if (lacks_bytes ? next.bytes.empty() : next.end == Ending::open) return std::nullopt;
      for (std::size_t between = step; between <= next.step; ++between) {
        // A request that meets a closed connection on one server and an open one on another is a difference.
        const bool sends = between > step && probe_.steps[between].conn == conn_;
        if (!probe_.steps[between].compare || (lacks_ending && sends)) return std::nullopt;
      }
      last = std::max(last.value_or(0), next.step);
    }
    return last;
  }

  const Probe& probe_;
  std::string_view conn_;
  std::vector<Progress> samples_;
  std::set<std::size_t> steps_;
};

void join(const Probe& probe, JoinedTranscript& joined, const std::string& conn, std::size_t first,
          std::size_t last) {
  std::vector<Entry>& entries = joined.transcript.entries;
  const auto in_last = std::ranges::equal_range(entries, last, {}, &Entry::step);
  auto target = std::ranges::find(in_last, conn, &Entry::conn);
  if (target == in_last.end()) target = entries.insert(target, {.step = last, .conn = conn});
  const std::size_t own_bytes = target->bytes.size();
  Entry all{.end = target->end == Ending::closed ? Ending::closed : Ending::open};
  Duration waited{};
  std::size_t step = first;
  for (auto entry = std::ranges::lower_bound(entries, first, {}, &Entry::step);
       entry != entries.end() && entry->step <= last; ++entry) {
    if (entry->conn != conn || !has_event(*entry)) continue;
    for (; step < entry->step; ++step) waited += probe.steps[step].wait;
    if (entry->bytes.empty() && all.end != Ending::open) continue;
    all.bytes += std::exchange(entry->bytes, {});
    std::ranges::copy(std::exchange(entry->datagrams, {}), std::back_inserter(all.datagrams));
    all.after = waited + std::exchange(entry->after, {}).value_or(Duration{});
    if (entry->end != Ending::open) all.end = std::exchange(entry->end, Ending::open);
    if (entry->status) all.status = std::exchange(entry->status, {});
    if (entry->clock) all.clock = entry->clock;
  }
  joined.earlier_bytes[{last, conn}] = all.bytes.size() - own_bytes;
  target->bytes = std::move(all.bytes);
  target->datagrams = std::move(all.datagrams);
  std::tie(target->after, target->end, target->status, target->clock) =
      std::tie(all.after, all.end, all.status, all.clock);
}

}  // namespace

std::vector<JoinedTranscript> join_delayed_steps(const Probe& probe,
                                                 const std::vector<const Transcript*>& transcripts) {
  std::set<std::string> with_timers;
  for (const Transcript* transcript : transcripts) {
    for (const Entry& entry : transcript->entries) {
      if (entry.after) with_timers.insert(entry.conn);
    }
  }
  std::vector<JoinedTranscript> joined;
  for (const std::string& conn : with_timers) {
    for (const auto& [first, last] : DelayFinder(probe, conn, transcripts).runs()) {
      while (joined.size() < transcripts.size()) joined.push_back({*transcripts[joined.size()]});
      for (JoinedTranscript& one : joined) join(probe, one, conn, first, last);
    }
  }
  return joined;
}

}  // namespace wireprobe::classify
