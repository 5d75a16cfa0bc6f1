#pragma once

#include <compare>
#include <map>
#include <vector>

#include "probe/engine/engine.hpp"

namespace wireprobe {

/// One input for one of a codec's two commands.
struct Conversion {
  const Codec* codec = nullptr;
  Side side = Side::encoder;
  Bytes input;

  auto operator<=>(const Conversion&) const = default;
};

struct Converted {
  Bytes output;
  Bytes problem;  ///< Empty if the command succeeded; else how it failed and what it printed.
};

/// Runs codecs' commands side by side, each once for each distinct input.
class Filters {
 public:
  struct Options {
    std::size_t workers = 1;
    Duration timeout{};
    /// Called from the workers' threads, one call at a time, with the number of commands run so far.
    std::function<void(std::size_t)> on_progress;
  };

  Filters(Engine& engine, Options options) : engine_(engine), options_(std::move(options)) {}

  /// Runs those that have not been run before.
  void run(std::vector<Conversion> conversions);

  const Converted& result(const Conversion& conversion) const { return results_.at(conversion); }

  /// One entry for each command that has been tried and could never be started.
  std::vector<Trouble> trouble() const;

 private:
  Engine& engine_;
  Options options_;
  std::size_t commands_run_ = 0;
  std::map<Conversion, Converted> results_;
  /// For each command that was tried, why it never started. Empty once it has.
  std::map<std::pair<const Codec*, Side>, Bytes> obstacles_;
};

}  // namespace wireprobe
