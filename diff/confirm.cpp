#include "diff/confirm.hpp"

#include <cmath>
#include <map>
#include <set>

#include "diff/noise/chance.hpp"

namespace wireprobe {
namespace {

using Places = std::vector<const Occurrence*>;

/// What showed only on reused servers is unstable once so many fresh ones have not shown it.
constexpr std::size_t samples_for_lapsed = 16;
/// A probe gets no third sample that would take its replies beyond this.
constexpr std::size_t most_bytes = 64 << 20;
/// The more findings a run has, the less one false one matters, up to this chance for each.
constexpr double loosest_chance = 1e-3;

/// How much a probe has been sampled on the live servers, and what more would cost.
struct Effort {
  std::size_t samples = 0;
  std::size_t telling = 0;
  std::size_t bytes = 0;   ///< Of one sample of each.
  bool has_fault = false;  ///< A crash or a hang, which is slow to replay and a finding in any case.

  std::size_t most() const {
    return has_fault ? 2 : std::clamp<std::size_t>(most_bytes / (bytes + 1), 2, noise::most_samples);
  }
};

Effort effort_of(const Recording& recording, std::size_t probe) {
  Effort effort;
  for (std::size_t server = 0; server < recording.servers.size(); ++server) {
    const Capture& capture = recording.captures[probe][server];
    const std::string& name = recording.servers[server];
    if (is_stored(name) || capture.samples.empty() ||
        std::ranges::count(recording.trouble, name, &Trouble::server) > 0)
      continue;
    effort.samples = std::max(effort.samples, capture.samples.size());
    const std::size_t telling = telling_samples(capture).size();
    effort.telling = effort.telling == 0 ? telling : std::min(effort.telling, telling);
    for (const Entry& entry : capture.samples.back().entries) {
      effort.bytes += entry.bytes.size();
      effort.has_fault |= entry.timeout || !entry.died.empty();
    }
  }
  return effort;
}

/// Equal for places in which each server is described alike.
Bytes labels_of(const Occurrence& place) {
  Bytes labels;
  for (const Group& group : place.groups) {
    for (const std::size_t server : group.servers) labels += std::to_string(server) + ",";
    labels += group.label + "\n";
  }
  return labels;
}

class Planner {
 public:
  Planner(const Recording& recording, const Comparison& comparison)
      : recording_(recording), comparison_(comparison) {
    for (const Finding& finding : comparison.findings) {
      for (const Occurrence& place : finding.occurrences) {
        if (!place.lapsed) by_topic_[{place.kind, place.topic}].push_back(&place);
      }
    }
  }

  /// For a hint of a difference, which mostly goes with the next few samples.
  void want_more(std::size_t probe) {
    const std::size_t telling = effort(probe).telling;
    want(probe, telling + std::max<std::size_t>(1, telling / 2));
  }

  void want_second(std::size_t probe) { want(probe, 2); }

  /// A second sample shows clocks and ids for what they are. Places with the very same bytes share one.
  void plan_seconds(const Places& places) {
    std::map<std::size_t, Places> by_content;
    for (const Occurrence* place : places) by_content[content_of(*place)].push_back(place);
    for (const auto& [content, alike] : by_content) {
      const auto is_sampled = [&](const Occurrence* place) { return effort(place->probe).samples > 1; };
      const auto witness = std::ranges::find_if(alike, is_sampled);
      // Noise is only known where it was seen, so if there is some, every probe speaks for itself.
      const bool is_suspect = witness == alike.end() ? comparison_.noisy_topics.contains(alike[0]->topic)
                                                     : (*witness)->lapsed || ((*witness)->varied &&
                                                                              holds_values((*witness)->kind));
      for (const Occurrence* place : alike) {
        if (is_suspect || (is_sampled(place) && holds_values(place->kind))) want_second(place->probe);
      }
      if (witness == alike.end()) want_second(best_of(alike, 1)[0]->probe);
    }
  }

  /// Samples on until luck is a poor explanation of at least one of the places.
  void plan_settling(const Places& places, double allowed) {
    Places open;
    for (const Occurrence* place : places) {
      const Effort& spent = effort(place->probe);
      if (place->lapsed ? spent.telling >= samples_for_lapsed : place->chance <= allowed) return;
      if (spent.telling < spent.most()) open.push_back(place);
    }
    if (open.empty()) return;
    // Each place that turned out to be noise makes it likelier that the next will.
    const auto noisy = comparison_.noisy_topics.find(open[0]->topic);
    const bool is_noisy = noisy != comparison_.noisy_topics.end();
    for (const Occurrence* witness : best_of(open, 1 + (is_noisy ? noisy->second : 0))) {
      const double needed = is_noisy ? allowed : allowed / chance_of_the_like(*witness);
      if (witness->lapsed || witness->chance > needed)
        want(witness->probe, samples_to_reach(*witness, needed));
    }
  }

  std::vector<std::size_t> wanted() {
    std::vector<std::size_t> probes;
    for (const auto& [probe, telling] : wanted_) {
      // After a reused server, the first fresh one may show nothing that needs a second.
      const std::size_t more = effort(probe).telling < 2 ? 1 : telling - effort(probe).telling;
      probes.insert(probes.end(), more, probe);
    }
    return probes;
  }

 private:
  static bool holds_values(Kind kind) { return !is_style(kind) && kind != Kind::disconnect; }

  const Effort& effort(std::size_t probe) {
    const auto [known, is_new] = efforts_.try_emplace(probe);
    if (is_new) known->second = effort_of(recording_, probe);
    return known->second;
  }

