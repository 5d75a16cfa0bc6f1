#pragma once

#include <functional>
#include <set>
#include <vector>

#include "diff/classify/partition.hpp"

namespace wireprobe::noise {

/// A difference is settled when luck would produce it less often than this.
constexpr double settled_chance = 2e-5;
/// What so many samples of each server have not settled is noise.
constexpr std::size_t most_samples = 64;
/// A stored capture cannot be sampled again. It differs if so many live samples never do what it did.
constexpr std::size_t samples_against_stored = 24;

/// One server's samples of a field. Values come in vectors, in which each server's samples are adjacent.
struct ServerSamples {
  Span range;             ///< Of indexes into such a vector.
  std::size_t taken = 0;  ///< Of the whole probe. It is more than `range` has if only some have the field.
  bool is_stored = false;
  bool is_seconded = false;  ///< It has one stored sample, and another stored server said the same.

  std::size_t count() const { return range.size(); }
  template <typename Value>
  std::span<const Value> of(const std::vector<Value>& values) const {
    return std::span(values).subspan(range.begin, range.size());
  }
};
using Sampling = std::vector<ServerSamples>;

/// What the samples of two servers say. By default, that they are alike.
struct Odds {
  double chance = 1;     ///< That two copies of one server would look so different.
  bool is_open = false;  ///< More samples could settle it as a difference.
  /// It is reported even while it is open, as "live" against "test" is. Two random numbers that are both
  /// below two others are not.
  bool is_plain = false;

  bool is_apart() const { return chance <= settled_chance || (is_open && is_plain); }
};

/// Which servers differ in one respect.
struct Contrast {
  Partition sides;           ///< By server. Empty if none differ.
  double chance = 0;         ///< That `sides` is luck.
  bool is_doubtful = false;  ///< There is a hint of a difference that only more samples can bear out.

  bool differs() const { return !sides.empty(); }
};

/// Puts each server on the first side from which it is not apart.
Contrast take_sides(const Sampling& sampling,
                    const std::function<Odds(const ServerSamples&, const ServerSamples&)>& odds_of);

/// Looks for a value that one server gives and the other never does. A value that makes up less than
/// `rarest` of a server's samples is not pursued.
Odds odds_of_choices(const ServerSamples& left, const ServerSamples& right, const Partition& values,
                     double rarest);

/// Whether all of one server's amounts lie more than `slack` below all of the other's.
Odds odds_of_ranges(const ServerSamples& left, const ServerSamples& right, const std::vector<double>& amounts,
                    double slack);

bool varies(const ServerSamples& server, const Partition& values);

/// What the values of one field say, taken whole.
struct Steadiness {
  Contrast difference;   ///< Among the servers that keep to one value.
  Contrast instability;  ///< Side 1 varies, where side 0 keeps to one value.
};

/// Unless `is_plain`, nothing is reported before it is settled.
Steadiness steadiness_of(const Sampling& sampling, const Partition& values, bool is_plain = true);

/// Among the servers that vary: "eu" or "us", against "eu" or "ap".
Contrast contrast_choices(const Sampling& sampling, const Partition& values);

/// "eu or us". More than two are not listed, since the next run might not draw them all.
Bytes describe_choices(const std::set<std::string_view>& choices);

}  // namespace wireprobe::noise
