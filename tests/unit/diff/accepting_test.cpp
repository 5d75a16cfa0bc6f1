#include "tests/unit/diff/accepting.hpp"

#include <gtest/gtest.h>

#include "diff/accepting.hpp"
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

}  // namespace
}  // namespace wireprobe
