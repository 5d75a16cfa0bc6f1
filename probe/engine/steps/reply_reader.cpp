#include "probe/engine/steps/reply_reader.hpp"

#include <utility>

#include "probe/protocol/dissector.hpp"

namespace wireprobe {

ReplyReader::ReplyReader(const Probe& probe, bool datagrams) : probe_(probe), datagrams_(datagrams) {
  const std::string& protocol = probe.settings.protocol;
  if (datagrams || (!protocol.empty() && protocol_named(protocol).name.empty())) dialogue_.emplace();
}

ReplyReader::Conn& ReplyReader::conn_named(std::string_view name) {
  return conns_.try_emplace(std::string{name}, Conn{.protocol = probe_.settings.protocol}).first->second;
}

void ReplyReader::note_sent(std::string_view conn, std::string_view bytes) {
  conn_named(conn).unanswered += bytes;
}

void ReplyReader::note_heard(std::size_t step, const Heard& heard) {
  Conn& conn = conn_named(heard.conn);
  // Only an HTTP response with the status 101 changes the protocol, so only that is worth dissecting for it.
  if (!dialogue_ && conn.heard.starts_with("HTTP/1.1 101")) {
    for (const Message& message : reply(heard.conn).messages) {
      if (!message.switches_to.empty()) conn.protocol = message.switches_to;
    }
  }
  conn.reply.reset();
  conn.step = step;
  conn.heard = heard.bytes;
  if (!conn.unanswered.empty() && !heard.bytes.empty()) conn.asked = std::exchange(conn.unanswered, {});
  if (!dialogue_) return;
  Entry& entry = dialogue_->entries.emplace_back(
      Entry{.step = step, .conn = std::string{heard.conn}, .bytes = conn.heard});
  entry.sent = std::exchange(conn.asked, {}) + std::exchange(conn.unanswered, {});
  if (datagrams_) entry.datagrams.assign(heard.reads.begin(), heard.reads.end());
}

const Reply& ReplyReader::reply(std::string_view conn_name) {
  Conn& conn = conn_named(conn_name);
  if (!conn.reply) {
    conn.reply = dialogue_ ? ProbeDissector{probe_, {.datagrams = datagrams_}}.replies(*dialogue_, conn.step,
                                                                                       conn_name)
                           : dissect_reply(conn.heard, conn.protocol, conn.asked);
  }
  return *conn.reply;
}

}  // namespace wireprobe
