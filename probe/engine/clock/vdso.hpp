#pragma once

#include "probe/engine/clock/server_time.hpp"

namespace wireprobe {

/// The stub passes this as the unused third argument of clock_gettime, and the filter lets that call by.
constexpr std::uint32_t stub_marker = 0x77697265;

/// The page of code through which a process reads the clock without a system call. We redirect its
/// functions to a stub that adds an offset. A forked child inherits the stub, and exec removes it.
class Vdso {
 public:
  /// Of the program that `process` runs now.
  explicit Vdso(pid_t process);

  /// These are false if its memory cannot be written.
  bool install_stub(Nanos offset);
  bool set_offset(Nanos offset);

  /// The address of an instruction that makes a system call.
  std::uint64_t call_instruction() const;

 private:
  bool write(std::size_t at, std::string_view bytes);

  Fd memory_;
  std::uint64_t address_ = 0;
};

}  // namespace wireprobe
