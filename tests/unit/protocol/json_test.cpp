#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

Bytes call(const Bytes& id, const Bytes& method) {
  return R"({"jsonrpc":"2.0","id":)" + id + R"(,"method":")" + method + "\"}\n";
}

Bytes result(const Bytes& id) { return R"({"jsonrpc":"2.0","id":)" + id + ",\"result\":{}}\n"; }

TEST(Json, NamesFieldsAsJqDoes) {
  EXPECT_EQ(values_of(dissect_reply(R"({"error":{"code":1,"a b":"\u0041"}})"), R"(.error["a b"])"),
            Texts{"A"});
  EXPECT_EQ(values_of(dissect_reply("[7,[8]]\n"), ".[1][0]"), Texts{"8"});
  EXPECT_EQ(values_of(dissect_reply("7\n", "json"), "."), Texts{"7"});
}

TEST(Json, TellsFailures) {
  const auto outcome = [](const Bytes& text) { return dissect_reply(text).messages.at(0).outcome; };
  EXPECT_EQ(outcome(R"({"error":{"code":1}})"), Outcome::failure);
  EXPECT_EQ(outcome(R"({"result":{"content":[],"isError":true}})"), Outcome::failure);
  EXPECT_EQ(outcome(R"({"result":{"isError":false},"error":null})"), Outcome::other);
  EXPECT_EQ(outcome(R"({"ok":true})"), Outcome::success);
}

TEST(Json, PairsCallsById) {
  const Bytes notification = "{\"jsonrpc\":\"2.0\",\"method\":\"log\"}\n";
  const Talk talk({{call("1", "slow") + call("\"1\"", "fast") + call("3", "lost") + notification,
                    notification + call("3", "ask") + result("\"1\"")},
                   {"", result("1")}});
  const Conversation read = talk.read();
  EXPECT_EQ(read.replies[0].messages.at(0).request, nullptr);
  EXPECT_EQ(read.replies[0].messages.at(2).request->summary, "fast");
  EXPECT_EQ(read.replies[1].messages.at(0).request->summary, "slow");
  ASSERT_EQ(read.unanswered.size(), 1);
  EXPECT_EQ(read.unanswered[0]->summary, "lost");
}

TEST(Json, ACancelledCallIsOwedNothing) {
  const Bytes cancel = R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})";
  const Talk talk({{call("1", "slow") + call("2", "lost"), ""}, {cancel, ""}});
  const Conversation read = talk.read();
  ASSERT_EQ(read.unanswered.size(), 1);
  EXPECT_EQ(read.unanswered[0]->summary, "lost");
}

TEST(Json, ABatchMayOvertakeACall) {
  const Talk talk(
      {{call("1", "slow") + "[" + call("2", "fast") + "]\n", "[" + result("2") + "]\n" + result("1")}});
  EXPECT_TRUE(talk.read().unanswered.empty());
}

TEST(Json, ACallOverHttpIsKnownByItsMethod) {
  EXPECT_EQ(
      dissect_request(with_body("POST /mcp HTTP/1.1\r\n", call("1", "tools/call"))).messages.at(0).summary,
      "POST /mcp tools/call");
}

TEST(Json, ReadsContentLengthFrames) {
  const Reply reply =
      dissect_reply(with_body("", R"({"id":1})") + with_body("Content-Type: x\r\n", R"({"error":"no"})"));
  EXPECT_EQ(values_of(reply, ".id"), Texts{"1"});
  EXPECT_EQ(values_of(reply, "header content-type"), Texts{"x"});
  EXPECT_EQ(reply.messages.at(1).outcome, Outcome::failure);
}

}  // namespace
}  // namespace wireprobe
