#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "diff/compare.hpp"
#include "diff/noise/pieces.hpp"
#include "diff/noise/times.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/assertion.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

/// What has varied is only a part of what will: the low byte of a clock, the last digit of a counter.
Span widened(const Sample& sample, Span span) {
  constexpr std::size_t rest_of_a_number = 7;
  const std::string_view bytes = sample.entry.bytes;
  const auto spot = spot_at(*sample.tree, span);
  const Node* leaf = spot && spot->field.node->is_leaf() ? spot->field.node : nullptr;
  const Span field = leaf != nullptr ? leaf->source->locate(leaf->span) : Span{0, bytes.size()};
  if (leaf != nullptr && leaf->meaning)
    return {std::min(span.begin, field.begin), std::max(span.end, field.end)};
  if (leaf != nullptr && leaf->form == Node::Form::opaque)
    return {std::max(span.begin, field.begin + rest_of_a_number) - rest_of_a_number,
            std::min(span.end + rest_of_a_number, field.end)};
  while (span.begin > 0 && is_alphanumeric(bytes[span.begin - 1])) --span.begin;
  while (span.end < bytes.size() && is_alphanumeric(bytes[span.end])) ++span.end;
  return span;
}

/// Noise, ignored bytes, times, names, and the lengths that count any of them.
std::vector<Span> wildcards_of(const Recording& recording, std::size_t probe, const Sample& sample) {
  const Transcript& transcript = recording.captures[probe][sample.server].samples[0];
  const Seen seen{transcript, sample.entry.step, sample.entry.conn};
  const std::string_view bytes = sample.entry.bytes;
  std::vector<Span> spans;
  if (bytes.empty()) return spans;
  for (const Span span :
       unsteady_spans(recording, probe, sample.server, &seen.entry() - transcript.entries.data()))
    spans.push_back(widened(sample, sample.unmasked(span, seen.entry().bytes)));
  for (auto time = noise::find_time(bytes); time; time = noise::find_time(bytes, time->end)) {
    if (sample.entry.clock && noise::holds_time_near(time->of(bytes), *sample.entry.clock))
      spans.push_back(*time);
  }
  for (const auto& [name, text] : sample.stand_ins) {
    for (std::size_t at = bytes.find(text); at != Bytes::npos && name != "$";
         at = bytes.find(text, at + text.size()))
      spans.push_back({at, at + text.size()});
  }
  for (const Message& message : sample.tree->messages) {
    for (const StatedLength& length : message.lengths) {
      const Span covered = length.source->locate(length.covers);
      const auto is_counted = [&](Span span) { return span.begin < covered.end && covered.begin < span.end; };
      if (!length.counts_children && std::ranges::any_of(spans, is_counted))
        spans.push_back(length.source->locate(length.field));
    }
  }
  return joined_spans(std::move(spans));
}

Condition every_byte(const Recording& recording, std::size_t probe, const Samples& right) {
  constexpr std::size_t longest_pattern = 8000;
  const std::string_view bytes = right[0].entry.bytes;
  const std::vector<Span> wildcards = wildcards_of(recording, probe, right[0]);
  if (wildcards.empty()) return equality({}, {Bytes{bytes}}, "the reply");
  Condition condition{.words = "the same bytes, but for noise"};
  for (const bool is_loose : {false, true}) {
    std::string pattern = "^";
    std::size_t done = 0;
    for (const Span& span : wildcards) {
      const std::string_view text = span.of(bytes);
      const bool is_line = !is_loose && escape(text) == text && is_utf8(bytes.substr(span.end, 1)) &&
                           bytes.find('\0') == Bytes::npos;
      pattern += Regex::quote(Span{std::exchange(done, span.end), span.begin}.of(bytes));
      // A stand-in is one word, but a secret may be several.
      const auto is_in_text = [&](const auto& stand_in) { return text.find(stand_in.second) != Bytes::npos; };
      const bool is_word =
          text.find_first_of(" ,\"") == Bytes::npos && std::ranges::none_of(right[0].stand_ins, is_in_text);
      pattern += !is_line ? R"([\s\S]*?)" : is_word ? R"([^\s,"]*)" : R"([^\r\n]*)";
    }
    pattern += Regex::quote(bytes.substr(done)) + "$";
    if (pattern.size() > longest_pattern)
      throw Error(fmt::format("--exact takes a reply with noise only up to {} bytes", longest_pattern));
    condition.predicate = {"all_match", {Pattern{pattern}}};
    if (std::ranges::all_of(right, [&](const Sample& sample) { return condition.holds(sample); }))
      return condition;
  }
  throw Error("the replies of the server to be like vary too much for --exact");
}

}  // namespace

void claim_every_byte(const Recording& recording, Assertion& assertion) {
  const Occurrence& place = assertion.place;
  const Probe& probe = recording.probes[place.probe];
  const Claim point = std::exchange(assertion.claims, {})[0];
  const std::vector<std::size_t> group = assertion.passing;
  for (std::size_t step = 0; step < probe.steps.size(); ++step) {
    for (const std::string& conn :
         probe.steps[step].compare ? connections_until(probe, step) : std::vector<std::string>{}) {
      const Samples right = samples_of(recording, std::span{group}.first(1), place.probe, step, conn);
      Claim claim{step, conn, step == point.step && conn == point.conn ? point.conditions : Conditions{}};
      const Transcript& transcript = recording.captures[place.probe][group[0]].samples[0];
      if (step == 0 || Seen{transcript, step - 1, conn}.entry().end == Ending::open) {
        claim.conditions.push_back(every_byte(recording, place.probe, right));
        const Reading ending{Reading::Origin::ending};
        Condition ends = equality(ending, ending(right[0]).pieces, "the connection");
        if (right[0].entry.end == Ending::truncated)
          ends = {ending, {"are", {"open"}}, "the connection to end", false};
        if (std::ranges::all_of(right, [&](const Sample& sample) { return ends.holds(sample); }))
          claim.conditions.push_back(ends);
      }
      for (const Sample& other :
           samples_of(recording, std::span{group}.subspan(1), place.probe, step, conn)) {
        const bool fails = std::ranges::any_of(
            claim.conditions, [&](const Condition& condition) { return !condition.holds(other); });
        if (fails && std::erase(assertion.passing, other.server) > 0)
          assertion.failing.push_back(other.server);
      }
      if (!claim.conditions.empty()) assertion.claims.push_back(std::move(claim));
    }
  }
  std::ranges::sort(assertion.failing);
}

}  // namespace wireprobe
