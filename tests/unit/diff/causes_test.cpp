#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/diff/accepting.hpp"
#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

constexpr const char* get = "GET / HTTP/1.1\r\n";

Recording pages(const std::vector<std::pair<Bytes, Bytes>>& bodies) {
  Recording recording;
  for (const auto& [left, right] : bodies)
    add_probe(recording, {{http("200 OK", "", left)}, {http("200 OK", "", right)}}, get);
  return recording;
}

TEST(Causes, BodiesThatDifferInOtherWordsAreSeparateFindings) {
  EXPECT_EQ(summary(pages({{"say hello", "say goodbye"}, {"it is on", "it is off"}})),
            "value a|b, value a|b");
}

TEST(Causes, BodiesThatDifferInTheSameWordsOrInNumbersAreOne) {
  EXPECT_EQ(summary(pages({{"home, by Ann", "home, by Bob"}, {"shop, by Ann", "shop, by Bob"}})),
            "value a|b");
  EXPECT_EQ(summary(pages({{"7 items", "8 items"}, {"70 items", "71 items"}})), "value a|b");
}

TEST(Causes, AnIdNeverPassesToAnotherCause) {
  const std::string alone = compare(pages({{"hello", "goodbye"}})).findings.at(0).id;
  const auto together = compare(pages({{"hello", "goodbye"}, {"on", "off"}})).findings;
  const auto swapped = compare(pages({{"on", "off"}, {"hello", "goodbye"}})).findings;
  EXPECT_EQ(std::ranges::count(together, alone, &Finding::id), 0);
  EXPECT_EQ(together.at(0).id, swapped.at(1).id);
}

TEST(Causes, AnAcceptanceOutlivesASplit) {
  const CompareOptions options = accepting_all(pages({{"hello", "goodbye"}}));
  EXPECT_EQ(summary(pages({{"hello", "goodbye"}, {"on", "off"}}), options), "value a|b");
}

TEST(Causes, ClosingAndSayingSoAreOneFinding) {
  Recording recording =
      recording_of({{http("200 OK", "Connection: close\r\n", "hi")}, {http("200 OK", "", "hi")}}, get);
  EXPECT_EQ(summary(recording), "value a|b");
  entry_of(recording, 0).end = Ending::fin;
  EXPECT_EQ(summary(recording), "disconnect a|b");

  const CompareOptions options = accepting_all(recording);
  entry_of(recording, 0).bytes = http("200 OK", "Connection: upgrade\r\n", "hi");
  EXPECT_EQ(summary(recording, options), "disconnect a|b");
}

TEST(Causes, AnErrorPageTakesItsOwnHeadersButNoOthers) {
  const auto against_plain = [](const std::string& headers) {
    return summary(recording_of(
        {{http("404 Not found", headers, "<p>lost</p>")}, {http("404 Not Found", "", "gone")}}, get));
  };
  EXPECT_EQ(against_plain("Content-Type: text/html\r\nCache-Control: no-cache\r\n"), "error-text a|b");
  EXPECT_EQ(against_plain("Retry-After: 5\r\n"), "error-text a|b, value a|b");
}

}  // namespace
}  // namespace wireprobe
