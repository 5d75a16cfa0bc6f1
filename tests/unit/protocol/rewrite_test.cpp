#include "probe/protocol/rewrite.hpp"

#include "probe/protocol/compression.hpp"
#include "probe/protocol/websocket/frame.hpp"
#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

const Bytes post = "POST / HTTP/1.1\r\n";

Bytes rewritten(const Bytes& sent, std::string_view field, std::string_view value,
                std::string_view protocol = {}) {
  return rewrite(only_field(dissect_request(sent, protocol), field), value);
}

TEST(Rewrite, RepairsEachKindOfLength) {
  EXPECT_EQ(rewritten(with_body(post, R"({"a":1})"), "body.a", "1000"), with_body(post, R"({"a":1000})"));
  EXPECT_EQ(rewritten(with_body("", R"({"a":1})"), ".a", "1000"), with_body("", R"({"a":1000})"));
  EXPECT_EQ(rewritten("*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", "GET[1]", ""), "*2\r\n$3\r\nGET\r\n$0\r\n\r\n");
  EXPECT_EQ(rewritten("set k 0 0 1\r\nv\r\n", "data", "0123456789"), "set k 0 0 10\r\n0123456789\r\n");
  for (const Bytes& key : {Bytes("abcd"), Bytes(4, '\0')}) {
    EXPECT_EQ(rewritten(write_frame('\x81', key, "hi"), "payload", Bytes(300, 'x'), "websocket"),
              write_frame('\x81', key, Bytes(300, 'x')));
  }
  const Dissection binary = dissect_request(Bytes("\0\2ab", 4));
  EXPECT_EQ(rewrite(binary.messages.at(0), binary.whole(), {4, 4}, "c"), Bytes("\0\3abc", 5));
}

TEST(Rewrite, GoesThroughChunksAndCompression) {
  const Bytes chunked = post + "Transfer-Encoding: chunked\r\n\r\n";
  EXPECT_EQ(rewritten(chunked + "6\r\n{\"a\":1\r\n2\r\n2}\r\n0\r\n\r\n", "body.a", "3"),
            chunked + "7\r\n{\"a\":3}\r\n0\r\n\r\n");
  const Bytes gzipped = post + "Content-Encoding: gzip\r\n";
  EXPECT_EQ(rewritten(with_body(gzipped, compress(Compression::gzip, "[1]")), "body[0]", "\"many\""),
            with_body(gzipped, compress(Compression::gzip, "[\"many\"]")));
}

TEST(Rewrite, LeavesAWrongLengthAndOneThatItChanges) {
  EXPECT_EQ(rewritten(post + "Content-Length: 9\r\n\r\n[1]", "body[0]", "22"),
            post + "Content-Length: 9\r\n\r\n[22]");
  EXPECT_EQ(rewritten(with_body(post, "abc"), "header content-length", "7"),
            post + "Content-Length: 7\r\n\r\nabc");
}

TEST(Rewrite, CountsNamesAtTheirWidthOnTheWire) {
  const Widths widths{{"${T}", 10}};
  const Dissection sent = dissect_request(post + "Content-Length: 14\r\n\r\n[\"${T}\"]", "", widths);
  EXPECT_EQ(rewrite(only_field(sent, "body[0]"), "1", widths), with_body(post, "[1]"));
}

TEST(Rewrite, RemovesAndInsertsWithSeparatorsAndCounts) {
  const Dissection json = dissect_request(with_body(post, R"({"a":[], "b":2})"));
  EXPECT_EQ(remove_field(only_field(json, "body.a")), with_body(post, R"({"b":2})"));
  EXPECT_EQ(remove_field(only_field(json, "body.b")), with_body(post, R"({"a":[]})"));
  EXPECT_EQ(insert_field(json.messages[0], *only_field(json, "body.a").node, 0, "1"),
            with_body(post, R"({"a":[1], "b":2})"));
  const Dissection resp = dissect_request("*2\r\n$3\r\nGET\r\n$1\r\nk\r\n");
  EXPECT_EQ(remove_field(only_field(resp, "GET[1]")), "*1\r\n$3\r\nGET\r\n");
  EXPECT_EQ(insert_field(resp.messages[0], resp.messages[0].root, 2, "$1\r\nj\r\n"),
            "*3\r\n$3\r\nGET\r\n$1\r\nk\r\n$1\r\nj\r\n");
  const Dissection cookie = dissect_reply(response("Set-Cookie: s=1; HttpOnly\r\n"));
  EXPECT_EQ(remove_field(only_field(cookie, "header set-cookie.s httponly")),
            response("Set-Cookie: s=1\r\n"));
  const Dissection bare = dissect_reply(response("Set-Cookie: s=1\r\n"));
  const Node& attributes = only_field(bare, "header set-cookie.s").parent->children.at(1);
  EXPECT_EQ(insert_field(bare.messages[0], attributes, 0, "HttpOnly"),
            response("Set-Cookie: s=1; HttpOnly\r\n"));
}

}  // namespace
}  // namespace wireprobe
