#include "diff/classify/binary.hpp"

#include <gtest/gtest.h>

#include <random>

#include "diff/classify/binary_hunks.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;
using Marks = std::vector<std::vector<Span>>;

std::vector<BytesDifference> differences_of(const std::vector<Bytes>& values) {
  return binary_differences(std::vector<std::string_view>(values.begin(), values.end()));
}

Bytes random_bytes(std::mt19937& random, std::size_t size, unsigned alphabet = 256) {
  Bytes bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);
  return bytes;
}

TEST(Binary, MarksOnlyTheByteThatDiffersInAShortReply) {
  const auto found = differences_of({"\x20\x02\0\0"s, "\x20\x02\0\x01"s});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].marks, (Marks{{{3, 4}}, {{3, 4}}}));
  EXPECT_EQ(found[0].subject, "byte 3");
}

TEST(Binary, TheSameOffsetInAnotherTypeOfMessageIsAnotherTopic) {
  EXPECT_NE(differences_of({"\x20\x02\0\0"s, "\x20\x02\0\x01"s})[0].topic,
            differences_of({"\x90\x02\0\0"s, "\x90\x02\0\x01"s})[0].topic);
}

TEST(Binary, DistantDifferencesAreApartAndGroupServersOnTheirOwn) {
  const std::vector<Bytes> values{"\1\0AAAAAAAA\0"s, "\1\7AAAAAAAA\0"s, "\1\0AAAAAAAA\5"s};
  const auto found = differences_of(values);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].contents[0], found[0].contents[2]);
  EXPECT_EQ(found[1].contents[0], found[1].contents[1]);
  EXPECT_EQ(found[1].contents[2], "\5");
}

TEST(Binary, ALengthAndWhatItCountsAreOnePlace) {
  const auto found = differences_of({"\1\0\x0c-head-\xff-tail"s, "\1\0\x0f-head-\xffnew-tail"s});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].marks, (Marks{{{2, 3}, {10, 10}}, {{2, 3}, {10, 13}}}));
}

TEST(Binary, FindsItsWayBackAfterALongInsertion) {
  std::mt19937 random(1);
  const Bytes left = random_bytes(random, 400'000);
  Bytes right = left;
  right[300'000] ^= 1;
  right.insert(1000, Bytes(50'000, static_cast<char>(left[999] ^ left[1000] ^ 0x55)));
  EXPECT_EQ(hunks_between(left, right),
            (std::vector<Hunk>{{{1000, 1000}, {1000, 51'000}}, {{300'000, 300'001}, {350'000, 350'001}}}));
}

TEST(Binary, AChangeAmongZerosIsNoShift) {
  Bytes right(1000, '\0');
  right[100] = right[900] = 1;
  EXPECT_EQ(hunks_between(Bytes(1000, '\0'), right),
            (std::vector<Hunk>{{{100, 101}, {100, 101}}, {{900, 901}, {900, 901}}}));
}

TEST(Binary, UnrelatedStringsAreOnePlace) {
  std::mt19937 random(2);
  EXPECT_EQ(differences_of({random_bytes(random, 300'000), random_bytes(random, 300'000)}).size(), 1U);
}

TEST(Binary, AllOutsideTheMarksIsEqual) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    const unsigned alphabet = round % 2 == 0 ? 3 : 256;
    std::vector<Bytes> values(3, random_bytes(random, random() % 300, alphabet));
    for (Bytes& value : values) {
      for (std::size_t edits = random() % 4; edits > 0; --edits)
        value.replace(random() % (value.size() + 1), random() % 9,
                      random_bytes(random, random() % 9, alphabet));
    }
    const auto found = differences_of(values);
    std::vector<Bytes> rests = values;
    for (std::size_t value = 0; value < values.size(); ++value) {
      for (auto place = found.rbegin(); place != found.rend(); ++place) {
        for (auto mark = place->marks[value].rbegin(); mark != place->marks[value].rend(); ++mark)
          rests[value].replace(mark->begin, mark->size(), "|");
      }
      EXPECT_EQ(rests[value], rests[0]) << "round " << round;
    }
  }
}

}  // namespace
}  // namespace wireprobe
