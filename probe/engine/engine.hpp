#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "probe/engine/command.hpp"
#include "probe/model/recording.hpp"
#include "probe/model/server.hpp"

namespace wireprobe {

struct EngineOptions {
  std::size_t jobs = 0;  ///< The most servers alive at once; 0 chooses.
  std::optional<std::uint16_t> port;
  Duration startup{30'000};
  Values secrets;
  /// These are called from the lanes' threads, one call at a time.
  std::function<void(const std::string&)> on_notice;  ///< Once for each thing that slows the run.
  std::function<void(const Trouble&)> on_trouble;
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

struct CaptureMode {
  /// Start each server once for a run of consecutive probes. All servers see the same runs. One that has
  /// died or hung is started again.
  bool reuse = false;
  bool patient = false;
  std::optional<Duration> startup;  ///< In place of EngineOptions::startup.
  /// A `wait` that cannot be skipped is cut short after a second.
  bool skip_only = false;
  /// For each probe, the earliest time at which its server may start; or empty. Not with `reuse`. The
  /// skipping clock starts ahead to meet it. Other servers really wait, but for a second at most.
  std::span<const std::chrono::steady_clock::time_point> not_before;
};

/// What the engine learnt about a server while capturing. It can vary between runs, so it is not stored.
struct ServerFacts {
  std::string program;  ///< The executable that listened, if it is known.
  std::size_t steps = 0;
  std::map<std::string, std::size_t> waits;  ///< Steps that ended on the real clock, by reason.
  std::map<std::string, std::string> cures;  ///< By reason: a sentence with no full stop.
};

struct Captured {
  Recording recording;
  std::vector<ServerFacts> facts;  ///< [server]
  std::vector<bool> uneven_pace;   ///< [probe]: time passed between steps for only some servers.
  std::vector<std::chrono::steady_clock::time_point> finished;  ///< [probe], with any head start
};

/// Where a server that the engine has started, or was given, can be reached.
struct Endpoint {
  Transport transport = Transport::tcp;
  Address address;  ///< A numeric host and a port, or a path.
  Values places;    ///< PORT, PORT2 and DIR.
};

/// The one owner of child processes. Whatever it starts is gone when it is, even after SIGKILL. Make it
/// before any thread. After Ctrl-C its calls throw Interrupted (see interrupt.hpp).
class Engine {
 public:
  explicit Engine(EngineOptions options);
  ~Engine();

  /// Replays each probe once on each server. It does not build. A server's first trouble ends its share of
  /// the work and voids its captures; the others go on. Threads may call it side by side.
  Captured capture(std::span<const Server> servers, std::span<const Probe> probes, CaptureMode mode);

  /// Runs a shell command to its end, then stops whatever it left. Threads may call it side by side.
  CommandResult run(const Command& command);

  /// Runs a `build` command, if it is not empty, and says what went wrong.
  std::optional<Trouble> build(const std::string& name, const std::string& command, const std::string& folder,
                               const Values& env = {});

  /// Keeps one server up while `use` runs. Throws Error if it does not start.
  void serve(const Server& server, const std::function<void(const Endpoint&)>& use);

  /// A folder that is removed with the engine, even after SIGKILL.
  const std::string& scratch_root() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wireprobe
