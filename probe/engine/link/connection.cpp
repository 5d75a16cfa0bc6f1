#include "probe/engine/link/connection.hpp"

#include <algorithm>

namespace wireprobe {

Connection::Connection(std::unique_ptr<Link> link)
    : link_(std::move(link)),
      end_(link_ ? Ending::open : Ending::refused),
      closed_(!link_),
      far_end_gone_(!link_) {}

void Connection::send(std::string_view bytes) {
  unwritten_ = bytes;
  write_failed_ = closed_;
  if (!closed_) write_some();
}

bool Connection::write_some() {
  const auto count = link_->write(unwritten_);
  write_failed_ = !count;
  unwritten_.remove_prefix(count.value_or(0));
  resting_far_end_.reset();
  return count != 0;
}

std::size_t Connection::finish_write() { return std::exchange(unwritten_, {}).size(); }

void Connection::act(Action action) {
  if (closed_) return;
  switch (action) {
    case Action::pause: paused_ = true; return;
    case Action::resume: paused_ = false; return;
    case Action::shutdown:
      link_->shutdown();
      resting_far_end_.reset();
      return;
    case Action::close: return close(false);
    case Action::reset: return close(true);
    case Action::send:
    case Action::connect:
    case Action::starttls:
    case Action::wait: return;
  }
}

void Connection::start_tls(const Server& server) {
  if (closed_ || end_ != Ending::open) return;
  link_ = link_->start_tls(server);
  resting_far_end_.reset();
}

void Connection::dismiss(bool server_stays) {
  // A server that stays gets an ordinary goodbye: many do not survive a reset.
  if (!closed_) close(!server_stays);
}

void Connection::close(bool reset) {
  link_->close(reset);
  closed_ = true;
  resting_far_end_.reset();
  if (end_ == Ending::open) end_ = Ending::closed;
}

void Connection::watch() {
  if (!closed_) link_->watch(is_reading(), is_writing());
}

Connection::Progress Connection::service(std::span<char> buffer) {
  Progress progress;
  if (is_reading() && link_->take_readable()) {
    const Link::Input input = link_->read(buffer);
    progress = {.woke = true, .moved = input.bytes || input.end};
    end_ = input.end.value_or(end_);
    if (!progress.moved) resting_far_end_.reset();  // TLS may have answered a record of the handshake.
    flooded_ = input.bytes && received.size() + input.bytes->size() > capture_limit;
    if (!input.alert.empty()) alert = input.alert;
    if (!input.remark.empty() && std::ranges::count(remarks, input.remark) == 0)
      remarks.emplace_back(input.remark);
    if (flooded_) {
      received.keep_start(start_of_flood);
    } else if (input.bytes) {
      received.append(*input.bytes);
      reads.push_back(input.bytes->size());
    }
  }
  if (is_writing() && link_->take_writable() && write_some()) progress = {.woke = true, .moved = true};
  return progress;
}

FarEnd Connection::far_end(SockDiag& diag) {
  if (far_end_gone_) return {.gone = true};
  const FarEnd far = link_->far_end(diag);
  far_end_gone_ = far.gone && end_ != Ending::open;
  resting_far_end_ = far.inode != 0 && far.delivered && far.flushed ? std::optional{far.inode} : std::nullopt;
  return far;
}

}  // namespace wireprobe
