#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/record/composer.hpp"

namespace wireprobe::recorder {

/// A request that succeeded for the client and failed in a replay.
struct Setback {
  std::size_t step = 0;  ///< Of the history.
  std::string how;       ///< "the client got 200, the replay 401"
};

/// How a replay of one session went, compared with what the client got.
struct SessionResult {
  std::set<std::string> differences;  ///< See straying_fields().
  std::optional<Setback> setback;
};

struct Rehearsed {
  std::map<std::size_t, SessionResult> sessions;
  std::set<std::size_t> repeated;  ///< The issued values that the replay got just as the client did.
};

struct Trial {
  Plan plan;
  Values stand_ins;  ///< By name, in place of secrets. Each is as long as the real one.
};

/// Replays plans, each on a fresh start of the target.
class Rehearsal {
 public:
  Rehearsal(Engine& engine, const Server& target) : engine_(engine), target_(target) {}

  /// Throws Error if the target is in trouble.
  std::vector<Rehearsed> play(const Composer& composer, const std::vector<Trial>& trials) const;

 private:
  Engine& engine_;
  const Server& target_;
};

/// The value of each secret: its stand-in if it has one. One that holds another is made anew.
Values values_of(const std::vector<Secret>& secrets, const Values& stand_ins);

}  // namespace wireprobe::recorder
