#pragma once

#include <atomic>
#include <memory>

#include "probe/engine/kernel/descriptors.hpp"
#include "probe/engine/lane.hpp"
#include "probe/engine/link/link.hpp"

namespace wireprobe {

/// What earlier starts of a server have shown. Lanes share it.
struct Habits {
  std::atomic<bool> takes_filter{false};
  std::atomic<bool> fails_with_filter{false};
  std::atomic<bool> spins{false};      ///< It did not fall asleep after starting.
  std::atomic<std::size_t> memory{0};  ///< In bytes, once it has served a probe.
};

/// One start of a server, or the stand-in for one that has an `address`.
class Instance {
 public:
  /// Returns when the server is ready. Throws Error with its command, status and last output.
  static std::unique_ptr<Instance> start(Lane& lane, const Server& server, Habits& habits, CaptureMode mode);

  /// Throws Error unless it has gone and its port is free. The destructor stops it without a word.
  void stop();

  /// A link that is yet to open, or none if the transport has no more.
  std::unique_ptr<Link> connect();

  void watch();
  /// Takes in its output and the news of its processes, and says whether there was any.
  bool service();
  /// Keeps doing that until `until`, or until there is some.
  void attend(Instant until);

  /// Whether it is at work. One that always is counts as not.
  bool is_running();
  /// From now on, until it is seen asleep, it is not waited for because it is running.
  void give_up_on_running() { spins_ = true; }

  /// Why no step of this instance can end early, if that is so.
  MaybeDoubt obstacle() const;
  /// No doubt if nothing in its processes will stir before `horizon`, and if `look_at_links`, called while
  /// they slept, had none. The caller must then find nothing new in the reactor.
  MaybeDoubt prove_idle(Instant horizon, const std::function<MaybeDoubt()>& look_at_links);
  void trust_socket(std::uint64_t inode) { descriptors_->trust_socket(inode); }

  std::optional<Exit> ending() const;
  /// Whether it can take another probe.
  bool is_serving();
  /// Whether the process that reads our bytes is one that we cannot see.
  bool is_out_of_sight() const { return !program_; }
  /// `problem`, with the command and its last output.
  Error failure(const std::string& problem);

  /// The process below which all of its own are, or 0 if we did not start it.
  pid_t keeper() const { return child_ ? child_->keeper() : 0; }
  const Server& server() const { return server_; }
  const Endpoint& endpoint() const { return endpoint_; }
  const Mask& mask() const { return mask_; }
  std::string program() const { return program_.value_or(""); }
  /// Why this machine does not let us tell when a server is done, if that is so.
  const std::string& machine_limit() const { return machine_limit_; }

  bool has_accepted = false;  ///< Set by whoever sees it take a connection.

 private:
  Instance(Lane& lane, const Server& server);
  void launch(bool with_timer_filter);
  std::optional<Listener> find_listener();
  std::string place_name() const;
  void await_listener(Duration startup);
  void await_sleep(Habits& habits);
  void require_alive();

  Lane& lane_;
  const Server& server_;
  Endpoint endpoint_;
  Mask mask_;
  std::vector<Address> addresses_;
  std::unique_ptr<Link> stdio_;
  std::optional<Child> child_;
  std::optional<Tree> tree_;
  std::optional<DescriptorCheck> descriptors_;
  std::optional<std::string> program_;
  std::string machine_limit_;
  MaybeDoubt obstacle_;
  Instant launched_;
  std::uint64_t listener_inode_ = 0;
  bool spins_ = false;
};

}  // namespace wireprobe
