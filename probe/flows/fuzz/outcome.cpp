#include "probe/flows/fuzz/outcome.hpp"

#include <algorithm>

#include "probe/protocol/reply.hpp"

namespace wireprobe {
namespace {

struct Answer {
  std::size_t messages = 0;
  std::size_t failures = 0;
  bool ended = false;
  std::optional<int> status;  ///< Of a program on stdio, whenever it ended.
};

Answer answer_to(const Probe& probe, const Transcript& transcript, std::size_t step) {
  Answer answer;
  for (const Entry& entry : transcript.entries) {
    if (entry.status) answer.status = entry.status;
    if (entry.step != step || entry.conn != probe.steps[step].conn) continue;
    const Reply reply =
        tokenise(entry, transcript.widths, {.protocol = from_name<Protocol>(probe.settings.protocol)});
    answer.messages = reply.messages.size();
    answer.failures = std::count_if(reply.messages.begin(), reply.messages.end(), [](const Message& message) {
      return message.outcome == Outcome::failure;
    });
    answer.ended = entry.end != Ending::open || entry.timeout || !entry.died.empty();
  }
  return answer;
}

}  // namespace

bool complains(const Probe& probe, const Transcript& transcript, const Transcript& usual, std::size_t step) {
  const Answer now = answer_to(probe, transcript, step);
  const Answer before = answer_to(probe, usual, step);
  return now.failures >= std::max<std::size_t>(before.failures, 1) || now.status.value_or(0) != 0 ||
         (now.ended && !before.ended && !now.status);
}

bool accepts(const Probe& probe, const Transcript& transcript, std::size_t step) {
  const Answer answer = answer_to(probe, transcript, step);
  return answer.failures == 0 && (answer.status ? *answer.status == 0 : answer.messages > 0);
}

bool speaks_resp(const Recording& recording) {
  for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
    for (const Capture& capture : recording.captures[probe]) {
      if (capture.samples.empty()) continue;
      for (const Entry& entry : capture.samples[0].entries) {
        const Reply reply =
            tokenise(entry, capture.samples[0].widths,
                     {.protocol = from_name<Protocol>(recording.probes[probe].settings.protocol)});
        if (!reply.messages.empty() && reply.messages[0].format == Protocol::resp) return true;
      }
    }
  }
  return false;
}

}  // namespace wireprobe
