#include "probe/engine/kernel/seccomp.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

namespace wireprobe {
namespace {

#if defined(__x86_64__)
constexpr unsigned native_abi = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr unsigned native_abi = AUDIT_ARCH_AARCH64;
#else
constexpr unsigned native_abi = 0;
#endif
constexpr unsigned first_x32_call = 0x4000'0000;
constexpr unsigned wait_killable_flag =
    1 << 5;  // Linux 5.19: no signal interrupts a report that we have taken.

using Program = std::vector<sock_filter>;

sock_filter load(std::size_t offset) {
  return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<__u32>(offset));
}
sock_filter give(unsigned verdict) { return BPF_STMT(BPF_RET | BPF_K, verdict); }
sock_filter jump_unless(bool equal, std::uint32_t value, std::size_t distance) {
  const auto far = static_cast<__u8>(distance);
  return BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, equal ? __u8{0} : far, equal ? far : __u8{0});
}

/// Written by hand because libseccomp takes one test for each argument, and "a positive int" needs two.
Program assemble(std::span<const CallRule> rules, unsigned report) {
  const sock_filter load_number = load(offsetof(seccomp_data, nr));
  Program program{load(offsetof(seccomp_data, arch)), jump_unless(true, native_abi, 2), load_number,
                  BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_x32_call, 0, 1), give(report | foreign_call)};
  constexpr std::size_t test_size = 3;
  for (const CallRule& rule : rules) {
    // A test that fails jumps to where the call's number is loaded again for the next rule.
    std::size_t to_reload = rule.tests.size() * test_size + 1;
    program.push_back(jump_unless(true, rule.number, to_reload + 1));
    for (const ArgumentTest& test : rule.tests) {
      to_reload -= test_size;
      program.push_back(load(offsetof(seccomp_data, args) + 8 * test.argument + (test.high_half ? 4 : 0)));
      program.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, test.mask));
      program.push_back(jump_unless(test.equal, test.value, to_reload));
    }
    program.insert(program.end(), {give(report), load_number});
  }
  program.push_back(give(SECCOMP_RET_ALLOW));
  return program;
}

}  // namespace

int install_filter(std::span<const CallRule> rules, Reporting reporting) {
  errno = ENOSYS;
  if (native_abi == 0) return -1;
  const bool traced = reporting == Reporting::to_tracer;
  Program code = assemble(rules, traced ? SECCOMP_RET_TRACE : SECCOMP_RET_USER_NOTIF);
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  unsigned flags =
      SECCOMP_FILTER_FLAG_SPEC_ALLOW | (traced ? 0 : SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable_flag);
  const auto install = [&] {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  };
  int result = install();
  if (result < 0 && errno == EINVAL) {
    flags &= ~wait_killable_flag;
    result = install();
  }
  // no_new_privs breaks setuid programs, so it is set only where the kernel insists.
  const bool insists = result < 0 && errno == EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
  return insists ? install() : result;
}

}  // namespace wireprobe
