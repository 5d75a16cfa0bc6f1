#include "probe/flows/mutate/statements.hpp"

#include <algorithm>
#include <set>

namespace wireprobe {
namespace {

using Lexemes = std::vector<Lexeme>;

/// The last lexeme of the bracketed group that starts here, or else this one.
std::size_t group_end(const Lexemes& lexemes, std::size_t index) {
  return lexemes[index].opens() ? lexemes[index].partner : index;
}

bool assigns(const Lexeme& lexeme) {
  return lexeme.is({"=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "++", "--"});
}

bool starts_action(const Lexeme& lexeme) {
  return lexeme.is({"return", "co_return", "break", "continue", "raise", "throw", "del", "delete", "await",
                    "co_await", "yield", "go", "defer"});
}

/// Simple statements, with those that follow the colon of a compound one.
std::vector<Stretch> python_statements(const Lexemes& lexemes) {
  std::vector<Stretch> statements;
  std::size_t first = 0;
  for (std::size_t index = 0; index < lexemes.size(); ++index) {
    index = group_end(lexemes, index);
    const bool compound = lexemes[first].is({"if", "elif", "else", "for", "while", "try", "except", "finally",
                                             "with", "def", "async", "class", "match", "case"});
    if (compound && lexemes[index].is({":"})) {
      first = index + 1;
    } else if (index + 1 == lexemes.size() || lexemes[index + 1].starts_line || lexemes[index].is({";"})) {
      statements.push_back({first, lexemes[index].is({";"}) && index > first ? index - 1 : index});
      first = index + 1;
    }
  }
  return statements;
}

/// Whether the statement is a call, an assignment or a jump, and declares nothing.
bool only_acts(const Lexemes& lexemes, Stretch statement) {
  const Lexeme& first = lexemes[statement.first];
  if (starts_action(first) || first.is({"++", "--"})) return true;
  if (statement.first == statement.last || (first.type != Lexeme::Type::word && !first.is({"*"})))
    return false;
  if (first.is({"if", "for", "while", "switch", "catch", "match", "else", "func", "function", "import", "var",
                "let", "const", "auto", "assert", "static_assert", "template"})) {
    return false;
  }
  bool acts = false;
  for (std::size_t index = statement.first + 1; index <= statement.last;
       index = group_end(lexemes, index) + 1) {
    const Lexeme& lexeme = lexemes[index];
    if (assigns(lexeme) || lexeme.is({"<<"})) return true;
    const bool member =
        lexemes[index - 1].is({".", "?.", "->", "::"}) || (index - 1 == statement.first && first.is({"*"}));
    if ((lexeme.type == Lexeme::Type::word && !member) || lexeme.is({",", ":", ":=", "{", "=>"}))
      return false;
    acts = acts || lexeme.is({"("});
  }
  return acts;
}

std::vector<Stretch> droppable_python(const Lexemes& lexemes) {
  std::vector<Stretch> droppable;
  std::set<std::string_view> assigned;
  for (const Stretch& statement : python_statements(lexemes)) {
    const Lexeme& first = lexemes[statement.first];
    if (!only_acts(lexemes, statement)) continue;
    // Without a name's first assignment there is only a NameError, which tests nothing.
    const bool binds = statement.last > statement.first && lexemes[statement.first + 1].is({"="});
    if (!binds || !assigned.insert(first.text).second) droppable.push_back(statement);
  }
  return droppable;
}

bool ends_at_line_break(const Lexemes& lexemes, std::size_t index, SourceLanguage language) {
  if (language != SourceLanguage::go && language != SourceLanguage::javascript) return false;
  if (!lexemes[index].ends_value() && !lexemes[index].is({"return"})) return false;
  if (index + 1 == lexemes.size() || lexemes[index + 1].is({"}"})) return true;
  const Lexeme& next = lexemes[index + 1];
  return next.starts_line && (language == SourceLanguage::go || next.type == Lexeme::Type::word);
}

/// The last lexeme of the simple statement that starts at `first`, with its semicolon.
std::optional<std::size_t> statement_end(const Lexemes& lexemes, std::size_t first, SourceLanguage language) {
  constexpr std::size_t most_groups = 200;
  std::size_t index = first;
  for (std::size_t groups = 0; groups < most_groups && index < lexemes.size(); ++groups, ++index) {
    if (lexemes[index].closes()) break;
    index = group_end(lexemes, index);
    if (lexemes[index].is({";"}) || ends_at_line_break(lexemes, index, language)) return index;
  }
  return std::nullopt;
}

std::vector<Stretch> droppable_in_braces(const Lexemes& lexemes, SourceLanguage language) {
  std::vector<Stretch> droppable;
  std::vector<std::size_t> open;
  bool at_start = true;
  for (std::size_t index = 0; index < lexemes.size(); ++index) {
    const Lexeme& lexeme = lexemes[index];
    const bool in_block =
        open.empty() ? language == SourceLanguage::javascript : lexemes[open.back()].is({"{"});
    if (const auto last = at_start && in_block ? statement_end(lexemes, index, language) : std::nullopt) {
      // In C++, falling off the end of a function is undefined, not a small defect.
      const bool undefined =
          language == SourceLanguage::cpp && lexeme.is({"return", "co_return"}) && *last > index + 1;
      if (!undefined && only_acts(lexemes, {index, *last})) droppable.push_back({index, *last});
    }
    // Go writes semicolons only in the head of a `for`, `if` or `switch`.
    at_start = lexeme.is({"{", "}", "else"}) || (lexeme.is({";"}) && language != SourceLanguage::go) ||
               ends_at_line_break(lexemes, index, language) ||
               (lexeme.is({":"}) && index + 1 < lexemes.size() && lexemes[index + 1].starts_line);
    if (lexeme.opens()) open.push_back(index);
    if (lexeme.closes() && !open.empty()) {
      at_start = at_start || (lexeme.is({")"}) && open.back() > 0 && language != SourceLanguage::go &&
                              lexemes[open.back() - 1].is({"if", "for", "while"}));
      open.pop_back();
    }
  }
  return droppable;
}

/// The last lexeme of the Rust attribute that starts here; for one about tests, of its item too.
std::size_t attribute_end(const Lexemes& lexemes, std::size_t index) {
  while (index + 1 < lexemes.size() && !lexemes[index].opens()) ++index;
  std::size_t last = group_end(lexemes, index);
  std::string words;
  for (; index <= last; ++index) words += lexemes[index].text;
  if (words != "[test]" && words != "[cfg(test)]") return last;
  while (last + 1 < lexemes.size() && !lexemes[last].is({";", "}"})) last = group_end(lexemes, last + 1);
  return last;
}

std::optional<std::size_t> inert_end(const Lexemes& lexemes, std::size_t index, SourceLanguage language) {
  const Lexeme& lexeme = lexemes[index];
  if (language == SourceLanguage::rust)
    return lexeme.is({"#"}) ? attribute_end(lexemes, index) : std::optional<std::size_t>();
  if (lexeme.is({"'use strict'", "\"use strict\""})) return index;
  if (index + 1 == lexemes.size() || language == SourceLanguage::cpp) return std::nullopt;
  const Lexeme& next = lexemes[index + 1];
  const bool javascript = language == SourceLanguage::javascript;
  if (lexeme.is({"import"}) || (javascript && lexeme.is({"require"}) && next.is({"("})) ||
      (javascript && lexeme.is({"from"}) && next.type == Lexeme::Type::string)) {
    return group_end(lexemes, index + 1);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Stretch> droppable_statements(const Lexemes& lexemes, SourceLanguage language) {
  return language == SourceLanguage::python ? droppable_python(lexemes)
                                            : droppable_in_braces(lexemes, language);
}

std::vector<bool> inert_lexemes(const Lexemes& lexemes, SourceLanguage language) {
  std::vector<bool> inert(lexemes.size());
  const auto mark = [&](Stretch stretch) {
    std::fill_n(inert.begin() + stretch.first, stretch.last + 1 - stretch.first, true);
  };
  if (language == SourceLanguage::python) {
    for (const Stretch& statement : python_statements(lexemes)) {
      const bool docstring =
          std::all_of(&lexemes[statement.first], &lexemes[statement.last] + 1,
                      [](const Lexeme& part) { return part.type == Lexeme::Type::string; });
      if (docstring || lexemes[statement.first].is({"import", "from"})) mark(statement);
    }
    return inert;
  }
  for (std::size_t index = 0; index < lexemes.size(); ++index) {
    if (const auto last = inert_end(lexemes, index, language)) {
      mark({index, *last});
      index = *last;
    }
  }
  return inert;
}

}  // namespace wireprobe
