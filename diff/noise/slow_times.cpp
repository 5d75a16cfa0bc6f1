#include "diff/noise/slow_times.hpp"

#include <cmath>
#include <ctime>

#include "diff/noise/inquiry.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe::noise {
namespace {

constexpr double minute = 60;
constexpr double day = 86'400;
constexpr std::string_view month_names = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";

const Regex& slow_pattern() {
  static const Regex pattern = [] {
    const Bytes month = fmt::format("(?:{})[a-z]*", month_names);
    const Bytes date =
        R"((?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?)"
        R"((?:\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d|\d\d?[ -])" +
        month + R"([ -]\d{4}|)" + month + R"( +\d\d?,? \d{4}))";
    // JavaScript and Java put a narrow space, U+202F, before "PM".
    const Bytes time = R"((?:2[0-3]|[01]?\d):[0-5]\d(?::[0-5]\d)?(?:(?: |\xe2\x80\xaf)?(?:[AP]M|[ap]m))?)";
    return Regex(fmt::format(R"(\b(?:{0}(?:(?:T|,? at |,? ){1})?|{1}|20\d{{6}}T\d{{6}}Z?)\b)", date, time));
  }();
  return pattern;
}

std::vector<std::string_view> numbers_in(std::string_view text) {
  std::vector<std::string_view> numbers;
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_digit)) != text.end();) {
    numbers.emplace_back(at, std::find_if_not(at, text.end(), is_digit));
    at += numbers.back().size();
  }
  return numbers;
}

int value_of(std::string_view digits) { return whole_number<int>(digits).value_or(0); }

/// `is_day_first` decides what "1/4/2027" is.
std::optional<std::chrono::sys_days> read_date(std::string_view text, bool is_day_first) {
  std::vector<int> parts = each(numbers_in(text), value_of);
  for (std::size_t at = 0; at < month_names.size(); at += 4) {
    if (text.find(month_names.substr(at, 3)) == Bytes::npos) continue;
    parts = {parts.back(), static_cast<int>(at / 4 + 1), parts.front()};
  }
  if (parts.size() != 3) return std::nullopt;
  if (parts[0] < 100) parts = {parts[2], parts[is_day_first ? 1 : 0], parts[is_day_first ? 0 : 1]};
  const auto date = std::chrono::year(parts[0] < 100 ? 2000 + parts[0] : parts[0]) / parts[1] / parts[2];
  return date.ok() ? std::optional(std::chrono::sys_days(date)) : std::nullopt;
}

std::optional<Time> read_date_or_time(std::string_view text, bool is_day_first) {
  if (find_date_or_time(text) != Span{0, text.size()}) return std::nullopt;
  if (auto time = read_time(text)) return time;
  Time time;
  for (const char byte : text) {
    const char sign = is_digit(byte) ? '0' : !is_letter(byte) ? byte : byte < 'a' ? 'X' : 'x';
    if (!time.layout.ends_with(sign)) time.layout += sign;
  }
  if (std::size_t hour = text.find(':'); hour != Bytes::npos) {
    while (hour > 0 && is_digit(text[hour - 1])) --hour;
    std::vector<int> parts = each(numbers_in(text.substr(hour)), value_of);
    parts.resize(3);
    if (is_letter(text.back()))
      parts[0] = parts[0] % 12 + (text.ends_with("PM") || text.ends_with("pm") ? 12 : 0);
    time.seconds = (parts[0] * minute + parts[1]) * minute + parts[2];
    text = text.substr(0, hour);
  }
  time.has_date = !text.empty();
  if (!time.has_date) return time;
  const auto date = read_date(text, is_day_first);
  if (!date) return std::nullopt;
  time.seconds += static_cast<double>(date->time_since_epoch().count()) * day;
  return time;
}

/// Whether two texts of one layout spell alike, unlike "01/04" and "1/5", or "Jan 4" and "January 4".
bool spell_alike(std::string_view one, std::string_view other, bool are_same_time) {
  if (are_same_time) return one == other;
  return std::ranges::equal(numbers_in(one), numbers_in(other), [](auto left, auto right) {
    return left.size() == right.size() || (left[0] != '0' && right[0] != '0') || left == "0" || right == "0";
  });
}

/// One way in which servers may have made their texts from their clocks.
struct Habit {
  bool is_day_first = false;
  double unit = day;
  bool is_local = false;  ///< Its days begin at this machine's midnight, and not at UTC's.
};

