#include "probe/engine/late_answers.hpp"

#include <algorithm>

#include "probe/protocol/conversation.hpp"
#include "probe/protocol/dissector.hpp"

namespace wireprobe {
namespace {

using State = Window::State;

constexpr std::size_t most_dissected = 4 << 20;

/// Listens to those connections alone for which `is_awaited` holds.
State listen_to(Exchange& exchange, const std::function<bool(std::size_t)>& is_awaited, Instant deadline,
                const std::function<bool()>& is_met) {
  std::vector<Connection*> set_aside;
  for (std::size_t index = 0; index < exchange.connections().size(); ++index) {
    Connection& connection = exchange.connections()[index];
    if (connection.is_reading() && !is_awaited(index))
      set_aside.emplace_back(&connection)->act(Action::pause);
  }
  const State end = exchange.listen(deadline, is_met);
  for (Connection* connection : set_aside) connection->act(Action::resume);
  return end;
}

/// The longest that any connection should still be listened to.
Duration patience(Exchange& exchange, const Recorder& recorder, Duration timeout) {
  Duration longest{};
  for (std::size_t index = 0; index < exchange.connections().size(); ++index) {
    if (exchange.connections()[index].is_reading())
      longest = std::max(longest, recorder.owed(index).patience(timeout));
  }
  return longest;
}

}  // namespace

bool await_owed_answers(Exchange& exchange, Recorder& recorder, Duration timeout) {
  const auto owes = [&](std::size_t index) { return recorder.owed(index).count() > 0; };
  recorder.expect_late_answers();
  State end = State::quiet;
  while (end == State::quiet) {
    const Duration left = patience(exchange, recorder, timeout);
    if (left == Duration{}) break;
    end = listen_to(exchange, owes, exchange.now() + left, [&] { return exchange.has_arrivals(); });
    recorder.note_answers();
  }
  return end != State::endless;
}

void await_rest_of_reply(Exchange& exchange, Recorder& recorder, const Settings& settings,
                         std::size_t connection, const Bytes& request) {
  Connection& own = exchange.connections()[connection];
  const Instant deadline = exchange.now() + settings.timeout;
  const std::size_t size = own.received.size();
  if (size == 0 || !own.is_reading() || !exchange.may_stir_before(deadline)) return;
  std::size_t unfinished_at = 0;
  const auto is_whole = [&] {
    if (own.end() != Ending::open) return true;
    if (own.received.size() != unfinished_at &&
        !is_unfinished(request, own.received.bytes(), settings.protocol))
      return true;
    unfinished_at = own.received.size();
    return false;
  };
  if (is_whole()) return;
  const State end =
      listen_to(exchange, [&](std::size_t index) { return index == connection; }, deadline, is_whole);
  if (end == State::quiet) return recorder.note_answers();
  exchange.take_arrivals();
  recorder.cut(connection, std::min(size, own.received.size()));
}

bool is_unfinished(const Bytes& request, const Bytes& reply, const std::string& protocol) {
  if (request.size() + reply.size() > most_dissected) return false;
  if (!protocol.empty() && !protocol_named(protocol).promises_replies) return false;
  Probe probe{.settings = {.protocol = protocol}, .steps = {{.parts = {{Part::Form::hex, request}}}, {}}};
  const std::string& conn = probe.steps[0].conn;
  const Transcript so_far{{{.conn = conn, .bytes = reply}}};
  // One more byte would be read as more of the same reply only if that is unfinished.
  const Transcript continued{{so_far.entries[0], {.step = 1, .conn = conn, .bytes = "x"}}};
  ProbeDissector dissector{probe};
  if (!dissector.unanswered(so_far, conn).empty()) return true;
  const Reply next = dissector.replies(continued, 1, conn);
  return !next.messages.empty() && next.messages.front().unprompted;
}

}  // namespace wireprobe
