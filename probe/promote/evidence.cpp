#include "probe/promote/evidence.hpp"

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/protocol/source.hpp"

namespace wireprobe {
namespace {

/// A test masks ports, its folder and secrets as they stand, but not their encodings.
void add_unmaskable_names(const Specimen& observation, std::vector<Span>& gaps) {
  static const Regex name{R"(\$\{(?:\$|\w+:[\w+-]+)\})"};
  if (observation.transcript->widths.empty()) return;
  for (auto found = name.search(observation.bytes()); found;
       found = name.search(observation.bytes(), found->whole.end)) {
    if (observation.transcript->widths.contains(found->whole.of(observation.bytes())))
      gaps.push_back(found->whole);
  }
}

}  // namespace

Specimen::Specimen(const Recording& recording, std::size_t probe, std::size_t server, std::size_t sample,
                   std::size_t step, const std::string& conn)
    : server(server),
      sample(sample),
      transcript(&recording.captures[probe][server].samples[sample]),
      seen(*transcript, step, conn) {
  for (const Entry& each : transcript->entries) {
    if (each.step > step) break;
    if (each.status) status = each.status;
    running = running && each.died.empty() && !each.status;
    timed_out = timed_out || (each.step == step && each.timeout);
  }
}

Evidence::Evidence(const Recording& recording, const Sides& sides, std::size_t probe, std::size_t step,
                   const std::string& conn) {
  const auto observe = [&](std::size_t server, std::vector<Specimen>& side) {
    for (std::size_t sample = 0; sample < recording.captures[probe][server].samples.size(); ++sample) {
      side.emplace_back(recording, probe, server, sample, step, conn);
    }
  };
  observe(sides.like, passing);
  for (const std::size_t server : sides.passing) {
    if (server != sides.like) observe(server, passing);
  }
  for (const std::size_t server : sides.failing) observe(server, failing);
}

void Evidence::add_marks(const Occurrence& place) {
  for (auto* side : {&passing, &failing}) {
    for (Specimen& observation : *side) {
      for (const Group& group : place.groups) {
        const std::size_t member =
            std::ranges::find(group.servers, observation.server) - group.servers.begin();
        if (member < group.marks.size() && group.sample(member) == observation.sample)
          observation.marks = group.marks[member];
      }
    }
  }
}

void Evidence::add_gaps(const Recording& recording, std::size_t probe) {
  for (auto* side : {&passing, &failing}) {
    for (Specimen& observation : *side) {
      if (observation.sample > 0 || observation.bytes().empty()) continue;
      const std::size_t entry = &observation.entry() - observation.transcript->entries.data();
      std::vector<Span> gaps = unsteady_spans(recording, probe, observation.server, entry);
      add_unmaskable_names(observation, gaps);
      observation.gaps = joined_spans(std::move(gaps));
    }
  }
}

}  // namespace wireprobe
