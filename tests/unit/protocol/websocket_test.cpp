#include "probe/protocol/compression.hpp"
#include "probe/protocol/websocket/frame.hpp"
#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

const std::pair<Bytes, Bytes> handshake{"GET /chat HTTP/1.1\r\nUpgrade: WebSocket\r\n\r\n",
                                        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"};

TEST(WebSocket, ReadsFramesAfterAnUpgrade) {
  for (const char* protocol : {"", "http", "websocket"}) {
    const Talk talk({handshake,
                     {write_frame('\x81', "abcd", R"({"say":"hi"})"),
                      write_frame('\x81', "", R"({"got":2})") + write_frame('\x89', "", "p")}},
                    {.protocol = protocol});
    const Conversation read = talk.read();
    EXPECT_EQ(values_of(read.replies[0], "status"), Texts{"101"});
    EXPECT_EQ(values_of(*read.requests, ".say"), Texts{"hi"});
    EXPECT_EQ(values_of(read.replies[1], ".got"), Texts{"2"});
    EXPECT_EQ(values_of(read.replies[1], "opcode"), (Texts{"text", "ping"}));
    EXPECT_EQ(values_of(dissect_step(talk.probe, 1), ".say"), Texts{"hi"});
    EXPECT_TRUE(read.unanswered.empty());
  }
}

TEST(WebSocket, JoinsFragments) {
  const Reply reply =
      dissect_reply(write_frame('\x01', "", "hel") + write_frame('\x80', "", Bytes(200, 'o')), "websocket");
  EXPECT_EQ(values_of(reply, "payload"), Texts{"hel" + Bytes(200, 'o')});
}

TEST(WebSocket, AnAbnormalCloseIsAFailure) {
  const Reply reply = dissect_reply(write_frame('\x88', "",
                                                "\x03\xea"
                                                "bad") +
                                        write_frame('\x88', "", "\x03\xe8"),
                                    "websocket");
  EXPECT_EQ(values_of(reply, "close code"), (Texts{"1002", "1000"}));
  EXPECT_EQ(reply.messages.at(0).outcome, Outcome::failure);
  EXPECT_EQ(reply.messages.at(1).outcome, Outcome::success);
}

TEST(WebSocket, ExpandsMessagesThatReferToEarlierOnes) {
  // The two "Hello" of RFC 7692, section 7.2.3.2.
  const Bytes first("\xf2\x48\xcd\xc9\xc9\x07\x00", 7);
  const Bytes second("\xf2\x00\x11\x00\x00", 5);
  const Reply reply =
      dissect_reply(write_frame('\xc1', "", first) + write_frame('\xc1', "", second), "websocket");
  EXPECT_EQ(decoded(*find_fields(reply.messages.at(1), "payload").at(0).node), "Hello");
  EXPECT_EQ(expand_message(compress_message("again"), "", 100).content, "again");
}

}  // namespace
}  // namespace wireprobe
