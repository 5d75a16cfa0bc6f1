#include "probe/promote/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/rewrite.hpp"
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

bool is_whole(const Spot& spot) {
  return spot.span == spot.field.node->span || spot.span == spot.field.node->extent;
}

/// Marks are given for one sample of each server. The same fields are those of its other samples.
std::vector<Spot> same_spots(const Sample& marked, const Sample& other) {
  std::vector<Spot> spots;
  for (const Spot& spot : marked.spots) {
    const auto field = counterpart(marked, spot.field, other);
    const bool may_have_moved = spot.field.name.find('[') != Bytes::npos || spot.field.parent == nullptr;
    if (!field || !is_whole(spot) || (may_have_moved && field->node->raw() != spot.field.node->raw()))
      return {};
    spots.push_back({*field, spot.span == spot.field.node->span ? field->node->span : field->node->extent});
  }
  return spots;
}

/// The member that only `owner` has, if that is the difference.
const Spot* extra_member(const Sample& owner, const Sample& other) {
  const bool is_lacking =
      std::ranges::all_of(other.spots, [](const Spot& spot) { return spot.span.size() == 0; });
  if (!is_lacking || owner.spots.empty() || owner.spots[0].field.parent == nullptr) return nullptr;
  const Spot& spot = owner.spots[0];
  const bool is_item = spot.field.parent->form == Node::Form::list && spot.span.size() > 0;
  return is_item || !counterpart(owner, spot.field, other) ? &spot : nullptr;
}

std::optional<Bytes> with_member(const Sample& from, const FoundField& member, const Sample& into) {
  const auto fields = all_fields(*member.message);
  const auto parent = counterpart(from, *std::ranges::find(fields, member.parent, &FoundField::node), into);
  if (!parent) return std::nullopt;
  return insert_field(*parent->message, *parent->node, member.node - member.parent->children.data(),
                      member.node->source->raw(member.node->extent));
}

Bytes with_bits(Bytes bytes, std::string_view donor, std::uint64_t mask) {
  for (std::size_t at = bytes.size(); at-- > 0; mask >>= 8)
    bytes[at] = static_cast<char>((bytes[at] & ~mask) | (donor[at] & mask));
  return bytes;
}

/// Spots that lie side by side in one source of one message can be rewritten at once.
std::vector<std::vector<Spot>> runs_of(const std::vector<Spot>& spots) {
  std::vector<std::vector<Spot>> runs;
  for (const Spot& spot : spots) {
    const Spot* last = runs.empty() ? nullptr : &runs.back().back();
    if (last == nullptr || last->field.message != spot.field.message ||
        last->field.node->source != spot.field.node->source)
      runs.emplace_back();
    if (runs.back().empty() || spot.span.begin >= last->span.end) runs.back().push_back(spot);
  }
  return runs;
}

Bytes with_spots(const std::vector<Spot>& from, const std::vector<Spot>& into) {
  const Node& node = *into[0].field.node;
  const Span all{into[0].span.begin, into.back().span.end};
  Bytes bytes{from[0].field.node->source->raw({from[0].span.begin, from.back().span.end})};
  if (from.size() == into.size()) {
    bytes = from[0].text();
    for (std::size_t at = 1; at < into.size(); ++at)
      bytes.append(node.source->raw({into[at - 1].span.end, into[at].span.begin})).append(from[at].text());
  }
  if (node.meaning && node.meaning->mask != 0 && bytes.size() == all.size())
    bytes = with_bits(Bytes{node.source->raw(all)}, bytes, node.meaning->mask);
  return rewrite(*into[0].field.message, *node.source, all, bytes);
}

/// Each run is rewritten in the original, and the changes are joined from the back. One that would overlap
/// the last is left out.
Bytes with_runs(const Sample& from, const Sample& into) {
  const auto donors = runs_of(from.spots);
  const auto hosts = runs_of(into.spots);
  const Bytes& original = into.entry.bytes;
  Bytes joined = original;
  for (std::size_t run = std::min(donors.size(), hosts.size()), untouched = original.size(); run-- > 0;) {
    const Bytes changed = with_spots(donors[run], hosts[run]);
    const std::size_t head = std::ranges::mismatch(original, changed).in1 - original.begin();
    const std::size_t tail = std::mismatch(original.rbegin(), original.rend() - static_cast<long>(head),
                                           changed.rbegin(), changed.rend() - static_cast<long>(head))
                                 .first -
                             original.rbegin();
    if (changed == original || original.size() - tail > untouched) continue;
    joined.replace(head, original.size() - tail - head, changed.substr(head, changed.size() - tail - head));
    untouched = head;
  }
  return joined;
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
      const bool is_member = node.name.size() > 0 && span.begin <= located(node.name).begin &&
                             span.end >= located(node.span).end && span != located(node.name);
      const bool is_exact =
          span.size() > 0 ? is_value || is_member || extent == span : is_value && subject == field.name;
      const bool is_aligned = extent.size() == node.extent.size();
      const std::size_t score = is_exact ? 2 + (subject.starts_with(field.name) ? field.name.size() : 0) : 1;
      if (score < best_score || (!is_exact && !is_aligned)) continue;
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

std::optional<Sample> transplant(const Sample& from, const Sample& into, Kind kind) {
  const bool is_style = kind > Kind::unstable;
  std::optional<Bytes> bytes;
  if (const Spot* member = is_style ? nullptr : extra_member(from, into)) {
    bytes = with_member(from, member->field, into);
  } else if (const Spot* surplus = is_style ? nullptr : extra_member(into, from)) {
    bytes = remove_field(surplus->field);
  } else if (!from.spots.empty() && !into.spots.empty()) {
    bytes = with_runs(from, into);
  }
  if (!bytes) return std::nullopt;
  Sample changed = into;
  changed.entry.bytes = *bytes;
  changed.entry.clock = from.entry.clock;
  if (changed.entry.datagrams.size() == 1) changed.entry.datagrams = {bytes->size()};
  for (const auto& [name, text] : from.stand_ins) changed.stand_ins[name] = text;
  return changed;
}

}  // namespace wireprobe
