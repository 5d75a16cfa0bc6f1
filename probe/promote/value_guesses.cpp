#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "diff/noise/pieces.hpp"
#include "diff/noise/times.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/promote/guesses.hpp"

namespace wireprobe {
namespace {

using runtime::Texts;

constexpr std::size_t longest_literal = 400;

Texts values_of(const Reading& reading, const Samples& samples) {
  Texts values;
  for (const Sample& sample : samples) append(values, reading(sample).pieces);
  return values;
}

struct Range {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  template <typename Measure>
  Range(const Texts& values, Measure measure) {
    for (const Bytes& value : values) {
      least = std::min<double>(least, measure(value));
      most = std::max<double>(most, measure(value));
    }
  }
  /// Positive if they do not overlap.
  double gap_to(const Range& other) const { return std::max(other.least - most, least - other.most); }
};

double amount_of(const Bytes& text) { return std::strtod(text.c_str(), nullptr); }
bool are_numbers(const Texts& values) { return Found{values}.between(-HUGE_VAL, HUGE_VAL); }

/// "2027-01-04T17:53:06.123+02:00" gives `\d+-\d+-\d+T\d+:\d+:\d+`, then `fraction`, then the zone.
std::string layout_pattern(const Bytes& text, std::string_view fraction, bool pins_zone) {
  const Bytes zone = noise::read_time(text)->zone;
  const bool is_count = are_numbers({text});
  const Bytes body = text.substr(0, text.ends_with(zone) ? text.size() - zone.size() : text.size());
  std::string pattern = "^";
  bool has_fraction = false;
  for (const Bytes& token : runtime::find_all(body, R"([.,]\d+$|\d+|[A-Z][a-z]{2,}| +|[\s\S])")) {
    has_fraction = token.size() > 1 && (token[0] == '.' || token[0] == ',');
    if (has_fraction) break;
    pattern += is_digit(token[0]) ? (is_count ? fmt::format(R"(\d{{{}}})", token.size()) : R"(\d+)")
               : token[0] == ' '  ? " +"
               : token.size() > 1 ? "[A-Za-z]+"
                                  : Regex::quote(token);
  }
  if (!text.ends_with(zone)) return pattern + "$";
  const bool is_offset = zone.size() > 4 && !is_letter(zone[0]) && !pins_zone;
  return fmt::format(
      "{}{}{}$", pattern, fraction,
      is_offset ? (zone.size() == 6 ? R"([-+]\d\d:\d\d)" : R"([-+]\d{4})") : Regex::quote(zone));
}

class ValueGuesser {
 public:
  ValueGuesser(const Rivalry& rivalry, Reading reading)
      : rivalry_(rivalry),
        reading_(std::move(reading)),
        right_(values_of(reading_, rivalry.right)),
        wrong_(values_of(reading_, rivalry.wrong)) {}

  Conditions guess(Kind kind) && {
    if (right_.empty()) return {};
    const bool is_spelling = kind > Kind::unstable;
    if (!is_spelling && Found{right_}.all_match(R"(^[\[{])"))
      match("^" + Regex::quote(right_[0].substr(0, 1)), right_[0][0] == '[' ? "be a list" : "be an object");
    if (!is_spelling && Found{right_}.all_match("^\"") && Found{wrong_}.none_match("^\"") && !is_steady())
      match("^\"", "be a string");
    // Strings are compared by their content, so that the spelling of an escape does not count.
    if (const Reading text = reading_.then("json_text");
        !is_spelling && values_of(text, rivalry_.right).size() == right_.size() &&
        std::ranges::any_of(reading_.calls,
                            [](const Method& each) { return each.name.starts_with("json"); })) {
      append(conditions_, ValueGuesser{rivalry_, text}.guess_content(false));
      return conditions_;
    }
    return std::move(*this).guess_content(is_spelling);
  }

  Conditions guess_content(bool is_spelling) && {
    if (right_.empty()) return conditions_;
    const bool is_time =
        std::ranges::all_of(right_, [](const Bytes& text) { return noise::read_time(text).has_value(); });
    if (is_steady()) guess_constant(is_spelling);
    if (!wrong_.empty() && (right_[0].size() > longest_literal || is_opaque_value())) guess_bytes();
    if (is_opaque_value()) return conditions_;
    // What never varies has no traits: only its value is the point.
    if (wrong_.empty() ||
        (is_steady() && !is_time && std::ranges::count(wrong_, wrong_[0]) == std::ssize(wrong_)))
      return conditions_;
    if (is_time) guess_time();
    if (are_numbers(right_)) guess_number();
    if (!is_time && !(are_numbers(right_) && are_numbers(wrong_))) guess_text();
    return conditions_;
  }

 private:
  bool is_steady() const { return std::ranges::count(right_, right_[0]) == std::ssize(right_); }

