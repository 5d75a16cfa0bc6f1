#include "probe/engine/process/nursery.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "probe/engine/process/keeper.hpp"
#include "probe/engine/scratch.hpp"

namespace wireprobe {
namespace {

constexpr int channel_number = 3;

/// Leaves a process that holds only its channel, and that signals meant for wireprobe do not reach.
void detach(const Fd& channel) {
  ::setsid();
  ::prctl(PR_SET_NAME, "server-keeper");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD}) std::signal(signal, SIG_IGN);
  ::dup2(channel.get(), channel_number);
  ::closefrom(channel_number + 1);
  const Fd nowhere{::open("/dev/null", O_RDWR)};
  for (int stream = 0; stream < channel_number; ++stream) ::dup2(nowhere.get(), stream);
}

[[noreturn]] void run_nursery(const Fd& channel, const std::string& scratch_root) {
  detach(channel);
  while (auto request = receive_packet(channel_number)) {
    if (request->fds.empty() || ::fork() != 0) continue;
    ::close(channel_number);
    run_keeper(std::move(request->fds.front()), static_cast<Oversight>(request->bytes.front()));
  }
  ::wait(nullptr);  // With SIGCHLD ignored, this returns when no child is left.
  remove_scratch(scratch_root);
  ::_exit(0);
}

}  // namespace

Nursery::Nursery() {
  auto [ours, theirs] = make_channel();
  scratch_root_ = make_scratch_root();
  pid_ = ::fork();
  if (pid_ == 0) {
    ours = {};
    run_nursery(theirs, scratch_root_);
  }
  if (const int error = errno; pid_ < 0) {
    remove_scratch(scratch_root_);
    fail_to("start a process", error);
  }
  channel_ = std::move(ours);
}

Nursery::~Nursery() {
  channel_ = {};
  ::waitpid(pid_, nullptr, 0);
}

KeeperHandle Nursery::make_keeper(Oversight oversight) const {
  auto [ours, theirs] = make_channel();
  const int passed = theirs.get();
  send_packet(channel_.get(), std::string(1, static_cast<char>(oversight)), {&passed, 1});
  theirs = {};
  KeeperHandle keeper{.channel = std::move(ours)};
  for (Notice notice; keeper.pid == 0;) {
    if (::recv(keeper.channel.get(), &notice, sizeof notice, 0) <= 0) throw Error("cannot start a process");
    if (notice.type == Notice::Type::unfiltered) keeper.filter_error = notice.value;
    if (notice.type == Notice::Type::spawner) keeper.spawner = notice.value;
    if (notice.type == Notice::Type::hello) keeper.pid = notice.value;
  }
  return keeper;
}

}  // namespace wireprobe
