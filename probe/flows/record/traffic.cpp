#include "probe/flows/record/traffic.hpp"

#include <algorithm>
#include <utility>

#include "probe/flows/record/http_steps.hpp"
#include "probe/protocol/binary/well_known.hpp"

namespace wireprobe::recorder {
namespace {

using Type = TrafficEvent::Type;

/// One test of a suite rarely makes more requests than this.
constexpr std::size_t longest_uncut_run = 12;

struct Life {
  const TrafficEvent* first_request = nullptr;
  const TrafficEvent* last = nullptr;  ///< The last request or reply.
  std::size_t turns = 0;               ///< Requests that followed a reply.
  bool is_trimmed = false;
  bool is_cut = false;
  bool server_closes = false;
  bool is_open = false;
  bool was_answered = false;
};

std::vector<Life> lives_of(const Traffic& traffic) {
  std::vector<Life> lives(traffic.connections);
  for (const TrafficEvent& event : traffic.events) {
    Life& life = lives[event.conn];
    if (event.type != Type::request && event.type != Type::reply) continue;
    if (event.type == Type::request && life.first_request == nullptr) life.first_request = &event;
    if (event.type == Type::request && life.last != nullptr && life.last->type == Type::reply) ++life.turns;
    life.server_closes = life.server_closes || announces_close(event.bytes);
    life.last = &event;
  }
  const std::vector<Bytes> requests = requests_by_connection(traffic);
  for (std::size_t conn = 0; conn < lives.size(); ++conn) {
    Life& life = lives[conn];
    if (life.first_request == nullptr || traffic.transport == Transport::stdio) continue;
    if (traffic.transport == Transport::udp) {
      life.is_trimmed = life.server_closes = true;
      life.is_cut = well_known_protocol(life.first_request->bytes, {}, true) == "dns";
    } else {
      life.is_trimmed = is_only_http(requests[conn]);
      life.is_cut = life.is_trimmed && life.turns >= longest_uncut_run;
    }
  }
  return lives;
}

}  // namespace

std::vector<Bytes> requests_by_connection(const Traffic& traffic) {
  std::vector<Bytes> requests(traffic.connections);
  for (const TrafficEvent& event : traffic.events) {
    if (event.type == Type::request) requests[event.conn] += event.bytes;
  }
  return requests;
}

void replace_requests(Traffic& traffic, const std::vector<std::vector<Replacement>>& changes) {
  struct Progress {
    std::size_t arrived = 0;
    std::size_t copied = 0;
    std::size_t change = 0;
  };
  std::vector<Progress> all(traffic.connections);
  for (TrafficEvent& event : traffic.events) {
    if (event.type != Type::request || changes[event.conn].empty()) continue;
    auto& [arrived, copied, change] = all[event.conn];
    const std::size_t begin = std::exchange(arrived, arrived + event.bytes.size());
    Bytes changed;
    for (; change < changes[event.conn].size() && changes[event.conn][change].span.begin < arrived;
         ++change) {
      const Replacement& next = changes[event.conn][change];
      changed.append(event.bytes, copied - begin, next.span.begin - copied).append(next.bytes);
      copied = next.span.end;
    }
    if (copied < arrived) changed.append(event.bytes, std::exchange(copied, arrived) - begin);
    event.bytes = std::move(changed);
  }
  std::erase_if(traffic.events, [&](const TrafficEvent& event) {
    return event.type == Type::request && event.bytes.empty() && !changes[event.conn].empty();
  });
}

void trim_connections(Traffic& traffic) {
  std::vector<Life> lives = lives_of(traffic);
  std::vector<TrafficEvent> events;
  for (TrafficEvent& event : traffic.events) {
    Life& life = lives[event.conn];
    const auto add = [&](Type type) { events.push_back({type, event.conn, event.time}); };
    const bool has_bytes = event.type == Type::request || event.type == Type::reply;
    // A client that closes before it is answered means something by it.
    if (!life.is_trimmed || (!has_bytes && life.is_open && event.type != Type::open)) {
      events.push_back(std::move(event));
      continue;
    }
    if (!has_bytes) continue;
    if (life.is_cut && life.was_answered && event.type == Type::request &&
        (traffic.transport == Transport::udp || starts_http_request(event.bytes))) {
      add(Type::server_end);
      life.is_open = false;
    }
    if (!std::exchange(life.is_open, true)) add(Type::open);
    life.was_answered = event.type == Type::reply;
    events.push_back({event.type, event.conn, event.time, std::move(event.bytes)});
    if (&event != life.last) continue;
    add(life.server_closes ? Type::server_end : Type::client_fin);
    life.is_open = false;
  }
  traffic.events = std::move(events);
}

}  // namespace wireprobe::recorder
