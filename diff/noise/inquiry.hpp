#pragma once

#include <fmt/format.h>

#include "diff/noise/times.hpp"
#include "diff/noise/traits.hpp"

namespace wireprobe::noise {

/// A value has many traits, so each is pursued less far than the value itself.
constexpr double rarest_trait = 0.35;

template <typename Items, typename Function>
auto each(const Items& items, const Function& function) {
  std::vector<decltype(function(*items.begin()))> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(function(item));
  return results;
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

// number_traits.cpp
std::optional<double> read_number(std::string_view text);
void ask_numbers(Inquiry& inquiry, const std::vector<Bytes>& texts);
void ask_times(Inquiry& inquiry, const std::vector<Time>& times, const Circumstances& circumstances);

// text_traits.cpp
void ask_sizes(Inquiry& inquiry, const std::vector<std::size_t>& sizes, std::string_view unit);
void ask_signs(Inquiry& inquiry, const std::vector<Bytes>& texts);
void ask_texts(Inquiry& inquiry, const Piece& piece);

}  // namespace wireprobe::noise
