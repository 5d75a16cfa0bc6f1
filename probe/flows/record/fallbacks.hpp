#pragma once

#include <string>
#include <vector>

#include "probe/flows/record/rehearsal.hpp"

/// How a recorded script gets by without variables, and still holds no real password.
namespace wireprobe::recorder {

/// Made-up values, by name, for those of the `candidates` whose real value does not matter: a replay with the
/// stand-in goes as `baseline` did. A password that the client itself registered is one, and so is a wrong
/// one.
Values find_stand_ins(const Composer& composer, const Rehearsal& rehearsal, const Rehearsed& baseline,
                      const std::vector<std::size_t>& candidates);

/// Replays the whole plans, and puts their results together.
Rehearsed play_whole(const Composer& composer, const Rehearsal& rehearsal);

/// Looks for values in the source files under some folders, where a test suite keeps its fixed passwords.
class SourceFiles {
 public:
  /// `roots` are files or folders, the likeliest first. `skipped` are files that must not be pointed at.
  SourceFiles(const std::vector<std::string>& roots, const std::vector<std::string>& skipped);

  /// A fallback that reads the secret from where it stands. Its regex quotes no other secret.
  std::optional<Fallback> locate(const Secret& secret, const std::vector<Secret>& all) const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace wireprobe::recorder
