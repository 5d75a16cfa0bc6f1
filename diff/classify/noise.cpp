#include "diff/classify/noise.hpp"

#include <map>

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

/// Random values vary in length and now and then look like numbers, so only what a server keeps up in all
/// of its samples counts as its shape, and only a wide gap in size as a difference.
struct Shape {
  enum class Sort { unknown, number, uuid, timestamp, text };
  Sort sort = Sort::unknown;
  std::size_t size = 0;  ///< Of a number, the digits before its point. 0 if unknown.
  Bytes layout;          ///< Of a timestamp or a large number. Empty if unknown.

  void keep_common(const Shape& other) {
    if (sort != other.sort) sort = Sort::unknown;
    if (size != other.size) size = 0;
    if (layout != other.layout) layout.clear();
  }

  bool is_like(const Shape& other) const {
    if (sort == Sort::unknown || other.sort == Sort::unknown) return true;
    const auto is_fixed = [](Sort one) { return one == Sort::uuid || one == Sort::timestamp; };
    if (sort != other.sort && (is_fixed(sort) || is_fixed(other.sort))) return false;
    if (!layout.empty() && !other.layout.empty() && layout != other.layout) return false;
    const auto [small, large] = std::minmax(size, other.size);
    if (small == 0 || is_fixed(sort)) return true;
    return large - small < (sort == Sort::number && other.sort == Sort::number ? 3 : 4 + small / 8);
  }

  std::string description() const {
    switch (sort) {
      case Sort::number:
        return (size > 0 ? count_of(size, "digit") : "a number") + (layout == "0.0" ? " and a fraction" : "");
      case Sort::uuid: return "a UUID";
      case Sort::timestamp: return "a time like " + layout;
      default: return size > 0 ? count_of(size, "character") : "text";
    }
  }
};

/// A 0 for each run of digits, an x for each run of letters.
Bytes layout_of(std::string_view text) {
  Bytes layout;
  for (const char byte : text) {
    const char sign = is_digit(byte) ? '0' : is_letter(byte) ? 'x' : byte;
    if (!layout.ends_with(sign)) layout += sign;
  }
  return layout;
}

Shape shape_of(std::string_view text) {
  using Sort = Shape::Sort;
  if (text.size() > 64) return {Sort::text, text.size()};
  const std::string_view magnitude = text.substr(text.starts_with('-') ? 1 : 0);
  if (const Bytes layout = layout_of(magnitude); layout == "0" || layout == "0.0") {
    const std::size_t digits = std::min(magnitude.find('.'), magnitude.size());
    return {Sort::number, digits, digits >= 9 ? layout : ""};
  }
  if (text.size() == 36 && std::ranges::count_if(text, is_hex_digit) == 32 && text[8] == '-' &&
      text[23] == '-') {
    return {Sort::uuid};
  }
  if (text.find(':') != Bytes::npos && is_timestamp(text)) return {Sort::timestamp, 0, layout_of(text)};
  return {Sort::text, text.size()};
}

bool repeats_server(const std::vector<NoisyValue>& values, std::size_t index) {
  return index > 0 && values[index - 1].server == values[index].server;
}

/// Adds the shape of one varying word of each of `members` to its steady part.
void add_shapes(const std::vector<NoisyValue>& values, const std::vector<std::size_t>& members,
                const std::vector<Span>& words, std::vector<SteadyPart>& steady) {
  std::map<std::size_t, Shape> by_server;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Shape shape = shape_of(words[at].of(values[members[at]].text));
    by_server.try_emplace(values[members[at]].server, shape).first->second.keep_common(shape);
  }
  std::vector<Shape> distinct;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Shape& shape = by_server[values[members[at]].server];
    auto like = std::ranges::find_if(distinct, [&](const Shape& other) { return shape.is_like(other); });
    if (like == distinct.end()) like = distinct.insert(like, shape);
    SteadyPart& part = steady[members[at]];
    part.key += "\xfe" + std::to_string(like - distinct.begin()) + "\xff";
    part.label += "<" + shape.description() + ">";
    part.varying.push_back(words[at]);
  }
  for (std::size_t at = 0; distinct.size() > 1 && at < members.size(); ++at)
    steady[members[at]].differing.push_back(words[at]);
}

