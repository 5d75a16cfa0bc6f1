// How an Instance comes up and goes down.
#include <fmt/format.h>

#include "probe/engine/instance.hpp"
#include "probe/engine/kernel/program.hpp"
#include "probe/engine/scratch.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr int looks_per_doubling = 8;
constexpr Duration ordinary_start = 100ms;  // A slower one is worth a look at what it is doing.
constexpr Duration spinning_after = 2s;
constexpr Duration port_release_limit = 5s;

/// Our filters keep setuid programs from gaining rights.
bool gains_rights(const std::string& command) {
  static const Regex helpers{R"((^|[\s/;&|(])(sudo|doas|su|pkexec|podman)\s)"};
  return helpers.search(command).has_value();
}

Values places_of(const Lane& lane, const Server& server) {
  Values places = lane.places();
  if (server.address && server.address->port != 0) places["PORT"] = std::to_string(server.address->port);
  return places;
}

}  // namespace

Instance::Instance(Lane& lane, const Server& server)
    : lane_(lane),
      server_(server),
      endpoint_{.transport = server.transport, .places = places_of(lane, server)},
      mask_(endpoint_.places, lane.options.secrets) {
  if (!server.address) return;
  const bool is_path = server.transport == Transport::unix_socket;
  addresses_ = is_path ? std::vector{*server.address} : resolve(lane.reactor, *server.address);
  endpoint_.address = addresses_.front();
  obstacle_ = {"it was running already"};
}

std::unique_ptr<Instance> Instance::start(Lane& lane, const Server& server, Habits& habits, CaptureMode mode,
                                          NotBefore not_before) {
  const Duration startup = mode.startup.value_or(lane.options.startup);
  if (gains_rights(server.run)) habits.leave_untouched({"its command gains rights, as sudo does"});
  MaybeDoubt untouched_because = mode.patient ? Doubt{"of --patient"} : habits.untouched_because();
  for (bool may_move = true;; may_move = false) {
    std::unique_ptr<Instance> instance{new Instance(lane, server)};
    const Oversight oversight =
        untouched_because || server.address ? Oversight::untouched : lane.best_oversight();
    while (oversight != Oversight::skipping_clock && Clock::now() < not_before.really)
      lane.reactor.run(not_before.really);
    if (server.address) return instance;
    instance->obstacle_ = untouched_because;
    instance->launch(oversight, not_before);
    try {
      instance->await_listener(startup);
      instance->await_sleep(habits);
      if (!untouched_because) habits.starts_when_watched = true;
      if (untouched_because && !mode.patient) habits.leave_untouched(*untouched_because);
      return instance;
    } catch (const Untraceable& why) {
      untouched_because = why.doubt;
    } catch (const Error&) {
      // It may have ended for a cause of ours: the last server's TIME_WAIT on the port, or our oversight.
      const bool timed_out = Clock::now() - instance->launched_ >= startup;
      instance.reset();
      if (timed_out) throw;
      if (may_move && lane.renew_ports()) continue;
      if (oversight == Oversight::untouched || habits.starts_when_watched) throw;
      untouched_because = {"it does not start under a tracer or a seccomp filter"};
    }
  }
}

void Instance::launch(Oversight oversight, NotBefore not_before) {
  Values values = endpoint_.places;
  values.insert(lane_.options.secrets.begin(), lane_.options.secrets.end());
  prepare_scratch(lane_.folder, server_.files, values);
  if (find_listener()) throw Error(place_name() + " is already in use by another process");
  Launch command{server_.run, server_.folder, server_.stop, values};
  for (const auto& [name, value] : server_.env) command.env[name] = fill(value, values);
  Streams streams;
  if (server_.transport == Transport::stdio) stdio_ = make_pipe_link(lane_.reactor, streams);

  const KeeperHandle& keeper = lane_.keeper(oversight);
  launched_ = Clock::now();
  if (oversight == Oversight::skipping_clock) {
    clock_ = lane_.clock();
    head_start_ = std::max(not_before.on_its_clock, launched_) - launched_;
    clock_->reset(head_start_);
  } else if (!obstacle_) {
    const bool sees_timers = oversight == Oversight::timer_filter;
    machine_limit_ = fmt::format("{}, so {} waited for", lane_.machine_limit()->reason,
                                 sees_timers ? "servers with a timer are" : "every step is");
    if (!sees_timers) obstacle_ = lane_.machine_limit();
  }
  child_.emplace(lane_.reactor, keeper, std::move(command), std::move(streams), clock_);
  tree_.emplace(keeper.pid, keeper.spawner, clock_);
  descriptors_.emplace(*tree_, lane_.diag, clock_);
  if (gains_rights(server_.run)) child_->stop_gently();
}

