#include "probe/engine/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace wireprobe {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> arrived{0};
std::atomic<Clock::time_point> deadline{Clock::time_point::max()};

void on_signal(int number) {
  if (arrived.exchange(number) == 0) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

int interrupt_signal() { return arrived; }

void interrupt_at(Clock::time_point moment) { deadline = moment; }

void check_interrupt() {
  if (arrived != 0 || Clock::now() >= deadline.load()) throw Interrupted{};
}

}  // namespace wireprobe
