#include "probe/engine/kernel/descriptors.hpp"

#include <fmt/format.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <filesystem>

namespace wireprobe {
namespace {

constexpr std::string_view socket_prefix = "socket:[";

std::string socket_target(std::uint64_t inode) { return fmt::format("{}{}]", socket_prefix, inode); }

Doubt outside_socket() { return {"it has a socket to something outside its own processes"}; }

/// Whether only the tree itself, or we, can make it ready.
bool is_passive(const Process& process, int number, std::string_view target) {
  if (target.starts_with("pipe:") || target == "anon_inode:[eventpoll]" || target == "anon_inode:[eventfd]" ||
      target == "anon_inode:[signalfd]") {
    return true;
  }
  struct stat status{};
  const std::string link = fmt::format("{}/{}", process.descriptors.path(), number);
  if (!target.starts_with('/') || ::stat(link.c_str(), &status) != 0) return false;
  constexpr unsigned memory_devices = 1;
  constexpr unsigned kernel_log = 11;
  return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
         (S_ISCHR(status.st_mode) && major(status.st_rdev) == memory_devices &&
          minor(status.st_rdev) != kernel_log);
}

MaybeDoubt check_timerfd(pid_t process, int number, Instant horizon, bool armed) {
  const Instant now = Clock::now();
  const std::string info = ProcFile{fmt::format("/proc/{}/fdinfo/{}", process, number)}.read().value_or("");
  const std::size_t at = info.find("it_value: (");
  if (at == std::string::npos) return not_inspectable();
  char* rest = nullptr;
  const long long seconds = std::strtoll(info.c_str() + info.find('(', at) + 1, &rest, 10);
  const long long nanoseconds = std::strtoll(rest + 1, nullptr, 10);
  // One that is due this instant reads as zero, just as one that is not set.
  const bool harmless =
      seconds == 0 && nanoseconds == 0
          ? !armed
          : seconds + nanoseconds / 1e9 > std::chrono::duration<double>(horizon - now).count();
  return harmless ? MaybeDoubt{} : Doubt{"it has a timerfd that may be due soon"};
}

template <typename Value>
Value socket_option(const Fd& socket, int level, int name) {
  Value value{};
  socklen_t size = sizeof value;
  ::getsockopt(socket.get(), level, name, &value, &size);
  return value;
}

/// The real file, and the name that it ran under if that is another: Debian's redis-server is a link.
std::string program_of(pid_t process) {
  std::error_code unknown;
  const auto file = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), unknown);
  const std::string name = ProcFile{fmt::format("/proc/{}/comm", process)}.read().value_or("");
  const std::string_view bare = std::string_view{name}.substr(0, name.find('\n'));
  const bool is_alias = !file.filename().string().starts_with(bare) &&
                        std::filesystem::is_symlink(file.parent_path() / bare, unknown);
  return is_alias ? fmt::format("{} (as {})", file.string(), bare) : file.string();
}

}  // namespace

void DescriptorCheck::trust_socket(std::uint64_t inode) { harmless_.insert(socket_target(inode)); }

MaybeDoubt DescriptorCheck::check(Instant horizon, bool armed) {
  needed_peers_.clear();
  for (Process& process : tree_.processes()) {
    if (process.cleared) continue;
    process.cleared = true;
    if (auto doubt = check_process(process, horizon, armed)) {
      process.cleared = false;
      return doubt;
    }
  }
  for (const std::uint64_t peer : needed_peers_) {
    const auto holds = [&](const Process& process) { return std::ranges::count(process.sockets, peer) > 0; };
    if (std::ranges::none_of(tree_.processes(), holds)) return outside_socket();
  }
  return std::nullopt;
}

MaybeDoubt DescriptorCheck::check_process(Process& process, Instant horizon, bool armed) {
  process.sockets.clear();
  const auto numbers = process.descriptors.list();
  const auto timers = process.timers.read();
  if (!numbers || !timers) return process.threads.front().state() == 'Z' ? MaybeDoubt{} : not_inspectable();
  if (!timers->empty()) return Doubt{"it has a POSIX timer"};
  for (const int number : *numbers) {
    const auto target = process.descriptors.read_link(number);
    if (!target) return is_gone() ? still_running() : not_inspectable();
    const bool is_socket = target->starts_with(socket_prefix);
    if (is_socket) process.sockets.push_back(std::stoull(target->substr(socket_prefix.size())));
    if (harmless_.contains(*target)) continue;
    if (is_passive(process, number, *target)) {
      harmless_.insert(*target);
      continue;
    }
    if (!is_socket && *target != "anon_inode:[timerfd]") return Doubt{"it has " + *target + " open"};
    auto doubt = is_socket ? check_socket(process, number, *target)
                           : check_timerfd(process.id, number, horizon, armed);
    if (doubt) return doubt;
    if (!harmless_.contains(*target)) process.cleared = false;  // Harmless only for now.
  }
  return std::nullopt;
}

MaybeDoubt DescriptorCheck::check_socket(const Process& process, int number, const std::string& target) {
  const Fd socket = borrow_descriptor(process.id, number);
  if (!socket) return not_inspectable();
  const auto for_good = [&] {
    harmless_.insert(target);
    return std::nullopt;
  };
  if (socket_option<int>(socket, SOL_SOCKET, SO_ACCEPTCONN) != 0) return for_good();
  if (socket_option<int>(socket, SOL_SOCKET, SO_DOMAIN) == AF_UNIX) {
    const pid_t peer = socket_option<ucred>(socket, SOL_SOCKET, SO_PEERCRED).pid;
    return peer == ::getpid() || tree_.has_held(peer) ? MaybeDoubt{for_good()} : outside_socket();
  }
  if (socket_option<int>(socket, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_TCP) return outside_socket();

  const int state = socket_option<tcp_info>(socket, IPPROTO_TCP, TCP_INFO).tcpi_state;
  if (state == TCP_CLOSE) return std::nullopt;
  if (int queued = 0; ::ioctl(socket.get(), SIOCOUTQ, &queued) != 0 || queued > 0) {
    return Doubt{"one of its sockets has bytes on their way"};
  }
  if (state == TCP_CLOSE_WAIT) return for_good();
  sockaddr_storage near{};
  sockaddr_storage far{};
  socklen_t size = sizeof near;
  if (::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&near), &size) != 0 ||
      ::getpeername(socket.get(), reinterpret_cast<sockaddr*>(&far), &size) != 0) {
    return outside_socket();
  }
  const auto peer = diag_.tcp_end(far, near);
  if (!peer) return outside_socket();
  needed_peers_.push_back(peer->inode);
  return std::nullopt;
}

std::optional<std::string> program_holding(Tree& tree, std::uint64_t socket_inode) {
  const std::string wanted = socket_target(socket_inode);
  for (Process& process : tree.processes()) {
    for (const int number : process.descriptors.list().value_or(std::vector<int>{})) {
      if (process.descriptors.read_link(number) != wanted) continue;
      return program_of(process.id);
    }
  }
  return std::nullopt;
}

}  // namespace wireprobe