std::optional<Listener> Instance::find_listener() {
  if (server_.transport == Transport::stdio) return std::nullopt;
  if (server_.transport == Transport::unix_socket) return lane_.diag.unix_listener(lane_.folder + "/socket");
  return lane_.diag.loopback_listener(lane_.port(), server_.transport == Transport::udp);
}

std::string Instance::place_name() const {
  if (server_.transport == Transport::unix_socket) return "$DIR/socket";
  return fmt::format("{}port {}", server_.transport == Transport::udp ? "UDP " : "", lane_.port());
}

void Instance::require_alive() {
  if (const auto exit = ending()) throw failure("did not start: it ended with " + exit->text());
}

void Instance::await_listener(Duration startup) {
  if (server_.transport == Transport::stdio) return;
  const Instant deadline = launched_ + startup;
  std::optional<Regex> awaited_output;
  if (server_.ready) awaited_output.emplace("(?m)" + *server_.ready);
  bool stuck = false;
  while (true) {
    if (clock_ != nullptr) clock_->wake_on(Stop::opened_a_socket);
    if (awaited_output && awaited_output->search(child_->log())) awaited_output.reset();
    const auto listener = find_listener();
    if (listener && !awaited_output) {
      addresses_ = {endpoint_.address = listener->address};
      listener_inode_ = listener->inode;
      return;
    }
    require_alive();
    const Instant now = Clock::now();
    if (stuck || now >= deadline) {
      throw failure(fmt::format(
          "did not start: {} {}",
          stuck ? "it went idle without" : format_duration(startup) + " passed without its",
          listener ? "printing a match for `ready`" : "listening on " + place_name() + " (on loopback)"));
    }
    if (now - launched_ > ordinary_start && !is_running()) {
      lane_.rest();
      // With `stop`, the work may be going on elsewhere, as after `docker run -d`.
      stuck = server_.stop.empty() && !listener && !prove_asleep([] { return MaybeDoubt{}; }) &&
              next_due() > deadline + skipped() &&
              (clock_ == nullptr || clock_->stops() == stops_before_proof_);
    }
    const std::size_t logged = child_->log().size();
    // The clock wakes us when the server opens a socket.
    attend(stuck ? now : next_look(launched_ - (has_clock() ? ordinary_start : 0ms), looks_per_doubling));
    stuck = stuck && !obstacle() && child_->log().size() == logged;
  }
}

void Instance::await_sleep(Habits& habits) {
  const Instant since = Clock::now();
  const Instant deadline = since + (habits.spins ? 0s : spinning_after);
  bool running = true;
  while ((running = is_running()) && Clock::now() < deadline) attend(next_look(since, looks_per_doubling));
  if (stdio_) {
    program_ = "";
    return;
  }
  habits.spins = spins_ = running;
  attend(since);
  require_alive();
  program_ = program_holding(*tree_, listener_inode_);
  if (program_) return;
  child_->stop_gently();
  if (tree_->processes().empty() && !child_->news().emptied)
    machine_limit_ = "/proc cannot be read, so every step is waited for";
  const Doubt hidden{"its listener is not in a process that we started and may inspect",
                     "Run it directly and as this user, not in a container"};
  if (!obstacle_) obstacle_ = hidden;
  habits.leave_untouched(hidden);
}

void Instance::stop() {
  if (!child_) return;
  if (!child_->stop()) throw failure("some of its processes could not be stopped; give it a `stop` command");
  for (const Instant since = Clock::now(); find_listener(); lane_.reactor.run(next_look(since))) {
    if (Clock::now() - since > port_release_limit) {
      throw failure(place_name() +
                    " is still in use after it was stopped; it needs a `stop` command that works");
    }
  }
}

}  // namespace wireprobe
