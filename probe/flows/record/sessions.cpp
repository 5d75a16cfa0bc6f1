#include "probe/flows/record/sessions.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace wireprobe::recorder {
namespace {

using namespace std::chrono_literals;
using Type = TrafficEvent::Type;

constexpr Duration longest_client_pause = 10s;

struct AnsweredStep {
  Step step;
  std::map<std::size_t, Entry> heard;  ///< By connection.
};
using Session = std::vector<AnsweredStep>;

class SessionMaker {
 public:
  SessionMaker(const Traffic& traffic, const Settings& settings)
      : traffic_(traffic), settings_(settings), conns_(traffic.connections) {
    for (const TrafficEvent& event : traffic.events) {
      Conn& conn = conns_[event.conn];
      conn.says_something = conn.says_something || event.type == Type::request || event.type == Type::reply;
      if (event.type == Type::reply) conn.last_reply = &event;
    }
  }

  std::vector<Session> make() && {
    std::vector<const TrafficEvent*> events;
    for (const TrafficEvent& event : traffic_.events) {
      if (conns_[event.conn].says_something) events.push_back(&event);
    }
    if (is_stdio()) std::ranges::stable_sort(events, {}, &TrafficEvent::conn);
    for (const TrafficEvent* event : events) take(*event, conns_[event->conn]);
    return std::move(sessions_);
  }

 private:
  struct Conn {
    const TrafficEvent* last_reply = nullptr;
    std::size_t session = 0;
    bool says_something = false;
    bool over = true;
  };

  /// Each connection then has a server of its own.
  bool is_stdio() const { return traffic_.transport == Transport::stdio; }

  void take(const TrafficEvent& event, Conn& conn) {
    const Duration gap = event.time - std::exchange(last_time_, event.time);
    const bool goes_on =
        writing_ == event.conn && traffic_.transport != Transport::udp && gap < settings_.idle;
    writing_.reset();
    if (event.type == Type::open && is_stdio()) open_ = 0;
    if (open_ > 0 || event.type == Type::reply) allow_for(gap, event, conn);
    switch (event.type) {
      case Type::open: return open(event.conn, conn);
      case Type::request: return send(event, conn, goes_on);
      case Type::reply: return hear(event, conn);
      case Type::client_fin:
      case Type::client_reset:
      case Type::server_end: return end(event, conn);
    }
  }

  void open(std::size_t number, Conn& conn) {
    if (open_++ == 0) sessions_.emplace_back();
    conn.session = sessions_.size() - 1;
    conn.over = false;
    add(conn.session, {.action = Action::connect, .conn = std::to_string(number)});
    just_opened_ = number;
  }

  /// Requests that come in a row make one step.
  void send(const TrafficEvent& event, const Conn& conn, bool goes_on) {
    Session& session = sessions_[conn.session];
    if (just_opened_ == event.conn) session.pop_back();
    if (!goes_on) add(conn.session, {.conn = std::to_string(event.conn), .parts = {{Part::Form::hex}}});
    session.back().step.parts.front().bytes += event.bytes;
    writing_ = event.conn;
  }

  /// A reply belongs to the step that may have caused it, and not to the wait that lets it arrive.
  void hear(const TrafficEvent& event, const Conn& conn) {
    Session& session = sessions_[conn.session];
    const auto cause = std::find_if(session.rbegin(), session.rend(), [](const AnsweredStep& each) {
      return each.step.action != Action::wait;
    });
    Entry& entry = cause->heard[event.conn];
    entry.bytes += event.bytes;
    if (traffic_.transport == Transport::udp) entry.datagrams.push_back(event.bytes.size());
    just_opened_.reset();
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
    add(conn.session, {.action = action, .conn = std::to_string(event.conn)});
  }

  /// A replay goes on after `idle`, or sooner: too soon for a slow reply, or for a client that let time pass.
  void allow_for(Duration gap, const TrafficEvent& event, const Conn& conn) {
    const bool from_server = event.type == Type::reply || event.type == Type::server_end;
    if (gap < (from_server ? settings_.idle / 2 : settings_.idle)) return;
    if (conn.over && event.type != Type::reply && event.type != Type::open) return;
    // The first reply over stdio is late by the server's start, which a replay waits for anyway.
    if (is_stdio() &&
        std::ranges::all_of(sessions_[conn.session], [](const auto& each) { return each.heard.empty(); }))
      return;
    const Duration wait = from_server ? gap * 5 / 4 : std::min(gap, longest_client_pause);
    add(event.type == Type::open ? sessions_.size() - 1 : conn.session,
        {.action = Action::wait, .conn = "", .wait = (wait + 99ms) / 100ms * 100ms});
  }

  void add(std::size_t session, Step step) {
    sessions_[session].push_back({std::move(step)});
    just_opened_.reset();
  }

  const Traffic& traffic_;
  const Settings& settings_;
  std::vector<Conn> conns_;
  std::vector<Session> sessions_;
  std::size_t open_ = 0;
  Duration last_time_{};
  std::optional<std::size_t> writing_;      ///< The connection of the last event, if that was a request.
  std::optional<std::size_t> just_opened_;  ///< Its `connect` is the last step, and a send would imply it.
};

}  // namespace

Sessions to_sessions(const Traffic& traffic, const Settings& settings) {
  Sessions all{.probe = {.settings = settings}};
  std::vector<Step>& steps = all.probe.steps;
  for (Session& session : SessionMaker{traffic, settings}.make()) {
    all.steps.push_back({steps.size(), steps.size() + session.size()});
    for (auto& [step, heard] : session) {
      if (step.action != Action::wait) heard[std::stoul(step.conn)];
      for (auto& [conn, entry] : heard) {
        entry.step = steps.size();
        entry.conn = std::to_string(conn);
        all.transcript.entries.push_back(std::move(entry));
      }
      steps.push_back(std::move(step));
    }
  }
  return all;
}

}  // namespace wireprobe::recorder
