#include "diff/noise/chance.hpp"

#include <cmath>
#include <map>

namespace wireprobe::noise {
namespace {

/// A whole value is pursued if it makes up a fifth of a server's samples.
constexpr double rarest_value = 0.2;

using Counts = std::map<int, std::size_t>;

Counts counts_of(std::span<const int> values) {
  Counts counts;
  for (const int value : values) ++counts[value];
  return counts;
}

double combinations(std::size_t among, std::size_t chosen) {
  double ways = 1;
  for (std::size_t index = 1; index <= chosen; ++index) ways = ways * (among - chosen + index) / index;
  return ways;
}

/// That something happens `times` in `here` samples and never in `there` samples, or the other way round, at
/// the rate that makes this likeliest. For two samples of two against none of two, it is 1/8.
double chance_of_one_sided(std::size_t times, std::size_t here, std::size_t there) {
  const double rate = static_cast<double>(times) / (here + there);
  return 2 * combinations(here, times) * std::pow(rate, times) * std::pow(1 - rate, here + there - times);
}

/// Falls to `settled_chance` as the live samples reach `samples_against_stored`.
double chance_against_stored(std::size_t live) {
  return std::pow(settled_chance, static_cast<double>(live) / samples_against_stored);
}

/// One is added, since the first few samples may be unlucky.
bool is_frequent(std::size_t times, const ServerSamples& server, double rarest) {
  return server.taken < most_samples && times + 1 >= rarest * (server.taken + 1);
}

/// How often `here` does the commonest thing that `there` never does.
std::size_t times_one_sided(const Counts& here, const Counts& there) {
  std::size_t most = 0;
  std::size_t all = 0;
  for (const auto& [value, times] : here) {
    if (there.contains(value)) continue;
    most = std::max(most, times);
    all += times;
  }
  return there.size() == 1 ? all : most;
}

/// That `stored` samples, drawn from these and the live ones, would all be one value that is no commoner.
double chance_of_steady(int value, std::size_t stored, Counts all) {
  const std::size_t own = all[value] += stored;
  std::size_t samples = 0;
  double ways = 0;
  for (const auto& [other, times] : all) {
    samples += times;
    if (times >= stored && times <= own) ways += combinations(times, stored);
  }
  return ways / combinations(samples, stored);
}

Odds odds_against_stored(const ServerSamples& stored, const ServerSamples& live, const Partition& values) {
  const Counts before = counts_of(stored.of(values));
  Counts now = counts_of(live.of(values));
  const auto was_seen = [&](const auto& value) { return now.contains(value.first); };
  const std::size_t repeats = stored.count() - (stored.is_seconded ? 0 : 1);
  bool has_changed = now.size() == 1 && std::ranges::none_of(before, was_seen);
  if (now.size() > 1 && before.size() == 1 && repeats > 0) {
    // It was steady then, unless the live server would often repeat that value as many times.
    // With several stored samples a stricter test follows, so a few lucky hits need not end the search.
    const auto hits = static_cast<double>(now[before.begin()->first]);
    const double rate = (hits - (stored.count() > 1 ? std::sqrt(hits) : 0)) / live.count();
    has_changed = std::pow(rate, repeats) < 0.01;
    // Two samples can never be as sure as three.
    const double allowed = stored.count() == 2 ? 5e-3 : 1e-3;
    if (has_changed && stored.count() > 1 &&
        chance_of_steady(before.begin()->first, stored.count(), now) > allowed)
      return {.is_open = is_frequent(live.count(), live, rarest_value)};
  }
  if (!has_changed) return {};
  return {chance_against_stored(live.count()), is_frequent(live.count(), live, rarest_value)};
}

/// That servers which choose at random would each keep to one value, and be split like this.
double chance_of_split(const Sampling& sampling, const Partition& sides) {
  std::vector<std::size_t> servers(group_count(sides));
  std::vector<std::size_t> samples(servers.size());
  std::size_t all = 0;
  for (std::size_t server = 0; server < sampling.size(); ++server) {
    if (sides[server] == abstains) continue;
    ++servers[sides[server]];
    samples[sides[server]] += sampling[server].count();
    all += sampling[server].count();
  }
  double chance = 1;
  for (std::size_t side = 0, placed = 0; side < servers.size(); ++side) {
    placed += servers[side];
    chance *= combinations(placed, servers[side]) *
              std::pow(static_cast<double>(samples[side]) / all, samples[side]);
  }
  return chance;
}

/// A single sample of a field that varies elsewhere says nothing of its own server's steadiness.
bool is_known_steady(const ServerSamples& server, const Partition& values) {
  return (server.count() > 1 || server.is_seconded) && !varies(server, values);
}

bool is_in_every_sample(const ServerSamples& server) { return server.count() == server.taken; }

Contrast difference_among_steady(const Sampling& sampling, const Partition& values, bool is_plain) {
  const bool any_varies = std::ranges::any_of(sampling, [&](const auto& one) { return varies(one, values); });
  Contrast contrast{.sides = Partition(sampling.size(), abstains)};
  std::vector<int> seen;
  bool is_open = true;
  double against_stored = 1;
  for (std::size_t index = 0; index < sampling.size(); ++index) {
    const ServerSamples& server = sampling[index];
    if (any_varies && !is_known_steady(server, values)) continue;
    const int value = values[server.range.begin];
    contrast.sides[index] = static_cast<int>(std::ranges::find(seen, value) - seen.begin());
    if (contrast.sides[index] == std::ssize(seen)) seen.push_back(value);
    is_plain = is_plain && is_in_every_sample(server);
    is_open = is_open && (server.is_stored || is_frequent(server.count(), server, rarest_value));
    if (!server.is_stored && std::ranges::any_of(sampling, &ServerSamples::is_stored))
      against_stored = chance_against_stored(server.count());
  }
  if (seen.size() < 2) return {};
  contrast.chance = std::min(chance_of_split(sampling, contrast.sides), against_stored);
  if (is_plain || contrast.chance <= settled_chance) return contrast;
  return {.is_doubtful = is_open};
}

Contrast instability_of(const Sampling& sampling, const Partition& values, bool is_plain) {
  Contrast contrast{.sides = Partition(sampling.size(), abstains), .chance = 1};
  bool is_apart = false;
  for (std::size_t steady = 0; steady < sampling.size(); ++steady) {
    if (!is_known_steady(sampling[steady], values)) continue;
    contrast.sides[steady] = 0;
    for (std::size_t other = 0; other < sampling.size(); ++other) {
      if (!varies(sampling[other], values)) continue;
      contrast.sides[other] = 1;
      Odds odds = odds_of_choices(sampling[steady], sampling[other], values, rarest_value);
      odds.is_plain = is_plain && is_in_every_sample(sampling[steady]) && is_in_every_sample(sampling[other]);
      is_apart = is_apart || odds.is_apart();
      contrast.is_doubtful = contrast.is_doubtful || odds.is_open;
      contrast.chance = std::min(contrast.chance, odds.chance);
    }
  }
  if (!is_apart) return {.is_doubtful = contrast.is_doubtful};
  contrast.is_doubtful = false;
  return contrast;
}

}  // namespace

bool varies(const ServerSamples& server, const Partition& values) {
  return !all_alike(server.of(values), std::identity());
}

Contrast take_sides(const Sampling& sampling,
                    const std::function<Odds(const ServerSamples&, const ServerSamples&)>& odds_of) {
  Contrast contrast;
  Partition sides;
  for (const ServerSamples& server : sampling) {
    std::vector<bool> is_barred(group_count(sides) + 1);
    for (std::size_t earlier = 0; earlier < sides.size(); ++earlier) {
      const Odds odds = odds_of(sampling[earlier], server);
      contrast.is_doubtful = contrast.is_doubtful || (odds.is_open && !odds.is_apart());
      if (!odds.is_apart()) continue;
      is_barred[sides[earlier]] = true;
      contrast.chance = std::max(contrast.chance, odds.chance);
    }
    sides.push_back(
        static_cast<int>(std::find(is_barred.begin(), is_barred.end(), false) - is_barred.begin()));
  }
  if (group_count(sides) > 1) contrast.sides = std::move(sides);
  return contrast;
}

Odds odds_of_choices(const ServerSamples& left, const ServerSamples& right, const Partition& values,
                     double rarest) {
  if (left.is_stored != right.is_stored)
    return odds_against_stored(left.is_stored ? left : right, left.is_stored ? right : left, values);
  const Counts left_counts = counts_of(left.of(values));
  const Counts right_counts = counts_of(right.of(values));
  Odds odds;
  const auto weigh = [&](const ServerSamples& here, const ServerSamples& there, std::size_t times) {
    if (times == 0) return;
    odds.chance = std::min(odds.chance, chance_of_one_sided(times, here.count(), there.count()));
    odds.is_open =
        odds.is_open || (is_frequent(times, here, rarest) && is_frequent(there.count(), there, rarest));
  };
  weigh(left, right, times_one_sided(left_counts, right_counts));
  weigh(right, left, times_one_sided(right_counts, left_counts));

  // Among copies of one server, a value that comes again is as likely to come from the other copy.
  const auto is_shared = [&](const auto& value) { return right_counts.contains(value.first); };
  const std::size_t repeats = left.count() + right.count() - left_counts.size() - right_counts.size();
  if (std::ranges::none_of(left_counts, is_shared)) {
    const double share = static_cast<double>(left.count()) / (left.count() + right.count());
    odds.chance = std::min(odds.chance, 8 * std::pow(std::max(share, 1 - share), repeats));
    odds.is_open = odds.is_open || (repeats > 0 && is_frequent(repeats, left, rarest));
  }
  return odds;
}

Odds odds_of_ranges(const ServerSamples& left, const ServerSamples& right, const std::vector<double>& amounts,
                    double slack) {
  const auto [left_least, left_most] = std::ranges::minmax(left.of(amounts));
  const auto [right_least, right_most] = std::ranges::minmax(right.of(amounts));
  const double gap = std::max(right_least - left_most, left_least - right_most);
  if (gap <= slack) return {};
  const ServerSamples& live = left.is_stored ? right : left;
  Odds odds{2 / combinations(left.count() + right.count(), left.count()),
            is_frequent(std::min(left.count(), right.count()), live, rarest_value)};
  if (left.is_stored != right.is_stored)
    odds = {chance_against_stored(live.count()), is_frequent(live.count(), live, rarest_value)};
  // Ranges that lie close may well overlap later, as durations do. They take twice the samples.
  if (gap < std::max(left_most - left_least, right_most - right_least)) odds.chance = std::sqrt(odds.chance);
  return odds;
}

Steadiness steadiness_of(const Sampling& sampling, const Partition& values, bool is_plain) {
  return {difference_among_steady(sampling, values, is_plain), instability_of(sampling, values, is_plain)};
}

Contrast contrast_choices(const Sampling& sampling, const Partition& values) {
  return take_sides(sampling, [&](const ServerSamples& left, const ServerSamples& right) {
    return varies(left, values) && varies(right, values) ? odds_of_choices(left, right, values, rarest_value)
                                                         : Odds{};
  });
}

Bytes describe_choices(const std::set<std::string_view>& choices) {
  if (choices.size() > 2) return "one of several";
  return Bytes(*choices.begin()) + (choices.size() == 2 ? " or " + Bytes(*choices.rbegin()) : "");
}

}  // namespace wireprobe::noise
