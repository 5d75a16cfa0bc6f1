#include "probe/engine/exchange.hpp"

#include <algorithm>
#include <thread>

#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Instant at_once{};
constexpr Duration long_wait = 3ms;
constexpr Duration blind_pause = 50ms;  // between writes to a server that we cannot watch

/// A server that we woke, or that woke us, is often on our processor and all but done. Yielding to it is
/// much cheaper than a timer.
constexpr int yields_before_sleep = 3;

/// Whether a step's `until` is settled, without searching a long reply anew after every read.
class Awaited {
 public:
  explicit Awaited(const Listening& listening) : own_(listening.own) {
    if (listening.until) regex_.emplace(*listening.until);
  }

  bool is_settled(bool must_be_exact) {
    if (!regex_ || own_->end() != Ending::open) return true;
    constexpr std::size_t short_reply = 4096;
    const std::size_t size = own_->received.size();
    if (size == searched_ || !(must_be_exact || size <= short_reply || size / 2 > searched_)) return false;
    searched_ = size;
    if (regex_->search(own_->received)) regex_.reset();
    return !regex_;
  }

 private:
  const Connection* own_;
  std::optional<Regex> regex_;
  std::optional<std::size_t> searched_;
};

}  // namespace

Exchange::~Exchange() {
  for (Connection& connection : connections_) connection.dismiss(false);
}

Connection::Progress Exchange::pump(Instant until) {
  Connection::Progress all;
  const auto service = [&] {
    all.woke = instance_.service() || all.woke;
    for (Connection& connection : connections_) {
      const auto progress = connection.service(lane_.buffer);
      all = {.woke = all.woke || progress.woke, .moved = all.moved || progress.moved};
      flooded_ = flooded_ || (progress.moved && connection.flooded());
    }
  };
  service();  // A connection that has just been resumed may have been ready for long.
  instance_.watch();
  for (Connection& connection : connections_) connection.watch();
  lane_.reactor.run(all.woke ? at_once : until);
  service();
  return all;
}

Connection::Progress Exchange::wait(Instant since, Instant until) {
  if (!lane_.is_resting() && Clock::now() - since > long_wait && !instance_.is_running()) lane_.rest();
  return pump(lane_.is_resting() ? until : std::min(until, next_look(since)));
}

template <typename Condition>
bool Exchange::await(Condition condition) {
  const Instant since = Clock::now();
  for (int tries = 0;; ++tries) {
    if (tries < yields_before_sleep) std::this_thread::yield();
    if (condition()) return true;
    if (Clock::now() - since >= idle_) return false;
    wait(since, tries + 1 < yields_before_sleep ? at_once : next_look(since));
  }
}

Connection& Exchange::connect(Instant deadline) {
  const Instant since = Clock::now();
  std::unique_ptr<Link> link = instance_.connect();
  const auto is_open = [&] {
    try {
      if (link->open()) return true;
      if (Clock::now() >= deadline) throw Error("no answer within the timeout");
    } catch (const Error& error) {
      if (connections_.empty())
        throw instance_.failure(std::string{"does not accept connections: "} + error.what());
      link.reset();
    }
    return !link;
  };
  while (link && !is_open()) wait(since, deadline);
  Connection& connection = connections_.emplace_back(std::move(link));
  // What a server does on accepting, such as hanging up, must not race with our first write.
  await([&] { return !instance_.is_running(); });
  return connection;
}

bool Exchange::write(Connection& connection, std::string_view bytes, Instant deadline) {
  connection.send(bytes);
  for (Instant since = Clock::now(); connection.is_writing();) {
    if (Clock::now() >= deadline || flooded_) return false;
    if (wait(since, deadline).moved) since = Clock::now();
  }
  return true;
}

bool Exchange::await_reading(Connection& connection) {
  if (instance_.is_out_of_sight()) listen_for(std::min(idle_, blind_pause));
  return await([&] { return connection.far_end(lane_.diag).consumed && !instance_.is_running(); });
}

