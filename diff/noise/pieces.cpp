#include "diff/noise/pieces.hpp"

#include <unordered_map>

#include "diff/noise/slow_times.hpp"
#include "diff/noise/times.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::noise {
namespace {

using Tokens = std::span<const std::string_view>;

bool is_word_byte(char byte) { return is_alphanumeric(byte) || static_cast<unsigned char>(byte) >= 0x80; }

std::size_t word_end(std::string_view text, std::size_t from) {
  return std::find_if_not(text.begin() + from, text.end(), is_word_byte) - text.begin();
}

/// Where a number such as -1.5 ends, if one starts here. The dash in "node-1" is no sign.
std::optional<std::size_t> number_end(std::string_view text, std::size_t from) {
  const auto digits_end = [&](std::size_t at) {
    return static_cast<std::size_t>(std::find_if_not(text.begin() + at, text.end(), is_digit) - text.begin());
  };
  const bool has_sign = text[from] == '-' && (from == 0 || !is_word_byte(text[from - 1]));
  const std::size_t first = from + (has_sign ? 1 : 0);
  std::size_t end = digits_end(first);
  if (end == first) return std::nullopt;
  const bool has_fraction = end + 1 < text.size() && text[end] == '.' && is_digit(text[end + 1]);
  if (has_fraction) end = digits_end(end + 1);
  // A unit may follow, as in "12ms". Other letters make it part of a word, as in "12ab".
  const std::string_view unit = text.substr(end, word_end(text, end) - end);
  if (!is_one_of(unit, {"", "ns", "us", "µs", "ms", "s", "K", "M", "G", "kB", "KB", "MB", "GB"}))
    return std::nullopt;
  return end;
}

/// Takes the texts apart, token by token.
class Cutter {
 public:
  Cutter(const Sampling& sampling, const std::vector<std::string_view>& texts)
      : sampling_(sampling), texts_(texts) {}

  /// `parts` are a run of tokens of each text.
  void cut(std::vector<Tokens> parts, std::size_t depth) {
    const auto all_have_some = [&] { return std::ranges::none_of(parts, &Tokens::empty); };
    while (all_have_some() && all_alike(parts, [](Tokens part) { return part.front(); })) {
      for (Tokens& part : parts) part = part.subspan(1);
    }
    while (all_have_some() && all_alike(parts, [](Tokens part) { return part.back(); })) {
      for (Tokens& part : parts) part = part.first(part.size() - 1);
    }
    if (std::ranges::all_of(parts, &Tokens::empty)) return;
    constexpr std::size_t deepest = 4;
    const auto anchors = depth < deepest && all_have_some() ? anchors_of(parts) : Anchors(parts.size());
    if (anchors[0].empty()) return cut_off_steady_ends(std::move(parts));
    for (std::size_t gap = 0; gap <= anchors[0].size(); ++gap) {
      std::vector<Tokens> between;
      for (std::size_t text = 0; text < parts.size(); ++text) {
        const std::size_t begin = gap == 0 ? 0 : anchors[text][gap - 1] + 1;
        const std::size_t end = gap == anchors[text].size() ? parts[text].size() : anchors[text][gap];
        between.push_back(parts[text].subspan(begin, end - begin));
      }
      cut(std::move(between), depth + 1);
    }
  }

  void add_piece(const std::vector<Tokens>& parts) {
    Piece& piece = pieces.emplace_back();
    for (std::size_t text = 0; text < parts.size(); ++text) {
      // The tokens of a text end with an empty one, so that even an empty part has a place.
      const char* begin = parts[text].data()->data();
      const char* end = parts[text].empty() ? begin : parts[text].back().data() + parts[text].back().size();
      const auto offset = static_cast<std::size_t>(begin - texts_[text].data());
      piece.texts.emplace_back(begin, end);
      piece.spans.push_back({{offset, offset + piece.texts.back().size()}});
    }
  }

  std::vector<Piece> pieces;

 private:
  using Anchors = std::vector<std::vector<std::size_t>>;

  /// Servers that all vary here may each have words of their own around what varies.
  void cut_off_steady_ends(std::vector<Tokens> parts) {
    const auto varies = [&](const ServerSamples& server) {
      return std::ranges::any_of(server.of(parts), [&](Tokens part) {
        return !std::ranges::equal(part, parts[server.range.begin]);
      });
    };
    if (!std::ranges::all_of(sampling_, varies)) return add_piece(parts);
    std::vector<Tokens> heads = parts;
    std::vector<Tokens> tails = parts;
    for (const ServerSamples& server : sampling_) {
      const auto own = server.of(parts);
      const std::size_t fewest = std::ranges::min(own, {}, &Tokens::size).size();
      std::size_t head = 0;
      std::size_t tail = 0;
      while (head < fewest && all_alike(own, [&](Tokens part) { return part[head]; })) ++head;
      while (head + tail < fewest &&
             all_alike(own, [&](Tokens part) { return part[part.size() - 1 - tail]; }))
        ++tail;
      for (std::size_t text = server.range.begin; text < server.range.end; ++text) {
        heads[text] = parts[text].first(head);
        tails[text] = parts[text].last(tail);
        parts[text] = parts[text].subspan(head, parts[text].size() - head - tail);
      }
    }
    const auto add_end = [&](const std::vector<Tokens>& ends) {
      if (std::ranges::all_of(ends, &Tokens::empty)) return;
      add_piece(ends);
      // Two random tokens may well start with the same dash.
      pieces.back().is_plain =
          std::ranges::any_of(pieces.back().texts, [](const Bytes& text) { return text.size() > 2; });
    };
    add_end(heads);
    add_piece(parts);
    add_end(tails);
  }

