#include "diff/classify/endings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <set>

#include "diff/classify/align.hpp"
#include "diff/samples.hpp"

namespace wireprobe::classify {
namespace {

using Indexes = std::vector<std::size_t>;

/// A group starts with the earliest time that is left, and takes all that are not far from that.
Partition groups_by_time(const std::vector<Duration>& times) {
  std::vector<Duration> starts;
  for (const Duration time : std::set(times.begin(), times.end())) {
    if (starts.empty() || are_far_apart(starts.back(), time)) starts.push_back(time);
  }
  return partition_by(times,
                      [&](Duration time) { return std::ranges::upper_bound(starts, time) - starts.begin(); });
}

/// "at once", "after 5 s" or "after 60 to 75 s".
Bytes when(const std::vector<Duration>& times) {
  const auto seconds = [](Duration time) { return std::chrono::round<std::chrono::seconds>(time).count(); };
  const auto [first, last] = std::ranges::minmax(times);
  if (seconds(last) == 0) return "at once";
  if (seconds(first) == seconds(last)) return fmt::format("after {} s", seconds(first));
  return fmt::format("after {} to {} s", seconds(first), seconds(last));
}

/// An id must not change when a timer of 5 s takes 6. The steps are at 3.5, 7, 14, 28, 56 s and so on, which
/// are far from the timeouts that people choose.
int magnitude_of(Duration time) {
  constexpr Duration first_step{3500};
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(time / first_step)));
}

class EndingComparison {
 public:
  EndingComparison(Judge& judge, const Partition& classes) : judge_(judge), classes_(classes) {}

  void run(const Indexes& samples) {
    compare_remarks(samples);
    // Where messages have types, an accepted and a refused CONNACK are of one class.
    for (const Indexes& alike :
         split_by(samples, [&](std::size_t sample) { return failed_by_type(sample); })) {
      const Partition ends = partition_by(alike, [&](std::size_t sample) {
        return std::tuple{entry(sample).end, entry(sample).status.has_value(), entry(sample).alert};
      });
      if (group_count(ends) > 1 && !only_follows_class(alike, ends))
        judge_ending(Kind::disconnect, alike, ends);
      for (const Indexes& ending_alike : split(alike, ends)) {
        compare_statuses(ending_alike);
        for (const Indexes& same :
             split_by(ending_alike, [&](std::size_t sample) { return classes_[sample]; }))
          compare_times(same);
      }
    }
  }

 private:
  const Entry& entry(std::size_t sample) const { return *judge_.site().samples[sample].entry; }
  const std::vector<Message>& messages(std::size_t sample) const {
    return judge_.site().samples[sample].reply->messages;
  }
  bool failed(std::size_t sample) const {
    return !messages(sample).empty() && messages(sample).back().outcome == Outcome::failure;
  }
  bool failed_by_type(std::size_t sample) const {
    return failed(sample) && has_type(messages(sample).back());
  }

  /// A server that now fails and closes, and now succeeds and stays open, is unstable once.
  bool only_follows_class(const Indexes& samples, const Partition& ends) const {
    const Partition both = partition_by(indexes_below(samples.size()), [&](std::size_t at) {
      return std::pair{classes_[samples[at]], ends[at]};
    });
    const Partition classes = partition_by(samples, [&](std::size_t sample) { return classes_[sample]; });
    return both == classes && judge_.varies(point_among(Kind::disconnect, samples, ends));
  }

  void judge_ending(Kind kind, const Indexes& samples, const Partition& groups) {
    Point point = point_among(kind, samples, groups);
    point.topic = messages(samples[0]).empty() ? "after nothing"
                  : failed(samples[0])         ? "after a failure"
                                               : "after a reply";
    if (kind == Kind::error_code) point.topic = point.subject = "exit status";
    for (Behaviour& behaviour : point.behaviours)
      behaviour.variant = behaviour.label = ending_words(entry(behaviour.sample));
    judge_.rule(point);
  }

  /// Between status 0 and any other, the difference is in the reply.
  void compare_statuses(Indexes samples) {
    std::erase_if(samples, [&](std::size_t sample) { return !exit_failed(entry(sample)); });
    const Partition statuses =
        partition_by(samples, [&](std::size_t sample) { return entry(sample).status; });
    if (group_count(statuses) > 1) judge_ending(Kind::error_code, samples, statuses);
  }

  void compare_remarks(const Indexes& samples) {
    const auto remarks_of = [&](std::size_t sample) { return entry(sample).remarks; };
    if (all_alike(samples, remarks_of)) return;
    Point point = point_among(Kind::bytes, samples, partition_by(samples, remarks_of));
    point.topic = point.subject = "transport";
    for (Behaviour& behaviour : point.behaviours) {
      const auto& remarks = entry(behaviour.sample).remarks;
      behaviour.label = remarks.empty() ? "nothing unusual" : fmt::format("{}", fmt::join(remarks, ", "));
    }
    judge_.rule(point);
  }

  void compare_times(const Indexes& samples) {
    std::vector<Duration> times;
    for (const std::size_t sample : samples) times.push_back(entry(sample).after.value_or(Duration{}));
    const Partition groups = groups_by_time(times);
    if (group_count(groups) < 2) return;
    const Entry& first = entry(samples[0]);
    const bool ends = first.end != Ending::open && first.end != Ending::closed;
    Point point = point_among(Kind::timing, samples, groups);
    point.topic = ends || first.status ? ending_words(first) : "replies";
    point.advice = [] { return Advice{rule_as_yaml("kind", name_of(Kind::timing))}; };
    if (judge_.varies(point)) point.subject = "timing";
    const auto times_by_group = split(times, groups);
    for (std::size_t at = 0; at < samples.size(); ++at) {
      point.behaviours[at].label = point.topic + " " + when(times_by_group[groups[at]]);
      point.behaviours[at].variant = std::to_string(magnitude_of(times[at]));
    }
    judge_.rule(point);
  }

  Judge& judge_;
  const Partition& classes_;
};

}  // namespace

bool exit_failed(const Entry& entry) { return entry.status.value_or(0) != 0; }

void compare_endings(Judge& judge, const std::vector<std::size_t>& samples, const Partition& classes) {
  const auto is_plain = [&](std::size_t sample) {
    const Entry& entry = *judge.site().samples[sample].entry;
    return entry.end == Ending::open && !entry.status && !entry.after && entry.remarks.empty() &&
           entry.alert.empty();
  };
  if (!std::ranges::all_of(samples, is_plain)) EndingComparison(judge, classes).run(samples);
}

}  // namespace wireprobe::classify
