#include "diff/noise/traits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <set>

#include "diff/noise/times.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe::noise {
namespace {

/// A value has many traits, so each is pursued less far than the value itself.
constexpr double rarest_trait = 0.35;

template <typename Items, typename Function>
auto each(const Items& items, Function function) {
  std::vector<decltype(function(*items.begin()))> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(function(item));
  return results;
}

std::optional<double> read_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  // A hex token such as 12e34567 is none, nor is one with a leading zero.
  const bool is_usual =
      text.find_first_of("eE") == Bytes::npos || text.find_first_of(".-+", 1) != Bytes::npos;
  const bool is_padded = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  return is_whole && is_usual && !is_padded && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Asks about one trait after another, until servers differ in one.
class Inquiry {
 public:
  explicit Inquiry(const Sampling& sampling) : sampling(sampling) {}

  using OddsOf = std::function<Odds(const ServerSamples&, const ServerSamples&)>;

  void ask(const OddsOf& odds_of, const std::function<Bytes(const ServerSamples&)>& label_of) {
    if (found.differs()) return;
    const bool was_doubtful = found.is_doubtful;
    static_cast<Contrast&>(found) = take_sides(sampling, odds_of);
    found.is_doubtful = found.is_doubtful || was_doubtful;
    if (found.differs()) found.labels = each(sampling, label_of);
  }

  /// `traits` has each value's trait, in words. `if_varying` labels a server that does not keep to one.
  void ask_trait(const std::vector<Bytes>& traits, std::string_view if_varying, bool is_plain = false) {
    const Partition values = partition_by(traits, std::identity());
    ask(
        [&](const ServerSamples& left, const ServerSamples& right) {
          const std::size_t varying = (varies(left, values) ? 1 : 0) + (varies(right, values) ? 1 : 0);
          Odds odds = varying == 2 ? Odds{} : odds_of_choices(left, right, values, rarest_trait);
          odds.is_plain = is_plain && varying == 0;
          return odds;
        },
        [&](const ServerSamples& server) {
          return varies(server, values) ? Bytes(if_varying) : traits[server.range.begin];
        });
  }

  /// Whether some servers' values have something that those of others never have.
  void ask_presence(const Partition& has, std::string_view what) {
    const auto ever_has = [&](const ServerSamples& server) {
      return std::ranges::count(server.of(has), 1) > 0;
    };
    ask(
        [&](const ServerSamples& left, const ServerSamples& right) {
          return ever_has(left) == ever_has(right) ? Odds{} : odds_of_choices(left, right, has, rarest_trait);
        },
        [&](const ServerSamples& server) {
          return fmt::format("{} {}", ever_has(server) ? "with" : "without", what);
        });
  }

  /// "the smaller" or "the larger", as a label must not hold the amounts that were drawn.
  Bytes rank_of(const ServerSamples& server, const std::vector<double>& amounts) const {
    const auto is_above = [&](const ServerSamples& other) {
      return std::ranges::min(other.of(amounts)) > std::ranges::max(server.of(amounts));
    };
    return std::ranges::any_of(sampling, is_above) ? "smaller" : "larger";
  }

  bool has_stored() const { return std::ranges::any_of(sampling, &ServerSamples::is_stored); }

  const Sampling& sampling;
  TraitContrast found;
};

void ask_sizes(Inquiry& inquiry, const std::vector<std::size_t>& sizes, std::string_view unit) {
  const auto [least, most] = std::ranges::minmax(sizes);
  inquiry.ask_trait(each(sizes, [&](std::size_t size) { return count_of(size, unit); }), "of varying length",
                    most - least >= 4 + least / 8);
  if (inquiry.has_stored()) return;
  const auto amounts = each(sizes, [](std::size_t size) { return static_cast<double>(size); });
  inquiry.ask([&](const auto& left, const auto& right) { return odds_of_ranges(left, right, amounts, 0); },
              [&](const auto& server) { return "of a " + inquiry.rank_of(server, amounts) + " length"; });
}

void ask_decimals(Inquiry& inquiry, const std::vector<std::size_t>& decimals, bool is_time) {
  const auto [least, most] = std::ranges::minmax(decimals);
  inquiry.ask_trait(
      each(decimals, [](std::size_t count) { return Bytes(count > 0 ? "with a fraction" : "whole"); }),
      "whole or with a fraction", is_time);
  inquiry.ask_trait(each(decimals, [](std::size_t count) { return count_of(count, "decimal"); }),
                    "a varying number of decimals", is_time && most - least >= 3);
}

void ask_times(Inquiry& inquiry, const std::vector<Time>& times, const Circumstances& circumstances) {
  inquiry.ask_trait(each(times, [](const Time& time) { return "a time like " + time.layout; }),
                    "a time in several layouts", true);
  inquiry.ask_trait(
      each(times,
           [](const Time& time) { return time.zone.empty() ? "with no zone" : "in zone " + time.zone; }),
      "in several zones", true);
  ask_decimals(inquiry, each(times, [](const Time& time) { return time.decimals; }), true);
  if (!std::ranges::all_of(circumstances.clocks, &std::optional<WallTime>::has_value)) return;
  const auto distances = each(indexes_below(times.size()), [&](std::size_t index) {
    return times[index].ahead_of(*circumstances.clocks[index]);
  });
  const auto spread_of = [&](const ServerSamples& server) {
    const auto [least, most] = std::ranges::minmax(server.of(distances));
    return most - least;
  };
  const double slack = 3 + std::chrono::duration<double>(circumstances.slack).count();
  inquiry.ask(
      [&](const ServerSamples& left, const ServerSamples& right) {
        // A random number can look like a count of seconds.
        const bool follows_clock = std::max(spread_of(left), spread_of(right)) <= slack;
        if (!follows_clock && left.is_stored != right.is_stored) return Odds{};
        Odds odds = odds_of_ranges(left, right, distances, slack);
        odds.is_plain = follows_clock;
        return odds;
      },
      [&](const ServerSamples& server) {
        return spread_of(server) <= slack ? describe_distance(std::ranges::max(server.of(distances)))
                                          : inquiry.rank_of(server, distances);
      });
}

/// The step between a server's values if it is always the same, as with a total that outlives the server.
std::optional<double> step_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  for (std::size_t index = 2; index < sorted.size(); ++index) {
    if (sorted[index] - sorted[index - 1] != sorted[1] - sorted[0]) return std::nullopt;
  }
  return sorted.size() > 1 && sorted[1] > sorted[0] ? std::optional(sorted[1] - sorted[0]) : std::nullopt;
}

