#include "probe/protocol/wireshark/pcapng.hpp"

#include <initializer_list>

namespace wireprobe::wireshark {
namespace {

constexpr std::uint32_t section_block = 0x0a0d0d0a;
constexpr std::uint32_t interface_block = 1;
constexpr std::uint32_t packet_block = 6;
constexpr std::uint32_t byte_order_mark = 0x1a2b3c4d;
constexpr std::uint16_t comment_option = 1;
constexpr std::uint16_t interface_name_option = 2;
constexpr std::uint16_t application_option = 4;
constexpr std::uint16_t link_type_raw_ip = 101;

constexpr std::uint8_t tcp_fin = 0x01;
constexpr std::uint8_t tcp_syn = 0x02;
constexpr std::uint8_t tcp_reset = 0x04;
constexpr std::uint8_t tcp_push = 0x08;
constexpr std::uint8_t tcp_ack = 0x10;

constexpr std::uint32_t first_client_address = 0x0a000001;  // 10.0.0.1
constexpr std::uint32_t first_server_address = 0xac100001;  // 172.16.0.1
constexpr std::uint16_t client_port = 65'000;

struct Number {
  std::size_t width = 0;
  std::uint64_t value = 0;
};

/// A pcapng file may be in either byte order, so network order serves for all.
Bytes pack(std::initializer_list<Number> numbers) {
  Bytes out;
  for (const auto& [width, value] : numbers) {
    for (std::size_t left = width; left-- > 0;) out += static_cast<char>(value >> (8 * left));
  }
  return out;
}

Bytes padded(Bytes bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4);
  return bytes;
}

Bytes option(std::uint16_t code, std::string_view text) {
  text = text.substr(0, 1000);
  return text.empty() ? "" : pack({{2, code}, {2, text.size()}}) + padded(Bytes(text)) + pack({{4, 0}});
}

Bytes block(std::uint32_t type, const Bytes& body) {
  const Bytes size = pack({{4, body.size() + 12}});
  return pack({{4, type}}) + size + body + size;
}

}  // namespace

Bytes pcapng_header(const std::vector<std::string>& interfaces) {
  Bytes out = block(section_block, pack({{4, byte_order_mark}, {2, 1}, {2, 0}, {8, ~std::uint64_t{0}}}) +
                                       option(application_option, "wireprobe"));
  const Bytes link = pack({{2, link_type_raw_ip}, {2, 0}, {4, 0}});
  for (const std::string& name : interfaces)
    out += block(interface_block, link + option(interface_name_option, name));
  return interfaces.empty() ? out + block(interface_block, link) : out;
}

Bytes PacketWriter::data(Sender sender, std::string_view payload) {
  return packet(sender, tcp_push | tcp_ack, payload);
}

Bytes PacketWriter::signal(Sender sender, Signal signal) {
  switch (signal) {
    case Signal::syn: return packet(sender, sender == Sender::client ? tcp_syn : tcp_syn | tcp_ack, {});
    case Signal::ack: return packet(sender, tcp_ack, {});
    case Signal::fin: return packet(sender, tcp_fin | tcp_ack, {});
    case Signal::reset: return packet(sender, tcp_reset | tcp_ack, {});
  }
  return {};
}

// Checksums stay 0, as where a network card computes them: Wireshark checks none unless asked.
Bytes PacketWriter::packet(Sender sender, std::uint8_t tcp_flags, std::string_view payload) {
  const auto from = static_cast<std::size_t>(sender);
  const std::size_t to = 1 - from;
  const std::array addresses{first_client_address + route_.number, first_server_address + route_.interface};
  const std::array ports{client_port, route_.server_port};

  Bytes segment = pack({{2, ports[from]}, {2, ports[to]}});
  if (route_.datagrams) {
    segment += pack({{2, payload.size() + 8}, {2, 0}});
  } else {
    segment +=
        pack({{4, sequence_[from]}, {4, sequence_[to]}, {1, 0x50}, {1, tcp_flags}, {2, 0xffff}, {4, 0}});
    sequence_[from] += payload.size() + ((tcp_flags & (tcp_syn | tcp_fin)) != 0 ? 1 : 0);
  }
  segment += payload;

  const std::size_t size = segment.size() + 20;
  const Bytes ip = pack({{2, 0x4500}, {2, size}, {4, 0}, {1, 64}, {1, route_.datagrams ? 17U : 6U}, {2, 0}}) +
                   pack({{4, addresses[from]}, {4, addresses[to]}});
  const Bytes header =
      pack({{4, route_.interface}, {8, static_cast<std::uint64_t>(time_.count())}, {4, size}, {4, size}});
  return block(packet_block, header + padded(ip + segment) + option(comment_option, comment_));
}

}  // namespace wireprobe::wireshark
