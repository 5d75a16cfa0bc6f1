#include "probe/cli/completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probe/cli/option_table.hpp"

namespace wireprobe {
namespace {

std::vector<std::string_view> command_names() {
  std::vector<std::string_view> words;
  for (const CliCommand& command : sorted_commands()) words.push_back(command.name);
  return words;
}

std::vector<std::string_view> option_names(const CliCommand& command) {
  std::vector<std::string_view> words{"--help"};
  for (const OptionSpec& option : options_of(command)) {
    if (option.is_operand()) continue;
    words.push_back(option.name);
    if (!option.alias.empty()) words.push_back(option.alias);
  }
  return words;
}

/// The arms of a `case` that sets `offers` to the options of a command.
std::string options_by_command() {
  std::string arms;
  for (const CliCommand& command : sorted_commands()) {
    arms += fmt::format("    {}) offers=({}) ;;\n", command.name, fmt::join(option_names(command), " "));
  }
  return arms;
}

}  // namespace

std::string bash_completion() {
  return fmt::format(R"(_wireprobe() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offers=()
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] || offers=()
  ((COMP_CWORD > 1)) || offers=({} --help --version)
  mapfile -t COMPREPLY < <(compgen -W "${{offers[*]}}" -- "$word")
}}
complete -o default -F _wireprobe wireprobe
)",
                     options_by_command(), fmt::join(command_names(), " "));
}

std::string zsh_completion() {
  return fmt::format(R"(#compdef wireprobe
local -a offers
case $words[2] in
{}esac
if ((CURRENT == 2)); then
  compadd -- {} --help --version
elif [[ $PREFIX == -* ]]; then
  compadd -a offers
else
  _files
fi
)",
                     options_by_command(), fmt::join(command_names(), " "));
}

std::string fish_completion() {
  std::string text;
  for (const CliCommand& command : sorted_commands()) {
    text += fmt::format("complete -c wireprobe -n __fish_use_subcommand -f -a {} -d \"{}\"\n", command.name,
                        command.summary);
    for (const std::string_view name : option_names(command)) {
      const bool is_long = name.starts_with("--");
      text += fmt::format("complete -c wireprobe -n '__fish_seen_subcommand_from {}' -{} {}\n", command.name,
                          is_long ? 'l' : 's', name.substr(is_long ? 2 : 1));
    }
  }
  return text;
}

}  // namespace wireprobe