/// Like a process id or an uptime, which is not expected to be what it was in an earlier run.
bool keeps_rising(std::span<const double> values) {
  const std::size_t third = (values.size() + 2) / 3;
  return std::ranges::max(values.first(third)) < std::ranges::min(values.last(third));
}

void ask_range(Inquiry& inquiry, const std::vector<double>& amounts) {
  const auto magnitudes = each(amounts, [](double amount) { return std::log10(1 + std::abs(amount)); });
  const double least = std::ranges::min(each(amounts, [](double amount) { return std::abs(amount); }));
  inquiry.ask(
      [&](const ServerSamples& left, const ServerSamples& right) {
        Odds by_far = odds_of_ranges(left, right, magnitudes, 2);
        by_far.is_plain = odds_of_ranges(left, right, magnitudes, 2.9).is_open;
        if (left.is_stored == right.is_stored)
          return by_far.is_plain ? by_far : odds_of_ranges(left, right, amounts, least / 50);
        // Another run may have been on another machine, so only a hundredfold counts.
        return keeps_rising((left.is_stored ? right : left).of(amounts)) && !by_far.is_plain ? Odds{}
                                                                                             : by_far;
      },
      [&](const ServerSamples& server) { return "a " + inquiry.rank_of(server, amounts) + " number"; });
}

void ask_numbers(Inquiry& inquiry, const std::vector<Bytes>& texts) {
  const auto amounts = each(texts, [](const Bytes& text) { return *read_number(text); });
  inquiry.ask_presence(each(amounts, [](double amount) { return amount < 0 ? 1 : 0; }), "a minus sign");
  const auto point_of = [](const Bytes& text) { return std::min(text.find('.'), text.size()); };
  ask_range(inquiry, amounts);
  ask_decimals(
      inquiry,
      each(texts, [&](const Bytes& text) { return text.size() - std::min(point_of(text) + 1, text.size()); }),
      false);
  if (inquiry.has_stored()) return;
  inquiry.ask(
      [&](const ServerSamples& left, const ServerSamples& right) {
        const auto left_step = step_of(left.of(amounts));
        const auto right_step = step_of(right.of(amounts));
        if (!left_step || !right_step || left_step == right_step) return Odds{};
        // Any two values have a step. Each further one keeps to it by luck one time in five at most.
        return Odds{std::pow(0.2, left.count() + right.count() - 4.0), left.count() == left.taken};
      },
      [&](const ServerSamples& server) {
        const auto step = step_of(server.of(amounts));
        return step ? fmt::format("changes by {} at each start", *step) : "varies";
      });
}

/// The words that some server always has and another lacks, wherever they stand.
void ask_words(Inquiry& inquiry, const Piece& piece) {
  const auto words = each(piece.texts, [&](const Bytes& text) {
    auto tokens = tokens_of(text);
    std::erase_if(tokens, [&](std::string_view token) { return token.size() < 2 && !piece.is_shuffled; });
    return std::multiset(tokens.begin(), tokens.end());
  });
  const auto common_to = [](auto samples) {
    auto common = samples.front();
    for (const auto& own : samples) {
      decltype(common) both;
      std::ranges::set_intersection(common, own, std::inserter(both, both.end()));
      common = std::move(both);
    }
    return common;
  };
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
  for (const std::string_view signs : {"+/", "-_", "=", ".", ":", "%", " "})
    ask(fmt::format("'{}'", fmt::join(signs, "' or '")),
        [&](char byte) { return signs.find(byte) != Bytes::npos; });
}

/// Characters that a server keeps at a fixed distance from the start or the end, as base64 keeps a claim.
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

/// A few words that a server chooses among. Random tokens never repeat, so they need no such search.
void ask_choices(Inquiry& inquiry, const std::vector<Bytes>& texts, bool are_numbers) {
  const Partition values = partition_by(texts, std::identity());
  const bool any_repeats = group_count(values) < texts.size();
  const bool are_words = !are_numbers && std::ranges::all_of(texts, [](const Bytes& text) {
    return text.size() <= 32 && std::ranges::count_if(text, is_digit) <= 1;
  });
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
      [&](const ServerSamples& server) {
        const auto choices = set_of(server);
        return choices.size() <= 4 ? fmt::format("{}", fmt::join(choices, " or ")) : "one of many";
      });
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
  if (!piece.is_shuffled) ask_choices(inquiry, texts, are_numbers);
  if (!are_numbers) ask_texts(inquiry, piece);
  inquiry.ask_trait(
      each(circumstances.equals,
           [](const Bytes& field) { return field.empty() ? "a value of its own" : "the same as " + field; }),
      "sometimes the same as another field");
  return inquiry.found;
}

TraitContrast contrast_sizes(const Sampling& sampling, const std::vector<std::size_t>& sizes,
                             std::string_view unit) {
  Inquiry inquiry(sampling);
  ask_sizes(inquiry, sizes, unit);
  return inquiry.found;
}

}  // namespace wireprobe::noise