  bool is_opaque_value() const { return !Found{right_}.having(R"([\x00-\x08\x0e-\x1a])").are(); }

  void add(const Reading& reading, Method predicate, std::string_view words) {
    conditions_.push_back({reading, std::move(predicate), fmt::format("{} to {}", rivalry_.subject, words)});
  }
  void match(std::string pattern, std::string_view words) {
    add(reading_, {"all_match", {Pattern{std::move(pattern)}}}, words);
  }
  void lack(std::string pattern, std::string_view words) {
    add(reading_, {"none_match", {Pattern{std::move(pattern)}}}, words);
  }

  void guess_constant(bool is_spelling) {
    const Bytes& value = right_[0];
    const double began = rivalry_.right[0].began();
    const Found time =
        are_numbers(right_) && !rivalry_.right[0].entry.clock ? Found{} : Found{{value}}.seconds_after(0);
    const double seconds = time.are() ? 0 : amount_of(time.pieces[0]);
    // A whole day, hour or minute may be fixed, or may be counted from today.
    for (const double unit : {86400, 3600, 60}) {
      if (is_spelling || std::abs(seconds - began) > year || std::fmod(seconds, unit) != 0) continue;
      const double most = seconds - std::floor(began / unit) * unit;
      return add(reading_, {"fixed_or_after", {value, StepBegan{}, most - unit, most}},
                 fmt::format("be {}, or as far from the time of the test", cite(value)));
    }
    const bool has_fraction = !Found{right_}.plus({wrong_}).having(R"([.eE])").are();
    if (!is_spelling && has_fraction && are_numbers(right_) && value.size() < 16)
      add(reading_, {"between", {amount_of(value), amount_of(value)}}, "be " + value);
    if (value.size() <= longest_literal)
      conditions_.push_back(equality(reading_, reading_(rivalry_.right[0]).pieces, rivalry_.subject));
  }

  /// The first bytes that differ, unless they lie so near to varying ones that they may be of the same
  /// number.
  void guess_bytes() {
    constexpr std::size_t widest_number = 8;
    constexpr std::size_t longest_excerpt = 32;
    const Bytes& value = right_[0];

    const auto is_safe = [&](std::size_t at) {
      const std::size_t first = std::max(at + 1, widest_number) - widest_number;
      return at < value.size() && std::ranges::all_of(
                                      right_,
                                      [&](const Bytes& other) {
                                        return other.size() > at &&
                                               other.compare(first, at + widest_number - first, value, first,
                                                             at + widest_number - first) == 0;
                                      });
    };
    std::size_t at = 0;
    while (at < std::min(value.size(), wrong_[0].size()) && (value[at] == wrong_[0][at] || !is_safe(at)))
      ++at;
    std::size_t size = 0;
    while (size < longest_excerpt && is_safe(at + size)) ++size;
    if (size > 0)
      conditions_.push_back(
          equality(reading_.then("bytes_at", {static_cast<double>(at), static_cast<double>(size)}),
                   {value.substr(at, size)}, fmt::format("{} from byte {}", rivalry_.subject, at)));
    if (right_.size() > 1 && (is_steady() || value.size() <= widest_number * 4))
      add(reading_.then("sizes"), {"are", {std::to_string(value.size())}},
          "have " + count_of(value.size(), "byte"));
  }

  void guess_time() {
    const auto decimals = [](const Bytes& text) {
      return noise::read_time(text).value_or(noise::Time{}).decimals;
    };
    const Range own{right_, decimals};
    const Range other{wrong_, decimals};
    Bytes example = right_[0];
    std::replace_if(example.begin(),
                    example.end() - static_cast<long>(noise::read_time(example)->zone.size()), is_digit, '0');
    const std::string words = "be a time written like " + cite(example);
    for (const bool pins_zone : {false, true})
      match(layout_pattern(right_[0], R"((?:[.,]\d+)?)", pins_zone), words);
    if (own.gap_to(other) > 0) {
      // Some servers trim the zeros at the end of a fraction, so the number of decimals is only bounded.
      const std::string fraction = own.least > other.most ? fmt::format(R"([.,]\d{{{},}})", other.most + 1)
                                   : own.most == 0        ? ""
                                                          : fmt::format(R"((?:[.,]\d{{1,{}}})?)", own.most);
      match(layout_pattern(right_[0], fraction, false), words);
    }
    const Reading distance = reading_.then("seconds_after", {StepBegan{}});
    const Range near{values_of(distance, rivalry_.right), amount_of};
    const double gap = near.gap_to({values_of(distance, rivalry_.wrong), amount_of});
    const double slack = std::floor(std::min(gap / 2, std::max(60.0, std::abs(near.most) / 10)));
    if (slack >= 2 && std::isfinite(gap) && !(is_steady() && right_.size() > 1) &&
        near.most - near.least <= slack) {
      const double middle = slack < 60 ? std::round(near.most) : std::round(near.most / 10) * 10;
      const double room = slack < 60 ? slack : std::round(slack / 10 - 0.5) * 10;
      add(distance, {"between", {middle - room, middle + room}},
          fmt::format("be {}, give or take {} s", noise::describe_distance(middle), room));
    }
  }

