#include "probe/engine/clock/server_time.hpp"

#include <algorithm>

namespace wireprobe {
namespace {

using std::chrono::seconds;

constexpr std::int64_t century = 100LL * 365 * 24 * 3600;
constexpr long nanos_per_second = 1'000'000'000;

std::uint64_t real_counter() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

/// The counter and the clock at one instant.
struct Reading {
  std::uint64_t counter = 0;
  Instant time;
};

/// The tightest of a few tries, since we can be preempted between the two.
Reading read_both() {
  Reading best;
  std::uint64_t narrowest = UINT64_MAX;
  for (int tries = 0; tries < 3; ++tries) {
    const std::uint64_t before = real_counter();
    const Instant time = Clock::now();
    const std::uint64_t width = real_counter() - before;
    if (width < narrowest) best = {before + width / 2, time};
    narrowest = std::min(narrowest, width);
  }
  return best;
}

const Reading first_reading = read_both();

double counts_per_nanosecond() {
  const Reading now = read_both();
  return static_cast<double>(now.counter - first_reading.counter) /
         static_cast<double>(Nanos{now.time - first_reading.time}.count());
}

}  // namespace

Nanos length_of(const timespec& time) {
  return seconds{std::clamp<std::int64_t>(time.tv_sec, -century, century)} + Nanos{time.tv_nsec};
}
Nanos length_of(const timeval& time) { return length_of(timespec{time.tv_sec, time.tv_usec * 1000}); }

bool is_valid(const timespec& time) {
  return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < nanos_per_second;
}
bool is_valid(const timeval& time) {
  return time.tv_sec >= 0 && time.tv_usec >= 0 && time.tv_usec < nanos_per_second / 1000;
}

timespec to_timespec(Nanos length) {
  return {length.count() / nanos_per_second, length.count() % nanos_per_second};
}
timeval to_timeval(Nanos length) {
  const timespec time = to_timespec(length);
  return {time.tv_sec, time.tv_nsec / 1000};
}

Nanos ServerTime::read(clockid_t clock) const {
  timespec time{};
  ::clock_gettime(clock, &time);
  return seconds{time.tv_sec} + Nanos{time.tv_nsec} + offset_;
}

Instant ServerTime::when(clockid_t clock, const timespec& time) const {
  const timespec shown = to_timespec(read(clock));
  return now() + length_of(timespec{time.tv_sec - shown.tv_sec, time.tv_nsec - shown.tv_nsec});
}

std::uint64_t ServerTime::read_counter() const { return real_counter() + counter_offset_; }

void ServerTime::skip(Nanos length) {
  offset_ += length;
  counter_offset_ +=
      static_cast<std::uint64_t>(static_cast<double>(length.count()) * counts_per_nanosecond());
}

}  // namespace wireprobe
