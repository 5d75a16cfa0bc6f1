#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>

#include "probe/model/basics.hpp"

namespace wireprobe {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
constexpr Instant never = Instant::max();

/// Throws Error: "cannot WHAT: REASON".
[[noreturn]] inline void fail_to(const std::string& what, int error = errno) {
  throw Error("cannot " + what + ": " + std::generic_category().message(error) +
              (error == EMFILE ? " (raise ulimit -n, or lower --jobs)" : ""));
}

/// Owns a file descriptor, or holds -1.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(other.release()) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Pipe {
  Fd read_end;
  Fd write_end;
};

inline Pipe make_pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) fail_to("make a pipe");
  return {Fd{ends[0]}, Fd{ends[1]}};
}

}  // namespace wireprobe
