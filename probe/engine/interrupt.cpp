#include "probe/engine/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace wireprobe {
namespace {

std::atomic<int> arrived{0};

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

void check_interrupt() {
  if (arrived != 0) throw Interrupted{};
}

}  // namespace wireprobe
