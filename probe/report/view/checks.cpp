#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "probe/report/view/document.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using Checks = std::vector<const Check*>;

/// Splits checks by a key, in the order in which the keys first appear.
template <typename Key>
std::vector<Checks> split_by(const Checks& checks, Key key) {
  std::map<decltype(key(*checks.front())), std::size_t> places;
  std::vector<Checks> parts;
  for (const Check* check : checks) {
    const auto [place, is_new] = places.try_emplace(key(*check), parts.size());
    if (is_new) parts.emplace_back();
    parts[place->second].push_back(check);
  }
  return parts;
}

std::string encoder_of(const Check& check) {
  return check.encoder ? one_line(*check.encoder) : "(wire cases)";
}
std::string decoder_of(const Check& check) { return one_line(check.decoder); }
bool passed(const Check* check) { return check->result == CheckResult::ok; }

std::vector<std::string> distinct(const Checks& checks, std::string (*name)(const Check&)) {
  std::vector<std::string> names;
  for (const Checks& alike : split_by(checks, name)) names.push_back(name(*alike.front()));
  return names;
}

CheckResult gravest(const Checks& checks) {
  return (*std::ranges::min_element(checks, {}, &Check::result))->result;
}

Lines bytes_lines(std::string_view bytes, const std::vector<Span>& marks, Frame frame) {
  if (bytes.empty()) return {{{"nothing", Tone::remark}}};
  frame.hex = is_opaque(bytes, marks);
  return excerpt(bytes, marks, frame);
}

Lines result_lines(const Check& check, Frame frame) {
  if (passed(&check)) return {{{"ok", Tone::good}}};
  Lines lines;
  if (!check.decoded.empty()) lines = bytes_lines(check.decoded, {}, frame);
  const std::string problem = check.problem.substr(0, frame.width * frame.rows * 4);
  Lines words = wrap(fmt::format("{}{}{}", name_of(check.result), problem.empty() ? "" : ": ", problem),
                     frame.width, Tone::bad);
  if (const std::size_t most = frame.rows * 3; words.size() > most) {
    words.resize(most);
    append(words.back(), "…", Tone::faint);
  }
  lines.insert(lines.end(), words.begin(), words.end());
  return lines;
}

/// Each distinct wire text with who wrote it, then what each decoder made of it.
Card case_card(const Checks& checks, Frame frame) {
  const std::size_t failures = checks.size() - std::ranges::count_if(checks, passed);
  Card card{.topic = Card::Topic::failed_case,
            .title = one_line(checks.front()->case_name),
            .subtitle = fmt::format("{}, fails {} of {}", name_of(gravest(checks)), failures,
                                    count_of(checks.size(), "check")),
            .input = {{"value", bytes_lines(checks.front()->value, {}, frame)}}};
  const auto encoding = [](const Check& check) {
    const bool failed = check.result == CheckResult::encode_error;
    return std::pair{failed, std::string_view{failed ? check.problem : check.wire}};
  };
  const auto decoding = [](const Check& check) {
    return std::tuple{check.result, std::string_view{check.problem},
                      passed(&check) ? std::string_view{} : std::string_view{check.decoded}};
  };
  for (const Checks& written : split_by(checks, encoding)) {
    const Check& first = *written.front();
    const std::string writers = first.encoder ? "from " + join(distinct(written, encoder_of), " ") : "wire";
    if (first.result == CheckResult::encode_error) {
      card.rows.push_back({writers, result_lines(first, frame)});
      continue;
    }
    card.rows.push_back({writers, bytes_lines(first.wire, {}, frame)});
    for (const Checks& read : split_by(written, decoding)) {
      card.rows.push_back({"→ " + join(distinct(read, decoder_of), " "), result_lines(*read.front(), frame)});
    }
  }
  return card;
}

Grid::Cell pair_cell(const Checks& checks) {
  const std::size_t good = std::ranges::count_if(checks, passed);
  std::vector<std::string> failures;
  for (const Checks& alike : split_by(checks, [](const Check& check) { return check.result; })) {
    if (!passed(alike.front()))
      failures.push_back(fmt::format("{} {}", alike.size(), name_of(alike.front()->result)));
  }
  return {.brief = fmt::format("{}/{}", good, checks.size()),
          .detail = join(failures, ", "),
          .tone = failures.empty() ? Tone::good : Tone::bad};
}

Grid pair_grid(const Checks& checks) {
  Grid grid{.caption = "Cases that hold, for each encoder (rows) and decoder (columns).",
            .corner = "encoder",
            .columns = distinct(checks, decoder_of)};
  auto by_encoder = split_by(checks, encoder_of);
  std::ranges::stable_partition(by_encoder,
                                [](const Checks& row) { return row.front()->encoder.has_value(); });
  for (const Checks& encoded : by_encoder) {
    Grid::GridRow row{encoder_of(*encoded.front()),
                      {grid.columns.size(), {.brief = "-", .tone = Tone::faint}}};
    for (const Checks& pair : split_by(encoded, decoder_of)) {
      row.cells[std::ranges::find(grid.columns, decoder_of(*pair.front())) - grid.columns.begin()] =
          pair_cell(pair);
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

}  // namespace

void describe_checks(const Report& report, CardRoom room, Document& document) {
  Checks checks;
  checks.reserve(report.checks.size());
  for (const Check& check : report.checks) checks.push_back(&check);
  auto cases = split_by(checks, [](const Check& check) { return std::string_view{check.case_name}; });
  std::ranges::stable_sort(cases, {}, gravest);
  std::size_t failed_cases = 0;
  for (const Checks& one_case : cases) {
    if (gravest(one_case) == CheckResult::ok) break;
    document.cards.push_back(case_card(one_case, room.frame));
    ++failed_cases;
  }
  const std::size_t failed = checks.size() - std::ranges::count_if(checks, passed);
  document.headline = fmt::format(
      "{}, {}: {}", count_of(cases.size(), "case"), count_of(checks.size(), "check"),
      failed == 0 ? "no failures"
                  : fmt::format("{} in {}", count_of(failed, "failure"), count_of(failed_cases, "case")));
  document.grid = pair_grid(checks);
}

}  // namespace wireprobe
