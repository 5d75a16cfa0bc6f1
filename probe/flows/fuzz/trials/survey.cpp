#include "probe/flows/fuzz/trials/survey.hpp"

#include <algorithm>
#include <map>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_names = 96;
constexpr std::size_t most_bytes_of_reply = 4096;

/// The most used names, by the index of the first probe that has each. The first probe is always there.
std::map<std::size_t, std::vector<Bytes>> names_to_try(const std::vector<Probe>& probes) {
  struct Use {
    std::size_t count = 0;
    std::size_t probe = 0;
  };
  std::map<Bytes, Use> uses;
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    if (is_slow(probes[probe])) continue;
    for (const std::size_t step : mutable_steps(probes[probe])) {
      const Dissection request = dissect_step(probes[probe], step);
      for (const auto& [source, span] : names_in(request))
        ++uses.try_emplace(Bytes(source->raw(span)), Use{0, probe}).first->second.count;
    }
  }
  std::vector<std::pair<Bytes, Use>> ranked(uses.begin(), uses.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& name) { return name.second.count; });
  ranked.resize(std::min(ranked.size(), most_names));
  std::map<std::size_t, std::vector<Bytes>> names{{0, {}}};
  for (const auto& [name, use] : ranked) names[use.probe].push_back(name);
  return names;
}

/// `first` and `last` are the plain probe, on servers without and with what it leaves behind.
bool answers_as_plain(const Trial& salty, const Trial& first, const Trial& last) {
  for (std::size_t server = 0; server < salty.answers.size(); ++server) {
    if (first.answers[server].empty() || last.answers[server].empty()) continue;
    for (std::size_t step = 0; step < salty.answers[server].size(); ++step) {
      const Answer& answer = salty.answers[server][step];
      const auto is_like = [&](const Trial& plain) {
        const Answer& usual = plain.answers[server][step];
        return answer.failures == usual.failures && answer.messages == usual.messages &&
               answer.ended == usual.ended &&
               (answer.failures > 0 ? answer.refusal.starts_with(usual.refusal.substr(0, 12))
                                    : answer.fields == usual.fields);
      };
      if (!is_like(first) && !is_like(last)) return false;
    }
  }
  return true;
}

void listen_to(const Trial& trial, Survey& result) {
  for (const Capture& capture : trial.recording.captures[0]) {
    for (const Transcript& sample : capture.samples) {
      for (const Entry& entry : sample.entries)
        result.replies.append(entry.bytes, 0, most_bytes_of_reply).append(" ");
    }
  }
  for (const std::vector<Answer>& answers : trial.answers) {
    for (const Answer& answer : answers) {
      if (result.reply_protocol.empty()) result.reply_protocol = answer.protocol;
    }
  }
}

bool skips_waits(Lab& lab, const Probe& model) {
  const std::size_t waited = lab.waited_steps();
  const auto is_waited_for = [](const ServerFacts& facts) {
    return std::ranges::any_of(facts.waits,
                               [&](const auto& waits) { return waits.second * 4 > facts.steps; });
  };
  if (std::ranges::any_of(lab.facts(), is_waited_for)) return false;
  const Probe waiting{
      .settings = model.settings,
      .steps = {{Action::connect}, {.action = Action::wait, .conn = "", .wait = Duration(500)}}};
  lab.screen({{waiting}}, lab.sound_servers());
  return lab.waited_steps() == waited;
}

}  // namespace

Survey survey(Lab& lab, const std::vector<Probe>& probes) {
  auto names = names_to_try(probes);
  std::vector<FuzzCase> cases;
  for (auto& [probe, own] : names) {
    const FuzzCase plain = seed_case(without_cuts(probes[probe]));
    if (!lab.can_reuse()) own.clear();
    cases.push_back(plain);
    for (const Bytes& name : own) cases.push_back({salted(plain.probe, {name})});
    if (!own.empty()) cases.push_back(plain);
  }
  const std::vector<Trial> trials = lab.screen(std::move(cases), lab.sound_servers());
  Survey result;
  for (const Trial& trial : trials) listen_to(trial, result);
  auto first = trials.begin();
  for (const auto& [probe, own] : names) {
    const auto last = first + (own.empty() ? 0 : std::ssize(own) + 1);
    for (std::size_t index = 0; index < own.size(); ++index) {
      if (answers_as_plain(first[index + 1], *first, *last)) result.free_names.push_back(own[index]);
    }
    first = last + 1;
  }
  result.skips_waits = skips_waits(lab, probes.front());
  return result;
}

}  // namespace wireprobe
