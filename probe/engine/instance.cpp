#include "probe/engine/instance.hpp"

#include "probe/engine/proof/waits.hpp"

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
  if (clock_ != nullptr) clock_->watch();
}

bool Instance::service() {
  const bool has_news = child_ && child_->service();
  if (clock_ == nullptr) return has_news;
  clock_->service();
  clock_->require_true();
  return has_news;
}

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
  if (obstacle_) return obstacle_;
  if (clock_ != nullptr) return clock_->has_called_outside() ? outside_contact() : MaybeDoubt{};
  return child_->news().set_a_timer ? Doubt{"it has set a timer that cannot be skipped"} : MaybeDoubt{};
}

MaybeDoubt Instance::prove_asleep(const std::function<MaybeDoubt()>& look_at_links) {
  if (clock_ != nullptr) stops_before_proof_ = clock_->stops();
  if (auto found = obstacle()) return found;
  auto doubt = tree_->while_asleep([&] {
    if (auto found = check_waits(*tree_, clock_, lane_.diag)) return found;
    descriptors_->begin_look(clock_ != nullptr ? clock_->touched() : Touched{});
    if (auto found = look_at_links()) return found;
    return descriptors_->check();
  });
  if (clock_ != nullptr &&
      (doubt == not_inspectable() || (doubt == busy_io_uring() && skipped() > Nanos{}))) {
    throw Untraceable{*doubt};
  }
  if (doubt) return doubt;
  spins_ = false;
  descriptors_->found_harmless();
  // The keeper is about to say so.
  return tree_->processes().empty() && !child_->news().emptied ? still_running() : MaybeDoubt{};
}

SkippingClock::Skip Instance::skip(Instant until) {
  if (clock_ != nullptr) return clock_->skip(until, stops_before_proof_);
  cut_short_ += std::max(Nanos{}, until - now());
  return SkippingClock::Skip::whole_way;
}

WallTime Instance::wall_time() const {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now() + (has_clock() ? skipped() : Nanos{}));
}

void Instance::follow_every_call() {
  if (clock_ != nullptr) clock_->follow_every_call();
}

void Instance::begin_probe() {
  if (clock_ != nullptr) clock_->begin_probe();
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
