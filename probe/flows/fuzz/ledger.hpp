#pragma once

#include <map>
#include <set>
#include <vector>

#include "probe/flows/fuzz/lab.hpp"

namespace wireprobe {

/// A symptom that fresh servers have confirmed, with the case that shows it.
struct Discovery {
  FuzzCase input;
  Symptom symptom;
  Recording evidence;
  bool shrunk = false;
};

/// What the search has found, and which cases are worth the cost of fresh servers.
class Ledger {
 public:
  struct Suspect {
    FuzzCase input;
    Symptom symptom;
    std::size_t number = 0;  ///< Of the case.
  };

  /// Queues the case if it showed something new on reused servers.
  void consider(const FuzzCase& input, std::size_t number, const Trial& screened);

  /// Takes suspects off the queue, no two of which are likely to have one cause.
  std::vector<Suspect> next_suspects();

  /// Keeps whatever is new in the confirmed trial. If that is not what was suspected, the like of it is
  /// trusted less from now on.
  void settle(const Suspect& suspect, const Trial& confirmed);

  std::vector<Discovery>& discoveries() { return discoveries_; }
  const std::vector<Discovery>& discoveries() const { return discoveries_; }
  std::size_t waiting() const { return queue_.size(); }
  std::size_t refuted() const { return refuted_; }

 private:
  /// Noise and leftover state show again and again, so each false alarm doubles the pause before the next.
  struct Distrust {
    std::size_t false_alarms = 0;
    std::size_t until = 0;  ///< The number of a case.
  };
  using Topic = std::pair<Kind, Bytes>;

  bool is_known(const FuzzCase& input, const Symptom& symptom) const;
  bool is_distrusted(const Symptom& symptom, std::size_t number) const;
  void distrust(Distrust& entry, std::size_t allowed) const;

  std::vector<Discovery> discoveries_;
  std::vector<Signature> known_;
  std::set<std::size_t> known_apart_;
  std::vector<Suspect> queue_;
  std::map<Signature, Distrust> by_signature_;
  std::map<Topic, Distrust> by_topic_;
  std::set<Topic> proven_topics_;
  std::size_t latest_number_ = 0;
  std::size_t refuted_ = 0;
};

}  // namespace wireprobe
