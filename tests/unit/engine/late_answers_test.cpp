#include "probe/engine/late_answers.hpp"

#include <gtest/gtest.h>

#include "probe/engine/message_end.hpp"
#include "probe/engine/owed_answers.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

Instant at(Duration time) { return Instant{} + time; }

OwedAnswers two_requests() {
  OwedAnswers owed;
  owed.note_request(at(0ms));
  owed.note_request(at(400ms));
  return owed;
}

TEST(OwedAnswers, SilenceIsWorthTheWholeTimeout) {
  EXPECT_EQ(OwedAnswers{}.patience(10s), 0s);
  EXPECT_EQ(two_requests().patience(10s), 10s);
}

TEST(OwedAnswers, APromptAnswerSettlesAll) {
  OwedAnswers owed = two_requests();
  owed.note_answer(at(401ms), false);
  EXPECT_EQ(owed.patience(10s), 0s);
}

TEST(OwedAnswers, ALateAnswerSettlesOneAndTellsHowLongTheNextMayTake) {
  OwedAnswers owed = two_requests();
  owed.note_answer(at(600ms), true);
  EXPECT_EQ(owed.patience(10s), 1200ms);
  EXPECT_EQ(owed.patience(1s), 1s);
  owed.note_answer(at(1200ms), true);
  EXPECT_EQ(owed.count(), 0U);
}

TEST(Unfinished, IsWhatTheProtocolSaysMustGoOn) {
  const Bytes get = "GET / HTTP/1.1\r\nHost: t\r\n\r\n";
  const Bytes counted = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n";
  const Bytes chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n";
  const Bytes call = R"({"jsonrpc":"2.0","id":1,"method":"m"})"
                     "\n";
  const Bytes progress = R"({"jsonrpc":"2.0","method":"progress"})"
                         "\n";
  const std::tuple<Bytes, Bytes, Bytes> cases[] = {
      {get, counted, "ok"},
      {get, chunked, "0\r\n\r\n"},
      {get, "HTTP/1.1 100 Continue\r\n\r\n", counted + "ok"},
      {get + get, counted + "ok", counted + "ok"},
      {call, progress,
       R"({"jsonrpc":"2.0","id":1,"result":1})"
       "\n"},
      {"*1\r\n$4\r\nPING\r\n*1\r\n$4\r\nPING\r\n", "+PONG\r\n", "+PONG\r\n"}};
  for (const auto& [request, start, rest] : cases) {
    EXPECT_TRUE(is_unfinished(request, start, "")) << start;
    EXPECT_FALSE(is_unfinished(request, start + rest, "")) << start;
  }
  EXPECT_FALSE(is_unfinished("HEAD / HTTP/1.1\r\nHost: t\r\n\r\n", counted, ""));
  EXPECT_FALSE(is_unfinished("hello\r\n", "login: ", ""));
  EXPECT_FALSE(is_unfinished("{\"a\":1}\n", "{\"b\":2}\n", "json"));
  EXPECT_FALSE(is_unfinished("\x01\x02", "\x03", ""));
}

std::string_view cut(std::string_view bytes, std::string_view match, std::vector<std::size_t> reads,
                     bool datagrams = false) {
  return bytes.substr(0, end_of_message(bytes, reads, bytes.find(match) + match.size(), datagrams));
}

TEST(EndOfMessage, TextEndsWithTheLineHoweverItWasRead) {
  EXPECT_EQ(cut("a 1\r\nb 2\r\nc 3\r\n", "b", {15}), "a 1\r\nb 2\r\n");
  EXPECT_EQ(cut("a 1\r\nb 2\r\nc 3\r\n", "b", {6, 9}), "a 1\r\nb 2\r\n");
  EXPECT_EQ(cut("a\nb\nc\n", "b\n", {6}), "a\nb\n");
  EXPECT_EQ(cut("data: 1\n\ndata: 2\n\n", "1", {18}), "data: 1\n\n");
}

TEST(EndOfMessage, BinaryAndDatagramsEndWithTheRead) {
  EXPECT_EQ(cut("\x81\x02"
                "ab\x81\x02"
                "c\n"sv,
                "a", {4, 4}),
            "\x81\x02"
            "ab");
  EXPECT_EQ(cut("one two\n", "on", {4, 4}, true), "one ");
}

}  // namespace
}  // namespace wireprobe
