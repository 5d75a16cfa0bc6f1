#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "probe/model/text.hpp"
#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

/// Each pair says the same in two styles.
std::vector<std::pair<Bytes, Bytes>> styled_replies() {
  const Bytes chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n";
  return {
      {"{\"ok\":false,\"error\":\"no\\n\",\"n\":[9007199254740993,1.5,{}]}\r\n{\"a\":null}\r\n",
       "{\"ok\": false, \"error\": \"no\\n\", \"n\": [9007199254740993, 1.5, {}]}\r\n{\"a\": null}\r\n"},
      {http("200 OK", "A: b\r\n", "{\"a\":1}") + chunked, http("200 OK", "A:b\r\n", "{\"a\": 1}") + chunked},
      {"*2\r\n$2\r\nhi\r\n%1\r\n+k\r\n,0.5\r\n-ERR no\r\n", "*2\n$2\nhi\n%1\n+k\n,0.5\n-ERR no\n"},
      {"250-a b\r\n250 c\r\nVALUE k 0 2\r\nhi\r\n", "250-a b \r\n250 c\r\nVALUE  k 0 2\r\nhi\r\n"},
      {"\0\1\2\xff"s, "\0\1\2\xff"s},
  };
}

/// Whether a finding has servers 0 and 1 in different groups.
bool separates(const Recording& recording) {
  return std::ranges::any_of(compare(recording).findings, [](const Finding& finding) {
    const auto group_of = [&](std::size_t server) {
      return std::ranges::find_if(finding.groups,
                                  [&](const auto& group) { return std::ranges::count(group, server) > 0; });
    };
    return group_of(0) != group_of(1) && std::max(group_of(0), group_of(1)) != finding.groups.end();
  });
}

Bytes changed(Bytes bytes, std::size_t at, std::mt19937& random) {
  constexpr std::string_view telling = " \t\r\n\"\\{}[],:01aA.-e";
  const char byte = random() % 4 == 0 ? static_cast<char>(random()) : telling[random() % telling.size()];
  switch (random() % 4) {
    case 0: return bytes.erase(at, 1);
    case 1: return bytes.insert(at, 1, byte);
    case 2: return bytes.substr(0, at);
    default: return bytes.replace(at, 1, 1, byte == bytes[at] ? static_cast<char>(byte ^ 1) : byte);
  }
}

TEST(NothingHidden, AnyChangedByteSeparatesItsServer) {
  std::mt19937 random{7};
  for (const auto& [plain, styled] : styled_replies()) {
    for (std::size_t turn = 0; turn < 12 * styled.size(); ++turn) {
      const Bytes other = changed(styled, turn % styled.size(), random);
      ASSERT_TRUE(separates(recording_of({{styled}, {other}, {plain}}))) << escape(other);
      ASSERT_TRUE(separates(recording_of({{styled, styled}, {other, other}}))) << escape(other);
    }
  }
}

TEST(NothingHidden, AnyChangedEndingSeparatesItsServer) {
  for (const auto& [plain, styled] : styled_replies()) {
    for (const Ending end : {Ending::fin, Ending::reset, Ending::refused, Ending::truncated}) {
      Recording recording = recording_of({{styled}, {styled}, {plain}});
      entry_of(recording, 1).end = end;
      EXPECT_TRUE(separates(recording)) << escape(styled);
    }
  }
}

TEST(NothingHidden, IgnoringStyleHidesNoOtherByte) {
  std::mt19937 random{11};
  for (const auto& [plain, styled] : styled_replies()) {
    for (std::size_t at = 0; at < styled.size(); ++at) {
      Bytes other = styled;
      other.insert(at, 1, "#~x7"[random() % 4]);
      Recording recording = recording_of({{plain}, {other}});
      recording.probes[0].settings.ignore = {{.kind = Kind::whitespace}, {.kind = Kind::line_ending}};
      ASSERT_TRUE(separates(recording)) << escape(other);
    }
  }
}

TEST(NothingHidden, AChangeInOneProbeOfManySeparatesItsServer) {
  std::mt19937 random{13};
  const auto replies = styled_replies();
  for (int round = 0; round < 200; ++round) {
    Recording recording;
    for (const auto& [plain, styled] : replies) add_probe(recording, {{styled}, {styled}, {plain}});
    Bytes& bytes = recording.captures[random() % replies.size()][1].samples[0].entries[0].bytes;
    bytes = changed(bytes, random() % bytes.size(), random);
    ASSERT_TRUE(separates(recording)) << escape(bytes);
  }
}

TEST(NothingHidden, DatagramBoundariesAndExitStatusCount) {
  Recording recording = recording_of({{"ab"}, {"ab"}});
  entry_of(recording, 0).datagrams = {2};
  entry_of(recording, 1).datagrams = {1, 1};
  EXPECT_TRUE(separates(recording));
  recording = recording_of({{"ab"}, {"ab"}});
  entry_of(recording, 0).status = 1;
  entry_of(recording, 1).status = 2;
  EXPECT_TRUE(separates(recording));
}

}  // namespace
}  // namespace wireprobe
