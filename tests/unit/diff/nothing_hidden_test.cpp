#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "probe/model/text.hpp"
#include "tests/unit/diff/accepting.hpp"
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

/// A reply with a part, between the brackets « and », that is set aside in one way or another.
struct SetAside {
  Bytes reply;
  std::vector<Bytes> parts;  ///< For the first server and the second; with four, two samples of each.
  std::vector<IgnoreRule> rules;
  bool is_accepted = false;
  std::size_t from = 0;  ///< What comes before this offset is set aside too.
};

std::vector<SetAside> set_asides() {
  const Bytes head = "HTTP/1.1 200 OK\r\nServer: «»\r\nSet-Cookie: s=1; Path=/\r\nLocation: /a?b=c\r\n";
  const Bytes chunked = head + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n";
  const Bytes json = "{\"a\":[1,\"x\"],\"id\":«»,\"z\":{\"k\":null}}\r\n{\"b\":2}\r\n";
  const Bytes error = "HTTP/1.1 404 No\r\nAge: 1\r\nContent-Length: 4\r\n\r\n«»" + http("200 OK", "", "next");
  const Bytes resp = "*3\r\n$2\r\nhi\r\n:«»\r\n%1\r\n+k\r\n,0.5\r\n-ERR no\r\n";
  const std::vector<Bytes> noise{"731", "958", "864", "602"};
  return {
      {chunked, {"a", "b"}, {{.preset = Preset::http}}},
      {chunked, {"a", "b"}, {{.field = "header server"}}},
      {chunked, {"a", "b"}, {}, true},
      {chunked, noise},
      {error, {"gone", "lost"}, {{.preset = Preset::http_error_pages}}, false, error.find("Age")},
      {error, {"gone", "lost"}, {{.kind = Kind::error_text}}, false, error.find("Age")},
      {error, {"gone", "lost"}, {}, true},
      {"HTTP/1.1 «» No\r\nAge: 1\r\nContent-Length: 2\r\n\r\nno",
       {"401", "403"},
       {{.kind = Kind::error_code}}},
      {"HTTP/1.1 «» No\r\nAge: 1\r\nContent-Length: 2\r\n\r\nno", {"401", "403"}, {}, true},
      {json, {"1", "2"}, {{.field = ".id"}}},
      {json, {"1", "2"}, {{.bytes = R"("id":(\d))"}}},
      {json, {"[5,6]", "[6,5]"}, {{.unordered = ".id"}}},
      {json, {"1", "1.0"}, {{.kind = Kind::number}}},
      {json, {R"({"p":1,"q":2})", R"({"q":2,"p":1})"}, {{.kind = Kind::key_order}}},
      {json, {"1", "2"}, {}, true},
      {json, noise},
      {json, {"[5,6]", "[6,5]", "[6,5]", "[5,6]"}},
      {json, {"731", "958", "0", "0"}, {}, true},
      {resp, {"1", "2"}, {{.field = "*[1]"}}},
      {resp, {"1", "2"}, {}, true},
      {resp, noise},
      {"250-queued as «» now\r\n250 ok\r\nVALUE k 0 2\r\nhi\r\n", noise},
      {"\0\1\2\3«»\4\5\xff"s, noise},
      {"\0\1\2\3\4\5\6\7«»\0\0\0\0\0\0\0\0\4\5\xff"s, {"a", "b"}, {}, true},
  };
}

TEST(NothingHidden, AChangeOutsideWhatIsSetAsideIsAFinding) {
  constexpr std::string_view brackets = "«»";
  std::mt19937 random{17};
  for (const SetAside& aside : set_asides()) {
    const auto recording_with = [&](const Bytes& second) {
      Replies replies(2);
      for (std::size_t index = 0; index < aside.parts.size(); ++index) {
        const bool is_second = index >= aside.parts.size() / 2;
        Bytes reply = is_second ? second : aside.reply;
        replies[is_second ? 1 : 0].push_back(
            reply.replace(reply.find(brackets), brackets.size(), aside.parts[index]));
      }
      Recording recording = recording_of(replies);
      recording.probes[0].settings.ignore = aside.rules;
      return recording;
    };
    const CompareOptions options =
        aside.is_accepted ? accepting_all(recording_with(aside.reply)) : CompareOptions{};
    ASSERT_EQ(summary(recording_with(aside.reply), options), "") << escape(aside.reply);
    const std::size_t part = aside.reply.find(brackets);
    for (std::size_t turn = 2 * aside.from; turn < 2 * aside.reply.size(); ++turn) {
      const std::size_t at = turn / 2;
      // A byte next to the part may become part of it.
      if (at + 1 >= part && at <= part + brackets.size()) continue;
      const Bytes other = changed(aside.reply, at, random);
      if (other.find(brackets) == Bytes::npos) continue;
      EXPECT_NE(summary(recording_with(other), options), "") << escape(other) << " with " << aside.parts[1];
    }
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
