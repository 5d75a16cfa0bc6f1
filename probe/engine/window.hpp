#pragma once

#include "probe/engine/system.hpp"

namespace wireprobe {

/// Decides when a step is over. It does no I/O and reads no clock: all its times are the server's.
class Window {
 public:
  enum class State {
    listening,   ///< Something has moved within `idle`.
    awaiting,    ///< All is silent, but `until` has not matched.
    finishing,   ///< All is silent, but the server is at work.
    quiet,       ///< The end of an ordinary step. All states from here on are final.
    unmet,       ///< The deadline came before a match.
    unfinished,  ///< The deadline came, and the server was still at work with nothing to show.
    endless,     ///< Bytes were still coming after the deadline, or too many came.
  };

  /// What a look at the server and its connections has shown. `met` and `working` matter only in silence.
  struct Sight {
    Instant now;
    bool moved = false;
    bool flooded = false;
    bool met = true;
    bool working = false;
  };

  Window(Instant start, Duration idle, Instant deadline)
      : last_moved_(start), idle_(idle), deadline_(deadline) {}

  State observe(const Sight& sight);

  bool is_over() const { return state_ >= State::quiet; }
  bool is_silent(Instant now) const { return now >= last_moved_ + idle_; }
  /// Until then, only the server can change the state.
  Instant next_change() const { return state_ == State::listening ? last_moved_ + idle_ : deadline_; }

 private:
  State in_silence(const Sight& sight) const;

  State state_ = State::listening;
  Instant last_moved_;
  Duration idle_;
  Instant deadline_;
  bool heard_ = false;
};

}  // namespace wireprobe
