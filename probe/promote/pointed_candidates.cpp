#include <algorithm>
#include <array>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/candidates.hpp"
#include "probe/promote/field.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using Test = Condition::Test;
using Conditions = std::vector<Condition>;

constexpr std::size_t most_marks = 8;
constexpr std::size_t longest_value = 200;

Condition matching(std::string pattern, std::string words) {
  return {.test = Test::matches, .text = std::move(pattern), .words = std::move(words)};
}

std::span<const Span> first_marks(const Specimen& observation) {
  return std::span{observation.marks}.first(std::min(observation.marks.size(), most_marks));
}

/// How the common protocols say that a request succeeded or failed.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> outcome_signs{{
    {R"("success"\s*:\s*true)", "a success"},
    {R"("success"\s*:\s*false)", "a failure"},
    {R"("ok"\s*:\s*true)", "a success"},
    {R"("ok"\s*:\s*false)", "a failure"},
    {R"("error"\s*:\s*[^\sn])", "an error"},
    {R"(HTTP/\d\.\d 1\d\d)", "an interim status"},
    {R"(HTTP/\d\.\d [23]\d\d)", "a successful status"},
    {R"(HTTP/\d\.\d [45]\d\d)", "an error status"},
    {R"((?:^|\n)[123]\d\d )", "a positive code"},
    {R"((?:^|\n)[45]\d\d )", "a negative code"},
    {R"((?:^|\n)-[A-Z])", "an error"},
    {R"((?:^|\n)\+)", "a success"},
    {R"((?:^|\n)(?:[A-Z]+_)?ERR)", "an error"},
}};

Conditions outcome_candidates(const Evidence& evidence) {
  const std::string_view bytes = evidence.model().bytes();
  if (bytes.empty()) return {{.test = Test::equals}};
  Conditions present;
  Conditions absent;
  std::map<std::size_t, std::string> signs_by_offset;
  for (const auto& [pattern, words] : outcome_signs) {
    const auto found = find_all(pattern, bytes);
    const Condition match = matching(std::string{pattern}, std::string{words});
    if (found.empty()) {
      absent.push_back(negated(match));
      continue;
    }
    const bool number_matters =
        found.size() > 1 || std::ranges::any_of(evidence.failing, [&](const Specimen& rival) {
          return find_all(match.text, rival.bytes()).size() > 1;
        });
    if (number_matters) present.push_back({Test::count, match.text, found.size(), true, {}, match.words});
    present.push_back(match);
    for (const Span& place : found) signs_by_offset[place.begin] = pattern;
  }
  present.insert(present.end(), absent.begin(), absent.end());
  present.push_back(negated({.test = Test::equals}));
  if (signs_by_offset.size() > 1 && signs_by_offset.size() <= most_marks) {
    std::vector<std::string> sequence;
    sequence.reserve(signs_by_offset.size());
    for (const auto& [offset, pattern] : signs_by_offset) sequence.push_back(pattern);
    present.push_back(matching(join(sequence, R"([\s\S]*)"), "its successes and failures in this order"));
  }
  return present;
}

/// One pattern for the marked fields of all the passing servers, which may spell a value differently.
void add_own_field(const Evidence& evidence, std::size_t index, Fit fit, Conditions& out) {
  std::vector<std::string> patterns;
  std::string words;
  for (const Specimen& own : evidence.passing) {
    if (index >= own.marks.size() || own.marks[index].size() == 0) continue;
    const ReplyField field = field_at(own, own.marks[index]);
    if (field.value.size() > longest_value) return;
    if (words.empty()) words = field.words(own);
    const std::string pattern = field.pattern(own, fit);
    if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
  }
  if (!patterns.empty()) out.push_back(matching(join(patterns, "|"), words));
}

Conditions field_candidates(const Evidence& evidence) {
  const Specimen& model = evidence.model();
  Conditions out;
  for (std::size_t index = 0; index < first_marks(model).size(); ++index) {
    const Span mark = model.marks[index];
    if (mark.size() == 0) continue;
    if (is_opaque(model.bytes(), model.marks)) {
      out.push_back({Test::slice, Bytes{mark.of(model.bytes()).substr(0, 32)}, mark.begin});
      continue;
    }
    for (const Fit fit : {Fit::kind, Fit::digits, Fit::loose}) add_own_field(evidence, index, fit, out);
    if (const ReplyField field = field_at(model, mark); !field.name.empty())
      out.push_back(matching(field.lead, field.name));
  }
  for (const Specimen& rival : evidence.failing) {
    for (const Span& mark : first_marks(rival)) {
      if (mark.size() == 0) continue;
      const ReplyField field = field_at(rival, mark);
      if (!field.name.empty()) out.push_back(negated(matching(field.lead, field.name)));
      if (field.value.size() <= longest_value)
        out.push_back(negated(matching(field.pattern(rival, Fit::kind), field.words(rival))));
    }
  }
  return out;
}

/// The marked bytes themselves, for a point of style that holds wherever they stand.
Conditions spelling_candidates(const Evidence& evidence) {
  Conditions out;
  const Specimen& model = evidence.model();
  for (const Span& mark : first_marks(model)) {
    if (mark.size() > 0 && mark.size() <= longest_value)
      out.push_back({Test::contains, Bytes{mark.of(model.bytes())}});
  }
  const Conditions fields = field_candidates(evidence);
  out.insert(out.end(), fields.begin(), fields.end());
  return out;
}

