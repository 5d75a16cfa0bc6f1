#include "diff/accepting.hpp"

#include <set>

#include "diff/classify/probe_walk.hpp"
#include "diff/classify/replies.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

std::string step_name(const Probe& probe, std::size_t step) {
  return (step < probe.setup_steps ? "setup " : "") + std::to_string(step_number(probe, step));
}

/// The bytes of a span, with a star for each unsteady part. A whole line that is ignored, as a header can be
/// whether it is there or not, leaves nothing.
Bytes steady_text(std::string_view bytes, Span span, const std::vector<Span>& unsteady) {
  Bytes text;
  for (auto part = std::ranges::upper_bound(unsteady, span.begin, {}, &Span::end);
       part != unsteady.end() && part->begin < span.end; ++part) {
    if (part->begin > span.begin) text += Span{span.begin, part->begin}.of(bytes);
    if (!part->of(bytes).ends_with('\n')) text += '*';
    span.begin = std::min(part->end, span.end);
  }
  return text.append(span.of(bytes));
}

/// What one server did in one place: all that the finding stands for, less noise and what is ignored.
Bytes content_of(const Recording& recording, Kind kind, const Occurrence& place, const Group& group,
                 std::size_t member, const IgnoredBytes& ignored) {
  const std::size_t server = group.servers[member];
  const auto has_server = [&](const Group& other) { return std::ranges::count(other.servers, server) > 0; };
  if (std::ranges::count_if(place.groups, has_server) > 1) return "varies";
  const std::vector<Span>& marks = group.marks[member];
  const bool is_whole = place.whole_reply && !(kind == Kind::expectation && group.label == "as expected");
  if (!is_whole && std::ranges::all_of(marks, [](Span mark) { return mark.size() == 0; })) return group.label;

  const Capture& capture = recording.captures[place.probe][server];
  const Entry* entry = find_entry(capture.samples[group.sample(member)], place.step, place.conn);
  const Entry silence;
  if (entry == nullptr) entry = &silence;
  auto samples = telling_samples(capture);
  std::erase(samples, group.sample(member));
  samples.insert(samples.begin(), group.sample(member));
  const auto unsteady =
      unsteady_among(recording, place.probe, server, samples, place.step, place.conn, ignored);
  if (is_whole) {
    const Bytes text = steady_text(entry->bytes, {0, entry->bytes.size()}, unsteady);
    const Bytes datagrams =
        entry->datagrams.size() > 1 ? " in " + count_of(entry->datagrams.size(), "datagram") : "";
    return (entry->bytes.empty() ? "nothing" : brief(text)) + datagrams + ", " + ending_words(*entry);
  }
  Bytes text;
  for (const Span mark : marks)
    text.append(text.empty() ? "" : " ").append(steady_text(entry->bytes, mark, unsteady));
  // Where noise differs in its shape, the label says how.
  if (text.find('*') != Bytes::npos && group.label.find('<') != Bytes::npos && place.varied)
    text += " as " + group.label;
  return brief(text);
}

AcceptedPlace place_of(const Recording& recording, const Occurrence& occurrence) {
  const Probe& probe = recording.probes[occurrence.probe];
  return {probe.name, step_name(probe, occurrence.step), occurrence.conn, occurrence.subject};
}

std::vector<Deed> deeds_of(const Recording& recording, Kind kind, const Occurrence& place,
                           const IgnoredBytes& ignored) {
  std::vector<Deed> deeds;
  for (const Group& group : place.groups) {
    for (std::size_t member = 0; member < group.servers.size(); ++member) {
      Bytes did = content_of(recording, kind, place, group, member, ignored);
      auto deed = std::ranges::find(deeds, did, &Deed::did);
      if (deed == deeds.end()) deed = deeds.insert(deed, {{}, std::move(did)});
      const std::string& name = recording.servers[group.servers[member]];
      if (std::ranges::count(deed->servers, name) == 0) deed->servers.push_back(name);
    }
  }
  return deeds;
}

/// A server's stored captures may do what it was accepted for itself.
bool names_server(const Deed& deed, std::string_view server) {
  const std::string_view live =
      server.ends_with(stored_suffix) ? server.substr(0, server.size() - stored_suffix.size()) : server;
  return std::ranges::any_of(deed.servers,
                             [&](const std::string& name) { return name == server || name == live; });
}

bool has_done(const std::vector<Deed>& accepted, std::string_view server, std::string_view did) {
  return std::ranges::any_of(accepted,
                             [&](const Deed& deed) { return deed.did == did && names_server(deed, server); });
}

bool covers(const std::vector<Deed>& accepted, const std::vector<Deed>& deeds) {
  return std::ranges::all_of(deeds, [&](const Deed& deed) {
    return std::ranges::all_of(
        deed.servers, [&](const std::string& server) { return has_done(accepted, server, deed.did); });
  });
}

/// Each server keeps to a style that was accepted for it, and none that were alike now differ.
bool covers_style(const Recording& recording, const Acceptance& acceptance, const Occurrence& place) {
  if (acceptance.subject != place.subject) return false;
  std::map<const Deed*, const Group*> group_by_deed;
  for (const Group& group : place.groups) {
    for (const std::size_t server : group.servers) {
      const std::string& name = recording.servers[server];
      if (!has_done(acceptance.deeds, name, group.label)) return false;
      auto first = std::ranges::find_if(
          acceptance.deeds, [&](const Deed& deed) { return std::ranges::count(deed.servers, name) > 0; });
      if (first == acceptance.deeds.end())
        first = std::ranges::find_if(acceptance.deeds,
                                     [&](const Deed& deed) { return names_server(deed, name); });
      if (group_by_deed.try_emplace(&*first, &group).first->second != &group) return false;
    }
  }
  return true;
}

