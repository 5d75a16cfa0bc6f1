#include "probe/engine/instance.hpp"

#include "probe/engine/kernel/waits.hpp"

namespace wireprobe {

std::unique_ptr<Link> Instance::connect() {
  switch (server_.transport) {
    case Transport::stdio: return std::move(stdio_);
    case Transport::udp: return make_datagram_link(lane_.reactor, addresses_.front());
    case Transport::tls: return make_tls_link(lane_.reactor, addresses_, server_);
    default: return make_socket_link(lane_.reactor, addresses_);
  }
}

void Instance::watch() {
  if (child_) child_->watch();
}

bool Instance::service() { return child_ && child_->service(); }

void Instance::attend(Instant until) {
  watch();
  lane_.reactor.run(until);
  service();
}

bool Instance::is_running() {
  const bool running = tree_ && tree_->is_running();
  spins_ = spins_ && running;
  return running && !spins_;
}

MaybeDoubt Instance::obstacle() const {
  if (!obstacle_ && child_->news().hidden_timer) return Doubt{"it has set a timer that /proc does not show"};
  return obstacle_;
}

MaybeDoubt Instance::prove_idle(Instant horizon, const std::function<MaybeDoubt()>& look_at_links) {
  auto doubt = tree_->while_asleep([&] {
    if (auto found = check_waits(*tree_, horizon)) return found;
    if (auto found = look_at_links()) return found;
    return descriptors_->check(horizon, child_->news().armed);
  });
  if (doubt) return doubt;
  spins_ = false;
  // The keeper is about to say so.
  return tree_->processes().empty() && !child_->news().emptied ? still_running() : MaybeDoubt{};
}

std::optional<Exit> Instance::ending() const {
  if (!child_) return std::nullopt;
  const ChildNews& news = child_->news();
  if (server_.transport == Transport::stdio) return news.exited;
  // A command that succeeds and leaves processes behind has made a daemon.
  if (news.exited && !news.exited->succeeded()) return news.exited;
  if (news.faulted) return news.faulted;
  const bool may_live_elsewhere = !server_.stop.empty() && is_out_of_sight();
  return may_live_elsewhere ? std::nullopt : news.emptied;
}

bool Instance::is_serving() { return !child_ || (!ending() && find_listener()); }

Error Instance::failure(const std::string& problem) {
  if (!child_) return Error{problem};
  child_->stop();
  return Error{problem + "\n  command: " + mask_.apply(server_.run) +
               last_output(child_->log(), Mask{{}, lane_.options.secrets})};
}

}  // namespace wireprobe
