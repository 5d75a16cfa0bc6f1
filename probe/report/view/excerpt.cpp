#include "probe/report/view/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool continues_character(std::string_view bytes, std::size_t at) {
  return at < bytes.size() && (bytes[at] & 0xc0) == 0x80;
}

std::size_t character_start(std::string_view bytes, std::size_t at) {
  for (int back = 0; back < 3 && at > 0 && continues_character(bytes, at); ++back) --at;
  return at;
}

/// Lines of a few bytes each, as in a RESP array, read better side by side than one under the other.
bool has_short_lines(std::string_view bytes) {
  constexpr std::size_t short_line = 10;
  const std::string_view start = bytes.substr(0, 400);
  const auto lines = static_cast<std::size_t>(std::ranges::count(start, '\n'));
  return lines > 4 && start.size() < lines * short_line;
}

/// Lays bytes out in rows, either as escaped text or as a hex dump.
class Typesetter {
 public:
  Typesetter(std::string_view bytes, std::span<const Span> marks, Frame frame)
      : bytes_(bytes), marks_(marks), frame_(frame), flows_(has_short_lines(bytes)) {}

  /// Adds the row that starts at `at` to `line`, and returns where the next one starts.
  std::size_t row(std::size_t at, Line& line, bool break_lines = true) const {
    if (frame_.hex) return hex_row(at, line);
    for (std::size_t used = 0; at < bytes_.size();) {
      const std::size_t length = std::max<std::size_t>(visible_length(bytes_.substr(at)), 1);
      const std::string text = escape(bytes_.substr(at, length));
      used += columns(text);
      if (used + 2 > frame_.width) break;  // Leaves room for an ellipsis at each end.
      append(line, text, tone(at, length));
      at += length;
      if (break_lines && !flows_ && bytes_[at - 1] == '\n') break;
    }
    return at;
  }

  /// Where a row should start to show the byte at `focus` with some of what leads up to it.
  std::size_t row_start(std::size_t focus) const {
    if (frame_.hex) return focus - focus % hex_row_size();
    std::size_t fallback = focus;
    for (std::size_t at = focus, used = 0; used < frame_.width * 2 / 3; --at) {
      if (at == 0 || (bytes_[at - 1] == '\n' && (!flows_ || used > frame_.width / 4))) return at;
      if (used <= frame_.width / 3) fallback = at;
      used += escape(bytes_.substr(at - 1, 1)).size();
    }
    return character_start(bytes_, fallback);
  }

 private:
  Tone tone(std::size_t at, std::size_t length) const {
    auto mark = std::ranges::lower_bound(marks_, at + length, {}, &Span::begin);
    // A few marks may overlap, so the one that covers this place need not be the last to begin.
    for (int tried = 0; tried < 8 && mark != marks_.begin(); ++tried) {
      if (--mark; mark->size() > 0 && mark->end > at) return Tone::marked;
    }
    return Tone::data;
  }

  std::size_t hex_row_size() const { return frame_.width >= 76 ? 16 : frame_.width >= 44 ? 8 : 4; }

  std::size_t hex_row(std::size_t begin, Line& line) const {
    const std::size_t end = std::min(begin + hex_row_size(), bytes_.size());
    append(line, fmt::format("{:0{}x}  ", begin, bytes_.size() > 0x10000 ? 8 : 4), Tone::faint);
    for (std::size_t at = begin; at < end; ++at) {
      if (at > begin) append(line, " ", tone(at - 1, 1) == tone(at, 1) ? tone(at, 1) : Tone::data);
      append(line, to_hex(bytes_.substr(at, 1)), tone(at, 1));
    }
    std::string gloss((begin + hex_row_size() - end) * 3 + 2, ' ');
    for (const char byte : bytes_.substr(begin, end - begin)) gloss += byte > ' ' && byte < 0x7f ? byte : '.';
    append(line, gloss, Tone::faint);
    return end;
  }

  std::string_view bytes_;
  std::span<const Span> marks_;
  Frame frame_;
  bool flows_;
};

std::vector<std::string_view> split_lines(std::string_view bytes) {
  std::vector<std::string_view> lines;
  while (!bytes.empty()) {
    lines.push_back(bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1));
    bytes.remove_prefix(lines.back().size());
  }
  return lines;
}

}  // namespace

