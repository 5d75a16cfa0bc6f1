#include <fmt/format.h>

#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/language.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view runtime_text =
#include "gtest.hpp.inc"
    ;
constexpr std::string_view found_text =
#include "found.hpp.inc"
    ;

class GoogleTest : public Language {
 public:
  std::string_view name() const override { return "gtest"; }
  std::vector<std::string_view> extensions() const override { return {".cpp", ".cc", ".cxx"}; }
  // std::regex cannot look behind, so there the line feed is a part of the match.
  RegexDialect dialect() const override { return {R"((?:^|\n))", R"((?![^\n]))", "$"}; }
  bool sees_truncation() const override { return true; }

  std::string usage(const TestFile& file) const override {
    return fmt::format("Compile as C++17 or later, and link with -lgtest -lgtest_main{}{}.",
                       file.helpers.contains("start_tls") ? " -lssl -lcrypto" : "",
                       file.helpers.contains("inflated") ? " -lz" : "");
  }

  Syntax syntax() const override {
    return {.indent = "  ",
            .comment = "// {}",
            .statement = "{};",
            .assignment = "{} = {};",
            .connection = "auto& {} = {};",
            .variable = "Found {} = {};",
            .no_pieces = "Found{}",
            .lambda = "[&] {{ return {}; }}",
            .check = "ASSERT_TRUE({}) << {};",
            .negation = "!{}",
            .with_server = "{{\n  Server server;\n{}\n}}",
            .loop = "for (int round = 0; round < {}; ++round) {{\n{}\n}}",
            .has_trailing_comma = false};
  }

  std::string literal(std::string_view bytes) const override {
    const bool can_be_raw =
        is_printable_ascii(bytes) && bytes.find(")\"") == bytes.npos && bytes.find("??") == bytes.npos;
    if (can_be_raw && bytes.find_first_of("\"\\") != bytes.npos) return fmt::format("R\"({})\"", bytes);
    std::string text = "\"";
    bool follows_hex = false;
    for (const char byte : bytes) {
      if (follows_hex && is_hex_digit(byte)) text += R"(" ")";  // A hex escape would swallow the digit.
      if (byte == '"' || (byte == '?' && text.back() == '?')) text += '\\';
      const std::string spelt = escape({&byte, 1});
      follows_hex = spelt.size() == 4;
      text += spelt;
    }
    return text + (bytes.find('\0') == bytes.npos ? "\"" : "\"s");
  }

  std::string assemble(const TestFile& file) const override {
    const std::size_t first = found_text.find("\n\n", found_text.find("// FROM HERE")) + 2;
    const std::string_view readers = found_text.substr(first, found_text.find("\n\n// UP TO HERE") - first);
    const std::string text =
        prune(replaced(std::string{runtime_text}, "// THE TEXT OF found.hpp", readers),
              {R"(^\s*(?:[\w:<>,&*]+ )+(\w+)\()", R"(^#include .*// For (\w+))"}, file.helpers);
    // The body of a test is a block already.
    const std::string steps =
        file.steps.starts_with('{') ? file.steps : "{\n" + indented(file.steps, "  ") + "\n}";
    const std::string test =
        fmt::format("void start(Server& server) {{\n{}\n}}\n\nTEST({}, {}) {}", indented(file.start, "  "),
                    camel_case(identifier_words("promoted " + file.path.stem().string()), true),
                    camel_case(file.title, true), steps);
    // A backslash, even as a trigraph, would join the next line to a comment.
    const std::string introduction =
        replaced(replaced(file.introduction + "\n", "\\\n", "\\ //\n"), "?\?/\n", "?\?/ //\n");
    return introduction + "\n" + replaced(text, "// THE TEST", test);
  }
};

}  // namespace

const Language& gtest_language() {
  static const GoogleTest language;
  return language;
}

}  // namespace wireprobe
