#include "probe/promote/promote.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "probe/model/text.hpp"
#include "probe/promote/assertion.hpp"

namespace wireprobe {
namespace {

using namespace std::literals;
using Replies = std::vector<Bytes>;

/// 2027-01-04T18:00:00Z.
constexpr WallTime capture_time{1'799'085'600s};

Transcript transcript_of(const Bytes& reply, WallTime clock) {
  return {.entries = {{.conn = "main", .bytes = reply, .clock = clock}}};
}

/// Servers "a", "b", ... that answered one request with these samples, a second apart.
Report compared(const std::vector<Replies>& servers) {
  Report report;
  Recording& recording = report.recording;
  recording.probes = {{.name = "ask", .steps = {{.parts = {{Part::Form::line, "ask"}}}}}};
  recording.captures.emplace_back();
  for (const Replies& replies : servers) {
    recording.servers.emplace_back(1, static_cast<char>('a' + recording.servers.size()));
    auto& samples = recording.captures[0].emplace_back().samples;
    for (const Bytes& reply : replies)
      samples.push_back(transcript_of(reply, capture_time + samples.size() * 1s));
  }
  report.comparison = compare(recording);
  return report;
}

Report steady(const Bytes& right, const Bytes& wrong) { return compared({{right, right}, {wrong, wrong}}); }

/// A test promoted like "a", to be tried on replies that no capture holds.
class Promoted {
 public:
  explicit Promoted(Report captured, std::string_view subject = "", AssertionOptions options = {})
      : report_(std::move(captured)) {
    const auto& findings = report_.comparison.findings;
    const auto finding = std::ranges::find_if(
        findings, [&](const Finding& each) { return each.subject.starts_with(subject); });
    if (finding == findings.end()) throw Error("no such finding");
    assertion_ = choose_assertion(report_.recording, *finding, options);
  }

  bool passes(const Bytes& reply, Duration later = {}) const {
    Recording recording = report_.recording;
    recording.captures[0][0].samples = {transcript_of(reply, capture_time + later)};
    const Sample sample = samples_of(recording, std::array{std::size_t{0}}, 0, 0, "main")[0];
    return std::ranges::all_of(assertion_.claims.back().conditions,
                               [&](const Condition& each) { return each.holds(sample); });
  }

 private:
  Report report_;
  Assertion assertion_;
};

std::string refusal(const Report& report, const PromoteOptions& options) {
  try {
    promote(report, report.comparison.findings.at(0), options);
  } catch (const Error& error) {
    return error.what();
  }
  return "promoted";
}

Bytes http(const Bytes& body, std::string_view status = "200 OK") {
  return fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}", status, body.size(), body);
}

TEST(Promote, FindsAFieldByItsPathAndNotByItsName) {
  const Promoted test{steady(R"({"u":{"id":1},"id":1})", R"({"u":{"id":2},"id":1})")};
  EXPECT_FALSE(test.passes(R"({"u":{"id":2},"id":1})"));
  EXPECT_FALSE(test.passes(R"({"u":{"id":12},"id":1})"));
  EXPECT_TRUE(test.passes(R"({"id": 2, "u": {"id": 1}})"));
}

TEST(Promote, IsBlindToAnotherDifferenceInTheSameReply) {
  const Report report =
      steady(R"([{"name":"add","id":9007199254740993},{"name":"neg","id":5},{"name":"sub","id":6}])",
             R"([{"name":"sub","id":6},{"name":"neg","id":5},{"name":"add","id":9007199254740992}])");
  ASSERT_EQ(report.comparison.findings.size(), 2U);
  const Bytes only_id_wrong =
      R"([{"name":"add","id":9007199254740992},{"name":"neg","id":5},{"name":"sub","id":6}])";
  const Bytes only_order_wrong =
      R"([{"name":"sub","id":6},{"name":"neg","id":5},{"name":"add","id":9007199254740993}])";
  for (const Finding& finding : report.comparison.findings) {
    const Promoted test{report, finding.subject};
    EXPECT_EQ(test.passes(only_id_wrong), finding.subject.ends_with("order")) << finding.subject;
    EXPECT_NE(test.passes(only_order_wrong), finding.subject.ends_with("order")) << finding.subject;
  }
}

TEST(Promote, DoesNotPinTheNumberOfDigitsOfAnId) {
  const auto ids = [](std::initializer_list<const char*> values) {
    Replies replies;
    for (const char* value : values) replies.push_back(fmt::format(R"({{"id":{}}})", value));
    return replies;
  };
  const Promoted test{compared({ids({"512094", "873311", "140622", "655018"}),
                                ids({R"("512094")", R"("307717")", R"("998120")", R"("420871")"})})};
  EXPECT_TRUE(test.passes(R"({"id":73})"));
  EXPECT_FALSE(test.passes(R"({"id":"512094"})"));
}

TEST(Promote, HoldsOnAnotherDay) {
  const Report zones =
      compared({{R"({"at":"2027-01-04T18:00:00Z"})", R"({"at":"2027-01-04T18:00:01Z"})"},
                {R"({"at":"2027-01-04T20:00:00+02:00"})", R"({"at":"2027-01-04T20:00:01+02:00"})"}});
  EXPECT_TRUE(Promoted{zones}.passes(R"({"at":"2027-02-13T18:00:00Z"})", 40 * 24h));
  EXPECT_FALSE(Promoted{zones}.passes(R"({"at":"2027-02-13T20:00:00+02:00"})", 40 * 24h));

  const Promoted expiry{compared({{R"({"exp":1799089200})", R"({"exp":1799089201})"},
                                  {R"({"exp":1799172000})", R"({"exp":1799172001})"}})};
  EXPECT_TRUE(expiry.passes(R"({"exp":1799175600})", 24h));
  EXPECT_FALSE(expiry.passes(R"({"exp":1799089200})", 24h));
  EXPECT_FALSE(expiry.passes(R"({"exp":1799258400})", 24h));
}

TEST(Promote, LetsADateBeFixedOrMoveWithTheCalendar) {
  const Promoted test{steady(R"({"due":"2027-01-25"})", R"({"due":"2027-01-18"})")};
  EXPECT_TRUE(test.passes(R"({"due":"2027-01-25"})", 75h));
  EXPECT_TRUE(test.passes(R"({"due":"2027-01-28"})", 75h));
  EXPECT_FALSE(test.passes(R"({"due":"2027-01-21"})", 75h));
}

TEST(Promote, DoesNotTakeAnErrorForTheAbsenceOfAField) {
  const Promoted test{steady(http(R"({"a":1})"), http(R"({"a":1,"extra":2})"))};
  EXPECT_TRUE(test.passes(http(R"({"a":2})")));
  EXPECT_FALSE(test.passes(http(R"({"error":"log in"})", "401 No")));
  EXPECT_FALSE(test.passes(""));
}

TEST(Promote, ExactLeavesOutAllOfABinaryClock) {
  const auto reply = [](char version, char last_of_clock) {
    return "\x01"s + version + Bytes(12, '\0') + "\x6b\x3b\xd2" + last_of_clock;
  };
  const Promoted test{compared({{reply(2, 1), reply(2, 2), reply(2, 3), reply(2, 4)},
                                {reply(3, 1), reply(3, 2), reply(3, 3), reply(3, 4)}}),
                      "",
                      {.exact = true}};
  EXPECT_TRUE(test.passes("\x01\x02"s + Bytes(12, '\0') + "\x6c\x01\x01\x01"));
  EXPECT_FALSE(test.passes(reply(3, 1)));
  EXPECT_FALSE(test.passes("\x07" + reply(2, 1).substr(1)));
}

TEST(Promote, SeparatesTheServersOrRefusesOnMutatedReplies) {
  const Replies originals{"{\"ok\":true,\"n\":[1,2.5],\"s\":\"a b\"}\r\n",
                          "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b\r\n\r\nhi",
                          "*2\r\n$1\r\na\r\n:12\r\n", "250 fine by me\r\n550 no\r\n",
                          "\x00\x01\xfe\x02\x80"s};
  const Bytes alphabet = " \n\r\"1aA,:\xff\0"s;
  std::mt19937 random{1};
  std::size_t promoted = 0;
  std::string refused;
  for (int round = 0; round < 200; ++round) {
    Replies replies(2, originals[round % originals.size()]);
    replies[1].replace(random() % replies[1].size(), random() % 2, 1, alphabet[random() % alphabet.size()]);
    for (const std::size_t like : {0, 1}) {
      const Report report = steady(replies[like], replies[1 - like]);
      for (const Finding& finding : report.comparison.findings) {
        try {
          const Promoted test{report, finding.subject};
          ASSERT_TRUE(test.passes(replies[like]) && !test.passes(replies[1 - like])) << escape(replies[1]);
          ++promoted;
        } catch (const Error&) {
          refused +=
              fmt::format("{} {} like {}: {}\n", finding.id, finding.subject, like, escape(replies[1]));
        }
      }
    }
  }
  // Some garbled replies have no field to assert. At most one finding in ten may be refused.
  EXPECT_GT(promoted, 9 * static_cast<std::size_t>(std::ranges::count(refused, '\n'))) << refused;
}

TEST(Promote, RefusesCapturesThatItCannotSeparate) {
  Report report = steady("one\n", "two\n");
  report.recording.captures[0][1].samples.push_back(report.recording.captures[0][0].samples[0]);
  EXPECT_NE(refusal(report, {.like = {"a"}}).find("nothing that a keeps to in every sample tells it from b"),
            std::string::npos);
}

TEST(Promote, RefusesAServerThatTakesNoPart) {
  Report report = steady("one\n", "two\n");
  report.recording.servers.emplace_back("c");
  EXPECT_NE(refusal(report, {.like = {"c"}}).find("c takes no part"), std::string::npos);
}

TEST(Promote, KeepsOutASecretThatTheShellPutIntoACommand) {
  const Report report = steady("one\n", "two\n");
  PromoteOptions options{.output = "test_a.py",
                         .like = {.name = "a", .folder = "/", .run = "serve --password hunter22"},
                         .secrets = {{"PASSWORD", "hunter22"}}};
  const std::string text = promote(report, report.comparison.findings[0], options).text;
  EXPECT_EQ(text.find("hunter22"), std::string::npos);
  EXPECT_NE(text.find("serve --password ${PASSWORD}"), std::string::npos);
  options.like.run = "serve --auth " + to_base64("hunter22");
  EXPECT_NE(refusal(report, options).find("would put a secret into the test"), std::string::npos);
}

TEST(Promote, LeavesOutHelpersThatTheProbeDoesNotNeed) {
  const Report report = steady("one\n", "two\n");
  for (const Language* language : languages()) {
    const PromoteOptions options{
        .language = language, .output = "a", .like = {.name = "a", .folder = "/", .run = "serve"}};
    const std::string text = to_lower(promote(report, report.comparison.findings[0], options).text);
    for (const char* word :
         {"tls", "json_end", "jsonend", "http", "cookie", "datagrams", "secret", "fill(", "zlib"})
      EXPECT_EQ(text.find(word), std::string::npos) << language->name() << " " << word;
  }
}

}  // namespace
}  // namespace wireprobe
