#include "probe/promote/language.hpp"

#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/portable_regex.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

TEST(PortableRegex, KeepsWhatAllLibrariesReadAlike) {
  for (const Language* language : languages()) {
    const std::string common = R"("n"\s*:\s*(\d{2,3}|[a-z]+?)(?:[,}\]]|\r?\n)\b)";
    EXPECT_EQ(portable_regex(common, language->dialect()), common);
  }
}

TEST(PortableRegex, SpellsOutWhatPythonReadsOtherwise) {
  const RegexDialect python = pytest_language().dialect();
  EXPECT_EQ(portable_regex(R"((?i)ok[[:digit:]]\Q.*\E$)", python), R"([Oo][Kk][0-9]\.\*\Z)");
  EXPECT_EQ(portable_regex(R"((?P<id>a{,2})(?s:.)\z)", python), R"((a\{,2\})(?:[\s\S])\Z)");
}

TEST(PortableRegex, StdRegexFindsWhatRe2Finds) {
  const std::vector<std::string> patterns{
      R"((?i)a(?-i)a)", "(a.)$",       "(?s)(a.b)",         "(?m)^(b+)$",       R"((?U)(a.+)b)",
      R"(([^a\n]+))",   R"(([]a-]+))", R"(([\x00-\xff]b))", R"(\A(\x{ff}|\0))", R"(([[:^alpha:]]{2}))",
      R"((\pL\C))",     "(\xff+)",     R"(((?i:a)|B)\b)",   R"((\Q-]\E+))",     R"(([^\S\n]\-))"};
  const Bytes alphabet = "aAbB \r\n-]\xff\0"s;
  std::mt19937 random{1};
  for (const std::string& pattern : patterns) {
    const Regex original{pattern};
    const std::regex translated{portable_regex(pattern, gtest_language().dialect())};
    for (int round = 0; round < 300; ++round) {
      Bytes text(random() % 7, ' ');
      for (char& byte : text) byte = alphabet[random() % alphabet.size()];
      const auto expected = original.search(text);
      std::smatch found;
      ASSERT_EQ(std::regex_search(text, found, translated), expected.has_value())
          << escape(pattern) << " on " << escape(text);
      if (expected && original.has_group()) {
        ASSERT_EQ(found.str(1), expected->group.of(text)) << escape(pattern) << " on " << escape(text);
      }
    }
  }
}

TEST(Language, LiteralsMeanJustTheirBytes) {
  EXPECT_EQ(gtest_language().literal(R"({"a":1})"), R"x(R"({"a":1})")x");
  EXPECT_EQ(gtest_language().literal("\xff"s + "a\0?\?/"s), R"("\xff" "a\x00?\?/"s)");
  EXPECT_EQ(gtest_language().literal("x)\""), R"x("x)\"")x");
  EXPECT_EQ(pytest_language().literal("'\"\"\\\xff"), R"('\'""\\\xff')");
  EXPECT_EQ(pytest_language().literal(R"(\d\)"), R"("\\d\\")");
  EXPECT_EQ(go_language().literal(R"({"a":1})"), R"(`{"a":1}`)");
  EXPECT_EQ(go_language().literal("`\"\xc3\xa9"), R"("`\"\xc3\xa9")");
  EXPECT_EQ(node_language().literal("${x}\xe2\x80\xa8"), R"("${x}\xe2\x80\xa8")");
}

TEST(Prune, KeepsWhatTheHelpersLeadToAndNoMore) {
  const std::string runtime =
      "import a\nimport b\n\n# Stands alone.\n\nclass Box:\n    # Uses unused.\n    def used():\n        "
      "a.go(inner)\n\n"
      "    # About unused.\n    def unused():\n        b.go()\n\n    def inner():\n        pass\n";
  EXPECT_EQ(prune(runtime, {R"(^\s*(?:def|class|import) (\w+))"}, {"Box", "used"}),
            "import a\n\n# Stands alone.\n\nclass Box:\n    # Uses unused.\n    def used():\n        "
            "a.go(inner)\n\n"
            "    def inner():\n        pass\n");
}

}  // namespace
}  // namespace wireprobe
