#include "probe/engine/lane.hpp"

#include <fmt/format.h>

namespace wireprobe {

// Every lane's folder has a name of the same length, since replies can give that length away.
Lane::Lane(const Nursery& nursery, const EngineOptions& engine_options, std::size_t number)
    : options(engine_options),
      folder(fmt::format("{}/{:04}", nursery.scratch_root(), number)),
      nursery_(nursery) {}

const KeeperHandle& Lane::keeper(bool with_timer_filter) {
  auto& keeper = with_timer_filter ? filtering_keeper_ : plain_keeper_;
  if (!keeper) keeper = nursery_.make_keeper(with_timer_filter);
  return *keeper;
}

const KeeperHandle& Lane::command_keeper() {
  if (!command_keeper_) command_keeper_ = nursery_.make_keeper(false);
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
