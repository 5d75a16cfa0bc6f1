#include "probe/flows/mutate/defects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "probe/flows/mutate/statements.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

struct Swap {
  std::string_view from;
  std::string_view to;
};

/// An ordering is both flipped and moved by one.
constexpr Swap binary_swaps[] = {{"==", "!="}, {"!=", "=="}, {"===", "!=="}, {"!==", "==="}, {"<", ">="},
                                 {"<", "<="},  {"<=", ">"},  {"<=", "<"},    {">", "<="},    {">", ">="},
                                 {">=", "<"},  {">=", ">"},  {"&&", "||"},   {"||", "&&"},   {"+", "-"},
                                 {"-", "+"},   {"+=", "-="}, {"-=", "+="}};
constexpr Swap python_swaps[] = {
    {"True", "False"}, {"False", "True"}, {"and", "or"}, {"or", "and"}, {"not", ""}};
constexpr Swap brace_swaps[] = {{"true", "false"}, {"false", "true"}, {"++", "--"}, {"--", "++"}};

/// One line of at most a few dozen bytes, cut between characters.
Bytes excerpt(std::string_view code) {
  std::size_t length = std::min({code.find_first_of("\r\n"), code.size(), std::size_t{60}});
  while (length > 0 && length < code.size() && (code[length] & 0xc0) == 0x80) --length;
  return Bytes(code.substr(0, length)) + (length < code.size() ? "…" : "");
}

/// The literal with its whole part changed by one, in the same base and with the same suffix.
std::optional<Bytes> neighbour_of(std::string_view number) {
  const bool hex = number.starts_with("0x") || number.starts_with("0X");
  const bool other_base = number.size() > 1 && number[0] == '0' && !hex &&
                          std::string_view("01234567bBoO").find(number[1]) != std::string_view::npos;
  const std::size_t begin = hex ? 2 : 0;
  const std::size_t end = std::min(
      number.find_first_not_of(hex ? "0123456789abcdefABCDEF_'" : "0123456789_'", begin), number.size());
  Bytes digits(number.substr(begin, end - begin));
  std::erase_if(digits, [](char byte) { return !is_hex_digit(byte); });
  const auto value = whole_number<std::uint64_t>(digits, hex ? 16 : 10);
  if (!value || other_base) return std::nullopt;
  // The greatest value of a type must not overflow it.
  const std::uint64_t next = *value >= 127 && (*value & (*value + 1)) == 0 ? *value - 1 : *value + 1;
  return (hex ? fmt::format("0x{:x}", next) : std::to_string(next)) + Bytes(number.substr(end));
}

class Finder {
 public:
  Finder(std::string_view source, SourceLanguage language)
      : source_(source), language_(language), lexemes_(lex(source, language)) {}

  std::vector<Defect> run() {
    const std::vector<bool> inert = inert_lexemes(lexemes_, language_);
    for (const Stretch& statement : droppable_statements(lexemes_, language_)) {
      if (!inert[statement.first]) drop(statement);
    }
    for (std::size_t index = 0; index < lexemes_.size(); ++index) {
      if (inert[index]) continue;
      change_literal(index);
      change_operator(index);
      if (language_ == SourceLanguage::python) change_python_test(index);
    }
    std::ranges::stable_sort(defects_, {}, [](const Defect& defect) { return defect.span.begin; });
    return std::move(defects_);
  }

 private:
  /// An empty lexeme beyond either end.
  Lexeme at(std::size_t index) const { return index < lexemes_.size() ? lexemes_[index] : Lexeme{}; }

  void drop(Stretch statement) {
    const Span span{lexemes_[statement.first].span.begin, lexemes_[statement.last].span.end};
    const std::string_view code = span.of(source_);
    const Bytes line_ends(std::ranges::count(code, '\n'), '\n');
    const Bytes nothing = language_ == SourceLanguage::python ? "(" + line_ends + ")" : "{" + line_ends + "}";
    defects_.push_back({span, nothing, lexemes_[statement.first].line, "«dropped» " + excerpt(code)});
  }

  /// The code on either side of a lexeme, as far as its line goes and is near.
  std::pair<Bytes, Bytes> surroundings(std::size_t index) const {
    constexpr std::size_t reach = 32;
    const Span middle = lexemes_[index].span;
    const auto shares_line = [&](std::size_t other) {
      return other < lexemes_.size() && lexemes_[other].line == lexemes_[index].line;
    };
    std::size_t left = index;
    std::size_t right = index;
    while (shares_line(left - 1) && middle.begin - at(left - 1).span.begin <= reach) --left;
    while (shares_line(right + 1) && at(right + 1).span.end - middle.end <= reach) ++right;
    return {(shares_line(left - 1) ? "…" : "") + Bytes(Span{at(left).span.begin, middle.begin}.of(source_)),
            Bytes(Span{middle.end, at(right).span.end}.of(source_)) + (shares_line(right + 1) ? "…" : "")};
  }

  /// `span` lies within the lexeme.
  void replace(std::size_t index, Span span, std::string_view replacement) {
    const Lexeme& lexeme = lexemes_[index];
    const Bytes changed =
        Bytes(lexeme.text).replace(span.begin - lexeme.span.begin, span.size(), replacement);
    const Bytes change =
        changed.empty() ? "dropped " + excerpt(lexeme.text) : excerpt(lexeme.text) + " → " + excerpt(changed);
    const auto [before, after] = surroundings(index);
    defects_.push_back({span, Bytes(replacement), lexeme.line, before + "«" + change + "»" + after});
  }

