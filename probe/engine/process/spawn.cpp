#include "probe/engine/process/spawn.hpp"

#include <spawn.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "probe/engine/process/plain_command.hpp"
#include "probe/engine/shell_command.hpp"

namespace wireprobe {
namespace {

bool is_locale(std::string_view name) {
  return name.starts_with("LC_") || name == "LANG" || name == "LANGUAGE";
}

std::vector<std::string> environment(Values values) {
  // LC_ALL would overrule whichever part of the locale the script chose.
  if (std::ranges::none_of(values, is_locale, &Values::value_type::first)) values["LC_ALL"] = "C.UTF-8";
  values.try_emplace("LANG", "C.UTF-8");
  values.try_emplace("TZ", "UTC");
  std::vector<std::string> all;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry{*inherited};
    const std::string_view name = entry.substr(0, entry.find('='));
    if (!is_locale(name) && !values.contains(name)) all.emplace_back(entry);
  }
  for (const auto& [name, value] : values) all.push_back(name + "=" + value);
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

pid_t spawn_shell(const std::string& command, const Launch& launch, std::span<const Fd> streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    if (number < std::ssize(streams)) {
      posix_spawn_file_actions_adddup2(&actions, streams[number].get(), number);
    } else {
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::string line = with_exec(command);
  pid_t pid = 0;
  const auto spawn = [&](const char* program, std::vector<std::string> arguments, const Values& values) {
    std::vector<std::string> variables = environment(values);
    return posix_spawnp(&pid, program, &actions, &attributes, pointers_to(arguments).data(),
                        pointers_to(variables).data());
  };
  int error = ENOENT;
  if (const auto words = plain_words(line, launch.env); words && !launch.env.contains("PATH")) {
    Values values = launch.env;
    std::error_code unknown;
    if (!launch.folder.empty()) values["PWD"] = std::filesystem::canonical(launch.folder, unknown);
    error = spawn(words->front().c_str(), *words, values);
  }
  // Where the program cannot be started, the shell says why in the usual words.
  if (error != 0) error = spawn("/bin/sh", {"sh", "-c", line}, launch.env);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? pid : -error;
}

}  // namespace wireprobe
