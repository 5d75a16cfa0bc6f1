#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/report/view/finding_view.hpp"

namespace wireprobe {

/// What a test would see of one sample of one server, on one connection at the end of one step.
struct Specimen {
  Specimen(const Recording& recording, std::size_t probe, std::size_t server, std::size_t sample,
           std::size_t step, const std::string& conn);

  const Entry& entry() const { return seen.entry(); }
  std::string_view bytes() const { return entry().bytes; }

  std::size_t server;
  std::size_t sample;
  const Transcript* transcript;
  Seen seen;
  bool running = true;
  bool timed_out = false;
  std::optional<int> status;
  std::vector<Span> marks;  ///< The finding's, where it has any for this sample.
  std::vector<Span> gaps;   ///< Sorted: noise, and whatever else a test cannot count on. First samples only.
};

/// Which servers a test must pass on, and which it must fail on.
struct Sides {
  std::size_t like = 0;
  std::vector<std::size_t> passing;  ///< Includes `like`.
  std::vector<std::size_t> failing;
};

/// All samples of both sides at one place.
struct Evidence {
  /// Without marks or gaps.
  Evidence(const Recording& recording, const Sides& sides, std::size_t probe, std::size_t step,
           const std::string& conn);

  void add_marks(const Occurrence& place);
  void add_gaps(const Recording& recording, std::size_t probe);

  /// The first sample of the server to be like.
  const Specimen& model() const { return passing.front(); }

  std::vector<Specimen> passing;
  std::vector<Specimen> failing;
};

}  // namespace wireprobe
