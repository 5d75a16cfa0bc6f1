#include <malloc.h>
#include <pthread.h>

#include <csignal>

#include "probe/cli/console.hpp"
#include "probe/cli/parse.hpp"
#include "probe/engine/interrupt.hpp"
#include "probe/flows/record/stdio_bridge.hpp"
#include "probe/model/parallel.hpp"

namespace {

/// By default each thread reserves 8 MB of stack and 64 MB of heap, which many lanes cannot have under
/// `ulimit -v`.
void keep_threads_small() {
  ::mallopt(M_ARENA_MAX, static_cast<int>(wireprobe::usable_cores()) + 1);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, std::size_t{2} << 20);
  ::pthread_setattr_default_np(&attributes);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace wireprobe;
  int status = 2;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  keep_threads_small();
  try {
    const std::vector<std::string> arguments{argv + 1, argv + argc};
    recorder::run_stdio_helper(arguments);
    status = run_command_line(arguments);
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say(error.what());
  }
  // A shell stops its loop only if the command died of the signal.
  if (const int signal = interrupt_signal(); signal != 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  return status;
}
