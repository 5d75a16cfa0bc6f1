#include "probe/report/pcap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/model/ascii.hpp"
#include "probe/protocol/binary/well_known.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/wireshark/dissector_names.hpp"
#include "probe/protocol/wireshark/pcapng.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using namespace wireshark;
using Signal = PacketWriter::Signal;

bool has_datagrams(const std::vector<Capture>& captures) {
  return std::ranges::any_of(captures, [](const Capture& capture) {
    return !capture.samples.empty() &&
           std::ranges::any_of(capture.samples[0].entries,
                               [](const Entry& entry) { return !entry.datagrams.empty(); });
  });
}

/// Wireshark's name for what the script names, or else for what the connection starts like.
std::string_view protocol_of(const Dialogue& dialogue) {
  if (dialogue.protocol == "websocket") return "http";
  if (is_one_of(dialogue.protocol, {"json", "text", "binary"})) return {};
  if (!dialogue.protocol.empty()) return dialogue.protocol;
  const std::string_view greeting = dialogue.turns[0].entry->bytes;
  if (greeting.starts_with("HTTP/1.")) return "http";
  return dialogue.sent.starts_with('*') ? "resp"
                                        : well_known_protocol(dialogue.sent, greeting, dialogue.datagrams);
}

class PcapFile {
 public:
  explicit PcapFile(const Recording& recording)
      : recording_(recording), bytes_(pcapng_header(recording.servers)) {}

  Bytes write() {
    // A server that answered no datagram shows nothing of its transport, and goes by the others.
    const bool datagrams = std::ranges::any_of(recording_.captures, has_datagrams);
    for (std::size_t probe = 0; probe < recording_.probes.size(); ++probe) {
      ProbeDissector dissector(recording_.probes[probe], {.datagrams = datagrams});
      for (std::uint32_t server = 0; server < recording_.servers.size(); ++server) {
        const auto& samples = recording_.captures[probe][server].samples;
        if (!samples.empty())
          add_transcript(recording_.probes[probe], server, dissector.dialogues(samples[0]));
      }
    }
    return std::move(bytes_);
  }

 private:
  struct Link {
    const Dialogue* dialogue = nullptr;
    PacketWriter writer;
    bool client_has_ended = false;
    bool server_has_ended = false;
  };

  /// On its usual port, Wireshark reads a protocol without being told.
  std::uint16_t port_for(const Dialogue& dialogue) {
    const std::string protocol(protocol_of(dialogue));
    if (protocol.empty()) return neutral_port;
    if (is_one_of(protocol, {"http", "http2", "grpc"})) return 80;
    const auto [port, is_new] = ports_.try_emplace(protocol);
    if (is_new) port->second = usual_port(protocol, dialogue.datagrams).value_or(neutral_port);
    return port->second;
  }

  void add_transcript(const Probe& probe, std::uint32_t server, const std::vector<Dialogue>& dialogues) {
    std::vector<Link> links;
    std::vector<std::pair<std::size_t, const Turn*>> turns;
    for (const Dialogue& dialogue : dialogues) {
      for (const Turn& turn : dialogue.turns) turns.emplace_back(links.size(), &turn);
      links.push_back(
          {&dialogue, PacketWriter({streams_++, server, port_for(dialogue), dialogue.datagrams})});
    }
    // In a step, its own connection comes before those that it caused something on.
    std::ranges::stable_sort(turns, {}, [&](const auto& place) {
      const Turn& turn = *place.second;
      return std::pair{turn.step, turn.entry->conn != probe.steps[turn.step].conn};
    });
    for (const auto& [link, turn] : turns) {
      links[link].writer.set_comment(fmt::format("{} on {}, {}, connection {}", probe.name,
                                                 recording_.servers[server], step_label(probe, turn->step),
                                                 turn->entry->conn));
      add_turn(links[link], probe.steps[turn->step], *turn);
    }
  }

  void add_turn(Link& link, const Step& step, const Turn& turn) {
    const Dialogue& dialogue = *link.dialogue;
    const Entry& entry = *turn.entry;
    if (&turn == dialogue.turns.data()) {
      add_signal(link, Sender::client, Signal::syn);
      if (entry.end == Ending::refused) return add_signal(link, Sender::server, Signal::reset);
      add_signal(link, Sender::server, Signal::syn);
    }
    Stream stream{.datagrams = dialogue.datagrams};
    stream.add(dialogue, turn);
    add_data(link, stream, Sender::client);
    const Action action = step.conn == entry.conn ? step.then.value_or(step.action) : Action::wait;
    if (action == Action::shutdown || action == Action::close) add_signal(link, Sender::client, Signal::fin);
    if (action == Action::reset) add_signal(link, Sender::client, Signal::reset);
    time_ += entry.after.value_or(0ms);
    add_data(link, stream, Sender::server);
    if (entry.end == Ending::fin || entry.end == Ending::truncated)
      add_signal(link, Sender::server, Signal::fin);
    if (entry.end == Ending::reset) add_signal(link, Sender::server, Signal::reset);
  }

  void add_data(Link& link, const Stream& stream, Sender sender) {
    for (const Stream::Packet& packet : stream.packets) {
      if (packet.sender != sender) continue;
      link.writer.set_time(time_ += 1ms);
      bytes_ += link.writer.data(sender, stream.payload(packet));
      // Else Wireshark warns of a full window in a long reply.
      if (packet.payload.size() >= largest_segment)
        add_signal(link, sender == Sender::client ? Sender::server : Sender::client, Signal::ack);
    }
  }

  void add_signal(Link& link, Sender sender, Signal signal) {
    bool& has_ended = sender == Sender::client ? link.client_has_ended : link.server_has_ended;
    if (link.dialogue->datagrams || (has_ended && signal != Signal::ack)) return;
    has_ended = has_ended || signal == Signal::fin || signal == Signal::reset;
    link.writer.set_time(time_ += 1ms);
    bytes_ += link.writer.signal(sender, signal);
  }

  const Recording& recording_;
  Bytes bytes_;
  std::map<std::string, std::uint16_t> ports_;
  std::uint32_t streams_ = 0;
  Duration time_{};
};

}  // namespace

std::string render_pcap(const Report& report) { return PcapFile(report.recording).write(); }

}  // namespace wireprobe
