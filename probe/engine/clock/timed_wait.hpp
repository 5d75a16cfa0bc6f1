#pragma once

#include "probe/engine/clock/server_time.hpp"
#include "probe/engine/clock/tracee.hpp"

namespace wireprobe {

/// A call that waits with a timeout. The kernel counts that in real time, so once time has been skipped it
/// would end the call too late. We then interrupt the call and give it the result of a timeout.
class TimedWait {
 public:
  /// For a thread that is entering the call. Empty if it will not sleep, or not on a clock that skips.
  static std::optional<TimedWait> begin(Tracee& tracee, const ServerTime& time);
  /// For a call that has been interrupted, and whose timeout we know from elsewhere.
  TimedWait(const Call& call, Instant due) : call_(call), due_(due), interrupted_(true) {}

  Instant due() const { return due_; }
  /// Whether it is up to us to end it.
  bool is_late_in_kernel(const ServerTime& time) const {
    return !interrupted_ && time.offset() != kernel_offset_;
  }
  bool is_interrupted() const { return interrupted_; }

  /// For a thread that is leaving the call. True if a signal has interrupted it, so that it may begin again.
  bool leave(Tracee& tracee, const ServerTime& time);
  /// For a thread that enters a call after that. True if it is the same one, which keeps its deadline.
  bool reenter(Tracee& tracee);

 private:
  void write_time_left(Tracee& tracee, Nanos left) const;

  Call call_;
  Instant due_;
  std::optional<Nanos> kernel_offset_;  ///< The offset at which the kernel's own timeout is right, if any.
  bool interrupted_ = false;
};

/// For a thread on its way to a signal. A tracee is woken even by signals that it ignores, and by nudges, so
/// its wait must begin again unless a handler runs.
void hide_interruption(Tracee& tracee);

/// For the same thread: whether it is leaving a write or a read with only some of the bytes that it waited
/// for.
bool was_cut_short(Tracee& tracee);

}  // namespace wireprobe
