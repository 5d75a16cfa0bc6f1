#include <sys/ioctl.h>

#include "probe/engine/link/link.hpp"

namespace wireprobe {
namespace {

class PipeLink : public Link {
 public:
  PipeLink(Reactor& reactor, Streams& streams) {
    Pipe input = make_pipe();
    Pipe output = make_pipe();
    to_child_.emplace(reactor, std::move(input.write_end));
    from_child_.emplace(reactor, std::move(output.read_end));
    streams[0] = std::move(input.read_end);
    streams[1] = std::move(output.write_end);
  }

  void watch(bool reading, bool writing) override {
    if (reading) from_child_->watch_reading();
    if (writing && to_child_) to_child_->watch_writing();
  }
  bool take_readable() override { return from_child_->take_ready(); }
  bool take_writable() override { return to_child_ && to_child_->take_ready(); }

  Input read(std::span<char> buffer) override {
    const ssize_t count = ::read(from_child_->get(), buffer.data(), buffer.size());
    if (count > 0) return {.bytes = std::string_view(buffer.data(), count)};
    return count == 0 ? Input{.end = Ending::fin} : Input{};
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    if (!to_child_) return std::nullopt;
    has_input_ = has_input_ || !bytes.empty();
    const ssize_t count = ::write(to_child_->get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EAGAIN) return std::nullopt;
    written_ += std::max<ssize_t>(count, 0);
    return std::max<ssize_t>(count, 0);
  }

  void shutdown() override {
    if (!to_child_) return;
    const std::string path = "/proc/self/fd/" + std::to_string(to_child_->get());
    peephole_ = Fd{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    to_child_.reset();
  }

  void close(bool /*reset*/) override {
    shutdown();
    from_child_.reset();
  }

  bool is_unread() override { return has_input_ && unread() == written_; }
  FarEnd far_end(SockDiag& /*diag*/) override { return {.consumed = !to_child_ || unread() == 0}; }

 private:
  std::size_t unread() const {
    int count = 0;
    ::ioctl(to_child_ ? to_child_->get() : peephole_.get(), FIONREAD, &count);
    return count;
  }

  bool has_input_ = false;  ///< To refuse an empty input is an answer like any other.
  std::size_t written_ = 0;
  Fd peephole_;  ///< A read end of the input, to count what is left in it once our own end is closed.
  std::optional<Descriptor> to_child_;
  std::optional<Descriptor> from_child_;
};

}  // namespace

std::unique_ptr<Link> make_pipe_link(Reactor& reactor, Streams& streams) {
  return std::make_unique<PipeLink>(reactor, streams);
}

}  // namespace wireprobe
