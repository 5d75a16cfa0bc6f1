#include "probe/promote/promote.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <regex>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/promote/assertion.hpp"
#include "probe/promote/language.hpp"
#include "probe/promote/portable_regex.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

/// Servers "a", "b", ... that answered one request with these replies.
Report compared(const std::vector<Bytes>& replies) {
  Report report;
  Recording& recording = report.recording;
  recording.probes = {{.name = "ask", .steps = {{.parts = {{Part::Form::line, "ask"}}}}}};
  recording.captures.emplace_back();
  for (const Bytes& reply : replies) {
    recording.servers.emplace_back(1, static_cast<char>('a' + recording.servers.size()));
    recording.captures[0].push_back({{{.entries = {{.conn = "main", .bytes = reply}}}}});
  }
  report.comparison = compare(recording);
  return report;
}

std::string refusal(const Report& report, const PromoteOptions& options) {
  try {
    promote(report, report.comparison.findings.front(), options);
  } catch (const Error& error) {
    return error.what();
  }
  return "promoted";
}

TEST(PortableRegex, KeepsWhatAllLibrariesReadAlike) {
  for (const auto framework : {Framework::pytest, Framework::gtest}) {
    const std::string common = R"("n"\s*:\s*(\d{2,3}|[a-z]+?)(?:[,}\]]|\r?\n)\b)";
    EXPECT_EQ(portable_regex(common, framework), common);
  }
}

TEST(PortableRegex, SpellsOutWhatPythonReadsOtherwise) {
  EXPECT_EQ(portable_regex(R"((?i)ok[[:digit:]]\Q.*\E$)", Framework::pytest), R"([Oo][Kk][0-9]\.\*\Z)");
  EXPECT_EQ(portable_regex(R"((?P<id>a{,2})(?s:.)\z)", Framework::pytest), R"((a\{,2\})(?:[\s\S])\Z)");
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
    const std::regex translated{portable_regex(pattern, Framework::gtest)};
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
  Language cpp{Framework::gtest};
  EXPECT_EQ(cpp.bytes("{\"a\":1}\r\n"), R"x(R"({"a":1})" "\r\n")x");
  EXPECT_EQ(cpp.bytes("\xff"
                      "a\0?\?/"s),
            R"("\xff" "a\x00?\?/"s)");
  EXPECT_EQ(cpp.bytes("x)\""), R"x("x)\"")x");
  EXPECT_EQ(cpp.comment("ends in \\"), "// ends in \\ //");
  Language python{Framework::pytest};
  EXPECT_EQ(python.bytes("'\"\"\\\xff"), R"(b'\'""\\\xff')");
  EXPECT_EQ(python.bytes("<" + Bytes(100, 'x') + ">"), R"(b"<" + b"x" * 100 + b">")");
}

TEST(Promote, SeparatesEveryGroupOfEveryFindingInMutatedReplies) {
  const std::vector<Bytes> originals{"{\"ok\":true,\"n\":[1,2.5],\"s\":\"a b\"}\r\n",
                                     "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b\r\n\r\nhi",
                                     "*2\r\n$1\r\na\r\n:12\r\n", "250 fine by me\r\n550 no\r\n",
                                     "\x00\x01\xfe\x02\x80"s};
  const Bytes alphabet = " \n\r\"1aA,:\xff\0"s;
  std::mt19937 random{1};
  std::size_t promoted = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<Bytes> replies(2, originals[round % originals.size()]);
    replies[1].replace(random() % replies[1].size(), random() % 2, 1, alphabet[random() % alphabet.size()]);
    const Report report = compared(replies);
    for (const Finding& finding : report.comparison.findings) {
      for (const std::size_t like : {0, 1}) {
        const Assertion assertion = choose_assertion(report.recording, finding, like, false);
        const auto passes = [&](std::size_t server) {
          const Specimen seen{report.recording, 0, server, 0, 0, "main"};
          return std::ranges::all_of(assertion.claims.back().conditions,
                                     [&](const Condition& each) { return holds(each, seen); });
        };
        ASSERT_TRUE(passes(like) && !passes(1 - like)) << escape(replies[1]);
        ++promoted;
      }
    }
  }
  EXPECT_GT(promoted, 300U);
}

TEST(Promote, RefusesCapturesThatItCannotSeparate) {
  Report report = compared({"one\n", "two\n"});
  report.recording.captures[0][1].samples.push_back(report.recording.captures[0][0].samples[0]);
  EXPECT_NE(
      refusal(report, {.like = {"a"}}).find("no assertion holds on every capture of a and on none of b"),
      std::string::npos);
  EXPECT_NE(refusal(report, {.exact = true, .like = {"a"}}).find("no exact assertion"), std::string::npos);
}

TEST(Promote, RefusesAServerThatTakesNoPart) {
  Report report = compared({"one\n", "two\n", "one\n"});
  report.comparison.findings[0].groups = {{0}, {1}};
  EXPECT_NE(refusal(report, {.like = {"c"}}).find("c takes no part"), std::string::npos);
}

TEST(Promote, KeepsOutASecretThatTheShellPutIntoACommand) {
  const Report report = compared({"one\n", "two\n"});
  PromoteOptions options{.like = {.name = "a", .run = "serve --password hunter22"},
                         .secrets = {{"PASSWORD", "hunter22"}}};
  const std::string text = promote(report, report.comparison.findings[0], options).text;
  EXPECT_EQ(text.find("hunter22"), std::string::npos);
  EXPECT_NE(text.find("serve --password ${PASSWORD}"), std::string::npos);
  options.like.run = "serve --auth " + to_base64("hunter22");
  EXPECT_NE(refusal(report, options).find("would put a secret into the test"), std::string::npos);
}

TEST(Promote, LeavesOutScaffoldingThatTheProbeDoesNotNeed) {
  const Report report = compared({"one\n", "two\n"});
  for (const auto framework : {Framework::pytest, Framework::gtest}) {
    const std::string text = promote(report, report.comparison.findings[0],
                                     {.framework = framework, .like = {.name = "a", .run = "serve"}})
                                 .text;
    for (const char* word : {"SSL", "pause", "datagram", "secret", "fill(", "%if", "%{"}) {
      EXPECT_EQ(text.find(word), std::string::npos) << word;
    }
  }
}

}  // namespace
}  // namespace wireprobe
