#include "probe/engine/clock/signal_timers.hpp"

#include <fmt/format.h>

#include <csignal>

namespace wireprobe {

using namespace std::chrono_literals;

void SignalTimers::answer(Tracee& tracee, const ServerTime& time) {
  const Call call = tracee.call();
  if (call.number == SYS_timer_delete) {
    timers_.erase({tracee.process, call.as_int(0)});
  } else if (call.number == SYS_timer_settime || call.number == SYS_timer_gettime) {
    answer_for_posix_timer(tracee, call, time);
  } else if (call.number == old_call::alarm || call.as_int(0) == ITIMER_REAL) {
    answer_for_alarm(tracee, call, time.now());
  }
}

void SignalTimers::answer_for_alarm(Tracee& tracee, const Call& call, Instant now) {
  Countdown& countdown = timers_[{tracee.process, alarm_id}].countdown;
  const Nanos left = countdown.left(now);
  const itimerval old{to_timeval(countdown.interval), to_timeval(left)};
  const auto set = [&](Nanos first, Nanos interval) {
    countdown = first == Nanos{} ? Countdown{} : Countdown{now + first, interval};
  };
  if (call.number == old_call::alarm) {
    set(std::chrono::seconds{static_cast<unsigned>(call.arguments[0])}, {});
    return tracee.answer(
        left == Nanos{} ? 0 : std::max(1s, std::chrono::round<std::chrono::seconds>(left)).count());
  }
  if (call.number == SYS_getitimer) return tracee.answer(tracee.write(call.arguments[1], old) ? 0 : -EFAULT);
  const auto wanted = call.arguments[1] == 0 ? itimerval{} : tracee.read<itimerval>(call.arguments[1]);
  if (!wanted || !is_valid(wanted->it_value) || !is_valid(wanted->it_interval)) return;
  set(length_of(wanted->it_value), length_of(wanted->it_interval));
  tracee.answer(call.arguments[2] == 0 || tracee.write(call.arguments[2], old) ? 0 : -EFAULT);
}

void SignalTimers::answer_for_posix_timer(Tracee& tracee, const Call& call, const ServerTime& time) {
  const Key key{tracee.process, call.as_int(0)};
  if (key.second < 0) return;
  if (!timers_.contains(key)) {
    const auto described = describe(key);
    if (!described || !skips(described->clock)) return;
    timers_[key] = *described;
  }
  Timer& timer = timers_[key];
  const itimerspec old = timer.countdown.setting(time.now());
  if (call.number == SYS_timer_gettime)
    return tracee.answer(tracee.write(call.arguments[1], old) ? 0 : -EFAULT);
  const auto wanted = tracee.read<itimerspec>(call.arguments[2]);
  if (!wanted || !is_valid(*wanted)) return;
  timer.countdown = Countdown::from(*wanted, timer.clock, (call.as_int(1) & TIMER_ABSTIME) != 0, time);
  tracee.answer(call.arguments[3] == 0 || tracee.write(call.arguments[3], old) ? 0 : -EFAULT);
}

/// From a record such as "ID: 0\nsignal: 14/00007f0\nnotify: signal/tid.72\nClockID: 1\n".
std::optional<SignalTimers::Timer> SignalTimers::describe(Key key) {
  const auto records = ProcFile{fmt::format("/proc/{}/timers", key.first)}.read();
  if (!records) throw Untraceable{not_inspectable()};
  const std::size_t start = ('\n' + *records).find(fmt::format("\nID: {}\n", key.second));
  if (start == std::string::npos) return std::nullopt;
  const std::string_view record = std::string_view{*records}.substr(start);
  const std::string_view signal = field_of(record, "signal");
  const std::string_view notify = field_of(record, "notify");
  const bool to_thread = notify.find("/tid.") != std::string_view::npos;
  return Timer{.signal = notify.starts_with("none") ? 0 : number_in<int>(signal),
               .thread = to_thread ? number_in<pid_t>(notify.substr(notify.find('.') + 1)) : 0,
               .value = number_in<std::uint64_t>(signal.substr(signal.find('/') + 1), 16),
               .clock = number_in<clockid_t>(field_of(record, "ClockID"))};
}

Instant SignalTimers::next_due() const {
  Instant next = never;
  for (const auto& [key, timer] : timers_) next = std::min(next, timer.countdown.due);
  return next;
}

void SignalTimers::fire(Instant now) {
  for (auto& [key, timer] : timers_) {
    const auto [process, id] = key;
    const std::uint64_t expiries = timer.countdown.take_expiries(now);
    if (expiries == 0) continue;
    siginfo_t details{};
    details.si_signo = timer.signal;
    details.si_code = SI_TIMER;
    details.si_timerid = id;
    details.si_overrun = static_cast<int>(expiries - 1);
    details.si_ptr = reinterpret_cast<void*>(timer.value);  // NOLINT(performance-no-int-to-ptr)
    if (id == alarm_id) {
      ::kill(process, SIGALRM);
    } else if (timer.thread != 0) {
      ::syscall(SYS_rt_tgsigqueueinfo, process, timer.thread, timer.signal, &details);
    } else {
      ::syscall(SYS_rt_sigqueueinfo, process, timer.signal, &details);
    }
  }
}

void SignalTimers::forget(pid_t process, bool alarm_too) {
  timers_.erase(timers_.lower_bound({process, alarm_too ? alarm_id : 0}),
                timers_.lower_bound({process + 1, alarm_id}));
}

}  // namespace wireprobe
