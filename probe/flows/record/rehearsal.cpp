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
  Entry recorded{.conn = Step{}.conn};
  Entry replayed{.conn = Step{}.conn};
  std::map<std::size_t, std::size_t> steps;  ///< The step that starts at each offset of `requests`.
};

void append(Entry& whole, const Entry& part, std::string_view bytes) {
  whole.bytes += bytes;
  whole.datagrams.insert(whole.datagrams.end(), part.datagrams.begin(), part.datagrams.end());
}

class Judge {
 public:
  Judge(const Composer& composer, const Values& declared)
      : composer_(composer),
        history_(composer.history()),
        mask_(history_.traffic().places, declared),
        port_mask_({{"PORT", history_.traffic().port}}, {}) {
    for (const Issued& each : composer.issued()) issued_.insert(each.value);
  }

  Rehearsed judge(const Trial& trial, const Composed& composed, const Transcript& replayed) const {
    Widths widths = replayed.widths;
    std::map<std::pair<std::size_t, std::size_t>, Exchange> exchanges;  // By session and conversation.
    for (const std::size_t session : trial.plan.sessions()) {
      for (std::size_t step = history_.sessions()[session].begin; step < history_.sessions()[session].end;
           ++step) {
        const History::StepView& view = history_.steps()[step];
        if (view.sent.size() > 0) {
          Exchange& own = exchanges[{session, view.conversation}];
          own.steps.emplace(own.requests.size(), step);
          own.requests += view.sent.of(history_.sent(view.conversation));
        }
        for (const History::Heard& heard : view.heard)
          append(exchanges[{session, heard.conversation}].recorded, *heard.entry,
                 masked(heard.entry->bytes, widths));
      }
    }
    std::map<std::string_view, std::size_t> conversations;
    for (const auto& [conversation, name] : composed.conns) conversations[name] = conversation;
    std::map<std::pair<std::size_t, std::size_t>, Bytes> by_step;
    for (const Entry& entry : replayed.entries) {
      const std::size_t step = composed.sources[entry.step];
      const std::size_t conversation = conversations[entry.conn];
      append(exchanges[{history_.steps()[step].session, conversation}].replayed, entry,
             as_if_real(entry.bytes, trial.stand_ins));
      by_step[{step, conversation}] += entry.bytes;
    }

    Rehearsed result;
    for (const std::size_t session : trial.plan.sessions()) result.sessions[session];
    for (auto& [key, exchange] : exchanges)
      compare_exchange(std::move(exchange), key.first, widths, result.sessions[key.first]);
    for (std::size_t index = 0; index < composer_.issued().size(); ++index) {
      const Issued& issued = composer_.issued()[index];
      const auto bytes =
          issued.is_doubtful ? by_step.find({issued.step, issued.conversation}) : by_step.end();
      if (bytes == by_step.end()) continue;
      const Reply reply = issued.save.field.empty()
                              ? Reply{}
                              : dissect_reply(bytes->second, history_.settings().protocol, {}, widths);
      // What could not be saved at all had better stay as the client sent it, too.
      const Bytes before = masked(issued.value, widths);
      if (saved_value(issued.save, bytes->second, &reply).value_or(before) == before)
        result.repeated.insert(index);
    }
    return result;
  }

 private:
  /// As a replay would capture them. A server may name its own port or, as told, the proxy's.
  Bytes masked(Bytes bytes, Widths& widths) const {
    const Traffic& traffic = history_.traffic();
    if (traffic.transport == Transport::udp || traffic.places.empty()) return bytes;
    return mask_.apply(
        fill(port_mask_.apply(std::move(bytes)), {{"PORT", traffic.places.at("PORT")}, {"$", "$"}}), widths);
  }

  Bytes as_if_real(Bytes bytes, const Values& stand_ins) const {
    for (const Secret& secret : composer_.secrets()) {
      if (const auto found = stand_ins.find(secret.name); found != stand_ins.end())
        bytes = replace_all(std::move(bytes), found->second, secret.value);
    }
    return bytes;
  }

  void compare_exchange(Exchange exchange, std::size_t session, const Widths& widths,
                        SessionResult& result) const {
    if (exchange.recorded.bytes == exchange.replayed.bytes) return;
    const std::string& protocol = history_.settings().protocol;
    const Reply before = dissect_reply(exchange.recorded.bytes, protocol, exchange.requests, widths);
    const Reply after = dissect_reply(exchange.replayed.bytes, protocol, exchange.requests, widths);
    if (const auto reversal = first_reversal(before, after)) {
      const auto next = exchange.steps.upper_bound(reversal->request_offset);
      const std::size_t step =
          next == exchange.steps.begin() ? history_.sessions()[session].begin : std::prev(next)->second;
      if (!result.setback || step < result.setback->step) result.setback = {step, reversal->how};
    }
    std::set<std::string> fields = straying_fields(before, after, issued_);
    if (!fields.empty() && !is_ignored(std::move(exchange), widths)) result.differences.merge(fields);
  }

  /// Whether the script's `ignore` rules leave nothing of the difference. HTTP's Date always differs.
  bool is_ignored(Exchange exchange, const Widths& widths) const {
    Settings settings = history_.settings();
    if (settings.ignore.empty()) return false;
    settings.ignore.push_back({.field = "header date"});
    const Step step{.parts = {{Part::Form::hex, std::move(exchange.requests)}}};
    const Transcript recorded{{std::move(exchange.recorded)}, widths};
    const Transcript replayed{{std::move(exchange.replayed)}, widths};
    return compare({.servers = {"recorded", "replayed"},
                    .probes = {{.settings = std::move(settings), .steps = {step}}},
                    .captures = {{{.samples = {recorded}}, {.samples = {replayed}}}}})
        .findings.empty();
  }

  const Composer& composer_;
  const History& history_;
  Mask mask_;
  Mask port_mask_;
  std::set<Bytes> issued_;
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
    probes.push_back(std::move(composed.back().probe));
    probes.back().name = "replay " + std::to_string(probes.size());
  }
  const Recording replayed = engine_.capture({&target_, 1}, probes, {}).recording;
  if (!replayed.trouble.empty()) throw Error(target_.name + ": " + replayed.trouble.front().message);
  const Judge judge{composer, declared_};
  std::vector<Rehearsed> results;
  for (std::size_t index = 0; index < trials.size(); ++index)
    results.push_back(
        judge.judge(trials[index], composed[index], replayed.captures[index][0].samples.front()));
  return results;
}

}  // namespace wireprobe::recorder
