#include "probe/flows/record/rehearsal.hpp"

#include <algorithm>

#include "diff/compare.hpp"
#include "probe/engine/steps/client.hpp"
#include "probe/flows/record/straying.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::recorder {
namespace {

/// One connection within one session. Its replies are compared as a whole: which step they fell into is a
/// matter of timing.
struct Exchange {
  Bytes requests;
  Replies recorded;
  Replies replayed;
};

void append(Replies& all, const Reply& reply) {
  for (const Message& message : reply.messages) all.push_back(&message);
}

/// As the history has it: what came during a wait belongs to the step before, and secrets are the real ones.
Transcript as_recorded(Transcript replayed, const Probe& probe, const Values& stand_ins,
                       const std::vector<Secret>& secrets) {
  std::vector<Entry> entries;
  std::map<std::string, std::size_t> last;
  for (Entry& entry : replayed.entries) {
    const auto before = last.find(entry.conn);
    if (probe.steps[entry.step].action == Action::wait && before != last.end()) {
      Entry& earlier = entries[before->second];
      earlier.bytes += entry.bytes;
      earlier.datagrams.insert(earlier.datagrams.end(), entry.datagrams.begin(), entry.datagrams.end());
    } else {
      last[entry.conn] = entries.size();
      entries.push_back(std::move(entry));
    }
  }
  for (const Secret& secret : secrets) {
    const auto stand_in = stand_ins.find(secret.name);
    if (stand_in == stand_ins.end()) continue;
    for (Entry& entry : entries)
      entry.bytes = replace_all(std::move(entry.bytes), stand_in->second, secret.value);
  }
  replayed.entries = std::move(entries);
  return replayed;
}

class Judge {
 public:
  explicit Judge(const Composer& composer) : composer_(composer), history_(composer.history()) {
    for (std::size_t index = 0; index < composer.issued().size(); ++index) {
      const Issued& issued = composer.issued()[index];
      issued_.insert(issued.value);
      if (issued.is_doubtful) doubtful_.emplace(std::pair{issued.step, issued.conversation}, index);
    }
  }

  Rehearsed judge(const Plan& plan, const Composed& composed, const Transcript& replayed) const {
    Rehearsed result;
    std::map<std::pair<std::size_t, std::size_t>, Exchange> exchanges;  // By session and conversation.
    for (const std::size_t session : plan.sessions()) {
      result.sessions[session];
      for (std::size_t step = history_.sessions()[session].begin; step < history_.sessions()[session].end;
           ++step) {
        const History::StepView& view = history_.steps()[step];
        if (view.sent.size() > 0)
          exchanges[{session, view.conversation}].requests += view.sent.of(history_.sent(view.conversation));
        for (const History::Heard& heard : view.heard)
          append(exchanges[{session, heard.conversation}].recorded, *heard.reply);
      }
    }
    std::map<std::string_view, std::size_t> numbers;
    for (const auto& [conversation, name] : composed.conns) numbers[name] = conversation;
    const std::vector<Conversation> conversations =
        dissect(composed.probe, replayed, {.datagrams = history_.traffic().transport == Transport::udp});
    for (const Conversation& each : conversations) {
      for (std::size_t turn = 0; turn < each.turns.size(); ++turn) {
        const std::size_t step = composed.sources[each.turns[turn].step];
        append(exchanges[{history_.steps()[step].session, numbers[each.conn]}].replayed, each.replies[turn]);
        note_repeated({step, numbers[each.conn]}, *each.turns[turn].entry, each.replies[turn], result);
      }
    }
    for (const auto& [key, exchange] : exchanges)
      compare_exchange(exchange, replayed.widths, result.sessions[key.first]);
    return result;
  }

 private:
  void note_repeated(std::pair<std::size_t, std::size_t> where, const Entry& entry, const Reply& reply,
                     Rehearsed& result) const {
    const auto [first, last] = doubtful_.equal_range(where);
    for (auto each = first; each != last && !entry.bytes.empty(); ++each) {
      const Issued& issued = composer_.issued()[each->second];
      // What could not be saved at all had better stay as the client sent it, too.
      if (saved_value(issued.save, entry.bytes, &reply).value_or(issued.value) == issued.value)
        result.repeated.insert(each->second);
    }
  }

  void compare_exchange(const Exchange& exchange, const Widths& widths, SessionResult& result) const {
    if (const auto reversal = first_reversal(exchange.recorded, exchange.replayed)) {
      const Message& success = *reversal->success;
      const std::size_t asked = success.request != nullptr ? success.request->step : success.step;
      const std::size_t step =
          history_.steps()[asked].session == history_.steps()[success.step].session ? asked : success.step;
      if (!result.setback || step < result.setback->step) result.setback = {step, reversal->how};
    }
    std::set<std::string> fields = straying_fields(exchange.recorded, exchange.replayed, issued_);
    if (!fields.empty() && !is_ignored(exchange, widths)) result.differences.merge(fields);
  }

  /// Whether the script's `ignore` rules leave nothing of the difference. HTTP's Date always differs.
  bool is_ignored(const Exchange& exchange, const Widths& widths) const {
    Settings settings = history_.settings();
    if (settings.ignore.empty()) return false;
    settings.ignore.push_back({.field = "header date"});
    const auto capture = [&](const Replies& replies) {
      return Capture{.samples = {{{{.conn = Step{}.conn, .bytes = bytes_of(replies)}}, widths}}};
    };
    const Step step{.parts = {{Part::Form::hex, exchange.requests}}};
    return compare({.servers = {"recorded", "replayed"},
                    .probes = {{.settings = std::move(settings), .steps = {step}}},
                    .captures = {{capture(exchange.recorded), capture(exchange.replayed)}}})
        .findings.empty();
  }

  const Composer& composer_;
  const History& history_;
  std::set<Bytes> issued_;
  std::multimap<std::pair<std::size_t, std::size_t>, std::size_t> doubtful_;  ///< By step and conversation.
};

}  // namespace

Values values_of(const std::vector<Secret>& secrets, const Values& stand_ins) {
  Values values = stand_ins;
  for (const Secret& secret : secrets) {
    const auto inner = secret.holds ? stand_ins.find(secrets[*secret.holds].name) : stand_ins.end();
    values.emplace(secret.name, inner == stand_ins.end()
                                    ? secret.value
                                    : to_base64(with_inner(secret, secrets, inner->second)));
  }
  return values;
}

std::vector<Rehearsed> Rehearsal::play(const Composer& composer, const std::vector<Trial>& trials) const {
  if (trials.empty()) return {};
  std::vector<Composed> composed;
  std::vector<Probe> probes;
  for (const Trial& trial : trials) {
    // Secrets are spelt out, since masking a short one would garble the replies.
    composed.push_back(composer.compose(trial.plan, values_of(composer.secrets(), trial.stand_ins)));
    probes.push_back(composed.back().probe);
    probes.back().name = "replay " + std::to_string(probes.size());
  }
  const Recording replayed = engine_.capture({&target_, 1}, probes, {}).recording;
  if (!replayed.trouble.empty()) throw Error(target_.name + ": " + replayed.trouble.front().message);
  const Judge judge{composer};
  std::vector<Rehearsed> results;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Transcript transcript = as_recorded(replayed.captures[index][0].samples.front(), probes[index],
                                              trials[index].stand_ins, composer.secrets());
    results.push_back(judge.judge(trials[index].plan, composed[index], transcript));
  }
  return results;
}

}  // namespace wireprobe::recorder
