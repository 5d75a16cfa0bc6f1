#include "probe/report/verdicts.hpp"

#include <gtest/gtest.h>

namespace wireprobe {
namespace {

using Texts = std::vector<std::string>;
using enum CheckResult;

Texts summary(const std::vector<Verdict>& verdicts) {
  Texts texts;
  for (const Verdict& verdict : verdicts)
    texts.push_back(verdict.who + " " + std::string(name_of(verdict.standing)));
  return texts;
}

Spec spec_for(Side side) { return {.rules = {{.id = "rule", .since = "3.10", .side = side}}}; }

/// The results are those of a to a, a to b, b to a and b to b.
Texts judge_pairs(Side side, const std::vector<CheckResult>& results) {
  std::vector<Check> checks;
  for (const char* encoder : {"a", "b"}) {
    for (const char* decoder : {"a", "b"})
      checks.push_back({"case", encoder, decoder, results[checks.size()]});
  }
  Texts names;
  const std::vector<Case> cases{{.name = "case", .rule = "rule"}};
  for (const Verdict& verdict : judge_codecs(spec_for(side), {{"a"}, {"b"}}, cases, checks))
    names.push_back(verdict.who);
  return names;
}

Transcript failing(const std::string& what, std::size_t step = 1, bool reused = false) {
  return {.entries = {{.step = step, .unmet = {what}}}, .reused = reused};
}

TEST(Verdicts, VersionsCompareAsNumbers) {
  EXPECT_TRUE(is_older_version("3.3", "3.10"));
  EXPECT_TRUE(is_older_version("3", "3.0.1"));
  EXPECT_TRUE(is_older_version("v2.99999999999999999999", "3"));
  EXPECT_FALSE(is_older_version("3.10", "3.3"));
  EXPECT_FALSE(is_older_version("3", "3.0"));
  EXPECT_FALSE(is_older_version("3.1", ""));
}

TEST(Verdicts, TheClaimDecidesTheStanding) {
  const std::vector<Server> servers{{.name = "old", .claims = Claims{"3.3"}},
                                    {.name = "new", .claims = Claims{"3.10"}},
                                    {.name = "silent"}};
  const Capture failed{{failing("text")}};
  const Recording recording{.servers = {"old", "new", "silent", "good", "old@stored"},
                            .probes = {{.name = "probe", .rule = "rule"}},
                            .captures = {{failed, failed, failed, Capture{{Transcript{}}}, failed}}};
  EXPECT_EQ(summary(judge_servers(spec_for(Side::server), servers, recording)),
            (Texts{"old behind", "new violates-claimed", "silent violates-current"}));
  EXPECT_EQ(summary(judge_servers(spec_for(Side::decoder), servers, recording)), Texts{});
}

TEST(Verdicts, OnlyTheProbesOwnExpectationOnAFreshServerCounts) {
  const Recording recording{
      .servers = {"setup", "save", "leftover", "reused"},
      .probes = {{.name = "probe", .rule = "rule", .setup_steps = 1}},
      .captures = {{Capture{{failing("text", 0)}}, Capture{{failing("save ID")}},
                    Capture{{failing("text", 1, true), Transcript{}}}, Capture{{failing("end", 1, true)}}}}};
  EXPECT_EQ(summary(judge_servers(spec_for(Side::server), {}, recording)), Texts{"reused violates-current"});
}

TEST(Verdicts, ARuleIndictsItsOwnSideOnly) {
  const std::vector<CheckResult> bad_decoder{ok, changed, ok, changed};
  EXPECT_EQ(judge_pairs(Side::decoder, bad_decoder), Texts{"b"});
  EXPECT_EQ(judge_pairs(Side::encoder, bad_decoder), Texts{});
  EXPECT_EQ(judge_pairs(Side::round_trip, bad_decoder), Texts{"b"});

  const std::vector<CheckResult> bad_encoder{decode_error, changed, ok, ok};
  EXPECT_EQ(judge_pairs(Side::decoder, bad_encoder), Texts{});
  EXPECT_EQ(judge_pairs(Side::encoder, bad_encoder), Texts{"a"});
  EXPECT_EQ(judge_pairs(Side::server, bad_encoder), Texts{});
}

TEST(Verdicts, ASharedErrorClearsNobody) {
  EXPECT_EQ(judge_pairs(Side::decoder, {changed, changed, changed, changed}), (Texts{"a", "b"}));
  EXPECT_EQ(judge_pairs(Side::round_trip, {ok, changed, ok, ok}), (Texts{"a", "b"}));
  EXPECT_EQ(judge_pairs(Side::decoder, {encode_error, encode_error, encode_error, encode_error}), Texts{});
}

}  // namespace
}  // namespace wireprobe
