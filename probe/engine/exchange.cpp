#include "probe/engine/exchange.hpp"

#include <algorithm>
#include <thread>

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Instant at_once{};
constexpr std::size_t many_connections = 32;
constexpr Duration long_wait = 3ms;
constexpr Duration blind_pause = 50ms;  // between writes to a server that we cannot watch
/// A server that has just been woken is about to answer, and looking at it before that would be wasted.
constexpr Nanos usual_reaction = 200us;

/// A server that we woke, or that woke us, is often on our processor and all but done. Yielding to it is
/// much cheaper than a timer.
constexpr int yields_before_sleep = 3;

}  // namespace

Exchange::~Exchange() {
  for (Connection& connection : connections_) connection.dismiss(false);
}

void Exchange::begin_step() {
  slept_ = {};
  doubt_ = lasting_doubt_ = std::nullopt;
  stirred_ = step_began_ = Clock::now();
  skipped_before_step_ = instance_.skipped();
  yields_ = 0;
}

void Exchange::note(MaybeDoubt doubt) {
  doubt_ = std::move(doubt);
  if (doubt_ && !doubt_->passing) lasting_doubt_ = doubt_;
}

MaybeDoubt Exchange::waited_because() const {
  const Nanos skipped = instance_.skipped() - skipped_before_step_;
  if (skipped_all_ || skipped > Clock::now() - step_began_) return std::nullopt;
  return lasting_doubt_ ? lasting_doubt_ : instance_.obstacle().value_or(still_running());
}

std::optional<Arrival> Exchange::arrival(std::size_t connection) const {
  const auto found = arrivals_.find(connection);
  return found == arrivals_.end() ? std::nullopt : std::optional{found->second};
}

Nanos Exchange::slept() const { return slept_ + (asleep_since_ ? Clock::now() - *asleep_since_ : Nanos{}); }

Connection::Progress Exchange::pump(Instant real_until) {
  Connection::Progress all;
  const auto service = [&] {
    all.woke = instance_.service() || all.woke;
    for (std::size_t index = 0; index < connections_.size(); ++index) {
      Connection& connection = connections_[index];
      const auto before = std::pair{connection.reads.size(), connection.end()};
      const auto progress = connection.service(lane_.buffer);
      if (!progress.woke) continue;
      all = {.woke = true, .moved = all.moved || progress.moved};
      flooded_ = flooded_ || (progress.moved && connection.flooded());
      if (before == std::pair{connection.reads.size(), connection.end()}) continue;
      Arrival& arrival =
          arrivals_.try_emplace(index, Arrival{.first = now(), .slept_before_first = slept()}).first->second;
      arrival.last = now();
      arrival.slept_before_last = slept();
    }
  };
  service();  // A connection that has just been resumed may have been ready for long.
  instance_.watch();
  for (Connection& connection : connections_) connection.watch();
  if (lane_.reactor.run(all.woke ? at_once : real_until)) service();
  if (all.moved) {
    stirred_ = Clock::now();
    yields_ = 0;
  }
  return all;
}

Connection::Progress Exchange::pass_time(Instant until, const std::function<bool()>& is_over) {
  skipped_all_ = false;
  note(instance_.prove_asleep([&] { return check_far_ends(); }));
  if (!doubt_) return is_over && is_over() ? Connection::Progress{} : skip(until);
  if (!doubt_->passing || yields_++ >= yields_before_sleep) return wait(until);
  std::this_thread::yield();
  return pump(at_once);
}

Connection::Progress Exchange::skip(Instant until) {
  // All that the server wrote before we looked at it is ours to read by now.
  if (const auto progress = pump(at_once); progress.woke) return progress;
  const Nanos before = instance_.skipped();
  const SkippingClock::Skip outcome = instance_.skip(until);
  slept_ += instance_.skipped() - before;
  skipped_all_ = outcome == SkippingClock::Skip::whole_way;
  if (outcome != SkippingClock::Skip::to_deadline) return {};
  stirred_ = Clock::now();
  yields_ = 0;
  return pump(stirred_ + usual_reaction);
}

Connection::Progress Exchange::wait(Instant until) {
  if (!(doubt_ && doubt_->passing) && !instance_.is_running()) asleep_since_ = Clock::now();
  if (asleep_since_ && *asleep_since_ - stirred_ > long_wait) lane_.rest();
  const auto progress = pump(std::min(until - instance_.skipped(), next_look(stirred_)));
  slept_ = slept();
  asleep_since_.reset();
  return progress;
}

MaybeDoubt Exchange::check_far_ends() {
  for (Connection& connection : connections_) {
    const auto resting = connection.resting_far_end();
    if (resting && !instance_.may_have_touched(*resting)) continue;
    const FarEnd far = connection.far_end(lane_.diag);
    if (far.inode != 0) instance_.trust_socket(far.inode);
    if (!far.delivered && !far.refuses_more) return Doubt{"what we sent had not reached it"};
    if (far.gone && connection.is_reading()) return Doubt{"the end of a connection was on its way"};
    if (!far.flushed && !(far.stalled && !connection.is_reading() && instance_.can_stall())) {
      return Doubt{"the kernel held bytes that it had written"};
    }
  }
  return std::nullopt;
}

