#include "probe/engine/clock/tracee.hpp"

#include <sys/ptrace.h>

#include <csignal>

namespace wireprobe {
namespace {

/// The registers that matter to us.
struct Roles {
  using Register = unsigned long long;
  Register& call_number;
  Register& result;
  Register& instruction;
  Register& stack;
  std::array<Register*, 6> arguments;
};

#ifdef __x86_64__
constexpr auto get_registers = PTRACE_GETREGS;
constexpr auto set_registers = PTRACE_SETREGS;
Roles roles(user_regs_struct& all) {
  return {
      all.orig_rax, all.rax, all.rip, all.rsp, {&all.rdi, &all.rsi, &all.rdx, &all.r10, &all.r8, &all.r9}};
}
#else
constexpr auto get_registers = PTRACE_GETREGSET;
constexpr auto set_registers = PTRACE_SETREGSET;
Roles roles(user_regs_struct& /*all*/) { throw Untraceable{{"this processor is not supported"}}; }
#endif

constexpr Roles::Register no_call = -1;

std::optional<siginfo_t> signal_of(pid_t thread) {
  siginfo_t details{};
  return ::ptrace(PTRACE_GETSIGINFO, thread, nullptr, &details) == 0 ? std::optional{details} : std::nullopt;
}

}  // namespace

user_regs_struct& Tracee::registers() {
  // If it has just been killed they stay zero, and nothing that we do with them has any effect.
  if (!registers_) ::ptrace(get_registers, id, nullptr, &registers_.emplace());
  return *registers_;
}

user_regs_struct& Tracee::changed_registers() {
  changed_ = true;
  return registers();
}

Call Tracee::call() {
  const Roles now = roles(registers());
  Call call{.number = static_cast<long>(now.call_number)};
  for (std::size_t index = 0; index < now.arguments.size(); ++index)
    call.arguments[index] = *now.arguments[index];
  return call;
}

long Tracee::result() { return static_cast<long>(roles(registers()).result); }
void Tracee::set_result(long result) { roles(changed_registers()).result = result; }
void Tracee::set_argument(int argument, std::uint64_t value) {
  *roles(changed_registers()).arguments[argument] = value;
}

void Tracee::answer(long result) {
  roles(changed_registers()).call_number = no_call;
  set_result(result);
}

bool Tracee::finish_counter_read([[maybe_unused]] std::uint64_t counter) {
#ifdef __x86_64__
  using Code = std::array<std::uint8_t, 2>;
  constexpr Code rdtsc{0x0f, 0x31};
  constexpr Code rdtscp_start{0x0f, 0x01};
  constexpr std::uint8_t rdtscp_end = 0xf9;
  const auto code = read<Code>(registers().rip);
  const bool with_processor = code == rdtscp_start && read<std::uint8_t>(registers().rip + 2) == rdtscp_end;
  if (code != rdtsc && !with_processor) return false;
  user_regs_struct& all = changed_registers();
  all.rax = counter & UINT32_MAX;
  all.rdx = counter >> 32;
  if (with_processor) all.rcx = 0;
  all.rip += with_processor ? 3 : 2;
  return true;
#else
  return false;
#endif
}

std::function<void(Tracee&)> Tracee::divert(const Call& call, std::uint64_t instruction) {
  const user_regs_struct saved = registers();
  std::uint64_t blocked = 0;
  const std::uint64_t all_signals = UINT64_MAX;
  ::ptrace(PTRACE_GETSIGMASK, id, sizeof blocked, &blocked);
  ::ptrace(PTRACE_SETSIGMASK, id, sizeof all_signals, &all_signals);
  answer(call.number);
  roles(registers()).instruction = instruction;
  for (int argument = 0; argument < std::ssize(call.arguments); ++argument) {
    set_argument(argument, call.arguments[argument]);
  }
  return [saved, blocked](Tracee& tracee) {
    tracee.changed_registers() = saved;
    ::ptrace(PTRACE_SETSIGMASK, tracee.id, sizeof blocked, &blocked);
    nudge(tracee.process, tracee.id);  // The kernel restarts an interrupted call only on its way to a signal.
  };
}

std::uint64_t Tracee::unused_stack() {
  constexpr std::uint64_t red_zone = 128;
  return roles(registers()).stack - red_zone;
}

void Tracee::require_access() {
  if (errno == EPERM) throw Untraceable{not_inspectable()};
}

void Tracee::resume(int signal, bool watch_calls) {
  if (changed_) ::ptrace(set_registers, id, nullptr, &*registers_);
  ::ptrace(watch_calls ? PTRACE_SYSCALL : PTRACE_CONT, id, nullptr, static_cast<long>(signal));
}

// SIGSTOP, because a thread can block any other.
void nudge(pid_t process, pid_t thread) { ::tgkill(process, thread, SIGSTOP); }

bool is_nudge(const Tracee& tracee, int signal) {
  if (signal != SIGSTOP) return false;
  const auto details = signal_of(tracee.id);
  // From within another process namespace, we have the number 0.
  return details && details->si_code == SI_TKILL && (details->si_pid == ::getpid() || details->si_pid == 0);
}

}  // namespace wireprobe
