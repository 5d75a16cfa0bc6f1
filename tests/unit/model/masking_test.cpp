#include "probe/model/masking.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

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

TEST(Mask, FindsASecretHoweverItIsEscapedAndKeepsSpellingsApart) {
  const Mask mask{{}, {{"TOKEN", "Zq7 \"x/\u00e9<\U0001f511k"}}};
  const std::vector<Bytes> spellings{
      R"(Zq7 \"x/\u00e9<\ud83d\udd11k)",      R"(Zq7 \"x\/\u00E9\u003C\uD83D\uDD11k)",
      R"(Zq7 \\\"x/\\u00e9<\\ud83d\\udd11k)", R"(Zq7 "x/\xc3\xa9<\xf0\x9f\x94\x91k)",
      R"(Zq7 \"x/\u{e9}<\u{1f511}k)",         "Zq7%20%22x/%C3%A9%3C%F0%9F%94%91k",
      "Zq7+%22x%2f%c3%a9%3c%f0%9f%94%91k",    "Zq7 &quot;x&#x2F;&#233;&lt;\U0001f511k",
      "ZQ7 \"X/\u00e9<\U0001f511K",
  };
  std::set<Bytes> masked;
  for (const Bytes& spelling : spellings) {
    Widths widths;
    const Bytes name = mask.apply(spelling, widths);
    EXPECT_TRUE(Regex{R"(^\$\{TOKEN:spelt-\w{4}\}$)"}.search(name)) << spelling << " gave " << name;
    EXPECT_EQ(widths[name], spelling.size());
    masked.insert(name);
    masked.insert(mask.apply(name));
  }
  EXPECT_EQ(masked.size(), 2 * spellings.size());
  EXPECT_EQ(mask.apply("Zq7 \"y/e<k"), "Zq7 \"y/e<k");
}

TEST(Mask, FindsASecretInAHuffmanCodedHeader) {
  const Bytes www_example_com = "\xf1\xe3\xc2\xe5\xf2\x3a\x6b\xa0\xab\x90\xf4\xff";  // RFC 7541, C.4.1
  for (const char* secret : {"www.example", "example.com", "w.example.c"}) {
    const Mask mask{{}, {{"TOKEN", secret}}};
    EXPECT_NE(mask.apply(www_example_com).find("${TOKEN:hpack+"), Bytes::npos) << secret;
  }
}

TEST(Mask, FindsASecretThatIsCutShortOrSplit) {
  EXPECT_EQ(sample_mask().apply("bad token 'hunter2-s...'"), "bad token '${TOKEN:part-0-9}...'");
  EXPECT_EQ(sample_mask().apply("r2-secret\r\n"), "${TOKEN:part-5-14}\r\n");
  EXPECT_EQ(sample_mask().apply("6\r\nhunter\r\n2\r\n2-\r\n6\r\nsecret\r\n"),
            "6\r\n${TOKEN:part-0-6}\r\n2\r\n${TOKEN:part-6-8}\r\n6\r\n${TOKEN:part-8-14}\r\n");
}

TEST(Mask, LeavesAWordThatASecretHappensToHold) {
  EXPECT_EQ(sample_mask().apply(R"({"secret":"hunter"})"), R"({"secret":"hunter"})");
}

TEST(Mask, TakesASecretAsLongAsAKeyFile) {
  Bytes key;
  for (int line = 0; line < 100; ++line)
    key += "MIIEvQIBADANBgkqhkiG9w0BAQEF+AASCBKcwggSjAgEAAo/IBAQC7VJTUt9Us8cK\n";
  EXPECT_EQ((Mask{{}, {{"KEY", key}}}.apply(escape(key)).substr(0, 12)), "${KEY:spelt-");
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
