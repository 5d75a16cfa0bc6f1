// These run the real tshark.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "probe/protocol/conversation.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/protocol/rewrite.hpp"
#include "probe/protocol/values.hpp"
#include "tests/unit/protocol/hex.hpp"

namespace wireprobe {
namespace {

struct Exchange {
  std::string_view protocol;
  std::string_view request;
  std::string_view reply;
};

constexpr Exchange mqtt{"mqtt", "10 18 0004 'MQTT' 04 c2 003c 0001 'c' 0001 'u' 0006 's3cret'",
                        "20 02 01 02  90 05 0007 00 01 80  32 0e 0003 'a/b' 0005 '{\"t\":1}'"};
constexpr Exchange postgres{"pgsql", "00000010 00030000 'user' 00 'u' 00 00",
                            "'S' 00000008 'a' 00 'b' 00  'D' 00000010 0002 00000001 '1' 00000001 'x'"
                            "'E' 0000001b 'SFATAL' 00 'C3D000' 00 'Mno way' 00 00"};
constexpr Exchange dns{"dns", "0018 1234 0100 0001 0000 0000 0000 01 'a' 04 'test' 00 0001 0001",
                       "0028 1234 8580 0001 0001 0000 0000 01 'a' 04 'test' 00 0001 0001"
                       "c00c 0001 0001 0000003c 0004 01020304"};
constexpr Exchange grpc{
    "grpc",
    "'PRI * HTTP/2.0' 0d0a0d0a 'SM' 0d0a0d0a 000000 04 00 00000000"
    "00001c 01 04 00000001 83 86 04 06 '/a.B/C' 5f 10 'application/grpc'",
    "000006 04 00 00000000 0003 00000064  000013 01 04 00000001 88 5f 10 'application/grpc'"
    "00000a 00 00 00000001 00 00000005 0a 01 'x' 10 05"
    "00000f 01 05 00000001 00 0b 'grpc-status' 01 '5'"};
constexpr Exchange mysql{"mysql", "", "17000000 0a '8.0' 00 08000000 'abcdefgh' 00 0208 21 0200 00"};
constexpr Exchange kafka{"kafka", "0000000b 0012 0000 00000001 0001 'a'",
                         "00000010 00000001 0023 00000001 0012 0000 0003"};

constexpr Exchange amqp{"amqp", "'AMQP' 00000901",
                        "01 0000 0000002a 000a 000a 00 09 0000000f 07 'product' 'S' 00000002 'ab' 00000005 "
                        "'PLAIN' 00000004 'en_X' ce"};
constexpr Exchange mongo{
    "mongo", "", "23000000 02000000 01000000 dd070000 00000000 00 0e000000 02 'k' 00 02000000 'v' 00 00"};

Reply reply_of(const Exchange& exchange) {
  return dissect_reply(hex(exchange.reply), exchange.protocol, hex(exchange.request));
}

FoundField field_of(const Dissection& dissection, std::string_view name) {
  for (const Message& message : dissection.messages) {
    for (const FoundField& field : all_fields(message)) {
      if (field.name == name) return field;
    }
  }
  throw Error("no field " + Bytes(name));
}

const Node& node_of(const Dissection& dissection, std::string_view name) {
  return *field_of(dissection, name).node;
}

TEST(Wireshark, FieldsHaveTheirNamesValuesAndLabels) {
  const Reply reply = reply_of(mqtt);
  ASSERT_EQ(reply.messages.size(), 3U);
  EXPECT_EQ(reply.messages[0].summary, "Connect Ack");
  EXPECT_EQ(decoded(node_of(reply, "mqtt.conack.val")), "2");
  EXPECT_EQ(shown_value(node_of(reply, "mqtt.conack.val")), "identifier rejected (2)");
  EXPECT_EQ(node_of(reply, "mqtt.conack.flags.sp").meaning->mask, 1U);
  EXPECT_EQ(decoded(node_of(reply, "mqtt.msg.t")), "1");
}

TEST(Wireshark, BitsOfALittleEndianNumberAreMaskedInWireOrder) {
  EXPECT_EQ(node_of(reply_of(mysql), "mysql.caps.fr").meaning->mask, 0x0200U);
}

TEST(Wireshark, AFailureHasItsCodeAndItsWording) {
  const Reply reply = reply_of(postgres);
  ASSERT_EQ(reply.messages.size(), 3U);
  EXPECT_EQ(reply.messages[1].outcome, Outcome::other);
  EXPECT_EQ(reply.messages[2].outcome, Outcome::failure);
  EXPECT_EQ(reply.messages[2].code, "3D000");
  EXPECT_EQ(reply.messages[2].reason, "no way");
  EXPECT_EQ(node_of(reply, "pgsql.code").kind, Kind::error_code);
  EXPECT_EQ(node_of(reply, "pgsql.message").kind, Kind::error_text);
  EXPECT_EQ(decoded(node_of(reply, "pgsql.parameter_value[a]")), "b");
}

TEST(Wireshark, LengthsAndCountsThatAreRightAreMarked) {
  const std::multimap<const Exchange*, std::string_view> lengths{{&mqtt, "mqtt.len"},
                                                                 {&mqtt, "mqtt.topic_len"},
                                                                 {&postgres, "pgsql.length"},
                                                                 {&postgres, "pgsql.val.length"},
                                                                 {&dns, "dns.length"},
                                                                 {&dns, "dns.count.answers"},
                                                                 {&dns, "dns.resp.len"},
                                                                 {&grpc, "http2.length"},
                                                                 {&grpc, "grpc.message_length"},
                                                                 {&mysql, "mysql.packet_length"},
                                                                 {&kafka, "kafka.len"},
                                                                 {&kafka, "kafka (before)"},
                                                                 {&amqp, "amqp.length"},
                                                                 {&mongo, "mongo.document.length"}};
  for (const auto& [exchange, name] : lengths)
    EXPECT_EQ(node_of(reply_of(*exchange), name).form, Node::Form::length) << name;
}

TEST(Wireshark, ACountThatIsWrongIsAValue) {
  const Reply reply = dissect_reply(hex("000c 1234 8580 0000 0007 0000 0000"), "dns", hex(dns.request));
  EXPECT_EQ(node_of(reply, "dns.count.answers").form, Node::Form::text);
}

TEST(Wireshark, RewritingRepairsEachLengthInItsOwnSpelling) {
  const Dissection connect = dissect_request(hex(mqtt.request), "mqtt");
  const Bytes name(200, 'n');
  EXPECT_EQ(rewrite(field_of(connect, "mqtt.username"), name),
            hex("10 df01 0004 'MQTT' 04 c2 003c 0001 'c' 00c8") + name + hex("0006 's3cret'"));
  const Dissection startup = dissect_request(hex(postgres.request), "pgsql");
  EXPECT_EQ(rewrite(field_of(startup, "pgsql.parameter_value[user]"), "me"),
            hex("00000011 00030000 'user' 00 'me' 00 00"));
  const Dissection versions = dissect_request(hex(kafka.request), "kafka");
  EXPECT_EQ(rewrite(field_of(versions, "kafka.client_id"), "abc"),
            hex("0000000d 0012 0000 00000001 0003 'abc'"));
}

TEST(Wireshark, HeadersAreDecodedAndGrpcIsReadInsideFrames) {
  const Reply reply = reply_of(grpc);
  ASSERT_EQ(reply.messages.size(), 4U);
  EXPECT_EQ(decoded(node_of(reply, "http2.headers.status")), "200");
  EXPECT_EQ(node_of(reply, "http2.headers.status").raw(), "\x88");
  EXPECT_EQ(decoded(node_of(reply, "http2.header[grpc-status]")), "5");
  EXPECT_EQ(reply.messages[3].outcome, Outcome::failure);
  EXPECT_EQ(decoded(node_of(reply, "protobuf.field.value.uint32[2]")), "5");
}

TEST(Wireshark, TheEntriesOfATableGoByTheirKeys) {
  EXPECT_EQ(shown_value(node_of(reply_of(amqp), "amqp.field[product]")), "ab");
  EXPECT_EQ(decoded(node_of(reply_of(mongo), "mongo.element.value.string[k]")), "v");
}

TEST(Wireshark, AMaskedNameLeavesLengthsRight) {
  const Reply reply =
      dissect_reply(hex("30 0a 0007 'a/${PORT}' 'x' d0 00"), "mqtt", hex(mqtt.request), {{"${PORT}", 5}});
  ASSERT_EQ(reply.messages.size(), 2U);
  EXPECT_EQ(decoded(node_of(reply, "mqtt.topic")), "a/${PORT}");
  EXPECT_EQ(node_of(reply, "mqtt.len").form, Node::Form::length);
}

TEST(Wireshark, AMessageMaySpanSegments) {
  const Bytes payload(70'000, 'x');
  const Reply reply =
      dissect_reply(hex("d0 00 30 f3a204 0001 't'") + payload + hex("d0 00"), "mqtt", hex(mqtt.request));
  ASSERT_EQ(reply.messages.size(), 3U);
  EXPECT_EQ(node_of(reply, "mqtt.msg").raw(), payload);
  EXPECT_EQ(reply.messages[2].summary, "Ping Response");
}

TEST(Wireshark, AnUnknownNameGetsTheNearestOnes) {
  try {
    check_protocol("postgres");
    FAIL();
  } catch (const Error& error) {
    EXPECT_NE(std::string_view(error.what()).find("pgsql (PostgreSQL)"), Bytes::npos) << error.what();
  }
}

/// Sets the bits that the node's leaves hold.
void paint(const Node& node, Bytes& canvas) {
  const bool is_json = node.form == Node::Form::parts;
  if (!node.is_leaf() && !is_json) {
    for (const Node& child : node.children) paint(child, canvas);
    return;
  }
  const std::uint64_t mask = node.meaning ? node.meaning->mask : 0;
  for (std::size_t at = node.extent.begin; at < node.extent.end; ++at) {
    const char own = static_cast<char>(mask == 0 ? 0xff : mask >> 8 * (node.extent.end - 1 - at));
    ASSERT_EQ(canvas[at] & own, 0) << node.key << " shares byte " << at;
    canvas[at] = static_cast<char>(canvas[at] | (node.source->bytes()[at] & own));
  }
}

TEST(Wireshark, LeavesAddUpToTheBytesHoweverDamaged) {
  std::mt19937 random(1);
  for (const Exchange& exchange : {mqtt, postgres, dns, grpc, mysql, kafka, amqp, mongo}) {
    for (int round = 0; round < 40; ++round) {
      Bytes bytes = hex(exchange.reply);
      for (int changes = round % 3; changes > 0; --changes)
        bytes[random() % bytes.size()] = static_cast<char>(random());
      if (round % 10 == 9) bytes.resize(random() % bytes.size());
      const Reply reply = dissect_reply(bytes, exchange.protocol, hex(exchange.request));
      Bytes canvas(bytes.size(), '\0');
      for (const Message& message : reply.messages) paint(message.root, canvas);
      ASSERT_EQ(canvas, bytes) << exchange.protocol << ", round " << round;
    }
  }
}

}  // namespace
}  // namespace wireprobe
