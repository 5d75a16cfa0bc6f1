#include "probe/protocol/directions.hpp"

#include <algorithm>

#include "probe/protocol/ignored_bytes.hpp"

namespace wireprobe {
namespace {

/// A request may go on for so many steps. The limit keeps attempts that fail from taking quadratic time.
constexpr std::size_t most_steps_of_a_request = 256;

std::size_t end_of(const Dissection& dissection) {
  return dissection.messages.empty() ? 0 : dissection.messages.back().root.extent.end;
}

void begin_turn(std::size_t turn, ReadContext& context, Splitter& splitter) {
  context.turn = turn;
  context.tokens_left = most_tokens;
  context.decoded_left = most_decoded_bytes;
  splitter.begin_step();
}

/// Adds the messages that start before `step_end`. None goes beyond `limit`.
void add_requests(Dissection& requests, ReadContext& context, Splitter& splitter, std::size_t step_end,
                  std::size_t limit) {
  const Reader reader{requests.whole(), requests.whole().raw({0, limit}), context, requests};
  while (end_of(requests) < step_end)
    requests.messages.push_back(splitter.next(reader, end_of(requests), step_end));
}

}  // namespace

Dissection empty_dissection(std::string_view bytes, std::vector<Span> ignored) {
  Dissection dissection;
  dissection.sources.push_back(std::make_unique<Source>(bytes, std::move(ignored)));
  return dissection;
}

Dissection read_requests(const Probe& probe, const Dialogue& dialogue, const DissectOptions& options,
                         std::shared_ptr<const Bytes> sent) {
  Dissection requests = empty_dissection(dialogue.sent);
  requests.kept.push_back(std::move(sent));
  ReadContext context{probe, dialogue, options, true};
  Splitter splitter(dialogue);
  const auto& turns = dialogue.turns;
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    begin_turn(turn, context, splitter);
    const std::size_t last =
        dialogue.datagrams ? turn : std::min(turn + most_steps_of_a_request, turns.size() - 1);
    add_requests(requests, context, splitter, turns[turn].sent.end, turns[last].sent.end);
  }
  return requests;
}

Dissection read_last_turn(const Probe& probe, const Dialogue& dialogue) {
  const DissectOptions options;
  ReadContext context{probe, dialogue, options, true};
  Splitter splitter(dialogue);
  Dissection requests;
  for (std::size_t turn = 0; turn < dialogue.turns.size(); ++turn) {
    begin_turn(turn, context, splitter);
    const Span sent = dialogue.turns[turn].sent;
    context.offset = sent.begin;
    const auto bytes = std::make_shared<const Bytes>(sent.of(dialogue.sent));
    requests = empty_dissection(*bytes);
    requests.kept.push_back(bytes);
    add_requests(requests, context, splitter, sent.size(), sent.size());
  }
  return requests;
}

ReplyDissector::ReplyDissector(const Probe& probe, const Dialogue& dialogue, const DissectOptions& options,
                               std::shared_ptr<const Dissection> requests)
    : requests_(std::move(requests)),
      context_{probe, dialogue, options},
      splitter_(dialogue),
      pairing_(requests_->messages) {}

Reply ReplyDissector::next() {
  begin_turn(turn_++, context_, splitter_);
  for (const Message& request : pairing_.begin_step(context_.dialogue.turns[context_.turn].step)) {
    if (!context_.expects(request.protocol)) context_.requested_in.push_back(request.protocol);
  }
  context_.requests = pairing_.begun();

  const Entry& entry = context_.entry();
  const auto& find_ignored = context_.options.ignored;
  Reply reply = empty_dissection(entry.bytes, find_ignored ? find_ignored(entry.bytes) : std::vector<Span>());
  reply.kept.push_back(requests_);
  for (const std::size_t size : entry.datagrams) {
    const std::size_t before = reply.messages.size();
    read_up_to(std::min(end_of(reply) + size, entry.bytes.size()), reply);
    reply.per_datagram.push_back(reply.messages.size() - before);
  }
  // One datagram says the same as a stream with its bytes.
  if (entry.datagrams.size() == 1 && end_of(reply) > 0) reply.per_datagram.clear();
  read_up_to(entry.bytes.size(), reply);
  blank_ignored(reply);
  name_replies(reply);
  return reply;
}

void ReplyDissector::read_up_to(std::size_t end, Reply& reply) {
  const Reader reader{reply.whole(), reply.whole().raw({0, end}), context_, reply};
  while (end_of(reply) < end) {
    context_.awaited = pairing_.awaited();
    Message message = splitter_.next(reader, end_of(reply), end);
    pairing_.link(message);
    reply.messages.push_back(std::move(message));
  }
}

/// The replies of a step stand for its requests one by one if they are as many, and all for it if it is one.
void ReplyDissector::name_replies(Reply& reply) {
  const Span sent = context_.dialogue.turns[context_.turn].sent;
  std::vector<const Message*> asked;
  for (auto request = context_.requests.rbegin(); sent.size() > 0 && request != context_.requests.rend();
       ++request) {
    if (request->root.extent.end <= sent.begin) break;
    if (request->root.span.size() > 0) asked.push_back(&*request);
  }
  std::ranges::reverse(asked);
  if (asked.size() != 1 && asked.size() != reply.messages.size()) asked.clear();
  for (std::size_t index = 0; index < reply.messages.size(); ++index) {
    Message& message = reply.messages[index];
    const Message* request = asked.empty() ? nullptr : asked[std::min(index, asked.size() - 1)];
    if (message.request == nullptr && !message.unprompted && message.id.empty()) message.request = request;
    splitter_.name_reply(message, request, context_);
  }
}

}  // namespace wireprobe
