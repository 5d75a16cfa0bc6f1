#pragma once

#include <memory>

#include "probe/engine/system.hpp"

namespace asio {
class io_context;
}

namespace wireprobe {

/// A lane's event loop. Its handlers only note that a descriptor is ready; the lane's thread then acts.
class Reactor {
 public:
  Reactor();
  ~Reactor();

  asio::io_context& context();

  /// Notes all that is ready, first waiting for something until `until` if that lies ahead. It may return
  /// early. False if nothing was. Throws Interrupted.
  bool run(Instant until);

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

/// Whether the reactor has seen one direction of a descriptor ready.
class Readiness {
 public:
  /// Asks the next Reactor::run() to look.
  template <typename AsioObject>
  void watch(AsioObject& object, typename AsioObject::wait_type direction) {
    if (*state_ != State::unwatched) return;
    *state_ = State::watched;
    object.async_wait(direction, [state = state_](const auto& /*error*/) { *state = State::ready; });
  }

  /// True once for each time that it was seen ready.
  bool take() {
    if (*state_ != State::ready) return false;
    *state_ = State::unwatched;
    return true;
  }

 private:
  enum class State { unwatched, watched, ready };
  std::shared_ptr<State> state_ = std::make_shared<State>();  ///< A handler can outlive its descriptor.
};

/// A non-blocking pipe or socket that a reactor watches.
class Descriptor {
 public:
  Descriptor(Reactor& reactor, Fd fd);
  ~Descriptor();

  int get() const;
  void watch_reading();
  void watch_writing();
  bool take_ready() { return readiness_.take(); }

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
  Readiness readiness_;
};

/// When to look again at something that has been awaited since `since` and that wakes no descriptor.
Instant next_look(Instant since, int looks_per_doubling = 2);

}  // namespace wireprobe
