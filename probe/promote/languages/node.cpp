#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "probe/promote/language.hpp"
#include "probe/protocol/json/syntax.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view runtime_text =
#include "runtime.mjs.inc"
    ;

/// As Node decides it: by the extension, or else by `type` in the nearest package.json.
bool is_module(const std::filesystem::path& path) {
  if (path.extension() != ".js") return path.extension() != ".cjs";
  for (auto folder = std::filesystem::absolute(path); folder.has_relative_path();) {
    std::ifstream file{(folder = folder.parent_path()) / "package.json"};
    if (!file) continue;
    const std::string text{std::istreambuf_iterator{file}, {}};
    const auto json = parse_json(text);
    for (const std::size_t member : json ? json->children(0) : std::vector<std::size_t>{}) {
      if (json->key(member) == "type") return json->raw(member) == R"("module")";
    }
    break;
  }
  return false;
}

class NodeTest : public Language {
 public:
  std::string_view name() const override { return "node"; }
  std::vector<std::string_view> extensions() const override { return {".js", ".mjs", ".cjs"}; }
  RegexDialect dialect() const override { return {R"((?<![^\n]))", R"((?![^\n]))", "$"}; }
  bool sees_truncation() const override { return false; }
  std::string usage(const TestFile& /*file*/) const override {
    return "Run it with node --test, on Node 18 or later.";
  }
  std::string literal(std::string_view bytes) const override {
    return quoted_literal(bytes, better_quote(bytes));
  }

  Syntax syntax() const override {
    return {.indent = "  ",
            .comment = "// {}",
            .statement = "await {};",
            .assignment = "{} = {};",
            .connection = "const {} = await {};",
            .variable = "let {} = {};",
            .no_pieces = "new Found()",
            .lambda = "() => {}",
            .check = "assert.ok({}, {});",
            .negation = "!{}",
            .with_server = "await withServer(HERE, async (server) => {{\n{}\n}});",
            .loop = "for (let round = 0; round < {}; round++) {{\n{}\n}}",
            .has_camel_case = true};
  }

  std::string assemble(const TestFile& file) const override {
    Helpers helpers = file.helpers;
    helpers.insert({"withServer", "constructor", "assert"});
    std::string text = prune(
        runtime_text,
        {R"(^(?:import|const|class|(?:async )?function) (\w+))", R"(^  (?:async )?(\w+)\()", "^(export) "},
        helpers);
    std::string here = R"(decodeURIComponent(new URL(".", import.meta.url).pathname))";
    text.insert(0, "import test from \"node:test\";\n");
    if (!is_module(file.path)) {
      here = "__dirname";
      text = replaced(replaced("\n" + text, "\nimport ", "\nconst "), " from \"node:", " = require(\"node:")
                 .substr(1);
      for (std::size_t at = 0; (at = text.find("require(", at)) != std::string::npos;)
        text.insert(at = text.find(';', at), ")");
    }
    const std::string test = fmt::format(
        "const HERE = {};\n\nasync function replay() {{\n{}\n}}\n\nasync function start(server) {{\n{}\n}}",
        here, indented(file.steps, "  "), indented(file.start, "  "));
    return fmt::format("{}\n\n{}\ntest(\"{}\", replay);\n", file.introduction,
                       replaced(text, "// THE TEST", test), fmt::join(file.title, " "));
  }
};

}  // namespace

const Language& node_language() {
  static const NodeTest language;
  return language;
}

}  // namespace wireprobe
