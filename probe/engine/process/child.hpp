#pragma once

#include <array>
#include <optional>

#include "probe/engine/process/messages.hpp"
#include "probe/engine/process/nursery.hpp"
#include "probe/engine/reactor.hpp"

namespace wireprobe {

class SkippingClock;

/// Standard input, output and error. Without one, input is empty and the others go to Child::log().
using Streams = std::array<Fd, 3>;

/// What the keeper has said so far.
struct ChildNews {
  std::optional<Exit> exited;
  std::optional<Exit> faulted;
  std::optional<Exit> emptied;
  bool set_a_timer = false;
};

/// One command under a keeper, with all the processes that it starts.
class Child {
 public:
  Child(Reactor& reactor, const KeeperHandle& keeper, Launch launch, Streams streams = {},
        SkippingClock* clock = nullptr);
  Child(const Child&) = delete;
  ~Child() { stop(); }

  void watch();
  /// Takes in what the reactor found, and says whether there was anything. Throws Error if the command
  /// could not be started.
  bool service();

  /// Makes stop() try SIGTERM first, for a command that stands for processes that we cannot kill.
  void stop_gently() { gently_ = true; }
  /// Returns when all its processes have gone. False if some could not be ended.
  bool stop() noexcept;

  pid_t keeper() const { return keeper_; }
  const ChildNews& news() const { return news_; }
  /// The end of what it printed. All that one service() adds is there until the next.
  const Bytes& log() const { return log_; }

 private:
  bool read_log();

  pid_t keeper_;
  SkippingClock* clock_;  ///< It has to go on firing timers while the command is being stopped.
  std::string folder_;
  Descriptor channel_;
  std::optional<Descriptor> log_pipe_;
  Bytes log_;
  ChildNews news_;
  bool gently_ = false;
  std::optional<bool> stopped_;
};

/// A second descriptor for the same file.
Fd duplicate(int fd);

/// The last few lines of a command's output, indented for a message.
std::string last_output(std::string_view log, const Mask& mask);

}  // namespace wireprobe
