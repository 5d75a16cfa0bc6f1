#pragma once

#include <memory>

#include "probe/engine/habits.hpp"
#include "probe/engine/lane.hpp"
#include "probe/engine/link/link.hpp"
#include "probe/engine/proof/descriptors.hpp"

namespace wireprobe {

/// The earliest time at which a server may start.
struct NotBefore {
  Instant on_its_clock;  ///< The skipping clock starts ahead to meet this.
  Instant really;        ///< For any other server.
};

/// One start of a server, or the stand-in for one that has an `address`.
class Instance {
 public:
  /// Returns when the server is ready. Throws Error with its command, status and last output.
  static std::unique_ptr<Instance> start(Lane& lane, const Server& server, Habits& habits, CaptureMode mode,
                                         NotBefore not_before = {});

  /// Throws Error unless it has gone and its port is free. The destructor stops it without a word.
  void stop();

  /// A link that is yet to open, or none if the transport has no more.
  std::unique_ptr<Link> connect();

  void watch();
  /// Takes in its output and the news of its processes, and says whether there was any. Fires the timers that
  /// are due. Throws Untraceable.
  bool service();
  /// Keeps doing that until `until`, or until there is some.
  void attend(Instant until);

  /// Whether it is at work. One that always is counts as not.
  bool is_running();
  /// From now on, until it is seen asleep, it is not waited for because it is running.
  void give_up_on_running() { spins_ = true; }

  /// Why real time has to pass for now, whatever it does.
  MaybeDoubt obstacle() const;
  /// No doubt if nothing but a deadline that we hold can stir its processes, and if `look_at_links`, called
  /// while they slept, had none. The caller must then find nothing new in the reactor. Throws Untraceable.
  MaybeDoubt prove_asleep(const std::function<MaybeDoubt()>& look_at_links);
  /// After that, lets its time pass up to `until` or its next deadline.
  SkippingClock::Skip skip(Instant until);

  bool has_clock() const { return clock_ != nullptr; }
  /// How far its time is ahead of the real one, and how much of that it had when it started.
  Nanos skipped() const { return clock_ != nullptr ? clock_->offset() : cut_short_; }
  Nanos head_start() const { return head_start_; }
  Instant now() const { return Clock::now() + skipped(); }
  /// The first of its deadlines that we hold.
  Instant next_due() const { return clock_ != nullptr ? clock_->next_due() : never; }
  WallTime wall_time() const;
  void begin_probe();
  /// For `look_at_links`.
  bool may_have_touched(std::uint64_t inode) const { return descriptors_->may_have_touched(inode); }
  /// Whether a connection that we do not read from is known to stay as it is.
  bool can_stall() const { return clock_ != nullptr && !clock_->limits_stalls(); }
  void follow_every_call();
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
  /// What this machine keeps us from doing for it, for a notice; or nothing.
  const std::string& machine_limit() const { return machine_limit_; }

  bool has_accepted = false;  ///< Set by whoever sees it take a connection.

 private:
  Instance(Lane& lane, const Server& server);
  void launch(Oversight oversight, NotBefore not_before);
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
  SkippingClock* clock_ = nullptr;
  std::uint64_t stops_before_proof_ = 0;
  Nanos head_start_{};
  Nanos cut_short_{};  ///< The time that steps would have taken, had they not ended early with no clock.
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
