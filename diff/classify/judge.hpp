#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "diff/classify/observation.hpp"
#include "diff/classify/partition.hpp"
#include "diff/classify/request.hpp"

namespace wireprobe {

/// One sample of one server, at one site. Samples are compared just as servers are, so whatever finds a
/// difference between servers also finds where a server differs from itself.
struct Voice {
  std::size_t server = 0;
  std::size_t sample = 0;
  const Entry* entry = nullptr;  ///< Stands in for silence, too.
  const Widths* widths = nullptr;
  const Reply* reply = nullptr;
};

/// One connection during one step of one probe.
struct Site {
  const Probe& probe;
  std::size_t probe_index = 0;
  std::size_t step = 0;
  std::string_view conn;
  const Requests& requests;
  std::vector<Voice> voices;  ///< By server, then by sample.
};

/// What one voice did about a point.
struct Stance {
  std::size_t voice = 0;
  int group = 0;
  Bytes label;
  Bytes variant;
  Bytes wording;
  std::vector<Span> marks;
};

/// One thing that voices may differ in.
struct Point {
  Kind kind = Kind::bytes;
  Bytes subject;
  Bytes topic;
  std::vector<Stance> stances;  ///< By voice. There may be gaps among their groups' numbers.
  std::optional<Preset> hidden_by;
  bool may_be_noise = false;
  bool amid_noise = false;
  bool whole_reply = false;
  bool one_for_the_run = false;
  Bytes shapes;
};

/// Decides, for each point at a site, whether it is ignored, noise, unstable or a difference between servers.
class Judge {
 public:
  Judge(const Site& site, Observations& seen);

  const Site& site() const { return site_; }
  bool ignores(Kind kind) const;

  void rule(const Point& point);
  /// For what is a finding even if every server does it, and even if it does so only once. Those who did
  /// not do it are in group 0.
  void rule_fault(const Point& point);
  /// For a point that a rule hides.
  void set_aside(const Point& point, Bytes cause);
  /// For a point that is known to be noise.
  void set_aside_noise(const Point& point);

  /// Whether each server with two voices here has them in different groups, and there is such a server.
  bool all_vary(const Point& point) const;

  /// Equal for voices that nothing has told apart.
  std::size_t trail(std::size_t voice) const { return trails_.empty() ? 0 : trails_[voice]; }

  /// The first voice's marks for each point on which its server varied.
  const std::vector<Span>& varied() const { return varied_; }

 private:
  std::vector<std::span<const Stance>> by_server(const Point& point) const;
  void explain(const Point& point);
  void observe(const Point& point, const std::vector<const Stance*>& stances);
  void observe_unstable(const Point& point, const std::vector<std::span<const Stance>>& servers);
  void record(const Point& point, Kind kind, std::vector<Position> positions, std::vector<Group> groups);

  const Site& site_;
  Observations& seen_;
  std::unordered_multimap<Bytes, std::size_t> by_topic_;  ///< This site's differences in `seen_`.
  std::vector<std::size_t> trails_;
  std::vector<Span> varied_;
};

/// How a rule is named where the report says what it hid.
Bytes describe(const IgnoreRule& rule);

}  // namespace wireprobe