void Exchange::listen_for(Duration duration) {
  const Instant since = Clock::now();
  do {
    wait(since, since + duration);
  } while (Clock::now() < since + duration);
}

void Exchange::leave() {
  for (Connection& connection : connections_) connection.dismiss(connection.end() == Ending::open);
  await([&] { return !instance_.is_running(); });
  pump(at_once);
}

MaybeDoubt Exchange::check_far_ends() {
  for (Connection& connection : connections_) {
    const FarEnd far = connection.far_end(lane_.diag);
    if (far.inode != 0) instance_.trust_socket(far.inode);
    if (far.gone && connection.is_reading()) return Doubt{"the end of a connection was on its way"};
    if (!far.flushed) return Doubt{"the kernel held bytes that it had written"};
  }
  return std::nullopt;
}

MaybeDoubt Exchange::prove_done(Instant horizon) {
  if (auto obstacle = instance_.obstacle()) return obstacle;
  for (Connection& connection : connections_) {
    if (!connection.is_delivered(lane_.diag)) return Doubt{"what we sent had not reached it"};
  }
  return instance_.prove_idle(horizon, [&] { return check_far_ends(); });
}

/// A server that listens long before it serves must not pass for one that has nothing to say.
bool Exchange::awaits_accept(Instant deadline) {
  instance_.has_accepted = instance_.has_accepted || std::ranges::any_of(connections_, [&](Connection& one) {
                             const bool ended = one.end() == Ending::fin || one.end() == Ending::reset;
                             return !one.received.empty() || ended || one.far_end(lane_.diag).accepted;
                           });
  if (instance_.has_accepted || connections_.empty()) return false;
  if (Clock::now() < deadline && (patient_ || prove_done(deadline))) return true;
  if (connections_.front().far_end(lane_.diag).accepted || pump(at_once).woke) return true;
  throw instance_.failure("listens, but does not accept connections");
}

StepEnd Exchange::listen(const Listening& listening) {
  Awaited awaited{listening};
  Instant quiet_since = Clock::now();
  bool heard = false;
  int yields = 0;
  MaybeDoubt doubt;
  // A reply is on its way more often than not, and looking before it comes would be wasted.
  for (auto progress = pump(quiet_since + 200us);;) {
    const Instant now = Clock::now();
    if (std::exchange(flooded_, false) || (progress.moved && quiet_since > listening.deadline)) {
      return {.timeout = true};
    }
    if (progress.moved) {
      heard = true;
      quiet_since = now;
      yields = 0;
    }
    const bool silent = now >= quiet_since + idle_;
    const bool settled = awaited.is_settled(silent);
    const bool late = now >= listening.deadline;
    if (!patient_)
      doubt = prove_done(std::max(now, settled ? now : listening.deadline) + idle_ + listening.later);
    const bool proved = !patient_ && !doubt;
    const bool running = !proved && silent && instance_.is_running();

    if (proved || (silent && (late || (settled && !running)))) {
      // All that the server wrote before we looked at it is ours to read by now.
      progress = pump(at_once);
      if (proved ? progress.woke : progress.moved) continue;
      if (!awaits_accept(listening.deadline)) {
        if (running) instance_.give_up_on_running();
        return {
            .timeout = !awaited.is_settled(true) || (running && !heard),
            .waited_because = proved ? std::nullopt : std::optional{doubt ? doubt->reason : "of --patient"}};
      }
      progress = wait(quiet_since, Clock::now() + long_wait);
      quiet_since = Clock::now();
    } else if (doubt && doubt->passing && yields++ < yields_before_sleep) {
      std::this_thread::yield();
      progress = pump(at_once);
    } else {
      const Instant window_end = silent ? std::max(now, listening.deadline) : quiet_since + idle_;
      const bool worth_a_look = running || (!patient_ && !instance_.obstacle());
      progress = wait(quiet_since, worth_a_look ? std::min(window_end, next_look(quiet_since)) : window_end);
    }
  }
}

}  // namespace wireprobe
