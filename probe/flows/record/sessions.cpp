#include "probe/flows/record/sessions.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using Type = TrafficEvent::Type;

constexpr Duration longest_client_pause = 10s;

Part to_part(std::string_view bytes, std::string_view eol) {
  const std::string_view line = bytes.substr(0, bytes.size() - std::min(bytes.size(), eol.size()));
  const bool is_binary =
      bytes.find("${") == std::string_view::npos && escape(bytes).size() > 2 * bytes.size() + 2;
  if (is_binary) return {.form = Part::Form::hex, .bytes = Bytes{bytes}};
  if (!eol.empty() && bytes.ends_with(eol) && line.find_first_of("\r\n") == std::string_view::npos) {
    return {.form = Part::Form::line, .bytes = Bytes{line}};
  }
  return {.bytes = Bytes{bytes}};
}

/// Where the client really sent the text of a name, a new part starts after its `$`, so it is not filled in.
std::vector<Part> to_parts(std::string_view masked, std::string_view eol) {
  constexpr std::string_view dollar = "${$}";
  std::vector<Part> parts;
  for (auto at = masked.find(dollar); at != std::string_view::npos; at = masked.find(dollar)) {
    parts.push_back({.bytes = Bytes{masked.substr(0, at + 1)}});
    masked.remove_prefix(at + dollar.size());
  }
  parts.push_back(to_part(masked, eol));
  return parts;
}

std::string topic_of(std::string_view request) {
  static const Regex token{R"(\$\{[^}]*\}|HTTP/(?s:.*)|([A-Za-z][A-Za-z0-9]{0,15})[A-Za-z0-9]*)"};
  constexpr std::size_t most_words = 3;
  request = request.substr(0, 200);
  std::string topic;
  std::size_t words = 0;
  for (auto match = token.search(request); match && words < most_words;
       match = token.search(request, match->whole.end)) {
    if (match->group.size() > 0) topic += (words++ > 0 ? "-" : "") + to_lower(match->group.of(request));
  }
  return topic;
}

class SessionMaker {
 public:
  SessionMaker(const Traffic& traffic, const Mask& mask, std::size_t reach, const Settings& settings)
      : traffic_(traffic), mask_(mask), reach_(reach), settings_(settings), conns_(traffic.connections) {
    std::vector<Bytes> requests = requests_by_connection(traffic);
    for (std::size_t conn = 0; conn < conns_.size(); ++conn)
      conns_[conn].requests = std::move(requests[conn]);
    for (const TrafficEvent& event : traffic.events) {
      if (event.type == Type::reply) conns_[event.conn].last_reply = &event;
    }
  }

  std::vector<Session> make() && {
    for (const TrafficEvent& event : traffic_.events) {
      Conn& conn = conns_[event.conn];
      if (!conn.requests.empty() || conn.last_reply != nullptr) take(event, conn);
    }
    flush();
    return std::move(sessions_);
  }

 private:
  struct Conn {
    Bytes requests;
    std::size_t arrived = 0;  ///< How much of `requests` the events so far have brought,
    std::size_t sent = 0;     ///< and how much of that is in steps.
    const TrafficEvent* last_reply = nullptr;
    std::size_t session = 0;
    std::size_t exchange = 0;
    bool over = false;
  };

  void take(const TrafficEvent& event, Conn& conn) {
    const bool goes_on = event.type == Type::request && writing_ == event.conn && !traffic_.datagrams;
    const Duration gap = event.time - std::exchange(last_time_, event.time);
    if (!goes_on || gap >= settings_.idle) flush();
    if (open_ > 0 || event.type == Type::reply) allow_for(gap, event, conn);
    switch (event.type) {
      case Type::open: return open(event.conn, conn);
      case Type::request:
        conn.arrived += event.bytes.size();
        writing_ = event.conn;
        return;
      case Type::reply:
        sessions_[conn.session].exchanges[conn.exchange].replies += event.bytes;
        just_opened_.reset();
        return;
      default: return end(event, conn);
    }
  }

  void open(std::size_t number, Conn& conn) {
    if (open_++ == 0) sessions_.emplace_back();
    conn.session = sessions_.size() - 1;
    conn.exchange = sessions_.back().exchanges.size();
    sessions_.back().exchanges.push_back({.conn = number, .requests = mask_.apply(conn.requests)});
    add(conn, {.action = Action::connect, .conn = std::to_string(number)});
    just_opened_ = number;
  }