Lines excerpt(std::string_view bytes, std::span<const Span> marks, Frame frame) {
  if (bytes.empty()) return {};
  frame.width = std::max<std::size_t>(frame.width, 16);
  const Typesetter typesetter{bytes, marks, frame};
  Lines lines(1);
  if (typesetter.row(0, lines[0], false) == bytes.size()) return lines;

  lines.clear();
  std::size_t done = 0;
  while (done < bytes.size() && lines.size() < frame.rows) {
    done = typesetter.row(done, lines.emplace_back(), frame.rows > 1);
  }
  if (done == bytes.size()) return lines;

  if (!marks.empty()) {
    lines.clear();
    done = 0;
  }
  // With plenty of rows, each mark gets some context; with few, the rows go to the marks alone.
  const std::size_t context = frame.rows / 8;
  for (std::size_t index = 0; index < marks.size() && lines.size() < frame.rows; ++index) {
    const std::size_t focus = std::min(marks[index].begin, bytes.size() - 1);
    const std::size_t last = std::clamp(marks[index].end, focus + 1, bytes.size());
    if (last <= done) continue;
    std::size_t start = typesetter.row_start(focus);
    for (std::size_t more = 0; more < context && start > done; ++more)
      start = typesetter.row_start(start - 1);
    const bool skips = start > done;
    done = std::max(done, start);
    const bool others_follow = marks.back().begin > marks[index].begin;
    const std::size_t first_row = lines.size();
    const std::size_t limit = std::min(frame.rows, others_follow ? first_row + (frame.rows + 1) / 2 : npos);
    for (std::size_t after = 0; done < bytes.size() && lines.size() < limit;) {
      if (done >= last && after++ == context) break;
      Line& line = lines.emplace_back();
      if (skips && !frame.hex && lines.size() == first_row + 1) append(line, "…", Tone::faint);
      done = typesetter.row(done, line);
    }
  }
  if (done < bytes.size()) append(lines.back(), "…", Tone::faint);
  constexpr std::size_t long_reply = 2000;
  if (bytes.size() > std::max(frame.width * frame.rows, long_reply)) {
    lines.push_back({{fmt::format("({} bytes in all)", bytes.size()), Tone::faint}});
  }
  return lines;
}

bool is_opaque(std::string_view bytes, std::span<const Span> marks) {
  const std::size_t focus = marks.empty() ? 0 : std::min(marks.front().begin, bytes.size());
  const std::size_t begin = character_start(bytes, focus - std::min<std::size_t>(focus, 16));
  const std::size_t end = std::min(begin + 128, bytes.size());
  std::size_t odd = 0;
  for (std::size_t at = begin; at < end;) {
    const std::size_t length = visible_length(bytes.substr(at));
    if (length == 0 && std::string_view{"\r\n\t"}.find(bytes[at]) == npos) ++odd;
    at += std::max<std::size_t>(length, 1);
  }
  // Text between binary lengths, as in PostgreSQL's messages, has few odd bytes but many zeros.
  constexpr std::ptrdiff_t many_zeros = 4;
  return odd * 3 > end - begin || std::ranges::count(bytes.substr(begin, end - begin), '\0') >= many_zeros;
}

Span differing_part(std::string_view bytes, std::string_view other) {
  const std::size_t shared = std::min(bytes.size(), other.size());
  constexpr std::size_t block = 4096;  // Compared with memcmp, which is far quicker than a byte at a time.
  std::size_t head = 0;
  while (head + block <= shared && bytes.substr(head, block) == other.substr(head, block)) head += block;
  while (head < shared && bytes[head] == other[head]) ++head;
  const auto same_tail = [&](std::size_t tail, std::size_t size) {
    return head + tail + size <= shared &&
           bytes.substr(bytes.size() - tail - size, size) == other.substr(other.size() - tail - size, size);
  };
  std::size_t tail = 0;
  while (same_tail(tail, block)) tail += block;
  while (same_tail(tail, 1)) ++tail;
  return {head, bytes.size() - tail};
}

std::vector<Span> differing_parts(std::string_view bytes, std::string_view other) {
  if (bytes == other) return {};
  if (std::max(bytes.size(), other.size()) > 0x10000) return {differing_part(bytes, other)};
  const auto ours = split_lines(bytes);
  const auto theirs = split_lines(other);
  const std::set<std::string_view> known(theirs.begin(), theirs.end());
  std::vector<Span> parts;
  for (std::size_t index = 0; index < ours.size(); ++index) {
    if (known.contains(ours[index])) continue;
    const Span part = differing_part(ours[index], ours.size() == theirs.size() ? theirs[index] : "");
    const std::size_t offset = ours[index].data() - bytes.data();
    parts.push_back({offset + part.begin, offset + part.end});
  }
  if (parts.empty()) parts.push_back(differing_part(bytes, other));
  return parts;
}

}  // namespace wireprobe
