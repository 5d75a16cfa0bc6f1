#include <csignal>

#include "probe/cli/console.hpp"
#include "probe/cli/parse.hpp"
#include "probe/engine/interrupt.hpp"

int main(int argc, char** argv) {
  using namespace wireprobe;
  int status = 2;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    status = run_command_line({argv + 1, argv + argc});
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
