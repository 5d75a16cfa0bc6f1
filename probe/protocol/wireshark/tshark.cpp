#include "probe/protocol/wireshark/tshark.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace wireprobe::wireshark {
namespace {

constexpr int patience_s = 60;
constexpr std::size_t most_output = 128 << 20;
constexpr std::size_t most_complaints = 64 << 10;

/// With an empty folder of preferences, and labels that do not depend on the machine.
std::vector<std::string> environment() {
  std::vector<std::string> all{"WIRESHARK_CONFIG_DIR=/nonexistent", "TZ=UTC", "LC_ALL=C.UTF-8"};
  const std::size_t fixed = all.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('=') + 1);
    const auto has_name = [&](const std::string& own) { return own.starts_with(name); };
    if (std::none_of(all.begin(), all.begin() + std::ptrdiff_t(fixed), has_name)) all.emplace_back(setting);
  }
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// Returns an errno, or 0.
int spawn(pid_t& pid, std::vector<std::string> words, int input, int output, int errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  // A socket to a server that stayed open in tshark would never close.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // In a group of its own it outlasts Ctrl-C, after which there is still a report to make.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<std::string> settings = environment();
  const int error = posix_spawnp(&pid, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void Tshark::Descriptor::reset(int replacement) {
  if (number >= 0) close(number);
  number = replacement;
}

Tshark::Tshark(const std::vector<std::string>& arguments) {
  const auto make_pipe = [](Descriptor& reading, Descriptor& writing) {
    std::array ends{-1, -1};
    const bool is_made = pipe2(ends.data(), O_CLOEXEC) == 0;
    reading.reset(ends[0]);
    writing.reset(ends[1]);
    return is_made;
  };
  std::vector<std::string> words{"tshark"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  Descriptor its_output;
  errors_.reset(memfd_create("tshark", MFD_CLOEXEC));
  const bool is_ready = errors_.number >= 0 && make_pipe(its_input_, input_) &&
                        make_pipe(output_, its_output) && fcntl(input_.number, F_SETFL, O_NONBLOCK) == 0;
  const int error =
      is_ready ? spawn(pid_, std::move(words), its_input_.number, its_output.number, errors_.number) : errno;
  if (error == ENOENT) {
    throw Error(
        "tshark is not on PATH. Install it (on Debian and Ubuntu: apt install tshark), or compare plain "
        "bytes "
        "with `protocol: binary`");
  }
  if (error != 0) throw Error("cannot run tshark: " + std::generic_category().message(error));
}

Tshark::~Tshark() { stop("was stopped"); }

void Tshark::stop(std::string failure) {
  if (pid_ == 0) return;
  // One that has closed its output has its status already, and keeps it.
  kill(-pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  failure_ = !failure.empty()      ? std::move(failure)
             : WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                                   : fmt::format("exited with status {}", WEXITSTATUS(status));
}

bool Tshark::pump(std::string_view& input) {
  if (pid_ == 0) return false;
  const ssize_t written = input.empty() ? 0 : write(input_.number, input.data(), input.size());
  if (written > 0) input.remove_prefix(written);
  std::array watched{pollfd{output_.number, POLLIN, 0},
                     pollfd{input.empty() ? -1 : input_.number, POLLOUT, 0}};
  if (poll(watched.data(), watched.size(), patience_s * 1000) == 0)
    stop(fmt::format("gave no answer for {} s", patience_s));
  if (watched[0].revents != 0) {
    std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): read() fills it.
    const ssize_t count = read(output_.number, buffer.data(), buffer.size());
    if (count > 0) printed_.append(buffer.data(), count);
    if (count == 0) stop("");
  }
  if (printed_.size() > most_output)
    stop(fmt::format("printed over {} MB for one packet", most_output >> 20));
  return pid_ != 0;
}

std::optional<Bytes> Tshark::ask(std::string_view input, std::string_view end) {
  std::size_t found = Bytes::npos;
  for (std::size_t searched = 0; (found = printed_.find(end, searched)) == Bytes::npos;) {
    searched = printed_.size() - std::min(printed_.size(), end.size());
    if (!pump(input)) return std::nullopt;
  }
  Bytes answer = std::exchange(printed_, printed_.substr(found + end.size()));
  answer.resize(found + end.size());
  return answer;
}

Bytes Tshark::finish() {
  input_.reset();
  for (std::string_view nothing; pump(nothing);) {
  }
  return std::move(printed_);
}

std::string Tshark::complaints() const {
  std::string text(most_complaints, '\0');
  text.resize(std::max<ssize_t>(pread(errors_.number, text.data(), text.size(), 0), 0));
  if (text.starts_with("Running as user")) text.erase(0, text.find('\n') + 1);
  return text.erase(text.find_last_not_of('\n') + 1);
}

}  // namespace wireprobe::wireshark
