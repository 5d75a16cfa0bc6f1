#include "diff/accepting.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diff/content.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

using Spelling = Contents::Spelling;

/// A server's stored captures may do what it was accepted for itself.
bool names_server(const Deed& deed, std::string_view server) {
  const std::string_view live =
      server.ends_with(stored_suffix) ? server.substr(0, server.size() - stored_suffix.size()) : server;
  return std::ranges::any_of(deed.servers,
                             [&](const std::string& name) { return name == server || name == live; });
}

bool covers(const AcceptedContent& accepted, const std::vector<Deed>& deeds) {
  return std::ranges::all_of(deeds, [&](const Deed& deed) {
    return std::ranges::all_of(deed.servers, [&](const std::string& server) {
      return std::ranges::any_of(accepted.deeds, [&](const Deed& known) {
        return names_server(known, server) && is_same_content(accepted.kind, known.did, deed.did);
      });
    });
  });
}

/// Without the servers that the content says nothing about.
std::vector<Deed> only_named(std::vector<Deed> deeds, const AcceptedContent& accepted) {
  for (Deed& deed : deeds) {
    std::erase_if(deed.servers, [&](const std::string& server) {
      return std::ranges::none_of(accepted.deeds,
                                  [&](const Deed& known) { return names_server(known, server); });
    });
  }
  return deeds;
}

/// Each server keeps to a style that was accepted for it, and none that were alike now differ.
bool covers_style(const Recording& recording, const AcceptedContent& accepted, const Occurrence& place) {
  std::map<const Deed*, const Group*> group_by_deed;
  for (const Group& group : place.groups) {
    for (const std::size_t server : group.servers) {
      const std::string& name = recording.servers[server];
      if (!covers(accepted, {{{name}, style_name(group)}})) return false;
      auto first = std::ranges::find_if(
          accepted.deeds, [&](const Deed& deed) { return std::ranges::count(deed.servers, name) > 0; });
      if (first == accepted.deeds.end())
        first =
            std::ranges::find_if(accepted.deeds, [&](const Deed& deed) { return names_server(deed, name); });
      if (group_by_deed.try_emplace(&*first, &group).first->second != &group) return false;
    }
  }
  return true;
}

/// Contents that are the same but for noise in a number have the same outline.
Bytes outline_of(Bytes did) {
  std::erase_if(did, [](char byte) { return !is_letter(byte); });
  return did;
}

/// The entries of accepted.yaml, indexed so that looking a place up costs the same however many there are.
class AcceptedIndex {
 public:
  struct Listed {
    const Acceptance* entry = nullptr;
    const AcceptedContent* content = nullptr;
  };
  struct Match {
    std::vector<const Acceptance*> accepting;
    std::vector<Listed> outdated;  ///< They name the place, with other content.
    bool implies_consequences = false;
    bool is_contradicted = false;  ///< A server that an outdated content names now does something else.
  };

  /// With `ignoring_places`, every content counts as accepted everywhere.
  AcceptedIndex(const Recording& recording, const IgnoredBytes& ignored,
                const std::vector<Acceptance>& accepted, bool ignoring_places)
      : recording_(recording), contents_(recording, ignored) {
    for (const Acceptance& entry : accepted) {
      for (const AcceptedContent& content : entry.contents) add({&entry, &content}, ignoring_places);
    }
  }

  Match find(const Occurrence& place) const {
    Match match;
    find_in_place(place, match);
    for (auto [style, end] = styles_.equal_range({place.kind, without_indexes(place.subject)}); style != end;
         ++style) {
      if (covers_style(recording_, *style->second.content, place))
        match.accepting.push_back(style->second.entry);
    }
    if (const Acceptance* entry = find_anywhere(place)) match.accepting.push_back(entry);
    return match;
  }

 private:
  using Field = std::pair<Kind, Bytes>;
  struct Anywhere {
    std::multimap<Bytes, Listed> by_text;
    std::multimap<Bytes, Listed> noisy_by_outline;
  };

  void add(Listed listed, bool ignoring_places) {
    const AcceptedContent& content = *listed.content;
    if (content.places.empty() && is_style(content.kind)) {
      styles_.emplace(Field{content.kind, content.subject}, listed);
    } else if (content.places.empty() || ignoring_places) {
      Anywhere& known = anywhere_[{content.kind, without_indexes(content.subject)}];
      const bool is_inexact = has_noise(content.deeds) || content.kind == Kind::timing;
      for (const Deed& deed : content.deeds) {
        if (is_inexact) known.noisy_by_outline.emplace(outline_of(deed.did), listed);
        known.by_text.emplace(deed.did, listed);
      }
    } else {
      for (const auto& [probe, step] : content.places)
        by_place_.emplace(std::tuple{content.kind, content.subject, probe, step}, listed);
    }
  }

  void find_in_place(const Occurrence& place, Match& match) const {
    const auto [probe, step] = accepted_place(recording_, place);
    auto [known, end] = by_place_.equal_range({place.kind, place.subject, probe, step});
    if (known == end) return;
    for (const auto deeds = contents_.deeds(place, Spelling::in_place); known != end; ++known) {
      const auto [entry, content] = known->second;
      const bool holds = covers(*content, deeds) ||
                         (has_noise(deeds) && covers(*content, contents_.deeds(place, Spelling::format_1)));
      if (holds) {
        match.accepting.push_back(entry);
        match.implies_consequences = match.implies_consequences || content->implies_consequences;
      } else {
        match.outdated.push_back(known->second);
        match.is_contradicted = match.is_contradicted || !covers(*content, only_named(deeds, *content));
      }
    }
  }

