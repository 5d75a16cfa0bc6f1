#include "tests/unit/diff/accepting.hpp"

#include <gtest/gtest.h>

#include "diff/accepting.hpp"
#include "diff/content.hpp"
#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

TEST(Accepting, HoldsOnlyInThatProbeAndWithThatContent) {
  Recording recording = recording_of({{R"({"n":1})"}, {R"({"n":2})"}});
  const CompareOptions options = accepting_all(recording);
  EXPECT_EQ(summary(recording, options), "");
  EXPECT_EQ(summary(recording_of({{R"({"n":1})"}, {R"({"n":3})"}}), options), "value a|b");
  EXPECT_EQ(summary(recording_of({{R"({"n":2})"}, {R"({"n":1})"}}), options), "value a|b");
  add_probe(recording, {{R"({"n":1})"}, {R"({"n":2})"}});
  EXPECT_EQ(summary(recording, options), "value a|b");
}

TEST(Accepting, AReplyIsAcceptedWhole) {
  const CompareOptions options = accepting_all(recording_of({{":1\r\n"}, {"-ERR no\r\n"}}));
  EXPECT_EQ(summary(recording_of({{":1\r\n"}, {"-ERR no\r\n"}}), options), "");
  EXPECT_EQ(summary(recording_of({{":2\r\n"}, {"-ERR no\r\n"}}), options), "reply a|b");
}

TEST(Accepting, AStyleHoldsEverywhereButOnlyForItsServer) {
  const CompareOptions options = accepting_all(recording_of({{R"({"a":1})"}, {R"({"a": 1})"}}));
  Recording recording = recording_of({{"{}"}, {"{}"}});
  add_probe(recording, {{R"({"b":[1,2]})"}, {R"({"b": [1, 2]})"}});
  EXPECT_EQ(summary(recording, options), "");
  EXPECT_EQ(summary(recording_of({{R"({"a": 1})"}, {R"({"a":1})"}}), options), "whitespace a|b");
}

TEST(Accepting, AnEntryThatNoLongerShowsIsStale) {
  const CompareOptions options = accepting_all(recording_of({{":1\r\n"}, {":2\r\n"}}));
  EXPECT_EQ(compare(recording_of({{":1\r\n"}, {":1\r\n"}}), options).stale,
            std::vector{options.accepted[0].id});
}

TEST(Accepting, AnEntryWhoseContentChangedIsNotStale) {
  const CompareOptions options = accepting_all(recording_of({{":1\r\n"}, {":2\r\n"}}));
  const Comparison comparison = compare(recording_of({{":1\r\n"}, {":3\r\n"}}), options);
  EXPECT_TRUE(comparison.stale.empty());
  EXPECT_EQ(comparison.findings.at(0).occurrences[0].accepted_as, options.accepted[0].contents[0].deeds);
}

TEST(Accepting, PlacesWithOneContentShareIt) {
  Recording recording;
  for (const char* other : {R"({"n":2})", R"({"n":3})", R"({"n":2})"})
    add_probe(recording, {{R"({"n":1})"}, {other}});
  const CompareOptions options = accepting_all(recording);
  const auto& contents = options.accepted.at(0).contents;
  ASSERT_EQ(contents.size(), 2U);
  EXPECT_EQ(contents[0].places, (std::vector<AcceptedPlace>{{"p0", "1"}, {"p2", "1"}}));
  EXPECT_EQ(summary(recording, options), "");
}

TEST(Accepting, EverywhereHoldsForThatFieldAndContentInAnyProbeAndElement) {
  const CompareOptions options = accepting_all(recording_of({{R"([{"n":1}])"}, {R"([{"n":2}])"}}), true);
  const auto after_another_probe = [&](const Replies& replies) {
    Recording recording = recording_of({{"{}"}, {"{}"}});
    add_probe(recording, replies);
    return summary(recording, options);
  };
  EXPECT_EQ(after_another_probe({{R"([{"n":0},{"n":1},{"n":1}])"}, {R"([{"n":0},{"n":2},{"n":2}])"}}), "");
  EXPECT_EQ(after_another_probe({{R"([{"n":1},{"n":1}])"}, {R"([{"n":2},{"n":3}])"}}), "value a|b");
  EXPECT_EQ(after_another_probe({{R"([{"m":1}])"}, {R"([{"m":2}])"}}), "value a|b");
  EXPECT_EQ(after_another_probe({{R"([{"n":2}])"}, {R"([{"n":1}])"}}), "value a|b");
}