  /// Where each part has the tokens that all parts have equally often, if these come in one order. Failing
  /// that, the same for those that each part has once.
  static Anchors anchors_of(const std::vector<Tokens>& parts) {
    std::unordered_map<std::string_view, std::size_t> shared;
    for (const std::string_view token : parts[0]) ++shared[token];
    for (const Tokens part : parts) {
      std::unordered_map<std::string_view, std::size_t> own;
      for (const std::string_view token : part) ++own[token];
      std::erase_if(shared, [&](const auto& token) { return own[token.first] != token.second; });
    }
    for (const bool only_unique : {false, true}) {
      if (only_unique) std::erase_if(shared, [](const auto& token) { return token.second > 1; });
      Anchors anchors(parts.size());
      bool in_one_order = true;
      for (std::size_t text = 0; text < parts.size(); ++text) {
        for (std::size_t at = 0; at < parts[text].size(); ++at) {
          if (!shared.contains(parts[text][at])) continue;
          anchors[text].push_back(at);
          in_one_order = in_one_order && parts[text][at] == parts[0][anchors[0][anchors[text].size() - 1]];
        }
      }
      if (in_one_order) return anchors;
    }
    return Anchors(parts.size());
  }

  const Sampling& sampling_;
  const std::vector<std::string_view>& texts_;
};

bool is_shuffled(const Sampling& sampling, std::vector<std::vector<std::string_view>> tokens) {
  const auto is_steady = [&](const ServerSamples& server) {
    return all_alike(server.of(tokens), std::identity());
  };
  if (std::ranges::all_of(sampling, is_steady)) return false;
  for (auto& own : tokens) std::ranges::sort(own);
  return std::ranges::all_of(sampling, is_steady);
}

/// If the text is base64, in either alphabet, of text.
std::optional<Bytes> text_in_base64(Bytes digits) {
  constexpr std::size_t shortest = 12;  // Fewer random bytes are too often printable by luck.
  if (digits.size() < shortest) return std::nullopt;
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  digits.append((4 - digits.size() % 4) % 4, '=');
  auto text = from_base64(digits);
  const auto is_printable = [](char byte) { return (byte >= ' ' && byte <= '~') || is_space(byte); };
  return text && std::ranges::all_of(*text, is_printable) ? text : std::nullopt;
}

/// Each time that `find` gives is one token.
std::vector<std::string_view> tokens_with(std::string_view text, decltype(&find_time) find) {
  std::vector<std::string_view> tokens;
  auto time = find(text, 0);
  for (std::size_t at = 0; at < text.size(); at += tokens.back().size()) {
    if (time && time->begin < at) time = find(text, at);
    std::size_t end = number_end(text, at).value_or(std::max(word_end(text, at), at + 1));
    if (is_uuid(text.substr(at, 36))) end = at + 36;
    if (time && time->begin == at) end = time->end;
    tokens.push_back(text.substr(at, end - at));
  }
  return tokens;
}

}  // namespace

bool is_uuid(std::string_view text) {
  return text.size() == 36 && std::ranges::count_if(text, is_hex_digit) == 32 && text[8] == '-' &&
         text[13] == '-' && text[18] == '-' && text[23] == '-';
}

std::vector<std::string_view> tokens_of(std::string_view text) { return tokens_with(text, find_time); }

std::vector<Piece> cut_texts(const Sampling& sampling, const std::vector<std::string_view>& texts) {
  std::vector<std::vector<std::string_view>> tokens;
  std::vector<Tokens> parts;
  const bool has_stored = std::ranges::any_of(sampling, &ServerSamples::is_stored);
  for (const std::string_view text : texts) {
    tokens.push_back(tokens_with(text, has_stored ? find_date_or_time : find_time));
    tokens.back().push_back(text.substr(text.size()));
    parts.emplace_back(tokens.back().data(), tokens.back().size() - 1);
  }
  Cutter cutter(sampling, texts);
  if (is_shuffled(sampling, tokens)) {
    cutter.add_piece(parts);
    cutter.pieces[0].is_shuffled = true;
  } else {
    cutter.cut(std::move(parts), 0);
  }
  return std::move(cutter.pieces);
}

std::vector<Piece> cut_base64(const Sampling& sampling, const Piece& piece) {
  const Partition values =
      partition_by(piece.texts, [](const Bytes& text) { return std::string_view(text); });
  if (std::ranges::none_of(sampling, [&](const ServerSamples& server) { return varies(server, values); }))
    return {};
  std::vector<Bytes> contents;
  for (const Bytes& digits : piece.texts) {
    auto content = text_in_base64(digits);
    if (!content) return {};
    contents.push_back(std::move(*content));
  }
  std::vector<Piece> inner = cut_texts(sampling, {contents.begin(), contents.end()});
  for (Piece& part : inner) part.spans = piece.spans;
  return inner;
}

}  // namespace wireprobe::noise
