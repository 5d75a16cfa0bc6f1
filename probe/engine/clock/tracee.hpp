#pragma once

#include <sys/user.h>

#include <functional>

#include "probe/engine/kernel/call.hpp"
#include "probe/engine/kernel/doubt.hpp"
#include "probe/engine/kernel/proc.hpp"

namespace wireprobe {

/// Whether tracee.cpp and vdso.cpp know this processor.
#ifdef __x86_64__
constexpr bool can_trace = true;
#else
constexpr bool can_trace = false;
#endif

/// Thrown when a server does something under which its clock cannot be kept true. That start of it is
/// worthless, and it has to be run untouched.
struct Untraceable {
  Doubt doubt;
};

/// The kernel's own results for an interrupted call, which a program never sees. After the first, the call
/// begins again unless a signal handler runs. After the second it goes on under another number.
constexpr long restart_unless_handled = -514;
constexpr long restart_by_block = -516;

/// A thread that has stopped for its tracer. Changes to its registers take effect when it is resumed.
class Tracee {
 public:
  Tracee(pid_t thread, pid_t process) : id(thread), process(process) {}

  /// The call that it is entering or leaving. Its number is -1 if there is none.
  Call call();
  long result();
  bool is_entering() { return result() == -ENOSYS; }
  void set_result(long result);
  void set_argument(int argument, std::uint64_t value);
  /// Keeps the call that it is entering from the kernel, and gives it this result.
  void answer(long result);

  /// If it has faulted on an instruction that reads the time-stamp counter, carries that out.
  bool finish_counter_read(std::uint64_t counter);

  /// Sets it to make `call` by the instruction at `instruction`. Returns what puts its registers back.
  std::function<void(Tracee&)> divert(const Call& call, std::uint64_t instruction);

  /// Empty or false for a bad address. They throw Untraceable if its memory is closed to us.
  template <typename Value>
  std::optional<Value> read(std::uint64_t address) const {
    const auto value = read_memory<Value>(id, address);
    if (!value) require_access();
    return value;
  }
  template <typename Value>
  bool write(std::uint64_t address, const Value& value) const {
    const bool written = write_memory(id, address, &value, sizeof value);
    if (!written) require_access();
    return written;
  }
  /// Puts a value on the unused part of its stack, for the length of one call, and returns the address.
  template <typename Value>
  std::uint64_t lend(const Value& value) {
    const std::uint64_t address = unused_stack() - sizeof value;
    if (!write(address, value)) throw Untraceable{not_inspectable()};
    return address;
  }

  /// With `watch_calls`, it stops again when it next enters or leaves a call.
  void resume(int signal, bool watch_calls);

  const pid_t id;
  const pid_t process;

 private:
  user_regs_struct& registers();
  user_regs_struct& changed_registers();
  std::uint64_t unused_stack();
  static void require_access();

  std::optional<user_regs_struct> registers_;
  bool changed_ = false;
};

/// Makes a traced thread leave any wait and stop for its tracer. Unlike ptrace, any of our threads can do it.
void nudge(pid_t process, pid_t thread);

/// Whether the signal for which a thread has stopped is a nudge, which must not be delivered.
bool is_nudge(const Tracee& tracee, int signal);

}  // namespace wireprobe
