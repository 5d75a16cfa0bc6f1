#include "probe/protocol/wireshark/read_pcap.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <pcap.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "probe/protocol/binary/cursor.hpp"

namespace wireprobe {
namespace {

using Type = Sniffed::Event::Type;
using Endpoint = std::pair<Bytes, std::uint16_t>;

struct Segment {
  Endpoint from;
  Endpoint to;
  bool is_datagram = false;
  std::uint32_t sequence = 0;
  std::uint64_t flags = 0;
  std::string_view payload;
  bool is_cut = false;  ///< The sniffer kept only its start, or it is the first of several fragments.

  bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
};

/// Empty for a frame that holds something else than IP.
std::string_view ip_packet_in(std::string_view frame, int link_type) {
  const auto after = [&](std::size_t header, std::size_t ether_type_at) {
    if (frame.size() < header) return std::string_view();
    const std::uint64_t type = big_endian_number(frame.substr(ether_type_at, 2));
    return type == 0x0800 || type == 0x86dd ? frame.substr(header) : std::string_view();
  };
  switch (link_type) {
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6: return frame;
    case DLT_NULL:
    case DLT_LOOP: return frame.substr(std::min<std::size_t>(frame.size(), 4));
    case DLT_LINUX_SLL: return after(16, 14);
    case DLT_LINUX_SLL2: return after(20, 0);
    case DLT_EN10MB:
      return after(14, 12).empty() && frame.size() > 12 && frame[12] == '\x81' ? after(18, 16)
                                                                               : after(14, 12);
    default:
      throw Error(fmt::format("its link type, {}, is not one that carries IP plainly",
                              pcap_datalink_val_to_description_or_dlt(link_type)));
  }
}

std::optional<Segment> segment_in(std::string_view packet) {
  Cursor ip(packet);
  Segment segment;
  const std::uint64_t first = ip.big_endian(1);
  const bool is_v6 = first >> 4 == 6;
  if (!is_v6 && first >> 4 != 4) return std::nullopt;
  const std::size_t header_size = is_v6 ? 40 : 4 * (first & 0x0f);
  ip.take(is_v6 ? 3 : 1);
  const std::uint64_t stated = ip.big_endian(2);
  const std::uint64_t fragment = is_v6 ? 0 : ip.big_endian(5) >> 8;
  const std::uint64_t protocol = ip.big_endian(1);
  ip.take(is_v6 ? 1 : 2);
  segment.from.first = ip.take(is_v6 ? 16 : 4);
  segment.to.first = ip.take(is_v6 ? 16 : 4);
  // A length of 0 is left for the network card to fill in.
  const std::size_t size = stated == 0 ? packet.size() : stated + (is_v6 ? header_size : 0);
  segment.is_datagram = protocol == IPPROTO_UDP;
  segment.is_cut = size > packet.size() || (fragment & 0x2000) != 0;
  if (!ip.is_whole() || (fragment & 0x1fff) != 0 || (!segment.is_datagram && protocol != IPPROTO_TCP))
    return std::nullopt;

  Cursor transport(packet.substr(0, size));
  transport.take(header_size);
  segment.from.second = transport.big_endian(2);
  segment.to.second = transport.big_endian(2);
  segment.sequence = transport.big_endian(4);
  if (!segment.is_datagram) {
    transport.take(4);
    const std::uint64_t words = transport.big_endian(1) >> 4;
    segment.flags = transport.big_endian(1);
    transport.take(4 * words - 14);
  }
  segment.payload = transport.rest();
  return transport.is_whole() ? std::optional(segment) : std::nullopt;
}

/// One direction of TCP.
struct Flow {
  std::optional<std::uint32_t> start;  ///< The sequence number of its first byte.
  std::int64_t done = 0;
  std::multimap<std::int64_t, Bytes> early;
  std::optional<std::int64_t> end;
  bool has_ended = false;

  /// Sequence numbers wrap round, so they count from the place that has been reached.
  std::int64_t offset_of(std::uint32_t sequence) const {
    return done + static_cast<std::int32_t>(sequence - *start - static_cast<std::uint32_t>(done));
  }
};

class Reassembler {
 public:
  void add(const Segment& segment, Duration time) {
    time_ = time;
    State* state = state_for(segment);
    if (state == nullptr) return;
    const bool is_request = segment.from == state->client;
    bool& is_incomplete = sniffed_.connections[state->conn].is_incomplete;
    is_incomplete = is_incomplete || segment.is_cut;
    if (!segment.is_datagram) return add_to_flow(*state, is_request, segment);
    if (!is_incomplete) emit(is_request ? Type::request : Type::reply, *state, Bytes(segment.payload));
  }