  void want(std::size_t probe, std::size_t telling) {
    const Effort& spent = effort(probe);
    telling = std::min(telling, spent.most());
    if (spent.samples > 0 && telling > spent.telling) wanted_[probe] = std::max(wanted_[probe], telling);
  }

  /// Those that have come furthest, and then the cheapest.
  Places best_of(Places places, std::size_t count) {
    count = std::min(count, places.size());
    std::ranges::partial_sort(places, places.begin() + count, {}, [&](const Occurrence* place) {
      const auto planned = wanted_.find(place->probe);
      const Effort& spent = effort(place->probe);
      const std::size_t ahead = std::max(spent.samples, planned == wanted_.end() ? 0 : planned->second);
      return std::tuple{place->lapsed, spent.has_fault, -static_cast<std::ptrdiff_t>(ahead),
                        recording_.probes[place->probe].steps.size(), place->probe};
    });
    places.resize(count);
    return places;
  }

  /// A hash of all that an acceptance of the place would hold.
  std::size_t content_of(const Occurrence& place) const {
    const std::hash<std::string_view> hash;
    if (!holds_values(place.kind) || place.kind >= Kind::number) return 0;
    std::size_t content = hash(labels_of(place));
    for (const Group& group : place.groups) {
      const Transcript& sample = recording_.captures[place.probe][group.servers[0]].samples[group.sample(0)];
      const Entry* entry = find_entry(sample, place.step, place.conn);
      if (entry == nullptr || place.amid_noise) continue;
      if (place.whole_reply) content = content * 31 + hash(entry->bytes);
      for (const Span mark : group.marks[0]) content = content * 31 + hash(mark.of(entry->bytes));
    }
    return content;
  }

  /// That luck would split the servers the same way in so many of the other probes where they differ in this.
  /// Each probe that shows a style is thus a sample of it.
  double chance_of_the_like(const Occurrence& witness) {
    const Bytes labels = labels_of(witness);
    std::set<std::size_t> probes{witness.probe};
    double like = 0;
    double unlike = 0;
    double log_chance = 0;
    for (const Occurrence* place : by_topic_[{witness.kind, witness.topic}]) {
      const auto is_reused = [](const Capture& capture) {
        return !capture.samples.empty() && capture.samples.back().reused;
      };
      if (std::ranges::any_of(recording_.captures[place->probe], is_reused) ||
          !probes.insert(place->probe).second)
        continue;
      const bool is_like = labels_of(*place) == labels;
      ++(is_like ? like : unlike);
      // Where samples differ, either server may have been the one.
      if (is_like) log_chance += std::log(std::max(place->chance, 0.5));
    }
    const double log_choices =
        std::lgamma(like + unlike + 1) - std::lgamma(like + 1) - std::lgamma(unlike + 1);
    return std::exp(std::clamp(log_chance + log_choices, -100.0, 0.0));
  }

  /// Guessed from how fast the chance has fallen so far. Most luck runs out early, so the first steps are
  /// small.
  std::size_t samples_to_reach(const Occurrence& place, double chance) {
    const auto telling = static_cast<double>(effort(place.probe).telling);
    const double furthest = telling < 4 ? 2 * telling : 3 * telling;
    if (place.lapsed) return std::min(samples_for_lapsed, static_cast<std::size_t>(furthest));
    const double guess = place.chance < 0.5 ? telling * std::log(chance) / std::log(place.chance) : furthest;
    return static_cast<std::size_t>(std::clamp(std::ceil(guess - 0.01), telling + 1, furthest));
  }

  const Recording& recording_;
  const Comparison& comparison_;
  std::map<std::pair<Kind, std::string_view>, Places> by_topic_;
  std::map<std::size_t, Effort> efforts_;
  std::map<std::size_t, std::size_t> wanted_;  ///< By probe: how many telling samples it should have.
};

/// The places of each finding, or of each finding in each probe, that are accepted or else that are not.
std::vector<Places> cases_of(const Comparison& comparison, bool accepted, bool each_probe_alone) {
  std::vector<Places> cases;
  for (const Finding& finding : comparison.findings) {
    std::map<std::size_t, Places> by_probe;
    for (const Occurrence& place : finding.occurrences) {
      if (place.accepted == accepted) by_probe[each_probe_alone ? place.probe : 0].push_back(&place);
    }
    for (auto& [probe, places] : by_probe) cases.push_back(std::move(places));
  }
  // The rarest go first, since their probes often show the common ones too.
  std::ranges::stable_sort(cases, {}, &Places::size);
  return cases;
}

double allowed_chance(const std::vector<Places>& cases) {
  std::set<std::size_t> probes;
  for (const Places& places : cases) probes.insert(places[0]->probe);
  return std::min(loosest_chance, noise::settled_chance * static_cast<double>(probes.size()));
}

}  // namespace

std::vector<std::size_t> samples_wanted(const Recording& recording, const Comparison& comparison,
                                        bool each_probe_alone) {
  Planner planner(recording, comparison);
  for (const std::size_t probe : comparison.changed) planner.want_second(probe);
  for (const std::size_t probe : comparison.doubtful) planner.want_more(probe);
  // What is new must not ride on the confirmation of what is accepted.
  for (const bool accepted : {false, true}) {
    const auto cases = cases_of(comparison, accepted, each_probe_alone);
    const double allowed = each_probe_alone ? noise::settled_chance : allowed_chance(cases);
    for (const Places& places : cases) {
      planner.plan_seconds(places);
      planner.plan_settling(places, allowed);
    }
  }
  return planner.wanted();
}

}  // namespace wireprobe
