#include "probe/flows/fuzz/trials/ledger.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "diff/accepting.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t longest_queue = 1024;
/// A few, since the first may owe its difference to what an earlier case left behind.
constexpr std::size_t queued_per_finding = 3;
constexpr std::size_t false_alarms_before_pause = 2;
constexpr std::size_t first_pause = 256;

bool is_about_refusal(Kind kind) { return kind == Kind::error_code || kind == Kind::error_text; }

/// A crash is never a mere side effect, and a style shows whatever the input.
bool may_be_side_effect(Kind kind) { return kind >= Kind::reply && kind <= Kind::bytes; }

Bytes word_sign(const Bytes& word) { return "word " + word; }
Bytes change_sign(const Change& change) { return "change " + change.what.cause(); }
Bytes refusal_sign(std::size_t server, const Bytes& refusal) {
  return fmt::format("{} says {}", server, refusal);
}

/// A clock or a random id groups the servers anew each time, so there the field alone counts.
Bytes alarm_of(const Difference& difference) {
  const bool may_be_noise = needs_control(difference.kind) || difference.kind >= Kind::value;
  return may_be_noise ? fmt::format("{} {}", name_of(difference.kind), difference.where.topic)
                      : difference.id;
}

auto plainness(const Witness& suspect) {
  const Difference& difference = suspect.difference;
  // A cut that needs no special place explains those that do, and has a contrast for each of them.
  const auto breadth = difference.kind == Kind::split ? std::ssize(difference.contrasts) : 0;
  return std::tuple(suspect.trial.input.is_random, difference.kind, difference.where.groups.size(), -breadth);
}

}  // namespace

void Causes::add(const FuzzCase& input, const Difference& difference) {
  std::vector<Bytes> triggers;
  if (!input.is_random && may_be_side_effect(difference.kind)) {
    if (!input.changes.empty()) triggers.push_back(change_sign(input.changes.front()));
    if (input.changes.empty() && !input.word.empty()) triggers.push_back(word_sign(input.word));
  }
  families_.insert(triggers.begin(), triggers.end());
  for (const auto& [first, second, identity] : difference.contrasts) {
    const auto note = [&, pair = std::pair(first, second)](const Bytes& sign) {
      known_[{pair.first, pair.second, sign}].push_back(kinds_.size());
    };
    note(identity);
    std::ranges::for_each(triggers, note);
    const std::vector<Answer>& answers = difference.answers;
    if (difference.kind != Kind::reply || answers[first].refusal.empty() == answers[second].refusal.empty())
      continue;
    const std::size_t strict = answers[first].refusal.empty() ? second : first;
    note(refusal_sign(strict, answers[strict].refusal));
  }
  kinds_.push_back(difference.kind);
}

std::set<std::size_t> Causes::explaining(const FuzzCase& input, const Difference& difference,
                                         const Contrast& contrast) const {
  std::set<std::size_t> found;
  const auto look_up = [&](const Bytes& sign) {
    const auto known = known_.find({contrast.first, contrast.second, sign});
    if (known == known_.end()) return;
    for (const std::size_t index : known->second) {
      if (kinds_[index] <= difference.kind) found.insert(index);
    }
  };
  look_up(contrast.identity);
  if (!may_be_side_effect(difference.kind)) return found;
  const Bytes& first = difference.answers[contrast.first].refusal;
  const Bytes& second = difference.answers[contrast.second].refusal;
  // If neither server ever uses the other's words, they differ in wording, whatever else they differ in.
  const bool shares_words =
      refusals_.contains({contrast.first, second}) || refusals_.contains({contrast.second, first});
  if (is_about_refusal(difference.kind) && !shares_words) return found;
  for (const Change& change : input.changes) look_up(change_sign(change));
  look_up(word_sign(input.word));
  if (first != second && (difference.kind == Kind::reply || is_about_refusal(difference.kind))) {
    look_up(refusal_sign(contrast.first, first));
    look_up(refusal_sign(contrast.second, second));
  }
  return found;
}

