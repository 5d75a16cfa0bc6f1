#include <set>

#include "diff/classify/probe_walk.hpp"
#include "diff/compare.hpp"

namespace wireprobe {
namespace {

/// A value with few possibilities can repeat by chance, and so pass for steady on one server.
constexpr std::size_t samples_against_chance = 4;
constexpr std::size_t most_rounds = 8;

class Planner {
 public:
  Planner(const Recording& recording, std::size_t round) : recording_(recording), round_(round) {}

  void plan(const Finding& finding) {
    std::map<std::string_view, std::vector<const Occurrence*>> by_shapes;
    for (const Occurrence& occurrence : finding.occurrences)
      by_shapes[occurrence.shapes].push_back(&occurrence);
    for (const auto& [shapes, places] : by_shapes) plan_witnesses(finding.kind, places);
    for (const Occurrence& occurrence : finding.occurrences) {
      if (is_sampled_again(occurrence.probe) && needs_more_evidence(finding.kind, occurrence))
        wanted_.insert(occurrence.probe);
    }
  }

  void want_second_sample(std::size_t probe) {
    if (!is_sampled_again(probe) || evidence(probe) < 2) wanted_.insert(probe);
  }

  std::vector<std::size_t> wanted() const { return {wanted_.begin(), wanted_.end()}; }

 private:
  /// The most that any live server has.
  template <typename Count>
  std::size_t most(std::size_t probe, Count count) const {
    std::size_t found = 0;
    for (std::size_t server = 0; server < recording_.servers.size(); ++server) {
      if (!recording_.servers[server].ends_with(stored_suffix))
        found = std::max(found, count(recording_.captures[probe][server]));
    }
    return found;
  }

  bool is_sampled_again(std::size_t probe) const {
    return most(probe, [](const Capture& capture) { return capture.samples.size(); }) != 1;
  }

  std::size_t evidence(std::size_t probe) const {
    return most(probe, [](const Capture& capture) { return telling_samples(capture).size(); });
  }

  /// After a reused server, it takes two fresh ones to tell noise from state.
  bool needs_more_evidence(Kind kind, const Occurrence& place) const {
    if (kind == Kind::unstable) {
      const bool is_cheap = !place.subject.empty() && !place.lapsed;
      return evidence(place.probe) < (is_cheap ? samples_against_chance : 2);
    }
    if (place.amid_noise) return evidence(place.probe) < samples_against_chance;
    if (evidence(place.probe) != 1 || is_style(kind)) return false;
    return place.lapsed || std::ranges::any_of(recording_.captures[place.probe], [&](const Capture& capture) {
             if (capture.samples.size() < 2) return false;
             const Entry* reused = find_entry(capture.samples.front(), place.step, place.conn);
             const Entry* fresh = find_entry(capture.samples.back(), place.step, place.conn);
             return reused != nullptr && fresh != nullptr && reused->bytes != fresh->bytes;
           });
  }

  /// One probe confirms a finding. But noise is only known where it was seen, so if the witness turned out
  /// to be noise, or to hold some, every other probe must speak for itself.
  void plan_witnesses(Kind kind, const std::vector<const Occurrence*>& places) {
    const auto is_witness = [&](const Occurrence* place) {
      return is_sampled_again(place->probe) && !place->lapsed;
    };
    const auto witness = std::ranges::find_if(places, is_witness);
    const bool holds_noise =
        witness != places.end() && (*witness)->varied && !is_style(kind) && kind != Kind::disconnect;
    if (witness != places.end() && !holds_noise) return;
    if (round_ == 0 && witness == places.end()) {
      const bool is_planned = std::ranges::any_of(
          places, [&](const Occurrence* place) { return wanted_.contains(place->probe); });
      if (!is_planned && !is_sampled_again(places.front()->probe)) wanted_.insert(places.front()->probe);
      return;
    }
    for (const Occurrence* place : places) {
      if (!is_sampled_again(place->probe)) wanted_.insert(place->probe);
    }
  }

  const Recording& recording_;
  std::size_t round_;
  std::set<std::size_t> wanted_;
};

}  // namespace

std::vector<std::size_t> probes_to_confirm(const Recording& recording, const Comparison& comparison,
                                           std::size_t round) {
  if (round >= most_rounds) return {};
  Planner planner(recording, round);
  for (const std::size_t probe : comparison.changed) planner.want_second_sample(probe);
  // The rarest go first, since their probes often show the common ones too.
  std::vector<const Finding*> findings;
  findings.reserve(comparison.findings.size());
  for (const Finding& finding : comparison.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, {}, [](const Finding* finding) { return finding->occurrences.size(); });
  for (const Finding* finding : findings) planner.plan(*finding);
  return planner.wanted();
}

}  // namespace wireprobe
