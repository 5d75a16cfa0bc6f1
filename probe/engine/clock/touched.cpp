#include "probe/engine/clock/touched.hpp"

#include <algorithm>
#include <climits>

namespace wireprobe {
namespace {

constexpr std::size_t most_numbers = 64;

/// Those that can write to, make or close a descriptor that is neither their first argument nor their result.
/// A new pipe is harmless, so that call is not among them.
constexpr long roundabout_calls[] = {SYS_splice,  SYS_tee,      SYS_copy_file_range, SYS_socketpair,
                                     SYS_recvmsg, SYS_recvmmsg, SYS_close_range,     SYS_io_uring_enter};

}  // namespace

void Touched::note(Tracee& tracee) {
  if (all) return;
  const Call call = tracee.call();
  std::set<int>& own = numbers[tracee.process];
  for (const long number : {long{call.as_int(0)}, tracee.result()}) {
    if (number >= 0 && number <= INT_MAX) own.insert(static_cast<int>(number));
  }
  all = own.size() > most_numbers || std::ranges::count(roundabout_calls, call.number) > 0;
}

const std::set<int>& Touched::in(pid_t process) const {
  static const std::set<int> none;
  const auto found = numbers.find(process);
  return found == numbers.end() ? none : found->second;
}

}  // namespace wireprobe
