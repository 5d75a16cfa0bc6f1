#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/promote/guesses.hpp"
#include "probe/promote/locate.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

/// That a varying value is the one that another field of the reply has.
Conditions sameness_guesses(const Rivalry& rivalry, const Spot& spot, const Readings& readings) {
  const Sample& right = rivalry.right[0];
  Conditions conditions;
  for (const FoundField& field : all_fields(*spot.field.message)) {
    if (readings.empty() || !field.node->is_leaf() || field.node == spot.field.node ||
        field.node->raw().size() < 8 || conditions.size() > 16)
      continue;
    const auto bare = [&](const Reading& reading) {
      return reading(right).json_text().are() ? reading : reading.then("json_text");
    };
    for (const Reading& other : readings_of(right, field, rivalry.right)) {
      const std::string words = fmt::format("{} to agree with {}", rivalry.subject, one_line(field.name));
      conditions.push_back({bare(readings[0]), {"among", {OtherReading{}}}, words, true, bare(other)});
      conditions.push_back({bare(other), {"among", {OtherReading{}}}, words, true, bare(readings[0])});
      break;
    }
  }
  return conditions;
}

/// Whether the spot is only a part of a binary clock, such as its high bytes, which keep still for hours.
bool touches_clock(const Spot& spot, const Sample& sample, const Samples& others) {
  const Span span = spot.field.node->source->locate(spot.span);
  const std::string_view bytes = sample.entry.bytes;
  for (const std::size_t width : {4, 8}) {
    for (std::size_t at = std::max(span.end, width) - width;
         at <= span.begin && at + width <= bytes.size() && span.size() < width; ++at) {
      const auto differs = [&](const Sample& other) {
        return other.entry.bytes.size() >= at &&
               other.entry.bytes.compare(at, width, bytes.substr(at, width)) != 0;
      };
      double big_endian = 0;
      double little_endian = 0;
      for (std::size_t byte = 0; byte < width; ++byte) {
        big_endian = big_endian * 256 + static_cast<unsigned char>(bytes[at + byte]);
        little_endian = little_endian * 256 + static_cast<unsigned char>(bytes[at + width - 1 - byte]);
      }
      for (const double unit : {1.0, 1e3, 1e6, 1e9}) {
        const double distance = std::min(std::abs(big_endian / unit - sample.began()),
                                         std::abs(little_endian / unit - sample.began()));
        if (distance < year && std::ranges::any_of(others, differs)) return true;
      }
    }
  }
  return false;
}

/// Where only one server has the field, that is the point, and not what it holds.
std::optional<Conditions> member_guesses(const Rivalry& rivalry) {
  for (const auto& [owner, other] :
       {std::pair{&rivalry.right, &rivalry.wrong}, {&rivalry.wrong, &rivalry.right}}) {
    const Spot* member = extra_member(owner->front(), other->front());
    if (member == nullptr) continue;
    Conditions conditions;
    for (const Reading& reading : readings_of_member(owner->front(), member->field, *owner))
      conditions.push_back(presence_guess(rivalry, reading));
    return conditions;
  }
  return std::nullopt;
}

}  // namespace

