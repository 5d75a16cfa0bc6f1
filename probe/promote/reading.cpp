#include "probe/promote/reading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {

runtime::Texts runtime::find_all(const Text& text, const Text& pattern) {
  thread_local std::map<Text, Regex> compiled;
  const Regex& regex = compiled.try_emplace(pattern, pattern).first->second;
  Texts found;
  for (std::size_t from = 0; from <= text.size();) {
    const auto match = regex.search(text, from);
    if (!match) break;
    found.emplace_back(match->group.of(text));
    from = std::max(match->whole.end, match->whole.begin + 1);
  }
  return found;
}

runtime::Text runtime::decompress(Text text) {
  constexpr int gzip_or_zlib = 47;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size())};
  Text content;
  int result = inflateInit2(&stream, gzip_or_zlib);
  for (std::array<Bytef, 4096> buffer{}; result == Z_OK && content.size() < most_decoded_bytes;) {
    stream.next_out = buffer.data();
    stream.avail_out = buffer.size();
    result = inflate(&stream, Z_NO_FLUSH);
    content.append(buffer.data(), stream.next_out);
  }
  inflateEnd(&stream);
  return result == Z_STREAM_END ? content : text;
}

namespace {

/// The arguments of a call, as its method takes them.
struct Given {
  const Method& call;
  const Sample& sample;

  const Bytes& text(std::size_t index = 0) const {
    const auto* pattern = std::get_if<Pattern>(&call.arguments[index]);
    return pattern != nullptr ? pattern->text : std::get<Bytes>(call.arguments[index]);
  }
  double number(std::size_t index) const { return std::get<double>(call.arguments[index]); }
  long whole(std::size_t index) const { return static_cast<long>(number(index)); }
};

Found look(const Found& found, const Given& given) {
  static const std::map<std::string_view, Found (Found::*)() const> plain{
      {"counted", &Found::counted},
      {"merged", &Found::merged},
      {"sizes", &Found::sizes},
      {"lines", &Found::lines},
      {"http_responses", &Found::http_responses},
      {"http_status", &Found::http_status},
      {"http_reason", &Found::http_reason},
      {"http_head", &Found::http_head},
      {"http_body", &Found::http_body},
      {"inflated", &Found::inflated},
      {"json_values", &Found::json_values},
      {"json_keys", &Found::json_keys},
      {"json_items", &Found::json_items},
      {"json_text", &Found::json_text},
      {"resp_values", &Found::resp_values},
      {"resp_items", &Found::resp_items},
      {"resp_text", &Found::resp_text},
      {"websocket_frames", &Found::websocket_frames},
      {"websocket_data", &Found::websocket_data}};
  static const std::map<std::string_view, Found (Found::*)(const Bytes&) const> with_text{
      {"having", &Found::having},    {"extract", &Found::extract}, {"parts", &Found::parts},
      {"named", &Found::named},      {"bits", &Found::bits},       {"http_header", &Found::http_header},
      {"json_key", &Found::json_key}};
  const std::string_view method = given.call.name;
  if (method == "nth") return found.nth(given.whole(0));
  if (method == "bytes_at") return found.bytes_at(given.whole(0), given.whole(1));
  if (method == "records") return found.records(given.whole(0), given.text(1), given.whole(2));
  if (method == "seconds_after")
    return given.sample.entry.clock ? found.seconds_after(given.sample.began()) : Found{};
  if (method == "masked")
    return given.sample.stand_ins.contains(given.text()) ? found.masked(given.text(), given.sample.stand_ins)
                                                         : found;
  return given.call.arguments.empty() ? (found.*plain.at(method))()
                                      : (found.*with_text.at(method))(given.text());
}

Found found_at(Reading::Origin origin, const Sample& sample) {
  using enum Reading::Origin;
  const Entry& entry = sample.entry;
  switch (origin) {
    case reply: return {{entry.bytes}};
    case ending: return {{Bytes{name_of(entry.end)}}};
    case delay:
      if (entry.bytes.empty() && entry.end == Ending::open) return {};
      return {{fmt::format("{}", static_cast<double>(entry.after.value_or(Duration{}).count()) / 1000)}};
    case state: return {{sample.state}};
    case pace: return {{sample.timed_out ? "timed out" : "in time"}};
    case datagrams: break;
  }
  Found found;
  std::size_t done = 0;
  for (const std::size_t size : entry.datagrams)
    found.pieces.push_back(
        entry.bytes.substr(std::min(std::exchange(done, done + size), entry.bytes.size()), size));
  return found;
}

bool is_true(const Condition& condition, const Sample& sample) {
  if (!condition.unmet.empty()) return std::ranges::count(sample.entry.unmet, condition.unmet) == 0;
  const Found found = condition.reading(sample);
  const Given given{condition.predicate, sample};
  const std::string_view method = condition.predicate.name;
  if (method == "between") return found.between(given.number(0), given.number(1));
  if (method == "all_match") return found.all_match(given.text());
  if (method == "none_match") return found.none_match(given.text());
  if (method == "among") return found.among((*condition.other)(sample));
  if (method == "fixed_or_after")
    return found.fixed_or_after(given.text(), sample.began(), given.number(2), given.number(3));
  return std::ranges::equal(found.pieces, condition.predicate.arguments, {}, {},
                            [](const Argument& each) { return std::get<Bytes>(each); });
}

}  // namespace

Reading Reading::then(std::string_view method, std::vector<Argument> arguments) const {
  Reading longer = *this;
  longer.calls.push_back({method, std::move(arguments)});
  return longer;
}

Found Reading::operator()(const Sample& sample) const {
  Found found = found_at(origin, sample);
  for (const Method& call : calls) found = look(found, {call, sample});
  return found;
}

bool Condition::holds(const Sample& sample) const { return is_true(*this, sample) == wanted; }

Condition equality(const Reading& reading, const std::vector<Bytes>& pieces, std::string_view subject) {
  std::vector<std::string> cited;
  std::ranges::transform(pieces, std::back_inserter(cited), cite);
  return {reading,
          {"are", {pieces.begin(), pieces.end()}},
          pieces.empty() ? fmt::format("no {}", subject)
                         : fmt::format("{} to be {}", subject, fmt::join(cited, ", "))};
}

std::string cite(std::string_view bytes) {
  const std::string text = shorten(escape(bytes.substr(0, 200)), 60);
  const bool is_plain = runtime::find_all(text, R"(^(?:[-\d.]+|null|true|false|["\[{].*)$)").size() == 1;
  return is_plain ? text : '"' + text + '"';
}

}  // namespace wireprobe