  /// A few samples say little about a random number's range, so only a wide gap counts.
  void guess_number() {
    if (!are_numbers(wrong_)) return match(R"(^-?\d)", "be a number");
    lack("^-", "have no minus sign");
    match("^-", "be negative");
    const auto magnitude = [](const Bytes& text) { return std::log10(1 + std::abs(amount_of(text))); };
    const Range own{right_, magnitude};
    const Range other{wrong_, magnitude};
    if (own.gap_to(other) >= 2) {
      const bool is_smaller = own.most < other.least;
      const double digits = std::ceil(std::min(own.most, other.most) + own.gap_to(other) / 3);
      const std::string longer = fmt::format(R"(^-?\d{{{}}})", digits + 1);
      is_smaller ? lack(longer, fmt::format("have at most {} digits", digits))
                 : match(longer, fmt::format("have more than {} digits", digits));
    }
    lack(R"(\.)", "be a whole number");
    match(R"(\.)", "have a fraction");
  }

  void guess_text() {
    const auto word_patterns = [](const Bytes& text) {
      std::vector<std::pair<std::string, std::string>> words;
      for (const std::string_view token : noise::tokens_of(std::string_view{text}.substr(0, 2000))) {
        if (std::ranges::any_of(token, is_letter) && token.size() < 40 && !noise::read_time(token))
          words.emplace_back(fmt::format(R"((?:^|[^A-Za-z\d]){}(?:$|[^A-Za-z\d]))", Regex::quote(token)),
                             cite(token));
      }
      return words;
    };
    // With one sample, nothing tells a word from a random token.
    if (right_.size() > 1) {
      for (const auto& [pattern, word] : word_patterns(right_[0])) match(pattern, "have the word " + word);
    }
    const std::string uuid = R"(^[\dA-Fa-f]{8}-[\dA-Fa-f]{4}-)";
    match(uuid, "be a UUID");
    lack(uuid, "be no UUID");
    if (noise::is_uuid(right_[0]))
      match(uuid + right_[0].substr(14, 1), "be a UUID of version " + right_[0].substr(14, 1));
    const Range size{right_, std::mem_fn(&Bytes::size)};
    const bool is_token = Found{right_}.all_match(R"(^\S{8,}$)") && !are_numbers(right_);
    if (is_token && size.least == size.most && right_.size() > 1)
      match(fmt::format(R"(^\S{{{}}}$)", std::min(size.most, 1000.0)),
            fmt::format("have {} characters", size.most));
    for (const auto& [letters, name] :
         {std::pair{"[G-Zg-z]", "letters past f"}, {"[A-Z]", "capitals"}, {"[a-z]", "small letters"}}) {
      if (is_token) lack(letters, fmt::format("have no {}", name));
      if (is_token && size.least >= 20) match(letters, fmt::format("have {}", name));
    }
    if (wrong_.size() > 1) {
      for (const auto& [pattern, word] : word_patterns(wrong_[0])) lack(pattern, "lack the word " + word);
    }
    // As where base64 keeps a claim at the start of a token.
    const Bytes start =
        right_[0].substr(0, std::ranges::mismatch(right_[0], wrong_[0]).in1 - right_[0].begin() + 1);
    if (start.size() >= 4 && start.size() <= longest_literal && right_.size() > 1 &&
        Found{wrong_}.all_match("^" + Regex::quote(wrong_[0].substr(0, start.size()))))
      match("^" + Regex::quote(start), "start with " + cite(start));
  }

  const Rivalry& rivalry_;
  Reading reading_;
  Texts right_;
  Texts wrong_;
  Conditions conditions_;
};

}  // namespace

Condition presence_guess(const Rivalry& rivalry, const Reading& reading) {
  const std::size_t count = reading(rivalry.right[0]).pieces.size();
  if (count == 0) return equality(reading, {}, rivalry.subject);
  return {reading.then("counted"),
          {"are", {std::to_string(count)}},
          fmt::format("{} to be there{}", rivalry.subject, count > 1 ? " " + count_of(count, "time") : "")};
}

Conditions value_guesses(const Rivalry& rivalry, const Reading& reading, Kind kind) {
  Reading masked = reading;
  for (const auto& [name, text] : rivalry.right[0].stand_ins) {
    const bool is_plain_name = name != "$" && name.find(':') == Bytes::npos;
    if (is_plain_name && !masked(rivalry.right[0]).having(text).are())
      masked = masked.then("masked", {name, ServerValues{}});
  }
  return ValueGuesser{rivalry, masked}.guess(kind);
}

}  // namespace wireprobe
