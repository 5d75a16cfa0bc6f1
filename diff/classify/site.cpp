#include "diff/classify/site.hpp"

#include <deque>

#include "diff/classify/replies.hpp"
#include "diff/samples.hpp"

namespace wireprobe::classify {
namespace {

bool all_behave_alike(const Site& site) {
  return std::ranges::all_of(site.samples, [&](const Sample& sample) {
    return same_behaviour(*sample.entry, *site.samples[0].entry);
  });
}

DissectOptions blanking(const Probe& probe, const IgnoredBytes& ignored) {
  if (std::ranges::none_of(probe.settings.ignore,
                           [](const IgnoreRule& rule) { return rule.bytes.has_value(); }))
    return {};
  return {.ignored = [&](std::string_view bytes) {
    std::vector<Span> spans;
    for (const IgnoreRule& rule : probe.settings.ignore) {
      if (rule.bytes) std::ranges::copy(ignored.matches(*rule.bytes, bytes), std::back_inserter(spans));
    }
    return joined_spans(std::move(spans));
  }};
}

/// True for the wire and for what was decompressed from it, and false for pieces of those joined up.
bool has_own_bytes(const Source& source) {
  return source.parent() == nullptr || source.decoded_source() == &source;
}

std::vector<std::string_view> matches_in(const Reply& reply, const std::string& pattern,
                                         const IgnoredBytes& ignored) {
  std::vector<std::string_view> matches;
  for (const auto& source : reply.sources) {
    if (!has_own_bytes(*source)) continue;
    for (const Span match : ignored.matches(pattern, source->bytes())) matches.push_back(source->raw(match));
  }
  return matches;
}

/// The dissector has blanked these matches. Each that differs is counted here.
void set_aside_ignored_bytes(Judge& judge, const IgnoredBytes& ignored) {
  const std::vector<Sample>& samples = judge.site().samples;
  for (const IgnoreRule& rule : judge.site().probe.settings.ignore) {
    if (!rule.bytes) continue;
    std::vector<std::vector<std::string_view>> matches;
    matches.reserve(samples.size());
    for (const Sample& sample : samples) matches.push_back(matches_in(*sample.reply, *rule.bytes, ignored));
    const std::size_t most =
        std::ranges::max_element(matches, {}, &std::vector<std::string_view>::size)->size();
    for (std::size_t index = 0; index < most; ++index) {
      auto having = indexes_below(samples.size());
      std::erase_if(having, [&](std::size_t sample) { return index >= matches[sample].size(); });
      const auto groups = partition_by(having, [&](std::size_t sample) { return matches[sample][index]; });
      judge.set_aside(point_among(Kind::bytes, having, groups), describe(rule));
    }
  }
}

/// Samples with the same bytes share a reply.
std::deque<Reply> dissect_samples(Site& site, ProbeDissector& dissector, NamedNodes& named) {
  std::deque<Reply> replies;
  for (auto sample = site.samples.begin(); sample != site.samples.end(); ++sample) {
    const auto twin = std::find_if(site.samples.begin(), sample, [&](const Sample& other) {
      return other.entry->bytes == sample->entry->bytes && other.entry->datagrams == sample->entry->datagrams;
    });
    if (twin == sample)
      named.add(replies.emplace_back(dissector.replies(*sample->transcript, site.step, site.conn)));
    sample->reply = twin == sample ? &replies.back() : twin->reply;
  }
  return replies;
}

void add_hidden(const Node& node, const NamedNodes& named, std::vector<Marks>& marks) {
  if (named.hides(node)) return marks.push_back(marks_of(*node.source, node.extent));
  if (!named.unordering(node).empty()) return marks.push_back(marks_of(*node.source, node.span));
  for (const Node& child : node.children) add_hidden(child, named, marks);
}

void add_counts(const Message& message, const Source& unsteady, std::vector<Span>& spans) {
  for (const StatedLength& length : message.lengths) {
    // A count of elements holds unless all of the list is unsteady, and then it is inside what is left out.
    if (!length.counts_children && unsteady.touches_ignored(length.source->locate(length.covers)))
      spans.push_back(length.source->locate(length.field));
  }
}

void add_counts(const Node& node, const Source& unsteady, std::vector<Span>& spans) {
  const bool counts_bytes =
      node.count.size() > 0 && node.form != Node::Form::list && node.form != Node::Form::members;
  if (counts_bytes && unsteady.touches_ignored(node.source->locate(node.span))) spans.push_back(node.count);
  for (const Node& child : node.children) add_counts(child, unsteady, spans);
}

}  // namespace

Dissecting::Dissecting(const Probe& probe, const IgnoredBytes& ignored_bytes)
    : ignored(ignored_bytes), dissector(probe, blanking(probe, ignored_bytes)) {}

void compare_site(Site& site, Dissecting& dissecting, Observations& seen) {
  if (all_behave_alike(site)) return;
  const std::size_t known = seen.differences.size();
  const std::size_t known_noise = seen.noise.size();
  NamedNodes named(site.probe.settings);
  const auto replies = dissect_samples(site, dissecting.dissector, named);
  Judge judge(site, seen);
  set_aside_ignored_bytes(judge, dissecting.ignored);
  compare_replies(judge, named);
  const auto added = std::span{seen.differences}.subspan(known);
  const bool varied =
      seen.noise.size() > known_noise || std::ranges::count(added, Kind::unstable, &Observation::kind) > 0;
  for (Observation& one : added) one.occurrence.varied = varied;
}

Unsteady unsteady_at(Site& site, Dissecting& dissecting) {
  if (site.probe.settings.ignore.empty() && all_behave_alike(site)) return {};
  NamedNodes named(site.probe.settings);
  const auto replies = dissect_samples(site, dissecting.dissector, named);
  Observations unused;
  Judge judge(site, unused);
  set_aside_ignored_bytes(judge, dissecting.ignored);
  compare_replies(judge, named);
  const Reply& reply = replies.front();
  std::vector<Marks> marks = judge.varied();
  for (const auto& source : reply.sources) {
    if (!has_own_bytes(*source)) continue;
    for (const Span ignored : source->ignored()) marks.push_back(marks_of(*source, ignored));
  }
  for (const Message& message : reply.messages) add_hidden(message.root, named, marks);
  std::vector<Span> spans;
  std::map<const Source*, std::vector<Span>> in_decoded;
  for (const Marks& part : marks) {
    std::ranges::copy(part.on_wire, std::back_inserter(spans));
    if (part.decoded != nullptr)
      std::ranges::copy(part.in_decoded, std::back_inserter(in_decoded[part.decoded]));
  }
  const Source unsteady(reply.whole().bytes(), joined_spans(spans));
  for (const Message& message : reply.messages) {
    add_counts(message, unsteady, spans);
    add_counts(message.root, unsteady, spans);
  }
  Unsteady found{joined_spans(std::move(spans))};
  for (const auto& source : reply.sources) {
    if (has_own_bytes(*source) && source->parent() != nullptr &&
        unsteady.touches_ignored(source->locate(source->all())))
      found.decoded.push_back(
          {std::make_shared<const Bytes>(source->bytes()), joined_spans(in_decoded[source.get()])});
  }
  return found;
}

}  // namespace wireprobe::classify
