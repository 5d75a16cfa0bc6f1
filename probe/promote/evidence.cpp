#include "probe/promote/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/report/view/finding_view.hpp"

namespace wireprobe {
namespace {

/// A test can mask a name, but not its encodings. So those differ from sample to sample, as noise does.
std::map<std::string, Bytes> stand_ins_for(const Widths& widths, std::size_t sample) {
  std::map<std::string, Bytes> stand_ins;
  for (const auto& [written, width] : widths) {
    const std::string name = written.substr(2, written.size() - 3);
    Bytes text = name == "$" ? name : "";
    const std::string seed = name.find(':') == Bytes::npos ? name : fmt::format("{}{}", name, sample);
    while (text.size() < width) text += stable_hash(seed + text);
    text.resize(width);
    for (char& byte : text) {
      if (name != "$") byte = static_cast<char>(name.starts_with("PORT") ? '1' + byte % 9 : 'g' + byte % 20);
    }
    stand_ins[name] = text;
  }
  return stand_ins;
}

Bytes unmask(std::string_view bytes, const Sample& sample) {
  return fill(bytes, {sample.stand_ins.begin(), sample.stand_ins.end()});
}

void note_fate(const Entry& entry, std::size_t step, Sample& sample) {
  sample.timed_out = sample.timed_out || (entry.step == step && entry.timeout);
  if (!entry.status && entry.died.empty()) return;
  const int number = whole_number<int>(entry.died.substr(entry.died.rfind(' ') + 1)).value_or(0);
  const int status = entry.status.value_or(entry.died.starts_with("signal") ? -number : number);
  sample.state = fmt::format("status {}", status < 0 ? 128 - status : status);
}

Sample sample_of(const Probe& probe, const Transcript& captured, Sample sample, std::size_t step,
                 const std::string& conn) {
  sample.stand_ins = stand_ins_for(captured.widths, sample.index);
  const auto transcript = std::make_shared<Transcript>(captured);
  for (Entry& entry : transcript->entries) {
    if (entry.step <= step) note_fate(entry, step, sample);
    std::size_t done = 0;
    for (std::size_t& size : entry.datagrams)
      size = sample.unmasked({std::exchange(done, done + size), done}, entry.bytes).size();
    entry.bytes = unmask(entry.bytes, sample);
  }
  sample.entry = Seen{*transcript, step, conn}.entry();
  const auto dissector = std::make_shared<ProbeDissector>(probe);
  Reply tree = dissector->replies(*transcript, step, conn);
  tree.kept.insert(tree.kept.end(), {transcript, dissector});
  sample.tree = std::make_shared<Reply>(std::move(tree));
  return sample;
}

/// The parts of a span that lie in one message each.
std::vector<Span> by_message(const Reply& reply, Span span) {
  std::vector<Span> parts;
  for (const Message& message : reply.messages) {
    const std::size_t end = message.root.extent.end;
    if (span.begin < end && end < span.end) parts.push_back({std::exchange(span.begin, end), end});
  }
  parts.push_back(span);
  return parts;
}

/// Marks are given for one sample of each server. The same fields are those of its other samples.
std::vector<Spot> same_spots(const Sample& marked, const Sample& other) {
  std::vector<Spot> spots;
  for (const Spot& spot : marked.spots) {
    const auto field = counterpart(marked, spot.field, other);
    const bool may_have_moved = spot.field.name.find('[') != Bytes::npos || spot.field.parent == nullptr;
    if (!field || !spot.is_whole() || (may_have_moved && field->node->raw() != spot.field.node->raw()))
      return {};
    spots.push_back({*field, spot.span == spot.field.node->span ? field->node->span : field->node->extent});
  }
  return spots;
}

}  // namespace

double Sample::began() const {
  const auto now = std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
  return std::chrono::duration<double>(entry.clock.value_or(now).time_since_epoch() -
                                       entry.after.value_or(Duration{}))
      .count();
}

Span Sample::unmasked(Span span, std::string_view captured) const {
  if (stand_ins.empty()) return span;
  return {unmask(captured.substr(0, span.begin), *this).size(),
          unmask(captured.substr(0, span.end), *this).size()};
}

Samples samples_of(const Recording& recording, std::span<const std::size_t> servers, std::size_t probe,
                   std::size_t step, const std::string& conn) {
  Samples samples;
  for (const std::size_t server : servers) {
    std::size_t index = 0;
    for (const Transcript& transcript : recording.captures[probe][server].samples)
      samples.push_back(sample_of(recording.probes[probe], transcript, {server, index++}, step, conn));
  }
  return samples;
}

std::optional<Spot> spot_at(const Reply& reply, Span span, std::string_view subject, bool is_decoded) {
  std::optional<Spot> best;
  std::size_t best_score = 0;
  for (const Message& message : reply.messages) {
    for (const FoundField& field : all_fields(message)) {
      const Node& node = *field.node;
      const Source* frame = is_decoded ? node.source->decoded_source() : &reply.whole();
      if (frame == nullptr) continue;
      const auto located = [&](Span own) {
        for (const Source* source = node.source; source != frame; source = source->parent())
          own = source->in_parent(own);
        return own;
      };
      const Span extent = located(node.extent);
      if (span.begin < extent.begin || span.end > extent.end) continue;
      // A field that is just the span beats one that holds it, then the one named, then the innermost.
      const bool is_value = located(node.span) == span;
      const bool is_member = span.begin < located(node.span).begin && span.end >= located(node.span).end &&
                             span != located(node.name) &&
                             span.begin <= located(node.name.size() > 0 ? node.name : node.extent).begin;
      const bool is_exact =
          span.size() > 0 ? is_value || is_member || extent == span : is_value && subject == field.name;
      const bool is_aligned = extent.size() == node.extent.size();
      const std::size_t score = is_exact ? 2 + (subject.starts_with(field.name) ? field.name.size() : 0) : 1;
      if (score < best_score ||
          (!is_aligned && (!is_exact || (node.kind == Kind::encoding && node.is_leaf()))))
        continue;
      const std::size_t shift = node.extent.begin - extent.begin;
      best = Spot{field, is_value   ? node.span
                         : is_exact ? node.extent
                                    : Span{span.begin + shift, span.end + shift}};
      best_score = score;
    }
  }
  return best;
}

void mark(Samples& samples, const Recording& recording, const Occurrence& place) {
  constexpr std::size_t most_marks = 32;
  for (Sample& sample : samples) {
    const Seen captured{recording.captures[place.probe][sample.server].samples[sample.index], place.step,
                        place.conn};
    for (const Group& group : place.groups) {
      const std::size_t member = std::ranges::find(group.servers, sample.server) - group.servers.begin();
      if (member >= group.marks.size() || group.sample(member) != sample.index) continue;
      const Decoded* decoded = group.decoded_of(member);
      for (const Span span : decoded != nullptr ? decoded->marks : group.marks[member]) {
        const Span own = decoded != nullptr ? span : sample.unmasked(span, captured.entry().bytes);
        for (const Span part : decoded != nullptr ? std::vector{own} : by_message(*sample.tree, own)) {
          const auto spot = sample.spots.size() < most_marks
                                ? spot_at(*sample.tree, part, place.subject, decoded != nullptr)
                                : std::nullopt;
          if (spot) sample.spots.push_back(*spot);
        }
      }
    }
  }
  for (const Sample& marked : Samples{samples}) {
    for (Sample& other : samples) {
      if (other.server == marked.server && other.spots.empty()) other.spots = same_spots(marked, other);
    }
  }
}

std::optional<FoundField> counterpart(const Sample& of, const FoundField& field, const Sample& in) {
  const std::size_t index = field.message - of.tree->messages.data();
  const Message* message =
      in.spots.empty() || in.spots[0].span.size() == 0 ? nullptr : in.spots[0].field.message;
  if (message == nullptr && index < in.tree->messages.size() &&
      of.tree->messages.size() == in.tree->messages.size())
    message = &in.tree->messages[index];
  if (message == nullptr && !in.spots.empty()) message = in.spots[0].field.message;
  for (const FoundField& other : message != nullptr ? all_fields(*message) : std::vector<FoundField>{}) {
    const bool are_alike =
        other.node->key == field.node->key && (other.parent == nullptr) == (field.parent == nullptr);
    if (other.name == field.name && are_alike &&
        (!field.node->key.empty() || other.node->form == field.node->form))
      return other;
  }
  return std::nullopt;
}

}  // namespace wireprobe
