#include "probe/engine/reactor.hpp"

#include <algorithm>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>

#include "probe/engine/interrupt.hpp"

namespace wireprobe {

using namespace std::chrono_literals;

constexpr Clock::duration longest_sleep = 50ms;  // how soon Ctrl-C is noticed

struct Reactor::Loop {
  asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  asio::steady_timer timer{context};
};

Reactor::Reactor() : loop_(std::make_unique<Loop>()) {}
Reactor::~Reactor() = default;

asio::io_context& Reactor::context() { return loop_->context; }

bool Reactor::run(Instant until) {
  check_interrupt();
  if (loop_->context.poll() > 0) return true;
  const Instant now = Clock::now();
  if (until <= now) return false;
  // run_one_until() would round up to whole milliseconds.
  loop_->timer.expires_at(std::min(until, now + longest_sleep));
  loop_->timer.async_wait([](const asio::error_code& /*error*/) {});
  const std::size_t ran = loop_->context.run_one();
  loop_->timer.cancel();
  // One of those handlers is the timer's.
  return ran + loop_->context.poll() > 1;
}

struct Descriptor::Stream : asio::posix::stream_descriptor {
  using basic_stream_descriptor::basic_stream_descriptor;
};

Descriptor::Descriptor(Reactor& reactor, Fd fd)
    : stream_(std::make_unique<Stream>(reactor.context(), fd.release())) {
  stream_->non_blocking(true);
}
Descriptor::~Descriptor() = default;

int Descriptor::get() const { return stream_->native_handle(); }
void Descriptor::watch_reading() { readiness_.watch(*stream_, Stream::wait_read); }
void Descriptor::watch_writing() { readiness_.watch(*stream_, Stream::wait_write); }

Instant next_look(Instant since, int looks_per_doubling) {
  const Instant now = Clock::now();
  return now + std::clamp<Clock::duration>((now - since) / looks_per_doubling, 40us, longest_sleep);
}

}  // namespace wireprobe