bool Causes::explain(const FuzzCase& input, const Difference& difference) const {
  std::map<std::size_t, std::size_t> contrasts_explained;
  for (const Contrast& contrast : difference.contrasts) {
    const std::set<std::size_t> known = explaining(input, difference, contrast);
    if (known.empty()) return false;
    for (const std::size_t index : known) ++contrasts_explained[index];
  }
  // That A refuses one thing and B another does not explain why both refuse a third.
  const bool is_third_thing =
      !input.is_random && difference.kind == Kind::reply && difference.where.groups.size() == 2 &&
      (input.changes.empty() || !families_.contains(change_sign(input.changes.front())));
  return !is_third_thing || std::ranges::any_of(contrasts_explained, [&](const auto& known) {
    return known.second == difference.contrasts.size();
  });
}

bool Ledger::is_new(const Trial& trial, const Difference& difference) {
  if (causes_.explain(trial.input, difference)) return false;
  const Finding finding{.id = difference.id, .kind = difference.kind, .occurrences = {difference.where}};
  if (accepted_.empty() || needs_control(difference.kind) || !is_known(trial.recording, finding, accepted_))
    return true;
  causes_.add(trial.input, difference);
  ++accepted_seen_;
  return false;
}

bool Ledger::is_paused(const Difference& difference) const {
  const auto pause = pauses_.find(alarm_of(difference));
  return pause != pauses_.end() && cases_ < pause->second.until;
}

void Ledger::consider(const Trial& screened) {
  ++cases_;
  for (std::size_t server = 0; server < screened.answers.size(); ++server) {
    for (const Answer& answer : screened.answers[server]) causes_.hear(server, answer.refusal);
  }
  for (const Difference& difference : screened.differences) {
    if (difference.is_incidental || is_paused(difference) || !is_new(screened, difference)) continue;
    const std::size_t alike = std::ranges::count_if(
        queue_, [&](const Witness& queued) { return queued.difference.id == difference.id; });
    if (alike < queued_per_finding && queue_.size() < longest_queue)
      queue_.push_back({{screened.input}, difference});
  }
}

void Ledger::drop_stale_suspects() {
  std::erase_if(queue_, [&](const Witness& suspect) {
    return is_paused(suspect.difference) || causes_.explain(suspect.trial.input, suspect.difference);
  });
}

std::vector<Witness> Ledger::next_suspects(std::size_t most) {
  drop_stale_suspects();
  std::ranges::stable_sort(queue_, {}, plainness);
  Causes foreseen = causes_;
  std::map<Bytes, std::size_t> alarms;
  std::vector<Witness> taken;
  std::erase_if(queue_, [&](const Witness& suspect) {
    if (taken.size() == most || foreseen.explain(suspect.trial.input, suspect.difference) ||
        ++alarms[alarm_of(suspect.difference)] > false_alarms_before_pause) {
      return false;
    }
    foreseen.add(suspect.trial.input, suspect.difference);
    taken.push_back(suspect);
    return true;
  });
  return taken;
}

void Ledger::keep(const Witness& suspect, Witness confirmed) {
  const bool is_kept = is_new(confirmed.trial, confirmed.difference);
  causes_.add(suspect.trial.input, suspect.difference);
  causes_.add(confirmed.trial.input, confirmed.difference);
  if (is_kept) kept_.push_back(std::move(confirmed));
  drop_stale_suspects();
}

void Ledger::refute(const Witness& suspect) {
  ++refuted_;
  Pause& pause = pauses_[alarm_of(suspect.difference)];
  if (++pause.false_alarms < false_alarms_before_pause) return;
  const std::size_t doublings = std::min<std::size_t>(pause.false_alarms - false_alarms_before_pause, 20);
  pause.until = cases_ + (first_pause << doublings);
  drop_stale_suspects();
}

}  // namespace wireprobe
