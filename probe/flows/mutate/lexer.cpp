#include "probe/flows/mutate/lexer.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Longest first.
constexpr std::string_view long_symbols[] = {
    "===", "!==", "<=>", "<<=", ">>=", "...", "..=", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=",
    "-=",  "*=",  "/=",  "%=",  "|=",  "&=",  "^=",  "->", "=>", "::", ":=", "<<", ">>", "..", "?."};

bool is_word_byte(char byte) {
  return is_alphanumeric(byte) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

class Lexer {
 public:
  Lexer(std::string_view source, SourceLanguage language) : source_(source), language_(language) {}

  std::vector<Lexeme> run() {
    if (sees(byte_order_mark)) at_ = byte_order_mark.size();
    if (sees("#!/") || sees("#! ")) skip_line();
    while (at_ < source_.size()) {
      if (!skip_blank_or_comment()) add(scan());
    }
    for (const std::size_t unclosed : open_) lexemes_[unclosed].partner = lexemes_.size() - 1;
    return std::move(lexemes_);
  }

 private:
  bool in(SourceLanguage language) const { return language_ == language; }
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  bool sees(std::string_view text) const { return source_.substr(at_).starts_with(text); }
  void advance(std::size_t count) { at_ = std::min(at_ + count, source_.size()); }

  bool take(std::string_view text) {
    if (!sees(text)) return false;
    advance(text.size());
    return true;
  }

  bool take_continuation() { return take("\\\n") || take("\\\r\n"); }

  void skip_line() {
    while (at_ < source_.size() && peek() != '\n') {
      if (!in(SourceLanguage::cpp) || !take_continuation()) advance(1);
    }
  }

  void skip_past(std::string_view end) {
    at_ = std::min(source_.find(end, at_), source_.size());
    advance(end.size());
  }

  void skip_block_comment() {
    for (std::size_t depth = 1; depth > 0 && at_ < source_.size();) {
      if (take("*/")) {
        --depth;
      } else if (in(SourceLanguage::rust) && take("/*")) {
        ++depth;
      } else {
        advance(1);
      }
    }
  }

  /// The constants of a `#define` are code. A comment may open on a directive's line and run past it.
  void skip_directive() {
    if (take("#define")) return;
    if (take("#if 0")) skip_past("\n#e");
    while (at_ < source_.size() && peek() != '\n' && !sees("/*") && !sees("//")) {
      if (!take_continuation()) advance(1);
    }
  }

  bool skip_blank_or_comment() {
    if (take("\n")) {
      new_line_ = true;
    } else if (is_space(peek()) || peek() == '\f') {
      advance(1);
    } else if (sees(in(SourceLanguage::python) ? "#" : "//")) {
      skip_line();
    } else if (!in(SourceLanguage::python) && take("/*")) {
      skip_block_comment();
    } else if (in(SourceLanguage::cpp) && new_line_ && peek() == '#') {
      skip_directive();
    } else {
      return take_continuation();
    }
    return true;
  }

  /// From after the opening quote to after the closing one.
  void skip_quoted(std::string_view quote) {
    const bool one_line = quote.size() == 1 && !in(SourceLanguage::rust);
    while (at_ < source_.size() && !take(quote) && !(one_line && peek() == '\n')) {
      if (!take_continuation()) advance(peek() == '\\' ? 2 : 1);
    }
  }

  /// A JavaScript template, whose `${...}` may hold strings and more templates.
  void skip_template() {
    std::string nesting = "`";
    while (at_ < source_.size() && !nesting.empty()) {
      const bool in_text = nesting.back() == '`';
      const char byte = peek();
      advance(byte == '\\' ? 2 : 1);
      if (byte == (in_text ? '`' : '}')) {
        nesting.pop_back();
      } else if (in_text) {
        if (byte == '$' && take("{")) nesting += '{';
      } else if (byte == '{' || byte == '`') {
        nesting += byte;
      } else if (byte == '"' || byte == '\'') {
        skip_quoted(std::string(1, byte));
      }
    }
  }

  void skip_regex() {
    bool in_class = false;
    for (advance(1); at_ < source_.size() && peek() != '\n'; advance(peek() == '\\' ? 2 : 1)) {
      if (!in_class && take("/")) break;
      if (peek() == '[' || peek() == ']') in_class = peek() == '[';
    }
  }

  /// At a quote, or at the `#` of a raw Rust string. `prefix` is the word that touches it.
  Lexeme scan_string(std::string_view prefix) {
    const std::size_t start = at_;
    while (peek() == '#') advance(1);
    const std::string hashes(source_.substr(start, at_ - start));
    std::string quote(1, peek());
    if (in(SourceLanguage::python) && sees(std::string(3, peek()))) quote.assign(3, peek());
    advance(quote.size());

    Lexeme lexeme{.type = Lexeme::Type::string, .content = at_};
    if (quote == "'" && !in(SourceLanguage::python) && !in(SourceLanguage::javascript))
      lexeme.type = Lexeme::Type::opaque;
    if (in(SourceLanguage::cpp) && prefix.ends_with('R')) {
      skip_past("(");
      const std::size_t delimiter = std::exchange(lexeme.content, at_);
      skip_past(")" + std::string(source_.substr(delimiter, at_ - 1 - delimiter)) + '"');
    } else if ((in(SourceLanguage::rust) && prefix.ends_with('r')) ||
               (in(SourceLanguage::go) && quote == "`")) {
      skip_past(quote + hashes);
    } else if (quote == "`") {
      skip_template();
    } else {
      skip_quoted(quote);
    }
    return lexeme;
  }

  bool sees_lifetime() const {
    std::size_t length = 1;
    while (is_word_byte(peek(length))) ++length;
    return in(SourceLanguage::rust) && length > 1 && peek(length) != '\'';
  }

  bool sees_quote() const { return peek() == '"' || peek() == '`' || (peek() == '\'' && !sees_lifetime()); }

  Lexeme scan_word() {
    const std::size_t start = at_;
    while (is_word_byte(peek())) advance(1);
    const Lexeme word{.type = Lexeme::Type::word, .text = source_.substr(start, at_ - start)};
    const bool raw_rust =
        in(SourceLanguage::rust) && word.is({"r", "br", "cr"}) && (sees("#\"") || sees("##"));
    const bool prefix =
        word.text.size() <= 3 && word.text.find_first_not_of("rRbBfFuULc8") == std::string::npos;
    return raw_rust || (prefix && sees_quote()) ? scan_string(word.text) : word;
  }

  void skip_number() {
    const bool hex = sees("0x") || sees("0X");
    while (is_word_byte(peek()) || (peek() == '.' && is_digit(peek(1))) ||
           (in(SourceLanguage::cpp) && peek() == '\'' && is_hex_digit(peek(1)))) {
      if (hex || !(take("e-") || take("e+") || take("E-") || take("E+"))) advance(1);
    }
  }

  Lexeme scan_any() {
    if (is_digit(peek())) {
      skip_number();
      return {.type = Lexeme::Type::number};
    }
    if (is_word_byte(peek())) return scan_word();
    if (sees_quote()) return scan_string("");
    if (in(SourceLanguage::javascript) && peek() == '/' &&
        (lexemes_.empty() || !lexemes_.back().ends_value())) {
      skip_regex();
      return {.type = Lexeme::Type::opaque};
    }
    if (std::ranges::none_of(long_symbols, [&](std::string_view symbol) { return take(symbol); })) advance(1);
    return {.type = Lexeme::Type::symbol};
  }

  Lexeme scan() {
    const std::size_t start = at_;
    Lexeme lexeme = scan_any();
    lexeme.span = {start, at_};
    lexeme.text = lexeme.span.of(source_);
    lexeme.spaced = start > 0 && is_space(source_[start - 1]) && is_space(peek());
    lexeme.starts_line = std::exchange(new_line_, false);
    const Lexeme previous = lexemes_.empty() ? Lexeme{} : lexemes_.back();
    lexeme.line = previous.line + std::ranges::count(Span{previous.span.begin, start}.of(source_), '\n');
    return lexeme;
  }

  void add(const Lexeme& lexeme) {
    if (lexeme.opens()) open_.push_back(lexemes_.size());
    if (lexeme.closes() && !open_.empty()) {
      lexemes_[open_.back()].partner = lexemes_.size();
      open_.pop_back();
    }
    lexemes_.push_back(lexeme);
  }

  std::string_view source_;
  SourceLanguage language_;
  std::size_t at_ = 0;
  bool new_line_ = true;
  std::vector<Lexeme> lexemes_;
  std::vector<std::size_t> open_;
};

}  // namespace

std::optional<SourceLanguage> language_of(std::string_view path) {
  using enum SourceLanguage;
  constexpr std::pair<std::string_view, SourceLanguage> extensions[] = {
      {".py", python}, {".js", javascript}, {".mjs", javascript}, {".cjs", javascript}, {".c", cpp},
      {".cc", cpp},    {".cpp", cpp},       {".cxx", cpp},        {".h", cpp},          {".hh", cpp},
      {".hpp", cpp},   {".rs", rust},       {".go", go}};
  for (const auto& [extension, language] : extensions) {
    if (path.ends_with(extension)) return language;
  }
  return std::nullopt;
}

bool Lexeme::is(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

bool Lexeme::ends_value() const {
  if (type == Type::symbol) return closes() || is({"++", "--"});
  return !is({"return", "co_return", "case", "else", "if", "elif", "while", "in", "and", "or", "not",
              "typeof", "yield", "move", "operator"});
}

std::vector<Lexeme> lex(std::string_view source, SourceLanguage language) {
  return Lexer(source, language).run();
}

}  // namespace wireprobe
