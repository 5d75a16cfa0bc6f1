// How an Instance comes up and goes down.
#include <fmt/format.h>

#include "probe/engine/instance.hpp"
#include "probe/engine/scratch.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr int looks_per_doubling = 8;
constexpr Duration ordinary_start = 100ms;  // A slower one is worth a look at what it is doing.
constexpr Duration spinning_after = 2s;
constexpr Duration port_release_limit = 5s;

/// The timer filter keeps setuid programs from gaining rights.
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

std::unique_ptr<Instance> Instance::start(Lane& lane, const Server& server, Habits& habits,
                                          CaptureMode mode) {
  const Duration startup = mode.startup.value_or(lane.options.startup);
  const bool provable = !mode.patient && server.transport != Transport::udp;
  bool filtered = provable && !habits.fails_with_filter && !gains_rights(server.run);
  for (bool may_move = true;; may_move = false) {
    std::unique_ptr<Instance> instance{new Instance(lane, server)};
    if (server.address) return instance;
    instance->launch(filtered);
    try {
      instance->await_listener(startup);
      instance->await_sleep(habits);
      if (provable) (filtered ? habits.takes_filter : habits.fails_with_filter) = true;
      return instance;
    } catch (const Error&) {
      // It may have ended for a cause of ours: the last server's TIME_WAIT on the port, or the filter.
      const bool timed_out = Clock::now() - instance->launched_ >= startup;
      instance.reset();
      if (timed_out) throw;
      if (may_move && lane.renew_ports()) continue;
      if (!filtered || habits.takes_filter) throw;
      filtered = false;
    }
  }
}

void Instance::launch(bool with_timer_filter) {
  prepare_scratch(lane_.folder, server_.files, endpoint_.places);
  if (find_listener()) throw Error(place_name() + " is already in use by another process");
  Launch command{server_.run, server_.folder, server_.stop, endpoint_.places};
  for (const auto& [name, value] : server_.env) command.env[name] = fill(value, endpoint_.places);
  Streams streams;
  if (server_.transport == Transport::stdio) stdio_ = make_pipe_link(lane_.reactor, streams);

  const KeeperHandle& keeper = lane_.keeper(with_timer_filter);
  launched_ = Clock::now();
  child_.emplace(lane_.reactor, keeper, std::move(command), std::move(streams));
  tree_.emplace(keeper.pid, launched_);
  descriptors_.emplace(*tree_, lane_.diag);
  if (gains_rights(server_.run)) child_->stop_gently();
  if (keeper.filter_error != 0) {
    machine_limit_ = "seccomp is not available: " + std::generic_category().message(keeper.filter_error);
    obstacle_ = {machine_limit_};
  } else if (!with_timer_filter) {
    obstacle_ = {server_.transport == Transport::udp ? "it is on UDP"
                                                     : "it cannot run under a seccomp filter"};
  }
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
      stuck = server_.stop.empty() && !listener && !obstacle() &&
              !prove_idle(deadline, [] { return MaybeDoubt{}; });
    }
    const std::size_t logged = child_->log().size();
    attend(stuck ? now : next_look(launched_, looks_per_doubling));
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
  if (tree_->processes().empty() && !child_->news().emptied) machine_limit_ = "/proc cannot be read";
  if (!obstacle_) obstacle_ = {"its listener is not in a process that we started and may inspect"};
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
