#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/promote/language.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view runtime_text =
#include "runtime.go.inc"
    ;

/// That of the other files in the folder, since a folder holds only one.
std::string package_of(const std::filesystem::path& path) {
  static const Regex clause{R"((?m)^package (\w+?)(?:_test)?\b)"};
  std::set<std::filesystem::path> files;
  std::error_code missing;
  for (const auto& each :
       std::filesystem::directory_iterator{std::filesystem::absolute(path).parent_path(), missing})
    files.insert(each);
  for (const auto& other : files) {
    if (other.extension() != ".go" || other.filename() == path.filename()) continue;
    std::ifstream file{other};
    const std::string text{std::istreambuf_iterator{file}, {}};
    const auto match = clause.search(text);
    if (match && text.find("//go:build ignore") == std::string::npos)
      return std::string{match->group.of(text)};
  }
  return "main";
}

class GoTest : public Language {
 public:
  std::string_view name() const override { return "go"; }
  std::vector<std::string_view> extensions() const override { return {".go"}; }
  RegexDialect dialect() const override { return {"(?m:^)", "(?m:$)", "$"}; }
  bool sees_truncation() const override { return false; }
  std::string usage(const TestFile& /*file*/) const override {
    return "Run it with go test, on Go 1.19 or later. Its name must end in _test.go.";
  }

  Syntax syntax() const override {
    return {.indent = "\t",
            .comment = "// {}",
            .statement = "{}",
            .assignment = "{} = {}",
            .connection = "{} := {}",
            .variable = "{} := {}",
            .no_pieces = "\1Found{}",
            .lambda = "func() \1Found {{\n\treturn {}\n}}",
            .check = "if ok := {}; !ok {{\n\tt.Fatal({})\n}}",
            .negation = "!{}",
            .with_server = "\1WithServer(t, func(server *\1Server) {{\n{}\n}})",
            .loop = "for round := 0; round < {}; round++ {{\n{}\n}}",
            .has_camel_case = true};
  }

  std::string literal(std::string_view bytes) const override {
    const bool can_be_raw = is_printable_ascii(bytes) && bytes.find('`') == bytes.npos;
    return can_be_raw && bytes.find_first_of("\"\\") != bytes.npos ? fmt::format("`{}`", bytes)
                                                                   : quoted_literal(bytes, '"');
  }

  /// The files of a package share their names, so those of each file start with its own. `\1` stands for that
  /// until here, as no literal can hold it.
  std::string assemble(const TestFile& file) const override {
    std::vector<std::string> stem = identifier_words(file.path.stem().string());
    if (!stem.empty() && stem.back() == "test") stem.pop_back();
    if (stem.empty() || is_digit(stem[0][0])) stem.insert(stem.begin(), "promoted");
    Helpers helpers = file.helpers;
    helpers.insert("promotedWithServer");
    std::string text =
        prune(runtime_text, {R"(^(?:func (?:\(.*?\) )?|type |const )(\w+))", R"re(^\t"(?:\w+/)*(\w+)")re"},
              helpers);
    text = replaced(replaced(text, "promoted", "\1"), "package runtime",
                    "package " + package_of(file.path) + "_test");
    const std::string test = fmt::format(
        "func Test{}(t *testing.T) {{\n{}\n}}\n\nfunc \1Start(server *\1Server) {{\n{}\n}}",
        camel_case(stem, true), indented(replaced(file.steps, "\tstart(server)", "\t\1Start(server)"), "\t"),
        indented(file.start, "\t"));
    // A comment that starts with "+build" would decide whether the file is compiled.
    return replaced(file.introduction, "+build", "+ build") + "\n\n" +
           replaced(replaced(text, "// THE TEST", test), "\1", camel_case(stem, false));
  }
};

}  // namespace

const Language& go_language() {
  static const GoTest language;
  return language;
}

}  // namespace wireprobe
