#include "probe/engine/engine.hpp"

#include <sys/resource.h>

#include <csignal>
#include <set>
#include <thread>

#include "probe/engine/capturing.hpp"
#include "probe/engine/run_command.hpp"

namespace wireprobe {

struct Engine::State {
  explicit State(EngineOptions given) : options(std::move(given)) {}

  Habits& habits_of(const Server& server) {
    const std::lock_guard lock{mutex};
    return habits[{server.name, server.folder, server.run}];
  }

  EngineOptions options;
  LanePool pool{options};
  std::mutex mutex;
  std::map<std::array<std::string, 3>, Habits> habits;
  std::set<std::string> notices;
};

Engine::Engine(EngineOptions options) : state_(std::make_unique<State>(std::move(options))) {
  std::signal(SIGPIPE, SIG_IGN);
  // The nursery exists by now, so servers keep the caller's limit.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  if (auto& on_notice = state_->options.on_notice) {
    on_notice = [&state = *state_, notify = on_notice](const std::string& notice) {
      const std::lock_guard lock{state.mutex};
      if (state.notices.insert(notice).second) notify(notice);
    };
  }
}

Engine::~Engine() = default;

Captured Engine::capture(std::span<const Server> servers, std::span<const Probe> probes, CaptureMode mode) {
  std::vector<Habits*> habits;
  for (const Server& server : servers) habits.push_back(&state_->habits_of(server));
  return capture_on_lanes(state_->pool, state_->options, servers, habits, probes, mode);
}

const std::string& Engine::scratch_root() const { return state_->pool.scratch_root(); }

CommandResult Engine::run(const Command& command) { return run_command(*state_->pool.borrow(), command); }

std::optional<Trouble> Engine::build(const std::string& name, const std::string& command,
                                     const std::string& folder, const Values& env) {
  if (command.empty()) return std::nullopt;
  const Mask secrets{{}, state_->options.secrets};
  try {
    const CommandResult result = run({.text = "exec >&2; " + command, .folder = folder, .env = env});
    if (result.exit && result.exit->succeeded()) return std::nullopt;
    return Trouble{name, "its build failed with " + result.exit.value_or(Exit{}).text() +
                             "\n  command: " + secrets.apply(command) + last_output(result.errors, secrets)};
  } catch (const Error& error) {
    return Trouble{name, std::string{"its build failed: "} + error.what()};
  }
}

void Engine::serve(const Server& server, const std::function<void(const Endpoint&)>& use) {
  const std::shared_ptr<Lane> lane = state_->pool.borrow();
  lane->renew_ports();
  const auto instance = Instance::start(*lane, server, state_->habits_of(server), {.patient = true});
  {
    // A server whose output nobody reads would stall.
    const std::jthread attendant{[&](const std::stop_token& stop) {
      try {
        while (!stop.stop_requested()) instance->attend(never);
      } catch (const std::exception&) {
        return;  // stop() meets the same trouble, and `use` the same interrupt.
      }
    }};
    use(instance->endpoint());
  }
  instance->stop();
}

}  // namespace wireprobe
