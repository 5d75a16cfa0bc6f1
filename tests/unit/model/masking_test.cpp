#include "probe/model/masking.hpp"

#include <gtest/gtest.h>

#include <random>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

Mask sample_mask() { return {{{"PORT", "23456"}, {"DIR", "/tmp/d"}}, {{"TOKEN", "hunter2-secret"}}}; }

TEST(Mask, NamesAPortOnlyAsAWholeNumber) {
  EXPECT_EQ(sample_mask().apply("at :23456 in /tmp/d/x, not 123456 or 234567"),
            "at :${PORT} in ${DIR}/x, not 123456 or 234567");
}

TEST(Mask, AReplyThatHoldsANameStaysDistinct) {
  EXPECT_NE(sample_mask().apply("${PORT}"), sample_mask().apply("23456"));
}

TEST(Mask, FindsASecretInItsEncodings) {
  EXPECT_EQ(sample_mask().apply("hunter2-secret"), "${TOKEN}");
  EXPECT_EQ(sample_mask().apply(to_hex("hunter2-secret")), "${TOKEN:hex}");
  for (const std::string before : {"", "a", "ab", "user:"}) {
    EXPECT_NE(sample_mask().apply(to_base64(before + "hunter2-secret!")).find("${TOKEN:base64"), Bytes::npos);
  }
}

TEST(Fill, LeavesOtherDollarsAlone) {
  EXPECT_EQ(fill("$3 ${A}${B} $A ${", {{"A", "${B}"}}), "$3 ${B}${B} $A ${");
}

TEST(Escape, AnyBytesComeBack) {
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    Bytes bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_TRUE(is_utf8(escape(bytes)));
    EXPECT_EQ(unescape(escape(bytes)), bytes);
  }
}

TEST(Regex, FindsEitherOfTwoHighBytePairs) {
  EXPECT_EQ(Regex{R"(\xff\xfb|\xff\xfd)"}.search("ab\xff\xfd").value().whole, (Span{2, 4}));
}

TEST(Duration, NeedsAUnit) {
  EXPECT_EQ(parse_duration("1.5s"), Duration{1500});
  EXPECT_EQ(parse_duration("400"), std::nullopt);
}

}  // namespace
}  // namespace wireprobe
