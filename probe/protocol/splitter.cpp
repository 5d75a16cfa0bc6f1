#include "probe/protocol/splitter.hpp"

#include <algorithm>

#include "probe/protocol/leading_length.hpp"

namespace wireprobe {
namespace {

/// An attempt at a nested format that fails may have read to the end, so only a few can be afforded.
constexpr int most_wasted_attempts = 32;
constexpr std::string_view opens_nested_format = " \t\r\n{[*%~>|$=!";

Message labelled(Message message, const Registration& protocol, const Reader& reader) {
  const ReadContext& context = reader.context;
  if (message.protocol.empty()) {
    message.protocol = protocol.name.empty() ? reader.keep(Bytes(context.dialogue.protocol)) : protocol.name;
  }
  if (message.title.empty()) message.title = protocol.title.empty() ? message.protocol : protocol.title;
  message.step = context.dialogue.turns[context.turn].step;
  return message;
}

}  // namespace

Splitter::Splitter(const Dialogue& dialogue) : dialogue_(dialogue) {
  if (dialogue.protocol.empty()) {
    std::ranges::copy_if(own_protocols(), std::back_inserter(candidates_), &Registration::recognisable);
    return;
  }
  candidates_ = {&protocol_named(dialogue.protocol)};
  if (candidates_[0]->falls_back_on_text) candidates_.push_back(&protocol_named("text"));
}

Dissector& Splitter::dissector_of(const Registration& protocol) {
  for (const auto& [known, dissector] : opened_) {
    if (known == &protocol) return *dissector;
  }
  return *opened_.emplace_back(&protocol, protocol.open(dialogue_)).second;
}

Message Splitter::next(const Reader& reader, std::size_t from, std::size_t step_end) {
  const bool may_nest = opens_nested_format.find(reader.bytes[from]) != Bytes::npos;
  for (const Registration* protocol : candidates_) {
    if (protocol->open == nullptr || reader.context.tokens_left < 2) break;
    const bool is_last = protocol == candidates_.back();
    if (may_nest && !is_last && wasted_attempts_ >= most_wasted_attempts) continue;
    Reader view = protocol->framed ? reader : reader.until(step_end);
    Dissector& dissector = dissector_of(*protocol);
    auto message =
        reader.context.is_request ? dissector.read_request(view, from) : dissector.read_reply(view, from);
    if (!message || message->root.extent.end <= from) continue;
    reader.spend(std::min<std::size_t>(2, reader.context.tokens_left));
    if (may_nest && is_last) ++wasted_attempts_;
    if (!message->switches_to.empty()) {
      const Registration* next = &protocol_named(message->switches_to);
      std::erase(candidates_, next);
      candidates_.insert(candidates_.begin(), next);
    }
    return labelled(std::move(*message), *protocol, reader);
  }
  Message rest = opaque_message(reader, {from, step_end});
  if (const auto length = leading_length(reader, rest.root.span)) rest.lengths.push_back(*length);
  return labelled(std::move(rest), protocol_named("binary"), reader);
}

void Splitter::name_reply(Message& reply, const Message* asked, const ReadContext& context) {
  for (const auto& [protocol, dissector] : opened_) {
    const std::string_view name = protocol->name.empty() ? dialogue_.protocol : protocol->name;
    if (name == reply.protocol) dissector->name_reply(reply, asked, context);
  }
}

}  // namespace wireprobe
