#include "probe/flows/fuzz/trials/answer.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

std::size_t count_fields(const Node& node) {
  // The number of words in a line is a matter of its wording.
  if (node.is_leaf() || node.form == Node::Form::words) return 1;
  std::size_t count = 0;
  for (const Node& child : node.children) count += count_fields(child);
  return count;
}

/// It stops at a quote, a colon or a digit, where a server is likely to repeat the request.
Bytes refusal_of(const Message& message) {
  constexpr std::size_t longest = 40;
  const std::string_view reason = message.reason.substr(0, longest);
  const auto is_wording = [](char byte) {
    return is_letter(byte) || byte == ' ' || byte == '_' || byte == '-';
  };
  return Bytes(message.code.substr(0, longest))
      .append(" ")
      .append(reason.begin(), std::ranges::find_if_not(reason, is_wording));
}

}  // namespace

std::vector<Answer> answers_of(const Probe& probe, const Transcript& transcript) {
  const auto exit =
      std::ranges::find_if(transcript.entries, [](const Entry& entry) { return entry.status.has_value(); });
  std::vector<Answer> answers(probe.steps.size(),
                              {.status = exit == transcript.entries.end() ? std::nullopt : exit->status});
  ProbeDissector dissector(probe);
  for (const Entry& entry : transcript.entries) {
    Answer& answer = answers[entry.step];
    answer.ended = answer.ended || entry.end != Ending::open || entry.timeout || !entry.died.empty();
    if (entry.bytes.empty()) continue;
    const Reply reply = dissector.replies(transcript, entry.step, entry.conn);
    answer.messages += reply.messages.size();
    for (const Message& message : reply.messages) {
      if (answer.protocol.empty()) answer.protocol = message.protocol;
      answer.fields += count_fields(message.root);
      if (message.outcome == Outcome::failure && answer.failures++ == 0) answer.refusal = refusal_of(message);
    }
  }
  return answers;
}

}  // namespace wireprobe
