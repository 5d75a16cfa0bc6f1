#include "probe/engine/clock/timerfds.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>

namespace wireprobe {
namespace {

constexpr unsigned long set_ticks = _IOW('T', 0, std::uint64_t);  // TFD_IOC_SET_TICKS

struct Description {
  clockid_t clock = 0;
  std::uint64_t ticks = 0;
  long tag = 0;
};

/// Empty if it is no timerfd.
std::optional<Description> describe(pid_t process, int number) {
  const std::string text = descriptor_info(process, number).value_or("");
  const std::string_view interval = field_of(text, "it_interval");  // "(3, 0)"
  if (interval.empty()) return std::nullopt;
  return Description{number_in<clockid_t>(field_of(text, "clockid")),
                     number_in<std::uint64_t>(field_of(text, "ticks")), number_in<long>(interval.substr(1))};
}

std::optional<Timerfds::Expiry> look_at(pid_t process, int number, long tag) {
  const auto found = describe(process, number);
  if (!found || found->tag != tag) return std::nullopt;
  return Timerfds::Expiry{process, number, found->ticks};
}

std::optional<Timerfds::Expiry> search(const std::vector<pid_t>& processes, long tag) {
  for (const pid_t process : processes) {
    for (const int number :
         ProcFile{fmt::format("/proc/{}/fd", process)}.list().value_or(std::vector<int>{})) {
      if (auto found = look_at(process, number, tag)) return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::function<void(Tracee&)> Timerfds::answer(Tracee& tracee, const ServerTime& time) {
  const Call call = tracee.call();
  const auto found = describe(tracee.id, call.as_int(0));
  if (!found) return nullptr;
  const auto known = timers_.find(found->tag);
  const itimerspec old = (known == timers_.end() ? Countdown{} : known->second.countdown).setting(time.now());
  if (call.number == SYS_timerfd_gettime) {
    tracee.answer(tracee.write(call.arguments[1], old) ? 0 : -EFAULT);
    return nullptr;
  }
  const auto wanted = tracee.read<itimerspec>(call.arguments[2]);
  if (!wanted || !is_valid(*wanted)) return nullptr;
  const bool absolute = (call.as_int(1) & TFD_TIMER_ABSTIME) != 0;
  const Timer timer{Countdown::from(*wanted, found->clock, absolute, time), tracee.process, call.as_int(0)};
  const long tag = ++last_tag_;
  timers_.erase(found->tag);
  tracee.set_argument(2, tracee.lend(itimerspec{.it_interval{.tv_sec = tag}}));
  return [this, call, old, timer, tag](Tracee& leaving) {
    leaving.set_argument(2, call.arguments[2]);
    if (leaving.result() != 0) return;
    if (timer.countdown.due != never) timers_[tag] = timer;
    if (call.arguments[3] != 0) leaving.write(call.arguments[3], old);
  };
}

Instant Timerfds::next_due() const {
  Instant next = never;
  for (const auto& [tag, timer] : timers_) next = std::min(next, timer.countdown.due);
  return next;
}

std::vector<Timerfds::Expiry> Timerfds::take_expiries(Instant now,
                                                      const std::function<std::vector<pid_t>()>& processes) {
  std::vector<Expiry> expiries;
  for (auto& [tag, timer] : timers_) {
    const std::uint64_t count = timer.countdown.take_expiries(now);
    if (count == 0) continue;
    auto found = look_at(timer.process, timer.number, tag);
    if (!found) found = search(processes(), tag);
    if (found) {
      timer = {timer.countdown, found->process, found->number};
      expiries.push_back({found->process, found->number, found->ticks + count});
    } else {
      timer.countdown = {};  // It has been closed.
    }
  }
  std::erase_if(timers_, [](const auto& entry) { return entry.second.countdown.due == never; });
  return expiries;
}

bool Timerfds::Expiry::deliver() const {
  const Fd timer = borrow_descriptor(process, number);
  return timer && ::ioctl(timer.get(), set_ticks, &ticks) == 0;
}

Call Timerfds::Expiry::own_call(Tracee& tracee) const {
  return {SYS_ioctl, {static_cast<std::uint64_t>(number), set_ticks, tracee.lend(ticks)}};
}

}  // namespace wireprobe