TEST(Accepting, AgainKeepsWhatStillHoldsEverywhere) {
  Recording recording = recording_of({{R"({"n":1})"}, {R"({"n":2})"}});
  const CompareOptions earlier = accepting_all(recording, true);
  add_probe(recording, {{R"({"n":1})"}, {R"({"n":3})"}});
  const CompareOptions later = accepting_all(recording, false, earlier);
  add_probe(recording, {{R"({"n":1})"}, {R"({"n":2})"}});
  EXPECT_EQ(summary(recording, later), "");
}

TEST(Accepting, FuzzKnowsAnAcceptedContentInAnyProbe) {
  const CompareOptions options = accepting_all(recording_of({{R"({"n":1})"}, {R"({"n":2})"}}));
  std::vector<Acceptance> renamed = options.accepted;
  renamed[0].id = "value-00000000";
  const auto is_known_in = [](const Replies& replies, const std::vector<Acceptance>& accepted) {
    Recording recording = recording_of(replies);
    recording.probes[0].name = "mutant";
    return is_known(recording, compare(recording).findings.at(0), accepted);
  };
  EXPECT_TRUE(is_known_in({{R"({"n":1})"}, {R"({"n":2})"}}, renamed));
  EXPECT_FALSE(is_known_in({{R"({"n":5})"}, {R"({"n":6})"}}, renamed));
  EXPECT_TRUE(is_known_in({{R"({"n":5})"}, {R"({"n":6})"}}, options.accepted));
  EXPECT_FALSE(is_known_in({{R"({"m":1})"}, {R"({"m":2})"}}, options.accepted));
}

TEST(Accepting, Format1TakesWhatFollowsFromItsPlaces) {
  const auto with_headers = [](const std::string& headers) {
    return recording_of({{http("404 Not Found", headers, "lost")}, {http("404 Not Found", "", "gone")}},
                        "GET / HTTP/1.1\r\n");
  };
  CompareOptions options = accepting_all(with_headers(""));
  EXPECT_EQ(summary(with_headers("Content-Type: text/html\r\n"), options), "error-text a|b");
  options.accepted.at(0).contents.at(0).implies_consequences = true;
  EXPECT_EQ(summary(with_headers("Content-Type: text/html\r\n"), options), "");
  EXPECT_EQ(summary(with_headers("Set-Cookie: admin=1\r\n"), options), "value a|b");
}

TEST(Accepting, ATimerMayBeASecondLateAndKeepsItsId) {
  const auto closing_after = [](int first, int second) {
    Recording recording = recording_of({{""}, {""}});
    entry_of(recording, 0).end = entry_of(recording, 1).end = Ending::fin;
    entry_of(recording, 0).after = std::chrono::seconds{first};
    entry_of(recording, 1).after = std::chrono::seconds{second};
    return recording;
  };
  const CompareOptions options = accepting_all(closing_after(5, 88));
  EXPECT_EQ(summary(closing_after(6, 90), options), "");
  EXPECT_EQ(compare(closing_after(6, 90)).findings.at(0).id, options.accepted.at(0).id);
  EXPECT_EQ(summary(closing_after(10, 88), options), "timing a|b");
}

TEST(Accepting, AReplyWithShuffledKeysIsAcceptedInAnyOrder) {
  const auto against_failure = [](const Bytes& first, const Bytes& second) {
    const Bytes failure = R"({"error":"no"})";
    return recording_of({{first, second, first, second}, {failure, failure, failure, failure}});
  };
  const CompareOptions options = accepting_all(against_failure(R"({"x":1,"y":2})", R"({"y":2,"x":1})"));
  EXPECT_EQ(summary(against_failure(R"({"y":2,"x":1})", R"({"x":1,"y":2})"), options), "");
  EXPECT_EQ(summary(against_failure(R"({"z":2,"x":1})", R"({"x":1,"z":2})"), options), "reply a|b");
  EXPECT_EQ(summary(against_failure(R"({"y":3,"x":1})", R"({"x":1,"y":3})"), options), "reply a|b");
}

TEST(SameContent, NoiseStandsForANumberAndForNothingElse) {
  EXPECT_TRUE(is_same_content(Kind::reply, "took ${*} ms", "took 12 ms"));
  EXPECT_TRUE(is_same_content(Kind::reply, "took 0 ms", "took 1${*} ms"));
  EXPECT_FALSE(is_same_content(Kind::reply, "took 0 ms", "took 1 ms"));
  EXPECT_FALSE(is_same_content(Kind::reply, R"({"id":${*}})", R"({"id":null})"));
  EXPECT_FALSE(is_same_content(Kind::reply, R"({"id":${*}})", R"({"id":${*},"n":${*}})"));
  EXPECT_FALSE(is_same_content(Kind::reply, "*2", "*3"));
}

}  // namespace
}  // namespace wireprobe
