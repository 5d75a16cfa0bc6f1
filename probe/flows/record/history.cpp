#include "probe/flows/record/history.hpp"

#include <algorithm>
#include <set>

#include "probe/protocol/binary/well_known.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/protocol/plain_requests.hpp"

namespace wireprobe::recorder {
namespace {

bool ends_lines_with_lf(const std::vector<Step>& steps) {
  const auto any_ends_with = [&](std::string_view end) {
    return std::ranges::any_of(
        steps, [&](const Step& step) { return !step.parts.empty() && step.parts[0].bytes.ends_with(end); });
  };
  return any_ends_with("\n") && !any_ends_with("\r\n");
}

}  // namespace

History::History(Traffic traffic, const Settings& settings) : traffic_(std::move(traffic)) {
  trim_connections(traffic_);
  Settings chosen = settings;
  if (chosen.protocol.empty()) chosen.protocol = wireshark_protocol();
  read(chosen);
  std::vector<std::vector<Replacement>> changes(traffic_.connections);
  for (const Conversation& each : conversations_)
    changes[std::stoul(each.conn)] = plain_requests(*each.requests);
  if (!std::ranges::all_of(changes, &std::vector<Replacement>::empty)) {
    replace_requests(traffic_, changes);
    read(chosen);
  }
  traffic_.events = {};
  Settings& own = sessions_.probe.settings;
  if (own.protocol.empty()) own.protocol = own_protocol();
  const bool has_lines = own.protocol == "json" || own.protocol == "text";
  if (has_lines && own.eol == Settings{}.eol && ends_lines_with_lf(sessions_.probe.steps)) own.eol = "\n";
}

void History::read(const Settings& settings) {
  conversations_.clear();
  sessions_ = to_sessions(traffic_, settings);
  conversations_ =
      dissect(sessions_.probe, sessions_.transcript, {.datagrams = traffic_.transport == Transport::udp});
  steps_.assign(sessions_.probe.steps.size(), {});
  for (std::size_t session = 0; session < sessions().size(); ++session) {
    for (std::size_t index = sessions()[session].begin; index < sessions()[session].end; ++index)
      steps_[index].session = session;
  }
  for (std::size_t number = 0; number < conversations_.size(); ++number) {
    const Conversation& conversation = conversations_[number];
    for (std::size_t index = 0; index < conversation.turns.size(); ++index) {
      const Turn& turn = conversation.turns[index];
      StepView& view = steps_[turn.step];
      if (!turn.entry->bytes.empty())
        view.heard.push_back({number, turn.entry, &conversation.replies[index]});
      if (step(turn.step).conn != conversation.conn) continue;
      const auto requests =
          std::ranges::equal_range(conversation.requests->messages, turn.step, {}, &Message::step);
      view.conversation = number;
      view.sent = turn.sent;
      view.requests = {requests.begin(), requests.end()};
    }
  }
}

std::size_t History::step_of(const Place& place) const {
  const std::vector<Turn>& turns = conversations_[place.conversation].turns;
  return std::ranges::lower_bound(turns, place.span.end, {}, [](const Turn& turn) { return turn.sent.end; })
      ->step;
}

std::string History::wireshark_protocol() {
  const auto first = [&](TrafficEvent::Type type) {
    const auto found = std::ranges::find(traffic_.events, type, &TrafficEvent::type);
    return found == traffic_.events.end() ? std::string_view{} : std::string_view{found->bytes};
  };
  std::string name{well_known_protocol(first(TrafficEvent::Type::request), first(TrafficEvent::Type::reply),
                                       traffic_.transport == Transport::udp)};
  try {
    check_protocol(name);
  } catch (const Error&) {
    warnings_.push_back("this looks like " + name + "; with tshark installed, `protocol: " + name +
                        "` would name its fields");
    return {};
  }
  return name;
}

/// The one that every reply is in, if there is one.
std::string History::own_protocol() const {
  std::set<std::string_view> names;
  for (const Conversation& conversation : conversations_) {
    for (const Reply& reply : conversation.replies) {
      for (const Message& message : reply.messages) {
        names.insert(message.protocol);
        if (!message.switches_to.empty()) return std::string{message.switches_to};
      }
    }
  }
  return names.size() == 1 && *names.begin() != "binary" ? std::string{*names.begin()} : std::string{};
}

}  // namespace wireprobe::recorder
