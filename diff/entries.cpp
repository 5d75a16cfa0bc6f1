#include "diff/entries.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diff/accepting.hpp"
#include "diff/content.hpp"

namespace wireprobe {
namespace {

/// For each group of servers, every style that it shows in these places.
AcceptedContent style_of(const Recording& recording, const Finding& finding, const Bytes& subject,
                         const std::vector<const Occurrence*>& places) {
  std::vector<std::set<Bytes>> styles_by_server(recording.servers.size());
  for (const Occurrence* place : places) {
    for (const Group& group : place->groups) {
      for (const std::size_t server : group.servers) styles_by_server[server].insert(style_name(group));
    }
  }
  AcceptedContent content{finding.kind, subject};
  for (const auto& group : finding.groups) {
    std::vector<std::string> names;
    std::set<Bytes> styles;
    for (const std::size_t server : group) {
      names.push_back(recording.servers[server]);
      styles.merge(styles_by_server[server]);
    }
    for (const Bytes& style : styles) content.deeds.push_back({names, style});
  }
  return content;
}

/// Gathers contents, so that the places with the same one share it.
class EntryBuilder {
 public:
  void add(AcceptedContent content) {
    Key key{content.kind, content.subject, content.places.empty(), {}};
    for (const auto& [servers, did] : content.deeds) std::get<3>(key).emplace_back(servers, did);
    const auto [known, is_new] = index_.try_emplace(std::move(key), contents_.size());
    if (is_new) return contents_.push_back(std::move(content));
    std::ranges::move(content.places, std::back_inserter(contents_[known->second].places));
  }

  /// The file lists each probe once in a content, and each of its steps once.
  std::vector<AcceptedContent> take() {
    for (AcceptedContent& content : contents_) {
      std::map<std::string, std::size_t> rank;
      std::set<std::pair<std::string, std::string>> listed;
      std::vector<AcceptedPlace> places;
      for (const AcceptedPlace& place : content.places) {
        rank.try_emplace(place.probe, rank.size());
        if (listed.emplace(place.probe, place.step).second) places.push_back(place);
      }
      std::ranges::stable_sort(places, {}, [&](const AcceptedPlace& place) { return rank[place.probe]; });
      content.places = std::move(places);
    }
    return std::move(contents_);
  }

 private:
  using Key = std::tuple<Kind, Bytes, bool, std::vector<std::pair<std::vector<std::string>, Bytes>>>;
  std::map<Key, std::size_t> index_;
  std::vector<AcceptedContent> contents_;
};

void add_styles(const Recording& recording, const Finding& finding, EntryBuilder& builder) {
  std::map<Bytes, std::vector<const Occurrence*>> by_subject;
  for (const Occurrence& place : finding.occurrences)
    by_subject[without_indexes(place.subject)].push_back(&place);
  for (const auto& [subject, places] : by_subject) builder.add(style_of(recording, finding, subject, places));
}

void add_places(const Recording& recording, const Contents& contents, const Finding& finding, bool everywhere,
                EntryBuilder& builder) {
  std::vector<const Occurrence*> in_order;
  in_order.reserve(finding.occurrences.size());
  for (const Occurrence& place : finding.occurrences) in_order.push_back(&place);
  std::ranges::stable_sort(in_order, {}, [](const Occurrence* place) {
    return std::tuple{place->is_consequence, place->probe, place->step};
  });
  for (const Occurrence* place : in_order) {
    if (everywhere && !is_style(place->kind)) {
      builder.add({place->kind, without_indexes(place->subject),
                   contents.deeds(*place, Contents::Spelling::anywhere)});
    } else {
      builder.add({place->kind,
                   place->subject,
                   contents.deeds(*place, Contents::Spelling::in_place),
                   {accepted_place(recording, *place)}});
    }
  }
}

/// Knows which parts of the old entries must outlive their replacement.
class StillNeeded {
 public:
  StillNeeded(const Recording& recording, const CompareOptions& options, const Comparison& comparison)
      : partial_(options.partial) {
    for (const Probe& probe : recording.probes) probes_.insert(probe.name);
    for (const Finding& finding : comparison.findings) {
      for (const Occurrence& place : finding.occurrences) {
        if (!place.accepted) continue;
        fields_.emplace(place.accepted_by, place.kind, without_indexes(place.subject));
        if (place.accepted_by == finding.id) continue;
        const auto [probe, step] = accepted_place(recording, place);
        places_of_others_.emplace(place.accepted_by, place.kind, place.subject, probe, step);
      }
    }
  }

  void add_from(const Acceptance& old, EntryBuilder& builder) const {
    for (AcceptedContent content : old.contents) {
      content.implies_consequences = false;
      if (content.places.empty()) {
        const bool is_in_use = partial_ || fields_.contains({old.id, content.kind, content.subject});
        if (is_in_use && !is_style(content.kind)) builder.add(std::move(content));
        continue;
      }
      std::erase_if(content.places, [&](const AcceptedPlace& place) {
        return !(partial_ && !probes_.contains(place.probe)) &&
               !places_of_others_.contains({old.id, content.kind, content.subject, place.probe, place.step});
      });
      if (!content.places.empty()) builder.add(std::move(content));
    }
  }

 private:
  bool partial_;
  std::set<std::string_view> probes_;
  std::set<std::tuple<std::string, Kind, Bytes>> fields_;
  /// Those that an entry accepts for a finding with another id, as when its own has split in two.
  std::set<std::tuple<std::string, Kind, Bytes, std::string, std::string>> places_of_others_;
};

}  // namespace

std::vector<Acceptance> entries_for(const Recording& recording, const CompareOptions& options,
                                    const Comparison& comparison, std::span<const Finding* const> chosen,
                                    const AcceptRequest& request) {
  const IgnoredBytes ignored(recording.probes);
  const Contents contents{recording, ignored};
  const StillNeeded needed{recording, options, comparison};
  std::map<std::string_view, const Acceptance*> old_entries;
  for (const Acceptance& old : options.accepted) old_entries.try_emplace(old.id, &old);

  std::vector<Acceptance> entries;
  for (const Finding* finding : chosen) {
    EntryBuilder builder;
    if (is_style(finding->kind)) {
      add_styles(recording, *finding, builder);
    } else {
      add_places(recording, contents, *finding, request.everywhere, builder);
    }
    if (const auto old = old_entries.find(finding->id); old != old_entries.end())
      needed.add_from(*old->second, builder);
    entries.push_back({finding->id, request.why, builder.take()});
  }
  return entries;
}

}  // namespace wireprobe
