#include <fmt/format.h>

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/candidates.hpp"

namespace wireprobe {
namespace {

using Test = Condition::Test;
using Conditions = std::vector<Condition>;

constexpr std::string_view word_pattern = R"(\b[A-Za-z_]\w{1,39}\b|\b\d{1,20}\b)";
constexpr std::string_view line_pattern = R"([^\r\n"]{1,60}\r?\n)";
constexpr std::size_t window = 4096;

bool is_steady(const Specimen& observation, Span span) {
  return std::ranges::none_of(observation.gaps,
                              [&](Span gap) { return gap.begin < span.end && span.begin < gap.end; });
}

/// The distinct matches that are no noise, from around the first mark. Those inside a mark come first.
std::vector<std::string_view> pieces(const Specimen& observation, std::string_view pattern) {
  constexpr std::size_t most = 40;
  const std::size_t focus = observation.marks.empty() ? 0 : observation.marks.front().begin;
  const std::size_t offset = focus - std::min(focus, window / 2);
  std::vector<Span> spans = find_all(pattern, observation.bytes().substr(offset, window));
  for (Span& span : spans) span = {span.begin + offset, span.end + offset};
  std::ranges::stable_partition(spans, [&](Span span) {
    return std::ranges::any_of(observation.marks,
                               [&](Span mark) { return mark.begin < span.end && span.begin < mark.end; });
  });
  std::vector<std::string_view> found;
  for (const Span& span : spans) {
    const std::string_view text = span.of(observation.bytes());
    if (found.size() < most && is_steady(observation, span) && std::ranges::count(found, text) == 0)
      found.push_back(text);
  }
  return found;
}

bool comes_before(std::string_view bytes, std::string_view first, std::string_view second) {
  const std::size_t at = bytes.find(first);
  return at != std::string_view::npos && bytes.find(second, at + first.size()) != std::string_view::npos;
}

Condition word_condition(std::string_view word) {
  return {.test = Test::matches,
          .text = fmt::format(R"(\b{}\b)", word),
          .words = fmt::format("the word {}", word)};
}

}  // namespace

Conditions order_candidates(const Evidence& evidence) {
  const Specimen& model = evidence.model();
  Conditions out;
  for (const std::string_view pattern : {line_pattern, word_pattern}) {
    auto found = pieces(model, pattern);
    // A piece that occurs once stands for its message.
    std::ranges::stable_partition(found, [&](std::string_view piece) {
      return model.bytes().find(piece) == model.bytes().rfind(piece);
    });
    for (const std::string_view first : found) {
      for (const std::string_view second : found) {
        const auto is_reversed = [&](const Specimen& rival) {
          return comes_before(rival.bytes(), second, first) && !comes_before(rival.bytes(), first, second);
        };
        if (!comes_before(model.bytes(), first, second) ||
            std::ranges::none_of(evidence.failing, is_reversed))
          continue;
        out.push_back({.test = Test::matches,
                       .text = Regex::quote(first) + R"([\s\S]*)" + Regex::quote(second),
                       .words = fmt::format("{} before {}", escape(first), escape(second))});
      }
    }
  }
  return out;
}

Conditions blunt_candidates(const Evidence& evidence) {
  const Specimen& model = evidence.model();
  const std::string_view bytes = model.bytes();
  if (bytes.empty()) return {{.test = Test::equals}};
  Conditions out{negated({.test = Test::equals})};
  const auto lines = static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
  const Condition line_count{.test = Test::count, .text = "\\n", .number = lines, .words = "a line end"};
  if (!is_opaque(bytes, model.marks)) {
    for (const std::string_view word : pieces(model, word_pattern)) out.push_back(word_condition(word));
    if (bytes.size() <= window) out.push_back(line_count);
    for (const Specimen& rival : evidence.failing) {
      if (rival.sample > 0) continue;
      for (const std::string_view word : pieces(rival, word_pattern))
        out.push_back(negated(word_condition(word)));
    }
    std::ranges::copy(order_candidates(evidence), std::back_inserter(out));
  }
  for (const Specimen& rival : evidence.failing) {
    std::vector<std::size_t> places{differing_part(bytes, rival.bytes()).begin};
    if (!model.marks.empty()) places.push_back(model.marks.front().begin);
    for (const std::size_t at : places) {
      for (const std::size_t reach : {12, 1}) {
        const Span around{at - std::min(at, reach), std::min(at + reach, bytes.size())};
        if (!is_steady(model, around)) continue;
        out.push_back({Test::contains, Bytes{around.of(bytes)}});
        out.push_back({Test::slice, Bytes{around.of(bytes)}, around.begin});
      }
    }
  }
  if (model.gaps.empty()) out.push_back({.test = Test::size, .number = bytes.size()});
  if (!model.entry().datagrams.empty())
    out.push_back({.test = Test::datagrams, .sizes = model.entry().datagrams});
  return out;
}

Conditions ending_candidates(const Evidence& evidence) {
  const Specimen& model = evidence.model();
  Conditions out;
  if (model.entry().end != Ending::closed) {
    out.push_back({.test = Test::ending, .text = Bytes{name_of(model.entry().end)}});
    out.push_back(negated({.test = Test::ending, .text = Bytes{name_of(Ending::open)}}));
  }
  if (model.status) out.push_back({.test = Test::status, .number = static_cast<std::size_t>(*model.status)});
  out.push_back({.test = Test::running, .wanted = model.running});
  out.push_back({.test = Test::timed_out, .wanted = model.timed_out});
  return out;
}

}  // namespace wireprobe
