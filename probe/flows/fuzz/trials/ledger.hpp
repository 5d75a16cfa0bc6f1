#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "probe/flows/fuzz/trials/trial.hpp"
#include "probe/model/acceptance.hpp"

namespace wireprobe {

/// Tells a new cause from another effect of a known one. A difference is explained if, for each two servers
/// that it tells apart, a known difference tells them apart too and shares a sign with it:
///
/// - it is the same finding, by the identity that `run` gives it;
/// - it is as grave, and came of the same kind of change, such as a duplicate key; or
/// - in it, one server let pass what the other refused, in the same words as now.
class Causes {
 public:
  void add(const FuzzCase& input, const Difference& difference);
  bool explain(const FuzzCase& input, const Difference& difference) const;

  /// Takes note of the words in which each server refuses.
  void hear(std::size_t server, const Bytes& refusal) {
    if (!refusal.empty() && refusals_.size() < most_refusals) refusals_.emplace(server, refusal);
  }

 private:
  static constexpr std::size_t most_refusals = 4096;

  /// Two servers, and a sign.
  using Sign = std::tuple<std::size_t, std::size_t, Bytes>;

  std::set<std::size_t> explaining(const FuzzCase& input, const Difference& difference,
                                   const Contrast& contrast) const;

  std::vector<Kind> kinds_;                         ///< [known difference]
  std::map<Sign, std::vector<std::size_t>> known_;  ///< Indexes into `kinds_`.
  std::set<Bytes> families_;                        ///< Of the changes that made them.
  std::set<std::pair<std::size_t, Bytes>> refusals_;
};

/// What the search has found, and which cases are worth the cost of fresh servers.
class Ledger {
 public:
  explicit Ledger(std::vector<Acceptance> accepted) : accepted_(std::move(accepted)) {}

  /// Queues each difference of a screened case that is new.
  void consider(const Trial& screened);

  /// Takes up to `most` suspects off the queue, of which none explains another. The plainest come first.
  std::vector<Witness> next_suspects(std::size_t most);

  /// `confirmed` is what became of `suspect`. It is kept unless it has turned out to be known.
  void keep(const Witness& suspect, Witness confirmed);

  /// Fresh servers did not show it, so its like is passed over for a while.
  void refute(const Witness& suspect);

  const std::vector<Witness>& kept() const { return kept_; }
  std::size_t waiting() const { return queue_.size(); }
  std::size_t refuted() const { return refuted_; }
  std::size_t accepted_seen() const { return accepted_seen_; }

 private:
  /// Noise and leftover state show again and again, so each false alarm doubles the pause before the next.
  struct Pause {
    std::size_t false_alarms = 0;
    std::size_t until = 0;  ///< A number of cases.
  };

  bool is_new(const Trial& trial, const Difference& difference);
  bool is_paused(const Difference& difference) const;
  void drop_stale_suspects();

  std::vector<Acceptance> accepted_;
  Causes causes_;
  std::vector<Witness> kept_;
  std::vector<Witness> queue_;
  std::map<Bytes, Pause> pauses_;
  std::size_t cases_ = 0;
  std::size_t refuted_ = 0;
  std::size_t accepted_seen_ = 0;
};

}  // namespace wireprobe