bool Exchange::await(const std::function<bool()>& condition, Instant end) {
  for (int tries = 0;; ++tries) {
    if (tries < yields_before_sleep) std::this_thread::yield();
    if (condition()) return true;
    if (now() >= end) return false;
    tries + 1 < yields_before_sleep ? pump(at_once) : pass_time(end, condition);
  }
}

void Exchange::await_sleep() {
  await([&] { return !instance_.is_running(); }, now() + idle_);
}

Connection& Exchange::connect(std::size_t index, Instant deadline) {
  if (index < connections_.size()) connections_[index].dismiss(true);
  std::unique_ptr<Link> link = instance_.connect();
  const auto is_open = [&] {
    try {
      if (link->open()) return true;
      if (now() >= deadline) throw Error("no answer within the timeout");
    } catch (const Error& error) {
      if (connections_.empty())
        throw instance_.failure(std::string{"does not accept connections: "} + error.what());
      link.reset();
    }
    return !link;
  };
  for (bool first = true; link && !is_open(); first = false) first ? pump(at_once) : wait(deadline);
  if (index == connections_.size()) connections_.emplace_back(nullptr);
  Connection& connection = connections_[index] = Connection{std::move(link)};
  if (connections_.size() == many_connections) instance_.follow_every_call();
  // What a server does on accepting, such as hanging up, must not race with our first write.
  await_sleep();
  if (instance_.server().transport == Transport::tls && connection.is_reading()) {
    // Nor must its session tickets: to close with those unread would reset the connection.
    await_reading(connection);
    while (pump(at_once).woke && connection.received.size() == 0 && now() < deadline) continue;
  }
  return connection;
}

bool Exchange::write(Connection& connection, std::string_view bytes, Instant deadline) {
  connection.send(bytes);
  while (connection.is_writing()) {
    if (now() >= deadline || flooded_) return false;
    if (!pump(Clock::now() + usual_reaction).moved) pass_time(deadline);
  }
  return true;
}

bool Exchange::await_reading(Connection& connection) {
  if (instance_.is_out_of_sight()) listen_for(std::min(idle_, blind_pause));
  return await([&] { return connection.far_end(lane_.diag).consumed && !instance_.is_running(); },
               now() + idle_);
}

void Exchange::listen_for(Duration duration, std::optional<Duration> patience) {
  const Instant end = now() + duration;
  const Instant real_end = patience ? Clock::now() + *patience : never;
  do {
    if (instance_.has_clock()) {
      pass_time(end);
    } else {
      note(instance_.obstacle() ? instance_.obstacle() : lane_.machine_limit());
      wait(end);
    }
  } while (now() < end && (Clock::now() < real_end || !doubt_ || doubt_->passing));
  // A timer that was due at the very end belongs to this step, and must not race with the next.
  if (!doubt_ && !skipped_all_) await_sleep();
  if (!skipped_all_) pump(at_once);
}

void Exchange::leave() {
  for (Connection& connection : connections_) connection.dismiss(connection.end() == Ending::open);
  await_sleep();
  pump(at_once);
}

bool Exchange::has_accepted() {
  instance_.has_accepted = instance_.has_accepted || std::ranges::any_of(connections_, [&](Connection& one) {
                             const bool ended = one.end() == Ending::fin || one.end() == Ending::reset;
                             return one.received.size() > 0 || ended || one.far_end(lane_.diag).accepted;
                           });
  return instance_.has_accepted || connections_.empty();
}

Window::State Exchange::run_window(Instant deadline, const std::function<bool()>& is_met) {
  Window window{now(), idle_, deadline};
  skipped_all_ = false;
  for (auto progress = pump(Clock::now() + usual_reaction);;) {
    Window::Sight sight{.now = now(), .moved = progress.moved};
    if (!sight.moved && window.is_silent(sight.now)) {
      if (!skipped_all_) {
        sight.working = instance_.is_running();
        sight.moved = pump(at_once).moved;
      }
      sight.met = is_met();
    }
    sight.flooded = std::exchange(flooded_, false);
    const Window::State state = window.observe(sight);
    if (window.is_over()) {
      if (sight.working) instance_.give_up_on_running();
      return state;
    }
    // The step ends as soon as a server that is finishing its work sleeps, so there is nothing to skip.
    progress = state == Window::State::finishing ? wait(deadline) : pass_time(window.next_change());
  }
}

Window::State Exchange::listen(Instant deadline, const std::function<bool()>& is_met) {
  const Window::State state = run_window(deadline, is_met);
  if (has_accepted()) return state;
  // A server that listens long before it serves must not pass for one that has nothing to say.
  if (!await([&] { return has_accepted(); }, deadline))
    throw instance_.failure("listens, but does not accept connections");
  return run_window(deadline, is_met);
}

}  // namespace wireprobe