  void end(const TrafficEvent& event, Conn& conn) {
    if (std::exchange(conn.over, true)) return;
    --open_;
    if (event.type == Type::server_end) return;
    // A proxy sees the same FIN from both; a client that is still answered may have been listening.
    const bool answered_later = conn.last_reply != nullptr && conn.last_reply > &event;
    const Action action = event.type == Type::client_reset ? Action::reset
                          : answered_later                 ? Action::shutdown
                                                           : Action::close;
    add(conn, {.action = action, .conn = std::to_string(event.conn)});
  }

  /// A replay goes on after `idle`, or sooner: too soon for a slow reply, or for a client that let time pass.
  void allow_for(Duration gap, const TrafficEvent& event, const Conn& conn) {
    const bool from_server = event.type == Type::reply || event.type == Type::server_end;
    if (gap < (from_server ? settings_.idle / 2 : settings_.idle) || (conn.over && event.type != Type::reply))
      return;
    const Duration wait = from_server ? gap * 5 / 4 : std::min(gap, longest_client_pause);
    add(event.type == Type::open ? Conn{.session = sessions_.size() - 1} : conn,
        {.action = Action::wait, .conn = "", .wait = (wait + 99ms) / 100ms * 100ms});
  }

  /// Whether a secret or the port lies across the end of what has arrived.
  bool ends_inside_a_name(const Conn& conn) const {
    const std::size_t from = conn.arrived - std::min(conn.arrived, reach_);
    const Bytes before = conn.requests.substr(from, conn.arrived - from);
    const Bytes after = conn.requests.substr(conn.arrived, reach_);
    return !traffic_.datagrams && mask_.apply(before + after) != mask_.apply(before) + mask_.apply(after);
  }

  /// Makes one step of the requests that came in a row.
  void flush() {
    if (!writing_) return;
    const std::size_t number = *std::exchange(writing_, std::nullopt);
    Conn& conn = conns_[number];
    if (ends_inside_a_name(conn)) return;
    const Bytes masked = mask_.apply(conn.requests.substr(conn.sent, conn.arrived - conn.sent));
    conn.sent = conn.arrived;
    Session& session = sessions_[conn.session];
    if (session.topic.empty()) session.topic = topic_of(masked);
    if (just_opened_ == number) session.steps.pop_back();
    add(conn, {.conn = std::to_string(number), .parts = to_parts(masked, settings_.eol)});
  }

  void add(const Conn& conn, Step step) {
    sessions_[conn.session].steps.push_back(std::move(step));
    just_opened_.reset();
  }

  const Traffic& traffic_;
  const Mask& mask_;
  std::size_t reach_;
  const Settings& settings_;
  std::vector<Conn> conns_;
  std::vector<Session> sessions_;
  std::size_t open_ = 0;
  Duration last_time_{};
  std::optional<std::size_t> writing_;      ///< The connection whose requests are in no step yet.
  std::optional<std::size_t> just_opened_;  ///< Its `connect` is the last step, and a send would imply it.
};

}  // namespace

std::vector<Bytes> requests_by_connection(const Traffic& traffic) {
  std::vector<Bytes> requests(traffic.connections);
  for (const TrafficEvent& event : traffic.events) {
    if (event.type == Type::request) requests[event.conn] += event.bytes;
  }
  return requests;
}

std::vector<Session> to_sessions(const Traffic& traffic, const Mask& mask, std::size_t reach,
                                 const Settings& settings) {
  return SessionMaker{traffic, mask, reach, settings}.make();
}

std::string connection_name(std::size_t index, std::size_t count) {
  return count == 1 ? Step{}.conn : 'c' + std::to_string(index + 1);
}

Probe to_probe(std::span<const Session> sessions, const Settings& settings) {
  Probe probe{.settings = settings};
  std::map<std::string, std::size_t> indexes;
  for (const Session& session : sessions) {
    for (const Session::Exchange& exchange : session.exchanges)
      indexes.emplace(std::to_string(exchange.conn), indexes.size());
    probe.steps.insert(probe.steps.end(), session.steps.begin(), session.steps.end());
  }
  for (Step& step : probe.steps) {
    if (step.action != Action::wait) step.conn = connection_name(indexes.at(step.conn), indexes.size());
  }
  // The end of the probe does as much. An earlier close stays, since other connections may be told of it.
  const Action last = probe.steps.back().action;
  if (last == Action::close || last == Action::reset) probe.steps.pop_back();
  return probe;
}

}  // namespace wireprobe
