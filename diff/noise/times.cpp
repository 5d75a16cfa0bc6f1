#include "diff/noise/times.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe::noise {
namespace {

constexpr double day = 86'400;
constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";

const Regex& time_pattern() {
  static const Regex pattern(
      R"(\b(?:(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?)"
      R"((?:\d{1,2}[ /-][A-Z][a-z]{2}[ /-]\d{2,4}|[A-Z][a-z]{2} +\d{1,2}(?:,? \d{4})?|\d{4}[/-]\d\d[/-]\d\d))"
      R"([ T:]\d\d:\d\d(?::\d\d)?|20\d{6}T\d{6}|\d\d:\d\d:\d\d))"
      R"((?:[.,]\d+)?(?:Z|(?: GMT| )?[+-]\d\d(?::?\d\d)?| GMT| UTC)?(?: 20\d\d\b)?)");
  return pattern;
}

std::string_view take_digits(std::string_view& text, std::size_t most = Bytes::npos) {
  const auto digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin()).substr(0, most);
  text.remove_prefix(digits.size());
  return digits;
}

int take_number(std::string_view& text, std::size_t most_digits) {
  while (!text.empty() && !is_digit(text[0])) text.remove_prefix(1);
  return whole_number<int>(take_digits(text, most_digits)).value_or(0);
}

/// A 0 for each run of digits, and an x for each name.
Bytes layout_of(std::string_view text) {
  Bytes layout;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_name = is_letter(text[at]) && !(text[at] == 'T' && at > 0 && is_digit(text[at - 1]));
    const char sign = is_digit(text[at]) ? '0' : is_name ? 'x' : text[at];
    if (!layout.ends_with(sign)) layout += sign;
  }
  return layout;
}

/// `year` is for asctime, which has it after the time of day.
std::optional<double> seconds_of_date(std::string_view date, int year) {
  int month = 0;
  for (std::size_t index = 0; index < 12; ++index) {
    if (date.find(months.substr(3 * index, 3)) != Bytes::npos) month = static_cast<int>(index) + 1;
  }
  const bool has_month_name = month > 0;
  if (!has_month_name) {
    year = take_number(date, 4);
    month = take_number(date, 2);
  }
  const int day_of_month = take_number(date, 2);
  if (has_month_name && year == 0) year = take_number(date, 4);
  if (year == 0) return std::nullopt;
  const std::chrono::sys_days days{std::chrono::year(year < 100 ? 2000 + year : year) / month / day_of_month};
  return static_cast<double>(days.time_since_epoch().count()) * day;
}

Time read_written(std::string_view text) {
  const bool is_compact = text.size() > 8 && text[8] == 'T' && is_digit(text[4]);
  // In "04/Jan/2027:17:53:06" the first colon ends the date.
  std::size_t hour = is_compact ? 9 : text.find(':') - 2;
  if (!is_compact && hour > 0 && is_digit(text[hour - 1])) hour += 3;
  std::string_view rest = text.substr(hour);
  Time time;
  for (const int unit : {3600, 60, 1}) {
    if (is_compact || unit > 1 || rest.starts_with(':')) time.seconds += unit * take_number(rest, 2);
  }
  time.layout = "a time like " + layout_of(text.substr(0, text.size() - rest.size()));
  if (rest.starts_with('.') || rest.starts_with(',')) {
    rest.remove_prefix(1);
    time.decimals = take_digits(rest).size();
  }
  const bool ends_in_year = rest.size() >= 5 && rest.substr(rest.size() - 5).starts_with(" 20");
  const int year = ends_in_year ? whole_number<int>(rest.substr(rest.size() - 4)).value_or(0) : 0;
  rest.remove_suffix(ends_in_year ? 5 : 0);
  time.zone = rest.substr(rest.starts_with(' ') ? 1 : 0);
  const int sign = rest.find('-') == Bytes::npos ? 1 : -1;
  for (const int unit : {3600, 60}) time.seconds -= sign * unit * take_number(rest, 2);
  const auto date = seconds_of_date(text.substr(0, hour), year);
  time.has_date = date.has_value();
  time.seconds += date.value_or(0);
  return time;
}

std::optional<Time> read_count(std::string_view text) {
  const std::string_view digits = take_digits(text);
  if (digits.size() < 10 || digits.size() > 19 || digits.size() % 3 != 1 || digits[0] < '1' ||
      digits[0] > '4')
    return std::nullopt;
  constexpr std::array units{"seconds", "milliseconds", "microseconds", "nanoseconds"};
  Time time{.seconds = static_cast<double>(*whole_number(digits.substr(0, 10))),
            .layout = fmt::format("{} since 1970", units[(digits.size() - 10) / 3])};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    time.decimals = take_digits(text).size();
  }
  return text.empty() ? std::optional(time) : std::nullopt;
}

}  // namespace

double Time::ahead_of(WallTime clock) const {
  const double ahead = seconds - std::floor(std::chrono::duration<double>(clock.time_since_epoch()).count());
  return has_date ? ahead : std::remainder(ahead, day);
}

std::optional<Span> find_time(std::string_view text, std::size_t from) {
  const auto match = time_pattern().search(text, from);
  return match ? std::optional(match->whole) : std::nullopt;
}

std::optional<Time> read_time(std::string_view text) {
  if (text.size() < 8 || text.size() > 64) return std::nullopt;
  if (auto count = read_count(text); count || std::ranges::all_of(text, is_digit)) return count;
  if (find_time(text) != Span{0, text.size()}) return std::nullopt;
  return read_written(text);
}

bool holds_time_near(std::string_view bytes, WallTime clock) {
  static const Regex count(R"(\b[1-4]\d{9,18}\b)");
  const auto is_near = [&](Span span) {
    const auto time = read_time(span.of(bytes));
    return time && time->ahead_of(clock) > -60 && time->ahead_of(clock) < (time->has_date ? 400 * day : 60);
  };
  for (auto time = find_time(bytes); time; time = find_time(bytes, time->end)) {
    if (is_near(*time)) return true;
  }
  for (auto match = count.search(bytes); match; match = count.search(bytes, match->whole.end)) {
    if (is_near(match->whole)) return true;
  }
  return false;
}

Bytes describe_distance(double seconds) {
  const double size = std::abs(seconds);
  if (size < 2.5) return "now";
  // The nudge keeps 150 s, give or take a second, from being rounded now up and now down.
  const auto in_units = [&](double unit) { return std::lround(size / unit + 0.04); };
  Bytes amount = fmt::format("{} s", 5 * in_units(5));
  if (size > 112) amount = fmt::format("{} min", in_units(60));
  if (size > 112 && in_units(60) % 60 == 0) amount = fmt::format("{} h", in_units(3600));
  if (size > 47 * 3600) amount = fmt::format("{} days", in_units(day));
  return seconds > 0 ? "in " + amount : amount + " ago";
}

}  // namespace wireprobe::noise
