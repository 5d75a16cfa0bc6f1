#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

TEST(Text, NamesALineByItsFirstWordUnlessThatEchoesTheRequest) {
  EXPECT_EQ(values_of(dissect_reply("VALUE k 7\r\n", "", "GET k\r\n"), "VALUE word 3"), Texts{"7"});
  EXPECT_EQ(values_of(dissect_reply("apple 7\r\n", "", "COUNT apple\r\n"), "COUNT word 2"), Texts{"7"});
}

TEST(Text, TheLinesOfAStatusAreOneMessage) {
  const Reply reply = dissect_reply("250-hello\r\n250 SIZE\r\n550 no\r\n");
  ASSERT_EQ(reply.messages.size(), 2);
  EXPECT_EQ(values_of(reply, "250 text"), (Texts{"hello", "SIZE"}));
  EXPECT_EQ(reply.messages[1].outcome, Outcome::failure);
}

TEST(Text, OpensJsonAfterAWord) {
  EXPECT_EQ(values_of(dissect_reply("INFO {\"port\": 1} \r\n"), "INFO word 2.port"), Texts{"1"});
}

TEST(Text, ACountedLineBelongsToItsCommand) {
  const Dissection sent = dissect_request("set k 0 0 3\r\na b\r\nget k\r\n");
  ASSERT_EQ(sent.messages.size(), 2);
  EXPECT_EQ(values_of(sent, "data"), Texts{"a b"});
}

TEST(Text, AStompFrameIsLines) {
  EXPECT_EQ(dissect_reply(Bytes("CONNECTED\nversion:1.2\n\n") + '\0').messages.at(0).protocol, "text");
}

TEST(Text, BinaryStaysOpaque) {
  EXPECT_EQ(dissect_reply("\x01\x02\n").messages.at(0).root.form, Node::Form::opaque);
  EXPECT_EQ(dissect_reply("OK\n", "binary").messages.at(0).root.form, Node::Form::opaque);
}

TEST(FieldNames, APatternCoversWhatIsBelowItsField) {
  EXPECT_TRUE(names_field("body.items[*].etag", "body.items[12].etag"));
  EXPECT_FALSE(names_field("body.items", "body.items[0]"));
  EXPECT_TRUE(covers_field("body.items", "body.items[0].id"));
  EXPECT_TRUE(covers_field("*.id", "body.idle.id.x"));
  EXPECT_FALSE(covers_field("body.id", "body.idle"));
  EXPECT_FALSE(covers_field("header x-a", "header x-ab"));
}

}  // namespace
}  // namespace wireprobe
