#pragma once

#include <vector>

#include "diff/classify/observer.hpp"
#include "probe/protocol/echoes.hpp"

namespace wireprobe::classify {

/// Decides, for each point at a site, whether it is ignored, noise, unstable or a difference between servers.
class Judge {
 public:
  Judge(const Site& site, Observations& seen) : site_(site), seen_(seen), observer_(site, seen) {}

  const Site& site() const { return site_; }

  /// Returns, for each behaviour, the samples with which what follows from the point is still compared. Only
  /// a difference that is reported parts them: noise, an unstable point and an ignored one part nobody.
  Partition rule(const Point& point);

  /// For a field in which a server differs from itself, once it has been sifted. `marks_of` turns spans of
  /// a behaviour's value into marks.
  void rule_varying(const Point& point, const noise::Sifted& sifted,
                    const std::function<Marks(std::size_t, const std::vector<Span>&)>& marks_of);

  /// For what is a finding even if every server does it, and even if it does so only once. Those who did
  /// not do it are in group 0.
  void rule_fault(const Point& point);

  /// For a point that a rule hides.
  void set_aside(const Point& point, Bytes rule);

  /// Which of these samples belong to which server.
  noise::Sampling sampling_of(std::span<const std::size_t> samples) const;
  noise::Sampling sampling_of(const Point& point) const;
  /// Whether any server is in two of the point's groups.
  bool varies(const Point& point) const;

  /// A failure's wording without what depends on the input, so that one cause has one gist.
  Bytes gist(std::string_view wording);

  /// Equal for samples that no point has told apart.
  std::size_t trail(std::size_t sample) const { return trails_.empty() ? 0 : trails_[sample]; }

  /// The first sample's marks for each point on which its server varied.
  const std::vector<Marks>& varied() const { return varied_; }

 private:
  void explain(const Point& point);
  void note_varied(const Point& point);
  void note_noise(const Point& point);
  void observe_choices(const Point& point, const noise::Sampling& sampling, const noise::Contrast& contrast);
  void observe_unstable(const Point& point, const noise::Sampling& sampling, const noise::Contrast& contrast);

  const Site& site_;
  Observations& seen_;
  Observer observer_;
  std::optional<RecentlySent> recently_sent_;
  std::vector<std::size_t> trails_;
  std::vector<Marks> varied_;
};

}  // namespace wireprobe::classify