Conditions field_guesses(const Rivalry& rivalry, Kind kind) {
  if (const auto of_member = kind < Kind::unstable ? member_guesses(rivalry) : std::nullopt)
    return *of_member;
  const bool is_order = kind == Kind::key_order || rivalry.subject.ends_with("order");
  const Sample& right = rivalry.right[0];
  Conditions conditions;
  for (const Samples* side : {&rivalry.right, &rivalry.wrong}) {
    const Sample& sample = side->front();
    for (const Spot& spot : std::span{sample.spots}.first(std::min<std::size_t>(sample.spots.size(), 8))) {
      const Node& node = *spot.field.node;
      const bool is_container = !node.is_leaf() && spot.span == node.span;
      if (is_order && side == &rivalry.right) {
        const auto fields = all_fields(*spot.field.message);
        const FoundField list = is_container || spot.field.parent == nullptr
                                    ? spot.field
                                    : *std::ranges::find(fields, spot.field.parent, &FoundField::node);
        Readings readings = readings_of(sample, list, *side);
        if (readings.empty()) readings = readings_of(sample, fields[0], *side);
        for (const Reading& reading : readings)
          append(conditions, list_guesses(rivalry, reading, list.node, true));
      }
      if (is_order || touches_clock(spot, sample, *side) ||
          (spot.span.size() == 0 && kind <= Kind::unstable && spot.span != node.span))
        continue;
      const Readings readings = spot_readings(sample, spot, *side, kind);
      for (const Reading& reading : readings) {
        Conditions of_list = is_container && side == &rivalry.right && node.form != Node::Form::parts
                                 ? list_guesses(rivalry, reading, &node, false)
                                 : Conditions{};
        const bool is_same_type = !rivalry.wrong[0].spots.empty() &&
                                  rivalry.wrong[0].spots[0].field.node->type == node.type &&
                                  rivalry.wrong[0].spots[0].span.size() > 0;
        if (is_same_type) append(conditions, std::exchange(of_list, {}));
        Rivalry here = rivalry;
        if (const std::size_t at = spot.span.begin;
            kind == Kind::whitespace && at > 0 && !is_alphanumeric(node.source->bytes()[at - 1]))
          here.subject = "the space after " + cite(node.source->raw({at - 1, at}));
        // An item that was picked by its own content is a member of a set.
        const bool is_member = !reading.calls.empty() && reading.calls.back().name == "having" &&
                               node.is_leaf() && spot.field.parent != nullptr &&
                               spot.field.parent->form == Node::Form::list;
        if (is_member)
          here.subject = fmt::format("{} in {}", cite(node.raw()),
                                     rivalry.subject.substr(0, rivalry.subject.rfind('[')));
        append(conditions,
               is_member ? Conditions{presence_guess(here, reading)} : value_guesses(here, reading, kind));
      }
      if (&sample == &right && kind == Kind::value)
        append(conditions, sameness_guesses(rivalry, spot, readings));
    }
  }
  if (right.entry.datagrams != rivalry.wrong[0].entry.datagrams &&
      right.entry.bytes == rivalry.wrong[0].entry.bytes) {
    const Reading sizes = Reading{Reading::Origin::datagrams}.then("sizes");
    conditions.push_back(equality(sizes, sizes(right).pieces, "the sizes of the datagrams"));
  }
  return conditions;
}

Readings spot_readings(const Sample& sample, const Spot& spot, const Samples& others, Kind kind) {
  const Node& node = *spot.field.node;
  const bool is_gap = kind == Kind::whitespace || kind == Kind::line_ending;
  const bool is_in_value = spot.span.begin >= node.span.begin && spot.span.end <= node.span.end;
  const bool is_whole = spot.is_whole();
  const bool is_blob = node.form == Node::Form::opaque && kind != Kind::encoding && !is_whole;
  Readings readings = !is_gap && !is_blob && (is_whole || (is_in_value && node.is_leaf()))
                          ? readings_of(sample, spot.field, others)
                          : Readings{};
  if (readings.empty() || !is_whole)
    append(readings,
           readings_within(sample,
                           is_whole && !is_gap && node.span.size() > 0 ? Spot{spot.field, node.span} : spot,
                           others, kind));
  if (node.meaning && node.meaning->mask != 0) {
    Bytes mask(node.span.size(), '\0');
    for (std::size_t at = 0; at < std::min<std::size_t>(mask.size(), 8); ++at)
      mask[mask.size() - 1 - at] = static_cast<char>(node.meaning->mask >> 8 * at);
    for (Reading& reading : readings) reading = reading.then("bits", {mask});
  }
  return readings;
}

}  // namespace wireprobe