/// The run of whitespace at a mark, told by the sign or word before it and not by any value.
Condition spacing_at(std::string_view bytes, Span mark) {
  const std::size_t first =
      std::min(bytes.substr(0, mark.end).find_first_of(" \t\r\n", mark.begin), mark.end);
  Span run{first, first};
  while (run.begin > 0 && is_space(bytes[run.begin - 1])) --run.begin;
  while (run.end < bytes.size() && is_space(bytes[run.end])) ++run.end;
  std::size_t start = run.begin - std::min<std::size_t>(run.begin, 1);
  if (start > 0 && bytes.substr(start - 1, 2) == "\":") --start;
  const std::string_view before = Span{start, run.begin}.of(bytes);
  const std::string_view gap = run.of(bytes).substr(0, longest_value);
  const bool after_sign =
      !before.empty() && std::string_view{":,{["}.find(before.back()) != std::string_view::npos;
  const std::string amount = gap.empty()  ? "no whitespace"
                             : gap == " " ? "one space"
                                          : '"' + escape(gap) + '"';
  if (after_sign || run.end == bytes.size()) {
    return matching((after_sign ? Regex::quote(before) : R"(\S)") + Regex::quote(gap) +
                        (run.end == bytes.size() ? "$" : R"(\S)"),
                    after_sign ? amount + " after " + before.back() : amount + " at its end");
  }
  const std::string_view next = bytes.substr(run.end, 1);
  if (std::string_view{":,}]"}.find(next) != std::string_view::npos) {
    return matching(R"(\S)" + Regex::quote(gap) + Regex::quote(next), amount + " before " + escape(next));
  }
  while (start > 0 && run.begin - start < 16 && is_letter(bytes[start - 1])) --start;
  const std::string_view word = Span{start, run.begin}.of(bytes);
  return matching((word.empty() ? "^" : Regex::quote(word)) + Regex::quote(gap) + R"(\S)",
                  word.empty() ? amount + " at its start" : amount + " after " + escape(word));
}

Conditions spacing_candidates(const Evidence& evidence) {
  Conditions out;
  for (const Span& mark : first_marks(evidence.model()))
    out.push_back(spacing_at(evidence.model().bytes(), mark));
  for (const Specimen& rival : evidence.failing) {
    for (const Span& mark : first_marks(rival)) out.push_back(negated(spacing_at(rival.bytes(), mark)));
  }
  return out;
}

Conditions line_end_candidates() {
  const Conditions ends{matching(R"(\r\n)", "CR LF"), matching(R"((?:^|[^\r])\n)", "a bare LF"),
                        matching(R"(\r(?:[^\n]|$))", "a bare CR"),
                        matching(R"(\n$)", "a line end at its end")};
  Conditions out = ends;
  std::ranges::transform(ends, std::back_inserter(out), negated);
  return out;
}

Conditions key_order_candidates(const Evidence& evidence) {
  const Specimen& model = evidence.model();
  Conditions out;
  for (const Span& mark : first_marks(model)) {
    std::vector<std::string> patterns;
    std::vector<std::string> names;
    for (const std::string_view key : keys_at(model, mark)) {
      patterns.push_back(Regex::quote(key) + R"(\s*:)");
      names.push_back(escape(key));
    }
    if (names.size() < 2 || names.size() > 12) continue;
    const std::string words = "the keys in the order " + join(names, ", ");
    out.push_back(matching(join(patterns, R"([\s\S]*)"), words));
    out.push_back(matching(join(patterns, ".*"), words));
  }
  return out;
}

Conditions expectation_candidates(const Step& step) {
  Conditions out;
  const auto add = [&](Test test, std::string_view text, std::string key, bool wanted = true) {
    out.push_back({.test = test,
                   .text = Bytes{text},
                   .wanted = wanted,
                   .from_script = true,
                   .unmet_key = std::move(key),
                   .wanted_if_met = wanted});
    out.push_back(negated(out.back()));
  };
  if (const auto& expect = step.expect) {
    if (expect->text) add(Test::equals, *expect->text, "text");
    if (expect->match) add(Test::matches, *expect->match, "match");
    if (expect->not_match) add(Test::matches, *expect->not_match, "not", false);
    if (expect->end) add(Test::ending, name_of(*expect->end), "end");
  }
  for (const Save& save : step.save) add(Test::matches, save.regex, "save " + save.name);
  return out;
}

Conditions hang_candidates(const Step& step, const Evidence& evidence) {
  const bool hangs = evidence.model().timed_out;
  Conditions out;
  if (step.until && step.conn == evidence.model().entry().conn) {
    out.push_back({.test = Test::matches, .text = *step.until, .wanted = !hangs, .from_script = true});
  }
  out.push_back({.test = Test::timed_out, .wanted = hangs});
  return out;
}

}  // namespace

Conditions pointed_candidates(Kind kind, const Step& step, const Evidence& evidence) {
  const auto with = [](Conditions first, const Conditions& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  switch (kind) {
    case Kind::crash: return {{.test = Test::running, .wanted = evidence.model().running}};
    case Kind::hang: return hang_candidates(step, evidence);
    case Kind::expectation: return expectation_candidates(step);
    case Kind::disconnect: return ending_candidates(evidence);
    case Kind::reply: return outcome_candidates(evidence);
    case Kind::split:
    case Kind::ignored_key:
    case Kind::unstable: return with(outcome_candidates(evidence), field_candidates(evidence));
    case Kind::message_order: return order_candidates(evidence);
    case Kind::key_order: return with(key_order_candidates(evidence), order_candidates(evidence));
    case Kind::whitespace: return spacing_candidates(evidence);
    case Kind::line_ending: return line_end_candidates();
    case Kind::escape:
    case Kind::letter_case: return spelling_candidates(evidence);
    case Kind::error_code:
    case Kind::error_text:
    case Kind::value:
    case Kind::bytes:
    case Kind::number: return field_candidates(evidence);
  }
  return {};
}

}  // namespace wireprobe
