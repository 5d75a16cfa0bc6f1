#include "probe/protocol/wireshark/lengths.hpp"

#include <algorithm>
#include <span>

#include "probe/model/ascii.hpp"

namespace wireprobe::wireshark {
namespace {

using Sort = Field::Sort;
using Spelling = StatedLength::Spelling;
using Fields = std::span<const Field>;

/// How far ahead a length's or a count's content is looked for, which keeps the time linear.
constexpr std::size_t farthest_sibling = 16;

bool is_named_like_length(std::string_view name) {
  const std::string_view word = last_word(name);
  return word.ends_with("len") || word.ends_with("length") || word.ends_with("size") || word == "prefix";
}

bool is_named_like_count(std::string_view name) {
  return name.find("count") != Bytes::npos || last_part(name).starts_with("num") || last_word(name) == "num";
}

std::optional<std::uint64_t> varint(std::string_view raw) {
  Cursor cursor(raw);
  const std::uint64_t number = cursor.varint();
  return cursor.is_whole() && cursor.at_end() ? std::optional(number) : std::nullopt;
}

/// How many of the first fields are groups like the first one, up to `most`.
std::size_t run_length(Fields fields, std::uint64_t most) {
  std::size_t run = 0;
  while (run < std::min<std::uint64_t>(fields.size(), most) && fields[run].sort == Sort::group &&
         fields[run].name == fields[0].name)
    ++run;
  return run;
}

bool is_run_of(std::uint64_t count, Fields fields) {
  return count > 0 && run_length(fields, count + 1) == count;
}

class LengthMarker {
 public:
  LengthMarker(std::string_view wire, Span message) : wire_(wire), message_(message) {}

  void mark(Field& group) {
    std::size_t counted_groups = 0;
    for (std::size_t index = 0; index < group.children.size(); ++index) {
      Field& field = group.children[index];
      const Fields later = Fields(group.children).subspan(index + 1);
      if (field.sort == Sort::group) {
        mark(field);
      } else if (field.sort == Sort::unexplained) {
        if (field.mask == 0 && !later.empty()) mark_unexplained(field, group, later);
      } else if (field.number && is_named_like_length(field.name)) {
        mark_length(field, group, later);
      } else if (field.number && is_named_like_count(field.name) &&
                 is_right_count(field, group, later, counted_groups)) {
        field.length = Field::Length{};
      }
    }
  }

 private:
  std::optional<Spelling> spelling_of(const Field& field, std::uint64_t value, Span covers) {
    const std::string_view raw = field.span.of(wire_);
    if (field.sort == Sort::text)
      return field.inner == field.span ? std::optional(Spelling::decimal) : std::nullopt;
    // One small byte reads the same as a varint. No protocol would limit all of a message to 255 bytes.
    const bool may_grow = covers.end == message_.end || field.name.starts_with("protobuf.");
    if (raw.size() == 1 && may_grow && varint(raw) == value) return Spelling::varint;
    const bool is_big = big_endian_number(raw) == value;
    const bool is_little = little_endian_number(raw) == value;
    if (is_big != is_little) byte_order_ = is_big ? Spelling::big_endian : Spelling::little_endian;
    if (is_big || is_little) return byte_order_;
    return varint(raw) == value ? std::optional(Spelling::varint) : std::nullopt;
  }

  /// What a length of this value may cover, the likeliest first.
  static std::vector<Span> candidates(const Field& field, const Field& parent, Fields later) {
    std::vector<Span> spans;
    // `memcache.key.length` is of `memcache.key`.
    const std::string_view stem = std::string_view(field.name).substr(0, field.name.find_last_of("._"));
    const Fields near = later.first(std::min(later.size(), farthest_sibling));
    const auto named = std::ranges::find_if(near, [&](const Field& other) {
      return other.name.starts_with(stem) && other.sort != Sort::number && other.sort != Sort::unexplained;
    });
    if (named != near.end() && stem.find('.') != Bytes::npos) spans.push_back(named->span);
    for (const std::size_t begin : {field.span.end, field.span.begin, parent.span.begin})
      spans.push_back({begin, parent.span.end});
    if (later.empty()) return spans;
    if (later[0].sort != Sort::number) spans.push_back(later[0].span);
    // All after a header of fixed size, perhaps less an end mark.
    const std::size_t before_mark =
        later.back().sort == Sort::unexplained ? later.back().span.begin : parent.span.end;
    for (const std::size_t end : {parent.span.end, before_mark}) {
      for (const Field& other : near) spans.push_back({std::min(other.span.begin, end), end});
    }
    return spans;
  }

  void mark_length(Field& field, const Field& parent, Fields later) {
    for (const Span covers : candidates(field, parent, later)) {
      if (covers.size() != field.number) continue;
      // Among bit fields it is still no finding of its own, but it cannot be spelt anew.
      const auto spelling = field.mask == 0 ? spelling_of(field, covers.size(), covers) : std::nullopt;
      field.length = spelling ? Field::Length{covers, *spelling} : Field::Length{};
      return;
    }
    if (field.number == 0) field.length = Field::Length{};
  }

  void mark_unexplained(Field& field, const Field& parent, Fields later) {
    if (field.title == "tag" || field.span.size() > 4) return;
    if (counts_records(field.span.of(wire_), later)) {
      field.length = Field::Length{};
      return;
    }
    const bool may_cover_next = later[0].sort != Sort::number && later[0].mask == 0;
    for (const Span covers : {may_cover_next ? later[0].span : Span{},
                              field.span.size() == 4 ? Span{field.span.end, parent.span.end} : Span{}}) {
      if (const auto spelling = spelling_of(field, covers.size(), {}); spelling && covers.end > 0)
        field.length = {covers, *spelling};
    }
  }

  /// A count heads what it counts, as PostgreSQL's columns are below theirs; or the records follow it; or
  /// they are in the next section that no count has had yet, as in DNS.
  static bool is_right_count(const Field& field, const Field& parent, Fields later,
                             std::size_t& counted_groups) {
    if (field.number == 0) return true;
    if (later.empty()) return false;
    if (parent.name == field.name)
      return std::ranges::count(later, later[0].name, &Field::name) == std::int64_t(*field.number);
    std::size_t groups = 0;
    for (const Field& other : later.first(std::min(later.size(), farthest_sibling))) {
      if (other.sort != Sort::group || groups++ < counted_groups) continue;
      if (!is_run_of(*field.number, other.children)) break;
      ++counted_groups;
      return true;
    }
    return is_run_of(*field.number, later);
  }

  std::string_view wire_;
  Span message_;
  Spelling byte_order_ = Spelling::big_endian;  ///< Of the last length that showed one.
};

}  // namespace

bool counts_records(std::string_view bytes, Fields later) {
  // A compact array of Kafka's states one more. Elsewhere a lone byte is more likely a tag.
  if (bytes.size() == 1) return later[0].name.empty() && is_run_of(big_endian_number(bytes) - 1, later);
  return bytes.size() <= 4 &&
         (is_run_of(big_endian_number(bytes), later) || is_run_of(little_endian_number(bytes), later));
}

void mark_lengths(Field& message, std::string_view wire) { LengthMarker(wire, message.span).mark(message); }

}  // namespace wireprobe::wireshark
