#include "probe/engine/lane.hpp"

#include <fmt/format.h>

namespace wireprobe {

// Every lane's folder has a name of the same length, since replies can give that length away.
Lane::Lane(const Nursery& nursery, const EngineOptions& engine_options, std::size_t number)
    : options(engine_options),
      folder(fmt::format("{}/{:04}", nursery.scratch_root(), number)),
      nursery_(nursery) {}

Oversight Lane::best_oversight() {
  if (!best_oversight_) best_oversight_ = try_oversights();
  return *best_oversight_;
}

Oversight Lane::try_oversights() {
  try {
    if (!can_trace) throw Error("it needs an x86-64 processor");
    const KeeperHandle& traced = keeper(Oversight::skipping_clock);
    if (traced.filter_error != 0) fail_to("use seccomp", traced.filter_error);
    clock_.emplace(reactor, traced.spawner);
    return Oversight::skipping_clock;
  } catch (const Error& error) {
    keepers_.erase(Oversight::skipping_clock);
    machine_limit_ = {fmt::format("the skipping clock is not available ({})", error.what()),
                      can_trace ? "Allow ptrace and seccomp" : ""};
  }
  const int error = keeper(Oversight::timer_filter).filter_error;
  if (error == 0) return Oversight::timer_filter;
  machine_limit_->reason = "seccomp is not available (" + std::generic_category().message(error) + ")";
  return Oversight::untouched;
}

const KeeperHandle& Lane::keeper(Oversight oversight) {
  if (!keepers_.contains(oversight)) keepers_.emplace(oversight, nursery_.make_keeper(oversight));
  return keepers_.at(oversight);
}

const KeeperHandle& Lane::command_keeper() {
  if (!command_keeper_) command_keeper_ = nursery_.make_keeper(Oversight::untouched);
  return *command_keeper_;
}

bool Lane::renew_ports() {
  const auto renew = [](std::optional<PortLease>& lease) {
    if (lease && is_unused(lease->port())) return false;
    lease = PortLease::any();
    return true;
  };
  if (options.port && !port_) port_ = PortLease::exactly(*options.port);
  const bool moved = !options.port && renew(port_);
  return renew(spare_port_) || moved;
}

Values Lane::places() const {
  return {{"PORT", std::to_string(port())}, {"PORT2", std::to_string(spare_port_->port())}, {"DIR", folder}};
}

void Lane::rest() {
  if (on_rest) std::exchange(on_rest, nullptr)();
}

}  // namespace wireprobe
