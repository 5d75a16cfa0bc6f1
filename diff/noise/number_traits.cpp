#include <cmath>

#include "diff/noise/inquiry.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe::noise {
namespace {

void ask_decimals(Inquiry& inquiry, const std::vector<std::size_t>& decimals, bool is_time) {
  const auto [least, most] = std::ranges::minmax(decimals);
  inquiry.ask_trait(
      each(decimals, [](std::size_t count) { return Bytes(count > 0 ? "with a fraction" : "whole"); }),
      "whole or with a fraction", is_time);
  inquiry.ask_trait(each(decimals, [](std::size_t count) { return count_of(count, "decimal"); }),
                    "a varying number of decimals", is_time && most - least >= 3);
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

}  // namespace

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

void ask_times(Inquiry& inquiry, const std::vector<Time>& times, const Circumstances& circumstances) {
  inquiry.ask_trait(each(times, [](const Time& time) { return time.layout; }), "a time in several layouts",
                    true);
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

}  // namespace wireprobe::noise
