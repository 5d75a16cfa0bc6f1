#include "probe/model/masking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/hpack.hpp"
#include "probe/model/spellings.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_name = 256;
/// The encodings of a shorter secret would turn up in unrelated bytes.
constexpr std::size_t shortest_encoded = 4;

/// The `${...}` that starts at `at`, or nothing.
std::string_view name_at(std::string_view text, std::size_t at) {
  const std::size_t close = text.substr(at, longest_name).find('}');
  return close == npos ? std::string_view{} : text.substr(at, close + 1);
}

bool digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

/// The base64 digits that `secret` alone decides when `offset` other bytes of a triple precede it.
Bytes base64_core(std::string_view secret, std::size_t offset) {
  const Bytes whole = to_base64(Bytes(offset, '\0').append(secret));
  const std::size_t first = (offset * 8 + 5) / 6;
  return whole.substr(first, (offset + secret.size()) * 8 / 6 - first);
}

std::vector<std::pair<std::string, Bytes>> encodings(std::string_view secret) {
  std::vector<std::pair<std::string, Bytes>> all;
  all.emplace_back("hex", to_hex(secret));
  all.emplace_back("HEX", to_upper(to_hex(secret)));
  all.emplace_back("base64", to_base64(secret));
  for (std::size_t offset = 0; offset < 3; ++offset) {
    Bytes digits = base64_core(secret, offset);
    all.emplace_back(fmt::format("base64+{}", offset), digits);
    std::ranges::replace(digits, '+', '-');
    std::ranges::replace(digits, '/', '_');
    all.emplace_back(fmt::format("base64url+{}", offset), digits);
  }
  for (std::size_t offset = 0; Bytes & core : hpack_cores(secret)) {
    if (core.size() >= shortest_encoded) all.emplace_back(fmt::format("hpack+{}", offset), std::move(core));
    ++offset;
  }
  return all;
}

}  // namespace

Bytes fill(std::string_view text, const Values& values) {
  Bytes out;
  std::size_t done = 0;
  for (std::size_t at = text.find("${"); at != npos; at = text.find("${", std::max(at + 1, done))) {
    const std::string_view name = name_at(text, at);
    const auto found = name.empty() ? values.end() : values.find(name.substr(2, name.size() - 3));
    if (found == values.end()) continue;
    out.append(text.substr(done, at - done)).append(found->second);
    done = at + name.size();
  }
  return out.append(text.substr(done));
}

Mask::Mask(const Values& places, const Values& secrets) {
  for (const auto& [name, value] : secrets) add(value, name);
  for (const auto& [name, value] : places) add(value, name, name.starts_with("PORT"));
  for (const auto& [name, value] : secrets) {
    if (value.size() < shortest_encoded) continue;
    for (auto& [encoding, encoded] : encodings(value)) add(std::move(encoded), name + ":" + encoding);
  }
  needles_.push_back({.value = "${$}", .name = "${$}", .width = 1});
  std::ranges::stable_sort(needles_, std::greater{}, [](const Needle& needle) { return needle.width; });
  for (const auto& [name, value] : secrets) {
    if (value.size() < shortest_encoded) continue;
    const std::string stem = "${" + name + ":spelt-";
    needles_.push_back({.value = stem, .name = "${$}", .width = 1});
    needles_.push_back({.value = value, .name = stem, .spellings = any_spelling_of(value)});
  }
  for (const auto& [name, value] : secrets) {
    const std::string stem = "${" + name + ":part-";
    needles_.push_back({.value = stem, .name = "${$}", .width = 1});
    needles_.push_back({.name = stem, .pieces = SecretPieces{value}});
  }
}

void Mask::add(Bytes value, const std::string& name, bool whole_number) {
  if (value.empty() || std::ranges::count(needles_, value, &Needle::value) > 0) return;
  const std::size_t width = value.size();
  needles_.push_back({std::move(value), "${" + name + "}", whole_number, width});
  needles_.push_back({.value = "${" + name + "}", .name = "${$}", .width = 1});
}

Bytes Mask::apply(Bytes bytes, Widths& widths) const {
  std::map<const Needle*, std::vector<SecretPieces::Piece>> pieces;
  for (const Needle& needle : needles_) {
    if (needle.pieces) pieces[&needle] = needle.pieces->find(bytes);
  }
  const auto piece_from = [&](const Needle& needle, std::size_t from) {
    const auto& all = pieces[&needle];
    const auto next =
        std::ranges::partition_point(all, [&](const auto& one) { return one.in_bytes.begin < from; });
    return next == all.end() ? SecretPieces::Piece{{npos, npos}, {}} : *next;
  };
  const auto name_of = [&](const Needle& needle, Span found) {
    if (needle.spellings) return needle.name + spelling_mark(found.of(bytes), needle.value) + "}";
    if (!needle.pieces) return needle.name;
    const Span part = piece_from(needle, found.begin).in_secret;
    return fmt::format("{}{}-{}}}", needle.name, part.begin, part.end);
  };
  const auto find = [&](const Needle& needle, std::size_t from) {
    if (needle.pieces) return piece_from(needle, from).in_bytes;
    if (needle.spellings) {
      const auto match = needle.spellings->search(bytes, from);
      return match ? match->whole : Span{npos, npos};
    }
    for (std::size_t at = bytes.find(needle.value, from); at != npos; at = bytes.find(needle.value, at + 1)) {
      if (!needle.whole_number || !(digit_at(bytes, at - 1) || digit_at(bytes, at + needle.width)))
        return Span{at, at + needle.width};
    }
    return Span{npos, npos};
  };
  std::vector<Span> next;
  next.reserve(needles_.size());
  for (const Needle& needle : needles_) next.push_back(find(needle, 0));
  const auto earliest = [&] { return std::ranges::min_element(next, {}, &Span::begin); };

  Bytes out;
  std::size_t done = 0;
  for (auto first = earliest(); first->begin != npos; first = earliest()) {
    const std::string name = name_of(needles_[first - next.begin()], *first);
    out.append(bytes, done, first->begin - done).append(name);
    widths[name] = first->size();
    done = first->end;
    for (std::size_t index = 0; index < next.size(); ++index) {
      if (next[index].begin < done) next[index] = find(needles_[index], done);
    }
  }
  if (done == 0) return bytes;
  out.append(bytes, done);
  return out;
}

Bytes Mask::apply(Bytes bytes) const {
  Widths unused;
  return apply(std::move(bytes), unused);
}

std::size_t skip_wire_bytes(std::string_view masked, std::size_t from, std::size_t count,
                            const Widths& widths) {
  count = std::min(count, npos / 2);
  while (!widths.empty() && count > 0 && from < masked.size()) {
    const std::size_t plain = masked.substr(from, count + 1).find("${");
    if (plain == npos) break;
    const auto found = widths.find(name_at(masked, from + plain));
    const bool is_name = found != widths.end();
    from += plain + (is_name ? found->first.size() : 1);
    count -= std::min(count, plain + (is_name ? found->second : 1));
  }
  return from + count;
}

}  // namespace wireprobe
