#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "probe/protocol/wireshark/pcapng.hpp"
#include "probe/protocol/wireshark/read_pcap.hpp"

namespace wireprobe {
namespace {

using namespace wireshark;
using Type = Sniffed::Event::Type;
using Signal = PacketWriter::Signal;
using Events = std::vector<std::pair<Type, Bytes>>;

Sniffed read_back(const Bytes& file) {
  const std::string path = testing::TempDir() + "wireprobe-" + std::to_string(getpid()) + ".pcapng";
  std::ofstream(path, std::ios::binary) << file;
  const std::shared_ptr<void> remover(nullptr, [&](void* /*nothing*/) { std::filesystem::remove(path); });
  return read_packets(path);
}

Events events_of(const Sniffed& sniffed) {
  Events events;
  for (const auto& event : sniffed.events) events.emplace_back(event.type, event.bytes);
  return events;
}

struct TcpPackets {
  PacketWriter writer{{.server_port = 1883}};
  Bytes start = pcapng_header() + writer.signal(Sender::client, Signal::syn);
  Bytes accept = writer.signal(Sender::server, Signal::syn);
  Bytes one = writer.data(Sender::client, "one");
  Bytes two = writer.data(Sender::client, "two");
  Bytes reply = writer.data(Sender::server, "reply");
  Bytes fin = writer.signal(Sender::client, Signal::fin);
};

TEST(Pcap, TcpIsPutInOrderAndRepeatsAreDropped) {
  const TcpPackets tcp;
  const Sniffed sniffed =
      read_back(tcp.start + tcp.accept + tcp.two + tcp.one + tcp.one + tcp.reply + tcp.fin);
  EXPECT_EQ(events_of(sniffed), (Events{{Type::open, ""},
                                        {Type::request, "one"},
                                        {Type::request, "two"},
                                        {Type::reply, "reply"},
                                        {Type::client_fin, ""}}));
  ASSERT_EQ(sniffed.connections.size(), 1U);
  EXPECT_EQ(sniffed.connections[0].server, (Address{"172.16.0.1", 1883}));
  EXPECT_FALSE(sniffed.connections[0].is_incomplete);
}

TEST(Pcap, AMissingPacketOrStartMakesAConnectionIncomplete) {
  const TcpPackets tcp;
  EXPECT_TRUE(read_back(tcp.start + tcp.accept + tcp.two).connections.at(0).is_incomplete);
  EXPECT_TRUE(read_back(tcp.start + tcp.accept + tcp.one + tcp.fin).connections.at(0).is_incomplete);
  const Sniffed late = read_back(pcapng_header() + tcp.reply);
  EXPECT_TRUE(late.connections.at(0).is_incomplete);
  EXPECT_EQ(late.events.at(1).type, Type::reply);
}

TEST(Pcap, DatagramsStayApart) {
  PacketWriter writer({.server_port = 53, .datagrams = true});
  Bytes file = pcapng_header() + writer.data(Sender::client, "ask");
  for (const char* reply : {"a", ""}) file += writer.data(Sender::server, reply);
  EXPECT_EQ(events_of(read_back(file)),
            (Events{{Type::open, ""}, {Type::request, "ask"}, {Type::reply, "a"}, {Type::reply, ""}}));
}

TEST(Pcap, ADamagedFileIsAnError) {
  const TcpPackets tcp;
  EXPECT_THROW(read_back(tcp.start + tcp.one.substr(0, 30)), Error);
  EXPECT_THROW(read_back("no pcap at all"), Error);
}

TEST(WireBytes, ANameGetsAStandInOfItsWidthOnTheWire) {
  WireBytes wire;
  wire.append("a${PORT}b${TOKEN}c${OTHER}", {{"${PORT}", 5}, {"${TOKEN}", 10}});
  EXPECT_EQ(wire.bytes(), "a11111b${TOKEN}**c${OTHER}");
  EXPECT_EQ(wire.masked_span({1, 6}), (Span{1, 8}));
  EXPECT_EQ(wire.masked_span({17, 18}), (Span{17, 18}));
  EXPECT_TRUE(wire.touches_stand_in({5, 7}));
  EXPECT_FALSE(wire.touches_stand_in({6, 7}));
}

}  // namespace
}  // namespace wireprobe
