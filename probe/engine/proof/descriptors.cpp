#include "probe/engine/proof/descriptors.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

/// Whether only the tree itself, or we, can make it ready. A timerfd is either ours to fire, or reported
/// when it is set.
bool is_passive(pid_t process, int number, std::string_view target) {
  if (target.starts_with("pipe:") || is_one_of(target, {"anon_inode:[eventpoll]", "anon_inode:[eventfd]",
                                                        "anon_inode:[signalfd]", "anon_inode:[timerfd]"})) {
    return true;
  }
  const auto status = target.starts_with('/') ? descriptor_status(process, number) : std::nullopt;
  constexpr unsigned memory_devices = 1;
  constexpr unsigned kernel_log = 11;
  return status && (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) ||
                    (S_ISCHR(status->st_mode) && major(status->st_rdev) == memory_devices &&
                     minor(status->st_rdev) != kernel_log));
}

/// Whether all that was ever submitted to a ring has completed. libuv keeps one only to batch epoll_ctl.
bool is_idle_ring(std::string_view info) {
  const std::string_view submitted = field_of(info, "SqHead");
  return !submitted.empty() && field_of(info, "SqTail") == submitted &&
         field_of(info, "CqTail") == submitted &&
         info.find("PollList:\nCqOverflowList:") != std::string_view::npos;
}

}  // namespace

void DescriptorCheck::begin_look(Touched touched) {
  touched_ = std::move(touched);
  if (touched_.all) return;
  for (const Process& process : tree_.processes()) {
    for (const int number : touched_.in(process.id)) {
      if (process.sockets.contains(number)) touched_sockets_.insert(process.sockets.at(number));
    }
  }
}

MaybeDoubt DescriptorCheck::check() {
  sockets_.forget_peers();
  for (Process& process : tree_.processes()) {
    if (process.is_settled && !process.has_run) continue;
    const bool knows_the_rest = std::exchange(process.is_settled, true) && !touched_.all;
    process.has_run = false;
    if (auto doubt = knows_the_rest ? check_touched(process) : check_all(process)) {
      process.is_settled = false;
      return doubt;
    }
  }
  return sockets_.check_peers(tree_);
}

MaybeDoubt DescriptorCheck::check_touched(Process& process) {
  for (const int number : touched_.in(process.id)) {
    process.sockets.erase(number);
    const auto target = process.descriptors.read_link(number);
    if (!target && !is_gone()) return not_inspectable();
    if (auto doubt = target ? check_one(process, number, *target) : std::nullopt) return doubt;
  }
  return std::nullopt;
}

MaybeDoubt DescriptorCheck::check_all(Process& process) {
  // If there are as many as before and all of those are still there, there is no other.
  const bool may_be_the_same =
      !process.numbers.empty() && process.descriptors.size() == process.numbers.size();
  if (!may_be_the_same) {
    auto numbers = process.descriptors.list();
    if (!numbers) return process.threads.front().state() == 'Z' ? MaybeDoubt{} : not_inspectable();
    process.numbers = std::move(*numbers);
  }
  process.sockets.clear();
  for (const int number : process.numbers) {
    const auto target = process.descriptors.read_link(number);
    if (!target) {
      const Doubt doubt = is_gone() ? still_running() : not_inspectable();
      process.numbers.clear();
      return may_be_the_same ? check_all(process) : doubt;
    }
    if (auto doubt = check_one(process, number, *target)) return doubt;
  }
  return std::nullopt;
}

MaybeDoubt DescriptorCheck::check_one(Process& process, int number, const std::string& target) {
  if (const auto socket = socket_named(target)) {
    process.sockets[number] = *socket;
    auto doubt = sockets_.check(process.id, number, *socket);
    process.is_settled = process.is_settled && sockets_.is_settled(*socket);
    return doubt;
  }
  if (!passive_.contains(target) && !is_passive(process.id, number, target))
    return check_special(process.id, number, target);
  passive_.insert(target);
  return std::nullopt;
}

/// For what is harmless in some states, and stays so until the process runs.
MaybeDoubt DescriptorCheck::check_special(pid_t process, int number, std::string_view target) {
  const std::string info = descriptor_info(process, number).value_or("");
  if (target == "anon_inode:[io_uring]") return is_idle_ring(info) ? MaybeDoubt{} : busy_io_uring();
  if (target == "anon_inode:inotify") {
    if (info.find("inotify wd:") == std::string::npos) return std::nullopt;
    return Doubt{"it watches files for changes", "Turn off its reloading"};
  }
  if (target.find("pidfd") != std::string_view::npos && !target.starts_with('/')) {
    const auto watched = number_in<pid_t>(field_of(info, "Pid"));  // -1 once it has gone
    return watched < 0 || tree_.holds(watched) ? MaybeDoubt{} : outside_contact();
  }
  return Doubt{fmt::format("it has {} open", target)};
}

}  // namespace wireprobe