  Sniffed finish() {
    for (const auto& [key, state] : states_) note_gaps(state);
    return std::move(sniffed_);
  }

 private:
  struct State {
    std::size_t conn = 0;
    Endpoint client;
    std::array<Flow, 2> flows;  ///< The replies, then the requests.
  };

  void emit(Type type, const State& state, Bytes bytes = {}) {
    sniffed_.events.push_back({type, state.conn, time_, std::move(bytes)});
  }

  void note_gaps(const State& state) {
    for (const Flow& flow : state.flows) {
      if (!flow.early.empty() || flow.end > flow.done) sniffed_.connections[state.conn].is_incomplete = true;
    }
  }

  State* state_for(const Segment& segment) {
    const auto key = std::tuple{std::min(segment.from, segment.to), std::max(segment.from, segment.to),
                                segment.is_datagram};
    const auto known = states_.find(key);
    const bool opens = segment.has(TH_SYN) && !segment.has(TH_ACK);
    if (known != states_.end() && (!opens || known->second.flows[1].start == segment.sequence + 1))
      return &known->second;
    if (known != states_.end()) note_gaps(known->second);
    if (!segment.is_datagram && !segment.has(TH_SYN) && segment.payload.empty()) return nullptr;

    const bool is_request =
        segment.is_datagram || (segment.has(TH_SYN) ? opens : segment.from.second > segment.to.second);
    const auto& [address, port] = is_request ? segment.to : segment.from;
    std::array<char, INET6_ADDRSTRLEN> host{};
    inet_ntop(address.size() == 4 ? AF_INET : AF_INET6, address.data(), host.data(), host.size());
    State& state = states_[key] = {sniffed_.connections.size(), is_request ? segment.from : segment.to};
    sniffed_.connections.push_back(
        {{host.data(), port}, segment.is_datagram, !segment.is_datagram && !segment.has(TH_SYN)});
    emit(Type::open, state);
    return &state;
  }

  void add_to_flow(State& state, bool is_request, const Segment& segment) {
    Flow& flow = state.flows[is_request ? 1 : 0];
    const std::uint32_t sequence = segment.sequence + (segment.has(TH_SYN) ? 1 : 0);
    if (!flow.start) flow.start = sequence;
    if (flow.has_ended) return;
    const std::int64_t offset = flow.offset_of(sequence);
    if (!segment.payload.empty()) flow.early.emplace(offset, segment.payload);
    if (segment.has(TH_FIN)) flow.end = offset + std::ssize(segment.payload);
    for (auto next = flow.early.begin(); next != flow.early.end() && next->first <= flow.done;
         next = flow.early.erase(next)) {
      if (next->first + std::ssize(next->second) <= flow.done) continue;
      emit(is_request ? Type::request : Type::reply, state, next->second.substr(flow.done - next->first));
      flow.done = next->first + std::ssize(next->second);
    }
    flow.has_ended = segment.has(TH_RST) || flow.end == flow.done;
    if (flow.has_ended)
      emit(!is_request           ? Type::server_end
           : segment.has(TH_RST) ? Type::client_reset
                                 : Type::client_fin,
           state);
  }

  std::map<std::tuple<Endpoint, Endpoint, bool>, State> states_;
  Sniffed sniffed_;
  Duration time_{};
};

Sniffed read_all(pcap_t* file) {
  Reassembler reassembler;
  std::optional<Duration> start;
  pcap_pkthdr* header = nullptr;
  const u_char* data = nullptr;
  for (int result = 0; (result = pcap_next_ex(file, &header, &data)) != PCAP_ERROR_BREAK;) {
    if (result < 0) throw Error(pcap_geterr(file));
    const Duration time =
        std::chrono::seconds(header->ts.tv_sec % (1LL << 40)) + Duration(header->ts.tv_usec / 1000);
    if (!start) start = time;
    const std::string_view frame(reinterpret_cast<const char*>(data), header->caplen);
    if (const auto segment = segment_in(ip_packet_in(frame, pcap_datalink(file))))
      reassembler.add(*segment, time - *start);
  }
  return reassembler.finish();
}

}  // namespace

Sniffed read_packets(const std::string& path) {
  std::array<char, PCAP_ERRBUF_SIZE> problem{};
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> file(pcap_open_offline(path.c_str(), problem.data()),
                                                            pcap_close);
  try {
    if (!file) throw Error(problem.data());
    return read_all(file.get());
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the packets in {}: {}", path, error.what()));
  }
}

}  // namespace wireprobe
