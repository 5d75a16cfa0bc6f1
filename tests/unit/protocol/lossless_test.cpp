// Seeded properties of every dissector, on samples and on damaged copies of them.
#include <algorithm>
#include <map>
#include <random>

#include "probe/model/text.hpp"
#include "probe/protocol/compression.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/protocol/rewrite.hpp"
#include "probe/protocol/websocket/frame.hpp"
#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

struct Sample {
  std::string_view protocol;
  Bytes bytes;
  bool is_request = false;
};

std::vector<Sample> samples() {
  const Bytes chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n";
  return {
      {"http", response("Set-Cookie: s=v1; Path=/; HttpOnly\r\nVary: v1, b\r\nCache-Control: a=v1, b\r\n",
                        R"({"a": ["v1", 2]})")},
      {"http", response("Location: http://h/v1?a=v1&b#c\r\nContent-Encoding: gzip\r\n",
                        compress(Compression::gzip, R"(["v1"])"))},
      {"http", chunked + "\r\n1\r\nv\r\n1\r\n1\r\n0\r\nA: b\r\n\r\n"},
      {"http", response("Content-Type: text/event-stream\r\n", ": hi\nid: v1\ndata: [\"v1\"]\n\ndata\n\n")},
      {"http", response("Content-Type: application/x-ndjson\r\n", "[\"v1\"]\n{}\n")},
      {"http",
       with_body(
           "PUT /?a=v1 HTTP/1.1\r\nCookie: a=v1; b\r\nContent-Type: application/x-www-form-urlencoded\r\n",
           "a=v1&b=%20"),
       true},
      {"http",
       with_body("PUT / HTTP/1.1\r\nContent-Type: multipart/mixed; boundary=B\r\n",
                 "--B\r\nA: b\r\n\r\nv1\r\n--B--\r\n"),
       true},
      {"json", "{\"a\" : \"v1\", \"b\":[1.0,{}, null]} \r\n[]\n"},
      {"json", with_body("", R"({"jsonrpc":"2.0","id":"v1","method":"m"})"), true},
      {"resp", "*3\r\n$2\r\nv1\r\n%1\r\n+k\r\n:1\r\n_\r\n-ERR no\r\n"},
      {"resp", "*3\r\n$4\r\nAUTH\r\n$2\r\nv1\r\n$10\r\n{\"a\":\"v1\"}\r\nPING v1\r\n", true},
      {"text", "250-v1\r\n250 b\r\nERR  no\nVALUE v1 1\r\nx\r\nINFO {\"a\":\"v1\"}\r\n"},
      {"text", "set v1 0 0 2\r\nv1\r\na LOGIN \"u\" p\r\n", true},
      {"websocket", write_frame('\x01', "", "v") + write_frame('\x80', "", "1") +
                        write_frame('\xc1', "", compress_message("v1")) +
                        write_frame('\x88', "", "\x03\xe8v1")},
      {"websocket", write_frame('\x81', "abcd", R"({"a":"v1"})"), true},
  };
}

Dissection read(const Sample& sample, const Bytes& bytes, std::string_view protocol) {
  return sample.is_request ? dissect_request(bytes, protocol) : dissect_reply(bytes, protocol);
}

Bytes damaged(Bytes bytes, std::mt19937& random) {
  constexpr std::string_view telling = " \t\r\n,;:=&\"{}[]$*-0129aA%/?#";
  for (std::size_t edits = 1 + random() % 2; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const char byte = random() % 8 == 0 ? static_cast<char>(random()) : telling[random() % telling.size()];
    switch (random() % 8) {
      case 0: bytes.erase(at, 1); break;
      case 1: bytes.insert(at, 1, byte); break;
      case 2: bytes.resize(at); break;
      default: bytes[at] = byte;
    }
  }
  return bytes;
}

/// All that the diff compares of a node, and nothing else.
void describe(const Node& node, Bytes& out) {
  const auto add = [&](std::string_view text) {
    out.append(std::to_string(text.size())).append(":").append(text);
  };
  add(node.type);
  add(node.key);
  add(node.source->raw(node.name));
  for (const Gap& gap : node.gaps) add(node.source->raw(gap.span));
  if (node.is_leaf()) add(spelling_key(node));
  out += '(';
  for (const Node& child : node.children) describe(child, out);
  out += ')';
}

TEST(EveryDissector, HasASample) {
  for (const Registration* protocol : own_protocols()) {
    if (protocol->open == nullptr) continue;
    EXPECT_GT(std::ranges::count(samples(), protocol->name, &Sample::protocol), 0) << protocol->name;
  }
}

TEST(EveryDissector, AccountsForEveryByte) {
  std::mt19937 random(10);
  for (const Sample& sample : samples()) {
    for (const std::string_view protocol : {sample.protocol, std::string_view()}) {
      std::map<Bytes, Bytes> bytes_by_tree;
      for (int round = 0; round < 400; ++round) {
        const Bytes bytes = round == 0 ? sample.bytes : damaged(sample.bytes, random);
        const Dissection dissection = read(sample, bytes, protocol);
        Bytes tree;
        std::size_t done = 0;
        for (const Message& message : dissection.messages) {
          ASSERT_EQ(message.root.extent.begin, done) << escape(bytes);
          done = message.root.extent.end;
          describe(message.root, tree);
          for (const FoundField& field : all_fields(message)) {
            const Span place = field.node->source->locate(field.node->extent);
            ASSERT_TRUE(message.root.extent.begin <= place.begin && place.begin <= place.end &&
                        place.end <= done)
                << field.name << " in " << escape(bytes);
          }
        }
        ASSERT_EQ(done, bytes.size()) << escape(bytes);
        ASSERT_EQ(escape(bytes_by_tree.try_emplace(tree, bytes).first->second), escape(bytes))
            << "one tree for both";
      }
    }
  }
}

TEST(EveryDissector, StaysWellFormedWhenAFieldIsRewritten) {
  std::mt19937 random(10);
  for (const Sample& sample : samples()) {
    const Dissection before = read(sample, sample.bytes, sample.protocol);
    std::size_t tried = 0;
    for (std::size_t index = 0; index < before.messages.size(); ++index) {
      const auto fields = all_fields(before.messages[index]);
      for (std::size_t place = 0; place < fields.size(); ++place) {
        const Node& node = *fields[place].node;
        if (!node.is_leaf() || decoded(node) != "v1") continue;
        const Bytes value(1 + random() % 300, 'w');
        const Dissection after = read(sample, rewrite(fields[place], encoded(node, value)), sample.protocol);
        ASSERT_EQ(after.messages.size(), before.messages.size()) << escape(after.whole().bytes());
        const auto changed = all_fields(after.messages[index]);
        ASSERT_EQ(changed.size(), fields.size()) << escape(after.whole().bytes());
        EXPECT_EQ(decoded(*changed[place].node), value) << fields[place].name;
        EXPECT_GE(after.messages[index].lengths.size(), before.messages[index].lengths.size());
        ++tried;
      }
    }
    EXPECT_GT(tried, 0) << escape(sample.bytes);
  }
}

}  // namespace
}  // namespace wireprobe