  void replace(std::size_t index, std::string_view replacement) {
    replace(index, lexemes_[index].span, replacement);
  }

  template <typename Swaps>
  void swap(std::size_t index, const Swaps& swaps) {
    for (const auto& [from, to] : swaps) {
      if (lexemes_[index].text == from) replace(index, to);
    }
  }

  void change_literal(std::size_t index) {
    const Lexeme& lexeme = lexemes_[index];
    // A string is lengthened, never emptied: an empty host or path can mean every address or folder.
    if (lexeme.type == Lexeme::Type::string) replace(index, {lexeme.content, lexeme.content}, "X");
    if (lexeme.type == Lexeme::Type::number && !at(index - 1).is({"."})) {
      if (const auto neighbour = neighbour_of(lexeme.text)) replace(index, *neighbour);
    }
  }

  void change_operator(std::size_t index) {
    const Lexeme& lexeme = lexemes_[index];
    const Lexeme before = at(index - 1);
    if (before.is({"operator"})) return;
    const bool after_value = !before.text.empty() && before.ends_value();
    // Without spaces around them, these are more likely to be part of a type.
    const bool in_type = (language_ == SourceLanguage::cpp || language_ == SourceLanguage::rust) &&
                         lexeme.is({"<", ">", "&&"}) && !lexeme.spaced;
    const bool channel =
        language_ == SourceLanguage::go && source_.substr(lexeme.span.begin).starts_with("<-");
    const bool joins_text = lexeme.is({"+", "+="}) && (before.type == Lexeme::Type::string ||
                                                       at(index + 1).type == Lexeme::Type::string);
    if (after_value && !in_type && !channel && !joins_text) swap(index, binary_swaps);
    if (language_ == SourceLanguage::python) return swap(index, python_swaps);
    swap(index, brace_swaps);
    const bool macro =
        language_ == SourceLanguage::rust && after_value && before.span.end == lexeme.span.begin;
    if (lexeme.is({"!"}) && !macro) replace(index, "");
  }

  /// `is not` and `not in` are flipped by dropping their `not`.
  void change_python_test(std::size_t index) {
    const Lexeme& lexeme = lexemes_[index];
    if (lexeme.is({"is"}) && !at(index + 1).is({"not"})) replace(index, "is not");
    if (lexeme.is({"in"}) && !in_loop_head_ && !at(index - 1).is({"not"})) replace(index, "not in");
    if (lexeme.is({"for", "in"})) in_loop_head_ = lexeme.is({"for"});
  }

  std::string_view source_;
  SourceLanguage language_;
  std::vector<Lexeme> lexemes_;
  std::vector<Defect> defects_;
  bool in_loop_head_ = false;
};

/// Rust runs nothing before `main` without `unsafe`, so each function gets the defect.
Bytes panic_in_each_function(std::string_view source) {
  Bytes planted;
  std::size_t copied = 0;
  bool in_signature = false;
  const std::vector<Lexeme> lexemes = lex(source, SourceLanguage::rust);
  for (std::size_t index = 0; index + 1 < lexemes.size(); ++index) {
    const Lexeme& lexeme = lexemes[index];
    if (in_signature && lexeme.is({"(", "["})) index = lexeme.partner;
    if (in_signature && lexeme.is({"{"})) {
      planted += source.substr(copied, lexeme.span.end - copied);
      planted += " if true { panic!() } ";
      copied = lexeme.span.end;
    }
    if (lexeme.is({"{", ";"})) in_signature = false;
    if (lexeme.is({"fn"}) && lexemes[index + 1].type == Lexeme::Type::word) {
      in_signature = index == 0 || !lexemes[index - 1].is({"const"});
    }
  }
  return planted.append(source.substr(copied));
}

}  // namespace

Bytes Defect::apply(std::string_view source) const {
  return Bytes(source).replace(span.begin, span.size(), replacement);
}

std::vector<Defect> find_defects(std::string_view source, SourceLanguage language) {
  return Finder(source, language).run();
}

Bytes with_fatal_defect(std::string_view source, SourceLanguage language) {
  switch (language) {
    case SourceLanguage::python: return "import os\nos._exit(97)\n";
    case SourceLanguage::javascript: {
      const std::vector<Lexeme> lexemes = lex(source, language);
      return Bytes(source).insert(lexemes.empty() ? 0 : lexemes.front().span.begin, "process.exit(97);");
    }
    case SourceLanguage::cpp:
      return Bytes(source) +
             "\n\n#ifndef WIREPROBE_FATAL_DEFECT\n#define WIREPROBE_FATAL_DEFECT\n#include <unistd.h>\n"
             "__attribute__((constructor)) static void wireprobe_fatal_defect(void) { _exit(97); }\n#endif\n";
    case SourceLanguage::rust: return panic_in_each_function(source);
    case SourceLanguage::go: return Bytes(source) + "\nfunc init() { panic(97) }\n";
  }
  return Bytes(source);
}

}  // namespace wireprobe
