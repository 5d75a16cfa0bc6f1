#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

const Settings resp{.protocol = "resp"};

TEST(Resp, NamesAReplyAfterItsCommand) {
  const Reply reply =
      dissect_reply("*2\r\n$1\r\na\r\n%1\r\n+k\r\n:2\r\n", "", "*2\r\n$4\r\nscan\r\n$1\r\n0\r\n");
  EXPECT_EQ(values_of(reply, "SCAN[0]"), Texts{"a"});
  EXPECT_EQ(values_of(reply, "SCAN[1].k"), Texts{"2"});
}

TEST(Resp, SplitsAnError) {
  const Reply reply = dissect_reply("-WRONGTYPE not a set\r\n", "", "SADD k 1\r\n");
  EXPECT_EQ(reply.messages.at(0).outcome, Outcome::failure);
  EXPECT_EQ(values_of(reply, "code"), Texts{"WRONGTYPE"});
  EXPECT_EQ(values_of(reply, "text"), Texts{"not a set"});
}

TEST(Resp, OwesAReplyToEachCommandUnlessTheClientDeclines) {
  EXPECT_EQ(Talk({{"PING\r\nBLPOP k 0\r\n", "+PONG\r\n"}}, resp).read().unanswered.size(), 1);
  EXPECT_EQ(Talk({{"CLIENT REPLY SKIP\r\nPING\r\nPING\r\n", "+PONG\r\n"}}, resp).read().unanswered.size(), 0);
  EXPECT_EQ(Talk({{"CLIENT REPLY OFF\r\nPING\r\n", ""}}, resp).read().unanswered.size(), 0);
  EXPECT_EQ(Talk({{"*2\r\n$3\r\nGET\r\n", ""}}, resp).read().unanswered.size(), 0);
}

TEST(Resp, AnEndingIsAnAnswer) {
  Talk talk({{"QUIT\r\nPING\r\n", "+OK\r\n"}}, resp);
  talk.transcript.entries[0].end = Ending::fin;
  EXPECT_TRUE(talk.read().unanswered.empty());
}

TEST(Resp, ACommandMaySpanSteps) {
  const Talk talk({{"*2\r\n$3\r\nGET\r\n$1", ""}, {"\r\nk\r\n", "$1\r\nv\r\n"}});
  const Conversation read = talk.read();
  ASSERT_EQ(read.requests->messages.size(), 1);
  EXPECT_EQ(only_field(*read.requests, "GET[1]").node->role, Node::Role::chosen);
  EXPECT_EQ(values_of(read.replies[1], "GET"), Texts{"v"});
}

}  // namespace
}  // namespace wireprobe
