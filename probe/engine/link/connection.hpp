#pragma once

#include "probe/engine/link/inbox.hpp"
#include "probe/engine/link/link.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe {

/// The most that one connection may bring in one step.
constexpr std::size_t capture_limit = std::size_t{128} << 20;

/// How much of a flood is left in `received`.
constexpr std::size_t start_of_flood = 128 * 1024;

/// A link, with what is yet to be written to it and what has been read from it.
class Connection {
 public:
  /// Takes a link that is open. With none, the connection was refused.
  explicit Connection(std::unique_ptr<Link> link);

  /// Begins to write. The bytes must stay in place while is_writing().
  void send(std::string_view bytes);
  bool is_writing() const { return !unwritten_.empty() && !write_failed_; }
  /// Gives up on the write, and returns how many of its bytes are left.
  std::size_t finish_write();

  /// shutdown, close, reset, pause or resume.
  void act(Action action);
  void start_tls(const Server& server);
  /// Closes it after a probe, so that the server's port is not left in TIME_WAIT.
  void dismiss(bool server_stays);

  void watch();
  struct Progress {
    bool woke = false;   ///< The link was ready, if only with a TLS record of its own.
    bool moved = false;  ///< Bytes went either way, or it ended.
  };
  Progress service(std::span<char> buffer);

  FarEnd far_end(SockDiag& diag);
  /// The inode of the far end, if that had nothing on its way when last asked and we have done nothing since.
  std::optional<std::uint64_t> resting_far_end() const { return resting_far_end_; }

  bool is_unread() { return link_ && link_->is_unread(); }
  bool is_reading() const { return end_ == Ending::open && !paused_ && !flooded_; }
  Ending end() const { return end_; }
  /// It has brought more than capture_limit, and is read no further.
  bool flooded() const { return flooded_; }

  Inbox received;                  ///< The caller takes these away after each step.
  std::vector<std::size_t> reads;  ///< The lengths that make up `received`.
  std::vector<std::string> remarks;
  std::string alert;

 private:
  bool write_some();
  void close(bool reset);

  std::unique_ptr<Link> link_;
  std::string_view unwritten_;
  Ending end_;
  bool closed_;
  bool paused_ = false;
  bool flooded_ = false;
  bool write_failed_ = false;
  std::optional<std::uint64_t> resting_far_end_;
  bool far_end_gone_;
};

}  // namespace wireprobe