/// Random bytes now and then repeat by chance. Where so many vary that this is likely, a byte or two between
/// varying ones count as varying.
void bridge_chance_repeats(std::vector<bool>& varies, std::size_t comparisons) {
  double chance = static_cast<double>(std::count(varies.begin(), varies.end(), true));
  for (std::size_t index = 0; index < comparisons; ++index) chance /= 256;
  if (chance < 1e-3) return;
  const std::size_t widest = chance > 1000 ? 4 : 2;
  for (std::size_t at = 0, steady_from = 0; at <= varies.size(); ++at) {
    if (at < varies.size() && !varies[at]) continue;
    const bool is_inner = steady_from > 0 && at < varies.size();
    if (at - steady_from <= (is_inner ? widest : 0))
      std::fill(varies.begin() + steady_from, varies.begin() + at, true);
    steady_from = at + 1;
  }
}

}  // namespace

std::string rough_shape(std::string_view text) {
  Shape shape = shape_of(text);
  if (shape.sort == Shape::Sort::number) shape.size = shape.size < 4 ? 0 : shape.size / 3 * 3;
  if (shape.sort != Shape::Sort::text) return shape.description();
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(text.substr(0, 200), is_digit));
  return digits < 4 ? "text" : "text with digits";
}

std::vector<SteadyPart> steady_words(const std::vector<NoisyValue>& values) {
  std::vector<std::vector<Span>> pieces;
  bool keeps_its_words = true;
  for (std::size_t index = 0; index < values.size(); ++index) {
    pieces.push_back(cut_into_words(values[index].text));
    if (repeats_server(values, index) && pieces[index].size() != pieces[index - 1].size())
      keeps_its_words = false;
  }
  for (std::size_t index = 0; index < values.size() && !keeps_its_words; ++index) {
    pieces[index] = {{0, values[index].text.size()}};
  }
  std::vector<SteadyPart> steady(values.size());
  for (const auto& members :
       split_by(indexes_below(values.size()), [&](std::size_t index) { return pieces[index].size(); })) {
    for (std::size_t piece = 0; piece < pieces[members[0]].size(); ++piece) {
      const auto text = [&](std::size_t index) { return pieces[index][piece].of(values[index].text); };
      const bool varies = std::ranges::any_of(members, [&](std::size_t index) {
        return repeats_server(values, index) && text(index) != text(index - 1);
      });
      const bool differs = !all_alike(members, text);
      std::vector<Span> words;
      for (const std::size_t index : members) {
        if (varies) {
          words.push_back(pieces[index][piece]);
        } else {
          steady[index].key += text(index);
          steady[index].label += text(index);
          if (differs) steady[index].differing.push_back(pieces[index][piece]);
        }
      }
      if (varies) add_shapes(values, members, words, steady);
    }
  }
  return steady;
}

std::optional<std::vector<SteadyPart>> steady_bytes(const std::vector<NoisyValue>& values) {
  const auto size_of = [&](std::size_t index) { return values[index].text.size(); };
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (repeats_server(values, index) && size_of(index) != size_of(index - 1)) return std::nullopt;
  }
  std::vector<SteadyPart> steady(values.size());
  for (const auto& members : split_by(indexes_below(values.size()), size_of)) {
    std::vector<bool> varies(size_of(members[0]));
    std::size_t comparisons = 0;
    for (const std::size_t index : members) {
      if (!repeats_server(values, index)) continue;
      ++comparisons;
      const std::string_view now = values[index].text;
      const std::string_view before = values[index - 1].text;
      for (std::size_t at = 0; at < now.size(); ++at) {
        if (now[at] != before[at]) varies[at] = true;
      }
    }
    bridge_chance_repeats(varies, comparisons);
    for (const std::size_t index : members) {
      Bytes kept(values[index].text);
      std::vector<Span>& varying = steady[index].varying;
      for (std::size_t at = 0; at < kept.size(); ++at) {
        if (!varies[at]) continue;
        kept[at] = '*';
        const bool starts_anew = varying.empty() || (varying.back().end < at && varying.size() < most_tokens);
        if (starts_anew) varying.push_back({at, at});
        varying.back().end = at + 1;
      }
      steady[index].label = steady[index].key = brief(kept);
    }
  }
  return steady;
}

}  // namespace wireprobe
