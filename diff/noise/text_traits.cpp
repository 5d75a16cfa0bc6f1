#include <fmt/ranges.h>

#include <set>

#include "diff/noise/inquiry.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe::noise {
namespace {

/// The words that some server always has and another lacks, wherever they stand.
void ask_words(Inquiry& inquiry, const Piece& piece) {
  const auto words = each(piece.texts, [&](const Bytes& text) {
    auto tokens = tokens_of(text);
    std::erase_if(tokens, [&](std::string_view token) { return token.size() < 2 && !piece.is_shuffled; });
    return std::multiset(tokens.begin(), tokens.end());
  });
  const auto shared = common_to(std::span(words));
  std::set<std::string_view> telling;
  for (const ServerSamples& server : inquiry.sampling) {
    if (server.count() > 1)
      std::ranges::set_difference(common_to(server.of(words)), shared, std::inserter(telling, telling.end()));
  }
  const auto traits = each(words, [&](const auto& own) {
    std::vector<std::string_view> found;
    std::ranges::set_difference(own, shared, std::back_inserter(found));
    std::erase_if(found, [&](std::string_view word) { return !telling.contains(word); });
    return found.empty() ? "no such words" : fmt::format("{}", fmt::join(found, " "));
  });
  inquiry.ask_trait(traits, "varying words", piece.is_shuffled);
}

void ask_alphabet(Inquiry& inquiry, const std::vector<Bytes>& texts) {
  const auto ask = [&](std::string_view what, auto test) {
    inquiry.ask_presence(
        each(texts, [&](const Bytes& text) { return std::ranges::any_of(text, test) ? 1 : 0; }), what);
  };
  ask("letters past f", [](char byte) { return is_letter(byte) && !is_hex_digit(byte); });
  ask("capitals", is_upper);
  ask("small letters", [](char byte) { return is_letter(byte) && !is_upper(byte); });
  ask("digits", is_digit);
  ask_signs(inquiry, texts);
}

/// Characters that a server keeps at a fixed distance from the start or the end, as in "live3fa1".
void ask_characters(Inquiry& inquiry, const std::vector<Bytes>& texts, bool from_end) {
  const std::size_t shortest = std::ranges::min(each(texts, [](const Bytes& text) { return text.size(); }));
  std::vector<Bytes> steady_but_other(texts.size());
  std::vector<std::vector<Bytes>> steady_on_one(inquiry.sampling.size(), steady_but_other);
  for (std::size_t offset = 0; offset < std::min<std::size_t>(shortest, 4096); ++offset) {
    const auto at = [&](const Bytes& text) { return text[from_end ? text.size() - 1 - offset : offset]; };
    if (all_alike(texts, at)) continue;
    const auto add_to = [&](std::vector<Bytes>& traits) {
      for (std::size_t index = 0; index < texts.size(); ++index)
        traits[index].insert(from_end ? 0 : traits[index].size(), 1, at(texts[index]));
    };
    const auto is_steady = [&](const ServerSamples& server) { return all_alike(server.of(texts), at); };
    if (std::ranges::all_of(inquiry.sampling, is_steady)) add_to(steady_but_other);
    for (std::size_t server = 0; server < inquiry.sampling.size(); ++server) {
      if (inquiry.sampling[server].count() > 1 && is_steady(inquiry.sampling[server]))
        add_to(steady_on_one[server]);
    }
  }
  inquiry.ask_trait(steady_but_other, "");
  for (std::size_t server = 0; server < inquiry.sampling.size(); ++server) {
    const Bytes& kept = steady_on_one[server][inquiry.sampling[server].range.begin];
    if (kept.size() < 4) continue;
    inquiry.ask_presence(each(steady_on_one[server], [&](const Bytes& own) { return own == kept ? 1 : 0; }),
                         "a steady part");
  }
}

}  // namespace

void ask_sizes(Inquiry& inquiry, const std::vector<std::size_t>& sizes, std::string_view unit) {
  const auto [least, most] = std::ranges::minmax(sizes);
  inquiry.ask_trait(each(sizes, [&](std::size_t size) { return count_of(size, unit); }), "of varying length",
                    most - least >= 4 + least / 8 || unit == "byte");
  if (inquiry.has_stored()) return;
  const auto amounts = each(sizes, [](std::size_t size) { return static_cast<double>(size); });
  inquiry.ask([&](const auto& left, const auto& right) { return odds_of_ranges(left, right, amounts, 0); },
              [&](const auto& server) { return "of a " + inquiry.rank_of(server, amounts) + " length"; });
}

void ask_signs(Inquiry& inquiry, const std::vector<Bytes>& texts) {
  for (const std::string_view signs : {"+/", "-_", "=", ".", ":", "%", " "}) {
    inquiry.ask_presence(
        each(texts, [&](const Bytes& text) { return text.find_first_of(signs) != Bytes::npos ? 1 : 0; }),
        fmt::format("'{}'", fmt::join(signs, "' or '")));
  }
}

void ask_texts(Inquiry& inquiry, const Piece& piece) {
  ask_words(inquiry, piece);
  if (piece.is_shuffled) return;
  if (std::ranges::all_of(piece.texts, is_uuid)) {
    inquiry.ask_trait(
        each(piece.texts, [](const Bytes& uuid) { return "a UUID of version " + uuid.substr(14, 1); }),
        "32 random digits as a UUID");
  }
  const auto sizes = each(piece.texts, [](const Bytes& text) { return text.size(); });
  ask_sizes(inquiry, sizes, "character");
  ask_alphabet(inquiry, piece.texts);
  // Many ids start with the time, which is steady within a run and not from one run to the next.
  if (inquiry.has_stored()) return;
  ask_characters(inquiry, piece.texts, false);
  if (!all_alike(sizes, std::identity())) ask_characters(inquiry, piece.texts, true);
}

}  // namespace wireprobe::noise
