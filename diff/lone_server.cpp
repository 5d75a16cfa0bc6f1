#include "diff/lone_server.hpp"

#include <algorithm>
#include <set>

#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

/// Two samples of a number below 100 are too often the same by luck.
constexpr std::size_t usual_samples = 3;
/// A probe whose replies are larger than this gets only a second sample.
constexpr std::size_t most_bytes = 1 << 20;

/// Enough that a shuffled list would hardly keep one order in all of them.
std::size_t samples_for_lists(const Node& node) {
  std::size_t samples = usual_samples;
  if (node.form == Node::Form::list && node.children.size() <= 4) {
    std::set<std::string_view> members;
    for (const Node& child : node.children) members.insert(child.raw());
    if (members.size() > 1) samples = members.size() == 2 ? 20 : members.size() == 3 ? 7 : 5;
  }
  for (const Node& child : node.children) samples = std::max(samples, samples_for_lists(child));
  return samples;
}

std::size_t samples_for(const Probe& probe, const Transcript& sample) {
  std::size_t bytes = 0;
  for (const Entry& entry : sample.entries) {
    bytes += entry.bytes.size();
    if (bytes > most_bytes || entry.timeout || !entry.died.empty()) return 2;
  }
  std::size_t samples = usual_samples;
  ProbeDissector dissector(probe);
  for (const Entry& entry : sample.entries) {
    if (entry.bytes.empty() || !probe.steps[entry.step].compare) continue;
    const Reply reply = dissector.replies(sample, entry.step, entry.conn);
    for (const Message& message : reply.messages)
      samples = std::max(samples, samples_for_lists(message.root));
  }
  return samples;
}

}  // namespace

std::vector<std::size_t> samples_wanted_alone(const Recording& recording) {
  std::vector<std::size_t> wanted;
  for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
    const std::vector<Transcript>& samples = recording.captures[probe][0].samples;
    if (samples.empty()) continue;
    // The second is taken a second after the first, and so on its own.
    const std::size_t enough = samples.size() == 1 ? 2 : samples_for(recording.probes[probe], samples[0]);
    wanted.insert(wanted.end(), enough - std::min(enough, samples.size()), probe);
  }
  return wanted;
}

}  // namespace wireprobe