double seconds_on(WallTime clock, bool is_local) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(clock.time_since_epoch()).count();
  std::tm local{};
  if (is_local) ::localtime_r(&seconds, &local);
  return static_cast<double>(seconds + local.tm_gmtoff);
}

/// The distances that a sample may have had from its clock, which was read a little later.
struct Distance {
  double least = 0;
  double most = 0;
};

bool overlap(std::span<const Distance> distances) {
  return std::ranges::max(distances, {}, &Distance::least).least <=
         std::ranges::min(distances, {}, &Distance::most).most;
}

/// By value. Empty unless all the texts fit the habit, in one spelling.
std::vector<Distance> distances_of(const VaryingField& field, const std::vector<Bytes>& texts, Habit habit) {
  const auto first = read_date_or_time(texts[0], habit.is_day_first);
  const double slack = 3 + std::chrono::duration<double>(field.slack).count();
  std::vector<Distance> distances;
  for (std::size_t value = 0; value < texts.size(); ++value) {
    const auto time = read_date_or_time(texts[value], habit.is_day_first);
    const std::optional<WallTime>& clock = field.clocks[value];
    if (!first || !time || !clock || std::fmod(time->seconds, habit.unit) != 0 ||
        std::tie(time->layout, time->zone, time->decimals) !=
            std::tie(first->layout, first->zone, first->decimals) ||
        !spell_alike(texts[0], texts[value], time->seconds == first->seconds))
      return {};
    // ask_times() knows more about the usual layouts, where they count seconds.
    if (habit.unit < minute && read_time(texts[value])) return {};
    const double now = seconds_on(*clock, habit.is_local);
    const auto whole = [&](double seconds) { return std::floor(seconds / habit.unit) * habit.unit; };
    double least = time->seconds - whole(now);
    if (!time->has_date && value > 0)
      least = distances[0].least + std::remainder(least - distances[0].least, day);
    distances.push_back({least, least + whole(now) - whole(now - slack)});
  }
  return distances;
}

}  // namespace

std::optional<Span> find_date_or_time(std::string_view text, std::size_t from) {
  const auto match = slow_pattern().search(text, from);
  // Looking no further than a usual time could reach keeps a text of many dates linear.
  const auto usual = find_time(match ? text.substr(0, match->whole.end + 64) : text, from);
  if (!match) return usual;
  const Span slow = match->whole;
  const bool is_usual =
      usual && (usual->begin < slow.begin || (usual->begin == slow.begin && usual->end >= slow.end));
  return is_usual ? *usual : slow;
}

bool holds_slow_time(std::string_view bytes, WallTime clock) {
  for (auto span = find_date_or_time(bytes); span; span = find_date_or_time(bytes, span->end)) {
    const auto usual = read_time(span->of(bytes));
    if (usual && std::fmod(usual->seconds, minute) != 0) continue;
    for (const bool is_day_first : {false, true}) {
      const auto time = read_date_or_time(span->of(bytes), is_day_first);
      if (time && time->ahead_of(clock) > -400 * day && time->ahead_of(clock) < 4000 * day) return true;
    }
  }
  return false;
}

std::optional<Contrast> contrast_slow_times(const VaryingField& field, const std::vector<Bytes>& texts) {
  const Partition values = partition_by(texts, std::identity());
  const bool any_varies = std::ranges::any_of(
      field.sampling, [&](const ServerSamples& server) { return varies(server, values); });
  std::optional<Contrast> apart;
  for (const bool is_day_first : {false, true}) {
    for (const auto& [unit, is_local] :
         {std::pair{day, false}, {day, true}, {minute, false}, {minute, true}, {1.0, false}}) {
      const auto distances = distances_of(field, texts, {is_day_first, unit, is_local});
      if (distances.empty()) continue;
      if (overlap(distances)) return Contrast{};
      const auto follows_clock = [&](const ServerSamples& server) { return overlap(server.of(distances)); };
      if (!any_varies || !std::ranges::all_of(field.sampling, follows_clock)) continue;
      const auto amounts = each(distances, [](Distance distance) { return distance.least; });
      apart = take_sides(field.sampling, [&](const ServerSamples& left, const ServerSamples& right) {
        return odds_of_ranges(left, right, amounts, 0);
      });
    }
  }
  return apart;
}

}  // namespace wireprobe::noise