/// Whether the recording has all that the acceptance speaks of.
bool could_match(const Recording& recording, const CompareOptions& options, const Acceptance& acceptance,
                 const std::set<std::string_view>& probes) {
  std::set<std::string_view> servers;
  const auto add_servers = [&](const std::vector<Deed>& deeds) {
    for (const Deed& deed : deeds) servers.insert(deed.servers.begin(), deed.servers.end());
  };
  add_servers(acceptance.deeds);
  for (const AcceptedPlace& place : acceptance.places) {
    add_servers(place.deeds);
    if (options.partial && !probes.contains(place.probe)) return false;
  }
  const auto is_stored = [](std::string_view name) { return name.ends_with(stored_suffix); };
  const auto took_part = [&](std::string_view name) {
    return std::ranges::count(recording.servers, name) > 0 &&
           std::ranges::count(recording.trouble, name, &Trouble::server) == 0;
  };
  return !(options.partial && is_style(acceptance.kind)) && std::ranges::all_of(servers, took_part) &&
         std::ranges::any_of(servers, is_stored) == options.against_stored;
}

}  // namespace

Acceptance acceptance_of(const Recording& recording, const Finding& finding, std::string why) {
  Acceptance acceptance{.id = finding.id, .kind = finding.kind, .why = std::move(why)};
  if (is_style(finding.kind)) {
    acceptance.subject = finding.subject;
    std::vector<std::set<Bytes>> labels(recording.servers.size());
    for (const Occurrence& occurrence : finding.occurrences) {
      for (const Group& group : occurrence.groups) {
        for (const std::size_t server : group.servers) labels[server].insert(group.label);
      }
    }
    for (const auto& group : finding.groups) {
      std::vector<std::string> names;
      std::set<Bytes> styles;
      for (const std::size_t server : group) {
        names.push_back(recording.servers[server]);
        styles.merge(labels[server]);
      }
      for (const Bytes& style : styles) acceptance.deeds.push_back({names, style});
    }
    return acceptance;
  }
  const IgnoredBytes ignored(recording.probes);
  std::vector<const Occurrence*> in_order;
  in_order.reserve(finding.occurrences.size());
  for (const Occurrence& occurrence : finding.occurrences) in_order.push_back(&occurrence);
  std::ranges::stable_sort(in_order, {},
                           [](const Occurrence* place) { return std::pair{place->probe, place->step}; });
  for (const Occurrence* occurrence : in_order) {
    acceptance.places.push_back(place_of(recording, *occurrence));
    acceptance.places.back().deeds = deeds_of(recording, finding.kind, *occurrence, ignored);
  }
  return acceptance;
}

void apply_acceptances(const Recording& recording, const CompareOptions& options, const IgnoredBytes& ignored,
                       Comparison& comparison) {
  using Key = std::tuple<Kind, std::string, std::string, std::string, Bytes>;
  const auto key_of = [](Kind kind, const AcceptedPlace& place) {
    return Key{kind, place.probe, place.step, place.conn, place.subject};
  };
  std::multimap<Key, std::pair<const Acceptance*, const AcceptedPlace*>> by_place;
  std::multimap<Kind, const Acceptance*> by_style;
  for (const Acceptance& acceptance : options.accepted) {
    if (is_style(acceptance.kind)) by_style.emplace(acceptance.kind, &acceptance);
    for (const AcceptedPlace& place : acceptance.places)
      by_place.emplace(key_of(acceptance.kind, place), std::pair{&acceptance, &place});
  }
  const auto accepting = [&](Kind kind, const Occurrence& occurrence) -> const Acceptance* {
    for (auto [style, end] = by_style.equal_range(kind); style != end; ++style) {
      if (covers_style(recording, *style->second, occurrence)) return style->second;
    }
    auto [known, end] = by_place.equal_range(key_of(kind, place_of(recording, occurrence)));
    if (known == end) return nullptr;
    for (const auto deeds = deeds_of(recording, kind, occurrence, ignored); known != end; ++known) {
      if (covers(known->second.second->deeds, deeds)) return known->second.first;
    }
    comparison.changed.push_back(occurrence.probe);
    return nullptr;
  };

  std::set<const Acceptance*> used;
  for (Finding& finding : comparison.findings) {
    for (Occurrence& occurrence : finding.occurrences) {
      const Acceptance* acceptance = accepting(finding.kind, occurrence);
      if (acceptance == nullptr) continue;
      occurrence.accepted = true;
      finding.why = acceptance->why;
      used.insert(acceptance);
    }
    finding.accepted = std::ranges::all_of(finding.occurrences, &Occurrence::accepted);
  }
  std::set<std::string_view> probes;
  for (const Probe& probe : recording.probes) probes.insert(probe.name);
  for (const Acceptance& acceptance : options.accepted) {
    if (!used.contains(&acceptance) && could_match(recording, options, acceptance, probes))
      comparison.stale.push_back(acceptance.id);
  }
}

}  // namespace wireprobe
