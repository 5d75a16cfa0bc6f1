#include "probe/engine/clock/readings.hpp"

namespace wireprobe {

void answer_reading(Tracee& tracee, const ServerTime& time) {
  const Call call = tracee.call();
  const auto put = [&](int argument, const auto& value) {
    return call.arguments[argument] == 0 || tracee.write(call.arguments[argument], value);
  };
  // With a bad address, the call goes on to the kernel and fails there.
  if (call.number == SYS_clock_gettime) {
    const clockid_t clock = call.as_int(0);
    if (skips(clock) && tracee.write(call.arguments[1], to_timespec(time.read(clock)))) tracee.answer(0);
    return;
  }
  const timeval now = to_timeval(time.read(CLOCK_REALTIME));
  using Zone = struct timezone;
  if (call.number == SYS_gettimeofday && put(0, now) && put(1, Zone{})) tracee.answer(0);
  if (call.number == old_call::time && put(0, now.tv_sec)) tracee.answer(now.tv_sec);
}

void adjust_ticks(Tracee& tracee, const ServerTime& time) {
  const Nanos tick = Nanos{std::chrono::seconds{1}} / ::sysconf(_SC_CLK_TCK);
  if (tracee.result() >= 0) tracee.set_result(tracee.result() + time.offset() / tick);
}

}  // namespace wireprobe
