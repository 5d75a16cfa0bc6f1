#pragma once

#include <chrono>
#include <exception>

namespace wireprobe {

/// Thrown by the engine after SIGINT, SIGTERM or SIGHUP, once its servers are stopped.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

/// Turns the first such signal into Interrupted; a second one ends the process at once.
void catch_interrupts();

/// The signal that arrived, or 0.
int interrupt_signal();

/// From this moment on, the engine acts as if a signal had arrived.
void interrupt_at(std::chrono::steady_clock::time_point moment);

/// Throws Interrupted if a signal has arrived, or that moment.
void check_interrupt();

}  // namespace wireprobe
