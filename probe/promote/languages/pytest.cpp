#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probe/promote/language.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view runtime_text =
#include "runtime.py.inc"
    ;

class Pytest : public Language {
 public:
  std::string_view name() const override { return "pytest"; }
  std::vector<std::string_view> extensions() const override { return {".py"}; }
  RegexDialect dialect() const override { return {R"((?<![^\n]))", R"((?![^\n]))", R"(\Z)"}; }
  bool sees_truncation() const override { return true; }
  std::string usage(const TestFile& /*file*/) const override {
    return "Run it with pytest, on Python 3.10 or later.";
  }

  Syntax syntax() const override {
    return {.indent = "    ",
            .comment = "# {}",
            .statement = "{}",
            .assignment = "{} = {}",
            .connection = "{} = {}",
            .variable = "{} = {}",
            .no_pieces = "Found()",
            .lambda = "lambda: {}",
            .check = "assert {}, {}",
            .negation = "not {}",
            .with_server = "with Server() as server:\n{}",
            .loop = "for _ in range({}):\n{}",
            .truth = {"False", "True"}};
  }

  std::string literal(std::string_view bytes) const override {
    const char quote = better_quote(bytes);
    const bool can_be_raw =
        is_printable_ascii(bytes) && bytes.find(quote) == bytes.npos && !bytes.ends_with('\\');
    return can_be_raw && bytes.find('\\') != bytes.npos ? fmt::format("r{0}{1}{0}", quote, bytes)
                                                        : quoted_literal(bytes, quote);
  }

  std::string assemble(const TestFile& file) const override {
    Helpers helpers = file.helpers;
    helpers.insert({"Server", "annotations"});
    const std::string text = prune(
        runtime_text, {R"(^\s*(?:def|class|import) ([A-Za-z]\w*))", R"(^from .* import (\w+))"}, helpers);
    const std::string test =
        fmt::format("\ndef test_{}() -> None:\n{}\n\n\ndef start(server: Server) -> None:\n{}\n",
                    fmt::join(file.title, "_"), indented(file.steps, "    "), indented(file.start, "    "));
    return file.introduction + "\n\n" + replaced(text, "# THE TEST", test);
  }
};

}  // namespace

const Language& pytest_language() {
  static const Pytest language;
  return language;
}

}  // namespace wireprobe
