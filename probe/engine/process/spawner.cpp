#include "probe/engine/process/spawner.hpp"

#include <sys/prctl.h>

#include <thread>

#include "probe/engine/clock/filter.hpp"

namespace wireprobe {
namespace {

void await(sem_t& semaphore) {
  while (::sem_wait(&semaphore) != 0) continue;
}

}  // namespace

Spawner::Spawner() {
  ::sem_init(&asked_, 0, 0);
  ::sem_init(&answered_, 0, 0);
  std::thread{[this] { serve(); }}.detach();
  await(answered_);
}

pid_t Spawner::run(const std::function<pid_t()>& start) {
  start_ = &start;
  ::sem_post(&asked_);
  await(answered_);
  return started_;
}

void Spawner::serve() {
  id_ = ::gettid();
  error_ = install_clock_filter();
  // Some servers, such as Valkey, tell the time from that counter.
  if (error_ == 0 && ::prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0) != 0) error_ = errno;
  while (true) {
    ::sem_post(&answered_);
    await(asked_);
    started_ = (*start_)();
  }
}

}  // namespace wireprobe
