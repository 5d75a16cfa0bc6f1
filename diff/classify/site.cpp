#include "diff/classify/site.hpp"

#include <deque>

#include "diff/classify/replies.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

bool all_behave_alike(const Site& site) {
  return std::ranges::all_of(
      site.voices, [&](const Voice& voice) { return same_behaviour(*voice.entry, *site.voices[0].entry); });
}

/// What each voice has that `ignore: bytes` matches. A match that differs is counted, and explains the
/// difference that it makes.
std::vector<std::vector<Span>> find_ignored(Judge& judge, const IgnoredBytes& ignored) {
  const std::vector<Voice>& voices = judge.site().voices;
  std::vector<std::vector<Span>> spans(voices.size());
  for (const IgnoreRule& rule : judge.site().probe.settings.ignore) {
    if (!rule.bytes) continue;
    const auto everyone = indexes_below(voices.size());
    std::vector<std::vector<Span>> matches;
    for (const std::size_t voice : everyone) {
      std::ranges::copy(matches.emplace_back(ignored.matches(*rule.bytes, voices[voice].entry->bytes)),
                        std::back_inserter(spans[voice]));
    }
    const std::size_t most = std::ranges::max_element(matches, {}, &std::vector<Span>::size)->size();
    for (std::size_t index = 0; index < most; ++index) {
      Point point;
      std::vector<std::string_view> texts;
      for (const std::size_t voice : everyone) {
        if (index >= matches[voice].size()) continue;
        point.stances.push_back({voice});
        texts.push_back(matches[voice][index].of(voices[voice].entry->bytes));
      }
      const Partition groups = partition_by(texts, std::identity());
      for (std::size_t at = 0; at < groups.size(); ++at) point.stances[at].group = groups[at];
      if (group_count(groups) > 1) judge.set_aside(point, describe(rule));
    }
  }
  for (auto& own : spans) own = joined_spans(std::move(own));
  return spans;
}

/// Voices with the same bytes share a reply.
std::deque<Reply> tokenise_voices(Site& site, std::vector<std::vector<Span>> ignored) {
  std::deque<Reply> replies;
  for (auto voice = site.voices.begin(); voice != site.voices.end(); ++voice) {
    const auto twin = std::find_if(site.voices.begin(), voice, [&](const Voice& other) {
      return other.entry->bytes == voice->entry->bytes && other.entry->datagrams == voice->entry->datagrams;
    });
    voice->reply = twin != voice
                       ? twin->reply
                       : &replies.emplace_back(tokenise(*voice->entry, *voice->widths, site.requests.hints(),
                                                        std::move(ignored[voice - site.voices.begin()])));
  }
  return replies;
}

void add_hidden(const Node& node, std::vector<Span>& spans) {
  if (node.hidden_by) return spans.push_back(node.source->locate(node.extent));
  for (const Node& child : node.children) add_hidden(child, spans);
}

void add_counts(const Node& node, const Source& unsteady, std::vector<Span>& spans) {
  // A count of elements holds unless all of the list is unsteady, and then it is inside what is left out.
  const bool counts_bytes =
      node.count.size() > 0 && node.form != Node::Form::list && node.form != Node::Form::members;
  if (counts_bytes && unsteady.touches_ignored(node.source->locate(node.span))) spans.push_back(node.count);
  for (const Node& child : node.children) add_counts(child, unsteady, spans);
}

}  // namespace

IgnoredBytes::IgnoredBytes(std::span<const Probe> probes) {
  for (const Probe& probe : probes) {
    for (const IgnoreRule& rule : probe.settings.ignore) {
      if (rule.bytes) compiled_.try_emplace(*rule.bytes, *rule.bytes);
    }
  }
}

std::vector<Span> IgnoredBytes::matches(const std::string& pattern, std::string_view bytes) const {
  const Regex& regex = compiled_.at(pattern);
  std::vector<Span> spans;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto match = regex.search(bytes, at);
    if (!match) break;
    if (match->whole.size() > 0) spans.push_back(match->group);
    at = std::max(match->whole.end, match->whole.begin + 1);
  }
  return spans;
}

bool same_behaviour(const Entry& left, const Entry& right) {
  return left.end == right.end && left.status == right.status && left.datagrams == right.datagrams &&
         left.bytes == right.bytes;
}

void compare_site(Site& site, const IgnoredBytes& ignored, Observations& seen) {
  if (all_behave_alike(site)) return;
  const std::size_t known = seen.differences.size();
  const std::size_t known_noise = seen.noise.size();
  Judge judge(site, seen);
  const auto replies = tokenise_voices(site, find_ignored(judge, ignored));
  compare_replies(judge);
  const auto added = std::span{seen.differences}.subspan(known);
  const bool varied =
      seen.noise.size() > known_noise || std::ranges::count(added, Kind::unstable, &Observation::kind) > 0;
  for (Observation& one : added) one.occurrence.varied = varied;
}

std::vector<Span> unsteady_at(Site& site, const IgnoredBytes& ignored) {
  if (site.probe.settings.ignore.empty() && all_behave_alike(site)) return {};
  Observations unused;
  Judge judge(site, unused);
  const auto replies = tokenise_voices(site, find_ignored(judge, ignored));
  compare_replies(judge);
  const Reply& reply = replies.front();
  std::vector<Span> spans = judge.varied();
  std::ranges::copy(reply.whole().ignored(), std::back_inserter(spans));
  for (const Message& message : reply.messages) add_hidden(message.root, spans);
  const Source unsteady(reply.whole().bytes(), joined_spans(spans));
  for (const Message& message : reply.messages) add_counts(message.root, unsteady, spans);
  return joined_spans(std::move(spans));
}

}  // namespace wireprobe
