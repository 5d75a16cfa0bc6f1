#include "diff/noise/traits.hpp"

#include <set>

#include "diff/noise/inquiry.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe::noise {
namespace {

bool is_word(const Bytes& text) { return text.size() <= 32 && std::ranges::count_if(text, is_digit) <= 1; }

/// A few words that a server chooses among. Random tokens never repeat, so they need no such search.
void ask_choices(Inquiry& inquiry, const std::vector<Bytes>& texts, bool are_numbers, bool are_words) {
  const Partition values = partition_by(texts, std::identity());
  const bool any_repeats = group_count(values) < texts.size();
  constexpr std::size_t samples_for_a_repeat = 5;
  const auto set_of = [&](const ServerSamples& server) {
    return std::set<std::string_view>(server.of(texts).begin(), server.of(texts).end());
  };
  inquiry.ask(
      [&](const ServerSamples& left, const ServerSamples& right) {
        if (!varies(left, values) || !varies(right, values) || left.is_stored != right.is_stored)
          return Odds{};
        if (!any_repeats) return Odds{.is_open = are_words && left.taken < samples_for_a_repeat};
        // Durations of 0 or 1 against 1 or 2 overlap.
        const bool overlap =
            std::ranges::find_first_of(left.of(values), right.of(values)) != left.of(values).end();
        return are_numbers && overlap ? Odds{} : odds_of_choices(left, right, values, 0.2);
      },
      [&](const ServerSamples& server) { return describe_choices(set_of(server)); });
}

}  // namespace

TraitContrast contrast_traits(const Sampling& sampling, const Piece& piece,
                              const Circumstances& circumstances) {
  Inquiry inquiry(sampling);
  const std::vector<Bytes>& texts = piece.texts;
  const auto times = each(texts, [](const Bytes& text) { return read_time(text); });
  const auto is_number = [](const Bytes& text) { return read_number(text).has_value(); };
  inquiry.ask_trait(each(indexes_below(texts.size()),
                         [&](std::size_t index) -> Bytes {
                           if (is_uuid(texts[index])) return "a UUID";
                           return times[index] && !is_number(texts[index]) ? "a time" : "another value";
                         }),
                    "values of several sorts", true);
  if (std::ranges::count(times, false, &std::optional<Time>::has_value) == 0) {
    ask_times(inquiry, each(times, [](const auto& time) { return *time; }), circumstances);
    return inquiry.found;
  }
  const bool are_numbers = std::ranges::all_of(texts, is_number);
  if (are_numbers) ask_numbers(inquiry, texts);
  // What tells "eu" from "asia" is the choice, not its length. With tokens it is the other way round.
  const bool are_words = !are_numbers && std::ranges::all_of(texts, is_word);
  if (!are_numbers && !are_words) ask_texts(inquiry, piece);
  if (!piece.is_shuffled) ask_choices(inquiry, texts, are_numbers, are_words);
  if (are_words) ask_texts(inquiry, piece);
  inquiry.ask_trait(
      each(circumstances.equals,
           [](const Bytes& field) { return field.empty() ? "a value of its own" : "the same as " + field; }),
      "sometimes the same as another field");
  return inquiry.found;
}

TraitContrast contrast_spelling(const Sampling& sampling, const Piece& piece) {
  Inquiry inquiry(sampling);
  ask_signs(inquiry, piece.texts);
  return inquiry.found;
}

TraitContrast contrast_sizes(const Sampling& sampling, const std::vector<std::size_t>& sizes,
                             std::string_view unit) {
  Inquiry inquiry(sampling);
  ask_sizes(inquiry, sizes, unit);
  return inquiry.found;
}

}  // namespace wireprobe::noise
