#include "probe/flows/fuzz/ledger.hpp"

#include <algorithm>

namespace wireprobe {
namespace {

constexpr std::size_t longest_queue = 1024;
constexpr std::size_t queued_per_signature = 3;
constexpr std::size_t suspects_at_once = 48;
constexpr std::size_t at_once_per_new_topic = 3;
constexpr std::size_t false_alarms_per_signature = 2;
constexpr std::size_t false_alarms_per_topic = 6;
constexpr std::size_t most_distrusted = 4096;

/// The kinds in which a clock, a random id or a counter shows, with the servers grouped anew each time.
bool may_be_noise(Kind kind) { return kind == Kind::split || kind >= Kind::value; }

/// For these, and for a case that several operators made, new groups alone do not make a new cause.
bool is_pairwise(const FuzzCase& input, const Symptom& symptom) {
  return input.changes > 1 || symptom.kind >= Kind::number || symptom.kind == Kind::split ||
         symptom.kind == Kind::ignored_key;
}

}  // namespace

bool Ledger::is_known(const FuzzCase& input, const Symptom& symptom) const {
  const Signature& signature = symptom.signature;
  if (!std::all_of(signature.apart.begin(), signature.apart.end(),
                   [&](std::size_t fact) { return known_apart_.contains(fact); })) {
    return false;
  }
  return is_pairwise(input, symptom) || std::any_of(known_.begin(), known_.end(), [&](const Signature& one) {
           return one.covers(signature);
         });
}

bool Ledger::is_distrusted(const Symptom& symptom, std::size_t number) const {
  const auto signature = by_signature_.find(symptom.signature);
  const auto topic = by_topic_.find({symptom.kind, symptom.subject});
  return (signature != by_signature_.end() && number < signature->second.until) ||
         (topic != by_topic_.end() && number < topic->second.until);
}

void Ledger::consider(const FuzzCase& input, std::size_t number, const Trial& screened) {
  latest_number_ = number;
  for (Symptom& symptom : first_causes(input, screened.symptoms)) {
    if (queue_.size() == longest_queue || is_known(input, symptom) || is_distrusted(symptom, number))
      continue;
    const std::size_t alike = std::count_if(queue_.begin(), queue_.end(), [&](const Suspect& queued) {
      return queued.symptom.signature == symptom.signature;
    });
    if (alike < queued_per_signature) queue_.push_back({input, std::move(symptom), number});
  }
}

std::vector<Ledger::Suspect> Ledger::next_suspects() {
  std::erase_if(queue_, [&](const Suspect& suspect) {
    return is_known(suspect.input, suspect.symptom) || is_distrusted(suspect.symptom, suspect.number);
  });
  // A single change is the better witness, and a cut that needs no special place the better cut.
  const auto order = [](const Suspect& suspect) {
    const bool is_split = suspect.symptom.kind == Kind::split;
    return std::pair(suspect.input.changes > 1,
                     is_split ? -static_cast<int>(suspect.symptom.signature.apart.size()) : 0);
  };
  std::stable_sort(queue_.begin(), queue_.end(),
                   [&](const Suspect& left, const Suspect& right) { return order(left) < order(right); });
  std::vector<Suspect> taken;
  std::set<std::size_t> taken_apart;
  std::map<Topic, std::size_t> per_topic;
  std::erase_if(queue_, [&](const Suspect& suspect) {
    const Symptom& symptom = suspect.symptom;
    const std::vector<std::size_t>& apart = symptom.signature.apart;
    const auto is_foreseen = [&](std::size_t fact) {
      return taken_apart.contains(fact) || known_apart_.contains(fact);
    };
    const auto is_alike = [&](const Suspect& other) {
      return other.number == suspect.number || other.symptom.signature.covers(symptom.signature);
    };
    if (taken.size() == suspects_at_once || std::any_of(taken.begin(), taken.end(), is_alike) ||
        (is_pairwise(suspect.input, symptom) && std::all_of(apart.begin(), apart.end(), is_foreseen))) {
      return false;
    }
    const Topic topic{symptom.kind, symptom.subject};
    if (may_be_noise(symptom.kind) && !proven_topics_.contains(topic) &&
        ++per_topic[topic] > at_once_per_new_topic) {
      return false;
    }
    taken_apart.insert(apart.begin(), apart.end());
    taken.push_back(suspect);
    return true;
  });
  return taken;
}

void Ledger::distrust(Distrust& entry, std::size_t allowed) const {
  if (++entry.false_alarms < allowed) return;
  entry.until =
      latest_number_ + (std::size_t{256} << std::min<std::size_t>(entry.false_alarms - allowed, 20));
}

void Ledger::settle(const Suspect& suspect, const Trial& confirmed) {
  for (Symptom& symptom : first_causes(suspect.input, confirmed.symptoms)) {
    if (is_known(suspect.input, symptom)) continue;
    known_.push_back(symptom.signature);
    known_apart_.insert(symptom.signature.apart.begin(), symptom.signature.apart.end());
    proven_topics_.emplace(symptom.kind, symptom.subject);
    discoveries_.push_back({suspect.input, std::move(symptom), confirmed.evidence});
  }
  const Symptom& suspected = suspect.symptom;
  if (is_known(suspect.input, suspected)) return;
  ++refuted_;
  if (by_signature_.size() == most_distrusted) by_signature_.clear();
  if (by_topic_.size() == most_distrusted) by_topic_.clear();
  distrust(by_signature_[suspected.signature], false_alarms_per_signature);
  if (may_be_noise(suspected.kind))
    distrust(by_topic_[{suspected.kind, suspected.subject}], false_alarms_per_topic);
}

}  // namespace wireprobe
