#include "probe/protocol/wireshark/leaves.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::wireshark {
namespace {

constexpr std::size_t widest_number = 10;  // A varint of 64 bits.
constexpr std::size_t widest_tag = 4;
constexpr std::size_t longest_label = 200;

/// The "0001 .... = " that a bit field's label starts with.
std::string_view bit_picture(std::string_view showname) {
  const std::size_t end = showname.find_first_not_of("01. ");
  const bool is_there = end != Bytes::npos && end > 4 && showname.substr(end - 1, 3) == " = ";
  return showname.substr(0, is_there ? end + 2 : 0);
}

std::optional<std::uint64_t> number_in(std::string_view show) {
  if (show.starts_with("0x")) return whole_number<std::uint64_t>(show.substr(2), 16);
  if (show.starts_with('-')) return whole_number<std::int64_t>(show);
  return whole_number<std::uint64_t>(show);
}

/// Whether `show` is only the bytes in hex: "0a:01:78".
bool is_dump_of(std::string_view show, std::string_view raw) {
  const std::string_view start = raw.substr(0, 4);
  Bytes digits(show.substr(0, start.size() * 3 - 1));
  std::erase(digits, ':');
  return digits == to_hex(start) && (raw.size() == 1 ? show.size() == 2 : show.substr(2, 1) == ":");
}

/// Where `show` stands in the bytes, with at most a tag or a length before it and a NUL after it.
std::optional<Span> text_within(std::string_view show, std::string_view raw) {
  for (const std::size_t after : {1, 0}) {
    if (raw.size() < show.size() + after || (after == 1 && raw.back() != '\0')) continue;
    const Span inner{raw.size() - after - show.size(), raw.size() - after};
    if (inner.begin <= widest_tag && inner.of(raw) == show) return inner;
  }
  return std::nullopt;
}

/// False unless the picture fits the field.
bool read_bits(Field& field, std::string_view picture) {
  std::size_t width = 0;
  std::uint64_t bits = 0;
  for (const char sign : picture) {
    if (sign == ' ' || sign == '=') continue;
    field.mask = field.mask << 1 | (sign != '.' ? 1 : 0);
    bits = bits << 1 | (sign == '1' ? 1 : 0);
    ++width;
  }
  if (width != 8 * field.span.size() || width > 64 || field.mask == 0) {
    field.mask = 0;
    return false;
  }
  field.sort = Field::Sort::bits;
  field.number = bits >> std::countr_zero(field.mask);
  field.value = std::to_string(*field.number);
  return true;
}

}  // namespace

std::string_view claimed_bytes(pugi::xml_node element) {
  return element.attribute("unmaskedvalue").as_string(element.attribute("value").value());
}

Field describe(pugi::xml_node element) {
  Field field{.name = element.attribute("name").value()};
  std::string_view text = element.attribute(field.name.empty() ? "show" : "showname").value();
  text.remove_prefix(bit_picture(text).size());
  const std::size_t colon =
      text.ends_with(':') ? std::min(text.find(": "), text.size() - 1) : text.find(": ");
  field.title = text.substr(0, colon);
  const bool is_whole = colon == Bytes::npos || field.name.empty();
  field.label = text.substr(is_whole ? 0 : std::min(colon + 2, text.size()), longest_label);
  return field;
}

void read_value(Field& field, pugi::xml_node element, std::string_view raw) {
  using Sort = Field::Sort;
  const std::string_view show = element.attribute("show").value();
  const auto number = raw.size() <= widest_number ? number_in(show) : std::nullopt;
  const auto text = text_within(show, raw);
  const bool is_binary = number == big_endian_number(raw) || number == little_endian_number(raw);
  field.value = show;
  if (read_bits(field, bit_picture(element.attribute("showname").value()))) return;
  if (!raw.empty() && (field.name.empty() || claimed_bytes(element).empty() || is_dump_of(show, raw))) {
    field.sort = Sort::bytes;
  } else if (text && !is_binary) {
    field.sort = Sort::text;
    field.inner = {field.span.begin + text->begin, field.span.begin + text->end};
    field.number = number;
  } else if (number) {
    field.sort = Sort::number;
    field.number = number;
    if (show.starts_with("0x")) field.value = std::to_string(*number);
  } else {
    // What is shown of text ends at a NUL, and has a stand-in for each byte that is no character.
    const bool is_lossy = show.find("\xef\xbf\xbd") != Bytes::npos || show.find("\\x") != Bytes::npos ||
                          raw.substr(0, show.size() + widest_tag).find(show) != Bytes::npos;
    field.sort = is_lossy ? Sort::bytes : Sort::coded;
  }
  if (field.sort == Sort::bytes) field.value = raw;
  // "Connection Refused: identifier rejected (2)" says enough from its last part on.
  if (const std::size_t colon = field.label.rfind(": "); field.sort == Sort::number && colon != Bytes::npos)
    field.label.erase(0, colon + 2);
}

void put_masks_in_wire_order(std::vector<Field>& siblings, std::string_view wire) {
  const auto fits = [](const Field& field, std::uint64_t whole) {
    return (whole & field.mask) >> std::countr_zero(field.mask) == field.number;
  };
  for (auto first = siblings.begin(); first != siblings.end();) {
    const auto last = std::find_if(std::next(first), siblings.end(), [&](const Field& field) {
      return field.sort != first->sort || field.span != first->span;
    });
    const std::span sharers(std::exchange(first, last), last);
    if (sharers[0].sort != Field::Sort::bits) continue;
    const std::string_view raw = sharers[0].span.of(wire);
    if (std::ranges::all_of(sharers, [&](const Field& field) { return fits(field, big_endian_number(raw)); }))
      continue;
    for (Field& field : sharers) {
      const bool is_little_endian = fits(field, little_endian_number(raw));
      field.mask = is_little_endian ? __builtin_bswap64(field.mask) >> (64 - 8 * raw.size()) : 0;
      if (!is_little_endian) field.sort = Field::Sort::number;
    }
  }
}

}  // namespace wireprobe::wireshark