  /// A content that covers the place has each of its deeds, so the candidates of all deeds are tried in
  /// turn: the deed with the fewest ends the search.
  const Acceptance* find_anywhere(const Occurrence& place) const {
    const auto field = anywhere_.find({place.kind, without_indexes(place.subject)});
    if (field == anywhere_.end()) return nullptr;
    const auto deeds = contents_.deeds(place, Spelling::anywhere);
    const auto search = [&](const std::multimap<Bytes, Listed>& index, auto key_of) -> const Acceptance* {
      std::vector<decltype(index.equal_range(Bytes{}))> ranges;
      ranges.reserve(deeds.size());
      for (const Deed& deed : deeds) ranges.push_back(index.equal_range(key_of(deed.did)));
      while (!ranges.empty()) {
        for (auto& [next, end] : ranges) {
          if (next == end) return nullptr;
          if (covers(*next->second.content, deeds)) return next->second.entry;
          ++next;
        }
      }
      return nullptr;
    };
    const Acceptance* exact = search(field->second.by_text, std::identity());
    return exact != nullptr ? exact : search(field->second.noisy_by_outline, outline_of);
  }

  const Recording& recording_;
  Contents contents_;
  std::multimap<std::tuple<Kind, Bytes, std::string, std::string>, Listed> by_place_;
  std::multimap<Field, Listed> styles_;
  std::map<Field, Anywhere> anywhere_;
};

/// Whether the recording has all that the entry speaks of.
bool could_match(const Recording& recording, const CompareOptions& options, const Acceptance& entry,
                 const std::set<std::string_view>& probes) {
  std::set<std::string_view> servers;
  for (const AcceptedContent& content : entry.contents) {
    for (const Deed& deed : content.deeds) servers.insert(deed.servers.begin(), deed.servers.end());
    const auto was_left_out = [&](const AcceptedPlace& place) { return !probes.contains(place.probe); };
    if (options.partial && (content.places.empty() || std::ranges::any_of(content.places, was_left_out)))
      return false;
  }
  const auto took_part = [&](std::string_view name) {
    return std::ranges::count(recording.servers, name) > 0 &&
           std::ranges::count(recording.trouble, name, &Trouble::server) == 0;
  };
  return std::ranges::all_of(servers, took_part) &&
         std::ranges::any_of(servers, is_stored) == options.against_stored;
}

}  // namespace

AcceptedPlace accepted_place(const Recording& recording, const Occurrence& place) {
  const Probe& probe = recording.probes[place.probe];
  return {probe.name, (place.step < probe.setup_steps ? "setup " : "") +
                          std::to_string(step_number(probe, place.step)) +
                          (place.conn == "main" ? "" : " on " + place.conn)};
}

Bytes without_indexes(std::string_view subject) {
  Bytes general;
  while (!subject.empty()) {
    const std::size_t close = subject.starts_with('[') ? subject.find_first_not_of("0123456789", 1) : 0;
    const bool is_index = close > 1 && close < subject.size() && subject[close] == ']';
    general += is_index ? "[*]" : subject.substr(0, 1);
    subject.remove_prefix(is_index ? close + 1 : 1);
  }
  return general;
}

void apply_acceptances(const Recording& recording, const CompareOptions& options, const IgnoredBytes& ignored,
                       Comparison& comparison) {
  const AcceptedIndex index{recording, ignored, options.accepted, false};
  std::set<std::string_view> still_showing;
  for (Finding& finding : comparison.findings) {
    // A finding lists its consequences last, so their causes have been looked up by then.
    std::map<std::pair<std::size_t, std::string_view>, const Acceptance*> implying;
    for (Occurrence& place : finding.occurrences) {
      auto [accepting, outdated, implies_consequences, is_contradicted] = index.find(place);
      if (implies_consequences) implying.try_emplace({place.probe, place.conn}, accepting.front());
      if (const auto cause = implying.find({place.probe, place.conn});
          accepting.empty() && place.is_consequence && !is_contradicted && cause != implying.end()) {
        accepting.push_back(cause->second);
        for (const auto& listed : outdated) accepting.push_back(listed.entry);
      }
      for (const Acceptance* entry : accepting) still_showing.insert(entry->id);
      place.accepted = !accepting.empty();
      if (place.accepted) {
        place.accepted_by = accepting.front()->id;
        finding.why = accepting.front()->why;
        continue;
      }
      still_showing.insert(finding.id);
      if (outdated.empty()) continue;
      for (const auto& listed : outdated) still_showing.insert(listed.entry->id);
      place.accepted_as = outdated.front().content->deeds;
      comparison.changed.push_back(place.probe);
    }
    finding.accepted = std::ranges::all_of(finding.occurrences, &Occurrence::accepted);
  }
  std::set<std::string_view> probes;
  for (const Probe& probe : recording.probes) probes.insert(probe.name);
  for (const Acceptance& entry : options.accepted) {
    if (!still_showing.contains(entry.id) && could_match(recording, options, entry, probes))
      comparison.stale.push_back(entry.id);
  }
}

bool is_known(const Recording& recording, const Finding& finding, const std::vector<Acceptance>& accepted) {
  if (std::ranges::count(accepted, finding.id, &Acceptance::id) > 0) return true;
  const IgnoredBytes ignored(recording.probes);
  const AcceptedIndex index{recording, ignored, accepted, true};
  return std::ranges::none_of(finding.occurrences,
                              [&](const Occurrence& place) { return index.find(place).accepting.empty(); });
}

}  // namespace wireprobe
