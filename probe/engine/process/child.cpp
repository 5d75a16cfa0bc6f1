#include "probe/engine/process/child.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "probe/engine/clock/skipping_clock.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t kept_log_bytes = 16 * 1024;
constexpr std::size_t pipe_capacity = 64 * 1024;

}  // namespace

Fd duplicate(int fd) {
  Fd copy{::fcntl(fd, F_DUPFD_CLOEXEC, 3)};
  if (!copy) fail_to("copy a descriptor");
  return copy;
}

Child::Child(Reactor& reactor, const KeeperHandle& keeper, Launch launch, Streams streams,
             SkippingClock* clock)
    : keeper_(keeper.pid),
      clock_(clock),
      folder_(launch.folder),
      channel_(reactor, duplicate(keeper.channel.get())) {
  Pipe log = make_pipe();
  log_pipe_.emplace(reactor, std::move(log.read_end));
  if (!streams[0]) streams[0] = Fd{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
  if (!streams[0]) fail_to("open /dev/null");
  const auto or_log = [&](const Fd& stream) { return (stream ? stream : log.write_end).get(); };
  const std::array fds{streams[0].get(), or_log(streams[1]), or_log(streams[2])};
  if (!send_packet(channel_.get(), encode({Order::Type::start, std::move(launch)}), fds)) {
    fail_to("start a command");
  }
}

void Child::watch() {
  channel_.watch_reading();
  if (log_pipe_) log_pipe_->watch_reading();
}

bool Child::service() {
  const bool printed = log_pipe_ && log_pipe_->take_ready() && read_log();
  if (!channel_.take_ready()) return printed;
  Notice notice;
  ssize_t size = 0;
  while ((size = ::recv(channel_.get(), &notice, sizeof notice, 0)) > 0) {
    using enum Notice::Type;
    if (notice.type == not_started) fail_to("start a shell in " + folder_, notice.value);
    if (notice.type == set_a_timer) news_.set_a_timer = true;
    if (notice.type == exited) news_.exited = notice.exit;
    if (notice.type == faulted) news_.faulted = notice.exit;
    if (notice.type == emptied) news_.emptied = notice.exit;
  }
  if (size == 0) throw Error("the process that watches over the command was killed");
  return true;
}

bool Child::read_log() {
  std::array<char, pipe_capacity> buffer;
  const ssize_t size = ::read(log_pipe_->get(), buffer.data(), buffer.size());
  if (size == 0) log_pipe_.reset();
  if (size <= 0) return false;
  if (log_.size() > 2 * kept_log_bytes) log_.erase(0, log_.size() - kept_log_bytes);
  log_.append(buffer.data(), size);
  return true;
}

bool Child::stop() noexcept {
  if (stopped_) return *stopped_;
  stopped_ = false;
  send_packet(channel_.get(), encode({gently_ ? Order::Type::terminate : Order::Type::kill}));
  // Not through the reactor, since this must also finish after Ctrl-C.
  for (Notice notice; notice.type != Notice::Type::stopped;) {
    pollfd events[] = {{channel_.get(), POLLIN},
                       {log_pipe_ ? log_pipe_->get() : -1, POLLIN},
                       {clock_ != nullptr ? clock_->descriptor() : -1, POLLIN}};
    ::poll(events, std::size(events), -1);
    if (events[1].revents != 0) read_log();
    if (events[2].revents != 0) clock_->fire();
    if (events[0].revents != 0 && ::recv(channel_.get(), &notice, sizeof notice, 0) <= 0) return false;
    stopped_ = notice.type == Notice::Type::stopped && notice.value == 0;
  }
  return *stopped_;
}

std::string last_output(std::string_view log, const Mask& mask) {
  constexpr std::size_t most_bytes = 2000;
  constexpr int most_lines = 12;
  Bytes text = mask.apply(Bytes{log});
  std::erase(text, '\r');
  text.erase(text.find_last_not_of(" \t\n") + 1);
  if (text.empty()) return "\n  it printed nothing";
  if (text.size() > most_bytes) text.erase(0, text.size() - most_bytes);
  std::string lines;
  for (int count = 0; count < most_lines && !text.empty(); ++count) {
    const std::size_t start = text.rfind('\n') + 1;
    lines.insert(0, "\n    " + text.substr(start));
    text.erase(start == 0 ? 0 : start - 1);
  }
  return "\n  last output:" + lines;
}

}  // namespace wireprobe
