#include "probe/script/yaml/syntax_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe/model/text.hpp"
#include "probe/script/yaml/scalars.hpp"

namespace wireprobe::yaml {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct Explanation {
  std::string_view complaint;
  std::string_view problem;
  std::string_view advice;
};

constexpr std::string_view escape_advice =
    "Use single quotes, where a backslash is a backslash, or double the backslash.";
constexpr std::string_view flow_advice =
    "Put text in quotes if it starts with punctuation or, inside { } or [ ], holds any of , ? [ ] { }";
constexpr std::array explanations{
    Explanation{"unknown escape", "unknown escape in double quotes", escape_advice},
    Explanation{"scanning hex", "an escape lacks hex digits: \\x takes two, \\u four", escape_advice},
    Explanation{"invalid unicode", "this escape is not a Unicode character",
                R"(Write a surrogate pair as one escape, like \U0001F600. For JSON, use single quotes.)"},
    Explanation{"anchor is not defined", "this alias has no anchor before it",
                "If it is text that starts with *, put it in quotes."},
    Explanation{"alias", "this is not a valid alias", "If it is text that starts with *, put it in quotes."},
    Explanation{"illegal map value", "a colon cannot stand here",
                "Put text that holds \": \" in quotes, and line up the keys of one mapping."},
    Explanation{"unknown token", "this character needs quotes around its text", flow_advice},
    Explanation{" flow", "a comma is missing here, or quotes", flow_advice},
    Explanation{"end of", "this does not fit what comes before it",
                "Check the indentation, and that quotes go around the whole of a value."},
};

}  // namespace

void fail_unclosed_quote(const Source& source, std::size_t open) {
  source.fail(open, "this quote is not closed",
              fmt::format("End the text with {}. If it goes on in the next line, indent that line further.",
                          source.text()[open]));
}

void fail_syntax(const Source& source, std::size_t from, std::size_t offset, std::string_view complaint) {
  const std::string_view text = source.text();
  offset = std::min(offset, text.size());
  const std::size_t start = source.line_start(offset);
  const Survey seen = survey(source, from, offset);
  if (seen.unclosed_quote != npos) fail_unclosed_quote(source, seen.unclosed_quote);
  if (!seen.open_brackets.empty()) {
    const std::size_t open = seen.open_brackets.back();
    const bool ran_on = offset == text.size() || complaint.find("block entry") != npos ||
                        (open < start && complaint.find("end of") != npos);
    if (ran_on) {
      source.fail(open,
                  fmt::format("this {} is not closed, or lacks a comma by line {}", text[open],
                              source.line_number(std::min(offset, text.size() - 1))),
                  "Close it, or put the text in quotes.");
    }
  }
  if (const std::size_t first = text.find_first_not_of(' ', start); first != npos) {
    if (text[first] == '\t') source.fail(first, "YAML cannot be indented with tabs", "Use spaces.");
    if (text.substr(first).starts_with("\u00a0"))
      source.fail(first, "YAML cannot be indented with no-break spaces (U+00A0)", "Use plain ones.");
  }
  const auto* known = std::ranges::find_if(
      explanations, [&](const Explanation& entry) { return complaint.find(entry.complaint) != npos; });
  if (known == explanations.end()) {
    source.fail(offset, "this is not valid YAML: " + printable(complaint),
                "If a value starts with punctuation, put it in quotes.");
  }
  // yaml-cpp stands after a bad escape.
  if (known->problem.find("escape") != npos && offset > 1) offset = text.rfind('\\', offset - 1);
  source.fail(offset, known->problem, known->advice);
}

}  // namespace wireprobe::yaml
